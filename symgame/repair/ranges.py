"""The range of a parameter, such as a step size, in which a refuted step holds."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.checking.results import Suggestion
from symgame.checking.witnesses import can_be_typed
from symgame.core.claim import Claim, Statement
from symgame.core.printing import statement_text
from symgame.core.rates import RangeQuestion
from symgame.core.terms import FALSE, OO, REAL, TRUE, Term, conjuncts, names_in, subterms
from symgame.ranges.answers import sufficient_range

WORK = 500  # of the provers, on one range
MOST_PARAMETERS, LONGEST_BOUND = 3, 9  # the last in parts of the term


def _signed(claim: Claim) -> list[str]:
    scalars = [d for d in claim.scope.declarations if not (d.ranges or d.type.is_random) and d.type.sort == REAL]
    return [d.name for d in scalars if d.type.low.op == "num" and not d.name.endswith("#")]


def _in_givens(claim: Claim) -> frozenset[str]:
    return names_in(*(given.meaning for given in claim.givens))


def parameters(claim: Claim, step: Statement) -> list[str]:
    """The names, such as a step size, whose range an author tends to leave in the prose.

    In a step on scalars alone, it is one that a given bounds already, that the bound has dropped, or that
    divides bounded data. A condition on any other would only say the step again.
    """
    has_arrays = any(d.ranges or d.type.sizes for d in claim.scope.declarations)
    used = claim.scope.depends(step.meaning.free) - claim.scope.in_types
    body = step.body
    is_bound = body.op in ("le", "lt", "ge", "gt") and bool(body.right.free)
    dropped = body.left.free - body.right.free if is_bound else frozenset()
    bounded = {d.name for d in claim.scope.declarations if d.name in used and d.type.high is not OO}
    scales = names_in(*(part.denominator for part in subterms(step.meaning) if part.op == "div")) if bounded else ()
    likely = used if has_arrays else used & (_in_givens(claim) | dropped | (set(scales) - bounded))
    return [name for name in _signed(claim) if name in likely]


def missing_range(claim: Claim, step: Statement, seed: int) -> Iterator[Suggestion]:
    """A short bound on a parameter, in terms of the names that a type or a given already ties down."""
    tied = [name for name in _signed(claim) if name in claim.scope.in_types | _in_givens(claim)]
    for name in parameters(claim, step)[::-1][:MOST_PARAMETERS]:
        fixed = tuple(other for other in tied if other != name)
        question = RangeQuestion(step.term, step.text, step.place, unknown=name, fixed=fixed)
        if found := sufficient_range(claim, question, lambda condition: _is_simple(condition, claim), seed, WORK):
            yield Suggestion(f"given {statement_text(found.condition)}", found.status)
            return


def _is_simple(condition: Term, claim: Claim) -> bool:
    bounds = [part.right for part in conjuncts(condition)] if condition not in (TRUE, FALSE) else []
    is_short = len(bounds) == 1 and len(list(subterms(*bounds))) <= LONGEST_BOUND
    return is_short and all(part.op != "add" for part in subterms(*bounds)) and can_be_typed(condition, claim)

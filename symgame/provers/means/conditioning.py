"""A comparison of expectations, from one given a field. This is how Jensen's inequality averages out a part."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.chance import MEANS, TRIVIAL, listed, mean, parts_of
from symgame.core.claim import Goal
from symgame.core.terms import Term, le, subterms
from symgame.kernel.means import rules
from symgame.kernel.theorem import Theorem
from symgame.provers.means import lifting
from symgame.provers.means.closing import directly
from symgame.provers.means.reading import asked, occurrences, unwrapped
from symgame.tactics import Context, Effort, Proof, Tactic, limited, named


def tactics(goal: Goal) -> Iterator[Tactic]:
    claim = asked(goal)
    if claim.op != "le" or not claim.left.is_scalar:
        return
    small, large = (unwrapped(side, TRIVIAL) for side in claim.args)
    if small is not claim.left and large is not claim.right:
        for field in dict.fromkeys(_fields(small, large, goal)):
            averaged = le(*(mean(goal.scope, side, field) for side in (small, large)))
            yield limited(named("conditioning", partial(_given, averaged, directly)), Effort.QUICK)
            statement = le(small, averaged.right)
            yield limited(named("conditioning", partial(_given, statement, lifting.by_convexity)), Effort.DEEP)


def _fields(small: Term, large: Term, goal: Goal) -> Iterator[Term]:
    """Those of the smaller side, those of the hypotheses, and the names that only the smaller side reads."""
    scope = goal.scope
    stated = (parts_of(part)[1] for part in subterms(small, *goal.hypotheses) if part.op in MEANS)
    yield from (field for field in stated if field is not TRIVIAL and field.free <= scope.names)
    names = [scope.declared[name] for name in scope.random if name in small.free]
    has_more = not large.free.intersection(scope.random) <= small.free
    if names and has_more and not any(own.ranges for own in names) and not any(occurrences(large, goal)):
        yield listed(*(own.term() for own in names))


def _given(statement: Term, by: Tactic, goal: Goal, context: Context) -> Theorem:
    step = rules.with_monotonicity(goal, statement)
    return Proof(goal, context).apply(step, by).finish(directly)

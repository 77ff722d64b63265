"""From a guess to an answer. A guess that the search breaks is mended at that value, or dropped."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symgame.checking.results import StepResult
from symgame.checking.verdict import verdict, verdicts
from symgame.core.chance import needs_a_space
from symgame.core.claim import Claim, Hint, Statement
from symgame.core.normal import unfold
from symgame.core.printing import statement_text
from symgame.core.rates import RangeQuestion, WithLimits
from symgame.core.terms import Term, body_at, conjunction, eq, range_of, substitute, subterms
from symgame.forms.closing import horizons
from symgame.forms.proposals import Proposal, propose
from symgame.forms.proving import Derived, by_derivation
from symgame.forms.results import Answer
from symgame.provers.prover import Prover
from symgame.tactics import GaveUp

MOST_EXCEPTIONS, SMALL = 4, 4  # values of whole numbers that get a case of their own, and how large they may be
OPTIMISER_WORK = 400


def answers(claim: Claim, k: int = 0, seed: int = 0, order: int = 3) -> Iterator[Answer]:
    """Ever better answers to the k-th `find`. The last one stands. An expansion has `order` terms."""
    find = claim.finds[k]
    if isinstance(find, RangeQuestion):
        return _ranges(claim, find, seed)
    return _of_limits(claim, find, seed) if isinstance(find, WithLimits) else _forms_or_growth(claim, find, seed, order)


def _ranges(claim: Claim, find: RangeQuestion, seed: int) -> Iterator[Answer]:
    from symgame.ranges.answers import ranges

    yield Answer(find, reason="no range was found")
    closed = with_closed_forms(claim, find.meaning, seed)
    for question in ([replace(find, term=closed)] if closed else []) + [find]:
        found = None
        for found in ranges(claim, question, seed):
            yield Answer(
                find, found.status, found.condition, method=found.method, reason=found.reason, sharp=found.sharp
            )
        if found and found.status == "proved":
            return


def with_closed_forms(claim: Claim, condition: Term, seed: int) -> Term | None:
    """A condition with a proved closed form for each part that has no expansion; None if there is none to put in."""
    outermost = subterms(condition, under_binders=False)
    forms = {}
    for part in (part for part in outermost if part.free <= claim.scope.names and _needs_a_form(part, claim)):
        answer = next(_closed_forms(claim, Statement(part, str(part)), seed))
        if answer.form is None or answer.status != "proved":
            return None
        forms[part] = answer.form
    return substitute(condition, forms) if forms else None


def _needs_a_form(part: Term, claim: Claim) -> bool:
    """An integral; an entry of a recursion, or a sum over one; or a geometric sum whose ratio may move."""
    if part.op == "integral":
        return part.is_scalar
    if not part.is_scalar or part.op not in ("at", "sum", "prod"):
        return False
    if part.free & claim.scope.recursions.keys():
        return True
    powers = [x for x in subterms(part) if part.is_binder and x.op == "pow" and part.index.name in x.exponent.free]
    return any(power.base.free for power in powers)


def _of_limits(claim: Claim, find: WithLimits, seed: int) -> Iterator[Answer]:
    from symgame.checking.rates.limits import without_limits

    try:
        term = without_limits(claim, find, seed)
    except GaveUp as failure:
        yield Answer(find, reason=f"no closed form was found: {failure}")
        return
    for answer in _closed_forms(claim, Statement(term, find.text, find.place), seed):
        method = f"asymptotic expansion, {answer.method}" if answer.form else ""
        yield replace(answer, find=find, method=method)


def _forms_or_growth(claim: Claim, find: Statement, seed: int, order: int) -> Iterator[Answer]:
    for answer in _closed_forms(claim, find, seed):
        yield answer
    if not answer.form:
        from symgame.checking.rates.orders import order_of
        from symgame.recursions.expansions import expansion

        yield (answer := replace(answer, expansion=expansion(find.term, claim.scope, order)))
        yield replace(answer, order=order_of(claim, find.term, seed))


def _closed_forms(claim: Claim, find: Statement, seed: int) -> Iterator[Answer]:
    exceptions: list[Term] = []
    if needs_a_space(claim.scope, find.meaning) or any(part.op == "E" for part in subterms(find.meaning)):
        yield from _of_expectations(claim, find, seed)
        return
    while True:
        try:
            proposal = propose(claim.goal(), Prover(), find.meaning, exceptions)
        except GaveUp as failure:
            yield Answer(find, reason=f"no closed form was found: {failure}")
            return
        plan = partial(by_derivation, find.meaning, proposal.derivation)
        for result in verdicts(_stating(claim, find, eq(find.term, proposal.value)), 0, seed=seed, plan=plan):
            answer = _answer(find, proposal, result)
            yield answer
        if answer.form:
            if proposal.optimiser and _is_reached(claim, find, proposal, seed):
                yield replace(answer, optimiser=proposal.optimiser)
            return
        exception = _exception(find, result)
        if exception is None or exception in exceptions or len(exceptions) == MOST_EXCEPTIONS:
            return
        exceptions.append(exception)


def _of_expectations(claim: Claim, find: Statement, seed: int) -> Iterator[Answer]:
    from symgame.forms.moments import guesses

    answer = Answer(find, reason="no closed form was found: the laws and the givens do not determine it")
    yield answer
    for value, lemmas in guesses(_stating(claim, find, eq(find.term, find.term)).goal(), find.meaning):
        hints = (*claim.hints, *(Hint("invariant", statement_text(lemma), unfold(lemma)) for lemma in lemmas))
        for result in verdicts(_stating(replace(claim, hints=hints), find, eq(find.term, value)), 0, seed=seed):
            yield (answer := _answer(find, Proposal(value, Derived(value)), result))
        if answer.status == "proved":
            return


def _stating(claim: Claim, find: Statement, condition: Term) -> Claim:
    return replace(claim, steps=(Statement(condition, statement_text(condition), find.place),), finds=(), expect=None)


def _answer(find: Statement, proposal: Proposal, result: StepResult) -> Answer:
    if result.status in ("proved", "tested"):
        return Answer(find, result.status, proposal.value, method=result.method, reason=result.reason)
    if result.status == "vacuous":
        return Answer(find, reason=result.reason)
    where = ", ".join(f"{name} = {value}" for name, value in (result.counterexample or {}).items())
    trouble = {"refuted": f"the best guess is wrong at {where}", "conditional": f"{result.reason} at {where}"}
    reason = trouble.get(result.status, "a guess could be neither proved nor tested").removesuffix(" at ")
    return Answer(find, reason=f"no closed form was found: {reason}")


def _is_reached(claim: Claim, find: Statement, proposal: Proposal, seed: int) -> bool:
    """Whether it is proved or tested that the optimiser is in the range and gives the value."""
    assert proposal.optimiser
    limit, point = find.meaning, proposal.optimiser
    reached = conjunction(range_of(limit, point), eq(body_at(limit, point), proposal.value))
    return verdict(_stating(claim, find, reached), 0, seed, OPTIMISER_WORK).status in ("proved", "tested")


def _exception(find: Statement, result: StepResult) -> Term | None:
    """The small value, at the point where a guess fails, of a whole number that sets the length of a range."""
    for name in horizons(find.meaning):
        value = (result.point or {}).get(name.name)
        if isinstance(value, Term) and value.op == "num" and abs(value.value) <= SMALL:
            return unfold(eq(name, value))
    return None

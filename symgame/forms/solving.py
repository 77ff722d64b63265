"""From a guess to an answer. A guess that the search breaks is mended at that value, or dropped."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symgame.checking.results import StepResult
from symgame.checking.verdict import verdict, verdicts
from symgame.core.claim import Claim, Hint, Statement
from symgame.core.duties import is_limit
from symgame.core.normal import unfold
from symgame.core.printing import statement_text
from symgame.core.terms import INT, OO, Term, body_at, conjunction, eq, range_of
from symgame.forms.closing import horizons
from symgame.forms.proposals import Proposal, propose
from symgame.forms.results import Answer
from symgame.provers.prover import GaveUp, Prover
from symgame.provers.steps import in_full

MOST_EXCEPTIONS, SMALL = 4, 4  # values of whole numbers that get a case of their own, and how large they may be
OPTIMISER_WORK, LEMMA_WORK = 400, 600


def answers(claim: Claim, k: int = 0, seed: int = 0, order: int = 3) -> Iterator[Answer]:
    """Ever better answers to the k-th `find`. The last one stands. An expansion has `order` terms."""
    for answer in _closed_forms(claim, claim.finds[k], seed):
        yield answer
    if not answer.form:
        from symgame.recursions.expansions import expansion

        yield replace(answer, expansion=expansion(answer.find.term, claim.scope, order))


def _closed_forms(claim: Claim, find: Statement, seed: int) -> Iterator[Answer]:
    exceptions: list[Term] = []
    while True:
        try:
            proposal = propose(claim.goal(), Prover(), find.meaning, exceptions)
        except GaveUp as failure:
            yield Answer(find, reason=f"no closed form was found: {failure}")
            return
        for result in _verdicts(_stating(claim, find, eq(find.term, proposal.value)), proposal, seed):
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


def _stating(claim: Claim, find: Statement, condition: Term) -> Claim:
    return replace(claim, steps=(Statement(condition, statement_text(condition), find.place),), finds=(), expect=None)


def _verdicts(stated: Claim, proposal: Proposal, seed: int) -> Iterator[StepResult]:
    """Those lemmas that can be proved become hints, if a short try does not settle the claim."""
    plain = verdicts(stated, 0, seed=seed)
    yield (first := next(plain))
    goal, hints = stated.goal(), list[Hint]()
    for lemma in proposal.lemmas if first.status in ("tested", "unknown") else ():
        with suppress(GaveUp):
            goal = goal.assuming(Prover(LEMMA_WORK).prove(goal.showing(in_full(lemma, goal.scope))).goal.conclusion)
            hints.append(_hint(stated, lemma))
    yield from verdicts(replace(stated, hints=(*stated.hints, *hints)), 0, seed=seed) if hints else plain


def _hint(stated: Claim, lemma: Term) -> Hint:
    """A lemma on all the tails of a series is cited for the first of them."""
    if lemma.op != "all" or lemma.args[2] is not OO or not is_limit(lemma.args[3].args[0]):
        return Hint("invariant", statement_text(lemma), lemma)
    goal, n = stated.goal().with_variable("n", INT)
    general = _stating(
        replace(stated, scope=goal.scope).assuming(range_of(lemma, n)), stated.steps[0], body_at(lemma, n)
    )
    return Hint("use", "its tails", lemma=replace(general, name="its tails"), values=((n.data, lemma.args[1]),))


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
        value = (result.point or {}).get(name.data)
        if isinstance(value, Term) and value.op == "num" and abs(value.data) <= SMALL:
            return unfold(eq(name, value))
    return None

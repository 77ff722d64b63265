"""Bounding one part of a claim at a time: a sum by an integral, an entry by its unrolled recursion, and so on.

Each bound is a guess. It is proved only if a quick search finds nothing against it, nor against the claim with it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from symgame.core.claim import Goal
from symgame.core.duties import in_full
from symgame.core.terms import (
    INT,
    TRUE,
    Term,
    conjunction,
    eq,
    le,
    negation,
    substitute,
)
from symgame.kernel import logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.horizon.bounds import bounded_parts, bounds_on, shortened
from symgame.provers.horizon.draft import Draft, Method, lemma
from symgame.provers.horizon.forms import (
    divides_by_zero,
    folds,
    gap,
    ground,
    is_relation,
    neat,
    places,
)
from symgame.provers.horizon.induction import by_invariant
from symgame.provers.horizon.leaves import is_plain
from symgame.provers.horizon.runs import Run
from symgame.provers.horizon.steps import establish
from symgame.provers.horizon.workspace import Mode
from symgame.provers.prover import GaveUp, Prover

MOST_GUESSES, MOST_PROOFS = 10, 2  # for one part
LEMMA_WORK, JOINING_WORK = 1000, 80
LONG = 30  # a horizon at which guesses are tried too


def by_estimates(goal: Goal, prover: Prover, search: Method) -> Theorem:
    """`search` proves a bound, or a claim that still has sums or entries."""
    claim = goal.conclusion
    for part, side in bounded_parts(gap(claim), 1).items() if is_relation(claim) else ():
        started = tidied(le(*places(part))) if sums.is_fold(part) and part.args[2].free else TRUE
        if not Draft(goal).knows(started) and not Draft(goal).knows(negation(started)):
            cases = logic.by_cases(goal, negation(started))
            empty, rest = (Draft(case).simplified() for case in cases.subgoals)
            easy = empty.finish(partial(establish, prover=prover, mode=Mode(focused=False)))
            return cases.conclude(easy, rest.finish(partial(by_estimates, prover=prover, search=search)))
        for estimate, weaker, run in islice(_likely(goal, prover, part, side * (claim.op != "eq")), MOST_PROOFS):
            method = partial(by_invariant, prover=prover, run=run) if run else search
            bound = lemma(
                prover, LEMMA_WORK, partial(after_duties, prover=prover, search=method), goal.showing(estimate)
            )
            with suppress(GaveUp):
                if bound:
                    return _joined(Draft(goal).using(bound), after_duties(goal.showing(weaker), prover, search), prover)
            prover.spend(0)
    raise GaveUp("no bound on one of its parts is enough", goal)


def _likely(goal: Goal, prover: Prover, part: Term, side: int) -> Iterator[tuple[Term, Term, Run | None]]:
    """Each bound on a part, and the claim with it, where both seem defined and true at short horizons and long ones.

    Where the horizon of a sum stands in its terms or its start too, the bound comes with the induction for it.
    """
    claim, t = goal.conclusion, goal.with_variable("k", INT)[1]
    horizons = [n for end in (places(part) if part.op in ("sum", "at") else ()) for n in ground(end) if n.op == "var"]
    horizons = [] if "matrix" in features(claim) else horizons[-1:]  # the sizes would grow with the horizon
    tangled = sums.is_fold(part) and side and part.args[2].free & (part.args[1].free | part.args[3].free)
    general, end = (sums.over(part, part.args[1], t), part.args[2]) if tangled else (part, t)
    for guess in islice(bounds_on(goal, general, side), MOST_GUESSES):
        bound = shortened(substitute(guess, {t: end}))
        weaker = neat(substitute(claim, {part: bound}))
        run = Run(t, part.args[1], end, 1, le(*(guess, general)[::side])) if tangled and not folds(guess) else None
        is_restated = {*map(key, claim.args)} == {key(part), key(bound)} and not run
        if key(bound) is key(part) or is_restated or divides_by_zero(weaker) or not bound.free <= goal.scope.names:
            continue
        estimate = le(*(bound, part)[::side]) if side else eq(part, bound)
        estimate, weaker = in_full(estimate, goal.scope), in_full(weaker, goal.scope)
        both = goal.showing(conjunction(estimate, weaker))
        if prover.plausible(both) and all(prover.plausible(both.assuming(le(LONG, n))) for n in horizons):
            yield estimate, weaker, run


def _joined(draft: Draft, weaker: Theorem, prover: Prover) -> Theorem:
    """The claim, from the bound and the claim with the bound in it."""
    draft = draft.using(weaker)
    bare = draft.keeping(is_plain)
    if theorem := prover.attempt(bare.goal, ("scalar", "transcendental"), JOINING_WORK):
        return bare.close(theorem)
    return draft.finish(partial(establish, prover=prover, mode=Mode(focused=False)))


def after_duties(goal: Goal, prover: Prover, search: Method) -> Theorem:
    """A conjunction whose last part is the claim proper."""
    reduction = logic.by_parts(goal)
    *duties, claim = reduction.subgoals
    return reduction.conclude(*(establish(duty, prover) for duty in duties), Draft(claim).simplified().finish(search))

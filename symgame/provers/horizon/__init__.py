"""Steps for every horizon: sums, products, running extrema and recursions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from symgame.core.claim import Goal
from symgame.core.terms import le, negation
from symgame.kernel import logic
from symgame.kernel.theorem import Theorem
from symgame.provers.horizon import comparison
from symgame.provers.horizon.background import with_background
from symgame.provers.horizon.draft import Draft, Method, each, first, memory, tried
from symgame.provers.horizon.forms import folds, operators, places
from symgame.provers.horizon.induction import by_invariant
from symgame.provers.horizon.invariants import stronger
from symgame.provers.horizon.runs import compound_ends, runs
from symgame.provers.horizon.steps import Mode, establish
from symgame.provers.prover import GaveUp, Prover

DEEPEST = 3


def prove(goal: Goal, prover: Prover) -> Theorem:
    known = memory(prover)
    if known.depth >= DEEPEST:
        raise GaveUp("the sums are nested too deeply", goal)
    known.depth += 1
    try:
        draft = with_background(Draft(goal), prover)
        while draft.goal.conclusion.op == "all":
            draft = draft.by(logic.by_generic_index)
        return comparison.with_horizon_shown(draft.simplified(), prover).finish(partial(_search, prover=prover))
    finally:
        known.depth -= 1


def _search(goal: Goal, prover: Prover) -> Theorem:
    return first(prover, goal, _plans(goal, prover), "no invariant was found")


def _plans(goal: Goal, prover: Prover) -> Iterator[tuple[float, Method]]:
    """Each way to try, with the work that it may take."""
    direct = partial(establish, prover=prover)
    yield 150, partial(direct, mode=Mode(focused=False))
    if started := _starting(goal, prover):
        yield prover.left, started
        return
    nested = any(folds(fold.args[3]) for fold in folds(goal.conclusion))
    yield from ((200, method) for method in comparison.termwise(goal, prover, direct))
    found = list(runs(goal))
    for run in found:
        yield 500, partial(by_invariant, prover=prover, run=run, invariant=run.claim)
    yield 150, partial(direct, mode=Mode(focused=False, deeper=True))
    if nested:
        yield from ((600, method) for method in comparison.termwise(goal, prover, prover.prove))
        for draft in comparison.exchanges(goal):
            for method in comparison.termwise(draft.goal, prover, prover.prove):
                yield 600, lambda _: draft.finish(method)
    for run in found[:2]:
        for invariant, bases in islice(stronger(goal, run), 24):
            yield 300, partial(by_invariant, prover=prover, run=run, invariant=invariant, bases=bases)
    yield 400, partial(comparison.by_pairs, prover=prover)


def _starting(goal: Goal, prover: Prover) -> Method | None:
    """Induction needs to know that a range has started. If that is not plain, prove it or take both cases."""
    for fold in folds(goal.conclusion):
        low, high = places(fold)
        started = le(low - 1, high)
        unclear = not (Draft(goal).knows(started) or Draft(goal).knows(negation(started)))
        if unclear and (low.free or compound_ends(fold)) and high.free:
            if theorem := tried(prover, 100, partial(establish, prover=prover), goal.showing(started)):
                return lambda _: Draft(goal).using(theorem).simplified().finish(partial(_search, prover=prover))
            cases = logic.by_cases(goal, started)
            return lambda _: each(cases, lambda case: Draft(case).simplified().finish(partial(_search, prover=prover)))
    return None

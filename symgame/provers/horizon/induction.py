"""Proving a goal from an invariant."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ZERO, Term, body_at, le
from symgame.kernel import logic
from symgame.kernel.indices import tidied
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features, operators
from symgame.provers.horizon.draft import Draft, tried
from symgame.provers.horizon.forms import gap, moved
from symgame.provers.horizon.recursions import layouts
from symgame.provers.horizon.runs import Run
from symgame.provers.horizon.steps import establish
from symgame.provers.horizon.workspace import Mode
from symgame.provers.prover import GaveUp, Prover


class NoStart(GaveUp):
    """The step of an induction holds, but its first case stayed open."""


def by_invariant(goal: Goal, prover: Prover, run: Run) -> Theorem:
    """Prove the run's claim at every round, and the goal from it at the last.

    If the first round is the trouble, start a round earlier, where the sums are empty.
    """
    method = partial(inductively, prover=prover, way=run.way, bases=run.bases, reach=run.reach, inner=run.inner)
    try:
        draft = Draft(goal).having(run.over_all(run.claim), method)
    except NoStart:
        earlier = replace(run, start=tidied(run.start - run.way))
        draft = Draft(goal).having(earlier.over_all(run.claim), method)
    statement = draft.steps[0][0].subgoals[0].conclusion
    reached = tidied(body_at(statement, run.end))
    draft = draft.by(logic.with_instances, [(statement, run.end)]).keeping(lambda h: h is not statement)
    try:
        return draft.finish(lambda last: settled(last, prover, Mode(previous=reached, focused=False, inner=run.inner)))
    except GaveUp:
        if not run.may_anchor:
            raise
    anchored = le(moved(gap(run.claim), run.t, run.start), gap(run.claim))
    return by_invariant(goal, prover, replace(run, claim=anchored, may_anchor=False))


def by_guess(goal: Goal, prover: Prover, run: Run) -> Theorem:
    """`by_invariant`, unless the step would be dear and a quick search finds the invariant false."""
    is_dear = features(run.claim) & {"matrix", "transcendental", "counting"} or "sqrt" in operators(run.claim)
    if is_dear and not prover.plausible(goal.showing(run.over_all(run.claim))):
        raise GaveUp("the invariant is false", goal)
    return by_invariant(goal, prover, run)


def inductively(goal: Goal, prover: Prover, way: int, bases: int = 0, reach: int = 1, inner: bool = False) -> Theorem:
    """Prove an `all` by induction. Most guesses fail the step, so it goes first, unless the start is at empty sums."""
    reduction = by_induction(goal, way < 0, max(bases, reach), reach)
    *firsts, step = reduction.subgoals
    t = step.scope.declarations[-1].term()
    mode = Mode(t, way, tidied(body_at(goal.conclusion, t - way)), inner=inner)
    earlier = next(h for h in step.hypotheses if h.op == "all" and h not in goal.hypotheses)
    strong = any(layout.looks_far_back for layout in layouts(goal.scope).values())
    stepped = Draft(step).keeping(lambda h: strong or h is not earlier)

    def started() -> list[Theorem]:
        return [settled(first, prover, Mode(inner=inner)) for first in firsts]

    if way > 0 and goal.conclusion.args[1] is ZERO:
        return reduction.conclude(*started(), stepped.finish(partial(establish, prover=prover, mode=mode)))
    last = stepped.finish(partial(establish, prover=prover, mode=mode))
    try:
        with prover.at_most(prover.left * 0.6):
            return reduction.conclude(*started(), last)
    except GaveUp as error:
        raise NoStart(str(error), error.goal) from None


def at_last(goal: Goal, prover: Prover, statement: Term) -> Theorem:
    """A goal that is the last round of a statement, by induction."""
    draft = Draft(goal).having(statement, partial(inductively, prover=prover, way=1))
    draft = draft.by(logic.with_instances, [(statement, statement.args[2])]).keeping(lambda h: h is not statement)
    return draft.finish(partial(establish, prover=prover, mode=Mode(focused=False)))


def settled(goal: Goal, prover: Prover, mode: Mode) -> Theorem:
    """`establish`, and if that fails then with the hypotheses applied one entry further."""
    return tried(prover, prover.left * 0.6, lambda g: establish(g, prover, mode), goal) or establish(
        goal, prover, replace(mode, deeper=True)
    )

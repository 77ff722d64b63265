"""Runs of steps, and quick calls on arithmetic."""

from __future__ import annotations

from dataclasses import dataclass

from symgame.core.claim import Goal
from symgame.core.terms import conjuncts
from symgame.kernel import logic
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.prover import GaveUp, Prover
from symgame.provers.scalar import decide


@dataclass(frozen=True)
class Progress:
    """A reduction with all its subgoals proved but the last."""

    reduction: Reduction
    proved: tuple[Theorem, ...] = ()

    @staticmethod
    def of(goal: Goal) -> Progress:
        return Progress(logic.unchanged(goal))

    @property
    def rest(self) -> Goal:
        return self.reduction.rest

    def then(self, step: Reduction | Progress, *proved: Theorem) -> Progress:
        if isinstance(step, Progress):
            return self.then(step.reduction, *step.proved)
        return Progress(self.reduction.then(step), self.proved + proved)

    def conclude(self, theorem: Theorem) -> Theorem:
        return self.reduction.conclude(*self.proved, theorem)


def follows(goal: Goal, prover: Prover, work: float = 30) -> Theorem | None:
    """A proof by arithmetic alone, within a little work."""
    known = {*goal.hypotheses, *goal.types}
    if all(part in known for part in conjuncts(goal.conclusion)):
        return logic.by_assumption(goal).conclude()
    try:
        with prover.at_most(work):
            return decide(goal, prover)
    except GaveUp:
        prover.spend(0)
        return None

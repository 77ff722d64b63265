"""A proof that is built forwards, one added hypothesis at a time."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from symgame.core.claim import Goal
from symgame.core.terms import Term, conjuncts
from symgame.kernel import logic
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.prover import Prover

SCALAR = ("scalar",)
SIDE_WORK = 100


@dataclass(frozen=True)
class Trail:
    """The goal that is still open, and the steps that led to it."""

    goal: Goal
    steps: tuple[tuple[Reduction, tuple[Theorem, ...]], ...] = ()

    def then(self, reduction: Reduction, *sides: Theorem) -> Self:
        """One step more. `sides` prove all its subgoals but the last."""
        return type(self)(reduction.rest, (*self.steps, (reduction, sides)))

    def close(self, theorem: Theorem) -> Theorem:
        """The first goal, from a proof of what is left."""
        for reduction, sides in reversed(self.steps):
            theorem = reduction.conclude(*sides, theorem)
        return theorem


class Derivation:
    """`goal` is what is left to prove. Each step's other subgoals are proved as the step is taken, and without the
    hypotheses that are `bulky`."""

    def __init__(self, goal: Goal, prover: Prover, bulky: Collection[Term] = ()) -> None:
        self._trail, self.prover, self.bulky = Trail(goal), prover, set(bulky)

    @property
    def goal(self) -> Goal:
        return self._trail.goal

    def aside(self, goal: Goal, methods: Collection[str] | None = SCALAR, work: float = SIDE_WORK) -> Theorem | None:
        lean = logic.by_fewer_hypotheses(goal, (h for h in goal.hypotheses if h not in self.bulky))
        theorem = self.prover.attempt(lean.rest, methods, work)
        return theorem and lean.conclude(theorem)

    def take(self, reduction: Reduction, *sides: Theorem) -> None:
        self._trail = self._trail.then(reduction, *sides)

    def offer(self, reduction: Reduction, methods: Collection[str] | None = SCALAR, work: float = SIDE_WORK) -> bool:
        """Take the step if all of its subgoals but the last can be proved."""
        sides = []
        for side in reduction.subgoals[:-1]:
            if not (theorem := self.aside(side, methods, work)):
                return False
            sides.append(theorem)
        self.take(reduction, *sides)
        return True

    def learn(self, lemma: Term, methods: Collection[str] | None = SCALAR, work: float = SIDE_WORK) -> bool:
        """Add a hypothesis, if it can be proved."""
        known = all(part in self.goal.hypotheses for part in conjuncts(lemma))
        return known or self.offer(logic.by_lemma(self.goal, lemma), methods, work)

    def close(self, theorem: Theorem) -> Theorem:
        return self._trail.close(theorem)

    def settle(self, reduction: Reduction, methods: Collection[str] | None = SCALAR) -> Theorem | None:
        """The first goal, by a last step all of whose subgoals are side conditions."""
        sides = []
        for side in reduction.subgoals:
            if not (theorem := self.aside(side, methods)):
                return None
            sides.append(theorem)
        return self.close(reduction.conclude(*sides))

    def finish(self, methods: Collection[str] | None = SCALAR, work: float = 1e9) -> Theorem | None:
        theorem = self.prover.attempt(self.goal, methods, work)
        return theorem and self.close(theorem)

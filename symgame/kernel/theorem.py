"""Theorems, and the reductions that rules return.

A rule takes a goal and a certificate, checks the certificate exactly, and either refuses or says which subgoals
would suffice. A prover may guess as wildly as it likes: a bad guess costs a proof, never a wrong verdict.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from symgame.core.claim import Goal


class Refused(Exception):
    """A rule does not apply, or its certificate does not check."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refused(reason)


@dataclass(frozen=True)
class Reduction:
    """The subgoals imply the goal.

    `method` is a few words for the verdict, or empty for plain logic. `detail` holds lines for an explanation.
    `trusts` names each fact and solver on which the step rests.
    """

    goal: Goal
    subgoals: tuple[Goal, ...] = ()
    method: str = ""
    detail: tuple[str, ...] = ()
    trusts: tuple[str, ...] = ()

    @property
    def rest(self) -> Goal:
        """The last subgoal: for a rule that adds a hypothesis, the goal with it."""
        return self.subgoals[-1]

    def conclude(self, *premises: Theorem) -> Theorem:
        require(tuple(premise.goal for premise in premises) == self.subgoals, "the premises prove other goals")
        return Theorem(self, premises)

    def then(self, other: Reduction) -> Reduction:
        """Both steps as one, where `other` reduces this one's last subgoal."""
        require(self.subgoals and other.goal == self.rest, "the second step reduces another goal")
        method = ", ".join(dict.fromkeys(filter(None, (*self.method.split(", "), *other.method.split(", ")))))
        subgoals = self.subgoals[:-1] + other.subgoals
        return Reduction(self.goal, subgoals, method, self.detail + other.detail, self.trusts + other.trusts)


@dataclass(frozen=True, eq=False)
class Theorem:
    """A goal that holds. Only `Reduction.conclude` makes one."""

    step: Reduction
    premises: tuple[Theorem, ...]

    @property
    def goal(self) -> Goal:
        return self.step.goal

    def of(self, goal: Goal) -> Theorem:
        """Itself, if it proves this goal. Whoever asks a prover for a proof need then not trust the prover."""
        require(self.goal == goal, "the theorem proves another goal")
        return self

    def steps(self) -> Iterator[Reduction]:
        """Each step of the proof once, the goal's own first."""
        seen, waiting = set(), [self]
        while waiting:
            theorem = waiting.pop()
            if theorem not in seen:
                seen.add(theorem)
                yield theorem.step
                waiting += reversed(theorem.premises)

"""Theorems, and the reductions that rules return.

A rule takes a goal and a certificate, checks the certificate exactly, and either refuses or says which subgoals
would suffice. A prover may guess as wildly as it likes: a bad guess costs a proof, never a wrong verdict.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import NoReturn

from symgame.core.claim import Goal
from symgame.core.remarks import Caveat, Remark

KERNEL = __name__.rpartition(".")[0] + "."


class Refused(Exception):
    """A rule does not apply, or its certificate does not check."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refused(reason)


class Sealed:
    """A value that only the kernel's modules can make or subclass, and that nobody can change or copy."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        _require_kernel(depth=1)

    def _seal(self, **fields: object) -> None:
        """Set the fields. Call it from `__init__`, whose own caller must be in the kernel."""
        _require_kernel(depth=1)
        _require_kernel(depth=2)
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be changed")

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")


def _require_kernel(depth: int) -> None:
    """Fail unless the code that runs `depth` calls above our caller belongs to the kernel."""
    module = sys._getframe(depth + 1).f_globals.get("__name__", "")
    if not module.startswith(KERNEL):
        raise TypeError(f"only the kernel's rules can do this, and {module} is not in the kernel")


class Reduction(Sealed):
    """The subgoals imply the goal.

    `method` is a few words for the verdict, or empty for plain logic. `detail` holds remarks for an explanation.
    `trusts` names each fact and solver on which the step rests.
    """

    __slots__ = ("detail", "goal", "method", "subgoals", "trusts")
    goal: Goal
    subgoals: tuple[Goal, ...]
    method: str
    detail: tuple[Remark, ...]
    trusts: tuple[str, ...]

    def __init__(
        self,
        goal: Goal,
        subgoals: tuple[Goal, ...] = (),
        method: str = "",
        detail: tuple[Remark, ...] = (),
        trusts: tuple[str, ...] = (),
    ) -> None:
        self._seal(goal=goal, subgoals=tuple(subgoals), method=method, detail=detail, trusts=trusts)

    @property
    def rest(self) -> Goal:
        """The last subgoal: for a rule that adds a hypothesis, the goal with it."""
        return self.subgoals[-1]

    def conclude(self, *premises: Theorem) -> Theorem:
        """The goal, from a theorem for each subgoal in order."""
        require(tuple(map(goal_of, premises)) == self.subgoals, "the premises prove other goals")
        return Theorem(self, premises)

    def then(self, other: Reduction) -> Reduction:
        """Both steps as one, where `other` reduces this one's last subgoal."""
        require(isinstance(other, Reduction), "the second step is not a rule's")
        require(self.subgoals and other.goal == self.rest, "the second step reduces another goal")
        method = ", ".join(dict.fromkeys(filter(None, (*self.method.split(", "), *other.method.split(", ")))))
        subgoals = self.subgoals[:-1] + other.subgoals
        return Reduction(self.goal, subgoals, method, self.detail + other.detail, self.trusts + other.trusts)


class Theorem(Sealed):
    """A goal that holds. Only `Reduction.conclude` makes one."""

    __slots__ = ("premises", "step")
    step: Reduction
    premises: tuple[Theorem, ...]

    def __init__(self, step: Reduction, premises: tuple[Theorem, ...]) -> None:
        require(isinstance(step, Reduction), "the step is not a rule's")
        self._seal(step=step, premises=premises)

    @property
    def goal(self) -> Goal:
        return self.step.goal

    @property
    def trusts(self) -> tuple[str, ...]:
        """Each fact and solver on which some step of the proof rests."""
        return tuple(dict.fromkeys(name for step in self.steps() for name in step.trusts))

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

    @property
    def has_caveat(self) -> bool:
        """Whether the proof takes some expectation to be finite that the goal does not write."""
        return any(isinstance(remark, Caveat) for step in self.steps() for remark in step.detail)


def goal_of(theorem: Theorem) -> Goal:
    """What a theorem proves. Anything else that has a goal, such as a reduction, is refused."""
    require(isinstance(theorem, Theorem), "expected a theorem")
    return theorem.goal

"""Verdicts as plain data, which can cross from a worker and be printed without loading any mathematics."""

from __future__ import annotations

from dataclasses import field
from typing import Any

from symgame.core.claim import STATUSES, Claim, OpenRound, Statement
from symgame.core.proofs import WrittenProof
from symgame.core.records import record
from symgame.core.terms import Term, spelling
from symgame.kernel.theorem import Theorem

RANKING = (*STATUSES[:4], "skipped", *STATUSES[4:])  # worst first


@record
class Settings:
    timeout: float = 10.0  # seconds of processor time, for each step
    seed: int = 0
    jobs: int | None = None  # worker processes; one for each core if None
    repairs: bool = True
    trace: bool = False  # record what the provers try
    explain: bool = False  # write out each proof


class Theorems(tuple[tuple[Claim, Statement, Theorem], ...]):
    """The explicit steps that prove a step, with their theorems. These cannot be pickled, so a copy is empty."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Theorems, ()


@record
class Formula:
    """A convex function in a counterexample, or a convex set if `body` is a condition on the vector `argument`."""

    argument: Term
    body: Term
    value: Any = field(compare=False)  # as the evaluator takes it

    def __str__(self) -> str:
        if self.body.sort.kind == "bool":
            return f"the set of {self.argument} with {self.body}"
        return f"the function that takes {self.argument} to {self.body}"


@record
class Suggestion:
    """A `show` to stand in a step's place or a `given` to add, with the status that the step then has."""

    statement: str
    status: str


@record
class Curve:
    """Both sides of a step as one thing varies, with NaN where the hypotheses fail.

    It fails at `centre`. Along a family there is none, and the sides are drawn on a logarithmic scale.
    """

    label: str
    places: tuple[float, ...]
    left: tuple[float, ...]
    right: tuple[float, ...]
    centre: float | None


@record
class FamilyOfPoints:
    """Each name's value as text, in terms of a whole number that tends to infinity. It is empty if nothing moves."""

    parameter: str
    values: dict[str, str]

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {value}" for name, value in self.values.items())
        return f"along {values}, as {self.parameter} -> oo" if self.parameter else f"at {values}"


@record
class Order:
    """A value is proved to lie between `bound/below` and `above*bound`, beyond the `threshold` if there is one.

    The body of an infimum has the same order at the `point`.
    """

    bound: Term
    below: str
    above: str
    threshold: str = ""
    point: Term | None = None

    def __str__(self) -> str:
        least = "1" if self.below == "1" else f"1/{self.below}" if self.below.isdigit() else f"1/({self.below})"
        where = f", where {self.threshold}" if self.threshold else ""
        reached = f"; that order is reached at {self.point}" if self.point else ""
        return f"Theta({self.bound}), between {least} and {self.above} times that{where}{reached}"


@record
class StepResult:
    """The verdict on one step. Besides those of `STATUSES`, a LaTeX step may have the status `skipped`.

    `point` gives each declared name a constant term, a `Formula`, or a list of them: a vector or a sequence is a
    list, and a matrix a list of rows.
    """

    step: Statement
    status: str
    method: str = ""
    reason: str = ""  # why it is no better: what is undefined, which hypotheses clash, which subgoal stayed open
    point: dict[str, Any] | None = None
    pickled_point: bytes = field(default=b"", compare=False, repr=False)  # in exact numbers, for the repairs
    indices: dict[str, int] = field(default_factory=dict)  # where, under a closing `for`, the step fails
    sides: tuple[str, ...] = ()  # the values of both sides at the point
    missing: str = ""  # the `given` that a conditional step lacks
    points: int = 0  # at which it was tested
    sizes: dict[str, tuple[int, int]] = field(default_factory=dict)  # the least and the greatest that were tried
    explanation: tuple[str, ...] = ()  # the lines of the `proof`, as text
    proof: WrittenProof | None = None  # only if the settings ask for it
    theorems: Theorems = field(default=Theorems(), compare=False, repr=False)
    trusts: tuple[str, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    open_rounds: tuple[OpenRound, ...] = field(default=(), compare=False, repr=False)  # where its proof stopped
    lemma: tuple[str, ...] = ()  # the lines of a lemma that would finish the proof, and last the `use` line
    curve: Curve | None = None  # only for a report
    unmet: bool = False  # it is proved, but no point was found that it speaks of
    averaged: tuple[str, ...] = ()  # names of the point that occur only under an expectation
    repairs_stopped: str = ""  # why the search for a repair did not finish
    family: FamilyOfPoints | None = None  # in place of a point, for a step with hidden constants
    constants: dict[str, str] = field(default_factory=dict)  # values of the hidden constants with which it is proved
    threshold: str = ""  # the condition beyond which it is proved
    reading: Statement | None = None  # which of the step's `orders` is proved, or is to be repaired
    trace: tuple[str, ...] = ()  # what the provers tried, if the settings ask for it

    def passes(self, strict: bool = False) -> bool:
        if strict:
            return self.status == "proved" and not self.unmet
        return self.status in ("proved", "assumed", "tested")

    @property
    def choice(self) -> str:
        """The constants and the threshold with which the step is proved."""
        constants = ", ".join(f"{name} = {value}" for name, value in self.constants.items())
        return ", ".join(f"{word} {text}" for word, text in (("with", constants), ("where", self.threshold)) if text)

    @property
    def counterexample(self) -> dict[str, Any] | None:
        """The point as text in the notation."""

        def spelled(value: Any) -> Any:
            return [spelled(part) for part in value] if isinstance(value, list) else str(value)

        return None if self.point is None else {spelling(name): spelled(value) for name, value in self.point.items()}


@record
class ClaimResult:
    claim: Claim
    steps: tuple[StepResult, ...]
    seconds: float = 0.0
    repaired: bool = False  # the search for repairs has been run
    known: bool = False  # it fails only in ways that the baseline records

    @property
    def status(self) -> str:
        """The worst step's. A skipped step never hides a failure, and never counts as a pass."""
        return min((step.status for step in self.steps), key=RANKING.index, default="skipped")

    def passes(self, strict: bool = False) -> bool:
        if self.claim.expect and self.claim.expect != "proved":
            return self.status == self.claim.expect
        if self.claim.expect and self.status != "proved":
            return False
        return bool(self.steps) and all(step.passes(strict) for step in self.steps)

    def fails(self, strict: bool = False) -> bool:
        """Whether it makes a run fail. A skipped step does so only in a strict one."""
        return not self.passes(strict) and (strict or self.status != "skipped")

    def alarms(self, strict: bool = False) -> list[StepResult]:
        """The steps for which it makes a run fail."""
        if not self.fails(strict):
            return []
        failing = [step for step in self.steps if not step.passes(strict) and (strict or step.status != "skipped")]
        return failing or [step for step in self.steps if step.status == self.status]  # it expects another status

    def findings(self, strict: bool = False) -> list[StepResult]:
        """Its alarms, or else the suspect steps of a paper, which are reported though they do not fail the run."""
        return self.alarms(strict) or [s for s in self.steps if s.status == "suspect" and not s.passes(strict=True)]

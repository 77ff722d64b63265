"""A paper's steps and their verdicts, as the claims and results that the rest of symgame handles."""

from __future__ import annotations

from dataclasses import field

from symgame.checking.results import RANKING, ClaimResult, StepResult
from symgame.core.claim import Claim, Statement
from symgame.core.records import record
from symgame.errors import Place
from symgame.manuscript.problems import Fact, Judgement, Problem
from symgame.report.terminal import NO_STEPS

SETTLED = ("proved", "restated")
_RANKING = (*RANKING[:3], "suspect", *RANKING[3:-1], "open", *SETTLED, *NO_STEPS)  # worst first


@record
class Unit:
    """The theorem, proof or section that a step stands in."""

    title: str
    place: Place


@record
class PaperStep(Statement):
    """One relation of a paper. If directives declare it in full it has a `term`, and else it is `skipped`."""

    problem: Problem | None = None  # None if it is not to be judged in context
    otherwise: str = "open"  # its status if nothing better is found: `open`, `skipped`, or one of `NO_STEPS`
    yields: bool = False  # a declared verdict short of a proof gives way to the judgement in context
    premises: tuple[Statement, ...] = field(default=(), compare=False)  # displays that a declared step may assume
    setting: Claim | None = field(default=None, compare=False)  # all the directives in force, if it has such premises
    accepted: str = ""  # the status that `expect open` or `expect suspect` accepts
    readings: tuple[str, ...] = ()
    is_inline: bool = False
    typeset: str = ""  # LaTeX for it as it was read
    unit: Unit | None = field(default=None, compare=False)


@record
class PaperVerdict(StepResult):
    """A verdict that was reached in context. `unproved` holds the places of the steps that it rests on and are open."""

    step: PaperStep
    judgement: Judgement = Judgement("open")
    unproved: frozenset[Place] = frozenset()

    @property
    def premises(self) -> list[Fact]:
        problem = self.step.problem
        facts = [problem.sure[number] for number in self.judgement.used] if problem else []
        return list({(fact.place, fact.condition): fact for fact in facts}.values())

    @property
    def readings(self) -> tuple[str, ...]:
        return (*self.step.readings, *self.judgement.readings) if self.status == "proved" else ()

    @property
    def is_accepted(self) -> bool:
        return bool(self.step.accepted) and self.status in ("open", "suspect")

    def passes(self, strict: bool = False) -> bool:
        if self.status in ("open", "suspect"):
            return not strict or self.is_accepted or (self.step.is_inline and self.status == "open")
        return self.status != "skipped"


@record
class DisplayResult(ClaimResult):
    """The verdicts on one formula of a paper."""

    @property
    def status(self) -> str:
        return min((step.status for step in self.steps), key=_RANKING.index)


def is_inline(result: ClaimResult) -> bool:
    return any(isinstance(step, PaperStep) and step.is_inline for step in result.claim.steps)

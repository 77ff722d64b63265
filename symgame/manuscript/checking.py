"""The verdicts on the claims of a paper, from worker processes. This module loads no mathematics."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from symgame.checking import runner
from symgame.checking.results import ClaimResult, Settings, StepResult
from symgame.checking.workers import Call, Task
from symgame.core.claim import Claim, Statement
from symgame.errors import Place
from symgame.manuscript import output  # noqa: F401  (it tells the reports how to show the verdicts made here)
from symgame.manuscript.problems import Judgement, Problem
from symgame.manuscript.results import SETTLED, DisplayResult, PaperStep, PaperVerdict


def checking(claim: Claim, settings: Settings, earlier: Mapping[Problem, Judgement] | None = None) -> Task[ClaimResult]:
    """As `runner.checking`, and a step of a paper that directives do not declare is judged in context.

    A problem that has an `earlier` answer is not posed again.
    """
    steps = [step for step in claim.steps if isinstance(step, PaperStep)]
    if not steps:
        return (yield from runner.checking(claim, settings))
    declared = yield from runner.checking(replace(claim, steps=tuple(map(_plain, steps))), settings)
    results, seconds = [], declared.seconds
    for step, result in zip(steps, declared.steps):
        if step.setting and result.status != "proved":
            result = yield from _with_premises(step, step.setting, settings)
        if step.skipped or (step.yields and result.status != "proved"):
            result, spent = yield from _in_context(step, settings, earlier or {})
            seconds += spent
        results.append(replace(result, step=step))
    return DisplayResult(claim, tuple(results), seconds)


def _plain(step: PaperStep) -> Statement:
    """A step without what only the reading in context needs, so that a call on a worker stays small."""
    return replace(step, problem=None, setting=None, premises=())


def _with_premises(step: PaperStep, setting: Claim, settings: Settings) -> Task[StepResult]:
    """A declared step under the displays that the paper assumes."""
    claim = replace(setting, givens=(*setting.givens, *step.premises), steps=(_plain(step),))
    (result,) = (yield from runner.checking(claim, settings)).steps
    lines = ", ".join(str(premise.place.line) for premise in step.premises)
    remark = f"it assumes the display{'s' if step.premises[1:] else ''} at line {lines}"
    return replace(result, reason="; ".join(filter(None, (result.reason, remark))))


def answers(results: Iterable[ClaimResult]) -> dict[Problem, Judgement]:
    """The answer to each problem that some results have posed."""
    verdicts = [step for result in results for step in result.steps if isinstance(step, PaperVerdict)]
    judged = [verdict for verdict in verdicts if verdict.step.otherwise != "skipped"]
    return {verdict.step.problem: verdict.judgement for verdict in judged if verdict.step.problem}


def _in_context(
    step: PaperStep, settings: Settings, earlier: Mapping[Problem, Judgement]
) -> Task[tuple[PaperVerdict, float]]:
    judgement, seconds = Judgement("open", reason=step.skipped if step.otherwise in ("open", "skipped") else ""), 0.0
    if step.problem and step.otherwise != "skipped" and earlier and step.problem in earlier:
        judgement = earlier[step.problem]
    elif step.problem:
        reply = yield Call("symgame.manuscript.reasoning.judging:judgements", (step.problem,), settings.timeout)
        found = reply.values[-1] if reply.values else Judgement("open", reason=reply.trouble)
        judgement, seconds = (
            found if found.status != "open" or step.otherwise != "skipped" else judgement,
            reply.seconds,
        )
    status = step.otherwise if judgement.status == "open" else judgement.status
    if status == "restated" and step.otherwise != "open":
        status = step.otherwise
    reason = judgement.reason if status in ("open", "suspect", "skipped") else ""
    missing = judgement.directive if status == "open" else ""
    return PaperVerdict(
        step, status, judgement.method, reason, sides=judgement.sides, missing=missing, judgement=judgement
    ), seconds


class Ledger:
    """The verdicts so far, in the paper's order. A wrong line proves nothing, and one slip gives one alarm."""

    def __init__(self) -> None:
        self._statuses: dict[Place, str] = {}

    def settled(self, result: ClaimResult) -> ClaimResult:
        if not isinstance(result, DisplayResult):
            return result
        steps: list[StepResult] = []
        for step in result.steps:
            steps.append(self._settled(step, steps[-1] if steps else None) if isinstance(step, PaperVerdict) else step)
            self._statuses[step.step.place] = steps[-1].status
        return replace(result, steps=tuple(steps))

    def _settled(self, verdict: PaperVerdict, before: StepResult | None) -> PaperVerdict:
        is_echo = (
            isinstance(before, PaperVerdict)
            and before.status == "suspect"
            and before.judgement.edit == verdict.judgement.edit
        )
        if verdict.status == "suspect" and is_echo and before:
            return _reopened(verdict, f"it has the same slip as the step at line {before.step.place.line}")
        places = sorted({place for fact in verdict.premises for place in fact.rests_on}, key=lambda place: place.line)
        statuses = {place: self._statuses.get(place, "open") for place in places}
        wrong = [place for place, status in statuses.items() if status in ("suspect", "refuted")]
        if wrong and verdict.status in (*SETTLED, "suspect"):
            return _reopened(verdict, f"it rests on the {statuses[wrong[0]]} step at line {wrong[0].line}")
        return replace(verdict, unproved=frozenset(place for place in places if statuses[place] not in SETTLED))


def _reopened(verdict: PaperVerdict, reason: str) -> PaperVerdict:
    return PaperVerdict(verdict.step, verdict.step.otherwise, reason=reason)

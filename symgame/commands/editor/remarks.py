"""What an editor shows on each line of a document: a diagnostic, the text of a hover, and quick fixes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from symgame.checking.results import ClaimResult, StepResult
from symgame.commands.editor.documents import Document
from symgame.commands.editor.fixes import Fix, error_fixes, step_fixes
from symgame.report.terminal import details, expectation, in_force, repair_lines
from symgame.report.text import plain

Level = Literal["error", "warning", "information", "hint", "none"]


@dataclass(frozen=True)
class Remark:
    line: int  # from 1, as is the column
    column: int
    level: Level  # with "none" it is seen only on hover
    code: str
    message: str
    hover: str
    step: tuple[ClaimResult, StepResult] | None = None
    ready_fixes: tuple[Fix, ...] = ()

    def fixes(self, document: Document) -> list[Fix]:
        return step_fixes(document, *self.step) if self.step else list(self.ready_fixes)


def remarks(document: Document) -> Iterator[Remark]:
    for error in document.errors:
        line, message, fixes = max(error.place.line, 1), plain(error.message), tuple(error_fixes(document, error))
        yield Remark(line, error.place.column, "error", "input", message, "", ready_fixes=fixes)
    for result in document.verdicts():
        for step in result.steps:
            yield _on_step(result, step, document.project.strict)


def _on_step(result: ClaimResult, step: StepResult, strict: bool) -> Remark:
    place = step.step.place if step.step.place.line else result.claim.place
    verdict = f"{step.status}{expectation(result) if step.status == result.status else ''}: {step.step.text}"
    message = [verdict, *details(step, explain=False), *repair_lines(step)]
    method = [f"by {step.method}"] if step.status == "proved" else []
    setting = ["", "in force:", *in_force(result.claim)] if in_force(result.claim) else []
    hover = "\n".join([*message, *method, *setting])
    level = _level(result, step, strict)
    return Remark(place.line, place.column, level, step.status, plain("\n".join(message)), plain(hover), (result, step))


def _level(result: ClaimResult, step: StepResult, strict: bool) -> Level:
    if any(step is alarm for alarm in result.alarms(strict)):
        return "warning" if step.status == "unknown" else "error"
    if step.status == "suspect" and not step.passes(strict=True):
        return "warning"
    if step.passes(strict=True) or result.passes(strict=True):
        return "none"
    return "hint" if step.status in ("skipped", "open") else "information"

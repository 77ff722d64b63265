"""Results as text. Each claim starts with `file:line:column`, which editors can follow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from symgame.checking.results import ClaimResult, StepResult
from symgame.core.claim import STATUSES, Claim
from symgame.errors import InputError
from symgame.report.text import plain

LONGEST_LIST = 12  # entries; the JSON has them all
COLOURS = {"proved": 32, "tested": 36, "unknown": 33, "skipped": 33, "conditional": 35, "vacuous": 35, "refuted": 31}


def _painted(status: str, colour: bool, width: int = 0) -> str:
    return f"\x1b[{COLOURS[status]}m{status.ljust(width)}\x1b[0m" if colour else status.ljust(width)


def describe(result: ClaimResult, explain: bool = False, colour: bool = False) -> str:
    """One line for a claim that is proved; else each step, with the failing link marked."""
    claim, status = result.claim, result.status
    worst = next((step for step in result.steps if step.status == status), None)
    place = worst.step.place if worst and worst.step.place.line and status != "proved" else claim.place
    line = f"{plain(place)}: " * bool(place.file) + f"{plain(claim.name)}: {_painted(status, colour)}"
    if claim.expect:
        line += ", as expected" if result.passes() else f", but it expects {claim.expect}"
    if status == "proved" and not explain:
        methods = dict.fromkeys(method for step in result.steps for method in step.method.split(", "))
        remarks = dict.fromkeys(f"; {step.reason}" for step in result.steps if step.reason)
        return line + plain(f" ({', '.join(methods)}{''.join(remarks)})")
    lines = [line]
    for step in result.steps:
        mark = ">" if step.status not in ("proved", "tested") else " "
        lines.append(f"  {mark} {_painted(step.status, colour, 11)} {plain(step.step.text)}")
        lines += [f"{'':16}{plain(detail)}" for detail in (*details(step, explain), *repair_lines(step))]
    if claim.place.file.lower().endswith(".tex") and status in ("refuted", "conditional"):
        lines += [f"{'':4}{'' if k else 'in force:':12}{plain(text)}" for k, text in enumerate(in_force(claim))]
    return "\n".join(lines)


def in_force(claim: Claim) -> list[str]:
    """The declarations, definitions and hypotheses of a claim. In a paper, one left in the prose is not among them."""
    return [*map(str, claim.scope.declarations), *claim.definitions, *(f"given {g.text}" for g in claim.givens)]


def value_text(value: Any) -> str:
    if not isinstance(value, list):
        return str(value)
    shown = [value_text(part) for part in value[:LONGEST_LIST]]
    return f"[{', '.join(shown)}{f', ... ({len(value)} entries)' if len(value) > LONGEST_LIST else ''}]"


def point_text(step: StepResult) -> str:
    values = {**(step.point or {}), **step.indices}
    return ", ".join(f"{name} = {value_text(value)}" for name, value in values.items())


def sizes_text(step: StepResult) -> str:
    ranges = [f"{name} = {a}" if a == b else f"{name} from {a} to {b}" for name, (a, b) in step.sizes.items()]
    return f"true at {step.points} point{'s' * (step.points != 1)}" + (f"; searched {', '.join(ranges)}" * bool(ranges))


def details(step: StepResult, explain: bool) -> Iterator[str]:
    if step.point or step.indices:
        yield f"at {point_text(step)}"
    if step.sides:
        yield f"left side  {step.sides[0]}"
        yield f"right side {step.sides[1]}"
    if step.status == "tested":
        yield sizes_text(step)
    if step.status == "proved" and explain:
        yield f"by {step.method}" + f"; trusting {', '.join(step.trusts)}" * bool(step.trusts)
        yield from step.explanation
    if step.reason:
        yield step.reason if len(step.reason) < 400 else step.reason[:400] + "..."
    if step.missing:
        yield f"missing: {step.missing}"


def repair_lines(step: StepResult) -> list[str]:
    return [f"try: {suggestion.statement}  ({suggestion.status})" for suggestion in step.suggestions]


def describe_error(error: InputError, source: str = "") -> str:
    """The message, and under it the line at fault with its column marked."""
    lines = [f"{error.place}: error: {error.message}" if str(error.place) else f"error: {error.message}"]
    if source.strip() and error.place.column:
        start = max(error.place.column - 100, 0)
        shown = source[start : start + 160].replace("\t", " ").rstrip()
        lines += [f"    {shown}", f"    {' ' * len(plain(shown[: error.place.column - 1 - start]))}^"]
    return plain("\n".join(lines))


class Tally:
    """The counts for the summary line."""

    def __init__(self, results: Iterable[ClaimResult] = (), strict: bool = False) -> None:
        self.strict = strict
        self.counts: Counter[str] = Counter()
        self.failed = self.errors = self.skipped_steps = self.checked_steps = 0
        for result in results:
            self.add(result)

    def add(self, result: ClaimResult) -> None:
        skipped = sum(step.status == "skipped" for step in result.steps)
        self.skipped_steps += skipped
        self.checked_steps += len(result.steps) - skipped
        expected = result.claim.expect == result.status != "proved"
        self.counts[f"{result.status} as expected" if expected else result.status] += 1
        self.failed += not result.passes(self.strict) and (self.strict or result.status != "skipped")

    @property
    def exit_status(self) -> int:
        return 2 if self.errors else int(bool(self.failed or not self.checked_steps))

    def __str__(self) -> str:
        order = [*STATUSES[::-1], "skipped", *(f"{status} as expected" for status in STATUSES)]
        total = self.counts.total()
        parts = [f"{self.counts[status]} {status}" for status in order if self.counts[status]]
        text = f"{total} claim{'s' * (total != 1)}" + f": {', '.join(parts)}" * bool(parts)
        text += f"; {self.skipped_steps} step{'s' * (self.skipped_steps != 1)} skipped" * bool(self.skipped_steps)
        text += "; no step was checked" * (not self.checked_steps)
        return text + f"; {self.errors} input error{'s' * (self.errors != 1)}" * bool(self.errors)

"""Results as text. Each claim starts with `file:line:column`, which editors can follow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import singledispatch

from symgame.checking.results import ClaimResult, StepResult
from symgame.core.claim import STATUSES, Claim
from symgame.core.terms import spelling
from symgame.errors import InputError
from symgame.report.text import TEX_SUFFIXES, counted, one_line, plain

LONGEST_LIST = 12  # entries; the JSON has them all
COLOURS = {"proved": 32, "tested": 36, "unknown": 33, "skipped": 33, "conditional": 35, "vacuous": 35, "refuted": 31}
COLOURS["assumed"] = COLOURS["tested"]
COLOURS |= {"restated": 32, "open": 33, "suspect": 31}
NO_STEPS = ("goal", "quoted", "hypothesis", "definition")  # what a relation of a paper may be, other than a step
ONE_LEMMA = (
    "the missing piece is this lemma, against which no point was found:",
    "once it is proved or assumed above the claim, this line finishes the proof:",
)
SEVERAL_LEMMAS = (
    "the missing pieces are these lemmas, against which no point was found:",
    "once they are proved or assumed above the claim, these lines finish the proof:",
)


def _painted(status: str, colour: bool, width: int = 0) -> str:
    return f"\x1b[{COLOURS.get(status, 0)}m{status.ljust(width)}\x1b[0m" if colour else status.ljust(width)


@singledispatch
def needs_attention(result: ClaimResult) -> bool:
    """Whether a claim falls short of a proof in a way that neither its `expect` line nor the baseline foresees."""
    return not (result.passes(strict=True) or result.known)


def expectation(result: ClaimResult) -> str:
    """The words that follow a claim's status, if it has an `expect` line."""
    if not result.claim.expect:
        return ""
    return ", as expected" if result.passes() else f", but it expects {result.claim.expect}"


def headline(result: ClaimResult, colour: bool = False) -> str:
    """The place of a claim's worst step, its name and its status. For a proof, also the methods."""
    claim, status = result.claim, result.status
    worst = next((step for step in result.steps if step.status == status), None)
    place = worst.step.place if worst and worst.step.place.line and status != "proved" else claim.place
    line = f"{one_line(place)}: " if place.file else ""
    line += f"{one_line(claim.name)}: {_painted(status, colour)}{expectation(result)}"
    if result.known:
        line += ", as in the baseline"
    return line + _methods(result) if status == "proved" else line


def _methods(result: ClaimResult) -> str:
    methods = dict.fromkeys(method for step in result.steps for method in step.method.split(", ") if method)
    remarks = dict.fromkeys(f"; {text}" for step in result.steps for text in (step.choice, step.reason) if text)
    return plain(f" ({', '.join(methods)}{''.join(remarks)})")


@singledispatch
def rests_on_paper(step: StepResult) -> bool:
    """Whether a proof has premises that its claim does not show, so that one line cannot describe it."""
    return False


def describe(result: ClaimResult, explain: bool = False, colour: bool = False) -> str:
    """One line for a claim that is proved; else each step, with the failing link marked."""
    lines = [headline(result, colour)]
    if (
        result.status == "proved"
        and not explain
        and not any(step.trace or rests_on_paper(step) for step in result.steps)
    ):
        return lines[0]
    for step in result.steps:
        mark = " " if step.passes() and step.status != "suspect" else ">"
        lines.append(f"  {mark} {_painted(step.status, colour, 11)} {plain(step.step.text)}")
        lines += [f"{'':16}{plain(line)}" for line in (*details(step, explain), *repair_lines(step), *step.trace)]
    if result.claim.place.file.lower().endswith(TEX_SUFFIXES) and result.status in ("refuted", "conditional"):
        lines += [f"    {'' if k else 'in force:':12}{plain(text)}" for k, text in enumerate(in_force(result.claim))]
    return "\n".join(lines)


def in_force(claim: Claim) -> list[str]:
    """The declarations, definitions and hypotheses of a claim. In a paper, one left in the prose is not among them."""
    return [*map(str, claim.scope.declarations), *claim.definitions, *(f"given {g.text}" for g in claim.givens)]


def value_text(value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    shown = [value_text(part) for part in value[:LONGEST_LIST]]
    return f"[{', '.join(shown)}{f', ... ({len(value)} entries)' if len(value) > LONGEST_LIST else ''}]"


def point_text(step: StepResult) -> str:
    values = {**(step.point or {}), **step.indices}
    return ", ".join(
        f"{spelling(name)} = {value_text(value)}" for name, value in values.items() if name not in step.averaged
    )


def sizes_text(step: StepResult) -> str:
    ranges = [f"{name} = {a}" if a == b else f"{name} from {a} to {b}" for name, (a, b) in step.sizes.items()]
    text = f"true at {counted(step.points, 'point')}"
    return f"{text}; searched {', '.join(ranges)}" if ranges else text


def methods_text(step: StepResult) -> str:
    return f"by {step.method}; trusting {', '.join(step.trusts)}" if step.trusts else f"by {step.method}"


@singledispatch
def details(step: StepResult, explain: bool) -> Iterator[str]:
    if point := point_text(step):
        yield f"at {point}"
    if step.family:
        yield str(step.family)
    if step.choice and not (explain and step.proof):  # a proof starts with it
        yield step.choice
    if step.sides:
        yield f"left side  {step.sides[0]}"
        yield f"right side {step.sides[1]}"
    if step.status == "tested":
        yield sizes_text(step)
    if step.status == "proved" and explain:
        yield from step.explanation
        yield methods_text(step)
    if step.reason:
        yield step.reason if len(step.reason) < 400 else step.reason[:400] + "..."
    if step.status == "refuted" and step.step.assumed:
        yield "assume cites a result that always holds; for a hypothesis, write given"
    if step.missing:
        yield f"missing: {step.missing}"


def repair_lines(step: StepResult) -> list[str]:
    if step.lemma:
        citations = [line for line in step.lemma if line.startswith("use ")]
        start, end = ONE_LEMMA if len(citations) == 1 else SEVERAL_LEMMAS
        return [start, *step.lemma[: -len(citations)], end, *citations]
    lines = [f"try: {suggestion.statement}  ({suggestion.status})" for suggestion in step.suggestions]
    return [*lines, f"the search for a repair stopped early: {step.repairs_stopped}"] if step.repairs_stopped else lines


def describe_error(error: InputError, source: str = "") -> str:
    """The message, and under it the line at fault with its column marked."""
    lines = [f"{one_line(error.place)}: error: {error.message}" if str(error.place) else f"error: {error.message}"]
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
        self.steps: Counter[str] = Counter()
        self.failed = self.errors = self.known = 0
        for result in results:
            self.add(result)

    def add(self, result: ClaimResult, counts: bool = True) -> None:
        """A result that does not count, such as an inline step's, can still make the run fail."""
        if counts:
            self.steps.update(step.status for step in result.steps if step.status not in NO_STEPS)
            expected = result.claim.expect == result.status != "proved"
            self.counts[f"{result.status} as expected" if expected else result.status] += 1
        if result.known:
            self.known += 1
        elif result.fails(self.strict):
            self.failed += 1

    @property
    def checked_steps(self) -> int:
        return self.steps.total() - self.steps["skipped"] - self.steps["open"]

    @property
    def exit_status(self) -> int:
        if self.errors:
            return 2
        return 1 if self.failed or not (self.checked_steps or self.steps["open"]) else 0

    @property
    def coverage(self) -> str:
        return f"{self.checked_steps} of {counted(self.steps.total(), 'step')} checked"

    def __str__(self) -> str:
        order = [
            *STATUSES[::-1],
            "restated",
            "open",
            "suspect",
            "skipped",
            *NO_STEPS,
            *(f"{status} as expected" for status in STATUSES),
        ]
        statuses = ", ".join(f"{self.counts[status]} {status}" for status in order if self.counts[status])
        claims = counted(self.counts.total(), "claim")
        parts = [f"{claims}: {statuses}" if statuses else claims]
        if self.known:
            parts.append(f"{self.known} in the baseline")
        if self.steps["skipped"]:
            parts.append(f"{counted(self.steps['skipped'], 'step')} skipped")
        if not self.checked_steps:
            parts.append("no step was checked")
        if self.errors:
            parts.append(counted(self.errors, "input error"))
        return "; ".join(parts)

"""A paper's step that leaves open what is fixed and from where on it holds. It fails only if each reading does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from symgame.checking.results import StepResult
from symgame.core.claim import Claim, Statement
from symgame.core.rates import Rate
from symgame.core.terms import MINUS_OO, OO

UNDECIDED = "no interpretation of this rate or limit was proved, and not all were refuted"
FAULTS = ("refuted", "conditional")


def reading_verdicts(claim: Claim, k: int, verdicts: Callable[[Claim], Iterator[StepResult]]) -> Iterator[StepResult]:
    """The verdict on the strongest reading that is proved. `verdicts` are those on step k of a claim."""
    step, results, is_excused = claim.steps[k], [], False
    yield StepResult(step, "skipped", reason=UNDECIDED)
    for reading in step.orders:
        is_lenient = isinstance(reading, Rate) and reading.is_lenient
        if is_lenient and is_excused:
            continue
        steps = (*claim.steps[:k], reading, *claim.steps[k + 1 :])
        stream = verdicts(replace(claim, steps=steps))
        result = next(stream) if isinstance(reading, Rate) else list(stream)[-1]
        results.append(result := replace(result, step=step, reading=reading))
        if result.passes() and is_lenient:
            is_excused = True
            yield StepResult(step, "skipped", reason=f"it holds as {reading.text}, but the step may claim more")
        elif result.passes():
            yield replace(result, reason="; ".join(filter(None, (_read_as(step, reading), result.reason))))
            return
    if not all(result.status in (*FAULTS, "vacuous") for result in results):
        return
    *_, weakest = [result for result in results if result.status in FAULTS] or results
    if doubt := _doubt(claim, step):
        yield StepResult(step, "skipped", reason=doubt)
    elif step.orders[1:]:
        assert weakest.reading
        reason = f"{weakest.reason}, in any reading; the weakest is {weakest.reading.text}"
        yield replace(weakest, reason=reason, reading=step.orders[0])
    else:
        yield weakest


def _read_as(step: Statement, reading: Statement) -> str:
    return f"it holds as {reading.text}" if reading.text != step.text else ""


def _doubt(claim: Claim, step: Statement) -> str:
    """Why the author may mean a reading that the notation does not have."""
    if step.excuse:
        return step.excuse
    if step.rivals:
        return "this is ambiguous: it fails as it is read, but a sum may reach further; add brackets"
    fixed = {name for reading in step.orders if isinstance(reading, Rate) for name in reading.fixed}
    used = claim.scope.depends(step.meaning.free) - fixed
    for d in claim.scope.declarations if isinstance(step.orders[0], Rate) else ():
        if d.name in used and d.ranges and (d.type.low is MINUS_OO or d.type.high is OO):
            return f"no constant works for every sequence {d.name}, but the constant may be meant to depend on it"
    return ""

"""Many claims, checked in worker processes. This module loads no mathematics."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from symgame.checking.results import ClaimResult, Settings, StepResult
from symgame.checking.workers import Call, Task, run_tasks
from symgame.core.claim import Claim
from symgame.core.rates import Rate, is_explicit

REPAIR_SECONDS = 8.0  # a backstop; the search for a repair stops by counted work


def check_claims(claims: Iterable[Claim], settings: Settings | None = None) -> Iterator[ClaimResult]:
    """The result for each claim in order, with repairs if the settings ask for them."""
    chosen = settings or Settings()

    def task(claim: Claim) -> Task[ClaimResult]:
        result = yield from checking(claim, chosen)
        return (yield from repairing(result, chosen)) if chosen.repairs else result

    return run_tasks(map(task, claims), chosen.jobs)


def checking(claim: Claim, settings: Settings) -> Task[ClaimResult]:
    """Each step in turn. One that is cut short keeps a fault that it had found, and is otherwise unknown."""
    results: list[StepResult] = []
    seconds = 0.0
    for k, step in enumerate(claim.steps):
        if step.skipped:
            results.append(StepResult(step, "skipped", reason=step.skipped))
            continue
        proved = tuple(j for j, result in enumerate(results) if result.status == "proved")
        target = "traced_verdicts" if settings.trace and is_explicit(step) else "verdicts"
        module = "forms.rates" if isinstance(step, Rate) or step.orders else "checking.verdict"
        call = Call(f"symgame.{module}:{target}", (claim, k, proved, settings.seed), settings.timeout)
        if settings.explain:
            call = Call("symgame.explanation:with_proof", (call.target, *call.arguments), call.seconds)
        reply = yield call
        result = reply.values[-1] if reply.values else StepResult(step, "unknown")
        if reply.trouble and result.status == "proved" and settings.explain:
            result = replace(result, explanation=(f"The proof was not written out: {reply.trouble}.",))
        if reply.trouble and result.status in ("unknown", "tested"):
            result = replace(result, status="unknown", method="", reason=reply.trouble)
        if result.status == "proved":  # its theorem assumes the earlier steps, so it trusts what they do
            trusts = {name for earlier in (result, *results) for name in earlier.trusts}
            result = replace(result, trusts=tuple(sorted(trusts)))
        results.append(result)
        seconds += reply.seconds
    return ClaimResult(claim, tuple(results), seconds)


def repairing(result: ClaimResult, settings: Settings) -> Task[ClaimResult]:
    """The result with suggestions for each refuted or conditional step, and the lemma that a tested one lacks."""
    steps = list(result.steps)
    for k, step in enumerate(steps):
        if step.status in ("refuted", "conditional"):
            seconds = min(settings.timeout, REPAIR_SECONDS)
            reply = yield Call("symgame.repair:suggestions", (result.claim, step, settings.seed), seconds)
            steps[k] = replace(step, suggestions=tuple(reply.values), repairs_stopped=reply.trouble)
        elif step.status == "tested" and step.open_rounds and result.claim.place.file.endswith(".claims"):
            arguments = result.claim, step.step, step.open_rounds
            reply = yield Call("symgame.repair.missing_lemma:advice", arguments, settings.timeout)
            steps[k] = replace(step, lemma=next(reversed(reply.values), ()))
    return replace(result, steps=tuple(steps), repaired=True)


def tracing(result: ClaimResult, settings: Settings) -> Task[ClaimResult]:
    """The result with a curve through the counterexample of each refuted scalar step."""
    steps = list(result.steps)
    for k, step in enumerate(steps):
        if step.status == "refuted" and is_explicit(step.step):  # a family comes with its curve
            reply = yield Call("symgame.checking.curves:curves", (result.claim, step, settings.seed), settings.timeout)
            steps[k] = replace(step, curve=next(iter(reply.values), None))
    return replace(result, steps=tuple(steps))

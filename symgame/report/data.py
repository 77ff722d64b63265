"""Results as the JSON that `--json` writes."""

from __future__ import annotations

from dataclasses import asdict
from functools import singledispatch

from symgame.checking.results import ClaimResult, StepResult
from symgame.errors import InputError
from symgame.report.terminal import Tally


def claim_data(result: ClaimResult) -> dict[str, object]:
    claim = result.claim
    return {
        "name": claim.name,
        "file": claim.place.file,
        "line": claim.place.line,
        "status": result.status,
        "seconds": round(result.seconds, 4),
        **({"expect": claim.expect} if claim.expect else {}),
        **({"in_baseline": True} if result.known else {}),
        "hypotheses": [given.text for given in claim.givens],
        "steps": [step_data(step) for step in result.steps],
    }


@singledispatch
def step_data(result: StepResult) -> dict[str, object]:
    place = result.step.place
    optional = {
        "reason": result.reason,
        "indices": {name: str(k) for name, k in result.indices.items()},
        "sides": result.sides,
        "family": result.family and asdict(result.family),
        "constants": result.constants,
        "threshold": result.threshold,
        "missing": result.missing,
        "lemma": result.lemma,
        "points": result.points,
        "sizes": result.sizes,
        "explanation": result.explanation or ([f"By {result.method}."] if result.status == "proved" else []),
        "trusts": result.trusts,
        "trace": result.trace,
        "repairs_stopped": result.repairs_stopped,
        "suggestion_statuses": [suggestion.status for suggestion in result.suggestions],
    }
    return {
        "file": place.file,
        "line": place.line,
        "column": place.column,
        "statement": result.step.text,
        "status": result.status,
        "method": result.method,
        **({} if result.point is None else {"counterexample": result.counterexample}),
        "suggestions": [suggestion.statement for suggestion in result.suggestions],
        **{key: value for key, value in optional.items() if value},
    }


def error_data(error: InputError) -> dict[str, object]:
    return {"file": error.place.file, "line": error.place.line, "column": error.place.column, "message": error.message}


def summary_data(tally: Tally) -> dict[str, object]:
    return {"steps": tally.steps.total(), "checked": tally.checked_steps, "failed_claims": tally.failed}

"""A kernel theorem, written out as a short proof for a reader. No verdict depends on anything here.

`outline` picks the statements worth a line, `spelling` puts them in the user's names, and `writing` makes lines of
them. `lines` shortens the proof, and `wording` gives the reasons and the idea.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pkgutil import resolve_name

from symgame.checking.results import StepResult
from symgame.core.claim import Claim
from symgame.explanation.writing import written_proof

__all__ = ["explained", "with_proof"]


def explained(claim: Claim, result: StepResult) -> StepResult:
    """A proved step's result with its proof written out. The result must have been made in this process."""
    if result.status != "proved" or not result.theorems:
        return result
    proof = written_proof(claim, result)
    return replace(result, proof=proof, explanation=tuple(proof.text_lines()))


def with_proof(verdicts: str, claim: Claim, *arguments: object) -> Iterator[StepResult]:
    """What the function named `verdicts` yields. A proof is written after its verdict, so it cannot cost that."""
    for result in resolve_name(verdicts)(claim, *arguments):
        yield result
        if result.status == "proved":
            yield explained(claim, result)

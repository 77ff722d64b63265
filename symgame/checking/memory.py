"""Earlier results, so that a claim that has only moved is not checked again."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace

from symgame.checking.results import ClaimResult
from symgame.core.claim import Claim
from symgame.errors import Place


class Memory:
    def __init__(self) -> None:
        self._results: dict[Hashable, ClaimResult] = {}

    @property
    def results(self) -> Iterable[ClaimResult]:
        return self._results.values()

    def recall(self, claim: Claim) -> ClaimResult | None:
        """An earlier result that asks the same as this claim, moved to the claim's place."""
        earlier = self._results.get(_question(claim)) if self._results else None
        if earlier is None:
            return None
        steps = tuple(replace(old, step=step) for old, step in zip(earlier.steps, claim.steps))
        return replace(earlier, claim=claim, steps=steps, seconds=0.0, known=False)

    def add(self, result: ClaimResult) -> None:
        self._results[_question(result.claim)] = result

    def keep_only(self, results: Iterable[ClaimResult]) -> None:
        self._results = {_question(result.claim): result for result in results}


def _question(claim: Claim) -> Hashable:
    """All that a claim's verdicts depend on, and nothing of where it stands.

    It is a table with one row for the claim and one for each lemma under it, in which a citation is a row's number.
    """
    claims, numbers, rows = [claim], {id(claim): 0}, []
    for each in claims:
        for hint in each.hints:
            if hint.lemma and id(hint.lemma) not in numbers:
                numbers[id(hint.lemma)] = len(claims)
                claims.append(hint.lemma)
        givens = tuple(given.term for given in each.givens)
        steps = tuple(replace(step, text="", place=Place(), chain=0) for step in each.steps)
        hints = tuple((replace(hint, lemma=None), numbers.get(id(hint.lemma))) for hint in each.hints)
        rows.append((each.scope, givens, steps, hints))
    return tuple(rows)

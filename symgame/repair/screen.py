"""A bank of points on which thousands of guesses can be tried in a moment. It only ranks; it decides nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from symgame.checking.results import StepResult
from symgame.checking.verdict import hunt_for
from symgame.core.claim import Claim
from symgame.core.normal import canonical, linear_form, unfold
from symgame.core.terms import Term
from symgame.evaluation.estimates import estimate
from symgame.evaluation.numbers import Undecided, Undefined, Value
from symgame.kernel.witness import evaluator_at
from symgame.repair.edits import Guess
from symgame.search.evidence import TOLERANT

NOISE = 1e-7  # a margin above minus this may be rounding
MOST_WORK = 600_000  # in the evaluator's units
LEAST_SHARE = 0.04  # of the points, that a new hypothesis must keep


class Screen:
    def __init__(self, claim: Claim, result: StepResult, seed: int) -> None:
        step = self.step = result.step
        hunt = hunt_for(claim, step.meaning, seed)
        witness = hunt.witness(false=result.status == "refuted")
        self.batches = hunt.batches(8, 300)
        with TOLERANT.precision():
            self.witness = witness and evaluator_at(claim.scope, TOLERANT, witness.point, estimate, MOST_WORK)

    @property
    def is_spent(self) -> bool:
        return sum(batch.evaluator.work for batch in self.batches) > MOST_WORK

    def values(self, term: Term) -> Value:
        """A scalar or a truth at every point of the bank; NaN where it is undefined."""
        columns = [np.empty(0)]
        for batch in self.batches:
            try:
                value = batch.evaluator.guarded(unfold(term))
            except Undecided:
                value = np.nan
            columns.append((value + 0 * batch.met)[batch.met > 0])
        return np.concatenate(columns)

    def at_witness(self, term: Term) -> Value | None:
        """A term's value at the point that broke the step: False if it is undefined, None if that is not known."""
        try:
            with TOLERANT.precision():
                return self.witness.value(unfold(term)) if self.witness else None
        except Undefined:
            return False
        except Undecided:
            return None

    def best_steps(self, guesses: Iterable[Guess]) -> list[Term]:
        """Those that seem true, the smallest and tightest first. One that is slack everywhere is seldom meant."""
        ranked, seen = [], {canonical(self.step.meaning)}
        for cost, guess in guesses:
            meaning = canonical(unfold(guess))
            if meaning in seen or self.is_spent or _says_nothing(meaning) or self.at_witness(guess) is False:
                continue
            seen.add(meaning)
            margins = self.values(guess)
            if len(margins) and np.mean(~(margins > -NOISE)) <= 0.004:
                slack = np.nanquantile(np.clip(margins, 0, 1), [0.3, 0.7]).sum()
                ranked.append((cost + 2 * slack, guess))
        return [guess for _, guess in sorted(ranked, key=lambda pair: pair[0])]

    def best_hypotheses(self, guesses: Iterable[Guess]) -> Iterator[Term]:
        """Those that rule out every failure, the simplest and weakest first."""
        fails, ranked = ~(self.values(self.step.term) > -NOISE), []
        for cost, guess in guesses:
            if self.at_witness(guess) is not True and canonical(unfold(guess)) is not canonical(self.step.meaning):
                kept = self.values(guess) > 0
                if (kept & fails).sum() <= 0.002 * kept.sum() and (kept.mean() >= LEAST_SHARE or cost < 1):
                    ranked.append((cost - 2 * kept.mean(), guess))
        return (guess for _, guess in sorted(ranked, key=lambda pair: pair[0]))


def _says_nothing(step: Term) -> bool:
    """Whether the two sides are the same, or are both numbers."""
    while step.op == "all":
        step = step.args[3]
    if step.op not in ("eq", "le", "lt", "loewner", "iff"):
        return False
    a, b = step.args
    return a is b or (a.is_scalar and bool(step.free) and linear_form(a - b).keys() <= {None})

"""A bank of points on which thousands of guesses can be tried in a moment. It only ranks; it decides nothing."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from symgame.checking.explicit import certified_limit, search_for
from symgame.checking.results import StepResult
from symgame.core.claim import Claim
from symgame.core.duties import is_limit
from symgame.core.normal import canonical, unfold
from symgame.core.terms import Term, per_term, subterms
from symgame.evaluation.estimates import estimate
from symgame.evaluation.evaluator import Point
from symgame.evaluation.numbers import Undecided, Undefined, Value
from symgame.kernel.witness import Finding, evaluator_at
from symgame.repair.edits import Guess
from symgame.search.evidence import TOLERANT
from symgame.search.trials import Scores, values_in

NOISE = 1e-7  # a margin above minus this may be rounding
ILL_CONDITIONED = 0.04  # the share of points at which floats may wrongly fail a true step
MOST_WORK = 600_000  # in the evaluator's units
WITNESS_WORK, CHEAP_WITNESS = 60_000, 300  # likewise: on all guesses at the witness, and on the step there
LIMIT_COST = 8  # a step with a series, an integral or an optimum has so many times fewer points
STRAY_SHARE, ROUGH_SHARE = 0.002, 0.1  # of the points that a hypothesis keeps, that may fail; the second for limits
LEAST_SHARE = 0.04  # of the points, that a new hypothesis must keep


class Screen:
    def __init__(self, claim: Claim, result: StepResult, seed: int) -> None:
        step = self.step = result.step
        self._is_refuted = result.status == "refuted"
        hunt = self._hunt = search_for(claim, step.meaning, seed)
        self._point: Point | None = pickle.loads(result.pickled_point) if result.pickled_point else None
        if self._point is None and (witness := hunt.witness(false=self._is_refuted)):
            self._point = witness.point
        with TOLERANT.precision():
            self.witness = (
                None
                if self._point is None
                else evaluator_at(claim.scope, TOLERANT, self._point, estimate, WITNESS_WORK)
            )
        self._has_limits = any(map(is_limit, subterms(step.meaning)))

    @cached_property
    def batches(self) -> list[Scores]:
        layouts, rows = (8, 300) if self._hunt.sizes.names else (2, 1200)
        return self._hunt.batches(layouts, rows // LIMIT_COST if self._has_limits else rows)

    def finding(self) -> Finding | None:
        """What happens at the point that broke the step."""
        return None if self._point is None else self._hunt.evidence.look(self._point, MOST_WORK, certified_limit)

    @property
    def is_spent(self) -> bool:
        return sum(batch.evaluator.work for batch in self.batches) > MOST_WORK

    def values(self, term: Term) -> Value:
        """A scalar or a truth at every point of the bank; NaN where it is undefined."""
        return values_in(self.batches, term)

    def at_witness(self, term: Term) -> Value | None:
        """A term's value at the point that broke the step: False if it is undefined, None if that is not known."""
        try:
            with TOLERANT.precision():
                return self.witness.value(unfold(term)) if self.witness else None
        except Undefined:
            return False
        except Undecided:
            return None

    def best_steps(self, guesses: Iterable[Guess]) -> Iterator[Term]:
        """Those that seem true, the smallest and tightest first. Of two that say the same, only the first is kept."""
        ranked, seen = [], {canonical(self.step.meaning)}
        for cost, guess in guesses:
            if self.is_spent:
                break
            if self._fails_at_a_glance(guess) or (meaning := canonical(unfold(guess))) in seen:
                continue
            seen.add(meaning)
            margins = self.values(guess)
            failing = np.count_nonzero(~(margins > -NOISE)) / len(margins) if len(margins) else 1
            if failing <= self._excusable and not self._cancels(guess, meaning):
                slack = np.nanquantile(np.clip(margins, 0, 1), [0.3, 0.7])
                if slack[0] < 0.97:  # else the sides have opposite signs, which nobody meant to say
                    ranked.append((cost + 2 * slack.sum() + 40 * failing, guess, slack.sum()))
        said = set()
        for _, guess, slack in sorted(ranked, key=lambda row: row[0]):
            if (says := self._says(guess, slack)) not in said and self.at_witness(guess) is not False:
                said.add(says)
                yield guess

    @cached_property
    def _excusable(self) -> float:
        """The share of points at which a true guess may fail. It is larger if floats lose the step's own value."""
        lost = np.isnan(self.values(self.step.term)) if self._is_refuted else np.zeros(0)
        return ILL_CONDITIONED + min(lost.sum() / max(lost.size, 1), ILL_CONDITIONED)

    def _fails_at_a_glance(self, guess: Term) -> bool:
        """The witness rules out most guesses, but where it is dear to evaluate at, the bank has to go first."""
        return self._is_witness_cheap and self.at_witness(guess) is False

    @cached_property
    def _is_witness_cheap(self) -> bool:
        self.at_witness(self.step.term)
        return self.witness is not None and self.witness.work < CHEAP_WITNESS

    def _cancels(self, guess: Term, meaning: Term) -> bool:
        pairs = (guess, self.step.term), (meaning, self.step.meaning)
        return any(_cancellations(new) > _cancellations(old) for new, old in pairs)

    def _says(self, guess: Term, slack: float) -> object:
        """What tells true guesses apart: how tight they are, or for identities, which all are, the value of a side."""
        if self.step.body.op not in ("eq", "iff"):
            return round(slack, 3)
        if guess.op != "eq" or not guess.args[0].is_scalar:
            return guess
        return f"{np.nansum(np.arctan(self.values(guess.args[0]))):.5f}"

    def best_hypotheses(self, guesses: Iterable[Guess]) -> Iterator[Term]:
        """Those that rule out every failure, the simplest and weakest first."""
        fails, ranked = ~(self.values(self.step.term) > -NOISE), []
        count = max(fails.size, 1)
        for cost, guess in guesses:
            if self.at_witness(guess) is not True and canonical(unfold(guess)) is not canonical(self.step.meaning):
                margins = self.values(guess)
                kept, well_inside = margins > 0, (margins > NOISE).sum() / count
                if (kept & fails).sum() <= (ROUGH_SHARE if self._has_limits else STRAY_SHARE) * kept.sum() and (
                    well_inside >= LEAST_SHARE or cost < 1 or guess.op == "eq"
                ):
                    ranked.append((cost - 2 * kept.sum() / count, guess))
        return (guess for _, guess in sorted(ranked, key=lambda pair: pair[0]))


@per_term
def _cancellations(step: Term) -> int:
    """How often a term meets itself across a minus sign, a bar or a relation. A guess that adds one says less."""
    count = 0
    for part in subterms(step):
        sides = [arg.args if arg.op == "add" else (arg,) for arg in part.args]
        if part.op == "add":
            count += sum(arg.op == "neg" and arg.args[0] in part.args for arg in part.args)
        elif part.op in ("le", "lt", "ge", "gt", "loewner", "iff"):
            count += set(sides[0]) <= set(sides[1]) or set(sides[1]) <= set(sides[0])
        elif part.op in ("eq", "div"):
            count += part.args[0] is part.args[1]
    return count

"""A step with hidden constants, from evidence to status. It is never `tested`, since no test can bound a constant."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from symgame.checking.explicit import Check, search_for, side_proof
from symgame.checking.rates.choosing import shapes
from symgame.checking.rates.refuting import Refuter, as_result
from symgame.checking.reach import silence
from symgame.checking.results import StepResult, Theorems
from symgame.core.claim import Claim, Statement
from symgame.core.normal import unfold
from symgame.core.rates import Rate, alone, is_explicit
from symgame.core.records import record
from symgame.core.terms import FALSE, TRUE, Term, add, apply, num, spelling, subterms
from symgame.kernel.growth import rules
from symgame.kernel.growth.rules import Choice
from symgame.provers.hints import Plan
from symgame.provers.orders import has_estimates, with_estimates
from symgame.provers.orders.summands import by_summands, long_sum

FIRST_TRY, LATER_TRY, WITH_ESTIMATES = 700, 900, 1200  # of the provers' work, on one choice of the constants
MOST_SHAPES, MOST_SCREENED = 10, 60
FAR = 10**30
UNDECIDED = "no constant was proved to work, and no sequence of counterexamples was found"


def rate_verdicts(claim: Claim, step: Rate, proved: tuple[int, ...], seed: int, work: float) -> Iterator[StepResult]:
    """Ever better verdicts. The steps that are `proved` are used if they hide nothing."""
    earlier = [claim.steps[j] for j in proved if is_explicit(claim.steps[j])]
    claim, rate = alone(claim, step)
    work = 0 if step.assumed else work
    parts = [_Part(claim, part, earlier, seed) for part in rules.parts(rate)]
    with np.errstate(all="ignore"):
        result = _first_fault(parts) or _proof(parts, work)
    if result is None:
        yield StepResult(step, "unknown", reason=UNDECIDED)
    with np.errstate(all="ignore"):
        result = result or _later_fault(parts) or _proof(parts, 2 * work)
    yield replace(result, step=step) if result else StepResult(step, "unknown", reason=UNDECIDED)


def _first_fault(parts: list[_Part]) -> StepResult | None:
    """A step that is undefined in places is `conditional` only if it is not refuted."""
    at_points = [fault for part in parts if (fault := part.at_a_point(deep=False))]
    if decisive := [fault for fault in at_points if fault.status != "conditional"]:
        return decisive[0]
    if vacuous := parts[0].without_far_points():
        return vacuous
    for part in parts:
        refuter = part.refuter
        if found := refuter.among_suspects() or (refuter.among_others() if at_points or refuter.is_blind else None):
            return as_result(part.claim, part.rate, found)
    return next(iter(at_points), None)


def _later_fault(parts: list[_Part]) -> StepResult | None:
    for part in (part for part in parts if part.proof is None):
        if found := part.refuter.among_others() or part.refuter.where_undefined():
            return as_result(part.claim, part.rate, found)
        if fault := part.at_a_point(deep=True):
            return fault
    return None


def _proof(parts: list[_Part], work: float) -> StepResult | None:
    """Each part gets until it has used so much work in all."""
    if not all(part.is_proved_within(work) for part in parts):
        return None
    results = [part.proof for part in parts if part.proof]
    if vacuous := [result for result in results if result.status != "proved"]:
        return vacuous[0]
    methods = dict.fromkeys(method for result in results for method in result.method.split(", "))
    return replace(
        next((result for result in results if result.unmet), results[0]),
        method=", ".join(methods),
        constants={name: value for result in results for name, value in result.constants.items()},
        threshold=" and ".join(dict.fromkeys(result.threshold for result in results if result.threshold)),
        theorems=Theorems(proved for result in results for proved in result.theorems),
        trusts=tuple(sorted({name for result in results for name in result.trusts})),
    )


def _is_nested_optimum(term: Term) -> bool:
    """Each value of one takes too long for a search."""
    return term.op in ("inf", "sup") and any(part.op in ("inf", "sup") for part in subterms(term.body))


@record
class _Attempt:
    choice: Choice
    plan: Plan | None


class _Part:
    """One inequality of a step."""

    def __init__(self, claim: Claim, rate: Rate, earlier: list[Statement], seed: int) -> None:
        self.claim, self.rate, self.seed = claim, rate, seed
        self.earlier = earlier
        self.refuter = Refuter(claim, rate)
        self._is_searched = not any(map(_is_nested_optimum, subterms(rate.meaning)))
        pointwise = rules.at_each_point(rate) if self._is_searched else TRUE
        self.points = Check(replace(claim, steps=(Statement(pointwise, rate.text, rate.place),)), seed=seed)
        self.proof: StepResult | None = None
        self._attempts, self._spent = self._all_attempts(), 0.0

    def at_a_point(self, deep: bool) -> StepResult | None:
        """A fault that no constant mends, at one point; or that there is no point."""
        fault = self.points.fault(deep)
        if fault and fault.status == "refuted" and self.rate.chosen:
            return replace(fault, reason="no constant works", sides=())
        return fault

    def _is_reached(self) -> bool:
        """Whether points were seen far along the approach."""
        approach = self.rate.approach
        if approach is None or any(bank.arrives.any() for bank in self.refuter.banks.values()):
            return True
        far = search_for(self.claim.assuming(approach.beyond(num(20))), TRUE, self.seed)
        return bool(far.quick().met or far.sample().met)

    def without_far_points(self) -> StepResult | None:
        approach, declared = self.rate.approach, self.claim.scope.declared
        if approach is None:
            return None
        fixed = [declared[name].term() for name in self.rate.fixed if not declared[name].ranges]
        threshold = FAR * add(1, *(apply("abs", x) for x in fixed if x.is_scalar)) ** 2
        if side_proof(self.claim.assuming(approach.beyond(unfold(threshold))).goal(FALSE), 40) is None:
            return None
        return StepResult(self.rate, "vacuous", "proof", f"no point meets the hypotheses {approach}")

    def is_proved_within(self, work: float) -> bool:
        while self.proof is None and self._spent < work and (attempt := next(self._attempts, None)):
            allowed = WITH_ESTIMATES if attempt.plan else LATER_TRY if self._spent else FIRST_TRY
            self.proof = self._try(attempt, allowed)
        return self.proof is not None

    def _all_attempts(self) -> Iterator[_Attempt]:
        """The least choice that a quick search does not break; then one with room to spare; then other shapes."""
        screened, goal = 0, rules.declared(self.claim, self.rate)
        ways = (with_estimates, None) if has_estimates(goal) else (None,)
        for shape in islice(shapes(self.claim, self.rate), MOST_SHAPES):
            for ladder in shape.choices(self.rate):
                if (screened := screened + 1) > MOST_SCREENED or not self._seems_to_serve(ladder[-1]):
                    continue
                first = next(k for k, choice in enumerate(ladder) if self._seems_to_serve(choice))
                stride = 3 if self.rate.approach else 1
                if long_sum(goal.conclusion):
                    yield _Attempt(ladder[min(first + 3 * stride, len(ladder) - 1)], by_summands)
                for k in dict.fromkeys(min(first + stride * k, len(ladder) - 1) for k in (0, 2, 4)):
                    yield from (_Attempt(ladder[k], way) for way in ways)

    def _seems_to_serve(self, choice: Choice) -> bool:
        if not self._is_searched:
            return True
        claim, _ = rules.at_choice(self.claim, self.rate, choice)
        search = search_for(claim, claim.steps[0].meaning, self.seed)
        search.shrinks = False
        evidence = search.quick()
        return not (evidence.false or evidence.undefined)

    def _try(self, attempt: _Attempt, work: float) -> StepResult | None:
        claim, is_typed = rules.at_choice(self.claim, self.rate, attempt.choice)
        claim, k = replace(claim, steps=(*self.earlier, *claim.steps)), len(self.earlier)
        check = Check(claim, k, tuple(range(k)), self.seed, attempt.plan)
        check.evidence.met = self.points.evidence.met and self._is_reached()
        result = check.proof(work) if side_proof(is_typed, 60) else None
        self._spent += max(work - check.prover.left, 100) if check.prover.left else work / 2
        if result is None:
            return None
        if silence(self.rate.term).free.isdisjoint(x.name for x in self.rate.chosen):
            result = check.in_reach(result)
        constants = {spelling(x.name): str(value) for x, value in attempt.choice.values.items()}
        return replace(result, constants=constants, threshold=self._threshold(attempt.choice))

    def _threshold(self, choice: Choice) -> str:
        approach, threshold, tolerance = self.rate.approach, choice.threshold, self.rate.tolerance
        if approach is None:
            return ""
        if not (choice.decay and tolerance):
            return str(unfold(approach.beyond(threshold)))
        needed = choice.decay.threshold(tolerance)
        return f"{unfold(approach.beyond(apply('max', threshold, needed)))}, for a tolerance {tolerance}"

"""From bounds to an answer, with its status and whether it is sharp."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

from symgame.checking.explicit import Check, search_for, side_proof
from symgame.checking.rates.refuting import confirmed
from symgame.checking.results import StepResult
from symgame.core.chance import needs_a_space
from symgame.core.claim import Claim, Goal, Statement
from symgame.core.duties import is_limit
from symgame.core.normal import bare, unfold
from symgame.core.rates import RangeQuestion, with_their_types
from symgame.core.records import record
from symgame.core.terms import FALSE, INT, TRUE, Term, compare, conjunction, eq, negation, substitute, subterms
from symgame.kernel.growth import rules
from symgame.kernel.growth.isotropic import in_scalars
from symgame.kernel.theorem import Refused
from symgame.kernel.witness import FALSE as FAILS
from symgame.provers.prover import Prover
from symgame.ranges.fitted import bisected, fitted, recognised
from symgame.ranges.necessary import Bound, Sampled, outside
from symgame.search import refutes
from symgame.search.families.bank import signs_at, value_at
from symgame.search.families.floats import Rough
from symgame.tactics import BUDGET, FAILURES

REALS = tuple(Fraction(k, 100) for k in (171, 37, 293, 61, 13, 541, 89, -143))
WHOLES = tuple(map(Fraction, (3, 2, 5, 1, 8, 20)))
MOST_SAMPLES, SHARPNESS_WORK, FITTED_WORK = 3, 900, 900
JUST_OUTSIDE = (Fraction(1, 8), Fraction(1, 64))
SIGNS = {(1, False): "ge", (1, True): "gt", (-1, False): "le", (-1, True): "lt"}


@record
class Range:
    """A condition on the unknown, and the verdict on the claim with it as a given. `TRUE` is `always`."""

    condition: Term
    status: str
    method: str = ""
    reason: str = ""
    sharp: bool = False


def ranges(claim: Claim, question: RangeQuestion, seed: int = 0, budget: float = BUDGET) -> Iterator[Range]:
    """Ever better answers, of which the last stands. There may be none."""
    with np.errstate(all="ignore"):
        yield from _Question(claim, question, seed, budget).answers()


def sufficient_range(
    claim: Claim, question: RangeQuestion, is_wanted: Callable[[Term], bool], seed: int, budget: float
) -> Range | None:
    """A range that passes the test, and that the tightest families call for. The givens may mention the unknown."""
    with np.errstate(all="ignore"):
        asked = _Question(claim, question, seed, budget)
        bounds = asked.necessary(is_wanted)
        for conditions in asked.readings(bounds) if all(bound.term for bound in bounds) else ():
            condition = conjunction(*conditions.values())
            if not is_wanted(condition):
                break
            if (result := asked.verdict(condition)).passes() and not result.unmet:
                return Range(condition, result.status)
    return None


class _Question:
    def __init__(self, claim: Claim, question: RangeQuestion, seed: int, budget: float) -> None:
        self.claim = replace(claim, steps=(Statement(question.term, question.text, question.place),), finds=())
        self.question, self.seed, self.budget = question, seed, budget
        declared = claim.scope.declared
        self.unknown = declared[question.unknown].term()
        fixed = with_their_types([*question.fixed, question.unknown], claim.scope) - {question.unknown}
        self.fixed = [d.term() for name, d in declared.items() if name in fixed and not d.ranges and d.term().is_scalar]

    def answers(self) -> Iterator[Range]:
        bounds = self.necessary()
        if any(self._is_needed(bound, FALSE) for bound in bounds if bound.term is None) or self._clash(bounds):
            yield Range(FALSE, "proved", "asymptotic expansion", sharp=True)
            return
        best = None
        for conditions in self.readings([bound for bound in bounds if bound.term]):
            result = self.verdict(conjunction(*conditions.values()))
            if result.passes():
                best = Range(_tidied(list(conditions.values())), result.status, result.method, result.reason)
                yield best
                is_needed = all(self._is_needed(bounds[k], condition) for k, condition in conditions.items())
                is_sharp = result.status == "proved" and (is_needed or self._is_attained(best.condition))
                yield (best := replace(best, sharp=is_sharp))
            if result.status not in ("refuted", "conditional"):
                break
        if best is None:
            yield from self._fitted()

    def verdict(self, condition: Term) -> StepResult:
        claim = self.claim if condition is TRUE else self.claim.assuming(condition)
        for result in Check(claim, seed=self.seed).verdicts(self.budget):
            if result.status not in ("tested", "unknown"):
                break
        return (result.status in ("tested", "unknown") and self._from_its_end(claim, condition)) or result

    def _from_its_end(self, claim: Claim, condition: Term) -> StepResult | None:
        """A proof for the end of a range alone has one name fewer, and the rest of the range may follow from it."""
        with suppress(Refused):
            edge, _ = rules.edge_of(unfold(condition), self.unknown)
            at_end = Statement(substitute(self.question.term, {self.unknown: edge}), self.question.text)
            if Check(replace(self.claim, steps=(at_end,)), seed=self.seed).proof(self.budget):
                check = Check(replace(claim, steps=(at_end, *claim.steps)), 1, (0,), self.seed)
                return check.fault(deep=False) or check.proof(FITTED_WORK)
        return None

    def necessary(self, is_wanted: Callable[[Term], bool] | None = None) -> list[Bound]:
        """Those with a term come first. None follows from the others.

        With `is_wanted`, the samples end as soon as they show that no such bound will be enough.
        """
        goal, found = rules.opened(self.claim.goal(self.question.term)), list[Bound]()
        with suppress(*FAILURES):
            scalar = in_scalars(goal.showing(bare(goal.conclusion)), sparse=False)
            for sample in self._samples(scalar):
                found += map(self._named, Sampled(scalar, self.unknown, sample, sparse=False).bounds())
                if is_wanted and not (all(b.term for b in found) and any(map(is_wanted, map(self._condition, found)))):
                    break
        kept = list({(bound.term, bound.side): bound for bound in reversed(found) if bound.term}.values())
        for bound in list(kept):
            others = [self._condition(other) for other in kept if other is not bound]
            if self._follows(self._condition(bound), others):
                kept = [other for other in kept if other is not bound]
        return sorted(kept, key=lambda bound: -bound.side) + [bound for bound in found if not bound.term]

    def _samples(self, goal: Goal) -> Iterator[dict[str, Fraction]]:
        """Values of the fixed names that meet the conditions on them alone."""
        names, rng, seen = {x.name for x in self.fixed}, np.random.default_rng(0), list[dict[str, Fraction]]()
        conditions = conjunction(*(h for h in (*goal.types, *goal.hypotheses) if h.free <= names))
        for _ in range(200):
            menus = [WHOLES if x.sort == INT else REALS for x in self.fixed]
            sample = {x.name: menu[rng.integers(len(menu))] for x, menu in zip(self.fixed, menus)}
            point = Rough({x: np.array([float(sample[x.name])]) for x in self.fixed}, 1, {})
            is_generic = len(set(sample.values())) == len(sample) and sample not in seen
            if is_generic and len(seen) < MOST_SAMPLES and point.fails(conditions)[0] != 1:
                seen.append(sample)
                yield sample

    def _named(self, bound: Bound) -> Bound:
        """With a name for the sum of a series."""
        term = bound.term
        if term and not term.free and any(map(is_limit, subterms(term))):
            term = recognised(float(value_at(self.claim.scope, {}, term))) or term
        return replace(bound, term=term)

    def _condition(self, bound: Bound, strict: bool = False) -> Term:
        assert bound.term
        return compare(SIGNS[bound.side, strict], self.unknown, bound.term)

    def _follows(self, condition: Term, others: list[Term]) -> bool:
        goal = self.claim.goal(unfold(condition)).assuming(*map(unfold, others))
        return side_proof(goal, 60) is not None

    def _clash(self, bounds: list[Bound]) -> bool:
        """Whether each of the bounds is needed, and no value meets them all."""
        conditions = {k: self._condition(bound) for k, bound in enumerate(bounds) if bound.term}
        is_empty = bool(conditions) and self._follows(FALSE, list(conditions.values()))
        return is_empty and all(self._is_needed(bounds[k], condition) for k, condition in conditions.items())

    def readings(self, bounds: list[Bound]) -> Iterator[dict[int, Term]]:
        """With each end included, and then with ever more left out."""
        for strictness in sorted(product((False, True), repeat=len(bounds)), key=lambda ends: ends.count(True))[:4]:
            yield {k: self._condition(bound, strict) for k, (bound, strict) in enumerate(zip(bounds, strictness))}

    def _is_needed(self, bound: Bound, condition: Term) -> bool:
        """Whether it is proved that the bound's family defeats each value that breaks the condition."""
        sample = bound.sample | {self.unknown.name: outside(bound.value, bound.side)}
        rule = partial(rules.outside, self.claim, self.question, condition, guess=signs_at(self.claim.scope, sample))
        return confirmed(bound.family, rule, Prover(SHARPNESS_WORK, refutes)) is not None

    def _is_attained(self, answer: Term) -> bool:
        """Whether one point, confirmed exactly, defeats each value outside the answer.

        It is sought directly, and as the simplest point that defeats a value just outside.
        """
        with suppress(Refused):
            tight = search_for(self.claim, negation(rules.attained(self.claim, self.question, answer)), self.seed)
            if tight.quick().false:
                return True
            edge, side = rules.edge_of(unfold(answer), self.unknown)
            for gap in JUST_OUTSIDE:
                near = substitute(self.question.meaning, {self.unknown: unfold(edge - side * gap)})
                search = search_for(self.claim, near, self.seed)
                found = search.quick().false or search.sample().false or search.deep().false
                if found and (there := tight.evidence.witness(found.point, 1e6)) and there.finding.outcome == FAILS:
                    return True
            return bool(tight.sample().false)
        return False

    def _fitted(self) -> Iterator[Range]:
        """A number that is fitted to the points that a search tries needs a proof."""
        condition = self.question.meaning
        if self.unknown.name in self.claim.scope.hidden(condition) or self.unknown.sort == INT:
            return
        guesses = fitted(self.claim, condition, self.unknown, self.fixed, self.seed)
        if needs_a_space(self.claim.scope, condition) and not self.fixed:
            guesses = bisected(self.claim, condition, self.unknown, self.seed)
        for term, side in guesses:
            for strict in (False, True):
                guess = compare(SIGNS[side, strict], self.unknown, term)
                check = Check(self.claim.assuming(guess), seed=self.seed)
                if not check.fault(deep=False):
                    if result := check.proof(min(self.budget, FITTED_WORK)):
                        yield (found := Range(guess, result.status, result.method, result.reason))
                        yield replace(found, sharp=self._is_attained(guess))
                        return
                    break


def _tidied(conditions: list[Term]) -> Term:
    """Two bounds that meet are an equation."""
    if len(conditions) == 2 and conditions[0].args == conditions[1].args:
        return eq(*conditions[0].args)
    return conjunction(*conditions)

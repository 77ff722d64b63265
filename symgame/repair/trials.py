"""The check of a guessed repair. It asks only whether the guess passes, so it stops at the first sign that it won't."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from symgame.checking.explicit import Check
from symgame.checking.results import StepResult
from symgame.core.claim import Claim
from symgame.core.duties import is_limit
from symgame.core.terms import subterms
from symgame.evaluation.evaluator import Point
from symgame.kernel.witness import FALSE, UNDEFINED
from symgame.provers.prover import Prover
from symgame.search import refutes

BEFORE_SAMPLING = 150  # of the provers' work; more guesses are false than users' steps are
TESTS, RETRIAL = 700_000, 30_000  # the search's work: on the exact tests, and at a point that broke an earlier guess


@dataclass
class Experience:
    """What the trials of one step's repairs share: theorems, such as side conditions, and points that broke a guess."""

    seed: int
    prover: Prover = field(default_factory=lambda: Prover(0, refutes))
    points: list[Point] = field(default_factory=list)
    has_repair: bool = False


class Trial(Check):
    """A guess is `tested` only after every stage of the search, as a user's step is."""

    def __init__(self, changed: Claim, experience: Experience) -> None:
        super().__init__(changed, seed=experience.seed)
        self.experience, self.prover = experience, experience.prover
        self.hunt.shrinks, self.hunt.test_work = False, TESTS
        self.may_test = True

    @property
    def has_failed(self) -> bool:
        return bool(self.evidence.false or self.evidence.undefined)

    @property
    def suits_tests(self) -> bool:
        """Tests cannot tell close constants apart, and each test of a limit needs a proof of its own."""
        meaning = self.step.meaning
        return bool(meaning.free) and not any(map(is_limit, subterms(meaning)))

    def is_plausible(self) -> bool:
        """Whether it survives the points that broke earlier guesses, and then the quick search."""
        names = self.hunt.goal.scope.declared.keys()
        for point in (point for point in self.experience.points if names <= point.keys()):
            if (finding := self.evidence.look(point, RETRIAL)) and finding.outcome in (FALSE, UNDEFINED):
                return False
        self.hunt.quick()
        return not self.has_failed

    def result(self, work: float, may_test: bool) -> StepResult:
        self.may_test = may_test
        *_, result = self.verdicts(work)
        if witness := self.evidence.false or self.evidence.undefined:
            self.experience.points.append(witness.point)
        return result

    def _attempts(self, budget: float) -> Iterator[StepResult]:
        hunt = self.hunt
        if proof := self._proof(budget, BEFORE_SAMPLING, hunt.sample):
            yield proof
            return
        if not self.may_test:
            yield StepResult(self.step, "unknown")
            return
        for stage in (hunt.sample, hunt.test, hunt.deep, hunt.certify):
            if self.has_failed or (stage == hunt.deep and not self._may_be_tested):
                break
            stage()
        yield self._from_evidence()

    @property
    def _may_be_tested(self) -> bool:
        return self.evidence.has_candidates_enough or self._all_points_tested()

"""What exact arithmetic has shown so far. Every point that floats propose is judged here."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from flint import arb

from symgame.core.claim import Goal
from symgame.core.terms import TRUE, Term
from symgame.evaluation.estimates import estimate
from symgame.evaluation.evaluator import Evaluator, Frame, Point
from symgame.evaluation.exact import Exact
from symgame.evaluation.maps import MapModel, SmoothFunction
from symgame.evaluation.numbers import Undecided, Undefined, Value
from symgame.kernel.formulas import Stalled
from symgame.kernel.witness import FALSE, HOLDS, OUTSIDE, UNDEFINED, Finding, Limits, Witness, confirm, examine
from symgame.search.pinning import has_balls, pinned

ENOUGH_POINTS = 100
SPARE = 30  # estimated points beyond those, since some cannot be certified
MOST_UNCONFIRMED = 4  # each failed confirmation has run every number system, and perhaps a prover
STALLED_WORK = 40_000
GENERAL_FUNCTIONS = (MapModel, SmoothFunction)
TOLERANT = Exact(bits=448, longest=1200, tolerant=True)


class Evidence:
    """`false` and `undefined` hold confirmed witnesses. `points` counts the distinct points where the goal held.

    A point counts only if each limit in it was certified: an estimate is no test.
    """

    def __init__(self, goal: Goal, limits: Limits | None) -> None:
        self.goal, self.limits = goal, limits
        self.false: Witness | None = None
        self.undefined: Witness | None = None
        self.doubt: str | None = None  # the outcome, FALSE or UNDEFINED, that a point seems to have, unconfirmed
        self.met = False  # some point meets the hypotheses
        self.held: dict[str, Point] = {}
        self.informative = False  # some point where the goal held is not all zeros, nor all constant functions
        self.sizes: dict[str, tuple[int, int]] = {}
        self.work = 0
        self._unconfirmed = {True: 0, False: 0}  # by whether the point seemed faulty, or could not be judged
        self._estimated: dict[str, Point] = {}  # where the goal held by an estimate of a limit
        outside_means = goal.scope.depends(name for term in (goal.conclusion, *goal.hypotheses) for name in term.free)
        self._hidden = set(goal.scope.random) - outside_means

    @property
    def points(self) -> int:
        return len(self.held)

    @property
    def is_enough(self) -> bool:
        return self.points >= ENOUGH_POINTS and self.informative

    @property
    def has_candidates_enough(self) -> bool:
        """Whether there would be enough points, if all the estimates were certified."""
        return self.is_enough or (bool(self._estimated) and self.points + len(self._estimated) >= ENOUGH_POINTS + SPARE)

    @property
    def candidates(self) -> int:
        return self.points + len(self._estimated)

    def look(self, point: Point, most_work: float, limits: Limits = estimate) -> Finding | None:
        """What seems to happen at a point, to 50 digits."""
        try:
            finding = examine(self.goal, point, TOLERANT, limits, most_work)
        except Undecided as error:
            self.work += STALLED_WORK if isinstance(error, Stalled) else 2000
            return None
        self.work += 40 + 2 * finding.evaluator.work
        return finding

    def try_hypotheses(self, point: Point, most_work: float) -> None:
        """Note whether a point meets the hypotheses. The conclusion is not evaluated, so the point is no test."""
        with suppress(Undecided):
            finding = examine(self.goal.showing(TRUE), point, TOLERANT, estimate, most_work)
            self.work += 40 + 2 * finding.evaluator.work
            self.met |= finding.outcome == HOLDS

    def witness(self, point: Point, most_work: float) -> Witness | None:
        """The confirmed fault at a point, if it has one. A point where all is well is counted."""
        estimated: list[Term] = []

        def noted(evaluator: Evaluator, term: Term, frame: Frame) -> Value:
            estimated.append(term)
            return estimate(evaluator, term, frame)

        finding = self.look(point, most_work, noted)
        outcome = finding.outcome if finding else None
        if outcome == HOLDS and estimated:
            self.met = True
            self._estimated[self._key(point)] = point
        elif outcome == HOLDS:
            self._count(point)
        elif outcome != OUTSIDE:
            return self._suspected(point, finding, most_work)
        return None

    def _suspected(self, point: Point, finding: Finding | None, most_work: float) -> Witness | None:
        if finding and has_balls(point):
            formulas = pinned(self.goal, point)
            point = point if has_balls(formulas) else formulas
        if has_balls(point):  # it solves an equation that has no formula for its root, which no ball can confirm
            if finding and not self.doubt and (_is_wide(finding) or self._is_pole(point, finding, most_work)):
                self.doubt = finding.outcome
            return None
        if self._unconfirmed[bool(finding)] >= MOST_UNCONFIRMED or not (finding or self.candidates == 0):
            return None
        witness = self._confirm(point, most_work)
        if witness is None:
            self._unconfirmed[bool(finding)] += 1
            if finding and _is_wide(finding):
                self.doubt = self.doubt or FALSE
        elif witness.finding.outcome == HOLDS:
            self._count(point)
        return _if_faulty(witness)

    def _confirm(self, point: Point, most_work: float, huge: bool = False) -> Witness | None:
        witness = confirm(self.goal, point, self.limits, most_work, huge=huge)
        self.work += 2 * witness.finding.evaluator.work if witness else 5000
        return witness

    def fault_at(self, point: Point, most_work: float, *, huge: bool = False) -> Witness | None:
        """The confirmed fault at a point that is no fair test: it neither counts nor raises a doubt."""
        return None if has_balls(point) else _if_faulty(self._confirm(point, most_work, huge))

    def certify(self, most_work: float, count: int | None = None) -> Witness | None:
        """Count the points where an estimate said that all is well, as far as certified limits agree.

        An estimate can miss a pole or a late term, so one of these points may turn out to be a witness.
        """
        failures = 0
        for key in list(self._estimated)[:count]:
            if not self.limits or self.is_enough or failures >= MOST_UNCONFIRMED + self.points // 4:
                break
            point = self._estimated.pop(key)
            finding = self.look(point, most_work, self.limits)
            if finding and finding.outcome == HOLDS:
                self._count(point)
            elif finding and (witness := self.fault_at(point, most_work)):
                return witness
            else:
                failures += 1
        return None

    def _is_pole(self, point: Point, finding: Finding, most_work: float) -> bool:
        """Whether a point is undefined while all is well on both sides of it. At an end, it may lie just outside."""

        def holds(side: int) -> bool:
            with TOLERANT.precision():
                moved = {name: x.mid() + arb(side) / 10**30 if type(x) is arb else x for name, x in point.items()}
            return bool((beside := self.look(moved, most_work)) and beside.outcome == HOLDS)

        return finding.outcome == UNDEFINED and holds(1) and holds(-1)

    def record(self, witness: Witness) -> None:
        self.met = True
        if witness.finding.outcome == FALSE:
            self.false = witness
        elif self.undefined is None:
            self.undefined = witness

    def _key(self, point: Point) -> str:
        return str([np.asarray(value).tolist() for name, value in point.items() if name not in self._hidden])

    def _count(self, point: Point) -> None:
        self.met = True
        shown = self.held[self._key(point)] = {name: x for name, x in point.items() if name not in self._hidden}
        functions = [x for value in shown.values() for x in np.asarray(value).flat if isinstance(x, GENERAL_FUNCTIONS)]
        if not functions or not all(function.is_constant for function in functions):
            self.informative |= not shown or any(np.any(np.asarray(value) != 0) for value in shown.values())

    def tried(self, sizes: dict[str, int]) -> None:
        for name, size in sizes.items():
            least, most = self.sizes.get(name, (size, size))
            self.sizes[name] = min(least, size), max(most, size)


def _if_faulty(witness: Witness | None) -> Witness | None:
    return witness if witness and witness.finding.outcome not in (HOLDS, OUTSIDE) else None


def _is_wide(finding: Finding) -> bool:
    """Whether the two sides of a failed scalar relation differ by more than an estimate's error."""
    term, evaluator = finding.term, finding.evaluator
    if finding.outcome != FALSE or term is None or term.op not in ("eq", "le", "lt") or not term.args[0].is_scalar:
        return False
    with TOLERANT.precision():
        try:
            a, b = (TOLERANT.centre(evaluator.value(side, finding.frame)) for side in term.args)
        except (Undecided, Undefined):
            return False
        return bool(abs(a - b) > (abs(a) + abs(b) + 1) / 10**4)

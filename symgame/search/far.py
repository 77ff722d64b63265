"""Points far beyond floats: a horizon of 10^100, or a scalar within 10^-300 of the end of its range.

A lost logarithm, or a constant where a sum diverges, fails only out there. From a tight point of modest size, some
names run along a ray, and each sequence whose length grows is continued by a formula. Balls evaluate each rung.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from math import log2

import numpy as np
from flint import arb, fmpq

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.scope import Declaration
from symgame.core.terms import BINDERS, INT, MINUS_OO, OO, ZERO, Term, apply, fresh_name, num, subterms, var
from symgame.evaluation.algebraic import enclose
from symgame.evaluation.evaluator import Point
from symgame.evaluation.exact import Exact, fraction
from symgame.evaluation.models import SequenceFormula
from symgame.evaluation.numbers import TooCostly, Undecided, Value
from symgame.kernel.witness import FALSE, UNDEFINED, examine_with, witness_evaluator
from symgame.search.pinning import has_balls, pinned
from symgame.search.plan import Plan
from symgame.search.space import goal_terms

DIGITS = (8, 12, 20, 40, 100, 300, 1000, 10**6, 10**12, 10**30)  # of the distance, at each rung
HORIZON_DIGITS, END_DIGITS = 300, 100  # the most for a horizon, and for the distance to an end that is not 0
LONGEST_NUMERAL = 12  # digits; a longer power of ten is written as a power
PROBE_WORK, DEAR_PROBE = 8_000, 3_000
REFINEMENT = 16  # by how much a confirmation can narrow the ball of a long sum


@record
class Motion:
    """A scalar that runs to `end`, or to infinity if that is None, on the `side` of it, at a `rate` of digits."""

    declaration: Declaration
    end: Term | None
    side: int
    rate: Fraction = Fraction(1)

    def at(self, digits: int) -> Value:
        exponent = int(digits * self.rate) * (1 if self.end is None else -1)
        if abs(exponent) <= LONGEST_NUMERAL:
            return self.side * fmpq(10) ** exponent + _rational(self.end or ZERO)
        distance = num(10) ** exponent
        distance = distance if self.side > 0 else -distance
        return distance if self.end in (None, ZERO) else self.end + distance

    @property
    def reach(self) -> int:
        return DIGITS[-1] if self.end in (None, ZERO) else END_DIGITS


Ray = tuple[Motion, ...]


def _rational(constant: Term) -> fmpq:
    return fmpq(constant.data.numerator, constant.data.denominator)


def _motions(declaration: Declaration) -> Iterator[Motion]:
    kind = declaration.type
    for end, infinite, inward in ((kind.high, OO, -1), (kind.low, MINUS_OO, 1)):
        if end is infinite:
            yield Motion(declaration, None, -inward)
        elif end.op == "num" and kind.sort != INT:
            yield Motion(declaration, end, inward)
    if kind.sort != INT and kind.low is MINUS_OO:
        yield Motion(declaration, ZERO, 1)


def rays(goal: Goal, growing: list[str], structural: frozenset[str]) -> list[Ray]:
    """The `growing` sizes alone, and then with each other scalar. If there are none, the scalars alone and in pairs."""
    scalars = [d for d in goal.scope.declarations if not d.ranges and d.type.sort.kind in ("int", "real")]
    motions = [m for d in scalars if d.name not in structural and not d.type.outcomes for m in _motions(d)]
    if growing:
        sizes = tuple(Motion(goal.scope.declared[name], None, 1) for name in growing)
        leads = [sizes]
        pairs = [(sizes, motion) for motion in motions]
    else:
        leads = [(motion,) for motion in motions]
        pairs = [((a,), b) for a, b in permutations(motions, 2) if a.declaration is not b.declaration]
    rates = (Fraction(1, 2), Fraction(1))
    return leads + [(*lead, Motion(m.declaration, m.end, m.side, rate)) for rate in rates for lead, m in pairs]


def _continued(declaration: Declaration, entries: Value, first: int, index: Term) -> SequenceFormula | None:
    """The multiple of a power of the index that fits the last entry and the middle one. Vectors stay constant."""
    if len(declaration.ranges) != 1 or len(entries) < 4 or not all(type(x) is fmpq for x in entries.flat):
        return None
    if entries.ndim > 1:
        return SequenceFormula(index, num(1), entries[-1])
    count = len(entries)
    last, middle = fraction(entries[-1]), fraction(entries[count // 2 - 1])
    exponent = Fraction(round(2 * log2(last / middle)), 2) if last * middle > 0 else Fraction(0)
    if not exponent or abs(exponent) > 2 or (declaration.type.sort == INT and exponent != 1):
        return SequenceFormula(index, num(last))
    position = index if first == 1 else index + (1 - first)
    power = {Fraction(1): position, Fraction(1, 2): apply("sqrt", position)}.get(
        abs(exponent), position ** abs(exponent)
    )
    coefficient = num(Fraction(f"{float(last) / count ** float(exponent):.3g}"))
    return SequenceFormula(index, coefficient * power if exponent > 0 else coefficient / power)


class Outskirts:
    """Probes along the rays on which the `growing` sizes run."""

    def __init__(self, goal: Goal, plan: Plan, growing: list[str]) -> None:
        self.goal, self.plan, self.growing, self.work = goal, plan, growing, 0
        has_binders = any(part.op in BINDERS for part in subterms(*goal_terms(goal)))
        self.has_blocks = bool(growing) and has_binders
        self.numbers = Exact(bits=448 if self.has_blocks else 1024, longest=4000)
        self.long = [d for d in goal.scope.declarations if any(end.free & set(growing) for r in d.ranges for end in r)]

    def spent(self) -> int:
        """The work on probes since this was last asked."""
        work, self.work = self.work, 0
        return work

    def starts(self, point: Point) -> Iterator[Point]:
        """The point with a formula for each sequence that grows; and with these halved, since balls need some slack."""
        index, formulas = var(fresh_name("t", self.goal.scope.names), INT), {}
        for declaration in self.long:
            first = declaration.ranges[0][0]
            if first.op != "num" or declaration.type.outcomes:
                return
            if (formula := _continued(declaration, point[declaration.name], int(first.data), index)) is None:
                return
            formulas[declaration.name] = formula
        yield {**point, **formulas}
        if halved := {name: SequenceFormula(index, f.body / 2) for name, f in formulas.items() if f.body.free}:
            yield {**point, **formulas, **halved}

    def suspects(self, start: Point, ray: Ray) -> Iterator[Point]:
        """The points of a ray that seem faulty. Where probes are dear, it is followed only while its gap narrows."""
        limit = HORIZON_DIGITS if self.growing else DIGITS[-1]
        reach, last_gap = min(limit, *(motion.reach for motion in ray)), np.inf
        for digits in (k for k in DIGITS if k <= reach):
            point, before = self._solved({**start, **{m.declaration.name: m.at(digits) for m in ray}}), self.work
            try:
                is_suspect, gap = self._probe(point, PROBE_WORK + 100 * min(digits, HORIZON_DIGITS))
            except TooCostly:
                return
            if is_suspect:
                yield point
            if self.work - before > DEAR_PROBE and not gap < last_gap - 1e-3:
                return
            last_gap = gap

    def _solved(self, point: dict[str, Value]) -> Point:
        """With the equations met again, as when a step size is tuned to the horizon."""
        if not self.plan.equations:
            return point
        with (numbers := Exact(bits=448, longest=4000, tolerant=True)).precision(), suppress(TypeError):
            point = self.plan.solved_point(point, numbers)  # its arithmetic cannot move a formula
        self.work += self.plan.spent()
        return pinned(self.goal, point) if has_balls(point) else point

    def _probe(self, point: Point, most_work: float) -> tuple[bool, float]:
        """Whether a point is worth confirming, and the relative gap between the sides there."""
        if has_balls(point):
            return False, np.nan
        with self.numbers.precision():
            evaluator = witness_evaluator(self.goal.scope, self.numbers, point, None, most_work)
            try:
                outcome = examine_with(self.goal, evaluator).outcome
            except TooCostly:
                raise
            except Undecided:
                outcome = None
            finally:
                self.work += 100 + 2 * evaluator.work
            sides = [evaluator.root.known.get(side) for side in self.goal.conclusion.args]
            if self.goal.conclusion.op not in ("le", "lt") or not all(type(x) in (fmpq, arb) for x in sides):
                return outcome in (FALSE, UNDEFINED), np.nan
            left, right = map(enclose, sides)
            gap = right - left
            near = self.has_blocks and outcome is None and gap.mid() * REFINEMENT < -gap.rad()
            return near or outcome in (FALSE, UNDEFINED), float(gap.mid() / (abs(left.mid()) + abs(right.mid())))

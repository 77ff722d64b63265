"""Points built to meet equations, range conditions and matrix orders. The same steps run in floats and exactly."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.terms import INT, Term, apply, body_at, eq, num, subterms
from symgame.core.types import Type
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.exact import fraction
from symgame.evaluation.floats import Floats
from symgame.evaluation.functions import ConvexFunction
from symgame.evaluation.numbers import Numbers, Undecided, Value
from symgame.kernel.witness import evaluator_at
from symgame.search.conditions import Condition, degree, frame_at, name_of, place_of, unknowns
from symgame.search.space import evaluator_for

MOST_PROBES = 40
SETTLED_COST, SELDOM_WHOLE_COST = 20, 30  # of solving for a name that an earlier equation reads, or as below
IRRATIONAL = ("log", "log2", "exp", "pi")  # a whole number seldom solves an equation with these
MIRRORED = ("symmetric", "psd", "pd")  # such a matrix is scaled, or moved on its diagonal
Point = dict[str, Value]
Slot = tuple[Value, ...]  # an index into the array of a name's value
Changes = list[tuple[Slot, Value]]


@record
class Equation:
    """How to meet one condition by changing one unknown.

    With `becomes`, the unknown takes that term's value. Otherwise `gap` is brought to 0: by a linear solve if its
    `degree` in the unknown is 1, and else along a line, on which `scales` the whole unknown or moves one number of it.
    With `total`, a sum of entries that is one side, those entries are made positive and scaled to give the other side.
    """

    condition: Condition
    unknown: Term | str
    becomes: Term | None = None
    gap: Term | None = None
    degree: float = 1
    scales: bool = False
    choice: int = 0  # which number is moved, and which root is taken
    total: Term | None = None

    def solve(self, goal: Goal, point: Point, numbers: Numbers) -> int:
        """Change the point, and return the work that this took."""
        work = 0
        for indices in self.condition.bindings(evaluator_for(goal, numbers, point)):
            instance = _Instance(self, goal, point, numbers, indices)
            instance.solve()
            work += instance.work
        return work


def equation_for(
    condition: Condition, goal: Goal, structural: frozenset[str], settled: set[str], rng: np.random.Generator
) -> Equation | None:
    """A way to meet the condition that leaves the `settled` names alone if it can."""
    if (normalised := _by_normalising(condition, goal, structural)) and rng.random() < 0.8:
        return normalised
    options: list[tuple[float, Equation]] = []
    for unknown in unknowns(condition, goal.scope, structural):
        if isinstance(unknown, str) and condition.loops:
            continue
        name = name_of(unknown)
        declaration = goal.scope.declared[name]
        cost = (SETTLED_COST if name in settled else 0) + 2 * rng.random() + len(options) / 2
        penalty = 1 if _is_restricted(declaration.type) else 0
        becomes = _assignment(condition.term, unknown if isinstance(unknown, Term) else declaration.term(), name, goal)
        if becomes is not None:
            options.append((cost + penalty, Equation(condition, unknown, becomes)))
        elif equation := _by_root(condition, unknown, goal, rng):
            options.append((cost + 2 * penalty + _root_cost(equation, declaration.type), equation))
    return min(options, key=lambda option: option[0])[1] if options else None


def _by_normalising(condition: Condition, goal: Goal, structural: frozenset[str]) -> Equation | None:
    """For the rows of a stochastic matrix, and the like: `sum(P[s, z] for z in 1..n) = 1 for s in 1..n`."""
    if condition.term.op != "eq" or not condition.loops:
        return None
    for total, other in (condition.term.args, condition.term.args[::-1]):
        if total.op != "sum" or not total.is_scalar or total.index.data not in total.body.free:
            continue
        last = body_at(total, total.high)
        movable = unknowns(Condition(eq(last, other), condition.loops), goal.scope, structural)
        if last in movable and name_of(last) not in goal.scope.depends(other.free):
            return Equation(condition, last, total=total)
    return None


def _is_restricted(kind: Type) -> bool:
    """Whether a solution is likely to fall outside the type."""
    return bool(kind.structure) or kind.sort == INT or (kind.low.op == "num" and kind.sort.kind == "real")


def _root_cost(equation: Equation, kind: Type) -> float:
    seldom_whole = kind.sort == INT and any(part.op in IRRATIONAL for part in subterms(equation.condition.term))
    return 1 + 2 * min(equation.degree, 4) + (SELDOM_WHOLE_COST if seldom_whole else 0)


def _by_root(condition: Condition, unknown: Term | str, goal: Goal, rng: np.random.Generator) -> Equation | None:
    """The condition as a root of its gap, if that is linear in the unknown or can be followed along a line."""
    term, kind, is_whole_name = condition.term, goal.scope.declared[name_of(unknown)].type, isinstance(unknown, str)
    if term.op != "eq" or kind.structure in ("simplex", "stochastic", "set"):
        return None
    gap, mirrored = term.left - term.right, kind.structure in MIRRORED
    if mirrored and not (gap.is_scalar and is_whole_name):
        return None
    entry = unknown if isinstance(unknown, Term) and unknown.op == "at" else None
    order = degree(gap, name_of(unknown), goal.scope, entry)
    along_a_line = gap.is_scalar and (gap.sort != INT or order == 2) and kind.sort.kind != "function"
    if order != 1 and not along_a_line:
        return None
    scales = (order > 1 or mirrored) and is_whole_name and bool(rng.integers(2))
    return Equation(condition, unknown, None, gap, order, scales, int(rng.integers(1000)))


def _assignment(condition: Term, unknown: Term, name: str, goal: Goal) -> Term | None:
    """A value for an unknown that is one whole side of the condition. It may use the unknown's random value."""
    if unknown not in condition.args or condition.args[0] is condition.args[1]:
        return None
    left, right = condition.args
    other = right if unknown is left else left
    if (
        other.op == "grad"
        and other.args[1] is unknown
        and goal.scope.declared[other.args[0].data].type.structure == "set"
    ):
        return other  # a projection is its own projection
    if degree(other, name, goal.scope, unknown if unknown.op == "at" else None):
        return None
    structure = goal.scope.declared[name].type.structure
    if condition.op == "eq":
        return other
    if condition.op == "in_range" and unknown is left:
        return other * (unknown if other.shape[0] is other.shape[1] else apply("pinv", other) * unknown)
    if condition.op == "loewner":
        square = unknown if structure in ("psd", "pd") else unknown * unknown.T
        return other + square if unknown is right else None if square is unknown else other - square
    return None


def evaluator_while_solving(goal: Goal, numbers: Numbers, point: Point, points: int = 1) -> Evaluator:
    """An exact point may by now hold a root as a term."""
    if isinstance(numbers, Floats):
        return evaluator_for(goal, numbers, point, points)
    return evaluator_at(goal.scope, numbers, point, None, 1e6)


class _Instance:
    """An equation at one value of its loops' indices."""

    def __init__(
        self, equation: Equation, goal: Goal, point: Point, numbers: Numbers, indices: dict[Term, int]
    ) -> None:
        self.equation, self.goal, self.point, self.indices = equation, goal, point, indices
        self.n: Value = numbers  # floats or exact ones, which have more methods
        self.name, self.work = name_of(equation.unknown), 0
        self.batched = isinstance(numbers, Floats)
        is_scalar = goal.scope.declared[self.name].type.sort.kind in ("int", "real")
        self.points = np.shape(point[self.name])[-1] if is_scalar and np.ndim(point[self.name]) else 1
        evaluator = self._evaluator()
        self.outer, self.cell = place_of(equation.unknown, evaluator, frame_at(evaluator, indices))
        self.old = point[self.name]
        self.declaration = goal.scope.declared[self.name]

    def _evaluator(self) -> Evaluator:
        return evaluator_while_solving(self.goal, self.n, self.point, self.points)

    def _value(self, term: Term) -> Value:
        evaluator = self._evaluator()
        value = evaluator.value(term, frame_at(evaluator, self.indices))
        self.work += 40 + 2 * evaluator.work
        return value

    def _slots(self) -> list[Slot]:
        """An array index for each number in the unknown."""
        rank = len(self.declaration.ranges)
        outers = [self.outer] if self.outer else list(np.ndindex(np.shape(self.old)[:rank]))
        if self.declaration.type.sort.kind == "function":
            functions: Value = np.asarray(self.old)
            return [(outer, i) for outer in outers for i in range(len(functions[outer].ridges))]
        cells = list(np.ndindex(self.old.shape[-2:])) if self.declaration.type.sort.kind == "matrix" else [()]
        if self.declaration.type.structure in MIRRORED and not self.equation.scales:
            cells = [cell for cell in cells if cell == cell[::-1]]
        return [(*outer, ..., *cell) for cell in ([self.cell] if self.cell else cells) for outer in outers]

    def _write(self, changes: Changes) -> None:
        """Set numbers of the unknown, starting from its old value."""
        new = np.array(self.old, dtype=float if self.batched and not self._is_function else object)
        for slot, x in changes:
            if self._is_function:
                function: ConvexFunction = new[slot[0]]
                ridges = [replace(r, slope=x) if i == slot[1] else r for i, r in enumerate(function.ridges)]
                new[slot[0]] = replace(function, ridges=tuple(ridges))
            else:
                new[slot] = x
        self.point[self.name] = new[()]

    @property
    def _is_function(self) -> bool:
        return self.declaration.type.sort.kind == "function"

    def _read(self, slot: Slot) -> Value:
        old: Value = np.asarray(self.old)
        return old[slot[0]].ridges[slot[1]].slope if self._is_function else old[slot][()]

    def _gap(self, changes: Changes) -> Value:
        """The gap as a column."""
        gap = self.equation.gap
        assert gap is not None
        self._write(changes)
        value = self._value(gap)
        return value.reshape((*value.shape[:-2], -1, 1)) if gap.is_matrix else self.n.as_matrix(value)

    def solve(self) -> None:
        equation = self.equation
        if equation.becomes is not None:
            self._write([((*self.outer, ..., *self.cell), self._value(equation.becomes))])
            return
        if equation.total is not None:
            self._normalise(equation.total)
            return
        slots = self._slots()
        if not slots or any(isinstance(self._read(slot), Term) for slot in slots):
            return
        one = slots[equation.choice % len(slots)]
        assert equation.gap is not None
        if equation.degree == 1 and equation.gap.is_matrix:
            self._linear(slots[:MOST_PROBES])
        elif equation.scales:
            self._along(lambda s: [(slot, _times(s, self._read(slot))) for slot in slots], self.n.constant(1))
        else:
            self._along(lambda s: [(one, s)], self._read(one))

    def _normalise(self, total: Term) -> None:
        evaluator = self._evaluator()
        frames = evaluator.instances(total, frame_at(evaluator, self.indices))
        slots = [(*outer, ..., *cell) for outer, cell in (place_of(total.body, evaluator, inner) for inner in frames)]
        if any(isinstance(self._read(slot), Term) for slot in slots):
            return
        weights = [self.n.function("abs", self._read(slot)) for slot in slots]
        (other,) = (side for side in self.equation.condition.term.args if side is not total)
        factor = self.n.divide(self._value(other), sum(weights))
        self._write([(slot, factor * weight) for slot, weight in zip(slots, weights)])

    def _linear(self, slots: list[Slot]) -> None:
        n, base = self.n, self._gap([])
        columns = [self._gap([(slot, self._read(slot) + 1)]) - base for slot in slots]
        self.work += base.size * len(slots) * min(len(slots), 10) // (60 if self.batched else 2)
        steps = n.coordinates(n.pinv(n.block([columns])) @ base)
        self._write([(slot, self._read(slot) - step) for slot, step in zip(slots, steps)])

    def _along(self, changes: Callable[[Value], Changes], start: Value) -> None:
        """A root on a line: by formula up to degree 2, and else by secants."""
        n = self.n

        def gap(s: Value) -> Value:
            return n.entry(self._gap(changes(s)), 0, 0)

        if self.equation.degree <= 2:
            c, up, down = (gap(n.constant(k)) for k in (0, 1, -1))
            a, b = (up + down) / 2 - c, (up - down) / 2
            root = n.divide(-c, b) if self.equation.degree == 1 else self._quadratic(a, b, c)
        else:
            root = self._secant(gap, start)
        self._write(changes(root))

    def _quadratic(self, a: Value, b: Value, c: Value) -> Value:
        n, sign = self.n, 1 if self.equation.choice % 7 < 5 else -1
        zero, square = n.constant(0), (b * b - 4 * a * c)
        if not self.batched and n.compare("lt", square, zero):
            raise Undecided("the equation has no root on this line")

        def formula() -> Value:
            spread = n.function("sqrt", n.divide(square, 4 * a * a))
            if type(spread) is arb and all(type(x) is fmpq for x in (a, b, c)):
                root = apply("sqrt", num(fraction(square / (4 * a * a))))
                root = root if sign > 0 else -root
                return num(fraction(-b / (2 * a))) + root if b else root
            return -b / (2 * a) + sign * spread

        return n.choose(n.compare("eq", a, zero), lambda: n.divide(-c, b), formula)

    def _secant(self, gap: Callable[[Value], Value], start: Value) -> Value:
        n = self.n
        x, y = start, start * n.constant(Fraction(9, 10)) + n.constant(Fraction(1, 100))
        at_x = gap(x)
        for _ in range(8 if self.batched else 16):
            at_y = gap(y)
            if self.batched:
                step = np.where(at_y == at_x, 0, at_y * (y - x) / (at_y - at_x))
            elif abs(n.centre(at_y)) < 1e-80 or n.centre(at_y - at_x).is_zero():
                break
            else:
                step = n.centre(at_y * (y - x) / (at_y - at_x))
            x, at_x, y = y, at_y, y - step if self.batched else n.centre(y - step)
        if self.batched:
            return y
        near = n.constant(fraction(y).limit_denominator(10**6))
        return near if abs(n.centre(near - y)) < 1e-60 else n.about(y, (abs(n.centre(y)) + 1) / 10**70)


def _times(s: Value, x: Value) -> Value:
    if not isinstance(s, Term):
        return s * x
    if type(x) is not fmpq:
        raise Undecided("two roots would have to be multiplied")
    return num(fraction(x)) * s if x else x

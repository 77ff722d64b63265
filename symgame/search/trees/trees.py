"""A tree with values, and the moves that make it meet one comparison after another."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from fractions import Fraction
from math import inf

import numpy as np
from flint import fmpq

from symgame.core.chance import MEANS, parts_of
from symgame.core.laws import LAWS
from symgame.core.records import record
from symgame.core.terms import Term
from symgame.evaluation.evaluator import Point
from symgame.evaluation.exact import fraction
from symgame.evaluation.maps import MapModel
from symgame.evaluation.numbers import TooCostly, Undecided, Undefined, Value
from symgame.evaluation.spaces import SPACE, Space
from symgame.kernel.spaces import Bindings, Table
from symgame.kernel.witness import table_at
from symgame.search.evidence import TOLERANT
from symgame.search.trees.shapes import Shape
from symgame.search.trees.stages import Entry, Instance, Key

MOST_WORK = 50_000  # of one evaluator
MOST_MOVES = 4  # for one comparison, beyond one for each outcome
FACTORS = ((2, 1), (1, 2), (3, 2), (2, 3), (9, 10), (11, 10), (5, 1), (-1, 1))


@record
class Knob:
    """Some values of one entry's table, or one coordinate of them, which a move changes together."""

    key: Key
    labels: tuple[int, ...]
    coordinate: tuple[int, ...] = ()


class Tree:
    """`cells` holds a list of values for each entry: one if it is not random, and else one for each of its labels."""

    def __init__(self, shape: Shape, is_plain: bool) -> None:
        self.shape, self.stage, self.rng = shape, shape.stage, shape.rng
        self.cells: dict[Key, list[Value]] = {}
        self.work = [0]  # shared with the copies
        self._table: Table | None = None
        self._kept = list(range(len(shape.outcomes)))
        self._arrays: dict[str, Value] = {}
        for entry in self.stage.entries.values():
            self.redraw(entry, is_plain)

    def copy(self) -> Tree:
        other = copy(self)
        other.cells, other._arrays = dict(self.cells), dict(self._arrays)
        return other

    def _owner(self, key: Key) -> Key:
        return self.shape.share.get(key, key)

    def assign(self, key: Key, values: list[Value]) -> None:
        self.cells[self._owner(key)] = values
        self.work[0] += self._table.spent() if self._table else 0
        self._table = None
        for name, _ in (self._owner(key), *self.shape.share):
            self._arrays.pop(name, None)

    def redraw(self, entry: Entry, is_plain: bool = False) -> None:
        labels = self.shape.labels.get(entry.key, [0])
        if entry.law:
            self.assign(entry.key, self._support(entry))
            return
        known = self._scalars()
        values = [self.stage.drawn_value(entry, known, is_plain) for _ in range(max(labels) + 1)]
        is_signed = (entry.term.is_scalar or entry.term.is_matrix) and not entry.declaration.type.structure
        if is_signed and len(values) == 2 and self.rng.random() < 0.3 and self.stage.admits(entry, -values[0], known):
            values[1] = -values[0]
        self.assign(entry.key, values)

    def mutate(self, entry: Entry) -> None:
        """Draw an entry again, or one of its values; or scale one of them."""
        before = self.cells[self._owner(entry.key)]
        self.redraw(entry)
        label, way = self.rng.randrange(len(before)), self.rng.random()
        value = self.cells[self._owner(entry.key)][-1]
        if way < 0.5 and type(value) is fmpq:
            scaled = before[label] * fmpq(*self.rng.choice(FACTORS))
            value = scaled if self.stage.admits(entry, scaled, self._scalars()) else value
        if way < 0.85:
            self.assign(entry.key, [*before[:label], value, *before[label + 1 :]])

    def spent(self) -> int:
        """The work since this was last asked."""
        work, self.work[0] = self.work[0] + (self._table.spent() if self._table else 0), 0
        return 4 * work

    def slack(self, instance: Instance, outcome: int) -> float:
        """In [0, 1] where a condition holds, and small where it nearly fails. It is -1 or -inf where it is false or
        undefined."""
        condition, bindings = instance.condition, instance.bindings
        try:
            if not self.table.value(condition, bindings, outcome):
                return -1
        except Undefined:
            return -inf
        if condition.op not in ("le", "lt") or not condition.left.is_scalar:
            return 0.5
        left, right = (fraction(self.table.value(side, bindings, outcome)) for side in condition.args)
        return float((right - left) / (abs(left) + abs(right))) if right > left else 0.3

    def _scalars(self) -> dict[str, Value]:
        plain = {name: own[0] for (name, place), own in self.cells.items() if not place and len(own) == 1}
        return {**self.stage.sizes, **plain}

    def _support(self, entry: Entry) -> list[Value]:
        assert entry.law
        law, bindings = entry.law
        if span := LAWS[law.data].span:
            return [fmpq(k) for k in self.stage.span(*span(*law.args), bindings)]
        return [self.stage.value(value, bindings) for value in law.args[: len(law.args) // 2]]

    def _array(self, name: str, outcome: int) -> Value:
        def cell(place: tuple[int, ...]) -> Value:
            labels, values = self.shape.labels.get((name, place)), self.cells[self._owner((name, place))]
            return values[labels[outcome] % len(values) if labels else 0]

        shape = self.stage.shapes[name]
        if not shape:
            return cell(())
        cells = [cell(place) for place in np.ndindex(shape)]
        if self.stage.scope.declared[name].type.sort.kind == "matrix":
            rows, columns = (int(self.stage.value(size, ())) for size in self.stage.scope.declared[name].term().shape)
            return np.array(cells, dtype=object).reshape(*shape, rows, columns)
        array = np.empty(len(cells), dtype=object)
        array[:] = cells
        return array.reshape(shape)

    def _values(self, name: str) -> Value:
        if name not in self._arrays:
            is_random, outcomes = name in self.stage.scope.random, range(len(self.shape.outcomes))
            self._arrays[name] = [self._array(name, k) for k in outcomes] if is_random else self._array(name, 0)
        return self._arrays[name]

    def _point(self, probabilities: dict[int, fmpq]) -> Point:
        scope, outcomes = self.stage.scope, self.shape.outcomes
        signals = tuple(
            (factor.time, tuple(outcomes[k][j] for k in probabilities))
            for j, factor in enumerate(self.shape.factors)
            if factor.time is not None and factor.size > 1
        )
        random = [name for name in scope.random if name not in self.stage.absent]
        values = {name: tuple(map(self._values(name).__getitem__, probabilities)) for name in random}
        space = Space(tuple(probabilities.values()), signals, values)
        fixed = {name: self._values(name) for name in scope.declared if name not in (*scope.random, *self.stage.sizes)}
        return {**self.stage.sizes, **fixed, **space.at(0), SPACE: space}

    def _probabilities(self) -> dict[int, fmpq]:
        """Those of the outcomes that can occur. The laws of the draws are read in order of time."""
        outcomes, factors = self.shape.outcomes, list(enumerate(self.shape.factors))
        found = dict.fromkeys(range(len(outcomes)), fmpq(1))
        for j, factor in factors:
            if not factor.draw and factor.size > 1:
                found = {k: p * factor.probability(outcomes[k][j]) for k, p in found.items()}
        draws = sorted((factor.time or 0, j, factor.draw.law) for j, factor in factors if factor.draw)
        table = self._table_of(self._point(found)) if draws else None
        for _, j, law in draws:
            assert table and law
            masses = {k: table.masses(*law, k)[outcomes[k][j]][1] for k in found}
            if any(type(mass) is not fmpq or mass < 0 for mass in masses.values()):
                raise Undecided("a probability is negative or irrational")
            found = {k: found[k] * mass for k, mass in masses.items() if mass}
        self.work[0] += table.spent() if table else 0
        if not found:
            raise TooCostly("no outcome can occur")
        return found

    def _table_of(self, point: Point) -> Table:
        return table_at(self.stage.scope, TOLERANT, point, None, MOST_WORK)

    @property
    def table(self) -> Table:
        if self._table is None:
            probabilities = self._probabilities()
            self._kept, self.point = list(probabilities), self._point(probabilities)
            self._table = self._table_of(self.point)
            self.work[0] += 30 + 3 * len(probabilities)
        return self._table

    def outcomes_for(self, instance: Instance) -> range:
        return range(1) if self.stage.is_fixed(instance.condition) else self.table.space.outcomes

    def breach(self, instance: Instance) -> int | None:
        """An outcome at which a condition fails."""
        condition, bindings = instance.condition, instance.bindings
        return next((k for k in self.outcomes_for(instance) if not self.table.value(condition, bindings, k)), None)

    def _residual(self, instance: Instance, outcome: int) -> Value:
        left, right = (self.table.value(side, instance.bindings, outcome) for side in instance.condition.args)
        return left - right

    def settle(self) -> bool:
        """Move values until every comparison among the hypotheses holds. A bound is often made tight when first met."""
        for sweep in range(3):
            used: set[Key] = set()
            moved = False
            for instance in self.stage.constraints:
                if not sweep and instance.condition.op == "le" and self.rng.random() < 0.6:
                    self._move(instance, 0, used, only_new=True)
                for _ in range(MOST_MOVES + len(self._kept)):
                    if (outcome := self.breach(instance)) is None:
                        break
                    moved = True
                    if not self._move(instance, outcome, used):
                        return False
                used.update(map(self._owner, self.stage.keys_of(instance)))
            if not moved:
                return True
        return all(self.breach(instance) is None for instance in self.stage.constraints)

    def aim(self) -> None:
        """Put the level of an event on one of the values, since a probability changes only there."""
        if self.stage.events:
            used = {self._owner(key) for own in self.stage.constraints for key in self.stage.keys_of(own)}
            outcome = self.rng.choice(self.table.space.outcomes)
            self._move(self.rng.choice(self.stage.events), outcome, used, only_new=True)

    def _knobs(self, term: Term, bindings: Bindings, outcomes: list[int]) -> Iterator[Knob]:
        """The ways to change a term at these outcomes. Inside an expectation they are those of the same block."""
        if term.op in MEANS:
            body, field = parts_of(term)
            labels = self.table.labels(field, bindings)
            yield from self._knobs(body, bindings, [k for k, own in enumerate(labels) if own == labels[outcomes[0]]])
            return
        with suppress(Undecided, Undefined):
            if term.is_binder:
                for inner in self.stage.indices(term, bindings):
                    yield from self._knobs(term.body, inner, outcomes)
            elif term.op == "entry":
                place = tuple(int(self.table.value(k, bindings, outcomes[0])) - 1 for k in term.args[1:])
                yield from (Knob(knob.key, knob.labels, place) for knob in self._own(term.matrix, bindings, outcomes))
            elif term.op == "value" and term.is_scalar and all(x.sort.kind == "element" for x in term.args[1:]):
                place = tuple(int(self.table.value(x, bindings, self.rng.choice(outcomes))) - 1 for x in term.args[1:])
                yield from (Knob(knob.key, knob.labels, place) for knob in self._own(term.args[0], bindings, outcomes))
            elif term.is_scalar or term.is_matrix:
                yield from self._own(term, bindings, outcomes)
        for operand in () if term.is_binder or term.op in ("entry", "past") else term.args:
            yield from self._knobs(operand, bindings, outcomes)

    def _own(self, term: Term, bindings: Bindings, outcomes: list[int]) -> Iterator[Knob]:
        stage = self.stage
        if term.op in ("var", "at") and term.name in stage.scope.declared and term.name not in stage.sizes:
            spans = stage.sizer.spans(stage.scope.declared[term.name])
            place = tuple(int(self.table.value(k, bindings, outcomes[0])) - s.start for k, s in zip(term.args, spans))
            entry = stage.entries.get((term.name, place))
            if entry and not entry.law:
                own = self.shape.labels.get(entry.key)
                size = len(self.cells[self._owner(entry.key)])
                labels = tuple(dict.fromkeys(own[self._kept[k]] % size for k in outcomes)) if own else (0,)
                yield Knob(entry.key, labels)
                if len(labels) > 1:
                    yield Knob(entry.key, (self.rng.choice(labels),))

    def _move(self, instance: Instance, outcome: int, used: set[Key], only_new: bool = False) -> bool:
        """Make a comparison hold at an outcome. It prefers entries that no earlier comparison has read, and for a
        bound, those that are not random."""
        knobs = list(dict.fromkeys(self._knobs(instance.condition, instance.bindings, [outcome])))
        is_bound = instance.condition.op != "eq"

        def rank(knob: Knob) -> float:
            is_random, is_used = knob.key in self.shape.labels, self._owner(knob.key) in used
            if is_bound:
                return self.rng.random() + (0.9 if is_random else 0) + (0.5 if is_used else 0)
            return self.rng.random() + (0 if is_random else 0.3) + (2 if is_used else 0)

        if only_new:
            knobs = [knob for knob in knobs if knob.key not in used and knob.key not in self.shape.labels]
        return any(self._turn(knob, instance, outcome) for knob in sorted(knobs, key=rank)[:4])

    def _turn(self, knob: Knob, instance: Instance, outcome: int) -> bool:
        before, table, known = self.cells[self._owner(knob.key)], self.table, self._scalars()
        kept, point, entry = self._kept, self.point, self.stage.entries[knob.key]
        with suppress(Undecided, Undefined, IndexError):
            for values in self._candidates(knob, instance, outcome):
                if all(self.stage.admits(entry, x, known) for x in values):
                    self.assign(knob.key, values)
                    if self.table.value(instance.condition, instance.bindings, min(outcome, len(self._kept) - 1)):
                        return True
        self.assign(knob.key, before)
        self._table, self._kept, self.point = table, kept, point
        return False

    def _candidates(self, knob: Knob, instance: Instance, outcome: int) -> Iterator[list[Value]]:
        """The root of the secant; that of a square; and for a bound, some other scales."""
        before, residual = self.cells[self._owner(knob.key)], self._residual(instance, outcome)
        first = before[knob.labels[0]]
        is_whole = isinstance(first, np.ndarray) and not knob.coordinate
        if np.shape(residual) == (np.shape(first) if is_whole else ()):
            step = residual if is_whole else fmpq(1)
            self.assign(knob.key, _changed(before, knob, lambda x: x + step))
            ratio = _ratio(residual, residual - self._residual(instance, min(outcome, len(self._kept) - 1)))
            if ratio is not None:
                beyond = ratio * fmpq(5, 4) if ratio else fmpq(1, 2)
                for amount in (ratio,) if instance.condition.op == "eq" else (ratio, beyond, -beyond):
                    yield _changed(before, knob, lambda x, amount=amount: x + step * amount)
                if len(knob.labels) > 1 and not knob.coordinate:
                    centre = sum(before[k] for k in knob.labels) / len(knob.labels)
                    yield _changed(before, knob, lambda x: centre + step * ratio)
        if type(first) is fmpq and not np.shape(residual):
            for square in (first**2 + _rounded(residual), first**2 - _rounded(residual)):
                if square > 0:
                    root = TOLERANT.function("sqrt", square)
                    yield _changed(before, knob, lambda x, root=root: _rounded(root, up=True))
        for factor in () if instance.condition.op == "eq" else (fmpq(1, 2), 2, fmpq(1, 8), 8, 0):
            yield _changed(before, knob, lambda x, factor=factor: x * factor)


def _changed(values: list[Value], knob: Knob, change: Value) -> list[Value]:
    def one(value: Value) -> Value:
        if isinstance(value, MapModel):
            cells = value.cells.copy()
            cells[knob.coordinate] = replace(cells[knob.coordinate], offset=change(cells[knob.coordinate].offset))
            return MapModel(cells)
        if not (knob.coordinate and isinstance(value, np.ndarray)):
            return change(value)
        value = value.copy()
        value[knob.coordinate] = change(value[knob.coordinate])
        return value

    return [one(value) if label in knob.labels else value for label, value in enumerate(values)]


def _rounded(x: Value, up: bool = False) -> fmpq:
    """A short rational that is x, or is near it."""
    if type(x) is fmpq:
        return x
    near = TOLERANT.constant(fraction(x).limit_denominator(40))
    return near + TOLERANT.constant(Fraction(1, 40)) if up and near < x else near


def _ratio(a: Value, b: Value) -> fmpq | None:
    """a/b, at the first coordinate where b is not 0."""
    pairs = zip(np.ravel(a), np.ravel(b))
    return next((_rounded(x / y) for x, y in pairs if TOLERANT.sign(y)), None)

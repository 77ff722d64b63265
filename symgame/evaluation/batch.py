"""The evaluator on batches of floats: guards become masks, and long ranges become array axes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial, reduce

import numpy as np

from symgame.core.duties import in_domain, is_limit
from symgame.core.scope import Scope
from symgame.core.terms import (
    BINDERS,
    CHANCE,
    FALSE,
    INT,
    OPTIMA,
    TRUE,
    Term,
    apply,
    conjuncts,
    everywhere,
    negation,
    over_range_of,
    per_term,
    rebuild,
    subterms,
)
from symgame.evaluation import descent, quadrature
from symgame.evaluation.evaluator import Evaluator, Frame, Point, is_enumerable, is_tabled
from symgame.evaluation.floats import Floats
from symgame.evaluation.numbers import TooCostly, Truth, Undefined, Value

NAN = np.float64(np.nan)
LONG_RANGE = 12  # from this length on, a range is evaluated at once where its body allows
MOST_CELLS = 4_000_000
NUMBERS_PER_NODE = 600  # an operation on this many floats costs about as much as visiting a node
DEARER = {"matmul": 3, "det": 10, "invertible": 15, "inv": 35, "call": 25, "grad": 25, "conj": 70}
DEARER |= dict.fromkeys(("pinv", "rank", "in_range", "loewner", "opnorm", "lambda_max", "sqrtm"), 150)
REDUCTIONS: dict[str, Callable[..., Value]] = {
    "sum": np.sum,
    "prod": np.prod,
    "max_of": np.max,
    "min_of": np.min,
    "all": np.min,
}
MOST_DISTINCT = 64  # values of an index in one batch
SERIES_TERMS = 1024
_SCALES = np.concatenate([[1e-30, 1e-15], np.logspace(-9, 9, 37), [1e15, 1e30]])
_SHARES = np.sort(np.concatenate([_SCALES[1:19:2], np.linspace(0, 1, 17)[1:-1], 1 - _SCALES[1:19:2]]))


@per_term
def _addends(comparison: Term) -> tuple[Term, ...]:
    """The terms whose size sets the scale of a comparison. One with 0 looks inside the other side."""
    sides = [side for side in comparison.args if side.op != "num" or side.data]
    if len(sides) != 1:
        return tuple(sides)
    return tuple(map(_without_cancelling, sides[0].args if sides[0].op == "add" else sides))


def _without_cancelling(term: Term, inner: bool = False) -> Term:
    """A finite sum with each of its terms made positive."""
    if term.op == "sum" and not is_limit(term):
        return rebuild(term, (*term.args[:3], _without_cancelling(term.args[3], True)))
    return apply("abs", term) if inner else term


class _Pinned(Frame):
    """A frame in which some indices have one value for the whole batch. It binds no name."""

    __slots__ = ("pins",)

    def __init__(self, parent: Frame, index: Term, value: Value) -> None:
        super().__init__(parent, frozenset(), {})
        self.pins: dict[Term, Value] = {**(parent.pins if isinstance(parent, _Pinned) else {}), index: value}


@per_term
def _has_choice(term: Term) -> bool:
    return term.op in ("argmin", "value") or any(map(_has_choice, term.args))


def is_picked(index: Term, scope: Scope) -> bool:
    """Whether an index is an entry of a declared sequence with finitely many values, and is not random."""
    declaration = scope.declared.get(index.name) if index.op == "at" and index.sort == INT else None
    return declaration is not None and is_tabled(declaration.type) and index.name not in scope.random


def _is_chosen(term: Term, scope: Scope) -> bool:
    """Whether an entry's index comes from an `argmin`, a sequence or a function, and so may differ between points."""
    noted = term.notes.get(_is_chosen)
    if noted is None or noted[0] is not scope:
        noted = term.notes[_is_chosen] = scope, _have_choices(term.args[term.op == "entry" :], scope)
    return noted[1]


def _have_choices(indices: tuple[Term, ...], scope: Scope) -> bool:
    if any(is_picked(index, scope) for index in indices):
        return True
    names = [name for index in indices for name in index.free if name in scope.recursions]
    rules = [rule for name in scope.depends(names) & scope.recursions.keys() for rule in scope.recursions[name].rules]
    return any(map(_has_choice, (*indices, *(rule.body for rule in rules))))


class Batch(Evaluator):
    """Each value covers a whole batch of points. Sizes and the ends of ranges must agree across the batch."""

    checks_domains = False
    rounds = 30  # of the pattern search for a minimiser

    def __init__(self, scope: Scope, numbers: Floats, point: Point, most_work: float = 5e7, points: int = 1) -> None:
        super().__init__(scope, numbers, point, most_work=most_work)
        self.points = points
        self._cells: dict[Term, int] = {}  # of the largest matrix in an operation
        self.left_a_sequence = False  # whether an index outside its sequence has been turned into NaN

    def guarded(self, term: Term, frame: Frame | None = None) -> Value:
        """The value, which is NaN if the term is undefined for the whole batch."""
        try:
            return self.value(term, frame)
        except Undefined as error:
            self.left_a_sequence |= error.index
            return self.numbers.zeros(*map(self.value, term.shape)) * NAN if term.is_matrix else NAN

    def _settled(self, term: Term, value: Value) -> Value:
        if type(value) is np.ndarray:
            cost = DEARER.get(term.op)
            self.work += 1 + (self._matrix_work(term, value) * cost if cost else value.size) // NUMBERS_PER_NODE
            if self.work > self.most_work:
                self.spend()
            if self.numbers.noise is not None and term.sort.kind in ("real", "matrix"):
                return self.numbers.settle(value)
        return value

    def _matrix_work(self, term: Term, value: Value) -> int:
        """The entries that an operation on matrices goes through, with NumPy's overhead."""
        points = value.size // (value.shape[-1] * value.shape[-2] if term.is_matrix else 1)
        if term not in self._cells:
            shapes = [part.shape for part in (term, *term.args)]
            self._cells[term] = max(self.integer(rows) * self.integer(cols) for rows, cols in shapes)
        return points * (self._cells[term] + 6) + 300

    def _comparison(self, term: Term, frame: Frame) -> Truth:
        a, b = term.args
        self.work += 10
        if a.is_matrix:
            return super()._comparison(term, frame)
        gap = self.value(b, frame) - self.value(a, frame)
        sizes = [abs(self.value(part, frame)) for part in self.scales(term)]
        return self.numbers.margin(term.op, gap, sum(sizes[1:], sizes[0]) if sizes else 0)

    def scales(self, comparison: Term) -> tuple[Term, ...]:
        return _addends(comparison)

    def _connective(self, term: Term, frame: Frame) -> Truth:
        sign = 1.0 if term.op == "and" else -1.0
        result = np.float64(1)
        for arg in term.args:
            if not np.count_nonzero(is_open := result > 0):
                break
            margin = sign * self.guarded(arg, frame)
            result = np.where(is_open, np.minimum(result, margin), np.fmin(result, margin) + 0 * result)
        return sign * result

    def _not(self, term: Term, frame: Frame) -> Truth:
        return -self.value(term.args[0], frame)

    def _iff(self, term: Term, frame: Frame) -> Truth:
        a, b = (self.value(arg, frame) for arg in term.args)
        return np.sign(a) * np.sign(b) * np.maximum(np.minimum(np.abs(a), np.abs(b)), 1e-3 * np.abs(a - b))

    def _ite(self, term: Term, frame: Frame) -> Value:
        truth = self.value(term.args[0], frame)
        truth = self.numbers.as_matrix(truth) if term.is_matrix else truth
        if_so, if_not = ((lambda arg=arg: self.guarded(arg, frame)) for arg in term.args[1:])
        if truth.size == 1 and truth == truth:
            return if_so() if truth > 0 else if_not()
        return self.numbers.choose(truth, if_so, if_not)

    def _provided(self, term: Term, frame: Frame) -> Value:
        factor = np.where(self.value(term.args[0], frame) > 0, 1.0, NAN)
        return (self.numbers.as_matrix(factor) if term.is_matrix else factor) * self.value(term.args[1], frame)

    def _defined(self, term: Term, frame: Frame) -> Truth:
        undefined = np.isnan(self.guarded(term.args[0], frame))
        return np.where(undefined.any(axis=(-1, -2)) if term.args[0].is_matrix else undefined, -1.0, 1.0)

    def _everywhere(self, condition: Term, frames: Iterator[Frame]) -> Truth:
        return reduce(np.minimum, (self.value(condition, frame) for frame in frames), np.float64(1))

    def _make_room(self, frame: Frame, length: int) -> None:
        """Refuse a new axis before it fills the memory."""
        cells = frame.spread * length * self.points
        if cells > MOST_CELLS:
            raise TooCostly("an array would be too large")
        self.spend(2 * cells // NUMBERS_PER_NODE)

    def along(self, term: Term, frame: Frame, values: Value) -> Value:
        """A binder's body with its variable spread along a new first axis, which the result keeps."""
        index, _, _, body = term.args
        self._make_room(frame, len(values))
        values = values.reshape(values.shape[:1] + (1,) * (frame.axes + 2 - values.ndim) + values.shape[1:])
        result = self.value(body, frame.binding(index, values, len(values)))
        return result + np.zeros(values.shape + (1, 1) * body.is_matrix)

    def spreads(self, term: Term, frame: Frame) -> Value | None:
        """The indices of a long range whose body can take them all at once."""
        index, low, high, body = term.args
        span = self.span(low, high, frame) if term.data is None else range(0)
        if len(span) < LONG_RANGE or not _takes_arrays(body, index, self.scope):
            return None
        self.spend(len(span) // NUMBERS_PER_NODE)
        return np.arange(span[0], span[-1] + 1, dtype=float)

    def _all(self, term: Term, frame: Frame) -> Truth:
        if not is_enumerable(term):
            return reduce(np.minimum, self._at_named_vectors(term, frame), self._at_probes(term, frame))
        indices = self.spreads(term, frame)
        return super()._all(term, frame) if indices is None else self.along(term, frame, indices).min(axis=0)

    def _at_named_vectors(self, term: Term, frame: Frame) -> Iterator[Truth]:
        """The margins at the claim's other vectors. A point that only the probes take for optimal often fails there."""
        names = (declaration.term() for declaration in self.scope.declarations if not declaration.ranges)
        for name in names if term.index.is_matrix and term.body.op != "all" else ():
            if name.sort == term.index.sort and name.name not in term.free and name.name not in self.scope.random:
                yield self.value(term.body, frame.binding(term.index, self.value(name, frame)))

    def _at_probes(self, term: Term, frame: Frame) -> Truth:
        """The least margin at a few points of an infinite domain. Nested quantifiers share one new axis."""
        self._make_room(frame, descent.PROBES)
        front, inner, turn = (descent.PROBES,) + (1,) * (frame.axes + 1), frame, frame.axes
        while term.op == "all" and not is_enumerable(term):
            shape = tuple(self.integer(size, frame) for size in term.index.shape) if term.index.is_matrix else ()
            points = descent.probes(turn, shape).reshape(front + shape)
            guard = negation(term.body.args[0]) if term.body.op == "or" and term.body.args else TRUE
            points = self._into_domain(term, guard, points, inner, is_new_axis=inner is frame)
            inner = inner.binding(term.index, points, descent.PROBES if inner is frame else 0)
            term, turn = term.body, turn + 1
        margin = (self.value(term, inner) + np.zeros(front)).min(axis=0)
        self.left_a_sequence |= bool(np.isnan(margin).all())
        return margin

    def _into_domain(self, term: Term, condition: Term, points: Value, frame: Frame, is_new_axis: bool) -> Value:
        """Points moved into a binder's range, and into a convex set, a ball or a simplex that its condition names."""
        x = term.index
        if x.is_scalar:
            low, high = self.value(term.low, frame), self.value(term.high, frame)
            points = descent.into_interval(points, low, high, term.data or (False, False))
            points = np.rint(points) if x.sort == INT else points
        for part in conjuncts(condition):
            if image := descent.retraction(part, x):
                points = self.value(image, frame.binding(x, points, len(points) if is_new_axis else 0))
        return points

    def _optimum(self, term: Term, frame: Frame) -> Value:
        if not term.op.startswith("has"):
            return super()._optimum(term, frame)
        return np.where(np.isnan(self.guarded(over_range_of(term, "inf_over", term.body), frame)), -1.0, 1.0)

    def minimum(self, term: Term, frame: Frame) -> tuple[Value, Value]:
        if not is_enumerable(term):
            return self._by_pattern_search(term, frame)
        best: Value = NAN
        least: Value = np.float64(np.inf)
        for inner in self.instances(term, frame):
            value = self._objective(term, inner)
            wins = (value < least) | ((value == least) & (value < 0))
            best, least = np.where(wins, self.value(term.index, inner), best), np.minimum(least, value)
        is_lost = ~np.isfinite(least)
        return np.where(is_lost, NAN, best), np.where(is_lost, NAN, least)

    def _objective(self, term: Term, frame: Frame) -> Value:
        """It is infinite where the filter fails."""
        condition, objective = term.body.args
        margin = self.value(condition, frame)
        return np.where(margin > 0, self.guarded(objective, frame), np.inf) + 0 * margin

    def _by_pattern_search(self, term: Term, frame: Frame) -> tuple[Value, Value]:
        x, shape = term.index, (self.integer(term.index.shape[0], frame), self.integer(term.index.shape[1], frame))

        def objective(trials: Value) -> tuple[Value, Value]:
            self._make_room(frame, len(trials))
            points = trials if x.is_matrix else self._clipped(term, trials[..., 0, 0], frame)
            points = self._into_domain(everywhere(x, FALSE), term.body.args[0], points, frame, is_new_axis=True)
            values = self._objective(term, frame.binding(x, points, len(trials)))
            points = points if x.is_matrix else self.numbers.as_matrix(points)
            return points, np.where(np.isnan(values), np.inf, values) + np.zeros(points.shape[:-2])

        best, least = descent.pattern_search(objective, shape, frame.axes, self.rounds)
        return best if x.is_matrix else best[..., 0, 0], least

    def _clipped(self, term: Term, points: Value, frame: Frame) -> Value:
        low, high = self.value(term.low, frame), self.value(term.high, frame)
        low_open, high_open = term.data or (False, False)
        return np.clip(points, low + 1e-9 * low_open, high - 1e-9 * high_open)

    def _by_index(self, term: Term, frame: Frame, indices: Iterable[Term], read: Callable[[Frame], Value]) -> Value:
        """A value that is read at whole numbers which differ between the points of the batch, one number at a time."""
        for index in indices:
            places = self.value(index, frame)
            if isinstance(frame, _Pinned) and index in frame.pins:
                continue
            if np.ndim(places) and (places != places.flat[0]).any():
                return self._gathered(
                    term, index, places, lambda inner: self._by_index(term, inner, indices, read), frame
                )
        return read(frame)

    def _gathered(self, term: Term, index: Term, places: Value, read: Callable[[Frame], Value], frame: Frame) -> Value:
        result: Value = NAN
        distinct = np.unique(places[np.isfinite(places)])
        if len(distinct) > MOST_DISTINCT or not index.free:
            raise TooCostly("an index differs between the points of a batch")
        for k in distinct:
            self.spend(2 + places.size // NUMBERS_PER_NODE)
            with suppress(Undefined):
                mask = self.numbers.as_matrix(places == k) != 0 if term.is_matrix else places == k
                result = np.where(mask, read(_Pinned(frame, index, k)), result)
        return result + self.numbers.zeros(*map(self.value, term.shape)) if term.is_matrix else result

    def integer(self, term: Term, frame: Frame | None = None) -> int:
        if type(frame) is _Pinned and term in frame.pins:
            return self.numbers.index(frame.pins[term])
        return self.numbers.index(self.value(term, frame))

    def _map_value(self, term: Term, frame: Frame) -> Value:
        tabled, others = self.split_arguments(term)
        value = self._by_index(term, frame, tabled, partial(Evaluator._map_value, self, term))
        if not others or (condition := in_domain(term, self.scope)) is TRUE:
            return value
        inside = self.value(condition, frame) > 0
        self.left_a_sequence |= not inside.all()
        factor = np.where(inside, 1.0, NAN)
        return (self.numbers.as_matrix(factor) if term.is_matrix else factor) * value

    def _fold(self, term: Term, frame: Frame) -> Value:
        growing = frame.parent is not None and not frame.names.isdisjoint(term.args[2].free)
        running = growing and frame.names.isdisjoint(term.args[3].free | term.args[1].free)
        indices = None if running else self.spreads(term, frame)
        if indices is None:
            return super()._fold(term, frame)
        return self._settled(term, REDUCTIONS[term.op](self.along(term, frame, indices), axis=0))

    def _at(self, term: Term, frame: Frame) -> Value:
        if (term.is_scalar or term.is_matrix or term.sort.kind == "element") and _is_chosen(term, self.scope):
            return self._by_index(term, frame, term.args, partial(Evaluator._at, self, term))
        index = self.value(term.args[0], frame)
        plain = term.data in self.scope.declared and term.data not in self.scope.random
        if not plain or len(term.args) > 1 or type(index) is np.float64 or np.ndim(index) < 2:
            return super()._at(term, frame)
        span = self.spans(self.scope.declared[term.data])[0]
        places = index[..., 0].astype(int) - span.start
        if index.shape[-1] > 1:
            raise TooCostly("an index differs between the points of a batch")
        if places.min() < 0 or places.max() >= len(span):
            raise Undefined(term, index=True)
        return frame.owner((term.data,)).known[term.data][places]

    def _entry(self, term: Term, frame: Frame) -> Value:
        if _is_chosen(term, self.scope):
            return self._by_index(term, frame, term.args[1:], partial(Evaluator._entry, self, term))
        i, j = self.value(term.args[1], frame), self.value(term.args[2], frame)
        if type(i) is type(j) is np.float64 or max(np.ndim(i), np.ndim(j)) < 2:
            return super()._entry(term, frame)
        a = self._as_matrix(term.args[0], self.value(term.args[0], frame))
        rows, cols = a.shape[-2:]
        if not np.all((i >= 1) & (i <= rows) & (j >= 1) & (j <= cols)):
            raise Undefined(term, index=True)
        places, flat = ((i - 1) * cols + j - 1).astype(int)[..., None], a.reshape(*a.shape[:-2], -1)
        axes = max(places.ndim, flat.ndim)
        flat, places = (x.reshape((1,) * (axes - x.ndim) + x.shape) for x in (flat, places))
        return np.take_along_axis(flat, places, axis=-1)[..., 0]

    def _E(self, term: Term, frame: Frame) -> Value:
        values, weights = self._spread_outcomes(term, frame)
        values = np.where((self.numbers.as_matrix(weights) if term.is_matrix else weights) == 0, 0.0, values)
        return self._settled(term, (self.numbers.scale(weights, values) if term.is_matrix else weights * values).sum(0))

    def _surely(self, term: Term, frame: Frame) -> Truth:
        margins, weights = self._spread_outcomes(term, frame)
        return np.where(weights == 0, 1.0, margins).min(axis=0)

    def _spread_outcomes(self, term: Term, frame: Frame) -> tuple[Value, Value]:
        """The body at every outcome, along a new first axis, and the chances."""
        names, table = self._draws(term)
        self._make_room(frame, len(table.rows))
        axis = (-1,) + (1,) * (frame.axes + 1)
        weights, values = np.array(table.copies, dtype=float).reshape(axis), []
        for (drawn, _), choices in zip(table.draws, np.array(table.rows).T):
            picks = [choices.reshape(axis) == k for k in range(len(drawn.type.outcomes))]
            values.append(sum(pick * self.value(v) for pick, (v, _) in zip(picks, drawn.type.outcomes)))
            weights = weights * sum(pick * self.value(p) for pick, (_, p) in zip(picks, drawn.type.outcomes))
        inner = self._outcome_frame(frame, names, table.draws, values, len(table.rows))
        body = term.args[0]
        return self.value(body, inner) + np.zeros(weights.shape + (1, 1) * body.is_matrix), weights

    def _binder(self, term: Term, frame: Frame) -> Value:
        if not is_limit(term):
            return self._fold(term, frame)
        return {"sum": self._series, "integral": self._integral}.get(term.op, self._extremum)(term, frame)

    def _integral(self, term: Term, frame: Frame) -> Value:
        low, high = quadrature.ends(self, term, frame)
        steps = np.arange(-3, 3.01, 1 / 16).reshape((-1,) + (1,) * (frame.axes + 1))
        places, rates = quadrature.node(self.numbers, quadrature.stretch(self.numbers, steps), low, high)
        parts = rates * self.along(term, frame, places) / 16
        total = np.where(np.abs(steps) > 1.5, np.nan_to_num(parts, posinf=0, neginf=0), parts).sum(axis=0)
        return total if low is None or high is None else np.where(low <= high, total, NAN)

    def _series(self, term: Term, frame: Frame) -> Value:
        """The first terms, and a tail fitted as a power. A tail that is not summable gives NaN."""
        if term.is_matrix or not _takes_arrays(term.args[3], term.args[0], self.scope):
            raise TooCostly("this series cannot be summed in floats")
        n, first = SERIES_TERMS, self.end(term.args[1], frame)
        terms = self.along(term, frame, first + np.arange(n + 1.0))
        decay = np.log(np.abs(terms[n // 2] / terms[n])) / np.log((abs(first) + n) / (abs(first) + n // 2))
        tail = np.where(terms[n] * terms[n - 1] > 0, terms[n] * (abs(first) + n) / (decay - 1), 0)
        diverges = (np.abs(terms[n]) > 1e-300) & (decay <= np.where(tail == 0, 0.01, 1.01))
        return np.where(diverges, NAN, terms[:n].sum(axis=0) + terms[n] / 2 + tail)

    def _extremum(self, term: Term, frame: Frame) -> Value:
        """The best of a grid that reaches far out, refined by finer grids. A value that runs away gives NaN."""
        sign = 1 if term.op == "inf" else -1
        low, high = self.value(term.args[1], frame), self.value(term.args[2], frame)
        axis = (-1,) + (1,) * (frame.axes + 1)
        if np.all(np.isinf(low)) and np.all(np.isinf(high)):
            grid = np.concatenate([-_SCALES[::-1], [0], _SCALES]).reshape(axis)
        elif np.all(np.isinf(low)):
            grid = high - np.concatenate([_SCALES[::-1], [] if term.data[1] else [0]]).reshape(axis)
        elif np.all(np.isinf(high)):
            grid = low + np.concatenate([[] if term.data[0] else [0], _SCALES]).reshape(axis)
        else:
            shares = np.concatenate([[] if term.data[0] else [0], _SHARES, [] if term.data[1] else [1]])
            grid = low + shares.reshape(axis) * np.where(high >= low, high - low, NAN)
        least: Value = None
        for _ in range(9):
            values = sign * self.along(term, frame, grid)
            grid = np.broadcast_to(grid, values.shape)
            best = np.where(np.isnan(values), np.inf, values).argmin(axis=0)[None]
            left, right = (np.take_along_axis(grid, np.clip(best + k, 0, len(grid) - 1), 0)[0] for k in (-1, 1))
            found = np.take_along_axis(values, best, 0)[0]
            if least is None:
                inward = np.take_along_axis(values, np.clip(best, 1, len(grid) - 2), 0)[0]
                unsound = (np.isnan(values) & (np.abs(grid) < 100)).any(axis=0) | (
                    inward - found > 1 + np.abs(found) / 4
                )
                # A closed end may rightly be the best, however steep the body is there.
                at_closed_end = ((best[0] == 0) & (not term.data[0])) | ((best[0] > 0) & (not term.data[1]))
                least = np.where(unsound & ~(at_closed_end & ~np.isnan(values).any(axis=0)), NAN, found)
            least = np.minimum(least, np.where(np.isnan(found), least, found))
            grid = left + np.linspace(0, 1, 17).reshape(axis) * (right - left)
        return sign * least


def _takes_arrays(body: Term, index: Term, scope: Scope) -> bool:
    """Whether an index may be an array: it ends no range, and it picks only from plain declared sequences."""
    key = (_takes_arrays, index, scope.names)
    if key not in body.notes:

        def allows(part: Term) -> bool:
            if part.op in OPTIMA or part.op == "value":
                return False
            if part.op in BINDERS:
                return index.data not in part.args[1].free | part.args[2].free
            if part.op == "at":
                declared = scope.declared.get(part.data)
                plain = declared and len(part.args) == 1 and not declared.type.outcomes
                return bool(plain) and part.sort.kind not in ("function", "map", "norm") and part.args[0].sort == INT
            if part.op == "entry" and all(arg.sort == INT for arg in part.args[1:]):
                return True
            if part.op in ("entry", "mpow"):
                return all(index.data not in arg.free for arg in part.args[1:])
            return part.op not in CHANCE

        body.notes[key] = all(allows(part) for part in subterms(body) if index.data in part.free)
    return body.notes[key]

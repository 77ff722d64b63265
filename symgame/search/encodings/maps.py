"""Norms, elements of sets, unknown functions, and functions that need not be convex."""

from __future__ import annotations

from dataclasses import replace
from math import prod

import numpy as np

from symgame.core.records import record
from symgame.core.terms import MINUS_OO, ONE, OO
from symgame.core.types import FunctionClass, Map, Type
from symgame.evaluation.evaluator import Evaluator, is_tabled
from symgame.evaluation.maps import CubicRidge, MapModel, Piece, ScaledNorm, SmoothFunction, against_euclid
from symgame.evaluation.numbers import Array, Numbers, TooCostly, Value
from symgame.search.encodings.base import Encoding, ModelEncoding, Rows
from symgame.search.encodings.convex import BENDS, DIRECTION, KNOT, OFFSET, SLOPE, WIDTH, reflection
from symgame.search.encodings.numeric import Matrices

CUBIC = BENDS.stop
MOST_CELLS = 400


def encodings(kind: Type) -> list[Encoding]:
    if kind.sort.kind == "norm":
        return [Norms(kind, order) for order in (2, 1, np.inf)]
    if kind.sort.kind == "element":
        return [Elements(kind)]
    if isinstance(kind, FunctionClass):
        return [LipschitzRidges(kind) if kind.structure == "lipschitz" else SignedRidges(kind)]
    if not isinstance(kind, Map):
        return []
    is_table = all(map(is_tabled, kind.domains))
    return [Maps(kind)] if is_table else [Maps(kind), Maps(kind, is_bent=True)]


@record
class Norms(ModelEncoding):
    order: float

    def shape(self, sizer: Evaluator) -> tuple[int, ...]:
        return (1, 1)

    def value(self, own: Value, evaluator: Evaluator) -> ScaledNorm:
        return ScaledNorm(evaluator.numbers.entry(own, 0, 0), self.order)

    def fit(self, own: Array) -> Array:
        return np.where(own == 0, 1.0, np.abs(own))


def _wrapped(n: Numbers, x: Value, first: Value, last: Value) -> Value:
    """A whole number, moved into a range by a multiple of the range's length."""
    length = n.maximum(last - first + 1, n.constant(1))
    return first + x - length * n.function("floor", n.divide(x, length))


class Elements(Encoding):
    def shape(self, sizer: Evaluator) -> tuple[int, ...]:
        return ()

    def value(self, own: Value, evaluator: Evaluator) -> Value:
        n, size = evaluator.numbers, evaluator.value(self.kind.sort.rows)
        if own.dtype != object:
            return _wrapped(n, own, n.constant(1), size)
        return np.frompyfunc(lambda x: _wrapped(n, x, n.constant(1), size), 1, 1)(own[()])

    def fit(self, own: Array) -> Array:
        return np.abs(np.rint(np.clip(own, -1e6, 1e6)))


@record
class Maps(ModelEncoding):
    """A table of affine maps, or with `is_bent` of maps with a hinge and a square along one direction.

    A cell's coordinates are a matrix with a row for each entry of the value. Its columns are the offset, the linear
    part, the hinge and the square; one more row holds the knot and the direction.
    """

    kind: Map
    is_bent: bool = False

    def _sizes(self, sizer: Evaluator) -> tuple[tuple[int, ...], tuple[int, ...], int]:
        """The shape of the table, that of a value, and the number of entries in the other arguments."""

        def shape(kind: Type) -> tuple[int, ...]:
            return tuple(map(sizer.integer, kind.sort[1:])) if kind.sort.kind == "matrix" else (1, 1)

        table = tuple(len(sizer.table_span(kind)) for kind in self.kind.domains if is_tabled(kind))
        if prod(table) > MOST_CELLS:
            raise TooCostly("a table would be too large")
        inputs = sum(prod(shape(kind)) for kind in self.kind.domains if not is_tabled(kind))
        return table, shape(self.kind.values), inputs if self._is_column else 0

    @property
    def _is_column(self) -> bool:
        """Whether any scalar or column will do for a value. Other values are constants of their type."""
        values = self.kind.values
        return values.sort.kind != "matrix" or (values.sort.cols is ONE and not values.structure)

    def shape(self, sizer: Evaluator) -> tuple[int, ...]:
        table, (rows, columns), inputs = self._sizes(sizer)
        cell = (rows + 1, inputs + 3) if inputs and self.is_bent else (rows, columns + inputs)
        return (max(prod(table), 1), *cell)

    def value(self, own: Value, evaluator: Evaluator) -> MapModel:
        table, (rows, _), inputs = self._sizes(evaluator)
        cells = np.empty(table, dtype=object)
        for k, place in enumerate(np.ndindex(table)):
            cells[place] = self._within_ends(self._piece(own[..., k, :, :], rows, inputs, evaluator), evaluator)
        return MapModel(cells)

    def _piece(self, own: Value, rows: int, inputs: int, evaluator: Evaluator) -> Piece:
        if not inputs:
            return Piece(own if self._is_column else Matrices(self.kind.values).value(own, evaluator))
        piece = Piece(own[..., :rows, :1], own[..., :rows, 1 : inputs + 1])
        if not self.is_bent:
            return piece
        n, hinge, square = evaluator.numbers, own[..., :rows, -2:-1], own[..., :rows, -1:]
        direction = n.transpose(own[..., rows:, 1 : inputs + 1])
        return replace(piece, direction=direction, knot=n.entry(own, rows, 0), bend=hinge, curve=square)

    def _within_ends(self, piece: Piece, evaluator: Evaluator) -> Piece:
        n, values = evaluator.numbers, self.kind.values
        if values.sort.kind == "matrix":
            return piece
        ends = (ONE, values.sort.rows) if values.sort.kind == "element" else (values.low, values.high)
        low, high = (None if end in (OO, MINUS_OO) else evaluator.value(end) for end in ends)
        if values.sort.kind != "real":
            shifted = piece.offset if low is None else piece.offset + n.as_matrix(low)
            return replace(piece, offset=shifted, low=low, high=high, whole=True)
        gap = (n.constant(1) if low is None or high is None else high - low) / 10
        low = low + gap if low is not None and values.open_ends[0] else low
        return replace(piece, low=low, high=high - gap if high is not None and values.open_ends[1] else high)

    def fit(self, own: Array) -> Array:
        return own if self._is_column else Matrices(self.kind.values).fit(own)

    def enrich(self, own: Array, some: Rows, rng: np.random.Generator) -> Array:
        """Often linear, and often a rotation, a spiral or a multiple of the identity."""
        if all(map(is_tabled, self.kind.domains)) or not self._is_column:
            return own
        rows, inputs = own.shape[-2] - self.is_bent, own.shape[-1] - 1 - 2 * self.is_bent
        own[some(2), ..., :rows, 0] = 0
        if self.is_bent:
            own[some(2), ..., -1] = 0
            own[some(3), ..., -2] = 0
        if rows == inputs:
            spiral = some(4)
            skew, scalar, linear = some(4), some(4), own[..., :rows, 1 : inputs + 1]
            linear[skew] = np.triu(linear[skew], 1) - np.triu(linear[skew], 1).swapaxes(-1, -2)
            linear[scalar] = linear[scalar][..., :1, :1] * np.eye(rows)
            turn = np.triu(linear[spiral], 1)
            linear[spiral] = turn - turn.swapaxes(-1, -2) + np.abs(linear[spiral][..., :1, :1]) * np.eye(rows)
        return own


class SignedRidges(ModelEncoding):
    """Ridges whose curvatures have either sign. In a smooth class each is a share of the constant."""

    solvable = True

    def shape(self, sizer: Evaluator) -> tuple[int, ...]:
        return sizer.integer(self.kind.sort.rows), CUBIC + 1

    def _unit(self, evaluator: Evaluator, d: int) -> Value:
        n, kind = evaluator.numbers, self.kind
        if kind.structure != "smooth":
            return n.constant(1)
        return evaluator.value(kind.high) * against_euclid(n, evaluator.value(kind.order), d)[0]

    def value(self, own: Value, evaluator: Evaluator) -> SmoothFunction:
        n, d, ridges = evaluator.numbers, own.shape[-2], []
        unit = self._unit(evaluator, d)
        for i in range(d):
            slope, knot, width, *shares, cubic = (n.entry(own, i, j) for j in range(SLOPE, CUBIC + 1))
            ridges.append(CubicRidge(slope, knot, width, tuple(share * unit for share in shares), cubic))
        return SmoothFunction(reflection(n, own), tuple(ridges), n.entry(own, 0, OFFSET))

    def fit(self, own: Array) -> Array:
        own[..., WIDTH] = np.abs(own[..., WIDTH])
        if self.kind.high is not OO:
            own[..., CUBIC] = 0
        if self.kind.structure == "smooth":
            own[..., BENDS] = np.clip(own[..., BENDS], -1, 1)
        elif self.kind.structure == "twice_differentiable":
            own[..., BENDS] = own[..., BENDS][..., :1]
        elif self.kind.structure == "lipschitz":
            own[..., BENDS.start : BENDS.stop : 2] = 0
        return own

    def enrich(self, own: Array, some: Rows, rng: np.random.Generator) -> Array:
        """Often a quadratic, often at the ends of its class, and often along the axes."""
        extreme, quadratic, axial, centred, plain = map(some, (2, 2, 2, 2, 1))
        own[extreme, ..., BENDS] = rng.integers(-1, 2, own[extreme, ..., BENDS].shape)
        own[quadratic, ..., BENDS] = own[quadratic, ..., BENDS][..., :1]
        own[axial, ..., DIRECTION] = 0
        own[centred, ..., SLOPE : KNOT + 1] = 0
        own[plain, ..., CUBIC] = 0
        return own


class LipschitzRidges(SignedRidges):
    """Ridges that are linear outside one piece, scaled down until the sizes of their slopes add up to the constant."""

    solvable = False

    def value(self, own: Value, evaluator: Evaluator) -> SmoothFunction:
        n, function = evaluator.numbers, super().value(own, evaluator)
        least, _ = against_euclid(n, evaluator.value(self.kind.order), own.shape[-2])
        total = n.maximum(sum(ridge.steepest(n) for ridge in function.ridges), n.constant(1))
        factor = n.divide(evaluator.value(self.kind.high) * n.minimum(least, n.constant(1)), total)
        ridges = (
            replace(r, slope=factor * r.slope, curvatures=tuple(factor * c for c in r.curvatures))
            for r in function.ridges
        )
        return replace(function, ridges=tuple(ridges))

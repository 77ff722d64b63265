"""The norms, unknown functions and nonconvex functions that a point can hold."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import reduce

import numpy as np

from symgame.core.records import record
from symgame.evaluation.functions import ConvexFunction, Ridge
from symgame.evaluation.models import Conversion, Model
from symgame.evaluation.numbers import Numbers, Undecided, Value

DUAL_ORDERS = {1: np.inf, 2: 2, np.inf: 1}


@record
class ScaledNorm(Model):
    """A positive multiple of the norm of order 1, 2 or infinity."""

    scale: Value
    order: float

    def converted(self, number: Conversion) -> ScaledNorm:
        return ScaledNorm(number(self.scale), self.order)

    def measure(self, n: Numbers, x: Value) -> Value:
        return self.scale * n.norm(x, np.inf if self.order == np.inf else n.constant(int(self.order)))

    def dual(self, n: Numbers) -> ScaledNorm:
        return ScaledNorm(n.divide(n.constant(1), self.scale), DUAL_ORDERS[self.order])


def against_euclid(n: Numbers, norm: Value, d: int) -> tuple[Value, Value]:
    """Two numbers between which the square of a norm lies, where Euclid's is 1. The norm is a model or an order."""
    one, two = n.constant(1), n.constant(2)
    if isinstance(norm, ScaledNorm):
        least, most = against_euclid(n, np.inf if norm.order == np.inf else n.constant(int(norm.order)), d)
        return least * norm.scale * norm.scale, most * norm.scale * norm.scale
    share = n.divide(one, n.constant(d))
    if type(norm) is float:  # oo
        return share, one
    least = n.choose(n.compare("le", norm, two), lambda: one, lambda: share)
    return least, n.choose(n.compare("le", two, norm), lambda: one, lambda: n.constant(d))


@record
class Piece:
    """u ↦ offset + linear*u + bend*max(0, s) + curve*s², where s is direction'u - knot.

    With no argument it is its offset. A scalar is then rounded down if it is `whole`, and clipped to its ends.
    """

    offset: Value
    linear: Value | None = None
    direction: Value | None = None
    knot: Value | None = None
    bend: Value | None = None
    curve: Value | None = None
    low: Value | None = None
    high: Value | None = None
    whole: bool = False

    def converted(self, number: Conversion) -> Piece:
        each = np.frompyfunc(number, 1, 1)
        parts = {part.name: getattr(self, part.name) for part in fields(self) if part.name != "whole"}
        return replace(self, **{name: each(part) for name, part in parts.items() if part is not None})

    def matrix(self, n: Numbers, u: Value | None) -> Value:
        if self.linear is None:
            return self.offset
        result = self.offset + self.linear @ u
        if self.direction is None:
            return result
        s = n.entry(n.transpose(self.direction) @ u, 0, 0) - self.knot
        return result + n.scale(n.maximum(s, n.constant(0)), self.bend) + n.scale(s * s, self.curve)

    def scalar(self, n: Numbers, u: Value | None) -> Value:
        value = n.entry(self.matrix(n, u), 0, 0)
        value = value if self.low is None else n.maximum(value, self.low)
        value = value if self.high is None else n.minimum(value, self.high)
        return n.function("floor", value) if self.whole else value


@dataclass(frozen=True, eq=False)
class MapModel(Model):
    """An unknown function: a table with one axis for each argument from a finite domain.

    Each cell is a `Piece`, which takes the other arguments, stacked in one column.
    """

    cells: Value

    def converted(self, number: Conversion) -> MapModel:
        cells = np.empty(self.cells.shape, dtype=object)
        for place, piece in np.ndenumerate(self.cells):
            cells[place] = piece.converted(number)
        return MapModel(cells)

    def __repr__(self) -> str:
        return f"MapModel({self.cells.tolist()})"

    @property
    def is_constant(self) -> bool:
        """Whether it has arguments from an infinite domain, and ignores them."""
        parts = [part for p in self.cells.flat for part in (p.linear, p.bend, p.curve) if part is not None]
        return bool(parts) and not any(np.any(part != 0) for part in parts)


def stacked(n: Numbers, arguments: list[Value]) -> Value | None:
    """The entries of some matrices, in one column."""
    entries = [[n.as_matrix(x)] for argument in arguments for x in n.coordinates(argument)]
    return n.block(entries) if entries else None


@record
class CubicRidge(Ridge):
    """A ridge whose curvatures may be negative, plus cubic*u³."""

    cubic: Value

    def value(self, n: Numbers, u: Value) -> Value:
        return super().value(n, u) + self.cubic * u * u * u

    def derivative(self, n: Numbers, u: Value) -> Value:
        return super().derivative(n, u) + 3 * self.cubic * u * u

    def steepest(self, n: Numbers) -> Value:
        """The largest slope in size, if the ridge is linear outside its middle piece."""
        ends = self.slope, self.slope + self.curvatures[1] * self.width
        return reduce(n.maximum, (n.function("abs", slope) for slope in ends))


@record
class SmoothFunction(ConvexFunction):
    """A differentiable function that need not be convex."""

    ridges: tuple[CubicRidge, ...]

    def converted(self, number: Conversion) -> SmoothFunction:
        plain = super().converted(number)
        ridges = tuple(
            CubicRidge(new.slope, new.knot, new.width, new.curvatures, number(old.cubic))
            for new, old in zip(plain.ridges, self.ridges)
        )
        return SmoothFunction(plain.basis, ridges, plain.offset)

    def hessian(self, n: Numbers, x: Value) -> Value:
        """Each ridge of a twice differentiable function has one curvature throughout."""
        seconds = [
            r.curvatures[0] + 6 * r.cubic * u for r, u in zip(self.ridges, n.coordinates(n.transpose(self.basis) @ x))
        ]
        return (self.basis * n.block([[n.as_matrix(c) for c in seconds]])) @ n.transpose(self.basis)

    def solve(self, n: Numbers, y: Value, extra: Value = 0) -> Value:
        raise Undecided("only a convex function has this closed form")

    @property
    def is_constant(self) -> bool:
        return not any(x != 0 for r in self.ridges for x in (r.slope, *r.curvatures, r.cubic))

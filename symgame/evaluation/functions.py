"""The convex functions that a point can hold. Their values, gradients and conjugates are rational formulas."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from symgame.core.records import record
from symgame.evaluation.numbers import Numbers, Value


@record
class Ridge:
    """A convex function of one variable u, in three quadratic pieces.

    Its derivative is `slope` at `knot`, and rises at the rate `curvatures[0]` before the knot, `curvatures[1]` over
    the next `width`, and `curvatures[2]` after that. Huber's function and max(0, u)² are of this kind.
    """

    slope: Value
    knot: Value
    width: Value
    curvatures: tuple[Value, ...]

    def _pieces(self, n: Numbers, past_knot: Value, width: Value) -> tuple[Value, Value, Value]:
        zero = n.constant(0)
        middle = n.minimum(n.maximum(past_knot, zero), width)
        return n.minimum(past_knot, zero), middle, n.maximum(past_knot - width, zero)

    def value(self, n: Numbers, u: Value) -> Value:
        pieces = self._pieces(n, u - self.knot, self.width)
        squares = sum(c * s * s for c, s in zip(self.curvatures, pieces))
        return self.slope * u + squares / 2 + self.curvatures[1] * self.width * pieces[2]

    def derivative(self, n: Numbers, u: Value) -> Value:
        return self.slope + sum(c * s for c, s in zip(self.curvatures, self._pieces(n, u - self.knot, self.width)))

    def solve(self, n: Numbers, y: Value, extra: Value = 0) -> Value:
        """A point where derivative(u) + extra*u is y; undefined if there is none."""
        zero = n.constant(0)
        before, middle, after = (c + extra for c in self.curvatures)
        rises = self._pieces(n, y - self.slope - extra * self.knot, middle * self.width)

        def run(rise: Value, rate: Value) -> Value:
            return n.choose(n.compare("eq", rise, zero), lambda: zero, lambda: n.divide(rise, rate))

        across = n.choose(n.compare("lt", zero, rises[2]), lambda: self.width, lambda: run(rises[1], middle))
        return self.knot + run(rises[0], before) + across + run(rises[2], after)


@record
class ConvexFunction:
    """x ↦ offset + the sum of ridges[i](basis[:, i]'x), for an orthogonal basis.

    Its Hessian's eigenvalues are the ridges' curvatures, so its class can be read off them.
    """

    basis: Value
    ridges: tuple[Ridge, ...]
    offset: Value

    def converted(self, number: Callable[[Value], Value]) -> ConvexFunction:
        """The same function in another number system."""
        ridges = tuple(
            Ridge(number(r.slope), number(r.knot), number(r.width), tuple(map(number, r.curvatures)))
            for r in self.ridges
        )
        return ConvexFunction(np.frompyfunc(number, 1, 1)(self.basis), ridges, number(self.offset))

    def _along(self, n: Numbers, x: Value) -> zip[tuple[Ridge, Value]]:
        return zip(self.ridges, n.coordinates(n.transpose(self.basis) @ x))

    def _vector(self, n: Numbers, coordinates: list[Value]) -> Value:
        return self.basis @ n.block([[n.as_matrix(c)] for c in coordinates])

    def value(self, n: Numbers, x: Value) -> Value:
        return self.offset + sum(ridge.value(n, u) for ridge, u in self._along(n, x))

    def gradient(self, n: Numbers, x: Value) -> Value:
        return self._vector(n, [ridge.derivative(n, u) for ridge, u in self._along(n, x)])

    def solve(self, n: Numbers, y: Value, extra: Value = 0) -> Value:
        """A point x where gradient(x) + extra*x is y."""
        return self._vector(n, [ridge.solve(n, v, extra) for ridge, v in self._along(n, y)])

    def conjugate(self, n: Numbers, y: Value) -> Value:
        x = self.solve(n, y)
        return n.entry(n.transpose(x) @ y, 0, 0) - self.value(n, x)

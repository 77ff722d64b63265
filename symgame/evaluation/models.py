"""The values of a point that are not numbers: functions with kinks, polyhedra, envelopes and long sequences."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import combinations

import numpy as np

from symgame.core.records import record
from symgame.core.terms import Term
from symgame.evaluation.functions import ConvexFunction, Ridge
from symgame.evaluation.numbers import Numbers, TooCostly, Undecided, Value
from symgame.evaluation.pointwise import Pointwise

Conversion = Callable[[Value], Value]


class Model(ABC):
    """A value that stands for a function, a set or the like. `kernel.models` confirms that it has a declared type."""

    @abstractmethod
    def converted(self, number: Conversion) -> Model:
        """The same value in another number system."""


Model.register(ConvexFunction)


@record
class KinkedRidge(Ridge):
    """A ridge plus jump*max(0, u - knot). At the knot, its subgradient takes the `share` of the jump."""

    jump: Value
    share: Value

    def value(self, n: Numbers, u: Value) -> Value:
        return super().value(n, u) + self.jump * n.maximum(u - self.knot, n.constant(0))

    def derivative(self, n: Numbers, u: Value) -> Value:
        side, half = n.function("sign", u - self.knot), n.constant(Fraction(1, 2))
        step = half + half * side + (1 - side * side) * (self.share - half)
        return super().derivative(n, u) + self.jump * step

    def solve(self, n: Numbers, y: Value, extra: Value = 0) -> Value:
        """A point where y - extra*u is some subgradient."""
        absorbed = n.minimum(n.maximum(y - self.slope - extra * self.knot, n.constant(0)), self.jump)
        return super().solve(n, y - absorbed, extra)


@record
class KinkedFunction(ConvexFunction):
    """A convex function that is not differentiable, with one subgradient chosen at each point."""

    ridges: tuple[KinkedRidge, ...]

    def converted(self, number: Conversion) -> KinkedFunction:
        smooth = super().converted(number)
        ridges = tuple(
            KinkedRidge(new.slope, new.knot, new.width, new.curvatures, number(old.jump), number(old.share))
            for new, old in zip(smooth.ridges, self.ridges)
        )
        return KinkedFunction(smooth.basis, ridges, smooth.offset)


@record
class Polyhedron(Model):
    """The points x with normals[:, k]'(x - anchor) <= slacks[k], for up to three k. It may be a cone or a line.

    As for every convex set, `gradient` is the projection on it.
    """

    normals: Value
    anchor: Value
    slacks: tuple[Value, ...]

    def converted(self, number: Conversion) -> Polyhedron:
        each = np.frompyfunc(number, 1, 1)
        return Polyhedron(each(self.normals), each(self.anchor), tuple(map(number, self.slacks)))

    def gradient(self, n: Numbers, x: Value) -> Value:
        """The projection, by its dual: maximise m'excess - m'Gm/2 over multipliers m >= 0, for the Gram matrix G.

        Some optimum rests on faces with independent normals and solves their linear system. So each set of faces
        gives a candidate, made feasible by cutting it off at 0, and the best candidate is an optimum.
        """
        faces, transposed = range(len(self.slacks)), n.transpose(self.normals)
        products = transposed @ self.normals
        gram = [[n.entry(products, i, j) for j in faces] for i in faces]
        excess = [a - slack for a, slack in zip(n.coordinates(transposed @ (x - self.anchor)), self.slacks)]
        best, chosen = n.constant(0), [n.constant(0) for _ in faces]
        for active in (subset for size in faces for subset in combinations(faces, size + 1)):
            solved = dict(
                zip(active, _cramer(n, [[gram[i][j] for j in active] for i in active], [excess[i] for i in active]))
            )
            m = [n.maximum(solved.get(i, n.constant(0)), n.constant(0)) for i in faces]
            dual = sum(m[i] * (excess[i] - sum(gram[i][j] * m[j] for j in active) / 2) for i in active)
            better = n.compare("lt", best, dual)
            best, *chosen = (_either(n, better, new, old) for new, old in zip((dual, *m), (best, *chosen)))
        return x - self.normals @ n.block([[n.as_matrix(multiplier)] for multiplier in chosen])

    def _no_function(self, *arguments: object) -> Value:
        raise Undecided("a polyhedron has only a projection")

    value = solve = conjugate = _no_function


@record
class Envelope(Model):
    """modulus/2*norm(x)^2, plus the maximum of the planes offsets[k] + slopes[:, k]'x.

    Unless `room` is None, the maximum is replaced by its Moreau envelope, the least value over y of the maximum at y
    plus room/2*norm(x - y)^2. That is convex and `room`-smooth. It is evaluated only where the least value is taken
    on a single plane, at y = x - slope/room, and only at one point at a time.
    """

    slopes: Value
    offsets: tuple[Value, ...]
    modulus: Value
    room: Value | None

    def converted(self, number: Conversion) -> Envelope:
        room = None if self.room is None else number(self.room)
        slopes = np.frompyfunc(number, 1, 1)(self.slopes)
        return Envelope(slopes, tuple(map(number, self.offsets)), number(self.modulus), room)

    def _plane(self, n: Numbers, place: Callable[[Value], Value]) -> tuple[Value, Value]:
        """The slope of the first plane that is highest at its own y, and the envelope there. `place` gives x."""
        _require_one_point(n)
        for k, offset in enumerate(self.offsets):
            slope = self.slopes[:, k : k + 1]
            step = n.scale(n.constant(0) if self.room is None else n.divide(n.constant(1), self.room), slope)
            rises = n.coordinates(n.transpose(self.slopes - slope) @ (place(slope) - step))
            if all(n.compare("le", other + rise, offset) for other, rise in zip(self.offsets, rises)):
                return slope, offset + n.entry(n.transpose(slope) @ (place(slope) - step / 2), 0, 0)
        raise TooCostly("the point is not over a single plane")

    def value(self, n: Numbers, x: Value) -> Value:
        return self._plane(n, lambda _: x)[1] + self.modulus * n.entry(n.transpose(x) @ x, 0, 0) / 2

    def gradient(self, n: Numbers, x: Value) -> Value:
        return self._plane(n, lambda _: x)[0] + n.scale(self.modulus, x)

    def solve(self, n: Numbers, y: Value, extra: Value = 0) -> Value:
        """The point x where gradient(x) + extra*x is y."""
        _require_one_point(n)
        if self.room is None or not n.compare("lt", n.constant(0), self.modulus + extra):
            raise TooCostly("the point need not be unique")

        def place(slope: Value) -> Value:
            return n.scale(n.divide(n.constant(1), self.modulus + extra), y - slope)

        return place(self._plane(n, place)[0])

    def _no_formula(self, *arguments: object) -> Value:
        raise TooCostly("an envelope has only values and gradients")

    conjugate = hessian = _no_formula


def _require_one_point(n: Numbers) -> None:
    """Elsewhere a comparison gives a formula or an array of margins, on which Python must not branch."""
    if not isinstance(n, Pointwise):
        raise TooCostly("this model has no formula for a whole domain")


def _either(n: Numbers, truth: Value, if_so: Value, if_not: Value) -> Value:
    return n.choose(truth, lambda: if_so, lambda: if_not)


def _determinant(rows: list[list[Value]]) -> Value:
    """By Laplace's expansion, which needs no pivot and so serves a batch."""
    if len(rows) == 1:
        return rows[0][0]
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return sum((-1) ** j * rows[0][j] * _determinant(minor) for j, minor in enumerate(minors))


def _cramer(n: Numbers, gram: list[list[Value]], right: list[Value]) -> list[Value]:
    """The solution of a system with a Gram matrix, or zeros where that is singular."""
    determinant = _determinant(gram)
    scale = reduce(lambda a, b: a * b, (row[k] for k, row in enumerate(gram)))  # sets the tolerance of floats
    regular = n.compare("lt", scale, scale + determinant)
    factor = n.choose(regular, lambda: n.divide(n.constant(1), determinant), lambda: n.constant(0))
    replaced = ([[*row[:j], b, *row[j + 1 :]] for row, b in zip(gram, right)] for j in range(len(gram)))
    return [factor * _determinant(rows) for rows in replaced]


@record
class SequenceFormula(Model):
    """A whole sequence, too long to write down. Its entry at `index` is the scalar `body`, which has no other name.

    In a sequence of vectors or matrices, that scalar multiplies the rational `direction`.
    """

    index: Term
    body: Term
    direction: Value | None = None

    def converted(self, number: Conversion) -> SequenceFormula:
        return self

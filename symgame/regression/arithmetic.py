"""The two kinds of number that a run works in when float64 is not enough: exact, and Arb at a chosen precision.

Arrays are NumPy arrays of objects. Arb is used for its speed: radii are dropped, and the precision is chosen beforehand
from the condition of the data (see `frames`).
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from symgame.errors import InputError
from symgame.evaluation.precision import working_precision
from symgame.regression import surds

if TYPE_CHECKING:
    import mpmath
    import sympy as sp
    from numpy.typing import ArrayLike

# What users pass, and what they get: float64, mpmath or SymPy, as they asked.
Data: TypeAlias = "ArrayLike | Sequence[object] | Fraction | sp.Basic | sp.MatrixBase | mpmath.mpf | mpmath.matrix"
Scalar: TypeAlias = "float | mpmath.mpf | sp.Expr"
Vector: TypeAlias = "np.ndarray | list[Scalar]"
Matrix: TypeAlias = "np.ndarray | mpmath.matrix | sp.Matrix"
# What a run computes with. Exact numbers may also be surds, which have the arithmetic of an `fmpq`.
Number: TypeAlias = "fmpq | arb"
Packed: TypeAlias = "arb_mat"  # or, for exact numbers, an array

MAX_DPS = 100_000
MAX_EXACT_BITS = 2**20  # of one h[t]


def each(function: Callable[[Number], object], array: np.ndarray) -> np.ndarray:
    return np.fromiter(map(function, array.ravel().tolist()), object, array.size).reshape(array.shape)


def to_flint(kind: type[arb_mat | fmpq_mat], array: np.ndarray) -> arb_mat | fmpq_mat:
    return kind(*array.shape, array.ravel().tolist())


def from_flint(matrix: arb_mat | fmpq_mat) -> np.ndarray:
    return np.fromiter(matrix.entries(), object).reshape(matrix.nrows(), matrix.ncols())


def exact_product(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    if surds.Surd in {*map(type, A.flat), *map(type, B.flat)}:
        return A @ B + fmpq(0)
    return from_flint(to_flint(fmpq_mat, A) * to_flint(fmpq_mat, B))


def log2(x: Number) -> float:
    """Of the size of an exact number or a ball, to within a few units, far beyond the range of floats too."""
    if x == 0:
        return -math.inf
    if isinstance(x, surds.Surd):
        import mpmath

        return mpmath.mag(surds.to_sympy(x).evalf())
    mantissa, exponent = arb(x).mid().man_exp()
    return int(exponent) + mantissa.bit_length()


class Exact:
    """Fractions and nested square roots. Results are SymPy numbers."""

    floats = False
    bits = 0
    tolerance = fmpq(0)
    product = staticmethod(exact_product)
    result = staticmethod(surds.to_sympy)

    def __init__(self) -> None:
        self.tower = surds.Tower()
        self.sqrt = self.tower.sqrt

    def number(self, x: Number) -> Number:
        return x

    def pack(self, array: np.ndarray) -> np.ndarray:
        return array

    unpack = pack

    def step(self, Q: np.ndarray, z: np.ndarray, forward: bool) -> tuple[Number, np.ndarray, np.ndarray]:
        """One round on packed matrices: h, the gain P[t]·x[t], and the next Q."""
        gain = Q @ z
        h = (z.T @ gain)[0, 0] + fmpq(0)
        if surds.bits(h) > MAX_EXACT_BITS:
            raise InputError("exact numbers double in length each round, and this run is too long; use dps=50 instead")
        if not forward:
            return h, gain, Q + gain @ gain.T
        h = (self.sqrt(1 + 4 * h) - 1) / 2
        gain = gain * (1 / (1 + h))
        return h, gain, Q - gain @ gain.T

    def inverse(self, A: np.ndarray) -> np.ndarray:
        """Of a positive definite matrix."""
        rows = np.hstack([A, np.eye(len(A), dtype=object)]) + fmpq(0)
        for i in range(len(A)):
            row = rows[i] * (1 / rows[i, i])
            rows -= np.outer(rows[:, i], row)
            rows[i] = row
        return rows[:, len(A) :]

    def vector(self, values: np.ndarray) -> Vector:
        return [self.result(value) for value in values]

    def matrix(self, values: np.ndarray) -> Matrix:
        import sympy

        return sympy.Matrix(*values.shape, self.vector(values.ravel()))

    def times_log(self, factor: Number, weight: int, x: Number) -> Scalar:
        """factor·(1 + weight·log x), as a result."""
        import sympy

        return self.result(factor) * (1 + weight * sympy.log(self.result(x)))


class Precise:
    """Arb numbers. Results are mpmath numbers of `dps` digits, or float64 where `dps` is None."""

    number = staticmethod(arb)
    unpack = staticmethod(from_flint)

    def __init__(self, dps: int | None) -> None:
        self.floats = dps is None
        digits = dps or 16
        self.bits = round((digits + 1) * math.log2(10))  # as in mpmath
        self.tolerance = fmpq(1, 10 ** max(digits - 7, (digits + 1) // 2))

    def sqrt(self, x: Number) -> arb:
        return arb(x).mid().sqrt()

    def pack(self, array: np.ndarray) -> Packed:
        return to_flint(arb_mat, array).mid()

    def product(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return from_flint((self.pack(A) * self.pack(B)).mid())

    def step(self, Q: Packed, z: Packed, forward: bool) -> tuple[arb, Packed, Packed]:
        """One round on packed matrices: h, the gain P[t]·x[t], and the next Q."""
        gain = Q * z
        h = (z.transpose() * gain)[0, 0].mid()
        if forward:
            h = 2 * h / (1 + (1 + 4 * h).sqrt())
            gain /= 1 + h
        gain = gain.mid()
        change = gain * gain.transpose()
        return h, gain, (Q - change if forward else Q + change).mid()

    def inverse(self, A: np.ndarray) -> np.ndarray:
        """Of a positive definite matrix, to the working precision however ill-conditioned it is."""
        wanted = bits = ctx.prec
        A = each(lambda entry: entry.mid() if isinstance(entry, arb) else entry, A)
        while bits < 1000 * MAX_DPS:
            bits *= 2
            with ctx.workprec(bits):
                inverse = to_flint(arb_mat, A).inv(nonstop=True)
            if all(inverse[i, i].rel_accuracy_bits() >= wanted for i in range(len(A))):
                return from_flint(inverse.mid())
        raise ZeroDivisionError("the matrix is singular")

    def result(self, x: Number) -> Scalar:
        if self.floats:
            return float(x)
        import mpmath

        mantissa, exponent = arb(x).mid().man_exp()
        return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent), self.bits, "n"))

    def vector(self, values: np.ndarray) -> Vector:
        return values.astype(float) if self.floats else [self.result(value) for value in values]

    def matrix(self, values: np.ndarray) -> Matrix:
        if self.floats:
            return values.astype(float)
        import mpmath

        return mpmath.matrix(each(self.result, values).tolist()) if len(values) else mpmath.matrix(*values.shape)

    def times_log(self, factor: Number, weight: int, x: Number) -> Scalar:
        """factor·(1 + weight·log x), as a result."""
        return self.result(factor * (1 + weight * arb(x).log()))


Arithmetic = Exact | Precise


def choose(dps: int | None, exact: bool) -> Arithmetic:
    if exact and dps is not None:
        raise InputError("give dps or exact=True, not both")
    if dps is not None:
        dps = whole_number(dps, "dps", 1, MAX_DPS)
    return Exact() if exact else Precise(dps)


def whole_number(value: SupportsIndex, name: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= operator.index(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return operator.index(value)


@contextmanager
def working(bits: float) -> Iterator[None]:
    """Arb's precision, and silence on floats that overflow: callers test for that themselves."""
    with working_precision(int(bits) + 64), np.errstate(all="ignore"):
        yield

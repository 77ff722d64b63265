"""mpmath numbers at any precision. Nothing here is certified, so these numbers never decide a verdict."""

from __future__ import annotations

from contextlib import AbstractContextManager
from fractions import Fraction
from functools import lru_cache

import mpmath
import numpy as np
from mpmath import mpf
from mpmath.libmp import to_rational

from symgame.evaluation.numbers import LARGEST_ARGUMENT, TooCostly, Undefined, Value
from symgame.evaluation.pointwise import Pointwise
from symgame.evaluation.precision import working_precision


@lru_cache(maxsize=32)
def _context(digits: int) -> mpmath.MPContext:
    """A context of our own: the user's threads may set and read mpmath's at any time."""
    context = mpmath.MPContext()
    context.dps = digits
    return context


class Precise(Pointwise):
    """Use it inside `with numbers.precision():`.

    It works to twice the `digits` asked for, and takes a difference for 0 where its operands agree to more than
    1.3 times that many. That rule settles comparisons, floors and ranks.
    """

    def __init__(self, digits: int = 50) -> None:
        self.digits, self.mp = digits, _context(2 * digits + 20)
        self.tolerance = self.mp.mpf(10) ** -(digits * 13 // 10 + 5)

    def precision(self) -> AbstractContextManager[None]:
        return working_precision(self.mp.prec)

    def constant(self, value: Fraction | int) -> mpf:
        return self.mp.mpf(value.numerator) / value.denominator

    def fraction(self, x: mpf) -> Fraction:
        return Fraction(*map(int, to_rational(x._mpf_)))

    def pi(self) -> mpf:
        return +self.mp.pi

    def centre(self, x: mpf) -> mpf:
        return x

    def index(self, value: mpf) -> int:
        whole = self.mp.nint(value)
        if self.difference(value, whole):
            raise Undefined("an index is not a whole number", index=True)
        return int(whole)

    def sign(self, x: mpf) -> int:
        return int(self.mp.sign(x))

    def difference(self, a: mpf, b: mpf) -> mpf:
        gap = a - b
        return gap if abs(gap) > self.tolerance * abs(a) else self.mp.mpf(0)

    def maximum(self, a: mpf, b: mpf) -> mpf:
        return max(a, b)

    def power(self, base: mpf, exponent: mpf) -> mpf:
        if abs(exponent) > LARGEST_ARGUMENT:
            raise TooCostly("an exponent is too large")
        return base ** (self.index(exponent) if base < 0 else exponent)

    def function(self, name: str, x: mpf) -> mpf:
        if abs(x) > LARGEST_ARGUMENT and name not in ("abs", "sign", "sqrt", "log", "log2", "atan", "lambertw"):
            raise TooCostly(f"the argument of {name} is too large")
        match name:
            case "abs":
                return abs(x)
            case "log2":
                return self.mp.log(x, 2)
            case "floor" | "ceil" if not self.difference(x, self.mp.nint(x)):
                return self.mp.nint(x)
        return getattr(self.mp, name.lower())(x).real

    def binomial(self, n: mpf, k: mpf) -> mpf:
        return self.mp.binomial(n, k) if 0 <= k <= n else self.mp.mpf(0)

    def lambda_max(self, a: Value) -> mpf:
        values = self.mp.eigsy(self.mp.matrix(a.tolist()), eigvals_only=True)
        return max(values) if abs(max(values)) > self.tolerance * abs(min(values)) else self.mp.mpf(0)

    def _of_eigenvalues(self, name: str, a: Value) -> Value:
        values, vectors = self.mp.eigsy(self.mp.matrix(a.tolist()))
        result = vectors * self.mp.diag([self.function(name, x) for x in values]) * vectors.T
        return np.array(result.tolist(), dtype=object) + self.mp.mpf(0)

    def expm(self, a: Value) -> Value:
        return self._of_eigenvalues("exp", a)

    def logm(self, a: Value) -> Value:
        return self._of_eigenvalues("log", a)

    def sqrtm(self, a: Value) -> Value:
        factor = self.factor_of_root(a)
        return factor @ factor.T

    def factor_of_root(self, a: Value) -> Value:
        """An F such that FF' is the square root of a semidefinite matrix."""
        values, vectors = self.mp.eigsy(self.mp.matrix(a.tolist()))
        least = self.tolerance * max(values)
        roots = [self.mp.root(x, 4) if x > least else 0 for x in values]
        return np.array(vectors.tolist(), dtype=object) * np.array(roots, dtype=object) + self.mp.mpf(0)

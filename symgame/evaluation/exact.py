"""Rationals, and on request algebraic numbers, that widen to Arb balls. The only numbers that may decide."""

from __future__ import annotations

from contextlib import AbstractContextManager
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz

from symgame.evaluation.algebraic import Algebraic, enclose, nth_root, real_roots, root_of
from symgame.evaluation.numbers import LARGEST_ARGUMENT, TooCostly, Undecided, Undefined, Value
from symgame.evaluation.pointwise import Pointwise
from symgame.evaluation.precision import working_precision

ZERO, ONE = fmpq(0), fmpq(1)
AGREEMENT = fmpq(1, 10**50)
HIGHEST_ALGEBRAIC_POWER = 4096
LARGEST_SPECIAL = 10**6  # an argument of Gamma or zeta
EXACT_AT = {"exp": (0, 1), "sin": (0, 0), "cos": (0, 1), "tan": (0, 0), "sinh": (0, 0), "cosh": (0, 1)}
EXACT_AT |= {"tanh": (0, 0), "atan": (0, 0), "log": (1, 0), "lambertw": (0, 0), "erf": (0, 0)}


def rational(x: Value) -> fmpq:
    """A rational as it is, or the midpoint of any other number."""
    if type(x) is fmpq:
        return x
    mantissa, exponent = enclose(x).mid().man_exp()
    if abs(exponent) > 10**7:
        raise TooCostly("a number is too large to write out")
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def fraction(x: Value) -> Fraction:
    x = rational(x)
    return Fraction(int(x.p), int(x.q))


def _all_rational(a: Value) -> bool:
    return all(type(x) is fmpq for x in a.flat)


class Exact(Pointwise):
    """Use it inside `with numbers.precision():`.

    A rational longer than `longest` bits becomes a ball of `bits` bits. A `tolerant` system takes numbers that
    agree to 50 digits for equal, which is enough for `tested` and for nothing else.
    """

    def __init__(self, bits: int = 192, longest: int = 2000, algebraic: bool = False, tolerant: bool = False) -> None:
        self.bits, self.longest, self.algebraic, self.tolerant = bits, longest, algebraic, tolerant
        self._most_factors = min(longest, 200_000)
        self.widened = False  # some number was too long to be kept exact

    def _widen(self, x: Value) -> arb:
        self.widened = True
        return enclose(x)

    def precision(self) -> AbstractContextManager[None]:
        return working_precision(self.bits)

    def constant(self, value: Fraction | int) -> fmpq:
        return fmpq(value) if type(value) is int else fmpq(value.numerator, value.denominator)

    def pi(self) -> arb:
        return arb.pi()

    def centre(self, x: Value) -> arb:
        return enclose(x).mid()

    def about(self, x: Value, error: Value) -> arb:
        return enclose(x) + arb(0, enclose(error).abs_upper())

    def settle(self, value: Value) -> Value:
        kind = type(value)
        if kind is fmpq:
            return value if value.height_bits() <= self.longest else self._widen(value)
        if kind is arb:
            if not value.is_finite():
                raise Undecided("an error bound has become infinite")
            return ZERO if value.is_zero() else value
        return np.frompyfunc(self.settle, 1, 1)(value) if kind is np.ndarray else value

    def index(self, value: Value) -> int:
        if type(value) is not fmpq:
            nearest = self.function("floor", value + fmpq(1, 2))
            value = nearest if self.compare("eq", value, nearest) else value
        if type(value) is not fmpq or value.q != 1:
            raise Undefined("an index is not a whole number", index=True)
        return int(value.p)

    def sign(self, x: Value) -> int:
        if type(x) is not fmpq:
            x = enclose(x)
        if x > 0:
            return 1
        if x < 0:
            return -1
        if type(x) is fmpq or x.is_zero() or (self.tolerant and x.rad() < AGREEMENT):
            return 0
        raise Undecided("a ball holds both signs")

    def difference(self, a: Value, b: Value) -> Value:
        gap = a - b
        if self.tolerant and type(gap) is arb and gap.contains(0) and gap.rad() < abs(enclose(a)) * AGREEMENT:
            return ZERO
        return gap

    def maximum(self, a: Value, b: Value) -> Value:
        try:
            return a if self.sign(a - b) >= 0 else b
        except Undecided:
            return enclose(self.settle(a)).max(enclose(self.settle(b)))

    def power(self, base: Value, exponent: Value) -> Value:
        if type(exponent) is fmpq and exponent.q == 1:
            return self._whole_power(base, int(exponent.p))
        sign = self.sign(base)
        if sign < 0:
            if not self.tolerant:
                raise Undecided("a negative base needs an exponent that is exactly whole")
            return self._whole_power(base, self.index(exponent))
        if sign == 0:
            return ZERO if self.sign(exponent) else ONE
        if type(base) is fmpq and base == 1:
            return ONE
        if type(exponent) is fmpq and exponent.q <= 64:
            return self._whole_power(self._root(base, int(exponent.q)), int(exponent.p))
        return self.function("exp", enclose(exponent) * enclose(base).log())

    def _root(self, x: Value, n: int) -> Value:
        if type(x) is fmpq:
            guess = fmpq(x.p.root(n), x.q.root(n))
            if guess**n == x:
                return guess
        return nth_root(x, n) if self.algebraic and type(x) is not arb else enclose(x).root(n)

    def _whole_power(self, base: Value, n: int) -> Value:
        if n < 0:
            return self._whole_power(self.divide(ONE, base), -n)
        if type(base) is fmpq:
            if base.height_bits() == 1 and n:  # 0, 1 or -1
                return base ** (2 - n % 2)
            if base.height_bits() * n <= 2 * self.longest:
                return base**n
            base = self._widen(base)
        elif isinstance(base, Algebraic) and n > HIGHEST_ALGEBRAIC_POWER:
            base = self._widen(base)
        if n > LARGEST_ARGUMENT:
            raise TooCostly("an exponent is too large")
        result = ONE
        for bit in f"{n:b}":  # Arb's own power is NaN on a ball that holds 0
            result = result * result * base if bit == "1" else result * result
        return result

    def function(self, name: str, x: Value) -> Value:
        if name in EXACT_AT:
            if type(x) is fmpq and x == EXACT_AT[name][0]:
                return fmpq(EXACT_AT[name][1])
            ball = enclose(x)
            if name not in ("log", "atan", "lambertw") and not ball.abs_upper() < LARGEST_ARGUMENT:
                raise TooCostly(f"the argument of {name} is too large")
            return self.settle(getattr(ball, name)())
        match name:
            case "sqrt":
                return self._square_root(x)
            case "abs":
                return self.maximum(x, -x)
            case "sign":
                return fmpq(self.sign(x))
            case "floor":
                return self._floor(x)
            case "ceil":
                return -self._floor(-x)
            case "log2":
                k = x.p.bit_length() - x.q.bit_length() if type(x) is fmpq else None
                return fmpq(k) if k is not None and fmpq(2) ** k == x else enclose(x).log() / arb(2).log()
        return self._special(name, x) if name in ("Gamma", "zeta") else self._of_natural(name, x)

    def _special(self, name: str, x: Value) -> Value:
        if name == "Gamma" and type(x) is fmpq and x.q == 1:
            return self._of_natural("factorial", x - 1)
        if not enclose(x).abs_upper() < LARGEST_SPECIAL:
            raise TooCostly(f"the argument of {name} is too large")
        return self.settle(getattr(enclose(x), name.lower())())

    def _of_natural(self, name: str, x: Value) -> Value:
        n = self.index(x)
        if n > LARGEST_ARGUMENT:
            raise TooCostly(f"the argument of {name} is too large")
        if name == "factorial":
            return fmpq(fmpz.fac_ui(n)) if n <= self._most_factors else self._widen(n + 1).gamma()
        return fmpq.harmonic(n) if n <= self._most_factors else self._widen(n + 1).digamma() + arb.const_euler()

    def _square_root(self, x: Value) -> Value:
        """The caller has shown that x is not negative, so the part of a ball below 0 can be cut off."""
        try:
            return self._root(x, 2) if self.sign(x) else ZERO
        except Undecided:
            return enclose(x).nonnegative_part().sqrt()

    def _floor(self, x: Value) -> fmpq:
        if type(x) is fmpq:
            return fmpq(x.floor())
        if not abs(enclose(x)) < fmpz(2) ** self.bits:
            raise Undecided("a number is too large for its floor to be known")
        nearest = fmpq((rational(x) + fmpq(1, 2)).floor())
        return nearest if self.compare("le", nearest, x) else nearest - 1

    def binomial(self, top: Value, bottom: Value) -> Value:
        n, k = self.index(top), self.index(bottom)
        k = min(k, n - k)
        if k < 0:
            return ZERO
        if k <= self._most_factors:
            return fmpq(fmpz(n - k + 1).rising(k), fmpz.fac_ui(k))
        top, left, right = (self.function("factorial", fmpq(m)) for m in (n, k, n - k))
        return top / (left * right)

    def reduced(self, a: Value) -> tuple[Value, list[int]]:
        if not _all_rational(a):
            return super().reduced(a)
        echelon, rank = fmpq_mat(a.tolist()).rref()
        rows = echelon.tolist()[:rank]
        return np.array(rows, dtype=object), [next(j for j, x in enumerate(row) if x) for row in rows]

    def det(self, a: Value) -> Value:
        return fmpq_mat(a.tolist()).det() if _all_rational(a) else super().det(a)

    def _split(self, a: Value) -> tuple[Value, arb]:
        """A rational symmetric matrix near a symmetric one, and a bound on their distance in the operator norm."""
        middle = np.frompyfunc(rational, 1, 1)(a)
        middle = (middle + middle.T) / 2
        return middle, sum((enclose(x).abs_upper() for x in (a - middle).flat), arb(0))

    def lambda_max(self, a: Value) -> Value:
        """The top root of the characteristic polynomial; for balls, Weyl's inequality bounds the error."""
        middle, distance = self._split(a)
        polynomial = fmpq_mat(middle.tolist()).charpoly()
        if not distance.is_zero():
            return self.about(real_roots(polynomial)[-1], distance)
        top = root_of(polynomial, lambda: real_roots(polynomial)[-1])
        return top.ball() if isinstance(top, Algebraic) and not self.algebraic else top

    def _on_diagonal(self, name: str, a: Value) -> Value | None:
        if not all(type(x) is fmpq and x == 0 for (i, j), x in np.ndenumerate(a) if i != j):
            return None
        return self.diag(np.array([[self.function(name, x)] for x in a.diagonal()], dtype=object))

    def expm(self, a: Value) -> Value:
        if (diagonal := self._on_diagonal("exp", a)) is not None:
            return diagonal
        balls = np.frompyfunc(enclose, 1, 1)(a)
        if not all(x.abs_upper() < LARGEST_SPECIAL for x in balls.flat):
            raise TooCostly("the argument of expm is too large")
        upper = np.array(arb_mat(balls.tolist()).exp().tolist(), dtype=object)
        return np.where(np.tri(len(a), dtype=bool), upper.T, upper)

    def logm(self, a: Value) -> Value:
        """The logarithms of matrices above m*I differ by at most their distance over m, in the operator norm."""
        if (diagonal := self._on_diagonal("log", a)) is not None:
            return diagonal
        from symgame.evaluation.precise import Precise

        approximate = Precise(self.bits // 3)
        with approximate.precision():
            start = np.frompyfunc(lambda x: approximate.constant(fraction(x)), 1, 1)(self._split(a)[0])
            guess = np.frompyfunc(lambda x: self.constant(approximate.fraction(x)), 1, 1)(approximate.logm(start))
        guess = (guess + guess.T) / 2
        distance = sum((enclose(x).abs_upper() for x in (a - self.expm(guess)).flat), arb(0))
        least = -enclose(self.lambda_max(-a)) - distance
        if not least > 0:
            raise Undecided("a matrix is too near a singular one")
        return np.frompyfunc(lambda x: self.about(x, distance / least), 1, 1)(guess)

    def sqrtm(self, a: Value) -> Value:
        """For PSD matrices A and S, the root of A is within |A - S²|^(1/2) of S in the operator norm."""
        if all(type(x) is fmpq and x == 0 for (i, j), x in np.ndenumerate(a) if i != j):
            return self.diag(np.array([[self._square_root(x)] for x in a.diagonal()], dtype=object))
        from symgame.evaluation.precise import Precise

        approximate = Precise(self.bits // 3)
        with approximate.precision():
            start = np.frompyfunc(lambda x: approximate.constant(fraction(x)), 1, 1)(self._split(a)[0])
            half = approximate.factor_of_root(start)
        factor = np.frompyfunc(lambda x: self.constant(approximate.fraction(x)), 1, 1)(half)
        root = factor @ factor.T
        guess = np.frompyfunc(lambda x: self.constant(fraction(x).limit_denominator(10**9)), 1, 1)(root)
        if _all_rational(a) and (guess @ guess == a).all() and self.loewner(0 * guess, guess):
            return guess
        error = sum((enclose(x).abs_upper() for x in (a - root @ root).flat), arb(0)).abs_upper().sqrt()
        return np.frompyfunc(lambda x: self.about(x, error), 1, 1)(root)

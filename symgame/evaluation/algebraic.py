"""Exact real algebraic numbers: a pole at √2, or the rank of a matrix with a root in it, is beyond balls."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

from flint import arb, ctx, fmpq, fmpq_mpoly_ctx, fmpq_poly

from symgame.evaluation.numbers import Undecided, Value

MAX_DEGREE = 64  # of a resultant; past it, the result is a ball
MAX_BITS = 32_000  # of all the coefficients of a resultant of high degree, whose roots are else too slow to isolate
_X = fmpq_poly([0, 1])
_PLANE = fmpq_mpoly_ctx.get(("x", "y"))


def real_roots(polynomial: fmpq_poly) -> list[arb]:
    """Disjoint balls round the real roots of a polynomial, least first."""
    return sorted((root.real for root, _ in polynomial.complex_roots() if root.imag.is_zero()), key=arb.mid)


def root_of(polynomial: fmpq_poly, enclosure: Callable[[], arb]) -> fmpq | Algebraic:
    """The real root that `enclosure` stands for, at whatever precision is current when it is called."""
    factors = [factor for factor, _ in polynomial.factor()[1]]
    for bits in (64, 256, 1024, 4096, 16384):
        with ctx.workprec(bits):
            ball = enclosure()
            near = [(f, k) for f in factors for k, root in enumerate(real_roots(f)) if root.overlaps(ball)]
        if len(near) == 1:
            factor, k = near[0]
            return -factor[0] / factor[1] if factor.degree() == 1 else Algebraic(factor, k)
    raise Undecided("two algebraic numbers are too close")


def enclose(x: Value) -> arb:
    return x.ball() if type(x) is Algebraic else arb(x)


def nth_root(x: fmpq | Algebraic, n: int) -> fmpq | Algebraic | arb:
    """The positive n-th root of a positive number."""
    polynomial = x.polynomial if isinstance(x, Algebraic) else _X - x
    if polynomial.degree() * n > MAX_DEGREE:
        return enclose(x).root(n)
    return root_of(polynomial(_X**n), lambda: enclose(x).nonnegative_part().root(n))


def _is_too_large(p: fmpq_poly, q: fmpq_poly) -> bool:
    """Whether the resultant for the sum or the product of two roots is out of reach."""
    degree = p.degree() * q.degree()
    height = q.degree() * p.numer().height_bits() + p.degree() * q.numer().height_bits()
    return degree > MAX_DEGREE or (degree > 4 and degree * height > MAX_BITS)


class FieldElement(ABC):
    """A number that defines `+`, `*` and `other / self`, also with rationals. The rest of arithmetic follows."""

    __slots__ = ()

    @abstractmethod
    def __add__(self, other: Value) -> Value: ...

    @abstractmethod
    def __mul__(self, other: Value) -> Value: ...

    def __radd__(self, other: Value) -> Value:
        return self.__add__(other)

    def __rmul__(self, other: Value) -> Value:
        return self.__mul__(other)

    def __neg__(self) -> Value:
        return self * -1

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __truediv__(self, other: Value) -> Value:
        return self * (fmpq(1) / other)


class Algebraic(FieldElement):
    """The real root, by its place from the least, of an irreducible polynomial of degree 2 or more. Never 0."""

    def __init__(self, polynomial: fmpq_poly, place: int) -> None:
        self.polynomial, self.place = polynomial, place
        self._balls: dict[int, arb] = {}

    def ball(self) -> arb:
        if ctx.prec not in self._balls:
            self._balls[ctx.prec] = real_roots(self.polynomial)[self.place]
        return self._balls[ctx.prec]

    def _combine(self, other: Value, product: bool) -> Value:
        def enclosure() -> arb:
            return self.ball() * enclose(other) if product else self.ball() + enclose(other)

        if isinstance(other, int | fmpq):
            if product and other == 0:
                return fmpq(0)
            return root_of(self.polynomial(_X / other if product else _X - other), enclosure)
        if not isinstance(other, Algebraic | arb):
            return NotImplemented
        if isinstance(other, arb) or _is_too_large(self.polynomial, other.polynomial):
            return enclosure()
        x, y = _PLANE.gens()
        n = other.polynomial.degree()
        own = sum(c * y**k for k, c in enumerate(self.polynomial.coeffs()))
        moved = sum(
            c * (x**k * y ** (n - k) if product else (x - y) ** k) for k, c in enumerate(other.polynomial.coeffs())
        )
        terms = own.resultant(moved, "y").terms()  # type: ignore[attr-defined,union-attr,unused-ignore]
        return root_of(sum((c * _X ** int(powers[0]) for powers, c in terms), 0 * _X), enclosure)

    def __add__(self, other: Value) -> Value:
        return self._combine(other, product=False)

    def __mul__(self, other: Value) -> Value:
        return self._combine(other, product=True)

    def __rtruediv__(self, other: Value) -> Value:
        return root_of(fmpq_poly(self.polynomial.coeffs()[::-1]), lambda: 1 / self.ball()) * other

"""Quotients of polynomials over the rationals, and what is plain about their signs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import compress, count
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from symgame.core.terms import Term, mul
from symgame.kernel import smtlib
from symgame.kernel.smtlib import Monomial, Powers

Polynomial: TypeAlias = fmpq_mpoly
Signs = frozenset[int]
"""The signs that a value may have."""

POSITIVE, NEGATIVE, NOUGHT = frozenset([1]), frozenset([-1]), frozenset([0])
ANY, NONNEGATIVE, NONZERO = POSITIVE | NEGATIVE | NOUGHT, POSITIVE | NOUGHT, POSITIVE | NEGATIVE
LONGEST_FACTORED, MOST_KEPT = 400, 10_000  # terms: of one polynomial, and of all whose shapes are kept
MOST_ADDRESSES = 2000


@cache
def sign_product(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


@lru_cache(maxsize=1024)
def sign_power(a: Signs, n: int) -> Signs:
    return frozenset(x ** (2 - n % 2) for x in a) if n else POSITIVE


@cache
def sign_sum(a: Signs, b: Signs) -> Signs:
    return ANY if any(x * y < 0 for x in a for y in b) else frozenset(x or y for x in a for y in b)


def sign_of(c: fmpq) -> Signs:
    return POSITIVE if c.p > 0 else NEGATIVE if c else NOUGHT


def text_of(p: Polynomial) -> str:
    """python-flint leaks some bytes for each variable whenever it prints a polynomial, so constants go round that."""
    return str(p.leading_coefficient() if p else 0) if p.is_constant() else str(p)


def variables(*polynomials: Polynomial) -> list[int]:
    """The variables that occur, in order."""
    varying = (p for p in polynomials if not p.is_constant())
    return sorted({k for p in varying for k in compress(count(), p.degrees())})


def by_powers(p: Polynomial, k: int) -> list[Polynomial]:
    """The coefficients of a polynomial in variable k, lowest first."""
    found, x = [], p.context().gen(k)
    while not p.is_zero():
        p, rest = divmod(p, x)
        found.append(rest)
    return found


def lowered(p: Polynomial, k: int, n: int, value: Ratio) -> Ratio:
    """A polynomial of degree below n in variable k that equals p, where the n-th power of k has this value.

    The value may hold lower powers of k, as in x^2 = x + 1, but not in its denominator.
    """
    power, denominator = p.context().gen(k) ** n, p.context().constant(1)
    for _ in range(int(p.degrees()[k]) - n + 1):
        high, low = divmod(p, power)
        if high.is_zero():
            break
        p, denominator = high * value.top + low * value.bottom, denominator * value.bottom
    return Ratio.of(p, denominator)


@dataclass(eq=False)  # never changed, but a frozen one takes three times as long to make
class Ratio:
    """top/bottom in lowest terms, with a monic bottom. Whoever makes one knows that the bottom is not 0."""

    top: Polynomial
    bottom: Polynomial

    @staticmethod
    def of(top: Polynomial, bottom: Polynomial) -> Ratio:
        if bottom.is_one():
            return Ratio(top, bottom)
        if not bottom.is_constant() and not (common := top.gcd(bottom)).is_one():
            top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return Ratio(top, bottom) if lead == 1 else Ratio(top / lead, bottom / lead)

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio.of(self.top + other.top, self.bottom)
        top, bottom = self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom
        return Ratio(top, bottom) if self.bottom.is_one() or other.bottom.is_one() else Ratio.of(top, bottom)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio.of(self.top - other.top, self.bottom)
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        """Each top is cancelled against the other bottom, which is cheaper than to cancel the products."""
        if self.bottom.is_one() and other.bottom.is_one():
            return Ratio(self.top * other.top, self.bottom)
        first, second = Ratio.of(self.top, other.bottom), Ratio.of(other.top, self.bottom)
        return Ratio(first.top * second.top, first.bottom * second.bottom)

    def __pow__(self, n: int) -> Ratio:
        """A negative power is for a value that is known not to be 0."""
        return Ratio(self.top**n, self.bottom**n) if n >= 0 else Ratio.of(self.bottom**-n, self.top**-n)

    @property
    def constant(self) -> fmpq | None:
        if not (self.top.is_constant() and self.bottom.is_constant()):
            return None
        return fmpq(0) if self.top.is_zero() else self.top.leading_coefficient()

    @cached_property
    def key(self) -> str:
        return f"{text_of(self.top)}|{text_of(self.bottom)}"


def _monic(p: Polynomial) -> Polynomial:
    lead = p.leading_coefficient()
    return p if lead == 1 else p / lead


def _is_plainly_irreducible(p: Polynomial) -> bool:
    """Whether it is a*x + b for a variable x, with a and b coprime. To factor it would take ten times as long."""
    if p.total_degree() <= 1:
        return True
    degrees = p.degrees()
    return 1 in degrees and bool(p.derivative(degrees.index(1)).gcd(p).is_constant())


class Shape:
    """What holds of a polynomial whatever the signs. Proofs meet the same ones again and again, so it is kept."""

    def __init__(self, p: Polynomial, text: str) -> None:
        self.polynomial, self.text = p, text

    @cached_property
    def monomials(self) -> list[Monomial]:
        used = [k for k, degree in enumerate(self.polynomial.degrees()) if degree > 0]
        return [(c, tuple([(k, int(powers[k])) for k in used if powers[k]])) for powers, c in self.polynomial.terms()]

    @cached_property
    def coefficients(self) -> dict[Powers, fmpq]:
        return {powers: c for c, powers in self.monomials}

    @cached_property
    def signed(self) -> list[tuple[Signs, Powers]]:
        return [(sign_of(c), powers) for c, powers in self.monomials]

    def less(self, share: fmpq, other: Shape) -> Iterator[tuple[Signs, Powers]]:
        """The signed terms of this polynomial less a multiple of another."""
        yield from (term for term in self.signed if term[1] not in other.coefficients)
        for c, powers in other.monomials:
            yield sign_of(self.coefficients.get(powers, 0) - share * c), powers

    @cached_property
    def factors(self) -> list[tuple[Polynomial, int]]:
        p = self.polynomial
        parts = p.factor()[1] if len(p) <= LONGEST_FACTORED and not _is_plainly_irreducible(p) else [(p, 1)]
        return [(_monic(f), int(m)) for f, m in parts]

    @cached_property
    def smtlib(self) -> str:
        return smtlib.polynomial(self.monomials)


class _Shapes:
    """The shapes in one context, by their polynomials' text. All are forgotten when there are too many."""

    def __init__(self) -> None:
        self._shapes: dict[str, Shape] = {}
        self._by_address: dict[int, tuple[Polynomial, Shape]] = {}  # it saves printing; p is held, so its id stays its
        self._size = 0

    def of(self, p: Polynomial) -> Shape:
        if known := self._by_address.get(id(p)):
            return known[1]
        text = text_of(p)
        if (shape := self._shapes.get(text)) is None:
            if self._size > MOST_KEPT:
                self._shapes, self._by_address, self._size = {}, {}, 0
            shape = self._shapes[text] = Shape(p, text)
            self._size += 2 + len(p)
        if len(self._by_address) > MOST_ADDRESSES:
            self._by_address = {}
        self._by_address[id(p)] = p, shape
        return shape


@lru_cache(maxsize=8)
def _shapes_in(variables: int) -> _Shapes:
    return _Shapes()


class Ring:
    """Polynomials in a fixed number of variables, with the signs that are known so far."""

    def __init__(self, variables: int) -> None:
        self.context = fmpq_mpoly_ctx.get(("v", variables))
        self.one = self.context.constant(1)
        self.shape = _shapes_in(variables).of
        self.variable_signs: list[Signs] = [ANY] * variables
        self._known: dict[str, tuple[Shape, Signs]] = {}  # by the text of a monic polynomial
        self._deduced: dict[Shape, Signs] = {}  # since something was last learnt

    def copy(self) -> Ring:
        """A ring that knows as much, and learns apart from this one."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other.variable_signs, other._known = self.variable_signs.copy(), self._known.copy()
        other._deduced = self._deduced.copy()
        return other

    def number(self, value: int | Fraction | fmpq | fmpz) -> Ratio:
        return Ratio(self.context.constant(fmpq(value.numerator, value.denominator)), self.one)

    def variable(self, k: int) -> Ratio:
        return Ratio(self.context.gen(k), self.one)

    def monomials(self, p: Polynomial) -> list[Monomial]:
        """Each term as its coefficient, and its variables with their powers."""
        return self.shape(p).monomials

    def summands(self, p: Polynomial, atom: Callable[[int], Term]) -> list[tuple[bool, Term]]:
        """Each monomial as a term in the atoms that the variables stand for, after whether it is subtracted."""
        found = []
        for c, powers in self.monomials(p):
            factors = [atom(k) if n == 1 else atom(k) ** n for k, n in powers]
            size = mul(*factors) if abs(c) == 1 else mul(Fraction(abs(int(c.p)), int(c.q)), *factors)
            found.append((c < 0, -size if c < 0 else size))
        return found

    def factors(self, x: Ratio) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
        """A constant, and monic factors with their powers: negative ones for the bottom."""
        top = [] if x.top.is_constant() else self.shape(x.top).factors
        bottom = [] if x.bottom.is_constant() else [(f, -m) for f, m in self.shape(x.bottom).factors]
        return fmpq(0) if x.top.is_zero() else x.top.leading_coefficient(), top + bottom

    def _termwise(self, signed: Iterable[tuple[Signs, Powers]]) -> Signs:
        total = NOUGHT
        for term, powers in signed:
            for k, n in powers:
                term = sign_product(term, sign_power(self.variable_signs[k], n))
            total = sign_sum(total, term)
            if total == ANY:
                break
        return total

    def factor_sign(self, p: Polynomial) -> Signs:
        """The sign of a monic polynomial."""
        shape = self.shape(p)
        if shape not in self._deduced:
            self._deduced[shape] = self._deduce(shape)
        return self._deduced[shape]

    def _deduce(self, shape: Shape) -> Signs:
        """A sign from the terms, or as that of a known polynomial plus terms of one sign."""
        signs = self._termwise(shape.signed) & self._known.get(shape.text, (shape, ANY))[1]
        if len(signs) > 1 and len(shape.monomials) <= 12:
            for known, known_signs in self._known.values():
                c, lead = known.monomials[0]
                if lead in shape.coefficients and len(known.monomials) > 1 and not known_signs >= NONZERO:
                    share = shape.coefficients[lead] / c
                    rest = self._termwise(shape.less(share, known))
                    signs &= sign_sum(sign_product(sign_of(share), known_signs), rest)
        return signs

    def sign(self, x: Ratio) -> Signs:
        constant, factors = self.factors(x)
        signs = sign_of(constant)
        for f, m in factors:
            signs = sign_product(signs, sign_power(self.factor_sign(f) & (NONZERO if m < 0 else ANY), m))
        return signs

    def learn(self, x: Ratio, signs: Signs) -> None:
        """Take in that x has one of these signs."""
        constant, factors = self.factors(x)
        rest, unsure = sign_of(constant), []
        for f, m in factors:
            if m < 0 or 0 not in signs:
                self._narrow(f, NONZERO)
            own = sign_power(self.factor_sign(f), m)
            if own in (POSITIVE, NEGATIVE):
                rest = sign_product(rest, own)
            else:
                unsure.append((f, m))
        if len(unsure) == 1 and unsure[0][1] % 2 and constant:
            self._narrow(unsure[0][0], sign_product(signs, rest))

    def _narrow(self, p: Polynomial, signs: Signs) -> None:
        shape = self.shape(p)
        self._known[shape.text] = (shape, signs & self._known.get(shape.text, (shape, ANY))[1])
        self._deduced = {}
        (_, powers), *tail = shape.monomials
        if len(powers) == 1 and powers[0][1] == 1 and all(not more for _, more in tail):
            shift = sign_of(-tail[0][0]) if tail else NOUGHT
            self.variable_signs[powers[0][0]] &= sign_sum(signs, shift)

"""Exact constants, as sums of products of rational powers of atoms such as 2, log(3), exp(1) or a name."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import floor, prod

from flint import fmpz

from symgame.core.records import record
from symgame.core.terms import ONE, PI, Term, add, apply, eq, lt, mul, num, rational_power
from symgame.kernel.theorem import require

Monomial = tuple[tuple[Term, Fraction], ...]
Guess = Callable[[Term], int]
"""Proposes the sign of a constant. It is not trusted, since each answer becomes a condition."""

MOST_TERMS, HIGHEST_POWER, LONGEST_FACTORED = 60, 400, 64


@record
class Coefficient:
    """An atom has a negative exponent only if it is not 0, and a fractional one only if it is positive."""

    terms: tuple[tuple[Monomial, Fraction], ...] = ()

    @staticmethod
    def of(pairs: Iterable[tuple[Monomial, Fraction]]) -> Coefficient:
        total: dict[Monomial, Fraction] = {}
        for monomial, weight in pairs:
            total[monomial] = total.get(monomial, 0) + weight
        require(len(total) <= MOST_TERMS, "a coefficient is too long")
        kept = [pair for pair in total.items() if pair[1]]
        return Coefficient(tuple(sorted(kept, key=lambda pair: [(atom.order, r) for atom, r in pair[0]])))

    @property
    def rational(self) -> Fraction | None:
        return None if any(monomial for monomial, _ in self.terms) else sum((q for _, q in self.terms), Fraction(0))

    @property
    def term(self) -> Term:
        return add(*(_product(monomial, weight) for monomial, weight in self.terms))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Coefficient) -> Coefficient:
        return Coefficient.of(self.terms + other.terms)

    def __neg__(self) -> Coefficient:
        return Coefficient(tuple((monomial, -weight) for monomial, weight in self.terms))

    def __mul__(self, other: Coefficient) -> Coefficient:
        return Coefficient.of(_reduced(m + n, p * q) for m, p in self.terms for n, q in other.terms)


def number(value: Fraction | int) -> Coefficient:
    return Coefficient((((), Fraction(value)),) if value else ())


def atom(term: Term, exponent: Fraction = Fraction(1)) -> Coefficient:
    return Coefficient.of([_reduced(((term, exponent),), Fraction(1))])


def _reduced(factors: Monomial, weight: Fraction) -> tuple[Monomial, Fraction]:
    """Equal atoms joined, and whole powers of numbers moved into the weight."""
    exponents: dict[Term, Fraction] = {}
    for base, exponent in factors:
        exponents[base] = exponents.get(base, 0) + exponent
    for base, exponent in exponents.items():
        if base.op == "num" and abs(exponent) <= HIGHEST_POWER:
            weight *= base.value ** floor(exponent)
            exponents[base] = exponent % 1
    return tuple(sorted((pair for pair in exponents.items() if pair[1]), key=lambda pair: pair[0].order)), weight


def _product(monomial: Monomial, weight: Fraction) -> Term:
    above = [rational_power(base, r) for base, r in monomial if r > 0]
    below = [rational_power(base, -r) for base, r in monomial if r < 0]
    if not below:
        return mul(*([] if weight == 1 else [weight]), *above)
    top, bottom = ([] if k == 1 else [k] for k in weight.as_integer_ratio())
    return mul(*top, *above) / mul(*bottom, *below)


def _primes(value: Fraction) -> Monomial:
    """A positive rational as a product of powers of whole numbers."""
    return tuple(
        (num(int(p)), Fraction(side * int(k)))
        for side, n in ((1, value.numerator), (-1, value.denominator))
        for p, k in (fmpz(n).factor() if n.bit_length() <= LONGEST_FACTORED else [(n, 1)])
    )


class Constants:
    """Operations on coefficients that need signs. The results are right where all the `conditions` hold."""

    def __init__(self, guess: Guess) -> None:
        self.guess, self._signs = guess, dict[Coefficient, int]()
        self.conditions: list[Term] = []

    def sign(self, c: Coefficient) -> int:
        if not c:
            return 0
        (monomial, weight), *others = c.terms
        if not others and all(base.op in ("num", "exp") or base is PI for base, _ in monomial):
            return 1 if weight > 0 else -1
        if c not in self._signs:
            self._signs[c] = self.guess(c.term)
            self.conditions.append({1: lt(0, c.term), 0: eq(c.term, 0), -1: lt(c.term, 0)}[self._signs[c]])
        return self._signs[c]

    def power(self, c: Coefficient, r: Coefficient) -> Coefficient:
        exponent = r.rational
        if exponent is None:
            return self.exp(r * self.log(c))
        if exponent.denominator > 1 or abs(exponent) > HIGHEST_POWER:
            return prod((atom(base, k * exponent) for base, k in self._positive_factors(c)), start=number(1))
        if exponent >= 0:
            return prod([c] * int(exponent), start=number(1))
        require(self.sign(c), "this divides by 0")
        if len(c.terms) > 1:
            return atom(c.term, exponent)
        ((monomial, weight),) = c.terms
        return prod((atom(base, k * exponent) for base, k in monomial), start=number(weight ** int(exponent)))

    def log(self, c: Coefficient) -> Coefficient:
        def of_atom(base: Term) -> Coefficient:
            if base.op != "exp":
                return atom(apply("log", base))
            return number(1) if base.operand is ONE else atom(base.operand)

        return sum((number(k) * of_atom(base) for base, k in self._positive_factors(c)), number(0))

    def exp(self, c: Coefficient) -> Coefficient:
        def of_term(monomial: Monomial, weight: Fraction) -> Coefficient:
            inner = _product(monomial, Fraction(1))
            if inner.op == "log" and self.sign(atom(inner.operand)) > 0:
                return atom(inner.operand, weight)
            return atom(apply("exp", inner), weight)

        return prod((of_term(*pair) for pair in c.terms), start=number(1))

    def _positive_factors(self, c: Coefficient) -> Monomial:
        """A positive coefficient as a product of powers of positive atoms."""
        require(self.sign(c) > 0, "a root or a logarithm of what is not positive")
        (monomial, weight), *others = c.terms
        if not others and weight > 0 and all(self.sign(atom(base)) > 0 for base, _ in monomial):
            return _primes(weight) + monomial
        return ((c.term, Fraction(1)),)

"""Quotients of polynomials over the rationals, and what is plain about their signs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

Polynomial = Any
Signs = frozenset[int]
"""The signs that a value may have."""

ANY, POSITIVE, NONNEGATIVE, NONZERO, NOUGHT = map(frozenset, ((-1, 0, 1), (1,), (0, 1), (-1, 1), (0,)))
LONGEST_FACTORED = 400  # terms


def sign_product(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


def sign_power(a: Signs, n: int) -> Signs:
    return frozenset(x ** (2 - n % 2) for x in a) if n else POSITIVE


def sign_sum(a: Signs, b: Signs) -> Signs:
    return ANY if any(x * y < 0 for x in a for y in b) else frozenset(x or y for x in a for y in b)


def sign_of(c: fmpq) -> Signs:
    return frozenset([(c > 0) - (c < 0)])


@dataclass(frozen=True, eq=False)
class Ratio:
    """top/bottom in lowest terms, with a monic bottom. Whoever makes one knows that the bottom is not 0."""

    top: Polynomial
    bottom: Polynomial

    @staticmethod
    def of(top: Polynomial, bottom: Polynomial) -> Ratio:
        if not bottom.is_constant():
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return Ratio(top, bottom) if lead == 1 else Ratio(top / lead, bottom / lead)

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio.of(self.top + other.top, self.bottom)
        return Ratio.of(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio.of(self.top * other.top, self.bottom * other.bottom)

    def __pow__(self, n: int) -> Ratio:
        """A negative power is for a value that is known not to be 0."""
        return Ratio(self.top**n, self.bottom**n) if n >= 0 else Ratio.of(self.bottom**-n, self.top**-n)

    @property
    def constant(self) -> fmpq | None:
        if not (self.top.is_constant() and self.bottom.is_constant()):
            return None
        return fmpq(0) if self.top.is_zero() else self.top.leading_coefficient()

    @property
    def key(self) -> str:
        return f"{self.top}|{self.bottom}"


class Ring:
    """Polynomials in a fixed number of variables, with the signs that are known so far."""

    def __init__(self, variables: int) -> None:
        self.context = fmpq_mpoly_ctx.get(("v", variables))
        self.one = self.context.constant(1)
        self.variable_signs: list[Signs] = [ANY] * variables
        self._known: dict[str, tuple[Polynomial, Signs]] = {}  # by the text of a monic polynomial
        self._factors: dict[str, tuple[fmpq, list[tuple[Polynomial, int]]]] = {}

    def number(self, value: Any) -> Ratio:
        return Ratio(self.context.constant(fmpq(value.numerator, value.denominator)), self.one)

    def variable(self, k: int) -> Ratio:
        return Ratio(self.context.gen(k), self.one)

    def monomials(self, p: Polynomial) -> list[tuple[fmpq, list[tuple[int, int]]]]:
        """Each term as its coefficient, and its variables with their powers."""
        used = [k for k, degree in enumerate(p.degrees()) if degree > 0]
        return [(c, [(k, int(powers[k])) for k in used if powers[k]]) for powers, c in p.terms()]

    def factors(self, x: Ratio) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
        """A constant, and monic factors with their powers: negative ones for the bottom."""
        constant, top = self._factor(x.top)
        return constant, top + [(f, -m) for f, m in self._factor(x.bottom)[1]]

    def _factor(self, p: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
        if p.is_constant():
            return (fmpq(0) if p.is_zero() else p.leading_coefficient()), []
        key = str(p)
        if key not in self._factors:
            parts = p.factor()[1] if len(p) <= LONGEST_FACTORED and p.total_degree() > 1 else [(p, 1)]
            self._factors[key] = p.leading_coefficient(), [(f / f.leading_coefficient(), int(m)) for f, m in parts]
        return self._factors[key]

    def _termwise(self, p: Polynomial) -> Signs:
        total = NOUGHT
        for c, powers in self.monomials(p):
            term = sign_of(c)
            for k, n in powers:
                term = sign_product(term, sign_power(self.variable_signs[k], n))
            total = sign_sum(total, term)
            if total == ANY:
                break
        return total

    def factor_sign(self, p: Polynomial) -> Signs:
        """The sign of a monic polynomial: from its terms, or as a known one plus terms of one sign."""
        text = str(p)
        signs = self._termwise(p) & self._known.get(text, (p, ANY))[1]
        if len(signs) > 1 and len(p) <= 12:
            for key, (known, known_signs) in self._known.items():
                lead, _, tail = key.partition(" ")  # p has no share unless it has this leading monomial
                if tail and lead in text and not known_signs >= NONZERO:
                    powers, c = next(iter(known.terms()))
                    share = p[powers] / c
                    if share:
                        signs &= sign_sum(sign_product(sign_of(share), known_signs), self._termwise(p - share * known))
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
            if own in (POSITIVE, frozenset([-1])):
                rest = sign_product(rest, own)
            else:
                unsure.append((f, m))
        if len(unsure) == 1 and unsure[0][1] % 2 and constant:
            self._narrow(unsure[0][0], sign_product(signs, rest))

    def _narrow(self, p: Polynomial, signs: Signs) -> None:
        key = str(p)
        self._known[key] = (p, signs & self._known.get(key, (p, ANY))[1])
        (_, powers), *tail = self.monomials(p)
        if len(powers) == 1 and powers[0][1] == 1 and all(not more for _, more in tail):
            shift = sign_of(-tail[0][0]) if tail else NOUGHT
            self.variable_signs[powers[0][0]] &= sign_sum(signs, shift)

"""One-sided limits, from the first terms of an expansion in a small y > 0 and L = log(1/y)."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add, mul

from symgame.core.calculus import SLOPES, derivative
from symgame.core.normal import collected, unfold
from symgame.core.terms import MINUS_OO, ONE, OO, PI, ZERO, Term, apply, conjunction, eq, lt, ne, num, substitute
from symgame.kernel.theorem import Refused, require

Order = tuple[Fraction | float, Fraction | float]
"""(a, b) stands for y^a/L^b, so a greater order is a smaller quantity."""

CONSTANT, LOGARITHM, EXACT = (0, 0), (0, -1), (float("inf"), 0)
HIGHEST_POWER = 32


@dataclass(frozen=True)
class Expansion:
    """The sum of each coefficient times its order, plus o(`error`). A coefficient may be 0 without looking it."""

    terms: dict[Order, Term]
    error: Order = EXACT

    @staticmethod
    def of(pairs: list[tuple[Order, Term]], error: Order = EXACT) -> Expansion:
        terms: dict[Order, Term] = {}
        for order, c in pairs:
            if order <= error:
                terms[order] = unfold(collected(unfold(terms.get(order, ZERO) + c)))
        return Expansion({order: c for order, c in terms.items() if c is not ZERO}, error)

    @property
    def lead(self) -> Order:
        """The whole is O(this)."""
        return min([*self.terms, self.error])

    def __add__(self, other: Expansion) -> Expansion:
        return Expansion.of([*self.terms.items(), *other.terms.items()], min(self.error, other.error))

    def __mul__(self, other: Expansion) -> Expansion:
        pairs = [(_plus(a, b), c * d) for a, c in self.terms.items() for b, d in other.terms.items()]
        return Expansion.of(pairs, min(_plus(self.lead, other.error), _plus(self.error, other.lead)))


def _plus(a: Order, b: Order) -> Order:
    return a[0] + b[0], a[1] + b[1]


def _single(c: Term, order: Order = CONSTANT) -> Expansion:
    return Expansion.of([(order, c)])


def limit(term: Term, x: Term, end: Term, side: int) -> tuple[Term, Term]:
    """The finite limit as the variable x tends to `end`, from above if `side` is 1, and a condition for that."""
    conditions: list[Term] = []
    infinite = end is OO or end is MINUS_OO
    done = {x: _single(num(-side), (-1, 0)) if infinite else _single(end) + _single(num(side), (1, 0))}

    def expand(term: Term) -> Expansion:
        if term not in done:
            done[term] = rule(term) if x.data in term.free else _single(term)
        return done[term]

    def rule(term: Term) -> Expansion:
        require(term.op in SLOPES or term.op in ("add", "mul", "div", "pow"), "there is no rule for this limit")
        inner = [expand(arg) for arg in term.args]
        match term.op, inner:
            case (("add" | "mul"), _):
                return reduce(add if term.op == "add" else mul, inner)
            case "neg", [a]:
                return a * _single(-ONE)
            case "div", [a, b]:
                return a * power(b, Fraction(-1))
            case "sqrt", [a]:
                return power(a, Fraction(1, 2))
            case "pow", [a, _] if term.args[1].op == "num":
                return power(a, term.args[1].data)
            case "log", [a]:
                c, ratio = leading(a)
                conditions.append(lt(0, c))
                whole = Expansion.of([(LOGARITHM, num(-Fraction(a.lead[0]))), (CONSTANT, apply("log", c))])
                return whole + (Expansion({}, LOGARITHM) if a.lead[1] else smooth(apply("log", x), ratio))
            case op, [a] if a.lead >= CONSTANT:
                return smooth(apply(op, x), a)
            case "exp", [a]:
                conditions.append(lt(leading(a)[0], 0))
                return Expansion({}, (HIGHEST_POWER, 0) if a.lead[0] else CONSTANT)
            case "atan", [a]:
                c = leading(a)[0]
                return Expansion.of([(CONSTANT, apply("sign", c) * PI / 2)], CONSTANT)
            case (("sin" | "cos"), _):
                return Expansion({}, LOGARITHM)
        raise Refused("there is no rule for this limit")

    def leading(a: Expansion) -> tuple[Term, Expansion]:
        """The first coefficient, which must not be 0, and the whole over its first term, which tends to 1."""
        require(a.terms, "the first terms cancel")
        (p, q), c = a.lead, a.terms[a.lead]
        conditions.append(ne(c, 0))
        rest = Expansion({order: d for order, d in a.terms.items() if order != a.lead}, a.error)
        return c, _single(ONE) + rest * _single(1 / c, (-p, -q))

    def power(a: Expansion, r: Fraction) -> Expansion:
        if r.denominator == 1 and 0 <= r <= HIGHEST_POWER:
            return reduce(mul, [a] * int(r), _single(ONE))
        c, ratio = leading(a)
        conditions.append(ne(c, 0) if r.denominator == 1 else lt(0, c))
        return _single(c if c is ONE else c**r, (a.lead[0] * r, a.lead[1] * r)) * smooth(x**r, ratio)

    def smooth(function: Term, a: Expansion) -> Expansion:
        """f(c + d) = f(c) + f'(c)*d + o(d), where d tends to 0."""
        c = a.terms.get(CONSTANT, ZERO)
        small = a + _single(-c)
        value, slope, condition = (substitute(part, {x: c}) for part in (function, *derivative(function, x)))
        conditions.append(condition)
        return _single(_plain(value)) + _single(_plain(slope)) * small + Expansion({}, small.lead)

    result = expand(term)
    require(result.error >= CONSTANT, "the expansion is too short to give the limit")
    conditions += [eq(c, 0) for order, c in result.terms.items() if order < CONSTANT]
    return result.terms.get(CONSTANT, ZERO), unfold(conjunction(*conditions))


def _plain(value: Term) -> Term:
    """A value such as exp(0) or log(1) as a number, so that it can cancel."""
    value = unfold(value)
    if value.op in ("sin", "atan", "exp", "cos") and value.args[0] is ZERO:
        return ONE if value.op in ("exp", "cos") else ZERO
    if value.op in ("log", "pow") and value.args[0] is ONE:
        return ZERO if value.op == "log" else ONE
    return value

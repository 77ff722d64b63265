"""One-sided limits, from the first terms of an expansion in a small y > 0 and L = log(1/y)."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from operator import add, mul

from symgame.core.calculus import derivative
from symgame.core.normal import collected, unfold
from symgame.core.records import record
from symgame.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    OPERATORS,
    PI,
    ZERO,
    Term,
    apply,
    conjunction,
    eq,
    lt,
    ne,
    num,
    substitute,
)
from symgame.kernel.theorem import Refused, require

Order = tuple[Fraction | float, Fraction | float]
"""(a, b) stands for y^a/L^b, so a greater order is a smaller quantity."""

CONSTANT, LOGARITHM, EXACT = (0, 0), (0, -1), (float("inf"), 0)
HIGHEST_POWER = 32


@record
class AsymptoticSeries:
    """The sum of each coefficient times its order, plus o(`error`). A coefficient may be 0 without looking it."""

    terms: dict[Order, Term]
    error: Order = EXACT

    @staticmethod
    def of(pairs: list[tuple[Order, Term]], error: Order = EXACT) -> AsymptoticSeries:
        terms: dict[Order, Term] = {}
        for order, c in pairs:
            if order <= error:
                terms[order] = unfold(collected(unfold(terms.get(order, ZERO) + c)))
        return AsymptoticSeries({order: c for order, c in terms.items() if c is not ZERO}, error)

    @property
    def lead(self) -> Order:
        """The whole is O(this)."""
        return min([*self.terms, self.error])

    def __add__(self, other: AsymptoticSeries) -> AsymptoticSeries:
        return AsymptoticSeries.of([*self.terms.items(), *other.terms.items()], min(self.error, other.error))

    def __mul__(self, other: AsymptoticSeries) -> AsymptoticSeries:
        pairs = [(_plus(a, b), c * d) for a, c in self.terms.items() for b, d in other.terms.items()]
        return AsymptoticSeries.of(pairs, min(_plus(self.lead, other.error), _plus(self.error, other.lead)))


def _plus(a: Order, b: Order) -> Order:
    return a[0] + b[0], a[1] + b[1]


def _single(c: Term, order: Order = CONSTANT) -> AsymptoticSeries:
    return AsymptoticSeries.of([(order, c)])


def limit(term: Term, x: Term, end: Term, side: int) -> tuple[Term, Term]:
    """The finite limit as the variable x tends to `end`, from above if `side` is 1, and a condition for that."""
    infinite = end is OO or end is MINUS_OO
    path = _single(num(-side), (-1, 0)) if infinite else _single(end) + _single(num(side), (1, 0))
    expander = _Expander(x, path)
    result = expander.expand(term)
    require(result.error >= CONSTANT, "the expansion is too short to give the limit")
    cancelling = [eq(c, 0) for order, c in result.terms.items() if order < CONSTANT]
    return result.terms.get(CONSTANT, ZERO), unfold(conjunction(*expander.conditions, *cancelling))


class _Expander:
    """Terms along one path of the variable x. The series are right where all the `conditions` hold."""

    def __init__(self, x: Term, path: AsymptoticSeries) -> None:
        self.x, self.conditions = x, list[Term]()
        self._done = {x: path}

    def expand(self, term: Term) -> AsymptoticSeries:
        if term not in self._done:
            self._done[term] = self._by_rule(term) if self.x.name in term.free else _single(term)
        return self._done[term]

    def _by_rule(self, term: Term) -> AsymptoticSeries:
        is_function = term.op in OPERATORS and OPERATORS[term.op].derivative
        require(is_function or term.op in ("add", "mul", "div", "pow"), "there is no rule for this limit")
        inner = [self.expand(arg) for arg in term.args]
        match term.op, inner:
            case (("add" | "mul"), _):
                return reduce(add if term.op == "add" else mul, inner)
            case "neg", [a]:
                return a * _single(-ONE)
            case "div", [a, b]:
                return a * self._power(b, Fraction(-1))
            case "sqrt", [a]:
                return self._power(a, Fraction(1, 2))
            case "pow", [a, _] if self.x.name not in term.exponent.free:
                return self._constant_power(a, term.exponent)
            case "log", [a]:
                return self._log(a)
            case op, [a]:
                return self._smooth(apply(op, self.x), a) if a.lead >= CONSTANT else self._at_infinity(op, a)
        raise Refused("there is no rule for this limit")

    def _at_infinity(self, op: str, a: AsymptoticSeries) -> AsymptoticSeries:
        """A function of an argument that may be unbounded."""
        if op == "exp":
            self.conditions.append(lt(self._leading(a)[0], 0))
            return AsymptoticSeries({}, (HIGHEST_POWER, 0) if a.lead[0] else CONSTANT)
        if op in ("atan", "erf", "tanh"):
            side = apply("sign", self._leading(a)[0])
            return AsymptoticSeries.of([(CONSTANT, side * PI / 2 if op == "atan" else side)], CONSTANT)
        require(op in ("sin", "cos"), "there is no rule for this limit")
        return AsymptoticSeries({}, LOGARITHM)

    def _log(self, a: AsymptoticSeries) -> AsymptoticSeries:
        c, ratio = self._leading(a)
        self.conditions.append(lt(0, c))
        of_lead = AsymptoticSeries.of([(LOGARITHM, num(-Fraction(a.lead[0]))), (CONSTANT, apply("log", c))])
        return of_lead + (AsymptoticSeries({}, LOGARITHM) if a.lead[1] else self._smooth(apply("log", self.x), ratio))

    def _leading(self, a: AsymptoticSeries) -> tuple[Term, AsymptoticSeries]:
        """The first coefficient, which must not be 0, and the whole over its first term, which tends to 1."""
        require(a.terms, "the first terms cancel")
        (p, q), c = a.lead, a.terms[a.lead]
        self.conditions.append(ne(c, 0))
        rest = AsymptoticSeries({order: d for order, d in a.terms.items() if order != a.lead}, a.error)
        return c, _single(ONE) + rest * _single(1 / c, (-p, -q))

    def _constant_power(self, a: AsymptoticSeries, r: Term) -> AsymptoticSeries:
        """A power of y that tends to 0 is below every power of 1/L, even if its exponent is not a number."""
        if r.op == "num":
            return self._power(a, r.value)
        self.conditions.append(lt(0, self._leading(a)[0]))
        if a.lead == CONSTANT:
            return self._smooth(self.x**r, a)
        self.conditions.append(lt(0, num(Fraction(a.lead[0])) * r))
        return AsymptoticSeries({}, (0, HIGHEST_POWER))

    def _power(self, a: AsymptoticSeries, r: Fraction) -> AsymptoticSeries:
        if r.denominator == 1 and 0 <= r <= HIGHEST_POWER:
            return reduce(mul, [a] * int(r), _single(ONE))
        c, ratio = self._leading(a)
        self.conditions.append(ne(c, 0) if r.denominator == 1 else lt(0, c))
        return _single(c if c is ONE else c**r, (a.lead[0] * r, a.lead[1] * r)) * self._smooth(self.x**r, ratio)

    def _smooth(self, function: Term, a: AsymptoticSeries) -> AsymptoticSeries:
        """f(c + d) = f(c) + f'(c)*d + o(d), where d tends to 0."""
        c = a.terms.get(CONSTANT, ZERO)
        small = a + _single(-c)
        value, slope, condition = (substitute(part, {self.x: c}) for part in (function, *derivative(function, self.x)))
        self.conditions.append(condition)
        return _single(_plain(value)) + _single(_plain(slope)) * small + AsymptoticSeries({}, small.lead)


def _plain(value: Term) -> Term:
    """A value such as exp(0) or log(1) as a number, so that it can cancel."""
    value = unfold(value)
    if value.op in ("sin", "atan", "exp", "cos") and value.operand is ZERO:
        return ONE if value.op in ("exp", "cos") else ZERO
    if value.op in ("log", "pow") and value.args[0] is ONE:
        return ZERO if value.op == "log" else ONE
    return value

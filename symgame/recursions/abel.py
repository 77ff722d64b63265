"""Any number of steps of u -> u + a·u² + ... at once, with a proved bound on the error.

In the variable v = |a·u| the step is F(v) = v ± v² + .... A truncated series S has a defect
D(v) = S(F(v)) - S(v) - g(v) that is analytic on a disc |v| <= r and vanishes to order n, so by Schwarz's lemma
|D(v)| <= max|D|·(v/r)^n. Near 0, 1/v moves by at least 1/2 a step, so along an orbit below `top` the defects add up
to at most max|D|·top^(n-1)/r^n. With g = 1, S counts steps, and inverting it gives the orbit's later terms.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from flint import acb, arb, arb_poly, ctx, fmpq

from symgame.core.records import record
from symgame.core.terms import ONE, OPERATORS, Term
from symgame.evaluation.algebraic import enclose
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.numbers import Undecided, Value
from symgame.recursions.series import NotAnalytic, Series, analytic, antidifference, quadratic_coefficient

HALVINGS = 40  # of a disc, in the search for one on which a function is analytic


def rational_or_ball(x: Value) -> Value:
    return x if type(x) is fmpq else enclose(x)


class Numbers:
    """An evaluator's exact numbers as a `Field`, each passed through `convert`."""

    def __init__(self, evaluator: Evaluator, convert: Callable[[Value], Value]) -> None:
        self.evaluator, self.convert = evaluator, convert

    def number(self, value: Fraction | int) -> Value:
        return self.convert(fmpq(value.numerator, value.denominator))

    def of(self, term: Term) -> Value:
        return self.convert(self.evaluator.value(term))

    def is_zero(self, c: Value) -> bool:
        return bool(c == 0)

    def function(self, op: str, *operands: Value) -> Value:
        if op in ("log", "pow") and not operands[0] > 0:
            raise NotAnalytic(f"{op} is not real and analytic here")
        return self.convert(OPERATORS[op].value(self.evaluator.numbers, *operands))  # type: ignore[misc]


@record
class Disc:
    """A box round the values of a function that is analytic on a disc, and real on its diameter."""

    box: acb
    field: Numbers

    def _where(self, holds: bool, value: Callable[[], acb]) -> Disc:
        if not (holds and self.box.abs_upper() < 2**64):
            raise NotAnalytic("the disc may hold a singularity")
        return Disc(value(), self.field)

    def constant(self, term: Term) -> Disc:
        return Disc(acb(self.field.of(term)), self.field)

    def __add__(self, other: Disc) -> Disc:
        return Disc(self.box + other.box, self.field)

    def __mul__(self, other: Disc) -> Disc:
        return Disc(self.box * other.box, self.field)

    def __neg__(self) -> Disc:
        return Disc(-self.box, self.field)

    def inverse(self) -> Disc:
        return self._where(self.box.abs_lower() > 0, lambda: 1 / self.box)

    def power(self, exponent: Term) -> Disc:
        return (self.function("log") * self.constant(exponent)).function("exp")

    def function(self, name: str) -> Disc:
        holds = self.box.real > 0 if name == "log" else name != "atan" or self.box.imag.abs_upper() < 1
        return self._where(holds, getattr(self.box, name))


class Antidifference:
    """A truncated S, and the most by which S(last) - S(first) can miss the sum of g along an orbit."""

    def __init__(self, step: Series, sign: int, g: Series, radius: arb, most: arb) -> None:
        self.c = c = antidifference(step, sign, g)
        self.order = g.end
        self.regular = arb_poly([0, *(c[k] for k in range(1, g.end - 1))])
        # On the circle, |F(v)/v - 1| <= 1/2.
        defect = most + 3 * abs(c[-1]) / radius + abs(c[0])
        defect += 2 * arb_poly([abs(x) for x in self.regular.coeffs()])(radius * 3 / 2)
        self.constant = (defect / radius**self.order).abs_upper()

    def __call__(self, v: arb) -> arb:
        return self.c[-1] / v + self.c[0] * v.log() + self.regular(v)

    def error(self, top: arb) -> arb:
        return arb(0, (self.constant * top.abs_upper() ** (self.order - 1)).abs_upper())


class Abel:
    """The step `step`, a function of its part u, on one `side` of 0, 1 or -1. It raises `NotAnalytic` if
    the step is not of the form u + a·u² + ..., or the summand is singular at 0. The evaluator supplies the
    constants, at the current precision.
    """

    def __init__(self, evaluator: Evaluator, step: Term, u: Term, side: int, summand: Term = ONE) -> None:
        a = enclose(quadratic_coefficient(step, u, Numbers(evaluator, rational_or_ball)))
        self.field, self.u = Numbers(evaluator, enclose), u
        self.sign = side * evaluator.numbers.sign(a)  # 1 where the orbit leaves 0, and -1 where it approaches
        self.scale = self.sign * a
        shrink = min(5 + ctx.prec // 400, 9)  # bits that each term of the series gains
        self.order = ctx.prec // shrink + 6
        self.step = self._series(step, self.order + 2).scaled(self.scale)
        self.radius = self._analytic_disc(summand, self._radius(step))[0]
        self.abel = self._antidifference(ONE)
        self.total = self.abel if summand is ONE else self._antidifference(summand)
        accurate = (arb(2) ** -ctx.prec / self.abel.constant.max(self.total.constant)).root(self.order - 1)
        self.zone = (self.radius / 2**shrink).min(accurate).lower()
        bends = arb_poly([abs(x) for x in self.abel.regular.derivative().coeffs()])
        while not abs(self.abel.c[0]) * 2 * self.zone + 4 * self.zone**2 * bends(2 * self.zone) < 0.5:
            if self.zone < self.radius / 2 ** (shrink + HALVINGS) or not self.zone.is_finite():
                raise NotAnalytic("the series grows too fast for its error to be bounded")
            self.zone /= 2  # until, below twice the zone, Abel's function is 1/v to within a factor of 2 in slope

    def _series(self, term: Term, end: int) -> Series:
        series = analytic(term, self.u, Series.monomial(self.field, 1 / self.scale, 1, end))
        return Series(self.field, [series[k] for k in range(end)])

    def _most(self, term: Term, radius: arb) -> arb:
        """A bound on the term over the disc |v| <= radius, on which it is analytic."""
        side = arb(0, (radius / abs(self.scale)).abs_upper())
        box = analytic(term, self.u, Disc(acb(side, side), self.field)).box
        if not box.is_finite():
            raise NotAnalytic("the disc may hold a singularity")
        return box.abs_upper()

    def _analytic_disc(self, term: Term, radius: arb) -> tuple[arb, arb]:
        for _ in range(HALVINGS):
            try:
                return radius, self._most(term, radius)
            except NotAnalytic:
                radius /= 2
        raise NotAnalytic(f"{term} is singular at 0")

    def _radius(self, step: Term) -> arb:
        """An r <= 1/4 with |F(v) - v ∓ v²| <= |v|³/r on the disc |v| <= r, by Cauchy's bound on the tail."""
        wide, most = self._analytic_disc(step, arb(1) / 2)
        sizes = [abs(c) for c in self.step.terms]
        tail = most * abs(self.scale) + arb_poly(sizes)(wide)
        radius = (wide / 2).min(arb(8) / self.order).lower()
        for _ in range(HALVINGS):
            if arb_poly([0, *sizes[3:]])(radius) + tail * (radius / wide) ** len(sizes) / radius**2 < 1:
                return radius
            radius /= 2
        raise NotAnalytic("the series grows too fast for its error to be bounded")

    def _antidifference(self, g: Term) -> Antidifference:
        return Antidifference(
            self.step, self.sign, self._series(g, self.order), self.radius, self._most(g, self.radius)
        )

    def near(self, u: Value) -> arb | None:
        """The v of a term that is close enough to 0 for the series."""
        v = enclose(u) * self.scale
        return v if 0 < v < self.zone else None

    def leap(self, u: Value, steps: int) -> tuple[int, arb] | None:
        """As many of the steps as stay near 0, and the term after them."""
        v = self.near(u)
        if v is None:
            return None
        start = self.abel(v)
        if self.sign > 0:
            # The orbit cannot leave the zone while Abel's function, which rises with v, stays below its value there.
            room = (self.abel(self.zone) - start - self.abel.error(self.zone)).lower() - 2
            steps = steps if room > steps else int(room.lower().floor().mid().fmpz()) if room > 0 else 0
        if steps < 1:
            return None
        goal = start + steps + self.abel.error(self.zone if self.sign > 0 else v)
        guess = self._inverse(goal.mid())
        if not 0 < guess < 2 * self.zone:
            raise Undecided("Abel's function could not be inverted")
        return steps, 1 / ((1 / guess + arb(0, 2 * (self.abel(guess) - goal).abs_upper())) * self.scale)

    def _inverse(self, goal: arb) -> arb:
        """By Newton's method in w = 1/v, where the function is nearly linear. The caller bounds the error."""
        c, slope = self.abel.c, self.abel.regular.derivative()
        w = abs(goal).max(1 / self.zone).mid()
        for _ in range(ctx.prec.bit_length() + 3):
            v = (1 / w).mid()
            w = (w - (self.abel(v) - goal) / (c[-1] - c[0] * v - slope(v) * v * v)).mid()
        return (1 / w).mid()

    def sum_between(self, first: Value, last: Value) -> arb:
        """The sum of the summand over a leap, from the term `first` to the one before `last`."""
        start, end = (enclose(u) * self.scale for u in (first, last))
        return self.total(end) - self.total(start) + self.total.error(start.max(end))

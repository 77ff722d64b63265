"""Plans for `0 <= f` by the sign of a derivative.

Dividing f by the coefficient of a logarithm, or by one of its exponential terms, makes that function drop out of the
derivative. Repeating this ends in a polynomial inequality.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import product

import numpy as np

from symgame.algebra.parts import functions, gap, is_relation, parts, variables
from symgame.algebra.rational import RationalAlgebra, bounds
from symgame.core.calculus import NoRule, continuous, derivative
from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.terms import MINUS_OO, ONE, OO, PI, ZERO, Term, add, apply, conjuncts, le, mul
from symgame.evaluation.numbers import Array
from symgame.kernel.analysis.equations import replaced
from symgame.kernel.analysis.limits import limit
from symgame.kernel.theorem import Refused
from symgame.provers.transcendental.inequality import Inequality
from symgame.provers.transcendental.solving import by_exponentials, roots
from symgame.search.samples import shares

MOST_PLANS, MOST_STARTS = 5, 12
CASES_COST = 1.5  # of cases on the sign of a divisor, in functions


@record
class Start:
    """Where a quotient of f is least along its variable: an end that is reached or only approached, with its value."""

    point: Term
    approached: bool
    value: Term


def plans_for(p: Inequality, names: list[Term]) -> list[MonotonicityPlan]:
    """Each quotient of f in each of these variables, those with the simplest derivative first."""
    found = []
    for x in names:
        for divisor in _divisors(p, x)[:MOST_PLANS]:
            p.solver.context.spend(1 + 0.15 * len(p.numerator.ratio.top))
            with suppress(NoRule):
                found.append(MonotonicityPlan(p, x, divisor))
    return sorted(found, key=lambda plan: plan.cost)


def _divisors(p: Inequality, x: Term) -> list[Term]:
    """1, the coefficient of each logarithm, a cosine beside its sine, and each exponential term.

    The last come with and without their coefficients.
    """
    algebra, found = p.algebra, [ONE]
    for k in p.numerator.atoms(x):
        atom = algebra.atoms[k]
        if atom.op in ("log", "atan") or (atom.op == "sqrt" and functions(atom)):
            lowest, *others = p.numerator.coefficients(k)
            found += map(algebra.expanded, [others[-1], lowest] if others[1:] else others)
        elif atom.op == "cos" and apply("sin", atom.operand) in parts(p.f) and p.samples.usual_sign(atom):
            found.append(atom)
    groups = by_exponentials(p.numerator, algebra, x)
    if len(groups) > 1:
        found += sorted(groups, key=lambda group: len(functions(group)))

    def in_x(term: Term, only: str = "") -> Term:
        factors = [(f, m) for f, m in algebra.factors(term)[1] if x.name in f.free and only in ("", f.op)]
        return mul(*(f if m == 1 else f**m for f, m in factors))

    return list(dict.fromkeys([*map(in_x, found), *(in_x(group, "exp") for group in groups)]))


def _landmarks(p: Inequality, x: Term) -> Iterator[Term]:
    """The values of x at which something happens: its bounds, and where an argument is 0, 1 or another's."""
    yield from (bound.end for bound in p.bounds if bound.x is x)
    for each in dict.fromkeys([*_argument_gaps(p.f, x), *map(gap, filter(is_relation, nonlinear_in(x, p.goal)))]):
        yield from roots(each, x, RationalAlgebra(), p.samples, 1)
    yield from (ZERO, ONE, *p.variables)


def nonlinear_in(x: Term, goal: Goal) -> list[Term]:
    """The hypotheses that are no bounds on x."""
    return [h for h in goal.hypotheses if not any(bound.x is x for bound in bounds(h))]


def _argument_gaps(f: Term, x: Term) -> list[Term]:
    """Terms that are 0 where a function of x is at its origin, or has the argument of another of its kind."""
    own = [part for part in functions(f) if x.name in part.free]
    at_origin = [part.args[0] - 1 if part.op == "log" else part.args[0] for part in own]
    pairs = product(own[:2], functions(f)[:4])
    return at_origin + [a.args[0] - b.args[0] for a, b in pairs if a.op == b.op and a is not b]


def _weight(terms: list[Term], x: Term, algebra: RationalAlgebra) -> tuple[int, int]:
    """How hard polynomials are: the number of their functions of x, and their size."""
    own = [part for term in terms for part in functions(term) if x.name in part.free]
    numerators = [algebra(term).ratio.top for term in terms]
    kinds = {(part.op.replace("cos", "sin"), part.args) for part in own}
    return len(kinds), sum(len(p) + int(p.total_degree()) for p in numerators)


class MonotonicityPlan:
    """f over a divisor, as a function of one variable.

    `functions_left` counts the functions on which the derivative's sign depends. `unsigned` are the divisor's
    factors that may be 0. A detour is a plan whose derivative is no simpler than f.
    """

    def __init__(self, p: Inequality, x: Term, divisor: Term) -> None:
        self.p, self.x, algebra = p, x, p.algebra
        self.factors = [f for f, _ in algebra.factors(divisor)[1] if f.op != "exp"]
        self.unsigned = [f for f in self.factors if not p.is_signed(f)]
        self.term = p.f if divisor is ONE else _quotient(p, p.signed(divisor))
        slope, self.smooth = derivative(self.term, x)
        self.derivative = algebra.simplify(slope)
        decisive = [f for f, m in algebra.factors(self.derivative)[1] if m > 0 and m % 2 and f.op != "exp"]
        self.functions_left, size = _weight(decisive, x, algebra)
        self.is_detour = self.functions_left > 0 and (self.functions_left, size) >= _weight([p.f], x, algebra)
        self.cost = (self.functions_left + (CASES_COST if self.unsigned else 0), len(variables(*decisive)), size)

    @cached_property
    def signs(self) -> Array:
        return self.p.samples.sign(self.derivative)

    @cached_property
    def candidates(self) -> list[Term]:
        p = self.p
        p.solver.context.spend(2)
        if self.x not in p.landmarks:
            p.landmarks[self.x] = list(_landmarks(p, self.x))
        found = [*roots(self.derivative, self.x, RationalAlgebra(), p.samples), *self._minima(), *p.landmarks[self.x]]
        return [c for c in dict.fromkeys(found) if self.x.name not in c.free][:MOST_STARTS]

    def _minima(self) -> Iterator[Term]:
        """In one variable: simple numbers at which the derivative turns from negative to positive."""
        if len(self.p.variables) > 1:
            return
        xs, signs = self.profile
        has_waves = any(part.op in ("sin", "cos") for part in parts(self.term))
        units = {ONE: 1.0, PI: np.pi} if has_waves else {ONE: 1.0}
        for k in np.flatnonzero(np.diff(signs) > 0)[:3]:
            for unit, size in units.items():
                if (q := simplest(xs[k] / size, xs[k + 1] / size)).denominator <= 12:
                    yield self.p.algebra.simplify(q * unit)

    @cached_property
    def profile(self) -> tuple[Array, Array]:
        """The variable's values in order, and the derivative's sign at each, where that is clear."""
        clear = abs(self.signs) == 1
        xs = self.p.samples.value(self.x)[clear]
        order = np.argsort(xs, kind="stable")
        return xs[order], self.signs[clear][order]

    def starts(self, simple: bool) -> Iterator[Start]:
        """The points away from which the quotient seems to grow, and at which the claim seems to hold.

        A `simple` one is a stated bound, or brings in no function.
        """
        for c in (*self.candidates, OO, MINUS_OO):
            if not self._is_of_kind(c, simple):
                continue
            sides = self._sides_of(c)
            if not (sides * self.signs < 0).any() and (abs(sides) == 1).mean() > 0.3:
                self.p.solver.context.spend(1.5)
                start = self.start_at(c, int(np.sign(np.nansum(sides))) or 1)
                if start and self._grows_from(c, sides):
                    yield start

    def _is_of_kind(self, c: Term, simple: bool) -> bool:
        """Whether a point is simple; or, if that is not asked for, whether it is not simple but has no pole."""
        if not functions(c) or any(c is bound.end for bound in self.p.bounds):
            return simple
        return not simple and all(self.p.samples.usual_sign(p.denominator) for p in parts(c) if p.op == "div")

    def _sides_of(self, c: Term) -> Array:
        """The sign of x - c at each sample."""
        if c in (OO, MINUS_OO):
            return np.full(self.p.samples.count, -1 if c is OO else 1)
        return self.p.samples.sign(self.x - c)

    def halves(self) -> Iterator[Term]:
        """Values inside the range at which the claim seems to hold, and from which the quotient grows to one side.

        They are those at which the coefficient of another variable changes sign.
        """
        p = self.p
        for k in p.numerator.atoms():
            if p.algebra.atoms[k].op != "var" or p.algebra.atoms[k] is self.x:
                continue
            coefficient = p.algebra.expanded(p.numerator.coefficients(k)[-1])
            for c in roots(coefficient, self.x, RationalAlgebra(), p.samples, 0):
                sides = self._sides_of(c)
                grows = [not (self.signs[sides == side] == -side).any() for side in (1, -1) if (sides == side).any()]
                if len(grows) == 2 and any(grows) and self.start_at(c, 1):
                    yield c

    def start_at(self, c: Term, side: int) -> Start | None:
        """The quotient's value or limit at c, if the claim seems to hold there."""
        start = self._value_at(c, side)
        return start if start and not self.p.samples.refutes(le(0, start.value)) else None

    def _value_at(self, c: Term, side: int) -> Start | None:
        samples = self.p.samples
        if c not in (OO, MINUS_OO):
            value = replaced(self.term, {self.x: c})
            domain = replaced(continuous(self.term, self.x), {self.x: c})
            if np.isfinite(samples.sign(value)).mean() > 0.5 and not samples.refutes(domain):
                return Start(c, False, value)
        try:
            value, exists = limit(self.term, self.x, c, side)
        except Refused:
            return None
        fine = all((samples.truth(part) > 0).mean() > 0.5 or part.op == "eq" for part in conjuncts(exists))
        return Start(c, True, value) if fine and not samples.refutes(exists) else None

    def _grows_from(self, c: Term, sides: Array) -> bool:
        """Whether the derivative keeps its sign between c and the points, which may be outside the hypotheses."""
        samples = self.p.samples
        share, length = (np.resize(each, samples.count) for each in shares(99))
        xs = samples.value(self.x)
        with np.errstate(all="ignore"):
            way = samples.moved(
                self.x, xs - sides * length if c in (OO, MINUS_OO) else xs + share * (samples.value(c) - xs)
            )
        poles = [part.operand for part in conjuncts(self.smooth) if part.op == "not"]
        crossed = any((way.sign(gap(pole)) * samples.sign(gap(pole)) < 0).any() for pole in poles)
        return not (crossed or way.refutes(self.smooth) or (way.sign(self.derivative) * sides < 0).any())


def _quotient(p: Inequality, divisor: Term) -> Term:
    """f/divisor as a sum over the products of its functions, so that each coefficient is in lowest terms."""
    return add(*((group / divisor).term for group in p.algebra.collected(p.numerator, functions)))


def simplest(*limits: float) -> Fraction:
    """A rational with a small denominator between two numbers."""
    low, high = sorted(limits)
    if low <= 0 <= high:
        return Fraction(0)
    middle = Fraction((low + high) / 2)
    near = (middle.limit_denominator(2**k) for k in range(60))
    return next((q for q in near if low <= q <= high), middle)

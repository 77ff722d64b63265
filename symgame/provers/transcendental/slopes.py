"""Plans for `0 <= f` by the sign of a derivative.

Dividing f by the coefficient of a logarithm, or by one of its exponential terms, makes that function drop out of the
derivative. Repeating this ends in a polynomial inequality.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from symgame.core.calculus import NoRule, continuous, derivative
from symgame.core.terms import MINUS_OO, ONE, OO, PI, ZERO, Term, add, conjuncts, le, mul
from symgame.kernel.analysis.equations import replaced
from symgame.kernel.analysis.limits import limit
from symgame.kernel.theorem import Refused
from symgame.provers.transcendental.algebra import Algebra, functions, gap, is_relation, parts, variables
from symgame.provers.transcendental.problem import Problem
from symgame.provers.transcendental.samples import Array, bounds, shares
from symgame.provers.transcendental.solving import by_exponentials, roots

MOST_FORMS, MOST_STARTS = 5, 12


@dataclass(frozen=True)
class Start:
    """Where a form is least along its variable: an end that is reached or only approached, with its value."""

    point: Term
    approached: bool
    value: Term


def forms_of(p: Problem, names: list[Term]) -> list[Form]:
    """Each quotient of f in each of these variables, those with the simplest derivative first."""
    found = []
    for x in names:
        for divisor in _divisors(p, x)[:MOST_FORMS]:
            p.solver.prover.spend(1 + 0.15 * len(p.algebra.ratio(p.f).top))
            with suppress(NoRule):
                found.append(Form(p, x, divisor))
    return sorted(found, key=lambda form: form.cost)


def _divisors(p: Problem, x: Term) -> list[Term]:
    """1, the coefficient of each logarithm, and each exponential term, with and without its coefficient."""
    algebra, found = p.algebra, [ONE]
    top = algebra.ratio(p.f).top
    for k in algebra.used(top):
        atom = algebra.atoms[k]
        if x.data in atom.free and (atom.op in ("log", "atan") or (atom.op == "sqrt" and functions(atom))):
            lowest, *others = algebra.coefficients(top, k)
            found += map(algebra.polynomial, [others[-1], lowest] if others[1:] else others)
    groups = by_exponentials(top, algebra, x)
    found += sorted(groups, key=lambda group: len(functions(group))) if len(groups) > 1 else []

    def product(term: Term, only: str = "") -> Term:
        factors = [(f, m) for f, m in algebra.factors(term)[1] if x.data in f.free and only in ("", f.op)]
        return mul(*(f if m == 1 else f**m for f, m in factors))

    return list(dict.fromkeys([*map(product, found), *(product(group, "exp") for group in groups)]))


def _landmarks(p: Problem, x: Term) -> Iterator[Term]:
    """The values of x at which something happens: its bounds, and where an argument is 0, 1 or another's."""
    yield from (bound.end for h in p.goal.hypotheses for bound in bounds(h) if bound.x is x)
    own = [part for part in functions(p.f) if x.data in part.free]
    gaps = [part.args[0] - 1 if part.op == "log" else part.args[0] for part in own]
    gaps += [a.args[0] - b.args[0] for a in own[:2] for b in functions(p.f)[:4] if a.op == b.op and a is not b]
    gaps += [gap(h) for h in p.goal.hypotheses if is_relation(h) and not any(bound.x is x for bound in bounds(h))]
    for each in dict.fromkeys(gaps):
        yield from roots(each, x, Algebra(), p.points, 1)
    yield from (ZERO, ONE, *p.variables)


def _weight(terms: list[Term], x: Term, algebra: Algebra) -> tuple[int, int]:
    """How hard polynomials are: the number of their functions of x, and their size."""
    own = [part for term in terms for part in functions(term) if x.data in part.free]
    tops = [algebra.ratio(term).top for term in terms]
    kinds = {(part.op.replace("cos", "sin"), part.args) for part in own}
    return len(kinds), sum(len(top) + int(top.total_degree()) for top in tops)


class Form:
    """f over a divisor, as a function of one variable.

    `hard` counts the functions on which the slope's sign depends. `unsigned` are the divisor's factors that may be 0.
    """

    def __init__(self, problem: Problem, x: Term, divisor: Term) -> None:
        self.problem, self.x, algebra = problem, x, problem.algebra
        self.factors = [f for f, _ in algebra.factors(divisor)[1] if f.op != "exp"]
        self.unsigned = [f for f in self.factors if not problem.is_signed(f)]
        self.term = problem.f if divisor is ONE else _quotient(problem.f, problem.signed(divisor), algebra)
        slope, self.smooth = derivative(self.term, x)
        self.slope = algebra.tidy(slope)
        cores = [f for f, m in algebra.factors(self.slope)[1] if m > 0 and m % 2 and f.op != "exp"]
        self.hard, size = _weight(cores, x, algebra)
        self.is_detour = bool(self.hard) and (self.hard, size) >= _weight([problem.f], x, algebra)
        self.cost = (self.hard + 1.5 * bool(self.unsigned), len(variables(*cores)), size)

    @cached_property
    def signs(self) -> Array:
        return self.problem.points.sign(self.slope)

    @cached_property
    def candidates(self) -> list[Term]:
        p = self.problem
        p.solver.prover.spend(2)
        if self.x not in p.landmarks:
            p.landmarks[self.x] = list(_landmarks(p, self.x))
        found = [*roots(self.slope, self.x, Algebra(), p.points), *self._minima(), *p.landmarks[self.x]]
        return [c for c in dict.fromkeys(found) if self.x.data not in c.free][:MOST_STARTS]

    def _minima(self) -> Iterator[Term]:
        """In one variable: simple numbers at which the slope turns from negative to positive."""
        if len(self.problem.variables) > 1:
            return
        xs, signs = self.profile
        for k in np.flatnonzero(np.diff(signs) > 0)[:3]:
            for unit, size in ((ONE, 1), (PI, np.pi))[: 1 + any(p.op in ("sin", "cos") for p in parts(self.term))]:
                if (q := simplest(xs[k] / size, xs[k + 1] / size)).denominator <= 12:
                    yield self.problem.algebra.tidy(q * unit)

    @cached_property
    def profile(self) -> tuple[Array, Array]:
        """The variable's values in order, and the slope's sign at each, where that is clear."""
        clear = abs(self.signs) == 1
        xs = self.problem.points.value(self.x)[clear]
        order = np.argsort(xs, kind="stable")
        return xs[order], self.signs[clear][order]

    def starts(self, simple: bool) -> Iterator[Start]:
        """The points away from which the form seems to grow, and at which the claim seems to hold.

        A `simple` one is a stated bound, or brings in no function.
        """
        points = self.problem.points
        stated = [bound.end for h in self.problem.goal.hypotheses for bound in bounds(h)]
        for c in (*self.candidates, OO, MINUS_OO):
            poles = [part.args[1] for part in parts(c) if part.op == "div"]
            if simple != (c in stated or not functions(c)) or not (simple or all(map(points.usual_sign, poles))):
                continue
            sides = np.full(points.count, -1 if c is OO else 1) if c in (OO, MINUS_OO) else points.sign(self.x - c)
            if not (sides * self.signs < 0).any() and (abs(sides) == 1).mean() > 0.3:
                self.problem.solver.prover.spend(1.5)
                start = self.start_at(c, int(np.sign(np.nansum(sides))) or 1)
                if start and self._grows_from(c, sides):
                    yield start

    def halves(self) -> Iterator[Term]:
        """Values inside the range at which the claim seems to hold, and from which the form grows to one side.

        They are those at which the coefficient of another variable changes sign.
        """
        p, top = self.problem, self.problem.algebra.ratio(self.problem.f).top
        for k in p.algebra.used(top):
            if p.algebra.atoms[k].op == "var" and p.algebra.atoms[k] is not self.x:
                coefficient = p.algebra.polynomial(p.algebra.coefficients(top, k)[-1])
                for c in roots(coefficient, self.x, Algebra(), p.points, 0):
                    sides = p.points.sign(self.x - c)
                    grows = [
                        not (self.signs[sides == side] == -side).any() for side in (1, -1) if (sides == side).any()
                    ]
                    if len(grows) == 2 and any(grows) and self.start_at(c, 1):
                        yield c

    def start_at(self, c: Term, side: int) -> Start | None:
        """The form's value or limit at c, if the claim seems to hold there."""
        start = self._value_at(c, side)
        return start if start and not self.problem.points.refute(le(0, start.value)) else None

    def _value_at(self, c: Term, side: int) -> Start | None:
        points = self.problem.points
        if c not in (OO, MINUS_OO):
            value = replaced(self.term, {self.x: c})
            domain = replaced(continuous(self.term, self.x), {self.x: c})
            if np.isfinite(points.sign(value)).mean() > 0.5 and not points.refute(domain):
                return Start(c, False, value)
        try:
            value, exists = limit(self.term, self.x, c, side)
        except Refused:
            return None
        fine = all((points.truth(part) > 0).mean() > 0.5 or part.op == "eq" for part in conjuncts(exists))
        return Start(c, True, value) if fine and not points.refute(exists) else None

    def _grows_from(self, c: Term, sides: Array) -> bool:
        """Whether the slope keeps its sign between c and the points, which may be outside the hypotheses."""
        points = self.problem.points
        share, length = (np.resize(each, points.count) for each in shares(99))
        xs = points.value(self.x)
        with np.errstate(all="ignore"):
            way = points.moved(
                self.x, xs - sides * length if c in (OO, MINUS_OO) else xs + share * (points.value(c) - xs)
            )
        poles = [part.args[0] for part in conjuncts(self.smooth) if part.op == "not"]
        crossed = any((way.sign(gap(pole)) * points.sign(gap(pole)) < 0).any() for pole in poles)
        return not (crossed or way.refute(self.smooth) or (way.sign(self.slope) * sides < 0).any())


def _quotient(f: Term, divisor: Term, algebra: Algebra) -> Term:
    """f/divisor as a sum over the products of its functions, so that each coefficient is in lowest terms."""
    top, inverse = algebra.ratio(f).top, algebra.ratio(divisor) ** -1
    groups = algebra.grouped(top, lambda atom: bool(functions(atom)))
    return add(*(algebra.term(group * inverse) for group in groups))


def simplest(*limits: float) -> Fraction:
    """A rational with a small denominator between two numbers."""
    low, high = sorted(limits)
    if low <= 0 <= high:
        return Fraction(0)
    middle = Fraction((low + high) / 2)
    near = (middle.limit_denominator(2**k) for k in range(60))
    return next((q for q in near if low <= q <= high), middle)

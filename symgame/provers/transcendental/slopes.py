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
from symgame.core.claim import Goal
from symgame.core.terms import MINUS_OO, ONE, OO, PI, ZERO, Term, conjuncts, le, mul
from symgame.kernel.analysis.equations import replaced
from symgame.kernel.analysis.limits import limit
from symgame.kernel.theorem import Refused
from symgame.provers.prover import Prover
from symgame.provers.transcendental.algebra import Algebra, functions, gap, parts, scaled, variables
from symgame.provers.transcendental.samples import Array, Points, bounds, shares
from symgame.provers.transcendental.solving import by_exponentials, roots

MOST_FORMS, MOST_STARTS = 5, 12


@dataclass(frozen=True)
class Start:
    """Where a form is least along its variable: an end that is reached or only approached, with its value."""

    point: Term
    approached: bool
    value: Term


class Problem:
    """A plain goal `0 <= f` or `0 < f`, with sample points."""

    def __init__(self, goal: Goal, points: Points, prover: Prover) -> None:
        self.goal, self.points, self.prover, self.algebra = goal, points, prover, Algebra()
        self.f = gap(goal.conclusion)
        self.strict = goal.conclusion.op == "lt"
        self.variables = variables(self.f)

    @cached_property
    def forms(self) -> list[Form]:
        """Each quotient of f in each variable, those with the simplest derivative first."""
        found = []
        for x in self.variables:
            for divisor in self._divisors(x)[:MOST_FORMS]:
                self.prover.spend(2)
                with suppress(NoRule):
                    found.append(Form(self, x, divisor))
        return sorted(found, key=lambda form: form.cost)

    def _divisors(self, x: Term) -> list[Term]:
        algebra, found = self.algebra, [ONE]
        p = algebra.ratio(self.f).top
        for k in algebra.used(p):
            atom = algebra.atoms[k]
            if x.data in atom.free and (atom.op in ("log", "atan") or (atom.op == "sqrt" and functions(atom))):
                found.append(algebra.polynomial(algebra.coefficients(p, k)[-1]))
        groups = by_exponentials(p, algebra, x)
        found += sorted(groups, key=lambda group: len(functions(group))) if len(groups) > 1 else []
        moving = [mul(*(f if m == 1 else f**m for f, m in algebra.factors(d)[1] if x.data in f.free)) for d in found]
        exponentials = [
            mul(*(f**m for f, m in algebra.factors(d)[1] if f.op == "exp" and x.data in f.free)) for d in groups
        ]
        return list(dict.fromkeys(moving + exponentials))

    def landmarks(self, x: Term) -> list[Term]:
        """The values of x at which something happens: its bounds, and where an argument is 0, 1 or another's."""
        found = [b.end for h in self.goal.hypotheses for b in bounds(h) if b.x is x]
        own = [part for part in functions(self.f) if x.data in part.free]
        gaps = [part.args[0] - 1 if part.op == "log" else part.args[0] for part in own]
        gaps += [a.args[0] - b.args[0] for a in own[:2] for b in functions(self.f)[:4] if a.op == b.op and a is not b]
        found += [root for each in gaps for root in roots(each, x, self.algebra, self.points, 1)]
        return list(dict.fromkeys([*found, ZERO, ONE, *(y for y in self.variables if y is not x)]))


class Form:
    """f over a divisor, as a function of one variable."""

    def __init__(self, problem: Problem, x: Term, divisor: Term) -> None:
        self.problem, self.x, points, algebra = problem, x, problem.points, problem.algebra
        self.factors = [f for f, _ in algebra.factors(divisor)[1] if f.op != "exp"]
        self.unsigned = [f for f in self.factors if not points.usual_sign(f) or (points.sign(f) == 0).any()]
        side = Fraction(points.usual_sign(divisor) or 1)
        self.term = problem.f if divisor is ONE else _quotient(problem.f, scaled(side, divisor), algebra)
        slope, self.smooth = derivative(self.term, x)
        self.slope = algebra.tidy(slope)
        cores = [f for f, m in algebra.factors(self.slope)[1] if m > 0 and m % 2 and f.op != "exp"]
        hard = list(dict.fromkeys(part for core in cores for part in functions(core) if x.data in part.free))
        size = sum(len(algebra.ratio(core).top) for core in cores)
        self.cost = (len(hard) + 1.5 * bool(self.unsigned), len(variables(*cores)), size)

    @cached_property
    def signs(self) -> Array:
        return self.problem.points.sign(self.slope)

    @cached_property
    def candidates(self) -> list[Term]:
        problem = self.problem
        found = [
            *roots(self.slope, self.x, problem.algebra, problem.points),
            *self._minima(),
            *problem.landmarks(self.x),
        ]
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

    def starts(self) -> Iterator[Start]:
        """The points away from which the form seems to grow, and at which the claim seems to hold."""
        points = self.problem.points
        for c in (*self.candidates, OO, MINUS_OO):
            sides = np.full(points.count, -1 if c is OO else 1) if c in (OO, MINUS_OO) else points.sign(self.x - c)
            if not (sides * self.signs < 0).any() and (abs(sides) == 1).any():
                self.problem.prover.spend(1.5)
                start = self.start_at(c, int(np.sign(np.nansum(sides))) or 1)
                if start and not points.refute(le(0, start.value)) and self._grows_from(c, sides):
                    yield start

    def start_at(self, c: Term, side: int) -> Start | None:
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
    p = algebra.ratio(f).top
    places = [k for k in algebra.used(p) if functions(algebra.atoms[k])]
    groups: dict[tuple[int, ...], dict] = {}
    for powers, c in p.terms():
        groups.setdefault(tuple(powers[k] for k in places), {})[powers] = c
    inverse = algebra.ratio(divisor) ** -1
    first, *others = (algebra.term(algebra.whole(algebra.ring.context.from_dict(g)) * inverse) for g in groups.values())
    return sum(others, first)


def simplest(low: float, high: float) -> Fraction:
    """A rational with a small denominator in a closed range."""
    if low <= 0 <= high:
        return Fraction(0)
    middle = Fraction((low + high) / 2)
    near = (middle.limit_denominator(2**k) for k in range(60))
    return next((q for q in near if low <= q <= high), middle)

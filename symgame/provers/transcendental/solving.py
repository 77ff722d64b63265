"""Closed forms for the points where a term vanishes. They are guesses."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.core.normal import unfold
from symgame.core.terms import ONE, ZERO, Term, add, apply
from symgame.kernel.polynomials import Polynomial
from symgame.provers.transcendental.algebra import Algebra, scaled
from symgame.provers.transcendental.samples import Points

INVERSES = {"exp": lambda c: apply("log", c), "log": lambda c: apply("exp", c), "sqrt": lambda c: c**2}


def by_exponentials(p: Polynomial, algebra: Algebra, x: Term | None = None) -> list[Term]:
    """p as a sum with one term for each product of its exponentials, or of those in which x stands."""
    places = [k for k in algebra.used(p) if algebra.atoms[k].op == "exp" and algebra.atoms[k].free]
    groups: dict[tuple[int, ...], dict] = {}
    for powers, c in p.terms():
        key = tuple(powers[k] for k in places if x is None or x.data in algebra.atoms[k].free)
        groups.setdefault(key, {})[powers] = c
    return [algebra.term(algebra.whole(algebra.ring.context.from_dict(group))) for group in groups.values()]


def roots(term: Term, x: Term, algebra: Algebra, points: Points, depth: int = 3) -> Iterator[Term]:
    """The values of x that make a factor 0, where it is linear, quadratic, or so after taking logarithms."""
    for factor, m in algebra.factors(term)[1]:
        if m < 0 or x.data not in factor.free:
            continue
        p = algebra.ratio(factor).top
        moving = [algebra.atoms[k] for k in algebra.used(p) if x.data in algebra.atoms[k].free]
        if len(moving) == 1:
            for value in _polynomial_roots(p, moving[0], algebra):
                if moving[0] is x:
                    yield value
                elif depth and moving[0].op in INVERSES and (value is not ZERO or moving[0].op != "exp"):
                    inner = ZERO if value is ONE and moving[0].op == "exp" else INVERSES[moving[0].op](value)
                    yield from roots(
                        moving[0].args[0] - (ONE if inner is apply("exp", 0) else inner), x, algebra, points, depth - 1
                    )
        elif depth and len(sides := by_exponentials(p, algebra, x)) == 2:
            left, right = (_logarithm(side, algebra, points) for side in sides)
            yield from roots(left - right, x, algebra, points, depth - 1)
        elif depth and len(sides := _by_roots(p, moving, algebra)) == 2:
            yield from roots(
                sides[0] ** 2 * sides[1].args[0] - (factor - sides[0] * sides[1]) ** 2, x, algebra, points, depth - 1
            )


def _by_roots(p: Polynomial, atoms: list[Term], algebra: Algebra) -> list[Term]:
    """The coefficient of a square root in which p is linear, and that root."""
    for atom in atoms:
        if atom.op == "sqrt" and (line := algebra.linear(p, atom)):
            return [algebra.polynomial(line[1]), atom]
    return []


def _polynomial_roots(p: Polynomial, atom: Term, algebra: Algebra) -> list[Term]:
    c, *middle, a = map(algebra.whole, algebra.coefficients(p, algebra.atoms.index(atom)))
    value = algebra.term(-c * a**-1)
    if not middle:
        return [value]
    if all(b.top.is_zero() for b in middle):
        root = apply("sqrt", value) if len(middle) == 1 else unfold(value ** (ONE / (len(middle) + 1)))
        return [root, -root]
    if len(middle) > 1:
        return []
    half = algebra.term(middle[0] * a**-1) / -2
    root = apply("sqrt", algebra.tidy(half**2 + value))
    return [algebra.tidy(half + root), algebra.tidy(half - root)]


def _logarithm(term: Term, algebra: Algebra, points: Points) -> Term:
    """The logarithm of a term's size, as a sum over its factors."""
    c, factors = algebra.factors(term)
    logs = [
        m * (f.args[0] if f.op == "exp" else apply("log", scaled(points.usual_sign(f) or 1, f))) for f, m in factors
    ]
    return add(*logs, *([apply("log", abs(c))] if abs(c) != 1 else []))

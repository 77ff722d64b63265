"""Closed forms for the points where a term vanishes. They are guesses."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.core.normal import unfold
from symgame.core.terms import ONE, ZERO, Term, add, apply
from symgame.kernel.polynomials import Polynomial
from symgame.provers.transcendental.algebra import Algebra
from symgame.provers.transcendental.samples import Points


def by_exponentials(p: Polynomial, algebra: Algebra, x: Term | None = None) -> list[Term]:
    """p as a sum with one term for each product of its exponentials, or of those in which x stands."""
    groups = algebra.grouped(p, lambda atom: atom.op == "exp" and bool(x.data in atom.free if x else atom.free))
    return list(map(algebra.term, groups))


def roots(term: Term, x: Term, algebra: Algebra, points: Points, depth: int = 3) -> Iterator[Term]:
    """The values of x that make a factor 0, where it is linear or quadratic once its functions are undone."""
    for factor, m in algebra.factors(term)[1]:
        if m > 0 and x.data in factor.free:
            p = algebra.ratio(factor).top
            moving = [algebra.atoms[k] for k in algebra.used(p) if x.data in algebra.atoms[k].free]
            if moving == [x]:
                yield from _polynomial_roots(p, x, algebra)
            for simpler in _undone(p, x, moving, algebra, points) if depth else ():
                yield from roots(simpler, x, algebra, points, depth - 1)


def _undone(p: Polynomial, x: Term, moving: list[Term], algebra: Algebra, points: Points) -> Iterator[Term]:
    """Terms that may be 0 where p is, and have an exponential, a logarithm or a root fewer."""
    sides = by_exponentials(p, algebra, x)
    lines = {atom: line for atom in moving if (line := algebra.linear(p, atom))}
    if len(sides) == 2:
        yield _logarithm(sides[0], algebra, points) - _logarithm(sides[1], algebra, points)
    elif len(moving) == 1 and moving[0].op == "log":
        for value in _polynomial_roots(p, moving[0], algebra):
            yield moving[0].args[0] - (ONE if value is ZERO else apply("exp", value))
    elif root := next((atom for atom in lines if atom.op == "sqrt"), None):
        b, a = map(algebra.polynomial, lines[root])
        yield a**2 * root.args[0] - b**2
    elif len(moving) == 2 == len(lines) and all(atom.op == "log" for atom in moving):
        (u, (_, a)), (v, (_, b)) = lines.items()
        if (a + b).is_zero():
            value = algebra.tidy(u - v - algebra.polynomial(p) / algebra.polynomial(a))
            yield u.args[0] - v.args[0] * (ONE if value is ZERO else apply("exp", value))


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
        m * (f.args[0] if f.op == "exp" else apply("log", -f if points.usual_sign(f) < 0 else f)) for f, m in factors
    ]
    return add(*logs, *([apply("log", abs(c))] if abs(c) != 1 else []))

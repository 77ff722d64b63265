"""`argmin`, `inf` and `sup` over vectors, written out in closed form.

The body must be c*f(x) + q/2*norm(x)^2 + dot(b, x) plus a constant, in any arrangement, for one convex f. That
covers mirror descent and follow-the-regularised-leader with linear or quadratic losses. A minimiser is written out only
where the types show that there is just one. Any other optimum stays a term, which the kernel's rules describe.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from symgame.core.matrix_operators import inheriting, over_entries
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.scope import Scope
from symgame.core.terms import (
    ONE,
    OO,
    TRUE,
    ZERO,
    Term,
    add,
    apply,
    binder,
    fresh_name,
    hidden_name,
    le,
    matrix_sort,
    mul,
    names_in,
    num,
    rebuild,
    substitute,
    var,
)
from symgame.core.types import Ball, InConvexSet, StructuredArray, Type
from symgame.errors import InputError
from symgame.notation.registry import NotSupported

TWO = num(2)
FORM = "sums of multiples of f(x), bregman(f, x, y), norm(x - y)^2 and dot(g, x)"


class Region(NamedTuple):
    """Where the vector ranges: `vector`, `simplex`, `ball` with its radius and order, or a declared `set`."""

    kind: str
    radius: Term = ONE
    order: Term = TWO
    convex_set: Term = ZERO

    def members(self, d: Term) -> Type:
        """The type of its vectors."""
        sort = matrix_sort(d)
        if self.kind == "set":
            return InConvexSet(self.kind, sort, region=self.convex_set)
        if self.kind == "ball":
            return Ball(self.kind, sort, order=self.order, radius=self.radius)
        return (
            StructuredArray(self.kind, sort, structure=self.kind) if self.kind == "simplex" else Type(self.kind, sort)
        )


def _times(a: Term, b: Term) -> Term:
    """A product in which ZERO stands for a zero of any shape."""
    return ZERO if ZERO in (a, b) else b if a is ONE else a if b is ONE else a * b


def _total(*terms: Term) -> Term:
    return add(*(term for term in terms if term is not ZERO))


@record
class _Gradient:
    """c*grad(f, x) + q*x + b."""

    f: Term | None = None
    c: Term = ZERO
    q: Term = ZERO
    b: Term = ZERO

    def __add__(self, other: _Gradient) -> _Gradient:
        if self.f and other.f and self.f is not other.f:
            raise NotSupported.of("a closed form with two functions", "keep the optimum as a term")
        return _Gradient(self.f or other.f, _total(self.c, other.c), _total(self.q, other.q), _total(self.b, other.b))

    def mapped(self, change: Callable[[Term], Term]) -> _Gradient:
        return _Gradient(self.f, *(part if part is ZERO else change(part) for part in (self.c, self.q, self.b)))


def _affine(term: Term, x: Term) -> tuple[Term, Term]:
    """A vector as a*x + b, for a scalar a."""
    if term is x or x.data not in term.free:
        return (ONE, ZERO) if term is x else (ZERO, term)
    if term.op == "add":
        slopes, rests = zip(*(_affine(arg, x) for arg in term.args))
        return _total(*slopes), _total(*rests)
    if scaled := _constant_multiple(term, x):
        factor, rest = scaled
        slope, offset = _affine(rest, x)
        return _times(factor, slope), _times(factor, offset)
    raise _beyond(term)


def _constant_multiple(term: Term, x: Term) -> tuple[Term, Term] | None:
    """A term as a scalar that is free of x, times the rest."""
    if term.op == "neg":
        return -ONE, term.operand
    if term.op == "div" and x.name not in term.denominator.free:
        return 1 / term.denominator, term.numerator
    constants = [arg for arg in term.args if arg.is_scalar and x.name not in arg.free]
    if term.op not in ("mul", "scale") or not constants:
        return None
    first, *others = (arg for arg in term.args if arg not in constants)
    return mul(*constants), mul(first, *others) if others else first


def _beyond(term: Term) -> NotSupported:
    return NotSupported.of(f"{term} in an optimum over vectors", f"that takes {FORM}")


def _inner(u: Term, v: Term, x: Term) -> _Gradient:
    (a, b), (c, d) = _affine(u, x), _affine(v, x)
    return _Gradient(q=_times(TWO, _times(a, c)), b=_total(_times(a, d), _times(c, b)))


def _row_as_column(row: Term) -> Term:
    if row.op in ("neg", "scale"):
        return rebuild(row, (*row.args[:-1], _row_as_column(row.args[-1])))
    return row.args[0] if row.op == "transpose" else row.T


def _gradient(term: Term, x: Term) -> _Gradient:
    """The gradient of a sum of multiples of the allowed terms. At size 1, x is itself a scalar."""
    if x.name not in term.free:
        return _Gradient()
    if term is x:
        return _Gradient(b=ONE)
    if term.op == "add":
        return sum((_gradient(arg, x) for arg in term.args), _Gradient())
    if term.op == "neg":
        return _gradient(term.operand, x).mapped(lambda part: -part)
    if term.op == "div" and x.name not in term.denominator.free:
        return _gradient(term.numerator, x).mapped(lambda part: part / term.denominator)
    if scaled := _constant_multiple(term, x):
        factor, rest = scaled
        return _gradient(rest, x).mapped(lambda part: _times(factor, part))
    return _gradient_of_sum(term, x) if term.op == "sum" else _gradient_of_summand(term, x)


def _gradient_of_sum(term: Term, x: Term) -> _Gradient:
    each = _gradient(term.body, x)
    if term.high is OO or x.name in term.low.free | term.high.free or (each.f and term.index.name in each.f.free):
        raise _beyond(term)
    return each.mapped(lambda part: binder("sum", term.index, *term.ends, part))


def _gradient_of_summand(term: Term, x: Term) -> _Gradient:
    """Of f(x), an inner product or a square."""
    match term.op, term.args:
        case "call", (f, point) if point is x and x.name not in f.free:
            return _Gradient(f, ONE)
        case (("matmul" | "mul"), (row, column)):
            return _inner(_row_as_column(row) if row.is_matrix else row, column, x)
        case "pow", (base, exponent) if exponent is TWO:
            is_length = base.op == "abs" or (base.op == "norm" and base.args[1] is TWO)
            inside = base.args[0] if is_length else base
            return _inner(inside, inside, x)
    raise _beyond(term)


def optimum(op: str, x: Term, region: Region, body: Term, scope: Scope) -> Term:
    """The `argmin`, `argmax`, `inf` or `sup` of a scalar body as the vector x runs over a region."""
    if not body.is_scalar:
        raise InputError(f"{op} takes a scalar body, but {body} is {body.sort}")
    sign = ONE if op in ("argmin", "inf") else -ONE
    body, origin = unfold(body), apply("zeros", *x.shape)
    slope = _gradient(body, x).mapped(lambda part: _times(sign, part))  # of what is minimised
    b = origin if slope.b is ZERO else slope.b
    constant = substitute(body, {x: origin})
    sound = _not_empty(region)
    if op in ("inf", "sup") and slope.f is None and region.kind in ("ball", "simplex"):
        return apply("provided", sound, constant + _times(sign, _least(slope.q, b, region)))
    best = _minimiser(op, slope, b, region, scope)
    value = best if op.startswith("arg") else substitute(body, {x: best})
    return inheriting(constant, apply("provided", sound, value))


def _not_empty(region: Region) -> Term:
    if region.radius.op != "num":
        return le(0, region.radius)
    if region.radius.value < 0:
        raise InputError("a ball's radius cannot be negative")
    return TRUE


def _minimiser(op: str, slope: _Gradient, b: Term, region: Region, scope: Scope) -> Term:
    """Where the body is least, if the types make it plain that it is strongly convex."""
    if slope.f is not None and region.kind == "vector":
        return _with_function(op, slope, b, scope)
    if slope.f is not None or _sign(slope.q, scope) < 1 or region.kind == "simplex" or region.order is not TWO:
        raise NotSupported.of(f"a closed form for this {op}", "keep the optimum as a term")
    best = -b / slope.q
    if region.kind == "set":
        best = apply("proj", region.convex_set, best)
    elif region.kind == "ball":
        length = apply("norm", best, 2)
        best = apply("ite", le(length, region.radius), 1, region.radius / length) * best
    return best


def _sign(term: Term, scope: Scope) -> int:
    """1 or -1 where the types make a scalar's sign plain, and else 0."""
    if term.op == "num":
        return (term.data > 0) - (term.data < 0)
    if term.op in ("var", "at") and term.data in scope.declared:
        kind = scope.declared[term.data].type
        return int(kind.low.op == "num" and (kind.low.data > 0 or (kind.low is ZERO and kind.open_ends[0])))
    if term.op not in ("add", "neg", "mul", "div", "pow", "sqrt"):
        return 0
    signs = [_sign(arg, scope) for arg in term.args]
    if term.op in ("pow", "sqrt"):
        return int(signs[0] > 0)
    return signs[0] * (len(set(signs)) == 1) if term.op == "add" else prod(signs) * (-1 if term.op == "neg" else 1)


def _with_function(op: str, slope: _Gradient, b: Term, scope: Scope) -> Term:
    """The minimiser of c*f(x) + q/2*norm(x)^2 + dot(b, x), for a differentiable convex f."""
    f, c, q = slope.f, slope.c, slope.q
    assert f
    kind = scope.declared[f.data].type
    if kind.structure or min(_sign(c, scope), _sign(kind.low if q is ZERO else q, scope)) < 1:
        raise NotSupported.of(f"a closed form for this {op}", "keep the optimum as a term")
    return apply("preimage", f, -b / c, ZERO if q is ZERO else q / c)


def _least(q: Term, b: Term, region: Region) -> Term:
    """The least value of q/2*norm(x)^2 + dot(b, x) over a ball or the simplex."""
    if q is not ZERO and (region.kind == "simplex" or region.order is not TWO):
        raise NotSupported.of("a closed form for a quadratic on this set", "keep the optimum as a term")
    if region.kind == "simplex":
        return over_entries("min_of", lambda entry: entry, b)
    p = region.order
    if p is not OO and not (p.op == "num" and p.data >= 1):
        raise NotSupported.of("a closed form in this norm", "keep the optimum as a term")
    size = apply("norm", b, ONE if p is OO else OO if p is ONE else num(p.data / (p.data - 1)))
    if q is ZERO:
        return -_times(region.radius, size)
    s = var(fresh_name(hidden_name("s"), names_in(q, b, region.radius)))
    return binder("inf", s, 0, region.radius, q * s**2 / 2 - s * size, (False, False))

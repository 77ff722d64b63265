"""Normal forms of sums, integrals, products and suprema, by the laws that are safe for all of them.

A sum or an integral is linear, and two of them may be swapped. A summand that does not depend on the variable leaves a
supremum. A binder is *closed* while it is an atom, and is *opened* at an `element`, which stands for any member of its
domain.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import count as naturals

from symgame.manuscript.reasoning.conditions import count
from symgame.manuscript.reasoning.elementary import exponential, power, reciprocal
from symgame.manuscript.reasoning.polynomials import (
    ONE,
    UNIT,
    Atom,
    Monomial,
    Poly,
    Shape,
    atom,
    bound,
    constant,
    magnitude,
    remembered,
    renamed,
    shape_of,
    total,
)

LINEAR = ("sum", "integral")


def element(domain: Atom, taken: Iterable[Atom] = ()) -> Atom:
    """A generic member of a domain: always the same one, unless that is among the `taken` variables."""
    avoided = set(taken)
    return next(
        new for k in naturals() if (new := atom("element", str(k), (domain.poly,), is_fixed=True)) not in avoided
    )


def domain_of(binder: Atom) -> Atom:
    """The domain of a closed binder or of an element; the operator of an expectation."""
    return binder.args[0].atoms[0]


@remembered
def opened(binder: Atom, at: Atom) -> Poly:
    body = binder.args[1]
    return renamed(body, bound(body.height + 1), at)


@remembered
def _closed(kind: str, variable: Atom, body: Poly) -> Atom:
    domain = domain_of(variable)
    is_ordered = kind != "integral" or domain.kind == "set"  # the ends of an interval may stand in either order
    inside = renamed(body, variable, bound(body.height + 1))
    return atom(kind, "", (domain.poly, inside), shape_of(body), is_nonnegative=is_ordered and body.is_nonnegative)


def apart(monomial: Monomial, stays: Callable[[Atom], bool]) -> tuple[Monomial, Monomial, Monomial]:
    """What leaves an operator to the left, what stays inside, and what leaves to the right."""
    inside, outside = monomial.split(stays)
    places = [k for k, part in enumerate(monomial.word) if stays(part)]
    first, last = (places[0], places[-1] + 1) if places else (0, 0)
    word = monomial.word
    return (
        Monomial(outside.factors, word[:first]),
        Monomial(inside.factors, word[first:last]),
        Monomial((), word[last:]),
    )


def summed(kind: str, variable: Atom, body: Poly) -> Poly:
    """The sum or the integral of a body over an element."""
    parts = []
    for monomial, value in body.terms.items():
        left, inside, right = apart(monomial, lambda part: variable in part.variables)
        parts.append((left.poly * _summed_monomial(kind, variable, inside) * right.poly).scaled(value))
    return total(parts)


def _summed_monomial(kind: str, variable: Atom, monomial: Monomial) -> Poly:
    size = count(domain_of(variable)) if monomial == UNIT else None
    if size is not None:
        return size
    if kind == "sum" and (swapped := _over_triangle(variable, monomial)) is not None:
        return swapped
    if kind == "sum" and (counted := _of_partial_sums(variable, monomial)) is not None:
        return counted
    plain = _closed(kind, variable, monomial.poly)
    inner = swappable(monomial, variable)
    if inner is None or _depth(domain_of(inner)) > _depth(domain_of(variable)):
        return plain.poly
    other = element(domain_of(inner), monomial.poly.variables)
    body = without(monomial, inner).poly * opened(inner, other)
    if _depth(domain_of(inner)) < _depth(domain_of(variable)):
        return summed(inner.kind, other, summed(kind, variable, body))
    if domain_of(inner) is not domain_of(variable) or inner.kind != kind or len(body.terms) != 1:
        return plain.poly
    return min(plain.poly, _swapped_plainly(kind, variable, other, body), key=lambda poly: poly.order)


def _over_triangle(variable: Atom, monomial: Monomial) -> Poly | None:
    """A sum over `s ≤ t ≤ T` with s outside, as the same sum with t outside. So too for `s < t`."""
    inner = _only_inner(monomial)
    if inner is None or inner.kind != "sum" or not domain_of(inner).kind == domain_of(variable).kind == "range":
        return None
    (first, last), (start, end) = domain_of(variable).args, domain_of(inner).args
    gap = start - variable.poly
    if gap.value not in (0, 1) or variable in end.variables or last not in (end, end - gap):
        return None
    later = element(atom("range", "", (first + gap, end)), monomial.poly.variables)
    earlier = element(atom("range", "", (first, later.poly - gap)), monomial.poly.variables)
    body = renamed(without(monomial, inner).poly * opened(inner, later), variable, earlier)
    return summed("sum", later, summed("sum", earlier, body))


def _of_partial_sums(variable: Atom, monomial: Monomial) -> Poly | None:
    """A sum of the partial sums of one sequence counts each term as often as it comes."""
    inner, outer = monomial.poly.only_atom, domain_of(variable)
    if inner is None or inner.kind != "sum" or not domain_of(inner).kind == outer.kind == "range":
        return None
    (first, last), (start, end) = outer.args, domain_of(inner).args
    if (start, end) != (first, variable.poly) or variable in inner.args[1].variables or count(outer) is None:
        return None
    return summed("sum", variable, (last - variable.poly + ONE) * opened(inner, variable))


def _depth(domain: Atom) -> tuple[bool, int]:
    """Of two sums that can be swapped, the one with the greater depth stands inside."""
    return domain.kind == "set", domain.order


def _swapped_plainly(kind: str, variable: Atom, other: Atom, body: Poly) -> Poly:
    """Two sums over one domain in the other order. The names are exchanged too, so that the order stays canonical."""
    spare = element(domain_of(variable), body.variables)
    ((monomial, _),) = renamed(renamed(renamed(body, variable, spare), other, variable), spare, other).terms.items()
    left, inside, right = apart(monomial, lambda part: other in part.variables)
    return _closed(kind, variable, left.poly * _closed(kind, other, inside.poly).poly * right.poly).poly


def swappable(monomial: Monomial, variable: Atom) -> Atom | None:
    """The one inner sum of a monomial, if its domain does not depend on the outer variable."""
    inner = _only_inner(monomial)
    return inner if inner and variable not in domain_of(inner).variables else None


def _only_inner(monomial: Monomial) -> Atom | None:
    """The one sum or integral of a monomial, if the monomial is a multiple of it."""
    inner = [part for part in monomial.atoms if part.kind in LINEAR]
    if len(inner) != 1:
        return None
    is_plain = dict(monomial.factors).get(inner[0]) == 1 or monomial.word == (inner[0],)
    return inner[0] if is_plain and not (inner[0].shape.value and monomial.word != (inner[0],)) else None


def without(monomial: Monomial, part: Atom) -> Monomial:
    """The monomial with one power of an atom fewer."""
    if monomial.word == (part,):
        return Monomial(monomial.factors)
    lowered = [(factor, exponent - 1 if factor is part else exponent) for factor, exponent in monomial.factors]
    return Monomial(tuple(pair for pair in lowered if pair[1]), monomial.word)


def supremum(variable: Atom, body: Poly) -> Poly:
    varying = Poly({m: value for m, value in body.terms.items() if variable in m.poly.variables})
    if not varying:
        return body
    scale = _steady_factor(varying, variable)
    return body - varying + scale * _closed("sup", variable, varying * reciprocal(scale)).poly


def _steady_factor(body: Poly, variable: Atom) -> Poly:
    """The common factor of a body that plainly is not negative and does not depend on the variable."""
    _, common, _ = body.factored()
    steady, _ = common.split(lambda part: part.is_nonnegative and not (part.base or variable in part.variables))
    return steady.poly.scaled(magnitude((body * reciprocal(steady.poly)).leading()))


def maximiser(variable: Atom, body: Poly, shape: Shape) -> Poly:
    """A point at which a body is greatest. A summand that does not vary, or a positive factor, changes nothing."""
    varying = Poly({m: value for m, value in body.terms.items() if variable in m.poly.variables})
    inside = renamed(varying, variable, bound(varying.height + 1))
    scale = Fraction(1) / magnitude(varying.leading()) if varying else 1
    return atom("argmax", "", (domain_of(variable).poly, inside.scaled(scale)), shape).poly


def product(variable: Atom, body: Poly) -> Poly:
    """A product over an element, factor by factor."""
    is_set = domain_of(variable).kind == "set"
    size = summed("sum", variable, ONE) if is_set else count(domain_of(variable))
    if body.has_words or not body or size is None:
        return _closed("prod", variable, body).poly
    coefficient, common, primitive = body.factored()
    varying, steady = common.split(lambda part: variable in part.variables)
    base = steady.poly.scaled(coefficient)
    if variable not in primitive.variables:
        base, primitive = base * primitive, ONE
    result = ONE if base == ONE else power(base, size)
    for factor, exponent in varying.factors:
        if factor.kind == "exp":
            result = result * exponential(summed("sum", variable, factor.args[0].scaled(exponent)))
        else:
            inside = factor.args[0] if factor.kind == "group" else factor.poly
            result = result * power(_closed("prod", variable, inside).poly, constant(exponent))
    return result if primitive == ONE else result * _closed("prod", variable, primitive).poly


def body_of(binder: Atom, variable: Atom) -> Poly:
    return binder.args[1] if binder.kind == "expectation" else opened(binder, variable)

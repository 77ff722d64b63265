"""Monotonicity of sums, integrals and expectations, by comparing their bodies at a generic point."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import Protocol

from symgame.manuscript.reasoning import means, operators
from symgame.manuscript.reasoning.at_hand import gathered, variable_for
from symgame.manuscript.reasoning.conditions import (
    FALSE,
    INFINITY,
    TRUE,
    Condition,
    all_of,
    at_most,
    compared,
    count,
    implies,
    is_infinite,
    within,
)
from symgame.manuscript.reasoning.elementary import exponential, reciprocal
from symgame.manuscript.reasoning.matching import bindings, patterns_in
from symgame.manuscript.reasoning.members import as_shape, at_value, membership, shape_in
from symgame.manuscript.reasoning.polynomials import ONE, ZERO, Atom, Poly, atom, total
from symgame.manuscript.reasoning.premises import Around, Hypothesis, Instance, Premise, Sources

MONOTONE = (*operators.LINEAR, "expectation")
_RISING = ("exp", "log", "abs", "max", "indicator", "group")

_POINT = atom("pattern", "point", is_fixed=True)


class Prover(Protocol):
    premises: list[Premise]

    def prove(self, goal: Condition, around: Around = ()) -> Sources | None: ...

    def is_whole(self, value: Poly) -> Condition: ...


def _one_of_each(atoms: Sequence[Atom], *kinds: str) -> list[Atom]:
    """One binder for each kind and domain."""
    return list({(part.kind, part.args[0]): part for part in atoms if part.kind in kinds}.values())


def _ordered(binder: Atom) -> Condition:
    """An integral over an interval is monotone only if the interval's ends are in order."""
    domain = operators.domain_of(binder)
    return within(domain.args[0], domain) if binder.kind == "integral" and count(domain) is not None else TRUE


def by_bodies(prover: Prover, goal: Condition, known: Sequence[Hypothesis], around: Around) -> Iterator[Hypothesis]:
    """What comparing the bodies gives, for the goal's own binders and for those inside its rising functions."""
    op = "eq" if goal.op == "eq" else "ge"
    for poly in (goal.poly, *_inner_differences(goal.poly)):
        for binder in _one_of_each(poly.atoms, *MONOTONE):
            variable = variable_for(binder, around, poly)
            for body in (*_bodies(poly, binder, variable), *_weighted_bodies(poly, binder, variable, known)):
                if (sources := prover.prove(compared(op, body), (*around, variable))) is not None:
                    whole = compared(op, means.applied(binder, variable, body))
                    yield Hypothesis(whole if op == "eq" else implies(_ordered(binder), whole), sources)
                    break


def _bodies(poly: Poly, binder: Atom, variable: Atom) -> list[Poly]:
    """The gathered body, also with a share of the other terms. A random factor stays outside an expectation."""
    body, rest = gathered(poly, binder, variable)
    if not body and binder.kind == "expectation":
        coefficient, _, primitive = poly.factored()
        body, rest = gathered(primitive.scaled(coefficient), binder, variable)
    if not body:
        return []
    size = None if binder.kind == "expectation" else count(operators.domain_of(binder))
    if binder.kind == "expectation":
        shares = [Poly({monomial: value for monomial, value in rest.terms.items() if monomial.poly.is_fixed})]
    elif size is not None and size.atoms:
        shares = [_multiples(rest, size), rest * reciprocal(size) if len(size.terms) == 1 else ZERO]
    else:
        shares = [rest * reciprocal(size)] if size else []
    return [body + share for share in dict.fromkeys((*shares, ZERO))]


def _weighted_bodies(poly: Poly, binder: Atom, variable: Atom, known: Sequence[Hypothesis]) -> Iterator[Poly]:
    """The gathered body with the other terms spread over it, by weights that are known to add up to 1."""
    body, rest = gathered(poly, binder, variable)
    for hypothesis in known if body and rest and binder.kind != "expectation" else ():
        weights = (ONE - hypothesis.condition.poly).only_atom if hypothesis.condition.op == "eq" else None
        if weights and (weights.kind, weights.args[:1]) == (binder.kind, binder.args[:1]):
            yield body + rest * operators.opened(weights, variable)


def _multiples(rest: Poly, size: Poly) -> Poly:
    """The coefficient, in `rest`, of the name that a count is made of."""
    name = next(monomial.poly for monomial in size.terms if monomial.atoms)
    scale = reciprocal(name.scaled(size.terms[next(iter(name.terms))]))
    return Poly({m: value for m, value in rest.terms.items() if dict(m.factors).get(name.atoms[0], 0) >= 1}) * scale


def _inner_differences(poly: Poly) -> list[Poly]:
    """For two values of one rising function, the difference of their arguments, if it has a binder."""
    exponents = [total(p.args[0].scaled(k) for p, k in m.factors if p.kind == "exp") for m in poly.terms]
    rising = [part for part in poly.atoms if part.kind in _RISING and part.kind != "exp" and part.args]
    pairs = [(a.args[-1], b.args[-1]) for a, b in permutations(rising, 2) if (a.kind, a.label) == (b.kind, b.label)]
    pairs += [(a, b) for a, b in permutations(dict.fromkeys(exponents), 2) if a and b]
    return [a - b for a, b in pairs if any(part.kind in MONOTONE for part in (a - b).atoms)][:4]


def signs(prover: Prover, atoms: Sequence[Atom], around: Around) -> Iterator[Hypothesis]:
    """That a sum, an integral or an expectation is not negative, if its body is not."""
    for binder in atoms:
        if binder.kind in MONOTONE and not (binder.is_nonnegative or binder.shape.value):
            variable = variable_for(binder, around, binder.poly)
            sources = prover.prove(compared("ge", operators.body_of(binder, variable)), (*around, variable))
            if sources is not None:
                yield Hypothesis(implies(_ordered(binder), compared("ge", binder.poly)), sources)


def products(prover: Prover, atoms: Sequence[Atom], around: Around) -> Iterator[Hypothesis]:
    """A product of factors that are not negative is at most the exponential of the sum of their excesses over 1."""
    for binder in atoms:
        if binder.kind == "prod" and not binder.shape.value:
            variable = variable_for(binder, around, binder.poly)
            factor = operators.opened(binder, variable)
            for scale in (1, -1):  # the normal form may have turned the factor's sign
                if (sources := prover.prove(compared("ge", factor.scaled(scale)), (*around, variable))) is not None:
                    whole = operators.product(variable, factor.scaled(scale))
                    bound = exponential(operators.summed("sum", variable, factor.scaled(scale) - ONE))
                    yield Hypothesis(all_of(at_most(ZERO, whole), at_most(whole, bound)), sources)
                    break


def subranges(prover: Prover, atoms: Sequence[Atom], around: Around) -> Iterator[Hypothesis]:
    """A supremum grows with its range, and so does a sum or an integral whose body is not negative."""
    binders = [part for part in atoms if part.kind in ("sup", *operators.LINEAR) and not part.shape.value]
    for small, large in permutations(binders, 2):
        inner, outer = operators.domain_of(small), operators.domain_of(large)
        if (small.kind, small.args[1]) != (large.kind, large.args[1]) or not inner.kind == outer.kind != "set":
            continue
        variable = variable_for(large, around, large.poly)
        sign = TRUE if large.kind == "sup" else compared("ge", operators.opened(large, variable))
        if (sources := prover.prove(sign, (*around, variable))) is not None:
            yield Hypothesis(implies(_included(inner, outer), at_most(small.poly, large.poly)), sources)


def _included(inner: Atom, outer: Atom) -> Condition:
    """That a range or an interval has its ends in order, and inside another."""
    (low, high), (least, greatest), size = inner.args, outer.args, count(inner)
    if inner.label != outer.label and outer.label != "[]":  # an open end may leave out a point
        return FALSE
    return all_of(_in_order(least, low), _in_order(high, greatest), TRUE if size is None else at_most(ZERO, size))


def _in_order(small: Poly, large: Poly) -> Condition:
    if is_infinite(small) or is_infinite(large):
        return TRUE if small == -INFINITY.poly or large == INFINITY.poly else FALSE
    return at_most(small, large)


def lifted(prover: Prover, atoms: Sequence[Atom], around: Around) -> Iterator[Hypothesis]:
    """Each fact about the bodies of some binders, summed over their domain or taken in expectation."""
    for binder in _one_of_each(atoms, *MONOTONE):
        peers = [part for part in atoms if (part.kind, part.args[:1]) == (binder.kind, binder.args[:1])]
        variable = variable_for(binder, around, total(part.poly for part in peers))
        inside = (*around, variable)
        targets = [part for peer in peers for part in operators.body_of(peer, variable).all_atoms()]
        outside = [part for part in atoms if part.kind == "call"]  # the mean in Jensen's inequality stands here
        for premise in prover.premises:
            if premise.holds_at(inside):
                found = premise.instances([*targets, *outside], inside)
                yield from _lifted_instances(prover, premise, found, binder, targets, inside)


def _lifted_instances(
    prover: Prover, premise: Premise, instances: Iterable[Instance], binder: Atom, targets: list[Atom], inside: Around
) -> Iterator[Hypothesis]:
    variable = inside[-1]
    for guard, condition in dict.fromkeys(instances):
        for part in condition.conjuncts:
            varies = not part.poly.is_fixed if binder.kind == "expectation" else variable in part.variables
            if part.op not in ("ge", "gt", "eq") or not varies or set(targets).isdisjoint(part.poly.atoms):
                continue
            sources = premise.sources if guard == TRUE else prover.prove(guard, inside)
            if sources is not None:
                whole = compared("eq" if part.op == "eq" else "ge", means.applied(binder, variable, part.poly))
                yield Hypothesis(
                    whole if part.op == "eq" else implies(_ordered(binder), whole), sources | premise.sources
                )


def attained(prover: Prover, atoms: Sequence[Atom], targets: Sequence[Atom]) -> Iterator[Hypothesis]:
    """A supremum, or a sum of terms that are not negative, is at least its body at each point that the step has."""
    for binder in atoms:
        if binder.kind == "sup" or (binder.kind == "sum" and binder.is_nonnegative):
            domain, body = operators.domain_of(binder), operators.opened(binder, _POINT)
            for value in _points(body, domain, targets):
                is_member = TRUE if _is_element(value, domain) else membership(value, domain, prover.is_whole)
                yield Hypothesis(implies(is_member, _bounds_term(binder, at_value(body, _POINT, value))))


def _points(body: Poly, domain: Atom, targets: Sequence[Atom]) -> list[Poly]:
    """The open elements of a domain, and the values at which a body has one of the step's terms."""
    elements = [part for part in targets if part.kind == "element" and operators.domain_of(part) is domain]
    if any(part.kind == "component" and part.label for part in body.all_atoms()):  # a binder of several variables
        return [part.poly for part in elements]
    shape = shape_in(body, _POINT)
    pattern = atom("pattern", "value", shape=shape, is_fixed=True)
    triggers = [part for part in at_value(body, _POINT, pattern.poly).all_atoms() if patterns_in(part)]
    values = [*(as_shape(part, shape) for part in elements), *(found[pattern] for found in bindings(triggers, targets))]
    is_averaged = any(part.kind == "expectation" for part in triggers)
    return [value for value in dict.fromkeys(values) if value.is_fixed or not is_averaged]


def _is_element(value: Poly, domain: Atom) -> bool:
    part = value.only_atom
    if part and part.kind == "component" and not part.label:
        return _is_element(part.args[0], domain)
    return part is not None and part.kind == "element" and operators.domain_of(part) is domain


def _bounds_term(binder: Atom, term: Poly) -> Condition:
    """A sum of indicators also misses its count by at least as much as one term misses 1."""
    size = count(operators.domain_of(binder))
    is_tally = binder.kind == "sum" and all(part.kind == "indicator" for part in binder.args[1].atoms)
    return all_of(at_most(term, binder.poly), at_most(ONE - term, size - binder.poly) if is_tally and size else TRUE)

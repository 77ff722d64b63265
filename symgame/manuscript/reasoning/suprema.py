"""Inequalities with suprema, by cases on a maximum and by a generic point of the domain."""

from __future__ import annotations

from symgame.manuscript.reasoning import operators
from symgame.manuscript.reasoning.at_hand import variable_for
from symgame.manuscript.reasoning.conditions import Condition, all_of, compared, count
from symgame.manuscript.reasoning.descent import Prover
from symgame.manuscript.reasoning.polynomials import Atom, Monomial, Poly, total
from symgame.manuscript.reasoning.premises import Around, Sources
from symgame.manuscript.reasoning.rebuilding import mapped

_CONTINUOUS = ("exp", "abs", "max")
_OF_FINITE_MAXIMA = (*_CONTINUOUS, "log", "group", "indicator")


def by_generic_point(prover: Prover, goal: Condition, around: Around) -> Sources | None:
    """An inequality about a supremum, from the same about its body at a generic point.

    A finite maximum is one of its values. Any supremum is a limit of them, which a weak inequality survives.
    """
    if goal.op != "ge":
        return None
    for binder in dict.fromkeys(goal.poly.all_atoms(lambda part: part.kind in _OF_FINITE_MAXIMA)):
        if binder.kind != "sup" or not _may_be_bounded_above(binder, goal.poly):
            continue
        variable = variable_for(binder, around, goal.poly)
        bound = _at_point(goal.poly, binder, variable)
        if bound != goal.poly and (sources := prover.prove(compared("ge", bound), (*around, variable))) is not None:
            return sources
    return None


def _may_be_bounded_above(binder: Atom, poly: Poly) -> bool:
    """A lower bound on a supremum seldom holds at every point."""
    coefficient = coefficient_of(poly, binder)
    return not (coefficient and coefficient.is_nonnegative)


def _at_point(poly: Poly, binder: Atom, variable: Atom) -> Poly:
    """With the body for the supremum, wherever the polynomial depends on it continuously."""
    domain = operators.domain_of(binder)
    is_finite = domain.kind == "range" and count(domain) is not None
    divisors = {part for part, power in _powers(poly) if power < 0 and part.kind != "exp"}

    def replacement(part: Atom, _: Around) -> Poly | None:
        if part in divisors and not is_finite:
            return part.poly
        if part is binder:
            return operators.opened(binder, variable)
        return None if part.kind in (_OF_FINITE_MAXIMA if is_finite else _CONTINUOUS) else part.poly

    return mapped(poly, replacement, taken=poly.variables | {variable})


def _powers(poly: Poly) -> list[tuple[Atom, float]]:
    inside = [arg for part in poly.all_atoms() for arg in part.args]
    return [(part, float(power)) for some in (poly, *inside) for term in some.terms for part, power in term.factors]


def by_cases(prover: Prover, goal: Condition, around: Around) -> Sources | None:
    """An upper bound on an absolute value or a maximum that has a supremum in it, from that on each of its values."""
    for part in goal.poly.atoms if goal.op == "ge" else ():
        if part.kind not in ("abs", "max") or not any(x.kind == "sup" for arg in part.args for x in arg.atoms):
            continue
        coefficient = coefficient_of(goal.poly, part)
        if coefficient and not coefficient.is_nonnegative:
            values = part.args if part.kind == "max" else (part.args[0], -part.args[0])
            cases = [compared("ge", goal.poly + coefficient * (value - part.poly)) for value in values]
            return prover.prove(all_of(*cases), around)
    return None


def coefficient_of(poly: Poly, part: Atom) -> Poly | None:
    """The coefficient of an atom, if the polynomial is linear in it."""
    found = []
    for monomial, value in poly.terms.items():
        others = Monomial(tuple(pair for pair in monomial.factors if pair[0] is not part), monomial.word)
        if dict(monomial.factors).get(part, 1) != 1 or part in others.poly.all_atoms():
            return None
        if others != monomial:
            found.append(others.poly.scaled(value))
    return total(found)

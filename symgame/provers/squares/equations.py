"""What the constraints of a system say about its variables."""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from symgame.core.records import record
from symgame.kernel.polynomials import NEGATIVE, NONNEGATIVE, NOUGHT, POSITIVE, Polynomial, Ratio, by_powers, variables
from symgame.kernel.squares import Cases, Change, Constraint, Elimination, Move, Rescaling, System

UNIT = 0  # the variable that makes a system homogeneous


@record
class Definition:
    """An equation that says lead*x^order = value of variable k."""

    equation: Polynomial
    k: int
    order: int
    lead: Polynomial
    value: Polynomial

    @property
    def power(self) -> Ratio:
        return Ratio.of(self.value, self.lead)


def solved(system: System, equation: Polynomial, k: int) -> Definition | None:
    """The equation as a definition of variable k, if it has only one power of it, with a coefficient of one sign."""
    constant, *middle, lead = by_powers(equation, k)
    if any(middle):
        return None
    for sign in (1, -1):
        if system.is_nonnegative(sign * lead):
            return Definition(equation, k, len(middle) + 1, sign * lead, -sign * constant)
    return None


def definitions(system: System, roots: frozenset[int]) -> list[Definition]:
    """For each equation that has one, a variable that it defines at any values of the others. Outer roots are first."""
    found: list[Definition] = []
    for equation in (p for p, signs in system.constraints if signs == NOUGHT):
        used, taken = variables(equation), {d.k for d in found}
        options = _solutions(system, equation, [k for k in used if k not in taken])
        found += ([d for d in options if _is_root(d, roots)] or [d for d in options if _is_total(system, d)])[:1]
    return sorted(found, key=lambda definition: -definition.k)


def _solutions(system: System, equation: Polynomial, among: list[int]) -> list[Definition]:
    return [definition for k in among if (definition := solved(system, equation, k))]


def _is_root(definition: Definition, roots: frozenset[int]) -> bool:
    return definition.k in roots and definition.order > 1 and definition.k == variables(definition.equation)[-1]


def _is_total(system: System, definition: Definition) -> bool:
    """Whether it gives its variable a value of the right sign, whatever the others are."""
    return system.is_nonnegative(definition.value) or (definition.order % 2 == 1 and -1 in system.signs[definition.k])


def binding(system: System, roots: frozenset[int]) -> list[Constraint]:
    """The constraints that bear on the target. A definition does so only if its variable is used."""
    defined = definitions(system, roots)

    def subjects(p: Polynomial) -> list[int]:
        return [d.k for d in defined if d.equation == p] or [k for k in variables(p) if k != UNIT]

    unsettled = [(p, signs) for p, signs in system.constraints if signs == NOUGHT or not system.is_nonnegative(p)]
    reached = set(variables(system.target))
    while True:
        kept = [(p, signs) for p, signs in unsettled if not reached.isdisjoint(subjects(p))]
        wider = reached.union(variables(*(p for p, _ in kept)))
        if wider == reached:
            return kept
        reached = wider


def centring(system: System, roots: frozenset[int]) -> Move | None:
    """A new unit, if all variables are equal to some other multiple of it at a likely point of equality."""
    equations = [p for p, signs in binding(system, roots) if signs == NOUGHT and roots.isdisjoint(variables(p))]
    p = (equations or [system.target])[0]
    if p.degrees()[UNIT] < 1 or not roots.isdisjoint(variables(p)) or not p(*[1] * len(system.signs)):
        return None
    ratio = _zero_on_the_diagonal(p, multiplicity=1 if equations else 2)
    return None if ratio is None else Change(UNIT, ratio * system.letters[UNIT])


def _zero_on_the_diagonal(p: Polynomial, multiplicity: int) -> fmpq | None:
    """A positive rational unit at which p is zero, to at least this order, where all other variables are 1."""
    diagonal = p.subs({k: 1 for k in variables(p) if k != UNIT})
    for factor, power in diagonal.factor()[1]:
        if len(factor) == 2 and factor.total_degree() == 1 and power >= multiplicity:
            slope, constant = factor.coeffs()
            if slope * constant < 0:
                return -constant / slope
    return None


def simplifications(system: System, roots: frozenset[int]) -> Iterator[Move]:
    """Moves that lose nothing, and bring the domain nearer to an orthant."""
    constraints = binding(system, roots)
    for k in variables(system.target, *(p for p, _ in constraints)):
        if NEGATIVE <= system.signs[k] <= NEGATIVE | NOUGHT:
            yield Change(k, -system.letters[k])
    yield from _vanishing_variables(system, constraints)
    for definition in definitions(system, roots):
        if (definition.equation, NOUGHT) in constraints:
            yield from _eliminations(system, definition, roots)
    for p, signs in constraints:
        if signs != NOUGHT and p.total_degree() == 1:
            yield from _slack_variables(system, p)
        elif signs != NOUGHT and len(p) == 2:
            yield from _linearisations(system, p)


def _vanishing_variables(system: System, constraints: list[Constraint]) -> Iterator[Move]:
    """A constraint that no term can exceed 0 holds only on the boundary."""
    for p, signs in constraints:
        if system.is_nonnegative(-p) or (signs == NOUGHT and system.is_nonnegative(p)):
            yield from off_the_boundary(system, p)


def off_the_boundary(system: System, p: Polynomial) -> list[Move]:
    """For each nonnegative variable of a polynomial, the cases in which it is positive and zero."""
    return [Cases(system.letters[k]) for k in variables(p) if system.signs[k] == NONNEGATIVE]


def _eliminations(system: System, definition: Definition, roots: frozenset[int]) -> Iterator[Move]:
    """Reduce by a definition, or solve its equation for another variable if that leaves no root."""
    k, equation = definition.k, definition.equation
    is_exact = all(power % definition.order == 0 for power in _powers_of(system.target, k))
    if not is_exact and (k not in roots or _has_only_roots_of_variables(system, roots)):
        definition = _linear_solution(system, equation) or definition
    if definition.order == 1 or system.target.degrees()[definition.k] >= definition.order:
        if system.is_positive(definition.lead):
            yield Elimination(definition.k, equation)
        yield from off_the_boundary(system, definition.lead)


def _linear_solution(system: System, equation: Polynomial) -> Definition | None:
    options = _solutions(system, equation, [k for k in reversed(variables(equation)) if k != UNIT])
    return next((d for d in options if d.order == 1 and _is_total(system, d)), None)


def _has_only_roots_of_variables(system: System, roots: frozenset[int]) -> bool:
    """Whether each root in the target is that of a monomial, so that it can take the place of a variable."""
    used = variables(system.target)
    return all(len(d.equation) == 2 for d in definitions(system, roots) if d.k in roots and d.k in used)


def _powers_of(p: Polynomial, k: int) -> list[int]:
    return [n for n, coefficient in enumerate(by_powers(p, k)) if coefficient]


def _linearisations(system: System, p: Polynomial) -> Iterator[Move]:
    """A rescaling after which the comparison of two monomials is one of a variable with the unit."""
    if any(system.signs[k] != POSITIVE for k in variables(p)):
        return
    ratio = [int(m - n) for m, n in zip(*p.monoms())]
    for k in variables(p):
        if k != UNIT and abs(ratio[k]) == 1:
            exponents = [1 if j == k else -ratio[k] * n for j, n in enumerate(ratio)]
            exponents[UNIT] -= 1
            yield Rescaling(k, tuple(exponents))


def _slack_variables(system: System, p: Polynomial) -> Iterator[Move]:
    """A linear constraint takes the place of a variable that is free, or whose sign follows from it."""
    for k in variables(p):
        x, slope = system.letters[k], p.derivative(k).leading_coefficient()
        value = (x - (p - slope * x)) / slope
        is_free = system.signs[k] >= NEGATIVE
        if is_free or (slope > 0 and system.is_nonnegative(value - x / slope)):
            yield Change(k, value)

"""Values for a fact's variables under which its atoms are those of a step.

Matching only proposes. Each instance is then normalised from the fact itself, under its guards.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from symgame.manuscript.reasoning.polynomials import Atom, Poly

MOST_MATCHES, MOST_BINDINGS = 30, 12
Binding = dict[Atom, Poly]


def patterns_in(value: Atom | Poly) -> list[Atom]:
    return [variable for variable in value.variables if variable.kind == "pattern"]


def _is_closed_over(poly: Poly) -> bool:
    return any(variable.kind == "bound" for variable in poly.variables)


def match(pattern: Atom, target: Atom, binding: Binding | None = None) -> Binding | None:
    """A binding under which the pattern may be the target. An argument with a bound variable matches anything."""
    if (pattern.kind, pattern.label, len(pattern.args)) != (target.kind, target.label, len(target.args)):
        return None
    found = _match_all(pattern.args, target.args, binding or {})
    if found is None and pattern.kind == "inner":
        return _match_all(pattern.args, (target.args[1], target.args[0], *target.args[2:]), binding or {})
    return found


def _match_all(patterns: tuple[Poly, ...], targets: tuple[Poly, ...], binding: Binding) -> Binding | None:
    for wanted, given in zip(patterns, targets):
        if (found := _match_poly(wanted, given, binding)) is None:
            return None
        binding = found
    return binding


def _match_poly(pattern: Poly, target: Poly, binding: Binding) -> Binding | None:
    variables = patterns_in(pattern)
    if not variables:
        return binding if pattern == target or _is_closed_over(pattern) else None
    if (boxed := pattern.only_atom) and boxed.kind == "boxed" and target.has_words and not _is_no_point(target):
        return _match_poly(boxed.args[0], target, binding)  # the fact does not show that its variable is a vector
    slope = pattern.coefficient(variables[0]) if len(variables) == 1 else None
    rest = pattern - variables[0].poly.scaled(slope or 0)
    if slope and not patterns_in(rest):
        return _solved(variables[0], (target - rest).scaled(Fraction(1) / slope), binding)
    wanted, given = pattern.atoms, target.atoms
    if len(wanted) == len(given) == 1:
        return match(wanted[0], given[0], binding)
    return binding if len(variables) > 1 else None


def _is_no_point(poly: Poly) -> bool:
    """Whether it was read as a number, or is a gradient."""
    return any(part.kind == "boxed" or part.label.startswith("\\nabla") for part in poly.all_atoms())


def _solved(variable: Atom, value: Poly, binding: Binding) -> Binding | None:
    if _is_closed_over(value):
        return binding
    is_index = variable.label.endswith("index")
    if is_index and (any(x.denominator != 1 for x in value.terms.values()) or (value.value or 0) < 0):
        return None
    return binding | {variable: value} if binding.get(variable, value) == value else None


def bindings(triggers: Iterable[Atom], targets: Iterable[Atom]) -> list[Binding]:
    """The bindings that match some triggers to targets, with those that bind the most variables first."""
    by_head: dict[tuple[str, str], list[Atom]] = {}
    for target in targets:
        by_head.setdefault((target.kind, target.label), []).append(target)
    matches = [_matches(trigger, by_head.get((trigger.kind, trigger.label), [])) for trigger in triggers]
    partial = _distinct(found for some in matches for found in some)[:MOST_MATCHES]
    whole = _distinct(a | b for k, a in enumerate(partial) for b in partial[:k] if _extends(a, b))
    alone = [binding for binding in partial if not any(binding.items() <= other.items() for other in whole)]

    def rank(binding: Binding) -> tuple[int, int, int]:
        """Two variables with one value seldom say anything. Else the more triggers are met, the better."""
        met = sum(any(found.items() <= binding.items() for found in some) for some in matches)
        return -len(set(binding.values())), -len(binding), -met

    return sorted([*whole, *alone], key=rank)[:MOST_BINDINGS]


def _matches(trigger: Atom, targets: list[Atom]) -> list[Binding]:
    return [found for target in targets if (found := match(trigger, target))]


def _distinct(found: Iterable[Binding]) -> list[Binding]:
    return list({frozenset(binding.items()): binding for binding in found}.values())


def _extends(a: Binding, b: Binding) -> bool:
    return a.keys() != b.keys() and all(b.get(variable, value) == value for variable, value in a.items())

"""The search for a certificate: simplify the domain, remove roots and factors, then subdivide or find squares."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symgame.kernel.polynomials import NONNEGATIVE, NOUGHT, Polynomial, variables
from symgame.kernel.squares import Cases, Constraint, Elimination, Interior, Move, System
from symgame.provers.squares.equations import (
    UNIT,
    Definition,
    binding,
    centring,
    definitions,
    off_the_boundary,
    simplifications,
)
from symgame.provers.squares.products import divided, exchanged, factored
from symgame.provers.squares.radicals import by_power, by_tangents
from symgame.provers.squares.subdivision import (
    Certificate,
    Method,
    Negative,
    Ratios,
    by_differences,
    by_move,
    in_each_order,
    look_for_a_negative_value,
    lower_degree,
)
from symgame.tactics import Context, GaveUp

MOST_VARIABLES, DEEPEST = 8, 40
SUBDIVISION_SHARE, MOVE_SHARE = 0.4, 0.7  # of the work that is left


class Search:
    """Each method takes an open system, and returns the moves that settle it or gives up."""

    def __init__(self, roots: frozenset[int], context: Context, depth: int = 0) -> None:
        self.roots, self.context, self.depth = roots, context, depth

    def settle(self, system: System) -> Certificate:
        used = variables(system.target)
        if len(set(used) - self.roots) > MOST_VARIABLES or self.depth > DEEPEST:
            raise GaveUp("the polynomial has too many variables, or needs too many moves")
        if move := centring(system, self.roots) or next(simplifications(system, self.roots), None):
            return self._by(move, system)
        constraints = binding(system, self.roots)
        if not constraints:
            if system.constraints or any(system.signs[k] == NONNEGATIVE for k in used):
                return self._by(Interior(), system)
            look_for_a_negative_value(system, self.context)
        return self._first_success(system, constraints)

    def _first_success(self, system: System, constraints: list[Constraint]) -> Certificate:
        for method, share in self._methods(system, constraints):
            try:
                with self.context.at_most(share * self.context.left):
                    return method(system)
            except GaveUp as failure:
                if isinstance(failure, Negative) and method in (self._differences, self._ratios):
                    raise
                self.context.spend(0)
        raise GaveUp("no sum of squares was found")

    def _by(self, move: Move, system: System) -> Certificate:
        roots = self.roots
        if isinstance(move, Elimination) and move.equation.degrees()[move.k] == 1:
            roots -= {max(variables(move.equation))}  # if the equation was a root's, that is now a free variable
        return by_move(move, system, Search(roots, self.context, self.depth + 1).settle, self.context)

    def _methods(self, system: System, constraints: list[Constraint]) -> Iterator[tuple[Method, float]]:
        """The methods that suit, each with its share of the work."""
        for move in self._reductions(system, constraints):
            yield partial(self._by, move), MOVE_SHARE
        if free := [k for k in variables(system.target) if -1 in system.signs[k]]:
            yield self._squares, MOVE_SHARE
            yield partial(self._by, Cases(system.letters[free[0]])), 1
        else:
            yield from self._on_the_orthant(system, constraints)

    def _on_the_orthant(self, system: System, constraints: list[Constraint]) -> Iterator[tuple[Method, float]]:
        if all(signs != NOUGHT and self.roots.isdisjoint(variables(p)) for p, signs in constraints):
            yield self._differences, SUBDIVISION_SHARE
        if not constraints:
            if rescaling := lower_degree(system):
                yield partial(self._by, rescaling), 1
                return
            yield self._ratios, SUBDIVISION_SHARE
        yield self._squares, MOVE_SHARE
        if self.roots.isdisjoint(variables(system.target)):
            yield self._squares_in_order, 1

    def _reductions(self, system: System, constraints: list[Constraint]) -> Iterator[Move]:
        """Moves that leave simpler targets, which may however be false."""
        if move := factored(system):
            yield move
        is_homogeneous = {UNIT, *self.roots}.isdisjoint(variables(system.target))
        if is_homogeneous and any(signs == NOUGHT for _, signs in constraints):
            yield Interior()  # it seldom needs an equation that fixes the scale
        defined = definitions(system, self.roots)
        yield from self._without_roots(system, defined)
        others = [(p, signs) for p, signs in constraints if all(p != d.equation for d in defined)]
        if len(others) == 1:
            [(p, signs)] = others
            if signs != NOUGHT and (move := divided(system, p)):
                yield move
            yield from exchanged(system, p)

    def _without_roots(self, system: System, defined: list[Definition]) -> Iterator[Move]:
        used = variables(system.target)
        if roots := [d for d in defined if d.k in used and d.order > 1 and system.signs[d.k] <= NONNEGATIVE]:
            splits = [split for root in roots for split in off_the_boundary(system, root.value)]
            yield from by_power(system, roots)
            with suppress(GaveUp):  # nested roots have no such bounds
                yield from splits[:1] or by_tangents(system, roots, self.context)

    def _differences(self, system: System) -> Certificate:
        return by_differences(system, self.roots, self.context)

    def _ratios(self, system: System) -> Certificate:
        return Ratios(system, self.context).orthants(system)

    def _squares_in_order(self, system: System) -> Certificate:
        return in_each_order(system, self.roots, self._squares, self.context)

    def _squares(self, system: System) -> Certificate:
        from symgame.provers.squares.semidefinite import sum_of_squares

        constraints = binding(system, self.roots)
        for multiplier in _multipliers(system, constraints):
            if move := sum_of_squares(system, constraints, multiplier, self.context):
                return self._by(move, system)
        raise GaveUp("no sum of squares was found")


def _multipliers(system: System, constraints: list[Constraint]) -> list[Polynomial]:
    """Positive forms of degree 0, 1 and 2."""
    used = variables(system.target, *(p for p, _ in constraints))
    x, one = system.letters, system.target**0
    if all(system.signs[k] <= NONNEGATIVE for k in used):
        total = sum(x[k] for k in used)
        forms = [total, total**2]
    else:
        forms = [x[UNIT]] if constraints and UNIT in used else []
        forms.append(sum(x[k] ** 2 for k in used))
    return [one, *(form for form in forms if system.is_positive(form))]

"""Thousands of families, each seen in floats at three of its members."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import arb

from symgame.core.citation import Value
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.rates import Approach
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import Term, conjunction, names_in, subterms
from symgame.evaluation.algebraic import enclose
from symgame.evaluation.estimates import estimate
from symgame.evaluation.evaluator import Point
from symgame.evaluation.numbers import Array, Mask, Undecided, Undefined
from symgame.kernel.growth.coefficients import Guess
from symgame.kernel.growth.rules import S
from symgame.kernel.theorem import Refused
from symgame.kernel.witness import evaluator_at
from symgame.search.evidence import TOLERANT
from symgame.search.families.floats import Rough, selector
from symgame.search.families.values import Option, of_sort, options, resolved

MEMBERS = np.array([10.0, 22.0, 48.0])
MOST_FAMILIES, BINDER_COST = 4000, 5


class Bank:
    """The cheapest families for a goal in scalars. Each array has a row for each family, and a column for each member.

    The names in `held` have those values. The `fixed` names do not move, and mention only each other.
    """

    def __init__(
        self,
        goal: Goal,
        held: Mapping[str, float],
        fixed: Collection[str] = (),
        approach: Approach | None = None,
        most: int = MOST_FAMILIES,
    ) -> None:
        self.goal, self.held, self.fixed, self.approach = goal, held, fixed, approach
        self.declarations = [d for d in goal.scope.declarations if d.name not in held]
        self.options = {d.name: self._options(d) for d in self.declarations}
        has_binders = any(part.is_binder for part in subterms(goal.conclusion, *goal.hypotheses))
        self.rows = self._cheapest_rows(most // BINDER_COST if has_binders else most)

    def _options(self, declaration: Declaration) -> list[Option]:
        kept = []
        for cost, proposed in options(declaration, self.goal, self.approach):
            value = of_sort(proposed, declaration)
            if value is not None and self._may_take(declaration, value):
                kept.append((cost, value))
        is_used = declaration.name in names_in(self.goal.conclusion, *self.goal.hypotheses) | self.goal.scope.in_types
        return kept if is_used else kept[:1]

    def _may_take(self, declaration: Declaration, value: Value) -> bool:
        *indices, term = value if isinstance(value, tuple) else (value,)
        if declaration.name in self.fixed and not names_in(term) <= {*self.fixed, *names_in(*indices)}:
            return False
        known = dict.fromkeys((S, *indices), MEMBERS)
        return not (Rough(known, len(MEMBERS), {}).fails(unfold(declaration.type.holds(term))) == 1).any()

    def _cheapest_rows(self, most: int) -> Array:
        rows, costs = np.zeros((1, 0), int), np.zeros(1)
        for own in self.options.values():
            totals = np.add.outer(costs, [cost for cost, _ in own]).ravel()
            order = np.argsort(totals, kind="stable")[:most]
            rows, costs = np.column_stack([rows[order // max(len(own), 1)], order % max(len(own), 1)]), totals[order]
        return rows

    @cached_property
    def points(self) -> Rough:
        count, declared = len(self.rows) * len(MEMBERS), self.goal.scope.declared
        chosen = dict(zip(self.options, np.repeat(self.rows, len(MEMBERS), axis=0).T))
        values = {S: np.tile(MEMBERS, len(self.rows))}
        values |= {declared[name].term(): np.full(count, x) for name, x in self.held.items()}
        values |= {selector(d.name): chosen[d.name] for d in self.declarations if d.ranges}
        self._add_scalars(values, chosen, count)
        formulas = {d.name: [value for _, value in self.options[d.name]] for d in self.declarations if d.ranges}
        points = Rough(values, count, formulas)
        sums = [part for part in subterms(self.goal.conclusion) if part.op == "add"]
        differences = [part for part in sums if any(arg.op == "neg" for arg in part.args)]
        points.cancelling = [part for part in subterms(*differences) if part.op == "sum"]
        return points

    def _add_scalars(self, values: dict[Term, Array], chosen: dict[str, Array], count: int) -> None:
        """Give each scalar name a column, from the option that is chosen for it at each point."""
        scalars = [d for d in self.declarations if not d.ranges]
        values |= {d.term(): np.full(count, np.nan) for d in scalars}
        for turn in range(3):  # a value may wait for another name's
            for d in scalars:
                for k, (_, value) in enumerate(self.options[d.name]):
                    assert isinstance(value, Term)
                    if (not turn or value.free - {S.name}) and (here := chosen[d.name] == k).any():
                        known = {x: column[here] for x, column in values.items() if x.name in value.free}
                        values[d.term()][here] = Rough(known, int(here.sum()), {}).value(value)

    def value(self, term: Term) -> Array:
        return self.points.value(unfold(term)).reshape(-1, len(MEMBERS))

    def fails(self, condition: Term) -> Array:
        return self.points.fails(unfold(condition)).reshape(-1, len(MEMBERS))

    @cached_property
    def met(self) -> Mask:
        """Where each name has a value, and no type or hypothesis is seen to fail."""
        known = [np.isfinite(self.value(d.term())) for d in self.declarations if not d.ranges]
        return np.logical_and.reduce([self.fails(conjunction(*self.goal.types, *self.goal.hypotheses)) != 1, *known])

    @cached_property
    def arrives(self) -> Mask:
        """The families whose last members meet the hypotheses, and that go all the way on the approach."""
        arrives = np.asarray(self.met[:, 1:].all(axis=1))
        if self.approach is None:
            return arrives
        return arrives & grows(self.value(self.approach.progress))

    def chosen(self, row: int) -> dict[str, Value]:
        """A family's values, which may mention each other's names."""
        return {name: own[k][1] for (name, own), k in zip(self.options.items(), self.rows[row])}

    def family(self, row: int) -> dict[str, Value]:
        return resolved(self.chosen(row), self.goal)

    def along(self, family: Mapping[str, Value], moving: dict[Term, Array]) -> Rough:
        """The points of one family, at these values of the names that it mentions."""
        count, declared = len(next(iter(moving.values()))), self.goal.scope.declared
        values = {declared[name].term(): np.full(count, x) for name, x in self.held.items()} | moving
        start, formulas = Rough(values, count, {}), {}
        for name, value in family.items():
            if isinstance(value, tuple):
                values[selector(name)], formulas[name] = np.zeros(count), [value]
            else:
                values.setdefault(declared[name].term(), start.value(unfold(value)))
        return Rough(values, count, formulas)


def grows(values: Array) -> Mask:
    """The rows that seem to tend to infinity: they rise, and do not level off."""
    first, second, third = values.T
    is_steady = ~(third - second < 0.8 * (second - first))
    return (third == np.inf) | ((second > 0) & (third > 1.04 * second) & is_steady)


def stays(values: Array) -> Mask:
    """The rows that do not seem to tend to 0."""
    _, second, third = values.T
    return (third > 1e-9) & (third > 0.85 * second)


def value_at(scope: Scope, point: Point | Mapping[str, Fraction], term: Term) -> arb:
    """An estimate of a constant at one point."""
    exact = {name: TOLERANT.constant(x) if isinstance(x, Fraction) else x for name, x in point.items()}
    try:
        with TOLERANT.precision():
            return enclose(evaluator_at(scope, TOLERANT, exact, estimate, 1e5).value(unfold(term)))
    except (Undecided, Undefined):
        raise Refused("a constant has no value") from None


def signs_at(scope: Scope, point: Point | Mapping[str, Fraction]) -> Guess:
    """The signs that constants have at one point."""

    def guess(term: Term) -> int:
        value = value_at(scope, point, term)
        return 1 if value > 0 else -1 if value < 0 else 0

    return guess

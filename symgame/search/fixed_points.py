"""Equations such as Bellman's, in which each entry of a table is a function of the whole table."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.terms import MINUS_OO, OO, REAL, Term, subterms
from symgame.evaluation.floats import Floats
from symgame.evaluation.numbers import Numbers, TooCostly, Value
from symgame.search.conditions import Condition, degree, frame_at, name_of, place_of
from symgame.search.equations import Equation, Point, evaluator_while_solving

MOST_ENTRIES, NEWTON_STEPS = 12, 3


@record
class FixedPoint(Equation):
    """All the entries at once, by Newton's method. On maxima of linear maps that is policy iteration, and is exact."""

    def solve(self, goal: Goal, point: Point, numbers: Numbers) -> int:
        assert self.gap is not None
        sizer, name, gap = evaluator_while_solving(goal, numbers, point), name_of(self.unknown), self.gap
        bindings, work = self.condition.bindings(sizer), 0
        if not 0 < len(bindings) <= MOST_ENTRIES:
            raise TooCostly("a table is too large to solve for")
        places = [place_of(self.unknown, sizer, frame_at(sizer, at))[0] for at in bindings]
        nudge = numbers.constant(Fraction(1, 2**12 if isinstance(numbers, Floats) else 2**60))

        def gaps(table: Value) -> Value:
            nonlocal work
            evaluator = evaluator_while_solving(goal, numbers, {**point, name: table})
            column = [[numbers.as_matrix(evaluator.value(gap, frame_at(evaluator, at)))] for at in bindings]
            work += 40 + 2 * evaluator.work
            return numbers.block(column)

        def moved(table: Value, steps: list[Value]) -> Value:
            table = table.copy()
            for place, step in zip(places, steps):
                table[place] = table[place] + step
            return table

        table = point[name]
        for _ in range(1 if self.degree == 1 else NEWTON_STEPS):
            base, units = gaps(table), np.eye(len(places), dtype=int).tolist()
            slopes = numbers.block([[gaps(moved(table, [nudge * k for k in unit])) - base for unit in units]])
            table = moved(table, [-nudge * x for x in numbers.coordinates(numbers.inv(slopes) @ base)])
        point[name] = table
        return work


def fixed_point_for(condition: Condition, goal: Goal, structural: frozenset[str]) -> FixedPoint | None:
    """The equation, if one side is an entry of a table of reals and the other sums over that table."""
    term, indices = condition.term, tuple(loop.index for loop in condition.loops)
    for entry, other in (term.args, term.args[::-1]) if term.op == "eq" and indices else ():
        declaration = goal.scope.declared.get(entry.name) if entry.op == "at" and entry.indices == indices else None
        if not declaration or entry.name in structural or entry.sort != REAL or declaration.type.is_random:
            continue
        if (declaration.type.low, declaration.type.high) == (MINUS_OO, OO) and _reads_all(other, entry):
            gap = entry - other
            return FixedPoint(condition, entry, gap=gap, degree=degree(gap, entry.name, goal.scope))
    return None


def _reads_all(term: Term, entry: Term) -> bool:
    """Whether a sum reads the entry's table, over a range that is the same for every entry."""
    own = {index.name for index in entry.indices}
    totals = (part for part in subterms(term) if part.op == "sum" and entry.name in part.body.free)
    return any(own.isdisjoint(total.low.free | total.high.free) for total in totals)

"""From coordinates to points that meet the hypotheses: which unknown is moved for which condition."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.scope import Scope
from symgame.core.terms import MINUS_OO, OO, Term, conjuncts
from symgame.core.types import Ball, InConvexSet, Map
from symgame.evaluation.floats import Floats
from symgame.evaluation.numbers import Numbers, Undecided, Undefined, Value
from symgame.search.bounds import Bounds
from symgame.search.caps import caps
from symgame.search.conditions import Condition, conditions, name_of, unknowns
from symgame.search.equations import Equation, equation_for
from symgame.search.fixed_points import FixedPoint, fixed_point_for
from symgame.search.space import Layout, picked_names

SOLVED = ("eq", "in_range", "loewner")


def open_types(goal: Goal) -> list[Term]:
    """The parts of the types that coordinates do not give for free."""
    found: list[Term] = []
    for declaration in goal.scope.declarations:
        kind = declaration.type
        bounded = kind.high is not OO or kind.open_ends[0] or (kind.low is not MINUS_OO and kind.low.op != "num")
        is_open_map = isinstance(kind, Map) and isinstance(kind.values, Ball | InConvexSet)
        if kind.structure == "invertible" or bounded or is_open_map:
            found += conjuncts(unfold(declaration.condition))
    return found


def _has_symbolic_end(condition: Term) -> bool:
    return condition.op in ("le", "lt") and all(side.op != "num" for side in condition.args)


def _in_order(equations: list[Equation], scope: Scope) -> list[Equation]:
    """Each equation after those that change a name in it, as far as that can be."""

    def waits(equation: Equation) -> bool:
        read = scope.depends(equation.condition.term.free) - {name_of(equation.unknown)}
        return any(name_of(other.unknown) in read for other in left)

    left, ordered = equations.copy(), []
    while left:
        ordered.append(left.pop(next((k for k, equation in enumerate(left) if not waits(equation)), 0)))
    return ordered


def _sorted_out(
    wanted: Iterable[Condition], goal: Goal, structural: frozenset[str], rng: np.random.Generator
) -> tuple[list[Equation], list[Condition]]:
    """The conditions that are met by solving for an unknown, and the inequalities that are left."""
    settled: set[str] = set()
    equations, inequalities = [], []
    for condition in wanted:
        op = condition.term.op
        equation: Equation | None = fixed_point_for(condition, goal, structural)
        if not equation and op in SOLVED:
            equation = equation_for(condition, goal, structural, settled, rng)
        if equation and (op != "loewner" or name_of(equation.unknown) not in settled):
            equations.append(equation)
            initial = isinstance(equation.unknown, Term) and equation.becomes is not None and not condition.loops
            settled |= goal.scope.depends(condition.term.free) - ({name_of(equation.unknown)} if initial else set())
        elif op in ("le", "lt", "loewner"):
            inequalities.append(condition)
    return equations, inequalities


class Plan:
    """Inequalities are met first, by moving float coordinates; equations after, on the values, in any number system.

    The choices are random, so a search makes several plans. `aims` are further conditions to build points for.
    """

    def __init__(self, goal: Goal, structural: frozenset[str], rng: np.random.Generator, aims: Iterable[Term] = ()):
        self.goal, self.caps = goal, caps(goal)
        symbolic_types = [t for t in open_types(goal) if len(t.free - structural) > 1 or _has_symbolic_end(t)]
        wanted = conditions([*symbolic_types, *goal.hypotheses, *aims], rng)
        equations, inequalities = _sorted_out(wanted, goal, structural, rng)
        self.equations = _in_order(equations, goal.scope)
        self._picked = picked_names(goal)
        self.solved = {name_of(equation.unknown) for equation in equations}
        self.targets: list[tuple[Condition, Term | str]] = []
        for condition in inequalities:
            options = [u for u in unknowns(condition, goal.scope, structural) if self._may_move(name_of(u))]
            if options:
                self.targets.append((condition, options[0 if rng.random() < 0.75 else rng.integers(len(options))]))
        self._work = 0

    def _may_move(self, name: str) -> bool:
        return name not in self.solved | self._picked and self.goal.scope.declared[name].type.sort.kind in (
            "int",
            "real",
            "matrix",
        )

    def spent(self) -> int:
        """The work on equations since this was last asked."""
        work, self._work = self._work, 0
        return work

    def bounds(self, layout: Layout) -> Bounds:
        return Bounds(layout, self.targets)

    def normalise(self, layout: Layout, rows: Value) -> None:
        """Write normalised entries and fixed points back into float rows, so that the inequalities see them."""
        equations = [each for each in self.equations if each.total is not None or isinstance(each, FixedPoint)]
        point = layout.point(rows, Floats()) if equations else {}
        for equation in equations:
            block = layout.blocks[name_of(equation.unknown)]
            with suppress(Undefined, Undecided, ValueError):
                self._work += equation.solve(self.goal, point, Floats())
                if not block.declaration.type.structure:
                    values = np.moveaxis(point[block.declaration.name], len(block.entries), 0).reshape(len(rows), -1)
                    rows[:, block.columns] = np.where(np.isfinite(values), values, 1)

    def point(self, layout: Layout, coordinates: Value, numbers: Numbers) -> dict[str, Value]:
        """The point, or batch of points. An equation that cannot be solved is left for the check to reject."""
        return self.solved_point(layout.point(coordinates, numbers), numbers)

    def solved_point(self, point: dict[str, Value], numbers: Numbers) -> dict[str, Value]:
        for equation in self.equations:
            before = dict(point)
            try:
                self._work += equation.solve(self.goal, point, numbers)
            except (Undefined, Undecided, ValueError, ZeroDivisionError):
                point = before
        return point

"""A nearly tight point, moved in high precision to where the inequality is tightest: floats miss a gap of 1e-30."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.terms import REAL
from symgame.evaluation.evaluator import Evaluator, Point
from symgame.evaluation.exact import fraction
from symgame.evaluation.numbers import Undecided, Undefined, Value
from symgame.search.evidence import TOLERANT

MOST_NAMES = 5
NEWTON_STEPS = 4


def polished(goal: Goal, start: Point) -> Point | None:
    """Newton's method on each real scalar in turn."""
    names = [d.name for d in goal.scope.declarations if d.type.sort == REAL and not d.ranges]
    if goal.conclusion.op not in ("le", "lt") or not goal.conclusion.args[0].is_scalar or len(names) > MOST_NAMES:
        return None
    n, point = TOLERANT, dict(start)

    def gap(name: str, x: Value) -> Value:
        evaluator = Evaluator(goal.scope, n, {**point, name: x}, most_work=2000)
        return n.centre(evaluator.value(goal.conclusion.args[1]) - evaluator.value(goal.conclusion.args[0]))

    with n.precision():
        for name in names * NEWTON_STEPS:
            x = point[name]
            try:
                h = abs(x) / 10**30
                below, here, above = (gap(name, x + k * h) for k in (-1, 0, 1))
                if here < 0:
                    break
                if below + above - 2 * here > 0:
                    moved = fraction(x - h * (above - below) / (2 * (below + above - 2 * here)))
                    moved = n.constant(moved.limit_denominator(10**22))
                    point[name] = moved if gap(name, moved) < here else x
            except (Undecided, Undefined, TypeError):
                return None
    return point

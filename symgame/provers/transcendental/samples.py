"""Floating-point values at points that meet a goal's hypotheses. They choose among tactics, and prove nothing."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np

from symgame.core.claim import Goal
from symgame.core.terms import MINUS_OO, OO, Term, le, per_term
from symgame.provers.transcendental.algebra import Algebra, functions, gap, is_relation, variables

Array = Any
COUNT, ROUNDING, TINY = 500, 2.0**-51, 1e-290
FUNCTIONS: dict[str, Any] = {"exp": np.exp, "log": np.log, "sqrt": np.sqrt, "sin": np.sin, "cos": np.cos}
FUNCTIONS |= {"atan": np.atan, "abs": np.abs, "neg": np.negative, "sign": np.sign, "floor": np.floor, "ceil": np.ceil}


class Bound(NamedTuple):
    """A hypothesis that reads `0 <= slope*(x - end)`, or `<` or `=` as its `op` says."""

    x: Term
    end: Term
    slope: Term
    op: str


@per_term
def bounds(condition: Term) -> list[Bound]:
    """The condition as a bound on each variable in which its numerator is linear."""
    if not is_relation(condition):
        return []
    algebra, found = Algebra(), []
    difference = algebra.ratio(gap(condition))
    for x in variables(condition):
        if line := algebra.linear(difference.top, x):
            b, a = map(algebra.whole, line)
            slope = a * algebra.whole(difference.bottom) ** -1
            found.append(Bound(x, algebra.term(-b * a**-1), algebra.term(slope), condition.op))
    return found


class Points:
    """An array of values for each variable."""

    def __init__(self, values: dict[Term, Array], count: int) -> None:
        self.values, self.count = values, count
        self._done: dict[Term, tuple[Array, Array]] = {x: (v, abs(v) * ROUNDING) for x, v in values.items()}

    def where(self, mask: Array) -> Points:
        return Points({x: v[mask] for x, v in self.values.items()}, int(np.count_nonzero(mask)))

    def moved(self, x: Term, values: Array) -> Points:
        return Points(self.values | {x: values}, self.count)

    def value(self, term: Term) -> Array:
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._estimate(term)[0], self.count)

    def sign(self, term: Term) -> Array:
        """1 or -1; 0 where rounding hides the sign; nan where there is no value."""
        with np.errstate(all="ignore"):
            value, error = self._estimate(term)
            sign = np.where(np.isfinite(error), np.sign(value) * (abs(value) > 4 * error), np.nan)
        return np.broadcast_to(sign, self.count)

    def usual_sign(self, term: Term) -> int:
        """1 or -1 if only that sign is seen, else 0."""
        sign = self.sign(term)
        return int((sign > 0).any()) - int((sign < 0).any())

    def truth(self, condition: Term) -> Array:
        """1 for true, -1 for false, 0 for too near to call, and nan for no value."""
        op, args = condition.op, condition.args
        if op == "not":
            return -self.truth(args[0])
        if op in ("and", "or"):
            side = 1 if op == "or" else -1
            parts = np.array([np.full(self.count, -1.0), *(side * self.truth(arg) for arg in args)])
            return side * np.where((parts > 0).any(axis=0), 1, parts.max(axis=0))
        if op == "iff":
            return self.truth(args[0]) * self.truth(args[1])
        sign = self.sign(gap(condition))
        return -abs(sign) if op == "eq" else sign

    def meets(self, condition: Term) -> Array:
        """A bound without functions is met at its end too."""
        truth = self.truth(condition)
        closed = condition.op == "eq" or (condition.op in ("le", "or") and not functions(condition))
        return truth >= 0 if closed else truth > 0

    def refute(self, condition: Term) -> bool:
        return bool((self.truth(condition) < 0).any())

    def _estimate(self, term: Term) -> tuple[Array, Array]:
        if term not in self._done:
            value, error = self._compute(term)
            self._done[term] = value, error + abs(value) * ROUNDING
        return self._done[term]

    def _compute(self, term: Term) -> tuple[Array, Array]:
        op = term.op
        if op in ("num", "pi"):
            return np.float64(np.pi if op == "pi" else term.data if abs(term.data) < 1e300 else np.nan), 0.0
        if op == "ite":
            test = self.truth(term.args[0])
            test = test >= 0 if term.args[0].op in ("le", "eq") else test > 0
            (a, da), (b, db) = map(self._estimate, term.args[1:])
            return np.where(test, a, b), np.where(test, da, db)
        inner = [self._estimate(arg) for arg in term.args]
        match op, inner:
            case "add", _:
                return sum(v for v, _ in inner), sum(e for _, e in inner)
            case "mul", _:
                return reduce(lambda a, b: (a[0] * b[0], abs(a[0]) * b[1] + (abs(b[0]) + b[1]) * a[1] + TINY), inner)
            case "div", [(a, da), (b, db)]:
                return a / b, (da + abs(a / b) * db) / np.maximum(abs(b) - db, 0)
            case "pow", [(a, da), (b, db)]:
                return a**b, abs((abs(a) + da) ** b - abs(a) ** b) + abs(
                    (abs(a) + TINY) ** (b + db) - abs(a) ** b
                ) + TINY
            case (("max" | "min"), _):
                return reduce(np.maximum if op == "max" else np.minimum, [v for v, _ in inner]), sum(
                    e for _, e in inner
                )
            case "sqrt", [(a, da)]:
                root = np.sqrt(np.where(a < -4 * da, np.nan, abs(a)))
                return root, da / (root + np.sqrt(da) + TINY)
            case "log", [(a, da)]:
                return np.log(a), da / np.maximum(a - da, 0)
            case "exp", [(a, da)]:
                return np.exp(a), np.exp(a) * np.expm1(da) + TINY
            case _, [(a, da)] if op in FUNCTIONS:
                return FUNCTIONS[op](a), da
        return np.float64(np.nan), np.nan


@cache
def shares(k: int) -> tuple[Array, Array]:
    """For the k-th variable: shares of a range, crowding toward both ends; and lengths on every scale."""
    rng = np.random.default_rng(k)
    kind, even, near = rng.random(COUNT), rng.random(COUNT), 10 ** -(6 * rng.random(COUNT) ** 1.5)
    share = np.select([kind < 0.02, kind < 0.04, kind < 0.2, kind < 0.36], [0, 1, near, 1 - near], even)
    length = np.select(
        [kind < 0.03, kind < 0.4, kind < 0.8], [0, 4 * even, 10 ** (3.5 * even - 1.7)], 10 ** (12 * even - 5)
    )
    return share, length


def sample(goal: Goal, whole: Collection[Term] = ()) -> Points:
    """Points for a goal over plain reals. Each variable is drawn within its linear bounds; the rest is rejection."""
    names = [declaration.term() for declaration in goal.scope.declarations]
    limits = [bound for hypothesis in goal.hypotheses for bound in bounds(hypothesis)]
    points = Points({}, COUNT)
    for again in (False, True):
        for k, x in enumerate(names):
            known = {name.data for name in points.values}
            own = [b for b in limits if b.x is x and b.end.free | b.slope.free <= known]
            if (
                not again
                or any(b.end.free | b.slope.free for b in own)
                and not (reduce(np.logical_and, map(points.meets, goal.hypotheses)).mean() > 0.3)
            ):
                values = _drawn(points, x, own, k)
                points = points.moved(x, values.round() if x in whole else values)
    return points.where(reduce(np.logical_and, map(points.meets, goal.hypotheses), np.ones(COUNT, bool)))


def _drawn(points: Points, x: Term, limits: list[Bound], k: int) -> Array:
    low, high = np.full(COUNT, -np.inf), np.full(COUNT, np.inf)
    for bound in limits:
        end, side = points.value(bound.end), points.sign(bound.slope)
        low = np.where((side > 0) | (bound.op == "eq"), np.fmax(low, end), low)
        high = np.where((side < 0) | (bound.op == "eq"), np.fmin(high, end), high)
    share, length = shares(k)
    with np.errstate(all="ignore"):
        free = np.where(np.roll(share, 1) < 0.5, length, -length)
        cases = [np.isfinite(low + high), np.isfinite(low), np.isfinite(high)]
        return np.select(cases, [low + share * (high - low), low + length, high - length], free)


def ends(goal: Goal, x: Term, points: Points) -> tuple[Term, Term]:
    """The tightest lower and upper bounds on a variable that its hypotheses state, or infinities."""
    own = [b for hypothesis in goal.hypotheses for b in bounds(hypothesis) if b.x is x]

    def tightest(side: int, default: Term) -> Term:
        found = [b.end for b in own if points.usual_sign(b.slope) == side and not points.refute(_within(b, side))]
        return max(found, key=lambda end: side * np.median(points.value(end)), default=default)

    return tightest(1, MINUS_OO), tightest(-1, OO)


def _within(bound: Bound, side: int) -> Term:
    return le(*(bound.end, bound.x)[::side])

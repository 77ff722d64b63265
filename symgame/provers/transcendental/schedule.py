"""The order in which the methods are tried on one inequality."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from symgame.algebra.parts import functions, variables
from symgame.core.terms import Term
from symgame.kernel.analysis.equations import replaced
from symgame.kernel.theorem import Theorem
from symgame.provers.transcendental import ranges, reshaping
from symgame.provers.transcendental.inequality import Inequality
from symgame.provers.transcendental.monotonicity import concavity, monotonicity
from symgame.provers.transcendental.reshaping import Price
from symgame.provers.transcendental.slopes import MonotonicityPlan, plans_for
from symgame.provers.transcendental.solver import Move, called
from symgame.tactics import Context

SHARE, LEAST_WORK = 0.8, 400  # of what is left, for one move
MOST_DETOURS, MOST_DETOURS_ALONE = 2, 6  # on the way to one goal: in several variables, and in one
WAVES, OTHERS = ("sin", "cos"), ("exp", "log", "atan")


class _Plans:
    """An inequality's plans by derivatives, in the groups that the schedule names. They are made on demand."""

    def __init__(self, p: Inequality) -> None:
        self.p = p
        self._inside = variables(*functions(p.f))

    @cached_property
    def outer(self) -> list[MonotonicityPlan]:
        """In a variable that stands in no function."""
        return plans_for(self.p, [x for x in self.p.variables if x not in self._inside])

    @cached_property
    def inner(self) -> list[MonotonicityPlan]:
        """In the other variables, the simplest derivative first."""
        most = MOST_DETOURS_ALONE if len(self.p.variables) == 1 else MOST_DETOURS
        return [plan for plan in plans_for(self.p, self._inside) if not plan.is_detour or self.p.solver.detours < most]

    @property
    def algebraic(self) -> list[MonotonicityPlan]:
        """Whose derivative has the sign of a polynomial."""
        return [plan for plan in self.inner if not plan.functions_left]

    @property
    def easy(self) -> list[MonotonicityPlan]:
        return [plan for plan in self.algebraic if not plan.unsigned]

    @property
    def hard(self) -> list[MonotonicityPlan]:
        """That need another round, or cases on the sign of the divisor."""
        return [plan for plan in self.inner if plan.functions_left or plan.unsigned]

    @property
    def chords(self) -> list[MonotonicityPlan]:
        """Of f itself, in a variable at both of whose ends it is 0, as the weight of a convex combination is."""
        own = [plan for plan in self.inner if plan.term is self.p.f]
        return [plan for plan in own if all(self._vanishes(plan.x, end) for end in self.p.ends(plan.x))]

    def _vanishes(self, x: Term, end: Term) -> bool:
        return end.op == "num" and not self.p.samples.sign(replaced(self.p.f, {x: end})).any()

    def hard_ones(self, cheapest: bool) -> list[MonotonicityPlan]:
        return [plan for plan in self.hard if (plan.cost[0] <= self.inner[0].cost[0]) == cheapest]

    def detours(self, wanted: bool) -> list[MonotonicityPlan]:
        return [plan for plan in self.hard if plan.is_detour == wanted]


class _Method(NamedTuple):
    """A name for the trace, the `most` moves to try, and the moves."""

    name: str
    most: int | None
    moves: Callable[[Inequality, _Plans], Iterable[Move]]


# fmt: off
FIRST = [
    _Method("monotone in an outer variable", 1, lambda p, plans: monotonicity(p, plans.outer)),
    _Method("squares", None, lambda p, _: reshaping.squares(p, simple=True)),
    _Method("logarithms", None, lambda p, _: reshaping.logarithms(p, Price.FREE)),
    _Method("ratios of exponentials", None, lambda p, _: reshaping.ratios(p)),
    _Method("substitution", 1, lambda p, _: reshaping.substitutions(p)),
    _Method("a logarithm as the variable", 1, lambda p, _: reshaping.changes(p, "log", alone=True)),
    _Method("monotone", 2, lambda p, plans: monotonicity(p, plans.easy)),
    _Method("logarithms, by cases", None, lambda p, _: reshaping.logarithms(p, Price.CASES)),
    _Method("exponentials", None, lambda p, _: reshaping.exponentials(p)),
    _Method("an exponential as the variable", 1, lambda p, _: reshaping.changes(p, "exp", alone=True)),
]
IN_ONE_VARIABLE = [
    _Method("ball arithmetic", None, lambda p, plans: ranges.boxes(p, plans.inner)),
    _Method("a bound on a wave", 1, lambda p, _: reshaping.bounding(p, WAVES)),
    _Method("monotone, in several rounds", 2, lambda p, plans: monotonicity(p, plans.hard_ones(cheapest=True))),
    _Method("monotone from a root", 1, lambda p, plans: monotonicity(p, plans.inner, simple=False)),
    _Method("cases at a point of contact", 1, lambda p, plans: ranges.touching(p, plans.inner)),
    _Method("concave", 1, lambda p, plans: concavity(p, plans.algebraic)),
    _Method("a tail with a bounded wave", 1, lambda p, _: ranges.tails(p, WAVES)),
    _Method("cases near a hard end", 2, lambda p, plans: ranges.cuts(p, plans.inner)),
    _Method("monotone, by a longer way", 1, lambda p, plans: monotonicity(p, plans.hard_ones(cheapest=False))),
    _Method("a bound on a function", 1, lambda p, _: reshaping.bounding(p, OTHERS)),
    _Method("a tail with a bounded function", 1, lambda p, _: ranges.tails(p, OTHERS)),
]
IN_SEVERAL_VARIABLES = [
    _Method("concave between two zeros", 1, lambda p, plans: concavity(p, plans.chords)),
    _Method("monotone, in several rounds", 3, lambda p, plans: monotonicity(p, plans.detours(False))),
    _Method("monotone from a root", 2, lambda p, plans: monotonicity(p, plans.outer + plans.inner, simple=False)),
    _Method("concave", 2, lambda p, plans: concavity(p, plans.outer + plans.inner)),
    _Method("cases where a coefficient changes sign", 1, lambda p, plans: ranges.halves(p, plans.inner)),
    _Method("a bound on a function", 2, lambda p, _: reshaping.bounding(p, WAVES + OTHERS)),
    _Method("ball arithmetic", None, lambda p, plans: ranges.boxes(p, plans.inner)),
    _Method("monotone, by a longer way", 2, lambda p, plans: monotonicity(p, plans.detours(True))),
    _Method("cases at a point of contact", 1, lambda p, plans: ranges.touching(p, plans.inner)),
]
LAST = [
    _Method("logarithms of functions", None, lambda p, _: reshaping.logarithms(p, Price.NESTING)),
    _Method("squares of functions", None, lambda p, _: reshaping.squares(p, simple=False)),
    _Method("an exponential as a second variable", 1, lambda p, _: reshaping.changes(p, "exp", alone=False)),
]
# fmt: on


def moves_for(p: Inequality) -> Iterator[Move]:
    """The moves for an f that is a polynomial in its variables and functions."""
    plans, middle = _Plans(p), IN_ONE_VARIABLE if len(p.variables) == 1 else IN_SEVERAL_VARIABLES
    for method in (*FIRST, *middle, *LAST):
        for move in islice(method.moves(p, plans), method.most):
            yield called(method.name, partial(_within_share, move, p.solver.context))


def _within_share(move: Move, context: Context) -> Theorem:
    with context.at_most(max(SHARE * context.left, LEAST_WORK)):
        return move()

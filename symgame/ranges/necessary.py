"""Bounds that the unknown must meet: each from a family of points, in terms of the fixed names.

Floats pick the families that ask most. The bound is where the first term of the slack along one changes sign.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice

import numpy as np

from symgame.algebra.cases import Case, explore, paths
from symgame.algebra.roots import solutions
from symgame.core.citation import Value
from symgame.core.claim import Goal
from symgame.core.duties import in_full, is_limit
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.scope import Declaration
from symgame.core.terms import INT, Term, conjunction, conjuncts, le, num, substitute, subterms
from symgame.core.types import SCALAR_TYPES
from symgame.evaluation.numbers import Array
from symgame.kernel.growth.expansions import Expansion
from symgame.kernel.growth.rules import Family, S
from symgame.kernel.instantiation import instance
from symgame.provers.prover import Prover
from symgame.ranges.boundaries import boundaries
from symgame.search.families.bank import Bank, signs_at, value_at
from symgame.search.families.floats import Rough
from symgame.search.families.values import resolved
from symgame.tactics import FAILURES

MOST_FAMILIES, MOST_LIMITS, MOST_FREED = 1500, 6, 4  # that are screened, expanded, and improved in one name
ALGEBRA_WORK = 150
WHOLES = [num(k) for k in range(1, 100)]
NEAR = 1e-6


@record
class Bound:
    """The unknown must be at least (`side` 1) or at most the term; or no value serves, if there is no term.

    `value` is the term's at the `sample` of the fixed names.
    """

    term: Term | None
    side: int
    value: float
    family: Family
    sample: dict[str, Fraction]

    @property
    def tightness(self) -> float:
        return round(self.side * self.value, 9)


class Sampled:
    """A goal in scalars, with one value for each fixed name."""

    def __init__(self, goal: Goal, unknown: Term, sample: dict[str, Fraction], sparse: bool) -> None:
        self.unknown, self.sample, self.sparse = unknown, sample, sparse
        own = [h for h in (*goal.types, *goal.hypotheses) if unknown.name in h.free]
        self.premise = conjunction(*own)
        self.goal = replace(goal, hypotheses=tuple(h for h in goal.hypotheses if h not in own))
        held = {name: float(x) for name, x in sample.items()} | {unknown.name: np.nan}
        self.bank = Bank(self.goal, held, most=MOST_FAMILIES)

    def bounds(self) -> Iterator[Bound]:
        """The tightest that are found, for each comparison in the condition and each side."""
        for comparison in _comparisons(in_full(self.goal.conclusion, self.goal.scope)):
            edges = boundaries(partial(self._fails, self.bank.points, comparison), self.bank.points.count)
            for side, edge in edges.items():
                asked = np.where(self.bank.met, side * edge.reshape(self.bank.met.shape), np.nan)
                found = list(self._of_best_families(comparison, side, asked))
                yield from sorted(found, key=lambda bound: -bound.tightness)[:1]

    def _fails(self, points: Rough, comparison: Term, values: Array) -> Array:
        moved = points.moved(self.unknown, values)
        return np.where(moved.fails(self.premise) == 1, np.nan, moved.fails(comparison))

    def _of_best_families(self, comparison: Term, side: int, asked: Array) -> Iterator[Bound]:
        most = np.fmax.reduce(asked, axis=1)
        _, firsts = np.unique(np.arcsinh(-most).round(5), return_index=True)
        rows = [int(row) for row in firsts if not np.isnan(most[row])]
        for row in rows[:MOST_LIMITS]:
            if self.bank.arrives[row]:
                yield from self._along(comparison, side, self.bank.family(row), side * asked[row, -1])
        still = (row for row in rows if not _moves(self.bank.family(row)))
        for row in islice(still, MOST_FREED):
            yield from self._along(comparison, side, self.bank.family(row), side * most[row])
            for name, value in self.bank.chosen(row).items():
                if isinstance(value, Term) and not value.free:
                    yield from self._freeing(comparison, side, row, self.goal.scope.declared[name].term(), most[row])

    @cached_property
    def _with_s(self) -> Goal:
        return replace(self.goal, scope=self.goal.scope.declaring(Declaration(S.name, SCALAR_TYPES["posint"])))

    def _first_term(self, comparison: Term, values: dict[str, Value], at: dict[str, Fraction]) -> Term:
        """The first coefficient of a comparison's slack along a family."""
        _, there = instance(self.goal.showing(comparison), self._with_s, values)
        for depth in (2, 4):
            expansion = Expansion(S, signs_at(self.goal.scope, self.sample | at), depth)
            slack = expansion.trimmed(expansion.expand(there.right - there.left))
            if slack.terms:
                break
        return slack.terms[0][1].term if slack.terms else num(0)

    def _along(self, comparison: Term, side: int, values: dict[str, Value], edge: float) -> Iterator[Bound]:
        if np.isnan(edge):
            return
        bound = Bound(None, side, side * np.inf, Family(values, self.sparse), self.sample)
        with suppress(*FAILURES):
            at = {self.unknown.name: outside(edge, side)}
            first = self._first_term(comparison, values, at) if comparison.op in ("le", "lt") else num(0)
            if self.unknown.name not in first.free:
                yield from [bound] if self._value(first) < 0 else []
            elif roots := self._roots(first, self.unknown):
                root = min(roots, key=lambda root: np.nan_to_num(abs(self._value(root) - edge), nan=np.inf))
                if np.isfinite(self._value(root)):
                    yield replace(bound, term=root, value=self._value(root))

    def _freeing(self, comparison: Term, side: int, row: int, x: Term, asked: float) -> Iterator[Bound]:
        """With one name moved to where it asks most: a stationary point, or the best small whole number."""
        others = self.bank.chosen(row)
        start = others.pop(x.name)
        assert isinstance(start, Term)
        with suppress(*FAILURES):
            values = resolved(others, self.goal)
            at = {self.unknown.name: outside(side * asked, side), x.name: Fraction(self._value(start) + NEAR)}
            places = WHOLES if x.sort == INT else self._stationary(self._first_term(comparison, values, at), x)
            points = self.bank.along(values, {x: np.array([self._value(place) for place in (start, *places)])})
            edges = side * boundaries(partial(self._fails, points, comparison), points.count)[side]
            edges = np.where(points.fails(self._setting) == 1, np.nan, edges)[1:]
            if (edges > asked + NEAR).any():
                best = int(np.nanargmax(edges))
                if x.sort == INT and not edges[best] > edges[-1] + NEAR and not np.isnan(edges[-1]):
                    return  # it only levels off, so a limit asks more
                values = resolved(others | {x.name: places[best]}, self.goal)
                yield from self._along(comparison, side, values, side * edges[best])

    def _stationary(self, slack: Term, x: Term) -> list[Term]:
        """Where the value of the unknown that leaves no slack is stationary in x."""
        return [place for root in self._roots(slack, self.unknown) for place in self._roots(root, x, of_slope=True)]

    @cached_property
    def _setting(self) -> Term:
        return conjunction(*(h for h in (*self.goal.types, *self.goal.hypotheses) if self.unknown.name not in h.free))

    def _roots(self, term: Term, x: Term, of_slope: bool = False) -> list[Term]:

        def job(case: Case) -> list[Term]:
            zero = case(term).derivative(x) if of_slope else case(term)
            return [unfold(root.term) for root in solutions(case, zero, x)]

        kept = tuple(h for h in self.goal.hypotheses if h.free <= self.sample.keys())
        tree = explore(replace(self.goal, hypotheses=kept), Prover(ALGEBRA_WORK), job)
        return list(dict.fromkeys(root for _, roots in paths(tree) for root in roots))

    def _value(self, term: Term) -> float:
        if term.op == "num":
            return float(term.value)
        if any(map(is_limit, subterms(term))):  # a grid is too rough for a series
            return float(value_at(self.goal.scope, self.sample, term))
        known = {self.goal.scope.declared[name].term(): num(x) for name, x in self.sample.items()}
        return float(Rough({}, 1, {}).value(unfold(substitute(term, known)))[0])


def outside(edge: float, side: int) -> Fraction:
    """A number just past a bound."""
    return Fraction(edge - side * NEAR * 1000 * (abs(edge) + NEAR)) if np.isfinite(edge) else Fraction(1009, 10)


def _moves(values: dict[str, Value]) -> bool:
    return any(S.name in (x[-1] if isinstance(x, tuple) else x).free for x in values.values())


def _comparisons(condition: Term) -> Iterator[Term]:
    for part in conjuncts(condition):
        if part.op in ("le", "lt"):
            yield part
        elif part.op == "eq":
            yield from (le(part.left, part.right), le(part.right, part.left))

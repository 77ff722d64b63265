"""From programmes in floats to a few coefficients that are formulas.

Reweighted l1 minimisation finds a small set of coefficients that serves every instance. Each is then fixed in turn
as a simple fraction times a product of powers of the parameters, within the interval that each instance leaves it.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from symgame.core.terms import Term, mul, num
from symgame.evaluation.numbers import Array
from symgame.provers.convex.weights import simplest
from symgame.provers.induction.lyapunov.programme import Programme
from symgame.provers.sums.linear import simplify

NEGLIGIBLE, LARGE = 2e-4, 0.3  # relative sizes of a coefficient
CHEAP = 0.003  # the relative size at which a coefficient's cost is halved
MOST_COEFFICIENTS, HIGHEST_DEGREE, MOST_CANDIDATES = 8, 6, 40
TOLERANCE, NEAR = 2e-5, 1e-2  # relative: for lying in an interval, and for being one of its ends
CORNERS = 3e-3, 2e-2, 7e-2  # how far, relatively, a formula may be from the cheapest solution; most for a loose bound
LARGEST_NUMBER = 64  # in a fraction


class Formula(NamedTuple):
    """A fraction times powers of the factors. It `is_sharp` if it is the same end of every instance's interval."""

    is_sharp: bool
    fraction: Fraction
    exponents: Array

    @property
    def complexity(self) -> float:
        return np.abs(self.exponents).sum() + np.log2(self.fraction.numerator * self.fraction.denominator) / 2

    def value(self, factors: Array) -> float:
        return float(self.fraction) * float(np.prod(factors**self.exponents))

    def term(self, factors: Sequence[Term]) -> Term:
        top, bottom = (
            mul(number, *(factor ** int(n) for factor, n in zip(factors, side * self.exponents) if n > 0))
            for number, side in ((num(self.fraction.numerator), 1), (num(self.fraction.denominator), -1))
        )
        return simplify(top / bottom)


def support(programmes: Sequence[Programme], costs: dict[int, float]) -> dict[int, float] | None:
    """A few of the coefficients with a cost that suffice at every instance, each with its sign."""
    first, second = programmes[:2]
    shares: dict[int, float] = {}
    for programme in (first, first, second):
        values = programme.least({k: cost / (1 + shares.get(k, 0) / CHEAP) for k, cost in costs.items()})
        if values is None:
            return None
        shares = (shares if programme is second else {}) | _shares(programme, values)
    largest_first = sorted(shares, key=lambda k: -shares[k])[:MOST_COEFFICIENTS]
    counts = range(sum(share > LARGE for share in shares.values()) or 1, len(largest_first) + 1)
    for kept in (largest_first[:count] for count in counts):
        if found := _sufficient(programmes, kept):
            for k in reversed(kept[1:]):
                found = _sufficient(programmes, [j for j in found if j != k]) or found
            return found
    return None


def _sufficient(programmes: Sequence[Programme], kept: list[int]) -> dict[int, float] | None:
    """The sign of each of these coefficients, if they suffice."""
    values: dict[int, float] | None = None
    for programme in programmes:
        if not (values := programme.least(dict.fromkeys(kept, 1.0))):
            return None
    return values and {k: 1.0 if value > 0 else -1.0 for k, value in values.items()}


def _shares(programme: Programme, values: dict[int, float]) -> dict[int, float]:
    """The size of each coefficient that matters, against the largest."""
    sizes = {k: abs(value) * programme.sizes[k] for k, value in values.items()}
    largest = max(sizes.values())
    return {k: size / largest for k, size in sizes.items() if size > NEGLIGIBLE * largest}


def formulas(
    programmes: Sequence[Programme], signs: dict[int, float], factors: Sequence[Term], values: Array
) -> dict[int, Term] | None:
    """A formula for each coefficient. `values` has those of the factors, with a row for each instance."""
    corners = (_at_least_cost(programmes, signs, factors, values, error) for error in CORNERS)
    return next(filter(None, corners), None) or _one_by_one(programmes, signs, factors, values)


def _at_least_cost(
    programmes: Sequence[Programme], signs: dict[int, float], factors: Sequence[Term], values: Array, error: float
) -> dict[int, Term] | None:
    """The cheapest coefficients lie at a corner, where they are often simple formulas already."""
    corners = [programme.least(dict.fromkeys(signs, 1.0)) or {} for programme in programmes]
    if not all(corners):
        return None
    found = {}
    for k, sign in signs.items():
        sizes = np.array([sign * corner[k] for corner in corners])
        if not (formula := _formula(np.outer(sizes, [1 - error, 1 + error]), values)):
            return None
        found[k] = formula
    for programme, row in zip(programmes, values):
        if not programme.admits({k: signs[k] * formula.value(row) for k, formula in found.items()}):
            return None
    return {k: simplify(int(signs[k]) * formula.term(factors)) for k, formula in found.items()}


def _one_by_one(
    programmes: Sequence[Programme], signs: dict[int, float], factors: Sequence[Term], values: Array
) -> dict[int, Term] | None:
    found: dict[int, Term] = {}
    fixed: list[dict[int, float]] = [{} for _ in programmes]
    waiting, postponed = list(signs), set[int]()
    while waiting:
        k = waiting[0]
        intervals = [each.interval(k, {j: signs[j] for j in waiting}, own) for each, own in zip(programmes, fixed)]
        if None in intervals:
            return None
        formula = _formula(np.array(intervals), values)
        waiting.remove(k)
        if not (formula and formula.is_sharp) and k not in postponed and waiting:
            postponed.add(k)
            waiting.append(k)
            continue
        if not formula:
            return None
        found[k] = simplify(int(signs[k]) * formula.term(factors))
        for own, row in zip(fixed, values):
            own[k] = signs[k] * formula.value(row)
    return found


@cache
def _exponents(count: int) -> Array:
    """The powers that so many factors may have, the lowest degrees first."""
    found = np.array(list(product(range(-2, 3), repeat=count)), dtype=int).reshape(5**count, count)
    degrees = np.abs(found).sum(axis=1)
    return found[np.argsort(degrees, kind="stable")][: np.count_nonzero(degrees <= HIGHEST_DEGREE)]


def _formula(intervals: Array, values: Array) -> Formula | None:
    """The simplest formula at an end of every interval; failing that, the simplest inside them."""
    exponents = _exponents(values.shape[1])
    units = np.exp(exponents @ np.log(values).T)
    low, high = intervals[:, 0] * (1 - TOLERANCE), intervals[:, 1] * (1 + TOLERANCE)
    at_ends = [(low, np.minimum(high, low * (1 + NEAR))), (np.maximum(low, high * (1 - NEAR)), high)]
    found = [formula for ends in at_ends for formula in _within(*ends, units, exponents, is_sharp=True)]
    found = found or _within(low, high, units, exponents, is_sharp=False)
    return min(found, key=lambda formula: formula.complexity, default=None)


def _within(low: Array, high: Array, units: Array, exponents: Array, is_sharp: bool) -> list[Formula]:
    least = np.maximum((low / units).max(axis=1), 1 / LARGEST_NUMBER)
    most = np.minimum((high / units).min(axis=1), LARGEST_NUMBER)
    candidates = np.flatnonzero(least <= most)[:MOST_CANDIDATES]
    found = [Formula(is_sharp, simplest(Fraction(least[k]), Fraction(most[k])), exponents[k]) for k in candidates]
    return [formula for formula in found if formula.fraction.numerator * formula.fraction.denominator <= LARGEST_NUMBER]

"""Infinite sums: a telescope, plus multiples of the textbook series. Whether they converge is left to the check."""

from __future__ import annotations

from contextlib import suppress
from math import floor, lcm

from symgame.algebra.binomials import absorbed, aligned
from symgame.algebra.cases import Case
from symgame.algebra.expressions import Expr
from symgame.algebra.gosper import in_factorials, telescoped, term_ratio
from symgame.algebra.limits import limit_at
from symgame.algebra.sums import (
    antidifference,
    finite_sum,
    inner_atoms,
    kinks_of,
    pieces,
    similar_parts,
    summation_by_parts,
)
from symgame.algebra.textbook import Known, gamma_series, poles, proportional_series, similar_series
from symgame.core.records import record
from symgame.core.terms import Term
from symgame.tactics import GaveUp

LONGEST_HEAD, LONGEST_BLOCK = 30, 12
Multiples = list[tuple[Expr, Known]]


@record
class Combination:
    """After `skipped` terms, each is G(t) - G(t + 1) plus multiples of the known series' terms at t - `offset`.

    G is the sum of the `tails`, each of which tends to 0.
    """

    skipped: int
    offset: Expr
    tails: list[Expr]
    multiples: Multiples
    value: Expr


@record
class Grouping:
    """The terms in blocks: block k = 0, 1, ... has these terms."""

    k: Term
    terms: list[Expr]
    value: Expr


def series(case: Case, f: Expr, t: Term, low: Expr) -> Expr:
    """The sum of f from `low` to infinity."""
    if kinks := kinks_of(f, t):
        total = case(0)
        for g, s, first, last in pieces(case, f, t, kinks[0], low, None):
            total += series(case, g, s, first) if last is None else finite_sum(case, g, s, first, last)
        return total
    return summed(case, f, t, low).value


def summed(case: Case, f: Expr, t: Term, low: Expr) -> Combination | Grouping:
    """How a series with no kinks is summed: as it stands, or in blocks over which a floor or a sign repeats."""
    steps = [case(atom.operand) for k in inner_atoms(f, t) if (atom := case.atoms[k]).op in ("floor", "ceil")]
    slopes = [(step.shifted(t, 1) - step).constant for step in steps]
    if period := slopes and lcm(*(slope.denominator if slope else 0 for slope in slopes)):
        return _in_blocks(case, f, t, low, period)
    try:
        return _combination(case, f, t, low)
    except GaveUp:
        if not any(k in case.powers and case.powers[k][0].constant == -1 for k in f.atoms(t)):
            raise
    return _in_blocks(case, f, t, low, 2)


def _in_blocks(case: Case, f: Expr, t: Term, low: Expr, period: int) -> Grouping:
    if period > LONGEST_BLOCK:
        raise GaveUp("the terms repeat their pattern too seldom")
    k = case.index(case(0))
    terms = [f.at(t, low + period * case(k) + j) for j in range(period)]
    return Grouping(k, terms, _combination(case, sum(terms, case(0)), k, case(0)).value)


def _combination(case: Case, f: Expr, t: Term, low: Expr) -> Combination:
    """A series whose start is a formula is counted from 0, unless it is a mere telescope."""
    if low.constant is not None:
        return _from_the_parts(case, f, t, low, case(0))
    with suppress(GaveUp):
        return _from_the_parts(case, f, t, low, None)
    return _from_the_parts(case, f, t, low, low)


def _from_the_parts(case: Case, f: Expr, t: Term, low: Expr, offset: Expr | None) -> Combination:
    g, multiples = _parts(case, aligned(f.at(t, offset + t) if offset else f), t)
    if multiples and offset is None:
        raise GaveUp("the tail of a series has no closed form")
    offset = offset or case(0)
    tails = [tail.at(t, case(t) - offset) if offset else tail for tail in _tails(case, g, t)]
    first = int((low - offset).constant or 0)
    late = _past_the_poles(g, t) if (low - offset).constant is not None else []
    start = _common_start([first, *(known.first for _, known in multiples)], late)
    value = sum((f.at(t, low + k) for k in range(start - first)), case(0))
    value += sum((tail.at(t, low + (start - first)) for tail in tails), case(0))
    value += sum((c * known.tail(t, start) for c, known in multiples), case(0))
    return Combination(start - first, offset, tails, multiples, value)


def _common_start(firsts: list[int], late: list[int]) -> int:
    """The first index that all the series have, and that is no earlier than any of the `late` ones."""
    start = max(firsts + late)
    if start - min(firsts) > LONGEST_HEAD:
        raise GaveUp("the tail of a series has no closed form")
    return start


def _past_the_poles(g: Expr, t: Term) -> list[int]:
    """The first index after each whole pole, and after the zero of each linear term under a logarithm."""
    logs = [g.algebra.logs[k] for k in g.atoms(t) if k in g.algebra.logs]
    zeros = [root for argument in logs for root, _ in poles(1 / argument, t)]
    return [floor(root) + 1 for root in (*zeros, *(root for root, _ in poles(g, t) if root.denominator == 1))]


def _parts(case: Case, f: Expr, t: Term) -> tuple[Expr, Multiples]:
    """G and multiples of known summands, which add up to f with G(t + 1) - G(t)."""
    if found := proportional_series(case, f, t):
        g, multiples = _parts(case, f - found[0] * found[1].summand, t)
        return g, [found, *multiples]
    if gammas := gamma_series(case, f, t):
        g, multiples = _parts(case, f - sum((c * known.summand for c, known in gammas), case(0)), t)
        return g, gammas + multiples
    if by_parts := summation_by_parts(case, f, t):
        g, multiples = _parts(case, by_parts[1], t)
        return g + by_parts[0], multiples
    g, rest, multiples = case(0), case(0), Multiples()
    for h, weight in similar_parts(f, t):
        if own := _in_known_series(case, h, weight, t):
            g, multiples = g + own[0], multiples + own[1]
        else:
            rest += h * weight
    return g + antidifference(case, rest, t) if rest else g, multiples


def _in_known_series(case: Case, h: Expr, weight: Expr, t: Term) -> tuple[Expr, Multiples] | None:
    """h*weight as the difference of a G plus multiples of textbook summands."""
    if term_ratio(h, t) is None:
        return None
    if found := telescoped(case, h, weight, [], t):
        return found[0], []
    textbook = similar_series(case, h, weight, t)
    found = telescoped(case, h, weight, [in_factorials(known.summand / h) for known in textbook], t)
    return found and (found[0], [(c, known) for c, known in zip(found[1], textbook) if c])


def _tails(case: Case, g: Expr, t: Term) -> list[Expr]:
    """The limit of G less G, in parts that each tend to 0."""
    fast = [h * weight for h, weight in similar_parts(g, t) if _falls_fast(h, t)]
    slow = g - sum(fast, case(0))
    return [absorbed(-part) for part in (*fast, slow - at_infinity(case, slow, t)) if part]


def at_infinity(case: Case, g: Expr, t: Term) -> Expr:
    """The limit as t grows, where the harmonic numbers come in differences."""
    numbers = [k for k in g.nonrational_atoms(t) if case.atoms[k].op == "harmonic"]
    g = g.replaced({k: case.log(case(case.atoms[k].operand)) for k in numbers})
    g = sum((h * w for h, w in similar_parts(g, t) if not _falls_fast(h, t)), case(0))
    if not g.atoms(t):
        return g
    growth, approach = limit_at(case, g.term, t, None, 1, None)
    if growth:
        raise GaveUp("the series diverges")
    return case(approach.value)


def _falls_fast(h: Expr, t: Term) -> bool:
    """Whether h, but for logarithms, is a power or a factorial: in a series that converges, such a part tends to 0."""
    slow = [k for k in h.nonrational_atoms(t) if k in h.algebra.logs or h.algebra.atoms[k].op == "harmonic"]
    h = h.replaced({k: h.algebra(1) for k in slow})
    return bool(h.atoms(t)) and term_ratio(h, t) is not None

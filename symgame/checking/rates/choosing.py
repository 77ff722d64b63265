"""Guesses at the constants and the threshold of a step, the likeliest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement, islice, product

import numpy as np

from symgame.checking.rates.refuting import banks, needed_constant
from symgame.core.claim import Claim
from symgame.core.normal import unfold
from symgame.core.rates import Rate
from symgame.core.records import record
from symgame.core.terms import (
    INT,
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Term,
    add,
    apply,
    mul,
    names_in,
    num,
    substitute,
    subterms,
    var,
)
from symgame.core.types import HALF, TWO
from symgame.evaluation.numbers import Array
from symgame.kernel.growth.expansions import Expansion
from symgame.kernel.growth.rules import Choice, Decay, S, linear_sides
from symgame.provers.orders.logarithms import peak, rates_for
from symgame.provers.orders.sums import sampled_signs
from symgame.search.families.bank import Bank, grows
from symgame.tactics import FAILURES

CONSTANTS = (1, 2, 4, 10, 100, 10**4, 10**8, 10**20)
THRESHOLDS = (1, 2, 4, 16, 100, 10**4, 10**12, 10**100)
POWERS = (1, 2, 3, 4, 6, 10)
MOST_FACTORS, MOST_SHAPES = 12, 150
SCREENED_THRESHOLD = 4
MODEST, NOISY = 40, 1e8  # a larger multiple hints at a wrong shape; at rounding


@record
class Shape:
    """How the constants and the threshold depend on the fixed names. `least` is the multiple that floats call for."""

    constant: Term = ONE
    threshold: Term = ONE
    power: int = 1
    decay: Decay | None = None
    least: float = 0

    def choices(self, rate: Rate) -> Iterator[list[Choice]]:
        """For each way in which the constants may be large or small, ever more generous multiples."""
        sides = linear_sides(rate.meaning, rate)
        directions = (1,) if sides and sides[1].op == "abs" else (1, -1)
        for ways in islice(product(directions, repeat=len(rate.constants)), 8):
            multiples = [c for c in CONSTANTS if c >= 0.97 * self.least or self.least > NOISY]
            levels = sorted(product(range(len(multiples)), range(len(THRESHOLDS))), key=lambda p: (max(p), sum(p)))
            pairs = [(multiples[i], THRESHOLDS[j] if rate.approach else 1) for i, j in levels if abs(i - j) <= 1]
            yield list({repr(c): c for c in (self._choice(rate, ways, *pair) for pair in pairs)}.values())

    def _choice(self, rate: Rate, ways: tuple[int, ...], multiple: int, threshold: int) -> Choice:
        constant = _scaled(multiple, self.constant)
        values = {c: constant if way > 0 else unfold(1 / constant) for c, way in zip(rate.constants, ways)}
        values |= dict.fromkeys(rate.powers, num(self.power))
        return Choice(values, _scaled(threshold, self.threshold), self.decay and replace(self.decay, factor=constant))


def _scaled(multiple: int, term: Term) -> Term:
    return num(multiple) if term is ONE else term if multiple == 1 else multiple * term


def shapes(claim: Claim, rate: Rate) -> Iterator[Shape]:
    """Those under which no family seems to need an ever larger multiple; or if there is none, the plainest."""
    factors = _factors(claim, rate)
    products = [_product(some) for n in range(4) for some in combinations_with_replacement(factors, n)][:MOST_SHAPES]
    products += [add(1, *factors[:4]) ** n for n in (1, 2, 3, 5)] if len(factors) > 1 else []
    thresholds = [ONE, *factors, *(x**2 for x in factors)] if rate.approach else [ONE]
    passed: list[Shape] = []
    for power in POWERS if rate.powers else (1,):
        screens = [_Screen(bank, rate) for bank in banks(claim, rate, (), power).values()]
        decays = _decays(claim, rate)
        if not any(np.isfinite(screen.needed).any() for screen in screens):
            decays = decays[-1:] + decays[:-1]  # with no floats to go by, the slowest is the likeliest to be true
        grid = product(enumerate(products), enumerate(thresholds), enumerate(decays))
        for (_, constant), (_, threshold), (_, decay) in sorted(grid, key=_simplest)[:3000]:
            shape = Shape(constant, threshold, power, decay)
            if (least := max((screen.multiple(shape) for screen in screens), default=0)) < np.inf:
                passed.append(replace(shape, least=least))
                yield from passed[-1:] if least <= MODEST else ()
    yield from (shape for shape in passed if shape.least > MODEST)
    if not passed:
        for decay in _decays(claim, rate)[:4]:
            yield Shape(mul(*factors[:3]), ONE, POWERS[2], decay)


def _product(factors: tuple[Term, ...]) -> Term:
    return mul(*(x if n == 1 else x**n for x, n in Counter(factors).items()))


def _simplest(entry: tuple[tuple[int, object], ...]) -> float:
    (constant, _), (threshold, _), (decay, _) = entry
    return np.log1p(constant) + 1.2 * np.log1p(threshold) + decay / 3


def _decays(claim: Claim, rate: Rate) -> list[Decay | None]:
    if not (rate.tolerance and rate.tolerance.name in rate.term.free):
        return [None]
    names = [x for x in _fixed_scalars(claim, rate) if claim.scope.declared[x.name].type.is_positive]
    of_names = [term for x in names for term in (x, x / 2, apply("min", 1, x))]
    of_names += [gap for x in names if (gap := _gap_above(claim, x))]
    powers = [ONE, HALF, *of_names, *(num(Fraction(1, k)) for k in (4, 10, 25))]
    return [*(Decay(ONE, r) for r in powers), *(Decay(ONE, r, is_logarithmic=True) for r in (ONE, HALF))]


def _gap_above(claim: Claim, x: Term) -> Term | None:
    kind = claim.scope.declared[x.name].type
    return kind.high - x if kind.open_ends[1] and kind.high is not OO else None


def _fixed_scalars(claim: Claim, rate: Rate) -> list[Term]:
    declarations = [claim.scope.declared[name] for name in rate.fixed]
    return [d.term() for d in declarations if not d.ranges and d.term().is_scalar]


def _factors(claim: Claim, rate: Rate) -> list[Term]:
    """Positive terms in the fixed names, which grow towards the ends of their types."""
    first, later = [], []
    for x in _fixed_scalars(claim, rate):
        kind = claim.scope.declared[x.name].type
        is_positive = kind.is_positive
        size = x if is_positive or kind.low is ZERO else apply("abs", x)
        if kind.high is OO or kind.low is MINUS_OO:
            first += [] if is_positive and x.sort == INT else [1 + size]
            first += [x] if is_positive else []
            later += [TWO**size, (1 + size) ** size]
        if kind.open_ends[0] and kind.low is not MINUS_OO:
            gap = x if kind.low is ZERO else x - kind.low
            first += [1 + 1 / gap, 1 / gap] if kind.high is OO else [1 / gap]
        first += [1 / gap for gap in [_gap_above(claim, x)] if gap]
    later += [1 + apply("abs", part) for part in _fixed_parts(claim, rate)]
    return list(
        dict.fromkeys(
            [*first, *_peaks(claim, rate), *_first_coefficient(claim, rate), *_sums_of_constants(claim, rate), *later]
        )
    )[:MOST_FACTORS]


def _first_coefficient(claim: Claim, rate: Rate) -> list[Term]:
    """Where one name alone moves: 1 plus the size of the first coefficient of the needed constant's expansion."""
    sides, approach = linear_sides(rate.meaning, rate), rate.approach
    if not (sides and approach) or not claim.scope.depends(names_in(*sides)) <= {*rate.fixed, approach.name.name}:
        return []
    s, small = var(S.name, approach.name.sort), sides[0].operand if sides[0].op == "abs" else sides[0]
    with suppress(*FAILURES):
        expansion = Expansion(s, sampled_signs(claim.goal()), 3)
        ratio = expansion.expand(unfold(substitute(small / sides[1], {approach.name: approach.paths(s)[0]})))
        return [1 + apply("abs", c.term) for _, c in expansion.trimmed(ratio).terms[:1] if c.term.free]
    return []


def _peaks(claim: Claim, rate: Rate) -> list[Term]:
    """How far a power with a fixed exponent can exceed the exponential that absorbs it."""
    step = rate.meaning
    found = [peak(part, r) for part in subterms(step, under_binders=False) for r in islice(rates_for(part, step), 2)]
    return [term for term in found if claim.scope.depends(term.free) <= set(rate.fixed)]


def _sums_of_constants(claim: Claim, rate: Rate) -> list[Term]:
    """The constants of the givens often add up."""
    constants = [x for x in _fixed_scalars(claim, rate) if x.name.endswith("#")]
    return [add(*constants), *(add(1, *constants) ** n for n in (2, 4))] if len(constants) > 1 else []


def _fixed_parts(claim: Claim, rate: Rate) -> list[Term]:
    """The largest scalar parts of a step that depend on the fixed names alone."""

    def is_fixed(part: Term) -> bool:
        return bool(part.free) and claim.scope.depends(part.free) <= set(rate.fixed)

    moving = [part for part in subterms(rate.meaning) if not is_fixed(part)]
    parts = [arg for part in moving for arg in part.args if is_fixed(arg)]
    arrays = [apply("norm", x, 2) for x in parts if x.is_matrix and x.shape[1] is ONE]
    return [part for part in parts if part.is_scalar and part.op != "var"] + arrays


class _Screen:
    """A bank in which the fixed names move too."""

    def __init__(self, bank: Bank, rate: Rate) -> None:
        self.bank, self.approach = bank, rate.approach
        sides = linear_sides(bank.goal.conclusion, rate)
        self.needed = needed_constant(bank, *sides) if sides else np.full(bank.met.shape, np.nan)
        self._values: dict[Term, Array] = {}

    def _value(self, term: Term) -> Array:
        if term not in self._values:
            is_product = term.op == "mul"
            self._values[term] = (
                np.prod([*map(self._value, term.args)], axis=0) if is_product else self.bank.value(term)
            )
        return self._values[term]

    def multiple(self, shape: Shape) -> float:
        """The largest multiple of the shape that a point needs; infinite if that seems to grow along a family."""
        needed, met = self.needed / self._value(shape.constant), self.bank.met
        if self.approach:
            met = met & (self._value(self.approach.progress) >= SCREENED_THRESHOLD * self._value(shape.threshold))
            needed = needed / self._value(shape.decay.at(self.approach)) if shape.decay else needed
        needed = np.where(met & np.isfinite(needed), needed, np.nan)
        is_tried = (grows(self._value(shape.threshold)) & ~np.isnan(needed).any(axis=1)).any()
        if shape.threshold is not ONE and not is_tried and np.isfinite(self.needed).any():
            return np.inf  # the threshold only hides the points where the fixed names are extreme
        largest = float(np.fmax.reduce(needed, axis=None, initial=0))
        is_telling = needed[:, -1] > np.maximum(largest / 3, 1.15 * needed[:, -2])  # weaker growth may yet level off
        return np.inf if (grows(needed) & is_telling & ~np.isnan(needed[:, 0])).any() else largest

"""Moves that take the roots out of a target: a power of both sides, or a rational bound on each term of a sum."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from math import ceil, comb, floor, lcm, prod, trunc
from operator import add

from flint import fmpq

from symgame.core.records import record
from symgame.kernel.polynomials import Polynomial, Ratio, by_powers, lowered, variables
from symgame.kernel.squares import Combination, Move, Powers, System
from symgame.provers.squares.equations import Definition
from symgame.provers.squares.products import combination, seeming_sign
from symgame.tactics import Context, GaveUp

MOST_SUMMANDS, HIGHEST_ORDER, MOST_TERMS, NEWTON_STEPS = 6, 6, 2500, 2


@record
class Share:
    """A summand of the target, sign*size, where size/pivot is the root of this order of a rational function."""

    sign: int
    size: Polynomial
    order: int
    power: Ratio


def _sides(system: System, roots: list[Definition]) -> tuple[list[Polynomial], list[Polynomial]]:
    """The target by its products of roots: the parts that seem to be added, and those that seem to be subtracted."""
    parts = [system.target]
    for root in roots:
        x = system.letters[root.k]
        parts = [c * x**n for part in parts for n, c in enumerate(by_powers(part, root.k)) if c]
    return [p for p in parts if seeming_sign(p) > 0], [-p for p in parts if seeming_sign(p) < 0]


def _share(sign: int, size: Polynomial, pivot: Polynomial, roots: list[Definition]) -> Share:
    ratio = Ratio.of(size, pivot)
    for order in range(1, HIGHEST_ORDER + 1):
        if lcm(*(root.order for root in roots)) % order == 0:
            power = reduce(_reduced, roots, ratio**order)
            if not any(root.k in variables(power.top, power.bottom) for root in roots):
                return Share(sign, size, order, power)
    raise GaveUp("the roots are nested, or their order is too high")


def _reduced(value: Ratio, root: Definition) -> Ratio:
    top, bottom = (lowered(side, root.k, root.order, root.power) for side in (value.top, value.bottom))
    return top * bottom**-1


def by_power(system: System, roots: list[Definition]) -> Iterator[Move]:
    """A power of both sides, if that leaves fewer roots."""
    large, small = _sides(system, roots)
    one = system.target**0
    if len(large) > 1 and not small:
        yield Combination(one, tuple((one, (size,)) for size in large))
    elif len(large) == len(small) == 1:
        yield Powers(large[0], _order(large[0], small[0], roots))
    elif large and len(large) + len(small) == 3 and all(root.order == 2 for root in roots):
        yield Powers(sum(large), 2)


def _order(a: Polynomial, b: Polynomial, roots: list[Definition]) -> int:
    """The least power of both that has no outermost root, apart from a common factor."""
    exponents = (abs(int(a.degrees()[root.k] - b.degrees()[root.k])) for root in roots)
    order = lcm(*(Fraction(n, root.order).denominator for n, root in zip(exponents, roots)))
    try:
        return _share(1, a, b, roots).order
    except GaveUp:
        return min(order, HIGHEST_ORDER)


def by_tangents(system: System, roots: list[Definition], context: Context) -> Iterator[Move]:
    """Bound each summand's ratio to one of them, the pivot, by Newton's steps from a guess at that ratio."""
    large, small = _sides(system, roots)
    if not (large and small and 2 < len(large) + len(small) <= MOST_SUMMANDS):
        return
    side = 1 if len(large) < len(small) else -1
    pivot = (large if side > 0 else small).pop(0)
    shares = [_share(sign, size, pivot, roots) for sign, sizes in ((1, large), (-1, small)) for size in sizes]
    for bounds, common in _bounds(shares, side):
        context.spend(1 + len(common) / 25)
        if move := _bounded(system, side, pivot, shares, bounds, common):
            yield move


def _bounds(shares: list[Share], side: int) -> Iterator[tuple[list[Ratio], Polynomial]]:
    """Bounds on all shares, with their common denominator: those after one of Newton's steps first, and by degree."""
    count = len(variables(*(p for s in shares for p in (s.power.top, s.power.bottom))))
    if not _fits(sum(_degree(share.power) for share in shares), count):
        return
    guesses = list(_guesses(shares, side))
    for _ in range(NEWTON_STEPS):
        guesses = [list(map(_newton, shares, values)) for values in guesses if _can_step(shares, values, count)]
        found = [(bounds, common) for bounds in guesses if (common := _common_denominator(bounds))]
        yield from sorted(found, key=lambda pair: pair[1].total_degree())


def _degree(value: Ratio) -> int:
    return int(max(value.top.total_degree(), value.bottom.total_degree()))


def _fits(degree: int, count: int) -> bool:
    """Whether a form of this degree in so many variables is sure to be short enough."""
    return comb(degree + max(count - 1, 0), degree) <= MOST_TERMS


def _can_step(shares: list[Share], values: list[Ratio], count: int) -> bool:
    return all(_fits(s.order * _degree(value) + _degree(s.power), count) for s, value in zip(shares, values))


def _common_denominator(values: list[Ratio]) -> Polynomial | None:
    """The least one, unless it could have too many terms."""
    count = len(variables(*(value.bottom for value in values)))
    common = values[0].bottom ** 0
    for value in values:
        rest = value.bottom / common.gcd(value.bottom)
        if not _fits(int(common.total_degree() + rest.total_degree()), count):
            return None
        common *= rest
    return common


def _times(c: int | fmpq, value: Ratio) -> Ratio:
    return Ratio(value.top * c, value.bottom)


def _newton(share: Share, guess: Ratio) -> Ratio:
    """A bound from below on a share that is added, and from above on another, by the inequality of the means."""
    if share.order == 1:
        return share.power
    start, power = guess**-share.sign, share.power**-share.sign
    mean = _times(fmpq(1, share.order), _times(share.order - 1, start) + power * start ** (1 - share.order))
    return mean**-share.sign


def _guesses(shares: list[Share], side: int) -> Iterator[list[Ratio]]:
    """Values for the shares at which the target is zero, as it is wherever the inequality is tight."""
    one = shares[0].power ** 0
    rest = _times(-side, one) - _signed_sum([(s, s.power) for s in shares if s.order == 1], one)
    seen = []
    for weights in _weights(shares) if rest.top else []:
        total = _signed_sum([(s, w) for s, w in zip(shares, weights) if s.order > 1], one)
        if total.top and all(w.top for w in weights):
            values = [w * rest * total**-1 for w in weights]
            if (key := [value.key for value in values]) not in seen:
                seen.append(key)
                yield values


def _signed_sum(values: list[tuple[Share, Ratio]], one: Ratio) -> Ratio:
    return reduce(add, (_times(share.sign, value) for share, value in values), _times(0, one))


def _weights(shares: list[Share]) -> Iterator[list[Ratio]]:
    """Rational functions to which the shares may be nearly proportional."""
    yield [share.power**0 for share in shares]
    outside = [_with_whole_exponents(share, trunc) for share in shares]
    yield outside
    yield [_with_whole_exponents(share, ceil) for share in shares]
    yield [_with_whole_exponents(share, floor) for share in shares]
    yield from _interpolated(shares, outside)


def _with_whole_exponents(share: Share, rounding: Callable[[Fraction], int]) -> Ratio:
    """The share as a product of powers of irreducible factors, with each exponent rounded."""
    value = share.power**0
    for side, sign in ((share.power.top, 1), (share.power.bottom, -1)):
        for factor, m in side.factor()[1]:
            value *= Ratio(factor, factor**0) ** rounding(Fraction(sign * int(m), share.order))
    return value


def _interpolated(shares: list[Share], outside: list[Ratio]) -> Iterator[list[Ratio]]:
    """Each share as a factor outside its root, times an interpolant of the root."""
    used = variables(*(side for s in shares for side in (s.power.top, s.power.bottom)))
    inside = [s.power * w**-s.order for s, w in zip(shares, outside)]
    centre = [1] * inside[0].top.context().nvars()
    if not used or any(p(*centre) <= 0 for value in inside for p in (value.top, value.bottom)):
        return
    sizes = [float(x.top(*centre) / x.bottom(*centre)) ** (1 / s.order) for s, x in zip(shares, inside)]
    for at_corners in (False, True):
        yield [
            _times(_near(size / sizes[-1]), w)
            * _interpolant(x.top, s.order, used, at_corners)
            * _interpolant(x.bottom, s.order, used, at_corners) ** -1
            for s, w, x, size in zip(shares, outside, inside, sizes)
        ]


def _near(x: float) -> fmpq:
    return fmpq(*Fraction(x).limit_denominator(100).as_integer_ratio())


def _interpolant(p: Polynomial, order: int, used: list[int], at_corners: bool) -> Ratio:
    """A quotient that agrees with the root of p/p(mean, ..., mean) to first order where all variables are equal.

    It may also be made to agree at the orthant's corners.
    """
    letters, count = p.context().gens(), len(used)
    x, total = [letters[k] for k in used], sum(letters[k] for k in used)
    centre = [1] * len(letters)
    scaled = Ratio.of(p / p(*centre), (total / count) ** p.total_degree())
    slope = sum(p.derivative(k)(*centre) * letters[k] for k in used) / p(*centre)
    value = Ratio.of(total + (count * slope - p.total_degree() * total) / order, total)
    for k in used if at_corners else []:
        corner = [int(j == k) for j in range(len(letters))]
        wanted = _near(max(float(scaled.top(*corner) / scaled.bottom(*corner)), 0) ** (1 / order))
        bump = Ratio.of(prod((letters[k] - y for y in x if y != letters[k]), start=p**0), total ** (count - 1))
        value += _times(wanted - value.top(*corner) / value.bottom(*corner), bump)
    return value


def _bounded(
    system: System, side: int, pivot: Polynomial, shares: list[Share], bounds: list[Ratio], common: Polynomial
) -> Move | None:
    """The target as the gaps of these bounds, and the pivot times a rational inequality."""
    rational = side * common + sum(s.sign * b.top * (common / b.bottom) for s, b in zip(shares, bounds))
    gaps = [(s.sign * (s.size * b.bottom - pivot * b.top), common / b.bottom) for s, b in zip(shares, bounds)]
    return combination(system, common, [(rational, pivot), *gaps])

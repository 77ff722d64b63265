"""Sums and products that have a closed form, pick one term, or differ from another by a few terms."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from symgame.manuscript.reasoning import means, operators
from symgame.manuscript.reasoning.conditions import (
    TRUE,
    Condition,
    all_of,
    at_most,
    below,
    equal,
    implies,
    indicator,
    is_infinite,
    unknown,
    within,
)
from symgame.manuscript.reasoning.elementary import HIGHEST_EXPANDED, power
from symgame.manuscript.reasoning.polynomials import (
    ONE,
    UNIT,
    ZERO,
    Atom,
    Poly,
    atom,
    constant,
    magnitude,
    remembered,
    total,
)
from symgame.manuscript.reasoning.rebuilding import logarithm, mapped, substituted

LONGEST_OVERHANG = 3
_POWER_SUMS = (  # the coefficients of n, n^2, ... in the sum of the first n numbers, squares and cubes
    (Fraction(1, 2), Fraction(1, 2)),
    (Fraction(1, 6), Fraction(1, 2), Fraction(1, 3)),
    (0, Fraction(1, 4), Fraction(1, 2), Fraction(1, 4)),
)
_NEGATIVE_POWERS = [Fraction(-top, bottom) for top, bottom in ((1, 2), (1, 1), (2, 1), (3, 2), (3, 1), (4, 1), (1, 3))]
_PROBE = atom("pattern", "probe", is_fixed=True)


@remembered
def overlap(a: Atom, b: Atom, converge: bool = False) -> Poly | None:
    """The first sum in terms of the second, if a shift makes their summands proportional and their ends close.

    Two series are shifted only if they are known to `converge`, which the two parts of a telescoping one need not.
    """
    (low, high), (other_low, other_high) = operators.domain_of(a).args, operators.domain_of(b).args
    if (low - other_low).value is None or (high - other_high).value is None:
        return None
    first, second = operators.opened(a, _PROBE), operators.opened(b, _PROBE)
    if sorted(part.label for part in first.atoms) != sorted(part.label for part in second.atoms):
        return None
    for shift in map(constant, (0,) if is_infinite(high) and not converge else (0, 1, -1)):
        if ratio := _ratio(substituted(first, {_PROBE: _PROBE.poly + shift}), second):
            start, end = _few(other_low + shift - low), 0 if is_infinite(high) else _few(high - other_high - shift)
            if start is None or end is None:
                return None
            return ratio * b.poly + _run(first, low, start) + _run(first, high - constant(end - 1), end)
    return None


def closed_form(whole: Atom) -> Condition | None:
    """What a sum over a range is, if its summand is a low power of the index or a geometric sequence."""
    low, high = operators.domain_of(whole).args
    summand = operators.opened(whole, _PROBE)
    if is_infinite(low) or whole.shape.value:
        return None
    for degree, coefficients in enumerate(_POWER_SUMS, start=1):
        if summand == _PROBE.poly**degree and not is_infinite(high):
            upto = [total((end**k).scaled(c) for k, c in enumerate(coefficients, start=1)) for end in (high, low - ONE)]
            return equal(whole.poly, upto[0] - upto[1])
    ratio = _ratio(substituted(summand, {_PROBE: _PROBE.poly + ONE}), summand)
    if ratio is None or ratio == ONE:
        return None
    first = substituted(summand, {_PROBE: low})
    if is_infinite(high):
        return implies(all_of(below(-ONE, ratio), below(ratio, ONE)), equal((ONE - ratio) * whole.poly, first))
    return equal((ONE - ratio) * whole.poly, first - substituted(summand, {_PROBE: high + ONE}))


def power_bounds(whole: Atom) -> Iterator[Condition]:
    """The integral test for a sum of negative powers of the index, and the sum of all inverse squares."""
    low, high = operators.domain_of(whole).args
    summand = operators.opened(whole, _PROBE)
    exponent = next((p for p in _NEGATIVE_POWERS if summand == power(_PROBE.poly, constant(p))), None)
    if exponent is None or not (low.value or 0) >= 1 or (is_infinite(high) and exponent >= -1):
        return
    if not is_infinite(high):
        yield implies(below(high, low), equal(whole.poly, ZERO))

    def antiderivative(end: Poly) -> Poly:
        if is_infinite(end):
            return ZERO
        return logarithm(end) if exponent == -1 else power(end, constant(exponent + 1)).scaled(1 / (exponent + 1))

    bound = power(low, constant(exponent)) + antiderivative(high) - antiderivative(low)
    yield implies(TRUE if is_infinite(high) else at_most(low, high), at_most(whole.poly, bound))
    if exponent == -2:
        yield at_most(whole.poly.scaled(6), atom("pi", is_nonnegative=True).poly ** 2)


def shifted_product(a: Atom, b: Atom) -> Condition | None:
    """Over one range, the product of `f(t + 1)` and that of `f(t)` differ by their end factors."""
    low, high = operators.domain_of(a).args
    factor = operators.opened(b, _PROBE)
    is_shifted = operators.opened(a, _PROBE) == substituted(factor, {_PROBE: _PROBE.poly + ONE})
    if a.args[0] != b.args[0] or is_infinite(low) or is_infinite(high) or not is_shifted:
        return None
    first, beyond = (substituted(factor, {_PROBE: end}) for end in (low, high + ONE))
    return equal(a.poly * first, b.poly * beyond)


def integral_of_power(whole: Atom) -> Condition | None:
    """What the integral of a low power of the variable is, over a finite interval."""
    low, high = operators.domain_of(whole).args
    integrand = operators.opened(whole, _PROBE)
    for degree in range(2, HIGHEST_EXPANDED) if not (is_infinite(low) or is_infinite(high)) else ():
        if integrand == _PROBE.poly ** (degree - 1):
            return equal(whole.poly.scaled(degree), high**degree - low**degree)
    return None


def _ratio(shifted: Poly, summand: Poly) -> Poly | None:
    """The factor, free of the index, by which two summands differ. A shift of `γ^t` gives one."""
    if shifted == summand or len(shifted.terms) != 1:
        return ONE if shifted == summand else None
    ((monomial, value),) = shifted.terms.items()
    ratio = monomial.split(lambda part: _PROBE not in part.variables)[0].poly.scaled(value)
    return ratio if ratio * summand == shifted else None


def _few(difference: Poly) -> int | None:
    value = difference.value
    return int(value) if value is not None and value.denominator == 1 and magnitude(value) <= LONGEST_OVERHANG else None


def _run(summand: Poly, start: Poly, length: int) -> Poly:
    """The sum of so many terms from `start` on. A negative length takes away the terms just before it."""
    terms = (substituted(summand, {_PROBE: start + constant(k)}) for k in range(min(length, 0), max(length, 0)))
    return total(terms).scaled(1 if length > 0 else -1)


def aligned(poly: Poly) -> Poly:
    """With each sum and product, at any depth, stopped at `n - 1` and its later terms written out."""
    return mapped(poly, _stopped_early, taken=poly.variables)


def _stopped_early(binder: Atom, around: tuple[Atom, ...]) -> Poly | None:
    if binder.kind not in ("sum", "prod") or operators.domain_of(binder).kind != "range":
        return None
    low, high = operators.domain_of(binder).args
    count = _few(constant(high.terms.get(UNIT, 0) + 1)) if high.atoms and not is_infinite(high) else None
    if not count or (binder.kind == "prod" and (count < 0 or binder.shape.value)):
        return None
    end, term = high - constant(count), operators.opened(binder, _PROBE)
    at = operators.element(atom("range", "", (low, end)), (*around, *binder.variables))
    result = means.applied(binder, at, operators.opened(binder, at))
    if binder.kind == "sum":
        return result + _run(term, end + ONE, count)
    for k in range(1, count + 1):
        result = result * substituted(term, {_PROBE: end + constant(k)})
    return result


def sifted(poly: Poly) -> Poly:
    """With each sum that picks one of its summands replaced by that summand."""
    has_choice = any((part.kind, part.label) == ("indicator", "eq") for part in poly.all_atoms())
    return mapped(poly, _picked, taken=poly.variables) if has_choice else poly


def _picked(binder: Atom, around: tuple[Atom, ...]) -> Poly | None:
    """A sum with a factor `1{a = x}` picks the summand at x, if x is in its set or runs over its range too."""
    if binder.kind != "sum":
        return None
    domain = operators.domain_of(binder)
    at = operators.element(domain, (*around, *binder.variables))
    return _picked_at(at, operators.opened(binder, at))


def _picked_at(at: Atom, term: Poly) -> Poly | None:
    """The indicator may stand in an inner sum over another range, which is then taken outside."""
    monomial = next(iter(term.terms), UNIT)
    if len(term.terms) == 1 and (inner := operators.swappable(monomial, at)) and inner.kind == "sum":
        other = operators.element(operators.domain_of(inner), (at, *term.variables))
        picked = _picked_at(at, operators.without(monomial, inner).poly * operators.opened(inner, other))
        if picked is not None:
            return operators.summed("sum", other, picked).scaled(term.terms[monomial])
    return _picked_by_indicator(at, term) if len(term.terms) == 1 else None


def _picked_by_indicator(at: Atom, term: Poly) -> Poly | None:
    domain = operators.domain_of(at)
    for part in term.atoms:
        if (part.kind, part.label) == ("indicator", "eq") and (slope := part.args[0].coefficient(at)):
            point = at.poly - part.args[0].scaled(Fraction(1) / slope)
            if (other := point.only_atom) and other.kind == "element" and operators.domain_of(other) is domain:
                return substituted(term, {at: point})
            is_drawn = bool(other and other.kind in ("name", "call") and other.args)  # as the arm `A_t` is
            if at not in point.variables and (domain.kind == "set" or is_drawn):
                is_whole = TRUE if domain.kind == "set" else unknown("whole", point)
                return indicator(all_of(within(point, domain), is_whole)) * substituted(term, {at: point})
    return None

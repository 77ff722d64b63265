"""Asymptotic series as a variable s tends to infinity, in Hardy's scale of exponentials, powers and logarithms."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cmp_to_key

from symgame.core.records import record
from symgame.kernel.growth.coefficients import Coefficient, Constants, number
from symgame.kernel.theorem import require

Scale = frozenset[tuple["int | Scale", Coefficient]]
"""The exponential of a sum of multiples of bases, each of which tends to infinity.

The base k is the k-th iterated logarithm of s, where the 0-th is s itself. Any other base is a scale.
"""

UNIT: Scale = frozenset()


def iterated_log(k: int) -> Scale:
    return frozenset([(k + 1, number(1))])


def _as_scale(base: int | Scale) -> Scale:
    return iterated_log(base) if isinstance(base, int) else base


def _as_base(scale: Scale) -> int | Scale:
    levels = [base - 1 for base, _ in scale if isinstance(base, int) and base > 0]
    return levels[0] if levels and scale == iterated_log(levels[0]) else scale


def in_order(scale: Scale) -> list[tuple[int | Scale, Coefficient]]:
    """The parts of a scale, in an order that is the same in each run."""

    def key(part: tuple[int | Scale, Coefficient]) -> tuple[int, ...]:
        base, c = part
        inner = (base,) if isinstance(base, int) else tuple(k for deeper in in_order(base) for k in key(deeper))
        return (*inner, c.term.order)

    return sorted(scale, key=key)


def times(a: Scale, b: Scale) -> Scale:
    total = dict(a)
    for base, c in b:
        total[base] = total[base] + c if base in total else c
    return frozenset(pair for pair in total.items() if pair[1])


def raised(scale: Scale, r: Coefficient) -> Scale:
    return frozenset((base, c * r) for base, c in scale) if r else UNIT


@record
class Series:
    """The sum of each coefficient times its scale, plus O(`error`), or exactly that sum if the error is None.

    The scales fall strictly, and all exceed the error. A coefficient may be 0 without looking it.
    """

    terms: tuple[tuple[Scale, Coefficient], ...] = ()
    error: Scale | None = None

    @property
    def bound(self) -> Scale | None:
        """The whole is O(this). It is None only for 0."""
        return self.terms[0][0] if self.terms else self.error

    def __neg__(self) -> Series:
        return Series(tuple((scale, -c) for scale, c in self.terms), self.error)


def single(c: Coefficient, scale: Scale = UNIT) -> Series:
    return Series(((scale, c),) if c else ())


class Arithmetic(Constants):
    """Operations on series, which keep at most `depth` terms."""

    depth = 4

    def compare(self, a: Scale, b: Scale) -> int:
        """1 if a/b tends to infinity, -1 if it tends to 0, and 0 if it is 1."""
        ratio = times(a, raised(b, number(-1)))
        if all(isinstance(base, int) for base, _ in ratio):
            signs = (self.sign(c) for _, c in sorted(ratio, key=lambda part: part[0]))
        else:
            signs = (self.sign(c) for _, c in self._collected((_as_scale(base), c) for base, c in in_order(ratio)))
        return next(filter(None, signs), 0)

    def _collected(self, pairs: Iterable[tuple[Scale, Coefficient]]) -> list[tuple[Scale, Coefficient]]:
        """From the largest scale down, with equal scales joined."""
        total: dict[Scale, Coefficient] = {}
        for scale, c in pairs:
            total[scale] = total[scale] + c if scale in total else c
        joined: list[tuple[Scale, Coefficient]] = []
        for scale in sorted((scale for scale in total if total[scale]), key=cmp_to_key(self.compare), reverse=True):
            is_repeated = joined and not self.compare(joined[-1][0], scale)
            joined.append((scale, total[scale] + joined.pop()[1] if is_repeated else total[scale]))
        return joined

    def series(self, pairs: Iterable[tuple[Scale, Coefficient]], *errors: Scale | None) -> Series:
        error = max((e for e in errors if e is not None), key=cmp_to_key(self.compare), default=None)
        kept = self._collected(pair for pair in pairs if error is None or self.compare(pair[0], error) > 0)
        return Series(tuple(kept[: self.depth]), kept[self.depth][0] if len(kept) > self.depth else error)

    def add(self, *parts: Series) -> Series:
        return self.series([pair for part in parts for pair in part.terms], *(part.error for part in parts))

    def multiply(self, a: Series, b: Series) -> Series:
        errors = [times(x, y) for x, y in ((a.bound, b.error), (a.error, b.bound)) if x is not None and y is not None]
        return self.series([(times(m, n), c * d) for m, c in a.terms for n, d in b.terms], *errors)

    def trimmed(self, a: Series) -> Series:
        """The same series, with a first coefficient that is not 0."""
        return self.trimmed(Series(a.terms[1:], a.error)) if a.terms and not self.sign(a.terms[0][1]) else a

    def eventual_sign(self, a: Series) -> int:
        a = self.trimmed(a)
        require(a.terms or a.error is None, "the first terms cancel")
        return self.sign(a.terms[0][1]) if a.terms else 0

    def growth(self, a: Series) -> int:
        """1 if it tends to plus or minus infinity, -1 if it tends to 0, and else 0 for one that is bounded."""
        a = self.trimmed(a)
        order = -1 if a.bound is None else self.compare(a.bound, UNIT)
        require(a.terms or order <= 0, "the first terms cancel")
        return order

    def split(self, a: Series) -> tuple[Series, Coefficient, Series]:
        """The terms that grow, the constant term, and the rest, which tends to 0."""
        require(a.error is None or self.compare(a.error, UNIT) < 0, "the constant term is not known")
        large, level, small = ([p for p in a.terms if self.compare(p[0], UNIT) == side] for side in (1, 0, -1))
        return Series(tuple(large)), level[0][1] if level else number(0), Series(tuple(small), a.error)

    def taylor(self, coefficients: list[Coefficient], small: Series) -> Series:
        """A smooth function with these first Taylor coefficients, at an offset that tends to 0."""
        parts, power = [], single(number(1))
        for c in coefficients:
            parts.append(self.multiply(single(c), power))
            power = self.multiply(power, small)
        return self.add(*parts, Series((), power.bound))

    def _factored(self, a: Series) -> tuple[Scale, Coefficient, Series]:
        """The m, c and u for which a = c*m*(1 + u), where u tends to 0."""
        require(self.eventual_sign(a), "this is 0")
        a = self.trimmed(a)
        (scale, c), inverse = a.terms[0], number(-1)
        rest = Series(a.terms[1:], a.error)
        return scale, c, self.multiply(rest, single(self.power(c, inverse), raised(scale, inverse)))

    def series_power(self, a: Series, r: Coefficient) -> Series:
        scale, c, small = self._factored(a)
        binomials = [number(1)]
        for k in range(self.depth - 1):
            binomials.append(binomials[-1] * (r + number(-k)) * number(Fraction(1, k + 1)))
        return self.multiply(single(self.power(c, r), raised(scale, r)), self.taylor(binomials, small))

    def series_log(self, a: Series) -> Series:
        scale, c, small = self._factored(a)
        of_scale = self.series([(_as_scale(base), weight) for base, weight in in_order(scale)])
        mercator = [self.log(c), *(number(Fraction((-1) ** k, k + 1)) for k in range(self.depth))]
        return self.add(of_scale, self.taylor(mercator, small))

    def series_exp(self, a: Series) -> Series:
        if a.error is not None and self.compare(a.error, UNIT) >= 0:
            return self._bound_on_exp(self.trimmed(a))
        large, constant, small = self.split(a)
        weights = [number(1)]
        for k in range(1, self.depth):
            weights.append(weights[-1] * number(Fraction(1, k)))
        scale = frozenset((_as_base(m), c) for m, c in large.terms)
        return self.multiply(single(self.exp(constant), scale), self.taylor(weights, small))

    def _bound_on_exp(self, a: Series) -> Series:
        """Where the exponent is not known up to o(1), it is still at most its first term plus half that one's size."""
        if self.growth(a) <= 0:
            return Series((), UNIT)
        scale, c = a.terms[0]
        return Series((), frozenset([(_as_base(scale), c * number(1 + Fraction(self.sign(c), 2)))]))

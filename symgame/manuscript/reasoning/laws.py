"""Instances of the laws that opaque terms keep, for the atoms at hand. Each holds wherever its terms are defined."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations, starmap

from symgame.manuscript.reasoning import elementary, means, operators
from symgame.manuscript.reasoning.at_hand import AtHand, variable_for
from symgame.manuscript.reasoning.conditions import (
    Condition,
    all_of,
    any_of,
    at_most,
    below,
    compared,
    count,
    equal,
    implies,
    indicator,
)
from symgame.manuscript.reasoning.determinants import determinant_laws
from symgame.manuscript.reasoning.fingerprints import may_vanish
from symgame.manuscript.reasoning.polynomials import (
    ONE,
    ZERO,
    Atom,
    Poly,
    total,
)
from symgame.manuscript.reasoning.ranges import (
    closed_form,
    integral_of_power,
    overlap,
    power_bounds,
    shifted_product,
    sifted,
)
from symgame.manuscript.reasoning.rebuilding import logarithm, of_number
from symgame.manuscript.reasoning.signs import SignLaws
from symgame.manuscript.reasoning.sizes import SizeLaws

MOST_VALUES = 8


class Laws(AtHand):
    def all(self, equations_only: bool = False) -> Iterator[Condition]:
        yield from self._ranges()
        yield from self._intervals()
        signs = SignLaws(self.atoms, self.normaliser, self.around)
        yield from signs.equations()
        yield from determinant_laws(self.atoms)
        if equations_only and any(part.kind == "indicator" for part in self.atoms):  # two events may be the same
            yield from self._logarithms()
            yield from self._exponentials()
        if not equations_only:
            yield from self._logarithms()
            yield from self._exponentials()
            yield from self._powers()
            yield from SizeLaws(self.atoms, self.normaliser, self.around).all()
            yield from signs.bounds()
            yield from self._expectations()
            yield from self._means_of_logarithms()
            yield from self._union_bounds()
            yield from self._two_tails()
            yield from self._sums_of_products()

    def _logarithms(self) -> Iterator[Condition]:
        """Each logarithm lies between 1 - 1/x and x - 1, and rises."""
        written = [argument for (argument,) in self.written("log") if argument]
        single = [elementary.absolute_power(part.args[0]) for part in self.of_kind("log")]
        found = {argument: logarithm(argument) for argument in (*written, *single)}
        found = {argument: value for argument, value in found.items() if value.value is None and self.has(value)}
        for argument, value in list(found.items())[:MOST_VALUES]:
            lower = ONE - elementary.reciprocal(argument)
            yield implies(below(ZERO, argument), all_of(at_most(lower, value), at_most(value, argument - ONE)))
        yield from _rising({a: value for a, value in found.items() if a in written}, lambda x: below(ZERO, x))

    def _exponentials(self) -> Iterator[Condition]:
        found = {argument: elementary.exponential(argument) for (argument,) in self.written("exp")}
        found = {argument: value for argument, value in found.items() if self.has(value)}
        for argument, value in found.items():
            yield at_most(ONE + argument, value)
            if len(argument.terms) == 1 and not argument.value:
                square = argument * argument
                yield implies(at_most(argument, ZERO), at_most(value, ONE + argument + square.scaled(Fraction(1, 2))))
                yield implies(at_most(argument, ONE), at_most(value, ONE + argument + square))
        yield from _rising({ZERO: ONE} | found if found else {}, lambda _: all_of())

    def _powers(self) -> Iterator[Condition]:
        """The sign of a power, its place beside 1, and how it moves with its base and with its exponent."""
        powers = self.of_kind("power")[:MOST_VALUES]
        for part in powers:
            (base, exponent), value = part.args, part.poly
            is_rising = at_most(ZERO, exponent)
            yield implies(at_most(ZERO, base), at_most(ZERO, value))
            yield implies(below(ZERO, base), below(ZERO, value))
            yield implies(all_of(is_rising, at_most(ZERO, base), at_most(base, ONE)), at_most(value, ONE))
            yield implies(all_of(is_rising, at_most(ONE, base)), at_most(ONE, value))
            if self.has(bound := elementary.exponential(exponent * (base - ONE))):
                yield implies(all_of(is_rising, at_most(ZERO, base)), at_most(value, bound))
        for small, large in permutations(powers, 2):
            (a, p), (b, q), ordered = small.args, large.args, at_most(small.poly, large.poly)
            if p == q:
                yield implies(all_of(at_most(ZERO, p), at_most(ZERO, a), at_most(a, b)), ordered)
            elif a == b:
                yield implies(all_of(at_most(ONE, a), at_most(p, q)), ordered)
                yield implies(all_of(below(ZERO, a), at_most(a, ONE), at_most(q, p)), ordered)

    def _means_of_logarithms(self) -> Iterator[Condition]:
        """Jensen's inequality for each logarithm that is written, and so has a positive argument."""
        for operator in dict.fromkeys(map(operators.domain_of, self.of_kind("expectation"))):
            for (argument,) in self.written("log")[:MOST_VALUES]:
                if argument and self.has(mean := means.expectation(operator, logarithm(argument))):
                    bound = logarithm(means.expectation(operator, argument))
                    if self.has(bound):
                        yield at_most(mean, bound)

    def _ranges(self) -> Iterator[Condition]:
        """A count is 0 or at least 1. Sums of one summand over overlapping or adjacent ranges are related."""
        sums = [part for part in self.atoms if part.kind == "sum" and operators.domain_of(part).kind == "range"]
        for part in sums:
            if (size := count(operators.domain_of(part))) is not None and self.has(size):
                yield any_of(equal(size, ZERO), at_most(ONE, size))
        yield from filter(None, map(closed_form, sums))
        yield from (bound for part in sums for bound in power_bounds(part))
        products = [part for part in self.of_kind("prod") if operators.domain_of(part).kind == "range"]
        yield from filter(None, starmap(shifted_product, permutations(products, 2)))
        written = {part for (value,) in self.written("sum") for part in value.atoms}
        for a, b in combinations(sums, 2):
            if (value := overlap(a, b, converge={a, b} <= written)) is not None:
                yield equal(a.poly, value)
        for whole, first, second in permutations(sums, 3):
            ends, (start, cut), (resumed, end) = (operators.domain_of(part).args for part in (whole, first, second))
            if whole.args[1] == first.args[1] == second.args[1] and (start, end) == ends and cut + ONE == resumed:
                yield equal(whole.poly, first.poly + second.poly)

    def _intervals(self) -> Iterator[Condition]:
        """An integral over an interval is the sum of those over two parts of it."""
        integrals = [part for part in self.of_kind("integral") if operators.domain_of(part).kind == "interval"]
        yield from filter(None, map(integral_of_power, integrals))
        for parts in permutations(integrals[:MOST_VALUES], 3):
            ends, (start, cut), (resumed, end) = (operators.domain_of(part).args for part in parts)
            if len({part.args[1] for part in parts}) == 1 and (start, end) == ends and cut == resumed:
                yield equal(parts[0].poly, parts[1].poly + parts[2].poly)

    def _expectations(self) -> Iterator[Condition]:
        """A probability is at most 1, and Jensen's inequality for squares, roots, logarithms and exponentials."""
        for mean in self.of_kind("expectation"):
            operator, body = operators.domain_of(mean), mean.args[1]
            if all(part.kind == "indicator" for part in body.atoms):
                yield at_most(mean.poly, ONE)
            square = sifted(means.expectation(operator, body * body))
            if self.has(square):
                yield at_most(mean.poly * mean.poly, square)
        for part in self.of_kind("exp", "log"):
            for binder, variable, body in self.as_one_binder(part.args[0], "expectation"):
                inside = means.applied(binder, variable, of_number(part.kind, body))
                if self.has(inside) and (part.kind == "exp" or body.is_nonnegative):
                    yield at_most(part.poly, inside) if part.kind == "exp" else at_most(inside, part.poly)

    def _union_bounds(self) -> Iterator[Condition]:
        """The greatest of some terms that are not negative is at most their sum, also in expectation."""
        for part in self.of_kind("sup", "expectation"):
            greatest = part if part.kind == "sup" else part.args[1].only_atom
            if greatest is None or greatest.kind != "sup" or operators.domain_of(greatest).kind == "interval":
                continue
            variable = variable_for(greatest, self.around, part.poly)
            body = operators.opened(greatest, variable)
            shift = ZERO if body.is_nonnegative or body * body == body else ONE  # an indicator may be 1 less another
            if (body + shift).is_nonnegative or (body + shift) * (body + shift) == body + shift:
                bound = operators.summed("sum", variable, body + shift)
                bound = bound if part is greatest else means.expectation(operators.domain_of(part), bound)
                yield at_most(part.poly + shift, bound)

    def _two_tails(self) -> Iterator[Condition]:
        """The probability that an absolute value is large is at most the sum of those of its two tails."""
        for mean in self.of_kind("expectation"):
            event = mean.args[1].only_atom
            gap = event.args[0] if event and (event.kind, event.label) == ("indicator", "ge") else ZERO
            for size in (part for part in gap.atoms if part.kind == "abs" and gap.coefficient(part)):
                slope, operator = gap.coefficient(size), operators.domain_of(mean)
                gaps = [gap + (value - size.poly).scaled(slope) for value in (size.args[0], -size.args[0])]
                tails = total(means.expectation(operator, indicator(compared("ge", tail))) for tail in gaps)
                yield at_most(mean.poly, tails) if slope > 0 else at_most(tails - ONE, mean.poly)

    def _sums_of_products(self) -> Iterator[Condition]:
        """Cauchy-Schwarz for sums, integrals and expectations."""
        for part in self.of_kind(*operators.LINEAR, "expectation"):
            variable = variable_for(part, self.around, part.poly)
            body = operators.body_of(part, variable)
            peers = [other for other in self.of_kind(part.kind) if other.args[0] == part.args[0] and other is not part]
            sizes = {self._as_size(operators.body_of(other, variable)): other.poly for other in peers}
            sides = {size: value for size, value in sizes.items() if size}
            sides[ONE] = means.applied(part, variable, ONE)
            for (a, x), (b, y) in combinations(sides.items(), 2):
                if a * b == body * body and part.kind != "integral":
                    yield all_of(at_most(part.poly * part.poly, x * y), at_most(ZERO, x), at_most(ZERO, y))

    def _as_size(self, body: Poly) -> Poly | None:
        """A body as its absolute value, if it is not negative: plainly, or because the step takes a root of it."""
        if body.is_nonnegative:
            return body
        has_sign = any(compared(sign, body) in self.normaliser.needs for sign in ("ge", "gt"))
        return of_number("abs", body) if has_sign else None


def congruences(wanted: Sequence[Atom], atoms: Sequence[Atom], hypotheses: Sequence[Condition]) -> Iterator[Condition]:
    """Equal numbers as arguments give equal values. Two arguments can be equal only by an equation or by cancelling."""
    equated = {part for hypothesis in hypotheses if hypothesis.op == "eq" for part in hypothesis.poly.atoms}
    calls = [part for part in atoms if part.kind in ("call", "special")]
    for a, b in combinations(calls, 2):
        is_same = (a.label, a.shape, len(a.args)) == (b.label, b.shape, len(b.args))
        if not (is_same and (a in wanted or b in wanted) and (a.kind == "special" or a.args[0] == b.args[0])):
            continue
        gaps = [x - y for x, y in zip(a.args, b.args) if x != y]
        if all(not gap.has_words and (not equated.isdisjoint(gap.atoms) or may_vanish(gap)) for gap in gaps):
            yield implies(all_of(*(equal(gap, ZERO) for gap in gaps)), equal(a.poly, b.poly))


def _rising(values: dict[Poly, Poly], domain: Callable[[Poly], Condition]) -> Iterator[Condition]:
    for (a, x), (b, y) in combinations(list(values.items())[:MOST_VALUES], 2):
        ordered = any_of(
            all_of(below(a, b), below(x, y)), all_of(equal(a, b), equal(x, y)), all_of(below(b, a), below(y, x))
        )
        yield implies(all_of(domain(a), domain(b)), ordered)

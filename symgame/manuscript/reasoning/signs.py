"""Laws of Rademacher signs: their values, their symmetry, and Hoeffding's bounds on their weighted sums."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from symgame.manuscript.reasoning import elementary, means, operators
from symgame.manuscript.reasoning.at_hand import AtHand
from symgame.manuscript.reasoning.conditions import Condition, all_of, any_of, at_most, below, equal, implies
from symgame.manuscript.reasoning.polynomials import ONE, ZERO, Atom, Poly, total
from symgame.manuscript.reasoning.ranges import sifted
from symgame.manuscript.reasoning.rebuilding import mapped

_FUNCTIONS = (*means.FUNCTIONS_OF_ARGUMENTS, "sum", "prod", "sup", "norm", "function")


class SignLaws(AtHand):
    def equations(self) -> Iterator[Condition]:
        for sign in self.of_kind("sign"):
            yield any_of(equal(sign.poly, ONE), equal(sign.poly, -ONE))
        for mean in self._means():
            operator = operators.domain_of(mean)
            if (mirrored := _mirrored(mean.args[1], operator)) is not None:
                yield equal(mean.poly, means.expectation(operator, mirrored))

    def bounds(self) -> Iterator[Condition]:
        for mean in self._means():
            yield from _generating_function(mean)
            yield from _tail(mean)

    def _means(self) -> list[Atom]:
        found = self.of_kind("expectation")
        return [mean for mean in found if any(part.kind == "sign" for part in mean.args[1].all_atoms())]


def _mirrored(body: Poly, operator: Atom) -> Poly | None:
    """A body with every sign turned; None if something else in it may depend on the signs."""
    strangers = []

    def turned(part: Atom, _: tuple[Atom, ...]) -> Poly | None:
        if means.is_own_sign(part, operator):
            return -part.poly
        if means.is_known(part, operator):
            return part.poly
        is_plain_call = part.kind == "call" and not means.follows_signs(part.args[0].atoms[0], operator)
        if not (is_plain_call or part.kind in _FUNCTIONS or (part.kind == "indicator" and part.label in ("ge", "eq"))):
            strangers.append(part)
        return None

    result = mapped(body, turned, taken=body.variables)
    return None if strangers else result


def _is_linear(poly: Poly, operator: Atom) -> bool:
    """Whether a polynomial is a sum of signs with known weights."""
    for monomial in poly.terms:
        varying = [(part, power) for part, power in monomial.factors if not means.is_known(part, operator)]
        if monomial.word or len(varying) != 1 or varying[0][1] != 1 or not _is_weighted_sum(varying[0][0], operator):
            return False
    return bool(poly)


def _is_weighted_sum(part: Atom, operator: Atom) -> bool:
    if part.kind == "sum" and operators.domain_of(part).is_fixed:
        at = operators.element(operators.domain_of(part), part.variables)
        return _is_linear(operators.opened(part, at), operator)
    return means.is_own_sign(part, operator) or means.weights_of_signs(part, operator) is not None


def _variance(poly: Poly, operator: Atom) -> Poly | None:
    """That of a weighted sum of signs. It is also the sum's sub-Gaussian variance proxy."""
    if not _is_linear(poly, operator):
        return None
    variance = sifted(means.expectation(operator, poly * poly))
    return None if any(part.kind == "sign" for part in variance.all_atoms()) else variance


def _generating_function(mean: Atom) -> Iterator[Condition]:
    ((monomial, _),) = mean.args[1].terms.items()
    if all(part.kind == "exp" for part in monomial.atoms):
        exponent = total(part.args[0].scaled(power) for part, power in monomial.factors)
        if (variance := _variance(exponent, operators.domain_of(mean))) is not None:
            yield at_most(mean.poly, elementary.exponential(variance.scaled(Fraction(1, 2))))


def _tail(mean: Atom) -> Iterator[Condition]:
    """For the event `S ≥ t`, and for its complement, which is how `-S > -t` is kept."""
    event, operator = mean.args[1].only_atom, operators.domain_of(mean)
    if event is None or (event.kind, event.label) != ("indicator", "ge"):
        return
    gap = event.args[0]
    known = Poly({m: value for m, value in gap.terms.items() if all(means.is_known(x, operator) for x in m.atoms)})
    if variance := _variance(gap - known, operator):
        bound = elementary.exponential((known * known * elementary.reciprocal(variance)).scaled(Fraction(-1, 2)))
        yield implies(all_of(below(ZERO, variance), at_most(known, ZERO)), at_most(mean.poly, bound))
        yield implies(all_of(below(ZERO, variance), at_most(ZERO, known)), at_most(ONE - mean.poly, bound))

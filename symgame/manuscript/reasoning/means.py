"""The normal form of an expectation. It is linear over what is not random, and over what it is conditioned on."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symgame.manuscript.reasoning import arrays, operators
from symgame.manuscript.reasoning.conditions import equal, indicator
from symgame.manuscript.reasoning.operators import apart, domain_of, element, opened, summed, without
from symgame.manuscript.reasoning.polynomials import ONE, UNIT, ZERO, Atom, Monomial, Poly, atom, shape_of, total

PLAIN_EXPECTATION = "\n"  # the label of an expectation with no subscript and no condition
DRAWS = "\t"  # in an operator's label, before each letter that it binds
CONDITIONAL = "\v"  # it starts the label of an expectation that is given some variables or the past
OVER_SIGNS = "\f"  # it starts the label of a mean over signs, and stands before each letter that may vary with them
FUNCTIONS_OF_ARGUMENTS = ("group", "abs", "exp", "log", "max", "power", "inner", "length", "transpose", "inverse")


_NAMED = ("name", "sign", "callee", "opaque")


def expectation(operator: Atom, body: Poly) -> Poly:
    """What is known leaves, also from an inner product. A sum over a fixed range leaves too."""
    parts = []
    for monomial, value in body.terms.items():
        left, inside, right = apart(monomial, lambda part: not is_known(part, operator))
        mean = _expected_monomial(operator, inside)
        parts.append(arrays.times(arrays.times(left.poly, mean), right.poly).scaled(value))
    return total(parts)


def over_signs(letter: str, followers: Iterable[str]) -> Atom:
    """The operator of a mean over some Rademacher signs alone."""
    return atom("operator", OVER_SIGNS + OVER_SIGNS.join((letter, *sorted(followers))))


def is_known(part: Atom, operator: Atom) -> bool:
    """Whether an atom is fixed, is a mean by the same operator, or is a function of what that operator is given."""
    if part.is_fixed or (part.kind == "expectation" and domain_of(part) is operator) or part.poly in _given(operator):
        return True
    if operator.label.startswith(OVER_SIGNS):
        return not any(follows_signs(inner, operator) for inner in part.poly.all_atoms())
    is_function = part.kind in FUNCTIONS_OF_ARGUMENTS or (part.kind == "indicator" and part.label in ("ge", "eq"))
    return is_function and all(_has_known_atoms(arg, operator) for arg in part.args)


def follows_signs(part: Atom, operator: Atom) -> bool:
    """Whether a name has one of the letters that may vary in a mean over signs. Under any other mean, each may."""
    if not operator.label.startswith(OVER_SIGNS):
        return True
    words = re.findall(r"\\[a-zA-Z]+|.", part.label) if part.kind in _NAMED else []
    return any(letter in (part.label if "{" in letter else words) for letter in operator.label.split(OVER_SIGNS)[1:])


def _has_known_atoms(poly: Poly, operator: Atom) -> bool:
    return all(is_known(part, operator) for part in poly.atoms)


def _given(operator: Atom) -> tuple[Poly, ...]:
    """The variables after the bar, if there is no subscript and nothing else stands there."""
    is_list = operator.label.startswith(CONDITIONAL + "\n") and not operator.label[2:].strip("#,")
    return operator.args[: operator.label.count("#")] if is_list else ()


def _expected_monomial(operator: Atom, monomial: Monomial) -> Poly:
    if monomial == UNIT:
        return ONE
    whole_powers = [factor for factor, exponent in monomial.factors if exponent in (1, 2)]
    for part in (*whole_powers, *(monomial.word if len(monomial.word) == 1 else ())):
        if part.kind == "sum" and domain_of(part).is_fixed:
            at = element(domain_of(part), monomial.poly.variables | operator.variables)
            return summed("sum", at, expectation(operator, without(monomial, part).poly * opened(part, at)))
    if (moment := _moment_of_signs(operator, monomial)) is not None:
        return moment
    if (product := _with_known_vector(operator, monomial)) is not None:
        return product
    if operator.label == PLAIN_EXPECTATION and (unconditioned := _unconditioned(monomial)) is not None:
        return expectation(operator, unconditioned)
    body = monomial.poly
    is_fixed = operator.label == PLAIN_EXPECTATION
    args = operator.poly, body
    return atom("expectation", "", args, shape_of(body), is_fixed=is_fixed, is_nonnegative=body.is_nonnegative).poly


def is_own_sign(part: Atom, operator: Atom) -> bool:
    """Whether an atom is a Rademacher sign at an index that is known, and an operator averages over it."""
    letter = part.label.removesuffix("_{#}")
    averages = operator.label == PLAIN_EXPECTATION or operator.label.split(OVER_SIGNS)[1:2] == [letter]
    return part.kind == "sign" and averages and all(_has_known_atoms(index, operator) for index in part.args)


def weights_of_signs(part: Atom, operator: Atom) -> Poly | None:
    """The known vector a, if an atom is the inner product of a with a vector of signs."""
    for weights, other in (part.args, part.args[::-1]) if part.kind == "inner" and not part.label else ():
        if other.only_atom and is_own_sign(other.only_atom, operator) and _has_known_atoms(weights, operator):
            return weights
    return None


def _moment_of_signs(operator: Atom, monomial: Monomial) -> Poly | None:
    """The mean of a product of signs of one sequence, or of two inner products with them."""
    if monomial.word or not all(isinstance(power, int) and power > 0 for _, power in monomial.factors):
        return None
    factors = [part for part, power in monomial.factors for _ in range(int(power))]
    if all(is_own_sign(part, operator) and part.label == factors[0].label for part in factors):
        return _mean_of_distinct_signs([part for part, power in monomial.factors if power % 2])
    weights = list(filter(None, (weights_of_signs(part, operator) for part in factors)))
    signs = {inner.label for part in factors for inner in part.poly.all_atoms() if inner.kind == "sign"}
    if len(weights) != len(factors) or len(weights) > 2 or len(signs) > 1:
        return None
    return arrays.inner(*weights[:2]) if weights[1:] else ZERO


def _mean_of_distinct_signs(signs: list[Atom]) -> Poly | None:
    """Signs whose indices are written differently may still be the same sign."""
    if len(signs) == 2:
        return indicator(equal(signs[0].args[0], signs[1].args[0]))
    return ZERO if len(signs) % 2 else None if signs else ONE


def _unconditioned(monomial: Monomial) -> Poly | None:
    """The tower rule: under a plain mean, a conditional one with a factor that it knows may go."""
    linear = [*(part for part, power in monomial.factors if power == 1), *monomial.word[: len(monomial.word) == 1]]
    for part in linear:
        factor = without(monomial, part).poly
        if _is_conditional(part) and _has_known_atoms(factor, domain_of(part)):
            return factor * part.args[1]
        for known, other in (part.args, part.args[::-1]) if part.kind == "inner" and not part.label else ():
            mean = other.only_atom
            if mean and _is_conditional(mean) and _has_known_atoms(factor * known, domain_of(mean)):
                return factor * arrays.inner(known, mean.args[1])
    return None


def _is_conditional(part: Atom) -> bool:
    return part.kind == "expectation" and domain_of(part).label.startswith(CONDITIONAL)


def trace(poly: Poly) -> Poly:
    """As `arrays.trace`, with a mean that stands beside known matrices taken outside."""
    terms = []
    for monomial, value in poly.terms.items():
        term = _trace_of_mean(monomial.word) if monomial.word else None
        found = arrays.trace(monomial.poly) if term is None else Monomial(monomial.factors).poly * term
        terms.append(found.scaled(value))
    return total(terms)


def _trace_of_mean(word: tuple[Atom, ...]) -> Poly | None:
    for k, mean in enumerate(word):
        before, after = Monomial((), word[:k]).poly, Monomial((), word[k + 1 :]).poly
        if mean.kind == "expectation" and _has_known_atoms(before * after, domain_of(mean)):
            return expectation(domain_of(mean), trace(arrays.times(arrays.times(before, mean.args[1]), after)))
    return None


def _with_known_vector(operator: Atom, monomial: Monomial) -> Poly | None:
    """The mean of a multiple of one inner product with a known vector, as an inner product with a mean."""
    products = [(part, power) for part, power in monomial.factors if part.kind == "inner"]
    if monomial.word or len(products) != 1 or products[0][1] != 1 or products[0][0].label:
        return None
    product = products[0][0]
    for known, other in (product.args, product.args[::-1]):
        if _has_known_atoms(known, operator):
            return arrays.inner(known, expectation(operator, without(monomial, product).poly * other))
    return None


def applied(binder: Atom, variable: Atom, body: Poly) -> Poly:
    """The operator of a binder or of an expectation, on another body."""
    match binder.kind:
        case "expectation":
            return expectation(domain_of(binder), body)
        case "sup":
            return operators.supremum(variable, body)
        case "argmax":
            return operators.maximiser(variable, body, binder.shape)
        case "prod":
            return operators.product(variable, body)
    return summed(binder.kind, variable, body)

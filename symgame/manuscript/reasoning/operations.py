"""The normal form of a function, a binder, a relation or an end of a range whose operands are normal already."""

from __future__ import annotations

from symgame.manuscript.formulas import trees
from symgame.manuscript.reasoning import arrays, elementary, operators
from symgame.manuscript.reasoning.conditions import (
    Condition,
    all_of,
    at_most,
    below,
    compared,
    is_infinite,
    unknown,
)
from symgame.manuscript.reasoning.polynomials import (
    ONE,
    UNIT,
    Atom,
    Poly,
    Shape,
    atom,
    constant,
    total,
)
from symgame.manuscript.reasoning.ranges import sifted
from symgame.manuscript.reasoning.rebuilding import of_array

_NATIVE = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "floor", "ceil", "sign")
_SELDOM_WHOLE = ("log", "pi", "length", "norm", "expectation", "integral")


def rounded(end: Poly) -> Poly:
    """An end of a range such as `T/2` or `log T` stands for a whole number, and the paper does not say which."""
    if not _is_fractional(end):
        return end
    shift = constant(int(end.terms.get(UNIT, 0)))
    return atom("opaque", "\\mathrm{round}(#)", (end - shift,)).poly + shift


def _is_fractional(value: Poly) -> bool:
    """Whether a number need not be whole though all its names are."""
    powers = [power for monomial in value.terms for _, power in monomial.factors]
    if any(x.denominator != 1 for x in (*value.terms.values(), *powers)) or min(powers, default=1) < 0:
        return True
    inside = [arg for part in value.atoms if part.kind in ("max", "abs", "group", "power") for arg in part.args]
    if not all(_is_whole_power(part.args[0]) for part in value.atoms if part.kind == "exp"):
        return True
    return any(part.kind in _SELDOM_WHOLE for part in value.atoms) or any(map(_is_fractional, inside))


def _is_whole_power(exponent: Poly) -> bool:
    """Whether the exponential of this is like `2^k`, whose normal form is `exp(k log 2)`."""
    return all(
        value > 0 and value.denominator == 1 and sum(part.kind == "log" for part in monomial.atoms) == 1
        for monomial, value in exponent.terms.items()
    )


def opaque_scalars(vector: Poly) -> Poly:
    """A complex factor would leave an inner product as its conjugate, so only rational ones leave."""
    return total(
        (m.poly if not m.factors else atom("boxed", "scaled", (m.poly,), Shape.COLUMN).poly).scaled(value)
        for m, value in vector.terms.items()
    )


def function(name: str, args: list[Poly]) -> Poly:
    if any(arg.has_words for arg in args):
        is_number = name in ("det", "rank", "logdet")
        return atom("function", f"{name} of array", tuple(args)).poly if is_number else of_array(name, *args)
    if name in ("max", "min"):
        return elementary.maximum(args) if name == "max" else -elementary.maximum([-arg for arg in args])
    is_nonnegative = name in ("cosh", "binomial", "factorial")
    return atom("function" if name in _NATIVE else "special", name, tuple(args), is_nonnegative=is_nonnegative).poly


def written_out(op: str, terms: list[Poly]) -> Poly:
    if op in ("sup", "inf"):
        return function("max" if op == "sup" else "min", terms)
    if op != "prod":
        return total(terms)
    result = ONE
    for term in terms:
        result = arrays.times(result, term)
    return result


def closed(op: str, at: Atom, body: Poly) -> Poly:
    if op == "prod":
        return operators.product(at, body)
    if op == "sup":
        return operators.supremum(at, arrays.as_number(body))
    if op == "inf":
        return -operators.supremum(at, -arrays.as_number(body))
    return sifted(operators.summed(op, at, body))


def related(sign: str, left: Poly, right: Poly) -> Condition:
    if is_infinite(left) or is_infinite(right):
        return unknown(sign, left, right)
    if sign in ("eq", "ne"):
        return compared(sign, arrays.as_number(left) - arrays.as_number(right))
    if sign in ("loewner", "loewner_ge"):
        return compared("psd", right - left if sign == "loewner" else left - right)
    if sign in ("prec", "succ"):
        return all_of(compared("psd", right - left if sign == "prec" else left - right), unknown(sign, left, right))
    if sign not in trees.ORDERS:
        return unknown(sign, left, right)
    small, large = map(arrays.as_number, (left, right) if sign in ("le", "lt") else (right, left))
    return at_most(small, large) if sign in ("le", "ge") else below(small, large)

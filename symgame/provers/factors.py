"""Products and quotients of scalars, taken apart."""

from __future__ import annotations

from collections.abc import Callable

from symgame.core.terms import ONE, Term, mul
from symgame.kernel.indices import tidied


def factors(term: Term, reciprocal: Callable[[Term], Term] = lambda part: 1 / part) -> list[Term]:
    """A scalar as terms that multiply to it. `reciprocal` writes each factor of a denominator."""
    if term.op == "mul":
        return [part for arg in term.args for part in factors(arg, reciprocal)]
    if term.op == "div":
        top, bottom = (factors(arg, reciprocal) for arg in term.args)
        return [*top, *map(reciprocal, bottom)]
    return [-ONE, *factors(term.args[0], reciprocal)] if term.op == "neg" else [term]


def quotient(parts: list[Term]) -> Term:
    """Factors multiplied, with the reciprocals among them as one divisor."""
    divisors = [part.denominator for part in parts if part.op == "div"]
    top = tidied(mul(*(part for part in parts if part.op != "div")))
    return top / mul(*divisors) if divisors else top

"""Exact tails of sums, as guesses: for a polynomial times a power, and for simple fractions."""

from __future__ import annotations

from fractions import Fraction
from math import comb

from symgame.core.normal import linear_form
from symgame.core.terms import ONE, ZERO, Term, add, apply, mul, num, subterms
from symgame.provers.horizon.forms import coefficient, distance, factors, moved, neat, state, without

HIGHEST_DEGREE = 4


def ratio_of(factor: Term, t: Term) -> Term | None:
    """r, if the factor at t + 1 is r times the factor at t."""
    op, args = factor.op, factor.args
    if op == "exp" or (op == "pow" and t.data not in args[0].free):
        slope = coefficient(args[-1], t)
        return slope and neat(apply("exp", slope) if op == "exp" else args[0] ** slope)
    if op == "div" and args[0] is ONE:
        inner = ratio_of(args[1], t)
        return inner and neat(1 / inner)
    if op == "sqrt" or (op == "pow" and t.data not in args[1].free):
        inner = ratio_of(args[0], t)
        return inner and apply(op, inner, *args[1:])
    return None


def degree(term: Term, t: Term) -> int | None:
    """The degree of a polynomial in a name, an entry or a sum; None for any other function of it."""
    if t not in subterms(term) or term is t:
        return int(term is t)
    degrees = [degree(arg, t) for arg in term.args]
    known = [k for k in degrees if k is not None]
    if len(known) < len(degrees):
        return None
    if term.op in ("add", "neg", "mul") or (term.op == "div" and not known[1]):
        return sum(known) if term.op == "mul" else max(known)
    is_power = term.op == "pow" and term.args[1].op == "num" and term.args[1].data in range(HIGHEST_DEGREE + 1)
    return known[0] * int(term.args[1].data) if is_power else None


def _differences(polynomial: Term, t: Term, order: int) -> list[Term]:
    return [
        add(*((-1) ** (j - i) * comb(j, i) * moved(polynomial, t, t + i) for i in range(j + 1)))
        for j in range(order + 1)
    ]


def partial_sum(term: Term, t: Term, low: Term) -> Term | None:
    """The sum of the term from `low` to t: by Newton's formula for a polynomial, else as a difference of tails."""
    order = None if state(term) else degree(term, t)
    if order is None or order > HIGHEST_DEGREE:
        tail = tail_from(term, t)
        return tail and neat(moved(tail, t, low) - moved(tail, t, t + 1))
    counts = [mul(*((t - low + 1 - i) / (i + 1) for i in range(j + 1))) for j in range(order + 1)]
    return neat(add(*(moved(d, t, low) * count for d, count in zip(_differences(term, t, order), counts))))


def tail_from(term: Term, t: Term) -> Term | None:
    """G with G(t) - G(t + 1) = term, which tends to 0 if the series converges."""
    if state(term):
        return None
    parts = factors(term)
    ratios = {part: r for part in parts if t.data in part.free and (r := ratio_of(part, t))}
    rest = neat(mul(*(part for part in parts if part not in ratios)))
    order = degree(rest, t)
    if not ratios or order is None or order > HIGHEST_DEGREE:
        return None if ratios else _fractions(parts, t)
    r = neat(mul(*ratios.values()))
    differences = _differences(rest, t, order)
    return neat(mul(*ratios) * add(*((d * r**j if j else d) / (1 - r) ** (j + 1) for j, d in enumerate(differences))))


def _fractions(parts: list[Term], t: Term) -> Term | None:
    """The tail of a quotient whose poles are simple and whole numbers apart."""
    poles: dict[Term, tuple[Fraction, Term]] = {}
    for part in parts:
        if part.op == "div" and part.args[0] is ONE and t.data in part.free:
            slope = linear_form(part.args[1]).get(t)
            if not slope or part in poles or degree(part.args[1], t) != 1:
                return None
            poles[part] = slope, neat(without(part.args[1], [t]) / num(slope))
    top = degree(mul(*(part for part in parts if part not in poles)), t)
    shifts = [shift for _, shift in poles.values()]
    steps = [distance(shift, shifts[0]) for shift in shifts]
    whole = [step for step in steps if step is not None]
    if top is None or top > len(poles) - 2 or len(set(whole)) < len(steps) or max(whole) - min(whole) > 12:
        return None
    terms = []
    for (part, (slope, shift)), step in zip(poles.items(), whole):
        residue = moved(mul(*(other for other in parts if other is not part)), t, ZERO - shift) / num(slope)
        terms += [residue / (t + shift + j) for j in range(max(whole) - step)]
    return neat(add(*terms))

"""Moves that cut a range into pieces: ball arithmetic where the sides stay apart, and other means near the rest."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from symgame.algebra.parts import parts
from symgame.core.calculus import NoRule, derivative
from symgame.core.terms import MINUS_OO, OO, Term, le, num
from symgame.kernel.analysis.boxes import Box, by_boxes
from symgame.kernel.analysis.equations import replaced
from symgame.kernel.theorem import Theorem
from symgame.provers.transcendental.inequality import Inequality
from symgame.provers.transcendental.reshaping import estimates
from symgame.provers.transcendental.slopes import MonotonicityPlan, simplest
from symgame.provers.transcendental.solver import Move

BOX_WORK, MOST_DIMENSIONS, FAR = 400, 3, 1e4


def touching(p: Inequality, plans: list[MonotonicityPlan]) -> Iterator[Move]:
    """Cases on each side of a value inside the range at which the two sides meet.

    >>> proves_inequality(with_plans(touching), "let x: real; show 1 - x^2/2 <= cos(x)")
    True
    """
    for plan in plans[:3]:
        for c in plan.candidates:
            sides = p.samples.sign(plan.x - c)
            if (sides > 0).any() and (sides < 0).any():
                signs = p.samples.sign(replaced(p.f, {plan.x: c}))
                if (signs == 0).any() and not (abs(signs) == 1).any():
                    yield partial(p.solver.by_cases, p.goal, le(plan.x, c))


def halves(p: Inequality, plans: list[MonotonicityPlan]) -> Iterator[Move]:
    """Cases on each side of a value from which a quotient of f grows to one side."""
    return (partial(p.solver.by_cases, p.goal, le(plan.x, c)) for plan in plans for c in plan.halves())


def _range(p: Inequality, x: Term) -> tuple[Term, Term]:
    """The stated ends of a variable, or round numbers just past its samples where those stop short of them."""
    xs = p.samples.value(x)
    width = xs.max() - xs.min()

    def end(stated: Term, side: int, last: float) -> Term:
        reach = np.inf if stated in (OO, MINUS_OO) or stated.free else abs(p.samples.value(stated)[0] - last)
        if reach <= 0.1 * width or abs(last) > FAR:
            return stated
        return num(simplest(last + side * 0.03 * width, last + side * 0.1 * width))

    low, high = p.ends(x)
    return end(low, -1, xs.min()), end(high, 1, xs.max())


def _is_easy(p: Inequality, x: Term, end: Term) -> bool:
    """Whether f is smooth and not 0 at an end."""
    if end in (OO, MINUS_OO) or end.free:
        return False
    there = p.samples.moved(x, p.samples.value(end))
    try:
        is_smooth = derivative(p.f, x).condition
    except NoRule:
        return False
    return bool((there.truth(is_smooth) > 0).all() and not (there.sign(p.f) == 0).any())


def boxes(p: Inequality, plans: list[MonotonicityPlan]) -> Iterator[Move]:
    """Ball arithmetic, where the variables are bounded and the sides never meet.

    >>> proves_inequality(with_plans(boxes), "let x: [1, 2]; show sin(x) + log(x) <= 2")
    True
    """
    if len(p.variables) <= MOST_DIMENSIONS and not (p.samples.sign(p.f) == 0).any():
        ranges = {x: _range(p, x) for x in p.variables}
        if all(_is_easy(p, x, end) for x, pair in ranges.items() for end in pair) and not any(touching(p, plans)):
            yield partial(_by_boxes, p, {x: (_past(p, a, -1), _past(p, b, 1)) for x, (a, b) in ranges.items()})


def _past(p: Inequality, end: Term, side: int) -> Fraction:
    """A rational at or just past an end."""
    if end.op == "num":
        return end.value
    value = p.samples.value(end)[0]
    return simplest(*(value + side * (abs(value) + 1e-9) * share for share in (1e-9, 1e-6)))


def _by_boxes(p: Inequality, box: Box) -> Theorem:
    context = p.solver.context
    with context.at_most(BOX_WORK):
        step = by_boxes(p.goal, box, partial(context.spend, 0.02 * len(parts(p.f)) * (1 + len(box))))
    return step.conclude(p.solver.side_condition(step.rest))


def tails(p: Inequality, ops: tuple[str, ...]) -> Iterator[Move]:
    """In one variable: cut off an infinite end, on which a crude bound on one function is enough.

    >>> proves_inequality(partial(tails, ops=("sin",)), "let x: nonneg; show sin(x) <= x")
    True
    """
    x = p.variables[0]
    xs = p.samples.value(x)
    for end, side in zip(_range(p, x), (-1, 1)):
        if end not in (OO, MINUS_OO):
            continue
        for inequality, rest in estimates(p, ops):
            wrong = side * xs[(p.samples.truth(inequality) < 0) | (p.samples.sign(rest) < 0)]
            if len(wrong) and (last := wrong.max()) < FAR / 100:
                cut = side * simplest(last + 0.1 * (1 + abs(last)), last + 0.4 * (1 + abs(last)))
                yield partial(p.solver.by_cases, p.goal, le(x, cut))


def cuts(p: Inequality, plans: list[MonotonicityPlan]) -> Iterator[Move]:
    """In one variable: cut off a hard end, near which a quotient of f is monotone.

    >>> proves_inequality(with_plans(cuts), "let x: [0, 1]; show sin(3*x) >= x/10")
    True
    """
    (x,) = p.variables
    hard = [(end, side) for end, side in zip(_range(p, x), (1, -1)) if not _is_easy(p, x, end)]
    for plan in plans:
        points = (_cut(plan, end, side) for end, side in hard if not plan.unsigned)
        if (cut := next((point for point in points if point is not None), None)) is not None:
            yield partial(p.solver.by_cases, p.goal, le(x, cut))


def _cut(plan: MonotonicityPlan, end: Term, side: int) -> Fraction | None:
    """A simple number between the low (1) or the high (-1) end and the nearest turn of the derivative."""
    xs, signs = plan.profile
    turns = np.flatnonzero(np.diff(signs))
    if not len(turns):
        return None
    k, last = (turns[0], 0) if side == 1 else (turns[-1] + 1, -1)
    if abs(xs[k]) >= FAR or not (signs[k] * side < 0 or plan.start_at(end, side)):
        return None
    width = min(abs(xs[k] - xs[last]), 2 + abs(xs[k]))
    cut = simplest(xs[k] - side * 0.1 * width, xs[k] - side * 0.5 * width)
    return cut if xs[0] < cut < xs[-1] else None

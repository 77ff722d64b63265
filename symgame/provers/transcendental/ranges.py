"""Tactics that cut a range into pieces: ball arithmetic where the sides stay apart, and other means near the rest."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from symgame.core.calculus import derivative
from symgame.core.terms import MINUS_OO, OO, Term, le, num
from symgame.kernel.analysis.boxes import Box, by_boxes
from symgame.kernel.analysis.equations import replaced
from symgame.kernel.theorem import Theorem
from symgame.provers.transcendental.algebra import parts
from symgame.provers.transcendental.problem import Problem
from symgame.provers.transcendental.reshaping import estimates
from symgame.provers.transcendental.samples import ends
from symgame.provers.transcendental.slopes import Form, simplest
from symgame.provers.transcendental.solver import Tactic

BOX_WORK, MOST_DIMENSIONS, FAR = 400, 3, 1e4


def touching(p: Problem, forms: list[Form]) -> Iterator[Tactic]:
    """Cases on each side of a value inside the range at which the two sides meet."""
    for form in forms[:3]:
        for c in form.candidates:
            sides = p.points.sign(form.x - c)
            if (sides > 0).any() and (sides < 0).any():
                signs = p.points.sign(replaced(p.f, {form.x: c}))
                if (signs == 0).any() and not (abs(signs) == 1).any():
                    yield partial(p.solver.by_cases, p.goal, le(form.x, c))


def halves(p: Problem, forms: list[Form]) -> Iterator[Tactic]:
    """Cases on each side of a value from which a form grows to one side."""
    return (partial(p.solver.by_cases, p.goal, le(form.x, c)) for form in forms for c in form.halves())


def _range(p: Problem, x: Term) -> tuple[Term, Term]:
    """The stated ends of a variable, or round numbers just past its samples where those stop short of them."""
    xs = p.points.value(x)
    width = xs.max() - xs.min()

    def end(stated: Term, side: int, last: float) -> Term:
        reach = np.inf if stated in (OO, MINUS_OO) or stated.free else abs(p.points.value(stated)[0] - last)
        if reach <= 0.1 * width or abs(last) > FAR:
            return stated
        return num(simplest(last + side * 0.03 * width, last + side * 0.1 * width))

    low, high = ends(p.goal, x, p.points)
    return end(low, -1, xs.min()), end(high, 1, xs.max())


def _is_easy(p: Problem, x: Term, end: Term) -> bool:
    """Whether f is smooth and not 0 at an end."""
    if end in (OO, MINUS_OO) or end.free:
        return False
    there = p.points.moved(x, p.points.value(end))
    return bool((there.truth(derivative(p.f, x).condition) > 0).all() and not (there.sign(p.f) == 0).any())


def boxes(p: Problem, forms: list[Form]) -> Iterator[Tactic]:
    """Ball arithmetic, where the variables are bounded and the sides never meet."""
    if len(p.variables) <= MOST_DIMENSIONS and not (p.points.sign(p.f) == 0).any():
        ranges = {x: _range(p, x) for x in p.variables}
        if all(_is_easy(p, x, end) for x, pair in ranges.items() for end in pair) and not any(touching(p, forms)):
            yield partial(_by_boxes, p, {x: (_past(p, a, -1), _past(p, b, 1)) for x, (a, b) in ranges.items()})


def _past(p: Problem, end: Term, side: int) -> Fraction:
    """A rational at or just past an end."""
    if end.op == "num":
        return end.data
    value = p.points.value(end)[0]
    return simplest(*(value + side * (abs(value) + 1e-9) * share for share in (1e-9, 1e-6)))


def _by_boxes(p: Problem, box: Box) -> Theorem:
    prover = p.solver.prover
    with prover.at_most(BOX_WORK):
        step = by_boxes(p.goal, box, partial(prover.spend, 0.02 * len(parts(p.f)) * (1 + len(box))))
    return step.conclude(p.solver.side_condition(step.rest))


def tails(p: Problem, ops: tuple[str, ...]) -> Iterator[Tactic]:
    """In one variable: cut off an infinite end, on which a crude bound on one function is enough."""
    x = p.variables[0]
    xs = p.points.value(x)
    for end, side in zip(_range(p, x), (-1, 1)):
        for inequality, rest in estimates(p, ops) if end in (OO, MINUS_OO) else ():
            wrong = side * xs[(p.points.truth(inequality) < 0) | (p.points.sign(rest) < 0)]
            if len(wrong) and (last := wrong.max()) < FAR / 100:
                cut = side * simplest(last + 0.1 * (1 + abs(last)), last + 0.4 * (1 + abs(last)))
                yield partial(p.solver.by_cases, p.goal, le(x, cut))


def cuts(p: Problem, forms: list[Form]) -> Iterator[Tactic]:
    """In one variable: cut off a hard end, near which a form is monotone."""
    x = p.variables[0]
    hard = [(end, side) for end, side in zip(_range(p, x), (1, -1)) if not _is_easy(p, x, end)]
    for form in forms:
        xs, signs = form.profile
        turns = np.flatnonzero(np.diff(signs))
        for end, side in hard if len(turns) and not form.unsigned else ():
            k = turns[0] if side == 1 else turns[-1] + 1
            if abs(xs[k]) < FAR and (signs[k] * side < 0 or form.start_at(end, side)):
                room = min(abs(xs[k] - xs[0 if side == 1 else -1]), 2 + abs(xs[k]))
                cut = simplest(xs[k] - side * 0.1 * room, xs[k] - side * 0.5 * room)
                if xs[0] < cut < xs[-1]:
                    yield partial(p.solver.by_cases, p.goal, le(x, cut))
                    break

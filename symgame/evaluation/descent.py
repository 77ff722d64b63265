"""Infinite domains in floats: points at which to probe a condition, and a pattern search for a minimiser.

Both only guide the search. `kernel.domains` decides.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from symgame.core.matrix_operators import from_entries
from symgame.core.normal import unfold
from symgame.core.terms import ONE, Term, apply, eq
from symgame.evaluation.numbers import Array, Value

PROBES = 24
SCALES = (0, 1, 1, 1, 0.1, 0.1, 10, 10, 3, 0.5, 1e3, 1e-2)
RUNAWAY, SMALLEST_STEP = 1e6, 1e-9


@cache
def probes(turn: int, shape: tuple[int, ...]) -> Array:
    """Values at many scales for the variable of a quantifier that has so many others round it."""
    rng = np.random.default_rng(turn)
    scales = np.resize(rng.permutation(SCALES) if turn else SCALES, PROBES)
    scales[0] = 0
    return np.round(rng.normal(size=(PROBES, *shape)), 2) * scales.reshape((-1,) + (1,) * len(shape))


def retraction(condition: Term, x: Term) -> Term | None:
    """A term that moves x to where a condition holds, if that is of a convex set, a ball or a simplex."""
    if condition.op not in ("eq", "le"):
        return None
    left, right = condition.args
    if condition.op == "eq" and right is x and left.op == "grad" and left.args[1] is x:
        return left
    if condition.op == "le" and left.op in ("norm", "abs") and left.args[0] is x and x.name not in right.free:
        return apply("ite", condition, 1, right / left) * x
    if condition.op == "le" and left.op == "zeros" and right is x:
        return unfold(from_entries(*x.shape, lambda i, j: apply("max", apply("entry", x, i, j), 0), x))
    if condition.op == "eq" and right is ONE and left.op == "sum" and left.body.op == "entry" and left.body.matrix is x:
        return unfold(apply("ite", eq(left, 0), apply("ones", x.shape[0]) / x.shape[0], x / left))
    return None


def into_interval(x: Value, low: Value, high: Value, open_ends: tuple[bool, bool]) -> Value:
    """Points of the line, folded into an interval. The point 0 goes to an end."""
    if np.all(np.isinf(low)) and np.all(np.isinf(high)):
        return x
    size = np.abs(x) + 1e-3 * any(open_ends[k] and np.all(np.isfinite(end)) for k, end in enumerate((low, high)))
    if np.all(np.isinf(low)) or np.all(np.isinf(high)):
        return low + size if np.all(np.isinf(high)) else high - size
    return low + (high - low) * np.where(size > 100, 1 - 1e-3 * open_ends[1], size / (1 + size))


@cache
def _directions(shape: tuple[int, int], turn: int) -> Array:
    """No move, both ways along each axis, and in more than one dimension some other ways."""
    size = shape[0] * shape[1]
    others = np.random.default_rng(turn).normal(size=(2 if size > 1 else 0, size)) / np.sqrt(size)
    moves = np.vstack([np.eye(size), others, *([np.full((1, 1), 1 / 4)] if size == 1 else [])])
    return np.vstack([np.zeros((1, size)), moves, -moves]).reshape(-1, *shape)


def pattern_search(
    objective: Callable[[Value], tuple[Value, Value]], shape: tuple[int, int], axes: int, rounds: int
) -> tuple[Value, Value]:
    """A minimiser and its value, which are NaN if the search runs away or finds no feasible point.

    `objective` takes matrices along a new first axis, before so many `axes` and the batch. It returns them as it
    has moved them into the domain, and their values, which are infinite outside it.
    """
    best, step = np.zeros((1,) * (axes + 1) + shape), np.ones((1,) * (axes + 1))
    for turn in range(rounds):
        moves = _directions(shape, turn % 16).reshape((-1,) + (1,) * (axes + 1) + shape)
        points, values = objective(best + step[..., None, None] * moves)
        points = np.broadcast_to(points, values.shape + shape)
        winner = values.argmin(axis=0)[None]
        least = np.take_along_axis(values, winner, 0)[0]
        best = np.take_along_axis(points, winner[..., None, None], 0)[0]
        shrink = 1 / 8 if shape == (1, 1) else 1 / 2.5
        step = step * np.where(np.isinf(least), 2, np.where(winner[0] == 0, shrink, 2))
        if np.all((step < SMALLEST_STEP) | (step > RUNAWAY**2)):
            break
    is_lost = ~np.isfinite(least) | (np.abs(best).max(axis=(-1, -2)) > RUNAWAY)
    return np.where(is_lost[..., None, None], np.nan, best), np.where(is_lost, np.nan, least)

"""Toward a worst case: by quasi-Newton steps at one size, and from one size to a larger one.

A constant that is slightly too good fails only near the extremal point, and often only at a large size. That point
tends to keep its shape as the size grows.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from symgame.evaluation.numbers import Value
from symgame.search.space import Layout
from symgame.search.trials import TIGHT, Trials, with_ties_last

WIDEST = 300  # coordinates; a gradient takes two rows for each
STRIDES = 2.0 ** np.arange(-14, 8)
NUDGE = 1e-6


def nearest(coordinates: Value, loss: Value, count: int) -> Value:
    """Rows of different losses that come nearest to breaking the claim. Those where its sides are equal come last."""
    return coordinates[np.unique(np.round(with_ties_last(loss), 9), return_index=True)[1][:count]]


def bfgs(trials: Trials, row: Value, may_go_on: Callable[[], bool]) -> Value:
    """The row after steps of BFGS on its margin. One batch gives a gradient, and another the length of the step."""
    width = trials.layout.width
    if not 0 < width <= WIDEST:
        return row

    def losses(steps: Value) -> tuple[Value, Value]:
        rows = trials.projected(row + steps * scale)
        return rows, trials.judge(rows).loss

    unit, step, old_slope = np.eye(width), np.full(width, np.inf), np.zeros(width)
    while may_go_on():
        if np.abs(step).max() > 2:  # so far away, the old scales and curvatures mean nothing
            scale, inverse, step = _scales(row, trials.layout), unit, np.zeros(width)
        loss = losses(NUDGE * np.vstack([np.zeros(width), unit, -unit]))[1]
        if not -TIGHT < loss[0] < 2:
            break
        up, down = np.where(np.abs(loss[1:] - loss[0]) < 0.01, loss[1:] - loss[0], 0).reshape(2, -1) / NUDGE
        slope = np.where(
            np.minimum(up, down) < 0, (up - down) / 2, 0
        )  # 0 at a kink or a bound that holds the coordinate
        if (bend := step @ (slope - old_slope)) > 0:
            turn = unit - np.outer(step, slope - old_slope) / bend
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / bend
        steps = np.vstack([np.outer(STRIDES, way) for way in (-inverse @ slope, -slope / np.abs(slope).max())])
        rows, reached = losses(np.nan_to_num(steps))
        best = np.argmin(with_ties_last(reached))
        if not reached[best] < loss[0] - 1e-4 * abs(loss[0]):
            break
        row, step, old_slope = rows[best], steps[best], slope
    return row


def _scales(row: Value, layout: Layout) -> Value:
    """For each coordinate, its own size plus the mean size of its name's coordinates."""
    scale = np.abs(row)
    for block in layout.blocks.values():
        own = scale[block.columns]
        own += own.sum() / max(own.size, 1) or 1
    return scale * ~layout.frozen


def stretched(coordinates: Value, old: Layout, new: Layout) -> Value:
    """Rows of a larger layout: each sequence and matrix drawn out, continued by its last entry, and repeated."""
    rows = np.ones((3, len(coordinates), new.width))
    for name, block in new.blocks.items():
        own = old.blocks[name].of(coordinates)
        for way in range(3) if own.size else ():
            value = own
            for axis, (was, now) in enumerate(zip(own.shape[1:], block.entries + block.cell), 1):
                k = np.arange(now)
                places = (np.linspace(0, was - 1, now), np.minimum(k, was - 1), k % was)[way]
                below, above = (value.take(near(places).astype(int), axis) for near in (np.floor, np.ceil))
                value = below + (above - below) * (places % 1).reshape((-1,) + (1,) * (own.ndim - axis - 1))
            if way == 2 and block.cell and not block.is_model and min(block.cell) > 1:  # along the diagonal
                value = value * np.equal.outer(*(np.arange(n) // m for n, m in zip(block.cell, own.shape[-2:])))
            rows[way, :, block.columns] = value.reshape(len(coordinates), -1)
    return rows.reshape(3 * len(coordinates), new.width)

"""Linear programs whose optimum mixes many rows. Floats guess the vertex, and whole numbers compute and check it.

Pivoting there takes hundreds of steps on numbers of hundreds of digits; one exact linear system is far cheaper.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

NEGLIGIBLE = 1e-10  # in a program whose entries are scaled to at most 1


class Optimum(NamedTuple):
    """A point `point / scale` and a price for each equation, `prices / price_scale`, that have one objective."""

    point: np.ndarray
    scale: int
    prices: np.ndarray
    price_scale: int


def guided_optimum(system: np.ndarray, gains: np.ndarray) -> Optimum | None:
    """The greatest gains · w with A w = b and w ≥ 0, for `system` = [A | b]. None if the guess fails its check.

    `gains` belongs to the first variables. Each of the others is the slack of one of the last equations.
    """
    from scipy.optimize import linprog

    paid, slacks = len(gains), system.shape[1] - 1 - len(gains)
    A, b, equal = system[:, :paid], system[:, -1], len(system) - slacks
    heights = abs(A).max(axis=1)
    heights[equal:] = heights[equal:].max()
    rough = (A / heights[:, None]).astype(float)
    widths = abs(rough).max(axis=0).clip(1e-300)
    rough, right = rough / widths, (b / heights).astype(float)
    costs = (gains / max(abs(gains).max(), 1)).astype(float) / widths
    guess = linprog(-costs / abs(costs).max(), rough[equal:], right[equal:], rough[:equal], right[:equal])
    if not guess.success:
        return None
    always = np.ones(equal, dtype=bool)
    used, priced = guess.x > NEGLIGIBLE, np.append(always, abs(guess.ineqlin.marginals) > NEGLIGIBLE)
    tight, level = np.append(always, guess.slack < NEGLIGIBLE), abs(guess.lower.marginals) < NEGLIGIBLE
    point, scale = _solved(A[tight], b[tight], used)
    prices, price_scale = _solved(A.T[level], gains[level], priced)
    spare = b * scale - A[:, used] @ point[used]
    is_feasible = (point >= 0).all() and (spare >= 0).all() and not spare[:equal].any()
    is_bound = (prices[equal:] >= 0).all() and (prices[priced] @ A[priced] >= gains * price_scale).all()
    meet = gains @ point * price_scale == prices @ b * scale
    return Optimum(point, scale, prices, price_scale) if is_feasible and is_bound and meet else None


def _solved(A: np.ndarray, b: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, int]:
    """An x, over a positive denominator and 0 where it is not `used`, that meets as many equations as it can."""
    from scipy.linalg import qr

    A, x = A[:, used], np.zeros(len(used), dtype=object)
    if len(A) > A.shape[1] > 0:
        rows = qr((A / abs(A).max(axis=0).clip(1)).astype(float).T, mode="r", pivoting=True)[1][: A.shape[1]]
        A, b = A[rows], b[rows]
    try:
        numerators, denominator = fmpz_mat(A.tolist()).solve(fmpz_mat(b[:, None].tolist())).numer_denom()
    except (ValueError, ZeroDivisionError):  # the guess is no vertex
        return x, 1
    x[used] = [int(entry) for entry in numerators.entries()]
    return x, int(denominator)

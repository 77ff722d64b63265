"""Conic programmes in floats, for Clarabel. The answers only guide a search."""

from __future__ import annotations

from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np

from symgame.evaluation.numbers import Array

RESIDUAL = 1e-5  # by which an answer may miss its cones


def compressed(matrix: Array) -> SimpleNamespace:
    """A matrix by columns, with the fields that Clarabel reads."""
    columns, rows = np.nonzero(matrix.T)
    starts = np.searchsorted(columns, np.arange(matrix.shape[1] + 1))
    lists = {"data": matrix[rows, columns].tolist(), "indices": rows.tolist(), "indptr": starts.tolist()}
    return SimpleNamespace(shape=matrix.shape, has_canonical_format=True, **lists)


def minimiser(
    costs: Array, matrix: Array, bounds: Array, cones: Sequence[tuple[str, int]], iterations: int = 50
) -> Array | None:
    """The x of least cost with `bounds - matrix @ x` in the cones, or None if there seems to be none.

    A cone is "zero" or "nonnegative" with its length, or "semidefinite" with its number of rows. A matrix is listed
    by the columns of its upper triangle, with each entry off the diagonal times the root of 2.
    """
    import clarabel

    kinds = {
        "zero": clarabel.ZeroConeT,
        "nonnegative": clarabel.NonnegativeConeT,
        "semidefinite": clarabel.PSDTriangleConeT,
    }
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, iterations, 1
    settings.chordal_decomposition_enable = False
    quadratic = compressed(np.zeros((len(costs), len(costs))))
    made = [kinds[kind](size) for kind, size in cones if size]
    answer = clarabel.DefaultSolver(quadratic, costs, compressed(matrix), bounds, made, settings).solve()
    return np.array(answer.x) if "Infeasible" not in str(answer.status) and answer.r_prim < RESIDUAL else None

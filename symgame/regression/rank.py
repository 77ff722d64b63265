"""The rank of covariates and of P[0]. h jumps where the rank does, so the rule is part of the result.

Exact data have their exact rank. In rounded data a column is dependent if it lies within `tolerance`, relative to its
own length, of the span of the others, however the rows are scaled (four scalings are tried). Units thus do not count.
Centred columns carry the rounding errors of what they were before, which `_centring_noise` measures.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from scipy import linalg
from scipy.linalg import lapack

from symgame.errors import InputError, ShapeError
from symgame.regression.arithmetic import each, exact_product, to_flint
from symgame.regression.surds import Surd
from symgame.regression.tables import Table, chunks

MAX_INFLATION = 1e3  # of A[i,i]·inv(A)[i,i], in a matrix that float64 inverts without care


def tolerance(table: Table, factor: int = 16) -> Any:
    """factor·ε·√(longer side), but at most √ε, where ε is the spacing of the data's numbers at 1."""
    if table.precision == math.inf:
        return fmpq(0)
    bits = int(table.precision) - 1
    return min(fmpq(math.isqrt(factor**2 * max(table.entries.shape)), 2**bits), fmpq(1, 2 ** (bits // 2)))


@dataclass
class Elimination:
    """A = L·diag(D)·L' + a remainder, which is negligible if `semidefinite`."""

    pivots: list[int]
    L: np.ndarray
    D: np.ndarray
    semidefinite: bool


def eliminate(A: np.ndarray, scale: np.ndarray, small: Any, negligible: Any) -> Elimination:
    """Symmetric elimination, on the largest A[i,i]/scale[i] first, while that exceeds `small`."""
    A, left = A.copy(), [i for i in range(len(A)) if scale[i] > 0]
    pivots, columns, D = [], [], []
    while left:
        i = max(left, key=lambda j: A[j, j] / scale[j])
        if not A[i, i] > small * scale[i]:
            break
        left.remove(i)
        pivots.append(i)
        D.append(A[i, i])
        columns.append(A[i] / A[i, i])
        A -= np.outer(columns[-1], A[i])
        A[i] = A[:, i] = 0 * D[-1]
    semidefinite = not (np.outer(scale, scale) * (negligible * negligible) < A * A).any() and not (scale < 0).any()
    L = np.array(columns, A.dtype).reshape(len(D), len(A)).T
    return Elimination(pivots, L, np.array(D, A.dtype), semidefinite)


def easy_inverse(A: np.ndarray) -> np.ndarray | None:
    """The inverse of a float matrix that is clearly positive definite, or else None."""
    if not (A.size and A.diagonal().min() > 1e-200 and abs(A).max() < 1e200):
        return None
    factor, failed = lapack.dpotrf(A)
    if failed:
        return None
    upper = lapack.dpotri(factor)[0]
    return upper + np.triu(upper, 1).T if (A.diagonal() * upper.diagonal()).max() < MAX_INFLATION else None


def float_gram(X: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return X.T @ X


def triangle(blocks: Iterator[np.ndarray], width: int) -> np.ndarray:
    """R of the QR decomposition of a tall matrix that comes in blocks of rows."""
    R = np.zeros((width, width))
    for block in blocks:
        R = linalg.qr(np.vstack([block, R]), mode="raw", check_finite=False)[1]
    return R


def independent_columns(X: Table) -> list[int]:
    """Columns that span all the others."""
    if not len(X):
        return []
    if easy_inverse(float_gram(X.floats)) is not None:
        return list(range(X.width))
    if X.precision == math.inf:
        return _exact_pivots(X.gram)
    if X.is_float and (noise := _centring_noise(X)):
        factor = math.ceil(16 * noise * 2.0 ** (X.precision - 1))
        return sorted(_scaled_pivots(X, np.zeros(len(X)), tolerance(X, max(factor, 16))))
    best: list[int] = []
    most = min(len(X), (X.entries != 0).any(axis=0).sum())
    for row_sizes in _row_scalings(X):
        # Scaling rows up magnifies the noise in one that is small by cancellation.
        best = max(best, _scaled_pivots(X, row_sizes, tolerance(X, 4096 if row_sizes.any() else 16)), key=len)
        if len(best) == most:
            break
    return sorted(best)


def _centring_noise(X: Table) -> float:
    """The error that subtracting a mean has left in some column, relative to its largest entry; 0 if none is centred.

    Such a column has a mean near 0, and its entries are multiples of the spacing of the numbers that they came from.
    Both show the error. Multiples of a coarse unit, such as ±1, are taken for exact.
    """
    limit = 2.0 ** -(X.precision // 2)
    units = _largest(X, np.zeros(len(X)))
    shifts, total, spacing = -units.round().astype(int), np.zeros(X.width), np.full(X.width, np.inf)
    for part in X.parts():
        scaled = np.ldexp(part.entries, shifts)
        total += scaled.sum(axis=0)
        fractions, exponents = np.frexp(scaled)
        digits = np.ldexp(fractions, 53).astype(np.int64)
        lowest = np.ldexp((digits & -digits).astype(float), exponents - 53)
        spacing = np.minimum(spacing, lowest.min(axis=0, where=lowest > 0, initial=np.inf))
    noise = np.maximum(abs(total) / len(X), spacing)
    return noise.max(where=noise < limit, initial=0)


def _exact_pivots(gram: np.ndarray) -> list[int]:
    if any(isinstance(entry, Surd) for entry in gram.flat):
        return sorted(eliminate(gram, gram.diagonal(), 0, 0).pivots)
    reduced, rank = to_flint(fmpq_mat, gram).rref()
    return [next(j for j, entry in enumerate(row) if entry != 0) for row in reduced.tolist()[:rank]]


def _row_scalings(X: Table) -> Iterator[np.ndarray]:
    """log₂ of a divisor for each row: none, and then its largest entry under three choices of the columns' units."""
    yield np.zeros(len(X))
    for units in _balanced_units(X), np.zeros(X.width), _largest(X, np.zeros(len(X))):
        yield np.nan_to_num(np.concatenate([(part.sizes() - units).max(axis=1) for part in X.parts()]), neginf=0)


def _largest(X: Table, row_sizes: np.ndarray) -> np.ndarray:
    largest = [(X[rows].sizes() - row_sizes[rows, None]).max(axis=0) for rows in chunks(len(X))]
    return np.nan_to_num(np.max(largest, axis=0), neginf=0)


def _balanced_units(X: Table) -> np.ndarray:
    """The c of the least-squares fit log₂|X[t,j]| ≈ r[t] + c[j], which undoes any scaling of rows and columns."""
    normal, right = np.zeros((X.width, X.width)), np.zeros(X.width)
    for part in X.parts():
        sizes = part.sizes()
        present = np.isfinite(sizes)
        sizes[~present] = 0
        shares = present / present.sum(axis=1, keepdims=True).clip(1)
        normal += np.diag(present.sum(axis=0)) - shares.T @ present
        right += sizes.sum(axis=0) - shares.T @ sizes.sum(axis=1)
    return np.linalg.lstsq(normal, right, rcond=1e-11)[0]


def _scaled_pivots(X: Table, row_sizes: np.ndarray, small: Any) -> list[int]:
    row_sizes = row_sizes.round()
    units = _largest(X, row_sizes).round()
    shifts = ((rows, -(row_sizes[rows, None] + units).astype(int)) for rows in chunks(len(X)))
    if not X.is_float:
        scaled = np.vstack([X.entries[rows] * each(fmpq(2).__pow__, shift) for rows, shift in shifts])
        gram = exact_product(scaled.T, scaled)
        return eliminate(gram, gram.diagonal(), small**2, 0).pivots
    R = triangle((np.ldexp(X.entries[rows], shift) for rows, shift in shifts), X.width)
    pivoted, order = linalg.qr(R / np.linalg.norm(R, axis=0).clip(0.5), mode="r", pivoting=True)
    return order[: (abs(pivoted.diagonal()) > float(small)).sum()].tolist()


def semidefinite(P: Table, name: str, size: int) -> tuple[Table, list[int]]:
    """P made symmetric, and columns that span it. Rounded entries may miss symmetry or semidefiniteness by √ε."""
    if P.entries.shape != (size, size):
        raise ShapeError(f"{name} must be {size}×{size}, but it is {len(P)}×{P.width}")
    if (P.entries == P.entries.T).all() and easy_inverse(P.floats) is not None:
        return P, list(range(size))
    in_floats = P.is_float and P.precision < math.inf and (abs(np.nan_to_num(P.sizes(), neginf=0)) < 200).all()
    A, small = (P.entries, float(tolerance(P))) if in_floats else (P.exact(), tolerance(P))
    slack = 0 if P.precision == math.inf else 16 * fmpq(1, 2 ** int(P.precision // 2))
    slack = float(slack) if in_floats else slack
    # A pseudoinverse computed in floats has rows of mere noise where it should have zeros.
    noise = small * abs(A).max()
    real = (abs(A).max(axis=1) > noise) | (abs(A.diagonal()) > small * noise)
    for B in A, A * np.outer(real, real).astype(int).astype(A.dtype):
        scale, skew = B.diagonal(), B - B.T
        symmetric = (skew * skew <= abs(np.outer(scale, scale)) * (slack * slack)).all()
        if symmetric and (found := eliminate((B + B.T) / 2, scale, small, slack)).semidefinite:
            return Table((B + B.T) / 2, P.precision), sorted(found.pivots)
    raise InputError(f"{name} must be {'positive semidefinite' if symmetric else 'symmetric'}")

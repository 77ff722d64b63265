"""The rank of covariates and of P[0]. h jumps where the rank does, so the rule is part of the result.

Exact data have their exact rank. In rounded data each column is divided by its own noise, so units do not count, and
the singular values above 1 are counted, under the best of four scalings of the rows. That is done for ordinary noise
and for the most that is plausible (see `noise`). Where the two counts differ, the rank is in doubt.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import ModuleType

import numpy as np
from flint import fmpq, fmpq_mat

from symgame.errors import InputError, ShapeError
from symgame.regression.arithmetic import Exact, each, exact_product, to_flint
from symgame.regression.noise import DOUBT, Noise, column_noise
from symgame.regression.surds import Surd
from symgame.regression.tables import Table, chunks, easy_inverse, float_gram


class DoubtfulRankError(InputError):
    """Some columns are so nearly dependent that the difference may or may not be rounding."""


def tolerance(table: Table, factor: int = 16) -> fmpq:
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


def eliminate(A: np.ndarray, scale: np.ndarray, small: fmpq | float, negligible: fmpq | float) -> Elimination:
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


def scipy_linalg() -> ModuleType:
    """It takes longer to load than a small backward run takes, which has no need of it on easy data."""
    from scipy import linalg

    return linalg


def triangle(blocks: Iterator[np.ndarray], width: int) -> np.ndarray:
    """R of the QR decomposition of a tall matrix that comes in blocks of rows."""
    R = np.zeros((width, width))
    for block in blocks:
        R = scipy_linalg().qr(np.vstack([block, R]), mode="raw", check_finite=False)[1]
    return R


@dataclass(frozen=True)
class Pivots:
    """Columns, each as far as possible from those before it. The rank is from `least` to `most`."""

    order: list[int]
    least: int
    most: int

    def first(self, count: int) -> list[int]:
        return sorted(self.order[:count])


def pivots(X: Table) -> Pivots:
    if not len(X):
        return Pivots([], 0, 0)
    if X.easy_gram_inverse is not None:
        return Pivots(list(range(X.width)), X.width, X.width)
    if X.precision == math.inf:
        return _exactly(X)
    if not X.is_float:
        return _over_row_scalings(X, lambda sizes: _many_digit_pivots(X, sizes))
    noises = [column_noise(column, int(X.precision), max(X.entries.shape)) for column in X.entries.T]
    if all(noise.is_exact for noise in noises):
        return _exactly(X)
    found = _float_pivots(X, noises)
    whole = [j for j, noise in enumerate(noises) if noise.is_exact]
    return _with_exact_columns(X, noises, whole, found) if found.least < X.width and len(whole) > 1 else found


def independent_columns(X: Table, rank: int | None = None) -> list[int]:
    """Columns that span all the others. `rank` is how many the user says that there are."""
    found = pivots(X)
    if rank is None:
        if found.least < found.most:
            raise DoubtfulRankError(_doubt(X, found))
        return found.first(found.most)
    if not found.least <= rank <= found.most:
        _check_stated_rank(X, found, rank)
    return found.first(rank)


def _check_stated_rank(X: Table, found: Pivots, rank: int) -> None:
    """A user may know better than our rule, but not better than the numbers."""
    columns = found.first(rank)
    if rank > found.most and len(_exact_pivots(X[:, columns].gram)) < rank:
        raise InputError(f"rank={rank} is too high: X has the rank {found.most}")
    if rank < found.least and (X.precision == math.inf or _plainly_independent(X, found.first(rank + 1))):
        raise InputError(f"rank={rank} is too low: X has {rank + 1} columns that are plainly independent")


def _plainly_independent(X: Table, columns: list[int]) -> bool:
    return easy_inverse(float_gram(X.floats[:, columns])) is not None


def _doubt(X: Table, found: Pivots) -> str:
    """Names the doubtful columns, and those that they nearly depend on."""
    basis, doubtful = found.order[: found.least], found.order[found.least : found.most]
    involved = set(doubtful)
    if basis and np.isfinite(X.floats).all():
        unit = X.floats / abs(X.floats).max(axis=0).clip(np.finfo(float).tiny)
        weights = abs(np.linalg.lstsq(unit[:, basis], unit[:, doubtful])[0])
        involved.update(j for j, row in zip(basis, weights) if row.max() > 1e-3)
    names = ", ".join(repr(X.names[j]) if X.names else str(j) for j in sorted(involved))
    return (
        f"the rank of X is in doubt: the columns {names} are so nearly dependent that the difference may be rounding. "
        f"Pass rank={found.least} if it is, or rank={found.most} if it is real"
    )


def _exactly(X: Table) -> Pivots:
    columns = _exact_pivots(X.gram)
    return Pivots(columns + [j for j in range(X.width) if j not in columns], len(columns), len(columns))


def _over_row_scalings(X: Table, under: Callable[[np.ndarray], Pivots]) -> Pivots:
    """A direction is real if some scaling of the rows shows it: it may lie in small rows alone."""
    highest = min(len(X), (X.entries != 0).any(axis=0).sum())
    found: list[Pivots] = []
    for row_sizes in _row_scalings(X):
        found.append(under(row_sizes.round()))
        if found[-1].least == highest:
            break
    best = max(found, key=lambda one: (one.most, one.least))
    return Pivots(best.order, max(one.least for one in found), best.most)


def _float_pivots(X: Table, noises: list[Noise]) -> Pivots:
    """A mean that was subtracted has an error of its own, the same in each row. The rank is the lower of two: with
    that error left in, and with it taken out."""
    found = _over_row_scalings(X, lambda sizes: _pivots_above_noise(X, noises, sizes))
    means = np.array([noise.residual_mean for noise in noises])
    if not means.any():
        return found
    centred = Table(X.entries - means, X.precision)
    other = _over_row_scalings(centred, lambda sizes: _pivots_above_noise(centred, noises, sizes))
    lower = min(found, other, key=lambda one: one.most)
    return Pivots(lower.order, min(found.least, other.least), lower.most)


def _pivots_above_noise(X: Table, noises: list[Noise], row_sizes: np.ndarray) -> Pivots:
    units = _largest(X, row_sizes).round()
    R = triangle((np.ldexp(X.entries[rows], _shifts(row_sizes[rows], units)) for rows in chunks(len(X))), X.width)
    relative = np.array([noise.relative for noise in noises]).T * np.linalg.norm(R, axis=0).clip(0.5)
    with np.errstate(divide="ignore"):
        log_absolute = np.log2([noise.absolute for noise in noises]).T
    log_ones = np.logaddexp2.reduce(-2 * row_sizes) / 2  # the length of a column of ones, once the rows are scaled
    ordinary, plausible = np.maximum(relative, np.exp2((log_absolute - units + log_ones).clip(max=100)))
    most, least = (int((scipy_linalg().svdvals(R / level) > 1).sum()) for level in (ordinary, plausible))
    order = scipy_linalg().qr(R / ordinary, mode="r", pivoting=True)[1]
    return Pivots(order.tolist(), least, most)


def _with_exact_columns(X: Table, noises: list[Noise], whole: list[int], found: Pivots) -> Pivots:
    """Whole numbers keep their exact rank beside other columns, also where float64 cannot see it."""
    seen = _float_pivots(X[:, whole], [noises[j] for j in whole])
    if seen.least == len(whole):
        return found
    exact = [whole[k] for k in _exact_pivots(X[:, whole].gram)]
    if len(exact) == seen.least:
        return found
    gram = X[:, exact].gram
    orthogonal = exact_product(X[:, exact].exact(), Exact().inverse(gram) @ eliminate(gram, gram.diagonal(), 0, 0).L)
    others = [j for j in range(X.width) if j not in whole]
    table = Table(np.hstack([Table(orthogonal, math.inf).floats, X.entries[:, others]]), X.precision)
    found = _float_pivots(table, [noises[j] for j in exact + others])
    order = exact + [others[k - len(exact)] for k in found.order if k >= len(exact)]
    return Pivots(order + [j for j in whole if j not in exact], found.least, found.most)


def _many_digit_pivots(X: Table, row_sizes: np.ndarray) -> Pivots:
    """By exact elimination. Scaling rows up magnifies the noise in one that is small by cancellation."""
    scaled = X.entries * each(fmpq(2).__pow__, _shifts(row_sizes, _largest(X, row_sizes).round()))
    gram = exact_product(scaled.T, scaled)
    small = tolerance(X, 4096 if row_sizes.any() else 8)
    found = eliminate(gram, gram.diagonal(), 0, 0)
    distances = [pivot / gram[j, j] for j, pivot in zip(found.pivots, found.D)]  # squared, and relative
    least, most = (len([x for x in distances if x > level**2]) for level in (DOUBT * small, small))
    return Pivots(found.pivots + [j for j in range(X.width) if j not in found.pivots], least, most)


def _shifts(row_sizes: np.ndarray, units: np.ndarray) -> np.ndarray:
    return -(row_sizes[:, None] + units).astype(int)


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

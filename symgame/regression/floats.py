"""The recursions in float64, for data on which float64 is accurate. The rest is left to `frames`.

Rounds run in blocks. With U = Z·Q, a round is one rank-one update of the small matrix [U·Z' | U], whose diagonal then
holds h and whose right part holds the gains. Q takes in the whole block with one product.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from symgame.errors import InputError
from symgame.regression.arithmetic import each, working
from symgame.regression.frames import Frame
from symgame.regression.rank import scipy_linalg, triangle
from symgame.regression.tables import Table, chunks, float_gram

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

MAX_CONDITION = 1e5  # costs five of the sixteen digits
MAX_SPLIT_CONDITION = 1e10  # where products are taken with 22 more bits
MAX_SHRINK = 4096  # of Q, before it is folded into the coordinates
THREADED_PRODUCT = 2**18  # multiplications; OpenBLAS does a smaller product on one thread by itself


class Inaccurate(ArithmeticError):
    """Float64 would lose too many digits."""


class _BackwardBlock:
    """The work space of a block, with the views that each round needs made beforehand.

    A row takes in the updates of all the rows above it at once, which NumPy can do with no help from SciPy.
    """

    def __init__(self, rank: int) -> None:
        self.size = size = _block_size(rank)
        self.space = space = np.zeros((size, size + rank))
        weights = np.eye(size)  # row i has the multiples of the rows up to i that add up to the new row i
        self.views = [
            (weights[i, : i + 1].dot, space[: i + 1], space[i], space[i, i + 1 : size], weights[i + 1 :, i])
            for i in range(size)
        ]

    def run(self, Q: np.ndarray, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """h and the gains of the rounds Z, in the order given. Updates Q in place."""
        _fill(self.space, self.size, Q, Z)
        for combine, rows, row, later, weights in self.views[: len(Z)]:
            row[...] = combine(rows)
            weights[...] = later
        gains = self.space[: len(Z), self.size :]
        Q += gains.T.dot(gains.copy())  # NumPy's symmetric product is the slower at this size
        return self.space.diagonal()[: len(Z)], gains


class _ForwardBlock:
    """The same for forward rounds. Each update needs the diagonal that the last one left, so they come one by one."""

    def __init__(self, rank: int) -> None:
        self.size = size = _block_size(rank)
        self.space = space = np.zeros((size + 1, size + rank))  # a spare row keeps the last update from being empty
        self.views = [(space[i, i:].data, space[i], space[i, i + 1 : size + 1], space[i + 1 :].T) for i in range(size)]

    def run(self, Q: np.ndarray, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        count, size, space, blas = len(Z), self.size, self.space, scipy_linalg().blas
        update, sqrt = blas.dger, math.sqrt
        _fill(space, size, Q, Z)
        for diagonal, row, later, rest in self.views[:count]:
            grown = 0.5 + sqrt(0.25 + diagonal[0])
            update(-1 / (grown * grown), row, later, 1, 1, rest, 1, 1, 1)
        space[size] = 0
        h = _forward_h(space.diagonal()[:count])
        gains = space[:count, size:] * (1 / (1 + h))[:, None]
        blas.dgemm(-1.0, gains.T, gains.T, 1.0, Q.T, trans_b=True, overwrite_c=True)
        return h, gains


def _block_size(rank: int) -> int:
    return 24 if rank < 200 else 64


def _fill(space: np.ndarray, size: int, Q: np.ndarray, Z: np.ndarray) -> None:
    """Write [U·Z' | U] into a block's work space."""
    count = len(Z)
    if count < size:
        space[:] = 0
    space[:count, size:] = U = Z.dot(Q)
    space[:count, :count] = U.dot(Z.T)


def _one_thread(X: Table) -> AbstractContextManager[object]:
    """The products are small, and waiting for a second core costs more than it saves."""
    is_small = len(X) * X.width**2 < THREADED_PRODUCT
    return nullcontext() if is_small else _thread_pools("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")


@cache
def _thread_pools(has_scipy: bool) -> ThreadpoolController:
    """Those that are loaded. SciPy brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _forward_h(b2: np.ndarray) -> np.ndarray:
    return b2 / (0.5 + np.sqrt(0.25 + b2))


def _lengths(A: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", A, A))


def _require(accurate: bool | np.bool_) -> None:
    if not accurate:
        raise Inaccurate


def _condition(lower: np.ndarray) -> float:
    """Of a lower triangular matrix, once its rows have length 1."""
    inverse, singular = scipy_linalg().lapack.dtrtri(lower / _lengths(lower)[:, None], lower=True)
    return math.inf if singular else float(_lengths(inverse.T).max())


def _leading_bits(A: np.ndarray) -> np.ndarray:
    """Each row rounded so coarsely that float64 takes the inner product of two such rows exactly."""
    kept = (52 - A.shape[1].bit_length()) // 2
    shift = np.ldexp(1.5, np.frexp(abs(A).max(axis=1, keepdims=True))[1] + 52 - kept)
    return (A + shift) - shift


def _split_product(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    A1, B1 = _leading_bits(A), _leading_bits(B.T).T
    return A1 @ B1 + (A1 @ (B - B1) + (A - A1) @ B)


class FloatFrame:
    """What a `Frame` offers for the game, at the speed of BLAS."""

    number = float
    product = staticmethod(np.matmul)
    _rows: Callable[[slice], np.ndarray]

    def __init__(self, frame: Frame) -> None:
        self._frame, self._count = frame, len(frame.X)
        _require(self._count > 0)

    @contextmanager
    def working(self) -> Iterator[None]:
        with working(53), _one_thread(self._frame.X):
            yield

    def read(self, table: Table) -> np.ndarray:
        if np.isnan(table.floats).any():
            raise InputError("a number is beyond the range of float64; use dps=15 instead")
        return table.floats.copy()

    def _play(self, t: int, h: np.ndarray | None = None, gains: np.ndarray | None = None) -> np.ndarray:
        """P[t], or backward the frame's Q[t]. Fills in h and the gains of the rounds on the way."""
        raise NotImplementedError

    def _end(self) -> int:
        return self._count if self._frame.forward else 0

    @cached_property
    def h(self) -> np.ndarray:
        h = np.empty(self._count)
        with self.working():
            self._play(self._end(), h=h)
        return h

    @cached_property
    def Z(self) -> np.ndarray:
        return self._rows(slice(None))

    @cached_property
    def gains(self) -> np.ndarray:
        gains = np.empty(self.Z.shape)
        self._play(self._end(), gains=gains)
        return gains

    def P(self, t: int) -> np.ndarray:
        Q = self._play(t)
        Q = Q / 2 + Q.T / 2
        if self._frame.forward or self._frame.full_rank:
            return Q
        with self._frame.working():
            return self._frame.lift(each(self._frame.number, Q))


class BackwardFloats(FloatFrame):
    """Covariates that are far from orthogonal are whitened first. After that Q[t] has condition at most 2T."""

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        X = frame.X.floats
        self._whitening: np.ndarray | None = None
        self._rows = X.__getitem__
        anchor = frame.X.easy_gram_inverse
        if anchor is None or not frame.full_rank:
            _require(bool(frame.columns) and np.isfinite(X).all())
            self._whiten(X, frame.columns, MAX_SPLIT_CONDITION if frame.X.is_float else MAX_CONDITION)
            anchor = np.linalg.inv(np.sum([float_gram(self._rows(rows)) for rows in chunks(len(X))], axis=0))
        self.anchor = anchor

    def _whiten(self, X: np.ndarray, columns: list[int], limit: float) -> None:
        shifts = -np.frexp(np.maximum(X.max(axis=0), -X.min(axis=0))[columns])[1]
        _require(len(columns) == X.shape[1] or abs(shifts).max() < 400)

        def scaled(rows: slice) -> np.ndarray:
            return np.ldexp(X[rows, columns], shifts)

        R = triangle(map(scaled, chunks(len(X))), len(columns))
        condition = _condition(R.T)
        _require(condition < limit)
        M = scipy_linalg().lapack.dtrtri(R)[0]
        product = _split_product if condition > 100 else np.matmul
        self._whitening, self._shifts = M, shifts
        self._rows = lambda rows: product(scaled(rows), M)

    def _play(self, t: int, h: np.ndarray | None = None, gains: np.ndarray | None = None) -> np.ndarray:
        Q, block = self.anchor.copy(), _BackwardBlock(len(self.anchor))
        for chunk in reversed(chunks(self._count - t)):
            start = t + chunk.start
            Z = self._rows(slice(start, t + chunk.stop))
            for rows in reversed(chunks(len(Z), block.size)):
                block_h, block_gains = block.run(Q, Z[rows][::-1].copy())
                if h is not None:
                    h[start:][rows] = block_h[::-1]
                if gains is not None:
                    gains[start:][rows] = block_gains[::-1]
        if self._whitening is None:
            return Q
        return np.ldexp(self._whitening @ Q @ self._whitening.T, self._shifts + self._shifts[:, None])


class ForwardFloats(FloatFrame):
    """Forward, P[t] only shrinks, and the digits that cancel must be watched in every round."""

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        assert frame.start
        X, P0, columns = frame.X.floats, frame.start[0].floats, frame.columns
        core = P0[np.ix_(columns, columns)]
        _require(bool(columns) and core.diagonal().min() > 1e-200 and abs(P0).max() < 1e200)
        self._root = self._cholesky(core)
        self._rows = X.__getitem__
        if not frame.full_rank:
            self._root = np.linalg.inv(self._cholesky(core[::-1, ::-1])).T[::-1, ::-1] * np.tri(len(core))
            self._spanning = E = P0[:, columns]
            self._rows = lambda rows: X[rows] @ E
            _require(not any(self._cancels(X[rows], E) for rows in chunks(len(X))))
        self.h  # noqa: B018  (only playing the rounds shows whether float64 can)

    @staticmethod
    def _cholesky(A: np.ndarray) -> np.ndarray:
        root, failed = scipy_linalg().lapack.dpotrf(A, lower=True)
        _require(not failed and _condition(root) ** 2 < MAX_CONDITION)
        return root

    def _cancels(self, X: np.ndarray, E: np.ndarray) -> bool:
        """Whether X·E does, in a row that is large enough to matter."""
        sizes = _lengths(X @ E @ self._root)
        uncancelled = abs(X) @ (abs(E) @ _lengths(self._root))
        return not (uncancelled <= MAX_CONDITION * np.maximum(sizes, min(1, np.median(sizes)))).all()

    def _play(self, t: int, h: np.ndarray | None = None, gains: np.ndarray | None = None) -> np.ndarray:
        state, block = _Factors(self._root), _ForwardBlock(len(self._root))
        for chunk in chunks(self._count)[: len(chunks(t))]:
            rows, done = self._rows(chunk), chunk.start
            while done < min(chunk.stop, t):
                Z, M = state.coordinates(rows[done - chunk.start :][: block.size])
                if len(Z):
                    block_h, block_gains = block.run(state.Q, Z[: t - done])
                else:
                    block_h, block_gains = state.play_alone(rows[done - chunk.start])
                played = slice(done, done + len(block_h))
                if h is not None:
                    h[played] = block_h
                if gains is not None:
                    gains[played] = block_gains @ M.T
                done = played.stop
        M = state.M if self._frame.full_rank else self._spanning @ state.M
        return M @ state.Q @ M.T


class _Factors:
    """P = M·Q·M' with M triangular. Q is folded into M before subtraction can spoil it."""

    def __init__(self, root: np.ndarray) -> None:
        self._restart(root)
        self._prefer_diagonal()

    def _restart(self, root: np.ndarray) -> None:
        self.M, self.Q = root, np.eye(len(root))
        self._shrink = 0.0  # bounds the largest eigenvalue of inv(Q), less 1
        self._diagonal: np.ndarray | None = None

    def _prefer_diagonal(self) -> None:
        """A diagonal M saves a product in every block, and does no harm while P is nearly diagonal itself."""
        lengths = _lengths(self.M)
        unit = self.M / lengths[:, None]
        inverse = scipy_linalg().lapack.dtrtri(unit, lower=True)[0]
        if (shrink := float(np.vdot(inverse, inverse))) < MAX_SHRINK / 2:
            self.M, self.Q, self._shrink, self._diagonal = np.diag(lengths), unit @ unit.T, shrink, lengths

    def coordinates(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """X·M for as many of the rows X as Q can take in (perhaps none), and M."""
        for attempt in "as it is", "folded", "triangular":
            if attempt != "as it is" and self._shrink:
                self._restart(_fold(self.M, scipy_linalg().lapack.dpotrf(self.Q, lower=True)[0]))
                if attempt == "folded":
                    self._prefer_diagonal()
            Z = X @ self.M if self._diagonal is None else X * self._diagonal
            squares = float(np.vdot(Z, Z))
            if self._shrink + squares < MAX_SHRINK:
                break
        else:
            _require(squares < 1e300)
            Z = Z[: (_lengths(Z) ** 2).cumsum().searchsorted(MAX_SHRINK)]
            squares = float(np.vdot(Z, Z))
        self._shrink += squares
        return Z, self.M

    def play_alone(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """h and the gain of a covariate that is too large for Q. It goes straight into M."""
        z = x @ self.M
        h = _forward_h(z[None] @ z)
        self._restart(_fold(self.M, _downdate(z, 1 + h[0])))
        return h, z[None] / (1 + h)


def _fold(M: np.ndarray, L: np.ndarray) -> np.ndarray:
    product = M @ L
    lengths = _lengths(product)
    cancellation = (_lengths(abs(M) @ abs(L)) / lengths).max()
    _require(lengths.min() > 1e-140 and cancellation * _condition(product) < MAX_CONDITION)
    return product


def _downdate(z: np.ndarray, weight: float) -> np.ndarray:
    """The Cholesky factor of inv(I + zz'/weight), written without a subtraction."""
    tails = np.sqrt(weight + np.append((z * z)[::-1].cumsum()[::-1], 0))
    return np.diag(tails[1:] / tails[:-1]) - np.tril(np.outer(z, z / tails[:-1] / tails[1:]), -1)


def fastest(frame: Frame) -> Frame | FloatFrame:
    """The frame in float64, if floats are what was asked for and they are accurate on its data."""
    if frame.numbers.floats:
        try:
            with working(53), _one_thread(frame.X):
                return ForwardFloats(frame) if frame.forward else BackwardFloats(frame)
        except Inaccurate:
            pass
    return frame

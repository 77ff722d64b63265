"""Random coordinates, rich in what breaks proofs: zeros and ties, tiny and huge scales, spikes, and low ranks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from symgame.core.terms import INT, Term, subterms
from symgame.evaluation.numbers import Value
from symgame.search.encodings import ModelEncoding
from symgame.search.space import Block, Layout

TABLE = 1024
CORNERS, SIMPLE, NORMAL, UNIT, WIDE, EXTREME, EDGES = range(7)
PLAIN = (CORNERS, CORNERS, SIMPLE)
GENERIC = (NORMAL, NORMAL, UNIT, SIMPLE)
MIXED = (CORNERS, SIMPLE, SIMPLE, NORMAL, NORMAL, UNIT, UNIT, WIDE, WIDE, EXTREME, EDGES)
Styles = tuple[int, ...]


@cache
def _tables() -> Value:
    """For each style, values to choose from: first for reals, then for integers. All are short to write."""
    rng = np.random.default_rng(0)

    def scaled(reach: int, least: int | None = None) -> Value:
        digits, powers = (
            rng.integers(10, 100, TABLE),
            rng.integers(-reach if least is None else least, reach, TABLE) - 1,
        )
        return np.where(powers < 0, digits / 10.0**-powers, digits * 10.0**powers) * rng.choice([1, 1, -1], TABLE)

    simple = [0, 1, 1, -1, 2, -2, 3, -3, 4, 5, 8, 10, 100, 1 / 2, -1 / 2, 1 / 3, 2 / 3, 1 / 4, 3 / 4, 3 / 2, 0.1, 0.01]
    gaps = 10.0 ** -rng.integers(1, 9, TABLE)
    reals = [
        rng.choice([0, 0, 1, 1, 1, -1, -1, 2, 1 / 2], TABLE),
        rng.choice(simple, TABLE),
        np.round(rng.normal(size=TABLE) * rng.choice([1, 1, 3], TABLE), 2),
        rng.integers(0, 1001, TABLE) / 1000,
        scaled(3),
        scaled(12),
        np.round(rng.choice([0, 1, 1, 1 / 2, -1, 2], TABLE) + gaps * rng.choice([1, -1, -3], TABLE), 9),
    ]
    small = rng.integers(-6, 21, TABLE)
    wholes: list[Value] = [
        rng.choice([0, 1, 1, 2, 2, 3, -1], TABLE),
        rng.integers(-3, 9, TABLE),
        small,
        rng.integers(-60, 130, TABLE),
    ]
    wholes += [np.rint(scaled(4, 0)), np.rint(scaled(13, 0)), 2.0 ** rng.integers(1, 20, TABLE) + small % 3 - 1]
    return np.array([reals, wholes], dtype=float)


def landmarks(terms: Iterable[Term]) -> Value:
    """The numbers that the terms mention, and their near kin."""
    numbers = {abs(p.data) for p in subterms(*terms) if p.op == "num" and 1e-30 < abs(p.data) < 1e30}
    return np.array([float(x) for c in sorted(numbers - {1, 2}) for x in (c, -c, 1 / c, c + 1, c * c)] or [1.0])


class Draws:
    def __init__(self, rng: np.random.Generator, marks: Value) -> None:
        self.rng, self.tables = rng, _tables().copy()
        self.tables[:, SIMPLE, : TABLE // 8] = np.resize(marks, TABLE // 8)

    def coordinates(self, layout: Layout, count: int, styles: Styles = MIXED) -> Value:
        """`count` rows, in runs of one style each, the plainest first. Now and then a name takes another style."""
        coordinates = np.empty((count, layout.width), order="F")
        base = np.array(styles, dtype=np.uint16)[np.arange(count) * len(styles) // count] * TABLE
        earlier: dict[object, Value] = {}
        for block in layout.blocks.values():
            own = self._block(block, count, base, styles)
            twin: Value = earlier.setdefault((block.entries, block.cell), own)
            if twin is not own:
                rows = self._some(count, 8)
                factor, shift = self.rng.choice([(1, 0), (1, 0), (-1, 0), (2, 0), (1.001, 0), (-1, 1)], len(rows)).T
                own[rows] = (twin[rows].T * factor + shift).T
            coordinates[:, block.columns] = own.reshape(count, -1)
        if layout.frozen.any():
            coordinates[:, layout.frozen] = self.rng.integers(0, self.rng.choice([3, 5, 12]), layout.frozen.sum())
        return layout.fit(coordinates)

    def _some(self, count: int, one_in: int) -> Value:
        """About one row in so many."""
        return self.rng.integers(0, count, (count + self.rng.integers(one_in)) // one_in)

    def _block(self, block: Block, count: int, base: Value, styles: Styles) -> Value:
        rng, shape = self.rng, block.entries + block.cell
        table = self.tables[int(block.declaration.type.sort == INT)].ravel()
        style, strays = base.copy(), self._some(count, 3)
        style[strays] = base[self._some(count, 1)[: len(strays)]]
        own = table.take(style.reshape((-1,) + (1,) * len(shape)) + rng.integers(0, TABLE, (count, *shape), np.uint16))
        if not shape or not own.size:
            return own
        if isinstance(block.encoding, ModelEncoding):
            return block.encoding.enrich(own, lambda one_in: self._some(count, one_in), rng)
        if WIDE in styles:  # one scale for the whole value, as when units are changed
            rows = self._some(count, 5)
            own[rows] = (own[rows].T * 10.0 ** rng.integers(-4, 5, len(rows))).T
        if block.cell and min(block.cell) > 1:
            patterns = (_diagonal, _deficient, _scalar) if block.is_factored else MATRIX_PATTERNS
            for pattern in patterns:
                rows = self._some(count, 2 * len(patterns))
                own[rows] = pattern(own[rows], rng)
        else:
            if block.cell:
                rows = self._some(count, 4)
                self._shape_runs(own, own.ndim - 2, rows, rng.integers(0, 1000, len(rows)))
            if block.entries and block.cell:
                rows = self._some(count, 8)  # all along one direction
                own[rows] = own[rows][:, :1] * own[rows][..., :1, :1]
        if block.entries:
            # In every fifth row all sequences take one shape, and more often than not it is the constant one.
            rows = np.arange(count)[
                (rng.random(count) < (0.4 if block.entries[0] < 12 else 0.8)) | (np.arange(count) % 5 == 0)
            ]
            self._shape_runs(
                own, 1, rows, np.where(rows % 5, rng.integers(0, 1000, len(rows)), rows // 10 * (rows % 2))
            )
        if len(block.entries) == 2 and not block.cell and min(shape) > 1:
            rows = self._some(count, 4)
            own[rows] = _two_valued(len(rows), shape[0], shape[1], rng)
        rows = self._some(count, 40)
        own[rows] = 0
        return own

    def _shape_runs(self, own: Value, axis: int, rows: Value, kinds: Value) -> None:
        """Along an axis, make these rows constant, a spike, alternating, a power of the index, or geometric."""
        length = own.shape[axis]
        t = np.arange(1.0, length + 1)
        runs = [t**0, t**0, t**0, t == 1, t == length, (-1) ** t, t % 2, 1 - t % 2, t, 1 / t, np.round(t**-0.5, 4)]
        runs += [t / length, 1 / (length + 1 - t), 0.5 ** np.minimum(t, 60), 2 ** np.minimum(t - 1, 60)]
        runs += [2 * t > length, 2 * t <= length, 2 * (2 * t > length) - 1.0, t > 1]
        weights = np.array(runs, dtype=float)[kinds % len(runs)]
        weights = weights.reshape((len(rows),) + (1,) * (axis - 1) + (length,) + (1,) * (own.ndim - axis - 1))
        first = own[rows].take([0], axis)
        own[rows] = (first + (first == 0)) * weights


def _two_valued(count: int, rounds: int, arms: int, rng: np.random.Generator) -> Value:
    """The tables of lower bounds: the first arm stands out, or the last, or each in turn, or more and more of them."""
    t, i = np.indices((rounds, arms))
    masks = np.array([i == 0, i == arms - 1, i == t % arms, i <= t, i < arms - (arms >> np.minimum(t + 1, 60))])
    inside, outside = rng.choice([(0.0, 1.0), (0.0, 1.0), (1.0, 0.0), (1.0, -1.0), (-1.0, 1.0)], count).T
    return np.where(masks[rng.integers(len(masks), size=count)], inside[:, None, None], outside[:, None, None])


def _diagonal(a: Value, rng: np.random.Generator) -> Value:
    return a * np.eye(*a.shape[-2:])


def _scalar(a: Value, rng: np.random.Generator) -> Value:
    """A multiple of the identity."""
    return a[..., :1, :1] * np.eye(*a.shape[-2:])


def _deficient(a: Value, rng: np.random.Generator) -> Value:
    """Some columns are 0. In a factored matrix, that lowers the rank."""
    return a * rng.integers(0, 2, a.shape[:-2] + (1, a.shape[-1]))


def _low_rank(a: Value, rng: np.random.Generator) -> Value:
    return _deficient(a, rng) @ rng.integers(-2, 3, a.shape[:-2] + (a.shape[-1],) * 2)


def _triangular(a: Value, rng: np.random.Generator) -> Value:
    return np.triu(a, int(rng.integers(2)))


def _reflection(shape: tuple[int, ...], d: int, rng: np.random.Generator) -> Value:
    v = rng.integers(-3, 4, (*shape, d, 1))
    return np.eye(d) - 2 * v * v.swapaxes(-1, -2) / np.maximum((v * v).sum(axis=-2, keepdims=True), 1)


def _orthogonal(a: Value, rng: np.random.Generator) -> Value:
    d = max(a.shape[-2:])
    return (_reflection(a.shape[:-2], d, rng) * rng.choice([-1, 1], d))[..., : a.shape[-2], : a.shape[-1]]


def _spectral(a: Value, rng: np.random.Generator) -> Value:
    """Symmetric with chosen eigenvalues, often all 0 or 1."""
    basis = _reflection(a.shape[:-2], max(a.shape[-2:]), rng)
    values = rng.integers(0, 2, basis[..., :1, :].shape) * (a[..., :1, :1] if rng.integers(3) == 0 else 1)
    return (basis * values @ basis)[..., : a.shape[-2], : a.shape[-1]]


def _idempotent(a: Value, rng: np.random.Generator) -> Value:
    """A projection that need not be orthogonal."""
    k = int(rng.integers(1, min(a.shape[-2:])))
    result = np.zeros_like(a)
    result[..., :k, :] = a[..., :k, :]
    result[..., :k, :k] = np.eye(k)
    return result


Pattern = Callable[[Value, np.random.Generator], Value]
MATRIX_PATTERNS: tuple[Pattern, ...] = (
    _diagonal,
    _scalar,
    _low_rank,
    _low_rank,
    _triangular,
    _orthogonal,
    _spectral,
    _idempotent,
)

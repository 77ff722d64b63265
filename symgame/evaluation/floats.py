"""Batches of floats, for the search. They may be wrong, so they only propose points.

A scalar is an array whose last axis runs over the points of the batch, or has length 1 if they all agree. NaN
stands for undefined. A truth is a margin: above 0 where it holds, and the further from 0 the more clearly.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from symgame.evaluation.numbers import Numbers, TooCostly, Undefined, Value

TOLERANCE = 1e-11  # relative; sides this close count as equal
ZERO_LEVEL = 1e-13  # absolute; for equations only
SINGULAR = 1e-11  # a singular value this far below the largest counts as 0
JITTER = 2e-14
LARGE_BATCH = 4000  # numbers; for more, it pays to ask whether a mask is needed
_log_gamma = np.vectorize(lambda x: math.lgamma(x) if 0 < x < 1e300 else math.nan, otypes=[float])


def _naturals(x: Value) -> Value:
    return np.where((x >= 0) & (x == np.floor(x)), x, np.nan)


def _harmonic(x: Value) -> Value:
    n = _naturals(x)
    table = np.concatenate([[0], np.cumsum(1 / np.arange(1, 100))])
    far = np.log(n) + np.euler_gamma + 1 / (2 * n) - 1 / (12 * n**2) + 1 / (120 * n**4)
    return np.where(n < 100, table[np.nan_to_num(np.minimum(n, 99)).astype(int)], far)


def _rounded(x: Value) -> Value:
    return np.where(x < 1e13, np.rint(x), x)


def _lambert(x: Value) -> Value:
    from scipy.special import lambertw

    return np.where(x >= -1 / np.e, lambertw(x).real, np.nan)


def _special(name: str, x: Value) -> Value:
    from scipy import special

    return _finite(getattr(special, name)(x))


def _finite(x: Value) -> Value:
    return np.where(np.isinf(x), np.nan, x)


FUNCTIONS: dict[str, Callable[[Value], Value]] = {
    **{name: getattr(np, name) for name in "sqrt exp abs sign floor ceil sin cos tan sinh cosh tanh".split()},  # noqa: SIM905
    "atan": np.arctan,
    "log": lambda x: np.log(x) + 0 / x,  # the quotient makes log(0) NaN
    "log2": lambda x: np.log2(x) + 0 / x,
    "factorial": lambda x: _rounded(np.exp(_log_gamma(_naturals(x) + 1))),
    "harmonic": _harmonic,
    "lambertw": _lambert,
    **{name: partial(_special, name.lower()) for name in ("Gamma", "erf", "zeta")},
}


def _on_finite(function: Callable[[Value], Value], a: Value) -> Value:
    """LAPACK raises on NaN, so such matrices are left out, and their results are NaN."""
    finite = np.isfinite(a).all(axis=(-1, -2))
    result = np.asarray(function(np.where(finite[..., None, None], a, 0)), dtype=float)
    return np.where(finite.reshape(finite.shape + (1,) * (result.ndim - finite.ndim)), result, np.nan)


def _undefined_with(a: Value, result: Value) -> Value:
    """A matrix with one undefined entry is undefined, and so is all that comes from it."""
    return np.where(np.isnan(a).any(axis=(-1, -2), keepdims=True), np.nan, result)


def _size(a: Value) -> Value:
    return np.abs(a).max(axis=(-1, -2))


class Floats(Numbers):
    """Use it inside `with np.errstate(all="ignore"):`.

    A margin is the gap between the sides over their size plus `floor`; a floor gives a slope to a comparison with 0.
    With `noise`, each result is perturbed near its last bits, which shows whether a margin is more than rounding.
    """

    dtype = float

    def __init__(self, floor: float = 0.0, noise: np.random.Generator | None = None) -> None:
        self.floor, self.noise = floor + 1e-300, noise

    def constant(self, value: Fraction | int) -> Value:
        try:
            return np.float64(value.numerator / value.denominator if type(value) is Fraction else value)
        except OverflowError:
            return np.float64(math.inf if value > 0 else -math.inf)

    def pi(self) -> Value:
        return np.float64(np.pi)

    def settle(self, value: Value) -> Value:
        if self.noise is None or np.ndim(value) == 0:
            return value
        return value * (1 + JITTER * (self.noise.random(value.shape) - 0.5))

    def index(self, value: Value) -> int:
        if type(value) is not np.float64:
            value = np.asarray(value)
            if value.size != 1 and (value != value.flat[0]).any():
                raise TooCostly("an index differs between the points of a batch")
            value = value.flat[0]
        if not value.is_integer():
            raise Undefined("an index is not a whole number", index=True)
        return int(value)

    def divide(self, a: Value, b: Value) -> Value:
        return a / b + 0 / b

    def power(self, base: Value, exponent: Value) -> Value:
        if type(exponent) is np.float64 and exponent > 0:
            return base * base * base if exponent == 3 else base**exponent
        if np.size(base) * np.size(exponent) > LARGE_BATCH and np.all(base > 0) and np.isfinite(exponent).all():
            return base**exponent
        return np.where((base == 0) & (exponent < 0) | np.isnan(base + 0 * exponent), np.nan, base**exponent)

    def function(self, name: str, x: Value) -> Value:
        return FUNCTIONS[name](x)

    def binomial(self, n: Value, k: Value) -> Value:
        n = _naturals(n) + 0 * _naturals(np.abs(k))
        inside = _rounded(np.exp(_log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1)))
        return np.where((k < 0) | (k > n), 0 * n, inside)

    def maximum(self, a: Value, b: Value) -> Value:
        return np.maximum(a, b)

    def minimum(self, a: Value, b: Value) -> Value:
        return np.minimum(a, b)

    def margin(self, op: str, gap: Value, size: Value) -> Value:
        """The truth of `0 op gap`, where `size` is that of the numbers that the gap came from."""
        size = size + self.floor
        if op == "eq":
            margin = TOLERANCE - np.maximum(np.abs(gap) - ZERO_LEVEL, 0) / size
        else:
            margin = gap / size + (TOLERANCE if op == "le" else -TOLERANCE)
        overflowed = np.isinf(gap)
        if np.count_nonzero(overflowed):  # quicker than `any` on a small batch
            return np.where(overflowed, -1 if op == "eq" else np.sign(gap), margin)
        return margin

    def compare(self, op: str, a: Value, b: Value) -> Value:
        return self.margin(op, b - a, np.abs(a) + np.abs(b))

    def every(self, op: str, a: Value, b: Value) -> Value:
        return self.margin(op, b - a, self.as_matrix(_size(a) + _size(b))).min(axis=(-1, -2))

    def choose(self, truth: Value, if_so: Callable[[], Value], if_not: Callable[[], Value]) -> Value:
        return np.where(truth > 0, if_so(), if_not()) + 0 * truth

    def matmul(self, a: Value, b: Value) -> Value:
        return a * b if a.shape[-1] == 1 else a @ b

    def block(self, rows: Sequence[Sequence[Value]]) -> Value:
        whole = super().block(rows)
        return _undefined_with(whole, whole)

    def mpow(self, a: Value, exponent: Value) -> Value:
        return _undefined_with(a, super().mpow(a, exponent))

    def norm(self, x: Value, p: Value) -> Value:
        if type(p) is float:  # oo
            return _size(x)
        total = (np.abs(x) ** (self.as_matrix(p) if np.ndim(p) else p)).sum(axis=(-1, -2))
        return np.where(p > 0, total ** (1 / p), np.nan)

    def det(self, a: Value) -> Value:
        return np.linalg.det(a)

    def invertible(self, a: Value) -> Value:
        rows = np.sqrt((a * a).sum(axis=-1, keepdims=True))
        return np.abs(np.linalg.det(a / (rows + 1e-300))) - 1e-14

    def inv(self, a: Value) -> Value:
        usable = self.as_matrix(self.invertible(a)) > 0
        return np.where(usable, np.linalg.inv(np.where(usable, a, np.eye(a.shape[-1]))), np.nan)

    def pinv(self, a: Value) -> Value:
        return _on_finite(lambda m: np.linalg.pinv(m, SINGULAR), a)

    def rank(self, a: Value) -> Value:
        return _on_finite(lambda m: np.linalg.matrix_rank(m, rtol=SINGULAR), a)

    def in_range(self, x: Value, a: Value) -> Value:
        return 1e-7 - _size(x - a @ (self.pinv(a) @ x)) / (_size(x) + 1e-300)

    def lambda_max(self, a: Value) -> Value:
        top = _on_finite(np.linalg.eigvalsh, a)[..., -1]
        return np.where(self.every("eq", a, self.transpose(a)) > 0, top, np.nan)

    def loewner(self, a: Value, b: Value) -> Value:
        gap, size = b - a, _size(a) + _size(b)
        symmetric = self.margin("eq", _size(gap - self.transpose(gap)), size)
        least = self.margin("le", _on_finite(np.linalg.eigvalsh, gap)[..., 0], size)
        return np.where(symmetric > 0, least, symmetric)

    def _of_eigenvalues(self, name: str, a: Value) -> Value:
        def result(m: Value) -> Value:
            values, vectors = np.linalg.eigh(m)
            return vectors * self.function(name, values)[..., None, :] @ self.transpose(vectors)

        return np.where(self.as_matrix(self.every("eq", a, self.transpose(a))) > 0, _on_finite(result, a), np.nan)

    def expm(self, a: Value) -> Value:
        return self._of_eigenvalues("exp", a)

    def logm(self, a: Value) -> Value:
        return self._of_eigenvalues("log", a)

    def sqrtm(self, a: Value) -> Value:
        def root(m: Value) -> Value:
            values, vectors = np.linalg.eigh(m)
            kept = np.where(values > SINGULAR * values[..., -1:], values, 0)
            return vectors * np.sqrt(kept)[..., None, :] @ self.transpose(vectors)

        return np.where(self.as_matrix(self.loewner(0 * a, a)) > 0, _on_finite(root, a), np.nan)

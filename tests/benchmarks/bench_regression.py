"""The regression recursions beside the loops that one would write first."""

import mpmath
import numpy as np

from symgame.regression import backward, forward
from tests.benchmarks.harness import Row, peak_megabytes, seconds
from tests.benchmarks.jobs import numpy_backward


def numpy_forward(X, P0):
    P, h = P0.copy(), []
    for x in X:
        g = P @ x
        h.append(((1 + 4 * (x @ g)) ** 0.5 - 1) / 2)
        g /= 1 + h[-1]
        P -= np.outer(g, g)
    return h


@mpmath.workdps(50)
def mpmath_backward(X):
    X = mpmath.matrix(X)
    P, h = (X.T * X) ** -1, []
    for t in reversed(range(X.rows)):
        g = P * X[t, :].T
        h.append((X[t, :] * g)[0])
        P += g * g.T
    return h[::-1]


@mpmath.workdps(50)
def mpmath_forward(X, P0):
    X, P, h = mpmath.matrix(X), mpmath.matrix(P0), []
    for t in range(X.rows):
        g = P * X[t, :].T
        h.append((mpmath.sqrt(1 + 4 * (X[t, :] * g)[0]) - 1) / 2)
        g /= 1 + h[-1]
        P -= g * g.T
    return h


def race(job, ours, baseline, theirs, arguments, dps, error):
    assert max(abs(a - b) for a, b in zip(ours(*arguments, dps).h, theirs(*arguments))) < error
    return Row(job, seconds(lambda: ours(*arguments, dps), 7), baseline, seconds(lambda: theirs(*arguments), 2))


def rows():
    random = np.random.default_rng(0)
    for T, d, dps, error, baseline, plain_backward, plain_forward in (
        (500, 12, 50, 1e-45, "`mpmath.matrix`", mpmath_backward, mpmath_forward),
        (10_000, 100, None, 1e-10, "NumPy loop", numpy_backward, numpy_forward),
    ):
        X, size = random.normal(size=(T, d)), f"T = {T:,}, d = {d}, {f'{dps} digits' if dps else 'float64'}"
        yield race(f"`backward`, {size}", backward, baseline, plain_backward, (X,), dps, error)
        yield race(f"`forward`, {size}", forward, baseline, plain_forward, (X, np.eye(d)), dps, error)

    X = random.normal(size=(10**6, 20))
    for name, job in ("backward", lambda: backward(X)), ("forward", lambda: forward(X, np.eye(20))):
        yield Row(f"`{name}`, T = 10⁶, d = 20", seconds(job))
        yield Row(f"`{name}`, T = 10⁶, d = 20: peak memory", peak_megabytes(job), "3 × X", 3 * X.nbytes / 1e6, "MB")

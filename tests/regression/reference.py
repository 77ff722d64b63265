"""The definitions, word for word, in exact fractions and then in mpmath at a great many digits."""

from fractions import Fraction

import mpmath
import numpy as np
import sympy as sp

DIGITS = 700


def rational(X):
    return sp.Matrix([[sp.Rational(*Fraction(x).as_integer_ratio()) for x in row] for row in np.array(X, object)])


def pinv(A):
    """Of a symmetric rational matrix."""
    _, pivots = A.to_DM().to_field().rref()
    if not pivots:
        return A
    K = A[:, list(pivots)]
    return K * (K.T * A * K).to_DM().to_field().inv().to_Matrix() * K.T


def to_mpmath(A):
    return np.array([[mpmath.mpf(x.p) / x.q for x in row] for row in A.tolist()])


@mpmath.workdps(DIGITS)
def play(X, y, P0=None):
    """h, the predictions and every P[t]: backward, or forward from P0."""
    exact = rational(X)
    X = to_mpmath(exact)
    if P0 is None:
        P = [to_mpmath(pinv(exact.T * exact))]
        for x in X[::-1]:
            P.insert(0, P[0] + np.outer(P[0] @ x, P[0] @ x))
    else:
        P = [to_mpmath(rational(P0))]
        for x in X:
            gain = P[-1] @ x
            P.append(P[-1] - np.outer(gain, gain) * (4 / (1 + mpmath.sqrt(1 + 4 * (x @ gain))) ** 2))
    s = np.cumsum([0 * X[0], *(x * label for x, label in zip(X, y))], axis=0)
    h = [x @ P[t] @ x for t, x in enumerate(X, 1)]
    return h, [x @ P[t] @ s[t - 1] for t, x in enumerate(X, 1)], P

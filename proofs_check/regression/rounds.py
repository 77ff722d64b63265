"""What the tests on runs share: small games, and the appendix's quantities on them."""

import mpmath
from hypothesis import settings
from hypothesis import strategies as st
from sympy import Matrix, Rational, diag

from symgame.regression import backward

seeded = settings(derandomize=True, deadline=None, max_examples=20)
CLOSE = 1e-40
small = st.integers(-3, 3)
sizes = st.integers(1, 8).map(lambda n: Rational(n, 4))


def lists(entries, length):
    return st.lists(entries, min_size=length, max_size=length)


@st.composite
def games(draw, d=None):
    """Covariates of any rank, labels, and label bounds."""
    T, d = draw(st.integers(2, 4)), d or draw(st.integers(1, 3))
    return Matrix(T, d, draw(lists(small, T * d))), Matrix(draw(lists(small, T))), draw(lists(sizes, T))


@st.composite
def new_directions(draw):
    """Covariates and labels in three dimensions, and a further covariate outside their span."""
    X, y, _ = draw(games(d=2))
    mixing = Matrix([[1, 0, draw(small)], [0, 1, draw(small)]])
    return X * mixing, y, (Matrix([draw(lists(small, 2))]) * mixing).T + Matrix([0, 0, draw(sizes)])


def gram(X, t=None):
    return X[:t, :].T * X[:t, :]


def moment(X, y, t=None):
    return X[:t, :].T * y[:t, :]


def form(u, A, v):
    return (u.T * A * v)[0]


def last_matrix(X, x):
    """pinv(Π + xx'), as the last matrix of the run that ends with x."""
    return backward(X.col_join(x.T), exact=True).P[-1]


def value_to_go(run, X, y, B, t):
    """Theorem 4's formula for W after round t."""
    s = moment(X, y, t)
    return form(s, run.P[t] - gram(X, t).pinv(), s) + run.gamma(B)[t]


def round_objective(run, X, y, B, t, guess, label):
    """What the players of round t minimise and maximise: the loss, less Δ*, plus the value still to come."""
    y = y.copy()
    y[t - 1] = label
    return (guess - label) ** 2 - (run.best_loss(y, t) - run.best_loss(y, t - 1)) + value_to_go(run, X, y, B, t)


def budget_left(run, X, t):
    """inv(P[t]) − Π[t], at 50 digits."""
    return run.P[t] ** -1 - mpmath.matrix(gram(X, t).tolist())


def roomy_start(X):
    """A P[0] whose budget the covariates do not exhaust."""
    return (gram(X) + diag(*range(1, X.cols + 1))).inv()


def last_round(X, y, x, B):
    """Lemma 14's gain from a last covariate x, and the prediction there: equation (14), less q − σ²."""
    run, s = backward(X.col_join(x.T), exact=True), moment(X, y)
    gain = form(s, run.P[-2] - gram(X).pinv(), s) + B**2 * run.h[-1]
    return gain, run.predictions([*y, 0])[-1]

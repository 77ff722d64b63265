"""Lemmas 2 and 12 to 14 and Theorems 5 and 6, on runs of the game, exactly or at 50 digits.

Each docstring starts with its rows of the index. Where a row is a misprint, the corrected step is what is tested.
"""

import mpmath
from hypothesis import assume, given
from hypothesis import strategies as st
from sympy import Matrix, Rational, zeros

from proofs_check.regression.rounds import (
    CLOSE,
    budget_left,
    form,
    games,
    gram,
    last_round,
    lists,
    moment,
    roomy_start,
    seeded,
    sizes,
    small,
)
from symgame.regression import backward, forward

# Lemma 2


@seeded
@given(games())
def test_lemma_2_one_step_removes_one_eigenvalue(game):
    """[2.2] [2.3] [2.5] The covariate β·v along an eigenvector of the budget has b² = β²c², and removes that term."""
    X = game[0]
    run = forward(X, roomy_start(X), dps=50)
    left = budget_left(run, X, X.rows)
    values, vectors = mpmath.eigsy(left)
    assert run.completion().rows == X.cols and values[0] > 0
    v = vectors[:, 0]
    c2 = (v.T * run.P[-1] * v)[0]
    beta2 = values[0] + mpmath.sqrt(values[0] / c2)
    longer = Matrix([*X.tolist(), list(mpmath.sqrt(beta2) * v)])
    after = forward(longer, roomy_start(X), dps=50)
    assert abs(after.b2[-1] - beta2 * c2) < CLOSE
    assert mpmath.norm(budget_left(after, longer, longer.rows) - (left - values[0] * v * v.T)) < CLOSE
    assert after.completion().rows == X.cols - 1


# Theorem 5, Lemmas 12 and 13


@seeded
@given(games())
def test_theorem_5_constraint_is_not_the_budget(game):
    """[T5.4] P[T]Π[T] is a projector whatever the budget, and P[t]Π[t] need not be symmetric."""
    X = game[0]
    projector = backward(X, exact=True).P[-1] * gram(X)
    assert projector**2 == projector == projector.T == backward(5 * X, exact=True).P[-1] * gram(5 * X)
    X = Matrix([[1, 0], [1, 1], [0, 1]])
    assert not (backward(X, exact=True).P[1] * gram(X, 1)).is_symmetric()


@seeded
@given(games())
def test_theorem_5_value_as_traces_and_eigenvalues(game):
    """[T5.5] [13.3] With r[s]² = P[s]x[s]x[s]', the value is Σ B[s]²·tr(r[s]²), and Π = Σ pinv(P[s])·r[s]²."""
    X, _, B = game
    run = backward(X, exact=True)
    squares = [run.P[s + 1] * gram(X[s, :]) for s in range(X.rows)]
    assert sum(b**2 * r2.trace() for b, r2 in zip(B, squares)) == run.value(B)
    assert sum(b**2 * sum(r2.eigenvals(multiple=True)) for b, r2 in zip(B, squares)) == run.value(B)
    assert sum((run.P[s].pinv() * r2 for s, r2 in enumerate(squares, 1)), zeros(X.cols)) == gram(X)


@seeded
@given(games(d=1))
def test_theorem_5_recursion_in_one_dimension(game):
    """[T5.8] [12.4] Σ = P[t]Π[t] steps back to x = (Σ − h)(1 + h), and Lemma 12's substitution recovers h from x."""
    X = game[0]
    run = backward(X, exact=True)
    levels = [(P * gram(X, t))[0] for t, P in enumerate(run.P)]
    for h, x, Sigma in zip(run.h, levels, levels[1:]):
        assert x == (Sigma - h) * (1 + h)
        assert 2 * h == ((1 + Sigma) ** 2 - 4 * x) ** Rational(1, 2) - (1 - Sigma)


@seeded
@given(lists(small, 12), lists(sizes, 12))
def test_lemma_12_for_the_least_admissible_f(x, B):
    """[12.2] For B ≤ 1 the partial values stay below f, where f(t) = f(t−1) + B²·exp(−f(t−1)/2), and −ln(1 − Σ)."""
    X, f, total = Matrix(x), 0, 0
    run = backward(X, dps=50)
    for t, (bound, h) in enumerate(zip(B, run.h), 1):
        weight, Sigma = mpmath.mpf(bound / 2) ** 2, run.P[t][0] * int(gram(X, t)[0])
        f, total = f + weight * mpmath.exp(-f / 2), total + weight * h
        assert total <= f + CLOSE
        assert Sigma > 1 - CLOSE or total <= -mpmath.log(1 - Sigma) + CLOSE


@seeded
@given(games(d=2))
def test_lemma_13_conclusion_on_runs(game):
    """[13.1] Its ψ is never defined. What it is used for holds: the value is at most d times the scalar bound."""
    X, _, B = game
    run, scalar = backward(X, dps=50), backward(X[:, 0], dps=50)
    assert run.value(B) <= run.regret_bound(B, sharp=True) <= 2 * scalar.regret_bound(B) + CLOSE


# Theorem 6


@seeded
@given(games())
def test_theorem_6_coefficient_of_the_covariate(game):
    """[T6.3] A round takes (1 − a/((1 − a)b²))·xx' from the budget."""
    X = game[0]
    assume(not X[-1, :].is_zero_matrix)
    run = forward(X, roomy_start(X), dps=50)
    a, b2, x = run.a[-1], run.b2[-1], mpmath.matrix(list(X[-1, :]))
    spent = budget_left(run, X, X.rows - 1) - budget_left(run, X, X.rows)
    assert mpmath.norm(spent - (1 - a / ((1 - a) * b2)) * x * x.T) < CLOSE


@seeded
@given(games(), lists(small, 3), sizes)
def test_theorem_6_third_condition(game, direction, length):
    """[T6.6] The budget survives a covariate exactly when φ(b²) ≤ d[t]."""
    X = game[0]
    assume(any(direction[: X.cols]))
    run, x = forward(X, roomy_start(X), dps=50), mpmath.matrix(direction[: X.cols]) * mpmath.mpf(2 * length)
    b2 = (x.T * run.P[-1] * x)[0]
    margin = b2 / (x.T * budget_left(run, X, X.rows) ** -1 * x)[0] - (b2 - (mpmath.sqrt(4 * b2 + 1) - 1) / 2)
    assert run.admits(x) == (margin > -CLOSE)


# Lemma 14


@seeded
@given(games())
def test_lemma_14_value_of_the_last_round(game):
    """[14.2] [14.3] [14.4] With the loss included, both ends of the box give (14), also with P[T−1] written out."""
    X, y, B = game
    run, x, s, b = backward(X, exact=True), X[-1, :].T, moment(X, y, -1), B[-1]
    A, earlier, guess = gram(X).pinv(), y[:-1, :].dot(y[:-1, :]), run.predictions(y)[-1]
    value = form(s, run.P[-2], s) - earlier + b**2 * run.h[-1]
    assert value == form(s, A, s) + form(s, A, x) ** 2 + b**2 * form(x, A, x) - earlier
    for label in b, -b:
        printed = form(s + label * x, A, s + label * x) - earlier - label**2
        assert (guess - label) ** 2 + printed == value


@seeded
@given(games(), sizes)
def test_lemma_14_along_the_ray(game, alpha):
    """[14.10] [14.12] [14.17] v = αw is x = αs. There the gain stays below B², and the prediction peaks at √q/2."""
    X, y, B = game
    s, A = moment(X, y), gram(X).pinv()
    q, x = form(s, A, s), alpha * s
    assert (form(x, A, x), form(s, A, x)) == (alpha**2 * q, alpha * q)
    gain, prediction = last_round(X, y, x, B[0])
    assert gain < B[0] ** 2
    assert prediction == alpha * q / (1 + alpha**2 * q) and 4 * prediction**2 <= q
    assert q == 0 or last_round(X, y, s / (alpha * q), B[0])[1] == prediction


@seeded
@given(sizes)
def test_lemma_14_alpha_is_a_maximiser(B):
    """[14.15] α = 0 gains nothing and a small α gains more, so the adversary's α is no argmin."""
    one = Matrix([1])
    assert last_round(one, one, 0 * one, B)[0] == 0 < last_round(one, one, B * one / 2, B)[0]


@seeded
@given(games(d=2), st.integers(1, 1000))
def test_lemma_14_value_is_quadratic_from_two_dimensions(game, length):
    """[14.18] A long covariate across s is predicted 0, and its gain tends to B² whatever s is."""
    X, y, B = game
    assume(X.rank() == 2)
    w = gram(X).inv() * moment(X, y)
    x = length * (Matrix([1, 0]) if w.is_zero_matrix else Matrix([-w[1], w[0]]))
    assert last_round(X, y, x, B[0]) == (B[0] ** 2 - B[0] ** 2 / (1 + form(x, gram(X).inv(), x)), 0)

"""Lemmas 3, 5, 9 and 10 and Theorem 4, on runs of the game, exactly or at 50 digits.

Each docstring starts with its rows of the index. Where a row is a misprint, the corrected step is what is tested.
"""

import itertools

import mpmath
from hypothesis import assume, given
from hypothesis import strategies as st
from sympy import Matrix, Rational, eye

from proofs_check.regression.rounds import (
    CLOSE,
    form,
    games,
    gram,
    last_matrix,
    lists,
    moment,
    new_directions,
    round_objective,
    seeded,
    sizes,
    small,
    value_to_go,
)
from symgame.regression import backward

# Lemmas 9 and 10


@seeded
@given(games())
def test_lemma_9_may_take_independent_columns(game):
    """[9.3] Π = FF' for some F with independent columns, and pinv(Π) = F·inv(F'F)²·F'."""
    X = game[0]
    assume(not X.is_zero_matrix)
    Pi, columns = gram(X), list(X.rref()[1])
    F = mpmath.matrix(Pi[:, columns].tolist()) * mpmath.cholesky(mpmath.matrix(Pi[columns, columns].inv().tolist()))
    assert mpmath.norm(F * F.T - mpmath.matrix(Pi.tolist())) < CLOSE
    assert mpmath.norm(F * (F.T * F) ** -2 * F.T - backward(X, dps=50).P[-1]) < CLOSE


@seeded
@given(new_directions())
def test_lemma_9_product_expands_to_the_first_case(case):
    """[9.9] The product of the two block matrices is the update for a covariate outside the range."""
    X, _, x = case
    A = gram(X).pinv()
    across = x - gram(X) * A * x
    n = across.dot(across)
    top = X.T.pinv() * (n * eye(3) - x * across.T)
    expanded = A - (across * x.T * A + A * x * across.T) / n + across * across.T * (1 + form(x, A, x)) / n**2
    assert (top.T * top + across * across.T) / n**2 == expanded == last_matrix(X, x)


@seeded
@given(new_directions())
def test_lemma_10_three_inner_products(case):
    """[9.12] [10.7] A new direction has h = 1, is predicted 0, and leaves s'·pinv(Π)·s as it was."""
    X, y, x = case
    P, s = last_matrix(X, x), moment(X, y)
    assert (form(x, P, x), form(s, P, x), form(s, P, s)) == (1, 0, form(s, gram(X).pinv(), s))


@seeded
@given(new_directions())
def test_lemma_10_solutions_lie_in_the_span(case):
    """[10.4] w and r solve their systems within the range of Π together with x."""
    X, y, x = case
    P, s, span = last_matrix(X, x), moment(X, y), gram(X).row_join(x)
    assert (gram(X) + x * x.T) * P * x.row_join(s) == x.row_join(s)
    assert span.row_join(P * x).row_join(P * s).rank() == span.rank() == X.rank() + 1


# Lemma 3


@seeded
@given(st.integers(2, 120), sizes, sizes)
def test_lemma_3_regret_is_unbounded_under_A_and_B(T, b, Sigma):
    """[3.1] A constant design, scaled to any budget, meets A and B and has regret at least b²(ln T − ln ln T)."""
    scale = mpmath.sqrt(backward([[1]] * T, dps=50).P[0][0] / mpmath.mpf(Sigma))
    run = backward([[scale]] * T, dps=50)
    assert run.condition_A([[Sigma]]) and run.condition_B(b)
    assert run.regret(run.worst_labels(b)) >= b**2 * (mpmath.log(T) - mpmath.log(mpmath.log(T)))


@seeded
@given(games())
def test_lemma_3_value_is_at_least_that_of_the_least_bound(game):
    """[3.4] Σ B²h ≥ b²·Σ h where every B ≥ b."""
    X, _, B = game
    run = backward(X, exact=True)
    assert run.value(B) >= min(B) ** 2 * sum(run.h)


# Theorem 4


@seeded
@given(games())
def test_theorem_4_needs_the_continuation_condition_from_the_start(game):
    """[T4.1] The step gives the positive part of the formula for W, and the two agree throughout just under C."""
    X, _, B = game
    run, lowest = backward(X, exact=True), 0
    for t in range(1, X.rows + 1):
        A, gamma = X[:t, :] * (run.P[t] - gram(X, t).pinv()) * X[:t, :].T, run.gamma(B)[t]
        corners = map(Matrix, itertools.product(*((b, -b) for b in B[:t])))
        lowest = min(lowest, *(form(y, A, y) + gamma for y in corners))
    assert bool(run.condition_C(B)) == (lowest == 0)
    ones = Matrix([1, 1])
    assert value_to_go(backward(ones, exact=True), ones, Matrix([2, 1]), [2, 1], 1) == Rational(-1, 2)


@seeded
@given(games())
def test_theorem_4_base_case_is_round_T(game):
    """[T4.2] W is 0 after round T. At round 0, as printed, it is the value of the game."""
    X, y, B = game
    run = backward(X, exact=True)
    assert (value_to_go(run, X, y, B, X.rows), value_to_go(run, X, y, B, 0)) == (0, run.value(B))


@seeded
@given(games(), small, small, st.data())
def test_theorem_4_first_display(game, guess, label, data):
    """[T4.3] [T4.5] The objective with Lemma 4 substituted (line 2), and once the terms in pinv(Π) cancel (line 4)."""
    X, y, B = game
    t = data.draw(st.integers(1, X.rows))
    x, s, run = X[t - 1, :].T, moment(X, y, t - 1), backward(X, exact=True)
    assume(not x.is_zero_matrix)
    P, A, after = run.P[t], gram(X, t).pinv(), s + label * x
    g = form(x, A, x)
    rest = run.gamma(B)[t] - form(s, A, x) ** 2 * form(x, gram(X, t - 1).pinv(), x) / g
    second = (guess - label) ** 2 - label**2 * (1 - g) + 2 * label * form(s, A, x) + form(after, P - A, after)
    fourth = guess**2 + 2 * label * (form(s, P, x) - guess) + label**2 * run.h[t - 1] + form(s, P - A, s)
    assert round_objective(run, X, y, B, t, guess, label) == second + rest == fourth + rest


@seeded
@given(games(), small, st.data())
def test_theorem_4_value_after_minimising(game, offset, data):
    """[T4.8] Both ends of the box give W[t−1] at the minimax prediction; if it is in the box, no other does better."""
    X, y, B = game
    t, run = data.draw(st.integers(1, X.rows)), backward(X, exact=True)
    best, ends, before = run.predictions(y)[t - 1], (B[t - 1], -B[t - 1]), value_to_go(run, X, y, B, t - 1)
    assert {round_objective(run, X, y, B, t, best, label) for label in ends} == {before}
    other = max(round_objective(run, X, y, B, t, best + Rational(offset, 8), label) for label in ends)
    assert other >= before or abs(best) > B[t - 1]


@seeded
@given(new_directions(), small)
def test_theorem_4_collapse_for_a_new_direction(case, label):
    """[T4.10] Outside the range the two terms in pinv(Π[t]) add up to s'·pinv(Π[t−1])·s too, and Δ* = 0."""
    X, y, x = case
    A, before, s = last_matrix(X, x), gram(X).pinv(), moment(X, y)
    assert form(s, A, x) ** 2 * form(x, before, x) / form(x, A, x) + form(s, A, s) == form(s, before, s)
    run = backward(X.col_join(x.T), exact=True)
    assert run.best_loss([*y, label]) == run.best_loss([*y, label], X.rows)


class Scripted:
    """A learner that makes given predictions and adds up its loss."""

    def __init__(self, guesses):
        self.guesses, self.loss = list(guesses), 0

    def predict(self, x):
        return self.guesses[0]

    def update(self, y):
        self.loss += (self.guesses.pop(0) - y) ** 2


@seeded
@given(games(), lists(small, 4))
def test_theorem_4_strategy_is_minimax_on_known_covariates(game, guesses):
    """[T4.13] What can be seen of it without Theorem 2: under B no learner beats the value, and MMS attains it."""
    X, _, B = game
    run, B, rival = backward(X, exact=True), sorted(B), Scripted(Rational(guess, 4) for guess in guesses)
    assume(run.condition_B(B))
    y = run.worst_labels(B, rival)
    assert rival.loss - run.best_loss(y) >= run.value(B) == run.loss(y) - run.best_loss(y)


# Lemma 5


@seeded
@given(games(d=3))
def test_lemma_5_fails_with_fewer_rounds_than_the_rank(game):
    """[5.1] Two covariates never spend a budget of rank three, so ABC is then empty."""
    X = game[0][:2, :]
    run = backward(X, exact=True)
    assert run.P[0].rank() == X.rank() < 3
    assert not backward(X, dps=50).condition_A(run.P[0] + eye(3))


@seeded
@given(st.integers(2, 60))
def test_lemma_5_a_longer_sequence_does_not_repair_B(T):
    """[5.12] Lengthening changes the value, and the last round has no tail: it breaks B at every horizon."""
    run = backward([[1]] * T, dps=50)
    assert backward([[1]] * (T + 1), dps=50).value() > run.value()
    assert run.condition_B([1] * (T - 1) + [Rational(1, 4)]).round == T

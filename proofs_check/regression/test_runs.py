"""Steps of Malek and Bartlett's appendix that are checked on runs of the game, exactly or at 50 digits.

Each docstring starts with its rows of the inventory. Where a row is a misprint, the corrected step is what is tested.
"""

import itertools

import mpmath
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Matrix, Rational, diag, eye, zeros

from symgame.regression import backward, forward

seeded = settings(derandomize=True, deadline=None, max_examples=20)
CLOSE = 1e-40
small = st.integers(-3, 3)
sizes = st.integers(1, 8).map(lambda n: Rational(n, 4))


@pytest.fixture(autouse=True, scope="module")
def fifty_digits():
    with mpmath.workdps(50):
        yield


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

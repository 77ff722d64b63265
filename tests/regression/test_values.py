"""The worked examples, in all three kinds of number, and the game solved by brute force."""

import itertools

import mpmath
import numpy as np
import pytest
import sympy as sp
from sympy import Matrix, Rational, sqrt

from symgame.errors import InputError
from symgame.regression import Learner, backward, forward

modes = pytest.mark.parametrize(
    "mode, error", [({}, 1e-13), ({"dps": 50}, 1e-47), ({"exact": True}, 0)], ids=["float", "dps", "exact"]
)

# Matrices are written row after row.
EXAMPLES = {
    "one dimension": {
        "X": [[1], [1], [1]], "y": [1, -1, 1], "P": ["6916/6561", "52/81", "4/9", "1/3"], "h": "52/81 4/9 1/3",
        "b2": "6916/6561 52/81 4/9", "a": "52/133 4/13 1/4", "predictions": "0 4/9 0",
        "R": ["6561/6916", "81/52", "5/4", "1"], "increments": "0 2 2/3", "gamma": "115/81 7/9 1/3 0",
        "totals": "331/81 8/3 115/81",
    },
    "two dimensions": {
        "X": [[1, 0], [1, 1], [0, 1]], "y": [1, 1, -1],
        "P": ["9916/6561 -5180/6561 -5180/6561 10540/6561", "67/81 -35/81 -35/81 115/81", "7/9 -5/9 -5/9 10/9",
              "2/3 -1/3 -1/3 2/3"],
        "h": "67/81 7/9 2/3", "b2": "9916/6561 112/81 10/9", "a": "67/148 7/16 2/5", "predictions": "0 2/9 0",
        "R": ["527/592 7/16 7/16 67/80", "23/16 7/16 7/16 67/80", "1 1 1 7/5", "0 0 0 1"], "increments": "0 0 1/3",
        "gamma": "184/81 13/9 2/3 0", "reach": "0 2/9 2/3", "totals": "211/81 1/3 184/81",
    },
    "rank one": {
        "X": [[1, 1], [2, 2]], "y": [1, 1], "P": ["153/1250 " * 4, "9/100 " * 4, "1/20 " * 4], "h": "9/25 4/5",
        "predictions": "0 2/5", "totals": "34/25 1/5 29/25",
    },
}  # fmt: skip


def fractions(text):
    return [Rational(word) for word in (text if isinstance(text, str) else " ".join(text)).split()]


def entries(matrices):
    return [entry for matrix in matrices for row in matrix.tolist() for entry in row]


@modes
@pytest.mark.parametrize("is_forward", [False, True], ids=["backward", "forward"])
@pytest.mark.parametrize("name", EXAMPLES)
@mpmath.workdps(60)
def test_worked_example(name, is_forward, mode, error):
    example = EXAMPLES[name]
    X, y = example["X"], example["y"]
    P0 = Matrix(len(X[0]), len(X[0]), fractions(example["P"][0]))
    run = forward(X, P0, **mode) if is_forward else backward(X, **mode)
    found = {
        "P": entries(run.P),
        "R": entries(run.R),
        "h": run.h,
        "b2": run.b2,
        "a": run.a,
        "predictions": run.predictions(y),
        "increments": np.diff([run.best_loss(y, t) for t in range(run.T + 1)]),
        "gamma": run.gamma(1),
        "reach": run.largest_predictions(1),
        "totals": [run.loss(y), run.best_loss(y), run.regret(y)],
    }
    for key in example.keys() - {"X", "y"}:
        for value, expected in zip(found[key], fractions(example[key]), strict=True):
            assert abs(sp.S(value) - expected) <= error, key
    assert isinstance(run.h[0], {1e-13: np.float64, 1e-47: mpmath.mpf, 0: Rational}[error])


@pytest.mark.parametrize(
    "z, total, lambert, reciprocal",
    [
        ("2 1", "1", 0.567143, 0.5),
        ("21/16 3/4 1/2", "5/4", 0.852605, 0.761905),
        ("6916/6561 52/81 4/9 1/3", "115/81", 1.04991, 0.948670),
        ("3920931105/4294967296 37905/65536 105/256 5/16 1/4", "101649/65536", 1.20217, 1.09539),
    ],
)
def test_constant_design(z, total, lambert, reciprocal):
    z = fractions(z)
    run = backward([[1]] * (len(z) - 1), exact=True)
    assert (entries(run.P), run.h, run.value()) == (z, z[1:], Rational(total))
    assert float(1 / run.P[0][0]) == pytest.approx(reciprocal, rel=1e-5)
    assert reciprocal < lambert < run.value()


def test_long_constant_design():
    run = backward(np.ones((100, 1)))
    assert (run.value(), 1 / run.P[0][0, 0]) == pytest.approx((3.548615, 3.290593), abs=1e-6)


@pytest.mark.parametrize("X", [Matrix([[1, 2], [0, 0], [3, -1], [1, 1]]), Matrix([[sqrt(2), 2], [1, sqrt(2)]]),
                               Matrix([[sqrt(2), 1], [1, sqrt(3)], [Rational(1, 2), sqrt(6)]])])  # fmt: skip
def test_forward_undoes_backward_exactly(X):
    back = backward(X, exact=True)
    forth = forward(X, back.P[0], exact=True)
    assert (Matrix(forth.h) - Matrix(back.h)).expand().is_zero_matrix
    assert (X.T * X * forth.P[-1] * X.T - X.T).expand().is_zero_matrix
    assert backward(X).h == pytest.approx([float(h) for h in back.h], rel=1e-13)


@pytest.mark.parametrize("dps, error", [(None, 1e-10), (40, 1e-34)])
@pytest.mark.parametrize("rank", [2, 5])
def test_forward_undoes_backward(rank, dps, error):
    random = np.random.default_rng(0)
    X = random.normal(size=(150, rank)) @ random.normal(size=(rank, 5)) * [1, 1e8, 1, 1e-5, 1]
    X = X if dps is None else random.integers(-9, 9, (150, rank)) @ random.integers(-9, 9, (rank, 5))
    back = backward(X, dps)
    forth = forward(X, back.P[0], dps)
    assert back.rank == forth.rank == rank
    assert max(abs(a - b) for a, b in zip(back.h, forth.h)) < error
    assert forth.condition_A()


def test_exact_forward_takes_nested_roots():
    run = forward([[1], [1]], [[1]], exact=True)
    golden = (sqrt(5) - 1) / 2
    assert run.h[0] == golden
    assert sp.expand(run.h[1] + run.h[1] ** 2) == golden


def grid_value(X, B, labels=()):
    """Minimax regret with predictions on a grid of step B/50 and labels in {−B, 0, B}."""
    if len(labels) == len(X):
        return -((X @ np.linalg.lstsq(X, labels)[0] - labels) ** 2).sum()
    bound = B[len(labels)]
    grid = np.linspace(-2 * bound, 2 * bound, 201)
    return np.max([(grid - y) ** 2 + grid_value(X, B, (*labels, y)) for y in (-bound, 0, bound)], axis=0).min()


@pytest.mark.parametrize(
    "X, B",
    [([[1], [1], [1], [1]], [1] * 4), ([[1, 0], [1, 1], [0, 1]], [1] * 3), ([[1, 1], [2, 2], [0, 0]], [1, 0.5, 1]),
     ([[1, 2], [-1, 1], [3, 1], [2, 2]], [0.5, 0.5, 1, 1])],
)  # fmt: skip
def test_value_is_the_brute_force_minimax(X, B):
    run = backward(X)
    assert run.condition_B(B)
    assert -1e-12 <= grid_value(np.array(X), B) - run.value(B) <= 0.021 * sum(b * b for b in B)


def test_value_exceeds_the_minimax_without_condition_B():
    run = backward([[1], [1]])
    assert run.condition_B([4, 1]).round == 2
    assert grid_value(np.ones((2, 1)), [4, 1]) == pytest.approx(run.value([4, 1]) - 1)


@modes
def test_conditions(mode, error):
    run = backward([[1], [1]], **mode)
    assert run.condition_A([[Rational(21, 16)]]) and run.condition_B(1) and run.condition_C(1)
    assert run.condition_B([2, 1])  # with equality
    broken = run.condition_C([2, 1])
    assert (broken.status, broken.round, list(broken.labels)) == ("fails", 1, [2])
    assert run.condition_C([2, 1], gamma=4) and not run.condition_C([2, 1], gamma=Rational(399, 100))
    assert str(run.condition_A([[1]])) == "fails in round 2: part of the budget is unspent"
    assert run.condition_A([[6]]).round == 1
    assert forward([[1, 0], [0, 1]], [[1, 0], [0, 0]], **mode).within_budget().round == 2


def test_condition_C_agrees_with_every_corner():
    random, seen = np.random.default_rng(1), set()
    for _ in range(25):
        X, B = random.integers(-2, 3, (5, 2)), np.sort(random.integers(1, 4, 5))
        run, first = backward(X), None
        for t in range(5, 0, -1):
            s = np.array(list(itertools.product([1, -1], repeat=t))) * B[:t] @ X[:t]
            gains = ((s @ (np.linalg.pinv(X[:t].T @ X[:t]) - run.P[t])) * s).sum(axis=1)
            first = t if gains.max() > run.gamma(B)[t] + 1e-9 else first
        assert run.condition_C(B).round == backward(X, exact=True).condition_C(B).round == first
        seen.add(first)
    assert None in seen and len(seen) > 1


def test_condition_C_on_long_runs(monkeypatch):
    run = backward(np.ones((30, 1)))
    assert run.condition_C(1) and run.condition_C(1, gamma=2).status == "fails"
    monkeypatch.setattr("symgame.regression.run.MAX_C_ROUNDS", 20)
    with pytest.raises(ValueError, match="undecided in round 21"):
        bool(run.condition_C(1, gamma=20))


@modes
def test_theorem_6_and_completion(mode, error):
    run = forward([[1, 0]], [[2, 0], [0, 2]], **mode)
    assert [run.admits(x) for x in ([0, 1], [0, 0], [0, 2], [0.125, 0])] == [True, True, False, False]
    assert forward(Matrix([[1, 0], *run.completion().tolist()]), [[2, 0], [0, 2]], **mode).condition_A()
    with pytest.raises(InputError, match="round 1 exceeds"):
        forward([[3]], [[2]], **mode).completion()


@pytest.mark.parametrize("rank", [2, 3])
def test_completion_spends_the_budget(rank):
    random = np.random.default_rng(2)
    W = random.integers(-5, 5, (rank, 3))
    X, P0 = random.normal(size=(9, rank)) @ W, W.T @ W / 2**20
    rest = forward(X, P0).completion()
    assert len(rest) == rank
    assert backward(np.vstack([X, rest])).P[0] == pytest.approx(P0, rel=1e-8)


@modes
@mpmath.workdps(60)
def test_learner_plays_the_forward_run(mode, error):
    X, y, P0 = [[1, 2], [0, 0], [3, 1]], [1, 2, -1], [[2, 1], [1, 1]]
    run, learner = forward(X, P0, **mode), Learner(P0, **mode)
    for x, label, expected in zip(X, y, run.predictions(y)):
        assert abs(learner.predict(x) - expected) <= error
        learner.update(label)
    assert max(map(abs, entries([learner.P - run.P[3]]))) <= error
    with pytest.raises(InputError, match="predict"):
        learner.update(1)


def test_worst_labels():
    X = np.random.default_rng(3).normal(size=(6, 2))
    run = forward(X, np.eye(2) / 10)
    corners = itertools.product([2, -2], repeat=6)
    assert run.regret(run.worst_labels(2)) == pytest.approx(max(map(run.regret, corners)))

    X = np.ones((20, 1))
    run, rival = backward(X), forward(X, [[1]])
    assert run.regret(run.worst_labels(2)) == pytest.approx(run.value(2))
    assert rival.regret(run.worst_labels(2, Learner([[1]]))) > run.value(2)


def test_regret_bound():
    run = backward([[1]], exact=True)
    assert run.regret_bound(2) == 4 * (1 + 2 * sp.log(Rational(3, 2)))
    assert run.regret_bound(2, sharp=True) == 4 * (1 + sp.log(2))
    assert run.regret_bound(0) == 0

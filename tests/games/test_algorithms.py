import math
from fractions import Fraction as F

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings

from symgame import games
from symgame.errors import InputError
from symgame.strategies.games import RESTRICTIONS, descriptions, game_of
from tests.games import brute_force

BITS = [[0, 1], [1, 0]]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(descriptions(RESTRICTIONS))
def test_worst_case_regret_agrees_with_brute_force(description):
    def algorithm(history):
        weights = [1 + (f + sum(t * x for t, x in enumerate(history, 1))) % 3 for f in range(len(description["loss"]))]
        return [F(weight, sum(weights)) for weight in weights]

    result = games.worst_case_regret(game_of(description), algorithm)
    assert result.regret == brute_force.value(description, algorithm=algorithm) >= result.value
    forced = games.Game(
        description["loss"],
        description["rounds"],
        games.FromHistory(lambda history: [result.adversary(history)]),
        description.get("comparator"),
    )
    assert games.worst_case_regret(forced, algorithm).regret == result.regret


def test_follow_the_leader_is_beaten_by_alternation():
    result = games.worst_case_regret(games.Game(BITS, 40), lambda t, totals: np.argmin(totals), 10, sees="totals")
    assert (result.regret, result.sequence[:38], result.within_bound) == (20, (1, 0) * 19, False)
    assert result.excess == 20 - games.value(games.experts(2, 40))


def test_hedge_in_floats_keeps_its_bound_and_the_sequence_forces_its_regret():
    game, rate = games.experts(2, 20), math.sqrt(8 * math.log(2) / 20)

    def hedge(t, totals):
        weights = np.exp(-rate * np.array(totals, dtype=float))
        return weights / weights.sum()

    result = games.worst_case_regret(game, hedge, sp.sqrt(20 * sp.log(2) / 2), sees="totals")
    losses = np.array(game.loss, dtype=float).T[list(result.sequence)]
    paid = sum(hedge(t + 1, losses[:t].sum(axis=0)) @ losses[t] for t in range(20))
    assert result.within_bound and result.excess > 0
    assert float(result.regret) == pytest.approx(paid - losses.sum(axis=0).min())


@pytest.mark.parametrize(
    ("move", "message"),
    [([0.5, 0.4], "sums to"), ([1], "length 1"), (2, "from 0 to 1"), ([math.nan, 1], "nan"), (None, "None")],
)
def test_a_bad_move_is_reported_with_its_history(move, message):
    with pytest.raises(InputError, match=rf"round 2, after the history \[1\]: the algorithm's move.*{message}"):
        games.worst_case_regret(games.Game(BITS, 2), lambda history: move if history == (1,) else 0)


def test_the_bounds_are_the_corrected_ones():
    delta, T, R, convexity, B = sp.symbols("delta T R lambda B", positive=True)
    assert games.variance_bound([3, 4], 1) == 10 * sp.sqrt(2)
    assert games.variance_bound([1], sp.sqrt(F(1, 32)), "1/16") == 2
    known = games.slow_change_bound(delta, T, R, convexity, first=delta)
    assert known == 2 * R * delta * sp.sqrt(2 * T / convexity) == games.variance_bound(delta, R, convexity, T)
    assert games.slow_change_bound(0, T, R, first=B) == 2 * sp.sqrt(2) * R * B
    assert float(games.smoothed_thresholds_bound(100, "1/10")) == pytest.approx(2 + math.sqrt(200 * math.log(10**9)))
    for outside in (1, 1), (2, 0), (2, 2):
        with pytest.raises(InputError, match="the bound needs"):
            games.smoothed_thresholds_bound(*outside)


def test_the_plot_marks_where_a_bound_fails(tmp_path):
    T = sp.Symbol("T")
    bounds = {"wrong": sp.sqrt(T) * F(2, 5), "$right": lambda T: math.sqrt(T)}
    figure = games.plot(games.experts(2, 1), range(1, 5), bounds, tmp_path / "plot.png")
    lines = {line.get_label(): line.get_xydata().T.tolist() for line in figure.axes[0].lines}
    assert lines.keys() == {"exact value", "wrong", "wrong fails", "$right"}
    assert lines["exact value"] == [[1, 2, 3, 4], [0.5, 0.5, 0.75, 0.75]]
    assert lines["wrong fails"][0] == [1, 3]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("point", ["0.3", "-1", "2"])
def test_the_simulation_is_exponential_weights_on_the_grid(point):
    def adversary(examples, generator):
        return point, int(generator.integers(2))

    def direct(seed):
        generator, grid, paid = np.random.default_rng(seed), np.arange(217) / 216, []
        for _ in range(2):
            losses, total, examples = np.zeros(217), 0, []
            for _ in range(6):
                label = generator.integers(2)
                z = float(point) + (generator.random() - 0.5) / 2
                weights, mistakes = np.exp(-math.sqrt(8 * math.log(217) / 6) * losses), (z < grid) != label
                total += weights @ mistakes / weights.sum()
                losses += mistakes
                examples.append((z, label))
            thetas = [0, 1, *(z for z, _ in examples if 0 <= z <= 1)]
            paid.append(total - min(sum((z < theta) != y for z, y in examples) for theta in thetas))
        return np.mean(paid)

    assert games.simulate_smoothed_thresholds(6, "1/2", adversary, runs=2, seed=3).mean == pytest.approx(direct(3))

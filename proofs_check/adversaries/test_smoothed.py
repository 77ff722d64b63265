"""Section 8: smoothed adversaries, on games that are solved exactly. Docstrings name rows of the index."""

from fractions import Fraction as F

import pytest
import sympy as sp
from hypothesis import given

from proofs_check.adversaries.processes import (
    HALF,
    at_least,
    seeded,
    with_fair_labels,
)
from symgame import games
from symgame.strategies.games import (
    small_games,
)


@seeded
@given(small_games(["smoothed"], max_rounds=4))
def test_the_smoothed_value_is_at_most_twice_the_nested_complexity(game):
    """Thm 23."""
    assert games.value(game) <= 2 * games.restricted_rademacher(game)


@pytest.mark.parametrize("T", [1, 2, 3, 4])
def test_thresholds_are_not_learnable_in_the_worst_case(T):
    """Sec 8.1: 2^T - 1 points force T/2, and with fair labels, so against any learner."""
    points = range(2**T - 1)
    coins = games.Smoothed([with_fair_labels([z == aim for z in points]) for aim in points])
    assert games.value(games.thresholds(len(points), T, coins)) == F(T, 2)


@pytest.mark.parametrize("gamma", [1, F(1, 1000)])
def test_exponential_weights_keeps_the_smoothed_bound(gamma):
    """Prop 24: a simulation, at a horizon where the bound is below T/2. Up to T = 31 it is above T."""
    estimate = games.simulate_smoothed_thresholds(500, gamma, runs=6)
    assert estimate.high < games.smoothed_thresholds_bound(500, gamma) < 250
    assert all(games.smoothed_thresholds_bound(T, gamma) > T for T in range(2, 32))


@pytest.mark.parametrize(("bins", "T"), [(1, 60), (2, 30), (4, 12)])
def test_the_union_bound_over_a_grid_of_thresholds(bins, T):
    """Prop 24.c; Prop 24.i: as corrected by E7. Centring the losses pays for the factor 2 of Theorem 23."""
    game = games.thresholds(bins, T)
    twice = 2 * games.sequential_rademacher(game)
    assert games.value(game) <= twice and at_least(sp.sqrt(2 * T * sp.log(bins + 1)), twice)


def test_the_grid_needs_both_end_points():
    """Prop 24.d: three points in different bins, one in the last, have four labellings."""
    points, tree = [F(1, 8), F(3, 8), F(7, 8)], [[0], [1, 1], [2, 2, 2, 2]]
    labellings = [[int(z < F(i, 4)) for z in points] for i in range(5)]
    assert [games.covering_number(own, tree, 0) for own in (labellings, labellings[:-1])] == [4, 3]


def test_the_factor_two_cannot_be_dropped_for_a_general_class():
    """Prop 24.i: erratum E7(i), on guessing one of three symbols."""
    game = games.Game([[int(f != x) for x in range(3)] for f in range(3)], 1)
    assert (games.value(game), games.sequential_rademacher(game)) == (F(2, 3), HALF)


@pytest.mark.parametrize("T", [1, 2, 3, 4])
def test_e6_exponentially_small_noise_leaves_thresholds_unlearnable(T):
    """Prop 24.n: erratum E6, at γ = 2^-T.

    Cut [0, 1] into cells of width γ/2. Noise about the border of two cells lands in either with probability 1/2, and
    thresholds at the borders see only the cell. The labels are fair coins, so no learner on [0, 1] does better.
    """
    cells = 2 ** (T + 1)

    def noisy(border, labels):
        return [F(z in (border - 1, border) and y in labels, 2 * len(labels)) for z in range(cells) for y in (0, 1)]

    def halve(history):
        low, high = 0, cells  # the consistent thresholds
        for z, label in (divmod(column, 2) for column in history):
            low, high = (z + 1, high) if label else (low, z)
        return noisy((low + high) // 2, (0, 1))

    game = games.thresholds(cells, T, games.Smoothed([noisy(z, [y]) for z in range(1, cells) for y in (0, 1)]))
    assert games.value_against(game, halve) == F(T, 2)


def test_e6_the_bound_and_the_regret_are_linear_at_exponentially_small_noise():
    """Prop 24.n: erratum E6, at a long horizon."""
    T = 100
    assert games.smoothed_thresholds_bound(T, F(1, 2**T)) > sp.sqrt(2 * sp.log(2)) * T
    estimate = games.simulate_smoothed_thresholds(T, F(1, 2**T), runs=20)
    assert 0.45 * T < estimate.low < T / 2 < estimate.high

"""Section 5: constraints, on games that are solved exactly. Docstrings name rows of the index."""

from fractions import Fraction as F
from itertools import product

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from proofs_check.adversaries.processes import (
    CIRCLE,
    GRID,
    HALF,
    SIGNS,
    at_least,
    radii,
    seeded,
)
from symgame import games
from symgame.strategies.games import (
    CONSTRAINTS,
    small_games,
)


@seeded
@given(small_games(CONSTRAINTS))
def test_the_dual_form_under_a_constraint(game):
    """Cor 10."""
    assert games.dual(game).value == games.value(game)


@seeded
@given(small_games(CONSTRAINTS))
def test_admissible_pairs_of_trees_bound_the_value(game):
    """Cor 11.a: as corrected by E8."""
    assert games.value(game) <= 2 * games.restricted_rademacher(game)


@seeded
@given(small_games(CONSTRAINTS, max_rounds=2))
def test_means_over_allowed_moves_become_suprema(game):
    """Cor 11.b: inequality (32), at the optimal adversary."""

    def tangent(t, f, path):
        return game.loss[f][path[t - 1].tangent]

    solution = games.solve(game)
    at_p = games.centred_rademacher(game, solution.adversary, tangent)
    assert solution.value <= at_p <= games.centred_rademacher(game, centre=tangent)


@seeded
@given(st.lists(radii, min_size=1, max_size=5))
def test_the_variance_bound(sigma):
    """Prop 12; Prop 12.i: as corrected, on [-1, 1] with Ψ = f²/32, so that λ = 1/16."""
    game = games.linear(SIGNS, GRID, len(sigma), games.Variance(GRID, sigma))
    assert at_least(games.variance_bound(sigma, sp.sqrt(F(1, 32)), F(1, 16)), games.value(game))


def test_e2_the_variance_bound_needs_its_lambda():
    """Prop 12.i: erratum E2, with Ψ = f²/32."""
    value, R = games.value(games.linear(SIGNS, GRID, 1, games.Variance(GRID, [1]))), sp.sqrt(F(1, 32))
    assert (value, games.variance_bound([1], R), games.variance_bound([1], R, F(1, 16))) == (1, HALF, 2)


def test_e3_a_free_first_round_breaks_the_variance_bound():
    """Prop 12.a: erratum E3. Every later move equals the mean so far."""
    value, R = games.value(games.linear(SIGNS, GRID, 3, games.Variance(GRID, [1, 0, 0]))), sp.sqrt(HALF)
    assert (value, games.variance_bound([0, 0], R), games.variance_bound([1, 0, 0], R)) == (1, 0, 2)


def test_the_running_mean_is_a_symmetric_centre():
    """Prop 12.b: with the reading of E9. The centred complexity lies between the value and the bound."""
    points, sigma = [-HALF, 0, HALF], [HALF] * 3
    game = games.linear(SIGNS, points, 3, games.Variance(points, sigma))

    def running_mean(t, f, path):
        return F(sum(game.loss[f][tangent if sign == 1 else x] for x, tangent, sign in path[: t - 1]), max(t - 1, 1))

    centred = 2 * games.centred_rademacher(game, centre=running_mean)
    assert games.is_mirrored(game, running_mean)
    assert games.value(game) <= centred and at_least(games.variance_bound(sigma, sp.sqrt(HALF)), centred)


@pytest.mark.parametrize("radius", [HALF, F(3, 4), 1])
def test_the_euclidean_cases(radius):
    """Prop 12.k; Prop 13.d: on a polygon in the unit disc, with the better R² = 1/2 and a known centre in round 1."""
    points, R = list(product([-HALF, 0, HALF], repeat=2)), sp.sqrt(HALF)
    game = games.linear(CIRCLE, points, 4, games.Variance(points, radius, norm=2))
    assert at_least(games.variance_bound(radius, R, T=4), games.value(game))
    slow = game.against(games.slow_change(points, radius, start=(0, 0), norm=2))
    assert at_least(games.slow_change_bound(radius, 4, R, first=radius), games.value(slow))


@pytest.mark.parametrize(("d", "radius"), [(2, HALF), (2, 1), (3, HALF)])
def test_the_simplex_cases(d, radius):
    """Prop 12.n; Prop 13.e: with a known centre in round 1."""
    points, R = list(product([-HALF, 0, HALF], repeat=d)), sp.sqrt(sp.log(d))
    game = games.linear(sp.eye(d).tolist(), points, 3, games.Variance(points, radius))
    assert at_least(games.variance_bound(radius, R, T=3), games.value(game))
    slow = game.against(games.slow_change(points, radius, start=[0] * d))
    assert at_least(games.slow_change_bound(radius, 3, R, first=radius), games.value(slow))


@seeded
@given(radii, st.integers(1, 12), st.sampled_from([None, *GRID]))
def test_the_slow_change_bound(delta, T, start):
    """Prop 13: as corrected, for a known x_0 and for a free first round, with Ψ = f²/32."""
    game = games.linear(SIGNS, GRID, T, games.slow_change(GRID, delta, start))
    bound = games.slow_change_bound(delta, T, sp.sqrt(F(1, 32)), F(1, 16), first=1 if start is None else delta)
    assert at_least(bound, games.value(game))


def test_e3_a_free_first_round_breaks_the_slow_change_bound():
    """Prop 13.a: erratum E3, with δ = 0."""
    value, R = games.value(games.linear(SIGNS, GRID, 3, games.slow_change(GRID, 0))), sp.sqrt(HALF)
    assert (value, games.slow_change_bound(0, 3, R, first=0), games.slow_change_bound(0, 3, R, first=1)) == (1, 0, 2)

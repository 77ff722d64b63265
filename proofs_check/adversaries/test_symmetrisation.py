"""Section 3: symmetrisation, on games that are solved exactly. Docstrings name rows of the index."""

from fractions import Fraction as F
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofs_check.adversaries.processes import (
    GRID,
    HALF,
    REPEAT,
    SIGNS,
    law,
    mean,
    restricted,
    runs,
    seeded,
    short_chains,
    symmetrised,
    tangent_mean,
    tree_mean,
)
from symgame import games
from symgame.strategies.games import (
    RESTRICTIONS,
    UNIT_VALUES,
    small_games,
    trees,
)


@seeded
@given(short_chains)
def test_the_tree_process_written_out_gives_the_complexity(game):
    """Eq 11-12, Def 2."""
    assert tree_mean(game, lambda row, x, tangent, sign: sign * row[x]) == games.distribution_rademacher(game)


@seeded
@given(restricted)
def test_the_value_is_at_most_twice_the_complexity(game):
    """Thm 3: already at the optimal adversary, and so at the supremum."""
    solution = games.solve(game)
    assert solution.value <= 2 * games.distribution_rademacher(game, solution.adversary)


def test_symmetrisation_needs_a_factor_and_has_no_converse():
    """Thm 3."""
    guess = games.Game([[int(f != x) for x in range(4)] for f in range(4)], 3)
    assert (games.value(guess), games.sequential_rademacher(guess)) == (F(9, 8), 1)
    dominant = games.Game([[0, 0], [1, 2]], 3)
    assert (games.value(dominant), games.sequential_rademacher(dominant)) == (0, F(3, 2))


@seeded
@given(short_chains)
def test_the_comparator_and_then_a_tangent_sequence_bound_the_value(game):
    """Thm 3.a; Thm 3.b: inequalities (23) to (25)."""
    p = law(game.adversary)
    martingale = sum(
        chance * max(sum(mean(p(run[:t]), row) - row[x] for t, x in enumerate(run)) for row in game.loss)
        for run, chance in runs(p, game.rounds).items()
    )
    assert games.value(game) <= martingale <= tangent_mean(game, [-1] * game.rounds, symmetrised)


@seeded
@given(small_games(["markov"], proper=True, max_columns=2))
def test_renaming_along_any_path_keeps_the_mean(game):
    """Thm 3.c: equations (26) to (29)."""
    means = {tangent_mean(game, signs, symmetrised) for signs in product(SIGNS, repeat=game.rounds)}
    assert means == {games.centred_rademacher(game, centre=lambda t, f, path: game.loss[f][path[t - 1].tangent])}


@seeded
@given(short_chains)
def test_the_supremum_splits_into_equal_halves(game):
    """Thm 3.d; Thm 3.e: inequality (30)."""
    first = games.distribution_rademacher(game)
    second = tree_mean(game, lambda row, x, tangent, sign: -sign * row[tangent])
    assert tree_mean(game, symmetrised) <= first + second
    assert first == second


def test_e9_a_centre_that_is_symmetric_on_whole_trees_breaks_the_theorem():
    """Thm 3.f: erratum E9. A tree is (root, left child, right child)."""

    def whole(x, tangent, signs):
        return signs[1] * ((x[1] == x[0]) - (tangent[1] == tangent[0]))

    def centre(t, f, path):
        """The same, where the process puts x_1 at the left child of both trees and x'_1 at the right."""
        x, tangent, _ = path[0]
        return whole((x, x, tangent), (tangent, x, tangent), [step.sign for step in path]) if t == 2 else 0

    for x, tangent, signs in product(product((0, 1), repeat=3), product((0, 1), repeat=3), product(SIGNS, repeat=2)):
        assert whole(x, tangent, signs) == whole(tangent, x, [-sign for sign in signs])
    game = games.Game([[0, 0]], 2, REPEAT)
    assert (games.value(game), 2 * games.centred_rademacher(game, centre=centre)) == (0, -1)
    assert not games.is_mirrored(game, centre)


@seeded
@given(small_games(RESTRICTIONS, max_columns=2, max_rounds=2), st.randoms(use_true_random=True))
def test_a_centre_that_is_symmetric_along_the_path_may_be_subtracted(game, random):
    """Thm 3.f; Cor 11.c: as corrected by E9, for an arbitrary function of a path and its mirror image."""
    values = {}

    def centre(t, f, path):
        mirror = tuple((tangent, x, -sign) for x, tangent, sign in path)
        return values.setdefault((t, f, min(path, mirror)), random.choice(UNIT_VALUES))

    assert games.is_mirrored(game, centre)
    assert games.value(game) <= 2 * games.centred_rademacher(game, centre=centre)


@seeded
@given(restricted)
def test_the_conditional_mean_may_be_subtracted(game):
    """Cor 4."""
    solution = games.solve(game)
    assert solution.value <= 2 * games.centred_rademacher(game, solution.adversary)


@seeded
@given(st.lists(st.tuples(st.sampled_from(GRID), st.sampled_from(GRID)), min_size=1, max_size=3), st.data())
def test_over_a_unit_ball_the_supremum_is_the_dual_norm(points, data):
    """Ex 1.a: the ball of the max norm gives the 1-norm."""
    tree = data.draw(trees(len(points)))
    norms = []
    for signs in product(SIGNS, repeat=len(tree)):
        nodes = [level[sum(2**s for s, sign in enumerate(signs[:t][::-1]) if sign > 0)] for t, level in enumerate(tree)]
        norms.append(sum(abs(mean(signs, [points[x][i] for x in nodes])) for i in (0, 1)))
    ball = games.linear(product(SIGNS, repeat=2), points, 1).loss
    assert games.tree_rademacher(ball, tree) == sum(norms) / len(norms)


@pytest.mark.parametrize("T", range(1, 7))
def test_against_a_random_walk_only_its_steps_count(T):
    """Ex 1.b."""
    line = range(-T, T + 1)
    walk = games.FromHistory(lambda past: [[HALF * (abs(x - (line[past[-1]] if past else 0)) == 1) for x in line]])
    game = games.linear(SIGNS, line, T, walk)
    distance = F(sum(abs(sum(steps)) for steps in product(SIGNS, repeat=T)), 2**T)
    assert games.centred_rademacher(game) == distance
    assert games.value(game) <= 2 * distance

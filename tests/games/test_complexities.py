from fractions import Fraction as F
from itertools import product

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from symgame import games
from symgame.errors import InputError
from symgame.strategies.games import RESTRICTIONS, UNIT_VALUES, descriptions, game_of, small_games, tables, trees
from tests.games import brute_force

seeded = settings(derandomize=True, deadline=None, max_examples=25)
CHAIN = games.Markov(["1/2", "1/4", "1/4"], [["1/2", "1/2", 0], ["1/3", "1/3", "1/3"], ["1/4", "1/4", "1/2"]])
CYCLE = [[0, 1, -1], [-1, 0, 1], [1, -1, 0]]


def test_every_complexity_of_the_corpus(corpus, corpus_file):
    for game, answer in zip(games.load(corpus_file), corpus):
        for name in answer.keys() & {"rademacher", "sequential_rademacher", "restricted_rademacher"}:
            assert getattr(games, name)(game) == F(answer[name]), (game.name, name)


@seeded
@given(descriptions(["iid", "markov"]))
def test_the_centred_complexity_agrees_with_brute_force(description):
    assert games.centred_rademacher(game_of(description)) == brute_force.rademacher(description, centred=True)


@seeded
@given(small_games(RESTRICTIONS, max_rounds=2))
def test_a_zero_centre_changes_nothing(game):
    assert games.centred_rademacher(game, centre=lambda t, f, path: 0) == games.restricted_rademacher(game)


def test_the_conditional_mean_as_a_users_centre():
    def mean(t, f, path):
        x, tangent, sign = path[t - 2]
        return brute_force.mean(CHAIN.transition[tangent if sign == 1 else x] if t > 1 else CHAIN.first, CYCLE[f])

    game = games.Game(CYCLE, 2, CHAIN)
    assert games.centred_rademacher(game, centre=mean) == games.centred_rademacher(game)
    assert games.is_mirrored(game, mean)
    assert not games.is_mirrored(game, lambda t, f, path: path[0].x)


def test_labels_that_know_the_inputs_can_gain():
    game = games.Game([[0, 2, 2, 0], [1, 0, 0, 0], [2, 1, 0, 1]], 2, games.Hybrid([0, 0, 1, 1], ["1/2", "1/2"]))
    best = [
        max(
            games.tree_rademacher(game.loss, [[2 * first + a], [2 * second + b, 2 * second + c]])
            for a, b, c in product((0, 1), repeat=3)
        )
        for first, second in product((0, 1), repeat=2)
    ]
    assert games.hybrid_rademacher(game) == sum(best) / 4 >= games.restricted_rademacher(game)


@seeded
@given(small_games(["markov"], max_rounds=2, proper=True))
def test_the_mean_over_trees_is_definition_2(game):
    forest = games.tree_distribution(game)
    assert sum(forest.values()) == 1
    assert sum(p * games.tree_rademacher(game.loss, x) for x, p in forest.items()) == games.distribution_rademacher(
        game
    )


TRIANGLE = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
IN_ORDER = [[0], [1, 1], [2, 2, 2, 2]]


@pytest.mark.parametrize(
    ("functions", "tree", "alpha", "norm", "size"),
    [
        ([[0], [1]], [[0]], "1/2", 2, 1),
        ([[0], [1]], [[0]], "0.4999999999999999999999", 2, 2),
        ([[0], [1], [2], [3]], [[0]], "1/2", "max", 2),
        # The centre (1/3, 1/3, 1/3) is at √2/3 = 0.4714..., and the middle of two at 1/√6 = 0.4082...
        (TRIANGLE, IN_ORDER, "0.4715", 2, 1),
        (TRIANGLE, IN_ORDER, "0.4714", 2, 2),
        (TRIANGLE, IN_ORDER, "0.408", 2, 3),
        (TRIANGLE, IN_ORDER, "1/3", 1, 1),
        (TRIANGLE, IN_ORDER, "0.33", 1, 3),
        # Four functions, but only two traces on each branch, and the covering tree may depend on the branch.
        ([[0, 0, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1]], [[0], [1, 2]], 0, 2, 2),
        # The branches share their root, so one tree cannot serve the two as well as it serves each.
        ([[0, 0, 0], [0, 2, 1], [1, 1, 0], [1, 1, 2]], [[0], [1, 2]], "0.72", 2, 2),
        ([[0, 0, 0], [0, 2, 1], [1, 1, 0], [1, 1, 2]], [[0], [1, 2]], "0.80", 2, 1),
    ],
)
def test_covering_numbers(functions, tree, alpha, norm, size):
    assert games.covering_number(functions, tree, alpha, norm) == size


@seeded
@given(tables(4, 3, UNIT_VALUES), st.data(), st.sampled_from([F(1, 4), F(1, 2), F(2, 3)]))
def test_covering_numbers_grow_with_the_norm(functions, data, alpha):
    tree = data.draw(trees(len(functions[0])))
    sizes = [games.covering_number(functions, tree, alpha, norm) for norm in (1, 2, "max")]
    assert sizes[0] <= sizes[1] <= sizes[2] <= games.covering_number(functions, tree, 0) <= len(functions)


@pytest.mark.parametrize(("T", "bound"), [(1, 4), (6, 24), (7, 12 * sp.sqrt(7 * sp.log(2)))])
def test_dudleys_bound_for_two_constants(T, bound):
    assert games.dudley_bound([[1], [-1]], [[0] * 2**t for t in range(T)]) == bound


def test_dudleys_bound_on_a_deep_tree():
    functions = [[F((3 * f + x * x * f + x) % 5 - 2, 2) for x in range(4)] for f in range(4)]
    tree = [[(t + i * i) % 4 for i in range(2**t)] for t in range(7)]
    assert games.tree_rademacher(functions, tree) < games.dudley_bound(functions, tree) <= 4 * 7


def test_dudleys_bound_uses_the_best_single_tree():
    assert games.dudley_bound(TRIANGLE, IN_ORDER) == 4 * sp.sqrt(2)
    with pytest.raises(InputError, match=r"\[-1, 1\]"):
        games.dudley_bound([[2]], [[0]])
    with pytest.raises(InputError, match=r"tree\[1\] has length 1"):
        games.dudley_bound([[1]], [[0], [0]])


def test_estimates_cover_the_exact_values_and_repeat():
    game = games.Game(CYCLE, 12, CHAIN, comparator=[0, 1])
    for estimate, exact in [
        (games.estimate_rademacher(game, confidence=0.999), games.distribution_rademacher(game)),
        (games.estimate_rademacher(game, centred=True, confidence=0.999), games.centred_rademacher(game)),
        (games.estimate_value(game, confidence=0.999), games.value(game)),
    ]:
        assert estimate.low < exact < estimate.high < estimate.low + 0.25
        assert "Monte Carlo estimate; 99.9% interval" in str(estimate)
    runs = [games.estimate_value(game, samples=50, seed=seed).mean for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]

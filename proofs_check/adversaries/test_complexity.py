"""Section 4: properties of the complexity, on games that are solved exactly. Docstrings name rows of the index."""

from fractions import Fraction as F
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from proofs_check.adversaries.processes import (
    GRID,
    HALF,
    REPEAT,
    SIGNS,
    at_least,
    chains,
    classes,
    complexity,
    mean,
    radii,
    restricted,
    runs,
    seeded,
    short_chains,
    tree_mean,
)
from symgame import games
from symgame.strategies.games import (
    UNIT_VALUES,
    distributions,
    markov_chains,
    small_games,
    tables,
    trees,
)


@seeded
@given(small_games(["iid"], proper=True))
def test_independent_moves_give_the_classical_complexity(game):
    """Prop 5."""
    classical = sum(
        chance * max(mean(signs, [row[x] for x in run]) for row in game.loss) / 2**game.rounds
        for run, chance in runs(lambda history: game.adversary.p, game.rounds).items()
        for signs in product(SIGNS, repeat=game.rounds)
    )
    assert games.distribution_rademacher(game) == games.rademacher(game) == classical


@seeded
@given(restricted)
def test_the_worst_case_complexity_is_the_largest(game):
    """Prop 6."""
    at_p = games.distribution_rademacher(game, games.solve(game).adversary)
    assert at_p <= games.restricted_rademacher(game) <= games.sequential_rademacher(game)


@seeded
@given(chains)
def test_the_complexity_grows_with_the_class(game):
    """Prop 7(1)."""
    assert complexity(game.loss[:2], game) <= complexity(game.loss, game)


@seeded
@given(chains, st.data())
def test_the_convex_hull_has_the_same_complexity(game, data):
    """Prop 7(2)."""
    weights = data.draw(distributions(game.rows))
    mixture = [mean(weights, column) for column in zip(*game.loss)]
    assert complexity([*game.loss, mixture], game) == complexity(game.loss, game)


def test_e5_negating_the_class_can_change_the_complexity():
    """Prop 7(3): erratum E5."""
    game = games.Game([[0, 0], [0, 1], [1, 0]], 2, REPEAT)
    assert (complexity(game.loss, game), complexity([[0, 0], [0, -1], [-1, 0]], game)) == (HALF, F(5, 8))


@seeded
@given(small_games(["markov", "iid"], proper=True), st.sampled_from([F(3, 2), F(-2), F(0), F(-1, 3)]))
def test_scaling_by_a_nonnegative_number_or_under_independence(game, c):
    """Prop 7(3): as corrected by E5."""
    c = c if isinstance(game.adversary, games.IID) else abs(c)
    assert complexity([[c * v for v in row] for row in game.loss], game) == abs(c) * complexity(game.loss, game)


@seeded
@given(short_chains, st.lists(st.sampled_from(GRID), min_size=3, max_size=3))
def test_adding_a_fixed_function_keeps_the_complexity(game, h):
    """Prop 7(4): the sum is written out, as the solver relies on this property."""
    assert tree_mean(game, lambda row, x, tangent, sign: sign * (row[x] + h[x])) == complexity(game.loss, game)


def test_the_covering_tree_may_depend_on_the_path():
    """Def 3: four functions that differ on a tree have a 0-cover of two trees."""
    leaves = [[0, 0, 0, *(int(f == leaf) for leaf in range(4))] for f in range(4)]
    tree = [[0], [1, 2], [3, 4, 5, 6]]
    assert [games.covering_number(leaves, tree, 0, norm) for norm in (1, 2, "max")] == [2, 2, 2]
    assert [games.covering_number(leaves, tree, alpha, "max") for alpha in ("49/100", HALF)] == [2, 1]


@seeded
@given(classes, st.data())
def test_dudleys_bound(functions, data):
    """Thm 8: on each tree, and averaged over the trees of a chain. It is very loose at these depths."""
    tree = data.draw(trees(len(functions[0])))
    assert at_least(games.dudley_bound(functions, tree), games.tree_rademacher(functions, tree))
    game = games.Game(functions, 2 if len(functions[0]) < 3 else 1, data.draw(markov_chains(len(functions[0]))))
    assert at_least(games.mean_dudley_bound(game), games.distribution_rademacher(game))


@seeded
@given(tables(max_columns=2, values=UNIT_VALUES), st.sampled_from([1, 3]), st.data())
def test_a_lipschitz_map_costs_its_constant_in_dudleys_bound(functions, L, data):
    """Cor 9: a cover of F is carried to one of φ(F), here for φ(v, z) = L|v - label(z)|."""
    labels = [data.draw(st.sampled_from(GRID)) for _ in functions[0]]
    composed = [[L * abs(v - label) for v, label in zip(row, labels)] for row in functions]
    tree, alpha = data.draw(trees(len(labels), 2)), data.draw(radii) / 2
    assert games.covering_number(composed, tree, L * alpha) <= games.covering_number(functions, tree, alpha)
    game = games.Game(functions, len(tree), data.draw(markov_chains(len(labels))))
    assert at_least(L * games.mean_dudley_bound(game), complexity(composed, game))

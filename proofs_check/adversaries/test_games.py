"""The paper's statements about values and complexities, held against games that are solved exactly.

Each docstring starts with the inventory rows that its test covers, separated by semicolons. A general theorem is tried
on seeded small games, which is evidence and no proof. An erratum's witness is recomputed, which is a proof.
"""

from fractions import Fraction as F
from itertools import product
from math import prod

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from symgame import games
from symgame.strategies.games import (
    CONSTRAINTS,
    RESTRICTIONS,
    UNIT_VALUES,
    distributions,
    markov_chains,
    small_games,
    tables,
    trees,
)

seeded = settings(derandomize=True, deadline=None, max_examples=35)

BITS = [[0, 1], [1, 0]]
HALF = F(1, 2)
FAIR = [HALF, HALF]
SIGNS = (-1, 1)
GRID = [F(i, 4) for i in range(-4, 5)]
CIRCLE = [(1, 0), (0, 1), (-1, 0), (0, -1), ("3/5", "4/5"), ("-4/5", "3/5"), ("-3/5", "-4/5"), ("4/5", "-3/5")]
REPEAT = games.Markov(FAIR, [[1, 0], [0, 1]])  # a fair bit, and then the same again

restricted = small_games(RESTRICTIONS)
chains = small_games(["markov"], proper=True)
short_chains = small_games(["markov"], proper=True, max_rounds=2)
classes = tables(values=UNIT_VALUES)
horizons = st.integers(1, 3)
radii = st.sampled_from([F(1, 4), HALF, F(1), F(2)])


def mean(weights, values):
    return sum(weight * value for weight, value in zip(weights, values))


def law(chain):
    """A Markov chain as a function from the history to the next distribution."""
    return lambda history: chain.transition[history[-1]] if history else chain.first


def runs(p, rounds):
    """The probability of each sequence under an oblivious strategy."""
    joint = {(): 1}
    for _ in range(rounds):
        joint = {(*run, x): chance * share for run, chance in joint.items() for x, share in enumerate(p(run)) if share}
    return joint


def hindsight(game, run):
    return min(sum(game.loss[f][x] for x in run) for f in game.comparator)


def regret(game, learner, p):
    """The expected regret of one strategy against another, neither of which looks at the learner's draws."""
    return sum(
        chance * sum(mean(learner(run[:t]), [row[x] for row in game.loss]) for t, x in enumerate(run))
        - chance * hindsight(game, run)
        for run, chance in runs(p, game.rounds).items()
    )


def bayes_form(game, p):
    """The right side of (8) at p."""
    return sum(
        chance * sum(min(mean(p(run[:t]), row) for row in game.loss) for t in range(game.rounds))
        - chance * hindsight(game, run)
        for run, chance in runs(p, game.rounds).items()
    )


def tangent_mean(game, signs, term):
    """E max_f Σ term(row f, x_t, x'_t, ε_t) along one path of signs, by the process (12) written out."""
    p, total = law(game.adversary), 0
    for pairs in product(product(range(game.columns), repeat=2), repeat=game.rounds):
        chosen = tuple(tangent if sign == 1 else x for (x, tangent), sign in zip(pairs, signs))
        if chance := prod(p(chosen[:t])[x] * p(chosen[:t])[tangent] for t, (x, tangent) in enumerate(pairs)):
            total += chance * max(sum(term(f, *pair, sign) for pair, sign in zip(pairs, signs)) for f in game.loss)
    return total


def tree_mean(game, term):
    return F(sum(tangent_mean(game, signs, term) for signs in product(SIGNS, repeat=game.rounds)), 2**game.rounds)


def symmetrised(row, x, tangent, sign):
    return sign * (row[x] - row[tangent])


def complexity(functions, game):
    """R(F, p) for another class, with the game's horizon and chain."""
    return games.distribution_rademacher(games.Game(functions, game.rounds, game.adversary))


def with_fair_labels(inputs):
    """A distribution over inputs, as one over the columns of a supervised game with two labels."""
    return [F(chance, 2) for chance in inputs for _ in SIGNS]


def at_least(bound, value):
    return bool(bound >= sp.Rational(value))


# Sections 1 and 2: the value


@seeded
@given(small_games(["worst_case"]))
def test_the_oblivious_and_the_adaptive_value_agree(game):
    """Eq 3-4: no fixed sequence beats the adaptive value, and a mixture of fixed sequences attains it."""
    solution, columns = games.solve(game), range(game.columns)
    worst = max(
        regret(game, solution.learner, lambda history, run=run: [int(x == run[len(history)]) for x in columns])
        for run in product(columns, repeat=game.rounds)
    )
    assert worst == games.value_against(game, solution.adversary) == solution.value


def test_a_restriction_must_leave_a_move():
    """Def 1: an empty set is convex, and leaves the value undefined."""
    with pytest.raises(ValueError, match=r"after the history \[1\]: no legal move"):
        games.value(games.Game(BITS, 2, games.Constrained([0, 1], [[0], []])))


@seeded
@given(small_games(["smoothed"]))
def test_the_hull_of_a_restriction_has_its_value(game):
    """Def 1: the shifts of a noise law are not convex, but adding a mixture of them changes nothing."""
    noise = game.adversary.noise
    mixture = [sum(column) / len(noise) for column in zip(*noise)]
    assert games.value(game.against(games.Smoothed([*noise, mixture]))) == games.value(game)


@seeded
@given(restricted)
def test_each_round_has_a_saddle_point(game):
    """Eq 5; Thm 1.a: the certificate bounds inf-sup from above, and sup-inf from below, by one number."""
    assert games.solve(game).check()


def test_the_value_can_be_negative():
    """Eq 5: against a forced alternation the learner beats every fixed move."""
    assert games.value(games.Game(BITS, 4, games.Constrained([0, 1], [[1], [0]]))) == F(-3, 2)


@seeded
@given(small_games(RESTRICTIONS, max_rounds=2))
def test_the_value_over_strategies(game):
    """Eq 6: the optimal strategies are best replies to each other, with every pure strategy of the learner listed."""
    solution, rows = games.solve(game), range(game.rows)
    histories = [history for t in range(game.rounds) for history in runs(solution.adversary, t)]
    moves = [[int(f == g) for g in rows] for f in rows]
    strategies = (dict(zip(histories, choice)) for choice in product(moves, repeat=len(histories)))
    assert min(regret(game, strategy.get, solution.adversary) for strategy in strategies) == solution.value
    assert games.worst_case_regret(game, solution.learner).regret == solution.value


@seeded
@given(restricted)
def test_the_value_is_one_supremum_over_joint_distributions(game):
    """Thm 1; Eq 8: one linear program agrees with backward induction."""
    assert games.dual(game).value == games.value(game)


@seeded
@given(restricted)
def test_the_infimum_is_attained_at_a_move(game):
    """Thm 1.b: the optimal mixture does exactly as well against the optimal adversary as the best single move."""
    solution = games.solve(game)
    losses = [mean(solution.adversary(), row) for row in game.loss]
    assert mean(solution.learner(), losses) == min(losses)


@seeded
@given(restricted)
def test_each_infimum_moves_inside(game):
    """Thm 1.c: at the optimal adversary, the sum of each round's infimum less hindsight is the value."""
    solution = games.solve(game)
    assert bayes_form(game, solution.adversary) == solution.value


@seeded
@given(chains)
def test_an_oblivious_strategy_bounds_the_value_and_the_best_attains_it(game):
    """Prop 2."""
    free = game.against(games.WorstCase())
    solution = games.solve(free)
    assert games.value_against(free, game.adversary) <= solution.value == games.value_against(free, solution.adversary)


@seeded
@given(chains, st.data())
def test_the_learners_own_draws_integrate_out(game, data):
    """Prop 2.a: a second move that looks at the first draw and the first outcome can be replaced by its mean."""
    game, rows = game.with_rounds(2), range(game.rows)
    first = data.draw(distributions(game.rows))
    second = [[data.draw(distributions(game.rows)) for _ in rows] for _ in range(game.columns)]
    direct = sum(
        chance * first[f] * second[x][f][g] * (game.loss[f][x] + game.loss[g][y] - hindsight(game, (x, y)))
        for (x, y), chance in runs(law(game.adversary), 2).items()
        for f, g in product(rows, repeat=2)
    )

    def averaged(history):
        return [mean(first, column) for column in zip(*second[history[0]])] if history else first

    assert games.worst_case_regret(game, averaged).regret == direct


@seeded
@given(chains)
def test_the_best_reply_is_the_bayes_move(game):
    """Prop 2.b."""
    assert games.value(game) == bayes_form(game, law(game.adversary))


def test_a_best_reply_to_the_optimal_adversary_need_not_be_minimax():
    """Prop 2.c: the gap in the proof. Backward induction does give a minimax strategy that ignores its own moves."""
    game = games.Game(BITS, 1)
    solution = games.solve(game)
    assert regret(game, lambda history: [1, 0], solution.adversary) == solution.value == HALF
    assert games.worst_case_regret(game, lambda history: 0).regret == 1
    assert games.worst_case_regret(game, solution.learner).regret == HALF


# Section 3: symmetrisation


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


# Section 4: properties of the complexity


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


# Section 5: constraints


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


# Section 6: independent moves


def test_the_blind_and_the_batch_value_of_two_coins():
    """Sec 6.a: the majority of three tosses is wrong with probability 5/32, and then costs 1/2."""
    game = games.Game(BITS, 3, games.Blind([["1/4", "3/4"], ["3/4", "1/4"]]))
    assert (games.value(game), games.batch_value(game)) == (F(11, 16), F(5, 64))
    assert games.solve(game).check()


def test_in_a_learnable_game_only_the_value_per_round_falls():
    """Sec 6.b: erratum E8. Against a fair coin the value doubles when the horizon is multiplied by four."""
    values = [games.value(games.Game(BITS, T, games.IID(FAIR))) for T in (16, 64, 256)]
    assert all(2 * shorter < longer < F(21, 10) * shorter for shorter, longer in zip(values, values[1:]))


@seeded
@given(small_games(["blind"], proper=True))
def test_a_random_round_of_the_blind_learner_is_a_batch_learner(game):
    """Thm 14.b: with r uniform on 0..T-1."""
    solution = games.solve(game)
    for p in game.adversary.candidates:
        losses = [mean(p, row) for row in game.loss]
        seen = [runs(lambda history, p=p: p, r) for r in range(game.rounds)]
        total = sum(chance * mean(solution.learner(run), losses) for joint in seen for run, chance in joint.items())
        assert total - game.rounds * min(losses) <= solution.value
    assert game.rounds * games.batch_value(game) <= solution.value


def leader(game, run):
    return min(game.comparator, key=lambda f: sum(game.loss[f][x] for x in run))


@seeded
@given(small_games(["blind"]))
def test_one_strategy_bounds_the_blind_value(game):
    """Thm 14.e: inequality (19), for the empirical minimiser."""
    assert games.value(game) <= games.worst_case_regret(game, lambda history: leader(game, history)).regret


@seeded
@given(small_games(["blind"], proper=True))
def test_the_empirical_minimiser_is_within_twice_the_deviation(game):
    """Lem 15.a."""
    excesses = []
    for p in game.adversary.candidates:
        losses, joint = [mean(p, row) for row in game.loss], runs(lambda history, p=p: p, game.rounds)
        excesses.append(sum(chance * losses[leader(game, run)] for run, chance in joint.items()) - min(losses))
        deviations = [max(abs(sum(f[x] for x in run) / game.rounds - mean(p, f)) for f in game.loss) for run in joint]
        assert excesses[-1] <= 2 * mean(joint.values(), deviations)
    assert games.batch_value(game) <= max(excesses)


def test_e4_the_absolute_deviation_is_not_bounded_by_the_complexity():
    """Lem 15.b: erratum E4, with F = {0} and a fair label in {0, 1}."""
    (losses,) = games.supervised([[0]], [0, 1], 1).loss
    deviation = mean(FAIR, [abs(loss - mean(FAIR, losses)) for loss in losses])
    assert (2 * deviation, 4 * games.rademacher(games.Game([[0]], 1), [1])) == (1, 0)


@seeded
@given(classes, horizons, st.data())
def test_the_batch_value_is_bounded_by_the_complexity(functions, T, data):
    """Lem 15(1): over finitely many distributions, with the constant 1/2 that the repair of E4 gives."""
    candidates = data.draw(st.lists(distributions(2 * len(functions[0])), min_size=2, max_size=3))
    batch = games.batch_value(games.supervised(functions, SIGNS, T, games.Blind(candidates)))
    marginals = [[a + b for a, b in zip(p[::2], p[1::2])] for p in candidates]
    assert T * batch / 2 <= max(games.rademacher(games.Game(functions, T), p) for p in marginals)


@seeded
@given(classes, horizons, st.data())
def test_fair_labels_force_the_classical_complexity(functions, T, data):
    """Lem 15(2); Lem 15(3): with equality, and they are one choice among all distributions."""
    p = data.draw(distributions(len(functions[0])))
    game = games.supervised(functions, SIGNS, T)
    forced = games.value_against(game, with_fair_labels(p))
    assert games.rademacher(games.Game(functions, T), p) == forced <= games.value(game)


@seeded
@given(small_games(["blind"]))
def test_hiding_the_distribution_cannot_help_the_learner(game):
    """Lem 15(4)."""
    assert max(games.value(game.against(games.IID(p))) for p in game.adversary.candidates) <= games.value(game)


# Section 7: supervised learning


@st.composite
def hybrids(draw, labels=(-1, 0, 1), loss="absolute"):
    """A supervised game with independent inputs and adversarial labels, and the classical complexity of its class."""
    functions, T = draw(tables(max_columns=2, values=UNIT_VALUES)), draw(horizons)
    p = draw(distributions(len(functions[0])))
    adversary = games.Hybrid([i for i in range(len(p)) for _ in labels], p)
    return games.supervised(functions, labels, T, adversary, loss), games.rademacher(games.Game(functions, T), p)


@seeded
@given(small_games(["hybrid"]))
def test_labels_may_be_replaced_by_a_worst_case_tree(game):
    """Lem 17; Lem 17.a; Lem 17.b: means over labels become suprema, and means over inputs move outside them."""
    at_p = games.distribution_rademacher(game, games.solve(game).adversary)
    assert at_p <= games.restricted_rademacher(game) <= games.hybrid_rademacher(game)


@pytest.mark.parametrize(("loss", "L"), [("absolute", 1), ("square", 4)])
@seeded
@given(data=st.data())
def test_a_lipschitz_loss_costs_its_constant(loss, L, data):
    """Lem 18."""
    game, classical = data.draw(hybrids(loss=loss))
    assert games.hybrid_rademacher(game) <= L * classical


@seeded
@given(classes, st.data())
def test_the_loss_is_erased_one_round_at_a_time(functions, data):
    """Lem 18.b: R_t ≤ R_(t-1), for each sequence of inputs. Columns 3i and 3i + 1 hold losses, and 3i + 2 f itself."""
    inputs = data.draw(st.lists(st.integers(0, len(functions[0]) - 1), min_size=1, max_size=3))
    table = [[entry for v in row for entry in (abs(v + HALF), abs(v - HALF), v)] for row in functions]

    def R(t):
        def options(history):
            return [3 * inputs[len(history)] + j for j in ((0, 1) if len(history) < t else (2,))]

        return games.restricted_rademacher(games.Game(table, len(inputs), games.FromHistory(options)))

    steps = [R(t) for t in range(len(inputs) + 1)]
    assert steps == sorted(steps, reverse=True)


@seeded
@given(classes, horizons)
def test_adversarial_inputs_force_the_sequential_complexity(functions, T):
    """Cor 19(1b): with the labels held to fair coins."""
    inputs = range(len(functions[0]))
    coins = games.Smoothed([with_fair_labels([i == j for j in inputs]) for i in inputs])
    value = games.value(games.supervised(functions, SIGNS, T, coins))
    assert value == games.sequential_rademacher(games.Game(functions, T))


@seeded
@given(hybrids())
def test_independent_inputs_give_the_classical_rate(drawn):
    """Cor 19(2)."""
    game, classical = drawn
    assert classical <= games.value(game) <= 2 * classical


@seeded
@given(classes, horizons, st.data())
def test_the_labels_can_act_as_the_signs(functions, T, data):
    """Lem 20(1); Lem 20.b: the tangent is hidden, so the learner faces a mixture, which convexity allows."""
    chain = data.draw(markov_chains(len(functions[0])))

    def p(history):
        belief, laws = [1], [chain.first]
        for x, label in (divmod(column, 2) for column in history):
            posterior = [weight * own[x] for weight, own in zip(belief, laws)]
            tangent = [mean(posterior, column) / sum(posterior) for column in zip(*laws)]
            belief, laws = (tangent, chain.transition) if label else ([1], [chain.transition[x]])
        return with_fair_labels([mean(belief, column) for column in zip(*laws)])

    game = games.supervised(functions, SIGNS, T)
    assert complexity(functions, games.Game(functions, T, chain)) == games.value_against(game, p) <= games.value(game)


def test_e1_the_value_exceeds_twice_the_complexity_of_the_class():
    """Lem 20(2); Prop 6: erratum E1. That no p gives more than 7/4 is a scalar claim, and is not checked here."""
    parents, leaves = range(7), range(7, 77)
    children = {x: leaves[10 * x : 10 * x + 10] for x in parents}
    functions = [
        [1 if x in (parent, leaf) else -1 for x in range(77)] for parent in parents for leaf in children[parent]
    ]

    def uniform(chosen, size):
        return [F(x in chosen, len(chosen)) for x in range(size)]

    def descend(history):
        return uniform([2 * x + 1 for x in (children[history[0] // 2] if history else parents)], 154)

    def cross(history):
        return children[1 - history[0]][0] if history else uniform([0, 1], 77)

    game, unlabelled = games.supervised(functions, SIGNS, 2), games.Game(functions, 2)
    forced, at_p = games.value_against(game, descend), games.distribution_rademacher(unlabelled, cross)
    assert (forced, at_p, games.sequential_rademacher(unlabelled)) == (F(123, 35), F(7, 4), 2)
    assert 2 * at_p < forced <= 2 * games.distribution_rademacher(game, descend)


def left_most(functions, joint):
    """Lemma 21's bound: the inputs are drawn first, and the signs after them."""
    return sum(
        chance * games.tree_rademacher(functions, [[x] * 2**t for t, x in enumerate(run)]) for run, chance in joint
    )


@seeded
@given(classes, horizons, st.data())
def test_the_left_most_path_bounds_the_value(functions, T, data):
    """Lem 21: with equality, for inputs that ignore past labels."""
    p = law(data.draw(markov_chains(len(functions[0]))))
    labelled = games.FromHistory(lambda history: [with_fair_labels(p([column // 2 for column in history]))])
    assert games.value(games.supervised(functions, SIGNS, T, labelled)) == left_most(functions, runs(p, T).items())


def test_the_left_most_path_fails_if_inputs_follow_the_labels():
    """Lem 21: round 3 shows the point where f = 1 only if the first two labels agree."""
    functions = [[1, 0], [-1, 0]]

    def p(history):
        return with_fair_labels([0, 1] if len(history) == 2 and history[0] != history[1] else [1, 0])

    game = games.supervised(functions, SIGNS, 3, games.FromHistory(lambda history: [p(history)]))
    inputs = [([column // 2 for column in run], chance) for run, chance in runs(p, 3).items()]
    assert (games.value(game), left_most(functions, inputs)) == (1, F(5, 4))


def test_the_left_most_path_can_beat_the_tree():
    """Lem 21.a: it is not the weaker bound for each p."""
    game = games.Game([[0, 0], [0, 1]], 2, games.Markov(FAIR, BITS))
    assert left_most(game.loss, runs(law(game.adversary), 2).items()) == HALF
    assert games.distribution_rademacher(game) == F(7, 16)


@seeded
@given(classes, horizons)
def test_the_upper_bound_holds_for_improper_learners(functions, T):
    """Rem 22."""
    proper, improper = (games.supervised(functions, SIGNS, T, predictions=own) for own in (None, SIGNS))
    assert games.value(improper) <= games.value(proper) <= 2 * games.sequential_rademacher(improper)


# Section 8: smoothed adversaries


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

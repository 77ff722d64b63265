"""Sections 1 and 2: the value, on games that are solved exactly. Docstrings name rows of the index."""

from fractions import Fraction as F
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofs_check.adversaries.processes import (
    BITS,
    HALF,
    bayes_form,
    chains,
    hindsight,
    law,
    mean,
    regret,
    restricted,
    runs,
    seeded,
)
from symgame import games
from symgame.strategies.games import (
    RESTRICTIONS,
    distributions,
    small_games,
)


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

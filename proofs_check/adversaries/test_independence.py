"""Section 6: independent moves, on games that are solved exactly. Docstrings name rows of the index."""

from fractions import Fraction as F

from hypothesis import given
from hypothesis import strategies as st

from proofs_check.adversaries.processes import (
    BITS,
    FAIR,
    SIGNS,
    classes,
    horizons,
    mean,
    runs,
    seeded,
    with_fair_labels,
)
from symgame import games
from symgame.strategies.games import (
    distributions,
    small_games,
)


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

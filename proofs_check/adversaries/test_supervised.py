"""Section 7: supervised learning, on games that are solved exactly. Docstrings name rows of the index."""

from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofs_check.adversaries.processes import (
    BITS,
    FAIR,
    HALF,
    SIGNS,
    classes,
    complexity,
    horizons,
    law,
    mean,
    runs,
    seeded,
    with_fair_labels,
)
from symgame import games
from symgame.strategies.games import (
    UNIT_VALUES,
    distributions,
    markov_chains,
    small_games,
    tables,
)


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

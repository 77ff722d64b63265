"""What the tests on games share: small classes and chains, and the paper's processes written out as sums."""

from fractions import Fraction as F
from itertools import product
from math import prod

import sympy as sp
from hypothesis import settings
from hypothesis import strategies as st

from symgame import games
from symgame.strategies.games import (
    RESTRICTIONS,
    UNIT_VALUES,
    small_games,
    tables,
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

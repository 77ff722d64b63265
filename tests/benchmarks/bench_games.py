"""The exact solver beside the same dynamic program in floats, with `scipy.optimize.linprog` for each state."""

import random
from fractions import Fraction as F
from functools import cache

import numpy as np
from scipy.optimize import linprog

from symgame import games
from symgame.games.machine import Machine
from tests.benchmarks.harness import Row, peak_megabytes, seconds

BASELINE = "the same program with linprog"
BITS = [[0, 1], [1, 0]]
CYCLE = [[0, 1, -1], [-1, 0, 1], [1, -1, 0]]
SWITCH = [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
GRID = [F(i, 2) for i in range(-2, 3)]
NOISE = [["1/2", "1/2", 0], ["1/6", "1/3", "1/2"], ["1/4", "1/4", "1/2"]]


def with_linprog(game, is_symmetric=False):
    """States are gaps that are shifted, cut to what the rounds left can close, and sorted if the game allows it."""
    machine, loss = Machine(game), np.array(game.whole_columns).T
    spread = int(np.ptp(loss, axis=0).max())

    @cache
    def program(menu):
        options = np.zeros((len(menu.support), len(menu.options)))
        for j, option in enumerate(menu.options):
            for x, weight in option:
                options[menu.support.index(x), j] = weight / menu.unit
        bayes = np.hstack([-loss[:, menu.support] @ options, np.ones((game.rows, 1))])
        shares = [[j in span for j in range(len(menu.options) + 1)] for span in menu.spans()]
        bounds = [(0, None)] * len(menu.options) + [(None, None)]
        return options, (bayes, np.zeros(game.rows), shares, np.ones(len(shares)), bounds)

    @cache
    def value(past, memory, gaps):
        if past == game.rounds:
            return 0.0
        (menu, memories), futures = machine.moves(past, memory), []
        for x, following in zip(menu.support, memories):
            totals = [gap + step for gap, step in zip(gaps, game.whole_columns[x])]
            least, widest = min(totals), spread * (game.rounds - past - 1)
            cut = [min(total - least, widest) for total in totals]
            futures.append(value(past + 1, following, tuple(sorted(cut) if is_symmetric else cut)) - least)
        options, constraints = program(menu)
        return -linprog(-np.append(futures @ options, 1), *constraints).fun

    return value(0, 0, (0,) * game.rows) / game.unit


def baseline_seconds(game, is_symmetric=False):
    answers = []
    taken = seconds(lambda: answers.append(with_linprog(game, is_symmetric)))
    assert abs(answers[0] - games.value(game)) < 1e-5
    return taken


def horizon_within(budget, n, T):
    """The longest horizon for n experts that was really solved within the budget, in a few tries from T."""
    best = 0
    for _ in range(3):
        taken = seconds(lambda T=T: games.value(games.experts(n, T)))
        best = max(best, T) if taken <= budget else best
        T = int(T * (0.93 * budget / taken) ** (1 / (n + 0.3)))
    return best


def random_game(size, rounds):
    generator = random.Random(size)
    return games.Game([[generator.randint(0, 5) * (f != x) for x in range(size)] for f in range(size)], rounds)


# Each game at a horizon that the baseline can reach, and the horizon at which it is timed alone.
KINDS = {
    "no symmetry, 2×3": (games.Game([[0, 1, "1/3"], ["2/3", 0, "1/2"]], 12), 500),
    "no symmetry, 3×3": (random_game(3, 10), 60),
    "no symmetry, 6×6": (random_game(6, 5), 12),
    "iid": (games.Game(CYCLE, 12, games.IID(NOISE[1])), 200),
    "markov": (games.Game(CYCLE, 9, games.Markov(NOISE[2], NOISE)), 120),
    "constrained": (games.linear([-1, 1], GRID, 12, games.slow_change(GRID, "1/2", 0)), 300),
    "budget": (games.Game(BITS, 24, games.Budget([0, 1], 200)), 320),
    "path_budget": (games.Game(CYCLE, 8, games.PathBudget(SWITCH, 15)), 60),
    "variance": (games.linear([-1, 1], GRID, 12, games.Variance(GRID, 1)), 100),
    "smoothed": (games.Game(CYCLE, 12, games.Smoothed(NOISE[:2])), 150),
    "hybrid": (games.thresholds(3, 8, games.Hybrid([0, 0, 1, 1, 2, 2], ["1/3"] * 3)), 60),
}


def rows():
    for n, T, start in (2, 100, 1500), (3, 34, 200), (4, 20, 70):
        budget = baseline_seconds(games.experts(n, T), is_symmetric=True)
        yield Row(f"{n} experts: horizon in {budget:.1f} s", horizon_within(budget, n, start), BASELINE, T, "rounds")
    for name, (game, T) in KINDS.items():
        ours = seconds(lambda game=game: games.value(game), 3)
        yield Row(f"{name}, T = {game.rounds}", ours, BASELINE, baseline_seconds(game))
        yield Row(f"{name}, T = {T}", seconds(lambda game=game, T=T: games.value(game.with_rounds(T))))
    blind = games.Game(SWITCH, 30, games.Blind(NOISE))
    yield Row("blind, 3 candidates, T = 30", seconds(lambda: games.value(blind)))
    yield Row(
        "sequential complexity, 3 experts, T = 200", seconds(lambda: games.sequential_rademacher(games.experts(3, 200)))
    )
    yield Row(
        "certificate made and checked, 3 experts, T = 12", seconds(lambda: games.solve(games.experts(3, 12)).check())
    )
    long = games.experts(2, 800)
    peaks = [peak_megabytes(lambda job=job: job(long)) for job in (games.value, games.solve)]
    yield Row("memory for the value, 2 experts, T = 800", peaks[0], "every round kept", peaks[1], "MB")

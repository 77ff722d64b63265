"""Section 6 over finitely many distributions: the blind online value and the batch value.

By the minimax theorem each is the greatest, over priors on the candidates, of the Bayes risk. That is concave and
piecewise linear, and each Bayes rule is one of its pieces. So solve the game between the candidates and the rules found
so far, add the Bayes rule of its prior, and stop when that rule is no better.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import product

import numpy as np

from symgame.errors import InputError
from symgame.games import exact
from symgame.games.certificate import is_distribution
from symgame.games.exact import Vector, dot
from symgame.games.game import Game
from symgame.games.limits import MAX_LAYER_BITS, MAX_PLAIN_STATES, Work, require_within
from symgame.games.machine import read_menu
from symgame.games.minimax import restricted_value
from symgame.games.restrictions import IID, Blind
from symgame.games.stage import Stage

MAX_CANDIDATES = 100


class Samples:
    """The samples of some lengths, merged by their likelihoods, and the mean loss of each row under each candidate."""

    def __init__(self, game: Game, blind: Blind, lengths: range) -> None:
        require_within(len(blind.candidates), MAX_CANDIDATES, "candidates")
        unit, chances = exact.scaled(blind.candidates)
        self.columns = list(zip(*chances))
        self.means = np.array(chances, dtype=object) @ np.array(game.whole_columns, dtype=object)
        self.mean_unit = unit * game.unit
        self.unit = unit ** lengths[-1] * self.mean_unit
        layer, rows, count = Counter({(1,) * len(chances): 1}), [], 0
        for length in range(lengths.stop):
            if length:
                layer, shorter = Counter(), layer
                for (likelihoods, ways), column in product(shorter.items(), filter(any, self.columns)):
                    layer[tuple(a * b for a, b in zip(likelihoods, column))] += ways
                    if len(layer) > MAX_PLAIN_STATES:
                        break
            size = count + len(layer) * (lengths.stop - length)
            require_within(size, MAX_PLAIN_STATES, "samples with different likelihoods")
            require_within(size * len(chances) * self.unit.bit_length(), MAX_LAYER_BITS, "bits of likelihoods")
            count += len(layer)
            if length in lengths:
                scale = unit ** (lengths[-1] - length)
                rows += [[ways * scale * entry for entry in likelihoods] for likelihoods, ways in layer.items()]
        self.chances = np.array(rows, dtype=object)

    def bayes(self, prior: Vector, likelihoods: np.ndarray) -> np.ndarray:
        """The first best row after each sample."""
        common = math.lcm(*(weight.denominator for weight in prior))
        weights = np.array([int(weight * common) for weight in prior], dtype=object)
        return (likelihoods @ (weights[:, None] * self.means)).argmin(axis=1)

    def risks(self, prior: Vector, benchmarks: Sequence[Fraction]) -> Vector:
        """Under each candidate, the total mean loss of the prior's Bayes rule, less the benchmark."""
        totals = (self.chances * self.means.T[self.bayes(prior, self.chances)]).sum(axis=0)
        return tuple(Fraction(total, self.unit) - benchmark for total, benchmark in zip(totals, benchmarks))

    def minimax(self, benchmarks: Sequence[Fraction]) -> tuple[Fraction, Vector, list[tuple[Fraction, Vector]]]:
        """The value, a least favourable prior, and a minimax mixture of Bayes rules, each named by its prior."""
        prior = (Fraction(1, len(benchmarks)),) * len(benchmarks)
        priors, risks = [prior], [self.risks(prior, benchmarks)]
        work = Work()
        while True:
            work.add(10 * self.chances.size * self.means.shape[1] * (1 + self.unit.bit_length() // 64))
            unit = math.lcm(*(risk.denominator for rule in risks for risk in rule))
            gains = [[int(-risk * unit) for risk in rule] for rule in risks]
            play = Stage(read_menu(range(len(risks)), len(risks)), gains, work).play([0] * len(risks))
            upper, prior = -play.value / unit, play.learner
            reply = self.risks(prior, benchmarks)
            if dot(prior, reply) == upper:
                return upper, prior, [(share, own) for share, own in zip(play.shares, priors) if share]
            priors.append(prior)
            risks.append(reply)


class BlindSolution:
    """The value of a blind game, the adversary's optimal `prior` on the candidates, and the learner's strategy."""

    def __init__(self, game: Game, blind: Blind, max_states: int) -> None:
        self.game, self._candidates = game, blind.candidates
        self._samples = Samples(game, blind, range(game.rounds))
        self._hindsight = [  # the mean least total of a comparator row: the Bayes loss, less the value if p is known
            game.rounds * min(dot(p, row) for row in game.loss) - restricted_value(game.against(IID(p)), max_states)
            for p in blind.candidates
        ]
        self.value, self.prior, self.mixture = self._samples.minimax(self._hindsight)

    def learner(self, history: Sequence[int] = ()) -> Vector:
        """The learner's optimal distribution over the rows."""
        columns = [self._samples.columns[x] for x in exact.indices(history, "history", self.game.columns, True)]
        likelihoods = [math.prod(column[k] for column in columns) for k in range(len(self._candidates))]
        chances = [Fraction(0)] * self.game.rows
        for share, prior in self.mixture:
            chances[self._samples.bayes(prior, np.array([likelihoods], dtype=object))[0]] += share
        return tuple(chances)

    def check(self) -> bool:
        """Whether the mixture holds regret to `value` under every candidate, and no strategy beats it under `prior`."""
        shares = [share for share, _ in self.mixture]
        risks = [self._samples.risks(prior, self._hindsight) for _, prior in self.mixture]
        upper = max(dot(shares, column) for column in zip(*risks))
        lower = dot(self.prior, self._samples.risks(self.prior, self._hindsight))
        return is_distribution(shares) and is_distribution(self.prior) and lower == self.value == upper


def batch_value(game: Game) -> Fraction:
    """The minimax excess mean loss of one row, chosen after `game.rounds` draws from an unknown candidate."""
    if not isinstance(game.adversary, Blind):
        raise InputError("the batch value needs candidates; use game.against(Blind(candidates))")
    samples = Samples(game, game.adversary, range(game.rounds, game.rounds + 1))
    best = [Fraction(min(means[list(game.comparator)]), samples.mean_unit) for means in samples.means]
    return samples.minimax(best)[0]

"""The two ways to solve a game of any kind."""

from __future__ import annotations

from fractions import Fraction

from symgame.games.blind import BlindSolution
from symgame.games.game import Game
from symgame.games.limits import MAX_STATES
from symgame.games.minimax import Solution, restricted_value
from symgame.games.restrictions import Blind


def value(game: Game, max_states: int = MAX_STATES) -> Fraction:
    """The minimax expected regret: a total over the rounds, which can be negative."""
    if isinstance(game.adversary, Blind):
        return solve(game, max_states).value
    return restricted_value(game, max_states)


def solve(game: Game, max_states: int = MAX_STATES) -> Solution | BlindSolution:
    """The value with optimal strategies. Unlike `value`, this keeps the values of every round."""
    if isinstance(game.adversary, Blind):
        return BlindSolution(game, game.adversary, max_states)
    return Solution(game, max_states)

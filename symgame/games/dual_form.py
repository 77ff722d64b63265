"""Theorem 1's dual form (equation 8) as one linear program over oblivious strategies, with no backward induction."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symgame.games import exact
from symgame.games.exact import History
from symgame.games.game import Game
from symgame.games.limits import MAX_PLAIN_STATES, MAX_TABLEAU, Work, require_within
from symgame.games.machine import Machine
from symgame.games.plain import Position, Positions
from symgame.games.simplex import Tableau
from symgame.games.stage import combine

Place = tuple[int, Position]  # the rounds played, and the position
RIGHT_SIDE = -1  # its column in an equation


@dataclass
class Dual:
    """Theorem 1's supremum, and the probability of each sequence of columns under a strategy that attains it."""

    value: Fraction
    joint: dict[History, Fraction]


def dual(game: Game) -> Dual:
    """The greatest mean of Bayes loss minus hindsight loss, for games of up to about a hundred positions."""
    program = _Program(game)
    system = np.zeros((len(program.equations), len(program.gains) + 1), dtype=object)
    for row, equation in zip(system, program.equations):
        row[list(equation)] = list(equation.values())
    point = Tableau.start(system, program.basic, Work()).maximise(np.array(program.gains, dtype=object)).point()
    value = Fraction(exact.dot(program.gains, point), program.unit**game.rounds * game.unit)
    return Dual(value, program.joint(point))


class _Program:
    """Each place has variables for the probability of meeting it and taking each option, its Bayes loss, and slacks.

    Weights are whole numbers over `unit`, so after t rounds the variables are probabilities times unit^t. Losses are
    measured from the least in the table, which keeps each Bayes loss nonnegative.
    """

    def __init__(self, game: Game) -> None:
        self.game, self.positions = game, Positions(Machine(game))
        places = [(past, position) for past, layer in enumerate(self.positions.layers()[:-1]) for position in layer]
        self.moves = {place: self.positions.moves(*place) for place in places}
        menus = [menu for menu, _ in self.moves.values()]
        height = sum(len(menu.branches) + game.rows for menu in menus)
        width = sum(len(menu.options) + 1 + game.rows for menu in menus)
        require_within(height * width, MAX_TABLEAU, "entries in the linear program")
        self.unit, _ = exact.scaled([[Fraction(1, menu.unit) for menu in menus]])
        table = np.array(game.whole_columns, dtype=object)
        self.floor = table.min()
        self.losses = table - self.floor
        self.equations: list[dict[int, int]] = []
        self.basic: list[int] = []
        self.gains: list[int] = []
        self.first: dict[Place, int] = {}  # the variable of a place's first option
        self.inflow: dict[Place, Counter[int]] = defaultdict(Counter)
        self.inflow[places[0]][RIGHT_SIDE] = -1
        for place in places:
            self._add(place)

    def _add(self, place: Place) -> None:
        (menu, following), past = self.moves[place], place[0]
        first = self.first[place] = len(self.gains)
        worth = self.unit ** (self.game.rounds - 1 - past)
        options = [[(x, weight * (self.unit // menu.unit)) for x, weight in option] for option in menu.options]
        for span in menu.spans():
            self.equations.append({first + j: 1 for j in span} | {v: -flow for v, flow in self.inflow[place].items()})
            self.basic.append(first + span[0])
        for j, option in enumerate(options):
            self.gains.append(worth * sum(weight * (self.floor - following[x][1]) for x, weight in option))
            for x, weight in option:
                self.inflow[past + 1, following[x][0]][first + j] += weight
        bayes, means = len(self.gains), [combine(option, self.losses) for option in options]
        self.gains += [worth] + [0] * self.game.rows
        for f in range(self.game.rows):
            self.equations.append({bayes: 1, bayes + 1 + f: 1} | {first + j: -mean[f] for j, mean in enumerate(means)})
            self.basic.append(bayes + 1 + f)

    def joint(self, point: list[Fraction]) -> dict[History, Fraction]:
        paths: dict[History, tuple[Fraction, Position]] = {(): (Fraction(1), self.positions.start)}
        for past in range(self.game.rounds):
            paths, shorter = {}, paths
            for history, (chance, position) in shorter.items():
                (menu, following), first = self.moves[past, position], self.first[past, position]
                p = menu.mix(point[first : first + len(menu.options)], self.game.columns)
                paths |= {(*history, x): (chance * p[x] / sum(p), following[x][0]) for x in menu.support if p[x]}
                require_within(len(paths), MAX_PLAIN_STATES, "sequences in the joint distribution")
        return {history: chance for history, (chance, _) in paths.items()}

"""Backward induction one state at a time, with no symmetry and nothing cut, for work that must see every state."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from symgame.games.limits import MAX_PLAIN_STATES, progress, require_within
from symgame.games.machine import Machine, Menu

State = TypeVar("State", bound=Hashable)
Value = TypeVar("Value")


def reachable(start: State, rounds: int, following: Callable[[int, State], Iterable[State]]) -> list[list[State]]:
    """The states after 0, 1, ..., `rounds` rounds."""
    layers, count = [[start]], 1
    for past in range(rounds):
        found: dict[State, None] = {}
        for state in layers[-1]:
            found.update(dict.fromkeys(following(past, state)))
            require_within(count + len(found) * (rounds - past), MAX_PLAIN_STATES, "states to visit one by one")
        count += len(found)
        layers.append(list(found))
    return layers


def induct(
    layers: list[list[State]], last: Callable[[State], Value], step: Callable[[int, State, dict[State, Value]], Value]
) -> list[dict[State, Value]]:
    """The value of every state, where `step(past, state, later)` is given the values of the next round."""
    values = [{state: last(state) for state in layers[-1]}]
    for past in progress(reversed(range(len(layers) - 1)), "solving", len(layers) - 1):
        values.append({state: step(past, state, values[-1]) for state in layers[past]})
    return values[::-1]


class Position(NamedTuple):
    """All that the rest of a game depends on: the memory, and each comparator row's whole total above the least."""

    memory: int
    gaps: tuple[int, ...]


class Positions:
    """The positions of a game, and the moves between them."""

    def __init__(self, machine: Machine) -> None:
        game = machine.game
        self.machine = machine
        self.start = Position(0, (0,) * len(game.comparator))
        self.steps = [[column[f] for f in game.comparator] for column in game.whole_columns]

    def moves(self, past: int, position: Position) -> tuple[Menu, dict[int, tuple[Position, int]]]:
        """The menu, and for each of its columns the next position and the rise in the least total."""
        menu, successors = self.machine.moves(past, position.memory)
        moves = {}
        for x, memory in zip(menu.support, successors):
            totals = [gap + step for gap, step in zip(position.gaps, self.steps[x])]
            least = min(totals)
            moves[x] = Position(memory, tuple(total - least for total in totals)), least
        return menu, moves

    def layers(self) -> list[list[Position]]:
        """The positions before each round, and after the last."""
        return reachable(
            self.start,
            self.machine.game.rounds,
            lambda past, position: (later for later, _ in self.moves(past, position)[1].values()),
        )

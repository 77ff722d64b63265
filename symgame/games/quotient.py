"""Memories with the same future, merged into classes.

Regret and the complexities are unchanged when a constant is added to a column, so a column matters only through its
label: its losses, less the least of a comparator row. Two memories are in one class when their menus give the same
distributions over (label, class of the next memory). A permutation of the rows acts on the labels, and so on classes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache

from symgame.games.limits import MAX_MEMORY_MOVES, require_within
from symgame.games.machine import Machine, Menu

Permutation = tuple[int, ...]  # position i takes the entry of row permutation[i]
Classes = tuple[int, ...]


@dataclass(eq=False)
class Layer:
    """The classes before one round. Rounds that are alike share one object."""

    class_of: dict[int, int]  # by memory
    members: list[tuple[Menu, Classes]]  # for each class, its menu and the class after each column of the support
    by_signature: dict[int, int]


class Quotient:
    """The classes of every round, for the distinct comparator rows and then the distinct rows among `others`."""

    def __init__(self, machine: Machine, others: Sequence[int] = ()) -> None:
        game = machine.game
        self.machine = machine
        rows = list(zip(*game.whole_columns))
        compared = dict.fromkeys(rows[f] for f in game.comparator)
        self.compared = len(compared)
        columns = zip(*(compared | dict.fromkeys(rows[f] for f in others)))
        self.labels = [_lowered(column, min(column[: self.compared])) for column in columns]
        self.identity = tuple(range(len(self.labels[0])))
        self._label_numbers: dict[tuple[int, ...], int] = {}
        self._signatures: dict[Hashable, int] = {}
        self._signature = cache(self._find_signature)
        self._relabelled = cache(self._relabel)
        self._merged = cache(self._merge_columns)
        self.layers = self._layers()
        self.distinct = list(dict.fromkeys(self.layers))
        self.used = sorted({x for layer in self.distinct for menu, _ in layer.members for x in menu.support})

    def images(self, permutation: Permutation) -> list[Classes]:
        """For each round and class, the class whose future is the permuted one, or -1 if there is none."""

        @cache
        def step(layer: Layer, later: Classes) -> Classes:
            return tuple(
                layer.by_signature.get(self._signature(menu, tuple(later[c] for c in following), permutation), -1)
                for menu, following in layer.members
            )

        images: list[Classes] = [(0,)]
        for layer in reversed(self.layers[:-1]):
            images.append(step(layer, images[-1]))
        return images[::-1]

    def _memories(self) -> list[frozenset[int]]:
        """The memories that can occur before each round."""
        rounds = self.machine.game.rounds
        reached, count = [frozenset([0])], 1
        for past in range(rounds - 1):
            following = frozenset(m for memory in reached[-1] for m in self.machine.moves(past, memory)[1])
            if following == reached[-1]:
                return reached + reached[-1:] * (rounds - 1 - past)
            count += len(following)
            self._require_few(count)
            reached.append(following)
        return reached

    def _layers(self) -> list[Layer]:
        memories = self._memories()
        layers = [Layer({0: 0}, [], {})]
        count = 0
        for past in reversed(range(len(memories))):
            later = layers[-1]
            if len(layers) > 2 and memories[past] is memories[past + 1] and later.class_of == layers[-2].class_of:
                layers.append(later)
                continue
            count += len(memories[past])
            self._require_few(count)
            layer = Layer({}, [], {})
            for memory in sorted(memories[past]):
                menu, successors = self.machine.moves(past, memory)
                following = tuple(later.class_of[m] for m in successors)
                signature = self._signature(menu, following, self.identity)
                if signature not in layer.by_signature:
                    layer.by_signature[signature] = len(layer.members)
                    if len(set(following)) == 1:
                        menu = self._merged(menu)
                    layer.members.append((menu, following[: len(menu.support)]))
                layer.class_of[memory] = layer.by_signature[signature]
            layers.append(layer)
        return layers[::-1]

    def _require_few(self, memories: int) -> None:
        require_within(memories * self.machine.game.columns, MAX_MEMORY_MOVES, "moves from the restriction's memories")

    def _relabel(self, permutation: Permutation) -> list[int]:
        numbers = self._label_numbers
        return [numbers.setdefault(tuple(label[f] for f in permutation), len(numbers)) for label in self.labels]

    def _find_signature(self, menu: Menu, following: Classes, permutation: Permutation) -> int:
        labels = self._relabelled(permutation)
        outcome = {x: (labels[x], later) for x, later in zip(menu.support, following)}
        branches = Counter(frozenset(_pushed(option, outcome) for option in branch) for branch in menu.branches)
        return self._signatures.setdefault((frozenset(branches.items()), menu.unit), len(self._signatures))

    def _merge_columns(self, menu: Menu) -> Menu:
        """The menu with one column for each label."""
        first: dict[tuple[int, ...], int] = {}
        same = {x: first.setdefault(self.labels[x], x) for x in menu.support}
        branches = (dict.fromkeys(_pushed(option, same) for option in branch) for branch in menu.branches)
        return Menu(tuple(map(tuple, branches)), menu.unit)


def _lowered(column: Sequence[int], amount: int) -> tuple[int, ...]:
    return tuple(entry - amount for entry in column)


def _pushed(option: Sequence[tuple[int, int]], image: dict) -> tuple:
    """The weights of the images of the option's columns."""
    weights: dict = {}
    for x, weight in option:
        weights[image[x]] = weights.get(image[x], 0) + weight
    return tuple(sorted(weights.items()))

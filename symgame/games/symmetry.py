"""The symmetries of a game, found from its loss table: permutations of the rows that permute the columns' labels."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

from symgame.games.quotient import Classes, Permutation, Quotient

MAX_COSETS = 48  # each is tried on every state, so a larger group costs more than it saves
MAX_SEARCH = 200_000  # labels and classes that are looked at in one search


@dataclass
class Symmetries:
    """A group: rows in one block may be permuted freely in any state, after any one of `others` or none.

    Each of `others` comes with its action on the classes of each round. Only comparator rows are listed.
    """

    blocks: list[list[int]]
    others: list[tuple[Permutation, list[Classes]]]


def find_symmetries(quotient: Quotient) -> Symmetries:
    labels = list({quotient.labels[x] for x in quotient.used})
    kinds: dict[object, list[int]] = {}
    for f, row in enumerate(zip(*labels)):
        kinds.setdefault((f < quotient.compared, tuple(sorted(row))), []).append(f)
    blocks = [block for rows in kinds.values() for block in _blocks(quotient, set(labels), rows)]
    cosets = _cosets(labels, {f: rows for rows in kinds.values() for f in rows}, blocks)
    if len(cosets) * sum(len(layer.members) for layer in quotient.distinct) > MAX_SEARCH:
        cosets = []
    others = []
    for permutation in cosets:
        if permutation != quotient.identity:
            images = quotient.images(permutation)
            if any(max(classes) >= 0 for classes in images[:-1]):
                others.append((permutation[: quotient.compared], images))
    return Symmetries([block for block in blocks if len(block) > 1 and block[0] < quotient.compared], others)


def _blocks(quotient: Quotient, labels: set[tuple[int, ...]], rows: list[int]) -> list[list[int]]:
    """The rows, split into sets within which any exchange of two leaves every class as it is."""

    def exchangeable(f: int, g: int) -> bool:
        swap = list(quotient.identity)
        swap[f], swap[g] = g, f
        return all(label[f] == label[g] or tuple(label[i] for i in swap) in labels for label in labels) and all(
            classes == tuple(range(len(classes))) for classes in set(quotient.images(tuple(swap)))
        )

    if len(rows) ** 2 * len(quotient.identity) > 50 * MAX_SEARCH:
        return [[f] for f in rows]
    blocks: list[list[int]] = []
    for f in rows:
        home = next((block for block in blocks if exchangeable(block[0], f)), None)
        if home is None:
            blocks.append([f])
        else:
            home.append(f)
    return blocks


def _cosets(labels: list[tuple[int, ...]], alike: dict[int, list[int]], blocks: list[list[int]]) -> list[Permutation]:
    """The symmetries of the table that ascend on each block: all of them, or none if they are too many to use."""
    if len(blocks) == len({rows[0] for rows in alike.values()}):
        return []
    before = {g: f for block in blocks for f, g in combinations(block, 2)}
    size, work = len(alike), 0
    # A partial permutation carries, for each label, the number of its permuted prefix among the labels' own prefixes.
    partial: list[tuple[Permutation, list[int]]] = [((), [0] * len(labels))]
    own = [0] * len(labels)
    for position in range(size):
        numbers: dict[tuple[int, int], int] = {}
        own = [numbers.setdefault((prefix, label[position]), len(numbers)) for prefix, label in zip(own, labels)]
        wanted, longer = sorted(own), []
        for permutation, prefixes in partial:
            least = permutation[before[position]] if position in before else -1
            for f in alike[position]:
                if f > least and f not in permutation:
                    moved = [numbers.get((prefix, label[f]), -1) for prefix, label in zip(prefixes, labels)]
                    if sorted(moved) == wanted:
                        longer.append(((*permutation, f), moved))
                    work += len(labels)
            if work > MAX_SEARCH:
                return []
        partial = longer
    return [permutation for permutation, _ in partial] if len(partial) <= MAX_COSETS else []

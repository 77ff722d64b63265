"""The shape of a tree: a product of independent factors, and for each random entry the outcomes that it tells apart.

Timing, independence and equal laws hold by construction. The kernel checks them again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import prod

from flint import fmpq

from symgame.core.chance import source_of
from symgame.core.laws import LAWS
from symgame.core.records import record
from symgame.core.terms import Term
from symgame.evaluation.numbers import TooCostly, Undecided, Undefined
from symgame.kernel.spaces import Bindings
from symgame.search.trees.stages import Entry, Key, Stage

FEW_OUTCOMES, MOST_OUTCOMES = 8, 70
SAMPLED = ("sample", "fresh")
WEIGHTS: dict[int, list[tuple[int, ...]]] = {
    1: [(1,)],
    2: [(1, 1), (1, 1), (1, 1), (1, 1), (1, 2), (1, 3), (3, 1), (1, 9), (9, 1)],
    3: [(1, 1, 1), (1, 2, 1), (1, 1, 2), (1, 8, 1), (1, 2, 3)],
}


@record
class Factor:
    """A coordinate of the outcomes, revealed at a `time` or never. It has its own `weights`, or is a `draw`."""

    size: int
    time: int | None
    weights: tuple[int, ...] = ()
    draw: Entry | None = None

    def probability(self, branch: int) -> fmpq:
        return fmpq(self.weights[branch], sum(self.weights))


class Shape:
    """`labels` numbers the values of each random entry, by outcome. Entries that `share` a key have one table."""

    def __init__(self, stage: Stage, richness: float) -> None:
        self.stage, self.rng, self.richness = stage, stage.rng, richness
        self.factors: list[Factor] = []
        self.random = [entry for entry in stage.entries.values() if entry.timing]
        self.reads: dict[Key, list[int]] = {}
        self.share: dict[Key, Key] = {}
        self._parities: dict[Key, int] = {}
        self._sampled: set[int] = set()  # the factors that are draws from unknown laws
        self._add_draws()
        self._add_samples()
        self._may_be_constant: list[int] = []  # the factors of values that only have to be independent
        self._add_families()
        self._add_free_factors()
        self._prune(self._optional, FEW_OUTCOMES * (1 + 4 * richness))
        if self._count > MOST_OUTCOMES:
            self._prune(self._may_be_constant, FEW_OUTCOMES)
        if self._count > MOST_OUTCOMES:
            raise TooCostly("a tree would have too many outcomes")
        self.outcomes = list(product(*(range(factor.size) for factor in self.factors)))
        self.labels = {entry.key: self._labels(entry) for entry in self.random}

    @property
    def _count(self) -> int:
        return prod(factor.size for factor in self.factors)

    def _prune(self, factors: Sequence[int], most: float) -> None:
        """Stop some of these factors from branching, until there are few enough outcomes."""
        for k in self.rng.sample(factors, len(factors)):
            if self._count > most:
                self.factors[k] = Factor(1, self.factors[k].time, (1,))

    def _add(self, factor: Factor) -> int:
        self.factors.append(factor)
        return len(self.factors) - 1

    def _free(self, time: int | None, sizes: Sequence[int] = (2,)) -> Factor:
        size = 3 if self.rng.random() < self.richness else self.rng.choice(sizes)
        return Factor(size, time, self.rng.choice(WEIGHTS[size]))

    def _add_draws(self) -> None:
        for entry in self.random:
            if entry.law:
                law, bindings = entry.law
                named = LAWS[law.data]
                if not named.is_finite:
                    raise TooCostly("a tree cannot hold a law with infinitely many values")
                size = len(self.stage.span(*named.span(*law.args), bindings)) if named.span else len(law.args) // 2
                self.reads[entry.key] = [self._add(Factor(size, entry.time, draw=entry))]

    def _add_samples(self) -> None:
        """The draws from one unknown law share their weights and their table."""
        first: dict[str, tuple[Entry, Factor]] = {}
        for entry in self.random:
            if source := source_of(entry.declaration.type):
                owner, model = first.setdefault(source, (entry, self._free(None)))
                factor = self._add(Factor(model.size, entry.time, model.weights))
                self.reads[entry.key], self.share[entry.key] = [factor], owner.key
                self._sampled.add(factor)

    def _members(self, family: Term, bindings: Bindings) -> Iterator[list[Key]]:
        """For each value of a family, the random entries that it reads and that have no law."""
        for item in family.args:
            if item.op == "all":
                for inner in self.stage.indices(item, bindings):
                    yield from self._members(item.body, inner)
            else:
                entries = map(self.stage.entries.__getitem__, dict.fromkeys(self.stage.keys_in(item, bindings)))
                yield [entry.key for entry in entries if entry.timing and not entry.law and entry.timing not in SAMPLED]

    def _families(self, name: str) -> Iterator[list[list[Key]]]:
        for stated in self.stage.properties(name):
            with suppress(Undecided, Undefined):
                yield list(self._members(stated.condition.args[1], stated.bindings))

    def _add_families(self) -> None:
        """A factor for each independent value. Values of one law share their weights and their table."""
        independent, alike = list(self._families("independent")), list(self._families("same_law"))
        if len(independent) > 1 and self.rng.random() < 0.3:
            self._add_parities(independent)
        model, start = self._free(None), len(self.factors)
        for member in (member for family in independent for member in family):
            self._add_member(member, model if alike else self._free(None))
        self._may_be_constant += [] if alike else range(start, len(self.factors))
        for family in filter(None, alike):
            first, *others = sorted(family, key=lambda member: not all(key in self.reads for key in member))
            self._add_member(first, model)
            for member in others:
                is_copy = self.rng.random() < 0.6
                for ours, theirs in zip(member, first):
                    self.share[ours] = self.share.get(theirs, theirs)
                    if is_copy and self.stage.entries[ours].time == self.stage.entries[theirs].time:
                        self.reads.setdefault(ours, self.reads[theirs])
                self._add_member(member, model)

    def _add_member(self, member: list[Key], model: Factor) -> None:
        if new := [key for key in member if key not in self.reads]:
            times = [time for key in new if (time := self.stage.entries[key].time) is not None]
            factor = self._add(Factor(model.size, min(times, default=None), model.weights))
            self.reads.update(dict.fromkeys(new, [factor]))

    def _add_parities(self, families: list[list[list[Key]]]) -> None:
        """Two fair coins and their parity are independent in pairs only."""
        coins = [self._add(Factor(2, None, (1, 1))) for _ in range(2)]
        members = dict.fromkeys(tuple(member) for family in families for member in family)
        for mask, member in zip((1, 2, 3), members):
            self.reads.update(dict.fromkeys(member, coins))
            self._parities.update(dict.fromkeys(member, mask))

    def _add_free_factors(self) -> None:
        """Some of the times branch, and so may the end. An entry reads all that it may, or a part of that."""
        start = len(self.factors)
        free = [entry for entry in self.random if entry.key not in self.reads]
        times = {entry.time for entry in free if entry.time is not None}
        has_untimed = any(entry.time is None for entry in free)
        for time in sorted(times | (self.stage.times_given() if has_untimed else set())):
            is_needed = time > 0 and not any(factor.time == time for factor in self.factors)
            self._add(self._free(time, (2, 2, 2, 2, 1) if is_needed else (1, 1, 2)))
        if has_untimed:
            self._add(self._free(None, (1, 2) if self.factors else (2,)))
            if self.rng.random() < 2 * self.richness:
                self._add(self._free(None))
        self._optional = range(start, len(self.factors))
        self.reads.update((entry.key, self._some_factors_for(entry)) for entry in free)

    def _some_factors_for(self, entry: Entry) -> list[int]:
        allowed = [k for k, factor in enumerate(self.factors) if self._may_read(entry, factor)]
        allowed = [k for k in allowed if entry.time is not None or k not in self._sampled]
        is_partial = self.rng.random() < 0.25
        return [k for k in allowed if not is_partial or self.rng.random() < 0.6]

    def _may_read(self, entry: Entry, factor: Factor) -> bool:
        if entry.key in self.stage.deadlines and (factor.time is None or factor.time > self.stage.deadlines[entry.key]):
            return False
        if entry.time is None:
            return not (factor.draw and factor.draw.timing == "let")
        return factor.time is not None and factor.time <= entry.time

    def _labels(self, entry: Entry) -> list[int]:
        factors, numbers = self.reads[entry.key], dict[tuple[int, ...], int]()
        if mask := self._parities.get(entry.key):
            return [
                (mask & (2 * outcome[factors[0]] + outcome[factors[1]])).bit_count() % 2 for outcome in self.outcomes
            ]
        return [numbers.setdefault(tuple(outcome[k] for k in factors), len(numbers)) for outcome in self.outcomes]

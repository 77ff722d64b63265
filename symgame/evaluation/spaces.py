"""A finite probability space with a filtration, as a table of outcomes."""

from __future__ import annotations

from collections.abc import Mapping

from flint import fmpq

from symgame.core.records import record
from symgame.evaluation.numbers import Value

SPACE = "#space"
"""The key under which a point holds its space. The point's random names have their values at the `current` outcome."""

# The keys under which a user sees a space, or gives one
PROBABILITIES, BY_OUTCOME = "probability by outcome", " by outcome"
ALIKE_AT, AT_FAULT = "outcomes that look alike at time ", "the outcome at fault"


@record
class Space:
    """Each of the `signals` is a time and a label for each outcome. From that time on, the labels are known."""

    probabilities: tuple[fmpq, ...]
    signals: tuple[tuple[int, tuple[int, ...]], ...]
    values: Mapping[str, tuple[Value, ...]]  # of each random name, at each outcome
    current: int = 0

    @property
    def outcomes(self) -> range:
        return range(len(self.probabilities))

    def labels(self, time: int) -> list[tuple[int, ...]]:
        """A label for each outcome. Two are equal if this time does not tell the outcomes apart."""
        return [tuple(labels[k] for when, labels in self.signals if when <= time) for k in self.outcomes]

    def at(self, outcome: int) -> dict[str, Value]:
        return {name: values[outcome] for name, values in self.values.items()}

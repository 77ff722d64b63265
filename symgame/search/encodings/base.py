"""What the search needs to know about one kind of type."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from symgame.core.records import record
from symgame.core.types import Type
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.numbers import Array, Value

Rows = Callable[[int], np.ndarray]
"""Chooses about one row of a batch in so many."""


@record
class Encoding(ABC):
    """How an array of real coordinates stands for a value of a type, in a way that gives the type for free."""

    kind: Type

    @abstractmethod
    def shape(self, sizer: Evaluator) -> tuple[int, ...]:
        """Of one value's coordinates. `sizer` evaluates the sizes."""

    @abstractmethod
    def value(self, own: Value, evaluator: Evaluator) -> Value:
        """The value, in the evaluator's number system, which knows the names that are declared earlier.

        In floats `own` has an axis for the batch before `shape`; exactly, it holds rationals and has none.
        """

    def fit(self, own: Array) -> Array:
        """The nearest float coordinates that make sense. It may write into `own`, whose last axes are `shape`."""
        return own


class ModelEncoding(Encoding):
    """An encoding of a `Model`. It is asked for each entry of a sequence apart, and has its own special cases."""

    solvable = False  # whether the model is made of ridges, whose slopes the search may move to meet an equation

    def enrich(self, own: Array, some: Rows, rng: np.random.Generator) -> Array:
        """Random coordinates, with some rows of the batch turned into the special cases that break proofs."""
        return own

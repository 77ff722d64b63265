"""The value of a term at a point, to any number of certified digits."""

from __future__ import annotations

from collections.abc import Callable
from math import ceil, log2

import numpy as np
from flint import arb

from symgame.core.normal import unfold
from symgame.core.scope import Scope
from symgame.core.terms import Term
from symgame.errors import InputError
from symgame.evaluation.evaluator import Evaluator, Frame, Point
from symgame.evaluation.exact import Exact
from symgame.evaluation.numbers import TooCostly, Undecided, Value
from symgame.evaluation.pointwise import Pointwise
from symgame.evaluation.precision import working_precision
from symgame.kernel.witness import Limits, evaluator_at
from symgame.recursions.abel import rational_or_ball
from symgame.recursions.marching import Marching

MAX_ASKED_DIGITS = 100_000
MOST_BITS = 2**18  # beyond those that were asked for
MOST_WORK = 1e8
SHORT_WORK = 2000  # an evaluation this short is tried again with algebraic numbers


class NearZero(Undecided):
    """The value is 0 to hundreds of places, but balls cannot show that it is 0. `value` holds the balls."""

    def __init__(self, value: Value) -> None:
        super().__init__("the value is 0 to hundreds of places, which does not prove it 0")
        self.value = value


class IsLimit(Undecided):
    """No precision gives an inf, a sup, an integral or an infinite sum."""


def _no_limits(evaluator: Evaluator, term: Term, frame: Frame) -> Value:
    raise IsLimit(f"{term} is a limit")


def bits_for(digits: int) -> int:
    if not 1 <= digits <= MAX_ASKED_DIGITS:
        raise InputError(f"the number of digits must be from 1 to {MAX_ASKED_DIGITS:,}, not {digits}")
    return ceil(digits * log2(10)) + 8


def marching(scope: Scope, numbers: Pointwise, point: Point, limits: Limits | None = None) -> Marching:
    """An evaluator for a point whose numbers may be constant terms. Call it inside the numbers' precision."""
    return Marching(
        scope, numbers, evaluator_at(scope, numbers, point, limits, MOST_WORK).root.known, limits, MOST_WORK
    )


class Certified:
    """Terms at one point, each as a rational, a ball with `digits` right digits, a matrix of those, or a truth.

    The precision rises until the balls are that narrow. It raises `Undefined`, or `Undecided` if no precision helps.
    `limits` must be certified, as for `kernel.witness.confirm`; without it an inf, a sup or a series is undecided.
    """

    def __init__(self, scope: Scope, point: Point, digits: int, limits: Limits | None = None) -> None:
        self.scope, self.point, self.limits, self.wanted = scope, point, limits or _no_limits, bits_for(digits)
        sizes = [value.data.numerator.bit_length() for value in point.values() if getattr(value, "op", "") == "num"]
        self.least = self.wanted + 40 + min(max(sizes, default=0), 1000)  # a leap of n steps cancels log n bits
        self._start(self.least, algebraic=False)

    def _start(self, bits: int, algebraic: bool) -> None:
        self.numbers = Exact(bits, max(4 * bits, 2000), algebraic)
        self.evaluator: Marching | None = None

    def value(self, term: Term) -> Value:
        best = 0
        while True:
            bits, self._accuracy = self.numbers.bits, 0
            try:
                return self._attempt(unfold(term))
            except TooCostly:
                raise
            except Undecided as error:
                short = self.evaluator is None or self.evaluator.work < SHORT_WORK
                stuck, best = 0 < self._accuracy < best + 8, self._accuracy  # a limit's ball does not narrow
                if (
                    stuck
                    or isinstance(error, NearZero | IsLimit)
                    or bits > (16 * self.least if short else self.wanted + MOST_BITS)
                ):
                    self._start(self.least, algebraic=False)
                    raise
                self._start(4 * bits, algebraic=short and bits == self.least)

    def _attempt(self, term: Term) -> Value:
        with self.numbers.precision():
            self.evaluator = self.evaluator or marching(self.scope, self.numbers, self.point, self.limits)
            self.evaluator.work, self.evaluator.centred = 0, self.numbers.bits > self.least
            value = self.evaluator.value(term)
            if not (term.is_scalar or term.is_matrix):
                return bool(value)
            value = entrywise(rational_or_ball, value)
            loose = [x for x in np.ravel(value) if type(x) is arb and x.rel_accuracy_bits() < self.wanted]
            if not loose:
                return value
            if self.numbers.bits > 4 * self.least and all(abs(x) < arb(2) ** (-8 * self.wanted) for x in loose):
                raise NearZero(value)
            self._accuracy = min(x.rel_accuracy_bits() for x in loose)
        raise Undecided("the error bounds are too wide")


def entrywise(function: Callable[[Value], Value], value: Value) -> Value:
    return np.frompyfunc(function, 1, 1)(value) if isinstance(value, np.ndarray) else function(value)


def decimals(
    term: Term, scope: Scope, point: Point, digits: int, limits: Limits | None = None
) -> str | list[str] | list[list[str]]:
    """A term at a point, as a decimal whose digits are right to one unit in the last place.

    A vector is a list, and a matrix a list of rows. `point` gives each declared name that the term depends on a
    constant term, or an array of them. It raises `Undefined` or `Undecided`.
    """
    value = Certified(scope, point, digits, limits).value(term)
    with working_precision(bits_for(digits) + 16):
        printed = entrywise(lambda x: "0" if x == 0 else arb(x).str(digits, radius=False), value)
    return (printed[:, 0] if printed.shape[1] == 1 else printed).tolist() if term.is_matrix else printed

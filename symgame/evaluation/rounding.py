"""Batches of floats with running error bounds, so that a sign which rounding hides is seen to be hidden.

The bounds are those of first-order error analysis, themselves computed in floats. They guide, and never decide.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symgame.evaluation.floats import FUNCTIONS, Floats
from symgame.evaluation.numbers import Array, Numbers, Undecided, Value

ROUNDING = 2.0**-51  # relative, of one operation
UNDERFLOW = 1e-290  # absolute
SAFETY = 4  # a sign is trusted where the value is this many times its error
NONEXPANSIVE = frozenset({"abs", "sin", "cos", "atan", "tanh", "sign", "floor", "ceil"})  # away from their jumps


@dataclass(slots=True)  # never changed, but a frozen one takes three times as long to make
class Bounded:
    """A value at each point of a batch, and a bound on its error. NaN stands for undefined."""

    value: Array
    error: Array

    def __add__(self, other: Bounded) -> Bounded:
        return Bounded(self.value + other.value, self.error + other.error)

    def __neg__(self) -> Bounded:
        return Bounded(-self.value, self.error)

    def __sub__(self, other: Bounded) -> Bounded:
        return self + -other

    def __mul__(self, other: Bounded) -> Bounded:
        error = abs(self.value) * other.error + (abs(other.value) + other.error) * self.error
        return Bounded(self.value * other.value, error + UNDERFLOW)

    @property
    def sign(self) -> Array:
        """1 or -1; 0 where rounding hides the sign; NaN where there is no value."""
        visible = np.where(abs(self.value) > SAFETY * self.error, np.sign(self.value), 0.0)
        return np.where(np.isfinite(self.error), visible, np.nan)


def rounded(value: Value, error: Value = 0.0) -> Bounded:
    """A result with the error of one more rounding."""
    return Bounded(value, error + abs(value) * ROUNDING)


class ErrorBounds(Numbers):
    """A number system of scalars. A truth is 1, -1, or 0 where it is too near to call.

    Use it inside `with np.errstate(all="ignore"):`.
    """

    def constant(self, value: Fraction | int) -> Bounded:
        near = Floats().constant(value)
        return Bounded(*np.array([near if abs(near) < 1e300 else np.nan, 0.0]))

    def pi(self) -> Bounded:
        return Bounded(*np.array([np.pi, 0.0]))

    def settle(self, value: Bounded) -> Bounded:
        return rounded(value.value, value.error)

    def index(self, value: Bounded) -> int:
        return Floats().index(value.value)

    def divide(self, a: Bounded, b: Bounded) -> Bounded:
        quotient = a.value / b.value
        return Bounded(quotient, (a.error + abs(quotient) * b.error) / np.maximum(abs(b.value) - b.error, 0))

    def power(self, base: Bounded, exponent: Bounded) -> Bounded:
        size, power = abs(base.value), exponent.value
        from_base = abs((size + base.error) ** power - size**power)
        from_exponent = abs((size + UNDERFLOW) ** (power + exponent.error) - size**power)
        return Bounded(base.value**power, from_base + from_exponent + UNDERFLOW)

    def function(self, name: str, x: Bounded) -> Bounded:
        if name == "sqrt":
            root = np.sqrt(np.where(x.value < -SAFETY * x.error, np.nan, abs(x.value)))
            return Bounded(root, x.error / (root + np.sqrt(x.error) + UNDERFLOW))
        if name == "log":
            return Bounded(np.log(x.value), x.error / np.maximum(x.value - x.error, 0))
        function = FUNCTIONS[name]
        value = function(x.value)
        if name == "exp":
            return Bounded(value, value * np.expm1(x.error) + UNDERFLOW)
        if name in NONEXPANSIVE:
            return Bounded(value, x.error)
        if name in ("factorial", "harmonic"):  # of whole numbers, by series that lose a few digits
            return Bounded(value, abs(value) * 1e-12)
        return Bounded(value, abs(function(x.value + x.error) - function(x.value - x.error)))

    def binomial(self, n: Bounded, k: Bounded) -> Bounded:
        value = Floats().binomial(n.value, k.value)
        return Bounded(value, abs(value) * 1e-12)

    def maximum(self, a: Bounded, b: Bounded) -> Bounded:
        return Bounded(np.maximum(a.value, b.value), a.error + b.error)

    def compare(self, op: str, a: Bounded, b: Bounded) -> Array:
        sign = self.settle(b - a).sign
        return -abs(sign) if op == "eq" else sign

    def choose(self, truth: Array, if_so: Callable[[], Bounded], if_not: Callable[[], Bounded]) -> Bounded:
        a, b = if_so(), if_not()
        return Bounded(np.where(truth > 0, a.value, b.value), np.where(truth > 0, a.error, b.error))

    def inv(self, a: Value) -> Value:
        raise Undecided("matrices have no running error bounds")

    def lambda_max(self, a: Value) -> Value:
        raise Undecided("matrices have no running error bounds")

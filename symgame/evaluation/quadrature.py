"""Definite integrals: estimates by the double-exponential rule, and certified balls by Darboux sums."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from flint import arb

from symgame.core.terms import MINUS_OO, OO, Term
from symgame.evaluation.evaluator import Evaluator, Frame
from symgame.evaluation.numbers import TooCostly, Undecided, Undefined, Value
from symgame.evaluation.pointwise import Pointwise

REACH = 5  # of the rule's variable either side of 0; the nodes then come within 1e-100 of the ends
LONGEST_REACH = 8  # for an integrand with a pole at an end, or a slow tail
LEVELS = 7  # halvings of the step
PANELS = 2000


class MayDiverge(Undecided):
    """The integrand is not seen to become negligible towards an end."""


def ends(evaluator: Evaluator, term: Term, frame: Frame) -> tuple[Value, Value]:
    """Each is None where it is infinite."""
    low, high = (None if end in (OO, MINUS_OO) else evaluator.value(end, frame) for end in term.args[1:3])
    return low, high


def stretch(n: Pointwise, t: Value) -> tuple[Value, Value, Value]:
    """The part of a node that is the same for every range: s = 3 sinh t, its rate, and exp(s)."""
    s = n.function("sinh", t) * 3
    return s, n.function("cosh", t) * 3, n.function("exp", s)


@lru_cache(maxsize=4096)
def _stretch_at(n: Pointwise, numerator: int, denominator: int) -> tuple[Value, Value, Value]:
    return stretch(n, n.constant(Fraction(numerator, denominator)))


def node(n: Pointwise, stretched: tuple[Value, Value, Value], low: Value, high: Value) -> tuple[Value, Value]:
    """The point of the range that a value of the rule's variable stands for, and the rate at which it moves."""
    s, rate, u = stretched
    if low is None and high is None:
        return n.function("sinh", s), rate * n.function("cosh", s)
    if low is None or high is None:
        return (low + u if high is None else high - u), rate * u
    more, width = 1 + u, high - low
    return low + width * u / more, width * rate * u / (more * more)


def _integrand(evaluator: Evaluator, term: Term, frame: Frame) -> tuple[Callable[[Value], Value], Value, Value]:
    """The body as a function, with the ends. It is undefined if they are reversed."""
    low, high = ends(evaluator, term, frame)

    def body(x: Value) -> Value:
        evaluator.spend(1)
        return evaluator.value(term.args[3], frame.binding(term.args[0], x))

    if low is not None and high is not None and evaluator.numbers.compare("lt", high, low):
        raise Undefined(term)
    return body, low, high


def integral(evaluator: Evaluator, term: Term, frame: Frame) -> Value:
    """An estimate to the system's digits. A kink or a pole inside the range leaves it `Undecided`."""
    n = evaluator.numbers
    body, low, high = _integrand(evaluator, term, frame)
    if low is not None and high is not None and n.compare("eq", low, high):
        return n.constant(0)
    tolerance = n.constant(Fraction(1, 10 ** (n.digits + 2)))

    def sample(t: Fraction) -> Value:
        x, rate = node(n, _stretch_at(n, *t.as_integer_ratio()), low, high)
        try:
            height = body(n.centre(x))
            return n.constant(0) if type(height) is arb and height.contains(0) else n.centre(rate * height)
        except (Undecided, Undefined) as error:
            if abs(t) < 3 or (isinstance(error, TooCostly) and evaluator.work > evaluator.most_work):
                raise
            return n.constant(0)  # so near an end that the numbers give out; the levels must still agree

    reach = _reach(n, sample, tolerance)
    coarse = [sample(Fraction(k)) for k in range(-reach, reach + 1)]
    total, mass, previous = sum(coarse), sum(map(abs, coarse)), None
    for level in range(1, LEVELS + 1):
        samples = [sample(Fraction(k, 2**level)) for k in range(1 - reach * 2**level, reach * 2**level, 2)]
        total, mass = total + sum(samples), mass + sum(map(abs, samples))
        value, size = total / 2**level, mass / 2**level
        # Each halving doubles the digits. The test is relative, or the tails of a missed peak would pass for a value.
        if previous is not None and n.centre((value - previous) ** 2) <= n.centre(tolerance * size**2 / 10**8):
            return value
        previous = value
    raise Undecided("the estimate of an integral did not converge")


def _reach(n: Pointwise, sample: Callable[[Fraction], Value], tolerance: Value) -> int:
    """How far the rule's variable has to run for the rest to be negligible."""
    mass = sum(abs(sample(Fraction(k))) for k in range(1 - REACH, REACH))
    for reach in range(REACH, LONGEST_REACH + 1):
        if n.centre(abs(sample(Fraction(reach))) + abs(sample(Fraction(-reach)))) <= n.centre(mass * tolerance):
            return reach
    raise MayDiverge("an integral may diverge at its ends")


def enclosed_integral(evaluator: Evaluator, term: Term, frame: Frame) -> Value:
    """A ball that holds the integral over a bounded range: on each panel, the body's value on the whole panel.

    That the body has a value on each ball shows that it is defined and bounded there.
    """
    n = evaluator.numbers
    body, low, high = _integrand(evaluator, term, frame)
    if low is None or high is None:
        raise TooCostly("an integral over an unbounded range cannot be enclosed")
    width = (high - low) / PANELS
    centres = [low + width * n.constant(Fraction(2 * k + 1, 2)) for k in range(PANELS)]
    if n.sign(width) == 0:
        return n.constant(0)
    try:
        return width * sum(body(n.about(x, width / 2)) for x in centres)
    except Undecided:
        for x in (low + width * k for k in range(1, PANELS)):
            body(x)  # it may be plainly undefined
        raise TooCostly("an integrand cannot be enclosed") from None

"""Far tails of a sum of thousands of draws with two values, where a constant that is only a little wrong fails.

One real name is moved until the event's threshold lies on a count that is many standard deviations from the mean.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import sqrt

import numpy as np
from flint import fmpq

from symgame.core.claim import Goal
from symgame.core.terms import REAL, Term, num, substitute, subterms
from symgame.evaluation.evaluator import Point
from symgame.evaluation.exact import Exact
from symgame.evaluation.numbers import Undecided, Undefined
from symgame.kernel.means.products import is_indicator
from symgame.kernel.two_point import COUNT, at_counts
from symgame.kernel.witness import FALSE, confirm, evaluator_at
from symgame.search.session import Session

DRAWS, DEVIATIONS = 4096, (6, 15)
RUNGS = (-600.0, -60.0, -8.0, -0.1, 6.0, 24.0)  # exponents of 2
HALVINGS, CONFIRMING = 24, 3e6


def try_far_tails(session: Session) -> None:
    """For a goal with one event about the sum of a sequence of such draws, whose length is a name."""
    start = next(iter(session.evidence.held.values()), None)
    if start is None or not (goal := at_counts(session.goal)):
        return
    sequence = goal.scope.declared[goal.scope.random[0]]
    events = {part.condition for part in subterms(goal.conclusion) if is_indicator(part) and COUNT.name in part.free}
    (first, length), (value, share) = sequence.ranges[0], sequence.type.outcomes[0]
    if len(events) != 1 or length.op != "var" or first.op != "num" or value.op != "num":
        return
    if any(own.ranges for own in goal.scope.declarations if own is not sequence):
        return
    entries = np.full(DRAWS + 1 - int(first.value), fmpq(value.value.numerator, value.value.denominator))
    point = {**start, length.name: fmpq(DRAWS), sequence.name: entries}
    point |= {name: fmpq(1, 2) for name in share.free if goal.scope.declared[name].type.sort == REAL}
    with suppress(Undecided, Undefined):
        for candidate in _candidates(goal, events.pop(), share, point):
            witness = confirm(goal, candidate, None, CONFIRMING, huge=True)
            session.record(witness if witness and witness.finding.outcome == FALSE else None)


def _value(goal: Goal, term: Term, point: Point) -> object:
    with (numbers := Exact(bits=128, longest=4000)).precision():
        return evaluator_at(goal.scope, numbers, point, None, CONFIRMING).value(term)


def _candidates(goal: Goal, event: Term, share: Term, point: Point) -> Iterator[Point]:
    """Points on each side of a value at which the event changes at a far count."""
    p = _value(goal, share, point)
    if not isinstance(p, fmpq) or not 0 < p < 1:
        return
    names = event.free - share.free
    reals = [own.name for own in goal.scope.declarations if own.type.sort == REAL and own.name in names]
    for deviations in (sign * z for z in DEVIATIONS for sign in (1, -1)):
        count = round(DRAWS * float(p) + deviations * sqrt(DRAWS * float(p * (1 - p))))
        at_count = substitute(event, {COUNT: num(count)})
        for name in reals[:2]:
            for value in _round_a_change(partial(_happens, goal, at_count, point, name)):
                yield {**point, name: value}


def _happens(goal: Goal, event: Term, point: Point, name: str, value: fmpq) -> bool | None:
    with suppress(Undecided, Undefined):
        return bool(_value(goal, event, {**point, name: value}))
    return None


def _round_a_change(test: Callable[[fmpq], bool | None]) -> tuple[fmpq, ...]:
    """Two close numbers between which a test changes its answer, by bisection on a logarithmic scale."""
    answers = [(k, answer) for k in RUNGS if (answer := test(_power_of_two(k))) is not None]
    for (low, below), (high, above) in pairwise(answers):
        if below != above:
            for _ in range(HALVINGS):
                middle = (low + high) / 2
                low, high = (middle, high) if test(_power_of_two(middle)) == below else (low, middle)
            return _power_of_two(low), _power_of_two(high)
    return ()


def _power_of_two(exponent: float) -> fmpq:
    """Rounded to four digits."""
    return fmpq(*Fraction(f"{2.0**exponent:.3e}").as_integer_ratio())

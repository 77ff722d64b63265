"""The weights of a programme as formulas in its parameters.

The weights start as unknowns. Some are forced: the values must cancel, and a zero on the matrix's diagonal needs a
zero row. The rest are chosen one at a time: to maximise a pivot of the matrix, which finds the single choice that a
sharp bound allows; to be 0; or as a simple number in the range that the solver finds.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product, takewhile
from math import ceil, floor

import numpy as np

from symgame.evaluation.numbers import Array
from symgame.kernel.gram import VARIABLES
from symgame.kernel.polynomials import Polynomial, Ratio, by_powers
from symgame.kernel.theorem import Refused, require
from symgame.provers.convex.parameters import Parameters
from symgame.provers.convex.programme import VALUE, Form, Programme
from symgame.provers.convex.semidefinite import Semidefinite
from symgame.provers.convex.setting import Setting, variables

WITHOUT_SOLVER, MOST_UNKNOWNS, MOST_TRIES, LONGEST = 4, 3, 24, 4000
Square = tuple[Ratio, dict[int, Ratio]]
"""A weight, and the coefficient of each letter in the vector that is squared."""
Choice = tuple[int, Ratio]


@dataclass
class Attempt:
    """Weights by the index of their form, and what is left of the target."""

    weights: dict[int, Ratio]
    rest: Form


@dataclass
class Decomposition:
    """A form as some squares and the rest."""

    squares: list[Square]
    rest: Form


@dataclass
class Certificate:
    """`signs` are what must not be negative, and `valid` says at which samples none is."""

    weights: dict[int, Ratio]
    squares: list[Square]
    signs: list[Ratio]
    valid: Array


def _length(x: Ratio) -> int:
    return len(x.top) + len(x.bottom)


def _row_without_diagonal(form: Form) -> Form:
    """A row that must be 0 if the matrix is semidefinite; empty if there is none."""
    for i in dict.fromkeys(i for place in form for i in place):
        if (i, i) not in form:
            return {place: c for place, c in form.items() if i in place}
    return {}


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator in an interval."""
    if ceil(low) <= high:
        return Fraction(min(max(0, ceil(low)), floor(high)))
    return floor(low) + 1 / simplest(1 / (high - floor(low)), 1 / (low - floor(low)))


class Search:
    def __init__(self, setting: Setting, programme: Programme) -> None:
        self._gram, self._context, self._programme = setting.gram, setting.context, programme
        self._samples = Parameters(setting, programme.parameters)
        self._first_unknown, self._tries, self._each_needed = VARIABLES, 0, False

    @cached_property
    def _solver(self) -> Semidefinite:
        return Semidefinite(self._programme, self._samples, self._context)

    def certificates(self) -> Iterator[Certificate]:
        """Certificates that hold at some of the samples."""
        everything = list(range(len(self._programme.forms)))
        if not self._samples.count:
            return
        if len(everything) <= WITHOUT_SOLVER:
            yield from self._completed(self._start(everything))
            if len(everything) <= 2:
                return
        used, self._each_needed = self._solver.support(), True
        attempt = None if used is None else self._start(used)
        postponed: list[Attempt] = []  # those whose pivots would be long formulas
        while attempt:
            unknowns = len(self._unknowns(*attempt.weights.values()))
            if unknowns == MOST_UNKNOWNS or (unknowns == 2 and len(self._programme.parameters) > 2 and not postponed):
                postponed.append(attempt)
            else:
                self._tries = 0
                yield from self._completed(attempt)
            attempt = self._guessed(attempt)
        for attempt in postponed:
            self._tries = 0
            yield from self._completed(attempt)

    def _start(self, used: list[int]) -> Attempt | None:
        gram, self._first_unknown = self._gram, VARIABLES - len(used)
        require(len(gram.atoms) <= self._first_unknown, "the goal has too many vectors and scalars")
        weights = {k: gram.ring.variable(VARIABLES - 1 - n) for n, k in enumerate(used)}
        rest = dict(self._programme.target)
        for k, weight in weights.items():
            for place, c in self._programme.forms[k].items():
                rest[place] = rest.get(place, gram.zero) - weight * c
        attempt = Attempt(weights, self._nonzero(rest))
        while left := [c for place, c in attempt.rest.items() if place[0] == VALUE]:
            choice = next(self._roots(min(left, key=_length)), None)
            if choice is None:
                return None
            attempt = self._with(attempt, choice)
        return attempt

    def _nonzero(self, form: Form) -> Form:
        self._context.spend(sum(0.05 + _length(c) / 40 for c in form.values()))
        require(all(_length(c) <= LONGEST for c in form.values()), "the weights grow too long")
        return {place: x for place, c in form.items() if not (x := self._gram.reduced(c)).top.is_zero()}

    def _unknowns(self, *values: Ratio) -> list[int]:
        return list(dict.fromkeys(k for x in values for k in variables(x) if k >= self._first_unknown))

    def _with(self, attempt: Attempt, choice: Choice) -> Attempt:
        k, value = choice

        def evaluated(p: Polynomial) -> Ratio:
            total = self._gram.zero
            for c in reversed(by_powers(p, k)):
                total = total * value + Ratio(c, self._gram.ring.one)
            return self._gram.reduced(total)

        def put(x: Ratio) -> Ratio:
            if x.top.derivative(k).is_zero() and x.bottom.derivative(k).is_zero():
                return x
            bottom = evaluated(x.bottom)
            require(not bottom.top.is_zero(), "a denominator is 0")
            return evaluated(x.top) * bottom**-1

        rest = self._nonzero({place: put(c) for place, c in attempt.rest.items()})
        return Attempt({j: put(weight) for j, weight in attempt.weights.items()}, rest)

    def _roots(self, x: Ratio, degree: int = 1) -> Iterator[Choice]:
        """For each factor of x that has this degree in an unknown: the root of a line, the vertex of a parabola."""
        self._context.spend(len(x.top) / 20)
        for factor, _ in x.top.factor()[1]:
            unknowns = self._unknowns(Ratio(factor, self._gram.ring.one))
            options = [(k, cs) for k in unknowns if len(cs := by_powers(factor, k)) == degree + 1]
            for k, cs in sorted(options, key=lambda option: (len(option[1][-1]), option[1][-1].total_degree()))[
                :degree
            ]:
                yield k, Ratio.of(-cs[-2], degree * cs[-1])

    def _squares(self, start: Decomposition, patient: bool) -> Decomposition:
        """Go on with a symbolic LDL' decomposition, up to a row with a zero diagonal.

        Pivots that have unknowns in them come last, and only if `patient`.
        """
        squares, form = list(start.squares), start.rest
        while form and not _row_without_diagonal(form):
            has_unknowns = {i: bool(self._unknowns(c)) for (i, j), c in form.items() if i == j}
            i = min(has_unknowns, key=lambda i: (has_unknowns[i], self._awkwardness(form, i)))
            if has_unknowns[i] and not patient:
                break
            square, form = self._eliminated(form, i)
            squares.append(square)
        return Decomposition(squares, form)

    def _eliminated(self, form: Form, i: int) -> tuple[Square, Form]:
        """The square that takes up row i, and the Schur complement that is left."""
        pivot = form[i, i]
        column = {sum(place) - i: c for place, c in form.items() if i in place}
        row = {j: self._gram.reduced(c * pivot**-1) for j, c in column.items()}
        rest = {place: c for place, c in form.items() if i not in place}
        for a, b in product(row, row):
            if a <= b and i not in (a, b):
                rest[a, b] = rest.get((a, b), self._gram.zero) - row[a] * column[b]
        return (pivot, row), self._nonzero(rest)

    def _awkwardness(self, form: Form, i: int) -> tuple[int, int]:
        """How long a denominator the pivot would bring in, and then its own length."""
        top = common = form[i, i].top
        for c in (c for place, c in form.items() if i in place):
            common = common.gcd(c.top)
        return len(top / common) + (top / common).total_degree(), _length(form[i, i])

    def _completed(self, attempt: Attempt | None) -> Iterator[Certificate]:
        self._tries += 1
        if attempt is None:
            return
        unknowns = self._unknowns(*attempt.weights.values())
        signs = [w for k, w in attempt.weights.items() if self._programme.hypotheses[k].op != "eq"]
        if not self._valid(signs).any():
            return
        begun = self._squares(Decomposition([], attempt.rest), patient=False)
        squares, stuck = begun.squares, _row_without_diagonal(begun.rest)
        valid = self._valid(signs + [pivot for pivot, _ in squares])
        if not valid.any() or any(not self._unknowns(c) for c in stuck.values()):
            return
        if not unknowns:
            yield Certificate(attempt.weights, squares, signs + [pivot for pivot, _ in squares], valid)
        elif stuck or len(unknowns) <= MOST_UNKNOWNS:
            choices = self._roots(min(stuck.values(), key=_length)) if stuck else self._choices(attempt, signs, begun)
            for choice in takewhile(lambda _: self._tries < MOST_TRIES, choices):
                with suppress(Refused):
                    yield from self._completed(self._with(attempt, choice))

    def _choices(self, attempt: Attempt, signs: list[Ratio], begun: Decomposition) -> Iterator[Choice]:
        unknowns = self._unknowns(*attempt.weights.values())
        edges = [choice for weight in signs if not self._each_needed for choice in self._roots(weight)]
        edges = list({(k, value.key): (k, value) for k, value in edges}.values())
        yield from edges if len(unknowns) == 1 else ()
        signed = self._unknowns(*signs)
        with suppress(Refused):
            finished = self._squares(begun, patient=True)
            if stuck := _row_without_diagonal(finished.rest):
                yield from self._roots(min(stuck.values(), key=_length))
                return
            for degree in (2, 1):
                for pivot, _ in reversed(finished.squares):
                    yield from sorted(self._roots(pivot, degree), key=lambda choice: choice[0] in signed)
        yield from edges if len(unknowns) > 1 else ()

    def _valid(self, signs: list[Ratio]) -> Array:
        known = (self._samples.of(x) for x in signs if not self._unknowns(x))
        return np.all([np.ones(self._samples.count, bool), *(~(values < 0) for values in known)], axis=0)

    def _guessed(self, attempt: Attempt) -> Attempt | None:
        """Fix one weight as a simple multiple of a formula, within its range at each value that is tried."""
        fixed = {k: self._samples.of(w) for k, w in attempt.weights.items() if not self._unknowns(w)}
        used, tried = [k for k in attempt.weights if k not in fixed], self._solver.tried
        options = []
        for k in (k for k in used if self._programme.hypotheses[k].op != "eq"):
            ranges = self._solver.ranges(k, used, fixed)
            if ranges is None:
                return None
            margin = (ranges[:, 1] - ranges[:, 0]) / 10 - 3e-4 * np.abs(ranges).max(axis=1)
            inner = ranges + np.outer(margin, [1, -1])
            for unit in self._units(attempt, k):
                with np.errstate(all="ignore"):
                    ends = np.sort(inner / self._samples.of(unit)[tried, None], axis=1)
                if np.isfinite(ends).all() and (low := ends[:, 0].max()) <= (high := ends[:, 1].min()):
                    c = simplest(Fraction(low), Fraction(high))
                    options.append(
                        ((c.denominator + abs(c.numerator), _length(unit)), k, self._gram.ring.number(c) * unit)
                    )
            if len(used) > 2 * MOST_UNKNOWNS and options:
                break
        for _, k, weight in sorted(options, key=lambda option: option[0]):
            if choice := next(self._roots(attempt.weights[k] - weight), None):
                return self._with(attempt, choice)
        return None

    def _monic(self, x: Ratio, halved: bool = False) -> Ratio:
        """The product of x's factors, with each even power `halved` if asked."""
        result = self._gram.one
        for factor, power in self._gram.ring.factors(x)[1]:
            result *= Ratio(factor, self._gram.ring.one) ** (power // 2 if halved and power % 2 == 0 else power)
        return result

    def _units(self, attempt: Attempt, k: int) -> list[Ratio]:
        """Formulas that a weight may be a multiple of: those that match a coefficient to the target's, directly or
        through one other form; and for a rate that is squared, its root."""
        forms, target = self._programme.forms, self._programme.target

        def matching(form: Form, other: Form) -> list[Ratio]:
            ratios = (other[place] * c**-1 for place, c in form.items() if place in other)
            return list({x.key: x for x in map(self._monic, ratios)}.values())

        units = [self._gram.one, *matching(forms[k], target)]
        units += [self._monic(unit, halved=True) for unit in units]
        for j in attempt.weights:
            units += [a * b for a in matching(forms[k], forms[j])[:3] for b in matching(forms[j], target)[:3]]
        self._context.spend(0.1 * len(units))
        return list({x.key: x for x in units}.values())

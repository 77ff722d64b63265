"""Numerical values of infs, sups and infinite sums at one point. They are not certified: they test and guide."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import comb, floor
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat, fmpq_poly, fmpz_mat

from symgame.core.terms import FOLDS, MINUS_OO, OO, OPERATORS, Term, subterms
from symgame.evaluation.algebraic import enclose
from symgame.evaluation.evaluator import Evaluator, Frame
from symgame.evaluation.exact import fraction, rational
from symgame.evaluation.numbers import TooCostly, Undecided, Undefined, Value
from symgame.evaluation.quadrature import integral

SCALES = [Fraction(10) ** k for k in (-60, -30, -12, -8, -5, -3, -2)]
SCALES += [Fraction(2) ** k for k in range(-4, 6)] + [Fraction(10) ** k for k in (2, 3, 5, 8, 12, 30, 60)]
SHARES = [*SCALES[:7], *(Fraction(k, 12) for k in range(1, 12)), *(1 - share for share in SCALES[6::-1])]
SLOW_HEAD = 1000  # terms of a slow series that are added one by one
LATE_START = 250  # where Levin's transformation is tried again
Body = Callable[[Value], Value]
Sample = tuple[Value, Value]  # an argument, and the value there


class SeemsInfinite(Undefined):
    """The samples do not settle. That is evidence, and no proof, that the limit has no value."""


def estimate(evaluator: Evaluator, term: Term, frame: Frame) -> Value:
    """A limit, for `Evaluator.limits`."""
    whole = {"sum": series, "integral": integral}.get(term.op)
    value = whole(evaluator, term, frame) if whole else extremum(evaluator, term, frame)[1]
    n = evaluator.numbers
    return n.about(value, (abs(n.centre(value)) + 1) * n.constant(Fraction(1, 10 ** (n.digits + 2))))


def body_of(evaluator: Evaluator, term: Term, frame: Frame) -> Body:
    """The body as a function of the bound name."""

    def at(x: Value) -> Value:
        evaluator.spend()
        return evaluator.value(term.args[3], frame.binding(term.args[0], x))

    return at


def grid(evaluator: Evaluator, term: Term, frame: Frame) -> list[Value]:
    """Points of a real range at many scales, in order."""
    n, (_, low, high, _), (low_open, high_open) = evaluator.numbers, term.args, term.data
    scales = [n.constant(scale) for scale in SCALES]
    if low is MINUS_OO and high is OO:
        return [*(-s for s in scales[::-1]), n.constant(0), *scales]
    first = [] if low_open else [evaluator.value(low, frame)]
    last = [] if high_open else [evaluator.value(high, frame)]
    if high is OO:
        return first + [evaluator.value(low, frame) + s for s in scales]
    if low is MINUS_OO:
        return [evaluator.value(high, frame) - s for s in scales[::-1]] + last
    a, b = evaluator.value(low, frame), evaluator.value(high, frame)
    if not n.compare("lt" if low_open or high_open else "le", a, b):
        raise Undefined(term)
    return first + [a + (b - a) * n.constant(share) for share in SHARES] + last


def extremum(evaluator: Evaluator, term: Term, frame: Frame) -> Sample:
    """Where an inf or a sup is reached or approached, and its value: the best of a wide grid, refined."""
    n, body = evaluator.numbers, body_of(evaluator, term, frame)
    sign = 1 if term.op == "inf" else -1

    def signed(x: Value) -> Value:
        return sign * body(x)

    samples = _sound_samples(evaluator, signed, grid(evaluator, term, frame))
    if len(samples) < 3:
        raise Undecided(f"{term} cannot be estimated")
    heights = [n.centre(value) for _, value in samples]
    best = min(range(len(samples)), key=heights.__getitem__)
    for place, inward, end, is_open in zip((0, len(samples) - 1), (1, -2), term.ends, term.data):
        if best == place and is_open:
            if heights[inward] - heights[best] > (abs(heights[best]) + 1) / 1000:
                raise SeemsInfinite(term)
            edge = None if end in (OO, MINUS_OO) else evaluator.value(end, frame)
            samples[best] = _towards_edge(n, signed, samples[best], edge)
    dips = [k for k in range(1, len(samples) - 1) if heights[k - 1] > heights[k] <= heights[k + 1]]
    found = [_refine(signed, n, *samples[k - 1 : k + 2]) for k in sorted(dips, key=heights.__getitem__)[:3]]
    x, value = min([samples[best], *found], key=lambda sample: n.centre(sample[1]))
    return x, sign * value


def _sound_samples(evaluator: Evaluator, f: Body, points: list[Value]) -> list[Sample]:
    """A value that cancellation has ruined must not pass for the best, so it is left out."""
    n, samples = evaluator.numbers, []
    for x in points:
        try:
            value = f(x)
            n.compare("lt", value, value + (abs(n.centre(value)) + 1) / 10**20)
            samples.append((x, value))
        except Undecided:
            evaluator.spend()
    return samples


def _towards_edge(n: Value, f: Body, sample: Sample, edge: Value | None) -> Sample:
    """The last sample before an open end, with the limit for its value. An infinite end is None."""
    x, value = sample
    try:
        return x, _extrapolated(n, value, *(f(x / k if edge is None else edge + (x - edge) * k) for k in (2, 4)))
    except Undecided:
        return sample


def _extrapolated(n: Value, *values: Value) -> Value:
    """Aitken's limit, from the last three values on the way to an open end, the nearest first."""
    a, b, c = map(n.centre, values)
    return n.centre(a - (b - a) ** 2 / (c - 2 * b + a)) if c - b > (b - a) * 1.01 > 0 else a


def _refine(f: Callable[[Value], Value], n: Value, *bracket: Sample) -> Sample:
    """A local minimum between three samples, by parabolas while they help, and by sections throughout."""
    left, middle, right = ((n.centre(x), n.centre(value)) for x, value in bracket)
    failures = steady = 0
    depth = min(n.centre(max(left[1], right[1]) - middle[1]), 1)  # the unit of errors in a value near 0
    for _ in range(7 * n.digits + 200):
        (a, fa), (x, fx), (b, fb) = left, middle, right
        if max(fa, fb) - fx <= (abs(fx) + depth) / 10 ** (n.digits + 5):
            return middle
        if steady > 20 and b - a <= (abs(x) + 1) / 10 ** (n.digits + 5):  # at a jump
            return middle
        far = a if x - a > b - x else b
        trials = [x + (far - x) * 0.382]
        bend = n.centre((x - a) * (fb - fx) + (b - x) * (fa - fx))
        if failures < 12 and bend > 0:
            step = ((b - x) ** 2 * (fa - fx) - (x - a) ** 2 * (fb - fx)) / (2 * bend)
            reach = abs(step) / 2 + (b - a) / 10**12
            trials += [x + step, x + step - reach, x + step + reach]
        fresh = [(t, n.centre(f(t))) for t in map(n.centre, trials) if a < t < b and t != x]
        ordered = sorted([left, middle, right, *fresh], key=lambda sample: sample[0])
        k = min(range(1, len(ordered) - 1), key=lambda k: ordered[k][1])
        left, middle, right = ordered[k - 1 : k + 2]
        steady = steady + 1 if fx - middle[1] <= (abs(fx) + depth) / 10 ** (n.digits + 5) else 0
        if right[0] - left[0] > (b - a) / 4:
            failures += 1
    raise Undecided("the estimate of an inf or a sup did not converge")


def series(evaluator: Evaluator, term: Term, frame: Frame) -> Value:
    """An infinite sum: by Levin's transformation if its terms are smooth in the index, and else term by term.

    That transformation sums divergent series too, so the terms are first tested far out.
    """
    if term.is_matrix:
        raise TooCostly("a series of matrices cannot be estimated")
    n, terms = evaluator.numbers, _Terms(evaluator, term, frame)
    last = terms.extend(n.digits + 30)
    slack = max(abs(n.centre(x)) for x in terms.head) / 10 ** (n.digits + 5)
    moving = [part for part in subterms(term.body) if term.index.name in part.free]
    stepwise = any(part.op in FOLDS or part.op == "at" for part in moving)  # so far terms are out of reach
    if not stepwise and terms.seem_to_diverge(slack):
        raise SeemsInfinite(term)
    if max(last) <= slack and (stepwise or terms.stay_below(slack)):
        return sum(terms.head)
    if not any(map(_is_kink, moving)) and (not stepwise or last[-1] < last[0]):
        return terms.accelerated()
    if stepwise or terms.stay_below(slack, SLOW_HEAD):
        return terms.added_until(slack)
    raise Undecided("a series converges too slowly")


def _is_kink(term: Term) -> bool:
    entry = OPERATORS.get(term.op)
    return term.op == "ite" or bool(entry and (entry.jumps or entry.cases))


class _Terms:
    """The terms of a series. `head` holds the first ones."""

    def __init__(self, evaluator: Evaluator, term: Term, frame: Frame) -> None:
        self.numbers, self.body = evaluator.numbers, body_of(evaluator, term, frame)
        self.first = evaluator.end(term.low, frame)
        self.head: list[Value] = []

    def _at(self, offset: int) -> Value:
        return self.body(self.numbers.constant(self.first + offset))

    def _size(self, offset: int) -> Value:
        return abs(self.numbers.centre(self._at(offset)))

    def extend(self, count: int) -> list[Value]:
        """Lengthen the head, and return the sizes of its last terms."""
        self.head.extend(self._at(k) for k in range(len(self.head), count))
        return [abs(self.numbers.centre(x)) for x in self.head[-8:]]

    def seem_to_diverge(self, slack: Value) -> bool:
        far, farther = self._size(10**20), self._size(10**40)
        alternates = all(self.numbers.centre(a * b) < 0 for a, b in zip(self.head[-8:], self.head[-7:]))
        return bool(farther > slack / 10**40 and farther * (2 if alternates else 3 * 10**20) > far)

    def stay_below(self, slack: Value, start: int = 0) -> bool:
        """Whether the terms from some offset on are negligible, at offsets of every scale."""
        start = max(start, len(self.head))
        return all(self._size(k) <= slack for k in (*(start << j for j in range(24)), 10**12, 10**20, 10**40))

    def added_until(self, slack: Value) -> Value:
        for count in range(len(self.head), SLOW_HEAD + 100, 50):
            if max(self.extend(count)) <= slack:
                return sum(self.head)
        raise Undecided("a series converges too slowly")

    def accelerated(self) -> Value:
        n, head = self.numbers, self.head
        for skip, count in ((4, len(head)), (LATE_START, LATE_START + 18), (LATE_START, LATE_START + 36)):
            sizes = self.extend(count)
            if sizes[-1] < sizes[0] and all(abs(n.centre(x)) > 0 for x in head[skip:count]):
                with suppress(Undecided):
                    coarse, fine = (_levin(n, head[skip:end], skip + max(self.first, 0)) for end in (count - 3, count))
                    if abs(n.centre(fine - coarse)) < (abs(n.centre(fine)) + 1) / 10 ** (n.digits + 2):
                        return sum(head[:skip], fine)
        raise Undecided("a series converges too slowly")


def _levin(n: Value, terms: list[Value], skipped: int) -> Value:
    """Levin's u-transformation, of terms whose first index is about `skipped`."""
    k, partial, top, bottom = len(terms) - 1, 0, 0, 0
    for j, term in enumerate(terms):
        partial = n.settle(partial + term)
        weight = n.settle(n.constant((-1) ** j * comb(k, j) * (skipped + j + 1) ** (k - 2)) / term)
        top, bottom = n.settle(top + weight * partial), n.settle(bottom + weight)
    return n.divide(top, bottom)


def recognised(x: Value, highest: int) -> Iterator[fmpq_poly]:
    """Polynomials with short coefficients, of degree up to `highest`, that seem to have an estimate for a root."""
    centre, unit = rational(x), fmpq(10) ** 44
    for degree in range(1, highest + 1):
        for powers in dict.fromkeys([(0, degree), tuple(range(degree + 1))]):
            scale = unit / max(abs(centre), fmpq(1)) ** degree
            rows = [[*(int(j == k) for j in powers), (centre**k * scale).floor()] for k in powers]
            *coefficients, residue = fmpz_mat(rows).lll().tolist()[0]
            height = max(abs(c) for c in (*coefficients, residue))
            if coefficients[-1] and height ** len(powers) < unit / 10**8:
                yield sum((c * fmpq_poly([0, 1]) ** k for c, k in zip(coefficients, powers)), fmpq_poly([0]))


class Tail(NamedTuple):
    """How the terms of a series seem to behave from the index `start` on.

    If `ratio` is not None, it bounds the size of each term over the one before: from above if it is below 1, and
    else from below. Otherwise the terms are about t^-power, and may alternate.
    """

    start: int
    ratio: fmpq | None
    power: fmpq = fmpq(0)
    alternates: bool = False


def far_indices(start: int) -> list[int]:
    return [start, start + 1, *(start * k for k in (2, 3, 5, 10, 100)), *(start + 10**k for k in (8, 14, 20))]


def tail_of(term_at: Callable[[int], Value], first: int) -> Tail:
    def ratio(t: int, later: int) -> arb:
        after = enclose(term_at(later))
        return arb(0) if after.is_zero() else after / enclose(term_at(t))

    far = abs(first) + 10**20
    step = ratio(far, far + 1)
    if not step.is_finite():
        raise Undecided("a series has gaps")
    if abs(abs(step) - 1) < 1e-9:
        exponent = -abs(ratio(far, 2 * far)).log() / arb(2).log()
        power = fraction(exponent).limit_denominator(12)
        if abs(exponent - float(power)) > 1e-6:  # there is a logarithm
            power = Fraction(floor(4 * fraction(exponent) - Fraction(1, 2)), 4) if exponent > 1.3 else Fraction(1)
        return Tail(abs(first) + SLOW_HEAD, None, fmpq(power.numerator, power.denominator), bool(step < 0))
    bound = fmpq(1) if abs(step) > 1 else min(fmpq((rational(1 + abs(step)) * k / 2).ceil(), k) for k in (4, 10**9))
    for start in (abs(first) + k for k in (1, 10, 100, 1000)):
        if all((abs(ratio(t, t + 1)) < bound) == (bound < 1) for t in far_indices(start)):
            return Tail(start, bound)
    raise Undecided("a series settles too late")


def fitted(f: Callable[[int], Value], start: int, degree: int) -> tuple[fmpq_poly, fmpq]:
    """A polynomial in 1/t that is close to f(t) from `start` on, and a guess at its greatest error."""
    nodes = [start * (degree + 1) // k for k in range(1, degree + 2)]
    system = fmpq_mat([[fmpq(1, t) ** k for k in range(degree + 1)] for t in nodes])
    solution = system.solve(fmpq_mat([[rational(f(t))] for t in nodes])).entries()
    unit = fmpq(2) ** (rational(f(start)).p.bit_length() - rational(f(start)).q.bit_length() - 12 * degree - 30)
    polynomial = fmpq_poly([(c / unit).floor() * unit for c in solution])
    error = max(abs(rational(f(t)) - polynomial(fmpq(1, t))) for t in far_indices(start))
    return polynomial, ((error / unit).ceil() * 2 + 2) * unit

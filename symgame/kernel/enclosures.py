"""Certified values of infs, sups and infinite sums at one point.

The point's values are written into the limit. An estimate then says what to try, and only a theorem about the
written-out limit, or ball arithmetic, decides anything.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from flint import arb, fmpq, fmpq_poly

from symgame.core.calculus import NoRule, derivative
from symgame.core.claim import Goal
from symgame.core.duties import defined, is_limit
from symgame.core.normal import unfold
from symgame.core.scope import SCALAR_TYPES, Declaration, Scope
from symgame.core.terms import (
    BOOL,
    FALSE,
    FOLDS,
    INT,
    MINUS_OO,
    OO,
    OPERATORS,
    REAL,
    TRUE,
    Term,
    add,
    apply,
    body_at,
    conjunction,
    conjuncts,
    eq,
    le,
    mul,
    negation,
    num,
    range_of,
    rebuild,
    var,
)
from symgame.evaluation import estimates
from symgame.evaluation.algebraic import enclose, real_roots, root_of
from symgame.evaluation.evaluator import Evaluator, Frame
from symgame.evaluation.exact import Exact, fraction, rational
from symgame.evaluation.numbers import TooCostly, Undecided, Undefined, Value
from symgame.evaluation.quadrature import enclosed_integral
from symgame.kernel.extrema import inhabited
from symgame.kernel.theorem import Theorem
from symgame.kernel.witness import Limits

Prove = Callable[[Goal], Theorem | None]
MOST_UNROLLED, LONGEST_HEAD, MOST_BITS = 64, 3000, 1024
WIDTHS = (fmpq(1, 10**45), fmpq(1, 10**5))  # of a ball, over 1 plus its size


def certified_limits(prove: Prove) -> Limits:
    """The value of a limit, exact or as a ball. `Undefined` is certain too; anything else is `Undecided`."""

    def limits(evaluator: Evaluator, term: Term, frame: Frame) -> Value:
        if term.op == "integral":
            with suppress(TooCostly):  # an improper one needs an antiderivative
                return enclosed_integral(evaluator, term, frame)
        if term.is_matrix:
            raise TooCostly(f"{term} cannot be enclosed")
        if term.op in ("inf", "sup") and not evaluator.value(inhabited(term), frame):
            raise Undefined(term)
        instance = _Instance(prove, evaluator, term, frame)
        return instance.series() if term.op == "sum" else instance.guessed()

    return limits


@lru_cache(maxsize=256)  # each number system asks the same questions
def _proves(prove: Prove, goal: Goal) -> bool:
    theorem = prove(goal)
    return theorem is not None and theorem.goal == goal


def _number(x: Value) -> Term:
    return num(fraction(x))


def _polynomial(p: fmpq_poly, x: Term) -> Term:
    return add(*(_number(c) * x**k if k else _number(c) for k, c in enumerate(p.coeffs()) if c))


class _Instance:
    """A limit at one point. An irrational value in it becomes a parameter that is known to lie in its ball."""

    def __init__(self, prove: Prove, evaluator: Evaluator, term: Term, frame: Frame) -> None:
        self.prove, self.evaluator, self.term, self.frame = prove, evaluator, term, frame
        self.parameters: dict[Term, arb] = {}
        self.limit = unfold(self._opened(term, frame, frozenset()))
        scope = Scope(tuple(Declaration(p.data, SCALAR_TYPES["real"]) for p in self.parameters))
        bounds = [
            conjunction(le(_number(ball.lower()), p), le(p, _number(ball.upper())))
            for p, ball in self.parameters.items()
        ]
        self.goal = Goal(scope, (), TRUE).assuming(*bounds)
        centres = {p.data: rational(ball) for p, ball in self.parameters.items()}
        self.guide = Evaluator(scope, Exact(bits=500, tolerant=True), centres, estimates.estimate, most_work=2e6)

    def _opened(self, limit: Term, frame: Frame, moving: frozenset[str]) -> Term:
        x, *ends, body = limit.args
        ends = [self._written(end, frame, moving) for end in ends]
        return rebuild(limit, (x, *ends, self._written(body, frame, moving | x.free)))

    def _written(self, term: Term, frame: Frame, moving: frozenset[str]) -> Term:
        """The term with no free name but parameters and those that are `moving`."""
        evaluator, op = self.evaluator, term.op
        elementary = op in OPERATORS and all(arg.is_scalar or arg.sort == BOOL for arg in term.args)
        if term is OO or term is MINUS_OO or (op == "var" and term.data in moving):
            return term
        if moving.isdisjoint(term.free):
            try:
                value = evaluator.value(term, frame)
            except Undefined:
                raise TooCostly("a part of a limit is undefined, but may be guarded") from None
            if term.sort == BOOL:
                return TRUE if value else FALSE
            if type(value) is fmpq:
                return _number(value)
            if not elementary or op == "ite":
                parameter = var(f"p#{len(self.parameters)}")
                self.parameters[parameter] = enclose(value)
                return parameter
        if is_limit(term):
            return self._opened(term, frame, moving)
        if op in FOLDS and term.is_scalar and moving.isdisjoint(term.args[1].free | term.args[2].free):
            if 0 < len(evaluator.span(term.args[1], term.args[2], frame)) <= MOST_UNROLLED:
                inner = moving - term.args[0].free
                parts = [self._written(term.args[3], each, inner) for each in evaluator.instances(term, frame)]
                combine = {"sum": add, "prod": mul}.get(op) or partial(apply, op.removesuffix("_of"))
                return combine(*parts) if parts[1:] else parts[0]
        elif op == "E" and term.is_scalar and moving.isdisjoint(term.data):
            outcomes = list(evaluator.outcomes(term, frame))
            if len(outcomes) <= MOST_UNROLLED and all(type(chance) is fmpq for _, chance in outcomes):
                return add(*(_number(chance) * self._written(term.args[0], each, moving) for each, chance in outcomes))
        elif elementary and op not in ("defined", "finite"):
            return rebuild(term, [self._written(arg, frame, moving) for arg in term.args])
        raise TooCostly(f"{term} cannot be written out")

    def _shown(self, *conclusions: Term, given: Goal | None = None) -> bool:
        goal = (given or self.goal).showing(unfold(conjunction(*conclusions)))
        return _proves(self.prove, goal)

    def _body(self, x: Value) -> Value:
        """The body at a point of the range, so that `Undefined` from here is true of the limit."""
        self.evaluator.spend(1)
        return self.evaluator.value(self.term.args[3], self.frame.binding(self.term.args[0], x))

    def _deny(self) -> None:
        for duty in conjuncts(unfold(defined(self.limit, self.goal.scope))):
            if self._shown(negation(duty)):
                raise Undefined(self.term)

    def guessed(self) -> Value:
        """An inf, a sup or an integral, as a value or a ball that an estimate suggests and a theorem confirms."""
        limit, duties = self.limit, defined(self.limit, self.goal.scope)
        try:
            with self.guide.numbers.precision():
                guess = rational(self.guide.value(limit))
        except (Undefined, Undecided):
            guess = None
        if guess is not None and self._shown(duties):
            known = self.goal.assuming(unfold(duties))
            units = [width * (1 + abs(guess)).floor() for width in WIDTHS]
            near = [(((guess / unit).floor() - 1) * unit, ((guess / unit).ceil() + 1) * unit) for unit in units]
            for p in estimates.recognised(guess, 1 if self.parameters or not self.evaluator.numbers.algebraic else 4):
                low, high = near[-1]
                roots = [root for root in real_roots(p) if not (root < low or root > high)]
                if p.degree() == 1 and self._shown(eq(limit, _number(-p[0] / p[1])), given=known):
                    return -p[0] / p[1]
                if p.degree() > 1 and len(roots) == 1 and self._between(low, high, known, eq(_polynomial(p, limit), 0)):
                    return root_of(p, lambda: roots[0])  # noqa: B023
            with suppress(NoRule, Undecided, Undefined):
                if limit.op != "integral" and (ball := self._convex_optimum(known)) is not None:
                    return ball
            for low, high in near:
                if self._between(low, high, known):
                    return arb(low).union(arb(high))
        else:
            self._deny()
        raise TooCostly(f"no value of {self.term} was proved")

    def _convex_optimum(self, known: Goal) -> Value | None:
        """A convex body has its least value between any two points where its slope is below and above 0."""
        goal, x = known.with_variable("x", REAL)
        sign, f, inside = 1 if self.limit.op == "inf" else -1, body_at(self.limit, x), range_of(self.limit, x)
        slope = derivative(f, x)
        bend = derivative(slope.value, x)
        numbers = Exact(self.evaluator.numbers.bits)

        def at(term: Term, value: Value) -> Value:
            return Evaluator(
                goal.scope, numbers, {x.data: value} | {p.data: b for p, b in self.parameters.items()}
            ).value(term)

        with self.guide.numbers.precision():
            centre = enclose(estimates.extremum(self.guide, self.limit, self.guide.root)[0]).mid()
        for _ in range(numbers.bits.bit_length()):  # Newton's method only guides
            centre = numbers.settle(
                (centre - numbers.divide(enclose(at(slope.value, centre)), at(bend.value, centre))).mid()
            )
        for bits in (numbers.bits - 24, numbers.bits // 2, 24):
            low, high = (rational(centre + side * (abs(centre) + (centre == 0)) * arb(2) ** -bits) for side in (-1, 1))
            if (
                at(inside, low)
                and at(inside, high)
                and sign * enclose(at(slope.value, low)) < 0 < sign * enclose(at(slope.value, high))
            ):
                convex = self._shown(
                    slope.condition, bend.condition, le(0, sign * bend.value), given=goal.assuming(inside)
                )
                return at(f, arb(low).union(arb(high))) if convex else None
        return None

    def _between(self, low: fmpq, high: fmpq, known: Goal, *more: Term) -> bool:
        return self._shown(le(_number(low), self.limit), le(self.limit, _number(high)), *more, given=known)

    def series(self) -> Value:
        """A head that is added up, and a tail that is compared with a geometric series or with powers of t."""
        if self.evaluator.numbers.bits > 2 * MOST_BITS:
            raise TooCostly(f"a series is enclosed to at most {MOST_BITS} bits")
        first = self.evaluator.end(self.term.args[1], self.frame)
        index, body = self.limit.args[0], self.limit.args[3]

        def roughly(t: int) -> Value:
            return self.guide.value(body, self.guide.root.binding(index, fmpq(t)))

        head = sum((self._body(fmpq(t)) for t in range(first, first + 20)), fmpq(0))
        try:
            with self.guide.numbers.precision():
                tail = estimates.tail_of(roughly, first)
        except Undefined:
            raise TooCostly("a term far out is undefined") from None
        goal, t = self.goal.with_variable("t", INT)
        start = max(tail.start, first + 20)
        if start - first > LONGEST_HEAD:
            raise TooCostly("a series starts too far from its tail")
        head = sum((self._body(fmpq(t)) for t in range(first + 20, start)), head)
        a, after = body_at(self.limit, t), body_at(self.limit, t + 1)
        goal = goal.assuming(le(start, t))
        if self._shown(defined(a, goal.scope), given=goal):
            goal = goal.assuming(unfold(defined(a, goal.scope)), unfold(defined(after, goal.scope)))
            if tail.ratio is None:
                rest = self._slow_tail(goal, t, start, tail, roughly)
            else:
                rest = self._geometric_tail(goal, apply("abs", a), apply("abs", after), start, tail.ratio)
            if rest is not None:
                return self._exact_if_possible(head + rest)
        raise TooCostly(f"no tail of {self.term} was proved")

    def _geometric_tail(self, goal: Goal, size: Term, next_size: Term, start: int, ratio: fmpq) -> Value | None:
        if ratio >= 1:
            if abs(enclose(self._body(fmpq(start)))) > 0 and self._shown(le(size, next_size), given=goal):
                raise Undefined(self.term)
            return None
        if not self._shown(le(next_size, _number(ratio) * size), given=goal):
            return None
        total, unit = arb(0), arb(2) ** -min(self.evaluator.numbers.bits, MOST_BITS)
        end = start + (LONGEST_HEAD if (1 - ratio) * LONGEST_HEAD > 10 else 1)  # a head that would not help is left out
        for t in range(start, end):
            term = enclose(self._body(fmpq(t)))
            error = (abs(term) / (1 - ratio)).abs_upper()
            if error <= unit * abs(total).mid() or t + 1 == end:
                break
            total += term
        return total + arb(0, error)

    def _slow_tail(
        self, goal: Goal, t: Term, start: int, tail: estimates.Tail, roughly: Callable[[int], Value]
    ) -> Value | None:
        """If t^p times the term is within e of a polynomial in 1/t, the tail is one in Hurwitz's zeta function."""
        a, after, p = body_at(self.limit, t), body_at(self.limit, t + 1), tail.power
        size = apply("abs", a)
        scaled = (size if tail.alternates else a) * t ** _number(p)

        def sample(k: int) -> Value:
            return (abs if tail.alternates else arb)(enclose(roughly(k))) * arb(k) ** p

        with self.guide.numbers.precision():
            samples = [rational(sample(k)) for k in estimates.far_indices(start)]
            fits = [estimates.fitted(sample, start, degree) for degree in (20, 0) if p > 1 and not tail.alternates]
        least, most = (f(map(abs, samples)) for f in (min, max))
        if p <= (0 if tail.alternates else 1):
            signed = scaled if samples[-1] > 0 else -scaled
            if least > 0 and self._shown(le(_number(least / 2), signed), given=goal):
                raise Undefined(self.term)
        elif tail.alternates:
            conditions = le(a * after, 0), le(apply("abs", after), size), le(scaled, _number(2 * most))
            if self._shown(*conditions, given=goal):
                return arb(0).union(enclose(self._body(fmpq(start))))
        for polynomial, error in fits:
            gap = scaled - _polynomial(polynomial, 1 / t)
            if self._shown(le(gap, _number(error)), le(_number(-error), gap), given=goal):
                weights = [*enumerate(map(arb, polynomial.coeffs())), (0, arb(0, arb(error).abs_upper()))]
                return sum(weight * arb(p + k).zeta(start) for k, weight in weights)
        return None

    def _exact_if_possible(self, ball: arb) -> Value:
        for p in estimates.recognised(ball, 1):
            value = -p[0] / p[1]
            if self._shown(defined(self.limit, self.goal.scope), eq(self.limit, _number(value))):
                return value
        return ball

"""Asymptotic expansions for a recursion u -> u + a·u² + ..., which has no closed form.

Abel's function turns a term into a count of steps, the scale s. Inverting it gives the term as a series in 1/s whose
coefficients are polynomials in log s. A sum along the recursion is the difference of such series at its two ends.
"""

from __future__ import annotations

from dataclasses import field
from fractions import Fraction
from functools import reduce
from math import gcd, lcm, prod

from flint import fmpq_mpoly

from symgame.core.normal import collected, tidy_indices, unfold
from symgame.core.records import record
from symgame.core.scope import Scope
from symgame.core.terms import ONE, OO, ZERO, Term, add, apply, fresh_name, mul, num, substitute, subterms, var
from symgame.errors import InputError
from symgame.evaluation.evaluator import Evaluator, Frame
from symgame.evaluation.exact import Exact, fraction
from symgame.evaluation.numbers import Undecided, Undefined
from symgame.kernel.polynomials import Ratio, Ring
from symgame.recursions.abel import Abel
from symgame.recursions.marching import lag, lags
from symgame.recursions.series import NotAnalytic, Series, analytic, antidifference, quadratic_coefficient

MAX_TERMS = 30
MAX_ATOMS = 24
SPARE = 6  # terms of a series that may be lost to poles and cancellation
CONSTANT_DIGITS = 30
APPROACH = 100_000  # steps within which a recursion must come near 0 for its constants to be computed


@record
class Expansion:
    """A term is `series` + O(`error`) as each scale grows. It is not an identity, and the series may diverge.

    `scales` says what each scale stands for. `constants` are the names that depend on the starting value, with
    their certified digits, or None where the start has a parameter in it. `condition` is what is taken for granted.
    """

    series: Term
    error: Term
    scales: dict[Term, Term]
    constants: dict[Term, str | None] = field(default_factory=dict)
    condition: str = ""

    def __str__(self) -> str:
        names = [f"{name} = {meaning}" for name, meaning in self.scales.items()]
        names += [
            f"{name} = {digits}..." if digits else f"{name} is a constant" for name, digits in self.constants.items()
        ]
        growing = " and ".join(map(str, self.scales))
        return f"{self.series} + O({self.error}) as {growing} -> oo{self.condition}, where {', '.join(names)}"


class Formulas:
    """Quotients of polynomials in a claim's constants, as a `Field`. Any other constant is one more variable."""

    def __init__(self) -> None:
        self.ring, self.atoms = Ring(MAX_ATOMS), list[Term]()

    def number(self, value: Fraction | int) -> Ratio:
        return self.ring.number(value)

    def is_zero(self, c: Ratio) -> bool:
        return c.top.is_zero()

    def of(self, term: Term) -> Ratio:
        match term.op, term.args:
            case "num", _:
                return self.number(term.data)
            case "add" | "mul", args:
                return reduce(Ratio.__add__ if term.op == "add" else Ratio.__mul__, map(self.of, args))
            case "neg", [a]:
                return -self.of(a)
            case "div", [a, b] if not self.is_zero(self.of(b)):
                return self.of(a) * self.of(b) ** -1
            case "pow", [a, b] if b.op == "num" and b.data.denominator == 1 and 0 < b.data < 100:
                return self.of(a) ** int(b.data)
        if term not in self.atoms:
            if len(self.atoms) == MAX_ATOMS:
                raise NotAnalytic("there are too many constants")
            self.atoms.append(term)
        return self.ring.variable(self.atoms.index(term))

    def function(self, op: str, *operands: Ratio) -> Ratio:
        term = apply(op, *map(self.term, operands))
        if not term.free:
            with (numbers := Exact()).precision():
                value = Evaluator(Scope(), numbers, {}).value(term)
            term = num(fraction(value)) if hasattr(value, "q") else term
        return self.of(term)

    def term(self, c: Ratio, over: Term = ONE) -> Term:
        """c/over, with whole coefficients."""
        common = lcm(*(int(k.q) for p in (c.top, c.bottom) for k in p.coeffs()))
        common //= reduce(gcd, (int(k * common) for p in (c.top, c.bottom) for k in p.coeffs()))
        negative = not self.is_zero(c) and c.top.leading_coefficient() < 0
        top, bottom = self._polynomial(c.top * (-common if negative else common)), self._polynomial(c.bottom * common)
        bottom = _product(bottom, over)
        quotient = top if bottom is ONE else top / bottom
        return -quotient if negative else quotient

    def _polynomial(self, p: fmpq_mpoly) -> Term:
        parts = []
        for k, powers in self.ring.monomials(p):
            part = _product(num(abs(int(k))), *(_power(self.atoms[j], n) for j, n in powers))
            parts.append(part if k > 0 else -part)
        return add(*parts)


def _product(*factors: Term) -> Term:
    return mul(*(factor for factor in factors if factor is not ONE))


def _power(x: Term, n: int) -> Term:
    return ONE if n == 0 else x if n == 1 else x**n


def _sign(term: Term, scope: Scope) -> int:
    """1 or -1 where the declared types make the sign plain, and else 0."""
    signs = [_sign(arg, scope) for arg in term.args]
    match term.op:
        case "num":
            return (term.data > 0) - (term.data < 0)
        case "var":
            kind = scope.declared[term.data].type
            above = _sign(kind.low, scope) > 0 or (kind.low is ZERO and kind.open_ends[0])
            return 1 if above else -(_sign(kind.high, scope) < 0 or (kind.high is ZERO and kind.open_ends[1]))
        case "mul" | "div" | "neg":
            return prod(signs) * (-1 if term.op == "neg" else 1)
        case "add":
            return signs[0] if len(set(signs)) == 1 else 0
    return int(term.op in ("exp", "pi") or (term.op in ("sqrt", "pow") and signs[0] > 0))


def expansion(term: Term, scope: Scope, order: int = 3) -> Expansion | None:
    """`order` powers of the scale, for a function of one entry (z[t], 1/z[t]) or a sum of one; None for other terms.

    The sequence has one starting value and the step u -> u + a·u² + .... Either it tends to 0, or it starts from a
    value that does, such as 1/T.
    """
    if not 1 <= order <= MAX_TERMS:
        raise InputError(f"an expansion has from 1 to {MAX_TERMS} terms, not {order}")
    term = tidy_indices(unfold(term))
    body = term.args[3] if term.op == "sum" else term
    entries = [part for part in subterms(body) if part.op == "at" and part.data in scope.recursions]
    if len(entries) != 1 or not (term.is_scalar and entries[0].is_scalar):
        return None
    try:
        return _Orbit(scope, entries[0], order).expand(term, body)
    except (NotAnalytic, Undefined, Undecided):
        return None


class _Orbit:
    """A recursion in the variable v = |a·u|, whose step is v + sign·v² + ...."""

    def __init__(self, scope: Scope, entry: Term, order: int) -> None:
        self.scope, self.entry, self.order, self.field = scope, entry, order, Formulas()
        rules = sorted(scope.recursions[entry.data].rules, key=lambda rule: rule.is_step)
        used = lags(entry.data, rules[-1], scope)
        if len(rules) != 2 or not used or len(used) != 1 or set(used.values()) - {1, -1}:
            raise NotAnalytic("the recursion is not of the first order")
        (self.u, back), rule = next(iter(used.items())), rules[1]
        self.direction, self.body, self.origin = -back, rule.body, rules[0].ranges[0][0]
        self.start = unfold(rules[0].value(self.origin))
        self.growing = entry.args[0].free.union(*(end.free for end in rule.ranges[0]), rule.indices[0].free)
        joined = collected(rule.ranges[0][back > 0] + back - self.origin) is ZERO
        if not joined or rules[0].ranges[0][1] is not self.origin or not self.start.free <= scope.declared.keys():
            raise NotAnalytic("the step does not follow the starting value")
        a = quadratic_coefficient(self._fixed(self.body, self.u), self.u, self.field)
        side = _sign(self.field.term(a), scope) * _sign(self.start, scope)
        self.small = not self.start.free.isdisjoint(self.growing) or (side > 0 and bool(self.start.free))
        if (self.small and not side) or (side > 0 and not self.small):
            raise NotAnalytic("the recursion is not seen to stay near 0")
        self.sign = side or -1
        self.scale = a * self.field.number(self.sign)
        self.step = self._in_v(self.body, self.u, order + 3 * SPARE).scaled(self.scale).stripped()
        self.abel = antidifference(self.step, self.sign, self._in_v(ONE, self.u, order + SPARE).cut(order + SPARE))
        self.scales: dict[Term, Term] = {}
        self.constants: dict[Term, str | None] = {}

    def _fixed(self, term: Term, part: Term) -> Term:
        if not substitute(term, {part: ONE}).free.isdisjoint({*self.growing, *self.scope.recursions}):
            raise NotAnalytic(f"{term} depends on the index in another way")
        return term

    def _in_v(self, term: Term, u: Term, length: int) -> Series:
        return analytic(term, u, Series.monomial(self.field, self.scale**-1, 1, length)).stripped()

    def _name(self, hint: str) -> Term:
        taken = {*self.scope.names, *self.growing, *(name.data for name in (*self.scales, *self.constants))}
        return var(fresh_name(hint, taken))

    def expand(self, term: Term, body: Term) -> Expansion:
        g = self._in_v(self._fixed(body, self.entry), self.entry, self.order + 2 * SPARE).cut(self.order + SPARE - 2)
        if term.op != "sum":
            parts = [self._far(collected(self.entry.args[0]), dict(enumerate(g.terms, g.low)), self.field.number(0), 1)]
        else:
            shift = lag(self.entry, term.args[0])
            if shift is None or OO in term.args:
                raise NotAnalytic("the sum does not run along the recursion")
            first, last = (collected(end + shift) for end in term.args[1:3][:: self.direction])
            s = antidifference(self.step, self.sign, g)
            parts = [self._far(collected(last + self.direction), s | {0: self.field.number(0)}, s.get(0), 1)]
            parts.append(self._first_end(first, s, substitute(body, {self.entry: self.u})))
        errors = [error for _, error in parts if error is not ZERO]
        condition = "" if self.small or not self.start.free else f", provided that {self.entry.data} tends to 0"
        if self.small:
            condition = f" and {self.start} -> 0"
        series = add(*(series for series, _ in parts if series is not ZERO))
        return Expansion(series, add(*dict.fromkeys(errors)), self.scales, self.constants, condition)

    def _steps(self, index: Term) -> Term:
        return collected((index - self.origin) * self.direction)

    def _first_end(self, index: Term, s: dict[int, Ratio], summand: Term) -> tuple[Term, Term]:
        """Minus the antidifference where a sum starts."""
        steps = self._steps(index)
        if steps.op != "num":
            return self._far(index, s | {0: self.field.number(0)}, s.get(0), -1)
        if not 0 <= steps.data <= MAX_TERMS:
            raise NotAnalytic("the sum starts outside the recursion")
        if self.small:
            return self._at_start(s, int(steps.data), -1, ZERO)
        name = self._name("K")
        self.constants[name] = self._constant(summand, int(steps.data))
        return name, ZERO

    def _at_start(self, s: dict[int, Ratio], steps: int, weight: int, plus: Term) -> tuple[Term, Term]:
        """A multiple of an antidifference, a few steps from a small start, and the order of what is left out."""
        field, x = self.field, self.field.of(self.start) * self.scale
        v = Series.monomial(field, field.number(1), 1, self.order + SPARE)
        for _ in range(steps):
            v = _composed(dict(enumerate(self.step.terms, 1)), v)
        zero, times = field.number(0), field.number(weight)
        series = _composed(s | {0: zero}, v) + v.scaled(field.number(1), -1).function("log").scaled(s.get(0, zero))
        last = min(series.end, self.order + min(0, series.low + 1))
        leading = sum((series[k] * x**k * times for k in range(series.low, 1)), field.of(plus))
        flipped = x.top.is_constant() and not x.bottom.is_constant()
        log = field.function("log", x**-1 if flipped else x) * s.get(0, zero) * field.number(-1 if flipped else 1)
        parts = [leading, log * times, *(series[k] * x**k * times for k in range(1, last))]
        error = field.of(self.start) ** max(last, 1) * field.number(_sign(self.start, self.scope) ** max(last, 1))
        return add(*(field.term(part) for part in parts if not field.is_zero(part))), field.term(error)

    def _far(self, index: Term, powers: dict[int, Ratio], log: Ratio | None, weight: int) -> tuple[Term, Term]:
        """A multiple of log·log(v) plus a Laurent series in v, at an entry that is many steps on."""
        steps, field = self._steps(index), self.field
        if steps.op == "num":
            raise NotAnalytic("the entry is near the start")
        s, count = self._name("s"), collected(steps * -self.sign)
        if self.small:
            self.scales[s], cut = self._at_start(self.abel, 0, -self.sign, count)
        else:
            if not self.constants:
                self.constants[self._name("C")] = self._constant(ONE, 0)
            self.scales[s], cut = count + next(iter(self.constants)), ZERO
        log_s = field.of(apply("log", s))
        w = self._inverted(log_s)
        series = _composed(powers, w.scaled(field.number(1), 1))
        if log is not None:
            series += (w.function("log") - Series.monomial(field, log_s, 0, len(w.terms))).scaled(log)
        series = series.scaled(field.number(weight)).stripped()
        shown = [(k, series[k]) for k in range(series.low, series.low + self.order) if not field.is_zero(series[k])]
        parts = [self._over(c, s, k) for k, c in shown]
        omitted = series.low + self.order
        degree = max(int(series[omitted].top.degrees()[field.atoms.index(apply("log", s))]), 0)
        error = self._over(log_s**degree, s, omitted)
        if cut is not ZERO:  # the scale is cut short too
            error += self._over(field.of(cut), s, series.low + 1)
        return add(*parts), error

    def _over(self, c: Ratio, s: Term, k: int) -> Term:
        return self.field.term(c, _power(s, k)) if k >= 0 else self.field.term(c * self.field.of(s) ** -k)

    def _inverted(self, log_s: Ratio) -> Series:
        """The w with v = w/s, from s = 1/v - sign·(c·log v + the regular part of Abel's function)."""
        field, c = self.field, self.abel
        one = Series.monomial(field, field.number(1), 0, self.order + 2)
        w = one.cut(1)
        for length in range(1, self.order + 2):
            regular = _composed({k: c[k] for k in range(1, length + 1)}, w.scaled(field.number(1), 1))
            rest = (w.function("log") - one.scaled(log_s)).scaled(c[0]) + regular
            w = (one + rest.scaled(field.number(self.sign), 1)).inverse()
        return w

    def _constant(self, summand: Term, skipped: int) -> str | None:
        """Abel's function at the start; or for a summand, the constant term of its sum from `skipped` steps on."""
        if self.start.free or (self.body.free | summand.free) - {self.entry.data} - self.u.free:
            return None
        with (numbers := Exact(bits=8 * CONSTANT_DIGITS + 100)).precision():
            evaluator = Evaluator(Scope(), numbers, {})
            u, total = evaluator.value(self.start), numbers.constant(0)
            side = numbers.sign(evaluator.value(unfold(self.field.term(self.scale))))
            try:
                abel = Abel(evaluator, self.body, self.u, side, summand)
            except NotAnalytic:
                return None
            for n in range(APPROACH):
                if n >= skipped and (v := abel.near(u)) is not None:
                    value = abel.total(v) + abel.total.error(v) - total
                    return (value if summand is ONE else -value).str(CONSTANT_DIGITS, radius=False)
                frame = Frame(evaluator.root, self.u.free, {self.u: u})
                total = numbers.settle(total + evaluator.value(summand, frame) * (n >= skipped))
                u = evaluator.value(self.body, frame)
        raise NotAnalytic("the recursion does not come near 0")


def _composed(powers: dict[int, Ratio], v: Series) -> Series:
    """The sum of powers[k]·v^k, for a v of order 1."""
    low, end = min(powers), max(powers) + 1
    power = reduce(Series.__mul__, [v if low > 0 else v.inverse()] * abs(low), v.constant(ONE))
    total = power.scaled(powers[low]).cut(end - low)
    for k in range(low + 1, total.end):
        power = power.cut(total.end - k) * v
        total += power.scaled(powers[k])
    return total

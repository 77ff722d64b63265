"""A small computer algebra for guessing: scalars as quotients of polynomials in atoms.

Roots, powers, logarithms and factorials are split as far as the known signs allow, so that equal values mostly
have equal forms. Nothing here is trusted, and it ignores where a term is undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce, wraps
from math import prod
from typing import Any, TypeVar

from flint import fmpq

from symgame.core.calculus import NoRule, derivative
from symgame.core.normal import canonical, tidy_indices
from symgame.core.scope import Scope
from symgame.core.terms import BINDERS, CHANCE, INT, ONE, OO, Term, apply, eq, num, rebuild, substitute
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.exact import Exact, fraction
from symgame.evaluation.numbers import Undecided, Undefined
from symgame.kernel.polynomials import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    Polynomial,
    Ratio,
    Ring,
    Signs,
)
from symgame.kernel.translation import ALWAYS, RELATIONS
from symgame.provers.prover import GaveUp

VARIABLES, HIGHEST_POWER, MOST_TERMS, LONGEST_SHIFT = 60, 200, 2000, 30
NEGATIVE = frozenset([-1])
R = TypeVar("R")
EULER = apply("exp", 1)


def _remembered(method: Callable[[Form], R]) -> Callable[[Form], R]:
    """Keep a result until the algebra learns a sign."""

    @wraps(method)
    def remembered(x: Form) -> R:
        key = method, x.ratio.key
        if key not in x.algebra.memory:
            x.algebra.memory[key] = method(x)
        return x.algebra.memory[key]

    return remembered


class Form:
    """A scalar in an `Algebra`. Dividing by a form that is plainly 0 raises `ZeroDivisionError`."""

    def __init__(self, algebra: Algebra, ratio: Ratio) -> None:
        if len(ratio.top) + len(ratio.bottom) > MOST_TERMS:
            raise GaveUp("a formula has grown too long")
        self.algebra, self.ratio = algebra, ratio

    def __add__(self, other: Scalar) -> Form:
        ratio = self.ratio + self.algebra(other).ratio
        return (
            Form(self.algebra, ratio)
            if ratio.bottom.is_one() and self.ratio.bottom.is_one()
            else self.algebra.reduced(ratio)
        )

    def __mul__(self, other: Scalar) -> Form:
        return self.algebra.reduced(self.ratio * self.algebra(other).ratio)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Form:
        return Form(self.algebra, -self.ratio)

    def __sub__(self, other: Scalar) -> Form:
        return self + -self.algebra(other)

    def __rsub__(self, other: Scalar) -> Form:
        return -self + other

    def __truediv__(self, other: Scalar) -> Form:
        return self * self.algebra(other) ** -1

    def __rtruediv__(self, other: Scalar) -> Form:
        return self**-1 * other

    def __pow__(self, exponent: Scalar) -> Form:
        if not isinstance(exponent, int):
            return self.algebra.power(self, self.algebra(exponent))
        if exponent < 0 and not self:
            raise ZeroDivisionError
        if abs(exponent) > HIGHEST_POWER or (abs(exponent) > 12 and len(self.ratio.top) + len(self.ratio.bottom) > 4):
            raise GaveUp("a power is too high")
        return self.algebra.reduced(self.ratio**exponent)

    def __bool__(self) -> bool:
        return not self.ratio.top.is_zero()

    def __repr__(self) -> str:
        return str(self.term)

    @property
    @_remembered
    def term(self) -> Term:
        from symgame.provers.extrema.writing import written  # it is built on this module

        return written(self)

    @property
    def constant(self) -> Fraction | None:
        value = self.ratio.constant
        return None if value is None else fraction(value)

    @property
    def offset(self) -> Fraction:
        """The numerator's constant term."""
        return next((c for c, powers in self.monomials() if not powers), Fraction(0))

    @property
    def top(self) -> Form:
        return self.algebra.polynomial(self.ratio.top)

    @property
    def bottom(self) -> Form:
        return self.algebra.polynomial(self.ratio.bottom)

    @property
    @_remembered
    def signs(self) -> Signs:
        return self.algebra.ring.sign(self.ratio)

    @property
    def is_whole(self) -> bool:
        plain = self.ratio.bottom.is_one() and all(c.q == 1 for c in self.ratio.top.coeffs())
        return plain and all(self.algebra.atoms[k].sort == INT for k in self.atoms())

    def atoms(self, x: Term | None = None) -> list[int]:
        """The places of the atoms in it, or of those among them that mention x."""
        degrees = zip(self.algebra.atoms, self.ratio.top.degrees(), self.ratio.bottom.degrees())
        return [k for k, (atom, m, n) in enumerate(degrees) if (m > 0 or n > 0) and (x is None or x.data in atom.free)]

    @_remembered
    def factors(self) -> tuple[Fraction, list[tuple[Form, int]]]:
        """A constant, and irreducible factors with their powers. A factor that is never positive is negated."""
        constant, factors = self.algebra.ring.factors(self.ratio)
        found = []
        for f, m in factors:
            flip = 1 if 1 in self.algebra.ring.factor_sign(f) else -1
            constant *= flip ** (m % 2)
            found.append((self.algebra.polynomial(f * flip), m))
        return fraction(constant), found

    def coefficients(self, k: int) -> list[Form]:
        """Those of the powers of an atom that is not in the denominator, lowest first."""
        p, atom, found = self.ratio.top, self.algebra.ring.context.gen(k), []
        while not p.is_zero():
            lowest = p.subs({k: 0})
            found.append(Form(self.algebra, Ratio.of(lowest, self.ratio.bottom)))
            p = (p - lowest) / atom
        return found

    def monomials(self) -> Iterator[tuple[Fraction, list[tuple[int, int]]]]:
        """The numerator's terms: a coefficient, and places of atoms with their powers."""
        return ((fraction(c), powers) for c, powers in self.algebra.ring.monomials(self.ratio.top))

    def summands(self) -> Iterator[tuple[Fraction, Form]]:
        """Rational multiples of simpler forms that add up to this one: p/(p - 1) is 1 + 1/(p - 1)."""
        whole, rest = divmod(self.ratio.top, self.ratio.bottom)
        for part, bottom in ((whole, self.algebra.ring.one), (rest, self.ratio.bottom)):
            for powers, c in part.terms():
                yield fraction(c), Form(self.algebra, Ratio.of(self.algebra.ring.context.term(1, powers), bottom))

    def at(self, x: Term, value: Scalar) -> Form:
        """With a value for x, which is a name or an atom."""
        point, atoms = value if isinstance(value, Term) else self.algebra(value).term, self.algebra.atoms
        moved = {k: substitute(atoms[k], {x: point}) for k in self.atoms()}
        return self.replaced({k: self.algebra(term) for k, term in moved.items() if term is not atoms[k]})

    def shifted(self, t: Term, k: int) -> Form:
        return self.at(t, t + k) if k else self

    def special(self, t: Term) -> list[int]:
        """The places of the atoms that keep this from being a rational function of t."""
        return [k for k in self.atoms(t) if self.algebra.atoms[k] is not t]

    def slope(self, x: Term) -> Form:
        """The derivative in x."""
        top, bottom, total = self.ratio.top, self.ratio.bottom, self.algebra(0)
        for k in self.atoms(x):
            partial = Ratio.of(top.derivative(k) * bottom - top * bottom.derivative(k), bottom**2)
            try:
                total += Form(self.algebra, partial) * derivative(self.algebra.atoms[k], x).value
            except NoRule as error:
                raise GaveUp(str(error)) from None
        return total

    def grouped(self, places: Collection[int]) -> dict[tuple[tuple[int, int], ...], Form]:
        """The numerator's coefficient for each monomial in the atoms at these places."""
        groups: dict[tuple[tuple[int, int], ...], Form] = {}
        for c, powers in self.monomials():
            key = tuple((k, n) for k, n in powers if k in places)
            groups[key] = c * self.algebra.monomial((k, n) for k, n in powers if k not in places) + groups.get(key, 0)
        return groups

    def replaced(self, values: dict[int, Form]) -> Form:
        """With values for some atoms, all at once."""

        def evaluated(p: Form, places: list[int]) -> Form:
            if not places or p.constant is not None:
                return p
            parts = [evaluated(c, places[1:]) for c in p.coefficients(places[0])]
            return reduce(lambda total, c: total * values[places[0]] + c, reversed(parts))

        return evaluated(self.top, list(values)) / evaluated(self.bottom, list(values))


Scalar = Form | Term | int | Fraction


class Algebra:
    """Call it on a term for its form. Each atom is a term; a power or a logarithm also has its parts on record."""

    def __init__(self) -> None:
        self.ring = Ring(VARIABLES)
        self.atoms: list[Term] = []
        self.powers: dict[int, tuple[Form, Form]] = {}  # base and exponent; a root has a constant exponent
        self.logs: dict[int, Form] = {}
        self.values: dict[Term, Form] = {}  # for the atoms that an equation has eliminated
        self._places: dict[Term, int] = {}
        self._relations: list[tuple[int, int, Form]] = []  # an atom, a power of it, and the value of that power
        self.memory: dict[Any, Any] = {}

    def __call__(self, x: Scalar) -> Form:
        if isinstance(x, Form):
            return x
        if not isinstance(x, Term):
            return Form(self, self.ring.number(x))
        if x not in self.memory:
            self.memory[x] = self._form(x)
        return self.memory[x]

    def polynomial(self, p: Polynomial) -> Form:
        return Form(self, Ratio(p, self.ring.one))

    def variable(self, k: int) -> Form:
        return Form(self, self.ring.variable(k))

    def monomial(self, powers: Iterable[tuple[int, int]]) -> Form:
        return self.polynomial(prod((self.ring.context.gen(k) ** n for k, n in powers), start=self.ring.one))

    def place(self, term: Term, signs: Signs = ANY) -> int:
        """The place of an atom, which is added if it is new."""
        key = canonical(term)
        if key not in self._places:
            if len(self.atoms) == VARIABLES:
                raise GaveUp("a formula has too many parts")
            self._places[key] = len(self.atoms)
            self.atoms.append(term)
            self.ring.variable_signs[self._places[key]] = signs
        elif not self.ring.variable_signs[self._places[key]] <= signs:
            self.learn(self.variable(self._places[key]), signs)
        return self._places[key]

    def atom(self, term: Term, signs: Signs = ANY) -> Form:
        return self.values[term] if term in self.values else self.variable(self.place(term, signs))

    def learn(self, x: Form, signs: Signs) -> None:
        self.ring.learn(x.ratio, signs)
        self.memory.clear()

    def reduced(self, ratio: Ratio) -> Form:
        """With no power of a root that its radicand could replace, and no root as a factor of the denominator."""
        tops, bottoms = (p.degrees() for p in (ratio.top, ratio.bottom)) if self._relations else ((), ())
        for k, order, radicand in reversed(self._relations):
            if max(tops[k], bottoms[k]) >= order:
                return self._lowered(ratio.top, k, order, radicand) / self._lowered(ratio.bottom, k, order, radicand)
            if bottoms[k] > 0:
                root, rest = self.ring.context.gen(k), ratio.bottom.subs({k: 0})
                if rest.is_zero() or order == 2:
                    mate = root if rest.is_zero() else 2 * rest - ratio.bottom
                    bottom = self._lowered(ratio.bottom * mate ** (order - 1), k, order, radicand)
                    if rest.is_zero() or (len(bottom.ratio.top) == 1 and 0 not in bottom.signs):
                        return self._lowered(ratio.top * mate ** (order - 1), k, order, radicand) / bottom
        return Form(self, ratio)

    def cancelled(self, x: Form) -> Form:
        """Without the common factors that show only when each name under a root is written as that root's power."""
        names = list(self.ring.context.gens())
        for k, order, radicand in self._relations:
            if k in x.atoms() and (j := self._single(radicand)) is not None:
                names[j] = names[k] ** order
        top, bottom = x.ratio.top.compose(*names), x.ratio.bottom.compose(*names)
        return self.reduced(Ratio.of(top, bottom)) if len(top.gcd(bottom)) > 1 else x

    def _lowered(self, p: Polynomial, k: int, order: int, radicand: Form) -> Form:
        parts = enumerate(self.polynomial(p).coefficients(k))
        root = self.ring.variable(k)
        terms = (c.ratio * root ** (n % order) * radicand.ratio ** (n // order) for n, c in parts if c)
        return self.reduced(sum(terms, self.ring.number(0)))

    def truth(self, condition: Term) -> bool | None:
        """What the known signs say of a condition."""
        op, args = condition.op, condition.args
        if op == "not":
            inner = self.truth(args[0])
            return None if inner is None else not inner
        if op in ("and", "or"):
            parts = [self.truth(arg) for arg in args]
            return op == "or" if (op == "or") in parts else None if None in parts else op == "and"
        if op not in RELATIONS or not args[0].is_scalar:
            return None
        signs = (self(args[1]) - args[0]).signs
        return True if signs <= RELATIONS[op] else None if signs & RELATIONS[op] else False

    def _form(self, term: Term) -> Form:
        op = term.op
        if op == "num":
            return self(term.data)
        if op == "ite":
            truth = self.truth(term.args[0])
            return self.atom(term) if truth is None else self(term.args[1 if truth else 2])
        if op in BINDERS or op in CHANCE or not all(arg.is_scalar and arg is not OO for arg in term.args):
            square = op == "matmul" and term.args[0] is term.args[1].T
            return self.atom(tidy_indices(term), NONNEGATIVE if square else ALWAYS.get(op, ANY))
        values = [self(arg) for arg in term.args]
        match op, values:
            case "add", _:
                return sum(values, self(0))
            case "mul", _:
                return prod(values, start=self(1))
            case "neg", [a]:
                return -a
            case "div", [a, b]:
                return a / b
            case "pow", [a, b]:
                return self.power(a, b)
            case "sqrt", [a]:
                return a ** Fraction(1, 2)
            case "exp", [a]:
                return self.exp(a)
            case (("sinh" | "cosh" | "tanh"), [a]):
                odd, even = self.exp(a) - self.exp(-a), self.exp(a) + self.exp(-a)
                return odd / even if op == "tanh" else (odd if op == "sinh" else even) / 2
            case (("log" | "log2"), [a]):
                return self.log(a) / (1 if op == "log" else self.log(self(2)))
            case "abs", [a] if not a.signs >= NONZERO:
                return a if a.signs <= NONNEGATIVE else -a
            case "sign", [a] if len(a.signs) == 1:
                return self(min(a.signs))
            case (("max" | "min"), _):
                for a in values:
                    if all((a - b if op == "max" else b - a).signs <= NONNEGATIVE for b in values):
                        return a
            case (("floor" | "ceil"), [a]):
                return a if a.is_whole else self._rounded(term, a)
            case "binomial", [n, k]:
                for j in (k.constant, (n - k).constant):
                    if j is not None and j <= LONGEST_SHIFT:
                        return prod(((n - i) / (i + 1) for i in range(int(j))), start=self(int(j >= 0)))
            case (("factorial" | "harmonic"), [a]):
                return self._shifted(op, a)
            case (("sin" | "cos" | "tan" | "atan"), [a]) if not a:
                return self(int(op == "cos"))
        signs = NONNEGATIVE if op == "abs" else POSITIVE if op == "pi" else ALWAYS.get(op, ANY)
        return self.atom(tidy_indices(rebuild(term, [value.term for value in values])), signs)

    def _rounded(self, term: Term, a: Form) -> Form:
        if not a.term.free:
            with suppress(Undecided, Undefined), (numbers := Exact()).precision():
                return self(fraction(Evaluator(Scope(), numbers, {}).value(apply(term.op, a.term))))
        if (a - a.offset).is_whole:
            return a - a.offset + self._rounded(term, self(a.offset))
        below, above = (a, 1 - a) if term.op == "floor" else (1 - a, a)
        if below.signs <= NONNEGATIVE and above.signs == POSITIVE:
            return self(int(term.op == "ceil"))
        inner = term.args[0]
        written = apply("log2", self(inner.args[0]).term) if inner.op == "log2" else a.term
        return self.atom(apply(term.op, written), NONNEGATIVE if a.signs <= NONNEGATIVE else ANY)

    def _shifted(self, op: str, a: Form) -> Form:
        """A factorial or a harmonic number, from the one whose argument has no constant term."""
        shift = int(a.offset) if a.offset.denominator == 1 and abs(a.offset) <= LONGEST_SHIFT else 0
        core = a - shift
        steps = [core + j for j in (range(1, shift + 1) if shift > 0 else range(0, shift, -1))]
        direction = 1 if shift > 0 else -1
        if op == "harmonic":
            start = self.atom(apply(op, core.term), NONNEGATIVE) if core else self(0)
            return sum((direction / step for step in steps), start)
        start = self.atom(apply(op, core.term), POSITIVE) if core else self(1)
        return prod((step**direction for step in steps), start=start)

    def _pieces(self, x: Form, whole: bool = False) -> Iterator[tuple[Form, int]]:
        """Factors, with their powers, that a power or a logarithm may take one at a time."""
        constant, factors = x.factors()
        rest = self(1 if constant > 0 else -1)
        for n, direction in ((abs(constant.numerator), 1), (constant.denominator, -1)):
            yield from ((self(int(p)), direction * int(m)) for p, m in fmpq(n).p.factor_smooth(15))
        for f, m in factors:
            if whole or f.signs <= NONNEGATIVE:
                yield f, m
            else:
                rest *= f**m
        if rest.constant != 1:
            yield rest, 1

    def _single(self, x: Form) -> int | None:
        """The place of the atom that x is."""
        places = x.atoms()
        return places[0] if len(places) == 1 and not x - self.variable(places[0]) else None

    def exp(self, x: Form) -> Form:
        return self.power(self.atom(EULER, POSITIVE), x)

    def log(self, x: Form) -> Form:
        if not x:
            raise ZeroDivisionError
        total = self(0)
        for piece, m in self._pieces(x):
            k = self._single(piece)
            if k is not None and self.atoms[k] is EULER:
                total += m
            elif k in self.powers and self.powers[k][0].signs <= NONNEGATIVE:
                total += m * self.powers[k][1] * self.log(self.powers[k][0])
            else:
                term, above = apply("log", piece.term), (piece - 1).signs
                self.logs[self.place(term, above)] = piece
                total += m * self.atom(term)
        return total

    def power(self, base: Form, exponent: Form) -> Form:
        n = exponent.constant
        if n is not None and n.denominator == 1:
            return base ** int(n)
        if not base:
            if exponent.signs == NEGATIVE:
                raise ZeroDivisionError
            return self(apply("ite", eq(exponent.term, 0), 1, 0))
        result = self(1)
        for piece, m in self._pieces(base, exponent.is_whole):
            k = self._single(piece)
            if k in self.powers and (exponent.is_whole or self.powers[k][0].signs <= NONNEGATIVE):
                inner, times = self.powers[k]
                if (times * exponent).constant is None or times.constant is not None:
                    piece, m = inner, times * m  # type: ignore[assignment]
            for c, unit in (exponent * m).summands():
                result *= self._rational_power(self._unit_power(piece, unit), c)
        return result

    def _unit_power(self, base: Form, unit: Form) -> Form:
        """A base to a monomial."""
        if unit.constant is not None:
            return base
        euler = base.term is EULER
        for k in unit.atoms() if euler else ():
            if k in self.logs and k not in (unit / self.variable(k)).atoms():
                return self.power(self.logs[k], unit / self.variable(k))
        if not euler and any(k in self.logs and not self.logs[k] - base for k in unit.bottom.atoms()):
            return self.exp(unit * self.log(base))
        term = apply("exp", unit.term) if euler else apply("pow", base.term, unit.term)
        signs = base.signs if base.signs <= NONNEGATIVE else ANY if 0 in base.signs else NONZERO
        k = self.place(term, signs)
        if k not in self.powers:
            self.powers[k] = base, unit
            if base.constant == -1:
                self._relations.append((k, 2, self(1)))
        return self.atom(term)

    def _rational_power(self, base: Form, c: Fraction) -> Form:
        if c.denominator == 1 or base.constant == 1:
            return base ** int(c)
        if c.denominator == 2:
            constant, factors = base.factors()
            outside = prod((self(apply("abs", f.term)) ** (m // 2) for f, m in factors if m > 1), start=self(1))
            if outside.constant is None:
                rest = prod((f ** (m % 2 if m > 1 else m) for f, m in factors), start=self(constant))
                return (outside * rest ** Fraction(1, 2)) ** c.numerator
        order = c.denominator
        term = apply("sqrt", base.term) if order == 2 else apply("pow", base.term, num(Fraction(1, order)))
        k = self.place(term, POSITIVE if base.signs == POSITIVE else NONNEGATIVE)
        if k not in self.powers:
            self.powers[k] = base, self(ONE) / order
            self._relations.append((k, order, base))
        return base ** (c.numerator // order) * self.atom(term) ** (c.numerator % order)

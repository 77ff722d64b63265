"""Goals as polynomial formulas for z3. This is the only translation, and z3 sees nothing but polynomials.

Whatever is not arithmetic becomes an atom: a new real or Boolean variable, with axioms that are true of it at
every point. An axiom is guarded by its operator's domain, so no duty of definedness can prove itself. Where a root
or a quotient is undefined, the axioms hold with 0 for its value.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache, reduce
from math import comb
from operator import add, mul

from flint import fmpq, fmpz

from symgame.core.claim import Goal
from symgame.core.duties import domain, in_domain, in_sequence
from symgame.core.normal import canonical, tidy_indices, unfold
from symgame.core.records import record
from symgame.core.scope import Scope
from symgame.core.terms import (
    BINDERS,
    CHANCE,
    INT,
    ONE,
    OO,
    OPERATORS,
    ZERO,
    Term,
    conjunction,
    conjuncts,
    eq,
    implication,
    le,
    lt,
    negation,
    num,
    per_term,
    rebuild,
    subterms,
)
from symgame.core.types import Map
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.exact import Exact, fraction, rational
from symgame.evaluation.numbers import Undecided, Undefined
from symgame.kernel import smtlib
from symgame.kernel.polynomials import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    NOUGHT,
    POSITIVE,
    Polynomial,
    Ratio,
    Ring,
    Signs,
    lowered,
)
from symgame.kernel.smtlib import FALSE, TRUE, Formula, both, either, implies, negate

RELATIONS = {"eq": NOUGHT, "le": NONNEGATIVE, "lt": POSITIVE}  # the sign of right - left
MOST_TERMS, HIGHEST_POWER, HIGHEST_ROOT = 3000, 200, 12  # past these, a power is an atom


def possible_signs(op: str) -> Signs:
    """The signs that an operator's value can have at any operands. Outside its domain, the value is 0."""
    entry = OPERATORS.get(op)
    if entry is None:
        return ANY
    return entry.sign | NOUGHT if entry.domain else entry.sign


class NoRoom(Exception):
    """The ring has too few variables."""


@record
class Options:
    """Choices that change how hard the formula is for z3, never what it means."""

    opaque: frozenset[Term] = frozenset()  # to be treated as atoms, whatever they are
    split_roots: bool = True  # a root of a product of signed factors is the product of their roots


@record
class Atom:
    term: Term | None  # None for a root or a reciprocal that only the translation knows
    integer: bool


def translate(goal: Goal, options: Options | None = None) -> Translation:
    """The goals of one proof share most hypotheses, so the translations of their first few are kept and built on."""
    options = options or Options()
    facts = dict.fromkeys(part for h in (*goal.types, *goal.hypotheses) for part in conjuncts(h))
    entrywise = tuple(h for h in facts if h.op in RELATIONS and any(side.op == "zeros" for side in h.args))
    variables = 12
    while True:
        try:
            translation = _blank(goal.scope, entrywise, options, variables)
            for fact in sorted(facts, key=_needs_signs):
                translation = _assuming(translation, fact)
            translation = translation._copy()
            translation.conclusion = translation.formula(goal.conclusion)
            return translation
        except NoRoom:
            variables *= 3


@per_term
def _needs_signs(fact: Term) -> bool:
    return any(part.op in ("div", "sqrt", "pow", "abs", "at") for part in subterms(fact))


@lru_cache(maxsize=32)
def _blank(scope: Scope, entrywise: tuple[Term, ...], options: Options, variables: int) -> Translation:
    return Translation(scope, entrywise, options, variables)


@lru_cache(maxsize=256)
def _assuming(translation: Translation, fact: Term) -> Translation:
    longer = translation._copy()
    longer._assume(fact)
    return longer


class Translation:
    """`assertions` hold at every point that meets the hypotheses; `conclusion` is equivalent there to the goal's."""

    def __init__(self, scope: Scope, entrywise: tuple[Term, ...], options: Options, variables: int) -> None:
        self.scope, self.options, self.ring = scope, options, Ring(variables)
        self.atoms: list[Atom] = []
        self.assertions: list[Formula] = []
        self.booleans: dict[Hashable, str] = {}
        self.conclusion = FALSE
        self._entrywise = entrywise  # the hypotheses that compare a matrix with 0
        self._by_key: dict[Hashable, Ratio] = {}
        self._done: dict[Term, Ratio | Formula] = {}
        self._applications: list[tuple[Hashable, list[Ratio], Ratio | Formula]] = []
        self.roots: list[tuple[int, Polynomial]] = []  # a variable, and a polynomial in it that is 0

    def _copy(self) -> Translation:
        other = object.__new__(Translation)
        for name, value in vars(self).items():
            setattr(other, name, value.copy() if type(value) in (list, dict, Ring) else value)
        return other

    @property
    def has_roots(self) -> bool:
        return any(isinstance(key, tuple) and key[0] == "root" for key in self._by_key)

    def _assume(self, condition: Term) -> None:
        """Assert a condition first and only then learn from it, so that it cannot simplify itself away."""
        self.assertions.append(self.formula(condition))
        denied = condition.op == "not"
        inner = condition.args[0] if denied else condition
        if inner.op in RELATIONS and inner.args[0].is_scalar:
            signs = ANY - RELATIONS[inner.op] if denied else RELATIONS[inner.op]
            self.ring.learn(self.ratio(inner.args[1]) - self.ratio(inner.args[0]), signs)
        elif inner.op == ("or" if denied else "and"):
            for part in inner.args:
                self._assume(negation(part) if denied else part)
        elif inner.op == ("and" if denied else "or"):
            options = [negation(part) if denied else part for part in inner.args]
            options = [part for part in options if self.formula(part) != FALSE]
            if len(options) == 1:
                self._assume(options[0])

    def has_sign(self, x: Ratio, signs: Signs) -> Formula:
        """The formula that x has one of these signs, less the factors whose sign is known."""
        possible = self.ring.sign(x)
        if possible <= signs or not possible & signs:
            return TRUE if possible <= signs else FALSE
        if signs in (NOUGHT, NONZERO) and self._vanishes(x.top):
            return TRUE if signs == NOUGHT else FALSE
        constant, factors = self.ring.factors(x)
        flip, kept = 1 if constant > 0 else -1, []
        for f, m in factors:
            own = self.ring.factor_sign(f)
            if len(own) == 1 and 0 not in own:
                flip *= min(own) ** (m % 2)
            elif m % 2 or m > 0:
                kept += [self.ring.shape(f).smtlib] * (2 - m % 2)
        return smtlib.has_sign(kept, frozenset(flip * s for s in signs))

    def _vanishes(self, p: Polynomial) -> bool:
        for k, relation in reversed(self.roots):
            order = int(relation.degrees()[k])
            radicand = self.ring.context.gen(k) ** order - relation
            p = lowered(p, k, order, Ratio(radicand, self.ring.one)).top
        return bool(p.is_zero())

    def formula(self, term: Term) -> Formula:
        known = self._done.get(term)
        if not isinstance(known, str):
            known = self._done[term] = self._formula(term)
        return known

    def _formula(self, term: Term) -> Formula:
        op, args = term.op, term.args
        if op in ("and", "or"):
            return (both if op == "and" else either)(*map(self.formula, args))
        if op == "not":
            return negate(self.formula(args[0]))
        if op == "iff":
            a, b = map(self.formula, args)
            return both(implies(a, b), implies(b, a))
        if op in RELATIONS and args[0].is_scalar:
            gap = self.ratio(args[1]) - self.ratio(args[0])
            result = self.has_sign(gap, RELATIONS[op])
            if result not in (TRUE, FALSE) and self._is_integer(gap):
                for side in {"le": [-gap], "lt": [gap], "eq": [gap, -gap]}[op]:
                    below = self.has_sign(side - self.ring.number(1), NONNEGATIVE)
                    self.assertions.append(either(self.has_sign(-side, NONNEGATIVE), below))
            return result
        if op == "same":  # any finitely many elements can be told apart as real numbers
            return self.has_sign(self.ratio(args[1]) - self.ratio(args[0]), NOUGHT)
        indices = [self.ratio(arg) for arg in args[0].args] if op == "defined" else []
        key = (op, args[0].data, *(x.key for x in indices)) if indices else canonical(tidy_indices(term))
        if key not in self.booleans:
            self.booleans[key] = f"b{len(self.booleans)}"
            if indices:
                self._congruence((op, args[0].data), indices, self.booleans[key])
        return self.booleans[key]

    def _is_integer(self, x: Ratio) -> bool:
        return x.bottom.is_one() and all(
            c.q == 1 and all(self.atoms[k].integer for k, _ in powers) for c, powers in self.ring.monomials(x.top)
        )

    def _congruence(self, function: Hashable, arguments: list[Ratio], value: Ratio | Formula) -> None:
        for _, their_arguments, theirs in [known for known in self._applications if known[0] == function]:
            same = both(*(self.has_sign(a - b, NOUGHT) for a, b in zip(arguments, their_arguments)))
            if isinstance(value, Ratio) and isinstance(theirs, Ratio):
                self.assertions.append(implies(same, self.has_sign(value - theirs, NOUGHT)))
            else:
                self.assertions.append(implies(same, f"(= {value} {theirs})"))
        self._applications.append((function, arguments, value))

    def _atom(
        self,
        key: Hashable,
        term: Term | None,
        axioms: Callable[[Ratio], object],
        signs: Signs = ANY,
        integer: bool = False,
    ) -> Ratio:
        """The variable for `key`. A new one has the given signs, and `axioms` is called to describe it."""
        if key not in self._by_key:
            if len(self.atoms) == len(self.ring.variable_signs):
                raise NoRoom
            x = self._by_key[key] = self.ring.variable(len(self.atoms))
            self.atoms.append(Atom(term, integer))
            self._state(x, signs)
            axioms(x)
        return self._by_key[key]

    def _state(self, x: Ratio, signs: Signs) -> None:
        self.assertions.append(self.has_sign(x, signs))
        self.ring.learn(x, signs)

    def ratio(self, term: Term) -> Ratio:
        known = self._done.get(term)
        if not isinstance(known, Ratio):
            known = self._done[term] = self._opaque(term) if term in self.options.opaque else self._ratio(term)
        return known

    def _ratio(self, term: Term) -> Ratio:
        if term.op == "num":
            return self.ring.number(term.value)
        if term.op == "ite" and term.is_scalar:
            test = self.formula(term.condition)
            if test in (TRUE, FALSE):
                return self.ratio(term.if_true if test == TRUE else term.if_false)
            return self._choice(term, test, self.ratio(term.if_true), self.ratio(term.if_false))
        if term.op == "value" and not any(arg.is_matrix for arg in term.args):
            return self._map_value(term)
        if term.op in BINDERS or term.op in CHANCE or not all(arg.is_scalar for arg in term.args):
            return self._opaque(term)
        values = [self.ratio(arg) for arg in term.args]
        for translate_as in (self._algebraic, self._piecewise):
            if (result := translate_as(term, values)) is not None:
                return result
        return self._application(term, values)

    def _algebraic(self, term: Term, values: list[Ratio]) -> Ratio | None:
        """A sum, a product, a quotient, a root or a power with a rational exponent."""
        match term.op, values:
            case (("add" | "mul"), _):
                return reduce(add if term.op == "add" else mul, values)
            case "neg", [a]:
                return -a
            case "div", [a, b]:
                return a * self._reciprocal(b)
            case "sqrt", [a]:
                return self._root(a, 2)
            case "pow", [a, b] if b.constant is not None and _expands(a, b.constant):
                root = self._root(a, int(b.constant.q)) if b.constant.q > 1 else a
                return (root if b.constant >= 0 else self._reciprocal(root)) ** abs(int(b.constant.p))
        return None

    def _piecewise(self, term: Term, values: list[Ratio]) -> Ratio | None:
        """An operator with kinks or jumps. Those with a case here share atoms; any other has its `cases`."""
        match term.op, values:
            case "abs", [a]:
                return self._absolute(a)
            case "max", _:
                return reduce(self._larger, values)
            case "min", _:
                return -reduce(self._larger, [-value for value in values])
            case "sign", [a]:
                one, zero = self.ring.number(1), self.ring.number(0)
                below = self._choice(None, self.has_sign(a, NOUGHT), zero, -one)
                return self._choice(term, self.has_sign(a, POSITIVE), one, below)
            case "floor", [a]:
                return self._floor(a)
            case "ceil", [a]:
                return -self._floor(-a)
        entry = OPERATORS.get(term.op)
        return self.ratio(unfold(entry.cases(*term.args))) if entry and entry.cases and not entry.domain else None

    def _choice(self, term: Term | None, test: Formula, a: Ratio, b: Ratio, signs: Signs = ANY) -> Ratio:
        if test in (TRUE, FALSE):
            return a if test == TRUE else b

        def axioms(x: Ratio) -> None:
            first, second = self.has_sign(x - a, NOUGHT), self.has_sign(x - b, NOUGHT)
            self.assertions += [implies(test, first), either(test, second)]

        signs &= self.ring.sign(a) | self.ring.sign(b)
        integer = self._is_integer(a) and self._is_integer(b)
        return self._atom(("choice", test, a.key, b.key), term, axioms, signs, integer)

    def _larger(self, a: Ratio, b: Ratio) -> Ratio:
        a, b = sorted((a, b), key=lambda x: x.key)
        if self.ring.sign(b - a) <= NONNEGATIVE:
            return b
        signs = frozenset(max(x, y) for x in self.ring.sign(a) for y in self.ring.sign(b))
        signs -= {-1} if (a + b).top.is_zero() else set()
        return self._choice(None, self.has_sign(a - b, NONNEGATIVE), a, b, signs)

    def _absolute(self, a: Ratio) -> Ratio:
        """Constants and factors of known sign come out, so |2x| and |-x| share an atom."""
        constant, factors = self.ring.factors(a)
        outside, inside = self.ring.number(abs(constant)), self.ring.number(1)
        for f, m in factors:
            part = Ratio(f, self.ring.one) ** m
            if self.ring.sign(part) >= NONZERO:
                inside *= part
            else:
                outside *= part if self.ring.sign(part) <= NONNEGATIVE else -part
        size = self._larger(inside, -inside)
        if 0 not in self.ring.sign(inside):
            self._state(size, POSITIVE)
        return outside * size

    def _floor(self, a: Ratio) -> Ratio:
        if a.constant is not None:
            return self.ring.number(a.constant.floor())
        if self._is_integer(a):
            return a

        def axioms(x: Ratio) -> None:
            rest = a - x
            self.assertions += [self.has_sign(rest, NONNEGATIVE), self.has_sign(self.ring.number(1) - rest, POSITIVE)]

        signs = NONNEGATIVE if self.ring.sign(a) <= NONNEGATIVE else ANY
        return self._atom(("floor", a.key), None, axioms, signs, integer=True)

    def _reciprocal(self, b: Ratio) -> Ratio:
        if 0 not in self.ring.sign(b) and not b.top.is_zero():
            return b**-1

        def axioms(x: Ratio) -> None:
            self.assertions.append(either(self.has_sign(b, NOUGHT), self.has_sign(x * b - self.ring.number(1), NOUGHT)))

        return self._atom(("reciprocal", b.key), None, axioms)

    def _root(self, a: Ratio, order: int) -> Ratio:
        constant, factors = self.ring.factors(a)
        if not constant:
            return a
        if factors and not self.options.split_roots:
            return self._plain_root(a, order)
        result, rest = self.ring.number(1), self.ring.number(1 if constant > 0 else -1)
        pieces = [(self.ring.number(p), int(m)) for p, m in _primes(abs(constant))]
        for f, m in factors:
            factor, signs = Ratio(f, self.ring.one), self.ring.factor_sign(f)
            if signs >= NONZERO:
                even = m // order * order if order % 2 == 0 and m > 0 else 0
                result *= self._absolute(factor) ** (even // order) if even else self.ring.number(1)
                rest *= factor ** (m - even)
            else:
                flip = self.ring.number(1 if signs <= NONNEGATIVE else -1)
                pieces.append((factor * flip, m))
                rest *= flip ** (m % 2)
        for piece, m in pieces:
            result *= piece ** (m // order)
            if m % order:
                result *= self._plain_root(piece, order) ** (m % order)
        return result if rest.constant == 1 else result * self._plain_root(rest, order)

    def _plain_root(self, a: Ratio, order: int) -> Ratio:
        known = self.ring.sign(a)

        def axioms(x: Ratio) -> None:
            relation = x**order - a
            holds = smtlib.has_sign([self.ring.shape(relation.top).smtlib], NOUGHT)
            self.assertions.append(implies(self.has_sign(a, NONNEGATIVE), holds))
            if known <= NONNEGATIVE and a.bottom.is_one():
                self.roots.append((len(self.atoms) - 1, relation.top))

        return self._atom(("root", order, a.key), None, axioms, POSITIVE if known == POSITIVE else NONNEGATIVE)

    def _application(self, term: Term, values: list[Ratio]) -> Ratio:
        """A name, an entry of a sequence, or a function that is not algebraic."""
        if term.op not in ("var", "at") and all(value.constant is not None for value in values):
            return self._opaque(rebuild(term, [num(fraction(value.constant)) for value in values]))
        signs, integer = possible_signs(term.op), term.sort == INT
        if term.op == "pow":
            base = self.ring.sign(values[0])
            signs = POSITIVE if base == POSITIVE else NONNEGATIVE if base <= NONNEGATIVE else ANY
            if self._is_integer(values[1]):
                even = self._is_integer(values[1] * self.ring.number(fmpq(1, 2)))
                signs &= (NONNEGATIVE if even else ANY) & (ANY if 0 in base else NONZERO)
                integer = self._is_integer(values[0]) and self.ring.sign(values[1]) <= NONNEGATIVE

        def axioms(x: Ratio) -> None:
            self._done[term] = x
            if term.op == "at":
                self._congruence((term.op, term.data), values, x)
            self._describe(term)

        return self._atom((term.op, term.data, *(value.key for value in values)), term, axioms, signs, integer)

    def _map_value(self, term: Term) -> Ratio:
        """An unknown function has equal values at equal arguments."""
        function, *arguments = term.args
        values = [self.ratio(arg) for arg in (*function.args, *arguments)]

        def axioms(x: Ratio) -> None:
            self._done[term] = x
            self._congruence((term.op, function.name), values, x)
            self._describe(term)

        return self._atom((term.op, function.name, *(x.key for x in values)), term, axioms, ANY, term.sort == INT)

    def _opaque(self, term: Term) -> Ratio:
        value = self._value(term)
        if type(value) is fmpq:
            return self.ring.number(value)

        def axioms(x: Ratio) -> None:
            self._done[term] = x
            for end, side in zip(value or (), (1, -1)):
                self._state((x - self.ring.number(end)) * self.ring.number(side), POSITIVE)
            self._describe(term)

        square = term.op == "matmul" and term.args[0] is term.args[1].T
        signs = NONNEGATIVE if square else possible_signs(term.op)
        return self._atom(canonical(tidy_indices(term)), term, axioms, signs, term.sort == INT)

    def _value(self, term: Term) -> fmpq | tuple[fmpq, fmpq] | None:
        """A constant's exact value, or short rationals strictly below and above it."""
        if term is OO or not self.scope.depends(term.free) <= self.scope.recursions.keys():
            return None
        numbers = Exact()
        with numbers.precision():
            try:
                value = Evaluator(self.scope, numbers, {}, most_work=1e6).value(term)
                if type(value) is fmpq:
                    return value
                low, high = rational(value.lower()), rational(value.upper())
            except (Undecided, Undefined):
                return None
        size = max(abs(low), abs(high))
        unit = fmpq(2) ** (size.p.bit_length() - size.q.bit_length() - 48)
        return (
            (((low / unit).floor() - 1) * unit, ((high / unit).ceil() + 1) * unit) if unit.height_bits() < 999 else None
        )

    def _describe(self, term: Term) -> None:
        """Assume what the types and the entrywise hypotheses say about an atom."""
        scope = self.scope
        if term.op == "at" and term.data in scope.declared:
            self._assume(unfold(implication(in_sequence(term, scope), scope.declared[term.data].type.holds(term))))
        elif term.op == "value" and isinstance(kind := scope.declared[term.args[0].name].type, Map):
            inside = in_sequence(term.args[0], scope) if term.args[0].op == "at" else conjunction()
            self._assume(unfold(implication(conjunction(inside, in_domain(term, scope)), kind.values.holds(term))))
        elif term.op == "entry" and term.args[0].op == "zeros":
            self._assume(implication(domain(term), eq(term, ZERO)))
        elif term.op == "entry":
            for fact in self._entrywise:
                if term.args[0] in fact.args:
                    sides = [ZERO if side.op == "zeros" else term for side in fact.args]
                    self._assume(implication(domain(term), rebuild(fact, sides)))
        elif term.op == "pow":
            self._assume(implication(lt(0, term.base), lt(0, term)))
            self._assume(implication(le(0, term.base), le(0, term)))
        elif term.op in OPERATORS and possible_signs(term.op) != OPERATORS[term.op].sign:
            self._assume(implication(domain(term), _is_not_zero(term)))


def _is_not_zero(term: Term) -> Term:
    """For an operator whose sign is never 0. A positive whole number is at least 1."""
    is_counting = term.sort == INT and OPERATORS[term.op].sign == POSITIVE
    return le(ONE, term) if is_counting else negation(eq(term, ZERO))


def _expands(base: Ratio, exponent: fmpq) -> bool:
    n, length = abs(int(exponent.p)), max(len(base.top), len(base.bottom), 1)
    if exponent.q > HIGHEST_ROOT or n > HIGHEST_POWER:
        return False
    return comb(n + length - 1, n) <= MOST_TERMS or n <= 2 or sum(d > 0 for d in base.top.degrees()) <= 1


def _primes(x: fmpq) -> list[tuple[fmpz, int]]:
    """A positive rational as powers of whole numbers, primes where they are small."""
    return [*x.p.factor_smooth(15), *((p, -m) for p, m in x.q.factor_smooth(15))]

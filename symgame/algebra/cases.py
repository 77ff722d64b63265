"""Computing under hypotheses. A question that they leave open splits the computation into two cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from math import lcm, prod
from typing import Generic, TypeVar, cast

from symgame.algebra.expressions import Expr, Scalar
from symgame.algebra.functions import Algebra
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.scope import Declaration
from symgame.core.terms import (
    INT,
    OO,
    REAL,
    TRUE,
    Sort,
    Term,
    apply,
    binder,
    conjuncts,
    eq,
    forall,
    le,
    lt,
    negation,
    range_of,
    subterms,
    var,
)
from symgame.core.types import SCALAR_TYPES
from symgame.kernel.polynomials import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NOUGHT, POSITIVE, Signs
from symgame.kernel.translation import RELATIONS
from symgame.tactics import Context, GaveUp

MOST_SPLITS = 10  # on the way to one case
QUESTION_WORK = 40
R = TypeVar("R")
S = TypeVar("S")


class _Open(Exception):
    """The computation must start again with this condition: in both cases, or as a consequence if `settled`."""

    def __init__(self, condition: Term, settled: bool = False) -> None:
        self.condition, self.settled = condition, settled


@record
class Split(Generic[R]):
    """A decision tree, with a result at each leaf."""

    condition: Term
    if_so: Split[R] | R
    if_not: Split[R] | R


def paths(tree: Split[R] | R, *conditions: Term) -> Iterator[tuple[list[Term], R]]:
    """Each case's conditions, and its result."""
    if isinstance(tree, Split):
        split = cast("Split[R]", tree)
        yield from paths(split.if_so, *conditions, split.condition)
        yield from paths(split.if_not, *conditions, negation(split.condition))
    else:
        yield list(conditions), tree


def mapped(tree: Split[R] | R, change: Callable[[R], S]) -> Split[S] | S:
    """The same cases, with each result changed."""
    if not isinstance(tree, Split):
        return change(tree)
    split = cast("Split[R]", tree)
    return Split(split.condition, mapped(split.if_so, change), mapped(split.if_not, change))


def as_choice(tree: Split[Term] | Term) -> Term:
    """A tree of values as one conditional."""
    if not isinstance(tree, Split):
        return tree
    a, b = as_choice(tree.if_so), as_choice(tree.if_not)
    return a if a is b else apply("ite", tree.condition, a, b)


def explore(goal: Goal, context: Context, job: Callable[[Case], R], depth: int = 0) -> Split[R] | R:
    """The job's result in each case that its questions lead to."""
    if depth > MOST_SPLITS:
        raise GaveUp("there are too many cases", goal)
    context.spend(3)
    try:
        return job(Case(goal, context))
    except ZeroDivisionError:
        raise GaveUp("a term is undefined", goal) from None
    except _Open as question:
        condition, settled = question.condition, question.settled
    if not condition.free <= goal.scope.names:
        raise GaveUp("a sign depends on a bound variable", goal)
    if_so = explore(goal.assuming(condition), context, job, depth + 1)
    if settled:
        return if_so
    return Split(condition, if_so, explore(goal.assuming(negation(condition)), context, job, depth + 1))


@contextmanager
def without_cases() -> Iterator[None]:
    """Give up where a computation would have to split into cases, or divides by 0."""
    try:
        yield
    except _Open:
        raise GaveUp("the guess depends on a case") from None
    except ZeroDivisionError:
        raise GaveUp("a term is undefined") from None


class Case(Algebra):
    """An algebra that knows a goal's hypotheses, and answers every question on signs."""

    def __init__(self, goal: Goal, context: Context) -> None:
        super().__init__()
        self.goal, self.context = goal, context
        self.antidifferences: dict[tuple[str, Term], Expr] = {}  # by the key of the summand, and its index
        self._numbers = count()
        self._indices: dict[Term, tuple[Term, Term]] = {}  # for each name from `index`, its range
        facts = [part for h in (*goal.types, *goal.hypotheses) for part in conjuncts(h)]
        facts.sort(key=lambda fact: any(part.op in ("div", "sqrt", "pow", "log") for part in subterms(fact)))
        known = -1
        while known < len(self.values):
            known = len(self.values)
            for fact in facts:
                with suppress(ZeroDivisionError):
                    self.assume(fact)

    def atom(self, term: Term, signs: Signs = ANY) -> Expr:
        """An entry of a declared sequence has the sign of its type."""
        declaration = self.goal.scope.declared.get(term.name) if term.op == "at" else None
        if declaration and declaration.type.low.op == "num" and declaration.type.low.value >= 0:
            signs = POSITIVE if declaration.type.low.value or declaration.type.open_ends[0] else NONNEGATIVE
        return super().atom(term, signs)

    def assume(self, condition: Term) -> None:
        """Learn the sign that a relation states, or eliminate a name by an equation."""
        denied = condition.op == "not"
        relation = condition.operand if denied else condition
        if relation.op not in RELATIONS or not relation.left.is_scalar:
            return
        if any(part.op in ("inf", "sup", "floor") for part in subterms(relation)):
            return
        gap = self(relation.right) - relation.left
        signs = gap.signs & (ANY - RELATIONS[relation.op] if denied else RELATIONS[relation.op])
        if signs == NOUGHT:
            self._eliminate(gap)
        elif signs:
            self.learn(gap, signs)

    def _eliminate(self, zero: Expr) -> None:
        """Solve an equation for an atom in which it is linear, if only one of its factors can be 0."""
        factors = [f for f, m in zero.factors()[1] if m > 0 and 0 in f.signs]
        if len(factors) != 1:
            return
        for k in reversed(factors[0].atoms()):
            value = self._solved_for(k, factors[0])
            if value is not None:
                signs = self.variable(k).signs
                self.values = {other: old.replaced({k: value}) for other, old in self.values.items()}
                self.values[self.atoms[k]] = value
                self.learn(value, signs)
                return

    def _solved_for(self, k: int, zero: Expr) -> Expr | None:
        atom, coefficients = self.atoms[k], zero.coefficients(k)
        stands_in_others = atom.op == "var" and zero.atoms(atom) != [k]
        if len(coefficients) != 2 or 0 in coefficients[1].signs or stands_in_others:
            return None
        value = -coefficients[0] / coefficients[1]
        return value if atom.sort == REAL or value.is_integer else None

    def fresh(self, sort: Sort = REAL, low: Expr | None = None, high: Expr | None = None) -> Term:
        """A new name for a value strictly between two others."""
        x = var(f"#{len(self.goal.scope.names)}.{next(self._numbers)}", sort)
        for end, side in ((low, 1), (high, -1)):
            if end is not None:
                self.learn(side * (self(x) - end), POSITIVE)
                if (side * end).signs <= NONNEGATIVE:
                    self.learn(side * self(x), POSITIVE)
        return x

    def index(self, low: Expr, high: Expr | None = None) -> Term:
        """A new name for a whole number from one value to another. Questions may mention it, but cannot split on it."""
        t = self.fresh(INT)
        self._indices[t] = unfold(low.term), OO if high is None else unfold(high.term)
        self.learn(self(t) - low, NONNEGATIVE)
        if high is not None:
            self.learn(high - t, NONNEGATIVE)
        if low.signs <= NONNEGATIVE:
            self.learn(self(t), low.signs | POSITIVE)
        return t

    def throughout(self, condition: Term) -> Term:
        """A condition for all values of the indices that it mentions."""
        for t, ends in reversed(self._indices.items()):
            condition = forall(t, *ends, condition) if t.name in condition.free else condition
        return condition

    def goal_for(self, term: Term) -> Goal:
        """The goal, with the indices that a term mentions and their ranges."""
        goal, names = self.goal, term.free
        for t, ends in reversed(self._indices.items()):
            if t.name in names:
                bounds = range_of(binder("all", t, *ends, TRUE))
                scope = goal.scope.declaring(Declaration(t.name, SCALAR_TYPES["integer"]))
                goal, names = replace(goal, scope=scope).assuming(bounds), names | bounds.free
        return goal

    def follows(self, condition: Term) -> bool:
        """Whether a short proof shows a condition."""
        goal = self.goal_for(condition)
        if not condition.free <= goal.scope.names:
            return False
        methods = ("scalar", "transcendental", "convex")
        return self.context.attempt(goal.showing(unfold(condition)), methods, QUESTION_WORK) is not None

    def _same_sign(self, x: Expr) -> Expr:
        """A simpler expression with the sign of x: without positive factors, and with exp or log undone."""
        constant, factors = x.factors()
        kept = (f ** (2 - m % 2) for f, m in factors if f.signs != POSITIVE and (m > 0 or m % 2))
        x = prod(kept, start=self(constant and constant / abs(constant)))
        return self._by_logarithm(x) or self._by_exponential(x) or x

    def _by_logarithm(self, x: Expr) -> Expr | None:
        """For a difference a - b of two exponential terms, log(a/b)."""
        terms = sorted(x.monomials(), key=lambda term: -term[0])
        if len(terms) != 2 or terms[0][0] * terms[1][0] > 0 or any(self.atoms[k].op != "exp" for k in x.atoms()):
            return None
        c, powers = terms[0]
        a = c * self.monomial(powers)
        gap = self.log(a / (a - x))
        return gap if gap.term.free else None

    def _by_exponential(self, x: Expr) -> Expr | None:
        """For a sum x of rational multiples of logarithms and a constant, exp(n*x) - 1."""
        terms = [(c, self.monomial(powers)) for c, powers in x.monomials() if powers]
        if not terms or any(monomial.place not in self.logs for _, monomial in terms):
            return None
        return self._same_sign(self.exp(x * lcm(*(c.denominator for c, _ in terms))) - 1)

    def _sides(self, x: Expr) -> tuple[Term, Term]:
        """Two terms whose difference has the sign of a polynomial x."""
        scale = lcm(*(c.denominator for c, _ in x.monomials()))
        plus = sum((c * self.monomial(powers) for c, powers in x.monomials() if c > 0), self(0))
        return ((plus - x) * scale).term, (plus * scale).term

    def known_positive(self, x: Scalar, strict: bool = True) -> bool | None:
        """Whether x > 0, or x >= 0, if the hypotheses settle it."""
        try:
            return self.positive(x, strict)
        except _Open:
            return None

    def positive(self, x: Scalar, strict: bool = True) -> bool:
        """Whether x > 0, or x >= 0. If the hypotheses leave that open, `explore` starts again in each case."""
        x, wanted = self(x), POSITIVE if strict else NONNEGATIVE
        if x.signs <= wanted or not x.signs & wanted:
            return x.signs <= wanted
        condition = unfold((lt if strict else le)(*self._sides(self._same_sign(x))))
        if negation(condition) in self.goal.hypotheses:
            holds = False
        elif condition in self.goal.hypotheses or self.follows(condition):
            holds = True
        elif self.follows(negation(condition)):
            holds = False
        else:
            raise _Open(condition)
        self.learn(x, wanted if holds else ANY - wanted)
        return holds

    def is_zero(self, x: Scalar) -> bool:
        """Whether x = 0. Like `positive`, it may split the case."""
        x = self(x)
        if not x:
            return True
        for f, m in x.factors()[1]:
            if m > 0 and 0 in f.signs:
                left, right = self._sides(self._same_sign(f))
                condition = unfold(eq(right, left) if right.free else eq(left, right))
                if condition in self.goal.hypotheses:
                    return True
                if not self.follows(negation(condition)):
                    raise _Open(condition, settled=self.follows(condition))
                self.learn(f, NONZERO)
        return False

    def ask_about_poles(self, value: Term) -> None:
        """A value of the parameters at which a plain factor of a denominator is 0 becomes a case of its own."""
        for part in subterms(unfold(value)):
            if part.op == "div":
                self._ask_about_zeros(self(part.denominator))
            elif part.op == "pow" and self(part.exponent).signs == NEGATIVE:
                self._ask_about_zeros(self(part.base))

    def _ask_about_zeros(self, denominator: Expr) -> None:
        for factor, _ in denominator.factors()[1]:
            ops = [self.atoms[k].op for k in factor.atoms()]
            is_plain = set(ops) <= {"var", "sqrt"} or ops == ["exp"]
            if is_plain and factor.term.free <= self.goal.scope.names and self.is_zero(factor):
                raise ZeroDivisionError

    def sign(self, x: Scalar) -> int:
        x = self(x)
        if x.signs in (POSITIVE, NEGATIVE):
            return min(x.signs)
        if self.positive(x):
            return 1
        return 0 if self.is_zero(x) else -1

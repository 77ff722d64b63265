"""A goal at one horizon, as inequalities that are linear in a Gram matrix and in the values of functions.

Each declared vector and each gradient is a letter, which is evaluated as a unit vector. So a vector's entries are
its coefficients in the letters, and only inner products and calls need rules of their own.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from symgame.core.claim import Goal
from symgame.core.duties import is_limit
from symgame.core.scope import Declaration
from symgame.core.terms import ONE, OO, OPERATORS, Term, num
from symgame.evaluation.evaluator import Evaluator, Frame, Point, is_enumerable
from symgame.evaluation.floats import Floats
from symgame.evaluation.numbers import Array, TooCostly, Undecided, Value

LETTERS, VALUES = 28, 64  # the most of each
MOST_PINS = 2
STEEP = 200  # the curvature that is allowed to a differentiable function with no bound on it
ROUNDING = 1e-10


@dataclass(eq=False)
class Form:
    """The sum of `products` times the Gram matrix, plus `values` times the values. The first value is the number 1."""

    products: Array
    values: Array
    __array_ufunc__ = None  # so that a NumPy scalar leaves its product with a form to the form

    @staticmethod
    def of(x: Form | float) -> Form:
        return x if isinstance(x, Form) else Form(np.zeros((LETTERS, LETTERS)), x * np.eye(1, VALUES)[0])

    def __add__(self, other: Form | float) -> Form:
        other = Form.of(other)
        return Form(self.products + other.products, self.values + other.values)

    def __mul__(self, factor: float) -> Form:
        return Form(self.products * factor, self.values * factor)

    def __sub__(self, other: Form | float) -> Form:
        return self + other * -1.0

    __radd__, __rmul__ = __add__, __mul__


@dataclass(eq=False)
class Root:
    square: Form


def inner(x: Array, y: Array) -> Form:
    products = np.outer(x, y)
    return Form((products + products.T) / 2, np.zeros(VALUES))


class Visit(NamedTuple):
    """A point at which a function is read, with the gradient and the value of the function's convex part."""

    point: Array
    slope: Array
    height: Form


@dataclass(eq=False)
class Oracle:
    """A function: modulus/2*norm(x)^2 plus a convex part whose curvature is at most `room`, if that is not None."""

    modulus: float
    room: float | None
    is_set: bool
    visits: list[Visit] = field(default_factory=list)

    def slacks(self) -> list[Form]:
        """The interpolation inequalities: some function of the class has these visits if none is negative."""
        return [self._slack(a, b) for a in self.visits for b in self.visits if a is not b]

    def _slack(self, a: Visit, b: Visit) -> Form:
        change = a.slope - b.slope
        if self.is_set:
            return inner(a.point - a.slope, change)
        divergence = a.height - b.height - inner(b.slope, a.point - b.point)
        return divergence - inner(change, change) * (1 / (2 * self.room)) if self.room else divergence


def is_column(declaration: Declaration) -> bool:
    sort = declaration.type.sort
    return sort.kind == "matrix" and sort.cols is ONE and not declaration.type.structure


class Forms(Evaluator):
    """`slacks` must be positive and `zeros` must be 0, for the hypotheses to hold and the conclusion to fail.

    A scalar that is used in a way that is not linear is pinned to 1, which loses nothing in a homogeneous claim.
    """

    checks_domains = False

    def __init__(self, goal: Goal, parameters: Point, dimension: str) -> None:
        super().__init__(goal.scope, Floats(), {**parameters, dimension: np.float64(LETTERS)}, most_work=2e4)
        self.slacks: list[Form] = []
        self.zeros: list[Form] = []
        self.basis = np.eye(LETTERS)  # each row is a letter, in those that no equation was solved for
        self.letters, self.values = 0, 1
        self.pins: dict[Form | Root, Form] = {}  # with what is then 0
        for declaration in goal.scope.declarations:
            if not declaration.term().is_scalar:
                self.root.known[declaration.name] = self._entries(declaration)
        for hypothesis in goal.hypotheses:
            self._require(hypothesis, self.root)
        self._deny(goal.conclusion, self.root)

    def _entries(self, declaration: Declaration) -> Value:
        entries = np.empty(tuple(map(len, self.spans(declaration))), dtype=object)
        for place in np.ndindex(entries.shape):
            entries[place] = self._letter() if is_column(declaration) else self._oracle(declaration)
        return entries[()]

    def _letter(self) -> Array:
        if self.letters == LETTERS:
            raise TooCostly("there are too many vectors")
        self.letters += 1
        return np.eye(LETTERS)[:, self.letters - 1 : self.letters]

    def _unknown(self) -> Form:
        if self.values == VALUES:
            raise TooCostly("there are too many values")
        self.values += 1
        return Form(np.zeros((LETTERS, LETTERS)), np.eye(VALUES)[self.values - 1])

    def _oracle(self, declaration: Declaration) -> Oracle:
        kind = declaration.type
        if kind.structure == "set":
            return Oracle(0.0, 1.0, is_set=True)
        modulus = -self.value(kind.high) if kind.structure == "smooth" else max(self.value(kind.low), 0.0)
        if kind.high is OO:
            return Oracle(modulus, None if kind.structure == "nonsmooth" else STEEP, is_set=False)
        if not self.value(kind.high) > modulus:
            raise Undecided("the class has only quadratics")
        return Oracle(modulus, self.value(kind.high) - modulus, is_set=False)

    def _visit(self, f: Oracle, x: Array, slope: Array | None = None) -> Visit:
        for visit in f.visits:
            if np.abs(self.basis.T @ (visit.point - x)).max() < ROUNDING:
                return visit
        f.visits.append(Visit(x, self._letter() if slope is None else slope, self._unknown()))
        return f.visits[-1]

    def _number(self, x: Value) -> Value:
        if not isinstance(x, Form | Root):
            return x
        self.pins[x] = (x.square if isinstance(x, Root) else x) - 1.0
        if len(self.pins) > MOST_PINS:
            raise Undecided("the claim is not linear in inner products")
        return np.float64(1)

    def _linear(self, x: Value) -> Value:
        return self._number(x) if isinstance(x, Root) else x

    def _product(self, a: Value, b: Value) -> Value:
        a, b = (a, self._number(b)) if isinstance(a, Form | Root) else (b, a)
        return Root(a.square * b**2) if isinstance(a, Root) and b >= 0 else self._linear(a) * b

    def _combined(self, op: str, parts: list[Value]) -> Value:
        """An extremum is an unknown on the right side of its operands, which suits a bound on a best round."""
        if op in ("mul", "prod"):
            return reduce(self._product, parts)
        if op in ("add", "sum"):
            return reduce(add, map(self._linear, parts))
        are_roots = all(isinstance(part, Root) for part in parts)
        extremum, sign = self._unknown(), 1.0 if op.startswith("max") else -1.0
        self.slacks += [(extremum - (part.square if are_roots else self._linear(part))) * sign for part in parts]
        return Root(extremum) if are_roots else extremum

    def _fold(self, term: Term, frame: Frame) -> Value:
        parts = [self.value(term.body, each) for each in self.instances(term, frame)]
        is_linear = any(isinstance(part, Form | Root) for part in parts)
        return self._combined(term.op, parts) if is_linear else super()._fold(term, frame)

    def _operator(self, term: Term, frame: Frame) -> Value:
        values = [self.value(arg, frame) for arg in term.args]
        if isinstance(values[0] if values else None, Oracle):
            return self._of_function(term.op, *values)
        if term.is_scalar and any(arg.is_matrix for arg in term.args):
            return self._of_vectors(term, values)
        if any(isinstance(x, Form | Root) for x in values):
            return self._of_forms(term, values)
        return super()._operator(term, frame)

    def _of_function(self, op: str, f: Oracle, x: Array, extra: Value = 0) -> Value:
        if op == "preimage":
            slope = self._letter()
            return self._visit(f, (x - slope) / (f.modulus + self._number(extra)), slope).point
        visit = self._visit(f, x)
        if op not in ("call", "grad"):
            raise Undecided(f"{op} is not linear in inner products")
        return visit.height + inner(x, x) * (f.modulus / 2) if op == "call" else visit.slope + f.modulus * x

    def _of_vectors(self, term: Term, values: list[Value]) -> Value:
        if term.op == "matmul":
            return inner(*values)
        if term.op == "norm" and term.args[1] is num(2):
            return Root(inner(values[0], values[0]))
        raise Undecided(f"{term.op} is not linear in inner products")

    def _of_forms(self, term: Term, values: list[Value]) -> Value:
        match term.op, values:
            case (("add" | "mul" | "max" | "min"), _):
                return self._combined(term.op, values)
            case "neg", [x]:
                return self._linear(x) * -1.0
            case "div", [x, y]:
                return self._product(x, 1 / self._number(y))
            case "pow", [Root(square), 2]:
                return square
            case "sqrt", [Form() as square]:
                return Root(square)
            case "scale", [c, x]:
                return self._number(c) * x
        rule = OPERATORS[term.op].value
        if rule is None or OPERATORS[term.op].on_matrices:
            raise Undecided(f"{term.op} is not linear in inner products")
        return rule(self.numbers, *map(self._number, values))

    def _unreadable(self, term: Term, frame: Frame) -> Value:
        raise Undecided(f"{term.op} is not linear in inner products")

    _entry = _vec = _block = _optimum = _map_value = _unreadable

    def _binder(self, term: Term, frame: Frame) -> Value:
        return self._unreadable(term, frame) if is_limit(term) else self._fold(term, frame)

    def _comparison(self, term: Term, frame: Frame) -> bool:
        """A test, as in a guard or a conditional."""
        if term.left.is_matrix:
            return self._unreadable(term, frame)
        return self.numbers.compare(term.op, *(self._number(self.value(side, frame)) for side in term.args)) > 0

    def _gap(self, comparison: Term, frame: Frame) -> Form:
        """Something with the sign of the right side less the left."""
        if comparison.op not in ("eq", "le", "lt") or comparison.left.is_matrix:
            return self._unreadable(comparison, frame)
        sides = [self.value(side, frame) for side in comparison.args]
        if not any(isinstance(x, Form) for x in sides):
            sides = [x.square if isinstance(x, Root) else x * abs(x) for x in sides]
        left, right = (Form.of(self._linear(x)) for x in sides)
        return right - left

    def _require(self, term: Term, frame: Frame) -> None:
        if term.op == "and":
            for part in term.args:
                self._require(part, frame)
        elif term.op == "all" and is_enumerable(term):
            for each in self.instances(term, frame):
                self._require(term.body, each)
        elif term.op == "eq" and term.left.is_matrix:
            self._solve(np.ravel(self.value(term.left, frame) - self.value(term.right, frame)))
        elif term.op in ("eq", "le", "lt"):
            (self.zeros if term.op == "eq" else self.slacks).append(self._gap(term, frame))
        elif not self.value(term, frame):
            raise Undecided("a hypothesis fails")

    def _solve(self, zero: Array) -> None:
        """Put the other letters for the latest one in a vector that is 0."""
        zero = zero @ self.basis
        for k in np.flatnonzero(np.abs(zero) > ROUNDING)[-1:]:
            self.basis = self.basis - np.outer(self.basis[:, k], zero / zero[k])

    def _deny(self, term: Term, frame: Frame) -> None:
        """Of a statement about every round, the last is denied."""
        if term.op == "all" and is_enumerable(term):
            for each in list(self.instances(term, frame))[-1:]:
                self._deny(term.body, each)
        elif term.op in ("le", "lt"):
            self.slacks.append(self._gap(term, frame) * -1.0)
        else:
            self._unreadable(term, frame)

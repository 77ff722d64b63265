"""Conditions and optima over infinite domains, at an exact point. Nothing here is settled by sampling.

The point's functions, norms and sets are formulas. So a condition on every vector becomes a formula in its
coordinates, which `formulas.holds_everywhere` decides.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import count

import numpy as np

from symgame.core.duties import defined
from symgame.core.normal import bare, unfold
from symgame.core.terms import (
    BOOL,
    CHANCE,
    FALSE,
    INT,
    ONE,
    OPERATORS,
    REAL,
    TRUE,
    ZERO,
    Term,
    add,
    apply,
    conjunction,
    conjuncts,
    disjunction,
    eq,
    implication,
    le,
    mul,
    negation,
    num,
    over_range_of,
    range_of,
    rebuild,
    var,
)
from symgame.evaluation.evaluator import Evaluator, Frame, is_enumerable
from symgame.evaluation.maps import stacked
from symgame.evaluation.minimisers import guessed_minimiser
from symgame.evaluation.numbers import Undecided, Undefined, Value
from symgame.evaluation.symbolic import Symbolic, as_formula
from symgame.kernel.formulas import holds_everywhere

SYMBOLIC = Symbolic()
DECISION_WORK = 1500
MOST_VARIABLES = 8
DENOMINATORS = (12, 1000, 100_000)  # of the rationals that are tried for a minimiser
FAR, SLOWEST_FALL = 1000, Fraction(1, 1000)  # where a ray of descent starts, and its least slope
JOINS = {"sum": add, "prod": mul, "all": conjunction}
MATRIX_FORMULAS = ("matmul", "transpose", "tr", "diag", "opnorm", "call", "grad", "hessian", "preimage")
Unknowns = Mapping[str, Value]


class Expansion:
    """Writes terms as formulas in scalar variables. A part with no unknown gets its exact value."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self._numbers = evaluator, count()

    def variables(self, like: Term, frame: Frame) -> Value:
        """New variables, in the shape of a term."""
        shape = tuple(self.evaluator.integer(size, frame) for size in like.shape)
        places = [next(self._numbers) for _ in np.ndindex(shape)]
        if places[-1] >= MOST_VARIABLES:
            raise Undecided("a condition on a whole domain has too many coordinates")
        names = [var(f"v{k}", INT if like.sort == INT else REAL) for k in places]
        return np.array(names, dtype=object).reshape(shape) if like.is_matrix else names[0]

    def asserted(self, term: Term, frame: Frame, unknowns: Unknowns) -> Term:
        """A formula that holds at all values of its new variables just if the condition holds."""
        if term.op == "all" and not is_enumerable(term):
            inner = {**unknowns, term.index.name: self.variables(term.index, frame)}
            in_range = self.of(range_of(term), frame, inner) if term.index.name not in term.free else None
            if in_range is None:
                raise Undecided("a variable hides an end of its own range")
            return implication(in_range, self.asserted(term.body, frame, inner))
        if term.free.isdisjoint(unknowns):
            return self.of(term, frame, unknowns)
        if term.op == "all":
            return conjunction(*(self.asserted(term.body, *inner) for inner in self._each(term, frame, unknowns)))
        if term.op in ("and", "or"):
            return self._junction(term, (self.asserted(arg, frame, unknowns) for arg in term.args))
        if term.op == "loewner":
            gap = self.of(term.right - term.left, frame, unknowns)
            x = self.variables(apply("zeros", term.left.shape[0], 1), frame)
            return conjunction(*(eq(a, b) for a, b in zip(gap.flat, gap.T.flat)), le(0, (x.T @ gap @ x)[0, 0]))
        return self.of(term, frame, unknowns)

    def _junction(self, term: Term, parts: Iterator[Term]) -> Term:
        """A part that settles it guards the later ones, which may have no value."""
        decisive, join = (FALSE, conjunction) if term.op == "and" else (TRUE, disjunction)
        kept = []
        for part in parts:
            if part is decisive:
                return decisive
            kept.append(part)
        return join(*kept)

    def _each(self, term: Term, frame: Frame, unknowns: Unknowns) -> Iterator[tuple[Frame, Unknowns]]:
        if not is_enumerable(term) or any(not end.free.isdisjoint(unknowns) for end in term.ends):
            raise Undecided("a range is not a finite one")
        others = {name: value for name, value in unknowns.items() if name != term.index.name}
        return ((inner, others) for inner in self.evaluator.instances(term, frame))

    def exact(self, term: Term, frame: Frame) -> Value:
        try:
            value = self.evaluator.value(term, frame)
        except Undefined:
            raise Undecided("a part of a condition on a whole domain is undefined") from None
        return (TRUE if value else FALSE) if term.sort == BOOL else as_formula(value)

    def of(self, term: Term, frame: Frame, unknowns: Unknowns) -> Value:
        self.evaluator.spend(3)
        if term.free.isdisjoint(unknowns):
            return self.exact(term, frame)
        if term.op == "var":
            return unknowns[term.name]
        if term.is_binder:
            return self._binder(term, frame, unknowns)
        if term.op in ("and", "or"):
            return self._junction(term, (self.of(arg, frame, unknowns) for arg in term.args))
        if term.op == "ite" and term.condition.free.isdisjoint(unknowns):
            return self.of(term.args[1 if self.exact(term.condition, frame) is TRUE else 2], frame, unknowns)
        if term.op == "value":
            return self._map_value(term, frame, unknowns)
        if term.op in (*CHANCE, "at", "defined", "finite"):
            raise Undecided(f"{term} has no formula")
        return self._operator(term, [self.of(arg, frame, unknowns) for arg in term.args])

    def _binder(self, term: Term, frame: Frame, unknowns: Unknowns) -> Value:
        parts = [self.of(term.body, *inner) for inner in self._each(term, frame, unknowns)]
        if term.op == "vec":
            return SYMBOLIC.block([[_as_matrix(part)] for part in parts])
        if term.is_matrix:
            return sum(parts, self.exact(apply("zeros", *term.shape), frame))
        if term.op in JOINS:
            return JOINS[term.op](*parts)
        if term.op not in ("max_of", "min_of") or not parts:
            raise Undecided(f"{term} has no formula")
        return apply(term.op.removesuffix("_of"), parts[0], *parts)

    def _map_value(self, term: Term, frame: Frame, unknowns: Unknowns) -> Value:
        tabled, others = self.evaluator.split_arguments(term)
        if any(not part.free.isdisjoint(unknowns) for part in (term.args[0], *tabled)):
            raise Undecided("a table is read at a formula")
        try:
            piece = self.evaluator.piece(term, frame).converted(as_formula)
        except Undefined:
            raise Undecided("a table is read outside its domain") from None
        column = stacked(SYMBOLIC, [_as_matrix(self.of(part, frame, unknowns)) for part in others])
        return piece.matrix(SYMBOLIC, column) if term.is_matrix else piece.scalar(SYMBOLIC, column)

    def _operator(self, term: Term, values: list[Value]) -> Value:
        if all(arg.is_scalar or arg.sort == BOOL for arg in term.args) and term.op not in ("block", "entry"):
            return rebuild(term, values)
        if term.op in ("eq", "le", "lt"):
            return conjunction(*(apply(term.op, a, b) for a, b in zip(values[0].flat, values[1].flat)))
        if term.op == "norm":
            x, order = _as_matrix(values[0]), values[1]
            return order.measure(SYMBOLIC, x) if term.args[1].sort.kind == "norm" else SYMBOLIC.norm(x, order)
        return _matrix_operator(term, values)


def _matrix_operator(term: Term, values: list[Value]) -> Value:
    if term.op == "entry":
        a, i, j = _as_matrix(values[0]), SYMBOLIC.index(values[1]), SYMBOLIC.index(values[2])
        return a[i - 1, j - 1] if 1 <= i <= a.shape[0] and 1 <= j <= a.shape[1] else ZERO
    if term.op == "ite":
        return np.frompyfunc(lambda a, b: apply("ite", values[0], a, b), 2, 1)(*values[1:])
    if term.op == "block":
        cells, width = list(map(_as_matrix, values)), term.data[1]
        return SYMBOLIC.block([cells[k : k + width] for k in range(0, len(cells), width)])
    compute = OPERATORS[term.op].value
    if compute is None or term.op not in ("add", "neg", "scale", *MATRIX_FORMULAS):
        raise Undecided(f"{term} has no formula")
    result = compute(SYMBOLIC, *(map(_as_matrix, values) if OPERATORS[term.op].on_matrices else values))
    return result[0, 0] if term.is_scalar and isinstance(result, np.ndarray) else result


def _as_matrix(value: Value) -> Value:
    return SYMBOLIC.as_matrix(value) if isinstance(value, Term) else value


def _is_valid(evaluator: Evaluator, condition: Term, frame: Frame) -> bool:
    if condition is TRUE:
        return True
    if condition.op == "and":
        return all(_is_valid(evaluator, part, frame) for part in condition.args)
    if condition.op != "all":
        return bool(evaluator.value(condition, frame))
    evaluator.spend(DECISION_WORK)
    return holds_everywhere(Expansion(evaluator).asserted(condition, frame, {}))


def _require_defined(evaluator: Evaluator, term: Term, frame: Frame) -> None:
    """A fault that no point can avoid counts as an index outside its sequence, so it cannot empty a claim unseen."""
    indices, duties = (bare(unfold(defined(term, evaluator.scope, only))) for only in (True, False))
    unavoidable = [duty for duty in conjuncts(duties) if not duty.free]
    if not _is_valid(evaluator, conjunction(indices, *unavoidable), frame):
        raise Undefined(term, index=True)
    if not _is_valid(evaluator, duties, frame):
        raise Undefined(term)


def holds_on_domain(evaluator: Evaluator, term: Term, frame: Frame) -> bool:
    """The truth of an `all` over an infinite domain. It is undefined if its body is, anywhere."""
    _require_defined(evaluator, term, frame)
    return _is_valid(evaluator, bare(term), frame)


def confirmed_minimum(evaluator: Evaluator, term: Term, frame: Frame) -> tuple[Value, Value]:
    """A minimiser of an optimum's objective, and its value there. Floats guess it, and it is then proved.

    The optimum is undefined if its domain is empty, or if its objective falls without end along a ray.
    """
    condition, objective = term.body.args
    _require_defined(evaluator, over_range_of(term, "all", implication(condition, eq(objective, objective))), frame)
    guess = guessed_minimiser(evaluator, term, frame)
    for point in _near(evaluator, guess, term.index):
        inner = frame.binding(term.index, point)
        if evaluator.value(conjunction(range_of(term), condition), inner):
            least = evaluator.value(objective, inner)
            bound = over_range_of(term, "all", implication(condition, le(as_formula(least), objective)))
            if _is_valid(evaluator, bare(bound), frame):
                return _another_if_tied(evaluator, term, frame, point, least), least
    is_empty = _is_valid(evaluator, bare(over_range_of(term, "all", negation(condition))), frame)
    if is_empty or any(_falls_along(evaluator, term, frame, ray) for ray in _rays(evaluator, term.index, frame)):
        raise Undefined(term)
    raise Undecided("no minimiser was confirmed")


def _another_if_tied(evaluator: Evaluator, term: Term, frame: Frame, point: Value, least: Value) -> Value:
    """The guess is the plainest minimiser, which a step is likely to expect. So take the next one if it is as good."""
    condition, objective = term.body.args
    other = point + evaluator.numbers.constant(1)
    inner = frame.binding(term.index, other)
    is_feasible = evaluator.value(conjunction(range_of(term), condition), inner)
    return other if is_feasible and evaluator.numbers.compare("eq", evaluator.value(objective, inner), least) else point


def _near(evaluator: Evaluator, guess: Value | None, index: Term) -> Iterator[Value]:
    """Rational points near a guess, the simplest first."""
    if guess is None or index.is_scalar and np.ndim(guess):
        return
    seen = set()
    for most in (1,) if index.sort == INT else DENOMINATORS:
        entries = tuple(Fraction(float(x)).limit_denominator(most) for x in np.ravel(guess))
        if entries not in seen:
            seen.add(entries)
            yield np.array(list(map(evaluator.numbers.constant, entries)), dtype=object).reshape(np.shape(guess))[()]


def _rays(evaluator: Evaluator, index: Term, frame: Frame) -> Iterator[Value]:
    """The axes, in both directions."""
    shape = tuple(evaluator.integer(size, frame) for size in index.shape)
    for place in np.ndindex(shape):
        for sign in (ONE, -ONE):
            ray = np.full(shape, ZERO, dtype=object)
            ray[place] = sign
            yield ray


def _falls_along(evaluator: Evaluator, term: Term, frame: Frame, ray: Value) -> bool:
    """Whether the far part of a ray is in the domain, and the objective falls there at least linearly."""
    expansion, t = Expansion(evaluator), var("v0", INT if term.index.sort == INT else REAL)

    def at(part: Term, distance: Term) -> Term:
        point = SYMBOLIC.scale(distance, ray) if term.index.is_matrix else distance * ray[0, 0]
        return expansion.of(bare(part), frame, {term.index.name: point})

    condition, objective = term.body.args
    with suppress(Undecided):
        evaluator.spend(DECISION_WORK)
        falls = le(at(objective, t), at(objective, num(FAR)) - SLOWEST_FALL * (t - FAR))
        inside = at(conjunction(range_of(term), condition), t)
        return holds_everywhere(implication(le(FAR, t), conjunction(inside, falls)))
    return False

"""Points that are confirmed, in exact or ball arithmetic, to meet a goal's hypotheses and to break its conclusion."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from flint import arb, fmpq

from symgame.core.chance import needs_a_space
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import INT, REAL, Term, eq, forall, var
from symgame.core.types import Type
from symgame.evaluation.algebraic import Algebraic
from symgame.evaluation.evaluator import Evaluator, Frame, Point, is_enumerable
from symgame.evaluation.exact import Exact, fraction
from symgame.evaluation.formulas import WithFormulas
from symgame.evaluation.models import Model, SequenceFormula
from symgame.evaluation.numbers import Numbers, TooCostly, Undecided, Undefined, Value
from symgame.evaluation.spaces import SPACE
from symgame.kernel import models, spaces
from symgame.kernel.points import WitnessEvaluator

Limits = Callable[[Evaluator, Term, Frame], Value]
Placed = TypeVar("Placed", bound=WithFormulas)

HOLDS, FALSE, UNDEFINED, OUTSIDE, OFF_SEQUENCE = "holds", "false", "undefined", "outside", "off sequence"


def strict_systems() -> Iterator[Exact]:
    """From cheap to thorough."""
    yield Exact()
    yield Exact(bits=1024, longest=40_000, algebraic=True)
    yield Exact(bits=12_000, longest=400_000)


@dataclass
class Finding:
    """What happens at one point.

    `outcome` is HOLDS, FALSE or UNDEFINED for the conclusion, where the hypotheses are met; OFF_SEQUENCE where a
    hypothesis reads outside a sequence and those before it hold; else OUTSIDE. `term` is the hypothesis or the
    instance of the conclusion that is at fault, and `frame` binds its indices.
    """

    outcome: str
    evaluator: Evaluator
    term: Term | None = None
    frame: Frame | None = None
    indices: dict[str, int] = field(default_factory=dict)
    cause: object = None


@record
class Witness:
    """A point and its confirmed finding. Only `confirm` makes one."""

    goal: Goal
    point: Point
    finding: Finding


def evaluator_at(scope: Scope, numbers: Numbers, point: Point, limits: Limits | None, most_work: float) -> WithFormulas:
    """An evaluator for a point whose irrational scalars are constant terms, such as `sqrt(2)`."""
    return _placed(WithFormulas(scope, numbers, point, limits, most_work), point)


def witness_evaluator(
    scope: Scope, numbers: Exact, point: Point, limits: Limits | None, most_work: float
) -> WitnessEvaluator:
    """The same, for a point that may also have sequences and ranges too long to run through."""
    try:
        if SPACE in point:
            return table_at(scope, numbers, point, limits, most_work)[point[SPACE].current]
        return _placed(WitnessEvaluator(scope, numbers, point, limits, most_work), point)
    except Undefined:
        raise Undecided("the point is not made of real numbers") from None


def table_at(scope: Scope, numbers: Exact, point: Point, limits: Limits | None, most_work: float) -> spaces.Table:
    """An evaluator for each outcome of a point's space."""

    def row(outcome: int) -> spaces.OnSpace:
        own = {**point, **point[SPACE].at(outcome)}
        return _placed(spaces.OnSpace(scope, numbers, own, limits, most_work), own)

    return spaces.Table(point[SPACE], row)


def _placed(evaluator: Placed, point: Point) -> Placed:
    numbers, evaluator.formulas = evaluator.numbers, point

    def resolved(x: Value) -> Value:
        if isinstance(x, Model):
            return x if isinstance(numbers, Exact) else x.converted(lambda q: numbers.constant(fraction(q)))
        return evaluator.value(unfold(x)) if isinstance(x, Term) else x

    for name, value in point.items():
        if not isinstance(value, np.ndarray):
            evaluator.root.known[name] = resolved(value)
        elif any(type(x) is not fmpq and isinstance(x, Term | Model) for x in value.flat):
            evaluator.root.known[name] = np.frompyfunc(resolved, 1, 1)(value)
    return evaluator


def examine(goal: Goal, point: Point, numbers: Exact, limits: Limits | None = None, most_work: float = 5e7) -> Finding:
    """Check the types, the hypotheses in order, and the conclusion. It raises `Undecided` if it cannot tell."""
    with numbers.precision():
        return examine_with(goal, witness_evaluator(goal.scope, numbers, point, limits, most_work))


def examine_with(goal: Goal, evaluator: WitnessEvaluator) -> Finding:
    """`examine`, for a caller that keeps the evaluator and has set its precision."""
    try:
        if not _has_types(evaluator, goal):
            return Finding(OUTSIDE, evaluator)
    except Undefined:
        return Finding(OUTSIDE, evaluator)
    for hypothesis in goal.hypotheses:
        try:
            if not evaluator.value(hypothesis):
                return Finding(OUTSIDE, evaluator, hypothesis)
        except Undefined as error:
            return Finding(OFF_SEQUENCE if error.index else OUTSIDE, evaluator, hypothesis, cause=error.args[0])
    return _worst(evaluator, goal.conclusion)


def _worst(evaluator: WitnessEvaluator, conclusion: Term) -> Finding:
    worst, doubt = Finding(HOLDS, evaluator), None
    for finding in _instances(evaluator, conclusion, evaluator.root, {}):
        if isinstance(finding, Undecided):
            doubt = finding
        elif finding.outcome == FALSE:
            return finding
        elif worst.outcome == HOLDS:
            worst = finding
    if doubt and worst.outcome == HOLDS:
        raise doubt
    return worst


def _instances(
    evaluator: WitnessEvaluator, term: Term, frame: Frame, indices: dict[str, int]
) -> Iterator[Finding | Undecided]:
    """Each trouble with a conclusion. A closing `for` makes its index part of the point."""
    try:
        if term.op == "all" and is_enumerable(term):
            for inner in evaluator.some_instances(term, frame):
                k = evaluator.integer(term.args[0], inner)
                yield from _instances(evaluator, term.args[3], inner, {**indices, term.args[0].data: k})
        elif not evaluator.value(term, frame):
            yield Finding(FALSE, evaluator, term, frame, indices)
    except Undefined as error:
        yield Finding(UNDEFINED, evaluator, term, frame, indices, error.args[0])
    except TooCostly:
        raise
    except Undecided as error:
        yield error


def _has_types(evaluator: WitnessEvaluator, goal: Goal) -> bool:
    if not isinstance(evaluator, spaces.OnSpace) and needs_a_space(goal.scope, goal.conclusion, *goal.hypotheses):
        raise TooCostly("this goal needs a table of outcomes")
    if not isinstance(evaluator, spaces.OnSpace):
        return all(_has_type(evaluator, declaration) for declaration in goal.scope.declarations)
    table = evaluator.table

    def is_typed(declaration: Declaration) -> bool:
        if declaration.name in table.space.values:
            return all(_has_type(table[k], declaration) for k in table.space.outcomes)
        if declaration.type.is_random:
            return evaluator.value(unfold(declaration.type.has_values))
        return _has_type(evaluator, declaration)

    return all(map(is_typed, goal.scope.declarations)) and spaces.fits(table)


def _has_type(evaluator: WitnessEvaluator, declaration: Declaration) -> bool:
    kind, value = declaration.type, evaluator.root.known[declaration.name]
    if not evaluator.value(unfold(kind.has_values)):
        return False
    if type(value) is SequenceFormula:
        is_of_sort = _formula_has_sort(evaluator, value, declaration)
    else:
        is_of_sort = _entries_have_sort(evaluator, value, declaration)
    return is_of_sort and evaluator.value(unfold(declaration.condition))


def _entries_have_sort(evaluator: WitnessEvaluator, value: Value, declaration: Declaration) -> bool:
    kind = declaration.type
    shape = tuple(map(len, evaluator.spans(declaration)))
    if kind.sort.kind == "matrix":
        shape += evaluator.integer(kind.sort.rows), evaluator.integer(kind.sort.cols)
    if np.shape(value) != shape:
        return False
    written = evaluator.formulas[declaration.name]
    if isinstance(written, Term) and written.sort == INT == kind.sort:  # such as 10^1000, which has become a ball
        return True
    return all(_entry_has_sort(evaluator, x, kind) for x in (value.flat if shape else [value]))


def _entry_has_sort(evaluator: Evaluator, x: Value, kind: Type) -> bool:
    if type(x) not in (fmpq, arb, Algebraic):
        return models.has_type(evaluator, x, kind)
    if kind.sort == INT:
        return type(x) is fmpq and x.q == 1
    if kind.sort.kind == "element":
        return type(x) is fmpq and x.q == 1 and 1 <= x <= evaluator.value(kind.sort.rows)
    return kind.sort.kind in ("real", "matrix")


def _direction_fits(evaluator: Evaluator, direction: Value | None, kind: Type) -> bool:
    if direction is None:
        return kind.sort in (INT, REAL)
    if kind.sort.kind != "matrix":
        return False
    shape = evaluator.integer(kind.sort.rows), evaluator.integer(kind.sort.cols)
    return direction.shape == shape and all(type(x) is fmpq for x in direction.flat)


def _formula_has_sort(evaluator: WitnessEvaluator, formula: SequenceFormula, declaration: Declaration) -> bool:
    """It stands for a sequence that is not random, and it is defined at every index."""
    kind, index, body = declaration.type, formula.index, formula.body
    if len(declaration.ranges) != 1 or kind.outcomes or not _direction_fits(evaluator, formula.direction, kind):
        return False
    if index is not var(index.data, INT) or index.data in evaluator.scope.names or not body.free <= index.free:
        return False
    entry = declaration.term(index)
    is_of_sort = body.sort == INT or (body.sort == REAL and kind.sort != INT)
    return is_of_sort and evaluator.value(forall(index, *declaration.ranges[0], eq(entry, entry)))


def confirm(
    goal: Goal, point: Point, limits: Limits | None = None, most_work: float = 5e7, *, huge: bool = False
) -> Witness | None:
    """What is certain at a point, or None. `limits` must be certified: see `kernel.enclosures`.

    At a point with `huge` numbers only balls are tried, since algebraic numbers of that height take minutes.
    """
    for numbers in [Exact(bits=1024, longest=4000)] if huge else strict_systems():
        try:
            return Witness(goal, point, examine(goal, point, numbers, limits, most_work))
        except TooCostly:
            return None
        except Undecided:
            continue
    return None


def holds_exactly(scope: Scope, condition: Term) -> bool:
    """Whether a condition on constants and defined sequences is defined and true."""
    for numbers in strict_systems():
        with numbers.precision():
            try:
                return bool(Evaluator(scope, numbers, {}, most_work=3e6).value(condition))
            except (TooCostly, Undefined):
                break
            except Undecided:
                continue
    return False

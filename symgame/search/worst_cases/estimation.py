"""Performance estimation: a semidefinite programme finds vectors and values at which a rate fails.

The programme keeps every inequality strict, so its solution survives rounding to short decimals. Each function is
then the smoothed maximum of its tangent planes.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import numpy as np
from flint import fmpq, fmpq_mat

from symgame.core.claim import Goal
from symgame.core.scope import Declaration
from symgame.core.terms import INT, OO, TRUE, num
from symgame.evaluation.evaluator import Evaluator, Point
from symgame.evaluation.exact import fraction
from symgame.evaluation.models import Envelope
from symgame.evaluation.numbers import Array, Undecided, Undefined, Value
from symgame.kernel.witness import FALSE
from symgame.search.conic import minimiser
from symgame.search.draws import GENERIC, PLAIN
from symgame.search.evidence import TOLERANT
from symgame.search.plan import Plan
from symgame.search.session import Session
from symgame.search.sizes import Fixed
from symgame.search.space import Layout
from symgame.search.trials import Trials
from symgame.search.worst_cases.forms import ROUNDING, Form, Forms, Oracle, Visit, inner, is_column

WORK = 150_000  # units, for all the programmes
TRIES = ((1, 3), (2, 3), (3, 2), (5, 2), (8, 1), (13, 1), (20, 1))  # a horizon, and how many values of the parameters
LARGEST_SQUARE = 100  # of a letter, on average
LEAST_MARGIN, MOST_DIGITS = 1e-6, 8
STRUCTURES = ("", "nonsmooth", "smooth", "set")


def estimate_worst_cases(session: Session) -> None:
    """Solve the programme at longer and longer horizons, each with a few values of the parameters."""
    dimension = _dimension(session.goal)
    if dimension is None:
        return
    horizons = [n for n in session.sizes.names if n != dimension and session.goal.scope.declared[n].type.sort == INT]
    tries = (
        parameters
        for horizon, count in (TRIES if horizons else TRIES[:1] * 2)
        if (fixed := session.sizes.long(horizons, horizon))
        for parameters in islice(_parameters(session, fixed), count)
    )
    session.use(None)
    with suppress(Undecided):
        for parameters in session.within(WORK, tries):
            with suppress(Undefined):
                _confirm(session, _Programme(session, parameters, dimension))


def _dimension(goal: Goal) -> str | None:
    """The name of the dimension, if all that is not a number is a vector or a function on one Euclidean space."""
    others = [d for d in goal.scope.declarations if not d.term().is_scalar]
    sizes = {d.type.sort.rows for d in others}
    if goal.scope.random or len(sizes) != 1 or not all(is_column(d) or _is_interpolated(d) for d in others):
        return None
    (size,) = sizes
    return size.name if size and size.op == "var" else None


def _is_interpolated(declaration: Declaration) -> bool:
    kind = declaration.type
    return kind.sort.kind == "function" and kind.structure in STRUCTURES and kind.order is num(2)


def _parameters(session: Session, fixed: Fixed) -> Iterator[Point]:
    """Exact values of the scalars that meet the hypotheses about them alone, the best conditioned first."""
    scope = session.goal.scope
    scalars = {d.name for d in scope.declarations if d.term().is_scalar}
    own = tuple(h for h in session.goal.hypotheses if scope.depends(h.free) & scope.declared.keys() <= scalars)
    goal = Goal(scope, own, TRUE)
    layout = Layout(goal, fixed, session.structural)
    trials = Trials(layout, Plan(goal, session.structural, session.rng), session.draws, WORK)
    rows = session.rng.permutation(trials.draw(48, PLAIN[2:] + GENERIC))
    rows = rows[trials.judge(rows).met > 0]
    columns = [k for name in scalars & layout.blocks.keys() for k in layout.blocks[name].positions().flat]
    sizes, distinct = np.unique(rows[:, sorted(columns)], axis=0, return_index=True)
    extremity = np.abs(np.log(np.abs(sizes) + ROUNDING)).max(axis=1, initial=0)
    session.spend(trials.work)
    for k in distinct[np.argsort(np.maximum(extremity, 1.5) + session.rng.random(len(sizes)) / 10)]:
        yield {name: value for name, value in trials.exact(rows[k], TOLERANT).items() if name in scalars}


def _rational(x: float, digits: int | None = None) -> Value:
    """A float to so many decimals, or as the small fraction that it stands for."""
    return TOLERANT.constant(Fraction(x).limit_denominator(10**7) if digits is None else round(Fraction(x), digits))


def _rationals(a: Array, digits: int | None = None) -> Value:
    return np.frompyfunc(lambda x: _rational(x, digits), 1, 1)(a)


class _Programme:
    """Its unknowns are the Gram matrix of the free letters, the values, and the margin of the inequalities."""

    def __init__(self, session: Session, parameters: Point, dimension: str) -> None:
        self.session, self.parameters, self.dimension = session, parameters, dimension
        floats = {name: np.vectorize(_float, otypes=[float])(value)[()] for name, value in parameters.items()}
        self.forms = forms = Forms(session.goal, floats, dimension)
        self.basis = forms.basis[:, np.flatnonzero(np.diag(forms.basis)[: forms.letters] > 0.5)]
        self.size = self.basis.shape[1]
        self._triangle = np.tril_indices(self.size)
        self._scales = np.where(np.equal(*self._triangle), 1, np.sqrt(2))
        entries = (forms.root.known[d.name] for d in session.goal.scope.declarations if _is_interpolated(d))
        interpolation = [slack for entry in entries for f in np.ravel(entry) for slack in f.slacks()]
        self._slacks = self._rows([*forms.slacks, *interpolation])
        self._zeros = self._rows([*forms.zeros, *forms.pins.values()])
        session.spend(4 * forms.work + 20 * len(self._slacks))

    def _rows(self, forms: list[Form]) -> Array:
        """For each form that is not constant, its coefficients and then its constant."""
        rows = np.zeros((len(forms), len(self._scales) + self.forms.values))
        for row, form in zip(rows, forms):
            products = (self.basis.T @ form.products @ self.basis)[self._triangle] * self._scales
            row[:] = np.concatenate([products, form.values[1 : self.forms.values], form.values[:1]])
        if not np.isfinite(rows).all():
            raise Undefined("a coefficient has no value")
        return rows[np.abs(rows[:, :-1]).max(axis=1, initial=0) > ROUNDING]

    def _solve(self, least_margin: float | None = None) -> Array | None:
        """The widest margin; or with a given one the least trace, which tends to need few dimensions."""
        count, entries = self._slacks.shape[1], len(self._scales)
        trace, margin = np.zeros(count), np.eye(count)[-1]
        trace[:entries] = self._scales == 1
        matrix = np.vstack([-self._zeros, -self._slacks, trace, margin, -margin, -np.eye(entries, count)])
        matrix[: len(self._zeros) + len(self._slacks), -1] = [0] * len(self._zeros) + [1] * len(self._slacks)
        limits = [LARGEST_SQUARE * self.size, 1, 1 if least_margin is None else -least_margin]
        bounds = np.concatenate([self._zeros[:, -1], self._slacks[:, -1], limits, np.zeros(entries)])
        cones = [("zero", len(self._zeros)), ("nonnegative", len(self._slacks) + 3), ("semidefinite", self.size)]
        self.session.spend(500 + len(matrix) * count // 2)
        return minimiser(-margin if least_margin is None else trace, matrix, bounds, cones)

    def points(self) -> Iterator[Point]:
        """The solution, if there is one, to more and more digits."""
        widest = self._solve() if self.size else None
        if widest is None or widest[-1] < LEAST_MARGIN:
            return
        lean = self._solve(widest[-1] / 2)
        solution = widest if lean is None else lean
        gram = np.zeros((self.size, self.size))
        gram[self._triangle] = solution[: len(self._scales)] / self._scales
        sizes, directions = np.linalg.eigh(gram)
        values = np.concatenate([[1], solution[len(self._scales) : -1]])
        for digits in range(1, MOST_DIGITS + 1):
            kept = sizes >= min(10.0**-digits, sizes[-1])
            letters: Value = np.linalg.qr((directions * np.sqrt(np.abs(sizes)))[:, kept].T, mode="r")
            with suppress(ZeroDivisionError):
                exact = self._meeting_equations(_rationals(letters, digits))
                yield self._point(exact @ _rationals(self.basis.T), values, digits)

    def _meeting_equations(self, letters: Value) -> Value:
        """Rounding breaks an equation of inner products. So its latest letter takes the least step that mends it."""
        forms = [(_rationals(self.basis.T @ z.products @ self.basis), z.values[0]) for z in self.forms.zeros]
        latest = [max(np.flatnonzero((products != 0).any(axis=0)), default=-1) for products, _ in forms]
        for k in sorted(set(latest) - {-1}):
            own = [form for form, last in zip(forms, latest) if last == k]
            normals = fmpq_mat([list(2 * letters @ products[k]) for products, _ in own])
            gaps = fmpq_mat([[(letters.T @ letters * products).sum() + _rational(c)] for products, c in own])
            step = normals.transpose() * (normals * normals.transpose()).solve(gaps)
            letters[:, k] -= np.array(step.entries())
        return letters

    def _point(self, letters: Value, values: Array, digits: int) -> Point:
        """`letters` has a column of rationals for each letter."""
        scope, point = self.session.goal.scope, {**self.parameters, self.dimension: _rational(len(letters))}
        exact = Evaluator(scope, TOLERANT, point)
        for declaration in (d for d in scope.declarations if d.name not in point):
            shape, known = tuple(map(len, self.forms.spans(declaration))), self.forms.root.known[declaration.name]
            entries = [known[place] if shape else known for place in np.ndindex(shape)]
            if is_column(declaration):
                found = np.array([letters[:, [np.argmax(x)]] for x in entries]).reshape(*shape, len(letters), 1)
            else:
                models = [_envelope(f, _curvatures(f, declaration, exact), letters, values, digits) for f in entries]
                found = np.array(models, dtype=object).reshape(shape)[()]
            point[declaration.name] = found
        return point


def _float(x: Value) -> float:
    if type(x) is not fmpq:
        raise Undefined("a parameter is not rational")
    return float(fraction(x))


def _curvatures(f: Oracle, declaration: Declaration, exact: Evaluator) -> tuple[Value, Value | None]:
    """The oracle's modulus and room, exactly where its class sets them."""
    kind = declaration.type
    if f.is_set or kind.high is OO:
        return _rational(f.modulus), f.room and _rational(f.room)
    modulus = -exact.value(kind.high) if kind.structure == "smooth" else _rational(f.modulus)
    return modulus, exact.value(kind.high) - modulus


def _envelope(
    f: Oracle, curvatures: tuple[Value, Value | None], letters: Value, values: Array, digits: int
) -> Envelope:
    floats = np.vectorize(_float)(letters)
    gram = floats.T @ floats

    def offset(visit: Visit) -> Value:
        form = visit.height - inner(visit.slope, visit.point - (visit.slope / (2 * f.room) if f.room else 0))
        height = (form.products * gram).sum() + form.values[: len(values)] @ values
        return _rational(0 if f.is_set else height, digits + 1)

    visits = f.visits or [Visit(np.zeros(len(gram)), np.zeros(len(gram)), Form.of(0.0))]
    slopes = np.column_stack([letters[:, np.argmax(visit.slope)] for visit in visits])
    return Envelope(slopes, tuple(map(offset, visits)), *curvatures)


def _confirm(session: Session, programme: _Programme) -> None:
    for point in programme.points():
        finding = session.evidence.look(point, WORK)
        if finding and finding.outcome == FALSE:
            session.record(session.evidence.fault_at(point, 10 * WORK))

"""The functions, sets and long sequences of a counterexample, as formulas. Each class of model registers its own."""

from __future__ import annotations

from collections.abc import Iterable
from functools import singledispatch
from math import floor

import numpy as np

from symgame.checking.results import Formula
from symgame.core.matrix_operators import entry
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.terms import ONE, OO, ZERO, Term, add, apply, conjunction, le, matrix_sort, num, var
from symgame.core.types import Map, Type
from symgame.evaluation.exact import fraction
from symgame.evaluation.functions import ConvexFunction, Ridge
from symgame.evaluation.maps import MapModel, Piece, ScaledNorm, SmoothFunction
from symgame.evaluation.models import Envelope, KinkedFunction, Polyhedron, SequenceFormula
from symgame.evaluation.numbers import Value
from symgame.evaluation.symbolic import Symbolic, as_formula, simplified

Combination = list[tuple[Value, Term]]  # coefficients and their terms


@record
class KinkedFormula(Formula):
    """A function with kinks, and the subgradient that is chosen at them."""

    share: Term

    def __str__(self) -> str:
        return f"{super().__str__()}, with the subgradient {self.share} for max(0, .) at 0"


@record
class EntryFormula(Formula):
    """A whole sequence: its entry at the index `argument` is `body`."""

    def __str__(self) -> str:
        return f"the sequence that takes {self.argument} to {self.body}"


@record
class Described(Formula):
    """A value that is no single formula: a table, a norm or a finite set."""

    words: str

    def __str__(self) -> str:
        return self.words


def described_set(members: Iterable[object], value: Value) -> Formula:
    return Described(ZERO, ZERO, value, f"{{{', '.join(map(str, members))}}}")


def constant(x: Value) -> Term:
    return x if isinstance(x, Term) else num(fraction(x))


@singledispatch
def described(model: object, kind: Type, name: str) -> Formula:
    """A model of this type as a reader sees it. `name` is free for its argument."""
    raise TypeError(f"a {type(model).__name__} has no description")


@described.register
def _sequence(model: SequenceFormula, kind: Type, name: str) -> Formula:
    if model.direction is None:
        return EntryFormula(model.index, model.body, model)
    direction = apply("block", *map(constant, model.direction.flat), data=model.direction.shape)
    return EntryFormula(model.index, direction if model.body is ONE else model.body * direction, model)


@described.register
def _polyhedron(model: Polyhedron, kind: Type, name: str) -> Formula:
    x, coordinates = _argument(name, len(model.anchor))
    faces = [
        le(_combined(list(zip(normal, coordinates))), constant(slack + normal @ model.anchor[:, 0]))
        for normal, slack in zip(model.normals.T, model.slacks)
        if any(normal)
    ]
    return Formula(x, conjunction(*faces) if faces else le(0, 0), model)


@described.register
def _ridges(model: ConvexFunction, kind: Type, name: str) -> Formula:
    x, coordinates = _argument(name, len(model.ridges))
    along = [(ridge, list(zip(direction, coordinates))) for ridge, direction in zip(model.ridges, model.basis.T)]
    if kind.structure == "set":
        sides = [(constant(r.knot), _combined(u), constant(r.knot + r.width)) for r, u in along]
        return Formula(x, conjunction(*(conjunction(le(low, u), le(u, high)) for low, u, high in sides)), model)
    parts = [part for ridge, u in along for part in _ridge_parts(ridge, u)]
    if not isinstance(model, KinkedFunction):
        return Formula(x, _combined(parts, model.offset), model)
    kinks = [(ridge.jump, _hinge(u, ridge.knot)) for ridge, (_, u) in zip(model.ridges, along)]
    return KinkedFormula(x, _combined(parts + kinks, model.offset), model, constant(model.ridges[0].share))


@described.register
def _envelope(model: Envelope, kind: Type, name: str) -> Formula:
    x, coordinates = _argument(name, len(model.slopes))
    if kind.structure == "set":
        corners = ", ".join(str([constant(c) for c in slope]) for slope in model.slopes.T)
        return Described(x, ZERO, model, f"the convex hull of {corners}")
    planes = [_combined(list(zip(slope, coordinates)), a) for slope, a in zip(model.slopes.T, model.offsets)]
    highest = apply("max", *planes) if planes[1:] else planes[0]
    square = _combined([(model.modulus / 2, apply("norm", x, 2) ** 2)])
    if model.room is None:
        body = square + highest if model.modulus else highest
        return Described(x, body, model, f"the function that takes {x} to {body}, with the first slope at a tie")
    words = f"the Moreau envelope, with curvature at most {constant(model.room)}, of {highest} as a function of {x}"
    return Described(x, ZERO, model, f"{words}, plus {square}" if model.modulus else words)


@described.register
def _norm(model: ScaledNorm, kind: Type, name: str) -> Formula:
    x = var(name, matrix_sort(num(2)))
    body = _combined([(model.scale, apply("norm", x, OO if model.order == np.inf else int(model.order)))])
    return Described(x, body, model, f"the norm that takes {x} to {body}")


@described.register
def _smooth(model: SmoothFunction, kind: Type, name: str) -> Formula:
    x, coordinates = _argument(name, len(model.ridges))
    along = [(ridge, list(zip(direction, coordinates))) for ridge, direction in zip(model.ridges, model.basis.T)]
    parts = [part for ridge, u in along for part in (*_ridge_parts(ridge, u), (ridge.cubic, _combined(u) ** 3))]
    return Formula(x, _combined(parts, model.offset), model)


@described.register
def _map(model: MapModel, kind: Type, name: str) -> Formula:
    """A table is listed in the order of its arguments. Any other arguments are stacked in one vector."""
    assert isinstance(kind, Map)
    pieces = list(model.converted(as_formula).cells.flat)
    inputs = pieces[0].linear.shape[1] if pieces and pieces[0].linear is not None else 0
    x, coordinates = _argument(name, max(inputs, 1))
    bodies = [_piece(piece, np.array(coordinates, dtype=object)[:, None], kind.values) for piece in pieces]
    if not model.cells.shape:
        return Formula(x, bodies[0], model)
    table = str(np.array(bodies, dtype=object).reshape(model.cells.shape).tolist())
    return Described(x, ZERO, model, f"the table {table}{f' of functions of {x}' if inputs else ''}")


def _piece(piece: Piece, column: Value, values: Type) -> Term:
    if values.sort.kind != "matrix":
        value = simplified(piece.scalar(Symbolic(), column))
        return num(floor(value.operand.value)) if value.op == "floor" and value.operand.op == "num" else value
    matrix = piece.matrix(Symbolic(), column)
    return unfold(apply("block", *map(simplified, matrix.flat), data=matrix.shape))


def _argument(name: str, d: int) -> tuple[Term, list[Term]]:
    x = var(name, matrix_sort(num(d)))
    return x, [entry(x, num(i + 1)) for i in range(d)] if d > 1 else [x]


def _combined(parts: Combination, offset: Value = 0) -> Term:
    terms = [t if c == 1 else -t if c == -1 else constant(c) * t for c, t in parts if c and t is not ZERO]
    return add(*terms, *([constant(offset)] if offset else []))


def _hinge(u: Combination, knot: Value) -> Term:
    return apply("max", 0, _combined(u, -knot))


def _ridge_parts(ridge: Ridge, u: Combination) -> Combination:
    """A quadratic, and a squared hinge for each change of curvature."""
    before, middle, after = ridge.curvatures
    middle = middle if ridge.width else after
    squares = [
        (before, _combined(u, -ridge.knot) ** 2),
        (middle - before, _hinge(u, ridge.knot) ** 2),
        (after - middle, _hinge(u, ridge.knot + ridge.width) ** 2),
    ]
    return [*((c / 2, square) for c, square in squares), (ridge.slope, _combined(u))]

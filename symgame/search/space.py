"""Points as rows of numbers.

Sizes and the ends of ranges are fixed first, in a `Layout`. Every other value is then made from a row of real
coordinates by its type's `Encoding`. The same code turns a batch of float rows into a batch of points, and one row of
rationals into an exact point.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain
from math import prod

import numpy as np

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import BINDERS, INT, Term, num, subterms
from symgame.core.types import Type
from symgame.evaluation.batch import Batch, is_picked
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.floats import Floats
from symgame.evaluation.numbers import Numbers, TooCostly, Value
from symgame.search.encodings import Encoding, ModelEncoding, encodings_for
from symgame.search.encodings.numeric import FACTORED

MOST_COORDINATES = 400_000


def goal_terms(goal: Goal) -> list[Term]:
    """Every term that evaluating the goal can reach."""
    used = goal.scope.depends(name for term in (goal.conclusion, *goal.hypotheses) for name in term.free)
    rules = [rule for sequence in goal.scope.sequences if sequence.name in used for rule in sequence.rules]
    return [goal.conclusion, *goal.hypotheses, *(rule.body for rule in rules)]


def structural_names(goal: Goal) -> frozenset[str]:
    """The names that set a size, an index or the end of a range. They must agree across a batch."""
    scope = goal.scope
    places = [term for d in scope.declarations for term in (*d.type.sizes, *(end for r in d.ranges for end in r))]
    places += [end for sequence in scope.sequences for rule in sequence.rules for ends in rule.ranges for end in ends]
    for part in subterms(*goal_terms(goal), *(term for d in scope.declarations for term in d.type.parameters)):
        places += _places(part, scope)
    return frozenset(_names_outside_choices(places, scope) & scope.declared.keys())


def _places(part: Term, scope: Scope) -> list[Term]:
    """The operands of a term that are sizes, indices or the ends of a range."""
    if part.op == "entry" or (part.op == "at" and (part.is_scalar or part.is_matrix)):
        indices = part.args[1:] if part.op == "entry" else part.args
        return [place for index in indices for place in _unless_picked(index, scope)]
    if part.op in ("at", "I", "zeros", "mpow"):
        return list(part.args[1:] if part.op == "mpow" else part.args)
    if part.op in BINDERS and part.data is None:
        return list(part.ends)
    return [size for size in part.index.sort[1:] if size] if part.op in BINDERS and not part.index.is_scalar else []


def picked_names(goal: Goal) -> set[str]:
    """The declared sequences whose entries serve as indices."""
    entries = (part for part in subterms(*goal_terms(goal)) if part.op in ("at", "entry"))
    return {index.name for part in entries for index in part.args if is_picked(index, goal.scope)}


def _unless_picked(index: Term, scope: Scope) -> tuple[Term, ...]:
    """An index that is picked from a declared sequence, such as the arm of a round, may differ across a batch."""
    return index.args if is_picked(index, scope) else (index,)


def _names_outside_choices(terms: list[Term], scope: Scope) -> set[str]:
    """The names on which terms depend, but for those that reach them only through an `argmin` or a function."""
    names: set[str] = set()
    seen: set[Term] = set()
    while terms:
        term = terms.pop()
        if term in seen or term.op in ("argmin", "value"):
            continue
        seen.add(term)
        if not any(part.op in ("argmin", "value", "at") for part in subterms(term)):
            names |= term.free
            continue
        terms += term.args
        if term.op == "at":
            names.add(term.name)
            rules = scope.recursions[term.name].rules if term.name in scope.recursions else ()
            terms += [part for rule in rules for part in (rule.body, *chain.from_iterable(rule.ranges))]
    return names


@record
class Block:
    """The coordinates of one declaration. `entries` is the shape of its sequence, and `cell` that of one entry."""

    declaration: Declaration
    encoding: Encoding
    start: int
    entries: tuple[int, ...]
    cell: tuple[int, ...]

    @cached_property
    def columns(self) -> slice:
        return slice(self.start, self.start + prod(self.entries) * prod(self.cell))

    @property
    def is_model(self) -> bool:
        return isinstance(self.encoding, ModelEncoding)

    @property
    def is_factored(self) -> bool:
        return self.declaration.type.structure in FACTORED

    def of(self, coordinates: Value) -> Value:
        """This block's coordinates, shaped (batch,) + entries + cell."""
        return coordinates[..., self.columns].reshape(coordinates.shape[:-1] + self.entries + self.cell)

    def positions(self) -> Value:
        """The column of each coordinate, shaped entries + cell."""
        return np.arange(self.columns.start, self.columns.stop).reshape(self.entries + self.cell)

    def value(self, coordinates: Value, evaluator: Evaluator) -> Value:
        own = self.of(coordinates)
        if coordinates.ndim == 2 and self.entries:
            own = own.swapaxes(0, 1) if len(self.entries) == 1 else np.moveaxis(own, 0, len(self.entries))
        if not self.is_model:
            return self.encoding.value(own, evaluator)
        models = np.empty(self.entries, dtype=object)
        for place in np.ndindex(self.entries):
            models[place] = self.encoding.value(own[place], evaluator)
        return models[()]

    def fit(self, coordinates: Value) -> None:
        """Move float coordinates to the nearest that make sense for the type."""
        coordinates[:, self.columns] = self.encoding.fit(self.of(coordinates).copy()).reshape(len(coordinates), -1)


def variants(goal: Goal) -> int:
    """How many encodings the richest of the declared types has."""
    return max((len(encodings_for(d.type)) for d in goal.scope.declarations), default=1)


class Layout:
    """The values of the structural scalars, and where each other declaration's coordinates lie.

    Each type takes its encoding of the number `variant`, or its last if it has fewer.
    """

    def __init__(self, goal: Goal, fixed: Mapping[str, Fraction], structural: frozenset[str], variant: int = 0) -> None:
        self.goal, self.fixed, self.structural, self.variant = goal, dict(fixed), structural, variant
        self.blocks: dict[str, Block] = {}
        self.width = 0
        self.sizer = Batch(goal.scope, Floats(), {name: np.float64(value) for name, value in fixed.items()})
        for declaration in goal.scope.declarations:
            if declaration.name not in fixed:
                block = self.blocks[declaration.name] = self._block(declaration)
                self.width = block.columns.stop
        if self.width > MOST_COORDINATES:
            raise TooCostly("a point would be too large")

    def _block(self, declaration: Declaration) -> Block:
        if not all(end.free <= self.fixed.keys() for ends in declaration.ranges for end in ends):
            raise TooCostly("the length of a sequence depends on more than plain numbers")
        options = encodings_for(self._with_known_end(declaration.type))
        if not options:
            raise TooCostly(f"no value of the type {declaration.type.name} can be drawn")
        encoding = options[min(self.variant, len(options) - 1)]
        cell = encoding.shape(self.sizer)
        if min(cell, default=1) < 1:
            raise TooCostly("a size is below 1")
        entries = tuple(map(len, self.sizer.spans(declaration)))
        return Block(declaration, encoding, self.width, entries, cell)

    def _with_known_end(self, kind: Type) -> Type:
        """A range of whole numbers such as `1..K`, with the value that K has here."""
        if kind.sort != INT or kind.is_random or not kind.high.free or not kind.high.free <= self.fixed.keys():
            return kind
        return replace(kind, high=num(self.sizer.end(kind.high))) if kind.high.sort == INT else kind

    @cached_property
    def frozen(self) -> Value:
        """Which coordinates belong to structural sequences."""
        mask = np.zeros(self.width, dtype=bool)
        for name in self.structural & self.blocks.keys():
            mask[self.blocks[name].columns] = True
        return mask

    def fit(self, coordinates: Value) -> Value:
        for block in self.blocks.values():
            block.fit(coordinates)
        return coordinates

    def point(self, coordinates: Value, numbers: Numbers) -> dict[str, Value]:
        """The values that the coordinates stand for, before any equation is solved."""
        evaluator = evaluator_for(self.goal, numbers, {name: numbers.constant(x) for name, x in self.fixed.items()})
        known = evaluator.root.known
        for name, block in self.blocks.items():
            known[name] = block.value(coordinates, evaluator)
        return {name: known[name] for name in self.goal.scope.declared}


def evaluator_for(goal: Goal, numbers: Numbers, point: Mapping[str, Value], points: int = 1) -> Evaluator:
    if isinstance(numbers, Floats):
        return Batch(goal.scope, numbers, point, points=points)
    return Evaluator(goal.scope, numbers, point)


@lru_cache(maxsize=8192)  # most coordinates come from a few tables
def simplest(x: float) -> Fraction:
    """The short decimal or small fraction that a float stands for."""
    short = f"{x:.7g}"
    if float(short) == x:
        return Fraction(short)
    near = Fraction(x).limit_denominator(10**5)
    return near if abs(near - x) <= 2e-13 * abs(x) else Fraction(f"{x:.15g}")

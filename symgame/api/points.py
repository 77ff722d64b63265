"""Points, between SymPy's dictionaries and the evaluator's arrays."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

import mpmath
import numpy as np
import sympy as sp
from flint import fmpq

from symgame.api.assembly import from_sympy
from symgame.api.inputs import Operand, is_array, rows_of
from symgame.api.objects import Described, Entries, Formula
from symgame.api.to_sympy import symbols_of, to_sympy
from symgame.checking import models, results
from symgame.core.chance import fixed_law
from symgame.core.claim import Statement
from symgame.core.normal import unfold
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import INT, REAL, Term, matrix_sort, num, spelling, substitute
from symgame.core.types import AnySet, Subset, type_of_sort
from symgame.errors import InputError
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.exact import Exact, fraction
from symgame.evaluation.numbers import Undecided, Undefined, Value
from symgame.evaluation.spaces import BY_OUTCOME
from symgame.kernel.witness import evaluator_at

Entry: TypeAlias = "Operand | Mapping[int, Entry]"
Point: TypeAlias = Mapping[sp.Basic | str, Entry]
RATIONALS, FLOATS = (sp.Rational, int, Fraction, np.integer), (float, np.floating)


def rational_of(value: object) -> fmpq | None:
    """An integer, a fraction or a finite float as a rational. A float is the decimal that it prints as."""
    if isinstance(value, RATIONALS) and type(value) is not bool:
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, FLOATS) and np.isfinite(value):
        return fmpq(*Fraction(str(value)).as_integer_ratio())
    return None


def constant(value: sp.Basic) -> Term:
    """A real number as a term. An mpmath number is its exact value."""
    if (rational := rational_of(value)) is not None:
        return num(fraction(rational))
    if isinstance(value, (*FLOATS, mpmath.mpf)) and not mpmath.isfinite(value):
        raise InputError(f"{value} is not a real number")
    if isinstance(value, mpmath.mpf):
        negative, mantissa, exponent, _ = value._mpf_  # with gmpy2, these are not Python's integers
        return unfold(num(-int(mantissa) if negative else int(mantissa)) * num(2) ** int(exponent))
    term = unfold(from_sympy(value, Scope()))
    if not term.is_scalar:
        raise InputError(f"expected a number, but got {value}")
    return term


def _indexed(value: sp.Basic) -> tuple[int | None, list[sp.Basic]]:
    """A sequence's first index, if the value says it, and its entries."""
    if isinstance(value, Entries):
        return value.indices.start, list(value)
    if isinstance(value, Mapping):
        first = int(min(value, default=1))
        if any(first + k not in value for k in range(len(value))):
            raise InputError(f"the indices {sorted(value)} have a gap")
        return first, [value[first + k] for k in range(len(value))]
    if isinstance(value, str | Set) or not isinstance(value, Iterable):
        raise InputError(f"expected a list of entries, or a dict from indices to entries, but got {value}")
    return None, list(value)


def guessed_type(name: str, value: sp.Basic) -> tuple[str, str]:
    """A `let` for a name that only a point declares."""
    if isinstance(value, Entries | Mapping):
        first, entries = _indexed(value)
        return f"{name}[{first}..{(first or 0) + len(entries) - 1}]", guessed_type(name, (entries or [0])[0])[1]
    if not is_array(value):
        return name, "integer" if constant(value).sort == INT else "real"
    rows = rows_of(value)
    return name, f"matrix({len(rows)}, {len(rows[0])})"


class Placed:
    """The values that a user gave, by name, checked against a scope's shapes and types.

    `point` holds constant terms. `scope` has the ranges that the values state, where they state any.
    """

    def __init__(self, scope: Scope, values: Mapping[str, sp.Basic], needed: Iterable[str], conditions: Iterable[Term]):
        self.point: dict[str, Value] = {}
        self._values = dict(values)
        wanted = set(needed)
        for declaration in scope.declarations[::-1]:
            if declaration.name in wanted:
                wanted.update(*(term.free for term in declaration.type.parameters))
                if not isinstance(values.get(declaration.name), Entries | Mapping):
                    wanted.update(*(end.free for ends in declaration.ranges for end in ends))
        declarations = [d for d in scope.declarations if d.name in wanted]
        for declaration in declarations:
            self._infer_sizes(declaration)
        placed = {d.name: self._place(d) for d in declarations if d.name in self._values or not fixed_law(d.type)}
        self.scope = scope
        if any(d.ranges for d in placed.values()):
            self.scope = replace(scope, declarations=tuple(placed.get(d.name, d) for d in scope.declarations))
        self._check([(unfold(d.condition), d) for d in placed.values()], conditions)

    def _infer_sizes(self, declaration: Declaration) -> None:
        """A size that is a plain symbol need not be given: the matrices have it."""
        sort, value = declaration.type.sort, self._values.get(declaration.name)
        if isinstance(value, Formula) and sort.kind == "function" and sort.rows.op == "var":
            self._values.setdefault(sort.rows.data, getattr(value.variables[0], "rows", 1))
        if sort.kind == "matrix" and value is not None and any(s.op == "var" for s in (sort.rows, sort.cols)):
            for _ in declaration.ranges:
                value = (_indexed(value)[1] or [0])[0]
            rows = rows_of(value)
            for size, length in ((sort.rows, len(rows)), (sort.cols, len(rows[0]))):
                if size.op == "var":
                    self._values.setdefault(size.data, length)

    def _whole(self, term: Term) -> int:
        value = self.point.get(term.data) if term.op == "var" else term
        if not (value and value.op == "num"):
            with (numbers := Exact()).precision():
                return evaluator_at(Scope(), numbers, self.point, None, 1e6).integer(term)
        if value.sort != INT:
            raise InputError(f"{term} must be a whole number, but it is {value}")
        return int(value.data)

    def _place(self, declaration: Declaration) -> Declaration:
        name = declaration.name
        if name not in self._values:
            raise InputError(f"the point gives no value for {name}")
        spans: list[range] = []
        try:
            entries = self._entries(declaration, self._values[name], spans, 0)
        except InputError as error:
            raise InputError(f"the value of {name}: {error.message}") from None
        spans += [range(1, 1)] * (len(declaration.ranges) - len(spans))
        self.point[name] = np.array(entries, dtype=object) if isinstance(entries, list) else entries
        if not spans:
            return declaration
        return replace(declaration, ranges=tuple((num(span.start), num(span.stop - 1)) for span in spans))

    def _entries(self, declaration: Declaration, value: sp.Basic, spans: list[range], axis: int) -> Value:
        if axis == len(declaration.ranges):
            return self._entry(declaration, value)
        first, entries = _indexed(value)
        if first is None:
            first, last = map(self._whole, declaration.ranges[axis])
            if len(entries) != max(last - first + 1, 0):
                raise InputError(
                    f"it has {len(entries)} entries, but the indices in use are {first}..{last}; "
                    "to say which entry is which, give a dict from indices to entries"
                )
        span = range(first, first + len(entries))
        if axis == len(spans):
            spans.append(span)
        if spans[axis] != span:
            raise InputError("its rows have different indices")
        return [self._entries(declaration, entry, spans, axis + 1) for entry in entries]

    def _entry(self, declaration: Declaration, value: sp.Basic) -> Value:
        sort = declaration.type.sort
        if isinstance(declaration.type, AnySet) and isinstance(value, sp.FiniteSet):
            return num(len(value))
        if sort.kind in ("function", "map", "norm"):
            if not (isinstance(value, Formula | Described) and value.function):
                raise InputError("a function's value is a sympy.Lambda, or comes from a point that symgame made")
            return value.function
        rows = [[constant(cell) for cell in row] for row in rows_of(value)]
        shape = (self._whole(sort.rows), self._whole(sort.cols)) if sort.kind == "matrix" else (1, 1)
        if shape[0] == 1 and isinstance(value, list | tuple) and len(rows[0]) == 1:
            rows = [[row[0] for row in rows]]
        if (len(rows), len(rows[0])) != shape:
            raise InputError(f"it is {len(rows)}×{len(rows[0])}, but should be {shape[0]}×{shape[1]}")
        if sort == INT and rows[0][0].sort != INT:
            raise InputError(f"{rows[0][0]} is not a whole number")
        return rows if sort.kind == "matrix" else rows[0][0]

    def _check(self, types: list[tuple[Term, Declaration]], conditions: Iterable[Term]) -> None:
        """SymPy has simplified by the assumptions, so a point that breaks one would get a wrong value."""
        checks: list[tuple[Term, object]] = [
            (term, f"the type {d.type.name} of {d.name}") for term, d in types if term.args
        ]
        checks += [(term, term) for term in conditions if self.scope.depends(term.free) <= self._known]
        if not checks:
            return
        with (numbers := Exact(tolerant=True)).precision():
            evaluator = evaluator_at(self.scope, numbers, self.point, None, 1e7)
            for term, what in checks:
                if not _may_hold(evaluator, term):
                    raise InputError(f"the point does not meet {what}")

    def insist_on(self, proviso: Statement) -> None:
        """Refuse the point unless a condition on its values is seen to hold."""
        if not self.scope.depends(proviso.meaning.free) <= self._known:
            return  # it belongs to a hypothesis that is not used
        with (numbers := Exact()).precision(), suppress(Undefined, Undecided):
            if evaluator_at(self.scope, numbers, self.point, None, 1e7).value(proviso.meaning):
                return
        raise InputError(proviso.text)

    @property
    def _known(self) -> set[str]:
        return {*self.point, *self.scope.recursions}


def _may_hold(evaluator: Evaluator, condition: Term) -> bool:
    try:
        return evaluator.value(condition)
    except Undefined:
        return False
    except Undecided:
        return True


def _variable(name: str, value: Value) -> Declaration:
    """For the variable of a closing `for` over a domain, which a point has besides the claim's own names."""
    if not isinstance(value, list):
        return Declaration(name, type_of_sort(REAL))
    rows = rows_of(value)
    return Declaration(name, type_of_sort(matrix_sort(num(len(rows)), num(len(rows[0])))))


def _described(declaration: Declaration, value: models.Described) -> sp.Basic:
    """A set as a `FiniteSet`, a subset as its indicator, and a table or a norm as a symbol that says what it is."""
    if isinstance(declaration.type, AnySet):
        return sp.FiniteSet(*range(1, int(value.value) + 1))
    if isinstance(declaration.type, Subset):
        return Entries(to_sympy(declaration.ranges[-1][0]), *map(int, value.value))
    symbol = Described(str(value))
    symbol.function = value.value
    return symbol


def sympy_point(point: Mapping[str, Value], scope: Scope, symbols: Mapping[str, sp.Basic]) -> dict[sp.Basic, sp.Basic]:
    """A result's point, of constant terms and lists of them, as a dict that `subs` and `evaluate` accept."""
    table = {key: row for key, row in point.items() if " " in key}
    point = {name: value for name, value in point.items() if name not in table}
    variables = [_variable(name, value) for name, value in point.items() if name not in scope.declared]
    scope = scope.declaring(*variables)
    symbols = symbols_of(scope, symbols) if variables else symbols
    scalars = {scope.declared[name].term(): value for name, value in point.items() if isinstance(value, Term)}

    def converted(declaration: Declaration, value: sp.Basic, axis: int) -> sp.Basic:
        if isinstance(value, models.Described):
            return _described(declaration, value)
        if isinstance(value, results.Formula):  # a function, a set, or a very long sequence
            formula = Formula(to_sympy(value.argument), to_sympy(value.body))
            formula.function = value.value
            return formula
        if axis < len(declaration.ranges):
            first = to_sympy(substitute(declaration.ranges[axis][0], scalars))
            return Entries(first, *(converted(declaration, entry, axis + 1) for entry in value))
        if not isinstance(value, list):
            value = to_sympy(value)
            return sp.ImmutableMatrix([[value]]) if getattr(symbols[declaration.name], "shape", 0) == (1, 1) else value
        rows = sp.ImmutableMatrix([[to_sympy(cell) for cell in row] for row in rows_of(value)])
        is_row = declaration.type.sort.rows is num(1) and not isinstance(value[0], list)
        return rows.T if is_row else rows

    random = {spelling(name) + BY_OUTCOME: scope.declared[name] for name in scope.random}
    rows = {key: [converted(random[key], x, 0) for x in row] for key, row in table.items() if key in random}
    shown = {key: rows[key] if key in rows else _numbers(row) for key, row in table.items()}
    return {symbols[name]: converted(scope.declared[name], value, 0) for name, value in point.items()} | shown


def _numbers(value: Value) -> Entry:
    return list(map(_numbers, value)) if isinstance(value, list) else to_sympy(value)

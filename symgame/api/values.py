"""The value of an expression at a point: exact, or as mpmath numbers."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TypeAlias

import mpmath
import numpy as np
import sympy as sp
from flint import arb, fmpq
from mpmath.libmp import from_man_exp, round_nearest

from symgame.api.assembly import Assembly, Given, Let, establish, listed, warn
from symgame.api.columns import Elementary
from symgame.api.inputs import Expression, expression, within_depth
from symgame.api.objects import Constants, ConvexFunction, Formula
from symgame.api.points import Placed, Point, guessed_type, rational_of, sympy_point
from symgame.api.tables import OnTable
from symgame.api.to_sympy import symbols_of, to_sympy
from symgame.api.trees import NAMES
from symgame.core.chance import RandomType
from symgame.core.normal import unfold
from symgame.core.scope import Scope
from symgame.core.terms import BOOL, INT, Term, per_term, substitute, subterms
from symgame.core.timing import timing
from symgame.errors import InputError
from symgame.evaluation.algebraic import Algebraic, enclose
from symgame.evaluation.evaluator import Evaluator, Frame
from symgame.evaluation.exact import Exact
from symgame.evaluation.guarded import guarded_estimate
from symgame.evaluation.numbers import TooCostly, Undecided, Undefined, Value
from symgame.evaluation.precision import working_precision
from symgame.evaluation.spaces import PROBABILITIES
from symgame.recursions.digits import Certified, IsLimit, NearZero, bits_for, entrywise, marching

Evaluated: TypeAlias = mpmath.mpf | mpmath.matrix | bool | sp.Basic
LONGEST_EXACT = 5_000_000  # bits


class UndefinedError(InputError):
    """The expression has no value at the point."""


class UncertifiedWarning(UserWarning):
    """Balls could not certify a value, so it is an estimate."""


def _proved_limit(evaluator: Evaluator, term: Term, frame: Frame) -> Value:
    from symgame.checking.explicit import certified_limit  # it loads the provers

    return certified_limit(evaluator, term, frame)


class Values:
    """Terms at one point. `certify` is True to refuse estimates, False to take them silently, and None to warn."""

    def __init__(self, placed: Placed, dps: int = 50, exact: bool = False, certify: bool | None = None) -> None:
        if not isinstance(dps, int):
            raise InputError(f"dps must be a whole number, not {dps!r}")
        self.scope, self.point, self.dps, self.exact, self.certify = placed.scope, placed.point, dps, exact, certify
        self._by_balls = Certified(self.scope, self.point, dps)
        self._evaluators: dict[int, Evaluator] = {}

    def of(self, term: Term) -> Evaluated:
        try:
            # FLINT leaves flags that NumPy would report as its own.
            with working_precision(bits_for(self.dps) + 8), np.errstate(all="ignore"):
                closed = self._with_closed_forms(term)
                return self._exact(closed) if self.exact else self._mpmath(self._digits(closed))
        except Undefined as error:
            reason = f"{error.args[0]} has no value" if isinstance(error.args[0], Term) else error.args[0]
            raise UndefinedError(f"{term} is undefined at this point: {reason}") from None
        except Undecided as error:
            raise InputError(f"{term} cannot be evaluated at this point: {error}") from None

    def _with_closed_forms(self, term: Term) -> Term:
        """A term with a formula for each expectation over a named law whose outcomes cannot be listed."""
        laws = [own for own in self.scope.declarations if isinstance(own.type, RandomType) and own.type.law]
        if not laws:
            return term
        from symgame.kernel.means.closed import closed_form  # slow to load, and few expressions need it

        def is_true(condition: Term) -> bool:
            return bool(self._by_balls.value(condition))

        for own in laws:
            if own.name in _mentioned(term) and not is_true(unfold(own.type.has_values)):
                raise Undefined(f"the parameters of {own.name} are out of range")
        means = (part for part in subterms(unfold(term)) if part.op == "E" and part.free <= self.scope.names)
        forms = {}
        for expectation in means:
            with suppress(Undefined):  # it may stand in a branch that is not taken
                forms[expectation] = closed_form(expectation, self.scope, is_true)
        return substitute(unfold(term), forms)

    def _in(self, numbers: Exact, term: Term) -> Value:
        """Only tolerant numbers estimate limits."""
        key = numbers.digits if numbers.tolerant else 0
        with numbers.precision():
            if key not in self._evaluators:
                self._evaluators[key] = marching(self.scope, numbers, self.point, guarded_estimate if key else None)
            self._evaluators[key].work = 0
            return self._evaluators[key].value(unfold(term))

    def _digits(self, term: Term) -> Value:
        try:
            return self._by_balls.value(term)
        except IsLimit as error:
            return self._with_limits(term, error)
        except Undecided as error:
            if self.certify or isinstance(error, TooCostly):
                raise
            return self._estimate(term, error)

    def _with_limits(self, term: Term, reason: Undecided) -> Value:
        """By proof if possible. `certify=False` tries the estimate first, as that is far quicker."""
        if self.certify is False:
            with suppress(Undecided):
                return self._estimate(term, reason)
        try:
            return Certified(self.scope, self.point, self.dps, _proved_limit).value(term)
        except Undecided as error:
            if self.certify:
                raise
            return self._estimate(term, error if isinstance(error, NearZero) else reason)

    def _estimate(self, term: Term, reason: Undecided) -> Value:
        if isinstance(reason, NearZero):
            value = entrywise(lambda x: fmpq(0) if type(x) is arb and x.contains(0) else x, reason.value)
        elif term.is_scalar or term.is_matrix:
            rough, fine = (self._tolerant(term, extra) for extra in (0, 12))
            value = np.frompyfunc(self._steady, 2, 1)(rough, fine) if term.is_matrix else self._steady(rough, fine)
        else:
            value = self._tolerant(term, 0)
        if self.certify is None:
            warn(f"the digits of {term} are not certified: {reason}", UncertifiedWarning)
        return value

    def _tolerant(self, term: Term, extra: int) -> Value:
        """By balls that count sides as equal where they cannot tell them apart to 50 places or more."""
        digits = (max(self.dps, 50) if _decides(term) else self.dps) + 5 + extra
        numbers = Exact(4 * bits_for(max(digits, 40)), tolerant=True)
        numbers.digits = digits
        return self._in(numbers, term)

    def _steady(self, rough: Value, fine: Value) -> Value:
        """A value whose digits two precisions agree on, or 0 if it shrinks with the precision."""
        if type(fine) is fmpq:
            return fine
        rough, fine = arb(rough), arb(fine)
        unit = arb(10) ** -self.dps
        if fine.mid() != 0 and abs(rough.mid() - fine.mid()) <= unit * abs(fine.mid()):
            if not fine.contains(0) or fine.rad() < unit:
                return fine
        elif fine.contains(0) and fine.rad() < unit and abs(fine.mid()) <= abs(rough.mid()) / 1000 + unit**3:
            return fmpq(0)
        raise Undecided("its digits change with the precision")

    def _mpmath(self, value: Value) -> Evaluated:
        if isinstance(value, bool | np.bool_):
            return bool(value)
        bits = bits_for(self.dps)
        value = entrywise(lambda x: _rounded(arb(x), bits), value)
        return mpmath.matrix(value.tolist()) if isinstance(value, np.ndarray) else value

    def algebraic(self, term: Term) -> sp.Basic | None:
        """The exact value, or None if it is not seen to be made of rational and algebraic numbers."""
        value = self._in(Exact(256, LONGEST_EXACT, algebraic=True), term)
        if isinstance(value, bool | np.bool_):
            return sp.sympify(bool(value))
        if any(type(x) is arb for x in np.ravel(value)):
            return None
        value = entrywise(_sympy_number, value)
        return sp.ImmutableMatrix(value.tolist()) if isinstance(value, np.ndarray) else value

    def _exact(self, term: Term) -> sp.Basic:
        value = self.algebraic(term)
        if value is not None:
            return value
        if self._evaluators[0].numbers.widened or not term.free.isdisjoint(self.scope.recursions):
            raise Undecided(f"it is not algebraic, or has over {LONGEST_EXACT * 3 // 10:,} digits; ask for digits")
        symbols = symbols_of(self.scope)
        listed_point = {name: x.tolist() if isinstance(x, np.ndarray) else x for name, x in self.point.items()}
        formula = to_sympy(unfold(term), self.scope, symbols)
        return formula.subs(sympy_point(listed_point, self.scope, symbols)).doit()


def _rounded(ball: arb, bits: int) -> mpmath.mpf:
    mantissa, exponent = ball.mid().man_exp()
    return mpmath.mp.make_mpf(from_man_exp(int(mantissa), int(exponent), bits, round_nearest))


def _sympy_number(x: fmpq | Algebraic) -> sp.Basic:
    if isinstance(x, fmpq):
        return sp.Integer(int(x.p)) if x.q == 1 else sp.Rational.from_coprime_ints(int(x.p), int(x.q))
    polynomial = sp.Poly([_sympy_number(c) for c in x.polynomial.coeffs()[::-1]], sp.Symbol("x"))
    return sp.rootof(polynomial, x.place)


@per_term
def _decides(term: Term) -> bool:
    """Whether a term holds a comparison, or jumps with one."""
    jumps = ("sign", "floor", "ceil", "rank", "pinv")
    return any(part.sort == BOOL or part.op in jumps for part in subterms(unfold(term)))


@per_term
def _mentioned(term: Term) -> frozenset[str]:
    """The free names, and the random ones that a mean binds."""
    return unfold(term).free.union(*(part.args[0].free for part in subterms(term) if part.op == "E"))


def values_on(table: OnTable, term: Term, dps: int = 50, exact: bool = False) -> list[Evaluated]:
    """A term at each outcome of a table. A ball that is too wide for `dps` digits is refused."""
    bits = bits_for(dps)

    def shown(x: Value) -> Evaluated:
        if type(x) is arb and (exact or x.rel_accuracy_bits() < bits):
            raise Undecided("it is not algebraic" if exact else "its digits are not certain")
        return _sympy_number(x) if exact else _rounded(x if type(x) is arb else enclose(x), bits)

    def converted(value: Value) -> Evaluated:
        if isinstance(value, bool | np.bool_):
            return bool(value)
        value = entrywise(shown, value)
        return (sp.ImmutableMatrix if exact else mpmath.matrix)(value.tolist()) if np.ndim(value) else value

    try:
        with (numbers := Exact(4 * bits, LONGEST_EXACT, algebraic=True)).precision():
            return list(map(converted, table.column(unfold(term), numbers)))
    except Undefined as error:
        raise UndefinedError(f"{term} is undefined on this table: {error.args[0]} has no value") from None
    except Undecided as error:
        raise InputError(f"{term} cannot be evaluated on this table: {error}") from None


class Compiled:
    """An expression as a term, with its scope. Building it is the slow part of an evaluation, so it is cached."""

    def __init__(self, value: Expression | Term, let: Let, given: Given) -> None:
        assembly = Assembly(let)
        assembly.given(given)
        assembly.value = assembly.trees.tree(value)
        claim = assembly.build(for_one_point=True)
        self.term, self.scope = claim.finds[0].term, claim.scope
        self.symbols = symbols_of(claim.scope, assembly.trees.free)
        self.conditions = [given.meaning for given in claim.givens]
        self.provisos = [proviso.steps[0] for proviso in assembly.provisos]
        for proviso in assembly.provisos:
            if not _is_settled_by_a_point(proviso.steps[0].meaning, self.scope):
                establish(proviso)
                self.provisos.remove(proviso.steps[0])
        self.names = {symbol: name for name, symbol in self.symbols.items()}

    @cached_property
    def _elementary(self) -> Elementary:
        return Elementary(self.term, self.scope, self.conditions)

    def quick_values(self, points: Sequence[Point], dps: int) -> list[mpmath.mpf | None]:
        """The certified value at each point, or None where that takes more than one pass of ball arithmetic."""
        if self.provisos or not isinstance(dps, int) or not self._elementary.applies:
            return [None] * len(points)
        rationals = [{name: rational_of(x) for name, x in self._by_name(point).items()} for point in points]
        bits = bits_for(dps)
        return [None if x is None else _rounded(x, bits) for x in self._elementary.balls(rationals, bits)]

    def _by_name(self, point: Point) -> dict[str, sp.Basic]:
        values: dict[str, sp.Basic] = {}
        for key, value in point.items():
            if key in self.names or isinstance(key, str):
                values[self.names.get(key, key)] = value
            elif isinstance(key, sp.Indexed) or getattr(key, "op", "") == "at":
                base, *indices = key.args if isinstance(key, sp.Indexed) else key.operands
                entries = values.setdefault(self.names.get(base, ""), {})
                for index in indices[:-1]:
                    entries = entries.setdefault(index, {})
                entries[indices[-1]] = value
            elif getattr(key, "name", None) in self.symbols and self.symbols[key.name] not in point:
                known = sp.srepr(self.symbols[key.name])
                raise InputError(f"the point has {sp.srepr(key)}, but the expression has another symbol, {known}")
        return values

    def on_table(self, point: Point, dps: int, exact: bool) -> Evaluated | list[Evaluated]:
        """The value of a term that is the same at every outcome; or else the list of its values."""
        table = OnTable(self.scope, self._by_name(point))
        for condition in self.conditions:
            if not all(values_on(table, condition, dps)):
                raise InputError(f"the point does not meet {condition}")
        column = values_on(table, self.term, dps, exact)
        return column[0] if timing(self.scope).is_fixed(unfold(self.term)) else column

    def place(self, point: Point, term: Term | None = None) -> Placed:
        values = self._by_name(point)
        needed = self.scope.depends(_mentioned(term or self.term))
        missing = [name for name in self.scope.random if name in unfold(term or self.term).free and name not in values]
        if missing:
            raise InputError(f"the point gives no value for {missing[0]}")
        if any(name in values for name in self.scope.recursions):
            raise InputError("the point gives a value to a sequence that a recursion defines")
        placed = Placed(self.scope, values, needed, self.conditions)
        for proviso in self.provisos:
            placed.insist_on(proviso)
        return placed


def _is_settled_by_a_point(condition: Term, scope: Scope) -> bool:
    over_reals = any(part.is_binder and part.index.sort != INT for part in subterms(condition))
    return not over_reals and scope.depends(condition.free).isdisjoint(scope.random)


@lru_cache(maxsize=128)
def _compiled(value: sp.Basic, let: tuple[sp.Basic, ...], given: tuple[sp.Basic, ...]) -> Compiled:
    return Compiled(value, dict(let), given)


@within_depth()
def evaluate(
    expr: Expression | Term,
    point: Point | Sequence[Point] | None = None,
    dps: int = 50,
    *,
    let: Let = None,
    given: Given = None,
    exact: bool = False,
    certify: bool | None = None,
) -> Evaluated | list[Evaluated]:
    """The value of an expression at a point: an `mpf` or an `mpmath.matrix` with `dps` right digits, or a bool.

    For a list of points it returns the list of values, and is several times quicker than a call for each.

    Every digit is certified, by ball arithmetic and for a limit by the provers. Where they cannot tell (some limits,
    a tie that is not algebraic) the value is an estimate, with an `UncertifiedWarning`, or else it is refused.
    `certify=True` refuses every estimate, and `certify=False` takes one without a warning. `exact=True` returns a SymPy
    value. `given` supplies recursions, and `let` says which names are random. An undefined value raises
    `UndefinedError`.

    Arithmetic that you do on the result is rounded to your own `mpmath.mp.dps`.
    """

    def value_at(point: Point) -> Evaluated:
        compiled = _compiled_for(expr, point, let, given)
        if PROBABILITIES in point:
            return compiled.on_table(point, dps, exact)
        quick = None if exact else compiled.quick_values([point], dps)[0]
        return Values(compiled.place(point), dps, exact, certify).of(compiled.term) if quick is None else quick

    if not isinstance(point, list | tuple):
        return value_at({} if point is None else point)  # type: ignore[arg-type]
    values: list[Evaluated | None] = [None] * len(point)
    if point and not exact and all(isinstance(each, Mapping) for each in point) and not _formulas(point[0]):
        with suppress(InputError):  # the loop below says which point is at fault
            values = _compiled_for(expr, point[0], let, given).quick_values(point, dps)
    for k in [k for k, value in enumerate(values) if value is None]:
        try:
            values[k] = value_at(point[k])
        except InputError as error:
            raise type(error)(f"at index {k} of the points: {error.message}", error.place) from None
    return values


def prepare(expr: Expression | Term, point: Point, let: Let = None, given: Given = None) -> tuple[Term, Placed]:
    """An expression as a term, and a point that has been checked for it."""
    compiled = _compiled_for(expr, point, let, given)
    return compiled.term, compiled.place(point)


def _formulas(point: Point) -> dict[sp.Basic, sp.Lambda]:
    return {key: value for key, value in point.items() if type(value) is sp.Lambda}


def _compiled_for(expr: Expression | Term, point: Point, let: Let, given: Given) -> Compiled:
    """The point gives types to the names of a text, and formulas to the functions of a SymPy expression."""
    if not isinstance(point, Mapping):
        raise InputError(f"a point is a dict from symbols to values, but got {point!r}")
    types = dict(let) if isinstance(let, Mapping) else dict.fromkeys(listed(let))
    if isinstance(expr, str):
        _declare_by_point(types, point, given)
    elif not isinstance(expr, Term):
        formulas = _formulas(point)
        expr = expression(expr).xreplace(formulas) if formulas else expression(expr)
    if not all(isinstance(part, Hashable) for part in (*types.values(), *listed(given))):
        raise InputError("let takes one type for each name, and given a flat list of conditions and recursions")
    return _compiled(expr, tuple(types.items()), tuple(listed(given)))


def _declare_by_point(types: dict[sp.Basic, sp.Basic], point: Point, given: Given) -> None:
    """Text has no symbols, so the point's keys and values say what its names are."""
    declared = {re.split(r"[\[(:]", str(key))[0].strip() for key in types}
    declared.update(*(getattr(hypothesis, "symbols", ()) for hypothesis in listed(given)))
    for key, value in point.items():
        if isinstance(key, NAMES):
            types.setdefault(key, None)
        elif isinstance(key, str) and key not in declared and " " not in key:
            types.update([guessed_type(key, value)])


def algebraic_value(expr: sp.Basic) -> sp.Basic | None:
    """The exact value of a constant, or None if it is undefined or is not seen to be algebraic."""
    try:
        functions = [formula for formula in expr.atoms(Formula) if formula.function]
        names = {f: ConvexFunction(f"f{k}", getattr(f.variables[0], "rows", 1)) for k, f in enumerate(functions)}
        compiled = Compiled(expr.xreplace(names), None, None)
        return Values(compiled.place({name: f for f, name in names.items()})).algebraic(compiled.term)
    except (InputError, Undefined, Undecided):
        return None


Constants.exact = algebraic_value
Constants.digits = lambda expr, dps: evaluate(expr, dps=dps)

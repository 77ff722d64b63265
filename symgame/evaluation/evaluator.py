"""The value of a term at a point."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from math import prod
from operator import add, contains, getitem, mul
from typing import Any

import numpy as np

from symgame.core.duties import domain, in_domain, is_limit
from symgame.core.scope import Declaration, Rule, Scope
from symgame.core.terms import (
    CHANCE,
    FOLDS,
    INT,
    MINUS_OO,
    ONE,
    OO,
    OPERATORS,
    TRUE,
    Term,
    is_over_domain,
    names_in,
    over_range_of,
)
from symgame.core.types import Map, Type
from symgame.evaluation.maps import Piece, stacked
from symgame.evaluation.numbers import TooCostly, Truth, Undecided, Undefined, Value
from symgame.evaluation.outcomes import Outcomes, outcome_table
from symgame.limits import MAX_RANGE

Point = Mapping[str, Value]
"""A value for each declared name. A sequence is an array with one leading axis for each index."""

NESTED_ENTRIES = 3  # past this many entries waiting on one another, a recursion is run in a loop instead

METHODS = {
    **{op: f"_{op}" for op in ("num", "var", "at", "entry", "block", "ite", "not", "iff", "all", "E", "surely")},
    **dict.fromkeys(("defined", "finite"), "_defined"),
    **dict.fromkeys(("and", "or"), "_connective"),
    **dict.fromkeys(("eq", "le", "lt"), "_comparison"),
    **dict.fromkeys((*FOLDS, "inf", "sup", "integral"), "_binder"),
    **dict.fromkeys(("argmin", "inf_over", "has_min", "has_inf"), "_optimum"),
    "vec": "_vec",
    "value": "_map_value",
    "norm": "_norm",
    "provided": "_provided",
}
"""The evaluator's method for each operator that the table of operators does not compute."""


def is_enumerable(binder: Term) -> bool:
    """Whether a binder has finitely many values at a point: it runs over a finite range, or over a declared set."""
    return binder.index.sort.kind == "element" or not is_over_domain(binder)


def is_tabled(kind: Type) -> bool:
    """Whether a type has finitely many values at a point, so that a function on it is a table."""
    return kind.sort.kind == "element" or (kind.sort == INT and kind.low is not MINUS_OO and kind.high is not OO)


class Frame:
    """Values for some names, and for the terms whose innermost name is among them."""

    __slots__ = ("axes", "known", "names", "parent", "spread")

    def __init__(self, parent: Frame | None, names: frozenset[str], known: dict[Any, Value], length: int = 0) -> None:
        self.parent, self.names, self.known = parent, names, known
        # A binder may spread its values along a new array axis of some length. These count all such axes round it.
        self.axes: int = parent.axes if parent else 0
        self.spread: int = parent.spread if parent else 1
        if length:
            self.axes, self.spread = self.axes + 1, self.spread * length

    def binding(self, index: Term, value: Value, length: int = 0) -> Frame:
        return Frame(self, index.free, {index: value}, length)

    def owner(self, names: frozenset[str] | set[str] | tuple[str, ...]) -> Frame:
        frame = self
        while frame.parent is not None and frame.names.isdisjoint(names):
            frame = frame.parent
        return frame

    def apart(self, root: Frame) -> Frame:
        """This outcome of a mean without the binders round it, whose indices a recursion's rules must not see."""
        if self is root or self.parent is root:
            return self
        if Frame not in self.known:
            other = self.known[Frame] = Frame(root, self.names, dict(self.known))
            other.axes, other.spread = self.axes, self.spread
        return self.known[Frame]


class _Circular(Undefined):
    """An entry needs itself."""


class Evaluator:
    """Evaluates unfolded terms at one point, remembering each result. It raises `Undefined` or `Undecided`.

    `limits(evaluator, term, frame)` gives the value of an inf, a sup or an infinite sum. `work` counts the nodes
    that were evaluated, and `most_work` bounds it.
    """

    checks_domains = True

    def __init__(
        self,
        scope: Scope,
        numbers: Any,
        point: Point,
        limits: Callable[[Evaluator, Term, Frame], Value] | None = None,
        most_work: float = 5e7,
    ) -> None:
        self.scope, self.numbers, self.limits, self.most_work = scope, numbers, limits, most_work
        self.root = Frame(None, frozenset(), dict(point))
        self.work = 0
        self._waiting: list[tuple[Any, ...]] = []

    def value(self, term: Term, frame: Frame | None = None) -> Value:
        frame = frame or self.root
        while frame.parent is not None and frame.names.isdisjoint(term.free):
            frame = frame.parent
        result = frame.known.get(term)
        if result is None:
            self.work += 1
            method = METHODS.get(term.op)
            result = frame.known[term] = getattr(self, method)(term, frame) if method else self._operator(term, frame)
        return result

    def integer(self, term: Term, frame: Frame | None = None) -> int:
        return self.numbers.index(self.value(term, frame))

    def end(self, term: Term, frame: Frame | None = None) -> int:
        """An end of a range. One that is not whole is undefined, but is no index outside its sequence."""
        value = self.value(term, frame)
        try:
            return self.numbers.index(value)
        except Undefined:
            raise Undefined("an end of a range is not a whole number") from None

    def spend(self, work: float = 0) -> None:
        self.work += int(work)
        if self.work > self.most_work:
            raise TooCostly("the evaluation is too long")

    def _num(self, term: Term, frame: Frame) -> Value:
        return self.numbers.constant(term.data)

    def _var(self, term: Term, frame: Frame) -> Value:
        if term.data not in frame.known:  # a mean may read a name through the chances alone
            raise Undecided(f"{term} has no value")
        return frame.known[term.data]

    def _operator(self, term: Term, frame: Frame) -> Value:
        if term.op in CHANCE:
            raise TooCostly("this needs a table of outcomes")
        entry, numbers, values, known = OPERATORS[term.op], self.numbers, [], frame.known
        for arg in term.args:  # this is the innermost loop of the search, and a comprehension is a call
            value = known.get(arg)
            values.append(self.value(arg, frame) if value is None else value)
        if entry.domain and self.checks_domains:
            condition = domain(term)
            if condition is not TRUE and condition.op != "finite" and not self.value(condition, frame):
                raise Undefined(term)
        assert entry.value, f"{term.op} has no value: unfold the term first"
        if not entry.on_matrices:
            result = entry.value(numbers, *values)
        else:
            result = entry.value(numbers, *map(self._as_matrix, term.args, values))
            if term.is_scalar and term.op in ("matmul", "grad", "hessian", "preimage"):
                result = numbers.entry(result, 0, 0)
        return self._settled(term, result)

    def _provided(self, term: Term, frame: Frame) -> Value:
        if not self.value(term.args[0], frame):
            raise Undefined(term)  # before its value fails, in a formula that the user never wrote
        return self._operator(term, frame)

    def _norm(self, term: Term, frame: Frame) -> Value:
        x, norm = term.args
        if norm.sort.kind != "norm":
            return self._operator(term, frame)
        measure = self.value(norm, frame).measure(self.numbers, self._as_matrix(x, self.value(x, frame)))
        return self._settled(term, measure)

    def _vec(self, term: Term, frame: Frame) -> Value:
        rows = [[self._as_matrix(term.body, self.value(term.body, inner))] for inner in self.instances(term, frame)]
        if not rows:
            raise Undefined("a size is below 1")
        return self.numbers.block(rows)

    def table_span(self, kind: Type) -> range:
        """The whole numbers that stand for the values of a tabled type."""
        return self.span(ONE, kind.sort.rows) if kind.sort.kind == "element" else self.span(kind.low, kind.high)

    def _domains(self, call: Term) -> list[tuple[Term, Type]]:
        kind = self.scope.declared[call.args[0].name].type
        assert isinstance(kind, Map)
        return list(zip(call.args[1:], kind.domains))

    def split_arguments(self, call: Term) -> tuple[list[Term], list[Term]]:
        """The arguments of an unknown function that pick a cell of its table, and the others."""
        pairs = self._domains(call)
        return [x for x, kind in pairs if is_tabled(kind)], [x for x, kind in pairs if not is_tabled(kind)]

    def piece(self, call: Term, frame: Frame) -> Piece:
        """The cell of an unknown function's table that a call reads."""
        places = [(self.integer(x, frame), self.table_span(kind)) for x, kind in self._domains(call) if is_tabled(kind)]
        if any(k not in span for k, span in places):
            raise Undefined(call, index=True)
        return self.value(call.args[0], frame).cells[tuple(k - span.start for k, span in places)]

    def _map_value(self, term: Term, frame: Frame) -> Value:
        piece, (_, others) = self.piece(term, frame), self.split_arguments(term)
        column = stacked(self.numbers, [self._as_matrix(x, self.value(x, frame)) for x in others])
        if self.checks_domains and others and not self.value(in_domain(term, self.scope), frame):
            raise Undefined(term, index=True)
        return self._settled(term, (piece.matrix if term.is_matrix else piece.scalar)(self.numbers, column))

    def _optimum(self, term: Term, frame: Frame) -> Value:
        if term.op.startswith("has"):
            try:
                self.value(over_range_of(term, "argmin", term.body), frame)
            except Undefined:  # `minimum` says so only of an optimum that has no inf either
                return False
            return True
        if term.op == "argmin":
            return self.minimum(term, frame)[0]
        return self.minimum(over_range_of(term, "argmin", term.body), frame)[1]

    def minimum(self, term: Term, frame: Frame) -> tuple[Value, Value]:
        """A minimiser and the least value.

        Any choice among ties is right, if it depends only on the objective. So that both kinds of tie are seen, it is
        the last minimiser where the least value is negative, and else the first.
        """
        (condition, objective), n = term.body.args, self.numbers
        feasible = (inner for inner in self.instances(term, frame) if self.value(condition, inner))
        pairs = [(self.value(term.index, inner), self.value(objective, inner)) for inner in feasible]
        if not pairs:
            raise Undefined(term)
        best = pairs[0]
        for pair in pairs[1:]:
            is_tie_won = n.compare("lt", pair[1], n.constant(0)) and n.compare("eq", pair[1], best[1])
            best = pair if is_tie_won or n.compare("lt", pair[1], best[1]) else best
        return best

    def _settled(self, term: Term, value: Value) -> Value:
        return self.numbers.settle(value)

    def _as_matrix(self, term: Term, value: Value) -> Value:
        return self.numbers.as_matrix(value) if term.is_scalar else value

    def _entry(self, term: Term, frame: Frame) -> Value:
        a = self._as_matrix(term.args[0], self.value(term.args[0], frame))
        i, j = (self.integer(index, frame) for index in term.args[1:])
        if not (1 <= i <= a.shape[-2] and 1 <= j <= a.shape[-1]):
            raise Undefined(term, index=True)
        return self.numbers.entry(a, i - 1, j - 1)

    def _block(self, term: Term, frame: Frame) -> Value:
        cells = [self._as_matrix(arg, self.value(arg, frame)) for arg in term.args]
        return self.numbers.block([cells[k : k + term.data[1]] for k in range(0, len(cells), term.data[1])])

    def _comparison(self, term: Term, frame: Frame) -> Truth:
        a, b = term.args
        compare = self.numbers.every if a.is_matrix else self.numbers.compare
        left, right = self.value(a, frame), self.value(b, frame)
        return term.op != "lt" if a is b and self.checks_domains else compare(term.op, left, right)

    def _connective(self, term: Term, frame: Frame) -> Truth:
        return (all if term.op == "and" else any)(self.value(arg, frame) for arg in term.args)

    def _not(self, term: Term, frame: Frame) -> Truth:
        return not self.value(term.args[0], frame)

    def _iff(self, term: Term, frame: Frame) -> Truth:
        return self.value(term.args[0], frame) == self.value(term.args[1], frame)

    def _ite(self, term: Term, frame: Frame) -> Value:
        return self.value(term.args[1 if self.value(term.args[0], frame) else 2], frame)

    def _defined(self, term: Term, frame: Frame) -> Truth:
        for index in term.args[0].args if term.op == "defined" else ():
            self.value(index, frame)  # an undefined index leaves open which entry is meant
        try:
            self.value(term.args[0], frame)
        except Undefined as error:
            if isinstance(error, _Circular) and self._waiting:
                raise Undecided("an entry may ask whether it is defined itself") from None
            return False
        return True

    def span(self, low: Term, high: Term, frame: Frame | None = None) -> range:
        if high is OO:
            raise TooCostly("a range has no end")
        first, last = self.end(low, frame), self.end(high, frame)
        if last - first > MAX_RANGE:
            raise TooCostly(f"a range has more than {MAX_RANGE:,} terms")
        return range(first, last + 1)

    def instances(self, term: Term, frame: Frame) -> Iterator[Frame]:
        """A frame for each index of a binder over whole numbers."""
        index, low, high, _ = term.args
        if index.sort.kind == "element":
            low, high = ONE, index.sort.rows
        elif term.data is not None:
            raise TooCostly("a condition on every real number cannot be evaluated")
        for k in self.span(low, high, frame):
            self.spend()
            yield frame.binding(index, self.numbers.constant(k))

    def _all(self, term: Term, frame: Frame) -> Truth:
        return self._everywhere(term.args[3], self.instances(term, frame))

    def _everywhere(self, condition: Term, frames: Iterator[Frame]) -> Truth:
        """No instance guards another: one that is undefined makes the whole undefined, by an index above all."""
        holds, trouble = True, None
        for frame in frames:
            try:
                holds &= self.value(condition, frame)
            except Undefined as error:
                if error.index:
                    raise
                trouble = error
        if trouble:
            raise trouble
        return holds

    def _binder(self, term: Term, frame: Frame) -> Value:
        if not is_limit(term):
            return self._fold(term, frame)
        if self.limits is None:
            raise Undecided(f"{term} is a limit")
        return self.limits(self, term, frame)

    def _fold(self, term: Term, frame: Frame) -> Value:
        """Partial results are kept, so a sum to t inside a sum over t costs one term for each t."""
        index, low, high, body = term.args
        span, numbers = self.span(low, high, frame), self.numbers
        if not span:
            if term.op in ("max_of", "min_of"):
                raise Undefined(term)
            empty = numbers.constant(int(term.op == "prod"))
            return numbers.zeros(*(self.value(size) for size in term.shape)) if term.is_matrix else empty
        home = frame.owner(body.free - index.free)
        key = (term.op, index, body, span.start)
        done, total = home.known.get(key, (0, None))
        if done > len(span):
            done, total = 0, None
        combine = {"sum": add, "prod": mul, "max_of": numbers.maximum, "min_of": numbers.minimum}[term.op]
        for k in span[done:]:
            self.spend(1)
            value = self.value(body, home.binding(index, numbers.constant(k)))
            total = value if total is None else self._settled(term, combine(total, value))
        home.known[key] = (len(span), total)
        return total

    def _at(self, term: Term, frame: Frame) -> Value:
        args = term.args
        indices = (self.integer(args[0], frame),) if len(args) == 1 else tuple([self.integer(x, frame) for x in args])
        home = frame.owner((term.data,))
        if term.data in self.scope.recursions:
            return self._defined_entry(term.data, indices, home.apart(self.root))
        spans = self.spans(self.scope.declared[term.data])
        try:
            place = tuple(map(range.index, spans, indices))
        except ValueError:
            raise Undefined(term, index=True) from None
        return home.known[term.data][place]

    def spans(self, declaration: Declaration) -> list[range]:
        spans = self.root.known.get(key := ("spans", declaration.name))
        if spans is None:
            spans = self.root.known[key] = [self.span(*ends) for ends in declaration.ranges]
        return spans

    def _defined_entry(self, name: str, indices: tuple[int, ...], home: Frame) -> Value:
        key = (name, indices)
        if key not in home.known:
            if (*key, home) in self._waiting:
                raise _Circular(f"{name}{list(indices)} is defined by itself")
            rule, frame, first, last = self._rule_for(name, indices, home)
            self.work += 4
            if len(self._waiting) >= NESTED_ENTRIES and len(indices) == 1:
                earlier = [entry[1] for entry in self._waiting if entry[0] == name and entry[2] is home]
                if len(earlier) == NESTED_ENTRIES:
                    self._run_up_to(name, indices[0], first if earlier[0] > indices else last, home)
            self._waiting.append((*key, home))
            try:
                self.spend()
                home.known[key] = self.value(rule.body, frame)
            except _Circular:
                raise
            except Undefined as error:
                home.known[key] = error.with_traceback(None)
            except RecursionError:
                raise TooCostly("a recursion is nested too deeply") from None
            finally:
                self._waiting.pop()
        result = home.known[key]
        if isinstance(result, Undefined):
            raise Undefined(result.args[0], result.index)
        return result

    def _run_up_to(self, name: str, target: int, start: float, home: Frame) -> None:
        """Fill in the entries from `start` towards `target`, so that each finds those that it needs."""
        if abs(target - start) > MAX_RANGE:
            raise TooCostly(f"a recursion has more than {MAX_RANGE:,} steps")
        waiting, self._waiting = self._waiting, []
        try:
            for k in range(int(start), target, 1 if start < target else -1):
                try:
                    self._defined_entry(name, (k,), home)
                except _Circular:
                    return
                except Undefined:
                    continue
        except RecursionError:
            raise TooCostly("a recursion is nested too deeply") from None
        finally:
            self._waiting = waiting

    def _rule_for(self, name: str, indices: tuple[int, ...], home: Frame) -> tuple[Rule, Frame, int, float]:
        """The one rule that covers an entry, a frame for its body, and the ends of its last range."""
        rules, found = self.scope.recursions[name].rules, []
        if (ends := self._fixed_ends(name, home)) is not None:
            (k,) = indices
            for rule, (first, last) in zip(rules, ends):
                if first <= k <= last:
                    found.append((rule, home.binding(rule.indices[0], self.numbers.constant(k)), first, last))
        else:
            found = list(filter(None, (self._covering(rule, indices, home) for rule in rules)))
        if len(found) != 1:
            trouble = "has two definitions" if found else "is outside its sequence"
            raise Undefined(f"{name}{list(indices)} {trouble}", index=not found)
        return found[0]

    def _covering(self, rule: Rule, indices: tuple[int, ...], frame: Frame) -> tuple[Rule, Frame, int, float] | None:
        for index, k in zip(rule.indices, indices):
            frame = frame.binding(index, self.numbers.constant(k))
        for k, ends in zip(indices, rule.ranges):
            first, last = self._rule_ends(ends, frame)
            if not first <= k <= last:
                return None
        return rule, frame, first, last

    def _rule_ends(self, ends: tuple[Term, Term], frame: Frame) -> tuple[int, float]:
        low, high = ends
        return self.integer(low, frame), np.inf if high is OO else self.integer(high, frame)

    def _fixed_ends(self, name: str, home: Frame) -> list[tuple[int, float]] | None:
        """The ends of each rule's range, if the sequence has one index and they are the same for every entry."""
        key = ("ends", name)
        if key not in home.known:
            rules = self.scope.recursions[name].rules
            is_fixed = all(
                len(rule.indices) == 1 and rule.indices[0].name not in names_in(*rule.ranges[0]) for rule in rules
            )
            home.known[key] = [self._rule_ends(rule.ranges[0], home) for rule in rules] if is_fixed else None
        return home.known[key]

    def _draws(self, term: Term) -> tuple[frozenset[str], Outcomes]:
        """The names that a mean rebinds, and its outcomes."""
        key = ("outcomes", term)
        if key not in self.root.known:
            used = self.scope.depends(term.args[0].free)
            random = [self.scope.declared[name] for name in term.data if name in used]
            names = {declaration.name for declaration in random}
            names |= {name for name in self.scope.recursions if not self.scope.depends([name]).isdisjoint(names)}
            places = {d: list(np.ndindex(tuple(map(len, self.spans(d))))) for d in random}
            table = outcome_table(term.args[0], places, self.scope)
            self.spend(len(table.rows) * (1 + len(table.draws) // 8))
            self.root.known[key] = frozenset(names), table
        return self.root.known[key]

    def _outcome_frame(
        self, frame: Frame, names: frozenset[str], draws: list[Any], values: list[Value], length: int = 0
    ) -> Frame:
        known = {}
        for name in names & self.scope.declared.keys():
            declaration = self.scope.declared[name]
            entries = np.empty(tuple(map(len, self.spans(declaration))), dtype=object)
            for (drawn, place), value in zip(draws, values):
                if drawn is declaration:
                    entries[place] = value
            known[name] = entries if declaration.ranges else entries[()]
        return Frame(frame, names, known, length)

    def outcomes(self, term: Term, frame: Frame) -> Iterator[tuple[Frame, Value]]:
        """A frame for each outcome whose probability is not 0, with that probability."""
        names, table = self._draws(term)
        options = [[(self.value(v), self.value(p)) for v, p in drawn.type.outcomes] for drawn, _ in table.draws]
        values, chances = [[v for v, _ in own] for own in options], [[p for _, p in own] for own in options]
        zero = self.numbers.constant(0)
        impossible = [{k for k, p in enumerate(own) if self.numbers.compare("eq", p, zero)} for own in chances]
        for row, copies in zip(table.rows, table.copies):
            self.spend(len(row) / 2)
            if not any(map(contains, impossible, row)):
                weight = prod(map(getitem, chances, row), start=self.numbers.constant(copies))
                yield self._outcome_frame(frame, names, table.draws, list(map(getitem, values, row))), weight

    def _E(self, term: Term, frame: Frame) -> Value:
        weigh = self.numbers.scale if term.is_matrix else mul
        parts = [weigh(weight, self.value(term.args[0], inner)) for inner, weight in self.outcomes(term, frame)]
        if not parts:
            raise Undefined("the probabilities of a random value do not add up to 1")
        return self._settled(term, sum(parts[1:], parts[0]))

    def _surely(self, term: Term, frame: Frame) -> Truth:
        return self._everywhere(term.args[0], (inner for inner, _ in self.outcomes(term, frame)))

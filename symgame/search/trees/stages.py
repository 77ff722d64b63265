"""What all the trees of one choice of sizes share: the entries, the hypotheses one by one, and pools of values."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np
from flint import fmpq

from symgame.core.almost_sure import infinite_laws, reads
from symgame.core.chance import fixed_law, mean, source_of, time_of, timing_of
from symgame.core.claim import Goal
from symgame.core.fresh import fresh_names, unknown_laws
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.scope import Declaration, Scope, Type
from symgame.core.terms import INT, MINUS_OO, OO, REAL, Term, apply, eq, le, num, subterms
from symgame.core.timing import timing
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.models import Model
from symgame.evaluation.numbers import TooCostly, Undecided, Undefined, Value
from symgame.kernel.means.outcome import plain_type
from symgame.kernel.means.products import is_indicator
from symgame.kernel.spaces import Bindings
from symgame.search.draws import CORNERS, SIMPLE, Draws
from symgame.search.evidence import TOLERANT
from symgame.search.sizes import Fixed
from symgame.search.space import Layout, simplest, variants

Key = tuple[str, tuple[int, ...]]  # a name, and a place in its array

MOST_ENTRIES, POOL = 120, 16
SMALL = [fmpq(k) for k in (0, 0, 1, 1, 1, -1, -1, 2, 2, -2)]
MORE = [fmpq(k) for k in (3, -3, 4, -4, 5, 10, -10, 20, 100)]
MORE += [fmpq(*pair) for pair in ((1, 2), (1, 2), (-1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (3, 2), (1, 10), (9, 10))]


def plain_scope(scope: Scope) -> Scope:
    return replace(scope, declarations=tuple(replace(d, type=plain_type(d.type)) for d in scope.declarations))


@record
class Entry:
    """A declared name, or one entry of a sequence."""

    declaration: Declaration
    place: tuple[int, ...]
    term: Term
    time: int | None
    law: tuple[Term, Bindings] | None = None

    @property
    def key(self) -> Key:
        return self.declaration.name, self.place

    @property
    def timing(self) -> str:
        return timing_of(self.declaration.type)


@record
class Instance:
    """A condition with no closing `for`, at some values of its indices."""

    condition: Term
    bindings: Bindings


def _spare_draws(goal: Goal) -> set[str]:
    """The fresh draws that a goal does not read, but for one of each law that would have no draw left."""
    kinds = {name: goal.scope.declared[name].type for name in goal.scope.random}
    fresh = {name for name, kind in kinds.items() if timing_of(kind) == "fresh"}
    unread = fresh.difference(*(reads(term, goal.scope) for term in (goal.conclusion, *goal.hypotheses)))
    shown = {source_of(kind) for name, kind in kinds.items() if name not in unread}
    return unread - {fresh_names(law)[0] for law in unknown_laws(goal.scope) if law not in shown}


class Stage:
    """A goal at one choice of sizes."""

    def __init__(self, goal: Goal, sizes: Fixed, draws: Draws, rng: Random) -> None:
        self.goal, self.scope, self.draws, self.rng = goal, goal.scope, draws, rng
        self.sizes = {name: TOLERANT.constant(x) for name, x in sizes.items()}
        self.sizer = Evaluator(plain_scope(goal.scope), TOLERANT, self.sizes)
        self.shapes = {d.name: tuple(map(len, self.sizer.spans(d))) for d in self.scope.declarations}
        if sum(int(np.prod(shape)) for shape in self.shapes.values()) > MOST_ENTRIES:
            raise TooCostly("a tree would have too many entries")
        self.absent = infinite_laws(goal.scope, ()) | _spare_draws(goal)  # these names have no values on a tree
        self.is_fixed, self._keys = timing(goal.scope).is_fixed, dict[Instance, list[Key]]()
        self.hypotheses = [part for h in goal.hypotheses if self.is_fixed(h) for part in self.instances(h, ())]
        self.conclusions = list(self.instances(goal.conclusion, ()))
        self.events = list(self._events())
        self.entries = {entry.key: entry for entry in self._entries()}
        self.deadlines = dict(self._deadlines())
        self.constraints = sorted(self._constraints(), key=lambda instance: instance.condition.op != "eq")
        self._fixed, self._pools = sizes, dict[int, list[dict[str, Value]]]()
        self.variant, self.is_varied = 0, False  # which encodings are drawn, and whether scalars may be any

    def value(self, term: Term, bindings: Bindings) -> Value:
        """The value of a term that reads only the sizes. Any other raises `Undecided`."""
        if not term.free <= self.sizes.keys() | {variable.name for variable, _ in bindings}:
            raise Undecided("this depends on more than the sizes")
        frame = self.sizer.root
        for variable, value in bindings:
            frame = frame.binding(variable, value)
        return self.sizer.value(term, frame)

    def span(self, low: Term, high: Term, bindings: Bindings) -> range:
        if low is MINUS_OO or high is OO:
            raise Undecided("a range has no end")
        first, last = (TOLERANT.index(self.value(end, bindings)) for end in (low, high))
        if last - first > MOST_ENTRIES:
            raise TooCostly("a range is too long for a tree")
        return range(first, last + 1)

    def indices(self, binder: Term, bindings: Bindings) -> list[Bindings]:
        """The bindings inside a binder over whole numbers, or over the elements of a set."""
        if binder.index.sort.kind == "element":
            span = self.span(num(1), binder.index.sort.rows, bindings)
        elif binder.data is None:
            span = self.span(*binder.ends, bindings)
        else:
            raise Undecided("a range is not finite")
        return [(*bindings, (binder.index, fmpq(k))) for k in span]

    def instances(self, condition: Term, bindings: Bindings) -> Iterator[Instance]:
        parts = None
        with suppress(Undecided, Undefined):
            parts = self._parts(condition, bindings)
        if parts is None:
            yield Instance(condition, bindings)
        for part in parts or ():
            yield from self.instances(*part)

    def _parts(self, condition: Term, bindings: Bindings) -> list[tuple[Term, Bindings]] | None:
        if condition.op in ("and", "surely"):
            return [(part, bindings) for part in condition.args]
        if condition.op == "all":
            return [(condition.body, inner) for inner in self.indices(condition, bindings)]
        if condition.op == "or" and condition.args:
            is_excused = any(self.value(guard, bindings) for guard in condition.args[:-1])
            return [] if is_excused else [(condition.args[-1], bindings)]
        return [] if condition.op == "in_law" and condition.body.op.endswith("integrable") else None

    def properties(self, name: str) -> list[Instance]:
        """The hypotheses that state this property of a law, without their `in_law`."""
        stated = (h for h in self.hypotheses if h.condition.op == "in_law" and h.condition.body.op == name)
        return [Instance(h.condition.body, h.bindings) for h in stated]

    def key_of(self, term: Term, bindings: Bindings) -> Key:
        """Which entry a term is, if its indices read only the sizes."""
        spans = self.sizer.spans(self.scope.declared[term.name])
        indices = [TOLERANT.index(self.value(index, bindings)) for index in term.args]
        if any(k not in span for k, span in zip(indices, spans)):
            raise Undefined(term, index=True)
        return term.name, tuple(k - span.start for k, span in zip(indices, spans))

    def keys_in(self, term: Term, bindings: Bindings) -> Iterator[Key]:
        """The entries that a term reads, as far as the sizes tell."""
        with suppress(Undecided, Undefined):
            if term.is_binder:
                for inner in self.indices(term, bindings):
                    yield from self.keys_in(term.body, inner)
                return
            if (
                term.op in ("var", "at")
                and term.name in self.scope.declared
                and term.name not in self.sizes.keys() | self.absent
            ):
                yield self.key_of(term, bindings)
        for operand in () if term.is_binder else term.args:
            yield from self.keys_in(operand, bindings)

    def keys_of(self, instance: Instance) -> list[Key]:
        if instance not in self._keys:
            self._keys[instance] = list(self.keys_in(instance.condition, instance.bindings))
        return self._keys[instance]

    def _events(self) -> Iterator[Instance]:
        """The comparisons whose indicators the conclusion has, outside its loops."""
        for instance in self.conclusions:
            names = self.scope.names.union(variable.name for variable, _ in instance.bindings)
            for event in (part.condition for part in subterms(instance.condition) if is_indicator(part)):
                if event.op in ("le", "lt") and event.left.is_scalar and event.free <= names:
                    yield Instance(event, instance.bindings)

    def _entries(self) -> Iterator[Entry]:
        drawn = {
            self.key_of(h.condition.args[1], h.bindings): (h.condition.args[2], h.bindings)
            for h in self.properties("drawn")
        }
        for declaration in (d for d in self.scope.declarations if d.name not in self.sizes.keys() | self.absent):
            spans, law = self.sizer.spans(declaration), fixed_law(declaration.type)
            for place in np.ndindex(self.shapes[declaration.name]):
                term = declaration.term(*(num(span[k]) for span, k in zip(spans, place)))
                when = time_of(term, declaration.type) if declaration.type.is_random else None
                time = None if when is None else TOLERANT.index(self.value(unfold(when), ()))
                own = (unfold(law), ()) if law else drawn.get((declaration.name, place))
                yield Entry(declaration, place, term, time, own)

    def _deadlines(self) -> Iterator[tuple[Key, int]]:
        """The entries that a hypothesis `known` reads, and its time."""
        for stated in self.properties("known"):
            field, value = stated.condition.args
            time = TOLERANT.index(self.value(field.operand.operand, stated.bindings))
            yield from ((key, time) for key in self.keys_in(value, stated.bindings))

    def _constraints(self) -> Iterator[Instance]:
        """The comparisons that a tree can be moved to meet. A bounded, centred value is sub-Gaussian."""
        comparisons = (h for h in self.hypotheses if h.condition.op in ("eq", "le", "lt"))
        yield from (h for h in comparisons if self.keys_of(h))
        for stated in self.properties("subgaussian"):
            field, x, s = stated.condition.args
            yield Instance(eq(mean(self.scope, x, field), 0), stated.bindings)
            yield Instance(le(apply("abs", x), s), stated.bindings)

    def times_given(self) -> set[int]:
        """The times on which the goal conditions, as far as the sizes tell."""
        found: set[int] = set()
        for instance in (*self.hypotheses, *self.conclusions):
            for part in (part for part in subterms(instance.condition) if part.op == "past"):
                with suppress(Undecided, Undefined):
                    found.add(TOLERANT.index(self.value(part.operand, instance.bindings)))
        return found

    def bounds(self, kind: Type, known: dict[str, Value]) -> tuple[fmpq | None, fmpq | None]:
        """The ends of a scalar type, where they are rational."""

        def end(term: Term) -> fmpq | None:
            if term in (OO, MINUS_OO):
                return None
            with suppress(Undecided, Undefined, KeyError):
                value = TOLERANT.constant(term.value) if term.op == "num" else self._with(known).value(term)
                return value if type(value) is fmpq else None
            return None

        return end(kind.low), end(kind.high)

    def _with(self, known: dict[str, Value]) -> Evaluator:
        return Evaluator(self.sizer.scope, TOLERANT, known)

    def admits(self, entry: Entry, x: Value, known: dict[str, Value]) -> bool:
        """Whether a scalar is in its entry's type. Other values are checked only with the whole tree."""
        kind = entry.declaration.type
        if type(x) is not fmpq:
            return isinstance(x, np.ndarray | Model)
        low, high = self.bounds(kind, known)
        is_above = low is None or x > low or (x == low and not kind.open_ends[0])
        is_below = high is None or x < high or (x == high and not kind.open_ends[1])
        return is_above and is_below and (kind.sort == REAL or x.q == 1)

    def drawn_value(self, entry: Entry, known: dict[str, Value], is_plain: bool) -> Value:
        kind = plain_type(entry.declaration.type)
        if kind.sort not in (INT, REAL) or kind.structure:
            value = self.rng.choice(self._pool())[entry.declaration.name]
            return value[entry.place] if entry.place else value
        low, high = self.bounds(kind, known)
        for _ in range(8):
            x = self.rng.choice(SMALL if is_plain and self.rng.random() < 0.8 else SMALL + MORE + MORE)
            if self.is_varied and kind.sort == REAL and self.rng.random() < 0.4:
                x = fmpq(self.rng.randint(-40, 60), self.rng.choice((10, 20, 50)))
            if low is not None and high is not None and not low < x < high:
                shares = [fmpq(k, 12) for k in (0, 0, 0, 12, 12, 12, 6, 6, 1, 3, 4, 8, 9, 11)]
                x = low + (high - low) * self.rng.choice(shares)
                x = fmpq(x.floor()) if kind.sort == INT else x
            if self.admits(entry, x, known):
                return x
        return low + 1 if low is not None and high is None else high - 1 if low is None and high is not None else x

    def _pool(self) -> list[dict[str, Value]]:
        """Points from which the vectors, matrices and functions are taken."""
        variant = self.variant % variants(Goal(self.sizer.scope, (), self.goal.conclusion))
        if variant not in self._pools or self.rng.random() < 0.002:
            layout = Layout(
                Goal(self.sizer.scope, (), self.goal.conclusion), self._fixed, frozenset(self._fixed), variant
            )
            rows = self.draws.coordinates(layout, POOL, (CORNERS, CORNERS, SIMPLE))
            exact = np.frompyfunc(lambda x: TOLERANT.constant(simplest(x)), 1, 1)
            self._pools[variant] = [layout.point(exact(row), TOLERANT) for row in rows]
        return self._pools[variant]

"""A step's facts in normal form: their instances at the step's terms, and the equations among them as rewrite rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from symgame.manuscript.formulas.trees import INFINITY, SYMBOLS, Tree, free_names, node, subtrees
from symgame.manuscript.formulas.usage import looks_small
from symgame.manuscript.problems import Fact
from symgame.manuscript.reasoning.conditions import FALSE, TRUE, Condition, all_of, implies
from symgame.manuscript.reasoning.matching import Binding, bindings, match, patterns_in
from symgame.manuscript.reasoning.means import DRAWS
from symgame.manuscript.reasoning.normalising import Normaliser
from symgame.manuscript.reasoning.polynomials import ONE, UNIT, Atom, Poly, atom, remembered
from symgame.manuscript.reasoning.ranges import sifted
from symgame.manuscript.reasoning.rebuilding import mapped

Around = tuple[Atom, ...]  # the open elements, and the operators of the expectations that a term stands under
Head = tuple[str, str]
Sources = frozenset[int]  # places in a list of facts
NONE: Sources = frozenset()
_NOT_ENTERED = ("name", "callee", "opaque", "operator", "element")  # equal indices are a matter of spelling
_NO_TRIGGERS = ("pattern", "callee", "operator", "range", "interval", "set", "bound")


class Hypothesis(NamedTuple):
    condition: Condition
    sources: Sources = NONE


class Instance(NamedTuple):
    guard: Condition
    condition: Condition


def is_under_expectation(around: Around) -> bool:
    return any(part.kind == "operator" for part in around)


def is_open(condition: Condition, around: Around) -> bool:
    """Whether every variable of a condition stands for something here."""
    return condition.variables <= set(around)


class Premise:
    """One fact. Its variables are `pattern` atoms until an instance gives them values."""

    def __init__(self, number: int, fact: Fact, normaliser: Normaliser) -> None:
        self.fact, self.normaliser, self.sources = fact, normaliser, frozenset({number})
        indices = {
            part
            for tree in subtrees(fact.condition)
            if tree.op == "name"
            for arg in tree.args
            for part in subtrees(arg)
        }
        self.own = {name: normaliser.value(name, {}) for name in fact.variables}
        self.patterns = {
            atom(
                "pattern",
                f"{name.label} {'index' if name in indices else ''}",
                shape=self.own[name].atoms[0].shape,
                is_fixed=True,
            ): name
            for name in fact.variables
            if self.own[name].atoms
        }
        self._instances: dict[tuple[tuple[Tree, Poly], ...], Instance | None] = {}

    def _generic(self, tree: Tree) -> Poly:
        with self.normaliser.recording(), self.normaliser.unwritten():
            return self.normaliser.number(tree, {name: pattern.poly for pattern, name in self.patterns.items()})

    @cached_property
    def triggers(self) -> list[Atom]:
        """The atoms of the fact that have its variables in them."""
        condition = self.fact.condition
        relations = condition.args if condition.op == "or" else (condition,)
        sides = [side for part in relations if part.op == "relation" for side in part.args]
        with suppress(ArithmeticError):
            found = [
                part
                for side in sides
                if side.op not in ("interval", "range")
                for part in self._generic(side).all_atoms()
            ]
            return [part for part in dict.fromkeys(found) if patterns_in(part) and part.kind not in _NO_TRIGGERS]
        return []

    @cached_property
    def left(self) -> Atom | None:
        """The atom that it rewrites, if it is an equation whose left side is linear in just one atom."""
        condition = self.fact.condition
        with suppress(ArithmeticError):
            is_finite = condition.label == "eq" and condition.args[1] not in (INFINITY, node("neg", INFINITY))
            return _linear_atom(self._generic(condition.args[0])) if is_finite else None
        return None

    @cached_property
    def is_recursive(self) -> bool:
        left, right = self.fact.condition.args
        return left.op in SYMBOLS and any(part.op in SYMBOLS and part.key == left.key for part in subtrees(right))

    @cached_property
    def averaged(self) -> set[Tree]:
        """The variables on which an expectation in the fact depends, seen or unseen."""
        trees = (self.fact.condition, *self.fact.guards)
        means = [part for tree in trees for part in subtrees(tree) if part.op == "expectation"]
        inside = [part for mean in means for part in subtrees(mean) if part.op in SYMBOLS]
        letters = {part.letter for part in inside}
        unseen = {name for part in inside for name in self.normaliser.hidden.get(part.key, ())}
        return {name for name in self.fact.variables if name.letter in letters or name in unseen}

    def is_written_out_in(self, atoms: set[Atom]) -> bool:
        """Whether some atoms have every name on the right of this equation, and not the one on its left."""
        labels = {part.label for part in atoms if part.kind in ("name", "callee")}
        left, right = (
            {part.label for part in subtrees(side) if part.op == "name"} for side in self.fact.condition.args
        )
        variables = {name.label for name in self.fact.variables}
        return bool(right - variables) and right - variables <= labels and labels.isdisjoint(left - variables)

    def holds_at(self, around: Around) -> bool:
        """A fact of one case or one event says nothing under an expectation, unless none of its names is random."""
        may_be_random = self.fact.is_local and not self.fact.keys <= self.normaliser.shapes.fixed
        return not (may_be_random and is_under_expectation(around))

    def admits(self, values: dict[Tree, Poly]) -> bool:
        """What holds of a mean at each fixed point need not hold at a random one."""
        return all(value.is_fixed for name, value in values.items() if name in self.averaged)

    @cached_property
    def letters(self) -> set[str]:
        """Those of the names that it is about. A definition is about its left side."""
        tree = self.fact.condition.args[0] if self.fact.defines else self.fact.condition
        names = [*free_names(tree), *(part for part in subtrees(tree) if part.op == "name" and part.args)]
        return {name.letter for name in names if name not in self.fact.variables}

    def is_shadowed(self, around: Around) -> bool:
        """Whether an expectation round this place binds a name that the fact has free."""
        drawn = (letter for part in around if part.kind == "operator" for letter in part.label.split(DRAWS)[1:])
        return not self.letters.isdisjoint(drawn)

    def values(self, binding: Binding) -> dict[Tree, Poly]:
        """A variable that stands for itself needs no value."""
        named = {self.patterns[pattern]: value for pattern, value in binding.items()}
        return {name: value for name, value in named.items() if value != self.own[name]}

    def guard(self, values: dict[Tree, Poly]) -> Condition:
        """Where a name has only one definition, to use the name is to be within that definition's range.

        So it is with a rule for all rounds at a free index. Neither holds at a letter of which something is assumed.
        """
        fact, constrained = self.fact, self.normaliser.shapes.constrained
        guard = all_of(*(self.normaliser.condition(tree, values) for tree in fact.guards))
        is_assumed = fact.is_only_definition or (self.is_for_all_rounds and all(map(_is_any_round, values.values())))
        is_free = not any(_letter(value) in constrained for value in values.values())
        ranges_only = all(any(name in subtrees(tree) for name in fact.variables) for tree in fact.guards)
        return TRUE if is_assumed and is_free and ranges_only and guard != FALSE else guard

    @cached_property
    def is_for_all_rounds(self) -> bool:
        """Whether it is a rule for a sequence, whose guards only say where the rounds start and end."""
        subject = self.fact.condition.args[0]
        name = subject.args[0] if subject.op == "call" else subject
        return self.fact.defines and bool(name.args) and all(map(_spans_the_rounds, self.fact.guards))

    def instance(self, binding: Binding, around: Around) -> Instance | None:
        """As written, a fact vouches for its own terms. At other values they must be shown to be defined."""
        values = self.values(binding)
        if not self.admits(values) or self.is_shadowed(around):
            return None
        key = tuple(values.items())
        if key not in self._instances:
            try:
                with self.normaliser.recording(around) as needs:
                    guard, condition = self.guard(values), self.normaliser.condition(self.fact.condition, values)
            except ArithmeticError:
                self._instances[key] = None
            else:
                defined = all_of(*(need for need in needs if is_open(need, around)))
                is_vouched = not values or self.fact.defines
                self._instances[key] = (
                    Instance(guard, all_of(condition, defined))
                    if is_vouched
                    else Instance(all_of(guard, defined), condition)
                )
        return self._instances[key]

    def instances(self, targets: Sequence[Atom], around: Around) -> Iterator[Instance]:
        found = bindings(self.triggers, targets) if self.patterns else []
        if self.is_recursive_definition:
            found = [
                binding
                for binding in found
                if self.left and any(match(self.left, t, binding) is not None for t in targets)
            ]
        is_as_written = not any(name.label.startswith("\\breve") for name in self.fact.variables)
        for binding in (*found, *[{}] * is_as_written):
            if (instance := self.instance(binding, around)) and instance.guard != FALSE:
                yield instance

    @property
    def is_recursive_definition(self) -> bool:
        return self.fact.defines and self.is_recursive

    def hypotheses(self, targets: Sequence[Atom], around: Around) -> Iterator[Hypothesis]:
        if not self.holds_at(around):
            return
        for guard, condition in dict.fromkeys(self.instances(targets, around)):
            for part in (implies(guard, condition),) if guard != TRUE else condition.conjuncts:
                if part != TRUE:
                    yield Hypothesis(part, self.sources)


Prove = Callable[[Condition, Around], Sources | None]


@dataclass
class Rewriter:
    """One round of rewriting by some equations. `used` gathers the facts that it has needed so far."""

    rules: list[Premise]
    normaliser: Normaliser
    prove: Prove  # for guards
    latest: dict[Premise, int]  # for each recursive rule, the shift of the one entry that it may unroll
    used: Sources = NONE

    def __call__(self, poly: Poly, around: Around = ()) -> Poly:
        return sifted(mapped(poly, self._replacement, around, poly.variables))

    def condition(self, condition: Condition, around: Around) -> Condition:
        return condition.mapped(lambda poly: self(poly, around))

    def _replacement(self, part: Atom, around: Around) -> Poly | None:
        if self.heads.isdisjoint(_heads(part)):
            return part.poly
        for rule in self.rules:
            if rule.left and rule.left.kind == part.kind and (value := self._rewritten(rule, part, around)) is not None:
                return value
        return part.poly if part.kind in _NOT_ENTERED else None

    @cached_property
    def heads(self) -> set[Head]:
        return {_head(rule.left) for rule in self.rules if rule.left}

    def _rewritten(self, rule: Premise, part: Atom, around: Around) -> Poly | None:
        binding = match(rule.left, part) if rule.left else None
        if binding is None or (rule.is_recursive and shift(binding) != self.latest.get(rule)):
            return None
        if not (rule.fact.defines or rule.holds_at(around)):
            return None
        left, right = rule.fact.condition.args
        values = rule.values(binding)
        if not rule.admits(values) or rule.is_shadowed(around):
            return None
        with self.normaliser.recording(around) as needs:
            side = self.normaliser.number(left, values)
            if _linear_atom(side) is not part:
                return None
            gap = self.normaliser.number(right, values) - side
            guard, value = rule.guard(values), part.poly + gap.scaled(Fraction(1) / side.coefficient(part))
        if not (rule.fact.defines or not values):
            guard = all_of(guard, *(need for need in needs if is_open(need, around)))
        sources = NONE if guard == TRUE else self.prove(guard, around)
        if sources is None:
            return None
        self.normaliser.needs |= needs
        self.used |= sources | rule.sources
        return value


def _letter(index: Poly) -> str:
    """The letter that an index is, or that it comes next after; else empty."""
    letter = (index - ONE).only_atom or index.only_atom
    return letter.label if letter and letter.kind == "name" and not letter.args else ""


def _is_any_round(index: Poly) -> bool:
    """Whether an index is a free letter or the one after it. A step about it is about the rounds that have a rule."""
    return looks_small(_letter(index))


def _spans_the_rounds(guard: Tree) -> bool:
    """Whether a guard is as `t ≥ 1` or `t = 0, ..., T`."""
    limit = guard.args[-1]
    if guard.label == "in":
        return limit.head == "space" or (limit.op == "range" and limit.args[0].label in ("0", "1"))
    return guard.label in ("ge", "gt") and limit.label in (("0", "1") if guard.label == "ge" else ("0",))


def _head(part: Atom) -> Head:
    return part.kind, part.args[0].atoms[0].label if part.kind == "call" else part.label


@remembered
def _heads(part: Atom) -> frozenset[Head]:
    """Those of an atom and of all inside it."""
    return frozenset({_head(part)}).union(*(_heads(inner) for arg in part.args for inner in arg.atoms))


def _linear_atom(poly: Poly) -> Atom | None:
    """The x of `a*x + b`, for numerals a and b."""
    atoms = poly.atoms
    is_linear = len(atoms) == 1 and poly.terms.keys() <= {UNIT, atoms[0].monomial}
    return atoms[0] if is_linear and atoms[0].kind not in ("pattern", "infinity") else None


def shift(binding: Binding) -> int:
    return int(sum(value.terms.get(UNIT, 0) for value in binding.values()))


def latest_entries(rules: Sequence[Premise], poly: Poly) -> dict[Premise, int]:
    """To unroll `x_{t+1}` and `x_t` at once would keep them apart, so only the later one is unrolled."""
    latest = {}
    for rule in rules:
        if rule.left and rule.is_recursive:
            found = [match(rule.left, part) for part in poly.all_atoms()]
            shifts = [
                _shift_of(rule.left, part) for part, binding in zip(poly.all_atoms(), found) if binding is not None
            ]
            latest[rule] = max(shifts, default=0)
    return latest


def _shift_of(pattern: Atom, target: Atom) -> int:
    """How far the indices of a target lie past those of a pattern, also under a binder."""
    pairs = list(zip(pattern.args, target.args))
    if pattern.kind == "call":
        pairs = [*zip(pattern.args[0].atoms[0].args, target.args[0].atoms[0].args), *pairs[1:]]
    return int(sum((given - wanted).terms.get(UNIT, 0) for wanted, given in pairs if patterns_in(wanted)))

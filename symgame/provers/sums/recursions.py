"""The layout of defined sequences: which depend on which, over what range, and in which direction they run."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.scope import Rule, Scope, Sequence
from symgame.core.terms import OO, Term, add, binder, conjuncts, eq, forall, rebuild, subterms
from symgame.kernel.indices import tidied
from symgame.provers.sums.linear import simplify, summands, summands_with
from symgame.provers.sums.reading import (
    distance,
    indexed_atoms,
    is_relation,
    outer,
    universals,
    uses_recursion,
    with_body,
)


@record
class Layout:
    """One sequence, along the index that it recurs on, which is number `axis` of its indices.

    `group` names the sequences that are defined together with it, in the order in which one round computes them.
    An `explicit` one can be written out wherever it occurs. Otherwise it starts with `initial_values` single entries,
    and its rule looks `order` entries back. `ends` is None if the rules do not fit together into one range.
    """

    sequence: Sequence
    group: tuple[str, ...]
    explicit: bool
    axis: int
    ends: tuple[Term, Term] | None
    backward: bool
    initial_values: int
    order: int

    @property
    def direction(self) -> int:
        return -1 if self.backward else 1

    @property
    def span(self) -> tuple[Term, Term]:
        """The first and last index of the sequence; of its general rule, if the rules do not fit together."""
        return self.ends or self.main_rule.ranges[self.axis]

    @property
    def looks_far_back(self) -> bool:
        """Whether the rule reads the sequence inside a sum, or at an index such as floor(t/2)."""
        return any(step is None for _, step in _references(self.sequence, self.group, self.axis))

    @property
    def start(self) -> Term | None:
        """The index of the entry that is computed first."""
        if not self.ends:
            return None
        low, high = self.ends
        return high if self.backward else low

    @property
    def main_rule(self) -> Rule:
        """The rule for the general entry."""
        return max(self.sequence.rules, key=lambda rule: not _is_single(rule, self.axis))

    @property
    def initial_rules(self) -> list[Rule]:
        return [rule for rule in self.sequence.rules if rule is not self.main_rule]

    @property
    def has_one_index(self) -> bool:
        return len(self.main_rule.indices) == 1

    def entry(self, *indices: Term) -> Term:
        return self.sequence.term(*indices)

    def round_of(self, entry: Term) -> Term:
        """The index of an entry on which the sequence recurs."""
        return entry.indices[self.axis]


def _is_single(rule: Rule, axis: int) -> bool:
    low, high = rule.ranges[axis]
    return low is high


def _references(sequence: Sequence, names: tuple[str, ...], axis: int) -> list[tuple[str, int | None]]:
    """The entries of these sequences in its general rules, each with how far it is ahead of the entry defined.

    A sequence with fewer indices than the axis needs has its round last.
    """
    own = min(axis, len(sequence.rules[0].indices) - 1)
    return [
        (part.name, distance(part.indices[min(axis, len(part.indices) - 1)], rule.indices[own]))
        for rule in sequence.rules
        if not _is_single(rule, own)
        for part in subterms(rule.body)
        if part.op == "at" and part.name in names
    ]


def _joined_range(sequence: Sequence, axis: int) -> tuple[Term, Term] | None:
    """The ends of the one range that the rules' ranges make up, if they do."""
    (low, high), *others = (rule.ranges[axis] for rule in sequence.rules)
    for _ in range(len(others)):
        for first, last in others:
            if high is not OO and distance(first, high) == 1:
                high = last
            elif last is not OO and distance(low, last) == 1:
                low = first
            else:
                continue
            others.remove((first, last))
            break
    return None if others else (low, high)


def _group(scope: Scope, name: str) -> tuple[str, ...]:
    """The sequences that depend on this one and on which it depends."""

    def uses(user: str) -> frozenset[str]:
        return scope.depends(used for rule in scope.recursions[user].rules for used in rule.free)

    return tuple(other for other in scope.recursions if other in uses(name) and name in uses(other))


def _runs_backward(scope: Scope, sequence: Sequence, group: tuple[str, ...], axis: int) -> bool:
    """Whether the group's rules read later entries; or else, whether only the last entry has a rule of its own."""
    ahead = [step for other in group for _, step in _references(scope.recursions[other], group, axis) if step]
    if ahead:
        return min(ahead) > 0
    ends = _joined_range(sequence, axis)
    singles = [rule.ranges[axis][0] for rule in sequence.rules if _is_single(rule, axis)]
    return bool(group and ends and ends[1] in singles and ends[0] not in singles)


def _axis(sequence: Sequence) -> int:
    axes = range(len(sequence.rules[0].indices))
    return next((axis for axis in axes if any(_is_single(rule, axis) for rule in sequence.rules)), 0)


def _layout(scope: Scope, sequence: Sequence) -> Layout:
    group, axis = _group(scope, sequence.name), _axis(sequence)
    references = _references(sequence, group, axis)
    singles = [rule for rule in sequence.rules if _is_single(rule, axis)]
    reads_itself = any(other == sequence.name for other, _ in references)
    return Layout(
        sequence,
        group=_in_order_of_computation(scope, group, axis) or (sequence.name,),
        explicit=not group or not (singles or reads_itself),
        axis=axis,
        ends=_joined_range(sequence, axis),
        backward=_runs_backward(scope, sequence, group, axis),
        initial_values=len(singles),
        order=max([1, *(abs(step) for _, step in references if step)]),
    )


def _in_order_of_computation(scope: Scope, group: tuple[str, ...], axis: int) -> tuple[str, ...]:
    needs = {
        name: [other for other, step in _references(scope.recursions[name], group, axis) if step == 0] for name in group
    }
    done: list[str] = []
    while waiting := [name for name in group if name not in done]:
        ready = (name for name in waiting if all(other in done for other in needs[name]))
        done.append(next(ready, waiting[0]))
    return tuple(done)


@lru_cache(maxsize=32)
def _layouts(sequences: tuple[Sequence, ...]) -> dict[str, Layout]:
    scope = Scope((), sequences)
    ordered = sorted(sequences, key=lambda s: len(scope.depends([s.name]) & scope.recursions.keys()))
    return {sequence.name: _layout(scope, sequence) for sequence in ordered}


def layouts(scope: Scope) -> dict[str, Layout]:
    """Every defined sequence, each after those that it is built from."""
    return _layouts(scope.sequences)


def layouts_behind(scope: Scope, names: Iterable[str]) -> list[Layout]:
    """The defined sequences among some names, and those that they are built from."""
    used = scope.depends(names)
    return [layout for name, layout in layouts(scope).items() if name in used]


def layout_of(term: Term, scope: Scope) -> Layout | None:
    """The defined sequence of which a term is an entry, if it is one."""
    return layouts(scope).get(term.name) if term.op == "at" else None


def initial_value(layout: Layout, entry: Term) -> Term | None:
    """A guess at the value of an entry at the very start of its sequence."""
    if layout.start and distance(layout.round_of(entry), layout.start) == 0:
        singles = (rule for rule in layout.sequence.rules if _is_single(rule, layout.axis))
        return simplify(next(singles, layout.main_rule).value(*entry.indices))
    return None


def increment(layout: Layout, op: str = "add") -> Term | None:
    """What the rule joins by `op` to the entry before, if that is all it does. It comes as the body of a sum."""
    if layout.explicit or not layout.has_one_index or layout.backward or layout.initial_values != 1:
        return None
    (index,), body = layout.main_rule.indices, layout.main_rule.body
    before = layout.entry(tidied(index - 1))
    others = [arg for arg in body.args if arg is not before]
    if body.op != op or len(others) + 1 != len(body.args):
        return None
    joined = others[0] if len(others) == 1 else rebuild(body, others)
    return None if layout.sequence.name in joined.free else binder("sum", index, 0, 0, joined)


def recurrences(goal: Goal) -> Iterator[Term]:
    """Each comparison that is given for every round, and each rule of a scalar recursion, as an `all`."""
    for universal in universals(goal.hypotheses):
        for relation in filter(is_relation, conjuncts(universal.body)):
            yield with_body(universal, relation)
    for layout in layouts(goal.scope).values():
        rule = layout.main_rule
        if not layout.explicit and rule.body.is_scalar and layout.has_one_index:
            (index,), ((low, high),) = rule.indices, rule.ranges
            yield forall(index, low, high, eq(layout.entry(index), rule.body))


class Telescope(NamedTuple):
    """A relation between rounds, read as potential(t) - potential(t - 1) <= rest."""

    predecessors: dict[Term, Term]  # for each entry in the potential, the one before it
    potential: Term
    rest: Term


def telescope(slack: Term, t: Term) -> Telescope:
    """The telescope in the slack of a relation that is given for round t."""
    moving = [entry for entry in outer(slack, "at") if t.name in entry.free]
    pairs = {a: b for a, b in permutations(moving, 2) if a.name == b.name and distance(a.indices[0], b.indices[0]) == 1}
    paired = {*pairs, *pairs.values()}
    rest = add(*(part for part in summands(slack) if paired.isdisjoint(indexed_atoms(part))))
    return Telescope(pairs, -summands_with(slack, pairs), rest)


def written_out(term: Term, scope: Scope, only: Collection[str] | None = None) -> Term:
    """A guess at the term with each explicit sequence, or each of some, replaced by its general rule."""
    if not uses_recursion(term, scope) or term.op == "defined":
        return term
    term = rebuild(term, [written_out(arg, scope, only) for arg in term.args])
    layout = layout_of(term, scope)
    if layout and layout.explicit and (only is None or term.name in only):
        return written_out(simplify(layout.main_rule.value(*term.indices)), scope, only)
    return term

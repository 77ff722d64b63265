"""The layout of defined sequences: which depend on which, over what range, and in which direction they run."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.scope import Rule, Scope, Sequence
from symgame.core.terms import INT, OO, Term, add, binder, conjuncts, eq, forall, rebuild, subterms
from symgame.kernel.indices import tidied
from symgame.provers.horizon.forms import distance, is_relation, neat, state, summands


@dataclass(frozen=True)
class Layout:
    """One sequence, along the index that it recurs on.

    `group` names the sequences that are defined together with it, in the order in which one round computes them.
    An `explicit` one can be written out wherever it occurs. Otherwise it has `firsts` single entries at its start,
    and its rule looks `reach` entries back. `ends` is None if the rules do not fit together into one range.
    """

    sequence: Sequence
    group: tuple[str, ...]
    explicit: bool
    axis: int
    ends: tuple[Term, Term] | None
    backward: bool
    firsts: int
    reach: int

    @property
    def way(self) -> int:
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
        return self.ends and self.ends[self.backward]

    @property
    def main_rule(self) -> Rule:
        """The rule for the general entry."""
        return max(self.sequence.rules, key=lambda rule: not _is_single(rule, self.axis))


def _is_single(rule: Rule, axis: int) -> bool:
    return rule.ranges[axis][0] is rule.ranges[axis][1]


def _references(sequence: Sequence, names: tuple[str, ...], axis: int) -> list[tuple[str, int | None]]:
    """The entries of these sequences in its general rules, each with how far it is ahead of the entry defined."""
    return [
        (part.data, distance(part.args[axis], rule.indices[axis]) if axis < len(part.args) else None)
        for rule in sequence.rules
        if not _is_single(rule, axis)
        for part in subterms(rule.body)
        if part.op == "at" and part.data in names
    ]


def _chained(sequence: Sequence, axis: int) -> tuple[Term, Term] | None:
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


def _uses(scope: Scope, name: str) -> frozenset[str]:
    return scope.depends(used for rule in scope.recursions[name].rules for used in rule.free)


def _layout(scope: Scope, sequence: Sequence) -> Layout:
    name = sequence.name
    group = tuple(other for other in scope.recursions if other in _uses(scope, name) and name in _uses(scope, other))
    axes = range(len(sequence.rules[0].indices))
    axis = next((k for k in axes if any(_is_single(rule, k) for rule in sequence.rules)), 0)
    references = _references(sequence, group, axis)
    ahead = [step for other in group for _, step in _references(scope.recursions[other], group, axis) if step]
    singles = [rule.ranges[axis][0] for rule in sequence.rules if _is_single(rule, axis)]
    ends = _chained(sequence, axis)
    backward = min(ahead) > 0 if ahead else bool(group and ends and ends[1] in singles and ends[0] not in singles)
    explicit = not group or (not singles and all(other != name for other, _ in references))
    reach = max([1, *(abs(step) for _, step in references if step)])
    return Layout(
        sequence, _in_order(scope, group, axis) or (name,), explicit, axis, ends, backward, len(singles), reach
    )


def _in_order(scope: Scope, group: tuple[str, ...], axis: int) -> tuple[str, ...]:
    needs = {
        name: [other for other, step in _references(scope.recursions[name], group, axis) if step == 0] for name in group
    }
    done: list[str] = []
    while waiting := [name for name in group if name not in done]:
        done.append(next((name for name in waiting if all(other in done for other in needs[name])), waiting[0]))
    return tuple(done)


@lru_cache(maxsize=32)
def _layouts(sequences: tuple[Sequence, ...]) -> dict[str, Layout]:
    scope = Scope((), sequences)
    ordered = sorted(sequences, key=lambda s: len(scope.depends([s.name]) & scope.recursions.keys()))
    return {sequence.name: _layout(scope, sequence) for sequence in ordered}


def layouts(scope: Scope) -> dict[str, Layout]:
    """Every defined sequence, each after those that it is built from."""
    return _layouts(scope.sequences)


def first_value(layout: Layout, entry: Term) -> Term | None:
    """A guess at the value of an entry at the very start of its sequence."""
    if layout.start and distance(entry.args[layout.axis], layout.start) == 0:
        rules = [rule for rule in layout.sequence.rules if _is_single(rule, layout.axis)] or [layout.main_rule]
        return neat(rules[0].value(*entry.args))
    return None


def increment(layout: Layout, join: str) -> Term | None:
    """What the rule joins to the entry before, if that is all it does: as the body of a sum."""
    if layout.explicit or len(layout.main_rule.indices) > 1:
        return None
    index, body = layout.main_rule.indices[0], layout.main_rule.body
    before = layout.sequence.term(tidied(index - 1))
    others = [arg for arg in body.args if arg is not before]
    if body.op != join or len(others) + 1 != len(body.args) or layout.backward or layout.firsts != 1:
        return None
    joined = others[0] if len(others) == 1 else rebuild(body, others)
    return None if layout.sequence.name in joined.free else binder("sum", index, 0, 0, joined)


def recurrences(goal: Goal) -> Iterator[Term]:
    """Each comparison that is given for every round, and each rule of a scalar recursion, as an `all`."""
    for general in (h for h in goal.hypotheses if h.op == "all" and h.args[0].sort == INT):
        yield from (
            rebuild(general, (*general.args[:3], part)) for part in conjuncts(general.args[3]) if is_relation(part)
        )
    for layout in layouts(goal.scope).values():
        rule = layout.main_rule
        if not layout.explicit and rule.body.is_scalar and len(rule.indices) == 1:
            (low, high), index = rule.ranges[0], rule.indices[0]
            yield forall(index, low, high, eq(layout.sequence.term(index), rule.body))


def telescoping(slack: Term, t: Term) -> tuple[dict[Term, Term], Term, Term]:
    """The entries near t that a given has with the one before; the potential in the later ones, which may rise by
    no more than the rest; and that rest."""
    entries = [e for e in state(slack) if e.op == "at" and t.data in e.free]
    pairs = {a: b for a, b in permutations(entries, 2) if a.data == b.data and distance(a.args[0], b.args[0]) == 1}
    potential = -add(*(part for part in summands(slack) if not pairs.keys().isdisjoint(state(part))))
    return (
        pairs,
        potential,
        add(*(part for part in summands(slack) if {*pairs, *pairs.values()}.isdisjoint(state(part)))),
    )


def written_out(term: Term, scope: Scope, only: Collection[str] | None = None) -> Term:
    """A guess at the term with each explicit sequence, or each of some, replaced by its general rule."""
    if scope.recursions.keys().isdisjoint(term.free) or term.op == "defined":
        return term
    term = rebuild(term, [written_out(arg, scope, only) for arg in term.args])
    layout = layouts(scope).get(term.data) if term.op == "at" and (only is None or term.data in only) else None
    return written_out(neat(layout.main_rule.value(*term.args)), scope, only) if layout and layout.explicit else term

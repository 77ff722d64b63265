"""The layout of defined sequences: which depend on which, over what range, and in which direction they run."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from symgame.core.scope import Rule, Scope, Sequence
from symgame.core.terms import OO, Term, rebuild, subterms
from symgame.provers.horizon.forms import distance, neat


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


def written_out(term: Term, scope: Scope, only: Collection[str] | None = None) -> Term:
    """A guess at the term with each explicit sequence, or each of some, replaced by its general rule."""
    if scope.recursions.keys().isdisjoint(term.free) or term.op == "defined":
        return term
    term = rebuild(term, [written_out(arg, scope, only) for arg in term.args])
    layout = layouts(scope).get(term.data) if term.op == "at" and (only is None or term.data in only) else None
    return written_out(neat(layout.main_rule.value(*term.args)), scope, only) if layout and layout.explicit else term

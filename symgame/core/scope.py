"""What the names in a claim stand for: declared types and defined sequences."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from symgame.core.normal import apart, bound_names, tidy_indices, unfold
from symgame.core.records import record
from symgame.core.terms import (
    CHANCE,
    INT,
    OO,
    TRUE,
    Sort,
    Term,
    Use,
    at,
    conjunction,
    conjuncts,
    eq,
    forall,
    fresh_name,
    le,
    names_in,
    substitute,
    subterms,
    var,
)
from symgame.core.types import Map, Type


@record
class Declaration:
    """`let name: type`, or a sequence of such values with one (first, last) pair for each index."""

    name: str
    type: Type
    ranges: tuple[tuple[Term, Term], ...] = ()

    def term(self, *indices: Term) -> Term:
        return at(self.name, self.type.sort, *indices) if self.ranges else var(self.name, self.type.sort)

    @property
    def parameters(self) -> tuple[Term, ...]:
        return (*self.type.parameters, *(end for ends in self.ranges for end in ends))

    @cached_property
    def condition(self) -> Term:
        """The formula that says that the name, or every entry of it, has its type."""
        taken = {self.name}.union(*(term.free for term in self.parameters))
        indices = [var(fresh_name(letter, taken), INT) for letter in "tsrq"[: len(self.ranges)]]
        condition = self.type.holds(self.term(*indices))
        for index, (first, last) in reversed(list(zip(indices, self.ranges))):
            condition = forall(index, first, last, condition)
        return condition

    def __str__(self) -> str:
        ranges = ", ".join(f"{first}..{last}" for first, last in self.ranges)
        head = f"{self.name}[{ranges}]" if ranges else self.name
        if isinstance(self.type, Map):
            return f"let {head}({', '.join(kind.name for kind in self.type.domains)}): {self.type.values.name}"
        return f"let {head}: {self.type.name}"


@record
class Rule:
    """One `def` line of a sequence, shifted so that it reads `z[indices] = body` for indices within `ranges`.

    A single entry, `def z[T] = ...`, has a range from T to T.
    """

    indices: tuple[Term, ...]
    ranges: tuple[tuple[Term, Term], ...]
    body: Term

    def at(self, term: Term, indices: tuple[Term, ...]) -> Term:
        """A term in the rule's own indices, at these."""
        return tidy_indices(substitute(term, dict(zip(self.indices, indices))))

    def covers(self, *indices: Term) -> Term:
        """The condition that the rule speaks of these whole-number indices."""
        conditions = []
        for index, ends in zip(indices, self.ranges):
            first, last = (self.at(end, indices) for end in ends)
            upper = TRUE if last is OO else le(index, last)
            conditions += [eq(index, first)] if first is last else [le(first, index), upper]
        return conjunction(*conditions)

    def value(self, *indices: Term) -> Term:
        return self.at(self.body, indices)

    @property
    def is_step(self) -> bool:
        """Whether it gives a range of entries, and not a single one such as a starting value."""
        return self.ranges[0][0] is not self.ranges[0][1]

    @cached_property
    def free(self) -> frozenset[str]:
        names = self.body.free.union(*(end.free for ends in self.ranges for end in ends))
        return names - {index.data for index in self.indices}

    @cached_property
    def bound(self) -> frozenset[str]:
        """The names of its own indices, and those that binders in it bind."""
        terms = (self.body, *(end for ends in self.ranges for end in ends))
        return frozenset(index.name for index in self.indices).union(*map(bound_names, terms))

    def apart(self, names: frozenset[str]) -> Rule:
        """The same rule, with no bound variable that is spelled like one of these names."""
        if self.bound.isdisjoint(names):
            return self
        taken = {*names, *self.bound, *names_in(self.body)}
        renamed = {}
        for index in self.indices:
            renamed[index] = var(fresh_name(index.name, taken), INT) if index.name in names else index
            taken.add(renamed[index].name)

        def rewritten(term: Term) -> Term:
            return apart(substitute(term, renamed), names)

        ranges = tuple((rewritten(first), rewritten(last)) for first, last in self.ranges)
        return Rule(tuple(renamed.values()), ranges, rewritten(self.body))


@record
class Sequence:
    """A defined sequence. An entry is defined where exactly one rule covers it, and that rule's body is defined
    without going round in a circle."""

    name: str
    sort: Sort
    rules: tuple[Rule, ...]

    def term(self, *indices: Term) -> Term:
        return at(self.name, self.sort, *indices)


@record
class Scope:
    """The declared names in order, and the defined sequences. All terms in it are unfolded."""

    declarations: tuple[Declaration, ...] = ()
    sequences: tuple[Sequence, ...] = ()

    def __hash__(self) -> int:
        return hash((len(self.declarations), self.names))  # every goal is hashed, and its types are slow to hash

    @cached_property
    def types(self) -> tuple[Term, ...]:
        """The declared types, as formulas."""
        return tuple(unfold(part) for d in self.declarations for part in conjuncts(d.condition))

    @cached_property
    def declared(self) -> dict[str, Declaration]:
        return {declaration.name: declaration for declaration in self.declarations}

    @cached_property
    def recursions(self) -> dict[str, Sequence]:
        return {sequence.name: sequence for sequence in self.sequences}

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.declared) | frozenset(self.recursions)

    @cached_property
    def random(self) -> tuple[str, ...]:
        return tuple(name for name, declaration in self.declared.items() if declaration.type.is_random)

    @cached_property
    def signature(self) -> frozenset[Use]:
        """Each way in which a term may use a name."""
        declared = [(d.name, d.type.sort, len(d.ranges)) for d in self.declarations]
        defined = [(s.name, s.sort, len(s.rules[0].indices)) for s in self.sequences]
        return frozenset([*declared, *defined, *((name, None, 0) for name in self.random)])

    @cached_property
    def range_names(self) -> frozenset[str]:
        """The names that the ranges of the sequences depend on, and so the side conditions of their entries."""
        names = {name for d in self.declarations for ends in d.ranges for end in ends for name in end.free}
        names.update(*(term.free for d in self.declarations if d.type.sort.kind == "map" for term in d.parameters))
        for rule in (rule for sequence in self.sequences for rule in sequence.rules):
            names |= rule.free & frozenset().union(*(end.free for ends in rule.ranges for end in ends))
        return frozenset(names)

    def apart(self) -> Scope:
        """The same scope, in which no rule of a sequence binds one of the scope's own names."""
        if all(rule.bound.isdisjoint(self.names) for sequence in self.sequences for rule in sequence.rules):
            return self
        sequences = (replace(s, rules=tuple(rule.apart(self.names) for rule in s.rules)) for s in self.sequences)
        return replace(self, sequences=tuple(sequences))

    @cached_property
    def in_types(self) -> frozenset[str]:
        """The names that the declarations' types and ranges mention."""
        return names_in(*(term for declaration in self.declarations for term in declaration.parameters))

    def declaring(self, *declarations: Declaration) -> Scope:
        return replace(self, declarations=self.declarations + declarations)

    def depends(self, names: Iterable[str]) -> frozenset[str]:
        """These names and all that the defined sequences among them are built from: `z[0]` may depend on T."""
        if not self.sequences:
            return frozenset(names)
        found: set[str] = set()
        waiting = list(names)
        while waiting:
            name = waiting.pop()
            if name not in found:
                found.add(name)
                if name in self.recursions:
                    waiting += [used for rule in self.recursions[name].rules for used in rule.free]
        return frozenset(found)

    def is_random(self, *terms: Term) -> bool:
        """Whether a term depends on a random name, itself or through a defined sequence."""
        return not self.depends(name for term in terms for name in term.free).isdisjoint(self.random)

    def hidden(self, term: Term) -> frozenset[str]:
        """The names that a term may read unseen: through the rules of sequences, and the chances of its means."""
        names = set(self.depends(term.free & self.recursions.keys()))
        rules = [rule for name in names & self.recursions.keys() for rule in self.recursions[name].rules]
        if any(part.op in CHANCE for part in subterms(term, *(rule.body for rule in rules))):
            names.update(*(chance.free for name in self.random for chance in self.declared[name].type.parameters))
        return self.depends(names)

"""What holds almost surely in a goal, and what is known at a place under some binders."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice, product

from symgame.core.chance import TRIVIAL, listed, parts_of
from symgame.core.claim import Goal
from symgame.core.commutative import normal
from symgame.core.duties import in_sequence
from symgame.core.normal import collected, linear_form, renamed, unfold
from symgame.core.records import record
from symgame.core.scope import Rule, Scope
from symgame.core.terms import (
    CHANCE,
    INT,
    MINUS_OO,
    OO,
    Term,
    conjunction,
    conjuncts,
    le,
    lt,
    ne,
    negation,
    per_term,
    range_of,
    substitute,
    subterms,
)
from symgame.core.timing import timing
from symgame.errors import ShapeError
from symgame.kernel.indices import Known, tidied

Values = Mapping[Term, Term]
MOST_CANDIDATES = 64


def key(term: Term) -> Term:
    """An equal term that ignores the names of indices and the order of sums and products."""
    return normal(tidied(term))


@per_term
def has_chance(term: Term) -> bool:
    return term.op in CHANCE or any(map(has_chance, term.args))


def is_counted(binder: Term) -> bool:
    """Whether a binder runs over a finite range of whole numbers."""
    return binder.data is None and all(part.sort == INT for part in binder.args[:3])


@record
class Fact:
    """At all values of the `variables` that meet the `guard`, the `condition` holds almost surely."""

    variables: tuple[Term, ...]
    guard: Term
    condition: Term

    def at(self, term: Term, values: Values) -> Term:
        return tidied(substitute(term, values))


def facts_in(condition: Term, scope: Scope, outer: Fact) -> Iterator[Fact]:
    """The parts of a condition that holds almost surely. Ranges and guards that are random are not opened."""
    is_fixed = timing(scope).is_fixed
    if condition.op in ("and", "surely"):
        for part in condition.args:
            yield from facts_in(part, scope, outer)
    elif condition.op == "all" and is_fixed(*condition.ends):
        loop = renamed(condition, scope.names.union(*(variable.free for variable in outer.variables)))
        inner = Fact((*outer.variables, loop.index), conjunction(outer.guard, range_of(loop)), loop.body)
        yield from facts_in(loop.body, scope, inner)
    elif condition.op == "or" and condition.args and is_fixed(*condition.args[:-1]):
        guard = conjunction(outer.guard, *map(negation, condition.args[:-1]))
        yield from facts_in(condition.args[-1], scope, replace(outer, guard=guard))
    else:
        yield replace(outer, condition=condition)


@per_term
def _positions(term: Term) -> list[tuple[object, Term]]:
    """Each index, time and end of a range in a term, with a label for where it stands."""
    found: list[tuple[object, Term]] = []
    for part in subterms(term):
        if part.op in ("at", "past", "entry", "eq") or part.is_binder:
            operands = part.ends if part.is_binder else part.args
            label = part.data if part.op == "at" else part.op
            found += [((label, 0 if part.op == "eq" else k), x) for k, x in enumerate(operands) if x.sort == INT]
    return found


def _values_for(variable: Term, variables: Sequence[Term], pattern: Term, term: Term) -> list[Term]:
    if variable.sort != INT:
        return [part for part in subterms(term) if part.op in ("var", "at") and part.sort == variable.sort]
    found = []
    for label, place in _positions(pattern):
        form = linear_form(place)
        slope = form.pop(variable, 0)
        if slope in (1, -1) and not any(part and part.free & other.free for part in form for other in variables):
            offset = place - slope * variable
            found += [collected(slope * (target - offset)) for other, target in _positions(term) if other == label]
    return list(dict.fromkeys(found or (part for part in subterms(term) if part.op == "var" and part.sort == INT)))


@record
class Place:
    """A position in a goal, under binders of the `names`, where the `bounds` hold. No bound is random."""

    goal: Goal
    names: frozenset[str] = frozenset()
    bounds: tuple[Term, ...] = ()

    @property
    def scope(self) -> Scope:
        return self.goal.scope

    @property
    def facts(self) -> list[Fact]:
        return _facts(self.goal)

    def properties(self, name: str) -> list[Fact]:
        """The facts that state this property of a law, without their `in_law`."""
        stated = (fact for fact in self.facts if fact.condition.op == "in_law" and fact.condition.body.op == name)
        return [replace(fact, condition=fact.condition.body) for fact in stated]

    def stated(self, name: str, field: Term, term: Term) -> Iterator[list[Term]]:
        """The operands of each fact that states this property given exactly this field, and may bear on a term."""
        for fact in self.properties(name):
            for values in self.instances(fact, fact.condition, listed(field, term)):
                own, *operands = fact.at(fact.condition, values).args
                if key(own) is key(field):
                    yield operands

    def is_fixed(self, *terms: Term) -> bool:
        return timing(self.scope).is_fixed(*terms)

    def assuming(self, condition: Term) -> Place:
        return replace(self, bounds=(*self.bounds, *filter(self.is_fixed, conjuncts(condition))))

    def inside(self, binder: Term, avoiding: frozenset[str] = frozenset()) -> tuple[Place, Term]:
        """The place of a binder's body, and the binder with a variable that is new here."""
        binder = renamed(binder, self.scope.names | self.names | avoiding)
        return replace(self, names=self.names | binder.index.free).assuming(range_of(binder)), binder

    def inside_rule(self, rule: Rule) -> Place:
        """The place of the body of a sequence's rule."""
        return Place(self.goal, frozenset(index.name for index in rule.indices)).assuming(rule.covers(*rule.indices))

    @cached_property
    def _known(self) -> Known:
        return _known(_plain_facts(self.goal), self.bounds)

    def holds(self, condition: Term) -> bool:
        """Whether a condition that is not random plainly holds."""
        return all(map(self._holds, conjuncts(unfold(condition))))

    def _holds(self, part: Term) -> bool:
        if part.op in ("le", "lt") and part.left.op == part.right.op == "num":
            return part.left.value < part.right.value or (part.op == "le" and part.left is part.right)
        return self._known(part)

    def is_nonzero(self, term: Term) -> bool:
        """Whether a hypothesis says that a scalar is almost surely positive, or not 0."""
        conditions = [lt(0, term), ne(term, 0)]
        if self.is_fixed(term) and any(map(self.holds, conditions)):
            return True
        stated = ((fact, own) for fact in self.facts for own in conditions if fact.condition.op == own.op)
        return any(self.match(fact, fact.condition, own) is not None for fact, own in stated)

    def has_entry(self, entry: Term) -> bool:
        """Whether a name or an entry has indices that are not random, and is inside its sequence."""
        return entry.op == "var" or (self.is_fixed(*entry.args) and self.holds(in_sequence(entry, self.scope)))

    def range_of_values(self, term: Term) -> tuple[Term, Term] | None:
        """The ends of the type of a random whole number."""
        if term.op not in ("var", "at") or term.name not in self.scope.random or not self.has_entry(term):
            return None
        kind = self.scope.declared[term.name].type
        return (kind.low, kind.high) if kind.low.sort == kind.high.sort == kind.sort == INT else None

    def candidates(self, variables: Sequence[Term], pattern: Term, term: Term) -> Iterator[Values]:
        """Values that are not random, and that may turn the indices of a pattern into those of a term."""
        allowed = self.scope.names | self.names
        options = [
            [x for x in _values_for(v, variables, pattern, term) if x.free <= allowed and self.is_fixed(x)]
            for v in variables
        ]
        return (dict(zip(variables, values)) for values in islice(product(*options), MOST_CANDIDATES))

    def instances(self, fact: Fact, pattern: Term, term: Term) -> Iterator[Values]:
        """Those candidates at which a fact holds."""
        for values in self.candidates(fact.variables, pattern, term):
            if self.holds(fact.at(fact.guard, values)):
                yield values

    def match(self, fact: Fact, pattern: Term, term: Term) -> Values | None:
        """Values at which a fact holds, and a pattern in its variables equals a term."""
        if outline(pattern) == outline(term):
            for values in self.candidates(fact.variables, pattern, term):
                with suppress(ShapeError):
                    if key(fact.at(pattern, values)) is key(term) and self.holds(fact.at(fact.guard, values)):
                        return values
        return None

    def knows(self, field: Term, term: Term) -> bool:
        """Whether a field determines a term, or all the items of another field."""
        times = timing(self.scope).times(term)
        if times is not None and all(self._is_past(field, time) for time in times):
            return True
        if field is TRIVIAL or term.op == "past":
            return False
        if self.member(field, term) is not None or self._is_given_as_known(field, term):
            return True
        if term.op == "Egiven":
            return self.knows(field, parts_of(term)[1])
        if term.is_binder:
            inner, term = self.inside(term)
            return all(self.knows(field, end) for end in term.ends) and inner.knows(field, term.body)
        is_unknown = term.op in ("var", "at") and not self._has_fixed_entries(term.name)
        return not is_unknown and all(self.knows(field, operand) for operand in term.args)

    def _has_fixed_entries(self, name: str) -> bool:
        return self.scope.depends([name]).isdisjoint(self.scope.random)

    def _is_past(self, field: Term, time: Term) -> bool:
        return any(item.op == "past" and self.holds(le(time, item.operand)) for item in field.args)

    def _is_given_as_known(self, field: Term, term: Term) -> bool:
        for fact in self.properties("known") if term.op in ("var", "at", "ite") else ():
            own, value = fact.condition.args
            values = self.match(fact, value, term)
            if values is not None and all(self._is_past(field, item.operand) for item in fact.at(own, values).args):
                return True
        return False

    def member(self, family: Term, term: Term) -> tuple[int, tuple[Term, ...]] | None:
        """Which value of a list holds a term: the position of its item, and the indices of that item's loops."""
        for position, item in enumerate(family.args):
            if item.op == "var" == term.op:  # a long list of names is common, and needs no matching
                if item is term:
                    return position, ()
                continue
            loops = Fact((), conjunction(), item)
            if item.op == "all" and item.index.name not in item.body.free and self.holds(le(*item.ends)):
                item = item.body.operand
            while item.op == "all" and item.low is not MINUS_OO and item.high is not OO:
                item = renamed(item, self.scope.names | self.names | loops.guard.free)
                loops = Fact((*loops.variables, item.index), conjunction(loops.guard, range_of(item)), item)
                item = item.body.operand
            if item.op == "listed" and not loops.variables and self.member(item, term) is not None:
                return position, ()
            if item.op != "listed" and (values := self.match(loops, item, term)) is not None:
                return position, tuple(values[variable] for variable in loops.variables)
        return None


@per_term
def outline(term: Term) -> frozenset[str]:
    """The sequences that a term reads, and whether it has an expectation. An instance of it has the same."""
    own = [term.name] if term.op == "at" else [term.op] if term.op in CHANCE else []
    return frozenset(own).union(*(outline(arg) for arg in term.args if term.op != "at"))


@lru_cache(maxsize=64)
def _facts(goal: Goal) -> list[Fact]:
    outer = Fact((), conjunction(), conjunction())
    sure = filter(timing(goal.scope).is_fixed, goal.hypotheses)
    return [fact for hypothesis in sure for fact in facts_in(hypothesis, goal.scope, outer)]


@lru_cache(maxsize=64)
def _plain_facts(goal: Goal) -> tuple[Term, ...]:
    plain = (c for c in (*goal.types, *goal.hypotheses) if c.op != "all" and not has_chance(c))
    return tuple(filter(timing(goal.scope).is_fixed, plain))


@lru_cache(maxsize=1024)
def _known(facts: tuple[Term, ...], bounds: tuple[Term, ...]) -> Known:
    return Known((*facts, *bounds))

"""The rules that index the same numbers in another way: from another start, in another order, or as a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.duties import every_entry_defined
from symgame.core.matrix_operators import entry, from_entries, within
from symgame.core.normal import bound_names, tidy_index, tidy_indices, unfold
from symgame.core.remarks import Naming
from symgame.core.scope import Declaration, Rule, Scope
from symgame.core.terms import (
    INT,
    MINUS_OO,
    ONE,
    OO,
    REAL,
    Term,
    apply,
    at,
    binder,
    for_indices,
    fresh_indices,
    le,
    matrix_sort,
    names_in,
    rebuild,
    substitute,
    var,
)
from symgame.core.types import SCALAR_TYPES, type_of_sort
from symgame.kernel.congruence import changed, is_well_founded
from symgame.kernel.indices import known
from symgame.kernel.logic import well_formed
from symgame.kernel.spelling import throughout
from symgame.kernel.theorem import Reduction, require

Ranges = tuple[tuple[Term, Term], ...]


def by_reindexing(goal: Goal, name: str, order: Sequence[int], offset: int) -> Reduction:
    """The goal with a sequence's indices in this order, and then with its first index greater by the offset."""
    sample = _sample(goal, name)
    require(order and sorted(order) == list(range(len(sample.args))), "expected an order of the sequence's indices")
    require(isinstance(offset, int), "the offset is no whole number")

    def moved(indices: Sequence[Term]) -> list[Term]:
        first, *others = (indices[k] for k in order)
        return [first if first in (OO, MINUS_OO) or not offset else tidy_index(first + offset), *others]

    def moved_ranges(ranges: Ranges) -> Ranges:
        return tuple(zip(*map(moved, zip(*ranges))))

    def of_rule(rule: Rule) -> Rule:
        t = rule.indices[order[0]]
        body = tidy_indices(substitute(rule.body, {t: t - offset})) if offset else rule.body
        return Rule(tuple(rule.indices[k] for k in order), moved_ranges(rule.ranges), body)

    def change(term: Term) -> Term:
        term = rebuild(term, [change(arg) for arg in term.args]) if name in term.free else term
        return rebuild(term, moved(term.args)) if term.op == "at" and term.name == name else term

    rest = throughout(goal, change)
    scope = _with_changed(rest.scope, name, lambda d: replace(d, ranges=moved_ranges(d.ranges)), of_rule)
    return Reduction(goal, (replace(rest, scope=scope),), detail=(_inverse(sample, order, offset),))


def _inverse(sample: Term, order: Sequence[int], offset: int) -> Naming:
    first, *others = sample.args
    by_axis = dict(zip(order, (tidy_index(first - offset), *others)))
    return Naming(sample, rebuild(sample, [by_axis[k] for k in sorted(by_axis)]))


def by_tabulating(goal: Goal, name: str) -> Reduction:
    """The goal with a table of numbers for a vector or a matrix, or for a sequence of them."""
    sample = _sample(goal, name)
    require(sample.is_matrix, "expected a vector or a matrix")
    axes = [k for k, size in enumerate(sample.shape) if size is not ONE]
    ranges = tuple((ONE, sample.shape[k]) for k in axes)
    pair = _new_indices(goal, len(sample.args) + 2)[-2:]
    position = [pair[k] if k in axes else ONE for k in (0, 1)]
    added = tuple(pair[k] for k in axes)

    def change(term: Term) -> Term:
        if name not in term.free:
            return term
        if term.op == "defined" and term.operand.name == name:
            return for_indices(added, ranges, apply("defined", at(name, REAL, *map(change, term.operand.args), *added)))
        args = [change(arg) for arg in term.args]
        if term.op not in ("at", "var") or term.name != name or term.is_scalar:
            return rebuild(term, args)
        return from_entries(*term.shape, lambda *ij: at(name, REAL, *args, *(ij[k] for k in axes)), term, *args)

    def of_rule(rule: Rule) -> Rule:
        return Rule((*rule.indices, *added), rule.ranges + ranges, apply("entry", rule.body, *position))

    require(all(known(goal)(within(ONE, *ends)) for ends in ranges), "a size may be 0")
    rest = throughout(_with_its_type(goal, name), change)
    scope = _with_changed(
        rest.scope, name, lambda d: Declaration(name, SCALAR_TYPES["real"], d.ranges + ranges), of_rule
    )
    naming = Naming(at(name, REAL, *sample.args, *added), apply("entry", sample, *position))
    return Reduction(goal, (replace(rest, scope=_with_sort(scope, naming.name)),), detail=(naming,))


def by_vectorising(goal: Goal, name: str, axes: int = 1) -> Reduction:
    """The goal with vectors, or matrices, for a table whose last indices run from 1 and are plainly in range.

    A vector is defined only if all its entries are. So the first subgoal is that every entry of a defined table is.
    """
    sample, scope = _sample(goal, name), goal.scope
    is_declared, kept = name in scope.declared, len(sample.args) - axes
    require(sample.sort == REAL and (axes == 1 <= kept or (is_declared and axes in (1, 2) and kept >= 0)), "no table")
    owners = [scope.declared[name]] if is_declared else scope.recursions[name].rules
    ranges, *others = dict.fromkeys(owner.ranges[kept:] for owner in owners)
    require(not others and all(low is ONE and d.op == "var" and d.sort == INT for low, d in ranges), "expected 1..d")
    require(all(known(goal)(le(*ends)) for ends in ranges), "a size may be 0")
    sort = matrix_sort(*(d for _, d in ranges))

    def whole(indices: Sequence[Term]) -> Term:
        return at(name, sort, *indices[:kept]) if kept else var(name, sort)

    def change(term: Term, place: Goal, is_in_rule: bool) -> Term:
        own = term.operand if term.op == "defined" else term
        if own.op != "at" or own.name != name:
            return term
        for i, ends in zip(own.indices[kept:], ranges):
            require(i.op in ("var", "num") and known(place)(within(i, *ends)), "an index may leave its range")
        return entry(whole(own.indices), *own.indices[kept:]) if term is own else apply("defined", whole(own.indices))

    def of_rule(rule: Rule) -> Rule:
        return Rule(rule.indices[:-1], rule.ranges[:-1], binder("vec", rule.indices[-1], *ranges[0], rule.body))

    rest = changed(_with_its_type(goal, name), change)
    new = _with_changed(rest.scope, name, lambda d: Declaration(name, type_of_sort(sort), d.ranges[:kept]), of_rule)
    rest = replace(rest, scope=_with_sort(new, whole(sample.args)))
    for rule in (rule for sequence in rest.scope.sequences for rule in sequence.rules):
        well_formed(rest, rule.body, new=rule.indices)
    well_formed(rest, rest.conclusion, *rest.hypotheses)
    require(is_declared or is_well_founded(rest.scope), "a vector may be defined by itself")
    table = from_entries(sort.rows, sort.cols, lambda *ij: rebuild(sample, (*sample.args[:kept], *ij[:axes])), sample)
    naming = Naming(whole(sample.args), table)
    return Reduction(goal, (goal.showing(every_entry_defined(name, scope.apart())), rest), detail=(naming,))


def _sample(goal: Goal, name: str) -> Term:
    """An entry at new indices, or the name if it has none. No type and no range may read it, or an index of it."""
    scope = goal.scope
    require(name in scope.names and not scope.random, "expected a name, and no random one")
    require(name not in scope.in_types | scope.range_names, "a type or a range reads the name")
    if name in scope.declared:
        return scope.declared[name].term(*_new_indices(goal, len(scope.declared[name].ranges)))
    rules = scope.apart().recursions[name].rules
    require(all(names_in(*sum(rule.ranges, ())) <= scope.names for rule in rules), "a range depends on an index")
    return scope.recursions[name].term(*_new_indices(goal, len(rules[0].indices)))


def _new_indices(goal: Goal, count: int) -> tuple[Term, ...]:
    """So many variables that are spelt like no name of the goal, free or bound."""
    taken = set(goal.scope.names).union(*map(bound_names, (goal.conclusion, *goal.hypotheses, *goal.types)))
    taken.update(*(rule.bound for sequence in goal.scope.apart().sequences for rule in sequence.rules))
    return fresh_indices(count, taken, "ij")


def _with_its_type(goal: Goal, name: str) -> Goal:
    return goal.assuming(unfold(goal.scope.declared[name].condition)) if name in goal.scope.declared else goal


def _with_changed(
    scope: Scope, name: str, of_declaration: Callable[[Declaration], Declaration], of_rule: Callable[[Rule], Rule]
) -> Scope:
    declarations = (of_declaration(d) if d.name == name else d for d in scope.declarations)
    sequences = (replace(s, rules=tuple(map(of_rule, s.rules))) if s.name == name else s for s in scope.sequences)
    return Scope(tuple(declarations), tuple(sequences))


def _with_sort(scope: Scope, entry: Term) -> Scope:
    sequences = (replace(s, sort=entry.sort) if s.name == entry.name else s for s in scope.sequences)
    return replace(scope, sequences=tuple(sequences))

"""The rule that puts equals for equals at any place of a goal: under its binders, and inside its sequences' rules.

A place is given as a goal, which has a name for each binder round it, and assumes their ranges and its guards.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from symgame.core.claim import Goal
from symgame.core.duties import ALWAYS_DEFINED, defined
from symgame.core.matrix_operators import within
from symgame.core.normal import bare, renamed, unfold
from symgame.core.scope import Declaration, Rule, Scope
from symgame.core.terms import (
    BOOL,
    FOLDS,
    INT,
    OO,
    TRUE,
    Term,
    apply,
    conjunction,
    conjuncts,
    eq,
    le,
    lt,
    names_in,
    negation,
    over_range_of,
    range_of,
    rebuild,
    subterms,
)
from symgame.core.types import type_of_sort
from symgame.kernel.indices import known
from symgame.kernel.logic import fits, well_formed
from symgame.kernel.theorem import Reduction, require

Change = Callable[[Term, Goal, bool], Term]
"""What to put for a term, given its place and whether that is inside a rule."""
Read = tuple[str, Rule, Term, Goal]
"""A sequence, one of its rules, and an entry in that rule with its place."""


def by_congruence(goal: Goal, change: Change) -> Reduction:
    """The goal with a change made to each subterm, innermost first. The subgoals before it justify the changes.

    The old sequences then satisfy the new rules. These must be well founded, so that no other sequences do.
    """
    subgoals: list[Goal] = []

    def justified(old: Term, place: Goal, is_in_rule: bool) -> Term:
        new = change(old, place, is_in_rule)
        if new is not old:
            subgoals.extend(equality(old, new, place, is_in_rule))
        return new

    rest = changed(goal, justified)
    if rest.scope != (old := goal.scope.apart()):
        require(not any(may_be_a_paradox(name, old) for name in old.recursions), "the old rules may have no solution")
        require(is_well_founded(rest.scope), "a new rule may go round in a circle")
    return Reduction(goal, (*dict.fromkeys(subgoals), rest))


def equality(old: Term, new: Term, place: Goal, is_in_rule: bool) -> tuple[Goal, ...]:
    """That two terms have one value at a place. In a rule, that they are defined together, and then have one value."""
    well_formed(place, new)
    require(fits(new, old) and new is unfold(new), "the new term is not of the old one's sort")
    if not is_in_rule:
        return (place.showing(apply("iff", old, new) if old.sort == BOOL else eq(old, new)),)
    before, after = (unfold(bare(defined(term, place.scope))) for term in (old, new))
    (same,) = equality(bare(old), bare(new), place.assuming(before, after), False)
    return place.assuming(before).showing(after), place.assuming(after).showing(before), same


def changed(goal: Goal, change: Change) -> Goal:
    """The goal after a change, which nothing here checks."""
    require(not goal.scope.random, "expected no random name")
    scope = goal.scope.apart()
    top = Goal(scope, goal.hypotheses, TRUE)

    def of_rule(rule: Rule) -> Rule:
        return replace(rule, body=_changed(rule.body, inside(rule, top), change, True))

    sequences = tuple(replace(s, rules=tuple(map(of_rule, s.rules))) for s in scope.sequences)
    *hypotheses, conclusion = (_changed(term, top, change, False) for term in (*goal.hypotheses, goal.conclusion))
    return Goal(replace(scope, sequences=sequences), (), conclusion).assuming(*hypotheses)


def _changed(term: Term, place: Goal, change: Change, is_in_rule: bool) -> Term:
    if _is_entered(term):
        term = renamed(term, place.scope.names) if term.is_binder else term
        args = [_changed(arg, inner, change, is_in_rule) for arg, inner in _operands(term, place)]
        shape, term = term.shape, _joined(term, [term.index, *args] if term.is_binder else args, is_in_rule)
        require(term.shape == shape or not is_in_rule, "a matrix that becomes a scalar may lose a duty")
    return change(term, place, is_in_rule)


def _is_entered(term: Term) -> bool:
    """The spelling of a function or of an objective may decide what is known of its slopes, so that is kept."""
    if term.is_binder:
        return term.op in ("all", "vec") or (term.op in FOLDS and term.high is not OO)
    return term.sort.kind != "function" and term.op not in ("defined", "finite")


def _joined(term: Term, args: list[Term], is_in_rule: bool) -> Term:
    """The node over new operands. Outside the rules, an `all` of several conditions is one `all` for each."""
    if term.op == "and":
        return conjunction(*args)
    if term.op == "all" and not is_in_rule:
        head = rebuild(term, args)
        return conjunction(*(over_range_of(head, "all", part) for part in conjuncts(head.body)))
    return unfold(rebuild(term, args))


def _operands(term: Term, place: Goal) -> Iterator[tuple[Term, Goal]]:
    """Each operand, with the place at which its value matters."""
    if term.is_binder:
        yield from ((end, place) for end in term.ends)
        yield term.body, _declaring(place, term.index).assuming(range_of(term))
    elif term.op == "ite":
        test = bare(term.condition)
        yield from zip(term.args, (place, place.assuming(test), place.assuming(negation(test))))
    else:
        for arg in term.args:
            yield arg, place
            if term.op in ("and", "or"):
                place = place.assuming(bare(arg if term.op == "and" else negation(arg)))


def _declaring(place: Goal, *indices: Term) -> Goal:
    declarations = (Declaration(index.name, type_of_sort(index.sort)) for index in indices)
    return replace(place, scope=place.scope.declaring(*declarations))


def inside(rule: Rule, top: Goal) -> Goal:
    """The place of a rule's body."""
    return _declaring(top, *rule.indices).assuming(*(within(t, *ends) for t, ends in zip(rule.indices, rule.ranges)))


def may_be_a_paradox(name: str, scope: Scope) -> bool:
    """Whether an entry may go round in a circle through `exists`. It could then be defined only if it is not."""
    parts = subterms(*(rule.body for rule in scope.recursions[name].rules))
    if not any(part.op in ALWAYS_DEFINED and name in scope.depends(part.free) for part in parts):
        return False
    return not is_well_founded(scope)


def is_well_founded(scope: Scope) -> bool:
    """Whether sequences that read each other read only earlier or only later rounds, and one round in order."""
    scope, cycles = scope.apart(), dict[frozenset[str], list[Read]]()
    for name, rule in ((s.name, rule) for s in scope.sequences for rule in s.rules):
        if name in scope.depends(names_in(*sum(rule.ranges, ()))):
            return False
        for entry, place in entries_at(rule.body, inside(rule, Goal(scope, (), TRUE))):
            if entry.name in scope.recursions and name in scope.depends([entry.name]):
                cycles.setdefault(scope.depends([name]), []).append((name, rule, entry, place))
    return all(_is_ordered(reads, 0) or _is_ordered(reads, 1) for reads in cycles.values())


def _is_ordered(reads: list[Read], side: int) -> bool:
    """Whether each read goes toward this end of the first index's range, which is fixed and finite."""
    same_round: TopologicalSorter[str] = TopologicalSorter()
    for name, rule, entry, place in reads:
        end, rounds = rule.ranges[0][side], (entry.indices[0], rule.indices[0])[:: -1 if side else 1]
        if end.sort != INT or any(index.name in end.free for index in rule.indices) or not known(place)(le(*rounds)):
            return False
        if not known(place)(lt(*rounds)):
            same_round.add(name, entry.name)
    try:
        same_round.prepare()
    except CycleError:
        return False
    return True


def entries_at(term: Term, place: Goal) -> Iterator[tuple[Term, Goal]]:
    """Each entry of a sequence in a term, with its own place."""
    if any(part.op == "at" for part in subterms(term)):
        term = renamed(term, place.scope.names) if term.is_binder else term
        yield from [(term, place)] if term.op == "at" else []
        for arg, inner in _operands(term, place):
            yield from entries_at(arg, inner)

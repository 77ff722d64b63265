"""Bounds that are given on a whole feasible set, such as its diameter, restated for the iterates of a method."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import INT, Term, body_at, conjuncts, forall, is_over_domain, substitute, subterms
from symgame.kernel import logic
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.grounding import has_domains, prefix
from symgame.provers.induction.principle import inductively
from symgame.provers.induction.sequence_invariants import with_sequence_invariants
from symgame.provers.patterns import bounds_on_sets
from symgame.provers.sums.reading import is_column, is_quantifier_free, newest_name, universals
from symgame.provers.sums.recursions import Layout, layouts, layouts_behind
from symgame.tactics import Context, Effort, GaveUp, Proof, arithmetic, limited

Rounds = tuple[Term, Term]
Points = dict[Term, Rounds | None]
"""Points of a set. One that changes with the round comes with its first and last round."""


def prove(goal: Goal, context: Context) -> Theorem:
    """Show that the iterates stay in the set, take each bound at them and at the comparator, and forget the set's.

    >>> proves(prove, "let T: posint; let K: convex_set(d); let g[1..T]: vector(d); let v, u: vector(d);"
    ...        "given member(u, K) and member(v, K);"
    ...        "given norm(a - b) <= 1 for a, b in K; def x[1] = v; def x[t+1] = proj(K, x[t] - g[t]) for t in 1..T;"
    ...        "show sum(norm(x[t] - u) for t in 1..T) <= T")
    True
    """
    _, t = goal.with_variable("t", INT)
    behind = layouts_behind(goal.scope, goal.conclusion.free)
    layout = next((x for x in behind if x.has_one_index and not x.explicit and is_column(x.entry(t))), None)
    if layout is None:
        raise GaveUp("no method stays in the set", goal)
    proof, iterate = with_sequence_invariants(Proof(goal, context)), layout.entry(t)
    for given in bounds_on_sets(goal):
        binders, body = prefix(given)
        is_member = substitute(body.args[0].operand, {binders[-1].index: iterate})
        if (stays := forall(t, *layout.span, is_member)) not in proof.goal.hypotheses:
            proof = proof.have(stays, limited(_by_induction, Effort.SEARCH))
        members = _members(goal, is_member.left.args[0], t)
        for rounds, values in _instances(given, t, layout, members):
            instance = substitute(body.args[-1], {binder.index: x for binder, x in zip(binders, values)})
            tactic = partial(_at_points, given=given, t=t, values=values)
            proof = proof.learn(tidied(forall(t, *rounds, instance)), tactic, Effort.SIDE) or proof
    return proof.keeping(partial(_is_still_needed, goal, layout.main_rule.body)).finish()


def _is_still_needed(goal: Goal, rule: Term, hypothesis: Term) -> bool:
    """What is given on a whole set is not. Nor is being in a set on which the method does not project."""
    sets = {d.name for d in goal.scope.declarations if d.type.structure == "set"} - rule.free
    return sets.isdisjoint(hypothesis.free) and not (hypothesis.op == "all" and has_domains(hypothesis))


def _by_induction(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).keeping(lambda h: not has_domains(h)).finish(inductively)


def _instances(given: Term, t: Term, layout: Layout, others: Points) -> Iterator[tuple[Rounds, list[Term]]]:
    """A bound on two points is taken between the iterate and each point that moves, or else each fixed one.

    One on a single point is taken at the iterate, unless it compares the point with that, as a linear oracle does.
    """
    binders, body = prefix(given)
    iterate, span = layout.entry(t), layout.span
    own = [] if is_over_domain(binders[0]) else [t]
    if len(binders) - len(own) > 1:
        moving = {point: rounds for point, rounds in others.items() if rounds} or others
        choices = [(rounds or span, [_moved_towards(point, layout, t), point]) for point, rounds in moving.items()]
    elif iterate.name in body.free:
        choices = [(span, [point]) for point, rounds in others.items() if not rounds]
    else:
        choices = [(span, [iterate])]
    for rounds, points in choices:
        yield (binders[0].ends if own else rounds), [*own, *points]


def _moved_towards(point: Term, layout: Layout, t: Term) -> Term:
    """The iterate from which the method steps when it reads a point of round t."""
    is_read_now = t.name in point.free and point in subterms(tidied(layout.main_rule.value(t)))
    return layout.entry(tidied(t - 1) if is_read_now else t)


def _members(goal: Goal, feasible: Term, t: Term) -> Points:
    """The points other than a start that are given to be in the set."""
    starts = {rule.body for layout in layouts(goal.scope).values() for rule in layout.initial_rules}
    found: Points = {}
    for given in goal.hypotheses:
        is_in_rounds = given.op == "all" and not has_domains(given)
        for part in conjuncts(body_at(given, t) if is_in_rounds else given):
            if part.op == "eq" and part.left.op == "grad" and part.left.args == (feasible, part.right):
                found[part.right] = given.ends if is_in_rounds else None
    return {point: rounds for point, rounds in found.items() if point not in starts}


def _at_points(goal: Goal, context: Context, given: Term, t: Term, values: list[Term]) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro)
    now = newest_name(proof.goal)
    proof = proof.by(logic.with_values, [(given, [substitute(value, {t: now}) for value in values])])
    proof = proof.by(logic.with_instances, [(h, now) for h in universals(goal.hypotheses) if not has_domains(h)])
    return proof.simplified().keeping(is_quantifier_free).finish(arithmetic)

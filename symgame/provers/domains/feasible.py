"""Bounds that are given on a whole feasible set, such as its diameter, restated for the iterates of a method."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from symgame.core.claim import Goal
from symgame.core.terms import INT, Term, forall, is_over_domain, substitute, subterms
from symgame.kernel import logic
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.grounding import has_domains, prefix
from symgame.provers.induction.principle import inductively
from symgame.provers.induction.sequence_invariants import with_sequence_invariants
from symgame.provers.patterns import bounds_on_sets
from symgame.provers.sums.reading import is_quantifier_free, newest_name, universals
from symgame.provers.sums.recursions import layouts_behind
from symgame.tactics import Context, Effort, GaveUp, Proof, arithmetic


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
    layout = next((x for x in behind if x.has_one_index and x.main_rule.body.op in ("grad", "argmin")), None)
    if layout is None:
        raise GaveUp("no method stays in the set", goal)
    proof, iterate = with_sequence_invariants(Proof(goal, context)), layout.entry(t)
    for given in bounds_on_sets(goal):
        binders, body = prefix(given)
        is_member = substitute(binders[-1].body.args[0].operand, {binders[-1].index: iterate})
        proof = proof.have(forall(t, *layout.span, is_member), inductively)
        rounds = [] if is_over_domain(binders[0]) else [t]
        for points in _points(goal, iterate, len(binders) - len(rounds)):
            values = [*rounds, *points]
            bound = substitute(body.args[-1], {binder.index: x for binder, x in zip(binders, values)})
            statement = tidied(forall(t, *(binders[0].ends if rounds else layout.span), bound))
            tactic = partial(_at_points, given=given, t=t, values=values)
            proof = proof.learn(statement, tactic, Effort.SIDE) or proof
    return proof.keeping(lambda h: not has_domains(h) or h.op != "all").finish()


def _points(goal: Goal, iterate: Term, count: int) -> Iterator[tuple[Term, ...]]:
    """The iterate, alone or beside each fixed vector of the claim."""
    fixed = [x for x in subterms(goal.conclusion) if x.op == "var" and x.sort == iterate.sort]
    return (points for points in combinations([iterate, *fixed], count) if iterate in points)


def _at_points(goal: Goal, context: Context, given: Term, t: Term, values: list[Term]) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro)
    now = newest_name(proof.goal)
    proof = proof.by(logic.with_values, [(given, [substitute(value, {t: now}) for value in values])])
    proof = proof.by(logic.with_instances, [(h, now) for h in universals(goal.hypotheses) if not has_domains(h)])
    return proof.simplified().keeping(is_quantifier_free).finish(arithmetic)

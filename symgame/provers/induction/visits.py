"""The pigeonhole argument: a cost that depends on how often the round's arm has been played, summed arm by arm."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ONE, OO, ZERO, Term, body_at, eq, forall, le, substitute
from symgame.kernel import logic, sums
from symgame.kernel.facts import Instance
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import about_parameters, with_lemma
from symgame.provers.sums.linear import normal_form, partial_derivative, simplify
from symgame.provers.sums.reading import (
    distance,
    folds,
    indexed_atoms,
    over_range_of,
    private_index,
    universals,
    with_body,
)
from symgame.provers.sums.recursions import written_out
from symgame.provers.sums.unrolling.base_goals import by_arithmetic
from symgame.provers.sums.unrolling.tactic import by_unrolling_deeper, unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import Context, GaveUp, Proof, auto

LEMMA = "counting._the_pigeonhole_principle"


def visit_count(goal: Goal) -> Term | None:
    """The count of the rounds so far with the same arm, if the claim bounds a sum of costs that depend on it alone."""
    total = goal.conclusion.left if goal.conclusion.op == "le" else None
    if not (total and total.op == "sum" and total.low is ONE) or indexed_atoms(goal.conclusion.right):
        return None
    counts = folds(written_out(total.body, goal.scope))
    is_count = len(counts) == 1 and counts[0].low is ONE and distance(counts[0].high, total.index) in (0, -1)
    return counts[0] if is_count and _arm(goal, counts[0], total.index) else None


def _arm(goal: Goal, count: Term, t: Term) -> Term | None:
    """A[t], if the terms of a count are ind(A[s] = A[t]) for a declared sequence of whole numbers from 1 on."""
    body = count.body
    if count.op != "sum" or body.op != "ite" or body.args[1:] != (ONE, ZERO) or body.condition.op != "eq":
        return None
    for arm, earlier in (body.condition.args, body.condition.args[::-1]):
        if arm.op == "at" and arm.indices == (t,) and earlier is substitute(arm, {t: count.index}):
            declaration = goal.scope.declared.get(arm.name)
            return arm if declaration and declaration.type.low is ONE else None
    return None


def by_visits(goal: Goal, context: Context) -> Theorem:
    """If the first c visits to an arm cost at most a + b*c, then T rounds on K arms cost at most K*a + b*T.

    >>> proves(by_visits, "let K, T: posint; let A[1..T]: 1..K;"
    ...        "show sum(1/sum(ind(A[s] = A[t]) for s in 1..t)^2 for t in 1..T) <= 2*K")
    True
    """
    total, bound = goal.conclusion.args
    count = visit_count(goal)
    if not (count and (arm := _arm(goal, count, total.index))):
        raise GaveUp("the terms do not depend on a count of visits", goal)
    j, c, arms = private_index(goal, "j"), private_index(goal, "c"), goal.scope.declared[arm.name].type.high
    if arms is None or arms is OO:
        raise GaveUp("the number of arms is not known", goal)
    cost = simplify(substitute(written_out(total.body, goal.scope), {count: j + count.high - total.index}))
    for slope in _slopes(goal, bound, total.high):
        level = normal_form(goal, (bound - slope * total.high) / arms)
        one_arm = forall(c, 0, total.high, le(sums.over(over_range_of(total, j, cost), 1, c), level + slope * c))
        if context.plausible(goal.showing(one_arm)):
            values: dict[str, Instance] = {"n": total.high, "K": arms, "a": level}
            values |= {"A": (total.index, arm), "h": (j, cost - slope)}
            proof = Proof(goal, context).have(one_arm, _for_any_count)
            return _summed(with_lemma(proof, LEMMA, partial(_premise, known=one_arm), **values), total, slope)
    raise GaveUp("no line bounds the cost of the visits to one arm", goal)


def bounded_costs(goal: Goal) -> Term | None:
    """The claim's sum with each term replaced by its given bound, if that bound depends on a count of visits."""
    total = goal.conclusion.left if goal.conclusion.op == "le" else None
    for given in universals(goal.hypotheses) if total and total.op == "sum" else ():
        if total and given.body.op == "le" and (bound := body_at(given, total.index)).left is total.body:
            larger = with_body(total, bound.right)
            return larger if visit_count(goal.showing(le(larger, goal.conclusion.right))) else None
    return None


def by_bounded_costs(goal: Goal, context: Context) -> Theorem:
    """The pigeonhole argument on the bounds of the terms, such as the widths of confidence intervals.

    >>> proves(by_bounded_costs, "let K, T: posint; let A[1..T]: 1..K; let r[1..T]: real;"
    ...        "given r[t] <= 1/sum(ind(A[s] = A[t]) for s in 1..t)^2 for t in 1..T;"
    ...        "show sum(r[t] for t in 1..T) <= 2*K")
    True
    """
    (total, bound), larger = goal.conclusion.args, bounded_costs(goal)
    if not larger:
        raise GaveUp("no hypothesis bounds the terms by a count of visits", goal)
    proof = Proof(goal, context).have(le(larger, bound), by_visits)
    return proof.apply(sums.with_comparison(proof.goal, "le", total, larger), by_unrolling_deeper).finish(by_arithmetic)


def _slopes(goal: Goal, bound: Term, horizon: Term) -> Iterator[Term]:
    """None at all, or that of the bound in the horizon, which makes the line a tangent at an even share."""
    yield ZERO
    if horizon.op == "var" and (slope := partial_derivative(bound, horizon)):
        yield normal_form(goal, slope)


def _for_any_count(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).by(logic.forall_intro).finish(about_parameters)


def _premise(goal: Goal, context: Context, known: Term) -> Theorem:
    if not folds(goal.conclusion.body if goal.conclusion.op == "all" else goal.conclusion):
        return auto(goal, context)
    proof = Proof(goal, context).by(logic.forall_intro)
    proof = proof.by(logic.with_instances, [(known, proof.goal.scope.declarations[-1].term())])
    return proof.finish(_by_linearity)


def _summed(proof: Proof, total: Term, slope: Term) -> Theorem:
    """The claim, from the lemma's bound on the same costs less the slope."""
    reduced = proof.goal.hypotheses[-1].left
    step = sums.by_terms(proof.goal.showing(eq(total, reduced + with_body(total, slope))), total)
    return proof.using(step.conclude(by_unrolling_deeper(step.rest, proof.context))).finish(_by_linearity)


_by_linearity = unrolling(Mode(focused=False, expand=True, asides=2))

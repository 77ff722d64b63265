"""Sums with filters: multipliers for a budget, rounds grouped by the arm that they pick, and peeling into bins."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import INT, ZERO, Term, add, apply, eq, le, substitute, subterms
from symgame.kernel import facts, indices, logic, sums
from symgame.kernel.theorem import Theorem
from symgame.provers.domains.averages import with_instances_at
from symgame.provers.domains.linearity import with_bare_sums, with_body_replaced
from symgame.provers.domains.rounds import with_invariant, with_last_terms
from symgame.provers.instances import instantiated
from symgame.provers.patterns import exception_of
from symgame.provers.sums.lemmas import continuing, ends_of
from symgame.provers.sums.linear import difference, nonzero_coefficient, normal_form, simplify, weighted, without
from symgame.provers.sums.normal_form import exchanges
from symgame.provers.sums.pointwise.one_index import ONE_TERM
from symgame.provers.sums.reading import (
    EXTREMA,
    finite_sums,
    is_quantifier_free,
    is_relation,
    newest_name,
    outer,
    same_range,
    scalar_sums,
    with_body,
)
from symgame.provers.sums.termwise import termwise
from symgame.tactics import (
    Context,
    Effort,
    GaveUp,
    Proof,
    Tactic,
    arithmetic,
    auto,
    first,
    first_of,
    if_plausible,
    intro,
    limited,
)


def prove(goal: Goal, context: Context) -> Theorem:
    """Reduce a claim about sums with filters to one about a single arm, or a single term.

    >>> proves(prove, "let K: posint; let B, c: positive; let n[1..K], w[1..K]: nonneg;"
    ...        "given sum(n[i] for i in 1..K) <= B;"
    ...        "show sum(w[i]*n[i] for i in 1..K if w[i] <= c) <= c*B")
    True
    """
    tactics = [*_by_groups(goal), *_by_multipliers(goal), *_by_one_term(goal), *_by_bins(Proof(goal, context))]
    return first_of(tactics, goal, context, "no way of counting gives it")


def _by_multipliers(goal: Goal) -> Iterator[Tactic]:
    """Lagrange's method: a budget that bounds a sum, and stands in the claim, gives way to that sum."""
    claim = goal.conclusion
    for given in (h for h in goal.hypotheses if h.op in ("le", "eq") and is_relation(h)):
        for total, budget in (given.args, given.args[::-1]):
            is_budget = total.op == "sum" and budget.op == "var" and budget in outer(claim, "var")
            if is_budget and any(same_range(total, other) for other in scalar_sums(claim)):
                weight = nonzero_coefficient(without(difference(claim), scalar_sums(claim)), budget)
                if weight:
                    spent = simplify(without(difference(claim), [budget]) + weight * total)
                    yield limited(partial(_through, stronger=le(0, spent)), Effort.SEARCH)


def _by_one_term(goal: Goal) -> Iterator[Tactic]:
    """Where a hypothesis leaves out one index, all that stands outside the sums goes to the term at that index."""
    for total in scalar_sums(goal.conclusion)[:1]:
        yield from (partial(_in_one_term, total=total, k=k) for k in filter(None, map(exception_of, goal.hypotheses)))


def _in_one_term(goal: Goal, context: Context, total: Term, k: Term) -> Theorem:
    slack, i = difference(goal.conclusion), sums.new_index(total, goal.conclusion, k)
    totals = scalar_sums(slack)
    rest = normal_form(goal, without(slack, totals))
    spread = unfold(with_body(total, rest * apply("ind", eq(k, i)), i))
    proof = Proof(goal, context).by(facts.with_fact, ONE_TERM, w=(i, rest), k=k, **ends_of(total))
    multiples = (weighted(other, nonzero_coefficient(slack, other) or ZERO) for other in totals)
    return proof.finish(partial(_through, stronger=le(0, add(spread, *multiples))))


def _through(goal: Goal, context: Context, stronger: Term) -> Theorem:
    tactics = termwise(goal.showing(stronger), intro(if_plausible))
    return Proof(goal, context).have(stronger, partial(first_of, tactics)).finish(arithmetic)


def _by_groups(goal: Goal) -> Iterator[Tactic]:
    """Where a sum over the rounds reads the arm of each round, and another runs over the arms."""
    totals = scalar_sums(goal.conclusion)
    for total in totals:
        picks = [x for x in subterms(total.body) if x.op == "at" and x.sort == INT and x.indices == (total.index,)]
        for pick in picks[:1]:
            arms = next((other for other in totals if not same_range(total, other)), None)
            if arms and total.high.op == "var":
                yield partial(_arm_by_arm, total=total, pick=pick, arms=arms)


def _arm_by_arm(goal: Goal, context: Context, total: Term, pick: Term, arms: Term) -> Theorem:
    i = sums.new_index(arms, total, goal.conclusion)
    own = substitute(total.body, {pick: i})
    spread = unfold(with_body(arms, own * apply("ind", eq(pick, i)), i))

    def one_is_picked(goal: Goal, context: Context) -> Theorem:
        now = {total.index: newest_name(goal)}
        values: dict[str, facts.Instance] = {
            "w": (i, substitute(own, now)),
            "k": substitute(pick, now),
            **ends_of(arms),
        }
        return Proof(goal, context).by(facts.with_fact, ONE_TERM, **values).finish(arithmetic)

    proof = with_body_replaced(Proof(goal, context), total, spread, one_is_picked)
    proof = proof.by(sums.with_exchange, with_body(total, spread))
    proof = proof.by(indices.by_rewriting, proof.goal.hypotheses[-1:])
    tactics = termwise(proof.goal, intro(partial(_for_one_arm, pick=pick, total=total)))
    return proof.finish(partial(first_of, tactics))


def _for_one_arm(goal: Goal, context: Context, pick: Term, total: Term) -> Theorem:
    """An induction on the rounds. A round in which the arm is picked meets the hypotheses at that arm."""
    arm, proof, others = newest_name(goal), Proof(goal, context), []
    for fold in (part for part in subterms(goal.conclusion) if part.op in EXTREMA and part.free <= goal.scope.names):
        proof = proof.by(sums.with_attained, fold).by(sums.with_term, fold, arm).simplified()
        others.append(newest_name(proof.goal))

    def step(proof: Proof, t: Term, before: Term) -> Theorem:
        is_picked = eq(substitute(pick, {total.index: t}), arm)
        cases = logic.by_cases(with_last_terms(proof, t).goal, is_picked)
        picked, passed = (Proof(case, context) for case in cases.subgoals)
        picked = with_instances_at(with_instances_at(picked, [t]), [arm, *others])
        picked = picked.keeping(is_quantifier_free).by(indices.by_rewriting, [is_picked])
        ends = (with_bare_sums(case.keeping(is_quantifier_free)).finish(arithmetic) for case in (picked, passed))
        return with_last_terms(proof, t).close(cases.conclude(*ends))

    def by_rounds(goal: Goal, context: Context) -> Theorem:
        return with_invariant(Proof(goal, context), total.high, goal.conclusion, step).finish(arithmetic)

    return proof.finish(partial(first_of, [limited(by_rounds, Effort.SEARCH), auto]))


def _by_bins(proof: Proof) -> Iterator[Tactic]:
    """Where the terms of one sum are sorted into bins by a second, take the terms one by one."""
    for exchanged in exchanges(proof):
        yield from (
            continuing(exchanged, tactic)
            for tactic in termwise(exchanged.goal, intro(first(_in_one_bin, _in_some_bin)), False)
        )


def _in_one_bin(goal: Goal, context: Context) -> Theorem:
    """A sum of the terms at which the index equals a value is that one term."""
    for total in scalar_sums(goal.conclusion):
        for choice in (
            x for x in outer(total.body, "ite") if x.condition.op == "eq" and x.condition.right is total.index
        ):
            term = simplify(substitute(total.body, {choice: choice.if_true}))
            proof = Proof(goal, context).by(
                facts.with_fact, ONE_TERM, w=(total.index, term), k=choice.condition.left, **ends_of(total)
            )
            return with_bare_sums(proof.simplified()).finish(arithmetic)
    raise GaveUp("no sum picks one term", goal)


def _in_some_bin(goal: Goal, context: Context) -> Theorem:
    """a <= rest + bins, since a is below the lowest bin or in one of them: a <= max(rest, bins)."""
    slack, totals = difference(goal.conclusion), finite_sums(goal.conclusion)
    outside = without(slack, totals)
    weight = nonzero_coefficient(slack, totals[0]) if len(totals) == 1 else None
    if not weight:
        raise GaveUp("the term is not set against one sum of bins", goal)
    rest = normal_form(goal, without(outside, outer(outside, "at")))
    size, bins = normal_form(goal, rest - outside), simplify(weight * totals[0])
    proof = Proof(goal, context).by(instantiated).have(le(size, apply("max", rest, bins)), if_plausible)
    return proof.have(le(0, bins)).finish(auto)

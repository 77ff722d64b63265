"""The proof of a stated invariant by induction, and of a step from the last round of its invariants."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from symgame.core.claim import Goal
from symgame.core.terms import FOLDS, Term, body_at, conjuncts, forall, le, substitute, subterms
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Theorem
from symgame.provers.induction.sequence_invariants import with_sequence_invariants
from symgame.provers.rounds.blocks import by_numbers, with_powers_compared
from symgame.provers.rounds.clock import Clock, indexed_parts
from symgame.provers.rounds.closing import by_single_step
from symgame.provers.rounds.congruence import Round
from symgame.provers.rounds.layers import by_layers
from symgame.provers.rounds.order import by_exchange, rounds_first, runs_through_rounds, with_rounds_first
from symgame.provers.rounds.totals import with_totals_compared, with_totals_expanded
from symgame.provers.sums.lemmas import by_assumption, restricted, without_idle_guards
from symgame.provers.sums.reading import (
    aggregates,
    distance,
    family,
    folds,
    is_inequality,
    is_known,
    is_quantifier_free,
    mentions,
    newest_name,
    universals,
)
from symgame.provers.sums.recursions import layout_of, layouts_behind, written_out
from symgame.provers.sums.unrolling.tactic import by_unrolling
from symgame.tactics import Context, Effort, GaveUp, Proof, auto, first, limited

LINK_SHARE = 0.75  # of the work on the last round, for one more invariant
LIKELIER_SHARE = 0.8  # for an induction, where the statement may instead follow from earlier invariants


def by_rounds(goal: Goal, context: Context, stated: Sequence[Term] = ()) -> Theorem:
    """Prove a statement about every round: by induction, or else one round at a time.

    The hypotheses that are `stated` are invariants that were proved before.
    """
    return _with_duties(goal, context, stated).finish(partial(_every_round, stated=stated))


def suits_rounds(goal: Goal) -> bool:
    """Whether a statement about every round reads a table or a sum, itself or through a formula."""
    claim = goal.conclusion
    parts = subterms(written_out(claim.body, goal.scope)) if claim.op == "all" else ()
    return any(x.op in FOLDS or (x.op == "at" and len(x.indices) > 1) for x in parts)


def _with_duties(goal: Goal, context: Context, stated: Sequence[Term]) -> Proof:
    """The proof with the signs of its sequences, and with all but the last part of its conclusion."""
    proof = with_sequence_invariants(without_idle_guards(Proof(goal, context)), aside=stated)
    step = logic.and_intro(proof.goal)
    return proof.apply(step, first(limited(by_unrolling, Effort.QUICK), auto)).simplified()


def _every_round(goal: Goal, context: Context, stated: Sequence[Term] = ()) -> Theorem:
    claim = goal.conclusion
    if claim.op != "all":
        raise GaveUp("this is not about every round", goal)
    proof = Proof(goal, context)
    if (other := rounds_first(claim, partial(runs_through_rounds, goal))) is not claim:
        return proof.suffices(other, partial(by_exchange, given=other)).finish(partial(_every_round, stated=stated))
    clock = Clock(claim.low.free | claim.high.free, -1 if _runs_backward(goal) else 1)
    tactics = [partial(_inductively, clock=clock), partial(_each_by_itself, clock=clock)]
    likelier, other_way = tactics[::-1] if _is_local(goal) else tactics
    proof = with_rounds_first(proof, lambda general: clock.counts(*general.ends))
    return proof.finish(first(limited(likelier, LIKELIER_SHARE * context.left) if stated else likelier, other_way))


def _runs_backward(goal: Goal) -> bool:
    claim = goal.conclusion
    starts = (x.low.free - x.high.free for x in indexed_parts(claim.body) if x.op != "at")
    is_backward = any(layout.backward for layout in layouts_behind(goal.scope, claim.free))
    return is_backward or any(claim.index.name in names for names in starts)


def _is_local(goal: Goal) -> bool:
    """Whether a statement has no running fold, and either no entry of a process or two from different rounds."""
    claim = goal.conclusion
    parts = [x for x in indexed_parts(claim.body) if claim.index.name in x.free]
    if any(x.op != "at" and claim.index.name in x.low.free | x.high.free for x in parts):
        return False
    entries = [x for x in parts if x.op == "at" and not ((layout := layout_of(x, goal.scope)) and layout.explicit)]
    pairs = ((a, b) for a, b in combinations(entries, 2) if a.name == b.name)
    return not entries or any(distance(a.indices[0], b.indices[0]) for a, b in pairs)


def _each_by_itself(goal: Goal, context: Context, clock: Clock) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro)
    return proof.finish(partial(_in_one_round, clock=clock.at(newest_name(proof.goal))))


def _inductively(goal: Goal, context: Context, clock: Clock) -> Theorem:
    induction = by_induction(goal, clock.direction < 0)
    base, step = induction.subgoals
    t, start = newest_name(step), goal.conclusion.ends[clock.direction < 0]
    previous = tidied(body_at(goal.conclusion, t - clock.direction))
    all_earlier = next(h for h in step.hypotheses if h.op == "all" and h not in goal.hypotheses)
    proof = Proof(step, context).keeping(lambda h: h is not all_earlier)
    later = proof.finish(partial(_in_one_round, clock=clock.at(t), leads=conjuncts(previous)))
    return induction.conclude(_in_one_round(base, context, replace(clock, now=start)), later)


def from_last_round(goal: Goal, context: Context, stated: Sequence[Term]) -> Theorem:
    """Prove a step from what its `stated` invariants say at their ends."""
    is_of_rounds = partial(runs_through_rounds, goal)
    invariants = [rounds_first(h, is_of_rounds) for h in universals(map(tidied, stated)) if not mentions(h, "defined")]
    clock = Clock(frozenset().union(*(h.low.free | h.high.free for h in invariants)))
    proof = with_rounds_first(_with_duties(goal, context, stated), lambda general: clock.counts(*general.ends))
    invariants = [h for h in proof.goal.hypotheses if key(h) in map(key, invariants)]
    ends = [(h, h.low if _runs_backward(goal.showing(h)) else h.high) for h in invariants]
    if not ends:
        raise GaveUp("no invariant is about every round", goal)
    for general, _ in ends:
        proof = with_powers_compared(proof, *general.ends).learn(le(*general.ends), by_numbers) or proof
    clock = replace(clock, now=ends[-1][1])
    for link in _links(proof, invariants):
        if linked := proof.learn(link, _every_round, LINK_SHARE * context.left):
            proof, ends = linked, [*ends, (link, link.high)]
    proof = proof.by(logic.with_instances, ends).simplified()
    leads = [part for h, end in ends for part in conjuncts(tidied(body_at(h, end)))]
    last = with_totals_expanded(Round(proof, tuple(leads[::-1])), clock)
    proof = with_totals_compared(last.proof, clock, last.leads)
    return proof.finish(partial(by_layers, clock=clock, leads=last.leads, is_step=False))


def from_last_means(goal: Goal, context: Context, stated: Sequence[Term]) -> Theorem:
    """The same for invariants about expectations, each of which is then just a number."""
    ends = [(h, h.high) for h in universals(stated) if h.body.op in ("le", "lt", "eq") and mentions(h, "E")]
    proof = Proof(goal, context).apply(logic.and_intro(goal)).by(logic.with_instances, ends)
    proof = proof.keeping(is_quantifier_free).simplified()
    terms = (proof.goal.conclusion, *proof.goal.hypotheses)
    means = dict.fromkeys(x for term in terms for x in aggregates(term) if mentions(x, "E"))
    proof = proof.by(indices.by_naming, means)
    proof = proof.keeping(lambda h: indices.names_used(goal, h).isdisjoint(goal.scope.random))
    named = proof.goal
    alone = restricted(named, indices.names_used(named, named.conclusion, *named.hypotheses))
    if not ends or alone.scope.random or not context.plausible(alone):
        raise GaveUp("the step does not follow from the last expectations", goal)
    return proof.by(indices.by_weakening, alone).finish(by_single_step)


def _links(proof: Proof, invariants: list[Term]) -> Iterator[Term]:
    """A running product of an invariant that the claim does not have may lie below its bound in every round."""
    goal, claim = proof.goal, proof.goal.conclusion
    own = {family(x) for x in indexed_parts(claim)}
    is_bounded = is_inequality(claim) and bool(folds(claim.right))
    carried = {family(x) for general in invariants for x in folds(general.body) if x.op == "sum"}
    is_regret = is_bounded and len(carried.intersection(map(family, folds(claim.left)))) > 1
    for general in invariants if is_bounded and not is_regret else ():
        t, last = general.index, general.high
        for total in indexed_parts(general.body):
            if total.op == "prod" and total.high is t and total.free <= goal.scope.names | t.free:
                so_far = {x: sums.over(x, x.low, t) for x in folds(claim.right) if x.high is last}
                bound = substitute(claim.right, so_far)
                link = tidied(forall(t, general.low, last, le(total, bound)))
                if family(total) not in own and proof.context.plausible(goal.showing(link)):
                    yield link


def _in_one_round(goal: Goal, context: Context, clock: Clock, leads: Sequence[Term] = ()) -> Theorem:
    """Take the conclusion apart. The `leads` are the hypothesis of an induction, which is taken apart with it."""
    proof = Proof(goal, context).simplified()
    claim = proof.goal.conclusion
    if is_known(proof.goal, claim):
        return proof.finish(by_assumption)
    if claim.op == "and":
        return proof.settle(logic.and_intro(proof.goal), partial(_in_one_round, clock=clock, leads=leads))
    if claim.op != "all":
        return proof.finish(partial(by_layers, clock=clock, leads=leads, is_step=bool(leads)))
    proof = proof.by(logic.forall_intro)
    k, alike = newest_name(proof.goal), [lead for lead in leads if lead.op == "all" and lead.ends == claim.ends]
    proof = proof.by(logic.with_instances, [(lead, k) for lead in alike])
    leads = [part for lead in leads for part in conjuncts(tidied(body_at(lead, k)) if lead in alike else lead)]
    return proof.finish(partial(_in_one_round, clock=clock, leads=leads))

"""Inductions whose invariant is about every comparator or every state, and regrets that telescope."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import (
    INT,
    ONE,
    ZERO,
    Term,
    add,
    apply,
    body_at,
    conjunction,
    everywhere,
    forall,
    fresh_name,
    implication,
    le,
    names_in,
    substitute,
    subterms,
    var,
)
from symgame.kernel import gram, indices, logic, sums, unfoldings
from symgame.kernel.indices import tidied
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Theorem
from symgame.provers.domains import at_points_in_sight
from symgame.provers.domains.averages import by_averaging
from symgame.provers.domains.linearity import with_bare_sums, with_products_multiplied_out, with_sums_named
from symgame.provers.grounding import has_domains, prefix
from symgame.provers.induction.schemes import HORIZON_ROLES, generalisations
from symgame.provers.induction.sequence_invariants import with_sequence_invariants
from symgame.provers.instances import instantiated
from symgame.provers.sums.linear import difference, normal_form, simplified_factors, simplify, substitute_index
from symgame.provers.sums.reading import (
    finite_sums,
    is_quantifier_free,
    length,
    mentions,
    newest_name,
    outer,
    scalar_sums,
    with_body,
)
from symgame.provers.sums.recursions import initial_value, layout_of
from symgame.provers.sums.unrolling.tactic import by_unrolling, directly
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, arithmetic, first_of, intro, limited, only

POINTS = ("real", "matrix", "element")
Step = Callable[[Proof, Term, Term], Theorem]
"""A proof of one round, from its index and the invariant of the round before."""


def prove(goal: Goal, context: Context) -> Theorem:
    """Follow the leader, iterate a map of all the coordinates, or open an average.

    >>> proves(prove, "let T: posint; let g[1..T]: vector(d); let K: convex_set(d); let u: K;"
    ...        "let R: strongly_convex(d, 1);"
    ...        "def x[t] = argmin(R(z) + sum(dot(g[s], z) for s in 1..t) for z in K) for t in 0..T;"
    ...        "show sum(dot(g[t], x[t] - u) for t in 1..T) <= R(u) - R(x[0])")
    True
    """
    proof = with_sequence_invariants(Proof(goal, context))
    if not mentions(goal.conclusion, "sum"):
        return proof.finish(
            intro(_between_leaders) if _leaders(goal, prefix(goal.conclusion)[1]) else _for_every_coordinate
        )
    return proof.finish(intro(_for_one_comparator, ("all", "or")))


def _for_one_comparator(goal: Goal, context: Context) -> Theorem:
    return first_of(
        [*_for_every_comparator(goal), *_by_averages(goal), *_by_distances(goal)],
        goal,
        context,
        "no invariant was found",
    )


def with_invariant(proof: Proof, horizon: Term, invariant: Term, step: Step, start: Tactic = directly) -> Proof:
    """Add an invariant, which is written at the horizon, by an induction from 0. A tuned step keeps its value."""
    t = var(fresh_name("t", proof.goal.scope.names | names_in(invariant)), INT)
    is_tuned = any(horizon.name in rule.body.free for s in proof.goal.scope.sequences for rule in s.rules)
    at_round = next(generalisations(invariant, horizon, t, HORIZON_ROLES)) if is_tuned else None
    cut = logic.cut(proof.goal, forall(t, ZERO, horizon, at_round or tidied(substitute(invariant, {horizon: t}))))
    statement, induction = cut.subgoals[0].conclusion, by_induction(cut.subgoals[0])
    base, later = induction.subgoals
    index = newest_name(later)
    all_earlier = next(h for h in later.hypotheses if h.op == "all" and h not in proof.goal.hypotheses)
    stepping = Proof(later, proof.context).keeping(lambda h: h is not all_earlier)
    stepped = step(stepping, index, tidied(body_at(statement, index - 1)))
    proof = proof.then(cut, induction.conclude(start(base, proof.context), stepped))
    return proof.by(logic.with_instances, [(statement, horizon)]).simplified().keeping(lambda h: h is not statement)


def with_last_terms(proof: Proof, t: Term) -> Proof:
    """Take the last term out of each sum of the conclusion that ends at a round."""
    for total in (total for total in finite_sums(proof.goal.conclusion) if t.name in total.high.free):
        proof = proof.by(sums.with_peeled, total).simplified()
        proof = proof.by(indices.by_rewriting, [h for h in proof.goal.hypotheses if h.op == "eq" and h.left is total])
    return proof


def with_entries_written_out(proof: Proof, entries: list[Term]) -> Proof:
    """Put its rule for each of these entries, all at once."""
    for entry in entries:
        proof = proof.have(apply("defined", entry), by_unrolling)
    proof = proof.by(unfoldings.with_unfoldings, entries).simplified()
    rules = {h.left: h for h in proof.goal.hypotheses if h.op == "eq" and h.left in entries}
    return proof.by(indices.by_rewriting, rules.values())


def _leaders(goal: Goal, term: Term) -> list[Term]:
    """The entries in a term that are minimisers, by a formula or by a hypothesis on a whole domain."""
    chosen = frozenset().union(*(h.free for h in goal.hypotheses if has_domains(h) and mentions(h, "sum")))
    found = [(entry, layout_of(entry, goal.scope)) for entry in outer(term, "at") if entry.sort.kind in POINTS]
    return [e for e, x in found if (x.explicit and x.main_rule.body.op == "argmin" if x else e.name in chosen)]


def _for_every_comparator(goal: Goal) -> Iterator[Tactic]:
    """The regret against every comparator is an invariant, since the last round's leader is one of them."""
    claim = goal.conclusion
    totals = [total for total in scalar_sums(claim) if claim.op == "le" and total.high.op == "var"]
    holders = {leader: total for total in totals for leader in _leaders(goal, total.body)}
    for leader, total in holders.items():
        data = goal.scope.depends(leader.free)
        names = [x for x in subterms(claim) if x.op == "var" and x.sort == leader.sort and x.name in claim.free]
        for u in [name for name in names if name.name not in data][:1]:
            yield partial(_following_the_leader, u=u, total=total, leader=leader)


def _following_the_leader(goal: Goal, context: Context, u: Term, total: Term, leader: Term) -> Theorem:
    z = var(fresh_name("z#", goal.scope.names), u.sort)
    known = [h for h in (*goal.types, *goal.hypotheses) if u.name in h.free and is_quantifier_free(h)]
    about_u = [h for h in known if h.free.isdisjoint(goal.scope.recursions)]
    invariant = unfold(everywhere(z, substitute(implication(conjunction(*about_u), goal.conclusion), {u: z})))

    def step(proof: Proof, t: Term, before: Term) -> Theorem:
        return _one_round(proof, t, before, substitute_index(leader, total.index, t))

    proof = with_invariant(Proof(goal, context), total.high, invariant, step, intro(_first_leader, ("all", "or")))
    reached = [h for h in proof.goal.hypotheses if h.op == "all" and h.index.sort == u.sort][-1]
    return proof.by(logic.with_values, [(reached, [u])]).simplified().finish(arithmetic)


def _between_leaders(goal: Goal, context: Context) -> Theorem:
    return _about_the_leaders(goal, context, _leaders(goal, goal.conclusion))


def _first_leader(goal: Goal, context: Context) -> Theorem:
    proof = with_bare_sums(Proof(goal, context))
    leaders = _leaders(goal, proof.goal.conclusion)
    return proof.finish(_between_leaders if leaders else directly)


def _one_round(proof: Proof, t: Term, before: Term, leader: Term) -> Theorem:
    """Take the invariant of the round before at this round's leader, and compare the leader with the comparator."""
    proof = proof.by(logic.forall_intro)
    proof = proof.by(logic.or_intro) if proof.goal.conclusion.op == "or" else proof
    instance = tidied(body_at(before, leader))
    for guard in instance.args[:-1] if instance.op == "or" else ():
        proof = proof.have(guard.operand, partial(_about_the_leaders, leaders=[leader]))
    proof = proof.by(logic.with_values, [(before, [leader])]).keeping(lambda h: h is not before).simplified()
    return _by_what_is_added(proof, t, partial(_about_the_leaders, leaders=[leader]))


def _by_what_is_added(proof: Proof, t: Term, tactic: Tactic) -> Theorem:
    """The invariant from that of the round before, which is the last hypothesis with sums, and their difference."""
    proof = with_bare_sums(with_products_multiplied_out(with_last_terms(proof, t)))
    earlier = next(
        (h for h in reversed(proof.goal.hypotheses) if h.op == "le" and t.name in h.free and scalar_sums(h)), None
    )
    if earlier is None:
        raise GaveUp("nothing is known of the round before", proof.goal)
    added = le(0, normal_form(proof.goal, difference(proof.goal.conclusion) - difference(earlier)))
    proof = proof.using(
        Proof(proof.goal.showing(added), proof.context).keeping(lambda h: h is not earlier).finish(tactic)
    )
    return proof.settle(gram.by_combination(proof.goal, (), [(ONE, earlier), (ONE, added)], ()), arithmetic)


def _about_the_leaders(goal: Goal, context: Context, leaders: list[Term]) -> Theorem:
    """From the leaders' optimality, with no hypothesis on another iterate or on another comparator."""
    proof = Proof(goal, context).by(instantiated).simplified()
    proof = with_entries_written_out(proof, [leader for leader in leaders if layout_of(leader, goal.scope)])
    others = {d.name for d in goal.scope.declarations if d.type.sort == leaders[0].sort and not d.ranges}
    others -= proof.goal.conclusion.free
    proof = proof.keeping(lambda h: h.free.isdisjoint(others) and not mentions(h, "defined"))
    earlier = [entry for entry in outer(proof.goal.conclusion, "at") if layout_of(entry, goal.scope)]
    return proof.by(indices.by_naming, earlier).finish(at_points_in_sight)


def _for_every_coordinate(goal: Goal, context: Context) -> Theorem:
    """A claim about each coordinate of the last iterates, from the same about each coordinate of those before."""
    horizons = [name for entry in _entries(goal) for name in outer(entry.indices[0], "var")]
    if not horizons:
        raise GaveUp("the claim is about no late iterate", goal)

    def step(proof: Proof, t: Term, before: Term) -> Theorem:
        return proof.finish(intro(_one_round_back))

    proof = with_invariant(Proof(goal, context), horizons[0], goal.conclusion, step, intro(_from_the_start))
    return proof.settle(logic.by_assumption(proof.goal))


def _entries(goal: Goal) -> list[Term]:
    parts = subterms(goal.conclusion)
    return [part for part in parts if part.op == "at" and part.is_matrix and part.free <= goal.scope.names]


def _iterates(goal: Goal) -> list[Term]:
    return [entry for entry in _entries(goal) if layout_of(entry, goal.scope)]


def _one_round_back(goal: Goal, context: Context, then: Tactic = by_averaging) -> Theorem:
    """Put one round's rule for each iterate of the conclusion. The earlier iterates are then any vectors."""
    proof, entries = Proof(goal, context), _iterates(goal)
    for entry in entries:
        proof = proof.have(apply("defined", entry), by_unrolling)
    proof = proof.by(unfoldings.with_unfoldings, entries).simplified()
    rules = [h for h in proof.goal.hypotheses if h.op == "eq" and h.left in entries]
    claim = tidied(substitute(goal.conclusion, {rule.left: rule.right for rule in rules}))
    rest = Proof(proof.goal.showing(claim), context).keeping(lambda h: h not in rules)
    proof = proof.using(rest.finish(then))
    return proof.by(indices.by_rewriting, rules).finish(arithmetic)


def _from_the_start(goal: Goal, context: Context) -> Theorem:
    return _one_round_back(goal, context, _from_the_start) if _iterates(goal) else by_averaging(goal, context)


def _by_averages(goal: Goal) -> Iterator[Tactic]:
    claim = goal.conclusion
    for average in outer(claim.left, "scale") if claim.op == "le" and not finite_sums(claim.right) else ():
        weight, total = average.args
        if total.op == "sum" and tidied(weight) is tidied(1 / length(total)):
            yield partial(_as_a_sum, average=average)


def _as_a_sum(goal: Goal, context: Context, average: Term) -> Theorem:
    """A side that is affine in an average is the average of its values."""
    (left, right), total = goal.conclusion.args, average.args[1]
    t, count = sums.new_index(total, goal.conclusion), tidied(length(total))
    summed = with_body(total, substitute(left, {average: body_at(total, t)}), t)
    is_divided = simplify(1 / count) in simplified_factors(right)
    statement = le(summed, simplify(substitute(right, {count: ONE}) if is_divided else count * right))
    tactics = [*_by_distances(goal.showing(statement)), only("induction")]
    proof = Proof(goal, context).have(statement, partial(first_of, tactics))
    return with_sums_named(proof).finish(only("scalar", "convex"))


def _by_distances(goal: Goal) -> Iterator[Tactic]:
    """A regret telescopes: what the bound says of the starting point is kept in hand at each later iterate."""
    left, right = goal.conclusion.args if goal.conclusion.op == "le" else (ZERO, ZERO)
    for total in (total for total in scalar_sums(left) if total.high.op == "var"):
        for entry in outer(total.body, "at"):
            layout = layout_of(entry, goal.scope)
            start = (
                layout and layout.start and not layout.explicit and initial_value(layout, layout.entry(layout.start))
            )
            if start and start.op == "var" and start.name in right.free:
                last = substitute_index(entry, total.index, total.high + 1)
                parts = [part for part in (right.args if right.op == "add" else [right]) if start.name in part.free]
                potential = substitute(add(*parts), {start: last})
                yield limited(partial(_telescoping, horizon=total.high, potential=potential, last=last), Effort.DEEP)
                return


def _telescoping(goal: Goal, context: Context, horizon: Term, potential: Term, last: Term) -> Theorem:
    def step(proof: Proof, t: Term, before: Term) -> Theorem:
        return _by_what_is_added(proof, t, partial(_about_the_leaders, leaders=[substitute_index(last, horizon, t)]))

    left, right = goal.conclusion.args
    is_spare = Proof(goal.showing(le(0, potential)), context).by(indices.by_naming, [last]).keeping(is_quantifier_free)
    spare = is_spare.finish(only("scalar", "convex"))
    proof = with_invariant(Proof(goal, context), horizon, le(left + potential, right), step)
    return proof.using(spare).finish(arithmetic)

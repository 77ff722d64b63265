"""The proof of one round that stands alone. Each of the `MOVES` leaves a simpler step, or does not apply.

The `leads` are the hypotheses that carry the argument: that of the induction, or the invariants at their last round.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import INT, ZERO, Term, disjunction, eq, forall, le, negation, subterms
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import key
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.instances import matches
from symgame.provers.restating.rewriting import in_each_case
from symgame.provers.rounds.averages import with_averages_outside, with_mass_kept, with_twins_compared
from symgame.provers.rounds.bits import with_votes_counted
from symgame.provers.rounds.exponentials import below_the_tangent, with_factors_apart
from symgame.provers.rounds.increments import less_a_multiple, side_condition
from symgame.provers.rounds.logarithms import below_a_normaliser, with_logs_apart, without_mixing
from symgame.provers.rounds.spectra import by_rayleigh
from symgame.provers.rounds.updates import with_best_step, with_given_values
from symgame.provers.rounds.wealth import with_known_potentials
from symgame.provers.sums.lemmas import MAIN_SHARE, by_assumption, continuing
from symgame.provers.sums.reading import (
    folds,
    indexed_atoms,
    is_inequality,
    is_known,
    is_quantifier_free,
    mentions,
    newest_name,
    outer,
)
from symgame.provers.sums.unrolling.base_goals import by_other_provers
from symgame.provers.sums.unrolling.tactic import directly
from symgame.tactics import (
    FAILURES,
    Context,
    Effort,
    Proof,
    arithmetic,
    attempt,
    auto,
    first_of,
    limited,
    only,
)

Leads = Sequence[Term]
Move = Callable[[Proof, Leads], Proof | None]
SIMPLEST_SHARE = 0.8  # of the work, for the step that the moves leave


def by_single_step(goal: Goal, context: Context, leads: Leads = ()) -> Theorem:
    """Prove a step with no recursion: after the moves that apply, and failing that as it stands."""
    if is_known(goal, goal.conclusion):
        return by_assumption(goal, context)
    if theorem := attempt(arithmetic, goal, context, Effort.GLANCE):
        return theorem
    if choice := _two_values(goal) or _a_bit(goal):
        return _by_values(goal, context, choice, leads)
    if same := _same_index(goal):
        return _by_sameness(goal, context, same, leads)
    proof = Proof(goal, context)
    for move in MOVES:
        with suppress(*FAILURES):
            proof = move(proof, leads) or proof
    simplest = [limited(continuing(proof, _by_the_strategy), SIMPLEST_SHARE * context.left)] if proof.steps else []
    return first_of([*simplest, _by_the_strategy], goal, context)


def _by_the_strategy(goal: Goal, context: Context) -> Theorem:
    terms = (goal.conclusion, *goal.hypotheses)
    if not any(folds(term) or mentions(term, "entry") or not is_quantifier_free(term) for term in terms):
        return by_other_provers(goal, context)
    has_sums = bool(folds(goal.conclusion)) and "matrix" not in features(goal.conclusion)
    pointwise = [limited(directly, Effort.QUICK), limited(only("sums"), MAIN_SHARE * context.left)] if has_sums else []
    has_tests = any(folds(choice.condition) for choice in outer(goal.conclusion, "ite"))
    cases = [limited(partial(in_each_case, then=by_other_provers), Effort.SEARCH)] if has_tests else []
    return first_of([*cases, *pointwise, auto], goal, context)


def _two_values(goal: Goal) -> Term | None:
    """A hypothesis that leaves a term of the conclusion two numerals."""
    for choice in (h for h in goal.hypotheses if h.op == "or" and len(h.args) == 2):
        named = {part.left if part.op == "eq" and part.right.op == "num" else None for part in choice.args}
        if len(named) == 1 and named <= set(subterms(goal.conclusion)):
            return choice
    return None


def _a_bit(goal: Goal) -> Term | None:
    """That a whole number in the conclusion is 0 or 1, where its type leaves it no more."""
    whole = (x for x in outer(goal.conclusion, "var") if x.sort == INT)
    bits = (x for x in whole if is_known(goal, le(0, x)) and is_known(goal, le(x, 1)))
    return next((disjunction(eq(x, 0), eq(x, 1)) for x in bits), None)


def _by_values(goal: Goal, context: Context, choice: Term, leads: Leads) -> Theorem:
    cases, theorems = logic.by_cases(goal, choice.args[0]), []
    for case, value in zip(cases.subgoals, choice.args):
        proof = Proof(case, context).have(value, arithmetic).keeping(lambda h: h is not choice)
        proof = proof.by(indices.by_rewriting, [value]).simplified()
        theorems.append(proof.finish(partial(by_single_step, leads=leads)))
    return cases.conclude(*theorems)


def _same_index(goal: Goal) -> Term | None:
    """The equation of two indices that the conclusion tests, as it does where a comparator may switch."""
    tests = (choice.condition for choice in outer(goal.conclusion, "ite"))
    equations = (test.operand if test.op == "not" else test for test in tests)
    return next((x for x in equations if x.op == "eq" and all(k.op == "var" and k.sort == INT for k in x.args)), None)


def _by_sameness(goal: Goal, context: Context, same: Term, leads: Leads) -> Theorem:
    cases = logic.by_cases(goal, same)
    equal, other = (
        Proof(case, context).by(indices.by_deciding, same, holds).by(indices.by_deciding, negation(same), not holds)
        for case, holds in zip(cases.subgoals, (True, False))
    )
    step = partial(by_single_step, leads=leads)
    return cases.conclude(equal.by(indices.by_rewriting, [same]).finish(step), other.finish(step))


def _logarithms(proof: Proof, leads: Leads) -> Proof | None:
    return with_logs_apart(proof) if any(mentions(lead, "log") for lead in leads) else None


def _known_totals(proof: Proof, leads: Leads) -> Proof | None:
    """Put its value for a sum that is known, where that is a factor."""
    known = [h for h in proof.goal.hypotheses if h.op == "eq" and h.left.op == "sum" and not indexed_atoms(h.right)]
    scaled = {key(part) for product in outer(proof.goal.conclusion, "mul") for part in product.args}
    equations = [h for h in known if key(h.left) in scaled]
    return proof.by(indices.by_rewriting, equations) if equations else None


def _increments(proof: Proof, leads: Leads) -> Proof:
    for given in leads:
        with suppress(*FAILURES):
            proof = less_a_multiple(proof, given) or proof
    return proof


def _given_bounds(proof: Proof, leads: Leads) -> Proof:
    """Subtract each lead that is left, and then each hypothesis that bounds one sum of the claim."""
    bounds = [h for h in proof.goal.hypotheses if is_inequality(h) and ZERO not in h.args and len(outer(h, "sum")) == 1]
    return _increments(proof, list(dict.fromkeys((*leads, *bounds))))


def _below_their_total(proof: Proof, leads: Leads) -> Proof:
    """A weight in a logarithm is at most what the weights are known to add up to."""
    goal = proof.goal
    logs = {x.operand.name for x in subterms(goal.conclusion) if x.op == "log" and x.operand.op == "at"}
    for total, bound in (h.args for h in goal.hypotheses if h.op in ("eq", "le") and h.left.op == "sum"):
        if total.body.op == "at" and total.body.name in logs:
            proof = proof.have(forall(total.index, *total.ends, le(total.body, bound)), partial(_by_term, total=total))
    return proof


def _one_term(proof: Proof, leads: Leads) -> Proof | None:
    """A claim about one expert follows from a potential that adds over the experts, through that expert's term."""
    claim, known = proof.goal.conclusion, proof
    totals = [lead.left for lead in leads if is_inequality(lead) and lead.left.op == "sum" and not folds(claim)]
    for total in totals:
        for k in dict.fromkeys(matches(total, outer(claim, "at"))):
            known = known.offer(sums.with_term(known.goal, total, k), side_condition) or known
    return None if known is proof else known.simplified().keeping(is_quantifier_free).by(indices.by_naming, totals)


def _above_a_known_term(proof: Proof, leads: Leads) -> Proof:
    """A sum of weights in the logarithm of a lead is at least a weight whose value is known."""
    goal = proof.goal
    entries = [h.left for h in goal.hypotheses if h.op == "eq" and h.left.op == "at"]
    totals = (log.operand for lead in leads for log in outer(lead, "log", "log2") if log.operand.op == "sum")
    for total in totals if not folds(goal.conclusion) else ():
        for k in dict.fromkeys(matches(total, entries)):
            proof = proof.offer(sums.with_term(proof.goal, total, k), side_condition) or proof
    return proof if proof.goal is goal else proof.simplified()


def _by_term(goal: Goal, context: Context, total: Term) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro)
    return proof.apply(sums.with_term(proof.goal, total, newest_name(proof.goal))).finish(arithmetic)


def _as_numbers(proof: Proof, leads: Leads) -> Proof | None:
    """With no fold in sight, what holds at other indices is of no use."""
    plain = [h for h in proof.goal.hypotheses if is_quantifier_free(h)]
    if (
        folds(proof.goal.conclusion, *plain)
        or mentions(proof.goal.conclusion, "entry")
        or len(plain) == len(proof.goal.hypotheses)
    ):
        return None
    return proof.by(logic.by_fewer_hypotheses, plain)


MOVES: tuple[Move, ...] = (
    with_given_values,
    with_best_step,
    with_known_potentials,
    with_votes_counted,
    _above_a_known_term,
    with_factors_apart,
    with_twins_compared,
    _one_term,
    without_mixing,
    _increments,
    below_the_tangent,
    _logarithms,
    _known_totals,
    _given_bounds,
    by_rayleigh,
    with_averages_outside,
    with_mass_kept,
    below_a_normaliser,
    _below_their_total,
    _as_numbers,
)

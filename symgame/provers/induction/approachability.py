"""Blackwell's argument: where each round's regrets are orthogonal to the positive regrets so far, these grow slowly."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ONE, ZERO, Term, add, apply, body_at, eq, subterms
from symgame.kernel import logic, sums
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.sums.lemmas import about_parameters, with_lemma
from symgame.provers.sums.linear import normal_form, square_of, with_radicals
from symgame.provers.sums.reading import indexed_atoms, is_guard, mentions, private_index, uses_recursion, with_body
from symgame.provers.sums.recursions import Layout, layout_of, written_out
from symgame.provers.sums.unrolling.tactic import by_unrolling_deeper, unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import Context, GaveUp, Proof, only

PLAINLY = Mode(asides=2)  # the signs of the sums do not matter


def table_of_regrets(goal: Goal) -> Layout | None:
    """The table of running sums whose largest final entry the claim bounds by a root."""
    claim = goal.conclusion
    if claim.op != "le" or claim.left.op != "max_of" or not mentions(claim.right, "sqrt") or indexed_atoms(claim.right):
        return None
    layout = layout_of(claim.left.body, goal.scope)
    is_table = layout and len(layout.main_rule.indices) == 2 and layout.axis == 0 and layout.start is ZERO
    return layout if layout and is_table and layout.main_rule.body.op == "add" and claim.left.low is ONE else None


def by_approachability(goal: Goal, context: Context) -> Theorem:
    """The sum of the squares of the positive parts grows by no more than that of the round's squared regrets.

    >>> from symgame.provers.induction.strategy import prepared
    >>> proves(partial(prepared, tactic=by_approachability),
    ...        "let T: posint; def R[0, i] = 0 for i in 1..d;"
    ...        "def R[t, i] = R[t-1, i] + ind(R[t-1, i] <= 0) for t in 1..T for i in 1..d;"
    ...        "show max(R[T, i] for i in 1..d) <= sqrt(d*T)")
    True
    """
    if not (layout := table_of_regrets(goal)):
        raise GaveUp("the claim does not bound a table of running sums", goal)
    largest, bound = goal.conclusion.args
    t, i, rounds = private_index(goal, "t"), private_index(goal), layout.round_of(largest.body)
    parts = tidied(layout.main_rule.value(t, i)).args
    regret = add(*(part for part in parts if part is not layout.entry(tidied(t - 1), i)))
    each = with_radicals(apply("sqrt", normal_form(goal, square_of(bound) / (largest.high * rounds))))
    values = {"n": rounds, "N": largest.high, "c": each, "B": bound}
    sequences = {"R": (t, i, layout.entry(t, i)), "r": (t, i, regret)}
    proof = with_lemma(Proof(goal, context), "potentials._the_quadratic_potential", _premise, **values, **sequences)
    return proof.settle(logic.by_assumption(proof.goal))


def _premise(goal: Goal, context: Context) -> Theorem:
    """A premise about the sums of one round is proved with the strategy of that round written out."""
    with suppress(Refused):
        return logic.by_assumption(goal).conclude()
    proof = Proof(goal, context).keeping(lambda h: not mentions(h, "sum"))
    while proof.goal.conclusion.op == "all":
        proof = proof.by(logic.forall_intro).simplified()
    claim = proof.goal.conclusion
    if not indexed_atoms(claim):
        return proof.finish(about_parameters)
    if claim.op == "eq" or not mentions(claim, "sum"):
        return proof.finish(partial(by_unrolling_deeper, mode=PLAINLY))
    for total in [part for part in subterms(claim) if part.op == "sum" and part.free <= claim.free][:1]:
        explicit = with_body(total, written_out(body_at(total, total.index), goal.scope))
        proof = proof.apply(sums.with_comparison(proof.goal, "eq", total, explicit), unrolling(PLAINLY))
        proof = proof.rewrite(eq(total, explicit))
    return proof.keeping(lambda h: is_guard(h) or _is_about_data(h, goal)).finish(only("scalar", "sums"))


def _is_about_data(hypothesis: Term, goal: Goal) -> bool:
    """Whether a hypothesis bounds the declared sequences, as their types might."""
    return hypothesis.op == "all" and not uses_recursion(hypothesis, goal.scope)

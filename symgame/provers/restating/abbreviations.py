"""A sequence that only abbreviates is written out where it is used: a formula, or a running total."""

from __future__ import annotations

from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import bare, unfold
from symgame.core.scope import Rule
from symgame.core.terms import (
    TRUE,
    ZERO,
    Term,
    add,
    apply,
    binder,
    conjunction,
    eq,
    for_indices,
    fresh_indices,
    subterms,
    zero_like,
)
from symgame.kernel import indices, logic, unfoldings
from symgame.kernel.indices import tidied
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Theorem
from symgame.provers.induction.sequence_invariants import with_sequence_invariants
from symgame.provers.restating.formulas import with_the_action_first
from symgame.provers.restating.rewriting import PLAINLY, Pass, is_read, plainly, rewritten, without
from symgame.provers.sums.linear import substitute_index
from symgame.provers.sums.reading import is_guard, is_square_matrix, mentions, newest_name, uses_recursion
from symgame.provers.sums.recursions import Layout, layouts
from symgame.provers.sums.unrolling.tactic import by_unrolling
from symgame.tactics import Context, Effort, Proof, attempt


def with_formulas_written_out(proof: Proof) -> Proof:
    """Each sequence that one formula gives is replaced by that formula."""
    for name in layouts(proof.goal.scope):
        layout = layouts(proof.goal.scope)[name]
        if layout.explicit and len(layout.sequence.rules) == 1:
            proof = written_out(proof, name, layout.main_rule) or proof
    return proof


def written_out(proof: Proof, name: str, rule: Rule, lemmas: Pass = lambda proof: proof) -> Proof | None:
    """The proof with a rule's body for each entry of a sequence, and without that sequence. None if one is left."""

    def guess(term: Term, place: Goal) -> Term:
        entry = term.operand if term.op == "defined" else term
        if entry.op != "at" or entry.name != name:
            return term
        if term is entry:
            return tidied(rule.value(*entry.indices))
        duties = unfold(bare(rule.at(defined(rule.body, place.scope), entry.indices)))
        bounds = Goal(place.scope, tuple(filter(is_guard, place.hypotheses)), TRUE)
        return indices.known(bounds).simplified(tidied(duties))

    shorter = rewritten(proof, guess, _by_its_rule, lemmas)
    is_assumed = any(name in h.free and not mentions(h, "defined") for h in shorter.goal.hypotheses)
    return None if is_assumed or is_read(name, shorter.goal) else without(shorter, name)


def _by_its_rule(goal: Goal, context: Context) -> Theorem:
    if goal.conclusion.op != "iff":
        return plainly(goal, context)
    proof = Proof(goal, context).by(unfoldings.with_unfoldings, [goal.conclusion.args[0].operand])
    return proof.settle(logic.and_intro(proof.goal), plainly)


def with_totals_as_sums(proof: Proof) -> Proof:
    """Each running total is the sum of what its rounds add. The iterates of a method stay a recursion."""
    for name in layouts(proof.goal.scope):
        layout = layouts(proof.goal.scope)[name]
        if (rule := as_a_sum(layout)) and not _is_an_iterate(proof.goal, layout):
            lemmas = closed_form(proof, layout, rule)
            proof = (lemmas and written_out(proof, name, rule, lemmas)) or proof
    return proof


def closed_form(proof: Proof, layout: Layout, rule: Rule) -> Pass | None:
    """What adds the lemma that each entry of a recursion is defined, and has the value that a rule gives."""
    entry = layout.entry(*rule.indices)
    lemma = for_indices(rule.indices, rule.ranges, conjunction(apply("defined", entry), eq(entry, rule.body)))

    def with_signs(proof: Proof) -> Proof:
        may_be_undefined = uses_recursion(rule.body, proof.goal.scope) or mentions(rule.body, "inv", "log", "sqrt")
        return with_sequence_invariants(proof) if may_be_undefined else proof

    start = with_signs(Proof(proof.goal.showing(unfold(lemma)), proof.context))
    if not (theorem := attempt(_by_induction, start.goal, proof.context, Effort.QUICK)):
        return None
    closed = start.close(theorem)
    return lambda side: with_signs(side).using(closed)


def _by_induction(goal: Goal, context: Context) -> Theorem:
    step = by_induction(goal)
    *starts, last = step.subgoals
    inductive = by_unrolling(last, context, replace(PLAINLY, index=newest_name(last)))
    return step.conclude(*(by_unrolling(start, context, PLAINLY) for start in starts), inductive)


def as_a_sum(layout: Layout) -> Rule | None:
    """One rule for all the entries, if each round adds something that does not depend on the total."""
    if layout.explicit or layout.backward or layout.axis or layout.group[1:] or not layout.ends:
        return None
    rule, starts = layout.main_rule, layout.initial_rules
    t, *position = rule.indices
    added = _increment(rule.body, layout.entry(tidied(t - 1), *position))
    if len(starts) != 1 or not added or layout.sequence.name in added.free or starts[0].ranges[1:] != rule.ranges[1:]:
        return None
    low, (s,) = layout.ends[0], fresh_indices(1, rule.free | rule.bound | starts[0].free, "s")
    term = substitute_index(added, t, s)
    total = binder("sum", s, tidied(low + 1), t, term.operand if term.op == "neg" else term)
    value = tidied(starts[0].value(low, *position) + (-total if term.op == "neg" else total))
    return Rule(rule.indices, (layout.ends, *rule.ranges[1:]), value)


def _increment(body: Term, before: Term) -> Term | None:
    """What a rule adds to the entry before, in each of its cases."""
    if body is before:
        return zero_like(body)
    if body.op == "ite" and body.is_scalar:
        first, second = (_increment(case, before) for case in body.args[1:])
        return first and second and with_the_action_first(apply("ite", body.condition, first, second), ZERO)
    others = [arg for arg in body.args if arg is not before]
    return add(*others) if body.op == "add" and len(others) + 1 == len(body.args) else None


def _is_an_iterate(goal: Goal, layout: Layout) -> bool:
    """Whether a total is of vectors, and the goal measures it against another vector or by a function."""
    body = layout.main_rule.body
    if body.is_scalar or is_square_matrix(body):
        return False
    measures = (part for part in subterms(goal.conclusion, *goal.hypotheses) if part.op in ("add", "call"))
    return any(arg.op == "at" and arg.name == layout.sequence.name for part in measures for arg in part.args)

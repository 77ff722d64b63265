"""Unrolling: apply the hypotheses, the recursions and the rules for sums to the entries that a goal mentions, until
it is about a few numbers or matrices."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import unfold
from symgame.core.terms import FALSE, INT, TRUE, Term, conjuncts, eq, subterms
from symgame.kernel import indices, logic, unfoldings
from symgame.kernel.indices import key, tidied
from symgame.kernel.sums import is_fold
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.grounding import grounded
from symgame.provers.scalar import decide
from symgame.provers.sums.lemmas import MAIN_SHARE, by_assumption, without_idle_guards
from symgame.provers.sums.reading import index_bounds, indexed_atoms, is_guard, is_known, is_quantifier_free
from symgame.provers.sums.unrolling.base_goals import by_arithmetic, by_other_provers, with_inner_sums
from symgame.provers.sums.unrolling.counting import step_functions
from symgame.provers.sums.unrolling.entries import (
    focus_on_neighbours,
    instantiate,
    step_running_matrices,
    unfold_recursions,
)
from symgame.provers.sums.unrolling.fold_bounds import add_bounds, add_extreme_terms, add_signs
from symgame.provers.sums.unrolling.folds import (
    expand_by_linearity,
    peel_ends,
    peel_once_more,
    shift_indices,
    split_at_tests,
    split_ranges,
    step_bodies_back,
    unfold_tables,
    write_out_short_ranges,
)
from symgame.provers.sums.unrolling.two_values import split_two_values
from symgame.provers.sums.unrolling.workspace import LONGEST_WRITTEN_OUT, Mode, NeedsCases, Workspace, covering_rule
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, attempt
from symgame.tactics.logic import introduction

MOVES = (
    focus_on_neighbours,
    write_out_short_ranges,
    split_at_tests,
    peel_ends,
    peel_once_more,
    instantiate,
    step_running_matrices,
    unfold_recursions,
    unfold_tables,
    split_two_values,
    step_bodies_back,
    shift_indices,
    expand_by_linearity,
    split_ranges,
    step_functions,
)
"""The first move that does anything is made, and then the list is tried again from the top."""

MOST_MOVES = 120
MOST_ASIDES = 2  # a side question of a side question asks none of its own
FOCUSED, UNFOCUSED = Mode(), Mode(focused=False)


def by_unrolling(goal: Goal, context: Context, mode: Mode = FOCUSED) -> Theorem:
    """Take the conclusion apart, and prove each part from what is known of the entries and sums that it mentions.

    >>> proves(by_unrolling, "let T: posint; show sum(t^5 for t in 1..T) = sum(t^5 for t in 1..T-1) + T^5")
    True
    """
    context.spend(0.3)
    proof = Proof(goal, context).simplified()
    if proof.goal.conclusion is TRUE or FALSE in proof.goal.hypotheses:
        return proof.settle(logic.by_assumption(proof.goal))
    if step := _taken_apart(proof.goal):
        return proof.settle(step, unrolling(mode))
    if proof.goal.conclusion.op in ("finite", "has_min", "has_inf"):
        return proof.finish()
    return proof.close(_atomic(proof.goal, context, mode))


def unrolling(mode: Mode) -> Tactic:
    """`by_unrolling`, in a mode."""
    return partial(by_unrolling, mode=mode)


directly = unrolling(UNFOCUSED)
"""Unrolling with every hypothesis in focus."""


def by_unrolling_deeper(goal: Goal, context: Context, mode: Mode = FOCUSED) -> Theorem:
    """Unroll, and if that fails, then again with the hypotheses and recursions applied one entry further.

    >>> proves(by_unrolling_deeper, "let T: posint; let a[0..T]: real; given a[t] >= a[t-1]^2 for t in 1..T;"
    ...        "show a[T] >= 0")
    True
    """
    shallow = attempt(unrolling(mode), goal, context, MAIN_SHARE * context.left)
    return shallow or by_unrolling(goal, context, replace(mode, deeper=True))


def _taken_apart(goal: Goal) -> Reduction | None:
    """Of a disjunction, the part is kept that has a quantifier, or else the only one that is not a guard."""
    claim = goal.conclusion
    if claim.op in ("and", "iff", "all", "surely"):
        return introduction(goal)
    if claim.op != "or":
        return None
    quantified = [k for k, part in enumerate(claim.args) if not is_quantifier_free(part)]
    unguarded = [k for k, part in enumerate(claim.args) if not is_guard(part)]
    if quantified or len(unguarded) == 1:
        return logic.or_intro(goal, max(quantified or unguarded))
    return None


def _atomic(goal: Goal, context: Context, mode: Mode) -> Theorem:
    if is_guard(goal.conclusion) and (mode.focused or mode.unfoldings):
        return Proof(goal, context).keeping(is_guard).finish(by_arithmetic)
    try:
        work = Workspace(Proof(goal, context), mode, unrolling)
        if goal.conclusion.op == "defined":
            for _ in goal.conclusion.operand.indices:
                if not instantiate(work):
                    break
            return _defined(work.proof, mode)
        proof, previous = unrolled(work)
    except NeedsCases as need:
        cases, in_case = logic.by_cases(goal, need.condition), unrolling(replace(mode, splits=mode.splits + 1))
        return cases.conclude(
            *(_pinned(Proof(case, context), need.condition).finish(in_case) for case in cases.subgoals)
        )
    if is_known(proof.goal, proof.goal.conclusion):
        return proof.finish(by_assumption)
    if mode.inner_sums:
        return proof.close(with_inner_sums(proof.goal, context, previous))
    return proof.close(by_other_provers(proof.goal, context, previous, is_side_question=mode.asides > 0))


def unrolled(work: Workspace) -> tuple[Proof, Term | None]:
    """The proof after every move, and what became of the induction hypothesis."""
    for _ in range(MOST_MOVES):
        if not any(move(work) for move in MOVES):
            break
    if work.mode.asides < MOST_ASIDES:
        add_signs(work)
        add_bounds(work)
    add_extreme_terms(work)
    if (step := grounded(work.goal, work.focus)).rest != work.goal:
        work.take(work.proof.then(step))
    instantiate(work)
    proof = _without_strays(work)
    previous = work.mode.previous and tidied(work.mode.previous)
    equations = _in_order(_equations(work, proof.goal))
    if not equations:
        return proof, previous
    if previous and previous in proof.goal.hypotheses:
        previous = indices.by_rewriting(proof.goal.showing(previous), equations).rest.conclusion
    return proof.by(indices.by_rewriting, equations), previous


def _without_strays(work: Workspace) -> Proof:
    """The proof without the hypotheses that are quantified, or about entries that are not in focus."""
    present = set(map(key, work.parts()))

    def is_kept(h: Term) -> bool:
        return h in work.focus or (is_quantifier_free(h) and present.issuperset(map(key, indexed_atoms(h))))

    return without_idle_guards(work.proof) if work.mode.inner_sums else work.proof.keeping(is_kept)


def _equations(work: Workspace, goal: Goal) -> dict[Term, Term]:
    """The equations that the moves added, and those in focus that give the value of an entry or a fold."""
    equations = dict(work.equations)
    for h in goal.hypotheses:
        if h.op != "eq" or h not in work.focus or h.left in subterms(h.right):
            continue
        if h.left.op == "at" or (is_fold(h.left) and not work.mode.index):
            equations.setdefault(key(h.left), h)
    return equations


def _in_order(equations: dict[Term, Term]) -> list[Term]:
    """The equations, each before those that rewrite its right side."""
    order: list[Term] = []
    started: set[Term] = set()

    def visit(left: Term) -> None:
        if left in equations and left not in started:
            started.add(left)
            for part in subterms(equations[left].right):
                visit(key(part))
            order.append(equations[left])

    for left in equations:
        visit(left)
    return order[::-1]


def _pinned(proof: Proof, condition: Term) -> Proof:
    """If a case leaves an index one value, the proof with that value for it."""
    goal = proof.goal
    for declaration in reversed(goal.scope.declarations):
        index = declaration.term()
        if declaration.name in condition.free and index.op == "var" and index.sort == INT:
            for value in index_bounds(goal, index):
                if is_known(goal, eq(index, value)):
                    return proof.by(indices.by_rewriting, [eq(index, value)]) if _is_free(goal, index) else proof
    return proof


def _is_free(goal: Goal, index: Term) -> bool:
    """Whether no type or rule mentions a name, so that it can be replaced."""
    others = [d.term() for d in goal.scope.declarations if d.name != index.name]
    return index.name not in indices.names_used(goal, *others, *(s.term() for s in goal.scope.sequences))


def _defined(proof: Proof, mode: Mode) -> Theorem:
    """An entry is defined if its index is in one rule's range, and that rule's body is defined."""
    goal = proof.goal
    if is_known(goal, goal.conclusion):
        return proof.finish(by_assumption)
    if goal.conclusion is FALSE:
        raise GaveUp("this entry is not defined", goal)
    entry = goal.conclusion.operand
    is_guarded = any(h.op == "or" and goal.conclusion in h.args for h in goal.hypotheses)
    if is_guarded and (theorem := attempt(decide, goal, proof.context, Effort.GLANCE)):
        return proof.close(theorem)
    rule = covering_rule(goal, entry, mode) if entry.name in goal.scope.recursions else None
    if not rule or mode.unfoldings > LONGEST_WRITTEN_OUT:
        raise GaveUp("no rule is known to give this entry", goal)
    conditions = unfold(defined(rule.value(*entry.indices), goal.scope))
    inner = replace(mode, previous=None, unfoldings=mode.unfoldings + _cost_of_unfolding(entry, conditions))
    proof = proof.have(conditions, unrolling(inner)).by(unfoldings.with_unfoldings, [entry]).simplified()
    for duty in _general_duties_left(proof.goal):
        proof = proof.have(duty, unrolling(inner)).simplified()
    return proof.finish(by_assumption if proof.goal.conclusion is TRUE else decide)


def _general_duties_left(goal: Goal) -> list[Term]:
    """The conditions on every index that still guard the conclusion, as a rule spells them at a constant round."""
    guarded = [h for h in goal.hypotheses if h.op == "or" and goal.conclusion is h.args[-1]]
    return [part.operand for h in guarded[-1:] for part in h.args if part.op == "not" and part.operand.op == "all"]


def _cost_of_unfolding(entry: Term, conditions: Term) -> int:
    """Following a recursion back from a symbolic index may never reach its start, so that is done only a few times."""
    recurs = any(part.op == "defined" and part.operand.data == entry.name for part in conjuncts(conditions))
    return LONGEST_WRITTEN_OUT // 3 if recurs and entry.indices[0].free else 1

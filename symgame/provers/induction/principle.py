"""Proving a goal by induction, from an invariant."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import collected
from symgame.core.terms import INT, ONE, ZERO, Term, add, apply, binder, body_at, eq, forall, le, substitute
from symgame.kernel import logic
from symgame.kernel.indices import key, tidied
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.induction.obstacles import Progress, note
from symgame.provers.induction.schemes import InductionScheme, with_earlier_start
from symgame.provers.sums.lemmas import MAIN_SHARE, by_assumption, using_all
from symgame.provers.sums.linear import (
    divides_by_zero,
    simplified_factors,
    simplify,
    slack_of,
    substitute_index,
    summands,
    term_at,
)
from symgame.provers.sums.reading import folds, indexed_atoms, is_known, mentions, newest_name, outer, uses_recursion
from symgame.provers.sums.recursions import layouts, recurrences, telescope
from symgame.provers.sums.unrolling.tactic import by_unrolling_deeper, directly, unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import FAILURES, Context, Effort, GaveUp, Proof, Tactic, attempt


class BaseCaseFailed(GaveUp):
    """The step of an induction holds, but its first case stayed open."""


def by_invariant(
    goal: Goal, context: Context, scheme: InductionScheme, progress: Progress = Progress.STATED
) -> Theorem:
    """Prove the scheme's invariant at every round, and the goal from it at the last.

    If the base case is the trouble, start a round earlier, where the sums are empty. `progress` is what is
    known of the invariant beforehand, for the reason that a failure gives.

    >>> goal = goal_of("let T: posint; show sum(2*t - 1 for t in 1..T) = T^2")
    >>> bool(by_invariant(goal, Prover(), likeliest_scheme(goal)))
    True
    """
    reached = tidied(substitute(scheme.invariant, {scheme.t: scheme.end}))
    mode = Mode(previous=reached, focused=False, inner_sums=scheme.inner_sums)
    try:
        proof = _from_first_round(Proof(goal, context), scheme)
    except GaveUp as failure:
        progress = Progress.STEP_PROVED if isinstance(failure, BaseCaseFailed) else progress
        note(goal, context, scheme, progress, failure, partial(_follows, goal.assuming(reached), context, mode))
        raise
    try:
        return proof.finish(partial(by_unrolling_deeper, mode=mode))
    except GaveUp as failure:
        note(goal, context, scheme, Progress.INVARIANT_PROVED, failure)
        if not scheme.free_constant:
            raise
    slack = slack_of(scheme.invariant)
    never_shrinks = le(scheme.at(slack, scheme.start), slack)
    return by_invariant(goal, context, replace(scheme, invariant=never_shrinks, free_constant=False))


def _follows(goal: Goal, context: Context, mode: Mode) -> bool:
    """Whether the last round gives the claim. This is only for a message, so it takes none of the proof's work."""
    if mode.previous and key(mode.previous) is key(goal.conclusion):
        return False  # the claim itself is no advice
    with suppress(*FAILURES):
        return bool(by_unrolling_deeper(goal, context.renewed(Effort.SEARCH), mode))
    return False


def _from_first_round(proof: Proof, scheme: InductionScheme) -> Proof:
    try:
        return with_last_round(proof, scheme)
    except BaseCaseFailed as failure:
        with suppress(GaveUp):
            return with_last_round(proof, replace(scheme, start=tidied(scheme.start - scheme.direction)))
        raise failure from None


def with_last_round(proof: Proof, scheme: InductionScheme) -> Proof:
    """Prove the invariant at every round, and add what it says of the last."""
    tactic = partial(
        inductively,
        direction=scheme.direction,
        base_cases=scheme.base_cases,
        order=scheme.order,
        inner_sums=scheme.inner_sums,
    )
    return _with_instance(proof, scheme.for_all_rounds(scheme.invariant), tactic, scheme.end)


def _with_instance(proof: Proof, statement: Term, tactic: Tactic, index: Term) -> Proof:
    """Prove a statement about every round, and keep only what it says of one."""
    step = logic.cut(proof.goal, statement)
    statement = step.subgoals[0].conclusion
    proof = proof.apply(step, by_assumption if is_known(proof.goal, statement) else tactic)
    proof = proof.by(logic.with_instances, [(statement, index)])
    return proof.keeping(lambda h: h is not statement)


def by_guessed_invariant(goal: Goal, context: Context, scheme: InductionScheme) -> Theorem:
    """`by_invariant`, unless the step would be costly and a quick search finds the invariant false."""
    invariant = scheme.invariant
    is_costly = features(invariant) & {"matrix", "transcendental", "counting"} or mentions(invariant, "sqrt")
    earliest = with_earlier_start(goal, scheme)[0] if "function" in features(invariant) else scheme
    if earliest is not scheme and context.plausible(goal.showing(earliest.for_all_rounds(invariant))):
        return by_invariant(goal, context, earliest)
    if is_costly and not context.plausible(goal.showing(scheme.for_all_rounds(invariant))):
        raise GaveUp("the invariant is false", goal)
    is_promising = is_costly and (scheme.inner_sums or "operator" in features(invariant))
    return by_invariant(goal, context, scheme, Progress.HOLDS_AT_SAMPLES if is_promising else Progress.STATED)


def inductively(
    goal: Goal,
    context: Context,
    direction: int = 1,
    base_cases: int = 0,
    order: int = 1,
    inner_sums: bool = False,
    deeper: bool = False,
) -> Theorem:
    """Prove an `all` by induction. Most guesses fail the step, so it goes first, unless the start is at empty sums.

    >>> proves(inductively, "let T: posint; show t + 1 <= 2^t for t in 1..T")
    True
    """
    induction = by_induction(goal, direction < 0, max(base_cases, order), order)
    *bases, step = induction.subgoals
    t = newest_name(step)
    mode = Mode(t, direction, tidied(body_at(goal.conclusion, t - direction)), inner_sums=inner_sums, deeper=deeper)
    all_earlier = next(h for h in step.hypotheses if h.op == "all" and h not in goal.hypotheses)
    is_strong = any(layout.looks_far_back for layout in layouts(goal.scope).values())
    stepping = Proof(step, context).keeping(lambda h: is_strong or h is not all_earlier)

    def prove_bases() -> list[Theorem]:
        return [by_unrolling_deeper(base, context, Mode(inner_sums=inner_sums)) for base in bases]

    if direction > 0 and goal.conclusion.low is ZERO:
        return induction.conclude(*prove_bases(), stepping.finish(unrolling(mode)))
    stepped = stepping.finish(unrolling(mode))
    try:
        with context.at_most(MAIN_SHARE * context.left):
            return induction.conclude(*prove_bases(), stepped)
    except GaveUp as error:
        raise BaseCaseFailed(str(error), error.goal) from None


def as_last_round(goal: Goal, context: Context, statement: Term) -> Theorem:
    """Prove a goal that is the last round of an `all`, by induction on that."""
    return _with_instance(Proof(goal, context), statement, inductively, statement.high).finish(directly)


def by_telescoping(goal: Goal, context: Context) -> Theorem:
    """Add up, over the rounds, each hypothesis that ties sequences together.

    >>> proves(by_telescoping, "let T: posint; let a[0..T], b[1..T]: nonneg; given a[t] <= a[t-1] - b[t] for t in 1..T;"
    ...        "show sum(b[t] for t in 1..T) <= a[0]")
    True
    """
    proof = Proof(goal, context)
    for recurrence in recurrences(goal):
        if recurrence.high.sort == INT and (statement := _added_up(goal, recurrence)):
            last = goal.showing(tidied(body_at(statement, recurrence.high)))
            theorem = attempt(partial(as_last_round, statement=statement), last, context, Effort.QUICK)
            proof = using_all(proof, [theorem])
    if not proof.steps:
        raise GaveUp("no given adds up", goal)
    return proof.finish(unrolling(Mode(focused=False, expand=True)))


def _added_up(goal: Goal, recurrence: Term) -> Term | None:
    """What a hypothesis about each round says of the rounds so far."""
    wider, t = goal.with_variable("s", INT)
    _, k = wider.with_variable("k", INT)
    given, low = term_at(recurrence, t), recurrence.low
    slack = slack_of(given)
    moving = [entry for entry in outer(slack, "at") if t.name in entry.free]
    if len(moving) < 2 or folds(slack) or uses_recursion(slack, goal.scope):
        return None
    potential, rest = _potential_and_rest(given, t)
    change = substitute_index(potential, t, k) - substitute_index(potential, t, low - 1)
    total = ZERO if rest is ZERO else binder("sum", t, low, k, rest)
    relation = eq if given.op == "eq" and potential.op != "log" else le
    if divides_by_zero(change):
        return None
    return forall(k, tidied(low - 1), recurrence.high, simplify(relation(change, total)))


def _potential_and_rest(given: Term, t: Term) -> tuple[Term, Term]:
    """Two entries of one sequence telescope, and so do their logs where one is at most a changing multiple of the
    other."""
    predecessors, potential, rest = telescope(slack_of(given), t)
    now, bound = given.args
    if now in predecessors and predecessors[now] in simplified_factors(bound):
        ratio = simplify(substitute(bound, {predecessors[now]: ONE}))
        if indexed_atoms(ratio):
            return apply("log", now), ratio.operand if ratio.op == "exp" else ratio - 1
    earlier = [
        part for part in summands(slack_of(given)) if not set(predecessors.values()).isdisjoint(outer(part, "at"))
    ]
    if len(earlier) > len(summands(potential)):  # a drift, such as -eps*Q[t] beside the change in Q[t]^2
        rest = simplify(rest + collected(add(*earlier) - substitute(potential, predecessors)))
    return potential, rest

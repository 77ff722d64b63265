"""An induction step without what only passes through it: the running sums, or the power of a rate."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import collected
from symgame.core.terms import ONE, ZERO, Term, apply, le, substitute
from symgame.kernel import logic
from symgame.kernel.theorem import Refused, Theorem
from symgame.kernel.translation import Options
from symgame.provers.features import features
from symgame.provers.scalar import decide
from symgame.provers.sums.linear import coefficient, normal_form, simplify, slack_of, without
from symgame.provers.sums.reading import (
    indexed_atoms,
    is_inequality,
    is_quantifier_free,
    is_relation,
    outer,
    outer_subterms,
)
from symgame.tactics import Context, Effort, Proof, Tactic, attempt


def by_increment(goal: Goal, context: Context, previous: Term | None, one_round: Tactic) -> Theorem | None:
    """Where running sums only pass from the hypothesis to the conclusion, what the one round adds is enough."""
    claim = goal.conclusion
    if not (previous and is_relation(claim) and previous.op == claim.op and previous in goal.hypotheses):
        return None
    zeros = dict.fromkeys(_passing_sums(goal, previous), ZERO)
    if not zeros:
        return None
    changes = (collected(substitute(now - before, zeros)) for now, before in zip(claim.args, previous.args))
    step = logic.cut(goal, apply("eq" if claim.op == "eq" else "le", *changes))
    rest = attempt(partial(linearly, kept=(previous, step.rest.hypotheses[-1])), step.rest, context, Effort.GLANCE)
    if not rest:
        return None
    return step.conclude(Proof(step.subgoals[0], context).keeping(lambda h: h is not previous).finish(one_round), rest)


def _passing_sums(goal: Goal, previous: Term) -> list[Term]:
    """The sums that have one coefficient in the induction hypothesis and the conclusion, and stand nowhere else."""
    now, before = slack_of(goal.conclusion), slack_of(previous)
    elsewhere = {atom for h in goal.hypotheses if h is not previous for atom in indexed_atoms(h)}
    totals = [total for total in outer(before, "sum") if total.is_scalar and total not in elsewhere]
    totals += [log for log in outer(before, "log") if totals and log.operand.op == "sum" and log in outer(now, "log")]
    return [total for total in totals if (weight := coefficient(before, total)) and weight is coefficient(now, total)]


def by_contraction(goal: Goal, context: Context, previous: Term | None, one_round: Tactic) -> Theorem | None:
    """Where a power of the round only passes from the hypothesis to the conclusion, at some rate, it is enough that
    one round multiplies the rest of the invariant by that rate."""
    if previous not in goal.hypotheses or not previous or not goal.conclusion.op == previous.op == "le":
        return None
    others = [h for h in goal.hypotheses if h is not previous]
    passing = _passing_powers(previous, others)
    if not passing:
        return None
    now, before = goal.conclusion.right, previous.right
    rest_now, rest_before = (without(bound, passing) for bound in (now, before))
    try:
        rate = normal_form(goal, (now - rest_now) / (before - rest_before))
    except Refused:
        return None
    if "matrix" in features(rate) or any(power in outer_subterms(rate) for power in passing):
        return None
    shrinks = le(simplify(goal.conclusion.left - rest_now), simplify(rate * (previous.left - rest_before)))
    if rest_now is rest_before is ZERO:  # simplifying may respell the vectors, which arithmetic would not see through
        shrinks = le(goal.conclusion.left, previous.left if rate is ONE else rate * previous.left)
    step = logic.cut(goal, shrinks)
    on_numbers = [h for h in others if "matrix" not in features(h) and is_quantifier_free(h)]
    kept = [previous, step.rest.hypotheses[-1], *on_numbers]
    closing = partial(linearly, kept=kept[:2]) if rate is ONE else partial(over_numbers, kept=kept)
    if not (rest := attempt(closing, step.rest, context, Effort.SIDE)):
        return None
    proof = Proof(step.subgoals[0], context).keeping(lambda h: h is not previous)
    return step.conclude(proof.finish(one_round), rest)


def _passing_powers(previous: Term, others: list[Term]) -> list[Term]:
    """The powers of the round that stand only in the bound, where that is on something made of vectors or a max."""
    if not (is_inequality(previous) and features(previous.left) & {"matrix", "extremum"}):
        return []
    powers = [power for power in outer(previous.right, "pow") if power.exponent.free and not indexed_atoms(power)]
    return [power for power in powers if not any(power in outer_subterms(h) for h in (previous.left, *others))]


def over_numbers(goal: Goal, context: Context, kept: Collection[Term]) -> Theorem:
    """By arithmetic on a few hypotheses, with each scalar that is made of vectors left unread."""
    parts = [part for term in (goal.conclusion, *kept) for part in outer_subterms(term) if part.is_scalar]
    opaque = frozenset(part for part in parts if any(arg.is_matrix for arg in part.args))
    return Proof(goal, context).keeping(lambda h: h in kept).finish(partial(decide, options=Options(opaque)))


def linearly(goal: Goal, context: Context, kept: Collection[Term]) -> Theorem:
    """By arithmetic on a few hypotheses, with all but sums, products and quotients left unread."""
    parts = [part for term in (goal.conclusion, *kept) for part in outer_subterms(term) if part.is_scalar]
    opaque = frozenset(part for part in parts if part.op not in ("add", "neg", "mul", "div", "num", "var"))
    return Proof(goal, context).keeping(lambda h: h in kept).finish(partial(decide, options=Options(opaque)))

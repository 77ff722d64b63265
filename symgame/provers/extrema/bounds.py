"""Steps on an inf or a sup with no closed form: one side needs a bound on the body, and the other a good point."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, islice, pairwise
from math import ceil

from symgame.algebra.cases import Case, explore, paths
from symgame.algebra.integrals import ends_of
from symgame.algebra.kinks import switches
from symgame.algebra.roots import solutions
from symgame.core.claim import Goal
from symgame.core.normal import linear_form, unfold
from symgame.core.terms import (
    ONE,
    REAL,
    Term,
    add,
    apply,
    body_at,
    conjunction,
    le,
    negation,
    range_of,
    subterms,
)
from symgame.kernel import extrema, logic
from symgame.kernel.extrema import no_worse
from symgame.kernel.theorem import Theorem
from symgame.provers.extrema.guesses import (
    MOST_POINTS,
    crude_bounds,
    envelopes,
    good_points,
    plain_points,
    rough_optimum,
    worst_point,
)
from symgame.provers.extrema.optimum import between, inside
from symgame.provers.extrema.values import by_approach, from_hypotheses_of, without_limits
from symgame.tactics import Context, GaveUp, Proof, Tactic, arithmetic, attempt, only

GUESS_SHARE, APPROACH_SHARE, EXCEPTION_SHARE = 0.6, 0.5, 0.3  # of the work that is left, for one guess


def by_bounds(goal: Goal, context: Context, limits: list[Term]) -> Theorem:
    """Bound an inf from below by a bound on its body, and from above by its body at a point; and so for a sup.

    >>> proves(by_bounds, "let c: (0, 1]; show inf(exp(x) + c/x for x > 0) <= exp(c) + 1", limits=["inf"])
    True
    """
    claim = goal.conclusion
    if claim.op == "finite":
        return _bounded(goal, context, claim.operand, crude_bounds(goal, context, claim.operand), GUESS_SHARE)
    is_comparison = claim.op in ("eq", "le", "lt") and claim.left.is_scalar
    if is_comparison and claim.op == "eq" and limits[0] in subterms(claim):
        both_ways = conjunction(le(claim.left, claim.right), le(claim.right, claim.left))
        return Proof(goal, context).have(both_ways).finish(arithmetic)
    if is_comparison and claim.op != "eq":
        for tactic in _against_targets(claim, limits):
            if theorem := attempt(tactic, goal, context, context.left / len(limits)):
                return theorem
    return _by_plain_points(goal, context, limits)


def _against_targets(inequality: Term, limits: list[Term]) -> list[Tactic]:
    """A tactic for each limit that the inequality is linear in. Those that need a bound on the body come first."""
    gap = linear_form(inequality.right - inequality.left)
    by_body: list[Tactic] = []
    by_point: list[Tactic] = []
    for limit in filter(gap.get, limits):
        others = (-weight / gap[limit] * (part or ONE) for part, weight in gap.items() if part is not limit)
        target = unfold(add(*others))
        if (gap[limit] > 0) == (limit.op == "inf"):
            by_body.append(partial(_by_bound_on_body, limit=limit, target=target))
        else:
            by_point.append(partial(_by_good_point, limit=limit, target=target))
    return by_body + by_point


def _by_plain_points(goal: Goal, context: Context, limits: list[Term]) -> Theorem:
    """Compare each limit with its body at a few points, and hand the goal to the other provers."""
    proof = Proof(goal, context)
    for limit in limits:
        for point in islice(plain_points(goal, limit), MOST_POINTS // len(limits)):
            proof = proof.by(extrema.with_point, limit, point)
    suited = [choice.name for choice in context.strategy.choices(proof.goal)]
    return proof.finish(only(*(name for name in suited if name not in ("extrema", "logic"))))


def _by_bound_on_body(goal: Goal, context: Context, limit: Term, target: Term) -> Theorem:
    """The target bounds the body. For a strict inequality, a number a little past it does."""
    found = rough_optimum(goal, context, limit) if goal.conclusion.op == "lt" else None
    return _bounded(goal, context, limit, [_between(target, found.value) if found else target], share=1)


def _between(target: Term, value: Fraction) -> Term:
    """A short number between a target and an estimate: long ones are slow to prove with."""
    gap = abs(value - target.value) if target.op == "num" else Fraction(1, 10**4)
    return unfold((7 * target + value.limit_denominator(ceil(4 / (gap or 1)))) / 8)


def _bounded(goal: Goal, context: Context, limit: Term, guesses: Iterable[Term], share: float) -> Theorem:
    for bound in guesses:
        step = extrema.with_bound(goal, limit, bound)
        inhabited, everywhere, rest = step.subgoals
        if bounded := context.attempt(everywhere, work=share * context.left):
            return step.conclude(context.prove(inhabited), bounded, arithmetic(rest, context))
    raise GaveUp(f"no bound on the body of {limit} was proved", goal)


def _by_good_point(goal: Goal, context: Context, limit: Term, target: Term) -> Theorem:
    """Find a point of the range where the body is as good as the target, or a path along which it gets there."""
    start, finite = Proof(goal, context), apply("finite", limit)
    for point in good_points(goal, context, limit, target):
        is_good = apply(goal.conclusion.op, *no_worse(limit, body_at(limit, point), target).args)
        lemma = unfold(conjunction(range_of(limit, point), is_good))
        has_limits = any(part.op in ("inf", "sup") for part in subterms(lemma))
        wanted = (goal if has_limits else without_limits(goal)).showing(lemma)
        if context.plausible(wanted) and context.attempt(wanted, work=GUESS_SHARE * context.left):
            proof = start.by(extrema.with_point, limit, point).have(finite, from_hypotheses_of(goal))
            return proof.have(lemma, from_hypotheses_of(wanted)).finish(arithmetic)
    if goal.conclusion.op == "le":
        for approach in envelopes(goal, limit, target):
            with suppress(GaveUp), context.at_most(APPROACH_SHARE * context.left):
                return start.have(finite).finish(partial(by_approach, limit=limit, approach=approach))
    raise GaveUp(f"no point was found that is good enough for {limit}", goal)


def by_exception(goal: Goal, context: Context) -> Theorem:
    """Deny a statement on a whole interval by a point: a zero of one of its comparisons, or one between them.

    Failing that, it is the point where the statement's slack is least.
    This is how an inf, a sup or an integral is shown to be undefined.

    >>> from symgame.core.duties import defined
    >>> goal = goal_of("show inf(log(x) for x in [-1, 1]) <= 0")
    >>> everywhere = defined(goal.conclusion, goal.scope).args[0]
    >>> by_exception(goal.showing(negation(everywhere)), Prover()).goal.conclusion
    not all(x > 0 for x in [-1, 1])
    """
    general = goal.conclusion.operand

    def points(case: Case) -> list[Term]:
        low, high = ends_of(case, general)
        x = case.fresh(REAL, low, high)
        zeros = [root for switch in switches(body_at(general, x)) for root in solutions(case, case(switch), x)]
        marks = [low, *inside(case, zeros, low, high), high]
        middles = [between(case, a, b) for a, b in pairwise(marks)]
        return [unfold(point.term) for point in (*marks, *middles) if point is not None]

    marks = (point for _, leaf in paths(explore(goal, context, points)) for point in leaf)
    for point in chain(filter(partial(_may_be_exception, goal, context), marks), worst_point(goal, context, general)):
        lemma = _exception_at(general, point)
        if theorem := context.attempt(goal.showing(lemma), work=EXCEPTION_SHARE * context.left):
            return Proof(goal, context).by(logic.with_instances, [(general, point)]).using(theorem).finish(arithmetic)
    raise GaveUp("no exception was found", goal)


def _exception_at(general: Term, point: Term) -> Term:
    return unfold(conjunction(range_of(general, point), negation(body_at(general, point))))


def _may_be_exception(goal: Goal, context: Context, point: Term) -> bool:
    return context.plausible(goal.showing(_exception_at(goal.conclusion.operand, point)))

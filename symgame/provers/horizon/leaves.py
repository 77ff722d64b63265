"""The last step of a proof for every horizon: a goal about a few entries and sums, which other methods prove."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.normal import collected
from symgame.core.terms import FOLDS, INT, ONE, ZERO, Term, apply, eq, is_integer, le, substitute
from symgame.kernel import indices, logic
from symgame.kernel.arithmetic import Arithmetic
from symgame.kernel.theorem import Reduction, Theorem
from symgame.kernel.translation import Options
from symgame.provers import scalar
from symgame.provers.features import features
from symgame.provers.horizon.draft import Draft, narrowed, tried, widened
from symgame.provers.horizon.forms import (
    coefficient,
    gap,
    ground,
    is_inequality,
    is_relation,
    neat,
    operators,
    state,
    without,
)
from symgame.provers.horizon.ranges import by_growth, is_about_a_range
from symgame.provers.prover import GaveUp, Prover

OTHERS = ("scalar", "logic", "transcendental", "matrix", "convex", "coordinates", "extrema")
GENERAL = frozenset({"all", "defined", "surely"})
BEYOND_ARITHMETIC = frozenset({"transcendental", "power", "matrix", "function", "chance", "limit"})


def is_plain(condition: Term) -> bool:
    """Whether a condition is about values only, and not about every index or about being defined."""
    return operators(condition).isdisjoint(GENERAL)


def by_arithmetic(goal: Goal, prover: Prover) -> Theorem:
    return Draft(goal).keeping(is_plain).finish(lambda plain: scalar.decide(plain, prover))


def by_signs(goal: Goal, prover: Prover) -> Theorem | None:
    """An `all` whose body is plain from the signs of its factors."""
    draft = Draft(goal).by(logic.by_generic_index).keeping(lambda h: is_plain(h) and not state(h))
    prover.spend(0.7)
    problem = Arithmetic(draft.goal)
    outcome = problem.attempt(0).reduction if problem.is_plain else None
    return outcome and draft.close(outcome.conclude())


def with_inner_sums(goal: Goal, prover: Prover, previous: Term | None) -> Theorem:
    """A round that has sums of its own, over experts say, keeps the general hypotheses and goes to the other methods."""
    if previous and (increment := _increment(goal, prover, previous)):
        reduction, rest, one_round = increment
        return reduction.conclude(one_round.finish(partial(prover.prove, methods=OTHERS)), rest)
    return prover.prove(goal, OTHERS)


def _outermost(goal: Goal) -> list[Term]:
    """The entries and folds that are neither constants nor inside another."""
    found = list(dict.fromkeys(part for term in (goal.conclusion, *goal.hypotheses) for part in state(term)))
    scope = goal.scope
    return [part for part in found if not scope.depends(part.free) <= scope.recursions.keys()]


def _needs_more(goal: Goal) -> bool:
    """Whether there is anything outside the folds that arithmetic does not understand."""
    for term in (goal.conclusion, *goal.hypotheses):
        for part in ground(term):
            own = features(part).difference(*map(features, part.args))
            if part.is_matrix or (part.op not in FOLDS and own & BEYOND_ARITHMETIC):
                return True
    return False


def by_other_methods(goal: Goal, prover: Prover, previous: Term | None = None, quick: bool = False) -> Theorem:
    """Each entry and fold becomes a letter. In an induction step, `previous` is the statement one round before."""
    draft = Draft(goal).keeping(is_plain)
    if previous and (increment := _increment(draft.goal, prover, previous)):
        reduction, rest, one_round = increment
        return draft.close(reduction.conclude(one_round.finish(lambda step: by_other_methods(step, prover)), rest))
    goal = draft.goal
    if _is_integrality(goal.conclusion) and previous and _is_integrality(previous):
        return draft.close(_by_whole_steps(goal, prover, previous))
    if is_about_a_range(goal.conclusion):
        return draft.close(by_growth(goal, prover, partial(_with_letters, prover=prover)))
    if not quick and (theorem := _unclipped(goal, prover)):
        return draft.close(theorem)
    if not _needs_more(goal):
        return draft.close(scalar.decide(goal, prover))
    found = operators(goal.conclusion)
    if not any(part.is_matrix for part in ground(goal.conclusion)) or quick:
        if theorem := tried(
            prover,
            60 if quick or found.isdisjoint({"exp", "log"}) else 25,
            lambda plain: scalar.decide(plain, prover),
            goal,
        ):
            return draft.close(theorem)
    lean = Draft(goal).keeping(lambda h: not (h.op == "loewner" and h.args[0].op == "zeros" and h.args[1].op == "add"))
    if lean.goal != goal and (
        theorem := tried(prover, prover.left / 2, partial(by_other_methods, prover=prover), lean.goal)
    ):
        return draft.close(lean.close(theorem))
    inverses = [part for part in ground(goal.conclusion) if part.op in ("inv", "pinv")]
    if inverses and all(goal.conclusion.op == "eq" and _cancels(goal.conclusion, inverse) for inverse in inverses):
        if theorem := tried(prover, prover.left / 2, partial(_with_letters, prover=prover, more=inverses), goal):
            return draft.close(theorem)
    return draft.close(_by_two_weights(goal, prover) or _with_letters(goal, prover))


def _by_two_weights(goal: Goal, prover: Prover) -> Theorem | None:
    """The log of two exponential weights is at least each exponent, and changes as Hoeffding's lemma allows."""
    parts = dict.fromkeys(part for term in (goal.conclusion, *goal.hypotheses) for part in ground(term))
    totals = [part.args[0] for part in parts if part.op == "log" and part.args[0].op == "add"]
    pairs = [[arg.args[0] for arg in total.args] for total in totals if [a.op for a in total.args] == ["exp"] * 2]
    start = Draft(goal)
    drafts = [
        start.fact("hoeffdings_lemma_for_two_weights", x=x, y=y, u=u, v=v)
        for (u, v), (x, y) in permutations(pairs[:3], 2)
    ]
    for draft in (*(start.fact("one_of_two_weights", u=u, v=v) for u, v in pairs[:2]), *drafts):
        if theorem := tried(prover, 40, partial(scalar.decide, prover=prover), draft.goal):
            return draft.close(theorem)
    return None


def _is_integrality(claim: Term) -> bool:
    return claim.op == "eq" and any(a.op == "floor" and a.args[0] is b for a, b in (claim.args, claim.args[::-1]))


def _by_whole_steps(goal: Goal, prover: Prover, previous: Term) -> Theorem:
    """q(t) is whole if q(t - 1) and q(t) - k*q(t - 1) are. With k the base of a power, that power drops out."""
    now, before = (
        next(side.args[0] for side in claim.args if side.op == "floor") for claim in (goal.conclusion, previous)
    )
    powers = [part for part in ground(now) if part.op == "pow" and part.args[1].free and part.args[0].sort == INT]
    draft = Draft(goal)
    for power in powers[:1]:
        a, b = (coefficient(side, power) for side in (now, before))
        k = neat(a / b) if a and b and b is not ZERO else ONE
        k = k if k.sort == INT else power.args[0]
        now_less = neat(now - k * before)
        step = without(now_less, [power]) if coefficient(now_less, power) is ZERO else now_less
        break
    else:
        k, step = ONE, neat(now - before)
    draft = draft.having(
        is_integer(step),
        lambda side: Draft(side).keeping(lambda h: h is not previous).finish(lambda g: _whole(g, prover)),
    )
    whole = apply("floor", step) + k * apply("floor", before)
    draft = draft.having(eq(apply("floor", now), whole), lambda side: scalar.decide(side, prover))
    return draft.finish(lambda rest: scalar.decide(rest, prover))


def _whole(goal: Goal, prover: Prover) -> Theorem:
    return tried(prover, 15, lambda g: scalar.decide(g, prover), goal) or prover.prove(goal, ("horizon",))


def _cancels(claim: Term, part: Term) -> bool:
    return all(part in ground(side) for side in claim.args)


def _with_letters(goal: Goal, prover: Prover, more: Collection[Term] = ()) -> Theorem:
    draft = Draft(goal).by(indices.by_naming, [*more, *_outermost(goal)])
    named = draft.goal
    small = narrowed(named, indices.names_used(named, named.conclusion, *named.hypotheses))
    prover.spend(1)
    if not prover.plausible(small):
        raise GaveUp("it does not follow from what is known of these entries", goal)
    return draft.close(widened(prover.prove(small, OTHERS), named))


def _increment(goal: Goal, prover: Prover, previous: Term) -> tuple[Reduction, Theorem, Draft] | None:
    """Where running sums only pass from the hypothesis to the conclusion, what the one round adds is enough."""
    claim = goal.conclusion
    if not (is_relation(claim) and previous.op == claim.op and previous in goal.hypotheses):
        return None
    now, before = gap(claim), gap(previous)
    elsewhere = {part for h in goal.hypotheses if h is not previous for part in state(h)}
    sums = [part for part in state(before) if part.op == "sum" and part.is_scalar and part not in elsewhere]
    passing = [part for part in sums if (c := coefficient(before, part)) and c is coefficient(now, part)]
    if not passing:
        return None
    zeros = dict.fromkeys(passing, ZERO)
    low, high = (collected(substitute(a - b, zeros)) for a, b in zip(claim.args, previous.args))
    reduction = logic.by_lemma(goal, apply("eq" if claim.op == "eq" else "le", low, high))
    rest = tried(
        prover, 30, partial(_linearly, prover=prover, kept=(previous, reduction.rest.hypotheses[-1])), reduction.rest
    )
    one_round = Draft(reduction.subgoals[0]).keeping(lambda h: h is not previous)
    return (reduction, rest, one_round) if rest else None


def _linearly(goal: Goal, prover: Prover, kept: Collection[Term]) -> Theorem:
    """By arithmetic on a few hypotheses, with all but sums, products and constant quotients left unread."""
    draft = Draft(goal).keeping(lambda h: h in kept)
    parts = [part for term in (goal.conclusion, *kept) for part in ground(term)]
    opaque = {p for p in parts if p.is_scalar and p.op not in ("add", "neg", "mul", "div", "num", "var")}
    return draft.finish(lambda few: scalar.decide(few, prover, Options(opaque)))


def _unclipped(goal: Goal, prover: Prover) -> Theorem | None:
    """Clipping to an interval brings a point no further from any point inside: so prove the claim without it."""
    claim = goal.conclusion
    for square in (p for p in ground(claim) if p.op == "pow" and p.args[1].data == 2 and is_inequality(claim)):
        clips = [p for p in ground(square) if p.op in ("max", "min") and sum(bool(state(a)) for a in p.args) == 1]
        if clips and (weight := coefficient(-gap(claim), square)):
            free = next(arg for arg in clips[0].args if state(arg))
            wider = substitute(square, {clips[-1]: free})
            nearer = Draft(goal.showing(le(square, wider))).keeping(lambda h: not state(h))
            closer = tried(prover, 30, partial(scalar.decide, prover=prover, options=Options({free})), nearer.goal)
            if closer:
                others = Draft(goal.showing(substitute(claim, {square: wider})))
                others = others.keeping(lambda h: clips[-1] not in ground(h))
                sign = Draft(goal.showing(le(0, weight))).keeping(lambda h: set(state(h)) <= set(state(weight)))
                found = [nearer.close(closer), sign.finish(partial(scalar.decide, prover=prover))]
                draft = Draft(goal)
                for theorem in (*found, others.finish(partial(by_other_methods, prover=prover))):
                    draft = draft.using(theorem)
                kept = [h for h in draft.goal.hypotheses if h not in goal.hypotheses or not state(h)]
                return draft.finish(partial(_linearly, prover=prover, kept=kept))
    return None

"""The last step of a proof for every horizon: a goal about a few entries and sums, which other methods prove."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.normal import collected
from symgame.core.terms import FOLDS, ONE, ZERO, Term, apply, eq, is_integer, le, substitute
from symgame.kernel import facts, indices, logic
from symgame.kernel.arithmetic import Arithmetic
from symgame.kernel.theorem import Reduction, Theorem
from symgame.kernel.translation import Options
from symgame.provers import scalar
from symgame.provers.features import features, operators
from symgame.provers.horizon.draft import Draft, Method, narrowed, tried, widened
from symgame.provers.horizon.forms import (
    coefficient,
    gap,
    ground,
    is_inequality,
    is_relation,
    neat,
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
    closing = problem.attempt(0).reduction if problem.is_plain else None
    return draft.close(closing.conclude()) if closing else None


def with_inner_sums(goal: Goal, prover: Prover, previous: Term | None) -> Theorem:
    """A round with sums of its own, over experts say, goes to the other methods with the general hypotheses."""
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
    claim, allowance = goal.conclusion, 60 if quick or operators(goal.conclusion).isdisjoint({"exp", "log"}) else 25
    attempts: list[tuple[float, Method]] = []
    if quick or not any(part.is_matrix for part in ground(claim)):
        attempts.append((allowance, partial(scalar.decide, prover=prover)))
    inverses = [part for part in ground(claim) if part.op in ("inv", "pinv")]
    if inverses and claim.op == "eq" and all(part in ground(side) for side in claim.args for part in inverses):
        attempts.append((prover.left / 2, partial(_with_letters, prover=prover, more=inverses)))
    powers = [part for part in ground(claim) if part.op == "mpow" and part.args[1].free]
    if powers and not operators(claim).isdisjoint({"norm", "opnorm"}):
        attempts.append((prover.left / 2, partial(_by_one_factor, prover=prover, power=powers[0])))
    found = (tried(prover, work, method, goal) for work, method in attempts)
    return draft.close(next(filter(None, found), None) or _by_two_weights(goal, prover) or _with_letters(goal, prover))


def _by_one_factor(goal: Goal, prover: Prover, power: Term) -> Theorem:
    """A^k is A times any matrix for which the hypotheses on A^(k - 1) hold."""
    matrix, k = power.args[0], indices.tidied(power.args[1] - 1)
    if not any(matrix**k in ground(h) for h in goal.hypotheses):
        raise GaveUp("nothing is known of the power before", goal)
    draft = (
        Draft(goal)
        .then(facts.with_fact(goal, "matrix.powers", d=matrix.shape[0], m=1, n=1, A=matrix, k=k))
        .simplified()
    )
    draft = draft.by(indices.by_rewriting, [eq(power, matrix * matrix**k)])
    return draft.keeping(lambda h: h.op != "eq").finish(partial(_lettered, prover=prover, more=[matrix**k]))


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
    """q(t) is whole if q(t - 1) and q(t) - k*q(t - 1) are. For the right k, a power drops out of that difference."""
    now, before = (next(a.args[0] for a in claim.args if a.op == "floor") for claim in (goal.conclusion, previous))
    powers = [part for part in ground(now) if part.op == "pow" and part.args[1].free][:1]
    weights = [coefficient(side, power) for power in powers for side in (now, before)]
    k = neat(weights[0] / weights[1]) if weights and weights[0] and weights[1] else ONE
    step = without(now - k * before, powers if k is not ONE else [])
    draft = Draft(goal).having(is_integer(step), partial(_whole, prover=prover, previous=previous))
    whole = apply("floor", step) + k * apply("floor", before)
    draft = draft.having(eq(apply("floor", now), whole), partial(scalar.decide, prover=prover))
    return draft.finish(partial(scalar.decide, prover=prover))


def _whole(goal: Goal, prover: Prover, previous: Term) -> Theorem:
    draft = Draft(goal).keeping(lambda h: h is not previous)
    plain = tried(prover, 15, partial(scalar.decide, prover=prover), draft.goal)
    return draft.close(plain or prover.prove(draft.goal, ("horizon",)))


def _with_letters(goal: Goal, prover: Prover, more: Collection[Term] = ()) -> Theorem:
    """Each hypothesis on matrices slows their methods down, so first try with those that are most to the point."""
    claim = goal.conclusion
    near = Draft(goal).keeping(lambda h: set(state(h)) <= set(state(claim)))
    bare = near.keeping(lambda h: "matrix" not in features(h) or (h.free <= claim.free and not _is_derived(h)))
    for few, work in ((bare, max(120, prover.left * 0.55)), (near, 120)) if "matrix" in features(claim) else ():
        if few.goal != goal and (
            theorem := tried(prover, work, partial(_lettered, prover=prover, more=more), few.goal)
        ):
            return few.close(theorem)
    return _lettered(goal, prover, more)


def _is_derived(hypothesis: Term) -> bool:
    """Whether a hypothesis is about a range, or about a matrix that has been written out as a sum."""
    summed = any(part.is_matrix and part.op == "add" for part in hypothesis.args)
    return hypothesis.op == "in_range" or (summed and hypothesis.op != "eq")


def _lettered(goal: Goal, prover: Prover, more: Collection[Term]) -> Theorem:
    draft = Draft(goal).by(indices.by_naming, [*more, *_outermost(goal)])
    named = draft.goal
    small = narrowed(named, indices.names_used(named, named.conclusion, *named.hypotheses))
    prover.spend(1)
    if not prover.plausible(small):
        raise GaveUp("it does not follow from what is known of these entries", goal)
    only_matrices = not operators(small.conclusion).isdisjoint({"det", "inv", "pinv"}) and "function" not in features(
        small.conclusion
    )
    return draft.close(widened(prover.prove(small, ("scalar", "matrix") if only_matrices else OTHERS), named))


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
    return draft.finish(lambda few: scalar.decide(few, prover, Options(frozenset(opaque))))


def _unclipped(goal: Goal, prover: Prover) -> Theorem | None:
    """Clipping to an interval brings a point no further from any point inside: so prove the claim without it."""
    claim = goal.conclusion
    for square in (p for p in ground(claim) if p.op == "pow" and p.args[1].data == 2 and is_inequality(claim)):
        clips = [p for p in ground(square) if p.op in ("max", "min") and sum(bool(state(a)) for a in p.args) == 1]
        if clips and (weight := coefficient(-gap(claim), square)):
            return _without_clip(goal, prover, square, weight, clips)
    return None


def _without_clip(goal: Goal, prover: Prover, square: Term, weight: Term, clips: list[Term]) -> Theorem | None:
    free = next(arg for arg in clips[0].args if state(arg))
    wider = substitute(square, {clips[-1]: free})
    nearer = Draft(goal.showing(le(square, wider))).keeping(lambda h: not state(h))
    closer = tried(prover, 30, partial(scalar.decide, prover=prover, options=Options(frozenset([free]))), nearer.goal)
    if not closer:
        return None
    sign = Draft(goal.showing(le(0, weight))).keeping(lambda h: set(state(h)) <= set(state(weight)))
    rest = Draft(goal.showing(substitute(goal.conclusion, {square: wider}))).keeping(
        lambda h: clips[-1] not in ground(h)
    )
    draft = Draft(goal).using(nearer.close(closer)).using(sign.finish(partial(scalar.decide, prover=prover)))
    draft = draft.using(rest.finish(partial(by_other_methods, prover=prover)))
    kept = [h for h in draft.goal.hypotheses if h not in goal.hypotheses or not state(h)]
    return draft.finish(partial(_linearly, prover=prover, kept=kept))

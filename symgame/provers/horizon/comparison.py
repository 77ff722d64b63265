"""Comparing sums term by term, after an exchange if need be."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.terms import ZERO, Term, add, binder, eq, mul, rebuild
from symgame.kernel import indices, sums
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.horizon.draft import Draft, Method, each, tried
from symgame.provers.horizon.forms import (
    coefficient,
    distance,
    factors,
    family,
    folds,
    gap,
    ground,
    is_relation,
    moved,
    neat,
    places,
    state,
    without,
)
from symgame.provers.horizon.recursions import layouts, written_out
from symgame.provers.horizon.steps import Mode, establish
from symgame.provers.prover import GaveUp, Prover


def _same_range(a: Term, b: Term) -> bool:
    return all(distance(x, y) == 0 for x, y in zip(places(a), places(b)))


def termwise(goal: Goal, prover: Prover, each_term: Method, evenly: bool = True) -> Iterator[Method]:
    """If the claim is linear in sums over one range, ways to prove it from one general term.

    What stands outside the sums is shared out `evenly` among the terms, or only if it is a multiple of their number.
    """
    claim = goal.conclusion
    totals = [fold for fold in folds(claim) if fold.op == "sum"]
    if not totals or claim.op not in ("le", "lt", "eq", "loewner"):
        return
    with suppress(Refused):
        reduction = sums.by_terms(goal, totals[0])
        yield lambda _: each(reduction, each_term)
        return
    if not is_relation(claim):
        return
    rest, parts = gap(claim), []
    for total in totals:
        weight = coefficient(rest, total) if total.is_scalar and _same_range(total, totals[0]) else None
        if weight and weight is not ZERO:
            parts.append(neat(-weight * total))
            rest = without(rest, [total])
    if parts and not any(fold.op == "sum" for fold in folds(rest)):
        low, high = places(totals[0])
        level = neat(rest / (high - low + 1))
        per_term = evenly or all(moved(rest, n, ZERO) is ZERO for n in ground(high) if n.op == "var")
        for constant in dict.fromkeys([level] * per_term + [ZERO] * bool(parts[1:] and evenly)):
            yield partial(
                _below, prover=prover, excess=add(*parts), like=totals[0], level=constant, each_term=each_term
            )


def _below(goal: Goal, prover: Prover, excess: Term, like: Term, level: Term, each_term: Method) -> Theorem:
    """The sums, gathered into one, against a constant for each term."""
    draft = Draft(goal).by(sums.with_gathered, excess, like)
    total = sums.gathered(excess, like)
    constant = binder("sum", sums.new_index(total, level), *places(total), level)
    reduction = sums.with_comparison(draft.goal, goal.conclusion.op, total, constant)
    draft = draft.then(reduction, each_term(reduction.subgoals[0])).by(sums.with_linearity, constant)
    return draft.finish(lambda rest: establish(rest, prover, Mode(focused=False)))


def by_pairs(goal: Goal, prover: Prover) -> Theorem:
    """Order the folds that share a range, wherever they stand in the claim, and go on from there."""
    draft, found = Draft(goal), folds(goal.conclusion)
    given = [fold for fold in folds(*goal.hypotheses) if fold not in found and fold.is_scalar][:3]
    for a, b in permutations([*found[:4], *given], 2):
        if a.op == b.op and a.shape == b.shape and _same_range(a, b) and family(a) is not family(b):
            if a in found or b in found:
                reduction = sums.with_comparison(draft.goal, "le" if a.is_scalar else "eq", a, b)
                if theorem := tried(prover, 120, partial(establish, prover=prover), reduction.subgoals[0]):
                    draft = draft.then(reduction, theorem)
    if not draft.trail:
        raise GaveUp("no two sums compare term by term", goal)
    return draft.finish(lambda rest: establish(rest, prover, Mode(focused=False)))


def by_cancelling(goal: Goal, prover: Prover) -> Theorem:
    """Leave out the factors that both sides share, since these may change from round to round."""
    claim = goal.conclusion
    left, right = map(factors, claim.args) if is_relation(claim) else ([], [])
    shared = [part for part in left if part in right and state(part)]
    if not shared:
        raise GaveUp("the sides share no factor", goal)
    bare = rebuild(claim, [neat(mul(*(part for part in side if part not in shared))) for side in (left, right)])
    return Draft(goal).having(bare, prover.prove).finish(lambda rest: establish(rest, prover, Mode(focused=False)))


def exchanges(goal: Goal) -> Iterator[Draft]:
    """The goal with one double sum in the other order."""
    for fold in folds(goal.conclusion):
        try:
            draft = Draft(goal).by(sums.with_exchange, fold)
        except Refused:
            continue
        yield draft.by(indices.by_rewriting, [draft.goal.hypotheses[-1]])


def with_horizon_shown(draft: Draft, prover: Prover) -> Draft:
    """Write out, inside sums, the explicit sequences that depend on where the sum ends."""
    scope = draft.goal.scope
    for fold in folds(draft.goal.conclusion):
        horizon = fold.args[2].free
        bodies = {name: written_out(x.main_rule.body, scope) for name, x in layouts(scope).items() if x.explicit}
        other = written_out(fold, scope, [name for name, body in bodies.items() if body.free & horizon])
        if other is not fold:
            reduction = sums.with_comparison(draft.goal, "eq", fold, other)
            if theorem := tried(prover, 200, partial(establish, prover=prover), reduction.subgoals[0]):
                draft = draft.then(reduction, theorem).simplified().by(indices.by_rewriting, [eq(fold, other)])
    return draft

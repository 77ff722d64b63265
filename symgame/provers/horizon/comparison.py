"""Comparing sums term by term, after an exchange if need be."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations, product
from operator import is_not

from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    ONE,
    ZERO,
    Term,
    add,
    apply,
    binder,
    body_at,
    eq,
    forall,
    mul,
    negation,
    range_of,
    rebuild,
    substitute,
)
from symgame.kernel import indices, logic, sums
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.features import features, operators
from symgame.provers.horizon.draft import Draft, Method, each, if_plausible, tried
from symgame.provers.horizon.forms import (
    coefficient,
    distance,
    divides_by_zero,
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
)
from symgame.provers.horizon.induction import at_last
from symgame.provers.horizon.leaves import by_other_methods
from symgame.provers.horizon.recursions import layouts, recurrences, telescoping, written_out
from symgame.provers.horizon.steps import establish
from symgame.provers.horizon.workspace import Mode, is_guard
from symgame.provers.prover import GaveUp, Prover


def _same_range(a: Term, b: Term) -> bool:
    return all(distance(x, y) == 0 for x, y in zip(places(a), places(b)))


def _is_within(a: Term, b: Term) -> bool:
    """Whether one range is another, but for a term or two at its ends."""
    return distance(a.args[1], b.args[1]) in (0, 1, 2) and distance(b.args[2], a.args[2]) in (0, 1, 2)


def termwise(goal: Goal, prover: Prover, each_term: Method, evenly: bool = True) -> Iterator[Method]:
    """If the claim is linear in sums over nearly one range, ways to prove it from one general term.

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
    like = next((a for a in totals if all(_is_within(a, b) for b in totals)), totals[0])
    for total in totals:
        weight = coefficient(rest, total) if total.is_scalar and _is_within(like, total) else None
        if weight and weight is not ZERO:
            shared = total if _same_range(like, total) else sums.over(total, *places(like))
            parts.append(-shared if weight is ONE else shared if weight is -ONE else shared * neat(-weight))
            rest = substitute(rest, {total: ZERO})
    if parts and not any(fold.op == "sum" for fold in folds(rest)):
        low, high = places(like)
        level = neat(rest / (high - low + 1))
        per_term = evenly or all(moved(rest, n, ZERO) is ZERO for n in ground(high) if n.op == "var")
        for constant in dict.fromkeys([level] * per_term + [ZERO] * bool(parts[1:] and evenly)):
            yield partial(_below, prover=prover, excess=add(*parts), like=like, level=constant, each_term=each_term)


def _below(goal: Goal, prover: Prover, excess: Term, like: Term, level: Term, each_term: Method) -> Theorem:
    """The sums, gathered into one, against a constant for each term."""
    draft = Draft(goal).by(sums.with_gathered, excess, like)
    total = sums.gathered(excess, like)
    constant = rebuild(total, (sums.new_index(total, level), *places(total), level))
    reduction = sums.with_comparison(draft.goal, goal.conclusion.op, total, constant)
    draft = draft.then(reduction, each_term(reduction.subgoals[0])).by(sums.with_linearity, constant)
    return draft.finish(lambda rest: establish(rest, prover, Mode(focused=False)))


def by_totals(goal: Goal, prover: Prover) -> Theorem:
    """Add up each given that ties sequences together."""
    draft = Draft(goal)
    for general in (h for h in recurrences(goal) if h.args[2].sort == INT):
        if statement := _added_up(goal, general):
            last = goal.showing(indices.tidied(body_at(statement, general.args[2])))
            theorem = tried(prover, 150, partial(at_last, prover=prover, statement=statement), last)
            draft = draft.using(theorem) if theorem else draft
    if not draft.steps:
        raise GaveUp("no given adds up", goal)
    return draft.finish(lambda rest: establish(rest, prover, Mode(focused=False, expand=True)))


def _added_up(goal: Goal, general: Term) -> Term | None:
    """What a given says of the rounds so far. The terms of two entries of one sequence telescope, and so do their
    logs where one is at most a changing multiple of the other."""
    wider, t = goal.with_variable("s", INT)
    k, (low, high) = wider.with_variable("k", INT)[1], places(general)
    given = neat(body_at(general, t))
    slack = gap(given)
    entries = [e for e in state(slack) if e.op == "at" and t.data in e.free]
    if len(entries) < 2 or folds(slack) or not goal.scope.recursions.keys().isdisjoint(slack.free):
        return None
    pairs, potential, rest = telescoping(slack, t)
    now, bound = given.args
    if now in pairs and pairs[now] in factors(bound) and state(ratio := neat(substitute(bound, {pairs[now]: ONE}))):
        potential, rest = apply("log", now), ratio.args[0] if ratio.op == "exp" else ratio - 1
    change = moved(potential, t, k) - moved(potential, t, low - 1)
    total = ZERO if rest is ZERO else binder("sum", t, low, k, rest)
    relation = neat(apply("eq" if given.op == "eq" and potential.op != "log" else "le", change, total))
    return None if divides_by_zero(change) else forall(k, indices.tidied(low - 1), high, relation)


def by_every_term(goal: Goal, prover: Prover) -> Theorem:
    """A claim about a max or a min holds if it does with each of its terms."""
    for fold in (fold for fold in folds(goal.conclusion) if fold.op in ("max_of", "min_of")):
        t = sums.new_index(fold, goal.conclusion)
        each_term = forall(t, fold.args[1], fold.args[2], substitute(goal.conclusion, {fold: body_at(fold, t)}))
        if not folds(each_term.args[3]):
            draft = Draft(goal).having(each_term, partial(if_plausible, prover=prover)).by(sums.with_attained, fold)
            draft = draft.by(logic.with_instances, [(each_term, draft.goal.scope.declarations[-1].term())])
            return draft.finish(lambda rest: establish(rest, prover, Mode(focused=False)))
    raise GaveUp("the claim is not about one max or min", goal)


def by_stationary_sum(goal: Goal, prover: Prover) -> Theorem:
    """Where gradients at b add up to 0, each f[t](a) in a sum may have its slope along a - b taken off."""
    claim = goal.conclusion
    for given, total in product(goal.hypotheses, folds(claim)):
        zero = given.args[0] if given.op == "eq" and given.args[1].op == "zeros" else ZERO
        if not (zero.op == total.op == "sum" and zero.args[3].op == "grad" and _same_range(zero, total)):
            continue
        t = sums.new_index(zero, claim)
        slope, body = body_at(zero, t), body_at(total, t)
        for call in (p for p in ground(body) if p.op == "call" and p.args[0] is slope.args[0]):
            weight, away = coefficient(body, call), call.args[1] - slope.args[1]
            if weight and call.args[1] is not slope.args[1] and t.data not in weight.free | away.free:
                tilted = rebuild(total, (t, *places(total), body - slope.T * (weight * away)))
                parted = sums.by_terms(goal.showing(eq(total, tilted + zero.T * (weight * away))), total)
                draft = Draft(goal).using(prover.discharge(parted))
                rest = Draft(goal.showing(substitute(claim, {total: tilted}))).keeping(partial(is_not, given))
                draft = draft.using(rest.finish(partial(if_plausible, prover=prover)))
                return draft.by(indices.by_rewriting, [given]).finish(partial(by_other_methods, prover=prover))
    raise GaveUp("no gradients add up to 0", goal)


def by_pairs(goal: Goal, prover: Prover) -> Theorem:
    """Order the folds that share a range, wherever they stand in the claim, and go on from there."""
    draft, found = Draft(goal), folds(goal.conclusion)
    given = [fold for fold in folds(*goal.hypotheses) if fold not in found and fold.is_scalar][:3]
    for a, b in permutations([*found[:4], *given], 2):
        alike = a.op == b.op and a.shape == b.shape and _same_range(a, b) and family(a) is not family(b)
        if alike and (a in found or b in found or not found):
            reduction = sums.with_comparison(draft.goal, "le" if a.is_scalar else "eq", a, b)
            if theorem := tried(prover, 120, partial(establish, prover=prover), reduction.subgoals[0]):
                draft = draft.then(reduction, theorem)
    if not draft.steps:
        raise GaveUp("no two sums compare term by term", goal)
    return draft.finish(lambda rest: establish(rest, prover, Mode(focused=False)))


def by_cancelling(goal: Goal, prover: Prover) -> Theorem:
    """Leave out the rising function round both sides, or the entries that they share as factors."""
    claim = goal.conclusion
    sides = _cores(claim.args[0], claim.args[1]) if is_relation(claim) else None
    if not sides:
        raise GaveUp("the sides share nothing", goal)
    bare = Draft(goal).having(rebuild(claim, sides), partial(if_plausible, prover=prover))
    return bare.finish(lambda rest: establish(rest, prover, Mode(focused=False)))


def _cores(left: Term, right: Term, inside: bool = False) -> list[Term] | None:
    parts = factors(left), factors(right)
    shared = [part for part in parts[0] if part in parts[1]]
    a, b = (neat(mul(*(part for part in side if part not in shared))) for side in parts)
    if a.op == b.op and a.op in ("log", "exp", "sqrt") and "matrix" in features(a):
        return _cores(a.args[0], b.args[0], True) or [a.args[0], b.args[0]]
    return [a, b] if any(map(state, shared)) or (inside and shared) else None


def exchanges(goal: Goal) -> Iterator[Draft]:
    """The goal with one double sum in the other order."""
    for fold in folds(goal.conclusion):
        try:
            draft = Draft(goal).by(sums.with_exchange, fold)
        except Refused:
            continue
        yield draft.by(indices.by_rewriting, [draft.goal.hypotheses[-1]])


def normalised(draft: Draft, prover: Prover) -> Draft:
    """The goal with simpler bodies in its sums: what depends on the horizon is written out, an inner sum of a
    constant is a product, and a sum whose terms test the index is split where the test changes."""
    scope = draft.goal.scope
    bodies = {name: written_out(x.main_rule.body, scope) for name, x in layouts(scope).items() if x.explicit}
    for fold in folds(draft.goal.conclusion):
        moving = [name for name, body in bodies.items() if body.free & fold.args[2].free]
        other = rebuild(fold, (*fold.args[:3], _counted(written_out(fold.args[3], scope, moving))))
        draft = _replacing(draft, fold, other, prover)
    for fold in folds(draft.goal.conclusion):
        draft = _split_at_test(draft, fold, prover)
    for fold in folds(draft.goal.conclusion):
        parts = factors(fold.args[3]) if fold.op == "sum" and fold.is_scalar else []
        fixed = [part for part in parts if part.op == "at" and fold.args[0].data not in part.free]
        if (
            fixed
            and all(part.op != "add" for part in parts)
            and not any(state(part) for part in parts if part not in fixed)
        ):
            draft = _rewritten(draft.by(sums.with_linearity, fold), fold)
    return draft


def _replacing(draft: Draft, fold: Term, other: Term, prover: Prover) -> Draft:
    if other is fold:
        return draft
    reduction = sums.with_comparison(draft.goal, "eq", fold, other)
    theorem = tried(prover, 200, partial(establish, prover=prover), reduction.subgoals[0])
    return _rewritten(draft.then(reduction, theorem), fold) if theorem else draft


def _rewritten(draft: Draft, fold: Term) -> Draft:
    draft = draft.simplified()
    equations = [h for h in draft.goal.hypotheses if h.op == "eq" and indices.key(h.args[0]) is indices.key(fold)]
    return draft.by(indices.by_rewriting, equations[-1:])


def _counted(term: Term) -> Term:
    if "sum" not in operators(term):
        return term
    term = rebuild(term, [_counted(arg) for arg in term.args])
    if term.op == "sum" and sums.is_fold(term) and term.args[0].data not in term.args[3].free:
        return indices.tidied(term.args[2] - term.args[1] + 1) * term.args[3]
    return term


def _split_at_test(draft: Draft, fold: Term, prover: Prover) -> Draft:
    """Before, at and after k, where the body compares the index with k."""
    index, low, high, _ = fold.args
    body = written_out(fold.args[3], draft.goal.scope)
    tests = [part.args[0] for part in ground(body) if part.op == "ite" and is_guard(part.args[0])]
    points = [k for test in tests if index in test.args for k in test.args if index.data not in k.free]
    if fold.op != "sum" or not points or not draft.knows(range_of(fold, points[0])):
        return draft
    k = points[0]
    for whole, middle in ((fold, k), (sums.over(fold, low, k), indices.tidied(k - 1))):
        draft = _rewritten(draft.by(sums.with_split, whole, middle), whole)
    for piece in (sums.over(fold, low, k - 1), sums.over(fold, k + 1, high)):
        inside = indices.Known([indices.tidied(bound) for bound in range_of(piece).args])
        choices = [part for part in ground(body) if part.op == "ite"]
        values = {
            p: p.args[1 if inside(p.args[0]) else 2]
            for p in choices
            if inside(p.args[0]) or inside(negation(p.args[0]))
        }
        draft = _replacing(draft, piece, rebuild(piece, (*piece.args[:3], neat(substitute(body, values)))), prover)
    return draft

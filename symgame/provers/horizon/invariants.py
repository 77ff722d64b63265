"""Guesses at a stronger statement, for a claim that does not carry itself from one round to the next."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.duties import defined, in_sequence
from symgame.core.normal import linear_form, unfold
from symgame.core.scope import HALF
from symgame.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    apply,
    body_at,
    conjunction,
    conjuncts,
    le,
    mul,
    num,
    rebuild,
    substitute,
    subterms,
)
from symgame.errors import ShapeError
from symgame.kernel.indices import known, tidied
from symgame.provers.features import operators
from symgame.provers.horizon.forms import (
    coefficient,
    distance,
    divides_by_zero,
    factors,
    folds,
    gap,
    ground,
    is_inequality,
    is_relation,
    moved,
    neat,
    state,
    summands,
    without,
)
from symgame.provers.horizon.products import multiplied_out
from symgame.provers.horizon.recursions import Layout, layouts, recurrences, written_out
from symgame.provers.horizon.room import with_tails
from symgame.provers.horizon.runs import Run, added_by_round, entries_near, running_folds
from symgame.provers.instances import matches


def stronger(goal: Goal, run: Run) -> Iterator[Run]:
    """Runs whose claims may imply this one's at the last round, the likeliest first."""
    duties = conjuncts(unfold(defined(run.claim, goal.scope)))
    divisors = [duty for duty in duties if duty.op == "not" and run.t.data in duty.free]
    if divisors and run.claim.op == "eq":
        yield run.claiming(conjunction(*divisors, run.claim))
    seen = {run.claim}
    with suppress(ShapeError):
        for guess in _guesses(goal, _normalised(run)) if is_inequality(run.claim) else ():
            if guess.claim not in seen and not divides_by_zero(guess.claim):
                seen.add(guess.claim)
                yield guess


def _guesses(goal: Goal, run: Run) -> Iterator[Run]:
    left, right = run.claim.args
    yield run
    yield from map(run.claiming, _through_givens(goal, run))
    if not state(right) and not any(_states(goal, run)):
        yield from with_tails(goal, run)
    added = written_out(added_by_round(run), goal.scope)
    potentials = [*_carried_along(goal, run), *_telescope_ends(goal, run, added), *_squares(goal, run, added)]
    for potential in dict.fromkeys(map(neat, potentials)):
        yield replace(run.claiming(rebuild(run.claim, (left + potential, right))), may_anchor=True)
        if _is_tuned(goal, run):
            yield run.claiming(_spread_evenly(run, potential))
    if entries_near(added, run.t) and not state(right) and run.t.data in right.free:
        each_round = le(added, right - moved(right, run.t, run.t - run.way))
        yield run.claiming(conjunction(each_round, run.claim))
    yield from with_tails(goal, run)
    yield from map(run.claiming, _shifted_bounds(run))


def _normalised(run: Run) -> Run:
    """An average, or a sum with another factor that changes with the round, is turned into the bare sum."""
    left, right = run.claim.args
    for total in running_folds(run)[:1]:
        weight = coefficient(left, total)
        if weight and run.t.data in weight.free:
            return replace(
                run, claim=neat(rebuild(run.claim, (total + without(left, [total]) / weight, right / weight)))
            )
    return run


def _givens(goal: Goal, wanted: list[Term]) -> Iterator[Term]:
    """The general inequalities and the recursions, at the rounds where they speak of these entries."""
    for general in recurrences(goal):
        yield from (neat(body_at(general, index)) for index in dict.fromkeys(matches(general, wanted)))


def _through_givens(goal: Goal, run: Run) -> Iterator[Term]:
    """Where a given bounds u[t] by a sum of earlier terms, as in Gronwall's lemma, the claim for that bound. Where
    it bounds u[t] together with other entries, as a Lyapunov function, the claim for them all; and where it is
    affine, the claim for the distance to its fixed point."""
    for entry in entries_near(run.claim, run.t):
        for given in _givens(goal, [entry]):
            latest, weight = _latest(gap(given), run.t, run.way), coefficient(gap(given), entry)
            if entry in latest and len(latest) > 1 and weight and weight is not ZERO:
                others = [part for part in summands(gap(given)) if not {*latest}.isdisjoint(state(part))]
                yield substitute(run.claim, {entry: add(*others) / weight})
            for earlier in (e for e in state(given) if latest == [entry] and e.data == entry.data and e is not entry):
                rate, forcing = coefficient(gap(given), earlier), without(gap(given), [entry, earlier])
                if weight and rate and not state(forcing) and forcing is not ZERO and run.t.data in rate.free:
                    yield substitute(run.claim, {entry: entry + forcing / (rate + weight)})
            if given.op != "eq" and folds(given):
                for power, root in ((entry, lambda x: x), (entry**2, lambda x: apply("sqrt", x))):
                    weight = coefficient(gap(given), power)
                    bound = neat(without(gap(given), [power]) / -weight) if weight and weight is not ZERO else entry
                    if entry not in state(bound):
                        yield substitute(run.claim, {entry: root(bound)})


def _latest(term: Term, t: Term, way: int) -> list[Term]:
    """For each sequence that occurs at several rounds near t, its entry at the last of them."""
    found = [e for e in entries_near(term, t) if len(e.args) == 1]
    steps = {e: [way * (distance(e.args[0], o.args[0]) or 0) for o in found if o.data == e.data] for e in found}
    return [e for e in found if len(steps[e]) > 1 and min(steps[e]) >= 0]


def _unknowns(term: Term, t: Term) -> list[Term]:
    """The largest parts of a scalar that hold an entry near t and are not sums, products or quotients."""
    if term.op in ("add", "neg", "mul", "div"):
        return [part for arg in term.args[: 1 if term.op == "div" else None] for part in _unknowns(arg, t)]
    return [term] if entries_near(term, t) else []


def _telescope_ends(goal: Goal, run: Run, added: Term) -> Iterator[Term]:
    """The end of a telescope that the claim has dropped, read off the summand or off a given that bounds it."""
    sources = [added]
    for given in _givens(goal, entries_near(added, run.t)):
        slack = written_out(gap(given), goal.scope)
        for unknown in _unknowns(added, run.t):
            own, theirs = coefficient(added, unknown), coefficient(slack, unknown)
            if (
                own
                and not entries_near(own, run.t)[1:]
                and theirs
                and theirs is not ZERO
                and _latest(slack, run.t, run.way)
            ):
                last = _latest(slack, run.t, run.way)[0]
                sources += [neat(-own / theirs) * slack] * (last not in state(unknown))
                yield from _contracted(slack, unknown, last, own)
    for source in sources:
        for last in _latest(source, run.t, run.way):
            yield -add(*(part for part in summands(source) if last in state(part)))
    for last in _latest(added, run.t, run.way) if "pow" in operators(added) else ():
        yield from (k * _square(last) for k in (2, 1) if last.shape[1] is ONE and last.data in goal.scope.declared)
    for total in running_folds(run) if _latest(added, run.t, run.way) and run.way > 0 else ():
        if total in state(run.claim.args[1]) and (weight := coefficient(run.claim.args[1], total)):
            yield weight * body_at(total, total.args[2]) / 2  # half of the last term is yet to be used
    yield from _by_parts(goal, run, added)


def _by_parts(goal: Goal, run: Run, added: Term) -> Iterator[Term]:
    """Abel's summation: the weight of a term, times the room that a given leaves for the sum of the terms so far."""
    for general in (h for h in goal.hypotheses if h.op == "all" and is_inequality(h.args[3])):
        slack = gap(neat(body_at(general, run.t)))
        slack = substitute(slack, {part: part.args[0] for part in ground(slack) if part.op == "abs"})
        for total in (fold for fold in folds(slack) if fold.op == "sum" and fold.args[2] is run.t):
            own, theirs = coefficient(added, body_at(total, run.t)), coefficient(slack, total)
            if own and theirs and own is not ZERO:
                yield neat(-own / theirs) * slack


def _contracted(slack: Term, unknown: Term, last: Term, weight: Term) -> Iterator[Term]:
    """If z[t+1] <= a*z[t] + ..., what is still to come of a sum of z is z[t+1]/(1 - a), or a times that."""
    if unknown.op == "at" and unknown.data == last.data:
        earlier = next(e for e in state(slack) if e.op == "at" and e.data == last.data and e is not last)
        before, after = coefficient(slack, earlier), coefficient(slack, last)
        if before and after:
            yield weight * last * (-before if unknown is last else after) / (after + before)


def _states(goal: Goal, run: Run) -> Iterator[tuple[Layout, Term]]:
    """Each recursion that the claim depends on, with its entry once round t is over."""
    used = goal.scope.depends(run.claim.free)
    for name, layout in layouts(goal.scope).items():
        if name in used and not layout.explicit and len(layout.main_rule.indices) == 1:
            for step in (run.way, 0):
                entry = layout.sequence.term(tidied(run.t + step))
                if known(goal)(in_sequence(moved(entry, run.t, run.end), goal.scope)):
                    yield layout, entry
                    break


def _carried_along(goal: Goal, run: Run) -> Iterator[Term]:
    """The terms of the bound that speak of the starting point, said of the current one."""
    right = run.claim.args[1]
    starts = {}
    for layout, entry in _states(goal, run):
        for rule in layout.sequence.rules:
            if layout.start is rule.ranges[0][0] is rule.ranges[0][1]:
                starts[layout.sequence.term(layout.start)] = entry
                starts.update({rule.body: entry} if rule.body.op == "var" else {})
    for entry in (e for e in state(right) if e.op == "at" and e.data in goal.scope.declared and len(e.args) == 1):
        if entry.args[0].op == "num" and run.start.op == "num" and run.way > 0:
            starts[entry] = rebuild(entry, [tidied(run.t + entry.args[0] - max(run.start.data, 1) + 1)])
    if any(part in starts for part in ground(right)):
        parts = right.args if right.op == "add" else [right]
        for chosen in (parts, summands(right)):
            yield substitute(add(*(part for part in chosen if any(p in starts for p in ground(part)))), starts)


def _unclipped(update: Term, previous: Term) -> Term:
    inner = [arg for arg in update.args if previous in ground(arg)]
    return _unclipped(inner[-1], previous) if update.op in ("max", "min") and inner else update


def _centres(entry: Term, run: Run, added: Term) -> list[Term]:
    """The fixed points from which the claim measures a state, or 0."""
    found = []
    for part in subterms(added):
        if part.op == "add" and len(part.args) == 2 and any(a.op == "at" and a.data == entry.data for a in part.args):
            found += [arg.args[0] for arg in part.args if arg.op == "neg"]
    found += [part.args[1] for part in subterms(added, run.claim) if part.op == "call"]
    found += [part for part in subterms(run.claim) if part.op == "var" and part.is_matrix]
    fixed = [u for u in found if u.shape == entry.shape and u.free <= run.claim.free - {run.t.data, entry.data}]
    return list(dict.fromkeys(fixed))[:2]


def _squares(goal: Goal, run: Run, added: Term) -> Iterator[Term]:
    """A square of the state over the step that moves it, or what a contraction has yet to give back."""
    t = run.t
    weights = [ONE, *_weights(added, t, goal)]
    for layout, entry in _states(goal, run):
        if entry.is_matrix and entry.shape[1] is not ONE:
            continue
        previous = moved(entry, t, t - run.way)
        update = _unclipped(written_out(layout.main_rule.value(*entry.args), goal.scope), previous)
        inputs = [p for p in ground(update) if p.op == "grad" or (p.op == "at" and p.data != entry.data)]
        steps = [c for p in inputs[::-1] if p.shape == entry.shape and (c := coefficient(update, p)) and c is not ZERO]
        offsets = [entry - u for u in _centres(entry, run, added)] or [entry]
        for scalars, _, word in multiplied_out(update, t.data) if entry.is_matrix else ():
            for metric in (letter.args[0] for letter in word[:1] if letter.op == "inv"):
                yield from (offset.T * metric * offset / (-2 * mul(*scalars)) for offset in offsets)
        for square in map(_square, offsets):
            for step in steps[:1]:
                size = neat(-step) if _is_negative(step) else step
                yield from (weight * square / (2 * size) for weight in weights)
                yield from (k * square / size for k in (1, 2))
            if (a := coefficient(update, previous)) and a not in (ZERO, ONE):
                for weight in weights:
                    yield from (weight * square * r / (1 - r) for r in (a, a**2))
                    size = apply("abs", entry) if entry.is_scalar and "abs" in operators(added) else entry
                    yield from [weight * size * a / (1 - a)] * entry.is_scalar
    for inner in folds(added):
        if inner.op == "sum" and inner.is_scalar and "pow" in operators(added):
            yield from (k * inner**2 / t for k in (2, 1, 4))


def _square(x: Term) -> Term:
    return x**2 if x.is_scalar else apply("norm", x, 2) ** 2


def _is_negative(term: Term) -> bool:
    return sum(part.op == "num" and part.data < 0 for part in factors(term)) % 2 == 1


def _weights(added: Term, t: Term, goal: Goal) -> list[Term]:
    """The factor of a round's term that is a number, a parameter or a step size."""
    whole = added.args[0] if added.op == "add" else added
    signed = {name for name, declaration in goal.scope.declared.items() if declaration.type.low is ZERO}
    parts = [part for part in factors(whole) if not state(part) or (part.op == "at" and part.data in signed)]
    return [w for w in [neat(mul(*parts))] if w not in (ONE, whole)]


def _is_tuned(goal: Goal, run: Run) -> bool:
    """Whether a step size or the like depends on the horizon, so that the bound cannot hold at each round."""
    names = run.end.free
    rules = [rule.body for sequence in goal.scope.sequences for rule in sequence.rules]
    givens = [h for h in goal.hypotheses if h.op == "eq" and h.args[0].op == "var"]
    bodies = [h.args[3] for h in goal.hypotheses if h.op == "all" and is_relation(h.args[3]) and state(h.args[3])]
    return run.way > 0 and any(names & term.free for term in (*rules, *givens, *bodies))


def _spread_evenly(run: Run, potential: Term) -> Term:
    """Each round may use an equal share of what the final bound leaves after the first potential."""
    t, (left, right) = run.t, run.claim.args
    before = tidied(running_folds(run)[0].args[1] - 1) if running_folds(run) else run.start
    initial = moved(potential, t, before)
    share = (t - before) / (run.end - before)
    return le(left + potential, initial + share * (moved(right, t, run.end) - initial))


def log_partitions(goal: Goal, run: Run) -> Iterator[Run]:
    """Where a round's loss is a mean under exponential weights, the log of their total takes the best one's place."""
    run, known_layouts = _normalised(run), layouts(goal.scope)
    t, (left, right) = run.t, run.claim.args
    weights = [name for name, x in known_layouts.items() if not operators(x.main_rule.body).isdisjoint({"div", "exp"})]
    added = written_out(added_by_round(run), goal.scope, weights)
    bottoms = [part.args[1] for part in subterms(added) if part.op == "div" and part.args[1].free <= added.free]
    rules = [layout.main_rule.body for layout in known_layouts.values()]
    powers = [part for part in subterms(added, *rules) if part.op == "exp"]
    rates = [f for power in powers for f in factors(power.args[0]) if f.op == "var" and f.data in goal.scope.names]
    for total in dict.fromkeys(b for b in bottoms if powers and t.data in b.free and b.op in ("add", "sum")):
        before = tidied(running_folds(run)[0].args[1] - 1)
        change = apply("log", moved(total, t, t + 1)) - apply("log", moved(total, t, before + 1))
        kept = [part for part in summands(left - right) if not _is_comparator(part, t) and t.data in part.free]
        invariant = le(add(*kept) + change / (rates or [ONE])[0], 0)
        yield replace(run.claiming(invariant), start=before, inner=total.op == "sum")


def _is_comparator(term: Term, t: Term) -> bool:
    """Whether a term is the loss of the best expert, or of one that the claim names."""
    extreme = any(part.op in ("min", "max", "min_of", "max_of") for part in ground(term))
    plain = all(f.args[3].op in ("at", "entry") for f in folds(term)) and bool(state(term))
    return extreme or plain


def _shifted_bounds(run: Run) -> Iterator[Term]:
    """The bound of a slightly later or earlier round: 1/sqrt(3*t + 1) for 1/sqrt(3*t)."""
    t = run.t
    for k, side in enumerate(run.claim.args):
        if t.data in side.free and not state(side) and not running_folds(run):
            slopes = [linear_form(part).get(t) for part in subterms(side) if part.op in ("mul", "add")]
            for step in dict.fromkeys([*(num(1 / abs(s)) for s in slopes if s), ONE, HALF, num(2), -HALF]):
                sides = [*run.claim.args]
                sides[k] = substitute(side, {t: t + step})
                yield le(*sides)

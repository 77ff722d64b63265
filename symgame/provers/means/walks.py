"""The expectation of a function of a random walk, from what each step can add to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from symgame.core.chance import TRIVIAL
from symgame.core.claim import Goal
from symgame.core.normal import canonical, collected
from symgame.core.scope import Declaration
from symgame.core.terms import (
    INT,
    ZERO,
    Term,
    body_at,
    conjuncts,
    eq,
    fresh_name,
    names_in,
    rebuild,
    substitute,
    subterms,
    var,
    zero_like,
)
from symgame.kernel import instantiation
from symgame.kernel.indices import tidied
from symgame.kernel.means.outcome import is_named_mean, type_for
from symgame.kernel.means.places import Place, is_counted
from symgame.kernel.means.products import is_indicator
from symgame.kernel.means.summation import total
from symgame.kernel.theorem import Theorem
from symgame.provers.features import operators
from symgame.provers.means.closing import directly, with_all_lifted, without_chance
from symgame.provers.means.potentials import random_recursions
from symgame.provers.means.reading import asked, is_negative, occurrences, simplified, weight_in
from symgame.provers.means.theorems import Citation, Values
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, auto, first_of, if_plausible, limited, named
from symgame.tactics.logic import intro

PLACES = tuple(var(f"place#{k}", INT) for k in range(3))  # of a walk that stands under binders


def tactics(goal: Goal) -> Iterator[Tactic]:
    """For a bound on one expectation, whose body is random through sums over one range, or through a recursion."""
    claim = asked(goal)
    found = list(dict.fromkeys(occurrences(claim, goal))) if claim.op == "le" and claim.left.is_scalar else []
    if len(found) != 1 or found[0].field is not TRIVIAL or found[0].loops or not found[0].mean.is_scalar:
        return
    own, slack = found[0], claim.right - claim.left
    if (weight := weight_in(slack, own.mean)) and not is_indicator(own.body):
        sign = 1 if is_negative(weight) else -1
        t = var(fresh_name("t", goal.scope.names | names_in(claim)), INT)
        for process in chain(_of_sums(own.body, t, goal), _of_recursions(own.body, t, goal)):
            spare = substitute(slack, {own.mean: ZERO}) / (-sign * weight) - sign * process.start
            values: Values = {"m": process.low, "n": process.high, "M": (t, sign * process.value)}
            citation = Citation("a_process_with_bounded_drift", values | {"c": (t, _cost(spare, process, t))})
            first = eq(tidied(substitute(process.value, {t: process.low - 1})), process.start)
            yield limited(named("one step at a time", partial(_by_steps, citation, first)), Effort.DEEP)


def _by_steps(citation: Citation, first: Term, goal: Goal, context: Context) -> Theorem:
    *_, step = (part for part in conjuncts(citation.instance(goal)[0]) if "Egiven" in operators(part))
    proof = Proof(goal, context).have(step, intro(_one_step, ["all"]))
    return with_all_lifted(citation.added(proof), [(first, TRIVIAL)]).finish(directly)


def _one_step(goal: Goal, context: Context) -> Theorem:
    return first_of([_from_any_point, auto], goal, context)


def _from_any_point(goal: Goal, context: Context) -> Theorem:
    """Once a step is averaged out, the earlier part of each walk is taken for an arbitrary point."""
    proof = without_chance(goal, context).keeping(lambda h: h.free.isdisjoint(goal.scope.random))
    plain, points = proof.goal, dict[Term, Declaration]()

    def generalised(term: Term, loops: tuple[Term, ...]) -> Term:
        if not _is_a_walk(term, Place(goal)):
            return rebuild(term, [generalised(arg, (*loops, term) if term.is_binder else loops) for arg in term.args])
        used = [loop for loop in loops if loop.index.name in term.free]
        walk = canonical(substitute(term, dict(zip((loop.index for loop in used), PLACES))))
        name = fresh_name(f"u{len(points)}", plain.scope.names)
        kind = type_for(term)
        points.setdefault(walk, Declaration(name, kind, tuple((loop.low, loop.high) for loop in used)))
        return points[walk].term(*(loop.index for loop in used))

    conclusion = generalised(plain.conclusion, ())
    if not points or any(map(is_named_mean, subterms(conclusion))):
        raise GaveUp("the step is not averaged out", goal)
    general = Goal(plain.scope.declaring(*points.values()), plain.hypotheses, conclusion)
    values = {own.name: (*PLACES[: len(own.ranges)], walk) for walk, own in points.items()}
    step = instantiation.with_instance(plain, general, values)
    return proof.close(
        step.conclude(if_plausible(general, context), *(auto(own, context) for own in step.subgoals[1:]))
    )


@dataclass(frozen=True)
class _Process:
    """A body's value at each time of a range, and before the first."""

    low: Term
    high: Term
    value: Term
    start: Term


def _of_sums(body: Term, t: Term, goal: Goal) -> Iterator[_Process]:
    walks = [part for part in subterms(body) if _is_a_walk(part, Place(goal))]
    if walks and all(walk.ends == walks[0].ends for walk in walks):
        yield _Process(walks[0].low, walks[0].high, _up_to(body, walks, t), _up_to(body, walks, None))


def _of_recursions(body: Term, t: Term, goal: Goal) -> Iterator[_Process]:
    """One entry of a recursion, perhaps beside sums that run up to it."""
    for sequence, rule in random_recursions(goal):
        entries = [part for part in subterms(body) if part.op == "at" and part.name == sequence.name]
        entries = [entry for entry in entries if entry.free <= goal.scope.names]
        others = [own for own in sequence.rules if own is not rule]
        if len(entries) == len(others) == 1:
            low, high = rule.ranges[0][0], entries[0].args[0]
            folds = [part for part in subterms(body) if _is_random_sum(part, goal) and tuple(part.ends) == (low, high)]
            value = substitute(_up_to(body, folds, t), {entries[0]: sequence.term(t)})
            start = substitute(_up_to(body, folds, None), {entries[0]: others[0].value(low - 1)})
            yield _Process(low, high, value, tidied(start))


def _is_random_sum(fold: Term, goal: Goal) -> bool:
    return fold.op == "sum" and is_counted(fold) and goal.scope.is_random(fold)


def _is_a_walk(fold: Term, place: Place) -> bool:
    if fold.op != "sum" or not is_counted(fold) or not fold.low.free | fold.high.free <= place.scope.names:
        return False
    entries = (part for part in subterms(fold.body) if part.op == "at" and not place.is_fixed(part))
    return place.is_fixed(*fold.ends) and any(entry.args[0] is fold.index for entry in entries)


def _up_to(term: Term, walks: list[Term], time: Term | None) -> Term:
    """A term with its walks stopped at a time, or before they start."""
    if term in walks:
        return rebuild(term, (term.index, term.low, time, term.body)) if time else zero_like(term)
    return rebuild(term, [_up_to(arg, walks, time) for arg in term.args])


def _cost(spare: Term, process: _Process, t: Term) -> Term:
    """What a step may add: its terms of the sums that there are to spare, or else an equal share of the whole."""
    folds = (part for part in subterms(spare, under_binders=False) if part.op == "sum" and part.is_scalar)
    alike = (fold for fold in folds if tuple(fold.ends) == (process.low, process.high))
    shares = [weight * body_at(fold, t) for fold in alike if (weight := weight_in(spare, fold))]
    return total(shares, ZERO) if shares else simplified(spare / collected(process.high - process.low + 1))

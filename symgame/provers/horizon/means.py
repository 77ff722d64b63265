"""Induction under a mean: each round averages over its own draws, given all that came before."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from math import comb

from symgame.core.claim import Goal
from symgame.core.terms import ONE, ZERO, Term, add, body_at, le, rebuild, substitute, subterms
from symgame.kernel import chance, logic
from symgame.kernel.indices import tidied
from symgame.kernel.induction import by_induction, with_last_draw
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.horizon.background import with_background
from symgame.provers.horizon.draft import Draft, Method, first
from symgame.provers.horizon.forms import coefficient, distance, gap, ground, is_relation, neat, state, without
from symgame.provers.horizon.invariants import stronger
from symgame.provers.horizon.leaves import by_arithmetic
from symgame.provers.horizon.recursions import layouts
from symgame.provers.horizon.runs import Run, runs
from symgame.provers.horizon.steps import establish, unrolled
from symgame.provers.horizon.tails import degree
from symgame.provers.horizon.workspace import Mode, Undecided, Workspace
from symgame.provers.prover import GaveUp, Prover

Weighted = list[tuple[Term, Term]]


def means_in(term: Term) -> list[Term]:
    return [part for part in ground(term) if part.op == "E"]


def under_means(goal: Goal, prover: Prover) -> Iterator[Method]:
    """For a claim that is linear in means, ways to prove it from an invariant on the mean of each round."""
    claim = goal.conclusion
    found = means_in(claim)
    if not is_relation(claim) or not all(mean.is_scalar and coefficient(gap(claim), mean) for mean in found):
        return
    if claim.op == "eq":
        yield partial(_both_ways, prover=prover)
        return
    pathwise = goal.showing(le(*(substitute(side, {mean: mean.args[0] for mean in found}) for side in claim.args)))
    for run in islice((run for run in runs(pathwise, early=False) if run.way > 0), 1):
        for guess in (run, *islice(stronger(pathwise, run), 5)):
            if is_relation(guess.claim):
                yield partial(_by_mean_invariant, prover=prover, run=run, slack=gap(guess.claim))


def _both_ways(goal: Goal, prover: Prover) -> Theorem:
    draft, sides = Draft(goal), goal.conclusion.args
    for half in (le(*sides), le(*sides[::-1])):
        draft = draft.having(
            half, lambda g: first(prover, g, ((900, m) for m in under_means(g, prover)), "no invariant")
        )
    return draft.finish(partial(by_arithmetic, prover=prover))


def _at_each_outcome(draft: Draft, prover: Prover, weighted: Weighted, constant: Term, mode: Mode) -> Draft:
    """Add that constant + the weighted means is >= 0, by proving it without the means."""
    reduction = chance.with_every_outcome(draft.goal, weighted, constant, paired=False)
    lawful, surely, _ = reduction.subgoals
    path = with_background(Draft(surely).by(logic.by_any_outcome), prover)
    return draft.then(reduction, prover.prove(lawful), path.finish(lambda g: establish(g, prover, mode)))


def _by_mean_invariant(goal: Goal, prover: Prover, run: Run, slack: Term) -> Theorem:
    mean = chance.mean_of(goal, slack)
    statement = run.over_all(le(0, mean))
    draft = Draft(goal).having(statement, lambda g: _inductively(by_induction(g), prover))
    draft = draft.by(logic.with_instances, [(statement, run.end)])
    room, found = gap(goal.conclusion), means_in(goal.conclusion)
    last = tidied(body_at(statement, run.end)).args[1]
    weighted = [*((coefficient(room, own) or ZERO, own) for own in found), (-ONE, last)]
    draft = _at_each_outcome(draft, prover, weighted, without(room, found), Mode())
    return draft.finish(partial(by_arithmetic, prover=prover))


def _inductively(reduction: Reduction, prover: Prover) -> Theorem:
    base, step = reduction.subgoals
    t = step.scope.declarations[-1].term()
    previous = tidied(body_at(reduction.goal.conclusion, t - 1)).args[1]
    recent = Draft(step).keeping(lambda h: h.op != "all" or h in reduction.goal.hypotheses)
    last = recent.finish(lambda g: _one_round(g, prover, Mode(t), previous))
    return reduction.conclude(_one_round(base, prover, Mode(), None), last)


def _one_round(goal: Goal, prover: Prover, mode: Mode, previous: Term | None) -> Theorem:
    """0 <= E(slack): write the slack through the round before, average, and compare with a multiple of its slack."""
    mean = goal.conclusion.args[1]
    path = Draft(goal.showing(le(0, mean.args[0]))).keeping(lambda h: chance.is_fixed(goal, h))
    earlier = [le(0, previous.args[0])] if previous else []
    sketch = with_background(Draft(path.goal.assuming(*earlier)), prover).simplified().goal
    stepping = replace(mode, previous=earlier[0] if earlier else None)
    try:
        written, before = unrolled(Workspace(sketch, prover, stepping, establish))
    except Undecided:
        raise GaveUp("it is not plain which rule gives an entry inside the mean") from None
    if not is_relation(written.goal.conclusion):
        raise GaveUp("one round leaves no comparison to average")
    averaged = rebuild(mean, [gap(written.goal.conclusion)])
    draft = _at_each_outcome(Draft(goal), prover, [(ONE, mean), (-ONE, averaged)], ZERO, mode)
    draws = [e for e in state(averaged.args[0]) if e.op == "at" and e.data in goal.scope.random]
    latest = [
        e for e in draws if not any(o.data == e.data and (distance(o.args[0], e.args[0]) or 0) > 0 for o in draws)
    ]
    for draw in latest:
        reduction = with_last_draw(draft.goal, averaged, draw, _lags(goal, draw.data))
        draft = draft.then(reduction, establish(reduction.subgoals[0], prover))
        averaged = draft.goal.hypotheses[-1].args[1]

    def compared(_: Goal, factor: Term) -> Theorem:
        weighted = [(ONE, averaged), *([(neat(-factor), previous)] if previous else [])]
        return _at_each_outcome(draft, prover, weighted, ZERO, mode).finish(partial(by_arithmetic, prover=prover))

    factors = dict.fromkeys(_factors(goal, averaged.args[0], gap(before))) if before else [ZERO]
    attempts = [(300.0, partial(compared, factor=factor)) for factor in factors if chance.is_fixed(goal, factor)]
    return first(prover, goal, attempts, "the mean is not known to keep the invariant")


def _lags(goal: Goal, name: str) -> dict[str, int]:
    """For each sequence built on this random one, how far past its own index it reads it."""
    lags = {name: 0}
    dependent = [x.sequence for x in layouts(goal.scope).values() if name in goal.scope.depends([x.sequence.name])]
    for sequence in dependent * 2:
        reads = [
            (distance(e.args[0], rule.indices[0]) or 0) + lags[e.data]
            for rule in sequence.rules
            for e in subterms(rule.body)
            if e.op == "at" and e.data in lags
        ]
        lags.update({sequence.name: max(reads)} if reads else {})
    return lags


def _factors(goal: Goal, now: Term, before: Term) -> Iterator[Term]:
    """Guesses at the multiple of the slack before that the averaged slack is at least."""
    states = [part for part in state(before) if not chance.is_fixed(goal, part)]
    if len(states) == 1 and states[0].is_scalar:
        x = states[0]
        n = degree(before, x)
        if n:
            tops = [
                add(*((-1) ** k * comb(n, k) * substitute(p, {x: ZERO + k}) for k in range(n + 1)))
                for p in (now, before)
            ]
            yield neat(tops[0] / tops[1])
        for power in (part for part in ground(before) if part.op == "exp" and x in state(part)):
            sums = [part for part in ground(now) if part.op == "exp" and x in state(part)]
            yield neat(add(*(without(part, [x]) for part in sums)) / (len(sums) or 1) / without(power, [x]))
    yield ONE
    yield from (part.args[0] for part in ground(before) if part.op == "pow" and part.args[1].op != "num")
    for name in (e.data for e in states if e.op == "at" and e.data in goal.scope.recursions):
        body = layouts(goal.scope)[name].main_rule.body
        for entry in (e for e in state(body) if e.op == "at" and e.data == name):
            if (a := coefficient(body, entry)) and a.free <= goal.scope.names:
                yield a**2

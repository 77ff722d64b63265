"""Regret under multiplicative weights, with the log of the total weight as the potential."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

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
    le,
    lt,
    mul,
    num,
    substitute,
    subterms,
)
from symgame.kernel import indices, sums
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.convex.weights import simplest
from symgame.provers.factors import factors
from symgame.provers.induction.invariants import with_bare_sum
from symgame.provers.induction.principle import by_guessed_invariant, inductively, with_last_round
from symgame.provers.induction.schemes import InductionScheme
from symgame.provers.sums.lemmas import about_parameters
from symgame.provers.sums.linear import (
    coefficient,
    difference,
    has_minus_sign,
    nonzero_coefficient,
    simplified_factors,
    simplify,
    summands,
)
from symgame.provers.sums.reading import (
    EXTREMA,
    folds,
    indexed_atoms,
    length,
    mentions,
    newest_name,
    outer,
    over_range_of,
    private_index,
    with_body,
)
from symgame.provers.sums.recursions import layouts, layouts_behind, written_out
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.search.samples import sample
from symgame.tactics import Context, GaveUp, Proof, Tactic, auto, forgetting, only

ROUNDING = 1e-6  # relative


class LogPartition(NamedTuple):
    """An invariant with the log of the total weight, and one on the weight of the expert that the claim names.

    For a learning rate that is tuned to the horizon, they lead to the `untuned` claim, which holds for every rate.
    The `groundwork` is proved by induction first.
    """

    scheme: InductionScheme
    on_comparator: Term | None
    rate: Term
    untuned: Term | None = None
    groundwork: Term | None = None


class Weights(NamedTuple):
    """The total weight before round t. If the recursion divides by a `normaliser`, that total is always 1."""

    total: Term
    normaliser: Term | None = None


def by_log_partition(goal: Goal, context: Context, guess: LogPartition) -> Theorem:
    """Where the weights are a recursion, what the comparator's weight comes to needs an induction of its own.

    >>> goal = goal_of("let T: posint; let a[1..T]: [0, 1]; def w(t) = exp(-sum(a[s] for s in 1..t-1));"
    ...                "show sum(w(t)*a[t]/(w(t) + 1) for t in 1..T) <= log(2) + T/8")
    >>> bool(by_log_partition(goal, Prover(), next(log_partitions(goal, [likeliest_scheme(goal)]))))
    True
    """
    proof = Proof(goal, context)
    if guess.untuned:
        tuning = le(guess.untuned.right, goal.conclusion.right)
        proof = proof.have(tuning, about_parameters)
        proof = proof.have(
            guess.untuned, forgetting(tuning, partial(by_log_partition, guess=guess._replace(untuned=None)))
        )
        return proof.finish(partial(linearly, kept=(tuning, guess.untuned)))
    if guess.rate.op not in ("var", "num"):
        proof = proof.have(lt(0, guess.rate), about_parameters)
    if guess.groundwork:
        proof = proof.have(guess.groundwork, partial(inductively, inner_sums=True))
    if guess.on_comparator:
        proof = with_last_round(proof, replace(guess.scheme, invariant=guess.on_comparator, inner_sums=False))
        context.grant()
    return proof.finish(partial(by_guessed_invariant, scheme=guess.scheme))


def best_expert(claim: Term) -> Term | None:
    """What a claim compares with: the best of the experts' totals, or an average of them under fixed weights."""
    for fold in folds(claim):
        is_extreme = fold.op in EXTREMA and bool(folds(fold.body))
        if is_extreme or (fold.op == "sum" and _total_under_weight(fold)):
            return fold
    return None


def _total_under_weight(average: Term) -> Term | None:
    parts = factors(average.body)
    totals = [part for part in parts if part.op == "sum" and average.index.name in part.free]
    return totals[0] if len(parts) == 2 and totals and any(part.op in ("at", "entry") for part in parts) else None


def by_best_expert(goal: Goal, context: Context, search: Tactic = auto) -> Theorem:
    """Name the best expert, and prove the claim against that one.

    >>> proves(by_best_expert, "let T: posint; let a[1..T, 1..d]: [0, 1]; let u: simplex(d);"
    ...        "show sum(u[i]*sum(a[t, i] for t in 1..T) for i in 1..d) <= T")
    True
    """
    fold = best_expert(goal.conclusion)
    if fold is None:
        raise GaveUp("the claim has no best expert", goal)
    proof = Proof(goal, context)
    if total := fold.op == "sum" and _total_under_weight(fold):
        is_gain = has_minus_sign(simplified_factors(coefficient(difference(goal.conclusion), fold) or ONE))
        best = over_range_of(fold, fold.index, total, "max_of" if is_gain else "min_of")
        order = le(fold, best) if is_gain else le(best, fold)
        proof = proof.have(order, only("sums"))
        weaker = substitute(goal.conclusion, {fold: best})
        lean = Proof(goal.showing(weaker), context).finish(partial(by_best_expert, search=search))
        proof = proof.using(lean)
        return proof.finish(partial(linearly, kept=[h for h in proof.goal.hypotheses if h.op != "all"]))
    proof = proof.by(sums.with_attained, fold).simplified()
    equation = eq(fold, tidied(body_at(fold, newest_name(proof.goal))))
    return proof.by(indices.by_rewriting, [equation]).finish(search)


def log_partitions(goal: Goal, schemes: list[InductionScheme]) -> Iterator[LogPartition]:
    """Where a round's loss is an average or a vote under weights, the log of their total replaces the best loss."""
    fixed = (s for s in schemes if s.running() and all(s.t.name not in total.body.free for total in s.running()))
    if not (scheme := next(fixed, None)):
        return
    scheme = with_bare_sum(scheme)
    rules = {name: layout.main_rule.body for name, layout in layouts(goal.scope).items()}
    defined = [name for name, rule in rules.items() if mentions(rule, "div", "exp", "sum")]
    added = written_out(scheme.added_by_round(), goal.scope, defined)
    candidates = [Weights(total) for total in _normalisers(added, scheme.t)] or _tables(goal, scheme.t)
    for weights in candidates:
        rate = _price_of_experts(difference(scheme.invariant), weights.total)
        rate = rate or _learning_rate(goal, added, *rules.values())
        if rate and (guess := _guess(goal, scheme, weights, rate)):
            yield guess


def _tables(goal: Goal, t: Term) -> list[Weights]:
    """The recursions that have an entry for each expert, and multiply it by something in each round."""
    found = []
    for layout in layouts_behind(goal.scope, goal.conclusion.free):
        if layout.explicit or len(layout.main_rule.indices) != 2 or layout.backward or not layout.start:
            continue
        i = private_index(goal)
        now, later = ([k, i][:: -1 if layout.axis else 1] for k in (tidied(t + layout.start - 1), t + layout.start))
        total = binder("sum", i, *layout.main_rule.ranges[1 - layout.axis], layout.entry(*now))
        rule = written_out(tidied(layout.main_rule.value(*later)), goal.scope)
        divisors = [part.denominator for part in factors(rule) if part.op == "div" and part.denominator.op == "sum"]
        if rule.op != "add":
            found.append(Weights(total, next(iter(divisors), None)))
    return found


def _guess(goal: Goal, scheme: InductionScheme, weights: Weights, rate: Term) -> LogPartition | None:
    t, (left, right), total = scheme.t, scheme.invariant.args, weights.total
    before, untuned = tidied(scheme.running()[0].low - 1), None
    if scheme.end.free & rate.free and not indexed_atoms(right):
        price = apply("log", _count(total)) / rate
        if not (share := _least_value(goal, (goal.conclusion.right - price) / (rate * (scheme.end - before)))):
            return None
        right = price + share * rate * tidied(t - before)
        untuned = le(goal.conclusion.left, scheme.at(right, scheme.end))
    apart = {total: _with_expert_apart(total) for total in scheme.running()}
    parts = [part for part in summands(substitute(left - right, apart)) if t.name in part.free]
    losses = [part for part in parts if not _is_comparator(part, total, goal)]
    gain = add(*(_times(part, rate) for part in parts if part not in losses))
    now, first = (apply("log", scheme.at(total, k + 1)) for k in (t, before))
    groundwork = None
    if weights.normaliser:
        s = private_index(goal, "s")
        now, first = binder("sum", s, before + 1, t, apply("log", scheme.at(weights.normaliser, s))), ZERO
        gain, groundwork = gain - now, forall(t, tidied(before + 1), scheme.end + 1, eq(total, 1))
    invariant = le(add(*losses) + (now - first) / rate, 0)
    guess = replace(scheme.claiming(invariant), start=before, inner_sums=total.op == "sum")
    return LogPartition(guess, _weight_of_comparator(guess, total, gain), rate, untuned, groundwork)


def _with_expert_apart(total: Term) -> Term:
    """A sum of regrets as the learner's sum less the expert's."""
    terms = total.body.args if total.body.op == "add" else []
    own = [term for term in terms if term.op == "neg" and term.operand.op in ("at", "entry")]
    if len(own) != 1:
        return total
    return with_body(total, add(*(term for term in terms if term not in own))) - with_body(total, own[0].operand)


def _times(term: Term, rate: Term) -> Term:
    if term.op == "neg":
        return -_times(term.operand, rate)
    return term.numerator if term.op == "div" and term.denominator is rate else term * rate


def _count(total: Term) -> Term:
    return tidied(length(total)) if total.op == "sum" else num(len(total.args))


def _least_value(goal: Goal, formula: Term) -> Term | None:
    """A simple positive number that a formula in the parameters seems never to be below."""
    values = sample(goal, [formula]).value(formula)
    least = values[np.isfinite(values)].min(initial=np.inf)
    if not 0 < least < np.inf:
        return None
    return num(simplest(Fraction(least * (1 - ROUNDING)), Fraction(least * (1 + ROUNDING))))


def _weight_of_comparator(scheme: InductionScheme, total: Term, gain: Term) -> Term | None:
    """That the log of the named expert's weight has grown by at least its gain."""
    if total.op != "sum" or total.body.op != "at":
        return None
    places = [index for part in subterms(gain) if part.op in ("at", "entry") for index in part.args]
    experts = [k for k in places if k.sort == INT and k.free and k.free <= gain.free - scheme.t.free]
    if not experts:
        return None
    weight = body_at(total, experts[0])
    now, first = (apply("log", scheme.at(weight, index + 1)) for index in (scheme.t, scheme.start))
    return simplify(le(gain, now - first))


def _price_of_experts(slack: Term, total: Term) -> Term | None:
    """The reciprocal of the coefficient of log(N), which is most often the learning rate."""
    weight = nonzero_coefficient(slack, apply("log", _count(total)))
    return weight and simplify(weight.denominator / weight.numerator if weight.op == "div" else 1 / weight)


def _learning_rate(goal: Goal, *terms: Term) -> Term | None:
    """The factors of an exponent that are parameters, or else 1. None if there is no exponential."""
    exponents = [part.operand for part in subterms(*terms) if part.op == "exp"]
    for exponent in exponents:
        parts = [part for part in simplified_factors(exponent) if part.free and not indexed_atoms(part)]
        if parts := [part for part in parts if part.free <= goal.scope.names]:
            return simplify(mul(*parts))
    return ONE if exponents else None


def _normalisers(added: Term, t: Term) -> list[Term]:
    """The sums that change with the round, and by which a round's loss divides."""
    denominators = dict.fromkeys(part.denominator for part in subterms(added) if part.op == "div")
    return [d for d in denominators if d.op in ("add", "sum") and t.name in d.free and d.free <= added.free]


def _is_comparator(term: Term, total: Term, goal: Goal) -> bool:
    """Whether a term is the loss of the best expert, or of one that the claim names."""
    if outer(term, "min", "max", *EXTREMA):
        return True
    if total.op == "sum" and total.body.op == "at" and total.body.name in goal.scope.depends(term.free):
        return False
    bodies = [written_out(fold.body, goal.scope) for fold in folds(term)]
    is_plain = all(body.op in ("at", "entry") for body in bodies)
    is_of_one = total.op == "sum" and not folds(*bodies) and all(map(indexed_atoms, bodies))
    return bool(indexed_atoms(term)) and (is_plain or is_of_one)

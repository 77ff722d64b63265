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
from symgame.provers.induction.comparators import (
    Weights,
    is_comparator,
    names_of_comparator,
    weight_of_comparator,
    with_expert_apart,
)
from symgame.provers.induction.invariants import with_bare_sum
from symgame.provers.induction.principle import by_guessed_invariant, inductively, with_last_round
from symgame.provers.induction.round_by_round import by_guesses
from symgame.provers.induction.schemes import InductionScheme
from symgame.provers.sums.lemmas import about_parameters, by_expanding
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
    over_range_of,
    private_index,
    with_body,
)
from symgame.provers.sums.recursions import layouts, layouts_behind, written_out
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.search.samples import sample
from symgame.tactics import Context, GaveUp, Proof, Tactic, auto, forgetting, only

ROUNDING, SLACK = 1e-6, 0.2  # relative: for a least value that the samples attain, and for one that they approach
SIMPLE = 100  # the largest denominator of such a value


class LogPartition(NamedTuple):
    """An invariant with the log of the total weight, and one on the weight of the comparator.

    For a learning rate that is tuned to the horizon, they lead to the `untuned` claim, which holds for every rate.
    The `groundwork` is proved by induction first. The claim's sums of regrets are equal to those that are `apart`.
    """

    scheme: InductionScheme
    on_comparator: InductionScheme | None
    rate: Term
    untuned: Term | None = None
    groundwork: Term | None = None
    apart: tuple[Term, ...] = ()
    is_plain: bool = True  # whether the learner pays a mean of the losses, against one expert, and shares no weight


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
    if not guess.is_plain:
        return _round_by_round(proof, guess)
    if guess.groundwork:
        proof = proof.have(guess.groundwork, partial(inductively, inner_sums=True))
    if guess.on_comparator:
        proof = with_last_round(proof, guess.on_comparator)
        context.grant()
    return proof.finish(partial(by_guessed_invariant, scheme=guess.scheme))


def _round_by_round(proof: Proof, guess: LogPartition) -> Theorem:
    for equation in guess.apart:
        proof = proof.rewrite(equation, by_expanding)
    schemes = filter(None, (guess.on_comparator, guess.scheme))
    invariants = [scheme.for_all_rounds(scheme.invariant) for scheme in schemes]
    groundwork = [guess.groundwork] if guess.groundwork else []
    proof.context.grant()
    return proof.finish(partial(by_guesses, invariants=invariants, groundwork=groundwork))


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
        rate = rate or _learning_rate(goal, added, *rules.values()) or (ONE if weights.normaliser else None)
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
        own = [part for part in (rule.args if rule.op == "add" else [rule]) if layout.entry(*now) in subterms(part)]
        parts = factors(own[0]) if len(own) == 1 else []
        divisors = [part.denominator for part in parts if part.op == "div" and part.denominator.op == "sum"]
        if rule.op != "add":
            found.append(Weights(total, next(iter(divisors), None)))
        elif divisors:
            unshared = mul(*filter(indexed_atoms, parts))
            found.append(Weights(total, divisors[0], with_body(total, simplify(unshared))))
    return found


def _guess(goal: Goal, scheme: InductionScheme, weights: Weights, rate: Term) -> LogPartition | None:
    t, (left, right), total = scheme.t, scheme.invariant.args, weights.total
    before, untuned = tidied(scheme.running()[0].low - 1), None
    if _is_tuned(goal, scheme, rate):
        if not (bound := _untuned_bound(goal, scheme, _count(total), rate)):
            return None
        factor = coefficient(goal.conclusion.left, scheme.at(scheme.running()[0], scheme.end)) or ONE
        right, untuned = bound, le(goal.conclusion.left, simplify(factor * scheme.at(bound, scheme.end)))
    names = names_of_comparator(goal, weights)
    apart = {total: with_expert_apart(total, names) for total in scheme.running()}
    parts = summands(substitute(left - right, apart))
    parts = [part for part in parts if t.name in part.free or (weights.unshared and part.free & names)]
    losses = [part for part in parts if not is_comparator(part, total, goal, names)]
    gain = add(*(_times(part, rate) for part in parts if part not in losses))
    now, first = (apply("log", scheme.at(total, k + 1)) for k in (t, before))
    groundwork = None
    if weights.normaliser:
        s = private_index(goal, "s")
        now, first = binder("sum", s, before + 1, t, apply("log", scheme.at(weights.normaliser, s))), ZERO
        gain, groundwork = gain - now, forall(t, tidied(before + 1), scheme.end + 1, eq(total, 1))
    invariant = le(add(*losses) + (now - first) / rate, 0)
    guess = replace(scheme.claiming(invariant), start=before, inner_sums=total.op == "sum")
    on_comparator = weight_of_comparator(goal, guess, weights, gain, names)
    equations = [eq(scheme.at(x, scheme.end), scheme.at(y, scheme.end)) for x, y in apart.items() if x is not y]
    is_plain = not (weights.unshared or (on_comparator and on_comparator.inner_sums) or _is_curved(scheme))
    return LogPartition(guess, on_comparator, rate, untuned, groundwork, tuple(equations), is_plain)


def _is_tuned(goal: Goal, scheme: InductionScheme, rate: Term) -> bool:
    """Whether the rate depends on the horizon, or a hypothesis makes the horizon long enough for the experts."""
    is_long = any(h.op == "le" and h.right is scheme.end and mentions(h.left, "log") for h in goal.hypotheses)
    return bool(scheme.end.free & rate.free or is_long) and not indexed_atoms(scheme.invariant.right)


def _untuned_bound(goal: Goal, scheme: InductionScheme, experts: Term, rate: Term) -> Term | None:
    """The price of the experts, and for each round the multiple of the rate that the claim's bound leaves room for."""
    before, price = tidied(scheme.running()[0].low - 1), apply("log", experts) / rate
    room = scheme.at(scheme.invariant.right, scheme.end) - price
    share = _least_value(goal, room / (rate * (scheme.end - before)))
    return share and price + share * rate * tidied(scheme.t - before)


def _is_curved(scheme: InductionScheme) -> bool:
    """Whether the learner pays a convex function of its forecast."""
    learner = scheme.running()[0]
    return any(part.op in ("abs", "pow", "call") for part in summands(learner.body))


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
    value = simplest(Fraction(least * (1 - ROUNDING)), Fraction(least * (1 + ROUNDING)))
    return num(value if value.denominator <= SIMPLE else simplest(Fraction(least * (1 - SLACK)), Fraction(least)))


def _price_of_experts(slack: Term, total: Term) -> Term | None:
    """The reciprocal of the coefficient of log(N), which is most often the learning rate."""
    weight = nonzero_coefficient(slack, apply("log", _count(total)))
    if not weight or indexed_atoms(weight):
        return None
    return simplify(weight.denominator / weight.numerator if weight.op == "div" else 1 / weight)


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

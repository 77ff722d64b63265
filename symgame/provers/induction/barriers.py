"""A weighted sum below a concave function F of the total weight S, by a logarithmic barrier with a tuned margin.

The slope eps of F at S is a price for weight. Each term w*h pays eps*w, and the excess of h over eps is paid by the
fall of a potential log(1 + eps - load), for a load that stays between 0 and 1. Such a potential falls by at most
log(1 + 1/eps) in all. For a matrix load, it is the logarithm of the determinant.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.terms import (
    ONE,
    ZERO,
    Term,
    apply,
    body_at,
    conjunction,
    conjuncts,
    forall,
    le,
    loewner,
    lt,
    mul,
    substitute,
)
from symgame.kernel import indices, logic
from symgame.kernel.facts import Instance
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors
from symgame.provers.induction.sequence_lemmas import sequence_lemmas
from symgame.provers.sums.lemmas import about_parameters, by_assumption, ends_of, using_all, with_lemma
from symgame.provers.sums.linear import nonzero_coefficient, normal_form, partial_derivative, simplify, substitute_index
from symgame.provers.sums.reading import (
    folds,
    is_column,
    is_inequality,
    length,
    mentions,
    newest_name,
    outer,
    private_index,
    same_range,
    scalar_sums,
    universals,
)
from symgame.provers.sums.recursions import layouts_behind
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.provers.sums.unrolling.tactic import by_unrolling, by_unrolling_deeper, directly
from symgame.tactics import Context, Effort, GaveUp, Proof, auto, if_plausible, limited

RANGE = "barriers.the_range_of_a_barrier"
EXCHANGE = "barriers.a_rank_one_exchange_under_a_barrier"
WEIGHTED_SUM = "barriers.a_weighted_sum_under_a_potential"


class Weighting(NamedTuple):
    """The term of round t in a sum is at most `weight` times `rest`. The weights are at most `cap`.

    They add up to `unit` times `measure`, which is a part of the claim's bound.
    """

    t: Term
    weight: Term
    rest: Term
    cap: Term
    measure: Term
    unit: Term = ONE


class Load(NamedTuple):
    """A number at round t; or a matrix, whose product with the `design` has its eigenvalues between 0 and 1."""

    state: Term
    design: Term | None = None

    @property
    def size(self) -> Term:
        return self.state.shape[0] if self.design else ONE

    def is_bounded(self) -> Term:
        if self.design:
            return loewner(self.state * self.design * self.state, self.state)
        return conjunction(le(0, self.state), le(self.state, 1))

    def barrier(self, margin: Term) -> Term:
        if self.design:
            return apply("log", apply("det", (1 + margin) * apply("I", self.size) - self.state * self.design))
        return apply("log", 1 + margin - self.state)


def by_barrier(goal: Goal, context: Context) -> Theorem:
    """Tune the margin first, since that is a step about numbers. Then bound the load, and add up the rounds.

    >>> from symgame.provers.induction.strategy import prepared
    >>> proves(partial(prepared, tactic=by_barrier),
    ...        "let T: posint; let r[1..T]: nonneg; def u[T] = 1; def u[t-1] = (u[t] - r[t])*(1 + r[t]) for t in 1..T;"
    ...        "given r[t] <= u[t] for t in 1..T; show sum(r[t] for t in 1..T) <= 1 + log(1 + T)")
    True
    """
    left, bound = goal.conclusion.args
    t, total = private_index(goal, "t"), scalar_sums(left)[0]
    factor = nonzero_coefficient(left, total)
    for weighting, load in product(_weightings(goal, total, t), _loads(goal, t)):
        slope = partial_derivative(bound, weighting.measure)
        if not (factor and slope) or slope is ZERO:
            continue
        margin = normal_form(goal, slope / (factor * weighting.unit))
        estimate = le(total, _cost(weighting, load, margin))
        signs = lt(0, margin), le(0, weighting.cap), le(0, factor)
        tuning = conjunction(*signs, le(substitute(left, {total: estimate.right}), bound))
        if context.plausible(goal.showing(conjunction(estimate, tuning))):
            proof = Proof(goal, context).have(tuning, limited(_about_totals, Effort.QUICK))
            proof = using_all(proof, sequence_lemmas(goal, context))
            proof = proof.have(estimate, partial(_at_any_margin, weighting=weighting, load=load, margin=margin))
            return proof.finish(partial(linearly, kept=(*conjuncts(tuning), estimate)))
    raise GaveUp("no barrier pays for this sum", goal)


def _loads(goal: Goal, t: Term) -> Iterator[Load]:
    """The backward recursions that may be loads: of numbers, or of matrices that start as an inverse."""
    for layout in layouts_behind(goal.scope, goal.conclusion.free.union(*(h.free for h in goal.hypotheses))):
        if not (layout.backward and layout.has_one_index and layout.initial_rules):
            continue
        start, horizon = layout.initial_rules[0].body, layout.span[1]
        if start.is_scalar:
            yield Load(layout.entry(t))
        elif start.op in ("inv", "pinv"):
            yield Load(layout.entry(t), substitute_index(layout.initial_rules[0].value(horizon).operand, horizon, t))


def _weightings(goal: Goal, total: Term, t: Term) -> Iterator[Weighting]:
    """The weights are the terms of a sum in the bound. With no such sum, every round counts at the largest weight."""
    term = simplify(body_at(total, t))
    others = [other for other in scalar_sums(goal.conclusion.right) if same_range(other, total)]
    for other in others:
        weight = body_at(other, t)
        if (rest := simplify(substitute(term, {weight: ONE}))) is not term:
            yield from (Weighting(t, weight, rest, cap, other) for cap in _caps(goal, weight, t))
    if not others:
        beside_form = [x for x in factors(term) if mentions(term, "matmul") and not mentions(x, "matmul")]
        weight = mul(*beside_form, *(scaled.args[0] for scaled in outer(term, "scale")))
        rest = simplify(substitute(term, {weight: ONE}))
        caps = _caps(goal, weight, t)
        yield from (Weighting(t, cap, rest, cap, tidied(length(total)), cap) for cap in caps)


def _caps(goal: Goal, weight: Term, t: Term) -> list[Term]:
    """The weight with its entry at a bound: a maximum that the claim has, or a hypothesis on every round. Or else 1."""
    bounds = [(body_at(largest, t), largest) for largest in outer(goal.conclusion.right, "max_of")]
    bounds += [(x.left, x.right) for h in universals(goal.hypotheses) if is_inequality(x := body_at(h, t))]
    bounds += [(size.operand, bound) for size, bound in bounds if size.op == "abs"]
    caps = (simplify(substitute(weight, {part: bound})) for part, bound in bounds)
    return [cap for cap in dict.fromkeys((*caps, ONE)) if t.name not in cap.free]


def _cost(weighting: Weighting, load: Load, margin: Term) -> Term:
    fall = apply("log", 1 + margin) - apply("log", margin)
    return margin * weighting.unit * weighting.measure + weighting.cap * load.size * fall


def _about_totals(goal: Goal, context: Context) -> Theorem:
    """Of the sums and maxima, only the signs matter."""
    proof, totals = Proof(goal, context), folds(goal.conclusion)
    for total in totals:
        proof = proof.learn(lt(0, total), if_plausible) or proof.learn(le(0, total), auto) or proof
    return proof.by(indices.by_naming, totals).finish(about_parameters)


def _at_any_margin(goal: Goal, context: Context, weighting: Weighting, load: Load, margin: Term) -> Theorem:
    """The estimate, with a new name for the margin."""
    t, total, cap = weighting.t, goal.conclusion.left, weighting.cap
    rounds, states = partial(forall, t, *total.ends), partial(forall, t, tidied(total.low - 1), total.high)
    proof = Proof(goal, context).keeping(lambda h: not (h.op == "le" and mentions(h, "log")))
    proof = proof.have(rounds(conjunction(le(0, weighting.weight), le(weighting.weight, cap))), by_unrolling_deeper)
    proof = proof.by(indices.by_naming, [margin])
    margin = newest_name(proof.goal)
    proof = proof.have(states(load.is_bounded()), by_unrolling)
    context.grant()

    barrier = load.barrier(margin)
    low, high = (load.size * apply("log", end) for end in (margin, 1 + margin))
    fall = le(apply("max", weighting.rest - margin, 0), substitute_index(barrier, t, t - 1) - barrier)
    in_range, falls = by_unrolling_deeper, by_unrolling_deeper
    if load.design:
        values = {"d": load.size, "eps": margin, "Q": load.state, "A": load.design}
        in_range = partial(_by_lemma, name=RANGE, t=t, values=values)
        falls = partial(_by_lemma, name=EXCHANGE, t=t, values=values | _exchange(load, weighting))
    proof = proof.have(states(conjunction(le(low, barrier), le(barrier, high))), in_range).have(rounds(fall), falls)

    terms = {"c": body_at(total, t), "w": weighting.weight, "h": weighting.rest, "Phi": barrier}
    sequences: dict[str, Instance] = {name: (t, term) for name, term in terms.items()}
    constants = {"eps": margin, "M": cap, "low": low, "high": high, **ends_of(total)}
    proof = with_lemma(proof, WEIGHTED_SUM, by_unrolling, **sequences, **constants)
    return proof.keeping(lambda h: h is proof.goal.hypotheses[-1]).finish(directly)


def _exchange(load: Load, weighting: Weighting) -> dict[str, Term]:
    """The values with which round t moves the outer product of its vector out of the design."""
    t, vectors = weighting.t, [entry for entry in outer(weighting.rest, "at") if is_column(entry)]
    if not (vectors and load.design):
        raise GaveUp("the round has no vector")
    state, design = (substitute_index(part, t, t - 1) for part in (load.state, load.design))
    return {"v": vectors[0], "Q0": state, "A": design, "A1": load.design}


def _by_lemma(goal: Goal, context: Context, name: str, t: Term, values: dict[str, Term]) -> Theorem:
    """A statement about every round, from a lemma whose values are said of round t."""
    proof = Proof(goal, context).by(logic.forall_intro)
    at_round = {key: substitute_index(value, t, newest_name(proof.goal)) for key, value in values.items()}
    return with_lemma(proof, name, by_unrolling, **at_round).finish(by_assumption)

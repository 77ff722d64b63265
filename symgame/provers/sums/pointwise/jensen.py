"""Jensen's inequality beside the logarithm of a sum, as in a round of a forecaster that averages its experts.

The loss of the average is at most the average loss if the loss is convex. If its exponential is concave, the average
of that exponential is at most its value at the average.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.terms import MINUS_OO, ONE, OO, Term, body_at, le, substitute, subterms
from symgame.kernel import indices, logic
from symgame.kernel.facts import Instance
from symgame.kernel.theorem import Theorem
from symgame.provers.instances import instantiated
from symgame.provers.sums.lemmas import ends_of, with_lemma
from symgame.provers.sums.linear import partial_derivative, simplify
from symgame.provers.sums.pointwise.search import Node
from symgame.provers.sums.pointwise.tangents import known_totals
from symgame.provers.sums.reading import aggregates, is_quantifier_free, outer, over_range_of, private_index, same_range
from symgame.provers.sums.signs import term_bounds
from symgame.tactics import Context, Effort, Proof, only

CURVED = ("abs", "pow", "max", "call")


class Mean(NamedTuple):
    """A `term` that is the mean of `value` under `weight`, both said of the index i. The weights add up to `total`."""

    term: Term
    over: Term
    i: Term
    weight: Term
    value: Term
    total: Term


def curved_means(node: Node) -> Iterator[tuple[Term, Mean]]:
    """Each function of a mean in the claim that is not linear, with that mean."""
    for mean in _means(node):
        for curve in outer(node.claim, *CURVED):
            if mean.term in subterms(curve) and not aggregates(substitute(curve, {mean.term: mean.value})):
                yield curve, mean


def _means(node: Node) -> Iterator[Mean]:
    """The quotients of two sums, and the sums under weights that are known to add up to 1."""
    i = private_index(node.goal)
    found = [(q, q.numerator, q.denominator, q.denominator) for q in outer(node.claim, "div")]
    for total in node.open("sum"):
        found += [(total, total, known.sum, ONE) for known in known_totals(node, total) if known.value is ONE]
    for term, over, weights, total in found:
        if over.op == weights.op == "sum" and same_range(over, weights):
            weight, body = body_at(weights, i), body_at(over, i)
            if (value := simplify(substitute(body, {weight: ONE}))) is not simplify(body):
                yield Mean(term, over, i, weight, value, total)


def by_jensen(node: Node) -> Theorem | None:
    """Replace a convex function of a mean by the mean of that function, or else the mean of a concave one.

    >>> moves(by_jensen, "let w[1..d]: positive; let x[1..d]: [0, 1]; def W = sum(w[i] for i in 1..d);"
    ...       "show (sum(w[i]*x[i] for i in 1..d)/W)^2 + 2*log(sum(w[i]*exp(-x[i]^2/2) for i in 1..d)) <= 2*log(W)")
    True
    """
    for curve, mean in curved_means(node):
        average = over_range_of(mean.over, mean.i, mean.weight * substitute(curve, {mean.term: mean.value}))
        bound = simplify(average / mean.total)
        if node.plausible(substitute(node.claim, {curve: bound})) and node.have(le(curve, bound), Effort.SEARCH):
            return node.replacing({curve: bound}, exact=True)
        for total in (total for total in node.open("sum") if same_range(total, mean.over) and total is not mean.over):
            if theorem := node.tried(_by_concavity, total, mean):
                return theorem
    return None


def _by_concavity(node: Node, total: Term, mean: Mean) -> Theorem | None:
    term = body_at(total, mean.i)
    unweighted = simplify(substitute(term, {mean.weight: ONE}))
    at_mean = substitute(unweighted, {mean.value: mean.term})
    slope, bound = partial_derivative(at_mean, mean.term), simplify(mean.total * at_mean)
    if mean.i.name in at_mean.free or mean.term not in subterms(at_mean) or slope is None:
        return None
    if not node.plausible(le(total, bound)):
        return None
    sequences = {"w": (mean.i, mean.weight), "x": (mean.i, mean.value)}
    values = {"mean": mean.term, "W": mean.total, **ends_of(total)}
    premise = partial(_premise, mean=mean.term)
    proof = node.proof
    for low, high in _range_of_values(node.goal, mean):
        proof = with_lemma(proof, "jensen.the_range_of_a_mean", premise, **sequences, **values, low=low, high=high)
    line: dict[str, Instance] = {"y": (mean.i, term), "z": (mean.i, unweighted), "value": at_mean, "slope": slope}
    node.adopt(with_lemma(proof, "jensen.jensens_inequality_from_a_tangent", premise, **sequences, **values, **line))
    return node.replacing({total: bound}, exact=True)


def _range_of_values(goal: Goal, mean: Mean) -> list[tuple[Term, Term]]:
    """The constants between which the averaged values lie, by their type or by a hypothesis, if there are two."""
    ends = {upper: end for end, upper in term_bounds(over_range_of(mean.over, mean.i, mean.value), goal)}
    if mean.value.op == "at" and mean.value.name in goal.scope.declared:
        kind = goal.scope.declared[mean.value.name].type
        ends |= {upper: end for end, upper in ((kind.low, False), (kind.high, True)) if end not in (MINUS_OO, OO)}
    return [(ends[False], ends[True])] if len(ends) == 2 else []


def _premise(goal: Goal, context: Context, mean: Term) -> Theorem:
    """In a statement about each term, the mean is just a number."""
    proof = Proof(goal, context)
    if goal.conclusion.op == "all":
        proof = proof.by(indices.by_naming, [mean]).keeping(lambda h: not aggregates(h))
        proof = proof.by(logic.forall_intro).by(instantiated, rounds=2).simplified()
        names = proof.goal.conclusion.free | goal.conclusion.free
        proof = proof.keeping(lambda h: h.free <= names and is_quantifier_free(h))
    return proof.finish(only("scalar", "logic", "transcendental"))

"""A bound on a convex function at a weighted average of the iterates, from one on the weighted sum of its gaps."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, le, lt, mul, subterms
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import about_parameters, ends_of, with_lemma
from symgame.provers.sums.linear import coefficient, normal_form, simplified_factors, simplify, without
from symgame.provers.sums.reading import finite_sums, outer
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.provers.sums.unrolling.tactic import directly
from symgame.tactics import Context, GaveUp, Proof, first, only

JENSEN = "jensen.jensens_inequality_for_vectors"


class Average(NamedTuple):
    """The `value` of a function at `factor` times a `total` of points, each with its `weight`."""

    value: Term
    factor: Term
    total: Term
    weight: Term
    point: Term


def _average(claim: Term) -> Average | None:
    """The function at an average of vectors that an inequality bounds from above."""
    for value in outer(claim.left, "call") if claim.op == "le" and claim.left.is_scalar else ():
        mean = value.args[1]
        for total in finite_sums(mean) if mean.is_matrix and coefficient(claim.left, value) is ONE else ():
            share, point = total.body.args if total.body.op == "scale" else (ONE, total.body)
            parts = simplified_factors(share)
            weight = mul(*(part for part in parts if total.index.name in part.free))
            if factor := coefficient(mean, total):
                fixed = (part for part in parts if total.index.name not in part.free)
                return Average(value, simplify(mul(factor, *fixed)), total, simplify(weight), point)
    return None


def by_average_iterate(goal: Goal, context: Context) -> Theorem:
    """Jensen's inequality, and then the claim about the sum, with the normaliser on the other side.

    >>> proves(by_average_iterate, "let T: posint; let f: convex(d); let x[1..T]: vector(d);"
    ...        "given f(x[t]) <= 1/t for t in 1..T; show f(sum(2*t/(T*(T + 1))*x[t] for t in 1..T)) <= 2/(T + 1)")
    True
    """
    if not (average := _average(goal.conclusion)):
        raise GaveUp("no function is taken at an average", goal)
    (left, right), (function, mean), t = goal.conclusion.args, average.value.args, average.total.index
    sequences = {"w": (t, average.weight), "x": (t, average.point)}
    values = {"f": function, "c": average.factor, "mean": mean, "level": simplify(-without(left, [average.value]))}
    proof = Proof(goal, context).have(lt(0, average.factor), _premise)
    proof = with_lemma(proof, JENSEN, _premise, d=mean.shape[0], **sequences, **values, **ends_of(average.total))
    jensen = proof.goal.hypotheses[-1]
    gaps = next(total for total in finite_sums(jensen.right) if function.free <= total.free)
    on_sum = le(gaps, normal_form(goal, right / average.factor))
    proof = proof.using(Proof(goal.showing(on_sum), context).simplified().finish())
    return proof.finish(partial(linearly, kept=(jensen, on_sum, lt(0, average.factor))))


def _premise(goal: Goal, context: Context) -> Theorem:
    """Weights that are a formula add up by what is known of the parameters alone."""
    if any(part.op == "at" for part in subterms(goal.conclusion)):
        return first(only("scalar", "logic", "sums"), directly)(goal, context)
    return about_parameters(goal, context)

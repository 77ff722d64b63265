"""Rounds that average a table with the rows of a stochastic matrix, as Markov chains and Bellman's operator do."""

from __future__ import annotations

from collections.abc import Sequence

from symgame.core.terms import Term, add, eq, le, mul, substitute
from symgame.kernel import indices, sums
from symgame.provers.rounds.increments import through
from symgame.provers.sums.linear import coefficient
from symgame.provers.sums.operators import by_gaps, by_marginal, gaps, marginals
from symgame.provers.sums.reading import folds, is_inequality, is_quantifier_free, scalar_sums, with_body
from symgame.tactics import Proof, arithmetic


def with_twins_compared(proof: Proof, leads: Sequence[Term]) -> Proof | None:
    """Compare the folds in the hypotheses that apply one operator, as Bellman's, to two tables."""
    goal = proof.goal
    found = [fold for fold in folds(goal.conclusion, *filter(is_quantifier_free, goal.hypotheses)) if fold.is_scalar]
    bounds = [le(a, b + gap) for a, b, gap in gaps(goal.showing(le(add(*found), 0)))]
    if not bounds or set(found) <= set(folds(goal.conclusion)):
        return None
    for bound in bounds:
        proof = proof.have(bound, by_gaps)
    return proof.keeping(is_quantifier_free).by(indices.by_naming, found)


def with_averages_outside(proof: Proof, leads: Sequence[Term]) -> Proof | None:
    """Jensen's inequality in each term of a sum, as for a step of a Markov chain, and then the weights added up."""
    claim = proof.goal.conclusion
    for total in scalar_sums(claim.left) if is_inequality(claim) else ():
        for mean in (x for x in scalar_sums(total.body) if x.body.op == "mul" and not coefficient(total.body, x)):
            weights = [x for x in mean.body.args if total.index.name in x.free]
            value = mul(*(x for x in mean.body.args if x not in weights))
            outside = with_body(total, with_body(mean, mul(*weights, substitute(total.body, {mean: value}))))
            for _, plain in marginals(proof.goal.showing(le(outside, 0))):
                proof = proof.apply(sums.with_comparison(proof.goal, "le", total, outside))
                proof = proof.have(eq(outside, plain), by_marginal).have(bound := le(total, plain), arithmetic)
                return through(proof, substitute(claim, {total: plain}), bound)
    return None


def with_mass_kept(proof: Proof, leads: Sequence[Term]) -> Proof | None:
    """The total after an affine step of a chain is that step's effect on the total before."""
    for total in (total for total in scalar_sums(proof.goal.conclusion) if scalar_sums(total.body)):
        if found := list(marginals(proof.goal.showing(le(expanded := sums.expanded(total), 0)))):
            proof = proof.by(sums.with_linearity, total).simplified().by(indices.by_rewriting, [eq(total, expanded)])
            for double, plain in found:
                proof = proof.rewrite(eq(double, plain), by_marginal)
            return proof
    return None

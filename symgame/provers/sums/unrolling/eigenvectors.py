"""One round of a power method, under a hypothesis that bounds the matrix beside one of its eigenvectors."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.terms import eq
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.reading import outer
from symgame.provers.sums.unrolling.one_round import over_numbers
from symgame.tactics import Context, GaveUp, Proof, lemmas, only

LEMMA = "spectra.the_complement_of_an_eigenvector"


def has_spectral_gap(goal: Goal) -> bool:
    """Whether a hypothesis bounds the norm of a difference of matrices, and the conclusion has a vector's."""
    is_given = any(norm.operand.op == "add" for h in goal.hypotheses for norm in outer(h, "opnorm"))
    return is_given and bool(outer(goal.conclusion, "norm"))


def by_spectral_gap(goal: Goal, context: Context) -> Theorem:
    """The part along the eigenvector grows by its eigenvalue, and the rest by no more than the bound.

    >>> proves(by_spectral_gap, "let A: symmetric(d); let v, x: vector(d); given norm(v) = 1 and A*v = 2*v;"
    ...        "given opnorm(A - 2*v*v') <= 1 and norm(x) = 1; show norm(A*x)^2 <= 1 + 3*dot(v, x)^2")
    True
    """
    for found in lemmas.instances(goal, [lemmas.named(LEMMA)]):
        proof = Proof(goal, context).apply(found.applied(goal), only("scalar", "matrix"))
        for product in outer(goal.conclusion, "matmul"):
            if product.is_scalar and product.args[1].op == "scale":
                row, (factor, vector) = product.args[0], product.args[1].args
                proof = proof.rewrite(eq(product, factor * (row * vector)), only("convex", "matrix"))
        proof = proof.by(lemmas.respelled, goal).keeping(
            lambda h: all(side.is_scalar for side in h.args) or h.op == "not"
        )
        return proof.close(over_numbers(proof.goal, context, proof.goal.hypotheses))
    raise GaveUp("no eigenvector is given", goal)

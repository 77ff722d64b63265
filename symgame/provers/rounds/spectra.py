"""A rate that is an extreme eigenvalue of a sum of matrices, as those of Kaczmarz's method and its kin are."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ZERO, Term, eq, le, lt, mul
from symgame.kernel import sums
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors
from symgame.provers.rounds.increments import side_condition
from symgame.provers.sums.lemmas import with_lemma
from symgame.provers.sums.linear import coefficient, normal_form, simplify, slack_of, without
from symgame.provers.sums.reading import is_inequality, is_square, outer
from symgame.provers.sums.unrolling.base_goals import by_other_provers
from symgame.provers.sums.unrolling.tactic import by_unrolling
from symgame.tactics import Context, Proof


def by_rayleigh(proof: Proof, leads: Sequence[Term]) -> Proof | None:
    """Where the eigenvalue multiplies a squared length, put the quadratic form for both, and compare term by term."""
    claim = proof.goal.conclusion
    for top in (top for top in outer(claim, "lambda_max") if outer(top, "sum") and is_inequality(claim)):
        parts = factors(coefficient(slack_of(claim), top) or ZERO)
        for square in (part for part in parts if is_square(part) and part.base.op == "norm"):
            return _with_form(proof, top, square.base.args[0], [part for part in parts if part is not square])
    return None


def _with_form(proof: Proof, top: Term, v: Term, weights: list[Term]) -> Proof:
    """The slack is `rest + weights*top*norm(v)^2`. A divisor with a sum, such as a trace, is multiplied up."""
    goal, A = proof.goal, top.operand
    divisors = {x: x.denominator for x in weights if x.op == "div" and outer(x, "sum")}
    rest = without(slack_of(goal.conclusion), [top])
    plain = normal_form(goal, rest)
    form = mul(-1, *(x for x in weights if x not in divisors), v.T * A * v)
    signs = [lt(0, divisor) for divisor in divisors.values()]
    for sign in signs:
        proof = proof.have(sign, side_condition)
    proof = proof.have(le(simplify(form), mul(plain, *divisors.values())), partial(_by_terms, like=outer(A, "sum")[0]))
    proof = proof.have(eq(rest, plain), _by_vector_algebra)
    proof = with_lemma(proof, "spectra._rayleighs_bound", side_condition, d=A.shape[0], A=A, v=v)
    return proof.keeping(lambda h: h in signs or h not in goal.hypotheses)


def _by_vector_algebra(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).keeping(lambda h: not outer(h, "sum")).finish(by_other_provers)


def _by_terms(goal: Goal, context: Context, like: Term) -> Theorem:
    return Proof(goal, context).by(sums.by_terms, like).finish(by_unrolling)

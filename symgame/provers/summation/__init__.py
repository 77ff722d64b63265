"""Equations that give a sum's value. The certificates come from `algebra`, which also finds the closed forms."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.terms import Term, eq, subterms
from symgame.kernel.series import is_series
from symgame.kernel.sums import is_fold
from symgame.kernel.theorem import Theorem
from symgame.provers.summation.identities import by_shifts
from symgame.provers.summation.kinks import by_pieces
from symgame.provers.summation.series import by_convergence_tests, by_values, series_in
from symgame.provers.summation.telescoping import by_certificate
from symgame.provers.sums.reading import outer
from symgame.tactics import Context, GaveUp, Proof, arithmetic, first

_convergence = first(by_convergence_tests, by_values, reason="the series is not known to converge")


def prove(goal: Goal, context: Context) -> Theorem:
    """Prove that a finite sum has the value on the other side of an equation, or put in the values of series.

    >>> proves(prove, "let n: natural; show n*2^n/2 = sum(k*binomial(n, k) for k in 0..n)")
    True
    """
    claim = goal.conclusion
    if claim.op == "finite" and is_series(claim.operand):
        return _convergence(goal, context)
    if series_in(claim):
        return by_values(goal, context)
    folds = [part for part in subterms(claim) if part.is_binder]
    if any(outer(fold.body, "abs") for fold in folds):
        return by_pieces(goal, context)
    return _one_sum(goal, context, folds) if folds else by_shifts(goal, context)


def _one_sum(goal: Goal, context: Context, folds: list[Term]) -> Theorem:
    claim = goal.conclusion
    if claim.op != "eq" or len(folds) != 1 or folds[0] not in claim.args or folds[0].op != "sum":
        raise GaveUp("this is not the value of one sum", goal)
    if not (is_fold(folds[0]) and folds[0].is_scalar):
        raise GaveUp("this is not a finite sum of scalars", goal)
    if claim.left is folds[0]:
        return by_certificate(goal, context)
    return Proof(goal, context).have(eq(claim.right, claim.left), by_certificate).finish(arithmetic)

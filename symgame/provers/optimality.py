"""Projections and minimisers: add the equation that defines each."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import Term, subterms
from symgame.kernel import logic
from symgame.kernel.convexity import optimality, with_optimality
from symgame.kernel.theorem import Reduction


def undescribed(goal: Goal) -> list[Term]:
    """The terms whose equation is not yet a hypothesis. One that is already a fixed point needs none."""
    found = []
    for part in subterms(goal.conclusion, *goal.hypotheses, under_binders=False):
        fact = optimality(goal, part)
        if fact and unfold(fact) not in goal.hypotheses and not (part.op == "grad" and _is_fixed(goal, part)):
            found.append(part)
    return found


def _is_fixed(goal: Goal, projection: Term) -> bool:
    point = projection.args[1]
    return any(h.op == "eq" and h.args == (projection, point) for h in goal.hypotheses)


def described(goal: Goal) -> Reduction:
    reduction = logic.unchanged(goal)
    for term in undescribed(goal):
        reduction = reduction.then(with_optimality(reduction.rest, term))
    return reduction

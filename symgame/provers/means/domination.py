"""That an expectation is finite, by a bound on its body."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.terms import MINUS_OO, OO, Term, apply
from symgame.kernel.means import rules
from symgame.kernel.means.places import Place
from symgame.kernel.theorem import Theorem
from symgame.provers.means.closing import pointwise
from symgame.provers.means.reading import affine, interval
from symgame.tactics import Context, GaveUp, each


def by_domination(goal: Goal, context: Context) -> Theorem:
    """A value between known ends, or the exponential of a multiple of one."""
    if goal.conclusion.body.op != "integrable" or not goal.conclusion.body.args[1].is_scalar:
        raise GaveUp("this is not about the expectation of a scalar", goal)
    field, value = goal.conclusion.body.args
    bound = _size(value.operand if value.op == "exp" else value, field, Place(goal))
    return each(rules.by_domination(goal, apply("exp", bound) if value.op == "exp" else bound), pointwise, context)


def _size(value: Term, field: Term, place: Place) -> Term:
    """A known bound on the absolute value of a term."""
    form = affine(value, field, place)
    if not form.parts:
        return apply("abs", value)
    factor, core = form.factored()
    low, high = interval(core, field, place)
    if low is MINUS_OO or high is OO:
        raise GaveUp("no bound on this value is known")
    return apply("abs", form.constant) + apply("abs", factor) * (apply("abs", low) + apply("abs", high))

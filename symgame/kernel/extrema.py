"""The rules for an inf or a sup over an interval: it is the best bound on its body there.

In the total logic a body has a value at every point, and `finite` says that these values have a real inf or sup.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.remarks import worded
from symgame.core.terms import (
    MINUS_OO,
    OO,
    REAL,
    TRUE,
    ZERO,
    Term,
    apply,
    binder,
    body_at,
    conjunction,
    eq,
    implication,
    le,
    lt,
    range_of,
)
from symgame.kernel.analysis import limits
from symgame.kernel.logic import is_new_real, may_replace, well_formed
from symgame.kernel.rewriting import Rewriting
from symgame.kernel.theorem import Reduction, require


def no_worse(limit: Term, a: Term, b: Term) -> Term:
    """a <= b for an inf, and a >= b for a sup."""
    return le(a, b) if limit.op == "inf" else le(b, a)


def inhabited(limit: Term) -> Term:
    """The condition that the range has a point in it."""
    _, low, high, _ = limit.args
    return TRUE if low is MINUS_OO or high is OO else (lt if any(limit.data) else le)(low, high)


def _check(goal: Goal, limit: Term, *values: Term) -> None:
    well_formed(goal, limit, *values)
    require(limit.op in ("inf", "sup") and limit.args[0].sort == REAL, "expected an inf or a sup")
    require(all(term is unfold(term) and term.is_scalar for term in (limit, *values)), "expected unfolded scalars")


def with_bound(goal: Goal, limit: Term, bound: Term) -> Reduction:
    """A bound on the body, over a range that is not empty, makes the limit finite and bounds it."""
    _check(goal, limit, bound)
    x = goal.with_variable(limit.args[0].data, REAL)[1]
    _, low, high, _ = limit.args
    everywhere = binder("all", x, low, high, no_worse(limit, bound, body_at(limit, x)), limit.data)
    known = goal.assuming(apply("finite", limit), no_worse(limit, bound, limit))
    subgoals = (goal.showing(inhabited(limit)), goal.showing(everywhere), known)
    return Reduction(goal, subgoals, "extrema", worded("bounding the objective at each point"))


def with_point(goal: Goal, limit: Term, point: Term) -> Reduction:
    """A finite limit is no worse than its body at any point of the range."""
    _check(goal, limit, point)
    may_replace(goal, {limit.args[0]: point}, limit)
    premise = conjunction(apply("finite", limit), range_of(limit, point))
    fact = unfold(implication(premise, no_worse(limit, limit, body_at(limit, point))))
    return Reduction(goal, (goal.assuming(fact),), "extrema", worded("taking ", eq(limit.index, point)))


def by_value(goal: Goal, limit: Term, value: Term) -> Reduction:
    """Where a limit is known to be finite and to have this value, write the value for it."""
    _check(goal, limit, value)
    known = {apply("finite", limit): TRUE, limit: value}
    require({apply("finite", limit), eq(limit, value)} <= set(goal.hypotheses), "the value is not known")
    rewriting = Rewriting(goal.scope, known)
    conclusion, *hypotheses = (unfold(rewriting(term)) for term in (goal.conclusion, *goal.hypotheses))
    rewritten = replace(goal, hypotheses=(), conclusion=conclusion).assuming(*hypotheses)
    return Reduction(goal, (rewritten,), "extrema")


def with_approach(goal: Goal, u: Term, gap: Term) -> Reduction:
    """A term that is not negative for u in (0, 1/4] has no negative limit as u falls to 0."""
    require(is_new_real(goal, u) and gap is unfold(gap) and gap.is_scalar, "expected a new real name and a scalar")
    well_formed(goal, gap, new=[u])
    value, exists = limits.limit(gap, u, ZERO, 1)
    near = binder("all", u, 0, Fraction(1, 4), le(0, gap), (True, False))
    subgoals = (goal.showing(exists), goal.showing(near), goal.assuming(le(0, value)))
    return Reduction(goal, subgoals, "extrema", worded("letting ", u, " fall to 0"))

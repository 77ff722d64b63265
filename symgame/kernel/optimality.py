"""What defines a projection, a prox or an argmin."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.duties import in_sequence
from symgame.core.normal import unfold
from symgame.core.terms import TRUE, ZERO, Term, apply, conjunction, disjunction, eq, le, lt
from symgame.kernel.convexity import METHOD, class_of
from symgame.kernel.logic import well_formed
from symgame.kernel.theorem import Reduction, require


def optimality(goal: Goal, term: Term) -> Term | None:
    """The equation that a term meets, if it is a `preimage` or a projection.

    A set stands for the function whose gradient is the projection on it. That function is convex and 1-smooth, which
    gives every inequality of projections once it is known that they are idempotent.
    """
    f = term.args[0] if term.op in ("preimage", "grad") else None
    if f is None or class_of(goal, f).structure != ("set" if term.op == "grad" else ""):
        return None
    if term.op == "grad":
        return eq(apply("grad", f, term), term)
    _, y, extra = term.args
    return eq(apply("grad", f, term) if extra is ZERO else apply("grad", f, term) + extra * term, y)


def with_optimality(goal: Goal, term: Term) -> Reduction:
    """Add that equation. A strongly convex function has a minimiser, at which its gradient is 0."""
    well_formed(goal, term)
    fact = optimality(goal, term)
    require(fact, "expected a preimage or a projection")
    assert fact
    f, kind = term.args[0], class_of(goal, term.args[0])
    conditions = [in_sequence(f, goal.scope) if f.op == "at" else TRUE, kind.has_values]
    if term.op == "preimage":
        conditions += [le(0, term.args[2]), disjunction(lt(0, kind.low), lt(0, term.args[2]))]
    subgoals = goal.showing(unfold(conjunction(*conditions))), goal.assuming(unfold(fact))
    return Reduction(goal, subgoals, METHOD, (f"By optimality, {fact}.",))

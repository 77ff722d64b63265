"""Induction on an index."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    OO,
    body_at,
    forall,
    le,
)
from symgame.kernel.indices import tidied
from symgame.kernel.sums import checked
from symgame.kernel.theorem import Reduction, require


def by_induction(goal: Goal, backward: bool = False, bases: int = 1, memory: int = 1) -> Reduction:
    """`all` from its first (or last) so many indices, and then from each index given all those before it.

    The step is the last subgoal. Its index is a new name, and the `memory` nearest instances are written out.
    Every declared name, the horizon too, keeps its value throughout: so each hypothesis holds at each step.
    """
    claim = goal.conclusion
    require(
        claim.op == "all" and claim.args[0].sort == INT and not claim.data, "the conclusion is not about every index"
    )
    bound, low, high, body = claim.args
    require(low.sort == INT and (high.sort == INT or (high is OO and not backward)), "the range has no first index")
    require(0 <= memory <= bases, "the step would look back past the first index")
    start, way = (high, -1) if backward else (low, 1)
    with checked(goal, claim):
        wider, t = goal.with_variable(bound.data, INT)
        firsts = [tidied(start + way * k) for k in range(bases)]
        inside = [[le(low, k)] if backward else [] if high is OO else [le(k, high)] for k in (*firsts, t)]
        cases = [goal.assuming(*where).showing(tidied(body_at(claim, k))) for k, where in zip(firsts, inside)]
        started = le(t, high - bases) if backward else le(low + bases, t)
        earlier = forall(bound, t + 1, high, body) if backward else forall(bound, low, t - 1, body)
        nearest = [body_at(claim, t - way * k) for k in range(1, memory + 1)]
        step = wider.assuming(*map(tidied, (started, *inside[-1], earlier, *nearest)))
        step = step.showing(tidied(body_at(claim, t)))
    method = "backward induction" if backward else "induction"
    return Reduction(goal, (*cases, step), method)

"""Guessed invariants, proved as a user's `invariant` lines are: with each round cut out as a step of its own.

That costs more than unrolling the recursion, so it is kept for guesses that hold at sample values.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symgame.core.claim import Goal
from symgame.core.duties import in_full
from symgame.core.terms import Term, conjunction
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.rounds.tactic import by_rounds, from_last_round
from symgame.provers.sums.lemmas import using_all
from symgame.tactics import Context, GaveUp, Proof


def by_guesses(goal: Goal, context: Context, invariants: Sequence[Term], groundwork: Sequence[Term] = ()) -> Theorem:
    """Prove the groundwork, each invariant from that alone, and the goal from their last rounds.

    >>> goal = goal_of("let T: posint; let a[1..T]: nonneg; show prod(1 + a[t] for t in 1..T) >= 1")
    >>> invariant = goal_of("let T: posint; let a[1..T]: nonneg; show prod(1 + a[s] for s in 1..t) >= 1 for t in 0..T")
    >>> bool(by_guesses(goal, Prover(), [invariant.conclusion]))
    True
    """
    first, later = ([tidied(statement) for statement in some] for some in (groundwork, invariants))
    if not context.plausible(goal.showing(in_full(conjunction(*first, *later), goal.scope))):
        raise GaveUp("the invariant is false", goal)
    proof = Proof(goal, context)
    for statement in first:
        proof = proof.have(in_full(statement, goal.scope), by_rounds)
    theorems = [by_rounds(proof.goal.showing(in_full(each, goal.scope)), context, first) for each in later]
    return using_all(proof, theorems).finish(partial(from_last_round, stated=[*first, *later]))

"""A long sum against a bound whose constant leaves room: each summand takes an equal share of the bound."""

from __future__ import annotations

from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import Term, conjuncts, le
from symgame.kernel import logic
from symgame.kernel.theorem import Theorem
from symgame.kernel.translation import Options
from symgame.provers.orders import has_estimates, with_estimates
from symgame.provers.scalar import decide
from symgame.tactics import Context, GaveUp, Proof

FEWEST = 5  # summands; a shorter sum is better taken whole, which gives a smaller constant


def long_sum(conclusion: Term) -> Term | None:
    """The sum of many summands that a conclusion bounds from above, as it is or in size."""
    bound = conjuncts(conclusion)[-1]
    if bound.op != "le" or not bound.left.is_scalar:
        return None
    total = bound.left.operand if bound.left.op == "abs" else bound.left
    return total if total.op == "add" and len(total.args) >= FEWEST else None


def by_summands(context: Context, goal: Goal) -> Theorem:
    """Each summand has as much work as the whole step, so the time grows with their number and no faster."""
    total = long_sum(goal.conclusion)
    if total is None:
        raise GaveUp("this is no bound on a long sum", goal)
    *side_conditions, bound = conjuncts(goal.conclusion)
    proof, work, share = Proof(goal, context), context.left, bound.right / len(total.args)
    for condition in side_conditions:
        proof = proof.have(condition, lambda own, _: context.branch(work).prove(own))
    known, signs = proof.goal, (1,) if bound.left is total else (1, -1)
    shares = [le(part if sign > 0 else -part, share) for part in total.args for sign in signs]
    for statement in shares:
        own, fresh = known.showing(statement), context.branch(work)
        proof = proof.using(with_estimates(fresh, own) if has_estimates(own) else fresh.prove(own))
    letters = frozenset({bound.right, *(part.operand if part.op == "neg" else part for part in total.args)})
    adding_up = partial(decide, options=Options(letters))
    proof = proof.have(bound, lambda own, _: Proof(own, context).keeping(shares.__contains__).finish(adding_up))
    return proof.close(logic.by_assumption(proof.goal).conclude())

"""That a vector stays in the range of a semidefinite matrix, as terms are added to each."""

from __future__ import annotations

from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, add, apply, conjunction, eq, loewner
from symgame.kernel import logic
from symgame.kernel.theorem import Theorem
from symgame.provers.horizon.draft import Draft, Method, first
from symgame.provers.prover import Prover


def is_about_a_range(claim: Term) -> bool:
    return claim.op == "in_range" and claim.args[0].shape[1] is ONE and claim.args[1].shape[0] is claim.args[1].shape[1]


def by_growth(goal: Goal, prover: Prover, otherwise: Method) -> Theorem:
    """Take the vector apart into vectors whose ranges are known. `otherwise` proves the orders between matrices."""
    vector, matrix = goal.conclusion.args
    if Draft(goal).knows(goal.conclusion):
        return Draft(goal).simplified().finish(lambda done: logic.by_assumption(done).conclude())

    def through(goal: Goal, name: str, needs: list[Term], start: Draft | None = None, **values: Term) -> Theorem:
        draft = start or Draft(goal)
        for need in needs:
            method = partial(by_growth, prover=prover, otherwise=otherwise) if need.op == "in_range" else otherwise
            draft = draft.having(need, method)
        draft = draft.fact(name, d=vector.shape[0], **values).simplified()
        return draft.close(logic.by_assumption(draft.goal).conclude())

    def inside(v: Term, within: Term = matrix) -> Term:
        return apply("in_range", v, within)

    attempts: list[Method] = []
    if matrix.op == "pinv":
        inner = matrix.args[0]
        attempts.append(
            partial(
                through,
                name="the_range_of_a_pseudoinverse",
                needs=[loewner(0, inner), inside(vector, inner)],
                A=inner,
                v=vector,
            )
        )
    if vector.op == "add":
        u, last = add(*vector.args[:-1]), vector.args[-1]
        c, v = last.args if last.op == "scale" else (ONE, last)
        needs = [inside(u), inside(v), eq(vector, u + c * v)]
        attempts.append(partial(through, name="a_range_is_a_subspace", needs=needs, A=matrix, u=u, v=v, w=vector, c=c))
    own = Draft(goal).fact("the_range_of_an_outer_product", d=vector.shape[0], v=vector).simplified()
    for known in (h for h in own.goal.hypotheses if h.op == "in_range" and h.args[0] is vector):
        smaller = known.args[1]
        needs = [conjunction(loewner(0, smaller), loewner(smaller, matrix))]
        attempts.append(
            partial(
                through, name="a_range_grows_with_the_matrix", needs=needs, start=own, A=smaller, B=matrix, v=vector
            )
        )
    return first(prover, goal, [*((150, way) for way in attempts), (prover.left, otherwise)], "the range is not known")

"""The maximum principle for discounted fixed points, as of Bellman's equations.

Let m be the most by which the claim fails at any state. One application of the equations shows that it fails by at
most gamma*m, so m is not positive.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.terms import ZERO, Term, add, binder, body_at, forall, le, mul, substitute, subterms
from symgame.kernel import indices, logic, sums
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.reading import (
    folds,
    is_relation,
    newest_name,
    outer,
    private_index,
    universals,
    uses_recursion,
)
from symgame.provers.sums.unrolling.base_goals import by_arithmetic
from symgame.tactics import Context, GaveUp, Proof, only


class Balance(NamedTuple):
    """A hypothesis on every state that sets an `entry` against its `image` under an operator, up to an `error`."""

    given: Term
    entry: Term
    image: Term
    error: Term
    discount: Term


def balances(goal: Goal) -> Iterator[Balance]:
    """Those about the declared tables that an inequality reads."""
    is_stationary = goal.conclusion.op == "le" and not uses_recursion(goal.conclusion, goal.scope)
    for given in universals(goal.hypotheses) if is_stationary else ():
        sides, error = given.body.args if is_relation(given.body) else (), ZERO
        if sides and given.body.op == "le" and sides[0].op == "abs" and _is_difference(gap := sides[0].operand):
            sides, error = (gap.args[0], gap.args[1].operand), sides[1]
        for entry, image in (sides, sides[::-1]) if sides else ():
            is_own = entry.op == "at" and entry.indices == (given.index,) and entry.name in goal.conclusion.free
            if is_own and entry.is_scalar and (discount := _discount(image, entry.name, given.index)):
                yield Balance(given, entry, image, error, discount)


def _is_difference(term: Term) -> bool:
    return term.op == "add" and len(term.args) == 2 and term.args[1].op == "neg"


def _discount(image: Term, table: str, state: Term) -> Term | None:
    """The factor of a sum over the whole table."""
    for product in (part for part in subterms(image) if part.op == "mul"):
        totals = [x for x in product.args if x.op == "sum" and table in x.body.free and state.name not in x.high.free]
        if totals:
            return mul(*(factor for factor in product.args if factor not in totals))
    return None


def by_worst_state(goal: Goal, context: Context) -> Theorem:
    """Prove an inequality at one state, or about the largest value over the states.

    >>> proves(by_worst_state, "let p[1..d]: nonneg; let v[1..d]: real; let k: 1..d;"
    ...        "given sum(p[j] for j in 1..d) = 1; given v[i] = 1 + 1/2*sum(p[j]*v[j] for j in 1..d) for i in 1..d;"
    ...        "show v[k] <= 2")
    True
    """
    found, proof = list(balances(goal)), Proof(goal, context)
    if goal.conclusion.left.op == "max_of":
        proof = proof.by(sums.with_attained, goal.conclusion.left).simplified()
        attained = le(body_at(goal.conclusion.left, newest_name(proof.goal)), goal.conclusion.right)
        return proof.have(attained, by_worst_state).finish(by_arithmetic)
    states = {e.indices[0] for e in outer(goal.conclusion, "at") if any(e.name == x.entry.name for x in found)}
    if len(states) != 1 or (state := states.pop()).op != "var" or folds(goal.conclusion):
        raise GaveUp("the claim is not about one state of a fixed point", goal)
    z = private_index(goal, "z")
    left, right = (substitute(side, {state: z}) for side in goal.conclusion.args)
    excess = binder("max_of", z, *found[0].given.ends, left - right)
    everywhere = forall(z, *excess.ends, le(left, right + excess))
    proof = proof.have(everywhere, partial(_below_the_largest, excess=excess))
    proof = proof.by(logic.with_instances, [(everywhere, state)]).by(sums.with_attained, excess).simplified()
    worst = newest_name(proof.goal)
    proof = proof.by(indices.by_naming, [excess])
    images = {substitute(x.entry, {x.given.index: z}): substitute(x.image, {x.given.index: z}) for x in found}
    allowed = right + found[0].discount * newest_name(proof.goal) - add(*(x.error for x in found))
    shrinks = substitute(le(substitute(left, images), substitute(allowed, images)), {z: worst})
    at_worst = [(h, worst) for h in universals(proof.goal.hypotheses) if h.ends == excess.ends]
    proof = proof.by(logic.with_instances, at_worst).simplified()
    return proof.have(shrinks, partial(_one_application, tables={x.entry.name for x in found})).finish(by_arithmetic)


def _one_application(goal: Goal, context: Context, tables: set[str]) -> Theorem:
    return Proof(goal, context).keeping(lambda h: not _is_an_equation(h, tables)).finish(only("sums"))


def _is_an_equation(hypothesis: Term, tables: set[str]) -> bool:
    """Whether a hypothesis has a sum over one of the tables, or is about them at single states."""
    if hypothesis.op != "all":
        return not tables.isdisjoint(hypothesis.free)
    return any(not tables.isdisjoint(fold.free) for fold in folds(hypothesis.body))


def _below_the_largest(goal: Goal, context: Context, excess: Term) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro)
    return proof.by(sums.with_term, excess, newest_name(proof.goal)).finish(by_arithmetic)

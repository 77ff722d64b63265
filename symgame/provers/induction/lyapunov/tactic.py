"""Proving a theorem about a first-order method by a potential that semidefinite programming finds."""

from __future__ import annotations

from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, apply, le, substitute
from symgame.kernel import indices
from symgame.kernel.theorem import Theorem
from symgame.provers.induction.lyapunov.search import (
    bounded_sums,
    invariants,
    linear_growth,
    memberships,
    radii,
    self_bounding,
)
from symgame.provers.induction.lyapunov.template import is_data, template
from symgame.provers.induction.obstacles import Progress
from symgame.provers.induction.principle import by_invariant, inductively
from symgame.provers.induction.rates import by_squares
from symgame.provers.induction.schemes import InductionScheme, likeliest_scheme
from symgame.provers.instances import instantiated
from symgame.provers.patterns import counted_horizon
from symgame.provers.sums.reading import outer, scalar_sums
from symgame.tactics import Context, Effort, GaveUp, Proof, attempt, auto, intro, named, only


def by_potential(goal: Goal, context: Context) -> Theorem:
    """Find a potential at sample values, fit formulas to its coefficients, and prove the invariant by induction.

    >>> proves(by_potential, "let T: posint; let c: positive; let x[1..T+1], g[1..T]: vector(d); let u: vector(d);"
    ...        "given x[t+1] = x[t] - c*g[t] for t in 1..T;"
    ...        "show sum(dot(g[t], x[t] - u) - c/2*norm(g[t])^2 for t in 1..T) <= norm(x[1] - u)^2/(2*c)")
    True
    """
    if goal.conclusion.left.op == "norm":
        return by_squares(goal, context, by_potential)
    scheme = likeliest_scheme(goal)
    if horizon := counted_horizon(goal):
        scheme = InductionScheme(goal.with_variable("t", INT)[1], ONE, horizon, 1, goal.conclusion)
    shape = template(goal, scheme) if scheme and scheme.direction > 0 and scheme.end.op == "var" else None
    if shape is None:
        raise GaveUp("the claim is not about the rounds of a first-order method", goal)
    proof = Proof(goal, context)
    of_iterates = (*memberships(goal, shape), *radii(goal, shape))
    for statement in (*of_iterates, *bounded_sums(goal, shape), *linear_growth(goal, shape, context)):
        proof = proof.learn(statement, inductively, Effort.QUICK) or proof
    for statement in self_bounding(goal, shape):
        proof = proof.learn(statement, intro(_at_any_point), Effort.QUICK) or proof
    for found in invariants(proof.goal, shape, context):
        context.grant()
        tactic = named(f"the invariant {found.invariant}", partial(_by_scheme, scheme=found))
        if theorem := attempt(tactic, proof.goal, context, Effort.DEEP):
            return proof.close(theorem)
    raise GaveUp("no potential was found", goal)


def _at_any_point(goal: Goal, context: Context) -> Theorem:
    """A fact about a function at an iterate, which needs nothing of that iterate."""
    iterates = [entry for entry in outer(goal.conclusion, "at") if entry.is_matrix]
    return Proof(goal, context).by(instantiated).simplified().by(indices.by_naming, iterates).finish(only("convex"))


def _by_scheme(goal: Goal, context: Context, scheme: InductionScheme) -> Theorem:
    """A harmonic sum in the invariant comes with its bound."""
    proof = Proof(goal, context)
    for total in scalar_sums(substitute(scheme.invariant.right, {scheme.t: scheme.end})):
        if not is_data(goal, total) and total.body is ONE / total.index:
            proof = proof.learn(le(total, 1 + apply("log", scheme.end)), _about_numbers, Effort.QUICK) or proof
    return proof.close(by_invariant(proof.goal, context, scheme, Progress.HOLDS_AT_SAMPLES))


def _about_numbers(goal: Goal, context: Context) -> Theorem:
    """By the strategy, from the hypotheses that speak of parameters alone."""
    return Proof(goal, context).keeping(lambda h: not is_data(goal, h)).finish(auto)

"""The scalar inequality at a generic index, made as simple as it can be for the provers that know exp and log."""

from __future__ import annotations

from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.terms import Term, add, disjunction, eq, le
from symgame.kernel import logic
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors
from symgame.provers.features import features
from symgame.provers.sums.linear import difference, exponential, has_minus_sign, unsigned
from symgame.provers.sums.pointwise.extrema import by_single_terms
from symgame.provers.sums.pointwise.search import Node, as_numbers
from symgame.provers.sums.reading import mentions, outer
from symgame.tactics import Effort, Proof
from symgame.tactics.logic import in_each_piece, introduction


def at_generic_index(node: Node) -> Theorem | None:
    """Prove a claim with no open aggregate. An `if` that guards a log is split first, as its laws hold on one side.

    >>> moves(at_generic_index, "let p, q: positive; show p - q <= p*log(p/q)")
    True
    """
    for choice in outer(node.claim, "ite"):
        if mentions(choice, "log"):
            return _by_cases(node, choice)
    return node.tried(Node.conclude, other_provers=False) or node.tried(_without_weights) or by_single_terms(node)


def _by_cases(node: Node, choice: Term) -> Theorem | None:
    def with_its_value(case: Goal, value: Term) -> Theorem | None:
        branch = Node(Proof(case, node.context), replace(node.path, depth=max(node.path.depth, 2)))
        theorem = _at_a_glance(case, node)
        if not theorem and branch.adopt(branch.proof.learn(eq(choice, value))):
            return branch.rewriting({choice: value})
        return theorem

    return node.closed(in_each_piece(node.goal, choice, with_its_value))


def _at_a_glance(goal: Goal, node: Node) -> Theorem | None:
    return as_numbers(goal, node.context, other_provers=False, effort=Effort.GLANCE)


def _without_weights(node: Node) -> Theorem | None:
    """Divide out the factors of known sign, where just one factor of the slack has a log or an exp."""
    if node.claim.op != "le" or "transcendental" not in features(node.claim):
        return None
    parts = factors(node.normal(difference(node.claim)))
    hard = [part for part in parts if part.op == "add" and "transcendental" in features(part)]
    if len(hard) != 1:
        return None
    zeros = [eq(part, 0) for part in parts if part.op in ("entry", "at", "var")]
    signs = [le(0, hard[0]), le(hard[0], 0)]
    return _by_sign_of_one_factor(node, signs[::-1] if has_minus_sign(parts) else signs, zeros)


def _by_sign_of_one_factor(node: Node, signs: list[Term], zeros: list[Term]) -> Theorem | None:
    """The first of these signs that gives the claim is proved, where none of the other factors is 0."""
    for sign in signs:
        cut = logic.cut(node.goal, disjunction(*zeros, sign))
        if rest := _at_a_glance(cut.rest, node):
            factor = node.at(cut.subgoals[0])
            if zeros:
                factor.take(introduction(factor.goal))
            theorem = factor.tried(_by_one_log) or by_single_terms(factor)
            return theorem and node.closed(cut.conclude(theorem, rest))
    return None


def _by_one_log(node: Node) -> Theorem | None:
    """Where the logs have one weight but for sign, join them into one, and bound that by its tangent at 1."""
    logs = outer(node.claim, "log")
    rates = [node.normal(rate) for log in logs if (rate := node.rate(log))]
    if not logs or len(rates) < len(logs):
        return None
    weight = unsigned(rates[0])
    joined = add(*(node.normal(-rate / weight) * log for rate, log in zip(rates, logs)))
    u = exponential(node.goal, joined)
    with_tangent = le(0, node.normal(difference(node.claim) + weight * (joined - u + 1)))
    if mentions(u, "exp") or not _at_a_glance(node.goal.showing(with_tangent), node):
        return None
    return (
        node.conclude(other_provers=False) if node.use("vectors.the_tangent_of_the_logarithm", u=u, l=joined) else None
    )

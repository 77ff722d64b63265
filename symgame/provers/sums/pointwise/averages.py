"""Contraction in the max norm, as of Bellman's operators: an average is at most the largest of what it averages."""

from __future__ import annotations

from itertools import product

from symgame.core.terms import Term
from symgame.kernel import logic, unfoldings
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import ends_of, sequence_of
from symgame.provers.sums.pointwise.extrema import attain, compare, expand
from symgame.provers.sums.pointwise.search import Node
from symgame.provers.sums.pointwise.tangents import known_totals
from symgame.provers.sums.reading import (
    EXTREMA,
    aggregates,
    aggregates_of,
    mentions,
    newest_name,
    outer,
    places_in_range,
    same_range,
)
from symgame.provers.sums.recursions import layout_of

LEMMA = "sums.an_average_below_the_largest_entry"


def is_about_max_norm(node: Node) -> bool:
    """Whether the claim bounds a max norm, and some sums are given for each of several indices."""
    is_bounded = node.claim.op == "le" and bool(_max_norms(node.claim.left))
    return is_bounded and any(map(_gives_totals, node.goal.hypotheses))


def _max_norms(*terms: Term) -> list[Term]:
    return [fold for fold in aggregates(*terms) if fold.op == "max_of" and fold.body.op == "abs"]


def _gives_totals(hypothesis: Term) -> bool:
    if hypothesis.op != "all":
        return False
    body = hypothesis.body
    return _gives_totals(body) or (body.op == "eq" and "sum" in (body.left.op, body.right.op))


def by_averages(node: Node) -> Theorem | None:
    """At the worst state and the best actions there, bound each average by each max norm of the claim.

    >>> moves(by_averages, "let P[1..d, 1..d]: nonneg; let v[1..d]: real;"
    ...       "given sum(P[s, z] for z in 1..d) = 1 for s in 1..d;"
    ...       "given v[s] = 1 + sum(P[s, z]*v[z] for z in 1..d)/2 for s in 1..d;"
    ...       "show max(abs(v[s]) for s in 1..d) <= 2")
    True
    """
    norms = _max_norms(node.claim)
    worst = attain(node, norms[0])
    state = newest_name(node.goal)
    _instantiate(node, state)
    for error in _max_norms(*(h.left for h in node.goal.hypotheses if h.op == "le" and not aggregates(h.right))):
        compare(node, error, state)
    entries = outer(worst, "at", "entry")
    node.derive(
        unfoldings.with_unfoldings(node.goal, [entry for entry in entries if layout_of(entry, node.goal.scope)])
    )
    node.simplify()
    values = [h.right for h in node.goal.hypotheses if h.op == "eq" and h.left in entries]
    _at_best_actions(node, [fold for term in (worst, *values) for fold in aggregates_of(term, *EXTREMA)])
    for size in norms:
        for weights, _ in known_totals(node, size):
            node.use(LEMMA, w=sequence_of(weights), e=(size.index, size.body.operand), **ends_of(size))
    expand(node)
    return node.conclude(other_provers=False)


def _at_best_actions(node: Node, extrema: list[Term]) -> None:
    """Each extremum is attained somewhere, and bounds its own term where another is."""
    best = {}
    for fold in extrema:
        attain(node, fold)
        best[fold] = newest_name(node.goal)
    for fold, other in product(extrema, extrema):
        if fold is not other and same_range(fold, other):
            compare(node, fold, best[other])
    for action in best.values():
        _instantiate(node, action)


def _instantiate(node: Node, k: Term) -> None:
    """Apply at an index each hypothesis that is about sums or vectors, or says that entries are defined."""
    generals = [h for h in node.goal.hypotheses if h.op == "all" and mentions(h, "sum", "defined", "entry")]
    node.derive(logic.with_instances(node.goal, places_in_range(node.goal, generals, [k])))
    node.simplify()

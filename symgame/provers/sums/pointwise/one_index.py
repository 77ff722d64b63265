"""Claims that single out one index, by an entry beside the sums or by a filter in them."""

from __future__ import annotations

from symgame.core.terms import INT, ONE, Term, range_of, substitute, subterms
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import ends_of
from symgame.provers.sums.pointwise.search import Node
from symgame.provers.sums.pointwise.tangents import by_tangent_line, known_totals
from symgame.provers.sums.reading import is_known, outer, private_index, same_range

ONE_TERM = "sums.one_term_of_a_sum"


def by_indicator(node: Node) -> Theorem | None:
    """Write the entries at one index as sums against its indicator, so that they join the other sums term by term.

    >>> moves(by_indicator, "let p: simplex(d); let g[1..d]: real; let k: 1..d;"
    ...       "given g[i] >= ind(i != k) for i in 1..d; show 1 - p[k] <= sum(p[i]*g[i] for i in 1..d)")
    True
    """
    totals = node.open("sum")
    if not (totals and all(same_range(totals[0], total) for total in totals) and known_totals(node, totals[0])):
        return None
    like = totals[0]
    i, k = private_index(node.goal), _singled_out(node, like)
    if k is None:
        return None
    entries = [entry for entry in outer(node.claim, "at", "entry") if k in entry.args]
    terms = [substitute(entry, {k: i}) for entry in entries] or [ONE]
    equations = [added for term in terms for added in node.use(ONE_TERM, w=(i, term), k=k, **ends_of(like))]
    if len(equations) < len(terms):
        return None
    return node.rewriting({each.left: each.right for each in equations}) if entries else by_tangent_line(node)


def _singled_out(node: Node, like: Term) -> Term | None:
    """A name in the range of a sum that indexes an entry of the claim, or that a filter compares with the index."""
    places = [*outer(node.claim, "at", "entry"), *(part for part in subterms(node.claim) if part.op == "eq")]
    names = [k for place in places for k in place.args if k.op == "var" and k.sort == INT and k.free <= node.claim.free]
    return next((k for k in names if k is not like.high and is_known(node.goal, range_of(like, k))), None)

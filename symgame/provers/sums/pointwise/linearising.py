"""Elementary ways to make a claim linear in its sums: cancelling, squaring, taking both signs, and hypotheses."""

from __future__ import annotations

from symgame.algebra.rational import bounds
from symgame.core.terms import ONE, REAL, ZERO, Term, eq, le, num, substitute, subterms
from symgame.kernel import logic, sums
from symgame.kernel.indices import key
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import by_expanding
from symgame.provers.sums.linear import difference, respelt
from symgame.provers.sums.pointwise.search import Node, as_numbers
from symgame.provers.sums.pointwise.tangents import by_tangent_line
from symgame.provers.sums.reading import (
    EXTREMA,
    aggregates,
    aggregates_of,
    is_relation,
    outer,
    same_range,
)


def _roots_and_sizes(term: Term) -> list[Term]:
    return list(filter(aggregates, outer(term, "sqrt", "abs")))


def by_linearity(node: Node) -> Theorem | None:
    """Split the sums by linearity, where they then cancel and leave extrema.

    >>> moves(by_linearity, "let x[1..d]: nonneg;"
    ...       "show sum(2*x[i] for i in 1..d) <= 2*sum(x[i] for i in 1..d) + max(x[i] for i in 1..d)")
    True
    """
    if node.claim.op != "le" or not (node.open("sum") and node.open(*EXTREMA)):
        return None
    rest = node.normal(sums.expanded(difference(node.claim)))
    if aggregates_of(rest, "sum"):
        return None
    node.derive(sums.with_linearity(node.goal, *node.claim.args))
    return node.via(le(0, rest), exact=True)


def with_normalisers_outside(node: Node) -> Theorem | None:
    """Take a total out of the sum whose terms it divides, if that is the only sum or the claim has a logarithm.

    >>> moves(with_normalisers_outside, "let w[1..d]: positive; def W = sum(w[i] for i in 1..d);"
    ...       "show log(W)*sum(w[i]/W for i in 1..d) <= log(W)")
    True
    """
    values = {total: respelt(total) for total in node.open("sum") if respelt(total).op == "div"}
    if not (values and (outer(node.claim, "log") or len(node.open("sum")) == 1)):
        return None
    for total, value in values.items():
        node.adopt(node.proof.have(eq(total, value), by_expanding))
    return node.rewriting(values)


def by_both_signs(node: Node) -> Theorem | None:
    """Bound the absolute value of an aggregate from above by bounding it and its negative.

    >>> moves(by_both_signs, "let x[1..d]: real; show abs(sum(x[i] for i in 1..d)) <= sum(abs(x[i]) for i in 1..d)")
    True
    """
    for size in _roots_and_sizes(node.claim):
        if size.op == "abs" and node.needs_upper_bound(size):
            halves = [substitute(node.claim, {size: value}) for value in (size.operand, -size.operand)]
            return node.conclude(other_provers=False) if all(map(node.have, halves)) else None
    return None


def by_squaring(node: Node) -> Theorem | None:
    """Square both sides, if that leaves fewer roots of aggregates.

    >>> moves(by_squaring, "let x[1..d]: [0, 1]; show sqrt(sum(x[i]^2 for i in 1..d)) <= sqrt(d)")
    True
    """
    roots = _roots_and_sizes(node.claim)
    if node.claim.op != "le" or not roots:
        return None
    squared = le(*(node.normal(side**2) for side in node.claim.args))
    return node.via(squared) if len(_roots_and_sizes(squared)) < len(roots) else None


def by_hypothesis(node: Node) -> Theorem | None:
    """Replace an aggregate by the bound that a hypothesis gives for it, or for its root.

    >>> moves(by_hypothesis, "let x[1..d]: real; given sum(x[i] for i in 1..d) <= 1;"
    ...       "show 2*sum(x[i] for i in 1..d) <= 3")
    True
    """
    atoms = {key(atom): atom for atom in node.open()}
    for h in filter(is_relation, reversed(node.goal.hypotheses)):
        for own, bound, side in _bounds_in(h):
            atom, others = atoms.get(key(own)), list(map(key, aggregates(bound)))
            most_others = 0 if h.op == "eq" else 1
            if not atom or len(others) > most_others or any(map(atoms.get, others)):
                continue
            if (h.op == "eq" or side in node.polarity(atom)) and (theorem := node.tried(Node.replacing, {atom: bound})):
                return theorem
    return None


def by_least_parameter(node: Node) -> Theorem | None:
    """Replace a parameter that a hypothesis bounds by a sum with that bound, as in the proof of Markov's inequality.

    >>> moves(by_least_parameter, "let x[1..d]: nonneg; let R: real; given sum(x[i] for i in 1..d) <= 2*R;"
    ...       "show sum(ind(x[i] >= 2) for i in 1..d) <= R")
    True
    """
    totals = node.open("sum")
    inside = frozenset().union(*(atom.free for atom in aggregates(node.claim)))
    for h in (h for h in reversed(node.goal.hypotheses) if h.op == "le" and h not in node.path.derived):
        given = aggregates(h)
        if len(given) == 1 and given[0].op == "sum" and any(same_range(given[0], total) for total in totals):
            for bound in bounds(h):
                is_free = bound.x.name in node.claim.free - inside - bound.end.free and not bound.coefficient.free
                if is_free and (theorem := node.tried(Node.replacing, {bound.x: bound.end})):
                    return theorem
    return None


def by_fixed_point(node: Node) -> Theorem | None:
    """Replace an entry by what an equation makes of it from the other entries, as Bellman's equation does.

    >>> moves(by_fixed_point, "let p: simplex(d); let v[1..d]: [0, 1]; let k: 1..d;"
    ...       "given v[k] = sum(p[i]*v[i] for i in 1..d)/2; show v[k] <= 1/2")
    True
    """
    entries = outer(node.claim, "at", "entry")
    for h in (h for h in node.goal.hypotheses if h.op == "eq" and h.left in entries):
        name = h.left.free - h.left.args[-1 if h.left.op == "at" else 1].free
        if any(name <= total.free for total in aggregates(h.right)):
            return node.replacing({h.left: h.right}, exact=True)
    return None


def _bounds_in(relation: Term) -> list[tuple[Term, Term, int]]:
    """Each side of a relation, its bound unless that is 0, and the polarity at which that bound is of use."""
    left, right = relation.args
    upper = (left.operand, right**2, -1) if left.op == "sqrt" else (left, right, -1)
    return [(own, bound, side) for own, bound, side in (upper, (right, left, 1)) if bound is not ZERO]


def by_multiplier(node: Node) -> Theorem | None:
    """Take a multiple of a hypothesis on sums off the claim, as Lagrange would, and prove the rest term by term.

    >>> moves(by_multiplier, "let x[1..d], y[1..d]: real; given sum(x[i]*y[i] for i in 1..d) = 0;"
    ...       "show sum((x[i] + y[i])^2 for i in 1..d) <= sum(x[i]^2 + y[i]^2 for i in 1..d)")
    True
    """
    totals = node.open("sum")
    for h in (h for h in reversed(node.goal.hypotheses) if is_relation(h) and h not in node.path.derived):
        for multiplier in _multipliers(node, signed=h.op != "eq") if totals and _is_constraint(h, totals) else ():
            if theorem := node.tried(_with_multiple, h, multiplier):
                return theorem
    return None


def _is_constraint(hypothesis: Term, totals: list[Term]) -> bool:
    """Whether a hypothesis sets a new sum to 0, or puts it below 0 or another, over the range of the claim's sums."""
    own = aggregates(hypothesis)
    are_alike = all(part.op == "sum" and same_range(part, totals[0]) for part in own)
    is_homogeneous = ZERO in hypothesis.args if hypothesis.op == "eq" else all(map(aggregates, hypothesis.args))
    is_homogeneous = is_homogeneous or (hypothesis.op == "le" and hypothesis.right is ZERO)
    return are_alike and is_homogeneous and not {*map(key, own)} <= {*map(key, totals)}


def _multipliers(node: Node, signed: bool) -> list[Term]:
    """Small numbers, and for each parameter of the claim itself and 1 less it."""
    names = [part for part in subterms(node.claim) if part.op == "var" and part.sort == REAL]
    found = [ONE, num(2), *(value for name in names[:2] for value in (name, 1 - name))]
    return found if signed else [sign * value for value in found for sign in (1, -1)]


def _with_multiple(node: Node, hypothesis: Term, multiplier: Term) -> Theorem | None:
    cut = logic.cut(node.goal, le(multiplier * difference(hypothesis), difference(node.claim)))
    alone = node.at(cut.subgoals[0])
    alone.adopt(alone.proof.keeping(lambda h: h is not hypothesis))
    if alone.plausible(alone.goal) and (rest := as_numbers(cut.rest, node.context, other_provers=False)):
        theorem = alone.tried(by_tangent_line)
        return theorem and node.closed(cut.conclude(theorem, rest))
    return None

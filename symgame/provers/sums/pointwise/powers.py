"""Sums of powers with a symbolic exponent, by the inequalities of Hoelder and Minkowski."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from symgame.core.normal import unfold
from symgame.core.terms import INT, ZERO, Term, apply, body_at, conjunction, conjuncts, eq, le
from symgame.kernel import facts, logic, sums
from symgame.kernel.theorem import Theorem
from symgame.provers.patterns import exponent_of_terms
from symgame.provers.sums.lemmas import ends_of, sequence_of
from symgame.provers.sums.pointwise.search import Node
from symgame.provers.sums.pointwise.tangents import known_totals, sum_of_ones
from symgame.provers.sums.reading import (
    aggregates,
    aggregates_of,
    is_known,
    is_relation,
    outer,
    over_range_of,
    private_index,
    same_range,
)
from symgame.tactics import Effort, Proof

WITH_ROOTS, WITH_POWERS = (f"power_sums._hoelders_inequality_with_{form}" for form in ("roots", "powers"))
MINKOWSKI = "vectors.minkowskis_inequality"


def by_hoelder(node: Node) -> Theorem | None:
    """Bound a sum by a sum of p-th powers and by a second sum, which may be that of weights or of ones.

    >>> moves(by_hoelder, "let w[1..d], x[1..d]: nonneg; let p: [1, oo);"
    ...       "show sum(w[i]*x[i] for i in 1..d)^p <= sum(w[i] for i in 1..d)^(p - 1)*sum(w[i]*x[i]^p for i in 1..d)")
    True
    """
    for c, a, b, p in _triples(node):
        if p.sort == INT and not is_known(node.goal, le(1, p)):
            return _apart_from_zero(node, p) if is_known(node.goal, le(0, p)) else None
        if theorem := node.tried(_by_hoelder, c, a, b, p):
            return theorem
    return None


def _triples(node: Node) -> Iterator[tuple[Term, Term, Term, Term]]:
    """A sum of the claim, a sum of p-th powers in sight, a third sum, and p."""
    own = node.open("sum")
    given = [total for h in node.goal.hypotheses if is_relation(h) for total in aggregates_of(h, "sum")]
    in_sight = list(dict.fromkeys([*own, *given]))
    for a, c in product(in_sight, own):
        high, low = exponent_of_terms(a), exponent_of_terms(c)
        if high and high is not low and same_range(a, c):
            p = unfold(high / low) if low else high
            others = [*(total.sum for total in known_totals(node, c)), *in_sight, sum_of_ones(node, c).sum]
            yield from ((c, a, b, p) for b in dict.fromkeys(others) if b not in (a, c) and same_range(b, c))


def _by_hoelder(node: Node, c: Term, a: Term, b: Term, p: Term) -> Theorem | None:
    i = private_index(node.goal)
    each = le(apply("abs", body_at(c, i)) ** p, body_at(a, i) * body_at(b, i) ** (p - 1))
    if not node.plausible(conjunction(le(1, p), over_range_of(c, i, each, "all"))):
        return None
    is_raised = any(c in aggregates_of(power.base, "sum") for power in outer(node.claim, "pow"))
    sequences = {"a": sequence_of(a), "b": sequence_of(b), "c": sequence_of(c)}
    added = _use(node, WITH_POWERS if is_raised else WITH_ROOTS, **sequences, p=p, **ends_of(c))
    if not added:
        return None
    for total in (a, b):
        node.follow(sums.with_sign(node.goal, total), Effort.SIDE)
    return node.conclude() if is_raised else node.replacing({c: added[0].right}, exact=True)


def _use(node: Node, name: str, **values: facts.Instance) -> list[Term]:
    """As `Node.use`. The premises are about single terms, and the powers of sums would only burden their proofs."""
    premise, _ = facts.instance(facts.fact(name), node.goal, values)
    plain = [h for h in node.goal.hypotheses if not aggregates(h) and h not in node.path.derived]
    for part in conjuncts(premise):
        lean = Proof(node.goal.showing(part), node.context).by(logic.by_fewer_hypotheses, plain)
        theorem = node.context.attempt(lean.goal, ("scalar", "logic", "transcendental"), Effort.SEARCH)
        if not theorem:
            return []
        node.derive(logic.cut(node.goal, part), lean.close(theorem))
    return node.use(name, **values)


def _apart_from_zero(node: Node, p: Term) -> Theorem | None:
    """The cases in which a natural exponent is at least 1, and 0."""
    cases = logic.by_cases(node.goal, le(1, p))
    positive, zero = map(node.at, cases.subgoals)
    above = positive.tried(by_hoelder)
    name = next((part for part in outer(p, "var")), p)
    at_zero = above and zero.have(eq(name, 0)) and zero.rewriting({name: ZERO})
    return node.closed(cases.conclude(above, at_zero)) if above and at_zero else None


def by_minkowski(node: Node) -> Theorem | None:
    """The triangle inequality for three roots of sums of p-th powers.

    >>> moves(by_minkowski, "let x[0..d], y[0..d]: real; let p: [1, oo); def N(s) = s^(1/p);"
    ...       "show N(sum(abs(x[i] - y[i])^p for i in 0..d)) - N(sum(abs(x[i])^p for i in 0..d))"
    ...       "<= N(sum(abs(y[i])^p for i in 0..d))")
    True
    """
    i = private_index(node.goal)
    roots = [power for power in outer(node.claim, "pow") if power.base.op == "sum" and power.base.body.op == "pow"]
    totals = [root.base for root in roots if same_range(root.base, roots[0].base)]
    for turn in range(len(totals)) if len(totals) == 3 else ():
        (a, p), (b, q), (c, r) = (body_at(total, i).args for total in totals[turn:] + totals[:turn])
        if p is q is r and node.plausible(over_range_of(totals[0], i, le(c, a + b), "all")):
            added = _use(node, MINKOWSKI, a=(i, a), b=(i, b), c=(i, c), p=p, r=roots[0].exponent, **ends_of(totals[0]))
            if added and (theorem := node.tried(Node.conclude)):
                return theorem
    return None

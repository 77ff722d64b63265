"""One operator of maxima and averages, as Bellman's is, applied to two tables that are within a gap of each other.

A maximum, a minimum and an average each pass a gap between their terms on unchanged.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations

from symgame.core.claim import Goal
from symgame.core.normal import collected
from symgame.core.terms import ZERO, Term, add, body_at, eq, le, mul, substitute, subterms
from symgame.kernel import logic, sums
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.instances import matches
from symgame.provers.sums.linear import simplify
from symgame.provers.sums.reading import (
    EXTREMA,
    folds,
    is_inequality,
    mentions,
    newest_name,
    outer,
    universals,
    with_body,
)
from symgame.provers.sums.unrolling.base_goals import by_arithmetic
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.tactics import Context, Proof

MOST_INDICES = 3  # of a table


def gaps(goal: Goal) -> Iterator[tuple[Term, Term, Term]]:
    """Each two folds in an inequality that apply one operator, with how far the first may be above the second."""
    for a, b in permutations(folds(goal.conclusion), 2) if is_inequality(goal.conclusion) else ():
        if a.is_scalar and b.is_scalar and (gap := _gap(goal, a, b)):
            yield a, b, gap


def _gap(goal: Goal, a: Term, b: Term) -> Term | None:
    if a is b:
        return ZERO
    if a.op == b.op == "at":
        return next(_given_gaps(goal, a, b), None)
    if a.op == b.op == "add" and len(a.args) < len(b.args):  # a bonus, which is taken not to be negative
        fewer = (add(*some) for some in combinations(b.args, len(a.args)))
        return next(filter(None, (_gap(goal, a, other) for other in fewer)), None)
    if a.op != b.op or len(a.args) != len(b.args):
        return None
    if a.op == "add":
        parts = [_gap(goal, x, y) for x, y in zip(a.args, b.args)]
        return simplify(add(*filter(None, parts))) if all(parts) else None
    if a.op == "mul":
        factor, inner = _apart(goal, a, b)
        return inner and simplify(factor * inner)
    return _gap_of_folds(goal, a, b) if a.op in ("sum", *EXTREMA) and a.ends == b.ends else None


def _apart(goal: Goal, a: Term, b: Term) -> tuple[Term, Term | None]:
    """The common factor of two products, and the gap between the one pair of factors that differ."""
    pairs = list(zip(a.args, b.args)) if a.op == b.op == "mul" and len(a.args) == len(b.args) else []
    differing = [(x, y) for x, y in pairs if x is not y]
    return mul(*(x for x, y in pairs if x is y)), _gap(goal, *differing[0]) if len(differing) == 1 else None


def _gap_of_folds(goal: Goal, a: Term, b: Term) -> Term | None:
    """A sum is taken to be an average, whose weights add up to 1."""
    other = body_at(b, a.index)
    gap = _apart(goal, a.body, other)[1] if a.op == "sum" else _gap(goal, a.body, other)
    return gap if gap and a.index.name not in gap.free else None


def _given_gaps(goal: Goal, a: Term, b: Term) -> Iterator[Term]:
    """What the hypotheses on every index say of how far one entry is above another."""
    for given in universals(goal.hypotheses):
        own: list[Term] = []
        while given.op == "all":
            own, given = [*own, given.index], given.body
        for entry in outer(given, "at") if given.op == "le" and not folds(given) else ():
            values = {k: value for k, value in zip(entry.indices, a.indices) if k in own}
            small, large = tidied(substitute(given, values)).args
            for size in (small.operand, -small.operand) if small.op == "abs" else (small,):
                gap = collected(large - size + a - b)
                if entry.name == a.name and len(values) == len(own) and {a, b}.isdisjoint(outer(gap, "at")):
                    yield gap


def by_gaps(goal: Goal, context: Context) -> Theorem:
    """Bound each fold of the claim by its twin, from the inside out, and finish by arithmetic.

    >>> proves(by_gaps, "let v[1..d], w[1..d]: real; given abs(v[i] - w[i]) <= 1 for i in 1..d;"
    ...        "show abs(max(v[i] for i in 1..d) - max(w[i] for i in 1..d)) <= 1")
    True
    """
    proof = Proof(goal, context)
    for a, b, gap in list(gaps(goal)):
        if a in folds(goal.conclusion.left):
            proof = proof.have(le(a, b + gap), partial(_by_terms, a=a, b=b, gap=gap))
    return proof.finish(partial(_at_entries, term=goal.conclusion))


def _by_terms(goal: Goal, context: Context, a: Term, b: Term, gap: Term) -> Theorem:
    proof = Proof(goal, context)
    if a.op == "sum":
        weight, _ = _apart(goal, a.body, other := body_at(b, a.index))
        raised = with_body(a, other + gap * weight)
        proof = proof.apply(sums.with_comparison(goal, "le", a, raised), _at_each_index)
        known = proof.have(eq(with_body(a, weight), 1), _as_given) if gap is not ZERO else proof
        return known.by(sums.by_linearity).finish(by_arithmetic)
    attained, compared = (a, b) if a.op == "max_of" else (b, a)
    proof = proof.by(sums.with_attained, attained).simplified()
    best = newest_name(proof.goal)
    proof = proof.by(sums.with_term, compared, best).simplified()
    proof = proof.have(tidied(le(body_at(a, best), body_at(b, best) + gap)), by_gaps)
    return proof.finish(partial(linearly, kept=[h for h in proof.goal.hypotheses if h not in goal.hypotheses]))


def marginals(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Each double sum whose outer index stands only in one weight with given totals, and the sum without it."""
    totals = {part.name for h in universals(goal.hypotheses) if mentions(h, "eq") for part in _summed_entries(h)}
    for total in folds(goal.conclusion) if totals else ():
        inner = total.body
        if total.op == inner.op == "sum" and inner.body.op == "mul" and total.index.name not in inner.high.free:
            weights = [factor for factor in inner.body.args if total.index.name in factor.free]
            if len(weights) == 1 and weights[0].op == "at" and weights[0].name in totals:
                yield total, with_body(inner, mul(*(x for x in inner.body.args if x is not weights[0])))


def _summed_entries(term: Term) -> list[Term]:
    return [part.body for part in subterms(term) if part.op == "sum" and part.body.op == "at"]


def by_marginal(goal: Goal, context: Context) -> Theorem:
    """Exchange a double sum, so that the weights of each average add up to 1: a transition keeps the total mass.

    >>> proves(by_marginal, "let p[1..d], P[1..d, 1..d]: real; given sum(P[s, z] for z in 1..d) = 1 for s in 1..d;"
    ...        "show sum(sum(p[s]*P[s, z] for s in 1..d) for z in 1..d) = sum(p[s] for s in 1..d)")
    True
    """
    total, plain = next(marginals(goal))
    proof = Proof(goal, context).by(sums.with_exchange, total)
    return proof.apply(sums.with_comparison(proof.goal, "eq", sums.exchanged(total), plain), _of_one_average).finish(
        by_arithmetic
    )


def _of_one_average(goal: Goal, context: Context) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro).simplified().by(sums.by_linearity)
    for total in folds(proof.goal.conclusion):
        proof = proof.have(eq(total, 1), _as_given)
    return proof.finish(by_arithmetic)


def _at_each_index(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).by(logic.forall_intro).simplified().finish(by_gaps)


def _as_given(goal: Goal, context: Context) -> Theorem:
    """That some weights add up to 1."""
    return _at_entries(goal, context, goal.conclusion.left.body, about_sums=True)


def _at_entries(goal: Goal, context: Context, term: Term, about_sums: bool = False) -> Theorem:
    """By arithmetic, with the hypotheses on every index applied at the entries of a term, one index at a time."""
    proof, entries = Proof(goal, context), outer(term, "at", "entry")
    for _ in range(MOST_INDICES):
        general = [h for h in universals(proof.goal.hypotheses) if mentions(h, "sum") == about_sums]
        pairs = [(h, k) for h in general for k in matches(h, entries) if k.free <= goal.scope.names]
        proof = proof.by(logic.with_instances, list(dict.fromkeys(pairs))).simplified()
    return proof.keeping(lambda h: h.op != "defined").finish(by_arithmetic)

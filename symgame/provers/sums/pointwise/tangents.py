"""Inequalities between sums by the tangent-line method, which is the usual proof of Jensen's and of Gibbs's.

The slack is replaced by its tangent in the sums, at their own values. What is left over is shared out among the
indices by weights that add up to 1. What remains is one scalar inequality at a generic index.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations, product
from typing import NamedTuple

from symgame.core.terms import ONE, ZERO, Term, add, apply, le, lt
from symgame.kernel import logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.sums import is_fold
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.factors import factors
from symgame.provers.sums.lemmas import ends_of, sequence_of
from symgame.provers.sums.linear import cofactor, difference, partial_derivative, unsigned, weighted
from symgame.provers.sums.pointwise.search import Node, as_numbers
from symgame.provers.sums.reading import (
    aggregates,
    aggregates_of,
    length,
    mentions,
    outer,
    outer_subterms,
    over_range_of,
    same_range,
)
from symgame.provers.sums.signs import may_need_to_be_positive
from symgame.tactics import Effort, only

Combination = list[tuple[Term, Term]]
"""Weights, each with the sum or the expectation that it multiplies."""


class Total(NamedTuple):
    """A sum whose value is known."""

    sum: Term
    value: Term


def known_totals(node: Node, like: Term) -> list[Total]:
    """The sums over a range whose values are given, those that share a name with the claim first."""
    equations = [h for h in (*node.goal.types, *node.goal.hypotheses) if h.op == "eq"]
    sides = [Total(*pair) for equation in equations for pair in permutations(equation.args)]
    found = [total for total in sides if _is_scalar_sum(total.sum) and same_range(total.sum, like)]
    found = [total for total in found if total.sum.body is not ONE and not aggregates(total.value)]
    return sorted(found, key=lambda total: node.claim.free.isdisjoint(total.sum.free - like.high.free))


def _is_scalar_sum(term: Term) -> bool:
    return term.op == "sum" and term.is_scalar and is_fold(term)


def sum_of_ones(node: Node, like: Term) -> Total:
    """The sum of 1 over a range. Its value is added to the hypotheses."""
    ones = over_range_of(like, like.index, ONE)
    node.derive(sums.with_linearity(node.goal, ones))
    return Total(ones, tidied(length(like)))


def tangents(node: Node, atoms: list[Term]) -> Iterator[tuple[Combination, Term]]:
    """The slack as a combination of the atoms and a remainder: by its derivatives, and by its cofactors."""
    slack, seen = difference(node.claim), []

    def by_derivative(atom: Term, _: Term) -> Term | None:
        return partial_derivative(slack, atom)

    def by_cofactor(atom: Term, remainder: Term) -> Term | None:
        return cofactor(node.normal(remainder), atom)

    for weight_of in (by_derivative, by_cofactor) if node.claim.op == "le" else (by_cofactor, by_derivative):
        with suppress(Refused):
            combination, remainder = _linear_part(node, atoms, weight_of)
            if combination and combination not in seen:
                seen.append(combination)
                yield combination, node.normal(remainder)


def _linear_part(
    node: Node, atoms: list[Term], weight_of: Callable[[Term, Term], Term | None]
) -> tuple[Combination, Term]:
    remainder, combination = difference(node.claim), []
    for atom in atoms:
        rate = weight_of(atom, remainder)
        if rate is None:
            raise Refused("the claim has a kink")
        if (weight := node.normal(rate)) is not ZERO:
            combination.append((weight, atom))
            remainder -= weight * atom
    return combination, remainder


def by_tangent_line(node: Node) -> Theorem | None:
    """Prove the claim's tangent term by term, for the sums over one range at a time.

    >>> moves(by_tangent_line, "let p: simplex(d); let x[1..d]: real;"
    ...       "show sum(p[i]*x[i] for i in 1..d)^2 <= sum(p[i]*x[i]^2 for i in 1..d)")
    True
    """
    totals = node.open("sum")
    for k, like in enumerate(totals):
        if not any(same_range(like, earlier) for earlier in totals[:k]):
            for combination in _combinations(node, [total for total in totals if same_range(total, like)]):
                if theorem := node.tried(_term_by_term, like, combination):
                    return theorem
    return None


def _combinations(node: Node, atoms: list[Term]) -> Iterator[Combination]:
    for tangent in tangents(node, atoms):
        combination, remainder = _with_gradients(node, atoms[0], *tangent)
        seen = set()
        for shares in _shares(node, atoms, combination, remainder):
            if frozenset(shares) not in seen:
                seen.add(frozenset(shares))
                yield combination + shares


def _with_gradients(node: Node, like: Term, combination: Combination, remainder: Term) -> tuple[Combination, Term]:
    """Extend a tangent to each declared function of a sum of vectors."""
    for call in outer(node.claim, "call"):
        function, point = call.args
        if point.is_matrix and (rate := node.rate(call)):
            with suppress(Refused):
                sums.gathered(point, like)
                atom, weight = apply("grad", function, point).T * point, node.normal(rate)
                combination, remainder = [*combination, (weight, atom)], remainder - weight * atom
    return combination, remainder


def _shares(node: Node, atoms: list[Term], combination: Combination, remainder: Term) -> Iterator[Combination]:
    """Multiples of sums with known values that come to the remainder; or none, if it may be left over."""
    has_logs = any(mentions(atom, "log") for _, atom in combination)
    is_simple = not (has_logs or known_totals(node, atoms[0]))
    if remainder is ZERO or (is_simple and not aggregates(remainder)):
        yield []
    if remainder is ZERO and is_simple:
        return
    totals = _nonzero_totals(node, atoms)
    if remainder is not ZERO:
        yield from ([(node.normal(remainder / total.value), total.sum)] for total in totals)
        yield []
    if node.claim.op == "le":
        for scale, (a, b) in product(_scales(combination, remainder), permutations(totals[:3], 2)):
            yield [(node.normal((remainder - scale) / a.value), a.sum), (node.normal(scale / b.value), b.sum)]


def _nonzero_totals(node: Node, atoms: list[Term]) -> list[Total]:
    totals = [*known_totals(node, atoms[0]), sum_of_ones(node, atoms[0])]
    totals += [Total(atom, atom) for atom in atoms if lt(0, atom) in node.goal.hypotheses]
    return [total for total in totals if total.value is not ZERO]


def _scales(combination: Combination, remainder: Term) -> list[Term]:
    """How much of the remainder may pass from one known sum to another, as sum(p) - sum(q) does in Gibbs's proof."""
    for weight, atom in combination:
        if mentions(atom, "log"):
            return [unsigned(weight)]
    if remainder is ZERO:
        return list(dict.fromkeys([ONE, *(unsigned(weight) for weight, _ in combination)]))[:2]
    return [remainder / 2, -remainder]


def _term_by_term(node: Node, like: Term, combination: Combination) -> Theorem | None:
    total = add(*(weighted(atom, weight) for weight, atom in combination))
    cut = logic.cut(node.goal, apply(node.claim.op, 0, total))
    each_term = sums.by_terms(cut.subgoals[0], like)
    if not node.plausible(each_term.rest):
        return None
    rest = as_numbers(cut.rest, node.context, other_provers=any(atom.op != "sum" for _, atom in combination))
    node.freeze(aggregates_of(total, "sum"))
    if rest and (theorem := node.solved(each_term.rest)):
        return node.closed(cut.conclude(each_term.conclude(theorem), rest))
    return None


def learn_signs(node: Node) -> None:
    """Add that a sum, a product or a max in the claim is positive, or not negative, where its terms show it."""
    for fold in node.open("sum", "max_of", "prod"):
        if any(h.op == "eq" and h.right is ONE and key(h.left) is key(fold) for h in node.goal.types):
            node.adopt(node.proof.learn(lt(0, fold)))
        if lt(0, fold) in node.goal.hypotheses:
            continue
        is_nonnegative = le(0, fold) in node.goal.hypotheses or (_sign_matters(node, fold) and _learn_sign(node, fold))
        needs_strict = may_need_to_be_positive(fold, outer_subterms(node.claim))
        if is_nonnegative and needs_strict and not _learn_sign(node, fold, strict=True):
            _learn_from_weights(node, fold)
    node.simplify()


def _learn_sign(node: Node, fold: Term, strict: bool = False) -> bool:
    step = sums.with_sign(node.goal, fold, strict)
    if any(part.op in ("at", "var") and part.name in node.goal.scope.random for part in factors(fold.body)):
        return False
    if aggregates(fold.body):
        return node.follow(step, Effort.SIDE)
    if any(h.op == "all" for h in node.goal.hypotheses):
        return node.follow(step, Effort.GLANCE)
    return node.adopt(node.proof.offer(step, only("logic", "scalar"), Effort.GLANCE))


def _learn_from_weights(node: Node, fold: Term) -> None:
    """A sum is positive if its terms are wherever some weights with a known or a positive sum are."""
    positive = [h.right for h in node.goal.hypotheses if h.op == "lt" and h.left is ZERO and _is_scalar_sum(h.right)]
    weights = [total.sum for total in known_totals(node, fold)] + [w for w in positive if same_range(w, fold)]
    if fold.op == "sum" and key(fold) not in map(key, weights):
        for total in weights:
            if node.use("vectors.a_positive_term", a=sequence_of(fold), w=sequence_of(total), **ends_of(fold)):
                return


def _sign_matters(node: Node, fold: Term) -> bool:
    """Not if the claim is linear in sums alone, and will be proved term by term."""
    claim = node.claim
    if claim.op not in ("le", "eq") or outer(claim, "entry", "at"):
        return True
    if aggregates_of(claim, "max_of") and any(part.op in ("abs", "pow", "exp", "ite") for part in factors(fold.body)):
        return True
    return not is_linear_in(node, fold)


def is_linear_in(node: Node, atom: Term) -> bool:
    """Whether the claim is an equation or a weak inequality in which an aggregate has a plain coefficient."""
    rate = node.rate(atom) if node.claim.op in ("le", "eq") else None
    return rate is not None and not aggregates(rate)

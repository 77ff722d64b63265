"""A sum whose terms have a kink in the index, cut at the kink into two that telescope."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, ZERO, Term, apply, conjunction, le, lt, substitute
from symgame.kernel import indices, sums
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.summation.identities import by_shifts
from symgame.provers.summation.telescoping import with_telescoped, with_values
from symgame.provers.sums.linear import coefficient, normal_form, substitute_index
from symgame.provers.sums.reading import finite_sums, is_negative_number, newest_name, outer, with_body
from symgame.tactics import Context, Proof, arithmetic, first_of, intro


def by_pieces(goal: Goal, context: Context) -> Theorem:
    """Cut the sum where the operand of an `abs` changes sign, and find an antidifference on each side.

    >>> proves(by_pieces, "let n: natural; show sum(abs(t - n) for t in 0..2*n) = n*(n + 1)")
    True
    """
    cuts = [cut for fold in finite_sums(goal.conclusion) for cut in _cuts(goal, fold)]
    tactics = (partial(_cut_at, fold=fold, kink=kink, middle=middle) for fold, kink, middle in cuts)
    return first_of(tactics, goal, context, "the sum has no kink between two telescopes")


def _cuts(goal: Goal, fold: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each kink with the last index before it: a floor that the claim has, or else the floor of the root."""
    for kink in outer(fold.body, "abs"):
        slope = coefficient(kink.operand, fold.index)
        if slope and slope.op == "num" and slope.value:
            root = normal_form(goal, -substitute_index(kink.operand, fold.index, ZERO) / slope)
            own = root if root.sort == INT else apply("floor", root)
            yield from ((fold, kink, middle) for middle in dict.fromkeys([*outer(goal.conclusion, "floor"), own]))


def _cut_at(goal: Goal, context: Context, fold: Term, kink: Term, middle: Term) -> Theorem:
    proof = Proof(goal, context).have(conjunction(le(fold.low - 1, middle), le(middle, fold.high)), arithmetic)
    if middle.op == "floor":
        bounds = conjunction(le(middle, middle.operand), lt(middle.operand, middle + 1))
        proof = proof.have(bounds, arithmetic).by(indices.by_naming, [middle])
        middle = newest_name(proof.goal)
    proof = with_values(proof.by(sums.with_split, fold, middle), [fold])
    rises = not is_negative_number(coefficient(kink.operand, fold.index) or ONE)
    for ends, is_above in (((fold.low, middle), not rises), ((tidied(middle + 1), fold.high), rises)):
        part = sums.over(fold, *ends)
        smooth = with_body(part, substitute(fold.body, {kink: kink.operand if is_above else -kink.operand}))
        proof = proof.apply(sums.with_comparison(proof.goal, "eq", part, smooth), intro(arithmetic))
        proof = with_telescoped(with_values(proof, [part]), smooth)
    return proof.finish(by_shifts)

"""Rewriting the sums of a goal before a proof is sought, so that their spelling matters less."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, le, range_of, rebuild
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.sums import is_fold
from symgame.kernel.theorem import Refused, Theorem
from symgame.kernel.translation import Options
from symgame.provers.instances import instantiated
from symgame.provers.scalar import decide
from symgame.provers.sums.linear import respelt, simplified_factors
from symgame.provers.sums.reading import (
    folds,
    index_offsets,
    indexed_atoms,
    is_known,
    length,
    mentions,
    outer,
    with_body,
)
from symgame.provers.sums.recursions import layouts, written_out
from symgame.provers.sums.unrolling.folds import compared_with, decided_within
from symgame.provers.sums.unrolling.tactic import by_unrolling
from symgame.tactics import Context, Effort, Proof


def normalised(proof: Proof) -> Proof:
    """The proof with simpler bodies in the sums of its conclusion. Each pass of `PASSES` sees every fold."""
    for rewrite in PASSES:
        for fold in folds(proof.goal.conclusion):
            proof = rewrite(proof, fold)
    return proof


def _with_horizon_written_out(proof: Proof, fold: Term) -> Proof:
    """An explicit sequence that depends on the horizon is written out, and an inner sum of a constant is a product."""
    scope = proof.goal.scope
    bodies = {name: written_out(x.main_rule.body, scope) for name, x in layouts(scope).items() if x.explicit}
    moving = [name for name, body in bodies.items() if body.free & fold.high.free]
    return with_equal_body(proof, fold, _with_constant_sums_counted(written_out(fold.body, scope, moving)))


def _with_constant_sums_counted(term: Term) -> Term:
    if not mentions(term, "sum"):
        return term
    term = rebuild(term, [_with_constant_sums_counted(arg) for arg in term.args])
    if term.op == "sum" and is_fold(term) and term.index.name not in term.body.free:
        return tidied(length(term)) * term.body
    return term


def _split_at_test(proof: Proof, fold: Term) -> Proof:
    """A sum whose terms compare the index with k is split into its parts before, at and after k."""
    body = written_out(fold.body, proof.goal.scope)
    k = next(compared_with(fold.index, body), None)
    if fold.op != "sum" or not k or not is_known(proof.goal, range_of(fold, k)):
        return proof
    for whole, middle in ((fold, k), (sums.over(fold, fold.low, k), tidied(k - 1))):
        proof = _rewritten(proof.by(sums.with_split, whole, middle), whole)
    for part in (sums.over(fold, fold.low, k - 1), sums.over(fold, k + 1, fold.high)):
        proof = with_equal_body(proof, part, decided_within(part, body))
    return proof


def _with_fixed_entries_outside(proof: Proof, fold: Term) -> Proof:
    """Entries that are factors of every term of a sum of a formula are taken out of it."""
    if fold.op != "sum" or not fold.is_scalar:
        return proof
    parts = simplified_factors(fold.body)
    others = [part for part in parts if part.op != "at" or fold.index.name in part.free]
    if len(others) == len(parts) or any(part.op == "add" or indexed_atoms(part) for part in others):
        return proof
    return _rewritten(proof.by(sums.with_linearity, fold), fold)


def _with_plain_spelling(proof: Proof, fold: Term) -> Proof:
    """The square of a root is its operand, and an inner sum's terms do not each divide by one normaliser."""
    body = respelt(fold.body)
    if body is fold.body:
        return proof
    step = sums.with_comparison(proof.goal, "eq", fold, with_body(fold, body))
    equal = proof.offer(step, _by_respelling, Effort.QUICK)
    return _rewritten(equal, fold) if equal else proof


def _by_respelling(goal: Goal, context: Context) -> Theorem:
    """That a general term equals its respelling: by linearity, and from the signs that its roots' duties give."""
    proof = Proof(goal, context).by(logic.forall_intro).by(instantiated).simplified()
    operands = [root.operand for root in outer(proof.goal.conclusion, "sqrt")]
    proof = proof.keeping(lambda h: any(key(h) is key(le(0, operand)) for operand in operands)).by(sums.by_linearity)
    return proof.finish(partial(decide, options=Options(frozenset(map(sums.expanded, operands)))))


def _counted_to_the_horizon(proof: Proof, fold: Term) -> Proof:
    """A sum of terms in t + 1 up to T - 1 is one of terms in t up to T."""
    match index_offsets(fold.body, fold.index) if fold.op == "sum" else []:
        case [(1, offset)] if offset in (ONE, -ONE) and tidied(fold.high + offset).op == "var":
            return _rewritten(proof.by(sums.with_shift, fold, offset), fold)
    return proof


PASSES = (
    _counted_to_the_horizon,
    _with_plain_spelling,
    _with_horizon_written_out,
    _split_at_test,
    _with_fixed_entries_outside,
)


def with_equal_body(proof: Proof, fold: Term, body: Term) -> Proof:
    """The proof with another body in a fold, if unrolling shows the two to be equal."""
    if body is fold.body:
        return proof
    equal = proof.offer(sums.with_comparison(proof.goal, "eq", fold, with_body(fold, body)), by_unrolling, Effort.QUICK)
    return _rewritten(equal, fold) if equal else proof


def _rewritten(proof: Proof, fold: Term) -> Proof:
    """The proof with a fold replaced by the latest equation for it."""
    proof = proof.simplified()
    equations = [h for h in proof.goal.hypotheses if h.op == "eq" and key(h.left) is key(fold)]
    return proof.by(indices.by_rewriting, equations[-1:])


def exchanges(proof: Proof) -> Iterator[Proof]:
    """The proof with one double sum of its conclusion in the other order."""
    for fold in folds(proof.goal.conclusion):
        try:
            exchanged = proof.by(sums.with_exchange, fold)
        except Refused:
            continue
        yield exchanged.by(indices.by_rewriting, [exchanged.goal.hypotheses[-1]])

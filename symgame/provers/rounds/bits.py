"""Votes of 0 or 1 inside a sum. A test of a vote is linear in it, so the weight of each side is a plain sum."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, ZERO, Term, eq, substitute, subterms
from symgame.kernel import indices, sums
from symgame.provers.rounds.congruence import Rewrite, Round
from symgame.provers.sums.linear import simplify
from symgame.provers.sums.reading import is_quantifier_free, scalar_sums, with_body
from symgame.provers.sums.unrolling.tactic import by_unrolling
from symgame.tactics import Proof


def with_votes_counted(proof: Proof, _: Sequence[Term]) -> Proof | None:
    """Write each test of a vote in a sum as a linear term, and split the sum."""
    rewrite = Rewrite(partial(_linear, proof.goal), _justified)
    tallies = [total for total in scalar_sums(proof.goal.conclusion) if rewrite.sites(total)]
    if not tallies:
        return None
    proof = Round(proof).rewritten(rewrite, tallies).proof
    linear = [rewrite.applied(total) for total in tallies]
    proof = proof.by(sums.with_linearity, *linear).simplified()
    proof = proof.by(indices.by_rewriting, [eq(total, sums.expanded(total)) for total in linear])
    for total in scalar_sums(proof.goal.conclusion):
        proof = _between_unanimous_votes(proof, total)
    return proof.simplified().keeping(is_quantifier_free)


def _is_vote(goal: Goal, term: Term) -> bool:
    declared = goal.scope.declared.get(term.name) if term.op == "at" and term.sort == INT else None
    return bool(declared and declared.type.low is ZERO and declared.type.high is ONE)


def _linear(goal: Goal, term: Term) -> Term | None:
    if term.op != "ite" or not term.is_scalar:
        return None
    is_negated = term.condition.op == "not"
    test = term.condition.operand if is_negated else term.condition
    for vote, value in (test.args, test.args[::-1]) if test.op == "eq" else ():
        if _is_vote(goal, vote) and value in (ZERO, ONE):
            at_one, at_zero = term.args[1:] if (value is ONE) != is_negated else term.args[:0:-1]
            return simplify(vote * at_one + (1 - vote) * at_zero)
    return None


def _justified(proof: Proof, choice: Term) -> Proof:
    linear = _linear(proof.goal, choice)
    assert linear
    return proof.have(eq(choice, linear), by_unrolling)


def _between_unanimous_votes(proof: Proof, total: Term) -> Proof:
    """A weighted sum of votes lies between its values where all are 0 and where all are 1."""
    votes = [x for x in subterms(total.body) if _is_vote(proof.goal, x)]
    none, all_ = (with_body(total, simplify(substitute(total.body, dict.fromkeys(votes, x)))) for x in (ZERO, ONE))
    for pair in ((none, total), (total, all_)) if votes else ():
        if bounded := proof.offer(sums.with_comparison(proof.goal, "le", *pair), by_unrolling):
            proof = bounded.by(sums.with_linearity, *pair)
    return proof

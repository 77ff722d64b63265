"""The laws of logarithms, applied under sums too: a multiplicative update is additive in a logarithmic potential."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, add, apply, body_at, eq, le, lt, substitute, subterms
from symgame.kernel import indices, sums
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors
from symgame.provers.rounds.congruence import Rewrite, Round
from symgame.provers.rounds.increments import side_condition, through, with_like_terms_collected
from symgame.provers.sums.reading import folds, indexed_atoms, is_inequality, outer
from symgame.tactics import Context, Proof, auto, lemmas, only


def without_mixing(proof: Proof, leads: Sequence[Term]) -> Proof | None:
    """Bound the logarithm of a mixture from below by that of the part that carries a lead's potential.

    If no part does, it is the share that every expert gets.
    """
    claim = proof.goal.conclusion
    carried = [log.operand for lead in leads for log in outer(lead, "log") if indexed_atoms(log)]
    for log in (log for log in outer(claim, "log") if log.operand.op == "add" and is_inequality(claim)):
        carriers = [part for part in log.operand.args if any(x in factors(part) for x in carried)]
        shares = [part for part in log.operand.args if carried and not indexed_atoms(part) and part.free]
        for part in carriers or shares:
            orders, smaller = (lt(0, part), le(part, log.operand)), apply("log", part)
            known = proof.have(orders[0], side_condition).have(orders[1], side_condition)
            known = known.have(le(smaller, log), partial(_by_monotony, kept=orders))
            if further := through(known, substitute(claim, {log: smaller}), le(smaller, log)):
                return further.keeping(lambda h: log.operand not in subterms(h))  # noqa: B023
    return None


def below_a_normaliser(proof: Proof, _: Sequence[Term]) -> Proof | None:
    """Where the logarithm of one weight is set against that of a sum of weighted terms, keep only its own term."""
    claim = proof.goal.conclusion
    logs = [log for side in claim.args for log in outer(side, "log")] if claim.op == "le" else []
    for total, weight in product((log.operand for log in logs), repeat=2):
        if total.op == "sum" and weight.op == "at" and weight in factors(term := body_at(total, weight.indices[-1])):
            smaller, orders = apply("log", term), (lt(0, term), le(term, total))
            if folds(claim) == [total] and term is not weight:
                known = proof.apply(sums.with_term(proof.goal, total, weight.indices[-1]), auto).simplified()
                known = known.have(orders[0], side_condition).have(orders[1], side_condition)
                known = known.have(bound := le(smaller, apply("log", total)), partial(_by_monotony, kept=orders))
                further = through(known, substitute(claim, {bound.right: smaller}), bound)
                return further and with_logs_apart(further)
    return None


def _by_monotony(goal: Goal, context: Context, kept: Sequence[Term]) -> Theorem:
    proof = Proof(goal, context).keeping(lambda h: h in kept)
    return proof.by(indices.by_naming, [side.operand for side in goal.conclusion.args]).finish()


def with_logs_apart(proof: Proof) -> Proof:
    """The proof with the logarithms of products in its conclusion taken apart, and then the sums that have them."""
    apart = Round(proof).rewritten(Rewrite(log_apart, _justified), [proof.goal.conclusion]).proof
    changed = [total for total in outer(apart.goal.conclusion, "sum") if total not in subterms(proof.goal.conclusion)]
    if changed:
        apart = apart.by(sums.with_linearity, *changed).simplified()
        apart = apart.by(indices.by_rewriting, [eq(total, sums.expanded(total)) for total in changed])
        apart = apart.by(lemmas.respelled, proof.goal)
    return proof if apart is proof else with_like_terms_collected(apart)


def _powers(term: Term, is_divisor: bool = False) -> list[tuple[Term, bool]]:
    """The factors of a product, each with whether it divides."""
    if term.op == "mul":
        return [part for arg in term.args for part in _powers(arg, is_divisor)]
    if term.op == "div":
        return [*_powers(term.numerator, is_divisor), *_powers(term.denominator, not is_divisor)]
    return [] if term is ONE else [(term, is_divisor)]


def log_apart(term: Term) -> Term | None:
    """The logarithm of a product as a sum, or None for any other term."""
    if term.op != "log" or term.operand.op not in ("mul", "div", "exp"):
        return None
    logs = [(x.operand if x.op == "exp" else apply("log", x), is_divisor) for x, is_divisor in _powers(term.operand)]
    return tidied(add(*(-log if is_divisor else log for log, is_divisor in logs)))


def _justified(proof: Proof, log: Term) -> Proof:
    apart = log_apart(log)
    assert apart
    return proof.have(eq(log, apart), _by_positive_factors)


def _by_positive_factors(goal: Goal, context: Context) -> Theorem:
    """Each factor is positive, and the law then holds for any such numbers."""
    log, _ = goal.conclusion.args
    parts = [x for x, _ in _powers(log.operand)]
    signs = [lt(0, x) for x in parts if x.op != "exp" and x.free]
    proof = Proof(goal, context)
    for sign in signs:
        proof = proof if sign in proof.goal.hypotheses else proof.have(sign, side_condition)
    compound = [x.operand if x.op == "exp" else x for x in parts]
    proof = proof.keeping(lambda h: h in signs).by(indices.by_naming, [x for x in compound if x.args])
    return proof.finish(only("scalar", "transcendental"))

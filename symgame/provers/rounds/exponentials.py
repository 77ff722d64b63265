"""The laws of exponents, applied under sums too: what a round adds to an exponent is a factor of the potential."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ONE, ZERO, Term, apply, eq, le, rebuild, substitute, subterms
from symgame.kernel import indices
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.rounds.congruence import Rewrite, Round
from symgame.provers.rounds.increments import multiplied_out, through
from symgame.provers.sums.linear import coefficient, simplify, slack_of
from symgame.provers.sums.reading import family, folds, indexed_atoms, is_inequality, is_quantifier_free, outer
from symgame.tactics import Context, Proof


def with_factors_apart(proof: Proof, leads: Sequence[Term]) -> Proof | None:
    """Write each power and exponential of the claim as the one that a lead has, times what the round adds.

    The other provers do this themselves where a claim has only numbers.
    """
    claim = proof.goal.conclusion
    if not folds(claim) and not any("matrix" in features(power.base) for power in outer(claim, "pow")):
        return None
    guess = partial(_factored, earlier=list(subterms(*leads)))
    return Round(proof).rewritten(Rewrite(guess, partial(_justified, guess=guess)), [claim]).proof


def _factored(term: Term, earlier: list[Term]) -> Term | None:
    if term.op not in ("exp", "pow") or not (exponent := term.args[-1]).free:
        return None
    alike = [x for x in earlier if x.op == term.op and x.args[:-1] == term.args[:-1]]
    if term.op == "pow" and key(before := term.base ** (exponent - 1)) in map(key, alike):
        return term.base * tidied(before)
    carried = {_kind(part) for x in alike for part in _unknowns(x.args[-1])}
    added = [part for part in _unknowns(exponent) if _kind(part) not in carried]
    old = simplify(_without(exponent, added))
    if not (added and alike) or {_kind(part) for part in _unknowns(old)} != carried:
        return None
    return apply(term.op, *term.args[:-1], old) * apply(term.op, *term.args[:-1], multiplied_out(exponent - old))


def _without(term: Term, added: list[Term]) -> Term:
    """The term with 0 for each part that is made of added unknowns alone."""
    own = _unknowns(term)
    if own and term.is_scalar and set(own) <= set(added):
        return ZERO
    return term if set(own).isdisjoint(added) else rebuild(term, [_without(arg, added) for arg in term.args])


def _unknowns(term: Term) -> list[Term]:
    """The entries, folds and real names of a term that are in no other."""
    if term in indexed_atoms(term) or (term.op == "var" and term.is_scalar):
        return [term]
    return list(dict.fromkeys(part for arg in term.args for part in _unknowns(arg)))


def _kind(unknown: Term) -> object:
    return unknown if unknown.op == "var" else family(unknown)


def _justified(proof: Proof, term: Term, guess: partial[Term | None]) -> Proof:
    factored = guess(term)
    assert factored
    return proof.have(eq(term, factored), _for_any_numbers)


def _for_any_numbers(goal: Goal, context: Context) -> Theorem:
    left = goal.conclusion.left
    is_plain = left.op == "exp" or "matrix" not in features(left.base)
    proof = Proof(goal, context).keeping(lambda h: is_quantifier_free(h) and not indexed_atoms(h))
    return proof.by(indices.by_naming, indexed_atoms(left) if is_plain else [left.base]).finish()


def below_the_tangent(proof: Proof, leads: Sequence[Term]) -> Proof | None:
    """Where the bound has the exponential of an average, 1 plus that average may do."""
    claim = proof.goal.conclusion
    for power in (x for x in outer(claim.right, "exp") if folds(x)) if is_inequality(claim) else ():
        bound = le(tangent := ONE + power.operand, power)
        known = proof.have(bound, partial(_for_any_exponent, exponent=power.operand))
        signs = [le(0, weight) for weight in [coefficient(slack_of(claim), power)] if weight]
        if further := through(known, substitute(claim, {power: tangent}), bound, signs):
            return further
    return None


def _for_any_exponent(goal: Goal, context: Context, exponent: Term) -> Theorem:
    return Proof(goal, context).keeping(lambda _: False).by(indices.by_naming, folds(exponent)).finish()

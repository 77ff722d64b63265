"""Restating a rate: an exponential as the linear rate that it rounds up, and a bound on a norm by squares."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import INT, ZERO, Term, le, substitute
from symgame.kernel import facts
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import about_parameters
from symgame.provers.sums.linear import nonzero_coefficient, normal_form, simplify, square_of, without
from symgame.provers.sums.reading import indexed_atoms, is_inequality, is_quantifier_free, outer
from symgame.provers.sums.unrolling.one_round import over_numbers
from symgame.provers.sums.unrolling.tactic import directly
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, arithmetic, attempt, auto

LEMMA = "potentials.a_power_below_an_exponential"


def decays(claim: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each exp(-c*n) in a bound on an entry, with c and the integer n."""
    if not (is_inequality(claim) and any(atom.op == "at" for atom in indexed_atoms(claim.left))):
        return
    for power in outer(claim.right, "exp"):
        for n in (name for name in outer(power, "var") if name.sort == INT and name.name in claim.left.free):
            for count in (n, *(part for part in outer(power, "add") if part.sort == INT and part.free == n.free)):
                if (slope := nonzero_coefficient(power.operand, count)) and without(power.operand, [count]) is ZERO:
                    yield power, simplify(-slope), count


def by_linear_rate(goal: Goal, context: Context, search: Tactic = auto) -> Theorem:
    """Prove the claim with (1 - c)^n, or else (1 - c/2)^(2*n), in place of exp(-c*n).

    >>> proves(by_linear_rate, "let T: posint; let c: [0, 1]; let a[0..T]: nonneg;"
    ...        "given a[t+1] <= (1 - c)*a[t] for t in 0..T-1; show a[T] <= exp(-c*T)*a[0]")
    True
    """
    for power, c, n in decays(goal.conclusion):
        for x, count in ((c, n), (normal_form(goal, c / 2), 2 * n)):
            smaller = simplify((1 - x) ** count)
            stronger = goal.showing(substitute(goal.conclusion, {power: smaller}))
            if context.plausible(stronger) and (theorem := attempt(search, stronger, context)):
                below = Proof(goal.showing(le(smaller, power)), context).keeping(lambda h: not indexed_atoms(h))
                below = below.by(facts.with_fact, LEMMA, x=x, n=count, y=power.operand)
                proof = Proof(goal, context).using(below.finish(arithmetic)).using(theorem)
                return proof.close(
                    over_numbers(proof.goal, context, [h for h in proof.goal.hypotheses if is_quantifier_free(h)])
                )
    raise GaveUp("no linear rate was proved", goal)


def by_squares(goal: Goal, context: Context, search: Tactic = auto) -> Theorem:
    """A bound on a norm or a root is proved for the squares, with which a round is an identity of inner products.

    >>> proves(by_squares, "let x: vector(d); let c: nonneg; show norm(c*x) <= c*norm(x)")
    True
    """
    left, right = goal.conclusion.args
    squares = le(square_of(left), square_of(right))
    proof = Proof(goal, context).have(squares, search)
    theorem = attempt(partial(_from_squares, squares=proof.goal.hypotheses[-1]), proof.goal, context, Effort.QUICK)
    return proof.close(theorem) if theorem else proof.finish(directly)


def _from_squares(goal: Goal, context: Context, squares: Term) -> Theorem:
    """By arithmetic, once each power that is a factor of the bound is known not to be negative."""
    proof = Proof(goal, context)
    for power in outer(goal.conclusion.right, "pow"):
        proof = proof.learn(le(0, power), about_parameters) or proof
    kept = [h for h in proof.goal.hypotheses if is_quantifier_free(h) and (h is squares or is_inequality(h))]
    return over_numbers(proof.goal, context, kept)

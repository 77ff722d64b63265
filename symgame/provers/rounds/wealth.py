"""The wealth of a bettor. Its potential is an entropy, of which the library knows one round and the growth."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from operator import is_not

from symgame.core.claim import Goal
from symgame.core.terms import Term, apply, le, lt, mul
from symgame.kernel import indices
from symgame.kernel.theorem import Theorem
from symgame.provers.rounds.increments import side_condition
from symgame.provers.sums.reading import mentions, outer
from symgame.tactics import Context, Proof, if_plausible, lemmas


def with_known_potentials(proof: Proof, _: Sequence[Term]) -> Proof:
    """Add the lemmas on betting that the round triggers. Each may build on those that stand before it."""
    if not any(mentions(h, "log", "exp") for h in proof.goal.hypotheses):
        return proof
    proof = _in_logarithms(proof)
    goal = proof.goal
    for lemma in lemmas.with_triggers("betting"):
        for found in list(lemmas.instances(proof.goal, [lemma])):
            proof = proof.offer(found.applied(proof.goal), if_plausible) or proof
    return proof if proof.goal is goal else proof.by(lemmas.respelled, goal)


def _in_logarithms(proof: Proof) -> Proof:
    """Write each bound by an entropy as `log(start) + potential <= log(wealth)`."""
    for bound in (proof.goal.conclusion, *proof.goal.hypotheses):
        if (parts := _parts(bound)) and any(mentions(choice, "log") for choice in outer(parts[1], "ite")):
            start, potential, wealth = parts
            signs = (lt(0, start), lt(0, wealth))
            for sign in signs:
                proof = proof if sign in proof.goal.hypotheses else proof.have(sign, side_condition)
            in_logs = le(apply("log", start) + potential, apply("log", wealth))
            summands = potential.args if potential.op == "add" else (potential,)
            convert = partial(_for_any_numbers, kept=(*signs, bound, in_logs), parts=(start, *summands, wealth))
            if bound is proof.goal.conclusion:
                proof = proof.suffices(in_logs, convert)
            else:
                proof = proof.have(in_logs, convert).keeping(partial(is_not, bound))
    return proof


def _parts(bound: Term) -> tuple[Term, Term, Term] | None:
    """The start, the potential and the wealth of `start*exp(z) <= wealth` or of `z <= log(wealth/start)`."""
    if bound.op != "le":
        return None
    left, right = bound.args
    if left.op == "mul" and len(powers := [x for x in left.args if x.op == "exp"]) == 1:
        return mul(*(x for x in left.args if x not in powers)), powers[0].operand, right
    if right.op == "log" and right.operand.op == "div":
        return right.operand.denominator, left, right.operand.numerator
    return None


def _for_any_numbers(goal: Goal, context: Context, kept: Sequence[Term], parts: Sequence[Term]) -> Theorem:
    proof = Proof(goal, context).keeping(lambda h: h in kept)
    return proof.by(indices.by_naming, [part for part in parts if part.args]).finish()

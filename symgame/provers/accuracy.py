"""A claim that enough rounds reach an accuracy, from the rate of convergence that is behind it."""

from __future__ import annotations

from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import Term, add, apply, le, mul
from symgame.kernel import indices
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors
from symgame.provers.features import features
from symgame.provers.patterns import required_rounds
from symgame.provers.sums.lemmas import about_parameters
from symgame.provers.sums.linear import simplify
from symgame.provers.sums.reading import mentions, outer_subterms
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.tactics import Context, GaveUp, Proof


def prove(goal: Goal, context: Context) -> Theorem:
    """Solve the hypothesis on the number of rounds for the accuracy, and prove the claim with that value for it.

    >>> proves(prove, "let T: posint; let eps: positive; let a[0..T]: nonneg; given a[0] <= 1; given T >= log(1/eps);"
    ...        "given a[t+1] <= a[t]/3 for t in 0..T-1; show a[T] <= eps")
    True
    """
    error, accuracy = goal.conclusion.args
    given = required_rounds(goal)[0]
    reached = _as_a_decay(simplify(_solved(given.left, given.right, accuracy)))
    rate, enough = le(error, reached), le(reached, accuracy)
    proof = Proof(goal, context).have(enough, _about_numbers)
    theorem = Proof(goal.showing(rate), context).keeping(lambda h: accuracy.name not in h.free).finish()
    return proof.using(theorem).finish(partial(linearly, kept=(rate, enough)))


def _solved(formula: Term, value: Term, name: Term) -> Term:
    """The name's value if the formula, which has it once, has this value. It is a guess, so signs are ignored."""
    if formula is name:
        return value
    holding = [arg for arg in formula.args if name.name in arg.free]
    others = [arg for arg in formula.args if name.name not in arg.free]
    inverse = _inverse(formula, value, others) if len(holding) == 1 else None
    if inverse is None:
        raise GaveUp("the number of rounds cannot be solved for the accuracy")
    return _solved(holding[0], inverse, name)


def _inverse(formula: Term, value: Term, others: list[Term]) -> Term | None:
    """The value of the one operand that is not among the others."""
    match formula.op:
        case "add":
            return value - add(*others)
        case "neg":
            return -value
        case "mul":
            return value / mul(*others)
        case "div":
            return value * formula.denominator if formula.denominator in others else formula.numerator / value
        case "log":
            return apply("exp", value)
        case "sqrt":
            return value**2
        case "pow" if formula.exponent.op == "num":
            return apply("sqrt", value) if formula.exponent.value == 2 else value ** (1 / formula.exponent)
        case "ceil":
            return value
    return None


def _as_a_decay(rate: Term) -> Term:
    """The rate with exp(-x) for each division by exp(x), which is how the provers know a linear rate."""
    parts = factors(rate, lambda x: apply("exp", -x.operand) if x.op == "exp" else 1 / x)
    return simplify(mul(*parts)) if mentions(rate, "exp") else rate


def _about_numbers(goal: Goal, context: Context) -> Theorem:
    """With each norm and each value of a function as a number whose sign is known."""
    proof = Proof(goal, context)
    sizes = [x for x in outer_subterms(goal.conclusion) if x.is_scalar and any(arg.is_matrix for arg in x.args)]
    for size in (size for size in sizes if size.op == "norm"):
        proof = proof.have(le(0, size))
    proof = proof.by(indices.by_naming, sizes).keeping(lambda h: "matrix" not in features(h))
    return proof.finish(about_parameters)

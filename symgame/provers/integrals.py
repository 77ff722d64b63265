"""Integrals of sums of powers, exponentials, logarithms, sines and cosines of linear terms, and of u'*g(u)."""

from __future__ import annotations

from symgame.core.calculus import NoRule, derivative
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import ONE, REAL, Term, add, apply, body_at, mul, num, substitute, subterms
from symgame.kernel.analysis.equations import by_rewriting
from symgame.kernel.analysis.integrals import with_antiderivative
from symgame.kernel.sums import monomials
from symgame.kernel.theorem import Theorem
from symgame.provers.prover import GaveUp, Prover


def prove(goal: Goal, prover: Prover) -> Theorem:
    integral = next((part for part in subterms(goal.conclusion, under_binders=False) if part.op == "integral"), None)
    if integral is None:
        raise GaveUp("an integral stands inside a sum", goal)
    x = goal.with_variable("x", REAL)[1]
    try:
        whole = add(*(primitive(factors, x) for factors in monomials(body_at(integral, x), x.data)))
    except NoRule:
        raise GaveUp(f"no antiderivative was found for {integral}", goal) from None
    reduction = with_antiderivative(goal, integral, x, whole)
    if goal.conclusion.op != "finite":
        values = {h.args[0]: h.args[1] for h in reduction.rest.hypotheses if h.op == "eq" and h.args[0] is integral}
        reduction = reduction.then(by_rewriting(reduction.rest, values))
    return prover.discharge(reduction)


def _as_power(factor: Term) -> tuple[Term, Term]:
    if factor.op == "div" and factor.args[0] is ONE:
        base, exponent = _as_power(factor.args[1])
        return base, unfold(-exponent)
    if factor.op in ("pow", "sqrt"):
        return factor.args[0], factor.args[1] if factor.op == "pow" else unfold(num(1) / 2)
    return factor, ONE


def primitive(factors: list[Term], x: Term) -> Term:
    """A guess, which the kernel checks: the other moving factors are taken for the inner derivative."""
    constant = mul(*(factor for factor in factors if x.data not in factor.free))
    powers: dict[Term, Term] = {}
    for base, exponent in (_as_power(factor) for factor in factors if x.data in factor.free):
        powers[base] = unfold(powers[base] + exponent) if base in powers else exponent
    if not powers:
        return constant * x
    base = max(powers, key=lambda base: base.depth + powers[base].depth)
    exponent = powers.pop(base)
    inner, outer = _outer_primitive(base, exponent, x)
    if base.op == "log" and exponent is ONE and powers:
        inner, outer = base, base**2 / 2
    rate = derivative(inner, x).value
    if x.data in rate.free:  # rest/rate should be constant, so read it off where it is most likely to be defined
        rest = mul(*(other**k for other, k in powers.items()))
        return constant * substitute(rest / rate, {x: num(2)}) * outer
    return constant * outer / rate


def _outer_primitive(base: Term, exponent: Term, x: Term) -> tuple[Term, Term]:
    """u, and a primitive in u of base^exponent."""
    if x.data in exponent.free:
        return exponent, base**exponent / apply("log", base)
    if exponent is ONE and base.op in ("exp", "sin", "cos", "log"):
        u = base.args[0]
        return u, {"exp": base, "sin": -apply("cos", u), "cos": apply("sin", u), "log": u * base - u}[base.op]
    return base, apply("log", base) if exponent is -ONE else base ** (exponent + 1) / (exponent + 1)

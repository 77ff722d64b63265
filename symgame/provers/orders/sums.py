"""A sum or a series, against its integral, a simpler sum, or its largest term."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice, product

import numpy as np

from symgame.algebra import integrals, primitives
from symgame.algebra.cases import Case, without_cases
from symgame.core.calculus import NoRule, derivative
from symgame.core.claim import Goal
from symgame.core.duties import in_full
from symgame.core.normal import unfold
from symgame.core.terms import (
    OO,
    TRUE,
    ZERO,
    Term,
    add,
    apply,
    binder,
    body_at,
    conjunction,
    conjuncts,
    eq,
    forall,
    fresh_name,
    hidden_name,
    le,
    mul,
    names_in,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.kernel import facts, logic, series, sums
from symgame.kernel.analysis.limits import limit
from symgame.kernel.growth.coefficients import Guess
from symgame.kernel.growth.expansions import Expansion
from symgame.kernel.growth.integrals import with_decay, with_integral_test
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors
from symgame.provers.orders.estimate import Estimate, without_quantifiers
from symgame.provers.sums.linear import coefficient, simplify, without
from symgame.provers.sums.reading import with_body
from symgame.search.samples import sample
from symgame.tactics import (
    FAILURES,
    Context,
    Effort,
    GaveUp,
    Proof,
    arithmetic,
    attempt,
    auto,
    intro,
    is_piecewise,
    only,
)

MULTIPLES = (1, 2, 4, 16)  # of a term's first order, that may bound the term
PEAKS = (10, 1000, 10**6)  # that t^2 times a term may stay below
DISCOUNTED = "growth.a_discounted_sum_of_falling_terms"
SLOWLY_VARYING = "growth.a_discounted_sum_of_slowly_varying_terms"

Source = Callable[[Term, Goal, Context], Iterator[Estimate]]
_each_term, _by_laws = intro(auto, ["all"]), only("scalar", "transcendental")


def of_a_sum(term: Term, goal: Goal, context: Context, is_written: bool) -> Iterator[Estimate]:
    """The tightest come first. Some may be false. Only a sum that `is_written` in the step loses its first term."""
    slow, other = (partial(_by_a_factor, slow=slow) for slow in (True, False))
    sources: list[Source] = [_by_integral, _discounted, slow, _by_an_end, _by_first_order, _by_whole_powers, other]
    for source in [*sources, _without_first_term] if is_written else sources:
        with suppress(*FAILURES, NoRule):
            yield from source(term, goal, context)


def _over(term: Term, low: Term) -> Term:
    return binder("sum", term.index, tidied(low), term.high, term.body)


def _primitive(term: Term, x: Term, goal: Goal, context: Context) -> Term:
    """From the table, if that is right; for a series, by any means."""
    f = body_at(term, x)
    with suppress(GaveUp, NoRule):
        found = unfold(add(*(integrals.primitive(parts, x) for parts in sums.monomials(f, x.name))))
        is_right = binder("all", x, term.low, OO, eq(derivative(found, x).value, f), (False, True))
        if context.plausible(logic.forall_intro(without_quantifiers(goal).showing(unfold(is_right))).rest):
            return found
    if term.high is not OO:
        raise GaveUp("the table has no primitive")
    with without_cases(), context.at_most(Effort.SIDE):
        case = Case(without_quantifiers(goal), context)
        inside = case.fresh(low=case(term.low - 1))
        return substitute(primitives.primitive(case, case(body_at(term, inside)), inside).term, {inside: x})


def _by_integral(term: Term, goal: Goal, context: Context) -> Iterator[Estimate]:
    """Monotone terms, with the one at an end. A falling series is also below its integral from one step earlier."""
    x = var(fresh_name(hidden_name("x"), names_in(term, term.body)))
    primitive = unfold(_primitive(term, x, goal, context))
    start = substitute(primitive, {x: term.low})
    if term.high is not OO:
        area = substitute(primitive, {x: term.high}) - start
        for side, k in product((1, -1), (0, 1)):
            by = partial(_integral_test, term, x, primitive, rises=(k == 1) == (side == 1))
            yield Estimate(term, unfold(area + body_at(term, term.ends[k])), side, by)
        return
    end, by = limit(primitive, x, OO, -1)[0], partial(_integral_test, term, x, primitive, rises=False)
    slope, earlier = derivative(body_at(term, x), x), tidied(term.low - 1)

    def falls(low: Term) -> Term:
        return binder("all", x, low, OO, conjunction(slope.condition, le(slope.value, 0)), (False, True))

    before = substitute(primitive, {x: earlier})
    yield Estimate(term, unfold(end - start), -1, by, falls(term.low))
    yield Estimate(term, simplify(end - before), 1, partial(_from_earlier, term, x, primitive), falls(earlier))
    yield Estimate(term, unfold(end - start + body_at(term, term.low)), 1, by, falls(term.low))


def _integral_test(term: Term, x: Term, primitive: Term, goal: Goal, context: Context, rises: bool) -> Theorem:
    def compared(goal: Goal, context: Context) -> Theorem:
        return Proof(goal, context).apply(with_integral_test(goal, term, x, primitive, rises)).finish(arithmetic)

    return attempt(compared, goal, context, Effort.QUICK) or context.prove(goal)


def _from_earlier(term: Term, x: Term, primitive: Term, goal: Goal, context: Context) -> Theorem:
    longer = _over(term, term.low - 1)
    proof = Proof(goal, context).apply(with_integral_test(goal, longer, x, primitive, False))
    return _with_first_term(proof, longer).finish(_by_laws)


def _by_a_factor(term: Term, goal: Goal, context: Context, slow: bool) -> Iterator[Estimate]:
    """A factor is taken out of the sum, at its value at one end. A `slow` one has a logarithm or a root."""
    parts = factors(term.body) if term.high is not OO else []
    for k, factor in enumerate(parts):
        moving = [part.op for part in subterms(factor) if term.index.name in part.free]
        is_slow = "exp" not in moving and ("log" in moving or "sqrt" in moving)
        rest = mul(*parts[:k], *parts[k + 1 :])
        for side, end in (
            product((1, -1), term.ends) if moving and is_slow == slow and term.index.name in rest.free else ()
        ):
            level, others = substitute(factor, {term.index: end}), rebuild(term, (*term.args[:3], rest))
            yield Estimate(term, unfold(level * others), side, partial(_taking_out, term))


def _taking_out(term: Term, goal: Goal, context: Context) -> Theorem:
    def by_terms(goal: Goal, context: Context) -> Theorem:
        return Proof(goal, context).settle(sums.by_terms(goal, term), _each_term)

    return attempt(by_terms, goal, context, Effort.QUICK) or context.prove(goal)


def _by_an_end(term: Term, goal: Goal, context: Context) -> Iterator[Estimate]:
    """By the term at one end: as in a geometric sum, or times the number of terms."""
    for end in (body_at(term, end) for end in term.ends) if term.high is not OO else ():
        yield from (Estimate(term, unfold(c * end), side, auto) for c, side in ((4, 1), (1, -1)))
        yield from (Estimate(term, unfold((term.high - term.low + 1) * end), side, auto) for side in (1, -1))


def _discounted(term: Term, goal: Goal, context: Context) -> Iterator[Estimate]:
    """The sum of g^(n - t)*f(t), where f falls, or is at most f(n)*(n - t + 1)."""
    t, (low, high), parts = term.index, term.ends, factors(term.body)
    for k, power in enumerate(parts) if high is not OO else ():
        if power.op == "pow" and t.name not in power.base.free and simplify(power.exponent + t - high).op == "num":
            f, g = mul(*parts[:k], *parts[k + 1 :]), power.base
            if (shift := simplify(power.exponent + t - high)).value:
                f = g**shift * f
            values: dict[str, facts.Instance] = {"m": low, "n": high, "g": g, "a": (t, f)}
            mean, last = with_body(term, f) / tidied(high - low + 1), substitute(f, {t: high})
            yield Estimate(term, unfold(mean / (1 - g)), 1, partial(_by_fact, term, DISCOUNTED, values))
            by = partial(_by_fact, term, SLOWLY_VARYING, values | {"M": last})
            yield Estimate(term, unfold(last / (1 - g) ** 2), 1, by)


def _by_fact(term: Term, name: str, values: dict[str, facts.Instance], goal: Goal, context: Context) -> Theorem:
    """The fact bounds a sum with the same terms, but perhaps in another spelling."""
    premise, conclusion = facts.instance(facts.fact(name), goal, values)
    bound = conjuncts(conclusion)[-1]
    proof = Proof(goal, context).have(premise).by(facts.with_fact, name, **values).have(bound, arithmetic)
    proof, own = proof.keeping(lambda h: h is bound or h in goal.hypotheses), bound.left
    if own is not term:
        proof = proof.apply(sums.with_comparison(proof.goal, "eq", term, own), _each_term)
    return proof.finish(arithmetic)


def sampled_signs(goal: Goal) -> Guess:
    """The signs that constants have at one sample point."""
    plain = [d.term() for d in goal.scope.declarations if not d.ranges and d.term().is_scalar]
    points = sample(without_quantifiers(goal).showing(TRUE), plain, count=60)
    return lambda constant: int(np.nan_to_num(points.sign(constant)[0], nan=1)) if points.count else 1


def _by_first_order(term: Term, goal: Goal, context: Context) -> Iterator[Estimate]:
    """Each term against a multiple of the first term of its expansion."""
    t = sums.new_index(term)
    f, expansion = body_at(term, t), Expansion(t, sampled_signs(goal), 3)
    terms = expansion.trimmed(expansion.expand(f))
    if not terms.terms or (len(terms.terms) == 1 and terms.error is None and _has_no_kink(f)):
        return
    scale, weight = terms.terms[0]
    first = _with_plain_powers(simplify(weight.term * expansion.term_of(scale)))
    for side in (1, -1):
        bounds = (first if k == 1 else Fraction(k) ** side * first for k in MULTIPLES)
        yield from islice(_term_by_term(term, t, bounds, side, goal, context), 1)


def _by_whole_powers(term: Term, goal: Goal, context: Context) -> Iterator[Estimate]:
    """Terms with an exponential: with the index for each root or logarithm of it; or below a multiple of 1/t^2."""
    t = sums.new_index(term)
    f = body_at(term, t)
    if not any(part.op in ("exp", "pow") and t.name in part.args[-1].free for part in subterms(f)):
        return
    rounded = mul(*(t if factor.op in ("sqrt", "log") and factor.operand is t else factor for factor in factors(f)))
    if any(factor.op in ("sqrt", "log") and factor.operand is t for factor in factors(f)):
        yield from _term_by_term(term, t, [rounded], 1, goal, context)
    yield from islice(_term_by_term(term, t, (k / t**2 for k in PEAKS), 1, goal, context), 1)


def _term_by_term(
    term: Term, t: Term, bounds: Iterable[Term], side: int, goal: Goal, context: Context
) -> Iterator[Estimate]:
    """The sums of those bounds on a term that seem to hold."""
    for bound in bounds:
        other = unfold(with_body(term, bound, t))
        each = forall(t, *term.ends, in_full(unfold(le(*(body_at(term, t), bound)[::side])), goal.scope))
        small, large = (term, other)[::side]
        estimate = Estimate(term, other, side, partial(_termwise, small, large), each)
        if context.plausible(estimate.to_test(without_quantifiers(goal))):
            yield estimate


def _has_no_kink(term: Term) -> bool:
    return not any(map(is_piecewise, subterms(term)))


def _with_plain_powers(term: Term) -> Term:
    """With b^(c*t) for exp(c*log(b)*t)."""
    term = rebuild(term, [_with_plain_powers(arg) for arg in term.args])
    logarithms = [part for part in subterms(term) if part.op == "log"] if term.op == "exp" else []
    if len(logarithms) == 1 and without(term.operand, logarithms) is ZERO:
        exponent = coefficient(term.operand, logarithms[0])
        return logarithms[0].operand ** simplify(exponent) if exponent else term
    return term


def _termwise(small: Term, large: Term, goal: Goal, context: Context) -> Theorem:
    if small.high is not OO:
        step = sums.with_comparison(goal, "le", small, large)
        return Proof(goal, context).apply(step, _each_term).finish(arithmetic)
    proof = Proof(goal, context)
    for total in (small, large):
        proof = proof.have(apply("finite", total))
    return proof.apply(series.with_comparison(proof.goal, small, large), _each_term).finish(arithmetic)


def by_decay(goal: Goal, context: Context) -> Theorem:
    """Prove `finite(series)` by the order of its terms.

    >>> goal = goal_of("let a: positive; show 0 <= sum(exp(-t^2/a) for t in 1..oo)")
    >>> bool(by_decay(goal.showing(apply("finite", goal.conclusion.right)), Prover()))
    True
    """
    return context.discharge(with_decay(goal, goal.conclusion.operand, sampled_signs(goal)))


def _without_first_term(term: Term, goal: Goal, context: Context) -> Iterator[Estimate]:
    """The first term may be where a bound on the others is loose, or undefined."""
    if term.low.op != "num" or term.low.value > 1:
        return
    value = unfold(tidied(body_at(term, term.low)) + _over(term, term.low + 1))
    yield from (Estimate(term, value, side, partial(_peeled, term), TRUE) for side in (1, -1))


def _peeled(term: Term, goal: Goal, context: Context) -> Theorem:
    return _with_first_term(Proof(goal, context), term).finish(_by_laws)


def _with_first_term(proof: Proof, total: Term) -> Proof:
    """With the hypothesis that a sum is its first term plus the others."""
    if total.high is not OO:
        return proof.by(sums.with_peeled, total, False).simplified()
    proof = proof.have(apply("finite", total)).by(series.with_first_terms, total, total.low)
    for last in (total.low, total.low - 1):
        proof = proof.by(sums.with_peeled, sums.over(total, total.low, last))
    return proof.simplified()

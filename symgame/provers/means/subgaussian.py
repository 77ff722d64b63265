"""Sub-Gaussian parameters: from the hypotheses, from a range, from a normal law, and through sums."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from symgame.core.chance import TRIVIAL, in_law, mean
from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.terms import MINUS_OO, ONE, OO, ZERO, Term, apply, conjuncts, over_range_of, rebuild
from symgame.kernel.means import concentration
from symgame.kernel.means.independence import are_independent, draw_of
from symgame.kernel.means.places import Place, is_counted, key
from symgame.kernel.means.products import product_of
from symgame.kernel.means.summation import summed, total
from symgame.kernel.means.suprema import OPTIMA, Supremum, by_bounded_differences
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.provers.means.reading import (
    Affine,
    affine,
    as_one_sum,
    asked,
    interval,
    linear_parts,
    normal_form,
    occurrences,
    simplified,
)
from symgame.provers.means.theorems import Citation, Increments, Values, given
from symgame.tactics import Context, Effort, Proof, Tactic, auto, first_of


@record
class Plan:
    """A parameter with which a value is sub-Gaussian, and the tactic that proves that."""

    parameter: Term
    tactic: Tactic

    @classmethod
    def by(cls, parameter: Term, rule: Callable[[Goal], Reduction]) -> Plan:
        return cls(parameter, lambda goal, context: context.discharge(rule(goal)))


def centred(value: Term, field: Term, place: Place) -> tuple[Term, Term]:
    """A value less its expectation, and that expectation."""
    drift = normal_form(place.goal, mean(place.scope, value, field), place)
    return value if drift is ZERO else value - drift, drift


def stated(value: Term, field: Term, place: Place) -> Iterator[tuple[Term, Term]]:
    """The values and parameters of the hypotheses `subgaussian` that are given this field and may bear on a value."""
    return ((x, s) for x, s in place.stated("subgaussian", field, value))


def plans(value: Term, field: Term, place: Place) -> Iterator[Plan]:
    """Ways to show that a centred value is sub-Gaussian."""
    form = affine(value, field, place)
    if not form.parts:
        return
    factor, core = form.factored()
    for x, s in stated(core, field, place):
        theirs = affine(x, field, place)
        if theirs.parts and key(theirs.factored()[1]) is key(core):
            ratio = simplified(factor / theirs.factored()[0])
            yield Plan.by(
                total([ratio * s], ZERO), partial(concentration.by_scaling, factor=ratio, value=x, parameter=s)
            )
    if core.op == "sum" and is_counted(core) and field is TRIVIAL:
        yield from _of_a_sum(rebuild(core, (*core.args[:3], factor * core.body)), place)
    elif factor is not ONE and all(simplified(weight / factor).op == "num" for weight, _ in form.parts):
        inner, _ = centred(core, field, place)
        for plan in plans(inner, field, place):
            rule = partial(concentration.by_scaling, factor=factor, value=inner, parameter=plan.parameter)
            yield Plan.by(total([factor * plan.parameter], ZERO), rule)
    else:
        yield from _of_a_core(form, field, place)


def _of_a_core(form: Affine, field: Term, place: Place) -> Iterator[Plan]:
    core = form.varying
    if (draw := draw_of(core, place)) and draw.law.data == "normal":
        yield Plan.by(apply("sqrt", draw.law.args[1]), partial(concentration.by_normal_law, entry=core))
    if core.op in OPTIMA and field is TRIVIAL:
        yield from _of_a_supremum(Supremum.of(core), place)
    if len(form.parts) > 1:
        yield from _of_two(form, field, place)
    low, high = interval(core, field, place)
    if low is not MINUS_OO and high is not OO:
        yield Plan(simplified((high - low) / 2), partial(_by_range, low + form.constant, high + form.constant))


def _by_range(low: Term, high: Term, goal: Goal, context: Context) -> Theorem:
    """Hoeffding's lemma: a centred value between known ends is sub-Gaussian with half their distance."""
    field, x, s = goal.conclusion.body.args
    proof = Proof(goal, context).by(concentration.by_definition)
    values: Values = {"k": ZERO, "X": x, "a": low, "b": high, "s": s, "lam": proof.goal.scope.declarations[-1].term()}
    return _by_lemma(proof, Citation("the_lemma_of_Hoeffding", values, given(field, proof.goal)))


def _by_summing(increments: Increments, goal: Goal, context: Context) -> Theorem:
    """A sum of sub-Gaussian increments is sub-Gaussian, if the squares of their parameters surely add up to s^2."""
    proof = Proof(goal, context).by(concentration.by_definition)
    values = increments.values() | {"v": goal.conclusion.body.args[2] ** 2}
    values["lam"] = proof.goal.scope.declarations[-1].term()
    return _by_lemma(proof, Citation("a_sum_of_subgaussian_increments", values, increments.filtration(proof.goal)))


def _by_lemma(proof: Proof, citation: Citation) -> Theorem:
    """That a generating function is finite, and has the bound that a lemma gives."""
    is_finite, _ = conjuncts(proof.goal.conclusion)
    return citation.added(proof.have(is_finite)).finish()


def _of_a_supremum(over: Supremum, place: Place) -> Iterator[Plan]:
    """By bounded differences, if the body is a sum of terms that have a range."""
    inner, _ = place.inside(over.loop)
    parts = list(linear_parts(over.body.operand if over.body.op == "abs" else over.body, inner))
    if not (fold := as_one_sum([part for part in parts if not place.is_fixed(part)])):
        return
    inner, fold = inner.inside(fold)
    form = affine(fold.body, TRIVIAL, inner)
    factor, core = form.factored()
    ends = interval(core, TRIVIAL, inner)
    if MINUS_OO not in ends and OO not in ends:
        low, high = (factor * end for end in (ends if product_of(factor).coefficient > 0 else ends[::-1]))
        offset = total((part for part in parts if place.is_fixed(part)), ZERO)
        variance = summed(over_range_of(fold, "sum", simplified((high - low) ** 2 / 4)), place)
        rule = partial(by_bounded_differences, over=over, total=fold, offset=offset, low=low, high=high)
        yield Plan.by(apply("sqrt", variance), rule)


def _of_two(form: Affine, field: Term, place: Place) -> Iterator[Plan]:
    a, b = (centred(Affine(ZERO, parts).varying, field, place)[0] for parts in (form.parts[:1], form.parts[1:]))
    first, second = (next(plans(x, field, place), None) for x in (a, b))
    if first and second:
        p, q = first.parameter, second.parameter
        is_apart = are_independent(a, b, field, place)
        parameter = apply("sqrt", p**2 + q**2) if is_apart else apply("abs", p) + apply("abs", q)
        yield Plan.by(parameter, partial(concentration.by_adding, first=(a, p), second=(b, q)))


def centred_terms(fold: Term, place: Place) -> Iterator[tuple[Increments, Term]]:
    """A sum's terms less their expectations, as a martingale or as independent values; and the sum of what is lost."""
    inner, fold = place.inside(fold)
    for bare in Increments.of(fold, place):
        value, drift = centred(fold.body, bare.field, inner)
        own, lost = (rebuild(fold, (*fold.args[:3], body)) for body in (value, drift))
        yield Increments(own, bare.in_time), summed(lost, place)


def with_parameters(increments: Increments, place: Place) -> Iterator[Increments]:
    inner, _ = place.inside(increments.total)
    for plan in plans(increments.total.body, increments.field, inner):
        yield Increments(increments.total, increments.in_time, plan.parameter)


def _of_a_sum(fold: Term, place: Place) -> Iterator[Plan]:
    for bare, _ in centred_terms(fold, place):
        for increments in with_parameters(bare, place):
            variance = summed(increments.variance(place.goal), place)
            yield Plan(apply("sqrt", variance), partial(_by_summing, increments))


def prove(goal: Goal, context: Context) -> Theorem:
    """A conclusion `subgaussian(X, s)`.

    >>> proves(prove, "let X: random [0, 1]; show subgaussian(2*(X - E(X)), 1)")
    True
    """
    field, value, _ = goal.conclusion.body.args
    if any(item.op == "all" for item in field.args):
        with suppress(Refused):
            return context.discharge(concentration.by_dropping_the_field(goal))
    tactics = (plan.tactic for plan in plans(normal_form(goal, value), field, Place(goal)))
    return first_of(tactics, goal, context, "no sub-Gaussian parameter that is small enough was found")


def _facts_about(proof: Proof, body: Term, field: Term) -> Iterator[Reduction]:
    goal, place = proof.goal, Place(proof.goal)
    if body.op == "max_of" and field is TRIVIAL:
        inner, loop = place.inside(body)
        for plan in plans(loop.body.operand if loop.body.op == "abs" else loop.body, field, inner):
            parameter = plan.parameter
            if loop.index.name in parameter.free:
                square = parameter.operand if parameter.op == "sqrt" else parameter**2
                parameter = apply("sqrt", over_range_of(loop, "max_of", square))
            yield concentration.with_maximum(goal, body, parameter)
    elif body.op == "exp":
        value, _ = centred(body.operand, field, place)
        for x, s in stated(body, field, place):
            ours, theirs = affine(body.operand, field, place), affine(x, field, place)
            if ours.parts and theirs.parts:
                slope = simplified(ours.factored()[0] / theirs.factored()[0])
                yield concentration.with_moments(goal, in_law(goal.scope, "subgaussian", field, x, s), slope)
        for plan in plans(value, field, place):
            yield concentration.with_moments(goal, in_law(goal.scope, "subgaussian", field, value, plan.parameter), ONE)
    else:
        for x, s in stated(body, field, place):
            yield concentration.with_moments(goal, in_law(goal.scope, "subgaussian", field, x, s))


def with_subgaussian_facts(proof: Proof) -> Proof:
    """Add the first bound that sub-Gaussianity gives for each expectation of the conclusion."""
    goal = proof.goal
    for own in dict.fromkeys(occurrences(normal_form(goal, asked(goal)), goal)):
        with suppress(Refused):
            if own.mean.free <= goal.scope.names and (step := next(_facts_about(proof, own.body, own.field), None)):
                proof = proof.offer(step, auto, Effort.QUICK) or proof
    return proof

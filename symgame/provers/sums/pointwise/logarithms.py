"""Bounds on the logarithm of a sum."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

from symgame.core.terms import ONE, ZERO, Term, add, apply, body_at, eq, le, mul, substitute, subterms
from symgame.kernel import facts, sums
from symgame.kernel.indices import key
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.factors import factors
from symgame.provers.sums.lemmas import ends_of
from symgame.provers.sums.linear import difference, exponential, without
from symgame.provers.sums.pointwise.search import Move, Node
from symgame.provers.sums.pointwise.tangents import Total, known_totals, sum_of_ones
from symgame.provers.sums.reading import (
    EXTREMA,
    aggregates_of,
    mentions,
    outer,
    outer_subterms,
    over_range_of,
    private_index,
    same_range,
    with_body,
)

JENSEN, HOEFFDING = "vectors.the_Jensen_inequality_for_exp", "vectors.the_Hoeffding_lemma"
LOG_OF_RATIO = "vectors.the_tangent_of_the_logarithm_at_any_point"


class LogOfSum(NamedTuple):
    """A logarithm in the claim, and its operand as one sum."""

    log: Term
    sum: Term


def _logs_of_sums(node: Node) -> list[LogOfSum]:
    """Each log whose operand is linear in sums that no other sum reads."""
    totals = node.open("sum")
    inner = set(subterms(*(total.body for total in totals)))
    found = []
    for log in outer(node.claim, "log"):
        if like := next((total for total in totals if total in outer_subterms(log) and total not in inner), None):
            with suppress(Refused):
                found.append(LogOfSum(log, sums.gathered(log.operand, like)))
    return found


def _log_ratio(node: Node, a: Term, b: Term) -> tuple[Term, bool]:
    """log(b/a) with the exponentials taken apart, and whether those were all."""
    exponents, others = [], []
    for term, sign in ((b, 1), (a, -1)):
        for factor in factors(term):
            if factor.op == "exp":
                exponents.append(sign * factor.operand)
            elif factor.op == "div" and factor.denominator.op == "exp":
                exponents.append(-sign * factor.denominator.operand)
            else:
                others.append(factor**sign)
    ratio, exponent = node.normal(mul(*others)), node.normal(add(*exponents))
    return (exponent, True) if ratio is ONE else (exponent + apply("log", ratio), False)


def _reference_weights(node: Node, logs: list[LogOfSum]) -> Iterator[Total]:
    """Sums that may serve as weights. A normaliser comes first, and then a log that stands alone on its side."""
    divisors = {key(quotient.denominator) for quotient in outer(node.claim, "div")}
    sides = [node.needs_upper_bound(log) for log, _ in logs]
    ranks = [(key(log.operand) not in divisors, sides.count(side), side) for side, (log, _) in zip(sides, logs)]
    for _, (log, total) in sorted(zip(ranks, logs), key=lambda pair: pair[0]):
        yield Total(total, log.operand)
    yield from known_totals(node, logs[0].sum)
    ones, count = sum_of_ones(node, logs[0].sum)
    yield Total(with_body(ones, 1 / count), ONE)


def by_change_of_measure(node: Node) -> Theorem | None:
    """Bound the logs of sums through one set of weights: below by Jensen's inequality, above by Hoeffding's lemma.

    >>> moves(by_change_of_measure, "let p: simplex(d); let l[1..d]: real;"
    ...       "show sum(p[i]*l[i] for i in 1..d) <= log(sum(p[i]*exp(l[i]) for i in 1..d))")
    True
    """
    logs = _logs_of_sums(node)
    if not logs:
        return None
    for weights in _reference_weights(node, logs):
        others = [each for each in logs if each.log.operand is not weights.value and same_range(each.sum, weights.sum)]
        if others and (theorem := node.tried(_reweighted, weights, others)):
            return theorem
    return None


def _reweighted(node: Node, weights: Total, logs: list[LogOfSum]) -> Theorem | None:
    i = private_index(node.goal)
    a, bounds = body_at(weights.sum, i), {}
    lemmas: list[tuple[Term, str, dict[str, facts.Instance]]] = []
    for log, total in logs:
        v, is_exact = _log_ratio(node, a, body_at(total, i))
        is_upper = node.needs_upper_bound(log)
        if is_upper and not is_exact:
            return None
        highest, lowest = (over_range_of(weights.sum, i, v, op) for op in EXTREMA)
        mean = over_range_of(weights.sum, i, a * v) / weights.value
        bounds[log] = apply("log", weights.value) + mean + ((highest - lowest) ** 2 / 8 if is_upper else 0)
        sequences = {"a": (i, a), "b": (i, body_at(total, i)), "v": (i, v)}
        lemmas.append((log, HOEFFDING if is_upper else JENSEN, {"A": weights.value, "B": log.operand, **sequences}))
    if not node.plausible(substitute(node.claim, bounds)):
        return None
    for log, name, values in lemmas:
        if not (added := node.use(name, **values, **ends_of(weights.sum))):
            return None
        bounds[log] = added[0].right if name == HOEFFDING else added[0].left
    return _with_bounds(node, bounds, weights.value)


def _with_bounds(node: Node, bounds: dict[Term, Term], total_weight: Term) -> Theorem | None:
    if total_weight is ONE:
        node.have(eq(apply("log", ONE), 0))
        bounds = {log: substitute(bound, {apply("log", ONE): ZERO}) for log, bound in bounds.items()}
    return node.replacing(bounds, exact=True)


def by_tangent_at_one(node: Node) -> Theorem | None:
    """Bound the log of a weighted average from above by that average less 1.

    >>> moves(by_tangent_at_one, "let p: simplex(d); let l[1..d]: nonneg;"
    ...       "show log(sum(p[i]*(1 + l[i]) for i in 1..d)) <= sum(p[i]*l[i] for i in 1..d)")
    True
    """
    for log, total in _logs_of_sums(node):
        bound = {log: log.operand - 1}
        if known_totals(node, total) and node.needs_upper_bound(log) and node.plausible(substitute(node.claim, bound)):
            node.use("vectors.the_tangent_of_the_logarithm", u=log.operand, l=log)
            return node.replacing(bound, exact=True)
    return None


def by_growth_of_weights(node: Node) -> Theorem | None:
    """Bound log(B) - log(A) from above by (B - A)/A, where the claim has averages under the weights of A.

    >>> moves(by_growth_of_weights, "let w[1..d]: positive; let r[1..d]: nonneg; def W = sum(w[i] for i in 1..d);"
    ...       "show log(sum(w[i]*(1 + r[i]) for i in 1..d)) - log(W) <= sum(w[i]*r[i] for i in 1..d)/W")
    True
    """
    divisors = {key(quotient.denominator) for quotient in outer(node.claim, "div")}
    for (new, total), (old, weights) in permutations(_logs_of_sums(node), 2):
        if key(old.operand) in divisors and same_range(total, weights) and node.needs_upper_bound(new):
            ratio = new.operand / old.operand
            slack = substitute(difference(node.claim), {new: old + ratio - 1})
            weaker = le(0, node.normal(slack * old.operand / -(node.rate(new) or -ONE)))
            if node.plausible(weaker) and node.use(LOG_OF_RATIO, a=old.operand, b=new.operand):
                return node.via(weaker, exact=True)
    return None


def moves_for_weights(node: Node) -> list[Move]:
    """The likeliest move for one round of multiplicative weights. Hoeffding's lemma costs a constant, and no more."""
    found = _logs_of_sums(node) if node.claim.op == "le" else []
    logs = [each.log for each in found]
    is_normalised = len(found) == 1 and mentions(found[0].sum, "exp") and bool(known_totals(node, found[0].sum))
    averages = aggregates_of(without(difference(node.claim), logs), "sum") if len(logs) == 2 or is_normalised else []
    if is_normalised and not averages and mentions(without(difference(node.claim), logs), "pow"):
        return [by_change_of_measure]  # a hypothesis may bound the average
    if not averages:
        return [by_exponentiating] if len(logs) == 2 else []
    totals = {key(log.operand) for log in logs}
    averages = [average for average in averages if key(average) not in totals]
    has_constant = node.normal(without(difference(node.claim), [*logs, *averages])) is not ZERO
    if has_constant and len(averages) <= 1:
        return [by_change_of_measure]
    return [] if is_normalised else [by_growth_of_weights]


def by_exponentiating(node: Node) -> Theorem | None:
    """Solve the claim for the log of a sum, and take exponentials.

    >>> moves(by_exponentiating, "let x[1..d]: [0, 1]; show log(sum(exp(x[i]) for i in 1..d)) <= 1 + log(d)")
    True
    """
    logs = sorted((each.log for each in _logs_of_sums(node)), key=lambda log: not node.needs_upper_bound(log))
    if len(logs) not in (1, 2):
        return None
    log = logs[0]
    rate, polarity = node.rate(log), node.polarity(log)
    if not rate or polarity >= {1, -1}:
        return None
    r = node.normal(log - difference(node.claim) / rate)
    Z, B = log.operand, exponential(node.goal, r)
    is_simpler = log not in outer_subterms(r) and not any(aggregates_of(power, "sum") for power in outer(B, "exp"))
    if is_simpler and node.use("vectors.taking_exponentials", Z=Z, r=r, B=B):
        return node.via(le(B, Z) if 1 in polarity else le(Z, B), exact=True)
    return None

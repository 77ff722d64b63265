"""Sums that are linear in one sequence of random signs, through the facts in `textbook/chance.claims`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from symgame.core.normal import unfold
from symgame.core.terms import ONE, Term, add, apply, binder, body_at, le, mul, substitute
from symgame.kernel import chance, indices
from symgame.kernel.facts import Instance
from symgame.kernel.theorem import Theorem
from symgame.provers.coordinates.algebra import gap, index_for, of_kind, slope, tidy
from symgame.provers.coordinates.means import have_by_outcome, walks_in
from symgame.provers.coordinates.step import Step
from symgame.provers.factors import factors
from symgame.provers.features import operators

Bound = tuple[str, dict[str, Instance]]
"""A fact's name, and the values for its names."""


def _signed(step: Step, walk: Term, scale: Term = ONE) -> dict[str, Instance] | None:
    """The values for a fact about a sum that is linear in one sequence of signs."""
    t = index_for(step.goal, "t")
    each = body_at(walk, t)
    signs = chance.draws(step.goal, each)
    if len(signs) != 1 or not walk.is_scalar:
        return None
    rest = [f for f in factors(each) if f is not signs[0]]
    a = mul(*rest) if chance.is_fixed(step.goal, *rest) else substitute(each, {signs[0]: ONE})
    return {
        "m": walk.args[1],
        "n": walk.args[2],
        "eps": (t, signs[0]),
        "a": (t, unfold(a if scale is ONE else scale * a)),
    }


def _rows(step: Step, mean: Term) -> dict[str, Instance] | None:
    """The values for a fact about the largest of some signed sums, or of their sizes."""
    fold, i = mean.args[0], index_for(step.goal)
    if fold.op != "max_of":
        return None
    row = body_at(fold, i)
    walk = next(iter(walks_in(step, row)), None)
    rate = walk and slope(substitute(row, {apply("abs", walk): walk}), walk)
    values = _signed(step, walk, tidy(step.goal, rate)) if walk and rate else None
    if not values or not isinstance(entries := values["a"], tuple):
        return None
    return values | {"N": fold.args[2], "a": (i, *entries)}


def _facts(step: Step, mean: Term) -> Iterator[Bound]:
    """The facts whose mean looks like this one."""
    body = mean.args[0]
    walk = next(iter(walks_in(step, body)), None)
    values = walk and _signed(step, walk)
    if not (walk and values):
        return
    if body.op in ("exp", "cosh") and (rate := slope(body.args[0], walk)):
        yield "the_generating_function_of_a_signed_sum", values | {"c": tidy(step.goal, rate)}
    elif body.op == "pow" and body.args[1].data == 4:
        yield "the_fourth_moment_of_a_signed_sum", values
    elif body.op == "abs":
        yield "the_Khintchine_inequality", values
    elif body.op == "max_of" and body.args[0].data in walk.args[2].free:
        yield "the_Doob_inequality", values | {"n": body.args[2]}
    elif rows := _rows(step, mean):
        yield "the_Massart_lemma", rows


def by_fact(step: Step) -> Theorem | None:
    averages = step.open("E")
    for mean in (a for a in averages if not any(b is not a and b.args[0].op == a.args[0].op for b in averages)):
        for name, values in _facts(step, mean):
            facts = step.use(f"chance.{name}", **values)
            has_product = "prod" in operators(step.claim)
            for fact in sorted(facts, key=lambda fact: ("prod" in operators(fact)) != has_product):
                for own, bound in (fact.args, fact.args[::-1]):
                    if own.op == "E" and (theorem := step.tried(_through, mean, own, bound)):
                        return theorem
    return None


def _through(step: Step, mean: Term, own: Term, bound: Term) -> Theorem | None:
    """Replace a mean by the bound for a fact's own, which may be written in another way."""
    if not step.plausible(substitute(step.claim, {mean: bound})):
        return None
    if indices.key(mean) is not indices.key(own):
        influence = step.influence(mean)
        if not all(
            have_by_outcome(step, le(*pair))
            for sign, pair in ((-1, (mean, own)), (1, (own, mean)))
            if sign in influence
        ):
            return None
    return step.replacing({mean: bound}, exact=True)


def _is_tail(mean: Term) -> bool:
    return mean.args[0].op == "ite" and mean.args[0].args[0].op in ("le", "lt")


def by_union_bound(step: Step) -> Theorem | None:
    """Bound the chance that a max passes a level by the sum of its terms' chances."""
    for mean in (mean for mean in step.open("E") if _is_tail(mean) and not step.open("sum")):
        fold, i = mean.args[0].args[0].args[1], index_for(step.goal)
        if fold.op == "max_of":
            each = chance.mean_of(step.goal, substitute(mean.args[0], {fold: body_at(fold, i)}))
            total = binder("sum", i, fold.args[1], fold.args[2], each)
            return step.replacing({mean: total}) if step.have(le(mean, total)) else None
    return None


def by_tail_bound(step: Step) -> Theorem | None:
    """Bound the chance that a signed sum, or its size, passes a level by Hoeffding's inequality."""
    mean = next((mean for mean in step.open("E") if _is_tail(mean)), None)
    weight = mean and slope(gap(step.claim), mean)
    if not (mean and weight) or operators(step.claim).isdisjoint(("exp", "log")):
        return None
    bound = tidy(step.goal, mean - gap(step.claim) / weight)
    if of_kind(bound, "E"):
        return None
    test = mean.args[0].args[0]
    level, size = test.args if chance.is_fixed(step.goal, test.args[0]) else (-side for side in test.args[::-1])
    scales = (ONE, -ONE) if size.op == "abs" else (ONE,)
    walk = next(iter(walks_in(step, size)), None)
    rate = walk and slope(size.args[0] if size.op == "abs" else size, walk)
    if not (walk and rate):
        return None
    share = tidy(step.goal, bound / len(scales))
    exponent = tidy(step.goal, -share.args[0]) if share.op == "exp" else -apply("log", share)
    tails = []
    for scale in scales:
        values = _signed(step, walk, tidy(step.goal, scale * rate))
        if not (values and (facts := step.use("chance.the_Hoeffding_inequality", u=level, r=exponent, **values))):
            return None
        tails.append(facts[0].args[0])
    same = len(tails) == 1 and indices.key(tails[0]) is indices.key(mean)
    return step.conclude() if same or have_by_outcome(step, le(mean, add(*tails))) else None


def by_contraction(step: Step) -> Theorem | None:
    """Compare two Rademacher averages, where the rows of one are closer together than those of the other."""
    rows = {mean: values for mean in step.open("E") if (values := _rows(step, mean))}
    for small, large in permutations(rows, 2):
        a, b = (slope(gap(step.claim), mean) for mean in (small, large))
        if a and b and 1 not in step.influence(small):
            values = rows[large] | {"b": rows[small]["a"], "L": tidy(step.goal, -b / a)}
            for fact in step.use("chance.the_contraction_lemma", **values):
                own = of_kind(fact, "E")
                pairs = [pair for pair in ((small, own[0]), (own[-1], large)) if len({*map(indices.key, pair)}) > 1]
                if all(have_by_outcome(step, le(*pair)) for pair in pairs):
                    return step.conclude()
    return None

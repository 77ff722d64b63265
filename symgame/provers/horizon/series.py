"""Infinite sums, and finite ones that a named series or sum bounds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import ONE, OO, ZERO, Term, apply, binder, body_at, eq, forall, le, mul, rebuild
from symgame.kernel import facts, indices, logic, series, sums
from symgame.kernel.indices import key
from symgame.kernel.series import is_series
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.provers.features import operators
from symgame.provers.horizon.draft import Draft, Method, each, first, if_plausible, lemma, widened
from symgame.provers.horizon.forms import (
    coefficient,
    distance,
    factors,
    folds,
    gap,
    ground,
    is_relation,
    moved,
    neat,
    state,
    without,
)
from symgame.provers.horizon.signs import levels
from symgame.provers.horizon.steps import establish
from symgame.provers.horizon.tails import ratio_of, tail_from
from symgame.provers.horizon.workspace import Mode
from symgame.provers.prover import GaveUp, Prover

FIRST_TERMS = (0, 3, 20)


def series_in(claim: Term) -> list[Term]:
    return [part for part in ground(claim) if is_series(part)]


def _after(draft: Draft, reduction: Reduction, prover: Prover, work: float = 400) -> Draft | None:
    """The draft with a step whose side goals can be proved."""
    sides = []
    for side in reduction.subgoals[:-1]:
        if not (theorem := lemma(prover, work, prover.prove, side)):
            return None
        sides.append(widened(theorem, side))
    return draft.then(reduction, *sides).simplified()


def _base(body: Term, t: Term) -> Term:
    return neat(mul(*(r for part in factors(body) if t.data in part.free and (r := ratio_of(part, t)))))


def _statement(draft: Draft, name: str, values: dict[str, Term]) -> Term:
    """The sum that a fact is about, at these values."""
    claim = facts.instance(facts.fact(f"sums.{name}"), draft.goal, values)[1]
    return next(part for part in ground(claim.args[-1] if claim.op == "and" else claim) if part.op == "sum")


def _constant_part(body: Term, t: Term) -> Term:
    return neat(mul(*(part for part in factors(body) if t.data not in part.free)))


def _exact(draft: Draft, total: Term, prover: Prover) -> Draft | None:
    """The goal with the value of a series: by its tails, or as a multiple of a named one."""
    t = sums.new_index(total)
    body, low, claim = neat(body_at(total, t)), total.args[1], draft.goal.conclusion
    guesses = [tail_from(body, t)]
    if claim.op == "eq" and total in claim.args and low.op == "var":
        guesses.append(moved(claim.args[claim.args[0] is total], low, t))
    for tail in filter(None, guesses):
        try:
            found = _after(draft, series.with_telescope(draft.goal, total, binder("sum", t, low, OO, tail)), prover)
        except Refused:
            continue
        if found:
            return found
    x = _base(body, t)
    name = (
        "the_series_of_exp"
        if "factorial" in operators(body)
        else "the_basel_series"
        if x is ONE
        else "the_series_of_log"
    )
    values = {} if name == "the_basel_series" else {"x": x}
    if low.op != "num" or not x.free <= draft.goal.scope.names:
        return None
    draft = draft.fact(name, **values)
    known = _statement(draft, name, values)
    if (distance(low, known.args[1]) or 0) > 0:
        draft = draft.by(series.with_first_terms, known, indices.tidied(low - 1))
        known = binder("sum", known.args[0], low, OO, known.args[3])
    return _after(draft, series.with_multiple(draft.goal, total, _constant_part(body, t), known), prover, 100)


def by_convergence(goal: Goal, prover: Prover) -> Theorem:
    """`finite(series)`: from the growth of its terms or of a bound on them, or from its value."""
    total = goal.conclusion.args[0]
    if not is_series(total):
        raise GaveUp("this is not a series", goal)
    index, low, _, body = total.args

    def dominated(goal: Goal, bound: Term | None) -> Theorem:
        reduction = series.with_convergence(goal, total, bound and binder("sum", index, low, OO, bound))
        return prover.discharge(reduction)

    def valued(goal: Goal) -> Theorem:
        if draft := _exact(Draft(goal), total, prover):
            return draft.finish(lambda rest: prover.prove(rest, ("scalar",)))
        raise GaveUp("its value is not known")

    bounds = [apply("abs", bound) for bound, above in levels(total, goal, constant=False) if above]
    attempts = [(300.0, partial(dominated, bound=bound)) for bound in (None, *bounds)]
    return first(prover, goal, [*attempts, (500, valued)], "the series is not known to converge")


def with_series(goal: Goal, prover: Prover) -> Iterator[Method]:
    """Ways to prove a claim about series: put in their values, or bound one by its partial sums."""
    draft, direct = Draft(goal), partial(establish, prover=prover, mode=Mode(focused=False))
    for total in series_in(goal.conclusion):
        draft = _exact(draft, total, prover) or draft
    if draft.steps:
        known = [h for h in draft.goal.hypotheses if h.op == "eq" and is_series(h.args[0])]
        draft = draft.by(indices.by_rewriting, known[::-1]) if known else draft
        yield lambda _: draft.finish(direct)
    claim = draft.goal.conclusion
    for total in series_in(claim)[:1] if is_relation(claim) and claim.op != "eq" else ():
        weight = coefficient(gap(claim), total)
        if weight and weight is not ZERO:
            bound = neat(without(gap(claim), [total]) / -weight)
            above = total in ground(claim.args[0])
            for count in FIRST_TERMS[: 1 if above and claim.op == "le" else None]:
                yield partial(_bounded, prover=prover, draft=draft, total=total, bound=bound, above=above, count=count)


def _bounded(goal: Goal, prover: Prover, draft: Draft, total: Term, bound: Term, above: bool, count: int) -> Theorem:
    """After so many terms, every partial sum of the rest leaves the room that the bound needs."""
    index, low, _, body = total.args
    if count:
        draft = draft.by(series.with_first_terms, total, indices.tidied(low + count - 1)).simplified()
        head = binder("sum", index, low, indices.tidied(low + count - 1), body)
        total, bound = binder("sum", index, indices.tidied(low + count), OO, body), bound - head
    if draft.goal.conclusion.op == "lt" and above:
        bound = bound * 1023 / 1024
    found = _after(draft, series.with_bound(draft.goal, total, unfold(bound), above), prover, prover.left)
    if not found:
        raise GaveUp("the partial sums are not known to meet the bound", goal)
    return found.finish(partial(establish, prover=prover, mode=Mode(focused=False)))


def named_sums(goal: Goal, prover: Prover) -> Iterator[Method]:
    """Ways to compare a finite sum with the Basel sum, the exponential series or the binomial theorem, a sum
    with that of its squared terms, and a product with the sum of its factors."""
    found = folds(goal.conclusion, *goal.hypotheses)
    for product in (fold for fold in found if fold.op == "prod" and state(fold.args[3])):
        if any(key(fold) is key(binder("sum", *product.args)) for fold in found):
            yield partial(_by_means, prover=prover, product=product)
    for total in (fold for fold in folds(goal.conclusion) if fold.op == "sum" and fold.is_scalar):
        if (
            state(total.args[3])
            and key(squared_terms(total)) in map(key, found)
            and "sqrt" in operators(goal.conclusion)
        ):
            yield partial(_by_cauchy_schwarz, prover=prover, total=total)
        t = sums.new_index(total)
        body, n = neat(body_at(total, t)), total.args[2]
        if "binomial" in operators(body):
            powers = {
                distance(p.args[1], t) == 0: p.args[0]
                for p in factors(body)
                if p.op == "pow" and t.data in p.args[1].free
            }
            name, values = "the_binomial_theorem", {"n": n, "x": powers.get(True, ONE), "y": powers.get(False, ONE)}
        elif "factorial" in operators(body):
            name, values = "the_exponential_series", {"n": n, "x": _base(body, t)}
        elif "pi" in operators(goal.conclusion):
            name, values = "the_basel_sum", {"n": n}
        else:
            continue
        if all(value.free <= goal.scope.names for value in values.values()):
            yield partial(_by_named_sum, prover=prover, total=total, name=name, values=values)


def squared_terms(total: Term) -> Term:
    squares = (part.args[0] if part.op == "sqrt" else part**2 for part in factors(total.args[3]))
    return neat(rebuild(total, (*total.args[:3], mul(*squares))))


def _by_cauchy_schwarz(goal: Goal, prover: Prover, total: Term) -> Theorem:
    index, low, high, body = total.args
    name, direct = "vectors.the_Cauchy_Schwarz_inequality", partial(establish, prover=prover, mode=Mode(focused=False))
    terms = {"a": squared_terms(total).args[3], "b": ONE, "c": body}
    values: dict[str, facts.Instance] = {"m": low, "n": high} | {name: (index, term) for name, term in terms.items()}
    draft = Draft(goal).having(facts.instance(facts.fact(name), goal, values)[0], partial(establish, prover=prover))
    return draft.then(facts.with_fact(draft.goal, name, **values)).finish(direct)


def _by_means(goal: Goal, prover: Prover, product: Term) -> Theorem:
    index, low, high, body = product.args
    direct = partial(establish, prover=prover, mode=Mode(focused=False))

    def in_case(case: Goal) -> Theorem:
        draft = Draft(case).having(forall(index, low, high, le(0, body)), direct)
        return draft.fact("the_inequality_of_the_means", m=low, n=high, a=(index, body)).finish(direct)

    return each(logic.by_cases(goal, le(low, high)), in_case)


def _by_named_sum(goal: Goal, prover: Prover, total: Term, name: str, values: dict[str, Term]) -> Theorem:
    draft = Draft(goal).fact(name, **values)
    known, t = _statement(draft, name, values), sums.new_index(total, *values.values())
    factor = _constant_part(neat(body_at(total, t)), t)
    part = sums.over(known, *total.args[1:3])
    comparison = (eq if name == "the_binomial_theorem" else le)(total, factor * part)
    draft = draft.having(comparison, lambda g: each(sums.by_terms(g, total), partial(if_plausible, prover=prover)))
    return draft.finish(partial(establish, prover=prover, mode=Mode(focused=False)))

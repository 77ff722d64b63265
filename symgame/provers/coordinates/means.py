"""Means over random signs and Bernoulli variables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symgame.core.normal import unfold
from symgame.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    apply,
    binder,
    body_at,
    eq,
    le,
    lt,
    mul,
    rebuild,
    substitute,
    subterms,
)
from symgame.kernel import chance, logic, sums
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.coordinates.algebra import aggregates, gap, ground, of_kind, same_range, slope, tidy
from symgame.provers.coordinates.step import SIGN_WORK, Step
from symgame.provers.coordinates.termwise import tangents
from symgame.provers.factors import factors


def by_outcomes(step: Step) -> Theorem | None:
    """Write out each mean over a few draws."""
    values = {}
    for mean in step.open_means():
        with suppress(Refused):
            reduction = chance.with_outcomes(step.goal, mean)
            if step.follow(reduction, SIGN_WORK):
                values[mean] = next(
                    h.args[1] for h in reversed(step.goal.hypotheses) if h.op == "eq" and h.args[0] is mean
                )
    return step.rewriting(values) if values else None


def by_every_outcome(step: Step) -> Theorem | None:
    """Prove the claim's tangent at each outcome, or at each outcome together with its mirror image."""
    for weighted, rest in tangents(step, step.open("E")):
        for paired in (False, True):
            if theorem := step.tried(_at_every_outcome, weighted, rest, paired):
                return theorem
    return None


def have_by_outcome(step: Step, lemma: Term) -> bool:
    """Add a comparison of means, if it holds outcome by outcome."""
    reduction = logic.by_lemma(step.goal, lemma)
    if theorem := Step(reduction.subgoals[0], step.prover, step.path).tried(by_every_outcome):
        step.derive(reduction, theorem)
    return theorem is not None


def _at_every_outcome(step: Step, weighted: list[tuple[Term, Term]], rest: Term, paired: bool) -> Theorem | None:
    reduction = chance.with_every_outcome(step.goal, weighted, rest, paired)
    step.freeze(aggregates(step.claim))
    return step.conclude(False) if step.plausible(reduction.subgoals[1]) and step.follow(reduction) else None


def add_signs(step: Step) -> None:
    """Add that a mean is not negative, if its body plainly is not and the claim is not linear in it."""
    for mean in step.open("E"):
        rate = slope(gap(step.claim), mean) if step.claim.op in ("le", "eq") else None
        if not {le(0, mean), lt(0, mean)} & {*step.goal.hypotheses} and (rate is None or aggregates(rate)):
            strict = mean.args[0].op == "exp" or step.claim.op in ("lt", "not")
            if not (strict and step.follow(chance.with_sign(step.goal, mean, True), SIGN_WORK)):
                step.follow(chance.with_sign(step.goal, mean, False), SIGN_WORK)


def by_mean_inside(step: Step) -> Theorem | None:
    """Take a mean through a sum, or through a product of independent factors, and work out each term's."""
    values = {}
    for mean in step.open("E"):
        with suppress(Refused):
            if step.follow(chance.with_mean_inside(step.goal, mean), SIGN_WORK):
                values[mean] = _worked_out(step, step.goal.hypotheses[-1].args[1])
                step.learn(eq(mean, values[mean]))
    return step.rewriting(values) if values else None


def _worked_out(step: Step, fold: Term) -> Term:
    """A fold of means, with each over its few outcomes where that can be done. Their equality is added."""
    with suppress(Refused):
        plain = rebuild(fold, (*fold.args[:3], _average(step, fold.args[3].args[0])))
        if step.follow(sums.with_comparison(step.goal, "eq", fold, plain)):
            return plain
    return fold


def _average(step: Step, term: Term) -> Term:
    average = chance.averaged(step.goal, term)
    return tidy(step.goal, average) if average.is_scalar else average


def by_mean_outside(step: Step) -> Theorem | None:
    """Write each sum of means as the mean of a sum."""
    values = {}
    for fold in step.open("sum"):
        if fold.args[3].op == "E":
            values[fold] = chance.mean_of(step.goal, rebuild(fold, (*fold.args[:3], fold.args[3].args[0])))
            step.follow(chance.with_mean_inside(step.goal, values[fold]))
    return step.replacing(values, exact=True) if values else None


def by_parts_of_a_mean(step: Step) -> Theorem | None:
    """Split the mean of a combination of random terms into the means of those."""
    for mean in of_kind(step.claim, "E"):
        body, goal = mean.args[0], step.goal
        pieces = body.args if body.op == "add" else (body,)
        parts = []
        for piece in pieces:
            random = [f for f in factors(piece) if not chance.is_fixed(goal, f)]
            fixed = [f for f in factors(piece) if f not in random]
            parts.append(mul(*fixed, *[chance.mean_of(goal, mul(*random))] * bool(random)))
        value = unfold(add(*parts))
        if value is not mean and have_by_outcome(step, le(mean, value)) and have_by_outcome(step, le(value, mean)):
            return step.replacing({mean: value}, exact=True)
    return None


def walks_in(step: Step, body: Term) -> list[Term]:
    """The innermost sums that hold a random entry at their own index."""
    random = step.goal.scope.random
    folds = [part for part in subterms(body) if part.op == "sum" and sums.is_fold(part)]
    return [
        f for f in folds if any(p.op == "at" and p.data in random and p.args == f.args[:1] for p in ground(f.args[3]))
    ]


def _by_walk(step: Step, mean: Term, walk: Term, cost: Term, drift: Term | None) -> Theorem | None:
    influence = step.influence(mean)
    relation = "eq" if influence >= {1, -1} else "ge" if 1 in influence else "le"
    reduction = chance.with_walk(step.goal, mean, walk, relation, cost, drift)
    if not (step.plausible(reduction.subgoals[1]) and step.follow(reduction)):
        return None
    fact = step.goal.hypotheses[-1]
    bound = fact.args[fact.args[0] is mean]
    if (
        any(part.op == "norm" for part in ground(bound))
        and (short := tidy(step.goal, bound))
        and step.have(eq(bound, short))
    ):
        bound = short
    return step.replacing({mean: bound}, exact=relation == "eq")


def _costs(step: Step, mean: Term, walk: Term, change: Term) -> Iterator[Term]:
    """What one draw may add to the mean: for a square, its own; else the term of a sum in the claim."""
    body, t, slack = mean.args[0], walk.args[0], gap(step.claim)
    if body.op == "matmul" or (body.op == "pow" and body.args[1].data == 2):
        zero = apply("zeros", *walk.shape) if walk.is_matrix else ZERO
        yield _average(step, substitute(body, {walk: change}) - substitute(body, {walk: zero}))
    elif rate := slope(slack, mean):
        for fold in step.open("sum"):
            if same_range(fold, walk) and (own := slope(slack, fold)) and not aggregates(own):
                yield body_at(fold, t) * tidy(step.goal, -own / rate)
        count = walk.args[2] - walk.args[1] + 1
        start = substitute(body, {walk: apply("zeros", *walk.shape) if walk.is_matrix else ZERO})
        if len(step.open()) == 1 and body.op in ("conj", "call", "log"):
            yield tidy(step.goal, (mean - slack / rate - start) / count)


def by_walk(step: Step) -> Theorem | None:
    """Bound the mean of a function of one random sum, one draw at a time."""
    for mean in step.open("E"):
        for walk in (walk for walk in walks_in(step, mean.args[0])[:1] if walk.free <= step.goal.scope.names):
            t, low, high, each = walk.args
            kinds = (step.goal.scope.declared[draw.data].type for draw in chance.draws(step.goal, each))
            middle = None if all(kind.name == "rademacher" for kind in kinds) else _average(step, each)
            drift = middle and binder("sum", t, low, high, middle)
            for cost in _costs(step, mean, walk, each - middle if middle else each):
                if theorem := step.tried(_by_walk, mean, walk, unfold(binder("sum", t, low, high, cost)), drift):
                    return theorem
    return None


def by_vector_walk(step: Step) -> Theorem | None:
    """Write signed sums of entries, one for each coordinate, as the entries of one signed sum of vectors."""

    def visit(term: Term) -> Term:
        if term in walks and len(read := [f for f in factors(term.args[3]) if f.op == "entry"]) == 1:
            weight = mul(*(f for f in factors(term.args[3]) if f is not read[0]))
            whole = rebuild(term, (*term.args[:3], weight * read[0].args[0]))
            if whole.free <= step.goal.scope.names and whole.shape[1] is ONE:
                return rebuild(read[0], (whole, *read[0].args[1:]))
        return rebuild(term, [visit(arg) for arg in term.args])

    for mean in step.open("E"):
        walks = [walk for walk in walks_in(step, mean) if not walk.free <= step.goal.scope.names]
        if mean.args[0].op == "log" and (other := visit(mean)) is not mean and have_by_outcome(step, le(mean, other)):
            return step.replacing({mean: other}, exact=True)
    return None


def by_second_moment(step: Step) -> Theorem | None:
    """Bound the mean of a size by the root of the mean of its square, and a chance by Chebyshev's inequality."""
    for mean in step.open("E"):
        size = mean.args[0]
        if size.op in ("abs", "norm", "sqrt") and 1 not in step.influence(mean):
            square = chance.mean_of(
                step.goal, size.args[0] if size.op == "sqrt" else (size.args[0] if size.op == "abs" else size) ** 2
            )
            if have_by_outcome(step, le(mean**2, square)):
                step.follow(chance.with_sign(step.goal, square, False), SIGN_WORK)
                return step.replacing({mean: apply("sqrt", square)})
        if size.op == "ite" and size.args[0].op in ("le", "lt") and 1 not in step.influence(mean):
            level, size = size.args[0].args
            square = chance.mean_of(step.goal, (size.args[0] if size.op == "abs" else size) ** 2) / level**2
            if chance.is_fixed(step.goal, level) and have_by_outcome(step, le(mean, square)):
                return step.replacing({mean: square})
    return None

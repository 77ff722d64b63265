"""Means over random signs and Bernoulli variables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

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
from symgame.kernel import chance, indices, logic, sums
from symgame.kernel.facts import Instance
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.coordinates.algebra import (
    aggregates,
    factors,
    gap,
    ground,
    index_for,
    of_kind,
    operators,
    same_range,
    slope,
    tidy,
)
from symgame.provers.coordinates.step import SIGN_WORK, Step
from symgame.provers.coordinates.termwise import tangents

Bound = tuple[str, dict[str, Instance]]
"""A fact's name, and the values for its names."""


def by_outcomes(step: Step) -> Theorem | None:
    """Write out each mean over a few draws."""
    values = {}
    for mean in (part for part in ground(step.claim) if part.op == "E"):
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


def _by_outcome(step: Step, lemma: Term) -> bool:
    """Add a comparison of means, if it holds outcome by outcome."""
    reduction = logic.by_lemma(step.goal, lemma)
    if theorem := Step(reduction.subgoals[0], step.prover, step.path).tried(by_every_outcome):
        step.derive(reduction, theorem)
    return theorem is not None


def _at_every_outcome(step: Step, weighted: list[tuple[Term, Term]], rest: Term, paired: bool) -> Theorem | None:
    reduction = chance.with_every_outcome(step.goal, weighted, rest, paired)
    step.freeze(aggregates(step.claim))
    return step.conclude(False) if step.plausible(reduction.subgoals[1]) and step.follow(reduction) else None


def add_mean_signs(step: Step) -> None:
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
        if value is not mean and _by_outcome(step, le(mean, value)) and _by_outcome(step, le(value, mean)):
            return step.replacing({mean: value}, exact=True)
    return None


def _walks(step: Step, body: Term) -> list[Term]:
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
        for walk in (walk for walk in _walks(step, mean.args[0])[:1] if walk.free <= step.goal.scope.names):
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
        walks = [walk for walk in _walks(step, mean) if not walk.free <= step.goal.scope.names]
        if mean.args[0].op == "log" and (other := visit(mean)) is not mean and _by_outcome(step, le(mean, other)):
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
            if _by_outcome(step, le(mean**2, square)):
                step.follow(chance.with_sign(step.goal, square, False), SIGN_WORK)
                return step.replacing({mean: apply("sqrt", square)})
        if size.op == "ite" and size.args[0].op in ("le", "lt") and 1 not in step.influence(mean):
            level, size = size.args[0].args
            square = chance.mean_of(step.goal, (size.args[0] if size.op == "abs" else size) ** 2) / level**2
            if chance.is_fixed(step.goal, level) and _by_outcome(step, le(mean, square)):
                return step.replacing({mean: square})
    return None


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
    walk = next(iter(_walks(step, row)), None)
    rate = walk and slope(substitute(row, {apply("abs", walk): walk}), walk)
    values = _signed(step, walk, tidy(step.goal, rate)) if walk and rate else None
    if not values or not isinstance(entries := values["a"], tuple):
        return None
    return values | {"N": fold.args[2], "a": (i, *entries)}


def _facts(step: Step, mean: Term) -> Iterator[Bound]:
    """The facts whose mean looks like this one."""
    body = mean.args[0]
    walk = next(iter(_walks(step, body)), None)
    values = walk and _signed(step, walk)
    if not (walk and values):
        return
    if body.op == "exp" and (rate := slope(body.args[0], walk)):
        yield "the_generating_function_of_a_signed_sum", values | {"c": tidy(step.goal, rate)}
    elif body.op == "pow" and body.args[1].data == 4:
        yield "the_fourth_moment_of_a_signed_sum", values
    elif body.op == "abs":
        yield "khintchines_inequality", values
    elif body.op == "max_of" and body.args[0].data in walk.args[2].free:
        yield "doobs_inequality", values | {"n": body.args[2]}
    elif rows := _rows(step, mean):
        yield "massarts_lemma", rows


def by_fact(step: Step) -> Theorem | None:
    averages = step.open("E")
    for mean in (a for a in averages if not any(b is not a and b.args[0].op == a.args[0].op for b in averages)):
        for name, values in _facts(step, mean):
            for fact in step.use(f"chance.{name}", **values):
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
            _by_outcome(step, le(*pair)) for sign, pair in ((-1, (mean, own)), (1, (own, mean))) if sign in influence
        ):
            return None
    return step.replacing({mean: bound}, exact=True)


def by_tail_bound(step: Step) -> Theorem | None:
    """Bound the chance that a signed sum, or its size, passes a level by Hoeffding's inequality."""
    claim = step.claim
    mean, bound = claim.args
    if not (
        claim.op == "le" and mean.op == "E" and mean.args[0].op == "ite" and mean.args[0].args[0].op in ("le", "lt")
    ):
        return None
    if operators(claim).isdisjoint(("exp", "log")) or of_kind(bound, "E"):
        return None
    test = mean.args[0].args[0]
    level, size = test.args if chance.is_fixed(step.goal, test.args[0]) else (-side for side in test.args[::-1])
    scales = (ONE, -ONE) if size.op == "abs" else (ONE,)
    walk = next(iter(_walks(step, size)), None)
    rate = walk and slope(size.args[0] if size.op == "abs" else size, walk)
    if not (walk and rate):
        return None
    share = tidy(step.goal, bound / len(scales))
    exponent = tidy(step.goal, -share.args[0]) if share.op == "exp" else -apply("log", share)
    tails = []
    for scale in scales:
        values = _signed(step, walk, tidy(step.goal, scale * rate))
        if not (values and (facts := step.use("chance.hoeffdings_inequality", u=level, r=exponent, **values))):
            return None
        tails.append(facts[0].args[0])
    same = len(tails) == 1 and indices.key(tails[0]) is indices.key(mean)
    return step.conclude() if same or _by_outcome(step, le(mean, add(*tails))) else None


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
                if all(_by_outcome(step, le(*pair)) for pair in pairs):
                    return step.conclude()
    return None

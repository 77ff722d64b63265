"""Guesses for an inf or a sup with no closed form: bounds on its body, and points at which the body is good."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice, product
from math import ceil, floor
from typing import NamedTuple

from symgame.algebra.cases import as_choice, mapped, paths
from symgame.algebra.limits import Approach
from symgame.algebra.parts import gap, parts
from symgame.algebra.rational import bounds
from symgame.core.claim import Goal
from symgame.core.normal import linear_form, unfold
from symgame.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    PI,
    REAL,
    ZERO,
    Term,
    add,
    apply,
    binder,
    eq,
    num,
    rebuild,
    substitute,
    subterms,
)
from symgame.evaluation.estimates import estimate, extremum
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.exact import Exact, fraction
from symgame.evaluation.numbers import Undecided, Undefined
from symgame.provers.extrema.optimum import optimum, value_of
from symgame.provers.extrema.values import without_limits
from symgame.tactics import Context, GaveUp

MOST_POINTS, MOST_PAIRS = 10, 6
ESTIMATE_WORK, OPTIMISER_SHARE = 20, 0.3
NEAR: dict[str, Callable[[Term], tuple[Term, Term, Term]]] = {
    "exp": lambda u: (1 + u, 1 / (1 - u), (2 + u) / (2 - u)),
    "log": lambda u: (u - 1, 1 - 1 / u, 2 * (u - 1) / (u + 1)),
}


class Estimate(NamedTuple):
    point: Fraction
    value: Fraction


def rough_optimum(goal: Goal, context: Context, limit: Term) -> Estimate | None:
    """The optimiser and the value, roughly, of a limit with no parameters."""
    if limit.free:
        return None
    context.spend(ESTIMATE_WORK)
    numbers = Exact(bits=400, tolerant=True)
    evaluator = Evaluator(goal.scope, numbers, {}, estimate, most_work=2e5)
    with suppress(Undecided, Undefined), numbers.precision():
        point, value = (fraction(x).limit_denominator(10**30) for x in extremum(evaluator, limit, evaluator.root))
        return Estimate(point, value)
    return None


def _with_body(limit: Term, *parts: Term) -> Term:
    return rebuild(limit, (limit.index, *limit.ends, unfold(add(*parts))))


def _summands(term: Term) -> list[Term]:
    return [weight * (part or ONE) for part, weight in linear_form(term).items()]


def _without_exponentials(limit: Term) -> Iterator[Term]:
    """The limit with rational functions near its exponentials and logarithms: tangents, and Padé's approximants."""
    parts = subterms(limit.body, under_binders=False)
    own = [part for part in parts if part.op in NEAR and limit.index.name in part.free]
    for approximants in zip(*(NEAR[part.op](part.operand) for part in own)):
        yield _with_body(limit, substitute(limit.body, dict(zip(own, approximants))))


def _optimisers(goal: Goal, context: Context, limit: Term) -> list[Term]:
    with suppress(GaveUp), context.at_most(OPTIMISER_SHARE * context.left):
        return [unfold(leaf.point) for _, leaf in paths(optimum(without_limits(goal), context, limit)) if leaf.point]
    return []


def worst_point(goal: Goal, context: Context, general: Term) -> Iterator[Term]:
    """Where an inequality on a whole interval has the least slack, by cases on the parameters."""
    is_denial = general.body.op == "not"
    relation = general.body.operand if is_denial else general.body
    if relation.op not in ("le", "lt") or not relation.left.is_scalar:
        return
    slack = unfold(-gap(relation) if is_denial else gap(relation))
    limit = binder("inf", general.index, *general.ends, slack, general.data)
    with suppress(GaveUp):
        found = optimum(without_limits(goal), context, limit)
        yield unfold(as_choice(mapped(found, lambda leaf: leaf.point or ZERO)))


def crude_bounds(goal: Goal, context: Context, limit: Term) -> Iterator[Term]:
    """Guesses at a bound on the body: a number, the optimum of a simpler body, or those of its summands added up."""

    def value(simpler: Term) -> Term:
        return as_choice(mapped(optimum(without_limits(goal), context, simpler), value_of))

    if found := rough_optimum(goal, context, limit):
        margin = abs(found.value) + 1
        yield num(floor(found.value - margin) if limit.op == "inf" else ceil(found.value + margin))
    yield ZERO
    for simpler in _without_exponentials(limit):
        with suppress(GaveUp):
            yield unfold(value(simpler))
    for groups in _groupings(_summands(limit.body)):
        with suppress(GaveUp):
            yield unfold(add(*[value(_with_body(limit, *group)) for group in groups]))


def _pairs(summands: list[Term]) -> list[tuple[Term, Term]]:
    """A few pairs of summands, unless a pair would be all of them."""
    return list(islice(combinations(summands, 2), MOST_PAIRS)) if len(summands) > 2 else []


def _groupings(summands: list[Term]) -> Iterator[list[list[Term]]]:
    """Each summand by itself, and then two together."""
    if len(summands) > 1:
        yield [[part] for part in summands]
    for pair in _pairs(summands):
        yield [list(pair), *([part] for part in summands if part not in pair)]


def plain_points(goal: Goal, limit: Term) -> Iterator[Term]:
    """The goal's names, the ends of the range, and simple numbers."""
    names = [d.term() for d in reversed(goal.scope.declarations) if d.type.sort.kind != "function" and not d.ranges]
    names = [name for name in names if name.is_scalar and name.name in goal.conclusion.free]
    ends = [end for end in limit.ends if end not in (OO, MINUS_OO)]
    angles = [PI / 2, -PI / 2, PI] if any(part.op in ("sin", "cos") for part in subterms(limit)) else []
    yield from dict.fromkeys([*sorted(names, key=lambda name: name.name in limit.free), *ends, ZERO, *angles, ONE])


def _matching(limit: Term, target: Term) -> Iterator[Term]:
    """Where a function in the body has the argument that it has in the target, or a summand is one of the target's."""
    x = limit.index
    if x.name in target.free:
        return
    inner, outer = ([part for part in parts(term) if part.op in NEAR] for term in (limit.body, target))
    arguments = [(a.operand, b.operand) for a, b in product(inner, outer) if a.op == b.op]
    for a, b in [*arguments, *product(_summands(limit.body), _summands(target))]:
        if x.name in a.free:
            yield from _solved_for(x, eq(a, b))


def _solved_for(x: Term, equation: Term) -> list[Term]:
    return [bound.end for bound in bounds(equation) if bound.x is x and x.name not in bound.end.free]


def good_points(goal: Goal, context: Context, limit: Term, target: Term) -> Iterator[Term]:
    """Points at which the body may be as good as the target, the likeliest first."""
    if found := rough_optimum(goal, context, limit):
        yield from (num(found.point.limit_denominator(10**digits)) for digits in (2, 30))
    points = list(islice(plain_points(goal, limit), MOST_POINTS))
    yield from (point for point in points if point.free - limit.free)
    yield from _balancing(goal, context, limit)
    yield from islice(_matching(limit, target), MOST_POINTS)
    for simpler in _without_exponentials(limit):
        for point in _optimisers(goal, context, simpler):
            yield from (point, apply("log", 1 + point), point / (1 + point))
    yield from (point for point in points if not point.free - limit.free)


def _balancing(goal: Goal, context: Context, limit: Term) -> Iterator[Term]:
    """As a learning rate is tuned: the optimisers of two summands, their extremes, and where two summands are equal."""
    moving = [part for part in _summands(limit.body) if limit.index.name in part.free]
    optimisers = (x for pair in _pairs(moving) for x in _optimisers(goal, context, _with_body(limit, *pair)))
    tuned = list(dict.fromkeys(optimisers))
    yield from tuned
    if len(tuned) > 1:
        yield from (apply("min", *tuned), apply("max", *tuned))
    if len(moving) == 2:
        worse = apply("max" if limit.op == "inf" else "min", *moving)
        yield from _optimisers(goal, context, _with_body(limit, worse))


def envelopes(goal: Goal, limit: Term, target: Term) -> Iterator[Approach]:
    """For each open end, the guess that the body is within u of the target along a path that gets there as u^2."""
    u = goal.with_variable("u", REAL)[1]
    slack = (1 + apply("abs", target)) * (u if limit.op == "inf" else -u)
    for end, other, side, is_open in zip(limit.ends, reversed(limit.ends), (-1, 1), limit.data):
        start = other if other not in (OO, MINUS_OO) else None
        if end in (OO, MINUS_OO):
            yield Approach(u, (start or ZERO) + side / u**2, ONE, target + slack, target)
        elif is_open:
            yield Approach(u, end + (start - end if start else -side) * u**2, ONE, target + slack, target)

"""The invariants that a textbook would state for some kinds of process. Each is proved like a stated one."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    Term,
    apply,
    binder,
    conjunction,
    eq,
    forall,
    fresh_name,
    le,
    mul,
    ne,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.kernel.gram import norm
from symgame.kernel.indices import tidied
from symgame.provers.factors import factors, quotient
from symgame.provers.rounds.blocks import is_block
from symgame.provers.sums.linear import simplify, substitute_index
from symgame.provers.sums.reading import family, indexed_atoms, is_inequality, is_square, outer, universals
from symgame.provers.sums.recursions import Layout, initial_value, layouts_behind
from symgame.provers.sums.tails import partial_sum

Source = Callable[[Goal, Term], Iterator[Term]]


def guessed_invariants(goal: Goal) -> list[Term]:
    """The guesses for an inequality, each after those that its proof may need."""
    t = var(fresh_name("t", goal.scope.names), INT)
    found = (guess for source in SOURCES for guess in source(goal, t)) if is_inequality(goal.conclusion) else ()
    return list(dict.fromkeys(map(tidied, found)))


def _epochs(goal: Goal, t: Term) -> Iterator[Term]:
    """Bounds on the sums over consecutive blocks add up to a bound on the sum so far."""
    shown = set(map(family, outer(goal.conclusion.left, "sum")))
    for given in (h for h in universals(goal.hypotheses) if h.body.op == "le" and is_block(h.body.left)):
        k, (block, bound) = given.index, given.body.args
        if family(block) in shown:
            so_far = rebuild(block, (block.index, substitute_index(block.low, k, given.low), block.high, block.body))
            yield forall(k, *given.ends, le(so_far, _added_up(goal, given, bound)))


def _added_up(goal: Goal, given: Term, bound: Term) -> Term:
    """The sum of a bound over the epochs up to this one, in closed form if it has one."""
    k, j = given.index, var(fresh_name("j", {*goal.scope.names, given.index.name}), INT)
    closed = None if indexed_atoms(bound) else partial_sum(bound, k, given.low)
    return closed or binder("sum", j, given.low, k, substitute(bound, {k: j}))


def _reweighting(goal: Goal, t: Term) -> Iterator[Term]:
    """Boosting counts the examples on which a total is bad. Its weights are exponentials of those totals, over the
    product of the normalisers, and they add up to 1."""
    tests = [part.condition for part in subterms(goal.conclusion.left) if part.op == "ite"]
    for layout in layouts_behind(goal.scope, goal.conclusion.free) if any(outer(x, "sum") for x in tests) else ():
        if len(layout.main_rule.indices) == 2 and not layout.explicit and layout.axis == 0 and layout.start:
            yield from _unrolled_weights(goal, layout, t)


def _unrolled_weights(goal: Goal, layout: Layout, t: Term) -> Iterator[Term]:
    i, s = (var(fresh_name(hint, goal.scope.names), INT) for hint in "is")
    (start, last), examples = layout.span, layout.main_rule.ranges[1]
    parts = factors(layout.main_rule.value(s + 1, i))
    powers, divisors = ([x for x in parts if x.op == op] for op in ("exp", "div"))
    first = initial_value(layout, layout.entry(start, i))
    if len(parts) == 3 and len(powers) == len(divisors) == 1 and first:
        exponent = factors(powers[0].operand)
        total = binder("sum", s, start, t, quotient([x for x in exponent if s.name in x.free]))
        weight = first * apply("exp", simplify(mul(*(x for x in exponent if s.name not in x.free), total)))
        normalisers = binder("prod", s, start, t, divisors[0].denominator)
        yield forall(t, start, last, eq(binder("sum", i, *examples, layout.entry(t, i)), 1))
        yield forall(t, start - 1, last - 1, forall(i, *examples, eq(layout.entry(t + 1, i) * normalisers, weight)))


def _projective_rates(goal: Goal, t: Term) -> Iterator[Term]:
    """A vector that is normalised in each round has length 1. If the bound is a rate times a quotient in its start,
    then that quotient shrinks at that rate, and its divisor never vanishes."""
    bound = goal.conclusion.right
    for layout in filter(_is_normalised, layouts_behind(goal.scope, goal.conclusion.free)):
        (start, last), entry = layout.span, layout.entry(t)
        first = initial_value(layout, layout.entry(start))
        own = [x for x in factors(bound) if first and first in subterms(x)]
        divisors = [x.denominator.base if is_square(x.denominator) else x.denominator for x in own if x.op == "div"]
        if first and divisors and last.op == "var":
            nonzero = (ne(substitute(x, {first: entry}), 0) for x in divisors)
            yield forall(t, start, last, conjunction(eq(norm(entry), 1), *nonzero))
            yield forall(t, start, last, le(substitute(quotient(own), {first: entry}), substitute(bound, {last: t})))


def _is_normalised(layout: Layout) -> bool:
    body = layout.main_rule.body
    lengths = (x.denominator for x in outer(body, "div") if x.denominator.op == "norm")
    is_vector = body.is_matrix and layout.has_one_index and not layout.explicit and layout.ends
    return bool(is_vector) and body.op != "add" and any(layout.sequence.name in x.free for x in lengths)


def _spectral_rates(goal: Goal, t: Term) -> Iterator[Term]:
    """A rate that is an eigenvalue of a sum of matrices holds in every round."""
    rates = [power.base for power in outer(goal.conclusion.right, "pow") if power.exponent.free]
    if any(outer(top, "sum") for rate in rates for top in outer(rate, "lambda_max")):
        for layout in layouts_behind(goal.scope, goal.conclusion.left.free):
            start, last = layout.span
            if not layout.explicit and last.op == "var":
                yield forall(t, start, last, substitute(goal.conclusion, {last: t}))


SOURCES: tuple[Source, ...] = (_epochs, _reweighting, _projective_rates, _spectral_rates)

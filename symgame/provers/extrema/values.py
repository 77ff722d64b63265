"""Proving that an inf or a sup has the value that was guessed, and going on with that value in its place."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import (
    FALSE,
    Term,
    apply,
    body_at,
    conjunction,
    eq,
    fresh_name,
    le,
    negation,
    range_of,
    substitute,
    subterms,
    var,
)
from symgame.kernel import extrema, logic
from symgame.kernel.analysis.monotone import by_monotonicity
from symgame.kernel.extrema import no_worse
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.extrema.cases import Split
from symgame.provers.extrema.ends import Approach
from symgame.provers.extrema.optimum import Optimum, optimum
from symgame.provers.features import features
from symgame.provers.prover import GaveUp, Prover

Tactic = Callable[[Goal], Theorem]
Tree = Split[Optimum] | Optimum
_found: WeakKeyDictionary[Prover, list[tuple[Goal, Term, Tree | GaveUp]]] = WeakKeyDictionary()
_proved: WeakKeyDictionary[Prover, dict[Goal, Theorem]] = WeakKeyDictionary()


def plain(goal: Goal) -> Goal:
    """The goal without its hypotheses on infs, sups and whole intervals."""

    def about_limits(part: Term) -> bool:
        return part.op in ("inf", "sup") or (part.op == "all" and part.data is not None)

    kept = [h for h in goal.hypotheses if not any(map(about_limits, subterms(h)))]
    return logic.by_fewer_hypotheses(goal, kept).rest


def with_lemma(goal: Goal, lemma: Term, known: Goal, first: Tactic, then: Tactic) -> Theorem:
    """Prove a lemma from the hypotheses of `known` alone, and then the goal with it."""
    step = logic.by_lemma(goal, lemma)
    narrowed = logic.by_fewer_hypotheses(step.subgoals[0], known.hypotheses)
    return step.conclude(narrowed.conclude(first(narrowed.rest)), then(step.rest))


def by_arithmetic(prover: Prover) -> Tactic:
    return lambda goal: prover.prove(goal, ("scalar",))


def by_optimum(goal: Goal, prover: Prover, limit: Term) -> Theorem:
    def each_case(goal: Goal, known: Goal, tree: Tree) -> Theorem:
        if isinstance(tree, Split):
            step = logic.by_cases(goal, tree.condition)
            conditions = (tree.condition, negation(tree.condition))
            branches = zip(step.subgoals, conditions, (tree.if_so, tree.if_not))
            return step.conclude(*(each_case(case, known.assuming(c), rest) for case, c, rest in branches))
        finite = apply("finite", limit)
        if tree.value is None:
            if goal.conclusion is finite or tree.approach is None:
                return with_lemma(goal, FALSE, known, prover.prove, prover.prove)
            return with_lemma(
                goal, negation(finite), known, lambda g: _unbounded(g, prover, tree), by_arithmetic(prover)
            )
        value = unfold(tree.value)

        def once(lemma: Goal) -> Theorem:
            proved = _proved.setdefault(prover, {})
            if lemma not in proved:
                proved[lemma] = _has_value(lemma, prover, limit, value, tree)
            return proved[lemma]

        def rewritten(rest: Goal) -> Theorem:
            return prover.discharge(extrema.by_value(rest, limit, value))

        return with_lemma(goal, conjunction(finite, eq(limit, value)), known, once, rewritten)

    return each_case(goal, *_guess(goal, prover, limit))


def _guess(goal: Goal, prover: Prover, limit: Term) -> tuple[Goal, Tree]:
    """The optimum, and the hypotheses that it rests on. A step asks first if it is finite, and then for its value."""
    earlier = _found.setdefault(prover, [])
    usable = (e for e in earlier if e[1] is limit and e[0].scope == goal.scope)
    known, _, tree = next((e for e in usable if set(e[0].hypotheses) <= set(goal.hypotheses)), (plain(goal), 0, None))
    if tree is None:
        try:
            tree = optimum(known, prover, limit)
        except GaveUp as error:
            tree = GaveUp(str(error), error.goal)
        earlier.append((known, limit, tree))
    if isinstance(tree, GaveUp):
        raise GaveUp(str(tree), goal)
    return known, tree


def _has_value(goal: Goal, prover: Prover, limit: Term, value: Term, found: Optimum) -> Theorem:
    step, close = extrema.with_bound(goal, limit, value), by_arithmetic(prover)
    inhabited, everywhere = prover.prove(step.subgoals[0]), step.subgoals[1]
    if found.approach:
        return step.conclude(inhabited, prover.prove(everywhere), approached(step.rest, prover, limit, found.approach))
    assert found.point
    point = unfold(found.point)
    reached = unfold(conjunction(range_of(limit, point), eq(body_at(limit, point), value)))
    there = extrema.with_point(step.rest, limit, point)
    attained = there.conclude(with_lemma(there.rest, reached, goal, prover.prove, close))
    if features(limit) & {"transcendental", "power"}:
        with suppress(GaveUp, Refused), prover.at_most(0.7 * prover.left):
            return step.conclude(inhabited, _by_slopes(everywhere, prover, point), attained)
    return step.conclude(inhabited, prover.prove(everywhere), attained)


def _by_slopes(goal: Goal, prover: Prover, point: Term) -> Theorem:
    """Prove a bound on an interval by showing that it only gets looser away from a point."""
    generic = logic.by_generic_index(goal)
    x, (small, large) = generic.rest.scope.declarations[-1].term(), generic.rest.conclusion.args

    def each_side(sign: Goal) -> Theorem:
        cases = logic.by_cases(sign, le(point, x))
        sides = zip(cases.subgoals, (1, -1))
        return cases.conclude(*(prover.discharge(by_monotonicity(case, x, point, side)) for case, side in sides))

    lemma = unfold(le(0, large - small))
    return generic.conclude(with_lemma(generic.rest, lemma, generic.rest, each_side, by_arithmetic(prover)))


def _unbounded(goal: Goal, prover: Prover, found: Optimum) -> Theorem:
    assert found.approach
    step = logic.by_contradiction(goal)
    return step.conclude(approached(step.rest, prover, goal.conclusion.args[0].args[0], found.approach))


def approached(goal: Goal, prover: Prover, limit: Term, approach: Approach) -> Theorem:
    """Prove a goal that follows from comparing a finite limit with its body at the end of a path."""
    u, close = var(fresh_name("u", goal.scope.names)), by_arithmetic(prover)
    parts = [unfold(substitute(term, {approach.u: u})) for term in (approach.path, approach.weight, approach.scaled)]
    small, large = no_worse(limit, parts[1] * limit, parts[2]).args
    step = extrema.with_approach(goal, u, unfold(large - small))
    generic = logic.by_generic_index(step.subgoals[1])
    path, weight, scaled = (substitute(part, {u: generic.rest.scope.declarations[-1].term()}) for part in parts)
    there = extrema.with_point(generic.rest, limit, path)
    along = conjunction(range_of(limit, path), le(0, weight), no_worse(limit, weight * body_at(limit, path), scaled))
    near = with_lemma(there.rest, unfold(along), plain(there.rest), prover.prove, close)
    rest = prover.prove(step.rest, ("scalar", "transcendental"))
    return step.conclude(prover.prove(step.subgoals[0]), generic.conclude(there.conclude(near)), rest)

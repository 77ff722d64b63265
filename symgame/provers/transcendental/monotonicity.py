"""Moves that move one variable to where a quotient of f is least."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from symgame.algebra.parts import functions
from symgame.core.calculus import derivative
from symgame.core.claim import Goal
from symgame.core.terms import MINUS_OO, OO, Term, le, lt, ne
from symgame.kernel import logic
from symgame.kernel.analysis.equations import aside, replaced
from symgame.kernel.analysis.monotone import by_monotonicity
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.scalar import follows
from symgame.provers.transcendental.inequality import Inequality, ordered
from symgame.provers.transcendental.slopes import MonotonicityPlan, Start, nonlinear_in
from symgame.provers.transcendental.solver import Move


def monotonicity(p: Inequality, plans: Iterable[MonotonicityPlan], simple: bool = True) -> Iterator[Move]:
    """A quotient of f that grows away from one point, at which the claim holds.

    >>> proves_inequality(with_plans(monotonicity), "let x: nonneg; show x - x^2/2 <= log(1 + x)")
    True
    """
    for plan in plans:
        if not plan.unsigned:
            for start in islice(plan.starts(simple), 1):
                yield partial(_by_quotient, p, plan, partial(_from_start, p, plan, start))
        elif simple and not functions(plan.unsigned[0]) and not plan.functions_left:
            yield partial(p.solver.by_sign, p.goal, plan.unsigned[0])


def _by_quotient(p: Inequality, plan: MonotonicityPlan, tactic: Callable[[Goal], Theorem]) -> Theorem:
    """The goal from the sign of a quotient of f, which the tactic proves."""
    for f in plan.factors:
        if not functions(f) and not p.solver.knows(p.goal, ne(f, 0)):
            return p.solver.by_sign(p.goal, f)
    proof = p.solver.lemmas(p.goal, *(lt(0, p.signed(f)) for f in plan.factors))
    step = logic.cut(proof.goal, p.claim(plan.term))
    before = p.solver.detours
    if plan.is_detour:
        p.solver.detours += 1
    try:
        return proof.close(step.conclude(tactic(step.subgoals[0]), p.solver.link(step.rest)))
    finally:
        p.solver.detours = before


def _from_start(p: Inequality, plan: MonotonicityPlan, start: Start, goal: Goal) -> Theorem:
    x, c = plan.x, start.point
    strictly = p.strict and bool((p.samples.sign(start.value) == 0).any())

    def on_side(goal: Goal, side: int) -> Theorem:
        step = by_monotonicity(goal, x, c, side, strictly, start.approached)
        return _concluded(p, step, partial(_on_the_way, p, x))

    if c in (OO, MINUS_OO):
        return on_side(goal, 1 if c is MINUS_OO else -1)
    side = p.samples.usual_sign(x - c)
    if side and (functions(c) or not c.free or p.solver.knows(goal, ordered(le, c, x, side))):
        return on_side(goal, side)
    cases = logic.by_cases(goal, le(c, x))
    above = on_side(cases.subgoals[0], 1)
    return cases.conclude(above, p.solver.mirrored(above, cases.rest) or on_side(cases.rest, -1))


def _concluded(p: Inequality, step: Reduction, slope: Callable[[Goal], Theorem]) -> Theorem:
    """The subgoals of the mean value theorem, with the one on the slope last."""
    order, unbroken, smooth, rising, value = step.subgoals
    conditions, at_start = list(map(p.solver.side_condition, (order, unbroken, smooth))), p.solver.solve(value)
    return step.conclude(*conditions, slope(rising), at_start)


def _on_the_way(p: Inequality, x: Term, goal: Goal) -> Theorem:
    """A subgoal about a point on the way to x, with those hypotheses on x that hold there and are not linear."""
    s, proof = goal.scope.declarations[-1].term(), p.solver.start(goal)
    for h in nonlinear_in(x, p.goal):
        if x.name in h.free and h.op != "not":
            step = logic.cut(proof.goal, replaced(h, {x: s}))
            if theorem := follows(step.subgoals[0], p.solver.context, 10):
                proof = proof.then(step, aside(theorem))
    return proof.close(p.solver.solve(proof.goal))


def concavity(p: Inequality, plans: Iterable[MonotonicityPlan]) -> Iterator[Move]:
    """A quotient of f that is concave between two bounds, and holds at both.

    >>> proves_inequality(with_plans(concavity), "let x: [0, 1]; show x*log(2) <= log(1 + x)")
    True
    """
    for plan in plans:
        low, high = p.ends(plan.x)
        if not (plan.unsigned or low is MINUS_OO or high is OO):
            p.solver.context.spend(2)
            if p.samples.usual_sign(derivative(plan.derivative, plan.x).value) < 0:
                starts = [start for c, side in ((low, 1), (high, -1)) if (start := plan.start_at(c, side))]
                if len(starts) == 2:
                    yield partial(_by_quotient, p, plan, partial(_from_ends, p, plan, starts))


def _from_ends(p: Inequality, plan: MonotonicityPlan, starts: list[Start], goal: Goal) -> Theorem:
    """Where the slope is not negative at x, neither is it on the way from the low end; and so for the high end."""
    strictly = p.strict and any((p.samples.sign(start.value) == 0).any() for start in starts)

    def slope(side: int, goal: Goal) -> Theorem:
        s = goal.scope.declarations[-1].term()
        lemma = logic.cut(goal, (lt if strictly else le)(0, side * replaced(plan.derivative, {plan.x: s})))
        bending = p.solver.discharge(by_monotonicity(lemma.subgoals[0], s, plan.x, -side, strictly))
        return lemma.conclude(bending, p.solver.link(lemma.rest))

    def from_end(goal: Goal, start: Start, side: int) -> Theorem:
        step = by_monotonicity(goal, plan.x, start.point, side, strictly, start.approached)
        return _concluded(p, step, partial(slope, side))

    cases = logic.by_cases(goal, le(0, plan.derivative))
    return cases.conclude(*map(from_end, cases.subgoals, starts, (1, -1)))

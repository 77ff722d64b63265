"""Tactics that move one variable to where a form is least."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from symgame.core.calculus import derivative
from symgame.core.claim import Goal
from symgame.core.terms import MINUS_OO, OO, Term, le, lt, ne
from symgame.kernel import logic
from symgame.kernel.analysis.equations import aside, replaced
from symgame.kernel.analysis.monotone import by_monotonicity
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.transcendental.algebra import functions
from symgame.provers.transcendental.problem import Problem
from symgame.provers.transcendental.progress import Progress, follows
from symgame.provers.transcendental.samples import bounds, ends
from symgame.provers.transcendental.slopes import Form, Start
from symgame.provers.transcendental.solver import Tactic


def plans(p: Problem, forms: Iterable[Form], simple: bool = True) -> Iterator[Tactic]:
    """A form that grows away from one point, at which the claim holds."""
    for form in forms:
        if not form.unsigned:
            for start in islice(form.starts(simple), 1):
                yield partial(_by_form, p, form, partial(_from_start, p, form, start))
        elif simple and not functions(form.unsigned[0]) and not form.hard:
            yield partial(p.solver.by_sign, p.goal, form.unsigned[0])


def _by_form(p: Problem, form: Form, tactic: Callable[[Goal], Theorem]) -> Theorem:
    """The goal from the sign of a form, which the tactic proves."""
    for f in form.factors:
        if not functions(f) and not p.solver.knows(p.goal, ne(f, 0)):
            return p.solver.by_sign(p.goal, f)
    progress = p.solver.lemmas(p.goal, *(lt(0, p.signed(f)) for f in form.factors))
    step = logic.by_lemma(progress.rest, p.claim(form.term))
    p.solver.detours += form.is_detour
    try:
        return progress.conclude(step.conclude(tactic(step.subgoals[0]), p.solver.arithmetic(step.rest)))
    finally:
        p.solver.detours -= form.is_detour


def _from_start(p: Problem, form: Form, start: Start, goal: Goal) -> Theorem:
    x, c = form.x, start.point
    strictly = p.strict and bool((p.points.sign(start.value) == 0).any())

    def on_side(goal: Goal, side: int) -> Theorem:
        step = by_monotonicity(goal, x, c, side, strictly, start.approached)
        return _concluded(p, step, partial(_on_the_way, p, x))

    if c in (OO, MINUS_OO):
        return on_side(goal, 1 if c is MINUS_OO else -1)
    side = p.points.usual_sign(x - c)
    if side and (functions(c) or not c.free or p.solver.knows(goal, le(*(c, x)[::side]))):
        return on_side(goal, side)
    cases = logic.by_cases(goal, le(c, x))
    above = on_side(cases.subgoals[0], 1)
    return cases.conclude(above, p.solver.mirrored(above, cases.rest) or on_side(cases.rest, -1))


def _concluded(p: Problem, step: Reduction, slope: Callable[[Goal], Theorem]) -> Theorem:
    """The subgoals of the mean value theorem, with the one on the slope last."""
    order, unbroken, smooth, rising, value = step.subgoals
    conditions, at_start = list(map(p.solver.side_condition, (order, unbroken, smooth))), p.solver.solve(value)
    return step.conclude(*conditions, slope(rising), at_start)


def _on_the_way(p: Problem, x: Term, goal: Goal) -> Theorem:
    """A subgoal about a point on the way to x, with those hypotheses on x that hold there and are not linear."""
    s, progress = goal.scope.declarations[-1].term(), Progress.of(goal)
    for h in p.goal.hypotheses:
        if x.data in h.free and h.op != "not" and not any(bound.x is x for bound in bounds(h)):
            step = logic.by_lemma(progress.rest, replaced(h, {x: s}))
            if theorem := follows(step.subgoals[0], p.solver.prover, 10):
                progress = progress.then(step, aside(theorem))
    return progress.conclude(p.solver.solve(progress.rest))


def concavity(p: Problem, forms: Iterable[Form]) -> Iterator[Tactic]:
    """A form that is concave between two bounds, and holds at both."""
    for form in forms:
        low, high = ends(p.goal, form.x, p.points)
        if not (form.unsigned or low is MINUS_OO or high is OO):
            p.solver.prover.spend(2)
            if p.points.usual_sign(derivative(form.slope, form.x).value) < 0:
                starts = [start for c, side in ((low, 1), (high, -1)) if (start := form.start_at(c, side))]
                if len(starts) == 2:
                    yield partial(_by_form, p, form, partial(_from_ends, p, form, starts))


def _from_ends(p: Problem, form: Form, starts: list[Start], goal: Goal) -> Theorem:
    """Where the slope is not negative at x, neither is it on the way from the low end; and so for the high end."""

    def slope(side: int, goal: Goal) -> Theorem:
        s = goal.scope.declarations[-1].term()
        lemma = logic.by_lemma(goal, le(0, side * replaced(form.slope, {form.x: s})))
        bending = p.solver.discharge(by_monotonicity(lemma.subgoals[0], s, form.x, -side))
        return lemma.conclude(bending, p.solver.arithmetic(lemma.rest))

    def from_end(goal: Goal, start: Start, side: int) -> Theorem:
        step = by_monotonicity(goal, form.x, start.point, side, False, start.approached)
        return _concluded(p, step, partial(slope, side))

    cases = logic.by_cases(goal, le(0, form.slope))
    return cases.conclude(*map(from_end, cases.subgoals, starts, (1, -1)))

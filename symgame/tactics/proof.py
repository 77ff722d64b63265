"""The one proof state: a goal that is still open, and the steps that led to it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Concatenate, ParamSpec

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.terms import Term, conjuncts
from symgame.kernel import indices, logic
from symgame.kernel.theorem import Reduction, Theorem
from symgame.tactics.combinators import arithmetic, attempt, auto, each
from symgame.tactics.context import Context, Tactic
from symgame.tactics.effort import Effort

Certificate = ParamSpec("Certificate")


@record
class Proof:
    """A proof under way. `goal` is what is left to prove.

    Each method returns a new proof, so a branch that fails leaves the old one as it was. A method that is given a
    tactic raises if the tactic does; `offer` and `learn` return None instead.
    """

    goal: Goal
    context: Context
    steps: tuple[Callable[[Theorem], Theorem], ...] = ()
    reductions: tuple[Reduction, ...] = ()  # those that led to the open goal, for the names that they brought in

    def then(self, step: Reduction, *sides: Theorem) -> Proof:
        """One step more. `sides` prove all its subgoals but the last, which becomes the open goal."""
        return Proof(step.rest, self.context, (*self.steps, partial(step.conclude, *sides)), (*self.reductions, step))

    def by(
        self,
        rule: Callable[Concatenate[Goal, Certificate], Reduction],
        *certificate: Certificate.args,
        **options: Certificate.kwargs,
    ) -> Proof:
        """Apply a rule that leaves one subgoal to the open goal."""
        return self.then(rule(self.goal, *certificate, **options))

    def apply(self, step: Reduction, side: Tactic = auto) -> Proof:
        """One step more, with a tactic for all its subgoals but the last."""
        return self.then(step, *(side(subgoal, self.context) for subgoal in step.subgoals[:-1]))

    def have(self, statement: Term, by: Tactic = auto) -> Proof:
        """Prove a statement, and add it to the hypotheses."""
        return self.apply(logic.cut(self.goal, statement), by)

    def suffices(self, statement: Term, by: Tactic = auto) -> Proof:
        """Prove the goal from a statement, which becomes the open goal."""
        step = logic.cut(self.goal, statement)
        rest = by(step.rest, self.context)
        steps = (*self.steps, lambda theorem: step.conclude(theorem, rest))
        return Proof(step.subgoals[0], self.context, steps, self.reductions)

    def using(self, theorem: Theorem) -> Proof:
        """Add the conclusion of a theorem that assumes no more than the open goal."""
        return self.have(theorem.goal.conclusion, lambda goal, _: widened(theorem, goal))

    def rewrite(self, equation: Term, by: Tactic = auto) -> Proof:
        """Prove an equation, and put its right side in place of its left side."""
        return self.have(equation, by).by(indices.by_rewriting, [equation])

    def keeping(self, test: Callable[[Term], object]) -> Proof:
        """Drop the hypotheses that fail a test."""
        return self.by(logic.by_fewer_hypotheses, [h for h in self.goal.hypotheses if test(h)])

    def simplified(self) -> Proof:
        """Tidy the indices, and drop the guards that plainly hold."""
        return self.by(indices.by_simplifying)

    def offer(self, step: Reduction, side: Tactic = arithmetic, effort: float = Effort.SIDE) -> Proof | None:
        """As `apply`, with so much work for each side condition; None if one is not proved."""
        sides = []
        for subgoal in step.subgoals[:-1]:
            theorem = attempt(side, subgoal, self.context, effort)
            if theorem is None:
                return None
            sides.append(theorem)
        return self.then(step, *sides)

    def learn(self, statement: Term, by: Tactic = arithmetic, effort: float = Effort.SIDE) -> Proof | None:
        """As `have`, within so much work; None if the statement is not proved."""
        if all(part in self.goal.hypotheses for part in conjuncts(statement)):
            return self
        return self.offer(logic.cut(self.goal, statement), by, effort)

    def close(self, theorem: Theorem) -> Theorem:
        """The first goal, from a proof of the open one."""
        for step in reversed(self.steps):
            theorem = step(theorem)
        return theorem

    def finish(self, by: Tactic = auto) -> Theorem:
        """The first goal, with a tactic for the open one."""
        return self.close(by(self.goal, self.context))

    def settle(self, step: Reduction, by: Tactic = auto) -> Theorem:
        """The first goal, by a last step, with a tactic for each of its subgoals."""
        return self.close(each(step, by, self.context))


def widened(theorem: Theorem, goal: Goal) -> Theorem:
    """A goal, from a theorem with the same conclusion that assumes no more."""
    return theorem if theorem.goal == goal else indices.by_weakening(goal, theorem.goal).conclude(theorem)

"""The prover that all the others call: it takes a goal apart, and hands each part to the methods that suit it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from math import inf

from symgame.core.claim import Goal
from symgame.kernel import logic
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.provers.features import methods_for
from symgame.provers.optimality import described

BUDGET = 2500.0
"""The work allowed for one step. Work is counted, not timed; a unit is meant to take about a millisecond."""

DEEPEST = 24


class GaveUp(Exception):
    """No proof was found. `goal` is the subgoal that stayed open."""

    def __init__(self, reason: str, goal: Goal | None = None) -> None:
        super().__init__(reason)
        self.goal = goal


class Prover:
    """One budget, and a memory of what was proved within it.

    A method is a module of this package with `prove(goal, prover) -> Theorem`, which raises `GaveUp` or `Refused`.
    `refutes(goal)` is a quick search that says True if it finds the goal false; it only saves work.
    """

    def __init__(self, budget: float = BUDGET, refutes: Callable[[Goal], bool] | None = None) -> None:
        self.left = budget
        self._until_pause, self._pause = inf, lambda: None
        self.refutes = refutes or (lambda goal: False)
        self._proved: dict[Goal, Theorem] = {}
        self._failed: dict[tuple[Goal, str], tuple[float, GaveUp]] = {}
        self._open: list[tuple[Goal, str]] = []

    def renewed(self, budget: float) -> Prover:
        """A prover with this one's memory, but not with its methods' notes, which forget how little work they had."""
        fresh = Prover(budget, self.refutes)
        fresh._proved, fresh._failed = self._proved, self._failed
        return fresh

    def pause_after(self, work: float, job: Callable[[], None]) -> None:
        """Run a job once, in the middle of the proof, if that takes more than so much work."""
        self._until_pause, self._pause = work, job

    def count(self, work: float) -> None:
        """Book work that is done. The next `spend` gives up if it was too much."""
        self.left -= work
        self._until_pause -= work

    def spend(self, work: float) -> None:
        self.count(work)
        if self._until_pause < 0:
            self._until_pause = inf
            self._pause()
        if self.left < 0:
            raise GaveUp("the work allowed for a proof ran out")

    @contextmanager
    def at_most(self, work: float) -> Iterator[None]:
        """Let the block use no more than this much of what is left."""
        held = max(self.left - work, 0)
        self.left -= held
        try:
            yield
        finally:
            self.left += held

    def plausible(self, goal: Goal) -> bool:
        """False if a quick search finds a point against the goal. Use it on guesses before proving them."""
        self.spend(5)
        return not self.refutes(goal)

    def attempt(self, goal: Goal, methods: Collection[str] | None = None, work: float = 1e9) -> Theorem | None:
        """A proof within so much work, or None."""
        try:
            with self.at_most(work):
                return self.prove(goal, methods)
        except GaveUp:
            self.spend(0)
            return None

    def discharge(self, reduction: Reduction, methods: Collection[str] | None = None) -> Theorem:
        """Prove each subgoal of a reduction, and so its goal."""
        return reduction.conclude(*(self.prove(subgoal, methods) for subgoal in reduction.subgoals))

    def prove(self, goal: Goal, methods: Collection[str] | None = None) -> Theorem:
        """A proof by the named methods, or by all that suit. The rules of logic are always at hand."""
        if goal not in self._proved:
            self.spend(0.2)
            self._proved[goal] = self._prove(goal, methods)
        return self._proved[goal]

    def _prove(self, goal: Goal, methods: Collection[str] | None) -> Theorem:
        try:
            return logic.by_assumption(goal).conclude()
        except Refused:
            pass
        if goal.conclusion.op in ("and", "iff"):
            return self.discharge(logic.by_parts(goal), methods)
        suited = [
            (name, share) for name, share in methods_for(goal) if methods is None or name in (*methods, "optimality")
        ]
        failure, most = GaveUp("no method suits this goal", goal), -1.0
        for k, (name, share) in enumerate(suited):
            before = self.left
            try:
                with self.at_most(self.left * (1 if k + 1 == len(suited) else share)):
                    return self._run(name, goal, methods)
            except GaveUp as error:
                if before - self.left >= most:  # the method that got furthest says best what stayed open
                    failure, most = error if error.goal else GaveUp(str(error), goal), before - self.left
        raise failure

    def _run(self, name: str, goal: Goal, methods: Collection[str] | None) -> Theorem:
        key, allowed = (goal, f"{name} {methods if name in REWRITES else ''}"), self.left
        if key in self._open or len(self._open) > DEEPEST:
            raise GaveUp("the proof went round in a circle")
        if key in self._failed and allowed <= 2 * self._failed[key][0]:
            raise self._failed[key][1].with_traceback(None)
        self._open.append(key)
        try:
            if name in REWRITES:
                return self.discharge(REWRITES[name](goal), methods)
            theorem = import_module(f"symgame.provers.{name}").prove(goal, self)
            if theorem.goal != goal:
                raise GaveUp("a method proved another goal")
            return theorem
        except (GaveUp, Refused) as error:
            self._failed[key] = allowed, error if isinstance(error, GaveUp) else GaveUp(str(error), goal)
            raise self._failed[key][1] from None
        finally:
            self._open.pop()


def _taken_apart(goal: Goal) -> Reduction:
    rule = {"all": logic.by_generic_index, "surely": logic.by_any_outcome, "or": logic.by_elimination}
    return rule[goal.conclusion.op](goal)


REWRITES = {"logic": _taken_apart, "optimality": described}  # methods that are one step, after which any may follow

"""The context of a proof search, and the table that tells it which tactics to try."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from math import inf
from typing import Generic, Protocol, Self, TypeVar, cast

from symgame.core.claim import Goal, OpenRound
from symgame.core.records import record
from symgame.kernel import logic
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.tactics.effort import BUDGET, FAILURES, Effort, GaveUp
from symgame.tactics.trace import PROVED, Attempt, Trace

Tactic = Callable[[Goal, "Context"], Theorem]
Names = Collection[str] | None
"""The names of the rows that may be tried, or None for all."""

Traits = TypeVar("Traits")
Cache = TypeVar("Cache")

DEEPEST = 24  # rows that may be open at once
RETRY_FACTOR = 2  # a row that failed on a goal is run again only with this many times the work
RESERVE = 1 / 3  # of the budget, on top of it
GOAL_WORK, SEARCH_WORK = 0.2, 5  # for taking up a goal, and for a quick search against one


@record
class Row(Generic[Traits]):
    """One line of a strategy: `when` a goal has these traits, `run` this tactic on it.

    It gets its `share` of the work that is left, but no more than its `effort`. The last row that suits gets all.
    In place of a tactic a row may have a `rule` of the kernel, whose subgoals go back to the same selection of rows.
    A row that is `always` on is part of every selection. No row is tried below a `last` one that suits.
    """

    name: str
    run: Tactic | None = None
    when: Callable[[Traits], object] = lambda traits: True
    share: float | Callable[[Traits], float] = 1.0
    effort: float = Effort.ALL
    rule: Callable[[Goal], Reduction] | None = None
    always: bool = False
    last: bool = False


@record
class Choice:
    """A row that suits a goal, with its share for that goal."""

    name: str
    run: Tactic | None
    rule: Callable[[Goal], Reduction] | None
    share: float
    effort: float


class Chooser(Protocol):
    def choices(self, goal: Goal, methods: Names = None) -> list[Choice]: ...


@record
class Strategy(Generic[Traits]):
    """A table of rows, tried from the top. `describe` gives the traits of a goal that the rows ask about."""

    describe: Callable[[Goal], Traits]
    rows: Sequence[Row[Traits]]

    def choices(self, goal: Goal, methods: Names = None) -> list[Choice]:
        traits, chosen = self.describe(goal), []
        for row in self.rows:
            if not row.when(traits):
                continue
            if methods is None or row.always or row.name in methods:
                share = row.share(traits) if callable(row.share) else row.share
                chosen.append(Choice(row.name, row.run, row.rule, share, row.effort))
            if row.last:
                break
        return chosen


class Context:
    """A budget of work, the strategy, and a memory of what was proved and what failed.

    `refutes(goal)` is a quick search that says True if it finds the goal false; it only saves work.
    """

    def __init__(
        self,
        strategy: Chooser,
        budget: float = BUDGET,
        refutes: Callable[[Goal], bool] | None = None,
        trace: Trace | None = None,
    ) -> None:
        self.strategy, self.trace = strategy, trace
        self.refutes = refutes or (lambda goal: False)
        self._proved: dict[Goal, Theorem] = {}
        self._failed: dict[tuple[Goal, str], tuple[float, GaveUp]] = {}
        self.open_rounds: list[OpenRound] = []
        self._start(budget)

    def _start(self, budget: float) -> None:
        self.left = budget
        self._reserve = RESERVE * budget
        self._until_pause = inf
        self._pause: Callable[[], None] = lambda: None
        self._open: list[tuple[Goal, str]] = []
        self._caches: dict[object, object] = {}

    def renewed(self, budget: float) -> Self:
        """A context with this one's theorems, but not with its caches, which forget how little work they had."""
        fresh = copy(self)
        fresh._start(budget)
        return fresh

    def branch(self, budget: float) -> Self:
        """As `renewed`, for another attempt at the same proof: a job that waits for a pause may run there."""
        fresh = self.renewed(budget)
        fresh.pause_after(self._until_pause, self._take_pause)
        return fresh

    def _take_pause(self) -> None:
        job, self._pause, self._until_pause = self._pause, lambda: None, inf
        job()

    def cache(self, kind: Callable[[], Cache]) -> Cache:
        """The one `kind()` of this context: a place for a prover's notes."""
        if kind not in self._caches:
            self._caches[kind] = kind()
        return cast(Cache, self._caches[kind])

    def pause_after(self, work: float, job: Callable[[], None]) -> None:
        """Run a job once, in the middle of the proof, if that takes more than so much work."""
        self._until_pause, self._pause = work, job

    def count(self, work: float) -> None:
        """Book work that is done. The next `spend` gives up if it was too much."""
        self.left -= work
        self._until_pause -= work

    def spend(self, work: float) -> None:
        """Book work, and give up if none is left."""
        self.count(work)
        if self._until_pause < 0:
            self._take_pause()
        if self.left < 0:
            raise GaveUp("the work allowed for a proof ran out")

    def grant(self) -> None:
        """Add a share of the budget, once in a proof, where a search has found what is very likely to finish it."""
        self.left += self._reserve
        self._reserve = 0.0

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
        self.spend(SEARCH_WORK)
        return not self.refutes(goal)

    def run(self, name: str, tactic: Tactic, goal: Goal) -> Theorem:
        """Run a tactic, and enter it in the trace under this name."""
        if self.trace is None:
            return tactic(goal, self)
        entry = Attempt(name, goal, self.trace.depth, allowed=self.left)
        self.trace.attempts.append(entry)
        self.trace.depth += 1
        try:
            theorem = tactic(goal, self)
            entry.outcome = PROVED
            return theorem
        except FAILURES as failure:
            entry.outcome = str(failure)
            raise
        finally:
            self.trace.depth -= 1
            entry.work = entry.allowed - self.left

    def attempt(self, goal: Goal, methods: Names = None, work: float = Effort.ALL) -> Theorem | None:
        """As `prove`, within so much work; None if that fails. It raises only if no work is left at all."""
        try:
            with self.at_most(work):
                return self.prove(goal, methods)
        except GaveUp:
            self.spend(0)
            return None

    def discharge(self, reduction: Reduction, methods: Names = None) -> Theorem:
        """Prove each subgoal of a reduction, and so its goal."""
        return reduction.conclude(*(self.prove(subgoal, methods) for subgoal in reduction.subgoals))

    def prove(self, goal: Goal, methods: Names = None) -> Theorem:
        """A proof by the named rows of the strategy, or by all that suit. A conjunction is proved part by part."""
        if goal not in self._proved:
            self.spend(GOAL_WORK)
            self._proved[goal] = self._prove(goal, methods)
        return self._proved[goal]

    def _prove(self, goal: Goal, methods: Names) -> Theorem:
        with suppress(Refused):
            return logic.by_assumption(goal).conclude()
        if goal.conclusion.op in ("and", "iff"):
            return self.discharge(logic.and_intro(goal), methods)
        return self.try_in_turn(self.strategy.choices(goal, methods), goal, methods)

    def try_in_turn(self, choices: Sequence[Choice], goal: Goal, methods: Names = None) -> Theorem:
        """The first proof by one of these rows. Failing that, the row that got furthest says what stayed open."""
        failure, most_work = GaveUp("no method suits this goal", goal), -1.0
        for choice in choices:
            before = self.left
            share = 1 if choice is choices[-1] else choice.share
            try:
                with self.at_most(min(self.left * share, choice.effort)):
                    return self._run_once(choice, goal, methods)
            except GaveUp as error:
                if before - self.left >= most_work:
                    most_work = before - self.left
                    failure = error if error.goal else GaveUp(str(error), goal)
        raise failure

    def _run_once(self, choice: Choice, goal: Goal, methods: Names) -> Theorem:
        """Run a row, unless it is already at work on this goal, or has failed on it with about as much work."""
        key, allowed = (goal, f"{choice.name} {methods}" if choice.rule else choice.name), self.left
        if key in self._open or len(self._open) > DEEPEST:
            raise GaveUp("the proof went round in a circle")
        if key in self._failed and allowed <= RETRY_FACTOR * self._failed[key][0]:
            raise self._failed[key][1].with_traceback(None)
        self._open.append(key)
        try:
            return self.run(choice.name, _tactic_of(choice, methods), goal).of(goal)
        except FAILURES as error:
            failure = error if isinstance(error, GaveUp) else GaveUp(str(error), goal)
            self._failed[key] = allowed, failure
            raise failure from None
        finally:
            self._open.pop()


def _tactic_of(choice: Choice, methods: Names) -> Tactic:
    if rule := choice.rule:
        return lambda goal, context: context.discharge(rule(goal), methods)
    assert choice.run, "a row needs a tactic or a rule"
    return choice.run

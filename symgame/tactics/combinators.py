"""Tactics made of other tactics."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.kernel.theorem import Reduction, Theorem
from symgame.tactics.context import Context, Tactic
from symgame.tactics.effort import FAILURES, Effort, GaveUp

RETRY_SHARE = 0.6  # a tactic that used more than this much of its allowance may only have needed more


def auto(goal: Goal, context: Context) -> Theorem:
    """Prove a goal by every row of the strategy that suits it."""
    return context.prove(goal)


def only(*names: str) -> Tactic:
    """The tactic that tries only these rows of the strategy."""
    return named(" or ".join(names), lambda goal, context: context.prove(goal, names))


def arithmetic(goal: Goal, context: Context) -> Theorem:
    """Prove a goal by real arithmetic, in which whatever is not algebraic is an unknown number."""
    return context.prove(goal, ("scalar",))


def if_plausible(goal: Goal, context: Context) -> Theorem:
    """As `auto`, for a guess: it gives up at once if a quick search finds the goal false."""
    if not context.plausible(goal):
        raise GaveUp("this is false", goal)
    return context.prove(goal)


@record
class _Labelled:
    tactic: Tactic
    name: str
    effort: float

    def __call__(self, goal: Goal, context: Context) -> Theorem:
        with context.at_most(self.effort):
            return self.tactic(goal, context)


def limited(tactic: Tactic, effort: float) -> Tactic:
    """The tactic, with no more than so much work."""
    return _Labelled(tactic, name_of(tactic), effort)


def named(name: str, tactic: Tactic) -> Tactic:
    """The tactic, under this name in the trace. A function is otherwise entered under its own name."""
    return _Labelled(tactic, name, Effort.ALL)


def name_of(tactic: Callable[..., object]) -> str:
    """What the trace calls a tactic."""
    if isinstance(tactic, _Labelled):
        return tactic.name
    if isinstance(tactic, partial) and not hasattr(tactic, "__name__"):
        return name_of(tactic.func)
    return getattr(tactic, "__name__", type(tactic).__name__).strip("_").replace("_", " ")


def attempt(tactic: Tactic, goal: Goal, context: Context, effort: float = Effort.ALL) -> Theorem | None:
    """A proof within so much work, or None. It raises only if no work is left at all."""
    try:
        with context.at_most(effort):
            return context.run(name_of(tactic), tactic, goal)
    except FAILURES:
        context.spend(0)
        return None


def first_of(
    tactics: Iterable[Tactic], goal: Goal, context: Context, reason: str = "no tactic applies", retry: bool = False
) -> Theorem:
    """The proof by the first of these tactics that finds one. They are drawn one by one, so they may be generated.

    With `retry`, the first `limited` tactic that nearly used up its allowance gets whatever is left at the end.
    """
    worth_retrying: list[Tactic] = []
    for tactic in tactics:
        before = context.left
        effort = tactic.effort if isinstance(tactic, _Labelled) else Effort.ALL
        if theorem := attempt(tactic, goal, context, effort):
            return theorem
        nearly_exhausted = before - context.left > RETRY_SHARE * effort
        if isinstance(tactic, _Labelled) and nearly_exhausted and context.left > 2 * effort:
            worth_retrying.append(tactic.tactic)
    if retry and worth_retrying:
        return context.run(name_of(worth_retrying[0]), worth_retrying[0], goal)
    raise GaveUp(reason, goal)


def first(*tactics: Tactic, reason: str = "no tactic applies", retry: bool = False) -> Tactic:
    """The tactic that tries these in turn; see `first_of`."""
    name = " or ".join(map(name_of, tactics))
    return named(name, lambda goal, context: first_of(tactics, goal, context, reason, retry))


def each(reduction: Reduction, tactic: Tactic, context: Context) -> Theorem:
    """A reduction's goal, with each of its subgoals proved by one tactic."""
    return reduction.conclude(*(tactic(subgoal, context) for subgoal in reduction.subgoals))

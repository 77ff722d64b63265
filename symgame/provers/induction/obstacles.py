"""What stood in the way of the induction that got furthest, for the reason that a failure gives."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from symgame.core.claim import Goal, OpenRound
from symgame.core.printing import statement_text
from symgame.core.terms import INT, Term, substitute, subterms
from symgame.kernel.indices import key, tidied
from symgame.provers.induction.schemes import InductionScheme
from symgame.provers.sums.linear import simplify
from symgame.provers.sums.reading import folds, newest_name
from symgame.provers.sums.recursions import layouts, written_out
from symgame.tactics import Context, GaveUp

NO_INVARIANT = "no invariant was found"


class Progress(IntEnum):
    """How far an induction got."""

    STATED = 0
    HOLDS_AT_SAMPLES = 1
    STEP_PROVED = 2
    INVARIANT_PROVED = 3


ADVICE = {
    Progress.STATED: "one round of `{}` needs this, so state a stronger invariant",
    Progress.STEP_PROVED: "`{}` carries over from round to round, and its first round needs this",
    Progress.INVARIANT_PROVED: "`{}` is proved, and the last round needs this",
}
WOULD_FINISH = "`{}` would finish the proof and holds at sample values, so prove this as a lemma and `use` it"


class Obstacle(NamedTuple):
    progress: Progress
    scheme: InductionScheme
    goal: Goal
    finishes: bool  # whether the claim was proved from the invariant


class Obstructed(GaveUp):
    """An induction on the `invariant` left a goal open. The `advice` has a place for the line that states it."""

    def __init__(self, advice: str, invariant: Term, goal: Goal) -> None:
        super().__init__(f"{NO_INVARIANT}; {advice.format(f'invariant {statement_text(invariant)}')}", goal)
        self.advice, self.invariant = advice, invariant


class _Obstacles(dict[Term, Obstacle]):
    """For each claim, the first of the inductions that got furthest."""


def note(
    goal: Goal,
    context: Context,
    scheme: InductionScheme,
    progress: Progress,
    failure: GaveUp,
    finishes: Callable[[], bool] = bool,
) -> None:
    """Remember the subgoal that an induction left open. One that only ran out of work names none.

    `finishes` says whether the claim follows from the invariant. A guess of which that is not so comes last.
    """
    known = context.cache(_Obstacles)
    best = known.get(goal.conclusion)
    if not failure.goal or (best and best.finishes):
        return
    is_enough = progress is Progress.HOLDS_AT_SAMPLES and finishes()
    progress = Progress.STATED if progress is Progress.HOLDS_AT_SAMPLES and not is_enough else progress
    if folds(failure.goal.conclusion) and (is_enough or progress is Progress.STATED):
        context.open_rounds.append(OpenRound(failure.goal, None))
    if best is None or is_enough or progress > best.progress:
        known[goal.conclusion] = Obstacle(progress, scheme, failure.goal, is_enough)


def explained(goal: Goal, context: Context) -> GaveUp:
    """A failure that names the open subgoal, and the `invariant` line that it belongs to."""
    found = context.cache(_Obstacles).get(goal.conclusion)
    if found is None:
        return GaveUp(NO_INVARIANT, goal)
    invariant = found.scheme.for_all_rounds(found.scheme.invariant)
    advice = WOULD_FINISH if found.finishes else ADVICE[found.progress]
    return Obstructed(advice, invariant, found.goal.showing(_in_own_names(found.goal)))


def would_finish(failure: Exception) -> bool:
    """Whether a failure names an invariant from which the claim was proved."""
    return isinstance(failure, Obstructed) and failure.advice == WOULD_FINISH


def _in_own_names(goal: Goal) -> Term:
    """The conclusion with the entries of the latest rounds in place of the rules that were written out for them."""
    claim, t = simplify(goal.conclusion), newest_name(goal)
    rounds = [tidied(t + lead) for lead in (1, 0, -1)] if t.sort == INT else []
    for layout, index in product(reversed(layouts(goal.scope).values()), rounds):
        value = written_out(layout.main_rule.value(index), goal.scope) if layout.has_one_index else None
        if value and value.depth > 2 and t.name in value.free:
            parts = [part for part in subterms(claim) if key(part) is key(simplify(value))]
            claim = substitute(claim, dict.fromkeys(parts, layout.entry(index)))
    return claim

"""What all stages of a search share: the random stream, the count of work, and the way from floats to a witness.

Work is counted, so a seed gives the same result on any machine. A unit is about two microseconds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import cycle
from typing import TypeVar

import numpy as np

from symgame.core.claim import Goal
from symgame.core.duties import is_limit
from symgame.core.terms import INT, Term, per_term, subterms
from symgame.evaluation.evaluator import is_enumerable
from symgame.evaluation.numbers import Array, Undecided, Undefined
from symgame.kernel.logic import forall_intro
from symgame.kernel.witness import FALSE, OFF_SEQUENCE, Limits, Witness
from symgame.search.conditions import aims
from symgame.search.draws import MIXED, Draws, Styles, landmarks
from symgame.search.evidence import TOLERANT, Evidence
from symgame.search.plan import Plan
from symgame.search.sizes import Fixed, Sizes
from symgame.search.space import Layout, goal_terms, structural_names
from symgame.search.trials import Scores, Trials

R = TypeVar("R")
LARGEST_SIZE = 6  # of those that count as small


class Refuted(Exception):
    """Ends a stage at once."""


def _with_variables_declared(goal: Goal) -> Goal:
    """The goal with a name for each variable of a closing `for` over an infinite domain, so that it is searched."""
    term, count, opened = goal.conclusion, 0, 0
    while term.op == "all":
        count += 1
        term, opened = term.body, opened if is_enumerable(term) else count
    for _ in range(opened):
        goal = forall_intro(goal).rest
    return goal


@per_term
def has_extrema(term: Term) -> bool:
    """Whether a term has an inf or a sup over a range of reals, and no other kind of limit."""
    kinds = {part.op for part in subterms(term) if is_limit(part)}
    return bool(kinds) and kinds <= {"inf", "sup"}


class Session:
    def __init__(self, goal: Goal, seed: int = 0, limits: Limits | None = None) -> None:
        goal = _with_variables_declared(goal)
        self.goal, self.evidence = goal, Evidence(goal, limits)
        self.rng = np.random.default_rng(abs(seed))
        self.structural = structural_names(goal)
        self.draws = Draws(self.rng, landmarks(goal_terms(goal)))
        with np.errstate(all="ignore"):
            self.sizes = Sizes(goal, self.structural, self.rng)
        self.tried = 0  # points, in floats
        self.shrinks = True
        self.variant = 0  # which encoding of each type is drawn
        self.stages_run: set[object] = set()
        self.current: Trials | None = None
        self.promising: list[tuple[float, Trials, Array]] = []  # a loss, and rows from which to descend
        self._plans = self._make_plans()
        self._done_work = 0
        self._checked: set[tuple[object, ...]] = set()

    @property
    def work(self) -> int:
        return self._done_work + self.evidence.work + (self.current.work if self.current else 0)

    def spend(self, work: int) -> None:
        self._done_work += work

    def within(self, budget: float, items: Iterable[R]) -> Iterator[R]:
        limit = self.work + budget
        for item in items:
            if self.work > limit:
                return
            yield item

    def plain_plan(self) -> Plan:
        """A new plan for the hypotheses alone."""
        return Plan(self.goal, self.structural, self.rng)

    def _make_plans(self) -> Iterator[Plan]:
        """Plans for the hypotheses alone, in turn with plans that also aim at a thin set."""
        targets, plans = aims(self.goal), []
        for k in range(8 if not targets else 2 * min(len(targets), 8) + 4):
            extra = [targets[k // 2 % len(targets)]] if targets and k % 2 else []
            plans.append(Plan(self.goal, self.structural, self.rng, extra))
            yield plans[-1]
        yield from cycle(plans)

    def use(self, trials: Trials | None) -> None:
        """Count the further work of these trials."""
        self._done_work += self.current.work if self.current else 0
        self._done_work -= trials.work if trials else 0
        self.current = trials

    def visit(self, fixed: Fixed, job: Callable[[Trials], R], most_work: float, plan: Plan | None = None) -> R | None:
        """Run a job on a layout; None if the layout is beyond evaluating."""
        try:
            layout = Layout(self.goal, fixed, self.structural, self.variant)
            trials = Trials(layout, plan or next(self._plans), self.draws, most_work)
            self.use(trials)
            return job(trials)
        except (Undecided, Undefined):
            self._done_work += 200
            return None

    def draw(self, trials: Trials, count: int, styles: Styles = MIXED) -> tuple[Array, Scores]:
        """Draw and judge so many rows, or fewer where they are long."""
        rows = trials.draw(max(min(count, 40 * count // (trials.layout.width + 1)), 4), styles)
        self.tried += len(rows)
        return rows, trials.judge(rows)

    def batch(self, trials: Trials, count: int, styles: Styles = MIXED) -> tuple[Array, Scores]:
        """A judged batch whose suspects have been checked exactly."""
        rows, scores = self.draw(trials, count, styles)
        self.follow_up(trials, rows, scores)
        return rows, scores

    def remember(self, trials: Trials, rows: Array, scores: Scores) -> None:
        """Keep the tightest rows as a start for descent."""
        best = np.argsort(scores.loss + 0.05 * self.rng.random(len(rows)))[:96]
        self.promising.append((float(np.median(scores.loss[best[:8]])), trials, rows[best]))

    def note_sizes(self, trials: Trials, scores: Scores) -> None:
        if (scores.met > 0).any():
            declared = self.goal.scope.declared
            self.evidence.tried({n: int(x) for n, x in trials.layout.fixed.items() if declared[n].type.sort == INT})

    def follow_up(self, trials: Trials, rows: Array, scores: Scores) -> None:
        """Check exactly a few rows that seem false or undefined, and one that meets the hypotheses if none is known."""
        self.note_sizes(trials, scores)
        if has_extrema(self.goal.conclusion) and not self.evidence.met:  # an estimate of one takes hundreds of values
            for k in np.flatnonzero(scores.met > 0)[:1]:
                self.evidence.try_hypotheses(trials.exact(rows[k], TOLERANT), 20 * trials.most_work)
        if self.goal.conclusion.op == "eq" and not self.evidence.met:  # once it has held, slow series are not enclosed
            for k in np.flatnonzero((scores.met > 0) & ~scores.false)[:1]:
                self.check(trials, rows[k])
        for k in _suspects(trials, rows, scores):
            self.check(trials, rows[k])
        for k in (*np.flatnonzero(scores.undefined)[:2], *np.flatnonzero(scores.off_sequence)[:2]):
            if self.evidence.undefined is None:
                self.check(trials, rows[k], most_work=20_000)
        if not self.evidence.met:
            for k in np.flatnonzero(scores.met > 0)[:2]:
                self.check(trials, rows[k])

    def check(self, trials: Trials, row: Array, most_work: float = 0) -> None:
        """Judge one row exactly, and if it has a fault, look for a simpler row with the same."""
        plan = trials.plan if trials.plan.equations else None
        seen = (*trials.layout.fixed.values(), trials.layout.variant, row.tobytes(), plan)
        if seen in self._checked or not np.isfinite(row).all():
            return
        self._checked.add(seen)

        def witness_at(row: Array) -> Witness | None:
            return self.evidence.witness(trials.exact(row, TOLERANT), most_work or 20 * trials.most_work)

        witness = witness_at(row)
        if witness and self.shrinks and (witness.finding.outcome == FALSE or not self.evidence.undefined):
            outcome = witness.finding.outcome
            history = trials.simplified(row, "off_sequence" if outcome == OFF_SEQUENCE else outcome)[:-1]
            others = map(witness_at, history[:2] + history[2::3][:4])
            witness = next((other for other in others if other and other.finding.outcome == outcome), witness)
        self.record(witness)

    def record(self, witness: Witness | None) -> None:
        if witness:
            self.evidence.record(witness)
            if self.evidence.false:
                raise Refuted


def _suspects(trials: Trials, rows: Array, scores: Scores) -> list[int]:
    """Of the rows that seem false: the first and the widest that survive rounding, and the very first."""
    false = np.flatnonzero(scores.false)
    if not len(false):
        return []
    false = np.array(sorted({*false[:24], *false[np.argsort(scores.margin[false])[:24]]}))
    steady = false[trials.steady(rows[false], scores.margin[false])]
    widest = steady[np.argsort(scores.margin[steady])[:2]]
    return list(dict.fromkeys([*steady[:3], *widest, false[0]]))

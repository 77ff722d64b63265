"""The order of the search, and its stages at small sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, wraps
from itertools import count, cycle, islice
from typing import TypeVar

import numpy as np

from symgame.evaluation.numbers import Array, Undecided, Undefined
from symgame.kernel.witness import Witness
from symgame.search.draws import GENERIC, MIXED, PLAIN, WIDE
from symgame.search.evidence import ENOUGH_POINTS, TOLERANT, Evidence
from symgame.search.hints import hinted_points
from symgame.search.polish import polished
from symgame.search.session import LARGEST_SIZE, Refuted, Session
from symgame.search.sizes import Fixed
from symgame.search.space import variants
from symgame.search.special import may_touch, touching_points
from symgame.search.trials import Scores, Trials

QUICK, SAMPLE, TEST, DESCENT, SHRINK, TOUCH = 8_000, 90_000, 3_500_000, 240_000, 25_000, 100_000  # units of work
DRY_TURNS, DRY_WORK = 12, TEST // 10  # the tests end once they have taken both of these with no new point
UNMET = 3  # the least loss of a point that does not meet the hypotheses
FIRST_CERTIFIED = 2  # points; a pole that every estimate misses shows at once


Search = TypeVar("Search", bound="CounterexampleSearch")


def stage(method: Callable[[Search], None]) -> Callable[[Search], Evidence]:
    @wraps(method)
    def run(search: Search) -> Evidence:
        if not search.evidence.false and method not in search.stages_run:
            search.stages_run.add(method)
            with np.errstate(all="ignore"):
                try:
                    method(search)
                except Refuted:
                    search.try_smaller_sizes()
            search.variant = 0
        return search.evidence

    return run


class CounterexampleSearch(Session):
    """A search in stages, each dearer than the last: `quick`, `sample`, `test`, `deep` and `certify`.

    The goal's terms are read as the user reads them: where a hypothesis is undefined, it is not met.
    """

    test_work = TEST

    def witness(self, false: bool) -> Witness | None:
        """The first point found where the goal is false, or else where it is undefined."""
        for run in (self.quick, self.sample, self.test, self.deep, self.certify):
            if found := run().false if false else run().undefined:
                return found
        return None

    def batches(self, layouts: int, rows: int) -> list[Scores]:
        """Judged batches of well-scaled points, on which other terms can then be evaluated."""

        def job(trials: Trials) -> Scores:
            return trials.judge(trials.draw(rows, PLAIN + GENERIC * 2 + (WIDE,)), floor=1e-6)

        chosen = islice(cycle(self.sizes.spread(layouts, 4)), layouts)
        with np.errstate(all="ignore"):
            return [scores for fixed in chosen if (scores := self.visit(fixed, job, 1e9)) and (scores.met > 0).any()]

    @stage
    def quick(self) -> None:
        """A few hundred points at the smallest sizes."""
        rows = 128 if self.sizes.names else 512
        for fixed in self.within(QUICK, self.sizes.spread(4, 3)):
            self.visit(fixed, lambda trials: self.batch(trials, rows, PLAIN + MIXED), QUICK * 4)

    @stage
    def sample(self) -> None:
        """Large batches at all small sizes, with every encoding of the types; then z3's models."""
        for variant in range(variants(self.goal)):
            self.variant = variant
            self._sample_sizes(SAMPLE / 2 if variant else SAMPLE)
        with suppress(Undecided):
            for point in hinted_points(self.goal):
                self.record(self.evidence.witness(point, 1e6))

    @stage
    def test(self) -> None:
        """Exact checks at enough distinct points for `tested`, spread over the sizes."""
        small, limit = self.sizes.spread(10, 4), self.work + self.test_work
        share = max(ENOUGH_POINTS // (len(small) + 1) + 1, 8)
        for turn, fixed in enumerate(self._until_dry(self.within(self.test_work, self._test_layouts(small)))):
            self.visit(fixed, partial(self._test_batch, turn, share, limit), TEST // 40)
        self.record(self.evidence.certify(TEST, FIRST_CERTIFIED))

    @stage
    def certify(self) -> None:
        """Prove the value of each limit at the points of `test`, so that they count. It is dear, so it comes last."""
        self.record(self.evidence.certify(TEST))

    @stage
    def deep(self) -> None:
        """Irrational ties, worst cases and long horizons; descent from the tightest points; then ever larger sizes."""
        from symgame.search import growth  # most steps are settled earlier
        from symgame.search.worst_cases.estimation import estimate_worst_cases

        self._touch()
        estimate_worst_cases(self)
        growth.scan(self)
        growth.at_jumps(self)
        growth.go_far(self)
        for variant in range(variants(self.goal)):
            self.variant = variant
            self._descend_from_the_tightest()
        self.variant = 0
        growth.widen(self)
        growth.climb(self)
        if self.goal.scope.random:
            from symgame.search.long_tails import try_far_tails

            try_far_tails(self)

    def try_smaller_sizes(self) -> None:
        """Look harder at the sizes below a witness's, since a smaller one is easier to check on paper."""
        witness = self.evidence.false
        if not (witness and self.shrinks and self.current and self.current.layout.width):
            return
        found = [abs(x) for x in self.current.layout.fixed.values()]
        smaller = [
            row for row in self.sizes.small if all(1 <= x <= k for x, k in zip(row, found)) and list(row) != found
        ]

        def job(trials: Trials) -> None:
            rows, scores = self.batch(trials, 1000)
            for better, judged in islice(trials.descend(rows[np.argsort(scores.loss)[:48]], 10, 0.0), 1):
                self.follow_up(trials, better, judged)

        with suppress(Refuted):
            self.evidence.false = None
            for sizes in self.within(SHRINK, smaller):
                self.visit(self.sizes.fixed(sizes), job, SHRINK)
            self.evidence.false = witness

    def _sample_sizes(self, budget: float) -> None:
        def job(trials: Trials) -> bool:
            drawn, scores = self.batch(trials, rows)
            self.remember(trials, drawn, scores)
            return bool((scores.met > 0).any())

        layouts = self.sizes.spread(24, LARGEST_SIZE)
        rows = 600 if len(layouts) > 8 else 1500 if len(layouts) > 1 else 12_000
        visits = max(len(layouts), 12)
        for fixed in self.within(budget, islice(cycle(layouts), visits)):
            before = self.work
            if not self.visit(fixed, job, SAMPLE):  # a plan that aims at a pole may leave the types
                self.visit(fixed, job, SAMPLE)
            if self.work - before > budget / visits:  # fewer rows, so that the larger sizes get their turn
                rows = max(rows * 2 // 3, 128)

    def _test_layouts(self, small: list[Fixed]) -> Iterator[Fixed]:
        """The small layouts in turn, with new ones among them later, until the tests are enough or are in vain."""
        sizes = self.sizes
        growing = (sizes.long(sizes.names, k) or sizes.long(sizes.names[-1:], k) for k in count(1))
        layouts = [*small, *sizes.spread(8, LARGEST_SIZE)[-2:], *small]
        for turn in range(500 if sizes.names else 200):
            if self.evidence.has_candidates_enough or not small or self._is_barren(turn):
                return
            fresh = None
            sizes_are_all = not self.current or not self.current.layout.width
            if turn >= len(layouts) and (turn % 2 or sizes_are_all):
                has_next = len(sizes.names) > 1 and turn - len(layouts) < len(sizes.small)
                fresh = sizes.fixed(sizes.small[turn - len(layouts)]) if has_next else next(growing)
            yield fresh or layouts[turn % len(layouts)]

    def _until_dry(self, layouts: Iterator[Fixed]) -> Iterator[Fixed]:
        """The layouts, until points that were being found have stopped coming, as when there are only a few."""
        points, since_turn, since_work = 0, 0, self.work
        for turn, fixed in enumerate(layouts):
            if self.evidence.candidates > points:
                points, since_turn, since_work = self.evidence.candidates, turn, self.work
            elif points and turn - since_turn >= DRY_TURNS and self.work - since_work > DRY_WORK:
                return
            yield fixed

    def _is_barren(self, turn: int) -> bool:
        """Whether so many turns have given too few points to go on."""
        if self.sizes.names:
            return turn > 80 and not self.evidence.met
        return turn > 30 + 2 * self.evidence.candidates

    def _test_batch(self, turn: int, share: int, limit: int, trials: Trials) -> None:
        is_late = turn > 20
        are_rare = is_late and trials.layout.width < 6  # new points that meet the hypotheses
        styles = GENERIC + PLAIN[:1] if turn < 40 or turn % 2 else MIXED
        rows = trials.draw((8 * share + 16) * (20 if are_rare else 1), styles)
        with suppress(Undecided):
            rows = self._meeting_hypotheses(trials, rows, descends=turn % 4 == 3)
        for row in self.rng.permutation(np.unique(rows, axis=0) if is_late and rows.size else rows)[:share]:
            if self.work < limit and not self.evidence.has_candidates_enough:
                self.check(trials, row)

    def _meeting_hypotheses(self, trials: Trials, rows: Array, descends: bool) -> Array:
        scores = trials.judge(rows)
        if descends and trials.layout.width and not (scores.met > 0).any():
            list(trials.descend(rows, 30, 0.0))
            scores = trials.judge(rows)
        self.follow_up(trials, rows, scores)
        return rows[scores.met > 0]

    def _touch(self) -> None:
        def job(trials: Trials) -> None:
            for point in touching_points(trials, trials.draw(64, PLAIN)):
                self.record(self.evidence.fault_at(point, TOUCH))

        if may_touch(self.goal):
            for fixed in self.sizes.spread(2, 2):
                self.visit(fixed, job, TOUCH, self.plain_plan())

    def _descend_from_the_tightest(self) -> None:
        """The tightest batches, in turn with the largest."""
        ranked = sorted(enumerate(self.promising), key=lambda item: round(item[1][0], 3) + item[0] / 5000)
        starts = [start for _, start in ranked if start[1].layout.width and start[1].layout.variant == self.variant]
        meeting = [start for start in starts if start[0] < UNMET]
        larger = sorted(meeting or starts, key=lambda start: -start[1].layout.width)
        order = list({id(start): start for pair in zip(starts, cycle(larger)) for start in pair}.values())
        for turn, (_, trials, rows) in enumerate(self.within(DESCENT, order[:12])):
            self.use(trials)
            with suppress(Undecided, Undefined):
                self._descend(trials, rows, floor=1.0 if turn % 3 == 1 else 0.0, shuns_ties=turn % 3 == 0)

    def _descend(self, trials: Trials, rows: Array, floor: float, shuns_ties: bool) -> None:
        limit = self.work + DESCENT // 4
        generations = 40 + min(4 * trials.layout.width, 100)
        for found, scores in islice(trials.descend(rows, generations, floor, lambda: self.work < limit, shuns_ties), 4):
            self.follow_up(trials, found, scores)
        if trials.judge(rows[:1]).loss[0] < 1e-5:
            point = polished(self.goal, trials.exact(rows[0], TOLERANT))
            self.record(self.evidence.witness(point, 1e5) if point else None)

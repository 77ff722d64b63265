"""One layout and one plan: coordinates are drawn, judged in floats, improved and simplified."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from symgame.core.normal import unfold
from symgame.core.terms import INT, Term, apply, conjuncts, eq
from symgame.core.types import HALF
from symgame.evaluation.batch import Batch
from symgame.evaluation.evaluator import Frame, is_enumerable
from symgame.evaluation.exact import Exact
from symgame.evaluation.floats import Floats
from symgame.evaluation.numbers import Undecided, Undefined, Value
from symgame.search import caps
from symgame.search.bounds import JUST_INSIDE
from symgame.search.draws import Draws, Styles
from symgame.search.plan import Plan, open_types
from symgame.search.space import Layout, simplest

FARTHEST = 1e100  # a power may overtake a logarithm only far out
TIGHT = 1e-9  # a loss at which the two sides count as equal
SIMPLIFYING = 100_000  # work, for one witness
LONGEST_REPAIRED = 400  # coordinates; past this, points that break a hypothesis are just rejected


@dataclass
class Scores:
    """For each row: how well the hypotheses and the conclusion hold (above 0 if they do), and what is undefined."""

    met: Value
    margin: Value
    undefined: Value
    off_sequence: Value
    evaluator: Batch

    @property
    def false(self) -> Value:
        return (self.met > 0) & (self.margin < 0)

    @cached_property
    def loss(self) -> Value:
        """What descent lowers: first the distance to the hypotheses, then the conclusion's margin."""
        loss = np.where(self.met > 0, np.minimum(self.margin, 2), 3 - self.met)
        return loss if np.isfinite(loss).all() else np.nan_to_num(loss, nan=9)


def with_ties_last(loss: Value) -> Value:
    return loss + 2 * (np.abs(loss) < TIGHT)


def values_in(batches: list[Scores], term: Term) -> Value:
    """A scalar or a truth at each point of the batches that meets the hypotheses; NaN where it is undefined."""
    columns = [np.empty(0)]
    for batch in batches:
        try:
            value = batch.evaluator.guarded(unfold(term))
        except Undecided:
            value = np.nan
        columns.append((value + 0 * batch.met)[batch.met > 0])
    return np.concatenate(columns)


class Trials:
    def __init__(self, layout: Layout, plan: Plan, draws: Draws, most_work: float) -> None:
        self.layout, self.plan, self.draws, self.rng, self.most_work = layout, plan, draws, draws.rng, most_work
        self.bounds = plan.bounds(layout) if layout.width <= LONGEST_REPAIRED else None
        goal = layout.goal
        solved = [unfold(goal.scope.declared[name].condition) for name in sorted(plan.solved)]
        self.hypotheses = [*open_types(goal), *(part for t in solved for part in conjuncts(t))]
        self.hypotheses += [part for hypothesis in goal.hypotheses for part in conjuncts(hypothesis)]
        wholes = [goal.scope.declared[name] for name in sorted(plan.solved)]
        wholes = [d for d in wholes if d.type.sort == INT and not d.ranges]
        self.hypotheses += [eq(apply("floor", d.term() + HALF), d.term()) for d in wholes]
        self._work = 0

    @property
    def work(self) -> int:
        return self._work + (self.bounds.work if self.bounds else 0)

    def meet_bounds(self, coordinates: Value, share: float | None = None) -> None:
        if self.bounds:
            self.plan.normalise(self.layout, coordinates)
            self.bounds.meet(coordinates, self.rng, share)

    def draw(self, count: int, styles: Styles) -> Value:
        coordinates = self.draws.coordinates(self.layout, count if self.layout.width else 1, styles)
        self._work += 60 * len(self.layout.blocks) + coordinates.size // 50
        self.meet_bounds(coordinates)
        return coordinates

    def projected(self, coordinates: Value) -> Value:
        """The rows, moved no further than it takes to meet the types and the inequalities."""
        self.layout.fit(np.clip(coordinates, -FARTHEST, FARTHEST, out=coordinates))
        self._work += 100 + coordinates.size // 50
        self.meet_bounds(coordinates, JUST_INSIDE)
        return coordinates

    def lower_caps(self, coordinates: Value) -> None:
        if self.plan.caps:
            point = self.plan.point(self.layout, coordinates, Floats())
            evaluator = Batch(self.layout.goal.scope, Floats(), point, self.most_work, len(coordinates))
            caps.lower(self.plan.caps, self.layout, coordinates, evaluator)
            self._work += 60 + evaluator.work + self.plan.spent()

    def exact(self, row: Value, numbers: Exact) -> dict[str, Value]:
        coordinates = np.array([numbers.constant(simplest(x)) for x in row.tolist()], dtype=object)
        self._work += 50 + 6 * len(row)
        with numbers.precision():
            point = self.plan.point(self.layout, coordinates, numbers)
        self._work += self.plan.spent()
        return point

    def judge(self, coordinates: Value, floor: float = 0.0, noisy: bool = False) -> Scores:
        goal, count = self.layout.goal, len(coordinates)
        point = self.plan.point(self.layout, coordinates, Floats())
        self._work += 60 + coordinates.size // 200 + self.plan.spent()
        met, off = np.ones(count), np.zeros(count, dtype=bool)
        evaluator = Batch(goal.scope, Floats(floor, self.rng if noisy else None), point, self.most_work, count)
        try:
            for hypothesis in self.hypotheses:
                margin = evaluator.guarded(hypothesis)
                if evaluator.left_a_sequence:
                    off |= (met > 0) & np.isnan(margin)
                met = np.where(margin > 0, met, np.minimum(met, 0) + np.fmax(margin, -1) - 1e-9)
            margins = list(_margins(evaluator, goal.conclusion, evaluator.root)) if (met > 0).any() else []
        finally:
            self._work += evaluator.work
        table = np.array([m + np.zeros(count) for m in margins or [1.0]])
        return Scores(met, np.fmin.reduce(table), np.isnan(table).any(axis=0) & (met > 0), off, evaluator)

    def steady(self, coordinates: Value, margin: Value) -> Value:
        """Which rows keep their margin when rounding errors are stirred."""
        if not self.layout.width:
            return np.ones(len(coordinates), dtype=bool)
        twice = self.judge(np.vstack([coordinates, coordinates]), noisy=True).margin.reshape(2, -1)
        return (np.abs(twice - margin) <= np.abs(margin) / 8).all(axis=0)

    def descend(
        self,
        coordinates: Value,
        generations: int,
        floor: float,
        may_go_on: Callable[[], bool] = lambda: True,
        shuns_ties: bool = False,
    ) -> Iterator[tuple[Value, Scores]]:
        """Each row is replaced by a variation of itself whenever that is nearer to breaking the claim.

        A variation is a random step whose length adapts, a jump to a corner, or a difference of two other rows.
        The worst rows now and then restart from the best. It yields the rows each time that some look false.
        Where the sides are equal, as when all is 0, there is no slope to follow: it `shuns_ties` if asked.
        """
        ranked = with_ties_last if shuns_ties else np.asarray
        rng, layout, (count, width) = self.rng, self.layout, coordinates.shape
        loss, stride = ranked(self.judge(coordinates, floor).loss), np.full(count, 0.5)
        for generation in range(generations):
            if not may_go_on():
                break
            chosen = rng.random((count, width)) < rng.choice([1.5 / width, 0.5, 1.0], (count, 1))
            typical = np.abs(coordinates).mean(axis=1, keepdims=True) * (rng.random((count, 1)) < 0.4)
            noise = rng.normal(size=(count, width)) * chosen * stride[:, None]
            trial = np.where(
                typical > 0, coordinates + noise * typical, coordinates * np.exp(noise) + noise * (coordinates == 0)
            )
            jumps = (rng.random((count, 1)) < 0.2) & (rng.random((count, width)) < 1.5 / width)
            kind = rng.integers(4, size=(count, 1))  # 0, the negative, the coordinate before, or 1
            corners = np.where(kind == 2, np.roll(coordinates, 1, 1), (kind == 3) - (kind == 1) * coordinates)
            trial = np.where(jumps.any(axis=1, keepdims=True), np.where(jumps, corners, coordinates), trial)
            crossing = rng.random(count) < 0.3
            leaders = np.argsort(loss)[: max(count // 4, 2)]
            a, b = rng.choice(leaders, (2, count))
            trial[crossing] = (coordinates + (coordinates[a] - coordinates[b]) * rng.random((count, 1)))[crossing]
            trial[:, layout.frozen] = coordinates[:, layout.frozen]
            layout.fit(np.clip(trial, -FARTHEST, FARTHEST, out=trial))
            if generation % 4 == 3:
                self.meet_bounds(trial, 0)
            self.lower_caps(trial)
            scores = self.judge(trial, floor)
            self._work += 150 + trial.size // 15
            reached = ranked(scores.loss)
            better = reached < loss
            if scores.false.any():
                doubtful = np.flatnonzero(scores.false)
                real = self.steady(trial[doubtful], self.judge(trial[doubtful]).margin)
                better[doubtful[~real]] = False
                if real.any():
                    yield trial[doubtful[real]], self.judge(trial[doubtful[real]])
            coordinates[better], loss[better] = trial[better], reached[better]
            stride = np.clip(stride * np.where(crossing, 1, np.where(better, 1.6, 0.8)), 1e-9, 3)
            if generation % 6 == 5:
                order = np.argsort(loss)
                worst, best = order[-(count // 4) :], order[: count // 4]
                coordinates[worst], loss[worst], stride[worst] = coordinates[best], loss[best], stride[best]
        order = np.argsort(loss)
        coordinates[:] = coordinates[order]

    def simplified(self, row: Value, fault: str) -> list[Value]:
        """Ever simpler rows with the same `fault`, the name of a mask in `Scores`. The simplest comes first."""
        history, limit = [row], self.work + SIMPLIFYING
        for _ in range(min(2 * len(row) + 4, 60) if 0 < len(row) <= LONGEST_REPAIRED else 0):
            trial = self.layout.fit(_neighbours(row, self.layout))
            cost = complexity(trial)
            self._work += trial.size // 8
            trial = trial[cost < complexity(row[None])[0] - 1e-9]
            if not len(trial) or self.work > limit:
                break
            scores = self.judge(trial)
            kept = np.flatnonzero(getattr(scores, fault))
            kept = kept[np.argsort(complexity(trial[kept]), kind="stable")][:12]
            if fault == "false" and len(kept):
                kept = kept[self.steady(trial[kept], scores.margin[kept])]
            if not len(kept):
                break
            row = trial[kept[0]]
            history.append(row)
        return history[::-1]


def _margins(evaluator: Batch, term: Term, frame: Frame) -> Iterator[Value]:
    """A margin for each index of a closing `for`, so that one which is undefined hides no other."""
    try:
        if term.op != "all" or not is_enumerable(term):
            yield evaluator.value(term, frame)
        elif (indices := evaluator.spreads(term, frame)) is not None:
            for cut in (0, 1, len(indices) // 4):  # one index outside its sequence spoils all that are spread with it
                try:
                    margins = evaluator.along(term, frame, indices[cut : len(indices) - cut])
                except Undefined:
                    yield np.nan
                else:
                    yield from (np.fmin.reduce(margins), margins.min(axis=0))
                    return
        else:
            for inner in evaluator.instances(term, frame):
                yield from _margins(evaluator, term.args[3], inner)
    except Undefined:
        yield np.nan


def _rounded(x: Value, digits: int) -> Value:
    power = digits - 1 - np.floor(np.log10(np.abs(x) + (x == 0)))
    return np.where(power > 0, np.rint(x * 10.0**power) / 10.0**power, np.rint(x / 10.0**-power) * 10.0**-power)


def complexity(coordinates: Value) -> Value:
    """Roughly, the ink that each row takes."""
    distinct, places = np.unique(coordinates, return_inverse=True)  # rows that are compared share most numbers
    return _ink(distinct)[places.reshape(coordinates.shape)].sum(axis=1)


def _ink(coordinates: Value) -> Value:
    digits = np.full(coordinates.shape, 16.0)
    for k in (12, 8, 6, 4, 3, 2, 1):
        digits[np.abs(_rounded(coordinates, k) - coordinates) <= 1e-14 * np.abs(coordinates)] = k
    small = np.abs(np.rint(12 * coordinates) - 12 * coordinates) < 1e-13
    size = np.abs(np.log2(np.abs(coordinates) + (coordinates == 0)))
    ink = np.where(small & (size < 4), 1, digits + 0.6) + size / 2 + (coordinates < 0) / 4 + (coordinates % 1 != 0) / 2
    return np.where(coordinates == 0, 0, ink)


def _neighbours(row: Value, layout: Layout) -> Value:
    """The row with one coordinate, one name's coordinates, or all of them made plainer."""
    plain = [np.full_like(row, x) for x in (0, 1, -1, 2, 1 / 2, -2, 3, 1 / 4, 4, 10, 1 / 10)]
    near = [np.sign(row), np.rint(row), np.rint(4 * row) / 4, *(_rounded(row, k) for k in (1, 2, 3, 4, 6, 8))]
    near += [_rounded(row * factor, 1) for factor in (1 / 10, 10, 1 / 2, 2)] + [row * 10, row / 10, -row]
    near.append(_rounded(np.sign(row) * np.sqrt(np.abs(row)), 1))
    positions = np.arange(len(row))
    masks = [
        positions >= 0,
        *((positions >= b.columns.start) & (positions < b.columns.stop) for b in layout.blocks.values()),
    ]
    masks += list(np.eye(len(row), dtype=bool)) if len(row) <= 80 else []
    if len(row) <= 8:
        masks += [np.isin(positions, pair) for pair in combinations(positions, 2)]
    chosen = np.array(masks) & ~layout.frozen
    return np.where(chosen[:, None], np.array(plain + near), row).reshape(-1, len(row))

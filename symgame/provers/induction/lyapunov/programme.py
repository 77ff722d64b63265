"""All the conditions on a potential at one instance, as one semidefinite programme for Clarabel."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from symgame.evaluation.numbers import Array
from symgame.provers.induction.lyapunov.conditions import Block
from symgame.search.conic import minimiser
from symgame.tactics import Context

SLACK = 1e-7  # by which a matrix may miss being semidefinite, so that a sharp bound leaves the solver some room
LARGEST = 1e4  # for a coefficient whose column has size 1


class Programme:
    """The unknowns are the coefficients of the potential. `sizes` are those of their columns."""

    def __init__(self, blocks: Sequence[Block], context: Context) -> None:
        self._blocks, self._context = blocks, context
        sizes = np.max([np.abs(block.columns).max(axis=0) for block in blocks], axis=0)
        has_targets = all(np.isfinite(block.target).all() for block in blocks)
        self.usable = [int(k) for k in np.flatnonzero(np.isfinite(sizes) & (sizes > 0) & has_targets)]
        self.sizes = sizes
        self._least: dict[tuple[tuple[int, float], ...], dict[int, float] | None] = {}

    def with_tight_start(self) -> Programme:
        """The same, where the first condition must hold with equality."""
        first, *others = self._blocks
        return Programme([first.as_equation(), *others], self._context)

    def is_feasible(self) -> bool:
        return bool(self.usable and self.least(dict.fromkeys(self.usable, 1.0)))

    def least(self, costs: Mapping[int, float]) -> dict[int, float] | None:
        """The coefficients, among those with a cost, that have the least total cost per unit of absolute value."""
        key = tuple(costs.items())
        if key not in self._least:
            self._least[key] = self._cheapest(costs)
        return self._least[key]

    def _cheapest(self, costs: Mapping[int, float]) -> dict[int, float] | None:
        used = list(costs)
        found = self._solve(used + used, np.array([1.0] * len(used) + [-1.0] * len(used)), [*costs.values()] * 2, {})
        if found is None:
            return None
        return {k: found[n] - found[n + len(used)] for n, k in enumerate(used)}

    def admits(self, fixed: Mapping[int, float]) -> bool:
        """Whether these coefficients, with 0 for the others, meet every condition."""
        return self._solve([], np.zeros(0), [], fixed) is not None

    def interval(self, k: int, signs: Mapping[int, float], fixed: Mapping[int, float]) -> tuple[float, float] | None:
        """The least and the greatest size of coefficient k, if each that is not fixed has a given sign."""
        used, ends = list(signs), list[float]()
        for direction in (1, -1):
            found = self._solve(used, np.array([*signs.values()]), [direction * float(j == k) for j in used], fixed)
            if found is None and not ends:
                return None
            ends.append(LARGEST / self.sizes[k] if found is None else found[used.index(k)])
        return min(ends), max(ends)

    def _solve(self, used: list[int], signs: Array, costs: list[float], fixed: Mapping[int, float]) -> Array | None:
        """Sizes, none negative, for some columns with these signs. A cost is for a column of size 1."""
        scales = signs / self.sizes[used]
        widths = [block.facts.shape[1] for block in self._blocks]
        count = len(used) + sum(widths)
        signed = [True] * len(used) + [is_signed for block in self._blocks for is_signed in block.signed]
        rows, bounds = [-np.eye(count)[signed]], [np.zeros(sum(signed))]
        cones = [("nonnegative", sum(signed))]
        for block, start in zip(self._blocks, np.cumsum([len(used), *widths])):
            part = np.zeros((len(block.target), count))
            part[:, : len(used)] = -block.columns[:, used] * scales
            part[:, start : start + block.facts.shape[1]] = block.facts
            rows.append(part)
            bounds.append(block.target + block.columns[:, list(fixed)] @ [*fixed.values()] + SLACK * _identity(block))
            cones += [("zero", block.values), ("semidefinite", block.size)]
        matrix = np.vstack(rows)
        self._context.spend(
            1 + sum(len(block.target) * (len(block.target) + len(used)) for block in self._blocks) / 1500
        )
        answer = minimiser(np.append(costs, np.zeros(sum(widths))), matrix, np.concatenate(bounds), cones, 40)
        if answer is None or not np.all(np.abs(answer[: len(used)]) < LARGEST):
            return None
        return answer[: len(used)] / self.sizes[used]


def _identity(block: Block) -> Array:
    diagonal = [float(i == j) for j in range(block.size) for i in range(j + 1)]
    return np.array([0.0] * block.values + diagonal)

"""A programme at a few values of its parameters, solved in floats by Clarabel. The answers only guide the search."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from symgame.evaluation.numbers import Array
from symgame.provers.convex.parameters import Parameters
from symgame.provers.convex.programme import VALUE, Programme
from symgame.search.conic import minimiser
from symgame.tactics import Context

PENALTY, TOLERANCE, NEGLIGIBLE = 1e6, 2e-7, 1e-3
TRIED = 4  # values of the parameters


class Semidefinite:
    """The target and the forms as columns of numbers, scaled to unit size, for each value that is tried."""

    def __init__(self, programme: Programme, samples: Parameters, context: Context) -> None:
        self._context, self._size = context, len(programme.letters)
        self._signed = [h.op != "eq" for h in programme.hypotheses]
        forms = [*programme.forms, programme.target]
        values = list(dict.fromkeys(place for form in forms for place in form if place[0] == VALUE))
        places = values + [(i, j) for j in range(self._size) for i in range(j + 1)]
        self._values, rows = len(values), {place: k for k, place in enumerate(places)}
        self._diagonal = np.array([float(i == j) for i, j in places])
        table = np.zeros((samples.count, len(places), len(forms)))
        for k, form in enumerate(forms):
            for (i, j), c in form.items():
                table[:, rows[i, j], k] = samples.of(c) * (np.sqrt(2) if 0 <= i < j else 1)
        sizes = np.abs(table).max(axis=1)
        usable = np.flatnonzero(np.isfinite(sizes).all(axis=1))
        self.tried = usable[: TRIED if programme.parameters else 1]
        sizes = np.where(sizes > 0, sizes, 1)
        with np.errstate(all="ignore"):  # samples that are not finite are never tried
            self._table, self._units = table / sizes[:, None, :], sizes[:, -1:] / sizes[:, :-1]

    def solve(self, sample: int, used: list[int], fixed: Mapping[int, float], costs: Array) -> Array | None:
        """Weights of least cost for the `used` forms, where the `fixed` ones have the given weights."""
        table, n = self._table[sample], len(used)
        self._context.spend(1 + len(table) ** 2 / 400)
        target = table[:, -1] - sum(table[:, k] * weight / self._units[sample, k] for k, weight in fixed.items())
        signs = -np.eye(n + 1)[[*(self._signed[k] for k in used), True]]
        forms = np.column_stack([table[:, used], -self._diagonal])  # the last weight is a violation
        matrix = np.vstack([signs, forms])
        cones = [("nonnegative", len(signs)), ("zero", self._values), ("semidefinite", self._size)]
        objective, bounds = np.append(costs / PENALTY, 1) * 100, np.append(np.zeros(len(signs)), target)
        x = minimiser(objective, matrix, bounds, cones)
        return x[:-1] if x is not None and x[-1] < TOLERANCE else None

    def support(self) -> list[int] | None:
        """A few forms that suffice at each value that is tried."""
        kept = list(range(len(self._signed)))
        sizes, costs = np.zeros(len(kept)), np.array(self._signed, float)
        for sample in self.tried:
            weights = self.solve(sample, kept, {}, costs * np.where(sizes > NEGLIGIBLE, 0.1, 1))
            if weights is None:
                return None
            sizes = np.maximum(sizes, np.abs(weights))
        large = [k for k in kept if sizes[k] > NEGLIGIBLE]
        kept = large if self._suffice(large) else kept
        for k in sorted(kept, key=lambda k: sizes[k]):
            if self._suffice(fewer := [j for j in kept if j != k]):
                kept = fewer
        return kept

    def _suffice(self, used: list[int]) -> bool:
        return all(self.solve(sample, used, {}, np.zeros(len(used))) is not None for sample in self.tried)

    def ranges(self, k: int, used: list[int], fixed: Mapping[int, Array]) -> Array | None:
        """The least and the greatest weight of form k at each value that is tried."""
        found = []
        for sample in self.tried:
            costs, there = np.array([float(j == k) for j in used]), {j: w[sample] for j, w in fixed.items()}
            least, most = (self.solve(sample, used, there, sign * costs) for sign in (1, -1))
            if least is None:
                return None
            low = least[used.index(k)]
            found.append(np.array([low, 2 * abs(low) + 9 if most is None else most[used.index(k)]]))
        return np.array(found) * self._units[self.tried, k, None]

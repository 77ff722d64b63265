"""The simplex method in whole numbers: maximise gains · w subject to A w = b and w ≥ 0."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from symgame.games.limits import Work


class Tableau:
    """A feasible basis: `entries / scale` is B⁻¹ [A | b], and `basic[i]` is the variable of row i.

    Ties in the ratio test are broken lexicographically against the first basis, so no run of improving pivots cycles,
    from whichever basis it starts.
    """

    def __init__(self, entries: np.ndarray, scale: int, basic: Sequence[int], first: Sequence[int], work: Work) -> None:
        is_small = max(entries.max(), -entries.min()) < 2**31  # so that a pivot cannot overflow
        self.entries = entries.astype(np.int64 if is_small else object, copy=False)
        self.scale, self.basic, self.first, self.work = scale, list(basic), first, work

    @classmethod
    def start(cls, system: np.ndarray, basic: Sequence[int], work: Work) -> Tableau:
        """The tableau of [A | b] at a feasible basis whose columns can be eliminated in order, on pivots of 1."""
        tableau = cls(system, 1, basic, basic, work)
        for row, variable in enumerate(basic):
            if np.count_nonzero(tableau.entries[:, variable]) > 1:
                tableau = tableau.pivot(row, variable)
        return tableau

    def leaving(self, entering: int) -> int:
        """The row whose variable makes way. The program must be bounded."""
        column = self.entries[:, entering].tolist()
        rows = [row for row, entry in enumerate(column) if entry > 0]
        for variable in (-1, *self.first):
            if len(rows) == 1:
                break
            top, least = self.entries[:, variable].tolist(), rows[0]
            for row in rows:
                if top[row] * column[least] < top[least] * column[row]:
                    least = row
            rows = [row for row in rows if top[row] * column[least] == top[least] * column[row]]
        return rows[0]

    def pivot(self, row: int, entering: int) -> Tableau:
        """Bareiss's step, in which the division is exact."""
        old, scale = self.entries, int(self.entries[row, entering])
        words = 1 + max(scale, self.scale).bit_length() // 64
        self.work.add(old.size * (10 + words**2 if old.dtype == object else 1))
        entries = (old * scale - np.outer(old[:, entering], old[row])) // self.scale
        entries[row] = old[row]
        return Tableau(entries, scale, [*self.basic[:row], entering, *self.basic[row + 1 :]], self.first, self.work)

    def reduced(self, gains: np.ndarray) -> np.ndarray:
        """`scale` times the rate at which each variable would raise the objective."""
        rows = np.flatnonzero(gains[self.basic])
        return gains * self.scale - gains[self.basic][rows] @ self.entries[rows, :-1].astype(object)

    def maximise(self, gains: np.ndarray) -> Tableau:
        tableau = self
        while (reduced := tableau.reduced(gains)).max() > 0:
            entering = int(reduced.argmax())
            tableau = tableau.pivot(tableau.leaving(entering), entering)
        return tableau

    def point(self) -> list[Fraction]:
        values = [Fraction(0)] * (self.entries.shape[1] - 1)
        for variable, value in zip(self.basic, self.entries[:, -1].tolist()):
            values[variable] = Fraction(value, self.scale)
        return values

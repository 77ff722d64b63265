"""One round of a game, solved exactly for many states at once.

With c[x] the value after column x, a round is worth max_p (min_f E_p loss[f] + E_p c). The feasible set of this linear
program is the same in every state, and only c changes. So a basis that was optimal once is feasible everywhere: states
are tested against it in bulk, and those that fail move together to a neighbouring basis.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symgame.games.exact import Vector, dot
from symgame.games.limits import MAX_TABLEAU, require_within
from symgame.games.machine import Menu
from symgame.games.simplex import Tableau

BULK = 24  # states from which a test term by term is cheaper than a matrix product
KEPT_ENTRIES = 20_000_000  # of all the tableaux that a stage remembers

Form = list[tuple[int, int]]  # (variable, coefficient)


class Part(NamedTuple):
    """The values of some states: `numerators / divisor`, over the denominator of the next round."""

    states: np.ndarray
    numerators: np.ndarray
    divisor: int


class Play(NamedTuple):
    """A solved round: its value, the learner's distribution, and each option's share of its branch."""

    value: Fraction
    learner: Vector
    shares: Vector


def combine(form: Iterable[tuple[int, int]], rows: Any) -> Any:
    """Σ coefficient · rows[variable], with one product for each distinct coefficient other than 1."""
    sums: dict[int, Any] = {}
    for variable, coefficient in form:
        sums[coefficient] = sums[coefficient] + rows[variable] if coefficient in sums else rows[variable]
    first, *others = [total if coefficient == 1 else total * coefficient for coefficient, total in sums.items()] or [0]
    return sum(others, first)


def groups(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each label that occurs, with its positions in order."""
    order = np.argsort(labels, kind="stable")
    ordered = labels[order]
    cuts = [0, *(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1).tolist(), len(order)]
    for start, stop in zip(cuts, cuts[1:]):
        yield int(ordered[start]), order[start:stop]


class Basis:
    """A vertex of a stage's program. Only the first `paid` variables, the options and then v, have a gain."""

    def __init__(self, tableau: Tableau, paid: int) -> None:
        self.tableau, self.paid = tableau, paid
        self.neighbours: dict[int, int] = {}
        rows = [row for row, variable in enumerate(tableau.basic) if variable < paid]
        self.support = [tableau.basic[row] for row in rows]
        self.free = np.array(sorted(set(range(tableau.entries.shape[1] - 1)) - set(tableau.basic)))
        self.rates = tableau.entries[rows][:, self.free].T.astype(object)
        self.free_paid = self.free[self.free < paid]
        weights = tableau.entries[rows, -1].tolist()
        common = math.gcd(tableau.scale, *weights)
        self.value = [(variable, weight // common) for variable, weight in zip(self.support, weights) if weight]
        self.divisor = tableau.scale // common

    def reduced(self, gains: np.ndarray) -> np.ndarray:
        """For each free variable and state, how fast the variable would raise the objective."""
        reduced = self.rates @ -gains[self.support]
        reduced[: len(self.free_paid)] += gains[self.free_paid] * self.tableau.scale
        return reduced

    @cached_property
    def tests(self) -> list[tuple[Form, Form]]:
        """The basis is optimal where each left side is at most its right side."""
        tests = []
        for variable, rates in zip(self.free.tolist(), self.rates.tolist()):
            form = [(basic, -rate) for basic, rate in zip(self.support, rates) if rate]
            form += [(variable, self.tableau.scale)] if variable < self.paid else []
            common = math.gcd(*(coefficient for _, coefficient in form))
            left, right = ([(v, sign * c // common) for v, c in form if sign * c > 0] for sign in (1, -1))
            tests.append((left, right))
        return tests

    def entering(self, gains: np.ndarray) -> np.ndarray:
        """For each state, a variable that raises the objective, or -1 where the basis is optimal."""
        count = gains.shape[1]
        if count < BULK:
            reduced = self.reduced(gains)
            best = reduced.argmax(axis=0)
            return np.where(reduced[best, np.arange(count)] > 0, self.free[best], -1)
        rows = [*gains[:-1], gains[-1, :1]]  # v has one gain for all states
        entering = np.full(count, -1)
        for variable, (left, right) in zip(self.free.tolist(), self.tests):
            np.putmask(entering, np.broadcast_to(combine(left, rows) > combine(right, rows), count), variable)
        return entering


class Stage:
    """The program of a menu, given whole losses `columns[x][f]`.

    Its variables are the options' shares w, the Bayes loss v, and a slack for each row: v + slack[f] = (A w)[f].
    Each option's least mean loss is moved from A into its gain, which makes A, and so v, nonnegative.
    """

    def __init__(self, menu: Menu, columns: Sequence[Sequence[int]]) -> None:
        self.menu = menu
        options, rows = len(menu.options), len(columns[0])
        height = len(menu.branches) + rows
        require_within(height * (options + rows + 2), 4 * MAX_TABLEAU, "entries in one round's linear program")
        table = {x: np.array(columns[x], dtype=object) for x in menu.support}
        means = np.array([combine(option, table) for option in menu.options]).T
        self.offsets = means.min(axis=0)
        system = np.zeros((height, options + rows + 2), dtype=object)
        for row, span in enumerate(menu.spans()):
            system[row, [*span, -1]] = 1
        system[-rows:, :options] = self.offsets - means
        system[-rows:, options] = 1
        system[range(height - rows, height), range(options + 1, options + 1 + rows)] = 1
        first = [*(span[0] for span in menu.spans()), *range(options + 1, options + 1 + rows)]
        self.bases = [Basis(Tableau.start(system, first), options + 1)]
        self.numbers = {frozenset(first): 0}
        self.latest = self.bases[0].tableau

    def gains(self, futures: np.ndarray, denominator: int) -> np.ndarray:
        """The objective in each state, from the values `futures / denominator` after each column of the support."""
        rows = dict(zip(self.menu.support, futures))
        gains = np.empty((len(self.offsets) + 1, futures.shape[1]), dtype=object)
        for j, (option, offset) in enumerate(zip(self.menu.options, self.offsets)):
            gains[j] = combine(option, rows) + offset * denominator if offset else combine(option, rows)
        gains[-1] = denominator
        return gains

    def values(self, futures: np.ndarray, denominator: int, hints: np.ndarray) -> list[Part]:
        """The value in each state. `hints` holds the basis to try first, and is left holding the optimal one."""
        if len(self.bases) * self.bases[0].tableau.entries.size > KEPT_ENTRIES:
            self._forget()
        hints[hints >= len(self.bases)] = 0
        gains = self.gains(futures, denominator)
        parts = []
        pending = np.arange(len(hints))  # kept in order, so a group of all the states needs no copy
        while len(pending):
            failed = []
            for number, positions in groups(hints[pending]):
                basis, states = self.bases[number], pending[positions]
                own = gains[:, states] if len(states) < len(hints) else gains
                entering = basis.entering(own)
                done = entering < 0
                if not done.all():
                    failed.append(states[~done])
                    variables = entering[~done].tolist()
                    moves = {variable: self._neighbour(basis, variable) for variable in set(variables)}
                    hints[failed[-1]] = [moves[variable] for variable in variables]
                if done.any():
                    numerators = combine(basis.value, {variable: own[variable][done] for variable, _ in basis.value})
                    parts.append(Part(states[done], numerators, basis.divisor * self.menu.unit))
            pending = np.sort(np.concatenate(failed)) if failed else pending[:0]
        return parts

    def play(self, futures: Sequence[int], denominator: int = 1) -> Play:
        """One state with both players' optimal moves. The learner's are the prices of the slacks."""
        paid = self.gains(np.array(futures, dtype=object)[:, None], denominator)[:, 0]
        gains = np.zeros(self.latest.entries.shape[1] - 1, dtype=object)
        gains[: len(paid)] = paid
        self.latest = self.latest.maximise(gains)
        point, prices = self.latest.point(), self.latest.reduced(gains)[len(paid) :]
        value = Fraction(dot(point, paid), denominator * self.menu.unit)
        total = prices.sum()  # above the gain of v only where v = 0, and scaling down then keeps the prices feasible
        return Play(value, tuple(Fraction(price, total) for price in prices), tuple(point[: len(paid) - 1]))

    def _neighbour(self, basis: Basis, entering: int) -> int:
        if entering not in basis.neighbours:
            tableau = basis.tableau
            row = tableau.leaving(entering)
            key = frozenset(tableau.basic) - {tableau.basic[row]} | {entering}
            if key not in self.numbers:
                self.numbers[key] = len(self.bases)
                self.bases.append(Basis(tableau.pivot(row, entering), basis.paid))
            basis.neighbours[entering] = self.numbers[key]
        return basis.neighbours[entering]

    def _forget(self) -> None:
        del self.bases[1:]
        self.bases[0].neighbours.clear()
        self.numbers = {frozenset(self.bases[0].tableau.basic): 0}

"""Tables of tactics in which one row may stand for many, such as one for each guess at an invariant."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Generic, TypeVar

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import continuing
from symgame.tactics import Context, Proof, Row, first_of, limited, named

Traits = TypeVar("Traits")


@record
class Generated(Generic[Traits]):
    """In a table, this gives way to the rows that it generates from the traits of the goal, one at a time."""

    rows: Callable[[Traits], Iterable[Row[Traits]]]
    when: Callable[[Traits], object] = lambda traits: True
    last: bool = False


Table = Iterable[Row[Traits] | Generated[Traits]]


def suitable(table: Table[Traits], traits: Traits) -> Iterator[Row[Traits]]:
    """The rows that suit a goal. Nothing is asked or generated before its turn comes."""
    for row in table:
        if row.when(traits):
            yield from row.rows(traits) if isinstance(row, Generated) else [row]
            if row.last:
                return


def continued(proof: Proof, rows: Iterable[Row[Traits]]) -> Iterator[Row[Traits]]:
    """Rows for the open goal of a proof, as rows for the goal at which it began."""
    return (replace(row, run=continuing(proof, row.run)) for row in rows if row.run)


def by_rows(rows: Iterable[Row[Traits]], goal: Goal, context: Context, reason: str) -> Theorem:
    """The proof by the first row that finds one within its effort. One that fell just short gets what is left."""
    tactics = (limited(named(row.name, row.run), row.effort) for row in rows if row.run)
    return first_of(tactics, goal, context, reason, retry=True)

"""The outcomes that a mean runs over."""

from __future__ import annotations

from functools import lru_cache
from itertools import chain, product
from math import comb, prod

from symgame.core.records import record
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import FOLDS, Term, substitute, var
from symgame.evaluation.numbers import TooCostly

MOST_OUTCOMES = 2**16
LONGEST_COUNTED = 1000  # draws; past this a binomial coefficient overflows a float


@record
class Outcomes:
    """Each row says which of its type's outcomes each draw takes. It stands for `copies` outcomes that are alike."""

    draws: list[tuple[Declaration, tuple[int, ...]]]  # a declaration, and a place in its array
    rows: list[tuple[int, ...]]
    copies: list[int]


def outcome_table(body: Term, places: dict[Declaration, list[tuple[int, ...]]], scope: Scope) -> Outcomes:
    """All outcomes; but of a two-valued sequence whose order the body ignores, one for each count."""
    kinds, total = [], 1
    for declaration, own in places.items():
        n, values = len(own), len(declaration.type.outcomes)
        if not values:
            raise TooCostly(f"the outcomes of {declaration.name} cannot be listed")
        counted = values == 2 and 4 < n <= LONGEST_COUNTED and _ignores_order(body, declaration, scope)
        total *= n + 1 if counted else values ** min(n, 64)
        if total > MOST_OUTCOMES:
            raise TooCostly(f"an expectation has more than {MOST_OUTCOMES:,} outcomes")
        kinds.append((n, values, counted))
    draws = [(declaration, place) for declaration, own in places.items() for place in own]
    return Outcomes(draws, *_joint_rows(tuple(kinds)))


@lru_cache(maxsize=32)
def _joint_rows(kinds: tuple[tuple[int, int, bool], ...]) -> tuple[list[tuple[int, ...]], list[int]]:
    """Rows and their copies, for names that each have so many draws, of so many values, and are counted or not."""
    rows = [
        [(0,) * k + (1,) * (n - k) for k in range(n + 1)] if counted else list(product(range(values), repeat=n))
        for n, values, counted in kinds
    ]
    copies = [[comb(n, k) for k in range(n + 1)] if counted else [1] * values**n for n, values, counted in kinds]
    return [tuple(chain(*parts)) for parts in product(*rows)], list(map(prod, product(*copies)))


def _ignores_order(term: Term, sequence: Declaration, scope: Scope) -> bool:
    """Whether the sequence occurs only in folds over its whole range, of one function of each entry."""
    if sequence.name not in scope.depends(term.free):
        return True
    if term.op in FOLDS and sequence.ranges == (term.args[1:3],):
        index, body = term.args[0], term.args[3]
        rest = substitute(body, {sequence.term(index): var("#entry", sequence.type.sort)})
        if scope.depends(rest.free).isdisjoint((index.data, sequence.name)):
            return True
    own = term.op == "at" and sequence.name in scope.depends([term.data])
    return not own and all(_ignores_order(arg, sequence, scope) for arg in term.args)

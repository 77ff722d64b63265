"""Zeilberger's creative telescoping: a recurrence for a sum whose terms depend on the horizon."""

from __future__ import annotations

from symgame.algebra.binomials import absorbed
from symgame.algebra.cases import Case
from symgame.algebra.expressions import Expr
from symgame.algebra.gosper import in_factorials, telescoped
from symgame.core.normal import collected, linear_form, tidy_indices
from symgame.core.records import record
from symgame.core.terms import INT, Term, binder, body_at, substitute, subterms
from symgame.kernel.indices import tidied
from symgame.tactics import GaveUp

HIGHEST_ORDER, LATEST_START = 3, 4


@record
class Rows:
    """In row m, each term is a difference of `primitive` plus `weights` times the terms of the rows before.

    `primitive` is a sum over the indices that the rows share. The relation has no pole from row `first` on, and the
    rows from `start` on are not shorter than the empty one.
    """

    m: Term
    start: Term
    first: Term
    row: Term
    weights: list[Term]
    primitive: Term

    def at(self, m: Term) -> tuple[Term, Term, list[tuple[Term, Term]]]:
        """Row m, the primitive, and each earlier row with its weight."""

        def moved(term: Term, lag: int = 0) -> Term:
            return tidied(tidy_indices(substitute(term, {self.m: tidied(m - lag)})))

        earlier = [(moved(weight), moved(self.row, lag)) for lag, weight in enumerate(self.weights, 1)]
        return moved(self.row), moved(self.primitive), earlier


def horizons_of(fold: Term) -> list[Term]:
    """The whole names in a sum's terms with which its range grows."""
    slopes = linear_form(fold.high - fold.low)
    names = [part for part in subterms(fold.high, fold.body) if part.op == "var" and part.sort == INT]
    return [n for n in names if n.name in fold.free & fold.body.free and slopes.get(n, 0) > 0]


def _first_row(case: Case, fold: Term, n: Term) -> Expr:
    """The first n at which the sum has a term, if that is a formula; and else 0."""
    length = case(fold.high) - fold.low
    root = case(n) - length / (length.shifted(n, 1) - length)
    return root if root.is_integer and not root.atoms(n) else case(0)


def rows_of(case: Case, fold: Term, n: Term) -> Rows:
    """The relation of least order between the rows that a sum has for each value of n."""
    start = _first_row(case, fold, n)
    for order in range(1, HIGHEST_ORDER + 1):
        m = case.index(start + order, case(n))
        row = tidied(substitute(fold, {n: m}))
        low, high = _shared_range(case, row, m, order)
        t = case.index(low, high + 1)
        f = case(body_at(row, t))
        ratios = [in_factorials(f.shifted(m, -lag) / f) for lag in range(1, order + 1)]
        if any(ratio.nonrational_atoms(t) for ratio in ratios):
            break
        case.context.spend(10 * order)
        if found := telescoped(case, f, case(1), ratios, t):
            g, weights = absorbed(found[0]), found[1]
            first = _past_the_poles([g, *weights], m, start + order)
            primitive = binder("sum", t, collected(low.term), collected(high.term), g.term)
            return Rows(m, start.term, first.term, row, [weight.term for weight in weights], primitive)
    raise GaveUp("the sums follow no short recurrence")


def _shared_range(case: Case, row: Term, m: Term, order: int) -> tuple[Expr, Expr]:
    """The indices that a row has in common with so many rows before it."""
    ends = []
    for end, side in zip(map(case, row.ends), (1, -1)):
        move = (end.shifted(m, -order) - end).constant
        if move is None or not end.is_integer:
            raise GaveUp("an end of a range is not linear in the horizon")
        ends.append(end + move if side * move > 0 else end)
    return ends[0], ends[1]


def _past_the_poles(parts: list[Expr], m: Term, first: Expr) -> Expr:
    """The row after the last of the early ones at which a denominator is 0."""
    factors = [p for part in parts for p, power in part.factors()[1] if power < 0 and p.atoms(m)]
    poles = [k for k in range(LATEST_START) if any(not p.at(m, first + k) for p in factors)]
    return first + max(poles, default=-1) + 1

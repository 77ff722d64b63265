"""Where an inf or a sup is reached or approached: at an end, at a kink, or where the derivative is 0."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise

from symgame.algebra.cases import Case, Split, as_choice, explore, mapped
from symgame.algebra.expressions import Expr
from symgame.algebra.integrals import ends_of
from symgame.algebra.kinks import branch, resolved, switches
from symgame.algebra.limits import Approach, limit_at
from symgame.algebra.roots import solutions
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.terms import (
    MINUS_OO,
    OO,
    REAL,
    Term,
    binder,
    body_at,
    le,
    range_of,
    substitute,
    subterms,
)
from symgame.kernel.logic import forall_intro
from symgame.kernel.polynomials import NONNEGATIVE
from symgame.provers.extrema.linearity import outside
from symgame.search import refutes
from symgame.tactics import Context, GaveUp, is_piecewise
from symgame.tactics.context import SEARCH_WORK

End = Expr | None  # None is infinite


@record
class Optimum:
    """A value, and the `point` that reaches it or the way to approach it.

    With no value the limit is not finite: the body is unbounded along `approach`, or the range is empty.
    """

    value: Term | None
    point: Term | None = None
    approach: Approach | None = None


@record
class _Piece:
    """An interval, with a smooth formula for the body inside it."""

    body: Term
    ends: tuple[End, End]
    is_open: tuple[bool, bool]


def extrema_in(*terms: Term) -> list[Term]:
    """The infs and sups that are under no binder."""
    return [part for part in subterms(*terms, under_binders=False) if part.op in ("inf", "sup")]


def optimum(goal: Goal, context: Context, limit: Term) -> Split[Optimum] | Optimum:
    """A guess at the optimum in each case of the parameters."""
    return explore(goal, context, optimiser(goal, context, limit))


def optimiser(goal: Goal, context: Context, limit: Term) -> Callable[[Case], Optimum]:
    """The job that finds the optimum in one case. Inner limits are found first, as functions of the variable."""
    wider, x = goal.with_variable(limit.index.name, REAL)
    body = outside(body_at(limit, x), x)
    jumps = any(part.op in ("sign", "ite") for part in subterms(body))
    for inner in extrema_in(body):
        tree = optimum(wider.assuming(range_of(limit, x)), context, inner)
        body = substitute(body, {inner: as_choice(mapped(tree, value_of))})
    return lambda case: _best(case, limit, x, body, jumps)


def value_of(found: Optimum) -> Term:
    if found.value is None:
        raise GaveUp("an inf or a sup is infinite, or has an empty range, for some values of the parameters")
    return found.value


def _best(case: Case, limit: Term, x: Term, body: Term, jumps: bool) -> Optimum:
    """Works on the body of an inf, and on minus the body of a sup."""
    sign = 1 if limit.op == "inf" else -1
    low, high = ends_of(case, limit)
    if low is not None and high is not None:
        if not case.positive(high - low, strict=any(limit.data)):
            return Optimum(None)
        if case.known_positive(high - low) is False:
            return Optimum(case(substitute(body, {x: low.term})).term, low.term)
    found: list[Optimum] = []
    for a, b, smooth in smooth_intervals(case, body, x, low, high):
        piece = _Piece(smooth, (a, b), (a is low and limit.data[0], b is high and limit.data[1]))
        if jumps:
            piece, isolated = _without_jumps(case, piece, body, x)
            found += isolated
        for candidate in _candidates(case, piece, x, sign):
            if candidate.value is None:
                return candidate
            found.append(candidate)
    return _least(case, found, sign)


def _without_jumps(case: Case, piece: _Piece, body: Term, x: Term) -> tuple[_Piece, list[Optimum]]:
    """The piece without the ends at which the body leaves its smooth formula, and the body's values there."""
    is_open, isolated = list(piece.is_open), []
    for k, end in enumerate(piece.ends):
        if end is not None and not is_open[k]:
            value = resolved(case, substitute(body, {x: end.term}))
            if not _equals(value, substitute(piece.body, {x: end.term})):
                is_open[k] = True
                isolated.append(Optimum(value.term, end.term))
    return _Piece(piece.body, piece.ends, (is_open[0], is_open[1])), isolated


def _least(case: Case, found: list[Optimum], sign: int) -> Optimum:
    """The best candidate. Those that plainly lose go first, so that only the others split the case."""
    if not found:
        raise GaveUp("no optimum was found", case.goal)
    found = sorted(found, key=lambda candidate: candidate.point is None)

    def lead(a: Optimum, b: Optimum) -> Expr:
        return sign * (case(value_of(b)) - value_of(a))

    for candidate in list(found):
        others = [other for other in found if other is not candidate]
        if any(case.known_positive(lead(other, candidate), strict=other.point is None) for other in others):
            found = others
    best = found[0]
    for candidate in found[1:]:
        if not case.positive(lead(best, candidate), strict=False):
            best = candidate
    return best


def _equals(value: Expr, term: Term) -> bool:
    with suppress(ZeroDivisionError):
        return not value - term
    return False


def between(case: Case, low: End, high: End) -> Expr:
    if low is None:
        return case(0) if high is None else high - 1
    return low + 1 if high is None else (low + high) / 2


def inside(case: Case, points: list[Expr], low: End, high: End) -> list[Expr]:
    """Those strictly between the ends, in order."""
    ordered: list[Expr] = []
    for point in points:
        if (low is None or case.positive(point - low)) and (high is None or case.positive(high - point)):
            place = sum(case.positive(point - other) for other in ordered)
            if place == len(ordered) or case.positive(ordered[place] - point):
                ordered.insert(place, point)
    return ordered


def smooth_intervals(case: Case, body: Term, x: Term, low: End, high: End) -> Iterator[tuple[End, End, Term]]:
    """Intervals that make up the range, each with a smooth formula for the body."""
    kink = first_kink(body, x)
    if kink is None:
        yield low, high, body
        return
    case.context.spend(1)
    y = case.fresh(low=low, high=high)
    zeros = [root for switch in switches(kink) for root in solutions(case, case(substitute(switch, {x: y})), y)]
    for a, b in pairwise([low, *inside(case, zeros, low, high), high]):
        middle = between(case, a, b)
        yield from smooth_intervals(
            case, unfold(substitute(body, {kink: branch(case, kink, {x: middle.term})})), x, a, b
        )


def first_kink(term: Term, x: Term) -> Term | None:
    """A kinked operator on x whose switches are smooth, and that no choice guards."""
    if x.name not in term.free or term.op in ("inf", "sup", "sum", "prod", "max_of", "min_of"):
        return None
    inner = (first_kink(arg, x) for arg in (term.args[:1] if term.op == "ite" else term.args))
    return next(filter(None, inner), term if is_piecewise(term) else None)


def _candidates(case: Case, piece: _Piece, x: Term, sign: int) -> Iterator[Optimum]:
    """The stationary points and the ends of one piece, less those that a neighbour plainly beats."""
    case.context.spend(3)
    low, high = piece.ends
    y = case.fresh(low=low, high=high)
    slope = sign * case(substitute(piece.body, {x: y})).derivative(y)
    if _is_flat(case, slope, y):
        closed = [end for end, is_open in zip(piece.ends, piece.is_open) if end is not None and not is_open]
        yield _at(case, piece.body, x, closed[0] if closed else between(case, low, high))
        return
    try:
        roots = inside(case, solutions(case, slope, y), low, high)
    except GaveUp:
        yield _at_a_plain_point(case, piece, x, sign, _plain_zeros(case, slope, y, piece))
        return
    roots = [root for root in roots if not _is_extraneous(case, slope, y, root)]
    second_derivative = slope.derivative(y)
    curvatures = [_known_sign(case, second_derivative, y, root) for root in roots]
    yield from (_at(case, piece.body, x, root) for root, curvature in zip(roots, curvatures) if curvature >= 0)
    for side, nearest in ((-1, 0), (1, -1)):
        is_beaten = curvatures[nearest] > 0 if roots else (side * slope).signs <= NONNEGATIVE
        if not is_beaten:
            yield from _at_end(case, piece, x, side, sign)


def _plain_zeros(case: Case, slope: Expr, y: Term, piece: _Piece) -> list[Expr]:
    """Those of 0 and 1 at which the slope is 0."""
    zeros = []
    for point in (case(0), case(1)):
        with suppress(ZeroDivisionError):
            zeros += [] if slope.at(y, point) else [point]
    return inside(case, zeros, *piece.ends)


def _at_a_plain_point(case: Case, piece: _Piece, x: Term, sign: int, zeros: list[Expr]) -> Optimum:
    """Where the stationary points are not known: an end or one of these, if a search finds no better point."""
    low, high = (default if end is None else end.term for end, default in zip(piece.ends, (MINUS_OO, OO)))
    ends = (found for side in (-1, 1) for found in _at_end(case, piece, x, side, sign))
    for found in (*ends, *(_at(case, piece.body, x, zero) for zero in zeros)):
        if found.value is None:
            return found
        bound = le(found.value, piece.body) if sign > 0 else le(piece.body, found.value)
        everywhere = unfold(binder("all", x, low, high, bound, (True, True)))
        goal = case.goal_for(everywhere)
        case.context.spend(SEARCH_WORK)
        if everywhere.free <= goal.scope.names and not refutes(forall_intro(goal.showing(everywhere)).rest):
            return found
    raise GaveUp("the optimum is at a root of an equation that cannot be solved")


def _is_flat(case: Case, slope: Expr, y: Term) -> bool:
    return not slope or any(m > 0 and not p.atoms(y) and case.is_zero(p) for p, m in slope.factors()[1])


def _at(case: Case, body: Term, x: Term, point: Expr) -> Optimum:
    return Optimum(case.cancelled(case(substitute(body, {x: point.term}))).term, point.term)


def _at_end(case: Case, piece: _Piece, x: Term, side: int, sign: int) -> Iterator[Optimum]:
    """The value or the limit at the low (-1) or the high (1) end, unless the body gets ever worse there."""
    (other, end), (_, is_open) = piece.ends[::side], piece.is_open[::side]
    if end is not None and not is_open:
        yield _at(case, piece.body, x, end)
        return
    try:
        growth, approach = limit_at(case, piece.body, x, end, side, other)
    except GaveUp:
        case.context.spend(0)
        return
    if growth * sign <= 0:
        yield Optimum(None if growth else approach.value, approach=approach)


def _is_extraneous(case: Case, slope: Expr, y: Term, root: Expr) -> bool:
    """Whether squaring brought in a root at which the slope is not 0."""
    return any(map(case.is_root, slope.atoms(y))) and _known_sign(case, slope, y, root) != 0


def _known_sign(case: Case, f: Expr, y: Term, point: Expr) -> int:
    """The sign of f at a point, or 0 if that is not known."""
    with suppress(ZeroDivisionError):
        value = f.at(y, point)
        return next((side for side in (1, -1) if case.known_positive(side * value)), 0)
    return 0

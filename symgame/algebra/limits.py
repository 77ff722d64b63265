"""Limits at an open end of a range. A path x(u) runs to the end as u falls to 0, and the function is expanded in u."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symgame.algebra.cases import Case
from symgame.algebra.expressions import Expr
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.terms import BINDERS, ONE, ZERO, Term, apply, rebuild, substitute
from symgame.kernel.analysis.limits import limit
from symgame.kernel.polynomials import POSITIVE
from symgame.kernel.theorem import Refused
from symgame.tactics import GaveUp

MOST_DERIVATIVES = 4


@record
class Approach:
    """Along `path`, a function is `scaled`/`weight`, two terms in u.

    As u falls to 0, `scaled` tends to `value`. The weight is 1 if the limit is finite, and else falls to 0 from above.
    """

    u: Term
    path: Term
    weight: Term
    scaled: Term
    value: Term


@record
class _Leading:
    """coefficient * u^order * (-log(u))^logs"""

    coefficient: Expr
    order: Expr
    logs: int

    def growth(self, case: Case) -> int:
        """1 if it grows without bound as u falls to 0, -1 if it tends to 0, and 0 if it is constant."""
        if not self.coefficient:
            return -1
        return -case.sign(self.order) or case.sign(self.logs)


def limit_at(case: Case, f: Term, x: Term, end: Expr | None, side: int, other_end: Expr | None) -> tuple[int, Approach]:
    """The limit of f as x runs up (`side` 1) or down (-1) to an end, which is None if infinite.

    The number returned is 0 for a finite limit, and else the sign of the infinite one.
    """
    u = case.fresh(low=case(0), high=case(1))
    case.learn(-case.log(case(u)), POSITIVE)
    for path in _paths(case, f, x, case(u), end, side, other_end):
        with suppress(GaveUp, ZeroDivisionError):
            return _by_leading_term(case, case(substitute(f, {x: path.term})), u, path.term)
    with suppress(Refused, ZeroDivisionError):  # the kernel's expansion knows more functions, but no symbolic order
        scaled = _with_exponentials(unfold(substitute(f, {x: path.term})), u)
        found, exists = limit(scaled, u, ZERO, 1)
        if case.follows(exists):
            return 0, Approach(u, path.term, ONE, scaled, case(found).term)
    case.context.spend(0)
    raise GaveUp("a limit at an end of the range was not found", case.goal)


def _by_leading_term(case: Case, f: Expr, u: Term, path: Term) -> tuple[int, Approach]:
    lead = leading(case, f, u)
    growth = lead.growth(case)
    weight = case(u) ** -lead.order * (-case.log(case(u))) ** -lead.logs if growth > 0 else case(1)
    value = lead.coefficient if growth >= 0 else case(0)
    small, scaled = (_with_exponentials(unfold(part.term), u) for part in (weight, weight * f))
    sign = case.sign(value)
    return sign if growth > 0 else 0, Approach(u, path, small, scaled, value.term)


def _paths(case: Case, f: Term, x: Term, u: Expr, end: Expr | None, side: int, other: Expr | None) -> Iterator[Expr]:
    """Paths to an end. To infinity, an exponential in x becomes a power of u along x = log(1/u)."""
    if end is not None:
        yield end + (other - end if other is not None else -side) * u
        return
    start = case(0) if other is None or (side * other).signs <= {-1, 0} else other
    if _has_exponential(case, case(f), x):
        yield start - side * case.log(u)
    yield start + side / u


def _has_exponential(case: Case, f: Expr, x: Term) -> bool:
    """Whether x stands in an exponent, in f itself or in the argument of one of its logarithms."""
    arguments = [case.logs[k] for k in f.atoms(x) if k in case.logs]
    places = [k for part in (f, *arguments) for k in part.atoms(x)]
    return any(case.powers[k][1].atoms(x) for k in places if k in case.powers)


def leading(case: Case, f: Expr, u: Term) -> _Leading:
    """The leading term of an expression as u falls to 0."""
    above, below = (_leading_term(case, part, u) for part in (f.numerator, f.denominator))
    return _Leading(above.coefficient / below.coefficient, above.order - below.order, above.logs - below.logs)


def _scale(case: Case, k: int, u: Term) -> tuple[Expr, int] | None:
    """The order and the number of logs of an atom that is a power of u or of log(u)."""
    if case.atoms[k] is u:
        return case(1), 0
    if k in case.logs and case.logs[k].term is u:
        return case(0), 1
    if k not in case.powers:
        return None
    base, exponent = case.powers[k]
    if exponent.atoms(u) or base.place is None:
        return None
    scale = _scale(case, base.place, u)
    return (scale[0] * exponent, 0) if scale and not scale[1] else None


def _first_terms(case: Case, p: Expr, u: Term) -> Iterator[_Leading]:
    """A polynomial in powers of u and of log(u) has smooth coefficients: expand each by Taylor's formula."""
    scales = {k: scale for k in p.atoms(u) if (scale := _scale(case, k, u))}
    groups = p.grouped(scales)
    for monomial, smooth in groups.items():
        order = sum((scales[k][0] * n for k, n in monomial), case(0))
        logs = sum(scales[k][1] * n for k, n in monomial)
        for j in range(MOST_DERIVATIVES if smooth.atoms(u) else 1):
            term = _Leading(smooth.at(u, 0) * (-1) ** logs, order + j, logs)
            yield term
            if len(groups) == 1 and not case.is_zero(term.coefficient):
                break
            smooth = smooth.derivative(u) / (j + 1)


def _leading_term(case: Case, p: Expr, u: Term) -> _Leading:
    """The largest of a polynomial's first terms that does not cancel."""
    terms = list(_first_terms(case, p, u))
    while terms:
        largest = terms[0]
        for term in terms:
            if (case.sign(largest.order - term.order) or term.logs - largest.logs) > 0:
                largest = term
        alike = [term for term in terms if term.logs == largest.logs and case.is_zero(term.order - largest.order)]
        total = sum((term.coefficient for term in alike), case(0))
        if not case.is_zero(total):
            return _Leading(total, largest.order, largest.logs)
        terms = [term for term in terms if term not in alike]
    return _Leading(case(0), case(0), 0)


def _with_exponentials(term: Term, u: Term) -> Term:
    """With each power whose exponent is not a number as an exponential, which is how the kernel expands it."""
    if u.data not in term.free or not term.is_scalar or term.op in BINDERS:
        return term
    term = rebuild(term, [_with_exponentials(arg, u) for arg in term.args])
    if term.op == "pow" and term.exponent.op != "num":
        return apply("exp", term.exponent * apply("log", term.base))
    return term

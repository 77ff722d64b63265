"""Sub-Gaussian values: the definition, and its closure under sums, multiples and maxima."""

from __future__ import annotations

from symgame.core.chance import TRIVIAL, in_law, mean
from symgame.core.claim import Goal
from symgame.core.normal import collected
from symgame.core.remarks import worded
from symgame.core.terms import (
    REAL,
    ZERO,
    Term,
    apply,
    conjunction,
    eq,
    forall,
    le,
)
from symgame.kernel.logic import well_formed
from symgame.kernel.means.independence import are_independent, draw_of, is_blind_to
from symgame.kernel.means.places import Place, is_counted
from symgame.kernel.means.rules import sure
from symgame.kernel.theorem import Reduction, require


def _asked(goal: Goal, *certificate: Term) -> tuple[Place, Term, Term, Term]:
    """The field, the value and the parameter of a conclusion `subgaussian(X, s)`."""
    well_formed(goal, *certificate)
    require(goal.conclusion.op == "in_law" and goal.conclusion.body.op == "subgaussian", "expected subgaussian(X, s)")
    field, x, s = goal.conclusion.body.args
    require(Place(goal).knows(field, s) and all(term.is_scalar for term in certificate), "a parameter is not known")
    return Place(goal), field, x, s


def _needing(goal: Goal, method: str, *conditions: Term, why: str = "") -> Reduction:
    subgoals = tuple(goal.showing(sure(goal, condition)) for condition in conditions)
    return Reduction(goal, subgoals, method, worded(why) if why else ())


def by_definition(goal: Goal) -> Reduction:
    """A value is sub-Gaussian if its generating function is finite and has its bound at a new slope."""
    _, field, x, s = _asked(goal)
    wider, slope = goal.with_variable("lam", REAL)
    return Reduction(goal, (wider.showing(_generating_bound(goal, field, x, s, slope)),))


def _generating_bound(goal: Goal, field: Term, x: Term, s: Term, slope: Term) -> Term:
    generating = apply("exp", slope * x)
    bound = le(mean(goal.scope, generating, field), apply("exp", slope**2 * s**2 / 2))
    return conjunction(in_law(goal.scope, "integrable", field, generating), sure(goal, bound))


def by_dropping_the_field(goal: Goal) -> Reduction:
    """A value has its own law given a field of which it is independent."""
    place, field, x, s = _asked(goal)
    require(place.is_fixed(s) and are_independent(x, field, TRIVIAL, place), "the value is not plainly independent")
    return Reduction(goal, (goal.showing(in_law(goal.scope, "subgaussian", TRIVIAL, x, s)),))


def by_normal_law(goal: Goal, entry: Term) -> Reduction:
    """A normal draw less its mean is sub-Gaussian with its standard deviation."""
    place, field, x, s = _asked(goal, entry)
    draw = draw_of(entry, place)
    require(draw and draw.law.data == "normal" and draw.is_fixed and is_blind_to(draw, field, place), "not normal")
    assert draw
    centre, variance = draw.law.args
    return _needing(goal, "the normal law", eq(x, entry - centre), le(variance, s**2))


def by_scaling(goal: Goal, factor: Term, value: Term, parameter: Term) -> Reduction:
    """A known multiple of a sub-Gaussian value is sub-Gaussian."""
    place, field, x, s = _asked(goal, factor, value, parameter)
    require(place.knows(field, factor) and place.knows(field, parameter), "the factor is not known")
    own = in_law(goal.scope, "subgaussian", field, value, parameter)
    return _needing(goal, "", own, eq(x, factor * value), le(factor**2 * parameter**2, s**2), why="scaling")


def by_adding(goal: Goal, first: tuple[Term, Term], second: tuple[Term, Term]) -> Reduction:
    """Of two sub-Gaussian values the parameters add, by Hölder's inequality; if they are independent, the squares."""
    place, field, x, s = _asked(goal, *first, *second)
    (a, p), (b, q) = first, second
    require(place.knows(field, p) and place.knows(field, q), "a parameter is not known")
    square = p**2 + q**2 if are_independent(a, b, field, place) else (apply("abs", p) + apply("abs", q)) ** 2
    each = (in_law(goal.scope, "subgaussian", field, *pair) for pair in (first, second))
    return _needing(goal, "", *each, eq(x, a + b), le(square, s**2), why="adding sub-Gaussian values")


def with_moments(goal: Goal, statement: Term, slope: Term | None = None) -> Reduction:
    """A sub-Gaussian value is centred, has at most the normal variance, and has its bound at any known slope."""
    well_formed(goal, statement, slope or ZERO)
    place, field, x, s = _asked(goal.showing(statement), slope or ZERO)
    require(place.knows(field, slope or ZERO), "the slope is not known")
    moments = conjunction(eq(mean(goal.scope, x, field), 0), le(mean(goal.scope, x**2, field), s**2))
    fact = _generating_bound(goal, field, x, s, slope) if slope else sure(goal, moments)
    return Reduction(goal, (goal.showing(statement), goal.assuming(fact)), "sub-Gaussian")


def with_maximum(goal: Goal, maximum: Term, s: Term) -> Reduction:
    """The largest of n values that are sub-Gaussian with s has an expectation of at most |s| sqrt(2 log n).

    That of their absolute values has the same bound with 2n.
    """
    well_formed(goal, maximum, s)
    place = Place(goal)
    require(maximum.op == "max_of" and is_counted(maximum) and place.is_fixed(s, *maximum.ends), "expected a maximum")
    _, loop = place.inside(maximum, s.free)
    value, sides = (loop.body.operand, 2) if loop.body.op == "abs" else (loop.body, 1)
    each = forall(loop.index, *loop.ends, in_law(goal.scope, "subgaussian", TRIVIAL, value, s))
    count = collected(sides * (loop.high - loop.low + 1))
    fact = le(mean(goal.scope, maximum), apply("abs", s) * apply("sqrt", 2 * apply("log", count)))
    subgoals = goal.showing(conjunction(le(*loop.ends), each)), goal.assuming(fact)
    return Reduction(goal, subgoals, "the maximal inequality")

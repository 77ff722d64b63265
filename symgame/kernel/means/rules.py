"""Monotonicity of expectations, the union bound, and the properties of laws that follow at once."""

from __future__ import annotations

from fractions import Fraction

from symgame.core.almost_sure import almost_surely
from symgame.core.chance import TRIVIAL, mean, surely
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.remarks import Caveat, worded
from symgame.core.terms import (
    BOOL,
    REAL,
    TRUE,
    Term,
    add,
    apply,
    binder,
    body_at,
    conjunction,
    disjunction,
    forall,
    implication,
    le,
    lt,
    names_in,
    negation,
    range_of,
    rebuild,
)
from symgame.kernel.indices import tidied
from symgame.kernel.logic import well_formed
from symgame.kernel.means.independence import are_mutually_independent
from symgame.kernel.means.outcome import normaliser
from symgame.kernel.means.places import Place, has_chance, is_counted
from symgame.kernel.means.products import indicator, is_indicator
from symgame.kernel.means.summation import with_sums_split
from symgame.kernel.theorem import Reduction, require


def sure(goal: Goal, condition: Term) -> Term:
    return almost_surely(unfold(condition), goal.scope)


def checked_field(place: Place, field: Term) -> Term:
    times = [item.operand for item in field.args if item.op == "past"]
    require(field.op == "listed" and place.is_fixed(*times), "expected a field")
    return field


def require_finite(goal: Goal, field: Term, body: Term, place: Place) -> None:
    form = normaliser(goal)
    is_finite = form.is_finite(field, form.term(body, place), place)
    require(is_finite, f"an expectation may be infinite; add: given exists({mean(goal.scope, body, field)})")


def _shown_finite(goal: Goal, field: Term, body: Term) -> tuple[Caveat, ...]:
    """Require a finite expectation. There is a caveat if that rests on the parts of the written ones."""
    form, place = normaliser(goal), Place(goal)
    require_finite(goal, field, body, place)
    if form.written.is_finite(form.term(body, place), field, place):
        return ()
    return (Caveat(f"This expectation is taken to be finite: {mean(goal.scope, body, field)}."),)


def with_monotonicity(goal: Goal, statement: Term, field: Term = TRIVIAL) -> Reduction:
    """A comparison that holds almost surely holds between the expectations of its sides, if these are finite.

    The comparison may stand under closing `for`s, whose indices the field may use.
    """
    well_formed(goal, statement)

    def lifted(part: Term, place: Place) -> Term:
        if part.op == "all":
            require(is_counted(part) and place.is_fixed(*part.ends), "a range is random")
            inner, loop = place.inside(part)
            require(loop is part, "an index hides a name")
            return rebuild(part, (*part.args[:3], lifted(part.body, inner)))
        require(part.op in ("eq", "le", "lt", "loewner"), "expected a comparison")
        for side in part.args:
            require_finite(goal, checked_field(place, field), side, place)
        return apply(part.op, *(mean(goal.scope, side, field) for side in part.args))

    fact = lifted(statement, Place(goal))
    well_formed(goal, fact)
    subgoals = goal.showing(sure(goal, statement)), goal.assuming(sure(goal, fact))
    return Reduction(goal, subgoals, "expectations", worded("taking expectations"))


def with_holder(goal: Goal, value: Term, first: Term, second: Term, share: Fraction, field: Term) -> Reduction:
    """Hölder's inequality: a value below a weighted geometric mean of two others stays so under an expectation.

    It is stated with whole powers, so it needs no root.
    """
    place, terms = Place(goal), (value, first, second)
    well_formed(goal, *terms, checked_field(place, field))
    require(0 < share < 1 and all(term.is_scalar for term in terms), "expected three scalars and a share")
    for term in terms:
        require_finite(goal, field, term, place)

    def is_below(x: Term, u: Term, v: Term) -> Term:
        bound = le(x**share.denominator, u**share.numerator * v ** (share.denominator - share.numerator))
        return tidied(conjunction(le(0, u), le(0, v), disjunction(le(x, 0), bound)))

    fact = is_below(*(mean(goal.scope, term, field) for term in terms))
    subgoals = goal.showing(surely(goal.scope, is_below(*terms))), goal.assuming(sure(goal, fact))
    return Reduction(goal, subgoals, "Hölder's inequality")


def probabilities_of(goal: Goal, cover: Term, field: Term = TRIVIAL) -> Term:
    """The sum of the probabilities of the events of which a cover is the union."""
    if cover.op == "or":
        return add(*(probabilities_of(goal, part, field) for part in cover.args))
    if loop_of(cover):
        _, loop = Place(goal).inside(cover.operand)
        if Place(goal).is_fixed(*loop.ends):
            return binder("sum", loop.index, *loop.ends, probabilities_of(goal, negation(loop.body), field))
    return mean(goal.scope, indicator(cover), field)


def as_union(event: Term, place: Place) -> Term:
    """The same event; but that a maximum reaches a level, or a minimum falls to one, is that some term does."""
    for k, side in enumerate(event.args if event.op in ("le", "lt") else ()):
        if side.op == ("max_of" if k else "min_of") and is_counted(side) and place.holds(le(*side.ends)):
            _, loop = place.inside(side, event.free)
            each = rebuild(event, (event.left, loop.body) if k else (loop.body, event.right))
            return negation(binder("all", loop.index, *loop.ends, negation(each)))
    return event


def with_union_bound(goal: Goal, event: Term, cover: Term, field: Term = TRIVIAL) -> Reduction:
    """An event that almost surely lies in a union is no likelier than the sum of the probabilities."""
    well_formed(goal, event, cover, checked_field(Place(goal), field))
    require(event.sort == cover.sort == BOOL, "expected two events")
    inclusion = TRUE if as_union(event, Place(goal)) is cover else implication(event, cover)
    fact = le(mean(goal.scope, indicator(event), field), probabilities_of(goal, cover, field))
    subgoals = goal.showing(sure(goal, inclusion)), goal.assuming(sure(goal, fact))
    return Reduction(goal, subgoals, "union bound")


def loop_of(union: Term) -> Term | None:
    """The loop of an event that says that something happens at some index."""
    return union.operand if union.op == "not" and union.operand.op == "all" and is_counted(union.operand) else None


def with_inclusion(goal: Goal, event: Term, cover: Term) -> Reduction:
    """An event is no likelier than a union over times, if it implies the last of those events; or, if it is a union
    too, if each of its own implies the one of the same time."""
    well_formed(goal, event, cover)
    place, wide = Place(goal), loop_of(cover)
    require(event.sort == BOOL and wide, "expected an event and a union")
    assert wide

    def reached(time: Term) -> Term:
        return tidied(conjunction(range_of(wide, time), negation(body_at(wide, time))))

    inclusion = implication(event, reached(wide.high))
    if narrow := loop_of(as_union(event, place)):
        _, loop = place.inside(narrow, cover.free)
        inclusion = forall(loop.index, *loop.ends, disjunction(loop.body, reached(loop.index)))
    fact = le(*(mean(goal.scope, indicator(own)) for own in (event, cover)))
    return Reduction(goal, (goal.showing(sure(goal, inclusion)), goal.assuming(fact)))


def by_continuity(goal: Goal) -> Reduction:
    """A bound on the probability of an event, from that bound where its strict signs hold with a new margin.

    As the margin falls to 0, those events rise to this one.
    """
    claim = goal.conclusion
    is_a_bound = claim.op == "le" and claim.left.op == "E" and is_indicator(claim.left.body)
    require(is_a_bound and Place(goal).is_fixed(claim.right), "expected a bound on a probability")
    wider, margin = goal.with_variable("margin", REAL)
    require(margin.name not in names_in(claim), "a name is taken")

    def narrowed(event: Term) -> Term:
        if event.op == "lt" and event.left.is_scalar:
            return le(event.left + margin, event.right)
        if loop := loop_of(event):
            return negation(rebuild(loop, (*loop.args[:3], negation(narrowed(negation(loop.body))))))
        return conjunction(*map(narrowed, event.args)) if event.op == "and" else event

    bound = le(mean(goal.scope, indicator(narrowed(claim.left.body.condition))), claim.right)
    return Reduction(goal, (wider.assuming(lt(0, margin)).showing(bound),), "continuity")


def by_domination(goal: Goal, bound: Term) -> Reduction:
    """A scalar has a finite expectation if its size is almost surely below a bound that has one."""
    well_formed(goal, bound)
    require(goal.conclusion.op == "in_law" and goal.conclusion.body.op == "integrable", "expected exists(E(X))")
    field, value = goal.conclusion.body.args
    require(value.is_scalar and bound.is_scalar, "expected two scalars")
    caveats = _shown_finite(goal, field, bound)
    return Reduction(goal, (goal.showing(sure(goal, le(apply("abs", value), bound))),), "", caveats)


def by_splitting_sums(goal: Goal) -> Reduction:
    """A goal with no random name, with each sum of its conclusion split by linearity."""
    require(not goal.scope.random and not has_chance(goal.conclusion), "the goal is about chance")
    return Reduction(goal, (goal.showing(unfold(with_sums_split(goal.conclusion, Place(goal)))),))


def by_reading(goal: Goal) -> Reduction:
    """That an expectation is finite, a value is known, or values are independent, from what they read."""
    require(goal.conclusion.op == "in_law", "expected a property of a law")
    place, name, (field, *operands) = Place(goal), goal.conclusion.body.op, goal.conclusion.body.args
    if any(place.match(fact, fact.condition, goal.conclusion.body) is not None for fact in place.properties(name)):
        return Reduction(goal)
    if name == "integrable":
        return Reduction(goal, (), "", _shown_finite(goal, field, operands[0]))
    if name == "known":
        require(place.knows(field, operands[0]), "this value is not plainly known")
    else:
        require(name == "independent", "this property is not read off")
        require(are_mutually_independent(operands[0], field, place), "these values are not plainly independent")
    return Reduction(goal)

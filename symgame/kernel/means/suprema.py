"""The expected supremum of a process: Jensen's inequality, symmetrisation and bounded differences.

A class may be uncountable, and then what holds almost surely for each member need not hold for all at once. So each
comparison is asked for the whole class under one `surely`, and independence is read at a place that does not know the
class's variable, where no hypothesis about a single member applies.
"""

from __future__ import annotations

from symgame.core.chance import TRIVIAL, mean, surely
from symgame.core.claim import Goal
from symgame.core.normal import bound_names, unfold
from symgame.core.records import record
from symgame.core.terms import (
    TRUE,
    Term,
    apply,
    body_at,
    conjunction,
    eq,
    implication,
    le,
    names_in,
    over_range_of,
    rebuild,
    var,
)
from symgame.kernel.logic import well_formed
from symgame.kernel.means.independence import are_independent, are_signs, has_independent_terms
from symgame.kernel.means.places import Place, is_counted
from symgame.kernel.means.rules import require_finite
from symgame.kernel.theorem import Reduction, require

OPTIMA = ("max_of", "min_of", "inf_over")
MEMBER = "member#"


@record
class Supremum:
    """A maximum, or minus a minimum or an infimum. All have one name for their variable, which no other has."""

    loop: Term

    @classmethod
    def of(cls, optimum: Term) -> Supremum:
        require(optimum.op in OPTIMA and optimum.is_scalar, "expected a supremum")
        member = var(MEMBER, optimum.index.sort)
        require(MEMBER not in names_in(optimum), "a name is taken")
        return cls(rebuild(optimum, (member, *optimum.ends, body_at(optimum, member))))

    @property
    def value(self) -> Term:
        return self.loop if self.loop.op == "max_of" else -self.loop

    @property
    def condition(self) -> Term:
        return self.loop.body.args[0] if self.loop.op == "inf_over" else TRUE

    @property
    def body(self) -> Term:
        own = self.loop.body.args[1] if self.loop.op == "inf_over" else self.loop.body
        return own if self.loop.op == "max_of" else own.operand if own.op == "neg" else -own

    def throughout(self, goal: Goal, statement: Term) -> Term:
        """That almost surely a statement holds for every member."""
        return surely(goal.scope, unfold(over_range_of(self.loop, "all", implication(self.condition, statement))))

    def exists(self, goal: Goal) -> Term:
        """That the class is not empty and the supremum is finite, with a finite expectation."""
        well_formed(goal, self.loop)
        is_plain = self.loop.op in OPTIMA and (self.loop.op == "inf_over" or is_counted(self.loop))
        require(is_plain and self.loop.index.name == MEMBER, "expected a supremum over a class")
        require(Place(goal).is_fixed(self.condition, *self.loop.ends), "the class is random")
        require_finite(goal, TRIVIAL, self.loop, Place(goal))
        if self.loop.op != "inf_over":
            return le(*self.loop.ends)
        return surely(goal.scope, over_range_of(self.loop, "has_inf", self.loop.body))

    def has_the_class_of(self, other: Supremum) -> bool:
        is_alike = self.loop.args[:3] == other.loop.args[:3] and self.loop.data == other.loop.data
        return is_alike and self.condition is other.condition

    def check_terms(self, goal: Goal, *terms: Term) -> None:
        """Terms of a certificate may read the member, and must not bind its name."""
        well_formed(goal, *terms, new=[self.loop.index])
        is_free = all(MEMBER not in bound_names(term) for term in terms) and MEMBER not in goal.scope.names
        require(is_free and all(term.is_scalar for term in terms), "expected scalars in the member of the class")


def _compared(goal: Goal, small: Supremum, large: Supremum, scale: Term, bounds: list[Term], method: str) -> Reduction:
    """E(small) <= scale*E(large), once both exist and some `bounds` hold throughout their class."""
    well_formed(goal, scale)
    require(large.has_the_class_of(small) and Place(goal).is_fixed(scale), "the classes differ")
    exist = conjunction(small.exists(goal), large.exists(goal), le(0, scale))
    fact = unfold(le(mean(goal.scope, small.value), scale * mean(goal.scope, large.value)))
    needs = (goal.showing(unfold(condition)) for condition in (exist, *(large.throughout(goal, own) for own in bounds)))
    return Reduction(goal, (*needs, goal.assuming(fact)), method)


def with_jensen(goal: Goal, small: Supremum, large: Supremum, scale: Term, held: Term, noise: Term) -> Reduction:
    """Averaging out a `noise` that is independent of what is `held` can only lower an expected supremum.

    Both are terms in the variable of the large supremum.
    """
    place = Place(goal)
    large.check_terms(goal, held, noise)
    is_apart = place.is_fixed(held) or place.is_fixed(noise) or are_independent(noise, held, TRIVIAL, place)
    require(is_apart, "the noise is not plainly independent")
    require_finite(goal, TRIVIAL, noise, place.inside(large.loop)[0])
    bounds = [le(small.body, held + mean(goal.scope, noise)), le(held + noise, scale * large.body)]
    return _compared(goal, small, large, scale, bounds, "Jensen's inequality")


def _independent_sum(goal: Goal, over: Supremum, total: Term) -> tuple[Place, Term]:
    """The place of the terms of a sum, which are independent as processes on a class; and the sum there."""
    place = Place(goal)
    over.check_terms(goal, total)
    require(total.op == "sum" and is_counted(total), "expected a finite sum")
    require(place.is_fixed(*total.ends) and MEMBER not in names_in(*total.ends), "the range of the sum varies")
    require(has_independent_terms(total, place), "the terms are not plainly independent")
    return place.inside(over.loop)[0].inside(total)


def with_symmetrisation(
    goal: Goal, small: Supremum, large: Supremum, scale: Term, total: Term, signs: Term, way: int
) -> Reduction:
    """The deviations of a sum of independent terms are at most twice its Rademacher average.

    `signs` is a sum of the signs over the same range. The deviation is upward if `way` is 1, downward if it is -1,
    and absolute if it is 0. The bound is 2*scale*E(large).
    """
    inner, total = _independent_sum(goal, large, total)
    well_formed(goal, signs)
    is_alike = signs.op == "sum" and is_counted(signs) and signs.ends == total.ends
    require(is_alike and way in (-1, 0, 1) and are_signs(signs, total, Place(goal)), "expected independent signs")
    require_finite(goal, TRIVIAL, total.body, inner)
    bodies = total.body - mean(goal.scope, total.body), body_at(signs, total.index) * total.body
    deviation, signed = (rebuild(total, (*total.args[:3], body)) for body in bodies)
    deviation, signed = (way * deviation, signed) if way else (apply("abs", deviation), apply("abs", signed))
    bounds = [le(small.body, deviation), le(signed, scale * large.body)]
    return _compared(goal, small, large, 2 * scale, bounds, "symmetrisation")


def by_bounded_differences(goal: Goal, over: Supremum, total: Term, offset: Term, low: Term, high: Term) -> Reduction:
    """McDiarmid's inequality, for the supremum of a sum of independent terms between two ends, or of its size.

    The conclusion says that the optimum less its expectation is sub-Gaussian. The `offset` is what the body adds to the
    sum, and is not random. Nor are the ends, which may use the sum's index.
    """
    require(goal.conclusion.op == "in_law" and goal.conclusion.body.op == "subgaussian", "expected subgaussian(X, s)")
    (field, x, s), place = goal.conclusion.body.args, Place(goal)
    require(_independent_sum(goal, over, total)[1] is total, "an index hides a name")
    over.check_terms(goal, offset)
    well_formed(goal, low, high, new=[total.index])
    require(field is TRIVIAL and place.is_fixed(offset, low, high, s), "a bound is random")
    centred = over.loop - mean(goal.scope, over.loop)
    body = over.body.operand if over.body.op == "abs" else over.body
    between = over_range_of(total, "all", conjunction(le(low, total.body), le(total.body, high)))
    conditions = (
        over.exists(goal),
        surely(goal.scope, eq(x, centred)),
        over.throughout(goal, eq(body, offset + total)),
        over.throughout(goal, between),
        le(over_range_of(total, "sum", (high - low) ** 2), 4 * s**2),
    )
    return Reduction(goal, tuple(goal.showing(unfold(own)) for own in conditions), "McDiarmid's inequality")

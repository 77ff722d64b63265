"""Which provers are tried on a goal, in what order, and with what share of the work.

To add a prover, add a row to `STRATEGY`. The provers import `symgame.tactics` and never this module, and reach each
other through `Context.prove`. Each is imported when it is first used, since most claims need only one.
"""

from __future__ import annotations

from collections.abc import Callable

from symgame.core.chance import needs_a_space
from symgame.core.claim import Goal
from symgame.core.terms import subterms
from symgame.kernel.series import is_series
from symgame.kernel.theorem import Theorem
from symgame.provers import patterns
from symgame.provers.features import Traits, operators
from symgame.provers.grounding import is_about_domains
from symgame.provers.optimality import described, undescribed
from symgame.tactics import Context, Effort, GaveUp, Row, Strategy
from symgame.tactics.logic import introduction


def scalar(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.scalar import prove

    return prove(goal, context)


def squares(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.scalar import at_a_glance

    if context.left < Effort.QUICK:
        raise GaveUp("too little work is left to search for squares", goal)
    if theorem := at_a_glance(goal, context):
        return theorem

    from symgame.provers.squares import in_turn_with_z3

    return in_turn_with_z3(goal, context)


def integrals(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.integrals import prove

    return prove(goal, context)


def domains(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.domains import prove

    return prove(goal, context)


def families(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.domains.families import prove

    return prove(goal, context)


def curvature(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.domains.curvature import prove

    return prove(goal, context)


def rounds(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.domains.rounds import prove

    return prove(goal, context)


def accuracy(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.accuracy import prove

    return prove(goal, context)


def feasible(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.domains.feasible import prove

    return prove(goal, context)


def average_iterate(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.induction.average_iterate import by_average_iterate

    return by_average_iterate(goal, context)


def diameter(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.domains.diameters import prove

    return prove(goal, context)


def averages(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.domains.averages import prove

    return prove(goal, context)


def counting(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.domains.counting import prove

    return prove(goal, context)


def weights(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.domains.weights import prove

    return prove(goal, context)


def extrema(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.extrema import prove

    return prove(goal, context)


def sums(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.sums.pointwise.moves import prove

    return prove(goal, context)


def induction(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.induction.strategy import prove

    return prove(goal, context)


def expectations(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.means.strategy import prove

    return prove(goal, context)


def convex(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.convex import prove

    return prove(goal, context)


def matrix(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.matrix import prove

    return prove(goal, context)


def transcendental(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.transcendental import prove

    return prove(goal, context)


def summation(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.summation import prove

    return prove(goal, context)


def estimates(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.orders import with_estimates

    return with_estimates(context, goal)


def quotients(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.quotients import prove

    return prove(goal, context)


def rounding(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.quotients import by_comparisons

    return by_comparisons(goal, context)


def _is_about_rounding(goal: Traits) -> bool:
    return not (goal.own or goal.is_recursive) and not operators(goal.goal.conclusion).isdisjoint(("floor", "ceil"))


def _relates_floors(goal: Traits) -> bool:
    is_given = any(h.op == "eq" and "floor" in operators(h) for h in goal.goal.hypotheses)
    return is_given and goal.goal.conclusion.op == "eq" and "floor" in operators(goal.goal.conclusion)


def decay(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.orders.sums import by_decay

    return by_decay(goal, context)


def _is_about_a_plain_series(goal: Traits) -> bool:
    """Whether the conclusion has a series, and neither an entry nor a vector nor a mean."""
    claim = goal.goal.conclusion
    return "at" not in operators(claim) and not goal.shows("matrix", "chance") and any(map(is_series, subterms(claim)))


def normal_form(goal: Goal, context: Context) -> Theorem:
    from symgame.provers.spelling import in_normal_form

    return in_normal_form(goal, context)


def _has_plainer_spelling(goal: Traits) -> bool:
    if not (goal.is_recursive or goal.has_general_hypothesis or goal.has("function")):
        return False

    from symgame.provers.spelling import is_respelt

    return is_respelt(goal.goal)


def _asks_for_a_sum(goal: Traits) -> bool:
    """Whether the goal is the value or the convergence of a series, or an equation of factorials and their kin."""
    claim = goal.goal.conclusion
    if claim.op not in ("eq", "finite") or goal.shows("matrix", "chance", "integral") or goal.is_recursive:
        return False
    has_series = goal.shows("fold") and goal.shows("limit")
    return has_series or not operators(claim).isdisjoint(["factorial", "binomial", "Gamma"])


def _has_undescribed_optimum(goal: Traits) -> bool:
    about_vectors = goal.shows("function", "matrix") and goal.has("function")
    return not goal.is_general and about_vectors and bool(undescribed(goal.goal))


def _is_algebraic_inequality(goal: Traits) -> bool:
    """A high power of one or two variables is left to the facts about powers."""
    conclusion, fewest = goal.goal.conclusion, 3 if goal.has("power") else 2
    is_algebraic = goal.anywhere <= {"power"} and not (goal.is_recursive or goal.has_general_hypothesis)
    return is_algebraic and conclusion.op in ("le", "lt") and len(conclusion.free) >= fewest


def _is_on_any_space(goal: Traits) -> bool:
    return needs_a_space(goal.goal.scope, goal.goal.conclusion, *goal.goal.hypotheses)


def _has_an_expectation(goal: Traits) -> bool:
    return goal.has("chance") and any("E" in operators(term) for term in (goal.goal.conclusion, *goal.goal.hypotheses))


def _is_settled_by_instances(goal: Traits) -> bool:
    """Whether a goal about domains has nothing under a binder that another prover would have to open first."""
    is_ground = not goal.is_timed and not goal.has("chance", "limit", "integral")
    is_ground = is_ground and not patterns.follows_given_steps(goal.goal)
    return goal.goal.conclusion.op in ("has_min", "has_inf") or (is_ground and is_about_domains(goal.goal))


def _follows_given_gradients(goal: Traits) -> bool:
    """Whether a rate is claimed for a method whose steps are hypotheses, as those of a line search are."""
    is_rate = goal.shows("function") and not goal.is_timed and not goal.is_by_index
    return is_rate and patterns.follows_given_steps(goal.goal)


def _instances_share(goal: Traits) -> float:
    return 0.3 if goal.is_timed or patterns.follows_given_steps(goal.goal) else 0.8


def _arithmetic_share(goal: Traits) -> float:
    """The less of a goal is algebraic, the less likely is arithmetic to prove it."""
    if goal.own or goal.is_recursive:
        return 0.15
    return 0.7 if goal.anywhere else 1


def _squares_share(goal: Traits) -> float:
    """Once z3 has stalled on three variables, it seldom finishes."""
    return 0.85 if len(goal.goal.conclusion.free) > 2 else 0.6


def _pointwise_share(goal: Traits) -> float:
    return 0.3 if goal.is_recursive else 0.7


def _unless_over_time(share: float, over_time: float) -> Callable[[Traits], float]:
    """A share that is smaller where the provers for sums are still to come."""
    return lambda goal: over_time if goal.is_over_time else share


# fmt: off
STRATEGY: Strategy[Traits] = Strategy(Traits, [
    Row("expectations", expectations, _is_on_any_space, always=True, last=True),
    Row("normal form", normal_form, _has_plainer_spelling, 0.85),
    Row("squares", squares, _is_algebraic_inequality, _squares_share),
    Row("scalar", scalar, lambda g: not g.is_general, _arithmetic_share),
    Row("expectations", expectations, _has_an_expectation, 0.85),
    Row("optimality", rule=described, when=_has_undescribed_optimum, always=True, last=True),
    Row("accuracy", accuracy, lambda g: g.is_over_time and patterns.required_rounds(g.goal), 0.9),
    Row("feasible set", feasible, lambda g: g.is_recursive and patterns.bounds_on_sets(g.goal), 0.9),
    Row("average iterate", average_iterate, lambda g: patterns.has_average_iterate(g.goal), 0.9),
    Row("diameter", diameter, lambda g: g.is_recursive and patterns.diameters(g.goal), 0.8),
    Row("rounds", rounds, lambda g: patterns.needs_rounds(g.goal), 0.5),
    Row("weights", weights, lambda g: g.is_recursive and patterns.has_vector_weights(g.goal), 0.9),
    Row("curvature", curvature, lambda g: g.shows("matrix") and patterns.compares_two_predictions(g.goal), 0.5),
    Row("induction", induction, lambda g: patterns.counted_horizon(g.goal), 0.8),
    Row("convex", domains, _is_settled_by_instances, last=True),
    Row("convex", domains, lambda g: is_about_domains(g.goal), _instances_share),
    Row("integrals", integrals, lambda g: g.shows("integral") and not g.is_general, 0.8),
    Row("decay", decay, lambda g: g.goal.conclusion.op == "finite" and _is_about_a_plain_series(g), 0.2),
    Row("extrema", extrema, lambda g: g.has("limit") or g.is_existential, 0.7),

    # A statement about every index or outcome: by induction, or for one arbitrary index.
    Row("induction", induction, lambda g: g.is_general and g.is_recursive, 0.8),
    Row("logic", rule=introduction, when=lambda g: g.is_general and g.is_recursive, last=True),
    Row("logic", rule=introduction, when=lambda g: g.is_general or g.is_disjunction, share=0.7),
    Row("induction", induction, lambda g: g.is_general, last=True),

    # The prover that the conclusion's form calls for.
    Row("families", families, lambda g: not g.is_recursive and patterns.sums_gradients(g.goal), 0.4),
    Row("averages", averages, lambda g: g.has("matrix") and patterns.has_transitions(g.goal), 0.4),
    Row("counting", counting, lambda g: g.shows("fold") and not g.is_recursive and patterns.counts_rounds(g.goal), 0.5),
    Row("sums", sums, lambda g: g.has("power") and not g.is_recursive and patterns.sums_powers(g.goal), 0.7),
    Row("summation", summation, _asks_for_a_sum, 0.4),
    Row("estimates", estimates, lambda g: _is_about_a_plain_series(g) and g.goal.conclusion.op in ("le", "lt"), 0.5),
    Row("induction", induction, lambda g: g.is_timed and not g.is_by_index, 0.85),
    Row("induction", induction, _follows_given_gradients, 0.85),
    Row("induction", induction, lambda g: g.is_by_index and (g.is_about_last_entry or g.reads_a_table), 0.85),
    Row("induction", induction, lambda g: g.shows("counting") and not g.is_timed and not g.is_by_index, 0.4),
    Row("convex", convex, lambda g: g.is_by_products and g.has("dual") and not g.is_over_time, 0.4),
    Row("sums", sums, lambda g: g.is_by_index and not g.has("chance"), _pointwise_share),
    Row("convex", convex, lambda g: g.is_by_products, _unless_over_time(0.8, 0.3)),
    Row("matrix", matrix, lambda g: g.has("matrix"), _unless_over_time(0.7, 0.3)),
    Row("convex", convex, lambda g: g.has("matrix") and not g.is_by_products, 0.3),
    Row("transcendental", transcendental, lambda g: g.has("transcendental", "power"), _unless_over_time(0.8, 0.25)),

    # Last resorts.
    Row("quotients", quotients, lambda g: not g.is_over_time and _relates_floors(g), 0.3),
    Row("quotients", rounding, _is_about_rounding, 0.3),
    Row("induction", induction, lambda g: g.is_over_time or g.has("power") or g.has_general_hypothesis, 0.8),
    Row("sums", sums, lambda g: g.shows("fold") and not g.is_by_index),
])
# fmt: on

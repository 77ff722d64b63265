"""The rules for an inf or an argmin over any domain, and for a quantifier over one.

`has_inf` says that the objective's values on the domain are not empty and are bounded below, and `has_min` that
one of them is least. The rules say nothing of an inf or an argmin where that fails. None names a minimiser that
may not exist.
"""

from __future__ import annotations

from symgame.core.calculus import NoRule
from symgame.core.claim import Goal
from symgame.core.classes import is_subgradient
from symgame.core.continuity import convex_if, is_bounded, is_continuous, region_conditions
from symgame.core.duties import defined, is_inhabited
from symgame.core.gradients import Calculus
from symgame.core.matrix_operators import order_is_a_norm
from symgame.core.normal import bare, renamed, unfold
from symgame.core.remarks import worded
from symgame.core.terms import (
    CHANCE,
    FALSE,
    INT,
    MINUS_OO,
    ONE,
    OO,
    REAL,
    TRUE,
    ZERO,
    Term,
    add,
    apply,
    body_at,
    conjunction,
    conjuncts,
    disjunction,
    eq,
    implication,
    is_over_domain,
    le,
    lt,
    names_in,
    negation,
    over_range_of,
    range_of,
    substitute,
    subterms,
)
from symgame.core.types import AnySet
from symgame.kernel.logic import well_formed
from symgame.kernel.theorem import Reduction, Refused, require

FINITE_SUPREMA = "suprema over a set are taken to be finite"


def _checked(goal: Goal, optimum: Term, *ops: str) -> Term:
    """The optimum, with a variable that is none of the goal's names."""
    well_formed(goal, optimum)
    require(optimum.op in ops and optimum is unfold(optimum), f"expected an unfolded {ops[0]}")
    has_mean = any(part.op in CHANCE for part in subterms(optimum))
    require(not (has_mean and goal.scope.is_random(optimum)), "a random value cannot be put into an expectation")
    return renamed(optimum, goal.scope.names | names_in(optimum))


def _as(op: str, optimum: Term) -> Term:
    return over_range_of(optimum, op, optimum.body)


def _throughout(optimum: Term, condition: Term) -> Term:
    """That a condition on an optimum's variable holds throughout its domain."""
    if condition is TRUE:
        return TRUE
    return over_range_of(optimum, "all", implication(optimum.body.args[0], condition))


def _at(optimum: Term, point: Term) -> tuple[Term, Term]:
    """That a point is in the domain, and the objective there."""
    condition, objective = body_at(optimum, point).args
    return conjunction(range_of(optimum, point), condition), objective


def _adding(goal: Goal, optimum: Term, fact: Term, why: str) -> Reduction:
    is_over_a_set = optimum.op == "inf_over" and optimum.index.sort.kind == "element"
    return Reduction(goal, (goal.assuming(unfold(fact)),), "optimality", worded(why), (FINITE_SUPREMA,) * is_over_a_set)


def with_lower_bound(goal: Goal, inf: Term) -> Reduction:
    """An inf is at most its objective throughout the domain."""
    safe = _checked(goal, inf, "inf_over")
    fact = implication(_as("has_inf", inf), _throughout(safe, le(inf, safe.body.args[1])))
    return _adding(goal, inf, fact, "the definition of the infimum")


def with_near_minimiser(goal: Goal, inf: Term, margin: Term) -> Reduction:
    """Some point of the domain is within any positive margin of an inf. It is the subgoal's last declaration."""
    safe = _checked(goal, inf, "inf_over")
    well_formed(goal, margin)
    require(not goal.scope.is_random(inf, margin), "the point would be random")
    wider, point = goal.with_variable(inf.index.name, inf.index.sort)
    inside, value = _at(safe, point)
    fact = implication(conjunction(_as("has_inf", inf), lt(0, margin)), conjunction(inside, le(value, inf + margin)))
    trusts = (FINITE_SUPREMA,) * (inf.index.sort.kind == "element")
    return Reduction(goal, (wider.assuming(unfold(fact)),), "optimality", trusts=trusts)


def by_margin(goal: Goal) -> Reduction:
    """a <= b, from a <= b + eps for every positive eps, which is the subgoal's last declaration."""
    claim = goal.conclusion
    require(claim.op == "le" and claim.left.is_scalar, "expected a weak inequality of scalars")
    wider, margin = goal.with_variable("eps", REAL)
    return Reduction(goal, (wider.assuming(lt(0, margin)).showing(le(claim.left, claim.right + margin)),))


def with_bounded(goal: Goal, optimum: Term, bound: Term) -> Reduction:
    """A lower bound, on a domain that is not empty, makes the inf exist and bounds it."""
    safe = _checked(goal, optimum, "inf_over", "has_inf")
    well_formed(goal, bound)
    require(safe.index.name not in names_in(bound), "the bound depends on the variable")
    everywhere = _throughout(safe, le(bound, safe.body.args[1]))
    rest = goal.assuming(_as("has_inf", optimum), unfold(le(bound, _as("inf_over", optimum))))
    subgoals = goal.showing(unfold(is_inhabited(safe))), goal.showing(unfold(everywhere)), rest
    return Reduction(goal, subgoals, "optimality", worded("bounding the objective at each point"))


def with_minimiser(goal: Goal, optimum: Term) -> Reduction:
    """A minimiser is in the domain, no point there is better, and its value is the inf."""
    safe = _checked(goal, optimum, "argmin")
    inside, value = _at(safe, optimum)
    best = _throughout(safe, le(value, safe.body.args[1]))
    facts = (inside, _as("has_inf", optimum), eq(_as("inf_over", optimum), value), best)
    fact = conjunction(*(implication(_as("has_min", optimum), part) for part in facts))
    return _adding(goal, optimum, fact, "the definition of the minimiser")


def split_objective(goal: Goal, optimum: Term) -> tuple[Term, Term]:
    """An objective as a part to differentiate, and a convex part that has kinks."""
    x, objective = optimum.index, optimum.body.args[1]
    parts = objective.args if objective.op == "add" else (objective,)
    kinked = [part for part in parts if _has_kinks(goal, part, x) and convex_if(part, x, goal.scope)]
    return add(*(part for part in parts if part not in kinked)), add(*kinked)


def _has_kinks(goal: Goal, term: Term, x: Term) -> bool:
    calculus = Calculus(x, goal.scope)
    try:
        calculus.gradient(term)
    except NoRule:
        return True
    return calculus.has_kinks


def with_stationarity(goal: Goal, optimum: Term) -> Reduction:
    """On a convex domain, the objective does not fall from a minimiser in any direction that stays in the domain.

    A convex part with kinks is not differentiated: its secant stands for its slope.
    """
    safe = _checked(goal, optimum, "argmin")
    x, (condition, objective) = safe.index, safe.body.args
    is_convex = region_conditions(safe, goal.scope, closed=False)
    require(is_convex is not None and x.sort.kind in ("real", "matrix"), "the domain may not be convex")
    smooth, kinked = split_objective(goal, safe)
    try:
        slope, is_smooth = Calculus(x, goal.scope).gradient(smooth)
    except NoRule as error:
        raise Refused(str(error)) from None
    is_smooth, slope = (substitute(part, {x: optimum}) for part in (is_smooth, slope))
    if kinked is not ZERO:
        is_smooth = conjunction(is_smooth, convex_if(kinked, x, goal.scope) or FALSE)
        fact = _throughout(
            safe, le(0, apply("tr", slope.T * (x - optimum)) + kinked - substitute(kinked, {x: optimum}))
        )
    elif condition is TRUE and safe.ends == (MINUS_OO, OO):
        fact = eq(slope, 0)
    else:
        fact = _throughout(safe, le(0, apply("tr", slope.T * (x - optimum))))
    is_defined = substitute(bare(unfold(defined(objective, goal.scope))), {x: optimum})
    premise = conjunction(_as("has_min", optimum), is_convex or TRUE, is_defined, is_smooth)
    return _adding(goal, optimum, implication(premise, fact), "first-order optimality")


def by_finiteness(goal: Goal) -> Reduction:
    """Among finitely many values, if there are any, one is least."""
    optimum = _checked(goal, goal.conclusion, "has_min", "has_inf")
    is_finite = optimum.index.sort == INT and not is_over_domain(optimum)
    require(is_finite and all(end.sort == INT for end in optimum.ends), "the range may not be finite")
    return Reduction(goal, (goal.showing(unfold(is_inhabited(optimum))),), "optimality")


def by_constancy(goal: Goal) -> Reduction:
    """Where the objective is constant, any point of the domain is a minimiser."""
    optimum = _checked(goal, goal.conclusion, "has_min", "has_inf")
    require(optimum.body.args[1].op == "num", "the objective is not a number")
    return Reduction(goal, (goal.showing(unfold(is_inhabited(optimum))),), "optimality")


def with_subgradient(goal: Goal, z: Term, value: Term, point: Term) -> Reduction:
    """A function that is convex on the whole space has a subgradient at each point. It is the last declaration."""
    require(z.op == "var" and z.name not in goal.scope.names and z.shape[1] is ONE, "expected a new column")
    require(z.sort.kind in ("real", "matrix") and z.shape == point.shape and value.is_scalar, "the shapes differ")
    well_formed(goal, point)
    well_formed(goal, value, new=[z])
    require(not goal.scope.is_random(point, value), "the subgradient would be random")
    is_convex = convex_if(value, z, goal.scope)
    require(is_convex is not None, "the function may not be convex")
    wider, g = goal.with_variable("g", z.sort)
    require(g.name != z.name, "the variable has the subgradient's name")
    subgoals = goal.showing(unfold(is_convex or FALSE)), wider.assuming(unfold(is_subgradient(g, point, z, value)))
    return Reduction(goal, subgoals, "convexity")


def _closed_and_continuous(goal: Goal) -> tuple[Term, Term]:
    """The optimum that the goal says is attained, and that its objective is continuous on a closed, inhabited set."""
    optimum = _checked(goal, goal.conclusion, "has_min", "has_inf")
    is_closed, objective = region_conditions(optimum, goal.scope, closed=True), optimum.body.args[1]
    require(is_closed is not None and optimum.index.sort.kind in ("real", "matrix"), "the domain may not be closed")
    require(is_continuous(objective, optimum.index, goal.scope), "the objective may not be continuous")
    has_values = _throughout(optimum, bare(unfold(defined(objective, goal.scope))))
    return optimum, conjunction(is_closed or TRUE, is_inhabited(optimum), has_values)


def by_compactness(goal: Goal) -> Reduction:
    """Weierstrass: a continuous function has a minimum on a closed and bounded set that is not empty."""
    optimum, conditions = _closed_and_continuous(goal)
    require(is_bounded(optimum), "the domain may not be bounded")
    return Reduction(goal, (goal.showing(unfold(conditions)),), "optimality", worded("compactness of the domain"))


def by_coercivity(goal: Goal, constant: Term, slope: Term, curvature: Term, order: Term) -> Reduction:
    """The same on any closed set, if the objective is at least constant + <slope, x> + curvature*norm(x, order)^2."""
    optimum, conditions = _closed_and_continuous(goal)
    x, objective = optimum.index, optimum.body.args[1]
    well_formed(goal, constant, curvature, apply("norm", slope, order))
    below = constant + apply("dot", slope, x) + curvature * apply("norm", x, order) ** 2
    conditions = conjunction(conditions, order_is_a_norm(order), lt(0, curvature))
    subgoals = goal.showing(unfold(conditions)), goal.showing(unfold(_throughout(optimum, le(below, objective))))
    return Reduction(goal, subgoals, "optimality")


def with_example(goal: Goal, hypothesis: Term) -> Reduction:
    """A name for a value that a hypothesis says there is. It is the subgoal's last declaration.

    The hypothesis is `not all`, or a disjunction that ends in one.
    """
    require(hypothesis in goal.hypotheses and not goal.scope.is_random(hypothesis), "expected a fixed hypothesis")
    *others, last = hypothesis.args if hypothesis.op == "or" and hypothesis.args else (hypothesis,)
    require(last.op == "not" and last.operand.op == "all", "the hypothesis does not say that there is a value")
    general = last.operand
    wider, value = goal.with_variable(general.index.name, general.index.sort)
    found = conjunction(range_of(general, value), negation(body_at(general, value)))
    facts = [unfold(disjunction(*others, part)) for part in conjuncts(found)]
    return Reduction(goal, (wider.assuming(*facts),))


def with_element(goal: Goal, variable: Term) -> Reduction:
    """A declared set is not empty, so one of its elements may be named. It is the subgoal's last declaration."""
    sets = [declaration.term() for declaration in goal.scope.declarations if isinstance(declaration.type, AnySet)]
    is_element = variable.op == "var" and variable.sort.kind == "element" and variable.sort.rows in sets
    require(is_element, "expected a variable of a declared set")
    return Reduction(goal, (goal.with_variable(variable.name, variable.sort)[0],))

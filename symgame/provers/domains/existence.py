"""That something exists: a value that meets a condition, an inf, or a minimiser."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import is_not

from symgame.core.calculus import NoRule
from symgame.core.claim import Goal
from symgame.core.gradients import Calculus
from symgame.core.normal import renamed, unfold
from symgame.core.terms import (
    INT,
    MINUS_OO,
    ONE,
    OO,
    REAL,
    ZERO,
    Term,
    add,
    apply,
    body_at,
    conjunction,
    le,
    lt,
    negation,
    range_of,
    substitute,
    subterms,
)
from symgame.core.types import TWO, ConvexClass, FunctionClass, Map
from symgame.errors import ShapeError
from symgame.kernel import convexity, indices, logic, optima
from symgame.kernel.theorem import Theorem
from symgame.provers.grounding import ground_terms, has_domains, is_general, lower_bounds_on_functions, prefix
from symgame.provers.sums.reading import is_inequality, newest_name, scalar_sums
from symgame.tactics import Context, Effort, Proof, Tactic, arithmetic, attempt, auto, each, first_of, limited
from symgame.tactics.combinators import if_plausible

MOST_GUESSES = 8


def by_example(goal: Goal, context: Context) -> Theorem:
    """Prove that some value meets a condition, by trying those in sight; else by refuting that none does.

    >>> proves(by_example, "let x: vector(d); show any(dot(u, x) >= 0 for u in vector(d))")
    True
    """
    values = islice(dict.fromkeys(_examples(goal, goal.conclusion.operand)), MOST_GUESSES)
    guesses = [limited(partial(_at_example, value=value), Effort.QUICK) for value in values]
    return first_of([*guesses, _by_contradiction], goal, context, "no example was found")


def _at_example(goal: Goal, context: Context, value: Term) -> Theorem:
    general = goal.conclusion.operand
    works = unfold(conjunction(range_of(general, value), negation(body_at(general, value))))
    proof = Proof(goal, context).have(works, if_plausible).by(logic.with_instances, [(general, value)])
    return proof.finish(arithmetic)


def _by_contradiction(goal: Goal, context: Context) -> Theorem:
    """If no value will do, a hypothesis on a sum may fail: this is the pigeonhole principle."""
    proof = Proof(goal, context).by(logic.by_contradiction)
    for given in (h for h in goal.hypotheses if is_inequality(h) and scalar_sums(h)):
        opposite = (lt if given.op == "le" else le)(given.right, given.left)
        rest = Proof(proof.goal.showing(opposite), context).keeping(partial(is_not, given))
        if theorem := attempt(if_plausible, rest.goal, context, Effort.SEARCH):
            return proof.using(rest.close(theorem)).finish(arithmetic)
    return proof.finish()


def _examples(goal: Goal, general: Term) -> Iterator[Term]:
    x = general.index
    names = [d.term() for d in reversed(goal.scope.declarations) if not d.ranges]
    in_sight = [part for part in ground_terms(*goal.hypotheses) if part.op in ("at", "value", "argmin")]
    usual = _usual_vectors(general) if x.is_matrix else _usual_numbers(general)
    candidates = (*names, *usual) if x.sort == INT else (*usual, *names)
    return (value for value in (*candidates, *in_sight) if logic.fits(value, x))


def _usual_vectors(general: Term) -> list[Term]:
    """The origin's projection on each set, the origin, and the centre of the simplex."""
    x = general.index
    origin = apply("zeros", *x.shape)
    sets = [part.args[0] for part in subterms(general) if part.op == "grad" and part.args[1] is x]
    projections = [apply("grad", region, origin) for region in sets if x.name not in region.free]
    return [*projections, origin, unfold(apply("ones", x.shape[0]) / x.shape[0])]


def _usual_numbers(general: Term) -> list[Term]:
    ends = [end for end in general.ends if end not in (OO, MINUS_OO)]
    if len(ends) == 2:
        return [*ends, unfold((ends[0] + ends[1]) / 2)]
    return [*ends, *(end + step for end in ends for step in (1, -1)), ZERO]


def has_infimum(goal: Goal, context: Context) -> Theorem:
    """By a lower bound that the types or the hypotheses suggest, or else by a minimiser.

    >>> proves(has_infimum, "let phi(real): nonneg; show exists(inf(phi(u) for u in real if u > 1))")
    True
    """
    bounds = islice(dict.fromkeys(_lower_bounds(goal, goal.conclusion)), MOST_GUESSES)
    guesses = [limited(partial(_above, bound=bound), Effort.QUICK) for bound in bounds]
    is_finite = goal.conclusion.data is None and goal.conclusion.high is not OO
    return first_of([has_minimiser] if is_finite else [*guesses, has_minimiser], goal, context, "no bound was found")


def _above(goal: Goal, context: Context, bound: Term) -> Theorem:
    return each(optima.with_bounded(goal, goal.conclusion, bound), if_plausible, context)


def _lower_bounds(goal: Goal, optimum: Term) -> Iterator[Term]:
    """The sides of general hypotheses that have no variable, and the ends of the functions' types."""
    yield ZERO
    sides = [side for h in goal.hypotheses if prefix(h)[0] for side in _sides(prefix(h)[1])]
    kinds = [goal.scope.declared[part.args[0].name].type for part in subterms(optimum) if part.op == "value"]
    sides += [end for kind in kinds if isinstance(kind, Map) for end in (kind.values.low, kind.values.high)]
    for side in sides:
        if side.is_scalar and side.free <= goal.scope.names and side not in (OO, MINUS_OO):
            yield from (side, unfold(-side))


def _sides(condition: Term) -> tuple[Term, ...]:
    last = condition.args[-1] if condition.op == "or" and condition.args else condition
    return last.args if last.op in ("le", "lt") else ()


def has_minimiser(goal: Goal, context: Context) -> Theorem:
    """The domain is finite, or compact, or the objective grows like a square.

    >>> proves(has_minimiser, "let f: convex(d); show exists(argmin(f(u) for u in ball(d, 1)))")
    True
    """
    proof = _apart_from_recursions(Proof(goal, context))
    return proof.close(
        first_of(_reasons(proof.goal), proof.goal, context, "no reason was found for a minimiser to exist")
    )


def _apart_from_recursions(proof: Proof) -> Proof:
    """For an optimum over vectors, the earlier iterates are any vectors, and what is known of them is left out."""
    scope, optimum = proof.goal.scope, proof.goal.conclusion
    entries = [part for part in subterms(optimum) if part.op == "at" and part.name in scope.recursions]
    if not optimum.index.is_matrix or not scope.recursions:
        return proof
    proof = proof.keeping(lambda h: h.free.isdisjoint(scope.recursions) and not has_domains(h))
    return proof.by(indices.by_naming, [entry for entry in entries if entry.free <= scope.names])


def _reasons(goal: Goal) -> Iterator[Tactic]:
    if goal.conclusion.body.args[1].op == "num":
        yield _at_any_point
    yield from (_on_a_finite_range, _on_a_compact_set)
    optimum = renamed(goal.conclusion, goal.scope.names)
    x, objective = optimum.index, _without_penalties(optimum.body.args[1], optimum.index)
    objective = _with_lower_bounds(goal, objective, x)
    with suppress(NoRule, ShapeError):
        origin = {x: unfold(apply("zeros", *x.shape))}
        slope = Calculus(x, goal.scope, takes_subgradients=True).gradient(objective).value
        tangent = unfold(substitute(objective, origin)), unfold(substitute(slope, origin))
        found = list(_curvatures(goal, objective, x, ONE))
        found += [(add(*(curvature for curvature, _ in found)), found[0][1])] if found[1:] else []
        for curvature, order in found:
            yield partial(_by_growth, certificate=(*tangent, unfold(curvature), order))


def _without_penalties(objective: Term, x: Term) -> Term:
    """A norm that is not squared, or an absolute value, is bounded below by 0 and needs no tangent."""
    parts = [part for part in subterms(objective) if x.name in part.free]
    squared = {part.base for part in parts if part.op == "pow"}
    return substitute(objective, {part: ZERO for part in parts if part.op in ("norm", "abs") and part not in squared})


def _with_lower_bounds(goal: Goal, objective: Term, x: Term) -> Term:
    """A function that need not be convex has no tangent below it, so a given lower bound takes its place."""
    bounds = {
        substitute(value, {u: x}): bound
        for u, bound, value in lower_bounds_on_functions(goal)
        if u.sort == x.sort and isinstance(goal.scope.declared[value.args[0].name].type, FunctionClass)
    }
    return substitute(objective, bounds)


def _at_any_point(goal: Goal, context: Context) -> Theorem:
    """A constant objective only chooses a point of its domain, which may be a subdifferential."""
    proof, choice = Proof(goal, context).by(optima.by_constancy), renamed(goal.conclusion, goal.scope.names)
    condition = choice.body.args[0]
    if condition.op == "all" and condition.body.op == "le":
        condition = renamed(condition, goal.scope.names | choice.index.free)
        z, (plane, value) = condition.index, condition.body.args
        for step in (part for part in subterms(plane) if part.op == "add" and part.args[0] is z):
            point = unfold(-add(*step.args[1:]))
            point = point.operand.operand if point.op == "neg" and point.operand.op == "neg" else point
            proof = proof.apply(optima.with_subgradient(proof.goal, z, value, point))
            return proof.finish(partial(_at_example, value=newest_name(proof.goal)))
    return proof.finish()


def _on_a_finite_range(goal: Goal, context: Context) -> Theorem:
    return each(optima.by_finiteness(goal), auto, context)


def _on_a_compact_set(goal: Goal, context: Context) -> Theorem:
    return each(optima.by_compactness(goal), auto, context)


def _by_growth(goal: Goal, context: Context, certificate: tuple[Term, Term, Term, Term]) -> Theorem:
    return each(optima.by_coercivity(goal, *certificate), if_plausible, context)


def _curvatures(goal: Goal, term: Term, x: Term, weight: Term) -> Iterator[tuple[Term, Term]]:
    """For each strongly convex part of a sum, the weight of a squared norm that it gives, and that norm."""
    moving = [arg for arg in term.args if x.name in arg.free]
    if term.op == "add":
        for arg in moving:
            yield from _curvatures(goal, arg, x, weight)
    elif term.op in ("mul", "div", "neg") and len(moving) == 1:
        yield from _curvatures(goal, moving[0], x, weight * substitute(term, {moving[0]: ONE}))
    elif term.op == "call" and isinstance(kind := goal.scope.declared[term.args[0].name].type, ConvexClass):
        if kind.low is not ZERO:
            yield weight * kind.low / 2, kind.order
    elif term.op == "pow" and term.exponent is TWO:
        yield weight, term.base.args[1] if term.base.op == "norm" else TWO
    elif term.op == "matmul" and moving[1:]:
        matrices = [part for part in subterms(term) if part.op == "var" and part.shape == (x.shape[0],) * 2]
        yield weight * apply("lambda_min", matrices[0]) if matrices else weight, TWO


def far_points(goal: Goal, then: Callable[..., Theorem]) -> Iterator[Tactic]:
    """A strongly convex function outgrows every linear bound, so hypotheses on it may clash at a distant point."""
    generals = list(filter(is_general, goal.hypotheses))
    names = [part for part in subterms(*generals) if part.op == "var" and part.name in goal.scope.declared]
    constants = [apply("abs", name) for name in names if name.sort == REAL]
    for f in names:
        kind = goal.scope.declared[f.name].type
        if isinstance(kind, ConvexClass) and kind.low is not ZERO and kind.order is TWO:
            origin = unfold(apply("zeros", f.sort.rows, 1))
            reach = 2 * (1 + add(*constants) + apply("norm", apply("grad", f, origin), 2)) / kind.low
            yield partial(_at_a_distance, f=f, origin=origin, reach=unfold(reach), then=then)


def _at_a_distance(
    goal: Goal, context: Context, f: Term, origin: Term, reach: Term, then: Callable[..., Theorem]
) -> Theorem:
    """The far point is any vector that is at least so long."""
    far = unfold(reach * apply("ones", origin.shape[0]))
    is_far = Proof(goal.showing(le(reach, apply("norm", far, 2))), context).keeping(lambda h: not has_domains(h))
    is_far = is_far.have(le(1, apply("norm", far.args[1], 2))).by(indices.by_naming, [far.args[1]])
    proof = Proof(goal, context).using(is_far.finish()).by(indices.by_naming, [far])
    far = newest_name(proof.goal)
    proof = proof.apply(convexity.with_interpolation(proof.goal, f, [origin, far]))
    return proof.finish(partial(then, extra=[origin, far]))

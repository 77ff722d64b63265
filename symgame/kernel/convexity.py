"""What a declared class says about a function, and the two inequalities of norms. Each rule adds true statements.

A function of the class (mu, p, L) is convex and differentiable, and its divergence
D(x, y) = f(x) - f(y) - <grad f(y), x - y> lies between mu/2*norm(x - y, p)^2 and L/2*norm(x - y, p)^2.
The first subgoal of each rule holds its side conditions.
"""

from __future__ import annotations

from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.duties import in_sequence
from symgame.core.matrix_operators import order_is_a_norm
from symgame.core.normal import bare, unfold
from symgame.core.remarks import worded
from symgame.core.scope import Declaration
from symgame.core.terms import (
    FALSE,
    OO,
    TRUE,
    ZERO,
    Term,
    add,
    apply,
    conjunction,
    disjunction,
    eq,
    fresh_name,
    le,
    lt,
    matrix_sort,
)
from symgame.core.types import ConvexClass, Type
from symgame.kernel.gram import TWO, norm
from symgame.kernel.logic import well_formed
from symgame.kernel.theorem import Reduction, Refused, require


def class_of(goal: Goal, f: Term) -> Type:
    declared = f.op in ("var", "at") and f.sort.kind == "function" and f.data in goal.scope.declared
    require(declared, "expected a declared function")
    return goal.scope.declared[f.data].type


def convex_class_of(goal: Goal, f: Term) -> Type:
    require(isinstance(class_of(goal, f), ConvexClass), "the function may not be convex")
    return class_of(goal, f)


def _adding(
    goal: Goal, f: Term, condition: Term, *facts: Term, wider: Goal | None = None, why: str = "convexity"
) -> Reduction:
    """An entry of a sequence of functions has its class only where the index is in range."""
    sound = conjunction(in_sequence(f, goal.scope) if f.op == "at" else TRUE, class_of(goal, f).has_values, condition)
    rest = (wider or goal).assuming(*map(unfold, facts))
    well_formed(rest, f, condition, *facts)
    return Reduction(goal, (goal.showing(unfold(sound)), rest), "convexity", worded(why))


def interpolation(goal: Goal, f: Term, x: Term, y: Term) -> tuple[Term, ...]:
    """The lower bound on D(x, y); and for a smooth function the upper bound, then the sharp inequality.

    In Euclid's norm the last is co-coercivity of f - mu/2*norm^2, which is convex and (L - mu)-smooth, with no
    division. A smooth function that need not be convex has mu = -L. In another norm the last is co-coercivity of a
    convex f, or else that the gradient is Lipschitz. A Lipschitz function has only its own inequality.
    """
    kind = class_of(goal, f)
    distance, L = norm(x - y, kind.order), kind.high
    if kind.structure == "lipschitz":
        return (unfold(le(apply("call", f, x) - apply("call", f, y), L * distance)),)
    if kind.structure.endswith("differentiable"):
        return ()
    mu, divergence = -L if kind.structure == "smooth" else kind.low, apply("bregman", f, x, y)
    facts = [le(ZERO if mu is ZERO else mu / 2 * distance**2, divergence)]
    if L is not OO:
        change = apply("grad", f, x) - apply("grad", f, y)
        facts.append(le(divergence, L / 2 * distance**2))
        if kind.order is not TWO:
            size = apply("dual_norm", change, kind.order)
            is_convex = kind.structure != "smooth"
            facts.append(le(size**2 / 2, L * divergence) if is_convex else le(size, L * distance))
        elif mu is ZERO:
            facts.append(le(norm(change) ** 2 / 2, L * divergence))
        else:
            facts.append(le(norm(change - mu * (x - y)) ** 2 / 2, (L - mu) * (divergence - facts[0].args[0])))
    return tuple(bare(unfold(fact)) for fact in facts)


def with_interpolation(goal: Goal, f: Term, points: list[Term]) -> Reduction:
    """`interpolation` at each two of the points."""
    pairs = [(x, y) for x in points for y in points if x is not y]
    facts = [fact for x, y in pairs for fact in interpolation(goal, f, x, y)]
    kind = class_of(goal, f)
    why = f"the inequalities of the class {kind.name}"
    if isinstance(kind, ConvexClass) and kind.low is ZERO and kind.high is OO:
        why = "convexity"
    why = "the optimality of the projection" if kind.structure == "set" else why
    return _adding(goal, f, TRUE, *facts, why=why)


def with_constant_curvature(goal: Goal, f: Term, points: list[Term]) -> Reduction:
    """Where mu = L, the gradient is mu*x plus a constant."""
    kind = convex_class_of(goal, f)
    require(kind.high is not OO and kind.order is TWO, "the function is not smooth")
    facts = (eq(apply("grad", f, x), apply("grad", f, points[0]) + kind.low * (x - points[0])) for x in points[1:])
    return _adding(goal, f, eq(kind.low, kind.high), *facts)


def with_preimage(goal: Goal, f: Term, y: Term) -> Reduction:
    """Where mu > 0, every vector is a gradient. The point where it is so is the subgoal's last declaration."""
    kind = convex_class_of(goal, f)
    well_formed(goal, y)
    point = Declaration(fresh_name("z", goal.scope.names), Type(f"vector({f.sort.rows})", matrix_sort(f.sort.rows)))
    wider, fact = replace(goal, scope=goal.scope.declaring(point)), eq(apply("grad", f, point.term()), y)
    return _adding(goal, f, lt(0, kind.low), fact, wider=wider)


def with_conjugate(goal: Goal, f: Term, x: Term) -> Reduction:
    """At the gradient at x, the conjugate's supremum is attained at x."""
    gradient = apply("grad", f, x)
    value = apply("conj", f, gradient)
    fact = eq(value, apply("dot", gradient, x) - apply("call", f, x))
    return _adding(
        goal,
        f,
        le(0, convex_class_of(goal, f).low),
        apply("finite", value),
        fact,
        why="the definition of the conjugate",
    )


def with_fenchel_young(goal: Goal, f: Term, x: Term, y: Term) -> Reduction:
    """A finite conjugate is at least the value of its body at x."""
    value = apply("conj", f, y)
    return _adding(
        goal,
        f,
        apply("finite", value),
        le(apply("dot", y, x), apply("call", f, x) + value),
        why="the Fenchel-Young inequality",
    )


def optimality(goal: Goal, term: Term) -> Term | None:
    """The equation that a term meets, if it is a `preimage` or a projection.

    A set stands for the function whose gradient is the projection on it. That function is convex and 1-smooth, which
    gives every inequality of projections once it is known that they are idempotent.
    """
    f = term.args[0] if term.op in ("preimage", "grad") else None
    if f is None or class_of(goal, f).structure != ("set" if term.op == "grad" else ""):
        return None
    if term.op == "grad":
        return eq(apply("grad", f, term), term)
    _, y, extra = term.args
    return eq(apply("grad", f, term) if extra is ZERO else apply("grad", f, term) + extra * term, y)


def with_optimality(goal: Goal, term: Term) -> Reduction:
    """Add that equation. A strongly convex function has a minimiser, at which its gradient is 0."""
    if (fact := optimality(goal, term)) is None:
        raise Refused("expected a preimage or a projection")
    f, extra, strong = term.args[0], term.args[-1], TRUE
    if term.op == "preimage":
        strong = conjunction(le(0, extra), disjunction(lt(0, class_of(goal, f).low), lt(0, extra)))
    return _adding(goal, f, strong, fact, why="optimality")


def with_triangle(goal: Goal, order: Term, parts: list[tuple[Term, Term]]) -> Reduction:
    """The norm of a sum of multiples c*x is at most the sum of abs(c)*norm(x); for one term, they are equal."""
    well_formed(goal, *(term for c, x in parts for term in (c, norm(x, order))))
    require(parts and all(c.is_scalar for c, _ in parts), "expected multiples of vectors")
    whole = norm(add(*(c * x for c, x in parts)), order)
    fact = (le if parts[1:] else eq)(whole, add(*(apply("abs", c) * norm(x, order) for c, x in parts)))
    is_norm = order_is_a_norm(order)
    return Reduction(goal, (goal.showing(unfold(is_norm)), goal.assuming(unfold(fact))), "the triangle inequality")


def are_dual(p: Term, q: Term) -> Term:
    if "norm" in (p.sort.kind, q.sort.kind):
        return TRUE if any(a.op == "dual" and a.operand is b for a, b in ((p, q), (q, p))) else FALSE
    if OO in (p, q):
        return FALSE if p is q else eq(q if p is OO else p, 1)
    return unfold(conjunction(lt(1, p), lt(1, q), eq(p + q, p * q)))


def with_hoelder(goal: Goal, x: Term, p: Term, y: Term, q: Term) -> Reduction:
    """The size of <x, y> is at most the product of dual norms."""
    well_formed(goal, norm(x, p), norm(y, q))
    product, bound = unfold(apply("dot", x, y)), norm(x, p) * norm(y, q)
    subgoals = goal.showing(are_dual(p, q)), goal.assuming(le(product, bound), le(-product, bound))
    return Reduction(goal, subgoals, "Cauchy-Schwarz" if p is TWO else "Hoelder's inequality")

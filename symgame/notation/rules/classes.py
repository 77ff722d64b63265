"""Classes of functions, as types and as conditions, and the calculus of a `def` of one vector."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from symgame.core.calculus import NoRule
from symgame.core.classes import AtPoint, divergence, inequality, is_subgradient
from symgame.core.continuity import convex_if
from symgame.core.gradients import Calculus, has_gradient
from symgame.core.matrix_operators import inheriting
from symgame.core.normal import bare, unfold
from symgame.core.terms import (
    ONE,
    OO,
    REAL,
    TRUE,
    ZERO,
    Sort,
    Term,
    apply,
    binder,
    conjunction,
    conjuncts,
    fresh_name,
    hidden_name,
    le,
    matrix_sort,
    named,
    names_in,
    substitute,
    subterms,
    var,
)
from symgame.core.types import TWO, ConvexClass, FunctionClass, Type, for_every
from symgame.errors import InputError
from symgame.notation.arrays import COLUMN
from symgame.notation.expressions import CALLS, NODES, Expressions, check_arity
from symgame.notation.meanings import Bound, Function
from symgame.notation.registry import NotSupported
from symgame.notation.rules.binders import optimum_over
from symgame.notation.rules.calls import applied
from symgame.notation.rules.domains import Domain, read_domain, read_order, settled
from symgame.notation.syntax import Node, as_domain
from symgame.notation.types import TYPES, USAGE, arguments_of

CONSTANTS = {
    "convex": (),
    "nonsmooth_convex": (),
    "differentiable": (),
    "twice_differentiable": (),
    "strongly_convex": ("mu",),
    "smooth_convex": ("L",),
    "smooth_strongly_convex": ("mu", "L"),
    "smooth": ("L",),
    "lipschitz": ("G",),
}
"""The constants of each class. One that has any may take a norm after them."""
for _name, _constants in CONSTANTS.items():
    _listed = ", ".join(("d", *_constants))
    USAGE[_name] = (f"{_name}({_listed})", *([f"{_name}({_listed}, p)"] if _constants else []))

NODES.refuse("on", "a class on a domain in this place", "write member(f, CLASS on K)")


def read_class(reader: Expressions, node: Node, bound: Bound) -> Type:
    name, (dimension, *arguments) = arguments_of(node)
    d, count = reader.size(dimension, bound), len(CONSTANTS[name])
    constants = [_constant(reader, part, bound) for part in arguments[:count]]
    orders = [read_order(reader, part, bound, d) for part in arguments[count:]]
    values = dict(zip(CONSTANTS[name], constants))
    typed, order = f"{name}({', '.join(map(str, (d, *constants, *orders)))})", (*orders, TWO)[0]
    high, sort = values.get("L") or values.get("G") or OO, Sort("function", d)
    if "convex" not in name:
        return FunctionClass(typed, sort, high=high, sizes=(d,), structure=name, order=order)
    structure = "nonsmooth" if name == "nonsmooth_convex" else ""
    return ConvexClass(typed, sort, values.get("mu", ZERO), high, sizes=(d,), structure=structure, order=order)


def _constant(reader: Expressions, node: Node, bound: Bound) -> Term:
    term = reader.term(node, bound)
    if not term.is_scalar:
        raise InputError(f"expected a scalar, but {term} is {term.sort}", node.place)
    return unfold(term)


TYPES.rule(*CONSTANTS)(lambda reader, node: settled(reader, read_class(reader, node, {})))


def _call(reader: Expressions, function: Node, bound: Bound) -> AtPoint:
    """A declared or defined function, as something to call."""
    return lambda x: reader.term(Node("call", (function, Node("term", value=x)), place=function.place), bound)


def _variable(reader: Expressions, hint: str, sort: Sort, bound: Bound, *used: Term) -> Term:
    """A column that no name in force can be confused with."""
    taken = names_in(*bound.values(), *used)
    x = var(fresh_name(hidden_name(hint), taken), sort)
    reader.defined_axes[x.name] = COLUMN
    return x


def _as_formula(reader: Expressions, word: str, function: Node, point: Term, bound: Bound) -> tuple[Term, Term]:
    """A new variable of a point's size, and the value of a `def` there."""
    if point.shape[1] is not ONE or not (point.is_scalar or point.is_matrix):
        raise InputError(f"{word} takes a column, but {point} is {point.sort}")
    x = _variable(reader, "z", matrix_sort(point.shape[0]), bound, point)
    body = unfold(_call(reader, function, bound)(x))
    if not body.is_scalar:
        raise InputError(f"{word} takes a function with scalar values, but those of {function.value} are {body.sort}")
    return x, body


def _derivative(reader: Expressions, word: str, function: Node, point: Term, bound: Bound) -> Term:
    """The gradient or the Hessian of a `def`. It is refused if a rule might fail where there is a derivative."""
    x, body = _as_formula(reader, word, function, point, bound)
    calculus = Calculus(x, reader.scope)
    try:
        value, condition = (calculus.gradient if word == "grad" else calculus.hessian)(bare(body))
    except NoRule as error:
        raise NotSupported.of(f"this {word}", f"{error}, so write it out") from None
    limits = [part.condition for part in subterms(body) if part.op == "provided" and x.name in part.condition.free]
    if calculus.has_kinks or any(limit.op != "eq" or limit.left is not limit.right for limit in limits):
        raise NotSupported.of(
            f"{word} of a def that may not be differentiable", "write subgrad, or the formula where it is smooth"
        )
    meaning = inheriting(body, value if condition is TRUE else apply("provided", condition, value))
    return named(word, substitute(meaning, {x: point}), named(function.value, ZERO), point)


def _gradient(reader: Expressions, function: Node, bound: Bound) -> AtPoint:
    if isinstance(reader.lookup(function, bound), Function):
        return lambda x: _derivative(reader, "grad", function, x, bound)
    f = reader.term(function, bound)
    if f.sort.kind != "function" or not has_gradient(reader.class_of(f)):
        raise NotSupported.of(f"a class with a gradient for {f}", f"declare it as in: let {f}: differentiable(d)")
    return lambda x: apply("grad", f, x)


def _is_of_a_def(reader: Expressions, node: Node, bound: Bound) -> bool:
    return len(node.parts) > 1 and isinstance(reader.lookup(node.parts[1], bound), Function)


@CALLS.rule("grad", "hessian", "bregman", when=_is_of_a_def)
def _of_a_def(reader: Expressions, node: Node, bound: Bound) -> Term:
    head, function, *arguments = node.parts
    check_arity(head.value, 1 + len(arguments))
    points = [reader.term(argument, bound) for argument in arguments]
    if head.value != "bregman":
        return _derivative(reader, head.value, function, points[0], bound)
    meaning = divergence(_call(reader, function, bound), _gradient(reader, function, bound), *points)
    return named("bregman", meaning, named(function.value, ZERO), *points)


@CALLS.rule("subgrad", when=_is_of_a_def)
def _subgradient(reader: Expressions, node: Node, bound: Bound) -> Term:
    """Any element of the subdifferential. That of a convex function with no kink is its gradient."""
    _, function, *arguments = node.parts
    check_arity("subgrad", 1 + len(arguments))
    point = reader.term(arguments[0], bound)
    z, value = _as_formula(reader, "subgrad", function, point, bound)
    if convex_if(bare(value), z, reader.scope) is TRUE:
        with suppress(NotSupported):
            return _derivative(reader, "grad", function, point, bound)
    g = _variable(reader, "g", z.sort, bound, point, value)
    meaning = optimum_over("argmin", g, Domain(Type("", g.sort)), is_subgradient(g, point, z, value), ZERO)
    return named("subgrad", meaning, named(function.value, ZERO), point)


def _needs_an_optimum(reader: Expressions, node: Node, bound: Bound) -> bool:
    """Whether `conj` or `prox` is of a function that has no closed form for it."""
    if len(node.parts) < 3 or _is_of_a_def(reader, node, bound):
        return len(node.parts) >= 3
    f = reader.term(node.parts[1], bound)
    kind = reader.class_of(f) if f.sort.kind == "function" else None
    has_kinks = kind is not None and kind.structure == "nonsmooth" and node.parts[0].value == "prox"
    return has_kinks or isinstance(kind, FunctionClass)


@CALLS.rule("conj", "prox", when=_needs_an_optimum)
def _by_an_optimum(reader: Expressions, node: Node, bound: Bound) -> Term:
    head, function, *arguments = node.parts
    operands = [reader.term(argument, bound) for argument in arguments]
    y, *steps = operands if head.value == "conj" or operands[1:] else (*operands, ONE)
    check_arity(head.value, 2 + len(steps))
    z = _variable(reader, "z", matrix_sort(y.shape[0]), bound, *operands)
    value, everywhere = _call(reader, function, bound)(z), Domain(Type("", z.sort))
    if head.value == "conj":
        meaning = optimum_over("sup", z, everywhere, TRUE, apply("dot", y, z) - value)
    else:
        objective = value + apply("norm", z - y, 2) ** 2 / (2 * steps[0])
        meaning = apply("provided", apply("lt", 0, steps[0]), optimum_over("argmin", z, everywhere, TRUE, objective))
    is_def = _is_of_a_def(reader, node, bound)
    return named(
        head.value, meaning, named(function.value, ZERO) if is_def else reader.term(function, bound), *operands
    )


@CALLS.rule("proj", when=lambda reader, node, bound: len(node.parts) == 4)
def _weighted_projection(reader: Expressions, node: Node, bound: Bound) -> Term:
    region, x, A = (reader.term(part, bound) for part in node.parts[1:])
    applied(reader, "proj", region, x)
    z = _variable(reader, "z", matrix_sort(x.shape[0]), bound, region, x, A)
    domain = read_domain(reader, node.parts[1], bound)
    nearest = optimum_over("argmin", z, domain, TRUE, (z - x).T * (A * (z - x)))
    is_definite = conjunction(apply("loewner", apply("zeros", *A.shape), A), apply("invertible", A))
    return named("proj", apply("provided", is_definite, nearest), region, x, A)


def _names_a_class(reader: Expressions, node: Node, bound: Bound) -> bool:
    last = node.parts[-1].parts[0] if node.parts[-1].kind == "on" else node.parts[-1]
    head = last.parts[0] if last.kind == "call" else last
    return len(node.parts) == 3 and head.value in CONSTANTS and reader.lookup(head, bound) is None


@CALLS.rule("member", when=_names_a_class)
def _in_a_class(reader: Expressions, node: Node, bound: Bound) -> Term:
    """The class's inequality, at each two points."""
    _, function, last = node.parts
    kind = read_class(reader, last.parts[0] if last.kind == "on" else last, bound)
    sort = matrix_sort(kind.sort.rows)
    domain = read_domain(reader, as_domain(last.parts[1]), bound) if last.kind == "on" else Domain(Type("", sort))
    if domain.kind.sort != sort:
        raise InputError(f"the points of this domain are {domain.kind.sort}, but those of {kind.name} are {sort}")
    u, v = (_variable(reader, hint, sort, bound, *kind.parameters) for hint in "uv")
    condition = _at_two_points(reader, kind, function, u, v, bound)
    for x in (v, u):
        low, high, data, inside = domain.bounds(x)
        condition = binder(
            "all", x, low, high, condition if inside is TRUE else apply("implies", inside, condition), data
        )
    constants = conjuncts(unfold(replace(kind, sizes=()).has_values))
    is_plain = [
        part.op == "le" and part.left.op == part.right.op == "num" and part.left.value <= part.right.value
        for part in constants
    ]
    return conjunction(*(part for part, plain in zip(constants, is_plain) if not plain), condition)


def _at_two_points(reader: Expressions, kind: Type, function: Node, u: Term, v: Term, bound: Bound) -> Term:
    value = _call(reader, function, bound)
    if kind.structure == "twice_differentiable":
        raise NotSupported.of("member(f, twice_differentiable(d))", "declare f with that class")
    if kind.structure == "nonsmooth":
        s = var(hidden_name("s"))
        jensen = le(value(s * u + (1 - s) * v), s * value(u) + (1 - s) * value(v))
        return for_every(s, Type("", REAL, ZERO, ONE), jensen)
    gradient = value if kind.structure == "lipschitz" else _gradient(reader, function, bound)
    return inequality(kind, value, gradient, u, v)

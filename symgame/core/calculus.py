"""Derivatives of unfolded scalar terms, with the conditions under which they are right.

A part that does not mention the variable is a constant, so the variable must be one on which no defined sequence in
the term depends (see `Scope.depends`). A fresh name always is.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symgame.core.duties import domain
from symgame.core.normal import unfold
from symgame.core.terms import (
    INT,
    ONE,
    OO,
    TRUE,
    ZERO,
    Term,
    add,
    apply,
    binder,
    conjunction,
    disjunction,
    forall,
    implication,
    le,
    lt,
    mul,
    ne,
    negation,
    rebuild,
)

SLOPES: dict[str, Callable[[Term], Term]] = {
    "exp": lambda u: apply("exp", u),
    "log": lambda u: 1 / u,
    "log2": lambda u: 1 / (u * apply("log", 2)),
    "sqrt": lambda u: 1 / (2 * apply("sqrt", u)),
    "sin": lambda u: apply("cos", u),
    "cos": lambda u: -apply("sin", u),
    "tan": lambda u: 1 / apply("cos", u) ** 2,
    "sinh": lambda u: apply("cosh", u),
    "cosh": lambda u: apply("sinh", u),
    "tanh": lambda u: 1 - apply("tanh", u) ** 2,
    "atan": lambda u: 1 / (1 + u**2),
    "lambertw": lambda u: 1 / (u + apply("exp", apply("lambertw", u))),
    "abs": lambda u: apply("sign", u),
    "neg": lambda u: -ONE,
} | dict.fromkeys(("sign", "floor", "ceil"), lambda u: ZERO)
CONTINUOUS = (SLOPES.keys() - {"sign", "floor", "ceil"}) | {"add", "mul", "div", "pow", "max", "min"}


class NoRule(Exception):
    """The variable stands inside something that this calculus has no rule for."""

    def __init__(self, term: Term) -> None:
        super().__init__(f"there is no rule of calculus for {term}")


class Derivative(NamedTuple):
    """At each point where `condition` holds, the term is differentiable and its derivative is `value`."""

    value: Term
    condition: Term


def derivative(term: Term, variable: Term) -> Derivative:
    """The derivative in one real variable. It raises `NoRule` for matrices, means, limits and factorials."""
    done: dict[Term, Derivative] = {}

    def visit(term: Term) -> Derivative:
        if term not in done:
            done[term] = rule(term)
        return done[term]

    def rule(term: Term) -> Derivative:
        op, args = term.op, term.args
        if not term.is_scalar:
            raise NoRule(term)
        if term is variable or variable.data not in term.free:
            return Derivative(ONE if term is variable else ZERO, TRUE)
        if op == "ite":
            test, (a, if_so), (b, if_not) = args[0], visit(args[1]), visit(args[2])
            guarded = implication(test, if_so), implication(negation(test), if_not)
            return Derivative(apply("ite", test, a, b), conjunction(steady(test), *guarded))
        if op in ("max", "min"):
            a, b = args[0], rebuild(term, args[1:]) if len(args) > 2 else args[-1]
            return visit(a if a is b else apply("ite", le(b, a) if op == "max" else le(a, b), a, b))
        if op == "sum" and args[2] is not OO and variable.data not in args[1].free | args[2].free:
            index, low, high, body = args
            each = visit(body)
            return Derivative(binder("sum", index, low, high, each.value), forall(index, low, high, each.condition))
        if op not in SLOPES and op not in CONTINUOUS:
            raise NoRule(term)
        inner = [visit(arg) for arg in args]
        parts = [_product(_partial(term, k), d.value) for k, d in enumerate(inner) if d.value is not ZERO]
        return Derivative(add(*parts), conjunction(*(d.condition for d in inner), _smooth(term, variable)))

    def steady(test: Term) -> Term:
        """A condition under which the test has one truth value near the point."""
        if variable.data not in test.free:
            return TRUE
        if test.op in ("and", "or", "not", "iff"):
            return conjunction(*map(steady, test.args))
        if test.op not in ("eq", "le", "lt"):
            raise NoRule(test)
        return conjunction(*(visit(side).condition for side in test.args), ne(*test.args))

    return Derivative(*map(unfold, visit(term)))


def _product(*factors: Term) -> Term:
    return ZERO if ZERO in factors else mul(*(factor for factor in factors if factor is not ONE))


def _partial(term: Term, k: int) -> Term:
    """The derivative of one operator in its k-th operand."""
    match term.op, term.args:
        case "add", _:
            return ONE
        case "mul", args:
            return _product(*args[:k], *args[k + 1 :])
        case "div", (a, b):
            return -a / b**2 if k else 1 / b
        case "pow", (a, b):
            lower = unfold(b - 1)
            return (
                term * apply("log", a) if k else _product(b, ONE if lower is ZERO else a if lower is ONE else a**lower)
            )
    return SLOPES[term.op](term.args[0])


def _smooth(term: Term, variable: Term) -> Term:
    """An open set of operands on which one operator is differentiable."""
    u = term.args[0]
    match term.op:
        case "sqrt":
            return lt(0, u)
        case "abs" | "sign":
            return ne(u, 0)
        case "floor" | "ceil":
            return ne(apply("floor", u), u)
        case "lambertw":
            return lt(-apply("exp", -1), u)
        case "pow":
            n = term.args[1]
            if n.sort != INT or variable.data in n.free:
                return lt(0, u)
            return domain(term) if n.op == "num" else disjunction(le(1, n), ne(u, 0))
    return domain(term)


def continuous(term: Term, variable: Term) -> Term:
    """A condition such that the term is continuous on any interval of the variable throughout which it holds."""
    if term is variable or variable.data not in term.free:
        return TRUE
    if term.op not in CONTINUOUS or not term.is_scalar:
        raise NoRule(term)
    own = domain(term)
    if term.op == "pow" and term.args[1].op != "num":
        base, exponent = term.args
        own = disjunction(_smooth(term, variable), conjunction(le(0, base), lt(0, exponent)))
    return conjunction(*(continuous(arg, variable) for arg in term.args), unfold(own))

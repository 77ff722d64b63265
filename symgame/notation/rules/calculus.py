"""`diff(EXPR, x)`, by the rules of calculus. It is undefined where a rule does not apply."""

from __future__ import annotations

from symgame.core.calculus import Derivative, NoRule, derivative
from symgame.core.gradients import Calculus
from symgame.core.matrix_operators import inheriting
from symgame.core.normal import bare, unfold
from symgame.core.terms import (
    INT,
    REAL,
    Term,
    apply,
    named,
    substitute,
)
from symgame.errors import InputError
from symgame.notation.expressions import CALLS, Expressions
from symgame.notation.meanings import Bound
from symgame.notation.registry import NotSupported
from symgame.notation.syntax import Node


@CALLS.rule("diff")
def _derivative(reader: Expressions, node: Node, bound: Bound) -> Term:
    """In the body of a `def`, the arguments are values: only the named variable varies."""
    _, *arguments = node.parts
    point = reader.lookup(arguments[1], bound) if len(arguments) == 2 else None
    if not isinstance(point, Term) or not point.is_scalar or (arguments[1].value not in bound and point.op != "var"):
        raise InputError("write diff(EXPR, x), where x is a declared real or a parameter")
    expression, name = arguments[0], arguments[1].value
    if name in bound:
        x, inner = reader.bind(name, REAL, bound)
        return substitute(_slope(reader, reader.term(expression, inner), x), {x: point})
    moving = [value for value in bound.values() if point.name in reader.scope.depends(value.free)]
    held = {value: reader.placeholder(value) for value in moving if value.sort.kind != "function"}
    written = reader.term(expression, {parameter: held.get(value, value) for parameter, value in bound.items()})
    slope = _slope(reader, written, point)
    if held:
        return substitute(slope, {variable: value for value, variable in held.items()})
    return named("diff", slope, written, point)


def _slope(reader: Expressions, written: Term, x: Term) -> Term:
    body = unfold(written)
    reader.insist(
        lambda: x.sort != INT and x.name not in reader.scope.hidden(body),
        f"diff cannot vary {x}: it is a whole number, or a defined sequence or a probability depends on it",
    )
    try:
        value, condition = _by_rules(reader, bare(body), x)
    except NoRule as error:
        raise NotSupported.of("this derivative", f"{error}, so write it out") from None
    return inheriting(body, apply("provided", condition, value))


def _by_rules(reader: Expressions, body: Term, x: Term) -> Derivative:
    """The calculus of matrices and declared functions takes over where that of scalars has no rule."""
    try:
        return derivative(body, x)
    except NoRule:
        if not body.is_scalar:
            raise
        return Calculus(x, reader.scope).gradient(body)

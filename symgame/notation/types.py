"""The types that can follow `let x:`."""

from __future__ import annotations

from difflib import get_close_matches

from symgame.core.normal import unfold
from symgame.core.terms import (
    INT,
    MINUS_OO,
    ONE,
    OO,
    REAL,
    ZERO,
    Sort,
    Term,
    matrix_sort,
)
from symgame.core.types import SCALAR_TYPES, ConvexClass, FiniteLaw, StructuredArray, Type
from symgame.errors import InputError, Place
from symgame.notation.expressions import Expressions
from symgame.notation.registry import Table
from symgame.notation.syntax import Node

__all__ = ["SCALAR_TYPES", "TYPES", "USAGE", "arguments_of", "parameter", "read_type"]

SQUARE = ("stochastic", "symmetric", "psd", "pd", "invertible")
USAGE: dict[str, tuple[str, ...]] = {
    **{name: (f"{name}(d)",) for name in ("vector", "simplex", *SQUARE)},
    "matrix": ("matrix(m, n)",),
    "convex_set": ("convex_set(d)",),
    "bernoulli": ("bernoulli(p)",),
    "discrete": ("discrete([0, 1, 5], [p, q, 1 - p - q])",),
}
"""How each type with parameters is typed. The Python interface offers the same names."""

TYPES: Table[[Expressions, Node], Type] = Table()
"""By the type's name; by the kind of its tree, such as `interval`, if it has none; `declared` for a declared name."""


def read_type(node: Node, reader: Expressions) -> Type:
    """The meaning of a type: a name, a call such as `psd(d)`, an interval, or a range of integers."""
    key = _key(reader, node)
    try:
        if rule := TYPES.find(key, reader, node):
            return rule(reader, node)
    except InputError as error:
        error.place = node.place if error.place == Place() else error.place
        raise
    near = get_close_matches(key, [*SCALAR_TYPES, *USAGE], 1, 0.5) if _head(node).kind == "name" else []
    known = ", ".join([*SCALAR_TYPES, *(forms[0] for forms in USAGE.values())])
    hint = f"did you mean {USAGE.get(near[0], near)[0]}?" if near else f"the types are {known}"
    raise InputError(f"this is not a type; {hint}", node.place)


def _head(node: Node) -> Node:
    return node.parts[0] if node.kind in ("call", "index") else node


def _key(reader: Expressions, node: Node) -> str:
    head = _head(node)
    if head.kind != "name":
        return node.kind
    if node.kind != "call" and head.value not in SCALAR_TYPES and reader.lookup(head, {}) is not None:
        return "declared"
    is_a_kind = head.value in ("interval", "range", "process", "timed", "declared")
    return "" if is_a_kind or node.kind == "index" else head.value


def parameter(reader: Expressions, node: Node, endless: bool = False) -> Term:
    """A scalar in a type, which may be infinite if `endless`."""
    term = reader.end(node) if endless else reader.term(node)
    if not term.is_scalar:
        raise InputError(f"expected a scalar, but {term} is {term.sort}", node.place)
    return reader.settled(unfold(term), "a type")


def arguments_of(node: Node) -> tuple[str, tuple[Node, ...]]:
    """A type's name and arguments, once their number is seen to fit its `USAGE`."""
    name, arguments = _head(node).value, node.parts[1:]
    if all(form.count(",") + 1 != len(arguments) for form in USAGE[name]):
        raise InputError(f"write {' or '.join(USAGE[name])}")
    return name, arguments


def _typed(name: str, *parameters: Term) -> str:
    return f"{name}({', '.join(map(str, parameters))})"


@TYPES.rule(*SCALAR_TYPES)
def _scalar(reader: Expressions, node: Node) -> Type:
    if node.kind != "name":
        raise InputError(f"this is not a type; did you mean {_head(node).value}?")
    return SCALAR_TYPES[node.value]


@TYPES.rule("interval", "range")
def _between(reader: Expressions, node: Node) -> Type:
    low, high = (parameter(reader, end, endless=True) for end in node.parts)
    if low is OO or high is MINUS_OO:
        raise InputError("this range is empty")
    if node.kind == "range":
        return Type(f"{low}..{high}", INT, low, high)
    low_open, high_open = node.value
    return Type(f"{'(' if low_open else '['}{low}, {high}{')' if high_open else ']'}", REAL, low, high, node.value)


@TYPES.rule("bernoulli")
def _bernoulli(reader: Expressions, node: Node) -> Type:
    name, (bias,) = arguments_of(node)
    p = parameter(reader, bias)
    return FiniteLaw(_typed(name, p), INT, outcomes=((ONE, p), (ZERO, 1 - p)))


@TYPES.rule("discrete")
def _discrete(reader: Expressions, node: Node) -> Type:
    arguments = node.parts[1:]
    lists = [[parameter(reader, item) for item in part.parts] for part in arguments if part.kind == "list"]
    if len(arguments) != 2 or len(lists) != 2 or len(lists[0]) != len(lists[1]):
        raise InputError(f"write the values and their probabilities, as in {USAGE['discrete'][0]}")
    values, probabilities = lists
    if any(value.op != "num" for value in values):
        raise InputError("the values must be numbers; write a + b*X for a random X with other values")
    sort = INT if all(value.sort == INT for value in values) else REAL
    return FiniteLaw(f"discrete({values}, {probabilities})", sort, outcomes=tuple(zip(values, probabilities)))


@TYPES.rule("vector", "matrix", "simplex", *SQUARE)
def _array(reader: Expressions, node: Node) -> Type:
    name, arguments = arguments_of(node)
    given = tuple(map(reader.size, arguments))
    sizes = given * 2 if name in SQUARE else given
    if name in ("vector", "matrix"):
        return Type(_typed(name, *given), matrix_sort(*sizes), sizes=sizes)
    return StructuredArray(_typed(name, *given), matrix_sort(*sizes), sizes=sizes, structure=name)


@TYPES.rule("convex_set")
def _convex_set(reader: Expressions, node: Node) -> Type:
    """A set is kept as the function whose gradient is the projection on it, which is 1-smooth."""
    name, (dimension,) = arguments_of(node)
    d = reader.size(dimension)
    return ConvexClass(_typed(name, d), Sort("function", d), ZERO, ONE, sizes=(d,), structure="set")

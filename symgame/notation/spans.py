"""The values that an expression with `O(...)` or `o(...)` in it can take, by interval arithmetic.

Each `O` varies on its own and the operations are continuous, so the ends of each interval are exact.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce

from symgame.core.records import record
from symgame.core.terms import ZERO, Term, add, apply, conjunction, le
from symgame.errors import InputError
from symgame.notation.expressions import NODES, Expressions
from symgame.notation.meanings import Bound
from symgame.notation.registry import NotSupported
from symgame.notation.syntax import Node

ERROR_TERMS = ("O", "o")


@record
class Ball:
    """The values that differ from the centre by at most the sum of each constant times its size."""

    centre: Term
    sizes: dict[Term, Term] = field(default_factory=dict)

    @property
    def radius(self) -> Term:
        return add(*(apply("mul", constant, size) for constant, size in self.sizes.items()))

    @property
    def low(self) -> Term:
        return self.centre - self.radius if self.sizes else self.centre

    @property
    def high(self) -> Term:
        return _plus(self.centre, self.radius)


@record
class Interval:
    low: Term
    high: Term


Span = Ball | Interval


def called(reader: Expressions, node: Node) -> str:
    """The built-in name that a tree calls; empty if it is no such call."""
    if node.kind != "call" or node.parts[0].kind != "name" or node.parts[0].value in reader.names:
        return ""
    return str(node.parts[0].value)


def calls(reader: Expressions, node: Node, *names: str) -> bool:
    return called(reader, node) in names or any(calls(reader, part, *names) for part in node.parts)


def scalar(reader: Expressions, node: Node, bound: Bound) -> Term:
    term = reader.term(node, bound)
    if not term.is_scalar:
        raise InputError(f"an order of growth compares scalars, but {term} is {term.sort}; take its norm", node.place)
    return term


def argument(node: Node) -> Node:
    if len(node.parts) != 2:
        raise InputError(f"{node.parts[0].value} takes one argument", node.place)
    return node.parts[1]


def compared(op: str, left: Span, right: Span) -> Term:
    """That for each value on the left, some value on the right stands in the relation `eq`, `le` or `ge` to it."""
    if isinstance(left, Ball) and isinstance(right, Ball):
        gap = left.centre if right.centre is ZERO else left.centre - right.centre
        excess = {"eq": ZERO if gap is ZERO else apply("abs", gap), "le": gap, "ge": -gap}[op]
        return le(_plus(excess, left.radius), right.radius)
    below, above = le(left.high, right.high), le(right.low, left.low)
    return {"eq": conjunction(above, below), "le": below, "ge": above}[op]


@dataclass
class SpanReader:
    """`constant_of` gives the constant for `O` and for `o`."""

    reader: Expressions
    constant_of: Callable[[str], Term]

    def span(self, node: Node, bound: Bound) -> Span:
        if not calls(self.reader, node, *ERROR_TERMS):
            return Ball(scalar(self.reader, node, bound))
        name = called(self.reader, node)
        if name in ERROR_TERMS:
            return Ball(ZERO, {self.constant_of(name): apply("abs", scalar(self.reader, argument(node), bound))})
        if name == "exp":
            return _exponential(self.span(argument(node), bound))
        if name == "sum" and argument(node).kind == "for":
            return self._summed(node, bound)
        if node.kind in ("sum", "negative", "product", "power"):
            return _combined(node, [self.span(part, bound) for part in node.parts])
        raise _unsupported(node)

    def _summed(self, node: Node, bound: Bound) -> Ball:
        """The sum of the centres, and of the sizes."""

        def total(piece: Callable[[Ball], Term]) -> Term:
            return self.reader.term(replace(node, parts=(node.parts[0], inside(node.parts[1], piece))), bound)

        def inside(loop: Node, piece: Callable[[Ball], Term]) -> Node:
            if loop.kind not in ("for", "filter"):
                return Node("of_span", (loop,), (self, piece), loop.place)
            return replace(loop, parts=(inside(loop.parts[0], piece), *loop.parts[1:]))

        if calls(self.reader, node, "o"):
            raise _unsupported(node)
        constant = self.constant_of("O")
        return Ball(total(lambda ball: ball.centre), {constant: total(lambda ball: ball.sizes.get(constant, ZERO))})


@NODES.rule("of_span")
def _of_span(reader: Expressions, node: Node, bound: Bound) -> Term:
    spans, piece = node.value
    span = spans.span(node.parts[0], bound)
    if not isinstance(span, Ball):
        raise _unsupported(node)
    return piece(span)


def _unsupported(node: Node) -> NotSupported:
    instead = "it may stand in a sum, a product, a numerator or an exponent; else name the constant with 'for some C'"
    return NotSupported.of("O(...) in this place", instead, node.place)


def _combined(node: Node, parts: list[Span]) -> Span:
    if node.kind == "negative":
        return _negated(parts[0])
    if node.kind == "sum":
        return reduce(_added, (_negated(part) if sign == "-" else part for sign, part in zip(node.value, parts)))
    if node.kind == "power":
        base = _plain(parts[0], node)
        return _exponential(_multiplied(parts[1], Ball(apply("log", base))))
    result = parts[0]
    for sign, part in zip(node.value[1:], parts[1:]):
        result = _multiplied(result, part if sign == "*" else Ball(1 / _plain(part, node)))
    return result


def _plain(span: Span, node: Node) -> Term:
    if isinstance(span, Interval) or span.sizes:
        raise _unsupported(node)
    return span.centre


def _plus(a: Term, b: Term) -> Term:
    return add(*(part for part in (a, b) if part is not ZERO))


def _negated(a: Span) -> Span:
    return Ball(-a.centre, a.sizes) if isinstance(a, Ball) else Interval(-a.high, -a.low)


def _added(a: Span, b: Span) -> Span:
    if isinstance(a, Interval) or isinstance(b, Interval):
        return Interval(a.low + b.low, a.high + b.high)
    sizes = {c: _plus(a.sizes.get(c, ZERO), b.sizes.get(c, ZERO)) for c in a.sizes | b.sizes}
    return Ball(_plus(a.centre, b.centre), sizes)


def _multiplied(a: Span, b: Span) -> Span:
    if isinstance(a, Ball) and isinstance(b, Ball) and not (a.sizes and b.sizes):
        varying, factor = (a, b.centre) if a.sizes else (b, a.centre)
        centre = ZERO if varying.centre is ZERO and varying.sizes else a.centre * b.centre
        return Ball(centre, {c: size * apply("abs", factor) for c, size in varying.sizes.items()})
    corners = list(dict.fromkeys(x * y for x in (a.low, a.high) for y in (b.low, b.high)))
    return Interval(apply("min", *corners), apply("max", *corners))


def _exponential(a: Span) -> Interval:
    return Interval(apply("exp", a.low), apply("exp", a.high))

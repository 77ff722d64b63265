"""Hidden constants, orders of growth and limits as SymPy objects. SymPy never simplifies one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean
from sympy.printing.printer import Printer

from symgame.api.inputs import Operand, expression
from symgame.api.trees import READERS, Trees
from symgame.errors import InputError
from symgame.notation.syntax import ORDERS, Approach, Link, Node, call_by_name


class Growth(sp.Expr):
    """A call such as `O(B)`. It holds a symbol of its own, so that `O(B) - O(B)` does not cancel."""

    is_commutative = True

    @property
    def free_symbols(self) -> set[sp.Basic]:
        return set().union(*(operand.free_symbols for operand in self.args[2:]))

    def _sympystr(self, printer: Printer) -> str:
        name, _, *operands = self.args
        return f"{name}({', '.join(map(printer.doprint, operands))})"


class LimitOf(sp.Expr):
    """Its arguments are the body, the variable, the point that is approached, and the side."""

    is_commutative = True

    @property
    def free_symbols(self) -> set[sp.Basic]:
        body, x, point, _ = self.args
        return (body.free_symbols - {x}) | point.free_symbols


class UpToConstants(Boolean):
    """A relation that hides a constant, or a condition with a closer. Its first argument says which."""


def _growth(name: str, meaning: str) -> Callable[..., Growth]:
    def call(*operands: Operand) -> Growth:
        return Growth(Str(name), sp.Dummy(), *map(expression, operands))

    call.__name__, call.__doc__ = name, meaning
    return call


def _relation(op: str) -> Callable[[Operand, Operand], UpToConstants]:
    def relate(left: Operand, right: Operand) -> UpToConstants:
        return UpToConstants(Str(op), expression(left), expression(right))

    relate.__name__, relate.__doc__ = op, f"The condition `left {ORDERS[op]} right` of the claim notation."
    return relate


O = _growth("O", "Some value of size at most a constant times that of the operand.")  # noqa: E741
o = _growth("o", "As `O`, for every constant, each beyond its own threshold.")
Omega = _growth("Omega", "On the right of `sympy.Eq`: at least a constant times the operand, in size.")
Theta = _growth("Theta", "On the right of `sympy.Eq`: both `O` and `Omega`.")
polylog = _growth("polylog", "Some power of 1 plus the sizes of the operands' logarithms.")
lesssim, gtrsim, asymp, sim = map(_relation, ("lesssim", "gtrsim", "asymp", "sim"))


def _side(side: str) -> Str:
    if side not in ("", "+", "-"):
        raise InputError(f"a side is '+', '-' or '' for both, not {side!r}")
    return Str(side)


def _symbols(symbols: tuple[sp.Basic, ...]) -> tuple[sp.Basic, ...]:
    if not symbols or not all(isinstance(x, sp.Symbol | sp.MatrixSymbol | sp.IndexedBase) for x in symbols):
        raise InputError(f"expected symbols, not {symbols!r}")
    return symbols


def limit(body: Operand, x: sp.Symbol, point: Operand, side: str = "") -> LimitOf:
    """The limit as x tends to a point, from both sides unless `side` is "+" or "-". An integer x runs over integers."""
    return LimitOf(expression(body), *_symbols((x,)), expression(point), _side(side))


def for_some(condition: Operand, *constants: sp.Symbol) -> UpToConstants:
    """A conclusion that holds for some positive values of these symbols."""
    return UpToConstants(Str("some"), expression(condition), *_symbols(constants))


def eventually(condition: Operand, x: sp.Symbol, point: Operand = sp.oo, side: str = "") -> UpToConstants:
    """A conclusion that need hold only beyond a threshold, as x tends to a point."""
    return UpToConstants(Str("as"), expression(condition), *_symbols((x,)), expression(point), _side(side))


def with_fixed(condition: Operand, *symbols: sp.Basic) -> UpToConstants:
    """A conclusion whose constants and threshold may depend on these symbols."""
    return UpToConstants(Str("fixed"), expression(condition), *_symbols(symbols))


def _read_growth(trees: Trees, e: sp.Basic) -> Node:
    name, _, *operands = e.args
    return call_by_name(name.name, *map(trees.tree, operands))


def _read_limit(trees: Trees, e: sp.Basic) -> Node:
    body, x, point, side = e.args
    end, domain = trees.end(point), [Node("name", value="integer")] if x.is_integer else []
    with trees.inside(x, -sp.oo, sp.oo):
        return call_by_name("limit", Node("as", (trees.tree(body), end, *domain), Approach(trees.name(x), side.name)))


def _read_condition(trees: Trees, e: sp.Basic) -> Node:
    kind, first, others = e.args[0].name, e.args[1], list(e.args[2:])
    if kind in ORDERS:
        return Node("chain", tuple(map(trees.tree, (first, *others))), (Link(kind),))
    if kind == "some":
        return Node("some", (_without(trees, others, partial(trees.tree, first)),), tuple(map(trees.name, others)))
    if kind == "fixed":
        return Node("fixed", (trees.tree(first), *map(trees.mention, others)))
    x, point, side = others
    return Node("as", (trees.tree(first), trees.end(point)), Approach(trees.mention(x).value, side.name))


def _without(trees: Trees, bound: list[sp.Basic], read: Callable[[], Node]) -> Node:
    """A tree in which these symbols are not declared."""
    if not bound:
        return read()
    with trees.inside(bound[0], -sp.oo, sp.oo):
        return _without(trees, bound[1:], read)


READERS.update({Growth: _read_growth, LimitOf: _read_limit, UpToConstants: _read_condition})

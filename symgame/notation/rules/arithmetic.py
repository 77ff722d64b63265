"""Numbers, names, arithmetic, conditions, matrix literals and indices."""

from __future__ import annotations

from symgame.core.matrix_operators import entry
from symgame.core.terms import (
    ZERO,
    Term,
    add,
    apply,
    at,
    compare,
    conjunction,
    mul,
    num,
)
from symgame.errors import InputError, Place
from symgame.limits import MAX_DEPTH, MAX_SIZE
from symgame.notation.expressions import CONSTANTS, NODES, Expressions
from symgame.notation.meanings import Bound, Function, Indexed, LawName, SetName, SubsetName
from symgame.notation.registry import NotSupported
from symgame.notation.syntax import Node

NODES.rule("term")(lambda reader, node, bound: node.value)
NODES.rule("number")(lambda reader, node, bound: num(node.value))


@NODES.rule("name")
def _name(reader: Expressions, node: Node, bound: Bound) -> Term:
    name, meaning = node.value, reader.lookup(node, bound)
    if isinstance(meaning, Term):
        return meaning
    if isinstance(meaning, Function):
        raise InputError(f"{name} is a function; write {name}({', '.join(meaning.parameters)})")
    if isinstance(meaning, SetName | SubsetName):
        raise InputError(f"{name} is a set; it stands after 'for x in', as a type, or in member(x, {name})")
    if isinstance(meaning, LawName):
        raise InputError(f"{name} is a law; write let z: {name}, or E(EXPR for z ~ {name})")
    if meaning:
        raise InputError(f"{name} is a sequence; give an index, as in {name}[t]")
    if name in CONSTANTS:
        return CONSTANTS[name]
    if name == "oo":
        raise InputError("oo can only be a norm's order or the end of a range")
    usual = {"e": "for Euler's number write exp(1)", "I": "for the identity write I(d)"}
    raise reader.undeclared(node, bound, usual.get(name, ""))


@NODES.rule("sum")
def _sum(reader: Expressions, node: Node, bound: Bound) -> Term:
    parts = [reader.term(part, bound) for part in node.parts]
    signed = [-part if sign == "-" else part for sign, part in zip(node.value, parts)]
    return add(*signed)


@NODES.rule("product")
def _product(reader: Expressions, node: Node, bound: Bound) -> Term:
    result, *factors = (reader.term(part, bound) for part in node.parts)
    if factors and "/" not in node.value and all(factor.is_scalar for factor in (result, *factors)):
        return mul(result, *factors)
    if len(factors) >= MAX_SIZE:
        raise InputError(f"a product with a quotient or a matrix in it may have at most {MAX_SIZE} factors")
    for sign, part, factor in zip(node.value[1:], node.parts[1:], factors):
        result = _with_factor(result, sign, factor, part.place)
        if result.depth > MAX_DEPTH:
            break
    return result


def _with_factor(product: Term, sign: str, factor: Term, place: Place) -> Term:
    if sign == "/" and factor.is_matrix:
        raise InputError(f"cannot divide by {factor} ({factor.sort}); multiply by inv({factor})", place)
    try:
        return product * factor if sign == "*" else product / factor
    except InputError as error:
        raise type(error)(error.message, place) from None


@NODES.rule("negative")
def _negative(reader: Expressions, node: Node, bound: Bound) -> Term:
    return -reader.term(node.parts[0], bound)


@NODES.rule("transpose")
def _transpose(reader: Expressions, node: Node, bound: Bound) -> Term:
    value = reader.term(node.parts[0], bound)
    if reader.is_array(value):
        return apply("transpose", value)
    if node.value == "ᵀ" and value.op != "matmul":
        raise InputError(f"{value} is a scalar, so ᵀ is no transpose; for a power, write ^T")
    return value.T


@NODES.rule("power")
def _power(reader: Expressions, node: Node, bound: Bound) -> Term:
    base, exponent = reader.term(node.parts[0], bound), node.parts[1]
    unsigned = exponent.parts[0] if exponent.kind == "negative" else exponent
    if unsigned.kind == "transpose" and reader.is_array(base):
        raise InputError("this ' would transpose the exponent; write (A^k)'", unsigned.place)
    return base ** reader.term(exponent, bound)


@NODES.rule("and", "or", "not", "iff", "implies")
def _connective(reader: Expressions, node: Node, bound: Bound) -> Term:
    parts = [reader.term(part, bound) for part in node.parts]
    return conjunction(apply("and", *parts)) if node.kind == "and" else apply(node.kind, *parts)


@NODES.rule("if")
def _if(reader: Expressions, node: Node, bound: Bound) -> Term:
    return apply("ite", *(reader.term(part, bound) for part in node.parts))


@NODES.rule("filter")
def _filter(reader: Expressions, node: Node, bound: Bound) -> Term:
    raise NotSupported.of("a filter here", "write: A if CONDITION else B")


@NODES.rule("chain")
def _chain(reader: Expressions, node: Node, bound: Bound) -> Term:
    sides = [reader.term(side, bound) for side in node.parts]
    links = []
    for link, left, right in zip(node.value, sides, sides[1:]):
        try:
            links.append(compare(link.op, left, right))
        except InputError as error:
            raise type(error)(error.message, link.place) from None
    return conjunction(*links)


@NODES.rule("list")
def _list(reader: Expressions, node: Node, bound: Bound) -> Term:
    if len(node.parts) == 1 and node.parts[0].kind == "for":
        raise InputError("square brackets take no 'for'; for a vector, write vec(EXPR for i in 1..d)", node.place)
    rows = [part.parts if part.kind == "list" else (part,) for part in node.parts]
    if any(len(row) != len(rows[0]) for row in rows):
        raise InputError("the rows of this matrix have different lengths")
    grid = [[reader.term(cell, bound) for cell in row] for row in rows]

    def sized(i: int, j: int) -> Term:
        """A plain 0 takes its size from its row and its column."""
        beside = next((cell for cell in grid[i] if cell is not ZERO), ZERO)
        above = next((row[j] for row in grid if row[j] is not ZERO), ZERO)
        zeros = apply("zeros", beside.shape[0], above.shape[1])
        return zeros if grid[i][j] is ZERO and zeros.is_matrix else grid[i][j]

    cells = [sized(i, j) for i in range(len(grid)) for j in range(len(grid[0]))]
    if len(cells) == 1 and not cells[0].is_scalar:
        return cells[0]
    return apply("block", *cells, data=(len(grid), len(grid[0])))


@NODES.rule("index")
def _index(reader: Expressions, node: Node, bound: Bound) -> Term:
    base, *rest = node.parts
    indices = [reader.term(index, bound) for index in rest]
    if not all(index.is_scalar for index in indices):
        raise InputError("an index must be a whole number")
    meaning = reader.lookup(base, bound)
    if isinstance(meaning, Indexed):
        if len(indices) != meaning.arity:
            raise InputError(f"{base.value} takes {meaning.arity} index(es) here, not {len(indices)}")
        return at(base.value, meaning.sort, *indices)
    if base.kind == "name" and meaning is None:
        raise reader.undeclared(base, bound, f"add a line such as: let {base.value}[1..T]: real")
    value = reader.term(base, bound)
    if value.is_scalar and value.op == "var" and not reader.is_array(value):
        raise InputError(f"{value} is a scalar; for a sequence write: let {value}[1..T]: real")
    return entry(value, *indices)


@NODES.rule("interval")
def _interval(reader: Expressions, node: Node, bound: Bound) -> Term:
    raise InputError("a vector is written in square brackets: [a, b]")


@NODES.rule("range")
def _range(reader: Expressions, node: Node, bound: Bound) -> Term:
    raise InputError("a range is not a value; it follows 'for t in', or stands in a let")

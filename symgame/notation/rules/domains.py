"""What can follow `for x in`, and the types that name a set of values: sets, subsets, balls and norms."""

from __future__ import annotations

from collections.abc import Callable

from symgame.core.matrix_operators import within
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.terms import INT, MINUS_OO, ONE, OO, REAL, TRUE, Sort, Term, at, conjunction, eq, matrix_sort
from symgame.core.types import TWO, AnySet, Ball, Element, InConvexSet, Type, bounds_of
from symgame.errors import InputError
from symgame.notation.expressions import Expressions
from symgame.notation.meanings import Bound, SetName, SubsetName
from symgame.notation.registry import NotSupported
from symgame.notation.syntax import Node
from symgame.notation.types import TYPES, USAGE, arguments_of, read_type

USAGE["ball"] = ("ball(d, r)", "ball(d, r, p)")
USAGE["norm"] = ("norm(d)",)


@record
class Domain:
    """The values of a type that also meet a condition."""

    kind: Type
    condition: Callable[[Term], Term] = lambda x: TRUE

    def holds(self, x: Term) -> Term:
        return conjunction(self.kind.holds(x), self.condition(x))

    def bounds(self, x: Term) -> tuple[Term, Term, tuple[bool, bool] | None, Term]:
        """For a binder of x: its two ends, its data, and the condition that the ends leave unsaid."""
        low, high, data, rest = bounds_of(self.kind, x)
        return low, high, data, conjunction(rest, self.condition(x))


def read_domain(reader: Expressions, node: Node, bound: Bound) -> Domain:
    """Unlike a declared type, a domain may depend on the indices that stand round it."""
    head = node.parts[0] if node.kind in ("call", "index") else node
    if node.kind in ("range", "interval"):
        return Domain(_between(reader, node, bound))
    if subset := subset_of(reader, node, bound):
        return subset
    if node.kind != "call" and reader.lookup(head, bound) is not None:
        return Domain(_members(reader, node, bound))
    kind = _ball(reader, node, bound) if node.kind == "call" and head.value == "ball" else read_type(node, reader)
    if kind.is_random or isinstance(kind, AnySet) or kind.sort.kind not in ("int", "real", "matrix"):
        raise NotSupported.of(f"{kind.name} as a domain", "declare such a name with let", node.place)
    return Domain(kind)


def _between(reader: Expressions, node: Node, bound: Bound) -> Type:
    low, high = (reader.end(end, bound) for end in node.parts)
    if low is OO or high is MINUS_OO:
        raise InputError(f"this {node.kind} is empty", node.place)
    return Type("", INT, low, high) if node.kind == "range" else Type("", REAL, low, high, node.value)


def subset_of(reader: Expressions, node: Node, bound: Bound) -> Domain | None:
    """The members of a declared subset, if the tree names one."""
    head, *places = node.parts if node.kind == "index" else (node,)
    if not isinstance(reader.lookup(head, bound), SubsetName):
        return None
    *outer, (first, last) = reader.scope.declared[head.value].ranges
    if len(places) != len(outer):
        raise InputError(f"{head.value} takes {len(outer)} index(es); for its elements write member(t, S)", node.place)
    indices = [reader.term(place, bound) for place in places]
    return Domain(Type("", INT, first, last), lambda k: eq(at(head.value, INT, *indices, k), 1))


def is_member(x: Term, domain: Domain) -> Term:
    kind = domain.kind
    if kind.sort == INT and kind.low is not MINUS_OO:
        return conjunction(within(x, kind.low, kind.high), domain.condition(x))
    if x.sort != kind.sort and not (x.is_scalar and kind.sort == REAL):
        raise InputError(f"{x} is {x.sort}, but the members of this set are {kind.sort}")
    return domain.holds(x)


def _members(reader: Expressions, node: Node, bound: Bound) -> Type:
    meaning = reader.lookup(node, bound)
    if isinstance(meaning, SetName):
        return Element(node.value, Sort("element", meaning.term), sizes=(meaning.term,))
    region = unfold(reader.term(node, bound))
    if region.sort.kind != "function" or reader.class_of(region).structure != "set":
        raise InputError(f"{region} is {region.sort}, and no set; declare one, as in: let F: set", node.place)
    return InConvexSet(str(region), matrix_sort(region.sort.rows), sizes=(region.sort.rows,), region=region)


def read_order(reader: Expressions, node: Node, bound: Bound, d: Term) -> Term:
    """The norm in which a ball or a class is measured: a declared one, or an order p."""
    order = unfold(reader.end(node, bound))
    if order is MINUS_OO or not (order.is_scalar or order.sort == Sort("norm", d)):
        raise InputError(f"expected an order or a norm({d}), but {order} is {order.sort}", node.place)
    return order


def _ball(reader: Expressions, node: Node, bound: Bound) -> Type:
    _, (dimension, radius, *order) = arguments_of(node)
    d, r = reader.size(dimension, bound), unfold(reader.term(radius, bound))
    p = read_order(reader, order[0], bound, d) if order else TWO
    if not r.is_scalar:
        raise InputError(f"a radius is a scalar, but {r} is {r.sort}", radius.place)
    typed = f"ball({d}, {r}{'' if p is TWO else f', {p}'})"
    return Ball(typed, matrix_sort(d), sizes=(d,), order=p, radius=r)


def settled(reader: Expressions, kind: Type) -> Type:
    """A type for a declaration, whose parameters may depend only on the plain names above it."""
    for term in kind.parameters:
        reader.settled(term, "a type")
    return kind


TYPES.rule("ball")(lambda reader, node: settled(reader, _ball(reader, node, {})))
TYPES.rule("declared")(lambda reader, node: settled(reader, _members(reader, node, {})))


@TYPES.rule("set")
def _set(reader: Expressions, node: Node) -> Type:
    if node.kind != "name":
        raise InputError("set takes no arguments; for a set of indices write subset(1..T)")
    return AnySet("set", INT, ONE)


@TYPES.rule("norm")
def _norm(reader: Expressions, node: Node) -> Type:
    _, (dimension,) = arguments_of(node)
    d = reader.size(dimension)
    return Type(f"norm({d})", Sort("norm", d), sizes=(d,))

"""Hidden constants, orders of growth, limits, and the search for a constant.

A statement is read in two passes. The first marks the forms that stand where they have a meaning. The second reads
the tree, and gives each marked form its constants. A form that was not marked is an input error.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from operator import is_not

from symgame.core.claim import Statement
from symgame.core.normal import unfold
from symgame.core.printing import statement_text
from symgame.core.rates import Approach, Limit, RangeQuestion, Rate, WithLimits, with_their_types
from symgame.core.records import record
from symgame.core.terms import (
    INT,
    OPERATORS,
    REAL,
    Sort,
    Term,
    add,
    apply,
    compare,
    conjunction,
    fresh_name,
    hidden_name,
    le,
    names_in,
    spelling,
    subterms,
    var,
)
from symgame.errors import InputError, Place
from symgame.notation.expressions import CALLS, NODES, Expressions
from symgame.notation.meanings import Bound
from symgame.notation.registry import NotSupported
from symgame.notation.spans import ERROR_TERMS, Ball, SpanReader, argument, called, calls, compared, scalar
from symgame.notation.syntax import ORDERS, Node

CONSTANT = "it may be asserted by a show or a given; elsewhere write the constant out, as in: A <= 3*B"
SIDES = {"": 0, "+": 1, "-": -1}
COUNTING = ("factorial", "binomial", "harmonic", "at", "entry", "mpow")  # their operands are whole numbers


def _hides_a_constant(reader: Expressions, node: Node, bound: Bound) -> bool:
    return any(link.op in ORDERS for link in node.value)


NODES.refuse("chain", "a relation up to a constant in this place", CONSTANT, _hides_a_constant)
NODES.refuse("some", "'for some' in this place", "it closes a show")
NODES.refuse("as", "'as x -> a' in this place", "it may end a show or a limit; elsewhere write given T >= 100")
NODES.refuse("fixed", "'with ... fixed' in this place", "it may end a show, or a find ... such that")
for _name in (*ERROR_TERMS, "polylog"):
    CALLS.refuse(_name, f"{_name}(...) in this place", CONSTANT)
for _name in ("Omega", "Theta"):
    CALLS.refuse(_name, f"{_name}(...) in this place", f"it is a whole right side, as in: show A = {_name}(B)")
CALLS.refuse("limit", "a limit in this place", "it may stand in a show or a find, outside any other limit")


@record
class Closers:
    """What follows the links of a statement, and holds for each of them."""

    some: tuple[str, ...] = ()
    approach: Approach | None = None
    fixed: tuple[str, ...] = ()

    def __str__(self) -> str:
        some = f" for some {', '.join(self.some)}" if self.some else ""
        fixed = f" with {', '.join(self.fixed)} fixed" if self.fixed else ""
        return f"{some}{f' {self.approach}' if self.approach else ''}{fixed}"


def opened(reader: Expressions, node: Node) -> tuple[Node, Closers]:
    """A statement's tree without its closers, and those."""
    closers = Closers()
    if node.kind == "fixed":
        closers = Closers(fixed=tuple(_declared(reader, name) for name in node.parts[1:]))
        node = node.parts[0]
    if node.kind == "as":
        closers = replace(closers, approach=_of_a_declared_name(reader, node, closers.fixed))
        node = node.parts[0]
    if node.kind == "some":
        if taken := [name for k, name in enumerate(node.value) if name in reader.names or name in node.value[:k]]:
            raise InputError(f"{taken[0]} is already declared; a constant after 'for some' needs no let", node.place)
        closers = replace(closers, some=node.value)
        node = node.parts[0]
    return node, closers


def _declared(reader: Expressions, node: Node) -> str:
    if node.value not in reader.names:
        raise reader.undeclared(node, {})
    if node.value not in reader.scope.declared or node.value in reader.scope.random:
        raise InputError(f"expected a name from a let that is not random, but {node.value} is not one", node.place)
    return str(node.value)


def _declared_scalar(reader: Expressions, node: Node) -> Term:
    _declared(reader, node)
    return scalar(reader, node, {})


def _of_a_declared_name(reader: Expressions, node: Node, fixed: tuple[str, ...]) -> Approach:
    name = _declared_scalar(reader, Node("name", value=node.value.name, place=node.place))
    if len(node.parts) > 2:
        raise InputError(f"{name} has its type from its let, and takes no 'in' here", node.place)
    if name.name in with_their_types(fixed, reader.scope):
        raise InputError(
            f"{name} cannot tend to a limit if it is fixed, or stands in the type of a fixed name", node.place
        )
    return _approach(reader, name, node, {})


def _approach(reader: Expressions, name: Term, node: Node, bound: Bound) -> Approach:
    approach = Approach(name, unfold(reader.end(node.parts[1], bound)), SIDES[node.value.side])
    if not approach.point.is_scalar or name.name in reader.scope.depends(approach.point.free):
        raise InputError(f"{name} must approach a scalar that does not depend on it", node.place)
    if reader.scope.is_random(approach.point):
        raise InputError(f"{name} cannot approach a random value", node.place)
    return replace(approach, side=0) if approach.is_infinite else approach


@dataclass
class _Hidden:
    """The names that one statement binds, gathered while it is read."""

    reader: Expressions
    taken: set[str]
    in_given: bool = False
    constants: list[Term] = field(default_factory=list)
    powers: list[Term] = field(default_factory=list)
    arbitrary: list[Term] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    tolerance: Term | None = None

    def fresh(self, hint: str, sort: Sort = REAL) -> Term:
        """A given's names enter the scope, so they carry a mark that no step's names have."""
        name = fresh_name(hint, self.taken)
        self.taken.add(name)
        return var(hidden_name(name) + (hidden_name("given") if self.in_given else ""), sort)

    def constant(self) -> Term:
        self.constants.append(self.fresh("K" if self.in_given else "C"))
        return self.constants[-1]

    def small(self) -> Term:
        self.tolerance = self.tolerance or self.fresh("eps")
        return self.tolerance

    def marked(self, node: Node) -> Node:
        """The tree with a power for each `polylog`, and with its limits marked."""
        if called(self.reader, node) == "limit":
            return Node("limit", (argument(node),), self, node.place)
        if node.kind == "call" and calls(self.reader, node, "limit") and not _takes_values(self.reader, node):
            raise NotSupported.of("a limit in this call", "state the limit in a step of its own", node.place)
        parts = tuple(map(self.marked, node.parts))
        node = replace(node, parts=parts) if any(map(is_not, parts, node.parts)) else node
        if called(self.reader, node) == "polylog":
            self.powers.append(self.fresh("k", INT))
            return Node("polylog", node.parts[1:], self.powers[-1], node.place)
        return node

    def asserted(self, node: Node) -> Node:
        """The tree with those links marked that it asserts, and does not deny or assume."""
        if node.kind == "chain" and _has_an_order(self.reader, node):
            return replace(node, kind="orders", value=(self, node.value))
        last = len(node.parts) - 1
        places = {"for": [0], "filter": [0], "implies": [last], "and": range(last + 1), "or": range(last + 1)}
        inner = [1] if called(self.reader, node) == "all" else places.get(node.kind, ())
        return replace(node, parts=tuple(self.asserted(p) if k in inner else p for k, p in enumerate(node.parts)))


def _takes_values(reader: Expressions, call: Node) -> bool:
    """Whether a call sees only the values of its arguments. `diff` and `exists` also look inside them."""
    name = call.parts[0].value if call.parts[0].kind == "operator" else called(reader, call)
    return name in ("sum", "prod", "all", "ln") or (name in OPERATORS and name not in ("exists", "diff"))


def _has_an_order(reader: Expressions, chain: Node) -> bool:
    return _hides_a_constant(reader, chain, {}) or calls(reader, chain, *ERROR_TERMS, "Omega", "Theta")


def _hidden(reader: Expressions, *others: str, in_given: bool = False) -> _Hidden:
    return _Hidden(reader, {*map(spelling, reader.scope.names), *reader.names, *others}, in_given)


def step(reader: Expressions, node: Node, closers: Closers, text: str, place: Place) -> Statement:
    """One link of a `show`. It is a plain statement if nothing in it is hidden."""
    return _statement(_hidden(reader, *closers.some), node, closers, text, place)


def hypothesis(reader: Expressions, node: Node, text: str, place: Place) -> Statement:
    """A `given`. If it is a `Rate`, the caller declares its constants."""
    given = _statement(_hidden(reader, in_given=True), node, Closers(), text, place)
    if isinstance(given, WithLimits) or (isinstance(given, Rate) and given.arbitrary):
        raise NotSupported.of("a limit, or O(...) on the left, in a given", "state a bound on each term", place)
    return given


def _statement(hidden: _Hidden, node: Node, closers: Closers, text: str, place: Place) -> Statement:
    reader, named = hidden.reader, {name: var(hidden_name(name)) for name in closers.some}
    term = reader.condition(hidden.asserted(hidden.marked(node)), named)
    text = text or statement_text(term)
    rate = Rate(
        term,
        f"{text}{closers}",
        place,
        constants=(*named.values(), *hidden.constants),
        powers=tuple(hidden.powers),
        arbitrary=tuple(hidden.arbitrary),
        tolerance=hidden.tolerance,
        approach=closers.approach,
        fixed=closers.fixed,
    )
    if rate.tolerance and not rate.approach:
        raise InputError("o(...) and ~ need a limit at the end, such as: as T -> oo", place)
    if not (rate.chosen or rate.arbitrary or rate.approach):
        return (
            WithLimits(term, text, place, limits=tuple(hidden.limits))
            if hidden.limits
            else Statement(term, text, place)
        )
    if hidden.limits:
        raise NotSupported.of("a limit beside a hidden constant or an 'as'", "state it in a step of its own", place)
    return rate


def value_to_find(reader: Expressions, node: Node, text: str, place: Place) -> Statement:
    """`find EXPR`."""
    hidden = _hidden(reader)
    term = reader.term(hidden.marked(node) if calls(reader, node, "limit") else node)
    if hidden.powers:
        raise NotSupported.of("polylog(...) in this place", CONSTANT, place)
    if hidden.limits:
        return WithLimits(term, text or str(term), place, limits=tuple(hidden.limits))
    return Statement(term, text or str(term), place)


def range_to_find(reader: Expressions, node: Node, text: str, place: Place) -> RangeQuestion:
    """`find C such that CONDITION`."""
    unknown = _declared_scalar(reader, node.parts[0]).name
    condition, closers = opened(reader, node.parts[1])
    if closers.some or closers.approach:
        raise NotSupported.of("'for some' or 'as' after 'such that'", "only 'with ... fixed' may close it", place)
    if unknown in closers.fixed:
        raise InputError(f"{unknown} is asked for, so it cannot be fixed", place)
    term = reader.condition(condition)
    text = text or f"{unknown} such that {statement_text(term)}{closers}"
    return RangeQuestion(term, text, place, unknown=unknown, fixed=closers.fixed)


@NODES.rule("polylog")
def _polylog(reader: Expressions, node: Node, bound: Bound) -> Term:
    if not node.parts:
        raise InputError("polylog is called as polylog(a, b, ...)")
    return add(1, *(apply("abs", apply("log", scalar(reader, part, bound))) for part in node.parts)) ** node.value


@NODES.rule("orders")
def _orders(reader: Expressions, node: Node, bound: Bound) -> Term:
    hidden, links = node.value
    sides = zip(links, node.parts, node.parts[1:])
    return conjunction(*(_link(hidden, link.op, left, right, bound) for link, left, right in sides))


def _link(hidden: _Hidden, op: str, left: Node, right: Node, bound: Bound) -> Term:
    reader, word = hidden.reader, called(hidden.reader, right)
    if (word, op) in (("Omega", "eq"), ("Theta", "eq")):
        a, b = (apply("abs", scalar(reader, side, bound)) for side in (left, argument(right)))
        return _up_to_constants(hidden, "gtrsim" if word == "Omega" else "asymp", a, b)
    if (word, op) == ("Omega", "ge"):
        size = apply("abs", scalar(reader, argument(right), bound))
        return _up_to_constants(hidden, "gtrsim", scalar(reader, left, bound), size)
    if calls(reader, left, *ERROR_TERMS) or calls(reader, right, *ERROR_TERMS):
        return _with_error_terms(hidden, op, left, right, bound)
    if op in ORDERS:
        return _up_to_constants(hidden, op, scalar(reader, left, bound), scalar(reader, right, bound))
    return compare(op, reader.term(left, bound), reader.term(right, bound))


def _up_to_constants(hidden: _Hidden, op: str, a: Term, b: Term) -> Term:
    if op == "sim":
        return compared("eq", Ball(a), Ball(b, {hidden.small(): apply("abs", b)}))
    pairs = {"lesssim": [(a, b)], "gtrsim": [(b, a)], "asymp": [(a, b), (b, a)]}[op]
    return conjunction(*(le(small, apply("mul", hidden.constant(), large)) for small, large in pairs))


def _with_error_terms(hidden: _Hidden, op: str, left: Node, right: Node, bound: Bound) -> Term:
    reader = hidden.reader
    if op not in ("eq", "le", "ge"):
        raise NotSupported.of("O(...) beside this sign", "write =, <= or >=", right.place)
    if calls(reader, left, "o"):
        raise NotSupported.of(
            "o(...) on the left of a link", "compare the chain's first side with its last", left.place
        )
    on_left, on_right = {}, {}
    if calls(reader, left, "O"):
        on_left["O"] = hidden.fresh("K")
        hidden.arbitrary.append(on_left["O"])
    if calls(reader, right, "O"):
        on_right["O"] = hidden.constant()
    if calls(reader, right, "o"):
        on_right["o"] = hidden.small()
    sides = ((on_left, left), (on_right, right))
    return compared(op, *(SpanReader(reader, names.__getitem__).span(side, bound) for names, side in sides))


@NODES.rule("limit")
def _limit(reader: Expressions, node: Node, bound: Bound) -> Term:
    hidden, (inner,) = node.value, node.parts
    if inner.kind != "as":
        raise InputError("write limit(EXPR as n -> oo), or limit(EXPR as x -> 0)")
    is_whole = _is_declared_whole(inner) or _is_used_as_whole(reader, inner, bound)
    x, inside = reader.bind(inner.value.name, INT if is_whole else REAL, bound)
    limit = Limit(hidden.fresh("limit"), scalar(reader, inner.parts[0], inside), _approach(reader, x, inner, bound))
    if is_whole and not limit.approach.is_infinite:
        raise InputError(f"{x} is a whole number here, so it can only approach oo")
    if not names_in(limit.body, limit.approach.point) <= reader.scope.names | {x.name}:
        raise NotSupported.of("a limit that depends on an index", "declare the index with let")
    if reader.scope.is_random(limit.body):
        raise NotSupported.of("a limit of random values", "take the limit of an expectation")
    hidden.limits.append(limit)
    return limit.name


def _is_declared_whole(approach: Node) -> bool:
    domains = approach.parts[2:]
    if any(domain.kind != "name" or domain.value not in ("posint", "natural", "integer") for domain in domains):
        raise NotSupported.of("a limit within this domain", "write 'in posint', or give a side as in: x -> 0+")
    return bool(domains)


def _is_used_as_whole(reader: Expressions, approach: Node, bound: Bound) -> bool:
    """Whether the name is an index, ends a range, or stands under a function on whole numbers."""
    x, inside = reader.bind(approach.value.name, INT, bound)
    for part in subterms(unfold(reader.term(approach.parts[0], inside))):
        operands = part.ends if part.is_binder and part.index.sort == INT else part.args if part.op in COUNTING else ()
        if any(operand.is_scalar and x.name in operand.free for operand in operands):
            return True
    return False

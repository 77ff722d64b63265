"""`let`, `def`, `given`, `show`, `find` and `expect`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symgame.core.claim import Claim
from symgame.core.rates import RangeQuestion, Rate
from symgame.core.scope import Declaration
from symgame.core.terms import (
    OPERATORS,
    Term,
    apply,
    named,
    names_in,
    rebuild,
    subterms,
)
from symgame.errors import InputError, Place
from symgame.notation.builder import EXPECTABLE, STATEMENTS, Builder
from symgame.notation.expressions import CALLS, CONSTANTS, Expressions
from symgame.notation.lines import Line
from symgame.notation.meanings import Function
from symgame.notation.rules import growth
from symgame.notation.rules.sequences import add_rule
from symgame.notation.syntax import SPELLED, Node
from symgame.notation.types import TYPES, read_type


@STATEMENTS.rule("let")
def _let(builder: Builder, line: Line) -> None:
    kind = read_type(line.parts[-1], builder.expressions)
    for target in line.parts[:-1]:
        head, *ranges = target.parts if target.kind == "index" else (target,)
        if len(ranges) > 3:
            raise InputError("a sequence has at most three indices", target.place)
        name = builder.new_name(head)
        builder.declare(Declaration(name, kind, tuple(builder.expressions.range(span, {}) for span in ranges)))


@STATEMENTS.rule("def")
def _def(builder: Builder, line: Line) -> None:
    left, right = line.parts
    if line.text:
        builder.claim = replace(builder.claim, definitions=(*builder.claim.definitions, f"def {line.text}"))
    if left.kind == "index":
        add_rule(builder, left, right)
    elif left.kind == "call":
        name = builder.new_name(left.parts[0])
        parameters = tuple(part.value for part in left.parts[1:] if part.kind == "name")
        if len(set(parameters)) != len(left.parts) - 1:
            raise InputError("a function's parameters are different names, as in: def f(u, v) = ...", left.place)
        _check_names(builder.expressions, right, frozenset(parameters))
        builder.expressions.names[name] = Function(parameters, right, dict(builder.expressions.names))
    else:
        name = builder.new_name(left)
        builder.expressions.names[name] = abbreviation = named(name, builder.expressions.term(right))
        builder.claim = replace(builder.claim, written=(*builder.claim.written, abbreviation))


def _check_names(reader: Expressions, node: Node, bound: frozenset[str]) -> None:
    """A function's shapes are checked at each call, but a misspelt name is caught at once."""
    known = (bound, reader.names, OPERATORS, CONSTANTS, CALLS, TYPES)
    if node.kind == "name" and not any(node.value in names for names in known) and f"{node.value}[]" not in CALLS:
        raise reader.undeclared(node, {})
    if node.kind in ("for", "as"):
        _check_names(reader, node.parts[0], bound | {node.value if node.kind == "for" else node.value.name})
        return
    for part in node.parts:
        _check_names(reader, part, bound)


@STATEMENTS.rule("given")
def _given(builder: Builder, line: Line) -> None:
    given = growth.hypothesis(builder.expressions, line.parts[0], line.text, line.place)
    if isinstance(given, Rate):
        builder.enter(builder.claim.scope.declaring(*given.declarations))
    given = replace(given, term=_assuming_defined(given.term))
    builder.claim = replace(builder.claim, givens=(*builder.claim.givens, given))
    _check_unknowns(builder.claim)


def _assuming_defined(condition: Term) -> Term:
    """A hypothesis in which each `exists(x)` that is simply asserted reads `x`, as any other hypothesis would.

    It holds at the same points, and an index that leaves its sequence in `x` cannot then shrink the claim unseen.
    """
    if condition.op == "has_value":
        return apply("exists", condition.args[1])
    if condition.op not in ("and", "all", "def") or not any(part.op == "has_value" for part in subterms(condition)):
        return condition
    asserted = {"and": range(len(condition.args)), "all": (3,), "def": (0,)}[condition.op]
    return rebuild(
        condition, [_assuming_defined(arg) if k in asserted else arg for k, arg in enumerate(condition.args)]
    )


@STATEMENTS.rule("show")
def _show(builder: Builder, line: Line) -> None:
    chain = builder.claim.steps[-1].chain + 1 if builder.claim.steps else 0
    body, closers = growth.opened(builder.expressions, line.parts[0])
    steps = [
        replace(growth.step(builder.expressions, node, closers, typed, place), chain=chain)
        for node, typed, place in links(body, line.place)
    ]
    if closers.some and len(steps) > 1:
        raise InputError("'for some' may end only a show of one link; join the links with 'and'")
    builder.claim = replace(builder.claim, steps=(*builder.claim.steps, *steps))


def links(node: Node, place: Place) -> Iterator[tuple[Node, str, Place]]:
    """Each step of a `show`: its tree, its text if it was typed, and the place of its sign."""
    if node.kind in ("for", "filter"):
        for inner, typed, where in links(node.parts[0], place):
            is_whole = inner.kind not in ("for", "filter") and typed and node.text
            yield replace(node, parts=(inner, node.parts[1])), f"{typed} {node.text}" if is_whole else "", where
    elif node.kind == "chain":
        for link, left, right in zip(node.value, node.parts, node.parts[1:]):
            typed = left.text and f"{left.text} {SPELLED[link.op]} {right.text}"
            yield Node("chain", (left, right), (link,), link.place), typed, link.place
    else:
        yield node, node.text, place


@STATEMENTS.rule("find")
def _find(builder: Builder, line: Line) -> None:
    (node,) = line.parts
    read = growth.range_to_find if node.kind == "such_that" else growth.value_to_find
    find = read(builder.expressions, node, line.text, line.place)
    if node.kind != "such_that" and not (find.term.is_scalar or find.term.is_matrix):
        raise InputError("find takes a value such as sum(t for t in 1..T); to check a condition, write show")
    builder.claim = replace(builder.claim, finds=(*builder.claim.finds, find))
    _check_unknowns(builder.claim)


def _check_unknowns(claim: Claim) -> None:
    """The name that a `find ... such that` asks for is bound by its type alone."""
    terms = [*(given.term for given in claim.givens), *(p for d in claim.scope.declarations for p in d.parameters)]
    for find in claim.finds:
        if isinstance(find, RangeQuestion) and find.unknown in claim.scope.depends(names_in(*terms)):
            raise InputError(f"{find.unknown} is asked for, so no given and no other name's type may mention it")


@STATEMENTS.rule("expect")
def _expect(builder: Builder, line: Line) -> None:
    status = line.parts[0].value
    if status not in EXPECTABLE or builder.claim.expect:
        raise InputError(f"a claim may expect one of: {', '.join(EXPECTABLE)}", line.parts[0].place)
    builder.claim = replace(builder.claim, expect=status)

"""Help for the provers: `invariant`, `cases`, `use` and `trigger`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import repeat

from symgame.core.citation import Value, mismatch
from symgame.core.claim import Claim, Hint
from symgame.core.normal import bare, size, unfold
from symgame.core.printing import statement_text
from symgame.core.scope import Declaration
from symgame.core.terms import (
    INT,
    MINUS_OO,
    OO,
    TRUE,
    Sort,
    Term,
    conjunction,
    hidden_name,
    matrix_sort,
    substitute,
    var,
)
from symgame.core.types import Map
from symgame.errors import InputError
from symgame.notation.builder import STATEMENTS, Builder
from symgame.notation.expressions import Expressions
from symgame.notation.lines import Line
from symgame.notation.meanings import Bound, Function, SetName, SubsetName
from symgame.notation.registry import NotSupported
from symgame.notation.rules.domains import read_domain
from symgame.notation.syntax import Node


def _add(builder: Builder, hint: Hint) -> None:
    builder.claim = replace(builder.claim, hints=(*builder.claim.hints, hint))


@STATEMENTS.rule("invariant", "cases")
def _condition(builder: Builder, line: Line) -> None:
    term = builder.expressions.condition(line.parts[0])
    _add(builder, Hint(line.keyword, f"{line.keyword} {line.text or statement_text(term)}", unfold(term)))


@STATEMENTS.rule("use")
def _use(builder: Builder, line: Line) -> None:
    lemma, node = line.parts[0].value, line.parts[1]
    bound: Bound = {}
    loops = []
    values: dict[str, Term | tuple[Term, ...]] = {}
    guards = []
    while node.kind in ("for", "filter"):
        if node.kind == "filter":
            guards.append(bare(unfold(builder.expressions.condition(node.parts[1], bound))))
        else:
            sort, first, last = _loop(builder.expressions, node.parts[1], bound)
            index, bound = builder.expressions.bind(node.value, sort, bound)
            loops.append((index, first, last))
        node = node.parts[0]
    for pair in node.parts:
        if pair.kind != "chain" or [link.op for link in pair.value] != ["eq"]:
            raise InputError(f"give the lemma's names values, as in: use {lemma.name}(x = a + b)", pair.place)
        name, value = _value(builder.expressions, lemma, pair.parts[0], pair.parts[1], bound, values)
        if values.setdefault(name, value) != value:
            raise InputError(f"{name} is given two values", pair.place)
    is_matched_later = lemma.triggers and not values and not guards
    if not is_matched_later and (trouble := mismatch(lemma.scope, builder.claim.scope, values)):
        raise InputError(f"cannot use {lemma.name} here: {trouble}")
    hint = Hint("use", f"use {lemma.name}", conjunction(*guards), lemma, tuple(values.items()), tuple(loops))
    _add(builder, replace(hint, cites_a_fact=line.parts[0].kind == "fact"))


def _loop(reader: Expressions, node: Node, bound: Bound) -> tuple[Sort, Term, Term]:
    """The sort and the ends of a range, of a closed interval, or of all reals, vectors or matrices."""
    if node.kind == "range":
        return INT, *reader.range(node, bound)
    domain = read_domain(reader, node, bound)
    first, last, is_open, rest = domain.bounds(var(hidden_name("u"), domain.kind.sort))
    if domain.kind.sort == INT or rest is not TRUE or is_open != (first is MINUS_OO, last is OO):
        advice = "write a range, a closed interval, real or vector(d)"
        raise NotSupported.of("this domain after use", advice, node.place)
    return domain.kind.sort, unfold(first), unfold(last)


def _value(
    reader: Expressions, lemma: Claim, left: Node, right: Node, bound: Bound, earlier: Mapping[str, Value]
) -> tuple[str, Term | tuple[Term, ...]]:
    """A name of the cited claim, and its value. That of a sequence or a function comes after its variables."""
    left, *arguments = left.parts if left.kind == "call" else (left,)
    head, *parameters = left.parts if left.kind == "index" else (left,)
    if any(part.kind != "name" for part in (head, *parameters, *arguments)):
        raise InputError(f"give the lemma's names values, as in: use {lemma.name}(x = a + b)", left.place)
    declaration = lemma.scope.declared.get(head.value)
    meaning = reader.lookup(right, bound)
    if isinstance(meaning, SetName | SubsetName):
        return head.value, _whole_set(reader.scope.declared[right.value])
    sorts = _argument_sorts(declaration, earlier)
    if isinstance(meaning, Function) and not arguments:
        arguments = [Node("name", value=f"u{k}") for k in range(len(sorts))]
        right = Node("call", (right, *arguments), place=right.place)
    if arguments and len(arguments) != len(sorts):
        raise NotSupported.of(f"this formula for {head.value}", "give it the name of a function", left.place)
    if not parameters and declaration and declaration.ranges and right.kind == "name":
        parameters = [Node("name", value=f"t{k}") for k in range(len(declaration.ranges))]
        right = Node("index", (right, *parameters), place=right.place)
    return head.value, _formula(reader, [*zip(parameters, repeat(INT)), *zip(arguments, sorts)], right, bound)


def _formula(reader: Expressions, parameters: list[tuple[Node, Sort]], body: Node, bound: Bound) -> Value:
    variables = []
    for parameter, sort in parameters:
        variable, bound = reader.bind(parameter.value, sort, bound)
        variables.append(variable)
    value = unfold(reader.term(body, bound))
    return (*variables, value) if variables else value


def _whole_set(declaration: Declaration) -> Value:
    """A set's name, or a subset's indicator."""
    indices = [var(f"{hidden_name('t')}{k}", INT) for k in range(len(declaration.ranges))]
    return (*indices, declaration.term(*indices)) if indices else declaration.term()


def _argument_sorts(declaration: Declaration | None, earlier: Mapping[str, Value]) -> list[Sort]:
    """Those of an unknown function, with the sizes and the sets that have been given values so far."""
    if declaration is None or not isinstance(declaration.type, Map):
        return []
    known = {var(name, INT): value for name, value in earlier.items() if isinstance(value, Term)}

    def cited(sort: Sort) -> Sort:
        sizes = [size(substitute(part, known)) for part in sort[1:] if part]
        return matrix_sort(*sizes) if sort.kind == "matrix" else Sort(sort.kind, *sizes)

    return [cited(kind.sort) for kind in declaration.type.domains]


@STATEMENTS.rule("trigger")
def _trigger(builder: Builder, line: Line) -> None:
    patterns = tuple(bare(unfold(builder.expressions.term(part))) for part in line.parts)
    builder.claim = replace(builder.claim, triggers=(*builder.claim.triggers, patterns))

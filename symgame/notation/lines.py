"""The grammar of whole statements. `syntax.py` has that of the expressions in them.

| statement | parts of its `Line` |
|---|---|
| `let` | the targets, then the type |
| `def`, `draw` | the left side, then the right side under its `for` clauses |
| `given`, `show`, `assume`, `find`, `invariant`, `cases` | one tree, inside its closers |
| `trigger` | the patterns |
| `expect` | a `name` |
| `use` | a `lemma` node that holds the cited claim, then its `name = value` chains as a `list` under any `for`s |

A target is a `name`, an `index` with `range`s, or a `call` of either with the domains of a function's arguments.
These trees stand only at the top of a statement. The closers wrap one another in this order, the first innermost.

| kind | typed as | value | parts |
|---|---|---|---|
| `some` | `... for some C, c` | the names | body |
| `as` | `... as T -> oo` | an `Approach` | body, point |
| `fixed` | `... with d, p fixed` | | body, then the `name`s |
| `such_that` | `find C such that ...` | | the `name`, and the condition inside its closers |
| `process` | `random TYPE`, `adapted TYPE`, `predictable TYPE` | the word | the type |
| `timed` | `LAW at t` | | the type, and the time |
"""

from __future__ import annotations

from collections.abc import Callable
from difflib import get_close_matches

from symgame.core.records import record
from symgame.errors import InputError, Place
from symgame.notation.syntax import Node, Parser, as_domain
from symgame.notation.tokens import Token

PROCESSES = ("random", "adapted", "predictable")


@record
class Line:
    """One statement as trees, and its text after the keyword."""

    keyword: str
    parts: tuple[Node, ...]
    place: Place = Place()
    text: str = ""


def parse_line(words: list[Token], start: Place) -> Line:
    """The statement that some tokens make."""
    if not words:
        raise InputError(f"expected one of: {', '.join(KEYWORDS)}", start)
    keyword, place = words[0].text, words[0].place
    if keyword == "use":
        raise InputError("use cites an earlier claim of a .claims file, so it cannot stand here", place)
    if keyword not in GRAMMAR:
        near = get_close_matches(keyword.lower(), (*KEYWORDS, "claim"), 1)
        hint = f"did you mean {near[0]}?" if near else "to continue the line above, indent this one"
        raise InputError(f"a statement starts with claim, {', '.join(KEYWORDS)}; {hint}", place)
    parser = Parser(words)
    parser.take()
    parts = GRAMMAR[keyword](parser)
    parser.finished(parts[-1])
    return Line(keyword, tuple(parts), place, parser.typed(1))


def _name(word: Token) -> Node:
    return Node("name", value=word.text, place=word.place)


def _separated(parser: Parser, part: Callable[[], Node]) -> list[Node]:
    parts = [part()]
    while parser.takes(","):
        parts.append(part())
    return parts


def _declaration(parser: Parser) -> list[Node]:
    targets = _separated(parser, lambda: _target(parser))
    parser.expect(":", "':' and a type, as in: let x: real")
    return [*targets, _type(parser)]


def _target(parser: Parser) -> Node:
    target = _name(parser.name())
    if parser.takes("["):
        target = Node("index", (target, *_separated(parser, parser.span)), place=target.place)
        parser.expect("]")
    if parser.sees("("):
        target = Node("call", (target, *map(as_domain, parser.listed(parser.take(), ")"))), place=target.place)
    return target


def _type(parser: Parser) -> Node:
    place, after = parser.next.place, parser.ahead(1)
    if parser.sees_word(*PROCESSES) and (after.kind in ("name", "number") or after.text in ("(", "[", "-")):
        word = parser.take().text
        return Node("process", (parser.span(),), word, place)
    kind = parser.span()
    return Node("timed", (kind, parser.sum()), place=place) if parser.takes_word("at") else kind


def _two_sides(sign: str, example: str) -> Callable[[Parser], list[Node]]:
    def parse(parser: Parser) -> list[Node]:
        left = parser.postfix()
        parser.expect(sign, f"'{sign}', as in: {example}")
        return [left, parser.quantified()]

    return parse


def _closed(parser: Parser) -> list[Node]:
    """An expression and its closers."""
    node, place = parser.quantified(), parser.next.place
    if parser.sees_constants():
        parser.take()
        parser.take()
        node = Node("some", (node,), tuple(word.text for word in parser.names()), place)
    if parser.sees_word("as"):
        node = parser.approach(node)
    if parser.sees_word("with"):
        place = parser.take().place
        node = Node("fixed", (node, *map(_name, parser.names())), place=place)
        if not parser.takes_word("fixed"):
            raise InputError("expected 'fixed', as in: with d, p fixed", parser.next.place)
    if parser.sees("for") or parser.sees_word("as"):
        order = "for t in 1..T, for some C, as T -> oo, with d fixed"
        raise InputError(f"the phrases that end a statement come in this order: {order}", parser.next.place)
    return [node]


def _question(parser: Parser) -> list[Node]:
    if [parser.ahead(k).text for k in (1, 2)] != ["such", "that"]:
        return _closed(parser)
    unknown, place = _name(parser.name()), parser.take().place
    parser.take()
    return [Node("such_that", (unknown, *_closed(parser)), place=place)]


GRAMMAR: dict[str, Callable[[Parser], list[Node]]] = {
    "let": _declaration,
    "given": _closed,
    "def": _two_sides("=", "def s = x + y"),
    "draw": _two_sides("~", "draw A[t] ~ categorical(p[t]) for t in 1..T"),
    "show": _closed,
    "assume": _closed,
    "find": _question,
    "expect": lambda parser: [parser.quantified()],
    "invariant": _closed,
    "cases": _closed,
    "trigger": lambda parser: _separated(parser, parser.quantified),
}
KEYWORDS = (*GRAMMAR, "use")

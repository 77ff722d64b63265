"""Syntax trees, and the parser that makes them from the claim notation.

| kind | value | parts |
|---|---|---|
| `number` | a `Fraction` | |
| `name` | the name | |
| `term` | a finished `Term` | |
| `sum` | a sign, "+" or "-", for each part | the parts |
| `product` | "*" or "/" for each part | the parts |
| `negative`, `not` | | the operand |
| `transpose` | the sign as typed | the operand |
| `power` | | base, exponent |
| `call` | | the function, then the arguments |
| `operator` | a built-in's name, as a function that no declared name can shadow | |
| `index` | | the value, then the indices |
| `list` | | the entries of `[a, b]` |
| `interval` | whether each end is open | the two ends |
| `chain` | a `Link` for each relation sign | the sides |
| `and`, `or`, `implies`, `iff` | | the operands |
| `if` | | condition, value if true, value if false |
| `for` | the bound name | body, and a domain: a `range`, an `interval`, a `law`, or a set such as `real` |
| `range` | | first, last |
| `filter` | | what `for ... if` guards, and the condition. It stands as the body of its `for` |
| `law` | | the D of `for z ~ D` |
| `conditioned` | | the X of `E(X \\| Y, Z)`, then what is given. It is the call's only argument |
| `on` | | the class and the domain of `CLASS on K` |
| `as` | an `Approach` | body, the point that is approached, and perhaps the domain after `in` |

`for u, v in D` is two nested `for`s. `lines.py` has the trees that only a whole statement can hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from symgame.core.printing import RELATIONS
from symgame.core.terms import MINUS_OO, OO
from symgame.errors import InputError, Place
from symgame.limits import MAX_DIGITS, MAX_NESTING
from symgame.notation.tokens import HINTS, RAISED, Token, tokens

WITHOUT_BRACKETS = frozenset({"log", "ln", "log2", "exp", "sin", "cos", "tan", "tr", "det", "sqrt"})  # as on paper
ORDERS = {"lesssim": "<~", "gtrsim": ">~", "asymp": "~~", "sim": "~"}  # relations with a hidden constant
SPELLED = RELATIONS | ORDERS
SIGNS = {sign: op for op, sign in SPELLED.items()}
LOWERED = str.maketrans(f"⁻{RAISED}", "-0123456789")


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one takes three times as long to make
class Node:
    kind: str
    parts: tuple[Node, ...] = ()
    value: Any = None
    place: Place = Place()
    text: str = ""  # as typed; kept for the sides of a chain and for whole statements


class Link(NamedTuple):
    """A relation sign: the operator's name, such as `le`, and where the sign stands."""

    op: str
    place: Place = Place()


class Approach(NamedTuple):
    """`as x -> 0+`: the name that moves, and the side that it comes from, which is "+", "-" or empty."""

    name: str
    side: str


def call_by_name(name: str, *operands: Node) -> Node:
    """The tree of `name(operands)`, for a reader that does not parse text."""
    return Node("call", (Node("name", value=name), *operands))


def parse_expression(source: str, place: Place | None = None) -> Node:
    """One expression or condition, which may end in `for` clauses."""
    parser = Parser(list(tokens(source, place or Place("", 0, 1))))
    return parser.finished(parser.quantified())


class Parser:
    """Recursive descent over one statement, from the loosest operator to the tightest."""

    def __init__(self, words: list[Token], start: Place | None = None) -> None:
        last = words[-1] if words else Token("end", "", start or Place())
        end = Place(last.place.file, last.place.line, last.place.column + len(last.text))
        self.words = [*words, Token("end", "", end)]
        self.position = 0
        self.nesting = 0

    @property
    def next(self) -> Token:
        return self.words[self.position]

    def sees(self, *signs: str) -> bool:
        word = self.words[self.position]
        return word.text in signs and word.kind == "sign"

    def sees_word(self, *words: str) -> bool:
        """Whether one of these names comes next. Such a word is special only where no name could stand."""
        return self.next.kind == "name" and self.next.text in words

    def takes_word(self, word: str) -> bool:
        return self.sees_word(word) and bool(self.take())

    def ahead(self, count: int) -> Token:
        return self.words[min(self.position + count, len(self.words) - 1)]

    def take(self) -> Token:
        self.position += 1
        return self.words[self.position - 1]

    def takes(self, *signs: str) -> bool:
        return self.sees(*signs) and bool(self.take())

    def fail(self, wanted: str) -> InputError:
        found = self.next
        if self.sees("|"):
            return InputError(f"unexpected character '|'; {HINTS['|']}", found.place)
        if self.position and (found.kind in ("name", "number") or self.sees("√")):
            before = self.words[self.position - 1]
            if before.text in WITHOUT_BRACKETS:
                return InputError(f"a function needs brackets; did you mean {before.text}({found.text})?", found.place)
            if before.kind in ("name", "number", "raised") or before.text in (")", "]", "'", "ᵀ"):
                return InputError(f"an operator is missing; did you mean {before.text}*{found.text}?", found.place)
        if self.sees(",") and wanted == "the end of the statement":
            return InputError("a statement cannot go on after a comma; write two statements", found.place)
        what = "the statement ends" if found.kind == "end" else f"found '{found.text}'"
        return InputError(f"expected {wanted}, but {what}", found.place)

    def expect(self, sign: str, wanted: str = "") -> None:
        if not self.takes(sign):
            raise self.fail(wanted or f"'{sign}'")

    def name(self) -> Token:
        if self.next.kind != "name":
            raise InputError(self.fail("a name").message, self.next.place)
        return self.take()

    def names(self) -> list[Token]:
        """Names with commas between them."""
        words = [self.name()]
        while self.takes(","):
            words.append(self.name())
        return words

    def finished(self, result: Node) -> Node:
        if self.next.kind != "end":
            raise self.fail("the end of the statement")
        return result

    def typed(self, start: int) -> str:
        """The text from the token at `start` up to here."""
        return "".join(" " * word.spaced + word.text for word in self.words[start : self.position]).strip()

    def with_text(self, parse: Callable[[], Node]) -> Node:
        start = self.position
        node = parse()
        return Node(node.kind, node.parts, node.value, node.place, self.typed(start))

    def nested(self, parse: Callable[[], Node]) -> Node:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise InputError(f"this is nested more than {MAX_NESTING} deep; name a part with def", self.next.place)
        node = parse()
        self.nesting -= 1
        return node

    def quantified(self) -> Node:
        """An expression with any `for` clauses after it. The first clause is the outermost, as in Python."""
        return self.clauses(self.with_text(self.expression))

    def sees_constants(self) -> bool:
        """Whether `for some C` comes next. It is no loop."""
        return self.sees("for") and self.ahead(1).text == "some" and self.ahead(2).kind == "name"

    def clauses(self, body: Node) -> Node:
        """A body under the `for` clauses that come next. Until it is put in, each clause has no body."""
        clauses: list[Node] = []
        while self.sees("for") and not self.sees_constants():
            clauses += self.clause()
            if len(clauses) > MAX_NESTING:
                raise InputError(f"more than {MAX_NESTING} 'for' clauses", clauses[-1].place)
        for clause in reversed(clauses):
            body = replace(clause, parts=(body, *clause.parts))
        return body

    def clause(self) -> list[Node]:
        start, place = self.position, self.take().place
        names = [word.text for word in self.names()]
        first = self.position
        domain = self.domain()
        if len(set(names)) < len(names) or any(word.text in names[:-1] for word in self.words[first : self.position]):
            raise InputError("the names of one 'for' must differ, and their domain cannot depend on them", place)
        loops = [Node("for", (domain,), name, place, self.typed(start)) for name in names]
        if self.sees("if"):
            place = self.take().place
            loops.append(Node("filter", (self.nested(self.equivalence),), place=place))
        return loops

    def domain(self) -> Node:
        place = self.next.place
        if self.sees("<", "<=", ">", ">="):
            sign, end = self.take().text, self.sum()
            if sign[0] == ">":
                return Node("interval", (end, Node("term", value=OO)), (sign == ">", True), place)
            return Node("interval", (Node("term", value=MINUS_OO), end), (True, sign == "<"), place)
        if self.takes("~"):
            return Node("law", (self.span(),), place=place)
        self.expect("in", "'in', as in: for t in 1..T")
        return self.span()

    def span(self) -> Node:
        """`first..last`, an interval, or the name of a set."""
        place, first = self.next.place, self.sum()
        return Node("range", (first, self.sum()), place=place) if self.takes("..") else as_domain(first)

    def approach(self, body: Node) -> Node:
        """`as x -> a`, perhaps with a side, and with a domain after the name or at the end."""
        place, name = self.take().place, self.name().text
        domain = [self.span()] if self.takes("in") else []
        self.expect("->", "'->', as in: as T -> oo")
        self._mark_side()
        point = self.sum()
        side = self.take().text if self.next.kind == "side" else ""
        if not domain and self.takes("in"):
            domain = [self.span()]
        return Node("as", (body, point, *domain), Approach(name, side), place)

    def _mark_side(self) -> None:
        """The first + or - that no operand follows is the side of a limit, as in `0+`."""
        for k in range(self.position, len(self.words) - 1):
            word, after = self.words[k : k + 2]
            closes = after.kind == "end" or after.text in (")", "in")
            if word.text in ("+", "-") and (closes or (after.text == "with" and self.words[k + 2].kind == "name")):
                self.words[k] = word._replace(kind="side")
                return

    def expression(self) -> Node:
        value = self.equivalence()
        if not self.sees("if"):
            return value
        place, condition = self.take().place, self.equivalence()
        self.expect("else", "'else', as in: x if x > 0 else 0")
        return Node("if", (condition, value, self.nested(self.expression)), place=place)

    def equivalence(self) -> Node:
        left = self.implication()
        if not self.sees("iff"):
            return left
        place, right = self.take().place, self.implication()
        if self.sees("iff"):
            raise InputError("two 'iff' in a row are ambiguous; show each on its own line", self.next.place)
        return Node("iff", (left, right), place=place)

    def implication(self) -> Node:
        left = self.connected("or", lambda: self.connected("and", self.denial))
        if not self.sees("implies"):
            return left
        place = self.take().place
        return Node("implies", (left, self.nested(self.implication)), place=place)

    def connected(self, word: str, operand: Callable[[], Node]) -> Node:
        parts = [operand()]
        place = self.next.place
        while self.takes(word):
            parts.append(operand())
        return Node(word, tuple(parts), place=place) if parts[1:] else parts[0]

    def denial(self) -> Node:
        if self.sees("not"):
            place = self.take().place
            return Node("not", (self.nested(self.denial),), place=place)
        start = self.position
        first = self.sum()
        if not self.sees(*SIGNS):
            return first
        sides, links = [replace(first, text=self.typed(start))], []
        while self.sees(*SIGNS):
            sign = self.take()
            links.append(Link(SIGNS[sign.text], sign.place))
            sides.append(self.with_text(self.sum))
        return Node("chain", tuple(sides), tuple(links), links[0].place)

    def run(self, kind: str, signs: str, operand: Callable[[], Node]) -> Node:
        parts, seen = [operand()], [signs[0]]
        place = self.next.place
        while self.sees(*signs):
            seen.append(self.take().text)
            parts.append(operand())
        return Node(kind, tuple(parts), tuple(seen), place) if parts[1:] else parts[0]

    def sum(self) -> Node:
        return self.run("sum", "+-", lambda: self.run("product", "*/", self.signed))

    def signed(self) -> Node:
        if self.sees("-", "+"):
            sign = self.take()
            operand = self.nested(self.signed)
            return Node("negative", (operand,), place=sign.place) if sign.text == "-" else operand
        base = self.postfix()
        if not self.sees("^"):
            return base
        place = self.take().place
        return Node("power", (base, self.nested(self.signed)), place=place)

    def postfix(self) -> Node:
        value = self.atom()
        for _ in range(MAX_NESTING):
            if self.next.kind == "raised":
                value = self.raised(value)
            elif self.sees("'", "ᵀ"):
                sign = self.take()
                value = Node("transpose", (value,), sign.text, sign.place)
            elif self.sees("("):
                value = Node("call", (value, *self.arguments(self.take())), place=value.place)
            elif self.sees("["):
                value = Node("index", (value, *self.listed(self.take(), "]")), place=value.place)
            else:
                return value
        raise InputError(f"more than {MAX_NESTING} indices, calls or transposes in a row", self.next.place)

    def raised(self, base: Node) -> Node:
        """Raised digits are a whole exponent of what stands just before them: `x²^3` is `(x²)^3`."""
        word = self.take()
        if self.next.kind == "raised":
            raise InputError("two superscripts in a row are ambiguous; write the exponent after ^", self.next.place)
        exponent = Node("number", value=_number(word._replace(text=word.text.translate(LOWERED))), place=word.place)
        return Node("power", (base, exponent), place=word.place)

    def item(self) -> Node:
        """What can stand between brackets and commas: an expression, a range, a class on a domain, or a limit."""
        place, value = self.next.place, self.quantified()
        if self.takes(".."):
            return Node("range", (value, self.sum()), place=place)
        if self.takes_word("on"):
            return Node("on", (value, self.span()), place=place)
        return self.approach(value) if self.sees_word("as") else value

    def items(self) -> list[Node]:
        parts = [self.nested(self.item)]
        while self.takes(","):
            parts.append(self.nested(self.item))
        return parts

    def close(self, opening: Token, closing: str) -> None:
        if self.next.kind == "end":
            raise InputError(f"this '{opening.text}' is never closed; add '{closing}'", opening.place)
        self.expect(closing)

    def listed(self, opening: Token, closing: str) -> list[Node]:
        parts = self.items()
        self.close(opening, closing)
        return parts

    def arguments(self, opening: Token) -> list[Node]:
        parts = self.items()
        if len(parts) == 1 and self.sees("|"):
            place = self.take().place
            parts = [Node("conditioned", (*parts, *self.items()), place=place)]
        self.close(opening, ")")
        return parts

    def atom(self) -> Node:
        word = self.next
        if word.kind == "number":
            return Node("number", value=_number(self.take()), place=word.place)
        if word.kind == "name":
            return Node("name", value=self.take().text, place=word.place)
        if self.sees("√"):
            return self.root()
        if self.sees("(", "["):
            return self.bracketed(self.take())
        raise self.fail("a number, a name or '('")

    def root(self) -> Node:
        place = self.take().place
        start, operand = self.position, self.nested(self.postfix)
        outside = [word for word in _outside_brackets(self.words[start : self.position]) if word.kind == "raised"]
        if outside or self.sees("^"):
            where = (outside or [self.next])[0].place
            raise InputError("this power may be under the root or outside it; write sqrt(...)", where)
        return Node("call", (Node("operator", value="sqrt"), operand), place=place)

    def bracketed(self, opening: Token) -> Node:
        """A group, a list, or an interval with an open end. `[a, b]` is a list until `as_domain` reads it."""
        parts, low_open = self.items(), opening.text == "("
        if len(parts) == 2 and (self.sees(")") or (low_open and self.sees("]"))):
            return Node("interval", tuple(parts), (low_open, self.take().text == ")"), opening.place)
        self.close(opening, ")" if low_open else "]")
        if not low_open:
            return Node("list", tuple(parts), place=opening.place)
        if len(parts) > 1:
            raise InputError("a vector is written in square brackets: [a, b]", opening.place)
        return parts[0] if parts[0].kind != "chain" else Node("and", (parts[0],), place=opening.place)


def as_domain(node: Node) -> Node:
    """A tree where a domain is expected. There `[a, b]` is an interval, and not a vector."""
    if node.kind == "list" and len(node.parts) == 2:
        return replace(node, kind="interval", value=(False, False))
    return node


def _outside_brackets(words: list[Token]) -> Iterator[Token]:
    depth = 0
    for word in words:
        depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(word.text, 0)
        if depth == 0:
            yield word


def _number(word: Token) -> Fraction:
    digits, _, exponent = word.text.lower().partition("e")
    if len(digits) > MAX_DIGITS or len(exponent) > 6 or abs(int(exponent or 0)) > MAX_DIGITS:
        raise InputError(f"a number may have at most {MAX_DIGITS} digits; write a power such as 10^5000", word.place)
    return Fraction(word.text)

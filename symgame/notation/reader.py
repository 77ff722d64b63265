"""`.claims` files: lines become statements, and statements claims. An error costs only the claim that it is in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from types import MappingProxyType

from symgame.core.claim import Claim
from symgame.errors import InputError, Place
from symgame.limits import MAX_FILE_BYTES, MAX_NESTING
from symgame.notation.builder import build_claim
from symgame.notation.lines import KEYWORDS, Line, parse_line
from symgame.notation.syntax import Node, Parser
from symgame.notation.tokens import Token, tokens

_STATEMENT = re.compile(r"\s*(\w*)(.*)")
_OPERAND = re.compile(r"\s+(?!(?:for|in|and|or|iff|implies|if|else)\b)[\w(]")
Pieces = list[tuple[str, Place]]  # the physical lines of one statement
Facts = Mapping[str, Claim]  # what `use` may cite besides the file's own claims
NO_FACTS: Facts = MappingProxyType({})


@dataclass
class Source:
    """The statements of one claim, with those that the file shares, not yet parsed."""

    name: str
    place: Place
    statements: list[Pieces] = field(default_factory=list)
    earlier: Mapping[str, Source] = field(default_factory=dict)  # the file's claims, which `use` may cite
    facts: Facts = field(default_factory=dict)

    def claim(self, cited: dict[str, Claim] | None = None, depth: int = 0) -> Claim:
        if not re.fullmatch(r"[\w.-]+", self.name):
            raise InputError("a claim's name is letters, digits, _, - and ., as in: claim lemma_3.1", self.place)
        cited = {} if cited is None else cited
        lines = (self._citation(p, cited, depth) if _split(p[0][0])[0] == "use" else _line(p) for p in self.statements)
        claim = build_claim(self.name, lines, self.place)
        if not claim.steps and not claim.finds:
            raise InputError(f"claim {self.name} has nothing to check; add a show line", self.place)
        return claim

    def _citation(self, pieces: Pieces, cited: dict[str, Claim], depth: int) -> Line:
        """`use NAME`, then perhaps `(x = value, ...)`, an `if` and `for` clauses."""
        (line, place), *more = pieces
        match = re.match(r"\s*use\s*([\w.-]*)", line)
        assert match
        lemma = self._cited(match[1], place, cited, depth)
        rest = [(" " * match.end() + line[match.end() :], place), *more]
        parser = Parser(_words(rest), place)
        values = parser.listed(parser.take(), ")") if parser.sees("(") else []
        node = Node("list", tuple(values))
        if parser.takes("if"):
            node = Node("filter", (node, parser.nested(parser.equivalence)), place=place)
        return Line("use", (lemma, parser.finished(parser.clauses(node))), place)

    def _cited(self, name: str, place: Place, cited: dict[str, Claim], depth: int) -> Node:
        """A claim that stands above in the file, or else a fact."""
        source = self.earlier.get(name)
        if source is None or source.place.line >= self.place.line:
            if name in self.facts:
                return Node("fact", value=self.facts[name])
            above = [n for n, s in self.earlier.items() if s.place.line < self.place.line]
            near = get_close_matches(name, above, 1) or get_close_matches(name, self.facts, 1)
            hint = f"; did you mean {near[0]}?" if near else ""
            raise InputError(f"no claim called '{name}' stands above this one in the file{hint}", place)
        if depth >= MAX_NESTING:
            raise InputError(f"lemmas cite one another more than {MAX_NESTING} deep", place)
        if name not in cited:
            try:
                cited[name] = source.claim(cited, depth + 1)
            except InputError as error:
                raise error if depth else InputError(f"the claim {name} cannot be read ({error})", place) from None
        return Node("lemma", value=cited[name])


def read_file(path: Path | str, errors: str = "strict") -> str:
    """The text of a user's file. `errors` says what becomes of a byte that is not UTF-8, as for `open`."""
    place = Place(str(path))
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than {MAX_FILE_BYTES // 10**6} MB; split it", place)
        return Path(path).read_text(encoding="utf-8-sig", errors=errors)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", place) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("the file is not UTF-8 text; save it as UTF-8", Place(str(path), line, 1)) from None


def read_claims(text: str, file: str = "", facts: Facts = NO_FACTS) -> Iterator[Claim | InputError]:
    """Each claim of a file in order, or the error that stopped it. An error in a shared line comes once."""
    reported = set()
    for source in split_claims(text, file, facts):
        try:
            yield source.claim()
        except InputError as error:
            if str(error) not in reported:
                reported.add(str(error))
                yield error


def read_claim(text: str, facts: Facts = NO_FACTS) -> Claim:
    """The single claim in a text, whose `claim` line may be left out."""
    claims = [source.claim() for source in split_claims(text, facts=facts)]
    if len(claims) != 1:
        raise InputError(f"expected one claim, but the text has {len(claims)}")
    return claims[0]


def parse_statement(text: str, place: Place | None = None) -> Line:
    """One statement, such as `let x: real`."""
    return _line([(text, place or Place("", 0, 1))])


def split_claims(text: str, file: str = "", facts: Facts = NO_FACTS) -> Iterator[Source]:
    """The claims of a text. A text with no `claim` line is one claim, named after its file."""
    shared = Source(re.sub(r"[^\w.-]", "_", Path(file).stem) or "claim", Place(file, 1, 1), facts=facts)
    current, earlier = shared, dict[str, Source]()
    for pieces in _statements(text, file):
        keyword, rest = _split(pieces[0][0])
        if keyword != "claim":
            current.statements.append(pieces)
            continue
        if current is not shared:
            yield current
        name = " ".join([rest.strip(), *(line.strip() for line, _ in pieces[1:])])
        current = Source(name, pieces[0][1], list(shared.statements), earlier, facts)
        earlier.setdefault(name, current)
    if current.statements or current is not shared:
        yield current


def _split(line: str) -> tuple[str, str]:
    match = _STATEMENT.match(line)
    assert match
    return match[1], match[2]


def _statements(text: str, file: str) -> Iterator[Pieces]:
    """An indented line continues the one above, unless it starts a statement of its own."""
    pieces: Pieces = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        line = line.partition("#")[0].rstrip()
        if not line:
            continue
        keyword, rest = _split(line)
        starts = keyword in (*KEYWORDS, "claim") and _OPERAND.match(rest)
        if pieces and (starts or not line[0].isspace()):
            yield pieces
            pieces = []
        pieces.append((line, Place(file, number, 1)))
    if pieces:
        yield pieces


def _line(pieces: Pieces) -> Line:
    return parse_line(_words(pieces), pieces[0][1])


def _words(pieces: Pieces) -> list[Token]:
    return [word for line, place in pieces for word in tokens(line, place)]

"""The sentences of a paper, as plain words with one character for each formula."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from symgame.notation.tex.document import DISPLAY_MARK, Display, Document, Frame
from symgame.notation.tex.items import Item
from symgame.notation.tex.layout import read_items
from symgame.notation.tex.lexer import Token, spelled
from symgame.notation.tex.symbols import SPACES

FORMULA, DISPLAY = "§", "¶"
_OPENS = {"$": "$", "\\(": "\\)"}
_ABBREVIATION = re.compile(r"(?i)\b(?:i\.i\.d|w\.h\.p|w\.p|i\.e|e\.g|a\.s|r\.v|w\.r\.t|s\.t|cf|eqs?|resp)\.?")
_END = re.compile(
    r"[.?!](?=\s|$)|\n(?=\s*[A-Z•])|(?<=[Ii][Ii][Dd])(?= +(?:Then|Let|For|With|Suppose|Assume|We|By|If)\b)"
)
_CONCLUDES = re.compile(rf"(?i)[•{DISPLAY}]|\b(?:then|we have|holds)\b")


@dataclass(frozen=True)
class Sentence:
    """Its `text` has no full stops in abbreviations. `parts` are the tokens of its formulas and displays."""

    text: str
    parts: tuple[list[Token], ...]
    frame: Frame
    paragraph: int
    opens_a_statement: bool  # it is in a theorem, before any conclusion or list

    def tokens_at(self, position: int) -> list[Token]:
        """Those of the formula at a position of the text."""
        return self.parts[sum(character in (FORMULA, DISPLAY) for character in self.text[:position])]

    def formula_at(self, position: int) -> list[Item]:
        return read_items(self.tokens_at(position))

    def position_of(self, display: Display) -> int:
        places = (match.start() for match in re.finditer(DISPLAY, self.text))
        return next(k for k in places if self.tokens_at(k)[0][1:] == display.start[1:])


class Sentences:
    """All those of a document, in order."""

    def __init__(self, document: Document) -> None:
        self.all: list[Sentence] = []
        self._starts: list[int] = []  # for each, how many displays come before it
        self._displays = sorted([*document.displays, *document.skipped], key=lambda display: display.position)
        self._document, self._paragraph, self._seen = document, 0, 0
        for frame, run in groupby(document.prose, key=lambda pair: pair[1]):
            self._paragraph += 1
            self._add(frame, [token for token, _ in run])

    def _add(self, frame: Frame, run: list[Token]) -> None:
        parts: list[list[Token]] = []
        text = _ABBREVIATION.sub(lambda match: match[0].replace(".", ""), "".join(self._printed(run, parts)))
        start = used = 0
        is_opening = frame.is_a_statement and all(own.frame is not frame for own in self.all)
        for end in (*(match.end() for match in _END.finditer(text)), len(text)):
            said, start = text[start:end], end
            count = said.count(FORMULA) + said.count(DISPLAY)
            self._paragraph += "\n" in said[: len(said) - len(said.lstrip())]
            if words := " ".join(said.split()).rstrip(".?!"):
                is_opening = is_opening and not _CONCLUDES.search(words)
                own = tuple(parts[used : used + count])
                self.all.append(Sentence(words.lstrip("• "), own, frame, self._paragraph, is_opening))
                self._starts.append(self._starts[-1] + self.all[-2].text.count(DISPLAY) if self._starts else 0)
            self._paragraph += said.endswith("\n")
            used += count

    def _printed(self, run: list[Token], parts: list[list[Token]]) -> Iterator[str]:
        """The text of some tokens. Those of each formula go to `parts`."""
        closing = ""
        for token in run:
            if closing and token.text not in (closing, "\\par", DISPLAY_MARK):
                parts[-1] += token.letters() if token.is_run else [token]
            elif closing == token.text:
                yield "." * _ends_a_sentence(parts[-1])
                closing = ""
            elif token.text == DISPLAY_MARK:
                parts.append([token])
                yield f" {DISPLAY}{'.' * _ends_a_sentence(self._displays[self._seen].tokens)} "
                self._seen, closing = self._seen + 1, ""
            elif closing := _OPENS.get(token.text, ""):
                parts.append([])
                yield FORMULA
            else:
                yield _text_of(token)

    def _number(self, display: Display) -> int:
        """That of a display's sentence."""
        before = bisect_right(self._displays, display.position, key=lambda own: own.position) - 1
        return bisect_right(self._starts, before) - 1

    def of(self, display: Display) -> Sentence:
        return self.all[self._number(display)]

    def near(self, display: Display, reach: int) -> list[Sentence]:
        """The others of its theorem, proof or section that are at most so many sentences away."""
        k = self._number(display)
        others = *self.all[max(0, k - reach) : k], *self.all[k + 1 : k + 1 + reach]
        return [other for other in others if other.frame is display.frame]

    def bearing_on(self, display: Display) -> list[Sentence]:
        """The earlier sentences of a display's paragraph, theorem or proof, and of the theorem that it proves."""
        *earlier, own = self.all[: self._number(display) + 1]
        frames, frame = set[Frame | None](), display.frame
        while frame.name and frame.outer:
            frames |= {frame, self._document.proved_by(frame)}
            frame = frame.outer
        return [other for other in earlier if other.frame in frames or other.paragraph == own.paragraph]


def _text_of(token: Token) -> str:
    if token.text == "\\par":
        return "\n"
    if token.text == "\\item":
        return "\n• "
    if token.text in SPACES or token.text == "\\\\":
        return " "
    return "" if token.text[0] in f"\\%{{}}{FORMULA}{DISPLAY}" else token.text


def _ends_a_sentence(formula: list[Token]) -> bool:
    printed = re.sub(r"\\(?:label|tag)\*?\{[^{}]*\}|\\(?:right|[Bb]igg?r?)\.", "", spelled(formula))
    return bool(re.search(r"(?<!\.)\.(?:\s|\}|\\(?:end\{\w+\}|nonumber|notag|qedhere|[,;\\ ]))*$", printed))

"""The sentences of a paper, as plain words with one character for each formula."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from symgame.errors import InputError
from symgame.notation.tex.commands import STANDARD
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
_BREAKS = re.compile(r"\\(?:par|(?:sub)*(?:section|paragraph)|(?:end|leave)\{(?:itemize|enumerate|description)\*?\})")
_LAYOUT = re.compile(r"\\(?:noindent|indent|newline|hfill|\w*skip|\w*space|\w*ref|cite\w*|\w+\{.*\}|\W)")
_DEFINES = re.compile(r": ?=|\\(?:coloneqq?|triangleq|defeq|doteq|leftarrow|gets)\b")
CONDITIONING = re.compile(
    rf"(?i)\bcondition\w* (?:up)?on\b|\bunder {FORMULA}|\bchange of measure|\bon th\w+ (?:\w+ )?event\b"
)
_HOLDS_FIXED = (
    rf"(?i)\b(?:fix\w*|given|for (?:any|each|all|every|a))(?: \w+){{0,3}} {FORMULA}(?: and {FORMULA})*"
    rf"|{FORMULA} (?:is|are|as|be|held|kept)(?: held| kept)? fixed"
)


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

    def formulas_after(self, words: str) -> Iterator[list[Item]]:
        """Those that can be read, in each match of a pattern."""
        for match in re.finditer(words, self.text):
            for k in (k for k in range(*match.span()) if self.text[k] == FORMULA):
                with suppress(InputError):
                    yield self.formula_at(k)

    def held_fixed(self) -> list[Item]:
        """The first letter of each formula after "fix", "given" or "for any"."""
        return [item for formula in self.formulas_after(_HOLDS_FIXED) for item in formula[:1]]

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
        closing, note_ends = "", set(_ends_of_footnotes(run))
        for k, token in enumerate(run):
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
                yield "\n" if k in note_ends else _text_of(token)

    def _number(self, display: Display) -> int:
        """That of a display's sentence."""
        before = bisect_right(self._displays, display.position, key=lambda own: own.position) - 1
        return bisect_right(self._starts, before) - 1

    def of(self, display: Display) -> Sentence:
        return self.all[self._number(display)]

    def definitions_in(self, sentence: Sentence) -> Iterator[list[Item]]:
        """Its displays that have a sign of definition, and that can be read."""
        first = self._starts[self.all.index(sentence)] if DISPLAY in sentence.text else 0
        for display in self._displays[first : first + sentence.text.count(DISPLAY)]:
            if _DEFINES.search(spelled(display.tokens)):
                with suppress(InputError):
                    yield read_items(display.tokens)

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

    def outside_theorems(self, display: Display) -> list[Sentence]:
        """The earlier sentences of the running text and of its definitions and assumptions, which may still stand."""
        return [own for own in self.all[: self._number(display)] if not own.frame.name or own.frame.is_an_aside]


def _ends_of_footnotes(run: list[Token]) -> Iterator[int]:
    """The positions of their closing braces, and of those of captions."""
    opened: list[bool] = []
    for k, token in enumerate(run):
        if token.text == "{":
            opened.append(run[k - 1].text in ("\\footnote", "\\caption"))
        elif token.text == "}" and opened and opened.pop():
            yield k


def _text_of(token: Token) -> str:
    """A command that is not known stays, since it may print any word."""
    if _BREAKS.fullmatch(token.text):
        return "\n"
    if token.text == "\\%":
        return "%"
    if token.text == "\\item":
        return "\n• "
    if token.text in SPACES or token.text == "\\\\":
        return " "
    if token.text[0] == "\\" and token.text not in STANDARD and not _LAYOUT.fullmatch(token.text):
        return f"{token.text} "
    return "" if token.text[0] in f"\\%{{}}{FORMULA}{DISPLAY}" else token.text


def _ends_a_sentence(formula: list[Token]) -> bool:
    printed = re.sub(r"\\(?:label|tag)\*?\{[^{}]*\}|\\(?:right|[Bb]igg?r?)\.", "", spelled(formula))
    return bool(re.search(r"(?<!\.)\.(?:\s|\}|\\(?:end\{\w+\}|nonumber|notag|qedhere|[,;\\ ]))*$", printed))

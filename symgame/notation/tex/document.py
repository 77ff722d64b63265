"""The displays of an expanded paper, each with the directives that are in force there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from symgame.errors import InputError
from symgame.notation.builder import EXPECTABLE
from symgame.notation.tex.commands import DISPLAYS
from symgame.notation.tex.lexer import Stream, Token, directive_text, spelled
from symgame.notation.tex.symbols import words

THEOREMS = frozenset(
    words(
        "theorem thm theo lemma lem lemm proposition prop corollary cor coro claim clm fact conjecture observation "
        "property exercise problem question restatable"
    )
)
ASIDES = frozenset(words("remark rem rmk definition defn defi def dfn example exa ex assumption note notation"))
SECTIONS = ("\\section", "\\chapter", "\\part", "\\begin{document}")
REFERENCES = ("\\ref", "\\cref", "\\Cref", "\\autoref", "\\thmref", "\\pref")
DISPLAY_MARK = "\\a display"  # a token that no source can hold
_ENVIRONMENT = re.compile(r"\\(begin|enter|end|leave)\{(.*)\}")
_STATEMENT = re.compile("theorem|thm|lemma|proposition|corollary|claim")  # within a name, such as `mainthm`
_INLINE = ("$", "\\(", "\\)", "\\begin{math}", "\\end{math}")
_ONLY_IN_FORMULAS = frozenset(words(r"\le \leq \leqslant \ge \geq \geqslant \preceq \succeq \frac \sum"))
_OPTIONS = re.compile(r"\[\s*(?:label|number|compact|style|spread|frame|indent|breakdepth|layout|noalign|cols)")
_PROOF = re.compile(r"(?i).*proof.*|pf|prf|solution|sol")


@dataclass(eq=False)
class Frame:
    """The preamble, a section, a theorem or a proof. It starts with the first `inherited` directives of `outer`."""

    name: str = ""
    outer: Frame | None = None
    inherited: int = 0
    own: list[Token] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)  # the labels in its title
    theorem: Frame | None = None  # of a proof: the one that it follows
    last: Frame | None = None  # the latest theorem inside it

    @property
    def is_a_statement(self) -> bool:
        return bool(self.name) and not _PROOF.fullmatch(self.name)

    @property
    def is_an_aside(self) -> bool:
        return self.name.rstrip("*").lower() in ASIDES

    def inner(self, name: str) -> Frame:
        return Frame(name, self, len(self.own))


@dataclass
class Display:
    environment: str
    start: Token
    tokens: list[Token]
    frame: Frame
    seen: int  # how many of the frame's own directives stand above it
    expect: str | None
    end: Token  # the last token of what closes it
    position: int = 0  # of its mark in the prose


Directives = tuple[tuple[Token, Frame], ...]


class Document(Stream):
    """One pass over a paper's tokens."""

    def __init__(self, run: list[Token], theorems: set[str]) -> None:
        super().__init__(run)
        self.theorems = theorems
        self.displays: list[Display] = []
        self.skipped: list[Display] = []  # those under `% symgame: skip`
        self.errors: list[InputError] = []
        self.preamble = self.frame = Frame()
        self.frames = [self.frame]
        self.prose: list[tuple[Token, Frame]] = []  # all outside the displays, and a mark for each of those
        self._labels: dict[str, Frame] = {}
        self._unproved: Frame | None = None
        self._skip = False
        self._expect: str | None = None
        self.strays: list[Token] = []  # in each paragraph, the first sign of a formula that nothing known has opened
        self._inline: int | None = None  # the depth of braces at which an inline formula began
        self._depth = 0
        self._has_stray = False
        while self.stack:
            self._next(self.stack.pop())

    def _next(self, token: Token) -> None:
        text = token.text
        self.prose.append((token, self.frame))
        if text in ("{", "}"):
            self._depth += 1 if text == "{" else -1
        elif text in _INLINE:
            self._math_shift(token)
        elif text == "\\par":
            self._inline, self._has_stray = None, False
        elif text in _ONLY_IN_FORMULAS and self._inline is None and not self._has_stray:
            self.strays.append(token)
            self._has_stray = True
        elif text[0] == "%":
            self._directive(token)
        elif text[0] == "\\":
            self._command(token)

    def _math_shift(self, token: Token) -> None:
        """One inside the braces of an inline formula belongs to some text in it."""
        if self._inline is not None:
            self._inline = self._inline if self._depth > self._inline else None
        elif token.text == "$" and self.stack and self.stack[-1].text == "$":
            self.stack.pop()
            self._display("$$", token)
        elif token.text not in ("\\)", "\\end{math}"):
            self._inline = self._depth

    def in_force(self, frame: Frame, seen: int | None = None) -> Directives:
        """The directives that hold in a frame after so many of its own, each with the frame that it stands in."""
        found: dict[Token, Frame] = {}
        waiting, visited = [(frame, seen, False)], set()
        while waiting:
            current, count, ready = waiting.pop()
            if ready:
                found |= dict.fromkeys(current.own[:count], current)
            elif (current, count) not in visited:
                visited.add((current, count))
                waiting.append((current, count, True))
                if theorem := self.proved_by(current):
                    waiting.append((theorem, None, False))
                if current.outer:
                    waiting.append((current.outer, current.inherited, False))
        return tuple(found.items())

    def proved_by(self, frame: Frame) -> Frame | None:
        if not _PROOF.fullmatch(frame.name):
            return None
        return next((self._labels[label] for label in frame.cited if label in self._labels), frame.theorem)

    def _directive(self, token: Token) -> None:
        match directive_text(token).split():
            case ["skip", *_]:
                self._skip = True
            case ["expect", status] if status in EXPECTABLE:
                self._expect = status
            case _:
                self.frame.own.append(token)

    def _enter(self, frame: Frame, title: list[Token]) -> None:
        self.frame = frame
        self.frames.append(frame)
        stream = Stream(title)
        while stream.stack:
            if stream.stack.pop().text in REFERENCES:
                stream.takes("*")
                frame.cited += stream.word().split(",")

    def _command(self, token: Token) -> None:
        text = token.text
        if text == "\\[":
            self._display(text, token)
        elif text in SECTIONS:
            self.takes("*")
            self.optional()
            self._enter(self.preamble.inner(""), self._title("{"))
        elif text == "\\label":
            label = self.word()
            if self.frame.is_a_statement:
                self._labels[label] = self.frame
        elif match := _ENVIRONMENT.fullmatch(text):
            if match[1] == "begin" and match[2] in DISPLAYS:
                self._display(match[2], token)
            elif match[1] in ("begin", "enter"):
                self._begin(match[2])
            elif match[2] == self.frame.name and self.frame.outer:
                self._end(self.frame, self.frame.outer)

    def _title(self, opening: str) -> list[Token]:
        """What stands in the brackets that come next, which are left in place."""
        if not self.takes(opening):
            return []
        title = self.until("]" if opening == "[" else "}")
        self.push(title)
        return title

    def _begin(self, name: str) -> None:
        outer, plain = self.frame, name.rstrip("*").lower()
        if _PROOF.fullmatch(name):
            self._enter(outer.inner(name), self._title("[") or self._title("{") or self._line())
            self.frame.theorem = outer.last or self._unproved
            if outer.last is None and not outer.name:
                self.frame.cited += outer.cited  # a section called "Proof of Theorem \ref{...}"
            self._unproved = None
        elif name in self.theorems or plain in THEOREMS or plain in ASIDES or _STATEMENT.search(plain):
            self._enter(outer.inner(name), [])

    def _line(self) -> list[Token]:
        """What the opening of an environment of the author's own stands for, with its arguments."""
        ahead = self.stack[:-80:-1]
        ends = [k for k, token in enumerate(ahead) if token[1:] == ahead[0][1:]]
        return ahead[: ends[-1]] if ends else []

    def _end(self, frame: Frame, outer: Frame) -> None:
        self.frame = outer
        if not _PROOF.fullmatch(frame.name) and (not frame.is_an_aside or not outer.last):
            outer.last = self._unproved = frame
        elif _PROOF.fullmatch(outer.name) or _PROOF.fullmatch(frame.name):
            self._unproved = None

    def _display(self, name: str, start: Token) -> None:
        try:
            *body, end = self._body(name, start)
        except InputError as error:
            self.errors.append(error)
        else:
            if "numcases" in name:
                body = _as_cases(body, end)
            self.prose[-1] = start.saying(DISPLAY_MARK), self.frame
            display = Display(name, start, body, self.frame, len(self.frame.own), self._expect, end, len(self.prose))
            (self.skipped if self._skip else self.displays).append(display)
        self._skip, self._expect, self._inline = False, None, None

    def _breaks_off(self, text: str) -> bool:
        """Whether a token cannot stand in a display."""
        opens_another = text == "\\[" or (text.startswith("\\begin{") and text[7:-1] in DISPLAYS)
        return opens_another or text in SECTIONS or text == f"\\end{{{self.frame.name}}}"

    def _opening(self, name: str, start: Token) -> list[Token]:
        """Take an environment's own arguments, and give what they print."""
        if name.startswith(("dmath", "dseries", "darray")) and _OPTIONS.match(spelled(self.stack[:-12:-1])):
            self.optional()
        elif "alignat" in name or name.startswith(("IEEE", "empheq")):
            options = spelled(self.optional() or [])
            self.argument()
            if re.search(r"(?:left|right) *=(?! *\{?\\empheq\w+ *\}? *(?:,|$))", options):
                return [start.saying("!what the options of this display print beside it is not read")]
        return []

    def _body(self, name: str, start: Token) -> Iterator[Token]:
        """The tokens of a display, and last the one that closes it."""
        closing = {"$$": "$", "\\[": "\\]"}.get(name, f"\\end{{{name}}}")
        yield from self._opening(name, start)
        depth = 0
        while self.stack:
            token = self.stack.pop()
            text = token.text
            if text == closing and (name != "$$" or (depth <= 0 and self.peek() == "$")):
                yield self.stack.pop() if name == "$$" else token
                return
            if self._breaks_off(text):
                self.stack.append(token)
                break
            depth += {"{": 1, "}": -1}.get(text, 0)
            if text[0] == "%":
                self._directive(token)
            elif token.is_run:
                yield from token.letters()
            elif not text.startswith(("\\enter{", "\\leave{")):
                yield token
        raise InputError(f"this display is never closed; add {'$$' if name == '$$' else closing}", start.place)


def _as_cases(body: list[Token], end: Token) -> list[Token]:
    """`numcases` as `cases`. Its argument stands before the brace, and its second column is text."""
    rows = Stream(body)
    result = [*rows.argument(), end.saying("\\begin{cases}")]
    while rows.peek() not in ("", "}"):
        row = Stream(rows.until("\\\\"))
        result += [*row.until("&"), *map(end.saying, ("&", "\\text", "{")), *row.stack[::-1]]
        result += map(end.saying, ("}", "\\\\"))
    return [*result, *rows.stack[::-1], end.saying("\\end{cases}")]


def label_of(display: Display) -> str:
    """The first `\\label` in a display, as a claim's name; empty if it has none."""
    for k, token in enumerate(display.tokens):
        if token.text == "\\label":
            return re.sub(r"[^\w.-]+", "_", spelled(Stream(display.tokens[k + 1 :]).argument()))
    return ""

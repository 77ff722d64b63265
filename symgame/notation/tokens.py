"""The words of the claim notation, with the characters that people paste from a paper."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from symgame.errors import InputError, Place

# Letters beyond ASCII are names as they stand, so a pasted Greek letter needs no entry. Letters that look
# different are different names: ℓ is not l, and ϑ is not θ.
PASTED = {
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("×·⋅∗", "*"),
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("′’⊤", "'"),
    **dict.fromkeys("⪯≼", "<<"),
    **dict.fromkeys("⪰≽", ">>"),
    "≠": "!=",
    "÷": "/",
    "∞": "oo",
    "∈": "in",
    **dict.fromkeys(("…", "..."), ".."),
    "ᵀ": "ᵀ",  # not quite a prime: on a scalar it is a power
    "**": "^",
    "==": "=",
    "∧": "and",
    "∨": "or",
    "¬": "not",
    "⇒": "implies",
    "⇔": "iff",
    "≲": "<~",
    "≳": ">~",
    "≍": "~~",
    "∼": "~",
    "→": "->",
    "∣": "|",
}
KEYWORDS = frozenset({"for", "in", "and", "or", "not", "iff", "implies", "if", "else"})
SAME_GLYPH = str.maketrans({"−": "-", "\N{MICRO SIGN}": "\N{GREEK SMALL LETTER MU}"})
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\ufeff]+)
    |(?P<raised>⁻?[{RAISED}]+)
    |(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<name>[^\W\d{RAISED}ᵀ½⅓¼¾][^\W{RAISED}ᵀ½⅓¼¾]*)
    |(?P<sign>\.\.\.?|\*\*|<=|>=|<<|>>|==|!=|<~|>~|~~|->
        |[-+*/^()\[\],:=<>'√~|{"".join(c for c in PASTED if len(c) == 1)}])""",
    re.VERBOSE,
)
_GROUPED = re.compile(r"(?<=\d,)0\d\d(?!\d)")  # 1,000 would else be the two operands 1 and 0
HINTS = {
    "|": "write abs(x) or norm(x)",
    "{": "use round brackets",
    "}": "use round brackets",
    "!": "write factorial(n), or != for 'is not equal'",
    "&": "write 'and'",
    "\\": "this is not LaTeX: write names without a backslash",
    "@": "the matrix product is *",
    ";": "put each statement on its own line",
    ".": "a range is written 1..T, and a transpose A'",
}


class Token(NamedTuple):
    """`kind` is number, raised (digits), name, sign (keywords too) or end.

    `spaced` says that white space stands before it.
    """

    kind: str
    text: str
    place: Place
    spaced: bool = False


def tokens(line: str, place: Place) -> Iterator[Token]:
    """The tokens of one line whose first character stands at `place`."""
    position, spaced = 0, True
    while position < len(line):
        if line[position] == " ":
            position, spaced = position + 1, True
            continue
        here = Place(place.file, place.line, place.column + position)
        match = _TOKEN.match(line, position)
        if match is None:
            character = line[position]
            hint = f"; {HINTS[character]}" if character in HINTS else ""
            raise InputError(f"unexpected character {character!r}{hint}", here)
        kind, word, position = str(match.lastgroup), match.group(), match.end()
        if kind == "number" and _GROUPED.match(line, match.start()):
            raise InputError("write a number without commas between its thousands", here)
        if kind != "space":
            word = PASTED.get(word) or (
                word if word.isascii() else unicodedata.normalize("NFC", word).translate(SAME_GLYPH)
            )
            kind = "sign" if word in KEYWORDS else "name" if word == "oo" else kind
            yield Token(kind, word, here, spaced)
        spaced = kind == "space"

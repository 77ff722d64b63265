"""A display as it prints: spacing, sizes and colour are dropped, and arguments and brackets are gathered.

| kind | text | parts |
|---|---|---|
| `name` | a letter with its accents, such as `x_hat`, or an upright word | |
| `number`, `sign`, `relation`, `connective`, `break` | its meaning in `symbols` | |
| `bar` | a bar that may open or close, then its size | |
| `group` | the opening bracket, then the closing one if it is of another sort | what is inside |
| `^`, `_`, `frac`, `binom`, `sqrt` | | the arguments |
| `matrix`, `cases` | | the rows, each a list of `cell` items |
| `text` | the words | the words and formulas in turn |
| `fault` | why it cannot be read | |
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symgame.errors import InputError
from symgame.limits import MAX_DIGITS, MAX_NESTING
from symgame.notation.tex import symbols
from symgame.notation.tex.lexer import Stream, Token, spelled

_LENGTH = re.compile(r"[-+ ]*[\d. ]*(?:pt|em|ex|mu|mm|cm|in|\\[a-z]+)")
_DEFINING = re.compile(r"(?i)def\.?|\\(?:triangle|Delta|vartriangle|bigtriangleup)")
_IN_LAW = re.compile(r"d|D|law|p|P|i\.?i\.?d\.?|w\.?h\.?p\.?")


@dataclass(slots=True)
class Item:
    kind: str
    text: str
    token: Token
    parts: tuple[list[Item], ...] = ()
    bold: bool = False
    last: Token | None = None  # where it ends, if that is not `token`

    def is_sign(self, *texts: str) -> bool:
        return self.kind == "sign" and self.text in texts

    @property
    def is_script(self) -> bool:
        return self.kind in ("^", "_") or self.is_sign("'")


def walk(items: list[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        for part in item.parts:
            yield from walk(part)


def split(items: list[Item], kind: str, *texts: str) -> list[list[Item]]:
    """The stretches between the items of a kind that have one of these texts, or any if none is named."""
    pieces: list[list[Item]] = [[]]
    for item in items:
        if item.kind == kind and (not texts or item.text in texts):
            pieces.append([])
        else:
            pieces[-1].append(item)
    return pieces


def label(items: list[Item]) -> str:
    """A script as it would stand in a name: `max`, `0`, `t,i`. What no name can hold is `?`."""
    return "".join(item.text if item.kind in ("name", "number", "sign") else "?" for item in items)


def read_items(run: list[Token]) -> list[Item]:
    return _bracketed(_Reader(run, 0).items(), keep_breaks=True)


class _Reader(Stream):
    """Tokens to a flat list of items, in which brackets are still `open` and `close`."""

    def __init__(self, run: list[Token], depth: int) -> None:
        if depth > MAX_NESTING:
            raise InputError(f"this is nested more than {MAX_NESTING} deep", run[0].place if run else None)
        super().__init__(run)
        self.depth = depth
        self.found: list[Item] = []

    def flat(self, run: list[Token]) -> list[Item]:
        return _Reader(run, self.depth + 1).items()

    def inner(self, run: list[Token]) -> list[Item]:
        return _bracketed(self.flat(run))

    def add(self, kind: str, text: str, token: Token, *parts: list[Item]) -> None:
        ends = [part[-1].last or part[-1].token for part in parts if part]
        self.found.append(Item(kind, text, token, parts, last=max(ends, key=lambda end: end.offset, default=None)))

    def items(self) -> list[Item]:
        while self.stack:
            token = self.stack.pop()
            text = token.text
            if text in symbols.SPLITTERS:
                top, self.found = _bracketed(self.found), []
                if any(other.text in symbols.SPLITTERS for other in self.stack) and not self._braces_ahead():
                    self.add("fault", f"two {text} in one group are ambiguous", token)
                self.add(symbols.SPLITTERS[text], "", top[0].token if top else token, top, self.inner(self.stack[::-1]))
                break
            if text != " " and text not in symbols.SILENT and not self._plain(token):
                self._command(token)
        return _checked_braces(self.found)

    def _braces_ahead(self) -> bool:
        """Whether every further `\\over` is in braces of its own."""
        ahead = Stream(self.stack[::-1])
        return len(ahead.until(*symbols.SPLITTERS)) == len(self.stack)

    def _plain(self, token: Token) -> bool:
        text, before = token.text, self.found[-1] if self.found else None
        if len(text) == 1 and text.isascii() and text.isalpha():
            self.add("name", text, token)
        elif text in tuple("0123456789") or (text == "." and self._digits(1) and not (before and before.is_sign("."))):
            self._number(token)
        elif text == "=" and before and before.is_sign(":"):
            before.kind, before.text = "relation", "definition"
        elif text == "=" and self.takes(":"):
            self.add("relation", "definition", token)
        elif text in ("<", ">") and self.takes("="):
            self.add("relation", "le" if text == "<" else "ge", token)
        elif text == "." and self.peek() == ".":
            while self.takes("."):
                pass
            self.add("sign", "…", token)
        elif text in _TABLED:
            self.add(*_TABLED[text], token)
            if text in ("\\\\", "\\xrightarrow"):
                self._after(text)
        elif text in ("^", "_"):
            self.add(text, "", token, self.inner(self._script()))
        elif text == "{":
            self._braces(token, self.until("}"))
        else:
            return text in symbols.SPACES
        return True

    def _after(self, text: str) -> None:
        if text != "\\\\":
            self.optional()
            self.argument()
            return
        self.takes("*")
        if self.peek() == "[":
            ahead = spelled(self.stack[-2:-24:-1]).partition("]")[0]
            if _LENGTH.fullmatch(ahead):
                self.optional()

    def _digits(self, count: int, skip: int = 0) -> bool:
        ahead = [token.text for token in self.stack[::-1][skip : skip + count]] if len(self.stack) < 9 else None
        ahead = ahead or [token.text for token in self.stack[-1 - skip : -1 - skip - count : -1]]
        return len(ahead) == count and all(text in tuple("0123456789") for text in ahead)

    def _number(self, token: Token) -> None:
        """Digits, with a decimal point, and with thousands set off by a thin space or `{,}`."""
        text, last = token.text, token
        while len(text) <= MAX_DIGITS and self.peek():
            mark = 3 if spelled(self.stack[:-4:-1]) == "{,}" else int(self.peek() == "\\,")
            if self._digits(1) or (self.peek() == "." and "." not in text and self._digits(1, 1)):
                last = self.stack.pop()
                text += last.text
            elif mark and self._digits(3, mark) and not self._digits(4, mark):
                del self.stack[-mark:]
            else:
                break
        if len(text) > MAX_DIGITS:
            self.add("fault", f"a number may have at most {MAX_DIGITS} digits", token)
        else:
            self.found.append(Item("number", text, token, last=last))

    def _script(self) -> list[Token]:
        """One token, with its arguments if it is a command such as `\\frac` or `\\mathrm`."""
        if self.peek() == "{":
            return self.argument()
        run = self.argument()
        text = run[0].text if run else ""
        takes_one = text in symbols.ACCENTS or text in symbols.BOLD | symbols.UPRIGHT | symbols.TEXT or text == "\\sqrt"
        for _ in range(2 if text in symbols.FRACTIONS else int(takes_one)):
            run += [run[0].saying("{"), *self.argument(), run[0].saying("}")]
        return run

    def _braces(self, token: Token, run: list[Token]) -> None:
        self.add("braces", "", token, self.flat(run))

    def _command(self, token: Token) -> None:
        text = token.text
        if text in symbols.SIZES:
            self._sized(token)
        elif text in symbols.FRACTIONS:
            self.add(symbols.FRACTIONS[text], "", token, self.inner(self._script()), self.inner(self._script()))
        elif text in ("\\sqrt", "√"):
            order = self.inner(self.optional() or [])
            self.add("sqrt", "", token, self.inner(self._script()), order)
        elif text in symbols.SWITCHES:
            rest, self.stack = self.stack[::-1], []
            self._styled(token.saying(symbols.SWITCHES[text]), rest)
        elif text in symbols.ACCENTS or text in symbols.BOLD or text in symbols.UPRIGHT:
            self.takes("*") if text == "\\operatorname" else None
            self._styled(token, self._script())
        elif text in symbols.TEXT:
            self._text(token, self.argument())
        elif text in symbols.SILENT_WITH_ARGUMENT:
            self.takes("*")
            self.optional()
            self.argument()
        elif text in symbols.WRAPPERS:
            self._wrapped(token)
        elif text in ("\\stackrel", "\\overset", "\\underset"):
            self._stacked(token)
        elif text.startswith("\\begin{"):
            self._environment(token, text[7:-1])
        else:
            self._layout(token)

    def _layout(self, token: Token) -> None:
        text = token.text
        if text in ("\\hspace", "\\mspace"):
            self.takes("*")
            if not self.word().startswith("-"):
                self.add("break", "gap", token)
        elif text in ("\\kern", "\\mkern", "\\hskip", "\\mskip", "\\MoveEqLeft"):
            self.optional()
            length = _LENGTH.match("".join(other.text for other in self.stack[:-12:-1]))
            if length and "\\" not in length[0] and text != "\\MoveEqLeft":
                del self.stack[-len(length[0]) :]
        elif text in ("\\intertext", "\\shortintertext"):
            self.argument()
            self.add("break", "row", token)
        elif text in ("\\eqref", "\\ref", "\\cref", "\\Cref", "\\cite", "\\because"):
            self.add("text", f"by {'' if text == chr(92) + 'because' else self.word()}", token, [])
        elif text in ("\\eqno", "\\leqno"):
            self.stack.clear()
        elif text == "\\not" and self.peek() in symbols.RELATIONS:
            self.add("relation", "ne" if self.word() == "=" else "other", token)
        elif not (text.startswith("\\end{") and text[5:-1] in symbols.LAYOUTS):
            self._unknown(token)

    def _unknown(self, token: Token) -> None:
        """Its arguments go with it, so that no sign in them is taken for a step."""
        text = token.text
        if len(text) > 1 and text[0] == "!":
            reason = text[1:]
        elif text[0] == "\\":
            reason = f"{text} is not a command that symgame knows, and the files that were read do not define it"
        else:
            reason = f"the character {text} has no meaning here"
        while len(text) > 1 and self.peek() == "{":
            self.argument()
        self.add("fault", symbols.OUTSIDE.get(text, reason), token)

    def _sized(self, token: Token) -> None:
        side, text = symbols.SIZES[token.text], self.peek()
        if text == ".":
            self.stack.pop()
        elif text in ("<", ">"):
            self.add("open" if self.stack.pop().text == "<" else "close", "<", token)
        elif text in symbols.BARS:
            last = self.stack.pop()
            bar = symbols.BARS[text]
            kind, text = {"l": ("open", bar), "r": ("close", bar), "m": ("sign", "mid")}.get(
                side, ("bar", bar + token.text)
            )
            self.found.append(Item(kind, text, token, last=last))
        elif text in symbols.OPENING:
            self.stack.pop()
            self.add("open", symbols.OPENING[text], token)

    def _styled(self, token: Token, run: list[Token]) -> None:
        style, items = token.text, self.flat(run)
        if style in symbols.BOLD:
            for item in walk(items):
                item.bold = True
        elif style in symbols.UPRIGHT:
            items = _joined(items)
        elif items and items[0].kind in ("name", "number") and all(item.is_script for item in items[1:]):
            items[0] = replace(items[0], kind="name", text=f"{items[0].text}_{symbols.ACCENTS[style]}")
        else:
            items = [Item("fault", f"{style} over more than one letter is not a name that can be declared", token)]
        if items:
            items[0].token, items[0].last = token, items[0].last or items[0].token
        self.add("braces", "", token, items)

    def _text(self, token: Token, run: list[Token]) -> None:
        stream, parts, words = Stream(run), [], []
        while stream.stack:
            prose = stream.until("$", "\\(")
            said = "".join(" " if t.text in symbols.SPACES else t.text for t in prose if not _is_markup(t.text))
            said = " ".join(said.replace("\\_", "_").split())
            words.append(said)
            parts += [Item("text", said, token, ([],))] * bool(said)
            stream.takes("}")
            parts += _bracketed(self.flat(stream.until("$", "\\)")))
        if not any(words):
            self.found += parts
        else:
            self.add("text", " ".join(filter(None, words)), token, parts if parts[1:] else [])
            self.found[-1].last = run[-1]
            self.found[-1].bold = bool(parts[1:]) or " " in (run[0].text, run[-1].text)  # it is set apart

    def _wrapped(self, token: Token) -> None:
        self.optional() if token.text in ("\\smash", "\\textcolor", "\\smashoperator") else None
        for _ in range(symbols.WRAPPERS[token.text]):
            self.argument()
        run = self.argument()
        if token.text == "\\substack":
            run = [other.saying(",") if other.text == "\\\\" else other for other in run]
        self._braces(token, run)
        if "brace" in token.text or "bracket" in token.text:
            self.takes("\\limits")
            if self.takes("_" if "under" in token.text else "^"):
                self._script()

    def _stacked(self, token: Token) -> None:
        """A remark over a relation sign, or a range under an operator."""
        remark, base = self.argument(), self.flat(self.argument())
        said = "".join(t.text for t in remark if t.text in ("\\triangle", "\\Delta") or not _is_markup(t.text)).strip()
        if len(base) == 1 and base[0].kind in ("relation", "connective"):
            if base[0].text == "eq" and (_DEFINING.fullmatch(said) or _IN_LAW.fullmatch(said)):
                base[0].text = "definition" if _DEFINING.fullmatch(said) else "other"
            self.found.append(replace(base[0], token=token, last=base[0].token))
        elif base and base[0].kind == "name" and (base[0].text in symbols.BIG or base[0].text.startswith(("E", "arg"))):
            self.found += base
            self.add("_" if token.text == "\\underset" else "^", "", token, self.inner(remark))
        else:
            self.add("fault", f"{token.text} is read only on a relation sign or an operator", token)

    def _environment(self, token: Token, name: str) -> None:
        if name in symbols.LAYOUTS or name == "array":
            if spelled(self.stack[:-4:-1]) in ("[t]", "[b]", "[c]"):
                self.optional()
            self.argument() if name in ("alignedat", "array") else None
            if name != "array":
                return
        run, depth = [], 1
        while self.stack:
            run.append(self.stack.pop())
            depth += (run[-1].text == token.text) - (run[-1].text == f"\\end{{{name}}}")
            if not depth:
                break
        items = self.flat(run[:-1])
        rows = [
            [Item("cell", "", token, (_bracketed(cell),)) for cell in split(row, "break", "&")]
            for row in split(items, "break", "row")
            if row
        ]
        opened = self.found[-1].text if self.found and self.found[-1].kind == "open" else ""
        if not depth and name == "array" and opened == "{" and self.takes("\\right") and self.takes("."):
            self.add("cases", "", self.found.pop().token, *rows)
        elif not depth and name == "array" and not opened:
            self.found += items
        elif not depth and name in ("cases", "dcases"):
            self.add("cases", "", token, *rows)
        elif not depth and (name in symbols.MATRICES or name in ("array", "vmatrix")):
            self.found += [Item("name", "det", token)] * (name == "vmatrix")
            self.add("matrix", "", token, *rows)
        else:
            self.add("fault", f"the environment {name} is {'never closed' if depth else 'not read'}", token)
        if run and self.found:
            self.found[-1].last = run[-1]


_TABLED = {
    spelling: (kind, meaning)
    for kind, table in {
        "name": symbols.LETTERS | symbols.WORDS,
        "sign": symbols.SIGNS,
        "relation": symbols.RELATIONS,
        "connective": symbols.CONNECTIVES,
        "open": symbols.OPENING,
        "close": symbols.CLOSING,
        "bar": symbols.BARS,
        "break": symbols.BREAKS,
    }.items()
    for spelling, meaning in table.items()
}


def _is_markup(text: str) -> bool:
    return text in ("{", "}") or (text[0] == "\\" and text[1:].isalpha())


def _joined(items: list[Item]) -> list[Item]:
    """Upright letters side by side are one word."""
    words: list[Item] = []
    for item in items:
        if words and words[-1].kind == "name" and item.kind in ("name", "number") and item.text.isalnum():
            words[-1] = replace(words[-1], text=words[-1].text + item.text, last=item.token)
        else:
            words.append(item)
    return words


def _checked_braces(items: list[Item]) -> list[Item]:
    """Braces print nothing, so they are opened up; where that would change what they hold together, it is a fault."""
    result: list[Item] = []
    for k, item in enumerate(items):
        if item.kind != "braces":
            result.append(item)
            continue
        inside = item.parts[0]
        top = _bracketed(inside) if inside[1:] else []
        before = next((other for other in reversed(result) if other.kind != "break"), None)
        after = next((other for other in items[k + 1 : k + 9] if other.kind != "break"), None)
        bound_left = bool(before and not _parts(before) and not before.is_sign("+"))
        bound_right = bool(after and not _parts(after) and not after.is_sign("+", "-"))
        barred = bool(top) and top[0].kind == "bar" and any(other.kind == "bar" for other in top[1:])
        adds = not barred and any(other.is_sign("+", "-") for other in top[1:])
        adds = adds and not (top[0].is_sign("+", "-") and not bound_right and not (before and before.kind == "sign"))
        factors = sum(other.kind in ("name", "number", "frac", "sqrt") for other in top)
        raised = after and after.kind == "^" and factors > 1 and not barred and top[-1].kind != "group"
        if before and before.kind == "name" and any(other.kind == "relation" for other in top[1:]):
            result.append(replace(item, kind="group", text="(", parts=(top,)))
        elif (adds and (bound_left or bound_right)) or raised:
            reason = "braces do not print, so this reads one way in the source and another on the page; add brackets"
            result.append(replace(item, kind="fault", text=reason, parts=()))
        else:
            result += inside
    return result


def _parts(item: Item) -> bool:
    """Whether an item separates formulas."""
    return item.kind in ("relation", "connective", "open", "close", "text", "bar") or item.is_sign(",", ".", ";")


def _bracketed(items: list[Item], keep_breaks: bool = False) -> list[Item]:
    """Each pair of brackets as a `group`. One with no partner is a fault."""
    levels: list[list[Item]] = [[]]

    def abandon() -> None:
        opening, *inside = levels.pop()
        levels[-1] += [Item("fault", f"the bracket {opening.text} is never closed", opening.token), *inside]

    for item in items:
        if item.kind == "open":
            if len(levels) > MAX_NESTING:
                raise InputError(f"this is nested more than {MAX_NESTING} deep", item.token.place)
            levels.append([item])
        elif item.kind != "close":
            levels[-1].append(item)
        elif any(_pair(level, item) for level in levels[1:]):
            while not _pair(levels[-1], item):
                abandon()
            opening, *inside = levels.pop()
            text = opening.text + item.text * (item.text != opening.text)
            inside = [other for other in inside if other.kind != "break"]
            levels[-1].append(Item("group", text, opening.token, (inside,), last=item.last or item.token))
        else:
            levels[-1].append(Item("fault", "a closing bracket has no opening one", item.token))
    while levels[1:]:
        abandon()
    return [item for item in levels[0] if keep_breaks or item.kind != "break"]


def _pair(level: list[Item], closing: Item) -> bool:
    """Brackets of one sort pair up, and so do the ends of a half-open interval."""
    texts = {level[0].text, closing.text}
    return len(texts) == 1 or (texts == {"(", "["} and any(item.is_sign(",") for item in level))

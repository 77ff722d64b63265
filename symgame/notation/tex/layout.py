"""Tokens to items: spacing, sizes and colour are dropped, and each command gathers its arguments."""

from __future__ import annotations

import re
from dataclasses import replace

from symgame.errors import InputError
from symgame.limits import MAX_DIGITS, MAX_NESTING
from symgame.notation.tex import prose, symbols
from symgame.notation.tex.brackets import bracketed, without_braces
from symgame.notation.tex.commands import LOOKS
from symgame.notation.tex.items import Item, has_relation, split, walk
from symgame.notation.tex.lexer import Stream, Token, spelled

_LENGTH = re.compile(r"[-+ ]*[\d. ]*(?:pt|em|ex|mu|mm|cm|in|\\[a-z]+)")
_DEFINING = re.compile(r"(?i)def\.?|\.|\\(?:triangle|Delta|vartriangle|bigtriangleup)")
_DIGITS = frozenset("0123456789")
_ARGS = (("arg", "min"), ("arg", "max"))
_REMARKS = ("\\tag", "\\eqno", "\\leqno", "\\footnote", "\\intertext", "\\shortintertext", "\\condition")
_STACKS = ("\\stackrel", "\\overset", "\\underset", "\\stackon", "\\stackunder")
_SKIPS = ("\\hspace", "\\mspace", "\\kern", "\\mkern", "\\hskip", "\\mskip", "\\MoveEqLeft")
_LIKELY = re.compile(r"(?i)w\.?h\.?p\.?|w\.?p\..*|a\.s\.?|a\.e\.?")
_IN_LAW = re.compile(r"d|D|law|p|P|i\.?i\.?d\.?|w\.?h\.?p\.?")


def read_items(run: list[Token]) -> list[Item]:
    return bracketed(_Reader(run, 0, []).items(), keep_breaks=True)


class _Reader(Stream):
    """Tokens to a flat list of items, in which brackets are still `open` and `close`."""

    def __init__(self, run: list[Token], depth: int, notes: list[Item]) -> None:
        if depth > MAX_NESTING:
            raise InputError(f"this is nested more than {MAX_NESTING} deep", run[0].place if run else None)
        super().__init__(run)
        self.depth = depth
        self.found: list[Item] = []
        self.notes = notes  # those of the current row, which are put at its end

    def flat(self, run: list[Token]) -> list[Item]:
        return _Reader(run, self.depth + 1, self.notes).items()

    def inner(self, run: list[Token]) -> list[Item]:
        return bracketed(self.flat(run))

    def add(self, kind: str, text: str, token: Token, *parts: list[Item]) -> None:
        ends = [part[-1].last or part[-1].token for part in parts if part]
        self.found.append(Item(kind, text, token, parts, last=max(ends, key=lambda end: end.offset, default=None)))

    def items(self) -> list[Item]:
        while self.stack:
            token = self.stack.pop()
            text = token.text
            if text in symbols.SPLITTERS:
                top, self.found = bracketed(self.found), []
                if any(other.text in symbols.SPLITTERS for other in self.stack) and not self._braces_ahead():
                    self.add("fault", f"two {text} in one group are ambiguous", token)
                self.add(symbols.SPLITTERS[text], "", top[0].token if top else token, top, self.inner(self.stack[::-1]))
                break
            if text != " " and text not in symbols.SILENT and not self._plain(token):
                self._command(token)
        self._end_row()
        return _with_compounds(without_braces(self.found))

    def _end_row(self) -> None:
        if not self.depth:
            self.found += self.notes
            self.notes.clear()

    def _note(self, token: Token, run: list[Token], as_text: bool = True, may_be_read: bool = False) -> None:
        """Keep what a remark beside the formula says, if it may restrict the formula."""
        if as_text:
            run = [token.saying("\\text"), token.saying("{"), *run, token.saying("}")]
        self.notes += prose.note(self.inner(run), token, may_be_read)

    def _braces_ahead(self) -> bool:
        """Whether every further `\\over` is in braces of its own."""
        ahead = Stream(self.stack[::-1])
        return len(ahead.until(*symbols.SPLITTERS)) == len(self.stack)

    def _plain(self, token: Token) -> bool:
        text, before = token.text, self.found[-1] if self.found else None
        if len(text) == 1 and text.isascii() and text.isalpha():
            self.add("name", text, token)
        elif text in _DIGITS or (text == "." and self._digits(1) and not (before and before.is_sign("."))):
            self._number(token)
        elif text in ("<", ">") and self.takes("="):
            self.add("relation", "le" if text == "<" else "ge", token)
        elif text == "." and self.peek() == ".":
            while self.takes("."):
                pass
            self.add("sign", "…", token)
        elif text in _TABLED:
            self._tabled(token)
        elif text in ("^", "_"):
            self.add(text, "", token, self.inner(self._script()))
        elif text == "{":
            self._braces(token, self.until("}"))
        else:
            return text in symbols.SPACES
        return True

    def _tabled(self, token: Token) -> None:
        if _TABLED[token.text] == ("break", "row"):
            self._end_row()
        self.add(*_TABLED[token.text], token)
        if token.text == "\\xrightarrow":
            self.optional()
            self.argument()
        elif token.text == "\\\\":
            self.takes("*")
            if self._length_follows():
                self.optional()

    def _length_follows(self) -> bool:
        return self.peek() == "[" and bool(_LENGTH.fullmatch(spelled(self.stack[-2:-24:-1]).partition("]")[0]))

    def _digits(self, count: int, skip: int = 0) -> bool:
        ahead = self.stack[-1 - skip : -1 - skip - count : -1]
        return len(ahead) == count and all(token.text in _DIGITS for token in ahead)

    def _number(self, token: Token) -> None:
        """Digits, with a decimal point, and with thousands set off by a thin space or `{,}`."""
        text, last = token.text, token
        while len(text) <= MAX_DIGITS and self.peek():
            mark = 3 if spelled(self.stack[:-4:-1]) == "{,}" else int(self.peek() == "\\,")
            if self._digits(1) or (self.peek() == "." and "." not in text and self._digits(1, 1)):
                last = self.stack.pop()
                text += last.text
            elif mark and (mark == 1 or text.strip("0")) and self._digits(3, mark) and not self._digits(4, mark):
                del self.stack[-mark:]
            else:
                break
        if len(text) > MAX_DIGITS:
            self.add("fault", f"a number may have at most {MAX_DIGITS} digits", token)
        else:
            self.found.append(Item("number", text, token, last=last))

    def _script(self) -> list[Token]:
        """One token, with its arguments if it is a command such as `\\frac` or `\\mathrm`."""
        while self.peek() in ("\\relax", "\\protect"):
            self.stack.pop()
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
            if text == "\\operatorname":
                self.takes("*")
            self._styled(token, self._script())
        elif text in symbols.TEXT:
            self._text(token, self.argument())
        elif text in _REMARKS:
            self._remark(token)
        elif text in symbols.SILENT_WITH_ARGUMENT:
            self.takes("*")
            self.optional()
            self.argument()
        elif text in symbols.WRAPPERS:
            self._wrapped(token)
        elif text in _STACKS:
            self._stacked(token)
        elif text.startswith("\\begin{"):
            self._environment(token, text[7:-1])
        else:
            self._layout(token)

    def _quantity(self, token: Token) -> None:
        """It sizes the bracket after it, and prints the braces round an argument."""
        if self.peek() == "{":
            self.add("group", "{", token, self.inner(self.argument()))

    def _remark(self, token: Token) -> None:
        text = token.text
        if text.endswith("eqno"):
            run, self.stack = self.stack[::-1], []
            self._note(token, run, as_text=False, may_be_read=True)
            return
        is_starred = self.takes("*")
        self.optional()
        as_text = not (text == "\\condition" and is_starred)
        if text == "\\condition" and self.depth:  # that of one of several cases
            self.stack += [token.saying("\\text")] if as_text else []
            self.stack.append(token.saying("&"))
            return
        self._note(token, self.argument(), as_text, may_be_read=text in ("\\tag", "\\condition"))
        if text.endswith("intertext"):
            self._end_row()
            self.add("break", "row", token)

    def _skip(self, token: Token) -> None:
        if token.text.endswith("space"):
            self.takes("*")
            if not self.word().startswith("-"):
                self.add("break", "gap", token)
            return
        if token.text == "\\MoveEqLeft":
            self.optional()
        elif (length := _LENGTH.match("".join(other.text for other in self.stack[:-12:-1]))) and "\\" not in length[0]:
            del self.stack[-len(length[0]) :]

    def _layout(self, token: Token) -> None:
        text = token.text
        if text in _SKIPS:
            self._skip(token)
        elif text in ("\\eqref", "\\ref", "\\cref", "\\Cref", "\\cite"):
            self.add("text", f"by {self.word()}", token, [])
        elif text == "\\because" or (text in symbols.COMMENTS and self.found and self.found[-1].kind == "break"):
            self.add("text", "by ", token, [])
        elif text == "\\quantity":
            self._quantity(token)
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
        arguments = []
        while len(text) > 1 and self.peek() == "{":
            arguments.append(self.inner(self.argument()))
        self.add("fault", symbols.OUTSIDE.get(text, reason), token, *arguments)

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
            reason = f"{style} over more than one letter is not a name that can be declared"
            items = [Item("fault", reason, token, (bracketed(items),))]
        if items and items[0].kind != "fault":  # a fault is known by its own command
            items[0].token, items[0].last = token, items[0].last or items[0].token
        self.add("braces", "", token, items)

    def _text(self, token: Token, run: list[Token]) -> None:
        if (printed := _without_skips(run)) != run:
            if not any(other.text not in symbols.SPACES for other in printed if other.text != " "):
                self.add("break", "gap", token)
                return
            run = printed
        stream, parts, words = Stream(run), [], []
        while stream.stack:
            run_of_words = stream.until("$", "\\(")
            said = "".join(" " if t.text in symbols.SPACES else t.text for t in run_of_words if not _is_markup(t.text))
            said = " ".join(said.replace("\\_", "_").split())
            words.append(said)
            parts += [Item("text", said, token, ([],))] * bool(said)
            stream.takes("}")
            parts += bracketed(self.flat(stream.until("$", "\\)")))
        if not any(words) and not parts and (unknown := [t for t in run if _prints_unknown(t.text)]):
            self._unknown(unknown[0])
        elif not any(words):
            self.found += parts
        else:
            self.add("text", " ".join(filter(None, words)), token, parts if parts[1:] else [])
            self.found[-1].last = run[-1]
            self.found[-1].bold = bool(parts[1:]) or " " in (run[0].text, run[-1].text)  # it is set apart

    def _wrapped(self, token: Token) -> None:
        if token.text in ("\\smash", "\\textcolor", "\\smashoperator"):
            self.optional()
        for _ in range(symbols.WRAPPERS[token.text]):
            self.argument()
        run = self.argument()
        if token.text == "\\substack":
            run = [other.saying(",") if other.text == "\\\\" else other for other in run]
        self._braces(token, run)
        if "brace" in token.text or "bracket" in token.text:
            self.takes("\\limits")
            if self.takes("_" if "under" in token.text else "^"):
                self._note(token, self._script(), as_text=False)

    def _stacked(self, token: Token) -> None:
        """A remark over a relation sign, or a range under an operator."""
        if token.text in ("\\stackon", "\\stackunder"):
            self.optional()
            base, remark = self.flat(self.argument()), self.argument()
        else:
            remark, base = self.argument(), self.flat(self.argument())
        if len(base) == 1 and base[0].kind in ("relation", "connective"):
            self.found.append(replace(self._annotated(base[0], remark), token=token, last=base[0].token))
        elif base and base[0].kind == "name" and (base[0].text in symbols.BIG or base[0].text.startswith("E")):
            self.found += base
            self.add("_" if "under" in token.text else "^", "", token, self.inner(remark))
        else:
            reason = f"{token.text} is read only on a relation sign or an operator"
            self.add("fault", reason, token, self.inner(remark), bracketed(base))

    def _annotated(self, sign: Item, remark: list[Token]) -> Item:
        """A sign under a remark, which may make it another sign, or put a condition on it."""
        said = "".join(t.text for t in remark if t.text in ("\\triangle", "\\Delta") or not _is_markup(t.text)).strip()
        if sign.text == "eq" and _DEFINING.fullmatch(said):
            return replace(sign, text="definition")
        if sign.kind == "relation" and (_LIKELY.fullmatch(said) or (sign.text == "eq" and _IN_LAW.fullmatch(said))):
            return replace(sign, text="other")
        items = self.inner(remark)
        if prose.is_condition(items) and has_relation(prose.without_brackets(items)) or prose.may_restrict(items):
            return replace(sign, parts=(*sign.parts, prose.without_brackets(items)))
        return sign

    def _environment(self, token: Token, name: str) -> None:
        if name in symbols.LAYOUTS or name == "array":
            self._environment_options(name)
        if name in symbols.LAYOUTS:
            return
        run, depth = [], 1
        while self.stack and depth:
            run.append(self.stack.pop())
            depth += {token.text: 1, f"\\end{{{name}}}": -1}.get(run[-1].text, 0)
        items = self.flat(run[:-1])
        if depth:
            self.add("fault", f"the environment {name} is never closed", token, *_cells(items, token))
        elif name == "array":
            self._array(token, items)
        else:
            self._table(token, name, _cells(items, token))
        if run and self.found:
            self.found[-1].last = run[-1]

    def _environment_options(self, name: str) -> None:
        if spelled(self.stack[:-4:-1]) in ("[t]", "[b]", "[c]"):
            self.optional()
        if name == "multlined" and self._length_follows():
            self.optional()
        if name in ("alignedat", "array"):
            self.argument()

    def _array(self, token: Token, items: list[Item]) -> None:
        """Cases after a lone brace, a matrix between brackets, and otherwise mere layout."""
        opened = self.found[-1].text if self.found and self.found[-1].kind == "open" else ""
        if opened == "{" and self.takes("\\right") and self.takes("."):
            self.add("cases", "", self.found.pop().token, *_cells(items, token))
        elif opened:
            self.add("matrix", "", token, *_cells(items, token))
        else:
            self.found += items

    def _table(self, token: Token, name: str, rows: list[list[Item]]) -> None:
        if name in ("cases", "dcases"):
            self.add("cases", "", token, *rows)
        elif name in symbols.MATRICES or name == "vmatrix":
            if name == "vmatrix":
                self.add("name", "det", token)
            self.add("matrix", "", token, *rows)
        else:
            self.add("fault", f"the environment {name} is not read", token, *rows)


def _cells(items: list[Item], token: Token) -> list[list[Item]]:
    rows = filter(None, split(items, "break", "row"))
    return [[Item("cell", "", token, (bracketed(cell),)) for cell in split(row, "break", "&")] for row in rows]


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


def _with_compounds(items: list[Item]) -> list[Item]:
    """`:=` and `=:` as one sign each, however the colon was made; `\\arg\\min` as one name."""
    result: list[Item] = []
    for item in items:
        if result and {(result[-1].kind, result[-1].text), (item.kind, item.text)} == {
            ("sign", ":"),
            ("relation", "eq"),
        }:
            result[-1] = Item("relation", "definition", result[-1].token, last=item.token)
        elif result and result[-1].kind == item.kind == "name" and (result[-1].text, item.text) in _ARGS:
            result[-1] = replace(result[-1], text=f"arg{item.text}", last=item.token)
        else:
            result.append(item)
    return result


def _without_skips(run: list[Token]) -> list[Token]:
    """Text with a space for each `\\hspace`, whose length prints nothing."""
    stream, printed = Stream(run), []
    while stream.stack:
        token = stream.stack.pop()
        if token.text == "\\hspace":
            stream.takes("*")
            stream.argument()
            token = token.saying(" ")
        printed.append(token)
    return printed


def _is_markup(text: str) -> bool:
    return text in ("{", "}") or (text[0] == "\\" and text[1:].isalpha())


def _prints_unknown(text: str) -> bool:
    return (
        text[0] == "\\"
        and _is_markup(text)
        and text not in LOOKS
        and text not in symbols.SPACES | {"\\quad", "\\qquad"}
    )


def _joined(items: list[Item]) -> list[Item]:
    """Upright letters side by side are one word."""
    words: list[Item] = []
    for item in items:
        if words and words[-1].kind == "name" and item.kind in ("name", "number") and item.text.isalnum():
            words[-1] = replace(words[-1], text=words[-1].text + item.text, last=item.token)
        else:
            words.append(item)
    return words

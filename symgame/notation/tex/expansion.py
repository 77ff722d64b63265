"""A paper with its macros expanded and its `\\input` files in place.

In the result, `\\begin{name}` and `\\end{name}` are one token each. An environment of the author's own is marked by
`\\enter{name}` and `\\leave{name}`, round what it stands for.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from symgame.errors import InputError
from symgame.limits import MAX_EXPANSION, MAX_MACRO_CALLS, MAX_NESTING
from symgame.notation.reader import read_file
from symgame.notation.tex.lexer import Source, Stream, Token, spelled, tokens
from symgame.notation.tex.macros import DEFINERS, ENVIRONMENT_DEFINERS, NO_VALUE, YES, Macro
from symgame.notation.tex.symbols import words

PRELUDE = r"""
\def\ensuremath#1{#1} \def\AtBeginDocument#1{#1} \def\mathchoice#1#2#3#4{#1} \def\texorpdfstring#1#2{#1}
\def\bgroup{\begingroup} \def\egroup{\endgroup} \def\lefteqn#1{#1} \def\ifthenelse#1#2#3{\ifpackaged#2\else#3\fi}
\newcommand\todo[2][]{} \def\IfBooleanT#1#2{\IfBooleanTF{#1}{#2}{}} \def\IfBooleanF#1#2{\IfBooleanTF{#1}{}{#2}}
\def\IfValueTF#1#2#3{\IfNoValueTF{#1}{#3}{#2}} \def\IfValueT#1#2{\IfNoValueTF{#1}{}{#2}}
\def\IfNoValueF#1#2{\IfNoValueTF{#1}{}{#2}} \def\@ifstar#1{\@ifnextchar*{\@firstoftwo{#1}}}
\def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2}
"""
PACKAGES = {
    "physics": r"\DeclarePairedDelimiter\norm\lVert\rVert \DeclarePairedDelimiter\abs\lvert\rvert",
    "commath": r"\DeclarePairedDelimiter\norm\lVert\rVert \DeclarePairedDelimiter\abs\lvert\rvert",
}
# Style files redefine these for their looks. They keep their meaning.
STRUCTURE = frozenset(words(r"\section \chapter \part \appendix \label \ref \[ \] \\ \par \left \right \tag \item"))
DISPLAYS = frozenset(
    name + star
    for name in words("equation align alignat flalign gather multline eqnarray displaymath IEEEeqnarray dmath empheq")
    for star in ("", "*")
)
UNDECIDED = r"\if \ifnum \ifdim \ifcase \ifcat \ifodd \ifvmode \ifhmode \ifinner \ifcsname \ifpdf \ifvoid \ifpackaged"
FROM_TEX = ("glyphtounicode", "epsf", "xy", "amssym.def", "amssym")  # files that come with TeX, and define no formula


class Expander(Stream):
    """Expands once through a paper. Trouble goes to `errors`, and the reading goes on."""

    def __init__(self, folder: Path | None = None, allowed: Iterable[Path] = ()) -> None:
        super().__init__([])
        self.folder = folder
        self.roots = [root.resolve() for root in (folder, *allowed)] if folder else []
        self.output: list[Token] = []
        self.errors: list[InputError] = []
        self.files: list[Path] = []
        self.theorems: set[str] = set()
        self._macros: dict[str, Macro | None] = {  # `\align ... \endalign` is the environment too
            f"\\{prefix}{name}": Macro((command, "{", name, "}"))
            for name in DISPLAYS
            for prefix, command in (("", "\\begin"), ("end", "\\end"))
        }
        self._saved: list[dict[str, Macro | None]] = []  # for each open group, the meanings to restore
        self._flags: dict[str, bool | None] = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": True}
        self._flags |= dict.fromkeys(UNDECIDED.split())
        self._decided: list[bool] = []  # for each open conditional
        self._reading: list[tuple[Path, int]] = []  # the open files, with the length of the output at their start
        self._calls: Counter[tuple[Source, int]] = Counter()
        self._spent = 0
        self._global = False
        self._handlers: dict[str, Callable[[Token], object]] = {
            **dict.fromkeys(DEFINERS, self._definition),
            **dict.fromkeys(ENVIRONMENT_DEFINERS, self._environment),
            **dict.fromkeys(("\\newtheorem", "\\declaretheorem", "\\spnewtheorem", "\\newmdtheoremenv"), self._theorem),
            **dict.fromkeys(("\\input", "\\include", "\\subfile", "\\import", "\\subimport"), self._input),
            **dict.fromkeys(("\\usepackage", "\\RequirePackage"), self._package),
            **dict.fromkeys(("{", "\\begingroup"), self._open),
            **dict.fromkeys(("}", "\\endgroup"), self._close),
            **dict.fromkeys((*self._flags, "\\ifx", "\\ifdefined"), self._if),
            **dict.fromkeys(("\\IfBooleanTF", "\\IfNoValueTF", "\\@ifnextchar"), self._choice),
            **{f"\\{name}": getattr(self, f"_{name}") for name in ("let", "newif", "else", "fi", "begin", "end")},
            **{f"\\{name}": getattr(self, f"_{name}") for name in ("csname", "expandafter", "endinput")},
            "\\global": lambda token: setattr(self, "_global", True),
            "\\end of file": self._end_of_file,
        }
        self.expand(Source("", PRELUDE))
        self.output.clear()

    def expand(self, source: Source) -> list[Token]:
        self.push(tokens(source))
        return self._run()

    def expand_file(self, path: Path) -> list[Token]:
        self._load(path)
        return self._run()

    def _run(self) -> list[Token]:
        stack, macros, handlers = self.stack, self._macros, self._handlers
        while stack:
            token = stack.pop()
            if token.text in macros or token.text in handlers:
                self._step(token)
            else:
                self.output.append(token)
        return self.output

    def _step(self, token: Token) -> None:
        macro = self._macros.get(token.text)
        if macro and not macro.final:
            self._call(macro, token)
        else:
            token = token.saying(macro.body[0]) if macro else token
            self._handlers.get(token.text, self.output.append)(token)

    def _error(self, message: str, token: Token) -> None:
        self.errors.append(InputError(message, token.place))

    def _call(self, macro: Macro, token: Token) -> None:
        body = macro.called(token, self)
        site = token.source, token.offset
        self._calls[site] += 1 + len(body) // 200
        self._spent += 1 + len(body)
        if self._calls[site] > MAX_MACRO_CALLS:
            self._abandon(token)
        elif self._spent > MAX_EXPANSION:
            self._give_up(token)
        else:
            self.push(body)

    def _give_up(self, token: Token) -> None:
        self._error(f"macros and files make more than {MAX_EXPANSION} tokens; the rest is not read", token)
        self.stack.clear()

    def _abandon(self, token: Token) -> None:
        """Take back all that a call has made, and leave the macro undefined."""
        site = token[1:]
        name = tokens(Source("", token.source.text[token.offset : token.offset + 80]))[0].text
        name = name if name in self._macros else token.text
        for run in (self.output, self.stack):
            run[:] = [other for other in run if other[1:] != site]
        self._macros[name] = _opaque(name, "never ends")
        self.output.append(token.saying(self._macros[name].body[0]))  # type: ignore[union-attr]
        if not token.source.name.endswith(".sty"):
            self._error(f"the macro {name} never ends: it was expanded {MAX_MACRO_CALLS} times here", token)

    # Definitions and their scope.

    def _open(self, token: Token) -> None:
        self._saved.append({})
        self.output.append(token)

    def _close(self, token: Token) -> None:
        self._macros.update(self._saved.pop() if self._saved else {})
        self.output.append(token)

    def _define(self, name: str, macro: Macro | None, everywhere: bool = False) -> None:
        everywhere, self._global = everywhere or self._global, False
        if not name.startswith("\\") or name in STRUCTURE or name in self._handlers:
            return
        known = self._macros.get(name)
        if known and known != macro and not all(self._decided):
            macro = _opaque(name, "is defined in two ways, under a condition that symgame cannot decide")
        if self._saved and not everywhere:
            self._saved[-1].setdefault(name, known)
        self._macros[name] = macro or _opaque(name, "has a definition that symgame cannot follow")

    def _definition(self, token: Token) -> None:
        self.takes("*")
        name = self.word()
        macro = DEFINERS[token.text](self)
        if not (token.text.lower().startswith("\\provide") and self._macros.get(name)):
            self._define(name, macro, token.text in ("\\gdef", "\\xdef"))

    def _let(self, token: Token) -> None:
        name = self.word()
        self.takes("=")
        if self.peek():
            meaning = self.stack.pop().text
            self._define(name, self._macros.get(meaning) or Macro((meaning,), final=True))

    def _environment(self, token: Token) -> None:
        self.takes("*")
        name = self.word()
        macros = ENVIRONMENT_DEFINERS[token.text](self, name)
        if macros and name not in DISPLAYS and name not in ("proof", "document"):
            self._define(f"\\begin{{{name}}}", macros[0])
            self._define(f"\\end{{{name}}}", macros[1])

    def _theorem(self, token: Token) -> None:
        self.takes("*")
        self.optional()
        self.theorems.add(self.word())

    def _begin(self, token: Token) -> None:
        name = self.word()
        macro = self._macros.get(f"\\begin{{{name}}}")
        self._open(token.saying(f"\\{'enter' if macro else 'begin'}{{{name}}}"))
        if macro:
            self._call(macro, token)

    def _end(self, token: Token) -> None:
        name = self.word()
        if macro := self._macros.get(f"\\end{{{name}}}"):
            self._handlers[f"\\leave{{{name}}}"] = self._close
            self.stack.append(token.saying(f"\\leave{{{name}}}"))
            self._call(macro, token)
        elif name == "document":
            self._drop_file()
        else:
            self._close(token.saying(f"\\end{{{name}}}"))

    def _csname(self, token: Token) -> None:
        self.stack.append(token.saying("\\" + (spelled(self.until("\\endcsname")) or "relax")))

    def _expandafter(self, token: Token) -> None:
        held = []
        while self.peek():
            held.append(self.stack.pop())
            if not self.takes("\\expandafter"):
                break
        if self._macros.get(self.peek()) or self.peek() in ("\\csname", "\\else", "\\fi"):
            self._step(self.stack.pop())
        self.push(held)

    # Conditionals. Both branches of an undecided one are read, and its tokens stay in any formula that holds it.

    def _newif(self, token: Token) -> None:
        name = self.word()
        if name.startswith("\\if") and name not in self._handlers:
            self._flags[name], self._handlers[name] = False, self._if
            for word in ("true", "false"):
                self._handlers.setdefault(f"\\{name[3:]}{word}", self._setter(name, word == "true"))

    def _setter(self, flag: str, value: bool) -> Callable[[Token], None]:
        return lambda token: self._flags.update({flag: value if all(self._decided) else None})

    def _if(self, token: Token) -> None:
        value = self._flags.get(token.text)
        if token.text == "\\ifdefined":
            value = True if self._macros.get(self.word()) else None
        elif token.text == "\\ifx":
            a, b = (self.stack.pop().text if self.peek() else "" for _ in range(2))
            unknown = a != b and all(text.startswith("\\") and not self._macros.get(text) for text in (a, b))
            value = None if unknown else (self._macros.get(a) or a) == (self._macros.get(b) or b)
        if value is None:
            self.output.append(token)
        if value is not False or self._skip_branch(token, "\\else"):
            self._decided.append(value is not None)

    def _skip_branch(self, start: Token, stop: str = "") -> bool:
        """Pass over a branch. True if it ended at `stop`, and not at its `\\fi`."""
        depth = 0
        while self.stack and self.stack[-1].text != "\\end of file":
            text = self.stack.pop().text
            if not depth and text in (stop, "\\fi"):
                return text == stop
            depth += (self._handlers.get(text) == self._if or text.startswith("\\if@")) - (text == "\\fi")
        if not start.source.name.endswith(".sty"):
            self._error(f"this {start.text} has no \\fi, so the rest of the file is not read", start)
        return False

    def _else(self, token: Token) -> None:
        if self._decided and self._decided[-1]:
            self._decided.pop()
            self._skip_branch(token)
        else:
            self.output.append(token)

    def _fi(self, token: Token) -> None:
        if not (self._decided and self._decided.pop()):
            self.output.append(token)

    def _choice(self, token: Token) -> None:
        test, yes, no = self.word(), self.argument(), self.argument()
        wanted = {"\\IfBooleanTF": YES, "\\IfNoValueTF": NO_VALUE}.get(token.text) or self.peek()
        self.push(yes if test == wanted else no)

    # Files.

    def _load(self, path: Path) -> None:
        self.files.append(path)
        source = Source(str(path), read_file(path))
        self._reading.append((path.resolve(), len(self.output)))
        self.stack.append(Token("\\end of file", source, len(source.text)))
        self.push(tokens(source))
        self._spent += len(source.text) // 10 + 100

    def _end_of_file(self, token: Token) -> None:
        """Of a style file, only the definitions and the directives count."""
        if self._reading:
            path, start = self._reading.pop()
            if path.suffix == ".sty":
                self.output[start:] = [other for other in self.output[start:] if other.text[0] == "%"]
                self._decided.clear()

    def _endinput(self, token: Token) -> None:
        if all(self._decided):
            self._drop_file()

    def _drop_file(self) -> None:
        while self.stack and self.stack[-1].text != "\\end of file":
            self.stack.pop()

    def _path(self) -> str:
        """A file's name, in braces or up to a space. It may hold macros with no arguments."""
        braced = self.peek() == "{"
        run = self.argument() if braced else self.until(" ", "\\par", "\\relax")
        name = "".join("".join(m.body) if (m := self._macros.get(t.text)) else t.text for t in run).strip().strip('"')
        return name if braced else name.partition(" ")[0]

    def _input(self, token: Token) -> None:
        name = self._path()
        name = f"{name.rstrip('/')}/{self._path()}" if token.text.endswith("import") else name
        if not self._read((name,) if name.endswith(".tex") else (f"{name}.tex", name), token) and name not in FROM_TEX:
            self._error(f"cannot find the file {name}; the rest of the paper is checked without it", token)

    def _package(self, token: Token) -> None:
        self.optional()
        for name in reversed(self._path().replace(" ", "").split(",")):
            if name in PACKAGES:
                self.push([token.saying(other.text) for other in tokens(Source("", PACKAGES[name]))])
            elif self.folder and self.folder / f"{name}.sty" not in self.files:
                self._read((f"{name}.sty",), token)

    def _read(self, names: tuple[str, ...], token: Token) -> bool:
        """Read the first of these files that exists. False if none does."""
        try:
            if self.folder is None:
                raise InputError("a formula in a string cannot read files")
            paths = [folder / name for folder in (self.folder, Path(token.source.name).parent) for name in names]
            inside = [path for path in paths if any(map(path.resolve().is_relative_to, self.roots))]
            path = next((path for path in inside if path.is_file()), None)
            if path is None and paths[0] not in inside:
                raise InputError(f"{names[0]} is outside the paper's folder; to read it, pass --allow-input FOLDER")
            if path is None:
                self.files += inside[:1]  # so that --watch sees it appear
                return False
            if path.resolve() in dict(self._reading):
                raise InputError(f"{path.name} is already being read: these files \\input one another in a cycle")
            if len(self._reading) > MAX_NESTING:
                raise InputError(f"files \\input one another more than {MAX_NESTING} deep")
            if self._spent > MAX_EXPANSION:
                self._give_up(token)
            else:
                self._load(path)
        except InputError as error:
            self.errors.append(error if error.place.file else InputError(error.message, token.place))
        except (OSError, ValueError, RuntimeError):  # a name that no file can have, or a loop of links
            return False
        return True


def _opaque(name: str, why: str) -> Macro:
    """A macro that leaves `!` and the reason why a formula with it cannot be read."""
    return Macro((f"!the macro {name} {why}",), final=True)

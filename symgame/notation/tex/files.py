"""The files that a paper reads: `\\input` and its kin, and local classes and packages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from symgame.errors import InputError, Place
from symgame.limits import MAX_EXPANSION, MAX_NESTING
from symgame.notation.reader import read_file
from symgame.notation.tex.commands import FROM_TEX, PACKAGES, PICTURES
from symgame.notation.tex.conditionals import Conditionals
from symgame.notation.tex.lexer import END_OF_FILE, Source, Token, spelled, tokens

_STYLES = (".sty", ".cls")
_IMPORTS = ("import", "inputfrom", "includefrom")


def source_of(text: str, name: str = "") -> Source:
    return Source(name, re.sub(r"\r\n?", "\n", text))


def read_source(path: Path) -> Source:
    """A byte that is not UTF-8 becomes U+FFFD, which no formula can be read with."""
    text = read_file(path, errors="replace")
    if "\\\0" in text:
        raise InputError("the file is not UTF-8 text; save it as UTF-8", Place(str(path), 1, 1))
    return Source(str(path), text)


@dataclass
class _OpenFile:
    """With the folders that `\\import` has put first, and the lengths of the expander's lists at its start."""

    path: Path
    source: Source
    imported: tuple[Path, ...]
    is_style: bool
    stack: int
    output: int
    groups: int
    branches: int


class Files(Conditionals):
    def __init__(self, folder: Path | None, allowed: Iterable[Path], unsaved: Mapping[Path, str]) -> None:
        super().__init__()
        self._unsaved = unsaved
        self.folder = folder
        self.roots = [root.resolve() for root in (folder, *allowed)] if folder else []
        self.files: list[Path] = []  # all that were read or looked for
        self._open_files: list[_OpenFile] = []
        self.commands |= dict.fromkeys(("\\input", "\\include", "\\@input", "\\includestandalone"), self._input)
        self.commands |= dict.fromkeys(("\\subfile", "\\subfileinclude"), self._subfile)
        self.commands |= {f"\\{prefix}{name}": self._import for name in _IMPORTS for prefix in ("", "sub")}
        self.commands |= dict.fromkeys(("\\usepackage", "\\RequirePackage"), self._package)
        self.commands |= dict.fromkeys(("\\documentclass", "\\LoadClass"), self._package)
        self.commands |= {END_OF_FILE: self._end_of_file, "\\endinput": self._endinput}
        self.commands["\\IfFileExists"] = self._if_exists

    @property
    def in_style(self) -> bool:
        """Whether a class or a package is being read. Only its definitions and directives count."""
        return bool(self._open_files) and self._open_files[-1].is_style

    @property
    def _imported(self) -> tuple[Path, ...]:
        return self._open_files[-1].imported if self._open_files else ()

    def unclosed(self, start: Token) -> None:
        if not self.in_style:
            super().unclosed(start)

    def load(self, path: Path, imported: tuple[Path, ...] = ()) -> None:
        self.files.append(path)
        text = self._unsaved.get(path.resolve())
        source = read_source(path) if text is None else source_of(text, str(path))
        self.stack.append(Token(END_OF_FILE, source, len(source.text)))
        lengths = len(self.stack), len(self.output), len(self.groups), len(self.branches)
        is_style = self.in_style or path.suffix in _STYLES
        self._open_files.append(_OpenFile(path.resolve(), source, imported, is_style, *lengths))
        self.push(tokens(source))
        self.spent += len(source.text) // 10 + 100

    def drop_file(self) -> None:
        del self.stack[self._open_files[-1].stack if self._open_files else 0 :]

    def _end_of_file(self, token: Token) -> None:
        """What a style file leaves open was misread, and ends with it."""
        if not self._open_files:
            return
        file = self._open_files.pop()
        if file.is_style:
            self.output[file.output :] = [other for other in self.output[file.output :] if other.text[0] == "%"]
            del self.groups[file.groups :]
        if file.is_style or not self.is_certain:
            del self.branches[file.branches :]

    def _endinput(self, token: Token) -> None:
        """The file ends with this line."""
        if not self.is_certain:
            return
        source, start = (self._open_files[-1].source, self._open_files[-1].stack) if self._open_files else (None, 0)
        line = token.place.line
        rest = self.stack[start:]
        self.stack[start:] = [t for t in rest if t.source is (source or token.source) and t.place.line <= line]

    def _name(self) -> str:
        """A file's name, in braces or up to a space."""
        if self.peek() == "{":
            return self.expanded_word().strip('"')
        name = []
        while (token := self.take_expanded()) and token.text not in (" ", "}") and token.text[0] not in "\\%":
            name.append(token)
        if token:
            self.stack.append(token)
        return spelled(name).strip('"')

    def _input(self, token: Token) -> None:
        """Without braces it is TeX's own, which knows nothing of `\\import`."""
        self.optional()
        first = (self.folder,) if self.folder and self._imported and self.peek() != "{" else ()
        self._read_text(self._name(), token, (*first, *self._imported))

    def _subfile(self, token: Token) -> None:
        path = Path(self._name())
        self._read_from(path.parent, path.name, token, is_relative=True)

    def _import(self, token: Token) -> None:
        self.takes("*")
        self._read_from(Path(self._name()), self._name(), token, is_relative=token.text.startswith("\\sub"))

    def _read_from(self, folder: Path, name: str, token: Token, is_relative: bool) -> None:
        """Read a file, and look for those that it reads in its folder first."""
        base = self._imported[0] if is_relative and self._imported else self.folder or Path()
        self._read_text(name, token, (base / folder, *self._imported))

    def _read_text(self, name: str, token: Token, imported: tuple[Path, ...]) -> None:
        if name.endswith(PICTURES) or self._read(_spellings(name), token, imported):
            return
        if name not in FROM_TEX and not self.in_style:
            self.error(f"cannot find the file {name}; the rest of the paper is checked without it", token)

    def _package(self, token: Token) -> None:
        self.optional()
        suffix = ".cls" if token.text.lower().endswith("class") else ".sty"
        name, _, others = self._name().replace(" ", "").partition(",")
        if others:
            self.push([token, token.saying("{"), *map(token.saying, others), token.saying("}")])
        if name in PACKAGES:
            self.push([token.saying(other.text) for other in tokens(Source("", PACKAGES[name]))])
        elif self.folder and self.folder / f"{name}{suffix}" not in self.files:
            self._read((f"{name}{suffix}",), token, self._imported)

    def _if_exists(self, token: Token) -> None:
        """A package or a class that is not in the paper's folder may come with TeX."""
        name = self._name()
        exists = None
        with suppress(InputError):
            exists = self._find(_spellings(name), token, self._imported) is not None
        self.choose(exists or (None if name.endswith(_STYLES) else exists), token)

    def _find(self, names: tuple[str, ...], token: Token, imported: tuple[Path, ...]) -> Path | None:
        """The first of these files that exists."""
        if self.folder is None:
            raise InputError("a formula in a string cannot read files")
        folders = (*imported, self.folder, Path(token.source.name).parent)
        paths = [folder / name for folder in folders for name in names]
        try:
            inside = [path for path in paths if any(map(path.resolve().is_relative_to, self.roots))]
            found = next((path for path in inside if path.is_file()), None)
        except (OSError, ValueError, RuntimeError):  # a name that no file can have, or a loop of links
            return None
        if paths[0] not in inside and (found is None or imported):
            raise InputError(f"{names[0]} is outside the paper's folder; to read it, pass --allow-input FOLDER")
        if found is None:
            self.files += inside[:1]  # so that --watch sees it appear
        return found

    def _read(self, names: tuple[str, ...], token: Token, imported: tuple[Path, ...]) -> bool:
        """Read the first of these files that exists. False if none does."""
        try:
            path = self._find(names, token, imported)
            if path is None:
                return False
            if any(file.path == path.resolve() for file in self._open_files):
                raise InputError(f"{path.name} is already being read: these files \\input one another in a cycle")
            if len(self._open_files) > MAX_NESTING:
                raise InputError(f"files \\input one another more than {MAX_NESTING} deep")
            if self.spent > MAX_EXPANSION:
                self.give_up(token)
            else:
                self.load(path, imported)
        except InputError as error:
            if not self.in_style:
                self.errors.append(error if error.place.file else InputError(error.message, token.place))
        return True


def _spellings(name: str) -> tuple[str, ...]:
    return (name,) if name.endswith(".tex") else (f"{name}.tex", name)

"""Which LaTeX files make one paper. TeX reads a paper from its main file, so a chapter is never read alone."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from symgame.errors import InputError
from symgame.limits import MAX_FILE_BYTES
from symgame.report.text import SIDE_FILE, TEX_SUFFIXES

if TYPE_CHECKING:
    from symgame.notation.tex import Paper

FOLDERS_ABOVE = 3  # how far above a chapter its main file is looked for
# These only choose which files to try. The reader says what a file really includes.
_HAS_CLASS = re.compile(r"^[^%\n]*\\document(?:class|style)\b(?![^\n]*\{subfiles\})", re.MULTILINE)
_INCLUDES = re.compile(r"\\(?:[iI]nput|include(?!graphics)|(?:sub)?import|subfile|subinclude|subinput)")


def is_tex(path: Path) -> bool:
    return path.suffix.lower() in TEX_SUFFIXES


def files_under(folder: Path) -> list[Path]:
    """Each file under a folder once, whatever links lead to it. Hidden files and folders are left out."""
    seen, found = set(), []
    for parent, folders, names in os.walk(folder, followlinks=True):
        if real(parent) in seen:
            folders.clear()
            continue
        seen.add(real(parent))
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return distinct(sorted(filter(os.path.isfile, found)))


def distinct(paths: Iterable[Path]) -> list[Path]:
    """The first path to each file."""
    first: dict[Path, Path] = {}
    for path in paths:
        first.setdefault(real(path), path)
    return list(first.values())


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def is_under(path: Path, places: Iterable[Path]) -> bool:
    """Whether a file is one of these files, or lies in one of these folders."""
    return any(real(path).is_relative_to(real(place)) for place in places)


class Papers:
    """Reads each paper once. `unsaved` gives, by real path, a text to stand for a file on the disk."""

    def __init__(self, allowed: Iterable[Path] = (), unsaved: Mapping[Path, str] | None = None) -> None:
        self.allowed, self.unsaved = list(allowed), unsaved or {}
        self._read: dict[Path, Paper] = {}
        self._included: dict[Path, set[Path]] = {}
        self._texts: dict[Path, str] = {}
        self._mentions: dict[Path, bool] = {}

    def read(self, main: Path) -> Paper:
        from symgame.manuscript.claims import read_paper
        from symgame.notation.tex import Paper

        if real(main) not in self._read:
            try:
                self._read[real(main)] = read_paper(main, self.allowed, self.unsaved)
            except InputError as error:
                self._read[real(main)] = Paper([error], [], [main])
        return self._read[real(main)]

    def is_main(self, path: Path) -> bool:
        return bool(_HAS_CLASS.search(self._text(path)))

    def mains_of(self, path: Path) -> list[Path]:
        """The main files of the papers that a file is part of. A file that no other includes is its own."""
        if self.is_main(path):
            return [path]
        including = [other for other in self._neighbours(path) if self._includes(other, path)]
        whole = list(filter(self.is_main, including))
        if whole or not including:
            return whole or [path]
        return [max([path, *including], key=lambda file: (len(self._files(file)), real(file)))]

    def checked_at(self, path: Path, named: Sequence[Path]) -> Iterator[Paper]:
        """What a run on the `named` files and folders checks when it comes to one LaTeX file.

        A main file stands for its whole paper. A chapter stands for its own claims, as the main file has them, and
        for nothing if the run comes to the main file too.
        """
        for main in self.mains_of(path):
            if main == path:
                yield self.read(main)
            elif not is_under(main, named):
                yield self._chapter(self.read(main), path, named)

    def is_annotated(self, path: Path) -> bool:
        """Whether the file is part of a paper that has a directive, or a side file of them."""
        sides = [file for file in (path, *self._neighbours(path)) if file.with_suffix(SIDE_FILE).is_file()]
        if sides and not set(sides).isdisjoint(self.mains_of(path)):
            return True
        nearby = {file.parent for file in (path, *self._neighbours(path))}
        if not any(map(self._mentions_symgame, [*nearby, *self.allowed])):  # so that most projects load no reader
            return False
        from symgame.notation.tex import has_directive

        return any(has_directive(self._text(file)) for main in self.mains_of(path) for file in self._files(main))

    def _chapter(self, paper: Paper, chapter: Path, named: Sequence[Path]) -> Paper:
        """The claims in a chapter and in what it includes. An error elsewhere may bear on them, so it is kept."""
        others = [file for file in paper.files if not (is_tex(file) and is_under(file, named))]
        own = [real(chapter)]
        for file in own:
            lines = " ".join(filter(_INCLUDES.search, self._text(file).splitlines()))
            mentioned = {Path(word).name.removesuffix(".tex") for word in re.split(r"[{}\s]", lines)}
            own += [
                real(other)
                for other in others
                if other.name.removesuffix(".tex") in mentioned and real(other) not in own
            ]
        items = [item for item in paper.items if isinstance(item, InputError) or real(item.place.file) in own]
        return replace(paper, items=items)

    def _files(self, main: Path) -> set[Path]:
        """All that a main file reads."""
        from symgame.notation.tex.expansion import Expander

        if real(main) not in self._included:
            expander = Expander(main.parent, self.allowed, self.unsaved)
            with suppress(InputError):
                expander.expand_file(main)
            self._included[real(main)] = {real(main), *map(real, expander.files)}
        return self._included[real(main)]

    def _includes(self, other: Path, path: Path) -> bool:
        return real(other) != real(path) and real(path) in self._files(other)

    def _neighbours(self, path: Path) -> Iterator[Path]:
        """The LaTeX files that include some other, beside a file and above it, as far as its repository's top."""
        folder = path.parent
        for _ in range(FOLDERS_ABOVE + 1):
            names = sorted(os.listdir(folder)) if os.access(folder, os.R_OK) and folder.is_dir() else []
            files = (folder / name for name in names if not name.startswith("."))
            yield from (file for file in files if is_tex(file) and _INCLUDES.search(self._text(file)))
            if ".git" in names:
                return
            folder = Path(os.path.normpath(folder / os.pardir))

    def _mentions_symgame(self, folder: Path) -> bool:
        if folder not in self._mentions:
            sources = (file for file in files_under(folder) if is_tex(file) or file.suffix in (".sty", ".cls"))
            self._mentions[folder] = any("symgame" in self._text(file).lower() for file in sources)
        return self._mentions[folder]

    def _text(self, path: Path) -> str:
        if path not in self._texts:
            self._texts[path] = self.unsaved[real(path)] if real(path) in self.unsaved else skim(path)
        return self._texts[path]


def skim(path: Path) -> str:
    """A file's text, good enough to tell what kind of file it is. Whoever reads it in earnest reports any error."""
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_FILE_BYTES).replace("\0", "")
    except OSError:
        return ""

"""The files named on a command line, and what the commands do alike with them."""

from __future__ import annotations

import linecache
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from symgame.commands.papers import Papers, distinct, files_under, is_tex, real
from symgame.core.claim import Claim
from symgame.errors import InputError, Place
from symgame.library import FACTS
from symgame.limits import MAX_FILE_BYTES
from symgame.notation.reader import read_claims, read_file, split_claims
from symgame.report.terminal import describe_error
from symgame.report.text import counted, one_line

Item = TypeVar("Item")
STANDARD_INPUT, STANDARD_INPUT_NAME = "-", "<stdin>"


class Inputs:
    """The claims in some files and folders, and the errors among them. Each claim is read when it is asked for.

    A folder stands for the `.claims` files under it and, if `with_papers`, the papers that have a directive; or
    for all its papers, if it has neither. A paper may `\\input` from its own folder and from `allowed`. `unsaved`
    gives, by real path, texts to stand for files.
    """

    def __init__(
        self,
        names: Iterable[str | Path],
        allowed: Iterable[str] = (),
        *,
        with_papers: bool = True,
        stdin_name: str | None = None,
        unsaved: Mapping[Path, str] | None = None,
    ) -> None:
        names, piped = list(names), Path(stdin_name or STANDARD_INPUT_NAME)
        self.unsaved = dict(unsaved or {})
        if STANDARD_INPUT in names:
            text = self.unsaved[real(piped)] = read_standard_input(str(piped))
            if with_papers and not stdin_name and text.lstrip().startswith(("\\", "%")):
                raise InputError("this looks like LaTeX; to read it so, add --stdin-name paper.tex", Place(str(piped)))
        self.names = [piped if name == STANDARD_INPUT else Path(name) for name in names]
        self.with_papers = with_papers
        self.papers = Papers(map(Path, allowed), self.unsaved)
        self.paths = self._listed()
        self.notes: list[str] = []  # advice on papers, such as declarations to add
        self.drafts: list[str] = []  # the same for papers with no declarations, which need none
        self.checked_files: set[Path] = set()  # those whose claims have all been given
        self._stamps: dict[Path, object] = {}
        self._reported: set[str] = set()

    def _listed(self) -> list[Path]:
        return distinct(path for name in self.names for path in (self._sources(name) if name.is_dir() else [name]))

    def _sources(self, folder: Path) -> list[Path]:
        return [path for path in files_under(folder) if path.suffix == ".claims" or (self.with_papers and is_tex(path))]

    def __iter__(self) -> Iterator[Claim | InputError]:
        named, left_out = set(map(real, self.names)), []
        named.update(real(path) for folder in filter(Path.is_dir, self.names) for path in self._plain_papers(folder))
        for path in self.paths:
            self._stamps[path] = _stamp(path)
            if not is_tex(path):
                yield from self._claims(path)
            elif real(path) in named or self.papers.is_annotated(path):
                yield from self._paper(path)
            else:
                left_out.append(path)
        for folder in filter(Path.is_dir, self.names):
            if set(self._sources(folder)) <= set(left_out):
                yield InputError("this folder has no .claims file, and no LaTeX paper", Place(str(folder)))
        if left_out:
            count = counted(len(left_out), "LaTeX file")
            self.notes.append(one_line(f"left out {count} with no directive; to check one, name it: {left_out[0]}"))

    def _plain_papers(self, folder: Path) -> list[Path]:
        """The files of a folder's papers, if it has nothing that was written for symgame."""
        sources = self._sources(folder)
        if not all(map(is_tex, sources)) or any(map(self.papers.is_annotated, sources)):
            return []
        return [path for path in sources if any(map(self.papers.is_main, self.papers.mains_of(path)))]

    def _claims(self, path: Path) -> Iterator[Claim | InputError]:
        self.checked_files.add(path)
        try:
            yield from read_claims(self._text(path), str(path), FACTS)
        except InputError as error:
            yield error

    def _text(self, path: Path) -> str:
        return self.unsaved[real(path)] if real(path) in self.unsaved else read_file(path)

    def _paper(self, path: Path) -> Iterator[Claim | InputError]:
        self.checked_files.add(path)
        for paper in self.papers.checked_at(path, self.names):
            self.notes += [note for note in paper.notes if note not in self.notes]
            self.drafts += [note for note in paper.drafts if note not in self.drafts]
            self._stamps = {file: _stamp(file) for file in paper.files} | self._stamps
            self.checked_files.update(Path(item.place.file) for item in paper.items if isinstance(item, Claim))
            for item in paper.items:
                if isinstance(item, Claim) or str(item) not in self._reported:  # each chapter has the paper's errors
                    yield item
            self._reported.update(str(item) for item in paper.items if isinstance(item, InputError))

    @property
    def files(self) -> list[Path]:
        """All that have been read or looked for."""
        return list(self._stamps)

    def count(self) -> int | None:
        """How many claims there are, if that is quick to tell."""
        try:
            if all(path.suffix == ".claims" and path.is_file() for path in self.paths):
                return sum(1 for path in self.paths for _ in split_claims(self._text(path)))
        except InputError:
            pass
        return None

    def have_changed(self) -> bool:
        return self._listed() != self.paths or any(_stamp(path) != stamp for path, stamp in self._stamps.items())


def read_standard_input(name: str = STANDARD_INPUT_NAME) -> str:
    """Its text, which an error's excerpt then finds under this name."""
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict", newline=None)  # type: ignore[union-attr]
    try:
        text = sys.stdin.read(MAX_FILE_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError("the input is not UTF-8 text", Place(name)) from None
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"the input is larger than {MAX_FILE_BYTES // 10**6} MB; split it", Place(name))
    linecache.cache[name] = len(text), None, text.split("\n"), name
    return text


def is_selected(name: str, patterns: Sequence[str]) -> bool:
    """Whether `-k` lets a claim or a game through."""
    return not patterns or any(pattern.casefold() in name.casefold() for pattern in patterns)


def _stamp(path: Path) -> object:
    try:
        return path.stat().st_mtime_ns, path.stat().st_size
    except OSError:
        return None


def error_text(error: InputError) -> str:
    linecache.checkcache(error.place.file)
    return describe_error(error, linecache.getline(error.place.file, error.place.line) if error.place.line else "")


class Errors(list[InputError]):
    """A run's input errors. Each is printed as it comes, unless it is to go into the JSON."""

    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet

    def add(self, error: InputError) -> None:
        self.append(error)
        if not self.quiet:
            print(error_text(error), file=sys.stderr)

    def sifted(self, items: Iterable[Claim | InputError]) -> Iterator[Claim]:
        """The claims among the items, with each error added."""
        for item in items:
            if isinstance(item, InputError):
                self.add(item)
            else:
                yield item


def with_progress(items: Iterable[Item], total: Callable[[], int | None], unit: str) -> Iterator[Item]:
    """The items, under a progress bar if standard error is a terminal. The bar is lifted while each is handled."""
    if not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm

    with tqdm(total=total(), unit=f" {unit}", leave=False) as bar:
        for item in items:
            bar.clear()
            yield item
            bar.update()
            bar.refresh()

"""The files named on a command line, and what the commands do alike with them."""

from __future__ import annotations

import linecache
import sys
from collections.abc import Callable, Iterable, Iterator
from glob import glob
from pathlib import Path
from typing import TypeVar

from symgame.core.claim import Claim
from symgame.errors import InputError, Place
from symgame.notation.reader import read_claims, read_file, split_claims
from symgame.report.terminal import describe_error

Item = TypeVar("Item")


class Inputs:
    """The claims in some files and folders, and the errors among them. Each claim is read when it is asked for.

    A folder stands for the `.claims` files under it, hidden ones aside. A paper may `\\input` from its own folder and
    from `allowed`.
    """

    def __init__(self, names: Iterable[str | Path], allowed: Iterable[str] = ()) -> None:
        self.allowed = list(map(Path, allowed))
        self.names = list(map(Path, names))
        self.paths = self._listed()
        self.notes: list[str] = []  # advice on papers, such as declarations to add
        self._stamps: dict[Path, object] = {}

    def _listed(self) -> list[Path]:
        under = (_claim_files(path) or [path] for path in self.names)
        return list(dict.fromkeys(path for paths in under for path in paths))

    def __iter__(self) -> Iterator[Claim | InputError]:
        for path in self.paths:
            self._stamps[path] = _stamp(path)
            try:
                if path.is_dir():
                    raise InputError("there are no .claims files in this folder", Place(str(path)))
                if path.suffix.lower() == ".tex":
                    yield from self._paper(path)
                else:
                    yield from read_claims(read_file(path), str(path))
            except InputError as error:
                yield error

    def _paper(self, path: Path) -> list[Claim | InputError]:
        from symgame.notation.tex import read_paper

        paper = read_paper(path, self.allowed)
        self.notes += paper.notes
        self._stamps = {file: _stamp(file) for file in paper.files} | self._stamps
        return paper.items

    def count(self) -> int | None:
        """How many claims there are, if that is quick to tell."""
        try:
            if all(path.suffix == ".claims" and path.is_file() for path in self.paths):
                return sum(1 for path in self.paths for _ in split_claims(read_file(path)))
        except InputError:
            pass
        return None

    def have_changed(self) -> bool:
        return self._listed() != self.paths or any(_stamp(path) != stamp for path, stamp in self._stamps.items())


def _claim_files(folder: Path) -> list[Path]:
    found = (folder / name for name in glob("**/*.claims", root_dir=folder, recursive=True))
    return sorted(path for path in found if path.is_file())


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

"""The files named on a command line, and what the commands do alike with them."""

from __future__ import annotations

import linecache
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from symgame.core.claim import Claim
from symgame.errors import InputError, Place
from symgame.notation.reader import read_claims, read_file
from symgame.report.terminal import describe_error

Item = TypeVar("Item")


def files_in(names: Iterable[str]) -> Iterator[Path | InputError]:
    """Each file once. A folder stands for the `.claims` files under it."""
    for path in dict.fromkeys(map(Path, names)):
        found = sorted(p for p in path.rglob("*.claims") if not p.is_dir()) if path.is_dir() else [path]
        yield from found or [InputError("there are no .claims files in this folder", Place(str(path)))]


def claims_in(path: Path) -> Iterator[Claim | InputError]:
    try:
        text = read_file(path)
    except InputError as error:
        yield error
    else:
        yield from read_claims(text, str(path))


def print_error(error: InputError) -> None:
    linecache.checkcache(error.place.file)
    print(describe_error(error, linecache.getline(error.place.file, error.place.line)), file=sys.stderr)


def with_progress(items: Iterable[Item], total: int | None, unit: str) -> Iterator[Item]:
    """The items, under a progress bar if standard error is a terminal. The bar is lifted while each is handled."""
    if not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=f" {unit}", leave=False) as bar:
        for item in items:
            bar.clear()
            yield item
            bar.update()
            bar.refresh()

"""The textbook facts that proofs may cite. Each is a claim, and is called `topic.claim` after its file.

`axioms/TOPIC.claims` holds those that are taken on trust. `lemmas/TOPIC.claims` holds those that the tests prove.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from symgame.core.claim import Claim

if TYPE_CHECKING:
    from symgame.notation.reader import Pieces, Source

AXIOMS, LEMMAS = Path(__file__).parent / "axioms", Path(__file__).parent / "lemmas"
FOLDERS = [AXIOMS, LEMMAS]
PEOPLE = frozenset(
    {"abel", "azuma", "bernoulli", "bernstein", "cauchy", "chebyshev", "doob", "fenchel", "gronwall", "hoeffding"}
    | {"hoelder", "jensen", "khintchine", "markov", "massart", "minkowski", "penrose", "pinsker", "schur", "schwarz"}
    | {"chung", "euler", "fermat", "kantorovich", "pythagoras", "stirling", "sylvester", "taylor", "weyl", "young"}
    | {"bretagnolle", "huber"}
)
_withheld: ContextVar[frozenset[str]] = ContextVar("withheld", default=frozenset())


def topics() -> list[str]:
    return sorted({path.stem for folder in FOLDERS for path in folder.glob("*.claims")})


@cache
def sources(topic: str) -> dict[str, Source]:
    """A topic's claims by their full names, not yet parsed."""
    from symgame.notation.reader import read_file, split_claims  # a worker that cites no fact reads no text

    paths = [path for folder in FOLDERS if (path := folder / f"{topic}.claims").exists()]
    found = (source for path in paths for source in split_claims(read_file(path), str(path), FACTS))
    return {f"{topic}.{source.name}": source for source in found}


def _source(name: str) -> Source:
    return sources(name.partition(".")[0])[name]


def _keyword(statement: Pieces) -> str:
    return statement[0][0].split()[0]


@cache
def fact(name: str) -> Claim:
    """The fact called `topic.claim`. The claims that its proof cites are not read.

    Its other hints are, since the expectations that they write are among those that it takes to be finite.
    """
    source = _source(name)
    statements = [statement for statement in source.statements if _keyword(statement) != "use"]
    return replace(source, name=name, statements=statements).claim()


def with_hints(name: str) -> Claim:
    """A fact as it is written, from which the tests prove it."""
    source = _source(name)
    read = _read_from(source.place.file)
    if source.name not in read:
        read[source.name] = source.claim(read)
    return read[source.name]


@cache
def _read_from(file: str) -> dict[str, Claim]:
    """The claims of a file that have been read, so that one which others cite is read once."""
    return {}


class _Facts(Mapping[str, Claim]):
    """Every fact by its name, for a `use` line to cite. Only the topic that is asked for is read."""

    def __getitem__(self, name: str) -> Claim:
        if name.partition(".")[0] not in topics():
            raise KeyError(name)
        return fact(name)

    def __iter__(self) -> Iterator[str]:
        return (name for topic in topics() for name in sources(topic))

    def __len__(self) -> int:
        return sum(len(sources(topic)) for topic in topics())


FACTS = _Facts()


def fact_title(name: str) -> str:
    """How a proof cites a fact."""
    words = name.rpartition(".")[2].strip("_").split("_")
    title = " ".join(word.title() if word.lower() in PEOPLE else word for word in words)
    title = re.sub(r"(Cauchy|Bretagnolle) (?=[A-Z])", r"\1-", title)
    if words[0].endswith("s") and words[0][:-1] in PEOPLE:
        return f"{words[0][:-1].title()}'s {title.partition(' ')[2]}"
    if eponym := re.fullmatch(r"the (?P<person>[A-Z][a-z]+) (?P<kind>lemma|inequality)(?P<rest>.*)", title):
        return "{person}'s {kind}{rest}".format_map(eponym.groupdict())
    if eponym := re.fullmatch(r"(?:the )?(?P<kind>lemma|inequality) of (?P<person>[A-Z][a-z]+)", title):
        return "{person}'s {kind}".format_map(eponym.groupdict())
    if words[0] in ("the", "cauchy"):
        return title
    return f"the {title}" if words[1:2] == ["of"] and words[0] != "one" else f'the fact "{title}"'


def has_triggers(name: str) -> bool:
    """Whether a fact has a `trigger` line. This does not parse it."""
    return "trigger" in map(_keyword, _source(name).statements)


@contextmanager
def withholding(names: Iterable[str]) -> Iterator[None]:
    """Let no proof in the block rest on these facts, as when they are themselves to be proved."""
    token = _withheld.set(frozenset(names))
    try:
        yield
    finally:
        _withheld.reset(token)


def is_withheld(name: str) -> bool:
    return name in _withheld.get()


def names_in_folder(folder: Path) -> list[str]:
    """The full names of the axioms, or of the lemmas."""
    found = [(name, source) for topic in topics() for name, source in sources(topic).items()]
    return [name for name, source in found if Path(source.place.file).parent == folder]

"""The files that are open in an editor, and the thread that checks their claims."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from symgame.checking.memory import Memory
from symgame.checking.results import ClaimResult, Settings
from symgame.checking.runner import repairing
from symgame.checking.workers import Task, run_tasks
from symgame.commands.inputs import Inputs
from symgame.commands.papers import real
from symgame.commands.settings import Project, project_at
from symgame.core.claim import Claim
from symgame.errors import InputError, Place
from symgame.manuscript.checking import Ledger, answers, checking


@dataclass(frozen=True)
class Document:
    """One reading of an open file: the claims and errors that stand in it."""

    path: Path
    text: str
    project: Project
    claims: tuple[Claim, ...] = ()
    errors: tuple[InputError, ...] = ()
    notes: tuple[str, ...] = ()
    memory: Memory = field(default_factory=Memory)  # handed on from one reading to the next

    def results(self) -> list[ClaimResult]:
        """Those that are known so far."""
        return [result for claim in self.claims if (result := self.memory.recall(claim))]

    def verdicts(self) -> list[ClaimResult]:
        """The results as they are shown: in a paper, a step that rests on a wrong one is not proved."""
        return list(map(Ledger().settled, self.results()))


def read_document(path: Path, texts: Mapping[Path, str], earlier: Document | None) -> Document:
    """`texts` has every open file by its real path, so that a chapter is read under its main file's unsaved text."""
    errors = []
    try:
        project = project_at(path.parent)
    except InputError as error:
        project, errors = Project(), [error]
    inputs = Inputs([path], project.allow_input, unsaved=texts)
    items = list(inputs)
    errors += [item for item in items if isinstance(item, InputError)]
    return Document(
        path,
        texts[real(path)],
        project,
        tuple(item for item in items if isinstance(item, Claim) and item.steps and _is_in(item.place, path)),
        tuple(error if _is_in(error.place, path) else InputError(str(error), Place(str(path))) for error in errors),
        (*inputs.notes, *inputs.drafts),
        earlier.memory if earlier and earlier.project == project else Memory(),
    )


def _is_in(place: Place, path: Path) -> bool:
    return bool(place.file) and real(place.file) == real(path)


class Checker:
    """Checks the latest reading of each document in the background, and calls `on_result` after each claim."""

    def __init__(self, on_result: Callable[[], None]) -> None:
        self._on_result = on_result
        self._documents: list[Document] = []
        self._changed = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def check(self, documents: list[Document]) -> None:
        """Leave what has not been started, and go on with these."""
        self._documents = documents
        self._changed.set()

    def _run(self) -> None:
        while self._changed.wait():
            self._changed.clear()
            documents = self._documents
            for stage in (self._verdicts, self._repairs):
                for document in documents:
                    with closing(run_tasks(self._until_changed(stage(document)), document.project.jobs)) as results:
                        list(results)

    def _until_changed(self, tasks: Iterator[Task[None]]) -> Iterator[Task[None]]:
        while not self._changed.is_set() and (task := next(tasks, None)):
            yield task

    def _verdicts(self, document: Document) -> Iterator[Task[None]]:
        earlier = answers(document.memory.results)
        for claim in document.claims:
            if not document.memory.recall(claim):
                yield self._remembered(checking(claim, _settings(document), earlier), document)

    def _repairs(self, document: Document) -> Iterator[Task[None]]:
        for result in document.results() if document.project.repairs else ():
            if result.fails() and not result.repaired:
                yield self._remembered(repairing(result, _settings(document)), document)

    def _remembered(self, task: Task[ClaimResult], document: Document) -> Task[None]:
        document.memory.add((yield from task))
        self._on_result()


def _settings(document: Document) -> Settings:
    return Settings(document.project.timeout, document.project.seed)

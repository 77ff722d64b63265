"""One pytest item for each claim. A failure reads as it does on the command line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from symgame.checking.results import ClaimResult, Settings
from symgame.checking.runner import checking, repairing
from symgame.checking.workers import Task, run_tasks
from symgame.commands.inputs import Inputs, error_text
from symgame.core.claim import Claim
from symgame.errors import InputError
from symgame.report.terminal import describe

_AHEAD = pytest.StashKey[Iterator["ClaimItem"]]()


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[ClaimItem]:
        seen: Counter[str] = Counter()
        for source in Inputs([self.path]):
            if isinstance(source, InputError) or source.steps:
                name = f"line {source.place.line}" if isinstance(source, InputError) else source.name
                seen[name] += 1
                yield ClaimItem.from_parent(
                    self, name=f"{name}#{seen[name]}" if seen[name] > 1 else name, source=source
                )


class ClaimItem(pytest.Item):
    """A claim, or an input error. An error is a failing test, so that the file's other claims still run."""

    def __init__(self, *, source: Claim | InputError, **options: Any) -> None:
        super().__init__(**options)
        self.source = source
        self.result: ClaimResult | None = None

    def task(self) -> Task[ClaimItem]:
        assert isinstance(self.source, Claim)
        options = self.config.option
        settings = Settings(options.symgame_timeout, options.symgame_seed)
        result = yield from checking(self.source, settings)
        self.result = result if result.passes() else (yield from repairing(result, settings))
        return self

    def runtest(self) -> None:
        if isinstance(self.source, InputError):
            pytest.fail(error_text(self.source), pytrace=False)
        ahead = self._ahead()
        while self.result is None and next(ahead, None):
            pass
        if self.result is None:
            list(run_tasks([self.task()]))
        result, self.result = self.result, None
        assert result
        strict = self.config.option.symgame_strict
        if result.status == "skipped" and not strict:
            pytest.skip(next(step.reason for step in result.steps if step.status == "skipped"))
        if not result.passes(strict):
            pytest.fail(describe(result), pytrace=False)

    def _ahead(self) -> Iterator[ClaimItem]:
        """The selected claims, checked ahead on every core. Under xdist each process checks only what it is handed."""
        config = self.config
        if _AHEAD not in config.stash:
            items = [] if hasattr(config, "workerinput") else self.session.items
            claims = [item for item in items if isinstance(item, ClaimItem) and isinstance(item.source, Claim)]
            results = config.stash[_AHEAD] = run_tasks(item.task() for item in claims)
            config.add_cleanup(results.close)
        return config.stash[_AHEAD]

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self.source.place.line - 1, 0), self.name

"""The alarms that a project already knows of, so that a run fails only on new ones.

An alarm is recorded by its file, its claim's name, its statement and its status, and never by its line.
"""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from symgame.checking.results import ClaimResult
from symgame.commands.papers import real
from symgame.errors import InputError, Place
from symgame.notation.reader import read_file
from symgame.report.files import write_whole


class Alarm(NamedTuple):
    file: str  # from the baseline's folder
    claim: str
    statement: str
    status: str


class Baseline:
    def __init__(self, path: Path, strict: bool, may_be_missing: bool = False) -> None:
        self.path, self.strict = path, strict
        self._recorded = Counter([] if may_be_missing and not path.exists() else _read(path))
        self._unmatched = self._recorded.copy()

    def excuses(self, result: ClaimResult) -> bool:
        """Whether a claim fails only in known ways. Each record excuses one alarm, so a second copy is new."""
        alarms = Counter(self._alarms(result))
        if not alarms or not alarms <= self._unmatched:
            return False
        self._unmatched -= alarms
        return True

    def update(self, results: Iterable[ClaimResult], files_read: Iterable[Path]) -> None:
        """Record this run's alarms in place of the earlier ones in the files that it read."""
        renewed = set(map(self._relative, files_read))
        others = [alarm for alarm in self._recorded.elements() if alarm.file not in renewed]
        kept = [alarm for alarm in others if (self.path.parent / alarm.file).exists()]
        alarms = sorted([*kept, *(alarm for result in results for alarm in self._alarms(result))])
        text = json.dumps({"alarms": [alarm._asdict() for alarm in alarms]}, indent=1)
        try:
            write_whole(self.path, text + "\n")
        except OSError as error:
            raise InputError(f"cannot write the baseline: {error.strerror}", Place(str(self.path))) from None

    def _alarms(self, result: ClaimResult) -> list[Alarm]:
        claim = result.claim
        name = "" if re.fullmatch(r"line_\d+", claim.name) else claim.name  # a display with no label
        file = self._relative(Path(claim.place.file))
        return [Alarm(file, name, _spaced(step.step.text), step.status) for step in result.findings(self.strict)]

    def _relative(self, file: Path) -> str:
        return Path(os.path.relpath(real(file), real(self.path.parent))).as_posix()


def _spaced(statement: str) -> str:
    return " ".join(statement.split())


def _read(path: Path) -> list[Alarm]:
    """An empty file records no alarm."""
    if not path.exists():
        raise InputError("there is no such baseline; --update-baseline writes it", Place(str(path)))
    if not (text := read_file(path)).strip():
        return []
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        place = Place(str(path), error.lineno, error.colno)
        raise InputError(f"this file is not a baseline, since it is not JSON: {error.msg}", place) from None
    except (ValueError, RecursionError):  # a huge number, or deep brackets
        document = None
    records = document.get("alarms") if isinstance(document, dict) else None
    if not isinstance(records, list):
        raise InputError('this file is not a baseline, since it has no list of "alarms"', Place(str(path)))
    return [_alarm(record, number, path) for number, record in enumerate(records, 1)]


def _alarm(record: object, number: int, path: Path) -> Alarm:
    texts = {key: value for key, value in record.items() if isinstance(value, str)} if isinstance(record, dict) else {}
    if texts != record or texts.keys() != set(Alarm._fields):
        wanted = f"exactly the keys {', '.join(Alarm._fields)}, each with a text"
        raise InputError(f"alarm {number} of the baseline must have {wanted}", Place(str(path)))
    return Alarm(**texts | {"statement": _spaced(texts["statement"])})

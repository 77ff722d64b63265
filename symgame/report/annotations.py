"""Results as workflow commands, which GitHub Actions shows beside the lines of a pull request."""

from __future__ import annotations

import os
from collections.abc import Iterator

from symgame.checking.results import ClaimResult
from symgame.errors import InputError, Place
from symgame.report.terminal import details, expectation, repair_lines
from symgame.report.text import plain

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def alarm_annotations(result: ClaimResult, strict: bool) -> Iterator[str]:
    """An error for each step that makes the run fail, and a warning for a suspect step that does not."""
    level = "error" if result.fails(strict) else "warning"
    for step in result.findings(strict):
        title = f"{result.claim.name}: {step.status}{expectation(result)}"
        message = "\n".join([step.step.text, *details(step, explain=False), *repair_lines(step)])
        yield _command(level, step.step.place if step.step.place.line else result.claim.place, title, message)


def error_annotation(error: InputError) -> str:
    return _command("error", error.place, "input error", error.message)


def _command(level: str, place: Place, title: str, message: str) -> str:
    top = os.environ.get("GITHUB_WORKSPACE") or os.curdir
    file = place.file and os.path.relpath(place.file, top).replace(os.sep, "/")
    properties = {"file": file, "line": place.line, "col": place.column, "title": title}
    listed = ",".join(f"{key}={plain(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{level} {listed}::{plain(message).translate(_IN_MESSAGE)}"

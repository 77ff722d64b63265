"""One self-contained HTML page: no script and no network, with MathML for formulas and SVG for plots."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path

from latex2mathml.converter import convert

from symgame.checking.results import RANKING, ClaimResult, StepResult
from symgame.core.latex import latex
from symgame.errors import InputError
from symgame.report.plot import plot
from symgame.report.terminal import Tally, describe_error, details, in_force, repair_lines
from symgame.report.text import plain

LONGEST_TYPESET = 1500  # characters of a step; a longer one is shown as typed
POLICY = "default-src 'none'; style-src 'unsafe-inline'"
LEGEND = (
    "Proved: defined and true for every size and horizon. Refuted: false at the exact point shown. Conditional: a term "
    "is undefined at the point shown. Vacuous: no point meets the hypotheses. Tested: not proved, and no "
    "counterexample was found."
)


def write_page(path: Path, results: Sequence[ClaimResult], errors: Sequence[InputError]) -> None:
    """The file appears whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(page(results, errors), encoding="utf-8")
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _text(value: object) -> str:
    return escape(plain(value))


def _coloured(status: str) -> str:
    return f"--colour: var(--{status})"


def page(results: Sequence[ClaimResult], errors: Sequence[InputError] = ()) -> str:
    tally = Tally(results)
    tally.errors = len(errors)
    counts = Counter(result.status for result in results)
    bar = "".join(f'<span style="flex: {counts[s]}; {_coloured(s)}"></span>' for s in RANKING[::-1] if counts[s])
    ordered = sorted(results, key=lambda result: RANKING.index(result.status))
    sections = {
        "Input errors": [f"<pre>{escape(describe_error(error))}</pre>" for error in errors],
        "Failures": [_claim(r, opened=True) for r in ordered if not r.passes() and r.status != "skipped"],
        "Known errata": [
            _claim(r, opened=True) for r in ordered if r.passes() and r.status not in ("proved", "tested")
        ],
        "Not read in full": [_claim(r) for r in ordered if r.status == "skipped"],
        "Only tested": [_claim(r) for r in ordered if r.passes() and r.status == "tested"],
        "Proved": [_claim(r) for r in ordered if r.passes() and r.status == "proved"],
    }
    body = "".join(f"<h2>{title}</h2>\n" + "\n".join(parts) for title, parts in sections.items() if parts)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}"><title>symgame report</title>
<style>{Path(__file__).with_suffix(".css").read_text()}</style></head>
<body><h1>symgame report</h1><p id="summary">{tally}</p><div class="bar">{bar}</div><p class="faint">{LEGEND}</p>
{body}</body></html>
"""


def _claim(result: ClaimResult, opened: bool = False) -> str:
    claim = result.claim
    expected = f", but it expects {claim.expect}" if claim.expect and not result.passes() else ""
    # The page is made to be sent on, so it names the file and not the folders above it.
    place = f"{Path(claim.place.file).name}:{claim.place.line}" if claim.place.file else ""
    setting = in_force(claim)
    return (
        f'<details class="claim" style="{_coloured(result.status)}"{" open" * opened}><summary>'
        f'<span class="status">{result.status}{expected}</span> <b>{_text(claim.name)}</b> '
        f'<span class="faint">{_text(place)}</span></summary>'
        f'<pre class="setting">{_text(chr(10).join(setting))}</pre>{"".join(map(_step, result.steps))}</details>'
    )


def _step(result: StepResult) -> str:
    step = result.step
    typeset = not step.skipped and len(step.text) <= LONGEST_TYPESET
    formula = convert(rf"\displaystyle {latex(step.term)}") if typeset else f"<code>{_text(step.text)}</code>"
    drawing = plot(result.curve) if result.curve else ""
    return (
        f'<div class="step" style="{_coloured(result.status)}"><span class="status">{result.status}</span>'
        f'<div class="formula" title="{_text(step.text)}">{formula}</div>'
        f'<div class="evidence"><div>{"".join(_evidence(result))}</div>{drawing}</div></div>'
    )


def _evidence(result: StepResult) -> Iterator[str]:
    yield from (f"<pre>{_text(line)}</pre>" for line in details(result, explain=True))
    yield from (f'<pre class="repair">{_text(line)}</pre>' for line in repair_lines(result))

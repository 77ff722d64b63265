"""One self-contained HTML page: no script and no network, with MathML for formulas and SVG for plots."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape, unescape
from pathlib import Path
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert, convert_to_element

from symgame.checking.results import RANKING, ClaimResult, StepResult
from symgame.core.latex import latex
from symgame.core.proofs import Sentence, WrittenProof, spelled
from symgame.core.rates import is_explicit
from symgame.errors import InputError
from symgame.report.outcomes import outcome_tree
from symgame.report.plot import plot
from symgame.report.terminal import Tally, describe_error, details, in_force, repair_lines
from symgame.report.text import one_line, plain

SPACE = "\N{NO-BREAK SPACE}"  # in typeset words; it does not count as printable
LONGEST_TYPESET = 1500  # characters of a step; a longer one is shown as typed
POLICY = "default-src 'none'; style-src 'unsafe-inline'"
LEGEND = (
    "Proved: defined and true for every size and horizon. Refuted: false at the exact point shown. Conditional: a term "
    "is undefined at the point shown. Vacuous: no point meets the hypotheses. Tested: not proved, and no "
    "counterexample was found."
)
FAILURES, ERRATA, UNREAD, TESTED, PROVED = SECTIONS = (
    "Failures",
    "Known errata",
    "Not read in full",
    "Only tested",
    "Proved",
)


def text(value: object) -> str:
    return escape(plain(value))


def coloured(status: str) -> str:
    return f"--colour: var(--{status})"


def _section(result: ClaimResult) -> str:
    if result.fails():
        return FAILURES
    return {"skipped": UNREAD, "tested": TESTED, "assumed": TESTED, "proved": PROVED}.get(result.status, ERRATA)


def body(results: Sequence[ClaimResult], errors: Sequence[InputError]) -> str:
    sections: dict[str, list[str]] = {"Input errors": [f"<pre>{escape(describe_error(e))}</pre>" for e in errors]}
    sections |= {title: [] for title in SECTIONS}
    for result in sorted(results, key=lambda result: RANKING.index(result.status)):
        title = _section(result)
        sections[title].append(_claim(result, opened=title in (FAILURES, ERRATA)))
    return "".join(f"<h2>{title}</h2>\n" + "\n".join(parts) for title, parts in sections.items() if parts)


def without_folders(markup: str, files: Iterable[Path | str]) -> str:
    """A page is made to be sent on, so wherever it names one of these files, the folders above it are taken out."""
    paths = {spelling for file in files if file for spelling in (str(file), os.path.abspath(file))}
    for path in sorted(paths, key=len, reverse=True):
        for spell in (plain, one_line):
            markup = markup.replace(escape(spell(path)), escape(spell(Path(path).name)))
    return markup


def page(results: Sequence[ClaimResult], errors: Sequence[InputError] = (), files: Iterable[Path] = ()) -> str:
    """`files` are those that were read, which a message may name."""
    tally = Tally(results)
    tally.errors = len(errors)
    counts = Counter(result.status for result in results)
    bar = "".join(f'<span style="flex: {counts[s]}; {coloured(s)}"></span>' for s in RANKING[::-1] if counts[s])
    places = [*(error.place for error in errors), *(result.claim.place for result in results)]
    markup = without_folders(body(results, errors), [*files, *(place.file for place in places)])
    return document(f"{tally}; {tally.coverage}", bar, LEGEND, markup)


def document(summary: str, bar: str, legend: str, markup: str) -> str:
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}"><title>symgame report</title>
<style>{Path(__file__).with_suffix(".css").read_text()}</style></head>
<body><h1>symgame report</h1><p id="summary">{summary}</p>
<div class="bar">{bar}</div><p class="faint">{legend}</p>
{markup}</body></html>
"""


def mathml(source: str, display: bool = True) -> str:
    """A paper's LaTeX as MathML. Its words stay text, and what cannot be set is shown as typed."""
    try:
        tree = (
            convert_to_element(rf"\displaystyle {source}" if display else source)
            if len(source) <= LONGEST_TYPESET
            else None
        )
    except Exception:  # the converter has an exception of its own for each fault
        tree = None
    if tree is None:
        return f"<code>{text(source)}</code>"
    for element in tree.iter():
        element.text = SPACE.join(map(plain, unescape(element.text or "").split(SPACE)))
        element.attrib = {
            key: value for key, value in element.attrib.items() if key not in ("href", "style", "class", "id")
        }
    return tostring(tree, encoding="unicode", method="html")


def _claim(result: ClaimResult, opened: bool = False) -> str:
    claim = result.claim
    expected = f", but it expects {claim.expect}" if claim.expect and not result.passes() else ""
    place = f"{claim.place.file}:{claim.place.line}" if claim.place.file else ""
    setting = in_force(claim)
    return (
        f'<details class="claim" style="{coloured(result.status)}"{" open" if opened else ""}><summary>'
        f'<span class="status">{result.status}{expected}</span> <b>{text(claim.name)}</b> '
        f'<span class="faint">{text(place)}</span></summary>'
        f'<pre class="setting">{text(chr(10).join(setting))}</pre>{"".join(map(step_markup, result.steps))}</details>'
    )


def step_markup(result: StepResult) -> str:
    step = result.step
    typeset = not step.skipped and is_explicit(step) and len(step.text) <= LONGEST_TYPESET
    formula = convert(rf"\displaystyle {latex(step.term)}") if typeset else f"<code>{text(step.text)}</code>"
    drawing = plot(result.curve) if result.curve else outcome_tree(result.point)
    return (
        f'<div class="step" style="{coloured(result.status)}"><span class="status">{result.status}</span>'
        f'<div class="formula" title="{text(step.text)}">{formula}</div>'
        f'<div class="evidence"><div>{"".join(_evidence(result))}</div>{drawing}</div></div>'
    )


def _proof(proof: WrittenProof) -> str:
    def sentence(parts: Sentence) -> str:
        return spelled(parts, text, lambda term: mathml(latex(term), display=False))

    items = "".join(
        f'<li><div class="formula" title="{text(line.text)}">{mathml(latex(line.statement))}</div>'
        f"{sentence(line.reason)}</li>"
        for line in proof.lines
    )
    notes = "".join(f"<p>{text(note)}</p>" for note in proof.notes)
    return f'<div class="proof"><p>{sentence(proof.idea)}</p><ol>{items}</ol>{notes}</div>'


def _evidence(result: StepResult) -> Iterator[str]:
    if result.proof:
        yield _proof(result.proof)
    yield from (f"<pre>{text(line)}</pre>" for line in details(replace(result, explanation=()), explain=True))
    yield from (f'<pre class="repair">{text(line)}</pre>' for line in repair_lines(result))

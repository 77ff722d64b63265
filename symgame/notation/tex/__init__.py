"""A paper's own LaTeX as claims: one for each display, with a step for each relation sign.

The source goes through `lexer`, `expansion`, `document`, `layout`, `chains` and `steps`, in that order.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from symgame.core.claim import Claim, Statement
from symgame.core.terms import TRUE
from symgame.errors import InputError, Place
from symgame.notation.tex.chains import mark_split
from symgame.notation.tex.document import Directives, Display, Document, label_of
from symgame.notation.tex.drafts import Survey
from symgame.notation.tex.expansion import Expander
from symgame.notation.tex.items import Item, walk
from symgame.notation.tex.layout import read_items
from symgame.notation.tex.lexer import Source, Token, typed
from symgame.notation.tex.setting import Directive, Setting
from symgame.notation.tex.steps import read_steps


@dataclass(frozen=True)
class Paper:
    items: list[Claim | InputError]
    notes: list[str]  # warnings, the undeclared names, and a draft of their directives
    files: list[Path]  # all that were read or looked for


def read_paper(path: Path, allowed_folders: Iterable[Path] = ()) -> Paper:
    """`\\input` reads only under the paper's own folder and the allowed ones."""
    expander = Expander(path.parent, allowed_folders)
    return _Reading(expander, expander.expand_file(path)).paper()


def read_text(text: str) -> Paper:
    """LaTeX in a string, which reads no files. With no display in it, it is one formula."""
    expander = Expander()
    run = expander.expand(Source("", re.sub(r"\r\n?", "\n", text)))
    if run and not Document(run, expander.theorems).displays:
        bare = [token for token in run if token.text != "$"] if sum(t.text == "$" for t in run) == 2 else run
        run = [run[0].saying("\\["), *bare, run[-1].saying("\\]")]
    return _Reading(expander, run).paper()


class _Reading:
    def __init__(self, expander: Expander, run: list[Token]) -> None:
        self.expander, self.document = expander, Document(run, expander.theorems)
        self.survey = Survey()
        self.letters: set[str] = set()
        self._settings: dict[Directives, Setting] = {}
        self._directives: dict[Token, Directive] = {}

    def paper(self) -> Paper:
        document = self.document
        contents = [(display, _items(display)) for display in document.displays]
        printed = [items for _, items in contents if isinstance(items, list)]
        for before, after in pairwise(printed):
            mark_split(before, after)
        self.letters.update(item.text for items in printed for item in walk(items) if item.kind == "name")
        claims = [claim for display, items in contents if (claim := self._claim(display, items)).steps]
        for frame in document.frames:
            if frame.own:
                self._setting(document.in_force(frame))
        errors = [*self.expander.errors, *document.errors, *(e for s in self._settings.values() for e in s.errors)]
        once = {(error.place.file, error.place.line, error.message): error for error in errors}
        notes = [*_warnings(printed), *self.survey.notes()]
        return Paper([*once.values(), *claims], notes, list(dict.fromkeys(self.expander.files)))

    def _setting(self, in_force: Directives) -> Setting:
        if in_force not in self._settings:
            for token, frame in in_force:
                if token not in self._directives:
                    self._directives[token] = Directive(token.text[1:], token.place, id(frame))
            self._settings[in_force] = Setting([self._directives[token] for token, _ in in_force], self.letters)
        return self._settings[in_force]

    def _claim(self, display: Display, items: list[Item] | InputError) -> Claim:
        setting = self._setting(self.document.in_force(display.frame, display.seen))
        place = display.start.place
        if isinstance(items, InputError):
            steps = [Statement(TRUE, typed(display.tokens), place, skipped=items.message)]
        else:
            steps = list(read_steps(items, setting, self.survey, display.environment.startswith("multline")))
        name = label_of(display) or f"line_{place.line}"
        return replace(setting.claim_of(steps), name=name, place=place, expect=display.expect)


def _items(display: Display) -> list[Item] | InputError:
    try:
        return read_items(display.tokens)
    except InputError as error:
        return error


def _warnings(displays: list[list[Item]]) -> Iterator[str]:
    """Where what prints is probably not what was meant."""
    seen: dict[tuple[str, bool], Place] = {}

    def visit(items: list[Item]) -> Iterator[str]:
        for item, after in zip(items, [*items[1:], None]):
            if item.kind == "name" and (item.text, item.bold) not in seen and not (after and after.kind == "_"):
                seen[item.text, item.bold] = place = item.token.place
                if other := seen.get((item.text, not item.bold)):
                    yield f"{place}: warning: {item.text} is bold in one place only, but is one name; see {other}"
            digit = item.parts[0][0] if item.kind in ("^", "_") and len(item.parts[0]) == 1 else None
            if (
                digit
                and after
                and digit.kind == after.kind == "number"
                and after.token.offset == digit.token.offset + 1
            ):
                both = digit.text + after.text
                hint = f"did you mean {item.kind}{{{both}}}?"
                yield f"{item.token.place}: warning: {item.kind}{both} takes only the first digit; {hint}"
            for part in item.parts:
                yield from visit(part)

    for items in displays:
        yield from visit(items)

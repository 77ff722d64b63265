"""A paper's own LaTeX as claims: one for each display, with a step for each relation sign.

The source goes through `lexer`, `expansion`, `document`, `layout`, `chains` and `steps`, in that order.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile
from pathlib import Path

from symgame.core.claim import Claim, Statement
from symgame.core.terms import TRUE
from symgame.errors import InputError, Place
from symgame.notation.tex.assumptions import Assumptions
from symgame.notation.tex.chains import mark_split
from symgame.notation.tex.document import Directives, Display, Document, label_of
from symgame.notation.tex.drafts import Survey
from symgame.notation.tex.expansion import Expander
from symgame.notation.tex.files import source_of
from symgame.notation.tex.items import Item, walk
from symgame.notation.tex.layout import read_items
from symgame.notation.tex.lexer import LONGEST_QUOTE, Token, directive_text, tokens, typed
from symgame.notation.tex.likelihood import likelihood_of
from symgame.notation.tex.sentences import Sentences
from symgame.notation.tex.setting import Directive, Setting
from symgame.notation.tex.steps import read_steps

_UNDER_A_CONDITION = "stands under a condition that symgame cannot decide, so LaTeX may leave it out"


@dataclass(frozen=True)
class Paper:
    items: list[Claim | InputError]
    notes: list[str]  # warnings, the undeclared names, and a draft of their directives
    files: list[Path]  # all that were read or looked for
    declared: dict[Place, Claim] = field(default_factory=dict)  # all the directives in force where each display starts
    drafts: list[str] = field(default_factory=list)  # notes that are shown only on request


def read_paper(path: Path, allowed_folders: Iterable[Path] = (), unsaved: Mapping[Path, str] | None = None) -> Paper:
    """`\\input` reads only under the paper's own folder and the allowed ones.

    `unsaved` gives, by resolved path, texts to read in place of what is on disk.
    """
    expander = Expander(path.parent, allowed_folders, unsaved)
    return read_expanded(expander, expander.expand_file(path))


def read_text(text: str) -> Paper:
    """LaTeX in a string, which reads no files. With no display in it, it is one formula."""
    expander = Expander()
    run = expander.expand(source_of(text))
    document = Document(run, expander.theorems)
    if run and not document.displays:
        bare = [token for token in run if token.text != "$"] if sum(t.text == "$" for t in run) == 2 else run
        bare = [token for token in bare if token.text not in ("\\(", "\\)")]
        document = Document([run[0].saying("\\["), *bare, run[-1].saying("\\]")], expander.theorems)
    return _Reading(expander, document).paper()


def read_expanded(expander: Expander, run: list[Token]) -> Paper:
    """The paper in the tokens that an expander has made."""
    return _Reading(expander, Document(run, expander.theorems)).paper()


def has_directive(text: str) -> bool:
    return any(token.text[0] == "%" for token in tokens(source_of(text)))


class _Reading:
    def __init__(self, expander: Expander, document: Document) -> None:
        self.expander, self.document = expander, document
        self.survey = Survey()
        self.letters: set[str] = set()
        self.declared: dict[Place, Claim] = {}
        self._assumed: dict[str, None] = {}  # notes on the hypotheses that were read from the prose
        self._settings: dict[Directives, Setting] = {}
        self._directives: dict[Token, Directive] = {}

    def paper(self) -> Paper:
        contents = [(display, _items(display)) for display in self.document.displays]
        printed = [items for _, items in contents if isinstance(items, list)]
        for before, after in pairwise(printed):
            mark_split(before, after)
        self.letters.update(item.text for items in printed for item in walk(items) if item.kind == "name")
        claims = [claim for display, items in contents if (claim := self._claim(display, items)).steps]
        claims += map(_stray, self.document.strays)
        notes = [*_warnings(printed), *self._assumed, *self.survey.notes()]
        return Paper([*self._errors(), *claims], notes, list(dict.fromkeys(self.expander.files)), self.declared)

    def _errors(self) -> list[InputError]:
        """Each once, with those of directives that no display follows."""
        for frame in self.document.frames:
            if frame.own:
                self._setting(self.document.in_force(frame))
        of_directives = [error for setting in self._settings.values() for error in setting.errors]
        errors = [*self.expander.errors, *self.document.errors, *of_directives]
        return list({(error.place.file, error.place.line, error.message): error for error in errors}.values())

    def _setting(self, in_force: Directives) -> Setting:
        """Where it can be, a setting is the latest one, or that of the frames round it, with a few directives more."""
        if known := self._settings.get(in_force):
            return known
        start = next(reversed(self._settings), ())
        if in_force[: len(start)] != start:
            start = tuple(takewhile(lambda pair: pair[1] is not in_force[-1][1], in_force))
        longer = self._setting(start).followed_by(self._read(in_force[len(start) :])) if start else None
        self._settings[in_force] = setting = longer or Setting(self._read(in_force), self.letters)
        return setting

    def _read(self, directives: Directives) -> list[Directive]:
        for token, frame in directives:
            if token not in self._directives:
                doubt = f"this directive {_UNDER_A_CONDITION}" if token in self.expander.doubtful else ""
                self._directives[token] = Directive(directive_text(token), token.place, id(frame), doubt)
        return [self._directives[token] for token, _ in directives]

    def _claim(self, display: Display, items: list[Item] | InputError) -> Claim:
        setting = self._setting(self.document.in_force(display.frame, display.seen))
        place = display.start.place
        self.declared[place] = setting.claim
        if isinstance(items, InputError):
            steps = [Statement(TRUE, typed(display.tokens), place, skipped=items.message)]
        elif setting.claim.scope.random:
            setting, steps = self._about_chance(display, items, setting)
        else:
            steps = list(read_steps(items, setting, self.survey, display.environment.startswith("multline")))
        if display.start in self.expander.doubtful:
            steps = [replace(step, term=TRUE, skipped=f"this display {_UNDER_A_CONDITION}") for step in steps]
        name = label_of(display) or f"line_{place.line}"
        return replace(setting.claim_of(steps), name=name, place=place, expect=display.expect)

    @cached_property
    def _sentences(self) -> Sentences:
        return Sentences(self.document)

    def _about_chance(self, display: Display, items: list[Item], setting: Setting) -> tuple[Setting, list[Statement]]:
        """The steps as the words round them qualify them, and the setting with what those words assume."""
        items, likelihood = likelihood_of(items, display, self._sentences)
        assumptions = Assumptions.of(display, self._sentences, setting)
        self._assumed |= dict.fromkeys(f"{own.place}: read as: given {own.text}" for own in assumptions.givens)
        steps = read_steps(items, setting, self.survey, display.environment.startswith("multline"), likelihood)
        return setting.assuming(assumptions.givens), [assumptions.applied(step) for step in steps]


def _stray(token: Token) -> Claim:
    reason = "this formula is opened by an environment or a macro that the files that were read do not define"
    line = token.source.text[token.offset - token.place.column + 1 :].partition("\n")[0]
    step = Statement(TRUE, line.strip()[:LONGEST_QUOTE], token.place, skipped=reason)
    return Claim(f"line_{token.place.line}", steps=(step,), place=token.place)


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

"""A paper as claims: one for each display, and one for each inline step of a proof.

A step that directives declare in full keeps that reading. Every other step is read in context.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path

from symgame.core.claim import Claim, Statement
from symgame.core.terms import TRUE
from symgame.errors import InputError, Place
from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import keys, subtrees
from symgame.manuscript.problems import Problem
from symgame.manuscript.reading import Manuscript, read_manuscript
from symgame.manuscript.results import PaperStep, Unit
from symgame.manuscript.structure.defining import is_next_entry
from symgame.manuscript.structure.entries import Entry
from symgame.manuscript.structure.outline import Block, Passage
from symgame.manuscript.structure.passages import Link
from symgame.manuscript.structure.roles import Role
from symgame.manuscript.structure.selection import is_quoted
from symgame.notation.tex import Paper


def read_paper(path: Path, allowed_folders: Iterable[Path] = (), unsaved: Mapping[Path, str] | None = None) -> Paper:
    manuscript = read_manuscript(path, allowed_folders, unsaved)
    paper = manuscript.paper
    errors = [*(item for item in paper.items if isinstance(item, InputError)), *manuscript.errors]
    return replace(paper, items=[*errors, *_Claims(manuscript)], files=manuscript.files)


class _Claims:
    def __init__(self, manuscript: Manuscript) -> None:
        self.manuscript = manuscript
        self.declared: dict[Place, list[Claim]] = {}
        for item in manuscript.paper.items:
            if isinstance(item, Claim):
                self.declared.setdefault(item.place, []).append(item)
        self.entries: dict[Passage, list[Entry]] = {}
        for entry in manuscript.entries:
            self.entries.setdefault(entry.part.passage, []).append(entry)
        self.assumed: dict[Place, Statement] = {}  # declared displays that the words make hypotheses or update rules

    def __iter__(self) -> Iterator[Claim]:
        for block, passage in self.manuscript.passages:
            entries = self.entries.get(passage, [])
            waiting = self.declared.get(passage.display.start.place) if passage.display else None
            declared = waiting.pop(0) if waiting else None
            if entries and not entries[0].scope.infers:
                entries = []
            if declared or entries:
                yield self._claim(declared or _undeclared(passage, entries[0]), entries, _unit(block))
        yield from (claim for claims in self.declared.values() for claim in claims)

    def _claim(self, declared: Claim, entries: list[Entry], unit: Unit) -> Claim:
        """The relations in order, each with the reading under the directives that has the same sign."""
        setting = self.manuscript.paper.declared.get(declared.place)
        has_directives = bool(declared.expect) or _declares_names(setting)
        waiting = list(declared.steps)
        read = {step.place for step in waiting if not step.skipped}
        steps, arrows = [], set[Place]()
        for entry in entries:
            twin = next((step for step in waiting if step.place == entry.link.place), None)
            if twin:
                waiting.remove(twin)
            is_part_of_declared = bool(entry.link.arrows) and self.manuscript.is_declared(entry)
            if twin or (read.isdisjoint(entry.link.arrows) and not is_part_of_declared):
                steps.append(self._step(entry, twin, setting if has_directives else None))
                arrows.update(entry.link.arrows)
        left_over = [step for step in waiting if not (step.skipped and step.place in arrows)]
        steps += [_as_paper_step(step, otherwise="skipped" if has_directives else "open") for step in left_over]
        steps.sort(key=lambda step: (step.place.line, step.place.column) if waiting else ())
        return replace(declared, steps=tuple(replace(step, unit=unit) for step in steps))

    def _step(self, entry: Entry, twin: Statement | None, setting: Claim | None) -> PaperStep:
        link = entry.link
        problem = self.manuscript.problem(entry) if entry.role in ("step", "goal") else None
        step = PaperStep(TRUE, link.text, link.place, link.chain, twin.skipped if twin else "it is not declared")
        if twin and not twin.skipped:
            step = self._declared_step(entry, twin, problem, setting)
        elif twin and self.manuscript.is_declared(entry):
            step = replace(step, otherwise="skipped" if setting else _role(entry))
            problem = replace(problem, may_alarm=False) if problem and _is_safe_in_context(entry) else None
        else:
            step = replace(step, otherwise=_role(entry))
        is_legible = all(part.args for part in subtrees(link.tree) if part.op == "vague")
        typeset = latex(link.tree) if is_legible else ""
        step = replace(step, accepted=entry.expect, readings=entry.part.formula.readings, typeset=typeset)
        return replace(step, problem=problem, is_inline=not entry.part.passage.display)

    def _declared_step(
        self, entry: Entry, twin: Statement, problem: Problem | None, setting: Claim | None
    ) -> PaperStep:
        """Its verdict stands, unless it is a hypothesis or an update rule, or has no names and a doubt."""
        if setting is None:
            is_sure = problem is not None and problem.may_alarm and _is_plain_arithmetic(entry.link)
            return _as_paper_step(twin, yields=not is_sure, otherwise=_role(entry))
        if _is_assumed(entry, twin, setting):
            self.assumed[twin.place] = twin
            return _as_paper_step(twin, yields=True, otherwise=entry.role)
        found = [self.assumed[fact.place] for fact in problem.sure if fact.place in self.assumed] if problem else []
        premises = tuple(premise for premise in dict.fromkeys(found) if premise.term.free <= setting.scope.names)
        return _as_paper_step(twin, premises=premises, setting=setting if premises else None)


def _declares_names(setting: Claim | None) -> bool:
    return bool(setting and (setting.scope.declarations or setting.definitions))


def _as_paper_step(step: Statement, **details: object) -> PaperStep:
    return PaperStep(**{field.name: getattr(step, field.name) for field in fields(Statement)}, **details)  # type: ignore[arg-type]


def _undeclared(passage: Passage, entry: Entry) -> Claim:
    place = passage.display.start.place if passage.display else entry.link.place
    return Claim(f"line_{place.line}", place=place)


def _role(entry: Entry) -> str:
    """What a relation is, if it is not proved."""
    if entry.role in ("step", "goal") and is_quoted(entry):
        return "quoted"
    return "open" if entry.role == "step" else entry.role


def _is_safe_in_context(entry: Entry) -> bool:
    """The reader of declarations skips doubtful conditions and unattained minima, and a proof in context must too."""
    link, part = entry.link, entry.part
    has_extremum = any(tree.op in ("sup", "inf") for tree in subtrees(link.tree))
    has_conditions = link.guards.conditions or link.guards.is_partial or link.doubt or part.sure_guards.conditions
    return not (has_extremum or has_conditions)


def _is_plain_arithmetic(link: Link) -> bool:
    """Whether a relation with no names has one reading.

    A lone e or π may be a name, `(2)` an equation's number, and `1e-3` a float. An equation may round, or mean
    logarithms to base 2.
    """
    relation, parts = link.tree, list(subtrees(link.tree))
    if keys(relation) or any(side.op == "constant" for side in relation.args):
        return False
    if re.search(r"\d\s*e\s*[-+]?\s*\d|[(\[]\s*\d+\s*[)\]]", link.text) or any(part.op == "norm" for part in parts):
        return False
    is_loose = any(part.label == "log" or (part.op == "number" and "." in part.label) for part in parts)
    return relation.label != "eq" or not is_loose


def _is_assumed(entry: Entry, step: Statement, setting: Claim) -> bool:
    if entry.role not in ("definition", "hypothesis"):
        return False
    if entry.part.is_directed or entry.part.role is Role.ASSUMPTION:
        return True
    if not (entry.role == "definition" and is_next_entry(entry.link.tree.args[0])):
        return False
    names = step.body.args[0].free
    sequences = {name for name in names if name in setting.scope.declared and setting.scope.declared[name].ranges}
    return bool(sequences) and not any(sequences & given.term.free for given in setting.givens)


def _unit(block: Block) -> Unit:
    """A proof counts for its statement, and an aside for what it stands in."""
    owner = block.proves or block
    if owner.kind in ("aside", "algorithm", "definition", "assumption") and owner.parent:
        return _unit(owner.parent)
    kind = "Section" if owner.kind == "section" else owner.name.rstrip("*").capitalize()
    name = re.sub(r"\s*⟦\w+⟧\s*", "", owner.title).strip() or next(iter(owner.labels), "")
    return Unit(f"{kind} {name}".strip(), owner.place)

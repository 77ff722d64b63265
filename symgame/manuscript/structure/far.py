"""The definition that a name has from an earlier section, when nothing nearer gives it one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from symgame.manuscript.formulas.trees import keys
from symgame.manuscript.formulas.usage import looks_small
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure.entries import Entry
from symgame.manuscript.structure.outline import Block
from symgame.manuscript.structure.scope import other_kinds
from symgame.manuscript.structure.walk import Walk

Placed = tuple[Fact, Block]
SECTION, CHAPTER = 2, 1


class FarDefinitions:
    def __init__(self, walk: Walk) -> None:
        self.order = {id(entry): k for k, entry in enumerate(walk.entries)}
        self.position = {entry.link.place: k for k, entry in reversed(list(enumerate(walk.entries)))} | walk.aliases
        self.definitions, self.formulas = _by_subject(walk.definitions), _by_subject(walk.formulas)

    def of(self, key: str, entry: Entry) -> tuple[list[Fact], list[Fact]]:
        """The sure and the possible definitions of a key.

        The nearest stretch of the paper that defines it decides: the section of the statement that is being proved,
        the chapter, or all that comes before. The definition is sure if it has no rival there.
        """
        placed = [pair for pair in self.definitions[key] or self.formulas[key] if pair[0].place != entry.link.place]
        possible = _distinct(pair for pair in placed if pair[0].kind != "step")
        earlier = [(fact, block) for fact, block in placed if self.position[fact.place] < self.order[id(entry)]]
        found = _nearest(earlier, entry)
        if not found or _are_rivals(found) or _is_another_name(found, entry):
            return [], possible
        return [replace(fact, is_only_definition=fact.is_only_definition and not found[1:]) for fact in found], possible


def _by_subject(placed: list[Placed]) -> dict[str, list[Placed]]:
    table = defaultdict(list)
    for fact, block in placed:
        table[fact.subject].append((fact, block))
    return table


def _distinct(placed: Iterable[Placed]) -> list[Fact]:
    return list({fact.condition: fact for fact, _ in reversed(list(placed))}.values())[::-1]


def _nearest(placed: list[Placed], entry: Entry) -> list[Fact]:
    homes = [entry.block.proves, entry.block] if entry.block.proves else [entry.block]
    for level in (SECTION, CHAPTER):
        for home in homes:
            if found := _distinct(pair for pair in placed if pair[1].section(level) is home.section(level)):
                return found
    if any(map(_is_common, _distinct(placed))):
        return []
    return _distinct(pair for pair in placed if pair[1].kind == "definition") or _distinct(placed)


def _is_common(definition: Fact) -> bool:
    """Whether a name is a small letter with at most one index or argument, which each chapter uses in its own way."""
    left = definition.condition.args[0]
    name = left.args[0] if left.op == "call" else left
    count = len(name.args) + (len(left.args) - 1 if left.op == "call" else 0)
    return looks_small(name.key) and name.head == name.letter and count < 2


def _are_rivals(facts: list[Fact]) -> bool:
    """A start and an update rule are none, nor are the two meanings of an overloaded function."""
    if len(facts) == 2 and other_kinds(*facts):
        return False
    lefts = {fact.condition.args[0] for fact in facts}
    return len(lefts) < len(facts) or sum(bool(fact.variables) for fact in facts) > 1


def _is_another_name(facts: list[Fact], entry: Entry) -> bool:
    """Whether the name may have a meaning of its own at the step. A plain small letter always may."""
    scope, key, left = entry.scope, facts[0].subject, facts[0].condition.args[0]
    if (left.is_bare and left.label == left.letter and looks_small(key)) or key.startswith("\\nabla"):
        return True
    rules = [fact for fact in facts if fact.variables]
    is_update = bool(rules) and all(key in keys(fact.condition.args[1]) for fact in rules)
    if is_update and scope.has_new_method:
        return True
    own = {key, left.args[0].key} if left.op == "call" else {key}
    return not own.isdisjoint(scope.introduced) or (key in scope.described and not is_update)

"""The facts that hold at one place in a paper, and how introductions and cases end them."""

from __future__ import annotations

from collections.abc import Container
from copy import copy
from dataclasses import dataclass, field, replace

from symgame.manuscript.formulas.trees import ORDERS, Tree, free_names, keys
from symgame.manuscript.problems import Fact

LASTING = ("definition", "hypothesis", "words", "directive")  # the kinds that reach into the statements below them


@dataclass
class Scope:
    facts: list[Fact] = field(default_factory=list)
    pinned: set[Tree] = field(default_factory=set)  # names that stand for one value, so that no fact is about all
    introduced: set[str] = field(default_factory=set)  # keys to which no definition from afar applies
    described: set[str] = field(default_factory=set)  # keys that the section's own text gives a type
    narrowed: set[str] = field(default_factory=set)  # keys of which words say more than their kind
    objects: set[str] = field(default_factory=set)  # keys that have stood alone in the text, or as a member of a set
    hidden: dict[str, tuple[Tree, ...]] = field(default_factory=dict)
    same: dict[Tree, Tree] = field(default_factory=dict)
    named: dict[str, Tree] = field(default_factory=dict)
    domains: dict[str, Tree] = field(default_factory=dict)  # of functions
    dimensions: dict[str, Tree] = field(default_factory=dict)  # of vectors
    infers: bool = True
    has_new_method: bool = False  # the section turns to another algorithm, so update rules from afar may not hold
    on_event: bool = False  # what follows holds only with some probability

    def copy(self, *kinds: str) -> Scope:
        """A scope to go on in; with `kinds`, one that has only such facts."""
        tables = {name: copy(value) for name, value in vars(self).items()}
        scope = Scope(**tables)
        if kinds:
            scope.facts, scope.on_event = [fact for fact in self.facts if fact.kind in kinds], False
        return scope

    def definitions(self, key: str) -> list[Fact]:
        return [fact for fact in self.facts if fact.defines and fact.subject == key]

    def forget(self, key: str, since: int = 0) -> None:
        """End the facts about a name, from the one at `since` on. What a directive says stands."""
        later = [fact for fact in self.facts[since:] if key not in fact.keys or fact.kind == "directive"]
        self.facts[since:] = later

    def turn_to_new_method(self) -> None:
        """End the update rules, which may be those of the method before."""
        self.has_new_method = True
        rules = [fact for fact in self.facts if fact.defines and fact.kind != "directive"]
        ended = [fact for fact in rules if fact.variables and fact.subject in keys(fact.condition.args[1])]
        self.facts = [fact for fact in self.facts if fact not in ended]

    def introduce(self, name: Tree, depends_on: tuple[Tree, ...] = (), alongside: Container[Fact] = ()) -> None:
        """A new name ends every fact about the old one, other than those that are assumed `alongside` it.

        A definition of something else stays, if the name is only a parameter of it, as a step size is of an update.
        """
        key = name.key
        is_parameter = not self.definitions(key)

        def stays(fact: Fact) -> bool:
            is_kept = fact.kind == "directive" or (is_parameter and fact.defines) or fact in alongside
            return key not in fact.keys or is_kept

        self.facts = list(filter(stays, self.facts))
        self.domains.pop(key, None)
        self.dimensions.pop(key, None)
        self.introduced.add(key)
        self.hidden[key] = depends_on
        if name.is_bare:
            self.pinned.add(name)

    def define(self, fact: Fact, is_choice: bool) -> None:
        """A choice gives a value to a name that may have been free so far, and keeps what was shown for every value."""
        left = fact.condition.args[0]
        overloads = [old for old in self.definitions(fact.subject) if other_kinds(old, fact)]
        kinds = {name for old in overloads for name in other_kinds(old, fact)}
        fact = replace(fact, variables=tuple(name for name in fact.variables if name not in kinds))
        rivals = [old for old in self.definitions(fact.subject) if _overlap(old, fact) and old not in overloads]
        if any(old.condition == fact.condition for old in rivals):
            return
        if rivals:
            self.forget(fact.subject, self.facts.index(rivals[0]))
        elif left.is_bare and not is_choice:
            self.introduce(left)
        is_whole = not (self.definitions(fact.subject) or _is_a_part(fact, rivals))
        self.facts = [
            replace(old, is_only_definition=False) if old.defines and old.subject == fact.subject else old
            for old in self.facts
        ]
        self.facts.append(replace(fact, is_only_definition=is_whole))
        self.introduced.add(fact.subject)
        self.hidden[fact.subject] = self.unseen(fact)
        if left.is_bare:
            self.pinned.add(left)

    def unseen(self, definition: Fact) -> tuple[Tree, ...]:
        """The names that a defined term depends on and does not show."""
        left, right = definition.condition.args
        names = [*free_names(right), *(name for key in keys(right) for name in self.hidden.get(key, ()))]
        return tuple(name for name in dict.fromkeys(names) if name not in free_names(left))

    def ranges(self, name: Tree) -> list[Fact] | None:
        """The hypotheses that only bound a name; None if any other hypothesis speaks of it."""
        about = [fact for fact in self.facts if name.key in fact.keys and fact.kind not in ("step", "cited")]
        hypotheses = [fact for fact in about if not (fact.defines and fact.subject != name.key)]
        return hypotheses if all(_bounds(fact, name) for fact in hypotheses) else None


def _is_a_part(definition: Fact, rivals: list[Fact]) -> bool:
    """Whether a definition is a recursion or one branch, so that its name has other values too."""
    is_branch = bool(definition.guards) and any(old.guards != definition.guards for old in rivals)
    sources = (definition.condition.args[1], *definition.guards)
    return is_branch or any(definition.subject in keys(tree) for tree in sources)


def _overlap(old: Fact, new: Fact) -> bool:
    """Whether two definitions of one name give the same entries, as a start and an update rule do not."""
    are_general = all(set(fact.variables).intersection(free_names(fact.condition.args[0])) for fact in (old, new))
    return old.condition.args[0] == new.condition.args[0] or are_general


def other_kinds(old: Fact, new: Fact) -> list[Tree]:
    """The arguments that overload a function: a letter, where its other definition has a list such as `z_{1:n}`."""
    before, now = old.condition.args[0], new.condition.args[0]
    pairs = zip(before.args[1:], now.args[1:]) if before.op == now.op == "call" else ()
    return [b for a, b in pairs if b.is_bare and a.op == "name" and ":" in a.label and a.letter != b.letter]


def _bounds(fact: Fact, name: Tree) -> bool:
    condition = fact.condition
    if fact.variables or fact.guards or fact.is_local or condition.op != "relation":
        return False
    return name in condition.args and condition.label in (*ORDERS, "in")

"""Where a case, a supposition or an induction hypothesis starts and ends. Nothing derived under one leaves it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symgame.manuscript.formulas.trees import Tree, keys
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure.outline import Sentence
from symgame.manuscript.structure.passages import Guards
from symgame.manuscript.structure.roles import GUARDS, Part, Role, guards_of
from symgame.manuscript.structure.scope import Scope

_LEAD = (
    r"\W*(?:(?:now|next|first|second|finally|similarly|conversely|but|and|so|then|instead|also|indeed|let us|we)\W+)*"
)
_MAJOR = re.compile(
    rf"{_LEAD}(?:(?:in |for |consider |turn to )?(?:the |this |each )?(?:\w+ )?(?:sub)?case\b"
    r"|in the (?:[\w-]+ ){1,3}case,"
    r"|otherwise|else\b|suppos|assum"
    r"|(?:for |in )?(?:the )?induct\w+ (?:step|case)|conversely|on the other hand|for the (?:other|converse)"
    r"|(?:by|for|towards?) (?:way of |the sake of )?(?:a )?contradiction|(?:on|under) (?:the|this) event"
    r"|if not\b|in the (?:remaining|opposite|other)\b|on (?:its|the) complement|consider the alternative)"
)
_FURTHER = re.compile(r"\b(?:further(?:more)?|moreover|in addition|additionally|also|this case|that case)\b")
_MINOR = re.compile(r"\b(?:if|when(?:ever)?|provided|unless|(?:as|so) long as|large|small|eventually)\b")
_ENDS_ALL = re.compile(
    r"\b(?:(?:in|for) (?:all|both|either|any) cases?|(?:combining|summing up|putting).*\bcases\b"
    r"|in general\b|general (?:case|setting|situation)|returning to|(?:for|in) the [\w-]+ (?:setting|regime)"
    r"|(?:drop|remove) (?:this|that|the) (?:assumption|restriction)|turn to other)"
)
_IN_WORDS = re.compile(
    rf"{_LEAD}(?:under the \w+ hypothesis|at the optimum|(?:on|under) §"
    r"|for (?:the (?:\w+ )?ones|(?!(?:the|all|any|every|each|this|that|an?|example|instance|ease)\b)[a-z]+ [a-z]+s) )"
)
_CONTRADICTS = re.compile(r"contradict(?:s|ing)|(?:a|this|desired) contradiction|absurd|impossible")
_BASE_CASE = re.compile(r"base case|basis of")
_LEADING = re.compile(rf"{_LEAD}(?:if|when|whenever|provided)\b")
PASSING, MINOR, MAJOR = 1, 2, 3  # a passing case ends with its sentence


@dataclass
class _Case:
    rank: int
    outside: Scope
    guards: Guards | None = None  # all that it supposes, if formulas say that
    is_conditional: bool = False  # it opens with "if", and not with "for"


class Cases:
    """The open cases of one block. A major one (`Case 1`, `Suppose`) may hold a minor one (`If`, `For x > 1`)."""

    def __init__(self, scope: Scope, in_proof: bool) -> None:
        self.scope, self._in_proof = scope, in_proof
        self._open: list[_Case] = []
        self._has_condition = False  # this sentence has an "if"

    @property
    def is_inside(self) -> bool:
        return bool(self._open)

    def before(self, sentence: Sentence, parts: list[Part]) -> None:
        """Close and open cases at the start of a sentence."""
        text = sentence.words.lower()
        if sentence.starts_item or _ENDS_ALL.search(text):
            self.close(MAJOR)
        elif sentence.starts_paragraph:
            self._lapse()
        rank = MAJOR if self._turns_from_supposition(text, parts) else _rank(text, parts)
        self._has_condition = bool(_MINOR.search(text))
        if rank and not (_FURTHER.search(text) and self._open and rank == MAJOR):
            self.close(rank)
            guards = sum((guards_of(part) for part in parts if part.role in GUARDS), Guards())
            is_spelt_out = rank < MAJOR and _is_spelt_out(text, parts) and not guards.is_partial
            self._enter(_Case(rank, self.scope, guards if is_spelt_out else None, self._has_condition))

    def _turns_from_supposition(self, text: str, parts: list[Part]) -> bool:
        """Whether a leading "if" is about the same names as a supposition, so that it may be the other case."""
        supposed = {fact.keys for fact in self.scope.facts if fact.kind == "supposition"}
        conditions = [link.tree for part in parts[:1] if part.role is Role.CONDITION for link in part.formula.links]
        return bool(_LEADING.match(text)) and any(keys(condition) in supposed for condition in conditions)

    def _enter(self, case: _Case) -> None:
        self._open.append(replace(case, outside=self.scope))
        self.scope = self.scope.copy()

    def keep_definition(self, fact: Fact, part: Part) -> None:
        """A name that is introduced under a minor case keeps its meaning, unless the case itself defines it."""
        if part.role not in (Role.LET, Role.WHERE) or self._has_condition:
            return
        for case in reversed(self._open):
            if case.rank == MAJOR:
                break
            case.outside.define(fact, is_choice=False)

    def after(self, sentence: Sentence) -> None:
        text = sentence.words.lower()
        self._has_condition = False
        self.close(MAJOR if _CONTRADICTS.search(text) and not _MAJOR.match(text) else PASSING)

    def close(self, rank: int) -> None:
        while self._open and self._open[-1].rank <= rank:
            self._leave(self._open.pop())

    def _lapse(self) -> None:
        """A case may go on past its paragraph. Its facts end there, but a major case of a proof stays open."""
        reopened = [case for case in self._open if case.rank == MAJOR and self._in_proof]
        self.close(MAJOR)
        for case in reopened:
            self._enter(case)

    def _leave(self, case: _Case) -> None:
        """Directives outlast a case, and so does the end of a fact whose name was introduced anew."""
        inside, outside = self.scope, case.outside
        known, alive = set(map(id, outside.facts)), {(fact.place, fact.condition) for fact in inside.facts}
        new = [fact for fact in inside.facts if id(fact) not in known]
        directives = [fact for fact in new if fact.kind == "directive"]
        is_local = bool(self._open) or inside.on_event
        outside.facts = [fact for fact in outside.facts if (fact.place, fact.condition) in alive] + directives
        outside.facts += [replace(fact, is_local=is_local) for fact in _guarded(new, case, outside)]
        outside.introduced |= inside.introduced
        outside.described |= inside.described
        outside.objects |= inside.objects
        outside.narrowed |= inside.narrowed
        outside.hidden, outside.domains, outside.dimensions = inside.hidden, inside.domains, inside.dimensions
        outside.same, outside.named, outside.infers = inside.same, inside.named, inside.infers
        outside.on_event |= inside.on_event
        self.scope = outside


def _guarded(facts: list[Fact], case: _Case, outside: Scope) -> Iterator[Fact]:
    """What was shown in a case, under the case's own conditions. A range guards only the facts that have its name."""
    if case.guards is None or any(fact.kind == "supposition" for fact in facts):
        return
    chosen = {fact.subject for fact in facts if fact.defines and not outside.definitions(fact.subject)}
    for fact in facts:
        if fact.kind in ("step", "reason") and chosen.isdisjoint(fact.keys):
            spoken = fact.keys.union(name.key for key in fact.keys for name in outside.hidden.get(key, ()))
            guards = [tree for tree in case.guards.conditions if case.is_conditional or not _is_idle(tree, spoken)]
            yield replace(fact, guards=tuple(dict.fromkeys((*fact.guards, *guards))))


def _is_idle(guard: Tree, spoken: frozenset[str]) -> bool:
    """Whether a guard is the range of a name that a fact does not speak of."""
    left, right = guard.args
    subject = left if keys(left) else right
    return subject.is_bare and subject.key not in spoken and (guard.label == "in" or keys(guard) == {subject.key})


def _rank(text: str, parts: list[Part]) -> int:
    roles = {part.role for part in parts if part.formula.links}
    if _BASE_CASE.search(text):
        return MINOR
    if _MAJOR.match(text) or Role.ASSUMPTION in roles:
        return MAJOR
    if _IN_WORDS.match(text):
        return MINOR
    leads = bool(parts) and parts[0].role in GUARDS and bool(parts[0].formula.links)
    if _LEADING.match(text) or (leads and re.search(r"\bfor $", parts[0].passage.before.lower())):
        return MINOR
    return PASSING if Role.CONDITION in roles or _MINOR.search(text) else 0


def _is_spelt_out(text: str, parts: list[Part]) -> bool:
    """Whether each condition of a sentence is a formula, and none is in words."""
    conditions = [part for part in parts if part.role is Role.CONDITION]
    in_words = any(not part.formula.links for part in conditions) or re.search(r"§\d+ (?:is|are|has|holds)\b", text)
    return (
        not in_words
        and len(_MINOR.findall(text)) <= len(conditions)
        and not (_BASE_CASE.search(text) or _IN_WORDS.match(text))
    )

"""The problem that one step poses: the few facts that bear on it, and how its names are read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from symgame.manuscript.formulas.trees import BIG_O, INFINITY, ONE, Tree, indexed, keys, replaced, subtrees
from symgame.manuscript.formulas.usage import Usage, Use
from symgame.manuscript.problems import Fact, Problem
from symgame.manuscript.structure.citations import Citations
from symgame.manuscript.structure.declarations import Declared
from symgame.manuscript.structure.derivatives import derivative_facts, differentiated_keys
from symgame.manuscript.structure.entries import Entry
from symgame.manuscript.structure.far import FarDefinitions
from symgame.manuscript.structure.implied import implied_facts, in_plain_terms
from symgame.manuscript.structure.outline import CITATION, Block, Sentence
from symgame.manuscript.structure.randomness import averaged_keys, named_mean, with_means_named
from symgame.manuscript.structure.restrictions import has_unread_property
from symgame.manuscript.structure.roles import Role
from symgame.manuscript.structure.shapes import has_euclidean_norm, shapes_of
from symgame.manuscript.structure.standing import other_norms
from symgame.manuscript.structure.vectors import dimension
from symgame.manuscript.structure.walk import Walk

MOST_RELATIONS, MOST_DEFINITIONS, MOST_BOUNDS, MOST_POSSIBLE = 8, 8, 14, 10
_NAMED_RESULT = re.compile(r"\b(?:[Bb]y|[Uu]sing|[Aa]pplying|[Ff]rom|[Ss]ince|[Bb]ecause|due to)\b|⟦")
_CONTRADICTION = re.compile(
    r"(?i)contradict|contrary|absurd|impossible|suppose not|counter-?example|mistake|\berror in\b|fallac"
)
_CONCLUDES = re.compile(r"\W*(?:Hence|Thus|So|Therefore)\b")
_DRESS = re.compile(r"\\(?:boldsymbol|math[a-z]+|var)|[{}^_ ]")


class Selector:
    def __init__(self, root: Block, walk: Walk) -> None:
        self.walk, self.citations, self.far = walk, Citations(root, walk), FarDefinitions(walk)
        self.other_norms = set(other_norms(root))
        self.refuting = {
            block for block in root.blocks() if any(_CONTRADICTION.search(s.words) for s in block.sentences)
        }
        self.after_words = {sentence for block in root.blocks() for sentence in _after_unread_words(block)}
        self.ranges: dict[str, list[Fact]] = defaultdict(list)  # the sets that any section's text puts a name in
        for block, facts in walk.possible.items():
            for fact in facts if block.kind == "section" else ():
                if fact.condition.label == "in" and fact.condition.args[1].op not in ("name", "interval"):
                    self.ranges[fact.subject].append(fact)

    def problem(self, entry: Entry, declared: Declared) -> Problem:
        link, scope = entry.link, entry.scope
        first = [*entry.nearby, *self.citations.cited(entry)]
        sure, possible = self._facts(entry, first, _unbound([*declared.facts, *scope.facts], entry))
        stated = {
            fact.subject: size
            for fact in entry.nearby
            if fact.condition.label == "in" and (size := dimension(fact.condition.args[1]))
        }
        is_euclidean = has_euclidean_norm(entry.block, self.other_norms)
        iterates = scope.introduced | _iterates(link.tree, entry.block.usage)
        sources = [fact for fact in sure if not (_has_entries_in(fact, iterates) and dimension(fact.condition.args[1]))]
        sure += implied_facts(link.tree, sources, scope.dimensions | stated, entry.block.usage)
        sure += derivative_facts(link.tree, sources, scope)
        sure = with_means_named([in_plain_terms(fact, link.tree, is_euclidean) for fact in sure], link.tree)
        neighbours = {
            other.position - link.position: other.tree
            for other in entry.part.formula.links
            if other.chain == link.chain
        }
        problem = Problem(
            link.tree if scope.objects.isdisjoint(("O", "\\mathcal{O}")) else _without_orders(link.tree),
            narrowed=frozenset(scope.narrowed & keys(link.tree)),
            sure=tuple(sure),
            possible=tuple(possible),
            may_alarm=self.may_alarm(entry),
            has_unread_property=entry.sentence in self.after_words,
            is_explained=_is_explained(entry),
        )
        problem = replace(problem, before=neighbours.get(-1), after=neighbours.get(1), other_reading=link.other_reading)
        problem = _with_same(problem, scope.same) if scope.same else problem
        usage = Usage(entry.block.usage)
        usage.uses.update(declared.uses)
        shapes = replace(shapes_of(problem, entry, usage), is_euclidean=is_euclidean)
        return replace(problem, shapes=shapes, look_alikes=self._look_alikes(problem))

    def may_alarm(self, entry: Entry) -> bool:
        """Whether the author plainly asserts this link, under conditions that are all read."""
        link, part = entry.link, entry.part
        if link.doubt or link.guards.is_partial or part.all_guards.is_partial or part.is_denied:
            return False
        if any(INFINITY in other.tree.args for other in part.formula.links if other.chain == link.chain):
            return False
        if entry.is_in_case and not keys(link.tree):
            return False
        if entry.block in self.refuting and (entry.block.is_proof or _CONTRADICTION.search(entry.sentence.words)):
            return False
        return bool(link.position) or part.role in (Role.CONSEQUENCE, Role.PLAIN, Role.REASON)

    def _facts(self, entry: Entry, first: list[Fact], in_scope: list[Fact]) -> tuple[list[Fact], list[Fact]]:
        """The sentence and what it cites, then definitions, then recent relations, then bounds on single names."""
        goal, wanted = replaced(entry.link.tree, entry.scope.same), _wanted(entry)
        chosen = [fact for fact in first if fact.keys & wanted or not fact.keys or len(first) < MOST_RELATIONS]
        chosen = chosen[: 2 * MOST_RELATIONS] + _directed(in_scope, wanted)
        near = wanted | differentiated_keys(goal) | _keys_of(chosen)
        definitions, possible = self._definitions(entry, near, wanted, in_scope)
        definitions += [fact for fact in in_scope if _is_written_out(fact, wanted)][-1:]
        near = wanted | _keys_of([*chosen, *definitions])
        related = _related(goal, wanted, near, in_scope)
        chosen += [*definitions, *related[:MOST_RELATIONS], *_only_sources(related, wanted - _keys_of(chosen))]
        chosen += _about_changes(goal, related[MOST_RELATIONS:])
        chosen += [fact for fact in in_scope if _has_entries_in(fact, wanted)][-MOST_DEFINITIONS // 2 :]
        averaged = averaged_keys([goal, *(fact.condition for fact in chosen)]) & wanted
        chosen += [fact for fact in in_scope if named_mean(fact) in averaged][-2:]
        further = _keys_of(chosen) - near
        chosen += [fact for fact in in_scope if fact.defines and fact.subject in further][-MOST_DEFINITIONS // 2 :]
        sure = list(dict.fromkeys([*chosen, *_bounds(wanted, chosen, [*first, *in_scope])[:MOST_BOUNDS]]))
        possible += [fact for key in sorted(wanted) for fact in self.ranges[key][:1]]
        possible += self._possible(entry, wanted, related[MOST_RELATIONS:])
        return sure, [fact for fact in dict.fromkeys(possible) if fact not in sure][:MOST_POSSIBLE]

    def _definitions(
        self, entry: Entry, near: set[str], wanted: set[str], in_scope: list[Fact]
    ) -> tuple[list[Fact], list[Fact]]:
        by_subject = defaultdict(list)
        for fact in in_scope:
            if fact.defines:
                by_subject[fact.subject].append(fact)
        sure: list[Fact] = []
        possible: list[Fact] = []
        waiting = [*sorted(wanted), *sorted(near - wanted)]
        seen = set(waiting)
        while waiting and len(sure) < MOST_DEFINITIONS:
            key = waiting.pop(0)
            far, rivals = self.far.of(key, entry)
            found = by_subject.get(key) or far
            sure += found
            possible += rivals if key in wanted else []
            fresh = sorted({other for fact in found for other in fact.keys} - seen)
            seen.update(fresh)
            waiting += fresh
        return sure, possible

    def _possible(self, entry: Entry, wanted: set[str], left_over: list[Fact]) -> list[Fact]:
        """Any relation of the proof or its statement might be meant, save the step's own chain and what follows it."""
        blocks = [entry.block, *([entry.block.proves] if entry.block.proves else [])]
        own = {link.place for link in entry.part.formula.links}
        facts = [fact for block in blocks for fact in self.walk.possible.get(block, ()) if fact.place not in own]
        here = entry.link.place
        facts = [
            fact
            for fact in facts
            if fact.kind != "step" or fact.place.file != here.file or fact.place.line <= here.line + 6
        ]
        facts = [fact for fact in (*left_over, *facts) if fact.keys & wanted and _overlap(fact, wanted) >= 0.5]
        facts = [fact for fact in facts if not _is_special_value(fact)]
        return sorted(facts, key=lambda fact: (-_overlap(fact, wanted), abs(fact.place.line - here.line)))

    def _look_alikes(self, problem: Problem) -> tuple[tuple[Tree, Tree], ...]:
        """Each name that only this formula has, with those nearby that differ from it in font or in a mark's place."""
        lone = [name for name in _names([problem.goal]) if self.walk.counts[name.key] <= 1 and "^{#}" not in name.label]
        others = _names([problem.goal, *(fact.condition for fact in problem.sure)]) if lone else []
        pairs = [(name, other) for name in lone for other in others if "^{#}" not in other.label and other not in lone]
        alike = [(name, other) for name, other in pairs if _DRESS.sub("", name.label) == _DRESS.sub("", other.label)]
        return tuple(dict.fromkeys((name, other._replace(args=name.args)) for name, other in alike))


def _without_orders(tree: Tree) -> Tree:
    """Where O names an object, `O(x)` is no order of growth."""
    return tree._replace(args=tuple(map(_without_orders, tree.args)), head="" if tree.head == BIG_O else tree.head)


def _iterates(goal: Tree, usage: Usage) -> set[str]:
    """The keys that are no entries of a vector: they are vectors, or stand at the letter that counts the rounds."""
    names = [name for name in _names([goal]) if len(name.args) == 1]
    timed = {name.key for name in names if usage.nearest(name.args[0].key, Use.SHIFTED, whole_paper=False)}
    return timed.union(filter(usage.is_vector, keys(goal)))


def _wanted(entry: Entry) -> set[str]:
    """The keys of a step, under all the spellings that directives merge."""
    same = entry.scope.same
    wanted = set(keys(entry.link.tree) | keys(replaced(entry.link.tree, same)))
    return wanted.union(*(keys(other) for other, first in same.items() if keys(first) & wanted))


def _keys_of(facts: Iterable[Fact]) -> set[str]:
    return set[str]().union(*(fact.keys for fact in facts))


def _related(goal: Tree, wanted: set[str], near: set[str], in_scope: list[Fact]) -> list[Fact]:
    """The relations that bear on a step, with those that share most with it first."""
    functions = {part.label for part in subtrees(goal) if part.op in ("function", "constant")}
    relations = [fact for fact in reversed(in_scope) if not fact.defines and not _is_bound(fact)]
    related = [fact for fact in relations if _bears_on(fact, wanted, near, functions)]
    return sorted(related, key=lambda fact: -_overlap(fact, wanted))


def _about_changes(goal: Tree, related: list[Fact]) -> list[Fact]:
    """The few relations that have a side which the step has on one of its sides only."""
    left, right = (set(subtrees(side)) for side in goal.args)
    changed = {term for term in left ^ right if keys(term)}
    found = [fact for fact in related if not changed.isdisjoint(fact.condition.args)]
    return sorted(found, key=lambda fact: -len(changed.intersection(fact.condition.args)))[: MOST_RELATIONS // 2]


def _is_written_out(fact: Fact, wanted: set[str]) -> bool:
    """Whether a step has the two or more names that a definition is made of, and not the one that it defines."""
    return fact.defines and len(fact.keys) > 2 and fact.keys - wanted == {fact.subject}


def _directed(in_scope: list[Fact], wanted: set[str]) -> list[Fact]:
    """The latest directives that speak of a step's names."""
    return [fact for fact in in_scope if fact.kind == "directive" and fact.keys & wanted][-MOST_RELATIONS // 2 :]


def _has_entries_in(fact: Fact, wanted: set[str]) -> bool:
    """Whether a fact puts a vector in a set, and a step has only its entries."""
    member = fact.condition.args[0]
    return fact.condition.label == "in" and member.op == "name" and indexed(member, (ONE,)).key in wanted


def _only_sources(related: list[Fact], wanted: set[str]) -> list[Fact]:
    """For each key of a step that the nearest relations leave out, the best two that have it."""
    left_out = sorted(wanted - _keys_of(related[:MOST_RELATIONS]))
    found = [fact for key in left_out for fact in [other for other in related if key in other.keys][:2]]
    return found[: MOST_RELATIONS // 2]


def _bounds(wanted: set[str], chosen: list[Fact], in_scope: list[Fact]) -> list[Fact]:
    """The signs, ranges and numerical values of the names in a step and in its chosen facts."""
    bounds = [fact for fact in reversed(in_scope) if _is_bound(fact)]
    spoken = [*chosen, *(fact for fact in bounds if fact.keys & wanted)]
    around = wanted.union(*(keys(tree) for fact in spoken for tree in (fact.condition, *fact.guards)))
    bounds = [fact for fact in bounds if fact.keys <= around]
    bounds += [fact for fact in in_scope if fact.defines and fact.keys == {fact.subject} <= around]
    return sorted(bounds, key=lambda fact: not fact.keys & wanted)


def _unbound(facts: list[Fact], entry: Entry) -> list[Fact]:
    """A "for all" ends a choice of its name, and with a range of its own, all that was assumed of the name before."""
    guards = entry.part.sure_guards + entry.link.guards
    ranged = {name.key for name in guards.variables if any(name.key in keys(tree) for tree in guards.conditions)}
    chosen = {name.key for name in guards.variables if entry.scope.definitions(name.key)}

    def stays(fact: Fact) -> bool:
        if fact.keys & chosen:
            return fact.defines and fact.subject not in chosen
        return fact.kind in ("step", "definition") or not (fact.keys and fact.keys <= ranged)

    return list(filter(stays, facts))


def _after_unread_words(block: Block) -> Iterator[Sentence]:
    """The sentences that may rest on a fact which is only in words."""
    sentences = block.sentences
    yield from filter(has_unread_property, sentences)
    for before, sentence in pairwise(sentences):
        draws_on_words = not before.passages and before.words.strip() and _CONCLUDES.match(sentence.words)
        if draws_on_words or has_unread_property(before):
            yield sentence


def _names(trees: Iterable[Tree]) -> list[Tree]:
    return list(dict.fromkeys(part for tree in trees for part in subtrees(tree) if part.op == "name"))


def _is_bound(fact: Fact) -> bool:
    """Whether a fact is only a sign or a range of one name, or an order between two."""
    parts = list(subtrees(fact.condition))
    return not fact.defines and len(fact.keys) <= 2 and len(parts) <= 8 and fact.condition.label != "eq"


def _is_special_value(fact: Fact) -> bool:
    """Whether a fact is as `x = 0`. A step that still writes `x`, outside that case, is not about that value."""
    condition = fact.condition
    return condition.label == "eq" and condition.args[0].is_bare and condition.args[1].op == "number"


def _overlap(fact: Fact, wanted: set[str]) -> float:
    """The share of a fact's keys that the step has too, in steps of a quarter so that nearness decides among equals."""
    return round(4 * len(fact.keys & wanted) / len(fact.keys)) / 4 if fact.keys else 1


def _bears_on(fact: Fact, wanted: set[str], near: set[str], functions: set[str]) -> bool:
    if not fact.keys:
        return any(part.label in functions for part in subtrees(fact.condition) if part.op in ("function", "constant"))
    return bool(fact.keys & wanted) or fact.keys <= near


def _is_explained(entry: Entry) -> bool:
    words = f"{entry.sentence.words} {entry.part.formula.remarks}"
    return bool(_NAMED_RESULT.search(words) or entry.cited)


def is_quoted(entry: Entry) -> bool:
    """Whether a relation is given as a result of other work."""
    in_title = entry.block.kind == "statement" and CITATION.strip() in entry.block.title
    return not entry.link.position and (in_title or CITATION in entry.sentence.words)


def _with_same(problem: Problem, same: dict[Tree, Tree]) -> Problem:
    def respelt(fact: Fact) -> Fact:
        return replace(
            fact, condition=replaced(fact.condition, same), guards=tuple(replaced(g, same) for g in fact.guards)
        )

    sure, possible = (tuple(map(respelt, facts)) for facts in (problem.sure, problem.possible))
    return replace(problem, goal=replaced(problem.goal, same), sure=sure, possible=possible, before=None, after=None)

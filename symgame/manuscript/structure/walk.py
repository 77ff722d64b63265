"""One walk through a paper's outline, which leaves each relation with its role and the facts in scope there."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby

from symgame.errors import InputError, Place
from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import Tree, free_names, keys, relation, replaced, subtrees
from symgame.manuscript.formulas.usage import Use
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure import directing, restrictions, standing, vocabulary
from symgame.manuscript.structure.cases import MAJOR, Cases
from symgame.manuscript.structure.defining import DEFINING_BLOCKS, Definer
from symgame.manuscript.structure.directives import Directive
from symgame.manuscript.structure.entries import Entry
from symgame.manuscript.structure.facts import (
    as_definition,
    fact_of,
    free_indices,
    general_names,
    generalised,
    is_exact,
    parameters,
    shifted_names,
    span,
    summed_names,
    through_dots,
)
from symgame.manuscript.structure.outline import Block, Passage, Sentence
from symgame.manuscript.structure.passages import Formula, Guards, Link
from symgame.manuscript.structure.roles import CLAIMS, GUARDS, HYPOTHESES, Part, Role, guards_of, read_sentence
from symgame.manuscript.structure.scope import LASTING, Scope
from symgame.manuscript.structure.statements import assumed_by_proof, may_conclude
from symgame.manuscript.structure.vectors import dimension
from symgame.notation.tex.lexer import Token

_THROUGHOUT = re.compile(
    r"throughout|always|from now on|henceforth|in (?:this|the rest|what follows)|we (?:will |shall )?assume"
)
_EXPLAINS = re.compile(
    r"\W*(?:here|where|this (?:follows|holds|is because)"
    r"|(?:in |for )?(?:the )?(?:\w+ ){1,3}(?:(?:in)?equalit|step|line|equation))"
)
_RECALLS = re.compile(r"iterates|generated|produced|output|returned|algorithm|above|as (?:in|before)|defined (?:in|by)")
_NOW_MEANS = re.compile(r"(?i)\bnow\b(?! (?:\w+ )?(?:bound|prove|show|turn|control|estimate|analy[sz]e|state|derive))")
_NEW_METHOD = re.compile(r"(?i)\b(?:now|next|another|modif\w+) [^.⟦]*\b(?:method|algorithm|variant|scheme)\b(?!\W*⟦)")
_IF = re.compile(r"(?i)\b(?:if|when)\b")
_TAKEN = {"given": Role.ASSUMPTION, "definition": Role.LET, "goal": Role.GOAL, "step": Role.CONSEQUENCE}


@dataclass
class Walk:
    entries: list[Entry] = field(default_factory=list)
    scopes: dict[Block, Scope] = field(default_factory=dict)  # at the end of each block
    possible: dict[Block, list[Fact]] = field(default_factory=dict)  # all that a block and its parts might assume
    definitions: list[tuple[Fact, Block]] = field(default_factory=list)  # those made outside proofs and statements
    formulas: list[tuple[Fact, Block]] = field(default_factory=list)  # equations for a name that are not definitions
    aliases: dict[Place, int] = field(default_factory=dict)  # where words name a term, and the last entry before it
    errors: list[InputError] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # in how many formulas each key stands


def walk(root: Block, formulas: dict[Passage, Formula], directives: dict[Token, Directive]) -> Walk:
    walker = _Walker(root, formulas, directives)
    walker.block(root, Scope())
    return walker.result


class _Walker:
    def __init__(self, root: Block, formulas: dict[Passage, Formula], directives: dict[Token, Directive]) -> None:
        self.formulas, self.directives = formulas, directives
        self.result = Walk()
        self.taken = {d.name: _TAKEN[d.value] for d in directives.values() if d.keyword == "take"}
        self.everywhere = Scope()
        self.standing: list[Fact] = []  # what earlier sections of this chapter assume for the later ones
        self.cites_assumptions = standing.cites_assumptions(root)
        self.passing: set[Place] = set()  # of the bounds in a setting that are not meant to last
        self.related: set[str] = set()  # the keys that some relation of this chapter has had so far
        trees = [tree for formula in formulas.values() for tree in formula.trees]
        self.summed = set[Tree]().union(*map(summed_names, trees))
        self.shifted = set[Tree]().union(*map(shifted_names, trees))
        self.on_event = {label for block in root.blocks() for label in _labels_on_event(block, formulas)}

    def block(self, block: Block, scope: Scope) -> Scope:
        reader = _BlockReader(self, block, scope)
        children = block.children
        for child, following in zip(children, [*children[1:], None]):
            if isinstance(child, Sentence):
                reader.sentence(child, following if isinstance(following, Sentence) else None)
            else:
                self._inner(child, reader)
        self.result.scopes[block] = reader.finish()
        return self.result.scopes[block]

    def _inner(self, block: Block, outer: _BlockReader) -> None:
        if outer.block.parent is None:
            self.everywhere = outer.scope.copy("directive")
        if block.kind == "section":
            outer.cases.close(MAJOR)
            if block.level <= 1:
                self.related.clear()
                self.standing = []
        opening = self._opening_scope(block, outer)
        before = list(opening.facts)
        inside = self.block(block, opening)
        self._keep_standing(block, before, inside, outer)
        if block.kind in DEFINING_BLOCKS or (block.kind == "section" and block.level > 2 and not block.is_proof):
            known = set(map(id, outer.scope.facts))
            for fact in inside.facts:
                if fact.defines and id(fact) not in known:
                    outer.scope.define(fact, is_choice=True)

    def _keep_standing(self, block: Block, before: list[Fact], inside: Scope, outer: _BlockReader) -> None:
        """A setting or an assumption holds from its block on, until the text gives one of its names a new meaning."""
        if block.kind == "section" and not block.is_proof:
            self.standing = [fact for fact in self.standing if fact in inside.facts or fact not in before]
        if not standing.sets_the_scene(block, self.cites_assumptions) or outer.is_proof:
            return
        assumed = [fact for fact in standing.handed_on(inside.facts, before) if fact.place not in self.passing]
        outer.scope.facts += assumed
        if block.kind == "assumption" or block.level <= 2:
            self.standing += assumed

    def _opening_scope(self, block: Block, outer: _BlockReader) -> Scope:
        statement = self.result.scopes.get(block.proves) if block.proves else None
        if statement and block.proves is not outer.block.proves:
            return _merged(
                statement, outer.scope.copy() if outer.is_proof else outer.scope.copy("definition", "directive")
            )
        if block.kind == "section" and block.level <= 2:
            scope = self.everywhere.copy()
            scope.facts += [] if standing.lifts_assumptions(block) else self.standing
            return scope
        return outer.scope.copy() if outer.is_proof or block.name == "footnote" else outer.scope.copy(*LASTING)


def _labels_on_event(block: Block, formulas: dict[Passage, Formula]) -> list[str]:
    """The labels of a statement that holds only with some probability, and of its displays."""
    if block.kind != "statement" or not any(map(restrictions.is_on_event, block.sentences)):
        return []
    return [*block.labels, *(label for _, passage in block.passages() for label in formulas[passage].labels)]


def _merged(statement: Scope, around: Scope) -> Scope:
    """A statement's scope, with what stands round its proof wherever the statement's names do not clash with it."""
    scope = statement.copy()
    known = set(scope.facts)
    for fact in around.facts:
        if fact not in known and (fact.kind == "directive" or fact.subject not in statement.introduced):
            scope.facts.append(fact)
    scope.hidden, scope.dimensions = around.hidden | scope.hidden, around.dimensions | scope.dimensions
    scope.same, scope.named = around.same | scope.same, around.named | scope.named
    return scope


class _BlockReader:
    """The sentences of one block, in order."""

    def __init__(self, walker: _Walker, block: Block, scope: Scope) -> None:
        self.walker, self.block = walker, block
        self.is_proof = any(other.is_proof for other in block.ancestors())
        self.cases = Cases(scope, self.is_proof)
        self.states = block.kind in ("statement", "assumption", *DEFINING_BLOCKS)
        self.has_induction = any("induct" in sentence.words.lower() for sentence in block.sentences)
        self.definer = Definer(block, walker.formulas, walker.related)
        self.after_goal = self.after_claim = False
        self.possible = walker.result.possible.setdefault(block, [])
        self.entries: list[Entry] = []
        self.cited: list[str] = []
        self.expect = ""

    @property
    def scope(self) -> Scope:
        return self.cases.scope

    def finish(self) -> Scope:
        self.cases.close(MAJOR)
        if self.block.kind == "statement":
            self.scope.facts = assumed_by_proof(self.block, self.entries, self.scope.facts)
        return self.scope

    def sentence(self, sentence: Sentence, following: Sentence | None) -> None:
        read = read_sentence(sentence, self.walker.formulas, self.after_goal, self.after_claim)
        parts = [self._as_taken(part, sentence) for part in read]
        self.after_claim = any(part.role in CLAIMS and part.formula.links for part in parts)
        self.after_goal = any(part.role is Role.GOAL for part in parts)
        text = sentence.words.lower()
        if not self.states and (self.is_proof or not _THROUGHOUT.search(text)):
            self.cases.before(sentence, parts)
        self.scope.on_event |= restrictions.is_on_event(sentence) or not self.walker.on_event.isdisjoint(sentence.cited)
        self._restrict(sentence, parts)
        late = _trailing(parts)
        for part in late:
            self._part(part, sentence, [])
        reasons = self._reasons(parts, Role.REASON)
        cited = list(sentence.cited)
        if following and _EXPLAINS.match(following.words.lower()):
            reasons += self._reasons(
                read_sentence(following, self.walker.formulas), Role.REASON, Role.CHOICE, Role.WHERE
            )
            cited += following.cited
        self._words(sentence, parts, before=True)
        for part in parts:
            if part not in late:
                self._part(part, sentence, reasons, cited)
        self._words(sentence, parts, before=False)
        self._aliases(sentence, parts)
        for key, other in vocabulary.dependences(sentence, [part.formula for part in parts]):
            self.scope.hidden[key] = (*self.scope.hidden.get(key, ()), other)
        self._fill_in_dots(parts)
        self._end_conditions_in_words(parts)
        self.scope.facts += [fact for fact in reasons if not self.states]
        for token in sentence.directives:
            self._directive(token)
        self.cases.after(sentence)

    def _aliases(self, sentence: Sentence, parts: list[Part]) -> None:
        for k, equation in vocabulary.aliases(sentence, [part.formula for part in parts]):
            place, variables = parts[k].passage.tokens[0].place, parameters(equation, self.scope)
            fact = Fact(equation, variables, defines=True, kind="definition", text=latex(equation), place=place)
            if not any(part.role in GUARDS and part.formula.links for part in parts) and not _IF.search(sentence.words):
                self.walker.result.aliases[place] = len(self.walker.result.entries) - 1
                self._define(fact, replace(parts[k], role=Role.LET, is_denied=False), sentence)

    def _fill_in_dots(self, parts: list[Part]) -> None:
        for part in parts:
            if part.formula.has_dots:
                places = {token.place for token in part.passage.tokens}
                self.scope.facts += through_dots([fact for fact in self.scope.facts if fact.place in places])

    def _restrict(self, sentence: Sentence, parts: list[Part]) -> None:
        """Mark what words restrict, and pin each letter that they single out, as in "the best arm j"."""
        in_prose = self.block.kind == "section" and not self.is_proof
        has_condition = any(part.role is Role.CONDITION for part in parts)
        is_branch = self.block.kind == "algorithm" and not has_condition and _IF.search(sentence.words)
        is_restricted = is_branch or restrictions.is_restricted(sentence, in_prose, self.is_proof)
        for part in parts:
            if is_restricted and not part.is_directed:
                part.all_guards += Guards(is_partial=True)
            is_any = part.role is Role.RANGE or restrictions.names_any_round(part.passage.before, self.is_proof)
            if part.is_narrowed or not is_any:
                self.scope.pinned.update(name for name in part.formula.mentions if name.is_bare)
        formulas = [part.formula for part in parts]
        self.scope.narrowed |= vocabulary.narrowed_keys(sentence, formulas)
        self.scope.objects |= vocabulary.object_keys(formulas)
        if vocabulary.names_an_oracle(sentence, formulas):
            self.scope.objects.add("O")
        for key in vocabulary.replaced_keys(sentence, formulas):
            self.scope.forget(key)
        if in_prose:
            self._note_prose(sentence, formulas)

    def _note_prose(self, sentence: Sentence, formulas: list[Formula]) -> None:
        """Outside proofs, a name that "now" is something may have lost its earlier definition."""
        if standing.is_in_passing(sentence):
            self.walker.passing.update(link.place for formula in formulas for link in formula.links)
        if _NEW_METHOD.search(sentence.words):
            self.scope.turn_to_new_method()
        if _NOW_MEANS.search(sentence.words):
            self.scope.described.update(name.key for formula in formulas for name in formula.mentions)

    def _running(self, tree: Tree) -> list[Tree]:
        """The subscripts that run over many values, unlike the size in `λ_n` or the label in `L_f`."""
        usage, walker = self.block.usage, self.walker
        return [
            name
            for name in free_indices(tree)
            if name in walker.summed or (name in walker.shifted and not usage.nearest(name.key, Use.END, False))
        ]

    def _end_conditions_in_words(self, parts: list[Part]) -> None:
        """As "if f is convex", they last for one sentence. A statement with no other "if" hands them to its proof."""
        if not (self.states and sum(len(_IF.findall(other.words)) for other in self.block.sentences) <= 1):
            places = {part.passage.tokens[0].place for part in parts if part.role in GUARDS and part.passage.tokens}
            self.scope.facts = [fact for fact in self.scope.facts if fact.kind != "words" or fact.place not in places]

    def _as_taken(self, part: Part, sentence: Sentence) -> Part:
        """A directive overrides the role that the words give."""
        own = [self.walker.directives.get(token) for token in part.passage.directives]
        roles = [_TAKEN[d.value] for d in own if d and d.keyword == "take" and d.name == "next"]
        roles += [self.walker.taken[label] for label in part.formula.labels if label in self.walker.taken]
        if self.block.kind == "statement" and may_conclude(part, sentence) and not roles:
            return replace(part, role=Role.PLAIN)
        if self.block.kind == "assumption" and part.role in (*CLAIMS, Role.UNSURE) and part.passage.display:
            roles.append(Role.ASSUMPTION)
        return replace(part, role=roles[0], is_directed=True) if roles else part

    def _reasons(self, parts: list[Part], *roles: Role) -> list[Fact]:
        facts = []
        for part in parts:
            for link in part.formula.links if part.role in roles and not part.passage.display else ():
                if is_exact(link) and not part.all_guards.is_partial:
                    fact = fact_of(link, part.all_guards, "reason", self._is_local)
                    facts.append(generalised(fact, general_names(link.tree), Scope()) if part.is_general else fact)
        return facts

    @property
    def _is_local(self) -> bool:
        return self.cases.is_inside or self.scope.on_event

    def _words(self, sentence: Sentence, parts: list[Part], before: bool) -> None:
        """What words say of names. Those that a sentence introduces get it after their introduction."""
        formulas = [part.formula for part in parts]
        if restrictions.is_restricted(sentence, self.block.kind == "section" and not self.is_proof, self.is_proof):
            return
        for k, condition, variables, words in vocabulary.laws(sentence, formulas):
            role = parts[k].role
            if not self._asserts_words(role, words, before):
                continue
            subject = next(iter(formulas[k].trees))
            fact = Fact(condition, variables, kind="words", text=f"{words}", place=parts[k].passage.tokens[0].place)
            if self.states or not self.is_proof or re.search(r"\bsequence", sentence.words):
                fact = generalised(fact, self._running(subject), self.scope)
            domain = vocabulary.stated_domain(sentence, formulas) if variables else None
            if condition.op == "or":
                fact = replace(fact, guards=(*fact.guards, *self._where_monotone(fact, variables, domain)))
            elif domain and domain.op != "name":
                continue
            elif domain:
                self.scope.domains[subject.key] = domain
            if fact not in self.scope.facts:
                is_local = self.cases.is_inside or (self.scope.on_event and role not in HYPOTHESES)
                self.scope.facts.append(replace(fact, is_local=is_local and not variables))

    def _where_monotone(self, fact: Fact, points: tuple[Tree, ...], domain: Tree | None) -> list[Tree]:
        """A function is monotone only on the set that words give, and where its definition holds."""
        rules = [rule for key in fact.keys if key.endswith("(#)") for rule in self.scope.definitions(key)]
        limits = [(guard, rule.condition.args[0].args[-1]) for rule in rules for guard in rule.guards]
        guards = [replaced(guard, {argument: point}) for guard, argument in limits for point in points]
        return guards + [relation("in", point, domain) for point in points if domain]

    def _asserts_words(self, role: Role, words: str, before: bool) -> bool:
        if self.block.kind == "assumption" or vocabulary.names_its_kind(words):
            return True
        if role in GUARDS:
            return self.states or before
        return role in (*HYPOTHESES, Role.REASON) or (role is Role.CONSEQUENCE and not self.states)

    def _part(self, part: Part, sentence: Sentence, reasons: list[Fact], cited: list[str] | None = None) -> None:
        self.cited, self.expect = [*(cited or ()), *part.formula.cited], ""
        for token in part.passage.directives:
            self._directive(token)
        counts = self.walker.result.counts
        self._introduce(part, sentence)
        self._note_sets(part)
        for _, chain in groupby(part.formula.links, key=lambda link: link.chain):
            self._chain(list(chain), part, sentence, reasons)
        counts.update({key for tree in part.formula.trees for key in keys(tree)})
        self.walker.related.update(
            key for link in part.formula.links if link.tree.label != "in" for key in keys(link.tree)
        )

    def _introduce(self, part: Part, sentence: Sentence) -> None:
        """End the facts about the names that this formula introduces, unless it defines them."""
        for name in guards_of(part).variables if part.role is Role.RANGE else ():
            if self.scope.definitions(name.key):
                self.scope.introduce(name)
        is_new = part.role in (Role.LET, Role.WITNESS) or (part.role is Role.RANGE and self.block.kind == "statement")
        if is_new and not (part.passage.display or part.is_continued):
            self._introduce_names(part, sentence)

    def _introduce_names(self, part: Part, sentence: Sentence) -> None:
        others = [self.walker.formulas[passage] for passage in sentence.passages]
        mentioned = [name for formula in others for tree in formula.mentions for name in free_names(tree)]
        earlier = [entry for entry in self.entries if entry.sentence is sentence]
        earlier = [entry for entry in earlier if entry.part.role is part.role or _closes_with_witness(part)]
        alongside = [fact for entry in earlier if entry.role == "hypothesis" for fact in entry.facts]
        for name in _new_names(part, sentence):
            is_described = name in part.formula.mentions and part.role is not Role.RANGE
            depends_on = tuple(other for other in mentioned if other != name and is_described)
            self.scope.introduce(name, depends_on, alongside)
            if part.role is Role.RANGE:
                self.scope.pinned.discard(name)

    def _note_sets(self, part: Part) -> None:
        """The domain of a function, and the dimension of a vector."""
        formula = part.formula
        if formula.domain and formula.domain.op in ("name", "interval"):
            self.scope.domains[formula.mentions[0].key] = formula.domain
        for link in formula.links:
            if link.tree.label == "in" and self.block.kind == "section":
                self.scope.described.add(link.tree.args[0].key)
            if link.tree.label == "in" and not part.is_denied and (size := dimension(link.tree.args[1])):
                self.scope.dimensions[link.tree.args[0].key] = size

    def _chain(self, links: list[Link], part: Part, sentence: Sentence, reasons: list[Fact]) -> None:
        found: list[Fact] = []
        for link in links:
            definition = self.definer.definition(link, part, sentence, self.scope)
            entry = Entry(link, part, sentence, self.block, self._role(link, part, definition), self.scope.copy())
            entry.cited, entry.expect, entry.is_in_case = self.cited, self.expect, self.cases.is_inside
            entry.nearby = self._conditions(link, part) + reasons
            entry.nearby += [_reason_beside(link, tree, place) for tree, place in part.formula.reasons]
            if definition:
                entry.facts = [definition]
                self._define(definition, part, sentence)
            elif is_exact(link) and not part.all_guards.is_partial:
                entry.facts = [self._fact(link, part, sentence, entry.role)]
                found += entry.facts
                self._note_formula(entry)
            if link.of_events and entry.facts:
                self._note_event(entry, link.of_events, found)
            self._record(entry)
        whole = span(links)
        if whole and not part.all_guards.is_partial and entry.role != "hypothesis":
            fact = self._fact(whole, part, sentence, entry.role)
            entry.facts.append(replace(fact, rests_on=frozenset(link.place for link in links)))
            found.append(entry.facts[-1])
        self.possible += found
        if self._is_asserted(part):
            self.scope.facts += found

    def _note_event(self, entry: Entry, equation: Tree, found: list[Fact]) -> None:
        """An equation between events also holds of their indicators. So does the definition of one, while it lasts."""
        fact = replace(entry.facts[0], condition=equation, defines=False)
        entry.facts.append(fact)
        is_defined = entry.role == "definition" and self.scope.definitions(entry.facts[0].subject)
        (self.scope.facts if is_defined else found).append(fact)

    def _note_formula(self, entry: Entry) -> None:
        """A displayed equation for a name, in the text of a section, may serve later sections as its definition."""
        link, part = entry.link, entry.part
        if _names_an_optimiser(entry) and not (self.is_proof or self._is_local):
            self.walker.result.formulas.append((replace(entry.facts[0], kind="hypothesis"), self.block))
        is_plain = self.block.kind == "section" and not (self.is_proof or self._is_local or link.position)
        if not (is_plain and part.passage.display and part.role in CLAIMS and as_definition(link.tree) == link.tree):
            return
        if link.tree.args[0].op in ("name", "call") and keys(link.tree.args[1]):
            fact = entry.facts[0]
            variables = tuple(dict.fromkeys((*fact.variables, *parameters(link.tree, self.scope))))
            self.walker.result.formulas.append((replace(fact, variables=variables, defines=True), self.block))

    def _record(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.walker.result.entries.append(entry)

    def _is_asserted(self, part: Part) -> bool:
        if part.role in HYPOTHESES:
            return True
        is_shown = part.role in (*CLAIMS, Role.WITNESS) or (part.role is Role.REASON and bool(part.passage.display))
        return is_shown and not self.states

    def _role(self, link: Link, part: Part, definition: Fact | None) -> str:
        if definition:
            return "definition"
        is_defining_chain = link.position and part.role in (Role.LET, Role.WHERE, Role.CHOICE) and not self.states
        if is_defining_chain and as_definition(part.formula.links[0].tree):
            return "step"
        if part.role in (*HYPOTHESES, *GUARDS) or (part.role is Role.REASON and not part.passage.display):
            return "hypothesis"
        if link.defines or (self.block.kind in DEFINING_BLOCKS and not link.position):
            return "definition"
        return "goal" if part.role is Role.GOAL or self.states else "step"

    def _conditions(self, link: Link, part: Part) -> list[Fact]:
        guards = part.sure_guards + link.guards
        return [
            Fact(tree, is_local=True, is_condition=True, kind="condition", place=link.place)
            for tree in guards.conditions
        ]

    def _fact(self, link: Link, part: Part, sentence: Sentence, role: str) -> Fact:
        if role != "hypothesis":
            fact = fact_of(link, part.all_guards, "step", self._is_local)
            is_general = not (self._is_local or self.has_induction or part.role is Role.WITNESS)
        else:
            is_supposed = self.cases.is_inside or (self.is_proof and part.role is Role.ASSUMPTION)
            fact = fact_of(link, part.all_guards, "supposition" if is_supposed else "hypothesis", is_supposed)
            is_general = not self.is_proof and not is_supposed and part.role is not Role.CHOICE
        if self.scope.on_event and role != "hypothesis":
            return fact if restrictions.quantifies_on_event(sentence) else replace(fact, variables=())
        return generalised(fact, self._running(link.tree), self.scope) if is_general else fact

    def _define(self, fact: Fact, part: Part, sentence: Sentence) -> None:
        self.possible.append(fact)
        if sentence.is_in_branch or part.all_guards.is_partial or part.is_denied:
            return
        self.scope.define(fact, is_choice=part.role in (Role.CHOICE, Role.ASSUMPTION))
        self.cases.keep_definition(fact, part)
        if not self.is_proof and self.block.kind in ("section", *DEFINING_BLOCKS) and part.role is not Role.ASSUMPTION:
            self.walker.result.definitions.append((self.scope.definitions(fact.subject)[-1], self.block))

    def _directive(self, token: Token) -> None:
        directive = self.walker.directives.get(token)
        if directive is None:
            return
        if directive.keyword == "by":
            self.cited += [label.strip() for label in directive.name.split(",")]
        elif directive.keyword == "expect":
            self.expect = directive.value
        try:
            directing.apply(directive, self.walker.formulas, self.scope)
        except InputError as error:
            self.walker.result.errors.append(error)


def _reason_beside(link: Link, reason: Tree, place: Place) -> Fact:
    """A reason on a row of a display is about each term of a sum, if it has the index of that sum."""
    bound = summed_names(link.tree).difference(free_names(link.tree))
    variables = tuple(name for name in free_names(reason) if name in bound)
    domains = [part.args[:2] for part in subtrees(link.tree) if part.op == "sum" and part.args[0] in variables]
    guards = tuple(dict.fromkeys(relation("in", *loop) for loop in domains))
    return Fact(reason, variables, guards, kind="reason", place=place, is_local=True)


def _closes_with_witness(part: Part) -> bool:
    """Whether a formula is as in "suppose x ≤ C for some C > 0", where what came before is about the new name."""
    return part.role is Role.WITNESS and "for some" in part.passage.before


def _new_names(part: Part, sentence: Sentence) -> list[Tree]:
    """The names that a formula mentions or bounds. A first entry is none, nor are the iterates that words recall."""
    members = [link.tree.args[0] for link in part.formula.links if link.tree.label != "eq" and not link.position]
    names = [name for name in (*part.formula.mentions, *members) if name.op == "name"]
    recalls = bool(_RECALLS.search(sentence.words.lower()))
    return [name for name in names if not any(arg.op == "number" or recalls for arg in name.args)]


def _names_an_optimiser(entry: Entry) -> bool:
    """Whether the text of a section, a definition or an algorithm puts a name in an argmin or an argmax."""
    tree = entry.link.tree
    is_choice = tree.label == "in" and tree.args[0].op == "name" and tree.args[1].op in ("argmin", "argmax")
    is_stated = entry.part.role in (*HYPOTHESES, *CLAIMS) and not (entry.part.is_denied or entry.sentence.is_in_branch)
    return is_choice and is_stated and entry.block.kind in ("section", *DEFINING_BLOCKS)


def _trailing(parts: list[Part]) -> list[Part]:
    """The formulas after "where" or a closing "with" or "by choosing", which reach back over the claim before them."""
    claims = [k for k, part in enumerate(parts) if part.formula.links and part.role in (*CLAIMS, Role.GOAL)]
    after = parts[claims[0] + 1 :] if claims else []
    last = parts[claims[-1] + 1 :] if claims else []
    chosen = [part for part in last if part.role is Role.CHOICE]
    chosen += [part for part in last if part.role is Role.LET and re.match(r"\W*where\b", part.passage.before)]
    return [part for part in after if part.role is Role.WHERE or part in chosen]

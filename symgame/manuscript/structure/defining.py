"""Which equations of a paper define their left sides."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from symgame.manuscript.formulas.trees import Tree, keys
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure.derivatives import primitive
from symgame.manuscript.structure.facts import (
    as_definition,
    fact_of,
    is_exact,
    parameters,
)
from symgame.manuscript.structure.outline import Block, Passage, Sentence
from symgame.manuscript.structure.passages import Formula, Link
from symgame.manuscript.structure.roles import CLAIMS, GUARDS, Part, Role
from symgame.manuscript.structure.scope import Scope

DEFINING_BLOCKS = ("definition", "algorithm")


@dataclass
class Definer:
    """For one block. `related` holds the keys that some relation of the chapter has had so far."""

    block: Block
    formulas: dict[Passage, Formula]
    related: set[str]

    def definition(self, link: Link, part: Part, sentence: Sentence, scope: Scope) -> Fact | None:
        """The first link of a chain defines if its sign or its cue says so, or if it is the first to use its name."""
        tree = as_definition(link.tree)
        if tree is None or not is_exact(link) or (link.position and not link.defines) or part.role in GUARDS:
            return None
        if not (link.defines or (tree == link.tree and self._has_cue(tree, part, sentence, scope))):
            return None
        fact = replace(fact_of(link, part.sure_guards, "definition"), condition=tree, defines=True)
        variables = dict.fromkeys((*fact.variables, *parameters(tree, scope)))
        return replace(fact, variables=tuple(variables))

    def _has_cue(self, tree: Tree, part: Part, sentence: Sentence, scope: Scope) -> bool:
        left = tree.args[0]
        if left.op in ("norm", "inner") and part.role is not Role.LET:
            return False
        if part.role in (Role.LET, Role.CHOICE, Role.WHERE):
            is_general = all(
                arg.op != "name" or arg.label in (arg.letter, f"{arg.letter}_{{#:#}}") for arg in left.args[1:]
            )
            return is_general and not part.is_continued
        if part.is_directed or part.role not in (*CLAIMS, Role.UNSURE, Role.ASSUMPTION) or part.is_denied:
            return False
        if self.block.kind in DEFINING_BLOCKS:
            return True
        if self.block.kind in ("statement", "assumption"):
            return _follows_signature(part, left, self.formulas, sentence)
        has_meaning = scope.definitions(left.key) or (primitive(left) and scope.definitions(primitive(left)))
        return not (has_meaning or left.op == "opaque") and self._is_new(tree, part)

    def _is_new(self, tree: Tree, part: Part) -> bool:
        """Whether an equation is the first to use its name, or is an update rule outside a proof."""
        left, right = tree.args
        is_first_use = left.key not in self.related and part.role is not Role.CONSEQUENCE
        in_proof = any(block.is_proof for block in self.block.ancestors())
        return (is_first_use and bool(keys(right))) or (is_next_entry(left) and not in_proof)


def _follows_signature(part: Part, left: Tree, formulas: dict[Passage, Formula], sentence: Sentence) -> bool:
    """Whether an equation is as in "the function f: X -> R, f(x) = ..."."""
    place = sentence.passages.index(part.passage)
    before = formulas[sentence.passages[place - 1]] if place else Formula()
    has_no_verb = not re.search(r"[a-z]", part.passage.before)
    return has_no_verb and left.op == "call" and bool(before.domain) and before.mentions[0] == left.args[0]


def is_next_entry(left: Tree) -> bool:
    """Whether a term is an entry such as `x_{t+1}`."""
    indices = left.args if left.op == "name" else left.args[0].args if left.op == "call" else ()
    return any(index.op == "add" and index.args[-1].op == "number" for index in indices)

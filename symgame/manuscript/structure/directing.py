"""What a directive in the paper's own symbols does to the scope in which it stands."""

from __future__ import annotations

from dataclasses import replace

from symgame.errors import InputError
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure import vocabulary
from symgame.manuscript.structure.directives import Directive
from symgame.manuscript.structure.facts import (
    as_definition,
    fact_of,
    is_exact,
    parameters,
    through_dots,
)
from symgame.manuscript.structure.outline import Passage, Sentence
from symgame.manuscript.structure.passages import Formula
from symgame.manuscript.structure.roles import GUARDS, Part, Role, read_sentence
from symgame.manuscript.structure.scope import Scope


def apply(directive: Directive, formulas: dict[Passage, Formula], scope: Scope) -> None:
    """It raises `InputError` for a `given` that states nothing."""
    parts = read_sentence(directive.sentence, formulas)
    terms = [tree for part in parts for tree in part.formula.mentions]
    match directive.keyword:
        case "given":
            _given(directive, parts, scope)
        case "name" if terms:
            scope.named[directive.name] = terms[0]
        case "same":
            scope.same |= dict.fromkeys(terms[1:], terms[0])
        case "forget":
            for term in terms:
                scope.forget(term.key)
                scope.introduced.add(term.key)
        case "infer":
            scope.infers = directive.value == "on"


def _given(directive: Directive, parts: list[Part], scope: Scope) -> None:
    facts = []
    for part in parts:
        for link in part.formula.links if part.role not in GUARDS else ():
            fact = fact_of(link, part.all_guards, "directive")
            tree = as_definition(link.tree) if part.role is Role.LET or link.defines else None
            if tree:
                variables = (*fact.variables, *parameters(tree, scope))
                scope.define(replace(fact, condition=tree, variables=variables, defines=True), is_choice=True)
            elif is_exact(link) and not part.all_guards.is_partial:
                facts.append(fact)
    for k, condition, variables, _ in vocabulary.laws(directive.sentence, [part.formula for part in parts]):
        facts.append(Fact(condition, (*variables, *parts[k].all_guards.variables), kind="directive"))
    facts += through_dots(facts) if any(part.formula.has_dots for part in parts) else []
    scope.facts += [replace(fact, text=directive.text, place=directive.place) for fact in facts]
    if not (facts or _states_something(directive.sentence, [part.formula for part in parts])):
        message = "this directive states nothing that symgame knows; write it as a formula"
        raise InputError(message, directive.place)


def _states_something(sentence: Sentence, formulas: list[Formula]) -> bool:
    return any(formula.links or formula.domain for formula in formulas) or vocabulary.gives_a_kind(sentence, formulas)

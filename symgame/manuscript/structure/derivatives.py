"""The derivative and the gradient of a function that the paper defines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symgame.manuscript.formulas.trees import BINDERS, ORDERS, Tree, node, relation, subtrees
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure.scope import Scope

_MARKS = {"^{\\prime}": ("derivative",), "^{\\prime \\prime}": ("derivative",) * 2, "\\nabla ": ("gradient",)}


def differentiated_keys(goal: Tree) -> set[str]:
    """The keys of the functions whose derivatives a step may have."""
    return {primitive(part) for part in subtrees(goal)} - {""}


def primitive(term: Tree) -> str:
    """The key of f(x), if a term is as f'(x) or ∇f(x); else empty."""
    mark = _mark(term)
    return term.key.replace(mark, "", 1) if mark else ""


def _mark(term: Tree) -> str:
    head = term.args[0].head if term.op == "call" and term.label == "(#)" else ""
    return next((mark for mark in _MARKS if mark in head and "\\nabla" not in head.replace(mark, "", 1)), "")


def derivative_facts(goal: Tree, facts: Sequence[Fact], scope: Scope) -> Iterator[Fact]:
    """A prime may also make the name of another function. It does if words speak of it, or an optimum runs over it."""
    bound = {name.key for part in subtrees(goal) if part.op in BINDERS for name in part.variables}
    for call in {part.key: part for part in subtrees(goal) if primitive(part)}.values():
        definitions = [fact for fact in facts if fact.defines and fact.subject == primitive(call)]
        own = {call.key, call.args[0].key}
        if len(definitions) != 1 or not own.isdisjoint(scope.introduced | scope.objects | bound):
            continue
        left, body = definitions[0].condition.args
        variable = left.args[-1]
        if variable not in definitions[0].variables or not all(_is_open(guard) for guard in definitions[0].guards):
            continue
        for op in _MARKS[_mark(call)]:
            body = node(op, variable, body)
        name = call.args[0]._replace(args=left.args[0].args)
        yield replace(definitions[0], condition=relation("eq", call._replace(args=(name, variable)), body))


def _is_open(guard: Tree) -> bool:
    """Whether a guard leaves the argument room to move."""
    return (
        guard.label in ORDERS
        or (guard.label == "in" and guard.args[1].op == "interval")
        or guard.args[-1].head == "space"
    )

"""A step about Rademacher signs in its smallest case: one sign, and vectors with one entry.

A mean is then an average of two numbers, so a point at which the step fails gives no value to any opaque term.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from symgame.manuscript.formulas.trees import ONE, Tree, bare, function, keys, node, number, subtrees
from symgame.manuscript.problems import Fact, Problem, Shapes

_KEPT = (
    "number",
    "constant",
    "add",
    "neg",
    "mul",
    "div",
    "pow",
    "function",
    "indicator",
    "relation",
    "and",
    "or",
    "not",
)


_VALUES = (ONE, node("neg", ONE))


class _NoSuchCase(Exception):
    """The step has a term that is not a number in this case."""


def with_one_sign(problem: Problem) -> Problem | None:
    """The problem in that case. None if a fact in scope has no such case, and is about more than a name's space."""
    try:
        case = _Case(problem)
        goal = case.of(problem.goal, None)
        sure, possible = (tuple(case.facts(facts)) for facts in (problem.sure, problem.possible))
    except _NoSuchCase:
        return None
    return Problem(goal, Shapes(), sure, possible) if case.has_sign else None


class _Case:
    def __init__(self, problem: Problem) -> None:
        self.shapes, self.spoken = problem.shapes, keys(problem.goal)
        domains = [part.args[1] for part in subtrees(problem.goal) if part.op == "sum"]
        if len(self.shapes.signs) != 1 or any(
            x.op != "range" or x.args[0] != ONE or not x.args[1].is_bare for x in domains
        ):
            raise _NoSuchCase
        self.ones = {domain.args[1] for domain in domains}
        self.has_sign = False

    def facts(self, facts: Iterable[Fact]) -> Iterator[Fact]:
        for fact in facts:
            if not (self._is_built_in(fact) or self.spoken.isdisjoint(fact.keys)):
                yield from (replace(fact, condition=tree, variables=(), guards=()) for tree in self._surely(fact))

    def _is_built_in(self, fact: Fact) -> bool:
        """Whether a fact gives only a vector's space, the law of the signs, or what the notation means."""
        subject, last = fact.condition.args[0], fact.condition.args[-1]
        if fact.kind == "words":
            return any(part.letter in self.shapes.signs for part in subtrees(fact.condition))
        is_typed = last.head == "space" and last.key.startswith("\\mathbb{R} ^") or subject.letter in self.shapes.signs
        return fact.kind == "notation" or (fact.condition.label in ("in", "\\sim") and is_typed)

    def _surely(self, fact: Fact) -> list[Tree]:
        """A fact about the sign itself holds at both of its values."""
        indices = frozenset(name for name in fact.variables if name.key in self.shapes.integers)
        try:
            return [self.of(fact.condition, None, indices)]
        except _NoSuchCase:
            return [self.of(fact.condition, value, indices) for value in _VALUES]

    def of(self, tree: Tree, sign: Tree | None, indices: frozenset[Tree] = frozenset()) -> Tree:
        """`sign` is the value of the sign, under a mean."""
        if tree.op == "name":
            return self._name(tree, sign, indices)
        if tree.op == "sum" and tree.args[1].op == "range" and tree.args[1].args[1] in self.ones:
            return self.of(tree.args[2], sign, indices | {tree.args[0]})
        if tree.op == "expectation" and sign is None and tree.label in ("\n", "_{#}\n"):
            values = [self.of(tree.args[0], value, indices) for value in _VALUES]
            return node("div", node("add", *values), number(2))
        if tree.op in ("inner", "norm") and tree.label in ("", "1", "2", "\\infty"):
            entries = [self.of(vector, sign, indices) for vector in tree.args]
            return node("mul", *entries) if tree.op == "inner" else function("abs", *entries)
        if tree.op not in (*_KEPT, "interval", "range"):
            raise _NoSuchCase
        return tree._replace(args=tuple(self.of(arg, sign, indices) for arg in tree.args))

    def _name(self, name: Tree, sign: Tree | None, indices: frozenset[Tree]) -> Tree:
        if name in self.ones or name in indices:
            return ONE
        if (
            not indices.issuperset(name.args)
            or (name.letter in self.shapes.follow_signs and name.key not in self.shapes.fixed)
            or name.key in self.shapes.matrices
        ):
            raise _NoSuchCase
        if name.head not in self.shapes.signs:
            return bare(name.head)
        if sign is None:
            raise _NoSuchCase
        self.has_sign = True
        return sign

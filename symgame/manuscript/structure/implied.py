"""Facts that a paper's notation implies: of counts, optimisers, subgradients and projections."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import (
    BINDERS,
    ONE,
    SLOPE,
    ZERO,
    Tree,
    free_names,
    function,
    node,
    relation,
    replaced,
    subtrees,
)
from symgame.manuscript.formulas.usage import Usage, Use, looks_small
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure.distributions import distribution_facts
from symgame.manuscript.structure.facts import INDEX, POINT, notation
from symgame.manuscript.structure.vectors import vector_facts

_PROJECTION = re.compile(r"(?:\\Pi|\\mathrm\{[Pp]roj\}|\\mathcal\{P\})_\{#\}")
_WHOLE_SPACE = re.compile(r"\\mathbb\{R\} \^\{[^+{}]*\}")


def in_plain_terms(fact: Fact, goal: Tree, is_euclidean: bool) -> Fact:
    """Without the guards that only give a variable's type, and with the law of a word in the norm of the step."""
    guards = tuple(guard for guard in fact.guards if not _gives_type(guard, fact))
    if fact.kind != "words":
        return replace(fact, guards=guards)
    labels = {part.label for part in subtrees(goal) if part.op == "norm"}
    is_plain = is_euclidean or labels == {"2"}
    condition = _euclidean(fact.condition) if is_plain else fact.condition
    has_products = any(part.op in ("inner", "transpose") for part in subtrees(goal))
    return replace(fact, guards=guards, condition=_of_vectors(condition) if has_products else condition)


def _of_vectors(tree: Tree) -> Tree:
    return tree._replace(args=tuple(map(_of_vectors, tree.args)), head="" if tree.head == SLOPE else tree.head)


def _gives_type(guard: Tree, fact: Fact) -> bool:
    """Whether a guard is as "for all x in R^d"."""
    if guard.label != "in" or guard.args[0] not in fact.variables:
        return False
    return guard.args[1].head == "space" and bool(_WHOLE_SPACE.fullmatch(guard.args[1].key))


def _euclidean(tree: Tree) -> Tree:
    label = "2" if tree.op == "norm" and tree.label in ("", "*") else tree.label
    return tree._replace(label=label, args=tuple(map(_euclidean, tree.args)))


def implied_facts(goal: Tree, facts: Sequence[Fact], dimensions: Mapping[str, Tree], usage: Usage) -> Iterator[Fact]:
    for fact in facts:
        yield from (
            replace(fact, condition=condition, variables=(*fact.variables, *more), defines=False)
            for condition, more in _implied(fact.condition, usage)
        )
    yield from vector_facts(goal, facts, dimensions)
    yield from distribution_facts(goal, facts)
    yield from _counts(goal, usage)
    if usage.says("projection") and not usage.says("another projection"):
        yield from _projections([goal, *(fact.condition for fact in facts if fact.defines)], facts)


def _counts(goal: Tree, usage: Usage) -> Iterator[Fact]:
    """A name up to which sums nearby run is a natural number. The size of a set is the sum of 1 over it."""
    parts = list(dict.fromkeys(subtrees(goal)))
    if goal.label != "eq" or any(part.label in ("sqrt", "abs") for part in parts):
        for name in free_names(goal):
            if usage.nearest(name.key, Use.COUNT | Use.ARRAY | Use.RANDOM, whole_paper=False) == Use.COUNT:
                yield notation(relation("ge", name, ZERO))
                yield notation(node("or", relation("eq", name, ZERO), relation("ge", name, ONE)))
    for name in free_names(goal) if goal.label != "eq" else ():
        if usage.uses.get(name.key, Use.NONE) & Use.RADIUS:
            yield notation(relation("ge", name, ZERO), caveat=f"${latex(name)}$ is the radius of a ball")
    for domain in dict.fromkeys(part.args[1] for part in parts if part.op == "sum" and part.args[1].op == "name"):
        if function("abs", domain) in parts:
            yield notation(relation("eq", node("sum", INDEX, domain, ONE), function("abs", domain)))


def _projections(trees: list[Tree], facts: Sequence[Fact]) -> Iterator[Fact]:
    """A projection onto a convex set lies in it, and is no farther from any of its points."""
    calls = [part for tree in trees for part in subtrees(tree) if part.op == "call" and part.label == "(#)"]
    for call in {call.args[0]: call for call in calls if _PROJECTION.fullmatch(call.args[0].label)}.values():
        (domain,) = call.args[0].args
        if looks_small(domain.key):
            continue
        caveat = f"${latex(call.args[0])}$ is the Euclidean projection onto a convex set"
        image = call._replace(args=(call.args[0], POINT))
        yield notation(relation("in", image, domain), POINT, caveat=caveat)
        for fact in facts:
            if fact.condition.label == "in" and fact.condition.args[1] == domain:
                member = fact.condition.args[0]
                obtuse = relation("le", node("inner", _minus(POINT, image), _minus(member, image)), ZERO)
                yield replace(fact, condition=obtuse, variables=(*fact.variables, POINT), caveat=caveat)


def _minus(left: Tree, right: Tree) -> Tree:
    return node("add", left, node("neg", right))


def _implied(condition: Tree, usage: Usage) -> Iterator[tuple[Tree, tuple[Tree, ...]]]:
    if condition.op != "relation" or condition.args[0].op != "name":
        return
    name, other = condition.args
    if condition.label in ("eq", "in") and other.op in ("argmin", "argmax"):
        yield from _optimality(name, other)
    if condition.label == "in" and other.op == "call" and other.args[0].head.startswith("\\partial "):
        yield from () if usage.says("other subgradients") else _subgradient(name, other)
    elif condition.label in ("loewner_ge", "succ") and other == ZERO:
        yield relation("eq", node("transpose", name), name), ()


def _subgradient(slope: Tree, subdifferential: Tree) -> Iterator[tuple[Tree, tuple[Tree, ...]]]:
    name, *points = subdifferential.args
    plain = name._replace(label=name.label.removeprefix("\\partial "), head=name.head.removeprefix("\\partial "))
    if len(points) == 1:
        here, there = (subdifferential._replace(args=(plain, point)) for point in (points[0], POINT))
        yield relation("ge", there, node("add", here, node("inner", slope, _minus(POINT, points[0])))), (POINT,)


def _optimality(point: Tree, optimum: Tree) -> Iterator[tuple[Tree, tuple[Tree, ...]]]:
    """An optimiser attains the optimum, and lies in the domain."""
    variable, domain, body = optimum.args
    bound = {name for part in subtrees(body) if part.op in BINDERS for name in part.variables}
    if variable.is_bare and not _is_marked(variable, body, point) and bound.isdisjoint((variable, *free_names(point))):
        best = node("inf" if optimum.op == "argmin" else "sup", variable, domain, body)
        yield relation("eq", best, replaced(body, {variable: point})), ()
        if domain.op == "where" and _is_about(variable, domain.args[1]):
            yield replaced(domain.args[1], {variable: point}), ()
        yield relation("in", point, domain.args[0] if domain.op == "where" else domain), ()


def _is_about(variable: Tree, condition: Tree) -> bool:
    """Whether each part of a condition has a variable. One that has not, as `i ≥ s`, is the range of another part."""
    parts = condition.args if condition.op == "and" else (condition,)
    return all(variable in subtrees(part) for part in parts)


def _is_marked(variable: Tree, body: Tree, point: Tree) -> bool:
    """Whether a body has the variable with an entry or an accent, or in an opaque term, where nothing replaces it."""
    names = [part for part in subtrees(body) if part.op == "name" and part != variable and part.key != point.key]
    in_opaque = any(variable in part.args for part in subtrees(body) if part.op == "opaque")
    return in_opaque or any(part.letter == variable.label for part in names)

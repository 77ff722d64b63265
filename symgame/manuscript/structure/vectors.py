"""What notation implies of vectors and matrices: their entries, maximum norms and extreme eigenvalues."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, pairwise

from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import ONE, Tree, bare, free_names, function, indexed, node, relation, subtrees
from symgame.manuscript.formulas.usage import Usage
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure.distributions import simplex_domain
from symgame.manuscript.structure.facts import INDEX, POINT, entry_spellings, free_indices, notation
from symgame.manuscript.structure.passages import formula_of

_OF_VECTORS = ("inner", "norm", "mul")
_SPACE = re.compile(r"# (?:_\{.*\} )?\^\{#\}(?: _\{.*\})?|[\[(].*[\])] \^\{#\}")
_BOX = re.compile(r"([\[(].*[\])]|\\\{.*\\\}) \^\{[^{}]*\}")
_EIGENVALUES = {"\\lambda_{\\max}(#)": "le", "\\lambda_{\\min}(#)": "ge"}


def dimension(domain: Tree) -> Tree | None:
    """The d of a space such as R^d, or of a simplex."""
    if domain.head == "space" and _SPACE.fullmatch(domain.label):
        return domain.args[-1]
    entries = simplex_domain(domain)
    return entries.args[1] if entries and entries.op == "range" else None


def vector_facts(goal: Tree, facts: Sequence[Fact], dimensions: Mapping[str, Tree]) -> Iterator[Fact]:
    yield from _entries(goal, dimensions)
    for fact in facts:
        yield from _in_box(fact, goal)
    parts = list(dict.fromkeys(subtrees(goal)))
    yield from _compared_norms(parts, dimensions)
    yield from _weighted_means(parts, facts)
    for part in parts:
        if part.op == "norm" and part.label == "\\infty":
            yield from _below_maximum(part, parts)
        elif part.op == "call" and part.key in _EIGENVALUES:
            yield from _rayleigh(part, parts)


def _compared_norms(parts: list[Tree], dimensions: Mapping[str, Tree]) -> Iterator[Fact]:
    """In dimension d, the sum norm is at most √d times the Euclidean one, and that √d times the maximum norm."""
    for vector in dict.fromkeys(part.args[0] for part in parts if part.op == "norm" and part.label in ("1", "\\infty")):
        terms = vector.args if vector.op == "add" else (vector,)
        size = next((dimensions[term.key] for term in terms if term.key in dimensions), None)
        if size in parts and size is not None:
            for small, large in pairwise(node("norm", vector, label=label) for label in ("1", "2", "\\infty")):
                bound = relation("le", small, node("mul", function("sqrt", size), large))
                yield notation(bound, *free_indices(vector))


def _weighted_means(parts: list[Tree], facts: Sequence[Fact]) -> Iterator[Fact]:
    """A point of a simplex has sum norm 1, and its inner product with a point of a box is within the box's side."""
    sets = {fact.condition.args[0]: fact for fact in facts if fact.condition.label == "in" and not fact.guards}
    for point, fact in sets.items():
        if simplex_domain(fact.condition.args[1]) is None:
            continue
        if (total := node("norm", point, label="1")) in parts:
            yield replace(fact, condition=relation("eq", total, ONE))
        for other, box in sets.items():
            is_paired = any(
                part.op == "inner" and {x.key for x in part.args} == {point.key, other.key} for part in parts
            )
            if is_paired and (side := _side(box.condition.args[1])) and side.label == "[]":
                variables = tuple(name for name in fact.variables if name in box.variables)
                yield replace(box, condition=relation("in", node("inner", point, other), side), variables=variables)


def _side(space: Tree) -> Tree | None:
    """The `[0, 1]` of `[0, 1]^d`."""
    match = _BOX.fullmatch(space.key) if space.head == "space" else None
    sides = [link.tree.args[1] for link in formula_of(f"x \\in {match[1]}", Usage()).links] if match else []
    return next((side for side in sides if side.op in ("interval", "tuple")), None)


def _in_box(fact: Fact, goal: Tree) -> Iterator[Fact]:
    """Each entry of a member of `[0, 1]^d` is in `[0, 1]`."""
    if fact.condition.label != "in" or fact.condition.args[0].op != "name" or fact.condition.args[1].head != "space":
        return
    name, space = fact.condition.args
    if side := _side(space):
        for entry in entry_spellings(name, goal):
            yield replace(fact, condition=relation("in", entry, side), variables=(*fact.variables, INDEX))


def _below_maximum(norm: Tree, parts: list[Tree]) -> Iterator[Fact]:
    """The maximum norm of a signed sum of functions bounds each of its values."""
    names = {part.label for part in subtrees(norm) if part.op == "name"}
    for label in dict.fromkeys(part.label for part in parts if part.op == "call" and part.args[0].label in names):
        points = (POINT, bare("\\breve{y}"), bare("\\breve{z}"))[: label.count("#")]
        if len(points) == label.count("#") and (value := _evaluated(norm.args[0], label, points)):
            yield notation(relation("le", function("abs", value), norm), *points)


def _evaluated(tree: Tree, label: str, points: tuple[Tree, ...]) -> Tree | None:
    if tree.op == "name":
        return Tree("call", label, (tree, *points))
    values = [_evaluated(term, label, points) for term in tree.args] if tree.op in ("add", "neg") else [None]
    return tree._replace(args=tuple(filter(None, values))) if all(values) else None


def _rayleigh(eigenvalue: Tree, parts: list[Tree]) -> Iterator[Fact]:
    """A quadratic form lies between the extreme eigenvalues, at each vector whose norm the step has."""
    caveat = f"${latex(eigenvalue)}$ is an extreme eigenvalue of a symmetric matrix"
    for vector in dict.fromkeys(part.args[0] for part in parts if part.op == "norm"):
        form = node("inner", vector, node("mul", eigenvalue.args[1], vector))
        condition = relation(_EIGENVALUES[eigenvalue.key], form, node("mul", eigenvalue, node("inner", vector, vector)))
        yield notation(condition, *free_indices(condition), caveat=caveat)


def _entries(goal: Tree, dimensions: Mapping[str, Tree]) -> Iterator[Fact]:
    """Inner products and norms as sums, for the vectors whose entries a step has too."""
    names = list(dict.fromkeys(part for part in subtrees(goal) if part.op == "name"))
    present = {name.key for name in names}
    measured = [part for whole in subtrees(goal) if whole.op in _OF_VECTORS for part in subtrees(whole)]
    vectors = [name for name in names if indexed(name, (INDEX,)).key in present and name in measured][:3]
    for u, v in combinations_with_replacement(vectors, 2):
        size = dimensions.get(u.key) or dimensions.get(v.key)
        domain = node("range", ONE, size) if size else _summed_over(goal, indexed(u, (INDEX,)).key)
        if domain is None:
            continue
        first, second = indexed(u, (INDEX,)), indexed(v, (INDEX,))
        equations = [(node("inner", u, v), node("sum", INDEX, domain, node("mul", first, second)))]
        if u == v:
            equations.append((node("norm", u, label="1"), node("sum", INDEX, domain, function("abs", first))))
            equations.append((node("norm", u, label="\\infty"), node("sup", INDEX, domain, function("abs", first))))
        variables = dict.fromkeys(name for vector in (u, v) for index in vector.args for name in free_names(index))
        caveat = "" if size else f"its sum runs over all the entries of ${latex(u)}$"
        for sides in equations:
            yield replace(notation(relation("eq", *sides), *variables, caveat=caveat), defines=True)


def _summed_over(goal: Tree, key: str) -> Tree | None:
    """The one range over which a step sums the entries with this key, if it starts at 1 or is not stated."""
    sums = [part for part in subtrees(goal) if part.op == "sum"]
    entries = [(whole, part) for whole in sums for part in subtrees(whole) if part.op == "name" and part.key == key]
    domains = {whole.args[1] for whole, part in entries if part.args[-1] == whole.args[0]}
    domain = domains.pop() if len(domains) == 1 else ONE
    is_whole = domain.op == "range" and domain.args[0] == ONE and domain.args[1].is_bare
    return domain if is_whole or domain.head == "unstated" else None

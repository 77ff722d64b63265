"""How the names of one step are read: as numbers, vectors or matrices, and as random or fixed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symgame.manuscript.formulas.trees import ONE, SYMBOLS, Tree, keys, node, number, subtrees
from symgame.manuscript.formulas.usage import Usage, Use, looks_small
from symgame.manuscript.problems import Fact, Problem, Shapes
from symgame.manuscript.structure.entries import Entry
from symgame.manuscript.structure.outline import Block
from symgame.manuscript.structure.randomness import fixed_keys, keys_that_follow, letters_that_follow, sign_letters

_HALF = node("div", ONE, number(2))
_ROOTS = (_HALF, node("neg", _HALF), node("div", node("neg", ONE), number(2)))


def shapes_of(problem: Problem, entry: Entry, usage: Usage) -> Shapes:
    parts = _parts(problem)
    found = {part.key for part in parts if part.op in SYMBOLS}
    hidden = _hidden(parts, problem.sure, entry)
    matrices = frozenset(filter(usage.is_matrix, found))
    arrays = frozenset(filter(usage.is_array, found))
    signs = sign_letters(parts, problem.sure, usage)
    tied = keys_that_follow(signs, parts, problem.sure, entry) if signs else set()
    return Shapes(
        signs=signs,
        follow_signs=letters_that_follow(signs, parts, tied, entry) if signs else frozenset(),
        arrays=arrays,
        vectors=_vectors(frozenset(filter(usage.is_vector, found)), arrays - matrices, parts),
        matrices=matrices,
        symmetric=matrices.intersection(key for part in parts for key in _symmetric(part)),
        finite=frozenset(key for key in found if usage.nearest(key, Use.FINITE)),
        events=frozenset(part.head for part in parts if part.op == "name" and _may_be_event(part, usage)),
        times=_used_as(Use.SHIFTED, found, usage),
        random=_used_as(Use.RANDOM, found, usage) | tied,
        integers=_used_as(Use.INDEX, found, usage),
        fixed=fixed_keys(parts, problem.sure, entry, usage) - tied,
        constrained=frozenset(fact.subject for fact in problem.sure if _constrains(fact)),
        declared=frozenset(key for key in found if usage.uses.get(key, Use.NONE) & Use.DECLARED),
        hidden=tuple((key, hidden[key]) for key in sorted(found) if hidden.get(key)),
        domains=tuple((key, domain) for key, domain in entry.scope.domains.items() if key in found),
        is_real=not entry.block.usage.says("complex"),
    )


def _parts(problem: Problem) -> set[Tree]:
    trees = [problem.goal, *filter(None, (problem.before, problem.after))]
    trees += [tree for fact in (*problem.sure, *problem.possible) for tree in (fact.condition, *fact.guards)]
    return {part for tree in trees for part in subtrees(tree)}


def _hidden(parts: set[Tree], facts: Sequence[Fact], entry: Entry) -> dict[str, tuple[Tree, ...]]:
    """For each key, the names that it depends on and does not show."""
    hidden = entry.scope.hidden | {fact.subject: entry.scope.unseen(fact) for fact in facts if fact.defines}
    for key, variable in _tied_to_variables(parts, facts):
        hidden[key] = (*hidden.get(key, ()), variable)
    return hidden


def _tied_to_variables(parts: set[Tree], facts: Sequence[Fact]) -> Iterator[tuple[str, Tree]]:
    """The key of each name that an equation such as `p + q = 1` ties to the variable of a derivative."""
    variables = sorted({part.args[0] for part in parts if part.op in ("derivative", "gradient")})
    for fact in facts if variables else ():
        is_plain = not any(part.op in ("call", "derivative", "gradient") for part in subtrees(fact.condition))
        if is_plain and fact.condition.label == "eq" and not fact.defines:
            yield from ((key, name) for name in variables if name.key in fact.keys for key in fact.keys - {name.key})


def _constrains(fact: Fact) -> bool:
    """Whether a fact is assumed of a plain letter, as `s > m` is, beyond its place in a space or a range."""
    subject, *others = fact.condition.args
    is_assumed = fact.kind in ("hypothesis", "supposition", "condition", "definition") and not fact.variables
    is_loose = fact.condition.label == "in" and (others[0].head == "space" or others[0].op in ("range", "name"))
    return is_assumed and subject.is_bare and not is_loose and not (fact.defines and keys(others[0]))


def _vectors(known: frozenset[str], unsure: frozenset[str], parts: set[Tree]) -> frozenset[str]:
    """An array that is added to a vector, equated with one or paired with one is a vector too."""
    alike = [part.args[:2] if part.op == "inner" else part.args for part in parts if _has_one_shape(part)]
    groups = [{key for term in terms for key in _summands(term, known | unsure)} for terms in alike]
    while more := {key for group in groups if group & known for key in group - known}:
        known |= more
    return known


def _has_one_shape(tree: Tree) -> bool:
    return tree.op in ("add", "inner") or (tree.op == "relation" and tree.label == "eq")


def _summands(tree: Tree, arrays: frozenset[str]) -> list[str]:
    """The arrays of which a tree is a sum of multiples."""
    if tree.op in SYMBOLS:
        return [tree.key] if tree.key in arrays else []
    if tree.op in ("add", "neg"):
        return [key for term in tree.args for key in _summands(term, arrays)]
    if tree.op in ("div", "expectation", "sum"):
        return _summands(tree.args[2 if tree.op == "sum" else 0], arrays)
    is_multiple = tree.op == "mul" and all(map(_is_plain_factor, tree.args[:-1]))
    return (
        _summands(tree.args[-1], arrays)
        if is_multiple and arrays.isdisjoint(keys(node("mul", *tree.args[:-1])))
        else []
    )


def _is_plain_factor(tree: Tree) -> bool:
    return all(map(looks_small, keys(tree)))


def _may_be_event(name: Tree, usage: Usage) -> bool:
    """A filtration has an index, so a calligraphic letter with none may be an event."""
    return bool(usage.nearest(name.head, Use.EVENT)) or (name.is_bare and name.letter.startswith("\\mathcal"))


def _used_as(use: int, found: set[str], usage: Usage) -> frozenset[str]:
    return frozenset(key for key in found if usage.nearest(key, use, whole_paper=False))


def _symmetric(tree: Tree) -> Iterator[str]:
    """The key of a Hessian, of the weight of a norm, or of a matrix that has a square root."""
    if tree.op == "call" and tree.args[0].head.startswith("\\nabla^{2} "):
        yield tree.key
    elif tree.op == "norm" and tree.args[1:]:
        yield from _main_term(tree.args[1])
    elif tree.op == "inner" and tree.args[2:]:
        yield from _main_term(tree.args[2])
    elif tree.op == "pow" and tree.args[1] in _ROOTS:
        yield from _main_term(tree.args[0])


def _main_term(matrix: Tree) -> list[str]:
    """The `V` of `V`, of its inverse, or of `V + λI`."""
    if matrix.op == "pow" and matrix.args[1] == node("neg", ONE):
        return _main_term(matrix.args[0])
    terms = [term for term in (matrix.args if matrix.op == "add" else (matrix,)) if "I" not in keys(term)]
    return [terms[0].key] if len(terms) == 1 and terms[0].op in ("name", "call") else []


def has_euclidean_norm(block: Block, other_norms: set[Block]) -> bool:
    """Whether a norm with no subscript is Euclidean: no notation, and no text round the step, names another."""
    if block.usage.says("euclidean norm"):
        return True
    homes = [block, block.proves] if block.proves else [block]
    return not any(home in other_norms or _speaks_of_other_norms(home) for home in homes)


def _speaks_of_other_norms(block: Block) -> bool:
    """Whether the innermost section round a block, or the text of a section round that, has any norm or its dual."""
    innermost, *outer = (other for other in block.ancestors() if other.kind == "section")
    stretches = [block.usage, innermost.usage] if innermost.parent else [block.usage]
    is_inside = any("any norm" in usage.remarks or "\\|\\|_*" in usage.uses for usage in stretches)
    return is_inside or any("any norm" in section.usage.own_remarks for section in outer)

r"""A formula of a paper as a tree. It has no types: `usage` says which of its names are numbers.

A *template* is LaTeX with `#` in the place of each argument.

| op | label | args |
|---|---|---|
| `number` | its digits | |
| `name` | a template, such as `\hat{x}_{#}` | the indices |
| `call` | a template of the brackets | the function's name, then the arguments |
| `opaque` | a template | the names in it, of which it is an unknown function |
| `vague` | why equal text is not an equal value here, as for `O(1)` | the g of a plain `O(g)` |
| `constant` | `e`, `\pi` or `\infty` | |
| `add`, `neg`, `mul`, `div`, `pow`, `transpose` | | the operands, in order |
| `pow` | `odd root`, for a root that negative numbers have too | the base, the exponent |
| `function` | `log`, `sqrt`, `abs`, `max`, ... | the arguments |
| `bilinear` | `\odot` or `\otimes` | the operands |
| `covariance` | | the two terms, then any subscript |
| `derivative`, `gradient` | | the variable, which stays free, and the body |
| `entry` | | a sum in brackets, then its indices |
| `norm`, `inner` | the subscript, if it is no term | the vectors, then the subscript if it is a term |
| `sum`, `prod`, `sup`, `inf`, `argmin`, `argmax`, `integral` | | the variable, its domain, the body |
| `range`, `interval` | of an interval, its brackets | the ends; a `range` holds whole numbers |
| `where` | | a domain, and a condition on the binder's variable that narrows it |
| `tuple` | | the variables of a binder over an opaque domain |
| `expectation` | a template of its subscript and condition | the body, then the names in the template |
| `indicator` | | a condition, or an event |
| `cases` | | a condition, the value there, the value elsewhere |
| `relation` | `eq`, `ne`, `le`, `lt`, `ge`, `gt`, `in`, `loewner`, ... | the sides |
| `and`, `or`, `not`, `integer` | | the operands |
| `independent` | | two names, or the last of a sequence, which stands for all its members |
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

BINDERS = frozenset({"sum", "prod", "sup", "inf", "argmin", "argmax", "integral"})
CONDITIONS = frozenset({"relation", "and", "or", "not", "integer", "independent"})
SYMBOLS = frozenset({"name", "call", "opaque"})
ORDERS = frozenset({"le", "lt", "ge", "gt"})


class Tree(NamedTuple):
    """For a name, `head` is its label without the indices, and `letter` is the head without its decorations.

    For an expectation, `head` lists the letters that its subscript draws, as the `x` of `x ~ P`.
    """

    op: str
    label: str = ""
    args: tuple[Tree, ...] = ()
    head: str = ""
    letter: str = ""

    @property
    def is_bare(self) -> bool:
        """Whether it is a name with no indices."""
        return self.op == "name" and not self.args

    @property
    def key(self) -> str:
        """What a name, a call or an opaque term is known by, whatever its indices and arguments are."""
        if self.op == "call":
            return self.args[0].label + self.label
        if self.op == "opaque":
            return filled(self.label, [name.label for name in self.args])
        return self.label

    @property
    def variables(self) -> tuple[Tree, ...]:
        """The names that a binder binds."""
        variable = self.args[0]
        return variable.args if variable.op == "tuple" else (variable,)


def node(op: str, *args: Tree, label: str = "") -> Tree:
    return Tree(op, label, args)


def number(value: int | str) -> Tree:
    return Tree("number", str(value))


def bare(label: str) -> Tree:
    return Tree("name", label, (), label, label)


def indexed(name: Tree, indices: tuple[Tree, ...]) -> Tree:
    """A name with more subscripts: `x_t` and `i` give `x_{t,i}`."""
    marks = ",".join("#" * len(indices))
    label = (
        f"{name.label[:-1]},{marks}}}"
        if name.label.endswith("#}") and "^" not in name.label[len(name.head) :]
        else f"{name.label}_{{{marks}}}"
    )
    return name._replace(label=label, args=(*name.args, *indices))


def function(name: str, *args: Tree) -> Tree:
    return Tree("function", name, args)


def relation(sign: str, left: Tree, right: Tree) -> Tree:
    return Tree("relation", sign, (left, right))


def joined(op: str, parts: list[Tree]) -> Tree:
    """A sum, product, conjunction or disjunction; of one part, that part."""
    return parts[0] if len(parts) == 1 else Tree(op, "", tuple(parts))


ZERO, ONE = number(0), number(1)
ODD_ROOT = "odd root"
BIG_O = "big O"  # the head of a vague term that is `O(g)`
SLOPE = "slope"  # the head of a gradient's inner product in a law, which is a plain product for a function of numbers
INFINITY = Tree("constant", "\\infty")


def filled(template: str, values: list[str]) -> str:
    first, *rest = template.split("#")
    return first + "".join(value + text for value, text in zip(values, rest))


def subtrees(tree: Tree) -> Iterator[Tree]:
    """The tree and all below it, from the top down."""
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        yield part
        waiting += reversed(part.args)


def free_names(tree: Tree) -> list[Tree]:
    """The bare names that no binder of the tree binds, in order."""
    if tree.is_bare:
        return [tree]
    if tree.op in BINDERS:
        _, domain, body = tree.args
        inside = [*free_names(domain), *free_names(body)]
        return [name for name in dict.fromkeys(inside) if name not in tree.variables]
    return list(dict.fromkeys(name for arg in tree.args for name in free_names(arg)))


@lru_cache(maxsize=4096)
def keys(tree: Tree) -> frozenset[str]:
    """The keys of the free names, the calls and the opaque terms in a tree."""
    found = {part.key for part in subtrees(tree) if part.op in SYMBOLS and not part.is_bare}
    return frozenset(found).union(name.label for name in free_names(tree))


def replaced(tree: Tree, values: Mapping[Tree, Tree]) -> Tree:
    """The tree with whole subtrees exchanged. It takes no care of bound names."""
    if tree in values:
        return values[tree]
    return tree._replace(args=tuple(replaced(arg, values) for arg in tree.args))


def values_in(tree: Tree) -> set[str]:
    """The keys of the names and calls in a tree, without those of indices and of the functions that are called."""
    if tree.op == "call":
        return {tree.key}.union(*map(values_in, tree.args[1:]))
    if tree.op in BINDERS:
        return values_in(tree.args[2]) - {name.key for name in tree.variables}
    return {tree.key} if tree.op in ("name", "opaque") else set[str]().union(*map(values_in, tree.args))


def drawn_letters(tree: Tree) -> set[str]:
    """The letters that the expectations in a tree bind."""
    return {letter for part in subtrees(tree) if part.op == "expectation" for letter in part.head.split()}


def averaged_operands(tree: Tree, is_inside: bool = False) -> Iterator[Tree]:
    """The names that arithmetic works on under an expectation: no index, argument or vector of an inner product."""
    if tree.op == "name" and is_inside:
        yield tree
    elif tree.op == "expectation":
        yield from averaged_operands(tree.args[0], is_inside=True)
    elif not (is_inside and tree.op in (*SYMBOLS, "inner", "transpose")):
        for arg in tree.args:
            yield from averaged_operands(arg, is_inside)


def conjuncts(condition: Tree) -> list[Tree]:
    if condition.op != "and":
        return [condition]
    return [part for arg in condition.args for part in conjuncts(arg)]


def vagueness(tree: Tree) -> str:
    """Why a tree states nothing exact; empty if it does."""
    return next((part.label for part in subtrees(tree) if part.op == "vague"), "")

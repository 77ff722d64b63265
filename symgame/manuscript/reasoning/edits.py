"""The single edits that a slip of the pen would need: a numeral, a sign, an exponent, an index, a factor or a swap.

None weakens the relation or drops a summand. One is *doubtful* where the step might be true without it: in the
arguments of an unknown function, which may have a property; in a supremum, whose domain may; or as a sign under an
expectation, whose law may be symmetric.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import BINDERS, ONE, SYMBOLS, ZERO, Tree, joined, node, number, subtrees

_TWO = number(2)
_CLOSED = ("opaque", "name", "vague", "cases")
_DOUBTFUL = ("call", "indicator", "sup", "inf")


Change = Callable[[Tree, list[Tree]], Iterator[Tree]]


class Edit(NamedTuple):
    side: Tree  # after the edit
    old: Tree
    new: Tree
    is_doubtful: bool = False

    def __str__(self) -> str:
        return f"${latex(self.new)}$ in place of ${latex(self.old)}$"


def edits(side: Tree, numerals: list[Tree]) -> list[Edit]:
    """The likeliest first. `numerals` are those that the step and its premises have."""
    found = [edit for change in _CHANGES for edit in _everywhere(side, change, numerals)]
    found += [Edit(new, side, new) for new in ([ZERO] if side.op == "number" else _scaled(side))]
    return list({edit.side: edit for edit in reversed(found) if edit.side != side}.values())[::-1]


def _everywhere(tree: Tree, change: Change, numerals: list[Tree]) -> Iterator[Edit]:
    yield from (Edit(new, tree, new) for new in change(tree, numerals))
    if tree.op in _CLOSED:
        return
    for k in _places(tree):
        for edit in _everywhere(tree.args[k], change, numerals):
            side = _with(tree, k, edit.side)
            edit = edit._replace(side=side, is_doubtful=edit.is_doubtful or _hides(tree, change))
            yield edit._replace(old=tree, new=side) if edit.old.op == "number" else edit  # say which numeral


def _places(tree: Tree) -> Sequence[int]:
    if tree.op in BINDERS:
        return (2,)
    return (0,) if tree.op in ("expectation", "norm", "entry") else range(tree.op == "call", len(tree.args))


def _hides(tree: Tree, change: Change) -> bool:
    """A single numeral is no symmetry of a domain."""
    if tree.op == "expectation":
        return change in (_signs, _swaps)
    return tree.op in _DOUBTFUL and not (change is _numerals and tree.op in ("sup", "inf"))


def _with(tree: Tree, k: int, arg: Tree) -> Tree:
    return tree._replace(args=(*tree.args[:k], arg, *tree.args[k + 1 :]))


def _negated(tree: Tree) -> Tree:
    return tree.args[0] if tree.op == "neg" else node("neg", tree)


def _signs(tree: Tree, numerals: list[Tree]) -> Iterator[Tree]:
    if tree.op == "add":
        yield from (_with(tree, k, _negated(term)) for k, term in enumerate(tree.args))
    elif tree.op == "neg":
        yield tree.args[0]
    elif tree.op == "function" and tree.label == "exp":
        yield _with(tree, 0, _negated(tree.args[0]))


def _numerals(tree: Tree, numerals: list[Tree]) -> Iterator[Tree]:
    if tree.op == "number" and tree.label.isdigit():
        value = Fraction(tree.label)
        nearby = [value - 1, value + 1, value / 2, value * 2, value - 2, *(Fraction(other.label) for other in numerals)]
        yield from (
            number(int(new)) for new in dict.fromkeys(nearby) if new > 0 and new.denominator == 1 and new != value
        )


def _scaled(tree: Tree) -> Iterator[Tree]:
    if tree.op not in ("add", "number"):
        yield _negated(tree)
        yield node("mul", _TWO, tree)
        yield node("div", tree, _TWO)


def _factors(tree: Tree, numerals: list[Tree]) -> Iterator[Tree]:
    """A factor 2 or a square that was lost, a factor too many, or a quotient upside down."""
    if tree.op == "add":
        for k, term in enumerate(tree.args):
            inner = term.args[0] if term.op == "neg" else term
            for new in list(_scaled(inner))[1:]:
                yield _with(tree, k, node("neg", new) if term.op == "neg" else new)
    elif tree.op == "mul":
        yield from (joined("mul", [*tree.args[:k], *tree.args[k + 1 :]]) for k in range(len(tree.args)))
    elif tree.op == "div":
        yield node("div", tree.args[1], tree.args[0])
    elif tree.op in (*SYMBOLS, "norm"):
        yield node("pow", tree, _TWO)


def _indices(tree: Tree, numerals: list[Tree]) -> Iterator[Tree]:
    name = tree.args[0] if tree.op == "call" else tree
    for k, index in enumerate(name.args if name.op == "name" else ()):
        for shifted in _shifts(index):
            yield _with(tree, 0, _with(name, k, shifted)) if tree.op == "call" else _with(name, k, shifted)


def _shifts(index: Tree) -> Iterator[Tree]:
    if index.is_bare:
        yield from (node("add", index, step) for step in (ONE, node("neg", ONE)))
    elif index.op == "add" and len(index.args) == 2 and any(part.op == "number" for part in subtrees(index.args[1])):
        yield index.args[0]
        yield _with(index, 1, _negated(index.args[1]))
        yield _with(index, 1, node("neg", ONE) if index.args[1].op == "neg" else ONE)


def _swaps(tree: Tree, numerals: list[Tree]) -> Iterator[Tree]:
    """The two terms of a difference, or the last factors of two summands, in each other's place."""
    if tree.op != "add":
        return
    if len(tree.args) == 2 and tree.args[1].op == "neg":
        yield node("add", tree.args[1].args[0], _negated(tree.args[0]))
    for (j, a), (k, b) in combinations(enumerate(tree.args), 2):
        if a.op == b.op == "mul":
            first, second = _with(a, len(a.args) - 1, b.args[-1]), _with(b, len(b.args) - 1, a.args[-1])
            yield _with(_with(tree, j, first), k, second)


_CHANGES = (_signs, _numerals, _factors, _swaps, _indices)

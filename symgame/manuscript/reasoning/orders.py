"""Arithmetic with `O(g)`. On the left it is any bounded multiple of g, and on the right some bounded multiple.

No limit is taken, so `O(x^2)` is never `O(x)`, and no letter is ever absorbed in a constant.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import count as count_from

from symgame.manuscript.formulas.trees import BIG_O, Tree, bare, node, subtrees
from symgame.manuscript.reasoning.conditions import Condition, compared
from symgame.manuscript.reasoning.polynomials import ZERO, Atom, Monomial, Poly, total

READING = "each $O(g)$ is $g$ times a bounded number, and no letter is absorbed in that"
_HIDDEN = "\\breve{c}"
_ARITHMETIC = ("add", "neg", "mul", "div", "pow")
_LOOSENING = {"le": 1, "ge": -1}  # in `≥ O(g)` an author means a lower bound, which 0 does not give


def has_plain_orders(goal: Tree) -> bool:
    """Whether every vague term is an `O(g)` under arithmetic alone, and the right side has one."""
    vague = [part for part in subtrees(goal) if part.op == "vague"]
    left, right = (list(_signs(side)) for side in goal.args)
    loosens = bool(right) if goal.label == "eq" else set(right) == {_LOOSENING.get(goal.label)}
    return loosens and len(left) + len(right) == len(vague)


def _signs(tree: Tree, sign: int = 1) -> Iterator[int]:
    """The sign with which each `O(g)` enters, other than in a denominator or an exponent."""
    if tree.op == "vague" and tree.head == BIG_O:
        yield sign
    elif tree.op in _ARITHMETIC:
        for operand in tree.args[:1] if tree.op in ("div", "pow") else tree.args:
            yield from _signs(operand, -sign if tree.op == "neg" else sign)


def with_constants(goal: Tree) -> Tree:
    """The step with a name of its own for each hidden constant. Those on the right have a prime."""
    numbers = count_from()

    def named(tree: Tree, mark: str) -> Tree:
        if tree.op == "vague":
            return node("mul", bare(f"{_HIDDEN}{mark}{next(numbers)}"), tree.args[0])
        return tree._replace(args=tuple(named(arg, mark) for arg in tree.args))

    return goal._replace(args=(named(goal.args[0], " "), named(goal.args[1], "'")))


def remainder(goal: Condition) -> Condition | None:
    """What is left to prove when the orders on the right have absorbed what they can; None if a constant is left."""
    slack, rest = _split(goal.poly)
    if slack is None or goal.op not in ("eq", "ge"):
        return None
    for order in slack:
        rest = _absorbed(rest, order)
    return None if any(map(_is_hidden, rest.all_atoms())) else compared(goal.op, rest)


def _is_hidden(part: Atom) -> bool:
    return part.kind == "name" and part.label.startswith(_HIDDEN)


def _is_chosen(part: Atom) -> bool:
    return _is_hidden(part) and "'" in part.label


def _split(poly: Poly) -> tuple[list[Poly] | None, Poly]:
    """The coefficient of each constant that may be chosen, and the other terms. None unless it is linear in them."""
    coefficients: dict[Atom, Poly] = {}
    rest = {}
    for monomial, value in poly.terms.items():
        chosen, other = monomial.split(_is_chosen)
        if not chosen.factors:
            rest[monomial] = value
        elif chosen.poly.only_atom and not any(map(_is_hidden, other.atoms)):
            (part,) = chosen.atoms
            coefficients[part] = coefficients.get(part, ZERO) + other.poly.scaled(value)
        else:
            return None, poly
    return list(coefficients.values()), Poly(rest)


def _is_bounded(part: Atom) -> bool:
    """Whether an atom is a hidden constant, or a number such as log 2."""
    inside = list(part.poly.all_atoms())
    return _is_hidden(part) or all(other.kind in ("prime", "pi", "log", "exp", "group", "abs") for other in inside)


def _absorbed(poly: Poly, order: Poly) -> Poly:
    """Without the bounded multiples of an order. One of several terms counts alone only if none can cancel another."""
    sizes = {_size(monomial): value for monomial, value in order.terms.items()}
    if len(order.terms) == 1 or order.is_nonnegative or (-order).is_nonnegative:
        return Poly({monomial: value for monomial, value in poly.terms.items() if _size(monomial) not in sizes})
    first, value = next(iter(order.terms.items()))
    if any(map(_is_bounded, order.atoms)):
        return poly
    multiples = [
        monomial.split(_is_bounded)[0].poly.scaled(coefficient / Fraction(value))
        for monomial, coefficient in poly.terms.items()
        if _size(monomial) == first
    ]
    return poly - total(multiples) * order


def _size(monomial: Monomial) -> Monomial:
    """A monomial without its bounded factors. A hidden constant may be near 0, so its reciprocal is not one."""
    bounded = {part for part, power in monomial.factors if _is_bounded(part) and (power > 0 or not _is_hidden(part))}
    return monomial.split(bounded.__contains__)[1]

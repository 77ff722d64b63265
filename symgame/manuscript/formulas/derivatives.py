"""The derivative of a tree along a direction, by the chain rule."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from symgame.manuscript.formulas.trees import ONE, SYMBOLS, ZERO, Tree, function, node, number, subtrees

PRIME = "^{\\prime}"
_TWO = number(2)
_OUTER: dict[str, Callable[[Tree], Tree]] = {
    "log": lambda u: node("div", ONE, u),
    "exp": lambda u: function("exp", u),
    "sqrt": lambda u: node("div", ONE, node("mul", _TWO, function("sqrt", u))),
    "sin": lambda u: function("cos", u),
    "cos": lambda u: node("neg", function("sin", u)),
    "sinh": lambda u: function("cosh", u),
    "cosh": lambda u: function("sinh", u),
}


class NoDerivative(ArithmeticError):
    """The tree has a part whose derivative is not known."""


@dataclass
class Differentiator:
    """`varies` tells whether a name that is not the variable may depend on it, and `is_array` whether a tree is one."""

    variable: Tree
    direction: Tree
    varies: Callable[[Tree], bool]
    is_array: Callable[[Tree], bool]

    def of(self, tree: Tree) -> Tree:
        if tree == self.variable:
            return self.direction
        if self._is_constant(tree):
            return ZERO
        match tree.op:
            case "add" | "neg" | "transpose":
                return tree._replace(args=tuple(map(self.of, tree.args)))
            case "mul" | "inner" if not tree.label:
                return node("add", *(self._at(tree, k) for k in range(len(tree.args))))
            case "sum" if self._is_constant(tree.args[1]) and self.variable not in tree.variables:
                return self._at(tree, 2)
            case "derivative":
                return self.of(Differentiator(tree.args[0], ONE, self.varies, self.is_array).of(tree.args[1]))
        return self._of_number(tree)

    def _is_constant(self, tree: Tree) -> bool:
        names = (part for part in subtrees(tree) if part.op in SYMBOLS)
        return not any(name == self.variable or self.varies(name) for name in names)

    def _at(self, tree: Tree, k: int) -> Tree:
        """The tree with one argument differentiated."""
        return tree._replace(args=(*tree.args[:k], self.of(tree.args[k]), *tree.args[k + 1 :]))

    def _of_number(self, tree: Tree) -> Tree:
        if tree.op == "div" and not self.is_array(tree.args[1]):
            top, bottom = tree.args
            correction = node("div", node("mul", top, self.of(bottom)), node("pow", bottom, _TWO))
            return node("add", self._at(tree, 0), node("neg", correction))
        if tree.op == "pow" and tree.args[0].op == "norm" and tree.args[1] == _TWO:
            return self._of_square(tree.args[0])
        if tree.op == "pow" and not (tree.label or any(map(self.is_array, tree.args))):
            return self._of_power(tree)
        if tree.op == "function" and tree.label in _OUTER and not self.is_array(tree.args[0]):
            return node("mul", _OUTER[tree.label](tree.args[0]), self.of(tree.args[0]))
        if tree.op == "call" and tree.label == "(#)" and self._is_constant(tree.args[0]) and not self.varies(tree):
            return self._of_call(tree)
        raise NoDerivative

    def _of_square(self, norm: Tree) -> Tree:
        if norm.label != "2":
            raise NoDerivative
        return node("mul", _TWO, node("inner", norm.args[0], self.of(norm.args[0])))

    def _of_power(self, power: Tree) -> Tree:
        base, exponent = power.args
        if self._is_constant(exponent):
            lower = node("pow", base, node("add", exponent, node("neg", ONE)))
            return node("mul", exponent, lower, self.of(base))
        logarithm = exponent if base == Tree("constant", "e") else node("mul", exponent, function("log", base))
        return node("mul", power, self.of(logarithm))

    def _of_call(self, call: Tree) -> Tree:
        name, argument = call.args
        if self.is_array(call) or self.is_array(argument) or name.head not in (name.letter, name.letter + PRIME):
            raise NoDerivative
        head = name.letter + (PRIME if name.head == name.letter else "^{\\prime \\prime}")
        primed = name._replace(label=name.label.replace(name.head, head, 1), head=head)
        return node("mul", call._replace(args=(primed, argument)), self.of(argument))

"""Normal forms of derivatives and gradients."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from symgame.manuscript.formulas import trees
from symgame.manuscript.formulas.derivatives import Differentiator, NoDerivative
from symgame.manuscript.formulas.trees import Tree
from symgame.manuscript.problems import Shapes
from symgame.manuscript.reasoning import arrays, operators
from symgame.manuscript.reasoning.polynomials import Atom, Monomial, Poly, Shape, atom, total

Normalise = Callable[[Tree, Mapping[Tree, Poly]], Poly]  # a tree's normal form, with values for some more names
_DIRECTION = trees.bare("\\breve{d}")
_COLUMN = atom("name", "any direction", shape=Shape.COLUMN, is_fixed=True)


def derivative(tree: Tree, shapes: Shapes, normalise: Normalise, is_array: Callable[[Tree], bool]) -> Poly:
    """It raises `NoDerivative` unless the variable is a number, or for a gradient a column."""
    variable, body = tree.args
    is_gradient, hidden = tree.op == "gradient", dict(shapes.hidden)
    if (variable.key not in shapes.vectors) if is_gradient else (variable.key in shapes.arrays):
        raise NoDerivative

    def varies(name: Tree) -> bool:
        """An entry of the variable does, and so does a name that is defined from it. A matrix is no such entry."""
        is_entry = name.op == "name" and name.letter == variable.letter
        return is_entry or variable in hidden.get(name.key, ())

    body = _euclidean(body) if shapes.is_euclidean else body
    along = Differentiator(variable, _DIRECTION if is_gradient else trees.ONE, varies, is_array).of(body)
    if not is_gradient:
        return normalise(along, {})
    return _coefficient(arrays.as_number(normalise(along, {_DIRECTION: _COLUMN.poly})))


def _euclidean(tree: Tree) -> Tree:
    label = "2" if tree.op == "norm" and not tree.label else tree.label
    return tree._replace(label=label, args=tuple(map(_euclidean, tree.args)))


def _coefficient(slope: Poly) -> Poly:
    """The vector whose inner product with the direction is a given number."""
    terms = []
    for monomial, value in slope.terms.items():
        moving, steady = monomial.split(lambda part: _COLUMN in part.poly.all_atoms())
        if monomial.word or (part := moving.poly.only_atom) is None:
            raise NoDerivative
        terms.append((steady.poly * _of_atom(part)).scaled(value))
    return total(terms)


def _of_atom(part: Atom) -> Poly:
    if part.kind == "sum":
        at = operators.element(operators.domain_of(part), part.variables)
        return operators.summed("sum", at, _coefficient(operators.opened(part, at)))
    for moving, other in (part.args, part.args[::-1]) if part.kind == "inner" and not part.label else ():
        *matrices, last = next(iter(moving.terms)).word
        if last is _COLUMN:
            return arrays.times(arrays.transpose(Monomial((), tuple(matrices)).poly), other)
    raise NoDerivative

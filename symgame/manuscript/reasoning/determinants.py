"""Laws of determinants: of a product, and of a matrix with an update of rank one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

from symgame.manuscript.reasoning import arrays
from symgame.manuscript.reasoning.conditions import Condition, compared, equal, implies
from symgame.manuscript.reasoning.elementary import reciprocal
from symgame.manuscript.reasoning.polynomials import ONE, Atom, Poly, Shape
from symgame.manuscript.reasoning.rebuilding import logarithm

MOST_MATRICES = 5
_IDENTITY = arrays.IDENTITY.poly
DETERMINANT = "det of array"


def determinant_laws(atoms: Sequence[Atom]) -> Iterator[Condition]:
    """Only a matrix whose determinant is at hand is known to be square, and one whose inverse is to be regular."""
    known = {part.args[0]: part.poly for part in atoms if (part.kind, part.label) == ("function", DETERMINANT)}
    inverted = {inner.args[0] for part in atoms for inner in part.poly.all_atoms() if inner.kind == "inverse"}
    for matrix, value in known.items():
        others = [_of_product(matrix, known)]
        for rest, gain in _updates(matrix, inverted):
            others.append(known[rest] * (ONE + gain) if rest in known else ONE + gain if rest == _IDENTITY else None)
        for other in filter(None, others):
            yield equal(value, other)
            yield implies(compared("ne", value), equal(logarithm(value), logarithm(other)))


def _of_product(matrix: Poly, known: dict[Poly, Poly]) -> Poly | None:
    if matrix == _IDENTITY:
        return ONE
    for first, second in permutations(list(known)[:MOST_MATRICES], 2):
        if matrix not in (first, second) and arrays.times(first, second) == matrix:
            return known[first] * known[second]
    for other, value in known.items():
        if other != matrix and arrays.times(other, matrix) == _IDENTITY:
            return reciprocal(value)
    return None


def _updates(matrix: Poly, inverted: set[Poly]) -> Iterator[tuple[Poly, Poly]]:
    """Each way to write a matrix as `R + u v^T`, with `v^T R^-1 u`: the matrix determinant lemma."""
    for monomial, value in matrix.terms.items():
        term = monomial.poly.scaled(value)
        rest, shapes = matrix - term, [part.shape for part in monomial.word]
        is_rank_one = any(pair == (Shape.COLUMN, Shape.ROW) for pair in pairwise(shapes))
        if is_rank_one and (rest in inverted or rest == _IDENTITY):
            yield rest, arrays.trace(arrays.times(arrays.inverse(rest), term))

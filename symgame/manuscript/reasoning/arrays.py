"""Normal forms of transposes, inverses, inner products, traces and norms."""

from __future__ import annotations

from fractions import Fraction

from symgame.manuscript.reasoning.elementary import absolute_power, reciprocal
from symgame.manuscript.reasoning.operators import LINEAR, domain_of, element, opened, summed
from symgame.manuscript.reasoning.polynomials import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Shape,
    atom,
    remembered,
    shape_of,
    total,
    word_shape,
)

IDENTITY = atom("identity", shape=Shape.MATRIX)
COMPLEX = "complex"  # in the label of an inner product that is not symmetric
_TRANSPOSED = {Shape.COLUMN: Shape.ROW, Shape.ROW: Shape.COLUMN, Shape.MATRIX: Shape.MATRIX}

Word = tuple[Atom, ...]


def _poly(word: Word) -> Poly:
    return Monomial((), word).poly


def times(left: Poly, right: Poly) -> Poly:
    """A product, in which a row times a column becomes a number and a matrix cancels its inverse."""
    plain = left * right
    if not (left.has_words and right.has_words):
        return plain
    return total((Monomial(m.factors).poly * _contracted(m.word)).scaled(value) for m, value in plain.terms.items())


def _contracted(word: Word) -> Poly:
    if len(word) > 1 and IDENTITY in word:
        return _contracted(tuple(part for part in word if part is not IDENTITY) or (IDENTITY,))
    for k, (a, b) in enumerate(zip(word, word[1:])):
        if _cancels(a, b):
            return _contracted((*word[:k], IDENTITY, *word[k + 2 :]))
        if a.kind == "root" and (pair := _after_root(a, b)):
            return times(times(_poly(word[:k]), pair), _poly(word[k + 2 :]))
    if (shorter := _beside_inverse_of_sum(word)) is not None:
        return shorter
    row = None
    for k, part in enumerate(word):
        if part.shape is Shape.COLUMN and row is not None:
            number = inner(_transposed_atom(word[row]), _poly(word[row + 1 : k + 1]))
            return number * _contracted(word[:row] + word[k + 1 :])
        row = k if part.shape is Shape.ROW else row
    return _poly(word)


def _beside_inverse_of_sum(word: Word) -> Poly | None:
    """Beside `(L + R)^-1`, the longest word L of the sum is rewritten: `(L + R)^-1 L` is `I - (L + R)^-1 R`."""
    for k, part in enumerate(word):
        if part.kind != "inverse" or not word[1:] or (split := _longest_word(part.args[0])) is None:
            continue
        longest, rest, scale = split
        if word[k + 1 : k + 1 + len(longest)] == longest:
            before, middle, after = word[:k], times(part.poly, rest), word[k + 1 + len(longest) :]
        elif k >= len(longest) and word[k - len(longest) : k] == longest:
            before, middle, after = word[: k - len(longest)], times(rest, part.poly), word[k + 1 :]
        else:
            continue
        return times(times(_poly(before), (IDENTITY.poly - middle).scaled(scale)), _poly(after))
    return None


def _longest_word(matrix: Poly) -> tuple[Word, Poly, Fraction] | None:
    """The last word of a sum in order, if it has a numeral for a coefficient; the rest, and that numeral's inverse."""
    if len(matrix.terms) < 2 or not all(monomial.word for monomial in matrix.terms):
        return None
    last = max(matrix.terms, key=lambda m: (len(m.word), IDENTITY not in m.word, not m.factors, m.order))
    if last.factors or IDENTITY in last.word or sum(m.word == last.word for m in matrix.terms) > 1:
        return None
    return last.word, matrix - last.poly.scaled(matrix.terms[last]), 1 / Fraction(matrix.terms[last])


def _inverts(a: Atom, b: Atom) -> bool:
    return a.kind == "inverse" and a.args[0] == b.poly


def _after_root(root: Atom, other: Atom) -> Poly | None:
    """A root times itself is its matrix. It stands after that matrix and its inverse, with which it commutes."""
    if other is root:
        return root.args[0]
    commutes = other.poly == root.args[0] or (other.kind == "inverse" and other.args == root.args)
    return _poly((other, root)) if commutes else None


def square_root(matrix: Poly) -> Poly | None:
    """The semidefinite root of a symmetric matrix. None for any other array, whose root may be entrywise."""
    _, common, primitive = matrix.factored()
    if shape_of(matrix) is not Shape.MATRIX or matrix != primitive or common.factors or transpose(matrix) != matrix:
        return None
    return atom("root", "", (matrix,), Shape.MATRIX, is_symmetric=True).poly


def inverse(poly: Poly) -> Poly:
    coefficient, common, primitive = poly.factored()
    single = primitive.only_atom
    if single and single.kind in ("inverse", "identity"):
        matrix = single.args[0] if single.args else primitive
    elif single and single.kind == "root":
        matrix = times(inverse(single.args[0]), primitive)
    else:
        matrix = atom("inverse", "", (primitive,), Shape.MATRIX).poly
    return reciprocal(common.poly.scaled(coefficient)) * matrix


def transpose(poly: Poly) -> Poly:
    parts = []
    for monomial, value in poly.terms.items():
        result = Monomial(monomial.factors).poly
        for part in reversed(monomial.word):
            result = times(result, _transposed_atom(part))
        parts.append(result.scaled(value))
    return total(parts)


def _transposed_atom(part: Atom) -> Poly:
    if part.is_symmetric:
        return part.poly
    if part.kind in ("transpose", "identity"):
        return part.args[0] if part.args else part.poly
    if part.kind == "inverse":
        return inverse(transpose(part.args[0]))
    if part.kind in LINEAR:
        at = element(domain_of(part), part.variables)
        return summed(part.kind, at, transpose(opened(part, at)))
    return atom("transpose", "", (part.poly,), _TRANSPOSED[part.shape]).poly


def as_array(poly: Poly) -> Poly:
    """Where a vector is due, a term that was read as a number is one after all. Nothing more is known of it."""
    return total(
        (monomial.poly if monomial.word else atom("boxed", "", (monomial.poly,), Shape.COLUMN).poly).scaled(value)
        for monomial, value in poly.terms.items()
    )


def as_number(poly: Poly) -> Poly:
    """Where a number is due, `X^T y` is an inner product, though X was not known to be a vector."""

    def number(monomial: Monomial) -> Poly:
        word = monomial.word
        has_vector = bool(word) and (word[0].shape is Shape.ROW or word[-1].shape is Shape.COLUMN)
        if len(word) < 2 or word[0].kind != "transpose" or word[-1].kind == "transpose" or not has_vector:
            return monomial.poly
        return Monomial(monomial.factors).poly * inner(word[0].args[0], _poly(word[1:]))

    return total(number(m).scaled(value) for m, value in poly.terms.items()) if poly.has_words else poly


@remembered
def inner(left: Poly, right: Poly, label: str = "", subscript: tuple[Poly, ...] = ()) -> Poly:
    """An inner product, by linearity in each place."""
    pairs = [(a, x, b, y) for a, x in as_array(left).terms.items() for b, y in as_array(right).terms.items()]
    return total(
        (Monomial(a.factors).poly * Monomial(b.factors).poly * _of_words(a.word, b.word, label, subscript)).scaled(
            x * y
        )
        for a, x, b, y in pairs
    )


@remembered
def _of_words(left: Word, right: Word, label: str, subscript: tuple[Poly, ...]) -> Poly:
    taken = frozenset[Atom]().union(*(part.variables for part in (*left, *right)), *(p.variables for p in subscript))
    for word, is_left in ((left, True), (right, False)):
        if word[-1].kind in LINEAR:
            at = element(domain_of(word[-1]), taken)
            term = _poly(word[:-1]) * opened(word[-1], at)
            sides = (term, _poly(right)) if is_left else (_poly(left), term)
            return summed(word[-1].kind, at, inner(*sides, label, subscript))
    if not label and word_shape(left) is word_shape(right) is Shape.MATRIX:
        return trace(times(transpose(_poly(left)), _poly(right)))
    pairs = [(_poly(left), _poly(right))]
    if COMPLEX not in label:
        pairs = _symmetric_forms(left, right, moves_matrices=not label)
    args = min(pairs, key=lambda pair: (pair[0].order, pair[1].order))
    if len(args[1].terms) != 1 or args[1].leading() != 1 or len(next(iter(args[1].terms)).factors):
        return inner(*args, label, subscript)
    is_square = left == right and not label
    return atom("inner", label, (*args, *subscript), is_nonnegative=args[0] == args[1] and is_square).poly


def _symmetric_forms(left: Word, right: Word, moves_matrices: bool) -> list[tuple[Poly, Poly]]:
    """The ways to write a real inner product. Of two columns, all the matrices move to the second."""
    if not (moves_matrices and word_shape(left) is word_shape(right) is Shape.COLUMN):
        return [(_poly(left), _poly(right)), (_poly(right), _poly(left))]
    return [(_poly(a[-1:]), times(transpose(_poly(a[:-1])), _poly(b))) for a, b in ((left, right), (right, left))]


def trace(poly: Poly) -> Poly:
    """The trace is linear, and the same for every rotation of a word and of its transpose."""
    return total((Monomial(m.factors).poly * _trace_of(m.word)).scaled(v) for m, v in as_array(poly).terms.items())


def _trace_of(word: Word) -> Poly:
    row = next((k for k, part in enumerate(word) if k and part.shape is Shape.ROW), None)
    if row is not None:
        return times(_poly(word[row:]), _poly(word[:row]))
    for k, part in enumerate(word):
        if part.kind in LINEAR:
            at = element(domain_of(part), _poly(word).variables)
            return summed(part.kind, at, trace(times(times(_poly(word[:k]), opened(part, at)), _poly(word[k + 1 :]))))
    rotations = list(map(_poly, _rotations(word)))
    if _cancels(word[-1], word[0]):
        return trace(_poly(word[1:-1] or (IDENTITY,)))
    mirrored = [found for found in map(transpose, rotations) if len(found.terms) == 1 and found.leading() == 1]
    half = len(word) // 2
    is_square = any(transpose(_poly(turned[:half])) == _poly(turned[half:]) for turned in _rotations(word))
    return atom("trace", "", (min(rotations + mirrored, key=lambda found: found.order),), is_nonnegative=is_square).poly


def _cancels(a: Atom, b: Atom) -> bool:
    return _inverts(a, b) or _inverts(b, a)


def _rotations(word: Word) -> list[Word]:
    return [word[k:] + word[:k] for k in range(len(word))]


def _homogeneous(vector: Poly) -> tuple[Poly, Poly]:
    """The absolute value of a vector's common factor, and the vector without it."""
    coefficient, common, primitive = as_array(vector).factored()
    return absolute_power(common.poly.scaled(coefficient)), primitive


def squared_length(vector: Poly, weight: Poly | None = None) -> Poly:
    return inner(vector, vector if weight is None else times(weight, vector))


@remembered
def length(vector: Poly, weight: Poly | None = None) -> Poly:
    """The Euclidean or Frobenius norm, or the one that a matrix weights. Its square is expanded."""
    if not vector:
        return ZERO
    scale, primitive = _homogeneous(vector)
    args = (primitive,) if weight is None else (primitive, weight)
    return scale * atom("length", "", args, is_nonnegative=True, base=squared_length(*args), period=2).poly


@remembered
def norm(vector: Poly, label: str, subscript: tuple[Poly, ...] = ()) -> Poly:
    """Any other norm. It is homogeneous, unless its order is 0."""
    if not vector:
        return ZERO
    scale, primitive = (ONE, as_array(vector)) if label == "0" else _homogeneous(vector)
    return scale * atom("norm", label, (primitive, *subscript), is_nonnegative=True).poly

"""Laws of lengths, norms and absolute values: Cauchy-Schwarz, Hölder and the triangle inequality."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations, combinations_with_replacement, permutations, product
from operator import mul

from symgame.manuscript.reasoning import arrays, means, operators
from symgame.manuscript.reasoning.at_hand import AtHand
from symgame.manuscript.reasoning.conditions import (
    TRUE,
    Condition,
    all_of,
    at_most,
    compared,
    equal,
    implies,
    is_infinite,
)
from symgame.manuscript.reasoning.polynomials import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Shape,
    shape_of,
    total,
)
from symgame.manuscript.reasoning.ranges import overlap
from symgame.manuscript.reasoning.rebuilding import of_number, substituted

MOST_VECTORS, MOST_SIDES = 8, 3
_DUAL = {("", "*"), ("", "\\dagger")}
_DUAL_FOR_COLUMNS = {*_DUAL, ("1", "\\infty")}  # of matrices, these two are operator norms
_SUBMULTIPLICATIVE = ("", "2", "\\mathrm{op}", "o p", "\\text{ op }")


class SizeLaws(AtHand):
    def all(self) -> Iterator[Condition]:
        yield from self._lengths()
        yield from self._triangles()
        yield from self._norms()
        yield from self._squares_at_ends()
        yield from (implies(ordered, at_most(size.poly, bound)) for size, bound, ordered in self.sums_of_sizes())
        yield from self._squares_of_sums()

    def _vectors(self) -> list[tuple[Poly, ...]]:
        """The vectors whose lengths are at hand, each with its weight if it has one."""
        squares = [part.args[:1] for part in self.of_kind("inner") if part.is_nonnegative]
        found = [*self.written("length"), *(part.args for part in self.of_kind("length")), *squares]
        seen = {arrays.length(*args).atoms[-1]: args for args in found if args[0] and self._has_length(args)}
        return list(seen.values())[:MOST_VECTORS]

    def _has_length(self, args: tuple[Poly, ...]) -> bool:
        inners = [part for part in arrays.squared_length(*args).atoms if part.kind != "name"]
        return self.present.issuperset(inners) or not self.present.isdisjoint(_lengths_in(arrays.length(*args)))

    def _lengths(self) -> Iterator[Condition]:
        """A squared length is not negative, and Cauchy-Schwarz."""
        vectors = self._vectors()
        for args in vectors:
            yield at_most(ZERO, arrays.squared_length(*args))
        for (u, *u_weight), (v, *v_weight) in combinations(vectors, 2):
            if u_weight == v_weight:
                pairing = arrays.inner(u, arrays.times(u_weight[0], v) if u_weight else v)
            elif u_weight and v_weight and arrays.times(u_weight[0], v_weight[0]) == arrays.IDENTITY.poly:
                pairing = arrays.inner(u, v)
            else:
                continue
            if not u_weight and self._touches(pairing) or self.has(pairing):
                yield _bounded(pairing, arrays.length(u, *u_weight) * arrays.length(v, *v_weight))

    def _touches(self, pairing: Poly) -> bool:
        """Whether the inner products in a polynomial are at hand, in sight or inside the square of a length."""
        hidden = {part for length in self.of_kind("length") if length.base for part in length.base.atoms}
        return all(part in self.present or part in hidden for part in pairing.atoms if part.kind == "inner")

    def _triangles(self) -> Iterator[Condition]:
        """The triangle inequality, for each vector that is a combination of a few others under the same norm."""
        families: dict[object, dict[Poly, Poly]] = defaultdict(dict)
        for part in self.of_kind("length", "norm"):
            if part.kind == "length" or self._has_triangle(part):
                families[part.kind, part.label, part.args[1:]][part.args[0]] = part.poly
        for sizes in families.values():
            vectors = list(sizes)[:MOST_VECTORS]
            for vector in vectors:
                for sides in _decompositions(vector, [other for other in vectors if other != vector], MOST_SIDES):
                    yield at_most(sizes[vector], total(of_number("abs", scale) * sizes[v] for scale, v in sides))

    def _has_triangle(self, norm: Atom) -> bool:
        """An order that is 0, a fraction or a real letter may be below 1. A matrix or a space is no order."""
        if norm.args[1:]:
            return norm.args[1].has_words or self.normaliser.is_whole(norm.args[1]) == TRUE
        return norm.label != "0" and not any(mark in norm.label for mark in ("frac", "/", "."))

    def _is_finite(self, vector: Poly) -> bool:
        """Whether it is known to have finitely many entries. The norms of a function are ordered otherwise."""
        names = [part.label for monomial in vector.terms for part in monomial.word[-1:] if part.kind == "name"]
        return shape_of(vector) is Shape.COLUMN and not self.normaliser.shapes.finite.isdisjoint(names)

    def _usual_order(self, label: str, vector: Poly, size: Poly) -> Iterator[Condition]:
        """The maximum norm is at most the Euclidean one, and that is at most the sum norm."""
        if self._has_length((vector,)):
            yield at_most(arrays.length(vector), size) if label == "1" else at_most(size, arrays.length(vector))
        if label == "1" and self.has(largest := arrays.norm(vector, "\\infty")):
            yield at_most(largest, size)

    def _norms(self) -> Iterator[Condition]:
        """Hölder's inequality for dual pairs, the order of the usual norms, and the bound by an operator norm."""
        norms = {(part.label, part.args[1:], part.args[0]): part.poly for part in self.of_kind("norm")}
        for (label, subscript, vector), size in norms.items():
            if label in ("1", "\\infty") and not subscript and self._is_finite(vector):
                yield from self._usual_order(label, vector, size)
        for (a, x), (b, y) in permutations(norms.items(), 2):
            are_columns = shape_of(a[2]) is shape_of(b[2]) is Shape.COLUMN
            if (a[0], b[0]) in (_DUAL_FOR_COLUMNS if are_columns else _DUAL):
                yield _bounded(arrays.inner(a[2], b[2]), x * y)
        for (label, subscript, matrix), size in norms.items():
            if label in _SUBMULTIPLICATIVE and shape_of(matrix) is Shape.MATRIX and not subscript:
                yield from self._operator_bounds(matrix, size)
                yield from self._spectral_bounds(label, matrix, size) if label else ()
        for label in _SUBMULTIPLICATIVE if norms else ():
            yield from self._products(
                {x: size for (other, more, x), size in norms.items() if other == label and not more}
            )

    def _spectral_bounds(self, label: str, matrix: Poly, size: Poly) -> Iterator[Condition]:
        if self.has(frobenius := arrays.length(matrix)):
            yield at_most(size, frobenius)
        if self.has(transposed := arrays.norm(arrays.transpose(matrix), label)):
            yield equal(size, transposed)

    def _products(self, sizes: dict[Poly, Poly]) -> Iterator[Condition]:
        """An operator norm is submultiplicative, also in a product that ends in a vector."""
        matrices = {x: size for x, size in sizes.items() if shape_of(x) is Shape.MATRIX}
        ends = matrices | {args[0]: arrays.length(*args) for args in self._vectors() if not args[1:]}
        for count in (1, 2) if len(ends) <= MOST_VECTORS else ():
            for *factors, last in product(*[matrices] * count, ends):
                whole = reduce(arrays.times, (*factors, last))
                if whole in ends:
                    yield at_most(ends[whole], reduce(mul, (matrices[x] for x in factors), ends[last]))

    def _operator_bounds(self, matrix: Poly, size: Poly) -> Iterator[Condition]:
        for vector, *weight in self._vectors():
            if not weight and self._has_length((image := arrays.times(matrix, vector),)):
                yield at_most(arrays.length(image), size * arrays.length(vector))
            if not weight and self.has(form := arrays.inner(vector, arrays.times(matrix, vector))):
                yield _bounded(form, size * arrays.squared_length(vector))

    def _squares_at_ends(self) -> Iterator[Condition]:
        """A squared length that a telescoping sum leaves at an end of its range is not negative."""
        sums = [part for part in self.of_kind("sum") if operators.domain_of(part).kind == "range"]
        gaps = filter(None, (overlap(a, b) for a, b in combinations(sums, 2)))
        left_over = {part for gap in gaps for part in gap.atoms} - self.present
        for vector, *weight in list(self.normaliser.written["length"]) if left_over else ():
            for value in () if weight else _at_ends(vector, self.around):
                square = arrays.squared_length(value)
                if not left_over.isdisjoint(square.atoms):
                    yield at_most(ZERO, square)

    def sums_of_sizes(self) -> Iterator[tuple[Atom, Poly, Condition]]:
        """The size of a sum or a mean, the sum or the mean of the sizes, and when the first is at most the second."""
        for part in self.of_kind("abs", "length", "norm"):
            if part.kind == "norm" and not self._has_triangle(part):
                continue
            for binder, variable, body in self.as_one_binder(part.args[0], *operators.LINEAR, "expectation"):
                domain = operators.domain_of(binder)
                bound = means.applied(binder, variable, _size(part, body))
                ordered = at_most(*domain.args) if domain.kind == "interval" else all_of()
                if all(arg.is_fixed for arg in part.args[1:]) or binder.kind != "expectation":
                    yield part, bound, ordered

    def _squares_of_sums(self) -> Iterator[Condition]:
        """Jensen's inequality for the squared length of a sum or of an expectation."""
        for vector, *weight in self.written("length")[:MOST_VECTORS]:
            for binder, variable, body in () if weight else self.as_one_binder(vector, "sum", "expectation"):
                bound = means.applied(binder, variable, ONE) * means.applied(
                    binder, variable, arrays.squared_length(body)
                )
                if not self.present.isdisjoint(bound.atoms):
                    yield at_most(arrays.squared_length(vector), bound)


def _size(like: Atom, poly: Poly) -> Poly:
    if like.kind == "abs":
        return of_number("abs", poly)
    return (
        arrays.length(poly, *like.args[1:]) if like.kind == "length" else arrays.norm(poly, like.label, like.args[1:])
    )


def _at_ends(poly: Poly, around: tuple[Atom, ...]) -> list[Poly]:
    """The values of a summand at the finite ends of its range, if it has just one variable that is not open."""
    variables = [part for part in poly.variables if part not in around]
    if len(variables) != 1 or variables[0].kind != "element" or operators.domain_of(variables[0]).kind != "range":
        return []
    ends = operators.domain_of(variables[0]).args
    return [substituted(poly, {variables[0]: end}) for end in ends if not is_infinite(end)]


def _lengths_in(poly: Poly) -> list[Atom]:
    return [part for part in poly.atoms if part.kind == "length"]


def _bounded(value: Poly, bound: Poly) -> Condition:
    return all_of(at_most(value, bound), at_most(-value, bound))


def _decompositions(vector: Poly, others: list[Poly], most: int) -> Iterator[list[tuple[Poly, Poly]]]:
    """The ways to write a vector as a sum of multiples of others, found by cancelling one word at a time."""
    if not vector:
        yield []
    elif most:
        word = next(iter(vector.terms)).word
        for other in others:
            if pivot := _coefficient(other, word).value:
                scale = _coefficient(vector, word).scaled(Fraction(1) / pivot)
                remaining = [rest for rest in others if rest != other]
                for sides in _decompositions(vector - scale * other, remaining, most - 1):
                    yield [(scale, other), *sides]


def _coefficient(vector: Poly, word: tuple[Atom, ...]) -> Poly:
    return Poly(
        {Monomial(monomial.factors): value for monomial, value in vector.terms.items() if monomial.word == word}
    )


def _has_identity(matrix: Poly) -> bool:
    return arrays.IDENTITY in matrix.atoms


def of_columns(condition: Condition, columns: Sequence[Poly]) -> Iterator[Condition]:
    """What an equation between vectors, or a semidefinite order, says about inner products with some columns."""
    if condition.op == "psd":
        yield from (compared("ge", arrays.inner(column, arrays.times(condition.poly, column))) for column in columns)
    elif condition.op == "eq" and shape_of(condition.poly) is Shape.MATRIX and _has_identity(condition.poly):
        for u, v in combinations_with_replacement(columns, 2):
            yield compared("eq", arrays.inner(u, arrays.times(condition.poly, v)))
    elif condition.op == "eq" and shape_of(condition.poly) is Shape.COLUMN:
        own = [Monomial((), term.word).poly for term in condition.poly.terms if term.word[1:] and columns]
        yield from (compared("eq", arrays.inner(condition.poly, column)) for column in (*columns, *own[:MOST_SIDES]))

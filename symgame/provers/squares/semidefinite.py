"""Sums of squares from a semidefinite programme. Clarabel proposes Gram matrices, which are rounded to exact ones.

Where an inequality is tight, every Gram matrix is singular, and rounding would make it indefinite. So the bases are
first cut down to a face of the cone on which a definite one exists (facial reduction): exactly at the points of
equality that have small whole coordinates, and then by the kernels of the solver's own answers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from math import comb, prod
from types import SimpleNamespace

import numpy as np
from flint import fmpq, fmpq_mat

from symgame.core.records import record
from symgame.evaluation.numbers import Array
from symgame.kernel.polynomials import NONNEGATIVE, NOUGHT, Polynomial, sign_of, variables
from symgame.kernel.squares import Combination, Constraint, System
from symgame.tactics import Context

MOST_UNKNOWNS, MOST_EQUATIONS, MOST_POINTS, MOST_REDUCTIONS = 1800, 500, 700, 5
DEFINITE, INFEASIBLE = 1e-7, -1e-6  # bounds on the least eigenvalue, where the target's largest coefficient is 1
GRIDS = (2**4, 2**10, 2**18, 2**30)  # the denominators to which an answer is rounded, in turn

Square = tuple[Polynomial, tuple[Polynomial, ...]]


@record
class Block:
    """A product of nonnegative factors, times a sum of squares of combinations of the basis."""

    factors: tuple[Polynomial, ...]
    basis: list[Polynomial]

    @property
    def places(self) -> list[tuple[int, int]]:
        """The upper triangle of the Gram matrix, in Clarabel's order."""
        return [(i, j) for j in range(len(self.basis)) for i in range(j + 1)]

    def columns(self) -> list[Polynomial]:
        weight = prod(self.factors)
        return [self.basis[i] * self.basis[j] * weight * (1 if i == j else 2) for i, j in self.places]

    def orthogonal_to(self, vectors: Sequence[Sequence[fmpq]]) -> Block:
        """The block whose Gram matrices have these vectors in their kernel."""
        if not vectors:
            return self
        rows = _echelon(fmpq_mat(vectors))
        free = [j for j in range(len(self.basis)) if j not in rows]
        basis = [self.basis[j] - sum(row[j] * self.basis[pivot] for pivot, row in rows.items()) for j in free]
        return Block(self.factors, [p / max(map(abs, p.coeffs())) for p in basis])


def _echelon(matrix: fmpq_mat) -> dict[int, list[fmpq]]:
    """The rows of the reduced echelon form, by their pivots."""
    reduced, rank = matrix.rref()
    return {next(j for j, c in enumerate(row) if c): row for row in reduced.tolist()[:rank]}


def sum_of_squares(
    system: System, constraints: Sequence[Constraint], multiplier: Polynomial, context: Context
) -> Combination | None:
    """The target times the multiplier, as squares times nonnegative variables and constraints."""
    target = system.target * multiplier
    used, degree = variables(target, *(p for p, _ in constraints)), int(target.total_degree())
    if comb(degree + len(used) - 1, degree) > MOST_EQUATIONS:
        return None
    letters, scale = [system.letters[k] for k in used], max(map(abs, target.coeffs()))
    zeros = list(_zeros(system, constraints, used))
    blocks = [_vanishing(block, zeros) for block in _blocks(system, constraints, used, degree)]
    equations = [p for p, signs in constraints if signs == NOUGHT]
    multiples = [(p, m) for p in equations for m in _monomials(letters, degree - p.total_degree())]
    context.spend(3)
    if (found := _on_a_face(target / scale, blocks, [p * m for p, m in multiples], context)) is None:
        return None
    squares, weights = found
    ideal = tuple((p, m * weight) for (p, m), weight in zip(multiples, weights))
    return Combination(multiplier / scale, tuple(squares), ideal)


def _on_a_face(
    target: Polynomial, blocks: list[Block], free: list[Polynomial], context: Context
) -> tuple[list[Square], list[fmpq]] | None:
    """Solve on ever smaller faces, until an answer can be rounded."""
    for _ in range(MOST_REDUCTIONS):
        blocks = [block for block in blocks if block.basis]
        if not 0 < len(free) + sum(len(block.places) for block in blocks) <= MOST_UNKNOWNS:
            return None
        programme = Programme(target, blocks, free, context)
        least, values = programme.solve()
        if least < INFEASIBLE:
            return None
        if rounded := programme.rounded(values, GRIDS if least > DEFINITE else GRIDS[:1]):
            return rounded
        if (face := programme.face(values)) is None:
            return None
        blocks = face
    return None


def _monomials(letters: list[Polynomial], degree: int) -> list[Polynomial]:
    one = letters[0] ** 0
    return [prod(chosen, start=one) for chosen in combinations_with_replacement(letters, degree)] if degree >= 0 else []


def _blocks(system: System, constraints: Sequence[Constraint], used: list[int], degree: int) -> Iterator[Block]:
    """A block for each product of distinct nonnegative variables and at most two inequalities."""
    letters = [system.letters[k] for k in used]
    signed = [system.letters[k] for k in used if system.signs[k] <= NONNEGATIVE]
    inequalities = [p for p, signs in constraints if signs != NOUGHT]
    for first, second in product(_subsets(signed, len(signed)), _subsets(inequalities, 2)):
        left = degree - sum(int(p.total_degree()) for p in first + second)
        if left >= 0 and left % 2 == 0:
            yield Block(first + second, _monomials(letters, left // 2))


def _subsets(items: list[Polynomial], most: int) -> list[tuple[Polynomial, ...]]:
    return [chosen for size in range(most + 1) for chosen in combinations(items, size)]


def _zeros(system: System, constraints: Sequence[Constraint], used: list[int]) -> Iterator[list[int]]:
    """The points of equality with small whole coordinates, in the closure of the domain."""
    ranges: list[range] = []
    for size in (4, 3, 2, 1):
        ranges = [range(-size if -1 in signs else 0, size + 1) for signs in system.signs]
        ranges = [values if k in used else range(1) for k, values in enumerate(ranges)]
        if prod(map(len, ranges)) <= MOST_POINTS:
            break
    else:
        return
    for point in product(*ranges):
        if not system.target(*point) and all(sign_of(p(*point)) <= signs | NOUGHT for p, signs in constraints):
            yield list(point)


def _vanishing(block: Block, zeros: list[list[int]]) -> Block:
    """Each square is zero at each point of equality where its factors are not."""
    points = [point for point in zeros if all(factor(*point) for factor in block.factors)]
    return block.orthogonal_to([[p(*point) for p in block.basis] for point in points])


class Programme:
    """Gram matrices for the blocks, and weights for the free polynomials, that add up to the target."""

    def __init__(self, target: Polynomial, blocks: list[Block], free: list[Polynomial], context: Context) -> None:
        self.blocks, self.context, self._free = blocks, context, len(free)
        columns = [*free, *(column for block in blocks for column in block.columns()), target]
        rows: dict[tuple[int, ...], int] = {}
        self._entries = [
            (rows.setdefault(powers, len(rows)), j, c) for j, p in enumerate(columns) for powers, c in p.terms()
        ]
        self._height, self._width = len(rows), len(columns) - 1
        context.spend(1 + len(self._entries) / 150)

    def solve(self) -> tuple[float, Array]:
        """The greatest least eigenvalue up to 1, and the unknowns that attain it."""
        import clarabel

        sizes = [len(block.places) for block in self.blocks]
        self.context.spend(2 + self._width / 15 + sum((size + self._height) * size**2 for size in sizes) / 300_000)
        cones = [clarabel.ZeroConeT(self._height), clarabel.NonnegativeConeT(1)]
        cones += [clarabel.PSDTriangleConeT(len(block.basis)) for block in self.blocks]
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 40, 1
        settings.chordal_decomposition_enable = False
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
        settings.static_regularization_constant = 1e-7  # the equations are seldom independent
        matrix, bounds = self._conic_form()
        objective = np.append(np.zeros(self._width), -1)
        quadratic = _by_columns([], (len(objective), len(objective)))
        answer = clarabel.DefaultSolver(quadratic, objective, matrix, bounds, cones, settings).solve()
        x = np.array(answer.x)
        is_solved = "Infeasible" not in str(answer.status) and answer.r_prim < 1e-4 and np.isfinite(x).all()
        return (float(x[-1]) if is_solved else -np.inf), x[:-1]

    def _conic_form(self) -> tuple[SimpleNamespace, Array]:
        """The rows are the coefficients, the cap on the least eigenvalue, and the Gram matrices less that."""
        height, least = self._height, self._width
        places = [place for block in self.blocks for place in block.places]
        bounds = np.zeros(height + 1 + len(places))
        bounds[height] = 1
        entries = [(height, least, 1.0)]
        for i, j, c in self._entries:
            if j == self._width:
                bounds[i] = float(c)
            else:
                entries.append((i, j, float(c)))
        for k, (i, j) in enumerate(places):
            entries.append((height + 1 + k, self._free + k, -1.0 if i == j else -(2**0.5)))
            if i == j:
                entries.append((height + 1 + k, least, 1.0))
        return _by_columns(entries, (len(bounds), least + 1)), bounds

    def _grams(self, values: Array) -> Iterator[tuple[Block, Array]]:
        start = self._free
        for block in self.blocks:
            gram = np.zeros((len(block.basis),) * 2, values.dtype)
            for k, (i, j) in enumerate(block.places, start):
                gram[i, j] = gram[j, i] = values[k]
            start += len(block.places)
            yield block, gram

    def rounded(self, values: Array, grids: Sequence[int]) -> tuple[list[Square], list[fmpq]] | None:
        """Exact squares and weights near these values: the free unknowns are rounded, and the others solved for."""
        self.context.spend(1 + self._height * self._width / 2500)
        matrix = fmpq_mat(self._height, self._width + 1)
        for i, j, c in self._entries:
            matrix[i, j] = c
        rows = _echelon(matrix)
        if self._width in rows or not rows:
            return None
        reduced = fmpq_mat(list(rows.values()))
        for grid in grids:
            exact = [fmpq(0 if j in rows else round(x * grid), grid) for j, x in enumerate(values)]
            for pivot, residual in zip(rows, (reduced * fmpq_mat(self._width + 1, 1, [*exact, -1])).entries()):
                exact[pivot] = -residual
            if (squares := self._squares(np.array(exact, object))) is not None:
                return squares, exact[: self._free]
        return None

    def _squares(self, exact: Array) -> list[Square] | None:
        """The squares of an LDL' factorisation of each Gram matrix, if all are positive semidefinite."""
        squares = []
        for block, gram in self._grams(exact):
            self.context.spend(len(gram) ** 3 / 1500)
            for k in range(len(gram)):
                pivot, row = gram[k, k], gram[k, k:].copy()
                if pivot < 0 or (pivot == 0 and any(row)):
                    return None
                if pivot:
                    root = sum((c / pivot * p for c, p in zip(row[1:], block.basis[k + 1 :])), block.basis[k])
                    squares.append((root, (root.context().constant(pivot), *block.factors)))
                    gram[k:, k:] -= np.outer(row, row / pivot)
        return squares

    def face(self, values: Array) -> list[Block] | None:
        """The blocks without the kernels of these Gram matrices, as far as those are near simple rational spaces."""
        spectra = [np.linalg.eigh(gram) for _, gram in self._grams(values)]
        if not spectra:
            return None
        threshold = _widest_gap(np.concatenate([eigenvalues for eigenvalues, _ in spectra]))
        kernels = [_rational_span(vectors[:, eigenvalues < threshold].T) for eigenvalues, vectors in spectra]
        return [block.orthogonal_to(kernel) for block, kernel in zip(self.blocks, kernels)] if any(kernels) else None


def _by_columns(entries: list[tuple[int, int, float]], shape: tuple[int, int]) -> SimpleNamespace:
    """A sparse matrix with the fields that Clarabel reads, which spares the import of SciPy."""
    entries = sorted(entries, key=lambda entry: (entry[1], entry[0]))
    starts = np.searchsorted([j for _, j, _ in entries], np.arange(shape[1] + 1)).tolist()
    lists = {"data": [c for _, _, c in entries], "indices": [i for i, _, _ in entries], "indptr": starts}
    return SimpleNamespace(shape=shape, has_canonical_format=True, **lists)


def _widest_gap(eigenvalues: Array) -> float:
    """A level that parts the eigenvalues that seem to be zero from the others."""
    levels = np.sort(np.clip(np.append(eigenvalues, [0, 1]), 1e-9, 1e-2))
    k = int(np.argmax(levels[1:] / levels[:-1]))
    return float(np.sqrt(levels[k] * levels[k + 1]))


def _rational_span(vectors: Array) -> list[list[fmpq]]:
    """Those rows of an echelon form of the vectors whose entries are all near simple fractions."""
    rows = vectors.copy()
    for k in range(len(rows)):
        i, j = divmod(int(np.abs(rows[k:]).argmax()), rows.shape[1])
        rows[[k, k + i]] = rows[[k + i, k]]
        pivot = rows[k] / rows[k, j]
        rows -= np.outer(rows[:, j], pivot)
        rows[k] = pivot
    return [simple for row in rows if (simple := _simple(row))]


def _simple(row: Array) -> list[fmpq] | None:
    for largest, tolerance in ((12, 2e-3), (100, 5e-5), (2000, 2e-7)):
        near = [Fraction(x).limit_denominator(largest) for x in row]
        if all(abs(x - float(c)) < tolerance for x, c in zip(row, near)):
            return [fmpq(c.numerator, c.denominator) for c in near]
    return None

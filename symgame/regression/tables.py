"""Users' arrays, checked once and kept without loss."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from numbers import Rational
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq, fmpz

from symgame.errors import InputError, ShapeError
from symgame.regression.arithmetic import Arithmetic, Data, Exact, Number, each, exact_product, log2

if TYPE_CHECKING:
    import mpmath

CHUNK = 4096  # rows handled at a time, so that no temporary is as large as the data
MAX_EXPONENT = 10**6  # of 2, in one entry
MAX_INFLATION = 1e3  # of A[i,i]·inv(A)[i,i], in a matrix that float64 inverts without care
Index = slice | list[int] | np.ndarray | None


def chunks(count: int, size: int = CHUNK) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def easy_inverse(A: np.ndarray) -> np.ndarray | None:
    """The inverse of a symmetric float matrix that is clearly positive definite, or else None."""
    if not (A.size and A.diagonal().min() > 1e-200 and abs(A).max() < 1e200):
        return None
    try:
        root = np.linalg.inv(np.linalg.cholesky(A, upper=True))  # LU has no rows to exchange in an upper triangle
    except np.linalg.LinAlgError:
        return None
    inverse = float_gram(root.T)
    return inverse if (A.diagonal() * inverse.diagonal()).max() < MAX_INFLATION else None


def float_gram(X: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return X.T @ X


@dataclass(frozen=True)
class Table:
    """A matrix or vector of float64, or else of exact numbers. `precision` is the bits that rounding has left right."""

    entries: np.ndarray
    precision: float
    names: tuple[object, ...] = ()  # of the columns of a data frame

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: Index | tuple[Index, Index]) -> Table:
        return Table(self.entries[index], self.precision, () if isinstance(index, tuple) else self.names)

    @property
    def width(self) -> int:
        return self.entries.shape[1]

    @property
    def is_float(self) -> bool:
        return self.entries.dtype != object

    def parts(self) -> Iterator[Table]:
        return (self[rows] for rows in chunks(len(self)))

    def exact(self) -> np.ndarray:
        return each(lambda x: fmpq(*x.as_integer_ratio()), self.entries) if self.is_float else self.entries

    @cached_property
    def floats(self) -> np.ndarray:
        """Rounded; NaN stands for an entry beyond the range of float64."""
        if self.is_float:
            return self.entries
        return each(lambda x: float(x) if x == 0 or abs(log2(x)) < 1000 else math.nan, self.entries).astype(float)

    def sizes(self) -> np.ndarray:
        """log₂ of each entry's size, and −∞ for a zero."""
        if not self.is_float:
            return each(log2, self.entries).astype(float)
        with np.errstate(divide="ignore"):
            return np.log2(abs(self.entries))

    @cached_property
    def gram(self) -> np.ndarray:
        """X'X, exactly."""
        total = np.full((self.width, self.width), fmpq(0))
        for part in self.parts():
            X = part.entries
            if self.is_float and abs(X).max() < 2**20 and not (X % 1).any():
                total += Table(X.T @ X, math.inf).exact()
            else:
                X = part.exact()
                total += exact_product(X.T, X)
        return total

    @cached_property
    def easy_gram_inverse(self) -> np.ndarray | None:
        """inv(X'X) in floats, if the columns are plainly independent."""
        return easy_inverse(float_gram(self.floats))

    def above(self, other: Table) -> Table:
        both = [table.entries if self.is_float and other.is_float else table.exact() for table in (self, other)]
        return Table(np.vstack(both), min(self.precision, other.precision))


def read_matrix(value: Data, name: str, numbers: Arithmetic) -> Table:
    array = _as_array(value, name)
    if array.ndim != 2 or array.shape[1] == 0:
        hint = "; for one dimension, write a column such as [[1], [2]]" if array.ndim == 1 else ""
        raise ShapeError(f"{name} must be a matrix with rows of one length, not of shape {array.shape}{hint}")
    return replace(_read(array, name, numbers), names=tuple(getattr(value, "columns", ())))


def read_vector(value: Data, name: str, length: int, numbers: Arithmetic, repeat: bool = False) -> Table:
    """A list, a row or a column. With `repeat`, one number stands for all."""
    array = _as_array(value, name)
    if array.ndim == 0 and (repeat or length == 1):
        return _read(array.reshape(1), name, numbers)[np.zeros(length, int)]
    if array.shape not in ((length,), (length, 1), (1, length)):
        raise ShapeError(f"{name} must hold {length} number{'s' * (length != 1)}, but its shape is {array.shape}")
    return _read(array.reshape(length), name, numbers)


def _as_array(value: Any, name: str) -> np.ndarray:
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries")
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    mpmath = sys.modules.get("mpmath")  # none of its matrices can exist before it is loaded
    if mpmath and isinstance(value, mpmath.matrix) or getattr(value, "is_Matrix", False) and hasattr(value, "tolist"):
        return np.array(value.tolist(), object).reshape(value.rows, value.cols)
    try:
        return np.asarray(value) if hasattr(value, "__array__") else np.array(value, object)
    except ValueError:
        raise ShapeError(f"the rows of {name} differ in shape") from None


def _read(array: np.ndarray, name: str, numbers: Arithmetic) -> Table:
    kind = array.dtype.kind
    if kind == "f" and array.itemsize <= 8:
        return _finite(Table(array.astype(float, order="C"), np.finfo(array.dtype).nmant + 1), name)
    if kind in "biu" and int(array.min(initial=0)) > -(2**53) and int(array.max(initial=0)) < 2**53:
        return Table(array.astype(float, order="C"), math.inf)
    if kind not in "fiuO":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    values = list(array.flat)
    kinds = set(map(type, values))
    if kinds <= {float, np.float64, bool, np.bool_, int} and _fit_float64(values, kinds):
        return _finite(Table(array.astype(float), math.inf if kinds.isdisjoint((float, np.float64)) else 53), name)
    return _read_objects(values, array.shape, name, numbers)


def _fit_float64(values: list[object], kinds: set[type]) -> bool:
    return int not in kinds or all(abs(x) < 2**53 for x in values if type(x) is int)


def _finite(table: Table, name: str) -> Table:
    if not np.isfinite(table.entries).all():
        index = np.argwhere(~np.isfinite(table.entries))[0]
        raise InputError(f"{name}{index.tolist()} is {table.entries[tuple(index)]}, but must be a finite real number")
    return table


def _read_objects(values: list[Number], shape: tuple[int, ...], name: str, numbers: Arithmetic) -> Table:
    """Irrational entries are rounded so finely that neither the digits asked for nor the data's range can show it."""
    import mpmath

    widest = max((x._mpf_[3] for x in values if isinstance(x, mpmath.mpf)), default=0)

    def read_all(bits: int) -> list[tuple[Number, float]]:
        read = [_read_number(x, numbers, bits, max(widest, mpmath.mp.prec)) for x in values]
        if None in read:
            place = read.index(None)
            index = [int(i) for i in np.unravel_index(place, shape)]
            raise InputError(f"{name}{index} is {values[place]!r}, but must be a finite real number")
        return [pair for pair in read if pair]

    bits = 2 * numbers.bits + 1000
    read = read_all(bits)
    if any(precision == bits for _, precision in read):
        read = read_all(bits + 4 * int(max((abs(log2(x)) for x, _ in read if x != 0), default=0)))
    entries = np.fromiter((x for x, _ in read), object).reshape(shape)
    return Table(entries, min(precision for _, precision in read))


def _read_number(x: Number, numbers: Arithmetic, bits: int, mpf_bits: int) -> tuple[Number, float] | None:
    """Its exact value and its precision, or None if it is no finite real number."""
    if isinstance(x, np.bool_):
        return fmpq(int(x)), math.inf
    if isinstance(x, Rational | fmpq | fmpz):
        return fmpq(int(x.numerator), int(x.denominator)), math.inf
    if isinstance(x, float | np.floating):
        number: Any = x
        return (fmpq(*number.as_integer_ratio()), np.finfo(type(x)).nmant + 1) if np.isfinite(x) else None
    if isinstance(x, Decimal):
        return (fmpq(*x.as_integer_ratio()), math.inf) if x.is_finite() and abs(x.adjusted()) < MAX_EXPONENT else None
    import mpmath

    if isinstance(x, mpmath.mpf):
        return (_binary(x), mpf_bits) if mpmath.isfinite(x) else None
    if not getattr(x, "is_number", False):
        return None
    import sympy

    rounded = x if x.is_Float else x.evalf(bits // 3, maxn=bits)
    if not (rounded.is_Float or rounded.is_zero):
        return None
    if floats := x.atoms(sympy.Float):
        bits = min(number._prec for number in floats)
    elif isinstance(numbers, Exact):
        return numbers.tower.from_sympy(x), math.inf
    # SymPy returns a zero in disguise as a number without one right digit.
    return (fmpq(0) if rounded.is_zero or rounded._prec < 2 else _binary(rounded)), bits


def _binary(x: mpmath.mpf) -> fmpq:
    negative, mantissa, exponent, _ = x._mpf_
    if abs(exponent) > MAX_EXPONENT:
        raise InputError(f"entries must lie between 2^-{MAX_EXPONENT} and 2^{MAX_EXPONENT} in size, or be 0")
    return (-1) ** negative * int(mantissa) * fmpq(2) ** int(exponent)

"""Products of scalars and matrices, taken apart into their factors. Nothing here is about chance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce

from symgame.core.commutative import factors, is_reciprocal, product, summands
from symgame.core.records import record
from symgame.core.terms import ONE, ZERO, Term, apply, le, num, rebuild, times
from symgame.kernel.means.places import is_counted, key

Chain = tuple[Term, ...]
"""Matrices that are multiplied in order, or one scalar."""

HIGHEST_POWER = 8
TWO = num(2)


@record
class Product:
    """A rational, times chains whose values are scalars, times at most one chain whose value is a matrix."""

    coefficient: Fraction = Fraction(1)
    scalars: tuple[Chain, ...] = ()
    matrix: Chain = ()

    def __mul__(self, other: Product) -> Product:
        scalars, matrix = [*self.scalars, *other.scalars], list(self.matrix)
        for factor in other.matrix:
            matrix.append(factor)
            starts = [k for k, earlier in enumerate(matrix) if earlier.shape[0] is ONE]
            if starts and factor.shape[1] is ONE:
                scalars.append(tuple(matrix[starts[-1] :]))
                del matrix[starts[-1] :]
        return Product(self.coefficient * other.coefficient, tuple(scalars), tuple(matrix))

    @property
    def chains(self) -> tuple[Chain, ...]:
        return (*self.scalars, self.matrix) if self.matrix else self.scalars

    def cancelled(self, is_nonzero: Callable[[Term], bool]) -> Product:
        """The product without each pair of a scalar that is not 0 and its reciprocal."""
        scalars = list(self.scalars)
        for factor, *_ in self.scalars:
            if is_reciprocal(factor) and (factor.denominator,) in scalars and is_nonzero(factor.denominator):
                scalars.remove((factor,))
                scalars.remove((factor.denominator,))
        return Product(self.coefficient, tuple(scalars), self.matrix)

    def replacing(self, chain: int, position: int, factor: Term) -> Term:
        """The product, with another factor at one position of one of its `chains`."""
        chains = [list(own) for own in self.chains]
        chains[chain][position] = factor
        return reduce(times, map(joined, chains), num(self.coefficient))

    @property
    def term(self) -> Term:
        """The product in a standard order, with equal factors as powers. An indicator is its own square."""
        if not self.coefficient and not self.matrix:
            return ZERO
        spelled = {key(own): own for own in (joined(oriented(chain)) for chain in self.scalars)}
        counts = Counter(key(joined(oriented(chain))) for chain in self.scalars)
        powers = [_power(spelled[own], counts[own]) for own in sorted(counts, key=lambda own: own.order)]
        scalar = product(self.coefficient, powers)
        if not self.matrix:
            return scalar
        return joined(self.matrix) if scalar is ONE else scalar * joined(self.matrix)


def _power(base: Term, exponent: int) -> Term:
    if base.op == "abs" and exponent % 2 == 0:
        return base.operand**exponent
    return base if exponent == 1 or is_indicator(base) else base**exponent


def is_indicator(term: Term) -> bool:
    return term.op == "ite" and term.if_true is ONE and term.if_false is ZERO


def indicator(event: Term) -> Term:
    return apply("ite", event, 1, 0)


def joined(chain: Iterable[Term]) -> Term:
    return reduce(times, chain)


def transposed(chain: Chain) -> Chain:
    return tuple(factor.operand if factor.op == "transpose" else factor.T for factor in reversed(chain))


def oriented(chain: Chain) -> Chain:
    """Of a chain and its transpose, always the same one."""
    return min(chain, transposed(chain), key=lambda own: [key(factor).order for factor in own])


def product_of(term: Term) -> Product:
    """A term as a product, whose factors are as small as linearity allows."""
    parts = _operands(term)
    if parts is not None:
        return reduce(Product.__mul__, map(product_of, parts), Product())
    if term.op == "num":
        return Product(term.value)
    if term.op in ("transpose", "tr", "entry"):
        return _through_linear_map(term)
    return _factor(term)


def _factor(term: Term) -> Product:
    return Product(matrix=(term,)) if term.is_matrix else Product(scalars=((term,),))


def _operands(term: Term) -> list[Term] | None:
    """Terms that multiply to this one."""
    if term.op in ("mul", "scale", "matmul"):
        return list(term.args)
    if term.op == "neg":
        return [-ONE, term.operand]
    if term.op == "div" and not (is_reciprocal(term) and term.denominator.op != "num"):
        coefficient, others = factors(term)
        return None if others == [term] else [num(coefficient), *others]
    if term.op == "pow" and term.exponent.op == "num" and term.exponent.value in range(HIGHEST_POWER + 1):
        return _power_operands(term.base, int(term.exponent.value))
    if term.op == "ite":
        return _conditional_operands(term)
    if term.op == "exp" and len(parts := summands(term.operand)) > 1:
        return [apply("exp", part) for part in parts]
    return None


def _power_operands(base: Term, exponent: int) -> list[Term]:
    pairs, odd = divmod(exponent, 2)
    if base.op == "norm" and base.args[1] is TWO:
        x = base.args[0] if base.args[0].shape[1] is ONE else base.args[0].T
        return [x.T * x] * pairs + [base] * odd
    return [base.operand] * 2 * pairs + [base] * odd if base.op == "abs" else [base] * exponent


def _conditional_operands(term: Term) -> list[Term] | None:
    """An indicator is written with no `not` and no strict sign, so that it meets that of its complement."""
    event = term.condition
    if not is_indicator(term):
        is_masked = term.if_false is ZERO or term.if_false.op == "zeros"
        return [indicator(event), term.if_true] if is_masked else None
    if event.op == "lt" and event.left.is_scalar:
        return [1 - indicator(le(event.right, event.left))]
    return [1 - indicator(event.operand)] if event.op == "not" else None


def opened(term: Term) -> Term:
    """A transpose, a trace or an entry of a sum, as a sum of those of its terms. Any other term stays."""
    if term.op not in ("transpose", "tr", "entry"):
        return term
    operand, *indices = term.args
    if operand.op == "sum" and is_counted(operand) and not any(operand.index.free & k.free for k in indices):
        return rebuild(operand, (*operand.args[:3], rebuild(term, (operand.body, *indices))))
    return term


def _through_linear_map(term: Term) -> Product:
    """A transpose, a trace or an entry, moved past scalars."""
    operand, *indices = term.args
    inner = product_of(operand)
    if not inner.matrix:
        return _factor(term)
    outside, chain = Product(inner.coefficient, inner.scalars), inner.matrix
    if term.op == "transpose":
        return outside * Product(matrix=transposed(chain))
    rows = [k for k, factor in enumerate(chain) if factor.shape[0] is ONE]
    if term.op == "tr" and rows:
        return outside * Product(matrix=(*chain[rows[0] :], *chain[: rows[0]]))
    return outside * _factor(rebuild(term, (joined(chain), *indices)))

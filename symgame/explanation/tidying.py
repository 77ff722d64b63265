"""Terms without the clutter that substitution leaves, such as `1*x`, `exp(0)` and `not a <= b`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import chain
from math import prod

from symgame.core.commutative import normal, summands
from symgame.core.normal import complement, tidy_indices, unfold
from symgame.core.terms import (
    FALSE,
    INT,
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    apply,
    body_at,
    conjunction,
    disjunction,
    eq,
    mul,
    num,
    over_range_of,
    per_term,
    rebuild,
    subterms,
    zero_like,
)
from symgame.errors import ShapeError

VALUES: dict[tuple[object, ...], Term] = {
    ("exp", ZERO): ONE,
    ("log", ONE): ZERO,
    ("sqrt", ZERO): ZERO,
    ("sqrt", ONE): ONE,
}


@per_term
def tidy(term: Term) -> Term:
    """A term that has the same value wherever the given one is defined."""
    if term.op == "def":
        return rebuild(term, (term.args[0], *map(tidy, term.args[1:])))
    term = rebuild(term, [tidy(arg) for arg in term.args])
    if term.args and all(arg.op == "num" for arg in term.args) and unfold(term).op == "num":
        return unfold(term)
    try:
        return VALUES.get((term.op, *term.args[:1])) or RULES.get(term.op, lambda same: same)(term)
    except ShapeError:
        return term


def _is_zero(term: Term) -> bool:
    return term is ZERO or term.op == "zeros"


def _negated(term: Term) -> Term:
    if term.op == "neg":
        return term.operand
    return term if _is_zero(term) else -term


def _sum(term: Term) -> Term:
    flat = _cancelled(term) or [part for arg in term.args for part in (arg.args if arg.op == "add" else (arg,))]
    numbers = [arg for arg in flat if arg.op == "num"]
    parts = [arg for arg in flat if not _is_zero(arg) and (len(numbers) == 1 or arg.op != "num")]
    if len(numbers) > 1 and (constant := sum(number.value for number in numbers)):
        parts.append(num(constant))
    if not parts:
        return zero_like(term)
    first = next((k for k, part in enumerate(parts) if not str(part).startswith("-")), 0)
    total = add(parts.pop(first), *parts)
    return _with_like_terms_collected(total)


def _with_like_terms_collected(total: Term) -> Term:
    if total.op == "add" and len(set(total.args)) == 1:
        return tidy(len(total.args) * total.args[0])
    has_like_terms = len(summands(normal(total))) < len(summands(total)) and _size(normal(total)) < _size(total)
    return tidy(normal(total)) if has_like_terms else total


def _cancelled(term: Term) -> list[Term]:
    """The summands that are left when each meets its negative, or none if no two cancel."""
    left: list[Term] = []
    for part in (parts := summands(term)):
        if _negated(part) in left:
            left.remove(_negated(part))
        else:
            left.append(part)
    return (left or [zero_like(term)]) if len(left) < len(parts) else []


def _opposite(term: Term) -> Term:
    """The kernel writes a supremum as the negative of an infimum."""
    inner = term.operand
    if inner.op == "inf_over" and inner.body.args[1].op == "neg":
        return over_range_of(inner, "sup_over", apply("where", inner.body.args[0], inner.body.args[1].operand))
    return _negated(inner)


def _size(term: Term) -> int:
    """The number of names and numbers in a term, which falls if like terms are collected."""
    return (term.op in ("var", "at", "def", "num")) or sum(map(_size, term.args))


def _factors(term: Term) -> tuple[Fraction, list[Term], list[Term]]:
    """A product or a quotient as a number, the factors above the bar, and those below it."""
    if term.op == "num":
        return term.value, [], []
    if term.op == "neg":
        coefficient, top, bottom = _factors(term.operand)
        return -coefficient, top, bottom
    if term.op == "mul":
        parts = list(map(_factors, term.args))
    elif term.op == "div" and (below := _factors(term.denominator))[0]:
        parts = [_factors(term.numerator), (1 / below[0], below[2], below[1])]
    else:
        return Fraction(1), [term], []
    numbers, tops, bottoms = zip(*parts)
    return prod(numbers, start=Fraction(1)), list(chain(*tops)), list(chain(*bottoms))


def _product(term: Term) -> Term:
    """One fraction in lowest terms, with its numbers first and equal factors as a power."""
    coefficient, top, bottom = _factors(term)
    if not coefficient:
        return ZERO
    above, below = Counter(top) - Counter(bottom), Counter(bottom) - Counter(top)
    if not above and not below:
        return num(coefficient)
    wide = [factor for factor in above if _is_wide(factor)] if below or coefficient.denominator > 1 else []
    beside = Counter({factor: above.pop(factor) for factor in wide} if len(wide) < len(above) else {})
    numerator, denominator = _powers(abs(coefficient.numerator), above), _powers(coefficient.denominator, below)
    size = numerator if denominator is ONE else numerator / denominator
    size = size * _powers(1, beside) if beside else size
    return _negated(size) if coefficient < 0 else size


def _is_wide(factor: Term) -> bool:
    """Whether a factor reads better beside a fraction than inside it, as the norm does in `eta/2*norm(g)^2`."""
    return any(part.is_matrix or part.is_binder for part in subterms(factor))


def _powers(number: int, factors: Counter[Term]) -> Term:
    powers = (factor if count == 1 else tidy(factor**count) for factor, count in factors.items())
    return mul(*([number] if number != 1 else []), *powers)


def _power(term: Term) -> Term:
    if term.base.op == "sqrt" and term.exponent is num(2):
        return term.base.operand
    return term.base if term.exponent is ONE or term.base is ONE else ONE if term.exponent is ZERO else term


def _multiple(term: Term) -> Term:
    factor, matrix = term.args
    if factor is ZERO or _is_zero(matrix):
        return zero_like(term)
    if factor.op == "neg" or (factor.op == "num" and factor.value < 0):
        return _negated(tidy(_negated(factor) * matrix))
    return matrix if factor is ONE else term


def _matrix_product(term: Term) -> Term:
    left, right = term.args
    if _is_zero(left) or _is_zero(right):
        return zero_like(term)
    return right if left.op == "I" else left if right.op == "I" else term


def _transpose(term: Term) -> Term:
    inner = term.operand
    if _is_zero(inner):
        return zero_like(term)
    return inner if inner.op == "I" else inner.operand if inner.op == "transpose" else term


def _fold(term: Term) -> Term:
    """A sum or a product with no term or with one."""
    if term.body is (ONE if term.op == "prod" else ZERO):
        return term.body
    if term.low is term.high and term.low.sort == INT:
        return tidy(tidy_indices(body_at(term, term.low)))
    if term.low.op == term.high.op == "num" and term.high.value < term.low.value:
        return ONE if term.op == "prod" else zero_like(term)
    return term


def with_leading_sign(negative: Term) -> Term:
    """`-(a*b)` as `-a*b`."""
    inner = negative.operand
    if inner.op not in ("mul", "div", "scale") or str(inner).startswith("-"):
        return negative
    if inner.op == "scale" and inner.args[0].op == "div" and inner.args[0].numerator is ONE:
        return negative
    first = -inner.args[0]
    return rebuild(inner, (with_leading_sign(first) if first.op == "neg" else first, *inner.args[1:]))


def balanced(statement: Term) -> Term:
    """`a - b >= 0` as `b <= a`, under the same ranges and conditions."""
    if statement.op in ("all", "implies"):
        return rebuild(statement, (*statement.args[:-1], balanced(statement.args[-1])))
    if statement.op not in ("le", "lt", "eq") or ZERO not in statement.args:
        return statement
    parts = summands(statement.right if statement.left is ZERO else statement.left)
    negative = [size for part in parts if (size := _after_the_minus(part))]
    positive = [part for part in parts if not _after_the_minus(part)]
    if not negative:
        return statement
    sides = add(*negative), add(*positive)
    return rebuild(statement, sides if statement.left is ZERO else sides[::-1])


def _after_the_minus(term: Term) -> Term | None:
    """The negative of a term that starts with a minus sign."""
    if term.op == "neg":
        return term.operand
    if term.op == "num":
        return num(-term.value) if term.value < 0 else None
    first = _after_the_minus(term.args[0]) if term.op in ("mul", "div", "scale") else None
    return first and rebuild(term, (first, *term.args[1:]))


def denial(condition: Term) -> Term:
    """The complement, with `any` for the negation of `all`."""
    return over_range_of(condition, "any", denial(condition.body)) if condition.op == "all" else complement(condition)


def _junction(term: Term) -> Term:
    decisive, join = (FALSE, conjunction) if term.op == "and" else (TRUE, disjunction)
    return decisive if decisive in term.args else join(*term.args)


def _conditional(term: Term) -> Term:
    return apply("ind", term.condition) if (term.if_true, term.if_false) == (ONE, ZERO) else term


RULES: dict[str, Callable[[Term], Term]] = {
    "add": _sum,
    "neg": _opposite,
    "mul": _product,
    "div": _product,
    "pow": _power,
    "scale": _multiple,
    "matmul": _matrix_product,
    "transpose": _transpose,
    "sum": _fold,
    "prod": _fold,
    "not": lambda term: denial(term.operand),
    "and": _junction,
    "or": _junction,
    "ite": _conditional,
    "lt": lambda term: term.right.operand if term.left is ZERO and term.right.op == "ind" else term,
    "eq": lambda term: eq(term.left.operand, ZERO) if term.left.op == "neg" and term.right is ZERO else term,
    "det": lambda term: ONE if term.operand.op == "I" else term,
    "invertible": lambda term: TRUE if term.operand.op == "I" else term,
    "abs": lambda term: num(abs(term.operand.value)) if term.operand.op == "num" else term,
    "E": lambda term: term.body if term.body.op == "num" else term,
    "provided": lambda term: term.args[1],
}

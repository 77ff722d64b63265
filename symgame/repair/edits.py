"""The slips that authors make, undone: a sign, a constant, an exponent, a transpose, an index, a name."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from symgame.core.normal import collected, unfold
from symgame.core.printing import RELATIONS
from symgame.core.terms import (
    BINDERS,
    BOOL,
    INT,
    ONE,
    OO,
    ZERO,
    Term,
    add,
    apply,
    mul,
    num,
    per_term,
    rebuild,
    subterms,
)
from symgame.errors import ShapeError

Path = tuple[int, ...]
Guess = tuple[float, Term]  # how large the change is, and the changed step
REVERSED = {"le": "ge", "ge": "le", "lt": "gt", "gt": "lt", "loewner": "loewner_ge", "loewner_ge": "loewner"}
CONFUSED = {"min": "max", "max": "min", "floor": "ceil", "ceil": "floor", "log": "log2", "log2": "log"}
CONFUSED |= {"inv": "pinv", "sin": "cos", "cos": "sin", "sinh": "cosh", "cosh": "sinh"}
MOST_PLACES = 250


@per_term
def with_fractions(term: Term) -> Term:
    """The term with each quotient of two numbers as one number."""
    if term.op == "div" and all(arg.op == "num" for arg in term.args):
        return unfold(term)
    return term if term.op == "def" else rebuild(term, [with_fractions(arg) for arg in term.args])


def places(term: Term) -> list[tuple[Path, Term, float]]:
    """Each part of a step, outermost first, with the extra cost of changing it. A `def` must be written out, and the
    left side is usually what is given, the right what is claimed about it."""
    found: list[tuple[Path, Term, float]] = [((), term, 0.0)]
    for path, part, cost in found:
        inner = [0] if part.op == "def" else range(part.op in BINDERS, len(part.args))
        if len(found) < MOST_PLACES and part.op not in ("I", "zeros"):
            extra = 0.6 if part.op == "def" else 0.3 if part.op in RELATIONS else 0
            found += [((*path, k), part.args[k], cost + extra * (k == 0)) for k in inner]
    return found


def put(term: Term, path: Path, new: Term) -> Term:
    if not path:
        return new
    inner = put(term.args[path[0]], path[1:], new)
    if term.op == "def":
        return inner
    return _tidily_rebuilt(term, [inner if k == path[0] else arg for k, arg in enumerate(term.args)])


def _tidily_rebuilt(term: Term, args: list[Term]) -> Term:
    """Without a double negative, a summand 0, or a factor, denominator or exponent 1."""
    if term.op == "neg":
        return flipped(args[0])
    if term.op == "add":
        return add(*([arg for arg in args if arg is not ZERO and arg.op != "zeros"] or args[:1]))
    if term.op == "mul":
        return mul(*(arg for arg in args if arg is not ONE))
    return args[0] if term.op in ("div", "pow", "mpow") and args[1] is ONE else rebuild(term, args)


def part_at(term: Term, path: Path) -> Term:
    return part_at(term.args[path[0]], path[1:]) if path else term


def flipped(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else -term


def summands(term: Term) -> list[tuple[Path, Term, float]]:
    """The parts that are added, or are a whole side."""
    return [
        (path, part, cost)
        for path, part, cost in places(term)
        if path
        and (part.is_scalar or part.is_matrix)
        and not _is_index(term, path)
        and (part_at(term, path[:-1]).op == "add" or part_at(term, path[:-1]).sort == BOOL)
    ]


def is_side(term: Term, path: Path) -> bool:
    """Whether a part is a whole side of an inequality. To negate or replace one would make a new claim."""
    outer = part_at(term, path[:-1])
    return outer.op in REVERSED if outer.op != "def" else len(path) > 1 and is_side(term, path[:-1])


def _is_index(term: Term, path: Path) -> bool:
    """Whether a part lies in an index or in the end of a range."""
    for depth, k in enumerate(path):
        outer = part_at(term, path[:depth])
        if outer.op == "at" or (outer.op == "entry" and k) or (outer.op in BINDERS and k < 3):
            return True
    return False


def scaled(factor: Term, part: Term) -> Term:
    """factor*part, as a person would write it."""
    if part.op == "neg":
        return flipped(scaled(factor, part.args[0]))
    if factor.op == "num" and factor.data < 0:
        return -scaled(-factor, part)
    if factor.op == "num" and part.op == "num":
        return num(factor.data * part.data)
    if factor.op == "num" and factor.data.numerator == 1:
        return part if factor.data == 1 else part / factor.data.denominator
    return factor * part


def edits(term: Term) -> Iterator[Guess]:
    """Every step that is one slip away."""
    names = [part for part in subterms(term) if part.op in ("var", "at", "def") and part.free <= term.free]
    scalars = _scalars_among(names)
    for path, part, extra in places(term):
        index = _is_index(term, path)
        if index and _is_index(term, path[:-1]):
            continue
        for cost, make in _shifts(part) if index else _slips(part, [] if is_side(term, path) else names):
            yield from _guess(term, path, cost + extra, make)
    for path, part, extra in summands(term):
        for cost, make in _rescalings(part, scalars, is_side(term, path)):
            yield from _guess(term, path, cost + extra, make)


def _scalars_among(names: list[Term]) -> list[Term]:
    """The first few scalar names, counting the sizes of the others."""
    sizes = [size for name in names for size in name.shape]
    return [name for name in dict.fromkeys(names + sizes) if name.op == "var" and name.is_scalar][:6]


def _guess(term: Term, path: Path, cost: float, make: Callable[[], Term]) -> Iterator[Guess]:
    with suppress(ShapeError):
        yield cost, put(term, path, make())


Change = tuple[float, Callable[[], Term]]


def _shifts(index: Term) -> Iterator[Change]:
    if index.sort == INT and index is not OO:
        yield 1, lambda: collected(index + 1)
        yield 1, lambda: collected(index - 1)


def _slips(part: Term, names: list[Term]) -> Iterator[Change]:
    yield from _wrong_symbol(part)
    yield from _wrong_arguments(part)
    if part.is_matrix and part.op not in ("transpose", "I", "zeros") and part.shape[0] is part.shape[1]:
        yield 1, lambda: part.T
    if part.op in ("var", "at", "def", "norm") and part.sort != BOOL and part.sort.kind != "function":
        yield from _wrong_quantity(part, names)


def _wrong_symbol(part: Term) -> Iterator[Change]:
    """A relation, a function or a number, for one that it is easily confused with."""
    op, args = part.op, part.args
    if op in REVERSED:
        yield 1.5, lambda: apply(REVERSED[op], *args)
    if op in ("lt", "gt"):
        yield 0.5, lambda: apply(op[0] + "e", *args)
    if op in CONFUSED:
        yield 1.5, lambda: apply(CONFUSED[op], *args)
    if op == "num":
        for value in dict.fromkeys((part.data + 1, part.data - 1, 2 * part.data, part.data / 2)):
            if value.denominator <= part.data.denominator * (2 if part is ONE else 1):
                yield 1.1, _just(num(value))


def _wrong_arguments(part: Term) -> Iterator[Change]:
    """A function that should not be there, or whose arguments are wrong or in the wrong order."""
    op, args = part.op, part.args
    if op in ("sqrt", "abs", "inv", "pinv", "transpose", "neg", "log", "exp", "pow", "mpow"):
        yield 1.3, _just(args[0])
    if op in ("pow", "mpow"):
        yield 1.2, lambda: args[0] ** flipped(args[1])
    if op in ("matmul", "div"):
        yield 1.6, lambda: apply(op, *args[::-1])
    if op in ("bregman", "kl", "binomial"):
        yield 1, lambda: apply(op, *args[:-2], args[-1], args[-2])
    if op == "norm":
        for order in (num(1), num(2), OO):
            yield 1.3, _just(apply(op, args[0], order))


def _wrong_quantity(part: Term, names: list[Term]) -> Iterator[Change]:
    """A quantity that has lost a function, or stands for another of its shape."""
    yield 1.4, lambda: part**2
    yield 1.7, lambda: apply("sqrt", part)
    yield 1.7, lambda: apply("inv", part) if part.is_matrix else 1 / part
    yield 1.9, lambda: apply("abs", part)
    yield 2.1, lambda: part + 1
    yield 2.1, lambda: part - 1
    for other in names[:10]:
        if other is not part and other.shape == part.shape and other.is_scalar == part.is_scalar:
            yield 2.3, _just(other)


def _just(term: Term) -> Callable[[], Term]:
    return lambda: term


def _rescalings(part: Term, scalars: list[Term], whole_side: bool) -> Iterator[Change]:
    if not whole_side:
        yield 1, _just(flipped(part))
        yield 2.4, lambda: ZERO if part.is_scalar else apply("zeros", *part.shape)
    for factor in (2, Fraction(1, 2), 4, Fraction(1, 4)):
        yield 1.6, _just(scaled(num(factor), part))
    size, sign = (part.args[0], flipped) if part.op == "neg" else (part, lambda x: x)
    for name in scalars:
        for cost, weight in ((1.8, name), (1.9, apply("sqrt", name)), (2.3, name**2)):
            yield cost, _just(sign(weight * size))
            yield cost, _just(sign(size / weight))


def sign_pairs(term: Term) -> Iterator[Guess]:
    """Two signs changed at once, as when a formula is copied for the opposite case."""
    parts = sorted((place for place in summands(term) if not is_side(term, place[0])), key=lambda place: place[2])[:20]
    for (first, _, a), (second, _, b) in combinations(parts, 2):
        inner, outer = sorted((first, second), key=len, reverse=True)
        changed = put(term, inner, flipped(part_at(term, inner)))
        if all(part_at(term, inner[:k]).op != "def" for k in range(len(inner))):
            with suppress(IndexError, ShapeError):
                yield 1.7 + a + b, put(changed, outer, flipped(part_at(changed, outer)))


def weakenings(term: Term) -> Iterator[Guess]:
    """An equation as an inequality, and an equivalence as an implication."""
    for path, part, _ in places(term):
        if part.op == "eq" and all(part_at(term, path[:k]).op == "all" for k in range(len(path))):
            square = part.args[0].is_matrix and unfold(part.args[0]).shape[0] is part.args[0].shape[1]
            for op in ("loewner", "loewner_ge") if square else ("le", "ge"):
                yield 3, put(term, path, apply(op, *part.args))
        elif part.op == "iff" and not path:
            yield from ((3, apply("implies", *sides)) for sides in (part.args, part.args[::-1]))

"""Sums of the parts of expectations, with like terms collected and with what is constant taken out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from symgame.core.chance import MEANS, parts_of
from symgame.core.commutative import summands
from symgame.core.normal import collected
from symgame.core.terms import (
    INT,
    ONE,
    Term,
    add,
    apply,
    conjunction,
    le,
    range_of,
    rebuild,
    substitute,
    subterms,
    zero_like,
)
from symgame.kernel.indices import tidied
from symgame.kernel.means.places import Place, has_chance, is_counted, key
from symgame.kernel.means.products import Product, is_indicator, product_of


def total(parts: Iterable[Term], zero: Term) -> Term:
    """The sum of some terms. Those that differ by a rational factor are added up."""
    like: dict[Term, Product] = {}
    for product in (product_of(part) for term in parts for part in summands(term)):
        if not any(_is_zero(factor) for chain in product.chains for factor in chain):
            label = key(Product(scalars=product.scalars, matrix=product.matrix).term)
            before = like[label].coefficient if label in like else 0
            like[label] = replace(product, coefficient=product.coefficient + before)
    kept = [product.term for product in like.values() if product.coefficient]
    return add(*kept) if kept else zero


def _is_zero(factor: Term) -> bool:
    return (factor.operand if factor.op == "transpose" else factor).op == "zeros"


def _multiplied_out(term: Term, index: Term) -> list[Product]:
    """Products that add up to a term. A factor is opened if it has the index and an expectation or an indicator."""
    product = product_of(term)
    for j, chain in enumerate(product.chains):
        for k, factor in enumerate(chain):
            is_opened = factor is term or has_chance(term) or any(map(is_indicator, factor.args))
            if factor.op == "add" and index.name in factor.free and is_opened:
                return [own for part in factor.args for own in _multiplied_out(product.replacing(j, k, part), index)]
    return [product]


def summed(fold: Term, place: Place) -> Term:
    """A finite sum, split by linearity."""
    zero = zero_like(fold)
    body = total((product.term for product in _multiplied_out(fold.body, fold.index)), zero)
    return total((_of_product(fold, product_of(part), place) for part in summands(body) if part is not zero), zero)


def with_sums_split(term: Term, place: Place) -> Term:
    """A term without chance, with each of its finite sums split by linearity."""
    if not term.is_binder:
        return rebuild(term, [with_sums_split(operand, place) for operand in term.args])
    inner, term = place.inside(term)
    term = rebuild(term, (*term.args[:3], with_sums_split(term.body, inner)))
    return summed(term, place) if term.op == "sum" and is_counted(term) else term


def _of_product(fold: Term, product: Product, place: Place) -> Term:
    index = fold.index
    for chain in product.scalars:
        if (value := _only_index(chain[0], index)) and place.is_fixed(value) and place.holds(range_of(fold, value)):
            others = replace(product, scalars=tuple(own for own in product.scalars if own != chain))
            return tidied(substitute(others.term, {index: value}))
    varying = tuple(chain for chain in product.scalars if any(index.name in factor.free for factor in chain))
    outside = Product(product.coefficient, tuple(chain for chain in product.scalars if chain not in varying))
    inside = Product(scalars=varying, matrix=product.matrix).term
    if whole := _over_all_values(fold, inside, place):
        return (outside * product_of(whole)).term
    if index.name in inside.free:
        return (outside * product_of(rebuild(fold, (*fold.args[:3], inside)))).term
    count = collected(fold.high - fold.low + 1)
    return (outside * product_of((count if place.holds(le(0, count)) else apply("max", 0, count)) * inside)).term


def _over_all_values(fold: Term, body: Term, place: Place) -> Term | None:
    """The probabilities of all the values of a whole number add up to 1. Such a sum goes inside any other."""
    index = fold.index
    if body.op in MEANS and (value := _only_index(parts_of(body)[0], index)):
        ends = place.range_of_values(value)
        is_whole = ends and place.holds(conjunction(le(fold.low, ends[0]), le(ends[1], fold.high)))
        return ONE if is_whole and index.name not in parts_of(body)[1].free else None
    product = product_of(body)
    for j, (factor, *_) in enumerate(product.scalars):
        is_inner = factor.op == "sum" and is_counted(factor) and index.name not in factor.low.free | factor.high.free
        if is_inner and any(_only_index(part, index) for part in subterms(factor)):
            inner, loop = place.inside(factor, body.free | fold.free | index.free)
            if not any(_only_index(part, loop.index) for part in subterms(loop.body)):
                each = summed(rebuild(fold, (*fold.args[:3], product.replacing(j, 0, loop.body))), inner)
                return summed(rebuild(loop, (*loop.args[:3], each)), place)
    return None


def _only_index(factor: Term, index: Term) -> Term | None:
    """The value at which an indicator such as `ind(index = value)` is 1."""
    if not is_indicator(factor) or factor.condition.op != "eq" or index not in factor.condition.args:
        return None
    left, right = factor.condition.args
    value = right if left is index else left
    return value if value.sort == INT and index.name not in value.free else None

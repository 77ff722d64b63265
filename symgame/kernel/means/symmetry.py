"""Symmetries of a joint law: two independent values with one law may be exchanged, and a symmetric one negated."""

from __future__ import annotations

from collections.abc import Collection
from itertools import combinations

from symgame.core.chance import TRIVIAL, fixed_law, listed, mean, source_of, timing_of
from symgame.core.claim import Goal
from symgame.core.laws import RADEMACHER
from symgame.core.normal import bound_names, renamed, unfold
from symgame.core.terms import CHANCE, FALSE, Term, eq, rebuild, substitute, subterms, var
from symgame.kernel.logic import well_formed
from symgame.kernel.means.independence import are_independent, are_signs, draw_of, families, has_independent_terms
from symgame.kernel.means.places import Place, is_counted, key
from symgame.kernel.means.products import Product, product_of
from symgame.kernel.means.summation import total
from symgame.kernel.theorem import Reduction, require

MOST_ENTRIES = 4  # among which a pair is sought


def _random_entries(term: Term, place: Place) -> list[Term]:
    entries = (part for part in subterms(term) if part.op in ("var", "at") and part.name in place.scope.random)
    return [entry for entry in entries if entry.free <= place.scope.names | place.names and place.has_entry(entry)]


def _have_one_law(first: Term, second: Term, field: Term, place: Place) -> bool:
    ours, theirs = draw_of(first, place), draw_of(second, place)
    if ours and theirs and ours.is_fixed and theirs.is_fixed and field is TRIVIAL:
        kinds = [place.scope.declared[entry.name].type for entry in (first, second)]
        return ours.law is theirs.law and source_of(kinds[0]) == source_of(kinds[1])
    stated = families("same_law", field, listed(first, second), place)
    plain = (family for family in stated if not any(map(_is_a_whole_sequence, family.args)))
    return any(place.member(family, first) and place.member(family, second) for family in plain)


def _is_a_whole_sequence(item: Term) -> bool:
    return item.op == "listed"


def _mirrored(term: Term, field: Term, place: Place) -> Term | None:
    """A term whose only unknown parts are two independent entries with one law, with these exchanged."""
    unknown = [entry for entry in _random_entries(term, place) if not place.knows(field, entry)]
    for first, second in combinations(unknown[:MOST_ENTRIES], 2):
        blanks = var("#first", first.sort), var("#second", first.sort)
        if first.sort == second.sort and _have_one_law(first, second, field, place):
            frozen = substitute(term, dict(zip((first, second), blanks)))
            if place.knows(field, frozen) and are_independent(first, second, field, place):
                return substitute(frozen, dict(zip(blanks, (second, first))))
    return None


def exchanged(body: Term, field: Term, place: Place) -> Term | None:
    """Of a body and its mirror image, always the same one; None if that is the body."""
    image = _mirrored(body, field, place)
    return image if image and key(image).order < key(body).order else None


def _is_symmetric(term: Term, place: Place) -> bool:
    """Whether a term has the law of its negative, by a hypothesis or since an exchange negates it."""
    for family in families("same_law", TRIVIAL, term, place):
        if place.member(family, term) and place.member(family, unfold(-term)):
            return not any(map(_is_a_whole_sequence, family.args))
    image = _mirrored(term, TRIVIAL, place)
    return image is not None and total([term, image], FALSE) is FALSE


def without_signs(body: Term, field: Term, place: Place, hidden: frozenset[str] = frozenset()) -> Term | None:
    """A body that is random only through one sum of fair signs times independent symmetric terms, without the signs.

    The `hidden` variables are bound round the sum. The place does not know them, so no hypothesis is used at them.
    """
    if field is not TRIVIAL or body.op in CHANCE or (body.op == "at" and place.scope.is_random(var(body.name))):
        return None
    if body.is_binder:
        body = renamed(body, place.scope.names | place.names | hidden)
        if body.op == "sum" and is_counted(body) and (plain := _sum_without_signs(body, place, hidden)):
            return plain
        hidden |= body.index.free
    varying = [k for k, operand in enumerate(body.args) if not place.is_fixed(operand)]
    inner = without_signs(body.args[varying[0]], field, place, hidden) if len(varying) == 1 else None
    return inner and rebuild(body, (*body.args[: varying[0]], inner, *body.args[varying[0] + 1 :]))


def _sum_without_signs(fold: Term, place: Place, hidden: frozenset[str]) -> Term | None:
    if not place.is_fixed(*fold.ends) or not hidden.isdisjoint(fold.low.free | fold.high.free):
        return None
    inner, fold = place.inside(fold)
    product = product_of(fold.body)
    for k, (sign, *_) in enumerate(product.scalars):
        if sign.op == "at" and sign.name in place.scope.random and hidden.isdisjoint(sign.free):
            rest = Product(product.coefficient, product.scalars[:k] + product.scalars[k + 1 :], product.matrix)
            signs, plain = (rebuild(fold, (*fold.args[:3], own)) for own in (sign, rest.term))
            varying = [factor for chain in rest.chains for factor in chain if not place.is_fixed(factor)]
            is_symmetric = len(varying) == 1 and _is_symmetric(varying[0], inner)
            if is_symmetric and are_signs(signs, plain, place) and has_independent_terms(plain, place):
                return plain
    return None


def reversed_signs(term: Term, names: Collection[str]) -> Term:
    """A term with each entry of these names negated, outside its expectations."""
    if term.op in CHANCE or term.free.isdisjoint(names):
        return term
    if term.op in ("var", "at") and term.name in names:
        return -term
    return rebuild(term, [reversed_signs(arg, names) for arg in term.args])


def _is_reversible(term: Term, place: Place) -> bool:
    """Whether a term reads only entries that exist, of names that are independent of each sign but themselves."""
    if place.is_fixed(term):
        return True
    if term.is_binder:
        inner, term = place.inside(term)
        return place.is_fixed(*term.ends) and _is_reversible(term.body, inner)
    if term.op in ("var", "at") and place.scope.is_random(var(term.name)):
        is_declared = term.name in place.scope.random and place.has_entry(term)
        return is_declared and timing_of(place.scope.declared[term.name].type) in ("let", "sample", "random")
    return term.op not in CHANCE and all(_is_reversible(arg, place) for arg in term.args)


def with_signs_reversed(goal: Goal, body: Term, names: Collection[str]) -> Reduction:
    """To negate all the entries of some fair signs keeps the joint law, and so the expectation of a body."""
    well_formed(goal, body)
    laws = (name in goal.scope.random and fixed_law(goal.scope.declared[name].type) for name in names)
    require(all(law and unfold(law) is unfold(RADEMACHER) for law in laws), "expected fair signs")
    require(bound_names(body).isdisjoint(goal.scope.names), "an index hides a name")
    require(_is_reversible(body, Place(goal)), "the body may read the signs in another way")
    fact = eq(mean(goal.scope, reversed_signs(body, names)), mean(goal.scope, body))
    return Reduction(goal, (goal.assuming(unfold(fact)),), "symmetry")

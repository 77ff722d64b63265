"""Rewritings that keep a term's value."""

from __future__ import annotations

from fractions import Fraction
from math import prod

from symgame.core.terms import (
    BINDERS,
    INT,
    ONE,
    OPERATORS,
    Term,
    add,
    apply,
    body_at,
    fresh_name,
    names_in,
    negation,
    num,
    over_range_of,
    per_term,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.errors import ShapeError

FOLDED_BITS = 4000  # a larger constant stays a formula


@per_term
def unfold(term: Term) -> Term:
    """The term in primitive operators: no `def`, no derived operator, and rational constants worked out."""
    if term.op == "def":
        return unfold(term.args[0])
    term = rebuild(term, [unfold(arg) for arg in term.args])
    entry = OPERATORS.get(term.op)
    meaning = entry.means(*term.args) if entry and entry.means else _binder_meaning(term)
    if meaning is not None:
        return unfold(meaning)
    if term.args and all(arg.op == "num" for arg in term.args):
        value = _rational(term.op, [arg.data for arg in term.args])
        if value is not None:
            return num(value)
    return term


def _binder_meaning(term: Term) -> Term | None:
    """`any` is `not all not`, and what is maximised is the negative of what is minimised."""
    if term.op == "any":
        return negation(over_range_of(term, "all", negation(term.body)))
    if term.op in ("argmax", "sup_over"):
        condition, objective = term.body.args
        body = apply("where", condition, objective.operand if objective.op == "neg" else -objective)
        return over_range_of(term, "argmin", body) if term.op == "argmax" else -over_range_of(term, "inf_over", body)
    return body_at(term, ONE) if term.op == "vec" and term.high is ONE else None


def _rational(op: str, values: list[Fraction]) -> Fraction | int | None:
    match op, values:
        case "add", _:
            return sum(values)
        case "mul", _:
            return prod(values)
        case "neg", [a]:
            return -a
        case "div", [a, b] if b:
            return a / b
        case "pow", [a, b] if b.denominator == 1 and (a or b >= 0):
            bits = max(a.numerator.bit_length(), a.denominator.bit_length()) * abs(b)
            return a ** int(b) if bits <= FOLDED_BITS and abs(b) <= FOLDED_BITS else None
    return None


@per_term
def bare(term: Term) -> Term:
    """The term without its `provided` conditions. It has the same value where it is defined, but fewer duties."""
    return bare(term.args[1]) if term.op == "provided" else rebuild(term, [bare(arg) for arg in term.args])


@per_term
def bound_names(term: Term) -> frozenset[str]:
    """The names of the variables of all the binders in a term."""
    own = term.index.free if term.is_binder else frozenset()
    return own.union(*map(bound_names, term.args))


def renamed(binder: Term, taken: frozenset[str]) -> Term:
    """The same binder, with a variable that is spelled like none of these names."""
    if binder.index.name not in taken:
        return binder
    index = var(fresh_name(binder.index.name, taken | names_in(binder, binder.body)), binder.index.sort)
    return rebuild(binder, (index, *binder.ends, body_at(binder, index)))


def apart(term: Term, names: frozenset[str]) -> Term:
    """The same term, with no bound variable that is spelled like one of these names."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if bound_names(part).isdisjoint(names):
            return part
        if part not in done:
            own = renamed(part, names) if part.is_binder else part
            done[part] = rebuild(own, [visit(arg) for arg in own.args])
        return done[part]

    return visit(term)


@per_term
def canonical(term: Term) -> Term:
    """The term with standard names for its bound variables, so that terms equal up to those names are one."""
    if term.op not in BINDERS:
        return rebuild(term, [canonical(arg) for arg in term.args])
    index, low, high, body = term.args
    # The inner binders get lower numbers, and no declared name can be spelled like these.
    standard = var(f"#{_height(body) + 1}", index.sort)
    if standard is not index and standard.data in body.free:
        return term
    return rebuild(term, (standard, canonical(low), canonical(high), canonical(substitute(body, {index: standard}))))


@per_term
def _height(term: Term) -> int:
    return max(map(_height, term.args), default=0) + (term.op in BINDERS)


def linear_form(term: Term) -> dict[Term | None, Fraction]:
    """A scalar as rational multiples of other terms; the key None holds the constant. It may drop duties."""
    return _linear_form(term).copy()


@per_term
def _linear_form(term: Term) -> dict[Term | None, Fraction]:
    form: dict[Term | None, Fraction | int] = {}

    def collect(part: Term, weight: Fraction | int) -> None:
        if part.op == "num":
            form[None] = form.get(None, 0) + weight * _plain(part)
        elif part.op in ("add", "neg"):
            for arg in part.args:
                collect(arg, -weight if part.op == "neg" else weight)
        elif part.op == "mul" and len(others := [arg for arg in part.args if arg.op != "num"]) == 1:
            collect(others[0], weight * prod(_plain(arg) for arg in part.args if arg.op == "num"))
        else:
            form[part] = form.get(part, 0) + weight

    collect(term, 1)
    return {key: Fraction(weight) for key, weight in form.items() if weight}


def _plain(number: Term) -> Fraction | int:
    """A number's value, as an `int` if it is one: those are far quicker to add."""
    return number.data.numerator if number.sort == INT else number.data


@per_term
def collected(term: Term) -> Term:
    """A scalar with like terms collected, in a fixed order: `t + 1 - 1` is `t`. Meant for indices and sizes."""
    form = linear_form(term)
    constant = form.pop(None, 0)
    keys = sorted((key for key in form if key), key=lambda key: (form[key] < 0, key.order))
    parts = [key if form[key] == 1 else -key if form[key] == -1 else form[key] * key for key in keys]
    return add(*parts, *([constant] if constant else []))


@per_term
def tidy_indices(term: Term) -> Term:
    """The term with each index and each end of a range that is linear in plain integers collected."""
    args = [tidy_indices(arg) for arg in term.args]
    places = range(len(args)) if term.op == "at" else (1, 2) if term.op in BINDERS or term.op == "entry" else ()
    for k in places:
        args[k] = tidy_index(args[k])
    return rebuild(term, args)


def tidy_index(index: Term) -> Term:
    """An index that is made of plain integers, collected. Any other is kept, so that it loses no duty."""
    is_plain = all(part.op in ("var", "num", "add", "neg", "mul") and part.sort == INT for part in subterms(index))
    return collected(index) if is_plain else index


@per_term
def size(term: Term) -> Term:
    """A number of rows or columns, in the normal form by which shapes are compared."""
    form = linear_form(unfold(term))
    if term.sort != INT or any(key and key.op != "var" for key in form):
        raise ShapeError(f"a size is a whole number, a declared integer or a sum of them, but {term} is not")
    result = collected(unfold(term))
    if result.op == "num" and result.data < 1:
        raise ShapeError(f"a size is at least 1, but this one is {result}")
    return result


def complement(condition: Term) -> Term:
    """The negation, moved inside connectives and comparisons of numbers."""
    if condition.op in ("le", "lt") and condition.left.is_scalar:
        return apply("lt" if condition.op == "le" else "le", condition.right, condition.left)
    if condition.op in ("and", "or"):
        return apply("or" if condition.op == "and" else "and", *map(complement, condition.args))
    return negation(condition)

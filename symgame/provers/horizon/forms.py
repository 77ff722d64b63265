"""Reading terms for guesses. Nothing here is trusted."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from symgame.core.normal import collected, linear_form, unfold
from symgame.core.terms import (
    BINDERS,
    FOLDS,
    INT,
    ONE,
    ZERO,
    Term,
    add,
    apply,
    mul,
    per_term,
    rebuild,
    substitute,
    subterms,
)
from symgame.kernel.indices import key, tidied
from symgame.kernel.sums import is_fold, over
from symgame.provers.factors import factors as any_factors


@per_term
def _off_constant(term: Term) -> tuple[dict[Term | None, Fraction], Fraction]:
    form = dict(linear_form(term))
    return form, form.pop(None, Fraction(0))


def distance(a: Term, b: Term) -> int | None:
    """a - b, if that is a whole constant."""
    (own, first), (theirs, second) = _off_constant(a), _off_constant(b)
    return int(step) if own == theirs and (step := first - second).denominator == 1 else None


@per_term
def ground(term: Term) -> list[Term]:
    """The subterms that are outside every binder's body, operands first."""
    inner = term.args[1:3] if term.op in BINDERS else () if term.op in ("E", "surely") else term.args
    return [*dict.fromkeys(part for arg in inner for part in ground(arg)), term]


@per_term
def state(term: Term) -> list[Term]:
    """The entries and folds in a term, outside binders."""
    return [part for part in ground(term) if part.op == "at" or part.op in FOLDS]


def folds(*terms: Term) -> list[Term]:
    return list(dict.fromkeys(part for term in terms for part in state(term) if is_fold(part)))


@per_term
def family(term: Term) -> object:
    """What an entry or a fold has in common with those that differ from it only in index or range."""
    return term.data if term.op == "at" else key(over(term, 0, 0))


def places(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "at" else term.args[1:3]


def are_near(a: Term, b: Term) -> bool:
    """Whether two entries or folds differ only by a constant in their indices or ends."""
    return family(a) == family(b) and all(distance(x, y) is not None for x, y in zip(places(a), places(b)))


def moved(term: Term, index: Term, value: Term) -> Term:
    return neat(substitute(term, {index: value}))


@per_term
def neat(term: Term) -> Term:
    """The term `tidied`, and without the other constants and double signs that guessing leaves in it."""
    term = tidied(rebuild(term, [neat(arg) for arg in term.args]))
    op, args = term.op, term.args
    if op in ("add", "mul"):
        join = add if op == "add" else mul
        constant = unfold(join(*(arg for arg in args if arg.op == "num")))
        rest = [arg for arg in args if arg.op != "num"]
        if op == "add":
            return tidied(add(*rest, constant)) if len(rest) + 1 < len(args) else term
        return constant if constant is ZERO else -mul(*rest) if constant is -ONE else tidied(mul(constant, *rest))
    if op in ("sum", "prod") and term.is_scalar and args[1].op == args[2].op == "num" and args[1].data > args[2].data:
        return ZERO if op == "sum" else ONE
    if op == "div" and args[1].op == "num" and args[1].data < 0:
        return neat(-(args[0] / -args[1]))
    if op == "neg" and args[0].op == "neg":
        return args[0].args[0]
    if (op == "div" and (args[1] is ONE or args[0] is ZERO)) or (op == "pow" and args[0] is ONE):
        return args[0]
    return args[1] if op == "scale" and args[0] is ONE else term


def divides_by_zero(term: Term) -> bool:
    """Whether a guess has a plain 0 in a denominator, a base or a logarithm."""
    return ZERO in (part.args[part.op == "div"] for part in ground(term) if part.op in ("div", "pow", "log", "log2"))


def gap(relation: Term) -> Term:
    """The right side less the left, `neat` but for its sums and means, which stay as the relation has them."""
    kept = {neat(part): part for part in ground(relation) if part.op in (*FOLDS, "E") and neat(part).op == part.op}
    return substitute(neat(relation.args[1] - relation.args[0]), {a: b for a, b in kept.items() if a is not b})


def is_inequality(condition: Term) -> bool:
    return condition.op in ("le", "lt") and condition.args[0].is_scalar


def is_relation(condition: Term) -> bool:
    return condition.op in ("le", "lt", "eq") and condition.args[0].is_scalar


def zero_like(term: Term) -> Term:
    return apply("zeros", *term.shape) if term.is_matrix else ZERO


def coefficient(term: Term, atom: Term) -> Term | None:
    """The scalar c for which term - c*atom is free of the atom, if the term is written so. Else None."""
    if term is atom:
        return ONE
    holding = [k for k, arg in enumerate(term.args) if atom in subterms(arg)]
    if not holding:
        return ZERO
    inner = [c for k in holding if (c := coefficient(term.args[k], atom))]
    if len(inner) < len(holding):
        return None
    if term.op in ("add", "neg"):
        return neat(collected(add(*inner))) if term.op == "add" else neat(-inner[0])
    if (term.op == "mul" and len(holding) == 1) or (term.op, holding) in (("div", [0]), ("scale", [1])):
        args = [inner[0] if k in holding else arg for k, arg in enumerate(term.args)]
        return neat(args[0] / args[1] if term.op == "div" else mul(*args))
    return None


def without(term: Term, atoms: Iterable[Term]) -> Term:
    return neat(substitute(term, {atom: zero_like(atom) for atom in atoms}))


def summands(term: Term) -> list[Term]:
    """A scalar as terms that add up to it. A factor is multiplied out if it is the one that holds the state."""
    op, args = term.op, term.args
    if op == "add":
        return [part for arg in args for part in summands(arg)]
    if op == "neg":
        return [neat(-part) for part in summands(args[0])]
    if op == "div":
        return [neat(part / args[1]) for part in summands(args[0])]
    if op == "mul":
        k = max(range(len(args)), key=lambda k: (args[k].op == "add", len(state(args[k]))))
        if state(args[k]):
            return [neat(mul(*args[:k], part, *args[k + 1 :])) for part in summands(args[k])]
    return [term]


def factors(term: Term) -> list[Term]:
    """A scalar as terms that multiply to it, with neat reciprocals."""
    return any_factors(term, lambda part: neat(1 / part))


def offsets(body: Term, index: Term) -> list[tuple[int, Term]]:
    """Each way that the index occurs in a body as sign*index + offset, with sign 1 or -1."""
    found = []

    def visit(term: Term) -> None:
        form = linear_form(term) if term.sort == INT and term.op in ("add", "var", "neg") else {}
        if abs(form.get(index, 0)) == 1:
            offset = collected(term - int(form[index]) * index)
            if offset.free <= body.free - index.free:
                found.append((int(form[index]), offset))
                return
        for arg in term.args:
            if index.data in arg.free:
                visit(arg)

    visit(body)
    return list(dict.fromkeys(found))

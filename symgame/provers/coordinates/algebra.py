"""Reading a goal for guesses: its sums, extrema and means, and how it depends on each. Nothing here is trusted."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.normal import linear_form, unfold
from symgame.core.terms import INT, ONE, ZERO, Term, add, apply, mul, per_term, substitute, subterms, var
from symgame.kernel.gram import Gram, norm
from symgame.kernel.sums import is_fold


@per_term
def ground(term: Term) -> list[Term]:
    """The subterms outside every binder and mean, operands first."""
    return list(subterms(term, under_binders=False))


def aggregates(*terms: Term) -> list[Term]:
    """The scalar sums, products, extrema and means that are not inside another."""
    found = (part for term in terms for part in ground(term) if part.is_scalar and (is_fold(part) or part.op == "E"))
    return list(dict.fromkeys(found))


def of_kind(term: Term, *ops: str) -> list[Term]:
    return [part for part in aggregates(term) if part.op in ops]


def same_range(a: Term, b: Term) -> bool:
    return not any(linear_form(x - y) for x, y in zip(a.args[1:3], b.args[1:3]))


def gap(claim: Term) -> Term:
    return claim.args[1] - claim.args[0]


def tidy(goal: Goal, term: Term) -> Term:
    """A shorter term that is equal where all is defined."""
    gram = Gram(goal)
    normal = gram.term(gram.scalar(unfold(term)))
    return substitute(normal, {a.T * a: norm(a) ** 2 for a, b in gram.products.values() if a is b})


def slope(term: Term, atom: Term, frozen: bool = False) -> Term | None:
    """The derivative in an atom, or None where there is a kink. If `frozen`, a product counts its first factor that
    has the atom and no other: S^2 is S times S."""
    if term is atom or atom not in ground(term):
        return ONE if term is atom else ZERO
    op, args = term.op, term.args
    inner = [slope(arg, atom, frozen) for arg in args]
    slopes = [x for x in inner if x]
    if len(slopes) < len(args):
        return None
    if op in ("add", "neg"):
        return apply(op, *slopes)
    if op == "mul":
        parts = [mul(*args[:k], x, *args[k + 1 :]) for k, x in enumerate(slopes) if x is not ZERO]
        return add(*(parts[:1] if frozen else parts))
    if op == "div":
        return slopes[0] / args[1] - (0 if frozen or slopes[1] is ZERO else slopes[1] * term / args[1])
    if op == "pow" and slopes[1] is ZERO:
        return (1 if frozen else args[1]) * slopes[0] * args[0] ** unfold(args[1] - 1)
    if op not in ("log", "exp", "sqrt"):
        return None
    return ZERO if frozen else slopes[0] * {"log": 1 / args[0], "exp": term, "sqrt": 1 / (2 * term)}[op]


def abs_of(term: Term) -> Term:
    """A tidy term without its minus sign."""
    return term.args[0] if term.op == "neg" else -term if term.op == "num" and term.data < 0 else term


def exponential(goal: Goal, term: Term) -> Term:
    """exp(term), with each whole multiple of a log taken out as a power."""
    powers = []
    for log in (part for part in ground(term) if part.op == "log"):
        rate = slope(term, log)
        if rate and (n := tidy(goal, rate)).op == "num" and n.sort == INT:
            powers.append(log.args[0] if n is ONE else log.args[0] ** n)
            term = tidy(goal, term - n * log)
    return mul(*powers, *[apply("exp", term)] * (term is not ZERO))


def index_for(goal: Goal, hint: str = "i") -> Term:
    """A variable that no name of the goal, and no index that a user can write, clashes with."""
    return var(f"{hint}#{len(goal.scope.names)}", INT)

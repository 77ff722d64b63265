"""Finding the sums, entries and expectations in a term, and comparing their indices.

A fold is a finite sum, product, max or min. An entry is an element of a sequence, such as `x[t]`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction

from symgame.core.claim import Goal
from symgame.core.normal import collected, linear_form
from symgame.core.scope import Scope
from symgame.core.terms import (
    BINDERS,
    CHANCE,
    FOLDS,
    INT,
    ONE,
    Term,
    add,
    binder,
    negation,
    per_term,
    range_of,
    rebuild,
    subterms,
    var,
)
from symgame.kernel import indices, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.sums import is_fold
from symgame.provers.features import operators

EXTREMA = ("max_of", "min_of")
QUANTIFIED = frozenset({"all", "defined", "surely"})
INDEX_ARITHMETIC = frozenset({"le", "lt", "eq", "var", "num", "add", "neg", "mul"})


@per_term
def outer_subterms(term: Term) -> list[Term]:
    """The subterms that are outside the body of every binder and expectation, operands first."""
    if term.op in BINDERS:
        operands: tuple[Term, ...] = (term.low, term.high)
    else:
        operands = () if term.op in CHANCE else term.args
    return [*dict.fromkeys(part for operand in operands for part in outer_subterms(operand)), term]


def outer(term: Term, *ops: str) -> list[Term]:
    """The outer subterms that have one of these operators."""
    return [part for part in outer_subterms(term) if part.op in ops]


@per_term
def indexed_atoms(term: Term) -> list[Term]:
    """The entries and folds among the outer subterms."""
    return outer(term, "at", *FOLDS)


def entries_of(term: Term, name: str) -> list[Term]:
    """The outer entries of one sequence."""
    return [entry for entry in outer(term, "at") if entry.name == name]


def folds(*terms: Term) -> list[Term]:
    return list(dict.fromkeys(part for term in terms for part in indexed_atoms(term) if is_fold(part)))


def finite_sums(term: Term) -> list[Term]:
    return [fold for fold in folds(term) if fold.op == "sum"]


def scalar_sums(term: Term) -> list[Term]:
    return [total for total in finite_sums(term) if total.is_scalar]


def aggregates(*terms: Term) -> list[Term]:
    """The scalar folds and expectations that are not inside another."""
    parts = (part for term in terms for part in subterms(term, under_binders=False))
    return list(dict.fromkeys(part for part in parts if part.is_scalar and (is_fold(part) or part.op == "E")))


def aggregates_of(term: Term, *ops: str) -> list[Term]:
    return [part for part in aggregates(term) if part.op in ops]


def mentions(term: Term, *ops: str) -> bool:
    """Whether one of these operators occurs anywhere in a term."""
    return not operators(term).isdisjoint(ops)


def uses_recursion(term: Term, scope: Scope) -> bool:
    """Whether a term names a defined sequence."""
    return not scope.recursions.keys().isdisjoint(term.free)


def universals(hypotheses: Iterable[Term]) -> list[Term]:
    """The hypotheses that hold for every index in a range."""
    return [h for h in hypotheses if h.op == "all" and h.index.sort == INT]


def is_inequality(condition: Term) -> bool:
    return condition.op in ("le", "lt") and condition.left.is_scalar


def is_relation(condition: Term) -> bool:
    return condition.op in ("le", "lt", "eq") and condition.left.is_scalar


def is_quantifier_free(condition: Term) -> bool:
    """Whether a condition is about values only, and not about every index or about being defined."""
    return operators(condition).isdisjoint(QUANTIFIED)


def is_guard(condition: Term) -> bool:
    """Whether a condition only compares integers."""
    if condition.op in ("and", "or", "not"):
        return all(map(is_guard, condition.args))
    return operators(condition) <= INDEX_ARITHMETIC and all(side.sort == INT for side in condition.args)


def is_square_matrix(term: Term) -> bool:
    rows, columns = term.shape
    return rows is columns


def is_column(term: Term) -> bool:
    return term.shape[1] is ONE


def is_negative_number(term: Term) -> bool:
    return term.op == "num" and term.value < 0


def is_square(term: Term) -> bool:
    return term.op == "pow" and term.exponent.data == 2


@per_term
def _split_constant(term: Term) -> tuple[dict[Term | None, Fraction], Fraction]:
    form = dict(linear_form(term))
    return form, form.pop(None, Fraction(0))


def distance(a: Term, b: Term) -> int | None:
    """a - b, if that is an integer constant."""
    (own, first), (theirs, second) = _split_constant(a), _split_constant(b)
    difference = first - second
    return int(difference) if own == theirs and difference.denominator == 1 else None


@per_term
def family(term: Term) -> object:
    """What an entry or a fold has in common with those that differ from it only in index or range."""
    return term.name if term.op == "at" else key(sums.over(term, 0, 0))


def positions(term: Term) -> tuple[Term, ...]:
    """The indices of an entry, or the ends of a fold."""
    return term.indices if term.op == "at" else (term.low, term.high)


def are_neighbours(a: Term, b: Term) -> bool:
    """Whether two entries or folds differ only by constants in their indices or ends."""
    return family(a) == family(b) and all(distance(x, y) is not None for x, y in zip(positions(a), positions(b)))


def same_range(a: Term, b: Term) -> bool:
    return distance(a.low, b.low) == 0 and distance(a.high, b.high) == 0


def with_body(fold: Term, body: Term, index: Term | None = None) -> Term:
    """The same kind of binder over the same range with another body, which is in `index` if one is given."""
    return rebuild(fold, (index or fold.index, fold.low, fold.high, body))


def over_range_of(fold: Term, index: Term, body: Term, op: str = "sum") -> Term:
    """A sum, or another binder, over the range of a fold."""
    return binder(op, index, fold.low, fold.high, body)


def length(fold: Term) -> Term:
    return fold.high - fold.low + 1


def private_index(goal: Goal, hint: str = "i") -> Term:
    """A variable that clashes with no name of the goal, and with no index that a user can write."""
    return var(f"{hint}#{len(goal.scope.names)}", INT)


def index_offsets(body: Term, index: Term) -> list[tuple[int, Term]]:
    """Each way that the index occurs in a body as sign*index + offset, with sign 1 or -1."""
    found = []

    def visit(term: Term) -> None:
        form = linear_form(term) if term.sort == INT and term.op in ("add", "var", "neg") else {}
        if abs(form.get(index, 0)) == 1:
            sign = int(form[index])
            offset = collected(term - sign * index)
            if offset.free <= body.free - index.free:
                found.append((sign, offset))
                return
        for arg in term.args:
            if index.name in arg.free:
                visit(arg)

    visit(body)
    return list(dict.fromkeys(found))


def index_bounds(goal: Goal, index: Term, side: int = 1) -> list[Term]:
    """The known lower bounds on an index, or with side -1 the upper ones, the tightest first."""
    solved = [_solved_for(index, slack, side) for slack in indices.known(goal).slacks if slack.get(index) == side]
    bounds = list(dict.fromkeys(bound for bound in solved if bound.sort == INT and index not in subterms(bound)))

    def is_tightest(bound: Term) -> bool:
        return all((distance(other, bound) or 0) * side <= 0 for other in bounds)

    return sorted(filter(is_tightest, bounds), key=lambda bound: not bound.free)


def _solved_for(index: Term, slack: Mapping[Term | None, Fraction], side: int) -> Term:
    return tidied(add(*(-side * weight * (term or 1) for term, weight in slack.items() if term is not index)))


def is_known(goal: Goal, condition: Term) -> bool:
    """Whether a condition is a hypothesis, or follows by adding up the bounds on integers."""
    return indices.known(goal)(condition)


def places_in_range(goal: Goal, generals: Iterable[Term], places: Iterable[Term]) -> list[tuple[Term, Term]]:
    """Each universal hypothesis with each of the places that is known to be in its range."""
    places = list(dict.fromkeys(places))
    return [(general, k) for general in generals for k in places if is_known(goal, range_of(general, k))]


def is_decided(goal: Goal, condition: Term) -> bool:
    return is_known(goal, condition) or is_known(goal, negation(condition))


def newest_name(goal: Goal) -> Term:
    """The name that was declared last, which is the one that a rule has just introduced."""
    return goal.scope.declarations[-1].term()

"""A goal about one sequence with any law, at independent draws that take two values.

A point against such a special case is one against the goal. It needs no table, since the evaluator sums over the counts
of the two values, so the sequence may be long.
"""

from __future__ import annotations

from dataclasses import replace

from symgame.core.chance import MEANS, TRIVIAL, RandomType, needs_a_space, parts_of, past
from symgame.core.claim import Goal
from symgame.core.normal import collected, unfold
from symgame.core.scope import Declaration
from symgame.core.terms import (
    CHANCE,
    INT,
    ONE,
    OO,
    REAL,
    TRUE,
    ZERO,
    Term,
    apply,
    binder,
    conjunction,
    eq,
    le,
    lt,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.core.types import FiniteLaw, Type
from symgame.kernel.means.places import Place, has_chance, is_counted, key

COUNT = var("#count", INT)
_OPEN_UNIT_INTERVAL = Type("(0, 1)", REAL, ZERO, ONE, (True, True))


def sole_sequence(goal: Goal) -> Declaration | None:
    """The goal's only random name, if that is a sequence of scalars with no stated law, which no recursion reads."""
    scope = goal.scope
    if len(scope.random) != 1 or scope.sequences or not Place(goal).is_fixed(goal.conclusion, *goal.hypotheses):
        return None
    own = scope.declared[scope.random[0]]
    is_free = isinstance(own.type, RandomType) and own.type.timing in ("random", "adapted")
    return own if is_free and len(own.ranges) == 1 and own.type.sort.kind in ("int", "real") else None


def at_two_values(goal: Goal, high: Term, low: Term) -> Goal | None:
    """The special case in which each entry is one of two numerals. The probability of `high` is a new name."""
    sequence = sole_sequence(goal)
    if sequence is None or any(x.op != "num" or sequence.type.sort not in (REAL, x.sort) for x in (high, low)):
        return None
    assert isinstance(sequence.type, RandomType)
    share = Declaration(f"probability that an entry of {sequence.name} is {high}, and not {low}", _OPEN_UNIT_INTERVAL)
    outcomes = (high, share.term()), (low, unfold(1 - share.term()))
    drawn = replace(sequence, type=FiniteLaw("discrete", sequence.type.sort, outcomes=outcomes))
    declarations = (share, *(drawn if own is sequence else own for own in goal.scope.declarations))
    stronger = (_by_hoeffding(hypothesis, drawn, Place(goal)) for hypothesis in goal.hypotheses)
    conclusion, *hypotheses = (_averaged(term, drawn, Place(goal)) for term in (goal.conclusion, *stronger))
    types = [unfold(sequence.type.base.holds(value)) for value in (high, low)]
    special = Goal(replace(goal.scope, declarations=declarations), (*types, *hypotheses), conclusion)
    return None if needs_a_space(special.scope, conclusion, *hypotheses) else special


def _by_hoeffding(hypothesis: Term, drawn: Declaration, place: Place) -> Term:
    """A condition that implies a hypothesis: a function of one entry is sub-Gaussian if it is centred and its two
    values are close enough."""
    if hypothesis.op == "all" and is_counted(hypothesis):
        inner, loop = place.inside(hypothesis)
        return rebuild(loop, (*loop.args[:3], _by_hoeffding(loop.body, drawn, inner)))
    if hypothesis.op != "in_law" or hypothesis.body.op != "subgaussian":
        return hypothesis
    field, value, parameter = hypothesis.body.args
    if not (cases := _cases(value, field, drawn, place)) or not place.is_fixed(parameter):
        return hypothesis
    (first, p), (second, q) = cases
    return unfold(conjunction(eq(p * first + q * second, 0), le((first - second) ** 2, 4 * parameter**2)))


def _cases(body: Term, field: Term, drawn: Declaration, place: Place) -> list[tuple[Term, Term]]:
    """The values of a function of one entry, with their probabilities given no field or the time before the entry's."""
    entries = [part for part in subterms(body) if part.op == "at" and part.name == drawn.name]
    if len(entries) != 1 or not entries[0].free <= place.scope.names | place.names or not place.has_entry(entries[0]):
        return []
    if field is not TRIVIAL and key(field) is not key(past(entries[0].args[0] - 1)):
        return []
    cases = [(substitute(body, {entries[0]: value}), weight) for value, weight in drawn.type.outcomes]
    return cases if place.is_fixed(cases[0][0]) else []


def _averaged(term: Term, drawn: Declaration, place: Place) -> Term:
    """A term with the properties decided that such draws have, and with each mean of one entry written out."""
    if term.op == "in_law":
        return TRUE if _holds_of_draws(term.body, drawn) else term
    if term.is_binder:
        inner, term = place.inside(term)
        return rebuild(term, (*term.args[:3], _averaged(term.body, drawn, inner)))
    term = rebuild(term, [_averaged(operand, drawn, place) for operand in term.args])
    if term.op not in (*MEANS, "surely"):
        return term
    body, field = parts_of(term) if term.op in MEANS else (term.body, TRIVIAL)
    if not (cases := _cases(body, field, drawn, place)):
        return term.body if term.op == "surely" and place.is_fixed(body) else term
    (first, p), (second, q) = cases
    return unfold(conjunction(first, second) if term.op == "surely" else p * first + q * second)


def _holds_of_draws(statement: Term, drawn: Declaration) -> bool:
    """Expectations are finite, and all the entries are independent and have one law."""
    if statement.op in ("integrable", "all_integrable"):
        return True
    if statement.op not in ("independent", "same_law") or statement.args[0] is not TRIVIAL:
        return False
    loop, *others = statement.args[1].args
    is_whole = not others and loop.op == "all" and is_counted(loop) and loop.ends == drawn.ranges[0]
    return is_whole and loop.body.operand is drawn.term(loop.index)


def at_counts(goal: Goal) -> Goal | None:
    """A special case of a goal whose only random name is a sequence of draws with two values, each of them possible.

    An expectation that reads them only in whole sums is a binomial sum over the `COUNT` of the first value.
    """
    scope = goal.scope
    drawn = scope.declared[scope.random[0]] if len(scope.random) == 1 and not scope.sequences else None
    if drawn is None or len(drawn.ranges) != 1 or len(drawn.type.outcomes) != 2 or OO in drawn.ranges[0]:
        return None
    (first, last), ((one, p), (other, q)) = drawn.ranges[0], drawn.type.outcomes
    n = collected(last - first + 1)

    def counted(term: Term) -> Term:
        if term.op == "sum" and tuple(term.ends) == (first, last) and drawn.name in term.free:
            each = [substitute(term.body, {drawn.term(term.index): value}) for value in (one, other)]
            if all(own.free.isdisjoint((term.index.name, drawn.name)) for own in each):
                return COUNT * each[0] + (n - COUNT) * each[1]
        return term if term.op in CHANCE else rebuild(term, [counted(operand) for operand in term.args])

    def written_out(term: Term) -> Term:
        if term.op == "E" and (body := counted(term.body)).free.isdisjoint([drawn.name]):
            return binder("sum", COUNT, 0, n, apply("binomial", n, COUNT) * p**COUNT * q ** (n - COUNT) * body)
        return term if term.op in CHANCE else rebuild(term, [written_out(operand) for operand in term.args])

    conclusion = unfold(written_out(goal.conclusion))
    if drawn.name in conclusion.free or has_chance(conclusion):
        return None
    return goal.assuming(le(0, n), lt(0, p), lt(0, q)).showing(conclusion)

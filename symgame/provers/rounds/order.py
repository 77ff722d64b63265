"""A statement for each expert and each round, restated for each round and each expert."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import is_not

from symgame.core.claim import Goal
from symgame.core.terms import Term, over_range_of
from symgame.kernel import logic
from symgame.kernel.theorem import Theorem
from symgame.provers.rounds.clock import indexed_parts
from symgame.provers.sums.lemmas import by_assumption
from symgame.provers.sums.reading import newest_name, universals
from symgame.provers.sums.recursions import layout_of
from symgame.tactics import Context, Proof


def runs_through_rounds(goal: Goal, general: Term) -> bool:
    """Whether the index of an `all` ends a fold in its body, or is the round of a recursion there."""
    places: list[Term] = []
    for part in indexed_parts(general.body):
        layout = layout_of(part, goal.scope)
        if part.op != "at":
            places += part.ends
        elif layout and not layout.explicit:
            places.append(layout.round_of(part))
    return any(general.index.name in place.free for place in places)


def rounds_first(statement: Term, is_of_rounds: Callable[[Term], bool]) -> Term:
    """The statement with its two quantifiers exchanged, if only the inner one is of rounds."""
    inner = statement.body if statement.op == "all" else statement
    if inner.op != "all" or is_of_rounds(statement) or not is_of_rounds(inner):
        return statement
    is_apart = statement.index.name not in inner.low.free | inner.high.free and inner.index.name not in statement.free
    return over_range_of(inner, "all", over_range_of(statement, "all", inner.body)) if is_apart else statement


def with_rounds_first(proof: Proof, is_of_rounds: Callable[[Term], bool]) -> Proof:
    for given in universals(proof.goal.hypotheses):
        if (other := rounds_first(given, is_of_rounds)) is not given:
            proof = proof.have(other, partial(by_exchange, given=given)).keeping(partial(is_not, given))
    return proof


def by_exchange(goal: Goal, context: Context, given: Term) -> Theorem:
    """Prove a statement from a hypothesis that has its two quantifiers in the other order."""
    outside = Proof(goal, context).by(logic.forall_intro)
    inside = outside.by(logic.forall_intro)
    values = [newest_name(inside.goal), newest_name(outside.goal)]
    return inside.by(logic.with_values, [(given, values)]).finish(by_assumption)

"""General hypotheses and recursions, applied to the entries that a goal mentions."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.core.claim import Goal
from symgame.core.normal import canonical, collected
from symgame.core.terms import FOLDS, INT, Term, binder, per_term, subterms
from symgame.kernel import logic
from symgame.kernel.theorem import Reduction

MOST_INSTANCES = 60


def entries(*terms: Term, under_binders: bool = False) -> list[Term]:
    """The entries of sequences and vectors in these terms."""
    return [part for part in subterms(*terms, under_binders=under_binders) if part.op in ("at", "entry")]


def _places(entry: Term) -> tuple[object, tuple[Term, ...]]:
    """What is indexed, and by what. A fold is indexed by the ends of its range."""
    if entry.op in FOLDS:
        return canonical(binder(entry.op, entry.args[0], 0, 0, entry.args[3])), entry.args[1:3]
    return (entry.data, entry.args) if entry.op == "at" else (entry.args[0], entry.args[1:])


@per_term
def _patterns(body: Term) -> list[tuple[object, tuple[Term, ...]]]:
    return [_places(part) for part in subterms(body) if part.op in ("at", "entry") or part.op in FOLDS]


def matches(general: Term, wanted: list[Term]) -> Iterator[Term]:
    """The values of an `all`'s index at which its body speaks of one of the wanted entries or folds."""
    index = general.args[0]
    sought = list(map(_places, wanted))
    for name, places in _patterns(general.args[3]) if index.sort == INT else ():
        for other, targets in sought:
            for place, target in zip(places, targets) if other == name else ():
                offset = collected(place - index)
                if index.data in place.free and offset.free <= general.free and target.sort == offset.sort == INT:
                    yield collected(target - offset)


def instantiated(goal: Goal, rounds: int = 1, unfold: bool = False, types: bool = False) -> Reduction:
    """The goal with its `all` hypotheses applied to the entries in it, and those that this brings in, and so on.

    With `unfold`, each entry of a recursion gets its rule too. With `types`, so does each entry's declared type;
    arithmetic finds the types of scalar entries by itself.
    """
    reduction, seen = logic.unchanged(goal), set[object]()
    for _ in range(rounds):
        goal = reduction.rest
        wanted = entries(goal.conclusion, *goal.hypotheses)
        generals = [h for h in (*goal.hypotheses, *(goal.types if types else ())) if h.op == "all"]
        pairs = dict.fromkeys((general, value) for general in generals for value in matches(general, wanted))
        new = [pair for pair in pairs if pair not in seen][:MOST_INSTANCES]
        recursive = [e for e in wanted if unfold and e.op == "at" and e.data in goal.scope.recursions and e not in seen]
        seen.update(new, recursive)
        reduction = reduction.then(logic.with_instances(goal, new))
        reduction = reduction.then(logic.with_unfoldings(reduction.rest, recursive))
    return reduction

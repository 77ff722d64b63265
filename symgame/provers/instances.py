"""General hypotheses and recursions, applied to the entries that a goal mentions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product

from symgame.core.claim import Goal
from symgame.core.matching import match
from symgame.core.normal import canonical, collected
from symgame.core.terms import BOOL, FOLDS, INT, Term, binder, per_term, subterms
from symgame.kernel import logic, unfoldings
from symgame.kernel.theorem import Reduction
from symgame.provers.grounding import grounded
from symgame.tactics.lemmas import ARITHMETIC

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
    if general.index.sort != INT:
        return
    sought = list(map(_places, wanted))
    for name, places in _patterns(general.body):
        for targets in (targets for other, targets in sought if other == name):
            for place, target in zip(places, targets):
                if general.index.name in place.free and place.free <= general.free | general.index.free:
                    yield from map(collected, _values(general.index, place, target))
    for pattern, fold in product(_folds_that_vary(general), (part for part in wanted if part.op in FOLDS)):
        for found in islice(match(pattern, fold, pattern.free - general.free), 1):
            if isinstance(value := found.get(general.index.name), Term):
                yield value


@per_term
def _folds_that_vary(general: Term) -> list[Term]:
    """The folds of an `all` whose terms depend on one of its variables, as the total of each expert does."""
    body = general.body
    while body.op == "all":
        body = body.body
    folds = [part for part in subterms(body, under_binders=False) if part.op in FOLDS and general.op == "all"]
    own = [fold for fold in folds if general.index.name in fold.free]
    return [fold for fold in own if fold.body.free - fold.index.free - general.free]


@lru_cache(maxsize=4096)
def _values(index: Term, pattern: Term, term: Term) -> list[Term]:
    values = (found[index.name] for found in match(pattern, term, index.free))
    return [value for value in values if isinstance(value, Term)]


@per_term
def _triggers(general: Term) -> list[Term]:
    """For an `all` whose variable indexes nothing: the applications of functions to it, such as `f(x)` or `log(t)`."""
    index, allowed = general.index, general.free | general.index.free
    if any(index.name in place.free for _, places in _patterns(general.body) for place in places):
        return []
    applications = [part for part in subterms(general.body) if part.op not in ARITHMETIC and part.sort != BOOL]
    return [part for part in applications if index.name in part.free and part.free <= allowed]


def _triggered(general: Term, goal: Goal) -> Iterator[Term]:
    """The values of an `all`'s variable at which one of its triggers is a term of the conclusion."""
    for trigger in _triggers(general) if general.index.is_scalar else ():
        for term in subterms(goal.conclusion, under_binders=False):
            if term.op == trigger.op and not goal.scope.is_random(term):
                yield from _values(general.index, trigger, term)


def _instances(goal: Goal, generals: list[Term], wanted: list[Term]) -> list[tuple[Term, Term]]:
    """Each `all` with each value that an entry or a trigger suggests, once."""
    pairs = []
    for general in generals:
        pairs += [(general, value) for value in (*matches(general, wanted), *_triggered(general, goal))]
    return list(dict.fromkeys(pairs))


def instantiated(goal: Goal, rounds: int = 1, unfold: bool = False, types: bool = False) -> Reduction:
    """The goal with its `all` hypotheses applied to the entries in it, and those that this brings in, and so on.

    With `unfold`, each entry of a recursion gets its rule too. With `types`, so does each entry's declared type;
    arithmetic finds the types of scalar entries by itself. Hypotheses about a whole domain are then `grounded`.
    """
    reduction, seen = logic.unchanged(goal), set[object]()
    for _ in range(rounds):
        goal = reduction.rest
        wanted = entries(goal.conclusion, *goal.hypotheses)
        generals = [h for h in (*goal.hypotheses, *(goal.types if types else ())) if h.op == "all"]
        new = [pair for pair in _instances(goal, generals, wanted) if pair not in seen][:MOST_INSTANCES]
        recursive = [e for e in wanted if unfold and e.op == "at" and e.data in goal.scope.recursions and e not in seen]
        seen.update(new, recursive)
        reduction = reduction.then(logic.with_instances(goal, new))
        reduction = reduction.then(unfoldings.with_unfoldings(reduction.rest, recursive))
    return reduction.then(grounded(reduction.rest))

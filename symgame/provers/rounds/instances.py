"""What the hypotheses on every round say of one round."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from symgame.core.claim import Goal
from symgame.core.terms import Term, range_of, rebuild, substitute, subterms
from symgame.kernel import logic
from symgame.kernel.indices import key, tidied
from symgame.provers.instances import matches
from symgame.provers.rounds.blocks import is_block
from symgame.provers.rounds.clock import Clock, indexed_parts
from symgame.provers.sums.reading import (
    distance,
    is_guard,
    is_known,
    is_quantifier_free,
    mentions,
    outer,
    universals,
)
from symgame.tactics import Proof

MOST_LINKS = 3  # hypotheses in a chain from the conclusion to an entry


def at_this_round(proof: Proof, clock: Clock) -> Proof:
    """The proof with what the hypotheses on every round say of this one, if no entry tells where they apply."""
    pairs = []
    for general in (h for h in universals(proof.goal.hypotheses) if clock.counts(*h.ends)):
        if any(map(is_block, subterms(general.body))):
            pairs.append((general, clock.now))
        elif not mentions(general.body, "at") and not is_guard(general.body):
            pairs += [(general, clock.now), (general, tidied(clock.now - clock.direction))]
    return proof.by(logic.with_instances, [x for x in pairs if is_known(proof.goal, range_of(*x))]).simplified()


def with_instances(proof: Proof, core: Collection[Term], seen: set[object]) -> Proof:
    """The proof with each universal hypothesis applied wherever it speaks of the entries and folds of the `core`.

    An instance may bring in a new sequence, whose entries are then sought too, but no other round of a known one.
    Those that are `seen` are not made again.
    """
    present = _read_in(*core)
    present += _initial_values(proof.goal, present)
    for _ in range(MOST_LINKS):
        before = proof.goal
        pairs = [pair for pair in dict.fromkeys(_instances(before, present)) if pair not in seen]
        if not pairs:
            break
        seen.update(pairs)
        proof.context.spend(0.3 * len(pairs))
        proof = proof.by(logic.with_instances, pairs).simplified()
        added = [h for h in proof.goal.hypotheses if h not in before.hypotheses and is_quantifier_free(h)]
        present = list(dict.fromkeys((*present, *_read_in(*added))))
    return proof


def _read_in(*terms: Term) -> list[Term]:
    return [*indexed_parts(*terms), *(part for part in subterms(*terms) if part.op == "entry")]


def _initial_values(goal: Goal, present: list[Term]) -> list[Term]:
    """The entries that the givens have one round before those of a first round, as in `V[1] = N`."""
    firsts = [x for x in present if x.op == "at" and not x.indices[0].free]
    earlier = {key(rebuild(x, [x.indices[0] - 1, *x.indices[1:]])) for x in firsts}
    return [x for h in goal.hypotheses if is_quantifier_free(h) for x in outer(h, "at") if key(x) in earlier]


def _instances(goal: Goal, present: list[Term]) -> Iterator[tuple[Term, Term]]:
    for general in universals(goal.hypotheses):
        for k in (k for k in matches(general, present) if k.free <= goal.scope.names):
            if is_known(goal, range_of(general, k)) and _stays_among(present, general, k):
                yield general, k


def _stays_among(present: list[Term], general: Term, k: Term) -> bool:
    """Whether each entry at an instance's index is at a place that its sequence has already, if it has any."""
    for entry in (part for part in subterms(general.body) if part.op == "at"):
        for axis in (axis for axis, place in enumerate(entry.indices) if place.free == general.index.free):
            place = key(substitute(entry.indices[axis], {general.index: k}))
            places = {key(x.indices[axis]) for x in present if x.op == "at" and x.name == entry.name}
            if any(distance(place, other) for other in places) and place not in places:
                return False
    return True

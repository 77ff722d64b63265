"""One way to count: the round is a sequence's first index, and the claim reads round t at index t, for t in 1..T."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, num, subterms
from symgame.core.types import SCALAR_TYPES
from symgame.kernel.indices import tidied
from symgame.kernel.recursions import by_extending
from symgame.kernel.reindexing import by_reindexing
from symgame.kernel.spelling import by_counting_from_one, by_respelling, has_whole_range
from symgame.provers.restating.rewriting import claim_of, parts_of
from symgame.provers.sums.reading import distance, folds
from symgame.provers.sums.recursions import layouts
from symgame.tactics import Proof


def with_a_plain_horizon(proof: Proof) -> Proof:
    """A positive number T for n + 1, where the data, or else the recursions, end there, and none at n."""
    scope = proof.goal.scope
    spans = [d.ranges[0] for d in scope.declarations if d.ranges] or [x.span for x in layouts(scope).values()]
    ends = [tidied(last) for _, last in spans]
    for end in ends:
        if (name := tidied(end - 1)).op == "var" and name not in ends and _is_natural(proof.goal, name):
            return proof.by(by_counting_from_one, name)
    return proof


def _is_natural(goal: Goal, name: Term) -> bool:
    return goal.scope.declared[name.name].type == SCALAR_TYPES["natural"]


def horizons(goal: Goal) -> frozenset[str]:
    """The names at which the recursions end, defined or given, or else the sums that have a running sum in them."""
    ends = [layout.span[1] for layout in layouts(goal.scope).values() if layout.initial_rules or not layout.explicit]
    ends = ends or [h.high for h in goal.hypotheses if is_an_update(h)]
    for fold in () if ends else filter(has_whole_range, subterms(goal.conclusion)):
        if any(has_whole_range(inner) and fold.index.name in inner.high.free for inner in subterms(fold.body)):
            ends.append(fold.high)
    return frozenset().union(*(end.free for end in ends)) & goal.scope.names


def is_an_update(condition: Term) -> bool:
    """Whether a hypothesis on every round reads one sequence at two rounds."""
    if not has_whole_range(condition):
        return False
    entries = (part for part in subterms(condition) if part.op == "at")
    reads = {(x.name, lead) for x in entries if (lead := distance(x.indices[0], condition.index)) is not None}
    return len({name for name, _ in reads}) < len(reads)


def ranges_of(goal: Goal) -> dict[str, tuple[tuple[Term, Term], ...]]:
    """The range of each index of each sequence."""
    ranges = {d.name: d.ranges for d in goal.scope.declarations if d.ranges}
    for name, layout in layouts(goal.scope).items():
        ranges[name] = tuple(layout.span if k == layout.axis else x for k, x in enumerate(layout.main_rule.ranges))
    return ranges


def with_the_round_first(proof: Proof) -> Proof:
    """w[t, i] for w[i, t]."""
    names = horizons(proof.goal)
    for name, ranges in ranges_of(proof.goal).items():
        axes = [k for k, (_, last) in enumerate(ranges) if last.free & names]
        if len(axes) == 1 and axes != [0]:
            proof = proof.by(by_reindexing, name, sorted(range(len(ranges)), key=lambda k: k not in axes), 0)
    return proof


def with_other_indices_from_one(proof: Proof) -> Proof:
    """Experts, states and coordinates are counted from 1 too."""
    for name, ranges in ranges_of(proof.goal).items():
        for axis, lag in enumerate(_lag(*ends) for ends in ranges):
            if axis and lag:
                swap = [axis if k == 0 else 0 if k == axis else k for k in range(len(ranges))]
                proof = proof.by(by_reindexing, name, swap, lag).by(by_reindexing, name, swap, 0)
    return proof


def with_rounds_from_one(proof: Proof) -> Proof:
    """Each sequence moves so that the claim reads it at a plain index, and then each range so that it does too."""
    ranges = ranges_of(proof.goal)
    for name, offset in _offsets(proof.goal).items():
        if offset:
            proof = proof.by(by_reindexing, name, range(len(ranges[name])), offset)
    for _ in range(2):  # the end of an inner sum moves with the outer index
        folds = filter(has_whole_range, parts_of(proof.goal))
        if moves := {fold: num(offset) for fold in folds if (offset := _move(proof.goal, fold))}:
            proof = proof.by(by_respelling, moves)
    return proof


def with_the_last_update(proof: Proof) -> Proof:
    """A method that stops with the last round's play also makes that round's update."""
    ends = [fold.high for fold in folds(claim_of(proof.goal)) if fold.low is ONE]
    for name, layout in layouts(proof.goal.scope).items():
        rule = layout.main_rule
        data = [x for x in subterms(rule.body) if x.op == "at" and x.name in proof.goal.scope.declared]
        is_late = bool(data) and all(distance(x.indices[0], rule.indices[0]) in (-1, None) for x in data)
        if is_late and not layout.explicit and layout.start is ONE and layout.span[1] in ends:
            proof = proof.by(by_extending, name)
    return proof


def _lag(first: Term, last: Term) -> int:
    """1 for the range 0..T-1, and -1 for 2..T+1."""
    return next((c for c in (1, -1) if tidied(first + c) is ONE and tidied(last + c).op == "var"), 0)


def _offsets(goal: Goal) -> dict[str, int]:
    """By how much each sequence moves. One that the claim does not read moves as its data or its group do."""
    ranges, leads = ranges_of(goal), dict[str, list[int]]()
    for name, lead in _leads(claim_of(goal), goal, {}):
        leads.setdefault(name, []).append(lead)
    offsets = {name: -min(found, key=abs) for name, found in leads.items()}
    for name in goal.scope.declared.keys() & ranges.keys():
        if lag := _lag(*ranges[name][0]):
            offsets[name] = lag
        elif ranges[name][0][0] is ONE and ranges[name][0][1].op == "var":
            offsets[name] = 0
    for name, layout in layouts(goal.scope).items():
        offsets.setdefault(name, next((offsets[other] for other in layout.group if other in offsets), 0))
    return {name: offsets[name] for name in ranges if name in offsets and ranges[name][0][1].free}


def _leads(term: Term, goal: Goal, lags: dict[Term, int]) -> Iterator[tuple[str, int]]:
    """Each sequence that a term reads in a round of 1..T, or at T, with how far ahead of that it does."""
    if has_whole_range(term):
        is_rounds = term.high.free and term.high.free <= goal.scope.names and term.low.op == "num"
        yield from _leads(term.body, goal, {**lags, term.index: _lag(*term.ends)} if is_rounds else lags)
        return
    if term.op == "at":
        index = term.indices[0]
        ends = {
            goal.scope.declared[x].term(): 0 for x in index.free if x in horizons(goal) and x in goal.scope.declared
        }
        for base, lag in (lags | ends).items():
            if (lead := distance(index, base)) is not None:
                yield term.name, lead - lag
    for arg in term.args:
        yield from _leads(arg, goal, lags)


def _move(goal: Goal, fold: Term) -> int:
    """How far ahead of its index a range reads its data, or else its recursions, if none is at that index."""
    entries = [part for part in subterms(fold.body) if part.op == "at"]
    for some in ([x for x in entries if x.name in goal.scope.declared], entries):
        leads = [lead for x in some for k in x.indices if (lead := distance(k, fold.index)) is not None]
        if leads:
            lag = _lag(*fold.ends)
            return lag if lag and lag in leads else min(leads, key=abs)
    return 0

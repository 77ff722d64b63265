"""One round, written in terms of the round before."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import bare, collected
from symgame.core.terms import ONE, ZERO, Term, apply, body_at, eq, le, lt, zero_like
from symgame.kernel import sums, unfoldings
from symgame.kernel.indices import key
from symgame.provers.rounds.clock import Clock
from symgame.provers.rounds.congruence import Rewrite, Round
from symgame.provers.sums.reading import distance, family, folds, is_known, is_quantifier_free
from symgame.provers.sums.recursions import Layout, layout_of
from symgame.provers.sums.unrolling.tactic import by_unrolling
from symgame.provers.sums.unrolling.workspace import FARTHEST, Mode, covering_rule
from symgame.tactics import Proof, arithmetic

MOST_PASSES = 8  # of rewriting
NO_CASES = Mode(splits=FARTHEST)


def stepped(round_: Round, clock: Clock, is_step: bool) -> Round:
    """With the rules applied to each entry of the conclusion that is later than the leads, and with the last term of
    each running sum written out. Unless this `is_step` of an induction, its own earliest entries take their place."""
    round_, justify = replace(round_, proof=_with_plain_ends(round_.proof)), partial(_justified, clock=clock)
    for _ in range(MOST_PASSES):
        goal = round_.proof.goal
        anchors = clock.current(*round_.leads if is_step else [goal.conclusion])
        late = Rewrite(
            partial(_one_round_back, goal, clock, anchors, kept=anchors if is_step else ()), justify, clock.is_running
        )
        early = Rewrite(partial(_one_round_back, goal, clock, [], kept=()), justify, clock.is_running)
        further = round_.rewritten(late, [goal.conclusion])
        if further is round_ and (further := round_.rewritten(early, rewritable(goal, clock))) is round_:
            break
        round_ = further
    return round_


def _with_plain_ends(proof: Proof) -> Proof:
    """A range in the first round may end at `0*B`, which the kernel's rules for sums write as 0."""
    for end in (end for fold in folds(proof.goal.conclusion) for end in fold.ends):
        if key(collected(end)) is not key(end):
            proof = proof.rewrite(eq(end, collected(end)), arithmetic)
    return proof


def rewritable(goal: Goal, clock: Clock) -> list[Term]:
    return [h for h in clock.about_one_round(goal) if h.op == "all" or is_quantifier_free(h)]


def formulas(goal: Goal, clock: Clock, term: Term) -> list[Term]:
    """The entries of explicit sequences in a term, but for those that run through the rounds."""
    return [x for x in clock.current(term) if _is_formula(goal, clock, x)]


def _is_formula(goal: Goal, clock: Clock, term: Term) -> bool:
    layout = layout_of(term, goal.scope)
    places = zip(term.indices, layout.main_rule.ranges) if layout else ()
    rounds = (k for k, ends in places if clock.counts(*ends))
    return bool(layout and layout.explicit) and all(k.free <= goal.scope.names for k in rounds)


def writing_out(goal: Goal, clock: Clock, name: str) -> Rewrite:
    """Put its formula for each entry of an explicit sequence in this round."""

    def formula(term: Term) -> Term | None:
        layout = layout_of(term, goal.scope)
        is_due = layout and term.name == name and _is_formula(goal, clock, term)
        return bare(layout.main_rule.value(*term.indices)) if layout and is_due else None

    return Rewrite(formula, partial(_justified, clock=clock), clock.is_running)


def _one_round_back(goal: Goal, clock: Clock, anchors: list[Term], term: Term, kept: Collection[Term]) -> Term | None:
    if sums.is_fold(term):
        return _peeled(goal, clock, term) if _is_short(term) or _overhangs(clock, term, anchors) else None
    layout = layout_of(term, goal.scope)
    if not layout or layout.explicit or not layout.round_of(term).free <= goal.scope.names:
        return None
    is_first = layout.start and distance(layout.round_of(term), layout.start) in range(-FARTHEST, FARTHEST)
    return (
        _by_its_rule(goal, layout, term) if is_first or (term not in kept and _is_late(goal, term, anchors)) else None
    )


def _is_short(fold: Term) -> bool:
    return distance(fold.high, fold.low) in range(-FARTHEST, 2)


def _overhangs(clock: Clock, fold: Term, anchors: list[Term]) -> bool:
    """Whether a fold runs on for a round or two after one with the same terms."""
    end = 1 if clock.direction > 0 else 0
    leads = (distance(fold.ends[end], x.ends[end]) for x in anchors if x.op == fold.op and family(x) is family(fold))
    return any(lead and lead * clock.direction > 0 for lead in leads)


def _peeled(goal: Goal, clock: Clock, fold: Term) -> Term | None:
    low, high = fold.ends
    is_extreme = fold.op not in ("sum", "prod")
    if is_known(goal, lt(high, low)) and not is_extreme:
        return ONE if fold.op == "prod" else zero_like(fold) if fold.is_matrix else ZERO
    if is_extreme and distance(high, low) == 0:
        return body_at(fold, high if clock.direction > 0 else low)
    if not is_known(goal, (lt if is_extreme else le)(low, high)):
        return None
    if clock.direction > 0:
        return apply(sums.JOINS[fold.op], sums.over(fold, low, high - 1), body_at(fold, high))
    return apply(sums.JOINS[fold.op], body_at(fold, low), sums.over(fold, low + 1, high))


def _is_late(goal: Goal, entry: Term, anchors: list[Term]) -> bool:
    """Whether an entry is computed after an anchor that is defined together with it."""
    layout = layout_of(entry, goal.scope)
    assert layout
    others = [(x, other) for x in anchors if (other := layout_of(x, goal.scope)) and x.name in layout.group]
    leads = (distance(layout.round_of(entry), other.round_of(x)) for x, other in others if not other.explicit)
    return any(lead and lead * layout.direction > 0 for lead in leads)


def _by_its_rule(goal: Goal, layout: Layout, entry: Term) -> Term | None:
    """The value by the one rule that has the entry's round."""
    k = layout.round_of(entry)
    spans = ((rule, *rule.ranges[layout.axis]) for rule in layout.sequence.rules)
    rules = (rule for rule, low, high in spans if is_known(goal, le(low, k)) and not is_known(goal, lt(high, k)))
    rule = next((rule for rule in rules if covering_rule(goal, entry, NO_CASES) in (rule, None)), None)
    return bare(rule.value(*entry.indices)) if rule else None


def _justified(proof: Proof, term: Term, clock: Clock) -> Proof:
    if term.op != "at":
        return proof.by(sums.with_peeled, term, clock.direction > 0)
    exists = apply("defined", term)
    proof = proof if is_known(proof.goal, exists) else proof.have(exists, by_unrolling)
    return proof.by(unfoldings.with_unfoldings, [term])

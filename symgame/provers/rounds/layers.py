"""The proof of one round, in layers: first with its formulas known by their names only, then with them written out.

An invariant such as `Z[t] = 2*sqrt(eps[t]*(1 - eps[t]))` often says all that a later one needs of `Z[t]`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import Term
from symgame.kernel.theorem import Theorem
from symgame.provers.rounds.blocks import with_blocks_joined
from symgame.provers.rounds.clock import Clock
from symgame.provers.rounds.closing import by_single_step
from symgame.provers.rounds.congruence import Round
from symgame.provers.rounds.instances import at_this_round, with_instances
from symgame.provers.rounds.standalone import Standalone
from symgame.provers.rounds.stepping import formulas, rewritable, stepped, writing_out
from symgame.provers.rounds.totals import with_signs_of_totals
from symgame.provers.sums.lemmas import MAIN_SHARE, continuing
from symgame.provers.sums.reading import mentions
from symgame.provers.sums.recursions import layouts
from symgame.provers.sums.unrolling.tactic import by_unrolling
from symgame.tactics import Context, Effort, Proof, Tactic, first_of, limited, named

MOST_LAYERS = 6


def by_layers(goal: Goal, context: Context, clock: Clock, leads: Sequence[Term], is_step: bool) -> Theorem:
    """Prove a goal about one round. If it `is_step` of an induction, the leads are about the round before."""
    if mentions(goal.conclusion, "defined"):
        return by_unrolling(goal, context)  # a round that stands alone has no rules to be defined by
    layers = _layers(Round(Proof(goal, context), tuple(leads)), clock, is_step)
    return first_of(_tactics(layers, clock, context), goal, context, "one round does not follow from what is known")


def _tactics(layers: Iterator[Round], clock: Clock, context: Context) -> Iterator[Tactic]:
    """A layer gets a short try while its conclusion has a formula. Those get a long one at the end, the last first."""
    cut_short = []
    for layer in layers:
        goal = layer.proof.goal
        alone = Standalone(goal, clock, [lead for lead in layer.leads if lead in goal.hypotheses])
        if not context.plausible(alone.general):
            continue
        tactic = named("one round", continuing(layer.proof, partial(_standing_alone, alone=alone)))
        if formulas(goal, clock, goal.conclusion):
            cut_short.append(tactic)
            yield limited(tactic, Effort.QUICK)
        else:
            yield limited(tactic, MAIN_SHARE * context.left) if _next_formula(goal, clock) else tactic
    yield from reversed(cut_short)


def _standing_alone(goal: Goal, context: Context, alone: Standalone) -> Theorem:
    leads = [alone.of(lead) for lead in alone.leads]
    return alone.instance_of(by_single_step(alone.general, context, leads), context)


def _layers(round_: Round, clock: Clock, is_step: bool) -> Iterator[Round]:
    """A formula that is the same in every round is no layer of its own."""
    seen: set[object] = set()

    def informed(proof: Proof) -> Proof:
        return with_instances(proof, [proof.goal.conclusion, *round_.leads], seen)

    round_ = replace(round_, proof=with_blocks_joined(informed(at_this_round(round_.proof, clock))))
    for _ in range(MOST_LAYERS):
        round_ = stepped(round_, clock, is_step)
        round_ = replace(round_, proof=with_signs_of_totals(informed(round_.proof), clock, seen))
        goal = round_.proof.goal
        name = _next_formula(goal, clock)
        if not name or any(clock.counts(*ends) for ends in layouts(goal.scope)[name].main_rule.ranges):
            yield round_
        if not name:
            return
        round_ = round_.rewritten(writing_out(goal, clock, name), [goal.conclusion, *rewritable(goal, clock)])


def _next_formula(goal: Goal, clock: Clock) -> str | None:
    """An explicit sequence that no other in the round reads. Those of the conclusion come first."""
    for terms in ([goal.conclusion], clock.about_one_round(goal)):
        names = list(dict.fromkeys(entry.name for term in terms for entry in formulas(goal, clock, term)))
        for name in names:
            if not any(name in _read_by(goal, other) for other in names if other != name):
                return name
    return None


def _read_by(goal: Goal, name: str) -> frozenset[str]:
    """The names in an explicit sequence's formula, and in the formulas in that."""
    body = layouts(goal.scope)[name].main_rule.body
    inner = (other for other in sorted(body.free) if (x := layouts(goal.scope).get(other)) and x.explicit)
    return body.free.union(*(_read_by(goal, other) for other in inner))

"""What the hypotheses on every round say of one round."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import FOLDS, ZERO, Term, range_of, substitute, subterms
from symgame.kernel import logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.instances import matches
from symgame.provers.rounds.blocks import is_block
from symgame.provers.rounds.clock import Clock, indexed_parts
from symgame.provers.rounds.congruence import Round
from symgame.provers.rounds.stepping import formulas, writing_out
from symgame.provers.sums.lemmas import by_assumption
from symgame.provers.sums.reading import (
    distance,
    family,
    is_guard,
    is_known,
    is_quantifier_free,
    mentions,
    outer,
    same_range,
    scalar_sums,
    universals,
    with_body,
)
from symgame.provers.sums.recursions import layouts
from symgame.provers.sums.signs import term_bounds
from symgame.provers.sums.unrolling.tactic import by_unrolling, unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, first, limited

SIZES = ("pow", "abs", "norm", "ite", "max")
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
    present = indexed_parts(*core)
    for _ in range(MOST_LINKS):
        before = proof.goal
        pairs = [pair for pair in dict.fromkeys(_instances(before, present)) if pair not in seen]
        if not pairs:
            break
        seen.update(pairs)
        proof.context.spend(0.3 * len(pairs))
        proof = proof.by(logic.with_instances, pairs).simplified()
        added = [h for h in proof.goal.hypotheses if h not in before.hypotheses and is_quantifier_free(h)]
        present = list(dict.fromkeys((*present, *indexed_parts(*added))))
    return proof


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


def with_signs_of_totals(proof: Proof, clock: Clock, seen: set[object]) -> Proof:
    """The proof with the sign of each running fold whose sign may matter, unless it has been `seen`."""
    explicit = tuple(name for name, layout in layouts(proof.goal.scope).items() if layout.explicit)
    by_names = limited(partial(_from_single_entries, mode=Mode(whole=explicit)), Effort.SIDE)
    of_terms = first(by_names, partial(_by_formula, clock=clock, then=by_names), limited(by_unrolling, Effort.SIDE))
    for fold in [fold for fold in _sensitive_folds(proof.goal, clock) if key(fold) not in seen]:
        seen.add(key(fold))
        steps = (sums.with_sign(proof.goal, fold, strict) for strict in (True, False))
        proof = next(filter(None, (proof.offer(step, of_terms, Effort.QUICK) for step in steps)), proof)
    return proof.simplified()


def _from_single_entries(goal: Goal, context: Context, mode: Mode) -> Theorem:
    return Proof(goal, context).keeping(lambda h: not mentions(h, *FOLDS)).finish(unrolling(mode))


def _by_formula(goal: Goal, context: Context, clock: Clock, then: Tactic) -> Theorem:
    """The sign of each entry of a sequence of sums, such as normalisers, from the signs of their terms."""
    proof = Proof(goal, context).by(logic.forall_intro)
    entry = proof.goal.conclusion.right
    if not formulas(proof.goal, clock, entry) or entry.op != "at":
        raise GaveUp("the term is no formula", goal)
    proof = Round(proof).rewritten(writing_out(proof.goal, clock, entry.name), [entry]).proof
    sign = proof.goal.conclusion
    return proof.apply(sums.with_sign(proof.goal, sign.right, sign.op == "lt"), then).finish(by_assumption)


def _sensitive_folds(goal: Goal, clock: Clock) -> list[Term]:
    """Products; sums in a root, a logarithm or a divisor; sums of sizes that only the hypotheses have; and sums of
    entries that are declared not to be negative."""
    terms = (goal.conclusion, *clock.about_one_round(goal))
    parts = [part for part in subterms(*terms) if part.free <= goal.scope.names]
    curved = (x.denominator if x.op == "div" else x.args[0] for x in parts if x.op in ("sqrt", "log", "pow", "div"))
    inside = {total for operand in curved for total in outer(operand, "sum")}
    shown = set(map(family, indexed_parts(goal.conclusion)))

    def is_sensitive(fold: Term) -> bool:
        is_spare = fold.op == "sum" and family(fold) not in shown and mentions(fold.body, *SIZES)
        declared = goal.scope.declared.get(fold.body.name) if fold.body.op == "at" else None
        return fold.op == "prod" or fold in inside or is_spare or bool(declared and declared.type.low is ZERO)

    return [x for x in parts if sums.is_fold(x) and x.is_scalar and clock.counts(*x.ends) and is_sensitive(x)]


def with_totals_compared(proof: Proof, clock: Clock, leads: Collection[Term]) -> Proof:
    """The proof with bounds, term by term, on each running sum of the leads that the conclusion does not have.

    The bounds are the running sums of the conclusion, and the constants that the hypotheses suggest.
    """
    goal = proof.goal
    shown, known = ([x for term in terms for x in scalar_sums(term)] for terms in ([goal.conclusion], leads))
    spare = [x for x in known if clock.is_running(x) and family(x) not in map(family, shown)]
    for total in dict.fromkeys(spare):
        others = [x for x in shown if same_range(x, total) and family(x) not in map(family, known)]
        others += [with_body(total, level) for level, is_upper in term_bounds(total, goal) if is_upper]
        for other in others:
            if bounded := proof.offer(sums.with_comparison(proof.goal, "le", total, other), by_unrolling):
                proof = bounded.by(sums.with_linearity, other) if other not in shown else bounded
    return proof.simplified()

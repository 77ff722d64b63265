"""Which method is tried on a goal about chance."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import collected
from symgame.core.terms import FALSE, INT, Term, body_at, forall, fresh_name, le, names_in, substitute, subterms, var
from symgame.kernel import logic
from symgame.kernel.induction import by_induction
from symgame.kernel.means import rules
from symgame.kernel.means.places import Place, has_chance, is_counted
from symgame.kernel.means.products import is_indicator
from symgame.kernel.theorem import Theorem
from symgame.provers.means import (
    bandits,
    conditioning,
    holder,
    lifting,
    potentials,
    signs,
    subgaussian,
    suprema,
    tails,
    walks,
)
from symgame.provers.means.closing import directly, pointwise
from symgame.provers.means.domination import by_domination
from symgame.provers.means.reading import asked, occurrences
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, attempt, each, first_of, limited, named


def prove(goal: Goal, context: Context) -> Theorem:
    """A statement that is not random, or that holds almost surely."""
    conclusion = goal.conclusion
    if not Place(goal).is_fixed(conclusion):
        raise GaveUp("this speaks of one outcome only", goal)
    for tactic in bandits.tactics(goal):
        if theorem := attempt(tactic, goal, context):
            return theorem
    if conclusion.op == "all" and has_chance(conclusion):
        return context.discharge(logic.forall_intro(goal))
    if conclusion.op == "or" and conclusion.args and has_chance(conclusion.args[-1]):
        return context.discharge(logic.or_intro(goal))
    if conclusion.op == "in_law":
        return _of_a_law(goal, context)
    if not any(map(has_chance, (asked(goal), *goal.hypotheses))) or (
        conclusion is not FALSE and not has_chance(asked(goal))
    ):
        return pointwise(goal, context)
    return first_of(_methods(goal), goal, context, "no proof was found from the laws of expectation", retry=True)


def _of_a_law(goal: Goal, context: Context) -> Theorem:
    if theorem := attempt(_by_reading, goal, context):
        return theorem
    if goal.conclusion.body.op == "subgaussian":
        return subgaussian.prove(goal, context)
    return attempt(by_domination, goal, context, Effort.QUICK) or _by_reading(goal, context)  # which says why not


def _by_reading(goal: Goal, context: Context) -> Theorem:
    return rules.by_reading(goal).conclude()


def _compares_two_sums(goal: Goal) -> bool:
    claim = goal.conclusion
    are_sums = claim.op == "le" and all(side.op == "sum" and is_counted(side) and side.is_scalar for side in claim.args)
    return are_sums and claim.left.ends == claim.right.ends


def _term_by_term(goal: Goal, context: Context) -> Theorem:
    """The normal form adds up a bound that holds at each index."""
    _, loop = Place(goal).inside(goal.conclusion.left)
    every = forall(loop.index, *loop.ends, le(loop.body, body_at(goal.conclusion.right, loop.index)))
    return Proof(goal, context).have(every).finish(directly)


def _horizon_of_a_product(goal: Goal) -> Term | None:
    """The one product under the conclusion's expectations, if it ends at a declared name."""
    bodies = (own.body for own in occurrences(asked(goal), goal))
    folds = [part for part in subterms(*bodies) if part.op == "prod" and is_counted(part)]
    is_plain = len(folds) == 1 and folds[0].high.op == "var" and folds[0].high.name in goal.scope.names
    return folds[0] if is_plain and Place(goal).is_fixed(*folds[0].ends) else None


def _rounds_of_a_recursion(goal: Goal) -> list[tuple[Term, Term]]:
    """From the start of a random recursion, or from its first step, to the name at which the conclusion reads it."""
    for sequence, rule in potentials.random_recursions(goal):
        for entry in subterms(*(own.body for own in occurrences(asked(goal), goal)), under_binders=False):
            is_outer = entry.op == "at" and entry.name == sequence.name and entry.free <= goal.scope.names
            if is_outer and entry.args[0].op == "var":
                return [(collected(rule.ranges[0][0] - k), entry.args[0]) for k in (1, 0)]
    return []


def _by_induction_on(low: Term, horizon: Term, one_round: Tactic, goal: Goal, context: Context) -> Theorem:
    """Each round is averaged given the time before, from the last one back."""
    n = var(fresh_name("n", goal.scope.names | names_in(goal.conclusion)), INT)
    every = forall(n, low, horizon, substitute(goal.conclusion, {horizon: n}))

    def from_the_round_before(own: Goal, context: Context) -> Theorem:
        return Proof(own, context).keeping(lambda h: h.op != "all" or h in goal.hypotheses).finish(one_round)

    proof = Proof(goal, context).have(every, lambda own, inner: each(by_induction(own), from_the_round_before, inner))
    return proof.by(logic.with_instances, [(every, horizon)]).finish(directly)


def _one_factor(goal: Goal, context: Context) -> Theorem:
    return first_of([directly, lifting.by_hypotheses], goal, context)


def _methods(goal: Goal) -> Iterator[Tactic]:
    if _compares_two_sums(goal):
        yield limited(_term_by_term, Effort.SEARCH)
    yield limited(directly, Effort.SEARCH)
    yield from lifting.with_factors_outside(goal)
    yield from signs.by_facts(goal)
    yield from signs.by_contraction(goal)
    yield from signs.by_doob(goal)
    if any(potentials.random_recursions(goal)):
        yield limited(potentials.by_one_step, Effort.SEARCH)
    if any(is_indicator(own.body) for own in occurrences(asked(goal), goal)):
        yield named("tails", tails.prove)
    yield from suprema.tactics(goal)
    yield limited(lifting.by_equations, Effort.SEARCH)
    yield limited(lifting.by_hypotheses, Effort.SEARCH)
    yield limited(lifting.by_one_expectation, Effort.SEARCH)
    yield limited(lifting.by_second_moment, Effort.DEEP)
    if any(potentials.random_recursions(goal)):
        yield potentials.by_potential
    for rounds in _rounds_of_a_recursion(goal):
        yield limited(partial(_by_induction_on, *rounds, potentials.by_one_step), Effort.SEARCH)
    yield from lifting.written_out(goal)
    yield from walks.tactics(goal)
    yield limited(lifting.by_convexity, Effort.DEEP)
    yield from signs.by_symmetry(goal)
    yield limited(named("Hölder's inequality", holder.prove), Effort.SEARCH)
    yield from conditioning.tactics(goal)
    if fold := _horizon_of_a_product(goal):
        yield limited(partial(_by_induction_on, *fold.ends, _one_factor), Effort.SEARCH)
    yield limited(lifting.by_a_parabola, Effort.SEARCH)
    yield limited(lifting.by_a_chord, Effort.SEARCH)
    if asked(goal).op in ("le", "lt") and asked(goal).left.op == "abs":
        yield lifting.by_both_signs
    if asked(goal).op == "eq" and asked(goal).left.is_scalar:
        yield lifting.by_both_ways

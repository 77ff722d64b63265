"""Guesses at a stronger invariant, for a claim that does not carry itself from one round to the next.

Each source of guesses is a function from a goal and an induction scheme to schemes with other invariants, and
`SOURCES` lists them in order. A guess is only tried: the kernel checks the induction.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import linear_form, unfold
from symgame.core.terms import (
    ONE,
    ZERO,
    Term,
    apply,
    conjunction,
    conjuncts,
    le,
    num,
    rebuild,
    substitute,
    subterms,
)
from symgame.core.types import HALF
from symgame.errors import ShapeError
from symgame.kernel.indices import tidied
from symgame.provers.induction.potentials import current_states, latest_entries, potentials, recurrences_about
from symgame.provers.induction.schemes import InductionScheme, entries_near
from symgame.provers.induction.tail_invariants import tail_invariants
from symgame.provers.sums.linear import (
    coefficient,
    divides_by_zero,
    nonzero_coefficient,
    simplify,
    slack_of,
    summands_with,
    without,
)
from symgame.provers.sums.reading import (
    entries_of,
    folds,
    indexed_atoms,
    is_inequality,
    is_relation,
    universals,
)
from symgame.provers.sums.recursions import layouts, written_out

Source = Callable[[Goal, InductionScheme], Iterable[InductionScheme]]


def stronger_invariants(goal: Goal, scheme: InductionScheme) -> Iterator[InductionScheme]:
    """Schemes whose invariants may imply this one's at the last round, the likeliest first."""
    claim = scheme.invariant
    if claim.op == "eq":
        conditions = conjuncts(unfold(defined(claim, goal.scope)))
        if nonzero := [part for part in conditions if part.op == "not" and scheme.t.name in part.free]:
            yield scheme.claiming(conjunction(*nonzero, claim))
    if not is_inequality(claim):
        return
    seen = {claim}
    with suppress(ShapeError):
        scheme = with_bare_sum(scheme)
        for guess in chain([scheme], chain.from_iterable(source(goal, scheme) for source in SOURCES)):
            if guess.invariant not in seen and not divides_by_zero(guess.invariant):
                seen.add(guess.invariant)
                yield guess


def with_bare_sum(scheme: InductionScheme) -> InductionScheme:
    """An average, or a sum with another factor that changes with the round, is turned into the sum alone."""
    left, right = scheme.invariant.args
    for total in scheme.running()[:1]:
        weight = coefficient(left, total)
        if weight and scheme.t.name in weight.free:
            sides = total + without(left, [total]) / weight, right / weight
            return scheme.claiming(rebuild(scheme.invariant, sides))
    return scheme


def _through_recurrences(goal: Goal, scheme: InductionScheme) -> Iterator[InductionScheme]:
    """The claim about an entry u[t], said of what a recurrence puts in its place."""
    for entry in entries_near(scheme.invariant, scheme.t):
        for given in recurrences_about(goal, [entry]):
            slack = slack_of(given)
            values = chain(
                _lyapunov_function(scheme, entry, slack),
                _distance_to_fixed_point(scheme, entry, given),
                _gronwall_bound(entry, given),
            )
            for value in values:
                yield scheme.claiming(substitute(scheme.invariant, {entry: value}))


def _lyapunov_function(scheme: InductionScheme, entry: Term, slack: Term) -> Iterator[Term]:
    """Where a recurrence bounds an entry together with those of other sequences, the claim is about them all."""
    latest, weight = latest_entries(slack, scheme), nonzero_coefficient(slack, entry)
    if entry in latest and len(latest) > 1 and weight:
        yield summands_with(slack, latest) / weight


def _distance_to_fixed_point(scheme: InductionScheme, entry: Term, given: Term) -> Iterator[Term]:
    """Where a recurrence is affine with a changing rate, the claim is about the distance to its fixed point."""
    slack = slack_of(given)
    weight = coefficient(slack, entry)
    if not weight or latest_entries(slack, scheme) != [entry]:
        return
    for earlier in (other for other in entries_of(given, entry.name) if other is not entry):
        rate, forcing = coefficient(slack, earlier), without(slack, [entry, earlier])
        if rate and scheme.t.name in rate.free and forcing is not ZERO and not indexed_atoms(forcing):
            yield entry + forcing / (rate + weight)


def _gronwall_bound(entry: Term, given: Term) -> Iterator[Term]:
    """Where a sum of earlier terms bounds an entry or its square, the claim is about that bound."""
    if given.op == "eq" or not folds(given):
        return
    slack = slack_of(given)
    for power in (entry, entry**2):
        if weight := nonzero_coefficient(slack, power):
            bound = simplify(without(slack, [power]) / -weight)
            if entry not in indexed_atoms(bound):
                yield bound if power is entry else apply("sqrt", bound)


def _tails_of_formulas(goal: Goal, scheme: InductionScheme) -> Iterator[InductionScheme]:
    """With no recursion in the claim and no entry in its bound, a tail is likelier than a potential."""
    if not indexed_atoms(scheme.invariant.right) and not any(current_states(goal, scheme)):
        yield from tail_invariants(goal, scheme)


def _with_last_values(goal: Goal, scheme: InductionScheme) -> Iterator[InductionScheme]:
    """Where the bound names the value from which a recursion runs back, each round has that recursion's entry."""
    left, right = scheme.invariant.args
    for layout in layouts(goal.scope).values():
        last_values = [rule.body for rule in layout.initial_rules if rule.body.op == "var"]
        if layout.backward and layout.has_one_index and last_values and last_values[0].name in right.free:
            bound = substitute(right, {last_values[0]: layout.entry(scheme.t)})
            yield scheme.claiming(rebuild(scheme.invariant, (left, bound)))


def _with_potentials(goal: Goal, scheme: InductionScheme) -> Iterator[InductionScheme]:
    """Strengthen L(t) <= R(t) to L(t) + P(t) <= R(t), for a potential P."""
    left, right = scheme.invariant.args
    for potential in potentials(goal, scheme):
        yield replace(scheme.claiming(rebuild(scheme.invariant, (left + potential, right))), free_constant=True)
        if _is_tuned(goal, scheme):
            yield scheme.claiming(_spread_evenly(scheme, potential))


def _is_tuned(goal: Goal, scheme: InductionScheme) -> bool:
    """Whether a step size or the like depends on the horizon, so that the bound cannot hold at each round."""
    rules = [rule.body for sequence in goal.scope.sequences for rule in sequence.rules]
    values = [h for h in goal.hypotheses if h.op == "eq" and h.left.op == "var"]
    relations = [h.body for h in universals(goal.hypotheses) if is_relation(h.body) and indexed_atoms(h.body)]
    return scheme.direction > 0 and any(scheme.end.free & term.free for term in (*rules, *values, *relations))


def _spread_evenly(scheme: InductionScheme, potential: Term) -> Term:
    """Each round may use an equal share of what the final bound leaves after the first potential."""
    left, right = scheme.invariant.args
    running = scheme.running()
    before = tidied(running[0].low - 1) if running else scheme.start
    initial = scheme.at(potential, before)
    share = (scheme.t - before) / (scheme.end - before)
    return le(left + potential, initial + share * (scheme.at(right, scheme.end) - initial))


def _with_bound_on_each_round(goal: Goal, scheme: InductionScheme) -> Iterator[InductionScheme]:
    """The claim, together with the statement that each round adds no more than the bound grows."""
    t, bound = scheme.t, scheme.invariant.right
    added = written_out(scheme.added_by_round(), goal.scope)
    if entries_near(added, t) and not indexed_atoms(bound) and t.name in bound.free:
        each_round = le(added, bound - scheme.at(bound, t - scheme.direction))
        yield scheme.claiming(conjunction(each_round, scheme.invariant))


def _with_shifted_bounds(_: Goal, scheme: InductionScheme) -> Iterator[InductionScheme]:
    """The bound of a slightly later or earlier round: 1/sqrt(3*t + 1) for 1/sqrt(3*t)."""
    if scheme.running():
        return
    t, (left, right) = scheme.t, scheme.invariant.args
    yield from (scheme.claiming(le(side, right)) for side in _shifts(left, t))
    yield from (scheme.claiming(le(left, side)) for side in _shifts(right, t))


def _shifts(formula: Term, t: Term) -> list[Term]:
    if t.name not in formula.free or indexed_atoms(formula):
        return []
    slopes = [linear_form(part).get(t) for part in subterms(formula) if part.op in ("mul", "add")]
    steps = [*(num(1 / abs(slope)) for slope in slopes if slope), ONE, HALF, num(2), -HALF]
    return [substitute(formula, {t: t + step}) for step in dict.fromkeys(steps)]


SOURCES: tuple[Source, ...] = (
    _through_recurrences,
    _tails_of_formulas,
    _with_last_values,
    _with_potentials,
    _with_bound_on_each_round,
    tail_invariants,
    _with_shifted_bounds,
)

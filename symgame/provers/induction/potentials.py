"""Guesses at a potential: a term in the current state that, added to the left side of a claim, makes it inductive."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.core.claim import Goal
from symgame.core.duties import in_sequence
from symgame.core.terms import ONE, ZERO, Term, add, apply, body_at, mul, rebuild, square, substitute, subterms
from symgame.kernel.indices import tidied
from symgame.provers.induction.schemes import InductionScheme, entries_near
from symgame.provers.instances import matches
from symgame.provers.sums.linear import (
    coefficient,
    has_minus_sign,
    nonzero_coefficient,
    simplified_factors,
    simplify,
    slack_of,
    summands,
    summands_with,
    term_at,
    without,
)
from symgame.provers.sums.monomials import multiplied_out
from symgame.provers.sums.reading import (
    distance,
    entries_of,
    finite_sums,
    indexed_atoms,
    is_column,
    is_inequality,
    is_known,
    mentions,
    outer,
    outer_subterms,
    scalar_sums,
    universals,
)
from symgame.provers.sums.recursions import Layout, layouts_behind, recurrences, written_out

MOST_CENTRES = 2


def potentials(goal: Goal, scheme: InductionScheme) -> list[Term]:
    """The candidates, the likeliest first. Each source is given what round t adds to the claim."""
    added = written_out(scheme.added_by_round(), goal.scope)
    sources = (
        _initial_terms_carried_along,
        _telescope_ends,
        _paying_for_a_branch,
        _squares_of_given_states,
        _half_of_last_term,
        _by_abel_summation,
        _quadratic_potentials,
        _squares_of_inner_sums,
    )
    return list(dict.fromkeys(simplify(guess) for source in sources for guess in source(goal, scheme, added)))


def recurrences_about(goal: Goal, wanted: list[Term]) -> Iterator[Term]:
    """The general inequalities and the recursions, at the rounds where they speak of these entries."""
    for recurrence in recurrences(goal):
        for index in dict.fromkeys(matches(recurrence, wanted)):
            yield term_at(recurrence, index)


def latest_entries(term: Term, scheme: InductionScheme) -> list[Term]:
    """For each sequence that occurs at several rounds near t, its entry at the last of them."""
    found = [entry for entry in entries_near(term, scheme.t) if len(entry.indices) == 1]

    def is_latest(entry: Term) -> bool:
        leads = [distance(entry.indices[0], other.indices[0]) or 0 for other in found if other.name == entry.name]
        return len(leads) > 1 and all(lead * scheme.direction >= 0 for lead in leads)

    return list(filter(is_latest, found))


def current_states(goal: Goal, scheme: InductionScheme) -> Iterator[tuple[Layout, Term]]:
    """Each recursion that the claim depends on, with its entry once round t is over."""
    for layout in layouts_behind(goal.scope, scheme.invariant.free):
        if layout.explicit or not layout.has_one_index:
            continue
        for step in (scheme.direction, 0):
            entry = layout.entry(tidied(scheme.t + step))
            if is_known(goal, in_sequence(scheme.at(entry, scheme.end), goal.scope)):
                yield layout, entry
                break


def _initial_terms_carried_along(goal: Goal, scheme: InductionScheme, _: Term) -> Iterator[Term]:
    """The terms of the bound that speak of the starting point, said of the current one."""
    bound = scheme.invariant.right
    current = _initial_states(goal, scheme) | _initial_entries(goal, scheme)

    def is_initial(term: Term) -> bool:
        return any(part in current for part in outer_subterms(term))

    if is_initial(bound):
        for parts in (bound.args if bound.op == "add" else [bound], summands(bound)):
            yield substitute(add(*filter(is_initial, parts)), current)


def _initial_states(goal: Goal, scheme: InductionScheme) -> dict[Term, Term]:
    """For the first entry of each recursion, and a name that is its value, the current entry.

    After a start at 0, the norm of a comparator is its distance from the start.
    """
    current = {}
    for layout, entry in current_states(goal, scheme):
        for rule in layout.sequence.rules:
            low, high = rule.ranges[0]
            if layout.start is low is high:
                current[layout.entry(low)] = entry
                if rule.body.op == "var":
                    current[rule.body] = entry
                elif rule.body.op == "zeros":
                    current |= _distances_from(entry, scheme.invariant.right)
    return current


def _distances_from(entry: Term, bound: Term) -> dict[Term, Term]:
    norms = [size for size in outer(bound, "norm") if size.args[0].op == "var" and size.args[0].shape == entry.shape]
    return {size: rebuild(size, (entry - size.args[0], size.args[1])) for size in norms}


def _initial_entries(goal: Goal, scheme: InductionScheme) -> dict[Term, Term]:
    """For each entry of a declared sequence at a constant index, or its given value, the entry t rounds later."""
    if scheme.start.op != "num" or scheme.direction < 0:
        return {}
    entries = {entry: entry for entry in outer(scheme.invariant.right, "at")}
    entries |= {h.right: h.left for h in goal.hypotheses if h.op == "eq" and (h.left.op, h.right.op) == ("at", "var")}
    first_round = max(int(scheme.start.value), 1)
    return {
        part: rebuild(entry, [tidied(scheme.t + entry.indices[0] - first_round + 1)])
        for part, entry in entries.items()
        if entry.name in goal.scope.declared and [index.op for index in entry.indices] == ["num"]
    }


def _unknowns(term: Term, t: Term) -> list[Term]:
    """The largest parts of a scalar that hold an entry near t and are not sums, products or quotients."""
    if term.op == "div":
        return _unknowns(term.numerator, t)
    if term.op in ("add", "neg", "mul"):
        return [part for arg in term.args for part in _unknowns(arg, t)]
    return [term] if entries_near(term, t) else []


def _telescope_ends(goal: Goal, scheme: InductionScheme, added: Term) -> Iterator[Term]:
    """The end of a telescope that the claim has dropped, read off the summand or off a recurrence that bounds it."""
    telescopes = [added]
    for slack, unknown, own, theirs in _recurrences_for_summand(goal, scheme, added):
        last = latest_entries(slack, scheme)[0]
        if last not in indexed_atoms(unknown):
            telescopes.append(simplify(-own / theirs) * slack)
        yield from _geometric_remainder(slack, unknown, last, own)
    for term in telescopes:
        yield from (-summands_with(term, [last]) for last in latest_entries(term, scheme))


def _recurrences_for_summand(
    goal: Goal, scheme: InductionScheme, added: Term
) -> Iterator[tuple[Term, Term, Term, Term]]:
    """The slack of a recurrence, an unknown that it shares with the summand, and its coefficient in each of the two."""
    for given in recurrences_about(goal, entries_near(added, scheme.t)):
        slack = written_out(slack_of(given), goal.scope)
        if not latest_entries(slack, scheme):
            continue
        for unknown in _unknowns(added, scheme.t):
            own, theirs = coefficient(added, unknown), nonzero_coefficient(slack, unknown)
            if own and theirs and len(entries_near(own, scheme.t)) <= 1:
                yield slack, unknown, own, theirs


def _geometric_remainder(slack: Term, unknown: Term, last: Term, weight: Term) -> Iterator[Term]:
    """If z[t+1] <= a*z[t] + ..., what is still to come of a sum of z is z[t+1]/(1 - a), or a times that."""
    if unknown.op == "at" and unknown.name == last.name:
        earlier = next(entry for entry in entries_of(slack, last.name) if entry is not last)
        before, after = coefficient(slack, earlier), coefficient(slack, last)
        if before and after:
            yield weight * last * (-before if unknown is last else after) / (after + before)


def _paying_for_a_branch(goal: Goal, scheme: InductionScheme, added: Term) -> Iterator[Term]:
    """Where a test chooses the step of a sequence: the multiple of it, or of its log, that pays for one outcome."""
    for given in recurrences_about(goal, entries_near(added, scheme.t)):
        choices, last = outer(given, "ite"), latest_entries(given, scheme)
        if len(choices) != 1 or len(last) != 1 or last[0] not in given.args:
            continue
        test, before = choices[0].condition, scheme.at(last[0], scheme.t - scheme.direction)
        for branch in (1, 2):
            values = {part: part.args[branch] for part in outer(added, "ite") if part.condition is test}
            values |= {test.left: test.right} if branch == 1 and test.op == "eq" and test.right.op == "num" else {}
            (step,) = (
                substitute(side, {choices[0]: choices[0].args[branch]}) for side in given.args if side is not last[0]
            )
            cost, ratio = simplify(substitute(added, values)), coefficient(step, before)
            change = without(step, [before])
            if ratio is ONE and change is not ZERO and not indexed_atoms(cost * change):
                yield -cost / change * last[0]
            elif ratio and ratio is not ONE and change is ZERO and not indexed_atoms(cost * ratio):
                yield cost / apply("log", simplify(1 / ratio)) * apply("log", last[0])


def _squares_of_given_states(goal: Goal, scheme: InductionScheme, added: Term) -> Iterator[Term]:
    """Where the summand has powers and two entries of a declared sequence, the square of the later one."""
    if mentions(added, "pow"):
        for last in latest_entries(added, scheme):
            if is_column(last) and last.name in goal.scope.declared:
                yield from (multiple * square(last) for multiple in (2, 1))


def _half_of_last_term(_: Goal, scheme: InductionScheme, added: Term) -> Iterator[Term]:
    """Where each term of the bound serves two rounds, half of the last one is yet to be used."""
    bound = scheme.invariant.right
    if scheme.direction > 0 and latest_entries(added, scheme):
        for total in scheme.running():
            if total in indexed_atoms(bound) and (weight := coefficient(bound, total)):
                yield weight * body_at(total, total.high) / 2


def _by_abel_summation(goal: Goal, scheme: InductionScheme, added: Term) -> Iterator[Term]:
    """The weight of a term, times the slack that a hypothesis leaves for the sum of the terms so far."""
    t = scheme.t
    for universal in (h for h in universals(goal.hypotheses) if is_inequality(h.body)):
        slack = slack_of(term_at(universal, t))
        slack = substitute(slack, {size: size.operand for size in outer(slack, "abs")})
        for total in (total for total in finite_sums(slack) if total.high is t):
            own, theirs = nonzero_coefficient(added, body_at(total, t)), coefficient(slack, total)
            if own and theirs:
                yield simplify(-own / theirs) * slack


def _quadratic_potentials(goal: Goal, scheme: InductionScheme, added: Term) -> Iterator[Term]:
    """The squared distance of a state from a comparator, scaled for a gradient step or for a contraction."""
    weights = [ONE, *_round_weights(goal, added)]
    for layout, entry in current_states(goal, scheme):
        if not is_column(entry):
            continue
        previous = scheme.at(entry, scheme.t - scheme.direction)
        update = _unclipped(written_out(layout.main_rule.value(*entry.indices), goal.scope), previous)
        offsets = [entry - centre for centre in _centres(entry, scheme, added)] or [entry]
        if entry.is_matrix:
            yield from _in_the_metric_of_the_step(update, offsets, scheme.t)
        for squared in map(square, offsets):
            yield from _over_the_step_size(squared, _step_size(update, entry), weights)
            yield from _for_a_contraction(squared, entry, coefficient(update, previous), weights, added)


def _in_the_metric_of_the_step(update: Term, offsets: list[Term], t: Term) -> Iterator[Term]:
    """For a step -c*inv(A)*g, the squared distance in the norm of A, over 2*c."""
    for scalars, _, word in multiplied_out(update, t.name):
        if word and word[0].op == "inv":
            yield from (offset.T * word[0].operand * offset / (-2 * mul(*scalars)) for offset in offsets)


def _step_size(update: Term, entry: Term) -> Term | None:
    """The size of the coefficient with which a gradient, or an entry of another sequence, moves the state."""
    inputs = [part for part in outer(update, "grad", "at") if part.op == "grad" or part.name != entry.name]
    for part in reversed(inputs):
        if part.shape == entry.shape and (step := nonzero_coefficient(update, part)):
            return simplify(-step) if has_minus_sign(simplified_factors(step)) else step
    return None


def _over_the_step_size(square: Term, step: Term | None, weights: list[Term]) -> Iterator[Term]:
    if step:
        yield from (weight * square / (2 * step) for weight in weights)
        yield from (multiple * square / step for multiple in (1, 2))


def _for_a_contraction(
    square: Term, entry: Term, rate: Term | None, weights: list[Term], added: Term
) -> Iterator[Term]:
    """The geometric series of what a state that shrinks at a rate has yet to add."""
    if not rate or rate in (ZERO, ONE):
        return
    for weight in weights:
        yield from (weight * square * r / (1 - r) for r in (rate, rate**2))
        if entry.is_scalar:
            size = apply("abs", entry) if mentions(added, "abs") else entry
            yield weight * size * rate / (1 - rate)


def _squares_of_inner_sums(_: Goal, scheme: InductionScheme, added: Term) -> Iterator[Term]:
    """S^2/t for a running sum S in the summand, as for a running average or Hardy's inequality."""
    if mentions(added, "pow"):
        yield from (multiple * inner**2 / scheme.t for inner in scalar_sums(added) for multiple in (2, 1, 4))


def _unclipped(update: Term, previous: Term) -> Term:
    inner = [arg for arg in update.args if previous in outer_subterms(arg)]
    is_clipped = update.op in ("max", "min", "grad")  # a projection is the gradient of its set
    return _unclipped(inner[-1], previous) if is_clipped and inner else update


def _centres(entry: Term, scheme: InductionScheme, added: Term) -> list[Term]:
    """The fixed points from which the claim measures a state."""
    claim = scheme.invariant
    found = [centre for part in subterms(added) for centre in _subtracted_from(part, entry.name)]
    found += [part.args[1] for part in subterms(added, claim) if part.op == "call"]
    found += [part for part in subterms(claim) if part.op == "var" and part.is_matrix]
    fixed_names = claim.free - {scheme.t.name, entry.name}
    return list(dict.fromkeys(u for u in found if u.shape == entry.shape and u.free <= fixed_names))[:MOST_CENTRES]


def _subtracted_from(term: Term, name: str) -> list[Term]:
    """u, if the term is x[k] - u for the sequence x of this name."""
    if term.op == "add" and len(term.args) == 2 and any(arg.op == "at" and arg.name == name for arg in term.args):
        return [arg.operand for arg in term.args if arg.op == "neg"]
    return []


def _round_weights(goal: Goal, added: Term) -> list[Term]:
    """The factor of a round's term that is a number, a parameter or a step size."""
    term = added.args[0] if added.op == "add" else added
    signed = {name for name, declaration in goal.scope.declared.items() if declaration.type.low is ZERO}
    parts = [p for p in simplified_factors(term) if not indexed_atoms(p) or (p.op == "at" and p.name in signed)]
    weight = simplify(mul(*parts))
    return [] if weight in (ONE, term) else [weight]

"""Steps for every horizon: sums, products, running extrema and recursions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, islice

from symgame.core.claim import Goal
from symgame.core.terms import Term, le, negation
from symgame.errors import ShapeError
from symgame.kernel import logic
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features, operators
from symgame.provers.horizon import comparison, means, separation, series
from symgame.provers.horizon.background import with_background
from symgame.provers.horizon.draft import Draft, Method, each, first, if_plausible, memory, tried
from symgame.provers.horizon.estimates import by_estimates
from symgame.provers.horizon.forms import coefficient, folds, gap, ground, is_inequality, is_relation, places, state
from symgame.provers.horizon.induction import by_guess, by_invariant
from symgame.provers.horizon.invariants import log_partitions, stronger
from symgame.provers.horizon.recursions import written_out
from symgame.provers.horizon.relations import floors, lemmas_for
from symgame.provers.horizon.runs import compound_ends, runs
from symgame.provers.horizon.steps import establish
from symgame.provers.horizon.tails import tail_from
from symgame.provers.horizon.workspace import Mode
from symgame.provers.prover import GaveUp, Prover

DEEPEST = 3
MOST_GUESSES = 20
Plans = Iterator[tuple[float, Method]]


def prove(goal: Goal, prover: Prover) -> Theorem:
    known = memory(prover)
    if known.depth >= DEEPEST:
        raise GaveUp("the sums are nested too deeply", goal)
    known.depth += 1
    try:
        draft = Draft(goal)
        while draft.goal.conclusion.op == "surely":
            draft = draft.by(logic.by_any_outcome)
        draft = with_background(draft, prover)
        while draft.goal.conclusion.op == "all":
            draft = draft.by(logic.by_generic_index)
        return comparison.normalised(draft.simplified(), prover).finish(partial(_search, prover=prover))
    except ShapeError as error:
        raise GaveUp(error.message, goal) from None
    finally:
        known.depth -= 1


def _search(goal: Goal, prover: Prover) -> Theorem:
    """One claim comes by several routes, so a search that failed is run again only with much more work."""
    searched, asked, allowed = memory(prover).searched, (goal.conclusion, frozenset(goal.hypotheses)), prover.left
    if allowed <= 2 * searched.get(asked, -1):
        raise GaveUp("no invariant was found", goal)
    try:
        return first(prover, goal, _plans(goal, prover), "no invariant was found")
    except GaveUp:
        searched[asked] = allowed
        raise


def _plans(goal: Goal, prover: Prover) -> Plans:
    """Each way to try, with the work that it may take."""
    claim = goal.conclusion
    if claim.op == "finite":
        yield prover.left, partial(series.by_convergence, prover=prover)
        return
    if series.series_in(claim):
        yield from ((1200, method) for method in series.with_series(goal, prover))
        return
    if "E" in operators(claim):
        yield from ((900, method) for method in means.under_means(goal, prover))
        return
    direct = partial(establish, prover=prover, mode=Mode(focused=False))
    if not any(state(term) or term.op == "all" or "harmonic" in operators(term) for term in (claim, *goal.hypotheses)):
        yield 60, partial(establish, prover=prover, mode=Mode(focused=False, asides=1))
        yield from ((900, partial(by_invariant, prover=prover, run=run)) for run in runs(goal))
        return
    if not _is_formula(claim):
        yield 300, direct
    yield 1200, partial(comparison.by_cancelling, prover=prover)
    if started := _starting(goal, prover):
        yield prover.left, started
        return
    yield from ((200, method) for method in series.named_sums(goal, prover))
    yield 800, partial(comparison.by_stationary_sum, prover=prover)
    if separation.is_due(goal):
        yield 800, partial(separation.by_separation, prover=prover, search=partial(_nearby, prover=prover))
    yield from _with_lemmas(goal, prover, floors, partial(_before_lemmas, prover=prover))


def _before_lemmas(goal: Goal, prover: Prover) -> Plans:
    for run in islice(runs(goal, early=False), 1) if _has_exponentials(goal) else ():
        for guess in log_partitions(goal, run):
            yield 1600 if guess.inner else 400, partial(by_guess, prover=prover, run=guess)
    if _wants_estimates(goal):
        yield 2000, partial(by_estimates, prover=prover, search=partial(_nearby, prover=prover))
    yield from _plain(goal, prover)
    yield 300, partial(comparison.by_totals, prover=prover)
    yield 800, partial(comparison.by_every_term, prover=prover)
    yield from _with_lemmas(goal, prover, lemmas_for, lambda richer: _further(richer, prover, richer is not goal))


def _with_lemmas(
    goal: Goal, prover: Prover, lemmas: Callable[[Goal, Prover], list[Theorem]], plans: Callable[[Goal], Plans]
) -> Plans:
    """The plans for the goal with some lemmas, which may also be enough by themselves."""
    draft = reduce(Draft.using, lemmas(goal, prover), Draft(goal))
    direct = [(600.0, partial(establish, prover=prover, mode=Mode(focused=False)))] * bool(draft.steps)
    yield from _continuing(draft, chain(direct, plans(draft.goal)))


def _continuing(draft: Draft, plans: Iterable[tuple[float, Method]]) -> Plans:
    for work, method in plans:
        yield work, partial(lambda _, method: draft.finish(method), method=method)


def _nearby(goal: Goal, prover: Prover) -> Theorem:
    """A shorter search, for a guess on the way to a claim."""
    if not state(goal.conclusion):
        return establish(goal, prover, Mode(focused=False))
    return first(prover, goal, _near_plans(goal, prover), "no invariant was found")


def _near_plans(goal: Goal, prover: Prover) -> Plans:
    claim, found = goal.conclusion, folds(goal.conclusion)
    if not (found and "det" in operators(claim) and _wants_estimates(goal)):
        yield 300 if found else 700, partial(establish, prover=prover, mode=Mode(focused=False))
    yield 1200, partial(comparison.by_cancelling, prover=prover)
    yield from ((200, method) for method in series.named_sums(goal, prover))
    if any(folds(fold.args[3]) for fold in found):
        yield from _term_by_term(goal, prover)
    if not _wants_estimates(goal):
        yield from _with_lemmas(goal, prover, floors, partial(_plain, prover=prover))
    if found and len(folds(claim, *goal.hypotheses)) > 1 and "operator" not in features(claim):
        yield 300, partial(prover.prove, methods=("coordinates",))
    if "function" in features(claim):
        yield from _with_stronger_invariants(goal, prover)
    yield prover.left, partial(by_estimates, prover=prover, search=partial(_nearby, prover=prover))


def _term_by_term(goal: Goal, prover: Prover) -> Plans:
    """With a whole proof for the general term."""
    each_term = partial(if_plausible, prover=prover)
    return ((800, method) for method in comparison.termwise(goal, prover, each_term, evenly=False))


def _has_exponentials(goal: Goal) -> bool:
    rules = [rule.body for sequence in goal.scope.sequences for rule in sequence.rules]
    return is_inequality(goal.conclusion) and any("exp" in operators(term) for term in (goal.conclusion, *rules))


def _is_formula(claim: Term) -> bool:
    """Whether the claim sets one sum of a formula against a formula in its horizon: then induction goes first."""
    for total, other in (claim.args, claim.args[::-1]) if is_relation(claim) else ():
        if total.op == "sum" and total.args[2].op == "var" and not (state(other) or state(total.args[3])):
            return total.args[2].data in other.free - total.args[3].free and total.args[0].data in total.args[3].free
    return False


def _wants_estimates(goal: Goal) -> bool:
    """Whether induction is unlikely to do: the claim divides sums of formulas, or bounds a determinant, a sum of
    inverses or a function at an average by a formula or a root."""
    claim = goal.conclusion
    if not is_inequality(claim):
        return False
    if any(part.op == "call" and folds(part) for part in ground(claim.args[0])):
        return not folds(claim.args[1])
    if not operators(claim).isdisjoint({"det", "inv"}):
        left, right = claim.args
        return not state(right) or (right.op == "sqrt" and "sqrt" in operators(left))
    formulas = [fold for fold in folds(claim) if not state(written_out(fold.args[3], goal.scope))]
    return any(fold.op == "sum" and fold.is_scalar and not coefficient(gap(claim), fold) for fold in formulas)


def _plain(goal: Goal, prover: Prover) -> Plans:
    """The claim as it stands: term by term, by induction, or from one more entry."""
    direct = partial(establish, prover=prover)
    termwise = ((300.0, method) for method in comparison.termwise(goal, prover, direct))
    inductions = (
        (400.0 if k else 1200.0, partial(by_guess if k else by_invariant, prover=prover, run=run))
        for k, run in enumerate(runs(goal))
    )
    if _is_formula(goal.conclusion):
        yield from chain(islice(inductions, 1), [(300, partial(direct, mode=Mode(focused=False)))])
    yield from chain(termwise, inductions)
    yield 300, partial(direct, mode=Mode(focused=False, deeper=True))


def _further(goal: Goal, prover: Prover, richer: bool) -> Plans:
    """Whole proofs for each term, exchanged sums, and stronger invariants. A `richer` goal has new lemmas."""
    if richer:
        yield from _plain(goal, prover)
    found = folds(goal.conclusion)
    nested = any(folds(fold.args[3]) for fold in found)
    if found:
        yield 200, partial(establish, prover=prover, mode=Mode(focused=False, expand=True))
    if nested or not goal.scope.recursions.keys().isdisjoint(goal.conclusion.free):
        drafts = [*comparison.exchanges(goal)]
        for draft in (*drafts, Draft(goal)) if _is_triangular(found) else (Draft(goal), *drafts):
            yield from _continuing(draft, _term_by_term(draft.goal, prover))
    yield from _by_guessing(goal, prover)
    yield 400, partial(comparison.by_pairs, prover=prover)
    for run in islice(runs(goal, early=False), nested):
        yield 800, partial(by_invariant, prover=prover, run=replace(run, inner=True))


def _by_guessing(goal: Goal, prover: Prover) -> Plans:
    """Separated sums, bounds on parts and stronger invariants, less what was tried early; the likeliest first."""
    found, nearby = folds(goal.conclusion), partial(_nearby, prover=prover)
    separated = [(1200, partial(separation.by_separation, prover=prover, search=nearby))] * (
        not separation.is_due(goal)
    )
    estimates = [(1500, partial(by_estimates, prover=prover, search=nearby))] * (not _wants_estimates(goal))
    invariants = _with_stronger_invariants(goal, prover)
    has_tail = any(fold.op == "sum" and fold.is_scalar and tail_from(fold.args[3], fold.args[0]) for fold in found)
    guesses: Plans = chain(invariants, estimates) if has_tail else chain(estimates, invariants)
    has_state = any(goal.scope.recursions.keys() & fold.free for fold in found)
    return chain(guesses, separated) if has_state else chain(separated, guesses)


def _with_stronger_invariants(goal: Goal, prover: Prover) -> Plans:
    ways, found = list(runs(goal, early=False)), folds(goal.conclusion)
    held = [run for run in ways[1:2] if any(run.end.free & fold.args[3].free for fold in found)]
    for run in ways[:1] + held:
        for guess in islice(stronger(goal, run), MOST_GUESSES):
            yield 400, partial(by_guess, prover=prover, run=guess)


def _is_triangular(found: list[Term]) -> bool:
    """Whether an inner sum over the entries of a sequence ends at the outer index: then exchanging comes first."""
    return any(
        fold.args[0].data in inner.args[2].free and state(inner.args[3])
        for fold in found
        for inner in folds(fold.args[3])
    )


def _starting(goal: Goal, prover: Prover) -> Method | None:
    """Induction needs to know that a range has started. If that is not plain, prove it or take both cases."""
    for fold in folds(goal.conclusion):
        low, high = places(fold)
        started = tidied(le(low - 1, high))
        unclear = not (Draft(goal).knows(started) or Draft(goal).knows(negation(started)))
        if unclear and (low.free or compound_ends(fold)) and high.free:
            guesses = [tidied(le(low, high))] * bool(compound_ends(fold)) + [started]
            proofs = (tried(prover, 100, partial(establish, prover=prover), goal.showing(guess)) for guess in guesses)
            if theorem := next(filter(None, proofs), None):
                return lambda _: Draft(goal).using(theorem).simplified().finish(partial(_search, prover=prover))
            cases = logic.by_cases(goal, started)
            return lambda _: each(cases, lambda case: Draft(case).simplified().finish(partial(_search, prover=prover)))
    return None

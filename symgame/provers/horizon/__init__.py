"""Steps for every horizon: sums, products, running extrema and recursions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, islice

from symgame.core.claim import Goal
from symgame.core.terms import Term, le, negation
from symgame.errors import ShapeError
from symgame.kernel import logic
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import operators
from symgame.provers.horizon import comparison, means, separation, series
from symgame.provers.horizon.background import with_background
from symgame.provers.horizon.draft import Draft, Method, each, first, memory, tried
from symgame.provers.horizon.estimates import by_estimates
from symgame.provers.horizon.forms import coefficient, folds, gap, is_inequality, places, state
from symgame.provers.horizon.induction import by_invariant
from symgame.provers.horizon.invariants import stronger
from symgame.provers.horizon.recursions import written_out
from symgame.provers.horizon.relations import floors, lemmas_for
from symgame.provers.horizon.runs import compound_ends, runs
from symgame.provers.horizon.steps import establish
from symgame.provers.horizon.workspace import Mode
from symgame.provers.prover import GaveUp, Prover

DEEPEST = 3
MOST_GUESSES = 20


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
    return first(prover, goal, _plans(goal, prover), "no invariant was found")


def _plans(goal: Goal, prover: Prover) -> Iterator[tuple[float, Method]]:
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
    timed = any(state(term) or term.op == "all" or "harmonic" in operators(term) for term in (claim, *goal.hypotheses))
    if timed:
        yield 300, partial(establish, prover=prover, mode=Mode(focused=False))
    else:
        yield 60, partial(establish, prover=prover, mode=Mode(focused=False, asides=1))
        yield from ((900, partial(by_invariant, prover=prover, run=run)) for run in runs(goal))
        return
    yield 1200, partial(comparison.by_cancelling, prover=prover)
    if started := _starting(goal, prover):
        yield prover.left, started
        return
    yield from ((200, method) for method in series.named_sums(goal, prover))
    nearby = partial(_nearby, prover=prover)
    separated = partial(separation.by_separation, prover=prover, search=nearby)
    if separation.has_frames(goal):
        yield 800, separated
    if _wants_estimates(goal):
        yield 2000, partial(by_estimates, prover=prover, search=nearby)
    yield from _plain(goal, prover)
    yield 300, partial(comparison.by_totals, prover=prover)
    draft = Draft(goal)
    for theorem in lemmas_for(goal, prover):
        draft = draft.using(theorem)
    if draft.steps:
        yield 600, partial(_continuing, draft=draft, method=partial(establish, prover=prover, mode=Mode(focused=False)))
    for work, method in chain(_plain(draft.goal, prover) if draft.steps else (), _further(draft.goal, prover)):
        yield work, partial(_continuing, draft=draft, method=method)


def _nearby(goal: Goal, prover: Prover) -> Theorem:
    """A shorter search, for a guess on the way to a claim."""
    if not state(goal.conclusion):
        return establish(goal, prover, Mode(focused=False))
    return first(prover, goal, _near_plans(goal, prover), "no invariant was found")


def _near_plans(goal: Goal, prover: Prover) -> Iterator[tuple[float, Method]]:
    yield 300, partial(establish, prover=prover, mode=Mode(focused=False))
    yield from ((200, method) for method in series.named_sums(goal, prover))
    if not _wants_estimates(goal):
        draft = reduce(Draft.using, floors(goal, prover), Draft(goal))
        yield from ((work, partial(_continuing, draft=draft, method=way)) for work, way in _plain(draft.goal, prover))
    yield prover.left, partial(by_estimates, prover=prover, search=partial(_nearby, prover=prover))


def _wants_estimates(goal: Goal) -> bool:
    """Whether induction is unlikely to do: the claim divides sums of formulas, or bounds a determinant by a formula."""
    claim = goal.conclusion
    if not is_inequality(claim):
        return False
    if not operators(claim).isdisjoint({"det", "inv"}):
        return not state(claim.args[1])
    formulas = [fold for fold in folds(claim) if not state(written_out(fold.args[3], goal.scope))]
    return any(fold.op == "sum" and fold.is_scalar and not coefficient(gap(claim), fold) for fold in formulas)


def _continuing(_: Goal, draft: Draft, method: Method) -> Theorem:
    return draft.finish(method)


def _plain(goal: Goal, prover: Prover) -> Iterator[tuple[float, Method]]:
    """The claim as it stands: term by term, by induction, or from one more entry."""
    direct = partial(establish, prover=prover)
    yield from ((300, method) for method in comparison.termwise(goal, prover, direct))
    for k, run in enumerate(runs(goal)):
        yield 400 if k else 1200, partial(by_invariant, prover=prover, run=run)
    yield 300, partial(direct, mode=Mode(focused=False, deeper=True))


def _further(goal: Goal, prover: Prover) -> Iterator[tuple[float, Method]]:
    """Whole proofs for each term, exchanged sums, and stronger invariants."""
    found = folds(goal.conclusion)
    nested = any(folds(fold.args[3]) for fold in found)
    if found:
        yield 200, partial(establish, prover=prover, mode=Mode(focused=False, expand=True))
    if nested or not goal.scope.recursions.keys().isdisjoint(goal.conclusion.free):
        drafts, each_term = [*comparison.exchanges(goal)], partial(comparison.if_plausible, prover=prover)
        for draft in (*drafts, Draft(goal)) if _is_triangular(found) else (Draft(goal), *drafts):
            for method in comparison.termwise(draft.goal, prover, each_term, evenly=False):
                yield 800, partial(_continuing, draft=draft, method=method)
    nearby = partial(_nearby, prover=prover)
    if not _wants_estimates(goal):
        yield 1500, partial(by_estimates, prover=prover, search=nearby)
    ways = list(runs(goal, early=False))
    held = [run for run in ways[1:2] if any(run.end.free & fold.args[3].free for fold in found)]
    for run in ways[:1] + held:
        for guess in islice(stronger(goal, run), MOST_GUESSES):
            yield 1600 if guess.inner else 400, partial(by_invariant, prover=prover, run=guess)
    if not separation.has_frames(goal):
        yield 1200, partial(separation.by_separation, prover=prover, search=nearby)
    yield 400, partial(comparison.by_pairs, prover=prover)
    for run in ways[:1] if nested else ():
        yield 800, partial(by_invariant, prover=prover, run=replace(run, inner=True))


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
            if theorem := tried(prover, 100, partial(establish, prover=prover), goal.showing(started)):
                return lambda _: Draft(goal).using(theorem).simplified().finish(partial(_search, prover=prover))
            cases = logic.by_cases(goal, started)
            return lambda _: each(cases, lambda case: Draft(case).simplified().finish(partial(_search, prover=prover)))
    return None

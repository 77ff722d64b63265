"""What the terms of a sum, a product or a max say of its sign and size."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    ONE,
    ZERO,
    Term,
    body_at,
    conjuncts,
    eq,
    loewner,
    range_of,
    rebuild,
    substitute,
)
from symgame.kernel import sums
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features, operators
from symgame.provers.horizon.draft import Draft, lemma, tried, widened
from symgame.provers.horizon.entries import instances, unfolded
from symgame.provers.horizon.forms import (
    distance,
    family,
    folds,
    ground,
    is_inequality,
    is_relation,
    neat,
    state,
)
from symgame.provers.horizon.leaves import by_signs, is_plain
from symgame.provers.horizon.workspace import (
    FARTHEST,
    Mode,
    Workspace,
    is_guard,
)
from symgame.provers.instances import matches


def add_signs(work: Workspace) -> None:
    for fold in dict.fromkeys((*work.folds(), *work.expanded)):
        if not _matters(work, fold) or fold.shape[0] is not fold.shape[1]:
            continue
        for strict in (False, True) if fold.is_scalar and _may_vanish(work, fold) else (False,):
            reduction = sums.with_sign(work.draft.goal, fold, strict)
            if not (theorem := _side(work, reduction.subgoals[0])):
                break
            work.take(work.draft.then(reduction, theorem))
            for k in _indices_for(work, fold) if fold.op == "sum" and not strict else ():
                if fold.is_scalar:
                    term = sums.with_term(work.draft.goal, fold, k)
                    work.take(work.draft.then(term, widened(theorem, term.subgoals[0])))
                elif not (work.mode.index or work.mode.asides or work.mode.previous):
                    _add_matrix_term(work, fold, k)
        if fold.is_matrix and "lambda_max" in operators(work.draft.goal.conclusion):
            symmetry = sums.by_terms(work.draft.goal.showing(eq(fold, fold.T)), fold)
            if theorem := _side(work, symmetry.subgoals[0]):
                work.take(work.draft.using(symmetry.conclude(theorem)))


def _add_matrix_term(work: Workspace, fold: Term, k: Term) -> None:
    """A sum of semidefinite matrices is above each of them."""
    if distance(k, fold.args[2]) is None:
        draft = Draft(_side_goal(work, loewner(neat(body_at(fold, k)), fold))).by(sums.with_split, fold, k)
        draft = draft.by(sums.with_peeled, sums.over(fold, fold.args[1], k))
        if theorem := tried(work.prover, 200, partial(work.establish, mode=Mode(focused=False, asides=1)), draft.goal):
            work.take(work.draft.using(draft.close(theorem)))


def add_bounds(work: Workspace) -> None:
    """A sum is at most its length times a bound on its terms, where a general hypothesis suggests one."""
    for fold in [
        fold for fold in work.folds() if fold.op in ("sum", "prod") and fold.is_scalar and _matters(work, fold)
    ]:
        guesses = levels(fold, work.draft.goal) if fold.op == "sum" else [(ONE, True), (ONE, False)]
        for level, above in dict.fromkeys((*guesses, *_ordered_levels(work, fold))):
            constant = rebuild(fold, (*fold.args[:3], level))
            reduction = sums.with_comparison(work.draft.goal, "le", *((fold, constant) if above else (constant, fold)))
            if theorem := _side(work, reduction.subgoals[0]):
                work.take(work.draft.then(reduction, theorem).by(sums.with_linearity, constant), constant)


def _ordered_levels(work: Workspace, fold: Term) -> list[tuple[Term, bool]]:
    """The terms of a monotone sequence lie on one side of the term at this round."""
    t, body = work.mode.index, fold.args[3]
    ordered = any(
        h.op == h.args[3].op == "all" and body.data in h.free for h in work.draft.goal.hypotheses if h.op == "all"
    )
    return [(body_at(fold, t), above) for above in (True, False)] if t and ordered and body.op == "at" else []


def levels(fold: Term, goal: Goal, constant: bool = True) -> Iterator[tuple[Term, bool]]:
    """What may bound every term of a sum, each with whether from above: constants, or any terms with no entries."""
    index, body = fold.args[0], fold.args[3]
    for general in (h for h in (*goal.hypotheses, *goal.types) if h.op == "all" and h.args[0].sort == INT):
        for given in filter(is_inequality, conjuncts(body_at(general, index))):
            for above, (part, level) in ((True, given.args), (False, given.args[::-1])):
                if index.data in level.free or level is ZERO or not state(part):
                    continue
                values = [({part: level}, above)]
                if part.op == "abs" and above:
                    values += [({part.args[0]: level}, True), ({part.args[0]: -level}, False)]
                for value, side in values:
                    guess = neat(substitute(body, value))
                    if not (index.data in guess.free if constant else state(guess)) and (side or body.op != "pow"):
                        yield guess, side


def add_extremes(work: Workspace) -> None:
    """A max or min bounds its terms at the indices in the goal; outside an induction step, it is one of them."""
    found = [fold for fold in work.folds() if fold.op in ("max_of", "min_of")]
    for fold in found if work.mode.deeper and not work.mode.index else ():
        work.take(work.draft.by(sums.with_attained, fold))
    for fold in found:
        for k in _indices_for(work, fold):
            work.take(work.draft.by(sums.with_term, fold, k))
    for _ in range(FARTHEST if found else 0):
        if not (instances(work) or unfolded(work)):
            break


def _side_goal(work: Workspace, statement: Term) -> Goal:
    """A question about all the terms of a fold, without the hypotheses that only this round has."""
    goal, t = work.draft.goal, work.mode.index
    kept = [h for h in goal.hypotheses if not folds(h) and not (h.op == "all" and folds(h.args[3]))]
    kept = [h for h in kept if is_guard(h) or not (t and t.data in h.free) or t.data in statement.free]
    return Goal(goal.scope, tuple(kept), statement)


def _side(work: Workspace, goal: Goal) -> Theorem | None:
    """A proof that each term of a fold has a sign or a bound, if one is near at hand."""
    allowance = 150 if features(goal.conclusion) & {"matrix", "function"} else 40
    mode = Mode(asides=work.mode.asides + 1)

    def method(side: Goal) -> Theorem:
        return by_signs(side, work.prover) or work.establish(side, mode=mode)

    theorem = lemma(work.prover, allowance, method, _side_goal(work, goal.conclusion))
    return theorem and widened(theorem, goal)


def _may_vanish(work: Workspace, fold: Term) -> bool:
    """Whether it would matter if a fold were 0: it is a product, or is in a denominator, a log or a strict claim."""
    touchy = [p.args[-1] if p.op == "div" else p for p in work.parts() if p.op in ("div", "log", "pow", "lt", "not")]
    touchy = [p for p in touchy if p.op != "pow" or p.args[1].op != "num" or p.args[1].data < 0]
    brought_in = all(family(p) != family(fold) for p in state(work.draft.goal.conclusion))
    touched = any(family(p) == family(fold) for term in touchy for p in state(term))
    return fold.op == "prod" or touched or (brought_in and bool(touchy))


def _matters(work: Workspace, fold: Term) -> bool:
    """A sum that only passes through an induction step needs no sign."""
    claim, t = work.draft.goal.conclusion, work.mode.index
    running = t.data in fold.free if t else work.mode.previous is not None
    if not running or fold.op != "sum" or not is_relation(claim):
        return bool(fold.free)
    kin = [part for part in state(claim) if family(part) == family(fold)]
    entered = [p for h in work.focus if h.op == "eq" and h.args[0].op == "at" for p in state(h.args[1])]
    outside = [a for term in work.focus for part in ground(term) if not _is_additive(part) for a in part.args]
    return not kin or any(family(p) == family(fold) for p in (*entered, *(p for a in outside for p in state(a))))


def _is_additive(term: Term) -> bool:
    scaled = term.op == "mul" and sum(bool(state(arg)) for arg in term.args) <= 1
    return scaled or term.op in ("add", "neg", "le", "lt", "eq") or (term.op == "div" and not state(term.args[1]))


def _indices_for(work: Workspace, fold: Term) -> list[Term]:
    """The indices in a fold's range at which its term is about entries that the goal has."""
    known = [
        part for h in work.draft.goal.hypotheses if is_plain(h) and not h.free & fold.args[0].free for part in state(h)
    ]
    wanted = [p for p in (*work.parts(), *known) if p.op in ("at", "entry")]
    found = [k for k in dict.fromkeys(matches(fold, wanted)) if work.draft.knows(range_of(fold, k))]
    return found[:FARTHEST]

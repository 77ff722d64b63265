"""The last moves of an unrolling: add what the terms of each fold say of its sign and size."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, body_at, eq, loewner, range_of, subterms
from symgame.kernel import logic, sums
from symgame.kernel.arithmetic import Arithmetic
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.instances import matches
from symgame.provers.sums.lemmas import remembered
from symgame.provers.sums.linear import term_at
from symgame.provers.sums.reading import (
    EXTREMA,
    distance,
    family,
    folds,
    indexed_atoms,
    is_guard,
    is_quantifier_free,
    is_relation,
    is_square_matrix,
    mentions,
    outer_subterms,
    universals,
    with_body,
)
from symgame.provers.sums.signs import may_need_to_be_positive, sensitive_to_zero, term_bounds
from symgame.provers.sums.unrolling.entries import instantiate, unfold_recursions
from symgame.provers.sums.unrolling.workspace import FARTHEST, Mode, Workspace
from symgame.tactics import Context, Effort, Proof, attempt, widened


def add_signs(work: Workspace) -> None:
    """A fold of terms that are not negative is not negative, and such a sum is at least each of its terms."""
    for fold in dict.fromkeys((*work.folds(), *work.expanded)):
        if not (_matters(work, fold) and is_square_matrix(fold)):
            continue
        needs_strict = fold.is_scalar and _may_vanish(work, fold)
        if terms_are_signed := _add_sign(work, fold, strict=False):
            if fold.op == "sum":
                _add_single_terms(work, fold, terms_are_signed)
            if needs_strict:
                _add_sign(work, fold, strict=True)
        if fold.is_matrix and mentions(work.goal.conclusion, "lambda_max"):
            _add_symmetry(work, fold)


def _add_sign(work: Workspace, fold: Term, strict: bool) -> Theorem | None:
    """Add the sign of a fold, and return the proof that its terms have it."""
    step = sums.with_sign(work.goal, fold, strict)
    if of_terms := _about_every_term(work, step.subgoals[0]):
        work.take(work.proof.then(step, of_terms))
    return of_terms


def _add_single_terms(work: Workspace, total: Term, terms_are_signed: Theorem) -> None:
    mode = work.mode
    for k in _indices_in_sight(work, total):
        if total.is_scalar:
            step = sums.with_term(work.goal, total, k)
            work.take(work.proof.then(step, widened(terms_are_signed, step.subgoals[0])))
        elif not (mode.index or mode.asides or mode.previous) and _is_out_of_reach(work, total, k):
            _add_matrix_term(work, total, k)


def _is_out_of_reach(work: Workspace, total: Term, k: Term) -> bool:
    """Whether no peeling leads to a term of a sum: it is an inner one, or the sum stands only in a given product."""
    if distance(k, total.high) is None:
        return True
    products = [h.left for h in work.focus if h.op == "loewner" and h.left.op == "matmul"]
    return total in subterms(*products) and total not in outer_subterms(work.goal.conclusion)


def _add_matrix_term(work: Workspace, total: Term, k: Term) -> None:
    """A sum of semidefinite matrices is above each of them."""
    proof = Proof(_side_goal(work, loewner(term_at(total, k), total)), work.context)
    proof = proof.by(sums.with_split, total, k).by(sums.with_peeled, sums.over(total, total.low, k))
    if theorem := attempt(work.unrolling(Mode(focused=False, asides=1)), proof.goal, work.context, Effort.QUICK):
        work.take(work.proof.using(proof.close(theorem)))


def _add_symmetry(work: Workspace, total: Term) -> None:
    step = sums.by_terms(work.goal.showing(eq(total, total.T)), total)
    if of_terms := _about_every_term(work, step.subgoals[0]):
        work.take(work.proof.using(step.conclude(of_terms)))


def add_bounds(work: Workspace) -> None:
    """A sum is at most its length times a bound on its terms, where a universal hypothesis suggests one."""
    for fold in [
        fold for fold in work.folds() if fold.op in ("sum", "prod") and fold.is_scalar and _matters(work, fold)
    ]:
        guesses = term_bounds(fold, work.goal) if fold.op == "sum" else [(ONE, True), (ONE, False)]
        for level, is_upper in dict.fromkeys((*guesses, *_current_term_as_bound(work, fold))):
            constant = with_body(fold, level)
            smaller, larger = (fold, constant) if is_upper else (constant, fold)
            step = sums.with_comparison(work.goal, "le", smaller, larger)
            if of_terms := _about_every_term(work, step.subgoals[0]):
                work.take(work.proof.then(step, of_terms).by(sums.with_linearity, constant), constant)


def _current_term_as_bound(work: Workspace, fold: Term) -> list[tuple[Term, bool]]:
    """The terms of a monotone sequence lie on one side of the term at this round."""
    t = work.mode.index
    if not t or fold.body.op != "at":
        return []
    orders = [h for h in universals(work.goal.hypotheses) if h.body.op == "all" and fold.body.name in h.free]
    return [(body_at(fold, t), True), (body_at(fold, t), False)] if orders else []


def add_extreme_terms(work: Workspace) -> None:
    """A max or min bounds its terms at the indices in the goal; outside an induction step, it is one of them."""
    extrema = [fold for fold in work.folds() if fold.op in EXTREMA]
    if not extrema:
        return
    if work.mode.deeper and not work.mode.index:
        for fold in extrema:
            work.take(work.proof.by(sums.with_attained, fold))
    for fold in extrema:
        for k in _indices_in_sight(work, fold):
            work.take(work.proof.by(sums.with_term, fold, k))
    for _ in range(FARTHEST):
        if not (instantiate(work) or unfold_recursions(work)):
            break


def _side_goal(work: Workspace, statement: Term) -> Goal:
    """A question about all the terms of a fold, without the hypotheses that only this round has."""
    goal, t = work.goal, work.mode.index
    kept = [h for h in goal.hypotheses if not folds(h) and not (h.op == "all" and folds(h.body))]
    if t and t.name not in statement.free:
        kept = [h for h in kept if is_guard(h) or t.name not in h.free]
    return Goal(goal.scope, tuple(kept), statement)


def _about_every_term(work: Workspace, goal: Goal) -> Theorem | None:
    """A proof that each term of a fold has a sign or a bound, if one is near at hand."""

    def of_every_term(side: Goal, context: Context) -> Theorem:
        return _from_signs_of_factors(side, context) or work.unrolling(Mode(asides=work.mode.asides + 1))(side, context)

    effort = Effort.SIDE if features(goal.conclusion) & {"matrix", "function"} else Effort.GLANCE
    theorem = remembered(of_every_term, _side_goal(work, goal.conclusion), work.context, effort)
    return theorem and widened(theorem, goal)


def _from_signs_of_factors(goal: Goal, context: Context) -> Theorem | None:
    proof = Proof(goal, context).by(logic.forall_intro)
    proof = proof.keeping(lambda h: is_quantifier_free(h) and not indexed_atoms(h))
    context.spend(0.7)
    problem = Arithmetic(proof.goal)
    closing = problem.attempt(0).reduction if problem.is_plain else None
    return proof.settle(closing) if closing else None


def _may_vanish(work: Workspace, fold: Term) -> bool:
    """Whether it would matter if a fold were 0. One that a hypothesis brought in may stand for any denominator."""
    parts = work.parts()
    was_brought_in = all(family(atom) != family(fold) for atom in indexed_atoms(work.goal.conclusion))
    if fold.op == "prod" or (was_brought_in and sensitive_to_zero(parts)):
        return True
    return may_need_to_be_positive(fold, parts)


def _matters(work: Workspace, fold: Term) -> bool:
    """A sum that only passes through an induction step needs no sign."""
    claim, t = work.goal.conclusion, work.mode.index
    if work.layouts and mentions(fold, "log") and mentions(fold, "entry"):
        return False  # the prover of sums knows more of a divergence than the signs of its terms
    is_running = t.name in fold.free if t else work.mode.previous is not None
    if not is_running or fold.op != "sum" or not is_relation(claim):
        return bool(fold.free)
    own = family(fold)
    return own not in map(family, indexed_atoms(claim)) or own in map(family, _used_nonlinearly(work))


def _used_nonlinearly(work: Workspace) -> Iterator[Term]:
    """The entries and folds that stand in the value of an entry, or under any operation that is not linear."""
    for term in work.focus:
        if term.op == "eq" and term.left.op == "at":
            yield from indexed_atoms(term.right)
        for part in outer_subterms(term):
            if not _is_additive(part):
                yield from chain.from_iterable(map(indexed_atoms, part.args))


def _is_additive(term: Term) -> bool:
    if term.op == "mul":
        return len(list(filter(indexed_atoms, term.args))) <= 1
    if term.op == "div":
        return not indexed_atoms(term.denominator)
    return term.op in ("add", "neg", "le", "lt", "eq")


def _indices_in_sight(work: Workspace, fold: Term) -> list[Term]:
    """The indices in a fold's range at which its term is about entries that the goal has."""
    hypotheses = [h for h in work.goal.hypotheses if is_quantifier_free(h) and fold.index.name not in h.free]
    fixed = [atom for atom in indexed_atoms(fold.body) if fold.index.name not in atom.free]
    parts = (*work.parts(), *fixed, *chain.from_iterable(map(indexed_atoms, hypotheses)))
    wanted = [part for part in parts if part.op in ("at", "entry")]
    return [k for k in dict.fromkeys(matches(fold, wanted)) if work.knows(range_of(fold, k))][:FARTHEST]

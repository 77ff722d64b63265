"""Matrix steps for every size: identities by rewriting, inequalities by Hermitian squares, and named facts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symgame.core.claim import Goal
from symgame.core.remarks import Finding
from symgame.core.terms import ZERO, Term, apply, eq, negation, subterms
from symgame.kernel import logic
from symgame.kernel.matrix.expansion import standard
from symgame.kernel.matrix.words import Poly
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.kernel.translation import NoRoom
from symgame.provers.instances import instantiated
from symgame.provers.matrix import forms, tactics
from symgame.provers.matrix.completion import INVERSES
from symgame.provers.matrix.intake import is_about_matrices, take_hypotheses
from symgame.provers.matrix.workspace import FULL, Workspace
from symgame.tactics import Context, GaveUp, Proof, arithmetic

MOST_SPLITS = 2
FIRST_TRY = 700  # work, before the cases of a range get their turn
DUTY_WORK = 80
ROOMS = (40, 120)  # for atoms; arithmetic in many variables is slow


def prove(goal: Goal, context: Context) -> Theorem:
    claim = goal.conclusion
    if claim.op == "eq" and claim.left.op == "abs" and claim.right is ZERO:
        return Proof(goal, context).have(eq(claim.left.operand, 0), prove).finish(arithmetic)
    reduction = instantiated(goal, types=True)
    lean = logic.by_fewer_hypotheses(reduction.rest, _without_other_duties(reduction.rest))
    if lean.rest != reduction.rest:
        with suppress(GaveUp), context.at_most(DUTY_WORK):
            return reduction.conclude(lean.conclude(_prove(lean.rest, context, 0)))
    return reduction.conclude(_prove(reduction.rest, context, MOST_SPLITS))


def _kept_regular(condition: Term) -> Term | None:
    """M, if the condition is that M is invertible or that its determinant is positive."""
    if condition.op == "lt" and condition.args[0] is ZERO and condition.args[1].op == "det":
        return condition.args[1].args[0]
    return condition.args[0] if condition.op == "invertible" else None


def _without_other_duties(goal: Goal) -> list[Term]:
    """One matrix is seldom regular because another is, and each inverse has its equations to complete."""
    own = list(subterms(goal.conclusion))
    return [h for h in goal.hypotheses if not _kept_regular(goal.conclusion) or _kept_regular(h) in (None, *own)]


def _prove(goal: Goal, context: Context, splits: int) -> Theorem:
    conclusion = goal.conclusion
    if conclusion.op in ("and", "iff") or (conclusion.op == "or" and any(map(is_about_matrices, conclusion.args))):
        rule = logic.or_intro if conclusion.op == "or" else logic.and_intro
        return _discharge(rule(goal), context, splits)
    pseudo = any(part.op == "pinv" for part in subterms(conclusion, *goal.hypotheses, under_binders=False))
    with context.at_most(max(FIRST_TRY, context.left * 0.6) if splits and pseudo else context.left * 0.9):
        for room in ROOMS:
            space = Workspace(goal, context, room, tactics.establish, forms.note_sign_of_atom)
            try:
                take_hypotheses(space)
                if space.establish(conclusion, FULL) or tactics.refuted(space):
                    return space.derivation.conclude(
                        ", ".join(space.methods) or "matrix rewriting", _explanation(space)
                    )
            except NoRoom:
                continue
            except (GaveUp, Refused):
                pass
            break
    context.spend(0)
    for reduction in _splits(space) if splits and context.plausible(goal) else ():
        try:
            return _discharge(reduction, context, splits - 1)
        except GaveUp:
            context.spend(0)
    raise GaveUp("no rewriting or sum of squares shows it", goal)


def _explanation(space: Workspace) -> Iterator[Finding]:
    """What rewriting made of the conclusion's inverses, the lines of the tactics, and the common value of the sides."""
    words, conclusion = space.words, space.derivation.goal.conclusion
    for part in subterms(conclusion, under_binders=False):
        if ("prepared", part) in space.done and part.op in INVERSES and space.letter(part) is None:
            yield Finding(eq(part, words.term(space.poly(part))), "solving the equations that define it")
    yield from space.lines
    if conclusion.op == "eq":
        left, right = conclusion.args
        if left.T is not right and not space.poly(left - right).terms:
            yield Finding(eq(left, words.term(space.poly(right))), "multiplying out")


def _discharge(reduction: Reduction, context: Context, splits: int) -> Theorem:
    return reduction.conclude(*(_prove(subgoal, context, splits) for subgoal in reduction.subgoals))


def _range_cases(space: Workspace) -> list[Term]:
    """For pinv(A + x*y'): whether x is in the range of A."""
    words, cases = space.words, list[Term]()
    for inverse in (x for x in space.inverses.values() if not x.is_exact):
        terms = space.poly(inverse.matrix).terms
        whole = Poly(*inverse.matrix.shape, {w: c for w, c in terms.items() if not words.cuts(w)})
        columns = dict.fromkeys(w[: words.cuts(w)[0]] for w in terms if w not in whole.terms)
        for x in map(words.word_term, filter(None, columns)):
            cases.append(apply("in_range", x, words.term(whole)) if whole.terms else eq(x, 0))
    return _undecided(space, cases)


def _undecided(space: Workspace, cases: list[Term]) -> list[Term]:
    knows, names = space.derivation.knows, space.derivation.goal.scope.names
    return [c for c in dict.fromkeys(map(standard, cases)) if c.free <= names and not (knows(c) or knows(negation(c)))]


def _splits(space: Workspace) -> Iterator[Reduction]:
    """Other goals to try: the cases of a hypothesis, of a range or of a divisor, and the contrary."""
    goal, cases = space.derivation.goal, list[Term]()
    for h in goal.hypotheses:
        if h.op == "or" and any(map(is_about_matrices, h.args)) and not any(map(space.derivation.knows, h.args)):
            cases += _undecided(space, list(h.args))[:1]
    choices = [part for part in subterms(goal.conclusion, under_binders=False) if part.op == "ite" and part.is_matrix]
    cases += _undecided(space, [choice.args[0] for choice in choices])
    with suppress(NoRoom):
        cases += _range_cases(space)
    leads = [e.poly.terms[space.lead(e.poly)] for e in space.completion.stuck if not e.poly.is_scalar]
    cases += _undecided(space, [eq(space.words.scalar_term(c), 0) for c in leads if c.constant is None])
    for case in cases[:2]:
        yield logic.by_cases(goal, case)
    if goal.conclusion.op in ("not", "lt"):
        yield logic.by_contradiction(goal)

"""Polynomial, rational, root, abs, min, max and floor steps. Anything else in the goal is an unknown number."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.terms import Term, conjunction, le
from symgame.kernel import logic
from symgame.kernel.analysis.equations import by_rewriting
from symgame.kernel.arithmetic import Arithmetic, Outcome, by_evaluation
from symgame.kernel.solver import SMALL_EFFORT, STRATEGIES
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.kernel.translation import Options, translate
from symgame.provers import letters
from symgame.provers.derivation import Trail
from symgame.provers.instances import instantiated
from symgame.provers.prover import GaveUp, Prover

EFFORT_PER_WORK = 2500  # z3's units in one of ours
EFFORTS = (SMALL_EFFORT, 50_000, 120_000, *[300_000] * 3, *[900_000] * 6)  # for each strategy in turn
BRIEF = 80  # the work for a form with letters


def prove(goal: Goal, prover: Prover) -> Theorem:
    if not goal.conclusion.free - goal.scope.recursions.keys():
        with suppress(Refused):
            return by_evaluation(goal).conclude()
    reduction = instantiated(goal)
    return reduction.conclude(_with_letters(reduction.rest, prover))


def _with_letters(goal: Goal, prover: Prover) -> Theorem:
    """As `decide`, but it also tries letters for the high powers, and for other parts once z3 has stalled."""
    powers = letters.high_powers(goal)
    if powers and (theorem := _briefly(letters.with_power_facts(goal, powers), powers, prover)):
        return theorem
    for turn, outcome in enumerate(attempts(goal, prover, Options())):
        if outcome.reduction:
            return outcome.reduction.conclude()
        if turn == 1 and outcome.answer == "unknown":
            for step, opaque in letters.coarser_forms(goal):
                if theorem := _briefly(step, opaque, prover):
                    return theorem
            if theorem := _in_angles(goal, prover):
                return theorem
    raise GaveUp("it does not follow by arithmetic alone", goal)


def _briefly(step: Reduction, opaque: list[Term], prover: Prover) -> Theorem | None:
    with suppress(GaveUp), prover.at_most(BRIEF):
        prover.spend(0.5 * len(step.trusts))
        return step.conclude(decide(step.rest, prover, Options(frozenset(opaque))))
    return None


def _in_angles(goal: Goal, prover: Prover) -> Theorem | None:
    """A proof in the letters of `letters.angles`, if they leave no root."""
    trail, angles = Trail(goal), list(letters.angles(goal))
    options = Options(frozenset(t for t, _ in angles))
    with suppress(GaveUp, Refused), prover.at_most(3 * BRIEF):
        for t, values in angles:
            lemma = logic.by_lemma(trail.goal, conjunction(le(0, t), le(t, 1)))
            for step in (lemma, by_rewriting(lemma.rest, values)):
                trail = trail.then(step, *(decide(side, prover) for side in step.subgoals[:-1]))
        if angles and not translate(trail.goal, options).has_roots:
            return trail.close(decide(trail.goal, prover, options))
    return None


def decide(goal: Goal, prover: Prover, options: Options | None = None) -> Theorem:
    """Prove a goal just as it stands, trying z3 in several ways with ever more effort."""
    for outcome in attempts(goal, prover, options or Options()):
        if outcome.reduction:
            return outcome.reduction.conclude()
    raise GaveUp("it does not follow by arithmetic alone", goal)


def attempts(goal: Goal, prover: Prover, options: Options) -> Iterator[Outcome]:
    """z3's answers, until one is final or the work runs out."""

    def translated(options: Options) -> Arithmetic:
        problem = Arithmetic(goal, options)
        prover.spend(0.3 + 0.1 * len(problem.translation.assertions))
        return problem

    def ask(problem: Arithmetic, effort: int, integers: bool = False, strategy: int = 0) -> Outcome:
        effort = min(effort, int(prover.left * EFFORT_PER_WORK) + 1)
        outcome = problem.attempt(effort, integers, strategy)
        prover.count(0 if problem.is_plain else 1 + 4 * (effort > SMALL_EFFORT) + outcome.effort / EFFORT_PER_WORK)
        return outcome

    forms = [translated(options)]
    for strategy, effort in enumerate(EFFORTS):
        for form in forms:
            outcome = ask(form, effort, strategy=strategy % len(STRATEGIES))
            yield outcome
            if outcome.answer == "sat":
                if _whole_numbers_matter(forms[0], outcome):
                    yield ask(forms[0], SMALL_EFFORT, integers=True)
                return
            prover.spend(0)
            if strategy == 0 and form is forms[0] and options.split_roots and form.translation.has_roots:
                whole = translated(replace(options, split_roots=False))
                forms += [whole] if whole.formulas != form.formulas else []


def _whole_numbers_matter(problem: Arithmetic, outcome: Outcome) -> bool:
    """Whether z3's objection may be only that it took a whole number for a real."""
    atoms = [atom for atom in problem.translation.atoms if atom.integer]
    values = [outcome.model.get(atom.term.data) if atom.term and atom.term.op == "var" else None for atom in atoms]
    return not all(value and value.is_whole for value in values)

"""Rewriting a whole goal, its rules included, with a proof of each change."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import bare, unfold
from symgame.core.terms import TRUE, Term, subterms
from symgame.kernel import indices, logic, unfoldings
from symgame.kernel.congruence import by_congruence, equality
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import restricted
from symgame.provers.sums.reading import outer
from symgame.provers.sums.recursions import layout_of
from symgame.provers.sums.unrolling.tactic import by_unrolling, unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import FAILURES, Context, Effort, Proof, Tactic, arithmetic, attempt, first

PLAINLY = Mode(asides=2)  # the signs of the sums do not matter
Pass = Callable[[Proof], Proof]
Guess = Callable[[Term, Goal], Term]
"""Another spelling of a term at a place, or else the term itself."""


def rewritten(proof: Proof, guess: Guess, by: Tactic, lemmas: Pass = lambda proof: proof) -> Proof:
    """The proof with each guess in place that a tactic shows, from some lemmas, to be equal to the old term."""
    theorems: dict[Goal, Theorem] = {}

    def change(old: Term, place: Goal, is_in_rule: bool) -> Term:
        with suppress(*FAILURES):
            if (new := guess(old, place)) is not old:
                new = unfold(new if is_in_rule else bare(new))
                *duties, same = equality(old, new, place, is_in_rule)
                for goal, tactic in ((same, by), *((duty, plainly) for duty in duties)):
                    if goal not in theorems:
                        side = lemmas(Proof(goal, proof.context))
                        with proof.context.at_most(Effort.SIDE):
                            theorems[goal] = side.close(proof.context.run("respelling", tactic, side.goal))
                return new
        return old

    step = by_congruence(proof.goal, change)
    return proof.then(step, *(theorems[goal] for goal in step.subgoals[:-1])) if step.rest != proof.goal else proof


def plainly(goal: Goal, context: Context) -> Theorem:
    """By what is known at a glance, or else by unrolling.

    >>> proves(plainly, "let T: posint; def z[t] = 2*t for t in 1..T; show z[T] = 2*T")
    True
    """
    if goal.conclusion is TRUE:
        return logic.by_assumption(goal).conclude()
    idle = [(h, lows) for h in goal.hypotheses if (lows := _idle_quantifiers(h))]
    proof = Proof(goal, context).by(logic.with_values, idle).simplified()
    defined = [h.operand for h in proof.goal.hypotheses if h.op == "defined"]
    entries = [entry for entry in defined if (layout := layout_of(entry, goal.scope)) and layout.explicit]
    return proof.by(unfoldings.with_unfoldings, entries).finish(first(unrolling(PLAINLY), by_unrolling))


def _idle_quantifiers(condition: Term) -> list[Term]:
    """The first value of each quantifier in front of a condition that reads none of them."""
    if condition.op != "all" or condition.data or condition.index.name in condition.body.free:
        return []
    return [condition.low, *_idle_quantifiers(condition.body)]


def in_each_case(goal: Goal, context: Context, then: Tactic) -> Theorem:
    """Take both outcomes of each test in the conclusion. Two tests may contradict each other.

    >>> proves(partial(in_each_case, then=arithmetic), "let x: real; show (x if x > 0 else 0) = (0 if x <= 0 else x)")
    True
    """
    choices = outer(goal.conclusion, "ite")
    if not choices:
        return attempt(_is_absurd, goal, context, Effort.GLANCE) or then(goal, context)
    test = choices[0].condition
    cases = logic.by_cases(goal, test)
    decided = (Proof(case, context).by(indices.by_deciding, test, k == 0) for k, case in enumerate(cases.subgoals))
    return cases.conclude(*(proof.finish(partial(in_each_case, then=then)) for proof in decided))


def _is_absurd(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).by(logic.by_contradiction).keeping(lambda h: h in goal.hypotheses).finish(arithmetic)


def terms_of(goal: Goal) -> list[Term]:
    """The conclusion, the hypotheses, and the body of each rule."""
    rules = (rule.body for sequence in goal.scope.sequences for rule in sequence.rules)
    return [goal.conclusion, *goal.hypotheses, *rules]


def parts_of(goal: Goal) -> list[Term]:
    return list(subterms(*terms_of(goal)))


def claim_of(goal: Goal) -> Term:
    """The conclusion without the side conditions that come before it."""
    return goal.conclusion.args[-1] if goal.conclusion.op == "and" and goal.conclusion.args else goal.conclusion


def is_read(name: str, goal: Goal) -> bool:
    """Whether the conclusion or another sequence's rule has a name in it."""
    rules = [rule for sequence in goal.scope.sequences if sequence.name != name for rule in sequence.rules]
    return name in goal.conclusion.free or any(name in rule.free for rule in rules)


def without(proof: Proof, name: str) -> Proof:
    """The proof without a name that nothing reads any more, and without the hypotheses about it."""
    goal = proof.goal
    if is_read(name, goal) or name in goal.scope.in_types | goal.scope.range_names:
        return proof
    return proof.by(indices.by_weakening, restricted(goal, goal.scope.names - {name}))

"""Proving a goal from an invariant."""

from __future__ import annotations

from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.terms import Term, body_at, subterms
from symgame.kernel import logic
from symgame.kernel.indices import tidied
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Theorem
from symgame.provers.horizon.draft import Draft, tried
from symgame.provers.horizon.forms import distance
from symgame.provers.horizon.recursions import layouts
from symgame.provers.horizon.runs import Run
from symgame.provers.horizon.steps import Mode, establish
from symgame.provers.prover import Prover


def by_invariant(goal: Goal, prover: Prover, run: Run, invariant: Term, bases: int = 0, inner: bool = False) -> Theorem:
    """Prove the invariant at every round, and the goal from it at the last. The step goes first: most guesses fail it."""
    statement = run.over_all(invariant)
    cut = logic.by_lemma(goal, statement)
    reduction = by_induction(cut.subgoals[0], run.way < 0, max(bases, run.reach), run.reach)
    *firsts, step = reduction.subgoals
    t = step.scope.declarations[-1].term()
    mode = Mode(t, run.way, tidied(body_at(reduction.goal.conclusion, t - run.way)), inner=inner)
    strong = _looks_far_back(goal)
    stepped = Draft(step).keeping(lambda h: strong or h.op != "all" or h in goal.hypotheses)
    last = stepped.finish(lambda g: establish(g, prover, mode))
    premises = [settled(first, prover, Mode(inner=inner)) for first in firsts]
    final = Draft(cut.rest).by(logic.with_instances, [(reduction.goal.conclusion, run.end)])
    final = final.keeping(lambda h: h is not reduction.goal.conclusion)
    ending = final.finish(lambda g: settled(g, prover, Mode(focused=False, inner=inner)))
    return cut.conclude(reduction.conclude(*premises, last), ending)


def _looks_far_back(goal: Goal) -> bool:
    """Whether a recursion reads its own earlier entries inside a sum, or at an index such as floor(t/2)."""
    return any(
        entry.op == "at" and entry.data == name and distance(entry.args[0], rule.indices[0]) is None
        for name, layout in layouts(goal.scope).items()
        for rule in [layout.main_rule]
        for entry in subterms(rule.body)
    )


def settled(goal: Goal, prover: Prover, mode: Mode) -> Theorem:
    """`establish`, and if that fails then with the hypotheses applied one entry further."""
    return tried(prover, prover.left * 0.6, lambda g: establish(g, prover, mode), goal) or establish(
        goal, prover, replace(mode, deeper=True)
    )

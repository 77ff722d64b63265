"""Steps with exp, log, powers and angles."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.kernel.theorem import Theorem
from symgame.provers.instances import instantiated
from symgame.provers.prover import GaveUp, Prover


def prove(goal: Goal, prover: Prover) -> Theorem:
    from symgame.provers.transcendental.tangents import by_facts

    reduction = instantiated(goal)
    for stage in range(4):
        if theorem := by_facts(reduction.rest, prover, stage):
            return reduction.conclude(theorem)
    raise GaveUp("no bound on its exponentials and logarithms was enough", goal)

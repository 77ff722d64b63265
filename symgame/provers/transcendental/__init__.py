"""Steps with exp, log, powers and angles."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.kernel.theorem import Theorem
from symgame.provers.instances import instantiated
from symgame.provers.prover import Prover
from symgame.provers.transcendental.search import Search


def prove(goal: Goal, prover: Prover) -> Theorem:
    reduction = instantiated(goal)
    return reduction.conclude(Search(prover).solve(reduction.rest))

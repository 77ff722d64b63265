from __future__ import annotations

from symgame.core.claim import Goal
from symgame.kernel.theorem import Theorem
from symgame.provers.prover import GaveUp, Prover


def prove(goal: Goal, prover: Prover) -> Theorem:
    raise GaveUp("there is no horizon method yet", goal)

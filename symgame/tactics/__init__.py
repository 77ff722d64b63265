"""What all provers are made of: one proof state, one context, a few combinators, and tables of tactics.

A tactic is a function `(goal, context) -> Theorem` that raises `GaveUp` when it finds no proof. Nothing here is
trusted, since only the kernel's rules make theorems.
"""

from symgame.tactics.combinators import (
    arithmetic,
    attempt,
    auto,
    each,
    first,
    first_of,
    if_plausible,
    limited,
    name_of,
    named,
    only,
)
from symgame.tactics.context import Context, Row, Strategy, Tactic
from symgame.tactics.effort import BUDGET, FAILURES, Effort, GaveUp
from symgame.tactics.logic import forgetting, intro, is_piecewise, linked, pieces, relevant, split_piecewise
from symgame.tactics.proof import Proof, widened
from symgame.tactics.trace import Trace

__all__ = [
    "BUDGET",
    "FAILURES",
    "Context",
    "Effort",
    "GaveUp",
    "Proof",
    "Row",
    "Strategy",
    "Tactic",
    "Trace",
    "arithmetic",
    "attempt",
    "auto",
    "each",
    "first",
    "first_of",
    "forgetting",
    "if_plausible",
    "intro",
    "is_piecewise",
    "limited",
    "linked",
    "name_of",
    "named",
    "only",
    "pieces",
    "relevant",
    "split_piecewise",
    "widened",
]

"""The rule that reads an entry of a defined sequence from its rules."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

from symgame.core.claim import Goal
from symgame.core.duties import unfolding
from symgame.core.normal import unfold
from symgame.core.terms import (
    Term,
)
from symgame.kernel.congruence import may_be_a_paradox
from symgame.kernel.logic import may_replace, well_formed
from symgame.kernel.theorem import Reduction, require


def with_unfoldings(goal: Goal, entries: Iterable[Term]) -> Reduction:
    """Add what the rules of defined sequences say about these entries."""
    entries = tuple(entries)
    well_formed(goal, *entries)
    require(all(e.op == "at" and e.data in goal.scope.recursions for e in entries), "not an entry of a recursion")
    for entry in entries:
        require(not may_be_a_paradox(entry.name, goal.scope), "an entry may ask whether it is defined itself")
        for rule in goal.scope.recursions[entry.data].rules:
            may_replace(goal, dict(zip(rule.indices, entry.args)), rule.body, *chain(*rule.ranges))
    return Reduction(goal, (goal.assuming(*(unfold(unfolding(entry, goal.scope)) for entry in entries)),))

"""The rule that assumes a fact of the library. The tests search each for a counterexample, and prove the lemmas."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from symgame.core.almost_sure import claimed
from symgame.core.citation import Filtration, Value
from symgame.core.claim import Claim, Goal
from symgame.core.duties import defined
from symgame.core.normal import bare, tidy_indices, unfold
from symgame.core.terms import Operand, Term, conjunction, implication, lift
from symgame.kernel import instantiation
from symgame.kernel.theorem import Reduction, require
from symgame.library import fact, is_withheld

__all__ = ["Instance", "fact", "instance", "statement", "with_fact", "with_fact_surely"]

Instance = Operand | tuple[Term, ...]
"""What stands for a fact's name: a term, or for a sequence its index variables and then the entry at those."""


@cache
def statement(claim: Claim) -> Goal:
    """All that a claim says: where its types and givens hold, its steps are defined and true."""
    steps = [step.meaning for step in claim.steps]
    goal = claim.goal(bare(conjunction(*(defined(step, claim.scope) for step in steps), *steps)))
    return goal.showing(claimed(goal.conclusion, goal.scope, goal.hypotheses))


def instance(
    claim: Claim, goal: Goal, values: Mapping[str, Instance], filtration: Filtration | None = None
) -> tuple[Term, Term]:
    """All that a claim assumes and all that it concludes, with the goal's terms for its names."""
    require(values.keys() == claim.scope.declared.keys(), "each name needs a value")
    terms = {name: value if isinstance(value, tuple) else unfold(lift(value)) for name, value in values.items()}
    premise, conclusion = instantiation.instance(statement(claim), goal, terms, filtration)
    return tidy_indices(premise), tidy_indices(conclusion)


def with_fact(goal: Goal, name: str, filtration: Filtration | None = None, /, **values: Instance) -> Reduction:
    """Add an instance of a fact of the library, unless that is withheld."""
    if is_withheld(name):
        return Reduction(goal, (goal,))
    premise, conclusion = instance(fact(name), goal, values, filtration)
    return Reduction(goal, (goal.assuming(implication(premise, conclusion)),), "", trusts=(name,))


def with_fact_surely(goal: Goal, name: str, values: Mapping[str, Value]) -> Reduction:
    """A fact with no random name holds at each outcome, so its values may be random."""
    require(not is_withheld(name), "the fact is withheld")
    return Reduction(goal, instantiation.at_each_outcome(statement(fact(name)), goal, values), "", trusts=(name,))

"""A bound on one term, with the tactic that proves it."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.terms import Term, le, substitute, subterms
from symgame.kernel import logic
from symgame.tactics import Tactic

ESTIMATED = ("sum", "inf")


@record
class Estimate:
    """`value` bounds `term`, from above if `side` is 1. `by` proves that.

    It rests on `premise`, if that is given, which a search can test more cheaply than the bound itself.
    """

    term: Term
    value: Term
    side: int
    by: Tactic
    premise: Term | None = None

    @property
    def statement(self) -> Term:
        return unfold(le(*(self.term, self.value)[:: self.side]))

    def put_in(self, condition: Term) -> Term:
        return unfold(substitute(condition, {self.term: self.value}))

    def to_test(self, goal: Goal) -> Goal:
        asked = goal.showing(unfold(self.premise or self.statement))
        return logic.forall_intro(asked).rest if asked.conclusion.op == "all" else asked


def estimated_parts(term: Term) -> list[Term]:
    """The outermost sums and infima of elementary terms."""
    parts = [part for part in subterms(term, under_binders=False) if part.op in ESTIMATED and part.is_scalar]
    return [part for part in parts if all(x.is_scalar and x.op != "at" for x in subterms(part.body))]


def without_quantifiers(goal: Goal) -> Goal:
    """With only the hypotheses that the search and arithmetic read cheaply."""
    return Goal(goal.scope, tuple(h for h in goal.hypotheses if h.op not in ("finite", "all")), goal.conclusion)

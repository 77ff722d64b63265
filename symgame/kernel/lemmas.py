"""A theorem that is already proved, applied in another goal."""

from __future__ import annotations

from collections.abc import Mapping

from symgame.core.citation import mismatch, replacements
from symgame.core.claim import Goal
from symgame.core.normal import canonical, tidy_indices, unfold
from symgame.core.terms import Term, conjunction, substitute
from symgame.kernel.logic import may_replace, well_formed
from symgame.kernel.theorem import Reduction, Theorem, require


def applied(lemma: Goal, term: Term, values: Mapping[str, Term]) -> Term:
    """One of the lemma's terms, with the values put in."""
    return tidy_indices(unfold(substitute(term, replacements(lemma.scope, values))))


def by_theorem(goal: Goal, theorem: Theorem, values: Mapping[str, Term], name: str) -> Reduction:
    """The goal is the theorem's conclusion at these values, so it is enough to meet its types and hypotheses."""
    lemma = theorem.goal
    well_formed(goal, *values.values())
    well_formed(lemma, lemma.conclusion, *lemma.hypotheses)
    trouble = mismatch(lemma.scope, goal.scope, values)
    require(not trouble, trouble)
    may_replace(goal, replacements(lemma.scope, values), lemma.conclusion, *lemma.types, *lemma.hypotheses)
    conclusion = applied(lemma, lemma.conclusion, values)
    require(canonical(conclusion) is canonical(tidy_indices(goal.conclusion)), "the lemma shows something else")
    premise = applied(lemma, conjunction(*lemma.types, *lemma.hypotheses), values)
    trusts = tuple(dict.fromkeys(trusted for step in theorem.steps() for trusted in step.trusts))
    return Reduction(goal, (goal.showing(premise),), f"lemma {name}", (f"Apply {name}.",), trusts)

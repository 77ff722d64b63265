"""The one rule that instantiates: what holds at all values of some names holds at any terms of their sorts."""

from __future__ import annotations

from collections.abc import Mapping

from symgame.core.almost_sure import almost_surely, has_any_law, infinite_laws, on_every_space, reads
from symgame.core.chance import surely
from symgame.core.citation import Citation, Filtration, Value
from symgame.core.claim import Goal
from symgame.core.normal import tidy_indices
from symgame.core.remarks import Caveat, Naming
from symgame.core.terms import Term, conjunction, conjuncts, implication
from symgame.core.timing import timing
from symgame.errors import ShapeError
from symgame.kernel.logic import well_formed
from symgame.kernel.theorem import Reduction, Refused, Theorem, goal_of, require


def instance(
    general: Goal, goal: Goal, values: Mapping[str, Value], filtration: Filtration | None = None
) -> tuple[Term, Term]:
    """A premise and a conclusion in the goal's names. If `general` holds, the one implies the other."""
    assumed = conjunction(*general.types, *general.hypotheses)
    well_formed(general, assumed, general.conclusion)
    for value in (*values.values(), *([filtration] if filtration else [])):
        *indices, term = value if isinstance(value, tuple) else (value,)
        well_formed(goal, term, new=indices)
    try:
        citation = Citation(general.scope, goal.scope, values, filtration)
        citation.check_fixed_names()
        assumed = _assumed_of_any_law(general) if citation.takes_terms else assumed
        return conjunction(citation(assumed), citation.side_conditions), citation(general.conclusion)
    except ShapeError as error:
        raise Refused(error.message) from None


def _assumed_of_any_law(general: Goal) -> Term:
    """What a statement about a whole space assumes, when terms are put for its random names."""
    scope = general.scope
    require(timing(scope).is_fixed(*general.hypotheses, general.conclusion), "the lemma speaks of one outcome")
    types = (almost_surely(condition, scope) for condition in general.types)
    return conjunction(*types, *on_every_space(scope, general.hypotheses, general.conclusion))


def with_instance(goal: Goal, general: Goal, values: Mapping[str, Value]) -> Reduction:
    """A general statement; its hypotheses at these values; and then the goal with its conclusion there."""
    premise, conclusion = instance(general, goal, values)
    detail = tuple(_naming(general, name, value) for name, value in values.items())
    return Reduction(goal, (general, goal.showing(premise), goal.assuming(conclusion)), "", detail)


def _naming(general: Goal, name: str, value: Value) -> Naming:
    *indices, meaning = value if isinstance(value, tuple) else (value,)
    return Naming(general.scope.declared[name].term(*indices), meaning)


def with_theorem(goal: Goal, theorem: Theorem, values: Mapping[str, Value], name: str) -> Reduction:
    """Add an instance of a theorem: its types and hypotheses at these values imply its conclusion there."""
    premise, conclusion = map(tidy_indices, instance(goal_of(theorem), goal, values))
    added = goal.assuming(implication(premise, conclusion))
    has_caveat = theorem.has_caveat
    if has_caveat and has_any_law(goal_of(theorem).scope):
        named = reads(implication(premise, conclusion), goal.scope) & infinite_laws(goal.scope, goal.hypotheses)
        require(not named, "its proof takes expectations to be finite that a named law may make infinite")
    caveats = (Caveat(f"What the proof of {name} takes to be finite is taken to be so here."),) if has_caveat else ()
    return Reduction(goal, (added,), f"lemma {name}", caveats, theorem.trusts)


def with_theorem_surely(goal: Goal, theorem: Theorem, values: Mapping[str, Value], name: str) -> Reduction:
    """A theorem with no random name holds at each outcome, so its values may be random."""
    return Reduction(goal, at_each_outcome(goal_of(theorem), goal, values), f"lemma {name}", trusts=theorem.trusts)


def at_each_outcome(general: Goal, goal: Goal, values: Mapping[str, Value]) -> tuple[Goal, Goal]:
    """That a statement's premise holds almost surely at these values, and then the goal with its conclusion so."""
    require(not general.scope.random, "the theorem has random names")
    premise, conclusion = (tidy_indices(part) for part in instance(general, goal, values))
    needed = conjunction(*(surely(goal.scope, part) for part in conjuncts(premise)))
    return goal.showing(needed), goal.assuming(surely(goal.scope, conclusion))

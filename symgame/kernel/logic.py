"""The rules of plain logic."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.normal import canonical, tidy_indices, unfold
from symgame.core.remarks import worded
from symgame.core.terms import (
    BOOL,
    CHANCE,
    FALSE,
    INT,
    REAL,
    Term,
    body_at,
    conjuncts,
    disjunction,
    implication,
    negation,
    range_of,
    subterms,
    uses,
)
from symgame.kernel.theorem import Reduction, require


def well_formed(goal: Goal, *terms: Term, new: Iterable[Term] = ()) -> None:
    """A prover's term may use only the goal's names, each as it is declared, and the `new` variables."""
    allowed = goal.scope.signature.union(*map(uses, new)) if new else goal.scope.signature
    for term in terms:
        require(uses(term) <= allowed, "a term uses a name that the goal does not declare in that way")


def is_new_real(goal: Goal, x: Term) -> bool:
    return x.op == "var" and x.sort == REAL and x.data not in goal.scope.names


def fits(value: Term, variable: Term) -> bool:
    return value.sort == variable.sort or (value.sort, variable.sort) == (INT, REAL)


def may_replace(goal: Goal, values: Mapping[Term, Term], *terms: Term) -> None:
    """A random value may not be put into a mean, which would draw it again. `substitute` sees only plain ones."""
    random = {name for old, new in values.items() if goal.scope.is_random(new) for name in old.free}
    means = [part for part in subterms(*terms) if part.op in CHANCE] if random else []
    require(all(random.isdisjoint(mean.free) for mean in means), "a random value cannot be put into an expectation")


def _condition(goal: Goal, condition: Term) -> Term:
    well_formed(goal, condition)
    require(condition.sort == BOOL, "expected a condition")
    return unfold(condition)


def unchanged(goal: Goal) -> Reduction:
    """The start of a run of `then`."""
    return Reduction(goal, (goal,))


def by_assumption(goal: Goal) -> Reduction:
    known = {canonical(part) for hypothesis in (*goal.hypotheses, *goal.types) for part in conjuncts(hypothesis)}
    wanted = conjuncts(goal.conclusion)
    require(FALSE in known or all(canonical(part) in known for part in wanted), "this is not a hypothesis")
    return Reduction(goal)


def and_intro(goal: Goal) -> Reduction:
    """Each conjunct, given those before it; or each direction of an `iff`."""
    conclusion = goal.conclusion
    if conclusion.op == "iff":
        a, b = conclusion.args
        return Reduction(goal, (goal.assuming(a).showing(b), goal.assuming(b).showing(a)))
    parts = conjuncts(conclusion)
    return Reduction(goal, tuple(goal.assuming(*parts[:k]).showing(part) for k, part in enumerate(parts)))


def or_intro(goal: Goal, kept: int = -1) -> Reduction:
    """One disjunct, where the others are false."""
    require(goal.conclusion.op == "or" and goal.conclusion.args, "the conclusion is not a disjunction")
    others = list(goal.conclusion.args)
    chosen = others.pop(kept)
    return Reduction(goal, (goal.assuming(*map(negation, others)).showing(chosen),))


def by_contradiction(goal: Goal) -> Reduction:
    return Reduction(goal, (goal.assuming(negation(goal.conclusion)).showing(FALSE),))


def forall_intro(goal: Goal) -> Reduction:
    """`all` from its body at a new name, which is the subgoal's last declaration."""
    claim = goal.conclusion
    require(claim.op == "all", "the conclusion is not about every index")
    wider, index = goal.with_variable(claim.args[0].data, claim.args[0].sort)
    return Reduction(goal, (wider.assuming(range_of(claim, index)).showing(body_at(claim, index)),))


def by_any_outcome(goal: Goal) -> Reduction:
    """`surely` from its body. A hypothesis on the random names speaks of one outcome only, so it is dropped."""
    claim = goal.conclusion
    require(claim.op == "surely", "the conclusion is not about every outcome")
    kept = tuple(h for h in goal.hypotheses if goal.scope.depends(h.free).isdisjoint(claim.data))
    return Reduction(goal, (Goal(goal.scope, kept, claim.args[0]),))


def by_cases(goal: Goal, split: Term) -> Reduction:
    split = _condition(goal, split)
    cases = (goal.assuming(split), goal.assuming(negation(split)))
    return Reduction(goal, cases, "cases", worded("cases on whether ", split))


def cut(goal: Goal, lemma: Term) -> Reduction:
    """The lemma, and then the goal with it."""
    lemma = _condition(goal, lemma)
    return Reduction(goal, (goal.showing(lemma), goal.assuming(lemma)))


def by_modus_ponens(goal: Goal, premise: Term, conclusion: Term) -> Reduction:
    """The premise of an implication that is a hypothesis, and then the goal with its conclusion in its place."""
    known = conjuncts(implication(premise, conclusion))
    require(set(known) <= set(goal.hypotheses), "the implication is not a hypothesis")
    others = replace(goal, hypotheses=tuple(h for h in goal.hypotheses if h not in known))
    return Reduction(goal, (others.showing(premise), others.assuming(conclusion)))


def by_fewer_hypotheses(goal: Goal, kept: Iterable[Term]) -> Reduction:
    kept = tuple(kept)
    require(set(kept) <= set(goal.hypotheses), "a hypothesis was added")
    return Reduction(goal, (replace(goal, hypotheses=kept),))


def with_instances(goal: Goal, instances: Iterable[tuple[Term, Term]]) -> Reduction:
    """Add what each `all` says at a value. This is a tautology unless the `all` is a hypothesis or a type."""
    known, added = {*goal.hypotheses, *goal.types}, []
    for general, value in instances:
        well_formed(goal, general, value)
        require(general.op == "all", "expected an `all`")
        require(fits(value, general.index), "the value is not of the variable's sort")
        may_replace(goal, {general.args[0]: value}, general)
        instance = implication(range_of(general, value), tidy_indices(body_at(general, value)))
        added.append(unfold(instance if general in known else implication(general, instance)))
    return Reduction(goal, (goal.assuming(*added),))


def with_values(goal: Goal, instances: Iterable[tuple[Term, Sequence[Term]]]) -> Reduction:
    """Add what each hypothesis or type says at values of the quantifiers that it starts with, past their guards."""
    known, added = {*goal.hypotheses, *goal.types}, list[Term]()
    for general, values in instances:
        require(general in known, "this is not a hypothesis")
        well_formed(goal, *values)
        added += map(unfold, _at_values(goal, general, values))
    return Reduction(goal, (goal.assuming(*added),))


def _at_values(goal: Goal, condition: Term, values: Sequence[Term]) -> list[Term]:
    """The parts of an instance, each under all its guards."""
    if condition.op == "and":
        return [part for arg in condition.args for part in _at_values(goal, arg, values)]
    if condition.op == "or" and condition.args:
        return [disjunction(*condition.args[:-1], part) for part in _at_values(goal, condition.args[-1], values)]
    if not values:
        return [condition]
    value, *later = values
    require(condition.op == "all" and fits(value, condition.index), "the value is not of the variable's sort")
    may_replace(goal, {condition.index: value}, condition)
    parts = _at_values(goal, tidy_indices(body_at(condition, value)), later)
    return [implication(range_of(condition, value), part) for part in parts]

"""Steps about the entries of vectors, and about means: each is brought down to a scalar inequality at a generic index
or outcome. A move proves a claim through others, which are searched depth first. See docs/methods/convex.md."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import unfold
from symgame.core.terms import ONE, OO, Term, conjuncts, le, subterms
from symgame.kernel import chance, coordinates, indices, logic
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.coordinates import bounds, extrema, generic, means, signs, termwise
from symgame.provers.coordinates.algebra import aggregates, ground, of_kind
from symgame.provers.coordinates.step import LEAF_WORK, MOVE_WORK, Path, Step
from symgame.provers.features import features, operators
from symgame.provers.prover import GaveUp, Prover

DEPTH = 8
Move = Callable[[Step], Theorem | None]
FOR_MEANS = (
    signs.by_union_bound,
    signs.by_tail_bound,
    signs.by_fact,
    signs.by_contraction,
    means.by_walk,
    means.by_vector_walk,
    means.by_mean_outside,
    means.by_every_outcome,
    means.by_mean_inside,
    means.by_second_moment,
    means.by_outcomes,
    means.by_parts_of_a_mean,
    bounds.by_both_signs,
    bounds.by_squaring,
    bounds.by_hypothesis,
    termwise.by_terms,
)
FOR_SUMS = (
    extrema.by_attaining,
    bounds.by_both_signs,
    bounds.by_squaring,
    bounds.by_pinsker,
    bounds.by_cauchy_schwarz,
    bounds.by_exponentials,
    bounds.by_tangent_at_one,
    bounds.by_change_of_weights,
    termwise.by_terms,
    extrema.by_choosing,
    bounds.by_hypothesis,
)


def prove(goal: Goal, prover: Prover) -> Theorem:
    own, recursions = features(goal.conclusion), goal.scope.recursions.keys() & goal.conclusion.free
    if recursions and "operator" in own and own.isdisjoint({"entry", "dual", "chance", "extremum"}):
        raise GaveUp("the entries of a matrix recursion are of no help", goal)
    duties = conjuncts(unfold(defined(goal.conclusion, goal.scope)))
    step = Step(goal, prover, Path(solve, DEPTH, derived=frozenset(map(indices.tidied, duties))))
    step.simplify()
    if theorem := solve(step.goal, prover, step.path):
        return step.close(theorem)
    raise GaveUp("no inequality at a single index or outcome adds up to it", goal)


def solve(goal: Goal, prover: Prover, path: Path) -> Theorem | None:
    prover.spend(0.5)
    claim = goal.conclusion
    if indices.known(goal)(claim):
        return prover.discharge(indices.by_simplifying(goal), ("scalar",))
    if reduction := _taken_apart(goal):
        theorems = []
        for subgoal in reduction.subgoals:
            if not (theorem := solve(subgoal, prover, path)):
                return None
            theorems.append(theorem)
        return reduction.conclude(*theorems)
    if claim in path.claims or path.depth < 0:
        return None
    step = Step(goal, prover, replace(path, claims=(*path.claims, claim)))
    step.instantiate()
    return next(filter(None, map(step.tried, _moves(step))), None)


def _taken_apart(goal: Goal) -> Reduction | None:
    claim = goal.conclusion
    rules = {
        "and": logic.by_parts,
        "iff": logic.by_parts,
        "all": logic.by_generic_index,
        "surely": logic.by_any_outcome,
    }
    if claim.op in rules:
        return rules[claim.op](goal)
    hard = claim.op == "or" and (aggregates(claim) or "log" in operators(claim))
    return logic.by_elimination(goal) if hard else None


def _moves(step: Step) -> Iterator[Move]:
    """The moves that suit a claim, in order. Between them, the step learns what all the later ones need."""
    claim, averages = step.claim, step.open_means()
    if "E" in operators(claim) and coordinates.unrolled(claim) is not claim:
        yield _unrolled
    elif any(part.op == "norm" and part.args[1] in (ONE, OO) for part in subterms(*averages)):
        yield means.by_outcomes
        yield _in_entries
    elif averages:
        if all(operators(mean).isdisjoint(extrema.EXTREMA) for mean in averages):
            yield means.by_outcomes
        yield from _comparisons(step, FOR_MEANS)
        yield _in_entries
    elif _has_vectors(claim):
        bounds.add_norm_comparisons(step)
        if len(step.path.claims) > 1 or any("norm" in operators(h) for h in step.goal.hypotheses):
            yield extrema.by_single_terms
        yield termwise.by_terms if any(part.sort.kind == "function" for part in ground(claim)) else _in_entries
    elif step.follow(coordinates.by_entries(step.goal)):
        step.instantiate()
        yield bounds.by_cancelling
        yield from _comparisons(step, FOR_SUMS) if step.open() else [generic.at_an_index, _by_listed_terms]


def _comparisons(step: Step, for_inequalities: tuple[Move, ...]) -> Iterator[Move]:
    claim, has_means = step.claim, for_inequalities is FOR_MEANS
    termwise.add_signs(step)
    means.add_signs(step)
    if claim.op != "eq" or not of_kind(claim, *extrema.EXTREMA):
        yield partial(extrema.by_single_terms, beyond=not has_means and claim.op != "eq")
    if claim.op == "eq" and claim.args[0].is_scalar:
        yield means.by_mean_inside if has_means else termwise.by_terms
        yield from (_both_ways, _over_time)
    elif claim.op == "le" and claim.args[0].is_scalar:
        yield from for_inequalities
        yield _unrolled
        yield _over_time


def _has_vectors(claim: Term) -> bool:
    """Whether a claim has a matrix outside its aggregates that is more than a name whose entry is read."""
    for part in ground(claim):
        if part.op == "entry" and part.args[0].is_matrix and coordinates.entry_of(*part.args) is not part:
            return True
        if not part.is_matrix and part.op != "entry" and any(arg.is_matrix for arg in part.args):
            return True
    return False


def _changed_by(rule: Callable[[Goal], Reduction], step: Step) -> Theorem | None:
    reduction = rule(step.goal)
    return step.carry_on() if reduction.rest.conclusion is not step.claim and step.follow(reduction) else None


_in_entries = partial(_changed_by, coordinates.by_entries)
_unrolled = partial(_changed_by, coordinates.by_unrolling)


def _by_listed_terms(step: Step) -> Theorem | None:
    """Use the short sums among the hypotheses, as for a simplex of a fixed size."""
    reduction = coordinates.by_unrolling(step.goal)
    return step.conclude() if reduction.rest != step.goal and step.follow(reduction) else None


def _both_ways(step: Step) -> Theorem | None:
    low, high = step.claim.args
    return step.conclude(False) if step.have(le(low, high)) and step.have(le(high, low)) else None


def _over_time(step: Step) -> Theorem | None:
    """Hand on a claim about sums over time, once its means are gone."""
    came_from_means = "E" in operators(step.path.claims[0]) and not step.path.frozen and step.prover.left > LEAF_WORK
    if not came_from_means or "E" in operators(step.claim) or not chance.is_fixed(step.goal, step.claim):
        return None
    step.take(logic.by_fewer_hypotheses(step.goal, (h for h in step.goal.hypotheses if "E" not in operators(h))))
    return step.finish(("horizon",), MOVE_WORK)

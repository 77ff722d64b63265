"""Steps about the entries of vectors, and about means: each is brought down to a scalar inequality at a generic index
or outcome. See docs/methods/convex.md."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.terms import ONE, OO, TRUE, Term, add, disjunction, eq, le, mul, subterms
from symgame.kernel import chance, coordinates, indices, logic
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.provers.coordinates import bounds, extrema, means, termwise
from symgame.provers.coordinates.algebra import aggregates, factors, gap, ground, of_kind, operators, slope, tidy
from symgame.provers.coordinates.step import LEAF_WORK, MOVE_WORK, Path, Step, leaf
from symgame.provers.features import features
from symgame.provers.prover import GaveUp, Prover

DEPTH = 8
Move = Callable[[Step], Theorem | None]
FOR_MEANS = (
    means.by_tail_bound,
    means.by_fact,
    means.by_walk,
    means.by_vector_walk,
    means.by_every_outcome,
    means.by_mean_inside,
    means.by_mean_outside,
    means.by_contraction,
    means.by_second_moment,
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
    step = Step(goal, prover, Path(solve, DEPTH))
    step.simplify()
    if theorem := solve(step.goal, prover, step.path):
        return step.close(theorem)
    raise GaveUp("no inequality at a single index or outcome adds up to it", goal)


def _taken_apart(goal: Goal) -> Reduction | None:
    """The step of logic that suits the conclusion, if any. Two sums are equal if neither is larger."""
    claim = goal.conclusion
    rules = {"and": logic.by_parts, "all": logic.by_generic_index, "surely": logic.by_any_outcome}
    if claim.op in rules:
        return rules[claim.op](goal)
    return logic.by_elimination(goal) if claim.op == "or" and claim.args and aggregates(claim) else None


def solve(goal: Goal, prover: Prover, path: Path) -> Theorem | None:
    prover.spend(0.5)
    if goal.conclusion is TRUE or indices.known(goal)(goal.conclusion):
        simpler = indices.by_simplifying(goal)
        return simpler.conclude(prover.prove(simpler.rest, ("scalar",)))
    if reduction := _taken_apart(goal):
        theorems = []
        for subgoal in reduction.subgoals:
            if not (theorem := solve(subgoal, prover, path)):
                return None
            theorems.append(theorem)
        return reduction.conclude(*theorems)
    if goal.conclusion in path.claims:
        return None
    step = Step(goal, prover, replace(path, claims=(*path.claims, goal.conclusion)))
    step.instantiate()
    if not step.open() and not _has_vectors(goal.conclusion) and path.depth < DEPTH:
        return step.tried(_at_an_index)
    for move in _moves(step) if path.depth > 0 else ():
        if theorem := step.tried(move):
            return theorem
    return None


def _has_vectors(claim: Term) -> bool:
    """Whether a claim has a matrix outside its aggregates that is more than a name whose entry is read."""
    for part in ground(claim):
        if part.op == "entry" and part.args[0].op in ("add", "neg", "scale", "matmul", "transpose", "sum", "zeros"):
            return True
        if not part.is_matrix and part.op not in ("entry", "sum") and any(arg.is_matrix for arg in part.args):
            return True
    return False


def _at_an_index(step: Step) -> Theorem | None:
    """A scalar claim. An `if` that guards a log is split first, as the log's laws hold on one side only."""
    choice = next((part for part in ground(step.claim) if part.op == "ite" and "log" in operators(part)), None)
    if choice:
        return _by_cases(step, choice)
    return step.tried(Step.conclude, False) or step.tried(_without_weights) or extrema.by_single_terms(step)


def _without_weights(step: Step) -> Theorem | None:
    """Divide out the factors of known sign, where just one factor of the slack has a log or an exp."""
    if step.claim.op != "le" or not features(step.claim) & {"transcendental"}:
        return None
    slack = factors(tidy(step.goal, gap(step.claim)))
    hard = [part for part in slack if part.op == "add" and "transcendental" in features(part)]
    others = [part for part in slack if part not in hard and part.free]
    if len(hard) != 1:
        return None
    sign = step.influence(hard[0], le(0, mul(*slack)))
    if sign >= {1, -1}:
        return None
    claim = le(0, hard[0]) if 1 in sign else le(hard[0], 0)
    zeros = [eq(part, 0) for part in others if part.op in ("entry", "at", "var")]
    lemma = logic.by_lemma(step.goal, disjunction(*zeros, claim))
    inner = logic.by_elimination(lemma.subgoals[0]) if zeros else logic.unchanged(lemma.subgoals[0])
    if not (rest := leaf(lemma.rest, step.prover, False)):
        return None
    each = Step(inner.rest, step.prover, step.path)
    theorem = each.tried(_by_one_log) or extrema.by_single_terms(each)
    return theorem and step.close(lemma.conclude(inner.conclude(theorem), rest))


def _by_one_log(step: Step) -> Theorem | None:
    """Where the logs have one weight but for sign, join them into one, and bound that by its tangent at 1."""
    slack = gap(step.claim)
    logs = [part for part in ground(slack) if part.op == "log"]
    rates = [tidy(step.goal, rate) for log in logs if (rate := slope(slack, log))]
    if not logs or len(rates) < len(logs):
        return None
    weight = termwise.abs_of(rates[0])
    joined = add(*(tidy(step.goal, -rate / weight) * log for rate, log in zip(rates, logs)))
    u = bounds.exponential(step, joined)
    bounded = le(0, tidy(step.goal, slack + weight * (joined - u + 1)))
    if "exp" in operators(u) or not leaf(step.goal.showing(bounded), step.prover, False, 30):
        return None
    return step.conclude(False) if step.use("vectors.the_tangent_of_the_logarithm", u=u, l=joined) else None


def _by_cases(step: Step, choice: Term) -> Theorem | None:
    reduction, theorems = logic.by_cases(step.goal, choice.args[0]), []
    for case, value in zip(reduction.subgoals, choice.args[1:]):
        branch = Step(case, step.prover, replace(step.path, depth=max(step.path.depth, 2)))
        theorem = leaf(case, step.prover, False, 20) or (
            branch.learn(eq(choice, value)) and branch.rewriting({choice: value})
        )
        if not theorem:
            return None
        theorems.append(theorem)
    return step.close(reduction.conclude(*theorems))


def _both_ways(step: Step) -> Theorem | None:
    low, high = step.claim.args
    return step.conclude() if step.have(le(low, high)) and step.have(le(high, low)) else None


def _over_time(step: Step) -> Theorem | None:
    """Hand on a claim about sums over time, once its means are gone."""
    came_from_means = "E" in operators(step.path.claims[0]) and not step.path.frozen and step.prover.left > LEAF_WORK
    if not came_from_means or "E" in operators(step.claim) or not chance.is_fixed(step.goal, step.claim):
        return None
    step.take(logic.by_fewer_hypotheses(step.goal, (h for h in step.goal.hypotheses if "E" not in operators(h))))
    return step.finish(("horizon",), MOVE_WORK)


def _changed_by(rule: Callable[[Goal], Reduction]) -> Move:
    def move(step: Step) -> Theorem | None:
        before, reduction = step.goal, rule(step.goal)
        if reduction.rest.conclusion is before.conclusion or not step.follow(reduction):
            return None
        theorem = step.solved(step.goal)
        return theorem and step.close(theorem)

    return move


def _moves(step: Step) -> Iterator[Move]:
    """The moves that suit a claim, in order. Between them, the step learns what all later ones need."""
    claim = step.claim
    by_entries, by_unrolling = _changed_by(coordinates.by_entries), _changed_by(coordinates.by_unrolling)
    if "E" in operators(claim) and coordinates.unrolled(claim) is not claim:
        yield by_unrolling
        return
    averages = [part for part in ground(claim) if part.op == "E" and indices.key(part) not in step.path.frozen]
    has_extrema = any("max_of" in operators(mean) or "min_of" in operators(mean) for mean in averages)
    if averages and not has_extrema:
        yield means.by_outcomes
    if any(part.op == "norm" and part.args[1] in (ONE, OO) for part in subterms(*averages)):
        yield by_entries
        return
    if _has_vectors(claim) and not averages:
        bounds.add_norm_comparisons(step)
        if step.path.depth < DEPTH or any(
            h.op in ("le", "lt") and "norm" in operators(h) for h in step.goal.hypotheses
        ):
            yield extrema.by_single_terms
        yield termwise.by_terms if any(part.sort.kind == "function" for part in ground(claim)) else by_entries
        return
    with suppress(Refused):
        step.follow(coordinates.by_entries(step.goal.showing(claim))) if not averages else None
    if step.claim.op == "iff" or step.claim.op not in ("le", "lt", "eq", "not", "or"):
        return
    termwise.add_signs(step)
    means.add_mean_signs(step)
    if step.claim.op == "eq":
        yield lambda fork: extrema.by_single_terms(fork, False) if not of_kind(claim, *extrema.EXTREMA) else None
        yield means.by_mean_inside if averages else termwise.by_terms
        yield _both_ways
        yield _over_time
        return
    yield lambda fork: extrema.by_single_terms(fork, bool(not averages))
    if step.claim.op != "le":
        return
    if averages:
        yield from FOR_MEANS
        yield means.by_outcomes if has_extrema else means.by_parts_of_a_mean
        yield bounds.by_both_signs
        yield bounds.by_squaring
        yield bounds.by_hypothesis
        yield by_entries
    yield from FOR_SUMS if not averages else (termwise.by_terms,)
    yield by_unrolling
    yield _over_time

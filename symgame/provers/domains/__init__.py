"""Steps with quantifiers over domains, unknown functions and optima. See docs/functions.md."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from symgame.core.claim import Goal
from symgame.core.commutative import factors
from symgame.core.duties import is_over_a_set
from symgame.core.gradients import has_gradient
from symgame.core.normal import unfold
from symgame.core.terms import FALSE, ONE, OO, Term, apply, body_at, le, negation
from symgame.kernel import convexity, indices, optima
from symgame.kernel.indices import key
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.domains.choices import by_choices, with_examples
from symgame.provers.domains.classes import with_class_facts, with_stationary_points
from symgame.provers.domains.existence import by_example, far_points, has_infimum, has_minimiser
from symgame.provers.domains.families import by_summed_inequalities
from symgame.provers.domains.linearity import sums_in_sight
from symgame.provers.features import features, operators
from symgame.provers.grounding import (
    ground_terms,
    grounded,
    has_domains,
    is_general,
    is_used,
    lower_bounds_on_functions,
    prefix,
)
from symgame.provers.instances import instantiated
from symgame.provers.sums.lemmas import MAIN_SHARE
from symgame.provers.sums.linear import coefficient
from symgame.provers.sums.reading import newest_name
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, arithmetic, attempt, auto, first_of, limited

FOR_VECTORS = ("scalar", "logic", "convex", "sums", "transcendental", "extrema")
MOST_MARGINS = 6


def prove(goal: Goal, context: Context) -> Theorem:
    """Skolemise, instantiate the general hypotheses at the points in sight, and prove the ground goal.

    >>> proves(prove, "let phi(real): real; let x: real; given phi(u) <= u for u in real; show phi(phi(x)) <= x")
    True
    """
    claim = goal.conclusion
    if claim.op in ("has_min", "has_inf"):
        return (has_minimiser if claim.op == "has_min" else has_infimum)(goal, context)
    if claim.op == "not" and claim.operand.op == "all":
        return by_example(goal, context)
    if claim.op == "eq" and claim.left.is_scalar and any(part.op == "inf_over" for part in ground_terms(claim)):
        proof = Proof(goal, context).have(le(claim.left, claim.right)).have(le(claim.right, claim.left))
        return proof.finish(arithmetic)
    if _has_choices_among_sums(goal) and (theorem := attempt(by_choices, goal, context, MAIN_SHARE * context.left)):
        return theorem
    proof = _with_near_minimisers(_with_conjugates(Proof(goal, context).by(instantiated)))
    proof = with_class_facts(with_examples(proof))
    return proof.close(
        first_of(_plans(proof.goal, context), proof.goal, context, "no instance of the hypotheses gives it")
    )


def _has_choices_among_sums(goal: Goal) -> bool:
    """Whether a claim about an optimum over a set has sums or random values, so that margins are of little use."""
    claim = goal.conclusion
    has_sums = "fold" in features(claim) or goal.scope.is_random(claim)
    return is_over_a_set(claim) and has_sums and "chance" not in features(claim)


def _plans(goal: Goal, context: Context) -> Iterator[Tactic]:
    if goal.conclusion is FALSE:
        yield from far_points(goal, at_points_in_sight)
    steps = list(_gradient_steps(goal))
    has_folds = any(part.is_binder and not has_domains(part) for part in ground_terms(goal.conclusion))
    yield limited(at_points_in_sight, context.left * (0.4 if steps or has_folds else 1))
    if steps:
        yield partial(at_points_in_sight, extra=steps)
    if any(lower_bounds_on_functions(goal)):
        yield lambda goal, context: with_stationary_points(Proof(goal, context)).finish(at_points_in_sight)
    if is_over_a_set(goal.conclusion) and not has_folds:
        yield by_choices
    if has_folds:
        yield lambda goal, context: context.prove(goal, ("sums", "induction"))


def at_points_in_sight(goal: Goal, context: Context, extra: Sequence[Term] = ()) -> Theorem:
    """Apply the general hypotheses, name the optima, and prove the ground goal. The `extra` points are tried too.

    >>> proves(at_points_in_sight, "let F: set; let a(F): [0, 1]; let h: F; given a(f) <= a(h)^2 for f in F;"
    ...        "show a(h) = 0 or a(h) = 1")
    True
    """
    proof = Proof(goal, context).by(grounded, extra=extra)
    for _ in range(2):
        proof = with_examples(_with_existence(proof).simplified()).by(instantiated)
    proof = _with_guards_released(proof)
    context.spend(0.2 * len(proof.goal.hypotheses))
    proof = proof.keeping(lambda h: not _is_spent(h))
    proof = proof.keeping(partial(_is_informative, proof.goal))
    if comparisons := _comparisons_with_stationary_points(proof.goal):
        lean = proof.keeping(lambda h: h not in comparisons)
        if theorem := attempt(_with_optima_named, lean.goal, context, MAIN_SHARE * context.left):
            return lean.close(theorem)
    return proof.finish(_with_optima_named)


def _with_optima_named(goal: Goal, context: Context) -> Theorem:
    optima_in_sight = [part for part in ground_terms(*_statements(goal)) if part.op in ("argmin", "inf_over")]
    proof = Proof(goal, context).by(indices.by_naming, [x for x in optima_in_sight if x.is_scalar or x.is_matrix])
    return proof.keeping(lambda h: not has_domains(h)).finish(_by_other_provers)


def _is_informative(goal: Goal, hypothesis: Term) -> bool:
    """It is not if it only gives the value of an inf that stands nowhere else."""
    return hypothesis.op != "eq" or hypothesis.left.op != "inf_over" or is_used(hypothesis.left, goal)


def _comparisons_with_stationary_points(goal: Goal) -> list[Term]:
    """That a minimiser beats another point. For a convex objective the variational inequality says more."""
    values = set()
    for best in (part for part in ground_terms(*_statements(goal)) if part.op == "argmin" and part.is_matrix):
        with suppress(Refused):
            optima.with_stationarity(goal, best)
            values.add(key(unfold(body_at(best, best).args[1])))
    return [h for h in goal.hypotheses if h.op == "le" and key(h.left) in values]


def _with_existence(proof: Proof) -> Proof:
    """State that each optimum in sight exists, where that can be proved."""
    guards = [arg for h in proof.goal.hypotheses if h.op == "or" for arg in h.args if arg.op == "not"]
    for guard in dict.fromkeys(guards):
        if guard.operand.op in ("has_min", "has_inf"):
            known = proof.learn(guard.operand, arithmetic, Effort.GLANCE)
            proof = known or proof.learn(guard.operand, auto, Effort.QUICK) or proof
    return proof


def _by_other_provers(goal: Goal, context: Context) -> Theorem:
    if not context.plausible(goal):
        raise GaveUp("it does not follow from these instances", goal)
    has_vector_sums = any("matrix" in features(total) or "value" in operators(total) for total in sums_in_sight(goal))
    if has_vector_sums and (theorem := attempt(by_summed_inequalities, goal, context, MAIN_SHARE * context.left)):
        return theorem
    has_matrices = any("operator" in features(term) for term in _statements(goal))
    return context.prove(goal, None if has_matrices or "matrix" not in features(goal.conclusion) else FOR_VECTORS)


def _statements(goal: Goal) -> tuple[Term, ...]:
    return goal.conclusion, *goal.hypotheses


def _is_spent(hypothesis: Term) -> bool:
    """Whether a hypothesis has a quantifier over a domain, or says that an optimum exists."""
    return any(part.op in ("has_min", "has_inf", "all") and has_domains(part) for part in ground_terms(hypothesis))


def _with_guards_released(proof: Proof) -> Proof:
    """State plainly what stands behind a guard that holds, and drop what stands behind one that may not."""
    proof = proof.simplified()
    for hypothesis in proof.goal.hypotheses:
        if hypothesis.op != "or" or not hypothesis.args or is_general(hypothesis):
            continue
        *guards, last = hypothesis.args
        if any(map(_is_spent, guards)) and not _is_spent(last):
            for guard in guards:
                proof = proof.learn(negation(guard), auto, Effort.SIDE) or proof
            proof = proof.learn(last) or proof
    return proof


def _gradient_steps(goal: Goal) -> Iterator[Term]:
    """From each point where the conclusion reads a smooth function's gradient, the step that is best for its bound.

    For a convex function with a hypothesis on its values, it is a step uphill.
    """
    read = [part for part in ground_terms(goal.conclusion) if part.op in ("grad", "call")]
    gradients = [part for part in read if part.op == "grad"]
    for part in gradients or [apply("grad", *call.args) for call in read if _is_least(goal, call)]:
        kind = goal.scope.declared[part.args[0].name].type
        if kind.high is not OO and kind.structure in ("", "smooth"):
            yield unfold(part.args[1] - part / kind.high)
        elif not kind.structure and any(is_general(h) and "grad" not in operators(h) for h in goal.hypotheses):
            yield unfold(part.args[1] + part)


def _is_least(goal: Goal, call: Term) -> bool:
    """Whether a value of a smooth function is the lower bound in a hypothesis on a whole domain."""
    kind = goal.scope.declared[call.args[0].name].type
    bounds = (prefix(h)[1] for h in goal.hypotheses if is_general(h))
    return has_gradient(kind) and kind.high is not OO and any(b.op == "le" and b.left is call for b in bounds)


def _with_near_minimisers(proof: Proof) -> Proof:
    """For each inf that the claim needs to be large, name a point that nearly attains it."""
    claim = proof.goal.conclusion
    waiting = _infs_to_bound_below(claim.right - claim.left) if claim.op == "le" and claim.left.is_scalar else []
    if not waiting or proof.goal.scope.is_random(claim):
        return proof
    proof = proof.by(optima.by_margin)
    margin = proof.goal.scope.declarations[-1].term() / MOST_MARGINS
    for inf, weight in islice(waiting, MOST_MARGINS):
        proof = proof.by(optima.with_near_minimiser, inf, unfold(margin / (1 + apply("abs", weight))))
        waiting += _infs_to_bound_below(unfold(weight * body_at(inf, newest_name(proof.goal)).args[1]))
    return proof


def _with_conjugates(proof: Proof) -> Proof:
    """Name the point at which each conjugate of a strongly convex function is attained."""
    for f, y in (part.args for part in ground_terms(proof.goal.conclusion) if part.op == "conj"):
        with suppress(Refused):
            if named := proof.offer(convexity.with_preimage(proof.goal, f, y)):
                proof = named.offer(convexity.with_conjugate(named.goal, f, newest_name(named.goal))) or proof
    return proof


def _infs_to_bound_below(slack: Term) -> list[tuple[Term, Term]]:
    """The infs whose weight in a slack is not plainly negative, with those weights."""
    found = []
    for inf in (part for part in ground_terms(slack) if part.op == "inf_over"):
        weight = coefficient(slack, inf) or ONE
        if factors(weight)[0] > 0:
            found.append((inf, weight))
    return found

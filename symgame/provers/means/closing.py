"""The last step of every proof about chance: the normal form, and then the provers for goals without chance."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import chain, combinations

from symgame.core.chance import TRIVIAL
from symgame.core.claim import Goal
from symgame.core.terms import FALSE, ZERO, Term, le, substitute, subterms
from symgame.kernel import logic
from symgame.kernel.means import rules
from symgame.kernel.means.outcome import by_normal_form, is_named_mean
from symgame.kernel.means.places import Place, has_chance, is_counted, key
from symgame.kernel.means.summation import total
from symgame.kernel.theorem import Theorem
from symgame.provers.means.reading import asked
from symgame.tactics import (
    FAILURES,
    Context,
    Effort,
    GaveUp,
    Proof,
    Tactic,
    arithmetic,
    attempt,
    auto,
    forgetting,
    linked,
)

NORMAL_FORM_WORK = 3
MOST_PAIRED = 6  # hypotheses, of which any two are added up


def _says_nothing(hypothesis: Term, place: Place) -> bool:
    """Whether a hypothesis follows at a glance from the types and its own ranges."""
    if hypothesis.op == "all":
        inner, loop = place.inside(hypothesis)
        return _says_nothing(loop.body, inner)
    if hypothesis.op == "or" and hypothesis.args:
        return _says_nothing(hypothesis.args[-1], place)
    if hypothesis.op in ("eq", "le") and hypothesis.left.is_scalar:
        return total([hypothesis.left, -hypothesis.right], ZERO) is ZERO or place.holds(hypothesis)
    return hypothesis.op == "eq" and key(hypothesis.left) is key(hypothesis.right)


def _has_a_sum_of_its_own(hypothesis: Term, goal: Goal) -> bool:
    """Whether a comparison has a sum of expectations that nothing else in the goal speaks of, and no other."""

    def sums(*terms: Term) -> set[Term]:
        parts = subterms(*terms, under_binders=False)
        return {key(part) for part in parts if part.op == "sum" and any(map(is_named_mean, subterms(part)))}

    own, others = sums(hypothesis), (h for h in goal.hypotheses if h is not hypothesis)
    is_alone = not any(map(is_named_mean, subterms(hypothesis, under_binders=False)))
    return bool(own) and is_alone and own.isdisjoint(sums(goal.conclusion, *others))


def without_chance(goal: Goal, context: Context, lazily: bool = False) -> Proof:
    """The normal form of a goal, with the hypotheses that may bear on it."""
    context.spend(NORMAL_FORM_WORK)
    proof = Proof(goal, context).by(by_normal_form, lazily)
    plain = proof.goal
    sizes = {d.name for d in plain.scope.declarations if d.type.sort.kind == "int" and not d.ranges}

    def names(term: Term) -> frozenset[str]:
        return plain.scope.depends(term.free) - sizes

    bare = Place(Goal(plain.scope, (), plain.conclusion))
    is_about_values = goal.conclusion.op == "surely" or not plain.conclusion.free
    kept = [h for h in plain.hypotheses if h.op not in ("all", "eq") or not _says_nothing(h, bare)]
    kept = [h for h in kept if is_about_values or plain.scope.depends(h.free).isdisjoint(goal.scope.random)]
    kept = [h for h in kept if not _has_a_sum_of_its_own(h, plain)]
    related = set(linked(plain.conclusion, kept, names))
    return proof.by(logic.by_fewer_hypotheses, [h for h in kept if h in related or not names(h)])


def directly(goal: Goal, context: Context, lazily: bool = False) -> Theorem:
    """By the normal form alone.

    >>> proves(directly, "let X: random real; show E((X - E(X))^2) = E(X^2) - E(X)^2")
    True
    """
    proof = without_chance(goal, context, lazily)
    if goal.conclusion is FALSE:
        loops = [h for h in proof.goal.hypotheses if h.op == "all" and is_counted(h)]
        proof = proof.by(logic.with_instances, [(loop, loop.low) for loop in loops])
    is_simple = proof.goal.conclusion.op not in ("all", "and")
    if is_simple and (theorem := attempt(arithmetic, proof.goal, context, Effort.GLANCE)):
        return proof.close(theorem)
    has_sums = goal.conclusion.op == "surely" and any(part.op == "sum" for part in subterms(proof.goal.conclusion))
    if has_sums and (theorem := attempt(_with_sums_split, proof.goal, context, Effort.SIDE)):
        return proof.close(theorem)
    is_side_condition = any(part.op == "defined" for part in subterms(proof.goal.conclusion))
    if not (is_side_condition or context.plausible(proof.goal)):
        raise GaveUp("it does not follow from what is known of the expectations", goal)
    return proof.finish(without_bounded_names)


def _with_sums_split(goal: Goal, context: Context) -> Theorem:
    proof = Proof(goal, context).by(rules.by_splitting_sums).keeping(lambda h: h.op != "all")
    while proof.goal.conclusion.op == "all":
        proof = proof.by(logic.forall_intro)
    return proof.finish(arithmetic)


def without_bounded_names(goal: Goal, context: Context, then: Tactic = auto) -> Theorem:
    """Put its only upper bound in the place of an expectation of the conclusion, and call the other provers."""
    for bound in goal.hypotheses if goal.conclusion.op in ("le", "lt") else ():
        name = bound.left if bound.op == "le" else None
        is_bounded = name and name.op == "var" and is_named_mean(name) and name.free <= goal.conclusion.free
        if name and is_bounded and sum(name.name in h.free for h in goal.hypotheses) == 1:
            stronger = substitute(goal.conclusion, {name: bound.right})
            proof = Proof(goal, context).have(stronger, forgetting(bound, partial(without_bounded_names, then=then)))
            return proof.finish(arithmetic)
    if surplus := _beyond_a_hypothesis(goal):
        known = Proof(goal, context).learn(le(0, surplus), _without_means, Effort.SEARCH)
        if known and (theorem := attempt(arithmetic, known.goal, context, Effort.SIDE)):
            return known.close(theorem)
    return then(goal, context)


def _beyond_a_hypothesis(goal: Goal) -> Term | None:
    """The conclusion's slack less that of a hypothesis or two, if all the expectations cancel."""

    def has_means(term: Term) -> bool:
        return any(map(is_named_mean, subterms(term)))

    asked = goal.conclusion
    if asked.op != "le" or not asked.left.is_scalar or not has_means(asked):
        return None
    used = [h.left - h.right for h in goal.hypotheses if h.op == "le" and h.left.is_scalar and has_means(h)]
    choices = chain(combinations(used, 1), combinations(used[-MOST_PAIRED:], 2))
    surpluses = (total([asked.right, -asked.left, *chosen], ZERO) for chosen in choices)
    return next((surplus for surplus in surpluses if not has_means(surplus)), None)


def _without_means(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).keeping(lambda h: not any(map(is_named_mean, subterms(h)))).finish()


def pointwise(goal: Goal, context: Context) -> Theorem:
    """A statement that holds almost surely, from what holds at a typical outcome."""
    if goal.conclusion in goal.hypotheses:
        return logic.by_assumption(goal).conclude()
    if goal.conclusion.op == "all":
        step = logic.forall_intro(goal)
        return step.conclude(pointwise(step.rest, context))
    return directly(goal, context, lazily=bool(goal.scope.sequences))


def side_condition(goal: Goal, context: Context) -> Theorem:
    """A premise of a rule. One that holds almost surely, with no conditional mean, is proved at a typical outcome."""
    is_pointwise = goal.conclusion.op == "surely" and not any(own.op == "Egiven" for own in subterms(goal.conclusion))
    return pointwise(goal, context) if is_pointwise else context.prove(goal)


def through(expectation: Term, bound: Term, relation: Term, by: Tactic, goal: Goal, context: Context) -> Theorem:
    """Prove the conclusion with a bound in place of an expectation, and then the relation between the two."""
    stronger = goal.showing(substitute(goal.conclusion, {expectation: bound}))
    if not (has_chance(asked(stronger)) or context.plausible(without_chance(stronger, context).goal)):
        raise GaveUp("this bound is too weak", goal)
    related = by(goal.showing(relation), context)
    return Proof(goal, context).using(context.prove(stronger)).using(related).finish(directly)


def lifted(proof: Proof, statement: Term, field: Term = TRIVIAL, effort: float = Effort.QUICK) -> Proof | None:
    """The proof with the expectations of a pointwise comparison, if that can be proved."""
    with suppress(*FAILURES):
        return proof.offer(rules.with_monotonicity(proof.goal, statement, field), pointwise, effort)
    proof.context.spend(0)
    return None


def with_all_lifted(proof: Proof, statements: Iterable[tuple[Term, Term]], effort: float = Effort.SIDE) -> Proof:
    """Lift each comparison that can be proved, given its field."""
    for statement, field in dict.fromkeys(statements):
        proof = lifted(proof, statement, field, effort) or proof
    return proof

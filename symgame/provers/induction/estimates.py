"""Bounding one part of a claim at a time: a sum by an integral, an entry by its unrolled recursion, and so on.

Each bound is a guess. It is proved only if a quick search finds nothing against it, nor against the claim with it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.duties import in_full
from symgame.core.terms import INT, Term, conjunction, eq, le, negation, substitute
from symgame.kernel import logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.sums import is_fold
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.induction.bounds import bounded_parts, bounds_on
from symgame.provers.induction.principle import by_invariant
from symgame.provers.induction.schemes import InductionScheme
from symgame.provers.sums.lemmas import remembered, using_all
from symgame.provers.sums.linear import divides_by_zero, simplify, slack_of, with_radicals
from symgame.provers.sums.reading import folds, is_decided, is_quantifier_free, is_relation, outer, positions
from symgame.provers.sums.unrolling.tactic import by_unrolling, directly
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, arithmetic, auto

MOST_GUESSES, MOST_PROOFS = 10, 2  # for one part
LONG_HORIZON = 30  # at which guesses are tested too


class Estimate(NamedTuple):
    """A bound on a part of a claim, and the claim with that bound in place of the part."""

    bound: Term
    weaker_claim: Term
    scheme: InductionScheme | None  # for the bound, where it needs an induction of its own


def by_estimates(goal: Goal, context: Context, search: Tactic = auto) -> Theorem:
    """Replace one part of the claim by a bound on it. `search` proves that bound, and the claim with it.

    >>> proves(by_estimates, "let T: posint; show sum(t for t in 1..T)^2 <= T^4")
    True
    """
    claim = goal.conclusion
    parts = bounded_parts(slack_of(claim)) if is_relation(claim) else {}
    for part, side in parts.items():
        if is_fold(part) and part.high.free and not is_decided(goal, has_terms := tidied(le(*part.ends))):
            cases = logic.by_cases(goal, negation(has_terms))
            empty, other = (Proof(case, context).simplified() for case in cases.subgoals)
            return cases.conclude(empty.finish(directly), other.finish(partial(by_estimates, search=search)))
        for estimate in islice(_estimates(goal, context, part, 0 if claim.op == "eq" else side), MOST_PROOFS):
            if theorem := _through(estimate, Proof(goal, context), search):
                return theorem
    raise GaveUp("no bound on one of its parts is enough", goal)


def given_totals(goal: Goal) -> list[Term]:
    """The hypotheses that bound a sum by a name which the claim's bound has, as a bound on the regret does."""
    bounds = [h for h in goal.hypotheses if h.op == "le" and h.left.op == "sum" and h.right.op == "var"]
    claim = goal.conclusion
    return [h for h in bounds if claim.op == "le" and h.right.name in claim.right.free - claim.left.free - h.left.free]


def by_given_total(goal: Goal, context: Context, search: Tactic = auto) -> Theorem:
    """Prove the claim with such a sum in place of the name that bounds it.

    >>> proves(by_given_total, "let T: posint; let a[1..T]: real; let B: real; given sum(a[t]^2 for t in 1..T) <= B;"
    ...        "show sum(2*a[t] - 1 for t in 1..T) <= B")
    True
    """
    given = given_totals(goal)
    stronger = simplify(substitute(goal.conclusion, {h.right: h.left for h in given}))
    apart = Proof(goal.showing(stronger), context).keeping(lambda h: h not in given)
    if not context.plausible(apart.goal):
        raise GaveUp("the claim needs more than the given sum", goal)
    return _by_transitivity(Proof(goal, context).using(apart.finish(search)))


def by_each_bound(goal: Goal, context: Context, search: Tactic = auto) -> Theorem:
    """A claim below the smallest of several bounds is a claim for each, and each may have a proof of its own.

    >>> proves(by_each_bound, "let T: posint; show sum(1/t^2 for t in 1..T) <= min(2, T)")
    True
    """
    left, smallest = goal.conclusion.args
    claims = [le(left, bound) for bound in smallest.args]
    proof = using_all(Proof(goal, context), [search(goal.showing(claim), context) for claim in claims])
    return proof.keeping(lambda h: h in claims).finish(arithmetic)


def _through(estimate: Estimate, proof: Proof, search: Tactic) -> Theorem | None:
    goal, context = proof.goal, proof.context
    for_bound = partial(by_invariant, scheme=estimate.scheme) if estimate.scheme else search
    if bound := remembered(after_side_conditions(for_bound), goal.showing(estimate.bound), context, Effort.SEARCH):
        with suppress(GaveUp):
            weaker = after_side_conditions(search)(goal.showing(estimate.weaker_claim), context)
            return _by_transitivity(using_all(proof, [bound, weaker]))
    context.spend(0)
    return None


def _by_transitivity(proof: Proof) -> Theorem:
    """The claim, from the bound and the claim with the bound in it."""
    lean = proof.keeping(is_quantifier_free)
    if theorem := proof.context.attempt(lean.goal, ("scalar", "transcendental"), Effort.SIDE):
        return lean.close(theorem)
    return proof.finish(directly)


def _estimates(goal: Goal, context: Context, part: Term, side: int) -> Iterator[Estimate]:
    """The bounds on a part that, with the weaker claim, seem defined and true at short horizons and long ones."""
    claim, scope = goal.conclusion, goal.scope
    for bound, scheme in islice(_guesses(goal, part, side), MOST_GUESSES):
        weaker = simplify(substitute(claim, {part: bound}))
        restates_claim = {*map(key, claim.args)} == {key(part), key(bound)} and not scheme
        if key(bound) is key(part) or restates_claim or divides_by_zero(weaker) or not bound.free <= scope.names:
            continue
        estimate = Estimate(in_full(_bounding(part, bound, side), scope), in_full(weaker, scope), scheme)
        both = goal.showing(conjunction(estimate.bound, estimate.weaker_claim))
        if context.plausible(both) and all(context.plausible(both.assuming(h)) for h in _long_horizon(claim, part)):
            yield estimate


def _bounding(part: Term, bound: Term, side: int) -> Term:
    if not side:
        return eq(part, bound)
    return le(bound, part) if side > 0 else le(part, bound)


def _guesses(goal: Goal, part: Term, side: int) -> Iterator[tuple[Term, InductionScheme | None]]:
    """Where the horizon of a sum stands in its terms or its start too, a bound comes with the induction for it."""
    if not (is_fold(part) and side and part.high.free & (part.low.free | part.body.free)):
        yield from ((with_radicals(guess), None) for guess in bounds_on(goal, part, side))
        return
    _, t = goal.with_variable("k", INT)
    up_to_t = sums.over(part, part.low, t)
    for guess in bounds_on(goal, up_to_t, side):
        scheme = InductionScheme(t, part.low, part.high, 1, _bounding(up_to_t, guess, side))
        yield with_radicals(substitute(guess, {t: part.high})), None if folds(guess) else scheme


def _long_horizon(claim: Term, part: Term) -> list[Term]:
    """That the horizon of a sum or an entry is long; but not with matrices, whose sizes would grow with it."""
    if part.op not in ("sum", "at") or "matrix" in features(claim):
        return []
    return [le(LONG_HORIZON, n) for end in positions(part) for n in outer(end, "var")][-1:]


def after_side_conditions(tactic: Tactic) -> Tactic:
    """The tactic for a conjunction whose last part is the claim proper, and whose others say that it is defined."""

    def defined_and_true(goal: Goal, context: Context) -> Theorem:
        return Proof(goal, context).apply(logic.and_intro(goal), by_unrolling).simplified().finish(tactic)

    return defined_and_true

"""Inequalities between sums, from one scalar inequality at a generic index.

The slack is replaced by its tangent in the sums, at their own values. What is left over is shared out among the
indices by weights that add up to 1. This is the usual proof of Jensen's inequality, and of Gibbs's.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from symgame.core.terms import ONE, ZERO, Term, add, apply, binder, le, lt
from symgame.kernel import indices, logic, sums
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.coordinates.algebra import abs_of, aggregates, gap, ground, of_kind, same_range, slope, tidy
from symgame.provers.coordinates.step import SIGN_WORK, Step, leaf
from symgame.provers.factors import factors
from symgame.provers.features import operators

Weights = tuple[Term, Term]
"""A sum, and its value."""


def totals(step: Step, like: Term) -> list[Weights]:
    """The sums over a range whose values are given, those that share a name with the claim first."""
    found = []
    for fact in (*step.goal.types, *step.goal.hypotheses):
        for total, value in (fact.args, fact.args[::-1]) if fact.op == "eq" else ():
            if (
                sums.is_fold(total)
                and total.op == "sum"
                and total.is_scalar
                and same_range(total, like)
                and not aggregates(value)
            ):
                found += [(total, value)] * (total.args[3] is not ONE)
    return sorted(found, key=lambda pair: step.claim.free.isdisjoint(pair[0].free - like.args[2].free))


def uniform(step: Step, like: Term) -> Weights:
    """The sum of ones. Its value is added to the hypotheses."""
    index, low, high, _ = like.args
    ones = binder("sum", index, low, high, ONE)
    step.derive(sums.with_linearity(step.goal, ones))
    return ones, indices.tidied(high - low + 1)


def add_signs(step: Step) -> None:
    """Add that a sum or a max in the claim is positive, or not negative, where its terms show it."""
    for fold in step.open("sum", "max_of", "prod"):
        if any(
            h.op == "eq" and h.args[1] is ONE and indices.key(h.args[0]) is indices.key(fold) for h in step.goal.types
        ):
            step.learn(lt(0, fold))
        known = {lt(0, fold), le(0, fold)} & {*step.goal.hypotheses}
        if not (known or (_sign_matters(step, fold) and _signed(step, fold, False))):
            continue
        if _must_be_positive(step.claim, fold) and lt(0, fold) not in known and not _signed(step, fold, True):
            known_sums = [total for total, _ in totals(step, fold)] if fold.op == "sum" else []
            is_known = indices.key(fold) in map(indices.key, known_sums)
            for total in known_sums if not is_known else ():
                ends = {"m": fold.args[1], "n": fold.args[2]}
                if step.use("vectors.a_positive_term", a=terms_of(fold), w=terms_of(total), **ends):
                    break
    step.simplify()


def _signed(step: Step, fold: Term, strict: bool) -> bool:
    reduction = sums.with_sign(step.goal, fold, strict)
    if any(part.op in ("at", "var") and part.data in step.goal.scope.random for part in factors(fold.args[3])):
        return False
    if aggregates(fold.args[3]) or any(h.op == "all" for h in step.goal.hypotheses):
        return step.follow(reduction, (4 if aggregates(fold.args[3]) else 1) * SIGN_WORK)
    return step.offer(reduction, ("logic", "scalar"), SIGN_WORK)


def _sign_matters(step: Step, fold: Term) -> bool:
    """Not if the claim is linear in sums alone, and will be proved term by term."""
    claim = step.claim
    if claim.op not in ("le", "eq") or any(part.op in ("entry", "at") for part in ground(claim)):
        return True
    if of_kind(claim, "max_of") and any(part.op in ("abs", "pow", "exp", "ite") for part in factors(fold.args[3])):
        return True
    rate = slope(gap(claim), fold)
    return rate is None or bool(aggregates(rate))


def _must_be_positive(claim: Term, fold: Term) -> bool:
    inner = [part.args[-1] for part in ground(claim) if part.op in ("log", "div")]
    return claim.op in ("lt", "not") or any(fold in ground(part) for part in inner)


def terms_of(fold: Term) -> tuple[Term, Term]:
    return fold.args[0], fold.args[3]


def tangents(step: Step, atoms: list[Term]) -> Iterator[tuple[list[tuple[Term, Term]], Term]]:
    """The slack as weights on the atoms and a remainder: by its derivatives, and then by freezing factors."""
    slack, seen = gap(step.claim), []
    for frozen in (False, True) if step.claim.op == "le" else (True, False):
        rest, weighted = slack, []
        with suppress(Refused):
            for atom in atoms:
                rate = slope(tidy(step.goal, rest) if frozen else slack, atom, frozen)
                if rate is None:
                    raise Refused("the claim has a kink")
                if (weight := tidy(step.goal, rate)) is not ZERO:
                    weighted.append((weight, atom))
                    rest = rest - weight * atom
            if weighted and weighted not in seen:
                seen.append(weighted)
                yield weighted, tidy(step.goal, rest)


def by_terms(step: Step) -> Theorem | None:
    folds = step.open("sum")
    for like in (fold for k, fold in enumerate(folds) if not any(same_range(fold, other) for other in folds[:k])):
        atoms = [fold for fold in folds if same_range(fold, like)]
        for weighted, rest in tangents(step, atoms):
            weighted, rest = _with_gradients(step, like, weighted, rest)
            seen = set()
            for extra in _shares(step, atoms, weighted, rest):
                if frozenset(extra) not in seen and (theorem := step.tried(_added_up, like, [*weighted, *extra])):
                    return theorem
                seen.add(frozenset(extra))
    return None


def _with_gradients(
    step: Step, like: Term, weighted: list[tuple[Term, Term]], rest: Term
) -> tuple[list[tuple[Term, Term]], Term]:
    """Extend a tangent to each declared function of a sum of vectors."""
    for call in (part for part in ground(step.claim) if part.op == "call" and part.args[1].is_matrix):
        with suppress(Refused):
            sums.gathered(call.args[1], like)
            if rate := slope(gap(step.claim), call):
                atom, weight = apply("grad", *call.args).T * call.args[1], tidy(step.goal, rate)
                weighted, rest = [*weighted, (weight, atom)], rest - weight * atom
    return weighted, rest


def _shares(
    step: Step, atoms: list[Term], weighted: list[tuple[Term, Term]], rest: Term
) -> Iterator[list[tuple[Term, Term]]]:
    """Multiples of sums with known values that come to the remainder."""
    logs = [weight for weight, atom in weighted if "log" in operators(atom)]
    if rest is ZERO or not (aggregates(rest) or logs or totals(step, atoms[0])):
        yield []
    if rest is ZERO and not logs and not totals(step, atoms[0]):
        return
    known = [*totals(step, atoms[0]), uniform(step, atoms[0])]
    known += [(atom, atom) for atom in atoms if lt(0, atom) in step.goal.hypotheses]
    shares = [(total, value) for total, value in known if value is not ZERO]
    for total, value in shares if rest is not ZERO else ():
        yield [(tidy(step.goal, rest / value), total)]
    if rest is not ZERO:
        yield []
    sizes = list(dict.fromkeys([ONE, *(abs_of(weight) for weight, _ in weighted)]))[:2]
    pairs = list(permutations(shares[:3], 2))
    scales = [abs_of(logs[0])] if logs else sizes if rest is ZERO else [rest / 2, -rest]
    for scale in scales if step.claim.op == "le" else ():
        for (total, value), (other, worth) in pairs:
            yield [(tidy(step.goal, (rest - scale) / value), total), (tidy(step.goal, scale / worth), other)]


def _times(atom: Term, weight: Term) -> Term:
    """The sum comes first, as that is the factor that `sums.gathered` opens."""
    size = abs_of(weight)
    product = atom if size is ONE else atom * size
    return product if size is weight else -product


def _added_up(step: Step, like: Term, weighted: list[tuple[Term, Term]]) -> Theorem | None:
    whole = add(*(_times(atom, weight) for weight, atom in weighted))
    lemma = logic.by_lemma(step.goal, apply(step.claim.op, 0, whole))
    reduction = sums.by_terms(lemma.subgoals[0], like)
    if not step.plausible(reduction.rest):
        return None
    rest = leaf(lemma.rest, step.prover, any(atom.op != "sum" for _, atom in weighted))
    step.freeze(of_kind(whole, "sum"))
    theorem = rest and step.solved(reduction.rest)
    return theorem and rest and step.close(lemma.conclude(reduction.conclude(theorem), rest))

"""Ways to make a claim linear in its sums: squaring, bounds on the log of a sum, hypotheses and named facts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations

from symgame.core.terms import INT, ONE, OO, ZERO, Term, add, apply, binder, body_at, eq, le, mul, substitute, subterms
from symgame.kernel import indices, sums
from symgame.kernel.facts import Instance
from symgame.kernel.gram import TWO
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.coordinates.algebra import (
    aggregates,
    exponential,
    gap,
    ground,
    index_for,
    of_kind,
    same_range,
    slope,
    tidy,
)
from symgame.provers.coordinates.extrema import by_single_terms
from symgame.provers.coordinates.step import Step
from symgame.provers.coordinates.termwise import terms_of, totals, uniform
from symgame.provers.factors import factors
from symgame.provers.features import operators


def _ends(fold: Term) -> dict[str, Term]:
    return {"m": fold.args[1], "n": fold.args[2]}


def _alike(fold: Term, index: Term, body: Term, op: str = "sum") -> Term:
    return binder(op, index, fold.args[1], fold.args[2], body)


def _roots(term: Term) -> list[Term]:
    return [part for part in ground(term) if part.op in ("sqrt", "abs") and aggregates(part)]


def by_cancelling(step: Step) -> Theorem | None:
    """Split the sums by linearity, where they then cancel and leave extrema."""
    if step.claim.op != "le" or not (step.open("sum") and step.open("max_of", "min_of")):
        return None
    slack = gap(step.claim)
    rest = tidy(step.goal, sums.expanded(slack))
    if of_kind(rest, "sum"):
        return None
    step.derive(sums.with_linearity(step.goal, *step.claim.args))
    return step.via(le(0, rest), exact=True)


def by_both_signs(step: Step) -> Theorem | None:
    """Bound the size of a sum or a mean from above by bounding it and its negative."""
    for size in (part for part in _roots(step.claim) if part.op == "abs" and 1 not in step.influence(part)):
        halves = [substitute(step.claim, {size: value}) for value in (size.args[0], -size.args[0])]
        return step.conclude(False) if all(map(step.have, halves)) else None
    return None


def by_squaring(step: Step) -> Theorem | None:
    if step.claim.op != "le" or not _roots(step.claim):
        return None
    left, right = (tidy(step.goal, side**2) for side in step.claim.args)
    if len(_roots(le(left, right))) < len(_roots(step.claim)):
        return step.via(le(left, right))
    return None


def by_hypothesis(step: Step) -> Theorem | None:
    """Replace a sum or a mean by the bound that a hypothesis gives for it, or for its root."""
    atoms = {indices.key(atom): atom for atom in step.open()}
    for h in (h for h in reversed(step.goal.hypotheses) if h.op in ("le", "lt", "eq") and h.args[0].is_scalar):
        for towards in (-1, 1):
            own, bound = h.args[::-towards]
            if own.op == "sqrt" and towards < 0:
                own, bound = own.args[0], bound**2
            others = [indices.key(atom) for atom in aggregates(bound)]
            atom = atoms.get(indices.key(own))
            if not atom or bound is ZERO or len(others) > (h.op != "eq") or any(map(atoms.get, others)):
                continue
            if (h.op == "eq" or towards in step.influence(atom)) and (
                theorem := step.tried(Step.replacing, {atom: bound})
            ):
                return theorem
    return None


def _logs(step: Step) -> list[tuple[Term, Term]]:
    """Each log whose argument is linear in sums that no other sum reads, with that argument as one sum."""
    found, inner = [], set(subterms(*(fold.args[3] for fold in step.open("sum"))))
    for part in (part for part in ground(step.claim) if part.op == "log"):
        for like in [fold for fold in step.open("sum") if fold in ground(part) and fold not in inner][:1]:
            with suppress(Refused):
                found.append((part, sums.gathered(part.args[0], like)))
    return found


def _exponent(step: Step, a: Term, b: Term) -> tuple[Term, bool]:
    """log(b/a) with the exponentials taken apart, and whether those were all."""
    powers, rest = [], []
    for term, sign in ((b, 1), (a, -1)):
        for factor in factors(term):
            inverse = factor.op == "div" and factor.args[1].op == "exp"
            if factor.op == "exp" or inverse:
                powers.append(-sign * factor.args[1].args[0] if inverse else sign * factor.args[0])
            else:
                rest.append(factor**sign)
    ratio = tidy(step.goal, mul(*rest))
    exponent = tidy(step.goal, add(*powers))
    return (exponent, True) if ratio is ONE else (exponent + apply("log", ratio), False)


def _bases(step: Step, logs: list[tuple[Term, Term]]) -> Iterator[tuple[Term, Term]]:
    """Sums that may serve as weights, each with its value. A log that stands alone on its side comes first."""
    sides = [1 in step.influence(log) for log, _ in logs]
    for _, (log, whole) in sorted(zip(sides, logs), key=lambda pair: (sides.count(pair[0]), not pair[0])):
        yield whole, log.args[0]
    yield from totals(step, logs[0][1])
    ones, count = uniform(step, logs[0][1])
    yield _alike(ones, ones.args[0], 1 / count), ONE


def by_change_of_weights(step: Step) -> Theorem | None:
    """Bound the logs of sums through one set of weights: below by Jensen's inequality, above by Hoeffding's lemma."""
    logs = _logs(step)
    for base, value in _bases(step, logs) if logs else ():
        others = [(log, whole) for log, whole in logs if log.args[0] is not value and same_range(whole, base)]
        if others and (theorem := step.tried(_reweighted, base, value, others)):
            return theorem
    return None


def _reweighted(step: Step, base: Term, value: Term, logs: list[tuple[Term, Term]]) -> Theorem | None:
    i, bounds = index_for(step.goal), {}
    plans: list[tuple[Term, str, dict[str, Instance]]] = []
    a = body_at(base, i)
    for log, whole in logs:
        v, exact = _exponent(step, a, body_at(whole, i))
        above = 1 not in step.influence(log)
        if above and not exact:
            return None
        fold = [_alike(base, i, v, op) for op in ("max_of", "min_of")]
        mean = _alike(base, i, a * v) / value
        bounds[log] = apply("log", value) + mean + ((fold[0] - fold[1]) ** 2 / 8 if above else 0)
        name = "the_Hoeffding_lemma" if above else "the_Jensen_inequality_for_exp"
        plans.append((log, name, {"a": (i, a), "b": (i, body_at(whole, i)), "v": (i, v), "B": log.args[0]}))
    if not step.plausible(substitute(step.claim, bounds)):
        return None
    for log, name, values in plans:
        if not (facts := step.use(f"vectors.{name}", A=value, **values, **_ends(base))):
            return None
        bounds[log] = facts[0].args[name == "the_Hoeffding_lemma"]
    if value is ONE:
        step.have(eq(apply("log", ONE), 0))
        bounds = {log: substitute(bound, {apply("log", ONE): ZERO}) for log, bound in bounds.items()}
    return step.replacing(bounds, exact=True)


def by_tangent_at_one(step: Step) -> Theorem | None:
    """Bound the log of a weighted mean from above by that mean less 1."""
    for log, whole in _logs(step):
        if totals(step, whole) and 1 not in step.influence(log):
            smaller = {log: log.args[0] - 1}
            if step.plausible(substitute(step.claim, smaller)):
                step.use("vectors.the_tangent_of_the_logarithm", u=log.args[0], l=log)
                return step.replacing(smaller, exact=True)
    return None


def by_exponentials(step: Step) -> Theorem | None:
    """Solve the claim for the log of a sum, and take exponentials."""
    logs = sorted(_logs(step), key=lambda pair: 1 in step.influence(pair[0]))
    for log, _ in logs[:1] if len(logs) < 3 else ():
        rate, influence = slope(gap(step.claim), log), step.influence(log)
        if rate and not influence >= {1, -1}:
            rest = tidy(step.goal, log - gap(step.claim) / rate)
            Z, B = log.args[0], exponential(step.goal, rest)
            simpler = log not in ground(rest) and not any(p.op == "exp" and of_kind(p, "sum") for p in ground(B))
            if simpler and step.use("vectors.taking_exponentials", Z=Z, r=rest, B=B):
                return step.via(le(B, Z) if 1 in influence else le(Z, B), exact=True)
    return None


def by_cauchy_schwarz(step: Step) -> Theorem | None:
    """Add the inequalities of Cauchy-Schwarz and Hoelder for the claim's sums."""
    folds, i, found = step.open("sum"), index_for(step.goal), False
    if not operators(step.claim).isdisjoint(("log", "exp")) and not any(p.op == "sqrt" for p in ground(step.claim)):
        return None
    values: dict[str, Instance]
    powers = [part for part in ground(step.claim) if part.op == "pow" and part.args[0].op == "sum"]
    powers = [part for part in powers if part.args[0].args[3].op == "pow" and part.args[1].sort != INT]
    for x, y in combinations(powers, 2):
        (a, p), (b, q) = (body_at(part.args[0], i).args for part in (x, y))
        for c in (fold for fold in folds if fold not in (x.args[0], y.args[0]) and same_range(fold, x.args[0])):
            values = {"a": (i, a), "b": (i, b), "c": terms_of(c), "p": p, "q": q, "r": x.args[1], "s": y.args[1]}
            found |= bool(step.use("vectors.the_Hoelder_inequality", **values, **_ends(c)))
    signed = [fold for fold in folds if indices.known(step.goal)(le(0, fold))] if len(folds) <= 5 else []
    given = [h.args[0] for h in step.goal.hypotheses if h.op == "le" and h.args[0].op == "sum" and h.args[0].is_scalar]
    squares = [fold for fold in given if fold.args[3].op == "pow" and fold not in folds and len(folds) == 1]
    for a, b in (*combinations(signed, 2), *((fold, uniform(step, fold)[0]) for fold in squares)):
        for c in (c for c in folds if c not in (a, b) and same_range(a, c) and same_range(b, c)):
            each = _alike(c, i, le(body_at(c, i) ** 2, body_at(a, i) * body_at(b, i)), "all")
            if step.plausible(each):
                values = {"a": terms_of(a), "b": terms_of(b), "c": terms_of(c)}
                found |= bool(step.use("vectors.the_Cauchy_Schwarz_inequality", **values, **_ends(c)))
    return by_single_terms(step) if found else None


def by_pinsker(step: Step) -> Theorem | None:
    """Bound a total variation by the root of a divergence."""
    i = index_for(step.goal)
    for distance in of_kind(step.claim, "sum") if "log" in operators(step.claim) else ():
        if "abs" not in operators(distance) or "log" in operators(distance):
            continue
        _, count = uniform(step, distance)
        weights = [body_at(total, i) for total, value in totals(step, distance) if value is ONE] + [1 / count]
        for p, q in permutations(weights, 2):
            fits = tidy(step.goal, body_at(distance, i) ** 2 / (p - q) ** 2) is ONE
            if fits and (theorem := step.tried(_pinsker, distance, (i, p), (i, q))):
                return theorem
    return None


def _pinsker(step: Step, distance: Term, p: tuple[Term, Term], q: tuple[Term, Term]) -> Theorem | None:
    facts = step.use("vectors.the_Pinsker_inequality", p=p, q=q, e=terms_of(distance), **_ends(distance))
    if not facts:
        return None
    if theorem := step.tried(Step.conclude, False):
        return theorem
    root = apply("sqrt", facts[0].args[1])
    sides = [tidy(step.goal, substitute(side, {distance: root})) for side in step.claim.args]
    return step.via(le(*sides))


def add_norm_comparisons(step: Step) -> None:
    """Compare the norms of one vector where an order is not 1, 2 or oo, as sums of powers are of no help there."""
    norms = [part for part in ground(step.claim) if part.op == "norm"]
    for a, b in permutations(norms, 2):
        x, p, q = a.args[0], a.args[1], b.args[1]
        if b.args[0] is x and p is not OO and not {p, q} <= {ONE, TWO, OO} and x.shape[1] is ONE:
            if q is OO:
                step.use("vectors.the_comparison_with_the_largest_entry", d=x.shape[0], x=x, p=p)
            else:
                step.use("vectors.the_comparison_of_norms", d=x.shape[0], x=x, p=p, q=q)

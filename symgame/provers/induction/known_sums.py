"""A sum is bounded through another whose bound is known: from a hypothesis, or as an elliptical potential."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, ZERO, Term, apply, body_at, conjuncts, le, subterms
from symgame.kernel import sums
from symgame.kernel.facts import Instance
from symgame.kernel.gram import norm
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import about_parameters, ends_of, sequence_of, with_lemma
from symgame.provers.sums.linear import coefficient, normal_form, simplify, square_of, without
from symgame.provers.sums.reading import (
    folds,
    indexed_atoms,
    is_inequality,
    length,
    mentions,
    outer,
    same_range,
    universals,
)
from symgame.provers.sums.recursions import Layout, increment, initial_value, layouts, written_out
from symgame.provers.sums.unrolling.one_round import over_numbers
from symgame.provers.sums.unrolling.tactic import by_unrolling_deeper, unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import Context, GaveUp, Proof, Tactic, auto, forgetting

ROOTS = "sums._a_sum_of_roots"


def by_roots_of_terms(goal: Goal, context: Context, whole: tuple[str, ...] = ()) -> Theorem:
    """If sum(q) <= B is given, a sum of n terms below sqrt(c*q) is at most sqrt(n*c*B), by Cauchy-Schwarz.

    >>> proves(by_roots_of_terms, "let T: posint; let r[1..T]: real; let q[1..T], B: nonneg;"
    ...        "given r[t] <= sqrt(q[t]) for t in 1..T; given sum(q[t] for t in 1..T) <= B;"
    ...        "show sum(r[t] for t in 1..T) <= sqrt(T*B)")
    True
    """
    total, root = goal.conclusion.args
    for given in filter(is_inequality, reversed(goal.hypotheses) if total.op == "sum" else ()):
        known, bound = given.args
        if known.op != "sum" or not same_range(known, total) or not bound.free or folds(bound):
            continue
        c = normal_form(goal, square_of(root) / (length(total) * bound))
        if not outer(c, "log") and not (c.op == "div" and c.denominator.free & bound.free):
            values: dict[str, Instance] = {"r": sequence_of(total), "q": sequence_of(known)}
            values |= {"c": c, "B": bound, "R": root}
            premise = partial(_term_by_term, unused=given, mode=Mode(whole=whole))
            return with_lemma(Proof(goal, context), ROOTS, premise, **values, **ends_of(total)).finish()
    raise GaveUp("no sum is known to be below the square of the bound", goal)


def _term_by_term(goal: Goal, context: Context, unused: Term, mode: Mode) -> Theorem:
    if key(goal.conclusion) is key(unused):
        return auto(goal, context)
    if goal.conclusion.op != "all":
        return about_parameters(goal, context)
    return Proof(goal, context).keeping(lambda h: not folds(h)).finish(unrolling(mode))


class Design(NamedTuple):
    """Matrices that start at `ridge` times the identity, and grow by x*x' in round t, for vectors x of bounded norm."""

    matrix: Term
    horizon: Term
    t: Term
    x: Term
    ridge: Term
    radius: Term


def by_elliptical_potential(goal: Goal, context: Context, search: Tactic = auto) -> Theorem:
    """A bound with d*log(1 + T*L^2/(d*lam)) in it holds if it does with the sum of the leverages x'*inv(V)*x.

    >>> from symgame.provers.induction.strategy import prepared
    >>> proves(partial(prepared, tactic=by_elliptical_potential),
    ...        "let T: posint; let x[1..T]: vector(d); given norm(x[t]) <= 1 for t in 1..T;"
    ...        "def V[0] = I(d); def V[t] = V[t-1] + x[t]*x[t]' for t in 1..T;"
    ...        "show sum(x[t]'*inv(V[t])*x[t] for t in 1..T) <= d*log(1 + T/d)")
    True
    """
    logs = outer(goal.conclusion.right, "log")
    for design, log in product(_designs(goal) if len(logs) == 1 else (), logs):
        proof = _with_potential(Proof(goal, context), design, log)
        known = proof.goal.hypotheses[-1]
        if not (weight := coefficient(goal.conclusion.right, log)):
            return proof.finish(partial(by_roots_of_terms, whole=tuple(x.name for x in outer(design.matrix, "at"))))
        share = normal_form(goal, weight * log / known.right)
        weaker = le(goal.conclusion.left, simplify(without(goal.conclusion.right, [log]) + share * known.left))
        proof = proof.have(le(0, share), about_parameters).have(weaker, forgetting(known, search))
        kept = [h for h in proof.goal.hypotheses if h in (known, weaker) or not (indexed_atoms(h) or h.op == "all")]
        return proof.finish(partial(over_numbers, kept=kept))
    raise GaveUp("no matrix grows by outer products of bounded vectors", goal)


def _with_potential(proof: Proof, design: Design, log: Term) -> Proof:
    """The last hypothesis of the new proof bounds the leverages.

    Those before the update are clipped at 1, unless the vectors are too short to exceed it.
    """
    goal, (matrix, _, t, x, ridge, radius) = proof.goal, design
    d, _ = x.shape
    growth = design.horizon * radius**2 / (d * ridge)
    if normal_form(goal, 1 + growth - log.operand) is not ZERO:
        raise GaveUp("the logarithm is not that of the elliptical potential", goal)
    name = "after_the_update"
    if _reads_earlier_inverse(goal, matrix):
        is_short = not mentions(goal.conclusion, "min") and proof.learn(le(radius**2, ridge), about_parameters)
        name = "of_short_vectors" if is_short else "before_the_update"
    sequences = {"x": (t, x), "V": (t, matrix)}
    values = {"d": d, "n": design.horizon, "lam": ridge, "L": radius, "z": log.operand}
    return with_lemma(proof, f"potentials.the_elliptical_potential_{name}", _premise, **sequences, **values)


def _premise(goal: Goal, context: Context) -> Theorem:
    claim = goal.conclusion
    if claim.op == "all" or indexed_atoms(claim):
        return by_unrolling_deeper(goal, context)
    return about_parameters(goal, context)


def _reads_earlier_inverse(goal: Goal, matrix: Term) -> bool:
    others = [name for name in layouts(goal.scope) if name not in matrix.free]
    inverted = _inverted(*(written_out(term, goal.scope, others) for term in (goal.conclusion, *goal.hypotheses)))
    if matrix.op != "at":
        return any(total.high.op != "var" for total in folds(*inverted))
    return any(x.op == "at" and x.name == matrix.name and x.indices[0].op != "var" for x in inverted)


def _inverted(*terms: Term) -> list[Term]:
    return [part.operand for part in subterms(*terms) if part.op == "inv"]


def _designs(goal: Goal) -> Iterator[Design]:
    _, t = goal.with_variable("s", INT)
    for matrix, horizon, start, added in _running_sums(goal, t):
        if added.op != "matmul" or added.args[1] is not added.args[0].T:
            continue
        x = added.args[0]
        ridge = coefficient(start, apply("I", x.shape[0]))
        yield from (Design(matrix, horizon, t, x, ridge, radius) for radius in _radii(goal, x, t) if ridge)


def _running_sums(goal: Goal, t: Term) -> Iterator[tuple[Term, ...]]:
    """Each sequence of sums, or sum that is inverted as it stands: at round t, its horizon, start and latest term."""
    for layout in layouts(goal.scope).values():
        if layout.has_one_index and layout.span[0] is ZERO and (parts := _start_and_terms(layout, t)):
            yield layout.entry(t), layout.span[1], *parts
    for matrix, rounds in product(_inverted(goal.conclusion, *goal.hypotheses), folds(goal.conclusion)[:1]):
        for total in (total for total in folds(matrix) if total.low is ONE and total in matrix.args):
            start = _only_summand(matrix, total)
            yield start + sums.over(total, ONE, t), rounds.high, start, body_at(total, t)


def _start_and_terms(layout: Layout, t: Term) -> tuple[Term, Term] | None:
    """The first entry of a running sum of matrices, and what round t adds."""
    if layout.explicit:
        value = layout.main_rule.value(t)
        totals = folds(value)
        return (_only_summand(value, totals[0]), body_at(totals[0], t)) if len(totals) == 1 else None
    start, added = initial_value(layout, layout.entry(ZERO)), increment(layout)
    return (start, tidied(body_at(added, t))) if start and added else None


def _only_summand(value: Term, total: Term) -> Term:
    others = [part for part in value.args if part is not total]
    return others[0] if value.op == "add" and len(others) == 1 else value


def _radii(goal: Goal, x: Term, t: Term) -> Iterator[Term]:
    """The bounds that are given on the norm of a vector in every round."""
    for given in universals(goal.hypotheses):
        for size in conjuncts(tidied(body_at(given, t))):
            if is_inequality(size) and t.name not in size.right.free:
                if size.left is norm(x):
                    yield size.right
                elif size.left is norm(x) ** 2:
                    yield apply("sqrt", size.right)

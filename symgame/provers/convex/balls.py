"""Bounded vectors: what is linear in inner products about a projection on a ball, and about a bound times a norm."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import REAL, Term, apply, conjunction, conjuncts, le, mul
from symgame.kernel import convexity, facts, gram, indices
from symgame.kernel.gram import TWO, norm
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.convex.setting import Setting, parts, reads_vectors
from symgame.tactics import Context, Effort, Proof, arithmetic

LEMMA = "vectors.rescaling_projects_on_a_ball"
MOST_PRODUCTS = 6


class Rescaling(NamedTuple):
    """A `term` that is `factor*vector`, where the factor reads the vector's norm and one `radius`."""

    term: Term
    factor: Term
    vector: Term
    radius: Term


def rescalings(*terms: Term) -> Iterator[Rescaling]:
    """Such as y/max(1, norm(y)/R), min(1, R/norm(y))*y and R*y/norm(y)."""
    for term in (part for part in parts(*terms) if part.op == "scale"):
        factors, vector = list[Term](), term
        while vector.op == "scale":
            factors, vector = [*factors, vector.args[0]], vector.args[1]
        if norm(vector) in parts(*factors):
            radii = set(_names_beside(mul(*factors), norm(vector)))
            if len(radii) <= 1:
                yield Rescaling(term, mul(*factors), vector, radii.pop() if radii else mul())


def _names_beside(term: Term, size: Term) -> Iterator[Term]:
    if term.op == "var" and term.sort == REAL:
        yield term
    elif term is not size:
        yield from (name for arg in term.args for name in _names_beside(arg, size))


def _bounded(goal: Goal) -> list[tuple[Term, Term]]:
    """The vectors whose Euclidean norm has a bound in the parameters, with that bound."""
    bounds = [h for h in goal.hypotheses if h.op == "le" and h.left.op == "norm" and h.left.args[1] is TWO]
    return [(h.left.args[0], h.right) for h in bounds if not reads_vectors(h.right)]


def name_projections(setting: Setting) -> None:
    """Put a new vector for each projection on a ball, with its obtuse angles to the vectors that are in that ball."""
    for found in rescalings(setting.goal.conclusion) if setting.goal.conclusion.op in ("le", "lt") else ():
        inside = [v for v, bound in _bounded(setting.goal) if bound is found.radius and v.shape == found.term.shape]
        if found.term not in parts(setting.goal.conclusion) or not inside:
            continue
        proof: Proof | None = setting.proof
        for u in inside:
            angle = le(apply("dot", found.vector - found.term, u - found.term), 0)
            statement = unfold(conjunction(angle, le(norm(found.term) ** 2, found.radius**2)))
            proof = proof and proof.learn(statement, partial(_by_lemma, found=found, u=u), Effort.QUICK)
        if proof := proof and proof.learn(le(norm(found.term), found.radius)):
            setting.restart(proof.by(indices.by_naming, [found.term]))


def _by_lemma(goal: Goal, context: Context, found: Rescaling, u: Term) -> Theorem:
    values = {"d": u.shape[0], "y": found.vector, "u": u, "c": found.factor, "R": found.radius}
    premise, conclusion = facts.instance(facts.fact(LEMMA), goal, values)
    sizes = {norm(u), norm(found.vector)}
    proof = Proof(goal, context).keeping(lambda h: not reads_vectors(h) or _reads_only(h, sizes))
    proof = proof.have(premise, arithmetic).by(facts.with_fact, LEMMA, **values).have(conclusion, arithmetic)
    used = [h for h in proof.goal.hypotheses if h in conjuncts(conclusion)]
    return proof.settle(gram.by_expansion(proof.goal, (), used), arithmetic)


def _reads_only(term: Term, sizes: set[Term]) -> bool:
    return term in sizes or (not term.is_matrix and all(_reads_only(arg, sizes) for arg in term.args))


def bound_products(setting: Setting, scalars: list[Term]) -> None:
    """Where a norm stands unsquared in these scalars, add Cauchy-Schwarz between it and each bounded vector."""
    with suppress(Refused):
        sizes = dict.fromkeys(root for x in scalars for root in setting.roots(le(0, x)) if root.op == "norm")
        pairs = [(size, *bounded) for size, bounded in product(sizes, _bounded(setting.goal))]
        for size, v, bound in pairs if len(pairs) <= MOST_PRODUCTS else ():
            if v.shape == size.args[0].shape and size is not norm(v):
                inner = unfold(apply("dot", v, size.args[0]))
                statement = conjunction(le(inner, bound * size), le(-inner, bound * size))
                tactic = partial(_by_cauchy_schwarz, v=v, bound=bound, w=size.args[0])
                setting.proof = setting.proof.learn(statement, tactic) or setting.proof


def _by_cauchy_schwarz(goal: Goal, context: Context, v: Term, bound: Term, w: Term) -> Theorem:
    proof = Proof(goal, context).keeping(lambda h: h is le(norm(v), bound))
    return proof.settle(convexity.with_hoelder(proof.goal, v, TWO, w, TWO), arithmetic)

"""Steps that are not linear in inner products: add the inequalities of norms, expand, and ask arithmetic."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import combinations

from symgame.core.terms import Term, eq
from symgame.kernel import convexity, gram
from symgame.kernel.gram import TWO, Vector, is_vector
from symgame.kernel.polynomials import Ratio
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.convex.setting import Setting, is_comparison, parts, reads_vectors, variables
from symgame.tactics import Proof, arithmetic, attempt

MOST_NORMS, WORK = 8, 150
MOST_MONOMIALS = 1500  # in all the expansions; arithmetic would take seconds just to read more
Normed = tuple[Term, Term]
"""A vector, and the order of its norm."""


def by_arithmetic(setting: Setting, ignored: Collection[Term] = (), work: float = WORK) -> Theorem | None:
    """A proof from the hypotheses as they stand, with inner products expanded."""
    goal, context = setting.goal, setting.context
    used = [h for h in goal.hypotheses if h not in ignored]
    setting.context.spend(len(used))
    with suppress(Refused):
        if sum(len(setting.gram.gap(h).top) for h in (*used, goal.conclusion) if is_comparison(h)) > MOST_MONOMIALS:
            return None
        if proof := Proof(goal, context).offer(gram.by_expansion(goal, setting.solved, used), setting.side_condition):
            theorem = attempt(arithmetic, proof.goal, context, work)
            return theorem and proof.close(theorem)
    return None


def normed(setting: Setting, ignored: Collection[Term]) -> list[Normed]:
    """The vectors whose norms occur, the conclusion's first."""
    found: dict[Term, None] = {}
    for part in parts(setting.goal.conclusion, *(h for h in setting.goal.hypotheses if h not in ignored)):
        if part.op == "matmul" and part.is_scalar and is_vector(part.args[1]) and part.args[0] is part.args[1].T:
            part = gram.norm(part.args[1])
        if part.op == "norm" and setting.gram.vector(part.args[0]):
            found[setting.gram.representative(part)] = None
    return [(term.args[0], term.args[1]) for term in found]


def _multiples(setting: Setting, whole: Vector, pieces: list[Vector]) -> list[Ratio] | None:
    """The coefficients, none of them 0, that make a vector from independent others."""
    zero, letters = setting.gram.zero, dict.fromkeys(letter for vector in (whole, *pieces) for letter in vector)
    rows = [[vector.get(letter, zero) for vector in (*pieces, whole)] for letter in letters]
    solved: list[list[Ratio]] = []
    for k in range(len(pieces)):
        pivot = next((row for row in rows if not row[k].top.is_zero()), None)
        if pivot is None:
            return None
        unit = [c * pivot[k] ** -1 for c in pivot]
        rows, solved = ([[c - row[k] * u for c, u in zip(row, unit)] for row in part] for part in (rows, solved))
        solved.append(unit)
    exact = all(row[-1].top.is_zero() for row in rows) and not any(row[-1].top.is_zero() for row in solved)
    return [row[-1] for row in solved] if exact else None


def _add_triangle(setting: Setting, whole: Normed, pieces: Collection[Normed]) -> bool:
    """Bound a norm by the others, if its vector is a combination of theirs."""
    target, vectors = setting.gram.vector(whole[0]), [setting.gram.vector(x) for x, _ in pieces]
    if any(order is not whole[1] for _, order in pieces) or not all(any(k in v for v in vectors) for k in target):
        return False
    setting.context.spend(0.3)
    multiples = _multiples(setting, target, vectors)
    if not multiples or not all(setting.holds_nonzero(Ratio(c.bottom, setting.gram.ring.one)) for c in multiples):
        return False
    terms = [(setting.gram.term(c), x) for c, (x, _) in zip(multiples, pieces)]
    return setting.offer(convexity.with_triangle(setting.goal, whole[1], terms))


def add_multiples(setting: Setting, norms: list[Normed]) -> list[Normed]:
    """Relate the norms of parallel vectors, and return one vector for each direction."""
    kept: list[Normed] = []
    for norm in norms:
        if not any(_add_triangle(setting, norm, [other]) or _add_triangle(setting, other, [norm]) for other in kept):
            kept.append(norm)
    return kept[:MOST_NORMS]


def add_triangles(setting: Setting, norms: list[Normed]) -> None:
    for norm in norms:
        others = [other for other in norms if other is not norm]
        for size in (2, 3, 4):
            if [pieces for pieces in combinations(others, size) if _add_triangle(setting, norm, pieces)]:
                break


def _pairs(setting: Setting, norms: list[Normed], ignored: Collection[Term]) -> Iterator[tuple[Normed, Normed]]:
    """The pairs of vectors whose inner product shares a term with the goal's normal form."""
    goal, used = setting.goal, set()
    for part in parts(goal.conclusion, *(h for h in goal.hypotheses if h not in ignored)):
        if part.is_scalar and (part.op == "matmul" or (part.op == "norm" and part.args[1] is TWO)):
            used.update(variables(setting.gram.scalar(part if part.op == "matmul" else part**2)))
    for a, b in combinations(norms, 2):
        if a[0].shape == b[0].shape and (a[1] is TWO) == (b[1] is TWO):
            product = setting.gram.inner(setting.gram.vector(a[0]), setting.gram.vector(b[0]))
            if used.issuperset(k for k in variables(product) if k in setting.gram.products):
                yield a, b


def add_products(setting: Setting, norms: list[Normed], ignored: Collection[Term]) -> None:
    for a, b in list(_pairs(setting, norms, ignored)):
        setting.offer(convexity.with_hoelder(setting.goal, *a, *b))


def add_duality(setting: Setting, ignored: Collection[Term]) -> None:
    """Make the p-norms fit for a programme: one for each direction, and Hoelder's inequality between them."""
    norms = add_multiples(setting, [norm for norm in normed(setting, ignored) if norm[1] is not TWO])
    for size in (part for part in setting.terms("abs") if not reads_vectors(part)):
        if not setting.learn(eq(size, size.args[0])):
            setting.learn(eq(size, -size.args[0]))
    setting.solve()
    add_products(setting, norms, ignored)


def by_norms(setting: Setting, ignored: Collection[Term]) -> Theorem | None:
    """Try the triangle inequality on the norms alone, and then Hoelder's inequality with the inner products."""
    norms = add_multiples(setting, normed(setting, ignored))
    before = setting.goal.hypotheses
    add_triangles(setting, norms)
    triangles = [h for h in setting.goal.hypotheses if h not in before]
    add_products(setting, norms, ignored)
    for left_out in ([*ignored, *triangles], ignored) if triangles else (ignored,):
        if theorem := by_arithmetic(setting, left_out):
            return theorem
    return None

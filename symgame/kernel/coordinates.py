"""Vectors and matrices by their entries, and short folds by their terms.

An entry is linear in its matrix at every index, as if it were 0 outside the matrix.
"""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.matrix_operators import within
from symgame.core.normal import unfold
from symgame.core.terms import (
    BINDERS,
    CHANCE,
    INT,
    ONE,
    OO,
    TRUE,
    ZERO,
    Term,
    apply,
    binder,
    body_at,
    conjunction,
    conjuncts,
    eq,
    fresh_name,
    lt,
    names_in,
    num,
    range_of,
    rebuild,
    subterms,
    var,
)
from symgame.kernel.gram import TWO
from symgame.kernel.indices import Known
from symgame.kernel.sums import JOINS, is_fold
from symgame.kernel.theorem import Reduction

LONGEST_UNROLLED = 6


def _index(*terms: Term) -> Term:
    """An index that is new to these terms and to their sizes."""
    return var(fresh_name("i", names_in(*terms)), INT)


def entry_of(a: Term, i: Term, j: Term) -> Term:
    """Entry (i, j) of a matrix, in entries of the matrices that it is built from."""
    op, args = a.op, a.args
    if op == "matmul":
        if args[0].shape[1] is ONE:
            return entry_of(args[0], i, ONE) * entry_of(args[1], ONE, j)
        k = _index(*args, i, j)
        return binder("sum", k, 1, args[0].shape[1], entry_of(args[0], i, k) * entry_of(args[1], k, j))
    if a.is_scalar:
        return apply("entry", a, i, j)
    if op in ("add", "neg"):
        return apply(op, *(entry_of(arg, i, j) for arg in args))
    if op == "zeros":
        return ZERO
    if op == "scale":
        return args[0] * entry_of(args[1], i, j)
    if op == "ite":
        return apply("ite", args[0], entry_of(args[1], i, j), entry_of(args[2], i, j))
    if op == "transpose":
        return entry_of(args[0], j, i)
    if op == "sum" and is_fold(a):
        t = _index(a, args[3], i, j)
        return binder("sum", t, args[1], args[2], entry_of(body_at(a, t), i, j))
    if op == "vec":
        row = body_at(a, i)
        inside = conjunction(within(i, ONE, a.high), eq(j, ONE) if row.is_scalar and j is not ONE else TRUE)
        return apply("ite", inside, row if row.is_scalar else entry_of(row, ONE, j), 0)
    if op == "diag" and args[0].is_matrix and args[0].shape[1] is ONE:
        return apply("ite", eq(i, j), entry_of(args[0], i, ONE), 0)
    return apply("entry", a, i, j)


def _over_entries(op: str, x: Term, power: Term) -> Term:
    """The sum or max of abs(x[i])^power."""
    x = x if x.shape[1] is ONE else x.T
    i = _index(x, power)
    size = entry_of(x, i, ONE) if power is TWO else apply("abs", entry_of(x, i, ONE))
    return binder(op, i, 1, x.shape[0], size if power is ONE else size**power)


def _without_range_tests(term: Term, facts: tuple[Term, ...]) -> Term:
    """An equal term without the tests on indices that the facts, or the ranges round them, plainly pass."""
    if all(part.op != "ite" for part in subterms(term)) or term.op in ("finite", "defined", *CHANCE):
        return term
    if term.op == "ite" and Known(facts)(term.condition):
        return _without_range_tests(term.if_true, facts)
    if not term.is_binder:
        return rebuild(term, [_without_range_tests(arg, facts) for arg in term.args])
    inner = tuple(fact for fact in facts if term.index.name not in names_in(fact))
    if term.index.name not in term.free:
        inner += conjuncts(range_of(term))
    return rebuild(term, (*term.args[:3], _without_range_tests(term.body, inner)))


def by_entries(goal: Goal) -> Reduction:
    """Each norm, inner product, trace and comparison of matrices, written out in entries. The hypotheses keep their
    old forms too. The first subgoal is that the orders of the norms are positive."""
    conditions: dict[Term, None] = {}

    def visit(term: Term, bound: frozenset[str]) -> Term:
        op, args = term.op, term.args
        if term.is_matrix or op in ("finite", "defined"):
            return term
        if op == "pow" and args[0].op == "norm" and args[0].args[1] is args[1] is TWO:
            root = visit(args[0], bound)
            return root.args[0] if root.op == "sqrt" else term
        if op == "norm" and args[1].is_scalar and bound.isdisjoint(goal.scope.depends(args[1].free)):
            x, p = args
            conditions.update({} if p is OO else {lt(0, p): None})
            total = visit(_over_entries("max_of", x, ONE) if p is OO else _over_entries("sum", x, p), bound)
            return total if p in (ONE, OO) else apply("sqrt", total) if p is TWO else total ** (1 / p)
        if op == "matmul":
            return visit(entry_of(term, ONE, ONE), bound)
        if op == "entry" and args[0].is_matrix and (pushed := entry_of(*args)) is not term:
            return visit(pushed, bound)
        if op == "tr" and args[0].is_matrix:
            i = _index(args[0])
            return visit(binder("sum", i, 1, args[0].shape[0], entry_of(args[0], i, i)), bound)
        if op in ("eq", "le", "lt") and args[0].is_matrix:
            rows, cols = args[0].shape
            i = ONE if rows is ONE else _index(*args)
            j = ONE if cols is ONE else _index(*args, i)
            each = apply(op, *(entry_of(side, i, j) for side in args))
            for k, end in ((j, cols), (i, rows)):
                each = each if k is ONE else binder("all", k, 1, end, each)
            return visit(each, bound)
        inner = bound.union(term.data if op in CHANCE else args[0].free if op in BINDERS else ())
        return rebuild(term, [visit(arg, inner) for arg in args])

    signs = [fact for fact in goal.types if fact.op == "le" and fact.args[0].is_matrix]
    conclusion, *hypotheses = (unfold(visit(term, frozenset())) for term in (goal.conclusion, *goal.hypotheses, *signs))
    if any(part.op == "vec" for part in subterms(goal.conclusion, *goal.hypotheses)):
        bounds = tuple(h for h in (*goal.types, *goal.hypotheses) if h.op in ("le", "lt") and h.left.sort == INT)
        conclusion, *hypotheses = (_without_range_tests(term, bounds) for term in (conclusion, *hypotheses))
    subgoals = goal.showing(unfold(conjunction(*conditions))), goal.assuming(*hypotheses).showing(conclusion)
    return Reduction(goal, subgoals, "coordinates" * (conclusion is not goal.conclusion))


def unrolled(term: Term) -> Term:
    """An equal term in which each fold over a few fixed numbers is written out."""
    term = rebuild(term, [unrolled(arg) for arg in term.args]) if term.op != "finite" else term
    if not (is_fold(term) and term.args[1].op == term.args[2].op == "num"):
        return term
    indices = range(int(term.args[1].data), int(term.args[2].data) + 1)
    if not 0 <= term.args[2].data - term.args[1].data < LONGEST_UNROLLED:
        return term
    terms = [unrolled(unfold(body_at(term, num(k)))) for k in indices]
    return apply(JOINS[term.op], *terms) if terms[1:] else terms[0]


def by_unrolling(goal: Goal) -> Reduction:
    hypotheses = (unrolled(h) for h in (*goal.types, *goal.hypotheses) if unrolled(h) is not h)
    return Reduction(goal, (goal.assuming(*hypotheses).showing(unrolled(goal.conclusion)),))

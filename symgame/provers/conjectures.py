"""Statements about a claim's recursions that a reader would check first, and that the claim may then follow from.

This is theory exploration. Each source in `SOURCES` reads the step and the rules of its sequences, and offers the
`invariant` lines that a user might write. They are only guesses: each is tested at sample values and then proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations

from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    ZERO,
    Term,
    apply,
    binder,
    body_at,
    conjunction,
    conjuncts,
    eq,
    forall,
    fresh_name,
    le,
    loewner,
    lt,
    substitute,
    subterms,
    times,
    var,
)
from symgame.kernel.gram import norm
from symgame.kernel.indices import tidied
from symgame.provers.sums.linear import degree, nonzero_coefficient, normal_form, simplify, unsigned
from symgame.provers.sums.reading import (
    index_bounds,
    indexed_atoms,
    is_column,
    is_square_matrix,
    mentions,
    outer,
    universals,
)
from symgame.provers.sums.recursions import Layout, increment, initial_value, layouts_behind

MEASURES = ("rank", "det", "tr", "norm")


class Process:
    """A step, the recursions with one index that it rests on, and two new indices t and s."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.claim = goal, conjuncts(goal.conclusion)[-1]
        behind = layouts_behind(goal.scope, self.claim.free)
        self.recursions = [x for x in behind if x.ends and x.has_one_index and not x.explicit]
        self.t, self.s = (var(fresh_name(hint, goal.scope.names), INT) for hint in "ts")

    def every(self, layout: Layout, condition: Term) -> Term:
        """That a condition on t holds at each round of a sequence."""
        return tidied(forall(self.t, *layout.span, condition))

    def reads(self, term: Term) -> list[Layout]:
        """The recursions that a term names."""
        return [layout for layout in self.recursions if layout.sequence.name in term.free]


def conjectures(goal: Goal) -> list[Term]:
    """The guesses for a step, each after those that its proof may need."""
    process = Process(goal)
    found = (guess for source in SOURCES for guess in source(process)) if process.recursions else ()
    return list(dict.fromkeys(found))


def first_horizon(goal: Goal) -> Term | None:
    """That the horizon has its least value, where a given sets that. An estimate is often too rough just there."""
    for horizon in (layout.span[1] for layout in Process(goal).recursions):
        for least in index_bounds(goal, horizon):
            if least.op == "num" and least.value > 1:
                return le(horizon, least)
    return None


def _conserved_quantities(process: Process) -> Iterator[Term]:
    """An equation about the rank, determinant, trace or norm of an entry: that may be the same in every round."""
    if process.claim.op != "eq":
        return
    for measure in outer(process.claim, *MEASURES):
        entry = measure.args[0]
        for layout in process.reads(entry) if entry.op == "at" else ():
            if layout.start and layout.round_of(entry) is not layout.start:
                now, first = (substitute(measure, {entry: layout.entry(k)}) for k in (process.t, layout.start))
                yield process.every(layout, eq(now, first))


def _spans(process: Process) -> Iterator[Term]:
    """An equation with pseudo-inverses behind it may hold only on the span of the data, which is the range of their
    Gram matrix G. There, two bilinear forms M and N agree if G*M*G = G*N*G."""
    rules = [rule.body for layout in process.recursions for rule in layout.sequence.rules]
    if not (mentions(process.claim, "eq") and any(mentions(rule, "pinv") for rule in rules)):
        return
    for layout in process.recursions:
        added = increment(layout)
        vector = _outer_factor(body_at(added, process.t)) if added else None
        if vector is None or mentions(process.claim, *MEASURES):
            continue
        first, last = layout.span
        gram = layout.entry(last)
        yield tidied(forall(process.t, first + 1, last, apply("in_range", vector, gram)))
        for forms in combinations(_bilinear_forms(process, vector.name), 2):
            yield eq(gram, gram.T)
            yield process.every(layout, eq(*(_product([gram, *form, gram]) for form in forms)))


def _outer_factor(matrix: Term) -> Term | None:
    """The entry v of a sequence, if the matrix is v*v'."""
    is_outer = matrix.op == "matmul" and is_column(matrix.args[0]) and matrix.args[1] is matrix.args[0].T
    return matrix.args[0] if is_outer and matrix.args[0].op == "at" else None


def _bilinear_forms(process: Process, data: str) -> Iterator[list[Term]]:
    """For each product in the claim from one entry of the data to another, the factors between, said of round t."""
    products = (_letters(part) for part in subterms(process.claim) if part.op == "matmul" and part.is_scalar)
    for first, *between, last in products:
        if last.op == "at" and last.name == data and data in first.free:
            entries = {part: x.entry(process.t) for part in between for x in process.reads(part) if part.op == "at"}
            if entries:
                yield [entries.get(part, part) for part in between]


def _letters(term: Term) -> list[Term]:
    """The factors of a product of matrices, with each transpose taken inside."""
    if term.op == "matmul":
        return [letter for arg in term.args for letter in _letters(arg)]
    if term.op == "transpose" and term.operand.op == "matmul":
        return [letter.T for letter in reversed(_letters(term.operand))]
    return [term]


def _product(factors: list[Term]) -> Term:
    return factors[0] if len(factors) == 1 else times(_product(factors[:-1]), factors[-1])


def _reciprocals(process: Process) -> Iterator[Term]:
    """A number that starts as a reciprocal may stay the reciprocal of what the claim divides by in that round."""
    claim = process.claim
    for layout in process.recursions if claim.op == "all" else ():
        if any(rule.body.op == "div" for rule in layout.initial_rules):
            entry = layout.entry(process.t)
            for quotient in outer(body_at(claim, process.t), "div"):
                if process.t.name in quotient.denominator.free and indexed_atoms(quotient.denominator):
                    yield process.every(layout, lt(0, entry))
                    yield process.every(layout, eq(1 / entry, quotient.denominator))


def _quadratic_orbits(process: Process) -> Iterator[Term]:
    """Under z -> z + c*z^2, the logarithm grows by about c*z a round, and the reciprocal falls by about c."""
    t, s = process.t, process.s
    for layout in process.reads(process.claim) if mentions(process.claim, "exp", "log") else ():
        if not (layout.start and (c := _curvature(process, layout))):
            continue
        entry, first = layout.entry(t), layout.entry(layout.start)
        earlier = (t + 1, layout.start) if layout.backward else (layout.start, t - 1)
        growth = apply("log", entry / first)
        yield process.every(layout, lt(0, entry))
        yield process.every(layout, simplify(le(growth, c * binder("sum", s, *earlier, layout.entry(s)))))
        rounds = tidied(layout.direction * (t - layout.start))
        yield process.every(layout, simplify(le(1 / entry, 1 / first - c * rounds + c * growth)))


def _curvature(process: Process, layout: Layout) -> Term | None:
    """The constant c, if the rule is z + c*z^2 in the entry before."""
    value, before = layout.main_rule.value(process.t), layout.entry(tidied(process.t - layout.direction))
    if not value.is_scalar or degree(value, before) != 2:
        return None
    c = normal_form(process.goal, (value - before) / before**2)
    return None if c is ZERO or process.t.name in c.free else c


def _drifts(process: Process) -> Iterator[Term]:
    """Steps of a bounded length take a vector no further from its start than their number times that length."""
    t, sizes = process.t, [part for part in subterms(process.claim) if part.op == "norm"]
    for layout in process.reads(process.claim) if sizes else ():
        start = layout.start and initial_value(layout, layout.entry(layout.start))
        added = increment(layout) if start and any(start.free & size.free for size in sizes) else None
        if start and added and layout.start and is_column(start):
            for length in _lengths(process, tidied(body_at(added, t))):
                yield process.every(layout, le(norm(layout.entry(t) - start), length * tidied(t - layout.start)))


def _lengths(process: Process, step: Term) -> Iterator[Term]:
    """The bounds in the parameters that the hypotheses on every round put on the Euclidean norm of a step."""
    for given in (h for h in universals(process.goal.hypotheses) if h.body.op == "le" and h.body.left.op == "norm"):
        for size, bound in (body_at(given, k).args for k in (process.t, tidied(process.t - 1))):
            factor = nonzero_coefficient(step, size.args[0])
            if factor and size is norm(size.args[0]) and not indexed_atoms(factor * bound):
                yield simplify(unsigned(factor) * bound)


def _the_step_itself(process: Process) -> Iterator[Term]:
    """Where a rule inverts an earlier entry, the next one may exist only by the step's equation a round before."""
    claim = process.claim
    if claim.op == "all" and claim.body.op == "eq" and any(map(_inverts_itself, process.reads(claim))):
        for layout in process.reads(claim):
            entry = layout.entry(process.t)
            if entry.is_matrix and is_square_matrix(entry) and not _inverts_itself(layout):
                yield process.every(layout, conjunction(loewner(0, entry), apply("invertible", entry)))
        yield claim


def _inverts_itself(layout: Layout) -> bool:
    return any(layout.sequence.name in inverse.free for inverse in outer(layout.main_rule.body, "inv"))


SOURCES: tuple[Callable[[Process], Iterator[Term]], ...] = (
    _conserved_quantities,
    _spans,
    _reciprocals,
    _quadratic_orbits,
    _drifts,
    _the_step_itself,
)

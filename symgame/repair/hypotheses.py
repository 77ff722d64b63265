"""The hypotheses that authors leave in the prose."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, permutations

from symgame.core.claim import Claim, Statement
from symgame.core.scope import Declaration
from symgame.core.terms import INT, ONE, Term, apply, compare, eq, forall, fresh_name, num, subterms, var
from symgame.core.types import SCALAR_TYPES
from symgame.repair.edits import Guess

THRESHOLDS: tuple[int | Fraction, ...] = (0, 1, 2, Fraction(1, 2), -1, 3, 4, Fraction(1, 4), 5, 10, 100)


def hypotheses(claim: Claim, step: Statement) -> Iterator[Guess]:
    """Simple conditions on the names that the step uses. A cost below 1 marks one that random points seldom meet."""
    scope, used = claim.scope, _used(claim, step)
    for declaration in scope.declarations:  # an empty range meets any type or given
        if declaration.type == SCALAR_TYPES["natural"] and declaration not in used:
            yield 1, compare("ge", declaration.term(), ONE)
    if not _is_simple(step.meaning):
        yield from _scalar_conditions(claim, step, used)
    for declaration in used:
        if len(declaration.ranges) == 1 and declaration.type.sort.kind in ("int", "real"):
            yield from _sequence_conditions(declaration, scope.names)
    singles = [declaration for declaration in used if not declaration.ranges]
    yield from _memberships(singles, step)
    yield from _matrix_conditions(_matrices(claim, step, singles), _inverted_entries(claim))


def _used(claim: Claim, step: Statement) -> list[Declaration]:
    """The names that a step uses, with those in a function's type, such as its smoothness. None is random."""
    names = set(claim.scope.depends(step.meaning.free))
    for declaration in claim.scope.declarations:
        if declaration.name in names and declaration.type.sort.kind == "function":
            names.update(name for term in declaration.parameters if term.sort != INT for name in term.free)
    return [d for d in claim.scope.declarations if d.name in names and not d.type.outcomes]


def _is_simple(step: Term) -> bool:
    """Whether a bound on a name would only say the step again."""
    return step.depth <= 3 and bool(step.args) and step.args[0].is_scalar


def _scalar_conditions(claim: Claim, step: Statement, used: list[Declaration]) -> Iterator[Guess]:
    scope = claim.scope
    scalars = [d.term() for d in used if not d.ranges and d.term().is_scalar]
    defs = [part for part in subterms(step.term) if part.op == "def" and part.is_scalar and part.free <= scope.names]
    for x in scalars + defs[:4]:
        # A small horizon or size is no use to anyone, so integers get lower bounds only.
        yield from _bounds(x, ("ge",) if x.sort == INT else ("ge", "gt", "le", "lt"))
    yield from _comparisons([x for x in scalars if x.data not in _size_names(claim)][:7])


def _size_names(claim: Claim) -> set[str]:
    return {name for declaration in claim.scope.declarations for size in declaration.type.sizes for name in size.free}


def _comparisons(scalars: list[Term]) -> Iterator[Guess]:
    """Conditions on two names, among them a step size against a smoothness."""
    for x, y in permutations(scalars, 2):
        yield 1.3, compare("le", x, y)
        yield 1.4, compare("lt", x, y)
        yield 1.7, compare("le", x**2, y)
        if x.order < y.order:
            yield from ((1.6, compare(op, x * y, num(c))) for op in ("le", "ge") for c in (1, 2, 0))
            yield from ((1.8, compare(op, k * x * y, ONE)) for op in ("le", "lt") for k in (2, 4))
            yield 1.3, compare("ne", x, y)


def _memberships(singles: list[Declaration], step: Statement) -> Iterator[Guess]:
    """That a vector lies in a convex set. It is less likely of one that the step projects."""
    for region in (d.term() for d in singles if d.type.structure == "set"):
        for x in (d.term() for d in singles):
            if x.is_matrix and x.shape == (region.sort.rows, ONE):
                is_projected = apply("grad", region, x) in subterms(step.meaning)
                yield (0.9 if is_projected else 0.7), apply("member", x, region)


def _matrices(claim: Claim, step: Statement, singles: list[Declaration]) -> list[Term]:
    """Those that are declared, and those that the step inverts."""
    declared = [d.term() for d in singles if d.term().is_matrix]
    inverted = [p.args[0] for p in subterms(step.term) if p.op in ("inv", "pinv") and p.free <= claim.scope.names]
    return list(dict.fromkeys(declared + inverted))[:7]


def _bounds(x: Term, ops: tuple[str, ...]) -> Iterator[Guess]:
    for k, c in enumerate(THRESHOLDS):
        yield from ((1 + k / 20 + (0.1 if op in ("lt", "gt") else 0), compare(op, x, num(c))) for op in ops)
    yield 1.2, compare("ne", x, num(0))
    yield 1.3, compare("ne", x, ONE)
    if x.sort != INT:
        yield 1.3, compare("le", apply("abs", x), ONE)


def _sequence_conditions(declaration: Declaration, taken: frozenset[str]) -> Iterator[Guess]:
    t, (first, last) = var(fresh_name("t", taken), INT), declaration.ranges[0]
    for cost, bound in _bounds(declaration.term(t), ("ge", "le")):
        yield cost + 0.2, forall(t, first, last, bound)
    for op in ("le", "ge"):
        yield 1.2, forall(t, first, last - 1, compare(op, declaration.term(t + 1), declaration.term(t)))


def _inverted_entries(claim: Claim) -> list[Term]:
    """The matrices that a recursion's single entries invert, such as Pi[T] in P[T] = pinv(Pi[T])."""
    rules = [rule for sequence in claim.scope.sequences for rule in sequence.rules]
    bodies = [rule.value(rule.ranges[0][0]) for rule in rules if rule.ranges == ((rule.ranges[0][0],) * 2,)]
    return [part.args[0] for part in subterms(*bodies) if part.op == "pinv" and part.free <= claim.scope.names]


def _matrix_conditions(matrices: list[Term], inverted: list[Term]) -> Iterator[Guess]:
    squares = list(filter(_is_square, matrices))
    vectors = [x for x in matrices if x.shape[1] is ONE]
    for a in filter(_is_square, matrices + inverted):
        yield 0.9, apply("invertible", a)
    for a in squares:
        yield 0.7, eq(a, a.T)
        yield 0.9, compare("loewner_ge", a, num(0))
    for a in matrices:
        if a not in squares and a not in vectors:
            yield from ((1.1, eq(apply("rank", a), size)) for size in a.shape)
    yield from _vector_conditions(vectors, [a for a in matrices if a not in vectors])
    yield from _pair_conditions(squares)


def _is_square(matrix: Term) -> bool:
    return matrix.shape[0] is matrix.shape[1]


def _vector_conditions(vectors: list[Term], matrices: list[Term]) -> Iterator[Guess]:
    for x in vectors:
        yield 1, compare("ne", x, num(0))
        yield 1.2, compare("ge", x, num(0))
        yield 1.2, compare("le", x, num(0))
        yield 1.3, compare("le", apply("norm", x, 2), ONE)
        yield from ((0.5, apply("in_range", x, a)) for a in matrices if a.shape[0] is x.shape[0])


def _pair_conditions(squares: list[Term]) -> Iterator[Guess]:
    for a, b in combinations(squares, 2):
        if a.shape == b.shape and a.op == b.op == "var":
            yield 0.95, eq(a * b, b * a)
            yield 1, eq(apply("rank", a), apply("rank", b))
            yield from ((1.3, compare(op, a, b)) for op in ("loewner", "loewner_ge"))

"""Goals restated over plain real variables, with no more variables or hypotheses than they need."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.duties import domain
from symgame.core.normal import canonical, collected, linear_form, tidy_indices, unfold
from symgame.core.terms import (
    BOOL,
    INT,
    ONE,
    REAL,
    Term,
    apply,
    conjunction,
    conjuncts,
    fresh_name,
    le,
    lt,
    mul,
    ne,
    negation,
    per_term,
    rebuild,
    var,
)
from symgame.kernel.analysis.equations import is_open, over_reals, replaced, with_general
from symgame.kernel.theorem import Reduction
from symgame.provers.prover import Prover
from symgame.provers.transcendental.algebra import (
    Algebra,
    functions,
    gap,
    is_relation,
    is_symbolic_power,
    parts,
    variables,
)
from symgame.provers.transcendental.progress import follows
from symgame.provers.transcendental.samples import Bound, Points, bounds

UNKNOWN = ("floor", "ceil", "factorial", "harmonic", "binomial", "lambertw")  # to calculus, each is a letter
PIECEWISE = ("abs", "max", "min", "ite", "sign")
MOST_PAIRS = 12


def pieces(term: Term) -> tuple[Term, Term, Term]:
    """A piecewise term's test, its value where that holds, and its value elsewhere."""
    a, *others = term.args
    if term.op == "ite":
        return a, others[0], others[1]
    if term.op == "abs":
        return le(0, a), a, -a
    if term.op == "sign":
        return lt(0, a), ONE, apply("ite", lt(a, 0), -1, 0)
    b = rebuild(term, others) if len(others) > 1 else term.args[-1]
    return le(b, a) if term.op == "max" else le(a, b), a, b


@per_term
def simple_conditions(condition: Term) -> list[Term]:
    """The same condition as several, with no `not` before an inequality, and `abs(u) <= c` as two bounds."""
    if condition.op == "not":
        inner = condition.args[0]
        if inner.op == "or":
            return simple_conditions(conjunction(*map(negation, inner.args)))
        if is_relation(inner) and inner.op != "eq":
            return simple_conditions((lt if inner.op == "le" else le)(*inner.args[::-1]))
    if condition.op == "and":
        return [simple for part in conjuncts(condition) for simple in simple_conditions(part)]
    if not is_relation(condition) or condition.op == "eq":
        return [condition]
    form = linear_form(gap(condition))
    for part, c in form.items():
        if part and (part.op in ("abs", "max") if c < 0 else part.op == "min"):
            rest = unfold(sum((d * (other or ONE) for other, d in form.items() if other is not part), 0 * ONE))
            branches = [apply(condition.op, -c * branch, rest) for branch in pieces(part)[1:]]
            return simple_conditions(conjunction(*branches))
    if condition.op == "lt" and all(side.sort == INT for side in condition.args):
        return [unfold(le(condition.args[0] + 1, condition.args[1]))]
    return [condition]


def _is_letter(term: Term) -> bool:
    return not is_open(term) or term.op in UNKNOWN


def _letters(*terms: Term) -> list[Term]:
    """The parts that calculus takes for unknown numbers."""
    return [part for part in parts(*terms) if _is_letter(part)]


@per_term
def _spelling(letter: Term) -> Term:
    """The same for two ways to write one letter, such as `factorial(n + 1 - 1)` and `factorial(n)`."""
    return rebuild(letter, list(map(collected, letter.args))) if is_open(letter) else canonical(tidy_indices(letter))


def _is_scalar(condition: Term) -> bool:
    return all(part.sort != BOOL for part in _letters(condition))


def _described(term: Term, goal: Goal) -> list[Term]:
    """What may be known about a letter."""
    if term.op in ("floor", "ceil"):
        u = term.args[0]
        return [
            conjunction(le(term, u), lt(u, term + 1))
            if term.op == "floor"
            else conjunction(le(u, term), lt(term - 1, u))
        ]
    if term.op == "at" and term.data in goal.scope.declared:
        return [unfold(goal.scope.declared[term.data].type.holds(term))]
    return [le(1, term)] if term.op == "factorial" else [le(0, term)] if term.op != "lambertw" else []


def generalised(goal: Goal, prover: Prover) -> tuple[Goal, dict[Term, Term]] | None:
    """The goal with a real variable for each name and each letter, and what each variable stands for."""
    if not _is_scalar(goal.conclusion):
        return None
    known = [part for h in (*goal.types, *goal.hypotheses) for part in simple_conditions(h) if _is_scalar(part)]
    known = _connected(goal.conclusion, known)
    for letter in _letters(goal.conclusion, *known):
        known += [p for c in _described(letter, goal) if follows(goal.showing(c), prover, 5) for p in conjuncts(c)]
    names, values, by_form = dict[Term, Term](), dict[Term, Term](), dict[Term, Term]()
    for part in parts(goal.conclusion, *known):
        if part.op == "var" or _is_letter(part):
            form = _spelling(part)
            if form not in by_form:
                taken = goal.scope.names | {x.data for x in values}
                by_form[form] = var(part.data if part.op == "var" else fresh_name("v", taken), REAL)
                values[by_form[form]] = part
            names[part] = by_form[form]
    return _over(replaced(goal.conclusion, names), [replaced(h, names) for h in known]), values


def _connected(conclusion: Term, conditions: list[Term]) -> list[Term]:
    """The conditions that a chain of shared letters links to the conclusion; all of them if it has none."""

    def names(term: Term) -> set[Term]:
        return {_spelling(p) for p in parts(term) if p.op == "var" or _is_letter(p)}

    reached, size = names(conclusion), 0
    if not reached:
        return conditions
    own = {condition: names(condition) for condition in conditions}
    while size != len(reached):
        size = len(reached)
        reached = reached.union(*(each for each in own.values() if each & reached))
    return [condition for condition, each in own.items() if each & reached]


class _Sign(NamedTuple):
    """A relation as `0 op side*(the product of the factors)`, where `op` is lt, le, eq or not."""

    op: str
    side: int
    factors: tuple[tuple[Term, int], ...]


@per_term
def _as_sign(condition: Term) -> _Sign | None:
    inner = condition.args[0] if condition.op == "not" else condition
    if not is_relation(inner) or (inner is not condition and inner.op != "eq"):
        return None
    c, factors = Algebra().factors(gap(inner))
    return _Sign(condition.op, (c > 0) - (c < 0), tuple((f, m) for f, m in factors if f.op != "exp"))


def _over(conclusion: Term, hypotheses: list[Term]) -> Goal:
    """A plain goal. Each hypothesis loses the factors whose sign another states, and goes if nothing is left."""
    signs = {h: sign for h in hypotheses if (sign := _as_sign(h))}
    known = {s.factors[0][0]: s.side for s in signs.values() if s.op == "lt" and [m % 2 for _, m in s.factors] == [1]}
    kept: dict[object, Term] = {}
    for h in hypotheses:
        if h not in signs:
            kept[h] = h
            continue
        op, side, factors = signs[h]
        if op != "lt" or len(factors) > 1:
            side *= prod(known[f] ** (m % 2) for f, m in factors if f in known)
            factors = tuple((f, m) for f, m in factors if f not in known)
        if factors or not {"le": side >= 0, "lt": side > 0, "eq": side == 0, "not": side != 0}[op]:
            rest = side * mul(*(f if m == 1 else f**m for f, m in factors))
            same = factors == signs[h].factors and set(variables(h)) == set(variables(rest))
            simpler = h if same else unfold(ne(rest, 0) if op == "not" else apply(op, 0, Algebra().tidy(rest)))
            kept.setdefault((op, side if op in ("le", "lt") else 0, factors), simpler)
    return over_reals(variables(*kept.values(), conclusion), list(kept.values()), conclusion)


def restated(goal: Goal, general: Goal, values: dict[Term, Term] | None = None) -> Reduction:
    """The rule that derives a goal from its general form. A variable with no value stands for itself."""
    names = [declaration.term() for declaration in general.scope.declarations]
    return with_general(goal, general, {x: (values or {}).get(x, x) for x in names})


def narrowed(goal: Goal, points: Points) -> Goal:
    """A plain goal without the variables that its conclusion lacks, by Fourier and Motzkin's elimination."""
    hypotheses = list(goal.hypotheses)
    for x in reversed(variables(*hypotheses)):
        if x.data not in goal.conclusion.free:
            own = [b for h in hypotheses for b in bounds(h) if b.x is x and x.data not in b.slope.free]
            low, high = ([b for b in own if b.op == "eq" or (points.sign(b.slope) == side).all()] for side in (1, -1))
            pairs = [(a, b) for a, b in product(low, high) if a is not b and a.end.free | b.end.free][:MOST_PAIRS]
            hypotheses = [h for h in hypotheses if x.data not in h.free]
            hypotheses += [(lt if "lt" in (a.op, b.op) else le)(a.end, b.end) for a, b in pairs]
    return _over(goal.conclusion, hypotheses)


def _decisive(condition: Term) -> list[Term]:
    """The functions on which a condition's truth depends."""
    sign = _as_sign(condition)
    return [part for f, _ in sign.factors for part in functions(f)] if sign else functions(condition)


def lightened(goal: Goal, kept: Term | None = None) -> Goal:
    """A plain goal with only its algebraic bounds, what keeps its conclusion defined, and one other hypothesis."""
    needed = {part for duty in duties_of(goal.conclusion, *([kept] if kept else [])) for part in _decisive(duty)}
    light = [h for h in goal.hypotheses if h is kept or (h.op != "or" and needed.issuperset(_decisive(h)))]
    return _over(goal.conclusion, light)


def duties_of(*terms: Term) -> list[Term]:
    """The conditions under which the quotients, roots and logarithms in these terms are defined."""
    partial = [
        part for part in parts(*terms) if part.op in ("div", "log", "sqrt", "pow") and not is_symbolic_power(part)
    ]
    return list(conjuncts(unfold(conjunction(*map(domain, partial)))))


def equations(goal: Goal) -> Iterator[Bound]:
    """Each equation among the hypotheses that gives a variable, those with no quotient first."""
    found = [b for h in goal.hypotheses if h.op == "eq" for b in bounds(h)]
    yield from sorted(found, key=lambda b: (bool(b.slope.free), b.end.depth))


def new_variable(goal: Goal) -> Term:
    return var(fresh_name("u", goal.scope.names), REAL)

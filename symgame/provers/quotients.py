"""Steps about floors on which z3 stalls: that a quotient is whole, and how a floor compares with an integer."""

from __future__ import annotations

from itertools import combinations, combinations_with_replacement, islice, product

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, Term, apply, eq, le, mul, subterms
from symgame.kernel import logic
from symgame.kernel.theorem import Theorem
from symgame.provers.scalar import follows
from symgame.tactics import Context, GaveUp, Proof, arithmetic, each

MOST_GUESSES, MOST_COMPARED = 24, 3


def _floors(*terms: Term) -> list[Term]:
    return [part for part in subterms(*terms, under_binders=False) if part.op == "floor"]


def prove(goal: Goal, context: Context) -> Theorem:
    """Guess that what the conclusion rounds is a numeral times one or two floors of the hypotheses.

    >>> proves(prove, "let a, b, c: posint; given floor(a/b)*b = a and floor(b/c)*c = b; show floor(a/c)*c = a")
    True
    """
    known = _floors(*goal.hypotheses)
    numerals = [x for x in subterms(*goal.hypotheses) if x.op == "num" and x.value.denominator == 1 and x.value > 1]
    products = [mul(*some) for n in (1, 2) for some in combinations_with_replacement(known, n)]
    for rounded in (part for part in _floors(goal.conclusion) if part not in known):
        for whole, k in islice(product(products, [ONE, *numerals]), MOST_GUESSES):
            if theorem := follows(goal.showing(eq(rounded.operand, k * whole)), context):
                proof = Proof(goal, context).using(theorem).have(eq(apply("floor", k * whole), k * whole), arithmetic)
                return proof.have(eq(rounded, k * whole), arithmetic).finish(arithmetic)
    raise GaveUp("no product of the given whole numbers is the quotient", goal)


def by_comparisons(goal: Goal, context: Context) -> Theorem:
    """Take the cases in which each two whole numbers of the conclusion are in order, which puts them 1 apart.

    >>> proves(by_comparisons, "let x: real; let k: integer; show abs(x - ceil(x - 1/2)) <= abs(x - k)")
    True
    """
    parts = subterms(goal.conclusion, under_binders=False)
    wholes = [part for part in parts if part.sort == INT and part.op in ("var", "floor", "ceil")]
    if not 2 <= len(wholes) <= MOST_COMPARED:
        raise GaveUp("there are not two or three whole numbers to compare", goal)

    def in_cases(goal: Goal, tests: list[Term]) -> Theorem:
        if not tests:
            return arithmetic(goal, context)
        return each(logic.by_cases(goal, tests[0]), lambda case, _: in_cases(case, tests[1:]), context)

    return in_cases(goal, [test for a, b in combinations(wholes, 2) for test in (le(a, b), le(b, a))])

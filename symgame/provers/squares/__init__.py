"""Polynomial, rational and radical inequalities in several variables, by certificates of positivity."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ZERO, Term, le, lt, subterms
from symgame.kernel.squares import by_squares, system_of
from symgame.kernel.theorem import Theorem
from symgame.provers import scalar
from symgame.provers.squares.cyclic import Points, is_sum_of_roots
from symgame.provers.squares.elementary import by_elementary_polynomials
from symgame.provers.squares.products import margin
from symgame.provers.squares.rotations import by_rotations
from symgame.provers.squares.search import Search
from symgame.provers.squares.weights import by_weights
from symgame.tactics import Context, GaveUp, Proof, first_of, is_piecewise, limited, split_piecewise

FIRST_SEARCH, SECOND_OPINION = 330, 220  # work: most certificates, and most proofs by z3's other strategies, need less
SYMMETRY_SHARE, HIGH_DEGREE = 0.5, 10


def in_turn_with_z3(goal: Goal, context: Context) -> Theorem:
    """A short search for a certificate, z3's other strategies, and only then a long search.

    z3 goes first where there are cases, which it takes more cheaply. At a high degree it would only stall. A sum of
    roots is traded for a shorter inequality before the long search.
    """
    search, solver = limited(prove, FIRST_SEARCH), limited(scalar.prove, SECOND_OPINION)
    symmetric = limited(by_elementary_polynomials, SECOND_OPINION)
    if _has_cases(goal):
        brief = [solver, search, symmetric]
    elif is_sum_of_roots(goal.conclusion):
        brief = [search, limited(by_symmetry, SYMMETRY_SHARE * context.left)]
    else:
        brief = [search, solver, symmetric] if system_of(goal)[0].target.total_degree() < HIGH_DEGREE else []
    return first_of([*brief, prove], goal, context, "no sum of squares was found")


def _has_cases(goal: Goal) -> bool:
    return any(map(is_piecewise, subterms(goal.conclusion, under_binders=False)))


def prove(goal: Goal, context: Context) -> Theorem:
    """By sums of squares, after the cases of each `abs`, `min` and `max`.

    >>> proves(prove, "let a, b, c: positive; show a/(b + c) + b/(c + a) + c/(a + b) >= 3/2")
    True
    """
    if _has_cases(goal):
        return split_piecewise(prove)(goal, context)
    return _by_certificate(goal, context)


def by_symmetry(goal: Goal, context: Context) -> Theorem:
    """Trade a cyclic sum of roots for an inequality with fewer of them.

    >>> proves(by_symmetry, "let a, b, c: positive; given a*b*c = 1;"
    ...        "show a/sqrt(b + c) + b/sqrt(c + a) + c/sqrt(a + b) >= 3/sqrt(2)")
    True
    """
    points = Points(goal, context)
    weighted = [partial(by_weights, points=points, is_upper=side, then=_by_certificate) for side in (True, False)]
    return first_of([*weighted, partial(by_rotations, points=points, then=_by_certificate)], goal, context)


def _by_certificate(goal: Goal, context: Context) -> Theorem:
    proof = _with_signs(Proof(goal, context))
    system, roots = system_of(proof.goal)
    context.spend(1 + len(system.target) / 30)
    least = None
    if goal.conclusion.op == "lt":
        if (least := margin(system, system.target)) is None:
            raise GaveUp("no term of the difference is positive", goal)
        system = system.showing(system.target - least)
    moves = [] if system.is_plain else Search(roots, context).settle(system)
    return proof.close(by_squares(proof.goal, moves, least).conclude())


def _with_signs(proof: Proof) -> Proof:
    """The kernel clears a denominator or a root only where it knows the sign of what is under it."""
    for part in subterms(proof.goal.conclusion, under_binders=False):
        for sign in _likely_signs(part):
            if theorem := scalar.follows(proof.goal.showing(sign), proof.context):
                proof = proof.using(theorem)
                break
    return proof


def _likely_signs(term: Term) -> list[Term]:
    exponent = term.exponent.value if term.op == "pow" and term.exponent.op == "num" else Fraction(1)
    if term.op == "sqrt" or exponent.denominator > 1:
        return [lt(ZERO, term.args[0]), le(ZERO, term.args[0])] if term.free else []
    divisor = term.args[1] if term.op == "div" else term.args[0] if exponent < 0 else ZERO
    return [lt(ZERO, divisor), lt(divisor, ZERO)] if divisor.free else []

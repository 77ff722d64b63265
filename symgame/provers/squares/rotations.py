"""A cyclic inequality as the sum of the rotations of a shorter one: the tangent-line trick.

The shorter one has, of each orbit of terms, one term or the mean of two. A correction whose rotations add up to 0 is
taken off, so that it is stationary where all variables are equal.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice, product

import numpy as np

from symgame.algebra.parts import gap
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import ONE, REAL, Term, add, eq, le, var
from symgame.evaluation.numbers import Array
from symgame.kernel.analysis.equations import over_reals
from symgame.kernel.theorem import Theorem
from symgame.provers.squares.cyclic import ROUNDING, Points, at_hand, by_pattern, has_root, permuted, summands
from symgame.tactics import Context, GaveUp, Proof, Tactic, first_of, limited

MOST_CHOICES, MOST_TRIED, SHARE = 250, 2, 0.6
STEP, LARGEST_DENOMINATOR = 1e-5, 500  # for a derivative in floats, and for the fraction that it is taken for


def by_rotations(goal: Goal, context: Context, points: Points, then: Tactic) -> Theorem:
    """Try the first few shorter inequalities that hold at all points. They are for another tactic."""
    orbits = list(_orbits(goal, points))
    choices = islice(product(*(_shares(orbit, k == 0) for k, orbit in enumerate(orbits))), MOST_CHOICES)
    corrections = _corrections(goal, orbits, points)
    pieces = (piece for choice in choices for piece in _if_nonnegative(choice, corrections, points, context))
    tactics = (partial(_by_piece, piece=piece, points=points, then=then) for piece in islice(pieces, MOST_TRIED))
    shared = (limited(tactic, SHARE * context.left) for tactic in tactics)
    return first_of(shared, goal, context, "no shorter inequality adds up to it")


def _orbits(goal: Goal, points: Points) -> Iterator[list[Term]]:
    """The terms of the slack by their orbits, those with roots first."""
    left = sorted((unfold(c * part) for c, part in summands(goal.conclusion)), key=lambda term: not has_root(term))
    while left:
        images = [permuted(left[0], rotation) for rotation in points.rotations()]
        orbit = [next((term for term in left if points.are_equal(term, image)), None) for image in images]
        if None in orbit:
            raise GaveUp("the inequality is not cyclic", goal)
        yield list(filter(None, orbit))
        left = [term for term in left if term not in orbit]


def _shares(orbit: list[Term], is_first: bool) -> list[Term]:
    """Terms whose rotations add up to the orbit. The first orbit's place among the rotations does not matter."""
    weight = Fraction(len(set(orbit)), len(orbit))
    means = [(term + other) / 2 for term, other in zip(orbit, orbit[1:] + orbit[:1]) if term is not other]
    found = [orbit[0], *means[:1]] if is_first else [*orbit, *means]
    return [unfold(weight * term) for term in dict.fromkeys(found)]


def _corrections(goal: Goal, orbits: list[list[Term]], points: Points) -> list[list[Term]]:
    """Orbits of which the correction may be made: the variables, or the terms in one variable of a given equation.

    They are scaled by 1, by the sum of the variables, or by a root that rotations leave as it is.
    """
    first = points.letters[0]
    given = [part for h in goal.hypotheses if h.op == "eq" for _, part in summands(h) if part.free == first.free]
    fixed = [orbit[0] for orbit in orbits if len(set(orbit)) == 1 and has_root(orbit[0])]
    bases = product([ONE, add(*points.letters), *fixed], dict.fromkeys([first, *given]))
    return [[scale * permuted(term, rotation) for rotation in points.rotations()] for scale, term in bases]


def _if_nonnegative(
    shares: tuple[Term, ...], corrections: list[list[Term]], points: Points, context: Context
) -> Iterator[Term]:
    total, size = add(*shares), sum(abs(points.samples.value(share)) for share in shares)
    for piece in dict.fromkeys(unfold(total - _tangent(total, correction, points)) for correction in corrections):
        context.spend(1)
        if (points.samples.value(piece) >= -ROUNDING * size).all():
            yield piece


def _tangent(term: Term, correction: list[Term], points: Points) -> Term:
    """The combination of an orbit that rotations cancel, and whose differential at the first point is the term's."""
    own, unit = _slopes(term, points), _slopes(correction[0], points)
    weights = np.nan_to_num((own - own[-1]) / (unit[0] - unit[-1] or np.inf), posinf=0, neginf=0)
    simple = [Fraction(weight).limit_denominator(LARGEST_DENOMINATOR) for weight in weights]
    mean = Fraction(sum(simple), len(simple))
    return add(*((weight - mean) * part for weight, part in zip(simple, correction) if weight != mean))


def _slopes(term: Term, points: Points) -> Array:
    steps = STEP * np.eye(len(points.letters))
    above, below = (points.at(points.coordinates[:, :1] + side * steps).value(term) for side in (1, -1))
    return (above - below) / (2 * STEP)


def _by_piece(goal: Goal, context: Context, piece: Term, points: Points, then: Tactic) -> Theorem:
    pieces, slack = [permuted(piece, rotation) for rotation in points.rotations()], unfold(gap(goal.conclusion))
    proof = Proof(goal, context).have(unfold(eq(slack, add(*pieces))), at_hand)
    for each in pieces:
        proof = proof.using(then(goal.showing(le(0, each)), context))
    total, *names = (var(f"u{k}", REAL) for k in range(len(pieces) + 1))
    general = over_reals([total, *names], [eq(total, add(*names)), *(le(0, u) for u in names)], le(0, total))
    return by_pattern(proof, general, dict(zip([total, *names], [slack, *pieces])), at_hand)

"""A cyclic inequality as the sum of the rotations of a shorter one: the tangent-line trick.

The shorter one has, of each orbit of terms, one term or the mean of two. A linear form whose rotations add up to 0 is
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
from symgame.core.terms import REAL, Term, add, eq, le, var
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
    pieces = (piece for choice in choices for piece in _if_nonnegative(choice, points, context))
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


def _if_nonnegative(shares: tuple[Term, ...], points: Points, context: Context) -> Iterator[Term]:
    context.spend(2)
    total = add(*shares)
    piece = unfold(total - _tangent(total, points))
    size = sum(abs(points.samples.value(share)) for share in shares)
    if (points.samples.value(piece) >= -ROUNDING * size).all():
        yield piece


def _tangent(term: Term, points: Points) -> Term:
    """The part of a term's differential, at the first point, that rotations cancel."""
    steps = STEP * np.eye(len(points.letters))
    above, below = (points.at(points.coordinates[:, :1] + side * steps).value(term) for side in (1, -1))
    slopes = np.nan_to_num((above - below) / (2 * STEP))
    simple = [Fraction(slope).limit_denominator(LARGEST_DENOMINATOR) for slope in slopes - slopes[-1]]
    mean = Fraction(sum(simple), len(simple))
    return add(*((slope - mean) * x for slope, x in zip(simple, points.letters) if slope != mean))


def _by_piece(goal: Goal, context: Context, piece: Term, points: Points, then: Tactic) -> Theorem:
    pieces, slack = [permuted(piece, rotation) for rotation in points.rotations()], unfold(gap(goal.conclusion))
    proof = Proof(goal, context).have(unfold(eq(slack, add(*pieces))), at_hand)
    for each in pieces:
        proof = proof.using(then(goal.showing(le(0, each)), context))
    total, *names = (var(f"u{k}", REAL) for k in range(len(pieces) + 1))
    general = over_reals([total, *names], [eq(total, add(*names)), *(le(0, u) for u in names)], le(0, total))
    return by_pattern(proof, general, dict(zip([total, *names], [slack, *pieces])), at_hand)

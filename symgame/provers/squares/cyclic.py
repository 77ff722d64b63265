"""A sum of roots whose terms are images of one another under permutations of the variables, with points to test it."""

from __future__ import annotations

from fractions import Fraction
from itertools import permutations

import numpy as np

from symgame.algebra.parts import gap, is_relation, parts, variables
from symgame.core.claim import Goal
from symgame.core.normal import linear_form, unfold
from symgame.core.terms import ONE, Term, substitute
from symgame.evaluation.numbers import Array
from symgame.kernel.instantiation import with_instance
from symgame.kernel.theorem import Theorem
from symgame.provers import scalar
from symgame.search.samples import Samples
from symgame.tactics import Context, GaveUp, Proof, Tactic

MOST_VARIABLES, POINTS, FEWEST_POINTS = 4, 1500, 100
SPREADS = (0.05, 0.3, 0.7, 1.5, 3.0, 6.0)  # of the logarithms of a point's coordinates
ROUNDING = 1e-10  # relative
Permutation = dict[Term, Term]


def exponent_of(term: Term) -> Fraction | None:
    """The constant exponent of a power or a square root."""
    if term.op == "sqrt":
        return Fraction(1, 2)
    return term.exponent.value if term.op == "pow" and term.exponent.op == "num" else None


def has_root(term: Term) -> bool:
    return any(part.free and (exponent_of(part) or 1).denominator > 1 for part in parts(term))


def summands(claim: Term) -> list[tuple[Fraction, Term]]:
    """The terms of an inequality's slack, with their coefficients."""
    return [(c, part or ONE) for part, c in linear_form(gap(claim)).items()]


def is_sum_of_roots(claim: Term) -> bool:
    """Whether an inequality in a few variables has more terms with roots than a power of both sides removes."""
    count = sum(has_root(part) for _, part in summands(claim))
    return claim.op == "le" and count > 2 and 2 <= len(variables(claim)) <= MOST_VARIABLES


def permuted(term: Term, permutation: Permutation) -> Term:
    return unfold(substitute(term, permutation))


class Points:
    """Positive points that meet a goal's hypotheses. The first has equal coordinates, unless that one does not."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.letters = sorted(variables(goal.conclusion), key=lambda x: x.name)
        names = goal.conclusion.free
        given = [h for h in (*goal.types, *goal.hypotheses) if is_relation(h) and h.free <= names]
        context.spend(25)
        rays = _rays(len(self.letters))
        if joint := sorted((h for h in given if h.free == names), key=lambda h: (h.op != "eq", has_root(h))):
            rays = self._on_the_boundary(rays, joint[0])
        samples = self.at(rays)
        inside = [samples.meets(h) for h in given if h.op != "eq"]
        self.samples = samples.where(np.logical_and.reduce([*inside, *np.isfinite(rays)]))
        if self.samples.count < FEWEST_POINTS:
            raise GaveUp("too few positive points meet the hypotheses", goal)
        self.coordinates = np.array([self.samples.value(x) for x in self.letters])

    def at(self, coordinates: Array) -> Samples:
        return Samples(dict(zip(self.letters, coordinates)), coordinates.shape[1])

    def _on_the_boundary(self, rays: Array, relation: Term) -> Array:
        """Bisect each ray for where the two sides meet. For an inequality, half of the points stay where they are."""

        def sign(scale: Array) -> Array:
            return np.sign(self.at(rays * np.exp(scale)).value(gap(relation)))

        low, step = np.full(rays.shape[1], -20.0), 40.0
        start = sign(low)
        is_crossed = start != sign(low + step)
        for _ in range(52):
            step /= 2
            low += step * (sign(low + step) == start)
        if relation.op == "eq":
            return np.where(is_crossed, rays * np.exp(low), np.nan)
        is_moved = is_crossed & (np.arange(len(low)) % 2 == 0)
        return rays * np.exp(is_moved * (low - start * ROUNDING))

    def are_equal(self, a: Term, b: Term) -> bool:
        return bool(np.allclose(self.samples.value(a), self.samples.value(b), rtol=1e-6, atol=0))

    def rotations(self) -> list[Permutation]:
        x = self.letters
        return [dict(zip(x, x[turn:] + x[:turn])) for turn in range(len(x))]

    def taking(self, source: Term, target: Term) -> Permutation | None:
        """A permutation that takes one term to another: a rotation, if one does."""
        every = (dict(zip(self.letters, order)) for order in permutations(self.letters))
        return next((p for p in (*self.rotations(), *every) if self.are_equal(permuted(source, p), target)), None)


def _rays(count: int) -> Array:
    """Coordinates on many scales. Some are nearly equal to the one before, as they are at most points of equality."""
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(count, POINTS)) * rng.choice(SPREADS, POINTS)
    for k in range(count):
        near = logs[k - 1] + rng.normal(size=POINTS) * rng.choice([0, 0.03], POINTS)
        logs[k] = np.where(rng.random(POINTS) < 0.2, near, logs[k])
    logs += rng.normal(size=POINTS) * rng.choice([0, 0.1, 1], POINTS)
    logs[:, 0] = 0
    return np.exp(logs)


def by_pattern(proof: Proof, general: Goal, values: dict[Term, Term], tactic: Tactic) -> Theorem:
    """Finish by a statement about plain reals, whose hypotheses are at hand once it has these values."""
    step = with_instance(proof.goal, general, {x.name: value for x, value in values.items()})
    sides = (at_hand(subgoal, proof.context) for subgoal in step.subgoals[1:])
    return proof.close(step.conclude(tactic(general, proof.context), *sides))


def at_hand(goal: Goal, context: Context) -> Theorem:
    """A goal whose parts are hypotheses, signs or identities."""
    if theorem := scalar.follows(goal, context):
        return theorem
    raise GaveUp("it does not follow by arithmetic alone", goal)

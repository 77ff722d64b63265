"""A sum of n-th roots by Hoelder's inequality, with weights that a search in floats proposes.

For terms s and weights w,

    sum(s)^n <= sum(s^n/w^(n - 1))*sum(w)^(n - 1)    and    sum(w)^(n + 1) <= sum(w^(n + 1)/s^n)*sum(s)^n.

Either bound leaves no root. The weight of the first term is a factor of it, or a variable, times a power of a linear
form with small whole coefficients. The other weights are its images.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from math import gcd, lcm

import numpy as np

from symgame.algebra.parts import gap
from symgame.algebra.rational import RationalAlgebra
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import ONE, REAL, Term, add, le, lt, mul, num, var
from symgame.evaluation.numbers import Array, Mask
from symgame.kernel import logic
from symgame.kernel.analysis.equations import over_reals
from symgame.kernel.theorem import Theorem
from symgame.kernel.translation import Options
from symgame.provers import scalar
from symgame.provers.listing import with_listed
from symgame.provers.squares.cyclic import (
    ROUNDING,
    Points,
    at_hand,
    by_pattern,
    exponent_of,
    has_root,
    permuted,
    summands,
)
from symgame.tactics import Context, GaveUp, Proof, Tactic, first_of, limited

LARGEST_COEFFICIENT = {2: 9, 3: 5, 4: 2}  # of a linear form, by the number of variables
HOELDER = "power_sums._hoelders_inequality_with_powers"
EXPONENTS = (1, -1, 2)  # of the linear form
FIRST_POINTS, MOST_TRIED, SHARE = 30, 3, 0.6


def _powers(term: Term, exponent: Fraction = Fraction(1)) -> list[tuple[Term, Fraction]]:
    """A term as a product of powers."""
    if term.op == "mul":
        return [power for arg in term.args for power in _powers(arg, exponent)]
    if term.op == "div":
        return _powers(term.numerator, exponent) + _powers(term.denominator, -exponent)
    own = exponent_of(term)
    return [(term, exponent)] if own is None else _powers(term.args[0], own * exponent)


class RootSum:
    """An inequality as sum(terms) <= bound, if it `is_upper`, or else as sum(terms) >= bound."""

    def __init__(self, goal: Goal, points: Points, is_upper: bool) -> None:
        self.points, self.is_upper, side = points, is_upper, -1 if is_upper else 1
        signed = [(side * c, part) for c, part in summands(goal.conclusion)]
        own = [(c, part) for c, part in signed if c > 0 and has_root(part)]
        self.terms = [unfold(c * part) for c, part in own]
        self.bound = unfold(add(*(-c * part for c, part in signed if (c, part) not in own)))
        if len(own) < 2 or sum(has_root(part) for _, part in signed) > len(own) + 1:
            raise GaveUp("this side is not the one sum of roots", goal)
        self.images = list(filter(None, (points.taking(self.terms[0], term) for term in self.terms)))
        self.factors = _powers(self.terms[0])
        if len(self.images) < len(own) or any(has_root(base) for base, _ in self.factors):
            raise GaveUp("the roots are nested, or are not images of one another", goal)
        self.order = lcm(*(exponent.denominator for _, exponent in self.factors))
        self.power = unfold(mul(*(base ** num(exponent * self.order) for base, exponent in self.factors)))

    def each(self, term: Term) -> list[Term]:
        return [permuted(term, image) for image in self.images]

    def weights(self, context: Context) -> Iterator[Term]:
        """For each kind of weight, the simplest at which the bound seems to be enough."""
        letters = [*self.points.letters, ONE]
        rows = product(range(LARGEST_COEFFICIENT[len(letters) - 1] + 1), repeat=len(letters))
        forms = np.array(sorted((row for row in rows if gcd(*row) == 1), key=lambda row: (sum(row), row)))
        coordinates = np.array([self._values(x) for x in letters])
        for factor, exponent in product(self._leading_factors(), EXPONENTS):
            context.spend(6)
            left = forms
            for count in (FIRST_POINTS, 10 * FIRST_POINTS, None):
                lines = np.tensordot(left, coordinates[..., :count], 1)
                left = left[self._suffice(self._values(factor)[:, :count] * lines**exponent)]
            for row in left[:1]:
                yield RationalAlgebra().simplify(factor * add(*map(mul, map(int, row), letters)) ** exponent)

    def _leading_factors(self) -> list[Term]:
        """1, the part of the first term outside its roots, that times each radicand or over it, and the variables."""
        outside = mul(*(base ** int(exponent) for base, exponent in self.factors if base.free and int(exponent)))
        inside = [(base, exponent) for base, exponent in self.factors if base.free and exponent.denominator > 1]
        wider = [outside * base if exponent > 0 else outside / base for base, exponent in inside]
        return list(dict.fromkeys(map(unfold, [ONE, outside, *wider, self.power, *self.points.letters])))

    def _values(self, term: Term) -> Array:
        return np.array([self.points.samples.value(image) for image in self.each(term)])

    def _suffice(self, weights: Array) -> Mask:
        """The axes are for the choices, the terms and the points."""
        n, count = self.order, weights.shape[-1]
        powers, bound = self._values(self.power)[:, :count], self.points.samples.value(self.bound)[:count]
        with np.errstate(all="ignore"):
            shares = weights / weights.sum(axis=1, keepdims=True)
            if self.is_upper:
                ratio = (powers / shares ** (n - 1)).sum(axis=1) / bound**n
            else:
                ratio = (shares ** (n + 1) / powers).sum(axis=1) * bound**n
        return (ratio <= 1 + ROUNDING).all(axis=1)

    def columns(self, weight: Term) -> tuple[list[Term], list[Term], list[Term]]:
        """The a, b and c of Hoelder's inequality sum(c)^p <= sum(a)*sum(b)^(p - 1)."""
        n, simplify = self.order, RationalAlgebra().simplify
        if self.is_upper:
            return self.each(simplify(self.power / weight ** (n - 1))), self.each(weight), self.terms
        return self.each(simplify(weight ** (n + 1) / self.power)), self.terms, self.each(weight)

    def remainder(self, a: list[Term], b: list[Term], c: list[Term], bound: Term) -> Term:
        """What is left to prove."""
        n = self.order
        if self.is_upper:
            return unfold(le(add(*a) * add(*b) ** (n - 1), bound**n))
        return unfold(le(add(*a) * bound**n, add(*c) ** (n + 1)))


def by_weights(goal: Goal, context: Context, points: Points, is_upper: bool, then: Tactic) -> Theorem:
    """Try the weights that leave the shortest inequalities, which are for another tactic."""
    total = RootSum(goal, points, is_upper)

    def length(weight: Term) -> int:
        context.spend(3)
        return len(RationalAlgebra()(gap(total.remainder(*total.columns(weight), total.bound))).ratio.top)

    weights = sorted(dict.fromkeys(total.weights(context)), key=length)[:MOST_TRIED]
    tactics = (partial(_with_weight, total=total, weight=weight, then=then) for weight in weights)
    shared = (limited(tactic, SHARE * context.left) for tactic in tactics)
    return first_of(shared, goal, context, "no weights were found for Hoelder's inequality")


def _with_weight(goal: Goal, context: Context, total: RootSum, weight: Term, then: Tactic) -> Theorem:
    for x in total.points.letters:
        if lt(0, x) not in (*goal.types, *goal.hypotheses) and not scalar.follows(goal.showing(lt(0, x)), context):
            cases = logic.by_cases(goal, lt(0, x))
            return cases.conclude(
                _with_weight(cases.subgoals[0], context, total, weight, then), then(cases.rest, context)
            )
    columns = total.columns(weight)
    a, b, c = ([var(f"{name}{k}", REAL) for k in range(len(total.terms))] for name in "abc")
    bound, p = var("r", REAL), total.order + (not total.is_upper)
    values = dict(zip([*a, *b, *c, bound], [*columns[0], *columns[1], *columns[2], total.bound]))
    signs = [lt(0, x) for x in a] + [le(0, x) for x in (*b, *c, bound)]
    hypotheses = [*signs, *(le(z**p, x * y ** (p - 1)) for x, y, z in zip(a, b, c))]
    conclusion = le(add(*c), bound) if total.is_upper else le(bound, add(*b))
    general = over_reals(list(values), list(map(unfold, [*hypotheses, total.remainder(a, b, c, bound)])), conclusion)
    proof = Proof(goal, context)
    for hypothesis in reversed(general.hypotheses):
        proof = proof.using(then(goal.showing(permuted(hypothesis, values)), context))
    return by_pattern(proof, general, values, partial(_by_hoelder, a=a, b=b, c=c, p=p))


def _by_hoelder(goal: Goal, context: Context, a: list[Term], b: list[Term], c: list[Term], p: int) -> Theorem:
    """Cite the inequality, and then take each sum for a letter."""
    A, B, C = (add(*column) for column in (a, b, c))

    def cited(goal: Goal, context: Context) -> Theorem:
        return with_listed(Proof(goal, context), HOELDER, {"a": a, "b": b, "c": c}, p=num(p)).finish(at_hand)

    proof = Proof(goal, context).have(unfold(le(C**p, A * B ** (p - 1))), cited)
    for sign in (lt(0, A), le(0, B), le(0, C)):
        proof = proof.have(sign, at_hand)
    return proof.finish(partial(scalar.decide, options=Options(frozenset((A, B, C)))))

"""A polynomial inequality from a certificate of positivity: sums of squares, in cases and after changes of variable.

A goal is read as a `System` of polynomials. Each move of the certificate replaces the first open system by systems that
imply it, and the goal holds when none is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import prod

from flint import fmpq, fmpq_mpoly_ctx

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.remarks import Finding, Remark, worded
from symgame.core.terms import ONE, Term, add, conjuncts, le, mul
from symgame.kernel.polynomials import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NOUGHT,
    POSITIVE,
    Polynomial,
    Signs,
    by_powers,
    sign_of,
    sign_product,
    variables,
)
from symgame.kernel.theorem import Reduction, Refused, require
from symgame.kernel.translation import RELATIONS, Translation, translate

Constraint = tuple[Polynomial, Signs]
"""A polynomial, and that it is zero, nonnegative or positive."""
MOST_SHOWN = 60  # monomials of a certificate that an explanation prints


@record
class System:
    """The statement that the target is nonnegative wherever the variables have these signs and the constraints hold."""

    target: Polynomial
    signs: tuple[Signs, ...]
    constraints: tuple[Constraint, ...] = ()

    @property
    def letters(self) -> tuple[Polynomial, ...]:
        return tuple(self.target.context().gens())

    def is_nonnegative(self, p: Polynomial) -> bool:
        """Whether each term is plainly nonnegative."""
        if any(c < 0 for c in p.coeffs()):
            return False
        signed = [k for k in variables(p) if -1 in self.signs[k]]
        return not signed or not any(powers[k] % 2 for powers in p.monoms() for k in signed)

    def is_positive(self, p: Polynomial) -> bool:
        """Whether each term is plainly nonnegative, and one of them positive."""
        vanishing = {k: 0 for k, signs in enumerate(self.signs) if 0 in signs}
        return self.is_nonnegative(p) and not p.subs(vanishing).is_zero()

    def plain_signs(self, p: Polynomial) -> Signs:
        for side, sign in ((p, POSITIVE), (-p, NEGATIVE)):
            if self.is_nonnegative(side):
                return NOUGHT if p.is_zero() else sign if self.is_positive(side) else sign | NOUGHT
        return ANY

    @property
    def is_plain(self) -> bool:
        """Whether the target is plainly nonnegative or a constraint, or plainly no point meets the constraints."""
        if self.is_nonnegative(self.target) or not all(self.signs):
            return True
        return any(p == self.target or not signs & self.plain_signs(p) for p, signs in self.constraints)

    def showing(self, target: Polynomial) -> System:
        return replace(self, target=target)

    def assuming(self, p: Polynomial, signs: Signs) -> System:
        return replace(self, constraints=(*self.constraints, (p, signs)))

    def mapped(self, image: Callable[[Polynomial], Polynomial]) -> System:
        return System(image(self.target), self.signs, tuple((image(p), signs) for p, signs in self.constraints))

    def with_sign(self, k: int, signs: Signs) -> System:
        return replace(self, signs=(*self.signs[:k], signs, *self.signs[k + 1 :]))

    def released(self, k: int) -> System:
        """The same statement, with the sign of variable k as a constraint. That it is not zero may be forgotten."""
        x, signs, free = self.letters[k], self.signs[k], self.with_sign(k, ANY)
        if signs <= NONNEGATIVE:
            return free.assuming(x, signs)
        return free if 1 in signs else free.assuming(-x, sign_product(NEGATIVE, signs))

    def tidied(self) -> System:
        """The same statement without positive monomial factors, plain constraints and variables that are zero."""
        system = self.mapped(self._without_content)
        for p, signs in system.constraints:
            if len(p) == 1 and p.total_degree() == 1:
                [k] = variables(p)
                system = system.with_sign(k, system.signs[k] & sign_product(sign_of(p.leading_coefficient()), signs))
        if zeros := {k: 0 for k, signs in enumerate(system.signs) if signs == NOUGHT}:
            system = system.mapped(lambda p: p.subs(zeros))
        kept = tuple((p, signs) for p, signs in system.constraints if not system.plain_signs(p) <= signs)
        return replace(system, constraints=kept)

    def _without_content(self, p: Polynomial) -> Polynomial:
        if p.is_zero():
            return p
        [powers] = p.term_content().monoms()
        content = prod(x**n for x, n, signs in zip(self.letters, powers, self.signs) if signs == POSITIVE)
        return p / (content * abs(p.leading_coefficient()))


@record
class Combination:
    """multiplier*target is the `squares`, each times its factors, plus `multiples` of equations, plus plain terms.

    The factors are left to be shown nonnegative. The multiplier is a plainly positive `margin` plus its `excess`,
    which is left too.
    """

    margin: Polynomial
    squares: tuple[tuple[Polynomial, tuple[Polynomial, ...]], ...]
    multiples: tuple[tuple[Polynomial, Polynomial], ...] = ()  # an equation, and any polynomial
    excess: Polynomial | None = None


@record
class Cases:
    """The polynomial is positive, or it is not."""

    polynomial: Polynomial


@record
class Differences:
    """One of these variables is the least. It takes the first place, and the others become their excess over it."""

    among: tuple[int, ...]


@record
class Change:
    """Variable k becomes a polynomial in which it has degree 1 and a coefficient that is plainly not zero."""

    k: int
    value: Polynomial


@record
class Rescaling:
    """Variable k becomes the product of positive variables with these exponents. Its own is 1 or -1."""

    k: int
    exponents: tuple[int, ...]


@record
class Elimination:
    """Everything is reduced by an equation, whose leading coefficient in variable k is plainly not zero."""

    k: int
    equation: Polynomial


@record
class Powers:
    """The target is large - small, where large is nonnegative and its n-th power is at least that of small."""

    large: Polynomial
    n: int


@record
class Interior:
    """With no constraints, a polynomial is nonnegative if it is so where no variable is zero, as it is continuous."""


Move = Combination | Cases | Differences | Change | Rescaling | Elimination | Powers | Interior


def after(system: System, move: Move) -> list[System]:
    """The systems that are left open by a move."""
    tidy = (part.tidied() for part in _parts(system, move))
    return _distinct([part for part in tidy if not part.is_plain])


def _distinct(systems: list[System]) -> list[System]:
    return [system for k, system in enumerate(systems) if system not in systems[:k]]


def _parts(system: System, move: Move) -> list[System]:
    require(0 <= getattr(move, "k", 0) < len(system.signs), "there is no such variable")
    match move:
        case Combination():
            return _combined(system, move)
        case Cases(p):
            return [system.assuming(p, POSITIVE), system.assuming(-p, NONNEGATIVE)]
        case Differences(among):
            return _ordered(system, among)
        case Change(k, value):
            return [_changed(system, k, value)]
        case Rescaling(k, exponents):
            return [_rescaled(system, k, exponents)]
        case Elimination(k, equation):
            return [_eliminated(system, k, equation)]
        case Powers(large, n) if n >= 1:
            return [system.showing(large), system.showing(large**n - (large - system.target) ** n)]
        case Interior():
            return [System(system.target, tuple(signs - NOUGHT or signs for signs in system.signs))]
    raise Refused("this is not a move")


def _combined(system: System, move: Combination) -> list[System]:
    require(system.is_positive(move.margin), "the multiplier is not plainly positive")
    require(all((p, NOUGHT) in system.constraints for p, _ in move.multiples), "this is not an equation of the system")
    excess = [] if move.excess is None else [move.excess]
    rest = sum(excess, move.margin) * system.target
    rest -= sum(prod(factors) * root**2 for root, factors in move.squares)
    rest -= sum(equation * p for equation, p in move.multiples)
    require(system.is_nonnegative(rest), "the squares do not add up")
    return _distinct([system.showing(p) for p in (*excess, *(p for _, factors in move.squares for p in factors))])


def _ordered(system: System, among: tuple[int, ...]) -> list[System]:
    """Each case is renamed by a rotation, so those that a symmetry makes equal are proved once."""
    x = system.letters
    require(among and len(set(among)) == len(among) and set(among) <= set(range(len(x))), "expected distinct variables")
    rotations = []
    for turn in range(len(among)):
        place = dict(zip(among[turn:] + among[:turn], among))
        source = {new: old for old, new in place.items()}
        renamed = _composed(system, [x[place.get(k, k)] for k in range(len(x))])
        rotations.append(replace(renamed, signs=tuple(system.signs[source.get(k, k)] for k in range(len(x)))))
    least, *others = among
    cases = []
    for case in _distinct(rotations):
        signs = tuple(NONNEGATIVE if k in others else own for k, own in enumerate(case.signs))
        shifted = _composed(case, [x[k] + x[least] if k in others else x[k] for k in range(len(x))])
        cases.append(replace(shifted, signs=signs))
    return cases


def _composed(system: System, images: list[Polynomial]) -> System:
    return system.mapped(lambda p: p.compose(*images))


def _changed(system: System, k: int, value: Polynomial) -> System:
    require(value.degrees()[k] == 1 and 0 not in system.plain_signs(value.derivative(k)), "it has no inverse")
    return _composed(system.released(k), [value if j == k else x for j, x in enumerate(system.letters)])


def _rescaled(system: System, k: int, exponents: tuple[int, ...]) -> System:
    require(exponents[k] in (1, -1), "it has no inverse")
    require(all(signs == POSITIVE for n, signs in zip(exponents, system.signs, strict=True) if n), "not positive")
    x = system.letters
    top, bottom = (prod((y ** max(side * n, 0) for y, n in zip(x, exponents))) for side in (1, -1))

    def image(p: Polynomial) -> Polynomial:
        parts = by_powers(p, k)
        return sum((c * top**n * bottom ** (len(parts) - n) for n, c in enumerate(parts)), 0 * p)

    return system.mapped(image)


def _eliminated(system: System, k: int, equation: Polynomial) -> System:
    require((equation, NOUGHT) in system.constraints, "this is not an equation of the system")
    *lower, lead = by_powers(equation, k)
    require(lower and 0 not in system.plain_signs(lead), "the leading coefficient may be zero")
    divisor = equation if system.is_positive(lead) else -equation
    if len(lower) == 1:
        return system.released(k).mapped(lambda p: pseudo_remainder(p, divisor, k))
    return system.mapped(lambda p: p if p == equation else pseudo_remainder(p, divisor, k))


def pseudo_remainder(p: Polynomial, divisor: Polynomial, k: int) -> Polynomial:
    """p times a power of the divisor's leading coefficient in variable k, less a multiple of the divisor."""
    power = p.context().gen(k) ** divisor.degrees()[k]
    lead = divisor // power
    while high := p // power:
        p = lead * p - high * divisor
    return p


def _numerator(translation: Translation, relation: Term) -> Polynomial:
    """A polynomial with the sign of right - left. No factor of a denominator is zero."""
    gap = translation.ratio(relation.right) - translation.ratio(relation.left)
    numerator, ring = gap.top, translation.ring
    for factor, power in [] if gap.bottom.is_constant() else ring.shape(gap.bottom).factors:
        if power % 2 and -1 in (signs := ring.factor_sign(factor)):
            numerator = numerator * factor if 1 in signs else -numerator
    return numerator


def _constraints(goal: Goal, translation: Translation) -> Iterator[Constraint]:
    for fact in dict.fromkeys(part for h in (*goal.types, *goal.hypotheses) for part in conjuncts(h)):
        relation = fact.operand if fact.op == "not" else fact
        if relation.op not in RELATIONS or not relation.left.is_scalar:
            continue
        if relation is fact:
            yield _numerator(translation, relation), RELATIONS[relation.op]
        elif relation.op != "eq":
            yield -_numerator(translation, relation), POSITIVE if relation.op == "le" else NONNEGATIVE
    for _, equation in translation.roots:
        yield equation, NOUGHT


def system_of(goal: Goal) -> tuple[System, frozenset[int]]:
    """The goal with <= for <, and the variables that are roots.

    Variable 0 makes each polynomial homogeneous, so the goal is the case in which it is 1. The others are the atoms.
    """
    conclusion = goal.conclusion
    require(conclusion.op in ("le", "lt") and conclusion.left.is_scalar, "the conclusion is not a scalar inequality")
    translation = translate(goal)
    count = len(translation.atoms)
    context = fmpq_mpoly_ctx.get(("x", count + 1))

    def homogeneous(p: Polynomial) -> Polynomial:
        degree = p.total_degree()
        terms: dict[tuple[int, ...], fmpq] = {(degree - sum(powers), *powers[:count]): c for powers, c in p.terms()}
        return context.from_dict(terms)

    signs = (POSITIVE, *translation.ring.variable_signs[:count])
    system = System(_numerator(translation, conclusion), signs, tuple(_constraints(goal, translation)))
    return system.mapped(homogeneous).tidied(), frozenset(k + 1 for k, _ in translation.roots)


def by_squares(goal: Goal, moves: Sequence[Move], margin: Polynomial | None = None) -> Reduction:
    """An inequality whose system these moves settle. A strict one must exceed a plainly positive margin."""
    system, _ = system_of(goal)
    if goal.conclusion.op == "lt":
        require(margin is not None and system.is_positive(margin), "a strict inequality needs a positive margin")
        system = system.showing(system.target - margin)
    waiting = [] if system.is_plain else [system]
    for move in moves:
        require(waiting, "a move is left over")
        waiting += reversed(after(waiting.pop(), move))
    require(not waiting, "a case is left open")
    return Reduction(goal, (), "sum of squares", _squares_shown(goal, moves))


def _squares_shown(goal: Goal, moves: Sequence[Move]) -> tuple[Remark, ...]:
    """For an explanation: the squares of a short certificate that changes no variable."""
    if not moves or not isinstance(first := moves[0], Combination) or not first.squares:
        return ()
    if sum(len(p) for root, factors in first.squares for p in (root, *factors)) > MOST_SHOWN:
        return ()
    atoms = [ONE, *(atom.term for atom in translate(goal).atoms)]
    if any(atoms[k] is None for root, factors in first.squares for p in (root, *factors) for k in variables(p)):
        return ()

    def term(p: Polynomial) -> Term:
        monomials = ([atom ** int(n) for atom, n in zip(atoms, powers) if atom and n] for powers in p.monoms())
        return add(*(mul(Fraction(int(c.p), int(c.q)), *factors) for c, factors in zip(p.coeffs(), monomials)))

    total = add(*(mul(*map(term, factors), term(root) ** 2) for root, factors in first.squares))
    return (
        Finding(le(0, total), "the signs of its terms"),
        *worded("clearing denominators and comparing coefficients"),
    )

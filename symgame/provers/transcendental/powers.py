"""Moves for powers that are not exponentials, since their bases may be 0 or negative."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.algebra.parts import is_symbolic_power, parts
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import INT, Term, add, apply, eq, le, negation
from symgame.kernel.analysis.equations import by_equations
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors
from symgame.provers.listing import with_listed
from symgame.provers.transcendental.solver import Move, Solver

FEWEST_MEANS = 3  # factors; with two, one derivative is enough


def signed_powers(solver: Solver, goal: Goal, powers: list[Term]) -> list[Term]:
    """The whole powers whose bases may be negative."""
    return [power for power in powers if power.exponent.sort == INT and not solver.knows(goal, le(0, power.base))]


def has_even_exponent(power: Term) -> Term:
    return unfold(eq(apply("mod", power.exponent, 2), 0))


def by_parity(solver: Solver, goal: Goal, powers: list[Term]) -> Iterator[Move]:
    """Write a power that is known to be even, or odd, by a power of the size of its base."""
    for power in powers:
        size, n = apply("abs", power.base), power.exponent
        if solver.knows(goal, has_even_exponent(power)):
            yield partial(_by_size, solver, goal, power, "powers.an_even_power", unfold(size**n))
        elif solver.knows(goal, negation(has_even_exponent(power))):
            yield partial(_by_size, solver, goal, power, "powers.an_odd_power", unfold(power.base * size ** (n - 1)))


def _by_size(solver: Solver, goal: Goal, power: Term, fact: str, value: Term) -> Theorem:
    step = by_equations(goal, {power: value})
    known = solver.using(solver.start(step.subgoals[0]), fact, x=power.base, n=power.exponent)
    return step.conclude(known.close(solver.link(known.goal)), solver.solve(step.rest))


def weighted_means(solver: Solver, goal: Goal) -> Iterator[Move]:
    """Bound a product of powers whose exponents add up to 1 by the weighted sum of their bases."""
    if goal.conclusion.op not in ("le", "lt"):
        return
    for product in (part for part in parts(goal.conclusion) if part.op == "mul"):
        powers = list(filter(is_symbolic_power, factors(product)))
        if len(powers) >= FEWEST_MEANS and solver.knows(goal, eq(add(*(power.exponent for power in powers)), 1)):
            yield partial(_by_means, solver, goal, powers)


def _by_means(solver: Solver, goal: Goal, powers: list[Term]) -> Theorem:
    bases, weights = zip(*(power.args for power in powers))
    proof = with_listed(solver.start(goal), "means.the_weighted_inequality_of_the_means", {"z": bases, "w": weights})
    return proof.close(solver.link(proof.goal))

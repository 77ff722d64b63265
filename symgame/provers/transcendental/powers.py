"""Moves for powers that are not exponentials, since their bases may be 0 or negative."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.algebra.parts import is_symbolic_power, parts
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import INT, ONE, Term, add, apply, eq, fresh_name, le, negation, num, var
from symgame.kernel import coordinates
from symgame.kernel.analysis.equations import by_equations
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors
from symgame.provers.transcendental.solver import Move, Solver
from symgame.tactics import Context, Proof, arithmetic, intro, lemmas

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
    """The library states the inequality for sequences, so the bases and the exponents are listed as two."""
    i = var(fresh_name("i", goal.scope.names), INT)
    bases, weights = zip(*(power.args for power in powers))
    values = {"m": ONE, "n": num(len(powers)), "w": (i, _listed(i, weights)), "z": (i, _listed(i, bases))}
    entries = {unfold(_listed(num(k), terms)): x for terms in (bases, weights) for k, x in enumerate(terms, 1)}
    means = lemmas.instance(lemmas.named("means.the_weighted_inequality_of_the_means"), goal, values)
    proof = solver.start(goal).apply(means.applied(goal), _written_out).by(coordinates.by_unrolling)
    proof = proof.apply(by_equations(proof.goal, entries), lambda goal, _: solver.link(goal))
    return proof.close(solver.link(proof.goal))


def _written_out(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).by(coordinates.by_unrolling).finish(intro(arithmetic))


def _listed(i: Term, terms: tuple[Term, ...], first: int = 1) -> Term:
    """The term at place i."""
    return apply("ite", eq(i, first), terms[0], _listed(i, terms[1:], first + 1)) if terms[1:] else terms[0]

"""Tactics that trade an inequality for a simpler one: by factors, squares, logarithms, substitutions and bounds."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import linear_form
from symgame.core.terms import ONE, PI, TRUE, ZERO, Term, apply, conjunction, eq, le, lt, ne, num
from symgame.kernel import logic
from symgame.kernel.analysis.equations import by_logarithms, by_rewriting, combination, over_reals, replaced
from symgame.kernel.facts import with_fact
from symgame.kernel.theorem import Theorem
from symgame.provers.transcendental import plain
from symgame.provers.transcendental.algebra import content, functions, parts, parts_of, variables
from symgame.provers.transcendental.identities import HIGHEST
from symgame.provers.transcendental.problem import Problem
from symgame.provers.transcendental.samples import Bound, bounds
from symgame.provers.transcendental.solver import Tactic
from symgame.provers.transcendental.solving import by_exponentials, roots


def factoring(p: Problem) -> Tactic | None:
    """The sign of each factor by itself, and cases where one changes sign. None if f is one polynomial already."""
    c, factors = p.algebra.factors(p.f)
    quotient = any(part.op == "div" and part.args[1].free for part in linear_form(p.f) if part)
    whole = [m for _, m in factors] == [1] and len(variables(factors[0][0])) == len(p.variables)
    if whole and p.goal.conclusion.args[0] is ZERO and not quotient:
        return None
    claims = []
    for f, m in sorted(factors, key=lambda pair: (len(functions(pair[0])), pair[0].depth)):
        if f.op == "exp":
            continue
        if m % 2 == 0:
            claims += [ne(f, 0)] if p.strict and m > 0 else []
        elif p.points.usual_sign(f):
            claims.append((lt if p.strict or m < 0 else le)(0, p.signed(f)))
        elif (p.points.sign(f) > 0).any():
            return partial(_by_changing_sign, p, f)
        else:
            claims.append(p.claim(f if c > 0 else p.algebra.tidy(-f)))
    return partial(p.solver.by_lemmas, p.goal, *claims)


def _by_changing_sign(p: Problem, factor: Term) -> Theorem:
    """Cases by the factor's root, if it has one in closed form; else the rest of the product in each case."""
    if not functions(factor):
        return p.solver.by_sign(p.goal, factor)
    for x in variables(factor):
        for root in roots(factor, x, p.algebra, p.points):
            if p.points.usual_sign((x - root) * factor) and not p.points.usual_sign(x - root):
                return p.solver.by_sign(p.goal, p.algebra.tidy(x - root))

    def case(goal: Goal, sign: int) -> Theorem:
        return p.solver.by_lemmas(goal, *([p.claim(p.algebra.tidy(sign * p.f / factor))] if sign else []))

    return p.solver.by_sign(p.goal, factor, case)


def squares(p: Problem, simple: bool) -> Iterator[Tactic]:
    """For a*sqrt(u) + b with functions in u, compare the squares. It is `simple` if b has no functions."""
    for root in reversed([part for part in parts(p.f) if part.op == "sqrt" and functions(part)]):
        if line := p.line(root):
            b, a = line
            excess = p.algebra.tidy(a**2 * root.args[0] - b**2)
            if simple == bool(functions(b)):
                return
            if p.points.usual_sign(a) < 0:
                yield partial(p.solver.by_lemmas, p.goal, le(a, 0), le(0, b), p.claim(-excess))
            elif p.points.usual_sign(a) > 0:
                yield partial(_by_squares, p, a, b, excess)
            elif not functions(a):
                yield partial(p.solver.by_sign, p.goal, a)
            return


def _by_squares(p: Problem, a: Term, b: Term, excess: Term) -> Theorem:
    known = p.solver.lemmas(p.goal, le(0, a))
    cases = logic.by_cases(known.rest, lt(0, b))
    proofs = p.solver.arithmetic(cases.subgoals[0]), p.solver.by_lemmas(cases.rest, p.claim(excess))
    return known.conclude(cases.conclude(*proofs))


def logarithms(p: Problem, price: int) -> Iterator[Tactic]:
    """For two exponential terms of opposite signs, compare their logarithms.

    The price is 2 if other functions are then left inside them, 1 if it takes cases on a sign, and else 0.
    """
    sides = by_exponentials(p.algebra.ratio(p.f).top, p.algebra)
    if len(sides) != 2 or any(part.op in ("sin", "cos") for part in parts(*sides)):
        return
    factors = [f for side in sides for f, _ in p.algebra.factors(side)[1] if f.op != "exp"]
    unsigned = [f for f in factors if not p.is_signed(f)]
    if price != (2 if any(map(functions, factors)) else 1 if unsigned else 0):
        return
    unsigned += [f for f in factors if not (unsigned or functions(f) or p.solver.knows(p.goal, ne(f, 0)))]
    if unsigned:
        yield from () if functions(unsigned[0]) else [partial(p.solver.by_sign, p.goal, unsigned[0])]
        return
    large, small = sorted(sides, key=p.points.usual_sign, reverse=True)
    if p.points.usual_sign(small) > 0:
        yield partial(p.solver.by_lemmas, p.goal, *map(p.claim, sides))
    else:
        small = p.algebra.tidy(-small)
        yield partial(_through_logarithm, p, small, large, p.relation(apply("log", small), apply("log", large)))


def exponentials(p: Problem) -> Iterator[Tactic]:
    """For logarithms and a constant, or logarithms of exponentials and their exponents, compare the arguments."""
    form = linear_form(p.algebra.polynomial(p.algebra.ratio(p.f).top))
    logs = {part: c for part, c in form.items() if part and part.op == "log"}
    if not any(log.free for log in logs):
        return
    unit = content(logs.values())
    weights = {log: c / unit for log, c in logs.items()}
    rest = p.algebra.tidy(p.f / unit - combination("log", weights))
    exponents = [part.args[0] for log in logs for part in functions(log.args[0]) if part.op == "exp"]
    known = {part for v in exponents for part in linear_form(p.algebra.polynomial(p.algebra.ratio(v).top))}
    wanted = linear_form(p.algebra.polynomial(p.algebra.ratio(rest).top))
    linear = p.algebra.ratio(rest).bottom.is_one() and all(part in known for part in wanted if part and part.free)
    if linear and sum(map(abs, weights.values())) <= HIGHEST:
        product = combination("exp", weights | ({} if rest is ZERO else {apply("exp", rest): Fraction(1)}))
        yield partial(_through_logarithm, p, ONE, product, p.relation(ONE, product))


def _through_logarithm(p: Problem, small: Term, large: Term, lemma: Term) -> Theorem:
    """Positive numbers compare as their logarithms do. The lemma is one of these comparisons, the goal the other."""
    progress = p.solver.lemmas(p.goal, lt(0, large), lt(0, small), lemma)
    progress = progress.then(with_fact(progress.rest, "functions.monotonicity_of_log", x=small, y=large))
    return progress.conclude((p.solver.by_identities if small is ONE else p.solver.arithmetic)(progress.rest))


def ratios(p: Problem) -> Iterator[Tactic]:
    """Where exponentials stand only in logarithms of their weighted sums, take one out: one fewer is then left."""
    powers = [part for part in functions(p.f) if part.op == "exp"]
    sums = [part.args[0] for part in functions(p.f) if part.op == "log" and set(powers) & set(functions(part))]
    outside = replaced(p.f, {apply("log", each): ONE for each in sums})
    if len(powers) < 2 or set(powers) & set(functions(outside)):
        return
    doubled = {power: 2 * power for power in powers}
    if all(p.algebra.ratio(replaced(each, doubled) / each).constant is not None for each in sums):
        every = [part for part in parts_of(p.goal) if part.op == "exp" and part.free]  # however they are written
        others = [power for power in every if p.algebra.tidy(power) is not p.algebra.tidy(powers[0])]
        if {p.algebra.tidy(power) for power in others} == set(map(p.algebra.tidy, powers[1:])):
            yield partial(_by_ratios, p, powers[0], others)


def _by_ratios(p: Problem, unit: Term, others: list[Term]) -> Theorem:
    weights = {
        power: dict.fromkeys((unit, apply("exp", p.algebra.tidy(power.args[0] - unit.args[0]))), Fraction(1))
        for power in others
    }
    step = by_rewriting(p.goal, {power: combination("exp", each) for power, each in weights.items()})
    laws = map(by_logarithms, step.subgoals, weights.values())
    return step.conclude(*(law.conclude(p.solver.arithmetic(law.rest)) for law in laws), p.solver.solve(step.rest))


def substitutions(p: Problem) -> Iterator[Tactic]:
    """A new variable for an argument, if fewer variables are then left."""
    arguments = [part.args[0] for part in functions(p.f) if len(variables(part)) > 1]
    u = plain.new_variable(p.goal)
    for argument in list(dict.fromkeys(arguments))[:4]:
        for bound in bounds(eq(u, argument)):
            if bound.x is not u:
                p.solver.prover.spend(2)
                factors = p.algebra.factors(replaced(p.f, {bound.x: bound.end}))[1]
                if len(variables(*(f for f, _ in factors if functions(f)))) < len(p.variables):
                    yield partial(_by_substitution, p, u, argument, bound)


def _by_substitution(p: Problem, u: Term, argument: Term, bound: Bound) -> Theorem:
    for f, m in p.algebra.factors(replaced(bound.slope, {u: argument}))[1]:
        if m > 0 and not p.solver.knows(p.goal, ne(f, 0)):
            return p.solver.by_sign(p.goal, f)
    goal = p.goal.assuming(eq(u, argument))
    general = over_reals(variables(*goal.hypotheses, goal.conclusion), list(goal.hypotheses), goal.conclusion)
    step = plain.restated(p.goal, general, {u: argument})
    named = p.solver.lemmas(general, *plain.duties_of(bound.end))
    proof = named.conclude(p.solver.rewritten(by_rewriting(named.rest, {bound.x: bound.end})))
    return step.conclude(proof, *map(p.solver.arithmetic, step.subgoals[1:]))


def changes(p: Problem, op: str, alone: bool) -> Iterator[Tactic]:
    """An `exp` or a `log` inside a logarithm as the new variable. It is `alone` if the old one stands nowhere else."""
    u = plain.new_variable(p.goal)
    for inner in dict.fromkeys(part for log in functions(p.f) if log.op == "log" for part in functions(log.args[0])):
        for bound in bounds(eq(u, inner.args[0])) if inner.op == op and not functions(inner.args[0]) else ():
            invertible = bound.x is not u and u.data not in bound.slope.free and p.is_signed(bound.slope)
            if invertible and (bound.x.data not in replaced(p.f, {inner: u}).free) == alone:
                yield partial(_by_change, p, u, inner, bound)


def _by_change(p: Problem, u: Term, inner: Term, inverse: Bound) -> Theorem:
    x, rising = inverse.x, p.points.usual_sign(inverse.slope)
    values = {inner: u, x: replaced(inverse.end, {u: apply("log" if inner.op == "exp" else "exp", u)})}

    def changed(h: Term) -> Term:
        for bound in bounds(h):
            if bound.x is x and not bound.slope.free and rising:
                end = replaced(inner, {x: bound.end})
                if inner.op == "log" and p.points.usual_sign(end.args[0]) < 1:
                    return TRUE
                return apply(bound.op, *(end, u)[:: rising * p.points.usual_sign(bound.slope)])
        return replaced(h, values)

    hypotheses = [*[lt(0, u)] * (inner.op == "exp"), *map(changed, p.goal.hypotheses)]
    conclusion = replaced(p.goal.conclusion, values)
    general = over_reals(variables(*hypotheses, conclusion), hypotheses, conclusion)
    step = plain.restated(p.goal, general, {u: inner})
    return step.conclude(p.solver.solve(general), p.solver.solve(step.subgoals[1]), p.solver.by_identities(step.rest))


def estimates(p: Problem, ops: tuple[str, ...]) -> Iterator[tuple[Term, Term]]:
    """For each of these functions in which f is linear: a bound on it, and the lower bound on f that it gives."""
    for part in functions(p.f):
        if part.op in ops and (line := p.line(part)) and (side := p.points.usual_sign(line[1])):
            for value in _values(part, side):
                inequality = conjunction(le(0, side * line[1]), le(*(value, part)[::side]))
                yield inequality, p.algebra.tidy(line[0] + line[1] * value)


def _values(function: Term, side: int) -> list[Term]:
    """Simple values that are often below a function, if `side` is 1, or above it. The crudest come first."""
    u = function.args[0]
    if function.op == "exp":
        return [ZERO, ONE, 1 + u, 1 + u + u**2 / 2] if side == 1 else [ONE, 1 / (1 - u), 1 + u + u**2]
    if function.op == "log":
        return [ZERO, 1 - 1 / u, 2 * (u - 1) / (u + 1)] if side == 1 else [ZERO, u - 1, 2 * apply("sqrt", u) - 2]
    return [num(-side) * PI / 2, ZERO, u] if function.op == "atan" else [num(-side), ZERO]


def bounding(p: Problem, ops: tuple[str, ...]) -> Iterator[Tactic]:
    """Put a bound in place of a function, where the claim seems to survive that."""
    for inequality, rest in estimates(p, ops):
        p.solver.prover.spend(0.5)
        survives = not p.points.refute(le(0, rest)) and (not p.strict or (p.points.sign(rest) > 0).mean() > 0.5)
        if survives and not p.points.refute(inequality):
            yield partial(p.solver.by_lemmas, p.goal, inequality, p.claim(rest))

"""A normal form: hyperbolic functions and powers as exponentials, and no exponential or logarithm that the laws of
logarithms make of the others. What is left is independent, so that identities become polynomial ones."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from flint import fmpz

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, apply, conjuncts, lt, ne, num
from symgame.evaluation.exact import fraction
from symgame.kernel import logic
from symgame.kernel.analysis.equations import by_logarithms, by_rewriting, combination
from symgame.kernel.facts import fact, instance, with_fact
from symgame.kernel.polynomials import Ratio
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.prover import GaveUp, Prover
from symgame.provers.scalar import decide
from symgame.provers.transcendental.algebra import (
    Algebra,
    Span,
    Vector,
    added,
    content,
    is_symbolic_power,
    parts,
    parts_of,
)

DEFINED = ("cosh", "sinh", "tanh", "tan", "log2")
HIGHEST = 24  # the highest power of one exponential that stands for another
MOST_ROUNDS = 8
Weights = dict[Term, Fraction]
Identity = tuple[Term, Callable[[Goal], Reduction]]
"""What a term equals, and the rule that reduces that equation to arithmetic."""


@dataclass(frozen=True)
class Progress:
    """A reduction with all its subgoals proved but the last."""

    reduction: Reduction
    proved: tuple[Theorem, ...] = ()

    @staticmethod
    def of(goal: Goal) -> Progress:
        return Progress(logic.unchanged(goal))

    @property
    def rest(self) -> Goal:
        return self.reduction.rest

    def then(self, step: Reduction | Progress, *proved: Theorem) -> Progress:
        if isinstance(step, Progress):
            return self.then(step.reduction, *step.proved)
        return Progress(self.reduction.then(step), self.proved + proved)

    def conclude(self, theorem: Theorem) -> Theorem:
        return self.reduction.conclude(*self.proved, theorem)


def follows(goal: Goal, prover: Prover, work: float = 30) -> Theorem | None:
    """A proof by arithmetic alone, within a little work."""
    known = {*goal.hypotheses, *goal.types}
    if all(part in known for part in conjuncts(goal.conclusion)):
        return logic.by_assumption(goal).conclude()
    try:
        with prover.at_most(work):
            return decide(goal, prover)
    except GaveUp:
        prover.spend(0)
        return None


def normalised(goal: Goal, prover: Prover) -> Progress:
    """The goal in normal form, rewritten from the inside out."""
    progress, algebra, stuck = Progress.of(goal), Algebra(), set[Term]()
    for _ in range(MOST_ROUNDS):
        goal = progress.rest
        terms = [term for term in parts_of(goal) if term not in stuck]
        found = _definitions(terms, goal) or _logarithms(terms, algebra) | _exponentials(terms, algebra)
        if not found:
            break
        proofs = {}
        for old, (new, rule) in found.items():
            if not any(part in found for part in parts(*old.args, new)):
                prover.spend(0.5)
                step = rule(
                    by_rewriting(Goal(goal.scope, (), goal.conclusion), {old: new})
                    .subgoals[0]
                    .assuming(*goal.hypotheses)
                )
                if theorem := follows(step.rest, prover):
                    proofs[old] = step.conclude(theorem)
                else:
                    stuck.update([old, *_culprits(step.rest, found, prover)])
        progress = progress.then(by_rewriting(goal, {old: found[old][0] for old in proofs}), *proofs.values())
    return progress


def _culprits(goal: Goal, found: dict[Term, Identity], prover: Prover) -> list[Term]:
    """The logarithms in a failed identity whose arguments are not known to be positive."""
    signs = [part for part in conjuncts(goal.conclusion) if part.op == "lt"]
    return [apply("log", sign.args[1]) for sign in signs if not follows(goal.showing(sign), prover)]


def by_fact(goal: Goal, name: str, **values: Term) -> Identity:
    """The right side of a textbook equation, and the rule that adds it."""
    _, conclusion = instance(fact(f"functions.{name}"), goal, values)
    return conjuncts(conclusion)[-1].args[1], lambda goal: with_fact(goal, f"functions.{name}", **values)


def _definitions(terms: list[Term], goal: Goal) -> dict[Term, Identity]:
    found = {}
    for term in terms:
        if term.op in DEFINED:
            found[term] = by_fact(goal, f"definition_of_{term.op}", x=term.args[0])
        elif is_symbolic_power(term):
            found[term] = by_fact(goal, "definition_of_powers", x=term.args[0], r=term.args[1])
    return found


def _law(op: str, weights: Weights) -> Identity:
    return combination(op, weights), lambda goal: by_logarithms(goal, weights)


def _factors(x: Ratio, algebra: Algebra) -> tuple[Vector, Weights]:
    """A positive value's factors with their powers: the general ones, and the primes and exponentials."""
    constant, factors = algebra.ring.factors(x)
    general, known, size = Vector(), Weights(), abs(fraction(constant)) or Fraction(1)
    for f, m in factors:
        atom = algebra.atoms[algebra.used(f)[0]] if len(f) == 1 else ONE
        order = 2 if atom.op == "sqrt" else atom.args[1].data.denominator if _is_root(atom) else 1
        if atom.op == "exp":
            known[atom] = known.get(atom, 0) + Fraction(m)
        elif order > 1 or atom.op == "abs":
            inner, inner_known = _factors(algebra.ratio(atom.args[0]), algebra)
            general, known = added(general, inner, Fraction(m, order)), added(known, inner_known, Fraction(m, order))
        else:
            general = added(general, {str(f): Fraction(m)}, Fraction(1))
    for side, whole in ((1, size.numerator), (-1, size.denominator)):
        primes = {apply("log", int(p)): Fraction(int(m)) for p, m in fmpz(whole).factor_smooth(15)}
        known = added(known, primes, Fraction(side))
    return general, known


def _is_root(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[1].op == "num" and atom.args[1].data.numerator == 1


def _logarithms(terms: list[Term], algebra: Algebra) -> dict[Term, Identity]:
    """Each logarithm whose argument is a product of powers of simpler ones', of primes and of exponentials."""
    logs = {t: _factors(algebra.ratio(t.args[0]), algebra) for t in terms if t.op == "log"}
    span, found = Span(), {}
    for term in sorted(logs, key=lambda t: (len(logs[t][0]), sum(map(abs, logs[t][0].values())), len(logs[t][1]))):
        general, known = logs[term]
        weights = span.express(term, general)
        if weights is None:
            weights = {part: c for part, c in known.items() if part.op == "exp" and c > 0 and c.denominator == 1}
            if weights:
                rest = algebra.tidy(term.args[0] / combination("exp", weights))
                found[term] = _law("log", weights | {apply("log", rest): Fraction(1)})
            continue
        for other, c in weights.items():
            known = added(known, logs[other][1], -c)
        weights = added(weights, known, Fraction(1))
        if weights != {term: 1}:
            found[term] = _law("log", weights)
    return found


def _exponentials(terms: list[Term], algebra: Algebra) -> dict[Term, Identity]:
    """Each exponential as a product of whole powers of independent ones, and powers of arguments of logarithms."""
    exps = {t: algebra.ratio(t.args[0]) for t in terms if t.op == "exp"}
    if not exps:
        return {}
    common = reduce(lambda a, b: a * b / a.gcd(b), (x.bottom for x in exps.values()))

    def vector(x: Ratio) -> Vector:
        return {powers: fraction(c) for powers, c in (x.top * (common / x.bottom)).terms()}

    span, weights, e = Span(), dict[Term, Weights](), apply("exp", 1)
    span.express(e, vector(algebra.ratio(ONE)))
    logs = [t for t in parts(*exps) if t.op == "log"]
    for log in logs:
        span.express(log, vector(algebra.ratio(log)))
    for term in sorted(exps, key=lambda t: (len(exps[t].bottom), len(exps[t].top))):
        whole = exps[term].top // exps[term].bottom
        linear = {log: fraction(whole[algebra.ratio(log).top.monoms()[0]]) for log in logs}
        linear = {log: c for log, c in linear.items() if c and _is_small(c)}
        base = apply("exp", algebra.tidy(term.args[0] - combination("log", linear))) if linear else term
        known = span.express(base, vector(algebra.ratio(base.args[0])))
        weights[term] = added(linear, {base: Fraction(1)} if known is None else known, Fraction(1))
    for base in dict.fromkeys(base for each in weights.values() for base in each if base.op == "exp"):
        unit = content(each[base] for each in weights.values() if base in each)
        users = [each for each in weights.values() if base in each]
        small = all(abs(each[base] / unit) <= HIGHEST for each in users)
        for each in users:
            c = each.pop(base)
            step = unit if small else abs(c)
            each[base if step == 1 else apply("exp", algebra.tidy(step * base.args[0]))] = c / step
    found = {}
    for term, each in weights.items():
        alone = len(each) == 1 and next(iter(each)).op == "exp" and 1 in each.values()
        constant = (
            algebra.ratio(term.args[0]).constant
            and len(each) == 1
            and sum(e.op == "exp" and not e.free for w in weights.values() for e in w) == 1
        )
        if not (alone or constant) and all(_is_small(c) for c in each.values()):
            found[term] = _law("exp", each)
    return found


def _is_small(c: Fraction) -> bool:
    return abs(c.numerator) <= HIGHEST and c.denominator <= 12

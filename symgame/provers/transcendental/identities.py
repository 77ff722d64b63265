"""A normal form: hyperbolic functions and powers as exponentials, and no exponential or logarithm that the laws of
logarithms make of the others. What is left is independent, so that identities become polynomial ones."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from flint import fmpq, fmpz

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import INT, ONE, PI, Term, apply, conjuncts, eq, lt, num
from symgame.evaluation.exact import fraction
from symgame.kernel.analysis.equations import aside, by_logarithms, by_rewriting, combination
from symgame.kernel.facts import fact, instance, with_fact
from symgame.kernel.logic import unchanged
from symgame.kernel.polynomials import Ratio
from symgame.kernel.theorem import Reduction
from symgame.provers.prover import Prover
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
from symgame.provers.transcendental.progress import Progress, follows

DEFINED = ("cosh", "sinh", "tanh", "tan", "log2")
HIGHEST = 24  # the highest power of one exponential that stands for another
MOST_ROUNDS, LONGEST_ANGLE = 12, 6
E = apply("exp", 1)
SPECIAL = (Fraction(1), Fraction(1, 2), Fraction(1, 3), Fraction(1, 4), Fraction(1, 6), Fraction(0))  # times pi
SPECIAL_RATIOS = [fmpq(q.numerator, q.denominator) for q in SPECIAL]
Weights = dict[Term, Fraction]
Identity = tuple[Term, Callable[[Goal], Reduction]]
"""What a term equals, and the rule that reduces that equation to arithmetic."""


def normalised(goal: Goal, prover: Prover) -> Progress:
    """The goal in normal form, rewritten from the inside out."""
    progress, algebra, stuck = Progress.of(goal), Algebra(), set[Term]()
    for _ in range(MOST_ROUNDS):
        goal = progress.rest
        terms = [term for term in parts_of(goal) if term not in stuck]
        found = (
            _definitions(terms, goal, algebra)
            or _exponentials_in_logarithms(terms, algebra)
            or _logarithms(terms, algebra)
            or _exponentials(terms, algebra)
            or _angles(terms, goal, algebra)
        )
        if not found:
            break
        proofs = {}
        for old, (new, rule) in found.items():
            if not any(part in found for part in parts(*old.args)):
                prover.spend(1)
                step = rule(goal.showing(unfold(eq(old, new))))
                if theorem := follows(step.rest, prover):
                    proofs[old] = step.conclude(aside(theorem))
                else:
                    stuck.update(_culprits(step.rest, prover) or [old])
        progress = progress.then(by_rewriting(goal, {old: found[old][0] for old in proofs}), *proofs.values())
    return progress


def _culprits(goal: Goal, prover: Prover) -> list[Term]:
    """The logarithms of a goal, in a failed identity, whose arguments are not known to be positive."""
    logs = [apply("log", part.args[1]) for part in conjuncts(goal.conclusion) if part.op == "lt"]
    return [log for log in logs if not follows(goal.showing(lt(0, log.args[0])), prover)]


def _by_fact(goal: Goal, old: Term, name: str, /, **values: Term) -> Identity:
    """The right side of the textbook's equation for this operator, and the rule that adds it."""
    _, conclusion = instance(fact(f"functions.{name}"), goal, values)
    new = next(part.args[1] for part in conjuncts(conclusion) if part.op == "eq" and part.args[0].op == old.op)
    return new, lambda goal: with_fact(goal, f"functions.{name}", **values)


def _squared_root(term: Term) -> Term | None:
    """u, for the square of `sqrt(u)` or of its negative."""
    if term.op != "pow" or term.args[1] is not num(2):
        return None
    base = term.args[0].args[0] if term.args[0].op == "neg" else term.args[0]
    return base.args[0] if base.op == "sqrt" else None


def _definitions(terms: list[Term], goal: Goal, algebra: Algebra) -> dict[Term, Identity]:
    found: dict[Term, Identity] = {}
    for term in terms:
        if radicand := _squared_root(term):
            found[term] = radicand, unchanged
        elif term.op in DEFINED:
            found[term] = _by_fact(goal, term, f"definition_of_{term.op}", x=term.args[0])
        elif is_symbolic_power(term):
            found[term] = _by_fact(goal, term, "definition_of_powers", x=term.args[0], r=term.args[1])
        elif term.op == "binomial" and term.free and all(arg.sort == INT for arg in term.args):
            found[term] = _by_fact(goal, term, "definition_of_binomial", n=term.args[0], k=term.args[1])
        elif term.op in ("factorial", "harmonic") and term.free:
            steps = (algebra.ratio(term.args[0] - other.args[0]).constant for other in terms if other.op == term.op)
            if any(step in (1, 2, 3, 4) for step in steps):
                found[term] = _by_fact(goal, term, f"next_{term.op}", x=term.args[0])
    return found


def _angles(terms: list[Term], goal: Goal, algebra: Algebra) -> dict[Term, Identity]:
    """One step toward sines and cosines of independent angles."""
    angles = {t: algebra.ratio(t.args[0]) for t in terms if t.op in ("sin", "cos") and not is_special(t)}
    found = {}
    for term, weights in _relations(angles, {PI: algebra.ratio(PI)}, algebra).items():
        turn = weights.pop(PI, Fraction(0))
        pieces = [(base.args[0], c) for base, c in weights.items()]
        if turn.denominator not in (1, 2, 3, 4, 6) or (not turn and [c for _, c in pieces] == [1]):
            continue
        if sum(abs(c) for _, c in pieces) + 2 * abs(turn) > LONGEST_ANGLE:
            continue
        whole, c = pieces[0] if pieces else (PI, turn)
        if c < 0:
            found[term] = _by_fact(goal, term, "opposite_angles", x=algebra.tidy(-term.args[0]), y=term.args[0])
        else:
            first = whole if pieces else algebra.tidy(PI * next(q for q in SPECIAL if q < turn))
            rest = algebra.tidy(term.args[0] - first)
            found[term] = _by_fact(goal, term, "sum_of_angles", x=first, y=rest, z=term.args[0])
    return found


def is_special(term: Term) -> bool:
    """Whether the textbook lists the sine and cosine of this term's angle."""
    return Algebra().ratio(term.args[0] / PI).constant in SPECIAL_RATIOS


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


def _exponentials_in_logarithms(terms: list[Term], algebra: Algebra) -> dict[Term, Identity]:
    """Each logarithm of a product that has exponential factors, with those taken out."""
    found = {}
    for term in (term for term in terms if term.op == "log"):
        weights = {part: c for part, c in _factors(algebra.ratio(term.args[0]), algebra)[1].items() if part.op == "exp"}
        if weights and all(c.denominator == 1 for c in weights.values()):
            rest = algebra.tidy(term.args[0] / combination("exp", weights))
            found[term] = _law("log", weights | ({} if rest is ONE else {apply("log", rest): Fraction(1)}))
    return found


def _logarithms(terms: list[Term], algebra: Algebra) -> dict[Term, Identity]:
    """Each logarithm whose argument is a product of powers of simpler ones' and of primes."""
    logs = {t: _factors(algebra.ratio(t.args[0]), algebra) for t in terms if t.op == "log"}

    def complexity(term: Term) -> tuple[object, ...]:
        general, known = logs[term]
        return len(general), sum(abs(c) + 1 / abs(c) for c in general.values()), len(known)

    span, found = Span(), {}
    for term in sorted(logs, key=complexity):
        general, known = logs[term]
        if (weights := span.express(term, general)) is not None:
            for other, c in weights.items():
                known = added(known, logs[other][1], -c)
            if (weights := added(weights, known, Fraction(1))) != {term: 1}:
                found[term] = _law("log", weights)
    return found


def _exponentials(terms: list[Term], algebra: Algebra) -> dict[Term, Identity]:
    """Each exponential as a product of whole powers of independent ones, and powers of arguments of logarithms."""
    exps = [t for t in terms if t.op == "exp"]
    logs = {t: algebra.ratio(t) for t in parts(*exps) if t.op == "log"}
    outside, exponents = dict[Term, Weights](), {}
    for term in exps:
        x = algebra.ratio(term.args[0])
        whole = x.top // x.bottom
        linear = {log: fraction(whole[value.top.monoms()[0]]) for log, value in logs.items()}
        outside[term] = {log: c for log, c in linear.items() if c and _is_small(c)}
        exponents[term] = x - algebra.ratio(combination("log", outside[term]))
    weights = _relations(exponents, {E: algebra.ratio(ONE)}, algebra)
    constants = sum(any(not base.free for base in each) for each in weights.values())
    found = {}
    for term, each in weights.items():
        alone = len(each) == 1 and (1 in each.values() or (not term.free and constants == 1))
        if (outside[term] or not alone) and all(map(_is_small, each.values())):
            found[term] = _law("exp", outside[term] | each)
    return found


def _relations(arguments: dict[Term, Ratio], known: dict[Term, Ratio], algebra: Algebra) -> dict[Term, Weights]:
    """Each argument as a sum of whole multiples of independent ones. A v among these is named by `exp(v)`."""
    if not arguments:
        return {}
    common = reduce(lambda a, b: a * b / a.gcd(b), (x.bottom for x in arguments.values()))

    def vector(x: Ratio) -> Vector:
        return {powers: fraction(c) for powers, c in (x.top * (common / x.bottom)).terms()}

    span, weights = Span(), dict[Term, Weights]()
    for name, x in known.items():
        span.express(name, vector(x))
    for term, x in sorted(arguments.items(), key=lambda item: (len(item[1].bottom), len(item[1].top))):
        base = apply("exp", algebra.term(x))
        found = span.express(base, vector(x))
        weights[term] = {base: Fraction(1)} if found is None else found
    for base in dict.fromkeys(base for each in weights.values() for base in each if base.op == "exp"):
        users = [each for each in weights.values() if base in each]
        unit = content(each[base] for each in users)
        small = all(abs(each[base] / unit) <= HIGHEST for each in users)
        for each in users:
            c = each.pop(base)
            step = unit if small else abs(c)
            each[apply("exp", algebra.tidy(step * base.args[0]))] = c / step
    return weights


def _is_small(c: Fraction) -> bool:
    return abs(c.numerator) <= HIGHEST and c.denominator <= 12

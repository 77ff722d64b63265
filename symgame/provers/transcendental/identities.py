"""A normal form: hyperbolic functions and powers as exponentials, and no exponential or logarithm that the laws of
logarithms make of the others. What is left is independent, so that identities become polynomial ones."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import TypeVar

from flint import fmpz

from symgame.algebra.expressions import Atoms, Expr
from symgame.algebra.linear import common_denominator, dependencies
from symgame.algebra.parts import is_symbolic_power, parts
from symgame.algebra.rational import RationalAlgebra
from symgame.algebra.writing import content
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import INT, ONE, PI, Term, apply, conjuncts, eq, lt, num, per_term
from symgame.evaluation.exact import fraction
from symgame.kernel.analysis.equations import aside, by_equations, by_logarithms, combination
from symgame.kernel.facts import fact, instance, with_fact
from symgame.kernel.logic import unchanged
from symgame.kernel.theorem import Reduction
from symgame.kernel.translation import translate
from symgame.provers.scalar import follows
from symgame.tactics import Context, Proof

DEFINED = ("cosh", "sinh", "tanh", "tan", "log2")
COUNTS = ("factorial", "harmonic", "binomial")
HIGHEST = 24  # the highest power of one exponential that stands for another
MOST_ROUNDS, LONGEST_ANGLE = 12, 6
E = apply("exp", 1)
SPECIAL = (Fraction(1), Fraction(1, 2), Fraction(1, 3), Fraction(1, 4), Fraction(1, 6), Fraction(0))  # times pi
Key = TypeVar("Key")
Vector = dict[Hashable, Fraction]
Weights = dict[Term, Fraction]
Identity = tuple[Term, Callable[[Goal], Reduction]]
"""What a term equals, and the rule that reduces that equation to arithmetic."""


def parts_of(goal: Goal) -> list[Term]:
    return parts(goal.conclusion, *goal.hypotheses)


def normalised(proof: Proof) -> Proof:
    """With the open goal in normal form, rewritten from the inside out.

    >>> goal = goal_of("let x, y: positive; show log(x*y) - log(x) = log(y)")
    >>> normalised(Proof(goal, Prover())).goal.conclusion
    log(x) + log(y) - log(x) = log(y)
    """
    algebra, stuck = RationalAlgebra(), set[Term]()
    for _ in range(MOST_ROUNDS):
        goal = proof.goal
        found = _identities([term for term in parts_of(goal) if term not in stuck], goal, algebra)
        if not found:
            break
        proved = {}
        for old, (new, rule) in found.items():
            if not found.keys().isdisjoint(parts(*old.args)):
                continue
            proof.context.spend(1)
            step = rule(goal.showing(unfold(eq(old, new))))
            if theorem := follows(step.rest, proof.context):
                proved[old] = step.conclude(aside(theorem))
            else:
                stuck.update(_culprits(step.rest, proof.context) or [old])
        proof = proof.then(by_equations(goal, {old: found[old][0] for old in proved}), *proved.values())
    return proof


def _identities(terms: list[Term], goal: Goal, algebra: RationalAlgebra) -> dict[Term, Identity]:
    """Those of the first kind that applies to any of these terms."""
    return (
        _definitions(terms, goal, algebra)
        or _exponentials_in_logarithms(terms, algebra)
        or _logarithms(terms, algebra)
        or _exponentials(terms, algebra)
        or _angles(terms, goal, algebra)
    )


def _added(a: dict[Key, Fraction], b: dict[Key, Fraction], share: Fraction | int = 1) -> dict[Key, Fraction]:
    """a + share*b, without its zeros."""
    return {key: c for key in a | b if (c := a.get(key, Fraction(0)) + share * b.get(key, 0))}


def _culprits(goal: Goal, context: Context) -> list[Term]:
    """The logarithms of a goal, in a failed identity, whose arguments are not known to be positive."""
    logs = [apply("log", part.right) for part in conjuncts(goal.conclusion) if part.op == "lt"]
    return [log for log in logs if not follows(goal.showing(lt(0, log.operand)), context)]


def _by_fact(goal: Goal, old: Term, name: str, /, **values: Term) -> Identity:
    """The right side of the textbook's equation for this operator, and the rule that adds it."""
    _, conclusion = instance(fact(f"functions.{name}"), goal, values)
    new = next(part.right for part in conjuncts(conclusion) if part.op == "eq" and part.left.op == old.op)
    return new, lambda goal: with_fact(goal, f"functions.{name}", **values)


def _squared_root(term: Term) -> Term | None:
    """u, for the square of `sqrt(u)` or of its negative."""
    if term.op != "pow" or term.exponent is not num(2):
        return None
    base = term.base.operand if term.base.op == "neg" else term.base
    return base.operand if base.op == "sqrt" else None


def _definitions(terms: list[Term], goal: Goal, algebra: RationalAlgebra) -> dict[Term, Identity]:
    """Each function that the library defines by others, or by its value at the number before."""
    found: dict[Term, Identity] = {}
    for term in terms:
        if radicand := _squared_root(term):
            found[term] = radicand, unchanged
        elif term.op in DEFINED:
            found[term] = _by_fact(goal, term, f"definition_of_{term.op}", x=term.operand)
        elif is_symbolic_power(term):
            found[term] = _by_fact(goal, term, "definition_of_powers", x=term.base, r=term.exponent)
        elif term.op in COUNTS and not term.free and (value := _value(term, goal)):
            found[term] = value, unchanged
        elif term.op == "binomial" and term.free and {arg.sort for arg in term.args} == {INT}:
            n, k = term.args
            found[term] = _by_fact(goal, term, "definition_of_binomial", n=n, k=k)
        elif term.op in ("factorial", "harmonic") and _follows_another(term, terms, algebra):
            found[term] = _by_fact(goal, term, f"next_{term.op}", x=term.operand)
    return found


def _value(constant: Term, goal: Goal) -> Term | None:
    """The rational that arithmetic takes a constant for."""
    value = translate(goal.showing(eq(constant, 0))).ratio(constant).constant
    return None if value is None else num(fraction(value))


def _follows_another(term: Term, terms: list[Term], algebra: RationalAlgebra) -> bool:
    """Whether the same function stands among these terms at an argument that is a few less."""
    steps = (algebra(term.operand - other.operand).constant for other in terms if other.op == term.op)
    return bool(term.free) and any(step in (1, 2, 3, 4) for step in steps)


def _angles(terms: list[Term], goal: Goal, algebra: RationalAlgebra) -> dict[Term, Identity]:
    """One step toward sines and cosines of independent angles."""
    angles = {t: algebra(t.operand) for t in terms if t.op in ("sin", "cos") and not is_special(t)}
    found = {}
    for term, weights in _relations(angles, PI, algebra(PI)).items():
        turn = weights.pop(PI, Fraction(0))
        if not _is_compound(list(weights.values()), turn):
            continue
        angle = term.operand
        base, c = next(iter(weights.items()), (PI, turn))
        if c < 0:
            found[term] = _by_fact(goal, term, "opposite_angles", x=algebra.simplify(-angle), y=angle)
        else:
            first = base.operand if weights else algebra.simplify(PI * next(q for q in SPECIAL if q < turn))
            found[term] = _by_fact(goal, term, "sum_of_angles", x=first, y=algebra.simplify(angle - first), z=angle)
    return found


def _is_compound(multiples: list[Fraction], turn: Fraction) -> bool:
    """Whether an angle, made of independent ones and of `turn` times pi, is a short sum that the library can split."""
    if turn.denominator not in (1, 2, 3, 4, 6) or (not turn and multiples == [1]):
        return False
    return sum(map(abs, multiples)) + 2 * abs(turn) <= LONGEST_ANGLE


@per_term
def is_special(term: Term) -> bool:
    """Whether the textbook lists the sine and cosine of this term's angle."""
    return RationalAlgebra()(term.operand / PI).constant in SPECIAL


def _law(op: str, weights: Weights) -> Identity:
    return combination(op, weights), lambda goal: by_logarithms(goal, weights)


def _factors(term: Term, algebra: RationalAlgebra) -> tuple[Vector, Weights]:
    """A positive value's factors with their powers: the general ones, and the primes and exponentials."""
    constant, factors = algebra.ring.factors(algebra(term).ratio)
    general, known = Vector(), Weights()
    for p, m in factors:
        k = algebra.polynomial(p).place
        atom = ONE if k is None else algebra.atoms[k]
        order = _order_of_root(atom)
        if atom.op == "exp":
            known = _added(known, {atom: Fraction(m)})
        elif order > 1 or atom.op == "abs":
            inner, inner_known = _factors(atom.args[0], algebra)
            general, known = _added(general, inner, Fraction(m, order)), _added(known, inner_known, Fraction(m, order))
        else:
            general = _added(general, {str(p): Fraction(m)})
    size = abs(fraction(constant)) or Fraction(1)
    return general, _added(_added(known, _primes(size.numerator)), _primes(size.denominator), -1)


def _primes(n: int) -> Weights:
    return {apply("log", int(p)): Fraction(int(m)) for p, m in fmpz(n).factor_smooth(15)}


def _order_of_root(atom: Term) -> int:
    """n for an n-th root, and 1 for any other atom."""
    if atom.op == "pow" and atom.exponent.op == "num" and atom.exponent.value.numerator == 1:
        return atom.exponent.value.denominator
    return 2 if atom.op == "sqrt" else 1


def _exponentials_in_logarithms(terms: list[Term], algebra: RationalAlgebra) -> dict[Term, Identity]:
    """Each logarithm of a product that has exponential factors, with those taken out."""
    found = {}
    for term in (term for term in terms if term.op == "log"):
        weights = {part: c for part, c in _factors(term.operand, algebra)[1].items() if part.op == "exp"}
        if weights and all(c.denominator == 1 for c in weights.values()):
            rest = algebra.simplify(term.operand / combination("exp", weights))
            found[term] = _law("log", weights | ({} if rest is ONE else {apply("log", rest): Fraction(1)}))
    return found


def _logarithms(terms: list[Term], algebra: RationalAlgebra) -> dict[Term, Identity]:
    """Each logarithm whose argument is a product of powers of simpler ones' and of primes."""
    factors = {t: _factors(t.operand, algebra) for t in terms if t.op == "log"}

    def complexity(term: Term) -> tuple[object, ...]:
        general, known = factors[term]
        return len(general), sum(abs(c) + 1 / abs(c) for c in general.values()), len(known)

    logs, found = sorted(factors, key=complexity), {}
    for term, multiples in zip(logs, dependencies([factors[log][0] for log in logs])):
        if multiples is not None:
            known = factors[term][1]
            for j, c in multiples.items():
                known = _added(known, factors[logs[j]][1], -c)
            weights = _added({logs[j]: c for j, c in multiples.items()}, known)
            if weights != {term: 1}:
                found[term] = _law("log", weights)
    return found


def _exponentials(terms: list[Term], algebra: RationalAlgebra) -> dict[Term, Identity]:
    """Each exponential as a product of whole powers of independent ones, and powers of arguments of logarithms."""
    exps = [t for t in terms if t.op == "exp"]
    logs = {t: algebra(t) for t in parts(*exps) if t.op == "log"}
    outside = {term: _multiples_of_logarithms(algebra(term.operand), logs) for term in exps}
    exponents = {term: algebra(term.operand) - combination("log", outside[term]) for term in exps}
    weights = _relations(exponents, E, algebra(1))
    with_constants = [each for each in weights.values() if not all(base.free for base in each)]
    return {
        term: _law("exp", outside[term] | each)
        for term, each in weights.items()
        if (outside[term] or not _is_independent(term, each, len(with_constants)))
        and all(map(_is_small, each.values()))
    }


def _multiples_of_logarithms(exponent: Expr, logs: dict[Term, Expr]) -> Weights:
    """The small rational coefficients of these logarithms in an exponent."""
    polynomial = exponent.ratio.top // exponent.ratio.bottom
    multiples = {log: fraction(polynomial[value.ratio.top.monoms()[0]]) for log, value in logs.items()}
    return {log: c for log, c in multiples.items() if c and _is_small(c)}


def _is_independent(term: Term, weights: Weights, constants: int) -> bool:
    """Whether an exponential is one of the independent ones, or is the only constant among them all."""
    return len(weights) == 1 and (1 in weights.values() or (not term.free and constants == 1))


def _relations(arguments: dict[Term, Expr], constant: Term, value: Expr) -> dict[Term, Weights]:
    """Each argument as a sum of whole multiples of independent ones, and a multiple of a `constant` with this value.

    An independent argument v is named by `exp(v)`.
    """
    if not arguments:
        return {}
    common = common_denominator(*arguments.values())
    terms = sorted(arguments, key=lambda t: (len(arguments[t].ratio.bottom), len(arguments[t].ratio.top)))
    values = [value, *(arguments[term] for term in terms)]
    bases = [constant, *(apply("exp", x.term) for x in values[1:])]
    found = dependencies([{powers: c for c, powers in (x * common).monomials()} for x in values])
    weights = {
        term: {base: Fraction(1)} if multiples is None else {bases[j]: c for j, c in multiples.items()}
        for term, base, multiples in zip(terms, bases[1:], found[1:])
    }
    _make_whole(list(weights.values()), value.algebra)
    return weights


def _make_whole(combinations: list[Weights], algebra: Atoms) -> None:
    """Put, for each exp(v), the power of it of which all that occur are whole powers, unless those are high."""
    for base in dict.fromkeys(base for each in combinations for base in each if base.op == "exp"):
        users = [each for each in combinations if base in each]
        unit = content(each[base] for each in users)
        is_small = all(abs(each[base] / unit) <= HIGHEST for each in users)
        for each in users:
            c = each.pop(base)
            step = unit if is_small else abs(c)
            each[apply("exp", algebra.simplify(step * base.operand))] = c / step


def _is_small(c: Fraction) -> bool:
    return abs(c.numerator) <= HIGHEST and c.denominator <= 12

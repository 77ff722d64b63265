"""Terms as quotients of polynomials in their other parts, and back. Nothing here is trusted, so duties are ignored."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import reduce
from math import comb, gcd, lcm
from operator import add as plus
from operator import mul as times

from symgame.core.claim import Goal
from symgame.core.normal import linear_form
from symgame.core.terms import ONE, ZERO, Term, add, apply, mul, num, per_term, rebuild
from symgame.evaluation.exact import fraction
from symgame.kernel.analysis.equations import is_open
from symgame.kernel.polynomials import Polynomial, Ratio, Ring
from symgame.provers.prover import GaveUp

MOST_ATOMS, MOST_TERMS = 40, 600
RELATIONS = ("eq", "le", "lt")
FUNCTIONS = ("exp", "log", "sin", "cos", "atan", "lambertw", "cosh", "sinh", "tanh", "tan", "log2")
Vector = dict[Hashable, Fraction]


@per_term
def _parts(term: Term) -> tuple[Term, ...]:
    inner = [part for arg in term.args for part in _parts(arg)] if is_open(term) else []
    return (*dict.fromkeys(inner), term)


def parts(*terms: Term) -> list[Term]:
    """Each subterm once, operands first, but none inside a sum, a mean, an entry or a matrix."""
    return list(dict.fromkeys(part for term in terms for part in _parts(term)))


def parts_of(goal: Goal) -> list[Term]:
    return parts(goal.conclusion, *goal.hypotheses)


def is_symbolic_power(term: Term) -> bool:
    """Whether a term is a power that arithmetic does not take for a product or a root."""
    if term.op != "pow":
        return False
    exponent = term.args[1]
    return exponent.op != "num" or exponent.data.denominator > 12 or abs(exponent.data.numerator) > 200


def is_function(term: Term) -> bool:
    """Whether a term's own operator is transcendental."""
    return term.op in FUNCTIONS or is_symbolic_power(term)


@per_term
def functions(term: Term) -> list[Term]:
    """The transcendental parts of a term that are not constants."""
    return [part for part in parts(term) if part.free and is_function(part)]


def variables(*terms: Term) -> list[Term]:
    return [part for part in parts(*terms) if part.op == "var"]


def gap(relation: Term) -> Term:
    """The right side less the left."""
    left, right = relation.args
    return right if left is ZERO else right - left


def is_relation(term: Term) -> bool:
    return term.op in RELATIONS and term.args[0].is_scalar


class Algebra:
    """A ring with one variable for each part that is not a sum, a product or a quotient: its `atoms`."""

    def __init__(self) -> None:
        self.ring = Ring(MOST_ATOMS)
        self.atoms: list[Term] = []
        self._index: dict[Hashable, int] = {}
        self._done: dict[Term, Ratio] = {}
        self._factored: dict[str, tuple[Fraction, list[tuple[Term, int]]]] = {}

    def ratio(self, term: Term) -> Ratio:
        if term not in self._done:
            value = self._done[term] = self._ratio(term)
            if len(value.top) + len(value.bottom) > 4 * MOST_TERMS:
                raise GaveUp("the formula grew too long")
        return self._done[term]

    def _ratio(self, term: Term) -> Ratio:
        if term.op == "num":
            return self.ring.number(term.data)
        if not (term.args and is_open(term)) or term.op == "ite":
            return self._atom(term, term)
        values = [self.ratio(arg) for arg in term.args]
        match term.op, values:
            case (("add" | "mul"), _):
                return reduce(plus if term.op == "add" else times, values)
            case "neg", [a]:
                return -a
            case "div", [a, b] if not b.top.is_zero():
                return a * b**-1
            case "pow", [a, b] if b.constant is not None and not is_symbolic_power(term.args[0] ** self.term(b)):
                n, order = int(b.constant.p), int(b.constant.q)
                if order > 1 and (n != 1 or order == 2):
                    root = apply("sqrt", term.args[0]) if order == 2 else term.args[0] ** Fraction(1, order)
                    return self.ratio(root) ** n
                short = comb(abs(n) + max(len(a.top), len(a.bottom)) - 1, abs(n)) <= MOST_TERMS
                if order == 1 and short and (n >= 0 or not a.top.is_zero()):
                    return a**n
        key = (term.op, *(value.key for value in values))
        return self._atom(key, term if key in self._index else rebuild(term, list(map(self.term, values))))

    def _atom(self, key: Hashable, term: Term) -> Ratio:
        if key not in self._index:
            if len(self.atoms) == MOST_ATOMS:
                raise GaveUp("the goal has too many different parts")
            self._done[term] = self.ring.variable(len(self.atoms))
            self._index[key] = len(self.atoms)
            self.atoms.append(term)
        return self.ring.variable(self._index[key])

    def used(self, x: Ratio | Polynomial) -> list[int]:
        """The places of the atoms in a quotient or a polynomial."""
        sides = (x.top, x.bottom) if isinstance(x, Ratio) else (x,)
        return sorted({k for p in sides for k, degree in enumerate(p.degrees()) if degree > 0})

    def whole(self, p: Polynomial) -> Ratio:
        return Ratio(p, self.ring.one)

    def polynomial(self, p: Polynomial) -> Term:
        terms = []
        for c, powers in self.ring.monomials(p):
            factors = sorted((self.atoms[k] if n == 1 else self.atoms[k] ** n for k, n in powers), key=_place)
            body = mul(*factors)
            terms.append((c < 0, _place(body), scaled(fraction(c), body)))
        return add(*(term for *_, term in sorted(terms, key=lambda entry: entry[:2])))

    def term(self, x: Ratio) -> Term:
        """The quotient in factors, each with whole coefficients."""
        weight, factors = self._factors(x)
        sums = [k for k, (f, m) in enumerate(factors) if m == 1 and f.op == "add" and _has_minus(f)]
        if weight < 0 and sums:
            weight, factors[sums[0]] = -weight, (self.polynomial(-self.ratio(factors[sums[0]][0]).top), 1)
        if not factors:
            return num(weight)
        top, bottom = ([f if abs(m) == 1 else f ** abs(m) for f, m in factors if m * side > 0] for side in (1, -1))
        above = scaled(Fraction(weight.numerator), mul(*sorted(top, key=_place)))
        below = scaled(Fraction(weight.denominator), mul(*sorted(bottom, key=_place)))
        return above if below is ONE else above / below

    def tidy(self, term: Term) -> Term:
        return self.term(self.ratio(term))

    def factors(self, term: Term) -> tuple[Fraction, list[tuple[Term, int]]]:
        """A constant, and the factors with whole coefficients and their powers."""
        return self._factors(self.ratio(term))

    def _factors(self, x: Ratio) -> tuple[Fraction, list[tuple[Term, int]]]:
        if x.key not in self._factored:
            self._factored[x.key] = self._factorised(x)
        weight, factors = self._factored[x.key]
        return weight, list(factors)

    def _factorised(self, x: Ratio) -> tuple[Fraction, list[tuple[Term, int]]]:
        constant, factors = self.ring.factors(x)
        weight, found = fraction(constant), []
        for f, m in factors:
            unit = content(map(fraction, f.coeffs()))
            whole = f / self.ring.number(unit).top
            found.append((self.polynomial(whole), m))
            self._done[found[-1][0]] = self.whole(whole)
            weight *= unit**m
        return weight, found

    def linear(self, p: Polynomial, atom: Term) -> tuple[Polynomial, Polynomial] | None:
        """b and a, if p is b + a*atom, and the atom stands nowhere inside the others."""
        if not any(self.atoms[k] is atom for k in self.used(p)) or self.inside(p, atom):
            return None
        found = self.coefficients(p, self.atoms.index(atom))
        return (found[0], found[1]) if len(found) == 2 else None

    def inside(self, p: Polynomial, atom: Term) -> list[Term]:
        """The other atoms of p in which this one stands."""
        return [self.atoms[k] for k in self.used(p) if self.atoms[k] is not atom and atom in _parts(self.atoms[k])]

    def grouped(self, p: Polynomial, chosen: Callable[[Term], bool]) -> list[Ratio]:
        """p as a sum with one term for each product of the chosen atoms."""
        places, groups = [k for k in self.used(p) if chosen(self.atoms[k])], dict[tuple[int, ...], dict]()
        for powers, c in p.terms():
            groups.setdefault(tuple(powers[k] for k in places), {})[powers] = c
        return [self.whole(self.ring.context.from_dict(group)) for group in groups.values()]

    def coefficients(self, p: Polynomial, k: int) -> list[Polynomial]:
        """The coefficients of p in the k-th atom, from the constant one up."""
        found = []
        for _ in range(max(int(p.degrees()[k]), 0) + 1):
            found.append(p.subs({k: 0}))
            p = (p - found[-1]) / self.ring.context.gen(k)
        return found


def _place(term: Term) -> tuple[int, int]:
    return term.depth, term.order


def _has_minus(term: Term) -> bool:
    return min(linear_form(term).values()) < 0


def scaled(c: Fraction, term: Term) -> Term:
    return num(c) if term is ONE else term if c == 1 else -term if c == -1 else c * term


def content(values: Iterable[Fraction]) -> Fraction:
    """The largest rational of which all these are whole multiples."""
    values = list(values)
    return Fraction(gcd(*(c.numerator for c in values)), lcm(*(c.denominator for c in values)))


class Span:
    """Vectors over the rationals, taken in one at a time."""

    def __init__(self) -> None:
        self._rows: list[tuple[Hashable, Vector, dict[Term, Fraction]]] = []

    def express(self, name: Term, vector: Vector) -> dict[Term, Fraction] | None:
        """The vector as a combination of earlier ones, by their names. If it is none, it joins them."""
        rest, weights = {key: c for key, c in vector.items() if c}, dict[Term, Fraction]()
        for pivot, row, made_of in self._rows:
            if share := rest.get(pivot, 0) / row[pivot]:
                rest, weights = added(rest, row, -share), added(weights, made_of, share)
        if not rest:
            return weights
        self._rows.append((next(iter(rest)), rest, added({name: Fraction(1)}, weights, Fraction(-1))))
        return None


def added(a: dict, b: dict, share: Fraction) -> dict:
    """a + share*b, without its zeros."""
    return {key: c for key in a | b if (c := a.get(key, 0) + share * b.get(key, 0))}

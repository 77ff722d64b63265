"""A cyclic inequality in three variables, in their elementary symmetric polynomials: the pqr method.

With p = a + b + c, q = ab + bc + ca, r = abc and d = (a - b)(b - c)(c - a), a cyclic polynomial is S + d*T, where S
and T are polynomials in p, q and r of a lower degree. That a, b and c are real says that d^2 is the discriminant.
"""

from __future__ import annotations

from symgame.algebra.expressions import Expr
from symgame.algebra.parts import is_relation, variables
from symgame.algebra.rational import RationalAlgebra
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import REAL, Term, add, apply, eq, fresh_name, le, rebuild, var
from symgame.kernel.analysis.equations import over_reals
from symgame.kernel.theorem import Theorem
from symgame.provers import scalar
from symgame.provers.squares.cyclic import by_pattern, permuted
from symgame.tactics import Context, GaveUp, Proof


class _Elementary:
    """Writes terms in a, b and c by p, q, r and d."""

    def __init__(self, goal: Goal, letters: list[Term]) -> None:
        a, b, c = self.letters = letters
        self.algebra = RationalAlgebra()
        self.names = [var(fresh_name(name, goal.scope.names), REAL) for name in "pqrd"]
        self.values = [a + b + c, a * b + b * c + c * a, a * b * c, (a - b) * (b - c) * (c - a)]
        self.rotation, self.swap = {a: b, b: c, c: a}, {a: b, b: a}

    def written(self, term: Term) -> Term:
        """A cyclic rational function is written whole, and any other term by its operands."""
        if not term.free:
            return term
        if term.is_scalar and self._is_cyclic(value := self.algebra(term)):
            return self._polynomial(value.numerator) / self._polynomial(value.denominator)
        if not term.args:
            raise GaveUp("the inequality is not cyclic")
        rational = [arg for arg in term.args if term.op in ("add", "mul") and self._is_rational(self.algebra(arg))]
        if 1 < len(rational) < len(term.args):
            others = [arg for arg in term.args if arg not in rational]
            return apply(term.op, *map(self.written, [rebuild(term, rational), *others]))
        return rebuild(term, list(map(self.written, term.args)))

    def _is_rational(self, value: Expr) -> bool:
        return all(self.algebra.atoms[k] in self.letters for k in value.atoms())

    def _is_cyclic(self, value: Expr) -> bool:
        return self._is_rational(value) and not value - self.algebra(permuted(value.term, self.rotation))

    def _polynomial(self, cyclic: Expr) -> Term:
        image = self.algebra(permuted(cyclic.term, self.swap))
        even, odd = (cyclic + image) / 2, (cyclic - image) / 2 / self.algebra(self.values[3])
        return self._symmetric(even) + self.names[3] * self._symmetric(odd) if odd else self._symmetric(even)

    def _symmetric(self, rest: Expr) -> Term:
        """Gauss's algorithm: take off the product of p, q and r that has the leading monomial."""
        places, found = list(map(self.algebra.place, self.letters)), []
        while rest:
            (i, j, k), c = max(([dict(powers).get(x, 0) for x in places], c) for c, powers in rest.monomials())
            p, q, r = self.names[:3]
            found.append(unfold(c * p ** (i - j) * q ** (j - k) * r**k))
            rest -= self.algebra(permuted(found[-1], dict(zip(self.names, self.values))))
        return add(*found)


def by_elementary_polynomials(goal: Goal, context: Context) -> Theorem:
    """Write the conclusion and the hypotheses on all three variables in p, q, r and d, and leave that to z3.

    >>> proves(by_elementary_polynomials, "let a, b, c: positive; given a^2 + b^2 + c^2 + 2*a*b*c = 1;"
    ...        "show a*b + b*c + c*a <= 1/2 + 2*a*b*c")
    True
    """
    letters = variables(goal.conclusion)
    if len(letters) != 3:
        raise GaveUp("there are not three variables", goal)
    context.spend(10)
    basis, proof = _Elementary(goal, letters), Proof(goal, context)
    p, q, r, d = basis.names
    conclusion = basis.written(goal.conclusion)
    hypotheses = [basis.written(h) for h in goal.hypotheses if is_relation(h) and h.free == goal.conclusion.free]
    for op in ("lt", "le"):
        if all(scalar.follows(goal.showing(apply(op, 0, x)), context) for x in letters):
            hypotheses += [apply(op, 0, name) for name in (p, q, r)]
            break
    discriminant = p**2 * q**2 - 4 * q**3 - 4 * p**3 * r + 18 * p * q * r - 27 * r**2
    is_symmetric = all(d.name not in condition.free for condition in (conclusion, *hypotheses))
    hypotheses.append(le(0, discriminant) if is_symmetric else eq(d**2, discriminant))
    general = over_reals(basis.names, list(map(unfold, hypotheses)), unfold(conclusion))
    return by_pattern(proof, general, dict(zip(basis.names, basis.values)), scalar.prove)

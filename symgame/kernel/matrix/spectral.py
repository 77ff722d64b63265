"""What a statement about functions of one symmetric matrix says at an eigenvalue.

Such functions share the matrix's eigenvectors, so a relation between them holds just if it holds at each eigenvalue. A
trace, a rank and the log-determinant of a definite matrix are sums over the eigenvalues.
"""

from __future__ import annotations

from collections.abc import Callable

from symgame.core.duties import domain
from symgame.core.terms import ONE, ZERO, Term, add, apply, conjunction, loewner, mul, subterms

ON_SCALARS: dict[str, Callable[..., Term]] = {
    "I": lambda *_: ONE,
    "zeros": lambda *_: ZERO,
    "scale": lambda *args: args[0] if args[1] is ONE else mul(*args),
    "matmul": mul,
    "mpow": lambda *args: apply("pow", *args),
}
SAME_ON_SCALARS = ("add", "neg", "transpose", "inv", "pinv", "sqrtm")


class NotSpectral(Exception):
    """A term is not made from the base alone."""


def at_eigenvalue(condition: Term, base: Term, x: Term) -> tuple[Term, Term]:
    """The condition at the eigenvalue x of a square base, and what must hold for that to be its meaning.

    The condition is `=`, `<<` or `invertible` on matrices; or it compares 0 with a sum of terms `weight * tr(M)`,
    `weight * rank(M)` and `weight * log(det(M))`, and then follows if the result holds at each eigenvalue.
    """
    needs: list[Term] = []

    def matrix(term: Term) -> Term:
        if term is base:
            return x
        if term.shape != base.shape or not (term.op in ON_SCALARS or term.op in SAME_ON_SCALARS):
            raise NotSpectral
        needs.append(domain(term))
        args = [matrix(a) if a.is_matrix else a for a in term.args]
        return ON_SCALARS[term.op](*args) if term.op in ON_SCALARS else apply(term.op, *args)

    def summand(term: Term) -> Term:
        *weights, total = term.args if term.op == "mul" else (term,)
        if total.op in ("tr", "rank"):
            return mul(*weights, apply(total.op, matrix(total.args[0])))
        if total.op != "log" or total.args[0].op != "det":
            raise NotSpectral
        definite = total.args[0].args[0]
        needs.extend([loewner(0, definite), apply("invertible", definite)])
        return mul(*weights, apply("log", matrix(definite)))

    if base not in subterms(condition):
        raise NotSpectral
    if condition.op in ("eq", "loewner", "invertible") and condition.args[0].is_matrix:
        args = [matrix(a) for a in condition.args]
    elif condition.op in ("eq", "le", "lt") and condition.args[0] is ZERO:
        total = condition.args[1]
        args = [ZERO, add(*map(summand, total.args if total.op == "add" else (total,)))]
    else:
        raise NotSpectral
    return apply(condition.op, *args), conjunction(*needs)

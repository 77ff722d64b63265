"""The classes of convex functions and sets, read off the numbers that make up a model."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from itertools import product

from symgame.core.terms import OO, num
from symgame.core.types import Type
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.functions import ConvexFunction, Ridge
from symgame.evaluation.maps import against_euclid
from symgame.evaluation.models import Envelope, KinkedFunction, KinkedRidge, Polyhedron
from symgame.evaluation.numbers import Numbers, Value

MOST_SIGNS = 4  # dimensions in which every vector of signs is tried


def ridges_have_type(evaluator: Evaluator, function: ConvexFunction, kind: Type) -> bool:
    if not all(type(ridge) is Ridge for ridge in function.ridges):
        return False
    is_box = all(ridge.slope == ridge.knot and ridge.curvatures == (0, 1, 0) for ridge in function.ridges)
    allowed = is_box if kind.structure == "set" else kind.structure in ("", "nonsmooth")
    return allowed and _has_curvatures(evaluator, function, kind)


def kinks_have_type(evaluator: Evaluator, function: KinkedFunction, kind: Type) -> bool:
    n = evaluator.numbers
    if kind.structure != "nonsmooth" or kind.high is not OO:
        return False
    if not all(type(ridge) is KinkedRidge for ridge in function.ridges):
        return False
    nonnegative = [x for ridge in function.ridges for x in (ridge.jump, ridge.share, 1 - ridge.share)]
    return all(n.compare("le", n.constant(0), x) for x in nonnegative) and _has_curvatures(evaluator, function, kind)


def polyhedron_has_type(evaluator: Evaluator, region: Polyhedron, kind: Type) -> bool:
    """It is closed and convex, and it holds its anchor if no slack is negative."""
    if (kind.sort.kind, kind.structure) != ("function", "set"):
        return False
    n, d = evaluator.numbers, evaluator.integer(kind.sort.rows)
    shaped = region.normals.shape == (d, len(region.slacks)) and region.anchor.shape == (d, 1)
    return shaped and all(n.compare("le", n.constant(0), slack) for slack in region.slacks)


def envelope_has_type(evaluator: Evaluator, function: Envelope, kind: Type) -> bool:
    """Its curvatures lie between its modulus and that plus its room.

    With no offsets, no modulus and a room of 1, its gradient is the projection on the convex hull of its slopes.
    """
    n, modulus, room = evaluator.numbers, function.modulus, function.room
    if kind.sort.kind != "function" or kind.order is not num(2) or not function.offsets:
        return False
    if function.slopes.shape != (evaluator.integer(kind.sort.rows), len(function.offsets)):
        return False
    if kind.structure == "set":
        return room == 1 and all(x == 0 for x in (modulus, *function.offsets))
    if room is None:
        fits = kind.structure == "nonsmooth" and kind.high is OO
    else:
        fits = kind.structure in ("", "nonsmooth", "smooth") and n.compare("lt", n.constant(0), room)
        fits = fits and (kind.high is OO or n.compare("le", modulus + room, evaluator.value(kind.high)))
    if not fits:
        return False
    least = [-evaluator.value(kind.high)] if kind.structure == "smooth" else [n.constant(0), evaluator.value(kind.low)]
    return all(n.compare("le", bound, modulus) for bound in least)


def _has_curvatures(evaluator: Evaluator, function: ConvexFunction, kind: Type) -> bool:
    """The basis is orthogonal, so the curvatures are the Hessian's eigenvalues."""
    if kind.sort.kind != "function" or not has_orthogonal_basis(evaluator, function, kind):
        return False
    n, curvatures = evaluator.numbers, [c for ridge in function.ridges for c in ridge.curvatures]
    least, _ = against_euclid(n, evaluator.value(kind.order), len(function.ridges))
    return (
        all(n.compare("le", n.constant(0), c) for c in curvatures)
        and (kind.high is OO or all(n.compare("le", c, least * evaluator.value(kind.high)) for c in curvatures))
        and _is_strongly_convex(evaluator, function, kind)
    )


def has_orthogonal_basis(evaluator: Evaluator, function: ConvexFunction, kind: Type) -> bool:
    """Whether there is one ridge for each dimension, of a width that is not negative, along an orthogonal basis."""
    n, d = evaluator.numbers, evaluator.value(kind.sort.rows)
    return (
        function.basis.shape == (len(function.ridges),) * 2 == (n.index(d),) * 2
        and n.every("eq", function.basis.T @ function.basis, n.identity(d))
        and all(n.compare("le", n.constant(0), ridge.width) for ridge in function.ridges)
    )


def _is_strongly_convex(evaluator: Evaluator, function: ConvexFunction, kind: Type) -> bool:
    """Below order 2, a squared norm is at most d times Euclid's. Where that is too crude, `norm_ratio` is asked."""
    n, modulus = evaluator.numbers, evaluator.value(kind.low)
    order = None if kind.order is OO else evaluator.value(kind.order)
    least = [reduce(n.minimum, ridge.curvatures) for ridge in function.ridges]
    if kind.order.sort.kind == "norm":
        return all(n.compare("le", against_euclid(n, order, len(least))[1] * modulus, c) for c in least)
    crude = len(least) if order is not None and n.compare("lt", order, n.constant(2)) else 1
    if all(n.compare("le", crude * modulus, c) for c in least):
        return True
    if not all(n.compare("lt", n.constant(0), c) for c in least):
        return False
    return n.compare("le", modulus * norm_ratio(n, function.basis, least, order), n.constant(1))


def norm_ratio(n: Numbers, basis: Value, eigenvalues: list[Value], order: Value | None) -> Value:
    """A number K with norm(x, order)^2 <= K*x'Qx, where Q has this orthogonal basis and these positive eigenvalues.

    By Cauchy-Schwarz (s'x)^2 <= s'inv(Q)s * x'Qx. Unit vectors s bound the sup norm, and vectors of signs the 1-norm.
    Any other order, which is at least 1, lies between Euclid's and one of those, by Hölder. None stands for oo.
    """
    d, one = len(eigenvalues), n.constant(1)
    reciprocals = [n.divide(one, c) for c in eigenvalues]
    inverse = basis * n.block([[n.as_matrix(c) for c in reciprocals]]) @ n.transpose(basis)
    entries = {(i, j): n.entry(inverse, i, j) for i in range(d) for j in range(d)}
    for_sup = reduce(n.maximum, (entries[i, i] for i in range(d)))
    if order is None:
        return for_sup
    if d <= MOST_SIGNS:
        signs = product((1, -1), repeat=d)
        for_one = reduce(n.maximum, (sum(s[i] * s[j] * x for (i, j), x in entries.items()) for s in signs))
    else:
        for_one = sum(n.function("abs", x) for x in entries.values())

    def power(ratio: Value, exponent: Value) -> Value:
        """Rounded up, so that it is rational; and 1 for an exponent below 0."""
        exact = n.power(n.divide(ratio, for_euclid), n.maximum(exponent, n.constant(0)))
        return n.function("ceil", 100 * exact) * n.constant(Fraction(1, 100))

    for_euclid, share = reduce(n.maximum, reciprocals), n.divide(2 * one, order)
    return n.minimum(for_one, for_euclid * power(for_one, share - one) * power(for_sup, one - share))

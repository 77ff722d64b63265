"""The named laws. A law is a term `law(parameters)` whose `data` is its key in `LAWS`. Each entry is trusted."""

from __future__ import annotations

from collections.abc import Callable
from math import comb, factorial, prod

from symgame.core.matrix_operators import entry
from symgame.core.printing import ATOM, FORMS
from symgame.core.records import record
from symgame.core.terms import (
    BOOL,
    INT,
    ONE,
    REAL,
    TRUE,
    ZERO,
    Sort,
    Term,
    add,
    apply,
    conjunction,
    disjunction,
    eq,
    le,
    loewner,
    lt,
    operator,
)
from symgame.core.types import SCALAR_TYPES, FiniteLaw, StructuredArray

Outcomes = tuple[tuple[Term, Term], ...]


@record
class Law:
    """What is known of a law. Each function takes the parameters last, and may assume that they are `valid`.

    A finite law has `outcomes`, or else a `span` of whole numbers and the `mass` of each.
    """

    sort: Sort
    valid: Callable[..., Term]
    support: Callable[..., Term]  # a condition on a value that has probability 1
    outcomes: Callable[..., Outcomes] | None = None
    span: Callable[..., tuple[Term, Term]] | None = None
    mass: Callable[..., Term] | None = None
    moment: Callable[..., Term] | None = None  # E(Z^k), for a Python integer k
    generating: Callable[..., Term] | None = None  # E(exp(c*Z))
    converges: Callable[..., Term] = lambda c, *parameters: TRUE  # where that is finite
    tail: Callable[..., Term] | None = None  # Pr(Z > x)
    atomless: Callable[..., Term] | None = None  # where no single value has positive probability

    @property
    def is_finite(self) -> bool:
        return bool(self.outcomes or self.span)


def _exp(x: Term) -> Term:
    return apply("exp", x)


def _pairs(*parameters: Term) -> Outcomes:
    half = len(parameters) // 2
    return tuple(zip(parameters[:half], parameters[half:]))


def _table(*parameters: Term) -> FiniteLaw:
    return FiniteLaw("discrete", REAL, outcomes=_pairs(*parameters))


def _normal_moment(k: int, mean: Term, variance: Term) -> Term:
    """By the binomial theorem, from the central moments (2j - 1)!! variance^j."""
    weights = {j: comb(k, 2 * j) * prod(range(1, 2 * j, 2)) for j in range(k // 2 + 1)}
    return add(*(weight * mean ** (k - 2 * j) * variance**j for j, weight in weights.items()))


def _normal_tail(x: Term, mean: Term, variance: Term) -> Term:
    return (1 - apply("erf", (x - mean) / apply("sqrt", 2 * variance))) / 2


def _poisson_moment(k: int, rate: Term) -> Term:
    """Touchard's polynomial, whose coefficients are Stirling numbers of the second kind."""

    def stirling(j: int) -> int:
        return sum((-1) ** (j - i) * comb(j, i) * i**k for i in range(j + 1)) // factorial(j)

    return add(*(stirling(j) * rate**j for j in range(k + 1) if stirling(j)))


def _uniform_generating(c: Term, a: Term, b: Term) -> Term:
    return apply("ite", eq(c, 0), 1, (_exp(c * b) - _exp(c * a)) / (c * (b - a)))


LAWS: dict[str, Law] = {
    "unknown": Law(REAL, valid=lambda: TRUE, support=lambda x: TRUE),
    "discrete": Law(
        REAL,
        valid=lambda *parameters: _table(*parameters).has_values,
        support=lambda x, *parameters: _table(*parameters).holds(x),
        outcomes=_pairs,
    ),
    "categorical": Law(
        INT,
        valid=lambda p: StructuredArray("simplex", p.sort, structure="simplex").holds(p),
        support=lambda x, p: conjunction(le(1, x), le(x, p.shape[0]), lt(0, entry(p, x))),
        span=lambda p: (ONE, p.shape[0]),
        mass=lambda i, p: entry(p, i),
    ),
    "uniform_whole": Law(
        INT,
        valid=le,
        support=lambda x, first, last: conjunction(le(first, x), le(x, last)),
        span=lambda first, last: (first, last),
        mass=lambda i, first, last: 1 / (last - first + 1),
    ),
    "uniform": Law(
        REAL,
        valid=lt,
        support=lambda x, a, b: conjunction(lt(a, x), lt(x, b)),
        moment=lambda k, a, b: add(*(a**j * b ** (k - j) for j in range(k + 1))) / (k + 1),
        generating=_uniform_generating,
        tail=lambda x, a, b: apply("clip", (b - x) / (b - a), 0, 1),
        atomless=lambda a, b: TRUE,
    ),
    "normal": Law(
        REAL,
        valid=lambda mean, variance: le(0, variance),
        support=lambda x, mean, variance: disjunction(lt(0, variance), eq(x, mean)),
        moment=_normal_moment,
        generating=lambda c, mean, variance: _exp(c * mean + c**2 * variance / 2),
        tail=_normal_tail,
        atomless=lambda mean, variance: lt(0, variance),
    ),
    "normal_vector": Law(
        REAL,
        valid=lambda mean, covariance: loewner(0, covariance),
        support=lambda x, mean, covariance: TRUE,
    ),
    "exponential": Law(
        REAL,
        valid=lambda rate: lt(0, rate),
        support=lambda x, rate: lt(0, x),
        moment=lambda k, rate: factorial(k) / rate**k,
        generating=lambda c, rate: rate / (rate - c),
        converges=lt,
        tail=lambda x, rate: apply("ite", le(0, x), _exp(-rate * x), 1),
        atomless=lambda rate: TRUE,
    ),
    "laplace": Law(
        REAL,
        valid=lambda scale: lt(0, scale),
        support=lambda x, scale: TRUE,
        moment=lambda k, scale: ZERO if k % 2 else factorial(k) * scale**k,
        generating=lambda c, scale: 1 / (1 - c**2 * scale**2),
        converges=lambda c, scale: lt(c**2 * scale**2, 1),
        tail=lambda x, scale: apply("ite", le(0, x), _exp(-x / scale) / 2, 1 - _exp(x / scale) / 2),
        atomless=lambda scale: TRUE,
    ),
    "poisson": Law(
        INT,
        valid=lambda rate: le(0, rate),
        support=lambda x, rate: le(0, x),
        moment=_poisson_moment,
        generating=lambda c, rate: _exp(rate * (_exp(c) - 1)),
    ),
}

operator("law", lambda name, *parameters: BOOL)
FORMS["law"] = lambda term: (_text(term.data, term.args), ATOM)


def _text(name: str, parameters: tuple[Term, ...]) -> str:
    if name == "discrete":
        values, probabilities = zip(*_pairs(*parameters))
        return f"discrete({list(values)}, {list(probabilities)})"
    if name.startswith("uniform"):
        return ("uniform([{}, {}])" if name == "uniform" else "uniform({}..{})").format(*parameters)
    return f"{name.removesuffix('_vector')}({', '.join(map(str, parameters))})"


def law(name: str, *parameters: Term) -> Term:
    return apply("law", *parameters, data=name)


def finite_law(outcomes: Outcomes) -> Term:
    values, probabilities = zip(*outcomes)
    return law("discrete", *values, *probabilities)


UNKNOWN_LAW = law("unknown")
RADEMACHER = finite_law(SCALAR_TYPES["rademacher"].outcomes)

"""Types: the sets of values that declared names range over.

A new kind of type is a subclass of `Type`, in any module. It says which terms it is made of (`parameters`), when
those make sense (`has_values`), and what it says of a value (`holds`).
"""

from __future__ import annotations

from fractions import Fraction

from symgame.core.matrix_operators import order_is_a_norm, over_entries
from symgame.core.normal import linear_form
from symgame.core.records import record
from symgame.core.terms import (
    INT,
    MINUS_OO,
    ONE,
    OO,
    REAL,
    TRUE,
    WHOLE,
    ZERO,
    Sort,
    Term,
    add,
    apply,
    binder,
    conjunction,
    disjunction,
    eq,
    forall,
    fresh_name,
    hidden_name,
    is_integer,
    le,
    loewner,
    lt,
    names_in,
    num,
    var,
)

HALF, TWO = num(Fraction(1, 2)), num(2)


@record
class Type:
    """The values of a sort that lie between `low` and `high`. `name` is what the user typed.

    `sizes` are those of a vector or a matrix, also where it is 1×1 and so has a scalar's sort. The last three fields
    can be read on any type, and set only in the subclass that gives them a meaning.
    """

    name: str
    sort: Sort
    low: Term = MINUS_OO
    high: Term = OO
    open_ends: tuple[bool, bool] = (False, False)
    sizes: tuple[Term, ...] = ()
    structure: str = ""
    outcomes: tuple[tuple[Term, Term], ...] = ()
    order: Term = TWO

    def __post_init__(self) -> None:
        if type(self) is Type and (self.structure or self.outcomes):
            raise TypeError("a plain Type would ignore its structure or outcomes; use a subclass")

    @property
    def is_random(self) -> bool:
        return False

    @property
    def rank(self) -> int:
        """0 for a scalar, 1 for a vector and 2 for a matrix, whatever the sizes are."""
        return len(self.sizes)

    @property
    def parameters(self) -> tuple[Term, ...]:
        return (self.low, self.high, *self.sizes)

    @property
    def has_values(self) -> Term:
        """What the parameters must meet for the type to make sense."""
        return conjunction(*(le(1, size) for size in self.sizes if size.free))

    @property
    def is_positive(self) -> bool:
        """Whether the lower end shows that each value is."""
        return self.low.op == "num" and (self.low.value > 0 or (self.low.value == 0 and self.open_ends[0]))

    def holds(self, x: Term) -> Term:
        """The condition that `x`, which has this sort, has this type."""
        lower = TRUE if self.low is MINUS_OO else (lt if self.open_ends[0] else le)(self.low, x)
        upper = TRUE if self.high is OO else (lt if self.open_ends[1] else le)(x, self.high)
        return conjunction(lower, upper)


@record
class StructuredArray(Type):
    """A vector or a matrix whose `structure` is simplex, stochastic, symmetric, psd, pd or invertible."""

    def holds(self, x: Term) -> Term:
        match self.structure:
            case "simplex":
                return eq(x, 1) if x.is_scalar else conjunction(le(0, x), eq(over_entries("sum", lambda p: p, x), 1))
            case "stochastic":
                i, j = (var(fresh_name(hidden_name(letter), names_in(x)), INT) for letter in "ij")
                row_sum = binder("sum", j, 1, x.shape[1], apply("entry", x, i, j))
                return eq(x, 1) if x.is_scalar else conjunction(le(0, x), forall(i, 1, x.shape[0], eq(row_sum, 1)))
            case "symmetric":
                return eq(x, x.T)
            case "psd":
                return loewner(0, x)
            case "pd":
                return conjunction(loewner(0, x), apply("invertible", x))
            case "invertible":
                return apply("invertible", x)
        raise ValueError(f"there is no structure called {self.structure!r}")


@record
class FiniteLaw(Type):
    """A random scalar. Each of its `outcomes` is a value and its probability; it takes no value of probability 0."""

    @property
    def is_random(self) -> bool:
        return True

    @property
    def parameters(self) -> tuple[Term, ...]:
        return (*super().parameters, *(term for outcome in self.outcomes for term in outcome))

    @property
    def has_values(self) -> Term:
        probabilities = [probability for _, probability in self.outcomes]
        conditions = [le(0, p) for p in probabilities if p.op != "num" or p.value < 0]
        if linear_form(add(*probabilities) - 1):
            conditions.append(eq(add(*probabilities), 1))
        return conjunction(*conditions)

    def holds(self, x: Term) -> Term:
        def is_possible(probability: Term) -> Term:
            return TRUE if probability.op == "num" and probability.value > 0 else lt(0, probability)

        return disjunction(*(conjunction(eq(x, value), is_possible(p)) for value, p in self.outcomes))


@record
class ConvexClass(Type):
    """Differentiable functions that are convex, `low`-strongly convex and `high`-smooth, in the `order`-norm.

    The `structure` may say that one stands for a `set`, or is `nonsmooth`.
    """

    @property
    def parameters(self) -> tuple[Term, ...]:
        return (self.low, self.high, self.order, *self.sizes)

    @property
    def has_values(self) -> Term:
        conditions = [super().has_values]
        if self.high is not OO:
            conditions += [le(0, self.high), le(self.low, self.high)]
        return conjunction(*conditions, order_is_a_norm(self.order))

    def holds(self, x: Term) -> Term:
        """A function's class is no formula. The kernel's rules for convexity read it from the declaration."""
        return TRUE


@record
class FunctionClass(Type):
    """Functions on R^d that need not be convex.

    The `structure` is differentiable, twice_differentiable, smooth or lipschitz. In the last two, `high` is the
    Lipschitz constant, in the `order`-norm, of the gradient or of the function.
    """

    @property
    def parameters(self) -> tuple[Term, ...]:
        return (self.high, self.order, *self.sizes)

    @property
    def has_values(self) -> Term:
        constant = TRUE if self.high is OO else le(0, self.high)
        return conjunction(super().has_values, constant, order_is_a_norm(self.order))

    def holds(self, x: Term) -> Term:
        """As for a convex class, the kernel reads the class from the declaration."""
        return TRUE


@record
class Ball(Type):
    """The vectors whose `order`-norm is at most the `radius`."""

    radius: Term = ONE

    @property
    def parameters(self) -> tuple[Term, ...]:
        return (*self.sizes, self.radius, self.order)

    def holds(self, x: Term) -> Term:
        return le(apply("norm", x, self.order), self.radius)


@record
class InConvexSet(Type):
    """The vectors of a declared convex set."""

    region: Term = ZERO

    @property
    def parameters(self) -> tuple[Term, ...]:
        return (*self.sizes, self.region)

    def holds(self, x: Term) -> Term:
        return apply("member", x, self.region)


@record
class AnySet(Type):
    """A set that is not empty, finite or not.

    Its name is a whole number that stands only in the sort of its elements. At a point that number is the set's
    cardinality. No rule of a proof relates it to the elements, so a proof holds for infinite sets too.
    """


@record
class Element(Type):
    """An element of the declared set that is its only size."""

    @property
    def rank(self) -> int:
        return 0

    @property
    def has_values(self) -> Term:
        return TRUE


@record
class Subset(Type):
    """An entry, 0 or 1, of the sequence that indicates a subset of a range. The last index runs over that range."""


@record
class Map(Type):
    """Any function whose arguments have the types `domains`, and whose values have the type `values`."""

    domains: tuple[Type, ...] = ()
    values: Type = Type("real", REAL)

    @property
    def rank(self) -> int:
        return self.values.rank

    @property
    def parameters(self) -> tuple[Term, ...]:
        return tuple(term for kind in (*self.domains, self.values) for term in kind.parameters)

    @property
    def has_values(self) -> Term:
        return conjunction(*(kind.has_values for kind in (*self.domains, self.values)))

    def accepts(self, *arguments: Term) -> Term:
        """The condition that the arguments are in the function's domain."""
        whole = [is_integer(x) for x, kind in zip(arguments, self.domains) if kind.sort == INT]
        return conjunction(*whole, *(kind.holds(x) for x, kind in zip(arguments, self.domains)))

    def holds(self, x: Term) -> Term:
        taken = names_in(x, *self.parameters)
        arguments = [var(fresh_name(f"{hidden_name('u')}{k}", taken), kind.sort) for k, kind in enumerate(self.domains)]
        condition = self.values.holds(apply("value", x, *arguments))
        for argument, kind in reversed(list(zip(arguments, self.domains))):
            condition = for_every(argument, kind, condition)
        return condition


def bounds_of(kind: Type, x: Term) -> tuple[Term, Term, tuple[bool, bool] | None, Term]:
    """For a binder of x over a type: its two ends, its data, and the condition that the ends leave unsaid."""
    if type(kind) is not Type or not x.is_scalar:
        return MINUS_OO, OO, WHOLE, kind.holds(x)
    if x.sort == INT and kind.low is not MINUS_OO:
        return kind.low, kind.high, None, TRUE
    return kind.low, kind.high, (kind.open_ends[0] or kind.low is MINUS_OO, kind.open_ends[1] or kind.high is OO), TRUE


def for_every(x: Term, kind: Type, body: Term) -> Term:
    """That a condition holds at every x of a type."""
    low, high, data, condition = bounds_of(kind, x)
    if body is TRUE:
        return TRUE
    return binder("all", x, low, high, body if condition is TRUE else apply("implies", condition, body), data)


SCALAR_TYPES = {
    "real": Type("real", REAL),
    "positive": Type("positive", REAL, ZERO, open_ends=(True, False)),
    "nonneg": Type("nonneg", REAL, ZERO),
    "integer": Type("integer", INT),
    "natural": Type("natural", INT, ZERO),
    "posint": Type("posint", INT, ONE),
    "rademacher": FiniteLaw("rademacher", INT, outcomes=((ONE, HALF), (-ONE, HALF))),
}


def type_of_sort(sort: Sort) -> Type:
    """The type of all the values of a sort that a binder's variable can have."""
    if sort.kind == "element":
        return Element(str(sort.rows), sort, sizes=(sort.rows,))
    if sort.kind != "matrix":
        return SCALAR_TYPES["integer" if sort == INT else "real"]
    if sort.cols is ONE:
        return Type(f"vector({sort.rows})", sort, sizes=(sort.rows,))
    return Type(f"matrix({sort.rows}, {sort.cols})", sort, sizes=(sort.rows, sort.cols))

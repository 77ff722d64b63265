"""Terms: inert, immutable and interned, so equal terms are one object and `is` compares them.

Building a term checks shapes and simplifies nothing: `x/x` stays a quotient, and keeps its duty `x != 0`.
Terms hash by address, so iterate over lists and dicts of them, never sets; `Term.order` sorts them reproducibly.

| op | data | args |
|---|---|---|
| `num` | a `Fraction` | |
| `var` | the name | |
| `at` | the sequence's name | the indices |
| `def` | the user's name for it | the meaning, then the arguments of the call |
| `sum prod max_of min_of all` | | index, first, last, body |
| `inf sup integral`, and `all` over reals | whether each end is open | variable, low end, high end, body |
| `E surely Egiven in_law` | the random names that it binds | body |
| `all` over vectors, or over a set | (True, True) | a variable of that sort, `-oo`, `oo`, body |
| `any`, and each of `OPTIMA` | as for `all` | as for `all`; an optimum's body is `where(condition, objective)` |
| `vec` | | index, 1, the number of rows, the entry or the row at the index |
| any key of `OPERATORS` | the grid of a `block` | the operands |

The parts have names, such as `term.body` and `term.denominator`. A name that a term of this kind lacks raises
`AttributeError`, so a pattern such as `case Term(condition=Term(op="le"))` matches only a conditional.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, wraps
from itertools import chain, count
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar
from zlib import crc32

from symgame.core.interning import WeakTable
from symgame.core.records import record
from symgame.errors import ShapeError

FOLDS = frozenset({"sum", "prod", "max_of", "min_of"})
CHANCE = frozenset({"E", "surely", "Egiven", "in_law"})
# `has_min` says that a least value is attained, and `has_inf` that the values are not empty and are bounded below.
OPTIMA = frozenset({"argmin", "argmax", "inf_over", "sup_over", "has_min", "has_inf"})
RANGE_BINDERS = FOLDS | {"all", "inf", "sup", "integral"}
BINDERS = RANGE_BINDERS | OPTIMA | {"any", "vec"}
RELATIONS = frozenset({"eq", "ne", "le", "lt", "ge", "gt", "loewner", "loewner_ge"})

R = TypeVar("R")


class Sort(NamedTuple):
    """What kind of value a term has. A 1×1 matrix is a scalar; a function on R^d has `rows` d.

    A `norm` on R^d has `rows` d too, and an `element` its set. A `map`, which is any unknown function, has the sorts
    of its arguments for `rows`, and that of its values for `cols`.
    """

    kind: str
    rows: Any = None
    cols: Any = None

    def __str__(self) -> str:
        if self.kind == "matrix":
            return f"{self.rows}×{self.cols}"
        if self.kind == "element":
            return f"an element of {self.rows}"
        words = {"bool": "condition", "int": "scalar", "real": "scalar", "map": "function"}
        return f"a {words.get(self.kind, self.kind)}"


BOOL, INT, REAL = Sort("bool"), Sort("int"), Sort("real")


class _Part:
    """The operand at one position of the terms with certain operators."""

    def __init__(self, ops: Collection[str], position: int) -> None:
        self.ops, self.position = ops, position

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, term: Term, owner: type | None = None) -> Term:
        if term is None or term.op not in self.ops:
            raise AttributeError(f"this kind of term has no {self.name}")
        return term.args[self.position]


class Term:
    """A node of a formula. Build one with `num`, `var`, `apply`, `binder` or arithmetic, never directly."""

    __slots__ = (
        "__weakref__",
        "args",
        "data",
        "depth",
        "free",
        "is_matrix",
        "is_scalar",
        "notes",
        "op",
        "order",
        "sort",
    )
    op: str
    args: tuple[Term, ...]
    data: Any
    sort: Sort
    is_scalar: bool
    is_matrix: bool
    free: frozenset[str]
    depth: int
    order: int
    notes: dict[object, Any]
    printer: ClassVar[Callable[[Term], str]]  # set by `printing`, which builds on this module

    index, low, high = _Part(BINDERS, 0), _Part(BINDERS, 1), _Part(BINDERS, 2)
    body = _Part(BINDERS | CHANCE, -1)
    left, right = _Part(RELATIONS, 0), _Part(RELATIONS, 1)
    condition, if_true, if_false = _Part({"ite", "provided"}, 0), _Part({"ite"}, 1), _Part({"ite"}, 2)
    base, exponent = _Part({"pow", "mpow"}, 0), _Part({"pow", "mpow"}, 1)
    numerator, denominator = _Part({"div"}, 0), _Part({"div"}, 1)
    matrix, row, column = _Part({"entry"}, 0), _Part({"entry"}, 1), _Part({"entry"}, 2)

    @property
    def operand(self) -> Term:
        """The only operand, as of `neg`, `not` or `log`."""
        if len(self.args) != 1:
            raise AttributeError("this term does not have exactly one operand")
        return self.args[0]

    @property
    def name(self) -> str:
        """The name of a variable, of the sequence that an entry is in, or of a `def`."""
        if self.op not in ("var", "at", "def"):
            raise AttributeError("this kind of term has no name")
        return self.data

    @property
    def value(self) -> Fraction:
        """The rational that a `num` stands for."""
        if self.op != "num":
            raise AttributeError("only a number has a value")
        return self.data

    @property
    def indices(self) -> tuple[Term, ...]:
        """The indices of an entry of a sequence."""
        if self.op != "at":
            raise AttributeError("only an entry of a sequence has indices")
        return self.args

    @property
    def ends(self) -> tuple[Term, Term]:
        """The ends of a binder's range."""
        return self.low, self.high

    @property
    def is_binder(self) -> bool:
        return self.op in BINDERS

    @property
    def shape(self) -> tuple[Term, Term]:
        return (self.sort.rows, self.sort.cols) if self.is_matrix else (ONE, ONE)

    @property
    def T(self) -> Term:
        return apply("transpose", self) if not self.is_scalar else self

    def __add__(self, other: Operand) -> Term:
        return add(self, other)

    def __radd__(self, other: Operand) -> Term:
        return add(other, self)

    def __sub__(self, other: Operand) -> Term:
        return add(self, -lift(other))

    def __rsub__(self, other: Operand) -> Term:
        return add(other, -self)

    def __neg__(self) -> Term:
        return num(-self.data) if self.op == "num" else apply("neg", self)

    def __mul__(self, other: Operand) -> Term:
        return times(self, lift(other))

    def __rmul__(self, other: Operand) -> Term:
        return times(lift(other), self)

    def __truediv__(self, other: Operand) -> Term:
        return apply("scale", apply("div", 1, other), self) if self.is_matrix else apply("div", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return lift(other) / self

    def __pow__(self, other: Operand) -> Term:
        return apply("mpow" if self.is_matrix else "pow", self, other)

    def __reduce__(self) -> tuple[Any, ...]:
        return node, (self.op, self.args, self.data, self.sort)

    def __repr__(self) -> str:
        return Term.printer(self)


Operand = Term | int | Fraction
_interned: WeakTable[Term] = WeakTable()


def node(op: str, args: tuple[Term, ...], data: Any, sort: Sort) -> Term:
    """The one term with these parts. It checks nothing.

    Its key has the addresses of the operands, since a key that held one would keep alive all that its notes name.
    Only a name has its sort in the key: any other sort follows from the parts.
    """
    if op == "num":
        key = data.as_integer_ratio()
    else:
        key = (op, (data, sort) if op in ("var", "at") else data, *map(id, args))
    return _interned.get(key) or _interned.add(key, _new_term(op, args, data, sort))


def _new_term(op: str, args: tuple[Term, ...], data: Any, sort: Sort) -> Term:
    term = Term()
    term.op, term.args, term.data, term.sort, term.notes = op, args, data, sort, {}
    term.is_scalar, term.is_matrix = sort.kind in ("int", "real"), sort.kind == "matrix"
    term.free = _free_names(op, args, data)
    term.depth = 1 + max([arg.depth for arg in args]) if args else 1
    term.order = hash((_label(op, _number_label(data) if op == "num" else data), *[arg.order for arg in args]))
    return term


def _number_label(value: Fraction) -> int | str:
    """Python gives -1 and -2 one hash, which would leave x[t - 1] and x[t - 2] in no order."""
    return "minus two" if value == -2 else hash(value)


@lru_cache(maxsize=4096)
def _label(op: str, data: object) -> int:
    """A hash that is the same in every process."""
    return crc32(f"{op} {data}".encode())


def _free_names(op: str, args: tuple[Term, ...], data: Any) -> frozenset[str]:
    if op in BINDERS:
        return args[1].free | args[2].free | (args[3].free - {args[0].data})
    names: frozenset[str] = args[0].free if args else frozenset()
    for arg in args:
        if not arg.free <= names:  # most terms share the set of an operand
            names = names | arg.free
    if op in ("var", "at"):
        return names | {data}
    if op == "Egiven":
        return names.union(data)  # it is random, though it binds them
    return names.difference(data) if op in CHANCE else names


_UNKNOWN = object()


def per_term(function: Callable[[Term], R]) -> Callable[[Term], R]:
    """Remember a function's result on the term itself, for as long as the term lives."""

    @wraps(function)
    def remembered(term: Term) -> R:
        result = term.notes.get(function, _UNKNOWN)
        if result is _UNKNOWN:
            result = term.notes[function] = function(term)
        return result

    return remembered


Monotonicity = Literal["", "increasing", "nondecreasing", "decreasing", "nonincreasing"]
Curvature = Literal["", "convex", "concave"]
POSITIVE, NONNEGATIVE, ANY_SIGN = frozenset({1}), frozenset({0, 1}), frozenset({-1, 0, 1})


@record
class Operator:
    """All that the generic code knows about an operator.

    `sort` checks the operands. `value` computes on a number system. `domain` is the condition under which the
    result is defined, given that the operands are. A derived operator has `means` instead: its definition.

    The fields from `derivative` to `cases` are trusted facts about scalars, and hold only where the result is defined.
    """

    name: str
    sort: Callable[..., Sort]
    value: Callable[..., Any] | None = None
    domain: Callable[..., Term] | None = None
    means: Callable[..., Term | None] | None = None
    usage: str = ""  # how a call is typed; empty where users cannot call the operator by name
    on_matrices: bool = False  # `value` takes scalar operands as 1×1 matrices
    derivative: Callable[[Term], Term] | None = None  # of a function of one operand, at that operand
    smooth: Callable[[Term], Term] | None = None  # an open set on which `derivative` is right; else `domain` is one
    jumps: bool = False  # it has a `derivative`, but is not continuous on its domain
    sign: frozenset[int] = ANY_SIGN  # the signs that the result can have
    monotone: Monotonicity = ""  # in each operand, on the whole domain; `increasing` and `decreasing` are strict
    curvature: Curvature = ""  # jointly in the operands, on the whole domain, which is then convex
    cases: Callable[..., Term] | None = None  # the same value as a conditional, for an operator with kinks
    transcendental: bool = False  # polynomial arithmetic with roots and cases cannot describe it
    latex: str = ""  # the head of a call, such as `\log`, or a form in which #0, #1, ... stand for the operands
    sympy: str = ""  # the name of the SymPy function that has the same value on scalars

    @property
    def rises(self) -> bool:
        return self.monotone in ("increasing", "nondecreasing")

    @property
    def falls(self) -> bool:
        return self.monotone in ("decreasing", "nonincreasing")


OPERATORS: dict[str, Operator] = {}


def operator(name: str, sort: Callable[..., Sort], value: Callable[..., Any] | None = None, **facts: Any) -> None:
    OPERATORS[name] = Operator(name, sort, value, **facts)


def operators_with(fact: Callable[[Operator], object]) -> frozenset[str]:
    """The names of the operators that have a property, as in `operators_with(lambda op: op.rises)`."""
    return frozenset(name for name, entry in OPERATORS.items() if fact(entry))


def num(value: int | Fraction) -> Term:
    if type(value) in (int, Fraction) and (known := _interned.get(value.as_integer_ratio())):
        return known
    value = Fraction(value)
    return node("num", (), value, INT if value.denominator == 1 else REAL)


ZERO, ONE = num(0), num(1)
TRUE, FALSE = node("and", (), None, BOOL), node("or", (), None, BOOL)
PI, OO = node("pi", (), None, REAL), node("oo", (), None, REAL)
MINUS_OO = node("neg", (OO,), None, REAL)


def lift(value: Operand) -> Term:
    return value if isinstance(value, Term) else num(value)


def var(name: str, sort: Sort = REAL) -> Term:
    return node("var", (), name, sort)


def at(name: str, sort: Sort, *indices: Operand) -> Term:
    """An entry of a declared or defined sequence."""
    return node("at", tuple(map(lift, indices)), name, sort)


def named(name: str, meaning: Term, *arguments: Term) -> Term:
    """A use of a `def`: it prints as the name, and `unfold` replaces it with the meaning."""
    return node("def", (meaning, *arguments), name, meaning.sort)


def matrix_sort(rows: Term, cols: Term = ONE) -> Sort:
    return REAL if rows is ONE and cols is ONE else Sort("matrix", rows, cols)


def apply(op: str, *operands: Operand, data: Any = None) -> Term:
    check = OPERATORS[op].sort
    if known := _interned.get((op, data, *map(id, operands))):  # its shapes were checked when it was made
        return known
    args = tuple(map(lift, operands))
    return node(op, args, data, check(*args) if data is None else check(data, *args))


def add(*terms: Operand) -> Term:
    """A flat sum; 0 if there is nothing to add."""
    parts = [part for term in map(lift, terms) for part in (term.args if term.op == "add" else (term,))]
    return apply("add", *parts) if len(parts) > 1 else (parts or [ZERO])[0]


def mul(*terms: Operand) -> Term:
    """A flat product of scalars; 1 if there is nothing to multiply."""
    parts = [part for term in map(lift, terms) for part in (term.args if term.op == "mul" else (term,))]
    return apply("mul", *parts) if len(parts) > 1 else (parts or [ONE])[0]


def times(a: Term, b: Term) -> Term:
    """The product that the shapes call for: `mul`, `scale` (the scalar first) or `matmul`."""
    if a.is_matrix:
        return apply("matmul", a, b) if b.is_matrix else apply("scale", b, a)
    return apply("scale", a, b) if b.is_matrix else mul(a, b)


def zero_like(term: Term) -> Term:
    """The 0 of a term's shape."""
    return apply("zeros", *term.shape) if term.is_matrix else ZERO


def transposed(term: Term) -> Term:
    """The transpose, with no double one."""
    return term.operand if term.op == "transpose" else term.T


def square(term: Term) -> Term:
    """The square of a scalar, or of a vector's length."""
    return term**2 if term.is_scalar else apply("norm", term, 2) ** 2


def rational_power(base: Term, exponent: Fraction) -> Term:
    """`base^exponent`, written as `base` or `sqrt(base)` where it is that."""
    return base if exponent == 1 else apply("sqrt", base) if 2 * exponent == 1 else base**exponent


def _relation(op: str) -> Callable[[Operand, Operand], Term]:
    def relate(a: Operand, b: Operand) -> Term:
        return compare(op, lift(a), lift(b))

    return relate


def compare(op: str, a: Term, b: Term) -> Term:
    """A relation between two sides, where 0 also stands for a zero matrix."""
    if op in ("eq", "ne") and "element" in (a.sort.kind, b.sort.kind):
        return apply("same", a, b) if op == "eq" else negation(apply("same", a, b))
    if a is ZERO and b.is_matrix:
        a = apply("zeros", *b.shape)
    if b is ZERO and a.is_matrix:
        b = apply("zeros", *a.shape)
    return apply(op, a, b)


eq, le, lt, loewner = map(_relation, ("eq", "le", "lt", "loewner"))


def ne(a: Operand, b: Operand) -> Term:
    return negation(eq(a, b))


def negation(condition: Term) -> Term:
    if condition is TRUE or condition is FALSE:
        return FALSE if condition is TRUE else TRUE
    return condition.args[0] if condition.op == "not" else apply("not", condition)


def _connect(op: str, conditions: tuple[Term, ...]) -> Term:
    parts = list(dict.fromkeys(part for c in conditions for part in (c.args if c.op == op else (c,))))
    return parts[0] if len(parts) == 1 else apply(op, *parts)


def conjunction(*conditions: Term) -> Term:
    return _connect("and", conditions)


def disjunction(*conditions: Term) -> Term:
    return _connect("or", conditions)


def implication(premise: Term, conclusion: Term) -> Term:
    """`not premise or conclusion`, which is how every implication stands in a goal."""
    return TRUE if conclusion is TRUE else disjunction(negation(premise), conclusion)


def conjuncts(condition: Term) -> tuple[Term, ...]:
    return tuple(chain.from_iterable(map(conjuncts, condition.args))) if condition.op == "and" else (condition,)


def is_integer(term: Term) -> Term:
    return TRUE if term.sort == INT else eq(apply("floor", term), term)


def binder(op: str, index: Term, low: Operand, high: Operand, body: Term, data: Any = None) -> Term:
    """A sum, product, extremum or `all` over `index` from `low` to `high`."""
    low, high = lift(low), lift(high)
    if not (low.is_scalar and high.is_scalar):
        raise ShapeError("the ends of a range must be scalars")
    if not index.is_scalar and (op not in OPTIMA | {"all", "any"} or (low, high) != (MINUS_OO, OO) or not data):
        raise ShapeError(f"{op} cannot bind {index}, which is {index.sort}, in this way")
    sort = _binder_sort(op, index, low, high, body)
    if index.data in _sizes_in(body):
        raise ShapeError(f"a size cannot depend on an index, but one in {body} is {index}")
    return node(op, (index, low, high, body), data, sort)


def _binder_sort(op: str, index: Term, low: Term, high: Term, body: Term) -> Sort:
    if op in ("all", "any"):
        if body.sort != BOOL:
            raise ShapeError(f"expected a condition, but {body} is {body.sort}")
        return BOOL
    if op in OPTIMA:
        if body.op != "where":
            raise ShapeError(f"{op} takes a condition and an objective")
        return index.sort if op.startswith("arg") else BOOL if op.startswith("has") else REAL
    if op == "vec":
        is_row = body.is_scalar or (body.is_matrix and body.shape[0] is ONE)
        if not is_row or low is not ONE or high.sort != INT:
            raise ShapeError(f"vec takes a scalar for each index in 1..d, but {body} is {body.sort}")
        return matrix_sort(high, body.shape[1])
    if not (body.is_scalar or (body.is_matrix and op == "sum")):
        raise ShapeError(f"{op.removesuffix('_of')} takes a scalar, but {body} is {body.sort}")
    return REAL if op in ("inf", "sup", "integral") or (high is OO and body.is_scalar) else body.sort


WHOLE = (True, True)
"""The data of a binder that runs over all values of its variable's sort."""


def everywhere(variable: Term, body: Term) -> Term:
    """That a condition holds at every value of a variable's sort."""
    return TRUE if body is TRUE else binder("all", variable, MINUS_OO, OO, body, WHOLE)


def over_range_of(term: Term, op: str, body: Term) -> Term:
    """Another binder with the same variable and range."""
    return binder(op, term.index, *term.ends, body, term.data)


def is_over_domain(term: Term) -> bool:
    """Whether a binder runs over anything but a finite range of whole numbers."""
    return term.data is not None or term.high is OO


def forall(index: Term, low: Operand, high: Operand, body: Term) -> Term:
    return TRUE if body is TRUE else binder("all", index, low, high, body)


def for_indices(indices: Iterable[Term], ranges: Iterable[tuple[Term, Term]], body: Term) -> Term:
    """That a condition holds at all values of some indices, each in its range. The first is outermost."""
    for index, ends in reversed(list(zip(indices, ranges))):
        body = forall(index, *ends, body)
    return body


def chance(op: str, names: Collection[str], body: Term) -> Term:
    """`E` (the mean) or `surely` (true at every outcome) over the random `names`."""
    if op == "E" and not (body.is_scalar or body.is_matrix):
        raise ShapeError(f"E takes a scalar or a matrix, but {body} is {body.sort}; for a probability, write Pr(...)")
    return node(op, (body,), tuple(names), REAL if body.is_scalar else body.sort)


def range_of(term: Term, index: Term | None = None) -> Term:
    """The condition that a binder's variable, or `index` in its place, is in the binder's range."""
    bound, low, high, _ = term.args
    index = index or bound
    low_open, high_open = term.data or (False, False)
    lower = TRUE if low is MINUS_OO else (lt if low_open else le)(low, index)
    upper = TRUE if high is OO else (lt if high_open else le)(index, high)
    return conjunction(lower, upper)


def body_at(term: Term, index: Operand) -> Term:
    """A binder's body, with `index` for its variable."""
    return substitute(term.args[3], {term.args[0]: lift(index)})


def rebuild(term: Term, args: tuple[Term, ...] | list[Term]) -> Term:
    """The same kind of node over other operands, with its shape checked again."""
    if tuple(args) == term.args:
        return term
    if term.op != "at" and (known := _interned.get((term.op, term.data, *map(id, args)))):
        return known
    if term.op in BINDERS:
        return binder(term.op, args[0], args[1], args[2], args[3], term.data)
    if term.op in CHANCE:
        return chance(term.op, term.data, args[0])
    if term.op == "at":
        return at(term.data, term.sort, *args)
    if term.op == "def":
        return named(term.data, *args)
    return apply(term.op, *args, data=term.data)


def hidden_name(hint: str) -> str:
    """A name that nobody can declare, for a binder that the user did not write. It prints as the hint."""
    return f"{hint}#"


def spelling(name: str) -> str:
    """A name that a user could type, for a variable that may have a hidden one."""
    return name.partition("#")[0] or "t"


def fresh_name(hint: str, taken: Collection[str]) -> str:
    return next(name for k in count() if (name := f"{hint}_{k}" if k else hint) not in taken)


def fresh_indices(count: int, taken: Collection[str], letters: str = "tijk") -> tuple[Term, ...]:
    """So many whole-number variables, each spelled like no other and like none of these names."""
    names: list[str] = []
    for k in range(count):
        names.append(fresh_name(letters[k % len(letters)], {*taken, *names}))
    return tuple(var(name, INT) for name in names)


@per_term
def _sizes_in(term: Term) -> frozenset[str]:
    return _sizes_of(term.sort).union(*map(_sizes_in, term.args))


def _sizes_of(sort: object) -> frozenset[str]:
    if isinstance(sort, tuple):
        return frozenset().union(*map(_sizes_of, sort))
    return sort.free if isinstance(sort, Term) else frozenset()


@per_term
def _drawn_in(term: Term) -> frozenset[str]:
    return frozenset(term.data if term.op in CHANCE else ()).union(*map(_drawn_in, term.args))


def names_in(*terms: Term) -> frozenset[str]:
    """The free names, with those that terms do not show: the sizes of their matrices, and what their means bind."""
    return frozenset().union(*map(_names_in, terms))


@per_term
def _names_in(term: Term) -> frozenset[str]:
    return term.free | _sizes_in(term) | _drawn_in(term)


Use = tuple[str, Sort | None, int]
"""A name with its sort and its number of indices; or, with no sort, a name that a mean draws."""


@per_term
def uses(term: Term) -> frozenset[Use]:
    """How a term uses its free names. Unless it ends a range or is a norm's order, `oo` counts as an unknown one."""
    if term.op in BINDERS:
        index, low, high, body = term.args
        inner = {use if use[0] != index.data or not use[1] else ("", None, 0) for use in uses(body) - uses(index)}
        return frozenset(inner).union(() if low is MINUS_OO else uses(low), () if high is OO else uses(high))
    own: list[Use] = [(name, None, 0) for name in term.data] if term.op in CHANCE else []
    if term.op in ("var", "at", "oo"):
        own = [(term.data or "", term.sort, len(term.args))]
    return frozenset(own).union(
        *(uses(arg) for arg in term.args if not (arg is OO and term.op in ("norm", "dual_norm")))
    )


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free occurrences of whole subterms, all at once and with no capture.

    It cannot reach inside a defined sequence, which may depend on declared names: see `Scope.depends`.
    """
    done = dict(values)
    free = [key.free for key in values]
    names, closed_keys = frozenset().union(*free), not all(free)

    def visit(term: Term) -> Term:
        if term in done:
            return done[term]
        if not closed_keys and names.isdisjoint(term.free):
            return term
        if term.op in BINDERS:
            index, low, high, body = term.args
            inner = {key: value for key, value in values.items() if index.data not in key.free}
            incoming = names_in(*inner.values())
            if index.data in incoming:
                renamed = var(fresh_name(index.data, incoming | names_in(body) | names), index.sort)
                index, body = renamed, substitute(body, {index: renamed})
            result = rebuild(term, (index, visit(low), visit(high), substitute(body, inner)))
        elif term.op in CHANCE:
            inner = {key: value for key, value in values.items() if key.free.isdisjoint(term.data)}
            if any(key.free <= term.free and not value.free.isdisjoint(term.data) for key, value in inner.items()):
                raise ShapeError("a random value cannot be substituted into an expectation")
            result = rebuild(term, (substitute(term.args[0], inner),))
        else:
            result = rebuild(term, [visit(arg) for arg in term.args])
        done[term] = result
        return result

    return visit(term)


def subterms(*terms: Term, under_binders: bool = True) -> Iterator[Term]:
    """Each distinct subterm once, operands first."""
    parts_of = _all_parts if under_binders else _outer_parts
    if len(terms) == 1:
        return iter(parts_of(terms[0]))
    return iter(dict.fromkeys(chain.from_iterable(map(parts_of, terms))))


@per_term
def _all_parts(term: Term) -> tuple[Term, ...]:
    return tuple(_post_order(term, {}, frozenset()))


@per_term
def _outer_parts(term: Term) -> tuple[Term, ...]:
    return tuple(_post_order(term, {}, BINDERS | CHANCE))


def _post_order(term: Term, seen: dict[Term, None], closed: frozenset[str]) -> dict[Term, None]:
    """Add the parts of a term to those seen, but none from inside the `closed` operators."""
    if term.op not in closed:
        for arg in term.args:
            if arg not in seen:
                _post_order(arg, seen, closed)
    seen[term] = None
    return seen

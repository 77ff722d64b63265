"""SymPy objects as the notation's syntax trees. Only the classes that are listed here are read; the rest is refused.

Some agree with their counterpart only under a proviso, such as that a range is not reversed. Those are collected, and
whoever uses the tree must establish them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import sympy as sp
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.logic.boolalg import BooleanAtom, BooleanFalse, BooleanTrue
from sympy.matrices.expressions.matexpr import MatrixElement

from symgame.api import laws
from symgame.api.contractions import as_product
from symgame.api.counterparts import CONSTANTS, JOINS, MATRIX_CALLS, SIGNS, SPELLED, arity, refusal
from symgame.api.inputs import MAX_NODES, TOO_LARGE, Expression, Range, decimal, expression
from symgame.api.nodes import call, filled, finished, names_in
from symgame.api.objects import Entries, Named, Operation, called
from symgame.api.sets import Set, Subset
from symgame.api.to_sympy import may_reverse, never_negative, sympy_function
from symgame.api.types import FACTS, assumed
from symgame.core import printing
from symgame.core.terms import MINUS_OO, OO, OPERATORS, RANGE_BINDERS, ZERO, Term, fresh_name, num
from symgame.errors import InputError
from symgame.limits import MAX_DEPTH
from symgame.notation.syntax import Link, Node, call_by_name, parse_expression

Parts = Sequence[sp.Basic]
NAMES = (sp.Symbol, sp.MatrixSymbol, sp.IndexedBase, sp.Idx, Named, UndefinedFunction)
LONGEST_POLYNOMIAL = 30  # binomial(x, k) is written out for a number k up to this
DECIDED = (
    "this condition is already {}: Python or SymPy decided it before symgame saw it. `==` and `!=` compare "
    "structure, so write sg.eq(a, b) or sg.ne(a, b). SymPy turns x/x into 1, and x > 0 into True for a positive x: "
    "leave such a condition out, or write it with sg.le, sg.lt, or as text"
)


@dataclass(frozen=True)
class Proviso:
    """A condition under which SymPy means what we do, and what to tell the user if it may fail."""

    condition: Node
    trouble: str


class Trees:
    """Converts expressions, and keeps the symbols and the provisos that it meets."""

    def __init__(self) -> None:
        self.names: dict[sp.Basic, str] = {}
        self.free: dict[str, sp.Basic] = {}
        self.arities: dict[str, int] = {}
        self.arguments: dict[str, tuple[sp.Basic, ...]] = {}  # of the first call of each unknown function
        self.laws: dict[str, Node] = {}  # of the variables from sympy.stats
        self.sizes: set[sp.Basic] = set()
        self.provisos: list[Proviso] = []
        self.around: list[Range] = []
        self._loops: list[tuple[str, Node]] = []  # each bound name with its range, the outermost first
        self._nodes = self._depth = 0

    def tree(self, value: Expression | Term) -> Node:
        """The tree of a SymPy object, a number, or text in the notation."""
        if isinstance(value, str):
            return parse_expression(" ".join(value.split()))
        if isinstance(value, bool):
            raise InputError(DECIDED.format(value))
        self._nodes = 0
        return finished(value) if isinstance(value, Term) else self._tree(expression(value))

    def condition(self, value: Expression) -> Node:
        if isinstance(value, BooleanAtom):
            raise InputError(DECIDED.format(value))
        return self.tree(value)

    def name(self, symbol: sp.Basic) -> str:
        """A name that could be typed. Only a `Dummy` may print as another symbol does."""
        if symbol not in self.names:
            for other in self.names:
                if other.name == symbol.name and not any(isinstance(s, sp.Dummy) for s in (symbol, other)):
                    raise InputError(
                        f"two different symbols are called {symbol.name}: {sp.srepr(other)} and {sp.srepr(symbol)}; "
                        "create it once, and use that object everywhere"
                    )
            plain = re.sub(r"\W", "", symbol.name.replace("^*", "_star").replace("'", "_prime"))
            self.names[symbol] = fresh_name(plain if plain.isidentifier() else f"x{plain}", self.names.values())
        return self.names[symbol]

    def mention(self, symbol: sp.Basic) -> Node:
        name = self.name(symbol)
        if all(symbol != index for index, _, _ in self.around):
            self.free[name] = symbol
            if isinstance(symbol, sp.MatrixSymbol | Named):
                self.sizes.update(symbol.shape)
        return Node("name", value=name)

    @contextmanager
    def inside(self, index: sp.Basic, low: sp.Basic, high: sp.Basic) -> Iterator[None]:
        self.around.append((index, low, high))
        try:
            yield
        finally:
            self.around.pop()

    def over(self, spans: Sequence[Range], body: Callable[[], Node], ends: tuple[bool, ...] = ()) -> Node:
        """A body under `for` clauses, the outermost first. `ends` says which ends of a real interval are open."""
        if not spans:
            return body()
        index, low, high = spans[0]
        self._check_variable(index, low, high, ends)
        domain = Node("interval" if ends else "range", (self.end(low), self.end(high)), ends or None)
        with self.inside(index, low, high):
            self._loops.append((self.name(index), domain))
            inner = self.over(spans[1:], body)
            self._loops.pop()
        return Node("for", (inner, domain), self.name(index), text=f"for {index} in {low}..{high}")

    def _check_variable(self, index: sp.Basic, low: sp.Basic, high: sp.Basic, ends: tuple[bool, ...]) -> None:
        """SymPy simplifies a body by its variable's assumptions, whatever the range."""
        facts = assumed(index)
        if ends and "integer" in facts:
            raise InputError(f"{index} ranges over real numbers here, but is an integer; see sg.minimum and sg.Sum")
        for fact in facts:
            condition = _range_condition(fact, low, high, ends)
            if condition is not sp.true:
                assumption = FACTS[fact].replace("x", str(index))
                trouble = f"{index} runs from {low} to {high}, but SymPy may have simplified as if {assumption}"
                self._provided(condition, f"{trouble}; make the index without that assumption")

    def _provided(self, condition: sp.Basic | Node, trouble: str) -> None:
        """Note a condition that has to hold for each value of the bound names round it."""
        if condition is sp.false:
            raise InputError(trouble)
        node = condition if isinstance(condition, Node) else self._tree(condition)
        for name, domain in reversed(self._loops):
            if name in names_in(node) or (domain.kind == "range" and all(end.value is not OO for end in domain.parts)):
                node = Node("for", (node, domain), name)
        self.provisos.append(Proviso(node, trouble))

    def _in_order(self, low: sp.Expr, high: sp.Expr, trouble: str) -> None:
        if (high - low).is_extended_negative:
            raise InputError(trouble)
        self._provided(filled("x <= y", *self._trees((low, high))), trouble)

    def _tree(self, e: sp.Basic) -> Node:
        self._nodes += 1
        if self._depth > MAX_DEPTH or self._nodes > MAX_NODES:
            raise InputError(TOO_LARGE)
        self._depth += 1
        try:
            return self._convert(e)
        finally:
            self._depth -= 1

    def _trees(self, parts: Iterable[sp.Basic]) -> tuple[Node, ...]:
        return tuple([self._tree(part) for part in parts])

    def _convert(self, e: sp.Basic) -> Node:
        """By the exact class, since a subclass may mean something else."""
        kind = type(e)
        if kind in READERS:
            return READERS[kind](self, e)
        if isinstance(e, Operation):
            return self._operation(e.op, e.operands)
        if isinstance(e, Named):
            return self.mention(e)
        if laws.is_from_stats(e):
            return self._from_stats(e)
        if isinstance(e, AppliedUndef):
            return self._unknown_function(e)
        if kind in SIGNS:
            return Node("chain", self._trees(e.args), (Link(SIGNS[kind]),))
        if kind in JOINS:
            return self._connective(JOINS[kind], e.args)
        if kind in SPELLED and len(e.args) == arity(SPELLED[kind]):
            return filled(SPELLED[kind], *self._trees(e.args))
        if e.is_Atom and e in CONSTANTS:
            return filled(CONSTANTS[e])
        op = MATRIX_CALLS.get(kind) or next((op for op in OPERATORS if sympy_function(op) is kind), None)
        if op is None or (kind is sp.LambertW and len(e.args) > 1):
            raise InputError(refusal(e))
        return call(op, *self._trees(e.args))

    def _from_stats(self, e: sp.Basic) -> Node:
        """A random symbol, or an unevaluated expectation, probability, variance or covariance."""
        kind = type(e).__name__
        if kind == "RandomSymbol":
            self.laws[self.name(e)] = laws.law_of(e, self._tree)
            return self.mention(e)
        if kind not in laws.WORDS:
            raise InputError(refusal(e))
        count = 2 if kind == "Covariance" else 1
        return self._of_chance(laws.WORDS[kind], (), e.args[:count], e.args[count:])

    def _of_chance(self, word: str, times: Parts, values: Parts, given: Parts) -> Node:
        head, nodes = Node("operator", value=word), self._trees(values)
        if given:
            nodes = (Node("conditioned", (nodes[0], *self._trees(given))), *nodes[1:])
        return Node("call", (Node("index", (head, *self._trees(times))) if times else head, *nodes))

    def _unknown_function(self, e: AppliedUndef) -> Node:
        if set(e.func._kwargs) - {"real"}:
            raise InputError(f"SymPy may simplify by the assumptions on {e.func}; give its type in let= instead")
        self.arguments.setdefault(self.name(e.func), e.args)
        return Node("call", (self.mention(e.func), *self._trees(e.args)))

    def _number(self, e: sp.Number) -> Node:
        return Node("number", value=Fraction(int(e.p), int(e.q)) if e.is_Rational else decimal(e))

    def _log(self, e: sp.log) -> Node:
        return filled("log(x)/log(y)" if len(e.args) == 2 else "log(x)", *self._trees(e.args))

    def _harmonic(self, e: sp.harmonic) -> Node:
        self._whole(e, e.args[0])
        if len(e.args) == 1:
            return call("harmonic", self._tree(e.args[0]))
        k = sp.Dummy("k", integer=True, positive=True)
        return self._fold("sum", k ** -e.args[1], [(k, sp.Integer(1), e.args[0])])

    def _factorial(self, e: sp.factorial | sp.gamma) -> Node:
        if type(e) is sp.gamma and not e.args[0].is_integer:
            return call("Gamma", self._tree(e.args[0]))
        n = e.args[0] - 1 if type(e) is sp.gamma else e.args[0]
        self._whole(e, n)
        return call("factorial", self._tree(n))

    def _binomial(self, e: sp.binomial) -> Node:
        n, k = e.args
        is_natural = n.is_integer and never_negative(n, self.around)
        if not is_natural and k.is_Integer and 0 < k <= LONGEST_POLYNOMIAL:
            return self._product([*(n - j for j in range(k)), 1 / sp.factorial(k)])
        self._whole(e, n)
        self._whole(e, k)
        if not never_negative(n, self.around):
            self._in_order(sp.S.Zero, n, f"{e} has no value here if {n} is negative, unlike in SymPy; rule that out")
        return call("binomial", *self._trees(e.args))

    def _whole(self, e: sp.Expr, operand: sp.Expr) -> None:
        if not operand.is_integer:
            trouble = f"{e} has a value here only if {operand} is whole, unlike in SymPy; declare it integer=True"
            self._provided(filled(FACTS["integer"], self._tree(operand)), trouble)

    def _sized(self, e: sp.Identity | sp.ZeroMatrix) -> Node:
        self.sizes.update(e.args)
        return call("I" if type(e) is sp.Identity else "zeros", *self._trees(e.args))

    def _element(self, e: MatrixElement) -> Node:
        if e.parent.shape == (1, 1) and e.i == e.j == 0:
            return self._tree(e.parent)
        i, j = (k + size if k.is_Integer and k < 0 else k for k, size in zip((e.i, e.j), e.parent.shape))
        return Node("index", self._trees((e.parent, i + 1, j + 1)))

    def _contains(self, e: sp.Contains) -> Node:
        if type(e.args[1]) is not sp.Interval:
            raise InputError(refusal(e))
        return self._tree(e.args[1].as_relational(e.args[0]))

    def _series(self, e: sp.Sum | sp.Product) -> Node:
        if any(len(limit) != 3 for limit in e.limits):
            raise InputError(f"{e} needs a range: (t, first, last)")
        if type(e) is sp.Sum and (product := as_product(e)) is not None:
            return self._tree(product)
        return self._fold("sum" if type(e) is sp.Sum else "prod", e.function, [*map(tuple, e.limits[::-1])])

    def _definite_integral(self, e: sp.Integral) -> Node:
        if any(len(limit) != 3 for limit in e.limits):
            raise InputError(refusal(e))
        return self._integral(e.function, e.limits)

    def _derivative(self, e: sp.Derivative) -> Node:
        if not all(x.is_Symbol and k.is_Integer for x, k in e.variable_count):
            raise InputError(refusal(e))
        return reduce(lambda body, x: call("diff", body, self.mention(x)), e.variables, self._tree(e.expr))

    def _explicit(self, e: sp.MatrixExpr) -> Node:
        if 0 in e.shape or (type(e) is sp.OneMatrix and not all(size.is_Integer for size in e.shape)):
            raise InputError(refusal(e))
        rows = (e.blocks if isinstance(e, sp.BlockMatrix) else e.as_explicit()).tolist()
        return Node("list", tuple(Node("list", self._trees(row)) for row in rows))

    def _sum(self, parts: Sequence[sp.Basic]) -> Node:
        nodes = sorted(self._trees(parts), key=lambda node: (node.kind == "negative", node.kind == "number"))
        if nodes[0].kind == "number" and nodes[0].value < 0:
            nodes = nodes[1:] + nodes[:1]
        signs = tuple("-" if node.kind == "negative" else "+" for node in nodes)
        return Node("sum", tuple(node.parts[0] if node.kind == "negative" else node for node in nodes), signs)

    def _product(self, factors: Sequence[sp.Basic]) -> Node:
        """A fraction, with the factors in their order: matrices do not commute."""
        top, bottom, negative = [], [], False
        for factor in factors:
            if factor.is_Rational:
                negative ^= factor.p < 0
                top += _unless_one(abs(factor.p))
                bottom += _unless_one(factor.q)
            elif type(factor) is sp.Pow and factor.exp.is_Rational and factor.exp < 0:
                bottom.append(self._raised(factor.base, -factor.exp))
            else:
                top.append(self._tree(factor))
        above = Node("product", tuple(top or [finished(num(1))]), ("*",) * len(top))
        below = Node("product", tuple(bottom), ("*",) * len(bottom))
        whole = Node("product", (above, below), ("*", "/")) if bottom else above
        return Node("negative", (whole,)) if negative else whole

    def _power(self, e: sp.Basic) -> Node:
        if type(e) is sp.Pow and e.exp.is_Rational and e.exp < 0:
            return self._product([e])
        return self._raised(e.base, e.exp)

    def _raised(self, base: sp.Basic, exponent: sp.Basic) -> Node:
        node = self._tree(base)
        if base.is_Matrix and exponent.is_Float:
            exponent = sp.Rational(decimal(exponent))
        if exponent == sp.S.Half or (base.is_Matrix and exponent.is_Rational and exponent.q == 2):
            node, exponent = call("sqrt", node), 2 * exponent
        return node if exponent == 1 else Node("power", (node, self._tree(exponent)))

    def _connective(self, op: str, parts: Sequence[sp.Basic]) -> Node:
        if op in ("and", "or"):  # SymPy has forgotten the order, so the plainer conditions guard the others
            parts = sorted(parts, key=_duties)
        nodes = self._trees(parts)
        if op == "iff" and len(nodes) > 2:
            return Node("and", tuple(Node("iff", pair) for pair in zip(nodes, nodes[1:])))
        return Node(op, nodes)

    def _cases(self, cases: Sequence[sp.Basic]) -> Node:
        """Where no case applies, SymPy has nan, and the tree divides by zero."""
        value, condition = cases[0]
        node = filled("x/y", finished(ZERO), finished(ZERO)) if value is sp.nan else self._tree(value)
        if condition is sp.true:
            return node
        otherwise = self._cases(cases[1:]) if cases[1:] else filled("x/y", node, finished(ZERO))
        return Node("if", (self._tree(condition), node, otherwise))

    def _entry(self, base: sp.Basic, indices: Sequence[sp.Basic]) -> Node:
        if isinstance(base, Entries):
            cases = [(value, sp.Eq(indices[0], k, evaluate=False)) for k, value in zip(base.indices, base)]
            if len(indices) == 1 and 0 < len(cases) < MAX_DEPTH // 2:
                return self._cases(cases)
            raise InputError("call doit() on an expression into which a sequence's values were substituted")
        if not isinstance(base, NAMES):
            raise InputError(refusal(base))
        self.arities.setdefault(self.name(base), len(indices))
        return Node("index", self._trees((base, *indices)))

    def _fold(self, op: str, body: sp.Basic, spans: list[Range]) -> Node:
        def loops(spans: list[Range]) -> Node:
            if not spans:
                return self._tree(body)
            _, low, high = spans[0]
            if may_reverse(low, high, self.around):
                trouble = (
                    f"the range from {low} to {high} may be reversed, and SymPy does not then read it as empty; "
                    "rule that out by a type or a given, or write sg.Sum or sg.Product"
                )
                self._in_order(low - 1, high, trouble)
            return self.over(spans[:1], lambda: loops(spans[1:]))

        return call(op, loops(spans))

    def _integral(self, body: sp.Expr, limits: Sequence[Range]) -> Node:
        if not limits:
            return self._tree(body)
        x, low, high = limits[-1]
        if not (low is -sp.oo or high is sp.oo or never_negative(high - low, self.around)):
            trouble = f"the integral from {low} to {high} has no value here if its ends are reversed, unlike in SymPy"
            self._in_order(low, high, f"{trouble}; rule that out by a type or a given")
        return call("integral", self.over([(x, low, high)], lambda: self._integral(body, limits[:-1]), (True, True)))

    def _operation(self, op: str, operands: Sequence[sp.Basic]) -> Node:
        if op in RANGE_BINDERS:
            index, low, high, body, *ends = operands
            loop = self.over([(index, low, high)], lambda: self._tree(body), tuple(map(bool, ends)))
            return call(op.removesuffix("_of"), loop)
        if op.endswith("_over"):
            return call(op.removesuffix("_over"), self._over_domain(*operands))
        if op in ("card", "member"):
            return call_by_name(op, *self._trees(operands))
        if op == "chance":
            return self._of_chance(operands[0].name, *operands[1:])
        if op == "each":
            return self.over([(*operands[0].variables, *operands[1:])], lambda: self._tree(operands[0].expr))
        if op == "at":
            return self._entry(operands[0], operands[1:])
        if op in ("norm", "dual_norm"):
            return call(op, self._tree(operands[0]), self.end(operands[1]))
        if op == "call" and isinstance(operands[0], sp.Lambda):
            return self._tree(called(*operands))
        nodes = self._trees(operands)
        if op in printing.RELATIONS:
            return Node("chain", nodes, (Link(op),))
        kind = {"ite": "if", "pow": "power", "call": "call", "and": "and", "or": "or"}.get(op)
        return Node(kind, nodes) if kind else call(op, *nodes)

    def _over_domain(self, function: sp.Lambda, region: sp.Basic, test: sp.Lambda | None = None) -> Node:
        """A body under one `for`, with its filter if it has one."""
        (x,) = (test or function).variables

        def body() -> Node:
            node = self._tree(function(x))
            return Node("filter", (node, self._tree(test(x)))) if test else node

        if isinstance(region, Operation) and region.op == "range":
            low, high, *ends = region.operands
            return self.over([(x, low, high)], body, tuple(map(bool, ends)))
        if isinstance(region, Subset):
            self._check_variable(x, region.shape[0], region.shape[1], ())
        elif isinstance(region, Set) and assumed(x):
            raise InputError(f"{x} is an element of {region}, and no number; make it with no assumption")
        domain = self._region(region)
        self.sizes.update(x.shape if x.is_Matrix else ())
        with self.inside(x, -sp.oo, sp.oo):
            self._loops.append((self.name(x), domain))
            inner = body()
            self._loops.pop()
        return Node("for", (inner, domain), self.name(x))

    def _region(self, region: sp.Basic) -> Node:
        if isinstance(region, Operation) and region.op in ("vector", "simplex", "ball"):
            return call_by_name(region.op, *map(self.end, region.operands))
        return self._tree(region)

    def end(self, value: sp.Basic) -> Node:
        """A tree where `oo` or `-oo` may stand too."""
        return finished(OO if value is sp.oo else MINUS_OO) if value in (sp.oo, -sp.oo) else self._tree(value)


def _classes(*examples: sp.Basic) -> tuple[type, ...]:
    return tuple(map(type, examples))


# With `SIGNS`, `JOINS`, `SPELLED`, `CONSTANTS`, `MATRIX_CALLS` and the operator table, all that is read.
_READERS: dict[tuple[type, ...], Callable[[Trees, sp.Basic], Node]] = {
    (sp.Symbol, sp.Dummy, sp.MatrixSymbol, sp.IndexedBase, sp.Idx): Trees.mention,
    (sp.Integer, sp.Rational, sp.Float, *_classes(sp.S.Zero, sp.S.One, sp.S.NegativeOne, sp.S.Half)): Trees._number,
    (sp.Add, sp.MatAdd): lambda trees, e: trees._sum(e.args),
    (sp.Mul, sp.MatMul): lambda trees, e: trees._product(e.args),
    (sp.Pow, sp.MatPow): Trees._power,
    (sp.log,): Trees._log,
    (sp.harmonic,): Trees._harmonic,
    (sp.factorial, sp.gamma): Trees._factorial,
    (sp.binomial,): Trees._binomial,
    (sp.Inverse,): lambda trees, e: call("inv", trees._tree(e.args[0])),
    (sp.Identity, sp.ZeroMatrix): Trees._sized,
    (sp.Indexed,): lambda trees, e: trees._entry(e.base, e.indices),
    (MatrixElement,): Trees._element,
    (sp.Contains,): Trees._contains,
    (sp.Sum, sp.Product): Trees._series,
    (sp.Integral,): Trees._definite_integral,
    (sp.Derivative,): Trees._derivative,
    (sp.Piecewise,): lambda trees, e: trees._cases(e.args),
    (sp.ImmutableDenseMatrix, sp.ImmutableSparseMatrix, sp.OneMatrix): Trees._explicit,
    (sp.BlockMatrix, sp.BlockDiagMatrix): Trees._explicit,
    (BooleanTrue, BooleanFalse): lambda trees, e: filled("0 = 0" if e else "0 = 1"),
}
READERS = {kind: reader for kinds, reader in _READERS.items() for kind in kinds}


def _unless_one(n: int) -> list[Node]:
    return [] if n == 1 else [finished(num(int(n)))]


def _range_condition(fact: str, low: sp.Expr, high: sp.Expr, open_ends: tuple[bool, ...]) -> sp.Basic:
    """The condition on the ends of a range under which all its values have an assumption."""
    low_open, high_open = open_ends or (False, False)
    positive = low >= 0 if low_open else low > 0
    negative = high <= 0 if high_open else high < 0
    conditions = {"positive": positive, "negative": negative, "nonzero": positive | negative, "integer": sp.true}
    conditions |= {"nonnegative": low >= 0, "nonpositive": high <= 0, "even": sp.false, "odd": sp.false}
    is_empty = sp.false if low.is_infinite or high.is_infinite else high < low
    return conditions[fact] | is_empty


def _duties(condition: sp.Basic) -> int:
    """How many parts of a condition may be undefined."""

    def partial(e: sp.Basic) -> bool:
        if isinstance(e, sp.Pow | sp.MatPow):
            return not (e.exp.is_Integer and e.exp >= 0)
        return isinstance(e, sp.Function | sp.Indexed | MatrixElement | Operation) and type(e) not in (sp.exp, sp.Abs)

    return sum(map(partial, sp.preorder_traversal(condition)))

"""Trees as polynomials and conditions, with a record of what their terms need in order to be defined."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction

from symgame.manuscript.formulas import trees
from symgame.manuscript.formulas.derivatives import NoDerivative
from symgame.manuscript.formulas.trees import Tree
from symgame.manuscript.formulas.usage import looks_small
from symgame.manuscript.problems import Shapes
from symgame.manuscript.reasoning import arrays, bilinear, calculus, elementary, means, operations, operators
from symgame.manuscript.reasoning.conditions import (
    EVERYTHING,
    INFINITY,
    TRUE,
    Condition,
    all_of,
    any_of,
    compared,
    count,
    equal,
    implies,
    indicator,
    negated,
    unknown,
    within,
)
from symgame.manuscript.reasoning.members import MEMBER, WHERE
from symgame.manuscript.reasoning.polynomials import (
    ONE,
    UNIT,
    ZERO,
    Atom,
    Poly,
    Shape,
    atom,
    constant,
    shape_of,
    total,
)
from symgame.manuscript.reasoning.ranges import sifted
from symgame.manuscript.reasoning.rebuilding import of_array, of_number, raised

Values = Mapping[Tree, Poly]
LONGEST_WRITTEN_OUT = 6  # a range with numerals for ends
_ACCENTED = ("\\hat", "\\tilde", "\\bar", "\\check", "\\nabla", "\\partial", "\\dot", "\\underline")
_TIME = re.compile(r"_\{#(?: [-+] 1)?\}")
_VARIABLES = re.compile(r"(?:[#_^{}(),:+\-'\d ]|\\dots)+")
_READINGS = {
    "unstated": "a sum or an optimum with no range is over every value at which its terms are defined",
    "sum": "sums have whole numbers for ends, and sums and integrals converge absolutely",
    "expectation": "expectations are finite, and the ends of sums are not random",
    "sup": "its suprema are finite and over sets that are not empty, and a maximum that it writes exists",
}


class Normaliser:
    """`needs` collects, for each condition that a term needs, that condition as a tree."""

    def __init__(self, shapes: Shapes) -> None:
        self.shapes, self.hidden, self.domains = shapes, dict(shapes.hidden), dict(shapes.domains)
        self.needs: dict[Condition, Tree] = {}
        self.readings: set[str] = set()
        self.spellings: dict[Atom, Tree] = {}
        self.written: dict[str, dict[tuple[Poly, ...], None]] = {"log": {}, "exp": {}, "length": {}, "sum": {}}
        self.normed: dict[tuple[str, tuple[Poly, ...], Poly], None] = {}  # the label, subscript and vector of each norm
        self._open: tuple[Atom, ...] = ()
        self._known: dict[Tree, tuple[Poly, dict[Condition, Tree]]] = {}

    @contextmanager
    def recording(self, around: tuple[Atom, ...] = ()) -> Iterator[dict[Condition, Tree]]:
        """The needs of what is normalised in the block. `around` holds the elements that are open already."""
        saved = self.needs, self._open
        self.needs, self._open = {}, around
        try:
            yield self.needs
        finally:
            self.needs, self._open = saved

    @contextmanager
    def unwritten(self) -> Iterator[None]:
        """What is normalised in the block is a pattern, about which no law is wanted."""
        saved = self.written, self.normed
        self.written, self.normed = {kind: {} for kind in self.written}, {}
        try:
            yield
        finally:
            self.written, self.normed = saved

    def value(self, tree: Tree, values: Values) -> Poly:
        if values:
            return _RULES.get(tree.op, Normaliser._unknown)(self, tree, values)
        if tree not in self._known:
            with self.recording(self._open) as needs:
                result = _RULES.get(tree.op, Normaliser._unknown)(self, tree, values)
            self._known[tree] = result, needs
            if tree.op not in ("add", "mul") and (single := result.only_atom):
                self.spellings.setdefault(single, tree)
        result, needs = self._known[tree]
        self.needs.update(needs)
        return result

    def number(self, tree: Tree, values: Values) -> Poly:
        return arrays.as_number(self.value(tree, values))

    def _need(self, sign: str, tree: Tree, value: Poly) -> None:
        if not value.has_words and (condition := compared(sign, elementary.signed_core(value, sign))) != TRUE:
            self.needs.setdefault(condition, trees.relation(sign, tree, trees.ZERO))

    def _shape(self, key: str) -> Shape:
        if key in self.shapes.vectors:
            return Shape.COLUMN
        return Shape.MATRIX if key in self.shapes.arrays or self._may_be_complex(key) else Shape.NUMBER

    def _may_be_complex(self, key: str) -> bool:
        """Such a number keeps only the laws of a matrix, whose square has no sign."""
        shapes = self.shapes
        return not (shapes.is_real or key in shapes.integers or key in shapes.declared or key in shapes.fixed)

    def _symbol(self, kind: str, tree: Tree, label: str, args: tuple[Poly, ...]) -> Poly:
        is_fixed = tree.key in self.shapes.fixed and all(arg.is_fixed for arg in args)
        is_symmetric = tree.key in self.shapes.symmetric and self.shapes.is_real
        return atom(kind, label, args, self._shape(tree.key), is_fixed=is_fixed, is_symmetric=is_symmetric).poly

    def _name_parts(self, name: Tree, key: str, values: Values) -> tuple[str, tuple[Poly, ...]]:
        """A name's label and indices. A bound name that it depends on unseen is one more index."""
        label, args = name.label, [self.value(index, values) for index in name.args]
        for variable, value in values.items():
            if self._is_made_from(name, variable):
                label = label.replace(variable.letter, "◦", 1) + "|"
                args.append(value)
            elif variable in self.hidden.get(key, ()):
                label += "|"
                args.append(value)
        return label, tuple(args)

    def _is_made_from(self, name: Tree, variable: Tree) -> bool:
        """Whether a name is an entry of a bound one, or a mark on it. The iterates of a vector are not."""
        if name.head == variable.head:
            return name.label == variable.label or not {name.key, variable.key} <= self.shapes.vectors
        return name.letter == variable.label and name.head.startswith(_ACCENTED)

    def _name(self, tree: Tree, values: Values) -> Poly:
        if tree in values:
            return values[tree]
        if tree.label in ("I", "\\boldsymbol{I}") and tree.key in self.shapes.arrays:
            self.readings.add(f"{tree.label} is the identity")
            return arrays.IDENTITY.poly
        label, indices = self._name_parts(tree, tree.key, values)
        if tree.head in self.shapes.signs and (shape := self._shape_of_signs(tree)):
            self.readings.add(f"${tree.head}$ stands for independent Rademacher signs")
            return atom("sign", label, indices, shape, is_fixed=False).poly
        return self._symbol("name", tree, label, indices)

    def _shape_of_signs(self, name: Tree) -> Shape | None:
        """With one subscript it is a sign. With none it is the vector of them, or the only one."""
        if name.label == f"{name.head}_{{#}}":
            return Shape.NUMBER
        return self._shape(name.key) if name.is_bare and self._shape(name.key) is not Shape.MATRIX else None

    def _call(self, tree: Tree, values: Values) -> Poly:
        name, *arguments = tree.args
        label, indices = self._name_parts(name, tree.key, values)
        args = [self.value(arg, values) for arg in arguments]
        if tree.label == "(#)" and (domain := self.domains.get(name.key)):
            self.needs.setdefault(self._membership(args[0], domain, values), trees.relation("in", arguments[0], domain))
        return self._symbol("call", tree, tree.label, (atom("callee", label, indices).poly, *args))

    def _leaves(self, names: tuple[Tree, ...], values: Values) -> tuple[Poly, ...]:
        """The names in an opaque term. Any of them may be part of a bound name with the same letter."""
        found = [self._name(name, values) for name in names]
        letters = {name.letter for name in names}
        hidden = {
            other for key, others in self.hidden.items() if any(map(key.__contains__, letters)) for other in others
        }
        more = [
            value for name, value in values.items() if name not in names and (name.letter in letters or name in hidden)
        ]
        return (*found, *more)

    def _opaque(self, tree: Tree, values: Values) -> Poly:
        return self._symbol("opaque", tree, tree.label, self._leaves(tree.args, values))

    def _unknown(self, tree: Tree, values: Values) -> Poly:
        """A set or a condition where a value is due."""
        if tree.op == "vague":
            raise ArithmeticError(tree.label)
        args = tuple(self.value(arg, values) for arg in tree.args)
        return atom("opaque", f"{tree.op} {tree.label}", args, Shape.MATRIX).poly

    def _constant(self, tree: Tree, values: Values) -> Poly:
        if tree == trees.INFINITY:
            return INFINITY.poly
        self.readings.add(f"{tree.label} is the usual constant")
        return elementary.exponential(ONE) if tree.label == "e" else atom("pi", is_nonnegative=True).poly

    def _product(self, tree: Tree, values: Values) -> Poly:
        """Beside an indicator, a factor is defined only where the indicator is 1, so its needs are no facts."""
        result = ONE
        with self.recording(self._open) as needs:
            for factor in tree.args:
                result = arrays.times(result, self.value(factor, values))
        filters = all_of(*(self.condition(factor.args[0], values) for factor in tree.args if factor.op == "indicator"))
        for need, written in needs.items():
            self.needs.setdefault(implies(filters, need), written)
        return result

    def _quotient(self, tree: Tree, values: Values) -> Poly:
        top, bottom = tree.args
        return arrays.times(self.value(top, values), self._reciprocal(bottom, values))

    def _reciprocal(self, tree: Tree, values: Values) -> Poly:
        """Factor by factor, so that a product is not multiplied out before it is inverted."""
        if tree.op == "mul" and self.shapes.arrays.isdisjoint(trees.keys(tree)):
            result = ONE
            for factor in tree.args:
                result = result * self._reciprocal(factor, values)
            return result
        if tree.op == "pow" and tree.args[1].op == "number" and tree.args[1].label in ("2", "3", "4"):
            return raised(self._reciprocal(tree.args[0], values), int(tree.args[1].label))
        value = self.number(tree, values)
        self._need("ne", tree, value)
        return of_array("reciprocal", value) if value.has_words else elementary.reciprocal(value)

    def _power(self, tree: Tree, values: Values) -> Poly:
        exponent = self.number(tree.args[1], values)
        if tree.args[0] == Tree("constant", "e"):
            self.readings.add("e is the usual constant")
            return self._written("exp", exponent)
        base = self.number(tree.args[0], values)
        if exponent.has_words or (base.has_words and exponent.value is None):
            return of_array("power", base, exponent)
        if any(value < 0 for value in exponent.terms.values()):
            self._need("ne", tree.args[0], base)
        if tree.label == trees.ODD_ROOT and exponent.value and not (base.has_words or base.is_nonnegative):
            sign = indicator(compared("ge", base)).scaled(2) - ONE
            return sign * raised(of_number("abs", base), exponent.value)
        if exponent.terms.get(UNIT, 0).denominator != 1:
            self._need("ge", tree.args[0], base)
        return elementary.power(base, exponent) if exponent.value is None else raised(base, exponent.value)

    def _written(self, name: str, argument: Poly) -> Poly:
        if not argument.has_words:
            self.written[name][argument,] = None
        return of_number(name, argument)

    def _function(self, tree: Tree, values: Values) -> Poly:
        name = tree.label
        if name == "tr":
            return means.trace(self.value(tree.args[0], values))
        args = [self.number(arg, values) for arg in tree.args]
        if name in ("log", "sqrt"):
            self._need("gt" if name == "log" else "ge", tree.args[0], args[0])
        if name in ("log", "exp"):
            return self._written(name, args[0])
        if name in ("sqrt", "abs"):
            return raised(args[0], Fraction(1, 2)) if name == "sqrt" else of_number(name, args[0])
        return operations.function(name, args)

    def _entry(self, tree: Tree, values: Values) -> Poly:
        """An index distributes over a sum of names, and not over a product."""
        base, *indices = tree.args
        if base.op in ("add", "neg"):
            parts = tuple(trees.node("entry", part, *indices) for part in base.args)
            if all(_is_signed_name(part) for part in base.args):
                return self.value(base._replace(args=parts), values)
        elif base.op == "name" and not base.args and base not in values:
            return self.value(trees.indexed(base, tuple(indices)), values)
        args = tuple(self.value(part, values) for part in tree.args)
        is_number = shape_of(args[0]) is not Shape.MATRIX or len(indices) > 1
        return atom("entry", "", args, Shape.NUMBER if is_number else Shape.MATRIX).poly

    def _inner(self, tree: Tree, values: Values) -> Poly:
        left, right, *subscript = (self.value(arg, values) for arg in tree.args)
        label = "" if tree.label in ("2", "F") else tree.label
        if tree.head == trees.SLOPE and not right.has_words:
            return atom("coordinate", "slope", (left,)).poly * right
        if self.shapes.is_real:
            self.readings.add("inner products are real")
            if subscript and self._is_weight(tree.args[2], subscript[0]) and shape_of(right) is Shape.COLUMN:
                return arrays.inner(left, arrays.times(subscript[0], right))
            return arrays.inner(left, right, label, tuple(subscript))
        return arrays.inner(
            operations.opaque_scalars(left), operations.opaque_scalars(right), label + arrays.COMPLEX, tuple(subscript)
        )

    def _bilinear(self, tree: Tree, values: Values) -> Poly:
        product = bilinear.entrywise if tree.label == "\\odot" else bilinear.tensor
        self.readings.add(f"${tree.label}$ is the {product.__name__} product")
        return product(*(self.value(operand, values) for operand in tree.args))

    def _norm(self, tree: Tree, values: Values) -> Poly:
        vector, *subscript = (self.value(arg, values) for arg in tree.args)
        vector = arrays.as_array(vector)
        is_column = shape_of(vector) is Shape.COLUMN and self.shapes.is_real
        weight = subscript[0] if subscript and is_column and self._is_weight(tree.args[1], subscript[0]) else None
        is_plain = is_column and (tree.label == "2" or (not tree.label and self.shapes.is_euclidean))
        if weight or is_plain or (tree.label == "F" and self.shapes.is_real):
            if not tree.label:
                self.readings.add("a norm with no subscript is Euclidean")
            args = (vector, weight) if weight else (vector,)
            self.written["length"][args] = None
            return arrays.length(*args)
        self.normed[tree.label, tuple(subscript), vector] = None
        return arrays.norm(vector, tree.label, tuple(subscript))

    def _is_weight(self, tree: Tree, value: Poly) -> bool:
        """Whether a norm's subscript is a matrix, and not an order, a point or a space."""
        is_composed = any(part.kind in ("inverse", "transpose") for part in value.atoms)
        is_named = not self.shapes.matrices.isdisjoint(trees.keys(tree))
        return shape_of(value) is Shape.MATRIX and (is_composed or is_named)

    def domain(self, tree: Tree, values: Values) -> Atom:
        if tree.op in ("range", "interval"):
            ends = tuple(self.number(end, values) for end in tree.args)
            if not any(end.has_words for end in ends):
                return atom(tree.op, tree.label, tuple(map(operations.rounded, ends)) if tree.op == "range" else ends)
        value = self.value(tree, values)
        if tree.head == "unstated":
            self.readings.add(_READINGS["unstated"])
            return atom("set", EVERYTHING, (value,), is_fixed=True)
        is_fixed = tree.is_bare and tree.key not in self.shapes.random
        return atom("set", "", (value,), is_fixed=is_fixed or value.is_fixed)

    def _binder(self, tree: Tree, values: Values) -> Poly:
        variable, domain_tree, body_tree = tree.args
        self.readings.add(_READINGS["sum" if tree.op in ("sum", "prod", "integral") else "sup"])
        if (
            variable.op == "name"
            and not tree.op.startswith("arg")
            and (members := self._members(tree, values)) is not None
        ):
            return operations.written_out(tree.op, [self.number(body_tree, {**values, variable: x}) for x in members])
        is_narrowed = domain_tree.op == "where"
        domain = self._narrowed(variable, domain_tree, values) if is_narrowed else self.domain(domain_tree, values)
        if domain.kind == "range" and (size := count(domain)) is not None:
            low, high = domain_tree.args
            self._need("ge", trees.node("add", high, trees.node("neg", low), trees.ONE), size)
        at = operators.element(domain, (*self._open, *(v for value in values.values() for v in value.variables)))
        inner = {**values, **{name: self._bound_value(name, at, tree) for name in tree.variables}}
        saved, self._open = self._open, (*self._open, at)
        try:
            body = self.value(body_tree, inner)
        finally:
            self._open = saved
        if tree.op in ("argmin", "argmax"):
            value = arrays.as_number(body)
            return operators.maximiser(at, value if tree.op == "argmax" else -value, self._shape(variable.key))
        result = operations.closed(tree.op, at, body)
        if tree.op == "prod":
            self._need_divisors(result)
        if tree.op == "sum" and len(result.terms) == 1:
            self.written["sum"][result,] = None
        return result

    def _need_divisors(self, product: Poly) -> None:
        """A product of divisors is a divisor too."""
        divisors = [part for m in product.terms for part, power in m.factors if part.kind == "prod" and power < 0]
        self.needs |= {compared("ne", part.poly): trees.relation("ne", trees.ONE, trees.ZERO) for part in divisors}

    def _narrowed(self, variable: Tree, domain: Tree, values: Values) -> Atom:
        """A domain with a condition, which is kept as its indicator at a stand-in for any member."""
        member = self._component(variable, MEMBER, variable)
        with self.recording(self._open), self.unwritten():
            holds = indicator(self.condition(domain.args[1], {**values, variable: member}))
        return atom("set", WHERE, (self.domain(domain.args[0], values).poly, holds))

    def _members(self, tree: Tree, values: Values) -> list[Poly] | None:
        """The members of a short range with numerals for ends; of a list too, where repeats do no harm."""
        domain = tree.args[1]
        if domain.op == "tuple" and (tree.op in ("sup", "inf") or not trees.keys(domain)):
            return list(dict.fromkeys(self.value(member, values) for member in domain.args))
        if domain.op == "range" and all(end.op == "number" and end.label.isdigit() for end in domain.args):
            low, high = (int(end.label) for end in domain.args)
            if 0 <= high - low < LONGEST_WRITTEN_OUT:
                return [constant(k) for k in range(low, high + 1)]
        return None

    def _bound_value(self, name: Tree, at: Atom, binder: Tree) -> Poly:
        """A member of a set may be a function or a random variable, as the `f` of `sup_f E[f]` is."""
        is_in_set = operators.domain_of(at).kind == "set" and name.key not in self.shapes.integers
        if is_in_set and name in trees.averaged_operands(binder.args[2]):
            label = "random" if binder.args[0] == name else f"random {name.label}"
            return atom("component", label, (at.poly,), self._shape(name.key), is_fixed=False).poly
        return self._component(name, at, binder.args[0])

    def _component(self, name: Tree, at: Atom, variable: Tree) -> Poly:
        """The value of a bound name: the element itself, or a part of it if it is an array or one of several."""
        if variable.op == "name" and name.key not in self.shapes.arrays:
            return at.poly
        label = "" if variable.op == "name" else name.label
        return atom("component", label, (at.poly,), self._shape(name.key)).poly

    def _expectation(self, tree: Tree, values: Values) -> Poly:
        body, *names = tree.args
        self.readings.add(_READINGS["expectation"])
        drawn = tree.head.split()
        values = {name: value for name, value in values.items() if name.letter not in drawn}
        label = means.DRAWS.join((means.CONDITIONAL + tree.label if self._is_conditional(tree) else tree.label, *drawn))
        if letter := self._only_signs(tree):
            self.readings.add(f"in a mean over ${letter}$, the data do not depend on the signs")
            operator = means.over_signs(letter, self.shapes.signs - {letter} | self.shapes.follow_signs)
        else:
            operator = atom("operator", label, self._leaves(tuple(names), values))
        mean = means.expectation(operator, self.value(body, values))
        return sifted(mean) if self.shapes.signs else mean

    def _only_signs(self, mean: Tree) -> str:
        """The letter of the signs, if a mean is over all of them and over nothing else, as `E_σ` is."""
        letters = [name.head for name in mean.args[1:]]
        is_whole = mean.label == "_{#}\n" and letters[0] in self.shapes.signs
        return letters[0] if is_whole else ""

    def _is_conditional(self, mean: Tree) -> bool:
        """Whether an expectation is given some variables or the past, and not an event or another law."""
        subscript, _, condition = mean.label.partition("\n")
        if subscript:
            is_conditional = not condition and _TIME.fullmatch(subscript) and mean.args[1].key in self.shapes.times
        else:
            has_event = any(name.head in self.shapes.events for name in mean.args[1:])
            is_conditional = _VARIABLES.fullmatch(condition) and not has_event
        if is_conditional:
            self.readings.add("its conditional means are given variables or the past, and not an event")
        return bool(is_conditional)

    def _derivative(self, tree: Tree, values: Values) -> Poly:
        def is_array(part: Tree) -> bool:
            with self.recording():
                return self.number(part, values).has_words

        try:
            return calculus.derivative(
                tree, self.shapes, lambda part, more: self.value(part, {**values, **more}), is_array
            )
        except NoDerivative:
            return self._unknown(tree, values)

    def _cases(self, tree: Tree, values: Values) -> Poly:
        """Each value is defined only in its own case, so its needs are no facts."""
        holds = indicator(self.condition(tree.args[0], values))
        with self.recording(self._open):
            there, elsewhere = (self.value(part, values) for part in tree.args[1:])
        return holds * there + (ONE - holds) * elsewhere

    def condition(self, tree: Tree, values: Values) -> Condition:
        if tree.op in ("and", "or"):
            return (all_of if tree.op == "and" else any_of)(*(self.condition(part, values) for part in tree.args))
        if tree.op == "not":
            return negated(self.condition(tree.args[0], values))
        if tree.op == "independent":
            return TRUE  # it is used by its own law
        if tree.op != "relation":
            return unknown("event", self.value(tree, values), is_fixed=False)
        left, right = tree.args
        if tree.label == "in":
            return self._membership(self.value(left, values), right, values)
        return operations.related(tree.label, self.value(left, values), self.value(right, values))

    def _membership(self, member: Poly, domain: Tree, values: Values) -> Condition:
        if domain.op == "tuple":
            return any_of(*(equal(member, self.value(value, values)) for value in domain.args))
        found = self.domain(domain, values)
        return all_of(within(member, found), self.is_whole(member) if found.kind == "range" else TRUE)

    def is_whole(self, value: Poly) -> Condition:
        def counts(part: Atom) -> bool:
            if part.kind == "element":
                return operators.domain_of(part).kind == "range"
            return part.label in ("floor", "ceil") or (part.kind == "name" and part.label in self.shapes.integers)

        powers = [power for monomial in value.terms for _, power in monomial.factors]
        is_integral = all(x.denominator == 1 for x in (*value.terms.values(), *powers)) and min(powers, default=1) > 0
        return TRUE if is_integral and all(map(counts, value.atoms)) else unknown("whole", value)


def _is_signed_name(tree: Tree) -> bool:
    return _is_signed_name(tree.args[0]) if tree.op == "neg" else tree.is_bare and looks_small(tree.key)


_RULES: dict[str, Callable[[Normaliser, Tree, Values], Poly]] = {
    "number": lambda _, tree, values: constant(Fraction(tree.label)),
    "name": Normaliser._name,
    "call": Normaliser._call,
    "opaque": Normaliser._opaque,
    "constant": Normaliser._constant,
    "add": lambda self, tree, values: total(self.value(part, values) for part in tree.args),
    "neg": lambda self, tree, values: ZERO - self.value(tree.args[0], values),
    "mul": Normaliser._product,
    "div": Normaliser._quotient,
    "pow": Normaliser._power,
    "transpose": lambda self, tree, values: arrays.transpose(arrays.as_array(self.value(tree.args[0], values))),
    "function": Normaliser._function,
    "entry": Normaliser._entry,
    "inner": Normaliser._inner,
    "bilinear": Normaliser._bilinear,
    "covariance": lambda self, tree, values: bilinear.covariance(*(self.value(arg, values) for arg in tree.args)),
    "norm": Normaliser._norm,
    "expectation": Normaliser._expectation,
    "indicator": lambda self, tree, values: indicator(self.condition(tree.args[0], values)),
    "cases": Normaliser._cases,
    **dict.fromkeys(("derivative", "gradient"), Normaliser._derivative),
    **dict.fromkeys(trees.BINDERS, Normaliser._binder),
}

"""Recursive descent over a formula's items. It never fails: where a reading is not sure, the part is opaque."""

from __future__ import annotations

from symgame.manuscript.formulas import binders, chance, integrals, names
from symgame.manuscript.formulas.conditions import read_condition
from symgame.manuscript.formulas.cursor import (
    HIDES_A_CONSTANT,
    Context,
    Cursor,
    Reach,
    Unread,
    is_order_of_growth,
    is_word,
    opaque,
    paired,
)
from symgame.manuscript.formulas.dots import DOTS, without_dots
from symgame.manuscript.formulas.printing import is_variable, latex, template_of
from symgame.manuscript.formulas.trees import (
    BIG_O,
    INFINITY,
    ODD_ROOT,
    ONE,
    SYMBOLS,
    ZERO,
    Tree,
    function,
    joined,
    node,
    number,
    subtrees,
)
from symgame.manuscript.formulas.usage import may_be_array
from symgame.notation.tex import symbols
from symgame.notation.tex.items import Item, has_relation, letters_in, split, walk

MOST_FACTORS = 200
_TIMES = ("·", "×", "*")
_TIGHT_OPERATORS = ("\\odot", "\\otimes", "\\circ", "\\bullet")  # unknown to us, but they bind tighter than +
_BILINEAR = ("\\odot", "\\otimes")
_COVARIANCES = ("Cov", "cov")
_PLAIN_NORMS = ("1", "2", "\\infty", "*", "F", "\\dagger", "0")


class Parser(Cursor):
    def expression(self, items: list[Item]) -> Tree:
        try:
            return Parser(self._without_spare_brackets(items), self.context).sum()
        except Unread:
            return opaque(paired(items))

    def _without_spare_brackets(self, items: list[Item]) -> list[Item]:
        """A closing bracket that is typed twice. Whichever of the two goes, the formula is the same."""
        spare = [k for k in range(1, len(items)) if items[k].kind == "fault" and items[k].token.text == ")"]
        if len(spare) != 1 or (items[spare[0] - 1].kind, items[spare[0] - 1].text) != ("group", "("):
            return items
        self.context.readings.add("a spare closing bracket, which is a typo, is left out")
        return [*items[: spare[0]], *items[spare[0] + 1 :]]

    def condition(self, items: list[Item]) -> Tree:
        return read_condition(self, items)

    def sum(self) -> Tree:
        if any(item.is_sign("∧", "∨") for item in self.items):
            return self._extremum()
        if not self.items or any(_has_unknown_reach(item) for item in self.items):
            raise Unread
        terms: list[Tree] = []
        while self.peek():
            start = self.position
            sign = self.takes("sign", "+", "-")
            if terms and not sign:
                raise Unread
            terms.append(self._term(start, is_negated=bool(sign and sign.text == "-")))
        return joined("add", self._without_dots("sum", terms))

    def _without_dots(self, op: str, operands: list[Tree]) -> list[Tree]:
        if not any(item.is_sign("…") for item in self.items) or (op == "prod" and not operands[1:]):
            return operands
        if any(part.op == "opaque" and "\\dots" in part.label for operand in operands for part in subtrees(operand)):
            raise Unread
        found = without_dots(op, operands)
        self.context.readings.add("a subscript goes through dots in steps of 1")
        return found

    def _extremum(self) -> Tree:
        """`a ∧ b` as a minimum, where no sum or binder leaves its reach in doubt."""
        signs = {item.text for item in self.items if item.is_sign("∧", "∨")}
        if len(signs) > 1 or any(item.is_sign("+", "-") or item.text in symbols.BIG for item in self.items):
            raise Unread
        pieces = split(self.items, "sign", *signs)
        return function("min" if "∧" in signs else "max", *map(self.expression, pieces))

    def _term(self, start: int, is_negated: bool) -> Tree:
        """The next term. `start` is the place of its sign, which an opaque rest takes with it."""
        first = self.position
        try:
            term = self.product()
        except Unread as error:
            if error.reach is Reach.ALL:
                raise
            end = self._end_of_opaque(first, error.reach)
            self.position = end or len(self.items)
            if end is None:
                return opaque(self.items[start if is_negated else first :])
            term = opaque(self.items[first:end])
        return node("neg", term) if is_negated else term

    def _end_of_opaque(self, first: int, reach: Reach) -> int | None:
        """Where a term with no reading ends; None if it may run on past a + or a -."""
        end = next((k for k in range(first + 1, len(self.items)) if self.items[k].is_sign("+", "-")), None)
        if end is None:
            return len(self.items)
        term = self.items[first:end]
        return None if reach is Reach.REST or any(map(_binds, term)) or term[-1].is_sign(*_TIMES, "/") else end

    def product(self) -> Tree:
        factors = [self.factor()]
        while len(factors) < MOST_FACTORS:
            if self.takes("sign", "/"):
                factors = [node("div", joined("mul", factors), self.factor())]
                if self.factor_follows():
                    raise Unread(Reach.TERM)  # as in 1/2x
            elif sign := self.takes("sign", *_TIMES):
                right = node("neg", self.factor()) if self.takes("sign", "-") else self.factor()
                factors.append(self._dotted(factors.pop(), right) if sign.text == "·" else right)
            elif (item := self.peek()) and item.kind == "fault" and item.token.text in _BILINEAR and not item.parts:
                return self._bilinear(factors)
            elif self.factor_follows() or self.sees("sign", "…"):
                self._refuse_adjacent_numbers()
                factors.append(self.factor())
            else:
                return joined("mul", self._without_dots("prod", [x for factor in factors for x in _factors_of(factor)]))
        raise Unread

    def _bilinear(self, factors: list[Tree]) -> Tree:
        """An entrywise or a tensor product. With a matrix beside an operand, the order of the products is not sure."""
        sign = self.take().token.text
        left, right = joined("mul", factors), self.product()
        is_mixed = right.op == "bilinear" and right.label != sign
        if is_mixed or right.op == "div" or any(self._has_two_arrays(side) for side in (left, right)):
            raise Unread(Reach.TERM)
        return node("bilinear", left, right, label=sign)

    def _has_two_arrays(self, product: Tree) -> bool:
        self.context.consulted = True
        arrays = [factor for factor in _factors_of(product) if may_be_array(factor, self.context.usage)]
        return len(arrays) > 1

    def _dotted(self, left: Tree, right: Tree) -> Tree:
        """A dot between two vectors is their inner product."""
        self.context.consulted = True
        if self._is_vector(left) and self._is_vector(right):
            if self.factor_follows():
                raise Unread(Reach.TERM)
            return node("inner", left, right)
        return node("mul", left, right)

    def _is_vector(self, tree: Tree) -> bool:
        if tree.op in ("add", "neg"):
            return any(map(self._is_vector, tree.args))
        return tree.op in ("name", "call") and self.context.usage.is_vector(tree.key)

    def _refuse_adjacent_numbers(self) -> None:
        before, item = self.items[self.position - 1 : self.position + 1]
        is_numeric = item.kind == "frac" and all([other.kind for other in part] == ["number"] for part in item.parts)
        if before.kind == "number" and (is_numeric or (item.kind == "number" and not self.sees("^", ahead=1))):
            raise Unread(Reach.TERM)

    def factor(self) -> Tree:
        item = self.take()
        if item.kind in ("name", "number") and (indicator := chance.read_indicator(self, item)):
            return self._scripted(indicator)
        if item.kind == "name" or is_word(item):
            return self._named(item)
        if item.is_sign("∇"):
            return self._scripted(names.read_derivative(self, "\\nabla"))
        if item.kind == "group" and item.text in ("‖", "<", "<>"):
            return self._norm_or_inner(item)
        value = self._atom(item)
        return self._scripted(self._evaluated(value) if item.is_a("group", "(", "[") else value, item.kind == "group")

    def _evaluated(self, value: Tree) -> Tree:
        """A bracket before a bracket with one name or a list in it is a function at that point, as `(T V)(s)` is."""
        inside = paired(self.items[self.position].parts[0]) if self.sees("group", "(") else []
        if [item.kind for item in inside] != ["name"] and not any(item.is_sign(",") for item in inside):
            return value
        template, arguments = names.listed(self, self.take().parts[0])
        return Tree("call", f"(#)({template})", (Tree("name"), value, *arguments))

    def _named(self, item: Item) -> Tree:
        if is_order_of_growth(item, self.items[self.position : self.position + 3]):
            return self._order_of_growth(item)
        if item.text in binders.OPERATORS:
            return self._big(item.text)
        if item.text in _COVARIANCES and (covariance := self._covariance()):
            return self._scripted(covariance)
        if item.text == "int":
            return integrals.read_integral(self)
        if operator := chance.operator_of_chance(self, item):
            return self._scripted(chance.read_expectation(self, operator))
        if item.text in symbols.FUNCTIONS:
            return self._function(item)
        if item.text == "partial":
            return self._scripted(names.read_derivative(self, "\\partial"))
        if item.kind == "name" and not is_variable(item):
            raise Unread(Reach.REST)
        return self._scripted(names.read_name(self, item))

    def _order_of_growth(self, item: Item) -> Tree:
        """A plain `O(g)` keeps its argument. It is still vague, so it is never a premise."""
        if item.text not in ("O", "O_cal") or not self.sees("group", "(", "["):
            raise Unread(Reach.TERM)
        order = Tree("vague", HIDES_A_CONSTANT, (self.expression(self.take().parts[0]),), head=BIG_O)
        return self._scripted(order)

    def _covariance(self) -> Tree | None:
        """The covariance of two terms. Its subscript tells one such operator from another."""
        start = self.position
        below, above = self.scripts()
        group = self.takes("group", "(", "[")
        pieces = split(paired(group.parts[0]), "sign", ",") if group else []
        if above or len(pieces) != 2 or any(item.is_sign("mid") for piece in pieces for item in piece):
            self.position = start
            return None
        return node("covariance", *map(self.expression, pieces), *([opaque(below)] if below else []))

    def _big(self, word: str) -> Tree:
        below, above = self.scripts()
        if not (below or above) and word in ("min", "max") and self.sees("group", "(", "{", "["):
            group = self.take()
            pieces = split(paired(group.parts[0]), "sign", ",", ";")
            if len(pieces) < 2 or any(item.is_sign(":", "mid", "…") for piece in pieces for item in piece):
                raise Unread(Reach.TERM)
            return self._scripted(function(word, *map(self.expression, pieces)))
        return binders.read_binder(self, binders.OPERATORS[word], below, above)

    def _function(self, item: Item) -> Tree:
        """`\\log x` takes one factor. If another follows, as in `\\log 2T`, the argument's end is not sure."""
        name = symbols.FUNCTIONS[item.text]
        below, above = self.scripts()
        if (below and name != "log") or any(other.kind != "number" for other in above):
            raise Unread(Reach.TERM)
        if self.sees("group", "(", "[", "{"):
            argument = self.expression(self.take().parts[0])
            following = self.peek()
            if following and following.is_script and name != "exp":
                raise Unread(Reach.TERM)
        else:
            argument = self.factor()
            if argument == ONE and name == "log" and self.takes("sign", "/"):  # nobody writes log 1 for 0
                argument = node("div", ONE, self.factor())
            following = self.peek()
            starts_anew = following and following.kind == "name" and following.text in symbols.FUNCTIONS
            if (self.factor_follows() and not starts_anew) or self.sees("sign", "/"):
                raise Unread(Reach.TERM)
        value = function(name, argument)
        if base := self._base_of_logarithm(item, below):
            value = node("div", value, function("log", base))
        return self._scripted(node("pow", value, self.expression(above)) if above else value)

    def _base_of_logarithm(self, item: Item, below: list[Item]) -> Tree | None:
        """The subscript, or 2 for a bare `\\log` in a paper that says so."""
        if below:
            return self.expression(below)
        if item.text != "log":
            return None
        self.context.consulted = True
        is_binary = any("binary logarithms" in level.remarks for level in self.context.usage.levels)
        return number(2) if is_binary else None

    def _atom(self, item: Item) -> Tree:
        match item.kind:
            case "number" if not item.bold or item.text == "0":
                return number(item.text)
            case "number":
                return Tree("opaque", f"\\boldsymbol{{{item.text}}}")
            case "frac" if _is_derivative(item):
                return self._derivative(item)
            case "frac":
                return node("div", *map(self.expression, item.parts))
            case "binom":
                return function("binomial", *map(self.expression, item.parts))
            case "sqrt" if item.parts[1]:
                base, order = map(self.expression, item.parts)
                is_odd = order.op == "number" and order.label.isdigit() and order.label[-1] in "13579"
                return node("pow", base, node("div", ONE, order), label=ODD_ROOT if is_odd else "")
            case "sqrt":
                return function("sqrt", self.expression(item.parts[0]))
            case "group":
                return self._group(item)
            case "cases":
                return self._cases(item)
            case "matrix":
                return opaque([item])
            case "sign" if item.text == "∞":
                return INFINITY
            case "sign" if item.text == "…":
                return DOTS
        raise Unread(Reach.TERM if item.token.text in _TIGHT_OPERATORS else Reach.REST)

    def _derivative(self, fraction: Item) -> Tree:
        """`d/dx` before one factor, or `d(...)/dx`. A time may move every name, so `d/dt` is not read."""
        (sign, *top), (_, *bottom) = fraction.parts
        unread = Unread(Reach.REST if self.factor_follows() else Reach.TERM)
        variable = self.expression(bottom)
        is_time = sign.text == "d" and variable.letter == "t"
        if variable.op != "name" or is_time or (top and top[0].is_script) or not (top or self.factor_follows()):
            raise unread
        body = self.expression(top) if top else self.factor()
        if variable not in subtrees(body) or (not top and (self.factor_follows() or self.sees("sign", *_TIMES, "/"))):
            raise unread
        if (_cancels(variable, body) and sign.text == "d") if top else self._comes_again(bottom[0]):
            raise unread
        self.context.readings.add(f"no other letter depends on ${latex(variable)}$")
        return node("derivative", variable, body)

    def _comes_again(self, letter: Item) -> bool:
        """Whether a later term has a letter, so that a derivative may be meant to cover that term too."""
        return letter.text in letters_in(self.items[self.position :])

    def _group(self, item: Item) -> Tree:
        inside = paired(item.parts[0])
        is_list = any(other.is_sign(",", ";", ":", "mid") for other in inside)
        if is_list or has_relation(inside) or len(item.text) > 1 or not inside:
            return opaque([item])
        value = self.expression(inside)
        name = {"|": "abs", "⌊": "floor", "⌈": "ceil"}.get(item.text)
        if name:
            return function(name, value)
        is_set = item.text in ("{", "[") and value.op in SYMBOLS and not self.sees("_")
        return opaque([item]) if is_set and len(self.items) == 1 else value

    def _cases(self, item: Item) -> Tree:
        """Cases whose last row says "otherwise". With any other last row, the value outside them is unknown."""
        result = opaque([item])
        for k, row in reversed(list(enumerate(item.parts))):
            if len(row) != 2:
                return opaque([item])
            value, words = (unpunctuated(cell.parts[0]) for cell in row)
            words = [part for other in words for part in (other.kind == "text" and other.parts[0]) or [other]]
            said = words[0].text.lower().strip(" .,") if words and words[0].kind == "text" else ""
            if said in ("otherwise", "else", "o.w") and k == len(item.parts) - 1 and len(words) == 1:
                result = self.expression(value)
            else:
                condition = self.condition(unpunctuated(words[1:] if said in ("if", "for", "when") else words))
                result = node("cases", condition, self.expression(value), result)
        return result

    def _norm_or_inner(self, item: Item) -> Tree:
        pieces = split(paired(item.parts[0]), "sign", ",", "mid")
        op = "norm" if item.text == "‖" else "inner"
        if len(pieces) != (1 if op == "norm" else 2):
            raise Unread(Reach.TERM)
        below, above = self.scripts()
        vectors = [self.expression(piece) for piece in pieces]
        label = template_of(below)
        if label in _PLAIN_NORMS or not any(map(is_variable, walk(below))) or all(map(is_word, below)):
            tree = node(op, *vectors, label=label)
        else:
            is_term = any(map(is_variable, below)) or [other.kind for other in below] == ["group", "^"]
            tree = node(op, *vectors, self.expression(below) if is_term else opaque(below), label="#")
        if any(other.is_sign("*", "'", "†") for other in above):
            raise Unread(Reach.TERM)
        return self._scripted(node("pow", tree, self.expression(above)) if above else tree)

    def _scripted(self, base: Tree, is_bracket: bool = False) -> Tree:
        """A value under its entries, powers, transposes and factorials."""
        below, above = self.scripts()
        if below:
            base = self._subscripted(base, below)
        if above:
            base = self._raised(base, above, is_bracket)
        if self.takes("sign", "!"):
            if self.sees("sign", "!"):
                raise Unread(Reach.TERM)
            base = function("factorial", base)
        following = self.peek()
        return self._scripted(base) if following and following.is_script and (below or above) else base

    def _subscripted(self, base: Tree, below: list[Item]) -> Tree:
        if template_of(below) == "+":
            return function("max", base, ZERO)
        template, indices = names.listed(self, below, letters_apart=True)
        if template.strip("#,") or has_relation(below):
            raise Unread(Reach.TERM)
        return node("entry", base, *indices)

    def _raised(self, base: Tree, above: list[Item], is_bracket: bool) -> Tree:
        if names.is_transpose(above):
            return node("transpose", base)
        if names.is_plain_t(above):
            return self._raised_to_t(base, above)
        is_mark = all(item.kind in ("sign", "fault", "text") or is_word(item) for item in above)
        if is_mark or above[0].is_sign("*", "'", "†") or (len(above) == 1 and above[0].kind == "group"):
            if not is_bracket and base.op not in SYMBOLS:
                raise Unread(Reach.TERM)
            marks: list[Tree] = []
            return Tree("call", f"(#)^{{{template_of(above, marks)}}}", (Tree("name"), base, *marks))
        return node("pow", base, self.expression(above))

    def _raised_to_t(self, base: Tree, above: list[Item]) -> Tree:
        """`(...)^T` is a transpose if a vector is inside, and a power if a numeral is added there."""
        self.context.consulted = True
        usage = self.context.usage
        inside = [part.key for part in subtrees(base) if part.op in SYMBOLS]
        adds_numeral = base.op == "add" and any(part.op == "number" for part in base.args)
        if adds_numeral or all(map(usage.is_number, inside)):
            return node("pow", base, self.expression(above))
        if self._is_vector(base):  # a vector has no powers
            return node("transpose", base)
        if usage.says("\\top") or not (any(map(usage.is_array, inside)) or self.factor_follows()):
            raise Unread(Reach.TERM)
        return node("transpose", base)


def _factors_of(tree: Tree) -> tuple[Tree, ...]:
    return tree.args if tree.op == "mul" else (tree,)


def _binds(item: Item) -> bool:
    return item.kind == "name" and (item.text in symbols.BIG or item.text == "int")


def _has_unknown_reach(item: Item) -> bool:
    """Whether an item may bind more loosely than +, as a union or a remainder does."""
    if item.kind == "fault":
        return item.token.text not in (*_TIGHT_OPERATORS, "\\lim", "\\liminf", "\\limsup")
    return item.kind in ("relation", "connective") or (item.kind == "text" and not is_word(item))


def _cancels(variable: Tree, top: Tree) -> bool:
    """Whether `d top / d variable` may be a plain fraction, with d a dimension."""
    factors = top.args if top.op == "mul" else (top,)
    return any(variable == (factor.args[0] if factor.op == "pow" else factor) for factor in factors)


def _is_derivative(item: Item) -> bool:
    def is_d(part: list[Item]) -> bool:
        return bool(part) and part[0].kind == "name" and part[0].text in ("d", "partial")

    top, bottom = item.parts
    has_variable = len(bottom) > 1 and not (bottom[0].text == "d" and bottom[1].is_script)
    return is_d(top) and is_d(bottom) and has_variable and not any(other.is_sign("+", "-") for other in bottom)


def unpunctuated(items: list[Item]) -> list[Item]:
    """Without the commas, full stops and breaks at the end."""
    end = len(items)
    while end and _is_punctuation(items[end - 1]):
        end -= 1
    return items[:end]


def _is_punctuation(item: Item) -> bool:
    """A dot or a colon at the very end has nothing to act on."""
    is_mark = item.is_sign(",", ".", ";", ":", "·") or (item.kind == "text" and not item.text.strip(" .,;"))
    return item.kind == "break" or is_mark


def parser(context: Context) -> Parser:
    """A parser with no items of its own, to read expressions and conditions with."""
    return Parser([], context)

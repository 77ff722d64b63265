"""What the use of a name shows about it: that it is a number, a vector or matrix, or a function.

Use never gives a sign. Where it shows nothing, the reader keeps to the most general reading.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from symgame.manuscript.formulas.trees import BINDERS, ONE, ORDERS, SYMBOLS, Tree, subtrees


class Use:
    """The ways in which a name may be used, as bits. Plain integers are ten times faster than an `enum.Flag`."""

    NONE = 0
    SEEN = 1 << 0
    DECLARED = 1 << 1  # by a directive
    NUMBER = 1 << 2  # a divisor, an exponent, under a logarithm, added to a numeral
    ORDERED = 1 << 3  # on a side of an inequality
    OPERAND = 1 << 4  # added or multiplied with no bracket after it
    ARRAY = 1 << 5  # in a norm or an inner product, transposed, or a member of R^d
    MATRIX = 1 << 6  # in a trace, a determinant or the semidefinite order
    FUNCTION = 1 << 7  # called on a single name or on a list, or differentiated
    ITERATE = 1 << 8  # it takes a superscript that is not a numeral
    INDEX = 1 << 9  # a subscript, or the variable or an end of a sum
    END = 1 << 10  # an end of a sum
    RANDOM = 1 << 11  # said to be random, or alone under an expectation
    FIXED = 1 << 12  # said to be a constant
    BOUNDED = 1 << 13  # compared with a numeral or in an interval, as a number or a whole function may be
    INTRODUCED = 1 << 14  # of e or π: it stands alone, or is given a value or a range
    COUNT = 1 << 15  # the upper end of a sum that starts at 1
    RADIUS = 1 << 16  # it bounds a norm under an optimum, or in the braces of a set
    EVENT = 1 << 17  # said to be one, alone under a probability, or equal to a condition in braces
    SHIFTED = 1 << 18  # a subscript that counts steps, as the `t` of `x_{t+1}`
    FINITE = 1 << 19  # a member of R^d
    MAP = 1 << 20  # of a letter: an operator that is not said to be linear
    SIGN = 1 << 21  # of a letter: Rademacher signs, or a vector of them
    CHOSEN = 1 << 22  # words near it speak of an optimum or of a dependence
    ADAPTED = 1 << 23  # words near it speak of signs, or of what has been seen
    NO_SIGN = 1 << 24  # of a letter: words say that it is something other than Rademacher signs
    ONE_SIGN = 1 << 25  # of a letter: it stands for signs with no index


Evidence = Iterator[tuple[str, int]]
_SCALAR_OPS = ("number", "div", "function", "norm", "inner", "indicator", "constant")
_MINUS_ONE = Tree("neg", "", (ONE,))
_ARRAYS = Use.ARRAY | Use.MATRIX
_KINDS = Use.NUMBER | Use.BOUNDED | _ARRAYS
_PLACEHOLDER = re.compile(r"[(\[][^()]*\\cdot[^()]*[)\]]$")  # as in `H(·)`
_ONE_NAME = re.compile(r"#(?: [_^]\{[^{}]*\})*")
_SET_OF_OUTCOMES = re.compile(r"\\\{.*(?:[<>=]|\\[lg]e|\\in|\\forall|\\exists)|\\bigc[au]p")
_RADEMACHER = re.compile(r"\\mathrm\{Rad(?:emacher)?\}(?:$|\(#\)$|\^)")
_FONTS = re.compile(r"\\(?:hat|tilde|bar|breve|check|dot|underline|mathrm|nabla)|[{} ]")


class Usage:
    """The uses in one stretch of a paper. A nearer stretch speaks before the `outer` one."""

    def __init__(self, outer: Usage | None = None) -> None:
        self.outer = outer
        self.levels: list[Usage] = [self, *outer.levels] if outer else [self]
        self.uses: dict[str, int] = defaultdict(int)
        self.remarks: set[str] = set()  # what the stretch says of itself, such as that its norm is any norm
        self.own_remarks: set[str] = set()  # those that its own text makes, and no stretch inside it

    def note(self, evidence: Iterable[tuple[str, int]]) -> None:
        for key, use in evidence:
            for level in self.levels:
                level.uses[key] |= use

    def remark(self, word: str) -> None:
        self.own_remarks.add(word)
        for level in self.levels:
            level.remarks.add(word)

    def nearest(self, key: str, wanted: int, whole_paper: bool = True) -> int:
        """The wanted uses, in the nearest stretch that has any."""
        for level in self.levels:
            if level.outer is None and level is not self and not whole_paper:
                break
            if found := level.uses.get(key, Use.NONE) & wanted:
                return found
        return Use.NONE

    def says(self, word: str) -> bool:
        """Whether this stretch, or the section round it, has a remark."""
        return any(word in level.remarks for level in self.levels if level.outer or level is self)

    def is_array(self, key: str) -> bool:
        """A capital, a bold letter or an opaque term may be a matrix, until its use shows a number."""
        by_default = not looks_small(key)
        found = self.nearest(key, _KINDS, whole_paper=by_default)
        if found:
            return bool(found & _ARRAYS)
        if "\\boldsymbol" in key:
            return True
        return by_default and not self.nearest(key, Use.ORDERED | Use.INDEX)

    def is_vector(self, key: str) -> bool:
        return looks_small(key) and self.is_array(key) and not self.nearest(key, Use.MATRIX, whole_paper=False)

    def is_matrix(self, key: str) -> bool:
        is_bold_capital = "\\boldsymbol" in key and not looks_small(key)
        return self.is_array(key) and (is_bold_capital or bool(self.nearest(key, Use.MATRIX, whole_paper=False)))

    def is_map(self, name: Tree) -> bool:
        """Whether words call its letter an operator: in this section, or elsewhere if it is no array here."""
        if self.nearest(name.letter, Use.MAP, whole_paper=False):
            return True
        return bool(self.nearest(name.letter, Use.MAP)) and not self.nearest(name.key, _ARRAYS, whole_paper=False)

    def is_number(self, key: str) -> bool:
        found = self.nearest(key, _KINDS)
        return bool(found) and not found & _ARRAYS

    def multiplies(self, key: str) -> bool:
        """Whether a name before a bracket is a factor, and not a function."""
        if found := self.nearest(key, Use.FUNCTION | Use.NUMBER | Use.MATRIX, whole_paper=False):
            return not found & Use.FUNCTION
        return self.nearest(key, Use.FUNCTION | Use.OPERAND) == Use.OPERAND


def as_signs(name: Tree) -> Evidence:
    yield name.letter, Use.SIGN | (Use.ONE_SIGN if name.is_bare else Use.NONE)


def _drawn_signs(name: Tree, law: Tree) -> Evidence:
    """In `Rad(n)`, n counts the entries of a vector. For one sign, it is a bias."""
    if law.op != "call" or law.args[1] == Tree("div", "", (ONE, Tree("number", "2"))):
        yield from as_signs(name)
    elif name.is_bare and law.args[1].is_bare:
        yield name.letter, Use.SIGN


@cache
def looks_small(key: str) -> bool:
    """Whether a name starts with a small letter, so that it is a number or a vector and no matrix."""
    plain = _FONTS.sub("", key.replace("\\boldsymbol", ""))
    return bool(re.match(r"(?:\\(?!math|begin)|(?!\\))[a-z]", plain))


def evidence(tree: Tree) -> Evidence:
    """All that one formula shows about its names."""
    if tree.op == "constant":
        yield tree.label, Use.INTRODUCED
    raised = {part.args[0] for part in subtrees(tree) if part.op in ("pow", "transpose")}
    for part in subtrees(tree):
        if part in raised and _may_only_hold_a_superscript(part):
            continue
        if part.op in _RULES:
            yield from _RULES[part.op](part)
        elif part.op in BINDERS:
            yield from _of_binder(part)


def _may_only_hold_a_superscript(tree: Tree) -> bool:
    """Whether a call is as in `η(x^t)^2`, where the brackets may be there to keep two superscripts apart."""
    return tree.op == "call" and len(tree.args) == 2 and tree.args[1].op == "name" and "^" in tree.args[1].label


def may_be_array(tree: Tree, usage: Usage) -> bool:
    return tree.op == "bilinear" or any(usage.is_array(key) for key, _ in _symbols(_untransposed(tree), Use.ARRAY))


def _untransposed(tree: Tree) -> Tree:
    return tree.args[0] if tree.op == "transpose" else tree


def _symbols(tree: Tree, use: int) -> Evidence:
    """The use, for each name that the tree is made of by arithmetic, sums and expectations."""
    if tree.op in SYMBOLS:
        yield tree.key, use
    elif tree.op in ("add", "neg", "mul", "div"):
        for arg in tree.args:
            yield from _symbols(arg, use)
    elif tree.op in ("pow", "expectation"):
        yield from _symbols(tree.args[0], use)
    elif tree.op in BINDERS:
        yield from _symbols(tree.args[2], use)


def _numbers(tree: Tree, use: int = Use.NUMBER) -> Evidence:
    """As `_symbols`, but a product with a transpose in it is a number whose factors are not."""
    if tree.op == "mul" and any(arg.op == "transpose" for arg in tree.args):
        return
    if tree.op in ("add", "neg", "mul", "div"):
        for arg in tree.args:
            yield from _numbers(arg, use)
    elif tree.op in ("pow", "expectation"):
        yield from _numbers(tree.args[1 if tree.args[0].op == "constant" and tree.op == "pow" else 0], use)
    elif tree.op in BINDERS:
        yield from _numbers(tree.args[2], use)
    else:
        yield from _symbols(tree, use)


def _arrays(tree: Tree, use: int = Use.ARRAY) -> Evidence:
    """The use, for the names that make a vector of a tree: in a product, the last that can."""
    if tree.op in SYMBOLS:
        yield tree.key, use
    elif tree.op == "mul":
        candidates = [arg for arg in tree.args if arg.op not in _SCALAR_OPS]
        for arg in candidates[-1:]:
            yield from _arrays(arg, use)
    elif tree.op in ("add", "neg"):
        for arg in tree.args:
            yield from _arrays(arg, use)
    elif tree.op in ("div", "pow", "transpose", "expectation"):
        yield from _arrays(tree.args[0], use)
    elif tree.op in ("sum", "integral"):
        yield from _arrays(tree.args[2], use)


def _is_numeral(tree: Tree) -> bool:
    """Whether it is a numeral other than 0, which also stands for a zero vector."""
    return _is_numeral(tree.args[0]) if tree.op == "neg" else tree.op == "number" and tree.label != "0"


def _operands(tree: Tree) -> Evidence:
    for arg in tree.args:
        part = arg.args[0] if arg.op == "neg" else arg
        if part.op == "name":
            yield part.key, Use.OPERAND


def _of_name(tree: Tree) -> Evidence:
    for index in tree.args:
        for part in index.args if index.op == "add" else (index,):
            if part.is_bare:
                yield part.key, Use.INDEX | (Use.SHIFTED if index.op == "add" else Use.NONE)
    if tree.label.endswith("^{#}") and tree.args[-1].op != "number" and tree.args[-1].label != "T":
        yield tree.label.removesuffix("^{#}"), Use.ITERATE
    if placeholder := _PLACEHOLDER.search(tree.label):
        yield tree.label[: placeholder.start()], Use.FUNCTION
    if tree.head.startswith(("\\nabla", "\\partial")):
        yield tree.letter, Use.FUNCTION
    if tree.head.startswith("\\nabla"):
        yield tree.key, Use.ARRAY


def _of_call(tree: Tree) -> Evidence:
    name, *arguments = tree.args
    if len(arguments) > 1 or arguments[0].op in ("name", "number") or _PLACEHOLDER.search(tree.label):
        yield name.key, Use.FUNCTION
    if name.head.startswith("\\nabla"):
        yield tree.key, Use.MATRIX if name.head.startswith("\\nabla^{2}") else Use.ARRAY


def _of_sum(tree: Tree) -> Evidence:
    yield from _operands(tree)
    if any(map(_is_numeral, tree.args)):
        yield from _numbers(tree)
    if any(map(_is_outer_product, tree.args)):
        yield from ((term.key, Use.MATRIX) for term in tree.args if term.op == "name")


def _is_outer_product(tree: Tree) -> bool:
    """Whether a term is as `x x^T`, or a sum of such terms."""
    if tree.op == "sum":
        return _is_outer_product(tree.args[2])
    return tree.op == "mul" and tree.args[-1] == Tree("transpose", "", (tree.args[-2],))


def _of_product(tree: Tree) -> Evidence:
    yield from _operands(tree)
    for before, factor in zip(tree.args, tree.args[1:]):
        if before.op == "transpose":
            rest = tree.args[tree.args.index(factor) :]
            yield from _arrays(next((arg for arg in rest if arg.op not in _SCALAR_OPS), factor))
            if not looks_small(factor.key):  # the x of a quadratic form
                yield from _arrays(Tree("mul", "", rest[:2]))
                if rest[1:] and rest[1] == before.args[0]:
                    yield from _arrays(factor, Use.MATRIX)


def _of_quotient(tree: Tree) -> Evidence:
    yield from _operands(tree)
    yield from _numbers(tree.args[1])


def _of_power(tree: Tree) -> Evidence:
    yield from _operands(tree)
    if tree.args[0].op != "constant":
        yield from _numbers(tree.args[1])


def _of_function(tree: Tree) -> Evidence:
    argument = tree.args[0]
    if tree.label in ("tr", "det", "rank", "logdet"):
        has_product = any(part.op == ("mul" if tree.label == "tr" else "transpose") for part in subtrees(argument))
        yield from _arrays(argument, Use.ARRAY if has_product else Use.MATRIX)
    elif tree.label != "abs" or argument.op not in SYMBOLS:  # bars round a name may count a set
        for arg in tree.args:
            yield from _numbers(arg)


def _of_norm(tree: Tree) -> Evidence:
    yield from _arrays(tree.args[0])
    for subscript in tree.args[1:]:
        if subscript.op == "pow" and subscript.args[1] == _MINUS_ONE and not looks_small(subscript.args[0].key):
            yield from _arrays(subscript, Use.MATRIX)
    if tree.label in ("*", "\\dagger"):
        yield "\\|\\|_*", Use.OPERAND


def _of_inner(tree: Tree) -> Evidence:
    for vector in tree.args[:2]:
        yield from _arrays(vector)
    for subscript in tree.args[2:]:  # a matrix, or a Hilbert space, which acts as one
        if subscript.op == "name" and not looks_small(subscript.key):
            yield subscript.key, Use.MATRIX


def _of_bilinear(tree: Tree) -> Evidence:
    for operand in tree.args:
        yield from _arrays(operand)


def _of_binder(tree: Tree) -> Evidence:
    variable, domain, body = tree.args
    if domain.op == "range":
        yield variable.key, Use.INDEX
        for end in domain.args:
            yield from _symbols(end, Use.NUMBER | Use.INDEX | Use.END)
        if domain.args[0] == ONE and domain.args[1].is_bare:
            yield domain.args[1].key, Use.COUNT
    if tree.op in ("sup", "inf"):
        yield from _numbers(body, Use.ORDERED)


def _of_expectation(tree: Tree) -> Evidence:
    if tree.args[0].op in SYMBOLS:
        yield tree.args[0].key, Use.RANDOM


def _of_indicator(tree: Tree) -> Evidence:
    if tree.args[0].op == "opaque" and _ONE_NAME.fullmatch(tree.args[0].label):
        yield tree.args[0].args[0].label, Use.EVENT


def _of_relation(tree: Tree) -> Evidence:
    yield from _of_equation(*tree.args) if tree.label == "eq" else ()
    left, right = tree.args
    if left.op == "constant" and (tree.label in ("eq", "in", "\\sim") or (tree.label in ("le", "lt") and right == ONE)):
        yield left.label, Use.INTRODUCED

    if tree.label in ORDERS:
        is_numeric = _is_numeral(left) or _is_numeral(right)
        for side in tree.args:
            yield from _numbers(side, Use.BOUNDED if is_numeric else Use.ORDERED)
    elif tree.label in ("loewner", "loewner_ge", "prec", "succ"):
        for side in tree.args:
            yield from _arrays(side, Use.MATRIX)
    elif tree.label in ("\\sim", "in") and left.op == "name" and _RADEMACHER.match(right.key):
        yield left.key, Use.RANDOM
        yield from _drawn_signs(left, right)
    elif tree.label == "\\sim":
        yield from _symbols(left, Use.RANDOM)
    elif tree.label == "in":
        yield from _of_membership(left, right)


def _of_equation(left: Tree, right: Tree) -> Evidence:
    if left.op == "name" and any(map(_is_outer_product, right.args if right.op == "add" else (right,))):
        yield left.key, Use.MATRIX
    if left.op == "name" and right.op == "opaque" and _SET_OF_OUTCOMES.match(right.label):
        yield left.head, Use.EVENT


def _of_membership(member: Tree, domain: Tree) -> Evidence:
    if member.op not in SYMBOLS:
        return
    if domain.op in ("interval", "range"):
        yield member.key, Use.NUMBER if domain.op == "range" else Use.BOUNDED
    elif domain.key == "\\mathbb{C}":
        yield member.key, Use.MATRIX  # a complex number has the laws of a matrix, and not those of a real number
    elif domain.head == "space" or domain.label == "\\Delta_{#}":
        yield member.key, Use.MATRIX if "\\times" in domain.label else Use.ARRAY | Use.FINITE


_RULES = {
    "indicator": _of_indicator,
    "name": _of_name,
    "call": _of_call,
    "add": _of_sum,
    "mul": _of_product,
    "div": _of_quotient,
    "pow": _of_power,
    "transpose": lambda tree: _arrays(tree.args[0]),
    "function": _of_function,
    "norm": _of_norm,
    "inner": _of_inner,
    "bilinear": _of_bilinear,
    "expectation": _of_expectation,
    "relation": _of_relation,
    "integer": lambda tree: _symbols(tree.args[0], Use.NUMBER | Use.INDEX),
}

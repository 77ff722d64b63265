"""Ranges: what stands under a sum or a maximum, after `\\in`, or in a closing "for all"."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from symgame.core.terms import INT, MINUS_OO, ONE, OO, REAL, TRUE, Term, binder, conjunction, disjunction, num
from symgame.errors import InputError
from symgame.notation.tex import factors, symbols
from symgame.notation.tex.items import Item, label, split

if TYPE_CHECKING:
    from symgame.notation.tex.formula import Formula

_MIRRORED = {"ge": "le", "gt": "lt"}


class Span(NamedTuple):
    """From `low` to `high`. `whole` says that it was written as integers, such as `[K]`."""

    low: Term
    high: Term
    open_ends: tuple[bool, bool] = (False, False)
    whole: bool = False

    def as_integers(self) -> Span:
        if any(is_open and end.sort != INT for is_open, end in zip(self.open_ends, self[:2]) if not _endless(end)):
            raise InputError("the ends of this range are not whole numbers")
        low = _shifted(self.low, 1) if self.open_ends[0] else self.low
        return Span(low, _shifted(self.high, -1) if self.open_ends[1] else self.high, whole=True)


def _endless(end: Term) -> bool:
    return end in (OO, MINUS_OO)


def _shifted(end: Term, by: int) -> Term:
    return end if _endless(end) else num(end.data + by) if end.op == "num" else end + by


def _end(parser: Formula, items: list[Item]) -> Term:
    return {"∞": OO, "+∞": OO, "-∞": MINUS_OO}.get(label(items)) or parser.value(items)


def _enumerated(parser: Formula, items: list[Item]) -> Span | None:
    """`1, ..., T` or `1, 2, ..., T`."""
    first, *rest = split(items, "sign", "…")
    if len(rest) != 1:
        return None
    starts = [parser.value(part) for part in split(first, "sign", ",") if part]
    ends = [parser.value(part) for part in split(rest[0], "sign", ",") if part]
    if not starts or ends[1:] or any(b is not _shifted(a, 1) for a, b in zip(starts, starts[1:])):
        raise InputError("dots are read only in a range that goes up by 1, such as 1, \\dots, T")
    return Span(starts[0], ends[0] if ends else OO, whole=True)


def _set(parser: Formula, items: list[Item]) -> Span:
    if label(items) in ("R_bb", "Z_bb"):
        return Span(MINUS_OO, OO, (True, True), whole=label(items) == "Z_bb")
    if len(items) == 1 and items[0].kind == "group":
        brackets, parts = items[0].text, split(items[0].parts[0], "sign", ",")
        if brackets == "{" and (span := _enumerated(parser, items[0].parts[0])):
            return span
        if brackets == "[" and len(parts) == 1:
            return Span(ONE, parser.value(parts[0]), whole=True)
        if set(brackets) <= set("([") and len(parts) == 2:
            return Span(_end(parser, parts[0]), _end(parser, parts[1]), (brackets[0] == "(", brackets[-1] == "("))
    raise InputError("this set is not read; only [n], \\{a, \\dots, b\\}, an interval and the real line are")


def membership(parser: Formula, x: Term) -> Term:
    """The condition that `x` is in the set that comes next."""
    item = parser.take()
    inside = item.parts[0] if item.kind == "group" else []
    if item.text == "{" and inside and not any(other.is_sign("…", ":", "mid") for other in inside):
        return disjunction(*(parser.relate("eq", x, value) for value in factors.arguments(parser, item)))
    if item.text in ("range", "Range", "im", "Im", "col") and parser.sees("group", "("):
        return parser.call("in_range", x, parser.value(parser.take().parts[0]))
    if item.text == "R_bb" and (power := parser.takes("^")):
        sizes = [parser.value(part) for part in split(power.parts[0], "sign", "×")]
        if x.shape != (*sizes, ONE)[:2]:
            raise InputError(f"{x} is declared as {x.sort}, which is not the size given here")
        return TRUE
    if item.text == "N_bb" and x.sort == INT:
        return parser.relate("ge", x, num(0))
    return within(parser, x, _set(parser, [item]))


def within(parser: Formula, x: Term, span: Span) -> Term:
    if span.whole and x.sort != INT:
        raise InputError(f"{x} runs over whole numbers here, but is not declared as an integer")
    below = [] if span.low is MINUS_OO else [parser.relate("lt" if span.open_ends[0] else "le", span.low, x)]
    above = [] if span.high is OO else [parser.relate("lt" if span.open_ends[1] else "le", x, span.high)]
    return conjunction(*below, *above)


def _letters(items: list[Item]) -> list[str]:
    """The names of a list such as `i, j`; empty if it is anything else."""
    parts = split(items, "sign", ",")
    return [part[0].text for part in parts] if all(len(p) == 1 and p[0].kind == "name" for p in parts) else []


def loops(parser: Formula, items: list[Item], top: list[Item] | None = None) -> tuple[list[str], Span]:
    """The bound names and their range: `t = 1` with `top`, `t = 1, ..., T`, `j \\in [K]`, `a \\le t < b`."""
    signs = [item.text for item in items if item.kind == "relation"]
    sides = split(items, "relation")
    if signs and all(sign in _MIRRORED for sign in signs) and (len(signs) == 2):
        signs, sides = [_MIRRORED[sign] for sign in reversed(signs)], sides[::-1]
    names = _letters(sides[len(signs) // 2] if len(signs) < 3 else [])
    if names and signs == ["eq"] and top is not None:
        return names, Span(_end(parser, sides[1]), _end(parser, top), whole=True)
    if names and top is None:
        if signs == ["eq"] and (span := _enumerated(parser, sides[1])):
            return names, span
        if signs == ["in"]:
            return names, _set(parser, sides[1])
        if len(signs) == 2 and set(signs) <= {"le", "lt"}:
            return names, Span(_end(parser, sides[0]), _end(parser, sides[2]), (signs[0] == "lt", signs[1] == "lt"))
        if signs in (["ge"], ["gt"]):
            return names, Span(_end(parser, sides[1]), OO, (signs == ["gt"], True))
        if signs in (["le"], ["lt"]):
            return names, Span(MINUS_OO, _end(parser, sides[1]), (True, signs == ["lt"]))
    raise InputError("this range is not read; write both of its ends, as in t=1 below and T above")


def extent(parser: Formula, index: Term) -> frozenset[str]:
    """The names that an index is made of, or runs up to."""
    return index.free.union(*(parser.extents.get(name) or parser.setting.ceilings(name) for name in index.free))


def bound_by(item: Item) -> list[str]:
    """The names that a big operator's subscript would bind, by its look."""
    sides = split(item.parts[0], "relation")
    return _letters(sides[1] if len(sides) == 3 else sides[0]) if item.kind == "_" else []


def _binds(items: list[Item], k: int, name: str) -> bool:
    is_big = items[k].kind == "name" and items[k].text in symbols.BIG
    return is_big and any(item.kind == "_" and name in bound_by(item) for item in items[k + 1 : k + 3])


def _mentions(items: list[Item], name: str, bar: str = "", one_term: bool = False) -> bool:
    """Whether a name is used before the formula ends, or another operator binds the name again."""
    for k, item in enumerate(items):
        closes = item.kind == "bar" and bar in (item.text, "||") and k and items[k - 1].kind != "sign"
        ends = item.kind in ("relation", "connective") and not one_term and bar != "inside"
        if closes or ends or _binds(items, k, name) or (one_term and item.is_sign("+", "-")):
            return False
        if (item.kind == "name" and item.text == name) or any(_mentions(part, name, "inside") for part in item.parts):
            return True
    return False


def big_operator(parser: Formula, operator: str, tight: bool) -> Term:
    scripts = {}
    while (script := parser.takes("_") or parser.takes("^")) and script.kind not in scripts:
        scripts[script.kind] = script.parts[0]
    if script:
        raise factors.unexpected(script)
    if not scripts and operator in ("max", "min", "sup", "inf") and parser.sees("group", "(", "[", "{"):
        operands = factors.arguments(parser, parser.take())
        return factors.scripted(parser, parser.call({"sup": "max", "inf": "min"}.get(operator, operator), *operands))
    below = scripts.get("_", [])
    names = _letters(below)
    if names and "^" not in scripts:
        span = _implied(parser, operator, names)
    else:
        names, span = loops(parser, below, scripts.get("^"))
    if not span.whole and (operator in ("sum", "prod") or indexes(parser.items[parser.position :], names[0])):
        span = span.as_integers()
    if span.whole and span.low is MINUS_OO:
        span = span._replace(low=_implied(parser, operator, names, low_only=True).low)
    return _bound_body(parser, operator, names, span, tight)


def indexes(items: list[Item], name: str) -> bool:
    """Whether a name stands in a subscript, and so is a whole number."""
    return any(
        _mentions(part, name, "inside") if item.kind == "_" else indexes(part, name)
        for item in items
        for part in item.parts
    )


def _implied(parser: Formula, operator: str, names: list[str], low_only: bool = False) -> Span:
    """The range of `\\sum_i`: the one that is shared by all that the index is the subscript of."""
    found: dict[tuple[Term, Term], None] = {}

    def visit(items: list[Item]) -> None:
        for k, item in enumerate(items):
            indices = list(map(label, split(item.parts[0], "sign", ","))) if item.kind == "_" else []
            if k and set(indices) & set(names) and (len(indices) == 1 or low_only):
                base = items[k - 2] if items[k - 1].kind == "^" and k > 1 else items[k - 1]
                if base.text not in symbols.BIG:
                    low, high = parser.setting.indices(base.text if base.kind == "name" else "")
                    found[low, low if low_only else high] = None
            for part in item.parts:
                visit(part)

    visit(parser.items[parser.position :])
    if len(found) != 1 or (OO, OO) in found:
        raise InputError(f"the range of {names[0]} under \\{operator} is not given; write both of its ends")
    return Span(*next(iter(found)), whole=True)


def _bound_body(parser: Formula, operator: str, names: list[str], span: Span, tight: bool) -> Term:
    """The body ends at the next `+` or `-`, unless the index is used after that."""
    bound, indices = parser.bound, []
    for name in names:
        index, bound = parser.setting.expressions.bind(name, INT if span.whole else REAL, bound)
        indices.append(index)
    outer = [name for name in names if parser.setting.find(name, parser.bound)]

    def ahead(one_term: bool) -> list[str]:
        rest = parser.items[parser.position :]
        return [name for name in names if _mentions(rest, name, parser.bar, one_term)]

    def goes_on() -> bool:
        later = ahead(one_term=False)
        if both := [name for name in later if name in outer]:
            raise InputError(
                f"this is ambiguous: a later term uses {both[0]}, which reads as the index of \\{operator}, "
                f"or as the {both[0]} from outside it; add brackets"
            )
        return bool(later)

    def ends() -> bool:
        """Before a sign or another operator whose factors are free of the index. For a plain sum it is all one."""
        item = parser.items[parser.position]
        is_big = item.kind == "name" and item.text in symbols.BIG
        if (operator == "sum" and not tight) or not (is_big or item.kind == "sign") or ahead(one_term=True):
            return False
        unclear = item.is_sign("/") or (not is_big and (tight or operator == "prod"))
        return not (unclear and parser.choose(2))

    extents = parser.extents | {index.data: extent(parser, span.high) for index in indices}
    with parser.deeper(bound=bound, extents=extents):
        body = parser.sum(goes_on, ends)
    for index in reversed(indices):
        body = _fold(parser, operator, index, span, body)
    return body


def _fold(parser: Formula, operator: str, index: Term, span: Span, body: Term) -> Term:
    greatest = operator in ("max", "sup")
    if not span.whole:
        open_ends = (span.open_ends[0] or span.low is MINUS_OO, span.open_ends[1] or span.high is OO)
        return binder("sup" if greatest else "inf", index, span.low, span.high, body, open_ends)
    if span.low in (OO, MINUS_OO) or span.high is MINUS_OO or (span.high is OO and operator != "sum"):
        raise InputError("of the ranges of integers with no end, only a sum's is read")
    op = operator if operator in ("sum", "prod") else "max_of" if greatest else "min_of"
    return binder(op, index, span.low, span.high, body)

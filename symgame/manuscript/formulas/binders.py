"""Sums, products and optima: what they bind, and how far their bodies reach."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise, takewhile

from symgame.manuscript.formulas.cursor import Cursor, Reach, Unread, paired
from symgame.manuscript.formulas.loops import adds, first_term, read_loops
from symgame.manuscript.formulas.printing import is_variable, name_of, template_of
from symgame.manuscript.formulas.trees import (
    Tree,
    free_names,
    joined,
    node,
)
from symgame.notation.tex import symbols
from symgame.notation.tex.items import Item, sole_group, split, walk

OPERATORS = {"sum": "sum", "prod": "prod", "max": "sup", "sup": "sup", "min": "inf", "inf": "inf"}
OPERATORS |= {"argmin": "argmin", "argmax": "argmax"}
_QUANTIFIERS = {"\\exists": "sup", "\\bigcup": "sup", "\\forall": "inf", "\\bigcap": "inf"}


def read_binder(cursor: Cursor, op: str, below: list[Item], above: list[Item]) -> Tree:
    below = below or (_only_index(cursor) if op == "sum" and not above else [])
    if not below:
        raise Unread(Reach.REST)
    loops, filters = read_loops(cursor, below, above, op, cursor.items[cursor.position :])
    variables = [name for variable, _ in loops for name in node(op, variable).variables]
    body = under(cursor, variables, lambda: _body(cursor, op, variables))
    if filters:
        body = node("mul", node("indicator", joined("and", filters)), body)
    for variable, domain in reversed(loops):
        body = node(op, variable, domain, body)
    return body


def _only_index(cursor: Cursor) -> list[Item]:
    """For a sum with no subscript, the one letter that the next term has as a subscript."""
    term = first_term(cursor.items[cursor.position :])
    letters = {name_of(x): x for item in walk(term) if item.kind == "_" for x in item.parts[0] if is_variable(x)}
    return list(letters.values()) if len(letters) == 1 else []


def indicator_of(cursor: Cursor, items: list[Item]) -> Tree:
    """The indicator of a condition or an event. That of a union or of "there exists" is a supremum of indicators."""
    items = paired(sole_group(items, "{") or items)
    op = _QUANTIFIERS.get(items[0].token.text) if items and not any(items[0].parts) else None
    below, above, inside = _quantified(items[1:]) if op else ([], [], [])
    if not (op and below and inside) or below[0].is_sign("!"):
        return node("indicator", cursor.condition(items))
    loops, _ = read_loops(cursor, below, above, op, inside)
    variables = [name for variable, _ in loops for name in node(op, variable).variables]
    body = under(cursor, variables, lambda: indicator_of(cursor, inside))
    for variable, domain in reversed(loops):
        body = node(op, variable, domain, body)
    return body


def _quantified(items: list[Item]) -> tuple[list[Item], list[Item], list[Item]]:
    """What follows a quantifier: the range with any upper end, and the condition."""
    scripts = {item.kind: item.parts[0] for item in takewhile(lambda item: item.kind in ("_", "^"), items)}
    if scripts:
        inside = items[len(scripts) :]
        is_whole = not any(item.kind == "fault" or item.is_sign(",") for item in inside)
        return scripts.get("_", []), scripts.get("^", []), inside if is_whole else []
    pieces = split(items, "sign", ":")
    pieces = pieces if pieces[1:] else split(items, "sign", ",")
    return (pieces[0], [], pieces[1]) if len(pieces) == 2 else ([], [], [])


def under(cursor: Cursor, variables: list[Tree], read: Callable[[], Tree]) -> Tree:
    bound = cursor.context.bound
    bound += variables
    try:
        return read()
    finally:
        del bound[len(bound) - len(variables) :]


def _end_of_body(cursor: Cursor, op: str, variables: list[Tree]) -> int:
    """The body ends at the next + or -, unless a later term has the variable."""
    start = cursor.position
    ends = [k for k in range(start + 1, len(cursor.items)) if adds(cursor.items, k)] + [len(cursor.items)]
    ends = _before_next_binder(cursor.items, ends, variables)
    labels = {variable.head for variable in variables} | _next_variables(cursor.items[start:], op)
    is_whole = bool(_unsubscripted(cursor.items[start : ends[0]]) & labels)  # so `x_t` is no entry of this `x`
    using = [end for begin, end in pairwise(ends) if _mentions(cursor.items[begin:end], labels, is_whole)]
    end = max(using, default=ends[0])
    if using:
        cursor.context.extended.update(variables)
        terms = [template_of(cursor.items[begin + 1 : end]) for begin, end in pairwise([start - 1, *ends])]
        is_gap = op != "sum" and terms[0] in terms[1:]  # as in `max_a Q(a) - Q(a)`
        if is_gap or not cursor.context.also_free.isdisjoint(variables):
            raise Unread(Reach.REST)
        cursor.context.readings.add("the body of a sum or an optimum runs on to the last term that has its variable")
    if end != len(cursor.items) and op == "sum":
        cursor.context.has_open_sum = True
        end = len(cursor.items) if cursor.context.long_sums else end
    return end


def _body(cursor: Cursor, op: str, variables: list[Tree]) -> Tree:
    end = _end_of_body(cursor, op, variables)
    items = cursor.items[cursor.position : end]
    if not items or any(item.kind in ("relation", "connective") or item.is_sign(",", ".", "mid") for item in items):
        raise Unread
    cursor.position = end
    body = cursor.expression(items)
    if op == "prod" and body.op == "mul" and not set(free_names(body.args[-1])) & set(variables):
        raise Unread(Reach.TERM)  # the last factor may stand outside the product
    return body


def _before_next_binder(items: list[Item], ends: list[int], variables: list[Tree]) -> list[int]:
    """The ends of the terms before the first that starts with a binder of the same variable."""
    labels = {variable.head for variable in variables}
    for k, end in enumerate(ends[:-1]):
        if labels & _first_variable(items[end + 1 :]):
            return ends[: k + 1]
    return ends


def _first_variable(items: list[Item]) -> set[str]:
    """The variable of the binder that some items start with, if they do."""
    if len(items) < 2 or items[0].text not in symbols.BIG or items[1].kind != "_":
        return set()
    return {name_of(item) for item in items[1].parts[0][:1] if is_variable(item)}


def _next_variables(items: list[Item], op: str) -> set[str]:
    """In `min_x max_y`, the outer body reaches as far as the inner one."""
    return set() if op in ("sum", "prod") else _first_variable(items)


def _unsubscripted(items: list[Item]) -> set[str]:
    """The names that stand with no subscript, at any depth."""
    found = {name_of(a) for a, b in zip(items, [*items[1:], None]) if is_variable(a) and not (b and b.kind == "_")}
    return found.union(*(_unsubscripted(part) for item in items for part in item.parts))


def _mentions(items: list[Item], labels: set[str], is_whole: bool) -> bool:
    """Whether a term has one of these names, and no binder of its own for it."""
    flat = list(walk(items))
    found = labels & (_unsubscripted(items) if is_whole else {name_of(item) for item in flat if is_variable(item)})
    for k, item in enumerate(flat):
        if item.kind == "name" and item.text in symbols.BIG:
            script = next((other for other in flat[k + 1 :] if other.kind == "_"), None)
            names = [name_of(other) for other in script.parts[0] if is_variable(other)] if script else []
            found -= set(names[:1])
    return bool(found)

"""A place in a formula's items, and what the parts of the parser may ask of each other."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from symgame.manuscript.formulas.printing import template_of
from symgame.manuscript.formulas.spellings import respelt
from symgame.manuscript.formulas.trees import Tree
from symgame.manuscript.formulas.usage import Usage
from symgame.notation.tex.items import Item
from symgame.notation.tex.lookahead import Lookahead
from symgame.notation.tex.symbols import LETTERS, words

_ORDERS_OF_GROWTH = words("O o O_cal O_tilde O_cal_tilde o_tilde Omega Omega_tilde Theta Theta_tilde poly polylog")
HIDES_A_CONSTANT = "an order of growth hides a constant"
_TWO_SIGNS = ("\\pm", "\\mp", "±")


class Reach(Enum):
    """How much of a sum becomes one opaque term, when a part of it has no sure reading."""

    TERM = auto()  # up to the next + or -
    REST = auto()  # this term and all after it
    ALL = auto()


class Unread(Exception):
    def __init__(self, reach: Reach = Reach.ALL) -> None:
        self.reach = reach


@dataclass
class Context:
    """What one formula is read under, and what its reading had to decide."""

    usage: Usage
    long_sums: bool = False  # the other reading: the body of a sum runs to the end of its side
    also_free: frozenset[Tree] = frozenset()  # names that the formula has outside their binders too
    ranges: dict[Tree, list[Tree]] = field(default_factory=dict)  # the domains that the formula writes out
    ranged_terms: set[tuple[Tree, str]] = field(default_factory=set)  # each such variable, with the term after it
    bound: list[Tree] = field(default_factory=list)
    extended: set[Tree] = field(default_factory=set)  # variables whose binder's body ran past a + or a -
    consulted: bool = False  # whether the reading depends on the usage
    has_unstated_range: bool = False
    has_open_sum: bool = False  # whether `long_sums` would make a difference
    readings: set[str] = field(default_factory=set)


class Cursor(Lookahead):
    def __init__(self, items: list[Item], context: Context) -> None:
        self.items, self.position, self.context = paired(respelt(items)), 0, context

    def take(self) -> Item:
        item = self.peek()
        if item is None:
            raise Unread
        self.position += 1
        return item

    def scripts(self) -> tuple[list[Item], list[Item]]:
        """The subscript and the superscript that come next, in either order. Primes count as a superscript."""
        below: list[Item] = []
        above: list[Item] = []
        has_superscript = False
        while item := self.peek():
            if item.kind == "_" and not below:
                below = item.parts[0]
            elif item.kind == "^" and not has_superscript:
                above, has_superscript = [*above, *item.parts[0]], True
            elif item.is_sign("'") and not has_superscript:
                above = [*above, item]
            else:
                break
            self.position += 1
        return below, above

    def factor_follows(self) -> bool:
        item = self.peek()
        if item is None or item.is_script:
            return False
        return item.is_sign("∇", "∞") or item.kind not in ("sign", "relation", "connective")

    @abstractmethod
    def expression(self, items: list[Item]) -> Tree:
        """The reading of other items as a value. It never fails."""

    @abstractmethod
    def condition(self, items: list[Item]) -> Tree:
        """The reading of other items as a condition or an event. It never fails."""

    @abstractmethod
    def factor(self) -> Tree:
        """The next factor, with its scripts."""

    @abstractmethod
    def product(self) -> Tree:
        """The factors up to the next + or -."""


def opaque(items: list[Item]) -> Tree:
    """Items as an unknown function of the names in them."""
    if reason := vague_reason(items):
        return Tree("vague", reason)
    names: list[Tree] = []
    template = template_of(items, names)
    return Tree("opaque", template, tuple(names))


def is_order_of_growth(item: Item, after: list[Item]) -> bool:
    following = next((other for other in after if not other.is_script), None)
    named = item.kind in ("name", "text") and item.text in _ORDERS_OF_GROWTH
    return named and following is not None and following.kind == "group" and following.text in "([{"


def vague_reason(items: list[Item]) -> str:
    if not items:
        return "a side is missing"
    if all(item.kind == "sign" and item.text not in "∞*" for item in items):
        return "dots or signs stand for terms that are left out"
    return _vague_part(items)


def _vague_part(items: list[Item]) -> str:
    for k, item in enumerate(items):
        if is_order_of_growth(item, items[k + 1 : k + 4]):
            return HIDES_A_CONSTANT
        if item.token.text in _TWO_SIGNS:
            return "± stands for two formulas"
        for part in item.parts:
            if reason := _vague_part(part):
                return reason
    return ""


def paired(items: list[Item]) -> list[Item]:
    """Each pair of bars as a group. A bar with no partner says "given", and becomes the sign `mid`."""
    if not any(item.kind in ("bar", "break") for item in items):
        return items
    levels: list[list[Item]] = [[]]
    for item in _doubled([item for item in items if item.kind != "break"]):
        if item.kind != "bar":
            levels[-1].append(item)
        elif levels[1:] and _closes(item, levels[-1]):
            opening, *inside = levels.pop()
            levels[-1].append(Item("group", opening.text[0], opening.token, (inside,), last=item.token))
        else:
            levels.append([item])
    found = levels[0]
    for opening, *inside in levels[1:]:
        found += [replace(opening, kind="sign", text="mid"), *inside]
    return found


def _closes(bar: Item, level: list[Item]) -> bool:
    last = level[-1]
    after_operand = len(level) > 1 and (last.kind not in ("sign", "relation") or last.is_sign("'", "!", "·", "∞"))
    return after_operand and level[0].text[0] == bar.text[0]


def _doubled(items: list[Item]) -> list[Item]:
    """`||` as one double bar, where every single bar stands in such a pair."""
    places = [k for k, item in enumerate(items) if item.kind == "bar" and item.text[0] == "|"]
    firsts, seconds = places[::2], places[1::2]
    if len(firsts) != len(seconds) or any(a + 1 != b for a, b in zip(firsts, seconds)):
        return items
    return [replace(item, text="‖") if k in firsts else item for k, item in enumerate(items) if k not in seconds]


def is_word(item: Item) -> bool:
    """Whether an item is an upright word, which may name a quantity or an operator."""
    if item.kind == "text":
        return item.text.replace("-", "").isalnum() and not item.parts[0]
    text = item.text.partition("_")[0]
    return item.kind == "name" and len(text) > 1 and f"\\{text}" not in LETTERS

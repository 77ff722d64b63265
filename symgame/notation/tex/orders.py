"""Steps with `O(...)`, `\\lesssim`, a constant that words call for, or a limit.

Each `O(...)` and limit is first read as a name. The step then goes to the notation's own rules as a syntax tree.
Print leaves open what the constants depend on and from where on the step holds, so it has several readings.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symgame.core.claim import Statement
from symgame.core.normal import unfold
from symgame.core.rates import Approach, Limit, Rate, WithLimits, scalars_behind, with_their_types
from symgame.core.scope import Scope
from symgame.core.terms import INT, OO, REAL, ZERO, Term, compare, conjunction, hidden_name, names_in, subterms, var
from symgame.errors import InputError, Place
from symgame.notation.meanings import Bound
from symgame.notation.rules import growth
from symgame.notation.syntax import SPELLED, Link, Node, call_by_name
from symgame.notation.tex import prose
from symgame.notation.tex.binders import indexes
from symgame.notation.tex.chains import Chain
from symgame.notation.tex.formula import Formula
from symgame.notation.tex.items import Item, label, letters_in, sole_group, split, walk
from symgame.notation.tex.setting import Setting, undeclared
from symgame.notation.tex.vocabulary import LIMIT

SIGNS = {"\\lesssim": "lesssim", "≲": "lesssim", "\\gtrsim": "gtrsim", "≳": "gtrsim", "\\asymp": "asymp"}

LONGEST_CLOSING = 16  # items

_ADJECTIVES = r"(?:(?:universal|absolute|numerical|positive|sufficiently large|large enough) )*"
_SOME = re.compile(rf"(?:for|with) (?:some|an?) {_ADJECTIVES}(?:constants? )?(\w+(?: (?:,|and) \w+)*)(?: gt 0)?")
_LARGE = re.compile(
    r"for (?:all )?(?:(?:sufficiently )?large (?:enough )?(\w+)|(\w+) (?:large enough|sufficiently large))"
)
_TENDS = re.compile(r"(?:as )?(\w+) (?:limit) (∞|0 \^ \+|0)")
_POINTS = {"∞": (OO, 0), "0": (ZERO, 0), "0 ^ +": (ZERO, 1)}
_FROM_ONE_SIDE = {"\\downarrow": 1, "\\searrow": 1, "\\uparrow": -1, "\\nearrow": -1}


@dataclass(frozen=True)
class Closing:
    """What the last words of a display say: "for some constant C", "as T → ∞" or "for large T"."""

    constants: tuple[str, ...] = ()
    moving: str = ""
    point: tuple[Term, int] = (OO, 0)
    is_absolute: bool = False
    is_positive: bool = False


def without_closing(items: list[Item]) -> tuple[list[Item], Closing]:
    """A display's items up to those words, and what they say."""
    before, last = _without_phrase(items)
    first, earlier = _without_phrase(before)
    if last.moving and earlier.constants:
        return first, replace(earlier, moving=last.moving, point=last.point)
    if last.constants and earlier.moving:
        return first, replace(last, moving=earlier.moving, point=earlier.point)
    return before, last


def _without_phrase(items: list[Item]) -> tuple[list[Item], Closing]:
    for k in range(max(1, len(items) - LONGEST_CLOSING), len(items)):
        if items[k].kind == "text" or (prose.separates(items[k - 1]) and not prose.separates(items[k])):
            said = _said(items[k:])
            if closing := _closing(said):
                return items[:k], closing
    return items, Closing()


def _said(items: list[Item]) -> str:
    """The items as words, with a name's label joined to it."""
    printed = [item for item in items if item.kind != "break" and not item.is_sign(".")]
    words = []
    for item in prose.without_brackets(sole_group(printed, "(") or printed):
        script = label(item.parts[0]) if item.kind in ("_", "^") else ""
        words.append(f"_{script}" if item.kind == "_" else f" ^ {script}" if script else f" {item.text.strip()}")
    return "".join(words).strip(" ,.()")


def _closing(said: str) -> Closing | None:
    if found := _SOME.fullmatch(said):
        is_constant = "constant" in said or (said.endswith("gt 0") and found[1][0] in "Cc")
        is_absolute = any(word in said for word in ("universal", "absolute", "numerical"))
        is_positive = "positive" in said or said.endswith("gt 0")
        names = tuple(re.split(" (?:,|and) ", found[1]))
        return Closing(names, is_absolute=is_absolute, is_positive=is_positive) if is_constant else None
    if found := _LARGE.fullmatch(said):
        return Closing(moving=found[1] or found[2])
    found = _TENDS.fullmatch(said)
    return Closing(moving=found[1], point=_POINTS[found[2]]) if found else None


def with_limits_named(items: list[Item]) -> list[Item]:
    """With each `\\lim` as a name, in the place of the fault that the layout leaves for it."""
    is_limit = [item.kind == "fault" and item.token.text == "\\lim" for item in items]
    return [Item("name", LIMIT, item.token) if mark else item for item, mark in zip(items, is_limit)]


@dataclass
class Hidden:
    """What the names stand for that were put in the place of each `O(...)` and each limit of a chain."""

    orders: dict[Term, tuple[str, Term]] = field(default_factory=dict)
    limits: dict[Term, Limit] = field(default_factory=dict)

    def read(self, parser: Formula, name: str, below: list[Item] | None) -> Term:
        if name == LIMIT:
            return self._limit(parser, below or [])
        if below:
            raise InputError("a subscript on O(...) is not read")
        size = parser.value(parser.take().parts[0])
        word = name.replace("_cal", "")
        written = f"{word.partition('_')[0]}({size}{' up to logarithms' if 'tilde' in word else ''})"
        self.orders[mark := var(hidden_name(written))] = word, size
        return mark

    def _limit(self, parser: Formula, below: list[Item]) -> Term:
        """Its body is the rest of its side. Its variable is whole if it is declared so, or used so."""
        sides = split(below, "relation", "limit")
        if len(sides) != 2 or len(sides[0]) != 1 or sides[0][0].kind != "name" or not sides[1]:
            raise InputError("a limit is read as \\lim_{x \\to a}")
        name, rest = sides[0][0].text, parser.items[parser.position :]
        point, side = _approached(parser, sides[1], _FROM_ONE_SIDE.get(below[1].token.text, 0))
        meaning = parser.setting.meaning(name, parser.bound)
        counts = any(item.kind == "binom" or item.is_sign("!") for item in walk(rest))
        is_whole = (isinstance(meaning, Term) and meaning.sort == INT) or counts or indexes(rest, name, parser.setting)
        sort = INT if is_whole and point is OO else REAL
        x, inside = parser.setting.expressions.bind(parser.find(name) or name, sort, parser.bound)
        with parser.deeper(bound=inside):
            body = _body_of_limit(parser)
        scope = parser.setting.claim.scope
        if not body.is_scalar or not names_in(body, point) <= scope.names | {x.name} or scope.is_random(body, point):
            raise InputError("a limit is read only of a number that is not random, and holds no other limit or index")
        approach = Approach(x, unfold(point), side)
        mark = var(hidden_name(f"limit({body} {approach})"))
        self.limits[mark] = Limit(mark, body, approach)
        return mark

    def among(self, *terms: Term) -> bool:
        return not names_in(*terms).isdisjoint(mark.name for mark in (*self.orders, *self.limits))

    def tree(self, term: Term, logarithms: list[Term]) -> Node:
        """A side as a syntax tree, with a call in the place of each order."""
        if term.free.isdisjoint(mark.name for mark in self.orders):
            return Node("term", value=term)
        if term in self.orders:
            return _order(*self.orders[term], logarithms)
        parts = tuple(self.tree(arg, logarithms) for arg in term.args)
        match term.op:
            case "add":
                return Node("sum", parts, ("+",) * len(parts))
            case "mul" | "div":
                return Node("product", parts, ("*", "/") if term.op == "div" else ("*",) * len(parts))
            case "neg" | "pow":
                return Node("negative" if term.op == "neg" else "power", parts)
            case "exp":
                return call_by_name("exp", *parts)
        raise InputError("O(...) is read only in a sum of terms, a product, a numerator or an exponent")


def _body_of_limit(parser: Formula) -> Term:
    """After a factor or a minus, it matters whether the body runs on through a plus or a minus."""
    start = max(k for k, item in enumerate(parser.items[: parser.position]) if item.text == LIMIT)
    stands_alone = start == 0 or parser.items[start - 1].is_sign("+")
    body = parser.sum(goes_on=lambda: stands_alone)
    if parser.sees("sign", "+", "-"):
        raise InputError("this is ambiguous: a limit may or may not reach past a plus or a minus; add brackets")
    return body


def _approached(parser: Formula, items: list[Item], side: int) -> tuple[Term, int]:
    if label(items) in ("∞", "+∞"):
        return OO, 0
    sign = label(items[-1].parts[0]) if items[-1].kind == "^" else label(items[-1:])
    if sign in ("+", "-"):
        return parser.value(items[:-1]), 1 if sign == "+" else -1
    return parser.value(items), side


def _order(word: str, size: Term, logarithms: list[Term]) -> Node:
    """A tilde hides a power of the logarithms of the positive names."""
    word, _, tilde = word.partition("_")
    inner = Node("term", value=size)
    if tilde and word not in ("O", "Omega"):
        raise InputError(f"a tilde on {word} is not read")
    if tilde and logarithms:
        hidden = call_by_name("polylog", *(Node("term", value=x) for x in logarithms))
        inner = Node("product", (inner, hidden), ("*", "*" if word == "O" else "/"))
    return call_by_name(word, inner)


def shares_a_constant(chains: list[Chain], closing: Closing) -> bool:
    """Whether several steps have a constant that the words call for. Each would choose a value of its own."""
    letters = {name.partition("_")[0] for name in closing.constants}
    steps = [pair for chain in chains for pair in pairwise(split(chain.items, "relation"))]
    return sum(not letters.isdisjoint(letters_in([*left, *right])) for left, right in steps) > 1


def constants_of(closing: Closing, setting: Setting) -> Bound:
    """The constants that a display's words call for. They hide any declared name."""
    return {setting.find(name, {}) or name: var(hidden_name(name)) for name in closing.constants}


@dataclass(frozen=True)
class Frame:
    """A step's own conditions and ranges, and the function that puts a term under them."""

    conditions: list[Term]
    loops: list[tuple[Term, Term, Term]]
    closed: Callable[[Term], Term]

    @property
    def terms(self) -> list[Term]:
        return [*self.conditions, *(end for _, *ends in self.loops for end in ends)]

    def text(self, relation: str) -> str:
        premise = f"{conjunction(*self.conditions)} implies " if self.conditions else ""
        return premise + relation + "".join(f" for {index} in {low}..{high}" for index, low, high in self.loops)


@dataclass(frozen=True)
class Comparison:
    """One relation between two sides that have the names of `hidden` in them."""

    sign: str
    left: Term
    right: Term
    hidden: Hidden
    closing: Closing
    setting: Setting
    frame: Frame

    def statement(self, place: Place) -> Statement:
        """The step with its readings. Its own term is that of the first."""
        if self.sign not in SPELLED or self.sign in ("loewner", "loewner_ge"):
            raise InputError("this relation is not read beside a hidden constant or a limit")
        if self.sign == "ge" and self.hidden.orders.get(self.right, ("",))[0] in ("O", "O_tilde"):
            raise InputError("being at least O(...) says nothing; for a lower bound, write \\Omega(...)")
        limits = tuple(limit for mark, limit in self.hidden.limits.items() if mark.name in self._names)
        readings: list[Statement] = [self._with_limits(limits)] if limits else list(self._readings())
        placed = tuple(replace(reading, place=place) for reading in readings)
        return Statement(readings[0].term, readings[0].text, place, orders=placed, excuse=self._excuse())

    def _excuse(self) -> str:
        """Named constants are read as positive, and a tilde as hiding the logarithms of positive names alone."""
        if self.sign == "eq" and self.closing.constants and not self.closing.is_positive:
            return "no positive constant works, but one of any sign may be meant"
        if any("tilde" in word for word, _ in self._orders):
            scope, sides = self.setting.claim.scope, (unfold(self.left), unfold(self.right))
            inside = scope.depends(names_in(*(part for part in subterms(*sides) if part.op in ("log", "log2"))))
            for d in scope.declarations:
                if d.name in inside and (d.ranges or not d.type.is_positive):
                    return f"no reading holds, but the tilde may be meant to hide a logarithm that has {d.name} in it"
        return ""

    @property
    def _names(self) -> frozenset[str]:
        return names_in(self.left, self.right)

    def _text(self, sign: str) -> str:
        return self.frame.text(f"{self.left} {SPELLED[sign]} {self.right}")

    def _with_limits(self, limits: tuple[Limit, ...]) -> WithLimits:
        if self._orders or self.closing != Closing() or self.sign in SIGNS.values():
            raise InputError("a limit beside a hidden constant is not read")
        term = self.frame.closed(compare(self.sign, self.left, self.right))
        return WithLimits(term, self._text(self.sign), limits=limits)

    @property
    def _orders(self) -> list[tuple[str, Term]]:
        return [order for mark, order in self.hidden.orders.items() if mark.name in self._names]

    def _scalars(self, *terms: Term) -> list[Term]:
        return scalars_behind(names_in(*map(unfold, terms)), self.setting.claim.scope)

    def _readings(self) -> Iterator[Rate]:
        """From the strongest to the weakest. Last, `A = O(B)` is read as a bound from above alone."""
        sizes = [size for _, size in self._orders]
        if self.hidden.among(self.left) and not self.hidden.among(self.right):
            raise InputError("O(...) stands on the left of this sign alone, so there is nothing to check")
        scope, terms = self.setting.claim.scope, (self.left, self.right, *sizes, *self.frame.terms)
        names = self._scalars(*terms)
        positive = [x for x in names if scope.declared[x.name].type.is_positive]
        sides = tuple(self.hidden.tree(side, positive) for side in (self.left, self.right))
        used = with_their_types(scope.depends(names_in(*map(unfold, terms))), scope)
        bound = self._scalars(*(sizes or [self.right]))
        approaches = self._approaches(names, bound, terms)
        ladder = list(_ladder(scope, used, bound, approaches))
        if self.closing.moving or any(word == "o" for word, _ in self._orders):
            ladder = [closers for closers in ladder if closers.approach]
        if not ladder:
            raise InputError("nothing here says which name tends to a limit; add: as T \\to \\infty")
        yield from (self._reading(self.sign, sides, closers) for closers in ladder)
        if self.sign == "eq" and self.hidden.orders.get(self.right, ("",))[0] in ("O", "O_tilde"):
            yield from (self._reading("le", sides, closers) for closers in dict.fromkeys([ladder[0], ladder[-1]]))

    def _reading(self, sign: str, sides: tuple[Node, ...], closers: growth.Closers) -> Rate:
        closers = replace(closers, some=self.closing.constants)
        link = Node("chain", sides, (Link(sign),))
        step = growth.step(self.setting.expressions, link, closers, self._text(sign), Place())
        if not isinstance(step, Rate) or self.hidden.among(step.term):
            raise InputError("an O(...) or a limit inside an O(...) is not read")
        return replace(step, term=self.frame.closed(step.term), is_lenient=self._is_lenient(step))

    def _is_lenient(self, reading: Rate) -> bool:
        """Whether a reading would pass a wrong order, such as d*sqrt(T) = O(sqrt(d*T)) or 1/x^2 = O(1/x).

        Its constant depends on a name of the bound or on all names, or it guesses which way a real name moves.
        """
        if reading.approach and reading.approach.name.sort != INT and not self.closing.moving:
            return True
        if not reading.fixed or (self.closing.moving and not reading.constants):
            return False
        scope, sizes = self.setting.claim.scope, [unfold(size) for _, size in self._orders]
        stated = scope.depends(names_in(*(sizes or [unfold(self.right)])))
        used = scope.depends(names_in(unfold(self.left), unfold(self.right), *sizes)) & scope.declared.keys()
        return self.closing.is_absolute or used <= set(reading.fixed) or not stated.isdisjoint(reading.fixed)

    def _approaches(self, names: list[Term], bound: list[Term], terms: tuple[Term, ...]) -> list[Approach]:
        """Those that the words state; else those of the names that are likeliest to grow."""
        scope = self.setting.claim.scope
        if moving := self.closing.moving:
            declared = scope.declared.get(self.setting.find(moving, {}) or "")
            if declared is None or declared.ranges or not declared.term().is_scalar or declared.type.is_random:
                raise undeclared(moving)
            return [Approach(declared.term(), *self.closing.point)]
        return [way for x in _likely_to_move(scope, names, bound, terms) for way in _towards_its_ends(x, scope)]


def _likely_to_move(scope: Scope, names: list[Term], bound: list[Term], terms: tuple[Term, ...]) -> list[Term]:
    """A time of the bound; else one that ends a sum; else a size of the bound, or any name of it; else any."""
    sizes = names_in(*(size for d in scope.declarations for size in d.type.sizes))
    ends = names_in(*(part.high for part in subterms(*map(unfold, terms)) if part.op in ("sum", "prod")))
    whole = {x.name for x in names if x.sort == INT and scope.declared[x.name].type.high is OO}
    times, stated = whole - sizes, names_in(*bound)
    likely = next(filter(None, [times & stated, times & ends, whole & stated, stated, whole]), names_in(*names))
    return [x for x in names if x.name in likely]


def _towards_its_ends(x: Term, scope: Scope) -> Iterator[Approach]:
    kind = scope.declared[x.name].type
    if kind.high is OO:
        yield Approach(x, OO)
    if x.sort == REAL and (kind.low is ZERO or kind.low.op != "num" or kind.low.value < 0) and not kind.low.free:
        yield Approach(x, ZERO, 1 if kind.low is ZERO else 0)


def _ladder(
    scope: Scope, used: frozenset[str], bound: list[Term], approaches: list[Approach]
) -> Iterator[growth.Closers]:
    """Absolute constants; then ones that depend on what the bound leaves out; then on all but the name that moves."""

    def apart_from(names: list[Term]) -> tuple[str, ...]:
        moving = {x.name for x in names}
        may_be_fixed = (d.name for d in scope.declarations if not (d.name in scope.random or d.name.endswith("#")))
        return tuple(x for x in may_be_fixed if x in used and moving.isdisjoint(with_their_types([x], scope)))

    unstated = apart_from([*bound, *(approach.name for approach in approaches)])
    ladder = [growth.Closers((), approach, fixed) for fixed in ((), unstated) for approach in (None, *approaches)]
    ladder += [growth.Closers((), approach, apart_from([approach.name])) for approach in approaches]
    return iter(dict.fromkeys(ladder))

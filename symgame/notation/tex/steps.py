"""The steps of one display. Each is read in exactly one way, or is skipped with the reason."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product
from typing import TYPE_CHECKING

from symgame.core.claim import Statement
from symgame.core.printing import statement_text
from symgame.core.rates import terms_of
from symgame.core.terms import INT, TRUE, ZERO, Term, binder, conjunction, disjunction, subterms
from symgame.errors import InputError, Undeclared
from symgame.limits import MAX_READINGS
from symgame.notation.meanings import Bound
from symgame.notation.tex import convex, functions, orders, symbols
from symgame.notation.tex.chains import Chain, chains
from symgame.notation.tex.drafts import Survey
from symgame.notation.tex.formula import Formula, only
from symgame.notation.tex.grammar import Parser, readings
from symgame.notation.tex.items import Item, has_relation, letters_in, split, typed_items, unexpected, walk
from symgame.notation.tex.ranges import constant_gap
from symgame.notation.tex.setting import Setting
from symgame.notation.tex.tails import Tail, read_tail

if TYPE_CHECKING:
    from symgame.notation.tex.likelihood import Likelihood

_POINTS = ("argmin", "argmax", "prox", *convex.PROJECTIONS)


def read_steps(
    items: list[Item], setting: Setting, survey: Survey, runs_on: bool = False, likelihood: Likelihood | None = None
) -> Iterator[Statement]:
    def is_variable(name: str) -> bool:
        meaning = setting.expressions.names.get(name)
        return not (isinstance(meaning, Term) and meaning.op == "def")

    items, closing = orders.without_closing(orders.with_limits_named(items))
    found = chains(items, runs_on, is_variable)
    for chain in found if orders.shares_a_constant(found, closing) else ():
        chain.doubt = "one constant would have to work for several steps; compare the first side with the last"
    if not found and (reason := _hidden_step(items)):
        yield Statement(TRUE, typed_items(items), items[0].token.place, skipped=reason)
    for number, chain in enumerate(found):
        reader = _ChainReader(chain, setting, closing)
        for k, sign in enumerate(chain.signs):
            place = sign.token.place
            try:
                step = reader.statement(k)
                step = likelihood.applied(step, reader.tail_of(k), setting) if likelihood else step
                yield replace(step, place=place, chain=number)
            except InputError as error:
                if likelihood:
                    likelihood.lose()
                left, right = reader.sides[k : k + 2]
                reason = error.message
                if isinstance(error, Undeclared):
                    reason = survey.blocked([left, right], chain.tail, setting, error.name, place)
                text = " ".join(filter(None, map(typed_items, (left, [sign], right))))
                yield Statement(TRUE, text, place, number, reason)


def _hidden_step(items: list[Item]) -> str:
    """Why a display with no step of its own may still state something."""
    for item in items:
        if item.kind == "fault":
            return item.text
        if item.kind == "relation":
            return "this relation is read as a condition or a reason, and there is no step beside it"
        inside = [cell.parts[0] for row in item.parts for cell in row if cell.kind == "cell"]
        if item.kind in ("group", "text", "frac"):
            inside = list(item.parts)
        if any(has_relation(part) or _hidden_step(part) for part in inside):
            return "the relations in this display stand inside brackets, words or a table, and are not read as steps"
    return ""


def _may_have_a_long_sum(side: list[Item]) -> bool:
    """Whether a sum's body could run on through a plus or a minus."""
    return any(item.text == "sum" for item in walk(side)) and any(item.is_sign("+", "-") for item in walk(side))


def _long_side(parser: Formula) -> Term:
    parser.long_sums = True
    return parser.side()


class _ChainReader:
    """Each side is read once, for the steps on both sides of it."""

    def __init__(self, chain: Chain, setting: Setting, closing: orders.Closing) -> None:
        self.chain, self.setting, self.signs = chain, setting, chain.signs
        self.closing, self.hidden = closing, orders.Hidden()
        self.sides = split(chain.items, "connective" if chain.logical else "relation")
        self._read: dict[int, list[Term]] = {}
        self._tail: Tail | None = None

    def statement(self, k: int) -> Statement:
        self._refuse_by_look(k)
        tail = self.tail_of(k)
        if self._hides_something(k, tail.bound):
            return self._with_orders(k, tail)
        term, *rivals = self._explicit(k, tail)
        return Statement(convex.uncaptioned(term), statement_text(term), rivals=tuple(map(convex.uncaptioned, rivals)))

    def _sign(self, k: int) -> str:
        sign = self.signs[k]
        if sign.token.text == "\\sim" and self.closing.moving:
            return "sim"
        return orders.SIGNS.get(sign.token.text, sign.text) if sign.text == "rough" else sign.text

    def _hides_something(self, k: int, bound: Bound) -> bool:
        is_closed = self.closing != orders.Closing()
        if self.chain.logical or self.signs[k].text == "in":
            if is_closed:
                raise InputError("the last words of this display are read only after a comparison")
            return False
        sides = [*self._side(k, bound), *self._side(k + 1, bound)]
        has_constant = any(x.name in side.free for x in self._constants.values() for side in sides)
        return self.signs[k].text == "rough" or bool(self.closing.moving) or has_constant or self.hidden.among(*sides)

    @property
    def _constants(self) -> Bound:
        return orders.constants_of(self.closing, self.setting)

    def _with_orders(self, k: int, tail: Tail) -> Statement:
        """A step with hidden constants or limits."""
        left, right = (convex.uncaptioned(only(self._side(j, tail.bound))) for j in (k, k + 1))
        if not (left.is_scalar and right.is_scalar):
            raise InputError("an order of growth or a limit is read only between numbers")
        conditions = self._conditions(k, tail, left - right)
        frame = orders.Frame(conditions, tail.loops, lambda term: self._closed(term, conditions, tail))
        comparison = orders.Comparison(self._sign(k), left, right, self.hidden, self.closing, self.setting, frame)
        step = comparison.statement(self.signs[k].token.place)
        for term in terms_of(step):
            self.setting.vouch_for(term)
        return replace(step, rivals=self._longer_sides(k, tail.bound))

    def _longer_sides(self, k: int, bound: Bound) -> tuple[Term, ...]:
        """The readings of the two sides in which a sum reaches further than is usual."""
        found: list[Term] = []
        for j in (k, k + 1):
            with suppress(InputError):
                longer = readings(self.setting, {**self._constants, **bound}, self.sides[j], _long_side)
                found += [side for side in longer if side not in self._side(j, bound)]
        return tuple(found)

    def _explicit(self, k: int, tail: Tail) -> list[Term]:
        """The reading of a step, then those in which a sum reaches further than is usual."""
        term = only(self._links(k, tail.bound), statement_text)
        if self._names_a_point(term, self.sides[k + 1]):
            raise InputError(symbols.UNCHECKED["definition"])
        _refuse_times_as_powers(term)
        conditions = self._conditions(k, tail, term)
        closed = [self._closed(reading, conditions, tail) for reading in (term, *self._rivals(k, tail.bound, term))]
        self.setting.vouch_for(closed[0])
        return closed

    def _refuse_by_look(self, k: int) -> None:
        sign, (left, right) = self._sign(k), self.sides[k : k + 2]
        hedge = self.chain.hedge if self.chain.restricts(k) else ""
        if reason := symbols.UNCHECKED.get(sign) or self.chain.doubt or hedge or self.setting.trouble:
            raise InputError(reason)
        if not (left and right):
            raise InputError(f"the {'right' if left else 'left'} side is not in this display")
        for item in walk([*left, *right]):
            if item.kind == "fault":
                raise unexpected(item)
        self._refuse_loose_signs(k)

    def _refuse_loose_signs(self, k: int) -> None:
        if any(0 < j < len(self.signs) and any(i.is_sign("∧", "∨") for i in self.sides[j]) for j in (k, k + 1)):
            raise InputError("between two relations, \\wedge or \\vee may join numbers or conditions; add brackets")
        left, right = (any(item.is_sign("mod") for item in side) for side in self.sides[k : k + 2])
        if self.signs[k].text in ("eq", "ne") and right and not left:
            raise InputError("this is ambiguous: it reads as a congruence, or as a remainder; add brackets")

    def _conditions(self, k: int, tail: Tail, step: Term) -> list[Term]:
        """Those of the tail that bear on a step, and those written over its sign."""
        conditions = [condition for condition in tail.conditions if condition is not TRUE and self.chain.restricts(k)]
        if self.chain.borrows and any(condition.free & step.free for condition in conditions):
            raise InputError("this is ambiguous: the condition of a later row holds for this one too, or it does not")
        if self.chain.logical:
            self._refuse_loose_quantifier(k, tail)
        for remark in self.signs[k].parts:
            over = read_tail(remark, self.chain.items, self.setting, tail.bound)
            if over.loops:
                raise InputError("a range over a relation sign is not read; write it after the formula")
            conditions += over.conditions
        return [*conditions, *self._finite(step, tail.bound)]

    def _refuse_loose_quantifier(self, k: int, tail: Tail) -> None:
        """A name that one side of an arrow lacks may be quantified on the other side alone."""
        sides = self.sides[k : k + 2]
        premise, conclusion = map(letters_in, sides[::-1] if self.signs[k].text == "implied" else sides)
        loose = premise ^ conclusion if self.signs[k].text == "iff" else premise - conclusion
        if self.signs[k].text not in ("and", "or") and (names := sorted(loose & tail.quantified)):
            raise InputError(
                f"this is ambiguous: {names[0]} is quantified on one side of the arrow, or round the whole formula"
            )

    def _finite(self, step: Term, bound: Bound) -> list[Term]:
        """A bound `c/[x]_+` with c > 0 is infinite where x is not positive, so there it holds."""
        upper = {"le": 1, "lt": 1, "ge": 0, "gt": 0}.get(step.op)
        if upper is None or step.args[upper].op != "div":
            return []
        top, bottom = step.args[upper].args
        if bottom.op != "max" or len(bottom.args) != 2 or bottom.args[1] is not ZERO or not top.is_scalar:
            return []
        parser = Parser(self.setting, bound, [])
        return [disjunction(parser.relate("gt", bottom.args[0], ZERO), parser.relate("le", top, ZERO))]

    def _closed(self, term: Term, conditions: list[Term], tail: Tail) -> Term:
        if conditions:
            term = Parser(self.setting, tail.bound, []).connect("implies", conjunction(*conditions), term)
        for index, low, high in reversed(tail.loops):
            term = binder("all", index, low, high, term) if index.data in term.free else term
        return term

    def _rivals(self, k: int, bound: Bound, step: Term) -> list[Term]:
        sides = self.sides[k : k + 2]
        if self.chain.logical or self.signs[k].text == "in" or not any(map(_may_have_a_long_sum, sides)):
            return []
        found: list[Term] = []
        with suppress(InputError):
            lefts, rights = (readings(self.setting, bound, side, _long_side) for side in sides)
            lefts, rights = [*self._side(k, bound), *lefts], [*self._side(k + 1, bound), *rights]
            found = self._related(self.signs[k].text, lefts, rights, bound)
        return [reading for reading in found if reading is not step]

    def _names_a_point(self, step: Term, right: list[Item]) -> bool:
        """Whether an equation sets a `let` name to an arg min, a projection or a proximal point."""
        if step.op != "eq" or right[0].text not in _POINTS or self.setting.find(right[0].text, {}):
            return False
        name, point = step.args
        is_free = name.op in ("var", "at") and name.data in self.setting.claim.scope.declared
        return is_free and name not in set(subterms(point))

    def tail_of(self, k: int) -> Tail:
        """A tail that cannot be read stops only the steps that it bears on."""
        try:
            self._tail = self._tail or read_tail(self.chain.tail, self.chain.items, self.setting)
        except InputError:
            if self.chain.restricts(k):
                raise
        return self._tail or Tail()

    def _side(self, k: int, bound: Bound) -> list[Term]:
        if k not in self._read:
            rule = Formula.statement if self.chain.logical else self._side_with_orders
            self._read[k] = readings(self.setting, {**self._constants, **bound}, self.sides[k], rule)
        return self._read[k]

    def _side_with_orders(self, parser: Formula) -> Term:
        parser.hidden = self.hidden.read
        return parser.side()

    def _links(self, k: int, bound: Bound) -> list[Term]:
        """The readings of a step in which the shapes of the two sides fit."""
        if self.signs[k].text == "in":
            items = [*self.sides[k], self.signs[k], *self.sides[k + 1]]
            found = readings(self.setting, bound, items, Formula.statement)
            if TRUE in found:
                raise InputError("this says only what is declared")
            return found
        found = self._related(self.signs[k].text, self._side(k, bound), self._side(k + 1, bound), bound)
        if any(_is_bare_identity(side) for side in self.sides[k : k + 2]) and not self.setting.find("I", bound):
            found = list(filter(functions.sized_by_neighbours, found))
            if not found:
                raise InputError("nothing here gives I its size; write it as a subscript")
        return found

    def _related(self, sign: str, lefts: list[Term], rights: list[Term], bound: Bound) -> list[Term]:
        if len(lefts) * len(rights) > MAX_READINGS:
            only(max(lefts, rights, key=len))
        parser = Parser(self.setting, bound, [])
        found, errors = [], []
        for left, right in product(lefts, rights):
            try:
                found.append((parser.connect if self.chain.logical else parser.relate)(sign, left, right))
            except InputError as error:
                errors.append(error)
        if not found:
            raise errors[0]
        return list(dict.fromkeys(found))


def _is_bare_identity(items: list[Item]) -> bool:
    return any(a and a.text == "I" and (b is None or b.kind != "_") for a, b in pairwise([*walk(items), None]))


def _refuse_times_as_powers(step: Term) -> None:
    """In `z^{k+1} = z^k - ...`, the superscripts are more likely times than powers."""
    if step.op != "eq" or step.args[0].op not in ("pow", "matpow"):
        return
    (base, later), right = step.args[0].args, step.args[1]
    if base.op not in ("var", "at", "entry") or later.sort != INT or not later.free:
        return
    terms = subterms(right) if base.op == "entry" else right.args if right.op == "add" else ()
    for term in terms:
        if term.op == step.args[0].op and term.args[0] is base and constant_gap(term.args[1], later) == 1:
            raise InputError(
                f"this is ambiguous: {term.args[1]} and {later} are powers of {base}, or iterates; "
                "for iterates, declare a sequence"
            )

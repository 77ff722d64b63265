"""Reading goals about chance: their expectations, their linear structure, and the bounds that they give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symgame.algebra.functions import Algebra
from symgame.algebra.writing import as_term
from symgame.core.chance import MEANS, TRIVIAL, fixed_law, parts_of
from symgame.core.claim import Goal
from symgame.core.laws import LAWS
from symgame.core.normal import renamed, unfold
from symgame.core.records import record
from symgame.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Term,
    add,
    body_at,
    forall,
    num,
    over_range_of,
    rebuild,
    substitute,
    var,
)
from symgame.core.types import Map
from symgame.kernel.indices import tidied
from symgame.kernel.means.outcome import normaliser
from symgame.kernel.means.places import Place, has_chance, is_counted, key
from symgame.kernel.means.products import Product, is_indicator, product_of
from symgame.kernel.means.summation import total

COMPARISONS = ("eq", "le", "lt", "loewner")


def asked(goal: Goal) -> Term:
    """The conclusion, without its `surely`."""
    return goal.conclusion.body if goal.conclusion.op == "surely" else goal.conclusion


def normal_form(goal: Goal, term: Term, place: Place | None = None, lazily: bool = False) -> Term:
    form = normaliser(goal, lazily)
    form.restart()
    return form.term(term, place or form.top)


def simplified(term: Term) -> Term:
    """A scalar after cancelling. It is a guess, and may be defined where the term is not."""
    with suppress(ArithmeticError, ValueError):
        return unfold(as_term(Algebra()(unfold(term))))
    return term


@record
class Occurrence:
    """An expectation, and the binders round it."""

    mean: Term
    loops: tuple[Term, ...] = ()

    @property
    def body(self) -> Term:
        return parts_of(self.mean)[0]

    @property
    def field(self) -> Term:
        return parts_of(self.mean)[1]

    def closed(self, statement: Term) -> Term:
        """A statement at all the indices of the binders."""
        used = statement.free | self.field.free
        for loop in reversed(self.loops):
            if loop.index.name in used:
                statement, used = forall(loop.index, *loop.ends, statement), used | loop.free
        return statement

    def place(self, goal: Goal) -> Place:
        place = Place(goal)
        for loop in self.loops:
            place, _ = place.inside(loop)
        return place


def occurrences(term: Term, goal: Goal, loops: tuple[Term, ...] = ()) -> Iterator[Occurrence]:
    """The expectations that are not inside others, under binders over finite ranges."""
    if term.op in MEANS:
        yield Occurrence(term, loops)
    elif term.is_binder and has_chance(term):
        if is_counted(term) and Place(goal).is_fixed(*term.ends):
            loop = renamed(term, goal.scope.names.union(*(outer.index.free for outer in loops)))
            yield from occurrences(loop.body, goal, (*loops, loop))
    elif term.op != "in_law" and has_chance(term):
        for operand in term.args:
            yield from occurrences(operand, goal, loops)


def main_field(goal: Goal) -> Term:
    """The field of the conclusion's first conditional expectation, if it has one that no binder moves."""
    fields = [own.field for own in occurrences(asked(goal), goal) if own.field.free <= goal.scope.names]
    return next((field for field in fields if field is not TRIVIAL), TRIVIAL)


def unwrapped(term: Term, field: Term) -> Term:
    """A term with the body in place of each expectation given this field in which the term is linear."""
    if term.op in MEANS:
        return parts_of(term)[0] if key(parts_of(term)[1]) is key(field) else term
    if term.op in ("add", "neg", "transpose", "tr", *COMPARISONS):
        return rebuild(term, [unwrapped(arg, field) for arg in term.args])
    positions = {
        "mul": range(len(term.args)),
        "scale": (1, 0),
        "matmul": (1, 0),
        "div": (0,),
        "sum": (3,),
        "entry": (0,),
    }
    for k in positions.get(term.op, ()):
        if (inner := unwrapped(term.args[k], field)) is not term.args[k]:
            return rebuild(term, (*term.args[:k], inner, *term.args[k + 1 :]))
    return term


@record
class Affine:
    """A scalar as a known `constant` plus known multiples of unknown terms."""

    constant: Term
    parts: tuple[tuple[Term, Term], ...]  # a coefficient, and the term that it multiplies

    @property
    def varying(self) -> Term:
        return total((weight * part for weight, part in self.parts), ZERO)

    def factored(self) -> tuple[Term, Term]:
        """The varying part as a known factor times a core whose first coefficient is 1."""
        factor = self.parts[0][0]
        return factor, total((simplified(weight / factor) * part for weight, part in self.parts), ZERO)


def affine(term: Term, field: Term, place: Place) -> Affine:
    constants, parts = [], dict[Term, tuple[Term, Term]]()
    waiting = [term]
    while waiting:
        product = product_of(waiting.pop(0))
        unknown = tuple(chain for chain in product.scalars if not all(place.knows(field, x) for x in chain))
        weight = Product(product.coefficient, tuple(chain for chain in product.scalars if chain not in unknown)).term
        core = Product(scalars=unknown).term
        if not unknown:
            constants.append(weight)
        elif core.op == "add":
            waiting += [weight * part for part in core.args]
        else:
            before, _ = parts.get(key(core), (ZERO, core))
            parts[key(core)] = total([before, weight], ZERO), core
    kept = sorted((part for part in parts.values() if part[0] is not ZERO), key=lambda part: key(part[1]).order)
    return Affine(total(constants, ZERO), tuple(kept))


def linear_parts(term: Term, place: Place) -> Iterator[Term]:
    """Terms that add up to a scalar: what is not random, products, and sums of one product each."""
    form = affine(term, TRIVIAL, place)
    yield from [] if form.constant is ZERO else [form.constant]
    for weight, core in form.parts:
        if core.op == "sum" and is_counted(core):
            inner, fold = place.inside(core, weight.free)
            yield from (over_range_of(fold, "sum", part) for part in linear_parts(weight * fold.body, inner))
        else:
            yield weight * core


def weight_in(term: Term, part: Term) -> Term | None:
    """The factor of a scalar part in a term that is affine in it."""
    blank = var("#part")
    linear = substitute(term, {part: blank})
    at_zero, at_one, at_two = (substitute(linear, {blank: num(k)}) for k in range(3))
    weight = simplified(at_one - at_zero)
    return weight if weight is not ZERO and simplified(at_two - 2 * at_one + at_zero) is ZERO else None


def is_negative(weight: Term) -> bool:
    """Whether a product is written with a minus sign."""
    return product_of(weight).coefficient < 0


def as_one_sum(folds: Sequence[Term]) -> Term | None:
    """Sums over one range, as a single sum."""
    if not folds or any(fold.op != "sum" or fold.ends != folds[0].ends for fold in folds):
        return None
    return over_range_of(folds[0], "sum", total((body_at(fold, folds[0].index) for fold in folds), ZERO))


def _of_its_type(term: Term, place: Place) -> tuple[Term, Term]:
    if is_indicator(term):
        return ZERO, ONE
    if term.op == "value" and isinstance(function := place.scope.declared[term.args[0].name].type, Map):
        return function.values.low, function.values.high
    if term.op not in ("var", "at") or term.name not in place.scope.declared:
        return (-ONE, ONE) if term.op in ("sin", "cos", "tanh", "sign") else (MINUS_OO, OO)
    kind = place.scope.declared[term.name].type
    if (law := fixed_law(kind)) and (outcomes := LAWS[law.data].outcomes):
        values = sorted((value for value, _ in outcomes(*law.args)), key=lambda value: value.value)
        return values[0], values[-1]
    return (law.args[0], law.args[1]) if law and law.data == "uniform" else (kind.low, kind.high)


def _stated_bounds(term: Term, place: Place) -> Iterator[Term]:
    """Terms that the hypotheses show to be at least 0, and that may bear on a term."""
    for fact in place.facts:
        if fact.condition.op in ("le", "lt") and fact.condition.left.is_scalar and not place.is_fixed(fact.condition):
            for values in place.instances(fact, fact.condition, term):
                small, large = fact.at(fact.condition, values).args
                yield from (large - x for x in ([small.operand, -small.operand] if small.op == "abs" else [small]))


def interval(core: Term, field: Term, place: Place) -> tuple[Term, Term]:
    """Known ends between which a term lies, by the hypotheses or by the types of its parts. They may be infinite."""
    own = affine(core, field, place)
    low, high = _of_its_type(core, place) if len(own.parts) == 1 else _of_its_parts(own, field, place)
    for slack in _stated_bounds(core, place):
        form = affine(slack, field, place)
        if form.parts:
            factor, other = form.factored()
            if factor.op == "num" and key(other) is key(core):
                end = total([form.constant * unfold(-1 / factor)], ZERO)
                low, high = (end, high) if factor.value > 0 else (low, end)
    return low, high


def _of_its_parts(form: Affine, field: Term, place: Place) -> tuple[Term, Term]:
    ends = []
    for weight, part in form.parts:
        low, high = interval(part, field, place)
        if weight.op != "num" or low is MINUS_OO or high is OO:
            return MINUS_OO, OO
        ends.append((weight * low, weight * high) if weight.value > 0 else (weight * high, weight * low))
    return tidied(add(*(low for low, _ in ends))), tidied(add(*(high for _, high in ends)))

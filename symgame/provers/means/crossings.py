"""The probability that a process reaches a level, by a guessed supermartingale or submartingale."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.core.chance import past
from symgame.core.citation import Filtration
from symgame.core.claim import Goal
from symgame.core.commutative import summands
from symgame.core.normal import collected, complement
from symgame.core.terms import ONE, ZERO, Term, binder, over_range_of, substitute, subterms, var
from symgame.kernel.means import rules
from symgame.kernel.means.places import Place, is_counted, key
from symgame.kernel.means.products import product_of
from symgame.kernel.means.summation import total
from symgame.provers.means.reading import as_one_sum, linear_parts, simplified
from symgame.provers.means.theorems import Citation, Increments, Values


def _at_each_time(event: Term, place: Place) -> tuple[Term | None, Term]:
    """For a union over times, its loop and the event at one time. Any other event has no loop."""
    union = rules.as_union(event, place)
    if union.op != "not" or union.operand.op != "all" or not is_counted(union.operand):
        return None, event
    _, loop = place.inside(union.operand)
    return loop, loop.body.operand if loop.body.op == "not" else complement(loop.body)


def maximal_inequalities(event: Term, goal: Goal) -> Iterator[Citation]:
    """Ville's inequality for the process itself, and Doob's for it or its square."""
    loop, reaching = _at_each_time(event, Place(goal))
    if not (loop and reaching.op in ("le", "lt") and reaching.left.is_scalar):
        return
    (level, value), (place, _) = reaching.args, Place(goal).inside(loop)
    if not place.is_fixed(level) or loop.index.name in level.free or (level.op == "num" and level.value <= 0):
        return
    square = (value.operand if value.op == "abs" else value) ** 2
    for filtration in _filtrations(value, loop, place):
        for name, own, height in (("Ville", value, level), ("Doob", square, level**2), ("Doob", value, level)):
            values: Values = {"m": loop.low, "n": loop.high, "M": (loop.index, own), "u": height}
            yield Citation(f"the_{name}_inequality", values, filtration)


def _filtrations(value: Term, loop: Term, place: Place) -> Iterator[Filtration | None]:
    """The claim's own, if a process is adapted to it; or else that of the independent terms of a running sum."""
    if place.knows(past(loop.index), value):
        yield None
        return
    for fold in subterms(value, under_binders=False):
        is_running = fold.op in ("sum", "prod") and fold.high is loop.index
        if is_running and loop.index.name not in fold.body.free | substitute(value, {fold: ONE}).free:
            whole = binder("sum", fold.index, fold.low, loop.high, fold.body)
            independent = (own for own in Increments.of(whole, Place(place.goal)) if not own.in_time)
            yield from (own.filtration(place.goal) for own in independent)


def exponential_bounds(event: Term, bound: Term, goal: Goal) -> Iterator[Citation]:
    """The event is rescaled to say that a sum reaches log(1/bound). The rest of its level is spread over the terms."""
    place = Place(goal)
    loop, reaching = _at_each_time(event, place)
    if reaching.op not in ("le", "lt") or not reaching.left.is_scalar:
        return
    inner = place.inside(loop)[0] if loop else place
    parts = list(linear_parts(reaching.right - reaching.left, inner))
    parts = [own for part in parts for own in (_with_sums_apart(part, inner) if place.is_fixed(part) else [part])]
    if not (fold := as_one_sum([part for part in parts if part.op == "sum"])) or place.is_fixed(fold):
        return
    offset = total((part for part in parts if part.op != "sum"), ZERO)
    for rate in _rates(bound, offset):
        blank = var("#rate")
        linear = substitute(offset, {rate: blank})
        rest = substitute(linear, {blank: ZERO})
        slope = simplified(rest - substitute(linear, {blank: ONE}))
        if slope is not ZERO and slope.free <= goal.scope.names:
            scale = simplified(1 / slope)
            body = total((scale * part for part in summands(fold.body + _each_time(rest, fold))), ZERO)
            last = substitute(fold.high, {loop.index: loop.high}) if loop else fold.high
            steps = binder("sum", fold.index, fold.low, last, body)
            for increments in Increments.of(steps, place):
                yield Citation("the_Chernoff_method", increments.values() | {"r": rate}, increments.filtration(goal))


def _with_sums_apart(term: Term, place: Place) -> Iterator[Term]:
    """The summands of a term, with each multiple of a sum as one sum."""
    for part in summands(term):
        product = product_of(part)
        folds = [(j, chain[0]) for j, chain in enumerate(product.scalars) if chain[0].op == "sum"]
        if len(folds) == 1:
            _, fold = place.inside(folds[0][1], part.free)
            part = over_range_of(fold, "sum", product.replacing(folds[0][0], 0, fold.body))
        yield part


def _rates(bound: Term, offset: Term) -> Iterator[Term]:
    """The parts r of an offset for which the bound is exp(-r)."""
    for part in subterms(offset):
        is_its_logarithm = part.op == "log" and simplified(part.operand * bound) is ONE
        if is_its_logarithm or (bound.op == "exp" and key(part) is key(total([-bound.operand], ZERO))):
            yield part


def _each_time(rest: Term, fold: Term) -> Term:
    """The differences of a term along the end of a sum."""
    if rest is ZERO or fold.high.op != "var":
        return ZERO
    now, before = (substitute(rest, {fold.high: t}) for t in (fold.index, collected(fold.index - 1)))
    return simplified(now - before)

"""Independence and equal laws, read from the hypotheses and the named laws. Two families are never merged."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.core.chance import TRIVIAL, fixed_law, listed, open_draws, parts_of, past, source_of, time_of, timing_of
from symgame.core.laws import RADEMACHER, UNKNOWN_LAW
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.terms import Term, body_at, conjunction, disjunction, eq, le, lt, ne, substitute, subterms, var
from symgame.kernel.indices import tidied
from symgame.kernel.means.places import Place, is_counted, key


@record
class Reading:
    """A term reads this value of a family, at a place inside the term."""

    position: int
    indices: tuple[Term, ...]
    place: Place


def readings(family: Term, term: Term, place: Place, given: Term = TRIVIAL) -> list[Reading] | None:
    """The values of a family that determine a term, together with what is given. None if they do not."""
    if place.knows(given, term):
        return []
    if found := place.member(family, term):
        return [Reading(*found, place)]
    if term.op == "past" or (term.op in ("var", "at") and place.scope.is_random(var(term.name))):
        return None
    operands = [(arg, place) for arg in (parts_of(term)[1:] if term.op == "Egiven" else term.args)]
    if term.is_binder:
        inner, term = place.inside(term)
        operands = [(term.low, place), (term.high, place), (term.body, inner)]
    parts = [readings(family, operand, where, given) for operand, where in operands]
    return None if None in parts else [reading for part in parts for reading in part or ()]


def _differ(place: Place, ours: tuple[Term, ...], theirs: tuple[Term, ...]) -> bool:
    return place.holds(disjunction(*map(ne, ours, theirs)))


def _are_apart(family: Term, first: Term, second: Term, place: Place, given: Term) -> bool:
    """The second term is read under the binders of each reading of the first, so that their indices stay apart."""
    ours = readings(family, first, place, given)
    if ours is None:
        return False
    for reading in ours:
        theirs = readings(family, second, reading.place, given)
        if theirs is None:
            return False
        if not all(o.position != reading.position or _differ(o.place, reading.indices, o.indices) for o in theirs):
            return False
    return True


def families(name: str, field: Term, term: Term, place: Place) -> Iterator[Term]:
    """The families that have a property given exactly this field, and that may bear on a term."""
    return (family for (family,) in place.stated(name, field, term))


def are_independent(first: Term, second: Term, field: Term, place: Place) -> bool:
    """Whether two terms are independent given a field, by a hypothesis or by the draws that they read."""
    if _has_draws_of_its_own(first, [second, field], place) or _has_draws_of_its_own(second, [first, field], place):
        return True
    stated = families("independent", field, listed(first, second), place)
    return any(_are_apart(family, first, second, place, field) for family in stated)


def _has_draws_of_its_own(term: Term, others: list[Term], place: Place) -> bool:
    """Whether all that is random in a term are draws, of each of which the others are independent."""
    if place.is_fixed(term):
        return True
    if term.op in ("var", "at") and place.scope.is_random(var(term.name)):
        is_drawn = term.name in place.scope.random and term.free <= place.scope.names | place.names
        return is_drawn and is_apart_from(term, others, place)
    if term.op == "all" and is_counted(term) and place.is_fixed(*term.ends) and place.holds(lt(term.high, term.low)):
        return True
    if term.is_binder:
        inner, term = place.inside(term, listed(*others).free)
        is_plain = is_counted(term) and place.is_fixed(*term.ends)
        return is_plain and _has_draws_of_its_own(term.body, others, inner)
    return term.op not in ("Egiven", "past") and all(_has_draws_of_its_own(x, others, place) for x in term.args)


def is_apart_from(entry: Term, others: list[Term], place: Place) -> bool:
    """Whether an entry is a draw that is declared with its law, and is independent of some terms jointly."""
    word = timing_of(place.scope.declared[entry.name].type)
    if word == "fresh":
        return all(entry.name not in open_draws(other) for other in others)
    draw = draw_of(entry, place) if word in ("let", "sample") else None
    return draw is not None and all(is_blind_to(draw, other, place) for other in others)


def are_mutually_independent(family: Term, field: Term, place: Place) -> bool:
    """Whether each value of a list is independent of all those before it, or is one loop of independent values."""
    items = family.args
    if len(items) == 1 and items[0].op == "all" and items[0].body.operand.op != "all":
        return field is TRIVIAL and has_independent_terms(items[0], place)

    def is_apart(item: Term, others: Term) -> bool:
        draw = draw_of(item, place)
        is_fresh = draw and draw.is_fixed and is_blind_to(draw, listed(others, field), place)
        return bool(is_fresh) or are_independent(item, others, field, place)

    has_loops = any(item.op == "all" for item in items)
    return not has_loops and all(is_apart(items[k], listed(*items[:k])) for k in range(1, len(items)))


def has_independent_terms(fold: Term, place: Place) -> bool:
    """Whether the terms of a sum or a product are mutually independent: any two read different draws, or disjoint
    parts of one family."""
    if place.holds(le(fold.high, fold.low)):
        return True
    earlier, first = place.inside(fold)
    later, second = earlier.inside(fold)
    later = later.assuming(lt(first.index, second.index))
    if _has_draws_of_its_own(second.body, [first.body], later) and _has_draws_of_its_own(first.body, [], later):
        return True
    stated = families("independent", TRIVIAL, fold, place)
    return any(_are_apart(family, first.body, second.body, later, TRIVIAL) for family in stated)


def are_signs(signs: Term, other: Term, place: Place) -> bool:
    """Whether the terms of a sum are fair signs that are independent of each other and of another term."""
    inner, loop = place.inside(signs, other.free)
    draw = draw_of(loop.body, inner)
    is_fair = draw is not None and draw.is_fixed and draw.law is unfold(RADEMACHER)
    return is_fair and has_independent_terms(signs, place) and is_apart_from(loop.body, [other], inner)


def at_first_member(term: Term, field: Term, place: Place) -> Term | None:
    """A term that reads one value of a family with one law, with the family's first value in its place."""
    for family in families("same_law", field, term, place):
        read = [part for part in subterms(term) if part.free <= place.scope.names | place.names]
        own = next((part for part in read if not place.is_fixed(part) and place.member(family, part)), None)
        first = _first(family, place)
        if own is None or first is None or first.sort != own.sort or any(i.op == "listed" for i in family.args):
            continue
        blank = var("#value", own.sort)
        if key(first) is not key(own) and place.knows(field, substitute(term, {own: blank})):
            return substitute(substitute(term, {own: blank}), {blank: first}) if _is_free_of_means(term, own) else None
    return None


def _is_free_of_means(term: Term, part: Term) -> bool:
    """Whether `substitute` replaces a part only outside the term's expectations."""
    return all(not part.free.isdisjoint(inner.data) for inner in subterms(term) if inner.op in ("E", "Egiven"))


def _first(family: Term, place: Place) -> Term | None:
    """The plainest value of a family: one at constant indices if there is one."""
    firsts = []
    for item in family.args:
        while item.op == "all" and place.holds(le(item.low, item.high)):
            item = tidied(body_at(item, item.low)).operand
        firsts += [item] if item.op not in ("all", "listed") else []
    return min(firsts, key=lambda item: len(item.free), default=None)


@record
class Draw:
    """An entry with a named law, given the time before its own."""

    entry: Term
    law: Term
    time: Term
    is_fixed: bool  # declared by `let`, and so independent of the `random` names too


def draw_of(entry: Term, place: Place) -> Draw | None:
    if entry.op not in ("var", "at") or entry.name not in place.scope.random or not place.has_entry(entry):
        return None
    kind = place.scope.declared[entry.name].type
    time, law = time_of(entry, kind), fixed_law(kind)
    if time and source_of(kind):
        return Draw(entry, UNKNOWN_LAW, time, True)
    if time and law:
        return Draw(entry, unfold(law), time, True)
    for fact in place.properties("drawn") if time else ():
        if time and (values := place.match(fact, fact.condition.args[1], entry)) is not None:
            field, _, law = fact.at(fact.condition, values).args
            return Draw(entry, law, time, False) if key(field) is key(past(time - 1)) else None
    return None


def is_blind_to(draw: Draw, term: Term, place: Place) -> bool:
    """Whether a draw keeps its law given a term and the time before. That holds jointly for all such terms."""
    if place.knows(past(draw.time - 1), term):
        return True
    if term.op in ("var", "at") and place.scope.is_random(var(term.name)):
        return term.name in place.scope.random and _is_another(draw, term, place)
    if term.is_binder:
        inner, term = place.inside(term)
        return all(is_blind_to(draw, end, place) for end in term.ends) and is_blind_to(draw, term.body, inner)
    operands = parts_of(term)[1:] if term.op == "Egiven" else term.args
    return term.op != "past" and all(is_blind_to(draw, operand, place) for operand in operands)


def _is_another(draw: Draw, entry: Term, place: Place) -> bool:
    scope = place.scope
    kind, word = scope.declared[entry.name].type, timing_of(scope.declared[entry.name].type)
    if word == "fresh":
        return True
    if word == "random":
        return draw.is_fixed and all(is_blind_to(draw, index, place) for index in entry.args)
    if not place.is_fixed(*entry.args):
        return False
    is_distinct = entry.name != draw.entry.name or _differ(place, entry.args, draw.entry.args)
    if word != "draw":
        return word in ("let", "sample") and is_distinct
    has_untimed = any(timing_of(scope.declared[name].type) == "random" for name in scope.random)
    time = time_of(entry, kind)
    is_simultaneous = time is not None and place.holds(conjunction(eq(time, draw.time)))
    return is_distinct and is_simultaneous and not (draw.is_fixed and has_untimed)

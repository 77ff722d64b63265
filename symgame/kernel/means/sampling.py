"""Draws from an unknown law: one stands for another, and what is held fixed beside one may be treated as a constant."""

from __future__ import annotations

from dataclasses import replace

from symgame.core.chance import TRIVIAL, mean, open_draws, parts_of, source_of
from symgame.core.fresh import averaged_draws, fresh_draws, held
from symgame.core.records import record
from symgame.core.terms import Term, fresh_name, substitute, subterms, var
from symgame.kernel.means.independence import is_apart_from
from symgame.kernel.means.places import Place, key


def at_a_fresh_draw(body: Term, field: Term, place: Place) -> Term | None:
    """The body with a draw that is independent of the rest and of the field replaced by the first unused fresh one."""
    allowed = place.scope.names | place.names
    for entry in subterms(body):
        is_drawn = entry.op in ("var", "at") and entry.name in place.scope.random and entry.free <= allowed
        if is_drawn and (law := source_of(place.scope.declared[entry.name].type)):
            blank = var("#value", entry.sort)
            frozen = substitute(body, {entry: blank})
            taken = open_draws(frozen) | open_draws(field)
            first = next((draw for draw in fresh_draws(place.scope, law) if draw.name not in taken), entry)
            if first is not entry and blank.name in frozen.free and is_apart_from(entry, [frozen, field], place):
                return substitute(frozen, {blank: first})
    return None


def held_field(body: Term, field: Term, place: Place) -> Term | None:
    """All that is random in a body but the fresh draws that the field leaves open, if there are any."""
    draws = open_draws(body) - open_draws(field)
    return held(body, draws, place.scope) if draws else None


@record
class Frozen:
    """An expectation over fresh draws, as a function of what it holds: `mean` with the `values` for its variables."""

    mean: Term
    values: dict[Term, Term]
    place: Place


def frozen(expectation: Term, place: Place) -> Frozen | None:
    """This applies where the field lists single values, and nothing else in the body is random."""
    body, field = parts_of(expectation)
    if field is TRIVIAL or not averaged_draws(expectation):
        return None
    own = held_field(body, field, place)
    if own is None or key(own) is not key(field) or any(item.op not in ("var", "at") for item in own.args):
        return None
    taken = place.scope.names | place.names | expectation.free
    blanks = {item: var(fresh_name(f"held{k}", taken), item.sort) for k, item in enumerate(own.args)}
    constant = substitute(body, blanks)
    if held(constant, averaged_draws(expectation), place.scope) is not TRIVIAL:
        return None
    inner = replace(place, names=place.names.union(blank.name for blank in blanks.values()))
    return Frozen(mean(place.scope, constant), {blank: item for item, blank in blanks.items()}, inner)

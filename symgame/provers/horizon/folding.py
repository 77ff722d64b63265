"""Moves on sums, products, powers and factorials, each of which puts one in terms of another that is there."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations, product

from symgame.core.normal import collected, linear_form
from symgame.core.terms import (
    INT,
    ONE,
    ZERO,
    Term,
    apply,
    binder,
    body_at,
    le,
    lt,
    negation,
    num,
    rebuild,
    substitute,
    subterms,
)
from symgame.kernel import sums
from symgame.kernel.indices import key, tidied
from symgame.provers.features import operators
from symgame.provers.horizon.draft import Draft, tried
from symgame.provers.horizon.forms import (
    distance,
    family,
    folds,
    moved,
    neat,
    offsets,
    places,
    state,
)
from symgame.provers.horizon.recursions import Layout, first_value, written_out
from symgame.provers.horizon.workspace import (
    FARTHEST,
    LONGEST_WRITTEN_OUT,
    MOST_SPLITS,
    Mode,
    Undecided,
    Workspace,
    is_guard,
)


def _peel(work: Workspace, fold: Term, last: bool) -> bool:
    if not work.is_new("peeled", key(fold), last):
        return False
    low, high = fold.args[1:3]
    tests = [le(low, high)] if fold.op in ("sum", "prod") else [lt(low, high), le(low, high)]
    for test in tests:
        if not (work.draft.knows(test) or work.draft.knows(negation(test))):
            if work.mode.splits < MOST_SPLITS and is_guard(test):
                raise Undecided(test)
            break
    return work.take(work.draft.by(sums.with_peeled, fold, last), fold)


def short_ranges(work: Workspace) -> bool:
    for fold in work.folds():
        low, high = fold.args[1:3]
        length = distance(high, low)
        short = work.draft.knows(le(high, low)) if length is None else length < LONGEST_WRITTEN_OUT
        if short and _peel(work, fold, True):
            return True
    return False


def _kin(work: Workspace) -> Iterator[tuple[Term, Term]]:
    return ((a, b) for a, b in permutations(work.folds(), 2) if family(a) is family(b))


def peeled(work: Workspace) -> bool:
    for a, b in _kin(work):
        below, above = (distance(x, y) for x, y in zip(places(a), places(b)))
        if above and 0 < above <= FARTHEST and _peel(work, a, True):
            return True
        if below and 0 < -below <= FARTHEST and _peel(work, a, False):
            return True
    for fold in work.folds() if work.mode.deeper else ():
        if fold in work.original and work.draft.knows(le(*places(fold))) and _peel(work, fold, work.mode.way > 0):
            return True
    return False


def split(work: Workspace) -> bool:
    for a, b in _kin(work):
        (low, high), (first, last) = places(a), places(b)
        if a.op in ("sum", "prod") and (distance(low, first) == 0) != (distance(high, last) == 0):
            middle = last if distance(low, first) == 0 else tidied(first - 1)
            inside = work.draft.knows(le(low - 1, middle)) and work.draft.knows(le(middle, high))
            if inside and work.is_new("split", key(a)):
                return work.take(work.draft.by(sums.with_split, a, middle), a)
    return False


def shifted(work: Workspace) -> bool:
    """Shift or mirror a fold's index if that gives it the body of another."""
    for a, b in permutations(work.folds(), 2):
        if a.op != b.op or family(a) is family(b) or not work.is_new("shift", a, b):
            continue
        if operators(a.args[3]) - {"add", "num", "neg"} != operators(b.args[3]) - {"add", "num", "neg"}:
            continue
        for (sign, own), (their_sign, theirs) in product(*(offsets(f.args[3], f.args[0])[:3] for f in (a, b))):
            offset, mirrored = collected((own - theirs) * their_sign), sign != their_sign
            if offset.free <= work.draft.goal.scope.names and family(sums.shifted(a, offset, mirrored)) is family(b):
                return work.take(work.draft.by(sums.with_shift, a, offset, mirrored), a)
    return False


def restepped(work: Workspace) -> bool:
    """A body that mentions the round itself is put in terms of the round before."""
    t = work.mode.index
    if not t:
        return False
    present = {family(fold): fold for fold in work.folds()}
    for fold in present.values():
        index, low, high, body = fold.args
        if t.data not in body.free - index.free or fold.op != "sum":
            continue
        partner = present.get(family(moved(fold, t, t - work.mode.way)))
        if not partner or partner is fold:
            continue
        below, above = (distance(x, y) or 0 for x, y in zip(places(fold), places(partner)))
        if (above > 0 and _peel(work, fold, True)) or (below < 0 and _peel(work, fold, False)):
            return True
        other = binder("sum", index, low, high, tidied(_one_round_back(body, t, work.mode.way, work.layouts)))
        if _replace(work, fold, other):
            return True
    return False


def _one_round_back(term: Term, t: Term, way: int, known: dict[str, Layout]) -> Term:
    """A guess at an equal term whose powers and folds have the round before t in place of t."""
    if t.data not in term.free:
        return term
    if term.op == "pow" and t.data not in term.args[0].free:
        slope = linear_form(term.args[1]).get(t, 0) * way
        return term.args[0] ** num(slope) * moved(term, t, t - way) if slope else term
    if term.op == "exp" and not state(term):
        before = moved(term.args[0], t, t - way)
        index_free = [part for part in subterms(term) if part.op == "var" and part.sort == INT]
        step = term.args[0] - before
        for name in index_free:
            step = moved(step, name, ZERO)
        return apply("exp", step) * apply("exp", before)
    if sums.is_fold(term) and t.data not in term.args[3].free:
        low, high = term.args[1:3]
        if way > 0 and distance(high, t) is not None:
            return apply(sums.JOINS[term.op], sums.over(term, low, high - 1), body_at(term, high))
        if way < 0 and distance(low, t) is not None:
            return apply(sums.JOINS[term.op], body_at(term, low), sums.over(term, low + 1, high))
    if term.op == "at" and term.data in known:
        return term if known[term.data].explicit else known[term.data].main_rule.value(*term.args)
    return term if term.op == "at" else rebuild(term, [_one_round_back(arg, t, way, known) for arg in term.args])


def over_experts(work: Workspace) -> bool:
    """In a sum over one index of a table, its explicit entries and its first ones are written out."""
    tables = [name for name, layout in work.layouts.items() if len(layout.main_rule.indices) > 1]
    for fold in (fold for fold in work.folds() if not work.mode.asides):
        index, _, _, body = fold.args
        found = [e for e in state(body) if e.op == "at" and e.data in tables and index in e.args]
        found = [e for e in found if e.args[work.layouts[e.data].axis] is not index]
        starts = {e: value for e in found if (value := first_value(work.layouts[e.data], e))}
        if found or any(distance(*places(inner)) == 1 for inner in folds(body)):
            body = neat(written_out(substitute(body, starts), work.draft.goal.scope, tables))
            if _replace(work, fold, rebuild(fold, (*fold.args[:3], body))):
                return True
    return False


def _replace(work: Workspace, fold: Term, other: Term) -> bool:
    if other is fold or not work.is_new("replaced", key(fold)):
        return False
    reduction = sums.with_comparison(work.draft.goal, "eq", fold, other)
    theorem = tried(work.prover, 150, partial(work.establish, mode=Mode()), reduction.subgoals[0])
    return theorem is not None and work.take(work.draft.then(reduction, theorem), fold)


def expanded(work: Workspace) -> bool:
    t = work.mode.index
    due = [
        fold
        for fold in work.folds()
        if fold.op == "sum"
        and (work.mode.expand or fold.args[0].data not in fold.args[3].free or (t and _moves(work, fold, t)))
        and work.is_new("expanded", key(fold))
        and key(sums.expanded(fold)) is not key(fold)
    ]
    work.expanded += due
    return bool(due) and work.take(work.draft.by(sums.with_linearity, *due), *due)


def _moves(work: Workspace, fold: Term, t: Term) -> bool:
    """Whether the body mentions the round, in a sum that runs over rounds."""
    return t.data in fold.args[3].free - fold.args[0].free and any(t.data in end.free for end in places(fold))


def stepped_functions(work: Workspace) -> bool:
    """One step of a power, a factorial, a harmonic number or a binomial coefficient."""
    for term, name, values in _function_facts(work.live(), work.draft):
        if work.is_new(name, key(term)):
            work.prover.spend(1)
            return work.take(work.draft.fact(name, **values), term)
    return False


def _function_facts(parts: list[Term], draft: Draft) -> Iterator[tuple[Term, str, dict[str, Term]]]:
    """Terms that a textbook fact takes a step back, each with the fact and its values."""
    powers = [part for part in parts if part.op == "pow" and part.args[1].op != "num"]
    for a, b in permutations(powers, 2):
        base, (m, n) = a.args[0], (a.args[1], b.args[1])
        if base is b.args[0] and m.sort == n.sort == INT and (steps := distance(m, n)) and steps > 0:
            yield a, "the_law_of_exponents", {"b": base, "m": m, "n": n, "k": num(steps)}
        towers = m.op == n.op == "pow" and m.args[0] is n.args[0] and m.args[0].op == "num" and m.args[0].sort == INT
        if base is b.args[0] and towers and distance(m.args[1], n.args[1]) == 1:
            yield a, "a_power_of_a_power", {"b": base, "m": m, "n": n, "k": m.args[0]}
    counting = [part for part in parts if part.op in ("harmonic", "binomial", "factorial") and part.free]
    for term in (term for term in counting if all(arg.sort == INT for arg in term.args)):
        n = term.args[0]
        if term.op == "harmonic":
            yield term, "the_definition_of_harmonic_numbers", {"n": n}
        elif term.op == "binomial":
            k = term.args[1]
            if draft.knows(lt(k, 0)) or draft.knows(lt(n, k)):
                yield term, "a_binomial_coefficient_outside_its_row", {"n": n, "k": k}
            elif draft.knows(le(0, k)) and draft.knows(le(k, n)):
                yield term, "a_binomial_coefficient_in_factorials", {"n": n, "k": k}
        elif any(b.op == "factorial" and 0 < (distance(n, b.args[0]) or 0) <= 2 * FARTHEST for b in parts):
            yield term, "the_last_factor_of_a_factorial", {"m": n, "n": tidied(n - ONE)}

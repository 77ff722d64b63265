"""Moves on sums and products. Each puts one in terms of another that is there, and says if it did anything."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations, product

from symgame.core.normal import collected, linear_form
from symgame.core.terms import (
    INT,
    ZERO,
    Term,
    apply,
    body_at,
    le,
    lt,
    negation,
    num,
    range_of,
    rebuild,
    substitute,
    subterms,
)
from symgame.kernel import indices, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.sums import is_fold
from symgame.provers.features import operators
from symgame.provers.sums.linear import simplify, substitute_index
from symgame.provers.sums.reading import (
    EXTREMA,
    distance,
    family,
    folds,
    index_offsets,
    indexed_atoms,
    is_decided,
    is_guard,
    outer,
    with_body,
)
from symgame.provers.sums.recursions import Layout, initial_value, written_out
from symgame.provers.sums.unrolling.workspace import (
    FARTHEST,
    LONGEST_WRITTEN_OUT,
    MOST_SPLITS,
    Mode,
    NeedsCases,
    Workspace,
)
from symgame.tactics import Effort


def _peel(work: Workspace, fold: Term, last: bool) -> bool:
    if not work.is_new("peeled", key(fold), last):
        return False
    tests = [lt(*fold.ends), le(*fold.ends)] if fold.op in EXTREMA else [le(*fold.ends)]
    undecided = next((test for test in tests if not is_decided(work.goal, test)), None)
    if undecided and is_guard(undecided) and work.mode.splits < MOST_SPLITS:
        raise NeedsCases(undecided)
    return work.take(work.proof.by(sums.with_peeled, fold, last), fold)


def write_out_short_ranges(work: Workspace) -> bool:
    for fold in work.folds():
        width = distance(fold.high, fold.low)
        is_short = work.knows(le(fold.high, fold.low)) if width is None else width < LONGEST_WRITTEN_OUT
        if is_short and _peel(work, fold, last=True):
            return True
    return False


def _same_family(work: Workspace) -> Iterator[tuple[Term, Term]]:
    return ((a, b) for a, b in permutations(work.folds(), 2) if family(a) is family(b))


def _overhang(a: Term, b: Term) -> tuple[int, int]:
    """How many terms one fold has before the start of another, and after its end; 0 where that is not constant."""
    return distance(b.low, a.low) or 0, distance(a.high, b.high) or 0


def peel_ends(work: Workspace) -> bool:
    """Take the first or last term off a fold that is a little longer than another with the same body."""
    for a, b in _same_family(work):
        before, after = _overhang(a, b)
        if 0 < after <= FARTHEST and _peel(work, a, last=True):
            return True
        if 0 < before <= FARTHEST and _peel(work, a, last=False):
            return True
    return False


def peel_once_more(work: Workspace) -> bool:
    """When looking deeper, take the latest term off each fold of the first goal."""
    if not work.mode.deeper:
        return False
    candidates = [fold for fold in work.folds() if fold in work.original and work.knows(le(*fold.ends))]
    return any(_peel(work, fold, last=work.mode.direction > 0) for fold in candidates)


def split_ranges(work: Workspace) -> bool:
    """Split a fold where another with the same body, and with one end in common, starts or stops."""
    for a, b in _same_family(work):
        same_start, same_end = distance(a.low, b.low) == 0, distance(a.high, b.high) == 0
        if a.op in ("sum", "prod") and same_start != same_end:
            middle = b.high if same_start else tidied(b.low - 1)
            is_inside = work.knows(le(a.low - 1, middle)) and work.knows(le(middle, a.high))
            if is_inside and work.is_new("split", key(a)):
                return work.take(work.proof.by(sums.with_split, a, middle), a)
    return False


def split_at_tests(work: Workspace) -> bool:
    """A sum whose terms compare the index with k, is cut before and after k."""
    for fold in work.folds():
        if fold.op != "sum" or not work.is_new("tested", key(fold)):
            continue
        body = written_out(fold.body, work.goal.scope)
        k = next(compared_with(fold.index, body), None)
        if k and work.knows(range_of(fold, k)):
            head = sums.over(fold, fold.low, k)
            work.take(work.proof.by(sums.with_split, fold, k).by(sums.with_peeled, head), fold, head)
            for part in (sums.over(fold, fold.low, k - 1), sums.over(fold, k + 1, fold.high)):
                _replace(work, tidied(part), with_body(part, decided_within(part, body)))
            return True
    return False


def compared_with(index: Term, body: Term) -> Iterator[Term]:
    """The whole numbers with which the tests in a body compare its index."""
    for choice in outer(body, "ite"):
        if is_guard(choice.condition) and index in choice.condition.args:
            yield from (side for side in choice.condition.args if index.name not in side.free)


def decided_within(fold: Term, body: Term) -> Term:
    """The body without the tests that have one outcome throughout a fold's range."""
    holds = indices.Known([tidied(bound) for bound in range_of(fold).args])
    values = {}
    for choice in outer(body, "ite"):
        if holds(choice.condition):
            values[choice] = choice.if_true
        elif holds(negation(choice.condition)):
            values[choice] = choice.if_false
    return simplify(substitute(body, values))


def shift_indices(work: Workspace) -> bool:
    """Shift or mirror a fold's index if that gives it the body of another."""
    for a, b in permutations(work.folds(), 2):
        if a.op == b.op and family(a) is not family(b) and work.is_new("shift", a, b):
            for offset, mirrored in _shifts(a, b):
                if offset.free <= work.goal.scope.names and family(sums.shifted(a, offset, mirrored)) is family(b):
                    return work.take(work.proof.by(sums.with_shift, a, offset, mirrored), a)
    return False


def _shifts(a: Term, b: Term) -> Iterator[tuple[Term, bool]]:
    """The offsets that align an occurrence of one fold's index with one of another's, and whether they mirror it."""
    affine = {"add", "num", "neg"}
    if operators(a.body) - affine == operators(b.body) - affine:
        occurrences = (index_offsets(fold.body, fold.index)[:3] for fold in (a, b))
        for (sign, offset), (their_sign, their_offset) in product(*occurrences):
            yield collected((offset - their_offset) * their_sign), sign != their_sign


def step_bodies_back(work: Workspace) -> bool:
    """A body that mentions the round itself is put in terms of the round before."""
    t, direction = work.mode.index, work.mode.direction
    if not t:
        return False
    present = {family(fold): fold for fold in work.folds()}
    for fold in present.values():
        if fold.op == "sum" and _mentions_round(fold, t):
            earlier = present.get(family(substitute_index(fold, t, t - direction)), fold)
            if earlier is not fold and _align_with(work, fold, earlier, t):
                return True
    return False


def _mentions_round(fold: Term, t: Term) -> bool:
    return t.name in fold.body.free - fold.index.free


def _align_with(work: Workspace, fold: Term, earlier: Term, t: Term) -> bool:
    before, after = _overhang(fold, earlier)
    if (after > 0 and _peel(work, fold, last=True)) or (before > 0 and _peel(work, fold, last=False)):
        return True
    return _replace(work, fold, with_body(fold, tidied(_one_round_back(work, fold.body, t))))


def _one_round_back(work: Workspace, term: Term, t: Term) -> Term:
    """A guess at an equal term whose powers, folds and recursions have the round before t in place of t."""
    if t.name not in term.free:
        return term
    if term.op == "at":
        layout = work.layouts.get(term.name)
        return layout.main_rule.value(*term.indices) if layout and not layout.explicit else term
    direction = work.mode.direction
    stepped = _power_one_round_back(term, t, direction) or _fold_one_round_back(term, t, direction)
    return stepped or rebuild(term, [_one_round_back(work, arg, t) for arg in term.args])


def _power_one_round_back(term: Term, t: Term, direction: int) -> Term | None:
    if term.op == "pow" and t.name not in term.base.free:
        slope = linear_form(term.exponent).get(t, 0) * direction
        return term.base ** num(slope) * substitute_index(term, t, t - direction) if slope else term
    if term.op == "exp" and not indexed_atoms(term):
        before = substitute_index(term.operand, t, t - direction)
        step = term.operand - before
        for index in (part for part in subterms(term) if part.op == "var" and part.sort == INT):
            step = substitute_index(step, index, ZERO)
        return apply("exp", step) * apply("exp", before)
    return None


def _fold_one_round_back(term: Term, t: Term, direction: int) -> Term | None:
    if not is_fold(term) or t.name in term.body.free:
        return None
    low, high = term.ends
    if direction > 0 and distance(high, t) is not None:
        return apply(sums.JOINS[term.op], sums.over(term, low, high - 1), body_at(term, high))
    if direction < 0 and distance(low, t) is not None:
        return apply(sums.JOINS[term.op], body_at(term, low), sums.over(term, low + 1, high))
    return None


def unfold_tables(work: Workspace) -> bool:
    """In a fold across a sequence with two indices, such as weights, write out its explicit and its first entries."""
    if work.mode.asides:
        return False
    tables = {name: layout for name, layout in work.layouts.items() if not layout.has_one_index}
    for fold in work.folds():
        across = _entries_across(fold, tables)
        if across or any(distance(*inner.ends) == 1 for inner in folds(fold.body)):
            values = {entry: value for entry in across if (value := initial_value(tables[entry.name], entry))}
            body = simplify(written_out(substitute(fold.body, values), work.goal.scope, tables))
            if _replace(work, fold, with_body(fold, body)):
                return True
    return False


def _entries_across(fold: Term, tables: dict[str, Layout]) -> list[Term]:
    """The entries of tables that a fold runs through within one round."""
    found = [entry for entry in outer(fold.body, "at") if entry.name in tables and fold.index in entry.indices]
    return [entry for entry in found if tables[entry.name].round_of(entry) is not fold.index]


def _replace(work: Workspace, fold: Term, other: Term) -> bool:
    if other is fold or not work.is_new("replaced", key(fold)):
        return False
    mode = Mode(deeper=fold.body.op == "at" and other.body.op == "sum")  # the earlier entries are inside that sum
    equal = work.proof.offer(sums.with_comparison(work.goal, "eq", fold, other), work.unrolling(mode), Effort.QUICK)
    return equal is not None and work.take(equal, fold)


def expand_by_linearity(work: Workspace) -> bool:
    """Take what is constant out of the sums that call for it."""
    due = [fold for fold in work.folds() if _calls_for_linearity(work.mode, fold)]
    due = [fold for fold in due if work.is_new("expanded", key(fold)) and key(sums.expanded(fold)) is not key(fold)]
    work.expanded += due
    return bool(due) and work.take(work.proof.by(sums.with_linearity, *due), *due)


def _calls_for_linearity(mode: Mode, fold: Term) -> bool:
    """A sum of a constant does, one of normalised weights, and one over rounds whose body has the current round."""
    if fold.op != "sum":
        return False
    if mode.expand or fold.index.name not in fold.body.free:
        return True
    if fold.body.op == "div" and fold.body.denominator.op == "at" and fold.index.name not in fold.body.denominator.free:
        return not mode.asides
    t = mode.index
    return t is not None and _mentions_round(fold, t) and any(t.name in end.free for end in fold.ends)

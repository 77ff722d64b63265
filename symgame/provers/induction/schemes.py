"""Choosing what to induct on: a claim about a horizon is read as the last of some statements, one for each round."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from itertools import combinations, product

from symgame.core.claim import Goal
from symgame.core.duties import in_sequence
from symgame.core.normal import linear_form
from symgame.core.records import record
from symgame.core.terms import (
    BINDERS,
    FOLDS,
    INT,
    ONE,
    ZERO,
    Term,
    add,
    body_at,
    forall,
    fresh_name,
    le,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.errors import ShapeError
from symgame.kernel.indices import tidied
from symgame.provers.features import features
from symgame.provers.sums.linear import coefficient, divides_by_zero, simplify, slack_of, substitute_index
from symgame.provers.sums.reading import (
    EXTREMA,
    distance,
    entries_of,
    finite_sums,
    folds,
    index_bounds,
    indexed_atoms,
    is_known,
    mentions,
    outer,
    universals,
    with_body,
)
from symgame.provers.sums.recursions import layout_of, layouts, layouts_behind
from symgame.provers.sums.unrolling.workspace import LONGEST_WRITTEN_OUT

MOST_HORIZONS = 3  # the names that are tried as the horizon
HIGHEST_ORDER = 4  # of a recurrence
COUNTING = ("factorial", "harmonic", "binomial")


@record
class InductionScheme:
    """The `invariant` at each round t from `start` to `end`, in a `direction` that is 1 or -1.

    The step looks `order` rounds back, after `base_cases` are checked one by one. With `inner_sums`, a round has sums
    of its own, over experts say. With `free_constant`, the constant of the invariant is a guess, and may give way to
    what its first round has.
    """

    t: Term
    start: Term
    end: Term
    direction: int
    invariant: Term
    order: int = 1
    base_cases: int = 0
    inner_sums: bool = False
    free_constant: bool = False

    def for_all_rounds(self, condition: Term) -> Term:
        low, high = (self.start, self.end)[:: self.direction]
        return forall(self.t, low, high, condition)

    def claiming(self, invariant: Term) -> InductionScheme:
        return replace(self, invariant=simplify(invariant))

    def moving_end(self, fold: Term) -> Term:
        return fold.high if self.direction > 0 else fold.low

    def running(self, op: str = "sum") -> list[Term]:
        """The scalar sums, or products, of the invariant that gain a term in each round."""
        found = [fold for fold in folds(self.invariant) if fold.op == op and fold.is_scalar]
        return [fold for fold in found if self.t.name in self.moving_end(fold).free]

    def added_by_round(self) -> Term:
        """What round t adds to the left side less the right, through the sums in which these are linear."""
        excess, parts = -slack_of(self.invariant), []
        for total in self.running():
            if weight := coefficient(excess, total):
                parts.append(weight * body_at(total, self.moving_end(total)))
        return simplify(add(*parts))

    def at(self, term: Term, index: Term) -> Term:
        """A term about round t, said of another round."""
        return substitute_index(term, self.t, index)


def entries_near(term: Term, t: Term) -> list[Term]:
    """The outer entries with an index that is t plus a constant."""
    return [entry for entry in outer(term, "at") if any(distance(k, t) is not None for k in entry.indices)]


class Role(Enum):
    """Where a name stands in a claim."""

    END = "an end of a range"
    INDEX = "the index of an entry"
    SHARED = "the index of an entry that also stands in the body of a fold"
    COUNT = "an exponent, or the operand of a factorial or the like"
    BODY = "the body of a fold"
    SIZE = "the size of a matrix"
    BARE = "anywhere else"


MOVING = frozenset(Role) - {Role.SIZE}
HORIZON_ROLES = frozenset({Role.END, Role.INDEX, Role.SHARED, Role.COUNT})


def _hides(term: Term, position: int, n: Term) -> bool:
    """Whether an operand is a binder's variable, or a body in which that variable hides the name."""
    return term.op in BINDERS and (position == 0 or (position == 3 and term.index.name in n.free))


def roles(claim: Term, n: Term) -> list[Role]:
    """The role of each occurrence of a name, from left to right."""
    bodies = {fold: set(subterms(fold.body)) for fold in folds(claim)}

    def is_shared(term: Term) -> bool:
        return term.op == "at" and any(
            term in body and fold.index.name not in term.free for fold, body in bodies.items()
        )

    def visit(term: Term, role: Role) -> Iterator[Role]:
        if term is n:
            yield role
        elif n.free <= term.free:
            shared = role != Role.BODY and is_shared(term)
            for position, arg in enumerate(term.args):
                if not _hides(term, position, n):
                    yield from visit(arg, Role.SHARED if shared else _role(term, position, role))

    return list(visit(claim, Role.BARE))


def _role(term: Term, position: int, outside: Role) -> Role:
    """The role of an operand of a term, from the role of that term."""
    if term.op in ("I", "zeros"):
        return Role.SIZE
    if outside in (Role.BODY, Role.SIZE, Role.SHARED):
        return outside
    if term.op in BINDERS:
        return Role.BODY if position == 3 else Role.END
    if term.op == "at" or (term.op == "entry" and position > 0):
        return Role.INDEX
    counts = term.op in COUNTING or (term.op, position) in (("pow", 1), ("mpow", 1))
    return Role.COUNT if counts and outside == Role.BARE else outside


def _replaced(term: Term, n: Term, value: Term, chosen: Iterator[bool]) -> Term:
    """The term with a value for each occurrence of a name that is chosen, from left to right."""
    if term is n:
        return value if next(chosen) else n
    if not n.free <= term.free:
        return term
    args = [arg if _hides(term, k, n) else _replaced(arg, n, value, chosen) for k, arg in enumerate(term.args)]
    return rebuild(term, args)


def _occurrences_to_hold(found: list[Role]) -> list[list[int]]:
    """The sets of occurrences of a horizon that may keep their value while the others move with the round."""
    bare, inner, shared = (
        [k for k, role in enumerate(found) if role == wanted] for wanted in (Role.BARE, Role.BODY, Role.SHARED)
    )
    held = [[], inner + shared, inner, inner + shared + bare]
    if len(bare) <= 3:
        held += [[*inner, *some] for size in (1, 2) for some in combinations(bare, size)]
    return held


def generalisations(claim: Term, n: Term, value: Term, moving: Collection[Role] = MOVING) -> Iterator[Term]:
    """The claim with `value` for the name: everywhere, and then with some occurrences held fixed."""
    found = roles(claim, n)
    for held in _occurrences_to_hold(found):
        chosen = (k not in held and role in moving for k, role in enumerate(found))
        with suppress(ShapeError):
            yield simplify(_replaced(claim, n, value, chosen))


def schemes(goal: Goal, from_empty_sums: bool = True) -> Iterator[InductionScheme]:
    """The inductions whose last round is the goal, the likeliest first.

    With `from_empty_sums`, those that start before the first round are among them.
    """
    t, order = _new_index(goal), _order(goal)
    found = [*_along_inner_tails(goal, t, order), *_down_to_a_constant(goal, t, order)]
    for rank, n in enumerate(_horizons(goal)[:MOST_HORIZONS]):
        found += _on_horizon(goal, n, t, order, most=2 if rank else None)
    seen = set()
    for candidate in found:
        for scheme in with_earlier_start(goal, candidate) if from_empty_sums else [candidate]:
            if scheme not in seen and t.name in scheme.invariant.free:
                seen.add(scheme)
                yield scheme


def likeliest_scheme(goal: Goal) -> InductionScheme | None:
    return next(schemes(goal, from_empty_sums=False), None)


def _new_index(goal: Goal) -> Term:
    taken = goal.scope.names | {part.name for part in subterms(goal.conclusion) if part.op == "var"}
    return var(next((name for name in "tkn" if name not in taken), fresh_name("t", taken)), INT)


def _order(goal: Goal) -> int:
    """How many rounds back the recursions in the claim, defined or given, look."""
    names = goal.conclusion.free
    orders = [layout.order for layout in layouts_behind(goal.scope, names)]
    for universal in universals(goal.hypotheses):
        found = [entry for entry in outer(universal.body, "at") if entry.name in names]
        orders += [distance(a.indices[0], b.indices[0]) or 1 for a, b in product(found, found) if a.name == b.name]
    return min(max(1, max([1, *orders]) - _memory(goal.conclusion)), HIGHEST_ORDER)


def _memory(claim: Term) -> int:
    """How many earlier vectors a claim carries along, as a potential with momentum does."""
    vectors = [entry for entry in outer(claim, "at") if entry.is_matrix]
    leads = (distance(a.indices[0], b.indices[0]) for a, b in product(vectors, vectors) if a.name == b.name)
    return max([0, *filter(None, leads)])


def compound_ends(claim: Term) -> list[Term]:
    """The horizons that are not names, such as n[i] or floor(log2(T))."""
    parts = [part for fold in folds(claim) for part in linear_form(fold.high) if part]
    return list(dict.fromkeys(part for part in parts if part.sort == INT and part.op in ("at", "floor", "ceil")))


def _candidate_horizons(goal: Goal) -> list[Term]:
    """The compound ends, the declared integers, and the constant ends that are too large to write out."""
    claim = goal.conclusion
    names = [d.term() for d in reversed(goal.scope.declarations) if d.type.sort == INT and not d.ranges]
    ends = [atom.high if atom.op in FOLDS else atom.indices[0] for atom in indexed_atoms(claim)]
    constants = [end for end in ends if end.op == "num" and end.value >= LONGEST_WRITTEN_OUT]
    return [n for n in (*compound_ends(claim), *names, *constants) if n.free.isdisjoint(goal.scope.random)]


def _horizons(goal: Goal) -> list[Term]:
    """What the claim may be inducted on. Ends and indices come before exponents and sizes."""
    claim = goal.conclusion
    found = {n: set(roles(claim, n)) for n in _candidate_horizons(goal)}
    is_divisibility = claim.op == "eq" and "floor" in (claim.left.op, claim.right.op)
    wanted = frozenset(Role) if is_divisibility else HORIZON_ROLES
    rounds = [x.round_of(part) for part in subterms(claim) if (x := layout_of(part, goal.scope)) and not x.explicit]
    horizons = [n for n in found if found[n] & wanted or any(distance(k, n) in (0, 1) for k in rounds)]
    widths = _widths_of_tables(goal)
    return sorted(
        horizons, key=lambda n: n in widths or Role.SIZE in found[n] or found[n].isdisjoint({Role.END, Role.INDEX})
    )


def _widths_of_tables(goal: Goal) -> list[Term]:
    """The number of experts or states, for each recursion that has an entry for each of them."""
    tables = [layout for layout in layouts_behind(goal.scope, goal.conclusion.free) if not layout.explicit]
    widths = [high for x in tables for axis, (_, high) in enumerate(x.main_rule.ranges) if axis != x.axis]
    return widths + [x.main_rule.body.shape[0] for x in tables if x.main_rule.body.is_matrix]


def _on_horizon(goal: Goal, n: Term, t: Term, order: int, most: int | None) -> Iterator[InductionScheme]:
    for direction in _directions(goal, n):
        for start in _starts(goal, n, direction)[:1]:
            for claim in dict.fromkeys((_with_last_entries(goal, n), goal.conclusion)):
                for invariant in list(dict.fromkeys(generalisations(claim, n, t)))[:most]:
                    yield InductionScheme(t, start, n, direction, invariant, order)


def _directions(goal: Goal, n: Term) -> list[int]:
    """Backward first if the name indexes a backward recursion or starts a sum; only if it has a last value."""
    if not index_bounds(goal, n, -1):
        return [1]
    parts = list(subterms(goal.conclusion))
    indexed = _sequences_indexed_by(parts, n)
    behind = layouts_behind(goal.scope, indexed)
    starts_a_fold = any(part.op in FOLDS and linear_form(part.low).get(n, 0) > 0 for part in parts)
    if starts_a_fold or any(layout.backward for layout in behind):
        return [-1, 1]
    return [1, -1] if indexed and all(layout.explicit for layout in behind) else [1]


def _sequences_indexed_by(parts: list[Term], n: Term) -> list[str]:
    return [part.name for part in parts if part.op == "at" and any(n.free <= index.free for index in part.indices)]


def _starts(goal: Goal, n: Term, direction: int) -> list[Term]:
    """The horizon's first value. If a sum up to it starts at another name, that is where the rounds start."""
    lows = [fold.low for fold in outer(goal.conclusion, *FOLDS) if distance(fold.high, n) is not None]
    if n.op == "num":
        return _constant_starts(goal, lows)
    return _first_values(goal, n, lows) if direction > 0 else index_bounds(goal, n, -1)


def _first_values(goal: Goal, n: Term, lows: list[Term]) -> list[Term]:
    bounds = index_bounds(goal, n)
    numbers = [bound for bound in bounds if not bound.free]
    bounds = [b for b in bounds if b in numbers or not any(is_known(goal, le(b, number)) for number in numbers)]
    named = [low for low in lows if low.free and n.free.isdisjoint(low.free)]
    of_sums = [start for low in named for start in (low, tidied(low - 1)) if is_known(goal, le(start, n))]
    in_sight = goal.conclusion.free.union(*(low.free for low in named))
    return of_sums + sorted(bounds, key=lambda bound: bool(bound.free) and bound.free.isdisjoint(in_sight))


def _constant_starts(goal: Goal, lows: list[Term]) -> list[Term]:
    used = [layout for name, layout in layouts(goal.scope).items() if name in goal.conclusion.free]
    starts = [*lows, *(layout.start for layout in used if not layout.backward)]
    return [start for start in starts if start and start.op == "num"]


def with_earlier_start(goal: Goal, scheme: InductionScheme) -> list[InductionScheme]:
    """Where a first round costs as much as the step, start before it if the claim means something there."""
    kinds = features(scheme.invariant)
    is_costly = "matrix" in kinds or ("transcendental" in kinds and folds(scheme.invariant))
    if scheme.direction < 0 or scheme.start is not ONE or not is_costly:
        return [scheme]
    before = scheme.at(scheme.invariant, scheme.start - 1)
    if divides_by_zero(before) or mentions(before, *EXTREMA):
        return [scheme]
    exist = all(is_known(goal, in_sequence(entry, goal.scope)) for entry in outer(before, "at"))
    return [replace(scheme, start=ZERO), scheme] if exist else [scheme]


def _with_last_entries(goal: Goal, n: Term) -> Term:
    """The claim with P[T] in place of the formula from which a backward recursion P starts at T."""
    values = {}
    for layout in layouts_behind(goal.scope, goal.conclusion.free):
        if layout.backward and layout.start is n:
            rules = [rule for rule in layout.sequence.rules if rule.ranges == ((n, n),) and indexed_atoms(rule.body)]
            values.update({rule.value(n): layout.entry(n) for rule in rules})
    return substitute(goal.conclusion, values)


def _along_inner_tails(goal: Goal, t: Term, order: int) -> Iterator[InductionScheme]:
    """A sum whose terms are not linear in the sum of the later ones is built up from its last term."""
    for fold in reversed(folds(goal.conclusion)):
        tails = [inner for inner in finite_sums(fold.body) if fold.index.name in inner.low.free]
        if fold.low.op == "num" and tails and not coefficient(fold.body, tails[0]):
            yield InductionScheme(t, fold.high, fold.low, -1, from_round(goal.conclusion, fold.low, t), order)


def _down_to_a_constant(goal: Goal, t: Term, order: int) -> Iterator[InductionScheme]:
    """A claim about the last entry of a backward recursion, z[0], is one about z[t] with T - t rounds behind it."""
    for entry in outer(goal.conclusion, "at"):
        end, *others = entry.indices
        if end.op == "num" and not others and (start := _backward_start(goal, entry.name)):
            general = from_round(goal.conclusion, end, t)
            invariants = [general, simplify(_counted_from(general, t - end))]
            for n in (part for part in subterms(start) if part.op == "var"):
                invariants += generalisations(general, n, tidied(n + end - t), (Role.COUNT, Role.BARE))
            yield from (InductionScheme(t, start, end, -1, invariant, order) for invariant in invariants)
            return


def _counted_from(claim: Term, start: Term) -> Term:
    """The claim with each exponent in a sum counted from a later start."""
    values = {}
    for fold in folds(claim):
        powers = [part for part in subterms(fold.body) if part.op == "pow" and fold.index.name in part.exponent.free]
        lowered = {power: power.base ** (power.exponent - start) for power in powers}
        values[fold] = with_body(fold, substitute(fold.body, lowered))
    return substitute(claim, values)


def _backward_start(goal: Goal, name: str) -> Term | None:
    """Where a sequence starts, if it is defined backward, or declared and given at its last index only."""
    if layout := layouts(goal.scope).get(name):
        return layout.start if layout.backward else None
    _, last = goal.scope.declared[name].ranges[0]
    given = [entry for h in goal.hypotheses if h.op != "all" for entry in entries_of(h, name)]
    return last if given and all(distance(entry.indices[0], last) == 0 for entry in given) else None


def from_round(term: Term, end: Term, t: Term) -> Term:
    """A term about the constant round `end`, said of round t."""
    if term.op == "at" and term.indices[0].op == "num":
        first, *others = term.indices
        return rebuild(term, (tidied(first - end + t), *others))
    if term.op in FOLDS:
        low = tidied(term.low - end + t) if term.low.op == "num" else term.low
        return rebuild(term, (term.index, low, term.high, term.body))
    return rebuild(term, [from_round(arg, end, t) for arg in term.args])

"""Reading a claim as the last of a run of statements, one for each round."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from symgame.core.claim import Goal
from symgame.core.duties import in_sequence
from symgame.core.normal import linear_form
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
from symgame.kernel.indices import known, tidied
from symgame.provers.features import features, operators
from symgame.provers.horizon.forms import coefficient, distance, divides_by_zero, folds, gap, moved, neat, state
from symgame.provers.horizon.recursions import layouts
from symgame.provers.horizon.workspace import LONGEST_WRITTEN_OUT, pins

RUNNING = ("end", "index", "shared", "count", "body", "bare")
COUNTING = ("factorial", "harmonic", "binomial")


@dataclass(frozen=True)
class Run:
    """Rounds t from `start` to `end`, upward or downward. `claim` is the goal at round t: at the end, the goal.

    The step looks `reach` rounds back, after `bases` are checked one by one. An `inner` step has sums of its own.
    With `may_anchor`, the claim's constant is a guess, and may give way to what its first round has.
    """

    t: Term
    start: Term
    end: Term
    way: int
    claim: Term
    reach: int = 1
    bases: int = 0
    inner: bool = False
    may_anchor: bool = False

    def over_all(self, invariant: Term) -> Term:
        low, high = (self.start, self.end)[:: self.way]
        return forall(self.t, low, high, invariant)

    def claiming(self, invariant: Term) -> Run:
        return replace(self, claim=neat(invariant))


def running_folds(run: Run, op: str = "sum") -> list[Term]:
    return [f for f in folds(run.claim) if f.op == op and f.is_scalar and run.t.data in f.args[1 + (run.way > 0)].free]


def added_by_round(run: Run) -> Term:
    """What round t adds to the left side less the right, through the sums in which these are linear."""
    excess, parts = -gap(run.claim), []
    for total in running_folds(run):
        if weight := coefficient(excess, total):
            parts.append(weight * body_at(total, total.args[1 + (run.way > 0)]))
    return neat(add(*parts))


def entries_near(term: Term, t: Term) -> list[Term]:
    return [part for part in state(term) if part.op == "at" and any(distance(k, t) is not None for k in part.args)]


def occurrences(claim: Term, n: Term) -> list[str]:
    """For each occurrence of a name from left to right: whether it is an end, an index, a count, in a body, bare,
    a size, or the index of an entry that is "shared" with a body."""
    bodies = {part for fold in folds(claim) for part in subterms(fold.args[3]) if part.op == "at"}

    def visit(term: Term, kind: str) -> Iterator[str]:
        if term is n:
            yield kind
        elif n.free <= term.free:
            for k, arg in enumerate(term.args):
                if not (term.op in BINDERS and (k == 0 or (k == 3 and term.args[0].data in n.free))):
                    shared = term in bodies and kind != "body" and not bound(term)
                    yield from visit(arg, "shared" if shared else _kind(term, k, kind))

    def bound(entry: Term) -> bool:
        return all(fold.args[0].data in entry.free for fold in folds(claim) if entry in subterms(fold.args[3]))

    return list(visit(claim, "bare"))


def _kind(term: Term, k: int, outer: str) -> str:
    if outer in ("body", "size", "shared") or term.op in ("I", "zeros"):
        return "size" if term.op in ("I", "zeros") else outer
    if term.op in BINDERS:
        return "body" if k == 3 else "end"
    if term.op == "at" or (term.op == "entry" and k):
        return "index"
    counts = term.op in COUNTING or (term.op in ("pow", "mpow") and k == 1)
    return "count" if counts and outer == "bare" else outer


def _replaced(term: Term, n: Term, value: Term, chosen: Iterator[bool]) -> Term:
    if term is n:
        return value if next(chosen) else n
    if not n.free <= term.free:
        return term
    bound = [k for k in (0, 3) if term.op in BINDERS and (k == 0 or term.args[0].data in n.free)]
    return rebuild(term, [a if k in bound else _replaced(a, n, value, chosen) for k, a in enumerate(term.args)])


def versions(claim: Term, n: Term, value: Term, running: tuple[str, ...]) -> Iterator[Term]:
    """The claim with `value` for the name: everywhere, and then with some bare or inner occurrences held fixed."""
    kinds = occurrences(claim, n)
    bare = [k for k, kind in enumerate(kinds) if kind == "bare"]
    inner = [k for k, kind in enumerate(kinds) if kind == "body"]
    some = [list(held) for size in (1, 2) for held in combinations(bare, size)] if len(bare) <= 3 else []
    shared = [k for k, kind in enumerate(kinds) if kind == "shared"]
    for held in ([], inner + shared, inner, inner + shared + bare, *(inner + more for more in some)):
        chosen = (k not in held and kind in running for k, kind in enumerate(kinds))
        try:
            yield neat(_replaced(claim, n, value, chosen))
        except ShapeError:
            continue


def _new_index(goal: Goal) -> Term:
    taken = goal.scope.names | {part.data for part in subterms(goal.conclusion) if part.op == "var"}
    return var(next((name for name in "tkn" if name not in taken), fresh_name("t", taken)), INT)


def _reach(goal: Goal) -> int:
    """How many rounds back the recursions in the claim, defined or given, look."""
    used = goal.scope.depends(goal.conclusion.free)
    reaches = [layout.reach for name, layout in layouts(goal.scope).items() if name in used]
    for general in (h for h in goal.hypotheses if h.op == "all"):
        found = [e for e in state(general.args[3]) if e.op == "at" and e.data in goal.conclusion.free]
        reaches += [distance(a.args[0], b.args[0]) or 1 for a in found for b in found if a.data == b.data]
    return min(max([1, *reaches]), 4)


def _directions(goal: Goal, n: Term) -> list[int]:
    """Backward first if the name indexes a backward recursion or starts a sum; only if it has a last value."""
    claim, known_layouts = goal.conclusion, layouts(goal.scope)
    parts = [part for part in subterms(claim) if part.op == "at" or part.op in FOLDS]
    entries = [e for e in parts if e.op == "at" and any(n.free <= index.free for index in e.args)]
    behind = [name for name in goal.scope.depends(e.data for e in entries) if name in known_layouts]
    backward = any(known_layouts[name].backward for name in behind)
    backward |= any(f.op in FOLDS and linear_form(f.args[1]).get(n, 0) > 0 for f in parts)
    if not pins(goal, n, -1):
        return [1]
    forward = any(not known_layouts[name].backward and not known_layouts[name].explicit for name in behind)
    return [-1, 1] if backward else [1] if forward or not entries else [1, -1]


def compound_ends(claim: Term) -> list[Term]:
    """The horizons that are not names, such as n[i] or floor(log2(T))."""
    parts = [part for fold in folds(claim) for part in linear_form(fold.args[2]) if part and part.op != "var"]
    return list(dict.fromkeys(part for part in parts if part.sort == INT and part.op in ("at", "floor", "ceil")))


def runs(goal: Goal, early: bool = True) -> Iterator[Run]:
    """The ways to read the goal as the last of a run of statements, the likeliest first.

    With `early`, those that start before the first round are among them.
    """
    claim, t, reach = goal.conclusion, _new_index(goal), _reach(goal)
    names = [d.term() for d in reversed(goal.scope.declarations) if d.type.sort == INT and not d.ranges]
    ends = [part.args[2] if part.op in FOLDS else part.args[0] for part in state(claim)]
    names = [*compound_ends(claim), *names, *(k for k in ends if k.op == "num" and k.data >= LONGEST_WRITTEN_OUT)]
    kinds = {n: occurrences(claim, n) for n in names if n.free.isdisjoint(goal.scope.random)}
    whole = claim.op == "eq" and "floor" in (side.op for side in claim.args)
    names = [n for n in kinds if (whole and kinds[n]) or not {"end", "index", "shared", "count"}.isdisjoint(kinds[n])]
    names.sort(key=lambda n: "size" in kinds[n] or {"end", "index"}.isdisjoint(kinds[n]))
    found, seen = list(_runs_to_constant(goal, t, reach)), set()
    for k, n in enumerate(names[:3]):
        for way in _directions(goal, n):
            for start in _starts(goal, n, way)[:1]:
                for form in dict.fromkeys((_with_last_entries(goal, n), claim)):
                    general = list(dict.fromkeys(versions(form, n, t, RUNNING)))
                    found += [Run(t, start, n, way, version, reach) for version in general[: 2 if k else None]]
    for index, low, high, body in (fold.args for fold in folds(claim) if fold.args[1].op == "num"):
        tails = [inner for inner in folds(body) if index.data in inner.args[1].free and inner.op == "sum"]
        backward = Run(t, high, low, -1, _from_round(claim, low, t), reach)
        if tails and not coefficient(body, tails[0]):
            found.insert(0, backward)
    for run in (version for plain in found for version in (_from_empty_sums(goal, plain) if early else [plain])):
        if run not in seen and t.data in run.claim.free:
            seen.add(run)
            yield run


def _from_empty_sums(goal: Goal, run: Run) -> list[Run]:
    """Where a first round costs as much as the step, start before it if the claim means something there."""
    before = moved(run.claim, run.t, run.start - 1)
    costly = "matrix" in features(run.claim) or ("transcendental" in features(run.claim) and folds(run.claim))
    if run.way < 0 or run.start is not ONE or not costly or divides_by_zero(before):
        return [run]
    inside = all(known(goal)(in_sequence(e, goal.scope)) for e in state(before) if e.op == "at")
    extremes = operators(before) & {"max_of", "min_of"}
    return [replace(run, start=ZERO), run] if inside and not extremes else [run]


def _with_last_entries(goal: Goal, n: Term) -> Term:
    """The claim with P[T] in place of the formula from which a backward recursion P starts at T."""
    values = {}
    for name, layout in layouts(goal.scope).items():
        if layout.backward and layout.start is n and name in goal.scope.depends(goal.conclusion.free):
            rules = [rule for rule in layout.sequence.rules if rule.ranges == ((n, n),) and state(rule.body)]
            values.update({rule.value(n): layout.sequence.term(n) for rule in rules})
    return substitute(goal.conclusion, values)


def _starts(goal: Goal, n: Term, way: int) -> list[Term]:
    """The name's first value. If a sum up to it starts at another name, that is where the rounds start."""
    lows = [f.args[1] for f in state(goal.conclusion) if f.op in FOLDS and distance(f.args[2], n) is not None]
    if n.op == "num":
        used = [x.start for name, x in layouts(goal.scope).items() if name in goal.conclusion.free and not x.backward]
        return [start for start in (*lows, *used) if start and start.op == "num"]
    named = [low for low in lows if way > 0 and low.free and n.free.isdisjoint(low.free)]
    bounds = pins(goal, n, way)
    wanted = [start for low in named for start in (low, tidied(low - 1)) if known(goal)(le(start, n))]
    inner = frozenset().union(*(low.free for low in named))
    if way > 0:
        bounds.sort(key=lambda bound: bool(bound.free) and bound.free.isdisjoint(goal.conclusion.free | inner))
    return wanted + bounds


def _runs_to_constant(goal: Goal, t: Term, reach: int) -> Iterator[Run]:
    """A claim about the last entry of a backward recursion, z[0], is one about z[t] with T - t rounds behind it."""
    claim = goal.conclusion
    entries = [e for e in state(claim) if e.op == "at" and len(e.args) == 1 and e.args[0].op == "num"]
    for entry in entries:
        if start := _backward_start(goal, entry.data):
            end = entry.args[0]
            general = _from_round(claim, end, t)
            yield Run(t, start, end, -1, general, reach)
            yield Run(t, start, end, -1, neat(_counted_from(general, t - end)), reach)
            for n in (part for part in subterms(start) if part.op == "var"):
                for version in versions(general, n, tidied(n + end - t), ("count", "bare")):
                    yield Run(t, start, end, -1, version, reach)
            return


def _counted_from(claim: Term, start: Term) -> Term:
    """The claim with each exponent in a sum counted from a later start."""
    values = {}
    for fold in folds(claim):
        index, body = fold.args[0], fold.args[3]
        powers = {
            p: p.args[0] ** (p.args[1] - start)
            for p in subterms(body)
            if p.op == "pow" and index.data in p.args[1].free
        }
        values[fold] = rebuild(fold, (*fold.args[:3], substitute(body, powers)))
    return substitute(claim, values)


def _backward_start(goal: Goal, name: str) -> Term | None:
    """Where a sequence starts, if it is defined backward, or declared and given at its last index only."""
    if layout := layouts(goal.scope).get(name):
        return layout.start if layout.backward else None
    last = goal.scope.declared[name].ranges[0][1]
    given = [e for h in goal.hypotheses if h.op != "all" for e in state(h) if e.op == "at" and e.data == name]
    return last if given and all(distance(e.args[0], last) == 0 for e in given) else None


def _from_round(term: Term, end: Term, t: Term) -> Term:
    if term.op == "at" and term.args[0].op == "num":
        return rebuild(term, (tidied(term.args[0] - end + t), *term.args[1:]))
    if term.op in FOLDS:
        low = term.args[1]
        return rebuild(term, (term.args[0], tidied(low - end + t) if low.op == "num" else low, *term.args[2:]))
    return rebuild(term, [_from_round(arg, end, t) for arg in term.args])

"""Guesses at bounds on a sum, an entry, a trace, a log-determinant or the value of a convex function."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from symgame.core.calculus import NoRule
from symgame.core.claim import Goal
from symgame.core.scope import HALF
from symgame.core.terms import (
    INT,
    ONE,
    ZERO,
    Term,
    add,
    apply,
    binder,
    body_at,
    mul,
    rebuild,
    substitute,
    subterms,
)
from symgame.kernel import sums
from symgame.kernel.indices import tidied
from symgame.provers.features import operators
from symgame.provers.horizon.forms import (
    coefficient,
    distance,
    factors,
    folds,
    gap,
    ground,
    moved,
    neat,
    offsets,
    places,
    state,
    without,
)
from symgame.provers.horizon.products import pieces
from symgame.provers.horizon.recursions import first_value, increment, layouts, recurrences, telescoping, written_out
from symgame.provers.horizon.series import squared_terms
from symgame.provers.horizon.signs import levels
from symgame.provers.horizon.tails import partial_sum
from symgame.provers.integrals import primitive

RISING = frozenset({"add", "mul", "sqrt", "log", "log2", "exp", "min", "max"})


def bounded_parts(term: Term, sign: int) -> dict[Term, int]:
    """The parts of a scalar that have bounds, each with 1 if it seems to rise with that part, -1 if it seems to fall,
    and 0 if it may do both."""
    op, args = term.op, term.args
    if not state(term):
        return {}
    if op in ("sum", "at", "tr", "call") or (op == "log" and args[0].op == "det"):
        return {term: sign} if term.is_scalar else {}
    signs = [1] * len(args) if op in RISING else {"neg": [-1], "div": [1, -1]}.get(op, [])
    if op == "pow":
        signs = [-1 if args[1].op == "num" and args[1].data < 0 else 1]
    flips = sum(arg.op == "num" and arg.data < 0 for arg in args) if op == "mul" else 0
    found: dict[Term, int] = {}
    for arg, own in zip(args, signs):
        for part, side in bounded_parts(arg, sign * own * (-1) ** flips).items():
            found[part] = side if found.get(part, side) == side else 0
    return found


def bounds_on(goal: Goal, part: Term, side: int) -> Iterator[Term]:
    t = goal.with_variable("r", INT)[1]
    if part.op == "at":
        yield from _unrolled(goal, part, t)
    elif part.op == "tr":
        yield from _trace(goal, part.args[0], t)
    elif sums.is_fold(part):
        yield from dict.fromkeys(map(shortened, _of_a_sum(goal, part, t, side)))
    elif part.op == "log" and side < 0:
        matrix = part.args[0].args[0]
        yield matrix.shape[0] * apply("log", apply("tr", matrix) / matrix.shape[0])
    elif part.op == "call" and side < 0:
        yield from _by_convexity(part.args[0], part.args[1], t)


def _by_convexity(f: Term, average: Term, t: Term) -> Iterator[Term]:
    """Jensen's inequality."""
    for total in (fold for fold in folds(average) if fold.op == "sum"):
        if weight := coefficient(average, total):
            body = body_at(total, t)
            share, point = body.args if body.op == "scale" else (ONE, body)
            yield weight * binder("sum", t, total.args[1], total.args[2], share * apply("call", f, point))


def shortened(term: Term) -> Term:
    """A primitive as one would write it."""
    term = neat(rebuild(term, [shortened(arg) for arg in term.args]))
    op, args = term.op, term.args
    if op == "pow" and args[1] in (HALF, -HALF, -ONE):
        root = args[0] if args[1] is -ONE else shortened(apply("sqrt", args[0]))
        return root if args[1] is HALF else neat(1 / root)
    if op == "div" and args[1].op == "num" and args[1].sort != INT:
        return neat(1 / args[1] * args[0])
    if op == "sqrt" and args[0] in (ZERO, ONE):
        return args[0]
    return ZERO if op == "log" and args[0] is ONE else term


def _of_a_sum(goal: Goal, total: Term, t: Term, side: int) -> Iterator[Term]:
    low, high = places(total)
    body = neat(written_out(body_at(total, t), goal.scope))
    if value := partial_sum(body, t, low):
        yield moved(value, t, high)
    yield from _convolution(body, t, low, high)
    if not side:
        return
    yield from ((high - low + 1) * level for level, above in levels(total, goal) if above == (side < 0))
    yield from _by_weighted_given(goal, body, t, low, high) if side < 0 else ()
    roots = [part for part in ground(goal.conclusion) if part.op == "sqrt" and state(part)]
    if side < 0 and roots and state(body) and total not in subterms(*roots):
        yield apply("sqrt", (high - low + 1) * squared_terms(total))
    for inner, own in list(bounded_parts(body, side).items())[:1] if folds(body) else ():
        if inner.op == "sum" and own and not state(inner.args[3]):
            bounds = _of_a_sum(goal, inner, sums.new_index(inner, t, total), own)
            yield from (binder("sum", t, low, high, substitute(body, {inner: bound})) for bound in islice(bounds, 2))
    for term in _unclipped(neat(body_at(total, t)), t):
        yield from _by_matrix_potential(term, t, low, high)
    for term in _unclipped(body, t):
        with suppress(NoRule):
            yield from _by_integral(goal, term, t, low, high, side)
    if not state(body):
        yield from ((high - low + 1) * moved(body, t, end) for end in (high, low)[::side])


def _by_weighted_given(goal: Goal, body: Term, t: Term, low: Term, high: Term) -> Iterator[Term]:
    """A given that bounds each term times a monotone weight adds up, and the least weight comes out."""
    for general in recurrences(goal) if state(body) else ():
        pairs, potential, rest = telescoping(gap(neat(body_at(general, t))), t)
        if pairs and (weight := coefficient(rest, body)) and t.data in weight.free:
            whole = moved(potential, t, low - 1) - moved(potential, t, high)
            whole += binder("sum", t, low, high, without(rest, [body]))
            yield from (whole / moved(-weight, t, end) for end in (high, low))


def _unclipped(body: Term, t: Term) -> list[Term]:
    """The term, with each min or max replaced by an operand that moves."""
    clips = [part for part in ground(body) if part.op in ("min", "max") and t.data in part.free]
    return [substitute(body, {clips[0]: arg}) for arg in clips[0].args if t.data in arg.free] if clips else [body]


def _convolution(body: Term, t: Term, low: Term, high: Term) -> Iterator[Term]:
    """A sum in n - t is mirrored. For a power h, h(a*b) is near (h(a) + h(b))*h(a + b), as in simple fractions."""
    ways = [] if state(body) else offsets(body, t)
    if len(ways) == 1 and ways[0][0] < 0:
        yield sums.shifted(binder("sum", t, low, high, body), ways[0][1], True)
    if sorted(sign for sign, _ in ways) == [-1, 1]:
        ends = sorted(ways)
        a, b = (
            next((p for p in ground(body) if p.sort == INT and distance(p, sign * t + k) == 0), t) for sign, k in ends
        )
        whole = tidied(a + b)

        def at(x: Term, y: Term) -> Term:
            return neat(substitute(body, {a: x, b: y}))

        if t.data not in at(whole, ONE).free:
            halves = [binder("sum", t, low, high, half) for half in (at(a, ONE), at(ONE, b))]
            yield add(*halves) * at(whole, ONE) / at(ONE, ONE) ** 2


def _clocks(goal: Goal, body: Term, t: Term) -> Iterator[tuple[Term, Term]]:
    """What a term may be a function of, each with what round t adds to it."""
    if not state(body):
        yield t, ONE
    for part in (part for part in state(body) if t.data in part.free and part.is_scalar):
        if part.op == "sum" and distance(part.args[2], t) is not None:
            yield from ((part, neat(body_at(part, tidied(part.args[2] + k)))) for k in (0, 1))
        elif (layout := layouts(goal.scope).get(part.data) if part.op == "at" else None) and (
            added := increment(layout, "add")
        ):
            yield from ((part, neat(body_at(added, k))) for k in (part.args[0], tidied(part.args[0] + 1)))


def _by_integral(goal: Goal, body: Term, t: Term, low: Term, high: Term, side: int) -> Iterator[Term]:
    """For terms f(S)*dS: the integral of f over the range of S, shifted by a round or with one term apart."""
    x = goal.with_variable("x", t.sort._replace(kind="real"))[1]
    for clock, step in _clocks(goal, body, t):
        parts = factors(_with_logs_apart(substitute(body, {clock: x})))
        for factor in factors(step):
            parts.remove(factor) if factor in parts else parts.append(neat(1 / factor))
        if any(t.data in part.free for part in parts):
            continue
        whole = add(*(primitive(monomial, x) for monomial in sums.monomials(mul(*parts), x.data)))

        def area(first: Term, last: Term, whole: Term = whole, clock: Term = clock) -> Term:
            ends = [_known_start(goal, moved(clock, t, tidied(k))) for k in (last, first)]
            return substitute(whole, {x: ends[0]}) - substitute(whole, {x: ends[1]})

        earlier, later = area(low - 1, high), area(low, high + 1)
        apart = [moved(body, t, end) + area(low, high) for end in (low, high)]
        yield from (apart[0], earlier, later, apart[1]) if side < 0 else (later, earlier, apart[1], apart[0])
        if clock is not t and side < 0:
            yield from (2 * later, 2 * earlier)
            for offset in (p for p in ground(whole) if p.op == "add" and x in p.args):
                yield area(low, high + 1, substitute(whole, {offset: x}))


def _with_logs_apart(term: Term) -> Term:
    quotients = [part for part in ground(term) if part.op == "log" and part.args[0].op == "div"]
    return substitute(term, {q: apply("log", q.args[0].args[0]) - apply("log", q.args[0].args[1]) for q in quotients})


def _known_start(goal: Goal, term: Term) -> Term:
    """The term with the first entries of recursions written out."""
    known = layouts(goal.scope)
    firsts = {
        e: value for e in state(term) if e.op == "at" and e.data in known and (value := first_value(known[e.data], e))
    }
    return neat(substitute(term, firsts))


def _by_matrix_potential(body: Term, t: Term, low: Term, high: Term) -> Iterator[Term]:
    """Terms such as x'*inv(V)*x, for a V that grows by x*x', add up to a change in logdet(V) or in a trace."""
    weight = mul(*(part for part in factors(body) if t.data not in part.free))
    for matrix in [part.args[0] for part in ground(body) if part.op == "inv" and t.data in part.free][:1]:
        if matrix.op == "sqrtm":
            potential = 2 * apply("tr", matrix)
        elif "norm" in operators(body):
            potential = -apply("tr", apply("inv", matrix))
        else:
            potential = apply("log", apply("det", matrix))
        for multiple, shift in ((1, 0), (2, 1)):
            last, first = (moved(potential, t, tidied(k + shift)) for k in (high, low - 1))
            yield multiple * weight * (last - first)


def _trace(goal: Goal, matrix: Term, t: Term) -> Iterator[Term]:
    """The trace of a matrix that grows by a term each round is a sum of traces."""
    matrix = written_out(matrix, goal.scope)
    layout = layouts(goal.scope).get(matrix.data) if matrix.op == "at" else None
    if layout and layout.start and (added := increment(layout, "add")):
        total = sums.over(added, layout.start + 1, matrix.args[0])
        matrix = _known_start(goal, layout.sequence.term(layout.start)) + total
    for total in folds(matrix)[:1]:
        if (weight := coefficient(matrix, total)) and not state(start := without(matrix, [total])):
            parts = pieces(apply("tr", body_at(total, t)), t.data)
            yield apply("tr", start) + weight * add(*(part.summed(t, total) for part in parts))


def _unrolled(goal: Goal, entry: Term, t: Term) -> Iterator[Term]:
    """From z <= a*y + b between each entry and the one before it, forward or backward, for a constant a."""
    for general in recurrences(goal) if len(entry.args) == 1 else ():
        slack = gap(neat(body_at(general, t)))
        own = [e for e in state(slack) if e.op == "at" and e.data == entry.data and t.data in e.free]
        for new, old in (own, own[::-1]) if len(own) == 2 else ():
            way, offset = distance(new.args[0], old.args[0]) or 0, distance(old.args[0], t)
            mine, theirs = coefficient(slack, new), coefficient(slack, old)
            if abs(way) != 1 or offset is None or mine not in (ONE, -ONE) or not theirs or t.data in theirs.free:
                continue
            a, b = neat(-theirs * mine), neat(-without(slack, own) * mine)
            first, last = general.args[1 if way == 1 else 2], tidied(entry.args[0] - offset - way)
            start, count = rebuild(entry, [tidied(first + offset)]), tidied((last - first) * way + 1)
            if count.sort != INT or not count.free:
                continue
            if t.data in b.free:
                total = binder("sum", t, first, last, b) if way == 1 else binder("sum", t, last, first, b)
                yield from (a**count * (start + total), a**count * start + total)
            elif a is not ONE:
                yield a**count * start + b * (a**count - 1) / (a - 1)

"""Bounding one part of a claim at a time: a sum by an integral, an entry by its unrolled recursion, and so on.

Each bound is a guess. It is proved only if a quick search finds nothing against it, nor against the claim with it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from symgame.core.calculus import NoRule
from symgame.core.claim import Goal
from symgame.core.duties import in_full
from symgame.core.terms import (
    INT,
    ONE,
    TRUE,
    Term,
    add,
    apply,
    binder,
    body_at,
    conjunction,
    eq,
    le,
    mul,
    negation,
    rebuild,
    substitute,
)
from symgame.kernel import logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import operators
from symgame.provers.horizon.draft import Draft, Method, lemma
from symgame.provers.horizon.forms import (
    coefficient,
    distance,
    divides_by_zero,
    factors,
    folds,
    gap,
    ground,
    is_relation,
    moved,
    neat,
    offsets,
    places,
    state,
    without,
)
from symgame.provers.horizon.leaves import is_plain
from symgame.provers.horizon.products import pieces
from symgame.provers.horizon.recursions import first_value, increment, layouts, recurrences, written_out
from symgame.provers.horizon.signs import levels
from symgame.provers.horizon.steps import establish
from symgame.provers.horizon.workspace import Mode
from symgame.provers.integrals import primitive
from symgame.provers.prover import GaveUp, Prover

MOST_GUESSES, MOST_PROOFS = 10, 2  # for one part
LEMMA_WORK, JOINING_WORK = 1000, 80
LONG = 30  # a horizon at which guesses are tried too
RISING = frozenset({"add", "mul", "sqrt", "log", "log2", "exp", "min", "max"})


def by_estimates(goal: Goal, prover: Prover, search: Method) -> Theorem:
    """`search` proves a bound, or a claim that still has sums or entries."""
    claim = goal.conclusion
    for part, side in _parts(gap(claim), 1).items() if is_relation(claim) else ():
        started = tidied(le(*places(part))) if sums.is_fold(part) and part.args[2].free else TRUE
        if not Draft(goal).knows(started) and not Draft(goal).knows(negation(started)):
            cases = logic.by_cases(goal, negation(started))
            empty, rest = (Draft(case).simplified() for case in cases.subgoals)
            easy = empty.finish(partial(establish, prover=prover, mode=Mode(focused=False)))
            return cases.conclude(easy, rest.finish(partial(by_estimates, prover=prover, search=search)))
        for estimate, weaker in islice(_likely(goal, prover, part, side * (claim.op != "eq")), MOST_PROOFS):
            with suppress(GaveUp):
                return _through(goal, prover, search, estimate, weaker)
            prover.spend(0)
    raise GaveUp("no bound on one of its parts is enough", goal)


def _likely(goal: Goal, prover: Prover, part: Term, side: int) -> Iterator[tuple[Term, Term]]:
    """Each bound on a part, and the claim with it, where both seem defined and true at short horizons and long ones."""
    claim = goal.conclusion
    horizons = [n for end in (places(part) if part.op in ("sum", "at") else ()) for n in ground(end) if n.op == "var"]
    for bound in islice(_bounds(goal, part, side), MOST_GUESSES):
        weaker = neat(substitute(claim, {part: bound}))
        if key(bound) is key(part) or {*map(key, claim.args)} == {key(part), key(bound)} or divides_by_zero(weaker):
            continue
        pair = [
            in_full(guess, goal.scope) for guess in (le(*(bound, part)[::side]) if side else eq(part, bound), weaker)
        ]
        both = goal.showing(conjunction(*pair))
        if prover.plausible(both) and all(prover.plausible(both.assuming(le(LONG, n))) for n in horizons[-1:]):
            yield pair[0], pair[1]


def _through(goal: Goal, prover: Prover, search: Method, estimate: Term, weaker: Term) -> Theorem:
    method = partial(after_duties, prover=prover, search=search)
    if not (bound := lemma(prover, LEMMA_WORK, method, goal.showing(estimate))):
        raise GaveUp("the bound is not proved", goal)
    draft = Draft(goal).using(bound).using(method(goal.showing(weaker)))
    bare = draft.keeping(is_plain)
    if theorem := prover.attempt(bare.goal, ("scalar", "transcendental"), JOINING_WORK):
        return bare.close(theorem)
    return draft.finish(partial(establish, prover=prover, mode=Mode(focused=False)))


def after_duties(goal: Goal, prover: Prover, search: Method) -> Theorem:
    """A conjunction whose last part is the claim proper."""
    reduction = logic.by_parts(goal)
    *duties, claim = reduction.subgoals
    return reduction.conclude(*(establish(duty, prover) for duty in duties), Draft(claim).simplified().finish(search))


def _parts(term: Term, sign: int) -> dict[Term, int]:
    """The sums, entries, traces and log-determinants in a scalar, each with 1 if it seems to rise with that part, -1
    if it seems to fall, and 0 if it may do both."""
    op, args = term.op, term.args
    if not state(term):
        return {}
    if op in ("sum", "at", "tr") or (op == "log" and args[0].op == "det"):
        return {term: sign} if term.is_scalar else {}
    signs = [1] * len(args) if op in RISING else {"neg": [-1], "div": [1, -1]}.get(op, [])
    if op == "pow":
        signs = [-1 if args[1].op == "num" and args[1].data < 0 else 1]
    flips = sum(arg.op == "num" and arg.data < 0 for arg in args) if op == "mul" else 0
    found: dict[Term, int] = {}
    for arg, own in zip(args, signs):
        for part, side in _parts(arg, sign * own * (-1) ** flips).items():
            found[part] = side if found.get(part, side) == side else 0
    return found


def _bounds(goal: Goal, part: Term, side: int) -> Iterator[Term]:
    t = goal.with_variable("r", INT)[1]
    if part.op == "at":
        guesses = _unrolled(goal, part, t)
    elif part.op == "tr":
        guesses = _trace(goal, part.args[0], t)
    elif part.op == "log":
        matrix = part.args[0].args[0]
        guesses = iter([matrix.shape[0] * apply("log", apply("tr", matrix) / matrix.shape[0])] * (side < 0))
    else:
        guesses = _of_a_sum(goal, part, t, side) if sums.is_fold(part) else iter(())
    seen = set()
    for guess in map(neat, guesses):
        if guess not in seen and guess.free <= goal.scope.names:
            seen.add(guess)
            yield guess


def _of_a_sum(goal: Goal, total: Term, t: Term, side: int) -> Iterator[Term]:
    low, high = places(total)
    body = neat(written_out(body_at(total, t), goal.scope))
    yield from _convolution(body, t, low, high)
    if not side:
        return
    yield from ((high - low + 1) * level for level, above in levels(total, goal) if above == (side < 0))
    for term in _unclipped(neat(body_at(total, t)), t):
        yield from _by_matrix_potential(term, t, low, high)
    for term in _unclipped(body, t):
        with suppress(NoRule):
            yield from _by_integral(goal, term, t, low, high, side)
    if not state(body):
        yield from ((high - low + 1) * moved(body, t, end) for end in (high, low)[::side])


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
    for part in (part for part in state(body) if t.data in part.free):
        if part.op == "sum" and distance(part.args[2], t) is not None:
            yield part, body_at(part, t)
        elif (layout := layouts(goal.scope).get(part.data) if part.op == "at" else None) and (
            added := increment(layout, "add")
        ):
            yield from ((part, neat(body_at(added, k))) for k in (part.args[0], tidied(part.args[0] + 1)))


def _by_integral(goal: Goal, body: Term, t: Term, low: Term, high: Term, side: int) -> Iterator[Term]:
    """For terms f(S)*dS: the integral of f over the range of S, shifted by a round or with one term apart."""
    x = goal.with_variable("x", t.sort._replace(kind="real"))[1]
    for clock, step in _clocks(goal, body, t):
        parts = factors(substitute(body, {clock: x}))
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

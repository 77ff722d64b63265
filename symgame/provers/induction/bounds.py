"""Guesses at bounds on a sum, an entry, a trace, a log-determinant or the value of a convex function.

A `side` says how the slack of the claim moves with the part: at -1 the part needs an upper bound, at 1 a lower
bound, and at 0 its exact value.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations

from symgame.algebra.integrals import primitive
from symgame.core.calculus import NoRule
from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    ONE,
    OPERATORS,
    REAL,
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
from symgame.kernel.sums import is_fold
from symgame.provers.sums.linear import (
    coefficient,
    has_minus_sign,
    simplified_factors,
    simplify,
    slack_of,
    substitute_index,
    sum_of_squares,
    term_at,
    with_radicals,
    without,
)
from symgame.provers.sums.monomials import separated_terms
from symgame.provers.sums.reading import (
    distance,
    entries_of,
    finite_sums,
    folds,
    index_offsets,
    indexed_atoms,
    is_negative_number,
    length,
    mentions,
    outer,
    outer_subterms,
    over_range_of,
    with_body,
)
from symgame.provers.sums.recursions import increment, initial_value, layout_of, recurrences, telescope, written_out
from symgame.provers.sums.signs import term_bounds
from symgame.provers.sums.tails import partial_sum


def bounded_parts(term: Term, sign: int = 1) -> dict[Term, int]:
    """The parts of a scalar that have bounds, each with 1 if it seems to rise with that part, -1 if it seems to fall,
    and 0 if it may do both."""
    if not indexed_atoms(term):
        return {}
    if term.op in ("sum", "at", "tr", "call") or (term.op == "log" and term.operand.op == "det"):
        return {term: sign} if term.is_scalar else {}
    found: dict[Term, int] = {}
    for arg, polarity in zip(term.args, _polarities(term)):
        for part, side in bounded_parts(arg, sign * polarity).items():
            found[part] = side if found.get(part, side) == side else 0
    return found


def _polarities(term: Term) -> list[int]:
    """Whether a term rises or falls with each operand, if all of them but the numbers are positive."""
    if term.op == "mul" and has_minus_sign(term.args):
        return [-1] * len(term.args)
    if term.op == "pow":
        return [-1 if is_negative_number(term.exponent) else 1]
    if term.op in ("add", "mul") or (term.op in OPERATORS and OPERATORS[term.op].rises):
        return [1] * len(term.args)
    return {"neg": [-1], "div": [1, -1]}.get(term.op, [])


def bounds_on(goal: Goal, part: Term, side: int) -> Iterator[Term]:
    """The guesses for one part, the likeliest first."""
    _, t = goal.with_variable("r", INT)
    if part.op == "at":
        yield from _unrolled_recurrences(goal, part, t)
    elif part.op == "tr":
        yield from _sum_of_traces(goal, part.operand, t)
    elif is_fold(part):
        yield from dict.fromkeys(map(with_radicals, _bounds_on_sum(goal, part, t, side)))
    elif part.op == "log" and side < 0:
        matrix = part.operand.operand
        size, _ = matrix.shape
        yield size * apply("log", apply("tr", matrix) / size)  # the inequality of the means, for the eigenvalues
    elif part.op == "call" and side < 0:
        yield from _by_jensen(*part.args, t=t)


def _by_jensen(function: Term, average: Term, *, t: Term) -> Iterator[Term]:
    for total in finite_sums(average):
        if weight := coefficient(average, total):
            body = body_at(total, t)
            share, point = body.args if body.op == "scale" else (ONE, body)
            yield weight * over_range_of(total, t, share * apply("call", function, point))


def _bounds_on_sum(goal: Goal, total: Term, t: Term, side: int) -> Iterator[Term]:
    body = simplify(written_out(body_at(total, t), goal.scope))
    explicit = over_range_of(total, t, body)
    if value := partial_sum(body, t, total.low):
        yield substitute_index(value, t, total.high)
    yield from _convolution(explicit)
    if not side:
        return
    yield from (length(total) * level for level, is_upper in term_bounds(total, goal) if is_upper == (side < 0))
    if side < 0 and indexed_atoms(body):
        yield from _by_weighted_telescope(goal, explicit)
        yield from _by_cauchy_schwarz(goal, total)
    yield from _by_inner_sum(goal, explicit, total, side)
    yield from _by_potentials(goal, total, explicit, side)
    if not indexed_atoms(body):
        yield from (length(total) * substitute_index(body, t, end) for end in (total.high, total.low)[::side])


def _by_potentials(goal: Goal, total: Term, explicit: Term, side: int) -> Iterator[Term]:
    t = explicit.index
    for term in _unclipped(term_at(total, t), t):
        yield from _by_elliptical_potential(with_body(explicit, term))
    for term in _unclipped(explicit.body, t):
        with suppress(NoRule):
            yield from _by_integral(goal, with_body(explicit, term), side)


def _by_cauchy_schwarz(goal: Goal, total: Term) -> Iterator[Term]:
    """Against a root, a sum is at most the root of its length times the sum of its squared terms."""
    roots = [root for root in outer(goal.conclusion, "sqrt") if indexed_atoms(root)]
    if roots and total not in subterms(*roots):
        yield apply("sqrt", length(total) * sum_of_squares(total))


def _by_inner_sum(goal: Goal, explicit: Term, total: Term, side: int) -> Iterator[Term]:
    """The sum with a bound in place of an inner sum of a formula."""
    if not folds(explicit.body):
        return
    for inner, polarity in islice(bounded_parts(explicit.body, side).items(), 1):
        if inner.op == "sum" and polarity and not indexed_atoms(inner.body):
            bounds = _bounds_on_sum(goal, inner, sums.new_index(inner, explicit.index, total), polarity)
            yield from (with_body(explicit, substitute(explicit.body, {inner: bound})) for bound in islice(bounds, 2))


def _by_weighted_telescope(goal: Goal, total: Term) -> Iterator[Term]:
    """A recurrence that bounds each term times a monotone weight adds up, and the least weight comes out."""
    t, low, high, body = total.args
    for recurrence in recurrences(goal):
        pairs, potential, rest = telescope(slack_of(term_at(recurrence, t)), t)
        if pairs and (weight := coefficient(rest, body)) and t.name in weight.free:
            decrease = substitute_index(potential, t, low - 1) - substitute_index(potential, t, high)
            whole = decrease + with_body(total, without(rest, [body]))
            yield from (whole / substitute_index(-weight, t, end) for end in (high, low))


def _unclipped(body: Term, t: Term) -> list[Term]:
    """The term, with its first min or max replaced by each operand that moves."""
    for clip in outer(body, "min", "max"):
        if t.name in clip.free:
            return [substitute(body, {clip: arg}) for arg in clip.args if t.name in arg.free]
    return [body]


def _convolution(total: Term) -> Iterator[Term]:
    """A sum in n - t is mirrored. For a power h, h(a*b) is near (h(a) + h(b))*h(a + b), as in partial fractions."""
    t, body = total.index, total.body
    if indexed_atoms(body):
        return
    match sorted(index_offsets(body, t), key=lambda occurrence: occurrence[0]):
        case [(-1, offset)]:
            yield sums.shifted(total, offset, True)
        case [(-1, falling), (1, rising)]:
            a, b = _as_written(body, -1 * t + falling, t), _as_written(body, 1 * t + rising, t)

            def at(x: Term, y: Term) -> Term:
                return simplify(substitute(body, {a: x, b: y}))

            of_total = at(tidied(a + b), ONE)
            if t.name not in of_total.free:
                halves = with_body(total, at(a, ONE)) + with_body(total, at(ONE, b))
                yield halves * of_total / at(ONE, ONE) ** 2


def _as_written(body: Term, index: Term, default: Term) -> Term:
    return next((part for part in outer_subterms(body) if part.sort == INT and distance(part, index) == 0), default)


def _integrators(goal: Goal, body: Term, t: Term) -> Iterator[tuple[Term, Term]]:
    """What a term may be a function of, each with what round t adds to it: t, a running sum, or a recursion."""
    if not indexed_atoms(body):
        yield t, ONE
    for atom in (atom for atom in indexed_atoms(body) if t.name in atom.free and atom.is_scalar):
        layout = layout_of(atom, goal.scope)
        if atom.op == "sum" and distance(atom.high, t) is not None:
            yield atom, term_at(atom, tidied(atom.high + 0))
            yield atom, term_at(atom, tidied(atom.high + 1))
        elif layout and (added := increment(layout)):
            yield atom, term_at(added, layout.round_of(atom))
            yield atom, term_at(added, tidied(layout.round_of(atom) + 1))


def _antiderivative(body: Term, t: Term, integrator: Term, step: Term, x: Term) -> Term | None:
    """F(x), if the body is F'(integrator) times the step."""
    parts = simplified_factors(_with_roots_apart(_with_logs_apart(substitute(body, {integrator: x})), x))
    for factor in simplified_factors(step):
        if factor in parts:
            parts.remove(factor)
        else:
            parts.append(simplify(1 / factor))
    if any(t.name in part.free for part in parts):
        return None
    return add(*(primitive(monomial, x) for monomial in sums.monomials(mul(*parts), x.name)))


def _by_integral(goal: Goal, total: Term, side: int) -> Iterator[Term]:
    """For terms f(S)*dS: the integral of f over the range of S, shifted by a round or with one term apart."""
    t, low, high, body = total.args
    _, x = goal.with_variable("x", REAL)

    def integral(antiderivative: Term, integrator: Term, first: Term, last: Term) -> Term:
        upper, lower = (with_initial_values(goal, substitute_index(integrator, t, tidied(k))) for k in (last, first))
        return substitute(antiderivative, {x: upper}) - substitute(antiderivative, {x: lower})

    for S, step in _integrators(goal, body, t):
        if not (F := _antiderivative(body, t, S, step, x)):
            continue
        earlier, later = integral(F, S, low - 1, high), integral(F, S, low, high + 1)
        first_apart, last_apart = (substitute_index(body, t, end) + integral(F, S, low, high) for end in (low, high))
        if side > 0:
            yield from (later, earlier, last_apart, first_apart)
            continue
        yield from (first_apart, earlier, later, last_apart)
        if S is not t:
            yield from (2 * later, 2 * earlier)
            shifted = [part for part in outer(F, "add") if x in part.args]
            yield from (integral(substitute(F, {part: x}), S, low, high + 1) for part in shifted)


def _with_roots_apart(term: Term, x: Term) -> Term:
    """With sqrt(a)/sqrt(b) for sqrt(a/b), where only b moves with x."""
    quotients = [root for root in outer(term, "sqrt") if root.operand.op == "div" and x.name in root.free]
    roots = {root: [apply("sqrt", side) for side in root.operand.args] for root in quotients}
    return substitute(term, {root: top / bottom for root, (top, bottom) in roots.items() if x.name not in top.free})


def _with_logs_apart(term: Term) -> Term:
    quotients = {log: log.operand for log in outer(term, "log") if log.operand.op == "div"}
    values = {log: apply("log", q.numerator) - apply("log", q.denominator) for log, q in quotients.items()}
    return substitute(term, values)


def with_initial_values(goal: Goal, term: Term) -> Term:
    """The term with the first entries of recursions written out."""
    values = {}
    for entry in outer(term, "at"):
        if (layout := layout_of(entry, goal.scope)) and (value := initial_value(layout, entry)):
            values[entry] = value
    return simplify(substitute(term, values))


def _by_elliptical_potential(total: Term) -> Iterator[Term]:
    """Terms such as x'*inv(V)*x, for a V that grows by x*x', add up to a change in logdet(V) or in a trace."""
    t, low, high, body = total.args
    matrix = next((inverse.operand for inverse in outer(body, "inv") if t.name in inverse.free), None)
    if not matrix:
        return
    if matrix.op == "sqrtm":
        potential = 2 * apply("tr", matrix)
    elif mentions(body, "norm"):
        potential = -apply("tr", apply("inv", matrix))
    else:
        potential = apply("log", apply("det", matrix))
    weight = mul(*(part for part in simplified_factors(body) if t.name not in part.free))
    for multiple, shift in ((1, 0), (2, 1)):
        last, first = (substitute_index(potential, t, tidied(end + shift)) for end in (high, low - 1))
        yield multiple * weight * (last - first)


def _sum_of_traces(goal: Goal, matrix: Term, t: Term) -> Iterator[Term]:
    """The trace of a matrix that grows by a term each round is a sum of traces."""
    matrix = written_out(matrix, goal.scope)
    layout = layout_of(matrix, goal.scope)
    if layout and layout.start and (added := increment(layout)):
        total = sums.over(added, layout.start + 1, layout.round_of(matrix))
        matrix = with_initial_values(goal, layout.entry(layout.start)) + total
    for total in folds(matrix)[:1]:
        weight, start = coefficient(matrix, total), without(matrix, [total])
        if weight and not indexed_atoms(start):
            parts = separated_terms(apply("tr", body_at(total, t)), t.name)
            yield apply("tr", start) + weight * add(*(part.summed(t, total) for part in parts))


def _unrolled_recurrences(goal: Goal, entry: Term, t: Term) -> Iterator[Term]:
    """From z <= a*y + b between each entry and the one before it, forward or backward, for a constant a."""
    if len(entry.indices) != 1:
        return
    for recurrence in recurrences(goal):
        slack = slack_of(term_at(recurrence, t))
        moving = [other for other in entries_of(slack, entry.name) if t.name in other.free]
        if len(moving) == 2:
            for new, old in permutations(moving):
                yield from _unrolled(entry, over_range_of(recurrence, t, slack), new, old)


def _unrolled(entry: Term, slacks: Term, new: Term, old: Term) -> Iterator[Term]:
    """The bounds on an entry, if each term of `slacks` is not negative and relates a new entry to an old one."""
    t, low, high, slack = slacks.args
    direction, offset = distance(new.indices[0], old.indices[0]), distance(old.indices[0], t)
    sign, rate = coefficient(slack, new), coefficient(slack, old)
    if direction not in (1, -1) or offset is None or sign not in (ONE, -ONE) or not rate or t.name in rate.free:
        return
    a, b = simplify(-rate * sign), simplify(-without(slack, [new, old]) * sign)
    first, last = low if direction == 1 else high, tidied(entry.indices[0] - offset - direction)
    start, count = rebuild(entry, [tidied(first + offset)]), tidied((last - first) * direction + 1)
    if count.sort == INT and count.free:
        forcing = binder("sum", t, first, last, b) if direction == 1 else binder("sum", t, last, first, b)
        yield from _affine_iterate(a, forcing, start, count)


def _affine_iterate(a: Term, forcing: Term, start: Term, count: Term) -> Iterator[Term]:
    """Bounds on `count` steps of z -> a*z + b, where `forcing` is the sum of the b."""
    b = forcing.body
    if forcing.index.name in b.free:
        yield from (a**count * (start + forcing), a**count * start + forcing)
    elif a is not ONE:
        yield a**count * start + b * (a**count - 1) / (a - 1)

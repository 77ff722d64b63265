"""The shape of the invariant that is sought, read off a claim about a first-order method.

At round t the invariant is `accumulated + potential <= initial`. The potential is an unknown combination of
quantities, such as a squared distance or a gap in function value, each times a function of the round.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, combinations, combinations_with_replacement, islice
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.duties import in_sequence
from symgame.core.normal import linear_form, unfold
from symgame.core.records import record
from symgame.core.terms import INT, ONE, OO, ZERO, Term, add, apply, binder, body_at, mul, num, substitute, subterms
from symgame.kernel import sums
from symgame.kernel.convexity import interpolation
from symgame.kernel.gram import is_vector, norm
from symgame.kernel.indices import tidied
from symgame.provers.features import features
from symgame.provers.grounding import prefix
from symgame.provers.induction.schemes import InductionScheme
from symgame.provers.patterns import counted_horizon
from symgame.provers.sums.linear import (
    coefficient,
    normal_form,
    simplified_factors,
    simplify,
    slack_of,
    substitute_index,
    summands,
    without,
)
from symgame.provers.sums.reading import (
    distance,
    folds,
    indexed_atoms,
    is_known,
    mentions,
    outer,
    scalar_sums,
    universals,
)
from symgame.provers.sums.recursions import Layout, layouts_behind, written_out

MOST_VECTORS, MOST_STEP_SIZES = 5, 2


@record
class Template:
    """A round may add `added` to the left side, and multiplies `initial` by `rate`.

    The claim follows at the last round if `rest` plus the potential is not negative. `first` is the earliest round
    at which the sums mean something. A potential is sought among the quantities of one of the `bases`, with the
    weights of one of the `families`.
    """

    t: Term
    first: Term
    end: Term
    accumulated: Term
    added: Term
    initial: Term
    rate: Term
    rest: Term
    bases: tuple[tuple[Term, ...], ...] = ()
    families: tuple[tuple[Term, ...], ...] = ()

    @cached_property
    def quantities(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(chain(*self.bases)))

    @cached_property
    def weights(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(chain(*self.families)))

    def at(self, term: Term, index: Term) -> Term:
        return substitute_index(term, self.t, index)


def is_data(goal: Goal, term: Term) -> bool:
    """Whether a term depends on a vector or a function. Any other is a parameter."""
    declared = goal.scope.declared
    return any(name in declared and not declared[name].term().is_scalar for name in goal.scope.depends(term.free))


def template(goal: Goal, scheme: InductionScheme) -> Template | None:
    """The template for a claim, if it is linear in its sums over the rounds."""
    t, end = scheme.t, scheme.end
    is_additive = scalar_sums(goal.conclusion) or counted_horizon(goal)
    bare = _of_sums(goal, t, end) if is_additive else _of_last_round(goal, t, end)
    if bare is None or not (states := _states(goal, bare)):
        return None
    return replace(bare, bases=_bases(goal, bare, states), families=_families(goal, bare, states))


def with_last_query(goal: Goal, shape: Template) -> Template | None:
    """The template of an optimal method with momentum, which carries along the slack of one inequality.

    That is the interpolation inequality between the optimum and the point of the latest gradient.
    """
    states, centre, functions = _states(goal, shape), _centre(goal), _functions(goal)
    queries = [part for rule in _updates(goal, shape, states) for part in outer(rule, "grad")]
    if not (states[1:] and centre and queries and len(functions) == 1 and shape.added is ZERO):
        return None
    (f,), kind = functions, goal.scope.declared[functions[0].name].type
    if kind.high is OO or kind.structure:
        return None
    sharp = interpolation(goal, f, queries[0].args[1], centre)[-1]
    slack = simplify(sharp.right - sharp.left)
    points = [substitute_index(value.args[1], shape.end, shape.t) for value in outer(goal.conclusion.left, "call")]
    distances = [unfold(norm(point - centre) ** 2) for point in points if point is not centre]
    plain = [[quantity for quantity in basis if not mentions(quantity, "call")] for basis in shape.bases[:-1]]
    return replace(shape, bases=tuple((*basis, slack) for basis in ([ONE, *distances], *plain)))


def _of_sums(goal: Goal, t: Term, end: Term) -> Template | None:
    slack = slack_of(goal.conclusion)
    totals = scalar_sums(slack)
    accumulated, added, firsts = [], [], []
    for total in totals:
        lead, weight = distance(total.high, end), coefficient(slack, total)
        if lead is None or total.low.op != "num" or not weight or folds(weight) or is_data(goal, weight):
            return None
        accumulated.append(-weight * sums.over(total, total.low, t + lead))
        added.append(-weight * body_at(total, tidied(t + lead)))
        firsts.append(int(total.low.value) - 1 - lead)
    if counted_horizon(goal):
        totals, accumulated, added, firsts = [end], [t], [ONE], [0]
    parts = summands(without(slack, totals))
    initial = [
        part for part in parts if is_data(goal, part) and not any(end.name in x.free for x in indexed_atoms(part))
    ]
    rest = add(*(part for part in parts if part not in initial))
    if not totals:
        return None
    total, each_round, start = (simplify(add(*terms)) for terms in (accumulated, added, initial))
    return Template(t, num(max(firsts)), end, total, each_round, start, ONE, simplify(rest))


def _is_final(goal: Goal, term: Term, end: Term) -> bool:
    return any(end.name in atom.free and is_data(goal, atom) for atom in indexed_atoms(term))


def _of_last_round(goal: Goal, t: Term, end: Term) -> Template | None:
    """A linear rate stays on the right. Any other factor that changes with the horizon is divided out."""
    left, right = goal.conclusion.args
    if _is_final(goal, right, end):
        return None
    rates = {part: _rate(part, end) for part in summands(right)}
    if rate := next(filter(None, rates.values()), None):
        initial = substitute(add(*(part for part in rates if rates[part] is rate)), {end: t})
        lasting = add(*(part for part in summands(right) if rates[part] is not rate))
        return Template(t, ZERO, end, ZERO, ZERO, initial, rate, simplify(lasting - left))
    parts = simplified_factors(right)
    moving = mul(*(part for part in parts if end.name in part.free))
    fixed = simplify(mul(*(part for part in parts if end.name not in part.free)))
    return None if is_data(goal, moving) else Template(t, ZERO, end, ZERO, ZERO, fixed, ONE, simplify(-left / moving))


def _rate(term: Term, end: Term) -> Term | None:
    """The number by which a term is multiplied in each round, if the horizon stands only in its exponents."""
    rates = []
    for factor in (factor for factor in simplified_factors(term) if end.name in factor.free):
        if factor.op != "pow":
            return None
        if end.name in factor.base.free:
            inner = _rate(factor.base, end) if factor.exponent.op == "num" else None
            rates.append(inner and inner**factor.exponent)
        else:
            slope = linear_form(factor.exponent).get(end)
            rates.append(factor.base ** num(slope) if slope else None)
    return simplify(mul(*filter(None, rates))) if rates and all(rates) else None


def _recursions(goal: Goal) -> list[Layout]:
    read = (goal.conclusion, *goal.hypotheses) if counted_horizon(goal) else (goal.conclusion,)
    behind = layouts_behind(goal.scope, frozenset().union(*(term.free for term in read)))
    return [layout for layout in behind if not layout.explicit and layout.has_one_index and layout.ends]


def given_steps(goal: Goal) -> list[Term]:
    """The hypotheses that tie an entry of a declared sequence of vectors to an earlier one, in every round."""
    return [h for h in universals(goal.hypotheses) if h.body.op in ("eq", "le") and _carried(goal, h)]


def _carried(goal: Goal, step: Term) -> dict[str, list[int]]:
    """For each declared sequence of vectors that such a hypothesis reads more than once, how far ahead it does."""
    leads: dict[str, list[int]] = {}
    for entry in outer(written_out(step.body, goal.scope), "at"):
        lead = distance(entry.indices[0], step.index)
        if entry.name in goal.scope.declared and is_vector(entry) and len(entry.indices) == 1 and lead is not None:
            leads.setdefault(entry.name, []).append(lead)
    return {name: found for name, found in leads.items() if len(found) > 1}


class _Carrier(NamedTuple):
    """A sequence of vectors, how far past the horizon it ends, and how many of its entries the next round reads."""

    entry: Callable[[Term], Term]
    lead: int
    memory: int


def _carriers(goal: Goal, bare: Template) -> dict[str, _Carrier]:
    defined = [layout for layout in _recursions(goal) if is_vector(layout.entry(bare.t))]
    found = {}
    for layout in defined:
        memory = layout.order if len(defined) == 1 else max(1, min(layout.order, layout.initial_values))
        found[layout.sequence.name] = _Carrier(layout.entry, distance(layout.span[1], bare.end) or 0, memory)
    for step in given_steps(goal):
        for name, leads in _carried(goal, step).items():
            lead = (distance(step.high, bare.end) or 0) + max(leads)
            found.setdefault(name, _Carrier(goal.scope.declared[name].term, lead, max(leads) - min(leads)))
    return found


def _states(goal: Goal, bare: Template) -> list[Term]:
    """The vectors that carry all that round t hands on: the latest entries of recursions, and running sums.

    If the claim speaks of an entry before the last, the rounds end there.
    """
    t, carriers = bare.t, _carriers(goal, bare)
    read = [(entry.name, distance(entry.indices[0], bare.end)) for entry in outer(bare.rest, "at")]
    ahead = [lead - carriers[name].lead for name, lead in read if name in carriers and lead is not None]
    shift = min(0, max(ahead, default=0))
    states = [x.entry(tidied(t + x.lead + shift - back)) for x in carriers.values() for back in range(x.memory)]
    inner = [total for total in folds(written_out(bare.added, goal.scope)) if is_vector(total)]
    return list(
        dict.fromkeys(states + [sums.over(total, total.low, t) for total in inner if t.name in total.high.free])
    )


def _starting_points(goal: Goal) -> list[Term]:
    bodies = [rule.body for layout in _recursions(goal) for rule in layout.initial_rules]
    bodies += [h.right for h in goal.hypotheses if h.op == "eq" and h.left.op == "at"]
    return [body for body in bodies if body.op == "var" and is_vector(body)]


def _centre(goal: Goal) -> Term | None:
    """The comparator or the optimum: the first fixed vector that is no starting point."""
    starts = _starting_points(goal)
    names = [part for part in subterms(goal.conclusion, *goal.hypotheses) if part.op == "var"]
    return next((x for x in names if x.name in goal.scope.declared and is_vector(x) and x not in starts), None)


def _bases(goal: Goal, bare: Template, states: list[Term]) -> tuple[tuple[Term, ...], ...]:
    """The plainest first: squared distances, or the products of one distance and the momenta; and then all products.

    Each also has 1, the claim's own left side, and the gaps in value. An anchored method carries its bound along.
    """
    centre = _centre(goal)
    states = [state for state in states if state.shape == states[0].shape]
    centre = centre if centre and centre.shape == states[0].shape else None
    is_additive = bare.accumulated is not ZERO
    own = [] if is_additive else [substitute_index(goal.conclusion.left, bare.end, bare.t)]
    offsets = [state - centre if centre and _is_measured_from(goal, state, centre) else state for state in states]
    momenta = [b - a for a, b in combinations(states, 2) if a.op == b.op == "at"]
    others = list(_other_vectors(goal, bare, states, centre))
    choices = [_products([offset, *momenta]) for offset in offsets if momenta] or [[norm(x) ** 2 for x in offsets]]
    choices.append(_products([*(offsets[:1] + momenta if momenta else offsets), *others]))
    if (anchors := _from_anchors(goal, bare, states)) and outer(goal.conclusion.left, "value"):
        choices.insert(0, [bare.initial, *(x.T * anchors[0] for x in _gradients(goal, bare, states))])
    shared = (ONE, *own, *_gaps(goal, states, centre), *_divergences(goal, states, centre), *_given_totals(goal, bare))
    return tuple(dict.fromkeys(tuple(dict.fromkeys(map(unfold, (*shared, *choice)))) for choice in choices))


def _is_measured_from(goal: Goal, state: Term, centre: Term) -> bool:
    """Whether the distance from the centre matters, and not only the inner product with it, as for a margin."""
    has_functions = any(declaration.type.sort.kind == "function" for declaration in goal.scope.declarations)
    return state.op == "at" and (has_functions or centre.name in goal.conclusion.free)


def _products(vectors: list[Term]) -> list[Term]:
    pairs = combinations_with_replacement(list(dict.fromkeys(vectors))[:MOST_VECTORS], 2)
    return [norm(a) ** 2 if a is b else a.T * b for a, b in sorted(pairs, key=lambda pair: pair[0] is not pair[1])]


def _functions(goal: Goal) -> list[Term]:
    """The claim's functions that are the same in every round."""
    names = [part for part in subterms(goal.conclusion) if part.op == "var" and part.sort.kind == "function"]
    return [f for f in names if goal.scope.declared[f.name].type.structure != "set"]


def _gaps(goal: Goal, states: list[Term], centre: Term | None) -> Iterator[Term]:
    """The value at a state less that at the centre, or less a bound that the function is given to stay above."""
    if outer(goal.conclusion, "sum"):
        yield from (value for value in outer(goal.conclusion, "call") if value.args[1] is centre)
    for f in _functions(goal):
        floors = [*([apply("call", f, centre)] if centre else []), *lower_bounds(goal, f)]
        for state in states[:1] if outer(goal.conclusion.left, "call") else states:
            yield from (simplify(apply("call", f, state) - floor) for floor in floors or [ZERO])


def lower_bounds(goal: Goal, f: Term) -> Iterator[Term]:
    """The numbers that a function, or each of a sequence of them, is given to stay above everywhere."""
    for given in goal.hypotheses:
        binders, body = prefix(given)
        is_everywhere = binders and body.op == "le" and body.right.op == "call" and binders[-1].index in body.right.args
        if is_everywhere and body.right.args[0].name == f.name and body.left.free <= given.free:
            yield body.left


def _divergences(goal: Goal, states: list[Term], centre: Term | None) -> Iterator[Term]:
    """Bregman's, where the bound has a gradient, or a hypothesis on every round has a value at the centre."""
    functions = _functions(goal) if outer(goal.conclusion.right, "grad") else []
    for given in universals(goal.hypotheses):
        maps = {gradient.args[0] for gradient in outer(given.body, "grad")}
        values = [value for value in outer(given.body, "call") if value.args[1] is centre]
        functions += [value.args[0] for value in values if value.args[0] in maps and value.args[0].op == "var"]
    points = states[:1] if outer(goal.conclusion.left, "call") else states
    yield from (apply("bregman", f, centre, point) for f in functions for point in points if centre)


def _given_totals(goal: Goal, bare: Template) -> Iterator[Term]:
    """The sums over all rounds that a hypothesis bounds, up to round t."""
    for total in (total for h in goal.hypotheses if h.op == "le" for total in scalar_sums(h)):
        if total.high is bare.end and is_data(goal, total) and total not in scalar_sums(goal.conclusion):
            yield sums.over(total, total.low, bare.t)


def _other_vectors(goal: Goal, bare: Template, states: list[Term], centre: Term | None) -> Iterator[Term]:
    """The comparator, an anchor, the leader's next point, the data of the round, and a gradient."""
    if centre and not mentions(goal.conclusion, "call"):
        yield centre
    yield from _from_anchors(goal, bare, states)
    yield from _vectors_of_round(goal, bare, states)
    yield from _gradients(goal, bare, states)


def _from_anchors(goal: Goal, bare: Template, states: list[Term]) -> list[Term]:
    """The state less each starting point to which every round pulls it back, as in Halpern's iteration."""
    rules = [layout.main_rule.value(bare.t) for layout in _recursions(goal)]
    return [states[0] - start for start in _starting_points(goal) if any(start.name in r.free for r in rules)]


def _vectors_of_round(goal: Goal, bare: Template, states: list[Term]) -> Iterator[Term]:
    running = [state for state in states if state.op == "sum"]
    for leader in (p for p in outer(written_out(bare.added, goal.scope), "grad", "preimage") if running and folds(p)):
        yield substitute(leader, {total: sums.over(total, total.low, bare.t) for total in folds(leader)})
    inputs = [entry for entry in outer(written_out(bare.added, goal.scope), "at") if entry.name in goal.scope.declared]
    yield from (entry for entry in inputs if entry.shape == states[0].shape and entry.indices == (bare.t,))


def _gradients(goal: Goal, bare: Template, states: list[Term]) -> Iterator[Term]:
    gradients = [part for part in outer(goal.conclusion.left, "grad") if bare.end.name in part.free]
    yield from (substitute_index(gradient, bare.end, bare.t) for gradient in gradients)
    residuals = [size.args[0] for size in outer(goal.conclusion.left, "norm") if outer(size, "value")]
    yield from (substitute_index(residual, bare.end, bare.t) for residual in residuals)
    functions = _functions(goal)
    if functions and not bare.accumulated.free:
        yield add(*(apply("grad", f, states[0]) for f in functions))


def _families(goal: Goal, bare: Template, states: list[Term]) -> tuple[tuple[Term, ...], ...]:
    """The functions of the round: low powers of it, or of a step size that the method reads in this round."""
    t = bare.t
    if bare.rate is not ONE:
        return ((ONE,),)
    plain = [ONE, t]
    if mentions(goal.conclusion, "log"):
        s = sums.new_index(binder("sum", t, 1, t, t), goal.conclusion)
        plain.append(binder("sum", s, 1, t, 1 / s))
    found, sizes = [tuple(plain)], list(islice(_step_sizes(goal, bare, states), MOST_STEP_SIZES))
    for part in sizes:
        found += (
            [(ONE, 1 / part), (ONE, part, part**2)] if part.op == "at" else [(*plain, part)] if part.op != "add" else []
        )
    if states[1:] and not bare.accumulated.free:
        scale = substitute_index(normal_form(goal, -bare.rest / goal.conclusion.left), bare.end, t)
        found += [(ONE, scale, part, part**2) for part in sizes if part.op == "add"]
    return tuple(found) if any(part.op == "at" for part in sizes) else (*found, (*plain, t**2))


def _updates(goal: Goal, bare: Template, states: list[Term]) -> list[Term]:
    """The rules that give the states, and what the round adds."""
    rules = [
        x.main_rule.value(*s.indices)
        for x in _recursions(goal)
        for s in states
        if s.op == "at" and s.name == x.sequence.name
    ]
    rules += [body_at(step, tidied(bare.t + (distance(step.high, bare.end) or 0))) for step in given_steps(goal)]
    return [written_out(term, goal.scope) for term in (*rules, bare.added)]


def _step_sizes(goal: Goal, bare: Template, states: list[Term]) -> Iterator[Term]:
    terms = _updates(goal, bare, states)
    parts = [
        p for term in terms for p in outer(term, "at", "sqrt", "div") if bare.t.name in p.free and not is_data(goal, p)
    ]
    entries = sorted((p for p in parts if p.op == "at"), key=lambda entry: -(distance(entry.indices[0], bare.t) or 0))
    yield from {entry.name: entry for entry in reversed(entries)}.values()
    yield from (root for root in parts if root.op == "sqrt")
    yield from (
        p.denominator for p in parts if p.op == "div" and p.denominator.op == "add" and p.denominator.sort == INT
    )
    if any(state.op == "sum" for state in states) and any(part.op == "div" for part in parts):
        yield 1 / bare.t


def exists_at(goal: Goal, shape: Template, term: Term, index: Term) -> bool:
    """Whether each entry that a term reads at some round is inside its sequence."""
    entries = outer(shape.at(term, index), "at")
    return all(is_known(goal, unfold(in_sequence(entry, goal.scope))) for entry in entries)


def suits(goal: Goal) -> bool:
    """Whether a claim bounds a scalar that a recursion on vectors gives, with no other matrices and no chance."""
    claim = goal.conclusion
    behind = layouts_behind(goal.scope, claim.free)
    terms = [claim, *(rule.body for layout in behind for rule in layout.sequence.rules)]
    if claim.op != "le" or not claim.left.is_scalar or goal.scope.random:
        return False
    if any(features(term) & {"operator", "entry", "dual", "extremum"} for term in terms):
        return False
    if any(folds(value) for value in outer(claim, "call")):
        return False
    if counted_horizon(goal) and any(is_vector(layout.main_rule.body) for layout in _recursions(goal)):
        return True
    return bool(given_steps(goal)) or any(
        is_vector(part) and part.op in ("at", "sum") and _is_built(goal, part) for part in subterms(claim)
    )


def _is_built(goal: Goal, vector: Term) -> bool:
    return vector.op == "sum" or vector.name in goal.scope.recursions

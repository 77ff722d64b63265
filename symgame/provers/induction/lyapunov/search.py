"""The invariant whose potential meets three conditions: at the first round, across a round, and at the last."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, product

import numpy as np

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.scope import Declaration
from symgame.core.terms import INT, ONE, OO, ZERO, Term, add, apply, body_at, eq, forall, le, num, subterms
from symgame.core.types import SCALAR_TYPES
from symgame.evaluation.numbers import Array
from symgame.kernel.gram import norm
from symgame.kernel.indices import tidied
from symgame.provers.convex.balls import rescalings
from symgame.provers.convex.weights import simplest
from symgame.provers.induction.lyapunov.conditions import Block, Condition, conditions
from symgame.provers.induction.lyapunov.fitting import formulas, support
from symgame.provers.induction.lyapunov.instances import HORIZONS, Instance, instances
from symgame.provers.induction.lyapunov.programme import Programme
from symgame.provers.induction.lyapunov.template import (
    Template,
    exists_at,
    given_steps,
    is_data,
    lower_bounds,
    with_last_query,
)
from symgame.provers.induction.schemes import InductionScheme
from symgame.provers.sums.linear import divides_by_zero, simplify, with_radicals
from symgame.provers.sums.reading import (
    indexed_atoms,
    is_guard,
    is_known,
    is_relation,
    length,
    mentions,
    outer,
    universals,
)
from symgame.provers.sums.recursions import initial_value, layout_of, layouts, layouts_behind
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import Context

MOST_FACTORS, MOST_SUPPORTS = 6, 3
GENERAL_ROUND = 3  # so long after the first one, a round is like every other
FAR = 40  # times the horizon: a round at which only the leading terms matter
SIDE_QUESTIONS = 2  # as a mode's `asides`: the terms are only read, so the signs of their sums are not sought


def invariants(goal: Goal, shape: Template, context: Context) -> Iterator[InductionScheme]:
    """The invariant from the earliest round at which the state exists, and else from the round after."""
    search = _Search(goal, shape, context, list(instances(goal, shape, context)))
    if len(search.instances) < len(HORIZONS) - 1:
        return
    first = int(shape.first.value)
    starts = [start for start in range(first, first + 3) if search.can_start_at(start)][:2]
    has_momentum = any(weight.op == "add" for weight in shape.weights)  # then the first round is unlike the others
    is_reversed = has_momentum and starts and is_known(goal, le(starts[-1], shape.end))
    for start in reversed(starts) if is_reversed else starts:
        yield from search.from_round(start)
    if starts and not search.is_feasible and (other := with_last_query(goal, shape)):
        yield from _Search(goal, other, context, search.instances).from_round(starts[0] + 1)


def memberships(goal: Goal, shape: Template) -> Iterator[Term]:
    """That each projected iterate is in its set. It matters where a round must improve on the one before."""
    for layout in layouts_behind(goal.scope, goal.conclusion.free) if not mentions(shape.added, "call") else ():
        body, entry = layout.main_rule.body, layout.entry(shape.t)
        if body.op == "grad" and not layout.explicit and outer(goal.conclusion, "call"):
            yield forall(shape.t, *layout.span, eq(apply("grad", body.args[0], entry), entry))


def radii(goal: Goal, shape: Template) -> Iterator[Term]:
    """That each iterate is in the ball on which it was projected. It matters where the comparator moves."""
    is_moving = any(size.args[0].op == "add" for size in outer(shape.added, "norm"))
    for layout in layouts_behind(goal.scope, goal.conclusion.free) if is_moving else ():
        for found in islice(rescalings(layout.main_rule.body), 0 if layout.explicit else 1):
            yield forall(shape.t, *layout.span, le(norm(layout.entry(shape.t)), found.radius))


def bounded_sums(goal: Goal, shape: Template) -> Iterator[Term]:
    """That a running average of bounded vectors is bounded. It matters where the method plays that average."""
    running = [part for part in subterms(*shape.quantities) if part.op == "sum" and part.is_matrix]
    for total, given in product(running if 1 / shape.t in shape.weights else (), universals(goal.hypotheses)):
        size = tidied(body_at(given, total.index))
        if size.op == "le" and size.left is norm(total.body) and total.index.name not in size.right.free:
            bound = le(norm(total), tidied(length(total)) * size.right)
            yield forall(shape.t, tidied(total.low - 1), shape.end, bound)


def self_bounding(goal: Goal, shape: Template) -> Iterator[Term]:
    """That a smooth loss with a lower bound has a small gradient where its value is small."""
    for value in (value for value in outer(shape.added, "call") if shape.t.name in value.args[1].free):
        f, x = value.args
        smoothness = goal.scope.declared[f.name].type.high
        for floor in lower_bounds(goal, f) if smoothness is not OO else ():
            bound = le(norm(apply("grad", f, x)) ** 2, simplify(2 * smoothness * (value - floor)))
            yield forall(shape.t, tidied(shape.first + 1), shape.end, unfold(bound))


def linear_growth(goal: Goal, shape: Template, context: Context) -> Iterator[Term]:
    """That each recursion among the weights, as Nesterov's is, gains at least a simple fraction in every round."""
    entries = [weight for weight in shape.weights if layout_of(weight, goal.scope)]
    for instance, entry in product(islice(instances(goal, shape, context), 1) if entries else (), entries):
        layout = layouts(goal.scope)[entry.name]
        low, high = layout.span
        gain = np.diff([instance.value(entry, round_) for round_ in range(1, instance.horizon)]).min()
        if gain > 0:
            slope = simplest(Fraction(gain * 0.9), Fraction(gain))
            start = initial_value(layout, layout.entry(low)) or layout.entry(low)
            yield forall(shape.t, low, high, simplify(le(start + num(slope) * (shape.t - low), layout.entry(shape.t))))


class _Search:
    """A coefficient belongs to a pair of a quantity and a weight."""

    def __init__(self, goal: Goal, shape: Template, context: Context, found: list[Instance]) -> None:
        self.goal, self.shape, self.context, self.instances = goal, shape, context, found
        self.is_feasible = False  # whether some potential has met the conditions at one instance
        self.pairs = [(q, w) for q in shape.quantities for w in shape.weights if q is ONE or w.op != "sum"]

    def existing(self, start: int) -> list[Term]:
        """The quantities that mean something at a round."""
        goal = self.goal.assuming(le(start, self.shape.end))
        return [q for q in self.shape.quantities if exists_at(goal, self.shape, q, num(start))]

    def can_start_at(self, start: int) -> bool:
        """Not where a step size such as 1/sqrt(t) has no value yet."""
        quantities = [with_radicals(self.shape.at(q, num(start))) for q in self.existing(start)[1:]]
        return bool(quantities) and not any(map(divides_by_zero, quantities))

    @cached_property
    def step(self) -> list[Condition]:
        shape, t = self.shape, self.shape.t
        scope = self.goal.scope.declaring(Declaration(t.name, SCALAR_TYPES["integer"]))
        general = replace(self.goal, scope=scope).assuming(le(shape.first + GENERAL_ROUND, t), le(t, shape.end))
        before = [shape.at(quantity, t - 1) for quantity in shape.quantities]
        return self._condition(general, [-shape.added, *shape.quantities, *before], t)

    @cached_property
    def last(self) -> list[Condition]:
        shape = self.shape
        general = self.goal.assuming(le(shape.first + GENERAL_ROUND, shape.end))
        return self._condition(general, [shape.rest, *(shape.at(q, shape.end) for q in shape.quantities)])

    def _condition(self, goal: Goal, terms: Sequence[Term], t: Term | None = None) -> list[Condition]:
        mode = Mode(index=t, focused=t is not None, asides=SIDE_QUESTIONS)
        return conditions(goal, [tidied(term) for term in terms], mode, self.context)

    def from_round(self, start: int) -> Iterator[InductionScheme]:
        shape = self.shape
        terms = [shape.at(term, num(start)) for term in (shape.initial - shape.accumulated, *self.existing(start))]
        first = self._condition(self.goal.assuming(le(start, shape.end)), terms)
        longest = self.programme(self.instances[0], first, start)
        if not longest.is_feasible():
            return
        self.is_feasible = True
        programmes = [longest, *(self.programme(instance, first, start) for instance in self.instances[1:])]
        if len(programmes) > len(HORIZONS) and not programmes[-1].is_feasible():
            programmes.pop()  # it is too ill conditioned for floats
        tight = [programme.with_tight_start() for programme in programmes]
        earlier = None
        for chosen in (tight, programmes) if shape.initial is not ZERO and tight[0].is_feasible() else (programmes,):
            for scheme in (self._scheme(found, start) for found in islice(self._fitted(chosen), 1)):
                if scheme != earlier:
                    yield scheme
                earlier = scheme

    def _fitted(self, programmes: list[Programme]) -> Iterator[dict[int, Term]]:
        factors = _factors(self.goal, self.shape, self.instances)
        values = np.array([[instance.value(factor) for factor in factors] for instance in self.instances])
        values = values[: len(programmes)]
        tried: list[dict[int, float]] = []
        for costs in self._choices(programmes):
            signs = support(programmes, costs)
            if signs and signs not in tried and len(tried) < MOST_SUPPORTS:
                tried.append(signs)
                yield from filter(None, [formulas(programmes, signs, factors, values)])

    def _choices(self, programmes: list[Programme]) -> Iterator[dict[int, float]]:
        """For each basis and family, the costs of its coefficients."""
        usable = [(k, *pair) for k, pair in enumerate(self.pairs) if all(k in each.usable for each in programmes)]
        for basis, family in product(self.shape.bases, self.shape.families):
            if costs := {k: self._cost(q, w) for k, q, w in usable if q in basis and self._fits(q, w, family)}:
                yield costs

    def _fits(self, quantity: Term, weight: Term, family: tuple[Term, ...]) -> bool:
        """In a family for momentum, the reciprocal of the claim's rate weighs only the claim's own left side."""
        is_own_scale = any(part.op == "add" for part in family[2:]) and weight is family[1] and weight not in family[2:]
        return weight in family and (quantity is self.shape.quantities[1] or not is_own_scale)

    def _cost(self, quantity: Term, weight: Term) -> float:
        """The earlier a quantity and a weight are listed, the plainer they are."""
        return 1 + self.shape.quantities.index(quantity) / 4 + self.shape.weights.index(weight) / 8

    def _scheme(self, coefficients: dict[int, Term], start: int) -> InductionScheme:
        shape, parts = self.shape, dict[Term, list[Term]]()
        for k, coefficient in sorted(coefficients.items()):
            quantity, weight = self.pairs[k]
            parts.setdefault(quantity, []).append(simplify(-coefficient if quantity is ONE else coefficient) * weight)
        constants = parts.pop(ONE, [])
        potential = [add(*weights) * quantity for quantity, weights in parts.items()]
        invariant = le(add(shape.accumulated, *potential), add(shape.initial, *constants))
        return InductionScheme(shape.t, num(start), shape.end, 1, simplify(invariant))

    def mixture(self, quantities: Sequence[Term], instance: Instance, round_: int) -> Array:
        """How much of each of these quantities each coefficient stands for at a round."""
        weights = {weight: instance.value(weight, round_) for weight in self.shape.weights}
        mixture = np.array([[weights[w] if q is quantity else 0 for q, w in self.pairs] for quantity in quantities])
        return mixture * [1 if q in quantities else np.nan for q, _ in self.pairs]

    def programme(self, instance: Instance, first: list[Condition], start: int) -> Programme:
        """The conditions at the first round and the last, and across a few rounds from all over the horizon."""
        horizon, changes = instance.horizon, bool(self.shape.weights[1:])
        at_start = -self.mixture(self.existing(start), instance, start)
        blocks = [case.block(case.table(instance, start), at_start) for case in first]
        for round_ in sorted({start + 1, start + 2, start + 4, (start + horizon) // 2}) if changes else ():
            blocks += self._across(instance, round_)
        near = self._across(instance, horizon) + self._at_end(instance, horizon)
        if changes and not self._reads_horizon:
            far = self._across(instance, FAR * horizon) + self._at_end(instance, FAR * horizon)
            blocks += [block.scaled_like(like) for block, like in zip(far, near)]
        self.context.spend(len(blocks))
        return Programme(blocks + near, self.context)

    @cached_property
    def _reads_horizon(self) -> bool:
        """Whether a parameter may depend on the horizon, so that no later round can be looked at."""
        goal, shape = self.goal, self.shape
        terms = (*(rule.body for s in goal.scope.sequences for rule in s.rules), shape.added, *given_steps(goal))
        bodies = [term.body if term.op == "all" else term for term in terms]
        on_reals = [h for h in goal.hypotheses if is_relation(h) and not is_guard(h)]
        has_sequences = any(part.op == "at" and not is_data(goal, part) for part in subterms(*bodies))
        return has_sequences or any(shape.end.name in term.free for term in (*bodies, *on_reals))

    def _across(self, instance: Instance, round_: int) -> list[Block]:
        now, before = (self.mixture(self.shape.quantities, instance, round_ - back) for back in (0, 1))
        mixture = np.vstack([-now, instance.value(self.shape.rate) * before])
        return [case.block(case.table(instance, round_), mixture) for case in self.step]

    def _at_end(self, instance: Instance, horizon: int) -> list[Block]:
        mixture = self.mixture(self.shape.quantities, instance, horizon)
        return [case.block(case.table(instance, horizon), mixture) for case in self.last]


def _parameters(goal: Goal, rules: list[Term]) -> list[Term]:
    """The scalars in a goal that depend on no vector and no round."""
    classes = [term for d in goal.scope.declarations if d.type.sort.kind == "function" for term in d.type.parameters]
    parts = subterms(goal.conclusion, *rules, *classes, *goal.hypotheses)
    scalars = [part for part in parts if part.is_scalar and part.sort != INT and part.free]
    return [part for part in scalars if part.free <= goal.scope.declared.keys() and not is_data(goal, part)]


def _factors(goal: Goal, shape: Template, found: Sequence[Instance]) -> list[Term]:
    """The positive parameters of which a coefficient may be a product: names, roots and sums that the claim has."""
    rules = [*(rule.body for sequence in goal.scope.sequences for rule in sequence.rules), *given_steps(goal)]
    is_tuned = any(shape.end.name in term.free for term in (*rules, shape.added))
    fixed = [p for p in _parameters(goal, rules) if not indexed_atoms(p) and (is_tuned or shape.end.name not in p.free)]
    candidates = [part for op in ("var", "sqrt", "add") for part in fixed if part.op == op]
    candidates = _positive([*candidates, shape.end] if is_tuned else candidates, found)
    if len(candidates) > MOST_FACTORS:
        candidates = [part for part in candidates if not _is_made_of(part, candidates)]
    return candidates[:MOST_FACTORS]


def _is_made_of(factor: Term, others: list[Term]) -> bool:
    """Whether a factor is a product of roots that are among the others, as L is of sqrt(L)."""
    is_compound = factor.op == "sqrt" and factor.operand.op in ("mul", "div")
    return all(apply("sqrt", piece) in others for piece in (factor.operand.args if is_compound else [factor]))


def _positive(terms: list[Term], found: Sequence[Instance]) -> list[Term]:
    return [term for term in terms if all(instance.value(term) > 0 for instance in found)]

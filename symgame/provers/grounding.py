"""Hypotheses about a whole domain, applied to the points that a goal mentions. This is E-matching.

A variable takes the arguments at which the goal reads the functions that the hypothesis reads at that variable. One
that is no function's argument takes the members of its domain that are in sight, or solves a linear equation.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from symgame.core.claim import Goal
from symgame.core.continuity import is_affine
from symgame.core.normal import canonical, unfold
from symgame.core.terms import (
    INT,
    MINUS_OO,
    ONE,
    OO,
    OPTIMA,
    ZERO,
    Term,
    apply,
    is_over_domain,
    per_term,
    substitute,
    subterms,
)
from symgame.errors import ShapeError
from symgame.evaluation.symbolic import simplified
from symgame.kernel import logic, optima
from symgame.kernel.indices import key
from symgame.kernel.theorem import Reduction, Refused

APPLICATIONS = ("call", "grad", "hessian", "value")
MOST_INSTANCES, MOST_CANDIDATES = 40, 6  # of one hypothesis, and for one variable
DESCRIPTIONS: dict[str, tuple[Callable[[Goal, Term], Reduction], ...]] = {
    "inf_over": (optima.with_lower_bound,),
    "argmin": (optima.with_minimiser, optima.with_stationarity),
}
Slot = tuple[str, int]
"""A function's name, and the position of one of its arguments."""


@per_term
def prefix(hypothesis: Term) -> tuple[tuple[Term, ...], Term]:
    """The quantifiers that a hypothesis starts with, past their guards, and their body."""
    last = hypothesis.args[-1] if hypothesis.op == "or" and hypothesis.args else hypothesis
    if last.op != "all":
        return (), hypothesis
    inner, body = prefix(last.body)
    return (last, *inner), body


def is_general(hypothesis: Term) -> bool:
    """Whether a hypothesis starts with a quantifier over a domain. One over indices must be applied before it."""
    binders, _ = prefix(hypothesis)
    return bool(binders) and is_over_domain(binders[0])


def lower_bounds_on_functions(goal: Goal) -> Iterator[tuple[Term, Term, Term]]:
    """u, c and f(u), for each hypothesis that c <= f(u) at every vector u."""
    for hypothesis in filter(is_general, goal.hypotheses):
        if hypothesis.op == "all" and hypothesis.body.op == "le":
            u, (bound, value) = hypothesis.index, hypothesis.body.args
            if value.op == "call" and value.args[1] is u and u.name not in bound.free:
                yield u, bound, value


@per_term
def has_domains(term: Term) -> bool:
    """Whether a term has an optimum, or a quantifier over a domain."""
    is_own = term.op in ("argmin", "inf_over", "has_min", "has_inf") or (term.op == "all" and is_over_domain(term))
    return is_own or any(map(has_domains, term.args))


def is_about_domains(goal: Goal) -> bool:
    """Whether a goal that is not itself general has an optimum, an existential or a hypothesis on a whole domain."""
    claim = goal.conclusion
    if claim.op in ("all", "surely", "defined") or (claim.op == "or" and claim.args and has_domains(claim)):
        return False
    existentials = [part for part in (claim, *goal.hypotheses) if part.op == "not" and part.operand.op == "all"]
    return any(map(_needs_grounding, (claim, *goal.hypotheses))) or any(h.operand.data is None for h in existentials)


@per_term
def _needs_grounding(term: Term) -> bool:
    """A quantifier over reals that applies no function is left to the prover for infs and sups."""
    is_own = term.op == "all" and (not term.index.is_scalar or any(p.op in APPLICATIONS for p in subterms(term)))
    return term.op in OPTIMA or (is_own and is_over_domain(term)) or any(map(_needs_grounding, term.args))


def ground_terms(*terms: Term) -> list[Term]:
    return list(subterms(*terms, under_binders=False))


def _slots(application: Term) -> Iterator[tuple[Slot, Term]]:
    function, *arguments = application.args
    return (((function.name, k), argument) for k, argument in enumerate(arguments))


class _Sight:
    """The terms of a goal that may stand for variables."""

    def __init__(self, goal: Goal, terms: list[Term], extra: Sequence[Term]) -> None:
        self.goal, self.terms, self.extra = goal, terms, extra
        self.arguments: dict[Slot, dict[Term, None]] = {}
        for application in (part for part in terms if part.op in APPLICATIONS):
            for slot, argument in _slots(application):
                self.arguments.setdefault(slot, {})[argument] = None

    def is_set(self, name: str) -> bool:
        return self.goal.scope.declared[name].type.structure == "set"

    def read_at(self, slots: Iterable[Slot]) -> list[Term]:
        return [x for slot in slots if not self.is_set(slot[0]) for x in self.arguments.get(slot, ())]

    def members(self, variable: Term) -> list[Term]:
        """Names, entries, minimisers and projections of a variable's sort."""
        plain = [x for x in self.terms if x.op in ("var", "at", "argmin", "value") or self._is_projection(x)]
        if variable.sort.kind == "element":
            plain += [declaration.term() for declaration in self.goal.scope.declarations if not declaration.ranges]
        return [x for x in plain if x.sort == variable.sort]

    def _is_projection(self, term: Term) -> bool:
        return term.op == "grad" and self.is_set(term.args[0].name)

    def in_set(self, name: str) -> list[Term]:
        """The points that plainly are, or under a guard are, in a convex set."""
        equations = [x for x in self.terms if x.op == "eq" and x.left.op == "grad" and x.left.args[1] is x.right]
        fixed = [x.right for x in equations if x.left.args[0].name == name]
        images = [x for x in self.terms if self._is_projection(x) and x.args[0].name == name and x.args[1] not in fixed]
        return [*fixed, *images]

    def candidates(self, binder: Term, whole: Term) -> list[Term]:
        x, ops = binder.index, {part.op for part in subterms(whole)}
        applications = [part for part in subterms(whole) if part.op in APPLICATIONS]
        slots = [slot for part in applications for slot, argument in _slots(part) if argument is x]
        found = self.read_at(slots)
        if sets := [name for name, _ in slots if self.is_set(name)]:
            found = self.in_set(sets[0])
        elif x.sort.kind == "element" or not slots:
            found += self.members(x)
            found += (
                [unfold(apply("zeros", *x.shape))] if x.sort.kind in ("real", "matrix") and ops & set(OPTIMA) else []
            )
        elif "argmin" in ops:
            found += [part for part in self.terms if part.op == "argmin"]
        found += [*self.extra, *(_ends(binder) if x.is_scalar else ())]
        return [value for value in dict.fromkeys(found) if logic.fits(value, x)][:MOST_CANDIDATES]


def _ends(binder: Term) -> list[Term]:
    """The closed ends of a range."""
    ends = zip(binder.ends, binder.data or (False, False))
    return [end for end, is_open in ends if not is_open and end not in (OO, MINUS_OO) and not end.free]


def _weight_equation(binder: Term, body: Term) -> tuple[Slot, Term] | None:
    """For a real variable that is no argument itself, an argument that is affine in it, such as s*u + (1 - s)*v."""
    x = binder.index
    pairs = [pair for part in subterms(body) if part.op in APPLICATIONS for pair in _slots(part)]
    if not x.is_scalar or x.sort == INT or any(argument is x for _, argument in pairs):
        return None
    return next((p for p in pairs if p[1].is_scalar and x.name in p[1].free and is_affine(p[1], x)), None)


def _solved(x: Term, argument: Term, targets: list[Term]) -> Iterator[Term]:
    start, end = (simplified(substitute(argument, {x: value})) for value in (ZERO, ONE))
    slope = simplified(end - start)
    if slope is not ZERO:
        yield from (unfold(simplified(t - start) / slope) for t in targets if simplified(t) not in (start, end))


def _values(sight: _Sight, hypothesis: Term) -> Iterator[tuple[Term, ...]]:
    binders, body = prefix(hypothesis)
    binders = binders[: next((k for k, binder in enumerate(binders) if not is_over_domain(binder)), len(binders))]
    equation = _weight_equation(binders[-1], body)
    chosen = binders[:-1] if equation else binders
    for values in product(*(sight.candidates(binder, hypothesis) for binder in chosen)):
        if len(values) > 1 and len(set(map(key, values))) == 1:
            continue
        if not equation:
            yield values
            continue
        slot, argument = equation
        argument = substitute(argument, {binder.index: value for binder, value in zip(chosen, values)})
        yield from ((*values, weight) for weight in _solved(binders[-1].index, argument, sight.read_at([slot])))


def _described(reduction: Reduction, terms: list[Term]) -> Reduction:
    """Add what is known of each inf and each minimiser."""
    for term in terms:
        for rule in DESCRIPTIONS.get(term.op, ()):
            with suppress(Refused, ShapeError):
                reduction = reduction.then(rule(reduction.rest, term))
    return reduction


def is_used(inf: Term, goal: Goal) -> bool:
    """Whether an inf is more than the value of a minimiser that has been described."""
    mentions = [h for h in (goal.conclusion, *goal.hypotheses) if inf in ground_terms(h)]
    last = [h.args[-1] if h.op == "or" else h for h in mentions]
    return any(not (part.op == "eq" and part.left is inf) for part in last)


def grounded(goal: Goal, focus: Iterable[Term] | None = None, extra: Sequence[Term] = ()) -> Reduction:
    """The goal with its optima described, and its general hypotheses applied to the terms in focus.

    By default those are in the conclusion and in the other hypotheses. The `extra` points are tried everywhere.
    """
    reduction, statements = logic.unchanged(goal), (goal.conclusion, *goal.hypotheses)
    types = [part for part in goal.types if is_general(part) and _has_vector_values(part)]
    if not types and not any(map(_needs_grounding, statements)):
        return reduction
    terms = ground_terms(*(statements if focus is None else focus))
    reduction = _described(reduction, [x for x in terms if x.op != "inf_over" or is_used(x, goal)])
    described = reduction.rest
    added = [h for h in described.hypotheses if h not in goal.hypotheses]
    sight = _Sight(goal, list(dict.fromkeys([*terms, *ground_terms(*added, *_anchors(goal))])), extra)
    generals = {canonical(h): h for h in (*described.hypotheses, *types) if is_general(h)}.values()
    pairs = [(h, values) for h in generals for values in islice(_values(sight, h), MOST_INSTANCES)]
    with suppress(Refused, ShapeError):
        return reduction.then(logic.with_values(described, pairs))
    return reduction


def _anchors(goal: Goal) -> list[Term]:
    """The hypotheses that a point is in a set, or is a fixed point or a zero of a function."""
    equations = [h for h in goal.hypotheses if h.op == "eq" and h.left.op in ("grad", "value")]
    return [h for h in equations if h.left.args[1] is h.right or h.right.op == "zeros"]


@per_term
def _has_vector_values(condition: Term) -> bool:
    """Whether a type is of a function whose values are not scalars. Arithmetic knows the types of those that are."""
    return any(part.op == "value" and part.is_matrix for part in subterms(condition))

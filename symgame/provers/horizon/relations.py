"""Lemmas on sequences that are sought only when the claim does not go through without them: constant bounds,
monotony, a start that stays a bound, ranges of matrices, and closed forms."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from itertools import product

from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    ONE,
    OO,
    Term,
    apply,
    binder,
    body_at,
    eq,
    forall,
    fresh_name,
    le,
    loewner,
    subterms,
    var,
)
from symgame.kernel import indices, logic, sums
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features, operators
from symgame.provers.horizon.background import invariants, setting
from symgame.provers.horizon.draft import Draft, lemma
from symgame.provers.horizon.forms import (
    coefficient,
    distance,
    folds,
    gap,
    is_inequality,
    is_relation,
    moved,
    neat,
    state,
)
from symgame.provers.horizon.induction import inductively, settled
from symgame.provers.horizon.recursions import Layout, first_value, increment, layouts
from symgame.provers.horizon.runs import compound_ends
from symgame.provers.horizon.tails import partial_sum
from symgame.provers.horizon.workspace import Mode
from symgame.provers.prover import Prover


class Survey:
    """The lemmas found so far, and a goal with all of them and with the steps that led to them."""

    def __init__(self, goal: Goal, prover: Prover) -> None:
        self.goal, self.prover = goal, prover
        self.base = Draft(setting(goal))
        self.found: list[Theorem] = []
        taken = goal.scope.names
        self.t, self.s = var(fresh_name("t", taken), INT), var(fresh_name("s", taken), INT)
        used = goal.scope.depends(goal.conclusion.free)
        self.layouts = [x for name, x in layouts(goal.scope).items() if name in used and not x.explicit and x.ends]
        self.plain = [x for x in self.layouts if len(x.main_rule.indices) == 1]

    def keep(self, theorem: Theorem | None) -> bool:
        if theorem:
            self.base = self.base.using(theorem)
            self.found.append(theorem)
        return theorem is not None

    def prove(
        self, statement: Term, way: int = 0, steps: tuple[Theorem, ...] = (), nested: bool = False
    ) -> Theorem | None:
        """A statement about every round: by induction upward or downward, or with way 0 at one general round.

        If `nested`, that is for the inner of two indices. The `steps` are lemmas for this proof only.
        """
        statement = indices.tidied(statement)
        if not indices.names_used(self.goal, statement) <= self.base.goal.scope.names:
            self.base = reduce(Draft.using, self.found, Draft(self.goal))
        goal = self.base.goal.showing(statement)
        draft = reduce(Draft.using, steps, Draft(goal))
        draft = draft.by(logic.by_generic_index) if nested else draft
        method = partial(inductively, way=way) if way else partial(settled, mode=Mode())
        work = 600 if "matrix" in features(statement) else 200
        return lemma(self.prover, work, lambda _: draft.finish(partial(method, prover=self.prover)), goal)

    def every(self, layout: Layout, condition: Term, skipped: int = 0) -> Term:
        low, high = layout.span
        return forall(self.t, indices.tidied(low + skipped), high, condition)


def lemmas_for(goal: Goal, prover: Prover) -> list[Theorem]:
    """Each theorem holds in the goal once those before it are added."""
    survey = Survey(goal, prover)
    for step in (
        _constant_bounds,
        _running_extremes,
        _ranges,
        _starts_as_bounds,
        _monotony,
        _closed_forms,
        _every_horizon,
    ):
        step(survey)
    return survey.found


def _constant_bounds(survey: Survey) -> None:
    """A scalar recursion may stay on one side of 1, of its first value, or of a constant in the claim or its rule."""
    claim = survey.goal.conclusion
    known = survey.base.goal.scope.names

    def guesses(layout: Layout, entry: Term) -> list[list[Term]]:
        if layout.explicit or not entry.is_scalar:
            return []
        firsts = [rule.body for rule in layout.sequence.rules if rule is not layout.main_rule]
        sides = claim.args if claim.op in ("le", "lt") else ()
        givens = [
            side for h in survey.goal.hypotheses if h.op == "all" for side in h.args[3].args if is_inequality(h.args[3])
        ]
        numbers = [part for part in subterms(layout.main_rule.body) if part.op == "num" and part.data > 1]
        levels = [
            x for x in (ONE, *firsts, *sides, *givens, *numbers) if x.is_scalar and not state(x) and x.free <= known
        ]
        return [
            [bound] for x in list(dict.fromkeys(levels))[:4] for bound in (le(entry, x), le(x, entry)) if x.data != 0
        ]

    for group in dict.fromkeys(layout.group for layout in survey.layouts):
        members = [layouts(survey.goal.scope)[name] for name in group]
        survey.keep(invariants(survey.base.goal, survey.prover, members, guesses))


def _running_extremes(survey: Survey) -> None:
    """A recursion that keeps a running max or min, against the max or min in the claim."""
    for layout, op in product(survey.plain, ("max", "min")):
        if f"{op}_of" in operators(survey.goal.conclusion) and (term := increment(layout, op)) and layout.start:
            fold = binder(f"{op}_of", survey.s, indices.tidied(layout.start + 1), survey.t, body_at(term, survey.s))
            value = apply(op, layout.sequence.term(layout.start), fold)
            survey.keep(survey.prove(survey.every(layout, eq(layout.sequence.term(survey.t), value), 1), 1))


def _vectors(layout: Layout, t: Term) -> list[Term]:
    """The entries of other sequences of vectors that a matrix recursion reads, for its entry at t."""
    rows = layout.sequence.sort.rows
    return [e for e in state(layout.main_rule.value(t)) if e.op == "at" and e.shape == (rows, ONE)]


def _ranges(survey: Survey) -> None:
    """With pseudo-inverses about: each vector that a matrix recursion reads is in its range, and so are their sums."""
    terms = [survey.goal.conclusion, *(rule.body for x in survey.plain for rule in x.sequence.rules)]
    if all(operators(term).isdisjoint({"pinv", "in_range"}) for term in terms):
        return
    t, steps = survey.t, list[Theorem | None]()
    squares = [x for x in survey.plain if (sort := x.sequence.sort).kind == "matrix" and sort.rows is sort.cols]

    def within(layout: Layout, vector: Term, matrix: Term, skipped: int, way: int = 0) -> Theorem | None:
        statement = survey.every(layout, apply("in_range", vector, matrix), skipped)
        return survey.prove(statement, way, steps=tuple(filter(None, steps)))

    for layout in squares:
        entry, last = layout.sequence.term(t), layout.sequence.term(layout.span[1])
        if layout.backward:
            for vector in _vectors(layout, indices.tidied(t - 1)):
                anywhere = survey.every(layout, apply("in_range", moved(vector, t, survey.s), entry))
                wide = survey.prove(
                    forall(survey.s, layout.span[0] + 1, layout.span[1], anywhere),
                    -1,
                    steps=tuple(filter(None, steps)),
                    nested=True,
                )
                if wide:
                    survey.keep(survey.prove(survey.every(layout, apply("in_range", vector, entry), 1), steps=(wide,)))
        elif increment(layout, "add"):
            for other in survey.plain:
                if other.sequence.sort == layout.sequence.sort._replace(cols=ONE) and increment(other, "add"):
                    survey.keep(within(layout, other.sequence.term(t), entry, 0, 1))
            for vector in _vectors(layout, t) if any(x.backward for x in squares) else ():
                steps += [
                    within(layout, vector, entry, 1),
                    survey.prove(survey.every(layout, loewner(entry, last)), -1),
                ]
                survey.keep(steps[-2] if survey.goal.conclusion.op == "le" else None)
                steps = [within(layout, vector, last, 1)]


def floors(goal: Goal, prover: Prover) -> list[Theorem]:
    """A matrix that grows stays above its first value. That matters to a bound on its inverse or determinant, and to a
    sum whose terms only a given on the vectors keeps small."""
    givens = [h for h in goal.hypotheses if h.op == "all" and is_inequality(h.args[3])]
    own = operators(goal.conclusion)
    bounded = own & {"inv", "min"} == {"inv"} and any("matrix" in features(h) for h in givens)
    if not (is_inequality(goal.conclusion) and (bounded or (own & {"inv", "det"} and "sum" not in own))):
        return []
    survey = Survey(goal, prover)
    for layout in (x for x in survey.plain if increment(x, "add")):
        first = first_value(layout, layout.sequence.term(layout.span[0]))
        if first and first.is_matrix and first.op != "zeros" and first.shape[0] is first.shape[1]:
            survey.keep(survey.prove(survey.every(layout, loewner(first, layout.sequence.term(survey.t))), 1))
    return survey.found


def _starts_as_bounds(survey: Survey) -> None:
    """A backward recursion from z[T] = F(T) may stay on one side of F(t). For a matrix, compare the inverses."""
    t = survey.t
    for layout in (x for x in survey.plain if x.backward and x.start and x.start.op == "var"):
        start = next(rule for rule in layout.sequence.rules if rule is not layout.main_rule).value(layout.start or t)
        entry, value = layout.sequence.term(t), moved(start, layout.start or t, t)
        if value is start:
            continue
        if value.op in ("pinv", "inv"):
            guesses = [loewner(value.args[0], apply(value.op, entry))] * (survey.goal.conclusion.op != "eq")
        elif value.op == "div":
            guesses = [le(entry * value.args[1], value.args[0]), le(value.args[0], entry * value.args[1])]
        else:
            guesses = [le(entry, value), le(value, entry)] if entry.is_scalar else []
        any(survey.keep(survey.prove(survey.every(layout, guess), -1)) for guess in guesses)


def _neighbours(goal: Goal) -> Iterator[tuple[str, int]]:
    """The declared sequences that a given puts in order, each with 1 if it rises and -1 if it falls."""
    for general in (h for h in goal.hypotheses if h.op == "all"):
        body = general.args[3]
        for given in filter(is_inequality, body.args if body.op == "and" else [body]):
            a, b = given.args
            if a.op == b.op == "at" and a.data == b.data and (step := distance(b.args[0], a.args[0])) in (1, -1):
                yield a.data, step or 1


def _monotony(survey: Survey) -> None:
    """From each entry and the next to any two entries."""
    goal, t, s = survey.goal, survey.t, survey.s
    inside = [part for fold in subterms(goal.conclusion) if fold.op in sums.JOINS for part in subterms(fold.args[3])]
    entries = {
        name: [e for e in subterms(goal.conclusion) if e.op == "at" and e.data == name] for name in goal.scope.names
    }
    found = [(goal.scope.declared[name], way) for name, way in _neighbours(goal) if name in goal.scope.declared]
    candidates = [(d.name, d.term, d.ranges[0], way) for d, way in found if len(d.ranges) == 1]
    for layout in (x for x in survey.plain if x.sequence.sort.kind != "matrix" and x.ends):
        name = layout.sequence.name
        if len(entries[name]) > 1 or (entries[name] and entries[name][0] in inside):
            candidates += [(name, layout.sequence.term, layout.ends or (t, t), way) for way in (1, -1)]
    for name, entry, (low, high), way in candidates:
        if entries[name]:
            ordered = forall(t, s, high, le(*(entry(s), entry(t))[::way]))
            survey.keep(survey.prove(forall(s, low, high, ordered), 1, nested=True))


def _closed_forms(survey: Survey) -> None:
    """A sum of a polynomial or with a known tail, where induction on the claim itself would not reach it."""
    claim, t = survey.goal.conclusion, survey.t
    for total in (f for f in folds(claim) if f.op == "sum" and f.is_scalar and f.args[1].op == "num"):
        linear = is_relation(claim) and coefficient(gap(claim), total)
        if (compound_ends(total) or not linear) and (value := partial_sum(neat(body_at(total, t)), t, total.args[1])):
            statement = eq(sums.over(total, total.args[1], t), value)
            survey.keep(survey.prove(forall(t, indices.tidied(total.args[1] - 1), OO, statement), 1))


def _every_horizon(survey: Survey) -> None:
    """What a hypothesis, such as an earlier step, says of a recursion at the horizon may hold at every round."""
    for layout in (x for x in survey.plain if not x.backward and x.span[1].op == "var"):
        last = layout.sequence.term(layout.span[1])
        for known in (h for h in survey.goal.hypotheses if is_relation(h) and state(h) == [last]):
            survey.keep(survey.prove(survey.every(layout, moved(known, layout.span[1], survey.t), 1), 1))

"""The lemmas of the library's topic `concentration`, applied to the terms of a goal."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.chance import TRIVIAL, listed, mean, past
from symgame.core.citation import Filtration
from symgame.core.claim import Goal
from symgame.core.normal import collected
from symgame.core.records import record
from symgame.core.terms import (
    INT,
    ZERO,
    Term,
    binder,
    conjunction,
    conjuncts,
    disjunction,
    fresh_name,
    le,
    lt,
    names_in,
    negation,
    over_range_of,
    var,
)
from symgame.kernel import facts, logic
from symgame.kernel.means import rules
from symgame.kernel.means.independence import has_independent_terms
from symgame.kernel.means.places import Place, has_chance
from symgame.kernel.means.products import indicator
from symgame.kernel.theorem import Theorem
from symgame.provers.means.closing import directly, pointwise
from symgame.tactics import Context, Proof, Tactic, each

Values = dict[str, facts.Instance]


@record
class Increments:
    """The terms of a sum, each given the time before its index if `in_time`, and else mutually independent.

    Either each is sub-Gaussian with the `parameter`, which may use the sum's index; or each is centred and at most the
    `ceiling`.
    """

    total: Term
    in_time: bool
    parameter: Term | None = None
    ceiling: Term = ZERO

    @classmethod
    def of(cls, fold: Term, place: Place) -> Iterator[Increments]:
        """The terms of a sum, if they are adapted; and again if they are independent."""
        inner, fold = place.inside(fold)
        if inner.knows(past(fold.index), fold.body):
            yield cls(fold, in_time=True)
        if has_independent_terms(fold, place):
            yield cls(fold, in_time=False)

    @property
    def field(self) -> Term:
        return past(collected(self.total.index - 1)) if self.in_time else TRIVIAL

    def variance(self, goal: Goal) -> Term:
        """The sum of the variances, or of their sub-Gaussian proxies."""
        each = self.parameter**2 if self.parameter else mean(goal.scope, self.total.body**2, self.field)
        return over_range_of(self.total, "sum", each)

    def filtration(self, goal: Goal) -> Filtration | None:
        """Independent terms are martingale differences in the filtration that they generate."""
        if self.in_time:
            return None
        fold, time = self.total, _new_time(goal, self.total)
        return time, listed(binder("all", fold.index, fold.low, time, listed(fold.body)))

    def values(self) -> Values:
        """Those of a lemma's range, of its terms D, and of their parameters s if they have any."""
        fold = self.total
        parameters = {"s": (fold.index, self.parameter)} if self.parameter else {}
        return {"m": fold.low, "n": fold.high, "D": (fold.index, fold.body), **parameters}


def _new_time(goal: Goal, term: Term) -> Term:
    return var(fresh_name("time", goal.scope.names | names_in(term)), INT)


def given(field: Term, goal: Goal) -> Filtration:
    """The filtration that is one field at all times."""
    return _new_time(goal, field), field


@record
class Citation:
    """A lemma at some values."""

    name: str
    values: Values
    filtration: Filtration | None = None

    def instance(self, goal: Goal) -> tuple[Term, Term]:
        """Its premise, and its conclusion."""
        return facts.instance(facts.fact(f"concentration.{self.name}"), goal, self.values, self.filtration)

    def bound(self, goal: Goal) -> Term:
        """Its last step."""
        return conjuncts(self.instance(goal)[1])[-1]

    def added(self, proof: Proof) -> Proof:
        """The proof with the lemma's conclusion."""
        return with_fact(proof, f"concentration.{self.name}", self.values, self.filtration)

    def prove(self, goal: Goal, context: Context) -> Theorem:
        """A goal that follows at once from the lemma's conclusion."""
        return self.added(Proof(goal, context)).finish(directly)


def with_fact(proof: Proof, name: str, values: Values, filtration: Filtration | None = None) -> Proof:
    """Prove the premise of a fact of the library, and add its conclusion."""
    step = facts.with_fact(proof.goal, name, filtration, **values)
    instance = facts.instance(facts.fact(name), proof.goal, values, filtration)
    return proof.apply(step.then(logic.by_modus_ponens(step.rest, *instance)), premise)


def premise(goal: Goal, context: Context) -> Theorem:
    """The parts of a lemma's premise. None is kept for the next, which would only slow its proof."""
    proof = Proof(goal, context)
    for part in conjuncts(goal.conclusion):
        proof = proof.using(_part_of_a_premise(goal.showing(part), context))
    return proof.close(logic.by_assumption(proof.goal).conclude())


def _part_of_a_premise(goal: Goal, context: Context) -> Theorem:
    if goal.conclusion.op == "all" and has_chance(goal.conclusion):
        return each(logic.forall_intro(goal), premise, context)
    return context.prove(goal)


def by_crossing(event: Term, citation: Citation, goal: Goal, context: Context) -> Theorem:
    """The event lies in the one that a lemma bounds, which says that a process crosses a level at some time."""
    return _within(event, citation.bound(goal), citation.prove, goal, context)


def _within(event: Term, bound: Term, by: Tactic, goal: Goal, context: Context) -> Theorem:
    """The bound is proved last, since a wrong guess is likelier to be too weak or to miss the event."""
    cut = logic.cut(goal, bound)
    step = rules.with_inclusion(cut.rest, event, bound.left.body.condition)
    rest = directly(step.rest, context)
    inclusion = Proof(step.subgoals[0], context).keeping(lambda h: h is not bound).finish(pointwise)
    return cut.conclude(by(cut.subgoals[0], context), step.conclude(inclusion, rest))


@record
class TailBound:
    """That the increments add up to a level while their variance is small, with a probability of at most exp(-rate)."""

    increments: Increments
    level: Term
    variance: Term
    rate: Term
    is_strict: bool

    def citation(self, goal: Goal, level: Term) -> Citation:
        """The inequality of Azuma, or that of Freedman."""
        increments = self.increments
        values = increments.values() | {"x": level, "v": self.variance, "r": self.rate}
        if increments.parameter:
            return Citation("the_Azuma_inequality", values, increments.filtration(goal))
        each = increments.variance(goal)
        values |= {"b": increments.ceiling, "w": (each.index, each.body)}
        return Citation("the_Freedman_inequality", values, increments.filtration(goal))

    def prove(self, event: Term, goal: Goal, context: Context) -> Theorem:
        """A strict level need not be positive, since the bound holds at each higher one."""
        citation = self.citation(goal, self.level)
        if not self.is_strict:
            return by_crossing(event, citation, goal, context)
        if proof := Proof(goal, context).learn(disjunction(le(self.rate, 0), lt(0, self.level)), directly):
            return proof.finish(partial(by_crossing, event, citation))
        return _within(event, _with_a_strict_level(citation.bound(goal), goal), self._by_continuity, goal, context)

    def _by_continuity(self, goal: Goal, context: Context) -> Theorem:
        scale = self.variance + self.increments.ceiling * self.level / 3
        numbers = conjunction(le(0, self.level), le(0, self.variance), le(2 * self.rate * scale, self.level**2))
        proof = Proof(goal, context).have(numbers).by(rules.by_continuity)
        margin = proof.goal.scope.declarations[-1].term()
        return proof.finish(self.citation(proof.goal, self.level + margin).prove)


def _with_a_strict_level(bound: Term, goal: Goal) -> Term:
    loop = bound.left.body.condition.operand
    reaching, small = conjuncts(negation(loop.body))
    crossing = over_range_of(loop, "all", negation(conjunction(lt(*reaching.args), small)))
    return le(mean(goal.scope, indicator(negation(crossing))), bound.right)

"""Lemmas with triggers: find the instances of general statements that bear on a goal, and add them.

A lemma is a fact of the library, or a claim that a `use` line cites. It is instantiated where one of its `trigger`
lines matches terms of the goal, or where one of its steps matches the conclusion. This is E-matching without the
congruence closure.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import chain, islice

import symgame.library as shelves  # `from symgame import` would load the notation, to look for an operator of this name
from symgame.core.claim import Claim, Goal
from symgame.core.commutative import normal
from symgame.core.matching import Substitution, match, solve
from symgame.core.normal import bare, tidy_indices
from symgame.core.records import record
from symgame.core.terms import ONE, Term, conjuncts, implication, names_in, per_term, subterms
from symgame.kernel import facts, instantiation, logic, rewriting
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.tactics.combinators import arithmetic, attempt, each, if_plausible, only
from symgame.tactics.context import Choice, Chooser, Context, Names
from symgame.tactics.effort import Effort, GaveUp
from symgame.tactics.proof import Proof

MOST_INSTANCES, MOST_MATCHES = 24, 6  # for one goal; of one trigger
MATCH_WORK = 1  # for building one instance
LEMMA_SHARE = 0.6  # of the work on a goal, where lemmas are tried first
ARITHMETIC = frozenset({"var", "at", "num", "add", "mul", "neg", "div", "eq", "le", "lt", "not", "and", "or"})


@dataclass(frozen=True, eq=False)
class Lemma:
    """A claim that may be instantiated: a fact of the library by its `name`, or a `theorem` of one of its steps."""

    name: str
    claim: Claim
    theorem: Theorem | None = None

    @property
    def statement(self) -> Goal:
        return self.theorem.goal if self.theorem else facts.statement(self.claim)

    @cached_property
    def conclusions(self) -> list[Term]:
        """The parts of its steps that are distinctive enough to be matched with a goal's conclusion."""
        parts = [part for step in self.claim.steps for part in conjuncts(bare(step.meaning))]
        return [part for part in parts if _heads(part)]

    def matches(self, patterns: Sequence[Term], terms: Sequence[Term], found: Substitution) -> Iterator[Substitution]:
        """Each way to match every pattern with one of the terms."""
        if not patterns:
            yield found
            return
        scope = self.claim.scope
        for term in terms:
            if _may_match(patterns[0], term):
                for extended in match(patterns[0], term, scope.declared, found, scope.random):
                    yield from self.matches(patterns[1:], terms, extended)

    def completed(self, found: Substitution, goal: Goal) -> Iterator[Substitution]:
        """With a value for each name: from a class, from a `given` that is an equation or is stated, or else 1."""
        scope, general = self.claim.scope, self.statement
        missing = scope.declared.keys() - found.keys()
        if missing.isdisjoint(names_in(general.conclusion, *self._givens, *self._class_parameters)):
            yield dict.fromkeys(missing, ONE) | dict(found)
            return
        for pattern, parameter in self._parameters(found, goal):
            if not missing.isdisjoint(pattern.free):
                for extended in match(pattern, parameter, scope.declared, found):
                    yield from self.completed(extended, goal)
                return
        stated = (*goal.hypotheses, *goal.types)
        for given in self._givens:
            if not missing.isdisjoint(given.free):
                ways = chain(solve(given, scope.declared, found, scope.random), self.matches([given], stated, found))
                if first_ways := list(islice(ways, MOST_MATCHES)):
                    yield from chain.from_iterable(self.completed(more, goal) for more in first_ways)
                    return

    def _parameters(self, found: Substitution, goal: Goal) -> Iterator[tuple[Term, Term]]:
        """The parameters of each function's class and each law, with those of the name that stands for it."""
        for name, value in found.items():
            ours, term = self.claim.scope.declared[name].type, value[-1] if isinstance(value, tuple) else value
            is_name = term.op in ("var", "at") and term.name in goal.scope.declared
            if is_name and (ours.is_random or ours.sort.kind == "function"):
                yield from zip(ours.parameters, goal.scope.declared[term.name].type.parameters)

    @cached_property
    def _class_parameters(self) -> list[Term]:
        types = [d.type for d in self.claim.scope.declarations if d.type.is_random or d.type.sort.kind == "function"]
        return [parameter for kind in types for parameter in kind.parameters]

    @cached_property
    def _givens(self) -> list[Term]:
        return [part for given in self.claim.givens for part in conjuncts(bare(given.meaning))]


@per_term
def _heads(term: Term) -> frozenset[str]:
    """The operators in a term that no match can do without."""
    return frozenset({term.op} - ARITHMETIC).union(*map(_heads, term.args))


def _may_match(pattern: Term, term: Term) -> bool:
    return (pattern.op == term.op or pattern.op in ("add", "mul", "div")) and _heads(pattern) <= _heads(term)


@record
class Instance:
    """A lemma at some values. Both terms are in the goal's names."""

    lemma: Lemma
    values: Substitution
    premise: Term
    conclusion: Term

    def implied(self, goal: Goal) -> Reduction:
        """The goal with the hypothesis that the premise implies the conclusion."""
        if self.lemma.theorem:
            return instantiation.with_theorem(goal, self.lemma.theorem, self.values, self.lemma.name)
        return facts.with_fact(goal, self.lemma.name, **self.values)

    def applied(self, goal: Goal) -> Reduction:
        """The premise, and then the goal with the conclusion."""
        step = self.implied(goal)
        return step.then(logic.by_modus_ponens(step.rest, self.premise, self.conclusion))

    def applied_surely(self, goal: Goal) -> Reduction:
        """The same at almost every outcome, for random values."""
        if self.lemma.theorem is None:
            return facts.with_fact_surely(goal, self.lemma.name, self.values)
        return instantiation.with_theorem_surely(goal, self.lemma.theorem, self.values, self.lemma.name)


def instance(lemma: Lemma, goal: Goal, values: Substitution) -> Instance:
    """The lemma at these values; `Refused` if they do not fit."""
    premise, conclusion = instantiation.instance(lemma.statement, goal, values)
    return Instance(lemma, values, tidy_indices(premise), tidy_indices(conclusion))


@cache
def named(name: str) -> Lemma:
    """The fact of the library that is called `topic.claim`."""
    return Lemma(name, shelves.fact(name))


def library(*topics: str) -> list[Lemma]:
    """The facts on these topics, or on all. One whose name starts with `_` is used only where it is cited."""
    names = [name for topic in topics or shelves.topics() for name in shelves.sources(topic)]
    return [named(name) for name in names if not shelves.is_withheld(name) and "._" not in name]


def with_triggers(topic: str) -> list[Lemma]:
    """The facts on a topic that have triggers. The others are not read."""
    return [named(name) for name in shelves.sources(topic) if shelves.has_triggers(name)]


def instances(goal: Goal, lemmas: Iterable[Lemma], terms: Sequence[Term] | None = None) -> Iterator[Instance]:
    """The distinct instances whose triggers match these terms, by default all of the goal's outside binders."""
    terms = terms_of(goal.conclusion, *goal.hypotheses) if terms is None else terms
    return _distinct(goal, ((lemma, trigger, terms) for lemma in lemmas for trigger in lemma.claim.triggers))


def concluding(goal: Goal, lemmas: Iterable[Lemma]) -> Iterator[Instance]:
    """The instances that have the goal's conclusion among theirs."""
    searches = ((lemma, [part], [goal.conclusion]) for lemma in lemmas for part in lemma.conclusions)
    return _distinct(goal, searches)


def terms_of(*conditions: Term) -> list[Term]:
    """The subterms outside binders, in the order of the conditions."""
    return list(subterms(*conditions, under_binders=False))


def _distinct(goal: Goal, searches: Iterable[tuple[Lemma, Sequence[Term], Sequence[Term]]]) -> Iterator[Instance]:
    seen = set()
    for lemma, patterns, terms in searches:
        complete = (values for found in lemma.matches(patterns, terms, {}) for values in lemma.completed(found, goal))
        for values in islice(complete, MOST_INSTANCES):
            try:
                found = instance(lemma, goal, values)
            except Refused:
                continue
            key = normal(implication(found.premise, found.conclusion))
            if key not in seen:
                seen.add(key)
                yield found


def respelled(goal: Goal, like: Goal) -> Reduction:
    """The goal with its sums and products ordered as in another, so that arithmetic sees equal terms as one."""
    terms = terms_of(like.conclusion, *like.hypotheses)
    return rewriting.by_reordering(goal, [term for term in terms if normal(term).args])


def triggered(goal: Goal, lemmas: Iterable[Lemma], terms: Sequence[Term] | None = None) -> Reduction:
    """The goal with each triggered instance as an implication, in the goal's own spelling."""
    step = logic.unchanged(goal)
    for found in islice(instances(goal, lemmas, terms), MOST_INSTANCES):
        step = step.then(found.implied(step.rest))
    return step.then(respelled(step.rest, goal))


@dataclass
class WithLemmas:
    """A strategy that tries lemmas on each goal before the rows of another.

    With `log(1 + x) <= x/sqrt(1 + x)` and the trigger `log(1 + x)`, it proves the same bound on each term of
    `sum(log(1 + a[t]) for t in 1..T)`, since the goals that other provers leave come back to it.
    """

    base: Chooser
    lemmas: Sequence[Lemma]
    _added: set[Term] = field(default_factory=set)  # hypotheses from lemmas, which trigger no more
    _is_on_premise: bool = False

    def bears_on(self, goal: Goal) -> bool:
        """Whether some trigger or step matches anywhere in the goal, under its binders too."""
        terms = list(subterms(goal.conclusion, *goal.hypotheses))
        shown = list(subterms(goal.conclusion))
        for lemma in self.lemmas:
            searches = [lemma.matches(trigger, terms, {}) for trigger in lemma.claim.triggers]
            searches += [lemma.matches([part], shown, {}) for part in lemma.conclusions]
            if next(chain(*searches), None) is not None:
                return True
        return False

    def prove(self, goal: Goal, earlier: Context, work: float) -> Theorem:
        """A step with its duties, on which an `earlier` search has failed. The duties that it proved are kept.

        A lemma that concludes the step also says that it is defined.
        """
        context, memory = Context(self, work, earlier.refutes, earlier.trace), earlier.renewed(0)
        step = goal.showing(conjuncts(goal.conclusion)[-1])
        for found in islice(concluding(step, self.lemmas), MOST_MATCHES):
            if proof := self._with_conclusion(Proof(goal, context), found, Effort.QUICK):
                return proof.by(respelled, goal).finish()

        def remembered(part: Goal, context: Context) -> Theorem:
            with suppress(GaveUp):
                return memory.prove(part)
            return context.prove(part)

        return each(logic.and_intro(goal), remembered, context)

    def choices(self, goal: Goal, methods: Names = None) -> list[Choice]:
        others = self.base.choices(goal, methods)
        is_plain = methods is not None and set(methods) <= {"scalar"}
        if is_plain or self._is_on_premise:
            return others
        return [Choice("lemmas", partial(self.by_lemmas, methods=methods), None, LEMMA_SHARE, Effort.ALL), *others]

    def by_lemmas(self, goal: Goal, context: Context, methods: Names = None) -> Theorem:
        """By one lemma that concludes the goal; or by the triggered instances, one at a time and then together."""
        for found in islice(concluding(goal, self.lemmas), MOST_MATCHES):
            if proof := self._with_conclusion(Proof(goal, context), found, Effort.QUICK):
                with suppress(GaveUp):
                    return proof.by(respelled, goal).finish(arithmetic)
        together = Proof(goal, context)
        for found in islice(self._new_instances(goal), MOST_INSTANCES):
            if proof := self._with_conclusion(Proof(goal, context), found, Effort.SIDE):
                self._added.update(conjuncts(found.conclusion))
                proof = proof.by(respelled, goal)
                if theorem := attempt(arithmetic, proof.goal, context, Effort.GLANCE):
                    return proof.close(theorem)
                together = self._with_conclusion(together, found, Effort.SIDE) or together
        if not together.steps:
            raise GaveUp("no lemma applies")
        together = together.by(respelled, goal)
        self._added.update(set(together.goal.hypotheses) - set(goal.hypotheses))
        if theorem := attempt(only("transcendental"), together.goal, context, Effort.SIDE):
            return together.close(theorem)  # the rows for sums come first, and may spend all the work
        rows = self.base.choices(together.goal, methods)
        return together.close(context.try_in_turn(rows, together.goal, methods))

    def _new_instances(self, goal: Goal) -> Iterator[Instance]:
        own = [hypothesis for hypothesis in goal.hypotheses if hypothesis not in self._added]
        known = set(map(normal, goal.hypotheses))
        for found in instances(goal, self.lemmas, terms_of(goal.conclusion, *own)):
            if not known.issuperset(map(normal, conjuncts(found.conclusion))):
                yield found

    def _with_conclusion(self, proof: Proof, found: Instance, effort: float) -> Proof | None:
        """The proof with an instance's conclusion, if the other rows prove its premise within so much work."""
        proof.context.spend(MATCH_WORK)

        def premise(goal: Goal, context: Context) -> Theorem:
            return Proof(goal, context).by(respelled, proof.goal).finish(if_plausible)

        self._is_on_premise = True
        try:
            return proof.offer(found.applied(proof.goal), premise, effort)
        finally:
            self._is_on_premise = False

"""A proof under way, and the lemmas that one prover has met so far."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from symgame.core.claim import Goal
from symgame.core.scope import Scope
from symgame.core.terms import Term
from symgame.errors import ShapeError
from symgame.kernel import facts, indices, logic
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.provers.derivation import Trail
from symgame.provers.prover import GaveUp, Prover

Method = Callable[[Goal], Theorem]


class Draft(Trail):
    """A trail with the steps that proofs over a horizon take."""

    def by(self, rule: Callable[..., Reduction], *certificate: object) -> Draft:
        return self.then(rule(self.goal, *certificate))

    def fact(self, name: str, **values: facts.Instance) -> Draft:
        return self.then(facts.with_fact(self.goal, f"sums.{name}", **values))

    def simplified(self) -> Draft:
        return self.by(indices.by_simplifying)

    def keeping(self, test: Callable[[Term], object]) -> Draft:
        return self.by(logic.by_fewer_hypotheses, [h for h in self.goal.hypotheses if test(h)])

    def using(self, theorem: Theorem) -> Draft:
        """With the conclusion of a theorem that assumes no more than the open goal."""
        reduction = logic.by_lemma(self.goal, theorem.goal.conclusion)
        return self.then(reduction, widened(theorem, reduction.subgoals[0]))

    def having(self, lemma: Term, method: Method) -> Draft:
        reduction = logic.by_lemma(self.goal, lemma)
        return self.then(reduction, method(reduction.subgoals[0]))

    def rewriting(self, equation: Term, method: Method) -> Draft:
        """With the right side of an equation in place of its left side."""
        return self.having(equation, method).by(indices.by_rewriting, [equation])

    def finish(self, method: Method) -> Theorem:
        return self.close(method(self.goal))

    def knows(self, condition: Term) -> bool:
        return indices.known(self.goal)(condition)


def widened(theorem: Theorem, goal: Goal) -> Theorem:
    return theorem if theorem.goal == goal else indices.by_weakening(goal, theorem.goal).conclude(theorem)


def narrowed(goal: Goal, names: frozenset[str]) -> Goal:
    """The goal on these names only, which must include all that they depend on."""
    scope = goal.scope
    kept = Scope(
        tuple(d for d in scope.declarations if d.name in names), tuple(s for s in scope.sequences if s.name in names)
    )
    return Goal(kept, tuple(h for h in goal.hypotheses if indices.names_used(goal, h) <= names), goal.conclusion)


def each(reduction: Reduction, method: Method) -> Theorem:
    return reduction.conclude(*map(method, reduction.subgoals))


def tried(prover: Prover, work: float, method: Method, goal: Goal) -> Theorem | None:
    """A proof within so much work, or None. It raises only if there is no work left at all."""
    try:
        with prover.at_most(work):
            return method(goal)
    except (GaveUp, Refused, ShapeError):
        prover.spend(0)
        return None


def if_plausible(goal: Goal, prover: Prover) -> Theorem:
    """A whole proof of a guess, unless a quick search finds it false."""
    if not prover.plausible(goal):
        raise GaveUp("this is false", goal)
    return prover.prove(goal)


def first(prover: Prover, goal: Goal, attempts: Iterable[tuple[float, Method]], reason: str) -> Theorem:
    """The first of these methods to prove the goal within its own allowance of work.

    The first that nearly used up its allowance gets whatever is left at the end.
    """
    cramped: list[Method] = []
    for work, method in attempts:
        before = prover.left
        if theorem := tried(prover, work, method, goal):
            return theorem
        cramped += [method] * (before - prover.left > 0.6 * work and prover.left > 2 * work)
    for method in cramped[:1]:
        return method(goal)
    raise GaveUp(reason, goal)


@dataclass
class Memory:
    """Lemmas by their conclusions, the goals that failed, and whatever else is found once for each prover."""

    proved: dict[Term, list[Theorem]] = field(default_factory=dict)
    failed: set[Goal] = field(default_factory=set)
    surveys: dict[object, list[Theorem]] = field(default_factory=dict)
    searched: dict[object, float] = field(default_factory=dict)  # in vain, with so much work
    depth: int = 0


_memories: WeakKeyDictionary[Prover, Memory] = WeakKeyDictionary()


def memory(prover: Prover) -> Memory:
    return _memories.setdefault(prover, Memory())


def lemma(prover: Prover, work: float, method: Method, goal: Goal) -> Theorem | None:
    """`tried`, remembered. The theorem may assume less than the goal does."""
    known = memory(prover)
    for theorem in known.proved.get(goal.conclusion, ()):
        if indices.weakens(goal, theorem.goal):
            return theorem
    if goal in known.failed:
        return None
    known.failed.add(goal)
    found = tried(prover, work, method, goal)
    if found:
        known.proved.setdefault(goal.conclusion, []).append(found)
    return found

"""What every tactic may call on: the search itself, lemmas, cases, textbook facts and sample points."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import Term, eq, lt, ne
from symgame.kernel import logic
from symgame.kernel.analysis.equations import aside, with_general
from symgame.kernel.facts import fact, instance, with_fact
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.provers.prover import GaveUp, Prover
from symgame.provers.transcendental.algebra import functions, parts
from symgame.provers.transcendental.identities import normalised
from symgame.provers.transcendental.progress import Progress, follows
from symgame.provers.transcendental.samples import Points, sample
from symgame.provers.transcendental.symmetry import mirror

Tactic = Callable[[], Theorem | None]
"""One way to prove a goal. It may also raise `GaveUp` or `Refused`."""

LINK_WORK = 150  # for a step that should follow by arithmetic


class Solver(ABC):
    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        self.detours = 0  # derivatives on the way to the present goal that were no simpler than their function
        self._points: dict[Goal, Points] = {}

    @abstractmethod
    def solve(self, goal: Goal) -> Theorem: ...

    def first(self, goal: Goal, tactics: Iterable[Tactic]) -> Theorem:
        for tactic in tactics:
            try:
                if theorem := tactic():
                    return theorem
            except (GaveUp, Refused):
                self.prover.spend(0)
        raise GaveUp("no bound on its functions was enough", goal)

    def discharge(self, reduction: Reduction) -> Theorem:
        return reduction.conclude(*map(self.solve, reduction.subgoals))

    def rewritten(self, step: Reduction) -> Theorem:
        """A rewriting's goal, from its one equation and what is left."""
        return step.conclude(self.side_condition(step.subgoals[0]), self.solve(step.rest))

    def knows(self, goal: Goal, condition: Term) -> bool:
        """Whether a little arithmetic gives the condition."""
        return follows(goal.showing(unfold(condition)), self.prover) is not None

    def arithmetic(self, goal: Goal) -> Theorem:
        theorem = follows(goal, self.prover, LINK_WORK)
        if not theorem:
            raise GaveUp("it does not follow by arithmetic alone", goal)
        return aside(theorem)

    def side_condition(self, goal: Goal) -> Theorem:
        return aside(self.solve(goal))

    def by_identities(self, goal: Goal) -> Theorem:
        progress = normalised(goal, self.prover)
        return progress.conclude(self.arithmetic(progress.rest))

    def lemmas(self, goal: Goal, *lemmas: Term) -> Progress:
        """The goal with each of these, proved in turn."""
        progress = Progress.of(goal)
        for lemma in lemmas:
            if unfold(lemma) not in progress.rest.hypotheses:
                step = logic.by_lemma(progress.rest, lemma)
                progress = progress.then(
                    step, (self.solve if functions(lemma) else self.side_condition)(step.subgoals[0])
                )
        return progress

    def by_lemmas(self, goal: Goal, *lemmas: Term) -> Theorem:
        """A goal that follows from these by arithmetic, which may have to be told that a divisor is not 0."""
        progress = self.lemmas(goal, *lemmas)
        if theorem := follows(progress.rest, self.prover, LINK_WORK):
            return progress.conclude(aside(theorem))
        divisors = [part.args[1] for part in parts(goal.conclusion) if part.op == "div" and functions(part.args[1])]
        if not divisors:
            raise GaveUp("it does not follow by arithmetic alone", goal)
        progress = progress.then(self.lemmas(progress.rest, *(ne(divisor, 0) for divisor in divisors)))
        return progress.conclude(self.arithmetic(progress.rest))

    def using(self, goal: Goal, name: str, /, **values: Term) -> Progress:
        """The goal with the conclusion of a textbook fact, whose premises are proved here."""
        premise, conclusion = instance(fact(f"functions.{name}"), goal, values)
        step = logic.by_lemma(goal, conclusion)
        known = self.lemmas(step.subgoals[0], premise)
        known = known.then(with_fact(known.rest, f"functions.{name}", **values))
        return Progress(step, (known.conclude(self.arithmetic(known.rest)),))

    def by_cases(self, goal: Goal, split: Term) -> Theorem:
        cases = logic.by_cases(goal, split)
        first = self.solve(cases.subgoals[0])
        return cases.conclude(first, self.mirrored(first, cases.rest) or self.solve(cases.rest))

    def mirrored(self, known: Theorem, goal: Goal) -> Theorem | None:
        """A plain goal from the proof of another case, if it is that case's mirror image."""
        if functions(goal.conclusion) and (values := mirror(known.goal, goal, self.points(goal))):
            with suppress(GaveUp, Refused):
                step = with_general(goal, known.goal, values)
                return step.conclude(known, self.by_identities(step.subgoals[1]), self.by_identities(step.rest))
        return None

    def by_sign(self, goal: Goal, term: Term, case: Callable[[Goal, int], Theorem] | None = None) -> Theorem:
        """The cases in which a term is positive, negative and 0. `case` gets each goal and its sign."""
        case = case or (lambda goal, sign: self.solve(goal))
        first = logic.by_cases(goal, lt(0, term))
        second = logic.by_cases(first.rest, lt(term, 0))
        zero = self.lemmas(second.rest, eq(term, 0))
        above = case(first.subgoals[0], 1)
        below = self.mirrored(above, second.subgoals[0]) or case(second.subgoals[0], -1)
        return first.conclude(above, second.conclude(below, zero.conclude(case(zero.rest, 0))))

    def points(self, goal: Goal) -> Points:
        if goal not in self._points:
            self.prover.spend(1 + 0.3 * len(goal.hypotheses))
            self._points[goal] = sample(goal)
        return self._points[goal]

"""The search. It brings a goal to normal form over plain reals, and then tries the tactics that its samples favour."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import INT, Term, conjunction, conjuncts, eq, le, lt, negation, num
from symgame.kernel import logic
from symgame.kernel.analysis.equations import by_rewriting
from symgame.kernel.arithmetic import by_evaluation
from symgame.kernel.facts import fact, instance, with_fact
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.provers.prover import GaveUp, Prover
from symgame.provers.scalar import decide
from symgame.provers.transcendental import plain, tangents
from symgame.provers.transcendental.algebra import functions, is_relation, is_symbolic_power, parts, parts_of, variables
from symgame.provers.transcendental.identities import normalised
from symgame.provers.transcendental.progress import Progress, follows
from symgame.provers.transcendental.samples import Points, sample
from symgame.provers.transcendental.slopes import Problem
from symgame.provers.transcendental.tactics import Tactics

Tactic = Callable[[], Theorem | None]
DEEPEST, FEW_POINTS, MOST_WHOLE_CASES, MOST_KEPT = 60, 8, 12, 4


class Search:
    """One search, with a memory of the goals that it has met."""

    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        self._results: dict[Goal, Theorem | GaveUp] = {}
        self._points: dict[Goal, Points] = {}
        self._depth = 0

    def solve(self, goal: Goal) -> Theorem:
        if goal not in self._results:
            if self._depth > DEEPEST:
                raise GaveUp("the proof grew too deep", goal)
            self._results[goal] = GaveUp("the proof went round in a circle", goal)
            self._depth += 1
            try:
                self._results[goal] = self._first(goal, self._tactics(goal))
            except GaveUp as error:
                self._results[goal] = error
            finally:
                self._depth -= 1
        result = self._results[goal]
        if isinstance(result, GaveUp):
            raise result.with_traceback(None)
        return result

    def discharge(self, reduction: Reduction) -> Theorem:
        return reduction.conclude(*map(self.solve, reduction.subgoals))

    def lemmas(self, goal: Goal, *lemmas: Term) -> Progress:
        """The goal with each of these, proved in turn."""
        progress = Progress.of(goal)
        for lemma in lemmas:
            if unfold(lemma) not in progress.rest.hypotheses:
                step = logic.by_lemma(progress.rest, lemma)
                progress = progress.then(step, self.solve(step.subgoals[0]))
        return progress

    def by_lemmas(self, goal: Goal, *lemmas: Term) -> Theorem:
        """A goal that follows from these by arithmetic."""
        progress = self.lemmas(goal, *lemmas)
        return progress.conclude(self.arithmetic(progress.rest))

    def using(self, goal: Goal, name: str, /, **values: Term) -> Progress:
        """The goal with the conclusion of a textbook fact, whose premises are proved here."""
        premise, conclusion = instance(fact(f"functions.{name}"), goal, values)
        step = logic.by_lemma(goal, conclusion)
        known = self.lemmas(step.subgoals[0], premise)
        known = known.then(with_fact(known.rest, f"functions.{name}", **values))
        return Progress(step, (known.conclude(self.arithmetic(known.rest)),))

    def by_identities(self, goal: Goal) -> Theorem:
        progress = normalised(goal, self.prover)
        return progress.conclude(self.arithmetic(progress.rest))

    def arithmetic(self, goal: Goal) -> Theorem:
        theorem = follows(goal, self.prover, 150)
        if not theorem:
            raise GaveUp("it does not follow by arithmetic alone", goal)
        return theorem

    def points(self, goal: Goal) -> Points:
        if goal not in self._points:
            self.prover.spend(0.5 + 0.15 * len(goal.hypotheses))
            self._points[goal] = sample(goal)
        return self._points[goal]

    def seems_true(self, goal: Goal) -> bool:
        return not self.points(goal).refute(goal.conclusion)

    def _first(self, goal: Goal, tactics: Iterator[Tactic]) -> Theorem:
        failure = GaveUp("no bound on its functions was enough", goal)
        for tactic in tactics:
            try:
                if theorem := tactic():
                    return theorem
            except (GaveUp, Refused):
                self.prover.spend(0)
        raise failure

    def _tactics(self, goal: Goal) -> Iterator[Tactic]:
        claim = goal.conclusion
        algebraic = not any(map(functions, (claim, *goal.hypotheses)))
        yield partial(follows, goal, self.prover, 12)
        if claim.op in ("and", "iff"):
            yield partial(self.discharge, logic.by_parts(goal))
            return
        if not claim.free:
            yield lambda: by_evaluation(goal).conclude()
        progress = self._guarded(goal) if self._depth > 1 else Progress.of(goal)
        progress = progress.then(normalised(progress.rest, self.prover))
        if progress.rest != goal:
            yield lambda: (theorem := follows(progress.rest, self.prover, 12)) and progress.conclude(theorem)
        for tactic in self._in_normal_form(progress.rest):
            yield lambda: (theorem := tactic()) and progress.conclude(theorem)  # noqa: B023

    def _guarded(self, goal: Goal) -> Progress:
        """The goal with the conditions under which its conclusion is defined, where they are easy."""
        missing = conjunction(*(duty for duty in plain.duties_of(goal.conclusion) if duty not in goal.hypotheses))
        step = logic.by_lemma(goal, missing)
        theorem = follows(step.subgoals[0], self.prover)
        return Progress(step, (theorem,)) if theorem else Progress.of(goal)

    def _in_normal_form(self, goal: Goal) -> Iterator[Tactic]:
        """The tactics that depend on types and on what letters stand for."""
        terms = parts_of(goal)
        if any(map(is_symbolic_power, terms)):
            yield from (
                partial(tangents.by_facts, goal, self.prover, stage) for stage in (tangents.MONOTONE, tangents.PAIRS)
            )
            for base in [term.args[0] for term in terms if is_symbolic_power(term)]:
                if follows(goal.showing(le(0, base)), self.prover):
                    yield partial(self._by_vanishing_base, goal, base)
                    return
        if any(term.op in ("factorial", "harmonic", "lambertw") for term in terms):
            yield partial(tangents.by_facts, goal, self.prover, tangents.MONOTONE)
        yield from self._over_reals(goal)
        if functions(goal.conclusion) and (facts := self._defining(goal, parts(goal.conclusion))).rest != goal:
            yield lambda: facts.conclude(self._first(goal, self._over_reals(facts.rest)))

    def _defining(self, goal: Goal, terms: list[Term]) -> Progress:
        """The goal with what the textbook says about its factorials and values of Lambert's W."""
        progress = Progress.of(goal)
        for term in terms:
            with suppress(GaveUp):
                if term.op == "lambertw":
                    progress = progress.then(self.using(progress.rest, "definition_of_lambertw", x=term.args[0]))
                elif term.op == "factorial" and term.free and term.args[0].sort == INT:
                    progress = progress.then(self.using(progress.rest, "stirlings_formula", n=term.args[0]))
        return progress.then(normalised(progress.rest, self.prover))

    def _by_vanishing_base(self, goal: Goal, base: Term) -> Theorem:
        cases = logic.by_cases(goal, lt(0, base))
        zero = self.lemmas(cases.rest, eq(base, 0))
        for power in parts_of(goal):
            if is_symbolic_power(power) and power.args[0] is base:
                step = with_fact(zero.rest, "functions.powers_of_zero", x=base, r=power.args[1])
                value = conjuncts(step.rest.hypotheses[-1].args[-1])[-1].args[1]
                rewriting = by_rewriting(zero.rest, {power: value})
                known = with_fact(rewriting.subgoals[0], "functions.powers_of_zero", x=base, r=power.args[1])
                zero = zero.then(rewriting, known.conclude(self.arithmetic(known.rest)))
        at_zero = zero.conclude(self.solve(zero.rest))
        return cases.conclude(self.solve(cases.subgoals[0]), at_zero)

    def _over_reals(self, goal: Goal) -> Iterator[Tactic]:
        found = plain.generalised(goal, self.prover)
        if not found:
            yield partial(tangents.by_facts, goal, self.prover, tangents.MONOTONE)
            return
        general, values = found
        for equation in plain.equations(general):
            inner = by_rewriting(general, {equation.x: equation.end})
            if follows(inner.subgoals[0], self.prover):
                yield partial(self._through, goal, general, values, partial(self.discharge, inner))
                return
        if not self.seems_true(general):
            yield from self._by_whole_numbers(goal, general, values)
            return
        for choice in islice(self._weakenings(general), 1 if self._depth > 1 else 2):
            yield partial(self._through, goal, choice, values, partial(self._plain, choice))

    def _weakenings(self, goal: Goal) -> Iterator[Goal]:
        """The goal with as few hypotheses as still seem to suffice, and then with all."""
        points = self.points(goal)
        heavy = [h for h in reversed(goal.hypotheses) if functions(h) and h.op != "not"]
        for kept in [None, *heavy[:MOST_KEPT]] if points.count >= FEW_POINTS else ():
            light = plain.lightened(goal, kept)
            choices = [plain.narrowed(light, points), light]
            if found := next((c for c in choices if self.points(c).count >= FEW_POINTS and self.seems_true(c)), None):
                yield found
                if found == goal:
                    return
                break
        yield goal

    def _through(self, goal: Goal, general: Goal, values: dict[Term, Term], tactic: Callable[[], Theorem]) -> Theorem:
        step = plain.restated(goal, general, values)
        applies = self.arithmetic(step.subgoals[1])
        return step.conclude(tactic(), applies, self.arithmetic(step.rest))

    def _by_whole_numbers(self, goal: Goal, general: Goal, values: dict[Term, Term]) -> Iterator[Tactic]:
        """Where a claim fails only between small whole numbers, take the least of them apart."""
        points = self.points(general)
        wrong = points.truth(general.conclusion) < 0
        whole = [x for x in points.values if values[x].sort == INT and values[x].op == "var"]
        rounded = sample(general, whole) if whole else points
        for x in whole if rounded.count and not rounded.refute(general.conclusion) else ():
            least, n = int(rounded.values[x].min()), values[x]
            if points.values[x][wrong].max() < min(least, 8) + MOST_WHOLE_CASES and least > -MOST_WHOLE_CASES:
                yield partial(self._by_least, goal, n, least)
                return

    def _by_least(self, goal: Goal, n: Term, least: int) -> Theorem:
        cases = logic.by_cases(goal, le(n, least))
        return cases.conclude(self.discharge(by_rewriting(cases.subgoals[0], {n: num(least)})), self.solve(cases.rest))

    def _plain(self, goal: Goal) -> Theorem:
        if goal not in self._results or isinstance(self._results[goal], GaveUp):
            self._results[goal] = self._first(goal, self._plain_tactics(goal))
        return self.solve(goal)

    def _plain_tactics(self, goal: Goal) -> Iterator[Tactic]:
        claim, points = goal.conclusion, self.points(goal)
        facts = partial(tangents.by_facts, goal, self.prover)
        if not any(map(functions, (claim, *goal.hypotheses))):
            yield partial(facts, tangents.MONOTONE)
            yield partial(decide, goal, self.prover)
            return
        yield partial(facts, tangents.MONOTONE)
        shallow = self._depth <= 1
        if shallow:
            yield partial(facts, tangents.ORIGIN)
        piece = next((part for part in parts(claim) if part.op in plain.PIECEWISE), None)
        if piece:
            yield partial(self._by_pieces, goal, piece)
            return
        calculus = is_relation(claim) and claim.op != "eq" and functions(claim) and points.count >= FEW_POINTS
        several = not calculus or (shallow and len(variables(claim)) > 1)
        if several:
            yield partial(facts, tangents.PAIRS)
        if calculus:
            yield from Tactics(Problem(goal, points, self.prover), self).all()
        else:
            yield from self._by_logic(goal, points)
        if not shallow:
            yield partial(facts, tangents.ORIGIN)
        if not several:
            yield partial(facts, tangents.PAIRS)
        yield partial(facts, tangents.TAYLOR)

    def _by_pieces(self, goal: Goal, piece: Term) -> Theorem:
        test, *values = plain.pieces(piece)
        cases = logic.by_cases(goal, test)
        return cases.conclude(
            *(self.discharge(by_rewriting(case, {piece: v})) for case, v in zip(cases.subgoals, values))
        )

    def _by_logic(self, goal: Goal, points: Points) -> Iterator[Tactic]:
        """Ways to get an inequality with functions for a conclusion."""
        claim = goal.conclusion
        if functions(claim) and points.count >= FEW_POINTS:
            if claim.op == "or":
                for k in reversed([k for k, part in enumerate(claim.args) if functions(part)]):
                    yield partial(self.discharge, logic.by_elimination(goal, k))
            elif claim.op == "eq":
                yield partial(self.by_lemmas, goal, le(*claim.args), le(*claim.args[::-1]))
            elif claim.op == "not" and claim.args[0].op == "eq":
                a, b = claim.args[0].args
                if side := points.usual_sign(b - a):
                    yield partial(self.by_lemmas, goal, lt(*(a, b)[::side]))
            elif plain.simple_conditions(claim) != [claim]:
                yield partial(self.by_lemmas, goal, *plain.simple_conditions(claim))
            return
        opposite = logic.by_contradiction(goal)
        for h in sorted((h for h in goal.hypotheses if functions(h) and is_relation(h)), key=lambda h: -h.depth)[:3]:
            others = logic.by_fewer_hypotheses(
                opposite.rest.showing(negation(h)), [g for g in opposite.rest.hypotheses if g is not h]
            )
            points = self.points(others.rest.assuming(*plain.simple_conditions(negation(claim))))
            if points.count >= FEW_POINTS and not points.refute(negation(h)):
                yield partial(self._by_contraposition, opposite, others)

    def _by_contraposition(self, opposite: Reduction, others: Reduction) -> Theorem:
        step = opposite.then(logic.by_lemma(opposite.rest, others.goal.conclusion))
        return step.conclude(self.discharge(others), self.arithmetic(step.rest))

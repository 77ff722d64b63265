"""The search. It brings a goal to normal form over plain reals, and then tries the tactics that its samples favour."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from symgame.core.claim import Goal
from symgame.core.terms import INT, Term, apply, conjunction, eq, le, lt, negation, num
from symgame.kernel import logic
from symgame.kernel.analysis.equations import aside, by_rewriting
from symgame.kernel.arithmetic import by_evaluation
from symgame.kernel.facts import with_fact
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.provers import scalar
from symgame.provers.prover import GaveUp, Prover
from symgame.provers.transcendental import plain
from symgame.provers.transcendental.algebra import (
    functions,
    is_function,
    is_relation,
    is_symbolic_power,
    parts,
    parts_of,
    variables,
)
from symgame.provers.transcendental.identities import normalised
from symgame.provers.transcendental.inequality import guesses
from symgame.provers.transcendental.problem import Problem
from symgame.provers.transcendental.progress import Progress, follows
from symgame.provers.transcendental.reshaping import factoring
from symgame.provers.transcendental.samples import sample
from symgame.provers.transcendental.solver import Solver, Tactic
from symgame.provers.transcendental.tangents import MONOTONE, ORIGIN, PAIRS, TAYLOR, by_facts, may_suffice

DEEPEST, GLANCE = 40, 12  # subgoals within subgoals; the work for a first try by arithmetic
DUTY_WORK = 100
DESCRIPTIONS = {"lambertw": ("definition_of_lambertw", "x"), "factorial": ("stirlings_formula", "n")}
FEW_POINTS, MOST_KEPT, LARGEST_CASE = 8, 4, 16


class Search(Solver):
    """One search, with a memory of the goals that it has met."""

    def __init__(self, prover: Prover) -> None:
        super().__init__(prover)
        self._results: dict[Goal, Theorem | GaveUp] = {}
        self._plain_results: dict[Goal, Theorem] = {}
        self._open: list[Goal] = []  # plain goals being tried: a case of one must keep its hypothesis
        self._depth = 0

    def solve(self, goal: Goal) -> Theorem:
        if goal not in self._results:
            if self._depth > DEEPEST:
                raise GaveUp("the proof grew too deep", goal)
            self._results[goal] = GaveUp("the proof went round in a circle", goal)
            self._depth += 1
            try:
                self._results[goal] = self.first(goal, self._tactics(goal))
            except GaveUp as error:
                self._results[goal] = error
            finally:
                self._depth -= 1
        result = self._results[goal]
        if isinstance(result, GaveUp):
            raise result.with_traceback(None)
        return result

    def _tactics(self, goal: Goal) -> Iterator[Tactic]:
        yield partial(follows, goal, self.prover, GLANCE)
        if goal.conclusion.op in ("and", "iff"):
            yield partial(self.discharge, logic.by_parts(goal))
            return
        if not goal.conclusion.free:
            yield lambda: by_evaluation(goal).conclude()
        guarded = self._guarded(goal) if self._depth > 1 else Progress.of(goal)
        progress = guarded.then(normalised(guarded.rest, self.prover))
        if progress.rest != guarded.rest:
            yield partial(_after, progress, partial(follows, progress.rest, self.prover, GLANCE))
        yield from (partial(_after, progress, tactic) for tactic in self._in_normal_form(progress.rest))

    def _guarded(self, goal: Goal) -> Progress:
        """The goal with the conditions under which its conclusion is defined, where they are easy."""
        missing = [duty for duty in plain.duties_of(goal.conclusion) if duty not in goal.hypotheses]
        step = logic.by_lemma(goal, conjunction(*missing))
        if theorem := follows(step.subgoals[0], self.prover):
            return Progress(step, (aside(theorem),))
        progress = Progress.of(goal)
        for duty in missing:
            with suppress(GaveUp), self.prover.at_most(DUTY_WORK):
                progress = progress.then(self.lemmas(progress.rest, duty))
        return progress

    def _in_normal_form(self, goal: Goal) -> Iterator[Tactic]:
        """The tactics that depend on types and on what letters stand for."""
        terms = parts_of(goal)
        if powers := [term for term in terms if is_symbolic_power(term)]:
            facts: list[Tactic] = [partial(by_facts, goal, self.prover, stage) for stage in (MONOTONE, PAIRS)]
            if power := next((power for power in powers if self.knows(goal, le(0, power.args[0]))), None):
                by_cases: Tactic = partial(self._by_vanishing_base, goal, power)
                own = filter(is_function, parts(goal.conclusion))
                related = all(term in powers and not set(term.args).isdisjoint(power.args) for term in own)
                facts.insert(len(facts) if related else 0, by_cases)
                yield from facts
                return
            yield from facts
        elif any(term.op in ("factorial", "harmonic", "lambertw") for term in terms):
            yield partial(by_facts, goal, self.prover, MONOTONE)
        progress = self._described(goal, "lambertw")
        yield from (partial(_after, progress, tactic) for tactic in self._over_reals(progress.rest))

    def _by_vanishing_base(self, goal: Goal, power: Term) -> Theorem:
        x, r = power.args
        cases = logic.by_cases(goal, lt(0, x))
        zero = self.lemmas(cases.rest, eq(x, 0))
        value = num(0) if self.knows(zero.rest, lt(0, r)) else apply("ite", eq(r, 0), 1, 0)
        rewriting = by_rewriting(zero.rest, {power: value})
        known = with_fact(rewriting.subgoals[0], "functions.powers_of_zero", x=x, r=r)
        zero = zero.then(rewriting, known.conclude(self.arithmetic(known.rest)))
        at_zero = zero.conclude(self.solve(zero.rest))
        return cases.conclude(self.solve(cases.subgoals[0]), at_zero)

    def _described(self, goal: Goal, op: str) -> Progress:
        """The goal with what the textbook says about each factorial, or each value of Lambert's W."""
        progress, (name, letter) = Progress.of(goal), DESCRIPTIONS[op]
        for term in parts_of(goal) if op == "lambertw" else parts(goal.conclusion):
            if term.op == op:
                with suppress(GaveUp, Refused):
                    progress = progress.then(self.using(progress.rest, name, **{letter: term.args[0]}))
        return progress if progress.rest == goal else progress.then(normalised(progress.rest, self.prover))

    def _over_reals(self, goal: Goal, described: bool = False) -> Iterator[Tactic]:
        found = plain.generalised(goal, self.prover)
        if not found:
            yield partial(by_facts, goal, self.prover, MONOTONE)
            return
        general, values = found
        for equation in plain.equations(general):
            step = by_rewriting(general, {equation.x: equation.end})
            if follows(step.subgoals[0], self.prover):
                yield partial(self._through, goal, general, values, partial(self.rewritten, step))
                return
        if self.points(general).refute(general.conclusion):
            stirling = not described and functions(goal.conclusion)
            if stirling and (known := self._described(goal, "factorial")).rest != goal:
                yield from (partial(_after, known, tactic) for tactic in self._over_reals(known.rest, True))
            else:
                yield from self._by_whole_numbers(goal, general, values)
            return
        for choice in islice(self._weakenings(general), 1 if self._depth > 1 else 2):
            yield partial(self._through, goal, choice, values, partial(self._plain, choice))
        for x, xs in self.points(general).values.items():
            if _is_whole(values[x]) and len(xs) and (abs(xs).max() < LARGEST_CASE or (described and xs.min() == 1)):
                yield partial(self._by_least, goal, values[x], round(xs.min()))
                return

    def _weakenings(self, goal: Goal) -> Iterator[Goal]:
        """The goal with as few hypotheses as still seem to suffice, and then with all."""
        heavy = [h for h in reversed(goal.hypotheses) if functions(h) and h.op != "not"]
        lighter = (plain.lightened(goal, kept) for kept in [None, *heavy[:MOST_KEPT]])
        choices = (choice for light in lighter for choice in (plain.narrowed(light, self.points(light)), light))
        found = next((c for c in choices if c not in self._open and self._seems_true(c)), goal)
        yield from dict.fromkeys([found, goal])

    def _seems_true(self, goal: Goal) -> bool:
        points = self.points(goal)
        return points.count >= FEW_POINTS and not any(
            map(points.refute, [goal.conclusion, *plain.duties_of(goal.conclusion)])
        )

    def _through(self, goal: Goal, general: Goal, values: dict[Term, Term], tactic: Callable[[], Theorem]) -> Theorem:
        step = plain.restated(goal, general, values)
        applies = self.arithmetic(step.subgoals[1])
        return step.conclude(tactic(), applies, self.arithmetic(step.rest))

    def _by_whole_numbers(self, goal: Goal, general: Goal, values: dict[Term, Term]) -> Iterator[Tactic]:
        """Where the general form fails only near a few small whole numbers, take the least of them apart."""
        points = self.points(general)
        wrong = points.truth(general.conclusion) < 0
        whole = [x for x in points.values if _is_whole(values[x])]
        small = [x for x in whole if abs(points.values[x][wrong]).max() < LARGEST_CASE]
        if small and (rounded := sample(general, whole)).count:
            n, least = values[small[0]], int(rounded.values[small[0]].min())
            letters = {x.data for x, value in values.items() if value.op == "factorial" and n.data in value.free}
            hidden = any(functions(h) and h.free & letters for h in general.hypotheses)
            if least > -LARGEST_CASE and (hidden or not rounded.refute(general.conclusion)):
                yield partial(self._by_least, goal, n, least)

    def _by_least(self, goal: Goal, n: Term, least: int) -> Theorem:
        cases = logic.by_cases(goal, le(n, least))
        return cases.conclude(self.rewritten(by_rewriting(cases.subgoals[0], {n: num(least)})), self.solve(cases.rest))

    def _plain(self, goal: Goal) -> Theorem:
        if goal not in self._plain_results:
            self._open.append(goal)
            try:
                self._plain_results[goal] = self.first(goal, self._plain_tactics(goal))
            finally:
                self._open.pop()
        return self._plain_results[goal]

    def _plain_tactics(self, goal: Goal) -> Iterator[Tactic]:
        """The user's own step gets the tangents first, as they make the shortest proofs; a subgoal gets them last."""
        claim, own = goal.conclusion, self._depth == 1
        facts = [partial(by_facts, goal, self.prover, stage) for stage in (MONOTONE, ORIGIN, PAIRS, TAYLOR)]
        if not any(map(functions, (claim, *goal.hypotheses))):
            yield from (facts[0], partial(scalar.prove, goal, self.prover))
            return
        piece = next((part for part in parts(claim) if part.op in plain.PIECEWISE), None)
        inequality = is_relation(claim) and claim.op != "eq" and functions(claim) and self._seems_true(goal)
        problem = Problem(goal, self) if inequality and not piece else None
        factored = problem and factoring(problem)
        if not problem:
            early = 1 if piece and not own else 3
        elif own:
            early = 2 + (len(variables(claim)) > 1)
        else:
            early = 2 if any(map(functions, goal.hypotheses)) else 0 if factored else 1
        first = [fact for stage, fact in enumerate(facts[:early]) if may_suffice(goal, self.points(goal), stage)]
        yield from first
        if piece:
            yield partial(self._by_pieces, goal, piece)
            return
        yield from [factored] if factored else guesses(problem) if problem else self._by_logic(goal)
        yield from (fact for fact in (facts if own or not factored else facts[:1]) if fact not in first)
        if own:
            yield from (
                partial(by_facts, goal, self.prover, stage, self.prover.left / 2) for stage in (MONOTONE, PAIRS)
            )

    def _by_pieces(self, goal: Goal, piece: Term) -> Theorem:
        test, *values = plain.pieces(piece)
        cases = logic.by_cases(goal, test)
        steps = [by_rewriting(case, {piece: value}) for case, value in zip(cases.subgoals, values)]
        first = self.solve(steps[0].rest)
        proofs = first, self.mirrored(first, steps[1].rest) or self.solve(steps[1].rest)
        return cases.conclude(*(s.conclude(self.side_condition(s.subgoals[0]), p) for s, p in zip(steps, proofs)))

    def _by_logic(self, goal: Goal) -> Iterator[Tactic]:
        """Ways to get, for a conclusion, an inequality with functions in it."""
        claim = goal.conclusion
        if not (functions(claim) and self._seems_true(goal)):
            yield from self._contrapositions(goal)
        elif claim.op == "or":
            for k in reversed([k for k, part in enumerate(claim.args) if functions(part)]):
                yield partial(self.discharge, logic.by_elimination(goal, k))
        elif claim.op == "eq":
            yield partial(self.by_lemmas, goal, le(*claim.args), le(*claim.args[::-1]))
        elif claim.op == "not" and claim.args[0].op == "eq":
            a, b = claim.args[0].args
            if side := self.points(goal).usual_sign(b - a):
                yield partial(self.by_lemmas, goal, lt(*(a, b)[::side]))
        elif plain.simple_conditions(claim) != [claim]:
            yield partial(self.by_lemmas, goal, *plain.simple_conditions(claim))

    def _contrapositions(self, goal: Goal) -> Iterator[Tactic]:
        """Deny the conclusion, and refute a hypothesis that has functions."""
        opposite = logic.by_contradiction(goal)
        for h in sorted((h for h in goal.hypotheses if functions(h) and is_relation(h)), key=lambda h: -h.depth)[:3]:
            lemma = logic.by_lemma(opposite.rest, negation(h))
            others = logic.by_fewer_hypotheses(lemma.subgoals[0], [g for g in opposite.rest.hypotheses if g is not h])
            if self._seems_true(others.rest.assuming(*plain.simple_conditions(negation(goal.conclusion)))):
                yield partial(self._by_contraposition, opposite.then(lemma), others)

    def _by_contraposition(self, step: Reduction, others: Reduction) -> Theorem:
        return step.conclude(self.discharge(others), self.arithmetic(step.rest))


def _after(progress: Progress, tactic: Tactic) -> Theorem | None:
    theorem = tactic()
    return theorem and progress.conclude(theorem)


def _is_whole(term: Term) -> bool:
    return term.op == "var" and term.sort == INT

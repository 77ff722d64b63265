"""The search. It brings a goal to normal form over plain reals, and then tries the moves that its samples favour."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from symgame.algebra.parts import functions, is_function, is_relation, is_symbolic_power, parts, variables
from symgame.core.claim import Goal
from symgame.core.terms import INT, Term, apply, conjunction, eq, le, lt, negation, num
from symgame.kernel import logic
from symgame.kernel.analysis.equations import aside, by_equations
from symgame.kernel.arithmetic import by_evaluation
from symgame.kernel.facts import with_fact
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.provers import scalar
from symgame.provers.scalar import follows
from symgame.provers.transcendental import real_goals
from symgame.provers.transcendental.identities import normalised, parts_of
from symgame.provers.transcendental.inequality import Inequality
from symgame.provers.transcendental.powers import by_parity, has_even_exponent, signed_powers, weighted_means
from symgame.provers.transcendental.reshaping import factoring
from symgame.provers.transcendental.schedule import moves_for
from symgame.provers.transcendental.solver import Move, Solver, called
from symgame.provers.transcendental.tangents import Stage, by_facts, may_suffice
from symgame.search.samples import sample
from symgame.tactics import Context, Effort, GaveUp, Proof, is_piecewise, name_of, split_piecewise

DEEPEST = 40  # subgoals within subgoals
FIRST_TRY = 12  # the work for arithmetic, before anything else
FEW_POINTS = 8  # samples below which a goal does not seem true
MOST_KEPT, MOST_DENIED = 4, 3  # hypotheses with functions: to keep one at a time, and to try to refute
LARGEST_CASE = 16  # a whole number up to this may get a case of its own

Values = dict[Term, Term]
"""What each variable of a goal over reals stands for."""


class Search(Solver):
    """One search, with a memory of the goals that it has met."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._results: dict[Goal, Theorem | GaveUp] = {}
        self._real_results: dict[Goal, Theorem] = {}
        self._open: list[Goal] = []  # goals over reals being tried: a case of one must keep its hypothesis
        self._depth = 0

    def solve(self, goal: Goal) -> Theorem:
        if goal not in self._results:
            if self._depth > DEEPEST:
                raise GaveUp("the proof grew too deep", goal)
            self._results[goal] = GaveUp("the proof went round in a circle", goal)
            self._depth += 1
            try:
                self._results[goal] = self.first(goal, self._moves(goal))
            except GaveUp as error:
                self._results[goal] = error
            finally:
                self._depth -= 1
        result = self._results[goal]
        if isinstance(result, GaveUp):
            raise result.with_traceback(None)
        return result

    @property
    def _is_subgoal(self) -> bool:
        """Whether the present goal is not the step that the search began with."""
        return self._depth > 1

    def _facts(self, goal: Goal, stage: Stage, work: float | None = None) -> Move:
        return partial(by_facts, goal, self.context, stage, work)

    def _moves(self, goal: Goal) -> Iterator[Move]:
        yield partial(self.by_arithmetic, goal, FIRST_TRY)
        if goal.conclusion.op in ("and", "iff"):
            yield partial(self.discharge, logic.and_intro(goal))
            return
        if not goal.conclusion.free:
            yield partial(_by_evaluation, goal)
        if not self._is_subgoal:
            yield from weighted_means(self, goal)
        guarded = self._guarded(goal) if self._is_subgoal else self.start(goal)
        proof = normalised(guarded)
        if proof.goal != guarded.goal:
            yield _after(proof, partial(self.by_arithmetic, proof.goal, FIRST_TRY))
        yield from (_after(proof, move) for move in self._in_normal_form(proof.goal))

    def _guarded(self, goal: Goal) -> Proof:
        """With the conditions under which the conclusion is defined, where they are easy."""
        missing = [each for each in real_goals.domain_conditions(goal.conclusion) if each not in goal.hypotheses]
        proof, step = self.start(goal), logic.cut(goal, conjunction(*missing))
        if theorem := follows(step.subgoals[0], self.context):
            return proof.then(step, aside(theorem))
        for condition in missing:
            with suppress(GaveUp), self.context.at_most(Effort.SIDE):
                proof = self.having(proof, condition)
        return proof

    def _in_normal_form(self, goal: Goal) -> Iterator[Move]:
        """The moves that depend on types and on what letters stand for. A power that is left may have the base 0."""
        terms = parts_of(goal)
        if powers := [term for term in terms if is_symbolic_power(term)]:
            facts = [self._facts(goal, Stage.MONOTONE), self._facts(goal, Stage.PAIRS)]
            signed = signed_powers(self, goal, powers)
            by_sizes = list(islice(by_parity(self, goal, signed), 1))
            yield from by_sizes
            if power := next((power for power in powers if self.knows(goal, le(0, power.base))), None):
                by_cases: Move = partial(self._by_vanishing_base, goal, power)
                yield from [*facts, by_cases] if _are_akin(goal.conclusion, power) else [by_cases, *facts]
                return
            yield from facts
            if signed and not by_sizes:
                yield partial(self.by_cases, goal, has_even_exponent(signed[0]))
        elif any(term.op in ("factorial", "harmonic", "lambertw") for term in terms):
            yield self._facts(goal, Stage.MONOTONE)
        proof = self._described(goal, terms, "lambertw", "functions.definition_of_lambertw", "x")
        yield from (_after(proof, move) for move in self._over_reals(proof.goal))

    def _by_vanishing_base(self, goal: Goal, power: Term) -> Theorem:
        """Where the base is positive, the power is an exponential; where it is 0, so is the power, or it is 1."""
        x, r = power.base, power.exponent
        cases = logic.by_cases(goal, lt(0, x))
        zero = self.lemmas(cases.rest, eq(x, 0))
        value = num(0) if self.knows(zero.goal, lt(0, r)) else apply("ite", eq(r, 0), 1, 0)
        rewriting = by_equations(zero.goal, {power: value})
        known = with_fact(rewriting.subgoals[0], "functions.powers_of_zero", x=x, r=r)
        zero = zero.then(rewriting, known.conclude(self.link(known.rest)))
        at_zero = zero.close(self.solve(zero.goal))
        return cases.conclude(self.solve(cases.subgoals[0]), at_zero)

    def _described(self, goal: Goal, terms: list[Term], op: str, fact: str, name: str) -> Proof:
        """With a fact of the library for each of these terms that has an operator, with its operand for `name`."""
        proof = self.start(goal)
        for term in terms:
            if term.op == op:
                with suppress(GaveUp, Refused):
                    proof = self.using(proof, fact, **{name: term.operand})
        return proof if proof.goal == goal else normalised(proof)

    def _over_reals(self, goal: Goal, has_stirling: bool = False) -> Iterator[Move]:
        """The moves for the goal with real variables in place of its names, entries and sums."""
        found = real_goals.generalised(goal, self.context)
        if not found:
            yield self._facts(goal, Stage.MONOTONE)
            return
        general, values = found
        for equation in real_goals.equations(general):
            step = by_equations(general, {equation.x: equation.end})
            if follows(step.subgoals[0], self.context):
                yield partial(self._by_instance, goal, general, values, partial(self.rewritten, step))
                return
        if self.samples(general).refutes(general.conclusion):
            yield from self._false_over_reals(goal, general, values, has_stirling)
            return
        for choice in islice(self._weakenings(general), 1 if self._is_subgoal else 2):
            yield partial(self._by_instance, goal, choice, values, partial(self._solve_over_reals, choice))
        yield from islice(self._small_cases(goal, general, values, has_stirling), 1)

    def _small_cases(self, goal: Goal, general: Goal, values: Values, has_stirling: bool) -> Iterator[Move]:
        """Take apart the least value of a whole number that stays small, or at which Stirling's bounds are loose."""
        samples = self.samples(general)
        for x, xs in ((x, samples.value(x)) for x in samples.values):
            if not (_is_integer_name(values[x]) and len(xs)):
                continue
            if abs(xs).max() < LARGEST_CASE or (has_stirling and xs.min() == 1):
                yield partial(self._by_least, goal, values[x], round(xs.min()))

    def _false_over_reals(self, goal: Goal, general: Goal, values: Values, has_stirling: bool) -> Iterator[Move]:
        """The goal needs more than its general form knows: the size of a factorial, or that a number is whole."""
        if functions(goal.conclusion) and not has_stirling:
            proof = self._described(goal, parts(goal.conclusion), "factorial", "functions.stirlings_formula", "n")
            if proof.goal != goal:
                yield from (_after(proof, move) for move in self._over_reals(proof.goal, has_stirling=True))
                return
        yield from self._by_integrality(goal, general, values)

    def _by_integrality(self, goal: Goal, general: Goal, values: Values) -> Iterator[Move]:
        """Where the general form fails only near a few small whole numbers, take the least of them apart.

        Where it fails only between two neighbours in the middle of a range, take the cases on each side.
        """
        samples = self.samples(general)
        wrong = samples.truth(general.conclusion) < 0
        integers = [x for x in samples.values if _is_integer_name(values[x])]
        for x in integers:
            below = set(np.floor(samples.where(wrong).values[x]))
            if len(below) == 1 and abs(k := int(below.pop())) < LARGEST_CASE and samples.values[x].min() < k - 1:
                yield partial(self.by_cases, goal, le(values[x], k))
        small = next((x for x in integers if abs(samples.where(wrong).values[x]).max() < LARGEST_CASE), None)
        if small is None or not (rounded := sample(general, whole=integers)).count:
            return
        n, least = values[small], int(rounded.values[small].min())
        may_hold = _bounds_a_factorial(general, values, n) or not rounded.refutes(general.conclusion)
        if least > -LARGEST_CASE and may_hold:
            yield partial(self._by_least, goal, n, least)

    def _by_least(self, goal: Goal, n: Term, least: int) -> Theorem:
        cases = logic.by_cases(goal, le(n, least))
        return cases.conclude(self.rewritten(by_equations(cases.subgoals[0], {n: num(least)})), self.solve(cases.rest))

    def _weakenings(self, goal: Goal) -> Iterator[Goal]:
        """The goal with as few hypotheses as still seem to suffice, and then with all."""
        heavy = [h for h in reversed(goal.hypotheses) if functions(h) and h.op != "not"]
        lighter = (real_goals.lightened(goal, kept) for kept in [None, *heavy[:MOST_KEPT]])
        choices = (choice for light in lighter for choice in (real_goals.narrowed(light, self.samples(light)), light))
        found = next((choice for choice in choices if choice not in self._open and self._seems_true(choice)), goal)
        yield from dict.fromkeys([found, goal])

    def _seems_true(self, goal: Goal) -> bool:
        samples, wanted = self.samples(goal), [goal.conclusion, *real_goals.domain_conditions(goal.conclusion)]
        return samples.count >= FEW_POINTS and not any(map(samples.refutes, wanted))

    def _by_instance(self, goal: Goal, general: Goal, values: Values, move: Move) -> Theorem:
        step = real_goals.restated(goal, general, values)
        applies = self.link(step.subgoals[1])
        return step.conclude(move(), applies, self.link(step.rest))

    def _solve_over_reals(self, goal: Goal) -> Theorem:
        if goal not in self._real_results:
            self._open.append(goal)
            try:
                self._real_results[goal] = self.first(goal, self._real_moves(goal))
            finally:
                self._open.pop()
        return self._real_results[goal]

    def _real_moves(self, goal: Goal) -> Iterator[Move]:
        claim = goal.conclusion
        if not any(map(functions, (claim, *goal.hypotheses))):
            yield self._facts(goal, Stage.MONOTONE)
            yield partial(scalar.prove, goal, self.context)
        elif piece := next(filter(is_piecewise, parts(claim)), None):
            stages = self._promising(goal, Stage.MONOTONE if self._is_subgoal else Stage.PAIRS)
            yield from (self._facts(goal, stage) for stage in stages)
            yield partial(self._by_pieces, goal, piece)
        elif is_relation(claim) and claim.op != "eq" and functions(claim) and self._seems_true(goal):
            yield from self._inequality_moves(Inequality(goal, self))
        else:
            yield from self._between_facts(goal, Stage.PAIRS, self._by_logic(goal))

    def _inequality_moves(self, p: Inequality) -> Iterator[Move]:
        """The user's own step gets the tangents first, as they make the shortest proofs; a subgoal gets them last."""
        goal, factored = p.goal, factoring(p)
        early: Stage | None
        if not self._is_subgoal:
            early = Stage.PAIRS if len(variables(goal.conclusion)) > 1 else Stage.ORIGIN
        elif any(map(functions, goal.hypotheses)):
            early = Stage.ORIGIN
        else:
            early = None if factored else Stage.MONOTONE
        if factored:
            return self._between_facts(goal, early, [factored], Stage.MONOTONE if self._is_subgoal else Stage.TAYLOR)
        return self._between_facts(goal, early, moves_for(p))

    def _promising(self, goal: Goal, last: Stage) -> list[Stage]:
        return [stage for stage in Stage if stage <= last and may_suffice(goal, self.samples(goal), stage)]

    def _between_facts(
        self, goal: Goal, early: Stage | None, moves: Iterable[Move], last: Stage = Stage.TAYLOR
    ) -> Iterator[Move]:
        """The promising stages of facts up to an `early` one, then these moves, then the other stages."""
        first = [] if early is None else self._promising(goal, early)
        yield from (self._facts(goal, stage) for stage in first)
        yield from moves
        yield from (self._facts(goal, stage) for stage in Stage if stage <= last and stage not in first)
        if not self._is_subgoal:
            yield from (self._facts(goal, stage, self.context.left / 2) for stage in (Stage.MONOTONE, Stage.PAIRS))

    def _by_pieces(self, goal: Goal, piece: Term) -> Theorem:
        """The cases of a piecewise term, of which the second may be the mirror image of the first."""
        proved: list[Theorem] = []

        def case(goal: Goal, _: Context) -> Theorem:
            mirrored = self.mirrored(proved[0], goal) if proved else None
            proved.append(mirrored or self.solve(goal))
            return proved[-1]

        return split_piecewise(case, piece, lambda goal, _: self.side_condition(goal))(goal, self.context)

    def _by_logic(self, goal: Goal) -> Iterator[Move]:
        """Ways to get, for a conclusion, an inequality with functions in it."""
        claim = goal.conclusion
        if not (functions(claim) and self._seems_true(goal)):
            yield from self._contrapositions(goal)
        elif claim.op == "or":
            for k in reversed([k for k, part in enumerate(claim.args) if functions(part)]):
                yield partial(self.discharge, logic.or_intro(goal, k))
        elif claim.op == "eq":
            yield partial(self.by_lemmas, goal, le(claim.left, claim.right), le(claim.right, claim.left))
        elif claim.op == "not" and claim.operand.op == "eq":
            a, b = claim.operand.left, claim.operand.right
            if side := self.samples(goal).usual_sign(b - a):
                yield partial(self.by_lemmas, goal, lt(a, b) if side > 0 else lt(b, a))
        elif real_goals.simple_conditions(claim) != [claim]:
            yield partial(self.by_lemmas, goal, *real_goals.simple_conditions(claim))

    def _contrapositions(self, goal: Goal) -> Iterator[Move]:
        """Deny the conclusion, and refute a hypothesis that has functions."""
        opposite = logic.by_contradiction(goal)
        heavy = [h for h in goal.hypotheses if functions(h) and is_relation(h)]
        for h in sorted(heavy, key=lambda h: -h.depth)[:MOST_DENIED]:
            lemma = logic.cut(opposite.rest, negation(h))
            others = logic.by_fewer_hypotheses(lemma.subgoals[0], [g for g in opposite.rest.hypotheses if g is not h])
            if self._seems_true(others.rest.assuming(*real_goals.simple_conditions(negation(goal.conclusion)))):
                yield partial(self._by_contraposition, opposite.then(lemma), others)

    def _by_contraposition(self, step: Reduction, others: Reduction) -> Theorem:
        return step.conclude(self.discharge(others), self.link(step.rest))


def _by_evaluation(goal: Goal) -> Theorem:
    return by_evaluation(goal).conclude()


def _after(proof: Proof, move: Move) -> Move:
    """A move on the open goal of a proof, as one on its first goal."""
    return called(name_of(move), lambda: proof.close(move()))


def _are_akin(claim: Term, power: Term) -> bool:
    """Whether each function in a claim is a power that shares its base or its exponent with this one."""
    own = filter(is_function, parts(claim))
    return all(is_symbolic_power(term) and not set(term.args).isdisjoint(power.args) for term in own)


def _bounds_a_factorial(general: Goal, values: Values, n: Term) -> bool:
    """Whether a hypothesis with functions is about a factorial in n, whose exact value the samples do not know."""
    letters = {x.name for x, value in values.items() if value.op == "factorial" and n.name in value.free}
    return any(functions(h) and h.free & letters for h in general.hypotheses)


def _is_integer_name(term: Term) -> bool:
    return term.op == "var" and term.sort == INT

"""One step, from evidence to status. The attempts are ordered so that the cheap and the likely come first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from math import inf

import numpy as np
from flint import fmpq

from symgame.checking.reach import falling_ranges, is_guarded, telling_points, unguarded
from symgame.checking.results import StepResult, Theorems
from symgame.checking.witnesses import faulty, pickled
from symgame.core.claim import Claim, Goal, Statement
from symgame.core.duties import defined
from symgame.core.normal import bare, unfold
from symgame.core.printing import statement_text
from symgame.core.rates import is_explicit
from symgame.core.terms import FALSE, TRUE, Term, conjunction, disjunction, eq, le, num, subterms
from symgame.evaluation.evaluator import Evaluator, Frame
from symgame.evaluation.exact import fraction
from symgame.evaluation.numbers import Value
from symgame.kernel import witness as witnesses
from symgame.kernel.logic import forall_intro
from symgame.kernel.series import is_series
from symgame.kernel.steps import index_goals, step_goal, type_claims
from symgame.kernel.theorem import Theorem
from symgame.provers.grounding import has_domains
from symgame.provers.hints import Plan, open_rounds, prove_step, unused_hints
from symgame.provers.prover import Prover
from symgame.search import CounterexampleSearch, refutes, search_of
from symgame.search.evidence import Evidence
from symgame.search.session import has_extrema
from symgame.search.space import goal_terms
from symgame.tactics import GaveUp

BEFORE_SAMPLING, FIRST_TRY = 400, 1100  # of the provers' work: before large batches, and before the deepest search
WHERE_DEFINED = 60  # for a proof that a step with an undefined point is true at the others
UNCONFIRMED = "it seems to fail at a point, but that could not be confirmed exactly"
ROUTINE = ("algebra", "exact evaluation")  # methods that are named only where there is no other
SIDE_QUESTION = 600  # for vacuity, a limit at one point, or that the points tested are all there are
TELLING_POINTS = 10  # of the tests, that must meet a step's own range and condition, or those get tests of their own


def search_for(claim: Claim, conclusion: Term, seed: int = 0) -> CounterexampleSearch:
    """A search for a point that meets a claim's givens and breaks a conclusion."""
    goal = Goal(claim.scope, (*claim.setting, *(given.meaning for given in claim.givens)), conclusion)
    return search_of(goal, seed, certified_limit)


def certified_limit(evaluator: Evaluator, term: Term, frame: Frame) -> Value:
    from symgame.kernel.enclosures import certified_limits  # few claims need these, and they are slow to load
    from symgame.provers.enclosures import guess

    return certified_limits(side_proof, guess)(evaluator, term, frame)


def side_proof(goal: Goal, work: float = SIDE_QUESTION) -> Theorem | None:
    try:
        return Prover(work).prove(goal).of(goal)
    except Exception:  # as for the step's own proof, a fault in a prover costs no more than giving up
        return None


def _method_names(methods: Iterable[str]) -> str:
    """Each method of a proof once."""
    names = dict.fromkeys(name for method in methods for name in method.split(", ") if name)
    return ", ".join([name for name in names if name not in ROUTINE] or names) or "logic"


class _Found(Exception):
    """The search found a faulty point while the proof waited."""


class Check:
    """The evidence on one step that hides no constant and no limit."""

    def __init__(
        self, claim: Claim, k: int = 0, proved: tuple[int, ...] = (), seed: int = 0, plan: Plan | None = None
    ) -> None:
        self.plan, self.seed = plan, seed
        self.claim, self.step = claim, claim.steps[k]
        self.proved = [claim.steps[j] for j in proved if is_explicit(claim.steps[j])]
        self.hunt = search_for(claim, self.step.meaning, seed)
        self.evidence = self.hunt.evidence
        self.prover = Prover(0, refutes)
        self.open = ""

    def verdicts(self, budget: float) -> Iterator[StepResult]:
        if fault := self._index_fault_in_a_type():
            yield fault
            if self.hunt.witness(false=True):
                yield self._among_rivals(self._from_evidence())
            return
        if clash := self._find_a_point():
            yield StepResult(self.step, "vacuous", "proof", clash)
            return
        for result in self._attempts(budget):
            yield (result := self._among_rivals(self._noting_a_countdown(self.in_reach(result))))
            if result.status in ("vacuous", "skipped"):
                return

    def fault(self, deep: bool) -> StepResult | None:
        """What the search alone finds: that the step is refuted, conditional or vacuous."""
        if fault := self._index_fault_in_a_type():
            return fault
        if clash := self._find_a_point():
            return StepResult(self.step, "vacuous", "proof", clash)
        if deep and self.step.term is not TRUE:
            self.hunt.sample()
        result = self._from_evidence() if self.evidence.false or self.evidence.undefined else None
        return result if result and result.status != "unknown" else None

    def proof(self, work: float) -> StepResult | None:
        """One attempt at a proof, with no search."""
        return self._proof(work, inf, lambda: None)

    def _index_fault_in_a_type(self) -> StepResult | None:
        """A declaration that reads outside a sequence. The main search cannot see that, as it draws no such point."""
        for narrower in type_claims(self.claim):
            if witness := search_for(narrower, TRUE, self.seed).quick().undefined:
                return faulty(narrower, self.step, witness)
        return None

    def _among_rivals(self, result: StepResult) -> StepResult:
        """The result, unless it is a fault and the step holds in another reading. A rival never makes a step pass."""
        is_a_fault = result.status in ("refuted", "conditional")
        if is_a_fault and self.step.excuse and not self.step.rivals:
            return StepResult(self.step, "skipped", reason=self.step.excuse)
        if not is_a_fault or (rival := self._rival_that_holds) is None:
            return result
        reason = f"this is ambiguous: it fails as {self.step.text}, but holds as {rival.text}; add brackets"
        return StepResult(self.step, "skipped", reason=self.step.excuse or reason)

    @cached_property
    def _rival_that_holds(self) -> Statement | None:
        for term in self.step.rivals:
            rival = Statement(term, statement_text(term), self.step.place)
            *_, result = Check(replace(self.claim, steps=(rival,)), seed=self.seed).verdicts(FIRST_TRY)
            if result.passes():
                return rival
        return None

    def _find_a_point(self) -> str:
        """Look for a point that meets the hypotheses. If provably there is none, the givens that clash."""
        evidence = self.evidence
        if self.plan and any(map(is_series, subterms(self.step.meaning))):  # a sum takes longer than the plan does
            evidence.met = search_for(self.claim, TRUE).quick().met
        if not evidence.met:
            self.hunt.quick()
        if not evidence.met and (has_extrema(self.step.meaning) or any(map(has_domains, goal_terms(self.hunt.goal)))):
            evidence.met = search_for(self.claim, TRUE).quick().met  # an optimum may have no value in floats
        if not evidence.met:
            self.hunt.sample()
        return "" if evidence.met or evidence.undefined else self._clash()

    def _attempts(self, budget: float) -> Iterator[StepResult]:
        """A short attempt at a proof, the tests, a long attempt, and the deepest search.

        A step with hints or a plan is likely to be true, so it has one long attempt, before the tests. So has one
        with an optimum or a quantifier over a domain, where each test needs a descent or a call to z3.
        """
        hunt = self.hunt
        is_dear_to_test = any(has_domains(statement.meaning) for statement in (self.step, *self.claim.givens))
        first_try = budget if self.plan or self.claim.hints or is_dear_to_test else min(budget, FIRST_TRY)
        if self.claim.hints and not self._is_settled:  # the hints are proved with no pause
            hunt.sample()
        if proof := self._proof(first_try, BEFORE_SAMPLING, hunt.sample):
            yield proof
            return
        if not self._is_settled:
            hunt.sample()
        if not self.evidence.undefined:
            hunt.test()
        yield self._from_evidence()
        if budget > first_try and (proof := self._proof(budget, 0, hunt.deep)):
            yield proof
            return
        if not self._is_settled:
            hunt.deep()
        if not self.evidence.undefined:
            hunt.certify()
        yield self._from_evidence()

    def in_reach(self, result: StepResult) -> StepResult:
        """The result, unless it is a pass and no point meets the step's own range or condition."""
        if not result.passes() or result.unmet or not is_guarded(self.step.term):
            return result
        if self._is_reached:
            return result if result.status == "proved" else self._tested_in_reach(result)
        parts = unguarded(self.claim.goal(self.step.term))
        if all(side_proof(part.showing(FALSE)) for part in parts):
            return StepResult(self.step, "vacuous", "proof", "no point meets the step's own range or condition")
        reason = "no point was found that meets the step's own range or condition"
        if result.status == "tested":
            return replace(result, status="unknown", method="", reason=reason)
        return replace(result, reason=reason, unmet=True)

    def _noting_a_countdown(self, result: StepResult) -> StepResult:
        """A range runs upwards, so a pass says next to nothing about one that was meant to count down."""
        if result.passes():
            for first, last in falling_ranges(self.step.term, self.claim.scope.names):
                if side_proof(self.claim.goal(le(last, first))):
                    reason = f"the range {first}..{last} has at most one index; to count down, write {last}..{first}"
                    return replace(result, reason=reason, unmet=True)
        return result

    def _tested_in_reach(self, result: StepResult) -> StepResult:
        """Tests count for nothing where a step's own range is empty or its condition fails."""
        if telling_points(self.evidence, self.step.term, TELLING_POINTS) >= TELLING_POINTS:
            return result
        for evidence in self._tests_in_reach:
            if found := evidence.false or evidence.undefined:
                point = {name: found.point[name] for name in self.hunt.goal.scope.declared}
                if witness := self.evidence.witness(point, 1e7):
                    self.evidence.record(witness)
                    return self._from_evidence()
            if found or evidence.doubt is not None:
                return replace(result, status="unknown", method="", reason=UNCONFIRMED)
        if any(evidence.points for evidence in self._tests_in_reach):
            return result
        reason = "it is not proved, and could not be tested where its own range or condition is met"
        return replace(result, status="unknown", method="", reason=reason)

    @cached_property
    def _tests_in_reach(self) -> list[Evidence]:
        parts = unguarded(self.hunt.goal.showing(self.step.term))
        hunts = [search_of(part, self.seed, certified_limit) for part in parts]
        for hunt in hunts:
            for stage in (hunt.quick, hunt.sample, hunt.test, hunt.deep, hunt.certify):
                stage()
        return [hunt.evidence for hunt in hunts]

    @cached_property
    def _is_reached(self) -> bool:
        parts = unguarded(self.hunt.goal.showing(self.step.term))
        hunts = [search_of(part.showing(TRUE), self.seed, certified_limit) for part in parts]
        stages = zip(*((hunt.quick, hunt.sample, hunt.test) for hunt in hunts))
        return any(stage().met for of_each_part in stages for stage in of_each_part)

    @property
    def _is_settled(self) -> bool:
        """Whether more search is of no use: a point refutes the step, or one is undefined and none can refute it."""
        return bool(self.evidence.false or (self.evidence.undefined and self._holds_where_defined))

    @property
    def _seems_false(self) -> bool:
        """Whether an unconfirmed point speaks against `conditional`, which says that no point refutes the step."""
        return self.evidence.doubt == witnesses.FALSE and not self._holds_where_defined

    @cached_property
    def _holds_where_defined(self) -> bool:
        goal = self.claim.goal(self.step.meaning)
        while goal.conclusion.op == "all":
            goal = forall_intro(goal).rest
        duties = unfold(defined(goal.conclusion, goal.scope))
        return side_proof(goal.assuming(duties).showing(bare(goal.conclusion)), WHERE_DEFINED) is not None

    def _proof(self, work: float, patience: float, stage: Callable[[], object]) -> StepResult | None:
        """An attempt at a proof. If it outlasts the patience, a stage of the search runs before it goes on."""

        def search() -> None:
            stage()
            if self.evidence.false or self.evidence.undefined:
                raise _Found

        if self.evidence.false or self.evidence.undefined or self.step.assumed:
            return None
        self.prover = self.prover.renewed(work)
        self.prover.pause_after(patience, search)
        try:
            theorem = prove_step(self.claim, self.step, self.proved, self.prover, self.plan)
            theorems = [theorem.of(step_goal(self.claim, self.step, self.proved))]
            theorems += [self.prover.prove(goal).of(goal) for goal in index_goals(self.claim)]
        except _Found:
            return None
        except GaveUp as failure:
            subgoal = f"no proof was found of {statement_text(failure.goal.conclusion)}" if failure.goal else ""
            self.open = "; ".join([*unused_hints(self.claim), f"{subgoal}: {failure}" if subgoal else str(failure)])
            return None
        except Exception as error:  # a fault in a prover costs the proof, not the tests
            self.open = f"the prover stopped on {type(error).__name__}: {error}"
            return None
        return self._from_theorems(theorems)

    def _from_theorems(self, theorems: list[Theorem]) -> StepResult:
        steps = [step for theorem in theorems for step in theorem.steps()]
        unmet = not self.evidence.met and bool(self.claim.givens or self.claim.scope.declarations)
        return StepResult(
            self.step,
            "proved",
            _method_names(step.method for step in steps),
            "no point was found that meets the hypotheses" if unmet else "",
            theorems=Theorems([(self.claim, self.step, theorems[0])]),
            trusts=tuple(sorted({name for step in steps for name in step.trusts})),
            unmet=unmet,
        )

    def _clash(self) -> str:
        """The givens that no point meets, as few as can be shown to clash; empty if that is not proved."""
        claim = self.claim
        if not all(map(side_proof, [claim.goal(FALSE), *index_goals(claim)])):
            return ""
        for given in claim.givens:
            fewer = replace(claim, givens=tuple(other for other in claim.givens if other is not given))
            if not search_for(fewer, FALSE).quick().met and side_proof(fewer.goal(FALSE)):
                claim = fewer
        return f"with the declared types, no point meets: {'; '.join(g.text for g in claim.givens) or 'them'}"

    def _from_evidence(self) -> StepResult:
        evidence = self.evidence
        result = StepResult(self.step, "unknown", points=evidence.points, sizes=dict(evidence.sizes))
        if witness := evidence.false or evidence.undefined:
            fault = replace(
                faulty(self.claim, self.step, witness), averaged=self._averaged, pickled_point=pickled(witness)
            )
            if evidence.false or not self._seems_false:
                return fault
            return replace(
                result, reason=f"{fault.reason} at one point, and the step seems to fail at another (not confirmed)"
            )
        if evidence.doubt is not None:
            return replace(result, reason=UNCONFIRMED)
        if evidence.is_enough or self._all_points_tested():
            rounds = open_rounds(self.claim, self.prover) if self.open else ()
            return replace(result, status="tested", method="exact tests", reason=self.open, open_rounds=rounds)
        if not evidence.points:
            return replace(result, reason="it is not proved, and no point was found at which it can be tested")
        return replace(result, reason=f"it is not proved, and could be tested at only {evidence.points} points")

    @property
    def _averaged(self) -> tuple[str, ...]:
        """The random names that occur only under an expectation, so that their values at a point play no part."""
        scope, goal = self.claim.scope, self.hunt.goal
        outside = scope.depends(name for term in (goal.conclusion, *goal.hypotheses) for name in term.free)
        return tuple(name for name in scope.random if name not in outside)

    def _all_points_tested(self) -> bool:
        """Whether it can be proved that the hypotheses allow no other point."""
        declared, cases = self.claim.scope.declared, []
        for point in self.evidence.held.values():
            if any(np.ndim(x) or not isinstance(x, fmpq | Term) for x in point.values()):
                return False
            values = {name: x if isinstance(x, Term) else num(fraction(x)) for name, x in point.items()}
            cases.append(conjunction(*(eq(declared[name].term(), x) for name, x in values.items())))
        return bool(cases) and side_proof(self.claim.goal(disjunction(*cases))) is not None

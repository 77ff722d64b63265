"""A step with limits. In each case of its parameters, the kernel's values make it an ordinary step."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from symgame.checking.explicit import Check, search_for, side_proof
from symgame.checking.rates.refuting import proofs
from symgame.checking.results import RANKING, StepResult, Theorems
from symgame.core.claim import Claim, Statement
from symgame.core.duties import in_full
from symgame.core.rates import WithLimits
from symgame.core.records import record
from symgame.core.terms import FALSE, ONE, TRUE, Term, apply, conjunction, conjuncts, disjunction, substitute
from symgame.evaluation.evaluator import Point
from symgame.kernel.growth.rules import LimitValue, value_of
from symgame.kernel.theorem import Refused
from symgame.provers.prover import Prover
from symgame.search.families.bank import signs_at
from symgame.tactics import GaveUp

MOST_CASES, DEPTHS = 12, (1, 2, 3, 5, 9)
WORK = 300  # of the provers, on one side question
NO_VALUE = ONE / 0


@record
class Case:
    """Where the condition holds, each limit has its value; None if it has no finite one."""

    condition: Term
    values: dict[Term, Term | None]

    def applied(self, term: Term) -> Term:
        return substitute(term, {name: value or NO_VALUE for name, value in self.values.items()})


def cases(claim: Claim, statement: WithLimits, seed: int = 0) -> Iterator[Case]:
    """Cases that provably cover all the claim's points. After those that were found, it may raise `GaveUp`."""
    covered = FALSE
    for _ in range(MOST_CASES):
        search = search_for(claim, covered, seed)
        witness = search.quick().false or search.quick().undefined
        if not witness and side_proof(claim.goal(covered), WORK):
            return
        if not (witness := witness or search.sample().false):
            break
        case = _case_at(claim, statement, witness.point)
        yield case
        covered = disjunction(covered, in_full(case.condition, claim.scope))
    raise GaveUp("the limit could not be found for all values of the other variables")


def _case_at(claim: Claim, statement: WithLimits, point: Point) -> Case:
    guess, found = signs_at(claim.scope, point), dict[Term, LimitValue]()
    for limit, depth in product(statement.limits, DEPTHS):
        with suppress(Refused):
            value = found.get(limit.name) or value_of(limit, claim.goal(), guess, depth)
            if limit.name in found or proofs(value.goals, Prover(WORK)) is not None:
                found[limit.name] = value
    if missing := [limit for limit in statement.limits if limit.name not in found]:
        raise GaveUp(f"{missing[0]} was not found")
    conditions = conjuncts(conjunction(*(value.condition for value in found.values())))
    goals = [claim.goal(in_full(condition, claim.scope)) for condition in conditions]
    open_ones = [condition for condition, goal in zip(conditions, goals) if not side_proof(goal, WORK / 5)]
    return Case(conjunction(*open_ones), {name: value.value for name, value in found.items()})


def limit_verdicts(claim: Claim, step: WithLimits, seed: int, budget: float) -> Iterator[StepResult]:
    """The worst verdict among the cases."""
    if fault := Check(replace(claim, steps=(Statement(TRUE, step.text),)), seed=seed).fault(deep=False):
        yield replace(fault, step=step)
        return
    results = []
    try:
        for case in cases(claim, step, seed):
            results.append(_in_case(claim, step, case, seed, budget))
            if results[-1].status == "refuted":
                break
    except GaveUp as failure:
        results.append(StepResult(step, "unknown", reason=str(failure)))
    telling = [result for result in results if result.status != "vacuous"] or results
    worst = min(telling, key=lambda r: RANKING.index(r.status), default=StepResult(step, "unknown"))
    trusts = tuple(sorted({name for result in results for name in result.trusts}))
    yield replace(worst, trusts=trusts, theorems=Theorems(proved for result in telling for proved in result.theorems))


def _in_case(claim: Claim, step: WithLimits, case: Case, seed: int, budget: float) -> StepResult:
    narrower = claim if case.condition is TRUE else claim.assuming(case.condition)
    explicit = Statement(case.applied(step.term), step.text, step.place)
    *_, result = Check(replace(narrower, steps=(explicit,)), seed=seed).verdicts(budget)
    result = replace(result, step=step)
    infinite = [limit for limit in step.limits if case.values[limit.name] is None]
    if result.status == "conditional" and infinite:
        return replace(result, reason=f"{infinite[0]} has no finite value", missing="")
    method = f"asymptotic expansion, {result.method}" if result.status == "proved" else result.method
    return replace(result, method=method)


def without_limits(claim: Claim, find: WithLimits, seed: int = 0) -> Term:
    """A term that is proved to have the value of a `find` at every point. It raises `GaveUp` if there is none."""
    found = list(cases(claim, find, seed))
    if not found:
        raise GaveUp("no point meets the hypotheses")
    for case, limit in product(found, find.limits):
        if case.values[limit.name] is None:
            where = "" if case.condition is TRUE else f" where {case.condition}"
            raise GaveUp(f"{limit} has no finite value{where}")
    term = found[-1].applied(find.term)
    for case in reversed(found[:-1]):
        value = case.applied(find.term)
        term = term if value is term else apply("ite", in_full(case.condition, claim.scope), value, term)
    return term

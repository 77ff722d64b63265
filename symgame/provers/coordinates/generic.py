"""The scalar inequality at a generic index, made as plain as it can be for the methods that know exp and log."""

from __future__ import annotations

from dataclasses import replace

from symgame.core.terms import Term, add, disjunction, eq, le
from symgame.kernel import logic
from symgame.kernel.theorem import Theorem
from symgame.provers.coordinates.algebra import abs_of, exponential, gap, ground, slope, tidy
from symgame.provers.coordinates.extrema import by_single_terms
from symgame.provers.coordinates.step import SIGN_WORK, Step, leaf
from symgame.provers.factors import factors
from symgame.provers.features import features, operators


def at_an_index(step: Step) -> Theorem | None:
    """An `if` that guards a log is split first, as the log's laws hold on one side only."""
    choice = next((part for part in ground(step.claim) if part.op == "ite" and "log" in operators(part)), None)
    if choice:
        return _by_cases(step, choice)
    return step.tried(Step.conclude, False) or step.tried(_without_weights) or by_single_terms(step)


def _by_cases(step: Step, choice: Term) -> Theorem | None:
    reduction, theorems = logic.by_cases(step.goal, choice.args[0]), []
    for case, value in zip(reduction.subgoals, choice.args[1:]):
        branch = Step(case, step.prover, replace(step.path, depth=max(step.path.depth, 2)))
        theorem = leaf(case, step.prover, False, SIGN_WORK)
        if not theorem and branch.learn(eq(choice, value)):
            theorem = branch.rewriting({choice: value})
        if not theorem:
            return None
        theorems.append(theorem)
    return step.close(reduction.conclude(*theorems))


def _without_weights(step: Step) -> Theorem | None:
    """Divide out the factors of known sign, where just one factor of the slack has a log or an exp."""
    if step.claim.op != "le" or "transcendental" not in features(step.claim):
        return None
    slack = factors(tidy(step.goal, gap(step.claim)))
    hard = [part for part in slack if part.op == "add" and "transcendental" in features(part)]
    if len(hard) != 1:
        return None
    zeros = [eq(part, 0) for part in slack if part.op in ("entry", "at", "var")]
    negative = sum(part.op == "num" and part.data < 0 for part in slack) % 2
    for claim in (le(0, hard[0]), le(hard[0], 0))[:: -1 if negative else 1]:
        lemma = logic.by_lemma(step.goal, disjunction(*zeros, claim))
        if rest := leaf(lemma.rest, step.prover, False, SIGN_WORK):
            inner = (logic.by_elimination if zeros else logic.unchanged)(lemma.subgoals[0])
            each = Step(inner.rest, step.prover, step.path)
            theorem = each.tried(_by_one_log) or by_single_terms(each)
            return theorem and step.close(lemma.conclude(inner.conclude(theorem), rest))
    return None


def _by_one_log(step: Step) -> Theorem | None:
    """Where the logs have one weight but for sign, join them into one, and bound that by its tangent at 1."""
    slack = gap(step.claim)
    logs = [part for part in ground(slack) if part.op == "log"]
    rates = [tidy(step.goal, rate) for log in logs if (rate := slope(slack, log))]
    if not logs or len(rates) < len(logs):
        return None
    weight = abs_of(rates[0])
    joined = add(*(tidy(step.goal, -rate / weight) * log for rate, log in zip(rates, logs)))
    u = exponential(step.goal, joined)
    bounded = le(0, tidy(step.goal, slack + weight * (joined - u + 1)))
    if "exp" in operators(u) or not leaf(step.goal.showing(bounded), step.prover, False, SIGN_WORK):
        return None
    return step.conclude(False) if step.use("vectors.the_tangent_of_the_logarithm", u=u, l=joined) else None

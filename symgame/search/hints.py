"""z3's models as hints. They reach what no sample would: a pole at √2, or the one point that is allowed."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import unfold
from symgame.core.terms import FALSE, INT, Term, apply, conjuncts, num
from symgame.evaluation.exact import Exact
from symgame.evaluation.numbers import Value
from symgame.kernel.arithmetic import Arithmetic
from symgame.kernel.solver import Number

EFFORT = 200_000


def hinted_points(goal: Goal) -> Iterator[dict[str, Value]]:
    """For a goal about scalars: a model of the hypotheses, one against the conclusion, and one against each duty."""
    scope = goal.scope
    if any(d.ranges or d.type.sort.kind not in ("int", "real") for d in scope.declarations):
        return
    base = Goal(scope, (), FALSE)
    for hypothesis in goal.hypotheses:
        base = base.assuming(unfold(defined(hypothesis, scope)), hypothesis)
    duties = conjuncts(unfold(defined(goal.conclusion, scope)))
    questions = [base.assuming(*duties).showing(goal.conclusion), base]
    questions += [base.assuming(*duties[:k]).showing(duty) for k, duty in enumerate(duties[:8])]
    wholes = [d.name for d in scope.declarations if d.type.sort == INT]
    for question in questions:
        problem = Arithmetic(question)
        outcome = problem.attempt(EFFORT, model=True)
        if outcome.answer == "sat" and not all(x.is_whole for n, x in outcome.model.items() if n in wholes):
            outcome = problem.attempt(EFFORT // 4, integers=True, model=True)
        if outcome.answer == "sat":
            yield {d.name: _number(outcome.model.get(d.name)) for d in scope.declarations}


def _number(value: Number | None) -> fmpq | Term:
    """A rational; or a constant term for a root of a quadratic or a pure power; or else a rational that is near."""
    if value is None:
        return fmpq(1)
    near, coefficients = value.near, value.polynomial
    if len(coefficients) == 3:
        c, b, a = coefficients
        centre = -b / (2 * a)
        root = apply("sqrt", num(centre**2 - c / a))
        root = root if near > centre else -root
        return num(centre) + root if centre else root
    if coefficients and not any(coefficients[1:-1]):
        root = num(abs(coefficients[0] / coefficients[-1])) ** num(Fraction(1, len(coefficients) - 1))
        return root if near > 0 else -root
    return Exact().constant(near)

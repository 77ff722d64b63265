"""The verdict on one step of a paper: a proof if there is one, else a missing hypothesis, else perhaps a slip."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import ORDERS, Tree, keys, subtrees, vagueness
from symgame.manuscript.problems import Judgement, Problem
from symgame.manuscript.reasoning import orders
from symgame.manuscript.reasoning.attempts import Attempt
from symgame.manuscript.reasoning.missing import missing_hypothesis
from symgame.manuscript.reasoning.premises import NONE, Sources
from symgame.manuscript.reasoning.slips import as_slip

WORK = 500  # for the proof of one step
_CHECKED = (*ORDERS, "eq", "ne", "in", "loewner", "loewner_ge")


def judgements(problem: Problem) -> Iterator[Judgement]:
    """Ever better verdicts, for a worker to hand back as they come. The last one stands."""
    if orders.has_plain_orders(problem.goal) and (verdict := _proved_with_orders(problem)):
        yield verdict
        return
    if reason := _unreadable(problem.goal):
        yield Judgement("open", reason=reason)
        return
    if (number := _repeated(problem)) is not None:
        yield Judgement("restated", used=(number,))
        yield from _proved_anew(problem, number)
        return
    try:
        attempt = Attempt(problem.goal, problem.sure, problem.shapes, WORK)
    except ArithmeticError:
        yield Judgement("open", reason="it divides by zero, or is too large to multiply out")
        return
    if (sources := attempt.prove()) is not None:
        yield _proved(problem, attempt, sources)
        return
    yield (verdict := Judgement("open", reason=_why_open(problem, attempt)))
    if missing := missing_hypothesis(problem, attempt):
        yield replace(
            verdict, reason=f"it holds if {missing.words}", missing=missing.words, directive=missing.directive
        )
    elif problem.may_alarm and problem.goal.label in (*ORDERS, "eq") and (slip := as_slip(problem)):
        yield slip


def judge(problem: Problem) -> Judgement:
    *_, last = judgements(problem)
    return last


def _proved_anew(problem: Problem, repeated: int) -> Iterator[Judgement]:
    """A step that repeats an earlier one may also follow from the definitions alone."""
    numbers = [k for k, fact in enumerate(problem.sure) if fact.defines and fact.condition != problem.goal]
    narrowed = replace(problem, sure=tuple(problem.sure[k] for k in numbers))
    with suppress(ArithmeticError):
        attempt = Attempt(problem.goal, narrowed.sure, problem.shapes, WORK / 10)
        if not problem.sure[repeated].defines and (sources := attempt.prove()) is not None:
            verdict = _proved(narrowed, attempt, sources)
            yield replace(verdict, used=tuple(numbers[k] for k in verdict.used))


def _proved_with_orders(problem: Problem) -> Judgement | None:
    with suppress(ArithmeticError):
        attempt = Attempt(orders.with_constants(problem.goal), problem.sure, problem.shapes, WORK / 5)
        rest = orders.remainder(attempt.goal)
        if rest is not None and (sources := attempt.prove(rest)) is not None:
            verdict = _proved(problem, attempt, sources)
            return replace(verdict, readings=(orders.READING, *verdict.readings))
    return None


def _unreadable(goal: Tree) -> str:
    if goal.label not in _CHECKED:
        return f"the sign ${goal.label}$ states nothing exact that symgame can check"
    return vagueness(goal)


def _repeated(problem: Problem) -> int | None:
    goal = problem.goal
    own = [fact.condition for fact in problem.sure if fact.is_condition]
    for number, fact in enumerate(problem.sure):
        if fact.condition == goal and fact.kind != "notation" and all(guard in own for guard in fact.guards):
            return number
    return None


def _proved(problem: Problem, attempt: Attempt, sources: Sources) -> Judgement:
    """Over names that directives declare, the step's terms must be shown to be defined. Over others that is assumed."""
    assumed = []
    for need, tree in attempt.needs.items():
        if not (keys(tree) <= problem.shapes.declared and not need.variables):
            assumed += [f"${latex(tree)}$"] if keys(tree) else []
        elif (more := _shown_defined(problem, tree)) is None:
            words = f"${latex(tree)}$"
            return Judgement("open", reason=f"it is defined only if {words}", missing=words, directive=f"given {words}")
        else:
            sources |= more
    readings = sorted(attempt.normaliser.readings if sources else attempt.readings)
    readings += [f"its terms are defined: {', '.join(dict.fromkeys(assumed))}"] if assumed else []
    readings += dict.fromkeys(problem.sure[k].caveat for k in sorted(sources) if problem.sure[k].caveat)
    readings += _number_readings(problem) + _fixed_readings(problem)
    return Judgement(
        "proved",
        ", ".join(attempt.deduction.methods) or "algebra",
        used=tuple(sorted(sources)),
        readings=tuple(readings),
    )


def _shown_defined(problem: Problem, need: Tree) -> Sources | None:
    if not keys(need):
        return NONE
    return Attempt(need, problem.sure, problem.shapes, WORK).prove()


def _number_readings(problem: Problem) -> list[str]:
    """The names that the step multiplies, and that were read as numbers."""
    factors = [arg for part in subtrees(problem.goal) if part.op == "mul" for arg in part.args]
    shapes = problem.shapes
    names = [latex(tree) for tree in factors if tree.op == "name" and tree.key not in shapes.arrays | shapes.declared]
    return [f"read as numbers: ${', '.join(dict.fromkeys(names))}$"] if names else []


def _fixed_readings(problem: Problem) -> list[str]:
    """The names under an expectation that were read as not random, other than indices and those declared so."""
    means = [part.args[0] for part in subtrees(problem.goal) if part.op == "expectation"]
    guessed = problem.shapes.fixed - problem.shapes.declared - problem.shapes.integers
    terms = [part for body in means for part in subtrees(body) if part.op in ("name", "call") and part.key in guessed]
    names = [latex(term.args[0] if term.op == "call" else term) for term in terms]
    return [f"read as not random: ${', '.join(dict.fromkeys(names))}$"] if names else []


def _why_open(problem: Problem, attempt: Attempt) -> str:
    opaque = next(
        (part for part in subtrees(problem.goal) if part.op == "opaque" and not part.head and len(part.label) > 12),
        None,
    )
    if attempt.ran_out:
        return "no proof was found within the work allowed"
    left, right = map(keys, problem.goal.args)
    spoken = frozenset[str]().union(*(fact.keys for fact in problem.sure))
    lone = [
        part for part in subtrees(problem.goal) if part.op in ("name", "call") and part.key in (left ^ right) - spoken
    ]
    if opaque and opaque.key in left ^ right:
        return f"${latex(opaque)}$ has no sure reading, so nothing is known of it"
    if lone:
        return f"nothing in scope speaks of ${latex(lone[0])}$"
    return "it does not follow from the premises in scope"

"""Taking a goal apart: its connectives, its piecewise terms, and the hypotheses that bear on it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from symgame.core.claim import Goal
from symgame.core.terms import OPERATORS, TRUE, Term, subterms
from symgame.kernel import logic
from symgame.kernel.analysis.equations import by_equations
from symgame.kernel.theorem import Reduction, Theorem
from symgame.tactics.combinators import arithmetic, each, named
from symgame.tactics.context import Context, Tactic
from symgame.tactics.effort import GaveUp
from symgame.tactics.proof import Proof

INTRODUCTION_RULES: dict[str, Callable[[Goal], Reduction]] = {
    "and": logic.and_intro,
    "iff": logic.and_intro,
    "or": logic.or_intro,
    "all": logic.forall_intro,
    "surely": logic.by_any_outcome,
}


def introduction(goal: Goal) -> Reduction:
    """The introduction rule for the outermost connective of the conclusion."""
    return INTRODUCTION_RULES[goal.conclusion.op](goal)


def intro(then: Tactic, connectives: Iterable[str] = ("and", "iff", "all", "surely")) -> Tactic:
    """Apply the introduction rules of these connectives for as long as one fits, and `then` to each goal left."""
    opened = frozenset(connectives)

    def introduce(goal: Goal, context: Context) -> Theorem:
        is_false = goal.conclusion.op == "or" and not goal.conclusion.args
        if goal.conclusion.op in opened and not is_false:
            return each(introduction(goal), introduce, context)
        return then(goal, context)

    return introduce


def is_piecewise(term: Term) -> bool:
    """Whether a term is a conditional, or has an operator whose entry gives its `cases`."""
    return term.op == "ite" or (term.op in OPERATORS and OPERATORS[term.op].cases is not None)


def pieces(term: Term) -> tuple[Term, Term, Term]:
    """A piecewise term's test, its value where that holds, and its value elsewhere."""
    cases = OPERATORS[term.op].cases
    conditional = cases(*term.args) if cases else term
    if conditional.op != "ite":  # as for max(x, x)
        return TRUE, conditional, conditional
    return conditional.condition, conditional.if_true, conditional.if_false


def in_each_piece(goal: Goal, term: Term, prove: Callable[[Goal, Term], Theorem | None]) -> Theorem | None:
    """A proof by the two cases of a piecewise term, if `prove` has one for each case and the term's value there."""
    test, *values = pieces(term)
    cases, theorems = logic.by_cases(goal, test), []
    for case, value in zip(cases.subgoals, values):
        if not (theorem := prove(case, value)):
            return None
        theorems.append(theorem)
    return cases.conclude(*theorems)


def split_piecewise(then: Tactic, term: Term | None = None, side: Tactic = arithmetic) -> Tactic:
    """Take the two cases of a piecewise term, and prove each by `then`, with that case's value for the term.

    The term is the innermost piecewise one of the conclusion, unless one is given. `side` proves that it has its value.

    >>> proves(split_piecewise(arithmetic), "let x: real; show 2*abs(x) <= 1 + x^2")
    True
    """

    def split(goal: Goal, context: Context) -> Theorem:
        chosen = term or next(filter(is_piecewise, subterms(goal.conclusion, under_binders=False)), None)
        if chosen is None:
            raise GaveUp("there is no piecewise term to split", goal)

        def with_its_value(case: Goal, value: Term) -> Theorem:
            return Proof(case, context).apply(by_equations(case, {chosen: value}), side).finish(then)

        theorem = in_each_piece(goal, chosen, with_its_value)
        assert theorem  # a case that fails has raised
        return theorem

    return named("cases", split)


Atoms = Callable[[Term], Iterable[Hashable]]


def _names(term: Term) -> frozenset[str]:
    return term.free


def linked(conclusion: Term, conditions: Iterable[Term], atoms: Atoms = _names) -> list[Term]:
    """The conditions that a chain of shared atoms links to the conclusion; all of them if it has no atom."""
    reached = set(atoms(conclusion))
    if not reached:
        return list(conditions)
    own = {condition: set(atoms(condition)) for condition in conditions}
    size = 0
    while size != len(reached):
        size = len(reached)
        reached.update(*[shared for shared in own.values() if shared & reached])
    return [condition for condition, shared in own.items() if shared & reached]


def relevant(goal: Goal, atoms: Atoms = _names) -> Reduction:
    """Keep only the hypotheses that are `linked` to the conclusion. The atoms are the free names by default."""
    return logic.by_fewer_hypotheses(goal, linked(goal.conclusion, goal.hypotheses, atoms))


def forgetting(hypothesis: Term, then: Tactic) -> Tactic:
    """Drop a hypothesis that would only mislead, and go on by `then`."""
    return lambda goal, context: Proof(goal, context).keeping(lambda h: h is not hypothesis).finish(then)

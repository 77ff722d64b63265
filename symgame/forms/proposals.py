"""Guesses at the closed form of a term, on the whole of a claim's domain."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from symgame.algebra.cases import Case, Split, explore, mapped, paths
from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.terms import Term, body_at, negation
from symgame.forms.closing import Closer, is_closed
from symgame.forms.piecewise import formula
from symgame.forms.proving import Derived
from symgame.forms.style import written
from symgame.provers.extrema.optimum import value_of
from symgame.tactics import Context, GaveUp


@record
class Proposal:
    """A formula for the whole domain, and how it came about in each case."""

    value: Term
    derivation: Split[Derived] | Derived
    optimiser: Term | None = None  # for an inf or a sup that is reached in every case


def propose(goal: Goal, context: Context, term: Term, exceptions: Sequence[Term] = ()) -> Proposal:
    """`exceptions` are conditions that get a case of their own. It raises `GaveUp` if there is no guess."""

    def cases(goal: Goal, left: Sequence[Term]) -> Split[Derived] | Derived:
        if not left:
            return explore(goal, context, lambda case: _in_one_case(case, term))
        return Split(left[0], cases(goal.assuming(left[0]), ()), cases(goal.assuming(negation(left[0])), left[1:]))

    tree = cases(goal, exceptions)
    value = formula(goal, context, mapped(tree, lambda leaf: leaf.value))
    if not all(leaf.optimiser for _, leaf in paths(tree)):
        return Proposal(value, tree)
    point = formula(goal, context, mapped(tree, lambda leaf: cast(Term, leaf.optimiser)))
    there = body_at(term, point)
    if isinstance(tree, Split) and len(str(there)) < len(str(value)) and is_closed(there, goal.scope):
        value = there
    return Proposal(value, tree, point)


def _in_one_case(case: Case, term: Term) -> Derived:
    closer, point = Closer(case), None
    if term.op in ("inf", "sup"):
        found = closer.optimum(term)
        value, point = value_of(found), found.point
    else:
        value = written(closer.form(term)) if term.is_scalar else closer.term(term)
        case.ask_about_poles(value)
    if not is_closed(value, case.goal.scope):
        raise GaveUp("a sum over a declared sequence, or an expectation, is left in it")
    return Derived(value, tuple(closer.lemmas), point)

"""The rule that writes a term in one of its equal spellings, inside the rules of sequences too."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, Term, apply, rebuild
from symgame.core.types import HALF
from symgame.kernel.gram import norm
from symgame.kernel.sums import is_fold, shifted
from symgame.kernel.theorem import Reduction, require


def by_respelling(goal: Goal, offsets: Mapping[Term, Term]) -> Reduction:
    """The goal with sqrt(x) for x^(1/2), with norm(x)^2 for x'*x, and with the index of some folds moved by a numeral.

    Each new term has the old one's value and domain at all values of its names. So it may stand under a binder, and
    a sequence whose rules are respelt keeps its entries, and has the same ones defined.
    """
    require(not goal.scope.random, "expected no random name")
    require(all(offset.op == "num" and offset.sort == INT for offset in offsets.values()), "an offset is no numeral")
    done: dict[Term, Term] = {}

    def respelt(term: Term) -> Term:
        if term not in done:
            new = rebuild(term, list(map(respelt, term.args))) if _is_entered(term) else term
            done[term] = shifted(new, offsets[term]) if term in offsets else standard_spelling(new)
        return done[term]

    sequences = tuple(
        replace(sequence, rules=tuple(replace(rule, body=respelt(rule.body)) for rule in sequence.rules))
        for sequence in goal.scope.sequences
    )
    scope = replace(goal.scope, sequences=sequences).apart()
    return Reduction(goal, (Goal(scope, (), respelt(goal.conclusion)).assuming(*map(respelt, goal.hypotheses)),))


def _is_entered(term: Term) -> bool:
    """The spelling of a function or of an objective may decide what is known of its slopes, so that is kept."""
    return term.sort.kind != "function" and (not term.is_binder or term.op == "all" or is_fold(term))


def standard_spelling(term: Term) -> Term:
    """The term with its outermost operator respelt, if that has another spelling."""
    if term.op == "pow" and term.exponent in (HALF, -HALF):
        root = apply("sqrt", term.base)
        return root if term.exponent is HALF else 1 / root
    if term.op == "matmul" and (x := term.args[1]).is_matrix and x.shape[1] is ONE and term.args[0] is x.T:
        return norm(x) ** 2
    return term

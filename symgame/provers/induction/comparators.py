"""The comparator of a regret bound under multiplicative weights: one expert, a sequence of them, or a mixture."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    Term,
    add,
    apply,
    body_at,
    le,
    rebuild,
    subterms,
)
from symgame.kernel import sums
from symgame.kernel.indices import tidied
from symgame.provers.factors import factors
from symgame.provers.induction.bounds import with_initial_values
from symgame.provers.induction.schemes import InductionScheme
from symgame.provers.rounds.logarithms import log_apart
from symgame.provers.sums.linear import (
    has_minus_sign,
    simplified_factors,
    summands,
    unsigned,
)
from symgame.provers.sums.reading import (
    EXTREMA,
    folds,
    indexed_atoms,
    outer,
    with_body,
)
from symgame.provers.sums.recursions import written_out


class Weights(NamedTuple):
    """The total weight before round t. If the recursion divides by a `normaliser`, that total is always 1.

    Where the experts then share some of their weight, `unshared` adds up what each has before they do.
    """

    total: Term
    normaliser: Term | None = None
    unshared: Term | None = None


def names_of_comparator(goal: Goal, weights: Weights) -> frozenset[str]:
    """The claim's declared names that the multiplicative update does not read, such as an expert or a share."""
    update = weights.unshared or weights.total
    read = update.free if weights.unshared else goal.scope.depends(update.free)
    horizons = frozenset().union(*(fold.high.free for fold in folds(goal.conclusion)))
    return (goal.conclusion.free & goal.scope.declared.keys()) - read - horizons


def with_expert_apart(total: Term, names: frozenset[str]) -> Term:
    """A sum of regrets as the learner's sum less the expert's."""
    body = total.body
    if body.op == "sum" and body.free & names:
        return add(*(_summed(total, part) for part in summands(sums.expanded(body))))
    terms = body.args if body.op == "add" else []
    own = [term for term in terms if term.op == "neg" and (term.operand.op in ("at", "entry") or term.free & names)]
    if len(own) != 1:
        return total
    return with_body(total, add(*(term for term in terms if term not in own))) - with_body(total, own[0].operand)


def _summed(total: Term, part: Term) -> Term:
    return -with_body(total, unsigned(part)) if has_minus_sign(simplified_factors(part)) else with_body(total, part)


def is_comparator(term: Term, total: Term, goal: Goal, names: frozenset[str]) -> bool:
    """Whether a term is the loss of the best expert, or of one that the claim names."""
    if outer(term, "min", "max", *EXTREMA):
        return True
    if total.op == "sum" and total.body.op == "at" and total.body.name in goal.scope.depends(term.free):
        return False
    if total.op == "sum" and total.body.op == "at" and term.free & names:
        return True
    bodies = [written_out(fold.body, goal.scope) for fold in folds(term)]
    is_plain = all(body.op in ("at", "entry") for body in bodies)
    is_of_one = total.op == "sum" and not folds(*bodies) and all(map(indexed_atoms, bodies))
    return bool(indexed_atoms(term)) and (is_plain or is_of_one)


def weight_of_comparator(
    goal: Goal, scheme: InductionScheme, weights: Weights, gain: Term, names: frozenset[str]
) -> InductionScheme | None:
    """That the log of the comparator's weight has grown by at least its gain. For a mixture, that is a mean of logs."""
    total, t = weights.total, scheme.t
    if total.op != "sum" or total.body.op != "at":
        return None
    if shares := _shares_of_mixture(gain, total, names):
        level = with_body(total, shares * apply("log", total.body))
        growth = scheme.at(level, t + 1) - scheme.at(level, scheme.start + 1)
        return replace(scheme.claiming(le(gain, growth)), inner_sums=True)
    if not (expert := _named_expert(gain, total, t)):
        return None
    level = apply("log", body_at(total, expert))
    first = scheme.at(level, scheme.start + 1)
    if weights.unshared and t.name in expert.free:
        growth = _log_before_sharing(weights.unshared, expert) - with_initial_values(goal, first)
        return replace(scheme.claiming(le(gain, growth)), start=tidied(scheme.start + 1), inner_sums=False)
    return replace(scheme.claiming(le(gain, scheme.at(level, t + 1) - first)), inner_sums=False)


def _log_before_sharing(unshared: Term, expert: Term) -> Term:
    """The logarithm of an expert's weight after the round's update, as a sum."""
    log = apply("log", body_at(unshared, expert))
    return log_apart(log) or log


def _named_expert(gain: Term, total: Term, t: Term) -> Term | None:
    """The index at which the comparator's losses are read. It may be an entry of a sequence, and so change."""
    places = [index for part in subterms(gain) if part.op in ("at", "entry") for index in part.args]
    for k in (k for k in places if k.sort == INT and k.free):
        if k.free <= gain.free - t.free:
            return k
        if k.op == "at" and len(k.indices) == 1:
            return rebuild(k, [t])
    return None


def _shares_of_mixture(gain: Term, total: Term, names: frozenset[str]) -> Term | None:
    """The comparator's weight for an expert, where its loss is an average over them all."""
    averages = [part for part in subterms(gain) if part.op == "sum" and part.ends == total.ends]
    for part in (part for average in averages for part in factors(body_at(average, total.index))):
        if part.op in ("at", "entry") and part.free & names:
            return part
    return None

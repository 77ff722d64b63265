"""Hölder's inequality, with Lyapunov's and the second moment method as cases. The exponents come from the bodies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations, islice

from symgame.core.claim import Goal
from symgame.core.normal import complement
from symgame.core.terms import ONE, Term, subterms
from symgame.kernel.means import rules
from symgame.kernel.means.places import key
from symgame.kernel.means.products import TWO, indicator, is_indicator
from symgame.kernel.theorem import Theorem
from symgame.provers.means.closing import directly, pointwise, with_all_lifted
from symgame.provers.means.lifting import hypotheses
from symgame.provers.means.reading import asked, main_field, occurrences
from symgame.tactics import FAILURES, Context, Effort, GaveUp, Proof

Powers = dict[Term, Fraction]
Triple = tuple[Term, Term, Term, Fraction]  # a value that is at most first^share * second^(1 - share)
MOST_TRIPLES = 4


def _powers(body: Term) -> Powers:
    """The size of a body as a product of powers, less its indicators."""
    if body.op == "num" or is_indicator(body):
        return {}
    if body.op in ("abs", "neg"):
        return _powers(body.operand)
    if body.op == "sqrt" or (body.op == "pow" and body.exponent.op == "num"):
        exponent = Fraction(1, 2) if body.op == "sqrt" else body.exponent.value
        return {base: own * exponent for base, own in _powers(body.args[0]).items()}
    if body.op not in ("mul", "div"):
        return {key(body): Fraction(1)}
    found: Powers = {}
    for k, factor in enumerate(body.args):
        for base, exponent in _powers(factor).items():
            found[base] = found.get(base, Fraction(0)) + (-exponent if body.op == "div" and k else exponent)
    return found


def _share(body: Term, first: Term, second: Term) -> Fraction | None:
    """The weight between 0 and 1 at which the powers of two terms average to those of a body."""
    ours, left, right = (Counter(_powers(term)) for term in (body, first, second))
    bases = [*ours, *left, *right]
    shares = {Fraction(ours[x] - right[x]) / (left[x] - right[x]) for x in bases if left[x] != right[x]}
    is_between = len(shares) == 1 and all(ours[x] == left[x] for x in bases if left[x] == right[x])
    return next((share for share in shares if 0 < share < 1), None) if is_between else None


def _triples(goal: Goal) -> Iterator[Triple]:
    field = main_field(goal)
    statements = [asked(goal), *(h for h in goal.hypotheses if h.op != "in_law")]
    found = (own for term in statements for own in occurrences(term, goal) if not own.loops and own.field is field)
    bodies = list(dict.fromkeys(own.body for own in found if own.body.is_scalar))
    return chain(_on_events(bodies), _between_others(bodies, goal))


def _on_events(bodies: list[Term]) -> Iterator[Triple]:
    """The second moment method: what a value has above a level, it has on the event that it is above."""
    for event in (own.condition for own in bodies if is_indicator(own) and own.condition.op in ("le", "lt")):
        for own in (event, complement(event)):
            yield from [(own.right - own.left, own.right**2, indicator(own), Fraction(1, 2))] * (own.right**2 in bodies)


def _between_others(bodies: list[Term], goal: Goal) -> Iterator[Triple]:
    for body in bodies:
        for first, second in combinations([*(other for other in bodies if other is not body), ONE], 2):
            if share := _share(body, first, second):
                yield from ((sign * body, first, second, share) for sign in (1, -1)[: 1 + _may_be_negative(goal, body)])
        if body.op == "sqrt" or (body.op == "norm" and body.args[1] is TWO):
            yield body, body.operand if body.op == "sqrt" else body**2, ONE, Fraction(1, 2)


def _may_be_negative(goal: Goal, body: Term) -> bool:
    """Whether the conclusion may need a lower bound on an expectation too."""
    return body.op != "abs" and any(part.op in ("abs", "pow", "neg") for part in subterms(asked(goal)))


def prove(goal: Goal, context: Context) -> Theorem:
    """A comparison of moments.

    >>> proves(prove, "let X: random real; show E(abs(X))^3 <= E(abs(X)^3)")
    True
    """
    triples = list(islice(_triples(goal), MOST_TRIPLES))
    if not triples:
        raise GaveUp("no moment lies between two others", goal)
    proof = with_all_lifted(Proof(goal, context), hypotheses(goal))
    for triple in triples:
        with suppress(*FAILURES):
            proof = (
                proof.offer(rules.with_holder(proof.goal, *triple, main_field(goal)), pointwise, Effort.SIDE) or proof
            )
    return proof.finish(directly)

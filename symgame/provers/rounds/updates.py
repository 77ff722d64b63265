"""An update that is a `given`, and not a `def`: an equation, or the outcome of a line search."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symgame.core.terms import MINUS_OO, OO, REAL, Term, body_at, num, substitute
from symgame.kernel import logic
from symgame.provers.rounds.congruence import Rewrite, Round
from symgame.provers.sums.linear import degree, difference, normal_form
from symgame.provers.sums.reading import is_inequality
from symgame.tactics import Proof


def with_given_values(proof: Proof, leads: Sequence[Term]) -> Proof:
    """Put its value for each entry of a row that a hypothesis gives from the rows that the leads have."""
    earlier = frozenset().union(*(lead.free for lead in leads))
    for given in (h for h in proof.goal.hypotheses if h.op == "all" and h.body.op == "eq"):
        entry, value = given.body.args
        own = entry.free - given.index.free
        if entry.op in ("at", "entry") and _place(entry) is given.index and own.isdisjoint(earlier | value.free):
            rewrite = Rewrite(partial(_value, given), partial(_justified, given))
            proof = Round(proof).rewritten(rewrite, [proof.goal.conclusion]).proof
            if own.isdisjoint(proof.goal.conclusion.free):
                proof = proof.by(logic.by_fewer_hypotheses, [h for h in proof.goal.hypotheses if h is not given])
    return proof


def _place(entry: Term) -> Term:
    """The last index of an entry of a sequence, or the row of an entry of a vector."""
    return entry.args[1 if entry.op == "entry" else -1]


def _value(given: Term, term: Term) -> Term | None:
    entry = given.body.left
    if term.op != entry.op or term is not substitute(entry, {given.index: _place(term)}):
        return None
    return body_at(given, _place(term)).right


def _justified(given: Term, proof: Proof, entry: Term) -> Proof:
    return proof.by(logic.with_instances, [(given, _place(entry))])


def with_best_step(proof: Proof, leads: Sequence[Term]) -> Proof:
    """A line search does as well as any step size. A quadratic bound is applied at its vertex and its ends."""
    for given in (h for h in proof.goal.hypotheses if h.op == "all" and h.index.sort == REAL and is_inequality(h.body)):
        s, slack = given.index, difference(given.body)
        if degree(slack, s) == 2:
            left, middle, right = (substitute(slack, {s: num(k)}) for k in (-1, 0, 1))
            vertex = normal_form(proof.goal, (left - right) / (2 * (left + right - 2 * middle)))
            steps = [vertex, *(end for end in given.ends if end not in (OO, MINUS_OO))]
            proof = proof.by(logic.with_instances, [(given, step) for step in steps])
    return proof

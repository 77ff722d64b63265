"""An update that is a `given` equation, and not a `def`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symgame.core.terms import Term, body_at, substitute
from symgame.kernel import logic
from symgame.provers.rounds.congruence import Rewrite, Round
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

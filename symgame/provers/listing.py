"""A fact of the library about sequences, applied to a few terms that are written out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import INT, ONE, Term, apply, eq, fresh_name, num, var
from symgame.kernel import coordinates
from symgame.kernel.analysis.equations import by_equations
from symgame.kernel.theorem import Theorem
from symgame.tactics import Context, Proof, arithmetic, intro, lemmas


def with_listed(proof: Proof, name: str, lists: Mapping[str, Sequence[Term]], **values: Term) -> Proof:
    """Add the conclusion of a fact about sequences on m..n, which have these entries. Arithmetic gives its premise."""
    i = var(fresh_name("i", proof.goal.scope.names), INT)
    ends = {"m": ONE, "n": num(max(map(len, lists.values())))}
    sequences = {sequence: (i, _at(i, terms)) for sequence, terms in lists.items()}
    found = lemmas.instance(lemmas.named(name), proof.goal, {**ends, **sequences, **values})
    proof = proof.apply(found.applied(proof.goal), _written_out).by(coordinates.by_unrolling)
    entries = {unfold(_at(num(k), terms)): term for terms in lists.values() for k, term in enumerate(terms, 1)}
    return proof.apply(by_equations(proof.goal, entries), arithmetic)


def _at(i: Term, terms: Sequence[Term], first: int = 1) -> Term:
    return apply("ite", eq(i, first), terms[0], _at(i, terms[1:], first + 1)) if terms[1:] else terms[0]


def _written_out(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).by(coordinates.by_unrolling).finish(intro(arithmetic))

"""An open goal about one round, restated with no round in it: each entry is a name, and each row a short sequence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from symgame.core.citation import Value
from symgame.core.claim import Claim, Goal, OpenRound
from symgame.core.normal import bare
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import (
    INT,
    Term,
    conjunction,
    conjuncts,
    fresh_indices,
    fresh_name,
    implication,
    names_in,
    rebuild,
    subterms,
)
from symgame.core.types import type_of_sort
from symgame.kernel import indices, logic
from symgame.kernel.sums import is_fold
from symgame.provers.features import TRANSCENDENTAL, operators
from symgame.provers.sums.reading import distance, is_guard, is_quantifier_free, mentions, universals
from symgame.provers.sums.recursions import written_out
from symgame.tactics import linked

SUFFIXES = {1: "_next", -1: "_prev"}


class PlainRound(NamedTuple):
    """A goal, and what each of its names stands for."""

    goal: Goal
    values: dict[str, Value]


def plain_rounds(claim: Claim, left_open: OpenRound) -> Iterator[PlainRound]:
    """With a name for each sum, from few hypotheses and then more; and then with the round's own sums in full."""
    goal = _with_its_induction_hypothesis(left_open)
    unknowns = _Unknowns(goal.scope)
    ground = [h for h in goal.hypotheses if is_quantifier_free(h)]
    near = linked(goal.conclusion, ground, unknowns.of)
    yield _generalised(goal, unknowns.among(goal.conclusion, [h for h in ground if h in near or is_guard(h)]), unknowns)
    yield _generalised(goal, [h for h in ground if h in near or is_guard(h)], unknowns)
    goal = goal.showing(bare(written_out(goal.conclusion, goal.scope)))
    unknowns = _Unknowns(goal.scope, goal.scope.names - claim.scope.names)
    if inner := list(filter(unknowns.is_within_a_round, subterms(goal.conclusion))):
        rows = {x.name for fold in inner for x in subterms(fold.body) if x.op == "at" and fold.index in x.indices}
        unknowns = unknowns._replace(rows=frozenset(rows))
        said = _at_these_rounds(goal, claim, unknowns.of(goal.conclusion))
        facts = [bare(written_out(h, goal.scope)) for h in said if not mentions(h, "defined")]
        yield _generalised(goal, unknowns.among(goal.conclusion, facts), unknowns)


def _with_its_induction_hypothesis(left_open: OpenRound) -> Goal:
    """No citation can prove the hypothesis of an induction, so that goes into the statement."""
    goal = left_open.goal
    previous = [h for h in goal.hypotheses if left_open.previous and h in conjuncts(left_open.previous)]
    others = tuple(h for h in goal.hypotheses if h not in previous)
    return Goal(goal.scope, others, implication(conjunction(*previous), goal.conclusion))


def _at_these_rounds(goal: Goal, claim: Claim, unknowns: list[Term]) -> tuple[Term, ...]:
    """The hypotheses, with what those on every round say of the rounds that the unknowns are from."""
    goal = goal.assuming(*claim.goal().hypotheses)
    read = [x.indices[0] for x in unknowns if x.op == "at" and x.indices]
    rounds = dict.fromkeys(indices.tidied(k + lead) for k in read for lead in (0, 1, -1))
    instances = [(h, k) for h in universals(goal.hypotheses) for k in rounds]
    return indices.by_simplifying(logic.with_instances(goal, instances).rest).rest.hypotheses


class _Unknowns(NamedTuple):
    """What gets a name. A row is kept as an entry with only its round, or with no index if it has no round."""

    scope: Scope
    rounds: frozenset[str] = frozenset()  # a fold within one of these is kept, and any other gets a name
    rows: frozenset[str] = frozenset()

    def unknown(self, term: Term) -> Term | None:
        if term.op == "at" and term.name in self.rows:
            return rebuild(term, term.indices[:1] if term.indices[1:] else ())
        is_atom = term.op in ("at", "var") or (is_fold(term) and not self.is_within_a_round(term))
        return term if is_atom and term.free <= self.scope.names else None

    def is_within_a_round(self, term: Term) -> bool:
        """Whether it is a fold with a fixed range, and with terms that change with the round."""
        return is_fold(term) and self.rounds.isdisjoint(names_in(*term.ends)) and not self.rounds.isdisjoint(term.free)

    def among(self, claim: Term, hypotheses: list[Term]) -> list[Term]:
        """The hypotheses that have no entry, no sum, no index and no special function but those of a claim."""
        own = self.of(claim)

        def is_own(x: Term) -> bool:
            return x in own or (x.op == "var" and (x.sort != INT or x.name in names_in(claim) - self.rounds))

        hypotheses = [h for h in hypotheses if operators(h) & TRANSCENDENTAL <= operators(claim)]
        return [h for h in hypotheses if is_guard(h) or all(map(is_own, self.of(h)))]

    def of(self, term: Term) -> list[Term]:
        """Those in a term, and any entry that can get no name."""
        if own := self.unknown(term):
            inner = term.indices[len(own.args) :] if term.op == "at" else ()
            return [own, *(part for index in inner for part in self.of(index))]
        if term.op == "at":
            return [term]
        return list(dict.fromkeys(part for arg in term.args for part in self.of(arg)))


def _generalised(goal: Goal, hypotheses: list[Term], unknowns: _Unknowns) -> PlainRound:
    found = dict.fromkeys(x for term in (goal.conclusion, *hypotheses) for x in unknowns.of(term))
    kinds = {x: _declaration(x, goal.scope) for x in found if x.op != "var"}
    said = (h for h in hypotheses if not is_guard(h))
    shown = [x for term in (goal.conclusion, *said) for x in unknowns.of(term)]
    parameters = [part for declaration in kinds.values() for part in declaration.parameters]
    used = indices.names_used(goal, *(x for x in shown if x.op == "var"), *parameters)
    declarations = [d for d in goal.scope.declarations if d.name in used]
    values: dict[str, Value] = {d.name: d.term() for d in declarations}
    names = _named(kinds, frozenset(values))
    for unknown, own in names.items():
        row = fresh_indices(len(own.ranges), goal.scope.names, "ijk")
        values[own.name] = (*row, rebuild(unknown, (*unknown.args, *row))) if row else unknown

    def plain(term: Term) -> Term:
        if (unknown := unknowns.unknown(term)) in names:
            assert unknown
            return names[unknown].term(*map(plain, term.args[len(unknown.args) :]))
        return rebuild(term, [plain(arg) for arg in term.args])

    scope = Scope((*declarations, *names.values()))
    kept = dict.fromkeys(h for h in map(plain, hypotheses) if names_in(h) <= scope.names)
    return PlainRound(Goal(scope, tuple(kept), plain(goal.conclusion)), values)


def _named(kinds: dict[Term, Declaration], taken: frozenset[str]) -> dict[Term, Declaration]:
    """The declarations under names that differ from each other and from those that are taken."""
    names: dict[Term, Declaration] = {}
    for unknown, kind in kinds.items():
        has_namesake = unknown.op == "at" and sum(other.name == kind.name for other in kinds.values()) > 1
        name = kind.name + _suffix(unknown.indices[0]) if has_namesake else kind.name
        names[unknown] = Declaration(
            fresh_name(name, taken.union(d.name for d in names.values())), kind.type, kind.ranges
        )
    return names


def _declaration(unknown: Term, scope: Scope) -> Declaration:
    """`x` for x[t] and `total` for a sum, with the type that it has."""
    if unknown.op != "at":
        return Declaration("total", type_of_sort(unknown.sort))
    declared = scope.declared.get(unknown.name)
    ranges = (declared or scope.recursions[unknown.name].rules[-1]).ranges[len(unknown.args) :]
    return Declaration(unknown.name, declared.type if declared else type_of_sort(unknown.sort), ranges)


def _suffix(index: Term) -> str:
    """For `x_next`, `x_prev` or `x_0` beside `x`."""
    if index.op == "num":
        return "_" + re.sub(r"\W", "", str(index))
    rounds = [part for part in subterms(index) if part.op == "var" and part.sort == INT]
    return SUFFIXES.get((distance(index, rounds[0]) or 0) if rounds else 0, "")

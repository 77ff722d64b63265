"""The moments of a linear random recursion obey a recursion without chance, which the ordinary methods can close."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symgame.core.chance import mean
from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.scope import Rule, Scope, Sequence
from symgame.core.terms import (
    INT,
    TRUE,
    Term,
    at,
    body_at,
    eq,
    forall,
    fresh_name,
    le,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.forms.proposals import propose
from symgame.kernel.means.places import Place, has_chance, key
from symgame.kernel.theorem import Refused
from symgame.provers.means.reading import normal_form
from symgame.provers.means.values import worked_out
from symgame.provers.prover import Prover
from symgame.tactics import GaveUp

MOST_MOMENTS = 6


class _Moments:
    """A defined sequence for each expectation of a function of one entry."""

    def __init__(self, goal: Goal, lazily: bool) -> None:
        self.goal, self.lazily = goal, lazily
        self.time = var(fresh_name("t", goal.scope.names), INT)
        self.names: dict[Term, str] = {}
        self.found: list[tuple[Sequence, Term]] = []  # each after those that it reads, with its expectation at `time`

    def without_chance(self, term: Term, place: Place) -> Term:
        """A term's normal form, with an entry of such a sequence for each expectation that is left."""
        return self._replaced(normal_form(self.goal, term, place, self.lazily))

    def _replaced(self, term: Term) -> Term:
        if term.op != "E":
            return rebuild(term, [self._replaced(operand) for operand in term.args])
        scope = self.goal.scope
        entries = [part for part in subterms(term.body) if part.op == "at" and part.name in scope.recursions]
        entries = [entry for entry in entries if scope.is_random(entry)]
        if len(entries) != 1 or len(entries[0].args) != 1:
            raise GaveUp("an expectation is not of one entry of a recursion")
        body = substitute(term.body, {entries[0]: rebuild(entries[0], [self.time])})
        return at(self._name(body, scope.recursions[entries[0].name]), term.sort, *entries[0].args)

    def _name(self, body: Term, source: Sequence) -> str:
        scope = self.goal.scope
        if key(body) not in self.names:
            if len(self.names) == MOST_MOMENTS or not body.is_scalar or not body.free <= scope.names | self.time.free:
                raise GaveUp("the moments do not close")
            name = self.names[key(body)] = fresh_name("moment", scope.names.union(self.names.values()))
            rules = tuple(self._rule(body, source, rule) for rule in source.rules)
            self.found.append((replace(source, name=name, sort=mean(scope, body).sort, rules=rules), body))
        return self.names[key(body)]

    def _rule(self, body: Term, source: Sequence, rule: Rule) -> Rule:
        after = substitute(body, {source.term(self.time): rule.body})
        place = Place(self.goal).inside_rule(rule)
        return replace(rule, body=self.without_chance(mean(self.goal.scope, unfold(after)), place))

    def plain_goal(self) -> Goal:
        scope, is_fixed = self.goal.scope, Place(self.goal).is_fixed
        declarations = tuple(own for own in scope.declarations if not own.type.is_random)
        kept = [own for own in scope.sequences if not scope.is_random(var(own.name))]
        plain = Scope(declarations, (*kept, *(sequence for sequence, _ in self.found)))
        return Goal(plain, tuple(h for h in self.goal.hypotheses if is_fixed(h) and not has_chance(h)), TRUE)

    def lemma(self, sequence: Sequence, body: Term) -> Term:
        """The closed form of one expectation, at every time."""
        first, last = sequence.rules[0].ranges[0][0], sequence.rules[-1].ranges[0][1]
        goal, t = self.plain_goal().with_variable(self.time.name, INT)
        value = propose(goal.assuming(le(first, t), le(t, last)), Prover(), sequence.term(t), []).value
        return forall(self.time, first, last, eq(mean(self.goal.scope, body), substitute(value, {t: self.time})))


def guesses(goal: Goal, term: Term) -> Iterator[tuple[Term, list[Term]]]:
    """Closed forms for a term with expectations, the simplest first, each with those of the moments that it needs."""
    if value := worked_out(goal, term):
        if any(part.op in ("sum", "prod") for part in subterms(value)):
            with suppress(GaveUp, Refused):
                yield propose(_Moments(goal, lazily=False).plain_goal(), Prover(), value, []).value, []
        yield value, []
        return
    for lazily in (True, False):
        with suppress(GaveUp, Refused):
            moments = _Moments(goal, lazily)
            plain = moments.without_chance(term, Place(goal))
            bodies = [rule.body for sequence, _ in moments.found for rule in sequence.rules]
            if moments.found and not any(has_chance(own) or goal.scope.is_random(own) for own in (plain, *bodies)):
                lemmas = [moments.lemma(*pair) for pair in moments.found]
                yield propose(moments.plain_goal(), Prover(), plain, []).value, lemmas
                forms = {sequence.name: lemma for (sequence, _), lemma in zip(moments.found, lemmas)}
                entries = (part for part in subterms(plain) if part.op == "at" and part.name in forms)
                yield substitute(plain, {x: body_at(forms[x.name], x.args[0]).right for x in entries}), lemmas
                return

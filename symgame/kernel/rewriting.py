"""The one substitution of equals for equals, behind each rule that rewrites a goal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import field, replace

from symgame.core.claim import Goal
from symgame.core.commutative import normal
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.scope import Scope
from symgame.core.terms import BINDERS, CHANCE, Term, names_in, rebuild
from symgame.errors import ShapeError
from symgame.kernel.logic import well_formed
from symgame.kernel.theorem import Reduction, Refused


@record
class Rewriting:
    """Replace each subterm whose `key` is in `values`, all at once, by a term that is known to equal it.

    The equations are about the scope's names at one outcome. So none is used under a binder of one of its names,
    and none that is random is used inside a mean. `defined` keeps its entry, whose value says nothing about that.
    `enters` says which nodes to look into; any choice is sound. `key` must keep a term's value.
    """

    scope: Scope
    values: Mapping[Term, Term]
    enters: Callable[[Term], bool] = lambda term: True
    key: Callable[[Term], Term] = lambda term: term
    _done: dict[Term, Term] = field(default_factory=dict, init=False)

    def __call__(self, term: Term) -> Term:
        if term not in self._done:
            try:
                self._done[term] = self.values.get(self.key(term)) or self._inside(term)
            except ShapeError as error:
                raise Refused(error.message) from None
        return self._done[term]

    def _inside(self, term: Term) -> Term:
        if not (term.args and self.values and self.enters(term)):
            return term
        if term.op == "defined":
            entry = term.operand
            return rebuild(term, [rebuild(entry, [self(index) for index in entry.args])])
        if term.op in CHANCE:
            fixed = self._only(lambda old, new: not self.scope.is_random(old, new))
            return rebuild(term, [fixed(arg) for arg in term.args])
        if term.op in BINDERS:
            free = self._only(lambda old, new: term.index.name not in names_in(old, new))
            return rebuild(term, (term.index, self(term.low), self(term.high), free(term.body)))
        return rebuild(term, [self(arg) for arg in term.args])

    def _only(self, applies: Callable[[Term, Term], bool]) -> Rewriting:
        values = {old: new for old, new in self.values.items() if applies(old, new)}
        return self if len(values) == len(self.values) else replace(self, values=values)


def by_reordering(goal: Goal, spellings: Iterable[Term]) -> Reduction:
    """Write each of these terms for those that differ from it only in the order of sums and products."""
    spellings = list(spellings)
    well_formed(goal, *spellings)
    rewriting = Rewriting(goal.scope, {normal(term): term for term in reversed(spellings)}, key=normal)
    rewritten = Goal(goal.scope, (), unfold(rewriting(goal.conclusion)))
    return Reduction(goal, (rewritten.assuming(*(unfold(rewriting(h)) for h in goal.hypotheses)),))

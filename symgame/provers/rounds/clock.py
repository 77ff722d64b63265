"""Which indices count rounds, and which count experts, states or coordinates within a round."""

from __future__ import annotations

from itertools import chain

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.terms import ZERO, Term, subterms
from symgame.kernel.sums import is_fold
from symgame.provers.sums.reading import mentions


@record
class Clock:
    """The `names` that count rounds: the horizons, and the index of an induction, which runs in a `direction`."""

    names: frozenset[str]
    direction: int = 1
    now: Term = ZERO  # the round in question

    def at(self, t: Term) -> Clock:
        return Clock(self.names | t.free, self.direction, t)

    def counts(self, *ends: Term) -> bool:
        """Whether a range with these ends is one of rounds."""
        return any(not self.names.isdisjoint(end.free) for end in ends)

    def is_running(self, term: Term) -> bool:
        """Whether a term is a fold over rounds."""
        return is_fold(term) and self.counts(*term.ends)

    def current(self, *terms: Term) -> list[Term]:
        """The entries and folds of some terms, under binders too, but for the terms of the running folds."""
        inner = (self.current(*term.args) for term in terms if term.args and not self.is_running(term))
        return list(dict.fromkeys(chain(*inner, (term for term in terms if term.op == "at" or is_fold(term)))))

    def about_one_round(self, goal: Goal) -> list[Term]:
        """The hypotheses on values that do not speak of every round."""
        general = {h for h in goal.hypotheses if any(x.op == "all" and self.counts(*x.ends) for x in subterms(h))}
        return [h for h in goal.hypotheses if h not in general and not mentions(h, "defined")]


def indexed_parts(*terms: Term) -> list[Term]:
    """The entries and folds of some terms, under binders too."""
    return [part for part in subterms(*terms) if part.op == "at" or is_fold(part)]

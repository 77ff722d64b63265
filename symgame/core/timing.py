"""When a term becomes known, read from the declarations and through the rules of sequences."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from symgame.core.chance import time_of
from symgame.core.normal import collected, linear_form, unfold
from symgame.core.records import record
from symgame.core.scope import Rule, Scope
from symgame.core.terms import INT, MINUS_OO, OO, Term, substitute

Times = frozenset[Term] | None
"""A term is known at the latest of these times. It is not random if there are none, and may never be known if None."""

ALWAYS: frozenset[Term] = frozenset()
MOST_ROUNDS = 8  # of the search for the schedules of recursions


@record
class Schedule:
    """The entry at t of a defined sequence is known at the latest of t + `lag`, if there is one, and the `times`."""

    lag: int | None = None
    times: Times = ALWAYS


def _joined(parts: Iterable[Times]) -> Times:
    result = ALWAYS
    for part in parts:
        if part is None:
            return None
        result |= part
    return result


def constant_gap(later: Term, earlier: Term) -> int | None:
    """`later - earlier`, if that is a whole number whatever the names are."""
    form = linear_form(later - earlier)
    gap = form.get(None, 0)
    return int(gap) if form.keys() <= {None} and gap == int(gap) else None


class Timing:
    """The times of the terms of one scope. Get it from `timing`."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.schedules = dict.fromkeys(scope.recursions, Schedule())
        self._done: dict[Term, Times] = {}
        self._settle()

    def is_fixed(self, *terms: Term) -> bool:
        """Whether the terms are the same at every outcome."""
        return all(self.times(term) == ALWAYS for term in terms)

    def times(self, term: Term) -> Times:
        if term not in self._done:
            self._done[term] = self._times(term)
        return self._done[term]

    def _times(self, term: Term) -> Times:
        if term.op in ("E", "surely", "in_law"):
            return ALWAYS
        if term.op == "Egiven":
            return self.times(term.body.args[1])
        if term.op == "past":
            return self._at(term.operand)
        if term.is_binder:
            return _joined([*map(self.times, term.ends), self._over(self.times(term.body), term.index, *term.ends)])
        own = self._own(term) if term.op in ("var", "at") else ALWAYS
        return _joined([own, *map(self.times, term.args)])

    def _at(self, time: Term | None) -> Times:
        return frozenset([collected(time)]) if time and time.sort == INT and self.is_fixed(time) else None

    def _own(self, entry: Term) -> Times:
        if entry.name in self.scope.random:
            return self._at(time_of(entry, self.scope.declared[entry.name].type))
        schedule = self.schedules.get(entry.name, Schedule())
        return _joined([schedule.times, ALWAYS if schedule.lag is None else self._at(entry.args[0] + schedule.lag)])

    def _over(self, times: Times, index: Term, low: Term, high: Term) -> Times:
        """The latest that these times become, as an index runs over a range."""

        def latest(time: Term) -> Times:
            if index.name not in time.free:
                return frozenset([time])
            form = linear_form(time)
            end = high if form.pop(index, 0) > 0 else low
            if end in (OO, MINUS_OO) or any(part and index.name in part.free for part in form):
                return None
            return self._at(substitute(time, {index: end}))

        return None if times is None else _joined(map(latest, times))

    def _settle(self) -> None:
        """The least schedules that the rules keep to. A sequence whose schedule keeps slipping has none."""
        rounds = 0
        while True:
            self._done.clear()
            rounds += 1
            found = {name: self._schedule(name) for name in self.schedules}
            changed = [name for name in found if found[name] != self.schedules[name]]
            if not changed:
                return
            is_late = rounds > MOST_ROUNDS + len(found)
            self.schedules.update({name: Schedule(None, None) if is_late else found[name] for name in changed})

    def _schedule(self, name: str) -> Schedule:
        before = self.schedules[name]
        lags, others = [] if before.lag is None else [before.lag], [before.times]
        for rule in self.scope.recursions[name].rules:
            times = self._of_rule(rule)
            if times is None or before.times is None:
                return Schedule(None, None)
            for time in times:
                first, last = rule.ranges[0]
                lag = constant_gap(time, rule.indices[0] if rule.is_step else first) if time.free else None
                if lag is None:
                    others.append(self._over(frozenset([time]), rule.indices[0], first, last))
                else:
                    lags.append(lag)
        return Schedule(max(lags, default=None), _joined(others))

    def _of_rule(self, rule: Rule) -> Times:
        times = self.times(rule.body)
        for index, ends in reversed(list(zip(rule.indices, rule.ranges))[1:]):
            times = self._over(times, index, *ends)
        return times


@lru_cache(maxsize=128)
def timing(scope: Scope) -> Timing:
    return Timing(scope)


def is_plainly_known(term: Term, time: Term, scope: Scope, starts: dict[Term, Term]) -> bool:
    """Whether a term is known at a time, which rises with indices that have these first values."""
    times = timing(scope).times(unfold(term))

    def is_by_then(own: Term) -> bool:
        gap = constant_gap(time, own)
        if gap is None and starts.keys() >= linear_form(time).keys() - {None} and not own.free:
            rises = all(weight > 0 for part, weight in linear_form(time).items() if part)
            gap = constant_gap(substitute(time, starts), own) if rises else None
        return gap is not None and gap >= 0

    return times is not None and all(map(is_by_then, times))

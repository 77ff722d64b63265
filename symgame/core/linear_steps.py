"""Hypotheses that bound the next entry of a sequence by a linear function of the present one."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.core.calculus import NoRule, derivative
from symgame.core.claim import Goal
from symgame.core.normal import collected, unfold
from symgame.core.records import record
from symgame.core.terms import ZERO, Term, hidden_name, substitute, subterms, var

_X = var(hidden_name("entry"))


@record
class LinearStep:
    """From `index` = `first` on, the entry after `entry` is at most `ratio*entry + drift`. These have no entries."""

    index: Term
    first: Term
    entry: Term
    ratio: Term
    drift: Term

    @property
    def offset(self) -> Term:
        """How far the entry's place is from the index."""
        return collected(self.entry.indices[0] - self.index)


def linear_steps(goal: Goal) -> Iterator[LinearStep]:
    for h in goal.hypotheses:
        if h.op == "all" and h.body.op in ("le", "eq") and h.body.left.op == "at" and (step := _step(h)):
            yield step


def _step(general: Term) -> LinearStep | None:
    after, bound = general.body.args
    entries = [part for part in subterms(bound) if part.op == "at"]
    if len(entries) != 1 or entries[0].name != after.name or len(after.indices) != 1 or not after.is_scalar:
        return None
    (entry,) = entries
    if collected(after.indices[0] - entry.indices[0] - 1) is not ZERO:
        return None
    line = substitute(bound, {entry: _X})
    try:
        ratio = unfold(derivative(line, _X).value)
    except NoRule:
        return None
    step = LinearStep(general.index, general.low, entry, ratio, _at_zero(line))
    return step if _X.name not in ratio.free and step.offset.op == "num" else None


def _at_zero(line: Term) -> Term:
    """The summands without the entry, where the others are multiples of it."""
    if _X.name not in line.free:
        return line
    if line.op == "add":
        return unfold(collected(sum(map(_at_zero, line.args), ZERO)))
    is_multiple = line is _X or (line.op in ("mul", "neg", "div") and any(_at_zero(arg) is ZERO for arg in line.args))
    return ZERO if is_multiple else unfold(substitute(line, {_X: ZERO}))

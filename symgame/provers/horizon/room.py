"""Invariants for a convergent sum or product, which leave room for what is still to come."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from symgame.core.claim import Goal
from symgame.core.scope import HALF
from symgame.core.terms import (
    INT,
    ONE,
    Term,
    add,
    body_at,
    conjunction,
    implication,
    le,
    mul,
    num,
    subterms,
)
from symgame.evaluation.batch import Batch
from symgame.evaluation.floats import Floats
from symgame.evaluation.numbers import Undecided, Undefined
from symgame.kernel.indices import tidied
from symgame.provers.features import operators
from symgame.provers.horizon.forms import (
    coefficient,
    distance,
    factors,
    gap,
    ground,
    moved,
    neat,
    state,
    summands,
)
from symgame.provers.horizon.recursions import written_out
from symgame.provers.horizon.runs import Run, added_by_round, entries_near, running_folds
from symgame.provers.horizon.tails import tail_from

LATER_STARTS = (0, 2, 9)


def _tail_shapes(goal: Goal, run: Run) -> list[Term]:
    """How fast what is still to come of a convergent sum or product may shrink."""
    t = run.t
    terms = [body_at(f, f.args[2]) for f in running_folds(run)]
    terms += [
        add(*(part for part in summands(body_at(f, f.args[2])) if t.data in part.free))
        for f in running_folds(run, "prod")
    ]
    shapes = []
    if any(
        t.data in f.args[3].free or "entry" in operators(f) for f in (*running_folds(run), *running_folds(run, "prod"))
    ):
        return []
    for term in (written_out(neat(term), goal.scope) for term in terms[:1]):
        parts = [part for part in factors(term) if t.data in part.free]
        explicit = neat(mul(*(part for part in parts if not state(part))))
        counted = [p.args[-1] for p in subterms(explicit) if p.op in ("pow", "exp", "factorial")]
        if any(t.data in exponent.free for exponent in counted):
            shapes += [moved(explicit, t, t + 1), explicit]
        elif explicit is not ONE:
            shapes += [t * explicit, 1 / (t + HALF), moved(t * explicit, t, t + HALF), 1 / (t + 1)]
            shapes += [t * explicit * part for part in ground(explicit) if part.op == "log"][:1]
        running = [p for p in parts if any(x.op != "at" or x.data in goal.scope.recursions for x in state(p))]
        for part in (part for part in running if part.op in ("div", "pow")):
            inside = [p for p in ground(part) if p is not part and state(p) and p.op not in ("pow", "sqrt", "div")]
            shapes += [mul(*(p for p in running if p.op in ("div", "pow"))) * p for p in inside[-1:]]
            shapes += [part, moved(part, t, t + 1)]
    return list(dict.fromkeys(map(neat, shapes)))


def with_tails(goal: Goal, run: Run) -> Iterator[Run]:
    """The exact tail; or all the room that some early round has, shrinking from there like the tail."""
    t, (left, right) = run.t, run.claim.args
    if run.way < 0 or (t.data in right.free and not state(right)) or run.end.free & right.free:
        return
    for total in running_folds(run)[:1]:
        weight = coefficient(left, total)
        if weight and (tail := tail_from(body_at(total, t), t)):
            yield run.claiming(le(left + weight * moved(tail, t, total.args[2] + 1), right))
    shapes = _tail_shapes(goal, run)
    lows = [f.args[1] for f in (*running_folds(run), *running_folds(run, "prod"))]
    empty = [min(distance(low - 1, run.start) or 0, 0) for low in lows[:1]]
    for later in dict.fromkeys((*empty, *LATER_STARTS)):
        first = tidied(run.start + later)
        for shape in shapes if later <= 0 or not entries_near(added_by_round(run), t) else ():
            weight = neat(moved(gap(run.claim), t, first) / moved(shape, t, first))
            if later > 0 and _has_roots(written_out(weight, goal.scope)):
                if goal.scope.depends(weight.free) <= goal.scope.recursions.keys():
                    weight = _just_below(goal, weight)
                elif later == LATER_STARTS[-1]:
                    continue
            strong = le(left + weight * shape, right)
            both = conjunction(implication(le(t, first - 1), run.claim), implication(le(first, t), strong))
            yield replace(run.claiming(both), bases=later + 1) if later > 0 else run.claiming(strong)


def _has_roots(term: Term) -> bool:
    return any(p.op in ("sqrt", "log", "pi") or (p.op == "pow" and p.args[1].sort != INT) for p in subterms(term))


def _just_below(goal: Goal, constant: Term) -> Term:
    """A short fraction for a constant, as arithmetic is slow with many roots."""
    with suppress(Undecided, Undefined, ValueError, OverflowError), np.errstate(all="ignore"):
        return num(Fraction(f"{float(Batch(goal.scope, Floats(), {}).value(constant)) * 0.9999:.5g}"))
    return constant

"""The order in which the tactics are tried on one inequality."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from symgame.kernel.theorem import Theorem
from symgame.provers.prover import Prover
from symgame.provers.transcendental import ranges, reshaping
from symgame.provers.transcendental.algebra import functions, variables
from symgame.provers.transcendental.monotonicity import concavity, plans
from symgame.provers.transcendental.problem import Problem
from symgame.provers.transcendental.slopes import forms_of
from symgame.provers.transcendental.solver import Tactic

SHARE, LEAST_WORK = 0.8, 400  # of what is left, for one guess
WAVES, OTHERS = ("sin", "cos"), ("exp", "log", "atan")


def guesses(p: Problem) -> Iterator[Tactic]:
    """The tactics for an f that is a polynomial in its variables and functions."""
    return (partial(_limited, tactic, p.solver.prover) for tactic in _in_order(p))


def _limited(tactic: Tactic, prover: Prover) -> Theorem | None:
    with prover.at_most(max(SHARE * prover.left, LEAST_WORK)):
        return tactic()


def _in_order(p: Problem) -> Iterator[Tactic]:
    alone = len(p.variables) == 1
    inside = variables(*functions(p.f))
    outside = forms_of(p, [x for x in p.variables if x not in inside])
    yield from islice(plans(p, outside), 1)
    yield from reshaping.squares(p, simple=True)
    yield from reshaping.logarithms(p, price=0)
    yield from reshaping.ratios(p)
    yield from islice(reshaping.substitutions(p), 1)
    yield from islice(reshaping.changes(p, "log", alone=True), 1)
    forms = [form for form in forms_of(p, inside) if not form.is_detour or p.solver.detours < (6 if alone else 2)]
    last = [form for form in forms if not form.hard]
    yield from islice(plans(p, [form for form in last if not form.unsigned]), 2)
    yield from reshaping.logarithms(p, price=1)
    yield from reshaping.exponentials(p)
    yield from islice(reshaping.changes(p, "exp", alone=True), 1)
    others = [form for form in forms if form.hard or form.unsigned]
    if alone:
        yield from ranges.boxes(p, forms)
        yield from islice(reshaping.bounding(p, WAVES), 1)
        best = [form for form in others if form.cost[0] <= forms[0].cost[0]]
        yield from islice(plans(p, best), 2)
        yield from islice(plans(p, forms, simple=False), 1)
        yield from islice(ranges.touching(p, forms), 1)
        yield from islice(concavity(p, last), 1)
        yield from islice(ranges.tails(p, WAVES), 1)
        yield from islice(ranges.cuts(p, forms), 2)
        yield from islice(plans(p, others[len(best) :]), 1)
        yield from islice(reshaping.bounding(p, OTHERS), 1)
        yield from islice(ranges.tails(p, OTHERS), 1)
    else:
        yield from islice(plans(p, [form for form in others if not form.is_detour]), 3)
        yield from islice(plans(p, outside + forms, simple=False), 2)
        yield from islice(concavity(p, outside + forms), 2)
        yield from islice(ranges.halves(p, forms), 1)
        yield from islice(reshaping.bounding(p, WAVES + OTHERS), 2)
        yield from ranges.boxes(p, forms)
        yield from islice(plans(p, [form for form in others if form.is_detour]), 2)
        yield from islice(ranges.touching(p, forms), 1)
    yield from reshaping.logarithms(p, price=2)
    yield from reshaping.squares(p, simple=False)
    yield from islice(reshaping.changes(p, "exp", alone=False), 1)

"""The state of one goal while its entries and sums are related to one another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import (
    FALSE,
    INT,
    TRUE,
    Term,
    add,
    conjuncts,
)
from symgame.kernel import indices, sums
from symgame.kernel.indices import key
from symgame.kernel.theorem import Theorem
from symgame.provers.features import operators
from symgame.provers.horizon.draft import Draft
from symgame.provers.horizon.forms import (
    distance,
    ground,
)
from symgame.provers.horizon.leaves import is_plain
from symgame.provers.horizon.recursions import layouts
from symgame.provers.prover import Prover

MOST_SPLITS = 3
LONGEST_WRITTEN_OUT = 24  # terms of a sum, or rounds of a recursion
FARTHEST = 4  # two sums whose ends differ by more are split, not peeled


@dataclass(frozen=True)
class Mode:
    """How far to go.

    `index` is the variable of an induction step and `way` its direction; `previous` is the statement a round before.
    `focused`: only hypotheses about the same entries matter. `deeper`: look one entry further. `expand`: split sums by
    linearity. `inner`: the sums that remain go to the other methods with the general hypotheses. The counts are of
    the side questions, case splits and recursive definitions that this goal lies within.
    """

    index: Term | None = None
    way: int = 1
    previous: Term | None = None
    focused: bool = True
    deeper: bool = False
    expand: bool = False
    asides: int = 0
    inner: bool = False
    splits: int = 0
    unfoldings: int = 0


class Undecided(Exception):
    """The next move depends on this condition on indices."""

    def __init__(self, condition: Term) -> None:
        self.condition = condition


class Workspace:
    """A goal, the terms in it that matter (`focus`), and the equations that will remove some of them."""

    def __init__(self, goal: Goal, prover: Prover, mode: Mode, establish: Callable[..., Theorem]) -> None:
        self.draft, self.prover, self.mode = Draft(goal), prover, mode
        self.establish = partial(establish, prover=prover)  # for side goals
        self.layouts = layouts(goal.scope)
        self.focus: dict[Term, None] = {goal.conclusion: None}
        self.equations: dict[Term, Term] = {}  # by the key of the left side
        self.expanded: list[Term] = []
        self.seen: set[object] = set()
        moving = mode.index.free if mode.index else frozenset()
        for h in goal.hypotheses:
            if is_plain(h) and not is_guard(h) and (not mode.focused or h.free & moving):
                self.focus[h] = None
        self.original = self.parts()

    def parts(self) -> list[Term]:
        return list(dict.fromkeys(part for term in self.focus for part in ground(term)))

    def live(self) -> list[Term]:
        return [part for part in self.parts() if key(part) not in self.equations]

    def is_new(self, *move: object) -> bool:
        size = len(self.seen)
        self.seen.add(move)
        return len(self.seen) > size

    def take(self, draft: Draft, *left_sides: Term) -> bool:
        """Go on with this draft. What it adds is in focus, and an equation for one of these terms will replace it."""
        before, self.draft = set(self.draft.goal.hypotheses), draft.simplified()
        self.prover.spend(0.15 + 0.01 * len(before) + 0.2 * max(len(before) - 40, 0))  # each meets every bound
        wanted = [key(term) for term in left_sides]
        for h in self.draft.goal.hypotheses:
            if h not in before and is_plain(h) and not is_guard(h):
                self.focus[h] = None
            if h.op == "eq" and key(h.args[0]) in wanted and h not in before:
                self.equations.setdefault(key(h.args[0]), h)
        return True

    def folds(self) -> list[Term]:
        return [part for part in self.live() if sums.is_fold(part)]


def is_guard(condition: Term) -> bool:
    """Whether a condition only compares whole numbers."""
    if condition.op in ("and", "or", "not"):
        return all(map(is_guard, condition.args))
    plain = operators(condition) <= {"le", "lt", "eq", "var", "num", "add", "neg", "mul"}
    return plain and all(arg.sort == INT for arg in condition.args)


def pins(goal: Goal, index: Term, side: int = 1) -> list[Term]:
    """The known lower bounds on an index, or with side -1 the upper ones, the tightest first."""
    found = []
    for slack in indices.known(goal).slacks:
        if slack.get(index) == side:
            parts = [-side * weight * (term or 1) for term, weight in slack.items() if term is not index]
            bound = indices.tidied(add(*parts))
            if bound.sort == INT and index.data not in bound.free:
                found.append(bound)
    found = list(dict.fromkeys(found))
    loose = [a for a in found if any((distance(b, a) or 0) * side > 0 for b in found)]
    return sorted((bound for bound in found if bound not in loose), key=lambda bound: not bound.free)


def covering(draft: Draft, entry: Term, mode: Mode) -> int | None:
    """Which rule gives an entry. If that depends on the index, it asks for a case split while those last."""
    rules = draft.goal.scope.recursions[entry.data].rules
    verdicts = [indices.known(draft.goal).simplified(indices.tidied(rule.covers(*entry.args))) for rule in rules]
    possible = [k for k, verdict in enumerate(verdicts) if verdict is not FALSE]
    if len(possible) == 1 and verdicts[possible[0]] is TRUE:
        return possible[0]
    if mode.splits < MOST_SPLITS and len(possible) > 1:
        open_tests = [part for k in possible for part in conjuncts(verdicts[k]) if is_guard(part)]
        if open_tests:
            raise Undecided(min(open_tests, key=lambda test: test.op == "eq"))
    return possible[0] if len(possible) == 1 else None

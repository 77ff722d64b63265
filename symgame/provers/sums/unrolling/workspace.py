"""The bookkeeping of one unrolling: which terms matter, and which moves were made."""

from __future__ import annotations

from collections.abc import Callable

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.scope import Rule
from symgame.core.terms import FALSE, Term, conjuncts
from symgame.kernel import indices
from symgame.kernel.indices import key, tidied
from symgame.kernel.sums import is_fold
from symgame.provers.sums.reading import is_guard, is_known, is_quantifier_free, outer_subterms
from symgame.provers.sums.recursions import layouts
from symgame.tactics import Context, Proof, Tactic

MOST_SPLITS = 3
LONGEST_WRITTEN_OUT = 24  # terms of a sum, or rounds of a recursion
FARTHEST = 4  # two sums whose ends differ by more are split, not peeled


@record
class Mode:
    """How far to unroll, and in what setting."""

    index: Term | None = None  # the variable of an induction step
    direction: int = 1  # of that induction
    previous: Term | None = None  # its hypothesis: the invariant a round before
    focused: bool = True  # only hypotheses about the same entries matter
    deeper: bool = False  # look one entry further
    expand: bool = False  # split every sum by linearity
    inner_sums: bool = False  # the sums that remain go to the other provers, with the universal hypotheses
    whole: tuple[str, ...] = ()  # the sequences that are not written out, since the hypotheses say enough of them
    asides: int = 0  # the side questions that this goal lies within
    splits: int = 0  # the case splits that it lies within
    unfoldings: int = 0  # the recursive definitions that it lies within


class NeedsCases(Exception):
    """The next move depends on this condition on indices."""

    def __init__(self, condition: Term) -> None:
        self.condition = condition


class Workspace:
    """A `Proof`, the terms in its goal that matter (`focus`), and the equations that will remove some of them.

    `unrolling(mode)` is the tactic for side goals.
    """

    def __init__(self, proof: Proof, mode: Mode, unrolling: Callable[[Mode], Tactic]) -> None:
        self.proof, self.mode, self.unrolling = proof, mode, unrolling
        self.layouts = layouts(self.goal.scope)
        self.focus: dict[Term, None] = {self.goal.conclusion: None}
        self.equations: dict[Term, Term] = {}  # by the key of the left side
        self.expanded: list[Term] = []
        self.seen: set[object] = set()
        moving = mode.index.free if mode.index else frozenset()
        for h in filter(_is_about_values, self.goal.hypotheses):
            if not mode.focused or h.free & moving:
                self.focus[h] = None
        self.original = self.parts()

    @property
    def goal(self) -> Goal:
        return self.proof.goal

    @property
    def context(self) -> Context:
        return self.proof.context

    def knows(self, condition: Term) -> bool:
        return is_known(self.goal, condition)

    def parts(self) -> list[Term]:
        """The outer subterms of all that is in focus."""
        return list(dict.fromkeys(part for term in self.focus for part in outer_subterms(term)))

    def live(self) -> list[Term]:
        """The parts that no equation will replace."""
        return [part for part in self.parts() if key(part) not in self.equations]

    def folds(self) -> list[Term]:
        return list(filter(is_fold, self.live()))

    def defined_entries(self) -> list[Term]:
        return [part for part in self.parts() if part.op == "at" and part.name in self.layouts]

    def is_new(self, *move: object) -> bool:
        """Whether this is the first time that a move is asked about."""
        is_new = move not in self.seen
        self.seen.add(move)
        return is_new

    def take(self, proof: Proof, *left_sides: Term) -> bool:
        """Go on with this proof. What it adds is in focus, and an equation for one of these terms will replace it."""
        before = set(self.goal.hypotheses)
        self.proof = proof.simplified()
        self.context.spend(0.15 + 0.01 * len(before) + 0.2 * max(len(before) - 40, 0))  # each meets every bound
        wanted = [key(term) for term in left_sides]
        for h in (h for h in self.goal.hypotheses if h not in before):
            if _is_about_values(h):
                self.focus[h] = None
            if h.op == "eq" and key(h.left) in wanted:
                self.equations.setdefault(key(h.left), h)
        return True


def _is_about_values(hypothesis: Term) -> bool:
    return is_quantifier_free(hypothesis) and not is_guard(hypothesis)


def covering_rule(goal: Goal, entry: Term, mode: Mode) -> Rule | None:
    """The rule that gives an entry. If that depends on the index, it asks for a case split while those last."""
    known = indices.known(goal)
    rules = goal.scope.recursions[entry.name].rules
    conditions = [known.simplified(tidied(rule.covers(*entry.indices))) for rule in rules]
    possible = [(rule, condition) for rule, condition in zip(rules, conditions) if condition is not FALSE]
    if len(possible) == 1:
        return possible[0][0]
    open_tests = [part for _, condition in possible for part in conjuncts(condition) if is_guard(part)]
    if open_tests and mode.splits < MOST_SPLITS:
        raise NeedsCases(min(open_tests, key=lambda test: test.op == "eq"))
    return None

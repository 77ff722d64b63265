"""The search for a family of points along which no constant serves. Floats rank them, and the kernel decides."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice

import numpy as np

from symgame.checking.results import Curve, FamilyOfPoints, StepResult
from symgame.core import printing
from symgame.core.citation import Value
from symgame.core.claim import Claim, Goal
from symgame.core.duties import defined
from symgame.core.normal import bare
from symgame.core.rates import Rate
from symgame.core.records import record
from symgame.core.terms import TRUE, Term, fresh_name, num, rebuild, spelling, substitute, var
from symgame.errors import ShapeError
from symgame.evaluation.numbers import Array, Mask
from symgame.kernel.growth import rules
from symgame.kernel.growth.isotropic import in_scalars
from symgame.kernel.growth.rules import THRESHOLD, Family, S
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.orders import estimated_parts, estimates, is_sufficient, with_estimates
from symgame.provers.orders.infima import with_inner_orders
from symgame.provers.prover import Prover
from symgame.search import refutes
from symgame.search.families.bank import Bank, grows, signs_at, stays
from symgame.tactics import FAILURES

TOLERANCE = Fraction(1, 10**9)
LARGE_CONSTANT, SCREENED_CONSTANT, SCREENED_POWER = Fraction(10**30 + 7), 6.0, 2.0
DEPTHS = (2, 4, 8)
MOST_SUSPECTS, MOST_BLIND = 24, 80  # families that the kernel looks at, for each kind of vector
WORK, GOAL_WORK = 1500, 400  # of the provers, on all families and on one goal
PLOTTED = np.arange(2.0, 41.0)


def needed_constant(bank: Bank, small: Term, large: Term) -> Array:
    """The least C with `small <= C*large`; or where both are negative, one over the greatest."""
    a, b = bank.value(small), bank.value(large)
    cases = [np.isnan(a + b) | np.isinf(b), (a <= 0) & (b >= 0), b > 0, a < 0]
    return np.select(cases, [np.nan, 0, a / b, b / a], np.inf)


def banks(claim: Claim, rate: Rate, fixed: tuple[str, ...], power: float, constant: float = 1.0) -> dict[bool, Bank]:
    """By whether their vectors are sparse. There is none if the claim has a name that no scalar can stand for."""
    goal = rules.declared(claim, rate)
    goal = goal.showing(with_inner_orders(goal.conclusion))
    held = {x.name: power if x in rate.powers else constant for x in (*rate.chosen, THRESHOLD)}
    held |= {rate.tolerance.name: 1e-3} if rate.tolerance else {}
    has_vectors = any(d.type.sizes for d in claim.scope.declarations)
    found = {}
    for sparse in (False, True) if has_vectors else (False,):
        with suppress(Refused, ShapeError):
            found[sparse] = Bank(in_scalars(goal.showing(bare(goal.conclusion)), sparse), held, fixed, rate.approach)
    return {sparse: bank for sparse, bank in found.items() if len(bank.rows)}


@record
class Refutation:
    """A confirmed family. Along it the step is false or `undefined`, whatever its constants are."""

    family: Family
    bank: Bank
    undefined: bool
    trusts: tuple[str, ...]


class Refuter:
    """For one part of a step."""

    def __init__(self, claim: Claim, rate: Rate, work: float = WORK) -> None:
        self.claim, self.rate, self.prover = claim, rate, Prover(work, refutes)
        self._tried: set[tuple[bool, int, bool]] = set()

    @cached_property
    def banks(self) -> dict[bool, Bank]:
        return banks(self.claim, self.rate, self.rate.fixed, SCREENED_POWER, SCREENED_CONSTANT)

    def among_suspects(self) -> Refutation | None:
        """Along a family where the step seems to fail in floats."""
        return self._among({sparse: self._suspects(sparse) for sparse in self.banks}, MOST_SUSPECTS)

    @property
    def is_blind(self) -> bool:
        """Whether floats give the step no truth value along any family."""
        return all(np.isnan(bank.fails(bank.goal.conclusion)).all() for bank in self.banks.values())

    def among_others(self) -> Refutation | None:
        """Along one of the simplest families, since floats miss slow growth and cannot see every term."""
        return self._among({sparse: bank.arrives for sparse, bank in self.banks.items()}, MOST_BLIND)

    def where_undefined(self) -> Refutation | None:
        def is_undefined(bank: Bank) -> Mask:
            return bank.arrives & (bank.fails(defined(bank.goal.conclusion, bank.goal.scope))[:, -1] == 1)

        return self._among({sparse: is_undefined(bank) for sparse, bank in self.banks.items()}, 8, undefined=True)

    def _suspects(self, sparse: bool) -> Mask:
        bank, rate = self.banks[sparse], self.rate
        if sides := rules.linear_sides(bank.goal.conclusion, rate):
            needed = needed_constant(bank, *sides)
            return bank.arrives & (grows(needed) if rate.constants else stays(needed))
        others = banks(self.claim, rate, rate.fixed, SCREENED_POWER, 1 / SCREENED_CONSTANT) if rate.constants else {}
        other = others.get(sparse, bank)
        is_false = [each.arrives & (each.fails(each.goal.conclusion)[:, -1] == 1) for each in (bank, other)]
        return is_false[0] & is_false[1] if (is_false[0] & is_false[1]).any() else is_false[0]

    def _among(self, masks: dict[bool, Mask], most: int, undefined: bool = False) -> Refutation | None:
        for sparse, mask in masks.items():
            fresh = (int(row) for row in np.flatnonzero(mask) if (sparse, row, undefined) not in self._tried)
            for row in islice(fresh, most):
                self._tried.add((sparse, row, undefined))
                if self.prover.left > 0 and (found := self._along(self.banks[sparse], row, sparse, undefined)):
                    return found
        return None

    def _along(self, bank: Bank, row: int, sparse: bool, undefined: bool) -> Refutation | None:
        values = bank.family(row) | ({self.rate.tolerance.name: num(TOLERANCE)} if self.rate.tolerance else {})
        sample = {x.name: Fraction(7) if x in self.rate.powers else LARGE_CONSTANT for x in self.rate.chosen}
        guess = signs_at(bank.goal.scope, sample | {THRESHOLD.name: LARGE_CONSTANT**2})
        against = partial(rules.against, self.claim, self.rate, guess=guess, undefined=undefined)
        family = Family(values, sparse)
        theorems = confirmed(family, against, self.prover)
        if theorems is None:
            return None
        return Refutation(family, bank, undefined, tuple(sorted({name for t in theorems for name in t.trusts})))


def confirmed(family: Family, rule: Callable[[Family], list[Goal]], prover: Prover) -> list[Theorem] | None:
    """Theorems of all that a rule of the kernel asks of a family, with as long an expansion as that needs."""
    with suppress(Exception):  # as for a step's own proof, a fault in a prover costs no more than giving up
        for depth in DEPTHS:
            family = replace(family, depth=depth)
            goals = rule(family)
            undecided = [goal for goal in goals if _needs_more_terms(goal)]
            if not undecided:
                return proofs(goals, prover)
            if any(estimated_parts(goal.conclusion) for goal in undecided) and depth >= DEPTHS[1]:
                return _with_aids(family, rule, undecided, prover)
    return None


def _needs_more_terms(goal: Goal) -> bool:
    """Whether a goal that the kernel left is one that a longer expansion, or an estimate, may settle."""
    return S.name in goal.conclusion.free and goal.conclusion.op not in ("all", "finite")


def _with_aids(
    family: Family, rule: Callable[[Family], list[Goal]], undecided: list[Goal], prover: Prover
) -> list[Theorem] | None:
    """A sum or an infimum that has no expansion is replaced by a bound that has one."""
    (goal, *_) = [goal for goal in undecided if estimated_parts(goal.conclusion)]
    for estimate in estimates(estimated_parts(goal.conclusion)[0], goal, prover):
        with suppress(Refused):
            goals = rule(replace(family, aids=(estimate.put_in(goal.conclusion),)))
            if is_sufficient(goal, (estimate,), prover) and prover.plausible(estimate.to_test(goal)):
                return proofs(goals, prover, is_aided=True)
    return None


def proofs(goals: list[Goal], prover: Prover, is_aided: bool = False) -> list[Theorem] | None:
    """A theorem of each goal, or None."""
    theorems = []
    with suppress(*FAILURES):
        if all(goal.conclusion is TRUE or prover.plausible(goal) for goal in goals[: 1 if is_aided else None]):
            for goal in goals:
                with prover.at_most(GOAL_WORK):
                    theorems.append((with_estimates(prover, goal) if is_aided else prover.prove(goal)).of(goal))
            return theorems
    return None


def as_result(claim: Claim, rate: Rate, found: Refutation) -> StepResult:
    """The verdict, with the family in the claim's own names."""
    taken = {*map(spelling, claim.scope.names), *(spelling(x.name) for x in rate.chosen)}
    s = var(fresh_name(next((letter for letter in "smnj" if letter not in taken), "s"), taken), S.sort)
    values = dict(_described(claim, found.family, s))
    moves = any(S.name in _entry(value).free for value in found.family.values.values())
    shown = FamilyOfPoints(s.name if moves else "", values)
    if found.undefined:
        return StepResult(rate, "conditional", "asymptotic expansion", "it is undefined there", family=shown)
    reason = "no constant works" if rate.chosen else "no threshold works"
    curve = _curve(found, rate, s.name) if moves else None
    return StepResult(rate, "refuted", "asymptotic expansion", reason, family=shown, curve=curve, trusts=found.trusts)


def _entry(value: Value) -> Term:
    return value[-1] if isinstance(value, tuple) else value


def _described(claim: Claim, family: Family, s: Term) -> Iterator[tuple[str, str]]:
    for name, value in family.values.items():
        declaration = claim.scope.declared.get(name)
        if declaration is None and name.endswith("#"):
            continue
        term = _without_marks(substitute(_entry(value), {S: s}))
        text, factor = str(term), printing.text(term, printing.PRODUCT)
        indices = f"[{', '.join(map(str, value[:-1]))}]" if isinstance(value, tuple) else ""
        if declaration and declaration.type.sizes:
            kind, (rows, *columns) = declaration.type.sort.kind, declaration.type.sizes
            unit = f"I({rows})" if columns else "the first unit vector" if family.sparse else f"ones({rows})"
            text = f"the function that takes u to {factor}/2*norm(u)^2" if kind == "function" else f"{factor}*{unit}"
        yield spelling(name) + indices, text


def _without_marks(term: Term) -> Term:
    """A power of 2 is whole without rounding."""
    if (
        term.op == "ceil"
        and term.operand.op == "pow"
        and term.operand.base is num(2)
        and term.operand.exponent.op == "var"
    ):
        return term.operand
    return rebuild(term, [_without_marks(arg) for arg in term.args])


def _curve(found: Refutation, rate: Rate, label: str) -> Curve | None:
    """Both sides along the family, with 1 for each constant."""
    term = found.bank.goal.conclusion
    if term.op not in ("le", "lt", "eq"):
        return None
    ones = {x: np.ones(len(PLOTTED)) for x in (*rate.chosen, rate.tolerance) if x}
    points = found.bank.along(found.family.values, {S: PLOTTED} | ones)
    left, right = (tuple(points.value(side).tolist()) for side in term.args)
    return Curve(label, tuple(PLOTTED.tolist()), left, right, None)

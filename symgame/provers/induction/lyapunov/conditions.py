"""The conditions on a potential, as linear matrix inequalities in its coefficients.

A condition says that a combination of some terms is not negative. Those terms are unrolled as an induction step
would unroll them, and written in inner products together with the inequalities that hold between the points in sight.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, apply, le, substitute
from symgame.evaluation.numbers import Array
from symgame.kernel import indices, logic
from symgame.kernel.polynomials import Ratio
from symgame.kernel.smtlib import Powers
from symgame.kernel.theorem import Refused
from symgame.provers.convex import balls
from symgame.provers.convex.programme import VALUE, Form, form_of, is_linear
from symgame.provers.convex.setting import Setting, is_comparison, variables
from symgame.provers.grounding import grounded
from symgame.provers.induction.lyapunov.instances import Instance
from symgame.provers.induction.lyapunov.template import is_data
from symgame.provers.optimality import described
from symgame.provers.sums.reading import is_quantifier_free, outer
from symgame.provers.sums.unrolling.tactic import unrolled, unrolling
from symgame.provers.sums.unrolling.workspace import Mode, NeedsCases, Workspace
from symgame.tactics import Context, GaveUp, Proof


@dataclass
class Block:
    """That `target + columns @ coefficients - facts @ multipliers` has no values left, and a semidefinite matrix.

    The first `values` rows are the values of functions, and the others the upper triangle of a matrix of this `size`.
    A multiplier is not negative if it is `signed`.
    """

    target: Array
    columns: Array
    facts: Array
    signed: list[bool]
    values: int
    size: int

    def scaled_like(self, other: Block) -> Block:
        """The same condition, with its largest number as large as another's."""
        ours, theirs = (np.nanmax(np.abs(block.columns), initial=1e-9) for block in (self, other))
        return replace(self, target=self.target * theirs / ours, columns=self.columns * theirs / ours)

    def as_equation(self) -> Block:
        """That nothing is left at all, using only the facts with a constant term, such as a bound on a norm."""
        kept = self.facts[self.values] != 0
        signed = [is_signed for is_signed, is_kept in zip(self.signed, kept) if is_kept]
        return replace(self, facts=self.facts[:, kept], signed=signed, values=len(self.target), size=0)


class Condition:
    """Some terms and the facts about them, as forms whose coefficients are formulas in the parameters."""

    def __init__(self, goal: Goal, count: int, context: Context) -> None:
        """The conclusion holds so many terms, as the operands of a max."""
        setting = Setting(described(goal).rest, context)
        setting.release()
        self._roots = setting.name_roots()
        balls.name_projections(setting)
        for hinge in (part for part in setting.terms("max") if part is not setting.goal.conclusion.left):
            for operand in hinge.args if is_data(goal, hinge) else ():
                setting.learn(le(operand, hinge))
        setting.solve()
        implied = setting.interpolate()
        setting.square_hypotheses()
        unrolled_terms = setting.goal.conclusion.left.args
        balls.bound_products(setting, list(unrolled_terms))
        self._gram = gram = setting.gram
        if len(unrolled_terms) != count:
            raise GaveUp("the quantities cannot be told apart", goal)
        own = [gram.scalar(term) for term in unrolled_terms]
        self._read(own, _facts(setting, implied), setting)

    def _read(self, own: list[Ratio], gaps: dict[Term, Ratio], setting: Setting) -> None:
        """Write the terms, and the facts that are linear in the data, as forms."""
        gram, goal, context = setting.gram, setting.goal, setting.context
        context.spend(0.3 * (len(gaps) + len(own)))
        unknowns = {k for k, atom in enumerate(gram.atoms) if is_data(setting.goal, atom)}
        if not all(is_linear(gram, value, unknowns) for value in own):
            raise GaveUp("the method is not linear in its vectors", goal)
        facts = {h: gap for h, gap in gaps.items() if unknowns & {*variables(gap)} and is_linear(gram, gap, unknowns)}
        letters = [ONE]
        wanted = [form_of(gram, value, unknowns, letters) for value in own]
        useful = _distinct({h: form_of(gram, gap, unknowns, letters) for h, gap in facts.items()})
        self._forms, self._count = [*wanted, *useful.values()], len(own)
        self._signed = [h.op != "eq" for h in useful]
        self._lay_out()

    def _lay_out(self) -> None:
        """Give a row to each value, and to each entry of the matrix."""
        places = list(dict.fromkeys(place for form in self._forms for place in form))
        values = [place for place in places if place[0] == VALUE]
        used = sorted({0, *(i for place in places if place[0] != VALUE for i in place)})
        self._values, self._size = len(values), len(used)
        triangle = [(i, j) for j in used for i in used if i <= j]
        self._rows = {place: row for row, place in enumerate(values + triangle)}
        self._tabulate()

    def table(self, instance: Instance, round_: int) -> Array:
        """The numbers of each form at a round, as a column: first the terms, and then the facts."""
        atoms = {k: np.float64(instance.value(atom, round_)) for k, atom in self._parameters.items()}
        with np.errstate(all="ignore"):
            numbers = [_value(top, atoms) / _value(bottom, atoms) for top, bottom in self._coefficients]
        table = np.zeros((len(self._rows), len(self._forms)))
        rows, columns, positions, scales = self._entries
        table[rows, columns] = np.array(numbers)[positions] * scales
        return table

    def _tabulate(self) -> None:
        """Note each distinct coefficient once, and where it stands."""
        distinct = {c.key: c for form in self._forms for c in form.values()}
        position, monomials = {key: n for n, key in enumerate(distinct)}, self._gram.ring.monomials
        self._parameters = {
            k: substitute(self._gram.atoms[k], self._roots) for c in distinct.values() for k in variables(c)
        }
        self._coefficients = [
            [[(float(a), powers) for a, powers in monomials(p)] for p in (c.top, c.bottom)] for c in distinct.values()
        ]
        entries = [(place, column, c) for column, form in enumerate(self._forms) for place, c in form.items()]
        self._entries = (
            [self._rows[place] for place, _, _ in entries],
            [column for _, column, _ in entries],
            [position[c.key] for _, _, c in entries],
            [np.sqrt(2) if 0 <= i < j else 1 for (i, j), _, _ in entries],
        )

    def block(self, table: Array, mixture: Array) -> Block:
        """One round's inequality. The first term is its target, and `mixture` makes each column from the others."""
        facts = table[:, self._count :]
        sizes = np.abs(facts).max(axis=0, initial=0)
        kept = np.isfinite(sizes) & (sizes > 0)
        signed = [is_signed for is_signed, is_kept in zip(self._signed, kept) if is_kept]
        with np.errstate(invalid="ignore"):
            columns = table[:, 1 : self._count] @ mixture
        return Block(table[:, 0], columns, facts[:, kept] / sizes[kept], signed, self._values, self._size)


def _value(polynomial: Sequence[tuple[float, Powers]], atoms: dict[int, np.float64]) -> np.float64:
    return np.float64(sum(c * prod(atoms[k] ** n for k, n in powers) for c, powers in polynomial))


def _facts(setting: Setting, implied: list[Term]) -> dict[Term, Ratio]:
    """The slack of each hypothesis that compares scalars."""
    gaps = {}
    for hypothesis in (h for h in setting.goal.hypotheses if is_comparison(h) and h not in implied):
        with suppress(Refused):
            gaps[hypothesis] = setting.gram.gap(hypothesis)
    return gaps


def _distinct(facts: dict[Term, Form]) -> dict[Term, Form]:
    """The facts without those that repeat another."""
    distinct = {frozenset((place, c.key) for place, c in form.items()): h for h, form in reversed(facts.items())}
    return {h: form for h, form in facts.items() if h in distinct.values()}


def conditions(goal: Goal, terms: Sequence[Term], mode: Mode, context: Context) -> list[Condition]:
    """The terms unrolled: one condition, or one for each outcome of a test in the update."""
    start = Proof(goal.showing(le(apply("max", *terms), 0)), context).simplified()
    try:
        proof, _ = unrolled(Workspace(start, mode, unrolling))
    except NeedsCases:
        raise GaveUp("the rounds are not all alike", goal) from None
    cases = [proof.by(grounded).keeping(is_quantifier_free).goal]
    for test in [choice.condition for choice in outer(proof.goal.conclusion, "ite")][:1]:
        split = zip(logic.by_cases(cases[0], test).subgoals, (True, False))
        cases = [indices.by_deciding(case, test, holds).rest for case, holds in split]
    return [Condition(case, len(terms), context) for case in cases]

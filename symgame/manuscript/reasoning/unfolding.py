"""The forms that a goal takes when the equations among the facts are used from left to right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symgame.manuscript.problems import Fact
from symgame.manuscript.reasoning.conditions import Condition
from symgame.manuscript.reasoning.normalising import Normaliser
from symgame.manuscript.reasoning.polynomials import Atom
from symgame.manuscript.reasoning.premises import (
    NONE,
    Around,
    Hypothesis,
    Premise,
    Prove,
    Rewriter,
    Sources,
    latest_entries,
)
from symgame.manuscript.reasoning.solving import Solver

MOST_ROUNDS, LARGEST_FORM = 3, 250
ATOMS_PER_WORK = 10


@dataclass
class Form:
    """A goal after some rounds of rewriting, with the facts that those used."""

    goal: Condition
    rounds: tuple[Rewriter, ...] = ()
    sources: Sources = NONE

    def applied_to(self, hypothesis: Hypothesis, around: Around) -> Hypothesis | None:
        """A hypothesis after the same rewriting; None if that leaves it as it is."""
        condition, sources = hypothesis
        for rewriter in self.rounds if size(condition) < LARGEST_FORM / 4 else ():
            rewriter.used = NONE
            try:
                condition = rewriter.condition(condition, around)
            except ArithmeticError:
                return None
            sources |= rewriter.used
        return Hypothesis(condition, sources) if condition != hypothesis.condition else None


class Unfolder:
    """`shared` holds the keys that both sides of the step have. Those seldom need unfolding."""

    def __init__(
        self, premises: Sequence[Premise], shared: frozenset[str], normaliser: Normaliser, solver: Solver, prove: Prove
    ) -> None:
        self.rules = [premise for premise in premises if premise.left]
        self.shared, self.normaliser, self.solver, self.prove = shared, normaliser, solver, prove

    def families(self, goal: Condition, around: Around = ()) -> list[list[Form]]:
        """The goal unfolded once, twice, and so on: by the rules for one side only, by all, and by earlier steps."""
        kinds = {part.kind for poly in goal.polys for part in poly.all_atoms()}
        usable = [rule for rule in self.rules if "integral" in kinds or rule.fact.condition.args[1].op != "integral"]
        everything = _acyclic(sorted(usable, key=lambda rule: not rule.fact.defines))
        one_sided = [rule for rule in everything if rule.fact.subject not in self.shared or rule.is_recursive]
        derived = _acyclic([rule for rule in usable if not rule.fact.defines])
        choices = dict.fromkeys(map(tuple, (one_sided, everything, derived)))
        return [forms for rules in choices if rules and (forms := list(self._unfolded(goal, list(rules), around)))]

    def _unfolded(self, goal: Condition, rules: list[Premise], around: Around) -> Iterator[Form]:
        """A recursion is unrolled only once."""
        form: Form | None = Form(goal)
        for _ in range(MOST_ROUNDS):
            has_unrolled = form is not None and any(
                rule.is_recursive and rule.sources <= form.sources for rule in rules
            )
            form = self._round(form, rules, around, unrolls=not has_unrolled) if form else None
            if form:
                yield form

    def for_premises(self, goal: Condition) -> list[Form]:
        """The goal as it is, with the premises to be unfolded by each definition that the goal has written out."""
        atoms = {part for poly in goal.polys for part in poly.all_atoms()}
        rules = [rule for rule in self.rules if rule.fact.defines and rule.is_written_out_in(atoms)]
        return [Form(goal, (Rewriter(rules, self.normaliser, self.prove, {}),))] if rules else []

    def by_notation(self, goal: Condition) -> list[Form]:
        """The goal as it is, with inner products and norms to be written as the sums that it has."""
        rules = [rule for rule in self.rules if rule.fact.defines and rule.fact.kind == "notation"]
        return [Form(goal, (Rewriter(rules, self.normaliser, self.prove, {}),))] if rules else []

    def singly(self, goal: Condition, around: Around) -> Iterator[Form]:
        """The goal under each rule alone."""
        for rule in self.rules if self.rules[1:] else ():
            if form := self._round(Form(goal), [rule], around, unrolls=True):
                yield form

    def _round(self, form: Form, rules: list[Premise], around: Around, unrolls: bool) -> Form | None:
        heads = {(part.kind, part.label) for poly in form.goal.polys for part in poly.all_atoms()}
        if not any((rule.left.kind, rule.left.label) in heads for rule in rules if rule.left):
            return None
        self.solver.spend(size(form.goal) / ATOMS_PER_WORK)
        rewriter = Rewriter(
            rules, self.normaliser, self.prove, latest_entries(rules, form.goal.poly) if unrolls else {}
        )
        try:
            goal = rewriter.condition(form.goal, around)
        except ArithmeticError:
            return None
        if goal == form.goal or size(goal) > LARGEST_FORM:
            return None
        return Form(goal, (*form.rounds, rewriter), form.sources | rewriter.used)


def size(condition: Condition) -> int:
    """Its terms and atoms. The letters in an opaque term or in the subscript of a mean cost nothing."""
    return sum(len(poly.terms) + sum(1 for _ in poly.all_atoms(_is_open)) for poly in condition.polys)


def _is_open(part: Atom) -> bool:
    return part.kind not in ("opaque", "operator")


def _acyclic(rules: list[Premise]) -> list[Premise]:
    """Without each rule that undoes an earlier one."""
    kept: list[Premise] = []
    for rule in rules:
        if not any(_undoes(rule.fact, other.fact) for other in kept):
            kept.append(rule)
    return kept


def _undoes(rule: Fact, other: Fact) -> bool:
    are_two_names = len({"", rule.subject, other.subject}) == 3
    return are_two_names and rule.subject in other.keys and other.subject in rule.keys

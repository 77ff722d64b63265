"""Where in a proof a statement stands: under which new variables and assumptions, and with which stand-in names."""

from __future__ import annotations

from dataclasses import dataclass, replace

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.remarks import Naming, meant
from symgame.core.scope import Declaration
from symgame.core.terms import (
    FALSE,
    INT,
    MINUS_OO,
    OO,
    TRUE,
    Term,
    apply,
    binder,
    conjunction,
    conjuncts,
    fresh_name,
    hidden_name,
    le,
    rebuild,
)
from symgame.explanation.questions import follows
from symgame.explanation.tidying import denial
from symgame.kernel.theorem import Reduction

INDICES = "tknsijlmr"  # in the order in which they are chosen


@dataclass(frozen=True)
class Place:
    """At all values of the `variables` that meet the `conditions`, the hypotheses of the goals here hold.

    `taken` are the claim's own names, and `indices` those of its sums.
    Each layer of `namings` says what names stand for in the layer before it.
    """

    taken: frozenset[str]
    variables: tuple[Declaration, ...] = ()
    conditions: tuple[Term, ...] = ()
    namings: tuple[tuple[Naming, ...], ...] = ()
    indices: frozenset[str] = frozenset()

    def entered(self, step: Reduction, k: int) -> Place:
        """The place of a step's k-th subgoal."""
        goal, subgoal = step.goal, step.subgoals[k]
        namings = tuple(remark for remark in step.detail if isinstance(remark, Naming))
        if namings and (k == 0 or subgoal.scope != goal.scope):
            return replace(self, namings=(*self.namings, namings))
        new = [d for d in subgoal.scope.declarations if d.name not in goal.scope.names]
        inner = self
        for declaration in new:
            inner = inner._declaring(declaration)
        assumed = _assumptions(step, k, frozenset(d.name for d in new))
        return replace(inner, conditions=tuple(dict.fromkeys([*self.conditions, *map(inner.meant, assumed)])))

    def _declaring(self, declaration: Declaration) -> Place:
        """With one more variable, under another name if its own is in use, or is no name for an index."""
        taken = self.taken.union(d.name for d in self.variables)
        name = fresh_name(declaration.name, taken)
        if len(name) > 1 and name not in self.indices and declaration.term().sort == INT:
            name = next((letter for letter in INDICES if letter not in taken | self.indices), name)
        own = replace(declaration, name=name)
        if name == declaration.name and not self.namings:
            return replace(self, variables=(*self.variables, own))
        hidden = replace(declaration, name=hidden_name(name))  # which no layer in between replaces
        outermost, innermost = Naming(hidden.term(), own.term()), Naming(declaration.term(), hidden.term())
        return replace(self, variables=(*self.variables, own), namings=((outermost,), *self.namings, (innermost,)))

    def meant(self, term: Term) -> Term:
        """The term without the names that rules have put in for other terms."""
        for layer in reversed(self.namings):
            term = meant(term, {naming.name.name: naming for naming in layer})
        return term

    def goal(self, outer: Goal, statement: Term) -> Goal:
        """That the statement holds here, given the hypotheses of the whole claim."""
        return Goal(outer.scope.declaring(*self.variables), outer.hypotheses, statement).assuming(*self.conditions)

    def closed(self, outer: Goal, statement: Term) -> Term:
        """The statement under its conditions, with a `for` that binds each variable."""
        conditions = self._needed(outer, statement)
        ranges: list[Term] = []
        for k in reversed(range(len(self.variables))):
            x, later = self.variables[k].term(), {d.name for d in self.variables[k + 1 :]}
            if x.name in conjunction(statement, *conditions).free or any(x.name in r.free for r in ranges):
                ranges.append(_taken_range(self.variables[k], conditions, later))
        if conditions:
            statement = apply("implies", conjunction(*conditions), statement)
        for each in ranges:
            widest = _up_to_the_end(statement, each)
            if each.index.name in widest.free or not _has_a_value(each, outer):
                widest = rebuild(each, (*each.args[:3], statement))
            statement = widest
        return statement

    def _needed(self, outer: Goal, statement: Term) -> list[Term]:
        """The conditions, less those that follow from the others and those that the statement plainly does without."""
        types = (part for d in self.variables for part in conjuncts(d.condition))
        plain = (denial(c.operand) if c.op == "not" else c for c in (*types, *self.conditions))
        kept = list(dict.fromkeys(part for condition in plain for part in conjuncts(condition)))
        for condition in list(kept):
            others = tuple(c for c in kept if c is not condition and self._level(c) <= self._level(condition))
            rest = replace(self, conditions=tuple(c for c in kept if c is not condition))
            is_a_bound = any(d.term() in condition.args for d in self.variables)
            if follows(replace(self, conditions=others).goal(outer, condition)) or (
                not is_a_bound and follows(rest.goal(outer, unfold(statement)))
            ):
                kept.remove(condition)
        return kept

    def _level(self, condition: Term) -> int:
        """The number of the last variable that a condition reads."""
        return max((k for k, d in enumerate(self.variables, 1) if d.name in condition.free), default=0)


def _up_to_the_end(statement: Term, each: Term) -> Term:
    """`for k in 1..T` in place of `for k in 1..t`, where t runs up to T."""
    if statement.op == "all" and statement.high is each.index and statement.data is each.data is None:
        return rebuild(statement, (statement.index, statement.low, each.high, statement.body))
    return statement


def _has_a_value(each: Term, outer: Goal) -> bool:
    """Whether the range of an `all` is plainly not empty."""
    if each.low is MINUS_OO or each.high is OO:
        return True
    return each.data is None and each.free <= outer.scope.names and follows(outer.showing(le(each.low, each.high)))


def _assumptions(step: Reduction, k: int, variables: frozenset[str]) -> list[Term]:
    """The new hypotheses of a subgoal that do not follow from the old ones and from the subgoals before it."""
    goal, subgoal = step.goal, step.subgoals[k]
    known = {*goal.hypotheses, *(part for earlier in step.subgoals[:k] for part in _proved_outright(earlier, goal))}
    new = [h for h in subgoal.hypotheses if h not in known]
    if step.method.endswith("induction"):  # the induction hypothesis is true, as the step goes on to show
        return [h for h in new if h.op == "le" and h.left.sort == h.right.sort == INT and _is_a_range(h, variables)]
    if k < len(step.subgoals) - 1 or variables or is_a_split(step):
        return new
    if subgoal.conclusion is not goal.conclusion and (
        goal.conclusion.op in ("or", "iff") or subgoal.conclusion is FALSE
    ):
        return new
    return []


def _is_a_range(condition: Term, variables: frozenset[str]) -> bool:
    return not variables or any(side.op == "var" and side.name in variables for side in condition.args)


def _proved_outright(subgoal: Goal, goal: Goal) -> tuple[Term, ...]:
    is_outright = is_a_part(subgoal.conclusion, goal) or subgoal.hypotheses == goal.hypotheses
    return conjuncts(subgoal.conclusion) if is_outright else ()


def is_a_part(condition: Term, goal: Goal) -> bool:
    """Whether a condition is one of several that a goal asks for."""
    return goal.conclusion.op == "and" and condition in conjuncts(goal.conclusion)


def is_a_split(step: Reduction) -> bool:
    """Whether a step proves its conclusion twice, under different assumptions."""
    return (
        sum(
            subgoal.conclusion is step.goal.conclusion and subgoal.hypotheses != step.goal.hypotheses
            for subgoal in step.subgoals
        )
        > 1
    )


def _taken_range(declaration: Declaration, conditions: list[Term], later: set[str]) -> Term:
    """An `all` over a variable, with no body yet. The bounds that become its ends are taken out of the conditions."""
    x = declaration.term()

    def bound(side: int) -> Term | None:
        ops = ("le",) if x.sort == INT else ("le", "lt")
        found = (c for c in conditions if c.op in ops and c.args[side] is x and x.is_scalar)
        return next((c for c in found if c.args[1 - side].free.isdisjoint({x.name, *later})), None)

    lower, upper = bound(1), bound(0)
    if x.sort == INT and lower is None:
        upper = None
    conditions[:] = [c for c in conditions if c is not lower and c is not upper]
    low, high = lower.left if lower else MINUS_OO, upper.right if upper else OO
    is_open = tuple(end is None or end.op == "lt" for end in (lower, upper))
    return binder("all", x, low, high, TRUE, None if x.sort == INT and lower else is_open)

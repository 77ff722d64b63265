"""One round as a step by itself: the row `w[t, i]` of a table becomes a sequence over i, and a running sum a name.

No recursion and no horizon is left, so every prover for single steps applies, and a search can test the round.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from symgame.core.citation import Value
from symgame.core.claim import Goal
from symgame.core.matrix_operators import within
from symgame.core.scope import Declaration
from symgame.core.terms import (
    Term,
    body_at,
    conjunction,
    conjuncts,
    fresh_name,
    range_of,
    rebuild,
    substitute,
    subterms,
)
from symgame.core.types import Type, type_of_sort
from symgame.kernel import indices, instantiation, logic
from symgame.kernel.indices import key
from symgame.kernel.theorem import Theorem
from symgame.provers.instances import matches
from symgame.provers.rounds.clock import Clock, indexed_parts
from symgame.provers.sums.lemmas import by_assumption, restricted
from symgame.provers.sums.reading import is_guard, is_known, is_quantifier_free, private_index, universals
from symgame.provers.sums.recursions import layouts
from symgame.provers.sums.unrolling.tactic import by_unrolling
from symgame.tactics import Context, Proof, each, linked

Range = tuple[Term, Term]


@dataclass
class Standalone:
    """The `general` form of a goal, and the `values` of its new names at which it is that goal."""

    goal: Goal
    clock: Clock
    leads: Sequence[Term]
    declarations: dict[Term, Declaration] = field(default_factory=dict)  # by what each stands for
    values: dict[str, Value] = field(default_factory=dict)

    def __post_init__(self) -> None:
        kept = list({key(h): h for h in self.clock.about_one_round(self.goal) if not self._is_idle(h)}.values())
        inner = (part for term in (self.goal.conclusion, *kept) for part in self._entries(term))
        self._whole = {entry.name for entry in inner if not self._is_in_one_round(entry)}
        conclusion, *hypotheses = (self.of(term) for term in (self.goal.conclusion, *kept))
        leads = [self.of(lead) for lead in self.leads]
        near = linked(conjunction(conclusion, *leads), hypotheses, self._new_names)
        hypotheses = [h for h in hypotheses if h in near or not self._new_names(h)]
        scope = self.goal.scope.declaring(*self.declarations.values())
        general = Goal(scope, tuple(dict.fromkeys(hypotheses)), conclusion)
        used = indices.names_used(general, conclusion, *(h for h in hypotheses if not is_guard(h)))
        self.general = restricted(general, used)

    def _new_names(self, term: Term) -> frozenset[str]:
        return term.free.intersection(self.values)

    def _is_idle(self, hypothesis: Term) -> bool:
        """Whether a universal hypothesis only says that its indices are in range."""
        bounds = [*self.goal.types, *filter(is_quantifier_free, self.goal.hypotheses)]
        body = hypothesis
        while body.op == "all":
            k = private_index(self.goal, f"i{len(bounds)}")
            bounds, body = [*bounds, *conjuncts(range_of(body, k))], body_at(body, k)
        return body is not hypothesis and indices.Known(bounds)(body)

    def _is_running(self, term: Term) -> bool:
        return self.clock.is_running(term) and term.low.free | term.high.free <= self.goal.scope.names

    def _entries(self, term: Term) -> list[Term]:
        """Those that are in no running fold."""
        if self._is_running(term):
            return []
        return [*([term] if term.op == "at" else []), *(entry for arg in term.args for entry in self._entries(arg))]

    def _ranges(self, name: str) -> tuple[Range, ...]:
        if layout := layouts(self.goal.scope).get(name):
            return tuple(layout.span if k == layout.axis else x for k, x in enumerate(layout.main_rule.ranges))
        return self.goal.scope.declared[name].ranges

    def _round_axes(self, entry: Term) -> list[int]:
        return [axis for axis, ends in enumerate(self._ranges(entry.name)) if self.clock.counts(*ends)]

    def _is_in_one_round(self, entry: Term) -> bool:
        return all(entry.indices[axis].free <= self.goal.scope.names for axis in self._round_axes(entry))

    def of(self, term: Term, bound: tuple[tuple[Term, Range], ...] = ()) -> Term:
        """A term of the goal in the new names. `bound` has the variables of the binders round it."""
        if self._is_running(term):
            return self._of_fold(term, bound)
        if term.is_binder:
            inside = self.of(term.body, (*bound, (term.index, term.ends)))
            return rebuild(term, (term.index, self.of(term.low, bound), self.of(term.high, bound), inside))
        if term.op == "at" and (term.is_scalar or term.is_matrix):
            return self._of_entry(term, bound)
        return rebuild(term, [self.of(arg, bound) for arg in term.args])

    def _of_fold(self, fold: Term, bound: tuple[tuple[Term, Range], ...]) -> Term:
        """A fold that reads a variable, such as the total loss of expert i, is a sequence over that variable."""
        variables = {index: ends for index, ends in bound if index.name in fold.free}
        for entry in (part for part in subterms(fold.body) if part.op == "at"):
            for k, ends in zip(entry.indices, self._ranges(entry.name)):
                if k.op == "var" and k.name in fold.free and not self.clock.counts(*ends):
                    variables.setdefault(k, ends)
        variables = {index: variables[index] for index in subterms(fold) if index in variables}
        slots = [private_index(self.goal, f"i{k}") for k in range(len(variables))]
        meaning = substitute(fold, dict(zip(variables, slots)))
        name = "total" if variables else str(fold)
        return self._declared(name, meaning, slots, tuple(variables.values()), type_of_sort(fold.sort)).term(*variables)

    def _of_entry(self, entry: Term, bound: tuple[tuple[Term, Range], ...]) -> Term:
        declared, ranges = self.goal.scope.declared.get(entry.name), self._ranges(entry.name)
        fixed = [] if entry.name in self._whole else self._round_axes(entry)
        free = [axis for axis in range(len(ranges)) if axis not in fixed]
        places = [self.of(entry.indices[axis], bound) for axis in free]
        if declared and not fixed:
            return declared.term(*places)
        slots = {axis: private_index(self.goal, f"i{axis}") for axis in free}
        meaning = rebuild(entry, [slots.get(axis, k) for axis, k in enumerate(entry.indices)])
        inside = conjunction(*(within(entry.indices[k], *ranges[k]) for k in fixed))
        kind = declared.type if declared and is_known(self.goal, inside) else type_of_sort(entry.sort)
        name = f"{entry.name}[{', '.join(str(entry.indices[axis]) for axis in fixed)}]" if fixed else entry.name
        return self._declared(name, meaning, list(slots.values()), tuple(ranges[k] for k in free), kind).term(*places)

    def _declared(
        self, hint: str, meaning: Term, slots: list[Term], ranges: tuple[Range, ...], kind: Type
    ) -> Declaration:
        if key(meaning) not in self.declarations:
            name = fresh_name(hint, {*self.goal.scope.names, *self.values})
            self.declarations[key(meaning)] = Declaration(name, kind, ranges)
            self.values[name] = (*slots, meaning) if slots else meaning
        return self.declarations[key(meaning)]

    def instance_of(self, theorem: Theorem, context: Context) -> Theorem:
        """The goal, from a proof of its general form."""
        values = {name: value for name, value in self.values.items() if name in self.general.scope.names}
        step = instantiation.with_instance(self.goal, self.general, values)
        _, premise, rest = step.subgoals
        return step.conclude(theorem, each(logic.and_intro(premise), _as_given, context), by_assumption(rest, context))


def _as_given(goal: Goal, context: Context) -> Theorem:
    """A hypothesis of the general form is one of the goal's, or the type of an entry."""
    if is_known(goal, goal.conclusion):
        return by_assumption(goal, context)
    pairs = [(kind, k) for kind in universals(goal.types) for k in matches(kind, indexed_parts(goal.conclusion))]
    proof = Proof(goal, context).by(logic.with_instances, [pair for pair in pairs if pair[1].free <= goal.scope.names])
    return proof.simplified().finish(by_unrolling)

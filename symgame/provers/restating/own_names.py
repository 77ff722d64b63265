"""What a failure says of the normal form, said again in the names and the indices that the claim has."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from symgame.core.claim import Goal, OpenRound
from symgame.core.matching import match
from symgame.core.normal import bare, unfold
from symgame.core.records import record
from symgame.core.remarks import Naming, meant
from symgame.core.scope import Scope
from symgame.core.terms import Term, rebuild, substitute, subterms, uses
from symgame.errors import ShapeError
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.induction.obstacles import Obstructed
from symgame.provers.sums.reading import indexed_atoms, mentions
from symgame.provers.sums.recursions import layouts, written_out
from symgame.tactics import Context, GaveUp


@record
class OwnNames:
    """The scope of a claim, that of its normal form, and the steps that led from one to the other."""

    own: Scope
    normal: Scope
    steps: tuple[Reduction, ...]

    def term(self, term: Term) -> Term:
        for step in reversed(self.steps):
            term = meant(term, {x.name.name: x for x in step.detail if isinstance(x, Naming)})
        return self._abbreviated(tidied(unfold(bare(term))))

    def _abbreviated(self, term: Term) -> Term:
        """The term with an entry for each part that is the formula of one of the claim's sequences."""
        for layout in reversed(layouts(self.own).values()):
            rule = layout.main_rule
            if not layout.explicit or layout.initial_rules:
                continue
            formula = tidied(bare(written_out(rule.body, self.own)))
            if formula.op == term.op and formula.depth > 2:
                for found in match(formula, term, [index.name for index in rule.indices]):
                    indices = [x for index in rule.indices if isinstance(x := found.get(index.name), Term)]
                    if len(indices) == len(rule.indices):
                        return tidied(layout.entry(*indices))
        return rebuild(term, [self._abbreviated(arg) for arg in term.args])

    def goal(self, goal: Goal) -> Goal | None:
        """None if the conclusion has a name that the claim has no word for, such as a stand-in for an entry."""
        added = (d for d in goal.scope.declarations if d.name not in self.normal.names and d.name.isidentifier())
        scope = self.own.declaring(*added)
        if len(scope.names) < len(scope.declarations) + len(scope.sequences):
            return None
        conclusion, *hypotheses = map(
            self.term, (goal.conclusion, *(h for h in goal.hypotheses if not mentions(h, "defined")))
        )
        known = tuple(h for h in hypotheses if uses(h) <= scope.signature)
        return Goal(scope, known, conclusion) if uses(conclusion) <= scope.signature else None

    def open_round(self, left_open: OpenRound) -> OpenRound | None:
        goal = self.goal(left_open.goal)
        return OpenRound(goal, left_open.previous and self.term(left_open.previous)) if goal else None

    def attempt(self, prove: Callable[[Context], Theorem], context: Context) -> Theorem:
        """A proof of the normal form. Failing that, its open rounds and its obstacle are put in the claim's names."""
        noted, context.open_rounds = context.open_rounds, []
        try:
            return prove(context)
        except GaveUp as failure:
            with suppress(ShapeError):
                noted += filter(None, map(self.open_round, context.open_rounds))
                left_open = failure.goal and _without_stand_ins(failure.goal, context.open_rounds)
                if isinstance(failure, Obstructed) and left_open and (goal := self.goal(left_open)):
                    raise Obstructed(failure.advice, self.term(failure.invariant), goal) from None
            raise GaveUp(str(failure)) from None
        finally:
            context.open_rounds = noted


def _without_stand_ins(goal: Goal, rounds: list[OpenRound]) -> Goal:
    """A name that a prover put for an entry or a sum is spelt as that term, which an open round still has."""
    parts = {str(part): part for each in rounds for part in indexed_atoms(each.goal.conclusion)}
    names = (part for part in subterms(goal.conclusion) if part.op == "var" and part.name in parts)
    return goal.showing(substitute(goal.conclusion, {name: parts[name.name] for name in names}))

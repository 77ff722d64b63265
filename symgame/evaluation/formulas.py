"""Points with values such as `sqrt(log(3))`, at which balls alone could never confirm an equation."""

from __future__ import annotations

from flint import fmpq

from symgame.core.normal import linear_form, unfold
from symgame.core.terms import OO, OPERATORS, Term, add, mul, num, rebuild
from symgame.evaluation.evaluator import Evaluator, Frame, Point
from symgame.evaluation.exact import fraction
from symgame.evaluation.numbers import TooCostly, Truth, Undecided


class WithFormulas(Evaluator):
    """Two scalars are also equal if their formulas cancel once the point is written in.

    `formulas` is the point as it was given: where a value is a constant term there, this evaluator holds its value.
    """

    formulas: Point

    def _comparison(self, term: Term, frame: Frame) -> Truth:
        a, b = term.args
        for side in (a, b):  # a side with no value has no formula, and may be dear to try again
            self.value(side, frame)
        try:
            return super()._comparison(term, frame)
        except TooCostly:
            raise
        except Undecided:
            if a.is_scalar and (gap := self.written(a - b, frame)) and not linear_form(gap):
                return term.op != "lt"
            raise

    def place(self, term: Term, frame: Frame) -> tuple[int, ...] | None:
        """Where a declared scalar or entry stands in its name's value at the point. None if it is not there."""
        if term.op not in ("var", "at") or term.data not in self.formulas or frame.owner((term.data,)) is not self.root:
            return None
        spans = self.spans(self.scope.declared[term.data])
        place = tuple(self.integer(index, frame) - span.start for index, span in zip(term.args, spans))
        return place if all(0 <= k < len(span) for k, span in zip(place, spans)) else None

    def written(self, term: Term, frame: Frame) -> Term | None:
        """A constant term for a scalar's value, if it is made of rationals and formulas, and of no matrix or limit."""
        value = self.value(term, frame)
        if type(value) is fmpq:
            return num(fraction(value))
        if (place := self.place(term, frame)) is not None:
            formula = self.formulas[term.data][place] if place else self.formulas[term.data]
            return unfold(formula) if isinstance(formula, Term) else None
        if term.op == "ite":
            return self.written(term.args[1 if self.value(term.args[0], frame) else 2], frame)
        if term.op in ("sum", "prod") and term.args[2] is not OO:
            parts = [self.written(term.args[3], inner) for inner in self.instances(term, frame)]
            return (add if term.op == "sum" else mul)(*filter(None, parts)) if all(parts) else None
        if term.op not in OPERATORS or not all(arg.is_scalar for arg in term.args):
            return None
        parts = [self.written(arg, frame) for arg in term.args]
        return rebuild(term, list(filter(None, parts))) if all(parts) else None

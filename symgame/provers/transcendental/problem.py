"""One inequality over plain reals, as the tactics see it."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.terms import ZERO, Term, apply, ne
from symgame.provers.transcendental.algebra import Algebra, gap, variables
from symgame.provers.transcendental.solver import Solver


class Problem:
    """A goal that says `0 <= f` or `0 < f`, with sample points."""

    def __init__(self, goal: Goal, solver: Solver) -> None:
        self.goal, self.solver, self.points, self.algebra = goal, solver, solver.points(goal), Algebra()
        self.f = gap(goal.conclusion)
        self.strict = goal.conclusion.op == "lt"
        self.variables = variables(self.f)
        self.landmarks: dict[Term, list[Term]] = {}  # for each variable, shared by its forms

    def relation(self, small: Term, large: Term) -> Term:
        """An inequality as strict as the goal's."""
        return apply(self.goal.conclusion.op, small, large)

    def claim(self, term: Term) -> Term:
        return self.relation(ZERO, term)

    def signed(self, term: Term) -> Term:
        """The term or its negative, whichever seems to be positive."""
        return self.algebra.tidy(-term if self.points.usual_sign(term) < 0 else term)

    def line(self, part: Term) -> tuple[Term, Term] | None:
        """b and a, if f is b + a*part."""
        algebra = self.algebra
        line = algebra.linear(algebra.ratio(self.f).top, algebra.tidy(part))
        return line and (algebra.term(algebra.whole(line[0])), algebra.term(algebra.whole(line[1])))

    def is_signed(self, term: Term) -> bool:
        """Whether a term seems to keep one sign, and not to be 0."""
        near_zero = (self.points.sign(term) == 0).any()
        return bool(self.points.usual_sign(term)) and (not near_zero or self.solver.knows(self.goal, ne(term, 0)))

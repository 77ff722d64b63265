"""An expectation over a law with infinitely many values, as a formula that is right at one point."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import field

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.scope import Scope
from symgame.core.terms import TRUE, Term, conjuncts
from symgame.evaluation.numbers import TooCostly, Undefined
from symgame.kernel.means.normal import Normaliser
from symgame.kernel.means.places import Place, has_chance
from symgame.kernel.theorem import Refused


@record
class _AtAPoint(Place):
    """A place at which the names have values, so that a condition on them is decided by evaluating it."""

    is_true: Callable[[Term], bool] = field(default=bool, compare=False)

    def _holds(self, part: Term) -> bool:
        is_closed = part.free <= self.scope.names and self.is_fixed(part) and not has_chance(part)
        return self.is_true(part) if is_closed else super()._holds(part)


def closed_form(expectation: Term, scope: Scope, is_true: Callable[[Term], bool]) -> Term:
    """The normal form of an expectation whose body has a value at every outcome. `is_true` evaluates a condition."""
    place = _AtAPoint(Goal(scope, (), TRUE), is_true=is_true)
    for duty in conjuncts(unfold(defined(expectation, scope))):
        if has_chance(duty):
            raise TooCostly("it is not clear that the body of an expectation is defined")
        if not is_true(duty):
            raise Undefined(expectation)
    try:
        return Normaliser(place).term(expectation, place)
    except Refused:
        raise TooCostly("an expectation is too large to work out") from None


def require_integrable(body: Term, field: Term, scope: Scope, is_true: Callable[[Term], bool]) -> None:
    """Raise `TooCostly` unless a body plainly has a finite expectation given a field."""
    place = _AtAPoint(Goal(scope, (), TRUE), is_true=is_true)
    with suppress(Refused):
        form = Normaliser(place)
        if form.is_finite(field, form.term(body, place), place):
            return
    raise TooCostly("it is not clear that an expectation is finite")

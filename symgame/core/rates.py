"""Statements with hidden constants or limits, and questions about a constant.

Each is a `Statement` whose term has free names that no scope declares. The other fields say how those are bound.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from symgame.core.claim import Claim, Statement
from symgame.core.records import record
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import MINUS_OO, ONE, OO, ZERO, Term, apply, conjunction, le, lt, names_in, ne
from symgame.core.types import SCALAR_TYPES


@record
class Approach:
    """`as name -> point`. The `side` is 1 from above, -1 from below, and 0 from both or for an infinite point."""

    name: Term
    point: Term
    side: int = 0

    @property
    def is_infinite(self) -> bool:
        return self.point is OO or self.point is MINUS_OO

    @property
    def _distance(self) -> Term:
        """From a finite point."""
        offset = self.name if self.point is ZERO else self.name - self.point
        return {1: offset, -1: -offset, 0: apply("abs", offset)}[self.side]

    @property
    def progress(self) -> Term:
        """A term that tends to infinity."""
        if self.is_infinite:
            return self.name if self.point is OO else -self.name
        return 1 / self._distance

    def beyond(self, threshold: Term) -> Term:
        """That the progress is at least a positive threshold."""
        if self.is_infinite:
            return le(threshold, self.progress)
        is_apart = lt(0, self._distance) if self.side else ne(self.name, self.point)
        return conjunction(is_apart, le(self._distance, ONE if threshold is ONE else 1 / threshold))

    def paths(self, s: Term) -> list[Term]:
        """The name's value where the progress is `s`, on each side."""
        if self.is_infinite:
            return [s if self.point is OO else -s]
        return [self.point + side / s for side in ((self.side,) if self.side else (1, -1))]

    def __str__(self) -> str:
        return f"as {self.name} -> {self.point}{('', '+', '-')[self.side]}"


@record
class Rate(Statement):
    """A statement up to constants. As a step it says, in this order:

    for all values of the `fixed` names, of the givens' constants and of the positive `arbitrary` ones,
    there are positive `constants` and natural `powers` such that,
    for each positive `tolerance`, there is a threshold such that
    the term is defined and true at each point that meets the givens and is beyond it on the `approach`.

    A larger tolerance only weakens the term. As a given, its constants and powers are declared in the claim's scope.
    """

    constants: tuple[Term, ...] = ()
    powers: tuple[Term, ...] = ()
    arbitrary: tuple[Term, ...] = ()
    tolerance: Term | None = None
    approach: Approach | None = None
    fixed: tuple[str, ...] = ()
    is_lenient: bool = False  # as a reading of a paper's step, it averts an alarm but does not prove the step

    @property
    def chosen(self) -> tuple[Term, ...]:
        return (*self.constants, *self.powers)

    @property
    def declarations(self) -> tuple[Declaration, ...]:
        """The chosen names, with their types."""
        kinds = [(self.constants, "positive"), (self.powers, "natural")]
        return tuple(Declaration(x.name, SCALAR_TYPES[kind]) for names, kind in kinds for x in names)


@record
class Limit:
    """`name` stands for the limit of `body`. The approach binds its own name in the body."""

    name: Term
    body: Term
    approach: Approach

    def __str__(self) -> str:
        return f"limit({self.body} {self.approach})"


@record
class WithLimits(Statement):
    """A step or a `find` in whose term a name stands for each limit."""

    limits: tuple[Limit, ...] = ()


@record
class RangeQuestion(Statement):
    """`find unknown such that term with ... fixed`."""

    unknown: str = ""
    fixed: tuple[str, ...] = ()


def is_explicit(step: Statement) -> bool:
    """Whether the term says all that a step says."""
    return not (isinstance(step, Rate | WithLimits) or step.orders)


def terms_of(step: Statement) -> list[Term]:
    """Terms that between them have all the declared names of a step, in any of its readings."""
    limits = step.limits if isinstance(step, WithLimits) else ()
    moving = [step.approach.name] if isinstance(step, Rate) and step.approach else []
    of_limits = (term for limit in limits for term in (limit.body, limit.approach.point))
    return [step.term, *moving, *of_limits, *(term for reading in step.orders for term in terms_of(reading))]


def scalars_behind(names: Iterable[str], scope: Scope) -> list[Term]:
    """The declared numbers on which these names or their types depend, less the random and the hidden ones."""
    used = with_their_types(scope.depends(names), scope)
    plain = [d for d in scope.declarations if d.name in used and not (d.ranges or d.type.is_random)]
    return [d.term() for d in plain if d.term().is_scalar and not d.name.endswith("#")]


def with_their_types(names: Iterable[str], scope: Scope) -> frozenset[str]:
    """Declared names, and those in their types."""
    found = set(names)
    for declaration in reversed(scope.declarations):
        if declaration.name in found:
            found |= scope.depends(names_in(*declaration.parameters)) & scope.declared.keys()
    return frozenset(found)


def alone(claim: Claim, rate: Rate) -> tuple[Claim, Rate]:
    """The claim with this step only. All that its constants may depend on is then declared, and listed as fixed."""
    arbitrary = [Declaration(x.name, SCALAR_TYPES["positive"]) for x in rate.arbitrary]
    scope = claim.scope.declaring(*arbitrary)
    of_givens = [x for given in claim.givens if isinstance(given, Rate) for x in given.chosen]
    fixed = with_their_types([*rate.fixed, *(x.name for x in (*of_givens, *rate.arbitrary))], scope)
    step = replace(rate, arbitrary=(), fixed=tuple(name for name in scope.declared if name in fixed))
    return replace(claim, scope=scope, steps=(step,), finds=()), step

"""An infimum of powers, against the points where two of its terms balance."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from symgame.core.claim import Goal
from symgame.core.commutative import summands
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.terms import OO, ZERO, Term, add, apply, body_at, conjunction, le, lt, range_of, rebuild, substitute
from symgame.kernel import extrema, logic
from symgame.kernel.growth.coefficients import Coefficient, number
from symgame.kernel.growth.expansions import Expansion
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.orders.estimate import Estimate, estimated_parts
from symgame.tactics import FAILURES, Context, Effort, GaveUp, Proof, Tactic, arithmetic, attempt, auto

NESTED_LOSS = 4  # the factor that a lower bound may lose on an inner infimum


@record
class Power:
    """A positive coefficient times a power of the variable."""

    coefficient: Coefficient
    exponent: Coefficient

    @property
    def rises(self) -> bool:
        return bool(self.exponent) and self.exponent.terms[0][1] > 0


class Balance:
    """The terms of an infimum over a positive variable, where each is a power of it. Signs are taken on trust.

    An inner infimum counts as the sum of its own pieces.
    """

    def __init__(self, infimum: Term) -> None:
        self.infimum, self.x = infimum, infimum.index
        self.algebra = Expansion(self.x, lambda constant: 1, 8)
        body = with_orders(infimum.body)
        self.is_nested = body is not infimum.body
        powers = [power for summand in summands(body) for power in self._powers(summand)]
        self.level = [power.coefficient.term for power in powers if not power.exponent]
        self.rising = [power for power in powers if power.rises]
        self.falling = [power for power in powers if power.exponent and not power.rises]

    def _powers(self, summand: Term) -> Iterator[Power]:
        series = self.algebra.expand(summand)
        if series.error is not None or any(base != 1 for scale, _ in series.terms for base, _ in scale):
            raise Refused("a term is not a power")
        return (Power(c, dict(scale).get(1, number(0))) for scale, c in series.terms)

    def _crossing(self, up: Power, down: Power) -> Coefficient:
        algebra, inverse = self.algebra, number(-1)
        ratio = down.coefficient * algebra.power(up.coefficient, inverse)
        return algebra.power(ratio, algebra.power(up.exponent + -down.exponent, inverse))

    def _at(self, power: Power, x: Coefficient) -> Term:
        return (power.coefficient * self.algebra.power(x, power.exponent)).term

    @property
    def pieces(self) -> list[Term]:
        """Each is below the infimum, and their sum has its order."""
        low, high = self.infimum.ends
        crossings = [self._at(up, self._crossing(up, down)) for up, down in product(self.rising, self.falling)]
        at_ends = [(power, high) for power in self.falling if high is not OO]
        at_ends += [(power, low) for power in self.rising if low is not ZERO]
        return [*self.level, *(self._at(power, self.algebra.constant(end)) for power, end in at_ends), *crossings]

    @property
    def point(self) -> Term:
        """Where no term is much above the pieces. It is near the first crossing, or the last."""
        low, high = self.infimum.ends
        crossings = [self._crossing(up, down) for up, down in product(self.rising, self.falling)]
        if not crossings:
            raise GaveUp("no two terms balance")
        if len(self.falling) == 1:
            inverses = [self.algebra.power(x, number(-1)).term for x in crossings]
            point = 1 / add(*inverses, *([] if high is OO else [1 / high]))
        else:
            point = add(*(x.term for x in crossings))
            point = point if high is OO else apply("min", high, point)
        return unfold(point if low is ZERO else apply("max", low, point))


def with_orders(term: Term) -> Term:
    """With a term of the same order for each outermost infimum of powers."""
    orders = {}
    for part in (part for part in estimated_parts(term) if part.op == "inf"):
        with suppress(*FAILURES):
            orders[part] = unfold(add(*Balance(part).pieces))
    return substitute(term, orders)


def with_inner_orders(term: Term) -> Term:
    """The same, but for the infima inside others. What is left can be evaluated on a grid."""
    outer = (part for part in estimated_parts(term) if part.op == "inf")
    return substitute(term, {part: rebuild(part, (*part.args[:3], with_orders(part.body))) for part in outer})


def of_an_infimum(term: Term, further: Tactic) -> Iterator[Estimate]:
    """`further` proves a goal that has an inner infimum."""
    balance = Balance(term)
    if (pieces := balance.pieces) and balance.is_nested:
        bound = unfold(add(*pieces) / (NESTED_LOSS * len(pieces)))
        yield Estimate(term, bound, -1, partial(_above_everywhere, term, bound, further))
    elif pieces:
        yield Estimate(term, unfold(add(*pieces) / len(pieces)), -1, partial(_above_pieces, balance))
    with suppress(GaveUp):
        yield Estimate(term, unfold(body_at(term, balance.point)), 1, partial(_at_point, term, balance.point))


def _above_everywhere(infimum: Term, bound: Term, further: Tactic, goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).apply(extrema.with_bound(goal, infimum, bound), further).finish(arithmetic)


def _above_pieces(balance: Balance, goal: Goal, context: Context) -> Theorem:
    proof = Proof(goal, context)
    for piece in balance.pieces:
        proof = proof.apply(extrema.with_bound(proof.goal, balance.infimum, piece), partial(_term_by_term, piece))
    return proof.finish(arithmetic)


def _term_by_term(piece: Term, goal: Goal, context: Context) -> Theorem:
    """Where one of two terms is below the value at which they balance, the other is above it."""
    goal_alone = Proof(goal, context).keeping(lambda h: not estimated_parts(h))
    if theorem := attempt(auto, goal_alone.goal, context, Effort.SIDE):
        return goal_alone.close(theorem)
    proof = goal_alone.by(logic.forall_intro)
    body = proof.goal.conclusion.right
    for first, second in product(body.args, repeat=2):
        either = proof.goal.assuming(lt(first, piece)).showing(le(piece, second))
        if first is not second and context.plausible(either):
            lemma = apply("or", le(piece, first), le(piece, second))
            proof = proof.have(lemma, lambda g, c: Proof(g, c).by(logic.or_intro).finish())
            return proof.finish()
    raise GaveUp("no two terms balance", goal)


def _at_point(infimum: Term, point: Term, goal: Goal, context: Context) -> Theorem:
    proof = Proof(goal, context).by(extrema.with_point, infimum, point)
    return proof.have(conjunction(apply("finite", infimum), range_of(infimum, point))).finish(arithmetic)

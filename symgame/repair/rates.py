"""Repairs of an order of growth: the right rate, a name on which the constant depends, or a missing hypothesis."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations, islice

import numpy as np

from symgame.checking.rates.orders import orders
from symgame.checking.rates.refuting import Refuter, needed_constant
from symgame.checking.rates.verdicts import rate_verdicts
from symgame.checking.results import StepResult, Suggestion
from symgame.checking.witnesses import can_be_typed
from symgame.core.claim import Claim, Statement
from symgame.core.normal import unfold
from symgame.core.printing import PRODUCT, SUM, statement_text, text
from symgame.core.rates import Approach, Rate, alone, scalars_behind, with_their_types
from symgame.core.records import record
from symgame.core.terms import (
    INT,
    ONE,
    OO,
    REAL,
    ZERO,
    Term,
    apply,
    conjunction,
    hidden_name,
    le,
    mul,
    rational_power,
    substitute,
    subterms,
    var,
)
from symgame.evaluation.numbers import Array
from symgame.kernel.growth import rules
from symgame.kernel.growth.expansions import Expansion
from symgame.kernel.growth.rules import S
from symgame.provers.orders.infima import with_orders
from symgame.repair.hypotheses import hypotheses
from symgame.search.families.bank import Bank, grows
from symgame.tactics import FAILURES

WORK = 500  # of the provers, on one suggestion
MOST_CHECKS, MOST_PAIRED, MOST_FAMILIES = 4, 24, 60
PAIR_COST = 0.02  # of two factors that grow alike, the simpler is preferred
WORDS = {"<~": "O", ">~": "Omega", "~~": "Theta"}
CONSTANT = var(hidden_name("C"))


def rate_suggestions(claim: Claim, result: StepResult, seed: int) -> Iterator[Suggestion]:
    """For a step with hidden constants. Each suggestion is proved."""
    step = result.step
    assert isinstance(step, Rate)
    if result.family is None:  # it fails at one point, such as T = 1
        kinds = [_with_a_threshold(claim, step), _with_a_hypothesis(claim, step), _with_the_right_rate(claim, step)]
    else:
        kinds = [_with_the_right_rate(claim, step), _with_a_fixed_name(claim, step), _with_a_hypothesis(claim, step)]
    for kind in kinds:
        proved = (guess for guess in islice(kind, MOST_CHECKS) if guess.proof(seed))
        yield from (Suggestion(guess.text, "proved") for guess in islice(proved, 1))


def right_rate(claim: Claim, step: Statement, seed: int) -> Iterator[Suggestion]:
    """For an explicit bound that no constant mends as a whole number grows: the right rate, with a constant."""
    term = step.term
    if term.op not in ("le", "lt") or not term.left.is_scalar:
        return
    bound = apply("mul", CONSTANT, _without_multiple(term.right))
    rate = Rate(le(term.left, bound), step.text, constants=(CONSTANT,))
    reals = tuple(d.name for d in claim.scope.declarations if d.type.sort == REAL)
    has_horizon = any(x.sort == INT for x in _scalars(claim, rate))
    if not (has_horizon and Refuter(*alone(claim, replace(rate, fixed=reals)), WORK).among_suspects()):
        return
    for guess in islice(_with_the_right_rate(claim, rate), MOST_CHECKS):
        if proof := guess.proof(seed):
            bound, constant = guess.rate.term.right.args[1], proof.constants["C"]
            written = text(bound, SUM) if constant == "1" else f"{constant}*{text(bound, PRODUCT)}"
            yield Suggestion(f"show {text(term.left, SUM)} <= {written}", "proved")
            return


def _without_multiple(term: Term) -> Term:
    if term.op == "div":
        return _without_multiple(term.numerator) / term.denominator
    factors = term.args if term.op == "mul" else (term,)
    return mul(*(factor for factor in factors if factor.op != "num" or factor.value <= 0))


@record
class _Guess:
    claim: Claim
    rate: Rate
    text: str

    def proof(self, seed: int) -> StepResult | None:
        result = next(rate_verdicts(self.claim, self.rate, (), seed, WORK))
        return result if result.passes(strict=True) else None


def _closers(rate: Rate) -> str:
    fixed = f" with {', '.join(rate.fixed)} fixed" if rate.fixed else ""
    return f" {rate.approach}{fixed}" if rate.approach else fixed


def _with_closers(claim: Claim, old: Rate, new: Rate) -> _Guess:
    return _Guess(claim, new, f"show {old.text.removesuffix(_closers(old))}{_closers(new)}")


def _scalars(claim: Claim, step: Rate) -> list[Term]:
    """The names that the step depends on, and that are neither fixed nor hidden."""
    return [x for x in scalars_behind(step.meaning.free, claim.scope) if x.name not in step.fixed]


def _with_a_threshold(claim: Claim, step: Rate) -> Iterator[_Guess]:
    for x in _scalars(claim, step) if step.approach is None else ():
        if x.sort == INT and claim.scope.declared[x.name].type.high is OO:
            condition = apply("ge", x, 2)
            yield _Guess(claim.assuming(condition), step, f"given {condition}")
            yield _with_closers(claim, step, replace(step, approach=Approach(x, OO)))


def _with_a_fixed_name(claim: Claim, step: Rate) -> Iterator[_Guess]:
    """Fixing all the names, or the horizon, would make the step say nothing."""
    names = _scalars(claim, step)
    kept = {name for part in subterms(step.meaning) if part.op == "sum" for name in part.high.free}
    kept |= {step.approach.name.name} if step.approach else set()
    others = len({*claim.scope.depends(step.meaning.free), *(x.name for x in names)} & claim.scope.declared.keys())
    for x in reversed(names if others - len(step.fixed) > 1 else []):
        if kept.isdisjoint(with_their_types([x.name], claim.scope)):
            yield _with_closers(claim, step, replace(step, fixed=(*step.fixed, x.name)))


class _Needs:
    """The constant that one inequality of a step needs along each family."""

    def __init__(self, bank: Bank, sides: tuple[Term, Term]) -> None:
        self.bank, self.sides = bank, sides
        self.needed = np.where(bank.arrives[:, None], needed_constant(bank, *sides), np.nan)

    def is_met_with(self, factor: Array) -> bool:
        rest = self.needed / factor
        return not (grows(rest) & (rest[:, -1] > 1.15 * rest[:, -2])).any()


def _needs(claim: Claim, step: Rate) -> list[tuple[Rate, _Needs]]:
    single, rate = alone(claim, step)
    found = []
    for part in rules.parts(rate):
        for bank in Refuter(single, part).banks.values():
            if part.constants and (sides := rules.linear_sides(bank.goal.conclusion, part)):
                found.append((part, _Needs(bank, sides)))
    return found


def _with_a_hypothesis(claim: Claim, step: Rate) -> Iterator[_Guess]:
    """One that rules out each family along which the needed constant grows, and leaves the names room to move."""
    needs = [each for _, each in _needs(claim, step)]
    plain = Statement(substitute(step.term, dict.fromkeys(step.chosen, ONE)), step.text)
    ranked = []
    for cost, guess in hypotheses(claim, plain) if needs else ():
        if any(name.endswith("#") for name in guess.free) or not can_be_typed(guess, claim):
            continue
        kept = [(each.bank.fails(guess)[:, 1:] == 0).all(axis=1) & each.bank.arrives for each in needs]
        if all(each.is_met_with(np.where(rows, 1, np.nan)[:, None]) for each, rows in zip(needs, kept)):
            share = kept[0].sum() / max(needs[0].bank.arrives.sum(), 1)
            ranked += [(cost - 2 * share, guess)] if share > 0.1 and not _caps(guess, step) else []
    for _, guess in sorted(ranked, key=lambda pair: pair[0]):
        yield _Guess(claim.assuming(guess), step, f"given {statement_text(guess)}")


def _caps(condition: Term, step: Rate) -> bool:
    """Whether a condition holds a name below a constant, and so takes from the step all that it says on growth."""
    if condition.op not in ("le", "lt") or not condition.right.free <= set(step.fixed):
        return False
    return condition.left.sort == INT or condition.right.op != "num" or condition.right.value > 1


def _with_the_right_rate(claim: Claim, step: Rate) -> Iterator[_Guess]:
    """The claimed side with the least factor that keeps the needed constant bounded."""
    failing = [(part, each) for part, each in _needs(claim, step) if not each.is_met_with(np.ones(1))]
    if not failing or not rules.linear_sides(failing[0][0].term, failing[0][0]):
        return
    yield from _with_its_own_order(claim, step)
    part, needs = failing[0][0], [each for other, each in failing if other == failing[0][0]]
    singles = list(dict.fromkeys(chain(_exact_factors(claim, step, needs[0]), _factors(claim, step))))
    pairs = [a * b for a, b in combinations(singles[:MOST_PAIRED], 2)]
    ranked = []
    for factor in (*singles, *pairs):
        if all(each.is_met_with(each.bank.value(factor)) for each in needs):
            values = needs[0].bank.value(factor)[needs[0].bank.arrives]
            growth = np.abs(np.log(values[:, -1] / values[:, -2]))
            if np.isfinite(growth).any():
                cost = round(float(growth[np.isfinite(growth)].mean()), 2)
                ranked.append((cost if factor in singles else cost + PAIR_COST, factor))
    for _, factor in sorted(ranked, key=lambda pair: pair[0]):
        if (guess := _scaled(claim, step, part, factor)) and can_be_typed(guess.rate.term, claim):
            yield guess


def _with_its_own_order(claim: Claim, step: Rate) -> Iterator[_Guess]:
    """A bound with a function of the one name in it is replaced whole, since no factor would cancel that."""
    left, sign, right = _comparison(step) or (ONE, "", ONE)
    if len(_scalars(claim, step)) == 1 and any(part.op in ("log", "exp") for part in subterms(right)):
        with suppress(*FAILURES):
            for bound, _, _ in islice(orders(claim, unfold(left.operand if left.op == "abs" else left)), 1):
                yield _restated(claim, step, left, sign, apply("abs", bound) if right.op == "abs" else bound)


def _factors(claim: Claim, step: Rate) -> Iterator[Term]:
    """Logarithms, roots and first powers of each name, and of one over its distance from an end of its type."""
    for x in _scalars(claim, step):
        kind = claim.scope.declared[x.name].type
        sizes = [x] if kind.high is OO else [1 / (kind.high - x)] if kind.open_ends[1] else []
        sizes += [1 / x] if kind.low is ZERO and kind.open_ends[0] else []
        for size in sizes:
            logarithms = [apply("log", size), 1 + apply("log", size)]
            yield from (*logarithms, *(apply("sqrt", each) for each in (*logarithms, size)), size)


def _exact_factors(claim: Claim, step: Rate, needs: _Needs) -> Iterator[Term]:
    """The powers of a name and of its logarithm that the needed constant follows, where that name alone moves."""
    ratio = with_orders(needs.sides[0] / needs.sides[1])
    for size, values in _in_one_name(needs, _scalars(claim, step)).items():
        with suppress(*FAILURES):
            scale = Expansion(S, lambda constant: 1, 3).expand(unfold(substitute(ratio, values))).bound
            exponents = {base: c.rational for base, c in scale or ()}
            if exponents.keys() <= {1, 2} and all(exponents.values()):
                for logarithm in (apply("log", size), 1 + apply("log", size)):
                    yield mul(
                        *(rational_power(size if base == 1 else logarithm, r) for base, r in exponents.items() if r)
                    )


def _in_one_name(needs: _Needs, names: list[Term]) -> dict[Term, dict[Term, Term]]:
    """For a name, or one over it: a failing family along which that is the parameter, and no other name moves."""
    found: dict[Term, dict[Term, Term]] = {}
    for row in np.flatnonzero(grows(needs.needed))[:MOST_FAMILIES]:
        family, declared = needs.bank.family(int(row)), needs.bank.goal.scope.declared
        values = {declared[name].term(): value for name, value in family.items() if isinstance(value, Term)}
        moving = [x for x, value in values.items() if value.free]
        if len(moving) == 1 and moving[0] in names and values[moving[0]] in (S, 1 / S):
            found.setdefault(moving[0] if values[moving[0]] is S else 1 / moving[0], values)
    return found


def _comparison(step: Rate) -> tuple[Term, str, Term] | None:
    """The left side, the sign and the right side of a step that is one relation up to constants."""
    sides = [rules.linear_sides(part.term, part) if part.constants else None for part in rules.parts(step)]
    if sides[0] is None or step.arbitrary or step.powers:
        return None
    small, large = sides[0]
    if len(sides) > 1:
        return (small, "~~", large) if sides[1:] == [(large, small)] else None
    is_lower_bound = any(sign in step.text for sign in (">~", "Omega"))
    return (large, ">~", small) if is_lower_bound else (small, "<~", large)


def _scaled(claim: Claim, step: Rate, part: Rate, factor: Term) -> _Guess | None:
    """The step with a factor on the side that it claims, which is the right one as it was typed."""
    if (comparison := _comparison(step)) is None:
        return None
    left, sign, right = comparison
    return _restated(claim, step, left, sign, _product(right, factor if part.term.left is left else 1 / factor))


def _restated(claim: Claim, step: Rate, left: Term, sign: str, right: Term) -> _Guess:
    pairs = {"<~": [(left, right)], ">~": [(right, left)], "~~": [(left, right), (right, left)]}[sign]
    term = conjunction(*(le(small, apply("mul", c, large)) for c, (small, large) in zip(step.constants, pairs)))
    typed = f"{text(left, SUM)} {sign} {text(right, SUM)}"
    if left.op == right.op == "abs":
        typed = f"{text(left.operand, SUM)} = {WORDS[sign]}({right.operand})"
    return _Guess(claim, replace(step, term=term), f"show {typed}{_closers(step)}")


def _product(side: Term, factor: Term) -> Term:
    """With powers of one name joined."""
    if side.op == "abs":
        return apply("abs", _product(side.operand, factor))
    if all(part.op in ("var", "num", "mul", "div", "pow", "sqrt") for part in subterms(side, factor)):
        with suppress(*FAILURES):
            return Expansion(S, lambda constant: 1, 1).constant(unfold(side * factor)).term
    if factor.op == "div" and factor.numerator is ONE:
        return side / factor.denominator
    if side.op == "div" and side.numerator is ONE:
        return factor / side.denominator
    return factor if side is ONE else side * factor

"""What is known of a running sum or product before it becomes a mere name: its sign, and bounds on it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import FOLDS, ONE, ZERO, Term, add, eq, rebuild, subterms
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.rounds.clock import Clock, indexed_parts
from symgame.provers.rounds.congruence import Rewrite, Round, by_identity
from symgame.provers.rounds.stepping import formulas, writing_out
from symgame.provers.sums.lemmas import about_parameters, by_assumption
from symgame.provers.sums.linear import substitute_index
from symgame.provers.sums.reading import (
    family,
    indexed_atoms,
    is_quantifier_free,
    mentions,
    outer,
    same_range,
    scalar_sums,
    with_body,
)
from symgame.provers.sums.recursions import layouts
from symgame.provers.sums.signs import term_bounds
from symgame.provers.sums.tails import partial_sum
from symgame.provers.sums.unrolling.tactic import by_unrolling, unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, first, limited

SIZES = ("pow", "abs", "norm", "ite", "max")


def with_signs_of_totals(proof: Proof, clock: Clock, seen: set[object]) -> Proof:
    """The proof with the sign of each running fold whose sign may matter, unless it has been `seen`."""
    explicit = tuple(name for name, layout in layouts(proof.goal.scope).items() if layout.explicit)
    by_names = limited(partial(_from_single_entries, mode=Mode(whole=explicit)), Effort.SIDE)
    of_terms = first(by_names, partial(_by_formula, clock=clock, then=by_names), limited(by_unrolling, Effort.SIDE))
    for fold in [fold for fold in _sensitive_folds(proof.goal, clock) if key(fold) not in seen]:
        seen.add(key(fold))
        if value := _geometric_value(fold):
            proof = proof.learn(eq(fold, value), about_parameters, Effort.QUICK) or proof
        steps = (sums.with_sign(proof.goal, fold, strict) for strict in (True, False))
        proof = next(filter(None, (proof.offer(step, of_terms, Effort.QUICK) for step in steps)), proof)
        if fold.op == "prod" and fold.body.op == "add":
            proof = _beside_one(proof, fold, by_names)
    return proof.simplified()


def _geometric_value(fold: Term) -> Term | None:
    """The closed form of a sum of powers of a rate."""
    powers = [power for power in outer(fold.body, "pow") if fold.index.name in power.exponent.free]
    if fold.op != "sum" or not powers or indexed_atoms(fold.body):
        return None
    so_far = partial_sum(fold.body, fold.index, fold.low)
    return so_far and substitute_index(so_far, fold.index, fold.high)


def _beside_one(proof: Proof, product: Term, of_terms: Tactic) -> Proof:
    """A product of factors such as 1 + a is at least 1, and one of factors such as 1 - a at most 1."""
    ones = with_body(product, ONE)
    for pair in ((ones, product), (product, ones)):
        if bounded := proof.offer(sums.with_comparison(proof.goal, "le", *pair), of_terms):
            return bounded.by(sums.with_linearity, ones)
    return proof


def _from_single_entries(goal: Goal, context: Context, mode: Mode) -> Theorem:
    return Proof(goal, context).keeping(lambda h: not mentions(h, *FOLDS)).finish(unrolling(mode))


def _by_formula(goal: Goal, context: Context, clock: Clock, then: Tactic) -> Theorem:
    """The sign of each entry of a sequence of sums, such as normalisers, from the signs of their terms."""
    proof = Proof(goal, context).by(logic.forall_intro)
    entry = proof.goal.conclusion.right
    if not formulas(proof.goal, clock, entry) or entry.op != "at":
        raise GaveUp("the term is no formula", goal)
    proof = Round(proof).rewritten(writing_out(proof.goal, clock, entry.name), [entry]).proof
    sign = proof.goal.conclusion
    return proof.apply(sums.with_sign(proof.goal, sign.right, sign.op == "lt"), then).finish(by_assumption)


def _sensitive_folds(goal: Goal, clock: Clock) -> list[Term]:
    """Products; sums in a root, a logarithm or a divisor; sums of sizes that only the hypotheses have; and sums of
    entries that are declared not to be negative."""
    terms = (goal.conclusion, *clock.about_one_round(goal))
    parts = [part for part in subterms(*terms) if part.free <= goal.scope.names]
    curved = (x.denominator if x.op == "div" else x.args[0] for x in parts if x.op in ("sqrt", "log", "pow", "div"))
    inside = {total for operand in curved for total in outer(operand, "sum")}
    shown = set(map(family, indexed_parts(goal.conclusion)))

    def is_sensitive(fold: Term) -> bool:
        is_spare = fold.op == "sum" and family(fold) not in shown and mentions(fold.body, *SIZES)
        declared = goal.scope.declared.get(fold.body.name) if fold.body.op == "at" else None
        return (
            fold.op == "prod"
            or fold in inside
            or is_spare
            or bool(_geometric_value(fold))
            or bool(declared and declared.type.low is ZERO)
        )

    return [x for x in parts if sums.is_fold(x) and x.is_scalar and clock.counts(*x.ends) and is_sensitive(x)]


def with_totals_compared(proof: Proof, clock: Clock, leads: Collection[Term]) -> Proof:
    """The proof with bounds, term by term, on each running sum of the leads that the conclusion does not have.

    The bounds are the running sums of the conclusion, and the constants that the hypotheses suggest.
    """
    goal = proof.goal
    shown, known = ([x for term in terms for x in scalar_sums(term)] for terms in ([goal.conclusion], leads))
    spare = [x for x in known if clock.is_running(x) and family(x) not in map(family, shown)]
    for total in dict.fromkeys(spare):
        others = [x for x in shown if same_range(x, total) and family(x) not in map(family, known)]
        others += [with_body(total, level) for level, is_upper in term_bounds(total, goal) if is_upper]
        for other in others:
            if bounded := proof.offer(sums.with_comparison(proof.goal, "le", total, other), by_unrolling):
                proof = bounded.by(sums.with_linearity, other) if other not in shown else bounded
    return proof.simplified()


def with_totals_expanded(round_: Round, clock: Clock) -> Round:
    """Split the running sums by linearity, if the leads and the conclusion have a part in common only then."""
    claim = round_.proof.goal.conclusion

    def parts(terms: Iterable[Term], split: Callable[[Term], Term]) -> set[object]:
        totals = (total for term in terms for total in scalar_sums(term) if clock.is_running(total))
        return {family(x) for total in totals for x in scalar_sums(split(total))}

    if not parts(round_.leads, _split) & parts([claim], _split):
        return round_
    if parts([claim], tidied) <= parts(round_.leads, tidied):
        return round_
    rewrite = Rewrite(
        lambda x: _split(x) if clock.is_running(x) and key(_split(x)) is not key(x) else None, _with_split, sums.is_fold
    )
    return round_.rewritten(rewrite, [claim, *filter(is_quantifier_free, round_.leads)])


def _split(total: Term) -> Term:
    return sums.expanded(with_body(total, _distributed(total.body)))


def _distributed(term: Term) -> Term:
    """A term with its products of matrices multiplied out, as `g'*(x - u)` is to `g'*x - g'*u`."""
    if term.is_binder or not mentions(term, "matmul"):
        return term
    args = [_distributed(arg) for arg in term.args]
    for k in sums.LINEAR_IN.get(term.op, ()):
        if args[k].op in ("add", "neg"):
            parts = [_distributed(rebuild(term, [*args[:k], part, *args[k + 1 :]])) for part in args[k].args]
            return add(*parts) if args[k].op == "add" else -parts[0]
    return rebuild(term, args)


def _with_split(proof: Proof, total: Term) -> Proof:
    distributed = with_body(total, _distributed(total.body))
    if key(distributed) is key(total):
        return proof.by(sums.with_linearity, total)
    return proof.have(eq(total, _split(total)), partial(_by_distributing, distributed=distributed))


def _by_distributing(goal: Goal, context: Context, distributed: Term) -> Theorem:
    total = goal.conclusion.left
    step = sums.with_comparison(goal, "eq", total, distributed)
    proof = Proof(goal, context).apply(step, _as_an_identity).by(sums.with_linearity, distributed).simplified()
    return proof.by(indices.by_rewriting, [eq(total, distributed)]).finish(by_identity)


def _as_an_identity(goal: Goal, context: Context) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro).keeping(lambda _: False)
    return proof.by(indices.by_naming, indexed_atoms(proof.goal.conclusion)).finish()

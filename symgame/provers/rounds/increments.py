"""Subtracting a hypothesis from a claim. What is left of an induction step is then what the one round adds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from symgame.core.claim import Goal
from symgame.core.commutative import normal
from symgame.core.terms import ONE, ZERO, Term, add, le, lt, mul
from symgame.kernel import indices, logic
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors, quotient
from symgame.provers.sums.lemmas import restricted
from symgame.provers.sums.linear import has_minus_sign, nonzero_coefficient, normal_form, simplify, slack_of
from symgame.provers.sums.reading import folds, indexed_atoms, is_inequality, is_quantifier_free, outer
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.tactics import Context, Effort, Proof, arithmetic, first, limited, widened

MOST_WEIGHTS = 3
ATOMS = ("var", "at", "sum", "pow", "exp", "log")


def less_a_multiple(proof: Proof, given: Term) -> Proof | None:
    """The proof of the claim less a multiple of an inequality, if something cancels and the rest is plausible."""
    goal = proof.goal
    if not (is_inequality(given) and is_inequality(goal.conclusion) and given in goal.hypotheses):
        return None
    if _is_averaged(given, goal.conclusion):
        return None
    now, before = slack_of(goal.conclusion), slack_of(given)
    for weight in dict.fromkeys((*_weights(goal, now, before), ONE)):
        rest = multiplied_out(now - weight * before)
        is_simpler = _size(rest) < _size(now) + _size(multiplied_out(weight * before)) - 1
        shared, rest = _shared_exponential(rest)
        if is_simpler and (further := through(proof, _with_two_sides(rest), given, [le(0, weight), lt(0, shared)])):
            return further
    return None


def _is_averaged(given: Term, claim: Term) -> bool:
    """Whether the claim reads only inside a fold a table of which the hypothesis has one entry."""
    tables = {entry.name for entry in outer(given, "at")} - {entry.name for entry in outer(claim, "at")}
    return not folds(given) and any(tables & fold.body.free for fold in folds(claim))


def _shared_exponential(term: Term) -> tuple[Term, Term]:
    """An exponential that is a factor of each summand, or else 1; and the term without it."""
    parts = [factors(part) for part in _monomials(term)]
    shared = next((x for x in parts[0] if x.op == "exp" and all(x in own for own in parts)), None)
    if not shared:
        return ONE, term
    for own in parts:
        own.remove(shared)
    return shared, simplify(add(*(mul(*own) for own in parts)))


def _size(term: Term) -> int:
    """How many terms that are not numerals a term has, when it is multiplied out."""
    return sum(bool(part.free) for part in _monomials(term))


def with_like_terms_collected(proof: Proof) -> Proof:
    if not is_inequality(claim := proof.goal.conclusion) or claim.op == "lt":
        return proof
    plain = _with_two_sides(multiplied_out(slack_of(claim)))
    return proof.suffices(plain, partial(_combined, signs=(), kept=[plain]))


def through(proof: Proof, claim: Term, given: Term, signs: Sequence[Term] = ()) -> Proof | None:
    """The proof of another claim that is plausible without a hypothesis, and together with it gives this one."""
    others = [h for h in proof.goal.hypotheses if h is not given]
    if not proof.context.plausible(Goal(proof.goal.scope, tuple(others), claim)):
        return None
    combined = partial(_combined, signs=signs, kept=[given, claim])
    return proof.suffices(claim, combined).by(logic.by_fewer_hypotheses, others)


def _combined(goal: Goal, context: Context, signs: Sequence[Term], kept: Sequence[Term]) -> Theorem:
    proof = Proof(goal, context)
    for sign in signs:
        proof = proof.have(sign, side_condition)
    on_names = [h for h in goal.hypotheses if is_quantifier_free(h) and not indexed_atoms(h)]
    return proof.finish(limited(partial(linearly, kept=[*signs, *kept, *on_names]), Effort.SIDE))


def _by_its_own_names(goal: Goal, context: Context) -> Theorem:
    return widened(context.prove(restricted(goal, indices.names_used(goal, goal.conclusion))), goal)


side_condition = first(limited(arithmetic, Effort.GLANCE), limited(_by_its_own_names, Effort.SEARCH))
"""By arithmetic, or by the strategy from the hypotheses about the condition's own names."""


def _weights(goal: Goal, now: Term, before: Term) -> Iterator[Term]:
    """The multiples of one slack that cancel a term of another."""
    atoms = [x for x in outer(before, *ATOMS) if x.is_scalar]
    pairs = [(a, b) for x in atoms if (a := nonzero_coefficient(now, x)) and (b := nonzero_coefficient(before, x))]
    return (_ratio(goal, a, b) for a, b in pairs[:MOST_WEIGHTS])


def _ratio(goal: Goal, a: Term, b: Term) -> Term:
    """a/b, in the spelling of a if the factors of b are among its own."""
    own = factors(a)
    for part in (part for part in factors(b) if part is not ONE):
        if part not in own:
            return normal_form(goal, a / b)
        own.remove(part)
    return simplify(mul(*own))


def multiplied_out(term: Term) -> Term:
    """A term multiplied out, with like terms collected. Every atom keeps its spelling."""
    monomials: dict[Term, tuple[Term, Term]] = {}
    for part in _monomials(term):
        numbers, others = ([x for x in factors(part) if _is_number(x) == wanted] for wanted in (True, False))
        others = _cancelled(others)
        weight, spelling = monomials.get(name := normal(key(mul(*others))), (ZERO, mul(*others)))
        monomials[name] = tidied(weight + mul(*numbers)), spelling
    return simplify(add(*(weight * spelling for weight, spelling in monomials.values() if weight is not ZERO)))


def _cancelled(parts: list[Term]) -> list[Term]:
    """Some factors, less each that stands beside its reciprocal."""
    for part in parts:
        if part.op == "div" and part.denominator in parts:
            parts.remove(part)
            parts.remove(part.denominator)
            return _cancelled(parts)
    return parts


def _is_number(factor: Term) -> bool:
    return tidied(factor).op == "num"


def _monomials(term: Term) -> list[Term]:
    match term.op:
        case "add":
            return [part for arg in term.args for part in _monomials(arg)]
        case "neg":
            return [-part for part in _monomials(term.operand)]
        case "div":
            return [part / term.denominator for part in _monomials(term.numerator)]
        case "mul":
            return [a * b for a in _monomials(term.args[0]) for b in _monomials(mul(*term.args[1:]))]
    return [term]


def _with_two_sides(slack: Term) -> Term:
    """That a slack is not negative, with its negative terms on the left."""
    parts = slack.args if slack.op == "add" else (slack,)
    negative = [part for part in parts if has_minus_sign(factors(part))]
    left = add(*(simplify(quotient([-ONE, *factors(part)])) for part in negative))
    return le(left, add(*(simplify(quotient(factors(part))) for part in parts if part not in negative)))

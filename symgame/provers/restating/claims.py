"""What is to be shown, as a gap below a bound."""

from __future__ import annotations

from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, add, binder, le, lt, rebuild, subterms
from symgame.core.types import SCALAR_TYPES
from symgame.kernel import logic, sums
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors, quotient
from symgame.provers.restating.formulas import by_linearity
from symgame.provers.restating.hypotheses import from_the_largest, with_two_sides
from symgame.provers.restating.origins import horizons
from symgame.provers.restating.rewriting import rewritten
from symgame.provers.spelling import generic_instance
from symgame.provers.sums.lemmas import about_parameters
from symgame.provers.sums.reading import folds, indexed_atoms, is_inequality, newest_name, outer, with_body
from symgame.provers.sums.recursions import layout_of
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.tactics import Context, Proof

NAMES = ("var", "at")


def with_the_worst_state(proof: Proof) -> Proof:
    """A bound on each state of a table is one on the largest."""
    goal, claim = proof.goal, proof.goal.conclusion
    if claim.op != "all" or claim.data or claim.body.op != "le" or claim.index.name in claim.body.right.free:
        return proof
    tables = [x for x in outer(claim.body.left, "at") if layout_of(x, goal.scope) and claim.index in x.indices[1:]]
    if not tables:
        return proof
    worst = binder("max_of", claim.index, *claim.ends, claim.body.left)
    return proof.suffices(le(worst, claim.body.right), partial(from_the_largest, worst=worst))


def with_the_expert_apart(proof: Proof) -> Proof:
    """A sum of regrets against one expert is the learner's sum and the expert's."""

    def guess(term: Term, _: Goal) -> Term:
        if term not in folds(proof.goal.conclusion) or term.op != "sum" or term.body.op != "add":
            return term
        parts = [part.operand if part.op == "neg" else part for part in term.body.args]
        if len(parts) != 2 or not any(map(_is_an_expert, parts)) or not folds(*parts):
            return term
        return add(*(with_body(term, x) if x in term.body.args else -with_body(term, x) for x in parts))

    return rewritten(rewritten(proof, guess, by_linearity), lambda term, _: _mixture_outside(term), _by_exchange)


def _is_an_expert(loss: Term) -> bool:
    is_of_a_table = not folds(loss) and any(len(entry.indices) > 1 for entry in outer(loss, "at"))
    return is_of_a_table or _fixed_weight(loss) is not None


def _fixed_weight(average: Term) -> Term | None:
    """u[i], in a sum over i of u[i]*l[t, i]."""
    if average.op != "sum" or average.body.op != "mul" or any(x.op != "at" for x in average.body.args):
        return None
    fixed = [x for x in average.body.args if x.indices == (average.index,)]
    return fixed[0] if len(fixed) == 1 and len(average.body.args) == 2 else None


def _mixture_outside(total: Term) -> Term:
    """The loss of a fixed mixture is the mixture of the experts' totals."""
    weight = _fixed_weight(total.body) if total.op == "sum" else None
    if not weight or total.index.name in total.body.low.free | total.body.high.free:
        return total
    (loss,) = (x for x in total.body.body.args if x is not weight)
    return with_body(total.body, weight * with_body(total, loss))


def _by_exchange(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).by(sums.with_exchange, goal.conclusion.left).finish(by_linearity)


def with_a_bare_total(proof: Proof) -> Proof:
    """A positive multiple of a total or of an extreme, such as an average, gives way to that total or extreme."""
    goal, claim = proof.goal, proof.goal.conclusion
    each = claim.body if claim.op == "all" else claim
    if each.op != "le" or not each.left.is_scalar or not horizons(goal):
        return proof
    parts = factors(each.left)
    totals, weight = [x for x in parts if indexed_atoms(x)], [x for x in parts if not indexed_atoms(x)]
    if len(totals) != 1 or not weight or not _is_a_total(totals[0]) or not quotient(weight).free <= goal.scope.names:
        return proof
    if not (signed := proof.learn(lt(0, quotient(weight)), about_parameters)):
        return proof
    is_shared = each.right.op == "add" and any(set(weight) - {ONE} <= set(factors(x)) for x in each.right.args)
    bare = le(totals[0], add(*(_divided(x, weight) for x in (each.right.args if is_shared else [each.right]))))
    by = _linearly if each is claim else partial(_at_each_index, given=with_body(claim, bare))
    return signed.suffices(bare if each is claim else with_body(claim, bare), by).keeping(goal.hypotheses.__contains__)


def _is_a_total(term: Term) -> bool:
    return term.op in ("sum", "max_of", "min_of", "abs") or (term.op == "add" and bool(outer(term, "sum")))


def _at_each_index(goal: Goal, context: Context, given: Term) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro)
    return proof.by(logic.with_instances, [(given, newest_name(proof.goal))]).simplified().finish(_linearly)


def _divided(term: Term, divisors: list[Term]) -> Term:
    parts = factors(term)
    for divisor in divisors:
        if divisor in parts:
            parts.remove(divisor)
        else:
            parts.append(divisor.denominator if divisor.op == "div" else 1 / divisor)
    return quotient([part for part in parts if part is not 1 / ONE])


def with_a_bound_on_the_right(proof: Proof) -> Proof:
    """The claim as a gap below a bound."""
    goal, claim = proof.goal, proof.goal.conclusion
    plain = _plain_claim(goal, claim)
    return proof if plain is claim else proof.suffices(plain, partial(generic_instance, given=plain, then=_linearly))


def _plain_claim(goal: Goal, claim: Term) -> Term:
    if claim.op == "all":
        return with_body(claim, _plain_claim(goal, claim.body))
    return (
        _with_the_comparator_subtracted(goal, _cancelled(goal, with_two_sides(claim)))
        if is_inequality(claim)
        else claim
    )


def _linearly(goal: Goal, context: Context) -> Theorem:
    return linearly(goal, context, [h for h in goal.hypotheses if h.op != "all"])


def _cancelled(goal: Goal, claim: Term) -> Term:
    """The claim without the factors of both sides that are plainly positive."""
    left, right = map(factors, claim.args)
    for part in [part for part in left if _is_positive(goal, part)]:
        if part in right and (part is not ONE):
            left.remove(part)
            right.remove(part)
    if len(left) == len(factors(claim.left)):
        return claim
    return rebuild(claim, [quotient(side) for side in (left, right)])


def _is_positive(goal: Goal, factor: Term) -> bool:
    """Whether it is a positive numeral or name, or the reciprocal of one."""
    if factor.op == "div":
        return _is_positive(goal, factor.denominator)
    if factor.op == "var":
        declaration = goal.scope.declared.get(factor.name)
        return declaration is not None and declaration.type in (SCALAR_TYPES["positive"], SCALAR_TYPES["posint"])
    return factor.op == "num" and factor.value > 0


def _with_the_comparator_subtracted(goal: Goal, claim: Term) -> Term:
    """f(x) - f(u) <= b for f(x) <= f(u) + b, and the same for sums of values, or of losses at a fixed vector."""
    functions = {call.args[0].name for call in subterms(claim.left) if call.op == "call" and call.args[0].op in NAMES}
    if claim.right.op != "add" or claim.left.op not in ("call", "sum", "min_of"):
        return claim
    fixed = {x.name for x in subterms(claim.right) if x.op == "var" and x.is_matrix} - claim.left.free
    kind = "call" if claim.left.op == "min_of" else claim.left.op
    marks = functions | (fixed if horizons(goal) else set())
    values = [part for part in claim.right.args if part.op == kind and not marks.isdisjoint(part.free)]
    values += [part for part in claim.right.args if part.op == "min_of" and part.body.op == claim.left.op == "sum"]
    others = [part for part in claim.right.args if part not in values]
    return rebuild(claim, (claim.left - values[0], add(*others))) if len(values) == 1 else claim

"""The normal form of a whole step about sums or sequences, as a textbook would state it.

`SETTING` holds the passes over the hypotheses and the rules, and `CLAIM` those over what is to be shown. Each takes a
proof and returns it, with more steps if it found something to restate.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import is_not

from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    binder,
    body_at,
    conjunction,
    eq,
    forall,
    le,
    names_in,
    rebuild,
    subterms,
)
from symgame.core.types import SCALAR_TYPES
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import tidied
from symgame.kernel.spelling import by_counting_from_one, by_defining, by_respelling, has_whole_range, standard_spelling
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors, quotient
from symgame.provers.induction.principle import as_last_round
from symgame.provers.induction.sequence_invariants import with_sequence_invariants
from symgame.provers.spelling import generic_instance
from symgame.provers.sums.lemmas import restricted
from symgame.provers.sums.linear import coefficient, simplify
from symgame.provers.sums.normal_form import with_equal_body
from symgame.provers.sums.reading import (
    distance,
    finite_sums,
    indexed_atoms,
    is_inequality,
    is_negative_number,
    is_relation,
    is_square,
    mentions,
    outer,
    private_index,
    with_body,
)
from symgame.provers.sums.recursions import increment, initial_value, layout_of, layouts, written_out
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.tactics import FAILURES, Context, Effort, Proof, Tactic, arithmetic, linked, only

Pass = Callable[[Proof], Proof]
NAMES = ("var", "at")


def restated(goal: Goal, context: Context, then: Tactic) -> Tactic | None:
    """The tactic that proves a step by `then` in its normal form, or None if it is in that form."""
    setting = _after(SETTING, Proof(goal, context))
    parts = logic.and_intro(setting.goal) if setting.goal.conclusion.op == "and" else logic.unchanged(setting.goal)
    claim = _after(CLAIM, Proof(parts.rest, context))

    def in_normal_form(_: Goal, context: Context) -> Theorem:
        if not claim.steps:
            return setting.close(then(setting.goal, context))
        duties = [then(duty, context) for duty in parts.subgoals[:-1]]
        return setting.close(parts.conclude(*duties, claim.close(then(claim.goal, context))))

    return in_normal_form if setting.steps or claim.steps else None


def _after(passes: tuple[Pass, ...], proof: Proof) -> Proof:
    for restate in passes:
        with suppress(*FAILURES), proof.context.at_most(Effort.SEARCH):
            proof = restate(proof)
    return proof


def _without_other_processes(proof: Proof) -> Proof:
    """Drop the hypotheses and the names that no chain of shared names links to the conclusion."""
    goal = proof.goal
    kept = linked(goal.conclusion, goal.hypotheses, partial(indices.names_used, goal))
    if not any(mentions(h, "at", "all") for h in goal.hypotheses if h not in kept):
        return proof
    return proof.by(indices.by_weakening, restricted(goal, indices.names_used(goal, goal.conclusion, *kept)))


def _with_a_plain_horizon(proof: Proof) -> Proof:
    """A positive number T for n + 1, where the data, or else the recursions, end there, and none at n."""
    scope = proof.goal.scope
    spans = [d.ranges[0] for d in scope.declarations if d.ranges] or [x.span for x in layouts(scope).values()]
    ends = [tidied(last) for _, last in spans]
    for end in ends:
        if (name := tidied(end - 1)).op == "var" and name not in ends and _is_natural(proof.goal, name):
            return proof.by(by_counting_from_one, name)
    return proof


def _is_natural(goal: Goal, name: Term) -> bool:
    return goal.scope.declared[name.name].type == SCALAR_TYPES["natural"]


def _with_standard_spellings(proof: Proof) -> Proof:
    """Roots for powers of a half, norms for products in rules, and sums that count the rounds as the data do."""
    goal = proof.goal
    rules = [rule.body for sequence in goal.scope.sequences for rule in sequence.rules]
    parts = list(subterms(goal.conclusion, *goal.hypotheses, *rules))
    offsets = {fold: offset for fold in filter(has_whole_range, parts) if (offset := _offset(goal, fold))}
    suspects = [*(part for part in parts if part.op == "pow"), *subterms(*rules)]
    if offsets or any(standard_spelling(part) is not part for part in suspects):
        return proof.by(by_respelling, offsets)
    return proof


def _offset(goal: Goal, fold: Term) -> Term | None:
    """1 or -1, if a fold reads its data, and has its end, that far from its index."""
    data = [part for part in subterms(fold.body) if part.op == "at" and part.name in goal.scope.declared]
    leads = {distance(k, fold.index) for entry in data for k in entry.indices} - {None}
    for lead, offset in ((1, ONE), (-1, -ONE)):
        if leads == {lead} and tidied(fold.high + offset).op == "var":
            return offset
    return None


def _with_plain_givens(proof: Proof) -> Proof:
    for given in proof.goal.hypotheses:
        if (plain := _plain_given(proof.goal, given)) is not given:
            learnt = proof.learn(plain, partial(generic_instance, given=given, then=only("scalar", "matrix")))
            proof = learnt.keeping(partial(is_not, given)) if learnt else proof
    return proof


def _plain_given(goal: Goal, given: Term) -> Term:
    """A bound on a norm for one on its square, two sides for a difference, and an entry or a name on the left."""
    if given.op == "all":
        return with_body(given, _plain_given(goal, given.body))
    if given.op == "and":
        return conjunction(*(_plain_given(goal, part) for part in given.args))
    if given.op not in ("le", "lt", "eq") or given.left.sort == INT:
        return given
    given = _with_two_sides(given)
    left, right = given.args
    if given.op == "le" and is_square(left) and left.base.op == "norm" and (root := _root(goal, right)):
        return le(left.base, root)
    if given.op == "eq" and (_is_zero(left) or left.op == "num") and right.free:
        return eq(right, left)
    return _solved(goal, given) if given.op == "eq" else given


def _root(goal: Goal, square: Term) -> Term | None:
    """1, or a name that is declared to be no less than 0, if this is its square."""
    if is_square(square) and square.base.op == "var" and square.base.name in goal.scope.declared:
        return square.base if goal.scope.declared[square.base.name].type.low is ZERO else None
    return ONE if square is ONE else None


def _with_two_sides(relation: Term) -> Term:
    """a <= b for a - b <= 0 and for 0 <= b - a, where b is the last summand."""
    for side, zero, order in ((relation.left, relation.right, 1), (relation.right, relation.left, -1)):
        if _is_zero(zero) and side.op == "add" and (relation.op == "eq" or mentions(side, "at", "sum")):
            *first, last = side.args
            if last.op == "neg" or is_negative_number(last):
                return rebuild(relation, (add(*first), simplify(-last) if last.op == "num" else last.operand)[::order])
    return relation


def _is_zero(term: Term) -> bool:
    return term is ZERO or term.op == "zeros"


def _solved(goal: Goal, equation: Term) -> Term:
    """An equation that is linear in the latest entry of a declared sequence, solved for that entry."""
    entries = [entry for entry in outer(equation, "at") if entry.name in goal.scope.declared]
    latest = [
        a for a in entries if any(b.name == a.name and distance(a.indices[0], b.indices[0]) == 1 for b in entries)
    ]
    if len(latest) != 1 or equation.left is latest[0]:
        return equation
    for own, other in (equation.args, equation.args[::-1]):
        summands = list(own.args) if own.op == "add" else [own]
        rest = [part for part in summands if part is not latest[0]]
        if len(rest) + 1 == len(summands) and latest[0] not in subterms(other, *rest):
            return eq(latest[0], add(*(simplify(-part) for part in rest), other))
    return equation


def _without_named_sides(proof: Proof) -> Proof:
    """A name of the conclusion that a given sets equal to a term gives way to it, unless only its type helps."""
    goal = proof.goal
    for given in (h for h in goal.hypotheses if h.op == "eq" and h.left.is_scalar):
        for name, value in (given.args, given.args[::-1]):
            is_new = name.op == "var" and name.name in goal.conclusion.free - indices.names_used(goal, value)
            is_bare = is_new and goal.scope.declared[name.name].condition is TRUE
            if is_new and (is_bare or indexed_atoms(value)) and not _is_in_scope(goal, name):
                proof = proof.rewrite(eq(name, value), arithmetic)
                break
    return proof


def _without_named_parameters(proof: Proof) -> Proof:
    """A name in a rule that a given sets equal to a formula gives way to it, as if it had a `def`."""
    for given in [h for h in proof.goal.hypotheses if h.op == "eq" and h.left.is_scalar]:
        goal = proof.goal
        for name, value in (given.args, given.args[::-1]):
            is_read = name.op == "var" and name.name in goal.scope.depends(goal.scope.recursions) - value.free
            if is_read and name.sort != INT and value.op != "var" and not indexed_atoms(value):
                proof = proof.have(equation := eq(name, value), arithmetic)
                proof = proof.apply(by_defining(proof.goal, equation)).simplified()
                if goal.scope.declared[name.name].condition is TRUE:
                    proof = proof.by(
                        logic.by_fewer_hypotheses, [h for h in proof.goal.hypotheses if name.name not in h.free]
                    )
                break
    return proof


def _is_in_scope(goal: Goal, name: Term) -> bool:
    """Whether a type or a rule reads a name."""
    parameters = (term for declaration in goal.scope.declarations for term in declaration.parameters)
    return name.name in names_in(*parameters) | goal.scope.depends(goal.scope.recursions)


def _with_a_bound_on_the_right(proof: Proof) -> Proof:
    """The claim as a gap below a bound."""
    goal, claim = proof.goal, proof.goal.conclusion
    plain = _plain_claim(goal, claim)
    return proof if plain is claim else proof.suffices(plain, partial(generic_instance, given=plain, then=_linearly))


def _plain_claim(goal: Goal, claim: Term) -> Term:
    if claim.op == "all":
        return with_body(claim, _plain_claim(goal, claim.body))
    return _with_the_comparator_subtracted(_cancelled(goal, _with_two_sides(claim))) if is_inequality(claim) else claim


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


def _with_the_comparator_subtracted(claim: Term) -> Term:
    """f(x) - f(u) <= b for f(x) <= f(u) + b, and the same for sums of values."""
    functions = {call.args[0].name for call in subterms(claim.left) if call.op == "call" and call.args[0].op in NAMES}
    if claim.right.op != "add" or claim.left.op not in ("call", "sum"):
        return claim
    values = [part for part in claim.right.args if part.op == claim.left.op and not functions.isdisjoint(part.free)]
    others = [part for part in claim.right.args if part not in values]
    return rebuild(claim, (claim.left - values[0], add(*others))) if len(values) == 1 else claim


def _with_totals_as_sums(proof: Proof) -> Proof:
    """A running total that only the claim reads is the sum of what its rounds add."""
    goal = proof.goal
    for entry in outer(goal.conclusion, "at") if is_relation(goal.conclusion) else ():
        layout = layout_of(entry, goal.scope)
        if not (layout and layout.start and entry.is_scalar and _serves_only_the_claim(goal, entry.name)):
            continue
        if (added := increment(layout)) and (first := initial_value(layout, layout.entry(layout.start))):
            t, s = private_index(goal, "t"), sums.new_index(added, goal.conclusion)
            value = tidied(first + binder("sum", s, layout.start + 1, t, body_at(added, s)))
            every_round = forall(t, layout.start, layout.round_of(entry), eq(layout.entry(t), value))
            last = tidied(body_at(every_round, every_round.high))
            proof = proof.rewrite(last, partial(_by_induction, every_round=every_round))
            proof = _without(proof, entry.name)
    return proof


def _by_induction(goal: Goal, context: Context, every_round: Term) -> Theorem:
    return with_sequence_invariants(Proof(goal, context)).finish(partial(as_last_round, statement=every_round))


def _with_terms_written_out(proof: Proof) -> Proof:
    """A formula for the terms of a sum, which only the claim reads, stands in that sum."""
    for total in finite_sums(proof.goal.conclusion):
        goal = proof.goal
        named = [x for x in outer(total.body, "at") if (layout := layout_of(x, goal.scope)) and layout.explicit]
        weights = {x.name: coefficient(total.body, x) for x in named if _serves_only_the_claim(goal, x.name)}
        names = [name for name, weight in weights.items() if weight and weight.op == "num"]
        proof = with_equal_body(proof, total, written_out(total.body, goal.scope, names)) if names else proof
        for name in names:
            proof = _without(proof, name)
    return proof


def _serves_only_the_claim(goal: Goal, name: str) -> bool:
    """Whether no other sequence reads this one, and the hypotheses say only that its entries are defined."""
    others = [other for other in goal.scope.recursions if other != name]
    said = [h for h in goal.hypotheses if name in h.free and not mentions(h, "defined")]
    return not said and name not in goal.scope.depends(others)


def _without(proof: Proof, name: str) -> Proof:
    """The proof without a sequence, unless the conclusion still reads it."""
    goal = proof.goal
    if name in goal.conclusion.free:
        return proof
    return proof.by(indices.by_weakening, restricted(goal, goal.scope.names - {name}))


SETTING: tuple[Pass, ...] = (
    _without_other_processes,
    _with_a_plain_horizon,
    _with_standard_spellings,
    _without_named_sides,
    _without_named_parameters,
    _with_plain_givens,
)
CLAIM: tuple[Pass, ...] = (_with_a_bound_on_the_right, _with_totals_as_sums, _with_terms_written_out)

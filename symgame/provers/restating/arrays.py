"""One way to write an array: as a vector where the claim is about inner products, and as a table where it is not."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import reduce

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, OO, REAL, TRUE, ZERO, Term, apply, eq, le, subterms
from symgame.kernel import coordinates, indices, logic, sums
from symgame.kernel.congruence import changed
from symgame.kernel.recursions import by_redefining
from symgame.kernel.reindexing import by_tabulating, by_vectorising
from symgame.kernel.spelling import has_whole_range
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.induction.sequence_invariants import with_sequence_invariants
from symgame.provers.restating.formulas import by_linearity
from symgame.provers.restating.origins import horizons, is_an_update, ranges_of
from symgame.provers.restating.rewriting import claim_of, parts_of, plainly, rewritten, terms_of
from symgame.provers.spelling import by_coordinates, generic_instance, in_vectors, vector_of
from symgame.provers.sums.reading import is_decided, is_guard, is_known, mentions, newest_name
from symgame.tactics import FAILURES, Context, Proof, arithmetic, only

ORDERS = {"sum": ONE, "max_of": OO}  # of the norm that each fold of absolute values is


def with_whole_vectors(proof: Proof) -> Proof:
    """Inner products, norms and equations of vectors, for what is said of their entries."""
    is_about_rounds = bool(proof.goal.scope.sequences or any(map(_is_a_step, proof.goal.hypotheses)))
    guess = _whole if is_about_rounds else _quadratic
    return rewritten(proof, lambda term, _: guess(term), _in_coordinates)


def _quadratic(term: Term) -> Term:
    return in_vectors(term) or term


def _whole(term: Term) -> Term:
    if not (has_whole_range(term) and term.low is ONE):
        return _quadratic(term)
    if term.op in ORDERS and term.body.op == "abs" and (x := vector_of(term.body.operand, term)):
        return apply("norm", x, ORDERS[term.op])
    if term.op == "all" and term.body.op == "eq" and any(side.op == "entry" for side in term.body.args):
        left, right = (vector_of(side, term) for side in term.body.args)
        return eq(left, right) if left and right else term
    return _as_a_sign(term) or _as_a_bound_on_a_residual(term) or _quadratic(term)


def _as_a_bound_on_a_residual(condition: Term) -> Term | None:
    """A bound in the max norm for one on each entry of a vector with a matrix in it."""
    each = condition.body
    if condition.op != "all" or each.op != "le" or each.left.op != "abs" or condition.index.name in each.right.free:
        return None
    x = vector_of(each.left.operand, condition)
    return le(apply("norm", x, OO), each.right) if x and "operator" in features(x) else None


def _as_a_sign(condition: Term) -> Term | None:
    """P >= 0 for that of each entry of a square matrix."""
    inner = condition.body
    if condition.op != "all" or inner.op != "all" or inner.body.op != "le" or inner.body.left is not ZERO:
        return None
    entry = inner.body.right
    is_each = entry.op == "entry" and entry.matrix.op == "var" and entry.args[1:] == (condition.index, inner.index)
    is_square = is_each and condition.ends == inner.ends and entry.matrix.shape == (inner.high, inner.high)
    return le(0, entry.matrix) if is_square else None


def _in_coordinates(goal: Goal, context: Context) -> Theorem:
    if goal.conclusion.op != "iff":
        return by_coordinates(goal, context) if goal.conclusion.right.op != "ite" else _in_each_case(goal, context)
    proof = Proof(goal, context).keeping(is_guard)
    proof = proof.apply(coordinates.by_entries(proof.goal), arithmetic)
    return proof.settle(logic.and_intro(proof.goal), _at_one_entry)


def _in_each_case(goal: Goal, context: Context) -> Theorem:
    test = goal.conclusion.right.condition
    cases = logic.by_cases(goal, test)
    proofs = (Proof(case, context) for case in cases.subgoals)
    return cases.conclude(*(rewritten(proof, _decided, _as_tested).finish(_in_coordinates) for proof in proofs))


def _decided(term: Term, place: Goal) -> Term:
    if term.op != "ite" or not is_decided(place, term.condition):
        return term
    return term.if_true if is_known(place, term.condition) else term.if_false


def _as_tested(goal: Goal, context: Context) -> Theorem:
    test = goal.conclusion.left.condition
    return Proof(goal, context).by(indices.by_deciding, test, is_known(goal, test)).finish(only("scalar", "matrix"))


def _at_one_entry(goal: Goal, context: Context) -> Theorem:
    given, claim = goal.hypotheses[-1], goal.conclusion
    if claim.op == "le":  # about the largest entry
        proof = Proof(goal, context).by(sums.with_attained, claim.left).simplified()
        return proof.by(logic.with_instances, [(given, newest_name(proof.goal))]).simplified().finish(by_linearity)
    if given.op == "le":
        proof = Proof(goal, context).by(logic.forall_intro)
        return proof.by(sums.with_term, given.left, newest_name(proof.goal)).simplified().finish(by_linearity)
    return generic_instance(goal, context, given, by_linearity)


def with_vectors_for_tables(proof: Proof) -> Proof:
    """Vectors for all the tables over one range, if the claim and the rules then read no single entry."""
    for tables in _tables(proof.goal):
        with suppress(*FAILURES):
            steps, goal = [], proof.goal
            for name, axes in tables.items():
                steps.append(by_vectorising(goal, name, axes))
                goal = steps[-1].rest
            if _is_about_vectors(changed(goal, lambda term, *_: _whole(term)), tables.keys()):
                vectors = reduce(Proof.apply, steps, proof)
                proof = rewritten(vectors, lambda term, _: _whole(term), _in_coordinates)
    return proof


def _tables(goal: Goal) -> list[dict[str, int]]:
    """For each range 1..d that is not of rounds, the tables of numbers over it, with 2 for those that are square."""
    rounds, groups = horizons(goal), dict[Term, dict[str, int]]()
    numbers = {s.name for s in goal.scope.sequences if s.sort == REAL and s.rules[0].indices[1:]}
    numbers |= {d.name for d in goal.scope.declarations if d.type.sort == REAL}
    spans = {name: ranges for name, ranges in ranges_of(goal).items() if name in numbers}
    for name, ranges in sorted(spans.items(), key=lambda item: item[0] in goal.scope.declared):
        low, high = ranges[-1]
        if low is ONE and high.op == "var" and high.name not in rounds:
            groups.setdefault(high, {})[name] = 2 if ranges == ((low, high),) * 2 else 1
    return [group for group in groups.values() if rounds and any(len(spans[name]) > 1 for name in group)]


def _is_about_vectors(goal: Goal, names: Collection[str]) -> bool:
    """Whether only products and norms are left. An inequality about a linear map's iterates may have entries."""
    claim, *steps = terms_of(Goal(goal.scope, tuple(filter(is_an_update, goal.hypotheses)), claim_of(goal)))
    parts = list(subterms(*steps, *([] if _iterates_a_matrix(goal) else [claim])))
    has_entries = any(part.op in ("entry", "vec") and not part.free.isdisjoint(names) for part in parts)
    return not has_entries and any(part.op in ("matmul", "norm") for part in parts)


def _iterates_a_matrix(goal: Goal) -> bool:
    """Whether an inequality is about a recursion that multiplies whole vectors by a matrix."""
    steps = [*terms_of(Goal(goal.scope, (), TRUE))[1:], *filter(is_an_update, goal.hypotheses)]
    is_whole = any("operator" in features(step) and not mentions(step, "entry") for step in steps)
    return is_whole and claim_of(goal).op != "eq"


def with_tables_for_vectors(proof: Proof) -> Proof:
    """Tables for all the arrays, if single entries of them matter and nothing needs them whole."""
    goal = proof.goal
    if not _is_by_coordinates(goal):
        return proof
    arrays = (x.name for x in parts_of(goal) if x.op in ("at", "var") and x.is_matrix and x.name in goal.scope.names)
    tables = reduce(lambda done, name: done.by(by_tabulating, name), dict.fromkeys(arrays), proof)
    plain = changed(tables.goal, lambda term, place, _: _in_entries(term, place))
    if any(part.is_matrix for part in parts_of(plain)):
        return proof
    pairs = zip(tables.goal.scope.sequences, plain.scope.sequences)
    bodies = {a: b.body for old, new in pairs for a, b in zip(old.rules, new.rules) if a != b}
    tables = tables.apply(by_redefining(tables.goal, bodies), _satisfy_the_rules) if bodies else tables
    return rewritten(rewritten(tables, _in_entries, _entry_by_entry), _without_a_range_test, _as_in_range)


def _without_a_range_test(term: Term, place: Goal) -> Term:
    """An entry of a vector whose place another sequence gives comes with a test that it is in range."""
    is_test = term.op == "ite" and term.if_false is ZERO and term.condition.op == "and"
    return term.if_true if is_test and all(x.op == "le" and x.left.sort == INT for x in term.condition.args) else term


def _as_in_range(goal: Goal, context: Context) -> Theorem:
    test = goal.conclusion.left.condition
    return Proof(goal, context).have(test, plainly).by(indices.by_deciding, test, True).finish(arithmetic)


def _is_by_coordinates(goal: Goal) -> bool:
    """Whether a goal about rounds has single entries in its claim or its steps, and no step is a product of arrays."""
    steps = [*terms_of(Goal(goal.scope, (), TRUE))[1:], *filter(_is_a_step, goal.hypotheses)]
    if not (steps or horizons(goal)):
        return any(part.op == "vec" and mentions(part, "max_of", "min_of") for part in parts_of(goal))
    if _iterates_a_matrix(goal):
        return False
    return any(mentions(term, "entry", "vec") for term in (claim_of(goal), *steps))


def _is_a_step(condition: Term) -> bool:
    """Whether a hypothesis gives a vector, or its entries, in every round."""
    body = condition
    while body.op == "all":
        body = body.body
    given = body.op == "eq" and (body.left.matrix if body.left.op == "entry" else body.left)
    return body is not condition and bool(given and given.op == "at" and given.is_matrix)


def _in_entries(term: Term, place: Goal) -> Term:
    """A number or a comparison that is made of arrays, in their entries."""
    if term.is_matrix or not any(arg.is_matrix for arg in term.args):
        return term
    bounds = Goal(place.scope, tuple(filter(is_guard, place.hypotheses)), eq(term, term) if term.is_scalar else term)
    written = coordinates.by_entries(bounds).rest.conclusion
    return written.left if term.is_scalar else written


def _entry_by_entry(goal: Goal, context: Context) -> Theorem:
    proof = Proof(goal, context).keeping(is_guard)
    return proof.apply(coordinates.by_entries(proof.goal), arithmetic).finish(arithmetic)


def _satisfy_the_rules(goal: Goal, context: Context) -> Theorem:
    proof = with_sequence_invariants(rewritten(Proof(goal, context), _in_entries, _entry_by_entry))
    return proof.finish(plainly)

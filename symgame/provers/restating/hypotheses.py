"""The hypotheses in one form, and without those that do not bear on the claim."""

from __future__ import annotations

from functools import partial
from operator import is_not

from symgame.core.claim import Goal
from symgame.core.commutative import summands
from symgame.core.terms import (
    INT,
    ONE,
    OO,
    ZERO,
    Term,
    add,
    conjunction,
    conjuncts,
    disjunction,
    eq,
    le,
    mul,
    negation,
    over_range_of,
    range_of,
    rebuild,
    subterms,
)
from symgame.kernel import indices, logic, sums
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.restating.rewriting import claim_of, plainly, rewritten, terms_of
from symgame.provers.spelling import generic_instance
from symgame.provers.sums.lemmas import by_assumption, restricted
from symgame.provers.sums.linear import simplify
from symgame.provers.sums.reading import (
    distance,
    folds,
    is_guard,
    is_negative_number,
    is_square,
    mentions,
    newest_name,
    outer,
    with_body,
)
from symgame.provers.sums.unrolling.one_round import linearly
from symgame.tactics import Context, Proof, first, linked, only

FOREIGN = frozenset({"transcendental", "dual", "extremum"})


def without_other_processes(proof: Proof) -> Proof:
    """Drop the hypotheses and the names that no chain of shared names links to the conclusion."""
    goal = proof.goal
    kept = linked(goal.conclusion, goal.hypotheses, partial(indices.names_used, goal))
    if not any(mentions(h, "at", "all") for h in goal.hypotheses if h not in kept):
        return proof
    return proof.by(indices.by_weakening, restricted(goal, indices.names_used(goal, goal.conclusion, *kept)))


def without_guards_that_hold(proof: Proof) -> Proof:
    """One hypothesis for each part of `A and B`, where the side conditions of B no longer depend on A."""
    proof = rewritten(proof, _without_an_idle_quantifier, _plainly_both_ways)
    given = {part for h in proof.goal.hypotheses for part in conjuncts(_matrix(h))}

    def guess(term: Term, _: Goal) -> Term:
        if term.op != "or" or is_guard(term.args[-1]):
            return term
        return disjunction(*(part for part in term.args if not given.issuperset(conjuncts(negation(part)))))

    return rewritten(proof, guess, _from_the_other_givens)


def _without_an_idle_quantifier(term: Term, place: Goal) -> Term:
    """That an entry is defined, where each coordinate of a sum says so."""
    is_idle = term.op == "all" and not term.data and term.body.op == "defined" and term.index.name not in term.body.free
    return term.body if is_idle and term.high is not OO and indices.known(place)(le(*term.ends)) else term


def _plainly_both_ways(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).settle(logic.and_intro(goal), plainly)


def _matrix(condition: Term) -> Term:
    """A condition without the quantifiers in front of it."""
    return _matrix(condition.body) if condition.op == "all" else condition


def _from_the_other_givens(goal: Goal, context: Context) -> Theorem:
    names = [d.term() for d in goal.scope.declarations if not d.ranges]
    generals = [h for h in goal.hypotheses if h.op == "all" and _matrix(h).op != "or"]
    instances = [(h, values) for h in generals if set(values := _variables(h)) <= set(names)]
    return Proof(goal, context).by(logic.with_values, instances).simplified().finish(_both_ways)


def _variables(condition: Term) -> list[Term]:
    return [condition.index, *_variables(condition.body)] if condition.op == "all" else []


def _both_ways(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).settle(logic.and_intro(goal), by_assumption)


def without_former_duties(proof: Proof, duties: tuple[Term, ...]) -> Proof:
    """Drop the side conditions of the roots that the claim no longer has."""
    roots = {indices.key(part.operand) for part in subterms(proof.goal.conclusion) if part.op == "sqrt"}

    def is_former(duty: Term) -> bool:
        if duty.op == "all":
            return is_former(duty.body)
        return (
            duty.op == "le" and duty.left is ZERO and duty.right.op == "matmul" and indices.key(duty.right) not in roots
        )

    former = set(filter(is_former, duties))
    return proof.keeping(lambda h: h not in former) if former else proof


def without_idle_hypotheses(proof: Proof) -> Proof:
    """Drop what the types and the ranges already say of the indices, and each equation of a term with itself."""
    bounds = [h for h in proof.goal.types if is_guard(h)]
    idle = {h for h in proof.goal.hypotheses if _is_idle(h, bounds)}
    return proof.keeping(lambda h: h not in idle) if idle else proof


def _is_idle(condition: Term, bounds: list[Term]) -> bool:
    if condition.op == "all":
        return _is_idle(condition.body, [*bounds, *conjuncts(range_of(condition))])
    if condition.op == "or":
        return any(_is_idle(part, bounds) for part in condition.args)
    if condition.op == "eq" and indices.key(condition.left) is indices.key(condition.right):
        return True
    return is_guard(condition) and indices.Known(bounds)(condition)


def with_plain_givens(proof: Proof) -> Proof:
    for given in proof.goal.hypotheses:
        if (plain := _plain_given(proof.goal, given)) is not given:
            learnt = proof.learn(
                plain, partial(generic_instance, given=given, then=first(only("scalar", "matrix"), plainly))
            )
            proof = learnt.keeping(partial(is_not, given)) if learnt else proof
    return proof


def with_a_bound_on_each_entry(proof: Proof) -> Proof:
    """A bound on the largest entry of a table is one on each."""
    for given in proof.goal.hypotheses:
        if given.op == "le" and (worst := given.left).op == "max_of" and not folds(given.right):
            each = over_range_of(worst, "all", le(worst.body, given.right))
            if worst.index.name not in given.right.free:
                proof = proof.have(each, partial(from_the_largest, worst=worst)).keeping(partial(is_not, given))
    return proof


def from_the_largest(goal: Goal, context: Context, worst: Term) -> Theorem:
    """A bound on each term of a maximum, from one on the maximum.

    >>> goal = goal_of("let a[1..d]: real; given max(a[i] for i in 1..d) <= 1; show a[i] <= 1 for i in 1..d")
    >>> bool(from_the_largest(goal, Prover(), goal.hypotheses[-1].left))
    True
    """
    proof = Proof(goal, context).by(logic.forall_intro)
    proof = proof.by(sums.with_term, worst, newest_name(proof.goal)).simplified()
    return proof.finish(partial(linearly, kept=[h for h in proof.goal.hypotheses if h.op != "all"]))


def _plain_given(goal: Goal, given: Term) -> Term:
    """A bound on a norm for one on its square, two sides for a difference, and an entry or a name on the left."""
    if given.op == "all":
        return with_body(given, _plain_given(goal, given.body))
    if given.op == "and":
        return conjunction(*(_plain_given(goal, part) for part in given.args))
    if given.op not in ("le", "lt", "eq") or given.left.sort == INT:
        return given
    given = with_two_sides(given)
    left, right = given.args
    if given.op == "le" and is_square(left) and left.base.op == "norm" and (root := _root(goal, right)):
        return le(left.base, root)
    if (
        given.op == "eq"
        and (_is_zero(left) or left.op == "num" or (right.op == "at" != left.op and folds(left)))
        and right.free
    ):
        return eq(right, left)
    return _solved(goal, given) if given.op == "eq" else given


def _root(goal: Goal, square: Term) -> Term | None:
    """1, or a name that is declared to be no less than 0, if this is its square."""
    if is_square(square) and square.base.op == "var" and square.base.name in goal.scope.declared:
        return square.base if goal.scope.declared[square.base.name].type.low is ZERO else None
    return ONE if square is ONE else None


def with_two_sides(relation: Term) -> Term:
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
    """An equation that has the latest entry of a declared sequence once, solved for that entry."""
    entries = [entry for entry in outer(equation, "at") if entry.name in goal.scope.declared]
    latest = [
        a for a in entries if any(b.name == a.name and distance(a.indices[0], b.indices[0]) == 1 for b in entries)
    ]
    if len(latest) != 1 or equation.left is latest[0]:
        return equation
    for own, other in (equation.args, equation.args[::-1]):
        if latest[0] not in subterms(other) and (value := _isolated(latest[0], own, other)):
            return eq(latest[0], simplify(value))
    return equation


def _isolated(unknown: Term, side: Term, value: Term) -> Term | None:
    """The unknown's value where a side has this one, if only sums and products stand round it."""
    if side is unknown:
        return value
    inside = [arg for arg in side.args if unknown in subterms(arg)]
    rest = [arg for arg in side.args if arg not in inside]
    if len(inside) != 1:
        return None
    if side.op == "neg":
        return _isolated(unknown, inside[0], add(*(simplify(-part) for part in summands(value))))
    if side.op == "add":
        return _isolated(unknown, inside[0], add(*(simplify(-part) for part in rest), value))
    if side.op == "div" and inside[0] is side.numerator:
        return _isolated(unknown, inside[0], side.denominator * value)
    is_multiple = side.op in ("mul", "scale") and all(part.is_scalar for part in rest)
    return _isolated(unknown, inside[0], value / mul(*rest)) if is_multiple else None


def without_spectators(proof: Proof) -> Proof:
    """Drop the hypotheses that seem not to matter, unless the search then finds the claim false.

    They have a bound in them that nothing else reads, or a kind of function that the claim and its rules lack.
    """
    goal = proof.goal
    own = terms_of(Goal(goal.scope, (), claim_of(goal)))
    read, kinds = indices.names_used(goal, *own), frozenset().union(*map(features, own))
    spare = [d.name for d in goal.scope.declarations if d.name not in read and _is_spare_bound(d.term(), goal)]
    groups = [[h for h in goal.hypotheses if name in h.free] for name in spare]
    groups += [[h] for h in goal.hypotheses if goal.scope.sequences and (features(h) & FOREIGN) - kinds]
    for group in groups:
        fewer = proof.by(logic.by_fewer_hypotheses, [h for h in proof.goal.hypotheses if h not in group])
        if fewer.goal != proof.goal and proof.context.plausible(fewer.goal):
            proof = fewer
    return proof


def _is_spare_bound(name: Term, goal: Goal) -> bool:
    """Whether a number is on the same side of each inequality that has it, and in no equation."""
    relations = [part for part in subterms(*goal.hypotheses) if part.op in ("le", "lt", "eq", "loewner")]
    sides = {k for part in relations for k, side in enumerate(part.args) if name.name in side.free}
    is_fixed = any(h.op == "eq" and name.name in h.free for h in goal.hypotheses)
    return name.op == "var" and name.is_scalar and len(sides) == 1 and not is_fixed

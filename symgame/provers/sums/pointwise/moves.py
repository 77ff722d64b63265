"""Which moves the search makes on a claim about sums and the entries of vectors, and in what order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ZERO, Term, eq, forall, le, substitute, subterms
from symgame.kernel import coordinates, indices, logic, sums
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.features import features
from symgame.provers.patterns import sums_powers
from symgame.provers.sums.operators import by_gaps, by_marginal, gaps, marginals
from symgame.provers.sums.pointwise.averages import by_averages, is_about_max_norm
from symgame.provers.sums.pointwise.classical import by_cauchy_schwarz, by_pinsker, learn_norm_comparisons
from symgame.provers.sums.pointwise.extrema import by_attaining, by_choosing, by_single_terms
from symgame.provers.sums.pointwise.generic_index import at_generic_index
from symgame.provers.sums.pointwise.jensen import by_jensen
from symgame.provers.sums.pointwise.linearising import (
    by_both_signs,
    by_fixed_point,
    by_hypothesis,
    by_least_parameter,
    by_linearity,
    by_multiplier,
    by_squaring,
    with_normalisers_outside,
)
from symgame.provers.sums.pointwise.logarithms import (
    by_change_of_measure,
    by_exponentiating,
    by_growth_of_weights,
    by_tangent_at_one,
    moves_for_weights,
)
from symgame.provers.sums.pointwise.one_index import by_indicator
from symgame.provers.sums.pointwise.powers import by_hoelder, by_minkowski
from symgame.provers.sums.pointwise.search import Move, Node, search
from symgame.provers.sums.pointwise.tangents import by_tangent_line, learn_signs
from symgame.provers.sums.reading import (
    EXTREMA,
    aggregates,
    aggregates_of,
    is_inequality,
    is_relation,
    mentions,
    newest_name,
    outer,
    outer_subterms,
    uses_recursion,
    with_body,
)
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, attempt, only

FOR_INEQUALITIES: tuple[Move, ...] = (
    by_attaining,
    by_fixed_point,
    by_both_signs,
    by_squaring,
    by_pinsker,
    by_cauchy_schwarz,
    by_exponentiating,
    by_tangent_at_one,
    by_change_of_measure,
    by_growth_of_weights,
    by_tangent_line,
    by_choosing,
    by_multiplier,
    by_hypothesis,
    by_indicator,
    by_least_parameter,
)


def prove(goal: Goal, context: Context) -> Theorem:
    """Prove a claim about sums, extrema and the entries of vectors from an inequality at a generic index.

    >>> proves(prove, "let x: vector(d); show norm(x, 1) <= sqrt(d)*norm(x)")
    True
    """
    own = features(goal.conclusion)
    is_about_matrices = "operator" in own and own.isdisjoint({"entry", "dual", "extremum"})
    if is_about_matrices and uses_recursion(goal.conclusion, goal.scope):
        raise GaveUp("the entries of a matrix recursion are of no help", goal)
    for suits, tactic in ((gaps, by_gaps), (marginals, by_marginal)):
        if any(suits(goal)) and (theorem := attempt(tactic, goal, context, Effort.SEARCH)):
            return theorem
    if test := _shared_test(goal.conclusion):
        return _by_branches(goal, context, test)
    return search(goal, context, moves_for_sums)


def _shared_test(claim: Term) -> Term | None:
    """A test that is the same for every term: one beside the log of a sum, or one on a sum inside another sum."""
    if outer(claim, "ite") and any(aggregates_of(log, "sum") for log in outer(claim, "log")):
        return outer(claim, "ite")[0].condition
    tests = (part.condition for part in subterms(claim) if part.op == "ite" and part not in outer(claim, "ite"))
    return next((test for test in tests if test.free <= claim.free and aggregates_of(test, "sum")), None)


def _by_branches(goal: Goal, context: Context, test: Term) -> Theorem:
    """Take both outcomes of a test, such as that of a weighted vote."""
    cases, theorems = logic.by_cases(goal, test), []
    for case, holds in zip(cases.subgoals, (True, False)):
        proof = _decided(Proof(case, context), test, holds)
        if _shared_test(proof.goal.conclusion) is test:
            raise GaveUp("a test could not be taken out of a sum", goal)
        if not holds and is_inequality(test):
            proof = proof.learn(le(test.right, test.left)) or proof
        if not holds and test.op == "lt" and test.left is ZERO and (total := test.right).op == "sum":
            vanishing = forall(total.index, *total.ends, eq(total.body, 0))
            proof = proof.learn(vanishing, partial(_below_their_sum, total=total)) or proof
        theorems.append(proof.finish(prove))
    return cases.conclude(*theorems)


def _below_their_sum(goal: Goal, context: Context, total: Term) -> Theorem:
    """Terms that are not negative are 0 if their sum is not positive."""
    proof = Proof(goal, context).by(logic.forall_intro)
    step = sums.with_term(proof.goal, total, newest_name(proof.goal))
    return proof.apply(step, only("logic", "scalar")).finish(only("scalar"))


def _decided(proof: Proof, test: Term, holds: bool) -> Proof:
    """The proof with the outcome of a test put in, outside the sums and in those whose terms have it."""
    claim = proof.goal.conclusion
    for total in (part for part in subterms(claim) if part.op == "sum" and part.free <= claim.free):
        choices = [choice for choice in outer(total.body, "ite") if choice.condition is test]
        if choices:
            values = {choice: choice.if_true if holds else choice.if_false for choice in choices}
            other = with_body(total, substitute(total.body, values))
            proof = proof.apply(sums.with_comparison(proof.goal, "eq", total, other), only("logic", "scalar"))
            proof = proof.by(indices.by_rewriting, [eq(total, other)])
    return proof.by(indices.by_deciding, test, holds)


def moves_for_sums(node: Node) -> Iterator[Move]:
    """The moves that suit a claim. Between them, the node learns what all the later ones need."""
    claim = node.claim
    if _has_vectors(claim):
        yield from _moves_for_vectors(node)
    elif node.follow(coordinates.by_entries(node.goal)):
        node.instantiate()
        yield from [by_averages] if is_about_max_norm(node) else []
        yield by_linearity
        if node.open():
            learn_signs(node)
            yield with_normalisers_outside
            yield from (by_minkowski, by_hoelder) if sums_powers(node.goal) else ()
            yield from [by_jensen] if claim.op == "le" and any(map(aggregates, outer(claim, "log"))) else []
            yield from moves_for_weights(node)
            yield from comparisons(node, by_tangent_line, FOR_INEQUALITIES, other_provers=node.claim.op != "eq")
        else:
            yield from (at_generic_index, _by_short_sums_given)


def starting_with(move: Move) -> Tactic:
    """The search with this as its only first move, once the signs of the claim's sums are known."""

    def moves(node: Node) -> Iterable[Move]:
        if len(node.path.claims) > 1:
            return moves_for_sums(node)
        learn_signs(node)
        return [move]

    return partial(search, moves=moves)


def _moves_for_vectors(node: Node) -> Iterator[Move]:
    claim = node.claim
    learn_norm_comparisons(node)
    has_best_function = any(mentions(fold, "call") for fold in aggregates_of(claim, *EXTREMA))
    if len(node.path.claims) > 1 or has_best_function or any(mentions(h, "norm") for h in node.goal.hypotheses):
        yield by_single_terms
    has_function = any(part.sort.kind == "function" for part in outer_subterms(claim))
    yield by_tangent_line if has_function else in_entries


def comparisons(
    node: Node, for_equations: Move, for_inequalities: Iterable[Move], other_provers: bool
) -> Iterator[Move]:
    """Single terms first, and then the moves for the claim's relation. An equation is also two inequalities."""
    claim = node.claim
    if claim.op != "eq" or not aggregates_of(claim, *EXTREMA):
        yield partial(by_single_terms, other_provers=other_provers)
    if is_relation(claim) and claim.op == "eq":
        yield from (for_equations, _by_antisymmetry)
    elif is_relation(claim) and claim.op == "le":
        yield from for_inequalities
        yield with_short_sums_written_out


def _has_vectors(claim: Term) -> bool:
    """Whether a claim has a matrix outside its aggregates that is more than a name whose entry is read."""
    for part in subterms(claim, under_binders=False):
        if part.op == "entry":
            if part.matrix.is_matrix and coordinates.entry_of(*part.args) is not part:
                return True
        elif not part.is_matrix and any(arg.is_matrix for arg in part.args):
            return True
    return False


def _changed_by(rule: Callable[[Goal], Reduction], node: Node) -> Theorem | None:
    step = rule(node.goal)
    return node.carry_on() if step.rest.conclusion is not node.claim and node.follow(step) else None


in_entries = partial(_changed_by, coordinates.by_entries)
with_short_sums_written_out = partial(_changed_by, coordinates.by_unrolling)


def _by_short_sums_given(node: Node) -> Theorem | None:
    """Write out the short sums among the hypotheses, as for a simplex of a fixed size."""
    step = coordinates.by_unrolling(node.goal)
    return node.conclude() if step.rest != node.goal and node.follow(step) else None


def _by_antisymmetry(node: Node) -> Theorem | None:
    left, right = node.claim.args
    return node.conclude(other_provers=False) if node.have(le(left, right)) and node.have(le(right, left)) else None

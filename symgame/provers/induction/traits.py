"""What the rows of the tables in `strategy.py` ask about a goal."""

from __future__ import annotations

from functools import cached_property
from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.terms import ZERO, Term, le, subterms
from symgame.kernel.indices import key, tidied
from symgame.provers.features import features
from symgame.provers.induction.lyapunov.template import suits
from symgame.provers.induction.schemes import InductionScheme, compound_ends, schemes
from symgame.provers.induction.separation import needs_separation
from symgame.provers.sums.linear import coefficient, slack_of, sum_of_squares
from symgame.provers.sums.reading import (
    entries_of,
    folds,
    indexed_atoms,
    is_decided,
    is_inequality,
    is_relation,
    mentions,
    outer,
    scalar_sums,
    universals,
    uses_recursion,
)
from symgame.provers.sums.recursions import layout_of, layouts, layouts_behind, written_out
from symgame.provers.sums.tails import tail_from
from symgame.tactics import Context


class Shape:
    """A goal, the context of its proof, and its traits. Each trait is worked out when it is first asked for."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context, self.claim = goal, context, goal.conclusion
        self.folds = folds(self.claim)

    @cached_property
    def schemes(self) -> list[InductionScheme]:
        return list(schemes(self.goal))

    @cached_property
    def late_schemes(self) -> list[InductionScheme]:
        """Those that start at the first round, and not before it."""
        return list(schemes(self.goal, from_empty_sums=False))

    @cached_property
    def has_no_sequences(self) -> bool:
        """Whether the horizon stands only in exponents, factorials and the like."""
        terms = (self.claim, *self.goal.hypotheses)
        return not any(indexed_atoms(term) or term.op == "all" or mentions(term, "harmonic") for term in terms)

    @cached_property
    def is_summation_formula(self) -> bool:
        """Whether the claim sets one sum of a formula against a formula in its horizon."""
        sides = permutations(self.claim.args) if is_relation(self.claim) else ()
        return any(_sums_a_formula(total, other) for total, other in sides)

    @cached_property
    def undecided_range(self) -> Term | None:
        """A fold whose range may, for all that is plain, end well before it starts."""
        for fold in self.folds:
            if (
                fold.high.free
                and (fold.low.free or compound_ends(fold))
                and not is_decided(self.goal, has_started(fold))
            ):
                return fold
        return None

    @cached_property
    def needs_separation(self) -> bool:
        return needs_separation(self.goal)

    @cached_property
    def needs_estimates(self) -> bool:
        """Whether induction is unlikely to do: the claim divides sums of formulas, or bounds a determinant, a sum of
        inverses or a function at an average by a formula or a root."""
        if not is_inequality(self.claim):
            return False
        left, right = self.claim.args
        if any(map(folds, outer(left, "call"))):
            return not folds(right)
        if mentions(self.claim, "det", "inv"):
            return not indexed_atoms(right) or (right.op == "sqrt" and mentions(left, "sqrt"))
        totals = scalar_sums(self.claim)
        of_formulas = [total for total in totals if not indexed_atoms(written_out(total.body, self.goal.scope))]
        return any(not coefficient(slack_of(self.claim), total) for total in of_formulas)

    @property
    def sums_against_a_log(self) -> bool:
        """Whether a sum is bounded by a formula with a logarithm."""
        return self._bounds_a_sum and mentions(self.claim.right, "log") and not folds(self.claim.right)

    @property
    def sums_under_a_budget(self) -> bool:
        """Whether the claim bounds a sum, and the goal has a recursion that runs from the last round back."""
        is_backward = any(layout.backward for layout in layouts(self.goal.scope).values())
        return is_backward and self._bounds_a_sum

    @property
    def sums_against_a_minimum(self) -> bool:
        return self._bounds_a_sum and self.claim.right.op == "min"

    @property
    def sums_against_leverages(self) -> bool:
        return self._bounds_a_sum and any(mentions(total, "inv") for total in scalar_sums(self.claim.right))

    @property
    def sums_against_a_root(self) -> bool:
        return self._bounds_a_sum and self.claim.left.op == "sum" and mentions(self.claim.right, "sqrt")

    @property
    def _bounds_a_sum(self) -> bool:
        return is_inequality(self.claim) and self.claim.op == "le" and bool(scalar_sums(self.claim.left))

    @property
    def bounds_a_weighted_norm(self) -> bool:
        """Whether the claim bounds the root of a quadratic form in a late entry of a recursion."""
        is_root = self.claim.op == "le" and self.claim.left.op == "sqrt" and not self.folds
        return is_root and "operator" in features(self.claim.left) and uses_recursion(self.claim.left, self.goal.scope)

    @property
    def bounds_a_determinant(self) -> bool:
        return bool(self.folds) and mentions(self.claim, "det") and self.needs_estimates

    @property
    def has_exponentials(self) -> bool:
        rules = [rule.body for sequence in self.goal.scope.sequences for rule in sequence.rules]
        return is_inequality(self.claim) and any(mentions(term, "exp") for term in (self.claim, *rules))

    @property
    def has_table_of_weights(self) -> bool:
        """Whether a claim with a logarithm reads a recursion with an entry for each expert."""
        behind = layouts_behind(self.goal.scope, self.claim.free)
        is_table = (not layout.explicit and not layout.has_one_index for layout in behind)
        return is_inequality(self.claim) and mentions(self.claim, "log") and any(is_table)

    @property
    def sums_a_matrix_potential(self) -> bool:
        """Whether a sum over the rounds is set against the determinant or the trace of a matrix that grows."""
        potentials = [part for part in outer(self.claim, "det", "tr") if uses_recursion(part, self.goal.scope)]
        is_plain = not self.needs_estimates and all(part.operand.op == "at" for part in potentials)
        return bool(potentials and scalar_sums(self.claim)) and is_plain

    @cached_property
    def has_nested_folds(self) -> bool:
        return any(folds(fold.body) for fold in self.folds)

    @property
    def has_triangular_sum(self) -> bool:
        """Whether an inner sum over the entries of a sequence ends at the outer index."""
        pairs = ((fold, inner) for fold in self.folds for inner in folds(fold.body))
        return any(fold.index.name in inner.high.free and indexed_atoms(inner.body) for fold, inner in pairs)

    @cached_property
    def has_known_tail(self) -> bool:
        return any(tail_from(total.body, total.index) for total in scalar_sums(self.claim))

    @cached_property
    def is_first_order(self) -> bool:
        return suits(self.goal)

    @property
    def has_plain_bound(self) -> bool:
        """Whether the last round is bounded by a formula in the parameters, with no starting point in it."""
        return not self.folds and "matrix" not in features(self.claim.right)

    @property
    def is_about_a_process(self) -> bool:
        """Whether the claim reads a recursion, defined or given."""
        given = (entries_of(h.body, name) for h in universals(self.goal.hypotheses) for name in sorted(h.free))
        return uses_recursion(self.claim, self.goal.scope) or any(len(entries) > 1 for entries in given)

    @property
    def is_by_coordinates(self) -> bool:
        """Whether the claim is about all the coordinates of one late entry of a recursion, as in the max norm."""
        late = [
            e for e in subterms(self.claim) if e.op == "at" and self._recurs(e) and e.indices[0].free <= self.claim.free
        ]
        is_spread = bool(features(self.claim) & {"dual", "entry"}) or any(len(entry.indices) > 1 for entry in late)
        return is_spread and any(entry.indices[0].free for entry in late) and "function" not in features(self.claim)

    def _recurs(self, entry: Term) -> bool:
        """Whether an entry is of a defined sequence, or of vectors that a hypothesis ties from round to round."""
        given = (entries_of(h.body, entry.name) for h in universals(self.goal.hypotheses) if entry.is_matrix)
        return bool(layout_of(entry, self.goal.scope)) or any(len(entries) > 1 for entries in given)

    @property
    def starts_at_zero(self) -> bool:
        return all(layout.start is ZERO for layout in layouts_behind(self.goal.scope, self.claim.free))

    @property
    def sums_a_recursion(self) -> bool:
        return any(uses_recursion(fold, self.goal.scope) for fold in self.folds)

    @property
    def suggests_cauchy_schwarz(self) -> bool:
        """Whether a claim with a root has a sum of entries, and the goal has the sum of their squares.

        Two powers of sums of powers suggest Hölder's inequality, which the same move tries.
        """
        powers = [part.base for part in outer(self.claim, "pow") if part.exponent.op != "num"]
        if sum(base.op == "sum" and base.body.op == "pow" for base in powers) == 2:
            return True
        if not mentions(self.claim, "sqrt"):
            return False
        present = set(map(key, folds(self.claim, *self.goal.hypotheses)))
        return any(
            indexed_atoms(total.body) and key(sum_of_squares(total)) in present for total in scalar_sums(self.claim)
        )

    @property
    def relates_scalar_sums(self) -> bool:
        several = len(folds(self.claim, *self.goal.hypotheses)) > 1
        return bool(self.folds) and several and "operator" not in features(self.claim)


def has_started(fold: Term) -> Term:
    """That a range is empty or longer, and does not run backward."""
    return tidied(le(fold.low - 1, fold.high))


def _sums_a_formula(total: Term, other: Term) -> bool:
    if total.op != "sum" or total.high.op != "var" or indexed_atoms(other) or indexed_atoms(total.body):
        return False
    return total.high.name in other.free - total.body.free and total.index.name in total.body.free

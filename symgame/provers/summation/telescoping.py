"""The value of a finite sum of hypergeometric terms, by Gosper's or by Zeilberger's certificate."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.algebra.binomials import absorbed
from symgame.algebra.cases import Case, without_cases
from symgame.algebra.sums import antidifference
from symgame.algebra.zeilberger import Rows, horizons_of, rows_of
from symgame.core.claim import Goal
from symgame.core.normal import linear_form
from symgame.core.terms import Term, binder, body_at, forall, le, substitute
from symgame.kernel import hypergeometric, indices, logic, sums
from symgame.kernel.indices import tidied
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Theorem
from symgame.provers.summation.identities import by_shifts, termwise
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, arithmetic, first, first_of, limited

LONGEST_FIRST_ROW = 12


def by_telescoping(goal: Goal, context: Context) -> Theorem:
    """Prove `sum = value` from a G whose differences are the terms. A term at which G has a pole is kept apart.

    >>> proves(by_telescoping, "let n: natural; show sum(t*factorial(t) for t in 1..n) = factorial(n + 1) - 1")
    True
    """
    return with_telescoped(Proof(goal, context), goal.conclusion.left).finish(by_shifts)


def with_telescoped(proof: Proof, fold: Term) -> Proof:
    """The proof with the value of a sum that has an antidifference in its place."""
    goal = proof.goal
    with without_cases():
        case = Case(goal, proof.context)
        low, high = map(case, fold.ends)
        t = case.index(low, high + 1)
        g = absorbed(antidifference(case, case(body_at(fold, t)), t))
        early, late = (not g.denominator.at(t, end) for end in (low, high + 1))
    ends = fold.low + 1 if early else fold.low, fold.high - 1 if late else fold.high
    step = hypergeometric.with_telescoped(goal, fold, tidied(binder("sum", t, *ends, g.term)))
    return with_values(proof.apply(step, termwise), [fold])


def with_values(proof: Proof, folds: list[Term]) -> Proof:
    """The proof with what the hypotheses say that these sums are, each of which may mention the later ones."""
    proof = proof.simplified()
    values = {indices.key(h.left): h for h in proof.goal.hypotheses if h.op == "eq" and h.left.op == "sum"}
    return proof.by(indices.by_rewriting, [values[name] for name in map(indices.key, folds) if name in values])


def by_creative_telescoping(goal: Goal, context: Context) -> Theorem:
    """Prove `sum = value` by induction on a horizon: both sides start alike, and follow Zeilberger's recurrence.

    >>> proves(by_creative_telescoping, "let n: natural; show sum(binomial(n, k)^2 for k in 0..n) = binomial(2*n, n)")
    True
    """

    def tactics() -> Iterator[Tactic]:
        for n in horizons_of(goal.conclusion.left):
            yield limited(partial(_by_rows, n=n), Effort.DEEP)

    return first_of(tactics(), goal, context, "the sum follows no recurrence that gives this value")


def _by_rows(goal: Goal, context: Context, n: Term) -> Theorem:
    with without_cases():
        rows = rows_of(Case(goal, context), goal.conclusion.left, n)
    known, early = indices.known(goal), int(linear_form(rows.first - rows.start).get(None, 0))
    skipped = max(k for k in range(early + 1) if not k or known(le(rows.start + k, n)))
    start, bases = rows.start + skipped, max(early - skipped, len(rows.weights))
    every_row = tidied(forall(rows.m, start, n, substitute(goal.conclusion, {n: rows.m})))
    proof = Proof(goal, context).have(every_row, partial(_inductively, rows=rows, count=bases))
    return proof.by(logic.with_instances, [(every_row, n)]).simplified().finish(arithmetic)


def _inductively(goal: Goal, context: Context, rows: Rows, count: int) -> Theorem:
    """From the first `count` rows."""
    induction = by_induction(goal, False, count, len(rows.weights))
    *bases, step = induction.subgoals
    started = [written_out(base, context) for base in bases]
    m = step.scope.declarations[-1].term()
    row, primitive, earlier = rows.at(m)
    before = [h for h in step.hypotheses if h.op == "all" and h not in goal.hypotheses]
    instances = [(h, tidied(m - lag)) for h in before for lag in range(1, len(earlier) + 1)]
    proof = Proof(step, context).by(logic.with_instances, instances).keeping(lambda h: h.op != "all")
    proof = proof.apply(hypergeometric.with_telescoped(proof.goal, row, primitive, earlier), termwise)
    return induction.conclude(*started, with_values(proof, [row, *(fold for _, fold in earlier)]).finish(by_shifts))


def written_out(goal: Goal, context: Context) -> Theorem:
    """Prove `sum = value` for a sum with only a few terms."""
    numbers = [h for h in goal.hypotheses if h.op == "eq" and h.left.op == "var" and h.right.op == "num"]
    proof = Proof(goal, context).by(indices.by_rewriting, numbers)
    fold = proof.goal.conclusion.left
    length = linear_form(fold.high - fold.low + 1)
    if length.keys() - {None} or length.get(None, 0) > LONGEST_FIRST_ROW:
        raise GaveUp("the sum is too long to write out", goal)
    folds = [sums.over(fold, fold.low, fold.high - k) for k in range(max(int(length.get(None, 0)), 0) + 1)]
    for part in folds:
        proof = proof.by(sums.with_peeled, part)
    return with_values(proof, folds).finish(termwise)


by_certificate = first(
    written_out, limited(by_telescoping, Effort.QUICK), by_creative_telescoping, reason="no certificate fits"
)

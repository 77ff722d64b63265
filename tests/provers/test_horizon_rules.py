"""The kernel's rules for sums, indices, induction and series: what they add is true, and near misses are refused."""

from itertools import product

import numpy as np
import pytest
from flint import fmpq

from symgame.core.claim import Goal
from symgame.core.scope import Scope
from symgame.core.terms import INT, ONE, OO, ZERO, binder, conjunction, eq, le, num, var
from symgame.kernel import indices, series, sums
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Refused
from symgame.kernel.witness import FALSE, HOLDS, confirm
from symgame.provers.prover import Prover
from tests.provers.steps_in_text import claim_of, goal_of, holds

NAMES = "let m, n, k: integer; let c: real; let a[-12..12]: real"
K = var("k", INT)
ENTRIES = np.array([fmpq((7 * j * j + 3 * j) % 11 - 4, 1 + j % 3) for j in range(25)], dtype=object)


def outcomes(reduction):
    """What becomes of the statements that a rule adds, at every small range and index."""
    goal, found = reduction.goal, set()
    for fact in (h for h in reduction.rest.hypotheses if h not in goal.hypotheses):
        for m, n, k in product(range(-1, 3), range(-2, 4), (-1, 1, 2)):
            point = {"d": fmpq(1), "m": fmpq(m), "n": fmpq(n), "k": fmpq(k), "c": fmpq(3, 2), "a": ENTRIES}
            found.add(confirm(goal.showing(fact), point).finding.outcome)
    return found


def fold_in(text):
    goal = goal_of(f"{NAMES}; show {text} = 0")
    return goal, goal.conclusion.args[0]


@pytest.mark.parametrize("kind", ["sum", "prod", "max", "min"])
@pytest.mark.parametrize(
    "rule",
    [
        sums.with_peeled,
        lambda goal, fold: sums.with_peeled(goal, fold, last=False),
        lambda goal, fold: sums.with_split(goal, fold, K),
        lambda goal, fold: sums.with_shift(goal, fold, K),
        lambda goal, fold: sums.with_shift(goal, fold, K, mirrored=True),
    ],
)
def test_moving_the_ends_of_a_range_is_right_on_empty_ranges_too(kind, rule):
    found = outcomes(rule(*fold_in(f"{kind}(a[t]*t + c for t in m..n)")))
    assert HOLDS in found and FALSE not in found


@pytest.mark.parametrize(
    "text",
    [
        "sum(c for t in m..n)",
        "sum((a[t] - c)^3/(2*c) - t/(t^2 + 1)/c for t in m..n)",
        "sum(a[t]*sum(c*a[s] + a[t] for s in t..n) for t in m..n)",
    ],
)
def test_linearity_keeps_the_value(text):
    assert outcomes(sums.with_linearity(*fold_in(text))) == {HOLDS}


@pytest.mark.parametrize("inner", ["1..k", "m..t", "m..t-1", "m+2..t+1", "t..n", "t+1..n", "t-1..n-2"])
def test_an_exchange_keeps_the_value(inner):
    assert outcomes(sums.with_exchange(*fold_in(f"sum(t*sum(a[s] + s*t for s in {inner}) for t in m..n)"))) == {HOLDS}


@pytest.mark.parametrize("inner", ["m-1..t", "t..n+1", "1..t", "m..2*t", "t..t+1"])
def test_an_exchange_that_would_leave_the_triangle_is_refused(inner):
    with pytest.raises(Refused):
        sums.with_exchange(*fold_in(f"sum(sum(a[s] for s in {inner}) for t in m..n)"))


@pytest.mark.parametrize(
    "claim",
    [
        "sum(a[t] for t in m..n)^2 <= sum(a[t]^2 for t in m..n)",
        "sum(a[t] for t in m..n) <= sum(a[t] for t in m..n+1)",
        "sum(a[t] for t in m..n) + 1 <= sum(a[t] + 1 for t in m..n)",
        "sum(a[t] for t in m..n) < sum(a[t] + 1 for t in m..n)",
        "1/sum(a[t] for t in m..n) <= sum(1/a[t] for t in m..n)",
    ],
)
def test_only_linear_claims_on_one_range_go_term_by_term(claim):
    goal = goal_of(f"{NAMES}; show {claim}")
    with pytest.raises(Refused):
        sums.by_terms(goal, fold_in("sum(a[t] for t in m..n)")[1])


def test_products_compare_only_if_their_factors_are_not_negative():
    goal = goal_of(f"{NAMES}; show prod(a[t] for t in 1..5) <= prod(a[t] + 1 for t in 1..5)")
    assert not holds(sums.with_comparison(goal, "le", *goal.conclusion.args))


def test_a_sum_of_positive_terms_is_positive_only_if_it_has_one():
    assert outcomes(sums.with_sign(*fold_in("sum(a[t]^2 + 1 for t in m..n)"), strict=True)) == {HOLDS}


def test_a_sum_bounds_its_term_only_if_the_others_are_not_negative():
    assert not holds(sums.with_term(*fold_in("sum(a[t] for t in 1..5)"), ONE))
    assert holds(sums.with_term(*fold_in("sum(a[t]^2 for t in 1..5)"), ONE))


def test_a_range_must_be_finite_and_whole():
    goal, fold = fold_in("sum(a[t] for t in 1..n)")
    for high in (OO, var("c")):
        with pytest.raises(Refused):
            sums.with_peeled(goal, binder("sum", fold.args[0], 1, high, fold.args[3]))


def test_a_random_index_is_not_moved_into_a_mean():
    goal = goal_of("let e: rademacher; def z[0] = e; show sum(E(t*e) for t in -1..sign(z[0])) = 0")
    with pytest.raises(Refused, match="random"):
        sums.with_peeled(goal, goal.conclusion.args[0])


@pytest.mark.parametrize(
    ("condition", "known"),
    [("m + 1 <= k", True), ("m + 2 <= k", False), ("m != k", True), ("m = n", False), ("c >= 1", False)],
)
def test_bounds_add_up_for_whole_numbers_only(condition, known):
    goal = goal_of(f"{NAMES}; given m < n and n <= k and c > 0; show {condition}")
    assert indices.known(goal)(goal.conclusion) == known


def test_rewriting_needs_the_equation_and_leaves_means_and_duties_alone():
    goal = goal_of("let e: rademacher; def z[0] = e; given z[0] = 1; show E(z[0]) = z[0]")
    mean, entry = goal.conclusion.args
    rewritten = indices.by_rewriting(goal, [eq(entry, 1)]).rest
    assert rewritten.conclusion is eq(mean, 1)
    assert any(h.op == "defined" and h.args[0] is entry for h in rewritten.hypotheses)
    with pytest.raises(Refused):
        indices.by_rewriting(goal, [eq(entry, 0)])


def test_rewriting_does_not_reach_an_index_of_the_same_name():
    goal = goal_of(f"{NAMES}; given k = 0; show sum(k for k in 1..n) = k")
    assert indices.by_rewriting(goal, [eq(K, 0)]).rest.conclusion is eq(goal.conclusion.args[0], 0)


@pytest.mark.parametrize(("index", "typed"), [("T", True), ("T + 1", False)])
def test_a_named_entry_has_its_type_only_inside_its_sequence(index, typed):
    goal = goal_of(f"let T: posint; let a[1..T]: positive; show a[{index}] > 0")
    named = indices.by_naming(goal, [goal.conclusion.args[1]]).rest
    assert (Prover().attempt(named, ("scalar",)) is not None) == typed


def test_weakening_neither_adds_a_hypothesis_nor_drops_a_name_in_use():
    goal = goal_of("let T: posint; def z[0] = T; show z[0] >= 1")
    with pytest.raises(Refused):
        indices.by_weakening(goal, goal.assuming(le(2, var("T", INT))))
    with pytest.raises(Refused):
        indices.by_weakening(goal, Goal(Scope((), goal.scope.sequences), (), goal.conclusion))


@pytest.mark.parametrize(
    ("claim", "backward", "bases", "valid"),
    [
        ("t <= t^2 for t in 0..T", False, 1, True),
        ("t >= 1 for t in 0..T", False, 1, False),
        ("t < T for t in 0..T", True, 1, False),
        ("t != 1 for t in 0..T", False, 2, False),
        ("t != T - 1 for t in 0..T", True, 2, False),
    ],
)
def test_induction_checks_each_first_round(claim, backward, bases, valid):
    assert holds(by_induction(goal_of(f"let T: posint; show {claim}"), backward, bases, bases)) == valid


def test_the_step_of_an_induction_assumes_only_earlier_rounds_and_keeps_the_horizon():
    goal = goal_of("let T: posint; let a[1..T]: real; given a[1] = 0 and a[T] = 0; show a[t] = 0 for t in 1..T")
    for backward in (False, True):
        reduction = by_induction(goal, backward)
        assert holds(reduction) and set(goal.hypotheses) <= set(reduction.rest.hypotheses)
        assert Prover().attempt(reduction.rest, ("scalar",)) is None
    with pytest.raises(Refused):
        by_induction(goal, bases=1, memory=2)


@pytest.mark.parametrize(
    ("term", "converges"),
    [
        ("1/t^2", True),
        ("log(t)/(t^2 + t + 1)", True),
        ("t^5*c^t", True),
        ("exp(-c*t)", True),
        ("1/t", False),
        ("t/(t^2 + 1)", False),
        ("t^(-c)", False),
        ("(2*c)^t", False),
        ("1/(t^2 + t + (-1)*t^2)", False),
        ("1/(c^t + t)", False),
        ("c^(-t)", False),
    ],
)
def test_convergence_needs_decay_faster_than_the_harmonic_series(term, converges):
    goal = goal_of(f"let c: positive; given c < 1; show sum({term} for t in 1..oo) = 0")
    side = series.with_convergence(goal, goal.conclusion.args[0]).subgoals[0]
    assert (Prover().attempt(side, ("scalar", "transcendental"), 150) is not None) == converges


@pytest.mark.parametrize(("tail", "valid"), [("1/t", True), ("1/t + 1", False), ("2/t", False)])
def test_a_tail_must_telescope_and_vanish(tail, valid):
    goal = goal_of(f"show sum(1/(t*(t + 1)) for t in 1..oo) = sum({tail} for t in 1..oo)")
    assert holds(series.with_telescope(goal, *goal.conclusion.args)) == valid


def test_bounded_partial_sums_converge_only_with_terms_of_one_sign():
    goal = goal_of("show sum((-1)^t for t in 1..oo) <= 1")
    converges = series.with_bound(goal, goal.conclusion.args[0], ONE).subgoals[0]
    assert Prover().attempt(converges, work=150) is None


def test_first_terms_are_split_off_a_convergent_series_only():
    claim = claim_of("show sum(2^t for t in 0..oo) = -1")
    goal = claim.goal(claim.steps[0].meaning)
    rest = series.with_first_terms(goal, goal.conclusion.args[0], ZERO).rest
    tail = binder("sum", goal.conclusion.args[0].args[0], num(1), OO, goal.conclusion.args[0].args[3])
    assert Prover().attempt(rest.showing(conjunction(eq(goal.conclusion.args[0], 1 + tail))), ("scalar",)) is None

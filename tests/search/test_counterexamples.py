"""False steps that random points miss, each for its own reason."""

import numpy as np
import pytest

from symgame.checking.verdict import search_for
from symgame.notation.reader import read_claim
from symgame.search.session import Refuted
from symgame.search.worst_cases.estimation import estimate_worst_cases

SEQUENCE = "let T: posint; let a[0..T]: real; "


def hunt(text):
    claim = read_claim(text.replace("; ", "\n"))
    return search_for(claim, claim.steps[0].meaning)


FALSE_STEPS = {
    "far out": "let T: positive; show log(T) <= 36.75*T^0.01",
    "a large identity": "let d: posint; let A: matrix(d, d); show fro(A) <= 3.5*opnorm(A)",
    "a given trace": "let d: posint; let A: symmetric(d); given tr(A) = 0; show opnorm(A)^2 <= 0.85*fro(A)^2",
    "a long vector": "let d: posint; let x: vector(d); show norm(x, 1) <= 35*norm(x)",
    "a smooth shape past T = 113": SEQUENCE + "given a[0] = 0; "
    "show sum(a[t]^2 for t in 1..T) <= (0.4*T^2 + T)*sum((a[t] - a[t-1])^2 for t in 1..T)",
    "every bound tight": SEQUENCE + "given a[0] <= 0; given a[t] <= a[t-1] + 1/t for t in 1..T; show a[T] <= 4",
    "bounds on running sums": SEQUENCE + "given abs(sum(a[s] for s in 1..t)) <= 1 for t in 1..T; "
    "show sum(a[t]*log(t + 1) for t in 1..T) <= 1.5*log(T + 1)",
}


@pytest.mark.parametrize("name", FALSE_STEPS)
def test_a_counterexample_is_found(name):
    assert hunt(FALSE_STEPS[name]).witness(false=True)


METHOD = "let d, T: posint; let x0, xs: vector(d); def x[0] = x0; "
SHARP_RATES = {
    "a nonsmooth function": METHOD + "let f: nonsmooth_convex(d); given norm(x0 - xs) <= 1; "
    "def x[t+1] = x[t] - subgrad(f, x[t])/sqrt(T + 1) for t in 0..T-1; "
    "given norm(subgrad(f, x[t])) <= 1 for t in 0..T; "
    "show min(f(x[t]) for t in 0..T) - f(xs) <= {}/sqrt(T + 1)",
    "a proximal step": METHOD + "let L: positive; let f: smooth_convex(d, L); let h: convex(d); "
    "given grad(f, xs) + grad(h, xs) = 0; def x[t+1] = prox(h, x[t] - grad(f, x[t])/L, 1/L) for t in 0..T-1; "
    "show f(x[T]) + h(x[T]) - f(xs) - h(xs) <= {}*L/(4*T)*norm(x0 - xs)^2",
    "a set": "let d: posint; let x, y: vector(d); let K: convex_set(d); "
    "show norm(proj(K, x) - proj(K, y)) <= {}*norm(x - y)",
    "an exact line search": "let d: posint; let x, y, xs: vector(d); let f: smooth_strongly_convex(d, 1, 3); "
    "given grad(f, xs) = 0 and dot(grad(f, y), grad(f, x)) = 0 and dot(grad(f, y), y - x) = 0; "
    "show f(y) - f(xs) <= {}*(f(x) - f(xs))/4",
}


@pytest.mark.parametrize("name", SHARP_RATES)
@np.errstate(all="ignore")
def test_a_worst_case_refutes_only_a_rate_that_is_too_good(name):
    estimate_worst_cases(hunt(SHARP_RATES[name].format(1)))
    with pytest.raises(Refuted):
        estimate_worst_cases(hunt(SHARP_RATES[name].format(0.97)))


def test_points_meet_bellmans_equation():
    text = """let S, A: 2..3; let P[1..S, 1..A, 1..S], r[1..S, 1..A]: nonneg; let V[1..S]: real
given sum(P[s, a, z] for z in 1..S) = 1 for s in 1..S for a in 1..A
given V[s] = max(r[s, a] + sum(P[s, a, z]*V[z] for z in 1..S)/2 for a in 1..A) for s in 1..S
show V[1] <= 2*max(r[1, a] for a in 1..A)"""
    assert hunt(text).sample().false


def test_points_are_moved_inside_an_end_that_is_no_plain_number():
    assert hunt("let x: [exp(9), 2*exp(9)]; show log(x) >= 9").test().is_enough


@pytest.mark.parametrize(
    ("text", "doubted"),
    [
        ("let t, delta: positive; given delta*exp(delta) = t*exp(-t); show log(1/delta) <= t/2", True),
        ("let t, delta: positive; given delta = exp(-t); show log(1/delta) <= t", False),
        ("let x: positive; show (exp(2*x) - 4)/(exp(x) - 2) = exp(x) + 2", True),
        ("let w: [0, 1]; show log(w*exp(-900) + (1 - w)*exp(-400)) < 0", False),
        ("let x: [1, 2]; show (exp(2*x) - 4)/(exp(x) - 2) = exp(x) + 2", False),
    ],
)
def test_a_fault_on_a_transcendental_equation_is_a_doubt(text, doubted):
    evidence = hunt(text).sample()
    assert (evidence.false, evidence.undefined) == (None, None)
    assert (evidence.doubt is not None) == doubted


@pytest.mark.parametrize("declaration", ["p[1..T]: simplex(K)", "p[1..T]: simplex(2)", "p[1..T, 1..2]: simplex(K)"])
def test_a_sequence_of_distributions_is_searched(declaration):
    first = "p[1, 1][1]" if "," in declaration else "p[1][1]"
    setting = f"let K, T: posint; let {declaration}; "
    assert hunt(f"{setting}show {first} <= 1").test().is_enough
    assert hunt(f"{setting}show {first} >= 1/3").witness(false=True)


def test_an_estimated_limit_is_no_test_point_until_it_is_certified():
    text = "let k: 1..4; show inf(x^2 - 2*k*x for x > 0) <= 0"
    without_certificates = hunt(text)
    without_certificates.evidence.limits = None
    without_certificates.test()
    assert without_certificates.certify().points == 0
    search = hunt(text)
    search.test()
    assert search.certify().points == 4


def test_a_size_may_be_an_index_in_a_type():
    assert hunt("let k: posint; let h: [[1, 2][k], oo); show h >= 2").witness(false=True)


def test_an_index_that_leaves_its_sequence_in_a_chain_is_found():
    text = "let T: posint; let k: 1..T; let p[1..T]: [0, 1]; given 0 < p[k+1] < 1; show k < T"
    assert hunt(text).sample().undefined

"""Means over random signs and Bernoulli variables: each step is proved, and its nearest false claim is not."""

import pytest

from symgame.core.terms import INT, ONE, var
from symgame.kernel import facts
from symgame.kernel.theorem import Refused
from tests.provers.steps_in_text import assert_told_apart, goal_of, proof

SIGNS = "let T: posint; let a[1..T]: real; let eps[1..T]: rademacher"
WALK = f"{SIGNS}; def S = sum(eps[t]*a[t] for t in 1..T); def V = sum(a[t]^2 for t in 1..T)"
CLASS = "let T: posint; let A: matrix(d, T); let eps[1..T]: rademacher"
AVERAGE = "E(max(sum(eps[t]*A[i, t] for t in 1..T) for i in 1..d))"

NEAR = [
    (f"{SIGNS}; let s: posint; given s < T; show E(eps[s]*eps[T]) = 0", "s < T", "s <= T"),
    ("let e: rademacher; given e = 1; show E(e) = 0", "E(e) = 0", "E(e) = 1"),  # a given never conditions a mean
    ("let e: rademacher; show E(e*E(e)) = 0", "E(e*E(e))", "E(e*e)"),
    ("let p: [0, 1]; let b: bernoulli(p); show E(b) = p", "= p", "= 0"),
    (f"{WALK}; show E(S) = 0", "rademacher", "bernoulli(1/2)"),
    (f"{WALK}; show E(S^2) = V", "eps[t]", "eps[1]"),
    (f"{WALK}; show E(abs(S)) <= sqrt(V)", "<=", "<"),  # equal for T = 1
    (f"{WALK}; show E(abs(S)^4) <= 3*V^2", "3*V", "2*V"),
    (f"{WALK}; show sqrt(V/2) <= E(abs(S))", "V/2", "V"),
    (f"{WALK}; show E(cosh(S/3)) <= exp(V/18)", "V/18", "V/19"),
    (f"{SIGNS}; show E(max(sum(a[s]*eps[s] for s in 1..t)^2 for t in 1..T)) <= 4*sum(a[t]^2 for t in 1..T)", "4*", ""),
    (f"{WALK}; show E(exp(S)) <= exp(V/2)", "eps[t]", "eps[T]"),
    (f"{WALK}; let u: positive; given V <= 1; show Pr(S >= u) <= exp(-u^2/2)", "u: positive", "u: real"),
    (f"{SIGNS}; show E(sum(eps[t] for t in 1..T)*eps[T]) = 1", "*eps[T]", "*eps[T + 1]"),
    (f"{SIGNS}; show E(prod(1 + eps[t] for t in 1..T)) <= 1", "eps[t]", "eps[1]"),
    (f"{WALK}; show E(max(S, 0)) = E(abs(S))/2", "rademacher", "bernoulli(1/2)"),
    (f"{WALK}; show E(log(cosh(S))) <= V/2", "eps[t]", "eps[1]"),
    ("let X: random real; given subgaussian(X, 1); show Pr(abs(X) >= 1/2) <= 4*E(X^2)", "4*", "3*"),
    (f"{CLASS}; show {AVERAGE} >= 0", "max(", "min("),
    (f"{CLASS}; show {AVERAGE.replace('A[i, t]', 'abs(A[i, t])')} <= {AVERAGE}", "abs(A[i, t])", "A[i, t]^2"),
]


@pytest.mark.parametrize(("text", "part", "fault"), NEAR)
def test_a_step_is_proved_and_its_near_miss_is_not(text, part, fault):
    assert_told_apart(text, part, fault)


SAMPLED = (
    "let T: posint; let eta: positive; let l[1..T, 1..d]: [0, 1]; let j: 1..d; def L[0] = zeros(d);"
    "def p[t] = softmax(-eta*L[t-1]) for t in 1..T; draw A[t] ~ categorical(p[t]) for t in 1..T;"
    "def L[t] = L[t-1] + vec(ind(A[t] = i)*l[t, i]/p[t][i] for i in 1..d) for t in 1..T;"
    "show E(sum(l[t, A[t]] - l[t, j] for t in 1..T)) <= log(d)/eta + eta*d*T/2"
)


def test_arms_from_exponential_weights_need_importance_weights():
    assert_told_apart(SAMPLED, "l[t, i]/p[t][i]", "l[t, i]")


def test_names_and_order_do_not_matter():
    assert proof(
        "let sigma[0..d]: rademacher; let w[0..d]: real;"
        "show sum(w[k]*w[k] for k in 0..d) >= E(sum(w[j]*sigma[j] for j in 0..d)^2)"
    )


def test_a_fact_takes_signs_entry_for_entry_and_fixed_weights():
    goal, t = goal_of(f"{SIGNS}; show T >= 1"), var("t", INT)
    T, a, eps = (goal.scope.declared[name].term(t) for name in ("T", "a", "eps"))
    first = goal.scope.declared["eps"].term(ONE)

    def instance(weight, sign):
        return facts.with_fact(goal, "chance.the_Khintchine_inequality", m=1, n=T, a=(t, weight), eps=(t, sign))

    assert instance(a, eps).trusts == ("chance.the_Khintchine_inequality",)
    for weight, sign in ((eps, eps), (a, first), (a, -eps)):
        with pytest.raises(Refused):
            instance(weight, sign)

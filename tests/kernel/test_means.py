"""Each law of the normal form proves a true step, and not a near false one. No search shields the prover here.

In a step, `{right|wrong}` marks where the two differ.
"""

import re

import pytest

from symgame.checking.verdict import verdict
from symgame.kernel import logic
from symgame.kernel.means import rules
from symgame.kernel.means.places import Place
from symgame.kernel.steps import step_goal
from symgame.provers.prover import Prover
from tests.provers.steps_in_text import claim_of

XY = "let X, Y, Z: random real"
ROUNDS = "let T: posint; let D[1..T]: adapted real"
MARTINGALE = f"{ROUNDS}; given E[t-1](D[t]) = 0 for t in 1..T"
SAMPLE = "let n: posint; let X[1..n]: random real; given n >= 2"
ARMS = "let K, T: posint; let p[1..T]: predictable simplex(K); draw A[t] ~ categorical(p[t]) for t in 1..T"
RISK = "let F: set; let D: law(real); let z[1..2]: D; let l(F, real): [0, 1]; def r(f) = E(l(f, x) for x ~ D)"
SIGNS = f"{SAMPLE}; let e[1..n]: rademacher; given independent(X[i] for i in 1..n)"
CLASS = f"let n: posint; {RISK.replace('1..2', '1..n')}; let e[1..n]: rademacher"
GAP = "sup(sum(r(f) - l(f, z[i]) for i in 1..n) for f in F)"
NORMAL = "let m, u: vector(d); let A: matrix(d, d); let S: psd(d); let Z: normal(m, S)"

LAWS = {
    "a divergent mean does not exist": "let Z: exponential(1); show exists(E(exp(Z/{2|1})))",
    "nor does one over a draw": "draw Z[t] ~ {bernoulli(1/2)|exponential(1)} for t in 1..1; show exists(E(exp(Z[1])))",
    "nor need one with any law": "let X: random real; given E(X^{2|0}) <= 1; show exists(E(X))",
    "taking out": f"{MARTINGALE}; let w[1..T]: {{predictable|adapted}} real; show E(w[T]*D[T]) = 0",
    "a recursion is known": f"{MARTINGALE}; def S[0] = 0; def S[t] = S[t-1] + D[t] for t in 1..T; "
    "show E(S[T - {1|0}]*D[T]) = 0",
    "the tower": f"{XY}; show E(E(X | Y, {{Z|Y}}) | Z) = E(X | Z)",
    "the tower in time": f"{XY}; show E[1](E[{{2|0}}](X)) = E[1](X)",
    "time 0 is not trivial": f"{XY}; show {{E(E[0](X))|E[0](X)}} = E(X)",
    "a mean is no conditional mean": f"{ROUNDS}; given {{E[t-1]|E}}(D[t]) = 0 for t in 1..T; show E[T-1](D[T]) = 0",
    "the range of a hypothesis": f"{ROUNDS}; given E(D[t]) = 0 for t in {{1|2}}..T; show E(D[1]) = 0",
    "independence": f"{XY}; given independent(X, Y); show E(X*{{Y|Z}}) = E(X)*E({{Y|Z}})",
    "two families": f"{XY}; given {{independent(X, Y, Z)|independent(X, Y) and independent(X, Z)}}; "
    "show E(X*Y*Z) = E(X)*E(Y*Z)",
    "one member twice": f"{SAMPLE}; let j: {{2|1}}..n; given independent(X[i] for i in 1..n); "
    "show E(X[1]*X[j]) = E(X[1])*E(X[j])",
    "independence under a condition": f"{XY}; given independent{{[1]|}}(X, Y); show E[1](X*Y) = E[1](X)*E[1](Y)",
    "equal laws": f"{XY}; given same_law(X, Y); show E(X*{{X|Z}}) = E(Y*{{Y|Z}})",
    "a random index": f"{SAMPLE}; let A: {{|random}} 1..n; given E(X[i]) = 0 for i in 1..n; show E(X[A]) = 0",
    "a random range": f"{SAMPLE}; let N: {{|random}} 1..n; given E(X[i]) = 0 for i in 1..n; "
    "show E(sum(X[i] for i in 1..N)) = 0",
    "a draw": f"{ARMS}; let l[1..T]: {{predictable|adapted}} [0, 1]; show E(ind(A[T] = 1)*l[T]) = E(p[T][1]*l[T])",
    "a draw and a random name": "let X: random real; {let B[1..1]: rademacher|draw B[t] ~ rademacher for t in 1..1}; "
    "show E(B[1]*X) = 0",
    "the law of a draw makes sense": "let q[1..2]: predictable {[0, 1]|real}; "
    "draw B[t] ~ bernoulli(q[t]) for t in 1..2; show E[0](B[1]) = q[1]",
    "an equal value": f"{XY}; given {{X = 2*Y|same_law(X, 2*Y)}}; show E(X*Z) = 2*E(Y*Z)",
    "a draw and its own time": "let B: rademacher at {2|1}; show E[1](B) = 0",
    "cancelling": f"{XY}; given X {{>|>=}} 0; show E(X*Y/X) = E(Y)",
    "freezing": "let F: set; let l(F, real), r(F): [0, 1]; let h: random F; let z, w: random real; "
    "given r(f) = E(l(f, z)) for f in F; given independent(h, {z|w}); show E(l(h, z)) = E(r(h))",
    "the values of an index": "let K: posint; let A: random {1|0}..K; show sum(Pr(A = i) for i in 1..K) = 1",
    "a hypothesis on a named law picks outcomes": "let X: random real; let B: rademacher; "
    "given {X >= 0|B >= 0}; show E({X|B - 1/2}) >= 0",
    "a case stays outside": f"{XY}; show {{surely(X >= 0)|X >= 0}} implies E(X) >= 0",
    "a mean in a rule keeps its duties": "let X: random real; def a[t] = E(1/(X^2 + {1|0})) for t in 1..2; "
    "given X^2 + 1 > 0; show a[1] = a[1]",
    "a multiple of a probability": "let X: random real; def a[0] = 0; "
    "def a[t] = a[t-1] + E({ind(X >= 0)|(2*ind(X >= 0))^2}) for t in 1..2; show a[1] <= 1",
    "a sample has its law": "let P, Q: law(real); let z: {P|Q}; show E(z) = E(x for x ~ P)",
    "two samples": "let D: law(real); let z[1..2]: D; show E(z[1]*z[{2|1}]) = E(z[1])^2",
    "two fresh draws": "let D: law(real); show E(E(x*{y|x} for y ~ D) for x ~ D) = E(x for x ~ D)^2",
    "a fresh draw holds the sample": "let D: law(real); let z: D; show E(x*z for x ~ D) = {z|E(z)}*E(z)",
    "a test point": f"{RISK}; let h[1..2]: {{predictable|adapted}} F; show E(l(h[2], z[2])) = E(r(h[2]))",
    "a sample inside a condition": "let D: law(real); let z, w: D; let X: random real; let Y[1..1]: adapted real; "
    "show E(z*E(Y[1] | {w|z})) = E(z)*E(Y[1])",
    "an exchange": f"{XY}; let h(real, real): [0, 1]; given {{iid|same_law}}(X, Y); show E(h(X, Y)) = E(h(Y, X))",
    "an exchange beside a third": f"{XY}; let h(real, real): [0, 1]; given iid(X, Y); "
    "show E({2|Z}*h(X, Y)) = E({2|Z}*h(Y, X))",
    "symmetric terms need no signs": f"{SIGNS}; given same_law(X[i], {{-|}}X[i]) for i in 1..n; "
    "show E(exp(sum(e[i]*X[i] for i in 1..n))) = E(exp(sum(X[i] for i in 1..n)))",
    "a term beside the signed sum": f"{SIGNS}; given same_law(X[i], -X[i]) for i in 1..n; "
    "show E(abs(sum(e[i]*X[i] for i in 1..n) + {1|X[1]})) = E(abs(sum(X[i] for i in 1..n) + {1|X[1]}))",
    "a stopping time": f"{MARTINGALE}; let N: random 1..T; given known[t - {{1|0}}](N >= t) for t in 1..T; "
    "show E(sum(D[t] for t in 1..N)) = 0",
    "independent events": f"{XY}; given {{iid|same_law}}(X, Y); show Pr(X <= 0 and Y <= 0) = Pr(X <= 0)^2",
    "an interval": "let U: uniform([0, 1]); show Pr(floor(4*U) = 1) = {1/4|0} and Pr(U > 1/2 and 3*U = 2) = 0",
    "a slope of unknown sign": "let U: uniform([0, 1]); let c: {posint|integer}; show Pr(c*U <= 0) = 0",
    "Hölder": f"{XY}; show E(abs(X))^3 <= E(abs(X)^{{3|4}})",
    "Doob": f"{MARTINGALE}; show Pr(any(abs(sum(D[s] for s in 1..t)) >= 1 for t in 1..T)) "
    "<= sum(E(D[t]^2) for t in 1..T){|/2}",
    "Kolmogorov": f"{SAMPLE}; given E(X[i]) = 0 for i in 1..n; given {{independent|same_law}}(X[i] for i in 1..n); "
    "show Pr(any(abs(sum(X[i] for i in 1..k)) >= 1 for k in 1..n)) <= E(sum(X[i] for i in 1..n)^2)",
    "Chernoff": "let u: real; let N: poisson(1); show Pr(N >= u) <= exp(exp(1) - {1|2} - u)",
    "a level that may be 0": f"{ROUNDS}; let c: nonneg; given subgaussian[t-1](D[t], c) for t in 1..T; "
    "show Pr(sum(D[t] for t in 1..T) {>|>=} 2*c*T) <= exp(-1)",
    "a range that moves": "let X, a: random real; given known[{1|2}](a) and a <= X <= a + 2 and E[1](X) = 0; "
    "show subgaussian[1](X, 1)",
    "a chord": "let X: random [0, {1|2}]; show E(exp(X)) <= 1 + 2*E(X)",
    "a supermartingale": f"{ROUNDS}; let u: real; given {{E[t-1]|E}}(exp(D[t])) <= 1 for t in 1..T; "
    "show Pr(sum(D[t] for t in 1..T) >= u) <= exp(-u)",
    "a supremum goes inside": f"{RISK}; let w: {{D|random real}}; "
    "show E(sup(r(f) - l(f, z[1]) for f in F)) <= E(sup(l(f, w) - l(f, z[1]) for f in F))",
    "symmetrisation": f"{CLASS}; show E({GAP}) <= {{2|1}}*E(sup(sum(e[i]*l(f, z[i]) for i in 1..n) for f in F))",
    "symmetrisation of one draw": f"{CLASS}; show E(sup(sum(r(f) - l(f, z[{{i|1}}]) for i in 1..n) for f in F)) "
    "<= 2*E(sup(sum(e[i]*l(f, z[{i|1}]) for i in 1..n) for f in F))",
    "bounded differences": f"{CLASS}; show subgaussian({GAP} - E({GAP}), sqrt(n)/{{2|3}})",
    "a normal vector": f"{NORMAL}; show E(Z'*A*Z) = m'*A*m + tr(A*S){{|/2}} and E(Z*Z') = S + m*m'",
    "two forms in a normal vector": f"{NORMAL}; show Cov(dot(u, Z), dot(m, A*Z)) = m'*{{A|A'}}*S*u",
    "entries of a normal vector": f"{NORMAL}; let i: 1..d; show Var(Z[i]) = S[i, {{i|1}}]",
    "a normal generating function": f"{NORMAL}; show E(exp(dot(u, Z))) = exp(u'*S*u/{{2|1}})*exp(dot(u, m))",
    "a maximum of independent values": f"{SAMPLE}; given iid(X[i] for i in 1..n); "
    "show Pr({max|min}(X[i] for i in 1..n) <= 0) = Pr(X[1] <= 0)^n",
    "a product over time": f"{ROUNDS}; given {{E[t-1]|E}}(D[t]) = 1 for t in 1..T; "
    "show E(prod(D[t] for t in 1..T)) = 1",
    # Finite spaces cannot tell these apart.
    "a heavy tail": "let U: uniform([0, 1]); show E({U|1/U}) >= 0",
    "a divergent mean is not equal to itself": "let Z: normal(0, 1); show E(exp({Z|Z^2})) = E(exp({Z|Z^2}))",
    "the edge of a generating function": "let Z: exponential(2); show E(exp({1|2}*Z)) >= 1",
    "a ratio of normals has no mean": "let Y, Z: normal(0, 1); show E(Y{*|/}Z) = 0",
    "a normal of variance 0": "let v: {positive|nonneg}; let Z: normal(0, v); show Pr(Z = 0) = 0",
    "every value at once": "let U: uniform([0, 1]); "
    "show {all(Pr(U = c) = 0 for c in [0, 1])|surely(all(U != c for c in [0, 1]))}",
    "one entry's tail is not another's": "let X[1..2]: random real; let Z: normal(0, 1); "
    "given subgaussian(X[{2|1}], 1); show E(X[2]*Z) = 0",
    "one entry's mean is not another's": "let U: uniform([0, 1]); let X[1..2]: random nonneg; "
    "given E(X[{2|1}]) = 1; show E(X[2] + U) >= 0",
    "a tail under a guard": "let X: random real; let Z: normal(0, 1); let n: posint; "
    "given n >= {1|2} implies subgaussian(X, 1); show E(X*Z) = 0",
    "independence for each member is not for all": "let F: set; let l(F, F), r(F): [0, 1]; let h, z: random F; "
    "given r(f) = E(l(f, z)) for f in F; given independent(h, {z)|l(f, z)) for f in F}; "
    "show E(l(h, z)) = E(r(h))",
    "a stable law": "let X, Y: random nonneg; given iid(X, Y) and same_law(X + Y, 4*X); show {X >= 0|X = 0}",
}


def is_proved(text):
    claim = claim_of(text)
    return Prover().attempt(step_goal(claim, claim.steps[0]), work=250) is not None


@pytest.mark.parametrize("step", LAWS.values(), ids=LAWS)
def test_a_law_tells_a_true_step_from_a_near_false_one(step):
    true, false = (re.sub(r"\{([^{}]*?)\|([^{}]*?)\}", side, step) for side in (r"\1", r"\2"))
    assert is_proved(true)
    assert not is_proved(false)


@pytest.mark.parametrize(("kind", "suffice"), [("posint", True), ("random posint", False)])
def test_finite_spaces_do_not_suffice_for_a_random_number_of_expectations(kind, suffice):
    claim = claim_of(f"let X: random real; let N: {kind}; given all(Pr(X > t) > 0 for t in 1..N); show X > 0")
    assert bool(Place(claim.goal()).properties("all_integrable")) == suffice


def test_a_case_of_a_split_does_not_get_under_an_expectation():
    claim = claim_of("let X: random real; show E(X) >= 0; show X >= 0")
    goal, case = (step.meaning for step in claim.steps)
    inside = logic.by_cases(claim.goal(goal), case).subgoals[0]
    pointwise, _ = rules.with_monotonicity(inside, case).subgoals
    assert Prover().attempt(pointwise, work=200) is None


@pytest.mark.parametrize(
    ("law", "mean", "variance", "tail"),
    [
        ("normal(1, 4)", "1", "4", "1/2"),
        ("uniform([-1, 5])", "2", "3", "2/3"),
        ("exponential(2)", "1/2", "1/4", "exp(-2)"),
        ("laplace(3)", "0", "18", "exp(-1/3)/2"),
        ("uniform(1..3)", "2", "2/3", "2/3"),
    ],
)
def test_the_table_of_laws(law, mean, variance, tail):
    step = f"let Z: {law}; show E(Z) = {mean} and Var(Z) = {variance} and Pr(Z > 1) = {tail}"
    assert verdict(claim_of(step)).status == "proved"


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ("let Z: poisson(3); show E(Z^3) = 57 and E(exp(Z)) = exp(3*(exp(1) - 1))", "proved"),
        ("let Z: normal(0, 1); show E(Z^4) = 1", "refuted"),
        ("let U: uniform([0, 1]); show U != 1/2", "unknown"),
        ("let X: random real; show E(1/X) = E(1/X)", "conditional"),
    ],
)
def test_verdicts_at_the_edges_of_the_laws(step, status):
    assert verdict(claim_of(step), budget=200).status == status


def test_a_condition_under_loops_is_one_event():
    coins = "let B[1..2, 1..2]: bernoulli(1/2); show E(B[1, 1] | {} for s in 1..2 for k in 1..2) = {}"
    assert is_proved(coins.format("B[s, k] = 1", "1"))
    assert not is_proved(coins.format("B[s, k] = 1", "B[1, 1]"))
    assert not is_proved("let X, Y[1..2]: random real; given E(X | Y[s] > 0 for s in 1..2) = 0; show E(X) = 0")


@pytest.mark.parametrize(
    "step",
    [
        "let a: real; let D: law([1, a]); show a >= {1|2}",
        "let Z: exponential(1); show not exists(E(exp(Z/{1|2})))",
    ],
)
def test_a_table_vouches_for_nothing_that_it_leaves_out(step):
    true, false = (re.sub(r"\{(\d)\|(\d)\}", side, step) for side in (r"\1", r"\2"))
    assert verdict(claim_of(true), budget=60).status != "refuted"
    assert verdict(claim_of(false), budget=60).status == "refuted"


@pytest.mark.parametrize("given", ["E(X + Y) = 0", "exists(E(X + Y))", "E(X*Y) = 0 and independent(X, Y)"])
def test_a_part_of_a_finite_expectation_is_not_proved_to_be_finite(given):
    assert verdict(claim_of(f"{XY}; given {given}; show exists(E(X))"), budget=100).status != "proved"

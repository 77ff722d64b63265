"""Each rule proves a true step with only arithmetic after it, and with the same certificate fails on a near false one.

In a step, `{right|wrong}` marks where the two differ, and `duties` in place of `show` asks for the last of its duties.
A certificate is a function of `t`, which reads a term.
"""

import re
from fractions import Fraction

import pytest

from symgame.core.chance import TRIVIAL
from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import unfold
from symgame.core.scope import Rule, Sequence
from symgame.core.terms import INT, ONE, OO, REAL, ZERO, apply, at, body_at, conjuncts, le, var
from symgame.kernel import (
    arithmetic,
    congruence,
    convexity,
    coordinates,
    extrema,
    facts,
    gram,
    hypergeometric,
    indices,
    induction,
    instantiation,
    logic,
    optima,
    recursions,
    reindexing,
    rewriting,
    series,
    spelling,
    squares,
    sums,
    unfoldings,
)
from symgame.kernel.analysis import boxes, equations, integrals, monotone
from symgame.kernel.growth.integrals import with_decay, with_integral_test
from symgame.kernel.means import concentration, outcome, rules, suprema, symmetry
from symgame.kernel.theorem import Refused
from symgame.provers.prover import Prover
from symgame.search.families.bank import signs_at
from tests.labelled import ROOT
from tests.provers.steps_in_text import claim_of, goal_of

CASES = []
U = var("u")


def case(rule, step, certificate=lambda t: (), named=lambda t: {}, then=()):
    """`then` names the methods that may follow, where arithmetic cannot read what the rule leaves."""
    name = f"{rule.__module__.rpartition('.')[2]}.{rule.__name__}"
    applied = lambda t: rule(t.goal, *certificate(t), **named(t))  # noqa: E731
    CASES.append(pytest.param(applied, step, ("scalar", "logic", *then), id=name))


class Reader:
    def __init__(self, text):
        self.setting, word, step = re.fullmatch(r"(.*)(show|duties) (.*)", text).groups()
        self.goal = goal_of(f"{self.setting} show {step}")
        if word == "duties":
            self.goal = self.goal.showing(conjuncts(unfold(defined(self.goal.conclusion, self.goal.scope)))[-1])

    def __call__(self, text):
        """A value, or after `?` a condition."""
        if text.startswith("?"):
            return claim_of(f"{self.setting} show {text[1:]}").steps[0].meaning
        return claim_of(f"{self.setting} given exists({text}); show 0 = 0").givens[-1].meaning.args[0]

    @property
    def sides(self):
        return self.goal.conclusion.args

    @property
    def given(self):
        return self.goal.hypotheses[-1]


def settles(rule, text, methods):
    t = Reader(text)
    try:
        reduction = rule(t)
    except Refused:
        return False
    assert reduction.goal == t.goal
    return all(Prover().attempt(subgoal, methods, 150) for subgoal in reduction.subgoals)


def _entries(name):
    index = var("i", INT)
    return index, at(name, REAL, index)


def proved(text):
    return Prover().prove(goal_of(text))


# ---- Logic ----

X = "let x, y: real"
SEQUENCE = "let T: posint; let a[1..T]: real"
case(logic.by_assumption, f"{X}; given x < y; show {{x < y|y < x}}")
case(logic.by_assumption, f"{X}; given x < y; show x < y and {{x < y|x < 0}}")
case(logic.and_intro, f"{X}; given x > 1; show x > 0 and x^2 > {{1|2}}")
case(logic.and_intro, f"{X}; show x > 0 iff x^3 {{>|>=}} 0")
case(logic.or_intro, f"{X}; show x < 0 or x {{>=|>}} 0")
case(logic.by_contradiction, f"{X}; given x^2 {{<|<=}} 1; show x != 1")
case(logic.forall_intro, "let t: {1..1|1..2}; let T: posint; show s >= t for s in 1..T")
case(logic.by_any_outcome, "let e: rademacher; let x: real; given {x|e} = 1; duties E(1/(e + {2*x|1})) = 0")
case(logic.by_cases, f"{X}; show abs(x) {{>=|>}} -x", lambda t: [t("?x > 0")])
case(logic.cut, f"{X}; given x {{>|>=}} 1; show x^2 > 1", lambda t: [t("?x > 1")])
case(
    logic.by_modus_ponens,
    f"{X}; given x {{>|>=}} 1; given x > 1 implies y > 0; show y > 0",
    lambda t: [t("?x > 1"), t("?y > 0")],
)
case(
    rewriting.by_reordering,
    f"{SEQUENCE}; show sum(a[t]*t/2 - 1 for t in 1..T) = sum(-1 + {{s/2|2/s}}*a[s] for s in 1..T)",
    lambda t: [t.sides],
)
case(logic.by_fewer_hypotheses, f"{X}; given x > {{1|0}}; show x^2 > 1", lambda t: [[t("?x > 1")]])
case(
    logic.with_instances,
    "let T: {posint|natural}; let c: real; given c >= s for s in 1..T; show c >= 1",
    lambda t: [[(t.given, ONE)]],
)
case(
    unfoldings.with_unfoldings,
    "let T: {posint|natural}; def z[t] = 2*t for t in 1..T; show z[1] = 2",
    lambda t: [[t("z[1]")]],
)
case(
    instantiation.with_theorem,
    "let y: real; given y >= {1|0}; show y <= y^2",
    lambda t: [proved("let x: real; given x >= 1; show x <= x^2"), {"x": t("y")}, "square"],
)
case(
    instantiation.with_theorem,
    "let y: {integer|real}; show y <= y^2",
    lambda t: [proved("let n: integer; show n <= n^2"), {"n": t("y")}, "square"],
)
case(
    instantiation.with_instance,
    "let T: posint; let b[1..T]: {nonneg|real}; show b[T] + 1 > 0",
    lambda t: [goal_of("let n: posint; let a[1..n]: nonneg; show a[n] + 1 > 0"), {"n": t("T"), "a": _entries("b")}],
)
case(
    facts.with_fact,
    "let x: {positive|nonneg}; show log(x) <= x - 1",
    lambda t: ["functions.concavity_of_log"],
    named=lambda t: {"x": t("x"), "y": 1},
)
case(arithmetic.by_evaluation, "show exp(1) < {2.72|2.71}")
case(arithmetic.by_evaluation, "show 0*log({2|0}) = 0")

# ---- Indices ----

case(indices.by_simplifying, "let m, n: integer; given m {<|<=} n; show m + 1 <= n")
case(indices.by_simplifying, "let m, n: {integer|real}; let x: real; given m < n; given n < m + 1 or x > 0; show x > 0")
case(
    indices.by_rewriting,
    "let m, n: integer; given m {=|<=} n; show sum(t for t in 1..m) = sum(t for t in 1..n)",
    lambda t: [[t("?m = n")]],
)
case(
    indices.by_deciding,
    "let x: real; given x {>|>=} 0; show (1 if x > 0 else -1) = 1",
    lambda t: [t("?x > 0"), True],
)
case(indices.by_naming, "let T: posint; let a[1..T]: positive; show a[{T|T + 1}] > 0", lambda t: [[t.sides[1]]])
case(
    indices.by_weakening,
    f"{X}; given x > {{1|0}}; show x^2 > 1",
    lambda t: [Goal(t.goal.scope, (t("?x > 1"),), t.goal.conclusion)],
)
case(
    induction.by_induction,
    f"{SEQUENCE}; given a[1] >= {{0|-1}}; given a[t-1] <= a[t] for t in 2..T; show a[t] >= 0 for t in 1..T",
)
for halving in [
    "let x[0..T]: real; given x[0] = {1|2}; given x[t+1] = x[t]/2 for t in 0..T-1; show x[T] <= 1/2",
    "let x[0..T+1]: real; given x[0] = 1; given x[t+1] = x[t]/2 for t in 0..{T|T-1}; show x[T+1] <= 1",
    "let x[0..T]: real; given x[0] = 1; given x[t+1] = x[t]/2 for t in {0|1}..T-1; show x[T] <= 1",
    "let x[0..T]: real; given x[0] = 1; given x[t+1] = x[{t|t+1}] for t in 0..T-1; show x[T] <= 1",
]:
    case(
        recursions.by_recursion,
        f"let T: posint; {halving}",
        lambda t: ("x", [h for h in t.goal.hypotheses if "x" in h.free]),
        then=("induction",),
    )

for respelt in [
    "let x: positive; show x^{(1/2)|(1/3)} = sqrt(x)",
    "let x: positive; show x^{(-1/2)|(1/2)}*sqrt(x) = 1",
    "let x, y: vector(d); show x'*{x|y} = norm(x)^2",
]:
    case(spelling.by_respelling, respelt, lambda t: [{}])
case(
    spelling.by_respelling,
    "let T: posint; let a[0..T]: real; show sum(a[t+1] for t in 0..T-1) = sum(a[t] for t in {1|0}..T)",
    lambda t: [{t("sum(a[t+1] for t in 0..T-1)"): ONE}],
)

case(
    spelling.by_respelling,
    "let T: posint; let a[0..T]: real; given a[t+1] >= 0 for t in 0..T-1; show a[{1|0}] >= 0",
    lambda t: [{t.goal.hypotheses[-1]: ONE}],
)
TABLE = "let T: posint; let a[1..T, 1..d]: [0, 1]"
HALVING = "let T: posint; def z[0] = 1; def z[t] = z[t-1]/2 for t in 1..T"


def putting(old, new):
    return lambda t: [lambda term, place, is_in_rule: t(new) if term is t(old) else term]


for congruent in [
    "let x: real; given x {>=|<=} 0; show abs(x) = x",
    "let x: real; show (abs(x) if x {>|<} 0 else x) = x",
    "let x: real; show x {<|>} 0 or abs(x) = x",
    "let x: {nonneg|real}; def z[t] = abs(x) for t in 1..2; show z[1] = x",
]:
    case(congruence.by_congruence, congruent, putting("abs(x)", "x"), then=("induction",))
case(
    congruence.by_congruence,
    "let x: {positive|real}; def z[t] = 0*(1/x) for t in 1..2; duties z[1] = 0",
    putting("0*(1/x)", "0"),
    then=("induction",),
)
case(reindexing.by_reindexing, f"{SEQUENCE}; given a[1] = 0; show a[{{1|2}}] = 0", lambda t: ["a", [0], 1])
case(reindexing.by_reindexing, f"{TABLE}; given a[T, 1] = 0; show a[{{T, 1|1, T}}] = 0", lambda t: ["a", [1, 0], 0])
case(reindexing.by_reindexing, f"{HALVING}; show z[{{1|0}}] = 1/2", lambda t: ["z", [0], 1], then=("induction",))
case(reindexing.by_tabulating, "let A: matrix(d, d); given A[1, d] = 0; show A[{1, d|d, 1}] = 0", lambda t: ["A"])
case(reindexing.by_vectorising, f"{TABLE}; given a[T, d] = 0; show a[T, {{d|1}}] = 0", lambda t: ["a"])
case(reindexing.by_vectorising, f"{TABLE}; let k: {{1..d|posint}}; show a[T, k] = a[T, k]", lambda t: ["a"])
case(
    reindexing.by_vectorising,
    "let n: posint; def z[t, i] = 1/(i {+|-} 2) for t in 1..2 for i in 1..n; show n > 0",
    lambda t: ["z"],
    then=("induction",),
)
case(recursions.with_start, "let T: {posint|natural}; let a[1..T]: positive; show T >= 1", lambda t: ["a", "a1"])
case(
    recursions.with_sequence,
    "let {x|z}: real; show 1 > 0",
    lambda t: [Sequence("z", REAL, (Rule((var("k", INT),), ((ONE, ONE),), ONE),)), ONE],
)
for extended in ["duties z[{T|T+1}] = 1", "def y[t] = z[{t|t+1}] for t in 1..T; duties y[T] = 1"]:
    case(
        recursions.by_extending,
        f"let T: posint; def z[t] = 1 for t in 1..T; {extended}",
        lambda t: ["z"],
        then=("induction",),
    )
for redefined in ["{1|2}", "{1|z[t]}", "{x^2 + 1 - x^2|x/x}"]:
    case(
        recursions.by_redefining,
        f"let x: real; def z[0] = 1; def z[t] = {redefined} for t in 1..2; show x^2 >= 0",
        lambda t: [{t.goal.scope.sequences[0].rules[1]: ONE}],
        then=("induction",),
    )
case(
    spelling.by_counting_from_one,
    "let n: natural; let a[1..n+1]: [0, 1]; show a[n+1] <= n + {1|1/2}",
    lambda t: [t("n")],
)

# ---- Finite sums ----

case(
    sums.with_peeled,
    "let T: {posint|natural}; show sum(t + 1 for t in 1..T) = sum(t + 1 for t in 1..T - 1) + T + 1",
    lambda t: t.sides[:1],
)
case(
    sums.with_split,
    "let T: posint; let k: 0..{T|T + 1}; show sum(t for t in 1..T) = sum(t for t in 1..k) + sum(t for t in k + 1..T)",
    lambda t: [t.sides[0], t("k")],
)
case(
    sums.with_shift,
    f"{SEQUENCE}; show sum(a[t+1] for t in 0..T - 1) = sum(a[t] for t in 1..{{T|T - 1}})",
    lambda t: [t.sides[0], ONE],
)
case(sums.with_term, f"{SEQUENCE}; show a[1] <= max(a[t] for t in {{1|2}}..T)", lambda t: [t.sides[1], ONE])
case(sums.with_term, f"{SEQUENCE}; show {{min|max}}(a[t] for t in 1..T) <= a[1]", lambda t: [t.sides[0], ONE])
case(sums.with_sign, "let T: {posint|natural}; show 0 < sum(t for t in 1..T)", lambda t: [t.sides[1], True])
case(sums.with_sign, "let T: posint; show 0 <= prod(t - {1|2} for t in 1..T)", lambda t: t.sides[1:])
case(sums.with_attained, "let T: posint; show max(t^2 for t in 1..T) {<=|<} T^2", lambda t: t.sides[:1])
case(sums.with_attained, "let T: {posint|natural}; show min(t for t in 1..T) <= T", lambda t: t.sides[:1])
case(
    sums.with_comparison,
    "let T: {posint|natural}; show sum(t for t in 1..T) < sum(t + 1 for t in 1..T)",
    lambda t: ["lt", *t.sides],
)
case(
    sums.with_gathered,
    f"{SEQUENCE}; let c: real; show c*sum(a[t] for t in 1..T) = sum(c*a[t] for t in 1..T) + {{0|c}}",
    lambda t: [t.sides[0], t.sides[0].args[1]],
)
case(
    sums.with_gathered,
    f"{SEQUENCE}; show {{sum(a[t] for t in 1..T)/2|2/sum(a[t] for t in 1..T)}} = sum({{a[t]/2|2/a[t]}} for t in 1..T)",
    lambda t: t.sides,
)
case(
    sums.by_terms,
    f"{SEQUENCE}; show {{2|3}}*sum(a[t] for t in 1..T) <= sum(a[t]^2 + 1 for t in 1..T)",
    lambda t: t.sides[1:],
)
case(sums.with_linearity, "let T: {natural|integer}; let c: real; show sum(c for t in 1..T) = T*c", lambda t: t.sides)
case(
    sums.by_linearity,
    "let T: {natural|integer}; let a[1..T]: real; given sum(a[t] - 1 for t in 1..T) = 0;"
    " show sum(2*a[t] for t in 1..T) = 2*T",
)
case(
    sums.with_exchange,
    "let T: posint; show sum(sum(s*t for s in 1..t) for t in 1..T) = sum(sum(s*t for t in {s|1}..T) for s in 1..T)",
    lambda t: t.sides[:1],
)
case(coordinates.by_unrolling, "let x: real; show sum(t*x for t in 1..{3|2}) = 6*x")
case(coordinates.by_unrolling, "let x: real; show prod(x for t in 1..{1|0}) = x")

# ---- Series ----


GEOMETRIC = "sum(r^t for t in 0..oo)"
case(
    series.with_convergence,
    "let p: real; given p {>|>=} 1; duties sum(1/t^p for t in 1..oo) = 0",
    lambda t: t.sides,
)
case(
    series.with_convergence,
    "duties sum(abs(sign(t))/t^{2|1} for t in 1..oo) = 0",
    lambda t: [*t.sides, t("sum(1/t^2 for t in 1..oo)")],
)
case(
    series.with_telescope,
    "def G(t) = {1/t|1/t + 1}; show sum(1/(t*(t + 1)) for t in 1..oo) = G(1)",
    lambda t: [t.sides[0], t("sum(G(t) for t in 1..oo)")],
)
case(
    series.with_bound,
    "let c: real; given c {=|>=} 0; show sum(c/t^2 for t in 1..oo) <= 0",
    lambda t: t.sides,
    then=["induction"],
)
case(
    series.with_first_terms,
    f"let r: real; given exists({GEOMETRIC}); show {GEOMETRIC} = sum(r^t for t in 0..{{1|-2}})"
    " + sum(r^t for t in {2|-1}..oo)",
    lambda t: [t.sides[0], t.sides[1].args[0].args[2]],
)
case(
    series.with_multiple,
    f"let r: real; given {{exists({GEOMETRIC})|r = r}}; show sum(3*r^t for t in 0..oo) = 3*{GEOMETRIC}",
    lambda t: [t.sides[0], *t.sides[1].args],
)
case(
    series.with_multiple,
    f"let r: real; given exists({GEOMETRIC}); show sum(3*r^t for t in {{0|1}}..oo) = 3*{GEOMETRIC}",
    lambda t: [t.sides[0], *t.sides[1].args],
)

K = var("k#", INT)


def in_k(t, text):
    """A term in k, with `K` for k."""
    return body_at(t(f"sum({text} for k in 0..oo)"), K)


case(
    series.with_ratio_test,
    "let x: real; given 0 < x and x {<|<=} 1; duties sum(x^t for t in 0..oo) = 0",
    lambda t: [t.sides[0], K, (t("x"), ONE)],
    then=["transcendental"],
)
case(
    series.with_ratio_test,
    "def c = {3|2}; def f(t) = {1/((t + 1)*(t + 2))|1/(t + 1)}; duties sum(f(t) for t in 0..oo) = 0",
    lambda t: [t.sides[0], K, (K + 1, K + t("c"))],
)
case(
    series.with_alternation,
    "def a(t) = 1/t + {0|1}; duties sum(1*(-1)^t*a(t) for t in 1..oo) = 0",
    lambda t: [t.sides[0], K, in_k(t, "a(k)"), 1],
)
case(
    series.with_combination,
    "def G(t) = log(t + 1) - {log(t)|0}; show sum(G(t) - G(t + 1) for t in 1..oo) = G(1)",
    lambda t: [t.sides[0], 0, K, [series.Tail(in_k(t, "G(k)"))]],
)
case(
    series.with_combination,
    "def S = sum(1/t^2 for t in 1..oo); given exists(S); show sum(3/(t + 1)^2 for t in 1..oo) = 3*S - {3|0}",
    lambda t: [t.sides[0], 0, K, [], [series.Multiple(t("3"), t("S"), 1)]],
)
case(
    series.with_pieces,
    "def S = sum(1/t^2 for t in {3|4}..oo); def H = sum(1/4 for t in 1..2); given exists(S);"
    " show sum(min(1/4, 1/t^2) for t in 1..oo) = H + S",
    lambda t: [t.sides[0], t.sides[1].args],
)
case(
    series.with_blocks,
    "def a(t) = {1/(t + 1)|1}; def f(t) = a(floor(t/2))*(1 - 2*t + 4*floor(t/2));"
    " given exists(sum(a(k) - a(k) for k in 0..oo)); duties sum(f(t) for t in 0..oo) = 0",
    lambda t: [t.sides[0], K, [series.Tail(in_k(t, "a(k)")), series.Tail(in_k(t, "-a(k)"))]],
)
case(
    hypergeometric.by_shifts,
    "let n: {natural|integer}; let k: integer; show binomial(n + 1, k) = binomial(n, k) + binomial(n, k - 1)",
)
case(
    hypergeometric.by_shifts,
    "let n, k: natural; given k {<|<=} n; show binomial(n - 1, k)/binomial(n - 1, k) = 1",
)
case(hypergeometric.by_shifts, "let n: {posint|natural}; show factorial(n)/n = factorial(n - 1)")
case(hypergeometric.by_shifts, "let n: natural; show harmonic(n + 2) = harmonic(n) + 1/(n + 1) + 1/(n + {2|3})")
case(hypergeometric.by_shifts, "let x: {positive|nonneg}; show Gamma(x + 1) = x*Gamma(x)")
case(hypergeometric.by_shifts, "let n: integer; show (sqrt(5) + 1)^n*(1 - sqrt(5))^n = {(-4)|4}^n")
case(hypergeometric.by_shifts, "let x: {positive|nonneg}; let n: natural; show x^n = x*x^(n - 1)")
case(hypergeometric.by_shifts, "let x: real; let n: {posint|natural}; show x^n = x*x^(n - 1)", lambda t: [[t("x")]])
case(
    hypergeometric.with_telescoped,
    "let n: integer; given n >= {0|-1}; show sum(2*t + 1 for t in 1..n) = (n + 1)^2 - 1",
    lambda t: [t.sides[0], t("sum(t^2 for t in 1..n)")],
)
case(
    hypergeometric.with_telescoped,
    "let n: natural; let a[0..n]: real; def S = sum(a[t] for t in 0..n);"
    " show sum(2*a[t] + 1 for t in 1..n) = 2*(S - {a[0]|0}) + n",
    lambda t: [t.sides[0], t("sum(t for t in 1..n)"), [(t("2"), t("S"))]],
)
case(
    integrals.with_antiderivative,
    "def F(x) = {x*log(x) - x|-1/x}; def f(x) = {log(x)|1/x^2}; show integral(f(x) for x in (0, 1]) = F(1)",
    lambda t: [t.sides[0], U, body_at(t("sup(F(x) for x in (0, 1])"), U), (True, False)],
)
case(
    integrals.with_antiderivative,
    "def F(x) = cos(x)/x^{2|1}; def f(x) = {-sin(x)/x^2 - 2*cos(x)/x^3|-sin(x)/x - cos(x)/x^2};"
    " show integral(f(x) for x in [1, oo)) = -F(1)",
    lambda t: [t.sides[0], U, body_at(t("sup(F(x) for x in [1, oo))"), U)],
)
case(
    integrals.with_antiderivative,
    "let p: real; given p {<|>} -1; duties integral((p + 1)*x^(p + 1 - 1) for x in [1, oo)) = 0",
    lambda t: [t.sides[0], U, U ** t("p + 1")],
)
case(
    integrals.with_pieces,
    "def A = integral(-x for x in [-1, {0|1/2}]); def B = integral(x for x in [{0|1/2}, 1]);"
    " given exists(A) and exists(B); show integral(abs(x) for x in [-1, 1]) = A + B",
    lambda t: [t.sides[0], t.sides[1].args],
)

# ---- Means ----

SIGNS = "let T: posint; let e[1..T]: rademacher"
case(
    symmetry.with_signs_reversed,
    "let e: {rademacher|discrete([1, -1], [1/3, 2/3])}; let X: random real; show E(exp(-e*X)) = E(exp(e*X))",
    lambda t: [t.sides[1].body, ["e"]],
)
case(
    symmetry.with_signs_reversed,
    "let e[1..1]: rademacher; let X[1..1]: {random|adapted} real; show E(exp(-e[1]*X[1])) = E(exp(e[1]*X[1]))",
    lambda t: [t.sides[1].body, ["e"]],
)

# ---- Real functions ----

case(
    equations.by_equations,
    f"{X}; given x {{=|<=}} y; show exp(exp(x)) = exp(exp(y))",
    lambda t: [{t("x"): t("y")}],
)
case(
    instantiation.with_instance,
    f"{X}; given exp(y) >= {{1|0}}; show exp(y) <= exp(y)^2",
    lambda t: [equations.over_reals([U], [le(1, U)], le(U, U**2)), {U.name: t("exp(y)")}],
)
case(
    equations.by_logarithms,
    "let x: {positive|real}; show log(x^2) = 2*log(x)",
    lambda t: [{t("log(x)"): Fraction(2)}],
)
case(
    monotone.with_curvature,
    f"{X}; show sin(x) - sin(y) - cos(y)*(x - y) <= {{1/2|1/3}}*(x - y)^2",
    lambda t: [U, apply("sin", U), ONE if "2*" in str(t.sides[1]) else t("2/3"), t("x"), t("y"), False],
    then=["transcendental"],
)
case(monotone.by_monotonicity, "let x: real; given x >= {1|1/2}; show 0 <= log(x)", lambda t: [t("x"), ONE, 1])
case(
    boxes.by_boxes,
    "let x: [0, {1|2}]; show exp(x) < 3",
    lambda t: [{t("x"): (Fraction(0), Fraction(1))}, lambda: None],
)
case(
    integrals.with_antiderivative,
    "show integral(1/x^2 for x in [{1|-1}, 2]) = {1/2|-3/2}",
    lambda t: [t.sides[0], U, -1 / U],
)
case(
    integrals.with_antiderivative,
    "let b: {nonneg|real}; show integral(2*x for x in [0, b]) = b^2",
    lambda t: [t.sides[0], U, U**2],
)
case(
    integrals.with_antiderivative,
    "let a: {positive|real}; given a != 0; show integral(exp(-a*x) for x in [0, oo)) = exp(0)/a",
    lambda t: [t.sides[0], U, -apply("exp", -t("a") * U) / t("a")],
)

# ---- Infs and sups ----

case(extrema.with_bound, "let b: {positive|nonneg}; show 0 <= inf(x for x in (0, b))", lambda t: t.sides[::-1])
case(extrema.with_bound, "show sup(x - x^2 for x in real) <= {1/4|1/5}", lambda t: t.sides)
case(
    extrema.with_point,
    "def m = inf(ind(x != 0) for x {>=|>} 0); given exists(m); show m <= 0",
    lambda t: [t.sides[0], ZERO],
)
case(
    extrema.by_value,
    "def m = inf(x^2 + 1 for x in real); given m {=|>=} 1; show sup(m*y for y in [0, 1]) = sup(1*y for y in [0, 1])",
    lambda t: [t("m"), ONE],
)
case(
    extrema.with_approach,
    "let c: real; given c >= {0|-1/1000}; show c >= 0",
    lambda t: [U, t("c") + U],
)

# ---- Vectors and convex functions ----

V = "let x, y: vector(d)"
case(gram.by_identity, f"{V}; show norm(x + y)^2 = norm(x)^2 + {{2|1}}*dot(x, y) + norm(y)^2", lambda t: [()])
case(
    gram.by_identity,
    f"{V}; let c: {{positive|nonneg}}; given c*x = c*y; show dot(x, y) = dot(y, y)",
    lambda t: [[(t.given, t("x"))]],
)
case(
    gram.by_expansion,
    f"{V}; given dot(x, y) {{=|<=}} 0; show norm(x + y) >= norm(x)",
    lambda t: [(), [t.given]],
)
case(
    gram.by_combination,
    f"{V}; show 2*dot(x, y) {{<=|<}} norm(x)^2 + norm(y)^2",
    lambda t: [(), [], [(ONE, t("x - y"))]],
)
case(
    gram.by_combination,
    f"{V}; let c: {{nonneg|real}}; given 0 <= dot(x, y); show 0 <= c*dot(x, y)",
    lambda t: [(), [(t("c"), t.given)], []],
)
case(coordinates.by_entries, f"{V}; show {{norm(x, 1)|norm(x, oo)}} = sum(abs(x[i]) for i in 1..d)")
case(coordinates.by_entries, f"{V}; let c: real; show (x if c > 0 else -x)[1] = (x[1] if c {{>|>=}} 0 else -x[1])")
case(coordinates.by_entries, "let A, B: matrix(d, d); show (A*B)[1, d] = sum(A[1, k]*B[{k, d|d, k}] for k in 1..d)")
case(
    convexity.with_interpolation,
    f"{V}; let T: posint; let f[1..T]: convex(d); show 0 <= bregman(f[{{T|T + 1}}], x, y)",
    lambda t: [t.sides[1].args[0].args[0], [t("x"), t("y")]],
)
case(
    convexity.with_interpolation,
    f"{V}; let f: smooth_convex(d, {{2|3}}); show bregman(f, x, y) <= norm(x - y)^2",
    lambda t: [t("f(x)").args[0], [t("x"), t("y")]],
)
case(
    convexity.with_constant_curvature,
    f"{V}; let f: smooth_strongly_convex(d, 2, {{2|3}}); show grad(f, y) = grad(f, x) + 2*(y - x)",
    lambda t: [t("f(x)").args[0], [t("x"), t("y")]],
)
case(
    convexity.with_preimage,
    f"{V}; let mu: {{positive|nonneg}}; let f: strongly_convex(d, mu); duties conj(f, y) = 0",
    lambda t: [t("f(x)").args[0], t("y")],
    then=["convex"],
)
case(
    convexity.with_conjugate,
    f"{V}; let f: convex(d); show conj(f, grad(f, x)) = dot(grad(f, x), x) - f({{x|y}})",
    lambda t: [t("f(x)").args[0], t("x")],
)
case(
    convexity.with_fenchel_young,
    f"{V}; let f: convex(d); given exists(conj(f, {{y|x}})); show dot(y, x) <= f(x) + conj(f, y)",
    lambda t: [t("f(x)").args[0], t("x"), t("y")],
)
case(
    convexity.with_triangle,
    f"{V}; let p: real; given p >= {{1|1/2}}; show norm(1*x + 2*y, p) <= norm(x, p) + 2*norm(y, p)",
    lambda t: [t("p"), [(ONE, t("x")), (t("2"), t("y"))]],
)
case(
    convexity.with_triangle,
    f"{V}; let c: {{nonneg|real}}; show norm(c*x, oo) = c*norm(x, oo)",
    lambda t: [OO, [(t("c"), t("x"))]],
)
case(
    convexity.with_hoelder,
    f"{V}; show dot(x, y) <= norm(x, {{1|2}})*norm(y, oo)",
    lambda t: [*t.sides[1].args[0].args, t("y"), OO],
)
case(
    convexity.with_hoelder,
    f"{V}; show dot(x, y) <= norm(x, 3)*norm(y, {{3/2|3}})",
    lambda t: [*t.sides[1].args[0].args, *t.sides[1].args[1].args],
)
case(
    convexity.with_optimality,
    f"{V}; let K, L: convex_set(d); show proj({{K|L}}, proj(K, x)) = proj(K, x)",
    lambda t: t.sides[1:],
)
case(
    with_integral_test,
    "let n: posint; show sum(1/k^2 for k in 1..n) <= {2|3/2} - 1/n",
    lambda t: [t.sides[0], U, -1 / U, False],
)
case(
    with_integral_test,
    "let n: posint; show sum((k - {1|3})^2 for k in 1..n) >= ((n - {1|3})^3 - (1 - {1|3})^3)/3 + (1 - {1|3})^2",
    lambda t: [t.sides[1], U, body_at(t.sides[1], U).base ** 3 / 3, True],
)

case(
    with_integral_test,
    "let n: posint; show sum(1/k^2 for k in n..oo) <= 1/n + {1|1/2}/n^2",
    lambda t: [t.sides[0], U, -1 / U, False],
)
case(
    with_integral_test,
    "let n: posint; duties sum(1/k^({2|1/2}) for k in n..oo) = 0",
    lambda t: [t.sides[0], U, (U / (1 - (p := t.sides[0].body.denominator.exponent))) / U**p, False],
)
case(with_decay, "duties sum(1/(k*log(k + 1)^{2|1}) for k in 1..oo) = 0", lambda t: [t.sides[0], lambda c: 1])
case(
    with_decay,
    "let a: {positive|nonneg}; duties sum(exp(-a*k^2) for k in 1..oo) = 0",
    lambda t: [t.sides[0], signs_at(t.goal.scope, {"a": Fraction(1)})],
)
case(
    series.with_comparison,
    "let a: [{1|0}, 2]; given exists(sum(1/(k + a)^2 for k in 1..oo) + sum(1/(k + 1)^2 for k in 1..oo)); "
    "show sum(1/(k + a)^2 for k in 1..oo) <= sum(1/(k + 1)^2 for k in 1..oo)",
    lambda t: t.sides,
)

# ---- Quantifiers and optima over domains ----

MAP = "let phi(real): real; let x: real"
case(
    logic.with_values,
    f"{MAP}; given phi(u) <= v for u, v in {{real|positive}} if u <= v; show phi(x) <= x",
    lambda t: [[(t.given, [t("x"), t("x")])]],
)
case(
    optima.with_example,
    f"{MAP}; given any(u^2 {{<|<=}} 0*x for u in real); show x = 1",
    lambda t: [t.given],
)
case(
    optima.with_lower_bound,
    "let F: set; let a(F): real; let h: F; show inf(a(f) for f in F) {<=|<} a(h)",
    lambda t: t.sides[:1],
)
case(
    optima.with_near_minimiser,
    "let F: set; let a(F): {[0, 1]|[-2, 1]}; show -1 <= inf(a(f) for f in F)",
    lambda t: [t.sides[1], ONE],
)
case(
    optima.with_near_minimiser,
    "let F: set; let a(F): positive; show {-1|0} < inf(a(f) for f in F)",
    lambda t: [t.sides[1], t("1/2") if t.sides[0].value else ZERO],
)
case(
    optima.with_element,
    "let F: set; let n: posint; let a(F): real; let h: F; show a(h)^2 >= 0*n + {0|1}",
    lambda t: [var("f", t("h").sort)],
)
case(optima.by_margin, "let x, y: real; given x <= y; show x <= y - {0|1/100}")
case(
    optima.with_bounded,
    "let a(real): {[0, 1]|real}; duties inf(a(u) for u in integer) = 0",
    lambda t: [t.goal.conclusion, ZERO],
)
case(
    optima.with_minimiser,
    "let T: posint; let a[1..T]: real; def k = argmin(a[t] for t in 1..T); given exists(k); show k {<=|<} T",
    lambda t: t.sides[:1],
)
case(
    optima.with_stationarity,
    "let c: real; def m = argmin((u - c)^2 for u in {real|nonneg}); given exists(m); show m = c",
    lambda t: t.sides[:1],
)
case(
    optima.with_stationarity,
    "let c: real; def m = argmin((u - c)^2 for u in {real|integer}); given exists(m); show m = c",
    lambda t: t.sides[:1],
)
case(
    optima.with_stationarity,
    "let c: {nonneg|real}; def m = argmin(u^2 + c*abs(u) for u in real); given exists(m); show m = 0",
    lambda t: t.sides[:1],
    then=["convex"],
)
case(optima.by_constancy, "let c: {nonneg|real}; duties argmin(0 for u in [0, c]) = 0")
case(
    optima.with_subgradient,
    "let c: {nonneg|real}; let x: real; show 0 = 0",
    lambda t: [U, t("c") * apply("abs", U), t("x")],
)
case(optima.by_finiteness, "let T: {posint|natural}; let a(integer): real; duties argmin(a(t) for t in 1..T) = 1")
case(optima.by_compactness, "duties argmin(u for u in {[0, 1]|(0, 1]}) = 0")
case(optima.by_compactness, "duties argmin({abs(u)|u - ceil(u)} for u in [0, 1]) = 0")
case(optima.by_compactness, "duties argmin(1/(u + {1|0}) for u in [0, 1]) = 0")
case(optima.by_compactness, "duties argmin(-u for u in {[0, 1]|nonneg}) = 0")
case(
    optima.by_coercivity,
    "let c: {positive|nonneg}; duties argmin(c*u^2 + u for u in real) = 0",
    lambda t: [ZERO, ONE, t("c"), t("2")],
)

# ---- Sums of squares, whose moves are tested one by one in test_squares.py ----

case(
    squares.by_squares,
    "let a, b, c: {nonneg|real}; show a*(a - b)*(a - c) + b*(b - c)*(b - a) + c*(c - a)*(c - b) >= 0",
    lambda t: [[squares.Differences((2, 3, 4)), squares.Differences((3, 4))]],
)

# ---- Expectations on any space. The laws of the normal form are tested one by one in test_means.py ----

RANDOM = "let s, u: positive; let X, Y: random real"
NOISE = "let T: posint; let u: positive; let D[1..T]: adapted [-1, 1]"
ASKED = lambda t: t.sides[0].body.condition  # noqa: E731


def _value(t, text):
    return t(f"?{text} = 0").left


case(outcome.by_normal_form, f"{RANDOM}; show E((X + 1)^2) = E(X^2) + {{2|1}}*E(X) + 1")
case(rules.with_monotonicity, f"{RANDOM}; given X <= {{Y|Y + 1}}; show E(X) <= E(Y)", lambda t: [t("?X <= Y")])
case(
    rules.with_union_bound,
    f"{RANDOM}; show Pr(X + Y >= {{2|1}}) <= Pr(X >= 1) + Pr(Y >= 1)",
    lambda t: [ASKED(t), t("?X >= 1 or Y >= 1")],
)
case(rules.by_reading, f"{NOISE}; show known[{{T|T - 1}}](sum(D[t] for t in 1..T))")
case(
    rules.with_inclusion,
    f"{NOISE}; given Pr(any(D[t] >= 0 for t in 1..T{{| - 1}})) <= u; show Pr(D[T] >= 1) <= u",
    lambda t: [ASKED(t), t.given.left.body.condition],
)
case(
    rules.by_continuity,
    f"{RANDOM}; given Pr(X >= c) <= s for c in (0, oo); show Pr(X {{>|>=}} 0) <= s",
    then=["convex"],
)
case(
    rules.by_domination,
    "let U: uniform([0, 1]); let X: random real; given abs(X) <= U{|/U^2}; show exists(E(X*U))",
    lambda t: [_value(t, "U")],
)
case(
    concentration.by_definition,
    "let Z: normal(0, {1|2}); show subgaussian(Z, 1)",
)
case(
    concentration.by_dropping_the_field,
    f"{RANDOM}; let Z: normal(0, 1){{ at 2|}}; show subgaussian[1](Z, 1)",
)
case(concentration.by_normal_law, "let Z: normal(1, 4); show subgaussian(Z - 1, {2|19/10})", lambda t: [_value(t, "Z")])
case(
    concentration.by_scaling,
    f"{RANDOM}; given subgaussian(X, s); show subgaussian(2*X, {{2|3/2}}*s)",
    lambda t: [t("2"), _value(t, "X"), t("s")],
)
case(
    concentration.by_adding,
    f"{RANDOM}; given subgaussian(X, 3) and subgaussian(Y, 4){{ and independent(X, Y)|}}; show subgaussian(X + Y, 5)",
    lambda t: [(_value(t, "X"), t("3")), (_value(t, "Y"), t("4"))],
)
case(
    concentration.with_moments,
    f"{RANDOM}; given subgaussian(X, s); show E(X^2) <= {{1|9/10}}*s^2",
    lambda t: [t("?subgaussian(X, s)")],
)
case(
    concentration.with_maximum,
    f"{NOISE}; given subgaussian(D[t], 1) for t in 1..T; show E(max({{|abs}}(D[t]) for t in 1..T)) <= sqrt(2*log(T))",
    lambda t: [t.sides[0].body, ONE],
)
case(
    rules.with_holder,
    f"{RANDOM}; given E(X^2) = 1 and E(Y^2) = 1; show E(X*Y) <= {{1|9/10}}",
    lambda t: [*(_value(t, text) for text in ("X*Y", "X^2", "Y^2")), Fraction(1, 2), TRIVIAL],
)
case(rules.by_splitting_sums, f"{SEQUENCE}; show sum(2*a[t] + 1 for t in 1..T) = 2*sum(a[t] for t in 1..T) + {{T|1}}")
case(
    instantiation.with_theorem_surely,
    "let X: random {[1, 2]|[0, 2]}; show E(X) <= E(X^2)",
    lambda t: [proved("let x: real; given x >= 1; show x <= x^2"), {"x": _value(t, "X")}, "square"],
)
case(
    facts.with_fact_surely,
    "let X: random {[1, 2]|[0, 2]}; show E(log(X)) <= E(X) - 1",
    lambda t: ["functions.concavity_of_log", {"x": _value(t, "X"), "y": ONE}],
)

CLASS = "let N, n: posint; let h[1..N](real): [0, 1]; let X[1..n]: random real; let e[1..n]: rademacher"
SAMPLE = f"{CLASS}; given {{iid|same_law}}(X[i] for i in 1..n)"
TOTAL = "sum(h[j](X[i]) for i in 1..n)"


def _supremum(t, body):
    return suprema.Supremum.of(_value(t, f"max({body} for j in 1..N)"))


case(
    suprema.with_jensen,
    f"{CLASS}; let Y: random real; given {{independent|same_law}}(X[1], Y); "
    "show E(max(h[j](Y) + E(h[j](X[1])) for j in 1..N)) <= E(max(h[j](Y) + h[j](X[1]) for j in 1..N))",
    lambda t: [
        _supremum(t, "h[j](Y) + E(h[j](X[1]))"),
        _supremum(t, "h[j](Y) + h[j](X[1])"),
        ONE,
        *(_supremum(t, f"h[j]({name})").body for name in ("Y", "X[1]")),
    ],
)
case(
    suprema.with_symmetrisation,
    f"{SAMPLE}; show E(max({TOTAL} - n*E(h[j](X[1])) for j in 1..N)) "
    "<= 2*E(max(sum(e[i]*h[j](X[i]) for i in 1..n) for j in 1..N))",
    lambda t: [
        _supremum(t, f"{TOTAL} - n*E(h[j](X[1]))"),
        _supremum(t, "sum(e[i]*h[j](X[i]) for i in 1..n)"),
        ONE,
        _supremum(t, TOTAL).body,
        _value(t, "sum(e[i] for i in 1..n)"),
        1,
    ],
)
case(
    suprema.by_bounded_differences,
    f"{SAMPLE}; def M = max({TOTAL} for j in 1..N); show subgaussian(M - E(M), sqrt(n)/2)",
    lambda t: [_supremum(t, TOTAL), _supremum(t, TOTAL).body, ZERO, ZERO, ONE],
)


@pytest.mark.parametrize(("rule", "step", "methods"), CASES)
def test_a_rule_tells_a_true_step_from_a_near_false_one(rule, step, methods):
    true, false = (re.sub(r"\{(.*?)\|(.*?)\}", side, step) for side in (r"\1", r"\2"))
    assert settles(rule, true, methods)
    assert not settles(rule, false, methods)


def test_no_rule_is_left_out():
    """The steps of a matrix `Derivation` are methods, and have their own tests."""
    paths = (ROOT / "symgame" / "kernel").rglob("*.py")
    pattern = re.compile(r"^def ((?:by|with)_\w+|\w+_intro|cut)\(\s*goal: Goal", re.M)
    rules = {f"{path.stem}.{name}" for path in paths for name in pattern.findall(path.read_text(encoding="utf-8"))}
    assert rules == {param.id for param in CASES}

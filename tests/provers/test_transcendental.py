"""Each tactic proves a step of its kind, and nothing proves the nearest false one."""

import pytest

from symgame.kernel.steps import step_goal
from symgame.notation.reader import read_claims
from symgame.provers.prover import Prover

METHODS = ("scalar", "logic", "transcendental")

# The declarations and givens, a true step, and a false or undefined one.
PAIRS = {
    "logs of products": ("let x, y: positive", "log(x*y^2) = log(x) + 2*log(y)", "log(x*y^2) = log(x) + log(y)"),
    "logs of squares": ("let x: real; given x != 0", "log(x^2) = 2*log(abs(x))", "log(x^2) = 2*log(x)"),
    "next power": ("let c: real; let T: natural", "c^(T + 1) = c*c^T", "c^(T + 1) >= c^T"),
    "zero base": ("let x, r: nonneg; given x <= 1", "x^r <= 1", "x^r <= x^(r + 1) + 1 - 1e-9"),
    "factorials": ("let n: natural", "factorial(n + 1) = (n + 1)*factorial(n)", "factorial(n + 1) > factorial(n)"),
    "angles": ("let x: real", "cos(2*x + pi) = 2*sin(x)^2 - 1", "cos(2*x + pi) = 1 - 2*sin(x)^2"),
    "strictness": ("let x: nonneg", "x = 0 or sin(x) < x", "sin(x) < x"),
    "two derivatives": ("let x: real", "cosh(x) <= exp(x^2/2)", "cosh(x) <= exp(0.4999*x^2)"),
    "limit": ("let x: positive", "log(1 + 1/x) > 2/(2*x + 1)", "log(1 + 1/x) > 2/(2*x + 1) + 1e-40"),
    "two ends": ("let x: [0, 1]", "exp(x) <= 1 + (exp(1) - 1)*x", "exp(x) <= 1 + 1.718281828*x"),
    "boxes": ("let x: [0, 20]", "exp(-x/2)*cos(3*x) >= -0.6007", "exp(-x/2)*cos(3*x) >= -0.6006"),
    "irrational contact": ("let x: positive", "x*log(x) >= -exp(-1)", "x*log(x) >= -exp(-1) + 1e-30"),
    "whole numbers": ("let n: posint; given n >= 2", "n = 3 or n^2 <= 2^n", "n^2 <= 2^n"),
    "hypothesis": ("let x: real; given exp(x) <= 1 + x + x^2", "x < 1.8", "x < 1.79"),
    "no point": ("let x: real; given 1 - exp(-x) >= x", "x = 0", "x = 1"),
    "mirrored cases": ("let x: real", "exp(x) + exp(-x) >= 2*abs(x) + 0.9", "exp(x) + exp(-x)/2 >= 2*abs(x) + 0.9"),
    "inner logarithm": (
        "let t: [3, oo)",
        "log(log(2*t)) <= log(log(t)) + log(2)/log(t)",
        "log(log(2*t)) <= log(log(t)) + 0.69/log(t)",
    ),
    "ratios": (
        "let a, b: real",
        "log(exp(a) + 3*exp(b)) >= log(4) + (a + 3*b)/4",
        "log(exp(a) + 3*exp(b)) >= log(4) + (a + b)/2",
    ),
    "letters": (
        "let T: posint; let a[1..T]: nonneg; def S = sum(a[t]^2 for t in 1..T); given S >= 0",
        "log(1 + S + a[T]) - log(1 + S) >= 2*a[T]/(2 + 2*S + a[T])",
        "log(1 + S + a[T]) - log(1 + S) >= a[T]/(1 + S)",
    ),
    "high powers": ("let x, y: (0, 1)", "x^120*y^120 < x^120", "x^120*y^120 < x^240"),
    "repeated parts": (
        "let x, y, z: positive; def K = (y^2 + 5)^3",
        "(x + K + z)^3 < (x + K + 2*z)^5",
        "(x + K + 2*z)^3 < (x + K + z)^3",
    ),
}


def proof(setting, step, work=2500):
    lines = ["claim step", *map(str.strip, setting.split(";")), f"show {step}"]
    (claim,) = read_claims("\n".join(lines), "step.claims")
    return Prover(work + 100).attempt(step_goal(claim, claim.steps[0]), METHODS, work)


@pytest.mark.parametrize("name", PAIRS)
def test_the_true_step_is_proved_and_its_neighbour_is_not(name):
    setting, true, false = PAIRS[name]
    assert proof(setting, true)
    assert not proof(setting, false, work=400)


@pytest.mark.parametrize(
    ("setting", "step"),
    [
        ("let p: [0, 1]; let s: real", "log(1 - p + p*exp(s)) - p*s <= s^2/8"),
        ("let u: real; let s: [0, 1]", "u^2/8 + u*s >= log(exp(u)*s + (1 - s))"),
        ("let s, u: (0, 1)", "2*(u - s)^2 <= (1 - s)*(log(1 - s) - log(1 - u)) - s*log(u/s)"),
    ],
)
def test_names_and_order_do_not_matter(setting, step):
    assert proof(setting, step)


def test_a_proof_names_what_it_trusts():
    steps = list(proof("let x: [1, 2]", "cosh(x) > 1.15*x + sin(x)/3").steps())
    assert {"Arb", "functions.definition_of_cosh"} <= {name for step in steps for name in step.trusts}


@pytest.mark.parametrize("step", ["sin(x - x)^20 < x", "exp(1/(x - x)) > 1", "log(x)^(10^9) >= 1", "exp(10^400*x) < 2"])
def test_odd_steps_are_left_open(step):
    assert not proof("let x: nonneg", step, work=300)


def test_a_size_that_can_only_be_one_does_not_stop_the_prover():
    (claim,) = read_claims(
        "let n: posint\nlet m: pd(1)\ngiven tan(1) > 1\ndef z[0] = 1\ndef z[k] = max(z[1], m[1, n]) for k in 1..n\n"
        "show 1 = max(z[1] for j in 1..1 if 1 < 1)"
    )
    assert Prover().attempt(step_goal(claim, claim.steps[0])) is None

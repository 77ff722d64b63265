"""Textbook inequalities are proved with no hints, and the nearest false statement is refuted."""

import pytest

from symgame.checking.verdict import verdict
from tests.provers.steps_in_text import claim_of

CASES = {
    "means of four terms": (
        "let a, b, c, e: nonneg; let s, t: [0, 1/2]; def u = 1/2 - s; def v = 1/2 - t;"
        "show 2*a^s*b^t*c^u*e^v <= 2*(a*s + b*t + c*u + e*v)",
        ("2*a^s", "2.01*a^s"),
    ),
    "the sign of a power": (
        "let x[1..d]: nonneg; let k: natural; let i: 1..d; show x[i]^k >= 0",
        ("nonneg", "real"),
    ),
    "an even exponent": ("let x: real; let k: natural; given mod(k, 2) = 0; show x^k + 1 >= 1", ("= 0", "= 1")),
    "a negative odd exponent": (
        "let x: real; let k: integer; given x < 0; show x^(4*k - 1) < 0",
        ("4*k - 1", "3*k - 1"),
    ),
    "an exponent that skips (0, 1)": (
        "let x: positive; let k: integer; show x^k >= 1 + k*(x - 1)",
        ("integer", "real"),
    ),
    "factorials of numerals": (
        "let x: nonneg; show exp(-x) <= sum((-x)^k/factorial(k) for k in 0..4)",
        ("0..4", "0..5"),
    ),
    "a tangent that rises": ("let x, y: [0, 3/2]; given x <= y; show tan(x) <= tan(y)", ("3/2", "2")),
    "strict concavity": (
        "let x, y: positive; let s: (0, 1); given x < y; def h(u) = log(u) - u*sqrt(u);"
        "show s*h(x) + (1 - s)*h(y) < h(s*x + (1 - s)*y)",
        ("x < y", "x <= y"),
    ),
    "a tuned value exists": (
        "let a, c: positive; show any(a/s + s <= 2*sqrt(a) + a/c for s in (0, c])",
        (" + a/c", ""),
    ),
    "a minimiser is stationary": (
        "let f: strongly_convex(d, 2); let x, y: vector(d); given f(x) <= f(u) for u in vector(d);"
        "show f(y) - f(x) >= norm(y - x)^2",
        (">= norm", ">= 2*norm"),
    ),
    "a power of an average": (
        "let x[0..d]: real; let p: [1, oo); show abs(sum(x[i] for i in 0..d))^p <= (d + 1)^(p - 1)*"
        "sum(abs(x[i])^p for i in 0..d)",
        ("(d + 1)^", "d^"),
    ),
    "one factor is smaller": (
        "let a[1..d], b[1..d]: positive; let k: 1..d; given a[i] <= b[i] for i in 1..d; given 2*a[k] <= b[k];"
        "show 2*prod(a[i] for i in 1..d) <= prod(b[i] for i in 1..d)",
        ("2*prod", "3*prod"),
    ),
    "a factorial of a sum": (
        "let j: posint; let k: natural; show factorial(j)*2^k <= factorial(j + k)",
        ("posint", "natural"),
    ),
}


@pytest.mark.parametrize(("text", "change"), CASES.values(), ids=CASES)
def test_an_inequality_is_told_from_its_false_neighbour(text, change):
    assert verdict(claim_of(text)).status == "proved"
    assert verdict(claim_of(text.replace(*change, 1))).status == "refuted"

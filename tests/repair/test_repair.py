import re

import pytest

from symgame.checking.verdict import verdict
from symgame.notation.reader import read_claim
from symgame.repair import suggestions

RANK_ONE = "let d: posint; let P: psd(d); let x: vector(d); given in_range(x, P); def G = pinv(P); "
SMOOTH = "let d: posint; let eta, L: positive; let f: smooth_convex(d, L); let x: vector(d); "
TUNING = "let R, S, lam: positive; show inf(2*R^2/a + a*S/lam for a > 0) <= 2*sqrt(2)*R*sqrt(S)"


@pytest.mark.parametrize(
    ("text", "repair"),
    [
        (RANK_ONE + "show pinv(P + x*x') = G + G*x*x'*G/(1 - x'*G*x)", "= G - G*x*x'*G/(1 + x'*G*x)"),
        (TUNING, "given lam >= 1"),
        (TUNING, "/sqrt(lam)"),
        ("let x, y: real; show 4*x*y <= x^2 + y^2", "show 2*x*y <= x^2 + y^2"),
        ("let x: nonneg; show x/(1 + x^2) <= 1/7", "<= 1/2"),
        ("let T: posint; show sum(t for t in 1..T - 1) = T*(T + 1)/2", "in 1..T)"),
        ("let T: posint; show harmonic(T) <= 2*log(T)", "given T >= 3"),
        ("let d: posint; let A, B: matrix(d, d); show (A*B)' = A'*B'", "B'*A'"),
        ("let d: posint; let A: psd(d); show inv(A)*A = I(d)", "given invertible(A)"),
        ("let x, y: real; show (x + y)^3 = x^3 + x^2*y + x*y^2 + y^3", "3*x^2*y + 3*x*y^2"),
        ("let K: convex_set(2); let y, u: vector(2); show norm(proj(K, y) - u) <= norm(y - u)", "member(u, K)"),
        ("let d: posint; let A: pd(d); show logdet(A) <= log(tr(A))", "<= d*log(tr(A))"),
        (SMOOTH + "show f(x - eta*grad(f, x)) <= f(x) - eta/2*norm(grad(f, x))^2", "given eta <= 1/L"),
        ("let r: [0, 1]; show (1 - r)*sum(r^t for t in 0..oo) = 1", "given r < 1"),
        ("let T: natural; let c: real; given c > 0 for t in 1..T; show c > 0", "given T >= 1"),
        ("let f: convex(2); let K: convex_set(2); let y: vector(2); show conj(f, proj(K, y))^2 >= 0", "proj(K, y)"),
    ],
)
def test_the_repair_is_found_and_holds_when_typed_in(text, repair):
    text = text.replace("; ", "\n")
    claim = read_claim(text)
    found = [s for s in suggestions(claim, verdict(claim)) if repair in s.statement]
    assert found
    typed = found[0].statement
    mended = read_claim(f"{text if typed.startswith('given') else text[: text.index('show ')]}\n{typed}")
    assert verdict(mended).status in ("proved", "tested")


@pytest.mark.parametrize(
    "text",
    [
        "let floor: nonneg; show factorial(floor) >= 1",
        "def invertible(u) = u; let A: psd(2); show inv(A)*A = I(2)",
        "let x: real; def abs(u) = u; show x^3 <= x^2 + 1/(x - 3)^2",
        "let K: convex_set(2); let y: vector(2); show member(y, K)",
    ],
)
def test_every_repair_reads_back(text):
    text = text.replace("; ", "\n")
    claim = read_claim(text)
    result = verdict(claim)
    for typed in (s.statement for s in suggestions(claim, result)):
        mended = read_claim(f"{text if typed.startswith('given') else text[: text.index('show ')]}\n{typed}")
        assert verdict(mended).status in ("proved", "tested")
    read_claim(f"{text}\n{result.missing}")


def test_a_repair_never_restates_the_step():
    claim = read_claim("let x: real\nshow x <= 1/2")
    assert [s.statement for s in suggestions(claim, verdict(claim)) if s.statement.startswith("given")] == []


@pytest.mark.parametrize(
    ("step", "false"),
    [
        ("sum(sqrt(2^m) for m in 0..floor(log2(T))) <= 3*sqrt(T)", r"<= [\d/]+\*sqrt\(T\)(/\d+)?$"),
        ("sqrt(T*log(T)) <= 2*sqrt(T)", r"sqrt\(T\*log\(T\)\)(/\d+)? <= [\d/]+\*sqrt\(T\)$"),
    ],
)
def test_a_constant_that_is_only_tested_is_not_suggested(step, false):
    claim = read_claim(f"let T: posint\nshow {step}")
    result = verdict(claim)
    assert result.status == "refuted"
    found = [s for s in suggestions(claim, result) if re.search(false, s.statement) and s.status != "proved"]
    assert [s.statement for s in found if not s.statement.endswith(step.partition("<=")[2])] == []


@pytest.mark.parametrize(
    ("text", "unwanted"),
    [
        ("let s: posint; let g: vector(s); show inf(norm(x)^2 + dot(g, x) for x in ball(s, 1)) >= 0", "provided"),
        ("show sum(1/t for t in 1..oo) >= 0", "0/t"),
        ("show exp(1/10^80) <= 1", "10^160"),
        ("let p, q, r: (0, 1); show kl(p, q) <= kl(p, r) + kl(r, q)", "+ kl(p, q)"),
    ],
)
def test_no_repair_is_unreadable_idle_or_false_by_a_hair(text, unwanted):
    claim = read_claim(text.replace("; ", "\n"))
    assert [s.statement for s in suggestions(claim, verdict(claim)) if unwanted in s.statement] == []


def test_side_conditions_are_gathered_into_one_given():
    claim = read_claim("let x, y: real\nshow sqrt(x) + sqrt(y) >= 0")
    first = next(suggestions(claim, verdict(claim)))
    assert (sorted(first.statement.removeprefix("given ").split(" and ")), first.status) == (
        ["x >= 0", "y >= 0"],
        "proved",
    )

"""Checking from Python, end to end."""

import subprocess
import sys

import pytest
import sympy as sp

import symgame as sg

d, T, t = sp.symbols("d T t", integer=True, positive=True)
A, x = sp.MatrixSymbol("A", d, d), sp.MatrixSymbol("x", d, 1)
h = sp.Trace(x.T * A.I * x)
leverage = sp.Trace(x.T * (A + x * x.T).I * x)


def test_the_rank_one_update_is_proved():
    result = sg.assert_proved(sg.Claim(sp.Eq(leverage, h / (1 + h)), let={A: sg.pd}))
    assert result.counterexample is None
    assert r"\text{proved}" in result._repr_latex_()


def test_the_one_entry_of_a_product_is_read_as_that_product():
    sg.assert_proved(sg.Claim((x.T * A * x)[0, 0] >= 0, let={A: sg.psd}))
    sg.assert_proved(sg.Claim(3 * (x.T * A.I * x)[0, 0] >= 0, let={A: sg.pd}))
    y = sp.MatrixSymbol("y", d, 1)
    sg.assert_proved(sg.eq((x.T * A * y)[0, 0], (y.T * A.T * x)[0, 0]))
    sg.assert_refuted(sg.eq((x.T * A * y)[0, 0], (y.T * A * x)[0, 0]))


def test_a_sum_of_entries_that_is_no_product_keeps_its_value():
    i, j = sp.Dummy("i"), sp.Dummy("j")
    point = {d: 2, A: sp.Matrix([[1, 2], [5, 3]]), x: sp.Matrix([7, -4])}
    bodies = [x[i, 0] * A[j, i] * x[j, 0], x[i, 0] * A[i, i] * x[j, 0], A[0, i] * A[i, j] * x[j, 0], x[i, 0] ** 2]
    for body in [*bodies, x[i, 0] ** 2 * x[j, 0] ** 2, A[i, j] * A[j, i]]:
        for last in (d - 1, d - 2):
            terms = (body.subs({i: a, j: b}) for a in range(2) for b in range(last.subs(d, 2) + 1))
            wanted = sum(term.xreplace(point).doit() for term in terms)
            assert sg.evaluate(sp.Sum(body, (i, 0, d - 1), (j, 0, last)), point) == wanted


def test_a_recursion_is_a_hypothesis():
    z = sp.IndexedBase("z")
    horizon = sg.Recursion(sp.Eq(z[T], 1 / T), sp.Eq(z[t - 1], z[t] + z[t] ** 2), over=(t, 1, T))
    sg.assert_proved(sg.Claim(z[t] <= 1 / t, given=[horizon], over=(t, 1, T)))
    point = sg.assert_refuted(sg.Claim(z[t] >= 1 / t, given=[horizon], over=(t, 1, T))).counterexample
    assert sg.evaluate(z[t] < 1 / t, point, given=horizon)


a, X, f = sp.IndexedBase("a"), sg.MatrixSequence("X", d), sg.ConvexFunction("f", d)


@pytest.mark.parametrize(
    ("left", "right", "let"),
    [
        (leverage, h**2, {A: sg.pd}),
        (sp.Sum(a[t], (t, 1, T)) ** 2, sp.Sum(a[t] ** 2, (t, 1, T)), None),
        (sg.rank(sg.Sum(X[t] * X[t].T, (t, 1, T))), 1, None),
        (f(x), f(2 * x), None),
        (sg.bregman(f, x, 2 * x), sg.norm(sg.grad(f, x)) ** 2, None),
    ],
)
def test_a_counterexample_goes_into_subs_and_evaluate(left, right, let):
    result = sg.assert_refuted(sg.Claim(left <= right, let=let))
    assert (left - right).subs(result.counterexample).doit() > 0
    assert sg.evaluate(left - right, result.counterexample) > 0
    assert r"\text{at}" in result._repr_latex_()


def test_text_keeps_what_sympy_would_erase():
    (step,) = sg.check(sg.Claim("y/y = 1", let={"y": sg.real}), repairs=False).steps
    assert (step.status, step.counterexample) == ("conditional", {sp.Symbol("y", real=True): 0})


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        ("sqrt(y)^2 = y", "conditional"),
        ("exp(log(y)) = y", "conditional"),
        ("1/(1/y) = y", "conditional"),
        ("1/y - 1/y = 0", "conditional"),
        ("sqrt(y) >= 0", "conditional"),
        ("A*inv(A) = I(d)", "conditional"),
        ("pinv(y)*y = 1", "refuted"),
        ("1/(T + 1) = 0", "refuted"),
        ("sum(1 for t in 3..T) = T - 2", "refuted"),
        ("exp(1) = 2.718281828459045", "refuted"),
        ("sqrt(2)^2 <= 2", "proved"),
        ("sum(k for k in 5..2) = 0", "proved"),
        ("y > -1 implies log(1 + y) >= y/(1 + y)", "proved tested"),
    ],
)
def test_what_the_libraries_get_wrong(text, statuses):
    assert sg.check(sg.Claim(text, let=[sp.Symbol("y"), T, A]), repairs=False).status in statuses.split()


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import symgame as sg\nprint(sg.check('let y: real\\nshow y^2 >= 0').status)\n")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "proved\n"


def test_a_failed_assertion_says_why():
    with pytest.raises(AssertionError, match="(?s)but the claim is refuted.*y = "):
        sg.assert_holds("let y: real\nshow y^2 >= y", repairs=False)


def test_importing_the_package_loads_no_mathematics():
    script = "import sys, symgame; assert not {'sympy', 'numpy', 'flint', 'z3'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)

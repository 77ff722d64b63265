"""Input past the stated limits gets an answer or a refusal, in a process that has 4 GiB."""

import resource
import subprocess
import sys

SCRIPT = r"""
import sympy as sp, symgame as sg

def outcome(call):
    try:
        call()
    except sg.InputError as error:
        return len(str(error)) < 5000 and "refused"
    return "answered"

for text in ["10^10^10^10", "sin(10^10^10)", "sum(1/t^2 for t in 1..10^14)", "tr(I(10^7))", "(" * 50_000 + "1"]:
    for mode in {}, {"certify": False}, {"exact": True}:
        assert outcome(lambda: sg.evaluate(text, **mode)) == "refused", (text[:30], mode)
for text in ["10^10^10", "factorial(10^15)", "harmonic(10^15)", "binomial(10^15, 10^7)", "sqrt(2)^(10^12)"]:
    assert sg.evaluate(text) > 1 and outcome(lambda: sg.evaluate(text, exact=True)) == "refused", text
    (conclusion,) = sg.Claim(f"2*{text} > 1").conclusions
    assert sg.evaluate(conclusion) and sp.latex(conclusion), text

nested, deep = [1], sp.Symbol("x")
for _ in range(50_000):
    nested, deep = [nested], sp.Expr.__new__(sp.sin, deep)
for call in [
    lambda: sg.evaluate(nested),
    lambda: sg.Recursion("z[0] = 1/3", "z[t] = z[t-1] + z[t-1]^2 for t in 1..100").unroll(),
    lambda: sg.evaluate(deep, {"x": 1}),
    lambda: sg.Claim(sp.Gt(deep, 1, evaluate=False)),
    lambda: sg.Claim("tr(A) > 0", let={"A": "pd(10^7)"}),
    lambda: sg.from_latex("(" * 50_000 + "1" + ")" * 50_000 + " = 1"),
    lambda: sg.from_latex("\\frac1{" * 5_000 + "1" + "}" * 5_000 + " = 1"),
]:
    assert outcome(call) == "refused"
"""


def test_huge_input_is_answered_or_refused():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))

    subprocess.run([sys.executable, "-c", SCRIPT], preexec_fn=cap, check=True, timeout=120)

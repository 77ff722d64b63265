"""`find` over random names with any law."""

import pytest

from symgame.forms.solving import answers
from symgame.notation.reader import read_claim


@pytest.mark.parametrize(
    ("text", "status", "form"),
    [
        ("let v: positive\nlet X[1..n]: normal(0, v)\nfind Var(sum(X[i] for i in 1..n)/n)", "proved", "v/n"),
        ("let X: random real\ngiven E(X) = n\nfind E(2*X)", "proved", "2*n"),
        (
            "let w[1..n]: normal(0, 3)\ndef x[0] = 1\ndef x[t] = x[t-1] + w[t] for t in 1..n\nfind E(x[n]^2)",
            "proved",
            "3*n + 1",
        ),
        ("let p: [0, 1]\nlet B[1..n]: bernoulli(p)\nfind Var(sum(B[i] for i in 1..n))", "proved", "n*p*(1 - p)"),
        ("let e[1..n]: rademacher\nfind Var(sum(i*e[i] for i in 1..n))", "proved", "n*(2*n + 1)*(n + 1)/6"),
        (
            "let y: vector(2)\nlet w[1..n]: adapted vector(2)\ndef x[0] = y\ndef x[t] = x[t-1] + w[t] for t in 1..n\n"
            "given E[t-1](w[t]) = zeros(2, 1) and E[t-1](norm(w[t])^2) = 1 for t in 1..n\nfind E(norm(x[n])^2)",
            "proved",
            "n + y'*y",
        ),
        ("let X: random real\nfind E(X)", "unknown", "None"),
    ],
)
def test_an_expectation_is_found_where_the_claim_determines_it(text, status, form):
    *_, answer = answers(read_claim(f"let n: posint\n{text}"))
    assert (answer.status, str(answer.form)) == (status, form)

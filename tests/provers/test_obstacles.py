"""The `invariant` or `use` line that a failure offers does finish the proof."""

import re

import pytest

from symgame.notation.reader import read_claim, read_claims
from symgame.provers.hints import open_rounds, prove_step
from symgame.provers.prover import Prover
from symgame.repair.missing_lemma import advice
from symgame.search import refutes
from symgame.tactics import GaveUp

SETTING = """
let N, T: posint
let f[1..T, 1..N], y[1..T]: [0, 1]
let k: 1..N
def w[1, i] = 1 for i in 1..N
def w[t+1, i] = w[t, i]*exp(-(f[t, i] - y[t])^2/2) for t in 1..T for i in 1..N
def p[t] = sum(w[t, i]*f[t, i] for i in 1..N)/sum(w[t, i] for i in 1..N) for t in 1..T
"""
REGRET = "show sum((p[t] - y[t])^2 for t in 1..T) - sum((f[t, k] - y[t])^2 for t in 1..T) <= 2*log(N)"


def proof(text):
    claim = read_claim(text)
    return prove_step(claim, claim.steps[0], (), Prover(1500, refutes))


def test_the_line_that_would_finish_a_proof_does():
    with pytest.raises(GaveUp, match="would finish the proof") as failure:
        proof(SETTING + REGRET)
    invariant = re.search("`invariant (.*?)`", str(failure.value))[1]
    assert proof(f"{SETTING}given {invariant}\n{REGRET}")


@pytest.mark.parametrize(
    ("step", "citation"),
    [
        ("show sum(Gamma(1 + a[t]) for t in 1..T) <= T", "use one_round(a = a[k]) for k in 1..T"),
        (
            "def z[0] = 0\ndef z[t] = z[t-1] + Gamma(1 + a[t]) for t in 1..T\nshow z[T] <= T",
            "use one_round(a = a[t]) for t in 1..T",
        ),
    ],
)
def test_the_lemma_and_the_use_line_that_are_offered_finish_the_proof(step, citation):
    setting = "let T: posint\nlet a[1..T]: (0, 1)\n"
    claim, prover = read_claim(setting + step), Prover(1000, refutes)
    with pytest.raises(GaveUp):
        prove_step(claim, claim.steps[0], (), prover)
    ((*lemma, statement, line),) = advice(claim, claim.steps[0], open_rounds(claim, prover))
    assert line == citation
    text = "\n".join([*lemma, statement.replace("show", "assume"), "claim user", setting + line, step])
    *_, user = read_claims(text)
    assert "assumed: one_round" in prove_step(user, user.steps[0], (), Prover()).trusts


def test_no_lemma_is_offered_that_is_false():
    claim = read_claim("let T: posint\nlet a[1..T]: (0, 1.01)\nshow sum(Gamma(1 + a[t]) for t in 1..T) <= T")
    prover = Prover(1000)
    with pytest.raises(GaveUp):
        prove_step(claim, claim.steps[0], (), prover)
    assert open_rounds(claim, prover)
    assert not list(advice(claim, claim.steps[0], open_rounds(claim, prover)))

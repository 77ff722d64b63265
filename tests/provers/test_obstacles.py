"""The `invariant` or `use` line that a failure offers does finish the proof."""

import re

import pytest

from symgame.kernel.steps import step_goal
from symgame.notation.reader import read_claim, read_claims
from symgame.provers.hints import open_rounds, prove_step
from symgame.provers.prover import Prover
from symgame.provers.restating import restated
from symgame.repair.missing_lemma import advice
from symgame.search import refutes
from symgame.tactics import GaveUp, auto

SETTING = """
let N, T: posint
let f[1..T, 1..N], y[1..T]: [0, 1]
let k: 1..N
def w[1, i] = 1 for i in 1..N
def w[t+1, i] = w[t, i]*exp(-Gamma(2 + f[t, i] - y[t])/4) for t in 1..T for i in 1..N
def p[t] = sum(w[t, i]*f[t, i] for i in 1..N)/sum(w[t, i] for i in 1..N) for t in 1..T
"""
REGRET = "show sum(Gamma(2 + p[t] - y[t]) for t in 1..T) - sum(Gamma(2 + f[t, k] - y[t]) for t in 1..T) <= 4*log(N)"


def proof(text):
    claim = read_claim(text)
    return prove_step(claim, claim.steps[0], (), Prover(1500, refutes))


def test_the_line_that_would_finish_a_proof_does():
    with pytest.raises(GaveUp, match="would finish the proof") as failure:
        proof(SETTING + REGRET)
    invariant = re.search("`invariant (.*?)`", str(failure.value))[1]
    assert proof(f"{SETTING}given {invariant}\n{REGRET}")


DATA = "let T: posint; let a[1..T]: (0, 1)"
FROM_ZERO = "let T: posint; let a[0..T-1]: (0, 1)"


@pytest.mark.parametrize(
    ("setting", "step", "citations"),
    [
        (DATA, "sum(Gamma(1 + a[t]) for t in 1..T) <= T", ["use one_round(a = a[k]) for k in 1..T"]),
        (
            f"{DATA}; def z[0] = 0; def z[t] = z[t-1] + Gamma(1 + a[t]) for t in 1..T",
            "z[T] <= T",
            ["use one_round(a = a[t]) for t in 1..T"],
        ),
        (
            "let N, T: posint; let a[1..T, 1..N]: (0, 1)",
            "sum(Gamma(1 + sum(a[t, i] for i in 1..N)/N) for t in 1..T) <= T",
            ["use one_round(a[i] = a[k, i]) for k in 1..T"],
        ),
        (
            DATA,
            "sum(Gamma(1 + a[t]) for t in 1..T) <= T and sum(zeta(2 + a[t]) for t in 1..T) <= 2*T",
            ["use one_round(a = a[k]) for k in 1..T", "use one_round_2(a = a[k]) for k in 1..T"],
        ),
    ],
)
def test_the_lemmas_and_the_use_lines_that_are_offered_finish_the_proof(setting, step, citations):
    setting = setting.split("; ")
    claim, prover = read_claim("\n".join([*setting, f"show {step}"])), Prover(600, refutes)
    with pytest.raises(GaveUp):
        prove_step(claim, claim.steps[0], (), prover)
    *_, lines = advice(claim, claim.steps[0], open_rounds(claim, prover))
    assert list(lines[-len(citations) :]) == citations
    lemmas = [line.replace("show", "assume") for line in lines[: -len(citations)]]
    *_, user = read_claims("\n".join([*lemmas, "claim user", *setting, *citations, f"show {step}"]))
    assert "assumed: one_round" in prove_step(user, user.steps[0], (), Prover()).trusts


def test_what_the_normal_form_leaves_open_is_in_the_names_and_the_indices_of_the_claim():
    lines = f"{FROM_ZERO}; def cost[t] = 2*Gamma(1 + a[t]) for t in 0..T-1; show sum(cost[t] for t in 0..T-1) <= 2*T"
    claim = read_claim(lines.replace("; ", "\n"))
    goal, prover = step_goal(claim, claim.steps[0]), Prover(400, refutes)
    with pytest.raises(GaveUp, match=r"invariant sum\(cost\[t - 1\] for t in 1\.\.k\)") as failure:
        restated(goal, Prover(), auto)(goal, prover)
    assert str(failure.value.goal.conclusion).startswith("cost[k - 1] <= ")


def test_no_lemma_is_offered_that_is_false():
    claim = read_claim("let T: posint\nlet a[1..T]: (0, 1.01)\nshow sum(Gamma(1 + a[t]) for t in 1..T) <= T")
    prover = Prover(1000)
    with pytest.raises(GaveUp):
        prove_step(claim, claim.steps[0], (), prover)
    assert open_rounds(claim, prover)
    assert not list(advice(claim, claim.steps[0], open_rounds(claim, prover)))

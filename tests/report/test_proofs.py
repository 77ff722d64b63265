"""Written proofs: each printed line is a true claim, the idea comes first, and the LaTeX compiles."""

import os
import shutil
import subprocess
from functools import cache

import pytest

import symgame as sg
from symgame.checking.results import ClaimResult
from symgame.checking.verdict import verdict
from symgame.core.latex import latex
from symgame.explanation import explained
from symgame.explanation.tidying import tidy
from symgame.library import fact_title
from symgame.notation.reader import read_claim
from symgame.report.proofs import proofs_document
from tests.explained import fault, faults, printed_lines, proof_of
from tests.labelled import CORPUS, labelled, symgame

SAMPLE = {
    "five_proofs": "hedge_chord hedge_mix_loss hedge_importance_weights ucb_chernoff_exponent kalman_posterior_is_psd",
    "chance": "ch_chebyshev_for_an_average ch_sum_of_dependent_subgaussians ch_second_moment_of_an_estimate",
    "functions": "fn_descent_two_sided",
    "horizon": "hz_adagrad_sum",
    "textbook_extrema": "ex_open_end",
    "theorems": "th_ogd_tuned",
}
PATHS = {name: CORPUS / f"{file}.claims" for file, names in SAMPLE.items() for name in names.split()}
HARMONIC = "let T: posint\nshow sum(1/t^2 for t in 1..T) <= 2"


@cache
def result_of(name):
    claim = next(claim for claim, _ in labelled(PATHS[name]) if claim.name == name)
    return ClaimResult(claim, (explained(claim, verdict(claim)),), 0)


def written(name):
    return result_of(name).steps[0].proof


def test_each_printed_line_is_a_true_claim():
    assert all(written(name).lines for name in PATHS)
    assert [found for name, path in PATHS.items() for found in faults(path, result_of(name).claim, written(name))] == []


@pytest.mark.parametrize(
    ("line", "why"),
    [("a[t] <= 1 for t in 1..T", "refuted"), ("a[t] >= 0 for t in 0..T", "conditional"), ("a[t] >= 0", "not declared")],
)
def test_a_line_that_lost_its_condition_is_caught(line, why):
    assert why in fault("let T: posint\nlet a[1..T]: nonneg", line)


def test_the_idea_comes_first():
    assert str(written("th_ogd_tuned")).startswith("The idea is induction")
    assert "Jensen" in str(written("hedge_mix_loss")).splitlines()[0]
    assert "sub-Gaussian" in str(written("ch_sum_of_dependent_subgaussians"))
    assert "sum(1/t^2 for t in 1..k) <= 2 - 1/k for k in 1..T" in printed_lines(proof_of(HARMONIC))


def test_a_proof_keeps_the_users_names():
    text = str(written("th_ogd_tuned"))
    assert "x[k + 1]" in text and "eta" in text and " grad(" not in text and "#" not in text
    step = "let d: posint\nlet K: convex_set(d)\nlet x, u: vector(d)\ngiven member(u, K)\ndef y = proj(K, x)\n"
    lines = printed_lines(proof_of(f"{step}show norm(y - u)^2 <= norm(x - u)^2"))
    assert len(lines) > 1 and not any("proj" in line or "grad" in line for line in lines)


def test_a_line_has_its_terms_on_two_sides_and_the_last_is_the_step_as_typed():
    setting = "let K: posint\nlet c, eps: positive\nlet gap[1..K]: positive"
    step = "sum(c/gap[i] for i in 1..K if gap[i] > eps) <= K*c/eps"
    proof = proof_of(f"{setting}\nshow {step}")
    first, *_, last = printed_lines(proof)
    assert first.endswith("<= c/eps for i in 1..K") and last == step and r"\substack" in proof.latex()
    assert not any(" >= 0" in line for line in printed_lines(written("hedge_chord")))


def test_a_proof_of_a_rate_starts_with_its_constant():
    assert str(proof_of("let T: posint\nshow sum(1/t^2 for t in 1..T) <~ 1")).startswith("We prove the step with C = ")


@pytest.mark.parametrize(
    ("cluttered", "plain"),
    [("1/(1/a)", "a"), ("1/4/(2*a)", "1/(8*a)"), ("a*b/(b*c)", "a/c"), ("a*b*a/2", "a^2*b/2"), ("sqrt(a)^2", "a")],
)
def test_a_formula_is_tidied(cluttered, plain):
    assert str(tidy(read_claim(f"let a, b, c: positive\nshow {cluttered} > 0").steps[0].term.left)) == plain


@pytest.mark.parametrize(
    ("step", "typeset"),
    [
        ("E[T-1](X[T]) = 0", r"\mathbb{E}\left[X_{T} \,\middle|\, \mathcal{F}_{T - 1}\right] = 0"),
        ("Pr(X[T] > 0 | Y) <= 1", r"\Pr\left[X_{T} > 0 \,\middle|\, Y\right] \le 1"),
        ("E(z^2 for z ~ D) >= 0", r"\mathbb{E}_{z_{D} \sim D}\left[z_{D}^{2}\right] \ge 0"),
        ("subgaussian(Y, 1)", r"Y \text{ is } 1\text{-sub-Gaussian}"),
        ("independent(X[t] for t in 1..T)", r"\left(X_{t}\right)_{1 \le t \le T} \text{ independent}"),
    ],
)
def test_probability_is_typeset_as_in_a_paper(step, typeset):
    setting = "let T: posint\nlet D: law(real)\nlet X[1..T]: adapted real\nlet Y: random real"
    assert latex(read_claim(f"{setting}\nshow {step}").steps[0].term) == typeset


def test_a_fact_is_cited_as_a_paper_would():
    assert fact_title("functions.stirlings_formula") == "Stirling's formula"
    assert fact_title("chance.the_Massart_lemma") == "Massart's lemma"
    assert fact_title("vectors.the_Cauchy_Schwarz_inequality") == "the Cauchy-Schwarz inequality"


def test_a_subset_is_written_with_member():
    setting = "let T: posint\nlet S: subset(1..T)\nlet a[1..T]: nonneg"
    lines = printed_lines(proof_of(f"{setting}\nshow sum(a[t] for t in S) <= sum(a[t] for t in 1..T)"))
    assert "member(t, S)" in lines[0] and [fault(setting, line) for line in lines] == [None] * len(lines)


@pytest.mark.skipif(not shutil.which("pdflatex") and not os.environ.get("CI"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    (tmp_path / "proofs.tex").write_text(proofs_document(map(result_of, PATHS)), encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "proofs.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False, timeout=120)
    assert run.returncode == 0, run.stdout


def test_python_gives_the_proof_of_a_proved_step_alone():
    proved, refuted = sg.check(f"{HARMONIC} <= 1", repairs=False).steps
    assert proved.explanation == tuple(str(proved.proof).splitlines())
    assert proved.proof.latex().startswith(r"\begin{proof}") and refuted.proof is None


def test_the_command_gives_one_proof_three_ways_and_overwrites_no_paper(tmp_path):
    (tmp_path / "a.claims").write_text(HARMONIC)
    (tmp_path / "paper.tex").write_text("mine")
    run = symgame("check", "a.claims", "--explain", "--report", "a.html", "--proofs", "a.tex", cwd=tmp_path)
    outputs = run.stdout, *((tmp_path / name).read_text(encoding="utf-8") for name in ("a.html", "a.tex"))
    assert run.returncode == 0 and all("The idea is induction on" in output for output in outputs)
    assert "<li><div" in outputs[1] and "xa0" not in outputs[1] and r"\begin{proof}" in outputs[2]
    run = symgame("check", "a.claims", "--proofs", "paper.tex", cwd=tmp_path)
    assert run.returncode == 2 and (tmp_path / "paper.tex").read_text() == "mine"

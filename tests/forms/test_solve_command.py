import json

import mpmath
import pytest

from symgame.cli import main

GEOMETRIC = "claim geometric\nlet T: natural\nlet c: positive\ngiven c < 1\nfind sum(c^t for t in 1..T)\n"
HORIZON = "claim horizon\nlet T: posint\ndef z[T] = 1/T\ndef z[t-1] = z[t] + z[t]^2 for t in 1..T\nfind z[0]\n"


@pytest.fixture
def solve(tmp_path, capsys):
    def run(text, *options):
        path = tmp_path / "a.claims"
        path.write_text(text, encoding="utf-8")
        status = main(["solve", str(path), "--jobs", "1", "--timeout", "120", *options])
        out = capsys.readouterr().out
        return status, json.loads(out) if "--json" in options else out

    return run


def test_the_answer_is_notation_and_latex(solve):
    status, data = solve("claim squares\nlet T: natural\nfind sum(t^2 for t in 1..T)", "--json")
    (claim,) = data["claims"]
    assert (status, claim["status"], claim["answer"]) == (0, "proved", "T*(2*T + 1)*(T + 1)/6")
    assert claim["latex"].startswith(r"\frac") and "value" not in claim


def test_the_text_names_the_optimiser(solve):
    status, out = solve("let a: positive\nfind inf(a/eta + eta for eta > 0)")
    assert status == 0 and "= 2*sqrt(a)\n    reached at eta = sqrt(a)\n    proved" in out


def test_a_proved_form_is_evaluated_at_any_horizon(solve):
    status, data = solve(GEOMETRIC, "--json", "--at", "T=10^18", "--at", "c=1/4", "--digits", "40")
    assert (status, data["claims"][0]["value"]) == (0, "0." + "3" * 40)


def test_a_value_needs_no_closed_form(solve):
    status, data = solve(HORIZON, "--json", "--at", "T=2", "--digits", "6")
    (claim,) = data["claims"]
    assert (status, claim["status"], claim["value"]) == (1, "unknown", "1.31250")
    assert "answer" not in claim and "O(" in claim["expansion"]


@pytest.mark.parametrize(
    ("find", "value"),
    [
        ("sum(1/t^3 for t in 1..oo)", lambda: mpmath.zeta(3)),
        ("inf(exp(x) + x^2 for x in real)", lambda: mpmath.lambertw(0.5) * (mpmath.lambertw(0.5) + 2)),
    ],
)
def test_a_limit_has_certified_digits(solve, find, value):
    _, data = solve(f"find {find}", "--json", "--digits", "50")
    with mpmath.workdps(70):
        assert abs(mpmath.mpf(data["claims"][0]["value"]) - value()) < 1e-49


def test_a_sequence_is_given_as_a_list(solve):
    text = "let T: posint\nlet a[1..T]: real\nfind sum(t*a[t] for t in 1..T)"
    assert (
        solve(text, "--json", "--at", "T=2", "--at", "a=[1, 1/2]", "--digits", "3")[1]["claims"][0]["value"] == "2.00"
    )


@pytest.mark.parametrize("at", [("T=3", "c=2"), ("T=1/2", "c=1/2"), ("T=3", "c=[1/2, 1/2]"), ("T=3", "c=1/0")])
def test_values_outside_the_domain_give_no_value(solve, at):
    status, data = solve(GEOMETRIC, "--json", "--at", at[0], "--at", at[1])
    (claim,) = data["claims"]
    assert status == 1 and "value" not in claim and claim["no_value"] and claim["answer"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--at", "T"], "NAME=VALUE"),
        (["--at", "T=x"], "x is not declared"),
        (["--at", "T=1", "--at", "T=2"], "two values"),
        (["--at", "T=1"], "add --at c=VALUE"),
        (["--at", "T=1", "--at", "c=1/2", "--at", "q=1"], "no claim with a find declares it"),
        (["--digits", "1000000"], "at most"),
    ],
)
def test_bad_options_are_input_errors(solve, options, message):
    status, data = solve(GEOMETRIC, "--json", *options)
    assert status == 2 and message in data["errors"][0]["message"]


def test_a_bad_claim_costs_only_itself(solve):
    status, data = solve(f"claim bad\nfind sum(q for t in 1..3)\n\n{GEOMETRIC}", "--json")
    assert (status, len(data["errors"]), [claim["status"] for claim in data["claims"]]) == (2, 1, ["proved"])


def test_a_file_with_no_find_says_so(solve):
    status, data = solve("show 1 < 2", "--json")
    assert status == 2 and "symgame check" in data["errors"][0]["message"]

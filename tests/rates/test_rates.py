"""Steps with hidden constants and limits, from text to verdict."""

from pathlib import Path

import pytest

from symgame.checking.rates.orders import order_of
from symgame.checking.verdict import verdict
from symgame.errors import InputError
from symgame.forms.rates import verdicts
from symgame.notation.reader import read_claim
from symgame.repair import suggestions
from symgame.report.plot import plot
from tests.labelled import labelled

T, X = "let T: posint; ", "let x: real; "


def claim_of(text):
    return read_claim(text.replace("; ", "\n"))


@pytest.mark.parametrize(
    ("claim", "label"), labelled(Path(__file__).with_name("rates.claims")), ids=lambda x: getattr(x, "name", "")
)
def test_a_labelled_claim(claim, label):
    assert verdict(claim).status == {"true": "proved"}.get(label, label)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (T + "show -T^2 <~ T", "proved"),
        (T + "show -T^2 = O(T)", "refuted"),
        (T + "show -T^2 <= O(T)", "proved"),
        (T + "show -T^2 >= O(T)", "refuted"),
        (T + "show -T = Omega(T)", "proved"),
        (T + "show -T >= Omega(T)", "refuted"),
        (T + "show T + 3 = T*(1 + O(1/T))", "proved"),
        (T + "show T + sqrt(T) = T*(1 + O(1/T))", "refuted"),
        (T + "show 2^T = exp(O(T))", "proved"),
        (T + "show 2^T = T^O(1) as T -> oo", "refuted"),
        (T + "show T = sum(O(1) for t in 1..T)", "proved"),
        (T + "show O(T) = O(T^2)", "proved"),
        (T + "show O(T^2) = O(T)", "refuted"),
        (T + "show 1 <~ log(T)", "refuted"),
        (T + "show 1 <~ log(T) as T -> oo", "proved"),
        (T + "show T >= 2 implies 1 <~ log(T)", "proved"),
        (T + "show t <~ T for t in 1..T", "proved"),
        (T + "show t <~ 1 for t in 1..T", "refuted"),
        (T + "show c*T <= T + 1 and T + 1 <= C*T for some C, c", "proved"),
        (X + "show x^2 <= x as x -> 0+", "proved"),
        (X + "show x^2 <= x as x -> 0", "refuted"),
        (X + "show log(x) <= 0 as x -> 0", "conditional"),
        (X + "def O(u) = u; show x = O(x)", "proved"),
        (X + "let y: real; show x <~ 1; given x <~ y^2; given y^2 <= 1", "proved"),
        ("show limit(sin(x)/x as x -> 0) = 1", "proved"),
        ("show limit(abs(x)/x as x -> 0) = 1", "conditional"),
        ("show limit(abs(x)/x as x -> 0-) = 1", "refuted"),
        ("show limit(harmonic(n) as n -> oo) > 0", "conditional"),
        ("show limit(sin(x) as x -> oo) = 0", "unknown"),
        ("let r: (-1, 1); show limit(r^n as n -> oo in posint) = 0", "proved"),
        ("let p: real; show limit(n^p as n -> oo) <= 1", "conditional"),
    ],
)
def test_the_meaning_of_each_form(text, status):
    assert verdict(claim_of(text)).status == status


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (T + "show 1 = o(T)", "need a limit"),
        (T + "show T <~ 1 as T -> oo with T fixed", "cannot tend to a limit"),
        (T + "show 1 <= T <= C*T for some C", "one link"),
        (T + "show T <= T^2 for some T", "already declared"),
        (T + "show T <~ 1 with n fixed", "not declared"),
        (T + "show T < O(T)", "not supported"),
        (T + "show limit(t/n as n -> oo) = 0 for t in 1..T", "not supported"),
        ("show exists(limit(n as n -> oo))", "not supported"),
        (X + "show diff(limit(x + 1/n as n -> oo), x) = 0", "not supported"),
        ("let v: vector(2); show v <~ v", "take its norm"),
        (X + "find x such that x > 1; given x > 0", "is asked for"),
    ],
)
def test_a_misuse_is_an_input_error(text, message):
    with pytest.raises(InputError, match=message):
        claim_of(text)


def test_the_reported_constant_and_threshold_work():
    result = verdict(claim_of(T + "show 3*T + 20 <~ T*log(T) as T -> oo"))
    explicit = f"given {result.threshold}; show 3*T + 20 <= {result.constants['C']}*T*log(T)"
    assert verdict(claim_of(T + explicit)).status == "proved"


def test_a_proved_rate_is_no_hypothesis_of_the_next_step():
    claim = claim_of(T + "show 2*T <~ T; show T <~ 1")
    *_, last = verdicts(claim, 1, (0,), 0)
    assert last.status == "refuted"


def test_a_family_is_shown_and_plotted():
    result = verdict(claim_of(T + "show T*log(T) <~ T"))
    assert str(result.family) == "along T = s, as s -> oo"
    assert "log10" in plot(result.curve) and "counterexample" not in plot(result.curve)


def test_a_family_passes_through_a_recursion():
    claim = claim_of(T + "def z[1] = 1; def z[t+1] = z[t] + 1/t for t in 1..T; show z[T+1] = O(1)")
    assert [result.status for result in verdicts(claim, 0, (), 0)] == ["refuted"]


@pytest.mark.parametrize(
    ("text", "repairs"),
    [
        (T + "show harmonic(T) <~ 1", ["show harmonic(T) <~ 1 + log(T)"]),
        (T + "show T^(2/3) = O(sqrt(T))", ["show T^(2/3) = O(T^(2/3))"]),
        (T + "show 1 + log(T) = O(log(T))", ["given T >= 2"]),
        (T + "show sqrt(T*log(T)) <= 2*sqrt(T)", ["show sqrt(T*log(T)) <= sqrt(T)*sqrt(1 + log(T))"]),
        ("let R, S, lam: positive; show R*sqrt(S/lam) <= R*sqrt(S)", ["given lam >= 1"]),
        ("let L, eta: positive; given 2*L*eta < 1; show 2*L*eta/(1 - 2*L*eta) < 1", ["given eta < 1/(4*L)"]),
        (
            "let d: posint; let x: vector(d); show norm(x) <~ norm(x, oo)",
            ["show norm(x) <~ norm(x, oo)*sqrt(d)", "show norm(x) <~ norm(x, oo) with d fixed"],
        ),
    ],
)
def test_the_repairs_that_lead(text, repairs):
    claim = claim_of(text)
    found = suggestions(claim, verdict(claim))
    assert [next(found).statement for _ in repairs] == repairs
    for typed in repairs:
        kept = text + "; " if typed.startswith("given") else text[: text.index("show ")]
        assert verdict(claim_of(kept + typed)).status == "proved"


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        (T + "find sum(log(t)/sqrt(t) for t in 1..T)", {"sqrt(T)*log(T)", "T^(1/2)*log(T)"}),
        ("let a: positive; find inf(a/x + x + x^2 for x > 0)", {"sqrt(a) + a^(2/3)"}),
    ],
)
def test_an_order_is_found(text, bound):
    claim = claim_of(text)
    assert str(order_of(claim, claim.finds[0].term).bound) in bound

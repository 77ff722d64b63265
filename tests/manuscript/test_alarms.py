"""A slip is flagged with its edit and a point. A step that only lacks a hypothesis is open, and names it."""

from fractions import Fraction

import pytest

from tests.manuscript.papers_in_text import in_proof, last_judgement

RULE = r"Let $x_{t+1} = x_t - \eta g_t$."
SLIPS = [
    ("", r"(a - b)^2 = a^2 + 2ab + b^2", "$a^{2} - 2 a b + b^{2}$ in place of"),
    ("", r"(a + b)^2 = a^2 + 3ab + b^2", "$2 a b$ in place of $3 a b$"),
    ("", r"(a + b)^2 = a^2 + ab + b^2", "2 a b"),
    ("", r"\sum_{t=1}^T (a_t - a_{t+1}) = a_1 - a_T", "a_{T + 1}"),
    ("", r"\log\frac{a}{b} = \log b - \log a", "in place of"),
    ("Let $X, Y \\in [0, 1]$.", r"\E[(X - Y)^2] = \E[X^2] - 2\E[XY] - \E[Y^2]", "in place of"),
    (RULE, r"\|x_{t+1}\|^2 = \|x_t\|^2 - 2\eta\langle g_t, x_t\rangle + \eta\|g_t\|^2", r"\eta^{2}"),
    (r"We have $\|y - y^*\| \le r$.", r"\|y - y_*\|^2 \le r^2", "y^{*}"),
]
NO_SLIPS = [
    ("", r"2a = a"),  # an equation, and no identity gone wrong
    ("", r"f(-a) = -f(a)"),
    ("", r"a^2 - b^2 \le 0"),
    ("", r"\sum_{j=1}^n a_j - b = \sum_{j=1}^n (a_j - b)"),
    (r"Suppose, for a contradiction, that it fails.", r"(a - b)^2 = a^2 + 2ab + b^2"),
    (r"Let $ab = 0$.", r"(a - b)^2 = a^2 + 2ab + b^2"),
    (r"The case $ab = 0$ is special, as we see.", r"(a - b)^2 = a^2 + 2ab + b^2"),
]
MISSING = [
    (r"Let $a \le b$.", r"\eta a \le \eta b", r"$\eta > 0$"),
    ("", r"\sqrt{a^2 T} = a \sqrt{T}", "$a > 0$"),
    (r"Let $\eta > 0$.", r"-\eta\|g\|^2 + \frac{L\eta^2}{2}\|g\|^2 \le -\frac{\eta}{2}\|g\|^2", r"\le 1$"),
    ("", r"\sum_{t=1}^T (a_t + b_t^2) \ge \sum_{t=1}^T b_t^2", "$a_{t} > 0$ for all $t$"),
    ("", r"\E[\eta_t X_t] = \eta_t \E[X_t]", r"$\eta_{t}$ is deterministic"),
]


@pytest.mark.parametrize(("words", "step", "edit"), SLIPS)
def test_a_slip_comes_with_its_edit_and_a_point(words, step, edit):
    judgement = last_judgement(in_proof(words, step))
    assert judgement.status == "suspect" and edit in judgement.edit
    assert judgement.point and len(set(judgement.sides)) == 2
    assert last_judgement(in_proof(words, judgement.edited)).status == "proved"


@pytest.mark.parametrize(
    ("step", "is_flagged"),
    [
        (r"\Pr(\sum_{i=1}^n \sigma_i a_i \ge t) \le \exp(-2 t^2 / \sum_{i=1}^n a_i^2)", True),
        (r"\E_\sigma \exp(\lambda \sum_{i=1}^n \sigma_i a_i) \le \exp(\lambda^2 \sum_{i=1}^n a_i^2 / 8)", True),
        (r"\Pr(\sum_{i=1}^n \sigma_i a_i \ge t) \le \exp(-t^2 / (2 \sum_{i=1}^n a_i^2))", False),
        (r"\Pr(\sum_{i=1}^n \sigma_i a_i \ge t) \le 2 \exp(-t^2 / \sum_{i=1}^n a_i^2)", False),  # true for one sign
    ],
)
def test_a_bound_on_signs_that_is_too_strong_fails_for_one_sign(step, is_flagged):
    words = r"Let $\sigma \sim \mathrm{Rad}(n)$, and let $a_i$ be deterministic."
    judgement = last_judgement(in_proof(words, step))
    assert (judgement.status == "suspect") == is_flagged
    if is_flagged:
        assert float(judgement.sides[0]) > float(judgement.sides[1])
        assert last_judgement(in_proof(f"{words} Let $t > 0$.", judgement.edited)).status == "proved"


def test_the_point_breaks_the_step():
    point = dict(last_judgement(in_proof("", SLIPS[1][1])).point)
    a, b = Fraction(point["a"]), Fraction(point["b"])
    assert (a + b) ** 2 != a**2 + 3 * a * b + b**2


@pytest.mark.parametrize(("words", "step"), NO_SLIPS)
def test_no_alarm_without_evidence(words, step):
    assert last_judgement(in_proof(words, step)).status != "suspect"


@pytest.mark.parametrize(("words", "step", "missing"), MISSING)
def test_the_missing_hypothesis_closes_the_step_when_pasted(words, step, missing):
    judgement = last_judgement(in_proof(words, step))
    assert judgement.status == "open" and missing in judgement.missing
    assert last_judgement(in_proof(f"{words}\n% symgame: {judgement.directive}\n", step)).status == "proved"


def test_a_wrong_numeral_in_place_of_zero_is_flagged():
    judgement = last_judgement(in_proof("Let $t > 1$.", r"\frac{1}{t} + \frac{1}{t (t - 1)} - \frac{1}{t - 1} = 1"))
    assert (judgement.status, judgement.edit) == ("suspect", "$0$ in place of $1$")

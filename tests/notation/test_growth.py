"""Ten times the input takes about ten times the work, counted in calls."""

import cProfile
import pstats

import pytest

from symgame.notation.reader import read_claims
from symgame.notation.tex import read_text

REAL = "let x: real\n"
DIRECTIVE = f"% symgame: {REAL}"


def repeated(piece, n):
    return "".join(piece.replace("K", str(k)) for k in range(n))


@pytest.mark.parametrize(
    ("start", "piece", "end"),
    [
        (REAL, "claim cK\nshow x <= x + K\n", ""),
        (REAL + "show x", "\n <= x + K", ""),
        (REAL + "show 0 <= x", " + K*x", ""),
        (REAL + "show 0 <= x", "*(x + K)", ""),
        (DIRECTIVE, "\\begin{lemma}\n% symgame: let u: real\n\\[ u^2 \\ge x - K \\]\\end{lemma}", ""),
        (DIRECTIVE + r"\begin{align} x", r" &\le x + K && \text{by (1)} \\", r"\end{align}"),
        (DIRECTIVE + r"\[", r"x^2 \le x + K, \quad ", r"\]"),
    ],
)
def test_reading_is_linear(start, piece, end):
    def calls(n):
        text = start + repeated(piece, n) + end
        with cProfile.Profile() as profile:
            items = read_text(text).items if start.startswith("%") else list(read_claims(text))
        assert not any(step.skipped for item in items for step in item.steps)
        return pstats.Stats(profile).total_calls

    assert calls(300) < 12 * calls(30)

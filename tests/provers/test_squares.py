"""The prover for inequalities in several variables, with no help from z3 or the search for counterexamples."""

import pytest

from symgame.provers.prover import Prover
from symgame.provers.squares import by_symmetry, prove, subdivision
from symgame.provers.squares.elementary import by_elementary_polynomials
from symgame.tactics import Effort, GaveUp, Trace
from tests.provers.steps_in_text import goal_of

POSITIVE = "let a, b, c: positive"


@pytest.mark.parametrize(
    ("move", "text", "part", "fault"),
    [
        ("Differences", f"{POSITIVE}; show (a + b)*(b + c)*(c + a) >= 8*a*b*c", "8*", "8.001*"),
        ("Elimination", f"{POSITIVE}; given a + b + c = 2; show 1/a + 1/b + 1/c >= 9/2", "= 2", ">= 2"),
        ("Change", "let a, b, c: [1, 2]; show a/b + b/c + c/a <= 7/2", "2]", "2.001]"),
        ("Rescaling", f"{POSITIVE}; given a*b*c >= 1; show (1 + a)*(1 + b)*(1 + c) >= 8", ">= 1", ">= 0.999"),
        ("Powers", f"{POSITIVE}; show a + b + c >= sqrt(3*(a*b + b*c + c*a))", "3*", "3.001*"),
        ("Combination", f"{POSITIVE}; show sqrt(a + b) + sqrt(b + c) + sqrt(c + a) <= sqrt(6*(a + b + c))", "6", "5.9"),
        # Equality holds at irrational points, which only the solver's own kernel shows.
        ("Combination", "let a, b, c: real; show (a^2 + b^2 + c^2)^2 >= 3*(a^3*b + b^3*c + c^3*a)", "3*(", "3.0001*("),
        # It is no sum of squares without a multiplier.
        ("Combination", "let x, y: real; show x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2", "+ 1", "+ 0.9999999999"),
        ("Differences", f"{POSITIVE}; show a^2 + b^2 + c^2 > 0.99*(a*b + b*c + c*a)", "0.99", "1"),
    ],
)
def test_a_method_proves_a_tight_inequality_and_not_a_near_false_one(move, text, part, fault, monkeypatch):
    moves, after = set(), subdivision.after
    monkeypatch.setattr(subdivision, "after", lambda system, m: moves.add(type(m).__name__) or after(system, m))
    goal = goal_of(text)
    assert "sum of squares" in {step.method for step in prove(goal, Prover()).of(goal).steps()}
    assert move in moves
    with pytest.raises(GaveUp):
        prove(goal_of(text.replace(part, fault, 1)), Prover(Effort.QUICK))


@pytest.mark.parametrize(
    ("tactic", "text", "part", "fault"),
    [
        (by_symmetry, "show sqrt(a/(a + b)) + sqrt(b/(b + c)) + sqrt(c/(c + a)) <= 3/sqrt(2)", "<= 3", "<= 2.9999"),
        (
            by_symmetry,
            "show sqrt(a^2 + b^2) + sqrt(b^2 + c^2) + sqrt(c^2 + a^2) >= sqrt(2*a*b) + sqrt(2*b*c) + sqrt(2*c*a)",
            "2*a*b",
            "2.001*a*b",
        ),
        (by_elementary_polynomials, "given a + b + c = 3; show a^2*b + b^2*c + c^2*a + a*b*c <= 4", "4", "3.9999"),
        (by_elementary_polynomials, "given a*b + b*c + c*a + a*b*c = 4; show a + b + c >= 3", ">= 3", "> 3"),
    ],
)
def test_symmetry_proves_a_cyclic_inequality_and_not_a_near_false_one(tactic, text, part, fault):
    goal = goal_of(f"{POSITIVE}; {text}")
    assert tactic(goal, Prover()).goal == goal
    with pytest.raises(GaveUp):
        tactic(goal_of(f"{POSITIVE}; {text.replace(part, fault)}"), Prover(Effort.QUICK))


@pytest.mark.parametrize("step", ["2*a*b <= a^2 + b^2", "a*b <= a + b"])
def test_a_step_that_z3_decides_costs_no_search(step):
    prover = Prover(trace=Trace())
    prover.attempt(goal_of(f"let a, b: real; show {step}"))
    [attempt] = [attempt for attempt in prover.trace.attempts if attempt.name == "squares"]
    assert attempt.work < 5


def test_a_large_step_is_given_up_within_its_work():
    goal = goal_of("let a, b, c, u, v, w: positive; show (a + b + c + u + v + w)^8 >= 6^8*a^2*b^2*c*u*v*w")
    prover = Prover(Effort.QUICK)
    with pytest.raises(GaveUp):
        prove(goal, prover)
    assert prover.left > -Effort.QUICK

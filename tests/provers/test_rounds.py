"""One round that is cut out of its recursion proves a true invariant, and not its false neighbour, with no search."""

import pytest

from symgame.provers.prover import Prover
from symgame.provers.rounds.tactic import by_rounds
from symgame.tactics import GaveUp
from tests.provers.steps_in_text import goal_of

TABLE = "let T: posint; let l[1..T, 1..d]: [0, 1]; def w[0, i] = 1 for i in 1..d;"
CASES = {
    "a table": (
        TABLE + "def w[t, i] = w[t-1, i]*(1 + l[t, i]) for t in 1..T for i in 1..d;"
        "show w[t, i] >= {} + sum(l[s, i] for s in 1..t) for t in 0..T for i in 1..d",
        ("1", "2"),
    ),
    "a sum within a round": (
        TABLE + "def w[t, i] = w[t-1, i] + l[t, i] for t in 1..T for i in 1..d;"
        "show sum(w[t, i] for i in 1..d) <= d*(1 + {}) for t in 0..T",
        ("t", "t/2"),
    ),
    "epochs": (
        "let K: posint; let r[1..2^K]: real; given sum(r[t] for t in 2^(k-1) + {}..2^k) <= 1 for k in 1..K;"
        "show sum(r[t] for t in 2..2^k) <= k for k in 0..K",
        ("1", "2"),
    ),
    "backward": (
        "let T: posint; let c[1..T]: [0, 1]; def v[T+1] = 0; def v[t] = v[t+1] + c[t]^2 for t in 1..T;"
        "show v[t] <= sum(c[s] for s in {}..T) for t in 1..T",
        ("t", "t + 1"),
    ),
    "the votes of a minority": (
        "let T: posint; let h[1..T, 1..d]: 0..1; let w[1..d]: positive;"
        "def lost(t) = ind(2*sum(w[i]*h[t, i] for i in 1..d) >= sum(w[i] for i in 1..d));"
        "show (1 + {}*lost(t))*sum(w[i]*ind(h[t, i] = 0) for i in 1..d) <= sum(w[i] for i in 1..d) for t in 1..T",
        ("1", "2"),
    ),
    "coin betting": (
        "let T: posint; let c[1..T]: [-1, 1]; let W[0..T]: positive; def S(t) = sum(c[s] for s in 1..t);"
        "given W[0] = 1; given abs(S(t)) <= t for t in 0..T; given W[t] = W[t-1]*(1 + c[t]*S(t-1)/t) for t in 1..T;"
        "show log(W[t]) >= (xlogx(t + abs(S(t))) + xlogx(t - abs(S(t))))/2 - (t + {})*log(t + 1) for t in 0..T",
        ("1/2", "0"),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_an_invariant_is_proved_and_its_neighbour_is_not(name):
    text, (right, wrong) = CASES[name]
    goal = goal_of(text.format(right))
    assert by_rounds(goal, Prover()).goal == goal
    with pytest.raises(GaveUp):
        by_rounds(goal_of(text.format(wrong)), Prover(500))


def test_definedness_is_proved_from_the_rules():
    goal = goal_of("let T: posint; def a[0] = 1; def a[t] = 2*a[t-1] for t in 1..T; show exists(a[t]) for t in 0..T")
    assert by_rounds(goal, Prover()).goal == goal

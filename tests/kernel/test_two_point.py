"""The special case of independent draws with two values refutes only what is false of the goal itself."""

import numpy as np
import pytest
from flint import fmpq

from symgame.core.terms import ONE, ZERO
from symgame.kernel.two_point import at_counts, at_two_values
from symgame.kernel.witness import confirm
from symgame.search import search_of
from symgame.search.long_tails import try_far_tails
from symgame.search.session import Refuted
from tests.provers.steps_in_text import goal_of

IID = "iid(X[i] for i in 1..n)"


def outcome(constant="2.3", kind="[0, 1]", given=IID):
    goal = goal_of(
        f"let n: posint; let X[1..n]: random {kind}; given {given}; "
        f"show Pr(sum(X[i] for i in 1..n)/n - E(X[1]) >= 1/2) <= exp(-{constant}*n/4)"
    )
    special = at_two_values(goal, ONE, ZERO)
    if special is None:
        return None
    share = special.scope.declarations[0].name
    return confirm(special, {share: fmpq(1, 3), "d": fmpq(1), "n": fmpq(48), "X": np.full(48, fmpq(0))}).finding.outcome


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "false"),
        ({"constant": "2"}, "holds"),
        ({"kind": "(0, 1]"}, "outside"),
        ({"given": f"{IID} and E(X[n]) = 1/2"}, "outside"),
        ({"given": f"{IID} and X[n] > 0"}, "outside"),
        ({"given": f"{IID} and E(1/X[1] - 1/X[1]) = 0"}, "outside"),
        ({"given": "independent(X[1] for i in 1..n)"}, None),
        ({"given": "E[0](X[1]) = X[1]"}, "outside"),
        ({"given": "E[1](X[1]) = 1/3"}, None),
        ({"given": "subgaussian(X[i] - 1/3, 1/2) for i in 1..n"}, "false"),
        ({"given": "subgaussian(X[i] - 1/3, 1/3) for i in 1..n"}, "outside"),
        ({"given": "subgaussian(X[i], 1/2) for i in 1..n"}, "outside"),
        ({"given": "not subgaussian(X[1] - 1/3, 49/100)"}, None),
    ],
)
def test_a_wrong_constant_in_hoeffdings_inequality(change, expected):
    assert outcome(**change) == expected


COINS = "let n: posint; let p: [0, 1]; let u: positive; let X[1..n]: bernoulli(p); def S = sum(X[i] for i in 1..n)"


def test_a_sum_over_counts_has_the_value_of_the_sum_over_outcomes():
    goal = goal_of(f"{COINS}; show E(S^2*sum((X[i] - u)^3 for i in 1..n)) <= Pr(S >= u)")
    point = {"d": fmpq(1), "n": fmpq(3), "p": fmpq(1, 5), "u": fmpq(3, 2), "X": np.full(3, fmpq(0))}
    value = confirm(goal, point).finding.evaluator.value
    assert list(map(value, at_counts(goal).conclusion.args)) == list(map(value, goal.conclusion.args))


@pytest.mark.parametrize("body", ["S*X[1]", "sum(i*X[i] for i in 1..n)", "sum(X[i] for i in 2..n)"])
def test_counts_do_not_determine_what_reads_the_order(body):
    assert at_counts(goal_of(f"{COINS}; show E({body}) <= 1")) is None


def test_a_constant_that_is_a_little_wrong_fails_far_in_the_tail():
    search = search_of(goal_of(f"{COINS}; show Pr(S/n - p >= u) <= exp(-2.1*n*u^2)"))
    assert not search.test().false
    with pytest.raises(Refuted):
        try_far_tails(search)

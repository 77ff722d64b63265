"""The special case of independent draws with two values refutes only what is false of the goal itself."""

import numpy as np
import pytest
from flint import fmpq

from symgame.core.terms import ONE, ZERO
from symgame.kernel.two_point import at_two_values
from symgame.kernel.witness import confirm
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

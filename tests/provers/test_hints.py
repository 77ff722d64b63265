"""An invariant may be the very reason why a recursion's next entry exists."""

import pytest

import symgame as sg

RECURSION = """
let T: posint
def a[0] = 1
def a[t] = t + 1/(a[t-1] - t + 1) for t in 1..T
invariant {} for t in 0..T
show a[T] <= T + 1
"""


def test_an_invariant_is_proved_together_with_its_definedness():
    sg.assert_proved(RECURSION.format("a[t] = t + 1"), timeout=60)


@pytest.mark.parametrize("invariant", ["a[t] = t + 2", "a[t] <= 1"])
def test_a_false_invariant_is_left_out(invariant):
    (step,) = sg.check(RECURSION.format(invariant), timeout=60).steps
    assert step.status == "tested" and "left out" in step.reason

import pytest

from symgame.checking.verdict import verdict
from symgame.kernel.steps import step_goal
from symgame.notation.reader import read_claim
from symgame.provers.orders.summands import by_summands
from symgame.provers.prover import Prover
from symgame.tactics import GaveUp

HARMONICS = " + ".join(f"sum(1/(t + {k}) for t in 1..T)" for k in range(1, 8))


def test_a_long_sum_is_bounded_one_summand_at_a_time():
    assert verdict(read_claim(f"let T: posint\nshow {HARMONICS} = O(log(T + 1))")).status == "proved"


@pytest.mark.parametrize(("last", "is_proved"), [("- sqrt(T)", True), ("- T^2", False), ("+ T^2", False)])
def test_each_summand_must_keep_within_its_share_on_both_sides(last, is_proved):
    claim = read_claim(f"let T: posint\nshow abs(1 + 1/T + 2*T - 3 {last}) <= 100*T")
    goal = step_goal(claim, claim.steps[0])
    if is_proved:
        assert by_summands(Prover(), goal).goal == goal
    else:
        with pytest.raises(GaveUp):
            by_summands(Prover(300), goal)

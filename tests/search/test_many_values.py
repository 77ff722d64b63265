import pytest

from symgame.checking.verdict import verdict
from symgame.notation.reader import read_claim

NAMES = [f"X{k}" for k in range(8)]
SETTING = f"let {', '.join(NAMES)}: random [0, 1]\ngiven independent({', '.join(NAMES)})\n"
VARIANCES = " + ".join(f"Var({name})" for name in NAMES)


@pytest.mark.parametrize(("share", "status"), [("1", "proved"), ("1/2", "refuted")])
def test_more_independent_values_than_a_tree_has_branches(share, status):
    result = verdict(read_claim(f"{SETTING}show Var({' + '.join(NAMES)}) <= {share}*({VARIANCES})"))
    assert (result.status, result.unmet) == (status, False)

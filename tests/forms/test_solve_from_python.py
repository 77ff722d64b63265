import pytest
import sympy as sp

import symgame as sg

t, T = sp.symbols("t T", integer=True, positive=True)
a, z = sp.Symbol("a", positive=True), sp.IndexedBase("z")


def test_the_form_is_in_the_users_symbols_and_covers_a_ratio_of_one():
    g = sp.Symbol("g")
    found = sg.solve(sp.Sum(g**t, (t, 1, T)), timeout=120)
    assert found.status == "proved" and found.expr.free_symbols == {g, T}
    assert [found.expr.subs({g: ratio, T: 3}) for ratio in (1, 2)] == [3, 14]


def test_a_whole_claim():
    found = sg.solve("let a: positive\nfind sup(a*x - x^2 for x in real)", timeout=120)
    assert (found.text, found.latex, found.optimiser) == ("a^2/4", r"\frac{a^{2}}{4}", a / 2)
    assert "proved" in found._repr_latex_()


def test_a_backward_recursion_ends_at_its_first_index():
    backward = sg.Recursion(sp.Eq(z[T], a), sp.Eq(z[t - 1], 2 * z[t]), over=(t, 1, T))
    assert backward.closed_form(timeout=120).expr == a * 2**T
    k = sp.Symbol("k", integer=True, nonnegative=True)
    assert backward.closed_form(z[k], given=k <= T, timeout=120).expr == a * 2 ** (T - k)


def test_no_form_is_no_error():
    found = sg.solve(sp.Sum(1 / sp.sqrt(t), (t, 1, T)), timeout=120)
    assert (found.status, found.expr, found.latex) == ("unknown", None, None) and found.reason


@pytest.mark.parametrize("arguments", [{"expr": a > 1}, {"expr": "show 1 < 2"}, {"expr": a, "timeout": 0}])
def test_bad_input(arguments):
    with pytest.raises(sg.InputError):
        sg.solve(**arguments)

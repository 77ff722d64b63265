"""Each expansion is compared with certified values: what it leaves out must be of the order that it states."""

import mpmath
import pytest
import sympy as sp

import symgame as sg

T, t = sp.symbols("T t", integer=True, positive=True)
z = sp.IndexedBase("z")


def backward(step, start=1 / T):
    return sg.Recursion(sp.Eq(z[T], start), sp.Eq(z[t - 1], step(z[t])), over=(t, 1, T))


def forward(step, start):
    return sg.Recursion(sp.Eq(z[0], start), sp.Eq(z[t], step(z[t - 1])), over=(t, 1, T))


HORIZON = backward(lambda u: u + u**2)
LOGISTIC = forward(lambda u: u - u**2, sp.S.Half)
TOTAL = sp.Sum(z[t], (t, 1, T))


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize(
    ("recursion", "expr"),
    [
        (HORIZON, z[t]),
        (HORIZON, 1 / z[t]),
        (HORIZON, z[0]),
        (HORIZON, TOTAL),
        (HORIZON, sp.Sum(z[t] ** 2, (t, 1, T - 2))),
        (backward(lambda u: u * sp.exp(2 * u), 1 / (2 * T)), 1 / z[t]),
        (LOGISTIC, z[T]),
        (LOGISTIC, 1 / z[T]),
        (LOGISTIC, TOTAL),
        (LOGISTIC, sp.Sum(z[t] ** 2, (t, 2, T))),
        (forward(lambda u: sp.log(1 + u), 1), z[T]),
        (forward(lambda u: u + 3 * u**2, -sp.Rational(1, 5)), z[t]),
    ],
)
def test_the_error_has_the_stated_order(recursion, expr, order):
    found = recursion.expansion(expr, order)
    point = {T: 10**5 if recursion is not HORIZON else 10**30, t: 10**4}
    with mpmath.workdps(50):
        value = sg.evaluate(expr, point, given=recursion)
        series, error = (
            sg.evaluate(e.subs(point)) for e in (found.expr, found.error.subs(found.scales).subs(found.constants))
        )
        assert abs(value - series) < 20 * error


def test_the_known_coefficients_of_the_logistic_map():
    found = LOGISTIC.expansion(1 / z[T], 3)
    (s,), (constant,) = found.scales, found.constants.values()
    assert sp.expand(found.series - (s + sp.log(s) + (sp.log(s) - sp.S.Half) / s)) == 0
    assert str(constant).startswith("1.76799378613615")


def test_a_parameter_stays_a_symbol():
    a = sp.Symbol("a", positive=True)
    found = forward(lambda u: u - a * u**2, 1 / (2 * a)).expansion(z[T], 2)
    (s,) = found.scales
    assert sp.expand(found.series - (1 / s - sp.log(s) / s**2) / a) == 0
    assert "provided that z tends to 0" in str(found)


@pytest.mark.parametrize("recursion", [forward(lambda u: u / 2, 1), forward(lambda u: u + u**2, 1), forward(sp.sin, 1)])
def test_other_recursions_have_no_expansion(recursion):
    with pytest.raises(sg.InputError, match="no expansion"):
        recursion.expansion(z[T])

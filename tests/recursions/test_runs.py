"""Runs of recursions against plain loops, and leaps against runs."""

import tracemalloc

import mpmath
import pytest
import sympy as sp

import symgame as sg
from symgame.core.terms import num
from symgame.notation.reader import read_claim
from symgame.recursions.digits import decimals

T, t = sp.symbols("T t", integer=True, positive=True)
z, w, c = sp.IndexedBase("z"), sp.IndexedBase("w"), sp.Symbol("c")
HORIZON = sg.Recursion(sp.Eq(z[T], 1 / T), sp.Eq(z[t - 1], z[t] + z[t] ** 2), over=(t, 1, T))
R = sp.Rational


def test_the_constant_design():
    assert dict(HORIZON.evaluate(3, exact=True)) == {0: R(6916, 6561), 1: R(52, 81), 2: R(4, 9), 3: R(1, 3)}
    assert HORIZON.unroll(2) == {2: R(1, 2), 1: R(3, 4), 0: R(21, 16)}
    assert HORIZON.unroll(steps=1) == {T: 1 / T, T - 1: 1 / T + 1 / T**2}
    assert HORIZON.evaluate(13, exact=True)[0].q == 13**2**13
    assert mpmath.nstr(HORIZON.evaluate(10**6)[0], 49) == "0.08814434589225684832380723646237330461935462452284"


def test_decimals_of_a_find():
    claim = read_claim("let T: posint\ndef z[T] = 1/T\ndef z[t-1] = z[t] + z[t]^2 for t in 1..T\nfind [z[0], z[T]]")
    assert decimals(claim.finds[0].term, claim.scope, {"T": num(1000)}, 8) == ["0.19313676", "0.0010000000"]


@pytest.mark.parametrize("dps", [15, 80])
@pytest.mark.parametrize(
    ("step", "start"),
    [
        (lambda u: u + u**2, R(1, 3000)),
        (lambda u: u - u**2, R(1, 2)),
        (lambda u: u + 50 * u**2 - 900 * u**3, R(-1, 100)),
        (lambda u: u - sp.sqrt(2) * u**2, R(-1, 5000)),
        (lambda u: u / (1 + u + u**2), 2),
        (lambda u: (sp.sqrt(1 + 4 * u) - 1) / 2, 2),
        (lambda u: sp.log(1 + u), 1),
        (lambda u: u * sp.exp(-u) + sp.atan(u) ** 3 * sp.cos(u), R(1, 4)),
        (lambda u: sp.tanh(u) - sp.sin(u) * sp.tan(u), R(1, 4)),
    ],
)
def test_a_leap_lands_where_the_loop_does(step, start, dps):
    recursion = sg.Recursion(sp.Eq(z[0], start), sp.Eq(z[t], step(z[t - 1])), over=(t, 1, T))
    f, n = sp.lambdify(c, step(c), "mpmath"), 2500
    with mpmath.workdps(dps + 20):
        u, total = mpmath.mpf(sp.N(start, dps + 20)), 0
        for _ in range(n):
            u = f(u)
            total += u / (1 + u)
        assert abs(recursion.evaluate(n, dps, certify=True)[n] / u - 1) < 10.0**-dps
        summed = sg.evaluate(sp.Sum(z[t] / (1 + z[t]), (t, 1, T)), {T: n}, dps, given=recursion, certify=True)
        assert abs(summed / total - 1) < 10.0**-dps
    if abs(u) < abs(start):  # only a leap can get this far
        assert abs(recursion.evaluate(10**18, dps, certify=True)[10**18]) < 1e-17


def test_an_identity_holds_at_a_huge_horizon():
    """1/z[0] is the sum of z[t]/(1 + z[t])."""
    left, right = (sg.evaluate(e, {T: 10**18}, given=HORIZON) for e in (1 / z[0], sp.Sum(z[t] / (1 + z[t]), (t, 1, T))))
    with mpmath.workdps(60):
        assert abs(left - right) < 1e-48


def test_a_second_order_recursion_and_a_system():
    starts = [sp.Eq(z[0], 0), sp.Eq(z[1], 1)]
    fibonacci = sg.Recursion(*starts, sp.Eq(z[t + 1], z[t] + z[t - 1]), over=(t, 1, T - 1))
    system = sg.Recursion("z[0] = 0", "w[0] = 1", (z[t], w[t - 1]), (w[t], z[t - 1] + w[t - 1]), over=(t, 1, T))
    assert fibonacci.evaluate(300, exact=True)[300] == system.evaluate(300, exact=True)[300] == sp.fibonacci(300)
    assert system.unroll(5, of=w)[5] == 8


def test_a_matrix_recursion_with_data():
    d = sp.Symbol("d", integer=True, positive=True)
    P, x = sg.MatrixSequence("P", d, d), sg.MatrixSequence("x", d)
    last = sp.Eq(P[T], sg.pinv(sg.Sum(x[t] * x[t].T, (t, 1, T))))
    backward = sg.Recursion(last, sp.Eq(P[t - 1], P[t] + P[t] * x[t] * x[t].T * P[t]), over=(t, 1, T))
    run = backward.evaluate(3, at={x: [[1, 0], [1, 1], [0, 1]]}, exact=True)
    assert run[0] == sp.Matrix([[9916, -5180], [-5180, 10540]]) / 6561


def test_the_precision_rises_for_a_chaotic_recursion():
    logistic = sg.Recursion(sp.Eq(z[0], sp.sin(1) ** 2), sp.Eq(z[t], 4 * z[t - 1] * (1 - z[t - 1])), over=(t, 1, T))
    with mpmath.workdps(400):
        assert abs(logistic.evaluate(1000, 30, certify=True)[1000] - mpmath.sin(2**1000) ** 2) < 1e-30


def test_the_balls_of_a_contraction_do_not_grow():
    """Plain balls would lose 13 bits at every step, which is more than any precision that is tried."""
    descent = sg.Recursion("z[0] = 1", "z[t] = 4000*z[t-1] - 3999.5*z[t-1] + pi for t in 1..25000")
    assert descent.evaluate(certify=True)[25000] == sg.evaluate(2 * sp.pi)


def test_an_undefined_term_spoils_only_those_that_use_it():
    run = sg.Recursion("z[0] = 1", "z[1] = 0", "z[t] = 1/z[t-2] for t in 2..200").evaluate()
    assert run[200] == 1
    with pytest.raises(sg.UndefinedError):
        run[199]
    with pytest.raises(KeyError):
        run[201]


def test_a_long_run_streams_and_can_be_read_against_its_direction():
    mean = sg.Recursion(sp.Eq(z[T], c), sp.Eq(z[t - 1], z[t] + 1 / t**2), over=(t, 1, T))
    run = mean.evaluate(20_000, at={c: 0})
    tracemalloc.start()
    first = run[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000
    assert mpmath.almosteq(first, mpmath.zeta(2) - mpmath.zeta(2, 20_001))
    values = list(mean.evaluate(500, at={c: 0}).values())
    assert values == sorted(values, reverse=True) and len(values) == 501
    with pytest.raises(sg.InputError, match="steps"):
        mean.evaluate(10**18, at={c: 0})[0]


def test_plot():
    from matplotlib.figure import Figure

    (line,) = HORIZON.plot(3, ax=Figure().subplots()).lines
    assert list(line.get_ydata()) == pytest.approx([6916 / 6561, 52 / 81, 4 / 9, 1 / 3])


@pytest.mark.parametrize(
    ("equations", "message"),
    [
        ([sp.Eq(z[t], 2 * z[t - 1])], "no starting value"),
        ([sp.Eq(z[0], 1), sp.Eq(z[t] - z[t - 1], 1)], "one entry"),
        ([sp.Eq(z[0], t), sp.Eq(z[t], z[t - 1])], "not on its left"),
        ([sp.Eq(sp.IndexedBase("p", positive=True)[0], c)], "no type or assumption"),
    ],
)
def test_bad_equations(equations, message):
    with pytest.raises(sg.InputError, match=message):
        sg.Recursion(*equations, over=(t, 1, T))

"""Certified terms of long recursions, beside a plain mpmath loop at the same 50 digits."""

import mpmath
import sympy as sp

import symgame as sg
from tests.benchmarks.harness import Row, seconds

T, t = sp.symbols("T t", integer=True, positive=True)
z = sp.IndexedBase("z")
LOOP = "a plain mpmath loop"


def loop(step, start, steps):
    with mpmath.workdps(50):
        u = mpmath.mpf(start.p) / start.q
        for k in range(1, steps + 1):
            u = step(u, k)
        return u


def family(name, equations, start, step, index):
    """The first call includes building the recursion; no call keeps anything for the next."""
    plain = seconds(lambda: loop(step, start, 10**6))

    def term(horizon):
        return sg.Recursion(*equations, over=(t, 1, T)).evaluate(horizon, certify=True)[index(horizon)]

    yield Row(f"{name}, T = 10^6, first call", seconds(lambda: term(10**6)), LOOP, plain)
    recursion = sg.Recursion(*equations, over=(t, 1, T))
    million, huge = (seconds(lambda n=n: recursion.evaluate(n, certify=True)[index(n)], 7) for n in (10**6, 10**18))
    yield Row(f"{name}, T = 10^6, later calls", million, LOOP, plain)
    yield Row(f"{name}, T = 10^18", huge, "ours at T = 10^6", million)


def rows():
    assert sg.Recursion  # imports are not timed
    horizon = [sp.Eq(z[T], 1 / T), sp.Eq(z[t - 1], z[t] + z[t] ** 2)]
    yield from family("z[0] of z + z^2", horizon, sp.Rational(1, 10**6), lambda u, k: u + u * u, lambda n: 0)
    cubic = [sp.Eq(z[0], sp.S.Half), sp.Eq(z[t], z[t - 1] - z[t - 1] ** 2 / (1 + 2 * z[t - 1]))]
    yield from family("z[T] of z - z^2/(1 + 2z)", cubic, sp.S.Half, lambda u, k: u - u * u / (1 + 2 * u), lambda n: n)
    varying = sg.Recursion(sp.Eq(z[0], 1), sp.Eq(z[t], z[t - 1] + 1 / (t * z[t - 1])), over=(t, 1, T))
    ours = seconds(lambda: varying.evaluate(10**5, certify=True)[10**5], 3)
    plain = seconds(lambda: loop(lambda u, k: u + 1 / (k * u), sp.S.One, 10**5), 3)
    yield Row("z + 1/(t z), streamed, T = 10^5", ours, LOOP, plain)

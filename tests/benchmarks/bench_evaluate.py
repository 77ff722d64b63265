"""One expression at many exact points to 50 digits, as a Hypothesis test asks for it, beside SymPy's own way."""

import random

import sympy as sp

import symgame as sg
from tests.benchmarks.harness import Row, seconds


def compared(job, expr, points):
    ours = seconds(lambda: [sg.evaluate(expr, point) for point in points], 3)
    theirs = seconds(lambda: [expr.subs(point).doit().evalf(50) for point in points])
    return Row(job, len(points) / ours, "subs and evalf", len(points) / theirs, "points/s")


def rows():
    rng = random.Random(0)

    def number():
        return sp.Rational(rng.randint(1, 999), rng.randint(1, 99))

    x, y = sp.symbols("x y", positive=True)
    scalar = x * sp.log(x / y) - x + y + sp.sqrt(x + y) / (1 + sp.exp(-x))
    yield compared("a scalar with log, exp and sqrt", scalar, [{x: number(), y: number()} for _ in range(200)])

    A, v = sp.MatrixSymbol("A", 3, 3), sp.MatrixSymbol("v", 3, 1)
    points = [{m: sp.ImmutableMatrix(*m.shape, lambda i, j: number()) for m in (A, v)} for _ in range(50)]
    yield compared("a 3×3 leverage", sp.Trace(v.T * (A + v * v.T).I * v), points)

"""Each feature's job as a user would write it, with symgame and with a peer. A job imports only what it needs.

Its arguments are a size, and the folder that holds the files which `write_inputs` made for that size.
"""

import json
import os
import random
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

# Both sides of `left <= right` for positive x and y, in SymPy or in mpmath. The last is false.
STEPS = [
    lambda m, x, y, a: (m.sqrt(x + a * y), m.sqrt(x) + m.sqrt(a * y)),
    lambda m, x, y, a: (x / (x + a * y), m.log(1 + x / (a * y))),
    lambda m, x, y, a: (x * y, x**3 / a + 2 * m.sqrt(a * y**3) / 5),
    lambda m, x, y, a: (m.exp(-a * x), 1 / (1 + a * x)),
    lambda m, x, y, a: (x * y / (x + a * y), (x + a * y) / (a + 1)),
    lambda m, x, y, a: (m.log(1 + a * x), a * x / (1 + y)),
]
FINDS = [
    "let T: posint\nfind sum((t + {a})*t^2 for t in 1..T)",
    "let T: posint\nfind sum(t/{a}^t for t in 1..T)",
    "let T: posint\nfind prod(1 - 1/(t + {a})^2 for t in 1..T)",
    "let T: posint\nlet c: positive\ndef z[0] = c\ndef z[t] = z[t-1]/{a} + t for t in 1..T\nfind z[T]",
    "let b, c: positive\nfind inf(b/x^2 + {a}*c*x for x > 0)",
    "find sum(1/((t + {a})*(t + {a} + 2)) for t in 1..oo)",
]
LOSS = [[0, 2, 1], [1, 0, 1]]


def drawn(kinds, size):
    """Each kind in turn, with a random constant."""
    rng = random.Random(size)
    return [(kinds[k % len(kinds)], rng.randint(2, 200)) for k in range(size)]


def write_inputs(size, folder):
    import sympy as sp

    claims, displays = [], ["% symgame: let x, y: positive"]
    for k, (step, a) in enumerate(drawn(STEPS, size)):
        relation, expect = sp.Le(*step(sp, *sp.symbols("x y"), a)), "expect refuted\n" * (step is STEPS[-1])
        claims.append(f"claim c{k}\nlet x, y: positive\n{expect}show {relation}".replace("**", "^"))
        displays.append("% symgame: " * bool(expect) + f"{expect}\\[ {sp.latex(relation)} \\]")
    finds = [f"claim c{k}\n{text.format(a=a)}" for k, (text, a) in enumerate(drawn(FINDS, size))]
    game = [json.dumps({"loss": LOSS, "rounds": size, "adversary": {"kind": "worst_case"}})]
    for name, parts in {
        "steps.claims": claims,
        "paper.tex": displays,
        "finds.claims": finds,
        "game.json": game,
    }.items():
        Path(folder, name).write_text("\n".join(parts))


def check(size, folder):
    import symgame as sg

    for claim in sg.load(Path(folder, "steps.claims")).values():
        assert sg.check(claim, repairs=False).status == (claim.core.expect or "proved")


def counterexample(sides):
    """The point at which 100 examples break `left <= right`, once shrunk; or None."""
    import mpmath
    from hypothesis import find, settings
    from hypothesis import strategies as st
    from hypothesis.errors import NoSuchExample

    def fails(point):
        left, right = sides(*map(mpmath.mpf, point))
        return left > right + 1e-40

    points = st.tuples(*[st.floats(1e-3, 1e3)] * 2)
    try:
        with mpmath.workdps(50):
            return find(points, fails, settings=settings(max_examples=100, database=None, derandomize=True))
    except NoSuchExample:
        return None


def check_by_peer(size, folder):
    import mpmath

    found = [counterexample(lambda x, y, s=step, a=a: s(mpmath, x, y, a)) for step, a in drawn(STEPS, size)]
    assert sum(map(bool, found)) == size // len(STEPS)
    return found


def formulas(folder):
    return [line[2:-2] for line in Path(folder, "paper.tex").read_text().splitlines() if line.startswith(r"\[")]


def latex(size, folder):
    import symgame as sg

    found = [sg.check(sg.from_latex(text, "let x, y: positive"), repairs=False).status for text in formulas(folder)]
    assert found.count("refuted") == size // len(STEPS) == size - found.count("proved")


def latex_by_peer(size, folder):
    import sympy as sp
    from sympy.parsing.latex import parse_latex

    relations = (parse_latex(text).subs("e", sp.E) for text in formulas(folder))
    found = [counterexample(sp.lambdify(sp.symbols("x y"), relation.args, "mpmath")) for relation in relations]
    assert sum(map(bool, found)) == size // len(STEPS)


def report(size, folder):
    from symgame.cli import main

    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        assert main(["check", f"{folder}/steps.claims", "--no-repairs", "--report", f"{folder}/report.html"]) == 0


def report_by_peer(size, folder):
    import io

    import numpy as np
    import sympy as sp
    from matplotlib.figure import Figure

    page = io.StringIO()
    for (step, a), point in zip(drawn(STEPS, size), check_by_peer(size, folder)):
        page.write(f"<math>{sp.mathml(sp.Le(*step(sp, *sp.symbols('x y'), a)), 'presentation')}</math><p>{point}</p>")
        if point:
            figure, x = Figure(), np.linspace(0, 3 * point[0], 100)
            figure.add_subplot().plot(x, np.transpose(step(np, x, point[1], a)))
            figure.savefig(page, format="svg")
    Path(folder, "report.html").write_text(page.getvalue(), encoding="utf-8")


def solve(size, folder):
    import symgame as sg

    for claim in sg.load(Path(folder, "finds.claims")).values():
        assert sg.solve(claim).status == "proved"


def solve_by_peer(size, folder):
    import sympy as sp

    (t, T), (b, c, x) = sp.symbols("t T", integer=True, positive=True), sp.symbols("b c x", positive=True)
    z = sp.Function("z")
    kinds = [
        lambda a: sp.summation((t + a) * t**2, (t, 1, T)),
        lambda a: sp.summation(t / sp.S(a) ** t, (t, 1, T)),
        lambda a: sp.simplify(sp.product(1 - 1 / (t + a) ** 2, (t, 1, T))),
        lambda a: sp.rsolve(z(t) - z(t - 1) / a - t, z(t), {z(0): c}),
        lambda a: (f := b / x**2 + a * c * x).subs(x, sp.solve(f.diff(x), x)[0]),
        lambda a: sp.summation(1 / ((t + a) * (t + a + 2)), (t, 1, sp.oo)),
    ]
    assert not any(kind(a).has(sp.Sum, sp.Product) for kind, a in drawn(kinds, size))


def bennett(size):
    """An expression, and exact points for it."""
    import sympy as sp

    v, x, rng = *sp.symbols("v x", positive=True), random.Random(size)
    points = [{name: sp.Rational(rng.randint(1, 999), 97) for name in (v, x)} for _ in range(size)]
    return sp.exp(x - (v + x) * sp.log(1 + x / v)) + sp.sqrt(2 * v * x), points


def evaluate(size, folder):
    import symgame as sg

    expr, points = bennett(size)
    assert all(sg.evaluate(expr, point) > 0 for point in points)


def evaluate_by_peer(size, folder):
    expr, points = bennett(size)
    assert all(expr.evalf(50, subs=point) > 0 for point in points)


def covariates(size):
    import numpy as np

    return np.random.default_rng(size).uniform(-1, 1, (size, 30))


def regression(size, folder):
    from symgame.regression import backward

    assert backward(covariates(size)).h[0] > 0


def numpy_backward(X):
    import numpy as np

    P, h = np.linalg.pinv(X.T @ X), []
    for x in X[::-1]:
        g = P @ x
        h.append(x @ g)
        P += np.outer(g, g)
    return h[::-1]


def regression_by_peer(size, folder):
    assert numpy_backward(covariates(size))[0] > 0


def game(size, folder):
    from symgame import games

    return games.value(games.Game(LOSS, size))


def game_by_peer(size, folder):
    """A state is the first row's total less the second's, cut to what the rounds left can close."""
    from scipy.optimize import linprog

    @cache
    def value(left, gap):
        if not left:
            return 0.0
        rows, limits = [], []
        for first, second in zip(*LOSS):
            totals = max(gap, 0) + first, max(-gap, 0) + second
            after = max(min(totals[0] - totals[1], left - 1), 2 - 2 * left)
            rows.append([first - second, -1])
            limits.append(min(totals) - second - value(left - 1, after))
        return linprog([0, 1], rows, limits, bounds=[(0, 1), (None, None)]).fun

    return value(size, 0)

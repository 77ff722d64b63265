import sympy as sp

import symgame as sg

d = sp.Symbol("d", integer=True, positive=True)
x, g, u = (sp.MatrixSymbol(name, d, 1) for name in "xgu")
r, y = sp.symbols("r y", positive=True)


def test_optima_over_vectors():
    sg.assert_proved(sg.eq(sg.sup(sg.dot(g, x), (x, sg.ball(r))), r * sg.norm(g)))
    sg.assert_refuted(sg.eq(sg.sup(sg.dot(g, x), (x, sg.simplex)), sg.norm(g, sp.oo)))
    f = sg.ConvexFunction("f", d)
    leader = sg.argmin(f(x) + sg.dot(g, x), x)
    sg.assert_proved(sg.Claim(sg.eq(sg.grad(f, leader), -g), let={f: sg.strongly_convex(r)}))


def test_a_function_from_a_counterexample_evaluates_in_mpmath_alone():
    f = sg.ConvexFunction("f", d)
    gap = f(x) + f(-x) - 2 * f(0 * x)
    point = sg.assert_refuted(gap <= 0).counterexample
    assert sg.evaluate(gap, point, certify=False) == sg.evaluate(gap, point) > 0


def test_sets():
    K = sg.ConvexSet("K", d)
    closer = sg.norm(sg.argmin(sg.norm(x - g) ** 2, (x, K)) - u) <= sg.norm(g - u)
    sg.assert_proved(sg.Claim(closer, given=sg.member(u, K)))
    point = sg.assert_refuted(closer).counterexample
    assert sg.evaluate(closer, point) is False


def test_derivatives_and_finite_random_values():
    sg.assert_proved(sg.lt(sp.Derivative(sp.log(y), y, 2), 0))
    X = sp.Symbol("X")
    sg.assert_proved(sg.Claim(sg.eq(sg.E(X), 1), let={X: sg.discrete([0, 4], [0.75, 0.25])}))


def test_a_claim_can_be_cited():
    lemma = sg.Claim(sp.log(y) <= y - 1, name="tangent")
    result = sg.assert_proved(sg.Claim(sp.log(y) < y, hints=[lemma, "cases y > 1"]))
    assert "lemma tangent" in result.steps[0].method

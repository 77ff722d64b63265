"""What confirms a witness beyond plain numbers: each rule with a case that holds and the nearest that does not."""

from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq
from scipy.optimize import minimize

from symgame.core.terms import INT, apply, num, var
from symgame.evaluation.exact import Exact
from symgame.evaluation.functions import ConvexFunction, Ridge
from symgame.evaluation.models import Envelope, KinkedFunction, KinkedRidge, Polyhedron, SequenceFormula
from symgame.evaluation.numbers import TooCostly
from symgame.kernel.constants import vanishes
from symgame.kernel.witness import FALSE, HOLDS, OUTSIDE, UNDEFINED, confirm, witness_evaluator
from symgame.notation.reader import read_claim

t = var("t", INT)
rationals = np.frompyfunc(lambda x: fmpq(*Fraction(x).as_integer_ratio()), 1, 1)


def claim_of(text):
    return read_claim(text.replace("; ", "\n"))


def outcome(text, **point):
    claim = claim_of(text)
    witness = confirm(claim.goal().showing(claim.steps[0].meaning), point, most_work=3e5)
    return witness and witness.finding.outcome


def quadratic(curvatures, basis=((1, 0), (0, 1))):
    ridges = tuple(Ridge(fmpq(0), fmpq(0), fmpq(0), (rationals(c),) * 3) for c in curvatures)
    return ConvexFunction(rationals(np.array(basis, dtype=object)), ridges, fmpq(0))


@pytest.mark.parametrize(
    ("order", "basis", "enough", "too_little"),
    [
        ("1", ((1, 0), (0, 1)), ("3/2", "3"), ("3/2", "2.99")),
        ("oo", (("3/5", "4/5"), ("4/5", "-3/5")), ("41/50", "41/25"), ("0.81", "41/25")),
        ("3/2", ((1, 0), (0, 1)), ("1.26", "1.26"), ("1.25", "1.25")),
        ("4", ((1, 0), (0, 1)), ("1", "5"), ("0.99", "5")),
    ],
)
def test_strong_convexity_in_other_norms(order, basis, enough, too_little):
    text = f"let f: strongly_convex(2, 1, {order}); show 0 = 0"
    assert outcome(text, f=quadratic(enough, basis)) == HOLDS
    assert outcome(text, f=quadratic(too_little, basis)) == OUTSIDE


def absolute_value(jump=2, share="1/4"):
    ridge = KinkedRidge(fmpq(-1), fmpq(0), fmpq(0), (fmpq(0),) * 3, fmpq(jump), rationals(share))
    return KinkedFunction(np.array([[fmpq(1)]]), (ridge,), fmpq(0))


def test_a_kink_has_its_subgradients_and_its_conjugate():
    facts = "f(-3) = 3 and subgrad(f, 0) = -1/2 and subgrad(f, 1) = 1 and subgrad(f, -1) = -1 and conj(f, 1/2) = 0"
    assert outcome(f"let f: nonsmooth_convex(1); show {facts}", f=absolute_value()) == HOLDS
    assert outcome("let f: nonsmooth_convex(1); show conj(f, 2) = 0", f=absolute_value()) == UNDEFINED


@pytest.mark.parametrize(
    ("kind", "function"),
    [
        ("convex(1)", absolute_value()),
        ("convex_set(1)", absolute_value()),
        ("real", absolute_value()),
        ("nonsmooth_convex(1)", absolute_value(jump=-1)),
        ("nonsmooth_convex(1)", absolute_value(share="9/8")),
    ],
)
def test_a_kink_is_refused_where_it_is_no_subgradient_or_is_not_allowed(kind, function):
    assert outcome(f"let f: {kind}; show 0 = 0", f=function) == OUTSIDE


@pytest.mark.parametrize("seed", range(25))
def test_the_projection_on_a_polyhedron_is_its_nearest_point(seed):
    rng = np.random.default_rng(seed)
    d = 1 + seed % 3
    normals, anchor, x = (rng.integers(-2, 3, (d, k)) for k in (3, 1, 1))
    slacks = rng.integers(0, 2, 3)
    exact = [rationals(a.astype(object)) for a in (normals, anchor, slacks, 3 * x)]
    found = Polyhedron(exact[0], exact[1], tuple(exact[2])).gradient(Exact(), exact[3])
    inside = {"type": "ineq", "fun": lambda u: slacks + 1e-9 - (u - anchor[:, 0]) @ normals}
    nearest = minimize(lambda u: ((u - 3 * x[:, 0]) ** 2).sum(), anchor[:, 0], constraints=inside, tol=1e-12).x
    assert found[:, 0].astype(float) == pytest.approx(nearest, abs=1e-4)


def test_a_polyhedron_must_hold_its_anchor():
    normals, anchor = np.array([[fmpq(1), fmpq(-1)]]), np.array([[fmpq(0)]])
    text = "let K: convex_set(1); show proj(K, 5) = 1"
    assert outcome(text, K=Polyhedron(normals, anchor, (fmpq(1), fmpq(0)))) == HOLDS
    assert outcome(text, K=Polyhedron(normals, anchor, (fmpq(1), fmpq(-2)))) == OUTSIDE


@pytest.mark.parametrize(
    ("long", "closed"),
    [
        ("sum(1/t for t in 1..T)", "harmonic(T)"),
        ("sum(t^2 for t in -T..T)", "T*(T + 1)*(2*T + 1)/3"),
        ("sum(ind(t > 12345) for t in 1..T)", "T - 12345"),
        ("prod(1 + 1/t for t in 1..T)", "T + 1"),
        ("max(t*(T - t) for t in 1..T)", "T^2/4"),
        ("min(1 + 1/t for t in 1..T)", "1 + 1/T"),
        ("sum(harmonic(t) for t in 1..T)", "(T + 1)*harmonic(T) - T"),
        ("sum(1/sum(2 for s in 1..t) for t in 1..T)", "harmonic(T)/2"),
    ],
)
def test_a_long_range_is_enclosed(long, closed):
    claim, numbers = claim_of(f"let T: posint; show {long} = {closed}"), Exact()
    with numbers.precision():
        evaluator = witness_evaluator(claim.scope, numbers, {"T": fmpq(10**10)}, None, 1e6)
        ball, value = (arb(evaluator.value(side)) for side in claim.steps[0].meaning.args)
        assert ball.contains(value)
        assert ball.rad() < value / 2


@pytest.mark.parametrize(
    ("kind", "body", "step", "expected"),
    [
        ("[0, 1]", 1 / t, "sum(a[t] for t in 1..T) <= 30", HOLDS),
        ("[0, 1]", 1 / t, "sum(a[t] for t in 1..T) <= 20", FALSE),
        ("[0, 1]", t / (10**10 - 1), "0 = 0", OUTSIDE),
        ("real", 1 / (t - 777), "0 = 0", OUTSIDE),
        ("integer", t / 2, "0 = 0", OUTSIDE),
        ("rademacher", num(1), "0 = 0", OUTSIDE),
        ("real", var("T", INT), "0 = 0", OUTSIDE),
        ("real", num(1), "sum(a[t + 1] for t in 1..T) >= 0", UNDEFINED),
        ("real", num(1), "sum(a[t + 1] for t in 0..T - 1) = T", HOLDS),
        ("real", t, "a[t] < T for t in 1..T", FALSE),
    ],
)
def test_a_sequence_given_by_a_formula(kind, body, step, expected):
    text = f"let T: posint; let a[1..T]: {kind}; show {step}"
    assert outcome(text, T=fmpq(10**10), a=SequenceFormula(t, body)) == expected


def test_a_long_sequence_of_vectors():
    text = "let T: posint; let p[1..T]: simplex(2); show sum(p[t][1] for t in 1..T) = T/4"
    for entries, expected in (("1/4 3/4", HOLDS), ("1/2 1/2", FALSE), ("1/4 1/4", OUTSIDE), ("1/4 1/4 1/2", OUTSIDE)):
        direction = rationals(np.array(entries.split(), dtype=object))[:, None]
        assert outcome(text, T=fmpq(10**10), p=SequenceFormula(t, num(1), direction)) == expected


def test_a_huge_integer_is_whole_by_its_formula():
    text = "let n: posint; show log(log(n)) <= 10"
    assert outcome(text, n=num(10) ** 10**6) == FALSE
    assert outcome(text, n=apply("exp", 10**6)) == OUTSIDE


@pytest.mark.parametrize(
    ("constant", "value", "other"),
    [
        ("cos(pi)", "-1", "1"),
        ("cos(-7*pi/3)", "1/2", "-1/2"),
        ("sin(5*pi/4)", "-sqrt(2)/2", "sqrt(2)/2"),
        ("tan(2*pi/3)", "-sqrt(3)", "sqrt(3)"),
        ("exp(-2*log(3) + 1)", "exp(1)/9", "exp(1)/6"),
        ("log(12*exp(2))", "2 + 2*log(2) + log(3)", "2 + log(2) + log(3)"),
        ("2^(1/log(2)*log(8))", "8", "4"),
        ("sqrt(pi^2*8)", "2*pi*sqrt(2)", "-2*pi*sqrt(2)"),
        ("exp(1)^(1/exp(1))", "exp(exp(-1))", "exp(2*exp(-1))"),
        ("abs(-log(2))", "log(2)", "-log(2)"),
        ("(1 + pi)^2", "1 + 2*pi + pi^2", "1 + pi^2"),
    ],
)
def test_identities_between_constants(constant, value, other):
    for side, expected in ((value, True), (other, False)):
        equation = claim_of(f"show {constant} = {side}").steps[0].meaning
        assert vanishes(equation.left - equation.right) == expected


def test_a_root_of_a_square_of_unknown_sign_is_left_alone():
    assert not vanishes(claim_of("show sqrt(cos(3)^2) - cos(3) = 0").steps[0].meaning.left)


def envelope(modulus=0, room=1, offsets=(0, 0)):
    """Huber's function, unless it has no room."""
    slopes = np.array([[fmpq(1), fmpq(-1)]])
    return Envelope(slopes, tuple(map(fmpq, offsets)), fmpq(modulus), None if room is None else fmpq(room))


@pytest.mark.parametrize(
    ("kind", "function", "facts"),
    [
        ("smooth_convex(1, 2)", envelope(room=2), "f(3) = 11/4 and grad(f, -1/2) = -1 and prox(f, 5, 2) = 3"),
        ("smooth_strongly_convex(1, 2, 3)", envelope(2), "f(3) = 23/2 and grad(f, 3) = 7 and prox(f, 10, 1) = 3"),
        ("smooth(1, 1)", envelope(-1, 2), "f(1) = 1/4 and grad(f, -3) = 2"),
        ("nonsmooth_convex(1)", envelope(room=None), "f(-3) = 3 and subgrad(f, 0) = 1"),
        ("convex_set(1)", envelope(), "proj(f, 4) = 1 and member(-1, f)"),
    ],
)
def test_an_envelope_has_its_values(kind, function, facts):
    assert outcome(f"let f: {kind}; show {facts}", f=function) == HOLDS


def test_an_envelope_has_no_verdict_between_its_planes():
    assert outcome("let f: convex(1); show grad(f, 1/2) = 1", f=envelope()) is None


@pytest.mark.parametrize(
    "statement",
    [
        "f(y) <= y for y in real",
        "grad(f, y) = 1 for y in real",
        "prox(f, y, 1) = y - 1 for y in real",
        "argmin(f(y) + y^4 for y in real) = 0",
        "argmin(prox(f, y, 1)^4 + y^4 for y in real) = 0",
    ],
)
def test_an_envelope_is_not_its_first_plane_on_a_whole_domain(statement):
    assert outcome(f"let f: convex(1); show {statement}", f=envelope()) is None


@pytest.mark.parametrize(
    ("kind", "function"),
    [
        ("smooth_convex(1, 1.99)", envelope(room=2)),
        ("smooth_convex(1, 2)", envelope(room=-1)),
        ("smooth_strongly_convex(1, 2.01, 4)", envelope(2)),
        ("smooth_strongly_convex(1, 2, 2.99)", envelope(2)),
        ("strongly_convex(1, -2)", envelope(-1)),
        ("smooth(1, 0.99)", envelope(-1)),
        ("convex(1)", envelope(room=None)),
        ("convex(2)", envelope()),
        ("lipschitz(1, 5)", envelope(1)),
        ("twice_differentiable(1)", envelope()),
        ("convex_set(1)", envelope(offsets=(0, 1))),
        ("convex_set(1)", envelope(room=2)),
        ("real", envelope()),
    ],
)
def test_an_envelope_is_refused_outside_its_class(kind, function):
    assert outcome(f"let f: {kind}; show 0 = 0", f=function) == OUTSIDE


@pytest.mark.parametrize("seed", range(8))
def test_an_envelope_is_the_least_value_that_defines_it(seed):
    rng = np.random.default_rng(seed)
    slopes, offsets, points = rng.integers(-2, 3, (2, 4)), rng.integers(-2, 3, 4), rng.integers(-4, 5, (6, 2))
    function = Envelope(rationals(slopes.astype(object)), tuple(rationals(offsets.astype(object))), fmpq(0), fmpq(3))
    above = {"type": "ineq", "fun": lambda y: y[2] - offsets - y[:2] @ slopes}
    compared = 0
    for x in points:
        least = minimize(lambda y, x=x: y[2] + 3 / 2 * ((x - y[:2]) ** 2).sum(), [*x, 50], constraints=above, tol=1e-12)
        with suppress(TooCostly):
            exact = rationals(x[:, None].astype(object))
            assert float(function.value(Exact(), exact)) == pytest.approx(least.fun, abs=1e-5)
            assert function.gradient(Exact(), exact)[:, 0].astype(float) == pytest.approx(
                3 * (x - least.x[:2]), abs=1e-3
            )
            compared += 1
    assert compared

"""Random names of any law from Python: conditioning, `sympy.stats`, and tables of outcomes."""

import pytest
import sympy as sp
from hypothesis import given, settings
from sympy import stats

import symgame as sg
from symgame.checking.verdict import verdict

X, Y, c = sp.symbols("X Y c", real=True)
t, T = sp.symbols("t T", integer=True, positive=True)
D, w = sp.IndexedBase("D"), sp.IndexedBase("w")
BOTH = {(X, Y): sg.random(sg.real)}
ROUNDS = {D: sg.adapted(sg.real).over(1, T)}
TABLE = {"probability by outcome": [0.25, 0.25, 0.5], "X by outcome": [0, 2, 5], "Y by outcome": [0, 0, 1]}


def status(*conclusions, **options):
    return verdict(sg.Claim(*conclusions, **options).core).status


@pytest.mark.parametrize(
    ("built", "text"),
    [
        (sg.E(X, Y) >= sg.Var(X, [Y, c < X]), "E(X | Y) >= Var(X | Y, X > c)"),
        (sg.Pr(c < X, at=T) >= sg.Cov(X, Y), "E[T](ind(X > c)) >= Cov(X, Y)"),
        (sg.iid(sg.each(D[t], (t, 1, T)), X), "iid(D[t] for t in 1..T, X)"),
        (sg.subgaussian(D[T], c, at=T - 1), "subgaussian[T - 1](D[T], c)"),
        (sg.known(sg.E(X, D), at=T), "known[T](E(X | D))"),
    ],
)
def test_an_object_means_what_its_text_does(built, text):
    ours, theirs = (sg.Claim(own, let={**BOTH, **ROUNDS, c: None, T: None}).core for own in (built, text))
    assert ours.steps[0].meaning is theirs.steps[0].meaning
    assert "chance" not in str(built) + sp.latex(built)


@pytest.mark.parametrize(("timing", "expected"), [(sg.predictable, "proved"), (sg.adapted, "refuted")])
def test_the_timing_of_a_type(timing, expected):
    centred = sg.forall(sg.eq(sg.E(D[t], at=t - 1), 0), (t, 1, T))
    assert status(sg.eq(sg.E(w[T] * D[T]), 0), given=centred, let={**ROUNDS, w: timing(sg.real).over(1, T)}) == expected


@pytest.mark.parametrize(
    "variable",
    [
        stats.Normal("Z", 1, 3),
        stats.Uniform("Z", -1, 5),
        stats.Exponential("Z", 2),
        stats.Laplace("Z", 0, 3),
        stats.Poisson("Z", 3),
        stats.Bernoulli("Z", sp.Rational(1, 3), 2, -1),
        stats.Rademacher("Z"),
        stats.Die("Z", 4),
    ],
    ids=lambda variable: type(variable.pspace.distribution).__name__,
)
def test_a_variable_of_sympy_has_the_variance_that_sympy_gives_it(variable):
    assert status(sg.eq(stats.Variance(variable), sp.simplify(stats.variance(variable)))) == "proved"


def test_laws_that_cannot_be_read_are_refused():
    with pytest.raises(sg.InputError, match="the law of Z is not supported"):
        sg.Claim(sg.E(stats.Laplace("Z", 1, 3)) > 0)
    with pytest.raises(sg.InputError, match="two different symbols are called Z"):
        sg.Claim(sg.E(stats.Normal("Z", 0, 1) * stats.Normal("Z", 0, 2)) > 0)


def test_a_draw_is_given_as_text():
    draw = "draw B[t] ~ bernoulli(1/3) for t in 1..T"
    assert status("E[T-1](B[T]) = 1/3", given=draw, let=[T]) == "proved"


def test_values_on_a_table():
    assert sg.evaluate(sg.E(X, Y), TABLE, let=BOTH, exact=True) == [1, 1, 5]
    assert sg.evaluate(sg.Var(X) + c, {**TABLE, c: 1}, let=BOTH) == 5.5
    with pytest.raises(sg.InputError, match="does not meet"):
        sg.evaluate(sg.E(X), TABLE, let=BOTH, given=sg.independent(X, Y))
    with pytest.raises(sg.InputError, match="add up to 1"):
        sg.evaluate(sg.E(X), {**TABLE, "probability by outcome": [1, 1, 1]}, let=BOTH)


def test_a_table_must_keep_the_timing():
    table = {T: 1, "probability by outcome": [0.5, 0.5], "D by outcome": [[1], [-1]]}
    assert sg.evaluate(sg.E(D[1], at=1), {**table, "outcomes that look alike at time 1": [[1], [2]]}, let=ROUNDS) == [
        1,
        -1,
    ]
    with pytest.raises(sg.InputError, match="timing"):
        sg.evaluate(sg.E(D[1], at=1), table, let=ROUNDS)


def test_a_counterexample_can_be_evaluated():
    step = sg.Var(X + Y) <= sg.Var(X) + sg.Var(Y)
    claim = sg.Claim(step, let=BOTH)
    assert sg.evaluate(step, claim.point(verdict(claim.core).point), let=BOTH) is False


@settings(derandomize=True, database=None, deadline=None, max_examples=8)
@given(sg.strategies.points(sg.Claim(sg.E(X) > 0, given=sg.independent(X, Y), let=BOTH)))
def test_a_drawn_table_meets_the_hypotheses(point):
    assert sg.evaluate(sg.Cov(X, Y), point, let=BOTH, exact=True) == 0


def test_an_expectation_over_a_continuous_law_is_evaluated_by_its_closed_form():
    c = sp.Symbol("c", real=True)
    Z, W = sp.stats.Normal("Z", 0, 2), sp.stats.Exponential("W", 2)
    assert sg.evaluate(sg.E(c * Z**2 + W), {c: 3}, exact=True) == sp.Rational(25, 2)
    assert sg.evaluate(sg.E(sp.exp(c * W)), {c: 1}, exact=True) == 2
    with pytest.raises(sg.InputError):
        sg.evaluate(sg.E(sp.exp(c * W)), {c: 2})


def test_a_variance_and_a_guarded_expectation_are_evaluated():
    c, W = sp.Symbol("c", real=True), sp.stats.Exponential("W", 2)
    assert sg.evaluate(sg.Var(c * W), {c: 2}, exact=True) == 1
    assert sg.evaluate(sp.Piecewise((sg.E(W / c), sp.Ne(c, 0)), (7, True)), {c: 0}, exact=True) == 7
    with pytest.raises(sg.InputError):
        sg.evaluate(sg.E(W / c), {c: 0})

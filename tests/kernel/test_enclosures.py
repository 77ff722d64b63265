import pytest
from flint import arb, fmpq, fmpq_poly

from symgame.evaluation.algebraic import Algebraic, enclose
from symgame.evaluation.estimates import estimate
from symgame.evaluation.exact import Exact
from symgame.evaluation.numbers import Undecided, Undefined
from symgame.kernel.enclosures import certified_limits
from symgame.kernel.witness import evaluator_at
from symgame.notation.reader import read_claim
from symgame.provers.enclosures import guess
from symgame.provers.prover import GaveUp, Prover

HALF = fmpq(1, 2)


def prove(goal):
    try:
        return Prover(600).prove(goal)
    except GaveUp:
        return None


def value(text, a=HALF, prove=prove, algebraic=False):
    claim = read_claim(f"let a: real\nlet s: rademacher\nfind {text}")
    numbers = Exact(bits=256, algebraic=algebraic)
    with numbers.precision():
        evaluator = evaluator_at(claim.scope, numbers, {"a": a, "s": fmpq(1)}, certified_limits(prove, guess), 1e7)
        return evaluator.value(claim.finds[0].meaning)


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("inf(a/x + 2*x for x > 0)", fmpq(2)),
        ("inf(a + 1/x for x > 0)", fmpq(1, 2)),
        ("sup(x*a - x^2 for x in [1, 2])", fmpq(-1, 2)),
        ("inf(x^2 + 2*abs(2 - x) for x in real)", fmpq(3)),
        ("inf(sum((x - t)^2 for t in 1..3) for x in real)", fmpq(2)),
        ("inf(E((x - s - a)^2) for x in real)", fmpq(1)),
        ("inf(sup((p - y)^2 for y in [-a, a]) for p in real)", fmpq(1, 4)),
        ("sup(x - exp(x) for x in real)", fmpq(-1)),
        ("sum(a^t for t in 0..oo)", fmpq(2)),
        ("sum(1/(t*(t + 1)) for t in 1..oo)", fmpq(1)),
    ],
)
def test_a_rational_value_is_exact(text, exact):
    found = value(text)
    assert type(found) is fmpq and found == exact


@pytest.mark.parametrize(
    ("text", "closed", "width"),
    [
        ("inf(a/x + x for x > 0)", "sqrt(2)", 1e-40),
        ("inf(pi/x + x for x > 0)", "2*sqrt(pi)", 1e-40),
        ("sup(a*x - exp(x) for x in real)", "a*log(a) - a", 1e-40),
        ("inf(exp(x) + x^2 for x in real)", "lambertw(a)^2 + 2*lambertw(a)", 1e-60),
        ("sum(a^t/t for t in 1..oo)", "log(2)", 1e-40),
        ("sum(1/factorial(t) for t in 0..oo)", "exp(1)", 1e-40),
        ("sum(exp(-t) for t in 0..oo)", "1/(1 - exp(-1))", 1e-40),
        ("sum(1/t^2 for t in 1..oo)", "pi^2/6", 1e-40),
        ("sum(1/(1 + t^2) for t in 0..oo)", "(1 + pi/tanh(pi))/2", 1e-40),
        ("sum((-1)^t/t for t in 1..oo)", "-log(2)", 1e-2),
    ],
)
def test_a_ball_holds_the_value(text, closed, width):
    ball = enclose(value(text))
    assert ball.overlaps(enclose(value(closed))) and ball.rad() < width


def test_an_algebraic_value_is_exact_where_the_numbers_allow():
    root = value("inf(a/x + x for x > 0)", algebraic=True)
    assert isinstance(root, Algebraic) and root * root == 2


def test_a_ball_in_the_point_widens_the_value():
    ball = value("inf(a/x + x for x > 0)", a=arb(4, 1e-12))
    assert ball.contains(arb(4, 4e-13)) and ball.rad() < 1e-6


@pytest.mark.parametrize(
    "text",
    [
        "inf(a*x for x in real)",
        "sup(log(x) for x > 0)",
        "inf(log(x) for x in (0, 1))",
        "inf(x for x in [1, a])",
        "inf(x for x in (a, a))",
        "inf(1/(7*x - 3)^2 for x > 0)",
        "inf(1/(x^2 - 2)^2 for x > 0)",
        "inf(sqrt(x) for x > -a)",
        "sum(1/t for t in 1..oo)",
        "sum(1/sqrt(t) for t in 1..oo)",
        "sum((2*a)^t for t in 0..oo)",
        "sum((-1)^t for t in 0..oo)",
        "sum(2^t/t for t in 1..oo)",
        "sum(1/(t - 3)^2 for t in 1..oo)",
    ],
)
def test_undefined(text):
    with pytest.raises(Undefined):
        value(text)


@pytest.mark.parametrize(
    "text",
    [
        "sum(1/(t - 123456)^2 for t in 1..oo)",
        "sum(a^t + 10^-90/t for t in 1..oo)",
        "sum(a^t + ind(t = 777777) for t in 1..oo)",
        "inf(x^2 - 10^-130*x^3 for x > 0)",
        "inf(x^2 - 9*ind(x = 13/11) for x > 0)",
    ],
)
def test_a_misleading_estimate_gives_no_wrong_value(text):
    right = {"sum(a^t + ind(t = 777777) for t in 1..oo)": 2, "inf(x^2 - 9*ind(x = 13/11) for x > 0)": fmpq(-920, 121)}
    try:
        found = value(text)
    except Undecided:
        return
    except Undefined:
        assert text not in right
    else:
        assert enclose(found).overlaps(arb(right[text]))


@pytest.mark.parametrize("text", ["inf(a/x + x for x > 0)", "inf(x for x in real)", "sum(1/t for t in 1..oo)"])
def test_nothing_is_decided_without_a_theorem_on_the_right_goal(text):
    for prover in (lambda goal: None, lambda goal: prove(goal.assuming(goal.conclusion))):
        with pytest.raises(Undecided):
            value(text, prove=prover)


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("inf((exp(x) - 1 - x)/x^2 for x > 0)", fmpq(1, 2)),
        ("inf(1 + 1/sqrt(x) for x > 0)", 1),
        ("inf((x - 1)^2 + 2*ind(x != 0) for x in real)", 1),
        ("sum(min(t, 100)/2^t for t in 1..oo)", 2 - fmpq(2) ** -99),
        ("sum(1/(t*(t + 1)) for t in 5000..oo)", fmpq(1, 5000)),
    ],
)
def test_an_estimate_has_fifty_digits(text, exact):
    claim, numbers = read_claim(f"find {text}"), Exact(bits=448, tolerant=True)
    with numbers.precision():
        ball = evaluator_at(claim.scope, numbers, {}, estimate, 1e7).value(claim.finds[0].meaning)
        assert ball.overlaps(arb(exact)) and ball.rad() < 1e-50


def offered(text, guess):
    """What the kernel makes of a limit when it is offered this guess alone."""
    claim, numbers = read_claim(f"find {text}"), Exact()
    with numbers.precision():
        evaluator = evaluator_at(claim.scope, numbers, {}, certified_limits(prove, guess), 1e7)
        try:
            return float(evaluator.value(claim.finds[0].meaning))
        except Undefined:
            return "undefined"
        except Undecided:
            return None


def _cry_undefined(enclosure):
    raise Undefined(enclosure.limit)


ONE, TWO = fmpq(1), fmpq(2)


@pytest.mark.parametrize(
    ("right", "wrong", "guess", "found"),
    [
        ("inf(x^2 + 1 for x in real)", "inf(x^2 + x/x for x in real)", lambda e: e.try_rational(ONE), 1),
        ("inf(x^2 + 1 for x in real)", "inf(x^2 + 3 for x in real)", lambda e: e.try_between(ONE, TWO), 1.5),
        ("inf(x^2 for x in real)", "inf(x^2 - x^4 for x in real)", lambda e: e.try_convex(-HALF, HALF), 0),
        ("inf(x^2 for x in real)", "inf(x^2 for x > 1)", lambda e: e.try_convex(-HALF, HALF), 0),
        ("sum(1/2^t for t in 1..oo)", "sum((2/3)^t for t in 1..oo)", lambda e: e.try_geometric(1, HALF, 60), 1),
        ("sum(1 for t in 1..oo)", "sum(0 for t in 1..oo)", lambda e: e.try_growing(1), "undefined"),
        (
            "sum(1/t for t in 1..oo)",
            "sum(1/t^2 for t in 1..oo)",
            lambda e: e.try_divergent(1, ONE, ONE, False),
            "undefined",
        ),
        ("sum((-1)^t/t for t in 1..oo)", "sum(1/t for t in 1..oo)", lambda e: e.try_alternating(1, ONE, ONE), -0.5),
    ],
)
def test_a_certificate_is_taken_only_for_the_limit_that_it_fits(right, wrong, guess, found):
    assert offered(right, guess) == (found if found == "undefined" else pytest.approx(found, abs=1e-6))
    assert offered(wrong, guess) is None


@pytest.mark.parametrize(
    ("text", "guess"),
    [
        ("sum(1/2^t for t in 1..oo)", _cry_undefined),
        ("sum(1/t^2 for t in 1..oo)", lambda e: e.try_divergent(1, TWO, ONE, False)),
        ("sum((-1)^t/t for t in 1..oo)", lambda e: e.try_divergent(1, ONE, ONE, True)),
        ("sum((-1)^t for t in 1..oo)", lambda e: e.try_alternating(1, fmpq(0), ONE)),
        ("sum(t^(-1/2) for t in 1..oo)", lambda e: e.try_powers(1, HALF, fmpq_poly([1]), fmpq(0))),
    ],
)
def test_a_true_bound_that_decides_nothing_is_not_taken(text, guess):
    assert offered(text, guess) is None

"""Certificates that no prover would offer, each of which would prove something false."""

from fractions import Fraction

import pytest
from flint import fmpq

from symgame.core.claim import Goal
from symgame.core.normal import bare, unfold
from symgame.core.scope import Rule, Sequence
from symgame.core.terms import (
    INT,
    ONE,
    OO,
    REAL,
    TRUE,
    ZERO,
    apply,
    at,
    binder,
    body_at,
    chance,
    eq,
    lt,
    negation,
    substitute,
    var,
)
from symgame.errors import ShapeError
from symgame.kernel import convexity, extrema, facts, gram, indices, instantiation, logic, series, sums, unfoldings
from symgame.kernel.analysis.equations import over_reals
from symgame.kernel.analysis.integrals import with_antiderivative
from symgame.kernel.arithmetic import by_evaluation
from symgame.kernel.congruence import by_congruence
from symgame.kernel.induction import by_induction
from symgame.kernel.instantiation import with_instance
from symgame.kernel.matrix.derivation import Derivation, Square
from symgame.kernel.matrix.words import Guide
from symgame.kernel.means.symmetry import with_signs_reversed
from symgame.kernel.recursions import with_sequence
from symgame.kernel.reindexing import by_reindexing
from symgame.kernel.theorem import Refused
from symgame.kernel.witness import HOLDS, OUTSIDE, confirm
from symgame.provers.prover import Prover
from tests.provers.steps_in_text import goal_of, holds

X, T = var("x"), var("t", INT)
NAMES = "let x: real; let a[1..3]: real; def z[1] = x"


def derivation_of(text):
    return Derivation(goal_of(text), Guide(lambda word: (len(word), word), lambda work: None, 16))


@pytest.mark.parametrize(
    "term",
    [
        var("y"),
        var("x", INT),
        var("a"),
        at("a", INT, 1),
        at("z", REAL, 1, 1),
        at("x", REAL, 1),
        OO,
        X - OO,
        chance("E", ["x"], X),
        binder("sum", var("x", INT), 1, 2, X),
        binder("inf", var("u"), OO, OO, X, (True, True)),
    ],
    ids=str,
)
def test_a_term_must_use_each_name_as_it_is_declared(term):
    goal = goal_of(f"{NAMES}; show floor(x) = x")
    logic.by_cases(goal, eq(X, at("z", REAL, 1)))
    with pytest.raises(Refused):
        logic.by_cases(goal, eq(term, term))
    with pytest.raises(Refused):
        derivation_of(f"{NAMES}; show floor(x) = x").by_algebra(eq(term, term))


def test_a_lemma_that_takes_a_real_for_a_whole_number_cannot_be_cited():
    goal, whole = goal_of("let x: real; show floor(x) = x"), var("x", INT)
    lemma = Prover().prove(Goal(goal.scope, (), eq(apply("floor", whole), whole)))
    with pytest.raises(Refused, match="does not declare"):
        instantiation.with_theorem(goal.showing(lemma.goal.conclusion), lemma, {}, "odd")


def test_an_antiderivative_is_checked_between_the_whole_numbers_too():
    goal, n = goal_of("show integral(1 for x in [0, 1]) = 0"), var("n", INT)
    with pytest.raises(Refused):
        with_antiderivative(goal, goal.conclusion.args[0], n, 0 * n)


def test_a_weight_is_not_a_matrix_with_entries_of_one_sign():
    derivation = derivation_of("let A: matrix(d, d); given A >= 0; show A >> 0")
    A = derivation.goal.conclusion.args[1]
    identity = apply("I", A.shape[0])
    with pytest.raises(Refused):
        derivation.by_squares(A, [Square(A, identity, identity)])


@pytest.mark.parametrize(("kind", "sound"), [("posint", True), ("integer", False)])
def test_a_matrix_has_a_trace_an_eigenvalue_and_a_unit_vector_only_if_its_size_is_at_least_one(kind, sound):
    derivation, n = derivation_of(f"let n: {kind}; show n >= 1"), var("n", INT)
    identity = apply("I", n)
    derivation.by_algebra(eq(identity, identity.T))
    for step in (
        lambda: derivation.by_algebra(eq(apply("tr", identity), n)),
        lambda: derivation.worst_eigenvalue(identity, lt(0, apply("tr", identity))),
        lambda: derivation.coordinate(apply("entry", identity, 1, 1)),
        lambda: derivation.blocks((ONE, n)),
    ):
        if sound:
            step()
        else:
            pytest.raises(Refused, step)


def test_no_index_captures_a_size():
    norm = goal_of("let y: vector(d); show norm(y, 1) = 0").conclusion.args[0]
    d = var("d", INT)
    with pytest.raises(ShapeError):
        binder("sum", d, 1, 3, norm)
    total = substitute(binder("sum", d, 1, 3, d * X), {X: norm})
    assert total.args[0] is not d and body_at(total, 2) is 2 * norm


def test_a_multiple_of_a_matrix_of_size_one_is_not_a_whole_number():
    d = var("d", INT)
    multiple = substitute(X * apply("I", d), {d: ONE})
    assert unfold(multiple) is X * 1 and apply("scale", X, 1).sort == REAL


@pytest.mark.parametrize(
    "step",
    ["tr((3*I(d))^0) = 1", "det((I(d)/2)^(d + 20)) = 1/2^21", "(2*I(d)*I(d))[1, d] = 2", "in_range(I(d), 2*I(d))"],
)
def test_a_matrix_that_becomes_a_scalar_can_be_evaluated(step):
    goal = goal_of(f"show {step}")
    by_evaluation(goal.showing(unfold(substitute(goal.conclusion, {var("d", INT): ONE}))))


def test_an_unfolding_says_nothing_about_the_duties_of_its_index():
    goal = goal_of("let x: real; def z[t] = t for t in 1..2; given z[1] = 1; show x != 0")
    rest = unfoldings.with_unfoldings(goal, [at("z", REAL, 1 + 0 / X)]).rest
    assert not Prover().attempt(rest, ("scalar",))


def test_the_premises_must_be_the_subgoals():
    goal = goal_of("let x: real; show x > 0 and x > 1")
    parts, other = logic.and_intro(goal), Prover().prove(goal.showing(TRUE))
    with pytest.raises(Refused):
        parts.conclude(other, other)
    with pytest.raises(Refused):
        parts.then(logic.by_contradiction(goal))


RANDOM = "let T: posint; let e[1..T]: rademacher; let s: rademacher; def z[0] = s"
SIGNS = {"m": 1, "n": 1, "eps": (T, at("e", INT, T))}
MISAPPLIED = {
    "a real instance of a range": (
        "let x: real; given t <= t^2 for t in 0..1; show x <= x^2",
        lambda goal, *_: logic.with_instances(goal, [(goal.hypotheses[-1], X)]),
    ),
    "a random instance inside a mean": (
        f"{RANDOM}; given E(t*s) = 0 for t in -1..1; show E(sign(z[0])*s) = 0",
        lambda goal, mean, _: logic.with_instances(goal, [(goal.hypotheses[-1], mean.args[0].args[0])]),
    ),
    "an implication that is no hypothesis": (
        "let x: real; given x > 0; show x > 1",
        lambda goal, *_: logic.by_modus_ponens(goal, goal.hypotheses[-1], goal.conclusion),
    ),
    "a fact about whole numbers at a real": (
        "let x: real; show x = x",
        lambda goal, *_: facts.with_fact(goal, "functions.size_of_a_power", x=-1, n=X),
    ),
    "a fact about signs with random weights": (
        f"{RANDOM}; show 0 = 0",
        lambda goal, *_: facts.with_fact(goal, "chance.the_Doob_inequality", **SIGNS, a=SIGNS["eps"]),
    ),
    "a fact about signs for one sign repeated": (
        f"{RANDOM}; show 0 = 0",
        lambda goal, *_: facts.with_fact(
            goal, "chance.the_Doob_inequality", **SIGNS | {"eps": (T, at("e", INT, 1))}, a=(T, ONE)
        ),
    ),
    "a fact about signs for coins": (
        "let e[1..1]: bernoulli(1/2); show 0 = 0",
        lambda goal, *_: facts.with_fact(goal, "chance.the_Doob_inequality", **SIGNS, a=(T, ONE)),
    ),
    "reversed signs behind a recursion": (
        f"{RANDOM}; show E(z[0]*s) = 0",
        lambda goal, mean, _: with_signs_reversed(goal, mean.body, ["s"]),
    ),
    "reversed signs at a random index": (
        "let e[-1..1], s: rademacher; show E(e[s]*e[1]) = 0",
        lambda goal, mean, _: with_signs_reversed(goal, mean.body, ["s"]),
    ),
    "reversed signs in a random range": (
        f"{RANDOM}; show E(sum(e[t] for t in 1..T + s)) = 0",
        lambda goal, mean, _: with_signs_reversed(goal, mean.body, ["e", "s"]),
    ),
    "a reversed sign outside its sequence": (
        f"{RANDOM}; show E(e[T + 1]) = 0",
        lambda goal, mean, _: with_signs_reversed(goal, mean.body, ["e"]),
    ),
    "half a term split off a series": (
        "show sum(1/2^t for t in 1..oo) = 1/2",
        lambda goal, total, half: series.with_first_terms(goal, total, half),
    ),
    "a random series": (
        f"{RANDOM}; show sum(E(t*s)/2^t for t in s..oo) = 0",
        lambda goal, total, _: series.with_telescope(goal, total, total),
    ),
    "sums over two ranges compared": (
        "let n: posint; show sum(1 for t in 1..n) = sum(1 for t in 0..n)",
        lambda goal, *sides: sums.with_comparison(goal, "eq", *sides),
    ),
    "a product above its term": (
        "show 1/2 <= prod(1/2 for t in 1..2)",
        lambda goal, _, fold: sums.with_term(goal, fold, ONE),
    ),
    "a sum that is attained": (
        "show sum(1 for t in 1..2) = 1",
        lambda goal, fold, _: sums.with_attained(goal, fold),
    ),
    "a product of sums exchanged": (
        "show prod(sum(1 for s in 1..2) for t in 1..3) = 6",
        lambda goal, fold, _: sums.with_exchange(goal, fold),
    ),
    "induction from a real start": (
        "let x: real; show t = floor(x) for t in x..0",
        lambda goal, *_: by_induction(goal),
    ),
    "an equation that is not given": (
        "let y: vector(d); show norm(y)^2 = 0",
        lambda goal, square, _: gram.by_identity(goal, [(eq(square.args[0].args[0], 0), square.args[0].args[0])]),
    ),
    "a hypothesis that is not given, in a combination": (
        "let x: real; show 0 <= x",
        lambda goal, *_: gram.by_combination(goal, (), [(ONE, goal.conclusion)], []),
    ),
    "a hypothesis that is not given, in an expansion": (
        "let x: real; show 0 <= x",
        lambda goal, *_: gram.by_expansion(goal, (), [goal.conclusion]),
    ),
    "an equation from a sum of squares": (
        "let x: real; show 0 = x^2",
        lambda goal, *_: gram.by_combination(goal, (), [], [(ONE, X)]),
    ),
    "a gradient that is its own projection": (
        "let f: convex(d); let y: vector(d); show grad(f, grad(f, y)) = grad(f, y)",
        lambda goal, _, gradient: convexity.with_optimality(goal, gradient),
    ),
    "a name for infinity": (
        "show sum(1 for t in 1..oo) >= 0",
        lambda goal, *_: indices.by_naming(goal, [OO]),
    ),
}


@pytest.mark.parametrize("name", MISAPPLIED)
def test_a_misapplied_rule_is_refused(name):
    text, rule = MISAPPLIED[name]
    goal = goal_of(text)
    with pytest.raises(Refused):
        rule(goal, *goal.conclusion.args)


@pytest.mark.parametrize(("kind", "sound"), [("positive", True), ("nonneg", False)])
def test_a_minimiser_needs_strong_convexity(kind, sound):
    text = "let mu: {}; let f: strongly_convex(d, mu); show argmin(f(y) for y in vector(d)) = 0"
    closed_form = bare(goal_of(text.format("positive")).conclusion.left)
    assert holds(convexity.with_optimality(goal_of(text.format(kind)), closed_form)) == sound


def test_an_entry_at_an_undefined_index_is_not_shown_to_be_undefined():
    """In a proof 1 + 0/0 is 1, so that entry is z[1]."""
    goal = goal_of("def z[1] = 1; show z[1] = 1")
    by_evaluation(goal.showing(negation(apply("defined", at("z", REAL, 2)))))
    with pytest.raises(Refused):
        by_evaluation(goal.showing(negation(apply("defined", at("z", REAL, 1 + ZERO / 0)))))


def test_a_point_made_of_floats_is_no_witness():
    goal = goal_of("let x, y: real; show x + y - y = x")
    assert confirm(goal, {"d": fmpq(1), "x": fmpq(1, 10), "y": fmpq(10**17)}).finding.outcome == HOLDS
    assert confirm(goal, {"d": fmpq(1), "x": 0.1, "y": 1e17}).finding.outcome == OUTSIDE


def test_a_random_value_is_not_rewritten_inside_a_mean():
    goal = goal_of(f"{RANDOM}; def m = inf(z[0] + x for x > 0); given m = 1; show E(m) = 1")
    assert extrema.by_value(goal, goal.conclusion.left.body, ONE).rest.conclusion is goal.conclusion


def test_an_instance_reaches_into_a_sum():
    goal = goal_of("let x: real; show x = 0")
    step = with_instance(goal, over_reals([X], [], eq(binder("sum", T, 1, 1, X), X)), {X.name: ZERO})
    assert not step.rest.hypotheses[-1].free


def in_rules(old, new):
    return lambda term, place, is_in_rule: new if is_in_rule and term is old else term


def single(name, body, last=ONE):
    return Sequence(name, body.sort, (Rule((T,), ((ONE, last),), body),))


@pytest.mark.parametrize(
    ("rules", "sound"),
    [
        ("def z[t] = 1/0 if exists(z[t-1]) else 1 for t in 1..2", True),
        ("def z[t] = 1/0 if exists(z[t]) else 1 for t in 1..2", False),
        ("def y[t] = z[t] for t in 1..2; def z[t] = 1/0 if exists(y[t]) else 1 for t in 1..2", False),
    ],
)
def test_no_entry_is_defined_only_if_it_is_not(rules, sound):
    goal = goal_of(f"def z[0] = 1; {rules}; show z[2] = 1")
    for rule in (
        lambda: unfoldings.with_unfoldings(goal, [goal.conclusion.left]),
        lambda: by_evaluation(goal),
        lambda: by_congruence(goal, in_rules(goal.scope.recursions["z"].rules[1].body, ONE)),
    ):
        if sound:
            rule()
        else:
            pytest.raises(Refused, rule)


def test_a_size_in_a_rule_does_not_become_one():
    """A power of a matrix needs a whole exponent, and that of a number does not."""
    goal = goal_of("let u: real; given d = 1; def z[1] = tr(I(d)^u); show z[1] = 1")
    with pytest.raises(Refused, match="lose a duty"):
        by_congruence(goal, in_rules(var("d", INT), ONE))


def test_a_rule_does_not_go_round_in_a_circle_through_a_range():
    goal = with_sequence(goal_of("show 0 = 1"), single("z", var("d", INT)), ONE).rest
    goal = with_sequence(goal, single("y", ONE, last=at("z", INT, 1)), ONE).rest
    with pytest.raises(Refused, match="circle"):
        by_congruence(goal, in_rules(var("d", INT), at("y", INT, 1)))


def test_a_sequence_is_moved_by_a_whole_number():
    with pytest.raises(Refused):
        by_reindexing(goal_of(f"{NAMES}; show z[1] = x"), "z", [0], Fraction(1, 2))

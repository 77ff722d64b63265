"""Each rule of a derivation refuses the step that is nearest to a sound one."""

import pytest

from symgame.core.claim import Goal
from symgame.core.terms import ONE, apply, eq, le, loewner, ne, num
from symgame.kernel.matrix.derivation import Derivation, Square
from symgame.kernel.matrix.spectral import NotSpectral
from symgame.kernel.matrix.words import Guide
from symgame.kernel.theorem import Refused
from symgame.provers.prover import Prover
from tests.provers.steps_in_text import goal_of


def start(text):
    """A derivation with no rules yet, and the goal's names."""
    goal = goal_of(text)
    derivation = Derivation(goal, Guide(lambda word: (len(word), word), lambda work: None, 16))
    return derivation, *(declaration.term() for declaration in goal.scope.declarations[1:])


def test_only_a_known_conclusion_is_a_theorem():
    derivation, A, B = start("let A, B: matrix(d, d); show (A + B)' = B' + A'")
    with pytest.raises(Refused):
        derivation.conclude("", [])
    assert not derivation.by_algebra(eq(A * B, B * A))
    assert derivation.by_algebra(derivation.goal.conclusion)
    assert derivation.conclude("", []).goal == derivation.goal


def test_a_fact_needs_its_premise():
    derivation, A = start("let A: psd(d); show A = A")
    premise, conclusion = derivation.fact("matrix.inverse", {"A": A, "d": A.shape[0], "m": ONE, "n": ONE})
    for pair in ((premise, conclusion), (loewner(0, A), conclusion)):
        with pytest.raises(Refused):
            derivation.detach(*pair)
    with pytest.raises(Refused):
        derivation.equation(eq(A * apply("inv", A), apply("I", A.shape[0])))


def test_a_theorem_needs_its_hypotheses():
    derivation, c = start("let c: real; show c = c")
    theorem = Prover().prove(Goal(derivation.scope, (le(1, c),), le(0, c)))
    with pytest.raises(Refused):
        derivation.by_theorem(theorem)
    with pytest.raises(Refused):
        derivation.note_sign(le(0, c))


@pytest.mark.parametrize(("kind", "divides"), [("positive", True), ("nonneg", False)])
def test_a_rule_divides_only_by_what_is_not_zero(kind, divides):
    derivation, A, c, b = start(
        f"let A: matrix(d, d); let c: {kind}; let b: real; given c*A = 0; given c*b = 0; show A = 0"
    )
    for condition in derivation.goal.types:
        derivation.note_sign(condition)
    matrix, scalar = (derivation.equation(h) for h in derivation.goal.hypotheses[-2:])
    place = [atom.term for atom in derivation.words.atoms].index(b)
    for step in (lambda: derivation.orient(matrix, *matrix.poly.terms), lambda: derivation.solve(scalar, place)):
        if divides:
            step()
        else:
            pytest.raises(Refused, step)
    assert [derivation.by_algebra(claim) for claim in (eq(A, 0), eq(b, 0), eq(c / c, 1))] == [divides] * 3


def test_writing_a_quotient_does_not_make_its_divisor_nonzero():
    derivation, c = start("let c: real; show c = c")
    derivation.words.scalar_term(derivation.words.scalar(c) ** -1)
    assert not derivation.knows(ne(c, 0))


def test_squares_need_signs_forms_and_the_right_sum():
    derivation, P, S, W, c = start("let P: psd(d); let S, W: matrix(d, d); let c: real; show P = P")
    derivation.by_algebra(le(0, 1))
    for square, target in [
        (Square(ONE, S, W), W.T * S * W),
        (Square(c, P, W), c * (W.T * P * W)),
        (Square(ONE, P, W), W * P * W.T),
    ]:
        with pytest.raises(Refused):
            derivation.by_squares(target, [square])
    derivation.by_squares(W.T * P * W, [Square(ONE, P, W)])
    assert derivation.knows(loewner(0, W.T * P * W))


@pytest.mark.parametrize(("kind", "count"), [("positive", 1), ("nonneg", 0)])
def test_a_square_vanishes_only_if_its_weight_is_positive(kind, count):
    derivation, P, x, y, c = start(f"let P: psd(d); let x, y: vector(d); let c: {kind}; given (c*P)*x = 0; show P = P")
    derivation.note_sign(derivation.goal.types[-1])
    derivation.by_algebra(le(0, c))
    squares = [Square(c, P, apply("I", P.shape[0]))]
    assert len(derivation.by_null_squares(c * P, squares, x)) == count
    with pytest.raises(Refused):
        derivation.by_null_squares(c * P, squares, y)


def test_an_order_is_not_its_reverse():
    derivation, A, B = start("let A, B: matrix(d, d); given A << B; show A = A")
    assert derivation.by_congruence(loewner(0, B - A), loewner(A, B))
    assert not derivation.by_congruence(loewner(B, A), loewner(A, B))
    assert not derivation.by_congruence(eq(A, B), loewner(A, B))


def test_the_new_vectors_show_nothing_by_themselves():
    derivation, A = start("let A: matrix(d, d); show A = A")
    premise, conclusion = derivation.worst_vector(A - A.T)
    assert derivation.by_algebra(premise.args[1])
    with pytest.raises(Refused):
        derivation.detach(premise, conclusion)
    with pytest.raises(Refused):
        derivation.detach(eq(derivation.null_vector(A), 0), apply("invertible", A))


def test_a_root_needs_a_sign_and_an_entry_an_index_in_range():
    derivation, x, c = start("let x: vector(d); let c: real; show c = c")
    with pytest.raises(Refused):
        derivation.root(c)
    with pytest.raises(Refused):
        derivation.coordinate(apply("entry", x, num(2), ONE))


def test_eigenvalues_are_for_defined_functions_of_one_symmetric_matrix():
    derivation, S, A = start("let S: symmetric(d); let A: matrix(d, d); given tr(S) >= 0; given A << S; show S = S")
    assert derivation.worst_eigenvalue(S, loewner(0, S * S))[1] == [eq(*[derivation.scope.declarations[-1].term()] * 2)]
    for base, condition in [
        (A, loewner(0, A * A)),
        (S, loewner(0, S * apply("inv", S))),
        (S, le(0, apply("log", apply("det", S)))),
    ]:
        with pytest.raises(Refused):
            derivation.worst_eigenvalue(base, condition)
    for condition in (loewner(A, S), le(apply("zeros", *S.shape), S * S), le(0, apply("tr", S) ** 2)):
        with pytest.raises(NotSpectral):
            derivation.worst_eigenvalue(S, condition)


def test_the_embeddings_of_blocks_of_one_size_differ():
    derivation, A, B = start("let A, B: matrix(d, d); show [A, B] = [B, A]")
    for condition in derivation.blocks((A.shape[0],) * 2).args:
        equation = derivation.equation(condition)
        if equation.poly.terms:
            derivation.orient(equation, max(equation.poly.terms, key=len))
    stacked = derivation.goal.conclusion.args[0]
    assert derivation.by_algebra(eq(stacked.T * stacked, A.T * A + B.T * B))
    assert not derivation.by_algebra(derivation.goal.conclusion)

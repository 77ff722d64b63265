"""A step in its normal form keeps its meaning, and each sequence has the same entries defined."""

from contextlib import nullcontext

import pytest

from symgame.core.normal import tidy_index
from symgame.core.terms import ONE, subterms
from symgame.kernel.congruence import by_congruence
from symgame.kernel.spelling import by_respelling, has_whole_range
from symgame.kernel.theorem import Refused
from symgame.provers.hints import prove_step
from symgame.provers.prover import GaveUp, Prover
from tests.provers.steps_in_text import claim_of, goal_of

DATA = "let T: posint; let a[1..T]: real; let x: real"


def is_proved(text):
    claim = claim_of(text)
    try:
        return bool(prove_step(claim, claim.steps[0], (), Prover(400)))
    except GaveUp:
        return False


def test_a_moved_range_has_its_plain_ends_collected():
    goal = goal_of(f"{DATA}; show sum(a[t+1] for t in 0..T-1) = 0")
    (fold,) = filter(has_whole_range, subterms(goal.conclusion))
    moved = by_respelling(goal, {fold: ONE}).rest
    assert moved.conclusion is goal_of(f"{DATA}; show sum(a[t] for t in 1..T) = 0").conclusion


@pytest.mark.parametrize(
    "rule",
    [
        "sum(a[s+1]^2 for s in 0*floor({})..T-1)",
        "max(a[s+1]^2 for s in 0..T-1 + floor({0}) - floor({0}))",
        "sum(a[s+1]^2 for s in 0..T-1) + 0*{}",
    ],
)
@pytest.mark.parametrize("undefined", ["(1/x)", "a[t+1]"])
def test_a_rule_keeps_the_side_conditions_of_terms_that_cancel(rule, undefined):
    text = f"{DATA}; def z[t] = {rule} for t in 1..T; show z[T] >= 0"
    assert is_proved(text.format("x"))
    assert not is_proved(text.format(undefined))


@pytest.mark.parametrize(
    ("text", "sound", "faulty"),
    [
        ("def z[t] = ({})^(-1/2) for t in 1..T; show z[T] >= 0", "1 + x^2", "x^2"),
        ("let c: real; given c = {}; def z[t] = a[t]^2/c for t in 1..T; show z[T] >= 0", "1 + x^2", "x^2"),
        ("let c: real; given c = 1/T; def z[t] = c*t for t in 1..T; show z[t] {} 1 for t in 1..T", "<=", "="),
        ("let n: natural; let b[1..n+1]: nonneg; show sum(b[t] for t in 1..n+1)/({}) >= 0", "n + 1", "n"),
    ],
)
def test_the_normal_form_proves_no_near_miss(text, sound, faulty):
    assert is_proved(f"{DATA}; {text.format(sound)}")
    assert not is_proved(f"{DATA}; {text.format(faulty)}")


@pytest.mark.parametrize(("lead", "is_accepted"), [(-1, True), (0, False), (1, False)])
def test_a_rule_may_be_rewritten_only_to_read_earlier_rounds(lead, is_accepted):
    goal = goal_of(f"{DATA}; def z[0] = x; def z[t] = z[t-1] + 0*x for t in 1..T; show z[T] = x")
    (sequence,) = goal.scope.sequences
    (t,), body = sequence.rules[1].indices, sequence.rules[1].body
    new = body.args[0] + 0 * sequence.term(tidy_index(t + lead))
    with nullcontext() if is_accepted else pytest.raises(Refused, match="circle"):
        by_congruence(goal, lambda term, place, is_in_rule: new if term is body else term)

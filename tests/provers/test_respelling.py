"""A proof survives another spelling of its claim."""

from itertools import islice

import pytest

from tests.labelled import CORPUS
from tests.provers.respelling import STEPS, is_proved, respellings
from tests.provers.spellings import WAYS

ON_THEOREMS = (*WAYS[-10:-2], WAYS[-1])  # few steps have tables or growing matrices
ON_STEPS = [way for way in WAYS if way not in ON_THEOREMS]
CASES = dict(islice(respellings(seed=3, paths=STEPS, ways=ON_STEPS), len(ON_STEPS)))
CASES |= dict(islice(respellings(seed=3, paths=[CORPUS / "theorems.claims"], ways=ON_THEOREMS), len(ON_THEOREMS)))
CASES |= dict(islice(respellings(seed=3, paths=[CORPUS / "theorems.claims"]), 2, 5))


@pytest.mark.parametrize("name", CASES)
def test_a_proof_survives_a_respelling(name):
    assert is_proved(CASES[name]), CASES[name]


@pytest.mark.parametrize(
    "text",
    [
        "let f: convex(d); let x: vector(d); show sum(grad(f, x)[i]^2 for i in 1..d) <= norm(grad(f, x))^2/{1|2}",
        "let f: convex(d); let x: vector(d); show sum(grad(f, x)[i]*x[i] for i in 1..{d|d-1}) = dot(x, grad(f, x))",
        "let T: posint; let x[0..T]: vector(d); given x[0] = 0; given x[t+1] = 2*x[t] for t in {0|1}..T-1;"
        "show norm(x[T]) <= 0",
    ],
)
def test_the_normal_form_keeps_the_meaning(text):
    start, choice = f"let d: posint; {text}".replace(";", "\n").replace("\n ", "\n").split("{")
    options, end = choice.split("}")
    assert [is_proved(start + option + end, budget=300) for option in options.split("|")] == [True, False]

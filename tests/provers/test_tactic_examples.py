"""The example in each docstring of the provers, the tactics and the algebra is run."""

import doctest
import pkgutil
from functools import partial
from importlib import import_module

import pytest

from symgame.core.terms import subterms
from symgame.provers.induction.schemes import likeliest_scheme
from symgame.provers.prover import Prover
from symgame.provers.sums.pointwise.moves import starting_with
from symgame.provers.transcendental.inequality import Inequality
from symgame.provers.transcendental.real_goals import generalised
from symgame.provers.transcendental.search import Search
from symgame.provers.transcendental.slopes import plans_for
from symgame.search import refutes
from symgame.tactics import auto, first_of
from tests.provers.steps_in_text import goal_of


def proves(tactic, text, **operators):
    """Whether a tactic proves the step in this text. `limit="inf"` passes the step's first term with that operator."""
    goal = goal_of(text)

    def part(op):
        if isinstance(op, list):
            return list(map(part, op))
        return next(term for term in subterms(goal.conclusion) if term.op == op)

    theorem = tactic(goal, Prover(refutes=refutes), **{name: part(op) for name, op in operators.items()})
    return theorem.goal == goal


def proves_inequality(moves, text):
    """Whether the first move of a method of the transcendental prover proves this inequality."""
    context = Prover(refutes=refutes)
    goal, _ = generalised(goal_of(text), context)
    return next(iter(moves(Inequality(goal, Search(context)))))().goal == goal


def with_plans(method):
    return lambda p: method(p, plans_for(p, p.variables))


def moves(move, text):
    """Whether the search proves a goal with this as its first move."""
    return proves(starting_with(move), text)


HELPERS = (proves, proves_inequality, with_plans, moves, goal_of, Prover, auto, first_of, likeliest_scheme, partial)
NAMES = {helper.__name__: helper for helper in HELPERS}


def examples():
    for folder in ("algebra", "tactics", "provers"):
        package = import_module(f"symgame.{folder}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            tests = doctest.DocTestFinder().find(import_module(module.name), extraglobs=NAMES)
            yield from (test for test in tests if test.examples)


@pytest.mark.parametrize("example", list(examples()), ids=lambda example: example.name.removeprefix("symgame."))
def test_a_tactic_proves_its_example(example):
    assert doctest.DocTestRunner().run(example).failed == 0

"""Goals written in the claim notation, with `;` between statements and the dimension d declared."""

from symgame.kernel.steps import step_goal
from symgame.notation.reader import read_claims
from symgame.provers.prover import Prover

METHODS = ("scalar", "logic", "convex", "sums", "expectations")


def claim_of(text):
    (claim,) = read_claims("\n".join(["claim step", "let d: posint", *map(str.strip, text.split(";"))]), "step.claims")
    assert claim.steps
    return claim


def goal_of(text):
    """The first step as a goal, without its duties."""
    claim = claim_of(text)
    return claim.goal(claim.steps[0].meaning)


def proof(text, work=2500):
    """A proof of the first step and its duties, with no search for counterexamples."""
    claim = claim_of(text)
    return Prover(work + 100).attempt(step_goal(claim, claim.steps[0]), METHODS, work)


def holds(reduction):
    """Whether arithmetic gives all of a rule's subgoals but the last."""
    return all(Prover().attempt(goal, ("scalar", "logic")) for goal in reduction.subgoals[:-1])


def assert_told_apart(text, part, fault):
    """The step is proved, but not with the fault in place of its part."""
    assert part in text
    assert proof(text)
    assert not proof(text.replace(part, fault), 400), fault

"""A sum over labels with two values, such as right and wrong: any function of a label is linear in the test for one."""

from __future__ import annotations

from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ZERO, Term, apply, body_at, eq, substitute, subterms
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.instances import instantiated
from symgame.provers.scalar import decide
from symgame.provers.sums.reading import is_guard, is_relation, newest_name, outer, with_body
from symgame.provers.sums.unrolling.workspace import Workspace
from symgame.tactics import Context, Effort, Proof


def split_two_values(work: Workspace) -> bool:
    """Write a sum with an exponential of a label through the sum of the weights, and that of the tested ones."""
    claim = work.goal.conclusion
    if work.mode.index or work.mode.asides or not is_relation(claim) or ZERO in claim.args:
        return False
    for fold in (fold for fold in work.folds() if fold.op == "sum" and fold.is_scalar):
        curved = [entry for part in outer(fold.body, "exp", "log", "pow") for entry in outer(part, "at")]
        for entry in (entry for entry in curved if fold.index.name in entry.free):
            if (values := _values(work, entry)) and work.is_new("two values", key(fold)):
                return _linearised(work, fold, entry, *values)
    return False


def _values(work: Workspace, entry: Term) -> list[Term] | None:
    """The two numerals that a hypothesis leaves each entry of a sequence, the one that a sum tests for last."""
    tests = (part for fold in work.folds() for part in subterms(fold.body) if part.op == "eq")
    tested = [test.right for test in tests if test.left.op == "at" and test.left.name == entry.name]
    for choice in subterms(*(h for h in work.goal.hypotheses if tested and h.op == "all")):
        options = choice.args if choice.op == "or" else ()
        values = [x.right for x in options if x.op == "eq" and x.left.data == entry.name and x.right.op == "num"]
        if len(values) == len(options) == 2:
            return sorted(values, key=lambda value: value in tested)
    return None


def _linearised(work: Workspace, fold: Term, entry: Term, usual: Term, tested: Term) -> bool:
    at_usual, at_tested = (tidied(substitute(fold.body, {entry: value})) for value in (usual, tested))
    indicator = apply("ite", eq(entry, tested), 1, 0)
    linear = with_body(fold, at_usual + at_tested * indicator - at_usual * indicator)
    each_term = partial(_in_each_case, label=with_body(fold, entry), usual=usual, tested=tested)
    equal = work.proof.offer(sums.with_comparison(work.goal, "eq", fold, linear), each_term, Effort.SIDE)
    return equal is not None and work.take(equal.by(sums.with_linearity, linear), fold, linear)


def _in_each_case(goal: Goal, context: Context, label: Term, usual: Term, tested: Term) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro)
    entry = tidied(body_at(label, newest_name(proof.goal)))
    proof = proof.keeping(lambda h: is_guard(h) or (entry.name in h.free and not outer(h, "sum")))
    for _ in entry.indices:
        proof = proof.by(instantiated).simplified()
    proof = proof.keeping(lambda h: h.op != "all")
    cases = logic.by_cases(proof.goal, eq(entry, tested))
    theorems = [
        Proof(case, context).have(eq(entry, value), decide).by(indices.by_rewriting, [eq(entry, value)]).finish(decide)
        for case, value in zip(cases.subgoals, (tested, usual))
    ]
    return proof.close(cases.conclude(*theorems))

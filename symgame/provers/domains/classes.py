"""From a hypothesis on a gradient or a Hessian everywhere, to the bounds of Taylor's theorem; and Fermat's rule."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import ONE, ZERO, Term, conjuncts, substitute, subterms
from symgame.core.types import TWO
from symgame.kernel import facts, logic
from symgame.kernel.theorem import Refused, Theorem
from symgame.library import is_withheld
from symgame.provers.grounding import ground_terms, grounded, is_general, lower_bounds_on_functions, prefix
from symgame.tactics import Context, Effort, Proof, intro, only

Guess = tuple[str, dict[str, Term]]
"""A fact of the topic `smooth`, and values for its constants."""


def with_class_facts(proof: Proof) -> Proof:
    """Add each fact whose premise has the look of a hypothesis, and can be proved."""
    functions = {part.args[0] for part in ground_terms(proof.goal.conclusion) if part.op in ("call", "grad")}
    for hypothesis in filter(is_general, proof.goal.hypotheses):
        for name, values in _guesses(hypothesis):
            if values["f"] in functions:
                with suppress(Refused):
                    proof = _with_fact(proof, f"smooth.{name}", {"d": values["f"].sort.rows, **values})
    return proof


def with_stationary_points(proof: Proof) -> Proof:
    """Add that the gradient is 0 at each point that a hypothesis makes a minimiser."""
    for _, least, value in lower_bounds_on_functions(proof.goal):
        if least.op == "call" and (f := least.args[0]) is value.args[0]:
            with suppress(Refused):
                proof = _with_fact(proof, "optima.fermats_rule", {"d": f.sort.rows, "f": f, "x": least.args[1]})
    return proof


def _with_fact(proof: Proof, name: str, values: dict[str, Term]) -> Proof:
    if is_withheld(name):
        return proof
    premise, conclusion = facts.instance(facts.fact(name), proof.goal, values)
    known = proof.learn(premise, intro(_from_instances), Effort.QUICK)
    if known is None:
        return proof
    known = known.by(facts.with_fact, name, **values)
    return known.apply(logic.by_modus_ponens(known.goal, premise, conclusion), only("scalar"))


def _from_instances(goal: Goal, context: Context) -> Theorem:
    """Without the general hypotheses, which would suggest the same fact again."""
    proof = Proof(goal, context).by(grounded).keeping(lambda h: not is_general(h))
    return proof.finish(only("scalar", "logic", "convex", "matrix"))


def _guesses(hypothesis: Term) -> Iterator[Guess]:
    binders, body = prefix(hypothesis)
    bound = frozenset(binder.index.name for binder in binders)
    for name, values in (guess for part in conjuncts(body) for guess in _by_form(part, len(binders))):
        if all(value.free.isdisjoint(bound) for value in values.values()):
            yield name, values


def _by_form(condition: Term, variables: int) -> Iterator[Guess]:
    if condition.op in ("le", "loewner") and variables == 1:
        yield from _at_each_point(*condition.args)
    elif condition.op == "le" and variables == 2:
        yield from _between_two_points(*condition.args)


def _at_each_point(left: Term, right: Term) -> Iterator[Guess]:
    if left.op == "hessian" and left.is_matrix:
        yield "the_upper_bound_of_Taylor", {"f": left.args[0], "A": right}
    elif right.op == "hessian" and right.is_matrix:
        yield "the_lower_bound_of_Taylor", {"f": right.args[0], "A": left}
    elif left.op == "opnorm" and left.operand.op == "hessian":
        yield "smoothness_from_the_Hessian", {"f": left.operand.args[0], "L": right}
        yield "a_Lipschitz_gradient_from_the_Hessian", {"f": left.operand.args[0], "L": right}
    elif left.op == "norm" and left.args[0].op == "grad":
        yield "a_Lipschitz_bound_from_the_gradient", {"f": left.args[0].args[0], "G": right}


def _between_two_points(left: Term, right: Term) -> Iterator[Guess]:
    operators, above = _derivatives(left), _derivatives(right)
    if constant := _weight_of_distance(right):
        if "hessian" in operators:
            yield "the_cubic_bound", {"f": operators["hessian"], "M": constant}
        elif "call" in operators and "grad" in operators:
            yield "interpolation_for_a_smooth_function", {"f": operators["grad"], "L": unfold(2 * constant)}
            yield "cocoercivity", {"f": operators["grad"], "L": unfold(2 * constant)}
        elif "grad" in operators:
            yield "the_descent_lemma", {"f": operators["grad"], "L": constant}
    elif left.op == "norm" and left.args[1].op == "dual" and "grad" in operators:
        norm = left.args[1].operand
        yield (
            "the_descent_lemma_in_any_norm",
            {"f": operators["grad"], "L": _weight_of_distance(right, norm) or ZERO, "N": norm},
        )
    elif not operators and above.keys() == {"grad"}:
        yield "convexity_from_a_monotone_gradient", {"f": above["grad"], "mu": _weight_of_distance(left) or ZERO}


def _derivatives(side: Term) -> dict[str, Term]:
    """The function of each kind of derivative in a term; a value counts as one."""
    return {part.op: part.args[0] for part in subterms(side) if part.op in ("call", "grad", "hessian")}


def _weight_of_distance(side: Term, order: Term = TWO) -> Term | None:
    norms = [part for part in subterms(side) if part.op == "norm" and part.args[1] is order]
    return unfold(substitute(side, {norms[0]: ONE})) if len(norms) == 1 else None

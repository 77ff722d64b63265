"""A regret bound in terms of a diameter, from the same bound in terms of the regulariser itself.

If the regulariser, or its divergence, is at most B at the comparator, mirror descent and following the regularised
leader pay B/eta for it. Each round may pay an equal share of what the claim's bound leaves over.
"""

from __future__ import annotations

from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import ONE, Term, eq, le, lt, mul, subterms
from symgame.kernel import logic
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.domains import rounds
from symgame.provers.patterns import diameters
from symgame.provers.sums.lemmas import about_parameters, by_expanding
from symgame.provers.sums.linear import normal_form, simplify
from symgame.provers.sums.reading import indexed_atoms, is_quantifier_free, length, outer, with_body
from symgame.provers.sums.recursions import layouts_behind, written_out
from symgame.provers.sums.unrolling.one_round import over_numbers
from symgame.tactics import Context, Proof, auto, first


def prove(goal: Goal, context: Context) -> Theorem:
    """Prove that the regret, less each round's share, is at most the regulariser over the step size.

    >>> proves(prove, "let T: posint; let c: positive; let R: strongly_convex(d, 1); let g[1..T]: vector(d);"
    ...        "let u, v: vector(d); given bregman(R, u, v) <= 1; given norm(g[t]) <= 1 for t in 1..T; def x[1] = v;"
    ...        "def x[t+1] = argmin(c*dot(g[t], z) + bregman(R, z, x[t]) for z in vector(d)) for t in 1..T;"
    ...        "show sum(dot(g[t], x[t] - u) for t in 1..T) <= 1/c + c*T/2")
    True
    """
    (regret, bound), givens = goal.conclusion.args, diameters(goal)
    proof, given = Proof(goal, context), givens[0]
    if given.op == "all":
        proof, given = _at_first_point(proof, given)
    step = _step_size(goal, given.free)
    share = normal_form(goal, (bound - given.right / step) / tidied(length(regret)))
    excess = with_body(regret, regret.body - share)
    claim = le(excess, given.left / step)
    apart = Proof(goal.showing(claim), context).keeping(lambda h: h not in givens)
    proof = proof.using(apart.finish(first(rounds.prove, auto))).have(lt(0, step), about_parameters)
    proof = proof.have(eq(excess, regret - tidied(length(regret)) * share), by_expanding)
    return proof.finish(partial(over_numbers, kept=list(filter(is_quantifier_free, proof.goal.hypotheses))))


def _at_first_point(proof: Proof, given: Term) -> tuple[Proof, Term]:
    """A bound that holds against every point, at the method's first."""
    layout = next(x for x in layouts_behind(proof.goal.scope, proof.goal.conclusion.free) if x.has_one_index)
    at_first = logic.with_values(proof.goal, [(given, [layout.entry(layout.span[0])])]).rest.hypotheses[-1]
    bound = at_first.args[-1] if at_first.op == "or" else at_first
    return proof.have(bound), bound


def _step_size(goal: Goal, regularisers: frozenset[str]) -> Term:
    """The factor of the losses in the method's rule."""
    for layout in layouts_behind(goal.scope, goal.conclusion.free):
        for part in subterms(written_out(layout.main_rule.body, goal.scope)):
            if part.op in ("scale", "mul") and indexed_atoms(part.args[-1]):
                factor = simplify(part.args[0] if part.op == "scale" else mul(*part.args[:-1]))
                maps = {gradient.args[0].name for gradient in outer(part, "grad", "call")}
                if factor.free and not indexed_atoms(factor) and regularisers.isdisjoint(maps):
                    return factor
    return ONE

"""The normal form of a whole step about sums or sequences, as a textbook would state it.

`SETTING` holds the passes over the whole goal, and `CLAIM` those over what is to be shown. Each takes a proof and
returns it, with more steps if it found something to restate. A pass stands twice where others give it more to do.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from symgame.core.claim import Goal
from symgame.kernel import logic
from symgame.kernel.theorem import Theorem
from symgame.provers.restating import abbreviations, arrays, claims, equations, formulas, hypotheses, names, origins
from symgame.provers.restating.own_names import OwnNames
from symgame.provers.restating.rewriting import Pass
from symgame.tactics import FAILURES, Context, Effort, Proof, Tactic

SETTING: tuple[Pass, ...] = (
    hypotheses.without_other_processes,
    origins.with_a_plain_horizon,
    formulas.with_standard_spellings,
    hypotheses.with_plain_givens,
    origins.with_the_round_first,
    abbreviations.with_formulas_written_out,
    arrays.with_whole_vectors,
    arrays.with_vectors_for_tables,
    arrays.with_tables_for_vectors,
    equations.with_given_sequences_defined,
    equations.without_named_values,
    origins.with_the_round_first,
    arrays.with_vectors_for_tables,
    abbreviations.with_totals_as_sums,
    equations.with_starts_by_name,
    origins.with_other_indices_from_one,
    origins.with_rounds_from_one,
    origins.with_the_last_update,
    names.with_products_as_weights,
    formulas.with_the_rounds_outermost,
    formulas.with_plain_products,
    formulas.with_plain_scalars,
    formulas.with_plain_updates,
    hypotheses.with_plain_givens,
    hypotheses.with_a_bound_on_each_entry,
    hypotheses.without_spectators,
    names.with_statistics_named,
    names.with_step_sizes_named,
    hypotheses.without_idle_hypotheses,
)
CLAIM: tuple[Pass, ...] = (
    claims.with_the_expert_apart,
    claims.with_a_bound_on_the_right,
    claims.with_a_bare_total,
    claims.with_the_worst_state,
    claims.with_a_bound_on_the_right,
)


def restated(goal: Goal, context: Context, then: Tactic) -> Tactic | None:
    """The tactic that proves a step by `then` in its normal form, or None if it is in that form.

    What the tactic leaves open is in the step's own names.
    """
    start = _after([hypotheses.without_guards_that_hold], Proof(goal, context))
    setting = _after(SETTING, start)
    parts = logic.and_intro(setting.goal) if setting.goal.conclusion.op == "and" else logic.unchanged(setting.goal)
    duties = setting.goal.conclusion.args[:-1] if len(parts.subgoals) > 1 else ()
    claim = _after(CLAIM, hypotheses.without_former_duties(Proof(parts.rest, context), duties))

    def in_normal_form(context: Context) -> Theorem:
        if not claim.steps:
            return setting.close(then(setting.goal, context))
        defined = [then(duty, context) for duty in parts.subgoals[:-1]]
        return setting.close(parts.conclude(*defined, claim.close(then(claim.goal, context))))

    names = OwnNames(goal.scope, setting.goal.scope, setting.reductions)
    is_another_form = claim.steps or setting.goal != hypotheses.without_idle_hypotheses(start).goal
    return (lambda _, context: names.attempt(in_normal_form, context)) if is_another_form else None


def _after(passes: Iterable[Pass], proof: Proof) -> Proof:
    for restate in passes:
        with suppress(*FAILURES), proof.context.at_most(Effort.SEARCH):
            proof = restate(proof)
    return proof

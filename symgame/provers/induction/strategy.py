"""Which tactics are tried on a claim about a horizon, in what order, and with what effort.

`MAIN` is the table for a claim, and leads on to `LIKELY` and `FURTHER`. `SHORT` is the table for a guess on the way to
a claim. To add a tactic, add a row; to add a source of invariants, see `invariants.SOURCES`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from symgame.core.claim import Goal
from symgame.core.terms import ONE, ZERO, Term, le
from symgame.kernel import logic
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.induction.approachability import by_approachability, table_of_regrets
from symgame.provers.induction.barriers import by_barrier
from symgame.provers.induction.best_iterate import by_averaging, least_term
from symgame.provers.induction.estimates import by_each_bound, by_estimates, by_given_total, given_totals
from symgame.provers.induction.invariants import stronger_invariants
from symgame.provers.induction.known_sums import by_elliptical_potential, by_roots_of_terms
from symgame.provers.induction.lyapunov.tactic import by_potential
from symgame.provers.induction.metrics import metric_invariants
from symgame.provers.induction.obstacles import NO_INVARIANT, explained
from symgame.provers.induction.principle import by_guessed_invariant, by_invariant, by_telescoping
from symgame.provers.induction.rates import by_linear_rate, by_squares, decays
from symgame.provers.induction.round_by_round import by_guesses
from symgame.provers.induction.schemes import InductionScheme, compound_ends
from symgame.provers.induction.separation import by_separation
from symgame.provers.induction.sequence_invariants import with_sequence_invariants
from symgame.provers.induction.sequence_lemmas import matrix_lower_bounds, sequence_lemmas
from symgame.provers.induction.states import by_all_states, coupled_entry
from symgame.provers.induction.tables import Generated, Table, by_rows, continued, suitable
from symgame.provers.induction.traits import Shape, has_started
from symgame.provers.induction.visits import bounded_costs, by_bounded_costs, by_visits, visit_count
from symgame.provers.induction.weights import best_expert, by_best_expert, by_log_partition, log_partitions
from symgame.provers.induction.worst_state import balances, by_worst_state
from symgame.provers.sums.centring import by_centring, has_inner_mean
from symgame.provers.sums.lemmas import using_all, without_idle_guards
from symgame.provers.sums.named_sums import named_sums
from symgame.provers.sums.normal_form import exchanges, normalised
from symgame.provers.sums.pointwise.classical import by_cauchy_schwarz
from symgame.provers.sums.pointwise.moves import starting_with
from symgame.provers.sums.reading import indexed_atoms, mentions, uses_recursion
from symgame.provers.sums.series import by_convergence, by_series, series_in
from symgame.provers.sums.termwise import by_cancelling, by_comparing_folds, by_every_term, by_stationary_sum, termwise
from symgame.provers.sums.unrolling.tactic import by_unrolling, directly, unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import Context, Effort, GaveUp, Proof, Row, Tactic, attempt, if_plausible, only
from symgame.tactics.context import RETRY_FACTOR
from symgame.tactics.logic import introduction

DEEPEST = 3  # inductions inside each other
MOST_INVARIANTS = 20  # guesses for one induction scheme
LONG = Effort.DEEP + Effort.SEARCH  # for a method that is by far the likeliest, and has several parts
Rows = Iterator[Row[Shape]]


@dataclass
class _Searches:
    depth: int = 0
    failed: dict[tuple[Term, frozenset[Term]], float] = field(default_factory=dict)  # with so much work


def prove(goal: Goal, context: Context) -> Theorem:
    """Prove a claim about sums, products, running extrema and recursions for every horizon.

    >>> proves(prove, "let T: posint; show sum(1/t^2 for t in 1..T) <= 2")
    True
    """
    if mentions(goal.conclusion, "E") and not series_in(goal.conclusion):
        raise GaveUp("expectations are left to their own prover", goal)
    return prepared(goal, context, _search)


def prepared(goal: Goal, context: Context, tactic: Tactic) -> Theorem:
    """Run a tactic on the goal for a generic outcome and index, with its sequences' signs and its sums normalised."""
    searches = context.cache(_Searches)
    if searches.depth >= DEEPEST:
        raise GaveUp("the sums are nested too deeply", goal)
    searches.depth += 1
    try:
        proof = with_sequence_invariants(_introduced(without_idle_guards(Proof(goal, context)), "surely"))
        return normalised(_introduced(proof, "all").simplified()).finish(tactic)
    finally:
        searches.depth -= 1


def _introduced(proof: Proof, quantifier: str) -> Proof:
    while proof.goal.conclusion.op == quantifier:
        proof = proof.by(introduction)
    return proof


def _search(goal: Goal, context: Context) -> Theorem:
    """One claim comes by several routes, so a search that failed is run again only with much more work."""
    failed, asked, allowed = (
        context.cache(_Searches).failed,
        (goal.conclusion, frozenset(goal.hypotheses)),
        context.left,
    )
    if allowed <= RETRY_FACTOR * failed.get(asked, -1):
        raise explained(goal, context)
    try:
        return by_rows(suitable(MAIN, Shape(goal, context)), goal, context, NO_INVARIANT)
    except GaveUp:
        failed[asked] = allowed
        raise explained(goal, context) from None


def _short_search(goal: Goal, context: Context) -> Theorem:
    if not indexed_atoms(goal.conclusion):
        return directly(goal, context)
    return by_rows(suitable(SHORT, Shape(goal, context)), goal, context, NO_INVARIANT)


def _once_started(goal: Goal, context: Context) -> Theorem:
    """Induction needs to know that a range has started: prove that, or take both cases."""
    fold = Shape(goal, context).undecided_range
    if not fold:
        return _search(goal, context)
    statements = [tidied(le(*fold.ends)), has_started(fold)] if compound_ends(fold) else [has_started(fold)]
    for statement in statements:
        if theorem := attempt(by_unrolling, goal.showing(statement), context, Effort.SIDE):
            return Proof(goal, context).using(theorem).simplified().finish(_search)
    cases = logic.by_cases(goal, has_started(fold))
    return cases.conclude(*(Proof(case, context).simplified().finish(_search) for case in cases.subgoals))


def _inductions(shape: Shape) -> Rows:
    for scheme in shape.schemes:
        yield Row("induction", partial(by_invariant, scheme=scheme), effort=Effort.SEARCH)


def _brief_induction(shape: Shape) -> Rows:
    for scheme in shape.late_schemes[:1]:
        yield Row("induction", partial(by_invariant, scheme=scheme), effort=Effort.SEARCH)


def _likeliest_induction(shape: Shape) -> Rows:
    for scheme in shape.schemes[:1]:
        yield Row("induction", partial(by_invariant, scheme=scheme), effort=Effort.DEEP)


def _guess(name: str, scheme: InductionScheme) -> Row[Shape]:
    """A step about vectors costs more than one about numbers, and one with sums of its own costs most."""
    effort = Effort.SEARCH if "matrix" in features(scheme.invariant) else Effort.QUICK + Effort.SIDE
    return Row(name, partial(by_guessed_invariant, scheme=scheme), effort=Effort.DEEP if scheme.inner_sums else effort)


def _other_inductions(shape: Shape) -> Rows:
    return (_guess("induction", scheme) for scheme in shape.schemes[1:])


def _log_partitions(shape: Shape) -> Rows:
    for guess in log_partitions(shape.goal, shape.late_schemes):
        effort = LONG if guess.scheme.inner_sums or guess.untuned else Effort.SEARCH
        yield Row("log-partition invariant", partial(by_log_partition, guess=guess), effort=effort)


def _metric_invariants(shape: Shape) -> Rows:
    for scheme in shape.schemes[:1]:
        for guess in metric_invariants(shape.goal, scheme):
            yield Row("potential in a changing norm", partial(by_guessed_invariant, scheme=guess), effort=Effort.DEEP)


def _stronger_invariants(shape: Shape) -> Rows:
    """For the likeliest scheme; and where the horizon stands in a summand, for the next, which holds it fixed."""
    fixed = [s for s in shape.late_schemes[1:2] if any(s.end.free & fold.body.free for fold in shape.folds)]
    for scheme in shape.late_schemes[:1] + fixed:
        for guess in islice(stronger_invariants(shape.goal, scheme), MOST_INVARIANTS):
            yield _guess("stronger invariant", guess)


def _round_by_round(shape: Shape) -> Rows:
    """The claim and the stronger invariants once more, for the method that proves a user's."""
    for scheme in shape.schemes[:1]:
        guesses = islice(stronger_invariants(shape.goal, shape.late_schemes[0]), MOST_INVARIANTS)
        for guess in (scheme, *guesses) if scheme.direction > 0 and not shape.goal.scope.random else ():
            tactic = partial(by_guesses, invariants=[guess.for_all_rounds(guess.invariant)])
            yield Row("round by round", tactic, effort=Effort.SEARCH)


def _induction_with_inner_sums(shape: Shape) -> Rows:
    for scheme in shape.late_schemes[:1]:
        before_first = shape.is_by_coordinates and scheme.start is ONE and not scheme.running()
        start = ZERO if before_first and shape.starts_at_zero else scheme.start
        tactic = partial(by_invariant, scheme=replace(scheme, start=start, inner_sums=True))
        yield Row("induction with inner sums", tactic, effort=LONG if shape.is_by_coordinates else Effort.SEARCH)


def _named_sums(shape: Shape) -> Rows:
    return (Row("named sum", tactic, effort=Effort.QUICK) for tactic in named_sums(shape.goal))


def _termwise_by_unrolling(shape: Shape) -> Rows:
    return (Row("termwise", tactic, effort=Effort.QUICK) for tactic in termwise(shape.goal, by_unrolling))


def _termwise_by_any_prover(shape: Shape) -> Rows:
    tactics = termwise(shape.goal, if_plausible, evenly=False)
    return (Row("termwise", tactic, effort=Effort.SEARCH) for tactic in tactics)


def _termwise_in_either_order(shape: Shape) -> Rows:
    """A triangular double sum is exchanged first, and any other last."""
    as_written = Proof(shape.goal, shape.context)
    exchanged = list(exchanges(as_written))
    for proof in (*exchanged, as_written) if shape.has_triangular_sum else (as_written, *exchanged):
        yield from continued(proof, _termwise_by_any_prover(Shape(proof.goal, shape.context)))


def _with_lemmas(
    lemmas: Callable[[Goal, Context], list[Theorem]], table: Table[Shape], if_any: Table[Shape] = ()
) -> Callable[[Shape], Rows]:
    """The rows of a table, for the goal with some lemmas. If any were found, they may be enough by themselves."""

    def rows(shape: Shape) -> Rows:
        proof = using_all(Proof(shape.goal, shape.context), lemmas(shape.goal, shape.context))
        if not proof.steps:
            return suitable(table, shape)
        longer = [Row("unrolling", directly, effort=Effort.SEARCH), *if_any, *table]
        return continued(proof, suitable(longer, Shape(proof.goal, shape.context)))

    return rows


_cauchy_schwarz = starting_with(by_cauchy_schwarz)
_estimates = partial(by_estimates, search=_short_search)
_separation = partial(by_separation, search=_short_search)
_best_expert = partial(by_best_expert, search=_search)
_potential = Row[Shape]("potential", by_potential, lambda g: g.is_first_order, effort=LONG)

# fmt: off
AS_STATED: Table[Shape] = [
    Generated(_likeliest_induction, lambda g: g.is_summation_formula),
    Row("unrolling", directly, lambda g: g.is_summation_formula, effort=Effort.QUICK),
    Generated(_termwise_by_unrolling),
    Generated(_likeliest_induction, lambda g: not g.is_summation_formula),
    Generated(_other_inductions),
    Row("deeper unrolling", unrolling(Mode(focused=False, deeper=True)), effort=Effort.QUICK),
]

FURTHER: Table[Shape] = [
    Row("linearity", unrolling(Mode(focused=False, expand=True)), lambda g: g.folds, effort=Effort.QUICK),
    Generated(_termwise_in_either_order, lambda g: g.has_nested_folds or uses_recursion(g.claim, g.goal.scope)),
    Row("separation", _separation, lambda g: not (g.needs_separation or g.sums_a_recursion), effort=Effort.DEEP),
    Generated(_stronger_invariants, lambda g: g.is_first_order),
    Row("estimates", _estimates, lambda g: not (g.needs_estimates or g.has_known_tail), effort=Effort.DEEP),
    Generated(_stronger_invariants, lambda g: not g.is_first_order),
    Row("estimates", _estimates, lambda g: g.has_known_tail and not g.needs_estimates, effort=Effort.DEEP),
    Row("separation", _separation, lambda g: g.sums_a_recursion and not g.needs_separation, effort=Effort.DEEP),
    Row("given total", partial(by_given_total, search=_search), lambda g: given_totals(g.goal), effort=Effort.DEEP),
    Row("comparing folds", by_comparing_folds, effort=Effort.QUICK),
    Generated(_induction_with_inner_sums, lambda g: g.has_nested_folds and not g.is_by_coordinates),
]

LIKELY: Table[Shape] = [
    Generated(_log_partitions, lambda g: g.has_exponentials or g.has_table_of_weights),
    Row("estimates", _estimates, lambda g: g.needs_estimates, effort=LONG),
    *AS_STATED,
    Row("telescoping", by_telescoping, effort=Effort.QUICK),
    Row("every term", by_every_term, effort=Effort.SEARCH),
    Generated(_with_lemmas(sequence_lemmas, FURTHER, if_any=AS_STATED)),
]

MAIN: Table[Shape] = [
    Row("convergence", by_convergence, lambda g: g.claim.op == "finite", last=True),
    Row("series", by_series, lambda g: series_in(g.claim), last=True),
    Row("unrolling", unrolling(Mode(focused=False, asides=1)), lambda g: g.has_no_sequences, effort=Effort.SIDE),
    Generated(_inductions, lambda g: g.has_no_sequences, last=True),
    Row("elliptical potential", partial(by_elliptical_potential, search=_search), lambda g: g.sums_against_a_log),
    Row("pigeonhole", by_visits, lambda g: visit_count(g.goal), effort=Effort.DEEP),
    Row("pigeonhole", by_bounded_costs, lambda g: bounded_costs(g.goal), effort=Effort.DEEP),
    Row("approachability", by_approachability, lambda g: table_of_regrets(g.goal), effort=Effort.DEEP),
    Row("all states", by_all_states, lambda g: coupled_entry(g.goal), effort=LONG),
    Row("worst state", by_worst_state, lambda g: any(balances(g.goal)), effort=LONG),
    Row("centring", by_centring, lambda g: has_inner_mean(g.claim), effort=Effort.DEEP),
    Generated(_metric_invariants, lambda g: g.sums_against_leverages),
    Row("unrolling", directly, lambda g: not g.is_summation_formula, effort=Effort.QUICK),
    Row("each bound", partial(by_each_bound, search=_search), lambda g: g.sums_against_a_minimum),
    Row("barrier", by_barrier, lambda g: g.sums_under_a_budget),
    Row("roots of terms", by_roots_of_terms, lambda g: g.sums_against_a_root, effort=Effort.SEARCH),
    Row("best expert", _best_expert, lambda g: g.has_table_of_weights and best_expert(g.claim), last=True),
    Row("cancelling", by_cancelling, effort=Effort.DEEP),
    Row("range", _once_started, lambda g: g.undecided_range, last=True),
    Row("averaging", partial(by_averaging, search=_search), lambda g: least_term(g.claim) and g.is_about_a_process),
    Generated(_brief_induction, lambda g: g.is_first_order and g.has_plain_bound),
    Row("linear rate", partial(by_linear_rate, search=_search), lambda g: any(decays(g.claim)), effort=Effort.DEEP),
    Row("squares", partial(by_squares, search=_search), lambda g: g.bounds_a_weighted_norm, effort=LONG),
    _potential,
    Generated(_induction_with_inner_sums, lambda g: g.is_by_coordinates),
    Row("Cauchy-Schwarz", _cauchy_schwarz, lambda g: g.suggests_cauchy_schwarz, effort=Effort.QUICK),
    Generated(_named_sums),
    Row("stationary sum", by_stationary_sum, effort=Effort.SEARCH),
    Row("separation", _separation, lambda g: g.needs_separation, effort=Effort.SEARCH),
    Generated(_with_lemmas(matrix_lower_bounds, LIKELY)),
    Generated(_round_by_round, lambda g: g.is_about_a_process),
]

SHORT: Table[Shape] = [
    Generated(_likeliest_induction, lambda g: g.sums_a_matrix_potential),
    Row("unrolling", directly, lambda g: not g.folds, effort=Effort.SEARCH),
    Row("unrolling", directly, lambda g: g.folds and not g.bounds_a_determinant, effort=Effort.QUICK),
    Row("cancelling", by_cancelling, effort=Effort.DEEP),
    Row("Cauchy-Schwarz", _cauchy_schwarz, lambda g: g.suggests_cauchy_schwarz, effort=Effort.QUICK),
    Generated(_named_sums),
    _potential,
    Generated(_termwise_by_any_prover, lambda g: g.has_nested_folds),
    Generated(_with_lemmas(matrix_lower_bounds, AS_STATED), lambda g: not g.needs_estimates),
    Row("pointwise", only("sums", "expectations"), lambda g: g.relates_scalar_sums, effort=Effort.QUICK),
    Generated(_stronger_invariants, lambda g: "function" in features(g.claim)),
    Row("given total", partial(by_given_total, search=_search), lambda g: given_totals(g.goal), effort=Effort.DEEP),
    Row("estimates", _estimates),
]
# fmt: on

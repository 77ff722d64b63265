"""Lemmas on sequences that are sought only when the claim does not go through without them: constant bounds,
monotonicity, a start that stays a bound, ranges of matrices, and closed forms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product

from symgame.core.claim import Goal
from symgame.core.scope import Declaration
from symgame.core.terms import (
    FOLDS,
    INT,
    ONE,
    OO,
    ZERO,
    Term,
    apply,
    binder,
    body_at,
    conjuncts,
    eq,
    forall,
    fresh_name,
    le,
    loewner,
    subterms,
    var,
)
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.induction.principle import inductively
from symgame.provers.induction.schemes import compound_ends
from symgame.provers.induction.sequence_invariants import Alternatives, strongest_invariant, without_last_names
from symgame.provers.sums.lemmas import continuing, remembered, using_all
from symgame.provers.sums.linear import coefficient, slack_of, substitute_index, term_at
from symgame.provers.sums.reading import (
    distance,
    indexed_atoms,
    is_inequality,
    is_relation,
    is_square_matrix,
    mentions,
    outer,
    scalar_sums,
    universals,
)
from symgame.provers.sums.recursions import Layout, increment, initial_value, layout_of, layouts_behind
from symgame.provers.sums.tails import partial_sum
from symgame.provers.sums.unrolling.tactic import by_unrolling_deeper
from symgame.tactics import Context, Effort, Proof, Tactic

MOST_LEVELS = 4  # constants that are tried as bounds on one sequence


class Survey:
    """The lemmas found so far for a goal. `setting` has them as hypotheses, for the proofs of later ones."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        self.setting = Proof(without_last_names(goal), context)
        self.found: list[Theorem] = []
        self.t, self.s = (var(fresh_name(hint, goal.scope.names), INT) for hint in "ts")
        given = (name for hypothesis in goal.hypotheses for name in hypothesis.free)
        behind = layouts_behind(goal.scope, goal.conclusion.free) or layouts_behind(goal.scope, given)
        self.all_recursions = [layout for layout in behind if not layout.explicit and layout.ends]
        self.recursions = [layout for layout in self.all_recursions if layout.has_one_index]

    def keep(self, theorem: Theorem | None) -> bool:
        if theorem:
            self.setting = self.setting.using(theorem)
            self.found.append(theorem)
        return theorem is not None

    def prove(
        self, statement: Term, direction: int = 0, using: Iterable[Theorem | None] = (), nested: bool = False
    ) -> Theorem | None:
        """A statement about every round: by induction in a direction, or with direction 0 at one general round.

        If `nested`, that is for the inner of two indices. The theorems in `using` serve this proof only.
        """
        statement = tidied(statement)
        if not indices.names_used(self.goal, statement) <= self.setting.goal.scope.names:
            self.setting = using_all(Proof(self.goal, self.context), self.found)
        goal = self.setting.goal.showing(statement)
        proof = using_all(Proof(goal, self.context), using)
        if nested:
            proof = proof.by(logic.forall_intro)
        tactic: Tactic = partial(inductively, direction=direction) if direction else by_unrolling_deeper
        effort = Effort.SEARCH if "matrix" in features(statement) else Effort.QUICK
        return remembered(continuing(proof, tactic), goal, self.context, effort)

    def every(self, layout: Layout, condition: Term, skipped: int = 0) -> Term:
        """That a condition holds at each round t of a sequence, but for so many at its low end."""
        low, high = layout.span
        return forall(self.t, tidied(low + skipped), high, condition)


def sequence_lemmas(goal: Goal, context: Context) -> list[Theorem]:
    """Each theorem holds in the goal once those before it are added."""
    survey = Survey(goal, context)
    for topic in TOPICS:
        topic(survey)
    return survey.found


def _constant_bounds(survey: Survey) -> None:
    """A scalar recursion may stay on one side of 1, of its first value, or of a constant in the claim or its rule."""
    goal, names = survey.goal, survey.setting.goal.scope.names
    relations = [goal.conclusion, *(h.body for h in universals(goal.hypotheses))]
    sides = [side for relation in filter(is_inequality, relations) for side in relation.args]

    def guesses(layout: Layout, entry: Term) -> list[Alternatives]:
        if layout.explicit or not entry.is_scalar:
            return []
        numbers = [part for part in subterms(layout.main_rule.body) if part.op == "num" and part.value > 1]
        terms = dict.fromkeys((ONE, *(rule.body for rule in layout.initial_rules), *sides, *numbers))
        levels = [x for x in terms if x.is_scalar and not indexed_atoms(x) and x.free <= names][:MOST_LEVELS]
        return [[bound] for x in levels if x is not ZERO for bound in (le(entry, x), le(x, entry))]

    for group in dict.fromkeys(layout.group for layout in survey.all_recursions):
        survey.keep(strongest_invariant(survey.setting.goal, survey.context, group, guesses))


def _running_extrema(survey: Survey) -> None:
    """A recursion that keeps a running max or min, against the max or min in the claim."""
    t, s = survey.t, survey.s
    for layout, op in product(survey.recursions, ("max", "min")):
        if mentions(survey.goal.conclusion, f"{op}_of") and (term := increment(layout, op)) and layout.start:
            fold = binder(f"{op}_of", s, tidied(layout.start + 1), t, body_at(term, s))
            equation = eq(layout.entry(t), apply(op, layout.entry(layout.start), fold))
            survey.keep(survey.prove(survey.every(layout, equation, skipped=1), 1))


def _vectors_read(layout: Layout, t: Term) -> list[Term]:
    """The entries of sequences of vectors that a matrix recursion reads, for its entry at t."""
    return [
        entry for entry in outer(layout.main_rule.value(t), "at") if entry.shape == (layout.sequence.sort.rows, ONE)
    ]


def _has_pseudoinverses(survey: Survey) -> bool:
    rules = [rule.body for layout in survey.recursions for rule in layout.sequence.rules]
    return any(mentions(term, "pinv", "in_range") for term in (survey.goal.conclusion, *rules))


def _ranges(survey: Survey) -> None:
    """With pseudo-inverses about: each vector that a matrix recursion reads is in its range, and so are their sums."""
    if not _has_pseudoinverses(survey):
        return
    matrices = [x for x in survey.recursions if x.entry(survey.t).is_matrix and is_square_matrix(x.entry(survey.t))]
    has_backward = any(layout.backward for layout in matrices)
    helpers: list[Theorem | None] = []
    for layout in matrices:
        if layout.backward:
            _ranges_of_backward_recursion(survey, layout, helpers)
        elif increment(layout):
            _running_sums_in_range(survey, layout, helpers)
            if has_backward:
                helpers = _terms_in_final_range(survey, layout, helpers)


def _ranges_of_backward_recursion(survey: Survey, layout: Layout, helpers: list[Theorem | None]) -> None:
    """The induction needs the vectors of all rounds to be in the range of each entry."""
    t, s, (low, high) = survey.t, survey.s, layout.span
    for vector in _vectors_read(layout, tidied(t - 1)):
        in_every_range = survey.every(layout, apply("in_range", substitute_index(vector, t, s), layout.entry(t)))
        if general := survey.prove(forall(s, low + 1, high, in_every_range), -1, helpers, nested=True):
            own = survey.every(layout, apply("in_range", vector, layout.entry(t)), skipped=1)
            survey.keep(survey.prove(own, using=[general]))


def _running_sums_in_range(survey: Survey, layout: Layout, helpers: list[Theorem | None]) -> None:
    for other in survey.recursions:
        if other.sequence.sort == layout.sequence.sort._replace(cols=ONE) and increment(other):
            in_range = apply("in_range", other.entry(survey.t), layout.entry(survey.t))
            survey.keep(survey.prove(survey.every(layout, in_range), 1, helpers))


def _terms_in_final_range(survey: Survey, layout: Layout, helpers: list[Theorem | None]) -> list[Theorem | None]:
    """The lemma that a backward recursion starts from: the last sum of outer products has each vector in its range."""
    entry, last = layout.entry(survey.t), layout.entry(layout.span[1])
    for vector in _vectors_read(layout, survey.t):
        in_own = survey.prove(survey.every(layout, apply("in_range", vector, entry), skipped=1), using=helpers)
        grows = survey.prove(survey.every(layout, loewner(entry, last)), -1)
        if survey.goal.conclusion.op == "le":
            survey.keep(in_own)
        in_last = survey.every(layout, apply("in_range", vector, last), skipped=1)
        helpers = [survey.prove(in_last, using=[*helpers, in_own, grows])]
    return helpers


def matrix_lower_bounds(goal: Goal, context: Context) -> list[Theorem]:
    """A matrix that grows stays above its first value."""
    if not _needs_matrix_lower_bounds(goal):
        return []
    survey = Survey(goal, context)
    for layout in filter(increment, survey.recursions):
        start = initial_value(layout, layout.entry(layout.span[0]))
        if start and start.is_matrix and start.op != "zeros" and is_square_matrix(start):
            survey.keep(survey.prove(survey.every(layout, loewner(start, layout.entry(survey.t))), 1))
    return survey.found


def _needs_matrix_lower_bounds(goal: Goal) -> bool:
    """A bound on an inverse or a determinant does, and so does a sum that only a bound on the vectors keeps small."""
    claim = goal.conclusion
    if not is_inequality(claim):
        return False
    if mentions(claim, "inv", "det") and not mentions(claim, "sum"):
        return True
    bounds_vectors = any(is_inequality(h.body) and "matrix" in features(h) for h in universals(goal.hypotheses))
    return bounds_vectors and mentions(claim, "inv") and not mentions(claim, "min")


def _starts_as_bounds(survey: Survey) -> None:
    """A backward recursion from z[T] = F(T) may stay on one side of F(t). For a matrix, compare the inverses."""
    for layout in survey.recursions:
        horizon = layout.span[1]
        if not (layout.backward and horizon.op == "var" and layout.initial_rules):
            continue
        start = layout.initial_rules[0].value(horizon)
        formula = substitute_index(start, horizon, survey.t)
        if formula is not start:
            for guess in _comparisons(layout.entry(survey.t), formula, survey.goal.conclusion):
                if survey.keep(survey.prove(survey.every(layout, guess), -1)):
                    _last_terms(survey, guess.left)
                    break


def _last_terms(survey: Survey, product: Term) -> None:
    """A running sum of matrices that stands inside a product is above its last term."""
    for entry in outer(product, "at") if product.op == "matmul" else ():
        layout = layout_of(entry, survey.goal.scope)
        if layout and (added := increment(layout)):
            survey.keep(survey.prove(survey.every(layout, loewner(body_at(added, survey.t), entry), skipped=1)))


def _comparisons(entry: Term, formula: Term, claim: Term) -> list[Term]:
    if formula.op in ("pinv", "inv"):
        return [] if claim.op == "eq" else _below_inverse(formula, entry, claim)
    if formula.op == "div":
        entry, formula = entry * formula.denominator, formula.numerator
    return [le(entry, formula), le(formula, entry)] if entry.is_scalar else []


def _below_inverse(inverse: Term, entry: Term, claim: Term) -> list[Term]:
    """That what is inverted is below the inverse of an entry. The form with no inverse suits a claim with none."""
    forms = [loewner(entry * inverse.operand * entry, entry), loewner(inverse.operand, apply(inverse.op, entry))]
    return forms[1:] if mentions(claim, "inv", "pinv") else forms


def _given_orders(goal: Goal) -> Iterator[tuple[Declaration, int]]:
    """The declared sequences that a hypothesis puts in order, each with 1 if it rises and -1 if it falls."""
    for universal in universals(goal.hypotheses):
        for a, b in (given.args for given in conjuncts(universal.body) if is_inequality(given)):
            if a.op == b.op == "at" and a.name == b.name and a.name in goal.scope.declared:
                step = distance(b.indices[0], a.indices[0])
                if step in (1, -1) and len(a.indices) == 1:
                    yield goal.scope.declared[a.name], step


def _monotonicity(survey: Survey) -> None:
    """From each entry and the next to any two entries."""
    claim, t, s = survey.goal.conclusion, survey.t, survey.s

    def seek(entry: Callable[[Term], Term], ends: tuple[Term, Term], direction: int) -> None:
        ordered = forall(t, s, ends[1], le(*(entry(s), entry(t))[::direction]))
        survey.keep(survey.prove(forall(s, *ends, ordered), 1, nested=True))

    for declaration, direction in _given_orders(survey.goal):
        if declaration.name in claim.free:
            seek(declaration.term, declaration.ranges[0], direction)
    for layout in survey.recursions:
        if layout.entry(t).is_scalar and _reads_several_entries(claim, layout.sequence.name):
            seek(layout.entry, layout.span, 1)
            seek(layout.entry, layout.span, -1)


def _reads_several_entries(claim: Term, name: str) -> bool:
    parts = list(subterms(claim))
    entries = [part for part in parts if part.op == "at" and part.name == name]
    return len(entries) > 1 or any(part.op in FOLDS and name in part.body.free for part in parts)


def _closed_forms(survey: Survey) -> None:
    """A sum of a polynomial or with a known tail, where induction on the claim itself would not reach it."""
    claim, t = survey.goal.conclusion, survey.t
    for total in scalar_sums(claim):
        is_linear = is_relation(claim) and coefficient(slack_of(claim), total)
        if total.low.op != "num" or (is_linear and not compound_ends(total)):
            continue
        if value := partial_sum(term_at(total, t), t, total.low):
            equation = eq(sums.over(total, total.low, t), value)
            survey.keep(survey.prove(forall(t, tidied(total.low - 1), OO, equation), 1))


def _every_horizon(survey: Survey) -> None:
    """What a hypothesis, such as an earlier step, says of a recursion at the horizon may hold at every round."""
    for layout in survey.recursions:
        horizon = layout.span[1]
        if layout.backward or horizon.op != "var":
            continue
        for known in survey.goal.hypotheses:
            if is_relation(known) and indexed_atoms(known) == [layout.entry(horizon)]:
                at_round = substitute_index(known, horizon, survey.t)
                survey.keep(survey.prove(survey.every(layout, at_round, skipped=1), 1))


TOPICS: tuple[Callable[[Survey], None], ...] = (
    _constant_bounds,
    _running_extrema,
    _ranges,
    _starts_as_bounds,
    _monotonicity,
    _closed_forms,
    _every_horizon,
)

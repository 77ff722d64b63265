"""The end of an unrolling: a goal about a few entries and sums, which the other provers take as names."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial

from symgame.core.claim import Goal, OpenRound
from symgame.core.terms import FOLDS, ONE, Term, eq, le, substitute
from symgame.kernel import facts, indices, logic
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.kernel.translation import Options
from symgame.provers.features import features
from symgame.provers.scalar import decide
from symgame.provers.sums.lemmas import MAIN_SHARE, restricted, triggered_lemmas, using_all
from symgame.provers.sums.linear import coefficient, slack_of
from symgame.provers.sums.reading import (
    indexed_atoms,
    is_inequality,
    is_quantifier_free,
    is_square,
    mentions,
    outer,
    outer_subterms,
)
from symgame.provers.sums.unrolling.divisibility import by_integer_step, is_integrality
from symgame.provers.sums.unrolling.eigenvectors import by_spectral_gap, has_spectral_gap
from symgame.provers.sums.unrolling.one_round import by_contraction, by_increment, linearly, over_numbers
from symgame.provers.sums.unrolling.ranges import by_range_lemmas, is_about_a_range
from symgame.provers.sums.variables import in_variable
from symgame.tactics import (
    Context,
    Effort,
    GaveUp,
    Proof,
    Tactic,
    attempt,
    each,
    first,
    first_of,
    lemmas,
    limited,
    only,
    widened,
)

OTHER_PROVERS = ("scalar", "logic", "transcendental", "matrix", "convex", "sums", "expectations", "extrema")
BEYOND_ARITHMETIC = frozenset({"transcendental", "power", "matrix", "function", "chance", "limit"})
SUMS_SHARE = 0.85  # of the work on a round with sums of its own, for the prover of sums
CROWD = 2  # hypotheses about other entries


def by_arithmetic(goal: Goal, context: Context) -> Theorem:
    """Prove a goal by real arithmetic on its hypotheses that have no quantifier.

    >>> proves(by_arithmetic, "let x: real; given x >= 1; show x^2 >= x")
    True
    """
    return Proof(goal, context).keeping(is_quantifier_free).finish(decide)


def with_inner_sums(goal: Goal, context: Context, previous: Term | None) -> Theorem:
    """A round with sums of its own, over experts say, goes to the other provers with the universal hypotheses."""
    if previous and (theorem := _along_a_chain(goal, context, previous)):
        return theorem
    others = first(limited(only("scalar", "sums"), SUMS_SHARE * context.left), only(*OTHER_PROVERS))
    reduced = by_increment(goal, context, previous, others) or by_contraction(goal, context, previous, others)
    return reduced or others(goal, context)


def _along_a_chain(goal: Goal, context: Context, previous: Term) -> Theorem | None:
    """By a lemma that a stochastic matrix makes the left side of the invariant no larger."""
    if not (is_inequality(previous) and is_inequality(goal.conclusion) and "operator" in features(goal.conclusion)):
        return None
    shrinks = goal.showing(le(goal.conclusion.left, previous.left))
    for found in lemmas.concluding(shrinks, lemmas.library("chains")):
        if proof := Proof(goal, context).offer(found.applied(goal), _of_a_chain, Effort.SEARCH):
            return proof.by(lemmas.respelled, goal).finish(by_arithmetic)
    return None


def _of_a_chain(goal: Goal, context: Context) -> Theorem:
    """Each premise of a lemma on stochastic matrices. Those that are equations are matrix algebra."""

    def premise(part: Goal, context: Context) -> Theorem:
        return context.prove(part, ("matrix",) if part.conclusion.op == "eq" else ("scalar", "logic", "sums"))

    return each(logic.and_intro(goal), premise, context)


def by_other_provers(
    goal: Goal, context: Context, previous: Term | None = None, is_side_question: bool = False
) -> Theorem:
    """Generalise each entry and fold to a new name. In an induction step, `previous` is the hypothesis.

    >>> proves(by_other_provers, "let a[1..2]: real; show 1 + a[1] <= exp(a[1])")
    True
    """
    proof = Proof(goal, context).keeping(is_quantifier_free)
    allowed, noted = context.left, len(context.open_rounds)
    try:
        return proof.close(_by_the_likeliest(proof.goal, context, previous, is_side_question))
    except GaveUp:
        is_hard = allowed - context.left > Effort.GLANCE or "transcendental" in features(goal.conclusion)
        if is_hard and not is_side_question and len(context.open_rounds) == noted:
            context.open_rounds.append(OpenRound(proof.goal, previous))
        raise


def _by_the_likeliest(goal: Goal, context: Context, previous: Term | None, is_side_question: bool) -> Theorem:
    claim = goal.conclusion
    if theorem := by_increment(goal, context, previous, by_other_provers):
        return theorem
    if theorem := by_contraction(goal, context, previous, by_other_provers):
        return theorem
    if previous and is_integrality(claim) and is_integrality(previous):
        return by_integer_step(goal, context, previous)
    if is_about_a_range(claim):
        return by_range_lemmas(goal, context, _generalised)
    if not is_side_question and (theorem := _without_clipping(goal, context)):
        return theorem
    if _is_arithmetic(goal):
        return _nearest_first(goal, context)
    if choice := next((choice for choice in outer(claim, "ite") if choice.is_matrix), None):
        return _by_branches(goal, context, choice)
    theorems = (attempt(tactic, goal, context) for tactic in _shortcuts(goal, context, is_side_question))
    return next(filter(None, theorems), None) or _generalised(goal, context)


def _nearest_first(goal: Goal, context: Context) -> Theorem:
    """Hypotheses about other entries can stall arithmetic, so it first gets a glance without them."""
    own = set(indexed_atoms(goal.conclusion))
    near = Proof(goal, context).keeping(lambda h: own.issuperset(indexed_atoms(h)))
    is_crowded = len(goal.hypotheses) - len(near.goal.hypotheses) >= CROWD
    theorem = attempt(decide, near.goal, context, Effort.GLANCE) if is_crowded else None
    return near.close(theorem) if theorem else decide(goal, context)


def _by_branches(goal: Goal, context: Context, choice: Term) -> Theorem:
    """An update that depends on a test, as the perceptron's does, is proved for each outcome of that test."""
    cases, theorems = logic.by_cases(goal, choice.condition), []
    for case, holds in zip(cases.subgoals, (True, False)):
        proof = Proof(case, context).by(indices.by_deciding, choice.condition, holds)
        for sign in _signs_in(case):
            proof = proof.learn(eq(sign**2, 1), by_arithmetic, Effort.GLANCE) or proof
        theorems.append(proof.finish(by_other_provers))
    return cases.conclude(*theorems)


def _signs_in(goal: Goal) -> list[Term]:
    """The numbers that a hypothesis makes 1 or -1."""
    choices = [h.args for h in goal.hypotheses if h.op == "or" and all(part.op == "eq" for part in h.args)]
    return [parts[0].left for parts in choices if {part.right for part in parts} == {ONE, -ONE}]


def _is_arithmetic(goal: Goal) -> bool:
    """Whether arithmetic understands all that is outside the folds."""
    for term in (goal.conclusion, *goal.hypotheses):
        for part in outer_subterms(term):
            own = features(part).difference(*map(features, part.args))
            if part.is_matrix or (part.op not in FOLDS and own & BEYOND_ARITHMETIC):
                return False
    return True


def _shortcuts(goal: Goal, context: Context, is_side_question: bool) -> Iterator[Tactic]:
    """Tactics that are cheaper than the other provers, for the goals that they suit."""
    claim = goal.conclusion
    if has_spectral_gap(goal):
        yield limited(by_spectral_gap, Effort.SEARCH)
    if outer(claim, "rank"):
        yield limited(_by_equal_ranks, Effort.QUICK)
    if outer(claim, "det") and outer(claim, "inv"):
        yield from (limited(tactic, Effort.SIDE) for tactic in triggered_lemmas(goal, "potentials", decide))
    if any("matrix" in features(root) for root in outer(claim, "sqrt")) and outer(claim, "grad"):
        yield from (
            limited(tactic, Effort.QUICK) for tactic in triggered_lemmas(goal, "potentials", _with_vectors_unread)
        )
    if is_side_question or not any(part.is_matrix for part in outer_subterms(claim)):
        is_unlikely = mentions(claim, "exp", "log") and not is_side_question
        yield limited(decide, Effort.GLANCE if is_unlikely else Effort.SIDE)
    yield from (limited(tactic, context.left / 2) for tactic in _shortcuts_for_matrices(claim))
    if "transcendental" in features(claim):
        yield from (limited(tactic, Effort.GLANCE) for tactic in triggered_lemmas(goal, "sums", decide))


def _by_equal_ranks(goal: Goal, context: Context) -> Theorem:
    """Strip from each matrix, from the outside in, the operations that keep its rank."""
    proof, seen = Proof(goal, context), set[Term]()
    while new := [x for x in lemmas.instances(proof.goal, lemmas.library("ranks")) if x.conclusion not in seen]:
        seen.add(new[0].conclusion)
        proof = proof.offer(new[0].applied(proof.goal), only("scalar", "matrix")) or proof
    return proof.finish(_with_vectors_unread)


def _shortcuts_for_matrices(claim: Term) -> Iterator[Tactic]:
    if outer(claim, "inv") and (values := outer(claim, "call", "grad")):
        yield partial(_generalised, also=values)
    if directions := _search_directions(claim):
        yield partial(_along_direction, direction=directions[0])
    if inverses := _inverses_on_both_sides(claim):
        yield partial(_generalised, also=inverses)
    powers = [power for power in outer(claim, "mpow") if power.exponent.free]
    if powers and mentions(claim, "norm", "opnorm"):
        yield partial(_by_one_factor, power=powers[0])


def _search_directions(claim: Term) -> list[Term]:
    """Each vector r for which the claim divides by r'*A*r, as an exact line search does."""
    forms = [quotient.denominator for quotient in outer(claim, "div") if quotient.denominator.op == "matmul"]
    return [form.args[1] for form in forms if form.args[0].op == "matmul" and form.args[0].args[0] is form.args[1].T]


def _along_direction(goal: Goal, context: Context, direction: Term) -> Theorem:
    """By Kantorovich's inequality, with the direction as a variable."""
    proof = in_variable(Proof(goal, context), direction)
    return proof.close(first_of(triggered_lemmas(proof.goal, "spectra", _generalised), proof.goal, context))


def _with_vectors_unread(goal: Goal, context: Context) -> Theorem:
    """A step size that depends on the data leaves an inequality between numbers, once a lemma has done the rest."""
    return over_numbers(goal, context, goal.hypotheses)


def _inverses_on_both_sides(claim: Term) -> list[Term]:
    """The inverses of an equation whose sides have the same ones. What they invert is then unlikely to matter."""
    if claim.op != "eq":
        return []
    left, right = (outer(side, "inv", "pinv") for side in claim.args)
    return left if set(left) == set(right) else []


def _by_one_factor(goal: Goal, context: Context, power: Term) -> Theorem:
    """A^k is A times any matrix for which the hypotheses on A^(k - 1) hold."""
    A, k = power.base, tidied(power.exponent - 1)
    if not any(A**k in outer_subterms(h) for h in goal.hypotheses):
        raise GaveUp("nothing is known of the power before", goal)
    proof = Proof(goal, context).by(facts.with_fact, "matrix.powers", d=A.shape[0], m=1, n=1, A=A, k=k).simplified()
    proof = proof.by(indices.by_rewriting, [eq(power, A * A**k)]).keeping(lambda h: h.op != "eq")
    return proof.finish(partial(_with_new_names, also=[A**k]))


def _generalised(goal: Goal, context: Context, also: Collection[Term] = ()) -> Theorem:
    """Each hypothesis on matrices slows their prover down, so first try with those that are most to the point."""
    claim, tactic = goal.conclusion, partial(_with_new_names, also=also)
    if "matrix" in features(claim):
        near = Proof(goal, context).keeping(lambda h: set(indexed_atoms(h)) <= set(indexed_atoms(claim)))
        nearest = near.keeping(lambda h: "matrix" not in features(h) or (h.free <= claim.free and not _is_derived(h)))
        for proof, effort in ((nearest, max(Effort.SIDE, MAIN_SHARE * context.left)), (near, Effort.SIDE)):
            if proof.goal != goal and (theorem := attempt(tactic, proof.goal, context, effort)):
                return proof.close(theorem)
    return tactic(goal, context)


def _is_derived(hypothesis: Term) -> bool:
    """Whether a hypothesis is about a range, or about a matrix that has been written out as a sum."""
    has_sum = any(part.is_matrix and part.op == "add" for part in hypothesis.args)
    return hypothesis.op == "in_range" or (has_sum and hypothesis.op != "eq")


def _with_new_names(goal: Goal, context: Context, also: Collection[Term]) -> Theorem:
    proof = Proof(goal, context).by(indices.by_naming, [*also, *_variable_atoms(goal)])
    general = proof.goal
    small = restricted(general, indices.names_used(general, general.conclusion, *general.hypotheses))
    context.spend(1)
    if not context.plausible(small):
        raise GaveUp("it does not follow from what is known of these entries", goal)
    claim = small.conclusion
    is_matrix_algebra = mentions(claim, "det", "inv", "pinv") and "function" not in features(claim)
    theorem = context.prove(small, ("scalar", "matrix") if is_matrix_algebra else OTHER_PROVERS)
    return proof.close(widened(theorem, general))


def _variable_atoms(goal: Goal) -> list[Term]:
    """The entries and folds that are not constants."""
    atoms = dict.fromkeys(atom for term in (goal.conclusion, *goal.hypotheses) for atom in indexed_atoms(term))
    return [atom for atom in atoms if not goal.scope.depends(atom.free) <= goal.scope.recursions.keys()]


def _without_clipping(goal: Goal, context: Context) -> Theorem | None:
    """Clipping to an interval brings a point no further from any point inside: so prove the claim without it."""
    claim = goal.conclusion
    if not is_inequality(claim):
        return None
    for square in filter(is_square, outer_subterms(claim)):
        clips = [clip for clip in outer(square, "max", "min") if len(list(filter(indexed_atoms, clip.args))) == 1]
        if clips and (weight := coefficient(-slack_of(claim), square)):
            return _by_projection(Proof(goal, context), square, weight, clips)
    return None


def _by_projection(proof: Proof, square: Term, weight: Term, clips: list[Term]) -> Theorem | None:
    goal, context = proof.goal, proof.context

    def aside(statement: Term, needs: Callable[[Term], bool]) -> Proof:
        return Proof(goal.showing(statement), context).keeping(needs)

    point = next(filter(indexed_atoms, clips[0].args))
    unclipped = substitute(square, {clips[-1]: point})
    nearer = aside(le(square, unclipped), lambda h: not indexed_atoms(h))
    is_nearer = attempt(partial(decide, options=Options(frozenset([point]))), nearer.goal, context, Effort.GLANCE)
    if not is_nearer:
        return None
    sign = aside(le(0, weight), lambda h: set(indexed_atoms(h)) <= set(indexed_atoms(weight)))
    rest = aside(substitute(goal.conclusion, {square: unclipped}), lambda h: clips[-1] not in outer_subterms(h))
    proof = using_all(proof, [nearer.close(is_nearer), sign.finish(decide), rest.finish(by_other_provers)])
    kept = [h for h in proof.goal.hypotheses if h not in goal.hypotheses or not indexed_atoms(h)]
    return proof.finish(partial(linearly, kept=kept))

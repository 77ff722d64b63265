"""Steps about vectors of any length and about convex functions, through inner products. See docs/methods/convex.md."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress

from symgame.core.claim import Goal
from symgame.core.terms import FALSE, Term, add, eq, le, lt, ne, negation
from symgame.kernel import facts, gram, logic
from symgame.kernel.gram import is_vector, norm
from symgame.kernel.polynomials import Ratio
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.convex import balls, norms
from symgame.provers.convex.programme import Programme, programme
from symgame.provers.convex.setting import Setting, is_comparison, is_p_norm, parts, reads_vectors
from symgame.provers.convex.weights import Certificate, Search
from symgame.provers.instances import instantiated
from symgame.tactics import Context, Effort, GaveUp, Proof, arithmetic, attempt, each
from symgame.tactics.logic import in_each_piece

MOST_SPLITS, MOST_TRIES = 3, 2
FIRST_LOOK, CASE_LOOK, NORMS_WORK = 10, 20, 600  # work: for arithmetic alone, on a goal and on a case; for norms


def prove(goal: Goal, context: Context) -> Theorem:
    """Performance estimation: write the goal in inner products, and add up interpolation inequalities and squares.

    For an L-smooth convex f, this proves f(x - grad(f, x)/L) <= f(x) - norm(grad(f, x))^2/(2*L).
    """
    if not any(map(reads_vectors, (goal.conclusion, *goal.hypotheses))):
        raise GaveUp("the step has no vectors outside its sums", goal)
    start = Setting(goal, context)
    start.offer(instantiated(goal, unfold=True))
    start.split_roots()
    goal = goal.showing(start.goal.conclusion)
    claim = _with_distances(start, goal)
    if start.goal != goal and (theorem := attempt(arithmetic, start.goal, context, FIRST_LOOK)):
        return start.proof.close(theorem)
    if not (is_comparison(claim) or claim.op in ("finite", "or", "not")):
        raise GaveUp("the step does not compare scalars or vectors", goal)
    theorem = _proof(start.goal.showing(claim), context, MOST_SPLITS)
    if theorem is None:
        raise GaveUp("no combination of the inequalities for convex functions and norms gives it", goal)
    if claim is goal.conclusion:
        return start.proof.close(theorem)
    return start.proof.using(theorem).finish(arithmetic)


def multipliers(goal: Goal, context: Context, products: list[Term]) -> dict[Term, Term]:
    """A guess at the multiples of some inner products that may be taken off the slack of an inequality."""
    equations = {eq(part, 0): part for part in products}
    setting = Setting(goal.assuming(*equations), context)
    problem = programme(setting, setting.interpolate())
    for certificate in Search(setting, problem).certificates() if problem else ():
        if problem and certificate.valid.all():
            weights = {problem.hypotheses[k]: weight for k, weight in certificate.weights.items()}
            return {part: -setting.gram.term(weights[h]) for h, part in equations.items() if h in weights}
    raise GaveUp("no multipliers were found", goal)


def _with_distances(setting: Setting, goal: Goal) -> Term:
    """Restate by a norm each hypothesis that two vectors differ. It returns the conclusion, restated likewise."""
    for hypothesis in goal.hypotheses:
        if hypothesis.op == "not" and _equates_vectors(hypothesis.operand):
            setting.learn(lt(0, _distance(setting, *hypothesis.operand.args) ** 2))
    claim = goal.conclusion
    if _equates_vectors(claim):
        return le(_distance(setting, *claim.args) ** 2, 0)
    if claim.op == "not" and _equates_vectors(claim.operand):
        return lt(0, _distance(setting, *claim.operand.args) ** 2)
    return claim


def _equates_vectors(condition: Term) -> bool:
    return condition.op == "eq" and is_vector(condition.left)


def _distance(setting: Setting, x: Term, y: Term) -> Term:
    """A norm that is 0 just if two vectors are equal. The fact that it is so is added."""
    if y.op == "zeros":
        setting.add_definiteness(x)
        return norm(x)
    setting.offer(facts.with_fact(setting.goal, "vectors.distance_between_equal_vectors", d=x.shape[0], x=x, y=y))
    return norm(x - y)


def _proof(goal: Goal, context: Context, splits: int) -> Theorem | None:
    setting = Setting(goal, context)
    setting.release()
    setting.name_roots()
    balls.name_projections(setting)
    setting.solve()
    setting.find_zeros()
    setting.solve()
    theorem = _identity(setting)
    if not theorem and setting.terms("conj"):
        setting.evaluate_conjugates()
        theorem = _identity(setting)
    if not theorem and goal.conclusion.op == "finite":
        theorem = norms.by_arithmetic(setting, [h for h in setting.goal.hypotheses if h.op != "finite"])
    elif not theorem:
        theorem = _inequality(setting, splits)
    return theorem and setting.proof.close(theorem)


def _identity(setting: Setting) -> Theorem | None:
    """A proof by expanding, where the two sides have one normal form."""
    claim = setting.goal.conclusion
    if claim.op in ("eq", "le") and setting.gram.gap(claim).top.is_zero():
        return each(gram.by_identity(setting.goal, setting.solved), arithmetic, setting.context)
    return None


def _inequality(setting: Setting, splits: int) -> Theorem | None:
    claim, context = setting.goal.conclusion, setting.context
    choices = (part for part in parts(claim) if _is_choice(part) and (reads_vectors(part) or _has_no_choice(part)))
    choice = next(choices, None)
    if choice and (theorem := _by_choice(setting.goal, context, choice, splits)):
        return theorem
    implied = setting.interpolate()
    setting.square_hypotheses()
    if claim.op == "le" and is_comparison(claim) and not setting.squared(claim):
        balls.bound_products(setting, [claim.right - claim.left])
    if any(map(is_p_norm, setting.terms("norm"))):
        norms.add_duality(setting, implied)
    if is_comparison(claim) or claim is FALSE:
        with suppress(Refused):
            if theorem := _by_squares(setting, implied, splits):
                return theorem
    with context.at_most(NORMS_WORK):
        return norms.by_norms(setting, implied)


def _is_choice(term: Term) -> bool:
    """Whether a scalar has two cases: an abs, an if, or a max or min of two."""
    return term.is_scalar and (term.op in ("abs", "ite") or (term.op in ("max", "min") and len(term.args) == 2))


def _has_no_choice(term: Term) -> bool:
    """Whether a max or min has no other inside it. The weights can carry one that has, as a parameter."""
    return term.op in ("max", "min") and not any(map(_is_choice, parts(*term.args)))


def _by_choice(goal: Goal, context: Context, choice: Term, splits: int) -> Theorem | None:
    """A proof in each case of an abs, max, min or if."""
    if not splits or any(h.op == "eq" and h.left is choice for h in goal.hypotheses):
        return None

    def with_its_value(case: Goal, value: Term) -> Theorem | None:
        proof = Proof(case, context)
        proof = proof.learn(eq(choice, value)) or proof
        theorem = _case(proof.goal, context, splits - 1)
        return theorem and proof.close(theorem)

    return in_each_piece(goal, choice, with_its_value)


def _case(goal: Goal, context: Context, splits: int, bulky: Collection[Term] = ()) -> Theorem | None:
    lean = logic.by_fewer_hypotheses(goal, (h for h in goal.hypotheses if h not in bulky))
    theorem = attempt(arithmetic, lean.rest, context, CASE_LOOK) or _proof(lean.rest, context, splits)
    return theorem and lean.conclude(theorem)


def _by_squares(setting: Setting, implied: list[Term], splits: int) -> Theorem | None:
    """A proof through one or two inequalities that are linear in inner products."""
    goal, claim = setting.goal, setting.goal.conclusion
    wanted = le(1, 0) if claim is FALSE else setting.squared(claim) or claim
    halves = [le(*wanted.args), le(*wanted.args[::-1])] if wanted.op == "eq" else [wanted]
    proof = Proof(goal, setting.context)
    for half in halves:
        if not (theorem := _by_weights(setting.showing(half), implied, splits)):
            return None
        if half is claim:
            return theorem
        proof = proof.using(theorem)
    return setting.settled(proof, logic.unchanged(proof.goal))


def _by_weights(setting: Setting, implied: list[Term], splits: int) -> Theorem | None:
    problem = programme(setting, implied)
    if problem is None:
        return None
    partial, tries = [], 0
    for certificate in Search(setting, problem).certificates():
        if not certificate.valid.all():
            partial.append(certificate)
        elif theorem := _checked(setting, problem, certificate, splits):
            return theorem
        elif (tries := tries + 1) == MOST_TRIES:
            return None
    if partial and splits:
        return _checked(setting, problem, max(partial, key=lambda c: c.valid.sum()), splits)
    return None


def _conditions(setting: Setting, certificate: Certificate) -> Iterator[Term]:
    """What a certificate needs of the parameters."""
    gram = setting.gram
    values = [*certificate.weights.values(), *(c for pivot, row in certificate.squares for c in (pivot, *row.values()))]
    for value in values:
        for factor, _ in gram.ring.factors(Ratio(value.bottom, gram.ring.one))[1]:
            yield ne(gram.term(Ratio(factor, gram.ring.one)), 0)
    yield from (le(0, gram.term(sign)) for sign in certificate.signs if sign.constant is None)


def _checked(setting: Setting, problem: Programme, certificate: Certificate, splits: int) -> Theorem | None:
    """The certificate's proof. Where one of its conditions may fail, that case gets a proof of its own."""
    context, term = setting.context, setting.gram.term
    proof = Proof(setting.goal, context)
    for condition in dict.fromkeys(_conditions(setting, certificate)):
        if stronger := proof.learn(condition, setting.side_condition, Effort.QUICK):
            proof = stronger
            continue
        cases = logic.by_cases(proof.goal, negation(condition))
        if not (splits and (theorem := _case(cases.subgoals[0], context, splits - 1, setting.bulky))):
            return None
        proof = proof.then(cases, theorem)
    weighted = [(term(w), problem.hypotheses[k]) for k, w in certificate.weights.items() if not w.top.is_zero()]
    squares = [_square(setting, problem, *square) for square in certificate.squares]
    context.spend(len(weighted) + len(squares))
    return setting.settled(proof, gram.by_combination(proof.goal, setting.solved, weighted, squares))


def _square(setting: Setting, problem: Programme, pivot: Ratio, row: dict[int, Ratio]) -> tuple[Term, Term]:
    """A weight and a vector to square, with the vector's denominators cleared."""
    scale = setting.gram.one
    for c in row.values():
        scale *= Ratio((c * scale).bottom, setting.gram.ring.one)
    multiples = [_multiple(setting.gram.term(c * scale), problem.letters[j]) for j, c in row.items()]
    return setting.gram.term(pivot * scale**-2), add(*sorted(multiples, key=lambda part: part.op == "neg"))


def _multiple(c: Term, letter: Term) -> Term:
    if c.op == "neg" or (c.op == "num" and c.data < 0):
        return -_multiple(c.args[0] if c.args else -c, letter)
    return letter if c.op == "num" and c.data == 1 else c * letter

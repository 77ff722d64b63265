"""One spelling for a theorem about a process, so that the provers need to know no other.

A sum over the entries of vectors becomes an inner product or a norm. A sequence or a sum that hypotheses fix by
equations is read as if it were defined.
"""

from __future__ import annotations

from functools import partial
from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.terms import ONE, ZERO, Term, add, apply, eq, mul, per_term, rebuild, subterms
from symgame.kernel import coordinates, indices, logic, recursions, sums
from symgame.kernel.gram import is_vector, norm
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.induction.lyapunov.template import given_steps
from symgame.provers.sums.lemmas import by_assumption, without_idle_guards
from symgame.provers.sums.reading import folds, is_guard, is_square, newest_name, uses_recursion, with_body
from symgame.tactics import Context, Proof, Tactic, arithmetic


def is_respelt(goal: Goal) -> bool:
    """Whether a goal about functions or a recursion has a plainer spelling."""
    if is_guard(goal.conclusion) or goal.scope.random:
        return False
    if _given_recursion(goal):
        return True
    terms = (goal.conclusion, *goal.hypotheses)
    has_functions = any(part.sort.kind == "function" for part in subterms(goal.conclusion))
    is_about_a_process = has_functions or any(uses_recursion(term, goal.scope) for term in terms)
    changes = any(plain(term) is not term for term in terms) or bool(_named_sums(goal))
    return changes and (is_about_a_process or bool(given_steps(goal)))


def in_normal_form(goal: Goal, context: Context) -> Theorem:
    """Respell the goal, and hand it back to the strategy.

    >>> proves(in_normal_form, "let f: convex(d); let x: vector(d); show sum(grad(f, x)[i]^2 for i in 1..d) >= 0")
    True
    """
    proof = without_idle_guards(Proof(goal, context))
    if found := _given_recursion(goal):
        return proof.apply(recursions.by_recursion(proof.goal, *found)).finish()
    if equations := _named_sums(goal):
        proof = proof.by(indices.by_rewriting, equations)
    for general in (h for h in proof.goal.hypotheses if h.op == "all" and plain(h) is not h):
        proof = proof.have(plain(general), partial(generic_instance, given=general, then=_as_given))
    proof = _with_plain_terms(proof)
    proof = proof.keeping(lambda h: plain(h) is h)
    if proof.goal.conclusion.op == "all" and plain(proof.goal.conclusion) is not proof.goal.conclusion:
        proof = proof.by(logic.forall_intro)
    return proof.finish()


def _given_recursion(goal: Goal) -> tuple[str, list[Term]] | None:
    """A declared sequence in the claim, or any of matrices, with equations for all its entries."""
    read = goal.scope.depends(goal.conclusion.free)
    for name, declaration in goal.scope.declared.items():
        is_of_matrices = declaration.type.sort.kind == "matrix" and declaration.type.sort.cols is not ONE
        if declaration.ranges and (name in read or (is_of_matrices and bool(folds(goal.conclusion)))):
            rules = {h: rule for h in goal.hypotheses if (rule := recursions.as_rule(h, name))}
            steps = [rule for rule in rules.values() if rule.is_step]
            ends = [end for rule in rules.values() for end in rule.ranges[0]]
            is_fixed_point = len(rules) == 1 and any(name in goal.scope.depends(rule.free) for rule in steps)
            if (
                len(steps) == 1
                and not is_fixed_point
                and all(indices.tidied(end) in ends for end in declaration.ranges[0])
            ):
                return name, list(rules)
    return None


def _named_sums(goal: Goal) -> list[Term]:
    """The equations that give a name of the conclusion as a term with sums in it."""
    equations = (h for h in goal.hypotheses if h.op == "eq" and h.left.op == "var" and folds(h.right))
    return [h for h in equations if h.left.name in goal.conclusion.free - goal.scope.depends(h.right.free)]


@per_term
def plain(term: Term) -> Term:
    """The term with inner products and norms for sums over entries, and with norm(x)^2 for x'*x."""
    if term.op in ("defined", "finite") or not term.args:
        return term
    return in_vectors(term) or (rebuild(term, list(map(plain, term.args))) if _is_entered(term) else term)


def _is_entered(term: Term) -> bool:
    return not term.is_binder or term.op == "all" or sums.is_fold(term)


def in_vectors(term: Term) -> Term | None:
    """A sum over entries, or a vector that is made from its entries, in whole vectors."""
    if term.op == "vec" and term.body.is_scalar:
        return vector_of(term.body, term)
    if term.op == "matmul" and is_vector(x := term.args[1]) and term.args[0] is x.T:
        return norm(x) ** 2
    is_over_entries = term.op == "sum" and sums.is_fold(term) and term.is_scalar and term.low is ONE
    return _total(term.body, term) if is_over_entries and term.index.name in term.body.free else None


def _total(part: Term, fold: Term) -> Term | None:
    """The sum of a part of a fold's body, if that is a quadratic form in entries."""
    moving = [arg for arg in part.args if fold.index.name in arg.free]
    if not moving:
        return None if fold.index.name in part.free else fold.high * part
    if part.op in ("add", "neg"):
        totals = [total for arg in part.args if (total := _total(arg, fold))]
        return rebuild(part, totals) if len(totals) == len(part.args) else None
    if part.op == "sum" and (form := _quadratic_form(part, fold)):
        return form
    total = _total(moving[0], fold) if _is_multiple(part, moving) else None
    if total:
        return rebuild(part, [total if arg in moving else arg for arg in part.args])
    return _inner_product(part, moving, fold)


def _quadratic_form(inner: Term, fold: Term) -> Term | None:
    """x'*A*y for the double sum of x[i]*A[i, j]*y[j]."""
    parts = inner.body.args if inner.body.op == "mul" and inner.low is ONE else ()
    outside = [part for part in parts if inner.index.name not in part.free]
    if len(outside) != 1:
        return None
    row = with_body(inner, mul(*(part for part in parts if part not in outside)))
    x, product = vector_of(outside[0], fold), _matrix_product(row, fold)
    return x and product and x.T * product


def _inner_product(part: Term, moving: list[Term], fold: Term) -> Term | None:
    """The sum of a square of entries, or of a multiple of a product of two."""
    vectors = [vector for arg in moving if (vector := vector_of(arg, fold))]
    if is_square(part) and vectors:
        return norm(vectors[0]) ** 2
    if part.op == "mul" and len(moving) == len(vectors) == 2:
        return mul(*(arg for arg in part.args if arg not in moving), plain(vectors[0].T * vectors[1]))
    return None


def _is_multiple(part: Term, moving: list[Term]) -> bool:
    return len(moving) == 1 and (part.op == "mul" or (part.op == "div" and moving[0] is part.numerator))


def vector_of(part: Term, fold: Term) -> Term | None:
    """The vector whose entries a part of a fold's body runs through."""
    if part is ZERO:
        return apply("zeros", fold.high, ONE)
    if part.op == "entry":
        x = part.matrix
        is_whole = part.args[1:] == (fold.index, ONE) and x.is_matrix and x.shape == (fold.high, ONE)
        return x if is_whole and fold.index.name not in x.free else None
    if part.op == "ite" and fold.index.name not in part.condition.free:
        first, second = (vector_of(case, fold) for case in part.args[1:])
        return first and second and apply("ite", part.condition, first, second)
    return _summed_vector(part, fold) if part.op == "sum" else _combination(part, fold)


def _summed_vector(total: Term, fold: Term) -> Term | None:
    if not sums.is_fold(total) or fold.index.name in total.low.free | total.high.free | total.index.free:
        return None
    term = vector_of(total.body, fold)
    return with_body(total, term) if term else _matrix_product(total, fold) if total.low is ONE else None


def _combination(part: Term, fold: Term) -> Term | None:
    moving = [arg for arg in part.args if fold.index.name in arg.free]
    vectors = [vector for arg in moving if (vector := vector_of(arg, fold))]
    if part.op in ("add", "neg") and len(vectors) == len(part.args):
        return add(*vectors) if part.op == "add" else -vectors[0]
    if vectors and _is_multiple(part, moving):
        return tidied(rebuild(part, [ONE if arg in moving else arg for arg in part.args])) * vectors[0]
    return None


def _matrix_product(total: Term, fold: Term) -> Term | None:
    """A*x for the sum of A[i, j]*x[j] over j, or A'*x for that of A[j, i]*x[j], where i is a fold's index."""
    i, j = fold.index, total.index
    for a, entry in permutations(total.body.args) if total.body.op == "mul" and len(total.body.args) == 2 else ():
        x = vector_of(entry, total) if i.name not in entry.free else None
        if x and a.op == "entry" and a.args[1:] in ((i, j), (j, i)) and a.matrix.free.isdisjoint(i.free | j.free):
            matrix = a.matrix if a.row is i else a.matrix.T
            return matrix * x if matrix.shape == (fold.high, total.high) else None
    return None


def _with_plain_terms(proof: Proof) -> Proof:
    """The proof with each term in its plain form, outside the quantifiers."""
    parts = dict.fromkeys(part for term in (proof.goal.conclusion, *proof.goal.hypotheses) for part in _changed(term))
    equations = [eq(part, plain(part)) for part in parts]
    for equation in equations:
        proof = proof.have(equation, _by_congruence)
    for equation in sorted(equations, key=lambda equation: -equation.left.depth):
        proof = proof.by(indices.by_rewriting, [equation]) if equation in proof.goal.hypotheses else proof
    return proof


def _changed(term: Term) -> list[Term]:
    """The outermost sums and products that are spelt otherwise in the plain form."""
    if plain(term) is term or term.op == "all":
        return []
    return [term] if term.is_binder or in_vectors(term) else [part for arg in term.args for part in _changed(arg)]


def _by_congruence(goal: Goal, context: Context) -> Theorem:
    """That a term equals its plain form: in entries, or term by term."""
    old, new = goal.conclusion.args
    proof = Proof(goal, context).keeping(lambda h: False)
    if not in_vectors(old):
        proof = proof.apply(sums.with_comparison(proof.goal, "eq", old, new), _for_one_term)
        return proof.finish(arithmetic)
    return proof.finish(by_coordinates)


def by_coordinates(goal: Goal, context: Context) -> Theorem:
    """An equation between numbers or vectors, by writing both sides out in entries.

    >>> proves(by_coordinates, "let x: vector(d); show sum(2*x[i]^2 for i in 1..d) = 2*norm(x)^2")
    True
    """
    proof = Proof(goal, context).keeping(is_guard)
    for _ in range(2):  # the second time, the index is known to be in range
        proof = proof.apply(coordinates.by_entries(proof.goal), arithmetic)
        if proof.goal.conclusion.op != "all":
            break
        proof = proof.by(logic.forall_intro)
    return proof.by(sums.by_linearity).finish(arithmetic)


def _for_one_term(goal: Goal, context: Context) -> Theorem:
    return _with_plain_terms(Proof(goal, context).by(logic.forall_intro)).finish(_is_reflexive)


def _is_reflexive(goal: Goal, context: Context) -> Theorem:
    return context.prove(goal, ("scalar", "matrix"))


def _as_given(goal: Goal, context: Context) -> Theorem:
    return _with_plain_terms(Proof(goal, context)).finish(by_assumption)


def generic_instance(goal: Goal, context: Context, given: Term, then: Tactic) -> Theorem:
    """Another form of a hypothesis on every index, by `then` from what that says at a generic index."""
    proof = Proof(goal, context).keeping(lambda h: h is given or is_guard(h))
    while proof.goal.conclusion.op == "all":
        proof = proof.by(logic.forall_intro)
        generals = [h for h in proof.goal.hypotheses if h.op == "all"]
        proof = proof.by(logic.with_instances, [(generals[-1], newest_name(proof.goal))]).simplified()
    return proof.finish(then)

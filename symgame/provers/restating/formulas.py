"""One way to write a formula: how a product is bracketed, where a divisor stands, and which sum is outermost."""

from __future__ import annotations

from functools import partial, reduce
from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.commutative import is_reciprocal
from symgame.core.normal import collected, complement
from symgame.core.terms import ONE, ZERO, Term, add, apply, conjunction, eq, lt, mul, ne, rebuild, substitute, times
from symgame.kernel import indices, sums
from symgame.kernel.gram import norm
from symgame.kernel.indices import key, tidied
from symgame.kernel.spelling import by_respelling, standard_spelling
from symgame.kernel.theorem import Theorem
from symgame.provers.factors import factors, quotient
from symgame.provers.induction.sequence_invariants import with_sequence_invariants
from symgame.provers.restating.origins import horizons
from symgame.provers.restating.rewriting import in_each_case, parts_of, plainly, rewritten
from symgame.provers.sums.linear import simplify
from symgame.provers.sums.reading import folds, indexed_atoms, is_guard, is_square, outer, with_body
from symgame.tactics import Context, Proof, arithmetic, intro, only


def with_plain_products(proof: Proof) -> Proof:
    """A product of matrices from left to right, with its scalars in front and a difference in one inner product."""
    return rewritten(proof, lambda term, _: _plain_product(term), _by_linear_algebra)


def _plain_product(term: Term) -> Term:
    if term.op == "scale" and term.args[1].op == "scale":
        return quotient([*factors(term.args[1].args[0]), *factors(term.args[0])]) * term.args[1].args[1]
    if term.op == "add" and len(term.args) == 2 and term.args[1].op == "neg":
        a, b = term.args[0], term.args[1].operand
        if a.op == b.op == "matmul" and a.is_scalar and a.args[0] is b.args[0] and a.args[0].op == "transpose":
            return a.args[0] * (a.args[1] - b.args[1])
    if term.op == "div" and is_square(top := term.numerator) and top.base.op == "norm":
        x = top.base.args[0]
        is_rayleigh = top.base is norm(x) and term.denominator.op == "matmul" and term.denominator.args[1] is x
        return x.T * x / term.denominator if is_rayleigh else term
    if term.op != "matmul" or not term.is_scalar:
        return term
    scalars, chain = _chain(term)
    if len(chain) == 2 and chain[0] is chain[1].T:
        return mul(*scalars, norm(chain[1]) ** 2)
    return mul(*scalars, reduce(times, chain))


def _chain(term: Term) -> tuple[list[Term], list[Term]]:
    """The scalar factors of a product of matrices, and its other factors in order."""
    if term.op == "scale":
        scalars, chain = _chain(term.args[1])
        return [term.args[0], *scalars], chain
    if term.op == "transpose" and term.operand.op == "scale":
        return _chain(term.operand.args[0] * term.operand.args[1].T)
    if term.op != "matmul":
        return [], [term]
    (first, left), (second, right) = map(_chain, term.args)
    return first + second, left + right


def _by_linear_algebra(goal: Goal, context: Context) -> Theorem:
    proof = Proof(goal, context).keeping(is_guard)
    if goal.conclusion.left.op == "div":
        proof = proof.rewrite(eq(*(side.numerator for side in goal.conclusion.args)), _by_linear_algebra)
    return proof.finish(only("scalar", "convex", "matrix"))


def with_plain_scalars(proof: Proof) -> Proof:
    """No square of a root, each normaliser outside its sum, and a conditional for arithmetic on an indicator."""
    proof = rewritten(proof, lambda term, _: term.base.operand if _is_squared_root(term) else term, plainly)
    proof = rewritten(proof, lambda term, _: _with_clipping_in_order(_without_brackets(term)), _by_arithmetic_alone)
    proof = rewritten(proof, _with_squares_outside_roots, _by_arithmetic_alone)
    proof = rewritten(proof, lambda term, _: _as_one_sum_of_products(term), _term_by_term)
    proof = rewritten(proof, lambda term, _: _with_a_comparator_apart(term), by_linearity)
    proof = rewritten(proof, lambda term, _: _without_a_reciprocal_in_a_log(term), _by_logarithms)
    proof = rewritten(proof, lambda term, _: _without_a_divided_exponential(term), _by_exponentials)
    proof = rewritten(proof, lambda term, _: _with_divisor_outside(_with_divisor_last(term)), by_linearity)
    return rewritten(proof, lambda term, _: _without_an_averaged_constant(term), _as_the_weights_add_up)


def _without_an_averaged_constant(term: Term) -> Term:
    """The mean of l less c, for a weighted mean of l - c."""
    top, bottom = term.args if term.op == "div" else (term, term)
    if top is bottom or not (top.op == bottom.op == "sum" and top.body.op == "mul" and len(top.body.args) == 2):
        return term
    for weight, gap in permutations(top.body.args):
        fixed = [part for part in gap.args if top.index.name not in part.free] if gap.op == "add" else []
        if fixed and key(with_body(top, weight)) is key(bottom):
            return add(with_body(top, weight * add(*(x for x in gap.args if x not in fixed))) / bottom, *fixed)
    return term


def _as_the_weights_add_up(goal: Goal, context: Context) -> Theorem:
    total = ne(goal.conclusion.left.denominator, 0)
    proof = with_sequence_invariants(Proof(goal, context)).have(total, plainly)
    return proof.keeping(lambda h: h is total or is_guard(h)).by(sums.by_linearity).finish(arithmetic)


def _with_divisor_last(term: Term) -> Term:
    """a*b/Z for 1/Z*a*b, where Z is a sum."""
    is_loose = term.op == "mul" and any(arg is ONE or arg.op == "mul" for arg in term.args)
    is_normalised = term.op == "mul" and any(arg.op == "div" and folds(arg.denominator) for arg in term.args)
    return quotient(factors(term)) if is_normalised or is_loose else term


def _with_a_comparator_apart(term: Term) -> Term:
    """sum(g*p) - sum(u*g) for sum(g*(p - u)), where u has an entry for each index of the sum and no other."""
    if term.op != "sum" or term.body.op != "mul" or len(term.body.args) != 2 or not folds(term.body):
        return term
    for loss, gap in permutations(term.body.args):
        own, fixed = gap.args if gap.op == "add" and len(gap.args) == 2 else (gap, gap)
        if fixed.op == "neg" and fixed.operand.op == "at" and fixed.operand.indices == (term.index,):
            return with_body(term, own * loss) - with_body(term, fixed.operand * loss)
    return term


def _without_a_divided_exponential(term: Term) -> Term:
    if term.op != "div" or term.denominator.op != "exp" or not indexed_atoms(term.denominator):
        return term
    first, *others = factors(term.denominator.operand)
    return tidied(term.numerator * apply("exp", quotient([-first, *others])))


def _without_a_reciprocal_in_a_log(term: Term) -> Term:
    """-log(q) for the log loss log(1/q)."""
    is_loss = term.op == "log" and is_reciprocal(term.operand) and indexed_atoms(term.operand)
    return -apply("log", term.operand.denominator) if is_loss else term


def _by_logarithms(goal: Goal, context: Context) -> Theorem:
    reciprocal = goal.conclusion.left.operand
    duties = conjunction(ne(reciprocal.denominator, 0), lt(0, reciprocal))
    proof = Proof(goal, context).have(duties, plainly).keeping(lambda h: h in duties.args)
    return proof.by(indices.by_naming, [reciprocal.denominator]).finish(only("scalar", "transcendental"))


def _by_exponentials(goal: Goal, context: Context) -> Theorem:
    proof = Proof(goal, context).keeping(lambda h: False)
    return proof.by(indices.by_naming, outer(goal.conclusion, "at")).finish(only("transcendental"))


def _without_brackets(term: Term) -> Term:
    """a + b + c for a + (b + c), and a for -(-a)."""
    if term.op == "neg" and term.operand.op == "neg" and term.is_scalar:
        return term.operand.operand
    return add(*term.args) if term.op == "add" and term.is_scalar else term


def _with_squares_outside_roots(term: Term, place: Goal) -> Term:
    """D/(G*sqrt(T)) for sqrt(D^2/(G^2*T)), in a root of positive parameters with a divisor."""
    if term.op != "sqrt" or term.operand.op != "div":
        return term
    declared = [place.scope.declared.get(name) for name in sorted(term.free)]
    if not all(d and d.type.is_positive and not d.ranges for d in declared):
        return term
    sides = [factors(side) for side in term.operand.args]
    if any(x.op not in ("var", "num") and not (is_square(x) and x.base.op == "var") for side in sides for x in side):
        return term
    return _root(sides[0]) / _root(sides[1]) if all(any(map(is_square, side)) for side in sides) else term


def _root(parts: list[Term]) -> Term:
    inside = [x for x in parts if not is_square(x)]
    return mul(*(x.base for x in parts if is_square(x)), *([apply("sqrt", mul(*inside))] if inside else []))


def _as_one_sum_of_products(term: Term) -> Term:
    """The sum of u'*(a - b), for that of u'*a less that of u'*b."""
    if term.op != "add" or len(term.args) != 2 or term.args[1].op != "neg":
        return term
    first, second = term.args[0], term.args[1].operand
    if not (first.op == second.op == "sum" and first.args[:3] == second.args[:3]):
        return term
    joined = _plain_product(first.body - second.body)
    return with_body(first, joined) if joined.op == "matmul" else term


def _term_by_term(goal: Goal, context: Context) -> Theorem:
    (first, second), joined = goal.conclusion.left.args, goal.conclusion.right
    apart = with_body(first, first.body - second.operand.body)
    proof = Proof(goal, context).keeping(is_guard).rewrite(eq(goal.conclusion.left, apart), by_linearity)
    return proof.apply(sums.with_comparison(proof.goal, "eq", apart, joined), intro(_by_linear_algebra)).finish(plainly)


def _with_clipping_in_order(term: Term) -> Term:
    """max(x, 0) and min(1, x)."""
    if term.op not in ("max", "min") or len(term.args) != 2:
        return term
    return rebuild(term, sorted(term.args, key=lambda arg: (arg.op == "num") == (term.op == "max")))


def _by_arithmetic_alone(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).keeping(is_guard).finish(arithmetic)


def _is_squared_root(term: Term) -> bool:
    return is_square(term) and term.base.op == "sqrt"


def _with_divisor_outside(term: Term) -> Term:
    if term.op != "sum" or not (sums.is_fold(term) and term.is_scalar):
        return term
    parts = [part for part in factors(term.body) if part is not ONE]
    shared = [part for part in parts if part.op == "div" and term.index.name not in part.free and folds(part)]
    if not shared:
        return term
    return with_body(term, mul(*(part for part in parts if part not in shared))) / mul(*(p.denominator for p in shared))


def by_linearity(goal: Goal, context: Context) -> Theorem:
    proof = (
        Proof(goal, context).keeping(lambda h: is_guard(h) or h.op in ("eq", goal.conclusion.op)).by(sums.by_linearity)
    )
    return proof.finish(arithmetic)


def with_the_rounds_outermost(proof: Proof) -> Proof:
    """A double sum runs through the rounds first, if each of its terms has both indices."""
    names = horizons(proof.goal)

    def guess(term: Term, _: Goal) -> Term:
        is_double = all(x.op == "sum" and sums.is_fold(x) for x in (term, *term.args[3:]))
        if not is_double or term.high.free & names or not term.body.high.free & names:
            return term
        return term if term.index.name in term.body.high.free else sums.exchanged(term)

    return rewritten(proof, guess, _by_exchange)


def _by_exchange(goal: Goal, context: Context) -> Theorem:
    return Proof(goal, context).by(sums.with_exchange, goal.conclusion.left).finish(plainly)


def with_plain_updates(proof: Proof) -> Proof:
    """A weight times one factor, and a conditional for a step that an indicator switches on."""
    bodies = {rule.body: s.name for s in proof.goal.scope.sequences for rule in s.rules if rule.is_step}

    def guess(term: Term, _: Goal) -> Term:
        if term not in bodies:
            return term
        if term.op == "ite" and term.if_true.op == "at":
            return with_the_action_first(term, term.if_true)
        return _by_cases(term) or _factored(term, bodies[term]) or term

    return rewritten(proof, guess, _by_algebra)


def with_the_action_first(choice: Term, idle: Term) -> Term:
    """A conditional whose second branch is the one in which nothing happens."""
    return apply("ite", complement(choice.condition), choice.if_false, idle) if choice.if_true is idle else choice


def _by_cases(body: Term) -> Term | None:
    tests = [part for part in outer(body, "ite") if part.args[1:] == (ONE, ZERO)]
    if len(tests) != 1 or body.op == "ite" or (body.op == "add" and body.is_scalar and tests[0] in body.args):
        return None
    return apply("ite", tests[0].condition, *(_simpler(substitute(body, {tests[0]: value})) for value in (ONE, ZERO)))


def _simpler(term: Term) -> Term:
    """The term simplified, with like terms collected in each sum of parameters."""
    term = simplify(term)
    plain = [part for part in outer(term, "add") if part.is_scalar and not indexed_atoms(part)]
    term = simplify(substitute(term, {part: collected(part) for part in plain}))
    return mul(*sorted(term.args, key=lambda arg: arg.op == "at")) if term.op == "mul" else term


def _factored(body: Term, name: str) -> Term | None:
    """w*(a + b) for w*a + w*b, where w is a table's earlier entry."""
    if not body.is_scalar or body.op not in ("add", "mul"):
        return None
    products = [factors(part) for part in body.args] if body.op == "add" else [factors(body)]
    own = [part for part in products[0] if part.op == "at" and part.name == name and part.indices[1:]]
    if len(own) != 1 or not all(own[0] in parts for parts in products):
        return None
    rest = add(*(quotient([part for part in parts if part is not own[0]]) for parts in products))
    return own[0] * rest if body.op == "add" else quotient([own[0], *(p for p in products[0] if p is not own[0])])


def _by_algebra(goal: Goal, context: Context) -> Theorem:
    proof = Proof(goal, context).keeping(lambda h: is_guard(h) or h.op == "not")
    return proof.finish(partial(in_each_case, then=only("scalar", "convex", "matrix")))


def with_standard_spellings(proof: Proof) -> Proof:
    """Roots for powers of a half, and squared norms for products of a vector with itself."""
    is_respelt = any(standard_spelling(part) is not part for part in parts_of(proof.goal))
    return proof.by(by_respelling, {}) if is_respelt else proof

"""Maxima over states and averages under a transition matrix, as in dynamic programming.

Each maximum is attained and compared at the indices in sight, and what holds at every coordinate is averaged under
each row of weights. What is left is arithmetic in the bare sums.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import (
    INT,
    ONE,
    Term,
    binder,
    body_at,
    fresh_name,
    le,
    names_in,
    range_of,
    substitute,
    subterms,
    var,
)
from symgame.kernel import coordinates, facts, indices, logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.domains.linearity import side_of, sums_in_sight, with_bare_sums
from symgame.provers.grounding import ground_terms
from symgame.provers.instances import instantiated
from symgame.provers.scalar import decide
from symgame.provers.sums.linear import difference
from symgame.provers.sums.reading import (
    EXTREMA,
    folds,
    is_guard,
    is_known,
    is_quantifier_free,
    is_relation,
    newest_name,
    outer,
    places_in_range,
    same_range,
    universals,
    with_body,
)
from symgame.provers.sums.unrolling.counting import power_steps
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, arithmetic, auto, first, intro

RESOLVENT = "matrix.the_resolvent_equation"
ROUNDS, MOST_PLACES, MOST_AVERAGES = 3, 8, 24


def prove(goal: Goal, context: Context) -> Theorem:
    """Name the solution of each linear system, and then go by coordinates.

    >>> proves(prove, "let P: stochastic(d); let c: [0, 1); let r: vector(d); given invertible(I(d) - c*P);"
    ...        "show norm(inv(I(d) - c*P)*r, oo) <= norm(r, oo)/(1 - c)")
    True
    """
    proof = _with_solutions_named(Proof(goal, context))
    return proof.finish(intro(first(by_averaging, _at_the_worst_state)))


def _at_the_worst_state(goal: Goal, context: Context) -> Theorem:
    """The maximum principle: a claim about one state holds if it does where it is nearest to failing."""
    claim = goal.conclusion
    entries = [x for x in outer(claim, "entry") if x.args[1].op == "var"] if claim.op == "le" else []
    if not entries:
        raise GaveUp("the claim is about no single state", goal)
    vector, state, _ = entries[0].args
    j = var(fresh_name("j", goal.scope.names | names_in(claim)), INT)
    worst = unfold(binder("max_of", j, 1, vector.shape[0], substitute(claim.left - claim.right, {state: j})))
    return Proof(goal, context).have(le(worst, 0), by_averaging).by(sums.with_term, worst, state).finish(arithmetic)


def _with_solutions_named(proof: Proof) -> Proof:
    """inv(I - B)*r is a vector v with v = r + B*v."""
    for solution in (part for part in subterms(proof.goal.conclusion) if _is_resolvent(part)):
        inverse, r = solution.args
        values = {"d": r.shape[0], "m": ONE, "n": ONE, "M": inverse.operand.args[1].operand, "r": r}
        proof = proof.by(facts.with_fact, RESOLVENT, **values).simplified()
    return proof.by(indices.by_naming, list(filter(_is_resolvent, subterms(proof.goal.conclusion))))


def _is_resolvent(term: Term) -> bool:
    matrix = term.args[0].operand if term.op == "matmul" and term.args[0].op == "inv" else term
    return matrix is not term and [part.op for part in matrix.args] == ["I", "neg"] and matrix.op == "add"


def by_averaging(goal: Goal, context: Context) -> Theorem:
    """Prove a comparison of numbers from the maxima and the averages in it.

    >>> proves(by_averaging, "let p: simplex(d); let x, y: vector(d); show dot(p, x) <= dot(p, y) + norm(x - y, oo)")
    True
    """
    if not is_relation(goal.conclusion):
        raise GaveUp("the step does not compare two numbers", goal)
    proof = _in_entries(Proof(goal, context).by(instantiated))
    entries = [part for part in subterms(proof.goal.conclusion) if part.op in ("entry", "at")]
    places = [k for entry in entries for k in entry.args if k.sort == INT and k.free and k.free <= goal.scope.names]
    seen, focus = set(map(key, _bounded_only(proof.goal))), [proof.goal.conclusion]
    places = list(dict.fromkeys(places))
    for _ in range(ROUNDS):
        before = set(proof.goal.hypotheses)
        for fold in (fold for fold in _extrema(focus) if key(fold) not in seen and len(places) < MOST_PLACES):
            seen.add(key(fold))
            proof = proof.by(sums.with_attained, fold)
            places.append(newest_name(proof.goal))
        proof = _in_entries(with_instances_at(_with_terms(proof.simplified(), places), places))
        focus = [h for h in proof.goal.hypotheses if h not in before]
    proof = _with_averages(with_instances_at(proof, places)).keeping(_is_about_numbers)
    for _, lemma, values in power_steps(ground_terms(proof.goal.conclusion, *proof.goal.hypotheses)):
        proof = proof.by(facts.with_fact, lemma, **values)
    return with_bare_sums(proof).finish(arithmetic)


def _bounded_only(goal: Goal) -> list[Term]:
    """The extrema that need not be attained: they work for the claim, or a hypothesis bounds them."""
    own = _extrema([goal.conclusion]) if goal.conclusion.op == "le" else []
    against = [fold for fold in own if side_of(difference(goal.conclusion), fold) <= 0]
    given = [h.left for h in goal.hypotheses if h.op == "le" and h.left.op == "max_of"]
    return [fold for fold in (*own, *given) if fold not in against] if against else []


def _is_about_numbers(hypothesis: Term) -> bool:
    parts = [part for part in ground_terms(hypothesis) if part.op != "entry"]
    return is_quantifier_free(hypothesis) and not any(arg.is_matrix for part in parts for arg in part.args)


def _in_entries(proof: Proof) -> Proof:
    proof.context.spend(0.2 * len(proof.goal.hypotheses))
    return proof.apply(coordinates.by_entries(proof.goal), auto).simplified()


def _extrema(terms: Iterable[Term]) -> list[Term]:
    return [fold for fold in folds(*terms) if fold.op in EXTREMA]


def _with_terms(proof: Proof, places: list[Term]) -> Proof:
    """Compare each extremum with its term at each place in its range."""
    for fold in _extrema((proof.goal.conclusion, *proof.goal.hypotheses)):
        for k in (k for k in places if is_known(proof.goal, range_of(fold, k))):
            proof = proof.by(sums.with_term, fold, k)
    return proof.simplified()


def with_instances_at(proof: Proof, places: list[Term]) -> Proof:
    """Apply each hypothesis and type about every index at those of these places that are in its range."""
    done = set[Term]()
    while generals := [h for h in universals((*proof.goal.hypotheses, *proof.goal.types)) if h not in done]:
        done.update(generals)
        pairs = places_in_range(proof.goal, generals, places)
        proof.context.spend(0.3 * len(pairs))
        proof = proof.by(logic.with_instances, pairs).simplified()
    return proof


def _rows(goal: Goal) -> list[Term]:
    """The sums of weights that are known to be 1, and whose weights stand in another sum."""
    totals = [h.left for h in (*goal.types, *goal.hypotheses) if h.op == "eq" and h.right is ONE]
    totals = [total for total in totals if total.op == "sum" and total.body.op in ("entry", "at")]
    others = [other for other in sums_in_sight(goal) if other.body.op not in ("entry", "at")]
    return [total for total in totals if any(body_at(total, x.index) in subterms(x.body) for x in others)]


def _bounds_at(goal: Goal, row: Term, j: Term) -> Iterator[tuple[Term, Term]]:
    """Each inequality at a coordinate, with the hypothesis or the extremum that gives it."""
    for source in (*universals((*goal.hypotheses, *goal.types)), *_extrema((goal.conclusion, *goal.hypotheses))):
        term = tidied(body_at(source, j))
        if not same_range(source, row) or (source.op == "all" and any(j.name in fold.free for fold in folds(term))):
            continue
        fact = term if source.op == "all" else le(term, source) if source.op == "max_of" else le(source, term)
        if fact.op == "le" and fact.left.op == "abs":
            yield from ((le(side, fact.right), source) for side in (fact.left.operand, -fact.left.operand))
        elif fact.op in ("le", "eq") and is_relation(fact):
            yield fact, source


def _with_averages(proof: Proof) -> Proof:
    """Average what holds at each coordinate under each row of weights, if the averaged vectors are in sight."""
    goal, count = proof.goal, 0
    for row in _rows(goal):
        j = sums.new_index(row, goal.conclusion, *goal.hypotheses)
        weight = body_at(row, j)
        bodies = [body_at(total, j) for total in sums_in_sight(goal)]
        averaged = {x for body in bodies if weight in subterms(body) for x in _entries_at(body, j) if x is not weight}
        for fact, source in _bounds_at(goal, row, j):
            if averaged & set(_entries_at(fact, j)) and (count := count + 1) <= MOST_AVERAGES:
                sides = (with_body(row, weight * side, j) for side in fact.args)
                step = sums.with_comparison(proof.goal, fact.op, *sides)
                proof = proof.offer(step, _weighted(source, weight.free - j.free), Effort.SIDE) or proof
    return proof


def _entries_at(term: Term, j: Term) -> list[Term]:
    return [entry for entry in outer(term, "entry", "at", "value", "sum") if j.name in entry.free]


def _weighted(source: Term, names: frozenset[str]) -> Tactic:
    """An inequality at one coordinate keeps its direction when it is multiplied by a weight."""

    def at_a_coordinate(goal: Goal, context: Context) -> Theorem:
        proof = Proof(goal, context).by(logic.forall_intro)
        j = newest_name(proof.goal)
        signs = [
            h for h in universals((*goal.hypotheses, *goal.types)) if not names.isdisjoint(h.free - source.high.free)
        ]
        proof = proof.by(logic.with_instances, [(h, j) for h in (*signs, source) if h.op == "all"])
        proof = proof if source.op == "all" else proof.by(sums.with_term, source, j)
        proof = proof.keeping(lambda h: _is_about_numbers(h) and (j.name in h.free or is_guard(h)))
        return proof.simplified().finish(decide)

    return at_a_coordinate

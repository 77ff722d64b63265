"""Cheap tests of the goals that suit the provers in `domains/`, so that those are loaded only when they may serve."""

from __future__ import annotations

from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, Term, is_over_domain, per_term, substitute, subterms
from symgame.provers.factors import factors
from symgame.provers.features import features, operators
from symgame.provers.grounding import ground_terms, prefix


def follows_given_steps(goal: Goal) -> bool:
    """Whether a hypothesis on every round ties two entries of a sequence that the claim reads."""
    names = {part.name for part in ground_terms(goal.conclusion) if part.op == "at"}
    for h in (h for h in goal.hypotheses if h.op == "all" and h.index.sort == INT and not names.isdisjoint(h.free)):
        entries = [part.name for part in subterms(h.body) if part.op == "at" and h.index.name in part.free]
        if any(entries.count(name) > 1 for name in names):
            return True
    return False


def needs_rounds(goal: Goal) -> bool:
    """Whether a claim is about leaders, mirror steps or an iterated transition, or is linear in an average."""
    claim = goal.conclusion
    if claim.op not in ("le", "all") or goal.scope.random or "at" not in operators(claim):
        return False
    if "defined" in operators(claim):
        return False
    rules = [rule.body for s in goal.scope.sequences if s.name in claim.free for rule in s.rules]
    if _reads_transitions(goal) and not features(claim).isdisjoint(("entry", "dual")):
        return "sum" not in operators(claim) and (bool(rules) or follows_given_steps(goal))
    if "sum" not in operators(claim):
        return any(body.op == "argmin" and "sum" in operators(body) for body in rules) and not _is_iterated(goal)
    is_chosen = any(body.op == "argmin" for body in rules) or any(map(_names_leaders, goal.hypotheses))
    return is_chosen or (bool(rules) and _has_product_with_average(claim))


def _is_iterated(goal: Goal) -> bool:
    return any(s.name in rule.body.free for s in goal.scope.sequences for rule in s.rules)


def _names_leaders(hypothesis: Term) -> bool:
    """Whether it compares sums, in every round, with those at every point of a domain."""
    binders, body = prefix(hypothesis)
    return [is_over_domain(binder) for binder in binders] == [False, True] and "sum" in operators(body)


@per_term
def _has_product_with_average(claim: Term) -> bool:
    while claim.op in ("all", "or") and claim.args:
        claim = claim.args[-1]
    products = [part for part in ground_terms(claim) if part.op == "matmul" and part.is_scalar]
    return any(part.op == "scale" and part.args[1].op == "sum" for part in ground_terms(*products))


def has_transitions(goal: Goal) -> bool:
    """Whether a claim about coordinates, or the largest of them, reads a stochastic matrix."""
    claim = goal.conclusion
    is_by_coordinates = not features(claim).isdisjoint(("entry", "dual", "extremum"))
    return is_by_coordinates and claim.free.isdisjoint(goal.scope.recursions) and _reads_transitions(goal)


def _reads_transitions(goal: Goal) -> bool:
    chains = {d.name for d in goal.scope.declarations if d.type.structure == "stochastic"}
    chains |= {name for h in goal.hypotheses if (name := _has_unit_rows(h))}
    terms = (goal.conclusion, *goal.hypotheses)
    return bool(chains) and any(not chains.isdisjoint(goal.scope.depends(term.free)) for term in terms)


def _has_unit_rows(hypothesis: Term) -> str | None:
    """The matrix whose rows a hypothesis says to add up to 1."""
    row = hypothesis.body if hypothesis.op == "all" else hypothesis
    is_total = row is not hypothesis and row.op == "eq" and row.right is ONE and row.left.op == "sum"
    entry = row.left.body if is_total else None
    return entry.matrix.name if entry and entry.op == "entry" and entry.matrix.op == "var" else None


def has_average_iterate(goal: Goal) -> bool:
    """Whether an inequality bounds a function at a sum of the entries of a recursion."""
    values = [x for x in ground_terms(goal.conclusion.left) if x.op == "call"] if goal.conclusion.op == "le" else []
    means = [x.args[1] for x in values if x.args[1].is_matrix and "sum" in operators(x.args[1])]
    return not goal.scope.random and any(not mean.free.isdisjoint(goal.scope.recursions) for mean in means)


def diameters(goal: Goal) -> list[Term]:
    """The hypotheses that bound the regulariser of a method at the comparator of a regret, by a formula."""
    claim = goal.conclusion
    if claim.op != "le" or claim.left.op != "sum" or "call" in operators(claim.right):
        return []
    rules = [rule.body for s in goal.scope.sequences if s.name in claim.free for rule in s.rules]
    steps = [part for part in subterms(*rules) if part.op in ("argmin", "preimage")]
    regularisers = frozenset().union(*(step.free for step in steps)) - claim.free
    return [h for h in goal.hypotheses if steps and _bounds_a_value(h, regularisers, claim.free)]


def _bounds_a_value(hypothesis: Term, functions: frozenset[str], points: frozenset[str]) -> bool:
    """Whether it bounds by a formula a term that has one of these functions at one of these points."""
    body = prefix(hypothesis)[1]
    bound = body.args[-1] if body.op == "or" and body.args else body
    values = [x.args for x in ground_terms(bound.left) if x.op == "call"] if bound.op == "le" else []
    return any(f.free <= functions and u.free <= points for f, u in values) and not features(bound.right)


def bounds_on_sets(goal: Goal) -> list[Term]:
    """The inequalities that are given on the whole of a convex set, if one bounds a norm and the claim has iterates."""
    claim = goal.conclusion
    has_iterates = claim.op == "le" and any(
        s.name in claim.free and s.sort.kind == "matrix" for s in goal.scope.sequences
    )
    found = {h: bound for h in goal.hypotheses if has_iterates and (bound := _bound_on_a_set(h))}
    has_radius = any(bound.left.op == "norm" and "matrix" not in features(bound.right) for bound in found.values())
    return list(found) if has_radius else []


def _bound_on_a_set(hypothesis: Term) -> Term | None:
    binders, body = prefix(hypothesis)
    if not (binders and binders[-1].index.is_matrix and body.op == "or" and len(body.args) == 2):
        return None
    outside, bound = body.args
    is_of_set = outside.op == "not" and outside.operand.op == "eq" and outside.operand.left.op == "grad"
    return bound if is_of_set and bound.op == "le" and "matrix" in features(bound) else None


def required_rounds(goal: Goal) -> list[Term]:
    """The hypotheses that ask for so many rounds, in terms of a name that is the whole of the claim's bound."""
    claim = goal.conclusion
    if claim.op != "le" or claim.right.op != "var" or claim.right.name in goal.scope.depends(claim.left.free):
        return []
    counts = [h for h in goal.hypotheses if h.op == "le" and h.right.op == "var" and h.right.sort == INT]
    rounds = goal.scope.depends(claim.left.free)
    return [h for h in counts if claim.right.name in h.left.free and h.right.name in rounds]


def counted_horizon(goal: Goal) -> Term | None:
    """The horizon, if the claim bounds it by how long the hypotheses on every round can hold."""
    horizon, bound = goal.conclusion.args if goal.conclusion.op == "le" else (ONE, ONE)
    if horizon.op != "var" or horizon.name in bound.free or "fold" in features(bound):
        return None
    rounds = (h for h in goal.hypotheses if h.op == "all" and h.index.sort == INT and horizon.name in h.high.free)
    return horizon if goal.scope.sequences and any(rounds) else None


def counts_rounds(goal: Goal) -> bool:
    """Whether a comparison of sums has a filter, or a hypothesis holds at every index but one."""
    totals = [part for part in ground_terms(goal.conclusion) if part.op == "sum" and part.is_scalar]
    if goal.conclusion.op not in ("le", "eq") or not totals or goal.scope.random:
        return False
    if goal.conclusion.op == "eq":
        return any(part.op == "at" and part.sort == INT for part in subterms(*totals))
    return any("ite" in operators(total) for total in totals) or any(map(exception_of, goal.hypotheses))


def exception_of(hypothesis: Term) -> Term | None:
    """The one index that a hypothesis on all the others leaves out."""
    if hypothesis.op != "all" or hypothesis.body.op != "or" or not hypothesis.body.args:
        return None
    test = hypothesis.body.args[0]
    others = [side for side in test.args if side is not hypothesis.index] if test.op == "eq" else []
    return others[0] if len(others) == 1 and hypothesis.index.name not in others[0].free else None


def has_vector_weights(goal: Goal) -> bool:
    """Whether a regret is under weights that a formula with exponentials gives as a vector."""
    claim = goal.conclusion
    rules = [(s.name, rule.body) for s in goal.scope.sequences if s.name in claim.free for rule in s.rules]
    is_softmax = any({"vec", "exp"} <= operators(body) and name not in body.free for name, body in rules)
    return is_softmax and "sum" in operators(claim) and operators(claim).isdisjoint(("defined", "E"))


def sums_gradients(goal: Goal) -> bool:
    """Whether an inequality has a sum of gradients or of operators, or sums of functions at two points."""
    claim = goal.conclusion
    totals = [part for part in ground_terms(claim) if part.op == "sum"] if claim.op == "le" else []
    calls = [(x, total.index.name) for total in totals for x in ground_terms(total.body) if x.op == "call"]
    points = {x.args[1] for x, i in calls if i in x.args[0].free - x.args[1].free}
    return len(points) > 1 or any(x.is_matrix and not operators(x).isdisjoint(("grad", "value")) for x in totals)


def compares_two_predictions(goal: Goal) -> bool:
    """Whether an inequality reads one root or transcendental function of an inner product at two vectors."""
    claim = goal.conclusion
    if claim.op != "le" or "matmul" not in operators(claim) or not features(claim).isdisjoint(("function", "chance")):
        return False
    parts = list(subterms(claim))
    curved = [x for x in parts if (x.op == "sqrt" or "transcendental" in features(x)) and len(x.args) == 1]
    curved = [x for x in curved if "matmul" in operators(x) and "fold" not in features(x)]
    vectors = [x for x in parts if x.op == "var" and x.is_matrix] if curved else []
    pairs = [(u, v) for u, v in permutations(vectors, 2) if u.sort == v.sort]
    return any(u.name in x.free and substitute(x, {u: v}) in curved for x in curved for u, v in pairs)


def exponent_of_terms(total: Term) -> Term | None:
    """The symbolic exponent to which a sum raises the entries in its terms."""
    powers = [part for part in factors(total.body) if part.op == "pow" and total.index.name in part.base.free]
    powers = [power for power in powers if not operators(power.base).isdisjoint(("at", "entry"))]
    return next((x.exponent for x in powers if x.exponent.free and total.index.name not in x.exponent.free), None)


def sums_powers(goal: Goal) -> bool:
    """Whether an inequality between sums has a sum of p-th powers in sight, for which induction is of no use."""
    claim = goal.conclusion
    if claim.op != "le" or "sum" not in operators(claim) or goal.scope.random:
        return False
    return any(part.op == "sum" and exponent_of_terms(part) for part in ground_terms(claim, *goal.hypotheses))

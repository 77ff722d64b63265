"""What the provers follow from round to round gets a name, whether the claim gave it one or not."""

from __future__ import annotations

from symgame.core.claim import Goal
from symgame.core.normal import bound_names
from symgame.core.scope import Rule, Sequence
from symgame.core.terms import ONE, REAL, ZERO, Term, add, body_at, fresh_indices, fresh_name, num, subterms, zero_like
from symgame.kernel import sums
from symgame.kernel.gram import is_vector
from symgame.kernel.indices import key, tidied
from symgame.kernel.recursions import with_sequence
from symgame.provers.restating.abbreviations import closed_form
from symgame.provers.restating.rewriting import Guess, claim_of, parts_of, plainly, rewritten, terms_of
from symgame.provers.sums.linear import substitute_index
from symgame.provers.sums.reading import distance, folds, indexed_atoms, is_square_matrix, outer, positions
from symgame.provers.sums.recursions import layouts
from symgame.tactics import Proof


def with_statistics_named(proof: Proof) -> Proof:
    """A matrix that grows by a term in each round is a recursion from round 0, and so is a sum of vectors beside it."""
    goal = proof.goal
    horizon = next((fold.high for fold in folds(claim_of(goal)) if fold.high.op == "var"), None)
    growing = [part for part in parts_of(goal) if part.is_matrix and not part.free <= goal.scope.names]
    matrices = [
        family for part in growing if part.op == "add" and is_square_matrix(part) and (family := _family(part, goal))
    ]
    vectors = [family for part in growing if part.op == "sum" and is_vector(part) and (family := _family(part, goal))]
    if not horizon or not matrices:
        return proof
    for family in dict.fromkeys(matrices + vectors):
        proof = _as_a_recursion(proof, family, horizon)
    return proof


def _family(term: Term, goal: Goal) -> Term | None:
    """A fixed term plus a sum from 1, in a form that does not depend on where that sum ends."""
    total = _total(term)
    if total is None:
        return None
    start = add(*(arg for arg in term.args if arg is not total)) if term.op == "add" else zero_like(term)
    family = start + sums.over(total, ONE, ZERO)
    return family if family.free <= goal.scope.names and not folds(start) else None


def _total(term: Term) -> Term | None:
    totals = [
        x for x in (term.args if term.op == "add" else [term]) if x.op == "sum" and sums.is_fold(x) and x.low is ONE
    ]
    return totals[0] if len(totals) == 1 else None


def _as_a_recursion(proof: Proof, family: Term, horizon: Term) -> Proof:
    goal, (*fixed, total) = proof.goal, family.args
    name, t = _new_names(goal, "b" if is_vector(family) else "V")
    entry = Sequence(name, family.sort, ()).term
    first = Rule((t,), ((ZERO, ZERO),), add(*fixed))
    step = Rule((t,), ((ONE, horizon),), entry(tidied(t - 1)) + body_at(total, t))
    whole = Rule((t,), ((ZERO, horizon),), tidied(first.body + sums.over(total, ONE, t)))

    def guess(term: Term, _: Goal) -> Term:
        own = _family(term, goal) if term.is_matrix and t.name not in term.free else None
        return entry((_total(term) or term).high) if own and key(own) is key(family) else term

    return _with_recursion(proof, Sequence(name, family.sort, (first, step)), whole, guess)


def with_products_as_weights(proof: Proof) -> Proof:
    """A product over the past rounds, with an index for the expert, is a table of weights that starts at 1."""
    claim = claim_of(proof.goal)
    horizon = next((fold.high for fold in folds(claim) if fold.high.op == "var"), None)
    for experts in (part for part in subterms(claim) if part.op == "sum" and part.high is not horizon):
        for product in (x for x in folds(experts.body) if x.op == "prod" and x.low is ONE):
            is_of_one = product.body.free - proof.goal.scope.names == product.index.free | experts.index.free
            if horizon and is_of_one and not product.high.free <= proof.goal.scope.names:
                return _as_weights(proof, product, experts, horizon)
    return proof


def _as_weights(proof: Proof, product: Term, experts: Term, horizon: Term) -> Proof:
    name, t = _new_names(proof.goal, "w")
    i, entry = experts.index, Sequence(name, REAL, ()).term
    first = Rule((t, i), ((ONE, ONE), experts.ends), ONE)
    factor = substitute_index(product.body, product.index, t - 1)
    step = Rule((t, i), ((num(2), horizon + 1), experts.ends), entry(tidied(t - 1), i) * factor)
    whole = Rule((t, i), ((ONE, horizon + 1), experts.ends), sums.over(product, ONE, t - 1))

    def guess(term: Term, _: Goal) -> Term:
        if term.op != "prod" or t.name in term.free:
            return term
        for k in (x for part in subterms(term.body) if part.op == "at" for x in part.indices if x is not term.index):
            if key(term) is key(whole.value(term.high + 1, k)):
                return entry(tidied(term.high + 1), k)
        return term

    return _with_recursion(proof, Sequence(name, REAL, (first, step)), whole, guess)


def _with_recursion(proof: Proof, sequence: Sequence, whole: Rule, guess: Guess) -> Proof:
    """The proof with the entries of a new recursion, whose closed form is `whole`, where a guess puts them."""
    named = proof.by(with_sequence, sequence, whole.body)
    lemmas = closed_form(named, layouts(named.goal.scope)[sequence.name], whole)
    return rewritten(named, guess, plainly, lemmas) if lemmas else proof


def _new_names(goal: Goal, hint: str) -> tuple[str, Term]:
    """For a new sequence, and for the index of its rules."""
    taken = goal.scope.names.union(*map(bound_names, terms_of(goal)))
    taken = taken.union(*(rule.bound for sequence in goal.scope.sequences for rule in sequence.rules))
    return fresh_name(hint, taken), fresh_indices(1, taken, "knt")[0]


def with_step_sizes_named(proof: Proof) -> Proof:
    """A step size that sums over the past is a sequence of its own."""
    for layout in layouts(proof.goal.scope).values():
        rule = layout.main_rule
        if layout.has_one_index and not layout.explicit and is_vector(rule.body):
            for size in (scaled.args[0] for scaled in outer(rule.body, "scale")):
                if any(rule.indices[0].name in fold.high.free for fold in folds(size)):
                    proof = _as_a_formula(proof, size, rule)
    return proof


def _as_a_formula(proof: Proof, part: Term, rule: Rule) -> Proof:
    (t,), ((first, last),) = rule.indices, rule.ranges
    leads = (distance(k, t) for atom in indexed_atoms(part) for k in positions(atom))
    lead = max((lead for lead in leads if lead is not None), default=0)
    name, s = _new_names(proof.goal, "eta")
    own = Rule((s,), ((tidied(first + lead), tidied(last + lead)),), substitute_index(part, t, s - lead))
    sequence = Sequence(name, part.sort, (own,))
    named = proof.by(with_sequence, sequence, own.body)
    return rewritten(named, lambda term, _: sequence.term(tidied(t + lead)) if term is part else term, plainly)

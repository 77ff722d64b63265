"""Sums over blocks of rounds, such as the epochs `2^k..2^(k + 1) - 1` of the doubling trick.

Each sum runs from one cut between rounds to another. Cuts that are provably equal get one spelling, a whole number.
A sum that spans several blocks is then split into them.
"""

from __future__ import annotations

from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.terms import INT, OO, Term, apply, eq, le, negation, rebuild
from symgame.kernel import indices, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.rounds.congruence import by_identity
from symgame.provers.sums.reading import distance, family, is_known, is_quantifier_free, outer
from symgame.tactics import Context, Effort, Proof, arithmetic, lemmas


def is_block(term: Term) -> bool:
    """Whether a term is a finite sum with an end that is not linear in the names, as `2^k` and `k*B` are not."""
    ends = term.ends if term.op == "sum" and term.high is not OO else ()
    return any(end.sort != INT or _is_curved(end) for end in ends)


def _is_curved(end: Term) -> bool:
    products = (product for product in outer(end, "mul") if sum(bool(arg.free) for arg in product.args) > 1)
    return bool(outer(end, "pow", "min", "max", "at")) or any(products)


def with_blocks_joined(proof: Proof) -> Proof:
    """The proof with each sum that has the terms of a block split at the ends of the others."""
    for terms in dict.fromkeys(family(total) for total in _sums(proof.goal) if is_block(total)):
        proof = _with_whole_ends(proof, [total for total in _sums(proof.goal) if family(total) is terms])
        for _ in _sums(proof.goal):
            proof = _split_once(proof, [total for total in _sums(proof.goal) if family(total) is terms])
    return proof


def _sums(goal: Goal) -> list[Term]:
    conditions = filter(is_quantifier_free, (goal.conclusion, *goal.hypotheses))
    return list({key(total): total for condition in conditions for total in outer(condition, "sum")}.values())


def _with_whole_ends(proof: Proof, totals: list[Term]) -> Proof:
    cuts = dict.fromkeys(tidied(cut) for total in totals for cut in (total.low - 1, total.high))
    proof = with_powers_compared(proof, *cuts)
    spellings: dict[Term, Term] = {}
    for cut in sorted(cuts, key=lambda cut: (cut.sort != INT, cut.depth)):
        own = cut if cut.sort == INT else apply("floor", cut)
        for spelling in (*dict.fromkeys(spellings.values()), own):
            if equal := _with_fact(proof, eq(cut, spelling)):
                proof, spellings[cut] = equal, spelling
                break
    equations = []
    for total in totals:
        before, last = (spellings.get(tidied(cut), cut) for cut in (total.low - 1, total.high))
        if (whole := tidied(rebuild(total, (total.index, before + 1, last, total.body)))) is not total:
            equations.append(eq(total, whole))
            proof = proof.have(equations[-1], _by_equal_ends)
    return proof.by(indices.by_rewriting, equations)


def with_powers_compared(proof: Proof, *terms: Term) -> Proof:
    """The proof with what the library says of the powers and the logarithms in the ends of some ranges."""
    parts = lemmas.terms_of(*terms, *(h for h in proof.goal.hypotheses if _is_on_numbers(h)))
    before = proof.goal.hypotheses
    for found in list(lemmas.instances(proof.goal, lemmas.with_triggers("epochs"), parts)):
        if not is_known(proof.goal, negation(found.premise)):
            proof = proof.offer(found.applied(proof.goal), by_numbers, Effort.GLANCE) or proof
    return proof.simplified().keeping(lambda h: h in before or h.op != "or")


def _with_fact(proof: Proof, fact: Term) -> Proof | None:
    """The proof with a comparison of cuts, which the hypotheses on single numbers must give."""
    if is_known(proof.goal, fact) or key(fact.left) is key(fact.right):
        return proof
    return proof.learn(fact, by_numbers, Effort.SIDE)


def _is_on_numbers(hypothesis: Term) -> bool:
    return is_quantifier_free(hypothesis) and not outer(hypothesis, "sum") and "matrix" not in features(hypothesis)


def by_numbers(goal: Goal, context: Context) -> Theorem:
    """By arithmetic on the hypotheses about single numbers."""
    return Proof(goal, context).keeping(_is_on_numbers).finish(arithmetic)


def _by_equal_ends(goal: Goal, context: Context) -> Theorem:
    """Each new end is rewritten to itself, which keeps the old one inside it as it is."""
    old, new = goal.conclusion.args
    proof, equations = Proof(goal, context), []
    for end, spelling in zip(old.ends, new.ends):
        if end is not spelling:
            equations += [eq(end, spelling), eq(spelling, spelling)]
    for equation in equations:
        proof = proof.have(equation, by_numbers)
    return proof.by(indices.by_rewriting, equations).finish(by_identity)


def _split_once(proof: Proof, totals: list[Term]) -> Proof:
    """Split one sum where another, which has one end in common with it, starts or stops."""
    for a, b in permutations(filter(sums.is_fold, totals), 2):
        same_start, same_end = distance(a.low, b.low) == 0, distance(a.high, b.high) == 0
        middle = b.high if same_start else tidied(b.low - 1)
        if same_start == same_end or distance(b.high, b.low) == -1:
            continue
        inside = _with_fact(proof, tidied(le(middle, a.high)))
        if inside := inside and _with_fact(inside, tidied(le(a.low - 1, middle))):
            parts = tidied(sums.over(a, a.low, middle) + sums.over(a, middle + 1, a.high))
            return inside.by(sums.with_split, a, middle).simplified().by(indices.by_rewriting, [eq(a, parts)])
    return proof

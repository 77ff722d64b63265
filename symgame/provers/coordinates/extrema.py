"""A max is one of its terms, and at least each of them. A sum of terms that are not negative is at least each."""

from __future__ import annotations

from contextlib import suppress

from symgame.core.normal import unfold
from symgame.core.terms import INT, Term, body_at, le, lt, range_of
from symgame.kernel import indices, logic, sums
from symgame.kernel.polynomials import ANY, NONNEGATIVE, Signs, sign_product
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.coordinates.algebra import aggregates, ground, of_kind
from symgame.provers.coordinates.step import SIGN_WORK, Step, relevant
from symgame.provers.features import operators

EXTREMA = ("max_of", "min_of")
MOST_ATTAINED, MOST_TERMS, ROUNDS = 8, 60, 3
NEGATIVE = frozenset([-1])


def _towards(fold: Term, influence: Signs) -> Signs:
    """1 where a term of the fold may stand for it in the claim, and -1 where it must be the attained one."""
    return sign_product(influence, NEGATIVE) if fold.op == "min_of" else influence


def _indices(step: Step, fold: Term) -> list[Term]:
    """The whole numbers in the goal that are known to be in a fold's range."""
    names = [
        d.term() for d in step.goal.scope.declarations if d.type.sort == INT and not d.ranges and not d.type.outcomes
    ]
    used = [i for part in ground(step.claim) if part.op in ("at", "entry") for i in part.args[part.op == "entry" :]]
    sizes = {size for d in step.goal.scope.declarations for size in (*d.type.sizes, *(end for _, end in d.ranges))}
    candidates = (
        k for k in dict.fromkeys((*used, *names)) if k.sort == INT and k.free and (k not in sizes or k in used)
    )
    fixed = [k for k in used if not k.free and k.sort == INT and k.data != 1]
    found = [k for k in (*candidates, *dict.fromkeys(fixed)) if indices.known(step.goal)(range_of(fold, k))]
    return found or [fold.args[1]]


def _attain(step: Step, fold: Term) -> Term:
    step.take(sums.with_attained(step.goal, fold))
    best = step.goal.scope.declarations[-1].term()
    step.simplify()
    return indices.tidied(body_at(fold, best))


def by_single_terms(step: Step, beyond: bool = True) -> Theorem | None:
    """Compare each extremum, and each sum of known sign, with its terms at every index in sight; then expand sums."""
    claim = step.claim
    given = [h for h in relevant(step.goal, step.goal.hypotheses) if h.op in ("le", "lt")]
    given += [h for h in step.goal.hypotheses if h.op in ("le", "lt") and h.args[0].op in EXTREMA]
    waiting = {fold: _towards(fold, step.influence(fold)) for fold in of_kind(claim, *EXTREMA)}
    waiting = {fold: NONNEGATIVE for fold in aggregates(*given) if fold.op in EXTREMA} | waiting
    signed = [fold for fold in of_kind(claim, "sum") if {le(0, fold), lt(0, fold)} & {*step.goal.hypotheses}]
    simplex = [h.args[0] for h in (*step.goal.types, *step.goal.hypotheses) if h.op == "eq" and h.args[0].op == "sum"]
    entries = {part.args[0] for part in ground(claim) if part.op == "entry"}
    attained: dict[Term, None] = {}
    compared: dict[tuple[Term, Term], None] = {}
    for _ in range(ROUNDS):
        terms = []
        for fold, towards in waiting.items():
            if -1 in towards and fold not in attained and len(attained) < MOST_ATTAINED:
                attained[fold] = None
                terms.append((fold, _attain(step, fold)))
        for fold, towards in waiting.items():
            for k in _indices(step, fold) if 1 in towards else ():
                if (fold, k) not in compared and len(compared) < MOST_TERMS:
                    compared[fold, k] = None
                    step.take(sums.with_term(step.goal, fold, k))
                    terms.append((fold, indices.tidied(body_at(fold, k))))
        for fold, term in terms:
            entries |= {part.args[0] for part in ground(term) if part.op == "entry"}
            outer = _towards(fold, waiting[fold])
            for inner in of_kind(term, *EXTREMA):
                waiting.setdefault(
                    inner,
                    ANY if outer == ANY else _towards(inner, sign_product(outer, step.influence(inner, le(0, term)))),
                )
    signed += [total for total in simplex if total.args[3].op == "entry" and total.args[3].args[0] in entries]
    for fold in signed:
        for k in _indices(step, fold):
            if k is not fold.args[1]:
                step.follow(sums.with_term(step.goal, fold, k), 2 * SIGN_WORK)
    step.simplify()
    _expand(step)
    return step.conclude(beyond)


def _expand(step: Step) -> None:
    """Split every sum by linearity, so that equal parts are one number."""
    if any("sum" in operators(term) for term in (step.claim, *relevant(step.goal, step.goal.hypotheses))):
        with suppress(Refused):
            before = step.goal.hypotheses
            step.take(sums.by_linearity(step.goal))
            step.prover.spend(0.2 * len(before))
            old = {h for h in before if sums.expanded(h) is not h}
            step.take(logic.by_fewer_hypotheses(step.goal, (h for h in step.goal.hypotheses if h not in old)))


def by_attaining(step: Step) -> Theorem | None:
    """Replace each extremum that works against the claim by the term that attains it."""
    against = [fold for fold in of_kind(step.claim, *EXTREMA) if -1 in _towards(fold, step.influence(fold))]
    return step.replacing({fold: _attain(step, fold) for fold in against}, exact=True) if against else None


def by_choosing(step: Step) -> Theorem | None:
    """Replace an extremum that works for the claim by one of its terms."""
    for fold in of_kind(step.claim, *EXTREMA):
        for k in reversed(_indices(step, fold)) if 1 in _towards(fold, step.influence(fold)) else ():
            if theorem := step.tried(_at, fold, k):
                return theorem
    return None


def _at(step: Step, fold: Term, k: Term) -> Theorem | None:
    step.take(sums.with_term(step.goal, fold, k))
    return step.replacing({fold: unfold(indices.tidied(body_at(fold, k)))})

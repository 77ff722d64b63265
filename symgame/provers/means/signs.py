"""Sums with fair signs: their symmetry, and the library's topic `chance`. Doob's inequality takes any martingale."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from symgame.core.chance import TRIVIAL, fixed_law
from symgame.core.claim import Goal
from symgame.core.laws import RADEMACHER
from symgame.core.normal import unfold
from symgame.core.terms import ONE, ZERO, Term, conjuncts, eq, le, rebuild, substitute, subterms
from symgame.kernel import facts
from symgame.kernel.means import rules, symmetry
from symgame.kernel.means.places import Place, is_counted, key
from symgame.kernel.means.products import TWO
from symgame.kernel.theorem import Theorem
from symgame.provers.means.closing import directly, pointwise, through
from symgame.provers.means.reading import (
    affine,
    as_one_sum,
    asked,
    is_negative,
    linear_parts,
    occurrences,
    simplified,
    unwrapped,
    weight_in,
)
from symgame.provers.means.theorems import Values, with_fact
from symgame.tactics import Context, Effort, Proof, Tactic, lemmas, limited, named

DOOB = "concentration.the_Doob_inequality_for_squares"


def _is_sign(entry: Term, goal: Goal) -> bool:
    is_random = entry.op in ("var", "at") and entry.name in goal.scope.random
    return is_random and fixed_law(goal.scope.declared[entry.name].type) is unfold(RADEMACHER)


def _means(goal: Goal) -> list[Term]:
    """The conclusion's plain expectations that have a sign in a sum."""
    found = (own.mean for own in occurrences(asked(goal), goal) if own.field is TRIVIAL and not own.loops)
    return [own for own in dict.fromkeys(found) if own.is_scalar and any(_signed_sums(own.body, goal))]


def _signed_sums(term: Term, goal: Goal) -> Iterator[Term]:
    for fold in (part for part in subterms(term) if part.op == "sum" and is_counted(part)):
        if any(_is_sign(entry, goal) and entry.args == (fold.index,) for entry in subterms(fold.body)):
            yield fold


def _sign_and_weight(fold: Term, place: Place) -> tuple[Term, Term] | None:
    """The two factors of the terms of a scalar sum, if one is a sign and the other is not random."""
    form = affine(fold.body, TRIVIAL, place) if fold.is_scalar else None
    if form and form.constant is ZERO and len(form.parts) == 1 and _is_sign(form.parts[0][1], place.goal):
        return form.parts[0][1], form.parts[0][0]
    return None


def by_facts(goal: Goal) -> Iterator[Tactic]:
    """Replace the expectation of a function of a signed sum by the bound that a fact with a trigger gives for it."""
    for own in _means(goal):
        spelled = _with_signs_first(own.body, goal)
        for found in lemmas.instances(goal, lemmas.with_triggers("chance"), [rebuild(own, [spelled])]):
            for relation in (part for part in conjuncts(found.conclusion) if part.op in ("le", "eq")):
                for theirs, bound in (pair for pair in permutations(relation.args) if _is_like(pair[0], own)):
                    statement = rebuild(relation, [own if side is theirs else side for side in relation.args])
                    by = partial(_by_fact, found.lemma.name, dict(found.values), [(own, theirs)])
                    yield limited(named("random signs", partial(through, own, bound, statement, by)), Effort.DEEP)


def _is_like(term: Term, expectation: Term) -> bool:
    return term.op == "E" and term.body.op == expectation.body.op


def _with_signs_first(body: Term, goal: Goal) -> Term:
    """A body with its first signed sum as a sum of signs times weights, as the triggers have it."""
    fold = next(_signed_sums(body, goal))
    factors = _sign_and_weight(fold, Place(goal))
    return substitute(body, {fold: rebuild(fold, (*fold.args[:3], factors[0] * factors[1]))}) if factors else body


def _by_fact(name: str, values: Values, pairs: list[tuple[Term, Term]], goal: Goal, context: Context) -> Theorem:
    """From a fact, whose expectations are paired with equal ones of the goal."""
    proof = with_fact(Proof(goal, context), name, values)
    for ours, theirs in pairs:
        if key(ours) is not key(theirs):
            proof = proof.apply(rules.with_monotonicity(proof.goal, eq(ours.body, theirs.body)), pointwise)
    return proof.finish(directly)


def by_doob(goal: Goal) -> Iterator[Tactic]:
    """Bound the expected largest square of a martingale by four times that of its last value."""
    for own in (own.mean for own in occurrences(asked(goal), goal) if own.field is TRIVIAL and not own.loops):
        top = own.body
        if top.op == "max_of" and is_counted(top) and top.body.op == "pow" and top.body.exponent is TWO:
            value = top.body.base.operand if top.body.base.op == "abs" else top.body.base
            values: Values = {"m": top.low, "n": top.high, "M": (top.index, value)}
            yield named("Doob's inequality", partial(_by_doob, own, values))


def _by_doob(own: Term, values: Values, goal: Goal, context: Context) -> Theorem:
    theirs, bound = conjuncts(facts.instance(facts.fact(DOOB), goal, values)[1])[-1].args
    return through(own, bound, le(own, bound), partial(_by_fact, DOOB, values, [(own, theirs)]), goal, context)


def _rows(expectation: Term, goal: Goal) -> Values | None:
    """The values for a fact about the largest of N signed sums."""
    if expectation.body.op != "max_of" or expectation.body.low is not ONE or not is_counted(expectation.body):
        return None
    inner, loop = Place(goal).inside(expectation.body)
    fold = as_one_sum(list(linear_parts(loop.body, inner)))
    if not (fold and (factors := _sign_and_weight(fold, inner))):
        return None
    sign, weight = factors
    ends = {"N": loop.high, "m": fold.low, "n": fold.high}
    return ends | {"eps": (fold.index, sign), "a": (loop.index, fold.index, weight)}


def by_contraction(goal: Goal) -> Iterator[Tactic]:
    """Compare two Rademacher averages, where the rows of one are closer together than those of the other."""
    averages = {own: values for own in _means(goal) if (values := _rows(own, goal))}
    claim = asked(goal)
    if claim.op != "le" or len(averages) < 2:
        return
    slack = claim.right - claim.left
    for small, large in permutations(averages, 2):
        cost, gain = (weight_in(slack, own) for own in (small, large))
        if cost and gain and (ratio := simplified(-gain / cost)) and is_negative(cost):
            values = averages[large] | {"b": averages[small]["a"], "L": ratio}
            yield limited(named("contraction", partial(_by_contraction, values, small, large)), Effort.DEEP)


def _by_contraction(values: Values, small: Term, large: Term, goal: Goal, context: Context) -> Theorem:
    name = "chance.the_contraction_lemma"
    relation = conjuncts(facts.instance(facts.fact(name), goal, values)[1])[-1]
    theirs = [own.mean for own in occurrences(relation, goal)]
    return _by_fact(name, values, [(small, theirs[0]), (large, theirs[-1])], goal, context)


def by_symmetry(goal: Goal) -> Iterator[Tactic]:
    """A comparison that is linear in expectations holds on average over each outcome and its mirror image."""
    statement = unwrapped(asked(goal), TRIVIAL)
    names = dict.fromkeys(entry.name for own in _means(goal) for entry in subterms(own) if _is_sign(entry, goal))
    if statement.op in ("le", "eq") and statement.left.is_scalar and statement is not asked(goal) and names:
        yield limited(named("symmetry", partial(_by_symmetry, statement, list(names))), Effort.SEARCH)


def _by_symmetry(statement: Term, names: list[str], goal: Goal, context: Context) -> Theorem:
    slack = statement.right - statement.left
    proof = Proof(goal, context).by(symmetry.with_signs_reversed, slack, names)
    paired = rebuild(statement, (ZERO, slack + symmetry.reversed_signs(slack, names)))
    return proof.apply(rules.with_monotonicity(proof.goal, paired), pointwise).finish(directly)

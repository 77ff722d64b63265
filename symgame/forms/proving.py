"""The proof of a closed form, along the way that it was found: case by case, and by induction on each running value."""

from __future__ import annotations

from functools import partial

from symgame.algebra.cases import Split
from symgame.algebra.sums import Blocks
from symgame.core.claim import Goal
from symgame.core.duties import defined, in_full
from symgame.core.normal import unfold
from symgame.core.records import record
from symgame.core.terms import (
    FOLDS,
    INT,
    TRUE,
    Term,
    apply,
    body_at,
    conjunction,
    conjuncts,
    eq,
    forall,
    le,
    lt,
    substitute,
)
from symgame.kernel import indices, logic, sums, unfoldings
from symgame.kernel.indices import key, tidied
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Theorem
from symgame.provers import summation
from symgame.provers.features import operators
from symgame.provers.summation.identities import by_waves_and_shifts, plainly, termwise, with_known_values
from symgame.provers.summation.series import by_values, series_in
from symgame.provers.sums.reading import folds, indexed_atoms, is_decided, newest_name, outer
from symgame.provers.sums.unrolling.tactic import unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import (
    Context,
    Effort,
    GaveUp,
    Proof,
    Tactic,
    arithmetic,
    attempt,
    auto,
    each,
    first_of,
    intro,
    limited,
)

BARE = Mode(focused=False, asides=2)  # an identity needs no signs or bounds of its sums


@record
class Lemma:
    """A closed form for each index in some ranges.

    With a `direction`, 1 or -1, it follows by induction on the innermost index from the `reach` values before.
    """

    statement: Term
    direction: int = 0
    reach: int = 1
    blocks: Blocks | None = None


@record
class Derived:
    """A term's value in one case, and the lemmas that lead to it."""

    value: Term
    lemmas: tuple[Lemma, ...] = ()
    optimiser: Term | None = None


class _BaseCaseFailed(GaveUp):
    """A formula does not hold at the first index."""


_searched = limited(auto, Effort.SEARCH)


def by_derivation(term: Term, tree: Split[Derived] | Derived, context: Context, goal: Goal) -> Theorem:
    """A goal that gives the value of a term, in one formula for all the cases."""

    def in_case(case: Goal, context: Context, tree: Split[Derived] | Derived) -> Theorem:
        if not isinstance(tree, Split):
            own = in_full(unfold(eq(term, tree.value)), goal.scope)
            return Proof(case, context).have(own, partial(_from_lemmas, lemmas=tree.lemmas)).finish()
        step, sides = logic.by_cases(case, tree.condition), tree.condition.args
        other = Proof(step.rest, context)
        if tree.condition.op == "eq" and all(side.sort == INT for side in sides):
            other = other.learn(lt(*sides[::-1]), arithmetic) or other  # T != 0 says little; T >= 1 says more
        if_so = in_case(step.subgoals[0], context, tree.if_so)
        return step.conclude(if_so, other.finish(partial(in_case, tree=tree.if_not)))

    if term.op in ("inf", "sup"):  # their prover finds the cases itself
        return context.prove(goal)
    return in_case(goal, context, tree) if isinstance(tree, Split) else _from_lemmas(goal, context, tree.lemmas)


def _from_lemmas(goal: Goal, context: Context, lemmas: tuple[Lemma, ...]) -> Theorem:
    """A lemma that cannot be proved is left out."""
    if theorem := attempt(_by_certificate, goal, context, Effort.DEEP):
        return theorem
    proof = Proof(goal, context)
    for lemma in lemmas:
        if theorem := attempt(partial(_lemma, lemma=lemma), proof.goal, context, Effort.SEARCH):
            proof = proof.using(theorem)
    if proof.steps and series_in(goal.conclusion) and (theorem := attempt(by_values, proof.goal, context, Effort.DEEP)):
        return proof.close(theorem)
    return proof.finish(_each_part if proof.steps else _searched)


def _by_certificate(goal: Goal, context: Context) -> Theorem:
    """A sum's value with no induction on its terms, and then its side conditions."""
    if series_in(goal.conclusion):
        return by_values(goal, context)
    proof = Proof(goal, context).have(conjuncts(goal.conclusion)[-1], summation.prove)
    return proof.settle(logic.and_intro(proof.goal), _side_condition)


def _side_condition(goal: Goal, context: Context) -> Theorem:
    if goal.conclusion in goal.hypotheses:
        return auto(goal, context)
    proof = Proof(goal, context).keeping(lambda h: not indexed_atoms(h))
    return proof.finish(termwise if goal.conclusion.op != "eq" else auto)


def _lemma(known: Goal, context: Context, lemma: Lemma) -> Theorem:
    if not lemma.direction:
        return intro(_directly, ["all"])(known.showing(lemma.statement), context)
    try:
        return _inductively(known.showing(lemma.statement), context, lemma)
    except _BaseCaseFailed:
        return _inductively(known.showing(_one_later(lemma.statement, lemma.direction)), context, lemma)


def _one_later(statement: Term, direction: int) -> Term:
    """A formula need not hold at the starting value, which a step may forget or divide by."""
    index, low, high, body = statement.args
    if body.op == "all":
        return forall(index, low, high, _one_later(body, direction))
    return tidied(forall(index, low + 1, high, body) if direction > 0 else forall(index, low, high - 1, body))


def _each_part(goal: Goal, context: Context) -> Theorem:
    """The side conditions of a closed form, and then its value, from the lemmas at the indices that it has."""

    def written_out(goal: Goal, context: Context) -> Theorem:
        values = [h for h in goal.hypotheses if h.op == "eq" and h.left in wanted]
        return Proof(goal, context).by(indices.by_rewriting, values).keeping(lambda h: h.op != "all").finish(_identity)

    def part(goal: Goal, context: Context) -> Theorem:
        if not indexed_atoms(goal.conclusion) and goal.conclusion.op != "all":
            return plainly(goal, context)
        tactic = written_out if goal.conclusion.op == "eq" else unrolling(BARE)
        return attempt(tactic, goal, context, Effort.SIDE) or _searched(goal, context)

    proof = with_known_values(Proof(goal, context), goal.conclusion)
    wanted = indexed_atoms(proof.goal.conclusion)
    return proof.settle(logic.and_intro(proof.goal), part)


def _directly(goal: Goal, context: Context) -> Theorem:
    """A lemma that needs no induction has a certificate, or is an instance of an earlier one."""
    if theorem := attempt(_by_certificate, goal, context, Effort.SEARCH):
        return theorem
    return _at_index(Proof(goal, context)).finish(_each_part)


def _at_index(proof: Proof) -> Proof:
    """With what the earlier lemmas on sums say at the index that was declared last."""
    t = newest_name(proof.goal)
    lemmas = [h for h in proof.goal.hypotheses if h.op == "all" and not operators(h).isdisjoint(FOLDS)]
    return proof.by(logic.with_instances, [(h, t) for h in lemmas]).simplified() if lemmas else proof


def _inductively(goal: Goal, context: Context, lemma: Lemma) -> Theorem:
    if goal.conclusion.body.op == "all":
        return each(logic.forall_intro(goal), partial(_inductively, lemma=lemma), context)
    induction = by_induction(goal, lemma.direction < 0, lemma.reach, lemma.reach)
    *bases, step = induction.subgoals
    started = [theorem for base in bases if (theorem := attempt(_base_case, base, context, Effort.QUICK))]
    if len(started) < len(bases):
        raise _BaseCaseFailed("the formula does not start")
    proof = _at_index(Proof(step, context).keeping(lambda h: h.op != "all" or h in goal.hypotheses))
    stepped = first_of(_for_the_step(goal, step, lemma), proof.goal, context, "the step stayed open", retry=True)
    return induction.conclude(*started, proof.close(stepped))


def by_one_step(goal: Goal, context: Context) -> Theorem:
    """Take a sum's or a product's last term off, or apply an entry's rule. Then the earlier values are known."""
    proof = Proof(goal, context).simplified()
    if proof.goal.conclusion is TRUE:
        return proof.finish()
    target = conjuncts(proof.goal.conclusion)[-1].left
    if target.op == "at":
        proof = proof.by(unfoldings.with_unfoldings, [target]).simplified()
        proof = proof.have(apply("defined", target), arithmetic).simplified()
    else:
        proof = proof.by(sums.with_peeled, target).simplified()
    rule = next((h for h in proof.goal.hypotheses if h.op == "eq" and key(h.left) is key(target)), None)
    if rule is None:
        raise GaveUp("it is not known which rule applies", goal)
    proof = with_known_values(proof, rule.right)
    values = [h for h in proof.goal.hypotheses if h.op == "eq" and h.left.op in (*FOLDS, "at") and h is not rule]
    return proof.by(indices.by_rewriting, [rule, *values]).finish(by_waves_and_shifts)


def _base_case(goal: Goal, context: Context) -> Theorem:
    return attempt(by_one_step, goal, context, Effort.SIDE) or limited(_identity, Effort.SIDE)(goal, context)


def _for_the_step(goal: Goal, step: Goal, lemma: Lemma) -> list[Tactic]:
    """The tactics for the step of an induction on a goal."""
    index, low, high, body = goal.conclusion.args
    t = newest_name(step)
    by_rows = any(t.name in fold.body.free for fold in folds(step.conclusion))  # then a lemma relates the rows
    identity = partial(_identity, mode=BARE if by_rows else Mode(t, lemma.direction, asides=BARE.asides))

    def knowing_it_is_defined(step: Goal, context: Context) -> Theorem:
        exists = forall(index, low, high, unfold(defined(conjuncts(body)[-1].right, goal.scope)))
        nearest = [(exists, tidied(t - lemma.direction * k)) for k in range(lemma.reach + 1)]
        proof = Proof(step, context).using(context.prove(goal.showing(exists)))
        return proof.by(logic.with_instances, nearest).finish(identity)

    if lemma.blocks:
        return [limited(partial(_across_blocks, blocks=lemma.blocks, identity=identity), Effort.SEARCH)]
    return [
        limited(by_one_step, Effort.SIDE),
        limited(identity, Effort.SIDE),
        limited(knowing_it_is_defined, Effort.SEARCH),
    ]


def _identity(goal: Goal, context: Context, mode: Mode = BARE) -> Theorem:
    """Unroll, in each case of whether the binomial coefficients are inside their rows."""
    context.spend(0.3)
    proof = Proof(goal, context).simplified()
    claim = proof.goal.conclusion
    lasts = [tidied(body_at(fold, fold.high)) for fold in folds(claim)]
    known = [h for h in proof.goal.hypotheses if h.op == "eq"]
    binomials = [part.args for term in (claim, *lasts, *known) for part in outer(term, "binomial")]
    tests = [test for n, k in binomials if n.sort == k.sort == INT for test in (le(k, n), le(0, k))]
    if test := next((test for test in tests if not is_decided(proof.goal, test)), None):
        return proof.settle(logic.by_cases(proof.goal, test), partial(_identity, mode=mode))
    return proof.finish(unrolling(mode))


def _across_blocks(goal: Goal, context: Context, blocks: Blocks, identity: Tactic) -> Theorem:
    """From one index to the next, the floor stays the same, or it rises by 1 as a block starts."""
    t = newest_name(goal)
    now, before = (tidied(substitute(blocks.step, {blocks.t: index})) for index in (t, t - 1))

    def start(k: Term) -> Term:
        return tidied(substitute(blocks.start, {blocks.k: k}))

    def aside(goal: Goal, context: Context) -> Theorem:
        return Proof(goal, context).keeping(lambda h: not indexed_atoms(h)).finish()

    cases = logic.by_cases(goal, eq(before, now))
    same = Proof(cases.subgoals[0], context).by(indices.by_rewriting, [eq(before, now)]).finish(identity)
    a, b, risen = before.operand, now.operand, tidied(eq(before, now - 1))
    facts = conjunction(le(a, b), le(b, a + 1), le(0, now)), risen, le(start(now), t), lt(t - 1, start(before + 1))
    proof = Proof(cases.rest, context)
    for fact in facts:
        proof = proof.have(tidied(fact), aside)
    proof = proof.by(indices.by_rewriting, [risen]).have(eq(t, start(now)), aside)
    return cases.conclude(same, proof.finish(identity))

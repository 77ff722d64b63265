"""Arms that are drawn from exponential weights, which are fed importance-weighted losses.

The regret bound of exponential weights holds at each outcome, so it holds between the expectations of its sides.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import bare, unfold
from symgame.core.records import record
from symgame.core.terms import (
    INT,
    ONE,
    Term,
    add,
    apply,
    body_at,
    conjuncts,
    eq,
    forall,
    fresh_name,
    le,
    substitute,
    subterms,
    var,
)
from symgame.kernel import coordinates, facts, indices, logic, unfoldings
from symgame.kernel.means import rules
from symgame.kernel.means.places import is_counted
from symgame.kernel.means.products import Product, indicator, product_of
from symgame.kernel.theorem import Theorem
from symgame.provers.means.closing import lifted, without_chance
from symgame.provers.sums.recursions import written_out
from symgame.tactics import Context, Effort, Proof, Tactic, arithmetic, intro, limited, named, only

DISTRIBUTION = "experts._exponential_weights_are_a_distribution"
REGRET = "experts.the_regret_of_exponential_weights"
EXPONENTS = "experts._a_weight_from_its_exponents"
DEEPEST = 4  # of the rules that lead from a law to its weights and their losses


@record
class Sampler:
    """In round t, the `arm` is i with a chance that is proportional to a `weight`, and then costs the `loss`."""

    t: Term
    i: Term
    rounds: Term
    arm: Term
    chances: Term
    weight: Term
    rate: Term
    loss: Term

    @property
    def values(self) -> dict[str, Term | tuple[Term, ...]]:
        """For the names of the library's facts."""
        chance = apply("entry", self.chances, self.i, ONE)
        tables = {"w": self.weight, "p": chance, "g": indicator(eq(self.arm, self.i)) * self.loss / chance}
        sizes = {"K": self.chances.shape[0], "T": self.rounds, "eta": self.rate}
        return {**sizes, **{name: (self.t, self.i, unfold(entry)) for name, entry in tables.items()}}


def tactics(goal: Goal) -> Iterator[Tactic]:
    """For a bound on the expected loss of the drawn arms, and for the duty that their chances are a distribution."""
    claim = goal.conclusion
    for sampler in _samplers(goal):
        if claim.op == "le" and any(_losses(claim, sampler.arm, sampler.i)):
            yield named("exponential weights", partial(_by_the_regret_bound, sampler))
        elif claim.op == "all" and sampler.chances in subterms(indices.tidied(body_at(claim, sampler.t))):
            yield limited(named("exponential weights", partial(_as_a_distribution, sampler)), Effort.SEARCH)


def _samplers(goal: Goal) -> Iterator[Sampler]:
    """A guess for each sequence of categorical draws whose chances are random, and are divided by their total."""
    t, i = (var(fresh_name(name, goal.scope.names), INT) for name in "ti")
    for loop in (h for h in goal.hypotheses if h.op == "all" and h.low is ONE and h.body.op == "in_law"):
        drawn = indices.tidied(body_at(loop, t)).body
        if drawn.op == "drawn" and drawn.args[2].data == "categorical" and goal.scope.is_random(drawn.args[2]):
            arm, (chances,) = drawn.args[1], drawn.args[2].args
            weight = _weight(chances, i, goal)
            losses = (loss for term in (goal.conclusion, *goal.hypotheses) for loss in _losses(term, arm, i))
            if weight and (rate := _rate(weight, goal)) and (loss := next(losses, None)):
                yield Sampler(t, i, loop.high, arm, chances, weight, rate, loss)


def _weight(chances: Term, i: Term, goal: Goal) -> Term | None:
    """Term i of the total by which some chances are divided."""
    formula = bare(written_out(chances, goal.scope, {part.name for part in subterms(chances) if part.op == "at"}))
    formula = coordinates.by_entries(Goal(goal.scope, (), le(0, formula))).rest.conclusion
    totals = (part for part in subterms(formula) if part.op == "sum" and is_counted(part) and part.is_scalar)
    own = (total for total in totals if total.ends == (ONE, chances.shape[0]) and total.free <= formula.free)
    return next((body_at(total, i) for total in own), None)


def _rate(weight: Term, goal: Goal) -> Term | None:
    """Minus the constant factors of the first exponent in a weight, or in the rules that it reads."""
    scope = goal.scope
    read = (rule.body for own in scope.sequences if own.name in scope.depends(weight.free) for rule in own.rules)
    exponent = next((part.operand for part in subterms(weight, *read) if part.op == "exp"), None)
    if exponent is None:
        return None
    product = product_of(coordinates.entry_of(*exponent.args) if exponent.op == "entry" else exponent)
    constants = scope.declared.keys() - set(scope.random)
    fixed = tuple(chain for chain in product.scalars if all(factor.free <= constants for factor in chain))
    return Product(-product.coefficient, fixed).term


def _losses(term: Term, arm: Term, i: Term) -> Iterator[Term]:
    """The entries that a term reads at the arm of some round, at i and in the arm's own round."""
    for entry in (part for part in subterms(term) if part.op in ("at", "entry")):
        for played in (x for x in entry.args if x.op == "at" and x.name == arm.name and x.args[0].op == "var"):
            yield substitute(substitute(entry, {played: i}), {played.args[0]: arm.args[0]})


def _with_fact(proof: Proof, name: str, sampler: Sampler) -> Proof:
    return proof.apply(facts.with_fact_surely(proof.goal, name, sampler.values), intro(_at_an_outcome, ["and"]))


def _as_a_distribution(sampler: Sampler, goal: Goal, context: Context) -> Theorem:
    return _with_fact(Proof(goal, context), DISTRIBUTION, sampler).finish(intro(_at_an_outcome, ["and", "all"]))


def _by_the_regret_bound(sampler: Sampler, goal: Goal, context: Context) -> Theorem:
    """Take expectations in the bound, and in that on the squared losses if they are at most 1."""
    proof = _with_fact(_with_fact(Proof(goal, context), DISTRIBUTION, sampler), REGRET, sampler)
    known = proof.goal.hypotheses[-1]
    lifting = rules.with_monotonicity(proof.goal, conjuncts(known.body)[-1])
    proof = proof.apply(lifting, partial(_from_the_bound, known)).keeping(lambda h: h is not known)
    is_small = forall(sampler.i, 1, sampler.chances.shape[0], le(sampler.loss**2, 1))
    proof = lifted(proof, forall(sampler.t, 1, sampler.rounds, is_small)) or proof
    return proof.close(without_chance(proof.goal, context).finish())


def _from_the_bound(known: Term, goal: Goal, context: Context) -> Theorem:
    """The bound against one arm, where it is known against them all."""
    proof = Proof(goal, context).keeping(lambda h: h is known).by(logic.forall_intro)
    arm = proof.goal.scope.declarations[-1].term()
    plain = without_chance(proof.goal, context)
    plain = plain.by(logic.with_instances, [(h, arm) for h in plain.goal.hypotheses if h.op == "all"])
    return proof.close(plain.simplified().finish(arithmetic))


def _at_an_outcome(goal: Goal, context: Context) -> Theorem:
    return without_chance(goal, context).finish(intro(_by_the_rules, ["and", "all"]))


def _entries(term: Term, goal: Goal) -> set[Term]:
    """The entries of defined sequences in a term, at indices that nothing in it binds."""
    entries = (part for part in subterms(term) if part.op == "at" and part.name in goal.scope.recursions)
    return {entry for entry in entries if entry.free <= goal.scope.names}


def _is_a_duty(condition: Term) -> bool:
    """Whether it says that entries are defined, or that divisors are not 0."""
    return _is_a_duty(condition.body) if condition.op == "all" else condition.op in ("defined", "not")


def _with_rules(proof: Proof) -> Proof:
    """Unfold the entries that are known to be defined near the conclusion's indices, and those that they read."""
    read = (part for part in subterms(proof.goal.conclusion) if part.op in ("at", "entry"))
    places = [x for entry in read for x in entry.args if x.sort == INT and x.free <= proof.goal.scope.names]
    places = list(dict.fromkeys(indices.tidied(x + step) for x in places for step in (0, 1)))
    unfolded: set[Term] = set()
    for _ in range(DEEPEST):
        general = [h for h in proof.goal.hypotheses if h.op == "all" and _is_a_duty(h)]
        proof = proof.by(logic.with_instances, [(h, x) for h in general for x in places]).simplified()
        new = [h.operand for h in proof.goal.hypotheses if h.op == "defined" and h.operand not in unfolded]
        unfolded.update(new)
        proof = proof.by(unfoldings.with_unfoldings, new).simplified()
    return proof


def _with_sides_alike(proof: Proof) -> Proof:
    """Write out the first entries, and those on the left of an equation that its right side does not have."""
    for _ in range(DEEPEST):
        goal, claim = proof.goal, proof.goal.conclusion
        own = _entries(claim.left, goal) - _entries(claim.right, goal) if claim.op == "eq" else set()
        own |= {entry for entry in _entries(claim, goal) if not entry.args[0].free}
        proof = proof.by(indices.by_rewriting, [h for h in goal.hypotheses if h.op == "eq" and h.left in own])
    return proof


def _by_the_rules(goal: Goal, context: Context) -> Theorem:
    """A fact about one round, which needs no induction."""
    proof = Proof(goal, context)
    if _entries(goal.conclusion, goal):
        proof = _with_sides_alike(_with_rules(proof))
    proof = proof.keeping(lambda h: h.op != "or")
    proof = proof.apply(coordinates.by_entries(proof.goal))
    return _with_exponents_added(proof).finish(only("scalar", "transcendental", "sums", "logic"))


def _with_exponents_added(proof: Proof) -> Proof:
    """For the update of a weight, that the exponent on its left is the sum of those on its right."""
    claim = proof.goal.conclusion
    if claim.op == "eq":
        left, right = ([x.operand for x in subterms(side, under_binders=False) if x.op == "exp"] for side in claim.args)
        if len(left) == 1 and right and left != right:
            values = {"u": left[0], "v": add(*right[1:]), "z": right[0]}
            return proof.by(facts.with_fact, EXPONENTS, **values)
    return proof

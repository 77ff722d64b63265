"""Rewriting under binders. The kernel rewrites only closed terms, so a fold is rewritten term by term."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from operator import is_not

from symgame.core.claim import Goal
from symgame.core.records import record
from symgame.core.terms import Term, body_at, conjuncts, eq, rebuild
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.lemmas import by_assumption
from symgame.provers.sums.reading import is_known, newest_name, with_body
from symgame.tactics import Context, Proof


@record
class Rewrite:
    """`guess` gives the term to put for another, or None. For a closed one, `justify` adds that equation."""

    guess: Callable[[Term], Term | None]
    justify: Callable[[Proof, Term], Proof]
    skips: Callable[[Term], bool] = lambda term: False  # the terms that are rewritten only as a whole

    def applied(self, term: Term) -> Term:
        """The term with a guess for each outermost part that has one."""
        if term.op == "defined" or not term.args:
            return term
        guess = self.guess(term)
        return tidied(guess or (term if self.skips(term) else rebuild(term, [self.applied(arg) for arg in term.args])))

    def sites(self, term: Term) -> list[Term]:
        """The outermost parts that have a guess, and the folds that have such a part."""
        if self.applied(term) is tidied(term):
            return []
        if self.guess(term) or sums.is_fold(term):
            return [term]
        return [] if term.is_binder else [site for arg in term.args for site in self.sites(arg)]


@record
class Round:
    """A proof about one round. The `leads` are the hypotheses that carry the argument, as they are now spelt."""

    proof: Proof
    leads: tuple[Term, ...] = ()

    def rewritten(self, rewrite: Rewrite, conditions: Iterable[Term]) -> Round:
        """With the rewriting done once in these conditions. It is the same round if there is nothing to do."""
        proof, leads = self.proof, self.leads
        changed = [condition for condition in conditions if rewrite.applied(condition) is not condition]
        for general in (h for h in changed if h.op == "all"):
            new = rewrite.applied(general)
            proof = proof.have(new, partial(_at_each_index, rewrite=rewrite, general=general))
            proof, leads = proof.keeping(partial(is_not, general)), tuple(new if x is general else x for x in leads)
        sites = {key(site): site for condition in changed for site in rewrite.sites(condition)}.values()
        if not sites:
            return self if proof is self.proof else Round(proof, leads)
        for site in sites:
            proof = _with_equation(proof, rewrite, site)
        equations = [eq(site, rewrite.applied(site)) for site in sites]
        leads = tuple(indices.by_rewriting(proof.goal.showing(lead), equations).rest.conclusion for lead in leads)
        return Round(proof.by(indices.by_rewriting, equations), leads)


def _at_each_index(goal: Goal, context: Context, rewrite: Rewrite, general: Term) -> Theorem:
    """A universal hypothesis, rewritten."""
    proof = Proof(goal, context).by(logic.forall_intro)
    k = newest_name(proof.goal)
    proof = proof.by(logic.with_instances, [(general, k)]).simplified()
    return Round(proof).rewritten(rewrite, conjuncts(tidied(body_at(general, k)))).proof.finish(by_assumption)


def _with_equation(proof: Proof, rewrite: Rewrite, site: Term) -> Proof:
    proof.context.spend(1)
    if rewrite.guess(site):
        return rewrite.justify(proof, site).simplified()
    step = sums.with_comparison(proof.goal, "eq", site, with_body(site, rewrite.applied(site.body)))
    return proof.apply(step, partial(_term_by_term, rewrite=rewrite)).simplified()


def _term_by_term(goal: Goal, context: Context, rewrite: Rewrite) -> Theorem:
    proof = Proof(goal, context).by(logic.forall_intro).simplified()
    left, right = proof.goal.conclusion.args
    sites = list(dict.fromkeys(rewrite.sites(left)))
    for site in sites:
        proof = _with_equation(proof, rewrite, site)
    if not is_known(proof.goal, proof.goal.conclusion):
        proof = proof.by(indices.by_rewriting, [eq(site, rewrite.applied(site)) for site in sites])
    return proof.finish(by_identity)


def by_identity(goal: Goal, context: Context) -> Theorem:
    """An equation that is known, or whose sides are one term."""
    if is_known(goal, goal.conclusion):
        return by_assumption(goal, context)
    return Proof(goal, context).keeping(lambda _: False).finish()

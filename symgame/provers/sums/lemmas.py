"""Lemmas on the way to a goal: the library's, and those that were proved earlier in the same search."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import islice

from symgame.core.claim import Goal
from symgame.core.normal import bare
from symgame.core.scope import Scope
from symgame.core.terms import Term, conjunction, conjuncts, range_of
from symgame.kernel import facts, indices, logic, sums
from symgame.kernel.theorem import Theorem
from symgame.provers.sums.reading import indexed_atoms, is_guard, is_quantifier_free
from symgame.tactics import Context, Proof, Tactic, arithmetic, attempt, lemmas, named

MAIN_SHARE = 0.6  # of the work that is left, for the likelier of two attempts


@dataclass
class _Lemmas:
    proved: dict[Term, list[Theorem]] = field(default_factory=dict)  # by their conclusions
    failed: set[Goal] = field(default_factory=set)


def remembered(tactic: Tactic, goal: Goal, context: Context, effort: float) -> Theorem | None:
    """As `attempt`, but once for each goal. The theorem may assume less than the goal does."""
    known = context.cache(_Lemmas)
    for theorem in known.proved.get(goal.conclusion, ()):
        if indices.weakens(goal, theorem.goal):
            return theorem
    if goal in known.failed:
        return None
    known.failed.add(goal)
    found = attempt(tactic, goal, context, effort)
    if found:
        known.proved.setdefault(goal.conclusion, []).append(found)
    return found


def using_all(proof: Proof, theorems: Iterable[Theorem | None]) -> Proof:
    """The proof with the conclusions of those theorems that were found."""
    return reduce(Proof.using, filter(None, theorems), proof)


def restricted(goal: Goal, names: frozenset[str]) -> Goal:
    """The goal on these names only, which must include all that they depend on."""
    declarations = tuple(d for d in goal.scope.declarations if d.name in names)
    sequences = tuple(s for s in goal.scope.sequences if s.name in names)
    hypotheses = tuple(h for h in goal.hypotheses if indices.names_used(goal, h) <= names)
    return Goal(Scope(declarations, sequences), hypotheses, goal.conclusion)


def without_idle_guards(proof: Proof) -> Proof:
    """That each index of a nested sum is in range is plain wherever it is needed, and slows every search down."""
    bounds = [h for h in (*proof.goal.types, *proof.goal.hypotheses) if is_guard(h)]
    idle = {h for h in proof.goal.hypotheses if h.op == "all" and _is_in_range(h, bounds)}
    return proof.keeping(lambda h: h not in idle) if idle else proof


def _is_in_range(condition: Term, bounds: list[Term]) -> bool:
    """Whether a condition only compares indices, as these bounds and the ranges of its quantifiers do already."""
    if condition.op == "all":
        return _is_in_range(condition.body, [*bounds, *conjuncts(range_of(condition))])
    return is_guard(condition) and indices.Known(bounds)(condition)


def by_assumption(goal: Goal, context: Context) -> Theorem:
    """Prove a goal that is a hypothesis, or follows by adding up the bounds on integers.

    >>> proves(by_assumption, "let m, n: integer; given m <= n; show m <= n + 1")
    True
    """
    proof = Proof(goal, context).simplified()
    return proof.settle(logic.by_assumption(proof.goal))


def by_expanding(goal: Goal, context: Context) -> Theorem:
    """Prove an identity that the linearity of sums gives, from no hypothesis.

    >>> proves(by_expanding, "let a[1..d]: real; show sum(2*a[i] for i in 1..d) = 2*sum(a[i] for i in 1..d)")
    True
    """
    return Proof(goal, context).keeping(lambda h: False).by(sums.by_linearity).finish(arithmetic)


def triggered_lemmas(goal: Goal, topic: str, then: Tactic) -> Iterator[Tactic]:
    """A tactic for each lemma on a topic, wherever its trigger matches. `then` proves its premise and the rest."""

    def by_instance(goal: Goal, context: Context, found: lemmas.Instance) -> Theorem:
        return Proof(goal, context).apply(found.applied(goal), then).by(lemmas.respelled, goal).finish(then)

    for found in islice(lemmas.instances(goal, lemmas.library(topic)), lemmas.MOST_INSTANCES):
        yield named(found.lemma.name, partial(by_instance, found=found))


def with_lemma(proof: Proof, name: str, premise: Tactic, **values: facts.Instance) -> Proof:
    """The proof with the steps of a lemma of the library. `premise` proves each thing that it assumes."""
    lemma = facts.fact(name)
    assumed, conclusion = facts.instance(lemma, proof.goal, values)
    count = sum(len(conjuncts(bare(step.meaning))) for step in lemma.steps)
    cut = logic.cut(proof.goal, conjunction(*conjuncts(conclusion)[-count:]))
    aside = Proof(cut.subgoals[0], proof.context)
    for part in conjuncts(assumed):
        aside = aside.have(part, premise)
    aside = aside.by(facts.with_fact, name, **values)
    aside = aside.apply(logic.by_modus_ponens(aside.goal, assumed, conclusion), _as_stated)
    return proof.then(cut, aside.finish(_as_stated))


def _as_stated(goal: Goal, context: Context) -> Theorem:
    return logic.by_assumption(goal).conclude()


def about_parameters(goal: Goal, context: Context) -> Theorem:
    """By the strategy, from the hypotheses that have no entry, no fold and no quantifier.

    >>> proves(about_parameters, "let n: posint; given n >= 2; show log(n) > 0")
    True
    """
    return Proof(goal, context).keeping(lambda h: is_quantifier_free(h) and not indexed_atoms(h)).finish()


def sequence_of(fold: Term) -> tuple[Term, Term]:
    """The terms of a fold, as the value of a lemma's sequence."""
    return fold.index, fold.body


def ends_of(fold: Term) -> dict[str, Term]:
    """The range of a fold, as the values of a lemma's m and n."""
    return {"m": fold.low, "n": fold.high}


def continuing(proof: Proof, tactic: Tactic) -> Tactic:
    """The tactic for the goal at which a proof began, which goes on from its open goal with this one."""
    return lambda _goal, _context: proof.finish(tactic)

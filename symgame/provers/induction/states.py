"""Dynamic programming: a claim about one state of a table is proved for all states at once, round by round."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from symgame.core.claim import Goal
from symgame.core.terms import INT, Term, forall, substitute, subterms
from symgame.kernel import logic
from symgame.kernel.indices import tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.induction.principle import inductively
from symgame.provers.induction.schemes import Role, from_round, generalisations
from symgame.provers.sums.reading import distance, folds, is_relation, outer, private_index
from symgame.provers.sums.recursions import Layout, layout_of, written_out
from symgame.provers.sums.unrolling.tactic import directly
from symgame.tactics import Context, GaveUp, Proof, first_of

MOST_GUESSES = 2


def coupled_entry(goal: Goal) -> Term | None:
    """An entry of the claim at named states, in a table whose rule reads the other states of the round before."""
    for entry in outer(goal.conclusion, "at") if is_relation(goal.conclusion) else ():
        layout = layout_of(entry, goal.scope)
        if not layout or layout.has_one_index or layout.explicit or not layout.start:
            continue
        rule = written_out(layout.main_rule.body, goal.scope)
        is_coupled = any(not fold.body.free.isdisjoint(layout.group) for fold in folds(rule))
        if is_coupled and all(state.op == "var" for state in _states(entry, layout)):
            return entry
    return None


def _states(entry: Term, layout: Layout) -> dict[Term, tuple[Term, Term]]:
    """The indices of an entry other than its round, with their ranges."""
    return {
        k: ends for axis, (k, ends) in enumerate(zip(entry.indices, layout.main_rule.ranges)) if axis != layout.axis
    }


def by_all_states(goal: Goal, context: Context) -> Theorem:
    """Induction on the round, with a hypothesis about every state.

    >>> proves(by_all_states, "let T: posint; let s: 1..d; def v[0, i] = 1 for i in 1..d;"
    ...        "def v[t+1, i] = max(v[t, j] for j in 1..d) for t in 0..T-1 for i in 1..d;"
    ...        "given exists(v[t, i]) for t in 0..T for i in 1..d; show v[T, s] <= 1")
    True
    """
    entry = coupled_entry(goal)
    layout = entry and layout_of(entry, goal.scope)
    if not entry or not layout:
        raise GaveUp("the claim is about no table of states", goal)
    t = private_index(goal, "t")
    guesses = islice(dict.fromkeys(_at_round(goal.conclusion, layout.round_of(entry), layout, t)), MOST_GUESSES)
    return first_of((partial(_by_guess, entry=entry, layout=layout, t=t, guess=g) for g in guesses), goal, context)


def _at_round(claim: Term, last: Term, layout: Layout, t: Term) -> Iterator[Term]:
    """The claim said of round t. A horizon in its bound may become the number of rounds that have passed."""
    names = [part for part in subterms(last if last.free else layout.start or last) if part.op == "var"]
    if last.free:
        yield from generalisations(claim, names[0], tidied(t + names[0] - last))
        return
    general = from_round(claim, last, t)
    for n in (name for name in names if name.sort == INT):
        yield from generalisations(general, n, tidied(n + last - t), (Role.COUNT, Role.BARE))
    yield general


def _by_guess(goal: Goal, context: Context, entry: Term, layout: Layout, t: Term, guess: Term) -> Theorem:
    states, statement = _states(entry, layout), guess
    for state, ends in reversed(states.items()):
        index = private_index(goal, state.name)
        statement = forall(index, *ends, substitute(statement, {state: index}))
    leads = [distance(layout.round_of(e), t) or 0 for e in outer(guess, "at") if e.name == entry.name]
    low, high = layout.span
    statement = tidied(forall(t, low - min(leads), high - max(leads), statement))
    if not context.plausible(goal.showing(statement)):
        raise GaveUp("the invariant is false", goal)
    tactic = partial(inductively, direction=layout.direction, inner_sums=True, deeper=min(leads) < max(leads))
    proof = Proof(goal, context).have(statement, tactic)
    for index in (layout.round_of(entry), *states):
        proof = proof.by(logic.with_instances, [(proof.goal.hypotheses[-1], index)]).simplified()
    return proof.finish(directly)

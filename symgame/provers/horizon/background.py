"""What is true of defined sequences whatever the claim: that they are defined, their signs, and simple bounds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.scope import SCALAR_TYPES
from symgame.core.terms import (
    INT,
    OO,
    Term,
    apply,
    conjunction,
    eq,
    forall,
    fresh_name,
    implication,
    le,
    loewner,
    lt,
    var,
)
from symgame.kernel import indices, logic
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Theorem
from symgame.provers.features import operators
from symgame.provers.horizon.draft import Draft, memory, narrowed, tried
from symgame.provers.horizon.forms import distance, moved, state
from symgame.provers.horizon.recursions import Layout, layouts
from symgame.provers.horizon.steps import establish
from symgame.provers.horizon.workspace import Mode
from symgame.provers.prover import Prover

Guesses = Callable[[Layout, Term], list[list[Term]]]
"""For an entry, lists of conditions on it. Each list runs from the strongest to the weakest."""


def setting(goal: Goal) -> Goal:
    """The goal without the indices that were declared last, so that a lemma serves each goal of the same claim."""
    scope, plain = goal.scope, (SCALAR_TYPES["integer"], SCALAR_TYPES["real"])
    declarations = list(scope.declarations)
    while declarations and declarations[-1].type in plain and not declarations[-1].ranges:
        declarations.pop()
    names = indices.names_used(goal, *(d.term() for d in declarations), *(s.term() for s in scope.sequences))
    return narrowed(goal, names)


def with_background(draft: Draft, prover: Prover) -> Draft:
    """The goal with a lemma for each sequence that it depends on: it is defined, and has a sign."""
    goal = draft.goal
    used = goal.scope.depends(frozenset().union(goal.conclusion.free, *(h.free for h in goal.hypotheses)))
    base = Draft(setting(goal))
    for group in dict.fromkeys(layout.group for name, layout in layouts(goal.scope).items() if name in used):
        for theorem in surveyed(base.goal, prover, group, partial(_survey, group=group)):
            draft, base = draft.using(theorem), base.using(theorem)
    return draft


def surveyed(goal: Goal, prover: Prover, topic: object, survey: Callable[..., Iterator[Theorem]]) -> list[Theorem]:
    """The lemmas on a topic, sought once for each prover; those of them that hold in this goal."""
    surveys = memory(prover).surveys
    usable = [t for t in surveys.get(topic, ()) if indices.weakens(goal.showing(t.goal.conclusion), t.goal)]
    if topic not in surveys or len(usable) < len(surveys[topic]):
        surveys[topic] = []
        usable = surveys[topic] = list(survey(goal, prover))
    return usable


def _survey(goal: Goal, prover: Prover, group: tuple[str, ...]) -> Iterator[Theorem]:
    members = [layouts(goal.scope)[name] for name in group]
    if theorem := invariants(goal, prover, members, _signs):
        yield theorem


def _signs(layout: Layout, entry: Term) -> list[list[Term]]:
    guesses = [[apply("defined", entry)]]
    if layout.explicit:
        return guesses
    if entry.is_scalar:
        return [
            *guesses,
            [lt(0, entry), le(0, entry)],
            *([bound] for bound in _clips(layout.main_rule.body, entry, layout)),
        ]
    if entry.shape[0] is entry.shape[1]:
        guesses.append([loewner(0, entry), eq(entry, entry.T)])
        if any(operators(r.body).isdisjoint({"zeros", "pinv"}) for r in layout.sequence.rules[:1]):
            guesses.append([apply("invertible", entry)])
    return guesses


def _clips(body: Term, entry: Term, layout: Layout) -> Iterator[Term]:
    """The constants at which a rule clips its value."""
    for arg in body.args if body.op in ("max", "min") else ():
        if not state(arg) and arg.free.isdisjoint(index.data for index in layout.main_rule.indices):
            yield le(arg, entry) if body.op == "max" else le(entry, arg)
        else:
            yield from _clips(arg, entry, layout)


def _outermost(ends: list[Term], side: int) -> Term:
    return max(ends, key=lambda end: 0 if end is OO or ends[0] is OO else side * (distance(end, ends[0]) or 0))


def invariants(goal: Goal, prover: Prover, members: list[Layout], guesses: Guesses) -> Theorem | None:
    """The strongest guesses about a group of sequences that together are inductive."""
    spans = [layout.ends for layout in members if layout.ends]
    if len(spans) < len(members):
        return None
    low, high = _outermost([ends[0] for ends in spans], -1), _outermost([ends[1] for ends in spans], 1)
    t = var(fresh_name("t", goal.scope.names), INT)
    backward = members[0].backward
    started = [abs(distance(m.ends[backward], high if backward else low) or 0) + m.firsts for m in members if m.ends]
    bases = max(*started, *(m.reach for m in members))
    chains = [chain for m in members for chain in _stated(goal, m, t, (low, high), guesses)]
    recurs = not all(m.explicit for m in members)
    while chains := [chain for chain in chains if chain]:
        claim = goal.showing(forall(t, low, high, conjunction(*(chain[0] for chain in chains))))
        reach = max(m.reach for m in members)
        reduction = by_induction(claim, backward, bases, reach) if recurs else logic.by_generic_index(claim)
        premises = []
        for case in reduction.subgoals:
            index = case.scope.declarations[-1].term() if recurs and case is reduction.rest else None
            result = _each_part(
                case, prover, Mode(index, members[0].way), [len(c[0].args) if c[0].op == "and" else 1 for c in chains]
            )
            if isinstance(result, int):
                if "defined" in operators(chains[result].pop(0)):
                    return None
                break
            premises.append(result)
        else:
            return reduction.conclude(*premises)
    return None


def _stated(goal: Goal, layout: Layout, t: Term, ends: tuple[Term, Term], guesses: Guesses) -> list[list[Term]]:
    """The guesses at index t, for every value of any other index, and only where the sequence has an entry."""
    rule, (first, last) = layout.main_rule, layout.ends or ends
    at = [
        t if k == layout.axis else var(fresh_name("ijkl"[k % 4], goal.scope.names), INT)
        for k in range(len(rule.indices))
    ]
    guard = conjunction(
        *[le(first, t)] * (first is not ends[0]), *[le(t, last)] * (last is not ends[1] and last is not OO)
    )

    def stated(condition: Term) -> Term:
        for k in reversed(range(len(at))):
            if k != layout.axis:
                span = [moved(end, rule.indices[layout.axis], t) for end in rule.ranges[k]]
                condition = forall(at[k], span[0], span[1], condition)
        return implication(guard, condition)

    return [[stated(condition) for condition in chain] for chain in guesses(layout, layout.sequence.term(*at))]


def _each_part(goal: Goal, prover: Prover, mode: Mode, sizes: list[int]) -> Theorem | int:
    """A proof of a conjunction, or the number of the guess that failed."""
    reduction, premises = logic.by_parts(goal), []
    owners = [k for k, size in enumerate(sizes) for _ in range(size)]
    for k, part in zip(owners, reduction.subgoals):
        costly = "defined" in operators(part.conclusion)
        theorem = tried(prover, 600 if costly else 250, lambda g: establish(g, prover, mode), part)
        if not theorem:
            return k
        premises.append(theorem)
    return reduction.conclude(*premises)

"""What is true of defined sequences whatever the claim: that they are defined, their signs, and simple bounds.

The method is Houdini's: assume every guess, drop one that the induction cannot keep, and start again.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.terms import (
    INT,
    OO,
    TRUE,
    Term,
    apply,
    conjunction,
    conjuncts,
    eq,
    forall,
    fresh_name,
    implication,
    le,
    loewner,
    lt,
    var,
)
from symgame.core.types import SCALAR_TYPES
from symgame.kernel import indices, logic
from symgame.kernel.induction import by_induction
from symgame.kernel.theorem import Reduction, Theorem
from symgame.provers.sums.lemmas import restricted
from symgame.provers.sums.linear import substitute_index
from symgame.provers.sums.reading import (
    distance,
    folds,
    indexed_atoms,
    is_inequality,
    is_square_matrix,
    mentions,
    newest_name,
    uses_recursion,
)
from symgame.provers.sums.recursions import Layout, layouts, layouts_behind
from symgame.provers.sums.unrolling.tactic import unrolling
from symgame.provers.sums.unrolling.workspace import Mode
from symgame.tactics import Context, Effort, Proof, attempt

Alternatives = list[Term]
"""Guesses at one property, from the strongest to the weakest."""

Guesses = Callable[[Layout, Term], list[Alternatives]]
"""What may be true of an entry of a sequence."""


class _Invariants(dict[tuple[str, ...], Theorem | None]):
    """What was proved of each group of sequences."""


def without_last_names(goal: Goal) -> Goal:
    """The goal without the indices that were declared last, so that a lemma serves each goal of the same claim."""
    scope, plain = goal.scope, (SCALAR_TYPES["integer"], SCALAR_TYPES["real"])
    declarations = list(scope.declarations)
    while declarations and declarations[-1].type in plain and not declarations[-1].ranges:
        declarations.pop()
    names = indices.names_used(goal, *(d.term() for d in declarations), *(s.term() for s in scope.sequences))
    return restricted(goal, names)


def with_sequence_invariants(proof: Proof, aside: Collection[Term] = ()) -> Proof:
    """The proof with a lemma for each sequence that its goal depends on: it is defined, and has a sign.

    The hypotheses that are set `aside` would slow the search, so they are used only if it fails without them.
    """
    goal = proof.goal
    names = goal.conclusion.free.union(*(h.free for h in goal.hypotheses))
    setting = Proof(without_last_names(goal), proof.context).keeping(lambda h: not _is_potential(h, goal))
    for group in dict.fromkeys(layout.group for layout in layouts_behind(goal.scope, names)):
        theorem = _signs_of(group, setting.keeping(lambda h: h not in aside).goal, proof.context)
        if aside and not theorem:
            del proof.context.cache(_Invariants)[group]
            theorem = _signs_of(group, setting.goal, proof.context)
        if theorem:
            proof, setting = proof.using(theorem), setting.using(theorem)
    return proof


def _is_potential(hypothesis: Term, goal: Goal) -> bool:
    """Whether a hypothesis bounds a running sum of a recursion in every round. That says nothing of its signs."""
    if hypothesis.op != "all" or not is_inequality(hypothesis.body):
        return False
    running = (fold for fold in folds(hypothesis.body) if hypothesis.index.name in fold.high.free)
    return any(uses_recursion(fold, goal.scope) for fold in running)


def _signs_of(group: tuple[str, ...], goal: Goal, context: Context) -> Theorem | None:
    """The lemma on a group of sequences. It is sought again only if the last one assumed more than this goal does."""
    found = context.cache(_Invariants)
    known = found.get(group)
    if group not in found or (known and not indices.weakens(goal.showing(known.goal.conclusion), known.goal)):
        found[group] = None  # the search may come back to this group
        found[group] = strongest_invariant(goal, context, group, partial(_signs, goal))
    return found[group]


def _signs(goal: Goal, layout: Layout, entry: Term) -> list[Alternatives]:
    guesses = [[apply("defined", entry)]]
    if layout.explicit:
        return guesses
    if entry.is_scalar:
        guesses.append([lt(0, entry), le(0, entry)])
        guesses += [[bound] for bound in _clipping_bounds(layout.main_rule.body, entry, layout)]
    elif any(goal.scope.declared[name].type.structure == "simplex" for name in _first_values(layout)):
        guesses.append([le(0, entry)])
    elif is_square_matrix(entry):
        guesses.append([loewner(0, entry), eq(entry, entry.T)])
        if not mentions(layout.sequence.rules[0].body, "zeros", "pinv"):
            guesses.append([apply("invertible", entry)])
    return guesses


def _first_values(layout: Layout) -> list[str]:
    """The declared names from which a recursion starts."""
    return [rule.body.name for rule in layout.initial_rules if rule.body.op == "var" and rule.body.is_matrix]


def _clipping_bounds(body: Term, entry: Term, layout: Layout) -> Iterator[Term]:
    """The constants at which a rule clips its value."""
    if body.op not in ("max", "min"):
        return
    for arg in body.args:
        if not indexed_atoms(arg) and arg.free.isdisjoint(index.name for index in layout.main_rule.indices):
            yield le(arg, entry) if body.op == "max" else le(entry, arg)
        else:
            yield from _clipping_bounds(arg, entry, layout)


def strongest_invariant(goal: Goal, context: Context, group: tuple[str, ...], guesses: Guesses) -> Theorem | None:
    """The strongest guesses about a group of sequences that together are inductive."""
    members = [layouts(goal.scope)[name] for name in group]
    if not all(layout.ends for layout in members):
        return None
    t, ends = var(fresh_name("t", goal.scope.names), INT), _common_range(members)
    candidates = [alternatives for layout in members for alternatives in _stated(goal, layout, t, ends, guesses)]
    while candidates := list(filter(None, candidates)):
        strongest = [alternatives[0] for alternatives in candidates]
        result = _by_induction(goal.showing(forall(t, *ends, conjunction(*strongest))), context, members, strongest)
        if isinstance(result, Theorem):
            return result
        if mentions(candidates[result].pop(0), "defined"):
            return None
    return None


def _common_range(members: list[Layout]) -> tuple[Term, Term]:
    def outermost(ends: tuple[Term, ...], side: int) -> Term:
        return max(ends, key=lambda end: 0 if OO in (end, ends[0]) else side * (distance(end, ends[0]) or 0))

    lows, highs = zip(*(layout.span for layout in members))
    return outermost(lows, -1), outermost(highs, 1)


def _stated(goal: Goal, layout: Layout, t: Term, ends: tuple[Term, Term], guesses: Guesses) -> list[Alternatives]:
    """The guesses at round t, for every value of any other index, and only where the sequence has an entry."""
    rule, (low, high) = layout.main_rule, layout.span
    at = [var(fresh_name("ijkl"[k % 4], goal.scope.names), INT) for k in range(len(rule.indices))]
    at[layout.axis] = t
    guard = conjunction(TRUE if low is ends[0] else le(low, t), TRUE if high in (ends[1], OO) else le(t, high))

    def stated(condition: Term) -> Term:
        for index, span in reversed(list(zip(at, rule.ranges))):
            if index is not t:
                first, last = (substitute_index(end, rule.indices[layout.axis], t) for end in span)
                condition = forall(index, first, last, condition)
        return implication(guard, condition)

    return [list(map(stated, alternatives)) for alternatives in guesses(layout, layout.entry(*at))]


def _by_induction(goal: Goal, context: Context, members: list[Layout], guesses: list[Term]) -> Theorem | int:
    """A proof that the guesses hold in every round, or the position of one that failed."""
    recurs = not all(layout.explicit for layout in members)
    step = _induction_rule(goal, members) if recurs else logic.forall_intro(goal)
    premises = []
    for case in step.subgoals:
        index = newest_name(case) if recurs and case is step.rest else None
        result = _each_guess(case, context, Mode(index, members[0].direction), guesses)
        if not isinstance(result, Theorem):
            return result
        premises.append(result)
    return step.conclude(*premises)


def _induction_rule(goal: Goal, members: list[Layout]) -> Reduction:
    """The base cases last until each sequence has had all its initial values."""
    backward = members[0].backward
    side = 1 if backward else 0
    start, order = goal.conclusion.ends[side], max(layout.order for layout in members)
    base_cases = [abs(distance(layout.span[side], start) or 0) + layout.initial_values for layout in members]
    return by_induction(goal, backward, max(*base_cases, order), order)


def _each_guess(goal: Goal, context: Context, mode: Mode, guesses: list[Term]) -> Theorem | int:
    """A proof of the conjunction of the guesses, or the position of one that failed."""
    step, premises = logic.and_intro(goal), []
    positions = [k for k, guess in enumerate(guesses) for _ in conjuncts(guess)]
    for k, part in zip(positions, step.subgoals):
        effort = Effort.SEARCH if mentions(part.conclusion, "defined") else Effort.QUICK
        if not (theorem := attempt(unrolling(mode), part, context, effort)):
            return k
        premises.append(theorem)
    return step.conclude(*premises)

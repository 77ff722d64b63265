"""Goals that need no induction: apply the hypotheses, the recursions and the rules for sums to the entries that are
there, until the goal is about a few numbers or matrices."""

from __future__ import annotations

from dataclasses import dataclass, replace

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import unfold
from symgame.core.terms import FALSE, INT, TRUE, Term, eq
from symgame.kernel import indices, logic
from symgame.kernel.theorem import Theorem
from symgame.provers.horizon.draft import Draft, each, tried
from symgame.provers.horizon.forms import distance, operators
from symgame.provers.horizon.leaves import by_arithmetic, by_other_methods, is_plain, with_inner_sums
from symgame.provers.prover import GaveUp, Prover
from symgame.provers.scalar import decide

MOST_SPLITS = 3


@dataclass(frozen=True)
class Mode:
    """How far to go.

    `index` is the variable of an induction step and `way` its direction; `previous` is the statement a round before.
    `focused`: only hypotheses about the same entries matter. `deeper`: look one entry further. `expand`: split sums by
    linearity. `asides`: how many side questions deep this is; they are not worth much work. `inner`: sums that remain may be taken apart in turn.
    """

    index: Term | None = None
    way: int = 1
    previous: Term | None = None
    focused: bool = True
    deeper: bool = False
    expand: bool = False
    asides: int = 0
    inner: bool = False
    splits: int = 0


class Undecided(Exception):
    """The next move depends on this condition on indices."""

    def __init__(self, condition: Term) -> None:
        self.condition = condition


def establish(goal: Goal, prover: Prover, mode: Mode = Mode()) -> Theorem:  # noqa: B008
    """Take the conclusion apart, and prove each part from the entries that it mentions."""
    prover.spend(0.3)
    draft = Draft(goal).simplified()
    goal, claim = draft.goal, draft.goal.conclusion
    if claim is TRUE or FALSE in goal.hypotheses:
        return draft.close(logic.by_assumption(goal).conclude())
    if claim.op in ("and", "iff"):
        reduction = logic.by_parts(goal)
    elif claim.op == "all":
        reduction = logic.by_generic_index(goal)
    elif claim.op == "surely":
        reduction = logic.by_any_outcome(goal)
    elif claim.op == "or" and claim.args and (not is_plain(claim) or _guards(claim)):
        reduction = logic.by_elimination(goal, max(k for k, part in enumerate(claim.args) if _is_kept(claim, part)))
    elif claim.op == "finite":
        return draft.close(prover.prove(goal))
    else:
        return draft.close(_atomic(goal, prover, mode))
    return draft.close(each(reduction, lambda part: establish(part, prover, mode)))


def is_guard(condition: Term) -> bool:
    """Whether a condition only compares whole numbers."""
    if condition.op in ("and", "or", "not"):
        return all(map(is_guard, condition.args))
    plain = operators(condition) <= {"le", "lt", "eq", "var", "num", "add", "neg", "mul"}
    return plain and all(arg.sort == INT for arg in condition.args)


def _guards(claim: Term) -> bool:
    return sum(not is_guard(part) for part in claim.args) == 1


def _is_kept(claim: Term, part: Term) -> bool:
    return not is_guard(part) if is_plain(claim) else not is_plain(part)


def _atomic(goal: Goal, prover: Prover, mode: Mode) -> Theorem:
    from symgame.provers.horizon.unrolling import Unrolling

    if is_guard(goal.conclusion) and mode.focused:
        return Draft(goal).keeping(is_guard).finish(lambda bare: by_arithmetic(bare, prover))
    try:
        unrolling = Unrolling(goal, prover, mode)
        if goal.conclusion.op == "defined":
            return _defined(unrolling.applied(), prover, mode)
        draft, previous = unrolling.finished()
    except Undecided as split:
        inner = replace(mode, splits=mode.splits + 1)
        cases = logic.by_cases(goal, split.condition)
        return each(cases, lambda case: _pinned(case, split.condition).finish(lambda g: establish(g, prover, inner)))
    if draft.knows(draft.goal.conclusion):
        return draft.simplified().finish(lambda done: logic.by_assumption(done).conclude())
    if mode.inner:
        return draft.finish(lambda leaf: with_inner_sums(leaf, prover, previous))
    return draft.finish(lambda leaf: by_other_methods(leaf, prover, previous, mode.asides > 0))


def _pinned(goal: Goal, condition: Term) -> Draft:
    """If a case leaves an index one value, the goal with that value."""
    draft = Draft(goal)
    for declaration in reversed(goal.scope.declarations):
        index = declaration.term()
        if declaration.name in condition.free and index.op == "var" and index.sort == INT:
            for value in pins(goal, index):
                if draft.knows(eq(index, value)):
                    return draft.by(indices.by_rewriting, [eq(index, value)]) if _is_free(goal, index) else draft
    return draft


def _is_free(goal: Goal, index: Term) -> bool:
    """Whether no type or rule mentions a name, so that it can be replaced."""
    others = [d.term() for d in goal.scope.declarations if d.name != index.data]
    return index.data not in indices.names_used(goal, *others, *(s.term() for s in goal.scope.sequences))


def pins(goal: Goal, index: Term, side: int = 1) -> list[Term]:
    """The known lower bounds on an index, or with side -1 the upper ones, the tightest first."""
    found = []
    for slack in indices.known(goal).slacks:
        if slack.get(index) == side:
            parts = [-side * weight * (term or 1) for term, weight in slack.items() if term is not index]
            bound = indices.tidied(unfold(sum(parts, index - index)))
            if bound.sort == INT and index.data not in bound.free:
                found.append(bound)
    found = list(dict.fromkeys(found))
    loose = [a for a in found if any((distance(b, a) or 0) * side > 0 for b in found)]
    return sorted((bound for bound in found if bound not in loose), key=lambda bound: not bound.free)


def covering(draft: Draft, entry: Term, mode: Mode) -> int | None:
    """Which rule gives an entry. If that depends on the index, it asks for a case split while those last."""
    rules = draft.goal.scope.recursions[entry.data].rules
    verdicts = [indices.known(draft.goal).simplified(indices.tidied(rule.covers(*entry.args))) for rule in rules]
    possible = [k for k, verdict in enumerate(verdicts) if verdict is not FALSE]
    if len(possible) == 1 and verdicts[possible[0]] is TRUE:
        return possible[0]
    if mode.splits < MOST_SPLITS and len(possible) > 1:
        open_tests = [part for k in possible for part in _tests(verdicts[k]) if is_guard(part)]
        if open_tests:
            raise Undecided(min(open_tests, key=lambda test: test.op == "eq"))
    return possible[0] if len(possible) == 1 else None


def _tests(condition: Term) -> tuple[Term, ...]:
    return condition.args if condition.op == "and" else (condition,)


def _defined(draft: Draft, prover: Prover, mode: Mode) -> Theorem:
    """An entry is defined if its index is in one rule's range, and that rule's body is defined."""
    if draft.knows(draft.goal.conclusion):
        return draft.simplified().finish(lambda done: logic.by_assumption(done).conclude())
    entry, scope = draft.goal.conclusion.args[0], draft.goal.scope
    if any(h.op == "or" and draft.goal.conclusion in h.args for h in draft.goal.hypotheses):
        if theorem := tried(prover, 30, lambda guarded: decide(guarded, prover), draft.goal):
            return draft.close(theorem)
    k = covering(draft, entry, mode)
    if k is None or mode.splits > 4 * MOST_SPLITS:
        raise GaveUp("no rule is known to give this entry", draft.goal)
    rule = scope.recursions[entry.data].rules[k]
    works = unfold(defined(rule.value(*entry.args), scope))
    own = [part for part in _tests(works) if part.op == "defined" and part.args[0].data == entry.data]
    inner = replace(mode, previous=None, splits=mode.splits + (MOST_SPLITS if own and entry.args[0].free else 0))
    draft = draft.having(works, lambda duties: establish(duties, prover, inner))
    draft = draft.by(logic.with_unfoldings, [entry]).simplified()
    if draft.goal.conclusion is TRUE:
        return draft.close(logic.by_assumption(draft.goal).conclude())
    return draft.close(decide(draft.goal, prover))

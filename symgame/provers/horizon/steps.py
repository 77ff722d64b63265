"""Goals that need no induction: apply the hypotheses, the recursions and the rules for sums to the entries that are
there, until the goal is about a few numbers or matrices."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import unfold
from symgame.core.terms import (
    FALSE,
    INT,
    TRUE,
    Term,
    conjuncts,
    eq,
    subterms,
)
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.horizon import folding, signs
from symgame.provers.horizon.draft import Draft, each, tried
from symgame.provers.horizon.entries import accumulated, instances, neighbours, unfolded
from symgame.provers.horizon.forms import (
    state,
)
from symgame.provers.horizon.leaves import by_arithmetic, by_other_methods, is_plain, with_inner_sums
from symgame.provers.horizon.workspace import (
    LONGEST_WRITTEN_OUT,
    Mode,
    Undecided,
    Workspace,
    covering,
    is_guard,
    pins,
)
from symgame.provers.prover import GaveUp, Prover
from symgame.provers.scalar import decide

MOVES = (
    neighbours,
    folding.short_ranges,
    folding.peeled,
    instances,
    accumulated,
    unfolded,
    folding.over_experts,
    folding.restepped,
    folding.shifted,
    folding.expanded,
    folding.split,
    folding.stepped_functions,
)
MOST_MOVES = 120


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


def _guards(claim: Term) -> bool:
    return sum(not is_guard(part) for part in claim.args) == 1


def _is_kept(claim: Term, part: Term) -> bool:
    return not is_guard(part) if is_plain(claim) else not is_plain(part)


def _atomic(goal: Goal, prover: Prover, mode: Mode) -> Theorem:
    if is_guard(goal.conclusion) and mode.focused:
        return Draft(goal).keeping(is_guard).finish(lambda bare: by_arithmetic(bare, prover))
    try:
        work = Workspace(goal, prover, mode, establish)
        if goal.conclusion.op == "defined":
            instances(work)
            return _defined(work.draft, prover, mode)
        draft, previous = unrolled(work)
    except Undecided as split:
        test, in_case = split.condition, partial(establish, prover=prover, mode=replace(mode, splits=mode.splits + 1))
        return each(logic.by_cases(goal, test), lambda case: _pinned(case, test).finish(in_case))
    if draft.knows(draft.goal.conclusion):
        return draft.simplified().finish(lambda done: logic.by_assumption(done).conclude())
    if mode.inner:
        return draft.finish(lambda leaf: with_inner_sums(leaf, prover, previous))
    return draft.finish(lambda leaf: by_other_methods(leaf, prover, previous, mode.asides > 0))


def unrolled(work: Workspace) -> tuple[Draft, Term | None]:
    """The goal after every move, and what became of the previous round's statement."""
    for _ in range(MOST_MOVES):
        if not any(move(work) for move in MOVES):
            break
    if work.mode.asides < 2:
        signs.add_signs(work)
        signs.add_bounds(work)
    signs.add_extremes(work)
    instances(work)
    present = {key(part) for part in work.parts()}
    work.draft = work.draft.keeping(
        lambda h: work.mode.inner or h in work.focus or (is_plain(h) and all(key(part) in present for part in state(h)))
    )
    previous = work.mode.previous and tidied(work.mode.previous)
    for h in work.draft.goal.hypotheses:
        atom = h.args[0] if h.op == "eq" and h in work.focus else h
        if (atom.op == "at" or (sums.is_fold(atom) and not work.mode.index)) and atom not in subterms(h.args[1]):
            work.equations.setdefault(key(atom), h)
    if not work.equations:
        return work.draft, previous
    order = _in_order(work)
    if previous in work.draft.goal.hypotheses:
        previous = indices.by_rewriting(work.draft.goal.showing(previous), order).rest.conclusion
    return work.draft.by(indices.by_rewriting, order), previous


def _in_order(work: Workspace) -> list[Term]:
    """The equations, each before those that rewrite its right side."""
    order: list[Term] = []
    started: set[Term] = set()

    def visit(name: Term) -> None:
        if name in work.equations and name not in started:
            started.add(name)
            for part in subterms(work.equations[name].args[1]):
                visit(key(part))
            order.append(work.equations[name])

    for name in work.equations:
        visit(name)
    return order[::-1]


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


def _defined(draft: Draft, prover: Prover, mode: Mode) -> Theorem:
    """An entry is defined if its index is in one rule's range, and that rule's body is defined."""
    if draft.knows(draft.goal.conclusion):
        return draft.simplified().finish(lambda done: logic.by_assumption(done).conclude())
    entry, scope = draft.goal.conclusion.args[0], draft.goal.scope
    guarded = any(h.op == "or" and draft.goal.conclusion in h.args for h in draft.goal.hypotheses)
    if guarded and (theorem := tried(prover, 30, partial(decide, prover=prover), draft.goal)):
        return draft.close(theorem)
    k = covering(draft, entry, mode)
    if k is None or mode.unfoldings > LONGEST_WRITTEN_OUT:
        raise GaveUp("no rule is known to give this entry", draft.goal)
    rule = scope.recursions[entry.data].rules[k]
    works = unfold(defined(rule.value(*entry.args), scope))
    own = any(part.op == "defined" and part.args[0].data == entry.data for part in conjuncts(works))
    cost = LONGEST_WRITTEN_OUT // 3 if own and entry.args[0].free else 1
    inner = replace(mode, previous=None, unfoldings=mode.unfoldings + cost)
    draft = draft.having(works, lambda duties: establish(duties, prover, inner))
    draft = draft.by(logic.with_unfoldings, [entry]).simplified()
    if draft.goal.conclusion is TRUE:
        return draft.close(logic.by_assumption(draft.goal).conclude())
    return draft.close(decide(draft.goal, prover))

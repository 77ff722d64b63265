"""Taking what is fixed out of sums: sum((w'*x[t])^2) is tr(sum(x[t]*x[t]')*w*w'). A claim that is then quadratic in a
comparator follows from the claim at the best one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.claim import Goal
from symgame.core.duties import in_full, in_sequence
from symgame.core.normal import unfold
from symgame.core.scope import SCALAR_TYPES
from symgame.core.terms import (
    INT,
    ONE,
    Term,
    add,
    apply,
    binder,
    body_at,
    eq,
    forall,
    fresh_name,
    le,
    mul,
    subterms,
    var,
)
from symgame.kernel import indices, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.horizon.draft import Draft, Method, each, tried
from symgame.provers.horizon.estimates import after_duties
from symgame.provers.horizon.forms import folds, gap, is_inequality, neat, places, zero_like
from symgame.provers.horizon.induction import at_last
from symgame.provers.horizon.products import flipped, joined, multiplied_out, pieces, traced, transposed
from symgame.provers.horizon.recursions import first_value, increment, layouts
from symgame.provers.horizon.steps import establish
from symgame.provers.horizon.workspace import Mode
from symgame.provers.prover import GaveUp, Prover


def _comparators(goal: Goal) -> list[Term]:
    """The numbers and vectors that stand in the claim, and on which no recursion depends."""
    scope = goal.scope
    bound = scope.depends(scope.recursions.keys())
    free = [d for d in scope.declarations if not d.ranges and d.name not in bound]
    free = [d for d in free if d.type == SCALAR_TYPES["real"] or d.type.name.startswith("vector")]
    return [d.term() for d in free if d.name in goal.conclusion.free]


def _index(goal: Goal) -> Term:
    return var(
        fresh_name("r", goal.scope.names | {part.data for part in subterms(goal.conclusion) if part.op == "var"}), INT
    )


def is_due(goal: Goal) -> bool:
    """Whether induction on the claim as it stands cannot do: a sum has a fixed vector or matrix in it that depends on
    the horizon, or is accumulated by a recursion that stands in another sum."""
    t, totals = _index(goal), [fold for fold in folds(goal.conclusion) if fold.op == "sum"]
    inside = frozenset().union(*(total.args[3].free for total in totals))
    for total in totals:
        parts = pieces(body_at(total, t), t.data) if "matrix" in features(total) else []
        if any(part.frame and part.frame.free & total.args[2].free for part in parts):
            return True
    return "matrix" not in features(goal.conclusion) and any(
        (statement.free & inside) & goal.scope.recursions.keys()
        for total in totals
        for statement in _accumulated(goal, total, t)
    )


def by_separation(goal: Goal, prover: Prover, search: Method) -> Theorem:
    """`search` is for the claim at the best comparator, or for one on numbers once its sums are rewritten."""
    comparators = _comparators(goal) if is_inequality(goal.conclusion) else []
    if not (comparators or is_due(goal) or any("matrix" in features(fold) for fold in folds(goal.conclusion))):
        raise GaveUp("the sums have nothing to take out", goal)
    direct = partial(establish, prover=prover, mode=Mode(focused=False))
    draft = _separated(Draft(goal), prover, _index(goal))
    is_flat = not any(goal.scope.recursions.keys() & fold.free for fold in folds(goal.conclusion))
    if comparators and draft.steps and is_flat and (theorem := tried(prover, prover.left * 0.7, direct, draft.goal)):
        return draft.close(theorem)
    for u in comparators:
        if (best := _at_best(gap(draft.goal.conclusion), u)) and folds(best) and prover.plausible(goal.showing(best)):
            draft = draft.having(in_full(best, goal.scope), partial(after_duties, prover=prover, search=search))
            return draft.finish(direct)
    if not draft.steps:
        raise GaveUp("the sums have nothing to take out", goal)
    return draft.finish(direct if "matrix" in features(goal.conclusion) else search)


def _separated(draft: Draft, prover: Prover, t: Term) -> Draft:
    """Inner sums go first. A sum that a recursion accumulates is then put in terms of that."""
    done: set[Term] = set()
    while totals := [part for part in _closed_sums(draft.goal) if key(part) not in done]:
        total = totals[0]
        done.add(key(total))
        value = unfold(add(*(part.summed(t, total) for part in pieces(body_at(total, t), t.data))))
        done.update(key(part) for part in folds(value) if part.args[0] is t)
        if key(value) is not key(total):
            draft = draft.rewriting(eq(total, value), partial(_termwise, prover=prover))
    for total in _closed_sums(draft.goal):
        for statement in list(_accumulated(draft.goal, total, t))[:1]:
            draft = draft.rewriting(
                tidied(body_at(statement, total.args[2])), partial(at_last, prover=prover, statement=statement)
            )
    return draft


def _closed_sums(goal: Goal) -> list[Term]:
    found = [part for part in subterms(goal.conclusion) if part.op == "sum" and sums.is_fold(part)]
    return [total for total in found if total.free <= goal.scope.names]


def _termwise(goal: Goal, prover: Prover) -> Theorem:
    draft = Draft(goal).keeping(lambda h: "matrix" not in features(h) and not folds(h))
    like = draft.goal.conclusion.args[0]
    return draft.finish(lambda bare: each(sums.by_terms(bare, like), partial(establish, prover=prover)))


def _accumulated(goal: Goal, total: Term, t: Term) -> Iterator[Term]:
    """That the sum up to each round is a multiple of the change in a recursion."""
    low, high = places(total)
    own, s = pieces(body_at(total, t), t.data), sums.new_index(total, t)
    for layout in layouts(goal.scope).values():
        if len(own) > 1 or not (added := increment(layout, "add")):
            continue
        for shift in (0, 1):
            step = pieces(neat(body_at(added, tidied(t + shift))), t.data)
            first, now, last = (layout.sequence.term(tidied(k + shift)) for k in (low - 1, t, high))
            inside = all(indices.known(goal)(in_sequence(entry, goal.scope)) for entry in (first, last))
            if inside and len(step) == 1 and step[0][1:] == own[0][1:] and own[0].weight is ONE and not own[0].frame:
                start = first_value(layout, first) or first
                change = neat((now if start is zero_like(start) else now - start) * neat(1 / step[0].weight))
                yield forall(t, tidied(low - 1), high, eq(binder("sum", s, low, t, body_at(total, s)), change))


def _at_best(slack: Term, u: Term) -> Term | None:
    """That c + b'*u + u'*A*u is at least 0 where it is least."""
    c, b, numbers, matrices = (list[Term]() for _ in range(4))
    for monomial in multiplied_out(slack, u.data):
        loops = [loop for loop in monomial.loops if any(u.data in letter.free for letter in loop)]
        others = [part for part in monomial.scalars if part is not u]
        weight = mul(*others, *(traced(loop) for loop in monomial.loops if loop not in loops))
        words = [_between(loop, u) for loop in loops]
        degree = len(monomial.scalars) - len(others) + sum(u.data in letter.free for loop in loops for letter in loop)
        if degree > 2 or any(u.data in part.free for part in (weight, *(x for word in words for x in word))):
            return None
        if degree < 2:
            (b if degree else c).append(weight * joined(words[0]) if words else weight)
        elif len(words) == 2:
            matrices.append(weight * (joined(words[0]) * transposed(joined(words[1]))))
        else:
            (matrices if any(words) else numbers).append(weight * joined(words[0]) if any(words) else weight)
    if not (b and (numbers or matrices)):
        return None
    if matrices:
        form = add(*([add(*numbers) * apply("I", u.shape[0])] if numbers else []), *matrices)
        return neat(le(add(*b).T * apply("inv", form) * add(*b) / 4, add(*c)))
    size = add(*b) if u.is_scalar else apply("norm", add(*b), 2)
    return neat(le(size**2 / (4 * add(*numbers)), add(*c)))


def _between(loop: tuple[Term, ...], u: Term) -> tuple[Term, ...]:
    """W, for a loop u'*W or u'*W*u."""
    word = loop if loop[0] is u.T else flipped(loop)
    return word[word[0] is u.T : len(word) - (word[-1] is u)]

"""Moves on entries: apply the hypotheses that speak of them, and write out recursions. Each says if it did anything."""

from __future__ import annotations

from dataclasses import replace
from functools import partial, reduce

from symgame.core.terms import (
    INT,
    Term,
    apply,
    body_at,
    eq,
    loewner,
    negation,
    range_of,
    rebuild,
)
from symgame.kernel import logic, sums
from symgame.kernel.indices import key, tidied
from symgame.provers.horizon.draft import Draft, lemma, tried
from symgame.provers.horizon.forms import (
    are_near,
    distance,
    family,
    folds,
    ground,
    moved,
    state,
)
from symgame.provers.horizon.leaves import is_plain
from symgame.provers.horizon.workspace import (
    FARTHEST,
    LONGEST_WRITTEN_OUT,
    Workspace,
    covering,
    is_guard,
)
from symgame.provers.instances import entries, matches


def neighbours(work: Workspace) -> bool:
    """Bring in the hypotheses that speak of an entry or a sum in focus, or of one next to it."""
    present = [part for part in work.parts() if part.op == "at" or sums.is_fold(part)]
    found = [
        h
        for h in work.draft.goal.hypotheses
        if h not in work.focus and is_plain(h) and state(h) and _is_about(work, h, present)
    ]
    work.focus.update(dict.fromkeys(found))
    return bool(found)


def _is_about(work: Workspace, hypothesis: Term, present: list[Term]) -> bool:
    near = [any(a.op == b.op and are_near(a, b) for b in present) for a in state(hypothesis)]
    return all(near) or (any(near) and not folds(hypothesis))


def instances(work: Workspace) -> bool:
    goal, parts = work.draft.goal, work.parts()
    wanted = [part for part in parts if part.op in ("at", "entry") or sums.is_fold(part)]
    generals = [h for h in goal.hypotheses if h.op == "all" and h.args[0].sort == INT]
    untyped = {e.data for e in wanted if e.op == "at" and e.data in goal.scope.random}
    generals += [h for h in goal.types if h.op == "all" and h.free & untyped]
    pairs = []
    for general in generals:
        for target in wanted:
            if work.is_new(general, target):
                pairs += [(general, k) for k in matches(general, [target]) if _suits(work, general, k, target, parts)]
        if not state(general.args[3]) and not entries(general.args[3], under_binders=True):
            names = [part for part in ground(goal.conclusion) if part.op == "var" and part.sort == INT]
            names = [k for k in names if work.is_new("name", general, k)]
            pairs += [(general, k) for k in names if work.draft.knows(range_of(general, k))]
    pairs = [pair for pair in dict.fromkeys(pairs) if work.is_new("instance", *pair)]
    return bool(pairs) and work.take(work.draft.by(logic.with_instances, pairs))


def _suits(work: Workspace, general: Term, value: Term, target: Term, parts: list[Term]) -> bool:
    """An instance should be in range, and should not walk along a sequence."""
    if value.depth > 5 or work.draft.knows(negation(range_of(general, value))):
        return False
    if target.op == "entry" or (work.mode.deeper and target in work.original):
        return True
    if work.mode.index and not work.draft.knows(range_of(general, value)) and len(state(general.args[3])) > 1:
        return False
    index = general.args[0]
    own = [p for p in state(general.args[3]) if family(p) == family(target) and index.data in p.free]
    present = {key(part) for part in parts}
    return len(own) < 2 or all(key(moved(p, index, value)) in present for p in own)


def accumulated(work: Workspace) -> bool:
    """A matrix that is defined as a running sum is kept whole: V[t] is V[t - 1] plus a term, and has their signs."""
    found = [part for part in work.parts() if part.op == "at" and part.data in work.layouts and part.is_matrix]
    for entry in (e for e in found if work.mode.index and work.layouts[e.data].explicit and len(e.args) == 1):
        before, value = (
            rebuild(entry, [tidied(entry.args[0] - 1)]),
            work.layouts[entry.data].main_rule.value(*entry.args),
        )
        totals = [part for part in value.args if value.op == "add" and sums.is_fold(part)]
        if before in found and len(totals) == 1 and entry.shape[0] is entry.shape[1] and work.is_new("sum", entry):
            step = eq(entry, before + body_at(totals[0], totals[0].args[2]))
            lemmas = (step, loewner(0, before), apply("invertible", before))
            plain = Draft(work.draft.goal).keeping(lambda h: is_guard(h) or h not in work.focus).goal
            proofs = [lemma(work.prover, 200, work.establish, plain.showing(tidied(each))) for each in lemmas]
            if proofs[0]:
                work.seen.update(("unfolded", e) for e in found if e.data == entry.data)
                return work.take(reduce(Draft.using, filter(None, proofs), work.draft), entry)
    return False


def unfolded(work: Workspace) -> bool:
    found = [part for part in work.parts() if part.op == "at" and part.data in work.layouts]
    due = [e for e in found if ("unfolded", e) not in work.seen and _is_due(work, e, found)]
    due = [e for e in due if work.is_new("unfolded", e) and covering(work.draft, e, work.mode) is not None]
    for entry in due:
        if not work.draft.knows(duty := apply("defined", entry)):
            inner = replace(work.mode, previous=None)
            theorem = tried(work.prover, 150, partial(work.establish, mode=inner), work.draft.goal.showing(duty))
            work.draft = work.draft.using(theorem) if theorem else work.draft
    return bool(due) and work.take(work.draft.by(logic.with_unfoldings, due), *due)


def _is_due(work: Workspace, entry: Term, found: list[Term]) -> bool:
    """An entry is written out if it is explicit, near the start, or later than another of its group."""
    layout = work.layouts[entry.data]
    index = entry.args[layout.axis]
    further = work.mode.deeper or (layout.looks_far_back and not work.mode.asides)
    if layout.explicit or (further and entry in work.original and _is_past_start(work, entry)):
        return True
    if layout.start and (along := distance(index, layout.start)) is not None:
        return abs(along) < LONGEST_WRITTEN_OUT
    others = [e for e in found if e.data in layout.group and not work.layouts[e.data].explicit]
    gaps = [distance(index, e.args[work.layouts[e.data].axis]) or 0 for e in others]
    return any(layout.reach <= gap * layout.way <= FARTHEST + layout.reach for gap in gaps)


def _is_past_start(work: Workspace, entry: Term) -> bool:
    return not work.mode.index or work.draft.knows(work.layouts[entry.data].main_rule.covers(*entry.args))

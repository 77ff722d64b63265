"""Moves on entries: instantiate the hypotheses about them, and unfold recursions. Each says if it did anything."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.terms import INT, Term, apply, body_at, eq, loewner, negation, range_of
from symgame.kernel import logic, unfoldings
from symgame.kernel.indices import key, tidied
from symgame.kernel.sums import is_fold
from symgame.provers.instances import matches
from symgame.provers.sums.lemmas import remembered, using_all
from symgame.provers.sums.linear import substitute_index
from symgame.provers.sums.reading import (
    are_neighbours,
    distance,
    family,
    folds,
    indexed_atoms,
    is_guard,
    is_quantifier_free,
    is_square_matrix,
    mentions,
    outer,
    universals,
)
from symgame.provers.sums.recursions import Layout
from symgame.provers.sums.unrolling.workspace import FARTHEST, LONGEST_WRITTEN_OUT, Mode, Workspace, covering_rule
from symgame.tactics import Effort

DEEPEST_INDEX = 5  # as a term


def focus_on_neighbours(work: Workspace) -> bool:
    """Bring in the hypotheses that speak of an entry or a sum in focus, or of one next to it."""
    present = [part for part in work.parts() if part.op == "at" or is_fold(part)]
    others = [h for h in work.goal.hypotheses if h not in work.focus and is_quantifier_free(h) and indexed_atoms(h)]
    found = [h for h in others if _is_about(h, present)]
    work.focus.update(dict.fromkeys(found))
    return bool(found)


def _is_about(hypothesis: Term, present: list[Term]) -> bool:
    near = [any(a.op == b.op and are_neighbours(a, b) for b in present) for a in indexed_atoms(hypothesis)]
    return all(near) or (any(near) and not folds(hypothesis))


def instantiate(work: Workspace) -> bool:
    """Apply each universal hypothesis at the indices where it speaks of an entry or a fold in focus."""
    goal, parts = work.goal, work.parts()
    wanted = [part for part in parts if part.op in ("at", "entry") or is_fold(part)]
    generals = universals(goal.hypotheses) + _types_needed(goal, wanted)
    pairs = [(general, k) for general in generals for k in _indices_for(work, general, wanted, parts)]
    new = [pair for pair in dict.fromkeys(pairs) if work.is_new("instance", *pair)]
    return bool(new) and work.take(work.proof.by(logic.with_instances, new))


def _types_needed(goal: Goal, parts: list[Term]) -> list[Term]:
    """Those of random entries, and of entries that index others. Arithmetic finds the rest by itself."""
    inner = (index for part in parts if part.op == "at" for index in part.indices)
    indexing = {index.name for index in inner if index.op == "at"}
    random = {part.name for part in parts if part.op == "at" and part.name in goal.scope.random}
    return [h for h in universals(goal.types) if h.free & (random | indexing)]


def _indices_for(work: Workspace, general: Term, wanted: list[Term], parts: list[Term]) -> Iterator[Term]:
    """A hypothesis that has no entry is applied at each integer name of the conclusion."""
    for target in wanted:
        if work.is_new(general, target):
            yield from (k for k in matches(general, [target]) if _suits(work, general, k, target, parts))
    if not indexed_atoms(general.body) and not mentions(general.body, "at", "entry"):
        for name in outer(work.goal.conclusion, "var"):
            if name.sort == INT and work.is_new("name", general, name) and work.knows(range_of(general, name)):
                yield name


def _suits(work: Workspace, general: Term, value: Term, target: Term, parts: list[Term]) -> bool:
    """An instance should be in range, and should not walk along a sequence."""
    in_range = range_of(general, value)
    if value.depth > DEEPEST_INDEX or work.knows(negation(in_range)):
        return False
    if target.op == "entry" or (work.mode.deeper and target in work.original):
        return True
    is_a_step_away = work.mode.index or target not in work.original
    if is_a_step_away and not work.knows(in_range) and len(indexed_atoms(general.body)) > 1:
        return False
    return _stays_among(parts, general, value, target)


def _stays_among(parts: list[Term], general: Term, value: Term, target: Term) -> bool:
    """Whether an instance that relates several entries of the target's family brings in no new one."""
    index = general.index
    own = [atom for atom in indexed_atoms(general.body) if family(atom) == family(target) and index.name in atom.free]
    present = set(map(key, parts))
    return len(own) < 2 or all(key(substitute_index(atom, index, value)) in present for atom in own)


def step_running_matrices(work: Workspace) -> bool:
    """A matrix that is defined as a running sum is kept whole: V[t] is V[t - 1] plus a term, and has their signs."""
    if not work.mode.index:
        return False
    found = [entry for entry in work.defined_entries() if entry.is_matrix]
    for entry in filter(is_square_matrix, found):
        layout = work.layouts[entry.name]
        if not (layout.explicit and layout.has_one_index):
            continue
        before = layout.entry(tidied(layout.round_of(entry) - 1))
        added = _last_term(layout.main_rule.value(*entry.indices))
        if added and before in found and work.is_new("sum", entry) and _step_back(work, entry, before, added):
            _keep_whole(work, entry.name, found)
            return True
    return False


def _keep_whole(work: Workspace, name: str, entries: list[Term]) -> None:
    work.seen.update(("unfolded", entry) for entry in entries if entry.name == name)


def _last_term(value: Term) -> Term | None:
    """The last term of the one fold in a sum."""
    totals = list(filter(is_fold, value.args)) if value.op == "add" else []
    return body_at(totals[0], totals[0].high) if len(totals) == 1 else None


def _step_back(work: Workspace, entry: Term, before: Term, added: Term) -> bool:
    setting = work.proof.keeping(lambda h: is_guard(h) or h not in work.focus).goal
    statements = (eq(entry, before + added), loewner(0, before), apply("invertible", before))
    goals = [setting.showing(tidied(statement)) for statement in statements]
    step, *signs = (remembered(work.unrolling(Mode()), goal, work.context, Effort.QUICK) for goal in goals)
    return step is not None and work.take(using_all(work.proof, [step, *signs]), entry)


def unfold_recursions(work: Workspace) -> bool:
    """Add the rule that gives each entry that is due."""
    found = work.defined_entries()
    due = [entry for entry in found if ("unfolded", entry) not in work.seen and _is_due(work, entry, found)]
    due = [entry for entry in due if work.is_new("unfolded", entry) and covering_rule(work.goal, entry, work.mode)]
    side = work.unrolling(replace(work.mode, previous=None))
    for entry in due:
        if not work.knows(exists := apply("defined", entry)):
            work.proof = work.proof.learn(exists, side, Effort.QUICK) or work.proof
    return bool(due) and work.take(work.proof.by(unfoldings.with_unfoldings, due), *due)


def _is_due(work: Workspace, entry: Term, found: list[Term]) -> bool:
    """An entry is unfolded if it is explicit, near the start, or later than another of its group."""
    layout = work.layouts[entry.name]
    index = layout.round_of(entry)
    if entry.name in work.mode.whole:
        return False
    if layout.explicit or _is_looked_behind(work, layout, entry):
        return True
    if layout.start and (along := distance(index, layout.start)) is not None:
        return abs(along) < LONGEST_WRITTEN_OUT
    others = [other for other in found if other.name in layout.group and not work.layouts[other.name].explicit]
    leads = [distance(index, work.layouts[other.name].round_of(other)) or 0 for other in others]
    return any(layout.order <= lead * layout.direction <= FARTHEST + layout.order for lead in leads)


def _is_looked_behind(work: Workspace, layout: Layout, entry: Term) -> bool:
    """Whether an entry of the first goal is unfolded although no earlier one is in sight."""
    goes_further = work.mode.deeper or (layout.looks_far_back and not work.mode.asides)
    if not (goes_further and entry in work.original):
        return False
    return not work.mode.index or work.knows(layout.main_rule.covers(*entry.indices))

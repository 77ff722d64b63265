"""Whether a step that is not proved looks like a slip.

That one edit makes a step provable is not enough. The step must also fail at an exact point, with every fact that
might be in scope, and the edit must give an identity, or mend the link on its other side too.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import (
    SYMBOLS,
    ZERO,
    Tree,
    free_names,
    keys,
    node,
    number,
    relation,
    replaced,
    subtrees,
)
from symgame.manuscript.problems import Fact, Judgement, Problem
from symgame.manuscript.reasoning.attempts import Attempt, proof_of
from symgame.manuscript.reasoning.conditions import FALSE
from symgame.manuscript.reasoning.edits import Edit, edits
from symgame.manuscript.reasoning.one_sign import with_one_sign
from symgame.manuscript.reasoning.points import failing_point
from symgame.manuscript.reasoning.premises import NONE, Sources
from symgame.manuscript.reasoning.solving import OutOfWork

WORK, MOST_EDITS = 150, 160
_FACTORS = (2, 4, 8, 16)  # by which an exponent may be off
_OWN_REASONS = ("reason", "cited")  # the kinds of fact that the author gives for this very step


class Mend(NamedTuple):
    change: str
    relation: Tree
    sources: Sources


def as_slip(problem: Problem) -> Judgement | None:
    """The point meets the possible facts too. One edit away from an identity, it is enough that they prove nothing."""
    if problem.shapes.signs and (verdict := _as_too_strong(problem)):
        return verdict
    mend = (None if problem.has_unread_property else _by_look_alike(problem)) or _by_edit(problem)
    if mend is None or _may_hold(problem):
        return None
    is_identity = problem.goal.label == "eq" and all(problem.sure[number].defines for number in mend.sources)
    return _suspect(problem, mend) or (_suspect(replace(problem, possible=()), mend) if is_identity else None)


def _as_too_strong(problem: Problem) -> Judgement | None:
    """A bound for a mean over signs that fails for one sign, and that a smaller exponent makes Hoeffding's."""
    mean, bound = problem.goal.args
    powers = [
        part for part in subtrees(bound) if part.label == "exp" or (part.op == "pow" and part.args[0].label == "e")
    ]
    if problem.goal.label != "le" or mean.op != "expectation" or len(powers) != 1:
        return None
    if any(name.key in problem.narrowed for name in free_names(powers[0])):
        return None
    names = [name for name in free_names(bound) if name.key not in problem.shapes.arrays | problem.shapes.random]
    shapes = replace(problem.shapes, fixed=problem.shapes.fixed.union(name.key for name in names))
    signed = replace(
        problem, sure=(*problem.sure, *(Fact(relation("gt", name, ZERO)) for name in names)), shapes=shapes
    )
    if (case := with_one_sign(signed)) is None:
        return None
    (power,) = powers
    scale = "div" if mean.args[0].op == "indicator" else "mul"
    for factor in _FACTORS:
        mended = power._replace(args=(*power.args[:-1], node(scale, power.args[-1], number(factor))))
        edited = replaced(problem.goal, {power: mended})
        if proof_of(edited, signed.sure, shapes, WORK) is not None:
            mend = Mend(f"${latex(mended)}$ in place of ${latex(power)}$", edited, NONE)
            return _suspect(replace(case, possible=()), mend, "for one sign ") if failing_point(case) else None
    return None


def _suspect(problem: Problem, mend: Mend, setting: str = "") -> Judgement | None:
    found = failing_point(problem)
    if found is None:
        return None
    point, sides = found
    reason = f"it fails {setting}at the point shown, and holds with {mend.change}"
    return Judgement(
        "suspect",
        reason=reason,
        used=tuple(sorted(mend.sources)),
        edit=mend.change,
        edited=latex(mend.relation),
        point=point,
        sides=sides,
    )


def _by_look_alike(problem: Problem) -> Mend | None:
    for name, other in problem.look_alikes:
        edited = replaced(problem.goal, {name: other})
        if (
            edited.args[0] != edited.args[1]
            and (sources := proof_of(edited, problem.sure, problem.shapes, WORK)) is not None
        ):
            return Mend(f"${latex(other)}$ in place of ${latex(name)}$", edited, sources)
    return None


def _by_edit(problem: Problem) -> Mend | None:
    equations = [fact for fact in problem.sure if fact.condition.label == "eq"]
    has_neighbour = bool(problem.before or problem.after)
    if not (problem.goal.label == "eq" or has_neighbour) or not _are_close(problem.goal, equations):
        return None
    attempt = Attempt(problem.goal, problem.sure, problem.shapes, 6 * WORK)
    numerals = [
        part
        for tree in (problem.goal, *(f.condition for f in equations))
        for part in subtrees(tree)
        if part.op == "number"
    ]
    for k, edit in _candidates(problem, list(dict.fromkeys(numerals))):
        sides = (edit.side, problem.goal.args[1]) if k == 0 else (problem.goal.args[0], edit.side)
        sources = _identity(attempt, *sides)
        if attempt.ran_out:
            break
        if sources is not None and _is_evidence(problem, k, edit, sides, sources):
            return Mend(str(edit), problem.goal._replace(args=sides), sources)
    return None


def _are_close(goal: Tree, equations: list[Fact]) -> bool:
    """One edit can make an identity only if the sides, with their equations, have the same symbols but for one."""
    left, right = ({key for key in keys(side) if "#" in key} | _outer_names(side) for side in goal.args)
    spoken = frozenset[str]().union(*(fact.keys for fact in equations))
    return len((left ^ right) - spoken) <= 3


def _outer_names(tree: Tree) -> set[str]:
    if tree.op in SYMBOLS:
        return {tree.key}
    return set().union(*map(_outer_names, tree.args[2:] if tree.op in ("sum", "prod") else tree.args))


def _candidates(problem: Problem, numerals: list[Tree]) -> list[tuple[int, Edit]]:
    """The edits of both sides, each with its side. Those that add least come first, and right before left."""
    found = [
        (k, rank, edit)
        for k, neighbour in ((1, problem.after), (0, problem.before))
        for rank, edit in enumerate(edits(problem.goal.args[k], numerals)[:MOST_EDITS])
        if neighbour or not (edit.is_doubtful or problem.has_unread_property)
    ]
    found.sort(key=lambda entry: (_size(entry[2].new) > _size(entry[2].old) + 1, entry[1] // 4, -entry[0]))
    return [(k, edit) for k, _, edit in found]


def _size(tree: Tree) -> int:
    return sum(1 for _ in subtrees(tree))


def _identity(attempt: Attempt, left: Tree, right: Tree) -> Sources | None:
    try:
        goal = attempt.normaliser.condition(relation("eq", left, right), {})
        if goal == FALSE or not attempt.deduction.may_vanish(goal):
            return None
    except ArithmeticError:
        return None
    except OutOfWork:
        attempt.ran_out = True
        return None
    return attempt.prove(goal)


def _is_evidence(problem: Problem, k: int, edit: Edit, sides: tuple[Tree, Tree], sources: Sources) -> bool:
    """An identity must be more than a repetition. Under an inequality, or in any doubt, both links must mend."""
    if _is_repetition(problem.goal, sides) or keys(problem.goal) != keys(sides[0]) | keys(sides[1]):
        return False
    equations = [problem.sure[j] for j in sources if problem.sure[j].condition.label == "eq"]
    is_plain = not problem.is_explained or all(fact.defines or fact.kind in _OWN_REASONS for fact in equations)
    neighbour = problem.before if k == 0 else problem.after
    if problem.goal.label == "eq" and is_plain and not (edit.is_doubtful or problem.has_unread_property):
        return True
    return neighbour is not None and _mends(problem, neighbour, problem.goal.args[k], edit.side)


def _mends(problem: Problem, neighbour: Tree, old: Tree, new: Tree) -> bool:
    edited = neighbour._replace(args=tuple(new if side == old else side for side in neighbour.args))
    facts = (*problem.sure, *problem.possible)
    is_mended = proof_of(edited, facts, problem.shapes, 2 * WORK) is not None
    return is_mended and proof_of(neighbour, facts, problem.shapes, 2 * WORK) is None


def _is_repetition(goal: Tree, sides: tuple[Tree, Tree]) -> bool:
    """Whether an edit only makes the sides the same, as it would for an equation such as `2a = a`."""
    numerals = [part for part in subtrees(goal) if part.op == "number"]
    is_bare = len(numerals) < 2 and _shape(goal.args[0], True) == _shape(goal.args[1], True)
    return is_bare or _shape(sides[0], False) == _shape(sides[1], False)


def _shape(tree: Tree, ignores_scale: bool) -> object:
    """A tree up to the order of terms and factors, and to factors and exponents of 1, or of any numeral."""

    def is_idle(k: int, arg: Tree) -> bool:
        is_scale = tree.op == "mul" or (tree.op in ("div", "pow") and k == 1)
        return is_scale and arg.op == "number" and (ignores_scale or arg.label == "1")

    args = [_shape(arg, ignores_scale) for k, arg in enumerate(tree.args) if not is_idle(k, arg)]
    if len(args) == 1 and (tree.op in ("mul", "pow", "div") or (tree.op == "neg" and ignores_scale)):
        return args[0]
    return tree.op, tree.label, tuple(sorted(args, key=repr) if tree.op in ("add", "mul") else args)


def _may_hold(problem: Problem) -> bool:
    """Whether the step is proved under its other reading, or with any one fact that might be in scope."""
    if problem.other_reading and proof_of(problem.other_reading, problem.sure, problem.shapes, WORK) is not None:
        return True
    everything = (*problem.sure, *problem.possible)
    return bool(problem.possible) and proof_of(problem.goal, everything, problem.shapes, 2 * WORK) is not None
